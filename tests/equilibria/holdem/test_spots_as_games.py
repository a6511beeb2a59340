from itertools import islice
from pathlib import Path

import numpy as np
import pytest

from ludens import Agent, InputError, Spot, Tree, convert, holdem, load, save, solve, verify
from ludens.games.environments import Environment
from ludens.kinds import as_form
from ludens.strategies.agents import play, uniform_draws

EXAMPLE = Path(__file__).parents[3] / "examples" / "river.toml"
SMALL = {"out_of_position": "AhAd,KhQh:0.5,8h6h", "in_position": "AhKd,KhQh,Th8h:0.25"}
TURN = Spot("Kc 7h 2h 9d", **SMALL, bets="50%", raises="none")


def test_the_tree_of_a_river_has_the_engines_value():
    spot = Spot("Ks 7d 2c 9h 3s", **SMALL, stack=300, most_raises=1)
    found, exact = solve(spot, tolerance=0.05), solve(spot, method="linear-program")
    assert found.converged
    assert found.equilibria[0].regret <= 0.05
    assert found.equilibria[0].payoffs == pytest.approx(exact.equilibria[0].payoffs, abs=0.05)
    assert verify(spot, exact).regret == pytest.approx(0, abs=1e-9)


def test_the_engine_the_tree_and_the_rules_have_the_same_information_sets():
    solution, tree = solve(TURN, iterations=3), as_form(TURN, Tree)
    (equilibrium,) = solution.equilibria
    assert solution.iterations == 3
    for player, strategy in enumerate(equilibrium.strategies):
        observations = as_form(TURN, Environment).observations(player)
        assert [each.label for each in observations] == list(strategy)
        assert set(strategy) == {tree.labels[own] for own in tree.sets_of(player)}
        assert [observations[k].number for k in range(len(strategy))] == [*range(len(strategy))]
        assert dict(strategy) == dict(strategy.items())
        assert "AhAd after fold" not in strategy
    for game in (TURN, tree):
        verdict = verify(game, solution.to_dict())
        assert (*verdict.payoffs, verdict.regret) == pytest.approx(
            (*equilibrium.payoffs, equilibrium.regret)
        )


class Following(Agent):
    def __init__(self, strategy):
        self.strategy = dict(strategy.items())

    def probabilities(self, memory, observation):
        return self.strategy[observation.label]


@pytest.mark.parametrize("spot", [TURN, Spot("Kc 7h 2h 9d", **SMALL, stack=0)])
def test_dealt_hands_earn_what_the_engine_says(spot):
    (equilibrium,) = solve(spot, iterations=5).equilibria
    agents = list(map(Following, equilibrium.strategies))
    steps = islice(play(as_form(spot, Environment), agents, uniform_draws(1)), 6_000)
    paid = [float(step.feedback[0].payoff) for step in steps if step.feedback[0].ended]
    assert abs(np.mean(paid) - equilibrium.payoffs[0]) < 4 * np.std(paid) / len(paid) ** 0.5


def test_a_spot_too_large_for_a_tree_is_still_played():
    spot = Spot("Ks 7d 2c 9h", out_of_position="any", in_position="any")
    with pytest.raises(InputError, match="Narrow the ranges"):
        solve(spot, concept="sequential")
    observations = as_form(spot, Environment).observations(1)
    assert observations[-1].number == len(observations) - 1 > 10**5


@pytest.mark.parametrize("suffix", ["toml", "json"])
def test_files_read_back_equal(suffix, tmp_path):
    ranges = {"out_of_position": {"AA": 1 / 3, "KQs": 1}, "in_position": ["QQ", "JJ"]}
    spot = Spot("Ks7d2c9h", **ranges, pot=0.3, stack=[7, 9], bets="1/3,1200%,all-in", raises=())
    save(spot, path := tmp_path / f"spot.{suffix}")
    assert load(path) == spot != TURN
    assert convert(path, to=suffix).text == path.read_text()


def test_the_command_saves_its_game(tmp_path):
    found = holdem("Ks 7d 2c 9h 3s", **SMALL, iterations=4, save_game=tmp_path / "a.toml")
    assert solve(tmp_path / "a.toml", iterations=4).worth == found.worth
    assert type(found.at("check")) is type(found) is type(solve(EXAMPLE, time_limit=1e-9))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("version = 1", "version = 2", "newer ludens"),
        ('in_position = "QhQd"', "", "needs in_position"),
        ("pot = 100", 'pot = "much"', "pot: 'much' is not a number"),
        ("bets =", "bet =", "Did you mean 'bets'"),
        ('"all-in"', "{ a = 1 }", "bet sizes"),
    ],
)
def test_faults_in_a_file(old, new, message, tmp_path):
    (path := tmp_path / "spot.toml").write_text(EXAMPLE.read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        load(path)
