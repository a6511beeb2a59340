"""The file formats, and which one a file's name calls for."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ludens.formats.documents import toml_document
from ludens.formats.efg import read_efg
from ludens.formats.efg_text import write_efg
from ludens.formats.gambit_text import saved_game
from ludens.formats.grid import delimited_grid
from ludens.formats.json_game import read_json, write_json
from ludens.formats.latex_tables import has_latex_table, latex_grids
from ludens.formats.lrsnash import read_lrsnash
from ludens.formats.markdown import markdown_grids, text_grids
from ludens.formats.nfg import read_nfg, write_nfg
from ludens.formats.objects import is_pasted, read_pasted
from ludens.formats.signalling import SIGNALLING_KEYS, signalling_in
from ludens.formats.table_writers import (
    write_delimited,
    write_latex,
    write_markdown,
    write_workbook,
)
from ludens.formats.tables import read_table
from ludens.formats.typed_toml import typed_in, write_toml
from ludens.formats.workbook import workbook_grids
from ludens.games import NormalForm
from ludens.games.trees import Tree
from ludens.games.trees.normal_forms import reduced_normal_form, simultaneous_tree
from ludens.games.typed import TypedGame
from ludens.games.validation import located
from ludens.runtime.errors import InputError
from ludens.runtime.files import read_bytes, read_text
from ludens.runtime.names import choose, plain_name

Game = NormalForm | Tree | TypedGame

# Notepad adds .txt to whatever name is typed.
_OPENINGS = {
    ".efg": (re.compile(r"\s*EFG 2 "), "a game tree in Gambit's format"),
    ".nfg": (re.compile(r'\s*NFG 1 [RD] "'), "a game in Gambit's format"),
    ".gbt": (re.compile(r"\s*(?:<\?xml[^>]*>\s*)?<gambit:"), "a game saved by Gambit"),
    ".json": (re.compile(r'\s*\{\s*"format"'), "a game in JSON"),
}


@dataclass(frozen=True)
class Format:
    """A way to keep a game in a file. `read` takes the path and the kind of a one-number table."""

    name: str
    extensions: tuple[str, ...]
    summary: str
    write_table: Callable[[NormalForm], str | bytes] | None
    read: Callable[[Path, str | None], Game]
    write_tree: Callable[[Tree], str] | None = None
    write_typed: Callable[[TypedGame], str] | None = None

    def write(self, game: Game) -> str | bytes:
        """Failing types, a format gets the game's tree; failing trees, its reduced normal form."""
        if not (self.write_table or self.write_typed):
            raise InputError(f"{self.name} is read, not written. Gambit opens .nfg and .efg files.")
        if isinstance(game, TypedGame):
            if self.write_typed:
                return self.write_typed(game)
            if game.prior is None:
                raise InputError(
                    f"The game has no prior, so {self.name} cannot hold it. Use toml or json."
                )
            game = game.tree()
        if not self.write_table:
            raise InputError(f"Only a game with states and types is written as {self.name}.")
        if isinstance(game, NormalForm):
            return self.write_table(game)
        if self.write_tree:
            return self.write_tree(game)
        return self.write_table(reduced_normal_form(game).game)


def _text(path: Path) -> str:
    text = read_text(path)
    if not text.strip():
        raise InputError(f"{path} is empty.")
    for extension, (opening, content) in _OPENINGS.items():
        if opening.match(text) and path.suffix.lower() != extension:
            raise InputError(f"{path} holds {content}. End its name with {extension}.")
    return text


def _efg(path: Path, _: str | None) -> Tree:
    return read_efg(_text(path), str(path))


def _nfg(path: Path, _: str | None) -> NormalForm:
    return read_nfg(_text(path), str(path))


def _gbt(path: Path, _: str | None) -> Game:
    is_tree, text = saved_game(_text(path), str(path))
    return (read_efg if is_tree else read_nfg)(text, str(path))


def _json(path: Path, kind: str | None) -> Game:
    text = _text(path)
    return read_pasted(text, str(path), kind) if is_pasted(text) else read_json(text, str(path))


