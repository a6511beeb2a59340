import json
import shutil
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

from ludens import InputError, Tree, choice
from ludens.catalog.cards import card_rules
from ludens.equilibria.sampled_regret import sample_regret, sampling, table
from ludens.equilibria.sampled_regret.source import Source
from ludens.runtime.budget import current_budget
from ludens.runtime.limits import Limit, regret
from ludens.runtime.streams import pick

KUHN = card_rules("kuhn")
each_method = pytest.mark.parametrize("method", ["external-sampling", "outcome-sampling"])


class Altered:
    """Rules with some methods replaced."""

    def __init__(self, rules=KUHN, **methods):
        for name in ("players", "start", "mover", "actions", "after", "information", "payoffs"):
            setattr(self, name, methods.get(name, getattr(rules, name)))


@dataclass
class Corridor:
    """A long walk, and then one choice. The player knows everything."""

    length: float
    players = ("Walker",)

    def start(self):
        return 0, None

    def mover(self, state):
        return 0 if state[0] <= self.length else None

    def actions(self, state):
        return ["Left", "Right"] if state[0] == self.length else ["On"]

    def after(self, state, action):
        return state[0] + 1, action

    def information(self, state):
        return None

    def payoffs(self, state):
        return [int(state[1] == "Right")]


def expectations(layout, player):
    """By a full walk: each set's first counterfactual regret, and its weight in average play."""
    count = len(layout.source.players)
    regrets, weights = np.zeros((2, len(layout.owners)))
    averaged = 1 - player if count == 2 else player

    def value(node, others, weight):
        if (own := layout.sets[node]) < 0:
            return layout.payoffs[layout.starts[node] + player]
        mover = layout.owners[own]
        play = np.array(layout.strategy[layout.firsts[own] : layout.firsts[own + 1]])
        fixed = play if mover in (-1, averaged) else [1 if count == 2 else 1 / 2] * 2
        steps = zip(layout.children[layout.starts[node] :], play, fixed, strict=False)
        values = [value(n, others * (1 if mover == player else p), weight * f) for n, p, f in steps]
        regrets[own] += others * (values[0] - values @ play) * (mover == player)
        weights[own] += weight * (mover == averaged)
        return values @ play

    value(0, 1, 1)
    return regrets, weights


@each_method
@pytest.mark.parametrize("name", ["kuhn", "kuhn:players=3"])
def test_a_pass_is_unbiased(name, method):
    source = Source(name)
    source.probe()
    layout, count = sampling.WholeTree(source, tree := source.small_tree()), 2_500
    start = np.random.default_rng(0).uniform(0.3, 1, tree.policy_size)
    sets = tree.policy_size // 2
    regrets, totals, strategy = (
        np.asarray(own)[: 2 * sets] for own in (layout.regrets, layout.totals, layout.strategy)
    )
    samples = []
    for seed in range(count + 1):
        regrets[:], totals[:] = start, 0
        strategy[:] = start / start.reshape(-1, 2).sum(axis=1).repeat(2)
        if seed < count:
            sampling.Sampler(layout, method, seed).advance(1, lambda: None)
            samples.append([(regrets - start)[::2], totals[::2] + totals[1::2]])
    expected = np.array(expectations(layout, 0))[:, :sets]
    is_drawn = np.any(samples, axis=0)
    assert (is_drawn == (expected != 0)).all()
    drawn = np.array(samples)[:, is_drawn]
    assert (abs(drawn.mean(axis=0) - expected[is_drawn]) < 4 * drawn.std(axis=0) / count**0.5).all()


@each_method
@pytest.mark.parametrize("name", ["leduc", "kuhn:players=3"])
@pytest.mark.parametrize("assess", [True, False])
def test_the_kernel_gives_the_same_digits_plain_and_compiled(name, method, assess, monkeypatch):
    monkeypatch.setattr("ludens.equilibria.sampled_regret.minimisation._PLAYS", 50)
    monkeypatch.setattr(sampling.loop.sample, "ready", lambda *_: True)
    answers = []
    for is_compiled in (False, True):
        monkeypatch.setattr(sampling, "worth_loading", lambda _, own=is_compiled: own)
        answers.append(sample_regret(name, method=method, iterations=200, seed=3, assess=assess))
    assert answers[0].to_dict() == answers[1].to_dict()


@each_method
def test_kuhn_converges(method):
    result = sample_regret("kuhn", method=method, tolerance=0.03, seed=2)
    assert result.converged
    assert result.equilibria[0].regret <= 0.03
    assert result.equilibria[0].payoffs[0] == pytest.approx(-1 / 18, abs=0.02)
    assert json.loads(json.dumps(result.to_dict()))["complete"] is False
    assert "no player gains" in str(result)


@each_method
def test_form_and_units_change_nothing(method):
    scaled = Altered(payoffs=lambda s: [Fraction(p, 7) + 10**18 for p in KUHN.payoffs(s)])
    first, *others = (
        sample_regret(game, method=method, iterations=150, seed=4).equilibria[0].policy
        for game in ("kuhn", KUHN.tree(), scaled)
    )
    assert all(np.array_equal(first, other) for other in others)


