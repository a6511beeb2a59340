"""A formula as an immutable graph in which equal parts are one object.

`make` works out whatever it can, so substituting numbers for every name evaluates a formula
exactly, and substituting for some leaves a formula in the rest.
"""

import operator
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from decimal import Context
from fractions import Fraction
from typing import Any
from weakref import WeakValueDictionary

from flint import arb, ctx, fmpq

from ludens.games.formulas.labels import in_quotes
from ludens.games.numbers import exact
from ludens.games.rationals import fraction
from ludens.runtime.limits.language import MAX_NUMBER_BITS, MAX_POWER

COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "<": operator.lt,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
    ">": operator.gt,
    ">=": operator.ge,
}
LOGIC = ("and", "or", "not")

# Irrational constants that agree to so many bits are taken to be equal.
_BITS = 256
_DIGITS_KEPT = 15
_made: WeakValueDictionary[Any, "Formula"] = WeakValueDictionary()


class Formula:
    """Made by `number`, `name`, `label` and `make`, or by arithmetic on other formulas.

    Attributes:
        operation: ``number``, ``name`` or ``label``, with a `value`; ``+``, ``*``, ``min``,
            ``max``, ``and`` or ``or``, of any number of parts; ``/``, ``^`` or a comparison, of
            two; ``abs``, ``log``, ``exp`` or ``not``, of one; or ``if``, of a condition and two
            branches. Until a group is spelled out there are also ``all`` and ``others``, whose
            `value` is a move's name, and ``over``, whose `value` is a function such as ``sum``.
        names: Those that it depends on.
        size: The number of its parts at all depths, when it is written out.
    """

    __slots__ = ("__weakref__", "depth", "names", "operation", "parts", "size", "value")

    operation: str
    parts: tuple["Formula", ...]
    value: Any
    names: frozenset[str]
    depth: int
    size: int

    def __new__(
        cls, operation: str, parts: tuple["Formula", ...] = (), value: Any = None
    ) -> "Formula":
        key = (value.p, value.q) if operation == "number" else (operation, parts, value)
        if (formula := _made.get(key)) is None:
            formula = super().__new__(cls)
            formula.operation, formula.parts, formula.value = operation, parts, value
            own = [value] if operation in ("name", "all", "others") else []
            formula.names = frozenset(own).union(*(part.names for part in parts))
            formula.depth = 1 + max((part.depth for part in parts), default=0)
            formula.size = 1 + sum(part.size for part in parts)
            # Only now, so that another thread never meets it half made.
            formula = _made.setdefault(key, formula)
        return formula

    def __reduce__(self) -> tuple[Any, ...]:
        return Formula, (self.operation, self.parts, self.value)

    @property
    def is_number(self) -> bool:
        return self.operation == "number"

    @property
    def is_condition(self) -> bool:
        """Whether it is worth 1 or 0 by its form."""
        return self.operation in COMPARISONS or self.operation in LOGIC

    def nodes(self) -> Iterator["Formula"]:
        """Itself and everything in it, each once."""
        seen, waiting = {self}, [self]
        while waiting:
            yield (node := waiting.pop())
            waiting += (new := [part for part in dict.fromkeys(node.parts) if part not in seen])
            seen.update(new)

    def __add__(self, other: Any) -> "Formula":
        return make("+", self, number(other))

    def __sub__(self, other: Any) -> "Formula":
        return self + -number(other)

    def __rsub__(self, other: Any) -> "Formula":
        return number(other) - self

    def __neg__(self) -> "Formula":
        return make("*", number(-1), self)

    def __mul__(self, other: Any) -> "Formula":
        return make("*", self, number(other))

    __radd__, __rmul__ = __add__, __mul__

    def __truediv__(self, other: Any) -> "Formula":
        return make("/", self, number(other))

    def __pow__(self, other: Any) -> "Formula":
        return make("^", self, number(other))

    def __call__(self, **values: Any) -> Any:
        """The value where its names have these numbers or labels."""
        given = {k: label(v) if isinstance(v, str) else number(exact(v)) for k, v in values.items()}
        value = substituted(self, given)
        if value.names or value.operation == "label":
            return value.value if value.operation == "label" else value
        if value is UNMADE or value is UNDEFINED:
            return None
        return rounded(value) if value.is_number else float(rounded(value))

    def __str__(self) -> str:
        return _text(self)[0]

    def __repr__(self) -> str:
        return f"<Formula {self}>"


def number(value: Any) -> Formula:
    """A whole number, a Fraction or FLINT's rational. A formula is left as it is."""
    if isinstance(value, Formula):
        return value
    if not isinstance(value, fmpq):
        value = fmpq(int(value.numerator), int(value.denominator))
    MAX_NUMBER_BITS.require(value.height_bits())
    return Formula("number", value=value)


def name(text: str) -> Formula:
    """A move, or a letter that has no value."""
    return Formula("name", value=text)


def label(text: str) -> Formula:
    """An action or a type that is a word, and so can only be compared for equality."""
    return Formula("label", value=text)


