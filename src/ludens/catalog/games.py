"""Every game that has a name, except the stochastic ones."""

from typing import Any

from ludens.catalog import classics, course, distributed, families, pricing, trees, typed
from ludens.catalog.cards import CARD_GAMES
from ludens.catalog.entries import Catalog, Entry
from ludens.catalog.motives import MOTIVES

_ENTRIES: list[Entry[Any]] = [
    *classics.ENTRIES,
    *families.ENTRIES,
    *pricing.ENTRIES,
    *distributed.TABLES,
    *course.ENTRIES,
    *trees.ENTRIES,
    *CARD_GAMES,
    *MOTIVES,
    *typed.ENTRIES,
    *distributed.TYPED,
]
GAMES = Catalog[Any]("game", _ENTRIES)
