"""What holds at each weight from 0 to 1, when every payoff is linear in the weight."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from math import prod
from operator import itemgetter
from typing import Any, NamedTuple, TypeVar

from ludens.equilibria.spans import Span
from ludens.results.values import number_text
from ludens.runtime.budget import current_budget
from ludens.runtime.errors import InputError
from ludens.runtime.limits.trees import MAX_TIED_PLAYS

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
