import shutil
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings

import ludens
from ludens import InputError, Tree, chance, choice, solve
from ludens.equilibria.cfr import engine
from ludens.equilibria.cfr.engine import AVERAGE, Engine
from ludens.equilibria.cfr.rules import RULES, SAMPLING_METHODS
from ludens.games.trees.policies import assess_policy, uniform_policy
from tests.games.trees.generators import random_tree, trees

# Each rule from its paper: factors on positive and negative regrets after iteration t, the weight
# of iteration t in the average, and whether the latest regrets predict the next.
PUBLISHED = {
    "cfr": (lambda t: 1, lambda t: 1, lambda t: 1, 0),
    "cfr+": (lambda t: 1, lambda t: 0, lambda t: t, 0),
    "linear-cfr": (lambda t: t / (t + 1), lambda t: t / (t + 1), lambda t: t, 0),
    "discounted-cfr": (lambda t: t**1.5 / (t**1.5 + 1), lambda t: 0.5, lambda t: t * t, 0),
    "predictive-cfr+": (lambda t: 1, lambda t: 0, lambda t: t * t, 1),
}
WIDE = {"payoffs": (0, 10**6), "depth": 4}
DUEL = random_tree(11, depth=6, payoffs=(-9, 9), hidden=0.7, zero_sum=True)
blended = partial(solve, method="blended-cfr")


def textbook_plans(tree, method, iterations):
    """The average probability of each own path, after each iteration of recursive CFR."""
    positive, negative, weight, predicts = PUBLISHED[method]
    strategy = uniform_policy(tree)
    regrets, average, total = np.zeros_like(strategy), np.zeros_like(strategy), 0

    def walk(node, player, own, others, latest, plan):
        here = tree.numerators[tree.outcomes[node], player] / tree.denominator
        if (at := tree.sets[node]) < 0:
            return here
        moves, mine = tree.moves_at(at), tree.owners[at] == player
        chances = np.array(tree.menu(at).chances or strategy[moves], float)
        values = np.array(
            [
                walk(
                    child, player, *((own * p, others) if mine else (own, others * p)), latest, plan
                )
                for child, p in zip(tree.children(node), chances, strict=True)
            ]
        )
        if mine:
            latest[moves] += others * (values - chances @ values)
            plan[moves] = own * chances
        return here + chances @ values

    for t in range(1, iterations + 1):
        for player in range(len(tree.players)):
            latest, plan = np.zeros((2, len(strategy)))
            walk(0, player, 1, 1, latest, plan)
            average += weight(t) * plan
            for moves in map(tree.moves_at, tree.sets_of(player)):
                summed = regrets[moves] + latest[moves]
                guess = np.maximum(np.maximum(summed, 0) + predicts * latest[moves], 0)
                strategy[moves] = guess / guess.sum() if guess.sum() > 0 else 1 / len(moves)
                regrets[moves] = summed * np.where(summed > 0, positive(t), negative(t))
        total += weight(t)
        yield average / total


@pytest.mark.parametrize("method", PUBLISHED)
@pytest.mark.parametrize(("players", "seed"), [(1, 0), (2, 1), (2, 2), (3, 4)])
def test_the_engine_follows_textbook_cfr_at_every_iteration(method, players, seed):
    tree = random_tree(seed, players=players, **WIDE)
    engine = Engine(tree, RULES[method])
    for t, expected in enumerate(textbook_plans(tree, method, 8), 1):
        engine.advance(t)
        assert engine.state[AVERAGE, engine.layout.places] == pytest.approx(expected, abs=1e-7)


@settings(max_examples=25)
@given(trees(players=2) | trees(players=3))
def test_the_engines_gains_are_the_independent_ones(tree):
    engine = Engine(tree, RULES["cfr+"])
    engine.advance(3)
    plans = engine.state[AVERAGE]
    assert engine.gains(plans) == pytest.approx(assess_policy(tree, engine.policy(plans)).gains)


@given(trees(zero_sum=True, depth=4))
def test_the_default_meets_its_tolerance(tree):
    solution = blended(tree, tolerance=1e-5)
    assert solution.converged
    assert solution.equilibria[0].regret <= 1e-5
    assert solution.history[-1][1] == pytest.approx(solution.exploitability, abs=1e-12)


def test_forced_moves_change_nothing():
    def game(wrap):
        guess = [wrap(choice("B", {"h": (k, -k), "t": (3 - k, k - 3)}, knows=0)) for k in (0, 2)]
        return Tree(wrap(choice("A", {"h": guess[0], "t": guess[1]})), ["A", "B"])

    plain = blended(game(lambda node: node)).equilibria[0]
    forced = blended(game(lambda node: choice("A", {"wait": node}))).equilibria[0]
    assert sorted(forced.policy) == [*sorted(plain.policy), 1, 1, 1]


@pytest.mark.parametrize("workers", [1, 3])
def test_parts_and_threads_change_no_plan(monkeypatch, workers):
    whole = solve(DUEL, method="cfr+", iterations=30)
    monkeypatch.setattr(engine, "_PART_LEAVES", 10)
    assert max(map(len, engine.lay_out(DUEL).parts)) > 1
    parted = solve(DUEL, method="cfr+", iterations=30, workers=workers)
    assert np.array_equal(parted.equilibria[0].policy, whole.equilibria[0].policy)


