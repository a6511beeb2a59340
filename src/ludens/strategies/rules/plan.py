"""Rewriting a formula so that it is cheap to evaluate, with no knowledge of particular rules.

Each quantifier is pushed inwards until it covers only what mentions its variable. That keeps the
number of players in any one table small, and leaves most round quantifiers with a body that
mentions no other round. Such a quantifier is a *summary*: it can be updated once a round.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count
from typing import Literal

from ludens.strategies.rules import syntax
from ludens.strategies.rules.syntax import LAST, ME, YOU, Formula

# Relations that the compiler adds to D and S: identity, the network, and D as `me` noticed it.
SAME, WATCHES, NOTICED = "=", "watches", "noticed"
# Splitting on a case doubles a formula, so only so many cases are split in one rule, and only
# in formulas of up to so many nodes.
_MAX_SPLITS = 24
_LARGEST_SPLIT = 200


@dataclass(frozen=True, eq=False)
class Node:
    """A formula over atoms, ``not``, ``and``, ``or``, ``xor`` and two existential quantifiers.

    ``some`` ranges over players and ``ever`` over rounds. An empty ``and`` is true and an empty
    ``or`` false. Every bound variable has a name of its own.
    """

    op: Literal["atom", "not", "and", "or", "xor", "some", "ever"]
    parts: tuple["Node", ...] = ()
    variable: str = ""
    act: syntax.Act = field(default=syntax.Act("", "", ""))

    @cached_property
    def players(self) -> frozenset[str]:
        """The free player variables."""
        if self.op == "atom":
            observer = [ME] if self.act.relation == NOTICED else []
            return frozenset([self.act.actor, self.act.target, *observer])
        return frozenset[str]().union(*(part.players for part in self.parts)) - {self.variable}

    @cached_property
    def rounds(self) -> frozenset[str]:
        """The free round variables. A round quantifier has ``last``, where its range ends."""
        if self.op == "atom":
            return frozenset([self.act.round] if self.act.round else [])
        own = frozenset([LAST] if self.op == "ever" else [])
        return own.union(*(part.rounds for part in self.parts)) - {self.variable}

    @cached_property
    def size(self) -> int:
        """The number of nodes, with a shared part counted each time that it occurs."""
        return 1 + sum(part.size for part in self.parts)

    @property
    def is_summary(self) -> bool:
        return self.op == "ever" and self.parts[0].rounds <= {self.variable}

    def mentions(self, variable: str) -> bool:
        return variable in self.players or variable in self.rounds

    def walk(self) -> Iterator["Node"]:
        yield self
        for part in self.parts:
            yield from part.walk()


TRUE, FALSE = Node("and"), Node("or")


@dataclass(frozen=True)
class Plan:
    """A rewritten rule, and what must be kept to evaluate it.

    Attributes:
        width: The most players that any part speaks of at once. A kind with more members than that
            cannot be told from one with exactly so many.
        reach: The number of consecutive rounds that it reads at once.
        keeps_history: Whether some round quantifier is no summary.
    """

    root: Node
    width: int
    reach: int
    keeps_history: bool
    relations: frozenset[str]


def plan(formula: Formula, *, network: bool = False, by_chance: bool = False) -> Plan:
    """Rewrite a formula for a player who sees others' moves along a network, by chance, or all."""
    root = _Planner(network, by_chance).node(formula, {})
    nodes = list(root.walk())
    acts = [node.act for node in nodes if node.op == "atom"]
    return Plan(
        root,
        width=max(2, *(len(node.players) for node in nodes)),
        reach=1 + max((act.back for act in acts), default=0),
        keeps_history=any(node.op == "ever" and not node.is_summary for node in nodes),
        relations=frozenset(act.relation for act in acts),
    )


def _negated(node: Node) -> Node:
    if node.op == "not":
        return node.parts[0]
    if node.op in ("and", "or"):
        return _joined("or" if node.op == "and" else "and", map(_negated, node.parts))
    return Node("not", (node,))


def _joined(op: str, parts: Iterable[Node]) -> Node:
    """Parts under a connective, flattened and without constants."""
    flat = [inner for part in parts for inner in (part.parts if part.op == op else (part,))]
    if op == "xor":
        kept = tuple(part for part in flat if part not in (TRUE, FALSE))
        node = Node("xor", kept) if len(kept) > 1 else kept[0] if kept else FALSE
        return _negated(node) if flat.count(TRUE) % 2 else node
    neutral, decisive = (TRUE, FALSE) if op == "and" else (FALSE, TRUE)
    if decisive in flat:
        return decisive
    return replace(neutral, parts=tuple(flat)) if len(flat) > 1 else flat[0] if flat else neutral


