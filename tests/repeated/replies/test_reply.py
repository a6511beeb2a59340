import json
import math
from fractions import Fraction

import numpy as np
import pytest

import ludens
from ludens import InputError, Machine, NormalForm, reply
from ludens.cli import run
from ludens.people.inference.roles import players_in
from ludens.repeated.conditions import Conditions
from ludens.repeated.exact import outcome_frequencies
from ludens.repeated.replies import field
from tests.repeated.replies.oracles import (
    followers,
    random_machine,
    random_stage_game,
    seat_payoffs,
    tree_value,
)
from tests.strategies.play import seat_for

SHAPES = [(2, 2), (2, 3), (3, 2)]


@pytest.mark.parametrize(
    ("opponent", "options", "summary", "payoff"),
    [
        ("tit-for-tat", {}, "cooperate, then defect in the last round", 3.01),
        ("tit-for-tat", {"rounds": 1}, "defect throughout", 5),
        ("tit-for-tat", {"rounds": 2_000}, "cooperate, then defect in the last round", 3.001),
        ("tit-for-tat", {"continuation": 0.9}, "cooperate throughout", 3),
        ("tit-for-tat", {"continuation": 0.5}, "repeat (D, C) throughout", 10 / 3),
        ("tit-for-tat", {"continuation": 0.2}, "defect throughout", 4.2),
        ("tit-for-tat", {"continuation": 0}, "defect throughout", 5),
        ("tit-for-two-tats", {"rounds": math.inf}, "repeat (D, C) throughout", 4),
        ("grim", {"rounds": math.inf}, "cooperate throughout", 3),
        ("always-cooperate", {"noise": 0.1}, "defect throughout", 4.41),
        ("random", {"rounds": math.inf}, "defect throughout", 3),
    ],
)
def test_known_replies(opponent, options, summary, payoff):
    found = reply(opponent, **options)
    assert (found.summary, found.optimal) == (summary, True)
    assert found.payoff == pytest.approx(payoff, abs=1e-11)


