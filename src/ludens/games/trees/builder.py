"""Writing a tree as it is drawn, or as the rules that generate it."""

from array import array
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field
from functools import cache, lru_cache, partial
from typing import Any, Protocol, runtime_checkable

from ludens.games.sizes import check_tree_size
from ludens.games.trees.estimates import TooLarge, refuse_if_surely_over
from ludens.games.trees.menus import CHANCE, Menu, distribution, few_actions
from ludens.games.trees.outcomes import BadPayoffs, Outcomes
from ludens.games.validation import distinct_labels
from ludens.runtime.budget import Stopped, current_budget
from ludens.runtime.errors import InputError, quoted, unknown_name
from ludens.runtime.limits.games import MAX_NODES

_CHANCES_NEEDED = "give chance's actions as {action: probability}"
_MOVES_QUOTED = 8
_NODES_AT_ONCE = 8_192
_NODES_BEFORE_SAMPLING = 8 * _NODES_AT_ONCE


class Assembler:
    """Add nodes depth first, then pass `arrays()` to `Tree.from_arrays`.

    Its errors are clauses, to which the caller adds the line or, as `walk` does, the path.

    Attributes:
        known_sets: For each player and then chance, the set that goes with some information.
    """

    def __init__(self, players: Sequence[str]) -> None:
        self.players = players
        self.known_sets: list[dict[Hashable, int]] = [{} for _ in range(len(players) + 1)]
        self._sets, self._owners, self._set_menus = array("i"), array("i"), array("i")
        self._labels: list[str] = []
        self._menus: list[Menu] = []
        self._known_menus: dict[Hashable, int] = {}
        self._outcomes = Outcomes(len(players))
        self._paid: dict[int, tuple[Any, ...]] = {}

    def __len__(self) -> int:
        return len(self._sets)

    def leaf(self, payoffs: Iterable[object] | None) -> None:
        self.node(-1, payoffs)

    def node(self, information_set: int, payoffs: Any = None) -> None:
        """One more node of a set that is known, or with -1 a leaf."""
        if payoffs is not None:
            if type(payoffs) is not tuple:
                payoffs = tuple(payoffs if type(payoffs) is list else _in_order(payoffs))
            self._paid[len(self._sets)] = payoffs
        self._sets.append(information_set)

    def decision(
        self,
        player: int,
        actions: tuple[str, ...],
        information: Hashable | None,
        payoffs: Iterable[object] | None = None,
        label: str | None = None,
    ) -> None:
        """Nodes of a player with equal `information` form a set. None is a set of its own."""
        known = self.known_sets[player].get(information)
        if known is None:
            if label is None:
                label = "" if information is None else str(information)
            if (menu := self._known_menus.get(actions)) is None:
                menu = self._new_menu(actions, actions, None)
            known = self._new_set(player, menu, label, information)
        elif actions != (before := self._menus[self._set_menus[known]].actions):
            raise InputError(
                f"the information set {quoted(self._labels[known] or information)} of "
                f"{quoted(self.players[player])} has the actions {few_actions(actions)} here, "
                f"but {few_actions(before)} elsewhere"
            )
        self.node(known, payoffs)

    def chance(
        self,
        actions: tuple[str, ...],
        chances: tuple[object, ...],
        payoffs: Iterable[object] | None = None,
        label: str = "",
        information: Hashable | None = None,
    ) -> None:
        """Nodes with equal `information` form a set, and so must have the same branches."""
        if (known := self.known_sets[CHANCE].get(information)) is None:
            # A float equals the Fraction of its binary value, but means its decimal.
            floats = {*map(type, chances)} == {float}
            key = actions, chances if floats else tuple(map(str, chances))
            if (menu := self._known_menus.get(key)) is None:
                menu = self._new_menu(key, actions, chances)
            known = self._new_set(CHANCE, menu, label, information)
        self.node(known, payoffs)

    def _new_menu(
        self, key: Hashable, actions: tuple[str, ...], chances: tuple[object, ...] | None
    ) -> int:
        if not actions:
            raise InputError("there are no actions to choose from")
        self._menus.append(Menu(actions, None if chances is None else distribution(chances)))
        return self._known_menus.setdefault(key, len(self._menus) - 1)

    def _new_set(self, owner: int, menu: int, label: str, information: Hashable | None) -> int:
        own = len(self._labels)
        if information is not None:
            self.known_sets[owner][information] = own
        self._owners.append(owner)
        self._set_menus.append(menu)
        self._labels.append(label)
        return own

    def walk(
        self,
        start: Callable[[], Any],
        add: Callable[[Any], Iterator[Any] | None],
        probe: Callable[[], None] = lambda: None,
    ) -> None:
        """Add a whole tree. `add` adds one node, and gives its children if it has any.

        Args:
            probe: Called once the tree has turned out to be large, and may refuse it.
        """
        budget, sets, due = current_budget(), self._sets, _NODES_AT_ONCE
        try:
            waiting = [iter([start()])]
            while waiting:
                for node in waiting[-1]:
                    if children := add(node):
                        waiting.append(children)
                        break
                else:
                    waiting.pop()
                if len(sets) >= due:
                    self._settle()
                    budget.report(f"Building the tree: {len(sets):,} nodes")
                    budget.check()
                    if len(sets) > MAX_NODES:
                        raise TooLarge(f"The tree is over the limit of {MAX_NODES:,} nodes.")
                    if (due := due + _NODES_AT_ONCE) == _NODES_BEFORE_SAMPLING:
                        probe()
            self._settle()
        except (Stopped, TooLarge):
            raise
        except Exception as error:
            cause = str(error).rstrip(".")
            if not isinstance(error, InputError):
                cause = f"the rules raised {type(error).__name__}: {cause}"
            place = self._place(error.node if isinstance(error, BadPayoffs) else len(sets))
            raise InputError(f"{place}: {cause}.") from error

    def _settle(self) -> None:
        self._outcomes.add(self._paid, len(self._sets))
        self._paid.clear()

    def _place(self, node: int) -> str:
        """The moves that lead to a node, or to the next one. Only a message is worth this work."""
        path: list[list[str]] = []  # At each depth, the actions that are left, last first.
        for own in self._sets[:node]:
            if own >= 0:
                path.append([*reversed(self._menus[self._set_menus[own]].actions)])
                continue
            while path and len(path[-1]) == 1:
                path.pop()
            if path:
                path[-1].pop()
        moves = ["…"] * (len(path) > _MOVES_QUOTED) + [quoted(a[-1]) for a in path[-_MOVES_QUOTED:]]
        return f"After {', '.join(moves)}" if path else "At the root"

    def arrays(self) -> dict[str, Any]:
        """The tree's parts, after which no node can be added."""
        if not self.players:
            raise InputError("A game needs a player. Name them with players=.")
        self._settle()
        self.known_sets.clear()
        numerators, denominator = self._outcomes.table()
        return {
            "players": self.players,
            "sets": self._sets,
            "outcomes": self._outcomes.by_node,
            "owners": self._owners,
            "set_menus": self._set_menus,
            "menus": self._menus,
            "numerators": numerators,
            "denominator": denominator,
            "labels": self._labels,
        }


