import importlib
import json
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ludens
from ludens import InputError
from ludens.cli import run
from ludens.runtime.budget import current_budget
from ludens.sweeps.commands import understood
from ludens.sweeps.journal import opened
from ludens.sweeps.measures import labelled, measured
from ludens.sweeps.placeholders import filled
from ludens.sweeps.plans import read_plan

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
HAWKS = (EXAMPLES / "sweep-hawks.toml").read_text()
LEARNING = {
    "command": "learn",
    "seeds": 6,
    "options": {"game": "stag-hunt", "learners": ["exp3", "exp3"], "runs": 2},
    "grid": {"rounds": [5, 10, 20]},
}


@pytest.fixture(autouse=True)
def _scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def undrawn(monkeypatch):
    """Drawing takes longer than all the rest, and has its own tests."""
    monkeypatch.setattr("ludens.sweeps.sweep._picture", lambda *_: b"picture")


@pytest.fixture
def solved(monkeypatch, undrawn):
    """The games that `solve` is asked about. Ctrl-C comes during the fifth."""
    games, solve = [], ludens.solve

    def spy(game, **_):
        games.append(game)
        if len(games) == 5:
            current_budget().interrupt.set()
        return solve.__wrapped__(game)

    monkeypatch.setattr(solve, "verb", replace(solve.verb, function=spy))
    Path("hawks.toml").write_text(HAWKS)
    return games


def test_the_table_holds_each_points_exact_answer():
    Path("hawks.toml").write_text(HAWKS)
    result = ludens.sweep("hawks.toml", out="hawks.parquet")
    table = pl.read_parquet("hawks.parquet")
    assert table.equals(result.table)
    assert table.select("cost", "value", "text", "number").rows() == [
        (cost, value, str(Fraction(value, cost)), value / cost)
        for cost in (4, 6, 8, 10, 12)
        for value in (1, 2, 3)
    ]
    assert Path("hawks.png").read_bytes().startswith(b"\x89PNG")
    lines = [own for own in result.figures()[0].panels[0].series if own.label]
    assert (lines[1].label, lines[1].x[0], lines[1].y[0]) == ("value 2", 4, 0.5)


def test_a_run_is_the_commands_own_call_with_its_seed():
    result = ludens.sweep(LEARNING)
    calls = [
        ludens.learn("stag-hunt", ["exp3"] * 2, rounds=20, runs=2, seed=seed).to_dict()["payoffs"][
            1
        ]
        for seed in range(1, 7)
    ]
    chosen = {"rounds": 20, "measure": "payoffs", "item": "Column"}
    assert result.table.filter(**chosen)["number"].to_list() == calls
    mean, error = result.means.filter(**chosen).select("mean", "standard_error").row(0)
    assert mean == pytest.approx(sum(calls) / 6)
    assert error == pytest.approx((sum((own - mean) ** 2 for own in calls) / 30) ** 0.5)
    assert not list(Path().iterdir())


def test_threads_and_a_cluster_give_one_table(cluster):
    alone = ludens.sweep(LEARNING, workers=1).table
    assert ludens.sweep(LEARNING, workers=3).table.equals(alone)
    assert ludens.sweep(LEARNING, cluster=cluster).table.equals(alone)


def test_a_worker_killed_midway_changes_nothing(cluster, monkeypatch):
    import dask.config
    from distributed import Client

    from ludens.sweeps.journal import Journal

    alone, add, killed = ludens.sweep(LEARNING, workers=1).table, Journal.add, []

    def add_and_kill(journal, entry):
        add(journal, entry)
        if not killed:
            killed.append(min(client.run(os.getpid).values()))
            os.kill(killed[0], signal.SIGKILL)

    monkeypatch.setattr(Journal, "add", add_and_kill)
    # Dask may try for this long to fetch a result from the dead worker; by default 30 s.
    impatient = dask.config.set({"distributed.comm.timeouts.connect": "3s"})
    with impatient, Client(cluster, set_as_default=False) as client:
        client.wait_for_workers(2)
        assert ludens.sweep(LEARNING, cluster=cluster).table.equals(alone)
    assert killed


