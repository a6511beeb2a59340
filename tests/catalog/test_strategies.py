import random
import re
from pathlib import Path

import numpy as np
import pytest

from ludens import InputError, NormalForm, inspect, load_strategy
from ludens import list as list_names
from ludens.library.strategies import load_strategies
from ludens.strategies import Seat
from tests.strategies.play import DILEMMA, chances, match, seat_for

ALL = load_strategies("all")
DICE = random.Random(0)
HISTORIES = [" ".join(DICE.choice("CCD") + DICE.choice("CCD") for _ in range(17)) for _ in range(8)]
LOPSIDED = NormalForm([[[3, 0], [5, 1]], [[40, 45], [-8, 10]]], [["C", "D"]] * 2)
NARROW = NormalForm([[[1, 0], [0, 2], [3, 0]], [[1, 0], [0, 2], [0, 1]]], [[*"abc"], [*"xy"]])


@pytest.mark.parametrize(
    ("name", "opponent", "moves"),
    [
        ("gradual", "D", "CDCCDDDDCCDDDDDDDDDD"),
        ("gradual-by-one", "D", "CDCCDDCCDDDCCDDDDCCD"),
        ("backstabber", "C", "CCCCCCCCDD"),
        ("backstabber:tolerance=0,last=0", "CCD", "CCCDD"),
        ("tit-for-three-tats", "DDCDDDDC", "CCCCCCDDC"),
        ("d-tf2t", "DDCDC", "DCDCCC"),
        ("d-tf3t", "DDDCD", "DCCDCC"),
        ("grim2", "DCDDCCC", "CCCCDDDD"),
        ("grim3", "DDCDDDCC", "CCCCCCDDD"),
        ("d-grim2", "CDCC", "DCDDD"),
        ("d-grim2", "DCDC", "DCCCC"),
        ("t2", "DDDCC", "CDDCCC"),
        ("2ptft", "DDDCC", "CDDCCC"),
        ("aon2", "D", "CDDCDD"),
        ("false-cooperator", "C", "CDD"),
        ("firm-but-fair", "D", "CDCD"),
        ("nydegger", "DCC", "CDD"),
        # Against D the sums are 47, 62, 58, 43, 46, 58.
        ("nydegger", "D", "CDDCCDCCD"),
        # Runs end in rounds 2, 6 and 10, and earn 0, 1 and 2 more defections.
        ("tideman-chieruzzi", "DCCC", "CDCCCDDCCDDDCDDD"),
        ("tideman-chieruzzi", "C", "CCCCCCDD"),
        ("downing", "D", "DDCCDD"),
        ("downing", "C", "DDDD"),
    ],
)
def test_described_play(name, opponent, moves):
    assert match(name, f"cycle:moves={opponent}", len(moves))[0] == moves


@pytest.mark.parametrize(
    ("name", "history", "expected"),
    [
        ("grim", "DC CC", [1, 1, 1]),
        ("grim:watch=both", "DC CC", [1, 0, 0]),
        ("contrite-tit-for-tat", "DC DD CD CD DC", [1, 1, 1, 1, 0, 1]),
        ("grofman", "CD DC DD", [1, 2 / 7, 2 / 7, 1]),
        ("remorseful-prober", "DC CD CD DC", [0.9, 1, 0.9, 0, 0.9]),
        ("memory-one:cc=.9,cd=1/4,dc=0,dd=1", "CD DC DD CC", [0.9, 0.25, 0, 1, 0.9]),
        ("reactive:p=.8,q=.1,first=0", "DC CD", [0, 0.8, 0.1]),
        ("random:p=0.3", "CD", [0.3, 0.3]),
        ("feld", "CC " * 198 + "CD CC CC", [1 - 198 / 398, 0, 0.5, 0.5]),
        ("tullock", "CD " * 3 + "CC " * 10, [1, 0.7, 0.8, 0.9]),
        ("eatherley", "CD CC CC CD", [1, 0, 1, 1, 1 / 2]),
        # After 13 rounds it is three ahead and 1 D in 13 is over 3 deviations from half.
        ("tideman-chieruzzi", "CD " + "DC " * 4 + "CC " * 8 + "CD CD CD", [1, 1, 1, 0]),
        ("tideman-chieruzzi", "CD " + "DC " * 2 + "CC " * 10 + "CD CD CD", [1, 0, 0, 0]),
        ("champion", "CD " * 10, [1, 0]),
        ("champion", "CC " * 15 + "CD " * 11, [0, 1, 15 / 26]),
    ],
)
def test_described_probabilities(name, history, expected):
    assert chances(name, history)[-len(expected) :] == pytest.approx(expected)


@pytest.mark.parametrize("strategy", ALL, ids=lambda strategy: strategy.name)
def test_machines_act_as_their_strategies(strategy):
    seat = seat_for(18)
    machine = strategy.machine(seat)
    rescaled = seat_for(18, NormalForm(DILEMMA.payoffs * 7 / 1000 - 11))
    for history in HISTORIES:
        expected = chances(strategy, history, seat)
        assert chances(machine, history, seat) == expected == chances(strategy, history, rescaled)


