"""The matches of strategies that repeat a table: their scores, transcripts and log."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.formats.logs import Log
from ludens.games.numbers import Floats
from ludens.repeated import plain
from ludens.repeated.conditions import Conditions, log_columns
from ludens.repeated.dispatch import Machines, Pairs, Players, check_portable, unthreaded
from ludens.repeated.exact.batches import evaluate_machines, evaluate_strategies
from ludens.repeated.plain import Moves
from ludens.repeated.sampling.batches import Tally
from ludens.repeated.sampling.lockstep import (
    LEAST_SAMPLES,
    moves_in_step,
    sample_in_step,
    takes_arrays,
)
from ludens.repeated.sampling.machines import sample_machines, sample_moves
from ludens.repeated.sampling.recordings import Recorder, Recording
from ludens.repeated.sampling.strategies import sample_outside_agents, sample_strategies
from ludens.repeated.tournaments.entrants import Entrants
from ludens.repeated.tournaments.scores import Scores
from ludens.results import Result
from ludens.results.values import counted
from ludens.runtime.budget import current_budget
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.forks import check_polars
from ludens.runtime.limits.repeated import MAX_PLAIN_ROUNDS, MAX_RECORDED_BYTES
from ludens.strategies import Machine, Strategy
from ludens.strategies.calls.ledger import current_ledger
from ludens.strategies.probing import with_dice_declared
from ludens.strategies.strategy import Elementwise, machine_if_any

Labels = tuple[list[str], ...]


class Strategies(Entrants):
    """Strategies that repeat a table under given conditions.

    Attributes:
        logged: Whether every move is to be kept.
        reached: The cells of the stage game that some match so far can reach.
        recordings: The matches of each pair that was sampled on the plain engine.
    """

    def __init__(
        self, strategies: Sequence[Strategy], conditions: Conditions, *, logged: bool
    ) -> None:
        self.conditions, seat = conditions, conditions.seat(0)
        self.strategies = tuple(with_dice_declared(strategy, seat) for strategy in strategies)
        self.field = self.strategies
        self.names = tuple(strategy.name for strategy in strategies)
        self.game, self.symmetric = conditions.game, conditions.game.is_symmetric
        self.units, self.mean_length = conditions.units, conditions.mean_length
        self.logged = logged
        self.reached = np.zeros(conditions.game.shape, bool)
        self.recordings: dict[tuple[int, ...], list[Recording]] = {}

    def settings(self) -> dict[str, Any]:
        return self.conditions.settings()

    @cached_property
    def machines(self) -> Machines:
        """By seat, each entrant as a machine if it is one."""
        strategies, seats = self.strategies, [self.conditions.seat(player) for player in (0, 1)]

        def unfolded(position: int) -> list[Machine | None]:
            own = strategies[position]
            if self.symmetric and isinstance(own, Elementwise):
                return [machine_if_any(own, seats[0])] * 2
            return [machine_if_any(own, seat) for seat in seats]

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

    def _are_machines(self, pairs: Pairs) -> NDArray[np.bool_]:
        first, second = (np.array([m is not None for m in seat]) for seat in self.machines)
        return first[pairs[:, 0]] & second[pairs[:, 1]]

    def score_exactly(self, pairs: Pairs, scores: Scores) -> None:
        machines = self._are_machines(pairs)
        # These first, so that a strategy's fault or a refusal does not come after the long work.
        for some, frequencies in chain(
            evaluate_strategies(self.players, pairs[~machines], self.conditions),
            evaluate_machines(self.machines, pairs[machines], self.conditions),
        ):
            if len(some):
                self._enter(scores, some, frequencies)

    def score_by_sampling(self, pairs: Pairs, scores: Scores, samples: int, seed: int) -> None:
        conditions, machines = self.conditions, self._are_machines(pairs)
        if not machines.all():
            pair = self._seated(pairs[machines.argmin()])
            names = " against ".join(quoted(own.name) for own in pair)
            MAX_PLAIN_ROUNDS.require(samples * conditions.mean_length, f"That is for {names}.")
        if self.with_outside_agents(pairs).any():
            for some, tally in sample_outside_agents(
                self.players, pairs, conditions, samples, seed
            ):
                self.recordings[tuple(some[0].tolist())] = tally.recordings
                self._enter_sampled(scores, some, tally)
            return
        first, second = (
            np.array([takes_arrays(own, conditions.seat(player), conditions) for own in seat])
            for player, seat in enumerate(self.players)
        )
        in_step = first[pairs[:, 0]] & second[pairs[:, 1]] & ~machines & (samples >= LEAST_SAMPLES)
        terms, room = (conditions, samples, seed), int(MAX_RECORDED_BYTES)
        for some, tally in chain(
            sample_strategies(self.players, pairs[~machines & ~in_step], *terms),
            sample_in_step(self.players, pairs[in_step], *terms),
            sample_machines(self.machines, pairs[machines], *terms),
        ):
            if kept := tally.recordings:
                room -= sum(own.size for own in kept)
                if room < 0 and not self.logged:
                    kept[1:] = [replace(own, packed=None) for own in kept[1:]]
                self.recordings[tuple(some[0].tolist())] = kept
            self._enter_sampled(scores, some, tally)

    def _enter_sampled(self, scores: Scores, pairs: Pairs, tally: Tally) -> None:
        if not current_ledger().is_rehearsal:
            covariances = tally.covariances(self.units)
            self._enter(scores, pairs, tally.frequencies(self.game), covariances, tally.count)

    def _enter(
        self,
        scores: Scores,
        pairs: Pairs,
        frequencies: Floats,
        covariances: Floats | None = None,
        matches: int = 0,
    ) -> None:
        reached = frequencies.any(axis=0)
        self.reached |= reached | reached.T if self.symmetric else reached
        # Measured from the likeliest outcome, so that shifting the payoffs loses no digits.
        cells, table = frequencies.reshape(len(pairs), -1), self.game.floats.reshape(2, -1)
        usual = table[:, cells.argmax(axis=1)]
        terms = (table[:, None] - usual[..., None]) * cells
        stakes = np.maximum(np.array(self.units)[:, None], np.abs(terms).sum(axis=2))
        cooperation = np.array([frequencies[:, 0].sum(axis=1), frequencies[:, :, 0].sum(axis=1)])
        scores.enter(pairs, usual + terms.sum(axis=2), stakes, covariances, cooperation, matches)

    def _seated(self, pair: Any) -> tuple[Strategy, Strategy]:
        return self.players[0][pair[0]], self.players[1][pair[1]]

    def moves(
        self, pair: tuple[int, int], seed: int, wanted: range, samples: int | None, *, most: int
    ) -> list[Moves]:
        """The first `most` rounds of the `wanted` matches, on the engine that scored them.

        Args:
            samples: How many matches were scored, or None if the pair is exact.
        """
        (first, second), conditions = self._seated(pair), self.conditions
        if not samples:
            matches = (plain.play(first, second, conditions, seed, k) for k in wanted)
            return [plain.recorded(islice(match, most)) for match in matches]
        if isinstance(first, Machine) and isinstance(second, Machine):
            return [sample_moves(first, second, conditions, seed, k, most) for k in wanted]
        if pair not in self.recordings:
            return moves_in_step((first, second), conditions, seed, wanted, most)
        found = []
        for own in self.recordings[pair]:
            if own.samples.start < wanted.stop and wanted.start < own.samples.stop:
                current_budget().check()
                kept = zip(own.samples, self._recalled(pair, seed, own, most), strict=True)
                found += [moves for sample, moves in kept if sample in wanted]
        return found

    def _recalled(
        self, pair: tuple[int, int], seed: int, recording: Recording, most: int
    ) -> list[Moves]:
        """The first `most` rounds of recorded matches, played again if they were not kept."""
        if recording.packed:
            return recording.matches(self.conditions, most)
        first, second = self._seated(pair)
        matches = plain.Matches((first, second), self.conditions, seed, recording.samples)
        recorder = Recorder(self.conditions, varies=not recording.alike)
        again, _ = recorder.record(matches, recording.samples)
        if again.checksum != recording.checksum:
            raise InputError(
                f"The tournament was too large to keep every move, and {quoted(first.name)} and "
                f"{quoted(second.name)} did not play the same matches again: one has hidden state, "
                "or random numbers that ignore seat.seed. Ask for sample 0, or give tournament "
                "log=FILE."
            )
        return again.matches(self.conditions, most)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Transcript(Result):
    """A match. `chosen`, `played`, `seen` and `payoffs` are indexed by player, then by round.

    Attributes:
        complete: False if these are only the first rounds of a longer match.
        expected: The pair's scores in the tournament.
    """

    names: tuple[str, str]
    conditions: Conditions
    moves: Moves
    complete: bool
    expected: tuple[float, float]

    def _labels(self, stage: int) -> Labels:
        return tuple(
            [actions[move] for move in self.moves[:, stage, player].tolist()]
            for player, actions in enumerate(self.conditions.game.actions)
        )

    @property
    def chosen(self) -> Labels:
        return self._labels(0)

    @property
    def played(self) -> Labels:
        """The moves after noise."""
        return self._labels(1)

    @property
    def seen(self) -> Labels:
        """What the opponent took each of the player's moves to be."""
        return self._labels(2)

    @property
    def payoffs(self) -> Floats:
        return self.conditions.game.floats[:, self.moves[:, 1, 0], self.moves[:, 1, 1]]

    def __repr__(self) -> str:
        return f"<Transcript of {self.heading()}, {counted(len(self.moves), 'round')}>"


