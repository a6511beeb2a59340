"""When regret minimisation is chosen, what it aims for, and how near it came."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ludens.equilibria.cfr.rules import RULES, SAMPLING_METHODS
from ludens.equilibria.tree_records import Coverage
from ludens.games.trees import Tree
from ludens.games.trees.pruning import pruned
from ludens.runtime.errors import InputError
from ludens.runtime.limits.regret import MAX_ITERATIONS, MAX_PROGRAMMED_MOVES, MAX_SOLVING_GIGABYTES
from ludens.runtime.limits.trees import MAX_CHEAP_SEQUENCES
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
            have a constant sum. None if only a tree that was not built could tell. In the JSON it
            is ``nash_guarantee``.
        exploitability: The mean of what the players gain by deviating, recomputed from the tree.
        history: The iteration and the solver's own figure for that, at each check.
            ``plot("convergence")`` draws it.
    """

    iterations: int = 0
    converged: bool = False
    guaranteed: bool | None = None
    exploitability: float | None = None
    history: History = ()


# Finer tolerances, as a share of the range of payoffs, are quicker by a linear program.
_FINEST = 1e-9


def asks_for_regret(options: Mapping[str, Any]) -> bool:
    """Whether the method is regret minimisation or, if none is named, an option needs that."""
    if "method" in options:
        return options["method"] in RULES or options["method"] in SAMPLING_METHODS
    return not options.keys().isdisjoint(("exploitability", "iterations", "checkpoint"))


def is_for_regret(game: Tree, options: Mapping[str, Any]) -> bool:
    """Whether the game is a large constant-sum tree with hidden moves."""
    tolerance = options.get("tolerance")
    most = MAX_CHEAP_SEQUENCES if tolerance else MAX_PROGRAMMED_MOVES
    if len(game.players) != 2 or game.policy_size <= most:
        return False
    if game.has_perfect_information:
        return False
    tree = game if game.is_strictly_competitive and tolerance is None else pruned(game).tree
    low, high = tree.bounds[0]
    return tree.is_strictly_competitive and (
        tolerance is None or tolerance >= _FINEST * (high - low)
    )
