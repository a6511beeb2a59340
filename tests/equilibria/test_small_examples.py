"""Small games with known answers, solved as a user would solve them."""

from fractions import Fraction as F
from pathlib import Path

import numpy as np
import pytest

import ludens
from ludens import NormalForm, TypedGame
from ludens.cli import run

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
VOLUNTEERS = str(EXAMPLES / "volunteers.game")


def test_a_segment_is_one_component():
    solution = ludens.solve([[[-3, 3], [-3, 5]], [[2, 7], [4, 2]]])
    assert [own["strategies"] for own in solution.to_dict()["equilibria"]] == [
        [["0", "1"], ["1", "0"]],
        [["2/7", "5/7"], ["1", "0"]],
    ]
    assert [(own.equilibria, own.segments) for own in solution.components] == [((0, 1), ((0, 1),))]


def test_a_vote_lists_its_two_outcomes_first():
    vote = ludens.solve(NormalForm([np.indices([2] * 9).sum(axis=0) > 4] * 9))
    assert len(vote.equilibria) > 100
    assert [own.payoffs[0] for own in vote.equilibria[: vote.outcomes]] == [0, 1]


def test_many_games_have_a_row_for_each_equilibrium():
    many = ludens.solve_many(np.random.default_rng(1).integers(0, 100, (10_000, 2, 3, 3)))
    rows, columns = many.strategies
    assert rows.shape == columns.shape == (len(many.games), 3)
    assert round(float((rows.max(axis=1) == 1).mean()), 2) == 0.63


def test_three_players_with_one_irrational_equilibrium():
    game = NormalForm(
        [
            [[[3, 1], [0, 0]], [[0, 0], [1, 2]]],
            [[[0, 0], [2, 1]], [[1, 3], [0, 0]]],
            [[[2, 0], [0, 0]], [[0, 0], [0, 3]]],
        ]
    )
    solution = ludens.solve(game)
    (found,) = solution.equilibria
    assert solution.complete
    assert [round(own[0], 6) for own in found.strategies] == [0.619233, 0.479804, 0.378825]


def test_twelve_volunteers_in_a_table_start_with_the_symmetric_equilibrium():
    shirks = np.indices([2] * 12)
    game = NormalForm(10 * (shirks.min(axis=0) == 0) - 3 * (1 - shirks))
    first = ludens.solve(game).equilibria[0]
    assert [own[0] for own in first.strategies] == pytest.approx([1 - 0.3 ** (1 / 11)] * 12)


def test_ten_volunteers_in_a_group():
    solution = ludens.solve(VOLUNTEERS)
    mixed, pure = solution.equilibria
    assert mixed.choices == {"act": "0.142756 Call, 0.857244 Wait"}
    assert (pure.renamings, pure.choices["act 1"], pure.choices["act 2"]) == (10, "Call", "Wait")
    assert solution.summary() == (
        "The game has exactly one symmetric Nash equilibrium, which is mixed. Up to renaming the "
        "players, it has 1 asymmetric pure equilibrium."
    )
    assert not solution.complete
    assert ludens.solve(VOLUNTEERS, symmetric=True).complete
    evolved = ludens.evolve({"Call": 50, "Wait": 50}, game=VOLUNTEERS)
    assert round(evolved.final["Call"], 2) == 14.28


def test_groups_are_learned_and_verified_from_the_command_line(capsys):
    assert run(["learn", "public-goods:players=100", "regret-matching"]) == 0
    assert run(["verify", str(EXAMPLES / "turnout.game"), "Vote", "Abstain"]) == 0
    assert "This is not a Nash equilibrium." in capsys.readouterr().out


