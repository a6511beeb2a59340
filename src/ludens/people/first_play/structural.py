"""Models of first play that state how people reason.

A precision is per payoff range, so with it no unit matters. λ is per unit of utility.
Ties are split evenly. A rule that names one action gets a *tremble*, the chance of
choosing uniformly instead, without which one stray choice would have likelihood zero.

The hierarchies have levels 0 to 7. In a tree, a level plans its own later moves, and learns about
the others' levels from theirs. Adding a constant to the payoffs changes only the models that use
x^α, including those of `bagged_trees`, because that utility is measured from zero.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, ClassVar, Self

import numpy as np

from ludens.games.numbers import Floats
from ludens.people.first_play.batches import Batch, best, logit
from ludens.people.first_play.data import Position, actions_at
from ludens.people.first_play.estimator import Sample, modal_hits, samples
from ludens.people.first_play.parametric import Parametric, Range, RiskAverse, middle_best
from ludens.people.first_play.stacks import Cases, Values
from ludens.runtime.limits.first_play import MAX_LEVEL
from ludens.runtime.options import whole_number

HIGHEST_HIERARCHY_LEVEL = 7
_TREMBLE = Range((0.0, 0.1, 0.3, 0.6, 1.0))
_PRECISION = Range((0.0, 3.0, 10.0, 30.0, 200.0))


class Uniform(Parametric):
    """Every action is equally likely."""

    def chances(self, batch: Batch, values: Values) -> Floats:
        return batch.uniform

    def policy(self, cases: Cases) -> Floats:
        return cases.agents.uniform

    def predict_proba(self, X: Sequence[Position]) -> list[Floats]:
        """This needs no payoffs, so no game is too large."""
        widths = (len(actions_at(*position)) for position in X)
        return [np.full(width, 1 / width) for width in widths]

    def fit(self, X: Sequence[Position], y: Sequence[Floats], start: Any = None) -> Self:
        self.estimates_ = {}
        return self


class Rule(Parametric):
    """A rule of choice that is followed except for a tremble."""

    ranges: ClassVar[Mapping[str, Range]] = {"tremble": _TREMBLE}

    def __init__(self, *, tremble: float | None = None) -> None:
        self.tremble = tremble

    def intended(self, batch: Batch, values: Values) -> Floats:
        """The rule's own choice."""
        raise NotImplementedError

    def chances(self, batch: Batch, values: Values) -> Floats:
        tremble = values["tremble"]
        return (1 - tremble) * self.intended(batch, values) + tremble / batch.actions


class UniformNash(Rule):
    """Any action of a pure Nash equilibrium, or any action at all if there is none."""

    def intended(self, batch: Batch, values: Values) -> Floats:
        return best(batch.equilibria.max(axis=2, keepdims=True).astype(float))


class ParetoNash(Rule):
    """The pure equilibrium that Pareto-dominates the others, or any action if there is none."""

    def intended(self, batch: Batch, values: Values) -> Floats:
        return best(batch.dominant_equilibria.max(axis=2, keepdims=True).astype(float))


class LevelK(Rule):
    """The best reply to level k − 1, where level 0 is uniform (Nagel 1995)."""

    def __init__(self, *, k: int = 1, tremble: float | None = None) -> None:
        self.k, self.tremble = k, tremble

    def intended(self, batch: Batch, values: Values) -> Floats:
        return best(batch.level_values(whole_number("The level", self.k, 1, MAX_LEVEL)))

    def policy(self, cases: Cases) -> Floats:
        agents, tremble = cases.agents, cases.values["tremble"]
        policy = agents.uniform
        for _ in range(whole_number("The level", self.k, 1, MAX_LEVEL)):
            policy = agents.reply(cases.payoffs, policy, agents.best)
        return (1 - tremble) * policy + tremble * agents.uniform


