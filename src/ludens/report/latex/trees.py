"""A game tree in TikZ, laid out as in the other pictures.

The nodes are named ``n0``, ``n1`` and so on, and ``fill=white`` sets the background of the labels.
"""

from collections.abc import Iterator

from ludens.report.drawing.style import INK, colour
from ludens.report.drawing.trees.labels import POINTS, STROKES, Label, Word, mover_colour
from ludens.report.drawing.trees.scenes import Points, Scene, scene_of
from ludens.report.latex.text import environment, words
from ludens.results.charts import TreeDiagram

_OPTIONS = (
    rf"[x=1in, y=1in, font=\fontsize{{{POINTS}}}{{{POINTS + 2}}}\selectfont, "
    "every node/.style={inner sep=1pt, align=center}]"
)
_POINTS_ON_A_CURVE = 12


def tree_picture(diagram: TreeDiagram) -> list[str]:
    scene = scene_of(diagram)
    # Players share a colour if there are more of them than the palette has.
    colours = {colour(k): f"player{k + 1}" for k in reversed(range(len(diagram.players)))}
    lines = [
        rf"\definecolor{{{own}}}{{HTML}}{{{code[1:].upper()}}}" for code, own in colours.items()
    ]
    colours[INK] = "black"
    lines = [
        *reversed(lines),
        *(rf"\coordinate (n{k}) at {_at(point)};" for k, point in enumerate(scene.points)),
        "% Moves",
        *_moves(diagram, scene, colours),
        *["% Information sets"] * bool(scene.links),
        *(
            rf"\draw[{colours[mover_colour(diagram.nodes[member])]}, thick, dashed] {_curve(line)};"
            for member, line in scene.links
        ),
        "% Actions, then players, beliefs and payoffs",
        *(
            rf"\node[fill=white] at {_at(spot)} {{{_label(label, colours)}}};"
            for label, spot in zip(scene.labels, scene.spots, strict=True)
            if label.lines
        ),
        "% Nodes",
        *_nodes(diagram, colours),
    ]
    return environment("tikzpicture", _OPTIONS, lines)


def _moves(diagram: TreeDiagram, scene: Scene, colours: dict[str, str]) -> Iterator[str]:
    for number, (node, edge) in enumerate(zip(diagram.nodes[1:], scene.edges, strict=True), 1):
        mover, (width, opacity) = diagram.nodes[node.parent], STROKES[node.play]
        ink = "black" if node.play == "unused" else colours[mover_colour(mover)]
        shade = round(100 * opacity * (0.6 if mover.mover == -1 else 1))
        style = f"{ink}!{shade}, line width={0.75 * width:.2g}pt" + ", dotted" * (not node.action)
        stops = [f"(n{node.parent})", *map(_at, _corners(edge)), f"(n{number})"]
        yield rf"\draw[{style}] {' -- '.join(stops)};"


def _nodes(diagram: TreeDiagram, colours: dict[str, str]) -> Iterator[str]:
    shapes = {None: "circle (1.2pt)", -1: "+(-3pt,-3pt) rectangle +(3pt,3pt)"}
    for number, node in enumerate(diagram.nodes):
        shape = shapes.get(node.mover, "circle (3.2pt)")
        yield rf"\fill[{colours[mover_colour(node)]}] (n{number}) {shape};"


def _corners(line: Points) -> Points:
    return line[1:-1][abs(line[2:] - 2 * line[1:-1] + line[:-2]) > 1e-9]


def _curve(line: Points) -> str:
    if not len(_corners(line)):
        return f"{_at(line[0])} -- {_at(line[-1])}"
    points = [*line[: -1 : len(line) // _POINTS_ON_A_CURVE + 1], line[-1]]
    return f"plot[smooth] coordinates {{{' '.join(map(_at, points))}}}"


def _label(label: Label, colours: dict[str, str]) -> str:
    return r"\\".join(" ".join(_word(word, colours) for word in line) for line in label.lines)


def _word(word: Word, colours: dict[str, str]) -> str:
    text = words(word.text) + word.ending
    text = rf"\textbf{{{text}}}" if word.bold else text
    ink = colours.get(word.colour, "black") + "!65" * word.faint
    return text if ink == "black" else rf"\textcolor{{{ink}}}{{{text}}}"


def _at(point: complex) -> str:
    return f"({point.real:.2f},{point.imag:.2f})"
