"""Braces in a sweep's options, such as ``"{100 * share}"`` or ``"hawk-dove:cost={cost}"``."""

import ast
import operator
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from typing import Any

from ludens.games.numbers import exact
from ludens.results.values import exact_text
from ludens.runtime.errors import InputError, quoted, unknown_name
from ludens.runtime.limits.runs import MAX_PLACEHOLDER_CHARACTERS
from ludens.runtime.names import column_name

_BRACES = re.compile(r"\{\{|\}\}|\{([^{}]*)\}")
_OPERATIONS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.USub: operator.neg,
}


def texts_in(value: Any) -> Iterator[str]:
    """Every string in nested lists and tables, keys included."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | tuple | Mapping):
        for part in value.items() if isinstance(value, Mapping) else value:
            yield from texts_in(part)


def rewritten(value: Any, change: Callable[[str], Any]) -> Any:
    """Nested lists and tables with `change` applied to every string."""
    if isinstance(value, str):
        return change(value)
    if isinstance(value, list | tuple):
        return [rewritten(part, change) for part in value]
    if not isinstance(value, Mapping):
        return value
    table = {str(change(str(key))): rewritten(part, change) for key, part in value.items()}
    if len(table) < len(value):
        raise InputError(f"Two of the names {quoted(', '.join(value))} come out the same.")
    return table


def is_mentioned(name: str, value: Any) -> bool:
    """Whether a parameter stands between braces anywhere in an option's value."""
    for text in texts_in(value):
        for inner in filter(None, _BRACES.findall(text)):
            if name in {column_name(inner), *map(column_name, re.findall(r"\w+", inner))}:
                return True
    return False


def filled(text: str, point: Mapping[str, Any]) -> Any:
    """The text at a point of the grid. Braces with nothing around them give a value, not text."""
    whole = _BRACES.fullmatch(text)
    if whole and whole[1] is not None:
        value = _value(whole[1], point)
        if isinstance(value, Fraction):
            return int(value) if value.denominator == 1 else float(value)
        return value

    def written(match: re.Match[str]) -> str:
        return match[0][0] if match[1] is None else _text(_value(match[1], point))

    return _BRACES.sub(written, text)


def _text(value: Any) -> str:
    if isinstance(value, Fraction):
        # Names of strategies take 0.25 wherever they take a number, but not always 1/4.
        is_decimal = value.denominator > 1 and exact(float(value)) == value
        return repr(float(value)) if is_decimal else exact_text(value)
    return ",".join(map(_text, value)) if isinstance(value, list) else str(value)


def _value(inner: str, point: Mapping[str, Any]) -> Any:
    if (name := column_name(inner)) in point:
        return point[name]
    try:
        value = _evaluated(_parsed(inner), point)
        float(value)
    except (ZeroDivisionError, OverflowError):
        raise InputError(f"{quoted('{' + inner + '}')} is not a finite number.") from None
    return value


@lru_cache(maxsize=1_024)
def _parsed(inner: str) -> ast.expr:
    if len(inner) > MAX_PLACEHOLDER_CHARACTERS:
        raise InputError(f"Braces hold at most {MAX_PLACEHOLDER_CHARACTERS} characters.")
    with suppress(SyntaxError, ValueError):
        # Python would warn of such slips as 2if, and braces have no use for strings.
        if re.fullmatch(r"[\w\s.+*/()-]*", inner) and not re.search(r"\b[\d.]+[a-df-z]", inner):
            return ast.parse(inner.strip(), mode="eval").body
    raise _unreadable(inner)


def _evaluated(node: ast.expr, point: Mapping[str, Any]) -> Fraction:
    match node:
        case ast.Constant(value=int() | float() as number):
            return _number(number)
        case ast.Name(id=name):
            if column_name(name) not in point:
                raise unknown_name("parameter of the grid", name, point)
            return _number(point[column_name(name)])
        case ast.BinOp(left, sign, right) if type(sign) in _OPERATIONS:
            return _OPERATIONS[type(sign)](_evaluated(left, point), _evaluated(right, point))
        case ast.UnaryOp(sign, operand) if type(sign) in _OPERATIONS:
            return _OPERATIONS[type(sign)](_evaluated(operand, point))
        case ast.Call(ast.Name(id="round"), [argument], []):
            return Fraction(round(_evaluated(argument, point)))
    raise _unreadable(ast.unparse(node))


def _number(value: Any) -> Fraction:
    try:
        return exact(value)
    except InputError as error:
        raise InputError(f"Between braces, {error}.") from None


def _unreadable(inner: str) -> InputError:
    return InputError(
        f"Cannot work out {quoted(inner)}. Braces hold the grid's parameters, numbers, + - * / and "
        "round(). Write {{ and }} for braces themselves."
    )
