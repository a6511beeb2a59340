"""Drawing a `StateDiagram`. Points are complex numbers, in inches.

States sit on a triangular lattice, which keeps them apart, and are swapped about until few arrows
cross. Each arrow then takes the bend, and each label the place, that leaves the most room.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.patches import Circle, Polygon, Wedge
from numpy.typing import NDArray

from ludens.report.drawing import style
from ludens.report.drawing.style import INK, Sketch, sketches
from ludens.report.drawing.trees.scenes import gaps
from ludens.results.charts import Arrow, State, StateDiagram

Points = NDArray[Any]

_WIDTH = 4.6
_RADIUS = 0.23
_LABEL_POINTS = 8
_CHARACTER = complex(0.075, 0.135)
_ALONG = np.linspace(0, 1, 81)
_BENDS = (0, 0.13, -0.13, 0.24, -0.24, 0.36, -0.36, 0.5, -0.5)
_DIRECTIONS = 1j * np.exp(2j * np.pi * np.arange(24) / 24)
_LAYOUTS_TRIED = 12


@sketches.register
def _panels(diagram: StateDiagram) -> list[Sketch]:
    centres = _arranged(len(diagram.states), diagram.arrows)
    *curves, start = _routed(centres, diagram.arrows)
    texts = [
        "\n".join(style.label(line, 16) for line in a.label.split("\n")) for a in diagram.arrows
    ]
    boxes = [_box(text) for text in texts]
    spots = _placed(boxes, curves, start, centres)
    ink = np.concatenate([*curves, start, _rims(centres)])
    for spot, box in zip(spots, boxes, strict=True):
        ink = np.append(ink, [spot - box, spot + box])
    key = complex((ink.real.min() + ink.real.max()) / 2, ink.imag.min() - 0.2)
    if has_dashes := any(arrow.dashed for arrow in diagram.arrows):
        ink = np.append(ink, key)
    low, high = complex(ink.real.min(), ink.imag.min()), complex(ink.real.max(), ink.imag.max())
    middle, size = (
        (low + high) / 2,
        complex(max(_WIDTH, (high - low).real), (high - low).imag + 0.2),
    )

    def draw(axes: Axes) -> None:
        for state, centre in zip(diagram.states, centres, strict=True):
            _draw_state(axes, state, centre)
        for curve, dashed in zip(
            [*curves, start], [*(arrow.dashed for arrow in diagram.arrows), False], strict=True
        ):
            # Lines break for labels, since the page's colour is not known and cannot cover them.
            hidden = np.any([gaps(curve, s, b) <= 0 for s, b in zip(spots, boxes, strict=True)], 0)
            _draw_arrow(axes, curve, hidden, dashed)
        for text, spot in zip(texts, spots, strict=True):
            _write(axes, spot, text, _LABEL_POINTS)
        if has_dashes:
            _write(axes, key, "Dashed arrows follow only the player's own mistakes.", _LABEL_POINTS)
        corner, far = middle - size / 2, middle + size / 2
        axes.set(xlim=(corner.real, far.real), ylim=(corner.imag, far.imag), aspect="equal")
        axes.set_axis_off()

    return [Sketch(draw, size.imag + 0.45)]


def _arranged(count: int, arrows: Sequence[Arrow]) -> Points:
    """The best of several local searches for short arrows that cross no arrow or state."""
    across, down, step = (3, 3, 1.55) if count <= 6 else (4, 7, 1.17)
    slots = step * np.array(
        [
            complex(column + row % 2 / 2, -row * 0.9)
            for row in range(down)
            for column in range(across - row % 2)
        ]
    )
    links = {(min(a.source, a.target), max(a.source, a.target)) for a in arrows}
    ends = np.array(sorted(link for link in links if link[0] != link[1]), np.intp).reshape(-1, 2)
    spans = slots[None] - slots[:, None]
    # Each slot as seen along each line between two slots, which runs from 0 to 1.
    seen = spans[:, None] / np.where(spans == 0, 1, spans)[..., None]
    aside = seen.imag * np.abs(spans)[..., None]
    blocks = (np.abs(aside) < 1.5 * _RADIUS) & (np.abs(seen.real - 0.5) < 0.49)
    straddles = aside[..., None] * aside[..., None, :] < -1e-9
    crosses = straddles & straddles.transpose(2, 3, 0, 1)
    one, two = np.triu_indices(len(ends), 1)

    def costs(layouts: Points) -> Points:
        a, b, used = layouts[:, ends[:, 0]], layouts[:, ends[:, 1]], layouts[:, :count]
        return (
            (np.abs(spans[a, b]) / step).sum(axis=1)
            + 1.5 * crosses[a[:, one], b[:, one], a[:, two], b[:, two]].sum(axis=1)
            + 3 * blocks[a[..., None], b[..., None], used[:, None]].sum(axis=(1, 2))
            + 0.1 * np.ptp(slots[used].imag, axis=1)
            + 0.15 * np.abs(slots[used[:, 0]])
        )

    swaps = np.tile(np.arange(len(slots)), (count, len(slots), 1))
    for state, slot in np.ndindex(count, len(slots)):
        swaps[state, slot, [state, slot]] = slot, state
    generator, found = np.random.default_rng(0), []
    for _ in range(_LAYOUTS_TRIED):
        layout, cost, before = generator.permutation(len(slots)), 1e9, np.inf
        while cost < before - 1e-9:
            before = cost
            for options in swaps:
                tried = costs(layout[options])
                layout, cost = layout[options[tried.argmin()]], tried.min()
        found.append((cost, layout[:count].tolist()))
    return slots[min(found)[1]]


def _routed(centres: Points, arrows: Sequence[Arrow]) -> list[Points]:
    """A curve for each arrow, and last the one that marks the start."""
    curves: dict[int, Points] = {}
    pairs = {(arrow.source, arrow.target) for arrow in arrows}
    lengths = [abs(centres[arrow.target] - centres[arrow.source]) or np.inf for arrow in arrows]

    def roomiest(options: list[Points], costs: Any, others: Points) -> Points:
        drawn = np.concatenate([[99j], *(curve[::3] for curve in curves.values())])
        crowding = [
            (np.maximum(0, 1 - _nearest(option[::2], drawn) / 0.13) ** 2).mean() * 6
            + max(0, _RADIUS + 0.14 - _nearest(option, np.append(others, 99j)).min()) * 40
            + (np.abs(option.real - middle) > _WIDTH / 2 - 0.1).any()
            for option in options
        ]
        return options[int(np.argmin(np.add(crowding, costs)))]

    middle = (centres.real.min() + centres.real.max()) / 2
    for position in np.argsort(lengths, kind="stable").tolist():
        source, target = arrows[position].source, arrows[position].target
        a, b = centres[source], centres[target]
        if source == target:
            options = [_loop(a, direction) for direction in _DIRECTIONS]
            inward = centres.mean() - a - 0.8j
            costs = 0.03 * (_DIRECTIONS.conj() * inward / abs(inward)).real
        else:
            # Two arrows between the same states each keep to their left.
            bends = np.array([x for x in _BENDS if x > 0 or (target, source) not in pairs])
            options, costs = [_arc(a, b, bend) for bend in bends], np.abs(bends) * 1.5
        curves[position] = roomiest(options, costs, np.delete(centres, [source, target]))
    starts = [centres[0] + way * (_RADIUS + 0.33 * _ALONG[::-1]) for way in _DIRECTIONS]
    start = roomiest(starts, 0.1 * _DIRECTIONS.real, centres[1:])
    return [*(curves[position] for position in range(len(arrows))), start]


def _arc(a: complex, b: complex, bend: float) -> Points:
    def at(t: Points) -> Points:
        return a + (b - a) * (t + 2.6j * bend * t * (1 - t))

    fine = np.linspace(0, 1, 400)
    outside = fine[np.minimum(np.abs(at(fine) - a), np.abs(at(fine) - b)) >= _RADIUS]
    return at(outside[0] + _ALONG * (outside[-1] - outside[0]))


def _loop(centre: complex, direction: complex) -> Points:
    angles = (1 - 2 * _ALONG) * 2.42
    return (
        centre
        + direction * (_RADIUS + 0.105 + 0.18 * np.exp(1j * angles).real)
        + (direction * 0.17j * np.sin(angles))
    )


def _placed(
    boxes: Sequence[complex], curves: Sequence[Points], start: Points, centres: Points
) -> list[complex]:
    """For each label, the point of its curve that is clearest of everything else."""
    spots = [curve[len(curve) // 2] for curve in curves]
    heads = [curve[-1] - 0.08 * _heading(curve) for curve in curves]
    solid = np.concatenate([_rims(centres), heads])
    for position in [*range(len(curves))] * 2:
        box, options = boxes[position], curves[position][14:-16:2, None]
        lines = np.concatenate([start, *(c for k, c in enumerate(curves) if k != position)])
        cost = 0.04 * np.abs(np.linspace(-1, 1.08, len(options)))
        cost += np.maximum(0, 0.08 - gaps(lines, options, box).min(axis=1)) * 2
        cost += np.maximum(0, 0.05 - gaps(solid, options, box).min(axis=1)) * 8
        for other, spot in enumerate(spots):
            if other != position:
                cost += np.maximum(0, 0.04 - gaps(options[:, 0], spot, box + boxes[other])) * 12
        spots[position] = options[cost.argmin(), 0]
    return spots


def _box(text: str) -> complex:
    """Half the width and height of a label."""
    lines = text.split("\n")
    return complex(max(map(len, lines)) * _CHARACTER.real + 0.05, len(lines) * _CHARACTER.imag) / 2


def _nearest(points: Points, others: Points) -> Points:
    return np.abs(points[:, None] - others).min(axis=1)


def _rims(centres: Points) -> Points:
    return (centres[:, None] + _RADIUS * _DIRECTIONS).ravel()


def _heading(curve: Points) -> complex:
    back = curve[np.flatnonzero(np.abs(curve - curve[-1]) > 0.09)[-1]]
    return (curve[-1] - back) / abs(curve[-1] - back)


def _draw_arrow(axes: Axes, curve: Points, hidden: Points, dashed: bool) -> None:
    line = np.where(hidden | (np.abs(curve - curve[-1]) < 0.06), np.nan, curve)
    dashes = (0, (2.5, 2)) if dashed else "solid"
    axes.plot(line.real, line.imag, color=INK, alpha=0.6, lw=1, linestyle=dashes, clip_on=False)
    head = curve[-1] - _heading(curve) * np.array([0, 0.1 + 0.035j, 0.1 - 0.035j])
    axes.add_patch(Polygon(np.column_stack([head.real, head.imag]), color=INK, lw=0))


def _draw_state(axes: Axes, state: State, centre: complex) -> None:
    place, angle = (centre.real, centre.imag), 90.0
    for action, chance in enumerate(state.chances):
        if chance:
            fill = to_rgba(style.colour(action), 0.45)
            axes.add_patch(Wedge(place, _RADIUS, angle, angle + 360 * chance, fc=fill, lw=0))
            angle += 360 * chance
    rim = "solid" if state.chances else "dotted"
    axes.add_patch(Circle(place, _RADIUS, fill=False, color=INK, lw=1.1, linestyle=rim))
    text = style.label(state.text, 7)
    _write(axes, centre + 0.04j, text, min(11, 38 / max(len(text), 1)), fontweight="bold")
    _write(axes, centre - 0.11j, style.label(state.name, 7), 6)


def _write(axes: Axes, spot: complex, text: str, points: float, **font: Any) -> None:
    axes.text(
        spot.real,
        spot.imag,
        text,
        color=INK,
        size=points,
        ha="center",
        va="center_baseline",
        **font,
    )
