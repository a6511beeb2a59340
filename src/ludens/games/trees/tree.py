"""A game tree as flat, immutable arrays."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ludens.games.numbers import Floats, Integers, frozen, narrowed, quotients
from ludens.games.sizes import check_tree_size
from ludens.games.trees import walks
from ludens.games.trees.builder import assembled
from ludens.games.trees.menus import CHANCE, Menu
from ludens.games.trees.walks import Indices
from ludens.games.validation import distinct_labels
from ludens.results import Displayable
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.limits.games import MAX_PLAYERS

_MAX_SETS_LABELLED = 50_000
_MAX_NODES_NAMED = 5_000
_MAX_MOVES_NAMED = 6
_MAX_ALTERNATIVES = 3
_START = "start"


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Tree(Displayable):
    """A game in extensive form, with exact payoffs and probabilities.

    Nodes are numbered depth first from the root, 0. Information sets are numbered player by player
    in order of first appearance, with chance's last. A *move* is an action at an information set,
    and moves are numbered in the same order. A *policy* gives a probability to each player move.

    Args:
        game: A root made with `choice` and `chance`, or an object with the methods of `Rules`.
        players: Their names, in the order of the payoffs; by default in order of appearance.
        title: The name of the game.
        comment: Free text, kept by the file formats that have a place for it.

    Attributes:
        parents: Per node, its parent, or -1 for the root.
        moves: Per node, the move that leads to it.
        ends: Per node, the first node after its subtree.
        sets: Per node, its information set, or -1 at a leaf.
        outcomes: Per node, its row of `numerators`. Payoffs add up along a path.
        owners: Per set, the player who moves, or `CHANCE`.
        first_moves: Per set, its first move; then the number of moves.
        numbers: Per set, its number among its owner's, from 1 or as a file gave it.
        numerators: The payoffs ``[outcome, player]``, times `denominator`. Row 0 pays nothing.

    Example:
        >>> from ludens import choice
        >>> reply = choice("Incumbent", {"Fight": (-1, -1), "Share": (1, 1)})
        >>> Tree(choice("Entrant", {"Out": (0, 2), "In": reply}))
        <Tree of 5 nodes for Entrant, Incumbent>
    """

    players: tuple[str, ...]
    title: str
    comment: str
    parents: Indices
    moves: Indices
    ends: Indices
    sets: Indices
    outcomes: Indices
    owners: Indices
    first_moves: Indices
    numbers: Indices
    numerators: Integers
    denominator: int
    menus: tuple[Menu, ...]
    set_menus: Indices
    node_labels: Mapping[int, str]
    outcome_labels: Mapping[int, str]
    _labels: Sequence[str] | None
    _label_positions: Indices

    def __init__(
        self, game: Any, players: Iterable[object] | None = None, title: str = "", comment: str = ""
    ) -> None:
        self._fill(**assembled(game, players), title=title, comment=comment)

    @classmethod
    def from_arrays(cls, **arrays: Any) -> "Tree":
        """A tree from arrays over its nodes in depth-first order, for trees too large to nest.

        It needs ``players``; ``sets`` and ``outcomes`` by node; ``owners`` and ``set_menus`` by
        information set; ``menus``; and ``numerators``, a row of payoffs for each outcome.
        """
        tree = cls.__new__(cls)
        tree._fill(**arrays)
        return tree

    def _fill(
        self,
        *,
        players: Sequence[str],
        sets: ArrayLike,
        outcomes: ArrayLike,
        owners: ArrayLike,
        set_menus: ArrayLike,
        menus: Sequence[Menu],
        numerators: Integers,
        denominator: int = 1,
        labels: Sequence[str] | None = None,
        numbers: ArrayLike | None = None,
        node_labels: Mapping[int, str] | None = None,
        outcome_labels: Mapping[int, str] | None = None,
        title: str = "",
        comment: str = "",
    ) -> None:
        """Sets may be numbered in any order here, and those that no node uses are dropped.

        `owners`, `set_menus`, `labels` and `numbers` have an entry per set. `labels` is read only
        when a label is needed, so it may work them out on demand.
        """
        if not players:
            raise InputError("A game needs a player. Name them with players=.")
        MAX_PLAYERS.require(len(players))
        given, movers = np.asarray(sets, np.int32), np.asarray(owners, np.int32)
        check_tree_size(len(given))
        firsts = np.full(len(movers) + 1, len(given), np.int32)
        np.minimum.at(firsts, given, np.arange(len(given), dtype=np.int32))
        order = given[np.sort(firsts[:-1][firsts[:-1] < len(given)])]
        order = order[np.argsort(movers[order].astype(np.uint8), kind="stable")]
        renumbered = np.full(len(movers) + 1, -1, np.int32)
        renumbered[order] = np.arange(len(order))
        movers, offered = movers[order], np.asarray(set_menus, np.int32)[order]
        sizes = np.array([len(menu.actions) for menu in menus], np.int32)
        if not sizes.all():
            raise InputError("An information set has no actions.")
        arrays = {
            "sets": renumbered[given],
            "outcomes": np.array(outcomes, np.int32),
            "owners": movers,
            "set_menus": offered,
            "first_moves": np.append(0, np.cumsum(sizes[offered])).astype(np.int32),
            "numerators": narrowed(numerators),
            "_label_positions": order,
            **{name: np.empty(len(given), np.int32) for name in ("parents", "moves", "ends")},
        }
        links = (arrays[name] for name in ("sets", "first_moves", "parents", "moves", "ends"))
        if not walks.linker(len(given))(*links):
            raise InputError("The nodes do not match the numbers of actions at their sets.")
        if numbers is None:
            ranks = movers.astype(np.uint8)
            arrays["numbers"] = np.arange(1, len(order) + 1) - np.searchsorted(ranks, ranks)
        else:
            arrays["numbers"] = np.asarray(numbers)[order]
        self.__dict__.update(
            {name: frozen(array) for name, array in arrays.items()},
            players=distinct_labels(players, len(players), "the players"),
            title=str(title),
            comment=str(comment),
            denominator=denominator,
            menus=tuple(menus),
            node_labels=node_labels or {},
            outcome_labels=outcome_labels or {},
            _labels=labels,
        )

    def __len__(self) -> int:
        return len(self.sets)

    def __repr__(self) -> str:
        title = f" {self.title!r}" if self.title else ""
        return f"<Tree{title} of {len(self):,} nodes for {', '.join(self.players)}>"

    def children(self, node: int) -> Iterator[int]:
        """A node's children, in the order of its actions."""
        child = node + 1
        while child < self.ends[node]:
            yield child
            child = int(self.ends[child])

    @cached_property
    def links(self) -> tuple[list[list[int]], list[int]]:
        # Each node's children, and `moves`, as lists for exact arithmetic to loop over.
        children: list[list[int]] = [[] for _ in range(len(self))]
        for node, parent in enumerate(self.parents[1:].tolist(), 1):
            children[parent].append(node)
        return children, self.moves.tolist()

    def after_moves(self, moves: range) -> tuple[Indices, Indices]:
        # The nodes that these moves lead to; and per node, the last on its path, from 1.
        nodes = np.flatnonzero((self.moves >= moves.start) & (self.moves < moves.stop))
        marks, nearest = np.full(len(self), -1, np.int32), np.empty(len(self), np.int32)
        marks[nodes] = np.arange(len(nodes))
        walks.last_moves.over(len(self))(self.parents, frozen(marks), 0, len(nodes), nearest)
        return nodes.astype(np.int32), nearest

    @cached_property
    def _first_sets(self) -> list[int]:
        starts = np.searchsorted(self.owners.astype(np.uint8), range(len(self.players) + 1))
        return [*starts.tolist(), len(self.owners)]

    def sets_of(self, owner: int) -> range:
        """The information sets of a player, or of `CHANCE`."""
        place = len(self.players) if owner == CHANCE else owner
        return range(*self._first_sets[place : place + 2])

    def moves_of(self, owner: int) -> range:
        """The moves of a player, or of `CHANCE`."""
        own = self.sets_of(owner)
        return range(self.first_moves[own.start], self.first_moves[own.stop])

    def moves_at(self, information_set: int) -> range:
        return range(self.first_moves[information_set], self.first_moves[information_set + 1])

    @property
    def policy_size(self) -> int:
        # The number of moves that players, not chance, make.
        return self.moves_of(CHANCE).start

    def menu(self, information_set: int) -> Menu:
        return self.menus[self.set_menus[information_set]]

    def actions(self, information_set: int) -> tuple[str, ...]:
        """The actions' labels. One that is empty or repeated becomes ``label#position``."""
        return _distinct_actions(self.menu(information_set).actions)

    def given_label(self, information_set: int) -> str:
        # A set's label as it was given, which may be empty or repeated.
        return self._labels[self._label_positions[information_set]] if self._labels else ""

    @cached_property
    def labels(self) -> tuple[str, ...]:
        """Each set's label. One that is empty, or repeated for its owner, becomes ``label#n``."""
        return tuple(
            label
            for own in map(self.sets_of, (*range(len(self.players)), CHANCE))
            for label in made_distinct(
                list(map(self.given_label, own)), self.numbers[own.start : own.stop].tolist()
            )
        )

    def label(self, information_set: int) -> str:
        # One of `labels`. A few lines about a large tree must not cost them all.
        if len(self.owners) <= _MAX_SETS_LABELLED:
            return self.labels[information_set]
        return self.given_label(information_set) or f"#{self.numbers[information_set]}"

    def set_name(self, information_set: int) -> str:
        """A set's name for people: its label, or else its history, as ``after Y, N`` or ``start``.

        A history that may fit another set of the same player is followed by the set's number.
        """
        if self.given_label(information_set).strip():
            return self.label(information_set)
        if len(self) <= _MAX_NODES_NAMED:
            return self._histories[information_set]
        name = _known_history(self, np.flatnonzero(self.sets == information_set).tolist())
        is_unique = self.has_perfect_information and "…" not in name
        return name if is_unique else f"{name} (#{self.numbers[information_set]})"

    def set_place(self, information_set: int) -> str:
        # `set_name` within a sentence: ``at 'Beer'``, ``after Y, N`` or ``at the start``.
        name = self.set_name(information_set)
        if self.given_label(information_set).strip():
            return f"at {quoted(name)}"
        return f"at the {name}" if name.startswith(_START) else name

    def node_name(self, node: int) -> str:
        """The last moves before a node, as ``Strong → Beer``."""
        actions: list[str] = []
        while node and len(actions) < _MAX_MOVES_NAMED:
            actions.append(_last_action(self, node))
            node = int(self.parents[node])
        return " → ".join(["…"] * bool(node) + actions[::-1])

    @cached_property
    def _histories(self) -> list[str]:
        names = [_known_history(self, nodes) for nodes in self.members]
        uses = Counter(zip(self.owners.tolist(), names, strict=True))
        return [
            name if uses[owner, name] == 1 else f"{name} (#{number})"
            for owner, name, number in zip(self.owners.tolist(), names, self.numbers, strict=True)
        ]

    @cached_property
    def members(self) -> tuple[list[int], ...]:
        # The nodes of each information set, in depth-first order.
        members: list[list[int]] = [[] for _ in self.owners]
        for node, own in enumerate(self.sets.tolist()):
            if own >= 0:
                members[own].append(node)
        return tuple(members)

    @cached_property
    def leaves(self) -> Indices:
        return frozen(np.flatnonzero(self.sets < 0).astype(np.int32))

    @cached_property
    def depths(self) -> Indices:
        """The number of moves from the root to each node."""
        depths = (self.parents >= 0).astype(np.int64)
        walks.sum_down.over(len(self))(self.parents, depths)
        return frozen(depths.astype(np.int32))

    @cached_property
    def levels(self) -> tuple[NDArray[np.intp], ...]:
        # The nodes at depth 1, at depth 2, and so on.
        order = frozen(np.argsort(self.depths, kind="stable"))
        cuts = np.cumsum(np.bincount(self.depths)).tolist()
        return tuple(order[start:stop] for start, stop in pairwise(cuts))

    @cached_property
    def leaf_payoffs(self) -> Integers:
        """``[player, leaf]`` over `denominator`, with the payoffs met on the way added in."""
        if not self.outcomes[self.sets >= 0].any():
            return frozen(np.take(self.numerators.T, self.outcomes[self.leaves], axis=1))
        small = int(np.abs(self.numerators).max()) * int(self.depths.max() + 1) < 2**62
        add = walks.sum_down.over(len(self)) if small else walks.sum_down.plain
        totals = []
        for own in self.numerators.T:
            values = own.astype(np.int64 if small else object)[self.outcomes]
            add(self.parents, values)
            totals.append(values[self.leaves])
        return frozen(narrowed(np.stack(totals)))

    @cached_property
    def bounds(self) -> tuple[tuple[Fraction, Fraction], ...]:
        """Each player's least and greatest payoff."""
        return tuple(
            (Fraction(int(own.min()), self.denominator), Fraction(int(own.max()), self.denominator))
            for own in self.leaf_payoffs
        )

    def normalized(self, player: int) -> Floats:
        # A player's payoffs at the leaves, mapped onto [0, 1] and so free of units.
        own = self.leaf_payoffs[player] - self.leaf_payoffs[player].min()
        return quotients(own, int(own.max()) or 1)

    @cached_property
    def is_constant_sum(self) -> bool:
        small = int(np.abs(self.leaf_payoffs).max()) < 2**56
        totals = self.leaf_payoffs.sum(axis=0, dtype=np.int64 if small else object)
        return bool(totals.min() == totals.max())

    @cached_property
    def is_strictly_competitive(self) -> bool:
        """Whether there are two players whose payoffs have a constant sum in some units."""
        if len(self.players) != 2 or self.is_constant_sum:
            return len(self.players) == 2
        if np.ptp(self.normalized(0) + self.normalized(1)) > 1e-9:
            return False
        first, second = self.leaf_payoffs.astype(object)
        totals = first * (max(second) - min(second)) + second * (max(first) - min(first))
        return bool(totals.min() == totals.max())

    @cached_property
    def has_perfect_information(self) -> bool:
        """Whether each player's information set is a single node."""
        count = self.sets_of(CHANCE).start
        return int(np.count_nonzero((self.sets >= 0) & (self.sets < count))) == count

    def chances(self, *, exact: bool = False) -> NDArray[Any]:
        """The probability of each of chance's moves, as floats or as Fractions."""
        own = self.sets_of(CHANCE)
        offered = self.set_menus[own.start :]
        listed = [p for menu in self.menus for p in menu.chances or ()]
        sizes = np.array([len(menu.chances or ()) for menu in self.menus], np.int64)
        shifts = (np.cumsum(sizes) - sizes)[offered] - self.first_moves[own.start : -1]
        moves = self.moves_of(CHANCE)
        places = np.repeat(shifts, sizes[offered]) + np.arange(moves.start, moves.stop)
        return np.array(listed, dtype=object if exact else np.float64)[places]

    def __eq__(self, other: object) -> bool:
        """Trees are equal when their moves, labels and payoffs are, whatever their titles."""
        return (
            isinstance(other, Tree)
            and self.players == other.players
            and np.array_equal(self.sets, other.sets)
            and np.array_equal(self.owners, other.owners)
            and all(self.menu(own) == other.menu(own) for own in range(len(self.owners)))
            and self.labels == other.labels
            and np.array_equal(
                (self.numerators.astype(object) * other.denominator)[self.outcomes],
                (other.numerators.astype(object) * self.denominator)[other.outcomes],
            )
        )

    def __hash__(self) -> int:
        return hash((self.players, len(self), self.bounds))


