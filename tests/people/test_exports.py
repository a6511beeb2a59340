"""`fit` and `infer` on the files that laboratories save, and the tables made from them."""

import re

import polars as pl
import pytest

from ludens import InputError, fit, infer
from ludens.cli import run

LOG = "examples/lab-log.csv"
ULTIMATUM = {"columns": {"Proposer": "offer", "Responder": "accepted"}}
ULTIMATUM["actions"] = {"Accept": 1, "Reject": 0}
PAIRS = [(1, 0), (1, 1), (2, 1), (0, 0), (2, 1)]
COUNTS = {
    "Proposer: Start": [1, 2, 2],
    "Responder: Offered 0": [0, 1],
    "Responder: Offered 1": [1, 1],
    "Responder: Offered 2": [2, 0],
}


def written(path, lines):
    path.write_text("\n".join(lines) + "\n")
    return path


def counts(game, choices, **options):
    found = fit(game, choices, models="uniform", seed=1, **options).experiment
    return {own.form.moves.sets[own.role].name: own.counts.tolist() for own in found}


def ztree(folder, session, header, rows):
    lines = [("globals", "Period"), ("subjects", "Period", "Subject", "Group", *header)]
    lines += [("subjects", *row) for row in rows]
    return written(
        folder / f"{session}.xls", ["\t".join(map(str, (session, 1, *r))) for r in lines]
    )


