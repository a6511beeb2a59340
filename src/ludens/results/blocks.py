"""The parts of a description. Every string in them is plain text, which renderers escape."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Text:
    """A paragraph. A lead states the answer; a warning says what the answer lacks."""

    text: str
    role: Literal["body", "lead", "note", "warning"] = "body"


class Math(str):
    """Mathematics as plain text, which also has a spelling for LaTeX's math mode."""

    latex: str

    def __new__(cls, text: str, latex: str = "") -> "Math":
        self = super().__new__(cls, text)
        self.latex = latex
        return self


@dataclass(frozen=True)
class Equations:
    """Lines of mathematics, each after a few words that may be empty."""

    lines: Sequence[tuple[str, Math]]


@dataclass(frozen=True)
class Marked:
    """A cell of several values, some of them marked, such as payoffs with best replies.

    Attributes:
        struck: Whether it is crossed out, as when dominance is about to remove it.
    """

    values: Sequence[str]
    marks: Sequence[bool]
    highlighted: bool = False
    struck: bool = False


Cell = str | Marked


@dataclass(frozen=True)
class Table:
    """Rows under column headings. The first `label_columns` columns name their row.

    A paper's table of estimates has a `foot`: how many of its last rows hold totals.
    """

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    label_columns: int = 1
    note: str = ""
    foot: int = 0


@dataclass(frozen=True)
class Preformatted:
    """Lines whose spacing matters, such as a tree's outline. A page folds them under the title."""

    title: str
    lines: Sequence[str]
    note: str = ""


@dataclass(frozen=True, kw_only=True)
class Figure:
    """The data of a picture. Each kind is a subclass, which the report layer knows how to draw.

    It may stand among the blocks, beside the text that it belongs to. A terminal leaves it out.
    """

    name: str
    title: str
    caption: str = ""


@dataclass(frozen=True)
class Section:
    """Blocks under a heading.

    Attributes:
        new_page: Whether it starts a page when it is printed.
        folded: Whether a web page shows only the heading until it is clicked.
    """

    title: str
    blocks: Sequence["Block"]
    new_page: bool = False
    folded: bool = False


@dataclass(frozen=True)
class SideBySide:
    """Blocks that stand in a row where there is room. Sections among them are set as cards."""

    blocks: Sequence["Block"]


Block = Text | Table | Equations | Preformatted | Figure | Section | SideBySide


def flattened(blocks: Sequence[Block]) -> Iterator[Block]:
    """Every block at any depth, in the order of reading."""
    for block in blocks:
        yield block
        if isinstance(block, Section | SideBySide):
            yield from flattened(block.blocks)
