"""Collecting a tree node by node, depth first, as readers and builders meet it."""

from array import array
from collections.abc import Hashable, Iterable, Mapping, Sequence, Set
from fractions import Fraction
from typing import Any

import numpy as np

from ludens.games.numbers import exact, over_common_denominator
from ludens.games.trees.menus import CHANCE, Menu, distribution, few_actions
from ludens.results.values import counted
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.limits.games import MAX_NODES


class Assembler:
    """Add nodes, then pass `arrays()` to `Tree.from_arrays`.

    Its errors are clauses, to which the caller adds the line or the path.
    """

    def __init__(self, players: Sequence[str]) -> None:
        self._players = players
        self._sets, self._outcomes = array("i"), array("i")
        self._owners, self._set_menus = array("i"), array("i")
        self._labels: list[str] = []
        self._known_sets: dict[tuple[int, Hashable], int] = {}
        self._menus: list[Menu] = []
        self._known_menus: dict[Hashable, int] = {}
        self._payoffs = [(Fraction(0),) * len(players)]
        self._known_payoffs: dict[tuple[Any, ...], int] = {}

    def __len__(self) -> int:
        return len(self._sets)

    def leaf(self, payoffs: Iterable[object] | None) -> None:
        self._add(-1, payoffs)

    def decision(
        self,
        player: int,
        actions: tuple[str, ...],
        information: Hashable | None,
        payoffs: Iterable[object] | None = None,
        label: str | None = None,
    ) -> None:
        """Nodes of a player with equal `information` form a set. None is a set of its own."""
        known = None if information is None else self._known_sets.get((player, information))
        if known is None:
            text = "" if information is None else str(information)
            known = self._new_set(player, actions, None, text if label is None else label)
            if information is not None:
                self._known_sets[player, information] = known
        elif actions != (before := self._menus[self._set_menus[known]].actions):
            raise InputError(
                f"the information set {quoted(self._labels[known] or information)} of "
                f"{quoted(self._players[player])} has the actions {few_actions(actions)} here, "
                f"but {few_actions(before)} elsewhere"
            )
        self._add(known, payoffs)

    def chance(
        self,
        actions: tuple[str, ...],
        chances: tuple[object, ...],
        payoffs: Iterable[object] | None = None,
        label: str = "",
    ) -> None:
        self._add(self._new_set(CHANCE, actions, chances, label), payoffs)

    def _new_set(
        self, owner: int, actions: tuple[str, ...], chances: tuple[object, ...] | None, label: str
    ) -> int:
        key = actions, chances and tuple(map(str, chances))
        if key not in self._known_menus:
            if not actions:
                raise InputError("there are no actions to choose from")
            self._menus.append(Menu(actions, None if chances is None else distribution(chances)))
            self._known_menus[key] = len(self._menus) - 1
        self._owners.append(owner)
        self._set_menus.append(self._known_menus[key])
        self._labels.append(label)
        return len(self._owners) - 1

    def _add(self, information_set: int, payoffs: Iterable[object] | None) -> None:
        if len(self._sets) == MAX_NODES:
            raise InputError(f"the tree is over the limit of {MAX_NODES:,} nodes")
        self._sets.append(information_set)
        self._outcomes.append(0 if payoffs is None else self._outcome(payoffs))

    def _outcome(self, payoffs: Iterable[object]) -> int:
        if isinstance(payoffs, str | Mapping | Set) or not isinstance(payoffs, Iterable):
            raise InputError(f"{quoted(payoffs)} is neither a move nor a payoff for each player")
        # As text, because a float equals the Fraction of its binary value but means its decimal.
        given = tuple(payoffs)
        key = tuple(map(str, given))
        if key not in self._known_payoffs:
            if len(given) != len(self._players):
                have, need = counted(len(given), "payoff"), counted(len(self._players), "player")
                raise InputError(f"it has {have} for {need}")
            self._payoffs.append(tuple(map(exact, given)))
            self._known_payoffs[key] = len(self._payoffs) - 1
        return self._known_payoffs[key]

    def arrays(self) -> dict[str, Any]:
        if not self._players:
            raise InputError("A game needs a player. Name them with players=.")
        numerators, denominator = over_common_denominator(np.array(self._payoffs, dtype=object))
        return {
            "players": self._players,
            "sets": self._sets,
            "outcomes": self._outcomes,
            "owners": self._owners,
            "set_menus": self._set_menus,
            "menus": self._menus,
            "numerators": numerators,
            "denominator": denominator,
            "labels": self._labels,
        }
