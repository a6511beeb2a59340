"""Regrets and average play at the information sets that have been met.

Each set keeps the moves by which it was first reached, in a tree of *trails* that share their
beginnings. Following them again finds the set in a checkpoint's game or in a built tree, so the
rules' states and information never need to be written down or to have distinct labels.
"""

from collections.abc import Hashable, Mapping, Sequence
from itertools import islice
from operator import add
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.equilibria.cfr.checkpoints import OtherRun
from ludens.equilibria.sampled_regret.source import Source, blaming_rules
from ludens.games.numbers import Floats
from ludens.games.trees import CHANCE, Tree
from ludens.games.trees.menus import few_actions
from ludens.games.trees.policies import uniform_policy
from ludens.games.trees.sequences import ImperfectRecall
from ludens.runtime.budget import Stopped, current_budget
from ludens.runtime.errors import InputError, quoted

MEMORY_LIMIT = "memory limit"
# What the objects take, with a share for the answer and for a checkpoint.
_SET_BYTES, _ACTION_BYTES, _TRAIL_BYTES = 1_100, 180, 220

# The way to a state: [the way to the one before, the action's position, its trail or None].
Way = list[Any]


class Entry:
    """One information set. `above` is its owner's last move before it, as a set and a position."""

    __slots__ = ("above", "actions", "label", "owner", "regrets", "strategy", "totals", "trail")

    def __init__(
        self, owner: int, label: str, actions: tuple[str, ...], trail: int, above: "Move"
    ) -> None:
        self.owner, self.label, self.actions = owner, label, actions
        self.trail, self.above = trail, above
        self.regrets, self.totals = [0.0] * len(actions), [0.0] * len(actions)
        self.strategy = [1 / len(actions)] * len(actions)

    def add_regrets(self, gains: Sequence[float]) -> None:
        self.regrets = list(map(add, self.regrets, gains))
        self.strategy = _shares([regret if regret > 0 else 0.0 for regret in self.regrets])

    def add_play(self, weight: float) -> None:
        self.totals = [t + weight * p for t, p in zip(self.totals, self.strategy, strict=True)]

    def average(self) -> list[float]:
        return _shares(self.totals)


Move = tuple[Entry, int] | None


def _shares(weights: list[float]) -> list[float]:
    total = sum(weights)
    return [weight / total for weight in weights] if total else [1 / len(weights)] * len(weights)


class Table:
    """The sets in the order that they were met, within `room` bytes."""

    def __init__(self, source: Source, room: float) -> None:
        self.source, self._room = source, room
        self.entries: dict[Hashable, Entry] = {}
        # Trail 0 is empty, and any other is an earlier trail and an action's position.
        self._trails: dict[tuple[int, int], int] = {}
        self._menus: dict[tuple[str, ...], tuple[str, ...]] = {}
        self._nodes = [0]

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
            entry = self.entries[key] = Entry(owner, label, names, self._trail(way), above)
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

    def policy(self, tree: Tree) -> Floats:
        """Average play in the game's tree, and uniform play at sets that were never met."""
        nodes, policy = self._nodes, uniform_policy(tree)
        for trail, position in islice(self._trails, len(nodes) - 1, None):
            nodes.append(next(islice(tree.children(nodes[trail]), position, None)))
        entries = self.entries.values()
        firsts = tree.first_moves[tree.sets[[nodes[entry.trail] for entry in entries]]]
        for first, entry in zip(firsts.tolist(), entries, strict=True):
            policy[first : first + len(entry.actions)] = entry.average()
        return policy

    def arrays(self) -> dict[str, NDArray[Any]]:
        entries = self.entries.values()
        return {
            "trails": np.array(list(self._trails), np.int64).reshape(-1, 2),
            "sets": np.array([(e.trail, len(e.actions)) for e in entries], np.int64).reshape(-1, 2),
            "regrets": np.array([regret for entry in entries for regret in entry.regrets]),
            "totals": np.array([total for entry in entries for total in entry.totals]),
        }

    def restore(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        """Fill an empty table from `arrays`. Raises `ValueError` if they do not fit together."""
        steps, sets = arrays["trails"].tolist(), arrays["sets"].tolist()
        if not len(arrays["regrets"]) == len(arrays["totals"]) == sum(size for _, size in sets):
            raise ValueError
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
            span = slice(start, start := start + size)
            entry.add_regrets(arrays["regrets"][span].tolist())
            entry.trail, entry.totals = trail, arrays["totals"][span].tolist()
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
