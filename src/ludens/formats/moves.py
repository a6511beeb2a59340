"""Which move of a game a row of data means, from its role, its observation and its action."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import pairwise

from ludens.games import NormalForm
from ludens.games.labels import number_in, spells_out, words_and_numbers
from ludens.games.trees import Tree
from ludens.results.values import listed
from ludens.runtime.errors import InputError, quoted

_ROLE_NAMES = (("row",), ("col", "column"))
_MAX_NAMES_LISTED = 8
# The positions of an information set and of an action there.
Move = tuple[int, int]


@dataclass(frozen=True)
class InformationSet:
    """Where somebody chooses. The first of its `roles` and of its `labels` is the one to show."""

    roles: Sequence[str]
    actions: Sequence[str]
    labels: Sequence[str] = ()

    @property
    def name(self) -> str:
        return ": ".join([self.roles[0], *self.labels[:1]])


@dataclass(frozen=True, eq=False)
class Moves:
    """A game's information sets.

    Attributes:
        are_alike: Whether the first player can stand for all, so that a row needs no role.
        is_grid: Whether the numbers among its labels stand for all that are near them.
        tree: The game, if some of its moves follow others.
    """

    sets: Sequence[InformationSet]
    are_alike: bool = False
    is_grid: bool = False
    tree: Tree | None = None

    @cached_property
    def roles(self) -> list[str]:
        return list(dict.fromkeys(own.roles[0] for own in self.sets))

    def role_named(self, text: str) -> str:
        """The one of `roles` that a name means, or else a blank."""
        if text not in self._named:
            places = self._places(text) if text else []
            self._named[text] = self.sets[places[0]].roles[0] if places else ""
        return self._named[text]

    @cached_property
    def _named(self) -> dict[str, str]:
        return {}

    def reached(self, made: Sequence[Move]) -> list[int]:
        """The sets that play may come to if these moves are made, with earlier ones first."""
        if (tree := self.tree) is None:
            return list(range(len(self.sets)))
        found, waiting, known = [], [0], dict(made)
        while waiting:
            node = waiting.pop()
            if 0 <= (place := int(tree.sets[node])) < len(self.sets):
                found.append(place)
            children = list(tree.children(node))
            waiting += [children[known[place]]] if place in known else children[::-1]
        return list(dict.fromkeys(found))

    def open_to(self, role: str, made: Sequence[Move]) -> list[int]:
        """The role's sets among those `reached`."""
        return sorted({*self._of_role(role)} & {*self.reached(made)})

    def find(self, role: str, observation: str, action: str, made: Sequence[Move] = ()) -> Move:
        """What is blank must follow from the rest, or from the moves that others `made` before.

        Raises:
            InputError: With a clause, in which ``the game`` may be replaced by its name.
        """
        places = self._of_role(role)
        if observation and any(self.sets[place].labels for place in places):
            places = self._observing(observation, places)
        elif made:
            places = self.open_to(role, made) or places
        found = [
            (place, position)
            for place in places
            for position in matches(action, self.sets[place].actions, nearest=self.is_grid)
        ]
        if not found:
            known = [label for place in places for label in self.sets[place].actions]
            who = f" for {role}" * bool(role)
            if made and len(places) == 1 < len(self._of_role(role)):
                who += f" at {quoted(self.sets[places[0]].labels[0])}"
            raise InputError(f"the game has no action {quoted(action)}{who}, only {_some(known)}")
        if len(found) > 1:
            raise InputError(self._doubt(action, [self.sets[place] for place, _ in found]))
        return found[0]

    def first(self, role: str, action: str) -> tuple[int, int]:
        """As `find`, for the role's first set that has the action. A blank one is the first."""
        places = self._of_role(role)
        for place in places:
            if found := matches(action, self.sets[place].actions) if action else [0]:
                return place, found[0]
        return self.find(role, "", action)

    def _of_role(self, role: str) -> list[int]:
        role = role or self.sets[0].roles[0] * self.are_alike
        if not role:
            return list(range(len(self.sets)))
        if places := self._places(role):
            return places
        names = self.roles
        if [name.casefold() for name in names] == ["row", "column"]:
            names = [own[0] for own in _ROLE_NAMES]
        raise InputError(
            f"the role is {listed(names[:_MAX_NAMES_LISTED], 'or')}, not {quoted(role)}"
        )

    def _places(self, role: str) -> list[int]:
        # A player's own name comes before another's nickname, as when "Column" picks the row.
        for tried in slice(1), slice(None):
            places = [k for k, own in enumerate(self.sets) if _among(role, own.roles[tried])]
            if places:
                return places
        return []

    def _observing(self, observation: str, places: list[int]) -> list[int]:
        owners = [place for place in places for _ in self.sets[place].labels]
        labels = [label for place in places for label in self.sets[place].labels]
        if not (found := matches(observation, labels, nearest=self.is_grid)):
            shown = [label for place in places for label in self.sets[place].labels[:1]]
            raise InputError(
                f"the game has no information set {quoted(observation)}, only {_some(shown)}"
            )
        return list(dict.fromkeys(owners[position] for position in found))

    @staticmethod
    def _doubt(action: str, sets: Sequence[InformationSet]) -> str:
        roles = list(dict.fromkeys(own.roles[0] for own in sets))
        if len(roles) > 1:
            return f"{quoted(action)} may be a move of {_some(roles)}. Say whose in a column 'role'"
        if labels := [label for own in sets if own != sets[0] for label in own.labels[:1]]:
            where = _some([sets[0].labels[0], *labels])
            return f"{quoted(action)} may be taken at {where}. Say where in a column 'observation'"
        return f"the game has several actions like {quoted(action)}"


