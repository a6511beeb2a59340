"""`solve`: one entry to every solution concept."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, overload

from ludens.equilibria.counterfactual.choosing import is_for_regret
from ludens.equilibria.counterfactual.rules import DEFAULT_RULE, SAMPLING_METHODS
from ludens.equilibria.solvers import CONCEPTS as CONCEPTS
from ludens.equilibria.solvers import REGRET_METHODS, SPELLINGS, solver_for, taken_by
from ludens.games import NormalForm
from ludens.games.trees import Tree
from ludens.games.trees.sequences import recall_fault
from ludens.games.typed import TypedGame
from ludens.library import load
from ludens.results import Block, Result, Text
from ludens.runtime.budget import Stopped, limited
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.files import check_outputs
from ludens.runtime.names import choose, plain_name

if TYPE_CHECKING:
    from ludens.equilibria.solution import NashSolution
    from ludens.equilibria.trees.solution import TreeSolution


@dataclass(frozen=True, kw_only=True)
class Unfinished(Result):
    """What is left of a concept that has no partial answer, when the budget ends first."""

    game: NormalForm | Tree | TypedGame
    complete: bool = False
    equilibria: tuple[()] = ()

    def content(self) -> Mapping[str, Any]:
        return {"complete": self.complete, "equilibria": self.equilibria}

    def heading(self) -> str:
        return self.game.heading()

    def describe(self) -> Sequence[Block]:
        return [Text(f"The work ended before there was an answer: {self.stopped}.", "warning")]


@overload
def solve(
    game: NormalForm, *, concept: Literal["nash"] = ..., **options: Any
) -> "NashSolution": ...
@overload
def solve(
    game: Tree, *, concept: Literal["nash", "subgame-perfect"] = ..., **options: Any
) -> "TreeSolution": ...
@overload
def solve(game: Any, *, concept: str = ..., **options: Any) -> Result: ...
def solve(  # type: ignore[misc]
    game: Any,
    *,
    concept: str = "nash",
    method: str | None = "auto",
    tolerance: float | None = None,
    leader: str | int | None = None,
    precision: float | None = None,
    exploitability: float | None = None,
    iterations: int | None = None,
    checkpoint: str | PathLike[str] | None = None,
    memory_limit: float | None = None,
    seed: int | None = None,
    policy: str | PathLike[str] | None = None,
    kind: str | None = None,
    html: Any = None,
    time_limit: float | None = None,
    workers: int | None = None,
) -> Result:
    """What rational players do in a game.

    Args:
        game: Anything that `ludens.load` takes.
        concept: Such as ``"nash"``, ``"correlated"`` or ``"sequential"``. One that is for tables
            takes a tree's reduced normal form, and one that is for trees takes a table as a tree of
            simultaneous moves. For a typed game ``"nash"`` means Bayes-Nash, and those concepts
            take its tree. A tree with imperfect recall is solved in whole plans.
        method: For Nash equilibria, such as ``"enumeration"``, ``"lemke-howson"`` or ``"cfr"``.
            The default chooses by size.
        tolerance: The most that a player may gain by deviating from an approximate answer. The
            default is 1e-6 of that player's stakes, or 1e-4 for regret minimisation.
        leader: For Stackelberg, the name or position of the player who commits.
        precision: For quantal response, the logit parameter at which to stop.
        exploitability: For regret minimisation, the most that players may gain on average.
        iterations: For regret minimisation, the most to run; with no target, exactly so many.
        checkpoint: For regret minimisation, a file to save the run to and to resume it from.
        memory_limit: For regret minimisation, in gigabytes.
        seed: For its sampling methods.
        policy: A file to save a tree's first equilibrium to, as .json, .csv or .parquet.
        kind: ``"zero-sum"`` or ``"symmetric"``, for a table with one number per cell.
        html: A file to write the answer to, as one page.
        time_limit: Seconds after which to hand back what there is.
        workers: The number of threads; by default one per core.

    Example:
        >>> [str(e.strategies[0][0]) for e in solve("stag-hunt").equilibria]
        ['1', '0', '2/3']
    """
    concept = choose("concept", SPELLINGS.get(plain_name(str(concept)), concept), CONCEPTS)
    if tolerance is not None and not (isinstance(tolerance, Real) and 0 < tolerance < math.inf):
        raise InputError(f"The tolerance is a positive number, not {quoted(tolerance)}.")
    check_outputs([checkpoint, policy, html], [game])
    if policy is not None:
        from ludens.formats.policy_files import policy_suffix

        policy_suffix(Path(policy))  # A wrong name should not cost a long run.
    given = {
        "tolerance": tolerance and float(tolerance),
        "leader": leader,
        "precision": precision,
        "exploitability": exploitability,
        "iterations": iterations,
        "checkpoint": checkpoint,
        "memory_limit": memory_limit,
        "seed": seed,
        "policy": policy,
    }
    options = {name: value for name, value in given.items() if value is not None}
    method = plain_name("auto" if method is None else str(method))
    # Sampling takes rules as they are, since their tree may be far too large to build.
    if kind is not None or concept != "nash" or method not in SAMPLING_METHODS:
        game = load(game, kind=kind)
    if concept == "nash":
        method = _nash_method(game, method, options)
    if method != "auto":
        options = {"method": method, **options}
    solver, convert = solver_for(game, concept, method)
    is_named = concept == "nash" and method != "auto"
    asked = f"the method {quoted(method)}" if is_named else f"the concept '{concept}' in this game"
    options = taken_by(solver, options, asked)
    options.pop("policy", None)

    with limited(time_limit, workers):
        try:
            result = solver(convert(game), options)
        except Stopped as stop:
            result = Unfinished(game=game, stopped=str(stop))
    settings = {**result.settings, "concept": concept, **options, "time_limit": time_limit}
    result = replace(result, settings=settings)
    if policy is not None and getattr(result, "equilibria", None):
        from ludens.library.policies import save_policy

        save_policy(result, policy)
    if html is not None:
        result.to_html(html)
    return result


def _nash_method(game: object, method: str, options: Mapping[str, Any]) -> str:
    if isinstance(game, Tree) and recall_fault(game):
        return method
    if method == "auto":
        return DEFAULT_RULE if is_for_regret(game, options) else method
    if isinstance(game, Tree) and method not in REGRET_METHODS:
        from ludens.equilibria.trees.solving import METHODS

        # The tree's own solver would not suggest regret minimisation for a misspelt name.
        return choose("method", method, [*METHODS, *REGRET_METHODS])
    return method
