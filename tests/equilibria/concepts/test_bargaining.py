import json
from fractions import Fraction as F

import numpy as np
import pytest

import ludens

PIE = "Ann chooses x from 0 to 1\n"
ROOT = PIE + "Ann gets sqrt(x)\nBob gets 1 - x"
DEMANDS = PIE + "Bob chooses y from 0 to 1\nAnn gets sqrt(x) when x + y <= 1\n"
DEMANDS += "Bob gets y when x + y <= 1"
OFFER = PIE + "Bob chooses r from {Yes, No} knowing x\nAnn gets sqrt(x) when r == Yes\n"
OFFER += "Bob gets 1 - x when r == Yes"
JUDGE = "players: Judge, Ann, Bob\nJudge chooses x from 0 to 1\nAnn gets sqrt(x)\nBob gets 1 - x"
UNEQUAL = "Ann chooses x from 0 to 13\nBob chooses y from 0 to 13\np = max(13 - x - y, 0)\n"
UNEQUAL += "Ann gets (p - 1) * x\nBob gets (p - 3) * y"


def bargain(game, **options):
    found = ludens.solve(game, concept="nash-bargaining", **options)
    json.dumps(found.to_dict(), allow_nan=False)
    assert str(found)
    found.figures()
    return found


@pytest.mark.parametrize("game", [ROOT, DEMANDS, OFFER, JUDGE])
def test_the_averse_player_gets_a_third_however_the_game_is_written(game):
    found = bargain(game)
    assert found.equilibria[0].choices["x"] == found.equilibria[0].payoffs[-1] / 2 == F(1, 3)
    assert (found.complete, found.exact) == (True, True)


@pytest.mark.parametrize(
    ("game", "disagreement", "payoffs"),
    [
        (PIE + "Ann gets x\nBob gets 1 - x", "0.2,0.1", (F(11, 20), F(9, 20))),
        (PIE + "Ann gets x^2\nBob gets (1 - x)^2", None, (F(1, 2), F(1, 2))),
        (PIE + "Ann gets x == 1\nBob gets x == 0", None, (F(1, 2), F(1, 2))),
        (UNEQUAL, None, (18, F(25, 2))),
        ("cournot", "nash", (18, 18)),
        ("cournot", [20, 10], (23, 13)),
        ("cournot:players=3", None, (12, 12, 12)),
        ("prisoners-dilemma", None, (3, 3)),
        ("prisoners-dilemma", "3,0", (4, F(3, 2))),
        ("battle-of-the-sexes", None, (F(5, 2), F(5, 2))),
        ("public-goods", "nash", (15, 15, 15)),
        ("ultimatum:pie=10", None, (5, 5)),
        ("Ann chooses x from 0 to 6 by 1\nAnn gets x\nBob gets 6 - x", None, (3, 3)),
    ],
)
def test_known_solutions(game, disagreement, payoffs):
    found = bargain(game, disagreement=disagreement)
    assert found.equilibria[0].payoffs == payoffs
    assert (found.complete, found.exact) == (True, True)


def test_a_lottery_with_an_inner_outcome_is_marked_as_numerical():
    found = bargain(PIE + "Ann gets x^2\nBob gets sqrt(1 - x)")
    assert found.equilibria[0].payoffs == pytest.approx((16 / 27, 1 / 2), abs=1e-4)
    assert found.sure.choices == {"x": F(4, 5)}
    assert not found.exact


@pytest.mark.parametrize("size", ["4x5", "3x3x3", "2x2x2x2"])
@pytest.mark.parametrize("seed", range(8))
def test_no_cell_lies_beyond_the_tangent(size, seed):
    game = ludens.load(f"random:size={size},high=9,seed={seed}")
    found = bargain(game)
    paid = sum(own.chance * game.payoffs[:, *own.choices] for own in found.lottery)
    assert list(paid) == pytest.approx(list(found.equilibria[0].payoffs))
    assert sum(own.chance for own in found.lottery) == pytest.approx(1)
    floor = np.array(found.disagreement, object)
    gains = game.payoffs.reshape(len(floor), -1).T - floor
    assert min(paid - floor) > 0
    assert (gains / (paid - floor)).sum(axis=1).max() <= len(floor) + 1e-7 * (not found.exact)


@pytest.mark.parametrize(
    ("game", "disagreement", "payoffs"),
    [
        ("matching-pennies", None, [(0, 0)]),
        ("prisoners-dilemma", "5,-1", [(5, 0)]),
        ("prisoners-dilemma", 4, []),
        ("public-goods", 15, [(15, 15, 15)]),
        ("public-goods", 16, []),
        (ROOT, "1,1", []),
    ],
)
def test_no_gains_from_agreement(game, disagreement, payoffs):
    found = bargain(game, disagreement=disagreement)
    assert [own.payoffs for own in found.equilibria] == payoffs
    assert not found.has_gains


def test_many_like_players_are_not_passed_off_as_proved():
    found = bargain("cournot:players=10")
    assert found.equilibria[0].choices == {"q": F(3, 5)}
    assert not found.complete


def test_letters():
    [case] = bargain(f"a = 1\n{PIE}Ann gets x^a\nBob gets 1 - x", free="a").cases
    assert str(case.equilibria[0].choices["x"]) == "a/(a + 1)"


@pytest.mark.parametrize("options", [{}, {"free": "intercept"}])
def test_asking_for_steps_keeps_the_answer(options):
    assert "q = " in str(bargain("cournot", steps=True, **options))


@pytest.mark.parametrize(
    ("game", "options", "fragment"),
    [
        ("chicken", {"disagreement": "1,2,3"}, "has 3 numbers"),
        ("chicken", {"disagreement": "soon"}, "or maximin, or nash"),
        ("chicken", {"disagreement": float("nan")}, "cannot be"),
        ("chicken", {"disagreement": "nash"}, "different payoffs"),
        ("chicken", {"free": "T"}, "real numbers to choose"),
        ("Ann chooses x from 0 to infinity\nAnn gets x\nBob gets x", {}, "may be unbounded"),
        ("chance draws v from uniform(0, 1)\n" + ROOT, {}, "without chance"),
    ],
)
def test_refusals(game, options, fragment):
    with pytest.raises(ludens.InputError, match=fragment):
        bargain(game, **options)
