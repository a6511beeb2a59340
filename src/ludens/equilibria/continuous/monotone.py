"""Bayes-Nash equilibria with real-valued types: linear rules, bidding functions and cutoffs.

A candidate comes from first-order conditions, which hold only locally. It is kept only if every
type's choice is then proved to be a global best reply. There may be other equilibria.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import partial
from itertools import permutations, product
from math import prod
from typing import Any

from flint import fmpq

from ludens.equilibria.continuous.plays import (
    Case,
    Known,
    Play,
    Plays,
    Rule,
    best_choices,
    ends_of,
    expected,
    is_among,
    options_of,
    rule_of,
)
from ludens.equilibria.continuous.subgames import Subgame
from ludens.games.description import Move
from ludens.games.formulas import ONE, Formula
from ludens.numerics.real_algebra.cells import (
    Piece,
    Range,
    joined,
    sampled,
    sweep,
    variable_named,
    written,
)
from ludens.numerics.real_algebra.equations import echelon, isolated_solutions
from ludens.numerics.real_algebra.formulas import Exactly, extreme
from ludens.numerics.real_algebra.reals import (
    Intractable,
    Real,
    Undefined,
    Value,
    Variable,
    at,
    coefficients,
    compare,
    derivative,
    factors,
    numerator,
    sign,
    variables_of,
)
from ludens.numerics.real_algebra.roots import horner
from ludens.runtime.limits.language import MAX_BRANCHES

# From a type to a choice. A player who learns nothing has the type None.
Strategy = Callable[[Any], Any]

# Where a linear rule is first tried: its choices for the lowest and the highest type, as shares of
# the set, and the type whose first-order condition is taken, as a share of the types.
_STARTS = (
    (10, 80, 90),
    (10, 80, 50),
    (10, 80, 15),
    (30, 45, 50),
    (80, 10, 50),
    (2, 12, 50),
    (30, -20, 15),
    (-20, 30, 85),
)


@dataclass(frozen=True)
class Bidder:
    """A player with one move, who knows one real draw or none."""

    move: Move
    draw: Move | None
    payoff: Formula


class Bayesian:
    """One stage after private draws. `bidders` are those who do not copy another."""

    def __init__(self, game: Subgame, known: Known) -> None:
        self.game, self.known, self.twins = game, known, dict(game.twins)
        self.everyone = []
        for move, knows in zip(game.choices, game.knowledge, strict=True):
            own = [draw for draw in game.draws if draw.name in knows | move.needs]
            is_plain = (
                move.when is ONE and sum(other.owner == move.owner for other in game.choices) == 1
            )
            if not is_plain or own[1:]:
                raise Intractable(f"{move.owner} has several moves or several private draws")
            if not all(draw.is_real and draw.when is ONE for draw in own):
                raise Intractable(f"a draw that {move.owner} sees is tied to other moves or draws")
            self.everyone.append(Bidder(move, own[0] if own else None, game.payoff_of(move)))
        self.bidders = [own for own in self.everyone if own.move.name not in self.twins]
        pending = {turn.move.name for turn in game.turns}
        if any(own.draw and own.draw.needs & pending for own in self.bidders):
            raise Intractable("a private draw depends on another")

    def types(self, bidder: Bidder) -> tuple[Any, Any]:
        return ends_of(bidder.draw, self.known) if bidder.draw else (None, None)

    def seen(self, bidder: Bidder, kind: Any) -> Known:
        return {**self.known, bidder.draw.name: kind} if bidder.draw else self.known

    def planned(self, strategies: Sequence[Strategy], known: Known) -> Known:
        """With the choices that are not known yet made as the strategies say."""
        plans = dict(zip((own.move.name for own in self.bidders), strategies, strict=True))
        choices = {
            name: plans[self.twins.get(name, name)](own.draw and known[own.draw.name])
            for own in self.everyone
            if (name := own.move.name) not in known
        }
        return {**known, **choices}

    def mean(
        self, formulas: Sequence[Formula], strategies: Sequence[Strategy], known: Known
    ) -> Sequence[Value]:
        """Over the draws that are not known."""
        unknown = [draw for draw in self.game.draws if draw.name not in known]
        return expected(
            unknown, known, lambda own: list(map(Exactly(self.planned(strategies, own)), formulas))
        )

    def worth(
        self, bidder: Bidder, strategies: Sequence[Strategy], kind: Any, choice: Any
    ) -> Value:
        return self.mean(
            [bidder.payoff], strategies, {**self.seen(bidder, kind), bidder.move.name: choice}
        )[0]

    def is_equilibrium(self, strategies: Sequence[Strategy]) -> bool:
        def check(bidder: Bidder, strategy: Strategy, kind: Any) -> None:
            best = best_choices(
                bidder.move,
                self.seen(bidder, kind),
                lambda own: (self.worth(bidder, strategies, kind, own), None),
            )
            if not is_among(strategy(kind), best):
                raise Undefined

        try:
            for bidder, strategy in zip(self.bidders, strategies, strict=True):
                self.each_type(bidder, partial(check, bidder, strategy))
        except Undefined:
            return False
        return True

    def each_type(self, bidder: Bidder, function: Strategy) -> Any:
        """The function as a rule. Single types have no probability, and are left out."""
        if not bidder.draw:
            return function(None)
        cases: list[Case] = []
        for cell in sweep(bidder.draw.name, *self.types(bidder), function, points=False):
            own = cell.range
            assert own
            if cases and written(cases[-1].choice) == written(cell.result):
                own = Range(own.variable, cases.pop().ranges[0].low, own.high)
            cases.append(Case(cell.result, ranges=(own,)))
        return rule_of(cases)

    def play(self, strategies: Sequence[Strategy]) -> Play:
        rules = {
            own.move.name: self.each_type(own, plan)
            for own, plan in zip(self.bidders, strategies, strict=True)
        }
        return Play(rules, tuple(self.mean(self.game.payoffs, strategies, self.known)))


def monotone_equilibria(game: Subgame, known: Known) -> Plays:
    """With real choices the first that is found, and otherwise all the cutoffs that are."""
    stage, found = Bayesian(game, known), dict[Any, Piece[Play]]()
    is_real = any(own.move.is_real for own in stage.bidders)
    tried, plain = set(), []

    def test(strategies: Sequence[Strategy], form: Hashable) -> None:
        if stage.is_equilibrium(strategies):
            found[form] = Piece(stage.play(strategies))

    for candidates in _families(stage):
        with suppress(Undefined, Intractable):
            for strategies in candidates:
                rules = list(map(stage.each_type, stage.bidders, strategies))
                if (form := written(rules)) in tried:
                    continue
                tried.add(form)
                # That all types do the same, as when nobody can win, is the last resort.
                if is_real and not any(isinstance(own, Rule) for own in rules):
                    plain.append((strategies, form))
                else:
                    test(strategies, form)
                if found and is_real:
                    return list(found.values())
    for strategies, form in plain:
        with suppress(Intractable):
            test(strategies, form)
        if found:
            break
    if not found:
        raise Intractable("no equilibrium has a simple formula")
    return list(found.values())


def _families(stage: Bayesian) -> Iterator[Iterator[list[Strategy]]]:
    alike = len({(own.move.among, own.draw and own.draw.among) for own in stage.bidders}) == 1
    shapes: list[list[Any]] = []
    for own in stage.bidders:
        options = (
            [] if own.move.is_real else [value for value, _ in options_of(own.move, stage.known)]
        )
        pairs = list(permutations(options, 2)) if own.draw else []
        shapes.append([*pairs, *zip(options)] or [None])
    if prod(map(len, shapes)) > MAX_BRANCHES:
        raise Intractable("there are too many rules to try")
    for start in _STARTS if [None] in shapes else _STARTS[:3]:
        if alike and shapes[0] == [None]:
            yield _bidding_functions(stage, start)
        yield from (_fitted(stage, start, own) for own in product(*shapes))
    if alike and shapes[0] == [None]:
        # Where nobody can win, as under a reserve above all values, there is no condition to solve.
        yield iter([[_clipped(stage, own, lambda kind: kind) for own in stage.bidders]])


def _share(low: Any, high: Any, percent: int) -> Value:
    return low + (high - low) * fmpq(percent, 100)


def _unknown(stack: ExitStack, name: str, low: Value, high: Value, percent: int) -> Any:
    """A variable near a share of an interval. What is noted of it is dropped."""
    return stack.enter_context(
        sampled(variable_named(name), _share(low, high, percent), _share(low, high, percent + 1))
    )


def _finite_ends(stage: Bayesian, bidder: Bidder) -> tuple[Value, Value]:
    """The ends of a set of real choices, or where one is infinite, a width that suits the types."""
    scales = [
        end
        for own in stage.bidders
        if own.draw
        for end in (stage.types(own)[1], -stage.types(own)[0])
    ]
    width, (low, high) = (
        extreme(scales, 1),
        ends_of(bidder.move, stage.seen(bidder, stage.types(bidder)[1])),
    )
    if low is None:
        low = -width if high is None else high - width
    return low, low + width if high is None else high


def _clipped(stage: Bayesian, bidder: Bidder, plan: Strategy) -> Strategy:
    def strategy(kind: Any) -> Value:
        choice = plan(kind)
        for end, side in zip(ends_of(bidder.move, stage.seen(bidder, kind)), (1, -1), strict=True):
            choice = choice if end is None else extreme([choice, end], side)
        return choice

    return strategy


def _line(stack: ExitStack, stage: Bayesian, bidder: Bidder, start: Sequence[int]) -> list[Any]:
    """The unknown coefficients of a linear rule, or of a constant one for a player with no type."""
    low, high = _finite_ends(stage, bidder)
    if not bidder.draw:
        return [_unknown(stack, "level", low, high, max(start[:2]) * 2 // 3)]
    least, most = stage.types(bidder)
    slope = (_share(low, high, start[1]) - _share(low, high, start[0])) / (most - least)
    slope = _unknown(stack, "slope", slope, slope + slope * sign(slope), 0)
    return [_unknown(stack, "level", low - slope * least, high - slope * least, start[0]), slope]


def _condition(
    stack: ExitStack,
    stage: Bayesian,
    bidder: Bidder,
    strategies: Sequence[Strategy],
    own: Strategy,
    share: int,
) -> tuple[Value, Any]:
    """The slope of a type's payoff at its own choice, and that type."""
    kind = _unknown(stack, "type", *stage.types(bidder), share) if bidder.draw else None
    planned, (low, high) = own(kind), _finite_ends(stage, bidder)
    with ExitStack() as inner:
        choice = _unknown(inner, "choice", planned, planned + (high - low) / 100, 0)
        slope = derivative(stage.worth(bidder, strategies, kind, choice), choice.symbols[0])
    return at(slope, {choice.symbols[0]: planned}), kind