def _in_order(payoffs: Any) -> Iterable[object]:
    if isinstance(payoffs, str | Mapping | Set) or not isinstance(payoffs, Iterable):
        raise InputError(f"{quoted(payoffs)} is neither a move nor a payoff for each player")
    return payoffs


@runtime_checkable
class Rules(Protocol):
    """The methods of an object from which `Tree` builds a game.

    A state may be any value. `after` returns a new one, and must not change the old.

    Example:
        >>> from ludens import Tree
        >>> class Nim:
        ...     players = ("First", "Second")
        ...
        ...     def start(self):
        ...         return 5, 0
        ...
        ...     def mover(self, state):
        ...         return state[1] if state[0] else None
        ...
        ...     def actions(self, state):
        ...         return [take for take in (1, 2) if take <= state[0]]
        ...
        ...     def after(self, state, take):
        ...         return state[0] - take, 1 - state[1]
        ...
        ...     def information(self, state):
        ...         return None
        ...
        ...     def payoffs(self, state):
        ...         return (1, -1) if state[1] else (-1, 1)
        >>> Tree(Nim())
        <Tree of 20 nodes for First, Second>
    """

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


# Not frozen, which would double the time that `choice` takes.
@dataclass(eq=False, slots=True)
class Fork:
    """A node made by `choice` or `chance`. One can be used in several places."""

    player: str | None
    actions: tuple[str, ...]
    following: tuple[Any, ...] = field(repr=False)
    chances: tuple[Any, ...] | None
    information: Hashable | None
    payoffs: Any
    size: int


def choice(
    player: str, branches: Mapping[Any, Any], *, knows: Hashable | None = None, payoffs: Any = None
) -> Fork:
    """Make a node of a `Tree` at which a player moves.

    Args:
        player: The player's name.
        branches: Each action's label, and what follows: another move, or everyone's payoffs.
        knows: What the player knows here. Nodes where it is the same form an information set.
            By default the player knows everything that has happened.
        payoffs: Paid on reaching this node, on top of what follows.

    Returns:
        A node, to use as a branch of another or as the root of a `Tree`.

    Example:
        >>> from ludens import Tree
        >>> guess = choice("Bob", {"Left": (1, 0), "Right": (0, 1)}, knows="Hidden")
        >>> Tree(choice("Ann", {"Up": guess, "Down": guess}))
        <Tree of 7 nodes for Ann, Bob>
    """
    if type(branches) is not dict and not isinstance(branches, Mapping):
        raise InputError("Give a player's branches as {action: what follows}.")
    following = (*branches.values(),)
    return Fork(
        str(player),
        _shared((*map(str, branches),)),
        following,
        None,
        knows,
        payoffs,
        _size(following),
    )


