import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ludens import InputError, Machine, NormalForm, Strategy, inspect
from ludens.strategies import Seat
from ludens.strategies.strategy import minimal
from tests.generators import machines

COPY = [[[0, 1], [0, 1]]] * 2
HISTORIES = st.lists(st.tuples(st.integers(0, 1), st.integers(0, 1)), max_size=11)


class Majority(Strategy):
    def start(self, seat):
        return 0

    def probabilities(self, memory, seat):
        return [memory <= 0, memory > 0]

    def update(self, memory, own, other, seat):
        return memory + (1 if other else -1)


def answers(strategy, history, seat):
    memories = [strategy.start(seat)]
    for own, other in history:
        memories.append(strategy.update(memories[-1], own, other, seat))
    return [list(strategy.probabilities(memory, seat)) for memory in memories]


@given(machines(), HISTORIES)
def test_merging_states_changes_no_answer(machine, history):
    assert answers(minimal(machine), history, Seat()) == answers(machine, history, Seat())


def test_twin_states_are_merged():
    doubled = Machine([[1, 0], [0, 1]] * 2, [[[2, 3]] * 2] * 2 + COPY)
    assert minimal(doubled).transitions.tolist() == COPY


@given(HISTORIES)
def test_a_counter_unfolds_up_to_the_last_round(history):
    seat = Seat(rounds=12)
    assert answers(Majority().machine(seat), history, seat) == answers(Majority(), history, seat)


def test_an_endless_counter_is_no_machine():
    assert Majority().machine(Seat()) is None


def test_labels_are_matched_by_name():
    machine = Machine([[0, 1], [1, 0]], [[[1, 0]] * 2] * 2, actions=(["d", "c"], ["D", "C"]))
    seat = Seat(("Stag", "Hare"), ("Stag", "Hare"))
    for strategy in (machine, machine.machine(seat)):
        assert answers(strategy, [(0, 1), (1, 0)], seat) == [[1, 0], [0, 1], [1, 0]]


@pytest.mark.parametrize(
    ("outputs", "transitions", "message"),
    [
        ([[1, 0], [1.5, -0.5]], COPY, "'mine'.*state '1' must lie in"),
        ([[1, 0], [np.nan, 1]], COPY, "state '1' must lie in"),
        ([[1, 0], [0, 1]], [COPY[0], [[0, 2], [0, 0]]], "from state '1' leads to no state"),
        ([[1, 0], [0, 1]], [COPY[0], [[0], [0, 0]]], "full tables"),
        ([[1, 0]], COPY, "shapes"),
    ],
)
def test_bad_machines_are_named(outputs, transitions, message):
    with pytest.raises(InputError, match=message):
        Machine(outputs, transitions, name="mine")


def test_a_strategy_that_raises_is_named_with_the_round():
    class Faulty(Majority):
        def probabilities(self, memory, seat):
            return [1, 0 / (memory - 2)]

    with pytest.raises(InputError, match=r"'Faulty', in round 3: it raised ZeroDivisionError"):
        Faulty().machine(Seat())


@pytest.mark.parametrize(
    ("table", "labels", "first"),
    [
        ([[1, 5], [0, 3]], ["Confess", "Deny"], "Deny"),
        ([[3, 0], [5, 1]], ["Deny", "Confess"], "Deny"),
        ([[2, 2], [0, 3]], ["Defect", "Cooperate"], "Cooperate"),
        ([[2, 2], [0, 3]], ["Hare", "Stag"], "Stag"),
    ],
)
def test_cooperation_comes_first(table, labels, first):
    game = NormalForm([table, np.transpose(table)], [labels, labels])
    assert [own[0] for own in inspect("grim", game=game).to_dict()["actions"]] == [first, first]
