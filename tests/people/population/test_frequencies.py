import json
import math
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from benchmarks.inference import TWENTY, mistakes, plain_em, simulated
from ludens import InputError, infer, load_strategy, read_decisions, society, tournament
from ludens.cli import run
from ludens.people.inference import likelihood
from ludens.people.inference.population import mixture
from ludens.strategies import Seat

EXAMPLE = Path(__file__).parents[3] / "examples" / "lab-log.csv"
NAMES = ["ALLD", "ALLC", "GRIM", "TFT", "WSLS", "T2"]


def log_of(**subjects):
    """Each subject's own and the other's moves in one supergame."""
    rows = [
        (who, 1, number, *moves)
        for who, texts in subjects.items()
        for number, moves in enumerate(zip(*texts.split(), strict=True), 1)
    ]
    columns = ["subject", "supergame", "round", "choice", "other_choice", "played"]
    return pl.DataFrame(rows, columns[: len(rows[0])], orient="row")


def fitted(log, strategies=None, samples=0, **options):
    return infer(log, strategies, samples=samples, seed=1, **options).groups["all"]


@pytest.mark.parametrize("file", [None, "strategies.csv"])
def test_dal_bo_and_frechette(public_data, file):
    folder = public_data / "repeated-play" / "df2011"
    found = infer(folder / "decisions_sfem.csv", file and folder / file, by="treatment", samples=0)
    published = pl.read_csv(folder / "published_shares.csv")
    reference = pl.read_csv(folder / "reference_fit.csv")
    for paper, fit in zip(published.to_dicts(), reference.to_dicts(), strict=True):
        group = found.groups[paper["sample"]]
        assert [round(share, 2) for share in group.shares.values()] == [paper[n] for n in NAMES]
        assert group.log_likelihood == pytest.approx(fit["loglik"], abs=6e-5)
        assert group.tremble == pytest.approx(fit["tremble"], abs=6e-6)
        assert group.bic == pytest.approx(6 * math.log(fit["subjects"]) - 2 * fit["loglik"])


def test_the_data_as_its_authors_saved_it(public_data):
    folder = public_data / "repeated-play" / "df2011"
    columns = {"subject": "id", "supergame": "match", "choice": "coop"}
    raw = fitted(folder / "as_published.txt", samples=20, columns=columns, cooperate=1)
    tidy = fitted(folder / "decisions_full.csv", samples=20)
    assert (raw.shares, raw.log_likelihood) == (tidy.shares, tidy.log_likelihood)
    # Who met whom gives back the 18 sessions, which the authors' file calls dates.
    assert (raw.unit, raw.units, tidy.unit, tidy.units) == ("group", 18, "session", 18)
    assert raw.decisions == 37_042


def test_plain_em_finds_no_better_maximum():
    log = read_decisions(simulated({"tft": 12, "alld": 10, "wsls": 8}, tremble=0.1))
    _, tremble, value = plain_em(*mistakes(log, TWENTY), np.full(20, 0.05), 0.1)
    group = fitted(log, TWENTY)
    assert -1e-8 < group.log_likelihood - value < 1e-3
    assert group.tremble == pytest.approx(tremble, abs=1e-4)


def test_intervals_cover_the_truth():
    truth, covered = {"tft": 0.5, "alld": 0.3, "grim": 0.2}, []
    for seed in range(28):
        counts = np.random.default_rng(seed).multinomial(60, [*truth.values()])
        log = simulated(dict(zip(truth, counts, strict=True)), supergames=3, seed=seed)
        bounds = fitted(log, list(truth), samples=100, level=0.8, starts=2).intervals
        spans = zip(
            [*bounds["shares"].values(), bounds["tremble"]], [*truth.values(), 0.05], strict=True
        )
        covered += [low <= value <= high for (low, high), value in spans]
    assert 0.7 < np.mean(covered) < 0.9


def test_a_strategy_that_nobody_played_is_not_ruled_out():
    bounds = fitted(simulated({"alld": 20}), "alld,allc", samples=50).intervals["shares"]
    assert bounds["allc"] == pytest.approx((0, 0.1611), abs=1e-4)  # Newcombe (1998), for 0 of 20


