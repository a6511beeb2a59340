"""What behaviour is worth in a tree, and the best reply to it.

A policy is one flat list with a probability for each player move. One that holds no float is
assessed exactly. Solvers never certify themselves: their answers pass through `assess_policy`.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.games.numbers import Number, quotients
from ludens.games.profiles import Assessment, support
from ludens.games.stakes import cut_to_choices, stakes
from ludens.games.trees import walks
from ludens.games.trees.influence import influence, range_may_mislead
from ludens.games.trees.menus import CHANCE
from ludens.games.trees.notation import per_player, per_set, placed, positions
from ludens.games.trees.sequences import reach, sequences_of
from ludens.games.trees.tree import Tree
from ludens.runtime.errors import InputError, quoted

# Floats, or Fractions in an array of objects.
Policy = NDArray[Any]
Behaviour = tuple[dict[str, tuple[Number, ...]], ...]

_SLACK = 1e-9
_MAX_NODES_FOLLOWED = 2_000


def as_policy(tree: Tree, probabilities: Sequence[Number] | Policy) -> Policy:
    """The flat list as an array, refused unless it is a distribution at every set."""
    policy = np.asarray(probabilities)
    inexact = policy.dtype.kind == "f" and len(policy) > 0
    if inexact or any(isinstance(p, float) for p in policy):
        policy = policy.astype(np.float64, copy=False)
    else:
        exact = (p if type(p) is Fraction else Fraction(p) for p in policy.tolist())
        policy = np.array(list(exact), dtype=object)
    if policy.shape != (tree.policy_size,):
        raise InputError(f"A policy for this tree has {tree.policy_size:,} probabilities.")
    if len(policy):
        starts = tree.first_moves[: tree.sets_of(CHANCE).start]
        slack = 0 if policy.dtype == object else _SLACK
        proper = np.abs(np.add.reduceat(policy, starts) - 1) <= slack
        proper &= np.minimum.reduceat(policy, starts) >= 0
        if not proper.all():
            label = quoted(tree.labels[int(proper.argmin())])
            raise InputError(
                f"At {label} the probabilities must not be negative and must sum to 1."
            )
    return policy


def uniform_policy(tree: Tree) -> Policy:
    sizes = np.diff(tree.first_moves[: tree.sets_of(CHANCE).start + 1])
    return np.repeat(1 / sizes, sizes)


def pure_policy(tree: Tree, moves: walks.Indices) -> Policy:
    """The policy that makes these moves. All its entries are the same two objects."""
    policy = np.full(tree.policy_size, Fraction(0))
    policy[moves] = Fraction(1)
    return policy


def behaviour_of(tree: Tree, policy: Policy) -> Behaviour:
    """For each player, each information set's label and its probabilities in action order."""
    flat, starts = policy.tolist(), tree.first_moves.tolist()
    return tuple(
        {
            tree.labels[own]: tuple(flat[starts[own] : starts[own + 1]])
            for own in tree.sets_of(player)
        }
        for player in range(len(tree.players))
    )


def policy_from(tree: Tree, behaviour: Any) -> Policy:
    """The exact policy that a user describes, with a mapping per player as in `behaviour_of`.

    At a set they may also give one action's label, or a mapping of labels to probabilities. Text
    is read as `verify` reads it.
    """
    policy: list[Fraction] = []
    for player, given in enumerate(per_player(tree.players, behaviour)):
        name, sets = quoted(tree.players[player]), tree.sets_of(player)
        if len(sets) == 1 and isinstance(given, str) and given in tree.actions(sets[0]):
            given = [given]
        plays = per_set(tree, sets, given, f"{name} has")
        for own in sets:
            actions, place = tree.actions(own), f"{name} {tree.set_place(own)}"
            policy += placed(place, "action", positions(actions), len(actions), plays.get(own))
    return np.array(policy, dtype=object)


def move_weights(tree: Tree, policy: Policy) -> NDArray[Any]:
    """A new array of every move's probability: the policy, then chance."""
    return np.append(policy, tree.chances(exact=policy.dtype == object))


def _weights(tree: Tree, policy: Policy) -> NDArray[Any]:
    """`move_weights` with 0 and 1 as integers, which multiply far quicker than Fractions do."""
    weights = move_weights(tree, policy)
    if weights.dtype != object:
        return weights
    return np.array([p.numerator if p.denominator == 1 else p for p in weights.tolist()], object)


def leaf_earnings(
    tree: Tree, player: int, reached: NDArray[Any]
) -> tuple[NDArray[Any], Number, Number]:
    """Payoffs at the leaves, with the offset and the unit that turn them into the game's.

    Floats count from the likeliest leaf, so that a huge payoff elsewhere costs them no digits.

    Args:
        reached: The chance of each leaf. The payoffs are exact unless these are floats.
    """
    own = tree.leaf_payoffs[player]
    if reached.dtype == object:
        return own.astype(object), Fraction(0), Fraction(1, tree.denominator)
    (low, high), centre = tree.bounds[player], int(own[reached.argmax()])
    earnings = quotients(own - centre, int((high - low) * tree.denominator) or 1)
    return earnings, centre / tree.denominator, float(high - low)