def _toml(path: Path, kind: str | None) -> Tree | TypedGame:
    document = toml_document(_text(path), path)
    keys = set(map(plain_name, document))
    if {"states", "discount"} <= keys:
        raise InputError(f"{path} holds a stochastic game, which `ludens stochastic` reads.")
    with located(path):
        if keys & {"states", "state"}:
            return typed_in(document, kind)
        if len(keys & {*SIGNALLING_KEYS}) > 2 or "messages" in keys:
            return signalling_in(document)
    raise InputError(
        f"{path} holds no game. A game in TOML has a heading such as [states.Boom] for each "
        "state or, if it is a signalling game, a list of messages."
    )


def _delimited(path: Path, kind: str | None, *, tabs: bool = False) -> NormalForm:
    text, source = _text(path), str(path)
    if is_pasted(text):
        return read_pasted(text, source, kind)
    if has_latex_table(text):
        return read_table(latex_grids(text, source), source, kind)
    if game := read_lrsnash(text, source, kind):
        return game
    if tabs and "\t" in text:
        return read_table([delimited_grid(text, source, delimiter="\t")], source, kind)
    return read_table(text_grids(text, source), source, kind)


def _markdown(path: Path, kind: str | None) -> NormalForm:
    return read_table(markdown_grids(_text(path), str(path)), str(path), kind)


def _latex(path: Path, kind: str | None) -> NormalForm:
    return read_table(latex_grids(_text(path), str(path)), str(path), kind)


def _workbook(path: Path, kind: str | None) -> NormalForm:
    return read_table(workbook_grids(read_bytes(path), str(path)), str(path), kind)


FORMATS = (
    Format(
        "nfg", (".nfg",), "Gambit, as a list of payoffs", partial(write_nfg, outcomes=False), _nfg
    ),
    Format(
        "nfg-outcomes",
        (".nfg",),
        "Gambit, as a list of outcomes",
        partial(write_nfg, outcomes=True),
        _nfg,
    ),
    Format(
        "efg",
        (".efg",),
        "Gambit, as a tree",
        lambda game: write_efg(simultaneous_tree(game)),
        _efg,
        write_efg,
    ),
    Format("json", (".json",), "Any game in JSON", write_json, _json, write_json, write_json),
    Format(
        "toml",
        (".toml",),
        "A game with states and types; signalling games are read too",
        None,
        _toml,
        write_typed=write_toml,
    ),
    Format(
        "csv",
        (".csv", ".txt"),
        "A table with commas, semicolons or tabs",
        partial(write_delimited, delimiter=","),
        _delimited,
    ),
    Format(
        "tsv",
        (".tsv",),
        "A table with tabs",
        partial(write_delimited, delimiter="\t"),
        partial(_delimited, tabs=True),
    ),
    Format("xlsx", (".xlsx",), "An Excel workbook", write_workbook, _workbook),
    Format("markdown", (".md", ".markdown"), "A Markdown table", write_markdown, _markdown),
    Format("latex", (".tex",), "A LaTeX tabular", write_latex, _latex),
    Format("gbt", (".gbt",), "A game saved by Gambit's window (read, not written)", None, _gbt),
)


def _by_extension(extension: str) -> Format | None:
    return next((form for form in FORMATS if extension.lower() in form.extensions), None)


def format_for(path: Path | None, name: str | None) -> Format:
    """The format to write: the one that is named, or else the one of the path's extension."""
    usual = _by_extension(path.suffix) if path else None
    if name is None:
        if not usual:
            subject = f"The extension of {path} names no format. " if path else ""
            names = ", ".join(form.name for form in FORMATS if form.name != "gbt")
            raise InputError(f"{subject}Say which format to write, with --to: {names}.")
        return usual
    known = {form.name: form for form in FORMATS}
    form = _by_extension(f".{name}".replace("..", ".")) or known[choose("format", name, known)]
    if path and usual and usual.extensions != form.extensions and path.suffix != ".txt":
        raise InputError(f"{path} would hold {form.name}. End its name with {form.extensions[0]}.")
    return form


def read_game(path: Path, kind: str | None) -> Game:
    """The game in a file, in the format of its extension. Without one, it is a delimited table."""
    form = _by_extension(path.suffix or ".csv")
    if not form:
        readable = dict.fromkeys(form.extensions[0] for form in FORMATS)
        raise InputError(
            f"Cannot read {path}: games are read from {', '.join(readable)} files. "
            "Save it as one of those."
        )
    return form.read(path, kind)
