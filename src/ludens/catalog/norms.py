"""Named norms and action rules, and the reader of those that users write.

The leading eight are those of Ohtsuki and Iwasa (2004), in their usual numbering.
"""

import re
from typing import NamedTuple

from ludens.runtime.errors import InputError, quoted, unknown_name
from ludens.runtime.names import plain_name
from ludens.strategies.norms import Norm


class Named(NamedTuple):
    names: tuple[str, ...]
    letters: str
    summary: str


NORMS = (
    Named(("L1", "standing"), "GBGGGBGB/CDCC", "Any help is good, and only help redeems the bad."),
    Named(
        ("L2", "consistent-standing"),
        "GBBGGBGB/CDCC",
        "As L1, but a good donor who helps the bad becomes bad.",
    ),
    Named(("L3", "simple-standing"), "GBGGGBGG/CDCD", "Only refusing the good is bad."),
    Named(("L4",), "GBGGGBBG/CDCD", "As L3, but a bad donor who helps the bad stays bad."),
    Named(("L5",), "GBBGGBGG/CDCD", "As L3, but a good donor who helps the bad becomes bad."),
    Named(
        ("L6", "stern-judging"), "GBBGGBBG/CDCD", "Helping the good and refusing the bad is good."
    ),
    Named(("L7", "staying"), "GBGGGBBB/CDCD", "A donor who meets the bad keeps its label."),
    Named(
        ("L8", "judging"),
        "GBBGGBBB/CDCD",
        "As L7, but a good donor who helps the bad becomes bad.",
    ),
    Named(("image-scoring", "scoring"), "GBGBGBGB/CDCD", "Helping is good and refusing is bad."),
    Named(("shunning",), "GBBBGBBB/CDCD", "Only helping the good is good."),
)
LEADING_EIGHT = tuple(own.names[0] for own in NORMS[:8])
UNCONDITIONAL = (
    Named(("always-cooperate", "allc", "always-help"), "CCCC", "Helps everyone."),
    Named(("always-defect", "alld", "always-refuse"), "DDDD", "Helps nobody."),
)
ACTIONS = (
    *UNCONDITIONAL,
    Named(("discriminator",), "CDCD", "Helps the good."),
    Named(("or-strategy", "or"), "CDCC", "Helps the good, and anyone while it is bad itself."),
    Named(("paradoxical-discriminator",), "DCDC", "Helps the bad."),
)


def _letters(entries: tuple[Named, ...]) -> dict[str, str]:
    return {plain_name(name): entry.letters for entry in entries for name in entry.names}


_NORMS, _UNCONDITIONAL, _ACTIONS = _letters(NORMS), _letters(UNCONDITIONAL), _letters(ACTIONS)


def is_norm(text: object) -> bool:
    """Whether it is meant as a norm, which an unconditional kind alone need not be."""
    if not isinstance(text, str):
        return isinstance(text, Norm)
    head = text.partition("/")[0].strip()
    in_letters = re.fullmatch("[GB]{2,}", head) or re.fullmatch("[gb]{2,}(/[cd]+)?", text)
    return plain_name(head) in _NORMS or bool(in_letters)


def read_norm(text: object) -> Norm:
    """Read ``NORM`` or ``NORM/ACTION``, where each part is a name or its letters.

    Fewer letters are repeated: four judge a good and a bad donor alike, and two also ignore the
    recipient's label.

    Example:
        >>> read_norm("GBBG") == read_norm("stern judging")
        True
        >>> read_norm("L3/always-help").text
        'GBGGGBGG/CCCC'
    """
    if isinstance(text, Norm):
        text = text.text
    if not isinstance(text, str):
        raise InputError(f"{quoted(text)} is not a norm. Give a name or letters, as in GBBG/CD.")
    if plain_name(text) in _UNCONDITIONAL or text in _UNCONDITIONAL.values():
        return Norm("", _action(text))
    head, divided, action = (part.strip() for part in text.partition("/"))
    assessment, _, usual = _NORMS.get(plain_name(head), head.upper()).partition("/")
    if not re.fullmatch("[GB]+", assessment):
        raise unknown_name("norm", head, [n for own in NORMS + UNCONDITIONAL for n in own.names])
    if len(assessment) not in (2, 4, 8):
        raise InputError(f"A norm has 2, 4 or 8 letters, but {quoted(head)} has {len(head)}.")
    action = _action(action) if divided else usual or _ACTIONS["discriminator"]
    return Norm(assessment * (8 // len(assessment)), action)


def _action(text: str) -> str:
    letters = _ACTIONS.get(plain_name(text), text.upper())
    if not re.fullmatch("[CD]+", letters):
        raise unknown_name("action rule", text, _ACTIONS)
    if len(letters) not in (1, 2, 4):
        raise InputError(
            f"An action rule has 1, 2 or 4 letters, but {quoted(text)} has {len(letters)}."
        )
    return letters * (4 // len(letters))


def names_of(letters: str) -> tuple[str, ...]:
    """The catalogue's names for a norm or an action rule, written in full. There may be none."""
    return next((own.names for own in NORMS + ACTIONS if own.letters == letters), ())