ZERO, ONE = number(0), number(1)
# The value of a move that was not made, and of a quotient, root or logarithm that does not exist.
UNMADE, UNDEFINED = Formula("unmade"), Formula("undefined")


def make(operation: str, *parts: Formula) -> Formula:
    """The formula, with whatever does not depend on a name worked out."""
    if operation == "if":
        condition, yes, no = parts
        if condition is UNDEFINED:
            return UNDEFINED
        if (holds := truth(condition)) is None:
            return yes if yes is no else Formula("if", parts)
        return yes if holds else no
    if operation in LOGIC:
        return _logical(operation, parts)
    if operation == "*" and ZERO in parts:
        # So `(reply == Accept) * offer` needs no offer.
        return ZERO
    if UNMADE in parts:
        return ZERO if operation in COMPARISONS else UNMADE
    if UNDEFINED in parts:
        return UNDEFINED
    if operation in COMPARISONS:
        return _compared(operation, *parts)
    if operation in _JOINED:
        return _joined(operation, parts)
    worked_out = _FUNCTIONS[operation](*parts)
    if worked_out is None and not any(part.names for part in parts):
        return made if _ball(made := Formula(operation, parts)).is_finite() else UNDEFINED
    return worked_out or Formula(operation, parts)


def truth(condition: Formula) -> bool | None:
    """Whether it holds, or None if that depends on a name."""
    if condition.is_number or condition is UNMADE:
        return bool(condition.value)
    return None if condition.names else _compared("!=", condition, ZERO) is ONE


def _logical(operation: str, parts: Sequence[Formula]) -> Formula:
    truths = [None if part is UNDEFINED else truth(part) for part in parts]
    decisive = operation != "and"
    if decisive in truths:
        return ONE if operation == "or" else ZERO
    if UNDEFINED in parts and not any(part.names for part in parts):
        return UNDEFINED
    left = tuple(part for part, holds in zip(parts, truths, strict=True) if holds is None)
    if not left:
        return ZERO if operation == "or" else ONE
    if len(left) == 1 and operation != "not" and left[0].is_condition:
        return left[0]
    return Formula(operation, left)


def _compared(operation: str, left: Formula, right: Formula) -> Formula:
    if left.names or right.names:
        return Formula(operation, (left, right))
    if left.operation == right.operation in ("number", "label"):
        return ONE if COMPARISONS[operation](left.value, right.value) else ZERO
    gap = _ball(Formula("+", (left, -right)))
    return ONE if COMPARISONS[operation]((gap > 0) - (gap < 0), 0) else ZERO


_JOINED: dict[str, tuple[Callable[[Any, Any], Any], Formula | None]] = {
    "+": (operator.add, ZERO),
    "*": (operator.mul, ONE),
    "min": (min, None),
    "max": (max, None),
}
# A longer part stays whole, so that many formulas can share one long sum.
_MAX_PARTS_MERGED = 8


def _joined(operation: str, parts: Sequence[Formula]) -> Formula:
    join, neutral = _JOINED[operation]
    constant, place, rest = None, 0, list[Formula]()
    for part in parts:
        merges = part.operation == operation and len(part.parts) <= _MAX_PARTS_MERGED
        for each in part.parts if merges else (part,):
            if not each.is_number:
                rest.append(each)
            elif constant is None:
                constant, place = each.value, len(rest)
            else:
                constant = join(constant, each.value)
    if constant is not None and (folded := number(constant)) is not neutral:
        rest.insert(0 if operation == "*" else place, folded)
    if len(rest) > 1:
        return Formula(operation, tuple(rest))
    return rest[0] if rest else neutral or UNDEFINED


def _quotient(top: Formula, bottom: Formula) -> Formula | None:
    if bottom is ZERO or bottom is ONE:
        return UNDEFINED if bottom is ZERO else top
    return number(top.value / bottom.value) if top.is_number and bottom.is_number else None


def _power(base: Formula, exponent: Formula) -> Formula | None:
    if exponent is ONE or exponent is ZERO:
        return base if exponent is ONE else ONE
    if not exponent.is_number:
        return ONE if base is ONE else None
    MAX_POWER.require(int(abs(exponent.value).ceil()))
    if not base.is_number:
        return None
    top, bottom, value = int(exponent.value.p), int(exponent.value.q), base.value
    if (value < 0 and bottom > 1) or (not value and top < 0):
        return UNDEFINED
    if bottom > MAX_POWER:
        return base if base is ZERO or base is ONE else None
    root = value if bottom == 1 else fmpq(value.p.root(bottom), value.q.root(bottom))
    if root**bottom != value:
        return None
    MAX_NUMBER_BITS.require((root.height_bits() - 1) * abs(top))
    return number(root**top)


_FUNCTIONS: dict[str, Callable[..., Formula | None]] = {
    "/": _quotient,
    "^": _power,
    "abs": lambda x: number(abs(x.value)) if x.is_number else None,
    "log": lambda x: ZERO if x is ONE else None,
    "exp": lambda x: ONE if x is ZERO else None,
}
_ON_BALLS: dict[str, Callable[..., Any]] = {
    **{key: join for key, (join, _) in _JOINED.items()},
    "min": arb.min,
    "max": arb.max,
    "/": operator.truediv,
    "^": operator.pow,
}