def _polynomial(terms: Sequence[Value]) -> Strategy:
    return lambda kind: horner(terms, fmpq(0) if kind is None else kind)


def _cutoff(options: Sequence[Any], point: Value) -> Strategy:
    return lambda kind: options[compare(kind, point) > 0]


def _fitted(
    stage: Bayesian, start: Sequence[int], shapes: Sequence[Sequence[Any] | None]
) -> Iterator[list[Strategy]]:
    """Linear rules for real choices, and for the others a cutoff between the shape's two options.

    A shape of one option is always chosen.
    """

    def plan(bidder: Bidder, shape: Sequence[Any] | None, terms: Sequence[Value]) -> Strategy:
        if shape is None:
            return _clipped(stage, bidder, _polynomial(terms))
        return _cutoff(shape, terms[0]) if shape[1:] else lambda _: shape[0]

    with ExitStack() as stack:
        unknowns = [
            _line(stack, stage, own, start)
            if shape is None
            else [_unknown(stack, "cutoff", *stage.types(own), start[2]) for _ in shape[1:]]
            for own, shape in zip(stage.bidders, shapes, strict=True)
        ]
        strategies, equations = list(map(plan, stage.bidders, shapes, unknowns)), list[Value]()
        for bidder, shape, terms, own in zip(
            stage.bidders, shapes, unknowns, strategies, strict=True
        ):
            if shape is None:
                slope, kind = _condition(stack, stage, bidder, strategies, own, start[2])
                equations += coefficients(numerator(slope), kind.symbols[0]) if kind else [slope]
            elif terms:
                first, second = (
                    stage.worth(bidder, strategies, terms[0], option) for option in shape
                )
                equations.append(first - second)
        variables = [own.symbols[0] for terms in unknowns for own in terms]
        alike = len({*map(len, unknowns)}) == 1 and unknowns[1:]
        # Where the conditions leave a choice, like players are taken to play alike.
        tied = (
            [a - b for terms in unknowns[1:] for a, b in zip(terms, unknowns[0], strict=False)]
            if alike
            else []
        )
        points = [*isolated_solutions([*equations, *tied], variables)] if tied else []
        points += isolated_solutions(equations, variables)
        solutions = [
            [[point[own.symbols[0]] for own in terms] for terms in unknowns]
            for point in points
            if all(
                own.sample is not None and own.level < variables[0].level
                for v in point.values()
                for own in variables_of(v)
            )
        ]
    for solution in solutions:
        yield list(map(plan, stage.bidders, shapes, solution))


