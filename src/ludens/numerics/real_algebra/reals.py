"""Quotients of polynomials in variables, roots, logarithms and exponentials, and their signs."""

import random
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache
from typing import Any, TypeAlias, TypeVar

from flint import arb, ctx, fmpq, fmpq_mpoly_ctx

from ludens.runtime.budget import current_budget
from ludens.runtime.limits.language import MAX_ALGEBRAIC_DEGREE, MAX_ALGEBRAIC_TERMS, MAX_SIGNS

Polynomial = Any
Made = TypeVar("Made", bound="Symbol")

FIRST_BITS = 128
# No algorithm is known that tells whether a sum of logarithms is zero, so this much agreement does.
_TRANSCENDENTAL_BITS = 2048


class Intractable(Exception):
    """Algebra cannot give the answer. The message is a clause that says why."""


class Finding(Exception):
    """Ends a sweep early, with something that holds throughout the present cell."""


class Undefined(Finding):
    """A division by zero, or a root or logarithm that does not exist."""


@dataclass
class Session:
    """One computation: its symbols, the variables being swept, and the work that it has left."""

    signs: int = MAX_SIGNS
    symbols: dict[Hashable, Any] = field(default_factory=dict)
    swept: list["Variable"] = field(default_factory=list)
    factors: dict[Hashable, Any] = field(default_factory=dict)
    generator: random.Random = field(default_factory=lambda: random.Random(0))

    def symbol(self, key: Hashable, make: Callable[[], Made]) -> Made:
        if key not in self.symbols:
            made = make()
            made.rank = len(self.symbols)
            self.symbols[key] = made
        return self.symbols[key]


_session: ContextVar[Session] = ContextVar("session")
session = _session.get


@contextmanager
def exactly(signs: int = MAX_SIGNS) -> Iterator[None]:
    """Functions live within one such block. An inner block may take so many comparisons at most."""
    token = None if _session.get(None) else _session.set(Session())
    own = session()
    kept = max(own.signs - signs, 0)
    own.signs -= kept
    try:
        yield
    except RecursionError:
        raise Intractable("too many moves follow each other") from None
    finally:
        own.signs += kept
        if token:
            _session.reset(token)


def spend(work: int) -> None:
    """Count work in units of one short comparison, so that giving up never depends on the clock."""
    own = session()
    own.signs -= work
    if own.signs < 0:
        raise Intractable("there are too many cases")
    if own.signs % 256 < work:
        current_budget().check()


class Symbol:
    """What polynomials are in. One that has a `relation` is a root of that monic polynomial.

    Attributes:
        rank: Above that of every symbol in its definition.
        arguments: The functions in its definition.
    """

    rank = 0
    degree = 0
    arguments: tuple["Value", ...] = ()
    variables: frozenset["Variable"] = frozenset()
    _known: tuple[Any, arb] | None = None

    @property
    def real(self) -> "Real":
        return Real((self,), ring(1).gen(0))

    @property
    def relation(self) -> "Real":
        raise NotImplementedError

    def ball(self) -> arb:
        """Its value at the samples, to about the working precision."""
        stamp = ctx.prec, [own.sample for own in self.variables]
        if not self._known or self._known[0] != stamp:
            self._known = stamp, self.enclosure()
        return self._known[1]

    def enclosure(self) -> arb:
        raise NotImplementedError

    def remade(self, arguments: Sequence["Value"]) -> "Value":
        """The same function of other arguments."""
        raise NotImplementedError

    def derivative(self, variable: "Variable") -> "Value":
        raise NotImplementedError


class Variable(Symbol):
    """A number that may be anywhere in an open interval.

    Attributes:
        level: Its place among the variables that are being swept, from the outermost.
        noted: The polynomials whose signs were asked for, and in which it is the innermost.
    """

    def __init__(self, name: str) -> None:
        self.name, self.variables = name, frozenset([self])
        self.sample: Any = None
        self.level = 0
        self.is_positive = False
        self.noted: dict[Hashable, Real] = {}

    def ball(self) -> arb:
        return arb(self.sample)

    def derivative(self, variable: "Variable") -> "Value":
        return fmpq(variable is self)


