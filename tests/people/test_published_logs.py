"""Logs as they are published: lags, no supergames, several games, groups, and R's files."""

import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from ludens import InputError, infer
from ludens.formats.lab_logs import read_decisions

FILES = Path(__file__).parent / "files"
# Two partners, with fillers in the lags of first rounds.
LAGGED = pl.DataFrame(
    {
        "subject": [1, 1, 1, 2, 2, 2],
        "round": [1, 2, 3] * 2,
        "choice": list("CDDDDC"),
        "last_other": list("-DD-CD"),
    }
)
# A group of four, and one of three.
GIFTS = pl.DataFrame(
    {"subject": range(7), "group": [1] * 4 + [2] * 3, "round": 1, "choice": [0, 1, 2, 2, 2, 0, 0]}
)
STRANGERS = pl.DataFrame(
    [
        (4 * room + who, now, 4 * room + (who ^ now), "CD"[who == 0])
        for room in range(3)
        for who in range(4)
        for now in (1, 2, 3)
    ],
    ["subject", "round", "partner", "choice"],
    orient="row",
)


def test_a_lagged_move_belongs_to_the_round_before():
    log = read_decisions(LAGGED.reverse().with_columns(last_choice=pl.lit("C")))
    assert log.other.tolist() == [1, 1, -1, 0, 1, -1]
    assert log.played.tolist() == [0, 0, -1] * 2
    assert log.choice.tolist() == [0, 1, 1, 1, 1, 0]


def test_lags_give_way_to_the_moves_themselves():
    assert read_decisions(LAGGED.with_columns(other_choice=pl.lit("C"))).other.tolist() == [0] * 6


@pytest.mark.parametrize("name", ["lagged.rda", "lagged.rds"])
def test_files_that_r_saved(name):
    log = read_decisions(FILES / name, columns={"subject": "id", "round": "period"})
    assert log.subjects == ("1", "2")
    assert log.choice.tolist() == [0, 1, 1, 1, 1, 0]
    assert log.other.tolist() == [1, 1, -1, 0, 1, -1]
    assert log.frame["town"][0] == "Malmö"


def test_without_the_reader_of_r_the_error_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "rdata.conversion", None)
    with pytest.raises(InputError, match=r'pip install "\.\[r\]"'):
        read_decisions(FILES / "lagged.rds")


@pytest.mark.parametrize("length", [0, 30, 150])
def test_a_damaged_file_of_r_is_refused(tmp_path, length):
    (path := tmp_path / "log.rds").write_bytes((FILES / "lagged.rds").read_bytes()[:length])
    with pytest.raises(InputError, match="cannot be read as a file of R"):
        read_decisions(path)


def test_a_supergame_starts_wherever_the_rounds_do():
    assert read_decisions(LAGGED).starts.tolist() == [0, 3]
    twice = read_decisions(pl.concat([LAGGED, LAGGED.filter(pl.col("round") < 3)]))
    assert twice.starts.tolist() == [0, 3, 5, 8]
    assert "wherever the rounds start again" in twice.notes[0]
    with pytest.raises(InputError, match="already has"):
        read_decisions(pl.concat([LAGGED, LAGGED]).sort("round"))


def test_rows_are_selected_before_their_moves_are_read():
    other = LAGGED.with_columns(choice=pl.lit("rock"), game=pl.lit("RPS"))
    both = pl.concat([LAGGED.with_columns(game=pl.lit("Stag Hunt")), other])
    assert len(read_decisions(both, select=["Game=stag hunt", "round=1..2"])) == 4
    found = infer(both, select=["game=Stag Hunt", "bic"], samples=0).groups["all"]
    assert (found.decisions, bool(found.selection)) == (6, True)
    with pytest.raises(InputError, match=r"holds 'RPS'.* 'Stag Hunt'"):
        infer(both, select="game=BOS")


def test_changing_partners_link_all_who_met():
    assert read_decisions(STRANGERS).other[:6].tolist() == [0, 0, 0, 1, 0, 0]
    found = infer(STRANGERS, samples=0).groups["all"]
    assert (found.unit, found.units) == ("group", 3)
    numbered = STRANGERS.with_columns(supergame=1)
    with pytest.raises(InputError, match="--column supergame= if"):
        read_decisions(numbered)
    assert read_decisions(numbered, columns={"supergame": None}).rematched


@pytest.mark.parametrize(
    ("others", "expected"),
    [(None, [2, 1, 1, 1, 0, 1, 1]), ("min", [1, 0, 0, 0, 0, 0, 0]), ("max", [2, 2, 2, 2, 0, 2, 2])],
)
def test_one_move_stands_for_a_group(others, expected):
    log = read_decisions(GIFTS, actions="0..2", others=others)
    assert log.other.tolist() == expected
    assert log.others.counts[[0, 4]].tolist() == [[0, 1, 2], [2, 0, 0]]


@pytest.mark.parametrize("others", ["mean", "min", "max"])
def test_totals_say_what_the_members_rows_say(others):
    rows = pl.DataFrame({"subject": range(60), "round": 1}).with_columns(
        group=pl.col("subject") // 5, choice=np.random.default_rng(0).integers(2, size=60)
    )
    total = pl.col("choice").sum().over("group")
    expected = read_decisions(rows, cooperate=1, others=others)
    for totals in {"group_total": total}, {"others_total": total - pl.col("choice")}:
        alone = rows.with_columns(**totals, group_size=5).drop("group")
        found = read_decisions(alone, cooperate=1, others=others)
        assert found.other.tolist() == expected.other.tolist()
        assert found.others.counts.tolist() == expected.others.counts.tolist()


@pytest.mark.parametrize(
    ("log", "options", "message"),
    [
        (GIFTS.with_columns(group_total=99), {}, "cannot have reached"),
        (GIFTS.with_columns(group_total=2).drop("group"), {}, "not their sizes"),
        (GIFTS.with_columns(group_total=2, group_size=1), {}, "two or more members"),
        (GIFTS.with_columns(group_total=3), {"others": "min"}, "the min of the others"),
        (GIFTS.with_columns(group_total=pl.lit("many")), {}, "not a number"),
        (GIFTS.head(5), {}, "no other member"),
        (GIFTS.head(2), {"others": "max"}, "play in pairs"),
        (GIFTS, {"select": "round"}, "column=value"),
    ],
)
def test_refusals(log, options, message):
    with pytest.raises(InputError, match=message):
        read_decisions(log, actions="0..2", **options)
