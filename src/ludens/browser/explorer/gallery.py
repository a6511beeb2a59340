"""The catalogue's games, in the groups in which the first page shows them."""

from collections.abc import Sequence
from typing import Any

from ludens.catalog import classics, course, distributed, families, trees, typed
from ludens.catalog.cards import CARD_GAMES
from ludens.catalog.entries import Entry
from ludens.catalog.games import GAMES
from ludens.catalog.motives import MOTIVES
from ludens.catalog.stochastic import STOCHASTIC_GAMES

GROUPS: dict[str, Sequence[Entry[Any]]] = {
    "Classic tables": classics.ENTRIES,
    "Moves in turn": trees.ENTRIES,
    "Markets, bargaining and groups": course.ENTRIES,
    "Private information": [*typed.ENTRIES, *distributed.TYPED],
    "Tables of any size": [*families.ENTRIES, *distributed.TABLES],
    "Cards and dice": CARD_GAMES,
    "Hidden motives": [*MOTIVES],
    "Stochastic games": [*STOCHASTIC_GAMES],
}
_GROUPED = {entry.name for group in GROUPS.values() for entry in group}
GROUPS["Other games"] = [entry for entry in GAMES if entry.name not in _GROUPED]
CATALOGUE = {entry.name: entry for group in GROUPS.values() for entry in group}

_SPELLINGS = {
    "prisoners": "prisoner's",
    "travellers": "traveller's",
    "volunteers": "volunteer's",
    "sheriffs": "sheriff's",
    "seltens": "Selten's",
    "liars": "liar's",
    "aint": "ain't",
    "dont": "don't",
    "ive": "I've",
}


def title_of(name: str) -> str:
    """A name in ordinary spelling. The game's own title is known only once it is built."""
    words = " ".join(_SPELLINGS.get(word, word) for word in name.split("-"))
    return words[0].upper() + words[1:]