def test_after_ctrl_c_only_the_unfinished_runs_are_done(solved, capsys):
    assert run(["sweep", "hawks.toml", "--workers", "1"]) == 130
    assert "4 of 15 runs are done" in capsys.readouterr().out
    assert not Path("hawks-results.csv").exists()
    result = ludens.sweep("hawks.toml", workers=1)
    assert (result.resumed, result.complete, len(solved), len(set(solved))) == (4, True, 16, 15)
    assert pl.read_csv("hawks-results.csv")["run"].to_list() == list(range(15))
    assert ludens.sweep("hawks.toml").resumed == 15
    assert len(solved) == 16


KILLED = """
import os, signal, ludens
from ludens.sweeps.journal import Journal

add = Journal.add
def add_or_die(journal, entry):
    add(journal, entry)
    if len(journal.finished()) == 7:
        os.kill(os.getpid(), signal.SIGKILL)
Journal.add = add_or_die
ludens.sweep("hawks.toml")
"""


def test_a_kill_loses_no_finished_run(undrawn):
    Path("hawks.toml").write_text(HAWKS)
    assert subprocess.run([sys.executable, "-c", KILLED]).returncode == -signal.SIGKILL
    assert ludens.sweep("hawks.toml").resumed == 7
    ludens.sweep("hawks.toml", out="whole.csv")
    assert Path("hawks-results.csv").read_text() == Path("whole.csv").read_text()


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ("[1, 2, 3]", "[1, 3, 2]", "the grid"),
        ("value={value},cost={cost}", "cost={cost},value={value}", "the option game"),
        ("[0][1]", "[0][0]", "the measures"),
    ],
)
def test_changed_settings_are_refused_until_a_restart(solved, old, new, named):
    ludens.sweep("hawks.toml", workers=1)
    Path("hawks.toml").write_text(HAWKS.replace(old, new))
    with pytest.raises(InputError, match=f"holds 4 runs made under other settings: {named} chan"):
        ludens.sweep("hawks.toml")
    Path("hawks.toml").write_text(f"# Only a comment is new.\n{HAWKS}")
    assert ludens.sweep("hawks.toml").resumed == 4
    Path("hawks.toml").write_text(HAWKS.replace(old, new))
    assert ludens.sweep("hawks.toml", restart=True).resumed == 0


@pytest.mark.parametrize("entrant", ["swept:mine", "swept.py:mine:deterministic=true"])
@pytest.mark.parametrize("edited", ["swept.py", "swept_parts/moves.py"])
def test_an_agents_code_counts_as_a_setting(undrawn, monkeypatch, entrant, edited):
    monkeypatch.syspath_prepend(Path.cwd())
    Path("swept_parts").mkdir()
    Path("swept_parts/moves.py").write_text("MOVE = 'C'")
    Path("swept.py").write_text("from swept_parts import moves\nmine = lambda a, b: moves.MOVE")
    plan = {"command": "tournament", "options": {"strategies": [entrant], "rounds": 2}}
    assert [ludens.sweep(plan, out="out.csv").resumed for _ in range(2)] == [0, 1]
    Path(edited).write_text(Path(edited).read_text() + "\nMOVE = 'D'")
    with pytest.raises(InputError, match=f"the file '{edited}' changed"):
        ludens.sweep(plan, out="out.csv")


def test_a_module_that_was_edited_after_its_import_must_be_reloaded(undrawn, monkeypatch):
    monkeypatch.syspath_prepend(Path.cwd())
    Path("edited_agent.py").write_text("mine = lambda a, b: 'C'")
    plan = {"command": "tournament", "options": {"strategies": ["edited_agent:mine"], "rounds": 2}}
    plan["measures"] = ["ranking.*.score"]
    assert ludens.sweep(plan, out="out.csv").table["number"].to_list() == [3]
    Path("edited_agent.py").write_text("mine = lambda own, other: 'D'")
    with pytest.raises(InputError, match="has changed since Python imported it"):
        ludens.sweep(plan, out="out.csv", restart=True)
    importlib.reload(importlib.import_module("edited_agent"))
    assert ludens.sweep(plan, out="out.csv", restart=True).table["number"].to_list() == [1]


