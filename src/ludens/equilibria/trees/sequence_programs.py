"""Two opposed players by a linear program on the sequence form.

The method is that of Koller, Megiddo and von Stengel (1996).
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.equilibria.linear import Program, maximize
from ludens.equilibria.linear.highs import Estimate, estimate
from ludens.equilibria.linear.simplex import Sparse
from ludens.equilibria.linear.solver import is_small
from ludens.games.numbers import Integers, narrowed, over_common_denominator
from ludens.games.stakes import stakes
from ludens.games.trees import Tree
from ludens.games.trees.policies import Policy, leaf_earnings, leaf_reach, uniform_policy
from ludens.games.trees.sequence_form import SequenceForm, policy_in_proportion, sequence_form
from ludens.games.trees.sequences import leaf_chances
from ludens.runtime.budget import current_budget
from ludens.runtime.limits.trees import MAX_CHEAP_SEQUENCES, MAX_EXACT_SEQUENCES

Pair = tuple[int, int]

# What subtraction in floats can leave of a weight that is truly zero.
_ROUNDING = 1e-13
# A payoff of this many times the stakes deters as well as a greater one, or the check says so.
_CAP = 100


def movers_of(tree: Tree) -> list[int]:
    """The players who have a choice to make."""
    return [k for k in range(len(tree.players)) if len(tree.moves_of(k)) > len(tree.sets_of(k))]


def pair_of(tree: Tree) -> Pair | None:
    """Two players such that no other has a choice, if there are such."""
    movers = movers_of(tree)
    idle = [k for k in range(len(tree.players)) if k not in movers]
    if len(movers) > 2 or len(tree.players) < 2:
        return None
    first, second = sorted([*movers, *idle][:2])
    return first, second


def are_opposed(tree: Tree, pair: Pair) -> bool:
    """Whether the two payoffs have a constant sum, in suitable units."""
    first, second = (tree.leaf_payoffs[k] - tree.leaf_payoffs[k].min() for k in pair)
    totals = first // (np.gcd.reduce(first) or 1) + second // (np.gcd.reduce(second) or 1)
    return bool(totals.min() == totals.max())


def by_linear_program(tree: Tree, pair: Pair, is_good: Callable[[Policy], bool]) -> Policy:
    """Optimal play for opposed players: exact if that is cheap, or if floats are not good enough.

    One move at each set, the *default*, takes the weight that the others leave. That removes the
    equations of the textbook program, and about half of its pivots. The variables are the weights
    of the first player's other moves and the regrets of the second's defaults; the prices are the
    same with the players swapped.

    Args:
        is_good: Whether a policy in floats is near enough to optimal.
    """
    current_budget().report("Solving a linear program")
    form = sequence_form(tree)
    layout = _Layout(form, pair)
    size, found = sum(len(form.sequences[k]) for k in pair), None
    if not is_small(*layout.shape):
        for found in _estimates(form, layout, pair[0]):
            if size <= MAX_CHEAP_SEQUENCES:
                break
            if is_good(policy := layout.policy(found.point, found.prices)):
                return policy
    MAX_EXACT_SEQUENCES.require(size)
    matrix, bounds, objective = layout.program(whole_payoffs(form, pair[0]))
    matrix = replace(matrix, entries=narrowed(np.append(0, matrix.entries))[1:])
    program = Program(matrix, narrowed(bounds), narrowed(objective))
    best = maximize(program, start=found.basis if found else None)
    return layout.policy(np.array(best.point), np.array(best.prices))


def _estimates(form: SequenceForm, layout: "_Layout", player: int) -> Iterator[Estimate]:
    """Solutions in floats, each after the first in the units of the play that the last one found.

    HiGHS's tolerances are absolute, so a huge payoff that play avoids would drown all the others.
    """
    tree, chances = form.tree, leaf_chances(form.tree)
    payoffs, unit = tree.normalized(player), 1.0
    while True:
        entries = np.bincount(form.leaf_entries, chances * payoffs)
        # What chance pays before anyone moves is a constant, and must not set the unit.
        entries[~form.entries.any(axis=0)] = 0
        found = estimate(*layout.program(entries / (np.abs(entries).max() or 1)))
        if found:
            yield found
        policy = layout.policy(found.point, found.prices) if found else uniform_policy(tree)
        reached = leaf_reach(tree, policy)
        payoffs = leaf_earnings(tree, player, reached)[0]
        last, unit = unit, stakes(payoffs, reached)
        if not 0 < unit < last / 2:
            return
        payoffs = payoffs.clip(-_CAP * unit, _CAP * unit)


class _Weights:
    """A player's sequences as sums of *terms*: the constant 1, which is term 0, and free moves."""

    def __init__(self, form: SequenceForm, player: int) -> None:
        tree, moves = form.tree, form.tree.moves_of(player)
        self._own = own = form.sequences[player]
        self._sets = np.repeat(np.arange(-1, len(own.above)), np.diff(own.starts, prepend=0))
        # With the least of the tree below each default, chains of them are short, and so are sums.
        below = np.bincount(tree.moves[1:], (tree.ends - np.arange(len(tree)))[1:])
        order = np.lexsort((np.append(0, below[moves.start : moves.stop]), self._sets))
        self.defaults = order[own.starts[:-1]]
        self._is_default = np.zeros(len(own), bool)
        self._is_default[self.defaults] = True
        self.terms = len(own) - len(self.defaults)

    def sums(self, sequences: Integers) -> tuple[Integers, Integers, Integers]:
        """For each part of each sum: its position in `sequences`, its term and its sign."""
        own, numbers, parts = self._own, np.cumsum(~self._is_default) - 1, []
        positions = np.arange(len(sequences))
        while True:
            current_budget().check()
            default = self._is_default[sequences]
            parts.append((positions[~default], numbers[sequences[~default]], 1))
            positions, sets = positions[default], self._sets[sequences[default]]
            if not len(sets):
                break
            beside, moves = _runs(own.starts[sets], own.starts[sets + 1])
            free = ~self._is_default[moves]
            parts.append((positions[beside[free]], numbers[moves[free]], -1))
            sequences = own.above[sets]
        places, terms, signs = zip(*parts, strict=True)
        return np.hstack(places), np.hstack(terms), np.repeat(signs, list(map(len, terms)))

    def plan(self, terms: NDArray[Any]) -> NDArray[Any]:
        """Each sequence's weight, from that of each term but the constant."""
        sequences, used, signs = self.sums(np.arange(len(self._own)))
        plan = np.zeros(len(self._own), terms.dtype)
        np.add.at(plan, sequences, np.append(1, terms[1:])[used] * signs.astype(terms.dtype))
        if plan.dtype.kind == "f":
            plan[plan < _ROUNDING] = 0
        return plan


