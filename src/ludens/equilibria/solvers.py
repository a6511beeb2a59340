"""Which function answers which concept for which form of game, and the options that it takes."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import Any

from ludens.equilibria.counterfactual.rules import RULES, SAMPLING_METHODS
from ludens.games import NormalForm
from ludens.games.trees import Tree
from ludens.games.trees.sequences import ImperfectRecall, recall_fault
from ludens.games.typed import TypedGame
from ludens.library import load, load_table, load_tree
from ludens.results import Result
from ludens.runtime.errors import InputError

Options = Mapping[str, Any]


@dataclass(frozen=True)
class Solver:
    """A function of a game, whose module loads only when it is called.

    Attributes:
        function: As ``module:name``, within this package.
        takes: The options of `solve` that it accepts, with ``policy`` if its answer is one.
        fixed: Arguments that it always gets.
    """

    function: str
    takes: tuple[str, ...] = ()
    fixed: Options = field(default_factory=dict)

    def __call__(self, game: Any, options: Options) -> Result:
        function: Callable[..., Result] = resolve_name(f"ludens.equilibria.{self.function}")
        return function(game, **self.fixed, **options)


@dataclass(frozen=True)
class _InPlans(Solver):
    """A solver for tables, applied to the whole plans of a tree with imperfect recall."""

    concept: str = "nash"
    convert: Callable[[Any], Any] = load

    def __call__(self, game: Any, options: Options) -> Result:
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


_NASH = ("method", "tolerance")
_TREE = ("tolerance", "policy")
_PATH = ("precision", "tolerance")
_RUN = (*_NASH, "iterations", "checkpoint", "memory_limit", "policy")

TABLE_CONCEPTS = {
    "nash": Solver("nash:nash_equilibria", _NASH),
    "correlated": Solver("concepts:correlated_equilibrium"),
    "coarse-correlated": Solver("concepts:correlated_equilibrium", fixed={"coarse": True}),
    "stackelberg": Solver("concepts:stackelberg", ("leader",)),
    "maximin": Solver("concepts:maximin"),
    "minmax": Solver("concepts:minmax"),
    "rationalizable": Solver("concepts:rationalizable"),
    "ess": Solver("concepts:evolutionarily_stable"),
    "proper": Solver("concepts:proper", ("tolerance",)),
    "iterated-dominance": Solver("concepts:iterated_dominance"),
    "iterated-weak-dominance": Solver("concepts:iterated_dominance", fixed={"weak": True}),
    "pareto": Solver("concepts:pareto_efficient"),
    "dominant": Solver("typed:dominant_in"),
    "quantal-response": Solver("many_players:quantal_response", _PATH),
}
TREE_CONCEPTS = {
    "nash": Solver("trees.solving:nash", (*_NASH, "policy")),
    "subgame-perfect": Solver("trees.solving:subgame_perfect", _TREE),
    "backward-induction": Solver("trees.solving:subgame_perfect", _TREE),
    "perfect-bayesian": Solver("beliefs:perfect_bayesian", _TREE),
    "sequential": Solver("beliefs:sequential", _TREE),
    "trembling-hand": Solver("beliefs:trembling_hand", _TREE),
    "quasi-perfect": Solver("beliefs:quasi_perfect", _TREE),
    "quantal-response": Solver("trees.response_path:agent_response", _PATH),
}
TYPED_CONCEPTS = {
    "nash": Solver("typed:solve_typed", _NASH, {"concept": "bayes-nash"}),
    **{
        name: Solver("typed:solve_typed", ("tolerance",), {"concept": name})
        for name in ("dominant", "ex-post", "safety-level", "minimax-regret", "competitive-ratio")
    },
}
CONCEPTS = tuple(TABLE_CONCEPTS | TREE_CONCEPTS | TYPED_CONCEPTS)
SPELLINGS = {
    "bayes-nash": "nash",
    "bayesian-nash": "nash",
    "spe": "subgame-perfect",
    "spne": "subgame-perfect",
    "pbe": "perfect-bayesian",
    "qre": "quantal-response",
    "maxmin": "maximin",
    "minimax": "minmax",
    "rationalisable": "rationalizable",
    "evolutionarily-stable": "ess",
}

_Form = tuple[Mapping[str, Solver], Callable[[Any], Any]]
_AS_TABLE: _Form = TABLE_CONCEPTS, load_table
_AS_TREE: _Form = TREE_CONCEPTS, load_tree
# A game is put into the first of its forms that has the concept.
_FORMS: dict[type, tuple[_Form, ...]] = {
    NormalForm: (_AS_TABLE, _AS_TREE),
    Tree: (_AS_TREE, _AS_TABLE),
    TypedGame: ((TYPED_CONCEPTS, load), _AS_TREE, _AS_TABLE),
}
# These judge each information set by what its player believes there.
_NEED_RECALL = ("perfect-bayesian", "sequential", "quasi-perfect")

# These methods find a Nash equilibrium of any game. Sampling takes rules as they are.
_BY_REGRET = Solver("counterfactual.solving:minimise_regret", (*_RUN, "exploitability"))
_BY_SAMPLING = Solver("sampled_regret:sample_regret", (*_RUN, "seed"))
REGRET_METHODS: dict[str, tuple[Solver, Callable[[Any], Any]]] = {
    **dict.fromkeys(RULES, (_BY_REGRET, load_tree)),
    **dict.fromkeys(SAMPLING_METHODS, (_BY_SAMPLING, lambda rules: rules)),
}

# An answer that is exact, certain or small meets these options without taking them.
_ALWAYS_MET = ("tolerance", "seed", "memory_limit")
_PURPOSES = {
    "method": "Nash equilibria",
    "leader": "the concept 'stackelberg'",
    "precision": "the concept 'quantal-response'",
    "exploitability": "regret minimisation without sampling, as by the method 'cfr+'",
    "iterations": "regret minimisation, as by the method 'cfr+'",
    "checkpoint": "regret minimisation, as by the method 'cfr+'",
    "policy": "the equilibria of a tree with perfect recall; --json gives any answer's strategies",
}


def solver_for(game: Any, concept: str, method: str) -> tuple[Solver, Callable[[Any], Any]]:
    """The solver, and what puts the game into the form that it takes."""
    if concept == "nash" and method in REGRET_METHODS:
        return REGRET_METHODS[method]
    if isinstance(game, Tree) and (fault := recall_fault(game)):
        if concept in _NEED_RECALL:
            raise ImperfectRecall(
                f"{fault} The concept '{concept}' needs players who remember. Try "
                "'subgame-perfect' or 'trembling-hand', which are solved in whole plans."
            )
        concept = "subgame-perfect" if concept == "backward-induction" else concept
        for solvers, convert in _FORMS[NormalForm]:
            if own := solvers.get("nash" if concept == "subgame-perfect" else concept):
                takes = tuple(name for name in own.takes if name != "policy")
                return _InPlans(own.function, takes, own.fixed, concept, convert), load
    forms = next(forms for kind, forms in _FORMS.items() if isinstance(game, kind))
    for solvers, convert in forms:
        if concept in solvers:
            return solvers[concept], convert
    raise InputError(
        f"The concept '{concept}' is for a game with states and private types, and this is "
        f"a {'tree' if isinstance(game, Tree) else 'table'}. Try 'nash' or 'maximin'."
    )


def taken_by(solver: Solver, options: Options, asked: str) -> dict[str, Any]:
    """The options that the solver takes. Any other that would go unmet is refused."""
    for name in options:
        if name not in solver.takes + _ALWAYS_MET:
            raise InputError(
                f"The option '{name}' does not apply to {asked}. It is for {_PURPOSES[name]}."
            )
    return {name: value for name, value in options.items() if name in solver.takes}
