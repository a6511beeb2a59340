"""Bounded model checking: every history of a small society at once, as a circuit for a SAT solver.

Player 0 is `me` and player 1 is `you`. A follower's moves are gates on earlier moves, and all other
moves are inputs. So is each further player's presence, which makes one circuit cover every size.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from itertools import pairwise, permutations

from pysat.solvers import Glucose4  # type: ignore[import-untyped]

from ludens.repeated.societies.properties.counterexamples import (
    Counterexample,
    Deed,
    Follower,
    heard,
)
from ludens.runtime.budget import current_budget
from ludens.strategies import Machine
from ludens.strategies.rules import Rule
from ludens.strategies.rules.plan import SAME, Node
from ludens.strategies.rules.syntax import LAST, ME, YOU

TRUE, FALSE = 1, -1
_PROPAGATIONS_PER_SLICE = 300_000


class Circuit:
    """Gates on equal inputs are one gate, and constants are folded away."""

    def __init__(self) -> None:
        self._solver = Glucose4(bootstrap_with=[[TRUE]])
        self._wires = 1
        self._gates: dict[frozenset[int] | tuple[int, int], int] = {}
        self._model: list[int] = []

    def input(self) -> int:
        self._wires += 1
        if not self._wires % 1024:
            current_budget().check()
        return self._wires

    def require(self, *either: int) -> None:
        self._solver.add_clause(either)

    def all(self, wires: Iterable[int]) -> int:
        inputs = frozenset(wires) - {TRUE}
        if FALSE in inputs or any(-wire in inputs for wire in inputs):
            return FALSE
        if len(inputs) < 2:
            return next(iter(inputs), TRUE)
        if inputs not in self._gates:
            gate = self._gates[inputs] = self.input()
            self.require(gate, *(-wire for wire in inputs))
            for wire in inputs:
                self.require(-gate, wire)
        return self._gates[inputs]

    def any(self, wires: Iterable[int]) -> int:
        return -self.all(-wire for wire in wires)

    def xor(self, first: int, second: int) -> int:
        sign = 1 if (first > 0) == (second > 0) else -1
        low, high = sorted((abs(first), abs(second)))
        if low in (TRUE, high):
            return sign * (FALSE if low == high else -high)
        if (low, high) not in self._gates:
            gate = self._gates[low, high] = self.input()
            for side in (1, -1):
                self.require(-gate, side * low, side * high)
                self.require(gate, side * low, -side * high)
        return sign * self._gates[low, high]

    def allows(self, wires: Sequence[int]) -> bool:
        """Whether some inputs make all these true. If so, `is_true` speaks of those inputs.

        Call it off the main thread, where the solver leaves Ctrl-C alone.
        """
        found = None
        while found is None:
            current_budget().check()
            self._solver.prop_budget(_PROPAGATIONS_PER_SLICE)
            found = self._solver.solve_limited(list(dict.fromkeys(wires)), expect_interrupt=True)
        if found:
            self._model = self._solver.get_model()
        return bool(found)

    def is_true(self, wire: int) -> bool:
        # The solver has not heard of an input that feeds nothing.
        known = abs(wire) <= len(self._model)
        return (known and self._model[abs(wire) - 1] > 0) == (wire > 0)


class Histories:
    """The histories in which the first players follow `followers`."""

    def __init__(self, followers: Sequence[Follower], players: int) -> None:
        self._followers, self._circuit = followers, Circuit()
        self._present = [TRUE, TRUE, *(self._circuit.input() for _ in range(players - 2))]
        for earlier, later in pairwise(self._present):
            self._circuit.require(earlier, -later)
        self._relations = "DS" if heard(followers) else "D"
        self._rounds = 0
        self._deeds: dict[Deed, int] = {}
        self._values: dict[tuple[Node, tuple[int, ...], bool], int] = {}
        self._states: dict[tuple[int, int], dict[int, int]] = defaultdict(lambda: {0: TRUE})

    def shortest(self, event: Rule, rounds: int) -> Counterexample | None:
        """A history that ends in the event, with the fewest rounds and then the fewest players.

        Of those it is the first in a fixed order, whatever the solver does, and no free player's
        defection can be left out of it.
        """
        circuit = self._circuit
        for last in range(1, rounds + 1):
            if last > self._rounds:
                self._add_round()
            wanted = [self._value(event.plan.root, {ME: 0, YOU: 1, LAST: last})]
            if circuit.allows(wanted):
                break
        else:
            return None
        deeds = {deed: wire for deed, wire in self._deeds.items() if deed.round <= last}
        # Dropping the latest first leaves the causes early, where they are easiest to follow.
        for wire in (*self._present[:1:-1], *reversed(deeds.values())):
            needed = circuit.is_true(wire) and not circuit.allows([*wanted, -wire])
            wanted.append(wire if needed else -wire)
        done = frozenset(deed for deed, wire in deeds.items() if circuit.is_true(wire))
        return Counterexample(sum(map(circuit.is_true, self._present)), last, done)

    def _add_round(self) -> None:
        pairs = list(permutations(range(len(self._present)), 2))
        for relation in self._relations:
            # All are worked out before any is entered, since they are made at the same time.
            self._deeds |= {
                Deed(self._rounds + 1, relation, *pair): self._circuit.all(
                    [self._act(relation, *pair), self._present[max(pair)]]
                )
                for pair in pairs
            }
        self._rounds += 1

    def _act(self, relation: str, actor: int, target: int) -> int:
        if actor >= len(self._followers):
            return self._circuit.input()
        if not isinstance(follower := self._followers[actor], Rule):
            return self._machine_move(follower, actor, target) if relation == "D" else FALSE
        rule = follower if relation == "D" else follower.announcement
        names = {ME: actor, YOU: target, LAST: self._rounds + (relation == "S")}
        return self._value(rule.plan.root, names) if rule else FALSE

    def _machine_move(self, machine: Machine, actor: int, target: int) -> int:
        """A move that has some chance in the machine's state, which is first brought up to date."""
        circuit, states = self._circuit, self._states[actor, target]
        if self._rounds:
            own = self._deeds[Deed(self._rounds, "D", actor, target)]
            other = self._deeds[Deed(self._rounds, "D", target, actor)]
            ways = defaultdict(list)
            for state, wire in states.items():
                for a, b in ((0, 0), (0, 1), (1, 0), (1, 1)):
                    way = circuit.all([wire, own if a else -own, other if b else -other])
                    ways[int(machine.transitions[state, a, b])].append(way)
            states = self._states[actor, target] = {s: circuit.any(w) for s, w in ways.items()}
        must = (wire for state, wire in states.items() if not machine.outputs[state, 0])
        may = circuit.any(wire for state, wire in states.items() if machine.outputs[state].all())
        return circuit.any([*must, circuit.all([may, circuit.input()])])

    def _value(self, node: Node, names: Mapping[str, int]) -> int:
        if node.op == "atom":
            act = node.act
            actor, target = names[act.actor], names[act.target]
            if act.relation == SAME:
                return TRUE if actor == target else FALSE
            deed = Deed(names[act.round] - act.back, act.relation, actor, target)
            return self._deeds.get(deed, FALSE)
        # An announcement reads a round whose own announcements are still to come.
        unfinished = any(names[name] > self._rounds for name in node.rounds)
        key = node, tuple(names[name] for name in (*node.players, *node.rounds)), unfinished
        if key not in self._values:
            self._values[key] = self._gate(node, names)
        return self._values[key]

    def _gate(self, node: Node, names: Mapping[str, int]) -> int:
        circuit = self._circuit

        def body(value: int) -> int:
            return self._value(node.parts[0], {**names, node.variable: value})

        if node.op == "some":
            return circuit.any(circuit.all([on, body(k)]) for k, on in enumerate(self._present))
        if node.is_summary and (last := names[LAST]):
            return circuit.any([self._value(node, {**names, LAST: last - 1}), body(last)])
        if node.op == "ever":
            return circuit.any(map(body, range(1, names[LAST] + 1)))
        parts = [self._value(part, names) for part in node.parts]
        if node.op == "not":
            return -parts[0]
        if node.op == "xor":
            return reduce(circuit.xor, parts)
        return circuit.all(parts) if node.op == "and" else circuit.any(parts)
