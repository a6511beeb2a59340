"""The list of a signalling game's equilibria and continua, and how much of each survives.

A criterion sees an equilibrium only through `Question`s, and each is true on a convex part of the
continuum. If no question changes its answer, neither does the verdict. Along a segment, the ends of
those parts are the only places where it can change.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cache, partial
from itertools import combinations, groupby, pairwise, product

import numpy as np

from ludens.equilibria.signalling.cones import Point, TooManyTies, centre, mixture
from ludens.equilibria.signalling.criteria import (
    Deviation,
    Objection,
    Question,
    covers,
    earned,
    refutation,
    sustained,
)
from ludens.equilibria.signalling.search import Actions, BestReplies, Options, Paths, Search
from ludens.equilibria.signalling.shape import Shape, shape_of
from ludens.equilibria.signalling.solution import (
    BeliefRegion,
    Continuum,
    Shares,
    Signalling,
    SignallingEquilibrium,
    Survival,
)
from ludens.equilibria.spans import Span
from ludens.equilibria.tree_records import TreeEquilibrium, checked
from ludens.games.numbers import in_proportion
from ludens.games.trees import Tree
from ludens.results import Solution
from ludens.runtime.budget import Stopped
from ludens.runtime.limits.beliefs import MAX_EQUILIBRIA

Criterion = Callable[[Deviation, Question], Objection | None]


def survival(
    criterion: Criterion, deviations: Sequence[Deviation], replies: Sequence[Point]
) -> Survival:
    """The verdict on all mixtures of these replies on the path."""
    changes: set[Point] = set()

    @cache
    def throughout(
        own: Deviation, best: Actions, tempted: tuple[int, ...], deterred: tuple[int, ...]
    ) -> bool | None:
        where = {weights for weights, _ in own.solutions(replies, best, tempted, deterred)}
        if not where or sum(1 in weights for weights in where) == len(replies):
            return bool(where)
        changes.update(where)
        return None

    def ask(
        own: Deviation, reply: Point, best: Actions, tempted: Iterable[int], deterred: Iterable[int]
    ) -> bool:
        known = throughout(own, best, tuple(tempted), tuple(deterred))
        return own.question(reply)(best, tempted, deterred) if known is None else known

    def passes(weights: Point) -> bool:
        reply = mixture(replies, weights)
        return not any(criterion(own, partial(ask, own, reply)) for own in deviations)

    count = len(replies)
    inner = passes(in_proportion([1] * count))
    if not changes:
        return Survival("all" if inner else "none")
    if count > 2:
        corners = [in_proportion([int(k == own) for k in range(count)]) for own in range(count)]
        differs = any(passes(weights) != inner for weights in [*corners, *changes])
        return Survival("part" if differs else "undecided")
    cuts: list[Fraction] = []
    while cuts != (found := sorted({Fraction(0), Fraction(1), *(w for _, w in changes)})):
        cuts = found
        stretches = sorted([*((cut, cut) for cut in cuts), *pairwise(cuts)])
        verdicts = {(a, b): passes((1 - (a + b) / 2, (a + b) / 2)) for a, b in stretches}
    if len(set(verdicts.values())) == 1:
        return Survival("all" if inner else "none")
    runs = [list(run) for passed, run in groupby(stretches, verdicts.get) if passed]
    ends = [(*run[0], *run[-1]) for run in runs]
    return Survival("part", tuple(Span(a, d, a == b, c == d) for a, b, c, d in ends))


_KINDS = ("pooling", "separating", "hybrid", "pure", "mixed")

# The sender's strategy, and the replies on its path.
_Key = tuple[Point, Point]


def signalling_equilibria(tree: Tree) -> Solution[Signalling]:
    """Every way to play on the path, or those that were found when the search had to end."""
    shape = shape_of(tree)
    listing, stopped, gap = _Listing(shape), None, ""
    try:
        listing.fill()
    except Stopped as stop:
        stopped, gap = str(stop), f"The search ended early ({stop}), so there may be more."
    except TooManyTies:
        gap = "Ties in the payoffs make too many extreme points to list, so there may be more."
    equilibria, continua = listing.result()
    return Solution(
        game=tree,
        concept="signalling",
        equilibria=equilibria,
        complete=not gap,
        method="enumeration",
        gap=gap,
        stopped=stopped,
        details=Signalling(
            sender=tree.players[shape.sender],
            receiver=tree.players[shape.receiver],
            prior={kind.label: kind.prior for kind in shape.types},
            continua=continua,
        ),
    )


class _Listing:
    """What has been found so far, which stays valid if `fill` is cut short."""

    def __init__(self, shape: Shape) -> None:
        self._shape = shape
        self._receiver = [BestReplies(signal, len(shape.options)) for signal in shape.signals]
        self._points: dict[_Key, SignallingEquilibrium] = {}
        # The maximal convex sets among equilibria that reach the same signals.
        self._families = defaultdict[frozenset[int], list[tuple[Paths, Continuum | None]]](list)

    def fill(self) -> None:
        """Raises `Stopped` or `TooManyTies` if it cannot finish."""
        for paths in Search(self._shape, self._receiver).paths():
            for piece in sustained(paths.replies, list(self._deviations(paths.taken).values())):
                sends, replies = (sorted(own, reverse=True) for own in (paths.sends, piece))
                self._add(replace(paths, sends=sends, replies=replies))

    def result(self) -> tuple[tuple[SignallingEquilibrium, ...], tuple[Continuum, ...]]:
        families = [family for alike in self._families.values() for family in alike]
        keys = sorted({key for paths, _ in families for key in self._corners(paths)}, reverse=True)
        keys.sort(key=lambda key: _KINDS.index(self._points[key].kind))
        positions = {key: position for position, key in enumerate(keys)}
        continua = [
            replace(own, corners=tuple(sorted({positions[key] for key in self._corners(paths)})))
            for paths, own in families
            if own
        ]
        continua.sort(key=lambda own: own.corners)
        return tuple(self._points[key] for key in keys), tuple(continua)

    def _add(self, paths: Paths) -> None:
        alike = self._families[frozenset(paths.best)]
        if any(_includes(other, paths) for other, _ in alike):
            return
        for key in self._corners(paths):
            if key not in self._points:
                if len(self._points) == MAX_EQUILIBRIA:
                    raise TooManyTies
                self._points[key] = self._equilibrium(*key)
        continuum = self._continuum(paths) if len(paths.sends) * len(paths.replies) > 1 else None
        alike[:] = [*(own for own in alike if not _includes(paths, own[0])), (paths, continuum)]

    def _corners(self, paths: Paths) -> Iterator[_Key]:
        for sends, reply in product(paths.sends, paths.replies):
            kept = list(reply)
            for signal in self._shape.signals:
                if not any(sends[k] for k in signal.sources):
                    kept[signal.entries.start : signal.entries.stop] = _zeros(len(signal.entries))
            yield sends, tuple(kept)

    def _deviations(self, taken: Options) -> dict[int, Deviation]:
        return {
            signal: Deviation(self._shape, own, taken)
            for signal, own in enumerate(self._receiver)
            if own.sources.isdisjoint(taken)
        }

    def _continuum(self, paths: Paths) -> Continuum:
        deviations = list(self._deviations(paths.taken).values())
        return Continuum(
            kind=self._kind(paths.sends),
            sends=tuple(map(self._sent, paths.sends)),
            replies=tuple(map(self._replied, paths.replies)),
            corners=(),
            intuitive=survival(Deviation.intuitive, deviations, paths.replies),
            d1=survival(Deviation.d1, deviations, paths.replies),
        )

    def _kind(self, corners: Sequence[Point]) -> str:
        """The kind of the inner mixtures of some strategies."""
        shape, inner = self._shape, centre(corners)
        if len(shape.types) == 1:
            return "pure" if 1 in inner else "mixed"

        def messages(sends: Point) -> list[dict[object, Fraction]]:
            sent = [defaultdict[object, Fraction](Fraction) for _ in shape.types]
            for option, p in zip(shape.options, sends, strict=True):
                if p:
                    sent[option.type][option.message] += p
            return list(sent)

        if all(own == sent[0] for sent in map(messages, corners) for own in sent):
            return "pooling"
        apart = all(a.keys().isdisjoint(b) for a, b in combinations(messages(inner), 2))
        return "separating" if apart else "hybrid"

    def _sent(self, sends: Point) -> dict[str, Shares]:
        options = self._shape.options
        return {
            kind.label: {options[k].label: sends[k] for k in kind.options if sends[k]}
            for kind in self._shape.types
        }

    def _replied(self, reply: Point) -> dict[str, Shares]:
        return {
            own.label: played
            for own in self._shape.signals
            if (
                played := {
                    a: reply[e] for a, e in zip(own.actions, own.entries, strict=True) if reply[e]
                }
            )
        }

    def _believed(self, signal: int, belief: Point) -> Shares:
        return dict(zip(self._shape.source_labels(signal).values(), belief, strict=True))

    def _equilibrium(self, sends: Point, reply: Point) -> SignallingEquilibrium:
        shape, taken = self._shape, frozenset(k for k, p in enumerate(sends) if p)
        deviations = self._deviations(taken)
        whole_reply, beliefs = list(reply), []
        for signal, own in enumerate(self._receiver):
            if signal in deviations:
                belief, threat = _threat(deviations[signal], reply)
                for entry, p in threat.items():
                    whole_reply[entry] = p
            beliefs.append(belief if signal in deviations else own.belief(sends))
        failures = [
            next(
                (
                    refutation(own, reply, objection)
                    for own in deviations.values()
                    if (objection := criterion(own, own.question(reply)))
                ),
                None,
            )
            for criterion in (Deviation.intuitive, Deviation.d1)
        ]
        return SignallingEquilibrium(
            kind=self._kind([sends]),
            sends=self._sent(sends),
            replies=self._replied(tuple(whole_reply)),
            beliefs={
                own.label: self._believed(s, beliefs[s]) for s, own in enumerate(shape.signals)
            },
            off_path={
                shape.signals[signal].label: self._regions(signal, own, reply)
                for signal, own in deviations.items()
            },
            type_payoffs={
                shape.types[shape.options[k].type].label: earned(shape, k, reply)
                for k in sorted(taken)
            },
            intuitive_refutation=failures[0],
            d1_refutation=failures[1],
            assessment=self._assessment(sends, whole_reply[1:], beliefs),
        )

    def _regions(self, signal: int, deviation: Deviation, reply: Point) -> tuple[BeliefRegion, ...]:
        own, ask = deviation.receiver, deviation.question(reply)
        # More actions are best under fewer beliefs, so only the least sets that deter add any.
        least: list[Actions] = []
        for best in own.sets(own.sources):
            if not any(other < best for other in least) and ask(best, (), own.sources):
                least.append(best)
        return tuple(
            BeliefRegion(
                tuple(own.signal.actions[action] for action in sorted(best)),
                tuple(
                    self._believed(signal, belief)
                    for belief in sorted(map(own.belief, own.region(own.sources, best)))
                ),
            )
            for best in least
        )

    def _assessment(
        self, sends: Point, replies: Sequence[Fraction], beliefs: Sequence[Point]
    ) -> TreeEquilibrium:
        shape = self._shape
        at_nodes = np.full(len(shape.tree), Fraction(1))
        for signal, belief in zip(shape.signals, beliefs, strict=True):
            for source, p in zip(signal.sources.values(), belief, strict=True):
                for node, reach in source.nodes.items():
                    at_nodes[node] = p * reach / sum(source.nodes.values())
        policy = [*replies, *sends] if shape.sender else [*sends, *replies]
        found = checked(shape.tree, policy, beliefs=at_nodes, tags=["sequential"])
        if found.regret:
            raise ArithmeticError("a signalling equilibrium failed its check")
        return found


def _zeros(count: int) -> Point:
    return (Fraction(0),) * count


def _includes(outer: Paths, inner: Paths) -> bool:
    return (
        inner.taken <= outer.taken
        and all(best <= inner.best[signal] for signal, best in outer.best.items())
        and covers(outer.replies, inner.replies)
    )


def _threat(deviation: Deviation, reply: Point) -> tuple[Point, dict[int, Fraction]]:
    """A belief and a best reply that deter everyone, as reasonable as any that do."""
    own, ask = deviation.receiver, deviation.question(reply)
    suspects, best, found = next(
        (suspects, best, found)
        for suspects in (deviation.keenest(ask), deviation.hopeful(ask), own.sources)
        for best in own.sets(suspects)
        if (found := deviation.solutions([reply], best, (), own.sources))
    )
    belief = max(map(own.belief, own.region(suspects, best)), key=max)
    return belief, dict(zip(own.entries(best), found[0][1], strict=True))
