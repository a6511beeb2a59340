"""A tree with its play and beliefs: in words, as an outline, and as a diagram.

An outline marks the path of play with ``*``, and what would be played off it with ``o``. A diagram
uses thick and thin coloured lines for these. Both put a probability beside its action, a belief in
square brackets and an information set's label in braces. A large tree is cut down, keeping the path
of play first, and its note says so.
"""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.equilibria.records import mixture_text
from ludens.games.numbers import Number
from ludens.games.trees import CHANCE, Tree
from ludens.games.trees.policies import Policy, played_actions, sets_on_path
from ludens.results import Block, Figure, Preformatted
from ludens.results.charts import Node, Play, TreeDiagram, mover_name
from ludens.results.values import counted, listed, number_text
from ludens.views import View

MAX_SHOWN_WHOLE = 140
MAX_SHOWN_OF_PART = 48
MAX_SHOWN_DEPTH = 20
MAX_SHOWN_ACTIONS = 6
_LONGEST_SHORT_PLACE = 14
# Iterative solvers leave traces on moves that are not part of the play.
_LEAST_PLAYED = 5e-5
_MARKS = {"open": "─", "unused": "─", "played": "*", "planned": "o"}
_LONGEST_LABEL = 60
_MAX_SETS_NAMED = 12
_MAX_SETS_TOLD = 6
MAX_BELIEF_ROWS = 50


class TreeView(View[Tree]):
    def heading(self) -> str:
        return self.shown.title or f"A game tree of {len(self.shown):,} nodes"

    def describe(self) -> Sequence[Block]:
        return tree_blocks(self.shown)

    def figures(self) -> Sequence[Figure]:
        return tree_figures(self.shown)


def play_text(tree: Tree, policy: Policy, information_set: int) -> str:
    moves = tree.moves_at(information_set)
    return mixture_text(tree.actions(information_set), policy[moves.start : moves.stop].tolist())


def strategy_text(tree: Tree, policy: Policy, player: int) -> str:
    """A player's play, set by set. A lone set needs no label."""
    own = tree.sets_of(player)
    if len(own) == 1:
        return play_text(tree, policy, own[0])
    parts = [f"{tree.set_name(s)}: {play_text(tree, policy, s)}" for s in own[:_MAX_SETS_NAMED]]
    more = [f"and {len(own) - len(parts):,} more"] if len(own) > len(parts) else []
    return "; ".join(parts + more)


def path_text(tree: Tree, policy: Policy) -> str:
    """The moves that are made, as ``In → Share``, up to the first that is left to luck."""

    def steps(node: int) -> Iterator[str]:
        while (own := int(tree.sets[node])) >= 0:
            first, *others = played_actions(tree, policy, own)
            if others:
                yield "chance" if tree.menu(own).chances else f"({play_text(tree, policy, own)})"
                children = list(tree.children(node))
                yield from ["…"] * any(tree.sets[children[k]] >= 0 for k in (first, *others))
                return
            yield tree.actions(own)[first]
            node = next(islice(tree.children(node), first, None))

    made = list(islice(steps(0), _MAX_SETS_NAMED + 1))
    return " → ".join(made[:_MAX_SETS_NAMED] + ["…"] * (len(made) > _MAX_SETS_NAMED))


def story(tree: Tree, policy: Policy) -> str:
    """Who plays what on the path of play, or nothing if that is too long for a sentence."""
    reached = sets_on_path(tree, policy) or []
    told = [own for own in reached if not tree.menu(own).chances]
    forks = any(played_actions(tree, policy, own)[1:] for own in reached)
    if len(told) > _MAX_SETS_TOLD:
        return "" if forks else f"play goes {path_text(tree, policy)}"
    clauses = []
    for own in told:
        owner, play = tree.owners[own], play_text(tree, policy, own)
        mixes = played_actions(tree, policy, own)[1:]
        play = f"mixes ({play})" if mixes else f"plays {'action ' * play.isdigit()}{play}"
        place = f" {tree.set_place(own)}" if forks and len(tree.sets_of(owner)) > 1 else ""
        name = tree.players[owner]
        clauses.append(f"{'player ' * name.isdigit()}{name} {play}{place}")
    return listed(clauses) if clauses else ""


def belief_rows(tree: Tree, beliefs: NDArray[Any]) -> Iterator[list[str]]:
    """The player, the set and what is believed there, for the first sets of several nodes."""
    members = tree.members[: tree.sets_of(CHANCE).start]
    unsure = [(own, nodes) for own, nodes in enumerate(members) if len(nodes) > 1]
    for own, nodes in unsure[: MAX_BELIEF_ROWS + 1]:
        histories = [f"({tree.node_name(node)})" for node in nodes]
        believed = mixture_text(histories, beliefs[nodes].tolist())
        yield [tree.players[tree.owners[own]], tree.set_name(own), believed]


