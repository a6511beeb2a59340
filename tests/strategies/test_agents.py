"""Whatever `load_agent` takes, in every environment."""

import copy
from itertools import islice

import numpy as np
import pytest

import ludens
from ludens import (
    Agent,
    InputError,
    NormalForm,
    StochasticGame,
    load_agent,
    load_policy,
    save_policy,
)
from ludens.games.environments import Environment, MatchPlay
from ludens.kinds import as_form
from ludens.strategies import Feedback, Monitoring
from ludens.strategies.agents import play, uniform_draws

DILEMMA = ludens.load("prisoners-dilemma")
THREE = NormalForm(np.arange(24).reshape(3, 2, 2, 2), actions=[["C", "D"]] * 3)
# Taking 1 now is worse than going on to take 5.
PATIENCE = {
    "here": {"payoffs": [[1], [0]], "next": [["here"], ["there"]]},
    "there": {"payoffs": 5, "next": "here"},
}


def steps(game, sources, count):
    environment = game if isinstance(game, Environment) else as_form(ludens.load(game), Environment)
    return list(islice(play(environment, [*map(load_agent, sources)], uniform_draws(1)), count))


def late_payoff(game, sources, count):
    late = [step.feedback[0] for step in steps(game, sources, count)[count // 2 :]]
    return float(sum(seen.payoff for seen in late)) / (sum(s.ended for s in late) or len(late))


@pytest.mark.parametrize("learner", ["q-learning", "exp3", "roth-erev:forgetting=0.01"])
def test_learners_exploit_a_folder_at_poker(learner):
    assert late_payoff("kuhn", [learner, lambda seen: seen.actions[0]], 4000) > 0.7


@pytest.mark.parametrize(
    ("learner", "discount"),
    [("q-learning", 0.95), ("q-learning", None), ("minimax-q", 0.95), ("r-max", None)],
)
def test_learners_look_beyond_the_next_reward(learner, discount):
    game = StochasticGame(PATIENCE, discount=discount)
    assert late_payoff(game, [learner, "random"], 3000) > 2.1


def test_a_policy_plays_alike_in_every_form(tmp_path):
    solution = ludens.solve("kuhn")
    sources = [solution, solution.equilibria[0]]
    for path in (tmp_path / "p.json", tmp_path / "p.csv"):
        save_policy(solution, path)
        sources += [path, str(path), load_policy(path, "kuhn")]
    plays = [[step.chosen for step in steps("kuhn", [s, s], 200)] for s in sources]
    assert all(each == plays[0] for each in plays)
    assert late_payoff("kuhn", [solution] * 2, 20_000) == pytest.approx(-1 / 18, abs=0.07)
    with pytest.raises(InputError, match="another game"):
        steps("leduc", [solution] * 2, 1)


def test_strategies_and_solutions_find_their_actions_in_any_order():
    swapped = DILEMMA.restricted([[1, 0], [1, 0]])
    played = steps(swapped, ["tit-for-tat", ludens.solve(DILEMMA)], 2)
    assert [step.chosen for step in played] == [(1, 0), (0, 0)]


def test_a_function_gets_a_history_for_each_player():
    def last(own, *others):
        return others[-1][-1] if own else "C"

    played = steps(THREE, [last, last, lambda seen: "D"], 2)
    assert [step.chosen for step in played] == [(0, 0, 1), (1, 1, 1)]


class Fixed(Agent):
    def __init__(self, answer=1, needs=Monitoring.STRICTLY_IMPERFECT):
        self.answer, self.needs = answer, needs

    def probabilities(self, memory, observation):
        return self.answer

    def update(self, memory, feedback):
        return feedback


@pytest.mark.parametrize(
    ("monitoring", "actions", "payoffs"),
    [("perfect", (1, 0), (5, 0)), ("imperfect", (1, 0), ()), ("strictly-imperfect", (), ())],
)
def test_an_agent_is_shown_only_what_it_needs(monitoring, actions, payoffs):
    last = steps(DILEMMA, [Fixed(1, Monitoring.named(monitoring)), Fixed(np.array([1, 0]))], 3)[-1]
    assert last.memories[0] == Feedback(1, 5, actions, payoffs)


def test_a_misperceived_move_is_not_given_away_by_the_payoff():
    match = MatchPlay(DILEMMA, rounds=2, misperception=1)
    played = steps(match, [Fixed(0), Fixed(0)], 3)
    assert [step.feedback[0].ended for step in played] == [False, True, False]
    assert played[0].feedback[0][:3] == (0, 0, (0, 1))
    assert copy.deepcopy(match).rounds == 2


def test_agents_enter_tournaments():
    result = ludens.tournament([Fixed, lambda seen: "C"], rounds=10, samples=2, seed=1)
    assert result.to_dict()["payoffs"] == [[1, 5], [0, 3]]


@pytest.mark.parametrize(
    ("game", "source", "reason"),
    [
        ("kuhn", "tit-for-tat", "no table"),
        ("kuhn", lambda own, other: "C", "no table"),
        ("kuhn", "hedge", "own payoffs"),
        ("kuhn", "r-max", "stochastic game"),
        ("big-match", "exp3", "never ends"),
        (THREE, "grim", "games for two"),
        (THREE, lambda own, other: "C", "others"),
        (DILEMMA, Fixed(2), "position below 2"),
        (DILEMMA, Fixed("C"), "position below 2"),
        (DILEMMA, Fixed([0.5, 0.6]), "sum to 1"),
    ],
)
def test_refusals_give_the_reason(game, source, reason):
    others = ["random"] * (len(ludens.load(game).players) - 1)
    with pytest.raises(InputError, match=reason):
        steps(game, [source, *others], 1)