def made_distinct(labels: Sequence[str], numbers: Iterable[int]) -> tuple[str, ...]:
    """The labels, with ``#number`` after each one that is blank or repeated."""
    uses = Counter(labels)
    distinct = []
    for label, number in zip(labels, numbers, strict=True):
        if not label.strip() or uses[label] > 1:
            label = f"{label}#{number}"
            while label in uses:
                label = f"{label}#{number}"
        distinct.append(label)
    return tuple(distinct)


# Many sets share a menu, and naming a node asks for the menu of every move before it.
@lru_cache(maxsize=256)
def _distinct_actions(labels: tuple[str, ...]) -> tuple[str, ...]:
    return made_distinct(labels, range(1, len(labels) + 1))


def _known_history(tree: Tree, nodes: Sequence[int]) -> str:
    """What a player knows at a set of these nodes, as ``after Y, N``. Unseen moves are left out."""
    known: list[str] = []
    level = set(nodes)
    while 0 not in level and len(known) < _MAX_MOVES_NAMED:
        made = dict.fromkeys(_last_action(tree, node) for node in sorted(level))
        parents = {int(tree.parents[node]) for node in level}
        if len(made) == 1 or len(level) < sum(len(tree.moves_at(tree.sets[p])) for p in parents):
            known.append(_either(made))
        level = parents
    if 0 in level and len(level) > 1:
        # Histories of different lengths cannot be compared move by move.
        return _either([_known_history(tree, [node]) for node in nodes[: _MAX_ALTERNATIVES + 1]])
    return f"after {', '.join(['…'] * (0 not in level) + known[::-1])}" if known else _START


def _last_action(tree: Tree, node: int) -> str:
    """The label of the action that leads to a node."""
    own = int(tree.sets[tree.parents[node]])
    return tree.actions(own)[int(tree.moves[node] - tree.first_moves[own])]


def _either(texts: Collection[str]) -> str:
    return " or ".join([*texts][:_MAX_ALTERNATIVES] + ["…"] * (len(texts) > _MAX_ALTERNATIVES))
