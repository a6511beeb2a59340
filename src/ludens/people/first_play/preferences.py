"""Logit equilibrium among people who care about risk, or about what the others get.

Everybody has the same preferences, and knows it. With more than two players, a comparison with
"the other" is the mean of the comparisons with each.
"""

from collections.abc import Mapping
from typing import ClassVar

from ludens.games.numbers import Floats
from ludens.people.first_play.agent_logit import logit_equilibria
from ludens.people.first_play.parametric import Parametric, Range, RiskAverse
from ludens.people.first_play.stacks import Cases

_PRECISION = Range((0.0, 100.0), starts=(2.0, 6.0, 20.0))
_WEIGHT = Range((-1.0, 1.0), starts=(-0.3, 0.0, 0.4))


class _LogitEquilibrium(Parametric):
    def utility(self, cases: Cases) -> Floats:
        raise NotImplementedError

    def policy(self, cases: Cases) -> Floats:
        return logit_equilibria(cases.agents, self.utility(cases), cases.values["precision"])


class RiskAverseResponse(_LogitEquilibrium, RiskAverse):
    """Utility is x^α, and −|x|^α for losses (Goeree, Holt and Palfrey 2002)."""

    ranges: ClassVar[Mapping[str, Range]] = {
        "alpha": Range((0.025, 2.0), starts=(0.5, 1.0)),
        "precision": _PRECISION,
    }

    def utility(self, cases: Cases) -> Floats:
        return cases.risk_averse(cases.values["alpha"])


class FehrSchmidt(_LogitEquilibrium):
    """Each unit of being behind costs α, and each of being ahead β (Fehr and Schmidt 1999)."""

    ranges: ClassVar[Mapping[str, Range]] = {
        "alpha": Range((0.0, 5.0), starts=(0.0, 0.3, 1.0)),
        "beta": Range((0.0, 1.0), starts=(0.0, 0.3, 0.6)),
        "precision": _PRECISION,
    }

    def __init__(
        self,
        *,
        alpha: float | None = None,
        beta: float | None = None,
        precision: float | None = None,
        lambda_: float | None = None,
    ) -> None:
        self.alpha, self.beta, self.precision, self.lambda_ = alpha, beta, precision, lambda_

    def utility(self, cases: Cases) -> Floats:
        own, ahead, behind, _ = cases.amounts
        return own - cases.values["alpha"] * behind - cases.values["beta"] * ahead


class CharnessRabin(_LogitEquilibrium):
    """The other's payoff has weight ρ when ahead, and σ when behind (Charness and Rabin 2002)."""

    ranges: ClassVar[Mapping[str, Range]] = {
        "rho": _WEIGHT,
        "sigma": _WEIGHT,
        "precision": _PRECISION,
    }

    def __init__(
        self,
        *,
        rho: float | None = None,
        sigma: float | None = None,
        precision: float | None = None,
        lambda_: float | None = None,
    ) -> None:
        self.rho, self.sigma, self.precision, self.lambda_ = rho, sigma, precision, lambda_

    def utility(self, cases: Cases) -> Floats:
        own, ahead, behind, _ = cases.amounts
        return own - cases.values["rho"] * ahead + cases.values["sigma"] * behind


class Reciprocity(CharnessRabin):
    """The same, with θ less weight on a player who has misbehaved.

    To misbehave is to pass up an ending that pays the other more, and all together no less, than
    any that is still possible. It is recognised only in trees of perfect information.
    """

    ranges: ClassVar[Mapping[str, Range]] = {
        **CharnessRabin.ranges,
        "theta": Range((-1.0, 1.0), starts=(0.0,)),
    }

    def __init__(
        self,
        *,
        rho: float | None = None,
        sigma: float | None = None,
        precision: float | None = None,
        theta: float | None = None,
        lambda_: float | None = None,
    ) -> None:
        super().__init__(rho=rho, sigma=sigma, precision=precision, lambda_=lambda_)
        self.theta = theta

    def utility(self, cases: Cases) -> Floats:
        return super().utility(cases) - cases.values["theta"] * cases.amounts[3]
