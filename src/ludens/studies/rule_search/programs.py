"""Formulas as flat programs, which are quick to splice and which the kernel runs."""

from collections.abc import Sequence
from typing import Any

from ludens.strategies.rules import syntax
from ludens.strategies.rules.syntax import LAST, ME, YOU, Formula
from ludens.studies.rule_search import trials_kernel as op

Program = tuple[int, ...]
# For each slot, whether it holds a player (`op.PLAYERS`) or a round (`op.ROUNDS`).
Scope = tuple[int, ...]

TOP: Scope = (op.PLAYERS, op.PLAYERS, op.ROUNDS)
CONNECTIVES = {"and": op.AND, "or": op.OR, "xor": op.XOR, "implies": op.IMPLIES}
_WORDS: dict[int, Any] = {code: word for word, code in CONNECTIVES.items()}
_WORDS |= {op.EXISTS: "exists", op.FORALL: "forall", op.PLAYERS: "player", op.ROUNDS: "round"}
_LETTERS = {op.PLAYERS: "jkl", op.ROUNDS: "tsu"}


def instruction(*fields: int) -> int:
    """An operation and its operands in one number."""
    return sum(field << 8 * place for place, field in enumerate(fields))


def quantified(quantifier: int, sort: int, body: Program) -> Program:
    return (sort, *body, instruction(quantifier, sort))


def size_of(program: Program) -> int:
    """One for each atom, connective, quantifier, ``not`` and ``before``."""
    if program == (op.FALSE, op.NOT):
        return 1
    return sum((word not in _LETTERS) + (word >> 32) for word in program)


def slots_read(program: Program) -> int:
    """The slots that its atoms mention, as bits."""
    slots = 0
    for word in program:
        if word & 255 <= op.SAME:
            slots |= 1 << (word >> 8 & 255) | 1 << (word >> 16 & 255) | 1 << (word >> 24 & 255)
    return slots


def encoded(formula: Formula, names: Sequence[str] = (ME, YOU, LAST)) -> Program:
    """The program for a society in which nobody announces anything."""
    slots = {name: slot for slot, name in enumerate(names)}
    match formula:
        case syntax.Act("D", actor, target, when, back):
            return (instruction(op.DEFECTED, slots[actor], slots[target], slots[when], back),)
        case syntax.Same(first, second):
            return (instruction(op.SAME, slots[first], slots[second]),)
        case syntax.Not(part):
            return (*encoded(part, names), op.NOT)
        case syntax.Joined(connective, (head, *rest)):
            tail = (w for part in rest for w in (*encoded(part, names), CONNECTIVES[connective]))
            return (*encoded(head, names), *tail)
        case syntax.Quantified(quantifier, variable, sort, body):
            return quantified(
                op.EXISTS if quantifier == "exists" else op.FORALL,
                op.PLAYERS if sort == "player" else op.ROUNDS,
                encoded(body, (*names, variable)),
            )
    return (op.FALSE, op.NOT) if formula == syntax.Constant(True) else (op.FALSE,)


def decoded(program: Program) -> Formula:
    names, scope = [ME, YOU, LAST], list(TOP)
    stack: list[Formula] = []
    for word in program:
        code, first, second, when, back = word.to_bytes(5, "little")
        if code == op.DEFECTED:
            stack.append(syntax.Act("D", names[first], names[second], names[when], back))
        elif code == op.SAME:
            stack.append(syntax.Same(names[first], names[second]))
        elif code == op.FALSE:
            stack.append(syntax.Constant(False))
        elif code == op.NOT:
            stack.append(_negated(stack.pop()))
        elif code in _LETTERS:
            lap, letter = divmod(scope[len(TOP) :].count(code), len(_LETTERS[code]))
            names.append(f"{_LETTERS[code][letter]}{lap or ''}")
            scope.append(code)
        elif code >= op.EXISTS:
            sort = _WORDS[scope.pop()]
            stack.append(syntax.Quantified(_WORDS[code], names.pop(), sort, stack.pop()))
        else:
            stack[-2:] = [_joined(_WORDS[code], stack[-2:])]
    return stack[0]


def _negated(part: Formula) -> Formula:
    match part:
        case syntax.Constant(value):
            return syntax.Constant(not value)
        case syntax.Joined("implies", (first, second)):
            return _joined("and", [first, syntax.Not(second)])
    return syntax.Not(part)


def _joined(connective: Any, parts: list[Formula]) -> Formula:
    flat: list[Formula] = []
    for part in parts:
        if isinstance(part, syntax.Joined) and part.connective == connective != "implies":
            flat += part.parts
        else:
            flat.append(part)
    return syntax.Joined(connective, tuple(flat))
