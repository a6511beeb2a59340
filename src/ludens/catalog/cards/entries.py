"""The card games by name."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from ludens.catalog.cards.dealing import CardRules
from ludens.catalog.cards.goofspiel import Goofspiel
from ludens.catalog.cards.kuhn import Kuhn
from ludens.catalog.cards.leduc import Leduc
from ludens.catalog.cards.liars_dice import LiarsDice
from ludens.catalog.entries import Catalog, Entry, Parameter, whole
from ludens.games.trees import Tree
from ludens.runtime.limits import games as limits

_RULES: list[Entry[CardRules]] = [
    Entry(
        "kuhn",
        "Kuhn poker: one card each and one bet. The smallest game with bluffing.",
        Kuhn,
        [Parameter("players", "2", "The deck has one card more.", whole(2, limits.MAX_SEATS))],
    ),
    Entry(
        "leduc",
        "Leduc poker: a card each, one on the board, and two rounds of betting.",
        Leduc,
        [Parameter("ranks", "3", "The deck has two cards of each.", whole(2, limits.MAX_RANKS))],
    ),
    Entry(
        "liars-dice",
        "Bid on everyone's dice while seeing only your own. The highest face is wild.",
        LiarsDice,
        [
            Parameter("sides", "6", "The faces of a die.", whole(2, limits.MAX_SIDES)),
            Parameter("dice", "1", "The dice of each player.", whole(1, limits.MAX_DICE)),
        ],
    ),
    Entry(
        "goofspiel",
        "Bid cards for prizes, highest prize first, and learn only who won each.",
        Goofspiel,
        [Parameter("cards", "4", "The cards in each hand.", whole(2, limits.MAX_CARDS))],
    ),
]


def _tree(rules: Callable[..., CardRules], **parameters: int) -> Tree:
    return rules(**parameters).tree()


CARD_RULES = Catalog("card game", _RULES)
CARD_GAMES: list[Entry[Any]] = [
    replace(entry, builder=partial(_tree, entry.builder))  # type: ignore[arg-type]
    for entry in _RULES
]


def card_rules(text: str) -> CardRules:
    """A game such as ``"leduc:ranks=100"`` as rules, which take no room whatever its size.

    Example:
        >>> card_rules("leduc:ranks=26").nodes
        9984833
    """
    return CARD_RULES.build(text)