@pytest.mark.parametrize("method", RULES)
def test_resuming_gives_the_same_result_as_not_stopping(method, tmp_path):
    options = {"method": method, "tolerance": 1e-9}
    whole = solve(DUEL, iterations=90, **options)
    for iterations in (7, 8, 43, 90):
        resumed = solve(DUEL, iterations=iterations, checkpoint=tmp_path / "a", **options)
    assert resumed.content() == whole.content()


def test_an_interrupted_run_keeps_its_checkpoint_and_says_so(tmp_path):
    blended(DUEL, iterations=1)
    cut = solve(DUEL, method="cfr", tolerance=1e-12, checkpoint=tmp_path / "a", time_limit=0.3)
    assert (cut.stopped, cut.converged) == ("time limit", False)
    assert "Not converged" in str(cut)
    options = {"method": "cfr", "tolerance": 1e-12, "iterations": cut.iterations + 5}
    resumed = solve(DUEL, checkpoint=tmp_path / "a", **options)
    assert resumed.content() == solve(DUEL, **options).content()


def test_a_checkpoint_of_anything_else_is_left_alone(tmp_path):
    blended(DUEL, iterations=2, checkpoint=tmp_path / "a")
    (tmp_path / "b").write_text("notes")
    (tmp_path / "c").write_bytes((tmp_path / "a").read_bytes()[:-40])
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for tree, method, name, message in [
        (random_tree(1), "blended-cfr", "a", "another game"),
        (DUEL, "cfr", "a", "another method"),
        (DUEL, "cfr", "b", "not a checkpoint"),
        (DUEL, "blended-cfr", "c", "not a checkpoint"),
    ]:
        with pytest.raises(InputError, match=message):
            solve(tree, method=method, checkpoint=tmp_path / name)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize("method", ["cfr", "external-sampling"])
@pytest.mark.parametrize("regrets", [{}, {"regrets": np.zeros(3)}])
def test_an_archive_whose_arrays_do_not_fit_is_refused(method, regrets, tmp_path):
    ludens.solve("kuhn", method=method, iterations=20, checkpoint=(path := tmp_path / "a.npz"))
    with np.load(path) as archive:
        others = {name: archive[name] for name in archive.files if name != "regrets"}
    np.savez(path, **others, **regrets)
    with pytest.raises(InputError, match="damaged"):
        ludens.solve("kuhn", method=method, iterations=30, checkpoint=path)


def test_more_players_are_told_that_nothing_is_guaranteed():
    answer = blended(random_tree(4, players=3)).to_dict()
    assert answer["nash_guarantee"] is False
    assert "no Nash guarantee" in answer["gap"]


def test_refusals():
    later = choice("A", {"a": (0, 0), "b": (1, -1)}, knows="later")
    with pytest.raises(InputError, match="imperfect recall"):
        blended(Tree(choice("A", {"x": later, "y": later}), ["A", "B"]))
    with pytest.raises(InputError, match="GB, over the memory limit"):
        blended(DUEL, memory_limit=1e-6)


@pytest.mark.parametrize(
    ("name", "value"), [("leduc", -0.085606), ("liars-dice", -0.027132), ("goofspiel:cards=5", 0)]
)
def test_solve_turns_to_regret_for_large_constant_sum_trees(name, value):
    solution = ludens.solve(name, tolerance=2e-4)
    assert (solution.method, solution.converged) == ("blended-cfr", True)
    assert solution.equilibria[0].regret <= 2e-4
    assert solution.equilibria[0].payoffs[0] == pytest.approx(value, abs=2e-4)


@pytest.mark.parametrize("method", [*RULES, *SAMPLING_METHODS])
def test_every_method_nears_the_value_of_kuhn_poker(method, tmp_path):
    solution = ludens.solve(
        "kuhn", method=method, tolerance=0.05, seed=1, policy=tmp_path / "a.csv"
    )
    assert solution.to_dict()["equilibria"][0]["payoffs"][0] == pytest.approx(-1 / 18, abs=0.05)
    assert (
        assess_policy(
            ludens.load("kuhn"), ludens.load_policy(tmp_path / "a.csv", "kuhn").policy
        ).regret
        <= 0.05
    )


def test_a_checkpoint_of_the_first_format_still_resumes(tmp_path):
    stored = shutil.copy(Path(__file__).with_name("kuhn-checkpoint-1.npz"), tmp_path)
    resumed = ludens.solve("kuhn", method="cfr+", iterations=10, checkpoint=stored)
    assert resumed.history[0] == pytest.approx((1, 11 / 24))
    direct = ludens.solve("kuhn", method="cfr+", iterations=10)
    assert resumed.equilibria[0].policy == pytest.approx(direct.equilibria[0].policy)


@pytest.mark.parametrize("method", ["cfr", "external-sampling"])
def test_a_game_of_chance_alone_has_an_answer(method):
    lottery = Tree(chance({"Heads": (0.5, (1, -1)), "Tails": (0.5, (0, 0))}), ["A", "B"])
    assert "no player gains" in str(ludens.solve(lottery, method=method, iterations=2))


def test_a_checkpoint_that_was_copied_over_another_is_resumed(tmp_path):
    first, second = tmp_path / "first", tmp_path / "second"
    ludens.solve("kuhn", method="cfr+", iterations=5, checkpoint=first)
    ludens.solve("kuhn", method="cfr+", iterations=20, checkpoint=second)
    first.write_bytes(second.read_bytes())
    assert ludens.solve("kuhn", method="cfr+", iterations=10, checkpoint=first).iterations == 20
