"""From formulas of the game language to exact functions, and back."""

from collections.abc import Callable
from fractions import Fraction
from math import gcd, lcm
from typing import Any

from flint import ctx, fmpq

from ludens.games.formulas import ONE, UNMADE, ZERO, Formula, label, make, name, number
from ludens.games.formulas.evaluation import Evaluation
from ludens.games.formulas.formula import COMPARISONS
from ludens.numerics.real_algebra import roots
from ludens.numerics.real_algebra.reals import (
    Intractable,
    Real,
    Symbol,
    Undefined,
    Value,
    Variable,
    ball,
    compare,
    denominator,
    divided,
    factors,
    numerator,
    precisions,
    sign,
    sign_here,
)

_NO, _YES = fmpq(0), fmpq(1)


class Unmade(Exception):
    """A formula did arithmetic with a move that was not made."""


class Exactly(Evaluation):
    """Values are exact functions. A label is its text, and a move that was not made is None."""

    def __call__(self, node: Formula) -> Any:
        if (value := super().__call__(node)) is None:
            raise Unmade
        return value

    def constant(self, node: Formula) -> Any:
        if node.value is None:
            raise Unmade if node is UNMADE else Undefined
        return node.value

    def product(self, *parts: Formula) -> Value:
        total: Value = _YES
        fault = None
        for part in parts:
            try:
                total *= self(part)
            except (Unmade, Undefined) as error:
                fault = error
            if isinstance(total, fmpq) and not total:
                return total
        if fault:
            raise fault
        return total

    def quotient(self, top: Formula, bottom: Formula) -> Value:
        return divided(self(top), self(bottom))

    def power(self, base: Formula, exponent: Formula) -> Value:
        return roots.power(self(base), self(exponent))

    def least(self, *parts: Formula) -> Value:
        return extreme(list(map(self, parts)), -1)

    def greatest(self, *parts: Formula) -> Value:
        return extreme(list(map(self, parts)), 1)

    def absolute(self, part: Formula) -> Value:
        return self(part) * sign(self(part))

    def log(self, part: Formula) -> Value:
        return roots.log(self(part))

    def exp(self, part: Formula) -> Value:
        return roots.exp(self(part))

    def comparison(self, operation: str, left: Formula, right: Formula) -> Value:
        try:
            first, second = self(left), self(right)
        except Unmade:
            return _NO
        order = first != second if isinstance(first, str) else compare(first, second)
        return _YES if COMPARISONS[operation](order, 0) else _NO

    def holds(self, condition: Formula) -> bool:
        try:
            return bool(sign(self(condition)))
        except Unmade:
            return False

    def both(self, *parts: Formula) -> Value:
        return _YES if all(map(self.holds, parts)) else _NO

    def either(self, *parts: Formula) -> Value:
        return _YES if any(map(self.holds, parts)) else _NO

    def negation(self, part: Formula) -> Value:
        return _NO if self.holds(part) else _YES

    def branch(self, condition: Formula, yes: Formula, no: Formula) -> Any:
        return self(yes if self.holds(condition) else no)


def extreme(values: list[Value], direction: int) -> Value:
    """The greatest, or with a direction of -1 the least. The others are compared only with it."""
    best = values[0]
    for value in values[1:] if len(values) > 2 else ():
        best = value if sign_here(value - best) == direction else best
    for value in values:
        best = value if value is not best and compare(value, best) == direction else best
    return best


def approximate(value: Value) -> float:
    """The value at the samples, as the nearest float or nearly so."""
    if not sign_here(value):
        return 0.0
    for bits in precisions():
        with ctx.workprec(bits):
            if (own := ball(value)).rel_accuracy_bits() > 60:
                break
    return float(own)


