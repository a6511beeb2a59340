"""How values are typed, on the command line and in a sweep's file, such as ``5%`` or ``grim=10``.

These readers only turn text into values. The verb that gets a value checks its range.
"""

import math
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from ludens.runtime.errors import InputError, quoted

_THOUSANDS = re.compile(r"\s*[-+]?[1-9]\d{0,2}(,\d{3})+\s*")
_PARAMETERS = re.compile(r"[^:=]+:[^,=]+=[^,=]+(,[^,=]+=[^,=]+)*(?==)")


@dataclass(frozen=True)
class Spelling:
    """How one type of argument is typed.

    Attributes:
        metavar: What stands for the value in help.
        read: Makes the value from its text, or from the list of its texts. None keeps the text.
        words: How many texts it takes, or None for any number.
        entry: If the value is a table, what makes each of its values from text.
        meaning: Its description, for the verbs that give none of their own.
    """

    metavar: str
    read: Callable[[Any], Any] | None = None
    words: int | None = 1
    entry: Callable[[str], Any] | None = None
    meaning: str = ""

    def split(self, given: Any) -> Any:
        """As `value`, leaving the entries of a table as they were typed."""
        if self.read is None:
            return given
        if self.words == 1:
            return self.read(given) if isinstance(given, str) else given
        if isinstance(given, str):
            return self.read([given])
        return self.read(given) if isinstance(given, list | tuple) else given

    def value(self, given: Any) -> Any:
        """The value that is meant. One that is no longer text stays as it is."""
        found = self.split(given)
        if self.entry and isinstance(found, Mapping):
            return {key: self.entry_value(part) for key, part in found.items()}
        return found

    def entry_value(self, given: Any) -> Any:
        return self.entry(given) if self.entry and isinstance(given, str) else given


def _exact(text: str) -> Fraction:
    from ludens.games.numbers import exact_share

    if _THOUSANDS.fullmatch(text):
        raise InputError(f"write {quoted(text)} without commas")
    return exact_share(re.sub(r"(?<=\d)_(?=\d)", "", text))


def real(text: str) -> float:
    """A number.

    Example:
        >>> [real(text) for text in ("0.25", "1/4", "25%", "2e3", "inf")]
        [0.25, 0.25, 0.25, 2000, inf]
    """
    if text.strip().casefold() in {"inf", "infinity"}:
        return math.inf
    number = _exact(text)
    try:
        rounded = float(number)
    except OverflowError:
        raise InputError(f"{quoted(text)} is too large") from None
    return int(number) if number.denominator == 1 else rounded


def whole(text: str) -> int:
    """A whole number.

    Example:
        >>> [whole(text) for text in ("2500", "2,500", "2_500", "2.5e3")]
        [2500, 2500, 2500, 2500]
    """
    try:
        number = real(text.replace(",", "") if _THOUSANDS.fullmatch(text) else text)
    except InputError:
        number = math.nan
    if not isinstance(number, int):
        raise InputError(f"{quoted(text)} is not a whole number")
    return number


def length(text: str) -> float:
    """A whole number, or ``inf``."""
    return math.inf if text.strip().casefold() in {"inf", "infinity"} else whole(text)


def exact_chance(text: str) -> Fraction:
    from ludens.games.numbers import exact_probability

    return exact_probability(text)


def chance(text: str) -> float:
    exact_chance(text)
    return real(text.replace(",", "."))


def chance_or_prior(text: str) -> float | str:
    return text if ":" in text else chance(text)


def truth(text: str) -> bool:
    """Only a sweep's file can give a switch some text."""
    raise InputError(f"write true or false, without quotes, in place of {quoted(text)}")


def items(texts: Iterable[object]) -> list[Any]:
    """The parts between commas."""
    return [part for own in texts for part in (own.split(",") if isinstance(own, str) else [own])]


def reals(texts: Iterable[object]) -> list[Any]:
    return [real(part) if isinstance(part, str) else part for part in items(texts)]


def mixtures(texts: Iterable[object]) -> list[Any]:
    return [own.split(",") if isinstance(own, str) and "," in own else own for own in texts]


def one_or_each(texts: list[Any]) -> Any:
    return texts[0] if len(texts) == 1 and isinstance(texts[0], str) else texts


def pairs(texts: Iterable[object]) -> dict[str, str]:
    """The table in texts such as ``choice=coop,round=period``."""
    return _table((text, *text.partition("=")) for text in map(str, items(texts)))


def definitions(texts: Iterable[object]) -> dict[str, str]:
    """The table in texts such as ``copy=D(you, me, last)``, whose values may hold commas."""
    rows = []
    for text in map(str, texts):
        found = _PARAMETERS.match(text) if _is_catalogued(text) else None
        name = found[0] if found else text.partition("=")[0]
        rows.append((text, name, text[len(name) :][:1], text[len(name) + 1 :]))
    return _table(rows)


def counts(texts: Iterable[object]) -> dict[str, str]:
    """Each name's count, which follows the last ``=``.

    Example:
        >>> counts(["grim=10", "random:p=0.3=2.5"])
        {'grim': '10', 'random:p=0.3': '2.5'}
    """
    rows = [(text, *text.rpartition("=")) for text in map(str, texts)]
    for text, name, _, _ in rows:
        # In `random:p=0.3` the number is a parameter's, and the count is missing.
        if not name.strip() or (_is_catalogued(name) and "=" not in name.rpartition(",")[2]):
            example = quoted(f"{text.strip().strip('=')}=10")
            raise InputError(f"write {quoted(text)} as NAME=COUNT, such as {example}")
        if re.fullmatch(r"[^:=]+=[\d.]+,[^:]+", name):
            raise InputError(f"in {quoted(text)}, put spaces between the kinds, not commas")
    return _table(rows)


def _is_catalogued(text: str) -> bool:
    """Whether the text starts with a strategy's name and a colon, and so has parameters."""
    if ":" not in text.partition("=")[0]:
        return False
    from ludens.catalog.strategies import STRATEGIES

    return text.partition(":")[0].strip() in STRATEGIES


def _table(rows: Iterable[tuple[str, str, str, str]]) -> dict[str, str]:
    table: dict[str, str] = {}
    for text, name, sign, value in rows:
        if not (name.strip() and sign):
            raise InputError(f"write {quoted(text)} as NAME=VALUE")
        if name.strip() in table:
            raise InputError(f"{quoted(name.strip())} is given twice")
        table[name.strip()] = value.strip()
    return table
