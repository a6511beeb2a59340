"""Tests and intervals count those who interacted as one observation."""

import json

import numpy as np
import polars as pl
import pytest

from ludens import InputError, battery, infer, read_decisions, tournament
from ludens.cli import run

TWO = {"strategies": "allc,alld", "samples": 99, "starts": 1, "seed": 1}


def experiment(moves, *, pairs=2, rematched=False):
    """A session for each of `moves`, in which everybody makes that move. Numbers start afresh."""
    rows = []
    for session, move in enumerate(moves):
        for supergame in 0, 1:
            seats = np.roll(np.arange(2 * pairs), supergame * rematched).reshape(-1, 2).tolist()
            rows += [
                (session, who, supergame, now, move, move, other, group)
                for group, pair in enumerate(seats)
                for who, other in (pair, pair[::-1])
                for now in (1, 2)
            ]
    columns = "session subject supergame round choice other_choice partner group"
    return pl.DataFrame(rows, columns.split(), orient="row")


def renumbered(log):
    """Without sessions, and with numbers that run through the whole log."""
    shifted = pl.col("subject", "partner", "group") + 100 * pl.col("session")
    return log.with_columns(shifted).drop("session")


def compared(log, arm, **options):
    return infer(log.with_columns(arm=arm), by="arm", compare="all", **TWO, **options)


FIXED, MIXED = experiment("CCD"), experiment("CCD", rematched=True)


@pytest.mark.parametrize(
    ("log", "unit", "expected"),
    [
        (FIXED, None, ("session", 3)),
        (FIXED.rename({"session": "Session ID"}), None, ("session", 3)),
        (FIXED.drop("partner", "group"), None, ("session", 3)),
        (FIXED, "group", ("partner", 6)),
        (FIXED.drop("partner"), "partner", ("partner", 6)),
        (FIXED, "subject", ("subject", 12)),
        (FIXED.rename({"group": "table"}), "table", ("table", 6)),
        (FIXED.with_columns(city=pl.col("session") > 0), "city", ("city", 2)),
        (FIXED.filter(session=0), None, ("partner", 2)),
        (MIXED.filter(session=0), None, ("group", 1)),
        (renumbered(FIXED).drop("group"), None, ("partner", 6)),
        (renumbered(FIXED).drop("partner", "group"), None, ("partner", 6)),
        (renumbered(MIXED).drop("partner"), None, ("group", 3)),
        (renumbered(FIXED).with_columns(group=pl.col("group") // 100), None, ("group", 3)),
        (
            renumbered(FIXED).drop("partner", "group").with_columns(other_choice=pl.lit("C")),
            None,
            ("subject", 12),
        ),
        (tournament(["tft", "alld", "wsls"], rounds=3).log(), None, ("group", 1)),
    ],
)
def test_the_unit_is_the_largest_that_interacts(log, unit, expected):
    result = infer(log, unit=unit, **TWO)
    group = result.to_dict()["groups"]["all"]
    assert (group["unit"], group["units"]) == expected
    assert (group["intervals"] is None) == (expected[1] == 1) == ("cannot be" in str(result))


@pytest.mark.parametrize(("each", "p_value"), [(1, None), (3, 1 / 10), (4, 1 / 35)])
def test_few_sessions_give_an_exact_test_or_none(each, p_value):
    result = compared(experiment("C" * each + "D" * each), pl.col("choice"))
    assert (result.comparison.p_value, result.comparison.unit) == (p_value, "session")
    assert ("cannot be made" in " ".join(str(result).split())) == (each < 4)


@pytest.mark.parametrize("column", ["arm", "treatment"])
def test_the_same_people_in_two_groups_get_the_sign_test(column):
    log = renumbered(experiment("CCC")).drop("other_choice")
    log = log.with_columns(
        pl.col("supergame").alias(column),
        choice=pl.col("supergame").replace_strict({0: "C", 1: "D"}),
    )
    test = infer(log, by=column, compare="all", **TWO).comparison
    assert (test.unit, test.units, test.paired, test.p_value) == ("partner", 6, 6, 2 / 2**6)


def test_sessions_that_are_numbered_afresh_in_each_treatment():
    log = experiment("CCCCDDDD").with_columns(pl.col("session") % 4, treatment="choice")
    options = TWO | {"by": "treatment", "compare": "all"}
    assert infer(log, **options).comparison.p_value == 1 / 8
    assert infer(log, unit="treatment,session", **options).comparison.p_value == 1 / 35


@pytest.mark.parametrize("unused", ["partner", "group"])
def test_partners_are_found_within_arms_and_across_roles(unused):
    log = FIXED.rename({"session": "arm"}).drop(unused, "other_choice")
    found = read_decisions(log.with_columns(role=pl.col("subject") % 2), by="arm,role")
    assert np.array_equal(found.other, found.choice)


def test_partners_who_act_alike_count_once():
    log = renumbered(experiment("CCCDCDDD", pairs=1))
    arms = pl.col("group") >= 400
    # Fisher's exact test of three in four against one in four.
    assert compared(log, arms).comparison.p_value == pytest.approx(34 / 70)
    assert compared(log, arms, unit="subject").comparison.p_value < 0.25


def test_copying_people_within_their_sessions_narrows_nothing():
    few, many = experiment("CCCDDD", pairs=1), experiment("CCCDDD", pairs=20)
    spans = [infer(log, **TWO).groups["all"].intervals["shares"] for log in (few, many)]
    assert spans[0] == spans[1]
    for log in few, many:
        found = battery("grim", humans=log, game="stag-hunt", rounds=30).to_dict()["treatments"]
        assert (found["all"]["unit"], found["all"]["units"]) == ("session", 6)
        assert found["all"]["humans"]["overall"]["standard_error"] == pytest.approx(0.05**0.5)


def test_the_commands_take_a_unit(tmp_path, capsys):
    FIXED.write_csv(path := tmp_path / "log.csv")
    for command in ["infer"], ["battery", "grim", "--humans"]:
        assert run([*command, str(path), "--unit", "group", "--json"]) == 0
        found = json.loads(capsys.readouterr().out)
        assert (found.get("groups") or found["treatments"])["all"]["units"] == 6


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"unit": "city"}, "Unknown column 'city'"),
        ({"unit": "room"}, "row 1: the unit 'room' is blank"),
        ({"unit": "session", "subject": "0/1"}, "does not apply"),
        ({"by": "session", "society": True}, "does not apply"),
    ],
)
def test_bad_units(options, message):
    with pytest.raises(InputError, match=message):
        infer(FIXED.with_columns(room=pl.when(pl.col("session") > 0).then(1)), **options)
