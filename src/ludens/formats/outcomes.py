"""A tree's rows of payoffs, from text and to text."""

from collections.abc import Callable, Sequence

from ludens.formats.numerals import ratio_text, read_numbers
from ludens.games.numbers import Integers, over_common_denominator
from ludens.games.trees import Tree
from ludens.runtime.errors import InputError
from ludens.runtime.limits.files import MAX_DIGITS


def read_outcomes(
    words: Sequence[str], players: int, place: Callable[[int], str]
) -> tuple[Integers, int]:
    """Numerators with a row per outcome, and their denominator. `place` names a row's place."""
    values, denominator = read_numbers(words, lambda position: place(position // players))
    if values.dtype.kind == "f":
        values, denominator = over_common_denominator(values)
    return values.reshape(-1, players), denominator


def outcome_texts(tree: Tree, spelling: Callable[[str], str] = str) -> list[str]:
    """Each row's payoffs between commas, as exact integers, decimals or fractions."""
    flat = tree.numerators.ravel().tolist()
    texts = {top: number_in_file(top, tree.denominator) for top in set(flat)}
    words = map({top: spelling(text) for top, text in texts.items()}.__getitem__, flat)
    return list(map(", ".join, zip(*[words] * len(tree.players), strict=True)))


def number_in_file(top: int, bottom: int) -> str:
    text = str(top) if bottom == 1 else ratio_text(top, bottom)
    if len(text) > MAX_DIGITS:
        raise InputError(f"A number has over {MAX_DIGITS:,} digits, too many for a file.")
    return text
