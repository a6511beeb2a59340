"""The steps of `sustain`, and the inequality between two streams of payoffs that they share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from flint import fmpq_poly

from ludens.equilibria.steps.claims import Claim, Point, claim
from ludens.games.formulas import ONE, ZERO, Formula, make, name, number, substituted
from ludens.repeated.sustaining import algebraic_numbers as algebraic
from ludens.repeated.sustaining.algebraic_numbers import DiscountFactors
from ludens.results import Step

DELTA = name("δ")
NASH, PERFECT = "nash", "subgame-perfect"
# A longer formula would not go on a board.
_LONGEST = 70

History = Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Stream:
    """Payoffs round by round: the `first`, and then the `cycle` over and over if there is one."""

    first: tuple[Formula, ...]
    cycle: tuple[Formula, ...] = ()

    @property
    def total(self) -> Formula:
        """The discounted sum with nothing worked out, such as ``5 + δ·1/(1 - δ)``."""
        terms = [_delayed(own, k) for k, own in enumerate(self.first)]
        if self.cycle:
            once = _delayed(Stream(self.cycle).total, len(self.first))
            terms.append(Formula("/", (once, 1 - DELTA ** len(self.cycle))))
        return Formula("+", tuple(terms)) if terms[1:] else terms[0]

    @property
    def mean(self) -> Formula | None:
        """The total times 1 - δ, if that clears the fraction."""
        if len(self.cycle) != 1:
            return None
        terms = [make("*", own, DELTA**k, 1 - DELTA) for k, own in enumerate(self.first)]
        terms.append(self.cycle[0] * DELTA ** len(self.first))
        kept = tuple(own for own in terms if own is not ZERO)
        return Formula("+", kept) if kept[1:] else make("+", *kept)


def _delayed(amount: Formula, rounds: int) -> Formula:
    return Formula("*", (DELTA**rounds, amount)) if rounds else amount


@dataclass(frozen=True, kw_only=True)
class Inequality:
    """Keeping to a strategy against straying from it, worked down to the discount factor.

    Attributes:
        keeping: What that earns in all, or None if the formulas are too long. So is `straying`.
        holds: Whether keeping is as good at some δ. If not, the lines say that it is worse.
        lines: Under ``totals``, ``means``, ``collected`` and ``solved``, those that it has.
        factors: Where keeping is as good, if the payoffs are rational numbers.
        discount: The one that was given. `numbers` then has what each way earns, and both compared.
    """

    keeping: Formula | None
    straying: Formula | None
    holds: bool
    lines: Mapping[str, Claim]
    factors: DiscountFactors | None = None
    discount: Fraction | None = None
    numbers: Sequence[Claim] = ()


@dataclass(frozen=True, kw_only=True)
class Deterrence(Step):
    """When one deviation does not pay.

    Attributes:
        concept: That whose test it is, or empty if it tests both.
        history: Both players' moves before it.
        action: The move that is made once, before going back to the strategy.
        moves: Or those of another strategy: its first ones, and those that it then repeats.
        length: For Nash reversion, the rounds of punishment if they are limited.
        who: For Nash reversion, what sentences call the player.
    """

    player: str
    inequality: Inequality
    who: str = ""
    concept: str = ""
    history: History = ()
    action: str | None = None
    moves: tuple[Sequence[str], Sequence[str]] | None = None
    length: int | None = None


@dataclass(frozen=True, kw_only=True)
class Conclusion(Step):
    """The discount factors that meet all the `conditions` for one concept."""

    concept: str
    conditions: Sequence[DiscountFactors]
    factors: DiscountFactors


@dataclass(frozen=True, kw_only=True)
class Comparison(Step):
    """Keeping to a strategy against a deviation in plain numbers, for the ending that was given.

    Attributes:
        lines: What keeping earns, what straying earns, and the two compared. Or only what the
            deviation gains; or nothing, if no deviation pays.
        is_mean: Whether those are means per round, and not totals.
    """

    player: str
    concept: str = ""
    history: History = ()
    action: str | None = None
    lines: Sequence[Claim] = ()
    is_mean: bool = False


@dataclass(frozen=True, kw_only=True)
class OneRound(Step):
    """What a player earns in a round of Nash reversion.

    Attributes:
        answer: The `Reversion`, for its agreement and its punishment.
        best: The player's payoff against the agreement, with its best choices put in.
        when: The condition on the letters, if the answer has several cases.
    """

    answer: Any
    incentive: Any
    best: Claim | None = None
    when: Formula | None = None


@dataclass(frozen=True, kw_only=True)
class EmptyThreat(Step):
    """A punisher would rather take another action: `line` compares what the two earn."""

    player: str
    action: str
    line: Claim


def compared(left: Formula, right: Formula, at: Point | None = None) -> Claim:
    """``left ≥ right`` or ``left < right``, whichever is true."""
    holds = Claim((left, right), (">=",)).holds(at or {})
    return claim(left, ">=" if holds else "<", right, at=at)


def worked_out(left: Formula, right: Formula, values: Point) -> tuple[Claim, ...]:
    """Two formulas with the values put in, each equal to its amount, and then those compared."""
    sums = [put_in(own, values) for own in (left, right)]
    amounts = [_folded(own) for own in sums]
    lines = (claim(own, "==", amount) for own, amount in zip(sums, amounts, strict=True))
    return *lines, compared(amounts[0], amounts[1])


def put_in(formula: Formula, values: Point) -> Formula:
    """With values for names, and nothing worked out."""
    if formula.operation == "name":
        return values.get(formula.value, formula)
    parts = tuple(put_in(own, values) for own in formula.parts)
    if formula.operation == "*" and parts[0] is -ONE:
        # The -1 that stands for a minus sign would be printed beside a number.
        return make("*", *map(_folded, parts))
    return Formula(formula.operation, parts, formula.value) if parts else formula


def _folded(formula: Formula) -> Formula:
    return make(formula.operation, *map(_folded, formula.parts)) if formula.parts else formula


def in_delta(polynomial: fmpq_poly) -> Formula:
    terms = [number(own) * DELTA**k for k, own in enumerate(polynomial.coeffs()) if own]
    return make("+", *terms)


def inequality(
    keeping: Stream | Formula,
    straying: Stream | Formula,
    point: Point,
    discount: Fraction | None,
    *,
    collected: tuple[Formula, Formula] | None,
    solved: Sequence[Any] = (),
    factors: DiscountFactors | None = None,
) -> Inequality:
    """Every line is checked at the point, where keeping is as good if it is anywhere.

    Args:
        collected: The two sides once like terms are together.
        solved: The terms and relations of the last line.
    """
    streams = keeping, straying
    left, right = (own.total if isinstance(own, Stream) else own for own in streams)
    first = compared(left, right, point)
    [relation], lines = first.relations, {}
    means = [own.mean if isinstance(own, Stream) else None for own in streams]
    sides: dict[str, Any] = {
        "totals": (left, right),
        "means": all(means) and means,
        "collected": collected,
    }
    for key, pair in sides.items():
        if pair and max(own.size for own in pair) <= _LONGEST:
            lines[key] = claim(pair[0], relation, pair[1], at=point)
    if solved:
        lines["solved"] = claim(*solved, at=point)
    is_short, numbers = "totals" in lines, tuple[Claim, ...]()
    if discount is not None:
        given = {DELTA.value: number(discount)}
        left_here, right_here = (
            own if is_short else substituted(own, given) for own in first.terms
        )
        numbers = worked_out(left_here, right_here, given)
    return Inequality(
        keeping=left if is_short else None,
        straying=right if is_short else None,
        holds=relation == ">=",
        lines=lines,
        factors=factors,
        discount=discount,
        numbers=numbers,
    )


def rational_inequality(
    keeping: Stream | Formula,
    straying: Stream | Formula,
    gain: fmpq_poly,
    discount: Fraction | None,
) -> Inequality:
    """For payoffs that are rational numbers. The polynomial is positive where straying pays."""
    factors = algebraic.nowhere_positive([gain])
    while gain and not gain(1):
        gain //= fmpq_poly([1, -1])
    terms: list[Any] = gain.coeffs()
    if gain.degree() == 1:
        collected = -number(terms[1]) * DELTA, number(terms[0])
        collected = collected if terms[1] < 0 else (number(-terms[0]), number(terms[1]) * DELTA)
    else:
        losses, gains = ([max(side * own, 0) for own in terms] for side in (-1, 1))
        collected = in_delta(fmpq_poly(losses)), in_delta(fmpq_poly(gains))
    return inequality(
        keeping,
        straying,
        {DELTA.value: _inside(factors)},
        discount,
        collected=collected if gain.degree() > 0 else None,
        solved=_bounds(factors),
        factors=factors,
    )


def _inside(factors: DiscountFactors) -> Formula:
    """A rational δ in the set, or any if it has none."""
    for part in reversed(factors.intervals):
        if part.low < part.high:
            return number(algebraic.between(part.low, part.high))
        if part.low.fraction is not None:
            return number(part.low.fraction)
    return ONE / 2


def _bounds(factors: DiscountFactors) -> Sequence[Any]:
    """The set as a line of mathematics, if it is one interval with rational ends."""
    if len(factors.intervals) != 1:
        return ()
    low, high = factors.intervals[0].low.fraction, factors.intervals[0].high.fraction
    if low is None or high is None or high - low == 1:
        return ()
    if low == high or high == 1:
        return DELTA, "==" if low == high else ">=", low
    return (low, "<=", DELTA, "<=", high) if low else (DELTA, "<=", high)
