"""The words beside a tree's nodes and moves, and the room that they take."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

from matplotlib.font_manager import FontProperties, findfont, get_font
from rich.cells import cell_len

from ludens.report.drawing import style
from ludens.report.drawing.style import INK
from ludens.results.charts import Node, TreeDiagram, mover_name

# The width and the opacity of a move's line.
STROKES = {"open": (1.2, 0.9), "played": (3.2, 1), "planned": (1.5, 1), "unused": (0.7, 0.35)}
POINTS = 9
_EM = POINTS / 72
_LINE = 1.22 * _EM
_SPACE = 0.4 * _EM
_LONGEST = 24
_LONGEST_LINE = 13


@dataclass(frozen=True)
class Word:
    """Its `ending`, such as a comma, is apart from the text, which may be mathematics."""

    text: str
    colour: str = INK
    bold: bool = False
    faint: bool = False
    ending: str = ""

    @cached_property
    def width(self) -> float:
        return sum(map(_advance, self.text + self.ending)) * (1.14 if self.bold else 1)


@dataclass(frozen=True)
class Label:
    """Lines of words, each line centred."""

    lines: Sequence[Sequence[Word]]

    @cached_property
    def size(self) -> complex:
        return complex(max(map(_width, self.lines), default=0), len(self.lines) * _LINE)

    def placed(self, centre: complex) -> Iterator[tuple[Word, complex]]:
        """Each word and its own centre."""
        for row, line in enumerate(self.lines):
            cursor = centre + complex(-_width(line) / 2, self.size.imag / 2 - (row + 0.5) * _LINE)
            for word in line:
                yield word, cursor + word.width / 2
                cursor += word.width + _SPACE


def mover_colour(node: Node) -> str:
    return INK if node.mover is None or node.mover < 0 else style.colour(node.mover)


def move_label(node: Node, *, stacked: bool) -> Label:
    """The action and its probability."""
    action = style.label(node.action, _LONGEST)
    texts = _halves(action) if stacked else [action]
    texts.append(node.probability if stacked else f"({node.probability})" * bool(node.probability))
    words = [Word(text, faint=node.play == "unused") for text in texts if text]
    return Label([[word] for word in words] if stacked else [words] * bool(words))


def node_label(diagram: TreeDiagram, node: Node, *, stacked: bool) -> Label:
    """Who moves, knowing and believing what; or the payoffs."""
    commas = [","] * (len(node.payoffs) - 1) + [""]
    in_a_line = not stacked or node.mover is not None
    payoffs = [
        Word(payoff, style.colour(player), ending=commas[player] * in_a_line)
        for player, payoff in enumerate(node.payoffs)
    ]
    omitted = [Word(f"… {node.omitted}", faint=True)] * bool(node.omitted)
    if node.mover is None:
        words = [*payoffs, *omitted]
        if node.name:
            name = style.label(node.name, _LONGEST)
            words += [Word(part, faint=True) for part in (_halves(name) if stacked else [name])]
        return Label([[word] for word in words] if stacked else [words])
    colour = mover_colour(node)
    name = style.label(mover_name(diagram.players, node.mover), _LONGEST)
    who = [Word(name, colour, bold=True)]
    place = style.label(node.short_place)
    known = [Word(place if node.information_set is None else f"{{{place}}}", colour)] * bool(place)
    known += [Word(f"[{node.belief}]")] * bool(node.belief)
    paid = [Word("pays"), *payoffs] * bool(payoffs)
    if omitted and not stacked:
        return Label([who + known + paid + omitted])
    lines = [who + known] if _width(who + known) < 6.5 * _EM else [who, known]
    return Label([line for line in [*lines, paid, omitted] if line])


def _halves(text: str) -> list[str]:
    """A long text on two lines, broken at the space nearest its middle."""
    spaces = [place for place, character in enumerate(text) if character == " "]
    if len(text) <= _LONGEST_LINE or not spaces:
        return [text]
    cut = min(spaces, key=lambda place: abs(2 * place - len(text)))
    return [text[:cut], text[cut + 1 :]]


def _width(line: Sequence[Word]) -> float:
    return sum(word.width + _SPACE for word in line) - _SPACE


@cache
def _advance(character: str) -> float:
    """A character's width in Matplotlib's own font, which is wider than browsers' usual ones."""
    font = get_font(findfont(FontProperties(family="DejaVu Sans")))
    if not font.get_char_index(ord(character)):
        return 0.6 * _EM * cell_len(character)
    font.set_size(POINTS, 72)
    return font.load_char(ord(character)).linearHoriAdvance / 65536 / 72
