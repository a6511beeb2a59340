"""Other libraries' policies, and code that is named on the command line."""

import json
import sys

import numpy as np
import pytest

import ludens
from ludens import InputError, OutsideAgent, from_pettingzoo, tournament
from ludens.cli import run
from ludens.games.trees.policies import assess_policy
from ludens.runtime.files import confined

# From OpenSpiel 2.0.2: what each player gains against the uniform policy U, and the first player's
# value for U-U, U-F, F-U and F-F, where F takes the first legal action.
POKER = {
    "kuhn": ([3 / 8, 13 / 24], [0.125, 0.5, -0.5, 0]),
    "leduc": ([2.165625, 2.58159722], [-0.078125, 0.75, -0.75, 0]),
}


def check_poker(name, game, uniform, first):
    gains, values = POKER[name]
    result = tournament({"U": uniform, "F": first}, game=game)
    assert result.exact.all()
    assert result.payoffs.ravel() == pytest.approx(values, abs=1e-12)
    found = ludens.tabulate(uniform, game)
    assert assess_policy(found.game, found.policy).gains == pytest.approx(gains, abs=1e-8)


@pytest.mark.parametrize("name", POKER)
def test_masked_policies_have_openspiels_values(name):
    def uniform(seen):
        return np.full(len(seen["action_mask"]), 1 / len(seen["action_mask"]), np.float32)

    def first(seen):
        return seen["action_mask"].argmax()

    agents = (from_pettingzoo(OutsideAgent(own, deterministic=True)) for own in (uniform, first))
    check_poker(name, name, *agents)


@pytest.mark.parametrize("name", POKER)
def test_openspiels_policies_have_its_values(name):
    policy = pytest.importorskip("open_spiel.python.policy")
    game = sys.modules["pyspiel"].load_game(f"{name}_poker")
    check_poker(name, game, policy.UniformRandomPolicy(game), policy.FirstActionPolicy(game))


def test_any_of_openspiels_policies_keeps_its_value():
    policy = pytest.importorskip("open_spiel.python.policy")
    from open_spiel.python.algorithms.expected_game_score import policy_value

    load = sys.modules["pyspiel"].load_game
    for game in map(load, ["kuhn_poker", "matrix_pd", "goofspiel(num_cards=3,imp_info=True)"]):
        mixed = policy.TabularPolicy(game).copy_with_noise(1, 1, np.random.RandomState(0))
        takes_turns = game.get_type().dynamics.name == "SEQUENTIAL"
        value = policy_value(game.new_initial_state(), [mixed, mixed] if takes_turns else mixed)[0]
        assert ludens.learn(game, [mixed, mixed], rounds=1, runs=1, by="moves").payoffs[0] == (
            pytest.approx(value)
        )
    with pytest.raises(InputError, match="not for this game"):
        tournament([mixed], game="kuhn")


def test_a_trained_policy_sees_what_it_saw_in_the_environment():
    pytest.importorskip("pettingzoo")
    from ludens.playing.environments import RepeatedEnvironment

    class Model:
        def predict(self, observation):
            seen.append(observation.tolist())
            return np.array(len(seen) % 3 // 2), None

    # The cooperative action is listed second, and the environment puts it first.
    game, seen = ludens.NormalForm([[[1, 5], [0, 3]], [[1, 0], [5, 3]]]), []
    env = RepeatedEnvironment(game, rounds=6, memory=2, against="tft")
    observations = env.reset(seed=1)[0]
    while env.agents:
        observations = env.step({"player_0": int(Model().predict(observations["player_0"])[0])})[0]
    trained, seen = seen, []
    ludens.learn(game, [from_pettingzoo(Model(), memory=2), "tft"], rounds=6, runs=1)
    assert seen[:6] == trained


@pytest.mark.parametrize("answer", [2, -1, 0.5, "C", None, [0.2, 0.2], True])
def test_a_policys_illegal_answer_is_refused(answer):
    with pytest.raises(InputError, match="instead of a position below 2"):
        tournament([from_pettingzoo(lambda _: answer)], rounds=2)


CODE = """
import ludens

def echo(own, other):
    return other[-1] if other else "C"

def down(own, other):
    raise OSError("no reply")

talker = ludens.OutsideAgent(lambda prompt: "D" if "shop" in prompt else "C", text=True)
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.path", sys.path[:])
    (tmp_path / "my_agents.py").write_text(CODE)
    (tmp_path / "broken.py").write_text("1 / 0")
    (tmp_path / "rules.txt").write_text("You run a shop.")
    yield tmp_path
    sys.modules.pop("my_agents", None)


@pytest.mark.parametrize(
    ("source", "name", "payoff", "calls"),
    [
        ("my_agents:echo", "echo", 0.9, None),
        ("my_agents.py:echo:deterministic=true", "echo", 0.9, 19),
        ("my_agents:talker", "talker", 0, 30),
        ("my_agents:talker:rules=rules.txt,concurrency=2", "talker", 1, 30),
        ("my_agents:talker:name=model", "model", 0, 30),
    ],
)
def test_code_is_named_on_the_command_line(folder, capsys, source, name, payoff, calls):
    assert run(["tournament", source, "alld", "--rounds", "10", "--samples", "1", "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert (found["names"][0], found["payoffs"][0][1]) == (name, pytest.approx(payoff))
    assert found.get("calls", {}).get("made") == calls


def test_a_failed_agent_is_a_failed_command(folder, capsys):
    assert run(["tournament", "my_agents:down:retries=0", "alld", "--journal", "run.jsonl"]) == 1
    assert "resume from run.jsonl" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("my_agents:ecko", "Did you mean 'echo'"),
        ("my_agents:echo.inner", "no attribute"),
        ("my_agents:ludens", "not a strategy"),
        ("my_agents:echo:determinstic=true", "Did you mean 'deterministic'"),
        ("my_agents:echo:retries=many", "option retries"),
        ("no_such_module:echo", "neither a strategy nor a Python module"),
        ("missing.py:echo", "no file"),
        ("broken:echo", "ZeroDivisionError"),
    ],
)
def test_a_bad_name_is_explained(folder, source, message):
    with pytest.raises(InputError, match=message):
        tournament([source])


@pytest.mark.parametrize("source", ["broken:echo", "broken.py:echo"])
def test_confined_work_runs_no_code(folder, source):
    with confined(), pytest.raises(InputError, match="cannot be code"):
        tournament([source])
