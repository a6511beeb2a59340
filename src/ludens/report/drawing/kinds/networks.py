"""Drawing a `NetworkDiagram`. Points are complex numbers, in inches.

Places lie about as far apart as the number of links between them, by stress majorisation (Gansner,
Koren and North 2004). Links with the same ends bend apart.
"""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import to_rgba
from matplotlib.patches import Circle
from numpy.typing import NDArray
from scipy.sparse.csgraph import shortest_path

from ludens.report.drawing import style
from ludens.report.drawing.style import INK, Sketch, sketches
from ludens.results.networks import LinkFlows, NetworkDiagram

Points = NDArray[Any]

_SIZE = complex(3.7, 3.3)
_ALONG = np.linspace(0, 1, 61)
_MAX_LINKS_LABELLED = 16
_MAX_PLACES_NAMED = 60
_LETTERS_INSIDE = 3
_CHARACTER = complex(0.068, 0.14)


@sketches.register
def _panels(diagram: NetworkDiagram) -> list[Sketch]:
    centres = _arranged(diagram)
    # A road that returns to its start is never used.
    shown = [link for link, (start, end) in enumerate(diagram.links) if start != end]
    links = [diagram.links[link] for link in shown]
    spacing = float(np.median([abs(centres[end] - centres[start]) for start, end in links]))
    radius = min(0.17, spacing / (4.5 if len(centres) <= _MAX_PLACES_NAMED else 9))
    curves = _curves(centres, links, radius)
    heaviest = max(max(panel.flows) for panel in diagram.panels)

    def draw(position: int, panel: LinkFlows, axes: Axes) -> None:
        shares = np.array(panel.flows)[shown] / heaviest
        _draw_links(axes, curves, shares, min(spacing, 1.0), style.colour(position))
        ink = _draw_places(axes, diagram, centres, radius)
        if len(curves) <= _MAX_LINKS_LABELLED:
            ink = _label_links(axes, curves, [panel.labels[link] for link in shown], ink)
        ink = np.concatenate([ink, *curves])
        axes.set_xlim(ink.real.min() - 0.05, ink.real.max() + 0.05)
        axes.set_ylim(ink.imag.min() - 0.1, ink.imag.max() + 0.1)
        axes.set_title(style.label(panel.title), color=INK, fontsize=10.5)
        axes.set_aspect("equal")
        axes.set_axis_off()

    height = np.ptp(np.concatenate(curves).imag) + 1.5
    return [Sketch(partial(draw, *panel), height) for panel in enumerate(diagram.panels)]