def table_moves(game: NormalForm, *, is_grid: bool = False) -> Moves:
    """Each player has one set. Of two, the first is also called ``row`` and the second ``col``."""
    is_pair = len(game.players) == 2
    group = {name.rpartition(" ")[0] for name in game.players}
    are_alike = is_pair and game.actions[0] == game.actions[1] and game.is_symmetric
    nicknames = [[*own] for own in _ROLE_NAMES] if is_pair else [[] for _ in game.players]
    if are_alike and len(group) == 1:
        nicknames[0] += filter(None, group)
    sets = [
        InformationSet((player, *others), actions)
        for player, others, actions in zip(game.players, nicknames, game.actions, strict=True)
    ]
    return Moves(sets, are_alike, is_grid)


def matches(typed: str, labels: Sequence[str], *, nearest: bool = False) -> list[int]:
    """The positions of the labels that the text means. ``3`` may mean ``Offer 3``."""
    found = [k for k, label in enumerate(labels) if label == typed]
    found = found or [k for k, label in enumerate(labels) if same(label, typed)]
    found = found or [k for k, label in enumerate(labels) if spells_out(typed, label)]
    words, numbers = words_and_numbers(typed)
    if found or not numbers:
        return found
    rivals = {
        k: own
        for k, (text, own) in enumerate(map(words_and_numbers, labels))
        if len(own) == len(numbers) and words in ("", text)
    }
    if nearest and rivals:
        axes = zip(*rivals.values(), strict=True)
        numbers = tuple(map(_nearest, numbers, axes))
    return [k for k, own in rivals.items() if own == numbers]


def _nearest(number: Fraction, points: Sequence[Fraction]) -> Fraction:
    """The nearest point of a grid, unless the number is more than a step beyond its ends."""
    points = sorted(set(points))
    step = max((high - low for low, high in pairwise(points)), default=0)
    # Halves go to every other point, so that rounding shifts no mean.
    gap, _, point = min((abs(point - number), k % 2, point) for k, point in enumerate(points))
    return point if gap <= step else number


def same(first: str, second: str) -> bool:
    """Whether two cells differ only in letter case or in how they spell a number."""
    number = number_in(first)
    return _folded(first) == _folded(second) or (number is not None and number == number_in(second))


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def _among(typed: str, names: Sequence[str]) -> bool:
    return any(same(typed, name) for name in names)


def _some(names: Sequence[str]) -> str:
    names = list(dict.fromkeys(names))
    return ", ".join(map(quoted, names[:_MAX_NAMES_LISTED])) + ", …" * (
        len(names) > _MAX_NAMES_LISTED
    )