def _bidding_functions(stage: Bayesian, start: Sequence[int]) -> Iterator[list[Strategy]]:
    """Rules that all use, and that solve the first-order condition as a differential equation.

    Against rivals whose rule is the tangent to the true one, a type has the same condition.
    """
    bidder, count = stage.bidders[0], len(stage.bidders)
    with ExitStack() as stack:
        level, slope = terms = _line(stack, stage, bidder, start)
        condition, kind = _condition(
            stack, stage, bidder, [_polynomial(terms)] * count, _polynomial(terms), start[2]
        )
        # From here on the level stands for the type's own bid.
        condition = numerator(at(condition, {level.symbols[0]: level - slope * kind}))
        families = [
            own
            for factor, _ in factors(condition)[1]
            if (
                own := _rational_solutions(
                    factor, kind.symbols[0], level.symbols[0], slope.symbols[0]
                )
            )
        ]
    variable = kind.symbols[0]
    for particular, homogeneous in families:
        for side, entry, bid, out in (
            _entries(stage) if homogeneous is not None else [(1, None, None, None)]
        ):
            rule = particular
            with suppress(Undefined):
                if entry is not None:
                    rule = _through(particular, homogeneous, variable, entry, bid)

                def plan(kind: Value, rule: Value = rule, ends: Any = (side, entry, out)) -> Value:
                    is_out = ends[1] is not None and compare(kind, ends[1]) == -ends[0]
                    return ends[2] if is_out else at(rule, {variable: kind})

                yield [_clipped(stage, own, plan) for own in stage.bidders]


