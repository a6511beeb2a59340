"""The document: a preamble, and each block as a piece between two comment lines."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from textwrap import shorten

from ludens.formats.latex import stand_ins, with_lookalikes
from ludens.report.latex import tables
from ludens.report.latex.text import environment, fitted, prose, words
from ludens.report.pictures import drawn_titles, named_apart
from ludens.results import (
    Block,
    Displayable,
    Equations,
    Figure,
    Preformatted,
    Section,
    SideBySide,
    Table,
    Text,
)
from ludens.results.charts import TreeDiagram
from ludens.runtime.version import __version__

_OPENING = rf"""% Made with ludens {__version__}. Compile it with pdflatex, or paste from it.
% Each piece between "begin" and "end" comments also works in an article or a beamer frame
% that has the next three \usepackage lines.
\documentclass[11pt]{{article}}
\usepackage[T1]{{fontenc}}
\usepackage{{lmodern}}
\usepackage{{amsmath, adjustbox, array, booktabs, cancel, multirow, tikz}}
\usepackage[a4paper, margin=2.2cm]{{geometry}}
\usepackage{{parskip}}
\raggedright
\raggedbottom"""
_OTHER_SCRIPTS = r"""% pdflatex lacks some of the characters here, and prints these stand-ins.
% To see the characters, use lualatex or xelatex, and name a font that has them in \setmainfont.
\usepackage{iftex}"""
_FONTS = [r"\else", r"  \usepackage{fontspec}", r"  % \setmainfont{Noto Serif}", r"\fi"]
_HEADINGS = ("section", "subsection", "subsubsection")
_ROLES = {"body": "{}", "lead": "{}", "note": r"{{\small {}\par}}", "warning": r"\textbf{{{}}}"}
# A heading invites a page break, unless LaTeX takes it to follow another heading.
_WITH_NEXT = r"\par\nopagebreak\bigskip\csname @nobreaktrue\endcsname"
_INCLUDABLE = re.compile(r"[\w ./-]+\.(pdf|png)", re.ASCII)


def document(shown: Displayable, pictures: Mapping[str, Path]) -> str:
    """`pictures` are the saved figures by name, as the document would find them."""
    blocks = named_apart(shown.illustrated())
    title = rf"{{\LARGE\bfseries {words(shown.heading())}\par}}\medskip"
    pieces = _Pieces(pictures, drawn_titles(blocks)).of(blocks, depth=0)
    body = with_lookalikes("\n\n".join([title, *pieces]))
    return "\n\n".join([_preamble(body), r"\begin{document}", body, "\\end{document}\n"])


def _preamble(body: str) -> str:
    declared = [
        rf"  \DeclareUnicodeCharacter{{{ord(character):04X}}}{{{spelling}}}"
        for character, spelling in stand_ins(body).items()
    ]
    scripts = [_OTHER_SCRIPTS, r"\ifPDFTeX", *declared, *_FONTS] if declared else []
    return "\n".join([_OPENING, *scripts])


@dataclass(frozen=True)
class _Pieces:
    pictures: Mapping[str, Path]
    drawn: set[str]

    def of(self, blocks: Sequence[Block], depth: int) -> Iterator[str]:
        for position, block in enumerate(blocks):
            match block:
                case Text():
                    yield _piece("text", "", [_ROLES[block.role].format(prose(block.text))])
                case Table():
                    yield from _series("table", block.title, tables.tabulars(block), _note(block))
                case Equations():
                    for box in tables.equations(block):
                        yield _piece("equations", "", [r"\noindent", *box])
                case Preformatted() if block.title not in self.drawn:
                    yield from _series("lines", block.title, tables.typed(block), block.note)
                case Figure():
                    yield from self._figure(block)
                case SideBySide():
                    yield from self.of(block.blocks, depth)
                case Section():
                    heading = rf"\{_HEADINGS[min(depth, 2)]}*{{{words(block.title)}}}"
                    yield "\\clearpage\n" * block.new_page + heading
                    yield from self.of(block.blocks, depth + 1)
                    if _introduces(block, blocks[position + 1 : position + 3]):
                        yield _WITH_NEXT

    def _figure(self, figure: Figure) -> Iterator[str]:
        from ludens.report.latex import charts, trees

        if isinstance(figure, TreeDiagram):
            box = fitted(trees.tree_picture(figure))
            yield _shown("tree", figure.title, box, figure.caption)
            return
        try:
            panels = charts.chart_pictures(figure)
        except charts.TooDetailed:
            yield self._included(figure)
            return
        boxes = [fitted(own, 0.8 if len(panels) == 1 else 0.48) for own in panels]
        pairs = (list(chain(*boxes[start : start + 2])) for start in range(0, len(boxes), 2))
        yield from _series("picture", figure.title, pairs, figure.caption)

    def _included(self, figure: Figure) -> str:
        path = self.pictures.get(figure.name, Path()).as_posix()
        if _INCLUDABLE.fullmatch(path):
            return _shown("picture", "", fitted([rf"\includegraphics{{{path}}}"]), figure.caption)
        advice = [
            "% This picture has too much detail for TikZ. To include it, run the command again",
            "% with --figures and a folder with a plain name, in the format pdf or png.",
        ]
        return _piece("picture", figure.title, advice)


def _is_short(section: Section) -> bool:
    match section.blocks:
        case [Text()] | [Equations(lines=[_])]:
            return True
    return False


def _introduces(section: Section, following: Sequence[Block]) -> bool:
    """Whether it is a line that leads into a longer section, as a case does into its steps."""
    sections = [own for own in following if isinstance(own, Section) and not own.new_page]
    return _is_short(section) and sections == list(following) and not all(map(_is_short, sections))


def _note(table: Table) -> str:
    """Marked payoffs have a star in plain text, but are underlined here."""
    is_marked = tables.has_payoffs(table)
    return table.note.replace("* marks", "Underlining marks") if is_marked else table.note


def _series(kind: str, title: str, boxes: Iterable[list[str]], note: str) -> Iterator[str]:
    """The parts of one thing, with its note under the last."""
    parts = list(boxes)
    for number, box in enumerate(parts, 1):
        heading = f"{title} (continued)" if title and number > 1 else title
        yield _shown(kind, heading, box, note * (number == len(parts)))


def _shown(kind: str, title: str, box: Sequence[str], note: str) -> str:
    """A table or picture in the middle of the line, kept on one page with its title and note."""
    above = [rf"\textbf{{{words(title)}}}\par\smallskip"] * bool(title)
    below = [rf"\par\smallskip{{\footnotesize {prose(note)}\par}}"] * bool(note)
    whole = environment("minipage", r"{\linewidth}\centering", [*above, *box, *below])
    return _piece(kind, title, [r"\par\medskip\noindent", *whole, r"\par\medskip"])


def _piece(kind: str, title: str, lines: Iterable[str]) -> str:
    name = shorten(re.sub(r"[^\w ,.()#'-]", " ", title, flags=re.ASCII), 60, placeholder="...")
    return "\n".join([f"% --- begin {kind}{': ' * bool(name)}{name}", *lines, f"% --- end {kind}"])