def test_free_probabilities_are_recovered():
    log = simulated({"memory-one:cc=.9,cd=.2,dc=.7,dd=.3,first=.6": 150, "alld": 50}, tremble=0)
    group = fitted(log, "memory-one:cc=?,cd=?,dc=?,dd=?,first=?,alld")
    (free,) = group.probabilities.values()
    assert [*free.values()] == pytest.approx([0.9, 0.2, 0.7, 0.3, 0.6], abs=0.04)
    assert (group.shares["alld"], group.parameters) == (pytest.approx(0.25), 7)
    alone = fitted(log_of(a="CCD CCC"), {"own": "reactive:p=?,q=?"})
    assert alone.probabilities == {"own": {"p": 0.5, "q": None}}


def test_histories_and_noise():
    slip = log_of(a="CDCC CCCC")
    assert fitted(slip, "wsls").tremble == 0.5
    assert fitted(slip, "wsls", history="prescribed").tremble == 0.25
    assert fitted(log_of(a="CCDD CCCC CDDD"), "wsls").tremble == 0


@pytest.mark.parametrize("history", likelihood.HISTORIES)
def test_machines_agree_with_asking_at_every_decision(history, monkeypatch):
    log = read_decisions(simulated({"random": 3}))
    for name in "t2", "wsls", "joss", "grofman":
        strategy = load_strategy(name)
        asked = likelihood.replayed(strategy, log, history, Seat())
        for most in 0, len(log):
            monkeypatch.setattr(likelihood, "_MAX_PLAIN_DECISIONS", most)
            assert np.array_equal(likelihood.prescribed(strategy, log, history=history), asked)


def test_any_strategy_is_a_candidate_and_sparse_counts_change_nothing(monkeypatch):
    def moody(own, other):
        return (1 + other.count("C")) / (2 + len(other))

    log = read_decisions(simulated({"tft": 5, "reactive:p=.7,q=.4": 5}, supergames=2, rounds=12))
    sparse = fitted(log, [moody, "tft"])
    chances = [likelihood.prescribed(load_strategy(s), log) for s in (moody, "tft")]
    chosen = np.array(chances)[:, np.arange(len(log)), log.choice].reshape(2, 10, -1)
    each = (chosen * (1 - sparse.tremble) + (1 - chosen) * sparse.tremble).prod(axis=2)
    assert sparse.log_likelihood == pytest.approx(np.log([*sparse.shares.values()] @ each).sum())
    monkeypatch.setattr(mixture, "_MAX_DENSE_KINDS", 1000)
    assert fitted(log, [moody, "tft"]).shares == pytest.approx(sparse.shares)


def test_three_actions():
    log = log_of(a="rrrp spps", b="pppp rrrr")
    group = fitted(log, "always:action=r,always:action=p", actions="r,p,s")
    assert group.tremble == pytest.approx(1 / 8, abs=0.01)
    e = group.tremble
    each = np.array([[(1 - e) ** 3 * e / 2, (e / 2) ** 3 * (1 - e)], [(e / 2) ** 4, (1 - e) ** 4]])
    assert group.log_likelihood == pytest.approx(np.log(each @ [*group.shares.values()]).sum())


def test_a_tournaments_log_gives_back_its_entrants():
    names = ["tft", "wsls", "alld", "allc"]
    group = fitted(tournament(names, rounds=30, noise=0.1, seed=1).log(), names)
    assert group.shares == pytest.approx(dict.fromkeys(names, 0.25))
    assert group.tremble == 0


@pytest.mark.parametrize(
    ("log", "shares"),
    [
        (log_of(a="CCC CCC", b="DDD CCC"), {"tft or grim": 0.5, "alld": 0.5}),
        # They differ only on a subject whom neither explains.
        (log_of(a="CCC CCC", b="DDD DCC"), {"tft or grim": 0.5, "alld": 0.5}),
        (log_of(a="DDD CCC"), {"tft or grim": 0, "alld": 1}),
        (log_of(a="CDC DCC", b="CCC CCC"), {"tft": 1, "grim": 0, "alld": 0}),
    ],
)
def test_candidates_that_cannot_be_told_apart(log, shares):
    group = fitted(log, "tft,grim,alld")
    assert group.shares == pytest.approx(shares, abs=1e-6)
    assert list(group.indistinguishable) == [name for name in shares if " or " in name]


@pytest.mark.parametrize("candidates", [TWENTY[:5], TWENTY[:11]])
def test_selection_finds_the_true_set(candidates):
    best = fitted(simulated({"alld": 10, "tft": 10}), candidates, select="bic").selection[0]
    assert best["strategies"] == ["alld", "tft"]
    assert best["bic"] == pytest.approx(fitted(simulated({"alld": 10, "tft": 10}), "alld,tft").bic)


