"""The symbols that are not variables, and the places where a function can change its sign."""

from collections.abc import Iterator, Sequence
from functools import cached_property, cmp_to_key, partial
from math import prod
from typing import Any

from flint import acb_poly, arb, ctx, fmpq, fmpq_poly

from ludens.numerics.real_algebra.reals import (
    Intractable,
    Real,
    Symbol,
    Undefined,
    Value,
    Variable,
    at,
    ball,
    check_degree,
    coefficients,
    denominator,
    derivative,
    factors,
    is_same,
    is_sampled,
    key,
    note,
    numerator,
    reduced,
    resultant,
    ring,
    session,
    sign,
    sign_here,
    union,
    variables_of,
)

# Looking for larger factors of a number under a root would only make it a little shorter.
_SMOOTH_BITS = 16
# Beyond this, FLINT's time grows steeply with the coefficients, and it cannot be stopped.
_ISOLATED_BITS = 1_000


class _Function(Symbol):
    def __init__(self, *arguments: Value) -> None:
        self.arguments = arguments
        self.variables = frozenset().union(*map(variables_of, arguments))


class _Algebraic(_Function):
    """A root of the monic polynomial that has these lower `terms`, which have no denominators."""

    terms: Sequence[Value]

    @cached_property
    def relation(self) -> Real:
        symbols: tuple[Symbol, ...] = (self,)
        for term in self.terms:
            symbols = union(symbols, term.symbols) if isinstance(term, Real) else symbols
        total = (own := ring(len(symbols)).gen(0)) ** self.degree
        for power, term in enumerate(self.terms):
            total += own**power * (term.over(symbols)[0] if isinstance(term, Real) else term)
        return Real(symbols, total)


class Radical(_Algebraic):
    """The positive root of a positive polynomial."""

    def __init__(self, base: Value, degree: int) -> None:
        super().__init__(base)
        self.degree, self.terms = degree, [-base]

    def enclosure(self) -> arb:
        return ball(self.arguments[0]).root(self.degree)

    def remade(self, arguments: Sequence[Value]) -> Value:
        return radical(arguments[0], self.degree)

    def derivative(self, variable: Variable) -> Value:
        base = self.arguments[0]
        return self.real * derivative(base, variable) / (base * self.degree)


class Root(_Algebraic):
    """The real root of a polynomial at a position from the least, of `count` that are distinct."""

    def __init__(self, terms: Sequence[Value], position: int, count: int) -> None:
        super().__init__(*terms)
        self.degree, self.terms, self.position, self.count = len(terms), terms, position, count

    def enclosure(self) -> arb:
        found = _isolated(self.terms)
        return found[self.position] if found and len(found) == self.count else arb("nan")

    def remade(self, arguments: Sequence[Value]) -> Value:
        """At the end of a cell, real roots may meet, or a pair of complex ones become real."""
        terms = [*arguments, fmpq(1)]
        times = [(own, _multiplicity(terms, own)) for own in real_roots(terms)]
        for modulus in (self.degree + 1, 2):
            if len(found := [own for own, k in times for _ in range(k % modulus)]) == self.count:
                return found[self.position]
        raise Intractable("several roots of a polynomial meet")

    def derivative(self, variable: Variable) -> Value:
        moved = horner([derivative(term, variable) for term in self.terms], self.real)
        return -moved / horner(_slopes([*self.terms, fmpq(1)]), self.real)


class Logarithm(_Function):
    def enclosure(self) -> arb:
        return ball(self.arguments[0]).log()

    def remade(self, arguments: Sequence[Value]) -> Value:
        return log(arguments[0])

    def derivative(self, variable: Variable) -> Value:
        return derivative(self.arguments[0], variable) / self.arguments[0]


class Exponential(_Function):
    def enclosure(self) -> arb:
        return ball(self.arguments[0]).exp()

    def remade(self, arguments: Sequence[Value]) -> Value:
        return exp(arguments[0])

    def derivative(self, variable: Variable) -> Value:
        return self.real * derivative(self.arguments[0], variable)