def chance(branches: Mapping[Any, tuple[Any, Any]], *, payoffs: Any = None) -> Fork:
    """Make a node of a `Tree` at which chance moves.

    Args:
        branches: ``{label: (probability, what follows)}``. Rounded fractions, such as 0.333 three
            times, are restored. Other probabilities are rescaled if their sum is within 0.0001 of
            1, and refused if it is not.
        payoffs: Paid on reaching this node, on top of what follows.

    Returns:
        A node, to use as a branch of another or as the root of a `Tree`.

    Example:
        >>> from ludens import Tree
        >>> coin = chance({"Heads": ("1/2", [3]), "Tails": ("1/2", [0])})
        >>> Tree(choice("Ann", {"Gamble": coin, "Keep": [1]}))
        <Tree of 5 nodes for Ann>
    """
    try:
        chances = tuple([probability for probability, _ in branches.values()])
    except (AttributeError, TypeError, ValueError):
        raise InputError(
            "Give chance's branches as {label: (probability, what follows)}."
        ) from None
    following = tuple([own for _, own in branches.values()])
    return Fork(
        None, _shared((*map(str, branches),)), following, chances, None, payoffs, _size(following)
    )


@lru_cache(1_024)
def _shared(labels: tuple[str, ...]) -> tuple[str, ...]:
    """One copy for the many forks that have the same."""
    return labels


def _size(following: tuple[Any, ...]) -> int:
    size = 1
    for own in following:
        size += own.size if type(own) is Fork else 1
    if size > MAX_NODES:
        check_tree_size(size)
    return size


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
    assembler = Assembler(names)
    if isinstance(game, Fork):
        _walk_forks(assembler, game)
    else:
        _walk_rules(assembler, game)
    return assembler.arrays()


def _in_order_of_appearance(root: Fork) -> list[str]:
    names, seen, stack = dict[str | None, None](), set(), [root]
    while stack:
        if (fork := stack.pop()) not in seen:
            seen.add(fork)
            names[fork.player] = None
            for own in fork.following[::-1]:
                if type(own) is Fork:
                    stack.append(own)
    return [name for name in names if name is not None]


def owner_of(mover: object, players: Sequence[str]) -> int:
    """A player's position, or `CHANCE`, from what `Rules.mover` gave."""
    if mover in players:
        return players.index(mover)
    if mover == "chance":
        return CHANCE
    if mover not in range(CHANCE, len(players)):
        raise unknown_name("player", str(mover), players)
    return range(CHANCE, len(players)).index(mover) + CHANCE  # type: ignore[arg-type]


def _walk_forks(assembler: Assembler, root: Fork) -> None:
    owner, node = cache(partial(owner_of, players=assembler.players)), assembler.node

    def add(fork: Any) -> Iterator[Any] | None:
        if type(fork) is not Fork:
            node(-1, fork)
            return None
        if fork.chances is not None:
            assembler.chance(fork.actions, fork.chances, fork.payoffs)
        elif (player := owner(fork.player)) == CHANCE:
            raise InputError(_CHANCES_NEEDED)
        else:
            assembler.decision(player, fork.actions, fork.information, fork.payoffs)
        return iter(fork.following)

    assembler.walk(lambda: root, add)


def _walk_rules(assembler: Assembler, rules: Rules) -> None:
    owner, after = cache(partial(owner_of, players=assembler.players)), rules.after

    def add(state: Any) -> Iterator[Any] | None:
        if (mover := rules.mover(state)) is None:
            assembler.node(-1, rules.payoffs(state))
            return None
        actions = list(offered := rules.actions(state))
        labels = tuple(map(str, actions))
        if (player := owner(mover)) != CHANCE:
            assembler.decision(player, labels, rules.information(state))
        elif isinstance(offered, Mapping):
            assembler.chance(labels, tuple(offered.values()))
        else:
            raise InputError(_CHANCES_NEEDED)
        return (after(state, action) for action in actions)

    def branches(state: Any) -> tuple[int, Callable[[int], Any]]:
        actions = [] if rules.mover(state) is None else list(rules.actions(state))
        return len(actions), lambda position: after(state, actions[position])

    def probe() -> None:
        try:
            refuse_if_surely_over(MAX_NODES, rules.start(), branches)
        except (Stopped, TooLarge):
            raise
        except Exception:  # The walk will meet the same fault, and can say where it is.
            return

    assembler.walk(rules.start, add, probe)
