"""Memory-one strategies with a row each, as a form collects them: ``name, first, after CC, ...``.

Headings may be whole questions. Columns that name no part of a strategy are passed over.
"""

import re
import unicodedata
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import product

from ludens.formats.grid import Grid, Row
from ludens.formats.records import Records, only_records
from ludens.games.numbers import exact_share
from ludens.results.values import listed
from ludens.runtime.errors import InputError, quoted
from ludens.strategies import Strategy, memory_table

_FIRST = "first"
_OUTCOMES = ("CC", "CD", "DC", "DD")
_REACTIONS = ("*C", "*D")
_MOVE = re.compile(r"(c|coop|cooperat[a-z]*)|(d|defect[a-z]*)")
_OWN = {"i", "me", "my", "own", "self", "you", "your"}
_OTHER = {"they", "them", "their", "other", "others", "opponent", "opponents", "opp", "partner"}
_BOTH = {"both", "mutual"}
_CONDITIONS = {"after", "if", "when", "given", "following"}
_NEGATIONS = {"not", "didn", "never", "neither"}
# A question can follow, as in "If both defect, do you cooperate?".
_CLAUSE_END = re.compile(r"(?i)[?:\[\]()]|\b(?=then\b|what\b|(?:do|will|would) (?:you|i)\b)")
_OPENING = re.compile(r"\b(first|1st|opening|start|starting|initial|p ?0|round (1|one))\b")
_NO_MOVE = {"name", "time", "date", "timestamp"}
# Words in the heading of the column that names a strategy, the most telling first.
_NAMING = (
    {"name", "nickname", "surname"},
    {"student", "team", "player", "participant", "author", "entrant"},
    {"strategy"},
    {"email", "mail", "username"},
    {"id"},
)
# Whole numbers up to this could be a code or a rating, and are not taken for percentages.
_LARGEST_CODE = 10


def read_memory_one(grids: Sequence[Grid]) -> dict[str, Strategy] | None:
    """Each row's strategy by name, or None if no heading names an outcome of the last round."""
    records = only_records(grids, lambda row: len({*map(_entry, row.cells)} - {None, _FIRST}) > 1)
    if records is None:
        return None
    grid, columns = records.grid, _columns(records)
    naming, whole = _naming(records, columns), _certainty(records, columns)
    strategies: dict[str, Strategy] = {}
    seen: dict[str, Row] = {}
    for row in records.rows:
        if not (name := " ".join(" ".join(map(row.cell, naming)).split())):
            raise InputError(f"{grid.place(row, naming[0])}: the strategy has no name.")
        earlier = seen.setdefault(unicodedata.normalize("NFKC", name).casefold(), row)
        if earlier is not row:
            raise InputError(
                f"{grid.place(row)}: {quoted(name)} has already answered, in row {earlier.line}. "
                "Delete one row, or rename one if they are two people."
            )
        table = {}
        for entry, column in columns.items():
            title = records.header.cell(column)
            try:
                table[entry] = _chance(row.cell(column), title, whole)
            except InputError as error:
                place = f"{grid.place(row, column)}: for {quoted(name)} under {quoted(title)}"
                raise InputError(f"{place}, {error}.") from None
        opening = [table.pop(_FIRST)] if _FIRST in table else []
        strategies[name] = memory_table(table, opening=opening, name=name)
    return strategies


def _words(text: str) -> list[str]:
    """In lower case, with the bar of ``P(C|CD)`` spelled out."""
    text = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).casefold().replace("|", " given ")
    return re.findall(r"[^\W_]+", text.replace("co-op", "coop"))


def _move(word: str) -> str:
    return "" if not (match := _MOVE.fullmatch(word)) else "C" if match[1] else "D"


def _parts(title: str) -> tuple[list[str], list[str]]:
    """The words of a heading that say what is asked, and those that say when."""
    asked: list[str] = []
    when: list[str] = []
    for words in map(_words, _CLAUSE_END.split(title)):
        cut = next((k for k, word in enumerate(words) if word in _CONDITIONS), len(words))
        if not when and cut < len(words):
            asked, when = asked + words[:cut], words[cut:]
        elif _described(words) or (when and not any(map(_move, when)) and not _pairs(when)):
            when += words
        else:
            asked += words
    return (asked, when) if when else ([], asked)


def _pairs(words: Sequence[str]) -> set[str]:
    return {word[-2:].upper() for word in words if re.fullmatch("p?[cd][cd]", word)}


def _moves(words: Sequence[str]) -> list[tuple[str, str]]:
    """Each move that the words name, after whose it is if they say so."""
    moves: list[tuple[str, str]] = []
    who = ""
    for word in words:
        who = "own" if word in _OWN else "other" if word in _OTHER else who
        who = "both" if word in _BOTH else who
        if move := _move(word):
            moves += [("own", move), ("other", move)] if who == "both" else [(who, move)]
    return moves


def _described(words: Sequence[str]) -> str | None:
    """The outcome in words such as "they defected and I cooperated"."""
    match sorted(_moves(words)):
        case [("other", other), ("own", own)]:
            return own + other
    return None


@lru_cache(maxsize=256)
def _entry(title: str) -> str | None:
    """The outcome that a heading asks about, with the own move first, or `_FIRST`."""
    words, when = _words(title), _parts(title)[1]
    if _NEGATIONS & {*when}:
        return None
    if described := _described(when):
        return described
    if pairs := _pairs(when) or _pairs(words):
        # As in "CD (opponent first)".
        turned = next((word in _OTHER for word in words if word in _OWN | _OTHER), False)
        return None if len(pairs) > 1 or turned else pairs.pop()
    if _OPENING.search(" ".join(words)) and not {"after", "if"} & {*words}:
        return None if _NO_MOVE & {*words} else _FIRST
    match _moves(when):
        case [("", own), ("", other)] if "or" not in when:
            return own + other
        case [("other" | "", other)] if _CONDITIONS & {*when}:
            return f"*{other}"
    return None


