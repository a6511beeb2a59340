"""`solve`: one entry to every solution concept."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import TYPE_CHECKING, Any, Literal, Unpack, overload

from ludens.equilibria.counterfactual.checkpoints import CHECKPOINT
from ludens.equilibria.counterfactual.choosing import is_for_regret
from ludens.equilibria.counterfactual.rules import DEFAULT_RULE, SAMPLING_METHODS
from ludens.equilibria.solvers import CONCEPTS as CONCEPTS
from ludens.equilibria.solvers import REGRET_METHODS, SPELLINGS, solver_for, taken_by
from ludens.formats.policy_files import POLICY
from ludens.games import NormalForm
from ludens.games.trees import Tree
from ludens.games.trees.sequences import recall_fault
from ludens.games.typed import TypedGame
from ludens.library import load
from ludens.results import Block, Result, Text
from ludens.runtime.budget import Stopped, limited
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.names import choose, plain_name
from ludens.verbs import args, verb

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
@verb(  # type: ignore[misc]
    "rational",
    writes={"checkpoint": CHECKPOINT, "policy": POLICY},
    measures=("equilibria.*.payoffs", "equilibria.*.strategies", "equilibria.*.regret"),
)
def solve(
    game: args.Game,
    *,
    concept: str = "nash",
    leader: args.Player = None,
    precision: float | None = None,
    method: str | None = "auto",
    tolerance: float | None = None,
    exploitability: float | None = None,
    iterations: int | None = None,
    checkpoint: args.Checkpoint = None,
    memory_limit: args.MemoryLimit = None,
    policy: args.File | None = None,
    kind: args.Kind = None,
    seed: args.Seed = None,
    time_limit: args.TimeLimit = None,
    workers: args.Workers = None,
    **_files: Unpack[args.Files],
) -> Result:
    """Find a game's Nash equilibria, or apply another solution concept.

    A concept for tables takes a tree's reduced normal form, and a concept for trees takes a table
    as a tree of simultaneous moves. In a game with types, nash means Bayes-Nash.

    Args:
        concept: For any game: `nash`, `correlated`, `coarse-correlated`, `stackelberg`, `maximin`,
            `minmax`, `dominant`, `iterated-dominance`, `iterated-weak-dominance`, `rationalizable`,
            `pareto`, `ess`, `quantal-response`, `trembling-hand` or `proper`. Chiefly for trees:
            `backward-induction`, `subgame-perfect`, `perfect-bayesian`, `sequential` or
            `quasi-perfect`. For games with types: `bayes-nash`, `ex-post`, `safety-level`,
            `minimax-regret` or `competitive-ratio`.
        leader: For `stackelberg`, the player who commits first.
        precision: For `quantal-response`, how sharply players reply: the logit parameter.
        method: How to find Nash equilibria: `auto`, `enumeration`, `pure`, `linear-program` or
            `logit`; for tables also `lemke-howson`, `supports` or `homotopy`; for trees also
            `lemke`, `backward-induction`, `best-reply`, or regret minimisation: `blended-cfr`,
            `cfr`, `cfr+`, `linear-cfr`, `discounted-cfr`, `predictive-cfr+`, `external-sampling`
            or `outcome-sampling`.
        tolerance: The most that a player may gain by deviating from an answer that is not exact. By
            default it is 1e-6 of what the player has at stake, or 1e-4 for regret minimisation.
        exploitability: For CFR, the most that the players may gain on average.
        iterations: For CFR, the most iterations to run; with no target, exactly so many.
        policy: Save a tree's first equilibrium as .json, .csv or .parquet.

    Example:
        $ ludens solve battle-of-the-sexes

        >>> [str(e.strategies[0][0]) for e in solve("stag-hunt").equilibria]
        ['1', '0', '2/3']
    """
    concept = choose("concept", SPELLINGS.get(plain_name(str(concept)), concept), CONCEPTS)
    if tolerance is not None and not (isinstance(tolerance, Real) and 0 < tolerance < math.inf):
        raise InputError(f"The tolerance is a positive number, not {quoted(tolerance)}.")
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