def sessions(folder):
    """After a practice period, one pair cooperates for two periods and another defects."""
    rows = [(t, s, (s + 1) // 2, int(s < 3 or not t), 7) for t in (0, 1, 2) for s in (1, 2, 3, 4)]
    return [ztree(folder, name, ["Coop", "N"], rows) for name in ("240301_1015", "240302_1015")]


def wide(folder):
    fields = ("player.cooperate", "group.id_in_subsession", "subsession.round_number")
    header = ["participant.code", "session.code", "session.config.r"]
    header += [f"pd.{t}.{own}" for t in (1, 2) for own in fields]
    header += ["survey.1.player.gender", "survey.1.subsession.round_number"]
    rows = [
        [f"p{k}", f"s{k // 4}", 4, *(own for t in (1, 2) for own in (c, k // 2, t)), "MF"[c], 1]
        for k, c in enumerate([1, 1, 0, 0, 1, 1, 1, 1])
    ]
    return written(folder / "wide.csv", [",".join(map(str, row)) for row in (header, *rows)])


def test_fit_clusters_an_otree_export_by_session(tmp_path):
    options = {"columns": {"choice": "cooperate"}, "actions": {"C": 1, "D": 0}}
    for source in (path := wide(tmp_path)), pl.read_csv(path):
        found = fit("prisoners-dilemma:R={r}", source, models="level-1", seed=1, **options)
        assert found.experiment.y[0].tolist() == [12, 4]
        assert [(own.name, len(own)) for own in found.clusterings] == [("session", 2)]
    assert [*counts("prisoners-dilemma", path, select="gender=M", **options).values()] == [[0, 4]]


def test_a_questionnaire_in_another_app_describes_the_subjects(tmp_path):
    options = {"columns": {"choice": "cooperate"}, "cooperate": 1, "samples": 0}
    groups = infer(wide(tmp_path), "allc,alld", by="gender", **options).groups
    assert {name: (own.decisions, round(own.shares["allc"])) for name, own in groups.items()} == {
        "F": (12, 1),
        "M": (4, 0),
    }


def test_both_commands_join_one_file_for_each_session(tmp_path, capsys):
    files = list(map(str, sessions(tmp_path)))
    run(["infer", *files, "--column", "choice=Coop", "--cooperate", "1", "--samples", "0"])
    assert "Among 8 subjects with 16 decisions" in capsys.readouterr().out
    options = {"columns": {"choice": "Coop"}, "actions": {"C": 1, "D": 0}}
    assert [*counts("prisoners-dilemma", files, **options).values()] == [[8, 8]]
    with pytest.raises(InputError, match="given twice"):
        counts("prisoners-dilemma", files * 2, **options)


def test_a_file_that_is_empty_or_headed_otherwise_is_named(tmp_path):
    first = written(tmp_path / "first.csv", ["subject,choice", "1,C"])
    other = written(tmp_path / "other.csv", ["subject,action", "1,D"])
    (empty := tmp_path / "empty.csv").touch()
    with pytest.raises(InputError, match=r"first\.csv has no column 'action', which .*other"):
        counts("prisoners-dilemma", [first, other])
    for files in [empty], [first, empty]:
        with pytest.raises(InputError, match=r"empty\.csv is empty"):
            counts("prisoners-dilemma", files)


def test_each_plain_file_is_a_session_and_a_fault_names_its_file(tmp_path):
    header = "subject,round,choice,other_choice"
    files = [written(tmp_path / f"{own}.csv", [header, f"1,1,{own},C"]) for own in "CDX"]
    group = infer(files[:2], "allc,alld", samples=0).groups["all"]
    assert (len(group.subjects), group.unit) == (2, "session")
    with pytest.raises(InputError, match=r"X\.csv, subject '1', row 2"):
        infer(files)
    with pytest.raises(InputError, match=r"X\.csv, row 2: the game has no action 'X'"):
        counts("prisoners-dilemma", files)


def one_row(folder):
    return written(folder / "pairs.csv", ["offer,accepted", *(f"{a},{b}" for a, b in PAIRS)])


def otree(folder, model):
    header = "participant.code,session.code,subsession.round_number,group.id_in_subsession"
    rows = [
        f"p{k}{who},s,1,{k},{a if model == 'group' or not who else ''},"
        f"{b if model == 'group' or who else ''}"
        for k, (a, b) in enumerate(PAIRS)
        for who in (0, 1)
    ]
    return written(folder / "app.csv", [f"{header},{model}.offer,{model}.accepted", *rows])


def ztree_pairs(folder, copied):
    rows = [
        (1, 2 * k + who, k, who, a * (copied or who == 1), b * (copied or who == 2))
        for k, (a, b) in enumerate(PAIRS)
        for who in (2, 1)
    ]
    return ztree(folder, "240301_1015", ["Type" if copied else "Role", "Offer", "Accepted"], rows)


@pytest.mark.parametrize(
    "source",
    [
        one_row,
        lambda folder: pl.DataFrame(PAIRS, ["offer", "accepted"], orient="row"),
        lambda folder: otree(folder, "group"),
        lambda folder: otree(folder, "player"),
        lambda folder: ztree_pairs(folder, copied=True),
        lambda folder: ztree_pairs(folder, copied=False),
    ],
    ids=["row", "frame", "otree-group", "otree-player", "ztree-copied", "ztree-roles"],
)
def test_each_pair_counts_once_at_the_set_that_its_offer_reached(tmp_path, source):
    assert counts("ultimatum:pie=2", source(tmp_path), **ULTIMATUM) == COUNTS


def test_the_zeros_of_ztree_are_not_taken_for_choices(tmp_path):
    path = ztree_pairs(tmp_path, copied=False)
    path.write_text(path.read_text().replace("Role", "Type"))
    with pytest.raises(InputError, match="--column role=Type"):
        counts("ultimatum:pie=2", path, **ULTIMATUM)


def test_a_return_must_be_possible_after_what_was_sent(tmp_path):
    game = "Sender chooses s from 0 to 2 by 1\nReceiver chooses r from 0 to 3*s by 1 knowing s\n"
    game += "Sender gets 2 - s + r\nReceiver gets 3*s - r\n"
    columns = {"Receiver": "back", "Sender": "sent"}
    path = written(tmp_path / "trust.csv", ["back,sent", "0,0", "1,1", "1,2", "6,2"])
    found = [own for own in counts(game, path, columns=columns).values() if len(own) > 1]
    assert found == [[1, 1, 2], [0, 1, 0, 0], [0, 1, 0, 0, 0, 0, 1]]
    with pytest.raises(InputError, match="line 2: the game has no action '6' for Receiver at"):
        counts(game, written(path, ["back,sent", "6,1"]), columns=columns)


@pytest.mark.parametrize(
    ("condition", "kept"),
    [("k>2", 2), ("k>=2", 3), ("k<2", 1), ("k!=1,3", 2), ("k=3..", 2), ("k=..3", 3), ("k==2", 1)],
)
def test_both_commands_select_by_comparisons(tmp_path, condition, kept):
    rows = [f"{k},1,C,C,{k}" for k in (1, 2, 3, 10)]
    path = written(tmp_path / "log.csv", ["subject,round,choice,other_choice,k", *rows])
    assert infer(path, "allc", select=condition, samples=0).groups["all"].decisions == kept
    assert [*counts("prisoners-dilemma", path, select=condition).values()] == [[kept, 0]]


def test_the_answer_says_which_grim_it_means():
    usual, both, other = (
        infer(LOG, grim and f"alld,allc,{grim},tft,wsls,t2", samples=0, seed=1)
        for grim in (None, "grim:watch=both", "grim")
    )
    likelihood = pytest.approx(usual.groups["all"].log_likelihood)
    assert both.groups["all"].log_likelihood == likelihood != other.groups["all"].log_likelihood
    assert "triggered by either player" in " ".join(str(usual).split())
    assert "triggered only by the partner" in " ".join(str(other).split())
    assert "triggered" not in str(both)


def test_a_papers_table_labels_numbers_and_keeps_the_shares_together(tmp_path):
    plays = {"0.5": ["CC", "CC"], "0.75": ["CDC", "DCC"]}
    rows = [
        (1, delta, number, *moves)
        for delta, both in plays.items()
        for number, moves in enumerate(zip(*both, strict=True), 1)
    ]
    log = pl.DataFrame(rows, ["subject", "delta", "round", "choice", "other_choice"], orient="row")
    found = infer(log, "tft,grim,alld", by="delta", samples=0, table=tmp_path / "t.csv")
    table = pl.read_csv(tmp_path / "t.csv")
    assert table.columns[1::2] == ["delta = 0.5", "delta = 0.75"]
    assert table[:5, 0].to_list() == ["tft or grim", "tft", "grim", "alld", "Tremble"]
    assert (
        "A subject who appears under several values of delta is estimated in each." in found.notes
    )


def test_a_long_table_of_estimates_is_one_piece_with_its_points_in_line():
    from ludens.views.people.paper_table import Column, PaperTable

    values = {f"b{k}": k / 4 for k in range(20)}
    column = Column(
        estimates=values, errors=values, subjects=8, observations=9, log_likelihood=-1.0
    )
    latex = PaperTable("Estimates", {"A": column, "B": column}).to_latex()
    assert re.findall(r"begin\{tabular\}(.*)", latex) == ["{lrr}"]
    assert r"b1 & 0.250\phantom{)} &" in latex
    assert re.search(r"\\midrule\s+Subjects & 8\\phantom\{\.000\)\}", latex)
