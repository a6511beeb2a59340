"""Profiles and beliefs as people give them: Python values, typed text, or a JSON or TOML file.

Text is read the way `solve` prints it, as in ``Strong: Beer; Weak: 1/3 Beer, 2/3 Quiche``.
"""

import re
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from os import PathLike
from pathlib import Path
from typing import Any

from ludens.equilibria.beliefs.play import ONE, Beliefs, Play
from ludens.formats.documents import json_document, toml_document
from ludens.games.numbers import exact
from ludens.games.trees import Tree
from ludens.games.trees.menus import distribution
from ludens.games.validation import is_list
from ludens.results.values import counted
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.files import read_text
from ludens.runtime.names import choose, plain_name

_SUFFIXES = (".json", ".toml")
_WEIGHTED = re.compile(r"\s*([0-9./eE+-]+)\s+(?:on\s+)?(\S.*)", re.DOTALL)
_FILE_KEYS = ("strategies", "beliefs")


@dataclass(frozen=True)
class Given:
    """A profile and its beliefs, not yet matched with the game."""

    strategies: Any
    beliefs: Any = None
    first_of: int = 1
    regret: Any = None


def given_profile(source: Any, equilibrium: int | None) -> Given:
    """What a file, a solution, one of its equilibria or a bare profile holds."""
    if is_list(source) and len(source) == 1 and _is_file(source[0]):
        source = source[0]
    if _is_file(source):
        path = Path(source)
        document = toml_document if path.suffix.lower() == ".toml" else json_document
        source = document(read_text(path), path)
    elif hasattr(source, "content"):
        source = source.content()
    first_of = 1
    if isinstance(source, Mapping) and is_list(source.get("equilibria")):
        listed = source["equilibria"]
        number = 1 if equilibrium is None else equilibrium
        if not isinstance(number, int) or not 1 <= number <= len(listed):
            held = counted(len(listed), "equilibrium", "equilibria")
            raise InputError(f"The solution has {held}, so none is number {quoted(number)}.")
        source = listed[number - 1]
        first_of = len(listed) if equilibrium is None else 1
    elif equilibrium is not None:
        raise InputError("The option 'equilibrium' picks from a solution, and this is one profile.")
    if hasattr(source, "strategies"):
        return Given(source.strategies, getattr(source, "beliefs", None), first_of)
    if not (isinstance(source, Mapping) and "strategies" in source):
        return Given(source, first_of=first_of)
    # What a command printed has other keys, but in a file that was typed they are mistakes.
    if "regret" not in source and "version" not in source:
        source = {choose("key", key, _FILE_KEYS): value for key, value in source.items()}
    return Given(source["strategies"], source.get("beliefs"), first_of, source.get("regret"))


def _is_file(source: Any) -> bool:
    named = isinstance(source, str) and source.lower().endswith(_SUFFIXES)
    return named or isinstance(source, PathLike)


def _once(pairs: Iterable[tuple[Any, Any]]) -> dict[Any, Any]:
    entries = {}
    for key, value in pairs:
        if key in entries:
            raise InputError(f"{quoted(key)} is given twice.")
        entries[key] = value
    return entries


def _matched(kind: str, name: Any, known: Sequence[str] | Mapping[str, Any]) -> str:
    if name in known:
        return name
    if sum(plain_name(label) == plain_name(str(name)) for label in known) > 1:
        raise InputError(f"{quoted(name)} could be more than one {kind}. Spell it exactly.")
    return choose(kind, name, known)


def per_player(players: Sequence[str], given: Any) -> list[Any]:
    """An entry for each player, from a list or from a mapping of their names."""
    if isinstance(given, Mapping):
        named = _once((_matched("player", name, players), own) for name, own in given.items())
        return [named.get(player) for player in players]
    entries = [given] if isinstance(given, str) else given
    if not is_list(entries) or len(entries) != len(players):
        names = ", ".join(map(quoted, players))
        raise InputError(f"Give one entry for each player, in this order: {names}.")
    return list(entries)


def mixture(kind: str, names: Mapping[str, int], size: int, play: Any) -> tuple[Fraction, ...]:
    """A distribution, from a name, a list of probabilities, a mapping, or any of those as text."""
    if play is None and size == 1:
        return (ONE,)
    if play is None:
        raise InputError("nothing is given")
    if isinstance(play, int | str):
        play = _typed_mixture(str(play).strip(), names)
    if isinstance(play, Mapping):
        places = _once((_matched(kind, name, names), p) for name, p in play.items())
        by_place = {names[name]: p for name, p in places.items()}
        play = [by_place.get(place, 0) for place in range(size)]
    if not is_list(play) or len(play) != size:
        raise InputError(f"name one {kind}, or give {size} probabilities")
    return distribution(map(exact, play))


def _typed_mixture(text: str, names: Mapping[str, int]) -> Any:
    parts = text.split(",")
    if text not in names:
        if all(weighted := [_WEIGHTED.fullmatch(part) for part in parts]):
            return _once((match[2].strip(), match[1]) for match in weighted if match)
        if len(parts) > 1:
            return parts
    return {text: 1}


