import runpy
import sys
from functools import partial

import numpy as np
import pytest

from ludens import InputError, Tree, chance, choice, load, society, tournament

pytest.importorskip("pettingzoo")

from pettingzoo.test import api_test, parallel_api_test, parallel_seed_test, seed_test
from pettingzoo.utils import parallel_to_aec

from ludens.playing.environments import RepeatedEnvironment, SocietyEnvironment, TreeEnvironment

# PettingZoo's advice on style, which it spares its own games by name.
pytestmark = pytest.mark.filterwarnings(
    "ignore:Environment has not defined a render",
    "ignore:.* space for each agent probably should be",
    "ignore:Observation is not a NumPy array",
    "ignore:Action mask numpy array is all zeros",
    "ignore:Agents have different action space sizes",
)


@pytest.mark.parametrize(
    "make",
    [
        partial(RepeatedEnvironment, rounds=8, noise=0.2, memory=2),
        partial(RepeatedEnvironment, "public-goods", continuation=0.9),
        partial(RepeatedEnvironment, "ultimatum:pie=2", rounds=8, noise=0.5),
        partial(RepeatedEnvironment, against="q-learning", rounds=8),
        partial(SocietyEnvironment, 3, rounds=5),
        partial(SocietyEnvironment, 2, {"police": 2, "random": 1}, rounds=5),
    ],
)
def test_parallel_interface(make):
    parallel_api_test(make(), 20)
    parallel_seed_test(make, 20)
    api_test(parallel_to_aec(make()), 20)


@pytest.mark.parametrize("name", ["kuhn:players=3", "leduc", "centipede", "chicken"])
def test_turn_based_interface(name):
    make = partial(TreeEnvironment, load(name))
    api_test(make(), 20)
    seed_test(make, 20)


def test_repeated_rewards_are_a_tournaments():
    env, paid = RepeatedEnvironment(against="prober", rounds=30), []
    seen, _ = env.reset(seed=1)
    while env.agents:
        seen, rewards, *_ = env.step({"player_0": seen["player_0"][4]})
        paid.append(rewards["player_0"])
    assert np.mean(paid) == pytest.approx(tournament(["tft", "prober"], rounds=30).payoffs[0, 1])


def test_observations_begin_with_the_observer_and_show_noise():
    env = RepeatedEnvironment(noise=1, memory=2)
    env.reset()
    seen, rewards, *_ = env.step({"player_0": 0, "player_1": 1})
    assert rewards == {"player_0": 5, "player_1": 0}
    assert seen["player_1"].tolist() == [1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 1]


def test_episodes_differ_and_last_as_the_continuation_says():
    env, lengths = RepeatedEnvironment(continuation=0.75), []
    for episode in range(400):
        env.reset(seed=None if episode else 1)
        lengths.append(0)
        while env.agents:
            env.step(dict.fromkeys(env.agents, 0))
            lengths[-1] += 1
    assert np.mean(lengths) == pytest.approx(4, abs=0.6)


def test_society_rewards_are_a_societys():
    others = {"police": 2, "spiteful-bully": 1, "prober": 1}
    env, paid = SocietyEnvironment(2, others, rounds=20), []
    seen, _ = env.reset(seed=1)
    while env.agents:
        seen, rewards, *_ = env.step({agent: own[1:, 0, 1] for agent, own in seen.items()})
        paid += rewards.values()
    assert np.mean(paid) == pytest.approx(society({"tft": 2} | others, rounds=20).scores["tft"])


def test_trees_show_only_the_information_set_and_pay_the_leaf():
    env, views, deals = TreeEnvironment("kuhn"), {}, set()
    for episode in range(60):
        env.reset(seed=episode)
        cards, paid = [], {}
        for agent in env.agent_iter():
            seen, paid[agent], ended, _, info = env.last()
            if not ended:
                views.setdefault((agent, info["label"]), set()).add(seen["observation"].tobytes())
                cards.append("JQK".index(info["label"][0]))
                (other,) = set(env.agents) - {agent}
                assert env.observe(other)["observation"].argmax() == 6
                assert env.infos[other] == {}
            env.step(None if ended else 1)
        deals.add(tuple(cards))
        won = 2 * np.sign(cards[0] - cards[1])
        assert paid == {"player_0": won, "player_1": -won}
    assert len(deals) == len(views) == 6
    assert all(len(seen) == 1 for seen in views.values())


def test_chance_keeps_its_probabilities_and_may_end_the_game():
    env = TreeEnvironment(Tree(chance({"a": (0.2, (1,)), "b": (0.8, choice("A", {"x": (0,)}))})))
    paid = []
    for seed in range(300):
        env.reset(seed)
        paid.append(env.last()[1])
    assert np.mean(paid) == pytest.approx(0.2, abs=0.08)


def test_bad_actions_are_refused():
    env = RepeatedEnvironment()
    with pytest.raises(InputError, match="reset"):
        env.step({})
    env.reset()
    for actions in {"player_0": 0}, {"player_0": 0, "player_1": -1}:
        with pytest.raises(InputError, match="player_1"):
            env.step(actions)
    tree = TreeEnvironment("leduc")
    tree.reset()
    with pytest.raises(InputError, match="0 to 1"):
        tree.step(2)


def test_a_missing_extra_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "pettingzoo", None)
    with pytest.raises(ModuleNotFoundError, match=r'pip install "\.\[pettingzoo\]"'):
        runpy.run_path(sys.modules["ludens.playing.environments"].__file__)