def test_the_comparison_matches_fishers_exact_test():
    moves = ["CCC CCC"] * 5 + ["DDD CCC"] + ["CCC CCC"] + ["DDD CCC"] * 5
    log = log_of(**dict(zip("abcdefghijkl", moves, strict=True)))
    log = log.with_columns(treatment=pl.col("subject") < "g")
    test = infer(log, "allc,alld", by="treatment", compare="all", samples=2000, seed=1).comparison
    assert test.p_value == pytest.approx(74 / 924, abs=0.02)
    assert test.statistic == pytest.approx(4 * (5 * math.log(10 / 6) + math.log(2 / 6)))


def test_workers_and_the_order_of_rows_change_nothing():
    shuffled = pl.read_csv(EXAMPLE).sample(fraction=1, shuffle=True, seed=1)
    options = {"by": "treatment", "samples": 600, "seed": 1}
    one, two = infer(EXAMPLE, workers=1, **options), infer(shuffled, workers=2, **options)
    assert one.to_dict() == two.to_dict()


def test_a_time_limit_keeps_the_estimates():
    result = infer(read_decisions(EXAMPLE), TWENTY, samples=100_000, time_limit=0.3)
    assert result.stopped == "time limit"
    assert all(group.samples < 100_000 for group in result.groups.values())
    assert "Stopped early" in str(result)


def test_the_command(capsys, tmp_path):
    options = ["--strategies", "alld,reactive:p=?,q=?", "--samples", "20", "--json"]
    assert run(["infer", str(EXAMPLE), *options, "--html", str(tmp_path / "a.html")]) == 0
    group = json.loads(capsys.readouterr().out)["groups"]["all"]
    means = pl.DataFrame([*group["posteriors"].values()]).mean().row(0, named=True)
    assert means == pytest.approx(group["shares"], abs=1e-6)
    assert (tmp_path / "a.html").read_text().count("<figure") == 2


def test_a_subject_learners_and_societies_are_handed_on(tmp_path):
    from ludens.people.inference.individual import infer_subject
    from ludens.people.inference.learners import fit_learner

    one = infer(EXAMPLE, "tft,alld", subject=1, tremble=0.1, seed=1)
    assert (
        one.to_dict() == infer_subject(EXAMPLE, 1, ["tft", "alld"], tremble=0.1, seed=1).to_dict()
    )
    options = {"learner": "roth-erev:phi=0,epsilon=0", "game": "prisoners-dilemma", "subject": 12}
    assert infer(EXAMPLE, **options).to_dict() == fit_learner(EXAMPLE, **options).to_dict()
    society({"police": 2, "bully": 1}, rounds=4, seed=1, log=(log := tmp_path / "log.csv"))
    rules = ["police", "bully"]
    members = infer(log, rules, society=True).members
    assert {name: own.credible for name, own in members.items()} == {
        "police#1": ["police"],
        "police#2": ["police"],
        "bully#1": ["bully"],
    }


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"strategies": "tft,nobody"}, "Unknown strategy"),
        ({"strategies": []}, "at least one candidate"),
        ({"strategies": "t2:length=?"}, "length"),
        ({"by": "lab"}, "no column 'lab'"),
        ({"compare": "all"}, "at least two"),
        ({"by": "treatment", "compare": "long,brief"}, "Unknown group"),
        ({"draws": 5}, "does not apply"),
        ({"game": "matching-pennies"}, "symmetric"),
        ({"html": EXAMPLE}, "being read"),
    ],
)
def test_bad_input(options, message):
    with pytest.raises(InputError, match=message):
        infer(EXAMPLE, **options)


def test_options_for_reading_are_not_ignored_on_a_log_that_is_read():
    log = read_decisions(EXAMPLE)
    with pytest.raises(InputError, match="already read"):
        infer(log, cooperate="D")
    with pytest.raises(InputError, match="several groups"):
        infer(log, by="supergame")
    with pytest.raises(InputError, match="Unknown column"):
        infer(log, by="age")


def test_the_command_takes_the_draws_that_its_warning_asks_for(capsys):
    log = EXAMPLE.with_name("ten-rounds.csv")
    run(["infer", str(log), "--subject", "B", "--method", "sampled", "--draws", "20"])
    assert "4 chains of 20 draws" in " ".join(capsys.readouterr().out.split())
