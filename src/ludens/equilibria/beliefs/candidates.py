"""Mixed equilibria: candidates, and a proof that one is perfect.

An equilibrium is *regular* here if, with all slips equally rare, every unplayed move strictly loses
and the ties among played moves have an invertible Jacobian. By the implicit function theorem it
then survives small trembles, whether or not players reckon with their own.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction

import numpy as np

from ludens.equilibria.beliefs.play import ZERO, Beliefs, Layout, Play
from ludens.equilibria.beliefs.tracing import Limit, ties_are_regular
from ludens.equilibria.records import allowed_gains
from ludens.equilibria.trees.one_equilibrium import ONE_EQUILIBRIUM, NotFound
from ludens.games.numbers import in_proportion
from ludens.games.trees import CHANCE, Tree
from ludens.games.trees.policies import Policy, tree_stakes
from ludens.runtime.limits.beliefs import MAX_CANDIDATES, MAX_TRACED_MOVES

# The gain, as a share of the stakes, that is put down to rounding in floats.
_ROUNDING = 1e-10
# The greatest denominator that is tried, and how far rounding to it may move a number, relatively.
_SIMPLE, _CLOSE = 10**6, 1e-13


def candidates(tree: Tree, listed: Sequence[Policy]) -> Iterator[Policy]:
    """The first mixed ones among some equilibria, then for many players the logit limit."""
    sets = tree.sets_of(CHANCE).start
    mixed = [policy for policy in listed if np.count_nonzero(policy) > sets][:MAX_CANDIDATES]
    yield from mixed
    if len(tree.players) < 3:
        return
    with suppress(NotFound):
        limit = ONE_EQUILIBRIUM["logit"](tree, None)
        if all(np.abs(limit - other).max() > 1e-7 for other in mixed):
            yield limit


def exact_play(layout: Layout, policy: Policy) -> Play:
    """The policy in fractions that sum to 1 at each set."""
    return Play(layout, [p for moves in layout.moves_at for p in in_proportion(policy[moves])])


def rounded_limit(layout: Layout, limit: Limit) -> tuple[Play, Beliefs, bool]:
    """A traced limit in simple fractions where they fit, and whether they fit all of the play."""
    orders, factors = limit
    simple = [
        near if abs((near := own.limit_denominator(_SIMPLE)) / own - 1) < _CLOSE else own
        for own in factors
    ]
    played = [ZERO if order else p for order, p in zip(orders, simple, strict=True)]
    play = exact_play(layout, np.array(played, object))
    chances = [p or factor for p, factor in zip(play.policy, simple, strict=True)]
    return (
        play,
        layout.limit_beliefs(orders, chances),
        all(p.denominator <= _SIMPLE for p in played),
    )


def perfect_beliefs(play: Play, slack: Sequence[Fraction]) -> Beliefs | None:
    """The limit beliefs of a regular equilibrium or an exact, fully mixed one; else None."""
    layout, policy, floats = play.layout, play.policy, np.array(play.policy, float)
    beliefs, rounding = (
        play.even_beliefs(),
        allowed_gains(layout.tree, None, _ROUNDING, play=floats),
    )
    for own, (player, moves) in enumerate(zip(layout.owners, layout.moves_at, strict=True)):
        allowed = min(slack[player], Fraction(rounding[player]))
        for move, gain in zip(moves, play.gains(own, beliefs[own]), strict=True):
            if abs(gain) > allowed if policy[move] else gain >= -allowed:
                return None
    if all(policy) and not any(slack):
        return beliefs
    is_small = layout.size <= MAX_TRACED_MOVES
    return (
        beliefs if is_small and ties_are_regular(play, tree_stakes(layout.tree, floats)) else None
    )
