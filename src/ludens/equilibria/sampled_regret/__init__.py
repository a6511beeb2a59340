"""Monte Carlo counterfactual regret minimisation, for games too large to hold as trees."""

from ludens.equilibria.sampled_regret.minimisation import sample_regret

__all__ = ["sample_regret"]
