"""Backward induction at every weight from 0 to 1 at once, when payoffs are linear in the weight."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import product
from math import prod
from operator import itemgetter
from typing import Any, NamedTuple, TypeVar

import numpy as np

from ludens.equilibria.spans import Span
from ludens.equilibria.trees.subgames import subgame_roots
from ludens.games.motives import HiddenMotives
from ludens.games.trees import CHANCE, Tree
from ludens.games.trees.sequences import recall_fault
from ludens.results.values import number_text
from ludens.runtime.budget import current_budget
from ludens.runtime.errors import InputError
from ludens.runtime.limits.trees import MAX_PURE_PROFILES, MAX_TIED_PLAYS

Value = TypeVar("Value")
Exact = Fraction | int
# A weight itself, or with True the weights just above it.
Moment = tuple[Exact, bool]
# Each value holds from its moment until the next.
Timeline = list[tuple[Moment, Value]]
# A payoff at weight 0, and its slope.
Line = tuple[Exact, Exact]

START: Moment = 0, False
END: Moment = 1, False


class Ending(NamedTuple):
    """The leaves that play can reach from a node, and each player's expected payoff there."""

    leaves: tuple[int, ...]
    lines: tuple[Line, ...]


Endings = tuple[Ending, ...]


def at(timeline: Timeline[Value], moment: Moment) -> Value:
    return timeline[bisect_right(timeline, moment, key=itemgetter(0)) - 1][1]


def merged(entries: Iterable[tuple[Moment, Value]]) -> Timeline[Value]:
    timeline: Timeline[Value] = []
    for moment, value in entries:
        if not timeline or timeline[-1][1] != value:
            timeline.append((moment, value))
    return timeline


def spans(timeline: Timeline[Value]) -> Iterator[tuple[Span, Value]]:
    ends = [*(moment for moment, _ in timeline[1:]), (1, True)]
    for ((low, above), value), (high, past) in zip(timeline, ends, strict=True):
        yield Span(Fraction(low), Fraction(high), not above, past), value


def chosen(
    branches: Sequence[Timeline[Endings]], player: int
) -> Iterator[tuple[Moment, list[tuple[int, Ending]]]]:
    """The actions that a player can take, and how play then ends, whenever that may change.

    An ending is possible if it is no worse than the worst ending of each other action. That floor
    changes only when a branch does, or when some ending's payoff crosses it.
    """
    changes = sorted({weight for branch in branches for (weight, _), _ in branch} | {1})
    moment = START
    while True:
        current_budget().check()
        weight, above = moment
        rank = _ranking(moment)
        offered = [at(branch, moment) for branch in branches]
        floor = max(
            (min((end.lines[player] for end in ends), key=rank) for ends in offered), key=rank
        )
        least = rank(floor)
        options = [(action, end) for action, ends in enumerate(offered) for end in ends]
        yield moment, [own for own in options if rank(own[1].lines[player]) >= least]
        if moment == END:
            return
        if above:
            lines = (end.lines[player] for _, end in options)
            crossings = (Fraction(a - floor[0], floor[1] - b) for a, b in lines if b != floor[1])
            upcoming = changes[bisect_right(changes, weight)]
            weight = min([upcoming, *(w for w in crossings if w > weight)])
        moment = weight, not above


def _ranking(moment: Moment) -> Callable[[Line], Any]:
    (top, bottom), above = moment[0].as_integer_ratio(), moment[1]
    return lambda line: (line[0] * bottom + line[1] * top, above and line[1])


def averaged(parts: Iterable[tuple[Fraction, Ending]]) -> Ending:
    """The ending at a move of chance."""
    chances, ends = zip(*parts, strict=True)
    lines = tuple(
        (
            sum(p * base for p, (base, _) in zip(chances, own, strict=True)),
            sum(p * slope for p, (_, slope) in zip(chances, own, strict=True)),
        )
        for own in zip(*(end.lines for end in ends), strict=True)
    )
    return Ending(tuple(leaf for end in ends for leaf in end.leaves), lines)


def check_ties(counts: Iterable[int], moment: Moment) -> None:
    if prod(counts) > MAX_TIED_PLAYS:
        raise InputError(
            f"{'Just above' if moment[1] else 'At'} the weight {number_text(Fraction(moment[0]))}, "
            f"ties allow over {MAX_TIED_PLAYS:,} ways to play. Break some ties in the payoffs."
        )


Item = TypeVar("Item", bound=Hashable)
Interval = tuple[Exact, Exact]
Profile = tuple[int, ...]


class Sweep(NamedTuple):
    """How play can end, and the actions that can be taken at each player's information set."""

    endings: Timeline[Endings]
    actions: dict[int, Timeline[frozenset[int]]]


def sweep(game: HiddenMotives) -> Sweep:
    stated, impulsive = game.payoffs
    lines = np.stack([stated, impulsive - stated]).T.tolist()
    leaves = {
        leaf: Ending((leaf,), tuple(map(tuple, own)))
        for leaf, own in zip(game.tree.leaves.tolist(), lines, strict=True)
    }
    return (_induction if game.tree.has_perfect_information else _enumeration)(game.tree, leaves)


def possible(tree: Tree, node: int) -> list[tuple[Fraction, int]]:
    """The children that chance can lead to, with their probabilities."""
    chances = tree.menu(tree.sets[node]).chances or ()
    return [pair for pair in zip(chances, tree.children(node), strict=True) if pair[0]]


