"""What the text of one cell of a typed table means: payoffs, a label, or a slip."""

import re
import unicodedata
from fractions import Fraction
from typing import Self

from ludens.games.formulas.parser import FUNCTIONS, KEYWORDS, NAME, Span
from ludens.games.numbers import exact
from ludens.results.values import listed
from ludens.runtime.errors import InputError, quoted

# What spreadsheets and statistics programs write where there is no value.
ABSENT = ("NA", "N/A", "#N/A", "n/a", "NaN", "nan", "NULL", ".")

_UNSIGNED = r"(?:[0-9]++(?:\.[0-9]*+)?|\.[0-9]++)(?:[eE][+-]?[0-9]++)?"
# A number as programs write it. Rows of these are split at once, without a look at each cell.
PLAIN = r"-?+(?:0|[1-9][0-9]*+)(?:[./][0-9]++)?+(?:e[+-]?+[0-9]++)?+"
_PLAIN = re.compile(PLAIN)
_NUMBER = rf"[+-]?{_UNSIGNED}(?: ?/ ?{_UNSIGNED})?"
_NUMBERS = re.compile(_NUMBER)
_LIST = re.compile(rf"{_NUMBER}(?:(?:\s*+[,;|]\s*+|[ \t\r\n]++){_NUMBER})*+")
# Dashes typed for minus signs; currency signs, best-reply stars and direction marks around numbers.
_SPELLINGS = str.maketrans("−–—‑\xa0\u202f⁄", "----  /", "$€£¥*\u200b\u200e\u200f")
# East Asian keyboards type the same signs and digits at full width.
_SPELLINGS |= {ord(sign) + 0xFEE0: ord(sign) for sign in "0123456789.,;/+-()"}
_VULGAR = re.compile(r"(?<![0-9./])([0-9]{0,99})([¼-¾⅐-⅞])(?![0-9./])")
# Where no pair can be meant a comma is a decimal mark, unless it may mark thousands.
DECIMAL_COMMA = re.compile(r"(?<=\b0),(?=[0-9])|(?<=[0-9]),(?![0-9]{3}\b)(?=[0-9])")
_BRACKETS = {"()", "[]", "“”", '""'}
_GROUPED_DIGITS = re.compile(r"[0-9][, ]0[0-9]|^-0,[0-9]")
# 2*3 is not 23, and one amount of money, such as $1,500 or 1,50 €, is not a pair.
_SIGN_INSIDE = re.compile(r"[\d.][*$€£¥]+[\d.]")
# Nor is 1 500 with the no-break space that French and Nordic spreadsheets put between thousands.
_ONE_AMOUNT = re.compile(
    r"[-−]?[$€£¥] ?[-−]?[0-9.]+,[0-9.]+|[-−]?[0-9.]+,[0-9.]+\s?[$€£¥]"
    r"|[-−]?[1-9][0-9]{0,2}[\xa0\u202f][0-9]{3}"
)
# Either one and a half, or a pair.
_MIXED_NUMBER = re.compile(r"[-−]?[1-9][0-9]*\s(?:[0-9]+[/⁄][0-9]+|[¼-¾⅐-⅞])")
_MISSING = re.compile(r"(?i)[(\[]?[-+−]?(?:nan|inf|infinity|∞)\b.{0,12}|#[a-z/0]{3,6}[!?]|#?n/a")
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
_DATE = re.compile(
    rf"(?i)\d\d?[-. ]+{_MONTH}(?:-\d+)?|{_MONTH}-\d\d?|\d{{1,4}}([-/.])\d\d?\1\d{{1,4}}[ T:0-9]*"
)
_WORD = re.compile(r"[^\W\d_]{2,}")
_DAMAGED_LIST = re.compile(r"[,;]|^[(\[]?[-+−.]?\d.* [-+−]?\d|^[(\[]")
_SUMMARY = re.compile(
    r"(?i)(?:grand |row |col |column )?(?:totals?|sum|average|mean)"
    r"|(?:row|col|column) (?:min|max)\w*"
)
_MEANINGFUL_STARTS = ("'", "#", "(", "[", "“", '"', "```", "\ufeff", "EFG 2 ")
_FORMULA_STARTS = tuple("=+-@＝＋－＠")
_RESPELLED = re.compile(r"\d{1,9}(?:[.,][0-9]{0,9}[eE]\+?0?[0-9]|[eE]\+0?[0-9]|[.,]0*)?")
_PLAYERS = re.compile(r"\\| / | vs\.? ")
BRACKETED = r"\((?:[^()\n]|\((?:[^()\n]|\([^()\n]*+\))*+\))*+\)"
_FORMULA = rf"(?:[^(),;\n]|{BRACKETED})++"
# Two formulas in brackets, of which one has a letter that stands alone.
LETTER_PAIR = rf"(?=\()(?=[^\n]{{0,60}}?(?<![^\W\d])[^\W\d](?![^\W\d]))\({_FORMULA}[,;]{_FORMULA}\)"


