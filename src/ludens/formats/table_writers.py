"""A game as a table for spreadsheets and documents. Labels stay text in all of them."""

import csv
import io
import re
from collections.abc import Callable
from functools import partial
from itertools import product
from typing import Final

from ludens.formats.cells import escaped, players_in
from ludens.formats.grid import Row
from ludens.formats.latex import latex_payoffs, latex_text
from ludens.formats.numerals import payoff_texts
from ludens.formats.outcome_lists import PAYOFF_TO, is_outcome_header
from ludens.formats.workbook import workbook_bytes
from ludens.games import NormalForm
from ludens.runtime.errors import InputError
from ludens.runtime.limits.files import MAX_CELL_CHARACTERS

_MARKDOWN_SPECIALS = re.compile(r"[|*_`$&<>\[\]~!]|\\(?! )|(?<!\S)#|[\n\r]")


def _corner(game: NormalForm) -> str | None:
    """The corner cell of the game's matrix, unless the header would read back as something else."""
    corner = " \\ ".join(game.players)
    header = [escaped(text, formulas=False) for text in (corner, *game.actions[-1])]
    readable = players_in(header[0]) == game.players and not is_outcome_header(Row(0, header))
    return corner if readable else None


def _rows(
    game: NormalForm, label: Callable[[str], str], payoffs: Callable[[str], str] = str
) -> list[list[str]]:
    """A header and the rows under it: a matrix if that can name the players, else outcomes."""
    texts = payoff_texts(game)
    actions = [[label(action) for action in own] for own in game.actions]
    if corner := _corner(game):
        return [[label(corner), *actions[1]]] + [
            [action, *(payoffs(f"({a}, {b})") for a, b in zip(first, second, strict=True))]
            for action, first, second in zip(actions[0], *texts.tolist(), strict=True)
        ]
    header = [*game.players, *(PAYOFF_TO + player for player in game.players)]
    outcomes = zip(product(*actions), texts.reshape(len(texts), -1).T.tolist(), strict=True)
    return [list(map(label, header))] + [[*cell, *map(payoffs, paid)] for cell, paid in outcomes]


def _titled_rows(game: NormalForm) -> list[list[str]]:
    title = [[escaped(game.title, formulas=True, alone=True)]] if game.title.strip() else []
    return title + _rows(game, partial(escaped, formulas=True))


def write_delimited(game: NormalForm, *, delimiter: str) -> str:
    """CSV or TSV. Every cell is quoted in CSV, so no locale's delimiter can split a label."""
    output = io.StringIO()
    rows = _titled_rows(game)
    if max(len(cell) for row in rows for cell in row) > MAX_CELL_CHARACTERS:
        raise InputError(f"A label is over the limit of {MAX_CELL_CHARACTERS:,} characters.")
    quoting: Final = csv.QUOTE_ALL if delimiter == "," else csv.QUOTE_MINIMAL
    csv.writer(output, delimiter=delimiter, quoting=quoting).writerows(rows)
    return output.getvalue()


def write_workbook(game: NormalForm) -> bytes:
    """An Excel workbook of one sheet."""
    return workbook_bytes(_titled_rows(game))


def write_markdown(game: NormalForm) -> str:
    """A pipe table under the game's title."""
    header, *body = _rows(game, _markdown_text)
    widths = [max(3, *map(len, column)) for column in zip(header, *body, strict=True)]
    # One long label must not pad a million cells.
    widths = [min(width, 30) for width in widths]
    rows = [header, ["-" * width for width in widths], *body]
    lines = [f"| {' | '.join(map(str.ljust, row, widths))} |\n" for row in rows]
    heading = f"# {_markdown_text(game.title)}\n\n" if game.title.strip() else ""
    return heading + "".join(lines)


def _markdown_text(text: str) -> str:
    return _MARKDOWN_SPECIALS.sub(
        lambda found: f"&#{ord(found[0])};" if found[0].isspace() else f"\\{found[0]}",
        escaped(text, formulas=False),
    )


def write_latex(game: NormalForm) -> str:
    """A ``tabular`` that needs no package."""
    header, *body = _rows(game, latex_text, latex_payoffs)
    labels = 1 if _corner(game) else len(game.shape)
    lines = [f"\\begin{{tabular}}{{{'l' * labels}|{'c' * (len(header) - labels)}}}"]
    if game.title.strip():
        lines.append(f"  \\multicolumn{{{len(header)}}}{{c}}{{{latex_text(game.title)}}} \\\\")
    lines += [f"  {' & '.join(header)} \\\\", "  \\hline"]
    lines += [f"  {' & '.join(row)} \\\\" for row in body]
    return "\n".join([*lines, "\\end{tabular}\n"])
