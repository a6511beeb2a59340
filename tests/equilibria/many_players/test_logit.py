import json
from fractions import Fraction as F

import numpy as np
import pytest
from hypothesis import given, settings

import ludens
from ludens import InputError, NormalForm
from tests.equilibria.many_players.cases import (
    IRRATIONAL,
    action_values,
    flat,
    profiles,
    random_game,
    relative_regret,
    solved,
)
from tests.generators import games

BENDING = NormalForm([[[6, 6], [7.32, 1]], [[7, 7], [6, 4]]])
STAG_HUNT = NormalForm([[[3, 0], [2, 2]], [[3, 2], [0, 2]]])


@settings(max_examples=25)
@given(games(players=(2, 3), actions=(1, 3)))
def test_the_path_holds_logit_responses_and_ends_in_an_equilibrium(game):
    result = ludens.solve(game, concept="quantal-response")
    assert relative_regret(game, result.equilibria[0].strategies) < 1e-10
    for at in np.flatnonzero(result.precisions < 100)[::5]:
        profile = [own[at].tolist() for own in result.probabilities]
        for player, own in enumerate(profile):
            values = action_values(game.floats[player], profile, player)
            odds = np.exp(result.precisions[at] * (values - values.max()))
            assert own == pytest.approx(odds / odds.sum(), abs=1e-9)


@pytest.mark.parametrize("shape", [(2, 2), (3, 5), (6, 6), (2, 3, 2)])
@pytest.mark.parametrize("precision", [0.0005, 0.008, None])
def test_the_kernel_ends_where_the_plain_tracer_does(shape, precision, monkeypatch):
    game = random_game(shape, 0)

    def end():
        result = ludens.solve(game, concept="quantal-response", precision=precision)
        return np.hstack([own[-1] for own in result.probabilities])

    with monkeypatch.context() as patch:
        patch.delattr("ludens.equilibria.many_players.logit.Branch")
        quick = end()
    monkeypatch.setattr("ludens.equilibria.many_players.logit._KERNEL_ACTIONS", 0)
    assert quick == pytest.approx(end(), abs=1e-7)


def test_a_backward_bend_is_followed():
    result = ludens.solve(BENDING, concept="quantal-response")
    assert (np.diff(result.precisions) < 0).any()
    assert np.abs(np.diff(np.hstack(result.probabilities), axis=0)).max() < 0.1
    assert "bends back" in str(result)


def test_the_path_goes_straight_through_a_bifurcation():
    battle = NormalForm([[[3, 0], [0, 2]], [[2, 0], [0, 3]]])
    assert profiles(solved(battle, "logit")) == [((F(3, 5), F(2, 5)), (F(2, 5), F(3, 5)))]


@pytest.mark.parametrize(("nudge", "chance"), [(1e-5, 1), (-1e-5, 0)])
def test_a_near_bifurcation_is_not_jumped(nudge, chance):
    battle = NormalForm([[[3 + nudge, 0], [0, 2]], [[2, 0], [0, 3]]])
    assert (
        ludens.solve(battle, concept="quantal-response").equilibria[0].strategies
        == ((chance, 1 - chance),) * 2
    )


def test_one_huge_loss_does_not_hide_the_other_payoffs():
    table = np.array([[3, 0, 0], [2, 2, 0], [-(10**9)] * 3])
    assert profiles(solved(NormalForm([table, table.T]), "logit")) == [((0, 1, 0),) * 2]


def test_rounding_does_not_stall_a_degenerate_path():
    assert (
        len(ludens.solve(random_game((4, 4), 57, below=3), concept="quantal-response").precisions)
        < 1000
    )


def test_precision_is_per_unit_of_payoff():
    plain = ludens.solve(IRRATIONAL, concept="quantal-response", precision=2)
    scaled = ludens.solve(
        NormalForm(IRRATIONAL.payoffs * 10**12 + 5), concept="quantal-response", precision=2e-12
    )
    assert (plain.precisions[-1], scaled.precisions[-1]) == (2, 2e-12)
    ends = [flat(result.equilibria[0].strategies) for result in (plain, scaled)]
    assert ends[0] == pytest.approx(ends[1], abs=1e-10)


@pytest.mark.parametrize(("precision", "stag"), [(0, 0.5), (1e300, 0)])
def test_extreme_precisions(precision, stag):
    result = ludens.solve(STAG_HUNT, concept="quantal-response", precision=precision)
    assert result.equilibria[0].strategies[0][0] == stag
    assert "Along the path" in result.to_html()


@pytest.mark.parametrize("precision", [-1, float("nan"), float("inf"), "high"])
def test_a_bad_precision_is_refused(precision):
    with pytest.raises(InputError, match="The precision must"):
        ludens.solve(STAG_HUNT, concept="quantal-response", precision=precision)


def test_json_and_figure():
    result = ludens.solve(STAG_HUNT, concept="quantal-response")
    content = json.loads(json.dumps(result.to_dict()))
    assert content["complete"] is False
    assert content["equilibria"][0]["strategies"] == [["0", "1"], ["0", "1"]]
    assert content["path"][0] == {"precision": 0, "strategies": [[0.5, 0.5], [0.5, 0.5]]}
    assert [panel.title for panel in result.figures()[0].panels] == ["Row", "Column"]


def test_a_stopped_path_claims_no_equilibrium():
    result = ludens.solve(STAG_HUNT, concept="quantal-response", time_limit=1e-9)
    assert (result.stopped, result.equilibria) == ("time limit", ())
    assert "stopped before its end" in str(result)