def _runs(starts: Integers, stops: Integers) -> tuple[Integers, Integers]:
    """The ranges joined end to end, with the position of the range that each number is from."""
    sources = np.repeat(np.arange(len(starts)), stops - starts)
    return sources, np.arange(len(sources)) + (stops - np.cumsum(stops - starts))[sources]


class _Layout:
    """Where payoffs go in a table whose row 0 is the objective, and whose column 0 the bounds.

    Columns are the first player's terms and then the second's defaults, and rows the reverse.
    """

    def __init__(self, form: SequenceForm, pair: Pair) -> None:
        self._tree, self._pair = form.tree, pair
        self._players = first, second = [_Weights(form, player) for player in pair]
        self.shape = second.terms + len(first.defaults), first.terms + len(second.defaults)
        entries, columns, own_signs = first.sums(form.entries[pair[0]])
        parts, rows, other_signs = second.sums(form.entries[pair[1]][entries])
        own, other = first.sums(first.defaults), second.sums(second.defaults)
        self._entries, self._signs = entries[parts], own_signs[parts] * other_signs
        self._flows = np.append(own[2], -other[2])
        rows = np.concatenate([rows, second.terms + own[0], other[1]])
        columns = np.concatenate([columns[parts], own[1], first.terms + other[0]])
        self._places, self._merged = np.unique(rows * self.shape[1] + columns, return_inverse=True)

    def program(self, payoffs: NDArray[Any]) -> tuple[Sparse, NDArray[Any], NDArray[Any]]:
        """The matrix, the bounds and the objective, in the arithmetic of the entries' payoffs."""
        sums = np.zeros(len(self._places), payoffs.dtype)
        np.add.at(sums, self._merged, np.append(payoffs[self._entries] * self._signs, self._flows))
        rows, columns = np.divmod(self._places, self.shape[1])
        bounds, objective = (np.zeros(size, sums.dtype) for size in self.shape)
        bounds[rows[columns == 0]], objective[columns[rows == 0]] = (
            sums[columns == 0],
            sums[rows == 0],
        )
        bounds[0] = objective[0] = 0
        inner = (rows > 0) & (columns > 0) & (sums != 0)
        return Sparse(rows[inner], columns[inner], -sums[inner]), bounds, objective

    def policy(self, point: NDArray[Any], prices: NDArray[Any]) -> Policy:
        weights = np.ones(self._tree.policy_size, point.dtype)
        for player, own, terms in zip(self._pair, self._players, (point, prices), strict=True):
            moves = self._tree.moves_of(player)
            weights[moves.start : moves.stop] = own.plan(terms)[1:]
        return policy_in_proportion(self._tree, weights)


def whole_payoffs(form: SequenceForm, player: int) -> Integers:
    """Each entry's payoff above the least, in the largest common unit, so free of units."""
    own = form.tree.leaf_payoffs[player].astype(object)
    shares, _ = over_common_denominator(leaf_chances(form.tree, exact=True))
    totals = np.zeros(form.entries.shape[1], object)
    np.add.at(totals, form.leaf_entries, (own - own.min()) * shares.astype(object))
    return totals // (math.gcd(*totals) or 1)
