"""Learning without a table."""

import json
from pathlib import Path

import numpy as np
import pytest

import ludens
from ludens import Agent, InputError, PublicValueAuction, choice, learn

EXAMPLES = Path(__file__).parents[2] / "examples"
RM = ["regret-matching"] * 2


def flat(strategies):
    return np.concatenate([mixture for own in strategies for mixture in own.values()])


@pytest.mark.parametrize("game", ["kuhn", "leduc", "kuhn:players=3"])
def test_regret_matching_is_cfr(game):
    tree = ludens.load(game)
    learned = learn(tree, RM[:1] * len(tree.players), by="moves", rounds=30)
    solved = ludens.solve(tree, method="cfr", iterations=30).equilibria[0]
    assert [list(own) for own in learned.average] == [list(own) for own in solved.strategies]
    assert flat(learned.average) == pytest.approx(flat(solved.strategies), abs=1e-7)
    assert max(learned.regret) == pytest.approx(solved.regret, abs=1e-7)
    ranges = [float(high - low) for low, high in tree.bounds]
    assert learned.distances["nash"] == pytest.approx(max(np.divide(learned.regret, ranges)))


@pytest.mark.parametrize(
    "name",
    [
        "regret-matching-plus",
        "internal-regret-matching",
        "fictitious-play",
        "hedge",
        "optimistic-hedge",
    ],
)
def test_learners_without_regret_find_the_value_of_kuhn_poker(name):
    result = learn("kuhn", [name] * 2, by="moves")
    assert result.payoffs[0] == pytest.approx(-1 / 18, abs=0.01)
    assert max(result.regret) < 0.05
    assert (result.runs, result.seed) == (1, None)


def test_verdicts_need_both_rest_and_equilibrium():
    entry = choice(
        "Entrant", {"Out": (0, 2), "In": choice("Firm", {"Fight": (-1, -1), "Share": (1, 1)})}
    )
    assert learn(entry, RM, by="moves", rounds=100).verdict == "converged"
    assert learn("kuhn", RM, by="moves", rounds=4000).average_verdict == "converged"
    assert learn("kuhn", RM, by="moves", rounds=20).average_verdict == "undecided"
    idle = learn("kuhn", ["random"] * 2, by="moves", rounds=100, seed=1)
    assert idle.verdict == idle.average_verdict == "undecided"


def test_agents_and_functions_play_a_tree_by_its_moves():
    class Last(Agent):
        def probabilities(self, memory, observation):
            return len(observation.actions) - 1

    for player in Last(), lambda seen: seen.actions[-1]:
        result = learn("kuhn", [player, "regret-matching"], rounds=300, runs=1, seed=1)
        assert all(mixture == [0, 1] for mixture in result.final[0].values())
        assert result.regret[1] < 0.02
        assert result.earned[1] == pytest.approx(result.payoffs[1], abs=0.3)


def test_q_learning_beats_random_play_in_leduc():
    result = learn("leduc", ["q-learning", "random"], rounds=5000, runs=1, seed=1)
    assert result.payoffs[0] > 0.3
    assert result.to_dict()["average"] == result.average


def test_a_function_plays_a_table_for_three():
    def follower(own, *others):
        return others[0][-1] if own else "1"

    game = ludens.NormalForm(np.arange(24).reshape(3, 2, 2, 2), actions=[["1", "2"]] * 3)
    result = learn(game, [follower, *RM], rounds=100, seed=1)
    assert result.final == [[0, 1]] * 3
    assert result.verdict == "converged"


@pytest.mark.parametrize("name", ["regret-matching", "q-learning", "r-max"])
def test_a_stochastic_game_is_learned_state_by_state(name):
    game = ludens.load("two-rooms")
    result = learn(game, [name, "random"], rounds=2000, runs=1, seed=1)
    assert list(result.final[0]) == list(game.states)
    best = ludens.solve(game).equilibria[0].strategies[0]
    for state, mixture in result.final[0].items():
        assert np.argmax(mixture) == np.argmax(best[state])


@pytest.mark.parametrize(
    "game", ["auction.toml", "private-auction.toml", "congestion.toml", "patrol.toml", "river.toml"]
)
def test_every_kind_of_game_is_learned(game):
    game = ludens.load(EXAMPLES / game)
    for player in "q-learning", lambda seen: seen.actions[0]:
        result = learn(game, [player] * len(game.players), rounds=50, runs=2, seed=1)
        assert type(result) is type(learn("stag-hunt", ["gradient"] * 2, rounds=5))
        json.dumps(result.to_dict(), allow_nan=False)
        assert "Learning" in str(result)
        assert result.figures()


def test_a_game_that_can_only_be_played_claims_no_equilibrium():
    auction = PublicValueAuction("first-price", [9] * 12, bids="0..9")
    result = learn(auction, ["q-learning"] * 12, rounds=60, runs=2, seed=1)
    assert result.regret is None
    assert result.verdict != "converged"
    assert np.sum(result.average, axis=1) == pytest.approx(1)
    assert "nothing here says" in result.summary()
    assert "<svg" in result.to_html()


def test_a_seed_repeats_and_a_time_limit_leaves_an_answer():
    first, again = (learn("leduc", ["q-learning"] * 2, rounds=50, seed=3) for _ in range(2))
    assert first.to_dict() == again.to_dict()
    for names in RM, ["q-learning"] * 2:
        result = learn("leduc", names, rounds=10**8, time_limit=0.2)
        assert result.stopped == "time limit"
        assert 1 <= result.rounds < 10**8
        assert "time limit" in str(result)


@pytest.mark.parametrize(
    ("game", "names", "options", "message"),
    [
        ("leduc", ["gradient"] * 2, {}, "needs a table of whole plans"),
        ("leduc", RM, {"by": "plans"}, "reduced normal form would be"),
        ("big-match", RM, {"by": "plans"}, "mixing in each state"),
        ("leduc", RM, {"start": [[1], [1]]}, "A start is for a table"),
        ("leduc", RM, {"monitoring": "imperfect"}, "probabilities"),
        ("leduc", ["tit-for-tat"] * 2, {}, "no table"),
    ],
)
def test_refusals(game, names, options, message):
    with pytest.raises(InputError, match=message):
        learn(game, names, **options)


def test_the_answer_says_which_action_is_c():
    assert "counts as C is Stag" in str(learn("stag-hunt", ["grim", "hedge"], rounds=5))
    assert "counts as C" not in str(learn("stag-hunt", RM, rounds=5))
