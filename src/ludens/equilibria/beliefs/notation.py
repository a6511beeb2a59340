"""What `verify` is given: a profile from a solution or a JSON or TOML file, and beliefs."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from ludens.equilibria.beliefs.play import ONE, Beliefs, Play
from ludens.formats.documents import json_document, toml_document
from ludens.games.trees import Tree
from ludens.games.trees.notation import per_player, per_set, placed
from ludens.games.validation import is_list
from ludens.results.values import counted
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.files import read_text
from ludens.runtime.names import choose

_SUFFIXES = (".json", ".toml")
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
        raise InputError("The option --equilibrium picks from a solution, and this is one profile.")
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
            stated |= per_set(tree, sets, held, f"{quoted(tree.players[player])} has beliefs at")
    elif len({tree.labels[own] for own in unsure}) < len(unsure):
        raise InputError("Players share labels of information sets, so give beliefs per player.")
    else:
        stated = per_set(tree, unsure, given, "There are beliefs at")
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
