"""Trees."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from ludens.equilibria.cfr.rules import DEFAULT_RULE, RULES, SAMPLING_METHODS
from ludens.equilibria.cfr.targets import asks_for_regret, is_for_regret
from ludens.formats.documents import TREE_FORMAT
from ludens.games import NormalForm
from ludens.games.environments import Environment, TreePlay
from ludens.games.trees import Tree
from ludens.games.trees.normal_forms import reduced_normal_form, simultaneous_tree
from ludens.games.trees.sequences import ImperfectRecall, recall_fault
from ludens.kinds import normal_form
from ludens.kinds.base import Kind, Options, Solver
from ludens.results import Solution
from ludens.runtime.names import choose, deferred

_TREE = ("tolerance", "policy")
_RUN = ("method", *_TREE, "iterations", "checkpoint", "memory_limit")
_BY_REGRET = Solver("cfr.minimisation:minimise_regret", (*_RUN, "exploitability"))
BY_SAMPLING = Solver("sampled_regret:sample_regret", (*_RUN, "seed"))
# These judge each information set by what its player believes there.
_NEED_RECALL = ("perfect-bayesian", "sequential", "quasi-perfect")


@dataclass(frozen=True)
class _InPlans(Solver):
    """A solver for tables, applied to the whole plans of a tree with imperfect recall."""

    concept: str = "nash"
    convert: Callable[[NormalForm], Any] = lambda table: table

    def __call__(self, game: Any, options: Options) -> Solution[Any]:
        from ludens.equilibria.trees.whole_plans import in_plans

        if options.get("method") == "lemke":
            options = {**options, "method": "lemke-howson"}
        solver = Solver(self.function, self.takes, self.fixed)
        return in_plans(
            game,
            self.concept,
            lambda table: solver(self.convert(table), options),
            options.get("tolerance"),
        )


class _Trees(Kind):
    def solver(self, game: Callable[[], Tree], concept: str, options: Options) -> Solver | None:
        method = options.get("method") if concept == "nash" else None
        if method in RULES or method in SAMPLING_METHODS:
            return _BY_REGRET if method in RULES else BY_SAMPLING
        if fault := recall_fault(game()):
            return self._without_recall(concept, fault)
        if method:
            from ludens.equilibria.trees.nash import METHODS

            # The tree's own solver would not suggest regret minimisation for a misspelt name.
            choose("method", method, [*METHODS, *RULES, *SAMPLING_METHODS])
        elif concept == "nash" and (asks_for_regret(options) or is_for_regret(game(), options)):
            return replace(_BY_REGRET, fixed={"method": DEFAULT_RULE})
        return self.solvers.get(concept)

    def _without_recall(self, concept: str, fault: str) -> Solver | None:
        if concept in _NEED_RECALL:
            raise ImperfectRecall(
                f"{fault} The concept '{concept}' needs perfect recall. Try 'subgame-perfect' or "
                "'trembling-hand', which are solved in the game's normal form."
            )
        concept = "subgame-perfect" if concept == "backward-induction" else concept
        if own := normal_form.KIND.solvers.get("nash" if concept == "subgame-perfect" else concept):
            return _InPlans(own.function, own.takes, own.fixed, concept)
        if own := self.solvers.get(concept):
            return _InPlans(own.function, ("tolerance",), own.fixed, concept, simultaneous_tree)
        return None


KIND = _Trees(
    "a tree",
    Tree,
    conversions={Environment: TreePlay, NormalForm: lambda tree: reduced_normal_form(tree).game},
    solvers={
        "nash": Solver("trees.nash:nash", ("method", *_TREE)),
        "subgame-perfect": Solver("trees.nash:subgame_perfect", _TREE),
        "backward-induction": Solver("trees.nash:subgame_perfect", _TREE),
        "perfect-bayesian": Solver("beliefs.refinements:perfect_bayesian", _TREE),
        "sequential": Solver("beliefs.refinements:sequential", _TREE),
        "trembling-hand": Solver("beliefs.refinements:trembling_hand", _TREE),
        "quasi-perfect": Solver("beliefs.refinements:quasi_perfect", _TREE),
        "quantal-response": Solver(
            "trees.quantal_response:agent_response", ("precision", "tolerance")
        ),
    },
    writers={
        "json": deferred("formats.json_game:write_tree"),
        "game": deferred("formats.language:write_game"),
        "efg": deferred("formats.efg:write_efg"),
    },
    readers={TREE_FORMAT: deferred("formats.json_game:tree_in")},
)
