"""From a tree to its table, reduced or not, and from a table to a tree of simultaneous moves."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain, islice, pairwise, product
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.games.normal_form import NormalForm
from ludens.games.numbers import Integers, Number, frozen
from ludens.games.profiles import Profile, is_exact
from ludens.games.sizes import check_tree_size
from ludens.games.trees import walks
from ludens.games.trees.menus import Menu
from ludens.games.trees.policies import Policy, as_policy
from ludens.games.trees.sequence_form import policy_in_proportion
from ludens.games.trees.sequences import (
    ImperfectRecall,
    Sequences,
    leaf_stakes,
    require_recall,
    sequences_of,
)
from ludens.games.trees.tree import Tree, made_distinct
from ludens.games.trees.walks import Indices
from ludens.runtime.budget import current_budget
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.limits.games import (
    MAX_PAYOFFS,
    MAX_PLANNED_MOVES,
    MAX_STRATEGIES,
    MAX_STRATEGIES_WITHOUT_RECALL,
)

# Counting stops here, long before a float overflows.
MAX_COUNTED_STRATEGIES = 1e150


@dataclass(frozen=True)
class Decisions:
    """A player's sets, each split by the own moves that lead to it if the player forgets them.

    Attributes:
        sequences: Over the parts.
        sets: The information set of each part.
    """

    sequences: Sequences
    sets: range | list[int]

    @property
    def remembered(self) -> bool:
        return isinstance(self.sets, range)

    def count(self) -> int:
        """The number of reduced strategies if all is `remembered`, and otherwise a bound on it."""
        own = self.sequences
        counts = np.ones(len(own))
        walks.count_plans.over(len(own))(own.starts, own.above, counts, MAX_COUNTED_STRATEGIES)
        return int(counts[0])

    def plans(self) -> Iterator[list[int]]:
        """The sequences that each reduced strategy plays, the empty one first."""
        starts, budget = self.sequences.starts.tolist(), current_budget()
        below: list[list[int]] = [[] for _ in range(starts[-1])]
        for later, sequence in enumerate(self.sequences.above.tolist()):
            below[sequence].append(later)
        played: list[int] = []
        chosen: dict[int, int] = {}
        # Each alternative has the parts still to decide, as a linked list, and what to undo.
        alternatives: list[tuple[Any, int, int, int | None, int]] = [(None, 0, 0, None, 0)]
        while alternatives:
            pending, kept, decided, part, action = alternatives.pop()
            del played[kept:]
            while len(chosen) > decided:
                chosen.popitem()
            if part is not None:
                chosen[self.sets[part]] = action
            played.append(0 if part is None else starts[part] + action)
            for later in below[played[-1]]:
                pending = later, pending
            if pending is None:
                budget.check()
                yield played.copy()
                continue
            part, pending = pending
            known = chosen.get(self.sets[part])
            actions = range(starts[part + 1] - starts[part]) if known is None else [known]
            alternatives += [(pending, len(played), len(chosen), part, k) for k in actions]


def decisions_of(tree: Tree, player: int) -> Decisions:
    try:
        return Decisions(sequences_of(tree, player), tree.sets_of(player))
    except ImperfectRecall:
        return _split(tree, player)


def _split(tree: Tree, player: int) -> Decisions:
    moves = tree.moves_of(player)
    nodes, nearest = tree.after_moves(moves)
    sequences, starts, parts = [0], [1], dict[tuple[int, int], int]()
    for earlier, own, move in zip(
        nearest[tree.parents[nodes]].tolist(),
        tree.sets[tree.parents[nodes]].tolist(),
        tree.moves[nodes].tolist(),
        strict=True,
    ):
        offered = tree.moves_at(own)
        part = parts.setdefault((sequences[earlier], own), len(parts))
        if part == len(starts) - 1:
            starts.append(starts[-1] + len(offered))
        sequences.append(starts[part] + move - offered.start)
    above = np.array([sequence for sequence, _ in parts], np.int32)
    at_leaves = np.array(sequences, np.int32)[nearest[tree.leaves]]
    return Decisions(
        Sequences(np.array(starts, np.int32), above, at_leaves), [own for _, own in parts]
    )


_CELLS_AT_ONCE = 2**18


@dataclass(frozen=True, eq=False)
class ReducedForm:
    """A tree as a table, in which strategies that differ only where they never arrive are one.

    Attributes:
        game: Each action's label lists its moves, in the order of the information sets.
        plans: Per player, ``[strategy, own set]``: the move, or -1 if own play avoids the set.
    """

    tree: Tree
    game: NormalForm
    plans: tuple[Indices, ...]

    def policy(self, profile: Sequence[Sequence[Number]]) -> Policy:
        """The behaviour that mixed strategies amount to, uniform where they leave it open.

        Raises:
            ImperfectRecall: If a player who has it mixes, since there may be no such behaviour.
        """
        if tuple(map(len, profile)) != self.game.shape:
            sizes = ", ".join(f"{size:,}" for size in self.game.shape)
            raise InputError(f"Give a strategy for each player, with these lengths: {sizes}.")
        weights = np.zeros(self.tree.policy_size + 1, object if is_exact(profile) else float)
        for player, (plans, strategy) in enumerate(zip(self.plans, profile, strict=True)):
            played = np.flatnonzero(np.asarray(strategy))
            if len(played) > 1:
                sequences_of(self.tree, player)
            np.add.at(weights, plans[played], np.array(strategy, weights.dtype)[played, None])
        return policy_in_proportion(self.tree, weights[:-1])

    def profile(self, policy: Sequence[Number] | Policy) -> Profile:
        """Mixed strategies that amount to the behaviour (Kuhn 1953). It needs perfect recall."""
        require_recall(self.tree)
        checked = as_policy(self.tree, policy)
        one: Any = Fraction(1) if checked.dtype == object else 1.0
        weights = np.append(checked, np.array([one]))
        return tuple(tuple(weights[own].prod(axis=1, initial=one).tolist()) for own in self.plans)


def reduced_shape(tree: Tree) -> tuple[int, ...]:
    """Each player's number of reduced strategies: exact up to 10^15, and cut off at 10^150.

    Without perfect recall they are counted one by one, and a large number is only an upper bound.
    """
    return tuple(_count(decisions_of(tree, player)) for player in range(len(tree.players)))


def _count(decisions: Decisions) -> int:
    if not decisions.remembered:
        most = min(MAX_STRATEGIES_WITHOUT_RECALL, MAX_PLANNED_MOVES // len(decisions.sets))
        if (found := sum(1 for _ in islice(decisions.plans(), most + 1))) <= most:
            return found
    return decisions.count()


def reduced_normal_form(tree: Tree) -> ReducedForm:
    """Raises `InputError`, with the size, if the table is too large to build."""
    decisions = [decisions_of(tree, player) for player in range(len(tree.players))]
    shape = tuple(map(_count, decisions))
    known = all(own.remembered for own in decisions)
    _check_size(tree, shape, f"The tree's reduced normal form would be{'' if known else ' up to'}")
    plans, players_of = zip(*(_plans(tree, *own) for own in enumerate(decisions)), strict=True)
    stakes, denominator = leaf_stakes(tree)
    spans = [
        (strategies, starts[own.sequences.at_leaves], np.diff(starts)[own.sequences.at_leaves])
        for own, (strategies, starts) in zip(decisions, players_of, strict=True)
    ]
    game = NormalForm.from_integers(
        _table(stakes, spans, [len(own) for own in plans]),
        denominator,
        actions=[_labels(tree, *own) for own in enumerate(plans)],
        players=tree.players,
        title=tree.title,
        comment=tree.comment,
    )
    return ReducedForm(tree, game, plans)


def unreduced_normal_form(tree: Tree) -> NormalForm:
    """The table whose strategies name a move at every set, even one that own play avoids.

    Raises:
        InputError: With the size, if the table is too large to build.
    """
    offered = [list(map(tree.moves_at, tree.sets_of(k))) for k in range(len(tree.players))]
    shape = tuple(map(_count_unreduced, offered))
    _check_size(tree, shape, "The tree's unreduced normal form would be")
    reduced = reduced_normal_form(tree)
    plans, rows = zip(*map(_completed, reduced.plans, offered), strict=True)
    return NormalForm.from_integers(
        reduced.game.numerators[np.ix_(range(len(shape)), *rows)],
        reduced.game.denominator,
        actions=[_labels(tree, *own) for own in enumerate(plans)],
        players=tree.players,
        title=tree.title,
        comment=tree.comment,
    )


def _count_unreduced(offered: Sequence[range]) -> int:
    count = 1
    for moves in offered:
        count = min(count * len(moves), int(MAX_COUNTED_STRATEGIES))
    return count


def _completed(plans: Indices, offered: Sequence[range]) -> tuple[Indices, Indices]:
    """Every way to fill the gaps in reduced plans, in order, and the plan that each came from."""
    filled = []
    for row, plan in enumerate(plans.tolist()):
        current_budget().check()
        choices = [own if move < 0 else [move] for move, own in zip(plan, offered, strict=True)]
        filled += [(*whole, row) for whole in product(*choices)]
    ordered = np.array(sorted(filled), np.int32)
    return ordered[:, :-1], ordered[:, -1]


def _check_size(tree: Tree, shape: tuple[int, ...], opening: str) -> None:
    sizes = " x ".join(
        f"{size:,}" if size < 10**15 else f"{'over ' * (size >= MAX_COUNTED_STRATEGIES)}{size:.1e}"
        for size in shape
    )
    subject = f"{opening} {sizes}"
    if len(shape) * prod(shape) > MAX_PAYOFFS:
        raise InputError(f"{subject}, which is over the limit of {MAX_PAYOFFS:,} payoffs.")
    for player, size in enumerate(shape):
        sets = len(tree.sets_of(player))
        if size > (most := min(MAX_STRATEGIES, MAX_PLANNED_MOVES // max(sets, 1))):
            raise InputError(
                f"{subject}. With {sets:,} information sets, {quoted(tree.players[player])} "
                f"can have at most {most:,} strategies."
            )


def _plans(tree: Tree, player: int, decisions: Decisions) -> tuple[Indices, tuple[Any, Any]]:
    """The plans in order; then the plans that play each sequence, and where each list starts."""
    listed, own = list(decisions.plans()), tree.sets_of(player)
    rows = np.repeat(np.arange(len(listed)), list(map(len, listed)))
    played = np.fromiter(chain.from_iterable(listed), np.int32, len(rows))
    starts, made = decisions.sequences.starts, played[played > 0]
    parts = np.searchsorted(starts, made, side="right") - 1
    sets = np.array(decisions.sets, np.int32)[parts]
    plans = np.full((len(listed), len(own)), -1, np.int32)
    plans[rows[played > 0], sets - own.start] = tree.first_moves[sets] + made - starts[parts]
    order = np.lexsort(plans.T[::-1]) if own else np.zeros(1, np.intp)
    counts = np.bincount(played, minlength=len(decisions.sequences))
    strategies = np.argsort(order)[rows[np.argsort(played, kind="stable")]]
    return frozen(plans[order]), (strategies, np.append(0, np.cumsum(counts)))


def _table(stakes: Integers, spans: Sequence[tuple[Any, Any, Any]], shape: list[int]) -> Integers:
    """Add each leaf's stakes to the cells that reach it. A span is a part of a list per leaf."""
    table = np.zeros((len(shape), prod(shape)), stakes.dtype)
    work = np.cumsum(np.prod([counts for _, _, counts in spans], axis=0)) // _CELLS_AT_ONCE
    for first, last in pairwise([0, *(np.flatnonzero(np.diff(work)) + 1), len(work)]):
        current_budget().check()
        leaves: NDArray[Any] = np.arange(first, last)
        cells = np.zeros_like(leaves)
        for size, (strategies, starts, counts) in zip(shape, spans, strict=True):
            copies = counts[leaves]
            shifts = np.repeat(starts[leaves] - np.cumsum(copies) + copies, copies)
            cells = np.repeat(cells * size, copies) + strategies[shifts + np.arange(len(shifts))]
            leaves = np.repeat(leaves, copies)
        for total, own in zip(table, stakes, strict=True):
            np.add.at(total, cells, own[leaves])
    return table.reshape(len(shape), *shape)


def _labels(tree: Tree, player: int, plans: Indices) -> tuple[str, ...]:
    names = [action for own in tree.sets_of(player) for action in tree.actions(own)]
    own = plans - tree.moves_of(player).start
    labels = [" / ".join([names[k] for k in row[row >= 0].tolist()]) or "No move" for row in own]
    return made_distinct(labels, range(1, len(labels) + 1))


def simultaneous_tree(game: NormalForm) -> Tree:
    """The tree in which the players move in order, and none sees an earlier move."""
    count = len(game.players)
    check_tree_size(sum(prod(game.shape[:depth]) for depth in range(count + 1)))
    sets = np.array([-1], np.int32)
    for player in reversed(range(count)):
        sets = np.append(np.int32(player), np.tile(sets, game.shape[player]))
    cells = game.numerators.reshape(count, -1).T
    return Tree.from_arrays(
        players=game.players,
        sets=sets,
        outcomes=np.cumsum(sets < 0, dtype=np.int32) * (sets < 0),
        owners=range(count),
        set_menus=range(count),
        menus=[Menu(own) for own in game.actions],
        numerators=np.concatenate([np.zeros_like(cells[:1]), cells]),
        denominator=game.denominator,
        title=game.title,
        comment=game.comment,
    )
