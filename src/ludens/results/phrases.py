"""Text that keeps its parts, so that the mathematics among them can be typeset."""

from collections.abc import Iterable, Sequence


class Phrase(str):
    """Its parts one after another. Each is words, a `Math` or another phrase."""

    parts: tuple[str, ...]

    def __new__(cls, *parts: str) -> "Phrase":
        self = super().__new__(cls, "".join(parts))
        self.parts = parts
        return self


def phrase_listed(parts: Sequence[str]) -> str:
    """As `listed`."""
    return Phrase(phrase_of(", ", parts[:-1]), " and " * (len(parts) > 1), *parts[-1:])


def phrase_of(joint: str, parts: Iterable[str]) -> Phrase:
    """As `str.join`."""
    return Phrase(*[own for part in parts for own in (joint, part)][1:])
