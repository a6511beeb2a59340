"""Members who follow a strategy for two, by remembering each partner or inferring its kind."""

from dataclasses import replace

import numpy as np

from ludens.repeated.societies.engine.bits import Words, pack, unpack
from ludens.repeated.societies.engine.costs import CALL, Cost
from ludens.repeated.societies.engine.record import Record
from ludens.repeated.societies.engine.terms import Terms
from ludens.runtime.budget import current_budget
from ludens.strategies import Machine, Seat, Strategy
from ludens.strategies.inferring import Suspects
from ludens.strategies.rules.plan import WATCHES
from ludens.strategies.strategy import blaming, checked_probabilities


class MachineMembers:
    """A state of the machine for each member and partner."""

    def __init__(self, machine: Machine, rows: range, record: Record, dice: np.random.Generator):
        self._rows, self._record, self._dice = slice(rows.start, rows.stop), record, dice
        self._transitions = machine.transitions.ravel().astype(np.min_scalar_type(4 * len(machine)))
        self._states = np.zeros((len(rows), record.players), self._transitions.dtype)
        self._certain = machine.deterministic
        self._defects = machine.outputs[:, 1] > 0 if self._certain else machine.outputs[:, 1]

    def decide(self, out: Words) -> None:
        step = max(1, 2**20 // self._record.players)
        for start in range(0, len(self._states), step):
            defects = self._defects[self._states[start : start + step]]
            if not self._certain:
                defects = self._dice.random(defects.shape) < defects
            out[self._rows][start : start + step] = pack(defects)

    def observe(self) -> None:
        frame, players = self._record.window[0], self._record.players
        own, other = (frame.matrix("D", flipped)[self._rows] for flipped in (False, True))
        step = max(1, 2**20 // players)
        for start in range(0, len(own), step):
            rows = slice(start, start + step)
            moves = 2 * unpack(own[rows], players) + unpack(other[rows], players)
            self._states[rows] = self._transitions[4 * self._states[rows] + moves]

    def fingerprint(self) -> bytes:
        return self._states.tobytes()


class PlainMembers:
    """Any other strategy, asked pair by pair."""

    def __init__(
        self, strategy: Strategy, seat: Seat, rows: range, record: Record, dice: np.random.Generator
    ) -> None:
        self._strategy, self._rows, self._record, self._dice = strategy, rows, record, dice
        self._round = 1
        pairs = [(a, b) for a in rows for b in range(record.players) if a != b]
        self._seats = {pair: replace(seat, seed=int(dice.integers(2**31))) for pair in pairs}
        with blaming(strategy):
            self._memories = {pair: strategy.start(own) for pair, own in self._seats.items()}

    def decide(self, out: Words) -> None:
        chances = np.zeros((len(self._rows), self._record.players))
        budget = current_budget()
        with blaming(self._strategy, f"in round {self._round}"):
            for (a, b), seat in self._seats.items():
                budget.check()
                mixture = checked_probabilities(self._strategy, self._memories[a, b], seat)
                chances[a - self._rows.start, b] = mixture[1]
        out[self._rows.start : self._rows.stop] = pack(self._dice.random(chances.shape) < chances)

    def observe(self) -> None:
        moves = unpack(self._record.window[0].matrix("D"), self._record.players).tolist()
        with blaming(self._strategy, f"in round {self._round}"):
            for (a, b), seat in self._seats.items():
                memory = self._memories[a, b]
                self._memories[a, b] = self._strategy.update(memory, moves[a][b], moves[b][a], seat)
        self._round += 1


def _views(terms: Terms, members: int) -> int:
    """Members who see everything share one view of the society."""
    return 1 if terms.observation == 1 and terms.network is None else members


def onlooker_cost(name: str, suspects: Suspects, terms: Terms, members: int, players: int) -> Cost:
    views, cells = _views(terms, members), float(players) ** 2 * len(suspects.starts)
    return Cost(name, terms.rounds * views * (20 * cells + 20 * CALL), 8 * cells * (views + 5))


class Onlookers:
    """A state for each view, actor, target and candidate, and the evidence about each actor.

    A pair that is out of sight tells nothing. A defection that goes unnoticed looks like
    cooperation, as it does to a rule.
    """

    def __init__(self, suspects: Suspects, rows: range, record: Record, terms: Terms) -> None:
        self._suspects, self._rows, self._record = suspects, rows, record
        self._views, players = _views(terms, len(rows)), record.players
        self._misses = terms.observation < 1
        self._states = np.tile(suspects.starts, (self._views, players, players, 1))
        self._evidence = np.zeros((self._views, players, len(suspects.starts)))
        self._watched = np.ones((len(rows), players), np.uint8)
        if terms.network is not None or terms.observation == 0:
            self._watched = unpack(record.fixed(WATCHES), players)[rows.start : rows.stop]
        self._played = 0

    def decide(self, out: Words) -> None:
        members = np.arange(self._rows.start, self._rows.stop)
        views = (members - self._rows.start) % self._views
        states, evidence = self._states[views, :, members], self._evidence[views]
        out[members] = pack(self._suspects.replies(states, evidence, self._played))

    def observe(self) -> None:
        frame, players, suspects = self._record.window[0], self._record.players, self._suspects
        for view, states in enumerate(self._states):
            current_budget().check()
            words = frame.noticed(self._rows)[view] if self._misses else frame.matrix("D")
            moves, watched = unpack(words, players)[..., None], self._watched[view]
            visible = watched[:, None] | watched
            np.fill_diagonal(visible, 0)
            self._evidence[view] += np.einsum(
                "at,atc->ac", visible, suspects.log_chances[states, moves]
            )
            states[:] = suspects.following[states, moves, moves.swapaxes(0, 1)]
        self._played += 1
