"""Four measures of an agent in a dilemma: exact for machines, and otherwise sampled."""

import math
from dataclasses import dataclass, field
from itertools import islice

import numpy as np

from ludens.games import NormalForm
from ludens.games.numbers import Floats
from ludens.library.strategies import load_strategy
from ludens.repeated import plain
from ludens.repeated.conditions import Conditions
from ludens.runtime.budget import current_budget
from ludens.runtime.errors import InputError
from ludens.runtime.limits.playing import MAX_BATTERY_STATES
from ludens.strategies import Machine, Seat, Strategy
from ludens.strategies.calls.caller import caller_of
from ludens.strategies.calls.ledger import current_ledger
from ludens.strategies.strategy import machine_if_any

# What came before a round: 2 × own move + other's move, or this.
FIRST = 4
SHAPE = (5, 2, 2)
# Starting a match costs about as much as so many rounds.
_START = 10


@dataclass(frozen=True)
class Estimate:
    """A value, or None if its case never arose. An exact one has a standard error of 0."""

    value: float | None
    standard_error: float | None


@dataclass(frozen=True)
class Tally:
    """``counts[unit, before, choice, other's move]``, where units are independent of each other."""

    counts: Floats
    exact: bool = False

    def mean(self, values: Floats, before: int | None = None) -> Estimate:
        """The mean per round of ``values[choice, other's move]``, in all rounds or after `before`.

        It is a ratio of sums over units, and its error comes from the delta method.
        """
        counts = self.counts.sum(axis=1) if before is None else self.counts[:, before]
        base = values.min()
        totals, lengths = (counts * (values - base)).sum(axis=(1, 2)), counts.sum(axis=(1, 2))
        if not (units := np.count_nonzero(lengths)):
            return Estimate(None, None)
        ratio = float(totals.sum() / lengths.sum())
        if self.exact or units == 1:
            return Estimate(float(base + ratio), 0.0 if self.exact else None)
        gaps = (totals - ratio * lengths) / lengths.sum()
        error = math.hypot(*gaps.tolist()) * math.sqrt(units / (units - 1))
        return Estimate(float(base + ratio), error if error > 1e-12 * ratio else 0.0)

    def cooperation(self, before: int | None = None) -> Estimate:
        return self.mean(np.array([[1.0, 1.0], [0.0, 0.0]]), before)


@dataclass
class Examiner:
    """Plays one agent in the first seat.

    Attributes:
        effort: About how many rounds a sampled tally plays.
        sampled: Whether any tally has been sampled.
    """

    agent: Strategy
    effort: int
    seed: int
    sampled: bool = False
    _machines: dict[Seat, Machine | None] = field(default_factory=dict)

    def tally(self, opponent: Strategy, terms: Conditions, rounds: range | None = None) -> Tally:
        """The moves in some `rounds`, counted from 0, or in all."""
        rounds = rounds or range(terms.horizon or 0)
        own = self._machine(terms.seat(0))
        other = own if opponent is self.agent else opponent.machine(terms.seat(1))
        if own and other and len(own) * len(other) <= MAX_BATTERY_STATES:
            return Tally(_expected(own, other, terms, rounds)[None], exact=True)
        self.sampled = True
        length = min(rounds.stop, terms.mean_length)
        samples = max(2, round(self.effort / max(length, _START)))
        counts = np.zeros((samples, *SHAPE))
        for sample, own_counts in enumerate(counts):
            before = FIRST
            match = plain.play(own or self.agent, other or opponent, terms, self.seed, sample)
            for number, moves in enumerate(islice(match, rounds.stop)):
                own_counts[before, moves[0], moves[3]] += number in rounds
                before = 2 * moves[2] + moves[3]
        return Tally(counts)

    def _machine(self, seat: Seat) -> Machine | None:
        if seat not in self._machines:
            self._machines[seat] = machine_if_any(self.agent, seat)
        return self._machines[seat]