def beliefs_by_label(tree: Tree, beliefs: NDArray[Any] | None) -> list[dict[str, Any]] | None:
    if beliefs is None:
        return None
    return [
        {tree.labels[own]: beliefs[tree.members[own]].tolist() for own in tree.sets_of(player)}
        for player in range(len(tree.players))
    ]


def actions_by_label(tree: Tree) -> list[dict[str, tuple[str, ...]]]:
    return [
        {tree.labels[own]: tree.actions(own) for own in tree.sets_of(player)}
        for player in range(len(tree.players))
    ]


def tree_blocks(
    tree: Tree,
    policy: Policy | None = None,
    beliefs: NDArray[Any] | None = None,
    *,
    title: str = "The tree",
) -> list[Block]:
    """The tree as an indented outline. `beliefs` has each node's probability within its set."""
    nodes = excerpt(tree, policy, beliefs)
    plays = {node.play for node in nodes}
    key = [
        "* marks the path of play." * ("played" in plays),
        "o marks what would be played off it." * ("planned" in plays),
        "A player cannot tell apart the nodes that have the same {braces}."
        * any(node.information_set is not None for node in nodes),
    ]
    return [Preformatted(title, list(_outline(tree, nodes)), _note(tree, nodes, key))]


def tree_figures(
    tree: Tree,
    policy: Policy | None = None,
    beliefs: NDArray[Any] | None = None,
    *,
    title: str = "The tree",
) -> list[Figure]:
    """The tree as a figure named ``tree``."""
    nodes = excerpt(tree, policy, beliefs)
    plays = {node.play for node in nodes}
    key = [
        "Thick lines are the path of play." * ("played" in plays),
        "Thin coloured lines would be played off it." * ("planned" in plays),
        "Dashes join nodes that the player cannot tell apart."
        * any(node.information_set is not None for node in nodes),
        "Beliefs are in square brackets." * any(node.belief for node in nodes),
    ]
    caption = _note(tree, nodes, key)
    return [
        TreeDiagram(name="tree", title=title, caption=caption, players=tree.players, nodes=nodes)
    ]


def _note(tree: Tree, nodes: Sequence[Node], key: Sequence[str]) -> str:
    order = listed([_short(mover_name(tree.players, k)) for k in range(len(tree.players))])
    along = any(node.payoffs and node.mover is not None for node in nodes)
    sentences = [f"Payoffs are to {order}{', and final payoffs include earlier ones' * along}."]
    if any(node.omitted for node in nodes):
        shown = sum(node.mover is not None or bool(node.payoffs) for node in nodes)
        which = (
            "the start" if nodes[1].play == "open" else "the start, along the path of play first"
        )
        sentences.insert(0, f"This shows {shown} of the {len(tree):,} nodes, from {which}.")
    return " ".join(filter(None, [*sentences, *key]))


def _outline(tree: Tree, nodes: Sequence[Node]) -> Iterator[str]:
    last_children = {node.parent: position for position, node in enumerate(nodes)}
    indents = [""]
    yield _situation(tree, nodes[0])
    for position, node in enumerate(nodes[1:], 1):
        last, indent = last_children[node.parent] == position, indents[node.parent]
        indents.append(indent + ("    " if last else "│   "))
        move = _short(node.action) + f" ({node.probability})" * bool(node.probability)
        text = ": ".join(filter(None, [move, _situation(tree, node)]))
        yield f"{indent}{'└' if last else '├'}─{_MARKS[node.play]} {text}"


def _situation(tree: Tree, node: Node) -> str:
    payoffs, place = ", ".join(node.payoffs), _short(node.place)
    if node.mover is None:
        parts = [payoffs]
    else:
        parts = [_short(mover_name(tree.players, node.mover))]
        if node.information_set is not None:
            parts.append(f"{{{place}}}")
        else:
            parts.append(node.short_place)
        parts += [
            f"[belief {node.belief}]" * bool(node.belief),
            f"(pays {payoffs})" * bool(payoffs),
        ]
    parts += [f'"{_short(node.name)}"' * bool(node.name), f"… {node.omitted}" * bool(node.omitted)]
    return " ".join(filter(None, parts))


def _short(label: str) -> str:
    """A label loses its middle, since labels often differ at the end."""
    half = _LONGEST_LABEL // 2
    return label if len(label) <= _LONGEST_LABEL else f"{label[:half]}…{label[1 - half :]}"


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
