"""The formats of game files, and which one a file's name calls for."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from ludens.formats.documents import VERSION, check_version, json_document, toml_document
from ludens.formats.drawn_tables import markdown_grids, text_grids
from ludens.formats.efg import read_efg
from ludens.formats.gambit import read_nfg, saved_game
from ludens.formats.grid import delimited_grid
from ludens.formats.language import Letters, read_game_text
from ludens.formats.latex_tables import has_latex_table, latex_grids
from ludens.formats.lrsnash import read_lrsnash
from ludens.formats.objects import is_pasted, read_pasted
from ludens.formats.stochastic import is_stochastic, stochastic_in
from ludens.formats.tables import read_table
from ludens.formats.typed_toml import SIGNALLING_KEYS, signalling_in, typed_in
from ludens.formats.workbook import workbook_grids
from ludens.games import NormalForm
from ludens.games.trees import Tree
from ludens.games.validation import located
from ludens.kinds import forms, kind_of, kinds, on_request
from ludens.results.values import listed
from ludens.runtime.errors import InputError
from ludens.runtime.files import read_bytes, read_text
from ludens.runtime.names import choose, plain_name

# Notepad adds .txt to whatever name is typed.
_OPENINGS = {
    ".efg": (re.compile(r"\s*EFG 2 "), "a game tree in Gambit's format"),
    ".nfg": (re.compile(r'\s*NFG 1 [RD] "'), "a game in Gambit's format"),
    ".gbt": (re.compile(r"\s*(?:<\?xml[^>]*>\s*)?<gambit:"), "a game saved by Gambit"),
    ".json": (re.compile(r'\s*\{\s*"format"'), "a game in JSON"),
}


@dataclass(frozen=True)
class Format:
    """A way to keep a game in a file.

    Attributes:
        read: Takes the path, the kind of a one-number table and, if it `has_letters`, `Letters`.
    """

    name: str
    extensions: tuple[str, ...]
    summary: str
    read: Callable[..., Any]
    has_letters: bool = False

    def holds(self, game: Any) -> bool:
        """Whether it has a place for some form of the game itself."""
        return any((own := kind_of(form)) and self.name in own.writers for form, _ in forms(game))

    def write(self, game: Any) -> str | bytes:
        """The nearest form of the game that this format holds."""
        for form, make in forms(game if self.holds(game) else on_request(game)):
            if (kind := kind_of(form)) and self.name in kind.writers:
                return kind.writers[self.name](make())
        if not (held := [kind.name for kind in kinds() if self.name in kind.writers]):
            raise InputError(f"{self.name} is read, not written. Gambit opens .nfg and .efg files.")
        raise InputError(
            f"Only {listed(held, 'or')} is written as {self.name}. Any game can be written as json."
        )


def _text(path: Path) -> str:
    text = read_text(path)
    if not text or text.isspace():
        raise InputError(f"{path} is empty.")
    for extension, (opening, content) in _OPENINGS.items():
        if opening.match(text) and path.suffix.lower() != extension:
            raise InputError(f"{path} holds {content}. End its name with {extension}.")
    return text


def _efg(path: Path, _: str | None) -> Tree:
    return read_efg(_text(path), str(path))


def _nfg(path: Path, _: str | None) -> NormalForm:
    return read_nfg(_text(path), str(path))


def _gbt(path: Path, _: str | None) -> Any:
    is_tree, text = saved_game(_text(path), str(path))
    return (read_efg if is_tree else read_nfg)(text, str(path))


def _json(path: Path, kind: str | None) -> Any:
    if is_pasted(text := _text(path)):
        return read_pasted(text, str(path), kind)
    return marked_game(json_document(text, path), path)


def marked_game(document: Any, source: object) -> Any:
    """The game in a document that names its own format and version."""
    mark = str(document.get("format")) if isinstance(document, dict) else ""
    with located(source):
        for kind in kinds():
            if mark in kind.readers:
                check_version(document.get("version"))
                return kind.readers[mark](document)
        marks = listed([f'"{name}"' for kind in kinds() for name in kind.readers], "or")
        raise InputError(
            f'A game in JSON is an object with "format" and "version": {VERSION}. The format is '
            f'{marks}. A table has "payoffs".'
        )


def _toml(path: Path, kind: str | None) -> Any:
    document = toml_document(_text(path), path)
    if str(document.get("format")).startswith("ludens-"):
        return marked_game(document, path)
    keys = set(map(plain_name, document))
    with located(path):
        if is_stochastic(document):
            return stochastic_in(document)
        if keys & {"states", "state"}:
            return typed_in(document, kind)
        if len(keys & {*SIGNALLING_KEYS}) > 2 or "messages" in keys:
            return signalling_in(document)
    raise InputError(
        f"{path} holds no game. A game in TOML has a heading such as [states.Boom] for each "
        "state or, if it is a signalling game, a list of messages."
    )


def _delimited(path: Path, kind: str | None, letters: Letters, *, tabs: bool = False) -> Any:
    text, source = _text(path), str(path)
    if is_pasted(text):
        return read_pasted(text, source, kind, letters)
    if has_latex_table(text):
        return read_table(latex_grids(text, source), source, kind, letters)
    if not letters and (game := read_lrsnash(text, source, kind)):
        return game
    if tabs and "\t" in text:
        return read_table([delimited_grid(text, source, delimiter="\t")], source, kind, letters)
    return read_table(text_grids(text, source), source, kind, letters)


def _markdown(path: Path, kind: str | None, letters: Letters) -> Any:
    return read_table(markdown_grids(_text(path), str(path)), str(path), kind, letters)


def _latex(path: Path, kind: str | None, letters: Letters) -> Any:
    return read_table(latex_grids(_text(path), str(path)), str(path), kind, letters)


def _workbook(path: Path, kind: str | None, letters: Letters) -> Any:
    return read_table(workbook_grids(read_bytes(path), str(path)), str(path), kind, letters)


def _language(path: Path, _: str | None, letters: Letters) -> Any:
    return read_game_text(_text(path), str(path), letters)


FORMATS = (
    Format("game", (".game",), "The game language: moves, or a tree", _language, has_letters=True),
    Format("nfg", (".nfg",), "Gambit, as a list of payoffs", _nfg),
    Format("nfg-outcomes", (".nfg",), "Gambit, as a list of outcomes", _nfg),
    Format("efg", (".efg",), "Gambit, as a tree", _efg),
    Format("json", (".json",), "Any game in JSON", _json),
    Format(
        "toml",
        (".toml",),
        "A game with types, stochastic game, auction, congestion game or hold'em spot; signalling "
        "games are only read",
        _toml,
    ),
    Format(
        "csv",
        (".csv", ".txt"),
        "A table with commas, semicolons or tabs",
        _delimited,
        has_letters=True,
    ),
    Format("tsv", (".tsv",), "A table with tabs", partial(_delimited, tabs=True), has_letters=True),
    Format("xlsx", (".xlsx",), "An Excel workbook", _workbook, has_letters=True),
    Format("markdown", (".md", ".markdown"), "A Markdown table", _markdown, has_letters=True),
    Format("latex", (".tex",), "A LaTeX tabular", _latex, has_letters=True),
    Format("gbt", (".gbt",), "A game saved by Gambit's window (read, not written)", _gbt),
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


def read_game(path: Path, kind: str | None, letters: Letters | None = None) -> Any:
    """The game in a file, in the format of its extension. Without one, it is a delimited table."""
    form = _by_extension(path.suffix or ".csv")
    if not form:
        readable = dict.fromkeys(form.extensions[0] for form in FORMATS)
        raise InputError(
            f"Cannot read {path}: games are read from {', '.join(readable)} files. "
            "Save it as one of those."
        )
    if form.has_letters:
        return form.read(path, kind, letters or Letters())
    if letters:
        raise InputError(f"{path} has no parameters. A .game file or a typed table can have them.")
    return form.read(path, kind)