class Power(_Function):
    """A positive polynomial to a power that is not a number."""

    def enclosure(self) -> arb:
        return ball(self.arguments[0]) ** ball(self.arguments[1])

    def remade(self, arguments: Sequence[Value]) -> Value:
        return power(*arguments)

    def derivative(self, variable: Variable) -> Value:
        base, exponent = self.arguments
        by_exponent = (
            derivative(exponent, variable) * _logarithm(base)
            if variable in variables_of(exponent)
            else 0
        )
        return self.real * (exponent * derivative(base, variable) / base + by_exponent)


def horner(terms: Sequence[Value], point: Value) -> Value:
    total: Value = fmpq(0)
    for term in reversed(terms):
        total = total * point + term
    return total


def _slopes(terms: Sequence[Value]) -> list[Value]:
    return [k * term for k, term in enumerate(terms)][1:]


def _multiplicity(terms: Sequence[Value], root: Value) -> int:
    return 0 if sign(horner(terms, root)) else 1 + _multiplicity(_slopes(terms), root)


def _positive_factors(value: Value) -> Iterator[tuple[Value, int]]:
    """Positive polynomials and whole numbers, with the powers that make this positive function."""
    constant = fmpq(1)
    for polynomial, direction in ((numerator(value), 1), (denominator(value), -1)):
        scale, parts = factors(polynomial)
        constant *= abs(scale) ** direction
        for part, power in parts:
            yield part * sign(part), power * direction
    for whole, direction in ((constant.p, 1), (constant.q, -1)):
        for prime, power in whole.factor_smooth(_SMOOTH_BITS):
            yield fmpq(prime), int(power) * direction


