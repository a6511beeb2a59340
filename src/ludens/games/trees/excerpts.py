"""The part of a tree that is shown, node by node. Little of a large tree is looked at."""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.games.numbers import Number
from ludens.games.trees.menus import CHANCE
from ludens.games.trees.policies import Policy
from ludens.games.trees.tree import Tree
from ludens.results.charts.trees import Node, Play
from ludens.results.values import counted, number_text

MAX_SHOWN_WHOLE = 140
MAX_SHOWN_OF_PART = 48
MAX_SHOWN_DEPTH = 20
MAX_SHOWN_ACTIONS = 6
_LONGEST_SHORT_PLACE = 14
# Iterative solvers leave traces on moves that are not part of the play.
_LEAST_PLAYED = 5e-5


@dataclass(frozen=True)
class _Branch:
    node: int
    position: int
    probability: Number | None
    play: Play


def excerpt(tree: Tree, policy: Policy | None, beliefs: NDArray[Any] | None) -> list[Node]:
    """The whole of a small tree; of a large one the first moves, those that are played first."""
    opened = _opened(tree, policy)
    sizes = np.bincount(tree.sets[tree.sets >= 0]) if not tree.has_perfect_information else None
    nodes: list[Node] = []

    def add(node: int, arrival: Node, earned: NDArray[Any]) -> None:
        own, paid = int(tree.sets[node]), tree.numerators[tree.outcomes[node]].astype(object)
        arrival = replace(arrival, name=tree.node_labels.get(node, ""))
        if own < 0:
            nodes.append(replace(arrival, payoffs=_amounts(tree, earned + paid)))
            return
        mover, here = int(tree.owners[own]), len(nodes)
        shared = mover != CHANCE and sizes is not None and sizes[own] > 1
        place = tree.label(own) if mover != CHANCE else ""
        if place.startswith("#") and len(tree) <= MAX_SHOWN_WHOLE:
            place = tree.set_name(own)
        # A name is needed to tell sets apart, and a number to follow a table of strategies.
        numbered = "#" in place and not tree.given_label(own)
        telling = len(tree.sets_of(mover)) > 1 and (shared or numbered)
        short = place if len(place) <= _LONGEST_SHORT_PLACE else f"#{tree.numbers[own]}"
        nodes.append(
            replace(
                arrival,
                mover=mover,
                information_set=own if shared else None,
                place=place,
                short_place=short if telling else "",
                belief=_chance(beliefs[node]) if shared and beliefs is not None else "",
                payoffs=_amounts(tree, paid) if paid.any() else (),
                omitted="" if node in opened else _more(tree.ends[node] - node - 1, "node"),
            )
        )
        if node not in opened:
            return
        actions = tree.actions(own)
        for branch in opened[node]:
            p = branch.probability
            stated = p is not None and (mover == CHANCE or _is_played(p) & _is_played(1 - p))
            move = Node(
                parent=here,
                action=actions[branch.position],
                probability=_chance(p) if p is not None and stated else "",
                play=branch.play,
            )
            add(branch.node, move, earned + paid)
        if left := len(actions) - len(opened[node]):
            nodes.append(Node(parent=here, omitted=_more(left, "action")))

    add(0, Node(parent=-1), np.zeros(len(tree.players), object))
    return nodes


def _opened(tree: Tree, policy: Policy | None) -> dict[int, list[_Branch]]:
    """The branches shown at each node whose moves are shown."""
    whole = len(tree) <= MAX_SHOWN_WHOLE and tree.depths.max() <= MAX_SHOWN_DEPTH
    room = (MAX_SHOWN_WHOLE if whole else MAX_SHOWN_OF_PART) - 1
    waiting = [(False, 0, 0)]
    opened = {}
    while waiting:
        avoided, depth, node = heapq.heappop(waiting)
        if tree.sets[node] < 0 or depth >= MAX_SHOWN_DEPTH:
            continue
        branches = list(
            _branches(tree, policy, node, avoided, room if whole else MAX_SHOWN_ACTIONS)
        )
        if len(branches) > room:
            break
        room -= len(branches)
        opened[node] = branches
        for branch in branches:
            heapq.heappush(waiting, (branch.play in {"planned", "unused"}, depth + 1, branch.node))
    return opened


def _branches(
    tree: Tree, policy: Policy | None, node: int, avoided: bool, most: int
) -> Iterator[_Branch]:
    """A node's branches in order. If there are too many, those that are played come first."""
    own = int(tree.sets[node])
    moves = tree.moves_at(own)
    chances: Any = tree.menu(own).chances
    if chances is None and policy is not None:
        chances = policy[moves.start : moves.stop]
    if policy is None or len(moves) <= most:
        children = dict(enumerate(islice(tree.children(node), most)))
    else:
        kept = np.sort(np.argsort(~_is_played(np.asarray(chances)), kind="stable")[:most])
        below = node + np.flatnonzero(tree.parents[node : tree.ends[node]] == node)
        children = dict(zip(kept.tolist(), below[kept].tolist(), strict=True))
    for position, child in children.items():
        probability = None if chances is None else chances[position]
        play: Play = "open"
        if policy is not None:
            play = "planned" if avoided else "played"
            play = play if _is_played(probability) else "unused"
        yield _Branch(child, position, probability, play)


def _is_played(probability: Any) -> Any:
    inexact = np.asarray(probability).dtype.kind == "f"
    return probability > (_LEAST_PLAYED if inexact else 0)


def _chance(probability: Number) -> str:
    if isinstance(probability, float):
        return f"{probability:.4f}".rstrip("0").rstrip(".")
    return number_text(probability)


def _amounts(tree: Tree, numerators: Sequence[int] | NDArray[Any]) -> list[str]:
    return [number_text(Fraction(int(n), tree.denominator), decimal=True) for n in numerators]


def _more(count: int, noun: str) -> str:
    return counted(int(count), f"more {noun}")
