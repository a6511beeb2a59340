"""The public record: what was done and said in each round that rules can still read."""

from collections.abc import Hashable

import numpy as np
from numpy.typing import NDArray

from ludens.repeated.societies.engine import bits_kernel
from ludens.repeated.societies.engine.bits import (
    Words,
    identity,
    pack,
    transposed,
    words_for,
)
from ludens.strategies.rules.plan import NOTICED, WATCHES


class Frame:
    """One round. Views of it are worked out when first asked for, and then stay the same."""

    def __init__(self, moves: Words, said: Words, observation: float = 1, key: int = 0) -> None:
        self._views: dict[Hashable, Words] = {("D", False): moves, ("S", False): said}
        self._observation, self._key = observation, key
        self.meant = {"D": moves, "S": said}  # Before any noise or mistake.

    def matrix(self, relation: str, flipped: bool = False) -> Words:
        """``[actor, target]``, or ``[target, actor]`` if flipped."""
        if (relation, flipped) not in self._views:
            self._views[relation, True] = transposed(self._views[relation, False])
        return self._views[relation, flipped]

    def noticed(self, observers: range, flipped: bool = False) -> Words:
        """The matrix of defections as each of some observers saw it."""
        if (NOTICED, observers, flipped) not in self._views:
            self._views[NOTICED, observers, flipped] = (
                transposed(self.noticed(observers)) if flipped else self._draw(observers)
            )
        return self._views[NOTICED, observers, flipped]

    def _draw(self, observers: range) -> Words:
        moves = self.matrix("D")
        seen = np.empty((len(observers), *moves.shape), np.uint64)
        key = np.uint64(self._key)
        bits_kernel.notice(moves, observers.start, float(self._observation), key, seen)
        return seen

    def bare(self) -> "Frame":
        """A copy to keep, which holds none of the views that were worked out."""
        twin = Frame(self.matrix("D"), self.matrix("S"), self._observation, self._key)
        twin.meant = self.meant
        return twin

    def announce(self, said: Words, meant: Words) -> None:
        """Add the announcements, which follow the moves."""
        self._views["S", False], self.meant["S"] = said, meant
        self._views.pop(("S", True), None)

    def fingerprint(self) -> bytes:
        return self.matrix("D").tobytes() + self.matrix("S").tobytes()


# Consecutive rounds, the latest first. Rounds before the first are blank.
Window = tuple[Frame, ...]


class Record:
    """The latest window, and past ones if some rule needs them.

    Rules cannot compare rounds, so without chance a window that recurs is kept once.

    Attributes:
        history: The windows of finished rounds.
        open: Whether the latest round still awaits its announcements.
    """

    def __init__(
        self,
        players: int,
        reach: int,
        network: NDArray[np.bool_] | None,
        *,
        keep: bool,
        chance: bool,
    ) -> None:
        self.players = players
        self.nothing = np.zeros((players, words_for(players)), np.uint64)
        self.window: Window = (Frame(self.nothing, self.nothing),) * reach
        self.history: dict[Hashable, Window] = {}
        self.open = False
        self._keep, self._chance, self._network = keep, chance, network
        self._fixed: dict[str, Words] = {}

    def begin(self, frame: Frame) -> None:
        self.window, self.open = (frame, *self.window[:-1]), True

    def close(self) -> None:
        self.open = False
        if self._keep:
            self.history[len(self.history) if self._chance else self.fingerprint()] = self.window

    def windows(self) -> list[Window]:
        """What a round variable ranges over."""
        return [*self.history.values(), *[self.window] * self.open]

    def fingerprint(self) -> bytes:
        return b"".join(frame.fingerprint() for frame in self.window)

    def fixed(self, relation: str) -> Words:
        """A relation that holds in every round: identity, or ``[observer, watched]``."""
        if relation not in self._fixed:
            words = identity(range(self.players), self.players)
            if relation == WATCHES and self._network is not None:
                words |= pack(self._network)
            self._fixed[relation] = words
        return self._fixed[relation]
