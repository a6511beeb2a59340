"""The agents that need solvers, by name."""

from collections.abc import Callable
from functools import partial
from typing import Any

from ludens.catalog.entries import Catalog, Entry, Parameter, whole
from ludens.catalog.strategies.entries import Published
from ludens.games.numbers import exact, exact_share
from ludens.planners import unknown_games as policies
from ludens.planners.stochastic_games import MinimaxQ, RMax
from ludens.planners.unknown_games import Explorer, Policy
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.limits import learning as limits
from ludens.strategies.agents import Agent
from ludens.strategies.notation import chance

_SOURCE = "Brafman and Tennenholtz 2004, 2005"


def _failure(text: str) -> float:
    if not 0 < (number := chance(text)) < 1:
        raise InputError(f"{quoted(text)} is not strictly between 0 and 1")
    return number


def _entry(
    name: str, kind: type[Explorer], summary: str, *parameters: Parameter, source: str = _SOURCE
) -> Published:
    build: Callable[..., Any] = partial(Policy, kind, name)
    return Published(name, summary, build, parameters, source=source)


SHARE = Parameter("share", "1/2", "Row's part of the total beyond both maximin values", chance)

_ENTRIES: list[Entry[Any]] = [
    _entry(
        "efficient",
        policies.Efficient,
        "Tries every cell, plays the Nash equilibrium with the largest total, and punishes "
        "departures. Needs perfect monitoring.",
    ),
    _entry(
        "efficient-symmetric",
        policies.Symmetric,
        "In a symmetric game, tries every cell, takes turns at the largest total, and punishes "
        "departures. Needs to see moves.",
    ),
    _entry(
        "efficient-common-interest",
        policies.CommonInterest,
        "Where all are paid alike, acts at random, then repeats its best-paid action. Needs only "
        "its own payoff.",
        Parameter("failure", "0.05", "the most chance of missing the best cell", _failure, "δ"),
    ),
    _entry(
        "explore-then-reply",
        policies.ExploreThenReply,
        "Tries every cell, then gives the best reply to the other's last move. Needs to see moves.",
        source="Best-reply dynamics, after the exploration of Brafman and Tennenholtz 2004",
    ),
    _entry(
        "efficient-side-payments",
        policies.SidePayments,
        "Tries every cell, plays the largest total, shares it by side payments, and punishes "
        "departures and debts. Needs perfect monitoring.",
        SHARE,
    ),
]
POLICIES = Catalog[Policy]("policy", _ENTRIES)


def _decay(text: str) -> float:
    if not 0.5 < (number := float(exact_share(text))) <= 1:
        raise InputError(f"{quoted(text)} is not above 1/2 and at most 1, which convergence needs")
    return number


VISITS = 50
PLANNING = [
    Parameter("horizon", None, "the steps in a plan", whole(1, limits.MAX_HORIZON), "T"),
    Parameter(
        "visits", str(VISITS), "the visits that make a cell known", whole(1, limits.MAX_STEPS), "K"
    ),
]
STOCHASTIC_LEARNERS = Catalog[Agent](
    "learner",
    [
        Entry(
            "minimax-q",
            "Q-learning on the minimax value of each state.",
            MinimaxQ,
            [
                Parameter("exploration", "0.2", "the lasting chance of a random move", chance),
                Parameter("decay", "0.6", "a cell's n-th visit has the rate 1/n^decay", _decay),
            ],
        ),
        Entry(
            "r-max",
            "Maximin play in a model that is optimistic about what it has not tried.",
            RMax,
            [*PLANNING, Parameter("bound", None, "the reward of an unknown cell", exact, "Rmax")],
        ),
    ],
)