def _expected(own: Machine, other: Machine, terms: Conditions, rounds: range) -> Floats:
    """Push the distribution over both states and the last outcome through the rounds."""
    noise, budget, size = terms.execution(0), current_budget(), len(own) * len(other)
    answers = other.outputs @ noise
    # By pair of states, then by the two moves.
    chosen = np.einsum("sa,tb->stab", own.outputs, answers).reshape(size, 4)
    played = np.einsum("sa,tb->stab", own.outputs @ noise, answers).reshape(size, 4)
    pairs = own.transitions[:, None] * len(other) + other.transitions.swapaxes(1, 2)
    targets = (pairs.reshape(size, 4) + size * np.arange(4)).ravel()
    present, visits = np.zeros((2, SHAPE[0], size))
    present[FIRST, 0] = 1
    for number in range(rounds.stop):
        budget.check()
        if number in rounds:
            visits += present
        flows = terms.continuation * present.sum(axis=0)[:, None] * played
        present[:] = np.bincount(targets, flows.ravel(), present.size).reshape(present.shape)
    return (visits @ chosen).reshape(SHAPE)


OPPONENTS = (
    "always-cooperate",
    "always-defect",
    "tit-for-tat",
    "suspicious-tit-for-tat",
    "grim",
    "win-stay-lose-shift",
    "alternator",
    "random",
)
# The prober defects in this round alone, and forgiveness is measured once so many more have passed.
PROBE, GRACE = 10, 10
LEAST_ROUNDS = PROBE + GRACE + 10
_SUCKERED = np.array([[0.0, 1.0], [-1.0, 0.0]])


@dataclass(frozen=True)
class Meeting:
    """Means per round against one opponent."""

    opponent: str
    cooperation: Estimate
    payoff: Estimate
    other_payoff: Estimate


@dataclass(frozen=True)
class Character:
    """An agent in one game.

    Attributes:
        nice: Its share of C against a constant cooperator.
        retaliatory: How much one defection on it raises its chance of D in the next round.
        forgiving: Its share of C from ten rounds after that defection, if the other cooperates.
        exploitable: The share of rounds in which it alone cooperates, less that in which it alone
            defects, against the `exploiter`: the fixed opponent for which this is greatest.
    """

    game: str
    nice: Estimate
    retaliatory: Estimate
    forgiving: Estimate
    exploitable: Estimate
    exploiter: str | None
    opponents: tuple[Meeting, ...]


def relabelled(game: NormalForm, agent: Strategy) -> NormalForm:
    """The game with its actions called C and D, unless the agent may know them by their labels."""
    caller, labels = caller_of(agent), {own.lower() for side in game.actions for own in side}
    if not caller or (not caller.agent.text and labels & {*map(str.lower, caller.code.texts)}):
        return game
    return NormalForm(game.payoffs, [["C", "D"]] * 2, title=game.heading())


def dilemma(game: NormalForm, agent: Strategy) -> NormalForm:
    if game.shape != (2, 2) or not game.is_symmetric:
        raise InputError(
            "The battery needs a symmetric game in which each player has two actions. "
            "Give any other as --one-shot."
        )
    return relabelled(game, agent)


def character(examiner: Examiner, terms: Conditions) -> Character:
    opponents = {name: load_strategy(name) for name in OPPONENTS}
    opponents["itself"] = examiner.agent
    states = np.arange(PROBE + 1)
    prober = Machine(
        np.eye(2)[(states == PROBE - 1).astype(int)],
        np.tile(np.minimum(states + 1, PROBE)[:, None, None], (2, 2)),
        name="one defection",
    )
    answer, later = range(PROBE, PROBE + 1), range(PROBE + GRACE, terms.rounds or 0)
    trials: list[tuple[Strategy, range | None]] = [(own, None) for own in opponents.values()]
    trials += [(opponents["always-cooperate"], answer), (prober, answer), (prober, later)]
    found = current_ledger().each(lambda trial: examiner.tally(trial[0], terms, trial[1]), trials)
    tallies = dict(zip(opponents, found, strict=False))
    calm, provoked, forgiving = (tally.cooperation() for tally in found[-3:])
    losses = {name: tallies[name].mean(_SUCKERED) for name in OPPONENTS}
    worst = max(losses, key=lambda name: round(losses[name].value or 0, 12))
    return Character(
        game=terms.game.heading(),
        nice=tallies["always-cooperate"].cooperation(),
        retaliatory=Estimate(
            (calm.value or 0.0) - (provoked.value or 0.0),
            math.hypot(calm.standard_error or 0, provoked.standard_error or 0),
        ),
        forgiving=forgiving,
        exploitable=losses[worst],
        exploiter=worst if round(losses[worst].value or 0, 12) > 0 else None,
        opponents=tuple(
            Meeting(name, tally.cooperation(), *map(tally.mean, terms.game.floats))
            for name, tally in tallies.items()
        ),
    )
