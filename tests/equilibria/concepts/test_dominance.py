from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from scipy.optimize import linprog

from ludens import NormalForm, solve
from ludens.equilibria.linear import domination
from tests.generators import games


def iterated_dominance(game, weak=False, **options):
    return solve(
        game, concept="iterated-weak-dominance" if weak else "iterated-dominance", **options
    )


def rows_of(game, kept, player):
    table = game.payoffs[player][np.ix_(*kept)]
    return np.moveaxis(table, player, 0).reshape(len(kept[player]), -1)


def is_dominated(table, row, weak):
    """By Pearce's lemma: unless the row is a best reply to some (completely mixed) belief."""
    gains = (table - table[row]).astype(float)
    ones = np.ones(table.shape[1])
    limits = np.vstack([gains, -ones]), [0] * len(gains) + [-1]
    return not linprog(ones, *limits, bounds=(int(weak), None)).success


def check(game, weak):
    result = iterated_dominance(game, weak=weak)
    kept = [list(range(size)) for size in game.shape]
    for number in range(1, max((step.round for step in result.steps), default=0) + 2):
        steps = [step for step in result.steps if step.round == number]
        tables = [rows_of(game, kept, player) for player in range(len(kept))]
        expected = {
            (player, action)
            for player, own in enumerate(kept)
            for row, action in enumerate(own)
            if is_dominated(tables[player], row, weak)
        }
        assert sorted((step.player, step.action) for step in steps) == sorted(expected)
        for step in steps:
            own, table = kept[step.player], tables[step.player]
            witness = np.array(step.witness)[own]
            gains = witness @ table - table[own.index(step.action)]
            assert sum(witness) == 1
            assert step.margin == gains.min() >= 0
            assert (gains.max() if weak else gains.min()) > 0
        kept = [[a for a in own if (p, a) not in expected] for p, own in enumerate(kept)]
    assert result.surviving == tuple(map(tuple, kept))
    return result


@pytest.mark.parametrize("weak", [False, True])
@settings(max_examples=25)
@given(game=games(players=(1, 3), payoffs=(0, 5)))
def test_each_round_removes_exactly_the_dominated_actions(weak, game):
    check(game, weak)


@pytest.mark.parametrize("weak", [False, True])
def test_a_larger_game_with_rows_just_above_and_below_mixtures(weak):
    rng = np.random.default_rng(0)
    table = 2 * rng.integers(0, 50, (14, 26))
    averages = (table[:-2] + table[2:]) // 2 + np.resize([-1, 0, 1], (12, 1))
    averages[1, 0] -= 1
    game = NormalForm([np.vstack([table, averages]), rng.integers(0, 3, (26, 26))])
    assert len(check(game, weak).steps) >= 4 + weak


def test_a_row_that_only_an_uneven_mixture_beats():
    game = NormalForm([[[1, 1], ["21/10", 0], [0, 2]], [[0, 0]] * 3])
    (step,) = iterated_dominance(game).steps
    assert (step.action, step.margin) == (0, Fraction(1, 41))
    assert step.witness == (0, Fraction(20, 41), Fraction(21, 41))


def test_a_margin_below_the_precision_of_floats():
    tiny = Fraction(1, 10**40)
    for lift, removed in (tiny, 1), (0, 0):
        game = NormalForm([[[1, 1], [2 + lift, 0], [0, 2]], [[0, 0]] * 3])
        assert len(iterated_dominance(game).steps) == removed


def test_the_travellers_dilemma_unravels_with_few_programs(monkeypatch):
    sizes, plain = [], domination.saddle_point
    monkeypatch.setattr(domination, "saddle_point", lambda t: sizes.append(t.size) or plain(t))
    claims = np.arange(2, 101)
    table = np.minimum(claims[:, None], claims) + 2 * np.sign(claims - claims[:, None])
    result = iterated_dominance(NormalForm([table, table.T]))
    assert (result.surviving, result.solved, result.complete) == (((0,), (0,)), True, True)
    assert max(sizes) <= 400


def test_weak_elimination_says_that_order_matters_and_claims_no_uniqueness():
    game = NormalForm([[[1, 0], [2, 0]], [[1, 2], [0, 0]]])
    assert not iterated_dominance(game).steps
    result = iterated_dominance(game, weak=True)
    assert (result.surviving, result.solved, result.complete) == (((1,), (1,)), True, False)
    assert "order matters" in str(result)


def test_a_stopped_elimination_says_so():
    result = iterated_dominance(NormalForm([[[3, 0], [5, 1]], [[3, 5], [0, 1]]]), time_limit=1e-9)
    assert (result.stopped, result.solved) == ("time limit", False)
    assert "No action is" not in str(result)
