"""Running counterfactual regret minimisation to a tolerance, with checkpoints.

With no target, the tolerance is 1e-4 of each player's stakes: the range of its payoffs, without
outliers, and without sums that its own moves cannot change, such as a lottery beside the game. A
run takes at most ten million iterations by default, or 10,000 where convergence is not guaranteed.

Dominated moves that lead to outlying payoffs, or that alone spoil a constant sum, are removed first
and get probability 0. Here a move is dominated if its best case is no better than another move's
worst case, with chance averaged out. The sampling methods do the same when they have the tree. If
outliers remain, the run starts afresh from its current strategies when early regrets dwarf the
payoffs near its play. The sampling methods do not, so they converge slowly in such a game.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from functools import cached_property
from os import PathLike

import numpy as np

from ludens.equilibria.cfr.checkpoints import (
    Arrays,
    Progress,
    checkpointed,
    fingerprint,
    pruned_for,
)
from ludens.equilibria.cfr.engine import (
    AVERAGE,
    BEST,
    PLAN,
    REGRETS,
    STRATEGY,
    Engine,
    Standing,
)
from ludens.equilibria.cfr.rules import DEFAULT_RULE, RULES
from ludens.equilibria.cfr.targets import (
    ITERATIONS_FOR_A_TOLERANCE,
    RELATIVE_TOLERANCE,
    Convergence,
    check_memory,
    is_guaranteed,
    iteration_count,
)
from ludens.equilibria.records import allowed_gains
from ludens.equilibria.tree_records import TreeEquilibrium
from ludens.games.numbers import Floats
from ludens.games.trees import Tree
from ludens.games.trees.influence import range_may_mislead
from ludens.games.trees.policies import assess_policy, tree_stakes
from ludens.results import Solution
from ludens.runtime.budget import Stopped, current_budget
from ludens.runtime.options import real_number

_ITERATIONS_WITHOUT_GUARANTEE = 10**4
# The engine's figure must clear the target by more than it can differ from the independent one.
_MARGIN = 1e-13
_SAVED = {"regrets": REGRETS, "strategy": STRATEGY, "plan": PLAN, "average": AVERAGE, "best": BEST}


def _memory_needed(tree: Tree) -> float:
    """The peak in bytes of solving and checking a tree, itself included."""
    players = len(tree.players)
    return (
        50.0 * len(tree) + (20 + 6 * players) * players * len(tree.leaves) + 90 * tree.policy_size
    )


def minimise_regret(
    tree: Tree,
    *,
    method: str = DEFAULT_RULE,
    tolerance: float | None = None,
    exploitability: float | None = None,
    iterations: int | None = None,
    checkpoint: str | PathLike[str] | None = None,
    memory_limit: float | None = None,
) -> Solution[Convergence]:
    """Iterate one of `RULES` until every target that is given is met.

    Args:
        tolerance: The most that a player may gain by deviating. With no target at all it is 1e-4
            of that player's stakes.
        exploitability: The most that the players may gain on average.
        iterations: The most iterations in all. With no target, exactly so many.
        checkpoint: A file to resume from if it exists, and to save to now and then and at the end.
        memory_limit: In gigabytes.
    """
    check_memory(_memory_needed(tree), memory_limit, f"Solving a tree of {len(tree):,} nodes")
    mean = np.inf if exploitability is None else real_number("Exploitability", exploitability, 0)
    if tolerance is None and exploitability is not None:
        tolerance = np.inf
    pruning = pruned_for(tree, checkpoint)
    guaranteed = is_guaranteed(pruning.tree)
    most = ITERATIONS_FOR_A_TOLERANCE if guaranteed else _ITERATIONS_WITHOUT_GUARANTEE
    if iterations is not None:
        most = iteration_count(iterations)
    # A negative target is never met, so that every iteration is run.
    target = -1 if iterations is not None and tolerance is None else mean
    run = _Run(pruning.tree, method)
    with checkpointed(run, checkpoint) as save_if_due:
        policy, stopped = run.until(most, tolerance, target, save_if_due)

    worth = assess_policy(pruning.tree, policy)
    gains = np.array(worth.gains, dtype=np.float64)
    play = policy if run.is_wide else None
    allowed = allowed_gains(pruning.tree, tolerance, RELATIVE_TOLERANCE, play=play)
    converged = bool((gains <= allowed).all() and gains.mean() <= mean)
    gap = "This is one approximate equilibrium, and there may be others." if converged else ""
    if not guaranteed:
        gap += " There is no Nash guarantee: regret minimisation is sure to converge only in a"
        gap += " constant-sum game of two players. The regret shown was measured in the tree."
    return Solution(
        game=tree,
        concept="nash",
        equilibria=(TreeEquilibrium(tree, pruning.lifted(policy), worth.payoffs, worth.regret),),
        method=method,
        gap=gap.strip() or "These strategies miss the tolerance, so they are not an equilibrium.",
        stopped=stopped,
        details=Convergence(
            iterations=run.engine.standing.iterations,
            converged=converged,
            guaranteed=guaranteed,
            exploitability=float(gains.mean()),
            history=tuple(run.engine.standing.history),
        ),
    )


class _Run:
    def __init__(self, tree: Tree, method: str) -> None:
        self.engine, self._method = Engine(tree, RULES[method]), method
        self.is_wide = range_may_mislead(tree)

    @cached_property
    def identity(self) -> dict[str, str]:
        return {"game": fingerprint(self.engine.tree), "method": self._method}

    def snapshot(self) -> tuple[Progress, Arrays]:
        # By move and not by place, so that the file outlives any change to the layout.
        state, places = self.engine.state, self.engine.layout.places
        arrays = {name: state[row, places] for name, row in _SAVED.items()}
        return asdict(self.engine.standing), arrays

    def restore(self, progress: Progress, arrays: Arrays) -> None:
        engine = self.engine
        engine.standing = Standing(**progress)
        engine.standing.history = [(t, figure) for t, figure in progress["history"]]
        for name, row in _SAVED.items():
            engine.state[row, engine.layout.places] = arrays[name]

    def until(
        self, most: int, tolerance: float | None, mean: float, save_if_due: Callable[[], None]
    ) -> tuple[Floats, str | None]:
        """The policy once the targets are met or the iterations are spent, and why it stopped."""
        engine, budget = self.engine, current_budget()
        standing, best = engine.standing, engine.state[BEST]
        tree, is_wide = engine.tree, self.is_wide
        margins = _MARGIN * np.array([float(high - low) for low, high in tree.bounds])

        def targets() -> tuple[Floats, float]:
            allowed = np.array(allowed_gains(tree, tolerance, RELATIVE_TOLERANCE))
            if tolerance is None and standing.stakes:
                allowed = RELATIVE_TOLERANCE * np.array(standing.stakes)
            allowed = np.maximum(allowed - margins, allowed / 2)
            return allowed, min(max(mean - margins.max(), mean / 2), allowed.mean())

        def is_within() -> bool:
            allowed, goal = targets()
            checked, figure = standing.history[-1] if standing.history else (-1, 0.0)
            is_near = checked == standing.iterations and figure <= goal
            return is_near and bool((engine.gains(best) <= allowed).all())

        def is_met() -> bool:
            # Measuring the stakes costs many iterations, so it waits until they could end the run.
            if is_wide and tolerance is None and is_within():
                standing.stakes = tree_stakes(tree, engine.policy(best))
            return is_within()

        finished = False
        with suppress(Stopped), engine.running():
            while not (met := is_met()) and standing.iterations < most and not budget.stopped:
                pause = 4 ** ((standing.iterations.bit_length() + 1) // 2 or 1) if is_wide else most
                engine.advance(min(standing.due, pause, most))
                if standing.iterations == standing.due:
                    figure = engine.review(best, standing.replies)
                    standing.history.append((standing.iterations, figure))
                    budget.report(f"Iteration {standing.iterations:,}: exploitability {figure:.2g}")
                    # A check costs about an iteration, so they are rare until the end is near.
                    share = 40 if figure < 4 * targets()[1] else 6
                    standing.due += max(4, standing.iterations // share)
                if is_wide and standing.iterations == pause:
                    engine.restart_if_swamped()
                save_if_due()
            finished = met or standing.iterations >= most
            if not met:
                # On copies, so that a run which is resumed goes on as if it had never paused.
                best = best.copy()
                engine.review(best, standing.replies.copy())
        return engine.policy(best), None if finished else budget.stopped
