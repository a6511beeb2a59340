"""One subgame-perfect equilibrium, or the best completion of a Nash equilibrium."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache

import numpy as np
from numpy.typing import NDArray

from ludens.equilibria.records import allowed_gains
from ludens.equilibria.trees.cells import Play
from ludens.equilibria.trees.methods import any_equilibrium
from ludens.equilibria.trees.solution import is_equilibrium
from ludens.equilibria.trees.subgames import Stage, Stages, average
from ludens.games.trees import CHANCE, Tree
from ludens.games.trees.policies import Policy, as_policy, best_reply, leaf_reach
from ludens.games.trees.sequences import sequences_of
from ludens.runtime.budget import current_budget


def avoided_moves(tree: Tree, policy: Policy) -> NDArray[np.bool_]:
    """Whether each move is at a set that its player's own play never leads to."""
    avoided = np.zeros(tree.policy_size, bool)
    for player in range(len(tree.players)):
        own, moves = sequences_of(tree, player), tree.moves_of(player)
        live = [True, *(policy[moves.start : moves.stop] != 0).tolist()]
        starts, flags = own.starts.tolist(), avoided[moves.start : moves.stop]
        for above, start, stop in zip(own.above.tolist(), starts, starts[1:], strict=False):
            if not live[above]:
                live[start:stop], flags[start - 1 : stop - 1] = [False] * (stop - start), True
    return avoided


def merges(stages: Stages, policies: Sequence[Policy]) -> bool:
    """Whether a subgame-perfect policy stands for others, by avoiding a set within its subgame."""
    nothing = (0,) * len(stages.tree.players)
    games = (
        (stage.game([nothing] * len(stage.exits)), stage.moves)
        for stage in stages.upwards
        if not stage.is_simple
    )
    return any(avoided_moves(game, own[moves]).any() for game, moves in games for own in policies)


def with_best_replies(tree: Tree, policy: Policy, free: NDArray[np.bool_]) -> Policy:
    """The policy with best replies at the `free` moves, or first actions where others stay away."""
    policy = as_policy(tree, policy).copy()
    for player in range(len(tree.players)):
        moves = np.array(tree.moves_of(player), np.intp)
        if free[moves].any():
            best = best_reply(tree, policy, player).moves
            policy[moves[free[moves]]], policy[best[free[best]]] = Fraction(0), Fraction(1)
    return policy


def tidied(game: Tree, policy: Policy) -> Policy:
    """The same plans, with pure and sensible play where they never go."""
    return with_best_replies(game, policy, avoided_moves(game, policy))


def exit_odds(game: Tree, policy: Policy) -> Play:
    """The chance of each leaf, as fractions that sum to 1 even if the policy is not exact."""
    odds = list(map(Fraction, leaf_reach(game, policy)))
    total = sum(odds)
    return tuple(p / total for p in odds)


@dataclass(frozen=True)
class Settled:
    """A policy, and the stages in which it is no equilibrium, each as a tree of its own."""

    policy: Policy
    lapses: list[tuple[Stage, Tree]]
    method: str


def settle(
    stages: Stages,
    tolerance: float | None,
    given: Policy | None = None,
    solver: Callable[[Tree, float | None], tuple[Policy, str]] = any_equilibrium,
) -> Settled:
    """One subgame-perfect equilibrium; or `given`, played as well as can be where it never goes."""
    tree, values, lapses = stages.tree, dict(stages.leaf_values), []
    methods: dict[str, None] = {}
    policy = np.full(tree.policy_size, Fraction(0)) if given is None else given.astype(object)
    free = np.ones(len(policy), bool) if given is None else avoided_moves(tree, given)
    inexact = given is not None and given.dtype != object
    allowed = cache(lambda: allowed_gains(tree, tolerance, play=given))
    for stage in stages.upwards:
        current_budget().check()
        exits, moves = [values.pop(node) for node in stage.exits], stage.moves
        if stage.is_simple and stage.owner == CHANCE:
            values[stage.root] = average(stage.chances, exits)
            continue
        if stage.is_simple:
            worth = [each[stage.owner] for each in exits]
            if free[moves[0]]:
                policy[moves] = Fraction(0)
                policy[moves[worth.index(max(worth))]] = Fraction(1)
            values[stage.root] = average(list(map(Fraction, policy[moves])), exits)
            if values[stage.root][stage.owner] == max(worth):
                continue
        game = stage.game(exits)
        if free[moves].all():
            own, method = solver(game, tolerance and tolerance * tree.denominator)
            own, methods[method] = tidied(game, own), None
        else:
            own = with_best_replies(game, policy[moves], free[moves])
            if not _holds(game, own, allowed() if inexact else None, tree.denominator):
                lapses.append((stage, game))
        inexact |= own.dtype != object
        policy[moves], values[stage.root] = own, average(exit_odds(game, own), exits)
    return Settled(as_policy(tree, policy), lapses, ", ".join(methods) or "backward-induction")


def _holds(game: Tree, own: Policy, allowed: Sequence[float] | None, unit: int) -> bool:
    """Whether play is an equilibrium of a stage, exactly or by the whole tree's standard."""
    if allowed is None:
        return is_equilibrium(game, own, None)
    return all(best_reply(game, own, k).gain <= most * unit for k, most in enumerate(allowed))
