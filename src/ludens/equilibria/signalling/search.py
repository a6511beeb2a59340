"""Every way to play on the path, found signal by signal.

At each signal the search decides which options that lead there are taken, and which actions are
then best. Both decisions cut the sender's polytope, and the sender's incentives cut the
receiver's. A branch ends when either is empty. The branches are disjoint and cover all cases,
however many ties the game has.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations
from typing import NamedTuple

from ludens.equilibria.signalling.cones import Cone, Point, Ray, Row, whole
from ludens.equilibria.signalling.shape import Shape, Signal
from ludens.games.numbers import in_proportion
from ludens.runtime.budget import current_budget

Actions = frozenset[int]
Options = frozenset[int]


class BestReplies:
    """How best replies divide the beliefs at one signal into polytopes.

    A belief is held as weights on the options: how likely each type is to take each.
    """

    def __init__(self, signal: Signal, options: int) -> None:
        self.signal, self._size = signal, options
        self.sources = frozenset(signal.sources)
        width = len(signal.actions)
        flat = whole([stake for source in signal.sources.values() for stake in source.stakes])
        self._stakes = [
            dict(zip(signal.sources, flat[a::width], strict=True)) for a in range(width)
        ]
        self.corners, self.cells = cache(self._corners), cache(self._cells)
        self.advantage = cache(self._advantage)

    def _advantage(self, action: int, other: int) -> Row:
        return {k: stake - self._stakes[other][k] for k, stake in self._stakes[action].items()}

    def _corners(self, options: Options) -> dict[Ray, Actions]:
        """The vertices of the division among beliefs on these options, with the best replies."""
        corners: dict[Ray, Actions] = {}
        actions = range(len(self._stakes))
        for action in actions:
            current_budget().check()
            cone = Cone.origin(self._size).freeing(sorted(options))
            for other in actions:
                cone = cone.cut(self.advantage(action, other))
            for ray, _ in cone.rays:
                corners[ray] = corners.get(ray, frozenset()) | {action}
        return corners

    def _cells(self, options: Options) -> list[Actions]:
        """The sets of best replies to beliefs that hold each of these options possible."""
        return [
            best
            for best in self.sets(options)
            if all(any(ray[k] for ray in self.region(options, best)) for k in options)
        ]

    def sets(self, options: Options) -> list[Actions]:
        """The sets of best replies to all beliefs on these options, the smallest first."""
        found: set[Actions] = set()
        for best in set(self.corners(options).values()):
            current_budget().check()
            found |= {best & other for other in found} | {best}
        return sorted(filter(None, found), key=lambda best: (len(best), sorted(best)))

    def widest(self, options: Options) -> list[Actions]:
        """The sets whose mixtures are all the mixed best replies to beliefs on these options."""
        found = dict.fromkeys(self.corners(options).values())
        return [best for best in found if not any(best < other for other in found)]

    def rational(self, options: Options) -> list[int]:
        """The actions that are best under some belief on these options."""
        return sorted(frozenset().union(*self.corners(options).values()))

    def region(self, options: Options, best: Actions) -> list[Ray]:
        """The extreme beliefs on these options under which all of `best` are best replies."""
        return [ray for ray, actions in self.corners(options).items() if best <= actions]

    def belief(self, weights: Ray | Point) -> Point:
        """Bayes' rule: the probability of each of the signal's sources."""
        sources = self.signal.sources.items()
        return in_proportion([weights[k] * sum(source.nodes.values()) for k, source in sources])

    def entries(self, actions: Iterable[int]) -> list[int]:
        return [self.signal.entries[action] for action in sorted(actions)]


@dataclass(frozen=True)
class Paths:
    """Any mixture of `sends` goes with any mixture of `replies`, as far as the path can tell.

    Attributes:
        taken: The options that an inner mixture of `sends` takes.
        best: The best replies to such a mixture at each signal that it reaches.
    """

    taken: Options
    best: dict[int, Actions]
    sends: Sequence[Point]
    replies: Sequence[Point]


class _Branch(NamedTuple):
    taken: tuple[int, ...]
    best: dict[int, Actions]
    sends: Cone
    replies: Cone


class Search:
    def __init__(self, shape: Shape, receiver: Sequence[BestReplies]) -> None:
        self._shape, self._receiver = shape, receiver
        # An option is decided at the first signal that it can cause, or after the last.
        last = len(shape.signals)
        self._steps = [min(option.signals, default=last) for option in shape.options]
        flat = iter(whole([x for option in shape.options for x in option.earnings.values()]))
        self._earnings = [{entry: next(flat) for entry in own.earnings} for own in shape.options]
        self._extremes = {
            (k, s): sorted(self._earnings[k][e] for e in own.entries(own.rational(own.sources)))
            for s, own in enumerate(receiver)
            for k in own.sources
        }

    def paths(self) -> Iterator[Paths]:
        """Replies off the path are only bounded here: each type alone could be deterred."""
        shape = self._shape
        replies = Cone.origin(shape.signals[-1].entries.stop).freeing([0])
        stack = [iter([_Branch((), {}, Cone.origin(len(shape.options)), replies)])]
        while stack:
            if (branch := next(stack[-1], None)) is None:
                stack.pop()
            elif len(stack) <= len(shape.signals) + 1:
                stack.append(self._children(branch, len(stack) - 1))
            elif sends := self._strategies(branch):
                yield Paths(frozenset(branch.taken), branch.best, sends, branch.replies.points())

    def _children(self, branch: _Branch, step: int) -> Iterator[_Branch]:
        fresh = [k for k, own in enumerate(self._steps) if own == step]
        settled = {self._shape.options[k].type for k in branch.taken}
        due = {
            position
            for position, kind in enumerate(self._shape.types)
            if position not in settled and max(self._steps[k] for k in kind.options) == step
        }
        for count in range(len(fresh) + 1):
            for chosen in combinations(fresh, count):
                current_budget().check()
                if due <= {self._shape.options[k].type for k in chosen}:
                    yield from self._answered(branch, step, chosen)

    def _answered(self, branch: _Branch, step: int, chosen: tuple[int, ...]) -> Iterator[_Branch]:
        taken = branch.taken + chosen
        sends = branch.sends.freeing(chosen, strict=True)
        if step == len(self._receiver) or self._receiver[step].sources.isdisjoint(taken):
            child = _Branch(taken, branch.best, sends, branch.replies)
            if replies := self._tempered(child, chosen):
                yield child._replace(replies=replies)
            return
        own = self._receiver[step]
        for best in own.cells(own.sources.intersection(taken)):
            current_budget().check()
            mixed = branch.replies.mixing(own.entries(best))
            child = _Branch(taken, {**branch.best, step: best}, sends, mixed)
            if replies := self._tempered(child, own.sources):
                cone, leader = sends, min(best)
                for other in own.rational(own.sources):
                    tied = other in best
                    cone = cone.cut(own.advantage(leader, other), equal=tied, strict=not tied)
                if cone:
                    yield _Branch(taken, child.best, cone, replies)

    def _tempered(self, branch: _Branch, changed: Options | Sequence[int]) -> Cone:
        """The replies under which each option taken can be its type's best."""
        cone = branch.replies
        for taken in branch.taken:
            for other in self._shape.types[self._shape.options[taken].type].options:
                if other != taken and (taken in changed or other in changed):
                    row = self._bound(taken, branch.best, -1)
                    for entry, least in self._bound(other, branch.best, 0).items():
                        row[entry] = row.get(entry, 0) - least
                    if not (cone := cone.cut(row)).rays:
                        return cone
        return cone

    def _bound(self, option: int, best: dict[int, Actions], end: int) -> dict[int, int]:
        """An option's earnings, with the least (0) or most (-1) that other signals can add."""
        earnings = self._earnings[option]
        row = {0: earnings.get(0, 0)}
        for signal in self._shape.options[option].signals:
            if signal in best:
                first = self._shape.signals[signal].entries.start
                row.update({first + a: earnings[first + a] for a in best[signal]})
            else:
                row[0] += self._extremes[option, signal][end]
        return row

    def _strategies(self, branch: _Branch) -> list[Point]:
        """The extreme strategies: weights that give every type the same total."""
        cone, (first, *others) = branch.sends, self._shape.types
        for kind in others:
            row = dict.fromkeys(first.options, 1) | dict.fromkeys(kind.options, -1)
            cone = cone.cut(row, equal=True)
        return [
            tuple(
                p
                for kind in (first, *others)
                for p in in_proportion([ray[k] for k in kind.options])
            )
            for ray, _ in (cone.rays if cone else ())
        ]
