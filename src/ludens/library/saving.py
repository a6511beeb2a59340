"""Writing a game to a file, or as text in another format."""

import os
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Any, Unpack
from zipfile import ZipFile

from ludens.games.continuous import ContinuousGame
from ludens.kinds import stand_in_for
from ludens.kinds.base import StandIn
from ludens.library.files import FORMATS, format_for, read_game
from ludens.library.grids import OnGrid
from ludens.library.loading import load
from ludens.library.unreduced import unreduced_table
from ludens.results import Result
from ludens.runtime.errors import InputError
from ludens.runtime.files import named_files, read_bytes
from ludens.runtime.outputs import File, Output, check_apart, expanded
from ludens.verbs import args, verb


@dataclass(frozen=True, kw_only=True)
class Conversion(Result):
    """A game in another format: written to `output` or, if there is none, held in `text`.

    Attributes:
        format: The name of the format.
        output: The file that was written, or None.
        text: The converted game, if no file was written.
        stand_in: What was written in the game's place, if the format cannot hold the game itself.
        grid: Which grid that is, for a game with real numbers.
    """

    format: str
    output: Path | None
    text: str | None
    stand_in: StandIn | None = None
    grid: OnGrid | None = None

    def verbatim(self) -> str:
        return self.text or ""

    def __str__(self) -> str:
        # Wrapping the text as a paragraph would break the format.
        return self.text or super().__str__()


def _is_own(path: Path) -> bool:
    """Most formats have no place for a mark, so the test is whether ludens would write it so."""
    game, found = read_game(path, None), _cells(read_bytes(path))
    forms = [form for form in FORMATS if path.suffix.lower() in form.extensions]
    return any(_cells(form.write(game)) == found for form in forms)


def _cells(content: str | bytes) -> list[bytes]:
    """The file's bytes, less the time of writing that a workbook records."""
    data = content.encode() if isinstance(content, str) else content
    if not data.startswith(b"PK\3\4"):
        return [data]
    with ZipFile(BytesIO(data)) as book:
        return [
            f"{e.filename} {e.CRC}".encode() for e in book.infolist() if "core" not in e.filename
        ]


GAME = Output("a game", _is_own)


def save(game: Any, path: File, *, format: str | None = None, overwrite: bool = False) -> None:
    """Write a game to a file.

    Args:
        game: A game, or anything that `load` takes.
        path: The file to write.
        format: A name from `ludens list formats`. By default the file's extension decides.
        overwrite: Replace the file even if ludens did not write it.

    Example:
        >>> save("chicken", "chicken.nfg")
        >>> load("chicken.nfg") == load("chicken")
        True
    """
    check_apart([path], named_files(os.fspath(game)) if isinstance(game, str | os.PathLike) else [])
    GAME.write(path, format_for(expanded(path), format).write(load(game)), overwrite=overwrite)


@verb("games", writes={"output": GAME}, unswept="gives a file and no numbers")
def convert(
    game: args.Game,
    output: args.File | None = None,
    *,
    to: str | None = None,
    unreduced: bool = False,
    kind: args.Kind = None,
    **_files: Unpack[args.Files],
) -> Conversion:
    """Write a game in another format.

    JSON holds every kind of game. In a format for tables, a tree becomes its reduced normal form.
    In .efg, a table becomes a tree of simultaneous moves. Outside .json and .toml, a game with
    types needs a prior and becomes its tree, and a stochastic game becomes the table of its pure
    stationary strategies, which is a different game.

    Args:
        output: The file to write. By default the game is printed.
        to: A name from `ludens list formats`. By default the output's extension decides.
        unreduced: Write a tree's full normal form, in which a strategy also names moves at the
            information sets that the player's own earlier moves rule out.

    Returns:
        A `Conversion`, whose `text` is the converted game if no output was named.

    Example:
        $ ludens convert chicken chicken.csv

        >>> convert("matching-pennies", to="tsv").text.splitlines()[2].split("\\t")
        ['Heads', '(1, -1)', '(-1, 1)']
    """
    path = None if output is None else expanded(output)
    form = format_for(path, to)
    game = load(game, kind=kind)
    if unreduced:
        game = unreduced_table(game)
    content = form.write(game)
    if path:
        GAME.write(path, content)
    elif isinstance(content, bytes):
        raise InputError(f"The {form.name} format is not text. Name a file to write it to.")
    text = content if isinstance(content, str) and not path else None
    stand_in = None if form.holds(game) else stand_in_for(game)
    grid = OnGrid.of(game) if stand_in and isinstance(game, ContinuousGame) else None
    return Conversion(
        format=form.name,
        output=path,
        text=text,
        stand_in=stand_in,
        grid=grid,
        settings={"kind": kind, "unreduced": unreduced},
    )
