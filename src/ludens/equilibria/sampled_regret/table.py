"""The part of a game that has been met, where it is known only by its rules.

Each set keeps the moves by which it was first reached, in a tree of *trails* that share their
beginnings. Following them again finds the set in a checkpoint's game, so the rules' states and
information never need to be written down or to have distinct labels.

Asking the rules takes most of a pass's time, so the nodes that are met first are kept. They are
the whole of a small game, and include the opening deals of a large one.
"""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

from numpy.typing import NDArray

from ludens.equilibria.cfr.checkpoints import Arrays, OtherRun
from ludens.equilibria.sampled_regret.sampling import Layout
from ludens.equilibria.sampled_regret.source import Source, blaming_rules
from ludens.games.trees import CHANCE
from ludens.games.trees.menus import few_actions
from ludens.games.trees.sequences import ImperfectRecall
from ludens.runtime.budget import Stopped, current_budget
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.limits import regret as limits

MEMORY_LIMIT = "memory limit"
# What the objects take, with a share for the answer and for a checkpoint.
_SET_BYTES, _ACTION_BYTES, _TRAIL_BYTES = 1_100, 180, 220
# A kept node counts for its actions and a little more. The room comes to some tens of megabytes.
_ROOM, _OVERHEAD = 1_000_000, 20

# The way to a state: [the way to the one before, the action's position, its trail or None].
Way = list[Any]


class Entry:
    """One information set. `above` is its owner's last move before it, as a set and a position."""

    __slots__ = ("above", "actions", "label", "number", "owner", "trail")

    def __init__(
        self,
        number: int,
        owner: int,
        label: str,
        actions: tuple[str, ...],
        trail: int,
        above: "Move",
    ) -> None:
        self.number, self.owner, self.label, self.actions = number, owner, label, actions
        self.trail, self.above = trail, above


Move = tuple[Entry, int] | None


class _Node(NamedTuple):
    """`moves` holds each player's last move on the way here."""

    state: Any
    way: Way
    moves: tuple[Move, ...]
    depth: int
    entry: Entry | None
    actions: Sequence[Any]


