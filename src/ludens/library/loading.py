"""One game from whatever the user has."""

import difflib
import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np

from ludens.catalog import GAMES
from ludens.catalog.entries import GRID_PARAMETERS, Entry
from ludens.catalog.lettered import LetteredEntry
from ludens.formats.kinds import KINDS, PAIRS
from ludens.formats.language import Letters, is_game_text, read_game_text, text_of
from ludens.games import NormalForm
from ludens.games.continuous import ContinuousGame
from ludens.games.letters import GameWithLetters
from ludens.games.trees import Tree
from ludens.games.trees.builder import Fork, Rules
from ludens.games.typed import TypedGame
from ludens.games.validation import is_frame, is_list
from ludens.interop import from_peer
from ludens.kinds import as_form, kind_of
from ludens.results import Displayable
from ludens.runtime.errors import InputError, quoted, unknown_name
from ludens.runtime.files import check_reachable, decoding, names_a_file
from ludens.runtime.names import choose, split_parameters, typed_parameters


def load(
    source: Any, *, kind: str | None = None, encoding: str | None = None, free: Sequence[str] = ()
) -> Any:
    """Load a game from a file, a catalogue name, text, payoffs or another library.

    Args:
        source: A game; a file or a catalogue name, with any parameters, as in
            ``"hawk-dove:value=2,cost=6"``; text in the game language; payoffs as `NormalForm` takes
            them, or the text of such lists; what `Tree` takes; or a Nashpy, QuantEcon, pygambit or
            OpenSpiel game.
        kind: ``"zero-sum"`` or ``"symmetric"``, for a table with one number per cell; ``"pairs"``
            for cells such as ``0,5`` or ``[0, 5]`` that hold each player's payoff.
        encoding: The encoding of a text file that is not in UTF-8, such as ``"cp1252"``.
        free: Parameters to leave as letters, as `solve` does.

    Returns:
        A `NormalForm`, a `Tree` or another kind of game, with exact payoffs.

    Raises:
        AmbiguousTable: If the table has one number per cell and no kind is given.
        InputError: If anything else is wrong.

    Example:
        >>> load([[3, 0], [5, 1]], kind="symmetric").floats[1].tolist()
        [[3.0, 5.0], [0.0, 1.0]]
    """
    kind = None if kind is None else choose("kind", kind, KINDS)
    with decoding(encoding):
        game = _game(source, kind, free)
    if isinstance(game, GameWithLetters):
        return game
    if free:
        raise InputError(
            "This game has no formulas, so no letter can be free. Give a .game file, a typed "
            "table with letters, or text in the game language."
        )
    if kind and not isinstance(game, NormalForm | TypedGame):
        own = kind_of(type(game))
        assert own
        raise InputError(
            f"The game is {own.name}. Leave out --kind, which is for a table with one number per "
            "cell."
        )
    if kind not in (None, PAIRS) and not all(
        table.is_symmetric if kind == "symmetric" else table.is_constant_sum
        for table in (game.tables if isinstance(game, TypedGame) else [game])
    ):
        raise InputError(
            f"The game gives every player's payoffs, and they are not {kind}. --kind is for a "
            "table with one number per cell; in such a table write 1.5, since 1,5 is a pair."
        )
    return game


def load_table(source: Any, *, kind: str | None = None) -> NormalForm:
    """As `load`, with any other kind of game turned into a table, such as a tree's plans."""
    return as_form(load(source, kind=kind), NormalForm)


def load_tree(source: Any, *, kind: str | None = None) -> Tree:
    """As `load`, with any other kind of game turned into a tree."""
    return as_form(load(source, kind=kind), Tree)


