import numpy as np
import polars as pl
import pytest

from ludens import InputError, infer
from ludens.formats.lab_logs import read_decisions

HEADER = "subject,supergame,round,choice,other_choice,partner,group"
ROWS = ["a,1,1,C,D,b,7", "a,1,2,D,D,b,7", "a,2,1,C,C,b,7", "b,1,1,D,C,a,7", "b,1,2,D,D,a,7"]
ROWS += ["b,2,1,C,C,a,7"]
LOG = "\n".join([HEADER, *ROWS])
FRAME = pl.read_csv(LOG.encode())
EXPECTED = [[0, 0, 0, 1, 1, 1], [0, 2, 3, 5], [0, 1, 0, 1, 1, 0], [1, 1, 0, 0, 1, 0]]


def arrays(log):
    return [own.tolist() for own in (log.subject, log.starts, log.choice, log.other)]


def read(tmp_path, text, name="log.csv", **options):
    (tmp_path / name).write_text(text)
    return read_decisions(tmp_path / name, **options)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (LOG, {}),
        ("Results\n\n" + "\n".join([HEADER.upper(), *ROWS[::-1]]).replace(",", "\t"), {}),
        (LOG.replace("C", "Cooperate").replace("D", " defect"), {}),
        (LOG.replace("C", "1.0").replace("D", "0"), {"cooperate": 1}),
        (LOG.replace("C", "0").replace("D", "1"), {"coding": {0: "C", 1: "D"}}),
        (LOG.replace("C", "0").replace("D", "1"), {"coding": {"C": 0, "D": 1}}),
        (LOG.replace("C", "Stag").replace("D", "HARE"), {"actions": "stag,hare"}),
        (FRAME.drop("other_choice", "group").write_csv(), {}),
        (FRAME.drop("other_choice", "partner").write_csv(), {}),
        (FRAME.with_columns(pl.col("round") - 1).write_csv(), {}),
        (LOG.replace("a,1,2,D,D", "a,1,2,D,"), {}),
        ("\n".join([HEADER, *ROWS[:3], f"\ufeff{HEADER}", *ROWS[3:], "# Checked", "```"]), {}),
        (FRAME.drop("partner", "group").write_csv().replace("other_", "other."), {}),
        (LOG.replace(",", ";").replace("group", "Notes, if any"), {}),
        (LOG.replace("b,1,2", "b,1e+00,2.0"), {}),
        (LOG.replace("round", "Period No"), {"columns": {"round": "period no"}}),
    ],
)
def test_text_as_labs_save_it(tmp_path, text, options):
    assert arrays(read(tmp_path, text, **options)) == EXPECTED


