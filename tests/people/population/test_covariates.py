"""Covariates on the shares, a tremble for each candidate, roles, and the table for a paper."""

import csv
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from scipy import optimize, special

from ludens import InputError, NormalForm, infer

DATA = Path(__file__).parents[4] / "shared/data"
public = pytest.mark.skipif(not DATA.is_dir(), reason="the public data sets are absent")
CANDIDATES, ROUNDS = ["alld", "allc", "tft"], 8
EFFECTS, TREMBLES = np.array([[0, 0], [-2, 0.05], [1.5, -0.04]]), np.array([0.02, 0.1, 0.2])


def simulated(people, seed):
    """A log against random moves, each subject's age, and its slips from each candidate."""
    dice = np.random.default_rng(seed)
    ages = dice.integers(18, 60, people)
    kinds = dice.multinomial(1, special.softmax(np.c_[ages**0, ages] @ EFFECTS.T, 1)).argmax(1)
    other = dice.integers(2, size=(people, ROUNDS))
    meant = np.array([other * 0 + 1, other * 0, np.c_[ages * 0, other[:, :-1]]])
    choice = meant[kinds, range(people)] ^ (dice.random(other.shape) < TREMBLES[kinds, None])
    who, now = np.indices(other.shape).reshape(2, -1)
    moves = {"choice": choice.ravel(), "other_choice": other.ravel()}
    log = pl.DataFrame({"subject": who, "round": now, "age": ages[who], **moves})
    return log, ages, (meant != choice).sum(axis=2)


def fitted(log, **options):
    options = {"cooperate": 0, "trembles": "each", "starts": 2, "seed": 1} | options
    return infer(log, CANDIDATES, **options).groups["all"]


@pytest.mark.parametrize("covariates", [None, "age"])
def test_the_maximum_is_that_of_a_general_optimiser(covariates):
    log, ages, slips = simulated(300, 0)
    values = np.array([ages**0, ages / 50])[: 1 + bool(covariates)]

    def loss(point):
        trembles = special.expit(point[:3, None])
        priors = special.log_softmax(np.r_[0 * values[:1], point[3:].reshape(2, -1) @ values], 0)
        own = slips * np.log(trembles) + (ROUNDS - slips) * np.log1p(-trembles)
        return -special.logsumexp(priors + own, axis=0).sum()

    best = optimize.minimize(loss, np.r_[-2, -2, -2, np.zeros(2 * len(values))])
    found = fitted(log, covariates=covariates, samples=0)
    assert found.log_likelihood == pytest.approx(-best.fun, abs=1e-4)
    assert list(found.trembles.values()) == pytest.approx(special.expit(best.x[:3]), abs=1e-3)
    assert found.parameters == len(best.x)
    if covariates:
        assert found.coefficients["tft"]["age"] == pytest.approx(best.x[-1] / 50, abs=1e-4)


def test_intervals_hold_known_values():
    held = []
    for seed in range(15):
        bounds = fitted(simulated(300, seed)[0], covariates="age").intervals
        spans = [span for own in bounds["coefficients"].values() for span in own.values()]
        low, high = np.transpose([*spans, *bounds["trembles"].values()])
        truth = np.r_[EFFECTS[1:].ravel(), TREMBLES]
        held += list((low < truth) & (truth < high))
    assert 0.88 < np.mean(held) < 1


def test_a_decimal_comma_makes_no_word_of_a_number():
    log = simulated(60, 2)[0]
    written = log.with_columns(pl.format("{},5", "age").alias("age"))
    one, two = (fitted(own, covariates="age").coefficients["tft"]["age"] for own in (log, written))
    assert two == pytest.approx(one, rel=1e-3)
    with pytest.raises(InputError, match="not a plain number"):
        fitted(log.with_columns(pl.format("{},500", "age").alias("age")), covariates="age")


def test_copies_within_a_unit_add_no_certainty():
    log = simulated(200, 1)[0].with_columns(session="subject")
    twice = pl.concat([log, log.with_columns(pl.col("subject") + 1000)])
    one, two = (fitted(own, covariates="age").standard_errors for own in (log, twice))
    assert two["coefficients"]["tft"] == pytest.approx(one["coefficients"]["tft"], rel=1e-3)


def test_a_coefficient_that_runs_away_gets_no_interval():
    rows = [(s, n, "CD"[s % 4 == 0], "D", "ab"[s % 2]) for s in range(40) for n in range(6)]
    log = pl.DataFrame(rows, ["subject", "round", "choice", "other_choice", "arm"], orient="row")
    found = infer(log, CANDIDATES, covariates="arm")
    assert found.groups["all"].shares == pytest.approx({"alld": 0.25, "allc": 0.75, "tft": 0})
    assert found.groups["all"].intervals["coefficients"]["allc"]["arm=b"] is None
    assert "does not pin down" in str(found)


