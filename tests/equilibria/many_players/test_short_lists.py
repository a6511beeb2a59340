"""What a list holds when it cannot hold everything, and that forbidden actions leave it alone."""

import numpy as np
import pytest

import ludens
from ludens import NormalForm
from ludens.equilibria import listing


def symmetric_game(players, actions, payoff):
    cells = np.indices([actions] * players)
    counts = [(cells == action).sum(axis=0) for action in range(actions)]
    return NormalForm([payoff(own, counts) for own in cells])


def volunteers(players):
    return symmetric_game(players, 2, lambda own, counts: 10 * (counts[0] > 0) - 3 * (own == 0))


def vectors(result):
    return np.array([np.concatenate(e.strategies).astype(float) for e in result.equilibria])


@pytest.mark.parametrize("players", [7, 12])
def test_volunteers_get_the_symmetric_equilibrium_first_and_every_other_kind(players):
    result = ludens.solve(volunteers(players))
    shirking = [strategy[1] for strategy in result.equilibria[0].strategies]
    assert shirking == pytest.approx([0.3 ** (1 / (players - 1))] * players)
    assert set((vectors(result)[:, ::2] > 0).sum(axis=1)) == set(range(1, players + 1))
    assert len(np.unique(vectors(result).round(4), axis=0)) == len(result.equilibria)


def test_symmetry_is_seen_through_units_and_the_order_of_actions():
    game = symmetric_game(6, 3, lambda own, counts: -np.choose(own, counts) * (own + 2))
    payoffs = game.numerators[:, ::-1] * np.array([1, 7, 1, 1, 1, 1]).reshape(-1, *[1] * 6)
    first, *rest = (
        ludens.solve(NormalForm(payoffs, [list("cba"), *[list("abc")] * 5]))
        .equilibria[0]
        .strategies
    )
    assert all(own == pytest.approx(first[::-1]) for own in rest)


def test_a_large_symmetric_game_of_two_gets_a_symmetric_equilibrium():
    table = np.random.default_rng(0).integers(1000, size=(130, 130)) * (1 - np.eye(130, dtype=int))
    first, second = ludens.solve([table, table.T]).equilibria[0].strategies
    assert first == second


def test_hundreds_of_votes_are_printed_as_two_outcomes():
    result = ludens.solve(symmetric_game(9, 2, lambda own, counts: counts[0] > 4))
    assert [e.payoffs[0] for e in result.equilibria[: result.outcomes]] == [1, 0]
    assert "The first 2 of" in " ".join(str(result).split())


def test_a_full_list_has_every_outcome(monkeypatch):
    monkeypatch.setattr(listing, "MAX_LISTED_PROBABILITIES", 60 * 5)
    table = np.kron(np.diag([1, 2, 3]), np.ones((10, 10), dtype=int))
    result = ludens.solve([table, table**2], method="pure")
    assert [e.payoffs[0] for e in result.equilibria[:3]] == [1, 2, 3]


def test_the_lack_of_a_pure_equilibrium_comes_first():
    for method in "pure", "lemke-howson":
        summary = ludens.solve("matching-pennies", method=method).summary()
        assert summary.startswith("No pure equilibrium exists.")


def with_forbidden(payoffs, player, cost, windfall):
    added = payoffs.take([0], axis=1 + player) + windfall
    added[player] -= cost + windfall
    return NormalForm(np.concatenate([payoffs, added], axis=1 + player))


@pytest.mark.parametrize(("cost", "windfall"), [(10**4, 10**12), (999_999, 0), (10**12, -(10**6))])
@pytest.mark.parametrize("shape", [(3, 3), (2, 2, 2)])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"method": "logit"},
        {"method": "homotopy"},
        {"concept": "quantal-response"},
        {"concept": "quantal-response", "precision": 0.1},
        {"concept": "correlated"},
        {"concept": "proper"},
        {"concept": "ess"},
        {"concept": "rationalizable"},
    ],
    ids=str,
)
def test_a_forbidden_action_changes_no_answer(options, shape, cost, windfall):
    payoffs = np.random.default_rng(cost).integers(100, size=(len(shape), *shape))
    before = ludens.solve(NormalForm(payoffs), **options)
    after = ludens.solve(with_forbidden(payoffs, 0, cost, windfall), **options)
    for old, new in zip(before.equilibria, after.equilibria, strict=True):
        assert (new.payoffs, new.tags) == (pytest.approx(old.payoffs), old.tags)
        chances = np.delete(np.concatenate(new.strategies), shape[0])
        assert chances == pytest.approx(np.concatenate(old.strategies), abs=1e-8)


def test_a_forbidden_action_changes_no_tag_of_the_stag_hunt():
    hunt = np.array([[[9, 0], [8, 7]], [[9, 8], [0, 7]]]) * np.array([1, 5]).reshape(2, 1, 1)
    added = np.concatenate([hunt, [[[-999_999] * 2], [[999_999, 0]]]], axis=1)
    before, after = (ludens.solve(NormalForm(game)).equilibria for game in (hunt, added))
    assert [e.tags for e in after] == [e.tags for e in before]


def test_a_ruinous_action_leaves_a_large_maximin_alone():
    table = np.random.default_rng(0).random((60, 60))
    ruinous = np.vstack([table, np.append(-1e12, table[:2, 1:].mean(axis=0))])
    before, after = (ludens.solve([t, -t], concept="maximin").values for t in (table, ruinous))
    assert after == pytest.approx(before, abs=1e-9)
