"""Solution concepts other than Nash equilibrium, and how efficient equilibria are.

Each concept is a function from a game to its `Solution`. When the budget ends, a function returns
what it has, marked `stopped`, or raises `Stopped` if it has nothing.
"""

from ludens.equilibria.concepts.commitment import Stackelberg, stackelberg
from ludens.equilibria.concepts.correlation import CorrelatedEquilibria, correlated_equilibrium
from ludens.equilibria.concepts.dominance import (
    IteratedDominance,
    Rationalizable,
    iterated_dominance,
    rationalizable,
)
from ludens.equilibria.concepts.invasion import evolutionarily_stable
from ludens.equilibria.concepts.pareto import Efficiency, ParetoFront, efficiency, pareto_efficient
from ludens.equilibria.concepts.properness import proper
from ludens.equilibria.concepts.security import Maximin, Minmax, maximin, minmax

__all__ = [
    "CorrelatedEquilibria",
    "Efficiency",
    "IteratedDominance",
    "Maximin",
    "Minmax",
    "ParetoFront",
    "Rationalizable",
    "Stackelberg",
    "correlated_equilibrium",
    "efficiency",
    "evolutionarily_stable",
    "iterated_dominance",
    "maximin",
    "minmax",
    "pareto_efficient",
    "proper",
    "rationalizable",
    "stackelberg",
]
