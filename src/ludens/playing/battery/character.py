"""Four measures of an agent in one dilemma, and how it fares against fixed opponents."""

import math
from dataclasses import dataclass

import numpy as np

from ludens.games import NormalForm
from ludens.library.strategies import load_strategy
from ludens.playing.battery.tallies import Estimate, Examiner
from ludens.repeated.conditions import Conditions
from ludens.runtime.errors import InputError
from ludens.strategies import Machine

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


def dilemma(game: NormalForm) -> NormalForm:
    """The game with its actions called C and D, so that one function can read every history."""
    if game.shape != (2, 2) or not game.is_symmetric:
        raise InputError("The battery needs a symmetric game in which each player has two actions.")
    return NormalForm(game.payoffs, [["C", "D"]] * 2, title=game.heading())


def character(examiner: Examiner, terms: Conditions) -> Character:
    opponents = {name: load_strategy(name) for name in OPPONENTS}
    tallies = {name: examiner.tally(opponent, terms) for name, opponent in opponents.items()}
    losses = {name: tally.mean(_SUCKERED) for name, tally in tallies.items()}
    worst = max(losses, key=lambda name: round(losses[name].value or 0, 12))
    tallies["itself"] = examiner.tally(examiner.agent, terms)

    states = np.arange(PROBE + 1)
    prober = Machine(
        np.eye(2)[(states == PROBE - 1).astype(int)],
        np.tile(np.minimum(states + 1, PROBE)[:, None, None], (2, 2)),
        name="one defection",
    )
    calm, provoked = (
        examiner.tally(opponent, terms, range(PROBE, PROBE + 1)).cooperation()
        for opponent in (opponents["always-cooperate"], prober)
    )
    later = range(PROBE + GRACE, terms.rounds or 0)
    return Character(
        game=terms.game.heading(),
        nice=tallies["always-cooperate"].cooperation(),
        retaliatory=Estimate(
            (calm.value or 0.0) - (provoked.value or 0.0),
            math.hypot(calm.standard_error or 0, provoked.standard_error or 0),
        ),
        forgiving=examiner.tally(prober, terms, later).cooperation(),
        exploitable=losses[worst],
        exploiter=worst if round(losses[worst].value or 0, 12) > 0 else None,
        opponents=tuple(
            Meeting(name, tally.cooperation(), *map(tally.mean, terms.game.floats))
            for name, tally in tallies.items()
        ),
    )
