"""Logs as laboratories have them: with two roles, with other tables, and in pools of processes."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest
import xlsxwriter

from benchmarks.placebos import INSPECTION, inspections
from ludens import InputError, NormalForm, infer, load, read_decisions

FILES = Path(__file__).with_name("files")
GAME, LOG = load(FILES / "inspection-game.csv"), pl.read_csv(FILES / "inspection-log.csv")
STUDENTS = LOG.with_columns(
    subject="s" + pl.col("subject"), role=2, choice="other_choice", other_choice="choice"
)
BOTH = pl.concat([LOG, STUDENTS], how="vertical_relaxed")
# The two roles have the same labels here, so only a column can tell them apart.
WORDS = {"control": "x", "trust": "y", "cheat": "x", "honest": "y"}
ALIKE = BOTH.with_columns(pl.col("choice", "other_choice").replace(WORDS))
SAME = NormalForm(GAME.payoffs, [["x", "y"]] * 2, GAME.players)
EWA = "ewa:kappa=0,experience=1,retention=0.9,precision=8"


def fitted(log, game, player=1, **options):
    fit = infer(log, learner=EWA, game=game, player=player, **options)
    return [fit.decisions, fit.log_likelihood, *vars(fit.parameters["imagination"]).values()]


@pytest.mark.parametrize(
    ("log", "game", "options"),
    [
        (BOTH, GAME, {}),
        (BOTH.drop("role"), GAME.restricted([[1, 0], [0, 1]]), {}),
        (ALIKE, SAME, {}),
        (ALIKE.with_columns(subject="supergame"), SAME, {}),
        (ALIKE.rename({"role": "type"}), SAME, {"columns": {"role": "type"}}),
        (
            ALIKE.with_columns(pl.col("role").replace_strict({1: "inspector", 2: "STUDENT"})),
            SAME,
            {},
        ),
    ],
)
def test_a_learner_is_fitted_to_the_rows_of_its_role(log, game, options):
    for player, own in enumerate([LOG, STUDENTS], 1):
        alone = fitted(own.drop("role"), GAME, player)
        assert fitted(log, game, player, **options) == pytest.approx(alone, abs=1e-3)


@pytest.mark.parametrize("cost", [1_000, 999_999, 10**12])
def test_an_action_that_nobody_would_take_changes_no_fit(cost):
    payoffs = np.concatenate([[[[-cost] * 2], [[cost, 0]]], GAME.payoffs], axis=1)
    game = NormalForm(payoffs, [["quit", *GAME.actions[0]], GAME.actions[1]])
    for player in 1, 2:
        assert fitted(BOTH, game, player) == pytest.approx(fitted(BOTH, GAME, player))


@pytest.mark.parametrize(
    ("log", "game", "message"),
    [
        (STUDENTS, GAME, "no rows of player 1"),
        (ALIKE.drop("role"), SAME, "who had which role"),
        (ALIKE.with_columns(pl.col("role") - 1), SAME, "the role '0'"),
        (ALIKE.with_columns(role=1 + pl.col("round") % 2), SAME, "role changes"),
    ],
)
def test_roles_that_are_unclear(log, game, message):
    with pytest.raises(InputError, match=message):
        fitted(log, game)


def test_a_likelihood_that_rises_past_the_search_has_not_converged():
    game = NormalForm([[[1, 0], [0.999, 0]], [[0, 0], [0, 0]]], [["x", "y"]] * 2)
    log = ALIKE.filter(role=1).with_columns(choice=pl.lit("x"), other_choice=pl.lit("x"))
    fit = infer(log, learner="ewa:kappa=0,experience=1,phi=1,delta=1", game=game, player=1)
    assert not fit.converged
    assert "still rises" in fit.notes[0]


def test_the_inspectors_of_a_real_experiment(public_data):
    fit = infer(inspections(), learner="ewa:kappa=0,experience=1", game=INSPECTION, player=1)
    assert (fit.decisions, fit.unit, fit.units, fit.converged) == (3_500, "partner", 50, True)
    assert fit.parameters["imagination"].value == pytest.approx(0.35, abs=0.005)


def test_ztree_with_a_chat_however_excel_saved_it(tmp_path):
    text = (FILES / "ztree-chat.xls").read_text("cp1252")
    rows = [line.split("\t") for line in text.splitlines()]
    padded = [[*row, *[""] * (10 - len(row))] for row in rows]
    for name, separator, encoding in [
        ("tabs.xls", "\t", "cp1252"),
        ("unicode.txt", "\t", "utf-16"),
        ("commas.csv", ",", "utf-8-sig"),
        ("semicolons.csv", ";", "cp1252"),
    ]:
        (tmp_path / name).write_text(
            "\n".join(map(separator.join, padded)), encoding, newline="\r\n"
        )
    for name in "book.xlsx", "book.xls":
        with xlsxwriter.Workbook(tmp_path / name, {"strings_to_numbers": True}) as book:
            sheet = book.add_worksheet()
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, [f"{row[0]} ", *row[1:]])
    for path in *FILES.glob("ztree*"), *tmp_path.iterdir():
        log = read_decisions(path, columns={"choice": "Coop"}, cooperate=1)
        assert log.choice.tolist() == 2 * ([0] * 4 + [1] * 4) == (1 - log.other).tolist(), path


def test_otree_with_a_second_app():
    path = FILES / "otree-two-apps.csv"
    log = read_decisions(
        path, columns={"choice": "decision", "supergame": "match", "round": "period"}
    )
    assert (len(log.subjects), len(log)) == (8, 96)
    with pytest.raises(InputError, match="It has 'match', 'period', 'cooperate', 'decision', 'rem"):
        read_decisions(path)


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
def test_a_forked_pool_works_or_names_the_remedy():
    program = f"""
import multiprocessing, polars, ludens, ludens.runtime.forks
ludens.runtime.forks._PATIENCE_SECONDS = 1
def work(_):
    options = {{"actions": "control,trust,cheat,honest", "samples": 0}}
    return ludens.infer({str(FILES / "inspection-log.csv")!r}, "random", **options).stopped
for _ in range(2):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        print(pool.map(work, [0]))
    work(0)
"""
    done = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, timeout=60
    )
    assert done.stdout == "[None]\n"
    assert "get_context('spawn')" in done.stderr
