"""The policies by name, the terms on which each may play, and their form as strategies."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from ludens.catalog.entries import Catalog, Entry, Parameter, whole
from ludens.catalog.strategies.entries import Published
from ludens.games import NormalForm
from ludens.games.numbers import exact, exact_share
from ludens.planners import unknown_games as policies
from ludens.planners.agents import IMPERFECT, PERFECT, Briefing, Observation, mixture
from ludens.planners.monitoring import MONITORING
from ludens.planners.stochastic_games import MinimaxQ, RMax
from ludens.planners.unknown_games import Explorer
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.limits import learning as limits
from ludens.strategies import Seat, Strategy
from ludens.strategies.agents import Agent
from ludens.strategies.notation import chance

_SOURCE = "Brafman and Tennenholtz 2004, 2005"
_SEES = {PERFECT: "the other's payoffs", IMPERFECT: "the other's moves"}


def check_monitoring(name: str, needed: str, monitoring: str) -> None:
    """Refuse a player who needs to see more than the monitoring shows."""
    if MONITORING.index(needed) < MONITORING.index(monitoring):
        raise InputError(
            f"{quoted(name)} needs to see {_SEES[needed]}, which {monitoring} monitoring hides. "
            f"Use {needed} monitoring."
        )


class Policy(Strategy):
    """A kind of agent with its parameters. As a strategy it is shown only the cells played."""

    transparent = False

    def __init__(self, kind: type[Explorer], name: str, **parameters: Any) -> None:
        self.kind, self.name = kind, name
        self._build: Callable[[Briefing], Explorer] = partial(kind, **parameters)

    def check(self, game: NormalForm, monitoring: str) -> None:
        """Refuse monitoring that hides too much, or a game outside the policy's class."""
        check_monitoring(self.name, self.kind.monitoring, monitoring)
        try:
            self._check_class(game)
        except InputError as error:
            raise InputError(f"{quoted(self.name)} cannot play here: {error}.") from None

    def _check_class(self, game: NormalForm) -> None:
        if math.prod(game.shape) > limits.MAX_UNKNOWN_CELLS:
            raise InputError(
                f"it tries every cell, of which there may be {limits.MAX_UNKNOWN_CELLS:,}"
            )
        self.kind.check(game)

    def agent(self, game: NormalForm, player: int) -> Explorer:
        """A new agent, which is told the game's shape and bounds and no more."""
        return self._build(Briefing.of(game, player, self.kind.monitoring))

    def start(self, seat: Seat) -> Explorer:
        if seat.game is None:
            raise InputError("it needs to see payoffs, and none were given")
        if self.kind.pays:
            raise InputError("it needs side payments, which these matches do not have")
        self._check_class(seat.game)
        return self.agent(seat.game, seat.player)

    def probabilities(self, memory: Explorer, seat: Seat) -> Sequence[float]:
        return mixture(memory.act(), len(seat.actions))

    def update(self, memory: Explorer, own: int, other: int, seat: Seat) -> Explorer:
        assert seat.game is not None, "start has refused a seat without a game"
        cell = (other, own) if seat.player else (own, other)
        memory.observe(Observation.of(seat.game, cell, seat.player, memory.monitoring))
        return memory


def _failure(text: str) -> float:
    if not 0 < (number := chance(text)) < 1:
        raise InputError(f"{quoted(text)} is not strictly between 0 and 1")
    return number


def _entry(name: str, kind: type[Explorer], summary: str, *parameters: Parameter) -> Published:
    return Published(name, summary, partial(Policy, kind, name), parameters, source=_SOURCE)


SHARE = Parameter("share", "1/2", "Row's part of the total beyond both maximin values", chance)

# Those that can do without side payments, and so can enter tournaments.
POLICY_STRATEGIES = [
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
    Published(
        "explore-then-reply",
        "Tries every cell, then gives the best reply to the other's last move. Needs to see moves.",
        partial(Policy, policies.ExploreThenReply, "explore-then-reply"),
        source="Best-reply dynamics, after the exploration of Brafman and Tennenholtz 2004",
    ),
]
_ENTRIES: list[Entry[Any]] = [
    *POLICY_STRATEGIES,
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