def test_seeds_may_be_added_but_not_dropped(undrawn):
    ludens.sweep(LEARNING | {"seeds": [3, 1]}, out="out.csv")
    more = ludens.sweep(LEARNING | {"seeds": 3}, out="out.csv")
    assert more.resumed == 6
    assert more.table.equals(ludens.sweep(LEARNING | {"seeds": 3}).table)
    with pytest.raises(InputError, match="the seeds changed"):
        ludens.sweep(LEARNING | {"seeds": 2}, out="out.csv")


def test_an_entrant_that_a_parameter_renames_has_one_column():
    options = {"strategies": ["random:p={Q}", "random:p=0.25"], "rounds": 1}
    result = ludens.sweep({"command": "tournament", "options": options, "grid": {"Q": [0.2, 1]}})
    table = result.describe()[1]
    assert table.title == "Score by Q"
    assert list(table.columns) == ["Q", "random:p={Q}", "random:p=0.25"]


def test_a_design_is_swept_for_the_sessions_that_it_needs():
    options = {"shares": "0.6,{p}", "subjects": 20}
    result = ludens.sweep({"command": "design", "options": options, "grid": {"p": [0.2]}})
    needed = ludens.design(shares=[0.6, 0.2], subjects=20, seed=1).needed[20]
    assert result.table.select("measure", "number").row(0) == ("needed.*.sessions", needed)


def test_lines_that_coincide_share_a_label_and_positions_have_no_apostrophe(undrawn):
    plan = {
        "command": "solve",
        "options": {"game": "prisoners-dilemma:P={p}"},
        "grid": {"p": [1, 2]},
    }
    [panel] = ludens.sweep(plan, out="out.csv").figures()[0].panels
    assert [own.label for own in panel.series] == ["[0].Row and [0].Column"]
    assert pl.read_csv("out.csv")["item"][0] == "[0].Row"


def test_inputs_lie_beside_the_file_and_count_as_settings(undrawn):
    Path("study").mkdir()
    Path("study/mine.csv").write_text('x,a,b\na,"1,1","0,0"\nb,"0,0","2,2"\n')
    Path("study/s.toml").write_text('command = "solve"\n[options]\ngame = "mine.csv"')
    assert ludens.sweep("study/s.toml").complete
    Path("study").rename("moved")
    assert ludens.sweep("moved/s.toml").resumed == 1
    with pytest.raises(InputError, match="is being read"):
        ludens.sweep("moved/s.toml", out="moved/mine.csv", restart=True)
    Path("moved/mine.csv").write_text('x,a,b\na,"1,1","0,0"\nb,"0,0","3,3"\n')
    with pytest.raises(InputError, match=r"the file 'mine\.csv' changed"):
        ludens.sweep("moved/s.toml")


def test_a_missing_input_may_be_supplied_and_each_long_name_is_watched(undrawn):
    first, second = games = [Path(f"{'long' * 20}{number}.csv") for number in (1, 2)]
    plan = {"command": "solve", "grid": {"game": games}}
    first.write_text(text := 'x,a,b\na,"1,1","0,0"\nb,"0,0","2,2"\n')
    assert not ludens.sweep(plan, out="out.csv").complete
    second.write_text(text)
    result = ludens.sweep(plan, out="out.csv")
    assert (result.resumed, result.complete) == (1, True)
    first.write_text(text.replace("2", "3"))
    with pytest.raises(InputError, match=r"1\.csv' changed"):
        ludens.sweep(plan, out="out.csv")


@pytest.mark.parametrize("name", ["hawks-results.csv", "hawks-results.png"])
def test_a_file_of_the_users_is_not_replaced(solved, name):
    Path(name).write_text("mine")
    with pytest.raises(InputError, match="not from this sweep"):
        ludens.sweep("hawks.toml")
    assert (Path(name).read_text(), solved) == ("mine", [])


@pytest.mark.parametrize("name", ["hawks-results.csv", "hawks-results.png"])
def test_resuming_keeps_a_file_that_was_made_or_edited_meanwhile(solved, name):
    for _ in ("stopped", "finished"):
        ludens.sweep("hawks.toml", workers=1)
        Path(name).write_text("mine")
        with pytest.raises(InputError, match="--overwrite"):
            ludens.sweep("hawks.toml")
        assert Path(name).read_text() == "mine"
        Path(name).unlink()
    assert ludens.sweep("hawks.toml").resumed == 15