def _game(source: Any, kind: str | None, free: Sequence[str]) -> Any:
    if free and (text := text_of(source)):
        return read_game_text(text, "The game", Letters(free=free))
    if isinstance(source, Displayable) and kind_of(type(source)):
        return source
    if (
        isinstance(source, str)
        and "\n" not in source
        and source in GAMES
        and not names_a_file(source)
    ):
        return _from_catalog(source, free)
    # Most commands name a game of the catalogue, and so start without the readers.
    from ludens.formats.objects import game_of, is_pasted, read_pasted

    if type(source) in (np.ndarray, list) and is_list(source):
        return game_of(source, kind)
    if isinstance(source, str) and is_game_text(source) and not is_pasted(source):
        return read_game_text(source, "The game", Letters(free=free))
    if isinstance(source, str) and is_pasted(source) and not names_a_file(source):
        matrix, values = re.split(r"(?<=[\])]):(?=[^][]*$)|$", source, maxsplit=1)
        letters = Letters(typed_parameters(source, values), free)
        return read_pasted(matrix, "The matrix", kind, letters)
    if isinstance(source, str | os.PathLike):
        return _named(source, kind, free)
    if game := from_peer(source):
        from ludens.formats.efg import read_efg

        return read_efg(game, "The pygambit game") if isinstance(game, str) else game
    if isinstance(source, Fork | Rules):
        return Tree(source)
    if not (is_list(source) or is_frame(source) or isinstance(source, Mapping)):
        raise InputError(
            f"An object of type {type(source).__name__} is not a game. Give a file, a catalogue "
            "name, payoffs, or a Nashpy, QuantEcon, pygambit or OpenSpiel game."
        )
    return game_of(source, kind)


def _named(source: str | os.PathLike[str], kind: str | None, free: Sequence[str]) -> Any:
    check_reachable(source)
    path, values = Path(os.path.expanduser(source)), dict[str, str]()
    file, _, parameters = os.path.expanduser(source).rpartition(":")
    if not os.path.exists(path) and (
        names_a_file(file) or ("=" in parameters and Path(file).suffix)
    ):
        path, values = Path(file), typed_parameters(os.fspath(source), parameters)
    if source and os.path.exists(path):
        if path.is_dir():
            raise InputError(f"{path} is a folder. Name a file in it.")
        return _from_file(path, kind, values, free)
    name = os.fspath(source).partition(":")[0]
    near = _nearest_file(path)
    is_path = (
        not isinstance(source, str)
        or Path(name).suffix
        or {"/", "\\"} & set(source[: len(name) + 2])
    )
    if not is_path and not (near and near.stem == name):
        return _from_catalog(str(source), free)
    if near:
        advice = f" Did you mean {str(near)!r}?"
    else:
        advice = f" The catalogue has {quoted(path.stem)}." if path.stem in GAMES else ""
    raise InputError(f"There is no file {str(path)[:300]!r}.{advice}")


def _from_file(path: Path, kind: str | None, values: dict[str, str], free: Sequence[str]) -> Any:
    from ludens.library.files import read_game

    if grid := {name: values[name] for name in GRID_PARAMETERS.keys() & values.keys()}:
        # The file may have a parameter of that name.
        with suppress(InputError):
            return read_game(path, kind, Letters(values, free))
        others = {name: own for name, own in values.items() if name not in grid}
        game = read_game(path, kind, Letters(others, free))
        if isinstance(game, ContinuousGame | GameWithLetters):
            return _on_grid(game, path.name, grid)
    return read_game(path, kind, Letters(values, free))


def _from_catalog(text: str, free: Sequence[str]) -> Any:
    if text not in GAMES:
        from ludens.catalog.stochastic import STOCHASTIC_GAMES

        if text in STOCHASTIC_GAMES:
            return STOCHASTIC_GAMES.build(text)
        names = [entry.name for entry in (*GAMES, *STOCHASTIC_GAMES)]
        raise unknown_name("game", text.partition(":")[0], names)
    entry, given = GAMES.entry(text), split_parameters(text)[1]
    if not isinstance(entry, LetteredEntry):
        return entry.build(given)
    grid = {
        name: given.pop(name)
        for name, own in GRID_PARAMETERS.items()
        if name in given and own in entry.parameters
    }
    game = entry.build(given, free)
    return _on_grid(game, entry.name, grid) if grid else game


def _on_grid(game: Any, name: str, given: Mapping[str, str]) -> Any:
    """The finite game that `grid` or `step` makes of one with real numbers."""
    from ludens.kinds.continuous import stand_in_grid

    def build(grid: int | None, step: Fraction | None) -> Any:
        if isinstance(game, GameWithLetters):
            raise InputError("A grid needs a number for every parameter, so none can be free.")
        if (grid and step) or not isinstance(game, ContinuousGame):
            raise InputError("Give either grid or step, not both.")
        return stand_in_grid(game, grid, step)

    return Entry(name, "", build, [*GRID_PARAMETERS.values()]).build(given)


def _nearest_file(path: Path) -> Path | None:
    with suppress(OSError, ValueError):
        names = sorted(os.listdir(path.parent))
        near = [name for name in names if Path(name).stem == path.stem]
        for name in near or difflib.get_close_matches(path.name[:300], names, n=1, cutoff=0.8):
            return path.parent / name
    return None