def tidy_log(entrants: Strategies, pairs: Pairs, matches: Sequence[Moves]) -> Log:
    """Both players' rows of each match, given with its pair."""
    import polars as pl

    check_polars()
    game, names = entrants.conditions.game, list(entrants.names)
    moves, lengths = np.concatenate(matches), [len(match) for match in matches]
    supergames = np.repeat(np.arange(len(matches), dtype=np.int32), lengths)
    rounds = (np.arange(len(moves)) - (np.cumsum(lengths) - lengths)[supergames]).astype(np.int32)
    seated = pairs.astype(np.int32)[supergames]
    # The second seat in self-play is a subject of its own, so that no two rows share a key.
    mark, taken = " (twin)", set(names)
    while any(name + mark in taken for name in names):
        mark += " (twin)"
    subjects = seated.copy()
    subjects[seated[:, 0] == seated[:, 1], 1] += len(names)
    labels = list(dict.fromkeys(label for actions in game.actions for label in actions))
    codes = [np.array([labels.index(label) for label in own], np.int32) for own in game.actions]

    def text(values: list[str], positions: Any) -> "pl.Series":
        return pl.Series(values, dtype=pl.Enum(values)).gather(positions)

    seats = [
        pl.DataFrame(
            {
                "subject": text(names + [name + mark for name in names], subjects[:, own]),
                "supergame": supergames + 1,
                "round": rounds + 1,
                "choice": text(labels, codes[own][moves[:, 0, own]]),
                "other_choice": text(labels, codes[other][moves[:, 2, other]]),
                "played": text(labels, codes[own][moves[:, 1, own]]),
                "strategy": text(names, seated[:, own]),
                "opponent": text(names, seated[:, other]),
                "payoff": game.floats[own][moves[:, 1, 0], moves[:, 1, 1]],
            }
            | ({} if entrants.symmetric else {"role": own + 1})
            | log_columns(entrants.conditions.seat(own))
        )
        for own, other in ((0, 1), (1, 0))
    ]
    return Log(pl.concat(seats).sort("supergame", maintain_order=True))