def radical(base: Value, degree: int) -> Value:
    """The root that is not negative."""
    if not is_sampled(base) and isinstance(denominator(base), fmpq):
        return session().symbol(("radical", key(base), degree), lambda: Radical(base, degree)).real
    if (direction := sign(base)) <= 0 or degree == 1:
        if direction < 0 and degree > 1:
            raise Undefined
        return base if direction else fmpq(0)
    check_degree(degree)
    outside: Value = fmpq(1)
    inside: Value = fmpq(1)
    for part, power in _positive_factors(base):
        outside *= part ** (power // degree)
        inside *= part ** (power % degree)
    if isinstance(inside, fmpq) and (whole := inside.p.root(degree)) ** degree == inside:
        return outside * fmpq(whole)
    own = session().symbol(("radical", key(inside), degree), lambda: Radical(inside, degree))
    return outside * own.real


def power(base: Value, exponent: Value) -> Value:
    if isinstance(exponent, Real):
        return _symbolic_power(base, exponent)
    if exponent < 0 and not sign(base):
        raise Undefined
    if isinstance(base, fmpq) and base > 0:
        return radical(base ** int(exponent.p), int(exponent.q))
    root = base if exponent.q == 1 else radical(base, int(exponent.q))
    return root ** int(exponent.p)


def _symbolic_power(base: Value, exponent: Real) -> Value:
    """Factor by factor, with the exponent's whole part apart, so that equal powers cancel."""
    if (direction := sign(base)) <= 0:
        if direction or sign(exponent) <= 0:
            raise Undefined
        return fmpq(0)
    whole, side = 0, 1 if exponent.top.leading_coefficient() > 0 else -1
    if exponent.bottom is None:
        whole = int(exponent.top(*[0] * len(exponent.symbols)).floor())
    total, rest = base**whole, (exponent - whole) * side
    for part, times in _positive_factors(base):
        own = session().symbol(("power", key(part), key(rest)), partial(Power, part, rest))
        total *= own.real ** (times * side)
    return total


def log(value: Value) -> Value:
    """A sum of logarithms of factors, so that equal logarithms are written alike."""
    if sign(value) <= 0:
        raise Undefined
    total: Value = fmpq(0)
    for part, times in _positive_factors(value):
        lone = lone_symbol(part)
        if isinstance(lone, Exponential):
            total += times * lone.arguments[0]
        elif isinstance(lone, Radical):
            total += log(lone.arguments[0]) * fmpq(times, lone.degree)
        else:
            total += times * _logarithm(part)
    return total


def _logarithm(part: Value) -> Real:
    return session().symbol(("log", key(part)), lambda: Logarithm(part)).real


def exp(value: Value) -> Value:
    outside: Value = fmpq(1)
    for own in value.symbols if isinstance(value, Real) and value.bottom is None else ():
        terms = coefficients(value, own)
        if isinstance(own, Logarithm) and len(terms) == 2 and isinstance(terms[1], fmpq):
            outside, value = outside * power(own.arguments[0], terms[1]), terms[0]
    if is_sampled(value) and is_same(value, fmpq(0)):
        return outside
    return outside * session().symbol(("exp", key(value)), lambda: Exponential(value)).real


def lone_symbol(value: Value) -> Symbol | None:
    """The symbol, if that is all that the function is."""
    is_lone = isinstance(value, Real) and key(value) == key(value.symbols[0].real)
    return value.symbols[0] if isinstance(value, Real) and is_lone else None


def _isolated(terms: Sequence[Value]) -> list[arb] | None:
    """The real roots of a monic polynomial at the samples, or None if more precision is needed."""
    samples = {own: own.sample for term in terms for own in variables_of(term)}
    if all(isinstance(own, Variable) for t in terms if isinstance(t, Real) for own in t.symbols):
        numbers: list[Any] = [at(term, samples) for term in terms]
        if any(abs(own.p.bit_length() - own.q.bit_length()) > _ISOLATED_BITS for own in numbers):
            raise Intractable("the numbers are too large or too small")
        polynomial: Any = fmpq_poly([*numbers, 1])
        return sorted((z.real for z, _ in polynomial.complex_roots() if z.imag == 0), key=arb.mid)
    try:
        roots = acb_poly([*map(ball, terms), 1]).roots(tol=arb(2) ** -(ctx.prec // 2))
    except ValueError:
        return None
    return sorted((z.real for z in roots if 0 in z.imag), key=arb.mid)


def cuts(polynomial: Value, variable: Variable) -> Iterator[Value]:
    """Values of the variable, as functions of the others, among which are all the real roots.

    What keeps their number the same is noted, as is any factor that does not involve the variable.
    """
    for factor in plain_factors(polynomial, variable):
        yield from _roots(factor, variable)


def plain_factors(polynomial: Value, variable: Variable) -> Iterator[Real]:
    """Polynomials in the variable itself, one of which is zero wherever the given one is."""
    for factor, _ in factors(polynomial)[1]:
        involved = [own for own in factor.symbols if variable in own.variables]
        inner = next((own for own in involved if own is not variable), None)
        if not involved:
            note(factor)
        elif inner is None:
            yield factor
        elif isinstance(inner, Radical | Exponential | Power) and lone_symbol(factor):
            continue
        elif inner.degree:
            yield from plain_factors(norm(factor, inner), variable)
        else:
            yield from plain_factors(numerator(_inverted(factor, inner, variable)), variable)


def norm(polynomial: Real, root: Symbol) -> Value:
    """A polynomial without this root that is zero wherever the given one is, but not everywhere."""
    product = resultant(polynomial, root)
    if isinstance(product, Real) or product:
        return product
    # One of the other roots makes it vanish, so take the product over those that do not.
    unknown = session().symbol("norm", lambda: Variable("norm"))
    shifted = unknown.real - polynomial
    assert isinstance(shifted, Real)
    terms = coefficients(resultant(shifted, root), unknown)
    return next(term for term in terms if isinstance(term, Real) or term)


def _inverted(factor: Real, inner: Symbol, variable: Variable) -> Value:
    """For ``a + b f(u)``, with a logarithm, exponential or power, what is zero at the same u."""
    terms = coefficients(factor, inner)
    if len(terms) != 2 or any(variable in variables_of(term) for term in terms):
        raise Intractable("an equation mixes powers with logarithms or exponentials")
    if not sign(terms[1]):
        return terms[0]
    level = -terms[0] / terms[1]
    if isinstance(inner, Power):
        base, exponent = inner.arguments
        if variable in variables_of(exponent):
            return exponent * log(base) - log(level) if sign(level) > 0 else fmpq(1)
        return base - power(level, 1 / exponent) if sign(level) > 0 and sign(exponent) else fmpq(1)
    if isinstance(inner, Logarithm):
        return inner.arguments[0] - exp(level)
    return inner.arguments[0] - log(level) if sign(level) > 0 else fmpq(1)


def _roots(factor: Real, variable: Variable) -> Iterator[Value]:
    terms = coefficients(factor, variable)
    while terms and not sign(terms[-1]):
        terms.pop()
    if (degree := len(terms) - 1) < 2:
        yield from [-terms[0] / terms[1]] if degree == 1 else []
    elif degree == 2:
        c, b, a = terms
        if (direction := sign(discriminant := b * b - 4 * a * c)) >= 0:
            gap = radical(discriminant, 2)
            yield from [(-b - gap) / (2 * a), (-b + gap) / (2 * a)][: 1 + direction]
    elif all(key(term) == "0" for term in terms[1:-1]):
        if (direction := sign(level := -terms[0] / terms[-1])) >= 0 or degree % 2:
            size = radical(level * direction, degree)
            yield from [size * direction] if degree % 2 else [-size, size]
    elif root := next((own for own in factor.symbols if own.degree), None):
        yield from cuts(norm(factor, root), variable)
    else:
        check_degree(degree, len(factor.top) * degree // 4 if len(factor.symbols) > 1 else 0)
        if len(factor.symbols) > 1:
            check_degree(degree * factor.top.total_degree() // 2)
            sign(reduced(factor.symbols, factor.top.discriminant(factor.symbols.index(variable))))
        # A root times the leading coefficient solves a monic polynomial without denominators.
        scale = terms[-1] if isinstance(terms[-1], Real) else fmpq(1)
        monic = [term * scale ** (degree - k) / terms[-1] for k, term in enumerate(terms[:-1])]
        with ctx.workprec(512):
            if (found := _isolated(monic)) is None:
                raise Intractable("two roots of a polynomial meet")
        for position in range(len(found)):
            yield _root(monic, position, len(found)) / scale


def _root(monic: Sequence[Value], position: int, count: int) -> Real:
    own = ("root", *map(key, monic), position, count)
    return session().symbol(own, lambda: Root(monic, position, count)).real


def _order(first: Value, second: Value) -> int:
    return sign_here(first - second)


def in_order(values: Sequence[Value]) -> list[Value]:
    """Sorted at the samples, each once."""
    ordered = sorted(values, key=cmp_to_key(_order))
    return [own for k, own in enumerate(ordered) if not k or not is_same(own, ordered[k - 1])]


def real_roots(terms: Sequence[Value]) -> list[Value]:
    """The distinct real roots of a polynomial, from the least. Its terms start at the constant."""
    unknown = session().symbol("unknown", lambda: Variable("unknown"))
    found = cuts(numerator(horner(terms, unknown.real)), unknown)
    return in_order([own for own in found if is_same(horner(terms, own), fmpq(0))])


def simplest(constant: Value) -> Value:
    """An algebraic constant as a root of its least polynomial, if that is as short or shorter.

    A function only loses the factors that cancel once constant square roots leave its denominator.
    """
    if (
        isinstance(constant, Real)
        and constant.variables
        and isinstance(bottom := denominator(constant), Real)
    ):
        for surd in (own for own in bottom.symbols if own.degree == 2 and not own.variables):
            conjugate = 2 * coefficients(bottom, surd)[0] - bottom
            shorter = numerator(constant) * conjugate / (bottom * conjugate)
            return (
                simplest(shorter) if len(str(key(shorter))) < len(str(key(constant))) else constant
            )
    if (
        not isinstance(constant, Real)
        or constant.variables
        or len(constant.symbols) == 1 == len(constant.top)
    ):
        return constant
    unknown = session().symbol("unknown", lambda: Variable("unknown"))
    rest = numerator(unknown.real - constant)
    if prod(own.degree or 99 for own in constant.symbols) > 32:
        return constant
    while isinstance(rest, Real) and (
        own := next((s for s in rest.symbols if s is not unknown), None)
    ):
        if not own.degree:
            return constant
        rest = norm(rest, own)
    for factor, _ in factors(rest)[1]:
        if factor.top.total_degree() <= 2 or len(factor.top) == 2:
            for root in _roots(factor, unknown):
                if is_same(root, constant):
                    return root
    return constant