def leaf_reach(tree: Tree, policy: Policy) -> NDArray[Any]:
    """The chance of each leaf."""
    return reach(tree, _weights(tree, policy))[tree.leaves]


def expected_payoffs(tree: Tree, policy: Policy) -> tuple[Number, ...]:
    """Each player's expected payoff. It needs no perfect recall."""
    reached = leaf_reach(tree, policy)
    scales = (leaf_earnings(tree, k, reached) for k in range(len(tree.players)))
    return tuple(offset + unit * (reached[None] @ own).item() for own, offset, unit in scales)


def back_up(
    tree: Tree, nodes: Iterable[int], weights: Sequence[Any], values: Sequence[list[Any]]
) -> None:
    """Overwrite ``values[player][node]`` at these inner nodes, each of which follows its children.

    Args:
        weights: The probability of every move, as from `move_weights`.
    """
    children, moves = tree.links
    for node in nodes:
        played = [(p, child) for child in children[node] if (p := weights[moves[child]])]
        for own in values:
            if len(played) == 1:
                own[node] = own[played[0][1]]
            else:
                own[node] = sum((p * own[child] for p, child in played), Fraction(0))


def node_values(tree: Tree, policy: Policy) -> NDArray[Any]:
    """``[player, node]``: the expected payoff once the node is reached, times the denominator."""
    at_leaves = np.zeros((len(tree.players), len(tree)), object)
    at_leaves[:, tree.leaves] = tree.leaf_payoffs.astype(object)
    values, upwards = at_leaves.tolist(), np.flatnonzero(tree.sets >= 0)[::-1].tolist()
    back_up(tree, upwards, move_weights(tree, policy).tolist(), values)
    return np.array(values, object)


def sets_on_path(tree: Tree, policy: Policy) -> list[int] | None:
    """The sets that play reaches, chance's too and the earliest first; None if they are many."""
    nodes, reached = [0], dict[int, None]()
    for node in nodes:
        if (own := int(tree.sets[node])) >= 0:
            reached[own], played = None, set(played_actions(tree, policy, own))
            if len(nodes) + len(played) > _MAX_NODES_FOLLOWED:
                return None
            children = islice(tree.children(node), max(played) + 1)
            nodes += [child for position, child in enumerate(children) if position in played]
    return list(reached)


def played_actions(tree: Tree, policy: Policy, own: int) -> list[int]:
    """The positions of the actions that may be taken at a set, which may be chance's."""
    moves = tree.moves_at(own)
    return support(tree.menu(own).chances or policy[moves.start : moves.stop].tolist())


def tree_stakes(tree: Tree, policy: Policy) -> list[float]:
    """Each player's `stakes` when everybody follows the policy."""
    reached = reach(tree, move_weights(tree, policy.astype(np.float64)))
    at_leaves, is_wide, found = reached[tree.leaves], range_may_mislead(tree), []
    for player in range(len(tree.players)):
        earnings, _, unit = leaf_earnings(tree, player, at_leaves)
        own = influence(tree, player, earnings, reached) if is_wide else 0.0
        found.append(float(unit) * cut_to_choices(stakes(earnings, at_leaves), own))
    return found


@dataclass(frozen=True)
class BestReply:
    """A pure best reply.

    Attributes:
        moves: The move at each of the player's sets, best given that the set is reached by the
            others. At a set that they avoid, it is the first.
        gain: Over what the player's own policy earns.
    """

    moves: NDArray[np.int32]
    payoff: Number
    gain: Number


def best_reply(tree: Tree, policy: Policy, player: int) -> BestReply:
    """Raises `ImperfectRecall` if the player has it."""
    is_exact = policy.dtype == object
    sequences, own = sequences_of(tree, player), tree.moves_of(player)
    weights = _weights(tree, policy)
    reached = reach(tree, weights)[tree.leaves]
    earnings, offset, unit = leaf_earnings(tree, player, reached)
    earned = (reached[None] @ earnings).item()
    weights[own.start : own.stop] = 1
    values = np.zeros(len(sequences), weights.dtype)
    np.add.at(values, sequences.at_leaves, reach(tree, weights)[tree.leaves] * earnings)
    best = np.empty(len(sequences.above), np.int32)
    loop = walks.best_sequences
    (loop.plain if is_exact else loop.over(len(values)))(
        sequences.starts, sequences.above, values, best
    )
    most = values.item(0)
    return BestReply(
        best + np.int32(own.start - 1), offset + unit * most, unit * max(most - earned, 0)
    )


def assess_policy(tree: Tree, probabilities: Sequence[Number] | Policy) -> Assessment:
    """Each player's payoff, and the most that each gains by changing its whole strategy."""
    policy = as_policy(tree, probabilities)
    gains = tuple(best_reply(tree, policy, player).gain for player in range(len(tree.players)))
    return Assessment(expected_payoffs(tree, policy), gains)
