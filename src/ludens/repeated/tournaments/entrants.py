"""The entrants in their seats, and the matches that they play."""

from collections.abc import Sequence
from functools import cached_property
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from ludens.repeated import plain
from ludens.repeated.conditions import Conditions
from ludens.repeated.dispatch import Machines, Pairs, Players, check_portable, unthreaded
from ludens.repeated.sampling.machines import sample_moves
from ludens.repeated.sampling.recordings import Recording, record
from ludens.runtime.budget import current_budget
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.names import choose
from ludens.strategies import Machine, Strategy
from ludens.strategies.probing import with_dice_declared
from ludens.strategies.unfolding import machine_if_any


class Entrants:
    """Strategies under given conditions.

    In a symmetric game a pair plays once, and the entrant whose name sorts first sits first, so
    that no result depends on a position in the list.
    """

    def __init__(self, strategies: Sequence[Strategy], conditions: Conditions) -> None:
        self.conditions, seat = conditions, conditions.seat(0)
        self.strategies = tuple(with_dice_declared(strategy, seat) for strategy in strategies)
        self.names = tuple(strategy.name for strategy in strategies)
        self.symmetric = conditions.game.is_symmetric

    @cached_property
    def machines(self) -> Machines:
        """By seat, each entrant as a machine if it is one."""
        strategies, seats = self.strategies, [self.conditions.seat(player) for player in (0, 1)]

        def unfolded(position: int) -> list[Machine | None]:
            return [machine_if_any(strategies[position], seat) for seat in seats]

        others = [k for k, strategy in enumerate(strategies) if type(strategy) is not Machine]
        for position in others if current_budget().cluster else ():
            check_portable(strategies[position])
        found = dict(unthreaded(unfolded, others))
        return list(
            zip(*(found.get(k) or unfolded(k) for k in range(len(strategies))), strict=True)
        )

    @cached_property
    def players(self) -> Players:
        """By seat, the entrants as they play: as machines if possible, since a table is quicker."""
        return [
            [machine or own for machine, own in zip(seat, self.strategies, strict=True)]
            for seat in self.machines
        ]

    def pairs(self, meetings: NDArray[np.bool_]) -> Pairs:
        """The positions of the first and second player of each match among those who meet."""
        if self.symmetric:
            places = np.argsort(sorted(range(len(self.names)), key=self.names.__getitem__))
            meetings = meetings & (places[:, None] <= places)
        return np.argwhere(meetings)

    def are_machines(self, pairs: Pairs) -> NDArray[np.bool_]:
        first, second = (np.array([m is not None for m in seat]) for seat in self.machines)
        return first[pairs[:, 0]] & second[pairs[:, 1]]

    def position(self, name: str) -> int:
        return self.names.index(name if name in self.names else choose("entrant", name, self.names))

    def moves(
        self, pair: tuple[int, int], seed: int, sample: int, *, scored: bool, most: int
    ) -> plain.Moves:
        """The first `most` rounds of a match, on the engine that `scored` it if it was sampled."""
        first, second = self.players[0][pair[0]], self.players[1][pair[1]]
        if scored and isinstance(first, Machine) and isinstance(second, Machine):
            return sample_moves(first, second, self.conditions, seed, sample, most)
        match = plain.play(first, second, self.conditions, seed, sample)
        return plain.recorded(islice(match, most))

    def recalled(
        self, pair: tuple[int, int], seed: int, recording: Recording, *, most: int
    ) -> list[plain.Moves]:
        """The first `most` rounds of recorded matches, played again if they were not kept."""
        if recording.packed:
            return recording.matches(self.conditions, most)
        first, second = self.players[0][pair[0]], self.players[1][pair[1]]
        matches = (plain.play(first, second, self.conditions, seed, k) for k in recording.samples)
        again, _ = record(matches, recording.samples, self.conditions)
        if again.checksum != recording.checksum:
            raise InputError(
                f"The tournament was too large to keep every move, and {quoted(first.name)} and "
                f"{quoted(second.name)} did not play the same matches again: one has hidden state, "
                "or dice that ignore seat.seed. Ask for sample 0, or give tournament log=FILE."
            )
        return again.matches(self.conditions, most)