def _induction(tree: Tree, leaves: Mapping[int, Ending]) -> Sweep:
    """Backward induction on timelines, which keeps every way of breaking ties."""
    done: dict[int, Timeline[Endings]] = {leaf: [(START, (end,))] for leaf, end in leaves.items()}
    actions = {}
    for node in np.flatnonzero(tree.sets >= 0)[::-1].tolist():
        own = int(tree.sets[node])
        below = {child: done.pop(child) for child in tree.children(node)}
        if tree.owners[own] == CHANCE:
            done[node] = _drawn([(p, below[child]) for p, child in possible(tree, node)])
            continue
        options = merged(chosen(list(below.values()), int(tree.owners[own])))
        for moment, kept in options:
            check_ties([len(kept)], moment)
        done[node] = [(moment, tuple(end for _, end in kept)) for moment, kept in options]
        actions[own] = merged((moment, frozenset(a for a, _ in kept)) for moment, kept in options)
    return Sweep(done[0], actions)


def _drawn(branches: Sequence[tuple[Fraction, Timeline[Endings]]]) -> Timeline[Endings]:
    timeline = []
    for moment in sorted({moment for _, branch in branches for moment, _ in branch}):
        offered = [[(p, end) for end in at(branch, moment)] for p, branch in branches]
        check_ties(map(len, offered), moment)
        endings = []
        for parts in product(*offered):
            current_budget().check()
            endings.append(averaged(parts))
        timeline.append((moment, tuple(endings)))
    return timeline


def _enumeration(tree: Tree, leaves: Mapping[int, Ending]) -> Sweep:
    """A pure profile is an equilibrium of a subgame on one closed interval of weights."""
    sizes = np.diff(tree.first_moves[: tree.sets_of(CHANCE).start + 1]).tolist()
    if (
        len(sizes) - sizes.count(1) > MAX_PURE_PROFILES.bit_length()
        or prod(sizes) > MAX_PURE_PROFILES
    ):
        raise InputError(
            "With imperfect information every pure profile is tried, and this game has more than "
            f"{MAX_PURE_PROFILES:,}. Solve it at one weight at a time instead."
        )
    if fault := recall_fault(tree):
        raise InputError(fault)
    alive: dict[Profile, Interval] = dict.fromkeys(product(*map(range, sizes)), (0, 1))
    deciding = (tree.sets >= 0) & (tree.sets < len(sizes))
    # Two subgames either nest or are apart, so the last in this order is the whole game.
    for root in [*np.flatnonzero(subgame_roots(tree) & (tree.sets >= 0))[:0:-1].tolist(), 0]:
        part = slice(root, tree.ends[root])
        inside = sorted(set(tree.sets[part][deciding[part]].tolist()))
        endings = {
            profile: _ending(tree, leaves, root, dict(zip(inside, profile, strict=True)))
            for profile in product(*(range(sizes[own]) for own in inside))
        }
        stable = _stable(endings, tree.owners[inside].tolist())
        alive = {
            profile: both
            for profile, interval in alive.items()
            if (both := _overlap(interval, stable.get(tuple(profile[own] for own in inside))))
        }
    timeline = _overlaid((span, endings[profile]) for profile, span in alive.items())
    return Sweep(
        [(moment, tuple(sorted(ends))) for moment, ends in timeline],
        {
            own: _overlaid((span, profile[own]) for profile, span in alive.items())
            for own in range(len(sizes))
        },
    )


def _ending(tree: Tree, leaves: Mapping[int, Ending], root: int, actions: dict[int, int]) -> Ending:
    current_budget().check()
    stack, parts = [(Fraction(1), root)], []
    while stack:
        reach, node = stack.pop()
        if node in leaves:
            parts.append((reach, leaves[node]))
        elif (own := int(tree.sets[node])) in actions:
            stack.append((reach, list(tree.children(node))[actions[own]]))
        else:
            stack += [(reach * p, child) for p, child in reversed(possible(tree, node))]
    return averaged(parts) if len(parts) > 1 else parts[0][1]


def _stable(endings: Mapping[Profile, Ending], owners: Sequence[int]) -> dict[Profile, Interval]:
    """The profiles that are Nash equilibria at some weights, with those weights."""
    stable: dict[Profile, Interval] = dict.fromkeys(endings, (0, 1))
    for player in set(owners):
        rivals = defaultdict[Profile, list[Profile]](list)
        for profile in endings:
            others = (a for a, owner in zip(profile, owners, strict=True) if owner != player)
            rivals[tuple(others)].append(profile)
        for group in rivals.values():
            best: dict[Line, Interval] = {}
            for (weight, _), kept in chosen([[(START, (endings[p],))] for p in group], player):
                for line in {end.lines[player] for _, end in kept}:
                    best[line] = best.get(line, (weight,))[0], weight
            for profile in filter(stable.__contains__, group):
                if both := _overlap(stable.pop(profile), best.get(endings[profile].lines[player])):
                    stable[profile] = both
    return stable


def _overlap(one: Interval, other: Interval | None) -> Interval | None:
    if other is None or (low := max(one[0], other[0])) > (high := min(one[1], other[1])):
        return None
    return low, high


def _overlaid(items: Iterable[tuple[Interval, Item]]) -> Timeline[frozenset[Item]]:
    """The items that hold at each weight, given a closed interval for each."""
    holding = defaultdict[Interval, set[Item]](set)
    for interval, item in items:
        holding[interval].add(item)
    edges = {edge for low, high in holding for edge in ((low, False), (high, True))}
    timeline = []
    for moment in sorted(edge for edge in edges | {START} if edge <= END):
        current_budget().check()
        now = (own for (a, b), own in holding.items() if (a, False) <= moment <= (b, False))
        timeline.append((moment, frozenset[Item]().union(*now)))
    return merged(timeline)
