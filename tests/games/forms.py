"""A game in another form, by way of the file that `convert` writes."""

from pathlib import Path
from tempfile import TemporaryDirectory

from ludens import convert, load


def converted(game, suffix):
    with TemporaryDirectory() as folder:
        return load(convert(game, Path(folder, f"game.{suffix}")).output)


def table_of(game):
    return converted(game, "nfg")


def tree_of(game):
    return converted(game, "efg")
