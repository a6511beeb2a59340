"""Answers depend on a stage game's incentives, and not on how it is written down."""

import math
from enum import Enum
from itertools import product

import numpy as np
import pytest

import ludens
from ludens import InputError, NormalForm, reply, tournament

FIELD = ["always-cooperate", "always-defect", "tit-for-tat", "grim", "joss", "win-stay-lose-shift"]


def symmetric(table, labels):
    return NormalForm([table, np.transpose(table)], [labels, labels])


FIGHT = symmetric([[-5, 4], [0, 2]], ["Fight", "Yield"])
CONFESS = symmetric([[-5, 0], [-10, -1]], ["C", "D"])


@pytest.mark.parametrize(("game", "label", "reward"), [(FIGHT, "Yield", 2), (CONFESS, "D", -1)])
def test_every_answer_says_which_action_is_better_for_both(game, label, reward):
    played = tournament(["always-cooperate"], game=game)
    society = ludens.society({"always-cooperate": 3}, game=game)
    assert played.payoffs[0, 0] == society.scores["always-cooperate"] == reward
    for result in (
        played,
        played.transcript("always-cooperate", "always-cooperate"),
        society,
        ludens.evolve({"grim": 5, "always-defect": 5}, game=game, generations=1),
        reply("grim", game=game),
        ludens.sustain("grim", game=game),
        ludens.inspect("grim", game=game),
    ):
        answer = result.to_dict()
        assert (answer["settings"] | answer)["cooperative_actions"] == [label, label]
        assert f"counts as C is {label}." in " ".join(str(result).split())


@pytest.mark.parametrize("seed", range(30))
def test_reordering_or_rescaling_changes_no_score(seed):
    payoffs = np.random.default_rng(seed).integers(0, 3, (2, 2, 2))
    if seed % 2:
        payoffs[1] = payoffs[0].T
    labels = [[["x", "y"]] * 2, [["Up", "Down"], ["Left", "Right"]], [["C", "D"]] * 2][seed % 3]
    game = NormalForm(payoffs, labels)
    first = tournament(FIELD[:3], game=game, rounds=5)
    for orders in product([[0, 1], [1, 0]], repeat=2):
        other = tournament(FIELD[:3], game=game.restricted(orders), rounds=5)
        assert other.payoffs.tolist() == first.payoffs.tolist()
        assert other.column_payoffs.tolist() == first.column_payoffs.tolist()
    rescaled = NormalForm(payoffs * [[[1]], [[1000]]], labels)
    assert tournament(FIELD[:3], game=rescaled, rounds=5).payoffs == pytest.approx(first.payoffs)


@pytest.mark.parametrize(
    ("game", "labels"),
    [
        ("battle-of-the-sexes", ["Opera", "Opera"]),
        ("matching-pennies", ["Heads", "Heads"]),
        ("rock-paper-scissors", None),
        (symmetric([[1, 4], [0, 1]], ["Take", "Give"]), ["Give", "Give"]),
        (NormalForm([[[0, 3], [1, 5]], [[9, 6], [2, 0]]]), ["1", "2"]),
        (symmetric([[1, 3, 3], [0, 4, 1], [0, 5, 2]], ["a", "b", "c"]), ["b", "b"]),
    ],
)
def test_ties_and_other_shapes(game, labels):
    result = tournament(["tit-for-tat"], game=game, rounds=1)
    assert result.to_dict()["cooperative_actions"] == labels
    moves = result.transcript("tit-for-tat", "tit-for-tat").played
    assert [own[0] for own in moves] == (labels or ["Rock", "Rock"])


def test_a_log_says_so_where_its_labels_mislead(tmp_path):
    frame = tournament(FIELD[:2], game=CONFESS, rounds=2).log().frame
    assert set(frame.filter(strategy="always-cooperate")["choice"]) == {"D"}
    assert set(frame["cooperative_action"]) == {"D"}
    log = ludens.society({"grim": 2}, game=CONFESS, rounds=2, log=tmp_path / "log.csv").log
    assert set(log.frame["cooperative_action"]) == {"D"}


