import json
import math

import numpy as np
import pytest

import ludens
from ludens import InputError, load, save_policy, solve, tournament
from ludens.cli import run
from ludens.games.trees.normal_forms import reduced_normal_form

KUHN = load("kuhn")
SOLUTION = solve(KUHN)


def bold(seen):
    return seen.actions[-1]


def test_fixed_policies_are_scored_exactly_in_both_seats():
    result = tournament([{"best": SOLUTION}, "random"], game=KUHN)
    assert result.exact.all()
    assert result.payoffs[0, 0] == pytest.approx(-1 / 18)
    assert result.payoffs[1, 1] == pytest.approx(1 / 8)
    assert result.column_payoffs == pytest.approx(-result.payoffs)
    assert [own.name for own in result.ranking] == ["best", "random"]
    assert solve(result.game()).equilibria[0].strategies[1] == (1, 0)
    assert result.to_dict().keys() == tournament("grim").to_dict().keys()
    assert "best comes first" in str(result)


def test_samples_agree_with_the_expectation():
    field = [SOLUTION, "random"]
    sampled = tournament(field, game=KUHN, samples=40, rounds=50, seed=1)
    gaps = (sampled.payoffs - tournament(field, game=KUHN).payoffs) / sampled.standard_errors
    assert np.abs(gaps).max() < 3.5
    # A hand is worth at most 2.
    assert (sampled.standard_errors < 2 / math.sqrt(40 * 50)).all()


def test_a_seeded_score_ignores_the_other_entrants():
    options = {"game": "leduc", "samples": 3, "rounds": 10, "seed": 2}
    few = tournament([bold, "q-learning"], **options)
    more = tournament(["q-learning", "random", bold], **options)
    assert more.payoffs[2, 0] == few.payoffs[0, 1]
    assert not few.exact.any()


def test_the_command_takes_policy_files(tmp_path, capsys):
    files = [str(tmp_path / name) for name in ("a.json", "b.csv")]
    for path in files:
        save_policy(SOLUTION, path)
    words = ["random", "q-learning", "--game", "kuhn", "--rounds", "5", "--json"]
    assert run(["tournament", *files, *words]) == 0
    answer = json.loads(capsys.readouterr().out)
    assert answer["names"] == ["a", "b", "random", "q-learning"]
    assert answer["exact"][0] == [True, True, True, False]


def test_a_stochastic_game_is_scored_by_the_step():
    def first(seen):
        return seen.actions[0]

    game = load("big-match")
    result = tournament([first, "minimax-q"], game=game, rounds=20, samples=2, seed=1)
    assert result.payoffs + result.column_payoffs == pytest.approx(sum(game.tables[0].floats)[0, 0])
    assert result.standard_errors[0, 0] == 0
    assert tournament("random", game=game, rounds=2, samples=2).conditions is None


def test_strategies_alone_repeat_a_small_trees_table_of_plans():
    options = {"samples": 2, "rounds": 5, "seed": 1}
    own, table = (
        tournament(["random", "q-learning"], game=game, **options)
        for game in (KUHN, reduced_normal_form(KUHN).game)
    )
    assert own.to_dict() == table.to_dict()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"noise": 0.1}, "option --noise"),
        ({"misperception": 0.1}, "option --misperception"),
        ({"continuation": 0}, "option --continuation"),
        ({"transcript": ("policy", "policy")}, "option --transcript"),
        ({"rounds": math.inf}, "number of rounds"),
        ({"rounds": 10**9, "samples": 2}, "over the limit"),
        ({"game": "leduc"}, "another game"),
        ({"game": "kuhn:players=3"}, "in pairs"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(InputError, match=message):
        tournament(SOLUTION, **{"game": KUHN} | options)


def test_a_strategy_for_tables_is_refused_by_name():
    with pytest.raises(InputError, match=r"'grim'.*no table"):
        tournament([SOLUTION, "grim"], game=KUHN)


def test_the_log_of_an_asymmetric_game_can_be_fitted_by_role(tmp_path):
    game, path = "battle-of-the-sexes", tmp_path / "log.csv"
    for _ in range(2):  # The second run replaces a log that it knows for its own kind.
        result = tournament("q-learning", game=game, rounds=20, samples=3, seed=1, log=path)
    assert result.log().frame["role"].to_list() == ([1] * 20 + [2] * 20) * 3
    assert ludens.infer(path, learner="roth-erev", game=game, player=2).to_dict()
    assert "role" not in tournament("grim", rounds=2).log().frame.columns
