"""Strategies as people give them: Python values or typed text.

Text is read the way `solve` prints it, as in ``Strong: Beer; Weak: 1/3 Beer, 2/3 Quiche``.
"""

import re
from collections.abc import Container, Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any

from ludens.games.numbers import exact
from ludens.games.trees.menus import distribution
from ludens.games.trees.tree import Tree
from ludens.games.validation import is_list, located
from ludens.results.values import counted
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.names import choose, plain_name

_WEIGHTED = re.compile(r"\s*([0-9./eE+-]+)\s+(?:on\s+)?(\S.*)", re.DOTALL)
# As on a board: 0.25*Stag, 1/4Stag or (1/4) Stag.
_TIMES = re.compile(r"\s*\(?([0-9./]+)\)?\s*[*·×]?\s*(\S.*)", re.DOTALL)
_PLUS = re.compile(r"(?<![0-9][eE])\+(?=\s*\(?[0-9./]++\)?+\s*+[^+,])")
_BETWEEN_MOVES = re.compile(r"(?<![0-9])/(?![0-9])")
_BRACKETED = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")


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
        return (Fraction(1),)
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
    if text in names:
        return {text: 1}
    if "," in text:
        # An action such as (0,1) looks like a list of probabilities.
        alike = [name for name in names if _unbracketed(_tight(name)) == _unbracketed(_tight(text))]
        if alike[1:] or (alike and _tight(alike[0]) != _tight(text)):
            raise InputError(
                f"{quoted(text)} could be {quoted(alike[0])} or probabilities. Spell the name "
                "exactly, or put each probability before a name."
            )
        if alike:
            return {alike[0]: 1}
        text = _unbracketed(text)
    parts, added = text.split(","), _PLUS.split(text)
    splits = [parts, added] if len(added) > 1 else [parts]
    readings = [[_term(part, names) for part in own] for own in splits]
    whole = [terms for own in readings if len(terms := list(filter(None, own))) == len(own)]
    if whole:
        # An action's name may hold a plus sign, so a reading with known names comes first.
        return _once(max(whole, key=lambda own: (all(name in names for name, _ in own), len(own))))
    return parts if len(parts) > 1 else {text: 1}


def _tight(text: str) -> str:
    return "".join(text.split())


def _unbracketed(text: str) -> str:
    return text[1:-1] if _BRACKETED.fullmatch(text) else text


def _term(text: str, names: Container[str]) -> tuple[str, str] | None:
    """The name and the probability in ``1/3 Stag``."""
    plain, loose = _WEIGHTED.fullmatch(text), _TIMES.fullmatch(text)
    is_loose = loose and loose[2][0].isalpha() and loose[2].strip() in names
    match = loose if is_loose else plain
    return (match[2].strip(), match[1]) if match else None


def placed(place: str, kind: str, names: Mapping[str, int], size: int, play: Any) -> Any:
    """A `mixture`, with errors that name the place."""
    with located(f"For {place}"):
        return mixture(kind, names, size, play)


def positions(labels: Sequence[str]) -> dict[str, int]:
    return {label: place for place, label in enumerate(labels)}


def per_set(tree: Tree, sets: Sequence[int], given: Any, whose: str) -> dict[int, Any]:
    """The entries that are given for some of the sets, by label or all in order."""
    labels = {name(own): own for name in (tree.set_name, tree.label) for own in sets}
    if isinstance(given, str):
        given = typed_plays(given, labels)
        if isinstance(given, list) and len(given) == 1 < len(sets):
            # A tree's table names a plan by its moves, as in ``L / R``.
            moves = given[0].split(" / ") if " / " in given[0] else _BETWEEN_MOVES.split(given[0])
            given = [move.strip() for move in moves]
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
            f"and separated by semicolons, or by label, as in {some!r}."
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
