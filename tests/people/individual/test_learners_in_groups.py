"""Learners in groups, under a formula for the payoff, and compared between treatments."""

import numpy as np
import polars as pl
import pytest

from ludens import InputError, infer, load_strategy
from ludens.library.loading import load_table
from ludens.strategies import Monitoring
from ludens.strategies.learners.base import Feedback, View

GAME, FORMULA = "volunteers-dilemma:players=4", "3 if choice else 4 * (others > 0)"
LEARNER = "ewa:precision=5,delta=0.4,phi=0.8,kappa=0.2,experience=1"


def played(learner, groups, seed, rounds=12):
    """Fixed groups of four learners, and the log likelihood of their choices."""
    learner, view = load_strategy(learner), View.of(load_table(GAME), 0)
    dice, memory = np.random.default_rng(seed), learner.begin(view, 4 * groups)
    frames, total, who = [], 0.0, np.arange(4 * groups)
    for now in range(rounds):
        own = dice.multinomial(1, chances := learner.chances(memory)).argmax(axis=1)
        total += np.log(chances[who, own]).sum()
        others = sum(own[who ^ k] << (k - 1) for k in (1, 2, 3))
        learner.learn(memory, Feedback.of_moves(view, Monitoring.IMPERFECT, own, others))
        frames.append({"subject": who, "group": who // 4, "round": now, "choice": 1 - own})
    return pl.concat(map(pl.DataFrame, frames)), total


@pytest.mark.parametrize("learner", [LEARNER, "roth-erev:strength=2,phi=0.1,epsilon=0.2"])
@pytest.mark.parametrize("payoffs", [{"game": GAME}, {"payoff": FORMULA}])
def test_the_likelihood_is_that_of_learners_who_play_in_groups(learner, payoffs):
    log, expected = played(learner, 5, 0)
    totals = log.with_columns(group_total=pl.col("choice").sum().over("group", "round"))
    for rows in log, totals:
        fit = infer(rows, learner=learner, cooperate=1, **payoffs)
        assert fit.log_likelihood == pytest.approx(expected)
        assert (fit.unit, fit.units) == ("group", 5)


def test_a_game_that_is_held_by_counts_pays_as_its_formula():
    who, now = np.indices((12, 5)).reshape(2, -1)
    choices = np.random.default_rng(0).random(60) < 0.1
    log = pl.DataFrame({"subject": who, "round": now, "group": 1, "choice": choices * 1})
    game, formula = (
        infer(log, learner=LEARNER, cooperate=1, **payoffs).log_likelihood
        for payoffs in ({"game": "volunteers-dilemma:players=12"}, {"payoff": FORMULA})
    )
    assert game == pytest.approx(formula)


@pytest.mark.parametrize(
    ("truth", "free"),
    [(LEARNER, "ewa:experience=1"), ("roth-erev:strength=2,phi=0.1,epsilon=0.2", "roth-erev")],
)
def test_the_estimates_are_a_peak_with_errors_that_fit_the_intervals(truth, free):
    log = played(truth, 150, 1, rounds=20)[0]
    fit = infer(log, learner=free, cooperate=1, game=GAME)
    values = {name: own.value for name, own in fit.parameters.items()} | fit.fixed
    for name, own in fit.parameters.items():
        assert own.high - own.low == pytest.approx(4 * own.standard_error, rel=0.35)
        for factor in 0.99, 1.01:
            moved = ",".join(f"{k}={v * factor ** (k == name):.9f}" for k, v in values.items())
            near = infer(log, learner=f"{fit.learner}:{moved}", cooperate=1, game=GAME)
            assert near.log_likelihood < fit.log_likelihood + 1e-4


def compared(second, seed, groups):
    arms = [played(own, groups, [seed, k])[0] for k, own in enumerate([LEARNER, second])]
    log = pl.concat(own.with_columns(treatment=k) for k, own in enumerate(arms))
    log = log.with_columns(pl.col("subject") + 1000 * pl.col("treatment"))
    options = {"by": "treatment", "compare": "all", "samples": 199, "seed": seed}
    return infer(
        log, learner="ewa:phi=0.8,kappa=0.2,experience=1", cooperate=1, game=GAME, **options
    )


def test_treatments_that_differ_are_told_apart(tmp_path):
    found = compared(LEARNER.replace("delta=0.4", "delta=0.9"), 0, 30)
    test = found.comparison
    assert (test.units, test.paired) == (60, 0)
    assert test.p_value == test.p_values["imagination"] == 1 / 200 < test.p_values["precision"]
    found.to_table(tmp_path / "table.tex")
    row = r"retention (fixed) & 0.800\phantom{)} & 0.800\phantom{)}"
    assert row in (tmp_path / "table.tex").read_text()
    assert list(found.to_dict()["groups"]) == ["0", "1"]
    assert "<svg" in found.to_html()


def test_treatments_that_are_alike_give_even_p_values():
    assert (
        0.25 < np.mean([compared(LEARNER, seed, 8).comparison.p_value for seed in range(8)]) < 0.75
    )


def test_one_code_may_stand_for_an_action_of_each_role():
    game, options = "tests/people/files/inspection-game.csv", {"learner": LEARNER, "player": 2}
    codes = {"choice": [1, 0, 0, 1], "other_choice": [1, 1, 0, 0]}
    log = pl.DataFrame({"subject": 1, "round": range(4), **codes})
    worded = log.with_columns(
        pl.col("choice").replace_strict({1: "cheat", 0: "honest"}),
        pl.col("other_choice").replace_strict({1: "control", 0: "trust"}),
    )
    coded = infer(log, game=game, coding={1: "control/cheat", 0: "trust/honest"}, **options)
    assert coded.log_likelihood == infer(worded, game=game, **options).log_likelihood


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"game": "volunteers-dilemma"}, "has 3 players, but .* a group of 4"),
        ({"game": "stag-hunt"}, "has 2 players"),
        ({"game": "random:players=4,size=2"}, "or else be symmetric"),
        ({"game": GAME, "payoff": FORMULA}, "or else a formula"),
        ({"game": GAME, "player": 1}, "are interchangeable"),
        ({"payoff": "choice * prize"}, "Use choice, others"),
        ({"payoff": "others"}, "own choice"),
        ({"payoff": "1 / choice"}, "row 1: the payoff is undefined"),
        ({"payoff": FORMULA, "compare": "all"}, "at least two"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(InputError, match=message):
        infer(played(LEARNER, 2, 0)[0], learner="ewa", cooperate=1, **options)
