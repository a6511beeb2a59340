"""The formulas that a Python function works out, found by calling it with symbols.

Wherever Python asks whether something is true, the function is called again to follow the other
answer too.
"""

import operator
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import partial
from types import FunctionType
from typing import Any

import numpy as np

from ludens.games.formulas.formula import (
    COMPARISONS,
    ONE,
    UNDEFINED,
    Formula,
    label,
    make,
    name,
    number,
    rounded,
    substituted,
    truth,
)
from ludens.games.numbers import exact
from ludens.runtime.errors import InputError
from ludens.runtime.limits.language import MAX_FORMULA_PARTS, MAX_NESTING, MAX_TRACED_PATHS

_SIMPLE = 10_000


def constant(value: Any) -> Formula:
    """A number or a word. The float nearest to a simple fraction, as ``1 / 3`` is, means that."""
    if isinstance(value, str):
        return label(value)
    amount = exact(value)
    if isinstance(value, float) and float(simple := amount.limit_denominator(_SIMPLE)) == value:
        amount = simple
    return number(amount)


def _formula(value: Any) -> Formula:
    value = value.item() if isinstance(value, np.ndarray) and not value.ndim else value
    return value.formula if isinstance(value, Symbol) else constant(value)


class _Path:
    """One call of the function, which follows `answers` and after them always says yes."""

    def __init__(self, answers: list[bool], sets: Mapping[str, Sequence[Formula]]) -> None:
        self.answers, self.asked = answers, list[Formula]()
        self.left = {move: list(values) for move, values in sets.items()}
        # For two formulas that have been compared, the signs that their difference may have.
        self.signs: dict[tuple[Formula, Formula], set[int]] = {}

    def known(self, formula: Formula) -> Formula:
        return substituted(formula, {k: own[0] for k, own in self.left.items() if len(own) == 1})

    def holds(self, formula: Formula) -> bool:
        """An answer that follows from the earlier ones is not asked for."""
        condition = self.known(formula if formula.is_condition else make("!=", formula, number(0)))
        if (holds := truth(condition)) is not None:
            return holds
        if len(condition.names) == 1 and (move := min(condition.names)) in self.left:
            cases = [substituted(condition, {move: own}) is ONE for own in self.left[move]]
            holds = self._ask(condition) if len({*cases}) > 1 else cases[0]
            self.left[move] = [
                v for v, own in zip(self.left[move], cases, strict=True) if own == holds
            ]
            return holds
        if condition.operation not in COMPARISONS:
            return self._ask(condition)
        first, second = condition.parts
        way = -1 if (second, first) in self.signs else 1
        signs = self.signs.setdefault((first, second) if way > 0 else (second, first), {-1, 0, 1})
        meeting = {own for own in signs if COMPARISONS[condition.operation](way * own, 0)}
        holds = bool(meeting) and (meeting == signs or self._ask(condition))
        signs &= meeting if holds else signs - meeting
        return holds

    def _ask(self, condition: Formula) -> bool:
        MAX_NESTING.require(len(self.asked) + 1, "Does a loop in the function depend on a move?")
        self.asked.append(condition)
        self.answers += [True] * (len(self.asked) > len(self.answers))
        return self.answers[len(self.asked) - 1]

    def value(self, formula: Formula) -> str | int | Fraction:
        """The value itself, as an index or a key needs it, by halving each finite set."""
        if unknown := self.known(formula).names - self.left.keys():
            raise InputError(
                f"The function needs the value of {min(unknown)} itself, as an index, a key, a "
                "count or for rounding. Only a move from a list or a range can be used so."
            )
        for move in sorted(self.known(formula).names):
            while len(own := self.left[move]) > 1:
                middle = sorted(own, key=lambda each: each.value)[(len(own) - 1) // 2]
                self.holds(make("<=" if middle.is_number else "==", name(move), middle))
        if (result := self.known(formula)).operation == "label":
            return result.value
        return int(amount) if (amount := rounded(result)).denominator == 1 else amount


def _method(work: Callable[..., Formula], *, reflected: bool = False) -> Any:
    def method(self: "Symbol", *others: Any) -> Any:
        if any(np.ndim(own) or own is None for own in others):
            return NotImplemented
        parts = [self.formula, *map(_formula, others)]
        return Symbol(work(*(parts[::-1] if reflected else parts)), self.path)

    return method


def _on_value(work: Callable[..., Any]) -> Any:
    return lambda self, *others: work(self.path.value(self.formula), *others)


class Symbol:
    """Stands for a number or a word in the function's arithmetic."""

    def __init__(self, formula: Formula, path: _Path) -> None:
        MAX_NESTING.require(formula.depth)
        MAX_FORMULA_PARTS.require(formula.size)
        self.formula, self.path = formula, path

    __add__, __radd__ = _method(operator.add), _method(operator.add, reflected=True)
    __sub__, __rsub__ = _method(operator.sub), _method(operator.sub, reflected=True)
    __mul__, __rmul__ = _method(operator.mul), _method(operator.mul, reflected=True)
    __truediv__ = _method(operator.truediv)
    __rtruediv__ = _method(operator.truediv, reflected=True)
    __pow__, __rpow__ = _method(operator.pow), _method(operator.pow, reflected=True)
    __neg__, __pos__ = _method(operator.neg), _method(lambda own: own)
    __lt__, __le__ = _method(partial(make, "<")), _method(partial(make, "<="))
    __gt__, __ge__ = _method(partial(make, ">")), _method(partial(make, ">="))
    __eq__, __ne__ = _method(partial(make, "==")), _method(partial(make, "!="))
    __and__ = __rand__ = _method(partial(make, "and"))
    __or__ = __ror__ = _method(partial(make, "or"))
    __invert__, __abs__ = _method(partial(make, "not")), _method(partial(make, "abs"))
    # NumPy calls these on objects.
    log, exp = _method(partial(make, "log")), _method(partial(make, "exp"))
    log1p = _method(lambda own: make("log", ONE + own))
    log2 = _method(lambda own: make("log", own) / make("log", number(2)))
    log10 = _method(lambda own: make("log", own) / make("log", number(10)))
    sqrt = _method(lambda own: own ** (ONE / 2))
    __hash__, __int__, __round__ = _on_value(hash), _on_value(int), _on_value(round)
    __index__, __mod__ = _on_value(operator.index), _on_value(operator.mod)
    __floordiv__ = _on_value(operator.floordiv)
    __str__, __format__ = _on_value(str), _on_value(format)

    def __bool__(self) -> bool:
        return self.path.holds(self.formula)

    def __float__(self) -> float:
        raise InputError(
            "The function turns a move or a parameter into a float, as math.log, math.exp and "
            "math.sqrt do. Use numpy.log, numpy.exp and numpy.sqrt, or ** and abs."
        )

    def __repr__(self) -> str:
        return str(self.formula)


def _extreme(builtin: Callable[..., Any], *given: Any, **options: Any) -> Any:
    """`min` or `max` as one formula, where comparing would double the paths."""
    items = list(given[0] if len(given) == 1 else given)
    symbols = [own for own in items if isinstance(own, Symbol)]
    if options or not symbols:
        return builtin(items, **options)
    return Symbol(make(builtin.__name__, *map(_formula, items)), symbols[0].path)


def traced(
    function: Callable[..., Any], names: Sequence[str], sets: Mapping[str, Sequence[Formula]]
) -> list[Formula]:
    """What the function returns, in these arguments. `sets` has the values of the finite ones."""
    if isinstance(function, FunctionType):
        extremes = {own.__name__: partial(_extreme, own) for own in (min, max)}
        defaults, scope = function.__kwdefaults__, extremes | function.__globals__
        function = FunctionType(
            function.__code__, scope, None, function.__defaults__, function.__closure__
        )
        function.__kwdefaults__ = defaults
    calls = 0

    def follow(answers: list[bool]) -> list[Formula] | None:
        """The formulas where the first answers are these."""
        nonlocal calls
        MAX_TRACED_PATHS.require(calls := calls + 1, "Write the game as text.")
        path = _Path(answers.copy(), sets)
        found = _results(function, {own: Symbol(name(own), path) for own in names})
        for depth in reversed(range(len(answers), len(path.asked))):
            found = _either(path.asked[depth], found, follow([*path.answers[:depth], False]))
        return found

    if (formulas := follow([])) is None:
        raise InputError("The function returns nothing. Return each player's payoff.")
    MAX_FORMULA_PARTS.require(max((own.size for own in formulas), default=0))
    MAX_NESTING.require(max((own.depth for own in formulas), default=0))
    return formulas


def _results(function: Callable[..., Any], symbols: Mapping[str, Symbol]) -> list[Formula] | None:
    try:
        result = function(**symbols)
    except InputError:
        raise
    except Exception as error:
        if isinstance(error.__cause__, InputError):
            raise error.__cause__ from None
        raise InputError(
            f"With symbols for its arguments, the function raised {type(error).__name__}: "
            f"{str(error).rstrip('.')}. It may use arithmetic, comparisons, if, min, max, abs and "
            "NumPy's log, exp and sqrt."
        ) from error
    if result is None:
        return None
    try:
        is_list = isinstance(result, tuple | list) or np.ndim(result)
        return list(map(_formula, result if is_list else [result]))
    except InputError as error:
        raise InputError(f"The function returns each player's payoff, but {error}.") from None


def _either(
    condition: Formula, yes: list[Formula] | None, no: list[Formula] | None
) -> list[Formula] | None:
    """A path that returns nothing may be one that no move takes, and is left undefined."""
    if yes is None or no is None:
        missing = [UNDEFINED] * len(yes or no or ())
        yes, no = yes or missing, no or missing
    if len(yes) != len(no):
        raise InputError(
            f"The function returns {len(yes)} payoffs or {len(no)}, depending on whether "
            f"{condition}. Return one for each player in every case."
        )
    return [make("if", condition, *pair) for pair in zip(yes, no, strict=True)] or None
