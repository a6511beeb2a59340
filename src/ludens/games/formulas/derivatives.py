"""Derivatives of formulas, which hold wherever no comparison in them is at a tie."""

import math

from ludens.games.formulas.formula import COMPARISONS, LOGIC, ONE, ZERO, Formula, make

_PIECEWISE = ("min", "max", "abs", "if", *COMPARISONS, *LOGIC)


def is_smooth(formula: Formula, names: frozenset[str]) -> bool:
    """Whether it has no kink and no jump in these names."""
    for node in formula.nodes():
        deciding = node.parts[0] if node.operation == "if" else node
        if node.operation in _PIECEWISE and not deciding.names.isdisjoint(names):
            return False
    return True


def degree(formula: Formula, names: frozenset[str]) -> float:
    """A bound on its degree in these names, which is infinite if it is no polynomial in them."""
    degrees: dict[Formula, float] = {}
    for node in sorted(formula.nodes(), key=lambda own: own.depth):
        parts = [degrees[own] for own in node.parts]
        if node.names.isdisjoint(names) or not parts:
            degrees[node] = not node.names.isdisjoint(names)
        elif node.operation == "+" or (node.operation, 0) in (("/", parts[-1]), ("if", parts[0])):
            degrees[node] = max(parts)
        elif node.operation == "^" and node.parts[1].value in (2, 3):
            degrees[node] = int(node.parts[1].value) * parts[0]
        else:
            degrees[node] = sum(parts) if node.operation == "*" else math.inf
    return degrees[formula]


def derivative(formula: Formula, name: str) -> Formula:
    done: dict[Formula, Formula] = {}

    def visit(node: Formula) -> Formula:
        if name not in node.names or node.is_condition:
            return ZERO
        if node not in done:
            done[node] = ONE if node.operation == "name" else rule(node, *node.parts)
        return done[node]

    def rule(node: Formula, first: Formula, *rest: Formula) -> Formula:
        parts = node.parts
        match node.operation:
            case "+":
                return make("+", *(visit(own) for own in parts if name in own.names))
            case "*":
                return make(
                    "+",
                    *(
                        make("*", *parts[:k], visit(own), *parts[k + 1 :])
                        for k, own in enumerate(parts)
                    ),
                )
            case "/":
                return _over(visit(first) - node * visit(rest[0]), rest[0])
            case "^":
                by_base = rest[0] * first ** (rest[0] - 1) * visit(first)
                return by_base + node * make("log", first) * visit(rest[0])
            case "log":
                return _over(visit(first), first)
            case "exp":
                return node * visit(first)
            case "abs":
                return make("if", make("<", first, ZERO), -visit(first), visit(first))
            case "if":
                return make("if", first, *map(visit, rest))
        others = make(node.operation, *rest)
        is_first = make("<=" if node.operation == "min" else ">=", first, others)
        return make("if", is_first, visit(first), visit(others))

    return visit(formula)


def _over(top: Formula, bottom: Formula) -> Formula:
    return ZERO if top is ZERO else top / bottom