class Table(Layout):
    """The sets in the order that they were met, within `room` bytes."""

    def __init__(self, source: Source, room: float) -> None:
        super().__init__(source)
        self._room, self._node_room = room, _ROOM
        self.entries: dict[Hashable, Entry] = {}
        # Trail 0 is empty, and any other is an earlier trail and an action's position.
        self._trails: dict[tuple[int, int], int] = {}
        self._menus: dict[tuple[str, ...], tuple[str, ...]] = {}
        self._lotteries: dict[tuple[float, ...], int] = {}
        self._nodes: list[Any] = []
        # A pass needs only the nodes on its way, so those that are not kept share one per depth.
        self._passing: dict[int, int] = {}
        self._set_count = self._branches = 0
        for group in "sets", "moves", "branches":
            self.reserve(group, 0)

    def __len__(self) -> int:
        return len(self.entries)

    def open(self) -> None:
        """Enter the root, which a checkpoint's sets come before."""
        unmoved = (None,) * len(self.source.players)
        with blaming_rules():
            self._enter(self._new_node(), self.source.rules.start(), [None, 0, 0], unmoved, 0, True)

    def after(self, node: int, position: int) -> int:
        """The node that an action leads to, for which the rules are asked."""
        state, way, moves, depth, entry, actions = self._nodes[node]
        if depth > limits.MAX_MOVES_IN_A_PLAY:
            limits.MAX_MOVES_IN_A_PLAY.require(depth)
        is_kept = self._node_room > 0 and self.starts[node] >= 0
        if is_kept or not (child := self._passing.get(depth)):
            child = self._new_node()
        state = self.source.rules.after(state, actions[position])
        moves = moved(moves, entry, position) if entry else moves
        self._enter(child, state, [way, position, None], moves, depth + 1, is_kept)
        if is_kept:
            self.children[self.starts[node] + position] = child
        else:
            self._passing[depth] = child
        return child

    def _new_node(self) -> int:
        self._nodes.append(None)
        self.reserve("nodes", len(self._nodes))
        self.reserve("payoffs", len(self._nodes) * len(self.source.players))
        return len(self._nodes) - 1

    def _enter(
        self, node: int, state: Any, way: Way, moves: tuple[Move, ...], depth: int, is_kept: bool
    ) -> None:
        source, entry = self.source, None
        self._node_room -= _OVERHEAD * is_kept
        if (mover := source.mover(state)) is None:
            self.sets[node], self.starts[node] = -1, (start := node * len(moves))
            for place, payoff in enumerate(source.payoffs(state), start):
                self.payoffs[place] = payoff
            return
        if mover == CHANCE:
            actions, chances = source.chances(state)
            if (own := self._lotteries.get(key := tuple(chances))) is None:
                self._take(_SET_BYTES + _ACTION_BYTES * len(actions))
                own = self._lotteries[key] = self._new_set(CHANCE, chances)
        else:
            entry, actions = self.meet(state, mover, way, moves[mover])
            own = entry.number
        self._nodes[node] = _Node(state, way, moves, depth, entry, actions)
        self.sets[node], self.starts[node] = own, self._branches if is_kept else -1
        if is_kept:
            self._branches += len(actions)
            self._node_room -= len(actions)
            self.reserve("branches", self._branches)

    def _new_set(self, owner: int, strategy: Sequence[float]) -> int:
        own, self._set_count = self._set_count, self._set_count + 1
        self.reserve("sets", own + 1)
        self.reserve("moves", end := self.firsts[own] + len(strategy))
        self.owners[own], self.firsts[own + 1] = owner, end
        for move, chance in enumerate(strategy, self.firsts[own]):
            self.strategy[move] = chance
        return own

    def average(self, entry: Entry) -> list[float]:
        totals = self.totals[self.firsts[entry.number] : self.firsts[entry.number + 1]].tolist()
        total = sum(totals)
        return [own / total for own in totals] if total else [1 / len(totals)] * len(totals)

    def meet(self, state: Any, owner: int, way: Way, above: Move) -> tuple[Entry, list[Any]]:
        """The set that a player's state belongs to, and the actions there."""
        rules = self.source.rules
        information, actions = rules.information(state), list(rules.actions(state))
        key = self._trail(way) if information is None else (owner, information)
        if (entry := self.entries.get(key)) is None:
            if not actions:
                raise InputError("a player has no actions to choose from")
            label, names = self.source.names(information, actions)
            self._take(_SET_BYTES + 2 * len(label) + _ACTION_BYTES * len(actions))
            names = self._menus.setdefault(names, names)
            trail, number = self._trail(way), self._new_set(owner, [1 / len(names)] * len(names))
            entry = self.entries[key] = Entry(number, owner, label, names, trail, above)
        elif entry.above != above:
            raise ImperfectRecall(
                f"The game has imperfect recall: at the information set {quoted(entry.label)}, "
                f"{quoted(self.source.players[owner])} cannot tell whether it "
                f"{_move_text(entry.above)} or {_move_text(above)}."
            )
        elif (names := self.source.names(information, actions)[1]) != entry.actions:
            raise InputError(
                f"the information set {quoted(entry.label)} has the actions {few_actions(names)} "
                f"in one place, but {few_actions(entry.actions)} in another"
            )
        return entry, actions

    def find(self, state: Any, owner: int, trail: int | None) -> Entry | None:
        """A state's set if it has been met, with no change to the table."""
        information = self.source.rules.information(state)
        return self.entries.get(trail if information is None else (owner, information))

    def onward(self, trail: int | None, position: int) -> int | None:
        return None if trail is None else self._trails.get((trail, position))

    def _take(self, size: int) -> None:
        if size > self._room:
            raise Stopped(MEMORY_LIMIT)
        self._room -= size

    def _trail(self, way: Way) -> int:
        unknown, known = [], way
        while known[2] is None:
            unknown.append(known)
            known = known[0]
        for step in reversed(unknown):
            if (key := (step[0][2], step[1])) not in self._trails:
                self._take(_TRAIL_BYTES)
            step[2] = self._trails.setdefault(key, len(self._trails) + 1)
        return way[2]

    def arrays(self) -> dict[str, NDArray[Any]]:
        return self.saved(list(self._trails), {e.number: e.trail for e in self.entries.values()})

    def restore(self, arrays: Arrays) -> None:
        """Fill an empty table from `arrays`."""
        steps, sets = arrays["trails"].tolist(), arrays["sets"].tolist()
        self._take(_TRAIL_BYTES * len(steps))
        self._trails = {(before, position): k for k, (before, position) in enumerate(steps, 1)}
        with blaming_rules():
            saved = self._retrace() if sets else {}
        # Back into the order, and onto the trails, in which the sets were first met.
        keys, start = {entry: key for key, entry in self.entries.items()}, 0
        self.entries = {}
        for trail, size in sets:
            if (entry := saved.get(trail)) not in keys or len(entry.actions) != size:
                raise OtherRun("game")
            self.take_up(entry.number, arrays, start)
            entry.trail, start = trail, start + size
            self.entries[keys.pop(entry)] = entry

    def _retrace(self) -> dict[int, Entry]:
        """Follow each trail once, depth first, and give the set that it leads to."""
        branches: dict[int, list[tuple[int, int]]] = {}
        for (before, position), trail in self._trails.items():
            branches.setdefault(before, []).append((position, trail))
        source, budget, saved = self.source, current_budget(), dict[int, Entry]()
        moves: tuple[Move, ...] = (None,) * len(source.players)
        stack = [(source.rules.start(), 0, moves)]
        while stack:
            budget.check()
            state, trail, moves = stack.pop()
            if (mover := source.mover(state)) is None:
                continue
            if mover == CHANCE:
                actions = source.chances(state)[0]
            else:
                saved[trail], actions = self.meet(state, mover, [None, 0, trail], moves[mover])
            for position, onward in branches.pop(trail, ()):
                later = moves if mover == CHANCE else moved(moves, saved[trail], position)
                stack.append((source.rules.after(state, actions[position]), onward, later))
        return saved


def moved(moves: tuple[Move, ...], entry: Entry, position: int) -> tuple[Move, ...]:
    """Each player's last move, after one more."""
    return (*moves[: entry.owner], (entry, position), *moves[entry.owner + 1 :])


def _move_text(move: Move) -> str:
    if move is None:
        return "has not moved yet"
    return f"last chose {quoted(move[0].actions[move[1]])} at {quoted(move[0].label)}"