def placed(place: str, kind: str, names: Mapping[str, int], size: int, play: Any) -> Any:
    """A `mixture`, with errors that name the place."""
    try:
        return mixture(kind, names, size, play)
    except InputError as error:
        text = str(error)
        raise InputError(f"For {place}: {text}{'' if text[-1] in '.?' else '.'}") from None


def positions(labels: Sequence[str]) -> dict[str, int]:
    return {label: place for place, label in enumerate(labels)}


def _per_set(tree: Tree, sets: Sequence[int], given: Any, whose: str) -> dict[int, Any]:
    """The entries that are given for some of the sets, by label or all in order."""
    labels = {name(own): own for name in (tree.set_name, tree.label) for own in sets}
    if isinstance(given, str):
        given = typed_plays(given, labels)
    elif len(sets) == 1 and given is not None:
        # At a lone set, its play may stand for the whole strategy.
        plain = isinstance(given, Mapping) and not any(
            plain_name(str(key)) in map(plain_name, labels) for key in given
        )
        if (plain and given) or isinstance(given, int) or (is_list(given) and len(given) > 1):
            given = [given]
    if isinstance(given, Mapping):
        named = _once((_matched("information set", k, labels), v) for k, v in given.items())
        return {labels[label]: play for label, play in named.items()}
    if given is None:
        return {}
    if not is_list(given) or len(given) != len(sets):
        some = "; ".join(f"{label}: ..." for label in map(tree.set_name, sets[:6]))
        raise InputError(
            f"{whose} {counted(len(sets), 'information set')}. Give an entry for each, in order "
            f"and parted by semicolons, or by label, as in {some!r}."
        )
    return dict(zip(sets, given, strict=True))


def typed_plays(text: str, labels: Container[str] = ()) -> dict[str, str] | list[str]:
    """The plays between semicolons: by label if each has one, and otherwise in order."""
    parts = [part.strip() for part in text.split(";") if part.strip()]
    pairs = [_labelled(part, labels) for part in parts]
    return _once(pair for pair in pairs if pair) if all(pairs) else parts


def _labelled(text: str, labels: Container[str]) -> tuple[str, str] | None:
    """The label and the play in ``label: play`` or ``label=play``. Either may hold such a mark."""
    cuts = [(text[: m.start()].strip(), text[m.end() :]) for m in re.finditer("[:=]", text[:999])]
    return next((cut for cut in cuts if cut[0] in labels), cuts[0] if cuts else None)


def read_policy(tree: Tree, strategies: Any) -> list[Fraction]:
    policy: list[Fraction] = []
    for player, given in enumerate(per_player(tree.players, strategies)):
        name, sets = quoted(tree.players[player]), tree.sets_of(player)
        if len(sets) == 1 and isinstance(given, str) and given in tree.actions(sets[0]):
            given = [given]
        plays = _per_set(tree, sets, given, f"{name} has")
        for own in sets:
            actions, place = tree.actions(own), f"{name} {tree.set_place(own)}"
            policy += placed(place, "action", positions(actions), len(actions), plays.get(own))
    return policy


def read_beliefs(play: Play, given: Any) -> Beliefs:
    """Beliefs at every set. Those on the path, and at single nodes, may be left out."""
    layout, tree = play.layout, play.layout.tree
    unsure = [own for own, nodes in enumerate(layout.members) if len(nodes) > 1]
    by_player = isinstance(given, Mapping) and all(key in tree.players for key in given)
    stated: dict[int, Any] = {}
    if by_player or is_list(given):
        for player, held in enumerate(per_player(tree.players, given)):
            sets: Sequence[int] = tree.sets_of(player)
            if isinstance(held, str) and not re.search("[:=]", held):
                sets = [s for s in unsure if s in sets]
            stated |= _per_set(tree, sets, held, f"{quoted(tree.players[player])} has beliefs at")
    elif len({tree.labels[own] for own in unsure}) < len(unsure):
        raise InputError("Players share labels of information sets, so give beliefs per player.")
    else:
        stated = _per_set(tree, unsure, given, "There are beliefs at")
    beliefs = {own: {nodes[0]: ONE} for own, nodes in enumerate(layout.members)} | play.bayes
    for own in unsure:
        if own in stated or own not in play.bayes:
            nodes, name = layout.members[own], tree.players[layout.owners[own]]
            place = f"the belief of {quoted(name)} {tree.set_place(own)}"
            odds = placed(place, "node", _node_names(tree, nodes), len(nodes), stated.get(own))
            beliefs[own] = {node: p for node, p in zip(nodes, odds, strict=True) if p}
    return beliefs


def _node_names(tree: Tree, nodes: Sequence[int]) -> dict[str, int]:
    """A node goes by its history, or by any move in it that leads to no other node of the set."""
    claims: dict[str, set[int]] = {}
    for place, node in enumerate(nodes):
        history = tree.node_name(node)
        for name in (*history.split(" → "), history, f"({history})"):
            claims.setdefault(name, set()).add(place)
    return {name: min(places) for name, places in claims.items() if len(places) == 1}