def _ball(constant: Formula) -> arb:
    """An interval around the value of a formula without names."""
    balls: dict[Formula, arb] = {}
    with ctx.workprec(_BITS):
        for node in sorted(constant.nodes(), key=lambda node: node.depth):
            ball, *rest = [balls[part] for part in node.parts] or [arb(node.value or 0)]
            for other in rest:
                ball = _ON_BALLS[node.operation](ball, other)
            if node.operation in ("abs", "log", "exp"):
                ball = abs(ball) if node.operation == "abs" else getattr(ball, node.operation)()
            balls[node] = ball
    return balls[constant]


def rounded(constant: Formula) -> Fraction:
    """The value of a formula without names: exact, or to 15 digits if it is irrational."""
    if constant.is_number:
        return fraction(constant.value)
    if 0 in (ball := _ball(constant)):
        return Fraction(0)
    MAX_NUMBER_BITS.require(float(abs(abs(ball).log())))
    digits = ball.str(2 * _DIGITS_KEPT, radius=False)
    return Fraction(Context(prec=_DIGITS_KEPT).create_decimal(digits))


def substituted(formula: Formula, values: Mapping[str, Formula]) -> Formula:
    """The formula with others in the place of some of its names."""
    done: dict[Formula, Formula] = {}
    given = frozenset(values)

    def visit(node: Formula) -> Formula:
        if node.names.isdisjoint(given):
            return node
        if node not in done:
            if node.operation == "name":
                done[node] = values[node.value]
            elif node.operation in ("all", "others", "over"):
                done[node] = Formula(node.operation, tuple(map(visit, node.parts)), node.value)
            elif node.operation == "if" and (holds := truth(visit(node.parts[0]))) is not None:
                chosen = visit(node.parts[1 if holds else 2])
                done[node] = UNDEFINED if visit(node.parts[0]) is UNDEFINED else chosen
            else:
                done[node] = make(node.operation, *map(visit, node.parts))
        return done[node]

    return visit(formula)


_IF, _OR, _AND, _NOT, _COMPARISON, _SUM, _PRODUCT, _POWER, _ATOM = range(9)
_PLAIN_WORD = re.compile(r"(?!(?i:if|else|and|or|not|is)\b)[^\W\d²³]\w*(?: \w+)*")


def _text(node: Formula) -> tuple[str, int]:
    """The formula as the language writes it, and how tightly that binds."""

    def inner(part: Formula, least: int) -> str:
        text, tightness = _text(part)
        return text if tightness >= least else f"({text})"

    operation, parts = node.operation, node.parts
    if operation == "number" and node.value.q > 1000 and not 10**30 % node.value.q:
        decimal = Context(prec=int(node.value.height_bits()) + 30).divide(
            int(node.value.p), int(node.value.q)
        )
        return format(decimal, "f"), _ATOM if node.value > 0 else _PRODUCT
    if operation == "number":
        return str(node.value), _ATOM if node.value.q == 1 and node.value >= 0 else _PRODUCT
    if node is UNDEFINED:
        return "0/0", _PRODUCT
    if operation == "label":
        return node.value if _PLAIN_WORD.fullmatch(node.value) else in_quotes(node.value), _ATOM
    if not parts:
        prefix = f"{operation}." if operation in ("all", "others") else ""
        return f"{prefix}{node.value or operation}", _ATOM
    if operation == "if":
        return f"{inner(parts[1], _OR)} if {inner(parts[0], _OR)} else {inner(parts[2], _IF)}", _IF
    if operation == "not":
        return f"not {inner(parts[0], _NOT)}", _NOT
    if operation in LOGIC:
        level = _OR if operation == "or" else _AND
        padded = parts if len(parts) > 1 else parts * 2
        return f" {operation} ".join(inner(part, _AND) for part in padded), level
    if operation in COMPARISONS:
        return f" {operation} ".join(inner(part, _SUM) for part in parts), _COMPARISON
    if operation == "+":
        first, *terms = (inner(part, _SUM) for part in parts)
        return first + "".join(f" - {t[1:]}" if t[0] == "-" else f" + {t}" for t in terms), _SUM
    if operation == "*":
        text = "*".join([inner(parts[0], _PRODUCT), *(inner(part, _POWER) for part in parts[1:])])
        return "-" + text[3:] if text.startswith("-1*") else text, _PRODUCT
    if operation == "/":
        return f"{inner(parts[0], _PRODUCT)}/{inner(parts[1], _POWER)}", _PRODUCT
    if operation == "^" and parts[1].value != fmpq(1, 2):
        return f"{inner(parts[0], _ATOM)}^{inner(parts[1], _ATOM)}", _POWER
    if operation == "^":
        return f"sqrt({parts[0]})", _ATOM
    return f"{node.value or operation}({', '.join(map(str, parts))})", _ATOM
