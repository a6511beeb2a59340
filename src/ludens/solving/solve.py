"""`solve`: one entry to every solution concept."""

import math
from collections.abc import Callable
from dataclasses import replace
from numbers import Real
from typing import Any, Unpack

from ludens.equilibria.cfr.rules import SAMPLING_METHODS
from ludens.games import NormalForm
from ludens.games.continuous import ContinuousGame
from ludens.games.letters import GameWithLetters
from ludens.games.stochastic import StochasticGame
from ludens.games.trees import Tree
from ludens.kinds import Solver, as_form, forms, kind_of, kinds, unsuited
from ludens.kinds.base import Options
from ludens.kinds.tree import BY_SAMPLING
from ludens.library import load
from ludens.results import Solution
from ludens.results.values import listed
from ludens.runtime.budget import Stopped, limited
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.names import choose, plain_name
from ludens.runtime.options import flag, refuse_options
from ludens.verbs import args, verb

_SPELLINGS = {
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

_DOUBLE_ORACLE = Solver("double_oracle:double_oracle", ("method", "tolerance", "iterations"))
_UNSUGGESTED = ("backward-induction", "safety-level", "minimax-regret", "competitive-ratio")

# An answer that is exact, certain or small meets these options without taking them.
_ALWAYS_MET = ("tolerance", "seed", "memory_limit")
_PURPOSES = {
    "method": "the Nash equilibria of a table or a tree",
    "symmetric": "the Nash equilibria of a table or of a game with a group",
    "assume": "letters that are left free, as by --free a,c",
    "leader": "the concept 'stackelberg'",
    "disagreement": "the concept 'nash-bargaining'",
    "precision": "the concept 'quantal-response'",
    "exploitability": "regret minimisation without sampling, as by the method 'cfr+'",
    "iterations": "regret minimisation, as by the method 'cfr+'",
    "checkpoint": "regret minimisation, as by the method 'cfr+'",
    "policy": "the equilibria of a tree with perfect recall; --json gives any answer's strategies",
}


@verb(
    "main",
    writes={
        "checkpoint": "equilibria.cfr.checkpoints:CHECKPOINT",
        "policy": "formats.policy_files:POLICY",
        "punishments": "formats.strategy_files.machine_writer:MACHINES",
    },
    measures=("equilibria.*.payoffs", "equilibria.*.strategies", "equilibria.*.regret"),
)
def solve(
    game: args.Game,
    *,
    concept: str = "nash",
    steps: bool = False,
    repeat: args.Repeats = None,
    discount: args.ExactProbability = None,
    payoff: args.List = None,
    outcome: args.List = None,
    punishments: args.File | None = None,
    symmetric: bool = False,
    unreduced: bool = False,
    free: args.ListedNames = None,
    assume: args.Condition = None,
    leader: args.Player = None,
    disagreement: args.List = None,
    precision: float | None = None,
    method: str | None = "auto",
    tolerance: float | None = None,
    exploitability: float | None = None,
    iterations: int | None = None,
    replies: args.ListedNames = None,
    start: args.List = None,
    checkpoint: args.Checkpoint = None,
    memory_limit: args.MemoryLimit = None,
    policy: args.File | None = None,
    kind: args.Kind = None,
    seed: args.Seed = None,
    time_limit: args.TimeLimit = None,
    workers: args.Workers = None,
    **_files: Unpack[args.Files],
) -> Any:
    """Find a game's Nash equilibria, or apply another solution concept.

    A concept for payoff tables is applied to a tree's reduced normal form, and a concept for trees
    treats a table as a tree of simultaneous moves. In a Bayesian game, `nash` means Bayes-Nash.

    Args:
        concept: For games with finitely many actions: `nash`, `correlated`, `coarse-correlated`,
            `stackelberg`, `maximin`, `minmax`, `dominant`, `iterated-dominance`,
            `iterated-weak-dominance`, `rationalizable`, `pareto`, `nash-bargaining`, `ess`,
            `quantal-response`, `trembling-hand` or `proper`. Real choices take `nash`,
            `subgame-perfect`, `perfect-bayesian` and `nash-bargaining`.
            Chiefly for trees: `backward-induction`, `subgame-perfect`, `perfect-bayesian`,
            `sequential` or `quasi-perfect`. For games with types: `bayes-nash`, `ex-post`,
            `safety-level`, `minimax-regret` or `competitive-ratio`. Usual spellings such as `spe`,
            `pbe`, `qre` and `minimax` work too.
        steps: Show the working step by step.
        repeat: Play the game this many times, or `inf` for ever, and find the payoffs of the
            subgame-perfect equilibria in pure actions.
        discount: With `repeat`, the discount factor, such as 0.9 or 2/3. Without one, a finite game
            is not discounted, and an infinite game gets the folk theorem's set of payoffs.
        payoff: With `repeat`, the payoffs to sustain, such as `7,7`. In a finite game, give totals
            to get a plan. In an infinite game, give averages to get the least discount factor.
        outcome: In an infinitely repeated game, find the least discount factor that sustains these
            actions in every round, such as `C,C`.
        punishments: In an infinitely repeated game with a `discount`, save the harshest punishments
            as .toml, for `ludens sustain`.
        symmetric: Keep only the equilibria in which interchangeable players use the same strategy.
        unreduced: Solve a tree in its full normal form, in which a strategy names an action at
            every information set.
        free: Leave these parameters as letters, such as `a,c`, and give the answer case by case.
        assume: What is known of the letters, such as 'a > c'. A letter is positive unless you
            compare it with zero or less.
        leader: For `stackelberg`, the player who commits; by default the first.
        disagreement: For `nash-bargaining`, the payoffs without an agreement: one for each player
            such as `1,2`, one for all, `maximin` or `nash`.
        precision: For `quantal-response`, the logit parameter λ; by default the limit as it grows.
        method: How to find Nash equilibria: `auto`, `enumeration`, `pure`, `linear-program`,
            `double-oracle` or `logit`; for tables also `lemke-howson`, `supports` or `homotopy`;
            for trees also `lemke`, `backward-induction`, `best-reply`, or counterfactual regret
            minimisation (CFR): `blended-cfr`, `cfr`, `cfr+`, `linear-cfr`, `discounted-cfr`,
            `predictive-cfr+`, `external-sampling` or `outcome-sampling`.
        tolerance: The most that a player may gain by deviating from an approximate answer. The
            default is 1e-6 of the player's range of payoffs, or 1e-4 for CFR. That range leaves out
            payoffs far from any that the answer earns.
        exploitability: For CFR, stop once the players' average gain from deviating is this small.
        iterations: The most iterations of CFR or of the double oracle. CFR runs exactly this many
            if you give no `tolerance` or `exploitability`.
        replies: For the double oracle, your own function from a mixed strategy to a best reply, or
            one for each player, as `module:name`. The game is then a function of two strategies.
        start: With `replies`, a strategy for each player to begin with.
        policy: Save a tree's first equilibrium as .json, .csv or .parquet.

    Returns:
        A `Solution`. Its `equilibria` each have `strategies`, `payoffs` and `regret`, and
        `complete` says whether the list is proved to hold them all.

    Example:
        $ ludens solve battle-of-the-sexes

        >>> [str(e.strategies[0][0]) for e in solve("stag-hunt").equilibria]
        ['1', '0', '2/3']

    References:
        Nash (1951). The manual's pages on algorithms give the source of each method.
    """
    concept = _concept_named(concept)
    if tolerance is not None and not (isinstance(tolerance, Real) and 0 < tolerance < math.inf):
        raise InputError(f"The tolerance must be a positive number, not {quoted(tolerance)}.")
    options: dict[str, Any] = {
        "tolerance": tolerance and float(tolerance),
        "symmetric": symmetric or None,
        "assume": assume,
        "leader": leader,
        "disagreement": disagreement,
        "precision": precision,
        "exploitability": exploitability,
        "iterations": iterations,
        "checkpoint": checkpoint,
        "memory_limit": memory_limit,
        "seed": seed,
        "policy": policy,
    }
    if (method := plain_name("auto" if method is None else str(method))) != "auto":
        options = {"method": method, **options}
    repetition = {
        "discount": discount,
        "payoff": payoff,
        "outcome": outcome,
        "punishments": punishments,
    }
    if repeat is None:
        is_plain = not free and replies is None and start is None
        if discount is not None and is_plain and isinstance(load(game, kind=kind), StochasticGame):
            raise InputError(
                "A stochastic game has its own discount. Change it in the game, or use "
                f"`ludens stochastic GAME --discount {discount}`."
            )
        refuse_options("is for a repeated game. Add --repeat N or --repeat inf", **repetition)
    else:
        _check_repeatable(concept, {**options, "free": free or None})
    # Sampling takes rules as they are, since their tree may be far too large to build.
    as_given = kind is None and concept == "nash" and method in SAMPLING_METHODS
    letters = [own.strip() for own in (free.split(",") if isinstance(free, str) else free or ())]
    solver = BY_SAMPLING if as_given else None
    if replies is not None or start is not None or (method == "double-oracle" and callable(game)):
        from ludens.solving.functions import game_of_functions

        others = {"steps": steps or None, "repeat": repeat, "unreduced": unreduced or None}
        refuse_options("does not apply with --replies", kind=kind, free=free or None, **others)
        game, solver = game_of_functions(game, replies, start, concept, method), _DOUBLE_ORACLE
    elif not as_given:
        game = load(game, kind=kind, free=[*dict.fromkeys(filter(None, letters))])
    with limited(time_limit, workers):
        if unreduced:
            from ludens.library.unreduced import unreduced_table

            game = unreduced_table(game)
        if repeat is not None:
            from ludens.solving.repetition import solve_repeated

            return solve_repeated(game, repeat=repeat, steps=steps, **repetition)
        result = solved(game, concept, options, solver, time_limit=time_limit)
        if steps:
            from ludens.equilibria.steps.working import worked

            result = worked(result)
    if policy is not None and getattr(result, "equilibria", None):
        from ludens.library.policies import save_policy

        save_policy(result, policy)
    return result


def solved(
    game: Any, concept: str, options: Options, solver: Solver | None = None, **noted: Any
) -> Solution[Any]:
    """`solve` under the current budget, for a loaded game. Options that are None are left out.

    Args:
        noted: Further settings to record in the answer.
    """
    options = {name: value for name, value in options.items() if value is not None}
    taken: dict[str, Any] = {}
    try:
        form = None
        if solver is None:
            solver, form = _solver(game, concept, options)
        taken = _taken_by(solver, concept, options)
        result = solver(form() if form else game, taken)
        if "method" in solver.fixed:
            taken = {"method": solver.fixed["method"], **taken}
    except Stopped as stop:
        result = Solution(game=game, concept=concept, stopped=str(stop))
    return replace(result, settings={**result.settings, "concept": concept, **taken, **noted})


def _check_repeatable(concept: str, options: Options) -> None:
    if concept not in ("nash", "subgame-perfect", "backward-induction"):
        raise InputError(
            f"With --repeat the equilibria are subgame perfect. Leave out the concept '{concept}'."
        )
    unmet = {name: own for name, own in options.items() if name not in _ALWAYS_MET}
    refuse_options("does not apply to a repeated game. Leave out either it or --repeat", **unmet)


def _concept_named(name: object) -> str:
    plain = _SPELLINGS.get(plain := plain_name(str(name)), plain)
    if any(plain in kind.solvers for kind in kinds()):
        return plain
    return choose("concept", name, [concept for kind in kinds() for concept in kind.solvers])


def _solver(game: Any, concept: str, options: Options) -> tuple[Solver, Callable[[], Any]]:
    """The solver of the nearest form that has the concept, and what makes that form."""
    if concept == "nash" and options.get("method") == "double-oracle":
        own_form = as_form(game, NormalForm, Tree)
        saves = ("policy",) if isinstance(own_form, Tree) else ()
        return replace(_DOUBLE_ORACLE, takes=_DOUBLE_ORACLE.takes + saves), lambda: own_form
    for form, make in forms(game):
        if (kind := kind_of(form)) and (solver := kind.solver(make, concept, options)):
            return solver, make
    own, takers = kind_of(type(game)), [kind.name for kind in kinds() if concept in kind.solvers]
    assert own
    others = listed([repr(name) for name in own.solvers if name not in _UNSUGGESTED][:7], "or")
    if isinstance(game, GameWithLetters):
        raise InputError(
            f"The concept '{concept}' does not work with --free. Give the letters values, or try "
            f"{others}."
        )
    if isinstance(game, ContinuousGame) and own.stand_in:
        leading = " To let the player who chooses x lead, add 'knowing x' to the other's move."
        raise InputError(
            f"The concept '{concept}' needs finitely many actions, and this game has real numbers "
            f"to choose.{leading * (concept == 'stackelberg')} {own.stand_in.advice} Without "
            f"a grid, try {others}."
        )
    raise unsuited(game, f"The concept '{concept}' is for {listed(takers, 'or')}", f"Try {others}.")


def _taken_by(solver: Solver, concept: str, options: Options) -> dict[str, Any]:
    """The options to pass to the solver. Any other that would go unmet is refused."""
    asked = f"the concept '{concept}' in this game"
    if concept == "nash" and "method" in options and "method" in solver.takes:
        asked = f"the method {quoted(options['method'])}"
    for name in options:
        if name not in solver.takes + _ALWAYS_MET:
            raise InputError(
                f"The option {flag(name)} does not apply to {asked}. It is for {_PURPOSES[name]}."
            )
    return {name: own for name, own in options.items() if name in solver.takes and name != "policy"}
