"""Writing a tree as it is drawn, or as the rules that generate it."""

from array import array
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Protocol, runtime_checkable

import numpy as np

from ludens.games.numbers import exact, over_common_denominator
from ludens.games.sizes import check_tree_size
from ludens.games.trees.menus import CHANCE, Menu, distribution, few_actions
from ludens.games.validation import distinct_labels
from ludens.results.values import counted
from ludens.runtime.budget import Stopped, current_budget
from ludens.runtime.errors import InputError, quoted, unknown_name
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
        information: Hashable | None = None,
    ) -> None:
        """Nodes with equal `information` form a set, and so must have the same branches."""
        if (known := self._known_sets.get((CHANCE, information))) is None:
            known = self._new_set(CHANCE, actions, chances, label)
            if information is not None:
                self._known_sets[CHANCE, information] = known
        self._add(known, payoffs)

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


_MOVES_QUOTED = 8
_DONE: Any = object()


@runtime_checkable
class Rules(Protocol):
    """A game as rules over states of the author's own kind, which `after` never changes."""

    @property
    def players(self) -> Sequence[str]: ...

    def start(self) -> Any:
        """The first state."""

    def mover(self, state: Any) -> int | str | None:
        """The position or name of the player to move, ``"chance"``, or None at the end."""

    def actions(self, state: Any) -> Sequence[Any] | Mapping[Any, Any]:
        """The mover's actions, labelled by `str`; for chance, each with its probability."""

    def after(self, state: Any, action: Any) -> Any:
        """The next state."""

    def information(self, state: Any) -> Hashable | None:
        """What the mover knows, which labels the information set; None if everything."""

    def payoffs(self, state: Any) -> Sequence[Any]:
        """Each player's payoff at the end."""


@dataclass(frozen=True, eq=False)
class Fork:
    """A node made by `choice` or `chance`. One can be used in several places."""

    player: str | None
    branches: Mapping[Any, Any] = field(repr=False)
    chances: Mapping[Any, Any] | None
    information: Hashable | None
    payoffs: Any
    size: int


def choice(
    player: str, branches: Mapping[Any, Any], *, knows: Hashable | None = None, payoffs: Any = None
) -> Fork:
    """A player's move.

    Args:
        branches: Each action's label, and what follows: another move, or everyone's payoffs.
        knows: What the player knows here. Nodes where it is the same form an information set.
            By default the player knows everything that has happened.
        payoffs: Paid on reaching this node, on top of what follows.
    """
    return _fork(str(player), branches, None, knows, payoffs)


def chance(branches: Mapping[Any, tuple[Any, Any]], *, payoffs: Any = None) -> Fork:
    """A move by chance, as ``{label: (probability, what follows)}``."""
    try:
        chances = {label: probability for label, (probability, _) in branches.items()}
    except (AttributeError, TypeError, ValueError):
        raise InputError(
            "Give chance's branches as {label: (probability, what follows)}."
        ) from None
    return _fork(None, {label: pair[1] for label, pair in branches.items()}, chances, None, payoffs)


def _fork(player: str | None, branches: Any, chances: Any, knows: Any, payoffs: Any) -> Fork:
    if not isinstance(branches, Mapping):
        raise InputError("Give a player's branches as {action: what follows}.")
    size = 1 + sum(own.size if isinstance(own, Fork) else 1 for own in branches.values())
    check_tree_size(size)
    return Fork(player, dict(branches), chances, knows, payoffs, size)


@dataclass(frozen=True)
class _Drawn:
    """Forks as rules."""

    root: Fork
    players: Sequence[str]

    def start(self) -> Any:
        return self.root

    def mover(self, state: Any) -> int | str | None:
        if not isinstance(state, Fork):
            return None
        return CHANCE if state.player is None else state.player

    def actions(self, state: Fork) -> Any:
        return state.chances or list(state.branches)

    def after(self, state: Fork, action: Any) -> Any:
        return state.branches[action]

    def information(self, state: Fork) -> Hashable | None:
        return state.information

    def payoffs(self, state: Any) -> Any:
        return state


def assembled(game: Any, players: Iterable[object] | None) -> dict[str, Any]:
    """The arrays of the tree that a root or rules describe."""
    if not isinstance(game, Fork | Rules):
        raise InputError(
            "A tree is made from choice(...) or chance(...), or from an object with players, "
            "start, mover, actions, after, information and payoffs."
        )
    if players is None:
        players = _in_order_of_appearance(game) if isinstance(game, Fork) else game.players
    listed: Any = players if isinstance(players, str) else list(players)
    names = distinct_labels(listed, len(listed), "the players")
    return _walk(_Drawn(game, names) if isinstance(game, Fork) else game, names).arrays()


def _in_order_of_appearance(root: Fork) -> list[str]:
    names, seen, stack = dict[str, None](), set(), [root]
    while stack:
        if isinstance(fork := stack.pop(), Fork) and fork not in seen:
            seen.add(fork)
            if fork.player is not None:
                names[fork.player] = None
            stack.extend(reversed(list(fork.branches.values())))
    return list(names)


def owner_of(mover: object, players: Sequence[str]) -> int:
    """A player's position, or `CHANCE`, from what `Rules.mover` gave."""
    if mover in players:
        return players.index(mover)
    if mover == "chance":
        return CHANCE
    if mover not in range(CHANCE, len(players)):
        raise unknown_name("player", str(mover), players)
    return range(CHANCE, len(players)).index(mover) + CHANCE  # type: ignore[arg-type]


def _walk(rules: Rules, players: Sequence[str]) -> Assembler:
    assembler, budget = Assembler(players), current_budget()
    stack: list[tuple[Any, Iterator[Any]]] = []
    path: list[Any] = []
    try:
        state = rules.start()
        while True:
            if len(assembler) % 4096 == 4095:
                budget.report(f"Building the tree: {len(assembler):,} nodes")
                budget.check()
            if (mover := rules.mover(state)) is None:
                assembler.leaf(rules.payoffs(state))
            else:
                offered: Any = rules.actions(state)
                actions = list(offered)
                labels = tuple(map(str, actions))
                on_the_way = state.payoffs if isinstance(state, Fork) else None
                if (owner := owner_of(mover, players)) != CHANCE:
                    assembler.decision(owner, labels, rules.information(state), on_the_way)
                elif isinstance(offered, Mapping):
                    assembler.chance(labels, tuple(offered.values()), on_the_way)
                else:
                    raise InputError("give chance's actions as {action: probability}")
                stack.append((state, iter(actions)))
                path.append(None)
            while stack and (action := next(stack[-1][1], _DONE)) is _DONE:
                del stack[-1], path[-1]
            if not stack:
                return assembler
            path[-1] = action
            state = rules.after(stack[-1][0], action)
    except Stopped:
        raise
    except Exception as error:
        moves = "…, " * (len(path) > _MOVES_QUOTED) + ", ".join(map(quoted, path[-_MOVES_QUOTED:]))
        cause = str(error).rstrip(".")
        if not isinstance(error, InputError):
            cause = f"the rules raised {type(error).__name__}: {cause}"
        raise InputError(f"{f'After {moves}' if path else 'At the root'}: {cause}.") from error