@pytest.mark.parametrize(
    ("column", "unit"),
    [
        *(
            (name, "2 sessions")
            for name in ("session.code", "Session Nr", "Session #", "id_session")
        ),
        *((name, "2 groups") for name in ("matchgroup", "group_number", "Matching Group ID")),
        *((name, "4 pairs") for name in ("group_size", "id_in_group", "session_length")),
    ],
)
def test_sessions_and_groups_go_by_near_names(column, unit):
    rows = [(who, 1, 1, "CD"[who % 3 % 2], who ^ 1, who // 4) for who in range(8)]
    names = ["subject", "supergame", "round", "choice", "partner", column]
    log = pl.DataFrame(rows, names, orient="row")
    result = infer(log, strategies=["always-cooperate", "always-defect"], samples=20, seed=1)
    assert unit in " ".join(str(result).split())


def test_other_files_and_frames(tmp_path):
    import pyreadstat

    FRAME.write_parquet(tmp_path / "log.parquet")
    FRAME.write_excel(tmp_path / "log.xlsx", position="B3")
    numbers = FRAME.with_columns((pl.col("choice", "other_choice") == "C").cast(float))
    labels = {name: {1: "C", 0: "D"} for name in ("choice", "other_choice")}
    labels["supergame"] = {2: "last"}
    pyreadstat.write_dta(numbers, str(tmp_path / "log.dta"), variable_value_labels=labels)
    pyreadstat.write_dta(numbers, str(tmp_path / "bare.dta"))
    for source in FRAME, *tmp_path.glob("log.*"):
        assert arrays(read_decisions(source)) == EXPECTED
    assert arrays(read_decisions(tmp_path / "bare.dta", cooperate=1)) == EXPECTED
    for name in "bad.dta", "bad.xlsx", "bad.parquet":
        with pytest.raises(InputError, match=name):
            read(tmp_path, LOG, name)


def test_a_pandas_frame():
    frame = pytest.importorskip("pandas").DataFrame(FRAME.to_dict(as_series=False))
    assert arrays(read_decisions(frame)) == EXPECTED
    assert arrays(read_decisions(frame.set_index(["subject", "round"]))) == EXPECTED


# Periods run on through two matches, and a fourth was never played.
PERIODS = {"a": [(1, 1), (1, 0), (2, 1), (2, "")], "b": [(1, 0), (1, 0), (2, 1), (2, "")]}
FIELDS = "player.id_in_group,player.coop,group.id_in_subsession,subsession.round_number"
FIELDS += ",subsession.match"


def otree_per_app():
    rows = [
        f"{who},1,{move},1,{period},{match},s1"
        for who, own in PERIODS.items()
        for period, (match, move) in enumerate(own, 1)
    ]
    return "\n".join([f"participant.code,{FIELDS},session.code", *rows])


def otree_wide():
    names = [f"pd.{period}.{field}" for period in range(1, 5) for field in FIELDS.split(",")]
    names += ["survey.1.player.age", "survey.1.subsession.round_number"]
    rows = [
        f"{who},s1,{','.join(f'1,{c},1,{n},{m}' for n, (m, c) in enumerate(own, 1))},20,1"
        for who, own in PERIODS.items()
    ]
    return "\n".join([f"participant.code,session.code,{','.join(names)}", *rows])


def ztree():
    lines = []
    for period, match in enumerate([1, 1, 1, 2]):
        lines += ["globals,Period,Match", f"globals,{period},{match}"]
        lines += ["subjects,Period,Subject,Group,Coop"]
        lines += [f"subjects,{period},{w},1,{o[max(period - 1, 0)][1]}" for w, o in PERIODS.items()]
        lines += ["contracts,Period"]
    return "\n".join(f"240101_0900,1,{line}" for line in lines).replace(",", "\t")


@pytest.mark.parametrize(("export", "unused"), [(otree_per_app, 2), (otree_wide, 4), (ztree, 2)])
def test_exports(tmp_path, export, unused):
    columns = {"choice": "coop", "supergame": "match"}
    log = read(tmp_path, export(), "export.xls", columns=columns, cooperate=1)
    assert arrays(log) == EXPECTED
    assert f"Left out: {unused} rows" in log.notes[0]
    assert len(read(tmp_path, export(), columns={"choice": "coop"}, cooperate=1).starts) == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (LOG + "\nb,2,1,C,C,a,7", "subject 'b', row 8: round is '1', which its supergame '2' alr"),
        (LOG.replace("a,1,2", "a,1,3"), "subject 'a', row 3: .* without gaps"),
        (LOG.replace("group", "treatment").replace("7", "x").replace("x", "X", 1), "row 2: .*case"),
        (LOG.replace("a,2,1", "A,2,1"), "row 4: subject is 'A', .*letter case"),
        (LOG.replace("group", "session").replace("C,C,b,7", "C,C,b,"), "row 4: session is blank"),
        (LOG.replace("b,1,2,D,D,a,7\n", ""), "subject 'a', row 3: .*partner has no row"),
        (FRAME.drop("partner")[[0, 1, 2, 3, 5]].write_csv(), "row 3: .*partner has no row"),
        (
            FRAME.drop("partner")[:-1].write_csv().replace("a,1,1,C,D", "a,1,1,C,C"),
            "subject 'a', row 2: .*disagrees",
        ),
        (LOG.replace("\na,1,2", '\n"2",a,1,2'), "row 3: there are more cells"),
        (LOG.replace("a,2,1", "a,2,2"), "subject 'a', row 4: .* without gaps"),
        (LOG.replace("b,1,2,D", "b,1,2,X"), "subject 'b', row 6: choice is 'X'"),
        (LOG.replace("b,1,2,D", "b,1,2,"), "subject 'b', row 6: choice is blank"),
        (LOG.replace("C", "1").replace("D", "0"), "subject 'a', row 2: .*--coding"),
        (LOG.replace("a,1,1,C,D", "a,1,1,C,C"), "subject 'a', row 2: .*disagrees.* row '5'"),
        (LOG.replace("b,2,1,C,C,a", "b,2,1,C,C,c"), "subject 'a', row 4: .*another partner"),
        (FRAME.drop("other_choice")[:-1].write_csv(), "subject 'a', row 4: .*who has no row"),
        (FRAME.drop("other_choice", "partner")[:-1].write_csv(), "row 4: .*two members"),
        (FRAME.drop("other_choice", "partner", "group").write_csv(), "partner or group column"),
        (
            "subject,supergame,round,choice,group\n"
            + "\n".join(f"{s},1,1,C,{s // 2}\n{s},1,2,C,{s % 2}" for s in range(4)),
            "subject '0', row 3: .*partner changes",
        ),
    ],
)
def test_faults_name_the_subject_and_row(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)


