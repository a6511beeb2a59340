"""Every pure equilibrium of a game in which each payoff depends on the others only by their total.

For each total, a player's backward reply is the set of its choices that are best when the others
supply the rest. The equilibria are the totals that these add up to (Selten 1970). So the work
grows with the number of players, and not as a power of it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cmp_to_key
from itertools import product
from math import prod

from flint import fmpq

from ludens.equilibria.continuous.best_replies import Mover, Stage
from ludens.equilibria.continuous.plays import Known, Play, Plays, ends_of, preceded
from ludens.games.formulas import ONE, ZERO, Formula, make, name
from ludens.numerics.real_algebra.cells import (
    Cell,
    End,
    Piece,
    Range,
    joined,
    moved,
    sweep,
)
from ludens.numerics.real_algebra.formulas import extreme
from ludens.numerics.real_algebra.reals import Intractable, Value, at, compare, key, sign, sign_here
from ludens.runtime.limits.language import MAX_BRANCHES, MAX_SWEPT

# Names with a space are no names of the user's.
OWN, REST, _TOTAL = "own choice", "others' total", "grand total"

# The least and the greatest of an interval of choices, which is usually a point.
Span = tuple[Value, Value]


def in_own_and_rest(stage: Stage) -> list[Mover] | None:
    """Each mover with its payoff in `OWN` and `REST`, or None if some payoff needs more."""
    names = frozenset(move.name for move in stage.moves)
    if stage.twins or not stage.is_box or len(names) > len(stage.movers):
        return None
    forms = _LinearForms(names)
    found = []
    for mover in stage.movers:
        if (payoff := forms.rewritten(mover.payoff, mover.moves[0].name)) is None:
            return None
        found.append(Mover(0, (replace(mover.moves[0], name=OWN),), payoff))
    return found


class _LinearForms:
    def __init__(self, names: frozenset[str]) -> None:
        self.names = names
        self.known: dict[Formula, dict[str, Formula] | None] = {}
        self.constants: dict[Formula, Formula] = {}

    def weights(self, node: Formula) -> dict[str, Formula] | None:
        """The coefficient of each choice, if the formula is linear in them."""
        if node not in self.known:
            self.known[node] = self._weights(node)
        return self.known[node]

    def _weights(self, node: Formula) -> dict[str, Formula] | None:
        involved = [own for own in node.parts if not own.names.isdisjoint(self.names)]
        if not involved:
            return (
                {node.value: ONE} if node.operation == "name" and node.value in self.names else {}
            )
        forms = [form for own in involved if (form := self.weights(own)) is not None]
        if len(forms) < len(involved):
            return None
        if node.operation == "+":
            forms.sort(key=len, reverse=True)
            total = dict(forms[0])
            for form in forms[1:]:
                total |= {own: total.get(own, ZERO) + weight for own, weight in form.items()}
            return total
        if len(involved) == 1 and (
            node.operation == "*" or (node.operation == "/" and involved[0] is node.parts[0])
        ):
            scale = make(
                node.operation, *(ONE if own is involved[0] else own for own in node.parts)
            )
            scaled = {weight: weight * scale for weight in {*forms[0].values()}}
            return {own: scaled[weight] for own, weight in forms[0].items()}
        return None

    def constant(self, node: Formula) -> Formula:
        """A linear formula where every choice is zero."""
        if node not in self.constants:
            parts = map(self.constant, node.parts)
            leaf = ZERO if node.operation == "name" and node.value in self.names else node
            self.constants[node] = make(node.operation, *parts) if node.parts else leaf
        return self.constants[node]

    def rewritten(self, payoff: Formula, own: str) -> Formula | None:
        done: dict[Formula, Formula | None] = {}

        def visit(node: Formula) -> Formula | None:
            if node.names.isdisjoint(self.names):
                return node
            if node not in done:
                if (weights := self.weights(node)) is None:
                    parts = [part for each in node.parts if (part := visit(each))]
                    done[node] = (
                        make(node.operation, *parts) if len(parts) == len(node.parts) else None
                    )
                else:
                    others = dict(weights)
                    mine, shared = others.pop(own, ZERO), {*others.values()} or {ZERO}
                    is_even = len(shared) == 1 and (
                        len(others) in (0, len(self.names) - 1) or ZERO in shared
                    )
                    done[node] = (
                        self.constant(node) + mine * name(OWN) + shared.pop() * name(REST)
                        if is_even
                        else None
                    )
            return done[node]

        return visit(payoff)


@dataclass(frozen=True)
class _Step:
    """From a total onward, one kind of player has these backward replies.

    Attributes:
        there: The replies at the total itself.
        beyond: Those just above it, as functions of the total.
    """

    total: End
    kind: int
    there: Sequence[Span]
    beyond: Sequence[Span]


def aggregative(stage: Stage, known: Known) -> Plays | None:
    """None if the stage is not such a game."""
    if not (movers := in_own_and_rest(stage)):
        return None
    ends = [ends_of(mover.moves[0], known) for mover in movers]
    low, high = (
        None if any(own is None for own in side) else sum(side, fmpq(0))
        for side in zip(*ends, strict=True)
    )
    if low is not None and high is not None and not compare(low, high):
        return None  # Nobody has a choice, so there is no range of totals to walk.
    members: dict[Mover, list[str]] = {}
    for mover, move in zip(movers, stage.moves, strict=True):
        members.setdefault(mover, []).append(move.name)
    replies = [_backward_reply(mover, known, low, high) for mover in members]
    return _Totals(replies, list(members.values())).equilibria(high)


def _backward_reply(mover: Mover, known: Known, low: End, high: End) -> list[Cell[Sequence[Span]]]:
    least, most = ends_of(mover.moves[0], known)
    alone = Stage([mover], {})

    def replies(rest: Value) -> Plays:
        return preceded({REST: rest}, alone.replies(mover, {**known, REST: rest})[1])

    rests = (None if a is None or b is None else a - b for a, b in ((low, least), (high, most)))
    graph = joined(sweep(REST, next(rests), next(rests), replies))

    def spans(total: Value) -> Sequence[Span]:
        found = []
        for piece in graph:
            for own in piece.where(
                lambda play: not compare(play.choices[OWN] + play.choices[REST], total)
            ):
                choice = own.result.choices[OWN]
                if not own.ranges:
                    found.append((choice, choice))
                    continue
                edge, *more = own.ranges
                if more or not all(edge.closed):
                    raise Intractable("a player is indifferent over a wide range")
                a, b = (
                    at(choice, {edge.variable: end})
                    for end in (edge.low, edge.high)
                    if end is not None
                )
                found.append((a, b) if sign_here(a - b) < 0 else (b, a))
        return _apart(found)

    return sweep(_TOTAL, low, high, spans)


def _apart(spans: Sequence[Span]) -> list[Span]:
    """The same set as intervals that do not touch."""
    found: list[Span] = []
    by_value = cmp_to_key(compare)
    for low, high in sorted(spans, key=lambda own: by_value(own[0])):
        if found and compare(low, found[-1][1]) <= 0:
            found[-1] = found[-1][0], extreme([high, found[-1][1]], 1)
        else:
            found.append((low, high))
    return found


class _Totals:
    """A walk up the totals, which keeps the sum of the backward replies that are single points."""

    def __init__(
        self, replies: Sequence[Sequence[Cell[Sequence[Span]]]], members: Sequence[Sequence[str]]
    ) -> None:
        self.members = members
        self.steps = [step for kind, cells in enumerate(replies) for step in _steps(kind, cells)]
        self.variable = next(cell.range.variable for cell in replies[0] if cell.range)
        self.now: list[Sequence[Span]] = [[] for _ in members]
        self.irregular = set(range(len(members)))
        self.sum: Value = fmpq(0)

    def _put(self, kind: int, spans: Sequence[Span]) -> None:
        if kind not in self.irregular:
            self.sum -= len(self.members[kind]) * self.now[kind][0][0]
        self.now[kind] = spans
        self.irregular.add(kind)
        if len(spans) == 1 and key(spans[0][0]) == key(spans[0][1]):
            self.irregular.remove(kind)
            self.sum += len(self.members[kind]) * spans[0][0]

    def equilibria(self, high: End) -> Plays:
        def order(a: _Step, b: _Step) -> int:
            if a.total is None or b.total is None:
                return (b.total is None) - (a.total is None)
            return compare(a.total, b.total)

        groups: list[list[_Step]] = []
        for step in sorted(self.steps, key=cmp_to_key(order)):
            if groups and not order(groups[-1][0], step):
                groups[-1].append(step)
            else:
                groups.append([step])
        cells: list[Cell[Sequence[Piece[Play]]]] = []
        for steps, following in zip(
            groups, [*(own[0].total for own in groups[1:]), high], strict=True
        ):
            if (total := steps[0].total) is not None:
                for step in steps:
                    self._put(step.kind, step.there)
                cells.append(Cell(total, self._plays(total)))
            for step in steps:
                self._put(step.kind, step.beyond)
            if all(self.now[kind] for kind in self.irregular):
                cells += sweep(_TOTAL, total, following, self._plays, (False, False))
            else:
                cells.append(Cell(None, [], Range(self.variable, total, following)))
        return joined(cells)

    def _plays(self, total: Value) -> Plays:
        if not all(self.now[kind] for kind in self.irregular):
            return []
        here = {self.variable: total}
        names = [own for kind in sorted(self.irregular) for own in self.members[kind]]
        options = [
            moved(self.now[kind], here)
            for kind in sorted(self.irregular)
            for _ in self.members[kind]
        ]
        if prod(map(len, options)) > MAX_BRANCHES:
            raise Intractable("too many players have several best replies")
        rest = total - at(self.sum, here)
        plays = [
            own
            for spans in product(*options)
            for own in _shared(rest, list(zip(names, spans, strict=True)))
        ]
        if not plays:
            return []
        settled = {
            own: at(self.now[kind][0][0], here)
            for kind, members in enumerate(self.members)
            if kind not in self.irregular
            for own in members
        }
        return preceded(settled, plays)


def _steps(kind: int, cells: Sequence[Cell[Sequence[Span]]]) -> Iterator[_Step]:
    for position, cell in enumerate(cells):
        if cell.range and not position:
            yield _Step(None, kind, [], cell.result)
        elif not cell.range:
            beyond = cells[position + 1].result if position + 1 < len(cells) else []
            yield _Step(cell.value, kind, cell.result, beyond)


def _shared(total: Value, spans: Sequence[tuple[str, Span]]) -> Plays:
    """The ways in which choices from these intervals make the total."""
    fixed = {own: low for own, (low, high) in spans if key(low) == key(high)}
    loose = [own for own in spans if own[0] not in fixed]
    total -= sum(fixed.values(), fmpq(0))
    if not loose:
        return [] if sign(total) else [Piece(Play(fixed))]
    (first, (low, high)), *rest = loose
    least, most = (total - sum((span[side] for _, span in rest), fmpq(0)) for side in (1, 0))
    low, high = extreme([low, least], 1), extreme([high, most], -1)
    if len(rest) > MAX_SWEPT and compare(low, high) < 0:
        raise Intractable("the equilibria fill a region of too many dimensions")
    cells = sweep(
        first, low, high, lambda own: preceded({**fixed, first: own}, _shared(total - own, rest))
    )
    return joined(cells)
