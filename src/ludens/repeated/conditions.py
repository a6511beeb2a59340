"""The terms on which a repeated game is played."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from ludens.games import NormalForm
from ludens.games.numbers import Floats, frozen
from ludens.games.stakes import stakes
from ludens.games.typed import TypedGame
from ludens.kinds import as_form, kind_of
from ludens.library import load_table
from ludens.library.strategies import left_out_note
from ludens.results.values import counted
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.limits.repeated import MAX_ENDLESS_STATES_IN_ALL, MAX_ROUNDS
from ludens.runtime.names import plain_name
from ludens.runtime.options import probability, whole_number
from ludens.strategies.seat import (
    Seat,
    cooperation_first,
    cooperative_actions,
    has_misleading_labels,
)
from ludens.strategies.strategy import Strategy

DEFAULT_GAME = "prisoners-dilemma"
DEFAULT_ROUNDS = 200
_NEGLIGIBLE = 1e-17
# Of the range of payoffs. In smaller units their squares could overflow.
_LEAST_UNIT = 1e-100


@dataclass(frozen=True)
class Conditions:
    """A stage game, how the match ends, and what can go wrong. Build it with `of`.

    A score is a mean per round: the expected total over the expected length, or its limit.

    Attributes:
        rounds: The fixed length, or None.
        continuation: Without a fixed length, the chance of another round; 1 is the long-run limit.
        noise: The chance that a chosen move is replaced by one of the others. Both players see it.
        misperception: The chance that a player sees the other's move as one of the others.
    """

    game: NormalForm
    rounds: int | None
    continuation: float
    noise: float
    misperception: float

    @classmethod
    def of(
        cls,
        game: Any = DEFAULT_GAME,
        *,
        rounds: float | None = None,
        continuation: float | None = None,
        noise: float = 0.0,
        misperception: float = 0.0,
        kind: str | None = None,
    ) -> "Conditions":
        """Check users' options. ``rounds=math.inf`` asks for the long-run limit."""
        stage = load_table(game, kind=kind)
        if len(stage.players) != 2:
            raise InputError(f"A stage game has two players, not {len(stage.players)}.")
        return cls(
            cooperation_first(stage),
            *ending_of(rounds, continuation),
            probability("Noise", noise),
            probability("Misperception", misperception),
        )

    @property
    def is_limit(self) -> bool:
        """Whether scores are averages over endless play."""
        return self.rounds is None and self.continuation == 1

    @property
    def horizon(self) -> int | None:
        """The number of rounds after which the rest of a match is lost in rounding, if any."""
        if self.rounds or self.is_limit:
            return self.rounds
        return 1 + int(math.log(_NEGLIGIBLE, self.continuation)) if self.continuation else 1

    @property
    def mean_length(self) -> float:
        """The expected number of rounds."""
        return math.inf if self.is_limit else self.rounds or 1 / (1 - self.continuation)

    @cached_property
    def scales(self) -> tuple[tuple[Fraction, Fraction], ...]:
        """An origin and a unit for each player's payoffs: as a rule their least and their range.

        Beside outlying payoffs, such as a forbidden move's, that would round the others away. The
        origin is then the payoff nearest to 0, and the unit the `stakes` there.
        """
        found = []
        for own, (low, high) in zip(self.game.floats, self.game.bounds, strict=True):
            whole, origin = np.ptp(own), own.flat[np.abs(own).argmin()]
            unit = max(stakes(own, (own == origin) / (own == origin).sum()), _LEAST_UNIT * whole)
            found.append((Fraction(origin), Fraction(unit)) if unit < whole else (low, high - low))
        return tuple(found)

    @property
    def units(self) -> list[float]:
        return [float(unit) for _, unit in self.scales]

    @cached_property
    def scaled(self) -> Floats:
        """The game's payoffs on those `scales`."""
        tables = self.game.normalized.copy()
        for player, (origin, unit) in enumerate(self.scales):
            low, high = self.game.bounds[player]
            if (origin, unit) != (low, high - low):
                tables[player] = (self.game.floats[player] - float(origin)) / float(unit)
        return frozen(tables)

    @property
    def cooperative_actions(self) -> list[str] | None:
        """The label of each player's C, if the game has one."""
        return cooperative_actions(self.game)

    def seat(self, player: int) -> Seat:
        return Seat.at(self.game, player, rounds=self.rounds, trembles=self.noise > 0)

    def position(self, player: int | str) -> int:
        """A player's position, from the name, or from the integer 0 or 1.

        Typed digits are refused, since other commands count players from 1.
        """
        names = [plain_name(name) for name in self.game.players]
        positions = [] if isinstance(player, str) else ["0", "1"]
        for known in names, ["row", "column"], positions:
            if (typed := plain_name(str(player))) in known:
                return known.index(typed)
        first, second = map(quoted, self.game.players)
        raise InputError(f"The player is {first} or {second}, not {quoted(player)}.")

    def admits(self, strategy: Strategy) -> bool:
        """Whether a strategy accepts both seats and, for endless play, is a small machine."""
        for seat in map(self.seat, (0, 1)):
            try:
                strategy.start(seat)
            except InputError:
                return False
            if self.is_limit:
                machine = strategy.machine(seat)
                if machine is None or len(machine) > MAX_ENDLESS_STATES_IN_ALL:
                    return False
        return True

    def omissions(self, names: Sequence[str]) -> str:
        """The note on the entries of ``"all"`` that `admits` turned away."""
        if self.is_limit:
            return omissions_by_size(names, MAX_ENDLESS_STATES_IN_ALL)
        return left_out_note(names)

    def execution(self, player: int) -> Floats:
        """``[chosen, played]``: the chance of each move of a player, given the choice."""
        return _confusion(self.game.shape[player], self.noise)

    def perception(self, player: int) -> Floats:
        """``[played, seen]``: what the opponent sees of a player's move."""
        return _confusion(self.game.shape[player], self.misperception)

    def settings(self) -> dict[str, Any]:
        """The entries that a result records."""
        return {
            "game": self.game.heading(),
            "rounds": self.rounds,
            "continuation": None if self.rounds else self.continuation,
            "noise": self.noise,
            "misperception": self.misperception,
        }

    def text(self) -> str:
        """A phrase such as ``over 200 rounds, with noise 0.05``."""
        length = f"with a chance of {_chance_text(self.continuation)} of another round"
        if self.rounds or self.is_limit:
            length = f"over {counted(self.rounds, 'round')}" if self.rounds else "in the long run"
        faults = {"noise": self.noise, "misperception": self.misperception}
        errors = " and ".join(f"{name} {rate:g}" for name, rate in faults.items() if rate)
        return f"{length}, with {errors}" if errors else length