def _arranged(diagram: NetworkDiagram) -> Points:
    count = len(diagram.places)
    linked = np.zeros((count, count))
    linked[*np.transpose(diagram.links)] = 1
    hops = shortest_path(linked, directed=False)
    hops[np.isinf(hops)] = hops[np.isfinite(hops)].max() + 1
    # Classical scaling is the start. A little noise parts places that it puts on one spot.
    centring = np.eye(count) - 1 / count
    values, vectors = np.linalg.eigh(centring @ hops**2 @ centring / -2)
    points = vectors[:, -2:] * np.sqrt(np.abs(values[-2:])) @ [1j, 1]
    points += np.random.default_rng(0).normal(0, 0.02, (count, 2)) @ [1, 1j] * (count > 2)
    weights = np.divide(1, hops**2, out=np.zeros_like(hops), where=hops > 0)
    inverse = np.linalg.pinv(np.diag(weights.sum(axis=1)) - weights, hermitian=True)
    for _ in range(min(300, 20_000 // count)):
        pulls = weights * hops / np.maximum(np.abs(points[:, None] - points), 1e-9)
        points = inverse @ (pulls.sum(axis=1) * points - pulls @ points)
    points = _turned(points, diagram)
    if points[1].imag < points[0].imag - 0.1:
        points = points.conj()
    width, height = np.ptp(points.real), max(np.ptp(points.imag), 1e-9)
    return points * min(_SIZE.real / max(width, 1e-9), _SIZE.imag / height)


def _turned(points: Points, diagram: NetworkDiagram) -> Points:
    """A small network's first trip runs from left to right, and a city's streets run level."""
    origin, destination = diagram.trips[0]
    heading = np.angle(points[destination] - points[origin])
    if len(diagram.links) > _MAX_LINKS_LABELLED:
        starts, ends = np.transpose(diagram.links)
        square = np.angle(((points[ends] - points[starts]) ** 4).sum()) / 4
        heading = square + np.pi / 2 * round((heading - square) / (np.pi / 2))
    return points * np.exp(-1j * heading)


def _curves(centres: Points, links: Sequence[tuple[int, int]], radius: float) -> list[Points]:
    """A curve for each link, from the rim of one place to the rim of the other."""
    between = Counter(map(frozenset, links))
    seen, curves = Counter[frozenset[int]](), []
    widest = 1.2 if len(centres) == 2 else 0.55
    for start, end in links:
        pair = frozenset((start, end))
        lane = (between[pair] - 1) / 2 - seen[pair]
        seen[pair] += 1
        bend = lane * min(widest, 2.4 / between[pair]) * (1 if start < end else -1)
        a, b = centres[start], centres[end]
        curve = a + (b - a) * (_ALONG + 1j * bend * _ALONG * (1 - _ALONG))
        outside = np.minimum(np.abs(curve - a), np.abs(curve - b)) >= radius
        curves.append(curve[outside] if outside.sum() > 2 else curve)
    return curves


def _draw_links(
    axes: Axes, curves: Sequence[Points], shares: Points, scale: float, colour: str
) -> None:
    used = shares > 0
    widths = np.where(used, 0.4 + (2 + 5 * scale**2) * shares, 0.15 + 0.75 * scale)
    colours = [to_rgba(colour) if own else to_rgba(INK, 0.4) for own in used]
    lines, heads = [], []
    for curve, width in zip(curves, widths, strict=True):
        length = min(0.09 * scale + 1.5 * width / 72, 0.4 * abs(curve[0] - curve[-1]))
        far = np.abs(curve - curve[-1]) >= length
        line = curve[: np.flatnonzero(far)[-1] + 1]
        back = line[-1] - curve[-1]
        lines.append(_pairs(np.append(line[::3], line[-1] - 0.1 * back)))
        heads.append(_pairs(curve[-1] + back * np.array([0, 1 + 0.42j, 1 - 0.42j])))
    dashes: Any = ["solid" if own else (0, (3, 3)) for own in used]
    axes.add_collection(LineCollection(lines, linewidths=widths, colors=colours, linestyles=dashes))
    axes.add_collection(PolyCollection(heads, facecolors=colours, linewidths=0))


def _draw_places(axes: Axes, diagram: NetworkDiagram, centres: Points, radius: float) -> Points:
    """Returns points of what was drawn, for labels to avoid."""
    ends = {place for trip in diagram.trips for place in trip}
    ink = [centres + radius * np.exp(2j * np.pi * turn / 12) for turn in range(12)]
    is_named = len(centres) <= _MAX_PLACES_NAMED
    inside = max(map(len, diagram.places)) <= _LETTERS_INSIDE
    for place, (name, centre) in enumerate(zip(diagram.places, centres, strict=True)):
        fill = to_rgba(INK, (0.16 if is_named else 1) * (place in ends))
        if is_named or place in ends:
            axes.add_patch(Circle(_pairs(centre), radius, fc=fill, ec=INK, lw=6 * radius))
        if is_named:
            name, points = style.label(name, 14), float(np.clip(58 * radius, 5.5, 9))
            if not inside:
                above = centre.imag > centres.imag.mean() + 0.1
                centre = centre + (radius + 0.11) * (1j if above else -1j)
                ink.append(centre + np.linspace(-1, 1, 9) * _box(name).real)
            _write(axes, centre, name, points, "bold")
    return np.concatenate(ink)


def _label_links(axes: Axes, curves: Sequence[Points], texts: Sequence[str], ink: Points) -> Points:
    """Each text goes beside its link, where it is clearest of everything else."""
    ink = np.concatenate([ink, *curves])
    for curve, whole in zip(curves, texts, strict=True):
        text = "\n".join(style.label(line, 18) for line in whole.split("\n"))
        box, middle = _box(text), len(curve) // 2
        spots = []
        for at in sorted(
            range(len(curve) // 4, len(curve) * 3 // 4 + 1), key=lambda k: abs(k - middle)
        ):
            tangent = curve[min(at + 1, len(curve) - 1)] - curve[max(at - 1, 0)]
            normal = 1j * tangent / abs(tangent)
            normal *= 1 if (normal.conjugate() * (curve[at] - ink.mean())).real > -0.05 else -1
            reach = abs(normal.real) * box.real + abs(normal.imag) * box.imag + 0.09
            spots += [curve[at] + reach * normal, curve[at] - reach * normal]
        offsets = ink - np.array(spots)[:, None]
        gaps = np.maximum(np.abs(offsets.real) - box.real, np.abs(offsets.imag) - box.imag)
        spot = spots[np.minimum(gaps.min(axis=1), 0.04).argmax()]
        _write(axes, spot, text, 8.5, "normal")
        across, down = np.meshgrid(np.linspace(-1, 1, 7), np.linspace(-1, 1, 4))
        ink = np.append(ink, spot + across * box.real + 1j * down * box.imag)
    return ink


def _box(text: str) -> complex:
    """Half the width and height of a label."""
    lines = text.split("\n")
    return complex(max(map(len, lines)) * _CHARACTER.real, len(lines) * _CHARACTER.imag) / 2


def _pairs(points: Any) -> Any:
    return np.stack([points.real, points.imag], axis=-1)


def _write(axes: Axes, spot: complex, text: str, points: float, weight: str) -> None:
    axes.text(
        spot.real, spot.imag, text, color=INK, size=points, weight=weight, ha="center", va="center"
    )