@each_method
@pytest.mark.parametrize("assess", [True, False])
def test_an_interrupted_run_resumes_as_if_it_had_not_stopped(method, assess, tmp_path, monkeypatch):
    monkeypatch.setattr(sampling, "_NODES_BETWEEN_CHECKS", 3)
    monkeypatch.setattr(sampling, "_NEW_NODES_BETWEEN_CHECKS", 1)
    monkeypatch.setattr(table, "_ROOM", 200)
    monkeypatch.setattr("ludens.equilibria.sampled_regret.minimisation._PLAYS", 50)
    run, calls = sampling.Sampler._run, []

    def interrupted(self, goal):
        calls.append(goal)
        if len(calls) == 500:
            current_budget().interrupt.set()
        return run(self, goal)

    monkeypatch.setattr(sampling.Sampler, "_run", interrupted)
    game, options = "kuhn:players=3", {"method": method, "assess": assess, "iterations": 120}
    cut = sample_regret(game, seed=5, checkpoint=tmp_path / "run", **options)
    assert (cut.stopped, 0 < cut.iterations < 120) == ("interrupted", True)
    resumed = sample_regret(game, checkpoint=tmp_path / "run", **options)
    assert resumed.to_dict() == sample_regret(game, seed=5, **options).to_dict()


@each_method
def test_keeping_nodes_changes_nothing(method, monkeypatch):
    options = {"method": method, "iterations": 60, "seed": 1, "assess": False}
    kept = sample_regret("kuhn", **options)
    monkeypatch.setattr(table, "_ROOM", 0)
    assert sample_regret("kuhn", **options).to_dict() == kept.to_dict()


def test_a_checkpoint_of_the_first_format_still_resumes(tmp_path):
    stored = shutil.copy(Path(__file__).with_name("kuhn-checkpoint-1.npz"), tmp_path)
    assert sample_regret("kuhn", iterations=1, checkpoint=stored).iterations == 20
    resumed = sample_regret("kuhn", iterations=40, checkpoint=stored)
    direct = sample_regret("kuhn", iterations=40, seed=1)
    assert dict(resumed.history) == pytest.approx(dict(direct.history), abs=1e-14)
    assert resumed.to_dict() | {"history": 0} == direct.to_dict() | {"history": 0}


def test_a_checkpoint_of_another_run_is_refused_and_kept(tmp_path):
    sample_regret("kuhn", iterations=5, seed=1, checkpoint=(path := tmp_path / "run"))
    before = path.read_bytes()
    for name, value in {"seed": 2, "method": "outcome-sampling", "game": "leduc"}.items():
        with pytest.raises(InputError, match=f"another {name}"):
            sample_regret(**{"game": "kuhn", "checkpoint": path, name: value})
    assert path.read_bytes() == before


def test_without_a_tree_payoffs_are_estimates(monkeypatch):
    exact = sample_regret("kuhn", iterations=300, seed=1).equilibria[0]
    monkeypatch.setattr(regret, "MAX_ASSESSED_NODES", 57)
    result = sample_regret(Altered(), iterations=300, seed=1)
    (found,) = result.to_dict()["equilibria"]
    assert (found["regret"], result.converged, result.game) == (None, False, None)
    assert result.equilibria[0].strategies == exact.strategies
    assert abs(found["payoffs"][0] - exact.payoffs[0]) < 4 * found["standard_errors"][0] < 0.07
    assert "Regret unknown" in str(result)
    with pytest.raises(InputError, match="instead of a tolerance"):
        sample_regret(Altered(), tolerance=0.1)


def test_the_memory_limit_ends_a_run_with_what_it_has(monkeypatch):
    monkeypatch.setattr("ludens.equilibria.sampled_regret.minimisation._PLAYS", 50)
    result = sample_regret("liars-dice:dice=5", seed=1, memory_limit=0.001)
    assert (result.stopped, result.converged) == ("memory limit", False)
    assert 100 < result.sets_met < 1_000
    assert "outcome-sampling, whose iterations are far shorter" in result.to_dict()["gap"]


@each_method
def test_long_plays_need_no_recursion(method, tmp_path):
    for count in (2, 5):
        options = {"iterations": count, "seed": 1, "checkpoint": tmp_path / "run"}
        result = sample_regret(Corridor(1_100), method=method, **options)
    assert result.equilibria[0].payoffs[0] > 0.75


def test_imperfect_recall_is_found_when_met():
    forgetful = Altered(information=lambda state: KUHN.information(state)[0])
    with pytest.raises(InputError, match=r"has the actions|imperfect recall"):
        sample_regret(forgetful, assess=False, seed=1)
    again = choice("Driver", {"Exit": [4], "On": [1]}, knows="Road")
    with pytest.raises(InputError, match="imperfect recall"):
        sample_regret(Tree(choice("Driver", {"Exit": [0], "On": again}, knows="Road")))
    driver = Altered(Corridor(1), information=lambda s: "Road", actions=lambda s: ["On", "Right"])
    with pytest.raises(InputError, match="'Road', 'Walker' cannot tell whether it has not"):
        sample_regret(driver, assess=False, seed=1)


@pytest.mark.parametrize(
    ("game", "message"),
    [
        (Altered(payoffs=lambda state: [1]), "1 payoff for 2 players"),
        (Altered(payoffs=lambda state: [1, float("nan")]), "nan"),
        (Altered(actions=lambda state: {"J": 0.5, "Q": 0.2}), "sum to 0.7"),
        (Altered(actions=lambda state: ["J"]), "action: probability"),
        (Altered(mover=lambda state: 1 / 0), "raised ZeroDivisionError"),
        (Altered(Corridor(1), actions=lambda state: []), "no actions"),
        (Corridor(float("inf")), "over the limit of 100"),
    ],
)
def test_faulty_rules(game, message, monkeypatch):
    monkeypatch.setattr(regret, "MAX_MOVES_IN_A_PLAY", Limit(100, "Moves."))
    with pytest.raises(InputError, match=message):
        sample_regret(game)


def test_a_draw_skips_the_impossible():
    assert (pick([0.0, 1.0], 0.0), pick([0.5, 0.49999, 0.0], 0.999999)) == (1, 0)