def drawn(seed):
    generator = np.random.default_rng(seed)
    shape, player = SHAPES[seed % 3], seed // 3 % 2
    opponent = random_machine(generator, 3, shape if player else shape[::-1])
    game = random_stage_game(generator, shape)
    return opponent, game, player, Fraction(seed // 6 % 2, 10)


def too_large_for_rationals(machine):
    """The same play, with spare copies of the first state."""
    states = [*range(len(machine)), *[0] * 128]
    return Machine(machine.outputs[states], machine.transitions[states])


@pytest.mark.parametrize("seed", range(12))
def test_a_fixed_length_matches_the_whole_game_tree(seed):
    opponent, game, player, noise = drawn(seed)
    found = reply(opponent, game=game, player=player, rounds=4, noise=noise)
    best = tree_value(opponent, 0, seat_payoffs(game, player), 4, noise)
    assert found.payoff == pytest.approx(best / 4, abs=1e-12)


@pytest.mark.parametrize("seed", range(24))
@pytest.mark.parametrize("continuation", [0.8, 1])
def test_endless_replies_match_the_best_of_all_policies(seed, continuation):
    opponent, game, player, noise = drawn(seed)
    options = {"game": game, "continuation": continuation, "noise": noise}
    conditions = Conditions.of(**options)
    pairs = [(opponent, f) if player else (f, opponent) for f in followers(opponent)]
    best = max((outcome_frequencies(*p, conditions) * game.floats[player]).sum() for p in pairs)
    assert reply(opponent, player=player, **options).payoff == pytest.approx(best, abs=1e-12)
    in_floats = reply(too_large_for_rationals(opponent), player=player, **options)
    assert "floating" in in_floats.method
    assert in_floats.payoff == pytest.approx(best, abs=1e-12)


def test_the_long_run_pays_any_price_for_the_better_closed_class():
    # Three rounds as the sucker open an endless run of temptation; one defection ends all hope.
    targets = [[[state + 1, 4]] * 2 for state in range(3)] + [[[3, 3]] * 2, [[4, 4]] * 2]
    gate = Machine([[0, 1]] * 3 + [[1, 0], [0, 1]], targets)
    found = reply(gate, rounds=math.inf)
    assert (found.summary, found.payoff) == (
        "cooperate in the first 3 rounds, then defect from then on",
        5,
    )
    assert reply(gate, continuation=0.3).summary == "defect throughout"


def test_floats_do_not_claim_what_rare_luck_could_refute():
    # Sixty rare Cs in a row, each met with D, lead to endless temptation. C gives up for good.
    steps = [[[61, state + 1], [61, 0]] for state in range(60)]
    lock = Machine(
        [[0.01, 0.99]] * 60 + [[1, 0], [0.9, 0.1]], [*steps, [[60, 60]] * 2, [[61, 61]] * 2]
    )
    assert reply(lock, rounds=math.inf).payoff == pytest.approx(5)
    found = reply(too_large_for_rationals(lock), rounds=math.inf)
    assert (found.payoff, found.optimal) == (pytest.approx(4.6), False)
    assert "event too rare" in " ".join(str(found).split())


def test_the_rarest_noise_decides_the_long_run():
    assert reply("grim", rounds=math.inf, noise=1e-30).payoff == pytest.approx(1)


def test_the_reply_plays_as_an_entrant_in_matches_of_any_length():
    plan = reply("tit-for-tat", rounds=10).strategy
    for rounds in (4, 10, 50):
        played = ludens.tournament([plan, "tit-for-tat"], rounds=rounds)
        assert played.cooperation[0, 1] * rounds == pytest.approx(rounds - 1)
        assert played.column_cooperation[0, 1] == pytest.approx(1)
    assert len(plan.machine(seat_for(trembles=False))) == 1
    with pytest.raises(InputError, match="other numbers of actions"):
        plan.machine(seat_for(200, "rock-paper-scissors"))


@pytest.mark.parametrize(
    "options", [{"rounds": 30}, {"rounds": math.inf}, {"memory": 1, "rounds": 8}]
)
def test_units_change_no_reply(options):
    game = ludens.load("prisoners-dilemma")
    moved = NormalForm((game.payoffs + 10**18) * Fraction(1, 10**38), game.actions)
    plain, other = (reply("tit-for-two-tats", game=g, noise=0.05, **options) for g in (game, moved))
    assert plain.summary == other.summary


def test_all_leaves_out_and_names_what_is_no_small_machine(monkeypatch):
    monkeypatch.setattr(field, "MAX_OPPONENT_STATES_IN_ALL", 1)
    found = reply("all", compare="all", game="stag-hunt", rounds=2)
    names = [machine.name for machine in found.field.machines]
    assert {"always-defect", "random"} <= set(names)
    assert [score.name for score in found.compared] == names
    assert {"generous-tit-for-tat", "grim"} <= set(found.to_dict()["left_out"]) - set(names)
    assert "Name a large machine to include it." in " ".join(str(found).split())


@pytest.mark.parametrize("function", [reply, ludens.sustain, ludens.inspect])
def test_the_page_does_not_replace_the_strategy(function, tmp_path):
    (path := tmp_path / "mine.toml").write_text('mine = "grim"')
    with pytest.raises(InputError, match="being read"):
        function(path, html=path)


@pytest.mark.parametrize(
    ("opponents", "options", "message"),
    [
        ("grim", {"misperception": 0.1}, "state is hidden"),
        ("grim", {"memory": 2}, "The memory is 1"),
        ("grim", {"player": 2}, "'Row' or 'Column', not '2'"),
        ("grim", {"rounds": 10**9}, "at most 100,000 rounds"),
        ("grim", {"round_zero": "CX"}, "For round zero, 'X' is not one of the actions"),
        ("grim", {"round_zero": "C"}, "give two moves"),
        ([], {}, "at least one opponent"),
        (["grim", "random"], {"weights": [1]}, "one weight for each opponent: 2, not 1"),
        (["grim", "random"], {"weights": [0, 0]}, "weight above 0"),
        ({"grim": -1}, {}, "The weight of 'grim' must be"),
        ({"grim": 1}, {"weights": [1]}, "not both"),
        (["random"] * 2, {"game": "rock-paper-scissors"}, "two actions each"),
        (lambda own, other: "C", {}, "function of the whole history.* with memory_table"),
        ("q-learning", {}, "is not a finite machine: it has hidden state"),
    ],
)
def test_bad_input(opponents, options, message):
    with pytest.raises(InputError, match=message):
        reply(opponents, **options)


@pytest.mark.parametrize("opponents", ["grim", "deterministic-tables"])
def test_stopped_work_claims_nothing(opponents):
    found = reply(opponents, time_limit=1e-9)
    assert (found.stopped, found.payoff, found.optimal) == ("time limit", None, False)
    assert "before any reply was found" in str(found)
    assert found.to_dict()["payoff"] is None


def test_command(capsys, tmp_path):
    assert (
        run(["reply", "grim", "--rounds", "5", "--json", "--html", str(tmp_path / "r.html")]) == 0
    )
    assert json.loads(capsys.readouterr().out)["rules"] == [
        {"from_round": 1, "moves": ["C", "D"]},
        {"from_round": 5, "moves": ["D", "D"]},
    ]
    assert "The reply in rounds 1 to 4" in (tmp_path / "r.html").read_text()
    assert run(["reply", "grim", "random", "--weights", "1,x"]) == 2


@pytest.mark.parametrize("command", ["reply", "inspect"])
@pytest.mark.parametrize("digit", "012")
def test_a_typed_number_is_no_player(command, digit, capsys):
    assert run([command, "grim", "--player", digit]) != 0
    assert f"The player is 'Row' or 'Column', not '{digit}'." in capsys.readouterr().err


def test_a_player_is_a_position_in_python_unless_digits_are_its_name():
    assert [reply("grim", player=own).settings["player"] for own in (0, 1)] == [0, 1]
    game = NormalForm(ludens.load("prisoners-dilemma").floats, players=["2", "1"])
    assert [reply("grim", game=game, player=own).settings["player"] for own in "12"] == [1, 0]
    assert [players_in(own, game) for own in ("1", "2", 1, 2)] == [[2], [1], [1], [2]]