def test_a_restart_that_is_stopped_resumes_over_the_old_files(solved):
    assert ludens.sweep("hawks.toml", workers=1).stopped
    assert ludens.sweep("hawks.toml").complete
    solved.clear()
    assert ludens.sweep("hawks.toml", restart=True, workers=1).stopped
    assert ludens.sweep("hawks.toml").complete


def test_a_kill_while_writing_leaves_the_table_the_sweeps_own():
    with opened(None) as journal, journal.writing(table := Path("table.csv")):
        table.write_text("run")
        assert journal.owns(table)


def test_two_sweeps_cannot_share_their_progress(solved):
    with opened(Path("hawks-results.csv.progress")), pytest.raises(InputError, match="Another"):
        ludens.sweep("hawks.toml")


@pytest.mark.parametrize(
    ("statement", "message"),
    [("CREATE TABLE mine (x)", "not the progress"), ("PRAGMA user_version = 2", "later version")],
)
def test_another_database_is_left_alone(solved, statement, message):
    with closing(sqlite3.connect(path := Path("hawks-results.csv.progress"))) as database:
        database.execute(statement)
    before = path.read_bytes()
    with pytest.raises(InputError, match=message):
        ludens.sweep("hawks.toml")
    assert path.read_bytes() == before


def test_progress_of_format_version_1_resumes(undrawn):
    stored = Path(__file__).parent / "version-1"
    shutil.copytree(stored, ".", dirs_exist_ok=True)
    result = ludens.sweep("hawks.toml")
    assert (result.resumed, result.complete) == (4, True)
    assert result.table["text"].to_list()[:5] == ["1/4", "1/2", "3/4", "1/6", "1/3"]


def test_a_refused_point_is_told_and_the_rest_are_kept():
    grid = {"game": ["stag-hunt", "stag-hnt"]}
    result = ludens.sweep({"command": "solve", "grid": grid})
    assert (result.complete, result.finished) == (False, 1)
    assert "1 run had no answer. The first, at game stag-hnt" in " ".join(str(result).split())
    assert result.table.filter(game="stag-hnt")["warning"][0].startswith("Unknown game")


def test_an_unconverged_answer_is_marked_whatever_is_measured():
    options = {"game": "kuhn", "method": "cfr", "tolerance": 1e-2}
    plan = {"options": options, "grid": {"iterations": [1, 10_000]}}
    result = ludens.sweep({"command": "solve", "measures": "concept", **plan})
    assert ["not converge" in warning for warning in result.table["warning"]] == [True, False]
    assert "2 runs came with a warning" in str(result)


def test_one_entry_of_an_option_can_vary():
    options = {"counts": {"always-defect": 5}, "generations": 0}
    result = ludens.sweep(
        {"command": "evolve", "options": options, "grid": {"counts": {"grim": [1, 2]}}}
    )
    assert result.table.filter(item="grim").select("counts.grim", "number").rows() == [
        (1, 1),
        (2, 2),
    ]


def test_values_may_be_written_as_on_the_command_line():
    options = {"counts": ["copy={n}", "bully=2"], "define": "copy=D(you, me, last)", "rounds": "9"}
    grid = {"n": [3], "noise": ["5%", "1/4"], "counts": {"police": ["1"]}}
    plan = read_plan({"command": "society", "options": options, "grid": grid})
    assert plan.grid["noise"] == [0.05, 0.25]
    assert plan.arguments(1) == {
        "counts": {"copy": 3, "bully": 2, "police": 1},
        "define": {"copy": "D(you, me, last)"},
        "rounds": 9,
        "noise": 0.25,
        "seed": 1,
    }


@pytest.mark.parametrize(
    ("command", "option", "typed", "expected"),
    [
        ("evolve", "counts", "random:p=0.3=2", {"random:p=0.3": 2}),
        ("evolve", "rounds", "inf", float("inf")),
        ("infer", "columns", ["choice=coop,round=t"], {"choice": "coop", "round": "t"}),
        ("infer", "priors", ["p=beta:2,2"], {"p": "beta:2,2"}),
        ("reply", "weights", "1,2", [1, 2]),
        ("learn", "start", ["0.9,0.1", [1, 0]], [["0.9", "0.1"], [1, 0]]),
        ("solve", "leader", "1", "1"),
    ],
)
def test_spellings(command, option, typed, expected):
    assert understood(command, option, typed) == expected


