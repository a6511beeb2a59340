"""Places for a tree's nodes, from the most familiar arrangement to the one that always fits."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ludens.report.drawing.trees.labels import Label, move_label, node_label
from ludens.results.charts import Node, TreeDiagram

_WIDEST_UPRIGHT = 8.4
_LANE = 0.15
_LEAST_RUNGS = 4
_MAX_REPLIES_IN_H = 4


@dataclass(frozen=True)
class Layout:
    """Each node's point and labels.

    Attributes:
        outward: Per node, the side on which it is labelled if nothing follows it.
        bends: Per node, where its move stops slanting and runs level. Empty if moves are straight.
        setbacks: Per node, how far to its left the lines of other information sets run.
    """

    points: Sequence[complex]
    moves: Sequence[Label]
    names: Sequence[Label]
    outward: Sequence[complex]
    bends: Sequence[float] = ()
    setbacks: Sequence[float] = ()


def layouts(diagram: TreeDiagram) -> Iterator[Layout]:
    """Each arrangement that suits the tree, tight at first and then with more room."""
    nodes = diagram.nodes
    children: list[list[int]] = [[] for _ in nodes]
    for position, node in enumerate(nodes[1:], 1):
        children[node.parent].append(position)
    levels = _levels(nodes)
    moves = [move_label(node, stacked=True) for node in nodes]
    names = [node_label(diagram, node, stacked=True) for node in nodes]
    sides = _signals(nodes, children)
    for heard in (node for side in sides for node in side):
        # The message is written on the same arm, so a set that is named after it needs no label.
        if nodes[heard].action.casefold() in nodes[heard].short_place.casefold():
            names[heard] = node_label(diagram, replace(nodes[heard], short_place=""), stacked=True)
    for stretch in (1, 1.15, 1.3, 1.5):
        if sides:
            yield _letter_h(children, sides, moves, names, stretch)
        elif _is_ladder(nodes, children):
            yield _ladder(children, moves, names, stretch)
        else:
            upright = _upright(children, levels, moves, names, stretch)
            if np.ptp(np.real(upright.points)) <= _WIDEST_UPRIGHT:
                yield upright
    moves = [move_label(node, stacked=False) for node in nodes]
    names = [node_label(diagram, node, stacked=False) for node in nodes]
    for stretch in (1, 1.25, 1.6, 2.2, 3):
        yield _sideways(nodes, children, levels, moves, names, stretch)


def linked(nodes: Sequence[Node]) -> list[list[int]]:
    """The nodes of each information set that has several whose moves are shown."""
    members: dict[int, list[int]] = {}
    for position, node in enumerate(nodes):
        if node.information_set is not None and not node.omitted:
            members.setdefault(node.information_set, []).append(position)
    return [own for own in members.values() if len(own) > 1]


def _levels(nodes: Sequence[Node]) -> list[int]:
    """Depths, raised so that each information set is level, unless the sets allow no such order."""
    depths = [0] * len(nodes)
    for position, node in enumerate(nodes[1:], 1):
        depths[position] = depths[node.parent] + 1
    levels, groups = list(depths), linked(nodes)
    for _ in range(len(groups) + 1):
        if all(levels[node] == levels[own[0]] for own in groups for node in own):
            return levels
        for own in groups:
            deepest = max(levels[node] for node in own)
            for position in own:
                levels[position] = deepest
        for position, node in enumerate(nodes[1:], 1):
            levels[position] = max(levels[position], levels[node.parent] + 1)
    return depths


def _signals(nodes: Sequence[Node], children: Sequence[list[int]]) -> list[list[int]]:
    """In a game of two types and two messages, the nodes after each message; otherwise none."""
    if [len(children[sender]) for sender in children[0]] != [2, 2]:
        return []
    upper, lower = (children[sender] for sender in children[0])
    if any(nodes[sender].information_set is not None for sender in children[0]):
        return []
    for order in lower, lower[::-1]:
        sides = [list(pair) for pair in zip(upper, order, strict=True)]
        if any(nodes[a].information_set is not None for a, _ in sides) and all(
            nodes[a].information_set == nodes[b].information_set for a, b in sides
        ):
            replies = [children[node] for node in upper + lower]
            last = not any(children[reply] for own in replies for reply in own)
            return sides if last and max(map(len, replies)) <= _MAX_REPLIES_IN_H else []
    return []


def _letter_h(
    children: Sequence[list[int]],
    sides: Sequence[Sequence[int]],
    moves: Sequence[Label],
    names: Sequence[Label],
    stretch: float,
) -> Layout:
    points, outward = [0j] * len(children), [0j] * len(children)
    heard = [node for side in sides for node in side]
    ends = [end for node in heard for end in children[node]]
    pitch = stretch * (max(max(names[k].size.imag, moves[k].size.imag) for k in ends) + 0.32)
    height = max(1.05, pitch * max(len(children[node]) for node in heard) / 2 + 0.1)
    sender = max(names[node].size.real for node in children[0]) / 2
    arm = stretch * max(
        max(moves[k].size.real + 0.7, names[k].size.real + sender + 0.2) for k in heard
    )
    reach = stretch * (max(moves[end].size.real for end in ends) + 0.5)
    for row, up in enumerate((1j, -1j)):
        points[children[0][row]] = up * height
        for side, way in zip(sides, (-1, 1), strict=True):
            node, replies = side[row], children[side[row]]
            points[node], outward[node] = up * height + way * arm, way
            for place, end in enumerate(replies):
                points[end] = points[node] + way * reach
                points[end] += 1j * pitch * ((len(replies) - 1) / 2 - place)
                outward[end] = way
    return Layout(points, moves, names, outward)


def _is_ladder(nodes: Sequence[Node], children: Sequence[list[int]]) -> bool:
    """Whether each move either ends the game or passes it on, as in the centipede."""
    forks = [own for own in children if own]
    return (
        len(forks) >= _LEAST_RUNGS
        and all(len(own) == 2 and not all(children[child] for child in own) for own in forks)
        and all(node.information_set is None for node in nodes)
    )


def _ladder(
    children: Sequence[list[int]], moves: Sequence[Label], names: Sequence[Label], stretch: float
) -> Layout:
    points, outward = [0j] * len(children), [1 + 0j] * len(children)
    widest_move, widest_name = (max(own.size.real for own in kind) for kind in (moves, names))
    step = stretch * max(widest_move + 0.42, widest_name + 0.28)
    onward = 1
    for node, own in enumerate(children):
        if own:
            # At the last fork both moves end the game, and they keep the sides they had before.
            onward = next((k for k in (0, 1) if children[own[k]]), onward)
            points[own[onward]] = points[node] + step
            points[own[1 - onward]], outward[own[1 - onward]] = points[node] - 0.8j * stretch, -1j
    return Layout(points, moves, names, outward)


def _spread(children: Sequence[list[int]], room: Sequence[float]) -> list[float]:
    """Ends side by side, each with its room, and every other node amid its children."""
    places, cursor = [0.0] * len(children), 0.0
    for node, own in enumerate(children):
        if not own:
            places[node], cursor = cursor + room[node] / 2, cursor + room[node]
    for node, own in reversed(list(enumerate(children))):
        if own:
            places[node] = (places[own[0]] + places[own[-1]]) / 2
    return places


def _upright(
    children: Sequence[list[int]],
    levels: Sequence[int],
    moves: Sequence[Label],
    names: Sequence[Label],
    stretch: float,
) -> Layout:
    least = 0.85 if len(children) < 12 else 0.4
    room = [
        stretch * max(least, name.size.real + 0.14, 1.3 * move.size.real + 0.14)
        for move, name in zip(moves, names, strict=True)
    ]
    across = _spread(children, room)
    drop = (max(move.size.imag for move in moves) + 0.72) * stretch**0.5
    points = [complex(x, -level * drop) for x, level in zip(across, levels, strict=True)]
    return Layout(points, moves, names, [-1j] * len(points))


def _sideways(
    nodes: Sequence[Node],
    children: Sequence[list[int]],
    levels: Sequence[int],
    moves: Sequence[Label],
    names: Sequence[Label],
    stretch: float,
) -> Layout:
    # A gap after each family of ends shows which belong together.
    lasts = {own[-1] for own in children if own}
    down = _spread(children, [stretch * (0.22 + 0.1 * (k in lasts)) for k in range(len(nodes))])
    fork, widths = 0.34, np.zeros(max(levels) + 1)
    setbacks = [_LANE * lane for lane in _lanes(nodes, levels, down)]
    lanes = np.zeros_like(widths)
    np.maximum.at(lanes, levels, setbacks)
    for position, level in enumerate(levels[1:], 1):
        name = names[position].size.real + 0.1 * (not children[position])
        widths[level] = max(widths[level], fork + moves[position].size.real + name + 0.3)
    edges = np.cumsum(widths + lanes)
    bends = [edges[levels[node.parent]] + fork for node in nodes]
    points = []
    for position, (node, level) in enumerate(zip(nodes, levels, strict=True)):
        across = edges[level] - lanes[level] + setbacks[position]
        if position and not children[position]:
            # An end comes early, to keep its payoffs out of the next level's lanes.
            across = bends[position] + 0.3 + max(moves[k].size.real for k in children[node.parent])
        points.append(complex(across, -down[position]))
    return Layout(points, moves, names, [1] * len(points), bends, setbacks)


def _lanes(nodes: Sequence[Node], levels: Sequence[int], down: Sequence[float]) -> list[int]:
    """A lane within its level for each node, so that a set's line runs through no other's node."""
    groups = linked(nodes) + [[k] for k, node in enumerate(nodes) if node.mover is not None]
    lanes, taken = dict[int, int](), list[tuple[int, int, float, float]]()
    for own in groups:
        if own[0] not in lanes:
            level, top, bottom = levels[own[0]], down[own[0]], down[own[-1]]
            busy = {lane for at, lane, a, b in taken if at == level and a <= bottom and top <= b}
            lane = min(set(range(len(busy) + 1)) - busy)
            taken.append((level, lane, top, bottom))
            lanes.update(dict.fromkeys(own, lane))
    return [lanes.get(position, 0) for position in range(len(nodes))]