class Lettered(str):
    """A cell whose `payoffs` are formulas, because it uses a letter that the user has given."""

    payoffs: list[str]

    @classmethod
    def of(cls, text: str, payoffs: list[str]) -> Self:
        cell = cls(text)
        cell.payoffs = payoffs
        return cell


def letters_in(text: str) -> list[str]:
    """The names that a formula with this text would need values for."""
    words = re.findall(rf"[0-9.]+[eE][-+]?[0-9]+|({NAME})", text)
    return [own for own in dict.fromkeys(words) if own and own not in (*FUNCTIONS, *KEYWORDS)]


def is_letter_pair(cell: str) -> bool:
    return cell[:1] == "(" and bool(re.fullmatch(LETTER_PAIR, cell[:1000]))


def payoffs_in(cell: str) -> list[str]:
    """The numbers of a cell that holds nothing else, such as ``(3, -1/2)``; otherwise none."""
    if isinstance(cell, Lettered):
        return cell.payoffs
    if _PLAIN.fullmatch(cell):
        return [cell]
    text = cell.partition(" #")[0].translate(_SPELLINGS).strip()
    text = DECIMAL_COMMA.sub(".", text) if ";" in text else text
    text = _VULGAR.sub(lambda found: str(int(found[1] or 0) + _fraction(found[2])), text)
    bracketed = text[:1] + text[-1:] in _BRACKETS
    if bracketed:
        text = text[1:-1].strip()
    if not _LIST.fullmatch(text) or _GROUPED_DIGITS.search(text):
        return []
    if _SIGN_INSIDE.search(cell) or _ONE_AMOUNT.fullmatch(cell) or _MIXED_NUMBER.fullmatch(cell):
        return []
    numbers = _NUMBERS.findall(text)
    # Accountants write (3) for -3.
    return [] if bracketed and len(numbers) == 1 else numbers


def _fraction(sign: str) -> Fraction:
    return Fraction(unicodedata.numeric(sign)).limit_denominator(10)


def resembles_payoffs(cell: str, per_cell: int) -> bool:
    """Whether text is likelier to be mistyped or converted payoffs than a label."""
    if _MISSING.fullmatch(cell) or _DATE.fullmatch(cell):
        return True
    # A plan such as (L, R) is a label.
    if is_letter_pair(cell) and not re.fullmatch(
        r"\((?:[A-Z][\w' ]*+[,;] *+)+[A-Z][\w' ]*\)", cell
    ):
        return True
    if is_escaped(cell) or _WORD.search(cell) or not re.search("[0-9¼-¾⅐-⅞]", cell):
        return False
    if _DAMAGED_LIST.search(cell[:100]):
        return True
    # A letter and a number, such as A1, is a label, except where the letter passes for a digit.
    return not cell[0].isalpha() or (per_cell == 1 and cell[0] in "lO")