def test_only_counting_strategies_lack_a_machine_and_they_do_not_search(monkeypatch):
    endless = [s for s in ALL if s.machine(seat_for()) is None]
    assert {s.name for s in endless} == {
        *("gradual", "gradual-by-one", "soft-majority", "hard-majority"),
        *("shubik", "downing", "champion", "eatherley", "tideman-chieruzzi"),
    }
    monkeypatch.delattr("ludens.strategies.strategy.unfold")
    assert not any(s.machine(seat_for(rounds)) for s in endless for rounds in (None, 10**6))


def test_each_strategy_plays_in_another_game_or_says_why_not():
    playing = set()
    for strategy in ALL:
        try:
            strategy.machine(seat_for(5, "rock-paper-scissors"))
            playing.add(strategy.name)
        except InputError as error:
            assert re.match(f"Strategy '{strategy.name}': .*(3×3|2×2)", str(error))  # noqa: PT017
    assert playing == {"tit-for-tat", "random", "cycle", "myopic-best-reply"}


@pytest.mark.parametrize(
    ("first", "second", "game", "moves"),
    [
        ("tft:first=paper", "cycle", "rock-paper-scissors", ["PRPS", "RPSR"]),
        ("best-reply:first=Rock", "cycle:moves=Paper/Rock", "rock-paper-scissors", ["RSP", "PRP"]),
        ("grim:cooperate=3,punish=4", "cycle:moves=3/3/5", "cournot:step=1", ["3334", "3353"]),
        ("grim:cooperate=b,punish=c,expect=y", "best-reply", NARROW, ["bbb", "yyy"]),
        ("always:action=c", "best-reply:first=x", NARROW, ["cc", "xy"]),
        ("grim:cooperate=D", "alld", DILEMMA, ["DD", "DD"]),
        ("pavlov", "always:action=hawk", "hawk-dove", ["DHD", "HHH"]),
    ],
)
def test_other_stage_games(first, second, game, moves):
    assert match(first, second, len(moves[0]), game) == moves


@pytest.mark.parametrize("player", [0, 1])
@pytest.mark.parametrize(
    ("name", "level", "slope"),
    [("zd-extortion", 0, 1 / 3), ("zd-generous", 1, 1 / 2), ("zd-equalizer", 1 / 2, 0)],
)
def test_zero_determinant_strategies_enforce_their_line(name, level, slope, player):
    seat = seat_for(game=LOPSIDED, player=player)
    own = np.array(chances(name, "CC CD DC DD", seat)[1:])
    for other in np.random.default_rng(0).random((5, 4)):
        chain = np.einsum("as,bs->sab", [own, 1 - own], [other, 1 - other]).reshape(4, 4)
        payoffs = seat.payoffs.reshape(2, 4)
        means = payoffs @ np.linalg.matrix_power(chain, 2**16)[0]
        x, y = (means - payoffs[:, 3]) / (payoffs[:, 0] - payoffs[:, 3])
        assert y - level == pytest.approx(slope * (x - level), abs=1e-8)


@pytest.mark.parametrize(
    ("name", "game", "message"),
    [
        ("memory-one:cc=1.5,cd=0,dc=1,dd=0", DILEMMA, r"memory-one: For cc, .*'1.5' is not a prob"),
        ("memory-one:cc=1,cd=0", DILEMMA, "Give dc, dd"),
        ("random:p=nan", DILEMMA, "not a finite number"),
        ("always:action=X", DILEMMA, "'always:action=X': 'X' is not one of the actions"),
        ("zd-equalizer:payoff=4", DILEMMA, "from 1 to 3, not 4"),
        ("zd-extortion:factor=1/2", DILEMMA, "below 1"),
        ("zd-extortion:scale=2", DILEMMA, "above 1"),
        ("zd:level=2,slope=1/2", DILEMMA, "no probabilities enforce"),
        ("zd-extortion", "deadlock", "prefer CC to DD"),
        ("gtft", "stag-hunt", "give one"),
        ("tft", NARROW, "not among its own"),
        ("tft", "random:size=300", "^Strategy 'tft': .* is over the limit"),
    ],
)
def test_refusals(name, game, message):
    with pytest.raises(InputError, match=message):
        load_strategy(name).machine(seat_for(game=game))


def test_payoffs_are_needed_only_by_those_that_use_them():
    assert len(load_strategy("gtft:q=0.1").machine(Seat())) == 2
    with pytest.raises(InputError, match="needs to know the payoffs"):
        load_strategy("gtft").machine(Seat())


def test_every_entry_is_listed_and_documented():
    listed = list_names("strategies").to_dict()["strategies"]
    names = [name for entry in listed for name in (entry["name"], *entry["aliases"])]
    assert len(set(names)) == len(names)
    page = (Path(__file__).parents[2] / "docs/reference/catalogue.md").read_text(encoding="utf-8")
    assert len(ALL) >= 50
    for entry in listed:
        assert f"- `{entry['name']}`" in page
        assert f"{entry['summary']} {entry['source']}" in page


def test_inspect_says_how_an_ambiguous_source_was_read():
    found = inspect("nydegger")
    assert "from the oldest round to the latest" in " ".join(str(found).split())
    assert found.to_dict()["notes"].startswith("The weights 16, 4 and 1")
    assert inspect("always-defect").to_dict()["notes"] == ""
