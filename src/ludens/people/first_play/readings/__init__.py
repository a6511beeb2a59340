"""Each kind of game as a situation for the default model, with the labels of its decisions."""

from typing import Any

from ludens.games import NormalForm
from ludens.games.trees import Tree
from ludens.games.typed import TypedGame
from ludens.people.first_play.readings.base import Reading
from ludens.people.first_play.readings.finite import read_tree, read_types


def reading(game: Any) -> Reading:
    """Other kinds are imported only when they are met, to keep a small prediction quick."""
    if isinstance(game, NormalForm | TypedGame):
        return read_types(game)
    if isinstance(game, Tree):
        return read_tree(game)
    if hasattr(game, "description"):
        from ludens.people.first_play.readings.written import read_written

        return read_written(game)
    from ludens.people.first_play.readings.markets import READERS

    for kind, read in READERS.items():
        if isinstance(game, kind):
            return read(game)
    from ludens.kinds import as_form

    return read_tree(as_form(game, Tree))
