"""Taking out the dominated moves whose payoffs would mislead an iterative method.

A move is dominated if the most that it can bring is no more than the least that another move at its
set can. Against play that avoids such moves, some best reply avoids them too. So a profile has the
same payoffs and the same regret in the pruned tree as in the whole, which may have more equilibria.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.games.numbers import Floats, quotients
from ludens.games.stakes import may_have_outliers
from ludens.games.trees.menus import CHANCE, Menu
from ludens.games.trees.sequences import over_sets, reach, recall_fault
from ludens.games.trees.tree import Tree
from ludens.runtime.budget import current_budget
from ludens.runtime.jit import kernel

Flags = NDArray[np.bool_]

# An outlier is this many ranges away from all that undominated play can pay.
_FAR = 4
# Each round takes a pass over the tree, and a chain such as the centipede needs one for each move.
_MAX_ROUNDS = 32
_ROUNDING = 1e-12


@dataclass(frozen=True)
class Pruning:
    """What is left of a tree, which is `whole` itself if nothing was taken out.

    Attributes:
        kept: For each move of `whole`, whether it stays.
        origins: For each move of `tree`, its number in `whole`.
    """

    whole: Tree
    tree: Tree
    kept: Flags | None = None
    origins: NDArray[np.int32] | None = None

    def lifted(self, policy: Floats) -> Floats:
        """The policy in `whole`. At sets that are gone, it is uniform over the moves that stay."""
        if self.kept is None or self.origins is None:
            return policy
        even = self.kept[: self.whole.policy_size].astype(np.float64)
        even /= over_sets(self.whole, even)
        even[self.origins[: len(policy)]] = policy
        return even


def pruned(tree: Tree) -> Pruning:
    """The tree without the dominated moves that widen its payoffs or spoil their constant sum.

    Other dominated moves stay, so that a game is solved just as if those had never been added.
    """
    is_wide = any(map(may_have_outliers, tree.leaf_payoffs))
    if not tree.policy_size or not (
        is_wide or (len(tree.players) == 2 and not tree.is_strictly_competitive)
    ):
        return Pruning(tree, tree)
    kept = _undominated(tree, np.ones(tree.first_moves[-1], np.bool_))
    live = _live(tree, kept)
    odd = np.zeros(len(tree), np.bool_)
    odd[tree.leaves] = _odd(tree.leaf_payoffs, live[tree.leaves], is_wide)
    if not odd.any() or recall_fault(tree):
        return Pruning(tree, tree)
    # Only moves that may lead to an odd leaf need go, and those that such a move's fall rests on.
    before = np.append(0, odd.cumsum())
    suspect = np.ones_like(kept)
    suspect[tree.moves[1:][live[tree.parents[1:]]]] = False
    suspect[tree.moves[1:][(before[tree.ends] > before[:-1])[1:]]] = True
    fewer = _undominated(tree, suspect)
    return _restricted(tree, kept if (_live(tree, fewer) & odd).any() else fewer)


def _odd(payoffs: NDArray[Any], live: Flags, is_wide: bool) -> Flags:
    """The leaves that are far from the live ones, or that lack the sum which those share."""
    low, high = (pick(payoffs[:, live], axis=1, keepdims=True) for pick in (np.min, np.max))
    odd = (np.maximum(low - payoffs, payoffs - high) // _FAR > high - low).any(axis=0) & is_wide
    totals = payoffs.sum(axis=0)
    if len(payoffs) == 2 and (low < high).all() and totals[live].min() == totals[live].max():
        odd |= totals != totals[live][0]
    return odd


def _live(tree: Tree, kept: Flags) -> Flags:
    return reach(tree, kept.astype(np.float64)) > 0


@kernel
def _least(parents: Any, moves: Any, weights: Any, first_chance: int, values: Any) -> None:
    """Carry values up from the leaves: chance takes their mean, and a player their least."""
    for node in range(len(parents) - 1, 0, -1):
        parent, move = parents[node], moves[node]
        if move >= first_chance:
            values[parent] += weights[move] * values[node]
        elif weights[move] and values[node] < values[parent]:
            values[parent] = values[node]


def _undominated(tree: Tree, suspect: Flags) -> Flags:
    """The moves that survive iterated dominance, if only the suspect ones may fall."""
    kept, size, chances = np.ones_like(suspect), tree.policy_size, tree.chances()
    blank = np.where(tree.sets < tree.sets_of(CHANCE).start, np.inf, 0.0)
    # From the median, so that an outlier rounds none of the usual payoffs away.
    payoffs = [
        quotients(own - np.sort(own)[len(own) // 2], int(own.max()) - int(own.min()) or 1)
        for own in tree.leaf_payoffs
    ]
    for _ in range(_MAX_ROUNDS):
        current_budget().check()
        weights, live = np.append(kept[:size], chances), _live(tree, kept)
        # For each move, the least that it pays its owner, and the least that it costs.
        least = np.full((2, size), np.inf)
        for player, own in enumerate(payoffs):
            moves = tree.moves_of(player)
            nodes = np.flatnonzero(live & (tree.moves >= moves.start) & (tree.moves < moves.stop))
            for sign, row in zip((1, -1), least, strict=True):
                values = blank.copy()
                values[tree.leaves] = sign * own
                _least.over(len(tree))(tree.parents, tree.moves, weights, size, values)
                np.minimum.at(row, tree.moves[nodes], values[nodes])
        is_met = np.isfinite(least[0])
        low, high = np.where(is_met, least[0], -2), -least[1]
        secured = over_sets(tree, low, np.maximum)
        falling = (
            suspect[:size] & is_met & (high <= secured) & (secured - low > _ROUNDING * abs(secured))
        )
        if not falling.any():
            break
        kept[:size] &= ~falling
    return kept


def _restricted(whole: Tree, kept: Flags) -> Pruning:
    live, count = _live(whole, kept), whole.sets_of(CHANCE).start
    widths = np.add.reduceat(kept.astype(np.int32), whole.first_moves[:-1])[:count]
    sizes, places = np.unique(widths, return_inverse=True)
    tree = Tree.from_arrays(
        players=whole.players,
        sets=whole.sets[live],
        outcomes=whole.outcomes[live],
        owners=whole.owners,
        set_menus=np.append(len(whole.menus) + places, whole.set_menus[count:]),
        menus=[*whole.menus, *(Menu(("",) * size) for size in sizes.tolist())],
        numerators=whole.numerators,
        denominator=whole.denominator,
    )
    origins = np.empty(tree.first_moves[-1], np.int32)
    origins[tree.moves[1:]] = whole.moves[live][1:]
    return Pruning(whole, tree, kept, origins)
