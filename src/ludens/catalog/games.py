"""Every table, tree and game with types that has a name."""

from typing import Any

from ludens.catalog import classics, families, trees, typed
from ludens.catalog.cards import CARD_GAMES
from ludens.catalog.entries import Catalog, Entry
from ludens.catalog.motives import MOTIVES
from ludens.games import NormalForm
from ludens.games.groups import GroupGame
from ludens.games.trees import Tree
from ludens.games.typed import TypedGame

_ENTRIES: list[Entry[Any]] = [
    *classics.ENTRIES,
    *families.ENTRIES,
    *trees.ENTRIES,
    *CARD_GAMES,
    *MOTIVES,
    *typed.ENTRIES,
]
GAMES = Catalog[NormalForm | Tree | TypedGame | GroupGame]("game", _ENTRIES)
