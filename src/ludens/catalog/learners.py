"""Learners from the literature, each with its source."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from ludens.catalog.entries import Parameter, whole
from ludens.catalog.strategies.entries import Published, Strategies
from ludens.games.numbers import exact_share
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.limits.learning import MAX_Q_MEMORY
from ludens.runtime.names import plain_name
from ludens.strategies.learners import regret, reinforcement
from ludens.strategies.notation import chance

_SMALLEST, _LARGEST = 1e-9, 1e9


def _number(least: float, most: float, span: str) -> Callable[[str], float]:
    def read(text: str) -> float:
        number = float(exact_share(text))
        if not least <= number <= most:
            raise InputError(f"{quoted(text)} is not {span}")
        return number

    return read


def _feedback(text: str) -> str:
    if plain_name(text) not in ("sampled", "expected"):
        raise InputError(f"{quoted(text)} is neither sampled nor expected")
    return plain_name(text)


_positive = _number(_SMALLEST, _LARGEST, "a positive number from 1e-9 to 1e9")
_share = _number(_SMALLEST, 1, "above 0 (at least 1e-9) and at most 1")
_below_one = _number(0, 1 - _SMALLEST, "at least 0 and below 1")
_decay = _number(1e-12, 1, "from 1e-12 to 1")


def _q_learning(decay: float | None, **settings: Any) -> reinforcement.QLearning:
    if decay is None:
        return reinforcement.QLearning(**settings)
    return reinforcement.DecayingQLearning(decay=decay, **settings)


class _QEntry(Published):
    def values(self, given: Mapping[str, str]) -> dict[str, Any]:
        named = {self.parameter(key).name for key in given}
        starts_at_one = "decay" in named and "exploration" not in named
        return super().values({**given, "exploration": "1"} if starts_at_one else given)


_DECAY = "exploration starts at 1 and shrinks by the factor exp(-decay) each round"
_FEEDBACK = Parameter(
    "feedback", "sampled", "learn from sampled moves, or from expected payoffs", _feedback
)
_RATE = Parameter("rate", None, "a fixed rate, instead of √(8 ln k / t)", _positive, "eta")
_PRECISION = Parameter(
    "precision", "10", "the logit's factor on a whole payoff range", _positive, "lambda"
)

LEARNERS = Strategies(
    [
        Published(
            "regret-matching",
            "Plays in proportion to how much more each action would have paid so far.",
            regret.RegretMatching,
            [_FEEDBACK],
            source="Hart and Mas-Colell (2000)",
        ),
        Published(
            "regret-matching-plus",
            "Regret matching in which no regret falls below zero.",
            regret.RegretMatchingPlus,
            [_FEEDBACK],
            source="Tammelin (2014)",
            aliases=["regret-matching+"],
        ),
        Published(
            "internal-regret-matching",
            "Regrets each swap of one action for another, and so nears correlated equilibrium.",
            regret.InternalRegretMatching,
            [_FEEDBACK],
            source="Hart and Mas-Colell (2000)",
        ),
        Published(
            "fictitious-play",
            "Plays a best reply to all that the others have played, breaking ties at random.",
            regret.FictitiousPlay,
            [_FEEDBACK],
            source="Brown (1951)",
        ),
        Published(
            "smooth-fictitious-play",
            "Plays a logit reply to all that the others have played.",
            regret.SmoothFictitiousPlay,
            [_PRECISION, _FEEDBACK],
            source="Fudenberg and Kreps (1993); Fudenberg and Levine (1995)",
        ),
        Published(
            "hedge",
            "Weighs each action by an exponential of what it would have paid so far.",
            regret.Hedge,
            [_RATE, _FEEDBACK],
            source="Freund and Schapire (1997)",
            aliases=["multiplicative-weights"],
        ),
        Published(
            "optimistic-hedge",
            "Hedge that counts the last round twice.",
            regret.OptimisticHedge,
            [_RATE, _FEEDBACK],
            source="Rakhlin and Sridharan (2013)",
        ),
        Published(
            "exp3",
            "Hedge on payoffs that it estimates from its own alone.",
            reinforcement.Exp3,
            [Parameter("exploration", "0.1", "the chance of a random move", _share, "gamma")],
            source="Auer, Cesa-Bianchi, Freund and Schapire (2002)",
        ),
        _QEntry(
            "q-learning",
            "Estimates each action's value, and mostly plays the best.",
            _q_learning,
            [
                Parameter("rate", "0.1", "the weight of the newest payoff", _share, "alpha"),
                Parameter("exploration", "0.1", "the chance of a random move", chance, "epsilon"),
                Parameter("discount", "0", "the weight of the next round", _below_one, "gamma"),
                Parameter("memory", "0", "the rounds that make a state", whole(0, MAX_Q_MEMORY)),
                Parameter("initial", None, "the first estimates, instead of the best possible"),
                Parameter("decay", None, _DECAY, _decay, "beta"),
            ],
            source="Watkins (1989)",
        ),
        Published(
            "calvano",
            "Q-learning with a memory of one round and decaying exploration, which may collude.",
            partial(reinforcement.DecayingQLearning, exploration=1.0, initial=None),
            [
                Parameter("rate", "0.15", "the weight of the newest payoff", _share, "alpha"),
                Parameter("decay", "0.000004", _DECAY, _decay, "beta"),
                Parameter("discount", "0.95", "the weight of the next round", _below_one, "delta"),
                Parameter("memory", "1", "the rounds that make a state", whole(0, MAX_Q_MEMORY)),
            ],
            source="Calvano, Calzolari, Denicolò and Pastorello (2020)",
        ),
        Published(
            "roth-erev",
            "Plays in proportion to what each action has paid above the least payoff.",
            reinforcement.RothErev,
            [
                Parameter("strength", "1", "the first propensities, in payoff ranges", _positive),
                Parameter("forgetting", "0", "the share that fades each round", chance, "phi"),
                Parameter("experimentation", "0", "the share for other actions", chance, "epsilon"),
            ],
            source="Roth and Erev (1995); Erev and Roth (1998)",
        ),
        Published(
            "experience-weighted-attraction",
            "Blends reinforcement with fictitious play.",
            reinforcement.ExperienceWeightedAttraction,
            [
                _PRECISION,
                Parameter("imagination", "0.5", "the weight of forgone payoffs", chance, "delta"),
                Parameter("retention", "0.9", "the share of attraction that lasts", chance, "phi"),
                Parameter("cumulation", "0", "0 averages payoffs and 1 adds them", chance, "kappa"),
                Parameter("experience", "1", "the weight of the start, in rounds", _positive),
            ],
            source="Camerer and Ho (1999)",
            aliases=["ewa"],
        ),
    ]
)