def _columns(records: Records) -> dict[str, int]:
    """The column of each entry of the table."""
    grid, header = records.grid, records.header
    columns: dict[str, int] = {}
    for column, title in enumerate(header.cells):
        if (entry := _entry(title)) and columns.setdefault(entry, column) != column:
            raise InputError(
                f"{grid.place(header, column)}: {quoted(title)} seems to ask the same as "
                f"{quoted(header.cells[columns[entry]])}. Head the columns first, after CC, "
                "after CD, after DC and after DD, with the own move first."
            )
    wanted = _OUTCOMES if {*columns} & {*_OUTCOMES} else _REACTIONS
    if missing := [entry for entry in wanted if entry not in columns]:
        names = listed([quoted(f"after {entry.lstrip('*')}") for entry in missing], "or")
        raise InputError(f"{grid.place(header)}: there is no column {names}.")
    for column, title in enumerate(header.cells):
        entry, cells = _entry(title), [row.cell(column) for row in records.rows]
        unplaced = entry is None and cells and all(_move(cell.casefold()) for cell in cells)
        if entry is None and _FIRST not in columns and cells:
            unplaced = unplaced or all(re.fullmatch(r"[01]|0?[.,]\d+|\d+ ?%", c) for c in cells)
        if (unplaced and title and not _rank(title)) or entry not in (None, _FIRST, *wanted):
            raise InputError(
                f"{grid.place(header, column)}: {quoted(title)} seems to hold moves, but it is not "
                "clear for when. Head it first if it is the first move, or else remove it."
            )
    return columns


def _rank(title: str) -> int:
    """How surely a heading is that of the names; 0 if not at all."""
    words = {*_words(title)}
    if words == {"name"}:
        return len(_NAMING) + 1
    if "strategy" in words:  # "Describe your strategy" asks for no name.
        words = {"strategy"} if words == {"strategy"} or "name" in words else set()
    return next((len(_NAMING) - k for k, own in enumerate(_NAMING) if own & words), 0)


def _naming(records: Records, columns: dict[str, int]) -> list[int]:
    """The column of the names, or those of a first and a last name."""
    titles = records.header.cells
    free = [
        k
        for k in range(len(titles))
        if k not in columns.values() and any(row.cell(k) for row in records.rows)
    ]
    if best := max((_rank(titles[k]) for k in free), default=0):
        found = [k for k in free if _rank(titles[k]) == best]
    else:
        found = [k for k in free if not _NO_MOVE & {*_words(titles[k])}]
    halves = [k for k in found if {"first", "last", "surname", "family"} & {*_words(titles[k])}]
    if records.rows and len(found) != 1 and not (halves == found and found):
        which = listed([quoted(titles[k]) for k in found], "or")
        doubt = f"the names could be under {which}" if found else "there are no names"
        raise InputError(
            f"{records.grid.place(records.header)}: {doubt}. Put the heading name above the column "
            "of names."
        )
    return found


def _number(cell: str) -> Fraction | None:
    try:
        return exact_share(cell)
    except InputError:
        return None


def _certainty(records: Records, columns: dict[str, int]) -> int:
    """The bare number that means certainty: 1, or 100 if the answers are percentages."""
    bare = [
        (number, row, column)
        for row, column in product(records.rows, columns.values())
        if "%" not in row.cell(column) and (number := _number(row.cell(column))) is not None
    ]
    top, row, column = max(bare, key=lambda own: own[0], default=(0, records.header, 0))
    titles = " ".join(map(records.header.cell, columns.values())).casefold()
    if top <= 1 or re.search(r"%|per ?cent|\b100\b", titles):
        return 1 if top <= 1 else 100
    small = next((own for own in bare if 0 < own[0] <= 1), None)
    if small or top <= _LARGEST_CODE:
        beside = (
            f", beside {quoted(small[1].cell(small[2]))} in row {small[1].line}" if small else ""
        )
        raise InputError(
            f"{records.grid.place(row, column)}: {quoted(row.cell(column))} is not a probability, "
            "and"
            f"{beside}{beside and ','} is not clearly a percentage. Write C, D, a probability from "
            "0 to 1, or a percentage with its % sign."
        )
    return 100


def _chance(cell: str, title: str, whole: int) -> Fraction:
    """An answer as the chance of C."""
    words = _words(cell)
    if len(moves := {*map(_move, words)} - {""}) == 1 and all(map(_move, words)):
        return Fraction("C" in moves)
    about = {*map(_move, _words(title) if _entry(title) == _FIRST else _parts(title)[0])} - {""}
    if words in (["yes"], ["no"], ["true"], ["false"]) and len(about) == 1:
        chance = Fraction(words[0] in ("yes", "true"))
    elif (number := _number(cell)) is None:
        raise InputError(f"{quoted(cell) if cell else 'a blank'} is not C, D or a probability")
    elif len(about) > 1:
        raise InputError(f"{quoted(cell)} could be the chance of either move. Write C or D")
    elif not 0 <= (chance := number if "%" in cell else number / whole) <= 1:
        raise InputError(f"{quoted(cell)} is not a probability from 0 to {whole}")
    return 1 - chance if about == {"D"} else chance