def test_letter_case_in_subjects_and_groups(tmp_path):
    both = FRAME.with_columns(pl.col("subject", "partner").replace("b", "A"))
    assert read_decisions(both).subjects == ("A", "a")
    with pytest.raises(InputError, match="row 2: arm is 'X'"):
        read_decisions(FRAME.with_columns(arm=pl.Series([*"xXxxxx"])), by="arm")


def test_a_letter_for_cooperating_is_not_taken_for_the_rival_of_a_code():
    mixed = FRAME.drop("partner", "group").with_columns(choice=1, other_choice=pl.lit("C"))
    assert not read_decisions(mixed, cooperate=1).other.any()


def test_blanks_and_recurring_names(tmp_path):
    text = "session,subject,supergame,round,choice,played,other_choice\n"
    log = read(tmp_path, text + "x,1,1,1,C,D,C\nx,1,1,2,C,,\ny,1,1,1,D,,")
    assert log.subjects == ("x/1", "y/1")
    assert (log.played.tolist(), log.other.tolist()) == ([1, -1, -1], [0, -1, -1])
    with pytest.raises(InputError, match="row 2: played is blank"):
        read(tmp_path, text + "x,1,1,1,C,,C\nx,1,1,2,C,C,")


def test_public_logs(public_data):
    nay = read_decisions(public_data / "repeated-play/nay2016/decisions.csv")
    assert (len(nay), len(nay.subjects)) == (168_386, len(nay.starts))
    assert "each supergame counts as a subject" in nay.notes[0]
    goods = read_decisions(
        public_data / "lab-exports/ztree_public_goods.xls",
        columns={"choice": "Contribution"},
        coding={"0..9": "D", "10..20": "C"},
    )
    assert goods.choice[:4].tolist() == [1, 0, 0, 1]
    assert np.array_equal(goods.other[:5], goods.choice[5:10])


@pytest.mark.parametrize("ending", ["\r\n", "\r"])
def test_line_endings(tmp_path, ending):
    assert arrays(read(tmp_path, LOG.replace("\n", ending))) == EXPECTED


def test_a_file_joined_to_one_from_windows(tmp_path):
    text = "Results\n" + LOG.replace("\n", "\r\n", 3)
    assert arrays(read(tmp_path, text)) == EXPECTED


def test_a_line_break_in_a_label_is_kept(tmp_path):
    text = LOG.replace("a,", '"x\r\ny",').replace("b,", '"x\ny",')
    assert set(read(tmp_path, text).subjects) == {"x\r\ny", "x\ny"}


def test_a_file_that_makes_polars_panic_is_refused(tmp_path, monkeypatch):
    def panic(*_, **__):
        raise pl.exceptions.PanicException("not yet implemented")

    monkeypatch.setattr(pl, "read_parquet", panic)
    with pytest.raises(InputError, match="is no table"):
        read(tmp_path, "PAR1", "log.parquet")


def test_a_supergame_ends_where_a_robot_stands_in(tmp_path):
    rows = ["Ann,1,1,C,C,0", "Ann,1,2,D,C,1", "Ann,1,3,C,D,0", "Ann,2,1,D,C,0", "Ben,1,1,D,C,1"]
    path = tmp_path / "class.csv"
    path.write_text("\n".join(["subject,supergame,round,choice,other_choice,robot", *rows]))
    decisions = read_decisions(path)
    assert (decisions.subjects, decisions.choice.tolist()) == (("Ann",), [0, 1])
    assert "leaves out 3 decisions" in decisions.notes[-1]


def test_a_thousand_with_a_comma_is_not_read_as_one(tmp_path):
    rows = 'a,1,C,C,950\nb,1,D,C,"1,000"\nc,1,D,D,900\n'
    (log := tmp_path / "log.csv").write_text("subject,round,choice,other_choice,income\n" + rows)
    with pytest.raises(InputError, match="1,000"):
        infer(log, strategies="allc,alld", covariates="income", samples=0)