@pytest.mark.parametrize("zero", [0, 1, False, np.int8(0), np.True_, np.array(0)])
@pytest.mark.parametrize("game", ["prisoners-dilemma", symmetric([[3, 0], [5, 1]], ["1", "0"])])
def test_a_whole_number_that_could_be_either_action_is_refused(zero, game):
    with pytest.raises(InputError, match="could be a position, as in an environment"):
        tournament([lambda own, other: zero], game=game)


@pytest.mark.parametrize(
    ("play", "labels", "move"),
    [(0.0, "CD", "D"), (np.float32(1), "CD", "C"), (0, "01", "0"), (np.int64(2), "12", "2")],
)
def test_probabilities_and_labels_keep_their_meaning(play, labels, move):
    game = symmetric([[3, 0], [5, 1]], list(labels))
    result = tournament({"f": lambda own, other: play}, game=game, rounds=1, samples=1)
    assert result.transcript("f", "f").played[0] == [move]


def with_forbidden(cost, effect):
    """The prisoner's dilemma, with a first action that costs its owner and affects the other."""
    return symmetric([[-cost, -cost, -cost], [effect, 3, 0], [effect, 5, 1]], ["X", "C", "D"])


PLAIN = symmetric([[3, 0], [5, 1]], ["C", "D"])
LABELLED = ["tit-for-tat", "always:action=D", "grim:cooperate=C,punish=D", "cycle:moves=CCD"]
FORBIDDEN = [with_forbidden(1e3, 0), with_forbidden(1e12, 1e12), with_forbidden(1e15, -1e15)]


@pytest.mark.parametrize("game", FORBIDDEN)
@pytest.mark.parametrize("terms", [{}, {"continuation": 0.9, "samples": 20, "seed": 1}])
def test_a_forbidden_action_changes_no_rank_or_digit(game, terms):
    field = [*LABELLED, lambda own, other: {"C": 0.5, "D": 0.5}]
    terms = {"seed": 1, "samples": 3} | terms
    plain, result = (tournament(field, game=own, **terms) for own in (PLAIN, game))
    assert [(s.rank, s.name) for s in result.ranking] == [(s.rank, s.name) for s in plain.ranking]
    assert result.standard_errors == pytest.approx(plain.standard_errors, abs=1e-7)
    assert result.game().floats == pytest.approx(plain.game().floats)
    assert f"{plain.payoffs[0, 0]:.1f}" in str(result)


@pytest.mark.parametrize("game", FORBIDDEN)
@pytest.mark.parametrize("terms", [{"rounds": 20}, {"continuation": 0.9}, {"rounds": math.inf}])
@pytest.mark.parametrize("opponent", [*LABELLED, "cycle:moves=" + "CCD" * 43 + "C"])
def test_a_forbidden_action_changes_no_reply(game, terms, opponent):
    plain, result = (reply(opponent, game=own, **terms) for own in (PLAIN, game))
    assert (result.payoff, result.optimal) == (pytest.approx(plain.payoff), True)


@pytest.mark.parametrize("counts", [{"C": 9, "D": 1}, {"tit-for-tat": 1, "always:action=D": 9}])
def test_a_forbidden_action_does_not_slow_selection(counts):
    plain, result = (ludens.evolve(counts, game=g, generations=3) for g in (PLAIN, FORBIDDEN[1]))
    assert result.final == pytest.approx(plain.final)


def test_axelrods_actions_mean_cooperation_whatever_the_labels():
    action = Enum("Action", {"C": 0, "D": 1})
    assert tournament([lambda *_: action.C], game=CONFESS, samples=1).payoffs[0, 0] == -1


def test_a_ruinous_outcome_hides_no_gain_from_a_memory_one_reply():
    game = symmetric([[3, -1e13], [5, 1]], ["C", "D"])
    found = reply(["tit-for-tat", "grim"], game=game, rounds=20)
    assert found.payoff == pytest.approx(3)
    assert reply("tit-for-tat", game=game, rounds=20).payoff == pytest.approx(3.1)


@pytest.mark.parametrize(
    ("chance", "text"), [(2 / 3, "2/3"), (0.9, "0.9"), (0.875, "0.875"), (1 - 1e-9, "0.999999999")]
)
def test_the_continuation_is_printed_as_it_would_be_typed(chance, text):
    answer = " ".join(str(ludens.sustain("grim", continuation=chance)).split())
    assert f"with a chance of {text} of another round" in answer
