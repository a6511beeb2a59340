"""The input of lrsnash: the numbers of rows and columns, then each player's matrix by rows."""

import re

from ludens.formats.drawn_tables import indent
from ludens.formats.numerals import game_over, read_numbers
from ludens.games import NormalForm
from ludens.games.sizes import check_table_size
from ludens.runtime.errors import InputError

_SIZES = re.compile(r"\s*+([1-9][0-9]{0,8})[ \t]++([1-9][0-9]{0,8})[ \t]*+\n")
_COMMENT = re.compile(r"(?m)^[ \t]*#.*\n?|[ \t]#.*")
_NOT_IN_NUMBERS = re.compile(r"[^-+0-9./eE\s]")
_GAP = re.compile(r"\n[ \t]*+\n")


def read_lrsnash(text: str, source: str, kind: str | None) -> NormalForm | None:
    """The game, or None if the text is not of this form."""
    text = text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
    text = _COMMENT.sub("", text) if "#" in text else text
    if not (sizes := _SIZES.match(text)) or _NOT_IN_NUMBERS.search(text := text.replace("−", "-")):
        return None
    shape = int(sizes[1]), int(sizes[2])
    words = text[sizes.end() :].split()
    lines = [line for line in text.splitlines() if line.strip()]
    widths = [len(line.split()) for line in lines]
    gaps = len(_GAP.findall(text.strip()))
    # Lines of two numbers, evenly spaced, are also a table of two columns.
    is_table = set(widths) == {2} and gaps in (0, len(widths) - 1)
    # Further right than the rows, the two numbers label columns. One row is hardly a game.
    indented = indent(lines[0]) > indent(lines[-1]) and shape[1] == 3
    if shape[0] == len(widths) - 1 > 1 and set(widths[1:]) == {shape[1]} and not indented:
        raise InputError(
            f"{source}, line 1: this may be the size of the {shape[0]}x{shape[1]} matrix below it. "
            "If so delete the line, or add the second player's matrix. If it is part of the table, "
            "divide the cells by commas."
        )
    if len(words) != (needed := 2 * shape[0] * shape[1]):
        if is_table or not _GAP.match(text, sizes.end() - 1):
            return None
        raise InputError(
            f"{source}: the first line calls for two {shape[0]}x{shape[1]} matrices, as lrsnash "
            f"reads them, which have {needed:,} payoffs. The file has {len(words):,}."
        )
    check_table_size(shape)
    values, denominator = read_numbers(words, lambda position: f"{source}, payoff {position + 1}")
    game = game_over(values.reshape(2, *shape), denominator)
    if not is_table:
        return game
    if kind and not (game.is_symmetric if kind == "symmetric" else game.is_constant_sum):
        return None
    raise InputError(
        f"{source}, line 1: this may be the size of two matrices, as lrsnash reads them, or a row "
        "of payoffs. If it is their size, put one blank line between the matrices and none inside "
        "them. If it is a row, divide the cells by commas."
    )