@cache
def ring(size: int) -> Any:
    return fmpq_mpoly_ctx.get(("x", size), "lex")


class Real:
    """`top` over `bottom`, which are polynomials in `symbols`. A rational number is never one.

    Symbols run from the highest rank, so that dividing by a symbol's relation lowers its degree.
    """

    __slots__ = ("bottom", "symbols", "top")

    def __init__(
        self, symbols: tuple[Symbol, ...], top: Polynomial, bottom: Polynomial = None
    ) -> None:
        self.symbols, self.top, self.bottom = symbols, top, bottom

    @property
    def variables(self) -> frozenset[Variable]:
        return frozenset().union(*(own.variables for own in self.symbols))

    def over(self, symbols: tuple[Symbol, ...]) -> tuple[Polynomial, Polynomial]:
        """`top` and `bottom` as polynomials in more symbols."""
        if len(symbols) == len(self.symbols):
            return self.top, self.bottom
        places = {k: symbols.index(own) for k, own in enumerate(self.symbols)}
        wider = ring(len(symbols))
        top = self.top.project_to_context(wider, places)
        return top, None if self.bottom is None else self.bottom.project_to_context(wider, places)

    def __add__(self, other: Any) -> "Value":
        if not isinstance(other, Real):
            return Real(
                self.symbols,
                self.top + (other if self.bottom is None else self.bottom * other),
                self.bottom,
            )
        symbols = union(self.symbols, other.symbols)
        (a, b), (c, d) = self.over(symbols), other.over(symbols)
        if b is None and d is None:
            return _trimmed(symbols, a + c, None)
        if b is None or d is None:
            return reduced(symbols, a * d + c if b is None else a + b * c, d if b is None else b)
        return reduced(symbols, a + c, b) if b == d else reduced(symbols, a * d + b * c, b * d)

    def __mul__(self, other: Any) -> "Value":
        if not isinstance(other, Real):
            return Real(self.symbols, self.top * other, self.bottom) if other else fmpq(0)
        symbols = union(self.symbols, other.symbols)
        (a, b), (c, d) = self.over(symbols), other.over(symbols)
        return reduced(symbols, a * c, d if b is None else b if d is None else b * d)

    def __neg__(self) -> "Real":
        return Real(self.symbols, -self.top, self.bottom)

    def __sub__(self, other: Any) -> "Value":
        return self + -other

    def __rsub__(self, other: Any) -> "Value":
        return -self + other

    def __truediv__(self, other: Any) -> "Value":
        """The caller knows that the divisor is not zero; see `divided`."""
        return self * (1 / other if isinstance(other, Real) else 1 / fmpq(other))

    def __rtruediv__(self, other: Any) -> "Value":
        one = ring(len(self.symbols)).constant(1)
        return reduced(
            self.symbols, (one if self.bottom is None else self.bottom) * other, self.top
        )

    def __pow__(self, exponent: int) -> "Value":
        if exponent < 0:
            return 1 / self**-exponent
        check_degree(exponent * self.top.total_degree() // (16 if len(self.top) < 3 else 1))
        bottom = None if self.bottom is None else self.bottom**exponent
        return reduced(self.symbols, self.top**exponent, bottom)

    __radd__ = __add__
    __rmul__ = __mul__


Value: TypeAlias = Real | fmpq


def key(value: Any) -> Hashable:
    """Equal for functions that are written alike. Anything else is its own key."""
    if isinstance(value, Real):
        return value.symbols, str(value.top), str(value.bottom)
    return str(value) if isinstance(value, fmpq) else value


def variables_of(value: Any) -> frozenset[Variable]:
    return value.variables if isinstance(value, Real) else frozenset()


def union(first: tuple[Symbol, ...], second: tuple[Symbol, ...]) -> tuple[Symbol, ...]:
    if first == second:
        return first
    return tuple(sorted({*first, *second}, key=lambda own: -own.rank))


def check_degree(degree: int, terms: int = 0) -> None:
    if degree > MAX_ALGEBRAIC_DEGREE or terms > MAX_ALGEBRAIC_TERMS:
        raise Intractable("the polynomials grow too large")


def reduced(symbols: tuple[Symbol, ...], top: Polynomial, bottom: Polynomial = None) -> Value:
    """The quotient in lowest terms, with each root raised to less than its degree."""
    if len(top) > MAX_ALGEBRAIC_TERMS:
        check_degree(0, len(top))
    position = 0
    while position < len(symbols):
        own = symbols[position]
        if own.degree and any(
            p.degrees()[position] >= own.degree for p in (top, bottom) if p is not None
        ):
            wider = union(symbols, own.relation.symbols)
            (top, bottom), symbols = Real(symbols, top, bottom).over(wider), wider
            relation = own.relation.over(symbols)[0]
            top, bottom = top % relation, None if bottom is None else bottom % relation
        position += 1
    if bottom is not None:
        if not (shared := top.gcd(bottom)).is_one():
            top, bottom = top / shared, bottom / shared
        lead = bottom.leading_coefficient()
        top, bottom = top / lead, None if bottom.is_constant() else bottom / lead
    if bottom is not None and not any(own.variables for own in symbols):
        return _rationalised(symbols, top, bottom)
    return _trimmed(symbols, top, bottom)


def _rationalised(symbols: tuple[Symbol, ...], top: Polynomial, bottom: Polynomial) -> Value:
    """A constant, with no square root below the line. With variables that would add false poles."""
    position = next(k for k, degree in enumerate(bottom.degrees()) if degree)
    if symbols[position].degree == 2:
        conjugate = 2 * bottom.subs({position: 0}) - bottom
        if sign_at_samples(symbols, conjugate):
            return reduced(symbols, top * conjugate, bottom * conjugate)
    return _trimmed(symbols, top, bottom)


def _trimmed(symbols: tuple[Symbol, ...], top: Polynomial, bottom: Polynomial) -> Value:
    """Without the symbols that do not occur."""
    degrees = top.degrees()
    if bottom is None and top.is_constant():
        return top.leading_coefficient() if top else fmpq(0)
    if all(degrees):
        return Real(symbols, top, bottom)
    below = degrees if bottom is None else bottom.degrees()
    kept = [
        k for k, (above, under) in enumerate(zip(degrees, below, strict=True)) if above or under
    ]
    narrower, places = ring(len(kept)), {k: place for place, k in enumerate(kept)}
    top, bottom = (
        None if p is None else p.project_to_context(narrower, places) for p in (top, bottom)
    )
    return Real(tuple(symbols[k] for k in kept), top, bottom)


def numerator(value: Value) -> Value:
    return _trimmed(value.symbols, value.top, None) if isinstance(value, Real) else value


def denominator(value: Value) -> Value:
    if isinstance(value, Real) and value.bottom is not None:
        return _trimmed(value.symbols, value.bottom, None)
    return fmpq(1)


def coefficients(polynomial: Value, symbol: Symbol) -> list[Value]:
    """Those of the powers of a symbol, from the constant up. There is no denominator."""
    if not isinstance(polynomial, Real) or symbol not in polynomial.symbols:
        return [polynomial]
    position, rest, found = polynomial.symbols.index(symbol), polynomial.top, list[Value]()
    while rest:
        found.append(_trimmed(polynomial.symbols, rest.subs({position: 0}), None))
        rest = rest.derivative(position) / len(found)
    return found


def factors(polynomial: Value) -> tuple[fmpq, list[tuple[Real, int]]]:
    """A polynomial's constant, and its irreducible factors with their powers."""
    if not isinstance(polynomial, Real):
        return polynomial, []
    known, own = session().factors, key(polynomial)
    if own not in known:
        check_degree(polynomial.top.total_degree() // 16, len(polynomial.top))
        spend(len(polynomial.top))
        constant, parts = polynomial.top.factor()
        known[own] = constant, [(_trimmed(polynomial.symbols, p, None), int(k)) for p, k in parts]
    return known[own]


def ball(value: Value) -> arb:
    """The value at the samples, at the working precision."""
    if not isinstance(value, Real):
        return arb(value)
    top = _ball(value.symbols, value.top)
    return top if value.bottom is None else top / _ball(value.symbols, value.bottom)


def _ball(symbols: Sequence[Symbol], polynomial: Polynomial) -> arb:
    balls, total = [own.ball() for own in symbols], arb(0)
    for powers, coefficient in polynomial.terms():
        term = arb(coefficient)
        for base, power in zip(balls, powers, strict=True):
            if power:
                term *= base if power == 1 else base ** int(power)
        total += term
    return total


def precisions() -> Iterator[int]:
    """Doubles the working precision each time round, for a caller that stops when it has enough."""
    for doublings in range(10):
        yield FIRST_BITS << doublings
    raise Intractable("two numbers are too close to tell apart")


def sign_at_samples(symbols: tuple[Symbol, ...], polynomial: Polynomial) -> int:
    if any(each.sample is None for own in symbols for each in own.variables):
        raise Intractable("a formula in a rule cannot be simplified")
    samples = [own.sample for own in symbols if isinstance(own, Variable)]
    if len(samples) == len(symbols):
        if not (value := polynomial(*samples)):
            raise Intractable("a sample fell on a root")
        return 1 if value > 0 else -1
    least = None
    for bits in precisions():
        with ctx.workprec(bits):
            spend(len(polynomial) * bits // FIRST_BITS)
            value = _ball(symbols, polynomial)
            if value > 0 or value < 0:
                return 1 if value > 0 else -1
            if bits > FIRST_BITS:
                least = least or _separation(Real(symbols, polynomial))
                if abs(value) < least:
                    break
    return 0


def _separation(polynomial: Real) -> fmpq:
    """A bound below the size of the polynomial's value at the samples, unless that is zero."""
    unknown = session().symbol("value", lambda: Variable("value"))
    rest = unknown.real - polynomial
    while isinstance(rest, Real) and (
        others := [own for own in rest.symbols if own is not unknown]
    ):
        fixed = {
            k: own.sample
            for k, own in enumerate(rest.symbols)
            if own in others and isinstance(own, Variable)
        }
        if fixed:
            rest = _trimmed(rest.symbols, rest.top.subs(fixed), None)
        elif others[0].degree:
            rest = resultant(rest, others[0])
        else:
            return fmpq(1, 2**_TRANSCENDENTAL_BITS)
    sizes = [abs(own) for own in coefficients(rest, unknown) if isinstance(own, fmpq) and own]
    # Cauchy's bound, for the polynomial whose roots are the reciprocals.
    return sizes[0] / (sizes[0] + max(sizes))


def resultant(polynomial: Real, root: Symbol) -> Value:
    """The product of the polynomial's values at all the roots of the symbol's relation."""
    symbols = union(polynomial.symbols, root.relation.symbols)
    first, second = polynomial.over(symbols)[0], root.relation.over(symbols)[0]
    # The bound is loose, but past it one resultant can take minutes, and cannot be interrupted.
    check_degree(first.total_degree() * root.degree // 4, len(first) * len(second) // 4)
    spend(len(first) * len(second))
    return reduced(symbols, first.resultant(second, symbols.index(root)))


def sign_here(value: Value) -> int:
    """The sign at the samples, with nothing noted. Samples are generic, so 0 means always zero."""
    if not isinstance(value, Real):
        return (value > 0) - (value < 0)
    spend(1 + len(value.top) // 4)
    found = (
        sign_at_samples(value.symbols, value.top)
        if value.bottom is None
        else _sign_of(numerator(value))
    )
    return found if value.bottom is None else found * _sign_of(denominator(value))


def _sign_of(polynomial: Value) -> int:
    if isinstance(polynomial, Real):
        return sign_at_samples(polynomial.symbols, polynomial.top)
    return 1 if polynomial > 0 else -1


def sign(value: Value) -> int:
    """The sign, which the sweeps then keep the same throughout the present cell."""
    found = sign_here(value)
    if found and isinstance(value, Real):
        note(numerator(value))
        note(denominator(value))
    return found


def note(polynomial: Value) -> None:
    """Have the innermost of its variables cut its interval at the polynomial's roots."""
    if not isinstance(polynomial, Real) or not (variables := polynomial.variables):
        return
    if all(isinstance(own, Variable) and own.is_positive for own in polynomial.symbols):
        signs = {own > 0 for own in polynomial.top.coeffs()}
        if len(signs) == 1:
            return
    max(variables, key=lambda own: own.level).noted[key(polynomial)] = polynomial


@contextmanager
def unnoted() -> Iterator[None]:
    """Within this block, comparisons hold only at the samples."""
    kept = [(own, own.noted) for own in session().swept]
    for own, _ in kept:
        own.noted = {}
    try:
        yield
    finally:
        for own, noted in kept:
            own.noted = noted


def compare(first: Value, second: Value) -> int:
    return sign(first - second)


def is_same(first: Any, second: Any) -> bool:
    """Whether two functions are equal throughout the present cell. Nothing is noted."""
    if isinstance(first, Real) or isinstance(second, Real):
        return (
            isinstance(first, Value) and isinstance(second, Value) and not sign_here(first - second)
        )
    return bool(first == second)


def is_sampled(value: Value) -> bool:
    """The variable of a rule or a range has no sample once its sweep is over."""
    return all(own.sample is not None for own in variables_of(value))


def divided(top: Value, bottom: Value) -> Value:
    if is_sampled(bottom) and not sign(bottom):
        raise Undefined
    return top / bottom


def at(value: Value, values: Mapping[Variable, Value]) -> Value:
    """The function with others in the place of some of its variables."""
    if not isinstance(value, Real):
        return value
    new: dict[int, Value] = {}
    for position, own in enumerate(value.symbols):
        if isinstance(own, Variable):
            given = values.get(own)
            if given is not None and key(given) != key(own.real):
                new[position] = given
        elif not own.variables.isdisjoint(values):
            moved = [at(argument, values) for argument in own.arguments]
            if any(a is not b for a, b in zip(moved, own.arguments, strict=True)):
                new[position] = own.remade(moved)
    if not new:
        return value
    top = _composed(value.symbols, value.top, new)
    return (
        top if value.bottom is None else divided(top, _composed(value.symbols, value.bottom, new))
    )


def _composed(
    symbols: tuple[Symbol, ...], polynomial: Polynomial, new: Mapping[int, Value]
) -> Value:
    if not any(isinstance(own, Real) for own in new.values()):
        return _trimmed(symbols, polynomial.subs(dict(new)), None)
    values = [new.get(k, own.real) for k, own in enumerate(symbols)]
    reals = [own for own in values if isinstance(own, Real)]
    if all(own.bottom is None for own in reals):
        wider = tuple(sorted({s for own in reals for s in own.symbols}, key=lambda own: -own.rank))
        parts = (
            own.over(wider)[0] if isinstance(own, Real) else ring(len(wider)).constant(own)
            for own in values
        )
        return reduced(wider, polynomial.compose(*parts))
    total: Value = fmpq(0)
    for powers, term in polynomial.terms():
        for base, power in zip(values, powers, strict=True):
            term = term * base ** int(power) if power else term
        total += term
    return total


def derivative(value: Value, variable: Variable) -> Value:
    if not isinstance(value, Real):
        return fmpq(0)
    total: Value = fmpq(0)
    for position, own in enumerate(value.symbols):
        if variable in own.variables:
            total += partial(value, position) * own.derivative(variable)
    return total


def partial(value: Real, position: int) -> Value:
    """The derivative by one symbol, with the others held still."""
    top, bottom = value.top, value.bottom
    if bottom is None:
        return _trimmed(value.symbols, top.derivative(position), None)
    return reduced(
        value.symbols,
        top.derivative(position) * bottom - top * bottom.derivative(position),
        bottom**2,
    )