def _assuming(node: Node, case: Node, value: Node) -> Node:
    if node is case:
        return value
    if node.op in ("atom", "some", "ever"):
        return node
    parts = [_assuming(part, case, value) for part in node.parts]
    return _negated(parts[0]) if node.op == "not" else _joined(node.op, parts)


def _independent_part(node: Node, variable: str) -> Node | None:
    """A part that does not mention the variable and has only connectives above it."""
    if not node.mentions(variable):
        return node
    if node.op in ("some", "ever"):
        return None
    return next(filter(None, (_independent_part(part, variable) for part in node.parts)), None)


class _Planner:
    def __init__(self, network: bool, by_chance: bool) -> None:
        self._network, self._by_chance = network, by_chance
        self._names = count()
        self._splits = _MAX_SPLITS

    def node(self, formula: Formula, names: dict[str, str]) -> Node:
        match formula:
            case syntax.Constant(value):
                return TRUE if value else FALSE
            case syntax.Same(first, second):
                first, second = names.get(first, first), names.get(second, second)
                if first == second or {first, second} == {ME, YOU}:
                    return TRUE if first == second else FALSE
                return Node("atom", act=syntax.Act(SAME, first, second, ""))
            case syntax.Act(relation, actor, target, when, back):
                actor, target, when = (names.get(name, name) for name in (actor, target, when))
                return self._act(syntax.Act(relation, actor, target, when, back))
            case syntax.Not(part):
                return _negated(self.node(part, names))
            case syntax.Joined(connective, parts):
                nodes = [self.node(part, names) for part in parts]
                if connective == "implies":
                    return _joined("or", [_negated(nodes[0]), nodes[1]])
                return _joined(connective, nodes)
            case syntax.Quantified(quantifier, variable, sort, body):
                fresh = f"#{next(self._names)}"
                inner = self.node(body, {**names, variable: fresh})
                op: Literal["some", "ever"] = "some" if sort == "player" else "ever"
                if quantifier == "exists":
                    return self._exists(op, fresh, inner)
                return _negated(self._exists(op, fresh, _negated(inner)))

    def _act(self, act: syntax.Act) -> Node:
        if act.actor == act.target:
            return FALSE
        if act.relation != "D" or ME in (act.actor, act.target):
            return Node("atom", act=act)
        seen = Node("atom", act=replace(act, relation=NOTICED) if self._by_chance else act)
        if not self._network:
            return seen
        ends = (
            Node("atom", act=syntax.Act(WATCHES, ME, end, "")) for end in (act.actor, act.target)
        )
        return _joined("and", [seen, _joined("or", ends)])

    def _exists(self, op: Literal["some", "ever"], variable: str, body: Node) -> Node:
        if not body.mentions(variable):
            if op == "some" or body is FALSE:
                return body
            # There is always a player, but before the first round there is no round.
            return _joined("and", [body, Node("ever", (TRUE,), variable)])
        if body.op == "or":
            return _joined("or", [self._exists(op, variable, part) for part in body.parts])
        if body.op == "and":
            inside = [part for part in body.parts if part.mentions(variable)]
            if len(inside) < len(body.parts):
                outside = [part for part in body.parts if not part.mentions(variable)]
                return _joined(
                    "and", [*outside, self._exists(op, variable, _joined("and", inside))]
                )
        whole = Node(op, (body,), variable)
        if op == "some" and body.is_summary:
            # Outermost, the summary is a table with one player fewer.
            return self._exists("ever", body.variable, self._exists(op, variable, body.parts[0]))
        if op == "some" or whole.is_summary:
            return whole
        if body.op == "some":
            return self._exists("some", body.variable, self._exists(op, variable, body.parts[0]))
        affordable = self._splits and body.size <= _LARGEST_SPLIT
        if affordable and (case := _independent_part(body, variable)):
            self._splits -= 1
            branches = [
                _joined("and", [holds, self._exists(op, variable, _assuming(body, case, value))])
                for holds, value in ((case, TRUE), (_negated(case), FALSE))
            ]
            return _joined("or", branches)
        return whole