def fault_in(cell: str, per_cell: int) -> str:
    """Why a cell does not hold `per_cell` payoffs, and how to mend it."""
    count = len(payoffs_in(cell))
    if not cell:
        return "a payoff is missing. Is the row too short, or the file cut off?"
    if _DATE.fullmatch(cell):
        return (
            f"{quoted(cell)} is a date. Spreadsheets turn entries such as 1/2 into dates: "
            "format the cells as text and type it again."
        )
    if cell.endswith("%") and payoffs_in(cell.replace("%", "")):
        return f"{quoted(cell)} is in percent. Format the cells as numbers, or delete the signs."
    if _MIXED_NUMBER.fullmatch(cell):
        return f"{quoted(cell)} has two readings. Write one number as 3/2, and a pair as (1, 1/2)."
    if _GROUPED_DIGITS.search(cell) or _ONE_AMOUNT.fullmatch(cell) or count > 2:
        return (
            f"{quoted(cell)} is not {'one number' if per_cell == 1 else 'a pair of payoffs'}. "
            "Write decimals with a point and thousands with no separator. "
            "For three players or more, give a row to each outcome (see `ludens list formats`)."
        )
    if count:
        return (
            f"{quoted(cell)} is {'one number' if count == 1 else 'two numbers'}, unlike other "
            "cells. Write every pair as (3, 3), which no spreadsheet turns into 3.3, "
            "decimals with a point, and thousands with no separator."
        )
    parts = [own.text for own in Span(cell).listed()] if is_letter_pair(cell) else []
    for part in parts or ([cell] if per_cell == 1 else re.split("[,;]", cell.strip("()[]"))):
        try:
            exact(part.strip())
        except InputError as error:
            if part.strip():
                return f"{f'in {quoted(cell)}, ' * (part != cell)}{error}.{about_letters(cell)}"
    return f"{quoted(cell)} is not a pair of payoffs such as (3, -1/2)."


def about_letters(text: str) -> str:
    """A sentence on giving values to the letters of text that is not a number, if it has any."""
    letters = letters_in(text[:200])[:8]
    if not letters or re.search(r"(?i)\b(?:nan?|inf\w*|null|none)\b|n/a|#|\\", text):
        return ""
    which = "is a parameter" if len(letters) == 1 else "are parameters"
    values = ",".join(f"{own}=2" for own in letters)
    return (
        f" If {listed(list(map(quoted, letters)))} {which}, give values after the file's name, as "
        f"in FILE:{values}, or solve with --free {','.join(letters)}."
    )


def is_escaped(cell: str) -> bool:
    """Whether an apostrophe marks the cell as text, as it does in a spreadsheet."""
    return cell.startswith("'")


def label_in(cell: str) -> str:
    """A cell's text, with ordinary spaces and accents, or exactly as it was before `escaped`."""
    if is_escaped(cell):
        return cell[1:].removesuffix("'")
    return unicodedata.normalize("NFC", cell.replace("\xa0", " "))


def identifier(cell: str) -> str:
    """A name that may be a number, which pandas, R and Excel also write as 1.0 or 1e+00."""
    return f"{float(cell.replace(',', '.')):.15g}" if _RESPELLED.fullmatch(cell) else cell


def doubt_about(cell: str) -> str | None:
    """Why an action with this label may be no action at all."""
    if _SUMMARY.fullmatch(cell):
        return f"{quoted(cell)} looks like a summary. Delete it, or if it is an action"
    if re.match(r"#[^0-9]", cell):
        return f"{quoted(cell)} may be a comment. If so put a space after #, and if it is an action"
    return None


def escaped(label: str, *, formulas: bool, alone: bool = False) -> str:
    """A cell that reads back as the label.

    Args:
        formulas: Also keep a spreadsheet from running the text as a formula.
        alone: The text has a row to itself, where anything like a payoff would be taken for one.
    """
    number = _NUMBERS.fullmatch(label)
    if not (
        label != label.strip()
        or label.startswith(_MEANINGFUL_STARTS)
        or label != label_in(label)
        or doubt_about(label)
        or (formulas and label.startswith(_FORMULA_STARTS) and not number)
        or (payoffs_in(label) and (alone or not number))
        or (alone and (resembles_payoffs(label, 1) or label[-1:].isdigit()))
    ):
        return label
    return f"'{label}'" if label[-1].isspace() or label[-1] == "'" else f"'{label}"


def players_in(corner: str) -> tuple[str, str] | None:
    """The row and column players that a corner cell such as ``Buyer \\ Seller`` names."""
    names = [name.strip() for name in _PLAYERS.split(label_in(corner)) if name.strip()]
    if len(names) == 1 and re.fullmatch(r"[^\W\d][^/]*/[^\W\d][^/]*", corner):
        names = [name.strip() for name in corner.split("/")]
    return (names[0], names[1]) if len(names) == 2 and not _MISSING.fullmatch(corner) else None