class LevelOneAlpha(Rule):
    """Level 1 with utility x^α (Fudenberg and Liang 2019), and −|x|^α for losses.

    As in that paper, α is chosen for modal accuracy: it is the middle one of the best on its grid.
    """

    ranges: ClassVar[Mapping[str, Range]] = {
        "alpha": Range([step / 200 for step in range(5, 201, 5)], smooth=False),
        "tremble": _TREMBLE,
    }

    def __init__(self, *, alpha: float | None = None, tremble: float | None = None) -> None:
        self.alpha, self.tremble = alpha, tremble

    def intended(self, batch: Batch, values: Values) -> Floats:
        return best(batch.risk_averse_values(values["alpha"]))

    def _settled(self, data: Sequence[Sample]) -> dict[str, float]:
        if self.alpha is not None:
            return {}
        grid = np.array(self.ranges["alpha"].grid)
        totals = np.concatenate([self._hits(part, {"alpha": grid}) for part in data]).sum(axis=0)
        return {"alpha": float(grid[middle_best(totals)])}

    def _hits(self, part: Sample, values: Values) -> Floats:
        return modal_hits(self.intended(part.batch, values), part.counts[..., None])

    def _merits(self, X: Sequence[Position], y: Sequence[Floats], values: Values) -> Floats:
        """The choices of an observation share its hit."""
        shares = np.empty((len(X), len(values["alpha"])))
        for part in samples(X, y):
            shares[part.places] = self._hits(part, values) / part.counts.sum(axis=1, keepdims=True)
        return shares.repeat(list(map(len, y)), axis=0)


class QuantalLevelOne(RiskAverse):
    """A logit reply to uniform play, with the utility of `LevelOneAlpha`."""

    ranges: ClassVar[Mapping[str, Range]] = {
        "alpha": Range((0.025, 0.6, 2.0)),
        "precision": _PRECISION,
    }

    def chances(self, batch: Batch, values: Values) -> Floats:
        return logit(values["precision"] * batch.risk_averse_values(values["alpha"]))

    def policy(self, cases: Cases) -> Floats:
        utility = cases.risk_averse(cases.values["alpha"])
        return cases.agents.reply(utility, cases.agents.uniform, cases.logit)


class CognitiveHierarchy(Parametric):
    """Poisson levels of mean τ, each replying to those below (Camerer, Ho and Chong 2004)."""

    ranges: ClassVar[Mapping[str, Range]] = {
        "tau": Range([step / 20 for step in range(81)], smooth=False)
    }

    def __init__(self, *, tau: float | None = None) -> None:
        self.tau = tau

    def chances(self, batch: Batch, values: Values) -> Floats:
        return _hierarchy(batch, values["tau"], best)

    def policy(self, cases: Cases) -> Floats:
        return _hierarchy_policy(cases, cases.agents.best)


class QuantalHierarchy(Parametric):
    """The cognitive hierarchy with logit replies (Wright and Leyton-Brown 2017)."""

    ranges: ClassVar[Mapping[str, Range]] = {
        "tau": Range((0.0, 0.5, 1.0, 2.0, 4.0)),
        "precision": _PRECISION,
    }

    def __init__(
        self,
        *,
        tau: float | None = None,
        precision: float | None = None,
        lambda_: float | None = None,
    ) -> None:
        self.tau, self.precision, self.lambda_ = tau, precision, lambda_

    def chances(self, batch: Batch, values: Values) -> Floats:
        return _hierarchy(batch, values["tau"], lambda worth: logit(values["precision"] * worth))

    def policy(self, cases: Cases) -> Floats:
        return _hierarchy_policy(cases, cases.logit)


def _hierarchy(batch: Batch, tau: Floats, reply: Callable[[Floats], Floats]) -> Floats:
    """The play of all levels up to the highest, whose Poisson weights are scaled to total 1."""
    mine, theirs = batch.uniform, batch.swapped.uniform
    for share in _newcomers(tau):
        mine, theirs = (
            (1 - share) * mine + share * reply(batch.own @ theirs),
            (1 - share) * theirs + share * reply(batch.other @ mine),
        )
    return mine


def _hierarchy_policy(cases: Cases, choose: Callable[[Floats], Floats]) -> Floats:
    """The same in any game. In a tree, a player's earlier moves are evidence of its level."""
    agents = cases.agents
    policy, plan = agents.uniform, agents.plan(agents.uniform)
    for share in _newcomers(cases.values["tau"]):
        plan = (1 - share) * plan + share * agents.plan(agents.reply(cases.payoffs, policy, choose))
        policy = plan / agents.over_sets(plan)
    return policy


def _newcomers(tau: Floats) -> Iterator[Floats]:
    """The share of each level from 1 among all the levels up to it."""
    weight = total = np.ones_like(tau)
    for level in range(1, HIGHEST_HIERARCHY_LEVEL + 1):
        weight = weight * tau / level
        total = total + weight
        yield weight / total
