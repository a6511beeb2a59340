"""Formulas as they are written on a board, in plain text and in LaTeX."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import pairwise
from typing import Any

from ludens.equilibria.steps.claims import NEARLY, Claim
from ludens.formats.latex import latex_text
from ludens.games.formulas import Formula, number, rounded
from ludens.games.formulas.formula import COMPARISONS
from ludens.results import Math
from ludens.results.values import number_text, prefers_fractions

_CASES, _LOGIC, _COMPARISON, _SUM, _SIGNED, _QUOTIENT, _PRODUCT, _POWER, _ATOM = range(9)
_GREEK = dict(
    zip(
        "alpha beta gamma delta epsilon theta lambda mu pi rho sigma tau".split(),  # noqa: SIM905
        "αβγδεθλμπρστ",
        strict=True,
    )
)
_SUBSCRIPTED = re.compile(r"(\w+?)[_ ]?([0-9]+)|([^_]+)_(.+)")
# What would read as part of the factor before it: a number, a fraction or a function's name.
_RUNS_ON = re.compile(r"[0-9]|\\frac|\\operatorname|[a-z]{3}")
_ENDS_OPEN = re.compile(r"[√^][\w.]+$")
_HALF = number(Fraction(1, 2))


def _latex_name(text: str) -> str:
    suffixes: list[str] = []
    while parts := _SUBSCRIPTED.fullmatch(text):
        text, suffix = filter(None, parts.groups())
        suffixes.insert(0, suffix if suffix.isdigit() else _latex_name(suffix))
    if suffixes:
        return f"{_latex_name(text)}_{{{','.join(suffixes)}}}"
    spelled = latex_text(_GREEK.get(text, text))
    if re.fullmatch(r"[A-Za-z]'*|\$\\[A-Za-z]+\$", spelled):
        return spelled.strip("$") + " " * spelled.startswith("$")
    return rf"\textit{{{spelled}}}"


@dataclass(frozen=True)
class _Notation:
    """How one medium spells each part of a formula."""

    signs: Mapping[str, str]
    name: Callable[[str], str]
    word: Callable[[str], str]
    brackets: str
    times: str
    root: str
    function: str
    is_stacked: bool
    has_decimals: bool = False

    def __call__(self, node: Formula, least: int = _CASES) -> str:
        text, tightness = self._written(node)
        return text if tightness >= least else self.brackets.format(text)

    def _written(self, node: Formula) -> tuple[str, int]:
        """The formula, and how tightly it binds."""
        operation, parts = node.operation, node.parts
        if (positive := _negated(node)) is not None:
            return "-" + self(positive, _QUOTIENT), _SIGNED
        if operation == "number":
            return self._number(node)
        if operation == "name":
            return self.name(node.value), _ATOM
        if not parts:
            return self.word(node.value if operation == "label" else str(node)), _ATOM
        if operation in COMPARISONS:
            return self.signs[operation].join(self(own, _SUM) for own in parts), _COMPARISON
        match operation:
            case "+":
                return self(parts[0], _SUM) + "".join(map(self._added, parts[1:])), _SUM
            case "*":
                return self._product(parts), _QUOTIENT if parts[-1].operation == "/" else _PRODUCT
            case "/":
                return self._quotient(*parts), _QUOTIENT
            case "^":
                return self._power(*parts)
            case "and" | "or":
                joint = self.word(f" {operation} ")
                return joint.join(self(own, _COMPARISON) for own in parts), _LOGIC
            case "if":
                condition, yes, no = (self(own, _LOGIC) for own in parts)
                no = self(parts[2])
                return f"{yes}{self.word(' if ')}{condition}{self.word(', else ')}{no}", _CASES
        inner = self.brackets.format(", ".join(map(self, parts)))
        return self.function.format(node.value or operation) + inner, _ATOM

    def _number(self, node: Formula) -> tuple[str, int]:
        top, bottom = int(node.value.p), int(node.value.q)
        if bottom == 1:
            return str(node.value), _ATOM
        if self.has_decimals and (text := _decimal(node)):
            return text, _ATOM
        return self._quotient(number(top), number(bottom)), _QUOTIENT

    def _added(self, term: Formula) -> str:
        positive = _negated(term)
        return f" + {self(term, _SUM)}" if positive is None else f" - {self(positive, _QUOTIENT)}"

    def _product(self, factors: tuple[Formula, ...]) -> str:
        text = self(factors[0], _QUOTIENT if self.is_stacked else _PRODUCT)
        for before, factor in pairwise(factors):
            # In a line of text a last factor such as v/2 needs no brackets.
            is_last = (
                factor is factors[-1] and len(factors) == 2 and bool(before.names and factor.names)
            )
            own = self(factor, _QUOTIENT if self.is_stacked or is_last else _PRODUCT)
            is_word = any(len(name) > 1 for name in _edge_names(before) | _edge_names(factor))
            # In a line of text, nothing else shows where √x or x^a ends.
            is_open = not self.is_stacked and _ENDS_OPEN.search(text)
            text += self.times * bool(is_word or is_open or _RUNS_ON.match(own)) + own
        return text

    def _quotient(self, top: Formula, bottom: Formula) -> str:
        if self.is_stacked:
            return rf"\frac{{{self(top)}}}{{{self(bottom)}}}"
        return f"{self(top, _PRODUCT)}/{self(bottom, _POWER)}"

    def _power(self, base: Formula, exponent: Formula) -> tuple[str, int]:
        if exponent is _HALF:
            return self.root.format(self(base, _CASES if self.is_stacked else _ATOM)), _POWER
        if self.is_stacked:
            return f"{{{self(base, _ATOM)}}}^{{{self(exponent)}}}", _POWER
        raised = {"2": "²", "3": "³"}.get(text := self(exponent, _ATOM), f"^{text}")
        return self(base, _ATOM) + raised, _POWER


def _decimal(node: Formula) -> str:
    """The number as a decimal, or nothing if it has no short one."""
    top, bottom = abs(int(node.value.p)), int(node.value.q)
    text = "" if 10**12 % bottom else number_text(Fraction(top, bottom), decimal=True)
    return "" if "e" in text else text


def _needs_decimals(node: Formula) -> bool:
    """A textbook has 3/4 and 1/10, but 0.95 and 2.7. One line does not mix the two styles."""
    if not node.is_number:
        return False
    top, bottom = abs(int(node.value.p)), int(node.value.q)
    return (bottom > 10 or (top > bottom > 4 and bottom != 8)) and bool(_decimal(node))


def _negated(node: Formula) -> Formula | None:
    """The formula without its leading minus sign, if it has one."""
    if node.is_number:
        return -node if node.value < 0 else None
    if node.operation not in ("*", "/") or (first := _negated(node.parts[0])) is None:
        return None
    rest = node.parts[1:]
    if node.operation == "*" and first is number(1) and not rest[0].is_number:
        return rest[0] if len(rest) == 1 else Formula("*", rest)
    return Formula(node.operation, (first, *rest))


def _edge_names(factor: Formula) -> set[str]:
    """The name that a factor is, or raises to a power: it would run into a neighbour's letters."""
    base = factor.parts[0] if factor.operation == "^" else factor
    return {re.sub(r"[_ ]?[0-9']+$", "", base.value)} if base.operation == "name" else set()


