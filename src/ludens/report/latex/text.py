"""Words, numbers and boxes in LaTeX. Only a `Math` passes as markup."""

import re
from collections.abc import Iterable
from math import ceil

from ludens.formats.latex import latex_payoffs, latex_text
from ludens.report.columns import WIDEST_UNBROKEN
from ludens.report.text import COMMAND, printable
from ludens.results import Math
from ludens.results.phrases import Phrase

_MINUS = re.compile(r"(?<![^\s(\[≈=])-(?=[0-9])|(?<= )-(?= ([0-9(]|[a-z]\b))")
_PLAIN_NUMBER = re.compile(r"-?[0-9]{1,15}([./][0-9]{1,15})?")
# The widths of some letters, as multiples of a digit's.
_WIDTHS = dict.fromkeys(" .,:;'()fijlrt", 0.65) | dict.fromkeys("mwMW%@…", 1.9)


def width(text: str) -> int:
    """About how many digits are as wide as the text."""
    return ceil(sum(_WIDTHS.get(c, 1.5 if c.isupper() or c > "ž" else 1) for c in text))


def words(text: str) -> str:
    if isinstance(text, Math) and text.latex:
        return f"${text.latex}$"
    if isinstance(text, Phrase):
        return "".join(map(words, text.parts))
    return " ".join(map(_word, _MINUS.sub("−", printable(text)).split(" ")))


def _word(word: str) -> str:
    """One that is too long for a column may break anywhere."""
    if width(word) <= WIDEST_UNBROKEN:
        return latex_text(word)
    return r"\allowbreak{}".join(map(latex_text, re.findall("..?", word)))


def prose(text: str) -> str:
    """Words, in which a command between backticks is set as code."""
    if isinstance(text, Math | Phrase):
        return words(text)
    pieces = map(words, COMMAND.split(text))
    return "".join(rf"\texttt{{{own}}}" if k % 2 else own for k, own in enumerate(pieces))


def payoff(text: str) -> str:
    return latex_payoffs(text) if _PLAIN_NUMBER.fullmatch(text) else words(text)


def environment(name: str, arguments: str, lines: Iterable[str]) -> list[str]:
    return [rf"\begin{{{name}}}{arguments}", *(f"  {line}" for line in lines), rf"\end{{{name}}}"]


def fitted(lines: Iterable[str], share: float = 1, height: float = 0.65) -> list[str]:
    """A box that shrinks if it must, to a share of the line and most of the page's height."""
    limits = rf"{{max width={share:g}\linewidth, max totalheight={height:g}\textheight}}"
    return environment("adjustbox", limits, lines)