def _through(
    particular: Value, homogeneous: Any, variable: Variable, kind: Value, bid: Any
) -> Value:
    """The solution with which this type makes this bid."""
    return particular + homogeneous * at((bid - particular) / homogeneous, {variable: kind})


def _rational_solutions(
    equation: Real, kind: Variable, bid: Variable, slope: Variable
) -> tuple[Value, Value | None] | None:
    """For ``a β' + b β + c = 0``, a rational solution and one of the homogeneous equation."""
    zero = {bid: fmpq(0), slope: fmpq(0)}
    a, b, c = derivative(equation, slope), derivative(equation, bid), at(equation, zero)
    if (
        variables_of(a) & zero.keys()
        or variables_of(b) & zero.keys()
        or not equation.variables & zero.keys()
    ):
        return None
    if any(kind in own.variables and own is not kind for own in equation.symbols):
        return None
    if not isinstance(a, Real) and not a:
        return -c / b, None
    # In an auction the denominator is the chance of winning, which is a power of a factor of `a`.
    order = derivative(a, kind) if isinstance(a, Real) and kind in a.variables else None
    times = b / order if order is not None else fmpq(0)
    bottom = a ** int(times.p) if isinstance(times, fmpq) and times.q == 1 and times > 0 else a
    degree = len(coefficients(bottom, kind)) + len(coefficients(c, kind))
    basis = [kind.real**k / bottom for k in range(degree + 1)]
    columns = [
        coefficients(numerator(own * bottom**2), kind)
        for own in (*(a * derivative(f, kind) + b * f for f in basis), -c)
    ]
    rows = echelon(
        [
            [own[k] if k < len(own) else fmpq(0) for own in columns]
            for k in range(max(map(len, columns)))
        ]
    )
    if len(basis) in rows:
        return None
    particular = sum((row[-1] * basis[k] for k, row in rows.items()), fmpq(0))
    for free in (k for k in range(len(basis)) if k not in rows):
        return particular, basis[free] - sum(
            (row[free] * basis[k] for k, row in rows.items()), fmpq(0)
        )
    return particular, None


def _entries(stage: Bayesian) -> Iterator[tuple[int, Any, Any, Any]]:
    """Where a bidding function may start: the side on which it lies, a type and its bid, and the
    choice of the types that stay out. The first to enter is indifferent at a reserve price."""
    bidder, count = stage.bidders[0], len(stage.bidders)
    ends, types = _finite_ends(stage, bidder), stage.types(bidder)
    for side, out, far, edge in ((1, *ends, types[0]), (-1, *ends[::-1], types[1])):
        yield side, edge, out, out
        alone = [lambda _, out=out: out] * count
        cells = sweep(
            "choice",
            *ends,
            partial(stage.worth, bidder, alone, types[0]),
            (False, False),
        )
        for reserve in (cell.value for cell in cells if not cell.range):

            def indifferent(
                kind: Value, bids: Any = (out, far), side: int = side, reserve: Value = reserve
            ) -> list[Piece[Value]]:
                rivals = [_cutoff(bids[::side], kind)] * count
                gain = stage.worth(bidder, rivals, kind, reserve) - stage.worth(
                    bidder, rivals, kind, bids[0]
                )
                return [] if compare(gain, fmpq(0)) else [Piece(kind)]

            for own in joined(sweep("type", *types, indifferent, (False, False))):
                yield from [] if own.ranges else [(side, own.result, reserve, out)]