@public
def test_the_mixture_in_the_vignette_of_stratest():
    def imitate(own, other):
        return own[-1] if own else dict.fromkeys("rps", 1 / 3)

    log, options = DATA / "human-play/rps.csv", {"actions": "r,p,s", "trembles": "each"}
    found = infer(log, ["random", imitate], samples=0, **options).groups["all"]
    assert found.shares == pytest.approx({"random": 0.58, "imitate": 0.42}, abs=0.005)
    assert found.trembles == {"random": None, "imitate": pytest.approx(0.391, abs=5e-4)}
    assert round(found.log_likelihood, 2) == -22358.43
    assert (round(found.aic), round(found.bic)) == (44721, 44725)


@public
def test_the_regression_in_the_vignette_of_stratest():
    log = pl.read_csv(DATA / "repeated-play/df2011/decisions_sfem.csv")
    log = log.with_columns(long=pl.col("treatment").str.starts_with("D75") * 1)
    found = infer(log, "alld,tft", covariates="long").groups["all"]
    assert found.shares == pytest.approx({"alld": 0.52, "tft": 0.48}, abs=0.005)
    assert found.coefficients["tft"] == pytest.approx({"intercept": -1.12, "long": 2.19}, abs=0.005)


@public
def test_the_regression_on_experience_in_the_tests_of_stratest():
    log = pl.read_csv(DATA / "repeated-play/df2011/decisions_full.csv", infer_schema_length=None)
    log = log.with_columns(earlier=pl.col("supergame") - 1)
    rows = ["treatment=D5R32", "supergame=1..20"]
    found = infer(log, "alld,allc", select=rows, covariates="earlier", switching=True).groups["all"]
    numbers = [found.shares["alld"], found.tremble, *found.coefficients["allc"].values()]
    assert numbers == pytest.approx([0.936, 0.106, -1.732, -0.125], abs=5e-4)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"covariates": "round"}, "add --switching"),
        ({"covariates": "height"}, "Unknown covariate"),
        ({"covariates": "age,months"}, "'months' is the same for all|follows from"),
        ({"covariates": "one"}, "'one' is the same for all"),
        ({"covariates": "age", "select": "aic"}, "not ranked"),
        ({"trembles": "few"}, "Unknown trembles"),
        ({"player": 1}, "Give the game"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(InputError, match=message):
        fitted(simulated(20, 0)[0].with_columns(months=pl.col("age") * 12, one=1), **options)


def test_each_role_has_its_own_actions_and_payoffs():
    payoffs = [[[3, 0, 0], [0, 2, 1]], [[0, 1, 5], [4, 0, 1]]]
    game = NormalForm(payoffs, [["up", "down"], ["left", "middle", "right"]], ["Ann", "Bob"])
    moves = {1: ["up", "up", "down", "down"], 2: ["right", "right", "right", "left"]}
    rows = [(s, n, moves[s][n], moves[3 - s][n]) for s in moves for n in range(4)]
    log = pl.DataFrame(rows, ["subject", "round", "choice", "other_choice"], orient="row")
    options = {
        "strategies": {"reply": "myopic-best-reply", "random": "random"},
        "game": game,
        "samples": 0,
    }
    groups = infer(log, player="both", **options).groups
    # Ann's best replies would be down throughout, and Bob always plays his.
    assert groups["Ann"].tremble > 0.2
    assert groups["Bob"].log_likelihood == pytest.approx(0, abs=1e-6)
    assert infer(log, player="bob", **options).groups["all"].shares == groups["Bob"].shares


def test_the_table_for_a_paper(tmp_path):
    log = simulated(60, 0)[0]
    log = log.with_columns(
        arm=pl.when(pl.col("subject") < 30).then(pl.lit("=a&b")).otherwise(pl.lit("c"))
    )
    options = {"by": "arm", "cooperate": 0, "samples": 100, "seed": 1}
    found = infer(log, CANDIDATES, table=tmp_path / "table.csv", **options)
    header, *rows = csv.reader((tmp_path / "table.csv").read_text().splitlines())
    cells, group = {row[0]: row[3:] for row in rows}, found.groups["c"]
    assert header[1].startswith("'=a&b")
    assert header[3:] == ["c", "c (standard error)"]
    assert [*map(float, cells["tft"])] == [
        group.shares["tft"],
        group.standard_errors["shares"]["tft"],
    ]
    assert (cells["Subjects"][0], cells["Observations"][0]) == ("30", "240")
    found.to_table(tmp_path / "table.csv")  # It may replace its own.
    found.to_table(tmp_path / "table.tex")
    latex = (tmp_path / "table.tex").read_text()
    assert r"=a\&b & c" in latex
    assert rf"({group.standard_errors['tremble']:.3f}) \\" in latex
    with pytest.raises(InputError, match=r"written as \.tex or \.csv"):
        infer(log, table=tmp_path / "table.doc")