@pytest.mark.parametrize(
    ("option", "typed", "message"),
    [
        ("shuffle", "false", "true or false"),
        ("counts", ["police=1,000"], "without commas"),
        ("counts", ["police"], "NAME=COUNT"),
        ("counts", ["police=1", "police=2"], "twice"),
    ],
)
def test_doubtful_spellings_are_refused(option, typed, message):
    options = {"counts": {"police": 2}, option: typed}
    with pytest.raises(InputError, match=message):
        ludens.sweep({"command": "society", "options": options})


def test_files_are_found_by_the_caller_and_named_as_typed(monkeypatch):
    Path("a.toml").write_text("")
    Path("b.csv").write_text("")
    options = {"log": "b.csv", "strategies": "grim,a.toml:x"}
    plan, here = read_plan({"command": "infer", "options": options}), Path.cwd()
    assert "the file 'a.toml'" in plan.settings()
    table = ludens.sweep({"command": "solve", "grid": {"game": ["chicken", "b.csv"]}}).table
    assert table["warning"][-1].startswith("b.csv")
    monkeypatch.chdir(here.parent)
    assert plan.arguments(0)["strategies"] == f"grim,{here}/a.toml:x"


def test_items_name_players_actions_and_entrants():
    options = {"game": "hawk-dove:value=2,cost={cost}"}
    plan = {"command": "solve", "options": options, "grid": {"cost": [1, 8]}}
    result = ludens.sweep({**plan, "measures": "equilibria.*.strategies"})
    assert result.table.filter(item="[2].Column.Hawk")["text"].to_list() == ["1/4"]
    assert {series.style for series in result.figures()[0].panels[0].series} == {"dots"}
    answer = labelled("tournament", {"names": ["a", "b"], "payoffs": [[1, 2], [3, 4]]})
    assert [row["number"] for row in measured(answer, ["payoffs.b.a", "payoffs[1][0]"], [])] == [
        3,
        3,
    ]
    twins = labelled("tournament", {"names": ["a", "a"], "payoffs": [[1, 2], [3, 4]]})
    assert measured(twins, ["payoffs"], [])[1]["item"] == "[0][1]"


def test_labels_stay_text(undrawn):
    label = "=1+1<b>$x$[red]"
    Path("game.csv").write_text(f'x,{label},b\n{label},"1,1","0,0"\nb,"0,0","2,2"\n')
    Path(f"{label}.csv").write_bytes(Path("game.csv").read_bytes())
    plan = {"grid": {"game": ["game.csv", f"{label}.csv"]}, "measures": ["complete", "actions"]}
    result = ludens.sweep({"command": "solve", **plan}, out="out.csv")
    assert ",=" not in Path("out.csv").read_text()
    assert label in str(result)
    assert "<b>" not in result.to_html()


def test_every_command_that_gives_numbers_can_be_swept():
    verbs = {name: getattr(getattr(ludens, name), "verb", None) for name in dir(ludens)}
    unswept = {name for name, verb in verbs.items() if verb and verb.unswept}
    assert unswept == {"convert", "exercises", "list", "play", "serve", "sweep"}