def formula_of(value: Any, rounds: Callable[[], None] | None = None) -> Formula:
    """A function, factored, as the language writes it.

    Args:
        rounds: Called if a constant has no formula and is written as a decimal. Without it, and
            always for a root that depends on a variable, `Intractable` is raised.
    """
    if not isinstance(value, Real):
        return (
            UNMADE if value is None else label(value) if isinstance(value, str) else number(value)
        )

    if rounds and not value.variables and any(map(_has_root, value.symbols)):
        rounds()
        return _decimal(value)
    scale, sides = fmpq(1), []
    for polynomial, direction in ((numerator(value), 1), (denominator(value), -1)):
        constant, parts = factors(polynomial)
        side = []
        for part, power in parts:
            content, terms = _terms(part, rounds)
            constant *= content**power
            side.append((terms, power))
        scale *= constant**direction
        sides.append(sorted(side, key=lambda own: (len(own[0]), str(_sum(own[0])))))
    # A minus sign reads best inside a difference, and (1 - a)/(1 - b) better than (a - 1)/(b - 1).
    differences = [
        terms
        for side in sides
        for terms, power in side
        if power % 2 and any(weight < 0 for weight, _ in terms)
    ]
    below_one = [terms for terms in differences if terms[-1] == (fmpq(-1), ONE)]
    flipped = (
        sorted(differences, key=lambda own: own[-1][0] * (own[-1][1] is ONE))[:1]
        if scale < 0
        else below_one[:2] * (len(below_one) > 1)
    )
    for terms in flipped:
        terms[:] = [(-weight, term) for weight, term in terms]
        scale = -scale
    top, bottom = ([_sum(terms) ** power for terms, power in side] for side in sides)
    return make("*", number(scale.p), *top) / make("*", number(scale.q), *bottom)


def _has_root(own: Symbol) -> bool:
    inner = (s for value in own.arguments if isinstance(value, Real) for s in value.symbols)
    return isinstance(own, roots.Root) or any(map(_has_root, inner))


def _decimal(constant: Value) -> Formula:
    return number(Fraction(f"{approximate(constant):.12g}"))


def sides_of(value: Real) -> tuple[Formula, Formula, int]:
    """Two formulas whose difference has the function's sign, times the third thing."""
    if value.bottom is not None:
        return formula_of(value), ZERO, 1
    content, terms = _terms(value, lambda: None)
    direction = 1 if content > 0 else -1
    named = [own for own in terms if own[1].names]
    if len(named) == 1:
        rest = [(-weight / named[0][0], term) for weight, term in terms if not term.names]
        return named[0][1], _sum(rest) if rest else ZERO, direction * (1 if named[0][0] > 0 else -1)
    left = [own for own in named if own[0] > 0]
    right = [(-weight, term) for weight, term in terms if (weight, term) not in left]
    if not left:
        left, right, direction = (
            [own for own in right if own[1].names],
            [(-w, t) for w, t in right if not t.names],
            -direction,
        )
    return _sum(left), _sum(right) if right else ZERO, direction


def _symbol(own: Symbol, rounds: Callable[[], None] | None) -> Formula:
    if isinstance(own, Variable):
        return name(own.name)
    if isinstance(own, roots.Root):
        if own.variables or not rounds:
            raise Intractable("a root of a polynomial of degree 3 or more has no formula")
        rounds()
        return _decimal(own.real)
    inner = formula_of(own.arguments[0], rounds)
    if isinstance(own, roots.Power):
        return inner ** formula_of(own.arguments[1], rounds)
    if isinstance(own, roots.Radical):
        return inner ** fmpq(1, own.degree)
    return make("log" if isinstance(own, roots.Logarithm) else "exp", inner)


def _terms(
    polynomial: Real, rounds: Callable[[], None] | None
) -> tuple[fmpq, list[tuple[fmpq, Formula]]]:
    """A constant, and the terms with the least whole coefficients that it multiplies."""
    symbols = [_symbol(own, rounds) for own in polynomial.symbols]
    weights = polynomial.top.coeffs()
    content = fmpq(gcd(*(int(own.p) for own in weights)), lcm(*(int(own.q) for own in weights)))
    terms = []
    for powers, weight in polynomial.top.terms():
        parts = sorted(
            (own ** int(k) for own, k in zip(symbols, powers, strict=True) if k),
            key=lambda own: (own.depth > 2, str(own)),
        )
        terms.append((-sum(powers), str(term := make("*", ONE, *parts)), weight / content, term))
    ordered = [(weight, term) for _, _, weight, term in sorted(terms, key=lambda own: own[:2])]
    direction = 1 if ordered[0][0] > 0 else -1
    return content * direction, [(weight * direction, term) for weight, term in ordered]


def _sum(terms: list[tuple[fmpq, Formula]]) -> Formula:
    first = next((k for k, (weight, _) in enumerate(terms) if weight > 0), 0)
    ordered = [terms[first], *terms[:first], *terms[first + 1 :]]
    return make("+", *(number(weight) * term for weight, term in ordered))
