"""What every kind of regret minimisation aims for, within which limits, and how near it came."""

from collections.abc import Sequence
from dataclasses import dataclass

from ludens.equilibria.trees.solution import Coverage
from ludens.games.trees import Tree
from ludens.runtime.errors import InputError
from ludens.runtime.limits.regret import MAX_ITERATIONS, MAX_SOLVING_GIGABYTES
from ludens.runtime.options import real_number, whole_number

GIGABYTE = 2**30
# For a run that is expected to reach its tolerance, and to stop there.
ITERATIONS_FOR_A_TOLERANCE = 10**7
# Of each player's stakes, where no target is given.
RELATIVE_TOLERANCE = 1e-4
History = Sequence[tuple[int, float]]


def iteration_count(iterations: object) -> int:
    """The user's number of iterations, checked."""
    return whole_number("The number of iterations", iterations, 1, MAX_ITERATIONS)


def gigabytes(memory_limit: float | None, default: float) -> float:
    """The user's memory limit, checked, or else the default."""
    return default if memory_limit is None else real_number("The memory limit", memory_limit, 0)


def check_memory(needed: float, memory_limit: float | None, what: str) -> None:
    """Refuse work that needs more bytes than the limit allows."""
    allowed = gigabytes(memory_limit, MAX_SOLVING_GIGABYTES)
    if needed > allowed * GIGABYTE:
        raise InputError(
            f"{what} needs about {needed / GIGABYTE:.3g} GB, over the memory limit of "
            f"{allowed:g} GB. --memory-limit raises it."
        )


def is_guaranteed(tree: Tree) -> bool:
    """Whether theory promises that average play converges to a Nash equilibrium."""
    return len(tree.players) == 1 or tree.is_strictly_competitive


@dataclass(frozen=True, kw_only=True)
class Convergence(Coverage):
    """How far a run came. Its one profile is an equilibrium only if it `converged`.

    Attributes:
        guaranteed: Whether theory promises convergence, as it does for two players whose payoffs
            have a constant sum. None if only a tree that was not built could tell.
        exploitability: The mean of what the players gain by deviating, recomputed from the tree.
        history: The iteration and the solver's own figure for that, at each check.
    """

    iterations: int = 0
    converged: bool = False
    guaranteed: bool | None = None
    exploitability: float | None = None
    history: History = ()