SOLVE = 'command = "solve"\n'
GAME = f'{SOLVE}[options]\ngame = "stag-hunt"\n'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "Name the command"),
        ("command = solve", "not valid TOML"),
        ('command = "slove"', "Did you mean 'solve'"),
        ('command = "play"', "waits for a person"),
        (SOLVE, "needs game"),
        (f'{SOLVE}game = "stag-hunt"', r"go under \[options\]"),
        (f"{SOLVE}options = 3", "must be a table"),
        (f"{GAME}seeds = 3", "Move seeds to the top"),
        (f"{GAME}tolerence = 1", "Did you mean 'tolerance'"),
        (f'{GAME}html = "a.html"', "every run would write"),
        (f"{GAME}concept = 1979-05-27", "is not text"),
        (f"{GAME}[grid]\nseed = [1]", "Write seeds"),
        (f"{GAME}[grid]\ngame = ['a']", "under both"),
        (f"{GAME}[grid]\nshare = [1]", "must stand in an option"),
        (f"{GAME}[grid]\nitem = [1]", "another name"),
        (f"{GAME}[grid]\ntolerance = 1", "give tolerance a list"),
        (f"{GAME}[grid]\ntolerance = [1, 1.0]", "twice"),
        (f"{GAME}[grid]\ntolerance = {{from = 1, to = 0}}", "does not lead"),
        (f"{GAME}[grid]\ntolerance = {{from = 0, to = inf}}", "finite"),
        (f"{GAME}[grid]\ntolerance = {{from = 0, by = 1}}", "takes from, to"),
        (f'{GAME}tolerance = "{{1 / x}}"\n[grid]\nx = [1, 0]', "At x 0.*not a finite"),
        (f'{GAME}tolerance = "{{y + x}}"\n[grid]\nx = [1]', "Unknown parameter"),
        (f"measures = 'equilibra'\n{GAME}", "Did you mean 'equilibria'"),
        (f"{SOLVE}[options]\ngame = 'none'", "No run has an answer"),
        ('command = "congest"\nseeds = 2\n[options]\ncosts = ["x"]', "takes no seeds"),
        ("a = " + "[" * 5_000, "nested"),
    ],
)
def test_a_faulty_file_is_told_why(text, message):
    Path("s.toml").write_text(text)
    with pytest.raises(InputError, match=message):
        ludens.sweep("s.toml")
    assert not Path("s-results.csv").exists()


def test_names_match_in_any_case_and_spelling(undrawn):
    typed = (
        HAWKS.replace("command", "Command").replace("[grid]", "[Grid]").replace("cost =", "Cost =")
    )
    Path("s.toml").write_bytes(typed.replace("\n", "\r\n").encode("utf-8-sig"))
    assert ludens.sweep("s.toml").table["text"][0] == "1/4"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("{100 * share}", 7),
        ("{share}", 0.07),
        ("{ Police-Share }", "a"),
        ("{round(1000 * share / 3)}", 23),
        ("p={3 * share},q={-1 / 3}", "p=0.21,q=-1/3"),
        ("{{share}}", "{share}"),
        ("{1e-3}", 0.001),
    ],
)
def test_braces_are_worked_out_exactly(text, expected):
    assert json.dumps(filled(text, {"share": 0.07, "police_share": "a"})) == json.dumps(expected)


@given(
    st.lists(st.sampled_from([*"x019.e+-*/() _j{}'", "round", "if", "1e308", "in"]), max_size=12)
)
def test_braces_give_a_value_or_a_message(parts):
    try:
        found = filled("{" + "".join(parts) + "}", {"x": 2})
    except InputError as error:
        found = str(error)
    assert isinstance(found, str | int | float)


ANSWER = {
    "counts": {"random:p=0.3": [1, 2], "random:p=0": [3, 4]},
    "ranking": [{"name": "b", "score": "1/2"}, {"name": "a", "score": None}],
    "complete": True,
}


@pytest.mark.parametrize(
    ("measure", "expected"),
    [
        ("counts.*[-1]", [("random:p=0.3", 2, None), ("random:p=0", 4, None)]),
        ("counts.random:p=0.3", [("[0]", 1, None), ("[1]", 2, None)]),
        ("counts.random:p=0.3.0", [(None, 1, None)]),
        ("ranking.*.score", [("b", 0.5, "1/2"), ("a", None, None)]),
        ("ranking[0].name", [(None, None, "b")]),
        ("ranking.b.score", [(None, 0.5, "1/2")]),
        ("ranking[7]", [(None, None, None)]),
        ("Complete", [(None, 1, None)]),
    ],
)
def test_measures_are_paths_into_the_answer(measure, expected):
    rows = measured(ANSWER, [measure], [])
    assert [(row["item"], row["number"], row["text"]) for row in rows] == expected


def test_a_letter_that_no_font_has_is_saved_without_a_warning(tmp_path, recwarn):
    grid = {"game": ["hawk-dove:cost=4", "hawk-dove:cost=8"]}
    drawing = ludens.sweep({"command": "predict", "grid": grid}).plot()
    drawing.suptitle("\u0378")  # Unicode has not assigned it.
    drawing.savefig(picture := tmp_path / "letters.png")
    assert picture.read_bytes().startswith(b"\x89PNG")
    assert not recwarn.list