def ending_of(rounds: float | None, continuation: float | None) -> tuple[int | None, float]:
    """Users' options as the `rounds` and the `continuation` of `Conditions`."""
    if rounds is not None and continuation is not None:
        raise InputError("Give a number of rounds or a continuation probability, not both.")
    if continuation is not None:
        return None, probability("The continuation", continuation)
    if rounds == math.inf:
        return None, 1.0
    given = DEFAULT_ROUNDS if rounds is None else rounds
    return whole_number("The number of rounds", given, 1, MAX_ROUNDS), 1.0


def stage_table(game: Any) -> NormalForm | None:
    """The table that strategies would repeat, such as a small tree's plans, if it is for two."""
    kind = kind_of(type(game))
    has_table = isinstance(game, NormalForm | TypedGame) or (
        kind and NormalForm in kind.conversions
    )
    if not has_table:
        return None
    try:
        return as_form(game, NormalForm) if len(game.players) == 2 else None
    except InputError:
        return None


def log_columns(seat: Seat) -> dict[str, str]:
    """What a player's rows in a log need so that a label such as C is not misread."""
    if seat.game and seat.actions == seat.other_actions and has_misleading_labels(seat.game):
        return {"cooperative_action": seat.actions[0]}
    return {}


def _chance_text(chance: float) -> str:
    """A decimal, unless a short fraction such as 2/3 is the exact way to write it."""
    near = Fraction(chance).limit_denominator(1_000)
    return str(near) if float(near) == chance != round(chance, 12) else f"{chance:.15g}"


def _confusion(size: int, rate: float) -> Floats:
    if size == 1:
        return np.ones((1, 1))
    return np.where(np.eye(size, dtype=bool), 1 - rate, rate / (size - 1))


def omissions_by_size(names: Sequence[str], most: int) -> str:
    """The note on what ``"all"`` left out, where it also passes over large machines."""
    return (
        f"Left out of 'all', since they cannot play on these terms or have over {most} states: "
        f"{', '.join(names)}. Name a large machine to include it."
    )