_PLAIN = _Notation(
    {"==": " = ", "!=": " ≠ ", "<": " < ", "<=": " ≤ ", ">": " > ", ">=": " ≥ ", "≈": " ≈ "},
    name=lambda text: text.replace(" ", "_"),
    word=str,
    brackets="({})",
    times="·",
    root="√{}",
    function="{}",
    is_stacked=False,
)
_LATEX = _Notation(
    {
        "==": " = ",
        "!=": r" \neq ",
        "<": " < ",
        "<=": r" \leq ",
        ">": " > ",
        ">=": r" \geq ",
        "≈": r" \approx ",
    },
    name=_latex_name,
    word=lambda text: rf"\text{{{latex_text(text)}}}",
    brackets=r"\left({}\right)",
    times=r" \cdot ",
    root=r"\sqrt{{{}}}",
    function=r"\operatorname{{{}}}",
    is_stacked=True,
)


def _as_line(subject: Any) -> Claim:
    return subject if isinstance(subject, Claim) else Claim((number(subject),), ())


def _is_near(subject: Any) -> bool:
    return NEARLY in _as_line(subject).relations


def _numbers_in(subjects: Iterable[Any]) -> set[Formula]:
    terms = (term for subject in subjects for term in _as_line(subject).terms)
    return {own for term in terms for own in term.nodes() if own.is_number}


def in_one_notation(subjects: Iterable[Any]) -> Callable[[Any], Math]:
    """As `mathematics`, with decimals in all of these or in none, so that they can be compared.

    A line that is only nearly true has its own decimals, and leaves the exact ones alone.
    """
    numbers = _numbers_in(own for own in subjects if not _is_near(own))
    decimals = any(map(_needs_decimals, numbers)) and not prefers_fractions(map(rounded, numbers))
    return lambda subject: mathematics(subject, decimals=None if _is_near(subject) else decimals)


def mathematics(subject: Any, *, decimals: bool | None = None) -> Math:
    """An exact number, a `Formula` or a `Claim`.

    Example:
        >>> from ludens.games.formulas import make, name
        >>> line = mathematics(make("<=", (12 - name("y")) / 2, 3 * name("x") ** 2))
        >>> print(line, line.latex, sep="\\n")
        (12 - y)/2 ≤ 3x²
        \\frac{12 - y}{2} \\leq 3{x}^{2}
    """
    line = _as_line(subject)
    least = _SUM if line.relations[1:] else _CASES

    has_decimals = any(map(_needs_decimals, _numbers_in([line]))) if decimals is None else decimals

    def written(style: _Notation) -> str:
        notation = replace(style, has_decimals=has_decimals)
        first, *rest = (notation(term, least) for term in line.terms)
        links = zip(line.relations, rest, strict=True)
        return first + "".join(notation.signs[relation] + term for relation, term in links)

    return Math(written(_PLAIN), written(_LATEX))


def equation(left: Any, right: Any) -> Math:
    """A definition or a result, such as ``p = 2/3``."""
    return mathematics(Claim((number(left), number(right)), ("==",)))
