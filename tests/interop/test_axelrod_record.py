"""Move for move against matches that the Axelrod library played; it need not be installed."""

import json
from enum import StrEnum
from types import SimpleNamespace

import pytest

from ludens import load_strategy
from ludens.interop.axelrod import converter
from tests.interop.record_axelrod import RECORD, ROUNDS, packed
from tests.strategies.play import chances, match, seat_for

RECORDED = json.loads(RECORD.read_text())
Action = StrEnum("Action", {"C": "C", "D": "D"})


@pytest.fixture(scope="module")
def field():
    return [load_strategy(name).machine(seat_for(ROUNDS)) for name in RECORDED["moves"]]


def row(strategy, field):
    return [packed(match(strategy, opponent, ROUNDS)[0]) for opponent in field]


@pytest.mark.parametrize("name", RECORDED["moves"], ids=lambda name: name[:24])
def test_catalogue(name, field):
    assert row(load_strategy(name), field) == RECORDED["moves"][name].split()


@pytest.mark.parametrize("name", RECORDED["memory-one"])
def test_memory_one_probabilities(name):
    expected = json.loads(RECORDED["memory-one"][name])
    assert chances(name, "CC CD DC DD") == pytest.approx([1, *expected])


def theirs(name, **attributes):
    """An object that holds what the library's object of that class does."""
    return type(name, (SimpleNamespace,), {"__module__": "axelrod.recorded"})(**attributes)


def frozen(value):
    return tuple(map(frozen, value)) if isinstance(value, list) else value


def stand_in(kind, *, table=(), first="", rows=(), state=None, depths=(0, 0, 0), cycle=""):
    table = dict(map(frozen, table))
    transitions = {(s, Action(seen)): (target, Action(move)) for s, seen, target, move in rows}
    sizes = dict(zip(["player_depth", "op_depth", "op_openings_depth"], depths, strict=True))
    return theirs(
        kind,
        fsm=theirs("SimpleFSM", state_transitions=transitions, state=state),
        initial_action=first and Action(first[0]),
        _four_vector=table,
        _sixteen_vector=table,
        _initial=first,
        _lookup=theirs("LookupTable", dictionary=table, table_depth=max(depths), **sizes),
        _initial_actions_pool=first,
        cycle=cycle,
    )


@pytest.mark.parametrize("kind", RECORDED["converted"])
def test_converted_players(kind, field):
    data, moves = RECORDED["converted"][kind]
    player = stand_in(kind, **json.loads(data))
    assert row(converter(player)(player), field) == moves.split()


@pytest.mark.parametrize("hook", ["strategy", "update_history", "set_cycle"])
def test_a_subclass_that_changes_play_is_not_converted(hook):
    base = type(stand_in("Cycler"))
    assert converter(type("Renamed", (base,), {"name": "mine"})(cycle="CD"))
    assert converter(type("Changed", (base,), {hook: print})(cycle="CD")) is None