@pytest.mark.parametrize(
    ("game", "options", "words"),
    [
        ("hawk-dove", {"symmetric": True}, "exactly one symmetric Nash equilibrium"),
        ("rock-paper-scissors", {"concept": "ess"}, "no evolutionarily stable equilibrium"),
        ("battle-of-the-sexes", {"concept": "maximin"}, "each player can make sure of 1.2"),
        ("battle-of-the-sexes", {"concept": "nash-bargaining"}, "a lottery, which pays 5/2 each"),
        ("unknown-opponent", {"concept": "minimax-regret"}, "Row 3/4 Top, 1/4 Bottom 3/2"),
        (
            "Ann chooses x from 0 to 1\nBob chooses y from 0 to 1\n"
            "Ann gets x when x + y <= 1\nBob gets y when x + y <= 1",
            {},
            "1 x = 1; y = 1 0, 0 2 any 0 <= x <= 1; y = 1 - x x, 1 - x",
        ),
        (
            "chance draws cost from 0 to 6\nAnn chooses x from 0 to 12\n"
            "Bob chooses y from 0 to 12 knowing cost\n"
            "Ann gets (12 - x - y) * x\nBob gets (12 - x - y - cost) * y",
            {"concept": "minimax-regret"},
            "x = 5; y = (7 - cost)/2 35/2, 1/4",
        ),
    ],
)
def test_what_is_printed(game, options, words):
    assert words in " ".join(str(ludens.solve(game, **options)).split())


def test_the_logit_path_of_a_stag_hunt_ends_at_the_hare():
    (limit,) = ludens.solve("stag-hunt", concept="quantal-response").equilibria
    assert limit.strategies == ((0, 1), (0, 1))


def test_the_mixture_that_dominates_by_most():
    game = NormalForm([[[1, 1], [2.1, 0], [0, 2]], [[0, 0], [0, 0], [0, 0]]])
    result = ludens.solve(game, concept="iterated-dominance")
    assert result.steps[0].witness == (0, F(20, 41), F(21, 41))
    assert result.steps[0].margin == F(1, 41)
    assert (result.surviving, result.solved) == (((1, 2), (0, 1)), False)


def test_an_action_that_needs_correlated_beliefs_is_not_rationalizable():
    third, nothing = [[[6, 3.5, 0], [1, 0, 1]], [[1, 0, 1], [0, 3.5, 6]]], [[[0] * 3] * 2] * 2
    result = ludens.solve(NormalForm([nothing, nothing, third]), concept="rationalizable")
    assert (result.surviving[2], result.dominance.surviving[2]) == ((0, 2), (0, 1, 2))
    assert result.complete


def test_a_mixed_punishment_is_harsher_than_a_pure_one():
    result = ludens.solve("battle-of-the-sexes", concept="minmax")
    assert (result.values[0], result.pure_values[0]) == (F(6, 5), 2)


def test_firms_split_the_gain_over_their_disagreement_point():
    firms = ludens.solve("cournot", concept="nash-bargaining", disagreement=[20, 10])
    assert list(firms.equilibria[0].payoffs) == [23, 13]


def test_the_inspection_game_in_letters(tmp_path):
    (path := tmp_path / "inspection.csv").write_text(
        "Worker \\ Boss,Inspect,Trust\nShirk,(0, -h),(w, -w)\n"
        "Work,(w - g, v - w - h),(w - g, v - w)\n"
    )
    (case,) = ludens.solve(path, free="w,g,h,v", assume="g < w and h < w").to_dict()["cases"]
    assert case["equilibria"][0]["strategies"] == [["h/w", "(w - h)/w"], ["g/w", "(w - g)/w"]]


def test_a_competitive_ratio_and_its_game_in_a_file(tmp_path):
    row = [[8, 1], [2, 3]]
    game = TypedGame([[row, [[2, 1], [2, 1]]], [row, [[1, 2], [1, 2]]]], [[0, 0], [0, 1]])
    (found,) = ludens.solve(game, concept="competitive-ratio").equilibria
    assert (found.strategies[0], found.guarantees[0]) == (((F(9, 17), F(8, 17)),), (F(11, 17),))
    ludens.save(game, tmp_path / "game.toml")
    assert ludens.load(tmp_path / "game.toml") == game
