import io
import json
import os
import signal
import subprocess
import sys

import pytest

import ludens
from ludens.cli import run
from ludens.equilibria.nash import METHODS
from ludens.kinds import kinds

PROGRAM = [sys.executable, "-m", "ludens"]


class Keyboard(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.stdin", io.StringIO())
    (tmp_path / "single.csv").write_text(",C,D\nC,3,0\nD,5,1\n")


def process(*arguments, environment=(), **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    return subprocess.run(
        [*PROGRAM, *arguments], env=os.environ | dict(environment), timeout=60, **options
    )


@pytest.mark.parametrize(
    ("arguments", "call"),
    [
        ("analyse unknown-opponent", lambda: ludens.analyze("unknown-opponent")),
        ("solve chicken --time-limit 60", lambda: ludens.solve("chicken", time_limit=60)),
        (
            "solve chicken --concept stackelberg --leader Column",
            lambda: ludens.solve("chicken", concept="stackelberg", leader="Column"),
        ),
        ("solve single.csv --kind symmetric", lambda: ludens.solve("single.csv", kind="symmetric")),
        ("convert chicken --to nfg", lambda: ludens.convert("chicken", to="nfg")),
        ("list", lambda: ludens.list()),
    ],
)
def test_json_is_the_result_of_the_function(arguments, call, capsys):
    assert run([*arguments.split(), "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == call().to_dict()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("analyze stag-hnt", "stag-hunt"),
        ("analyze absent.csv", "absent.csv"),
        ("analyze single.csv", "--kind"),
        ("analyze", "Missing argument 'GAME'. See `ludens analyze --help`."),
        ("society police=5,bully=2", "spaces between"),
        ("reply tft --weights 1,a", "'--weights': 'a' is not a number"),
        ("stag-hunt", "`ludens analyze GAME`"),
        ("solve chicken --seed 1.5", "not a whole number"),
        ("analize chicken", "Did you mean 'analyze'?"),
        ("solve chicken --jsn", "--json"),
        ("solve chicken --workers many", "--workers"),
        ("solve chicken --workers 0", "Workers"),
        ("analyze chicken --time-limit nan", "--time-limit"),
        ("solve chicken --concept nsh", "nash"),
        ("solve chicken --\x1b[2J", r"\x1b"),
    ],
)
def test_bad_input_gets_one_message(arguments, message, capsys):
    assert run(arguments.split()) == 2
    out, err = capsys.readouterr()
    (line,) = err.splitlines()
    assert not out
    assert line.startswith("Error: ")
    assert message in line


def test_a_terminal_is_asked_for_the_kind_of_table(monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", Keyboard("what\nS\n"))
    assert run(["solve", "single.csv", "--json"]) == 0
    out, err = capsys.readouterr()
    assert json.loads(out)["equilibria"][0]["payoffs"] == ["1", "1"]
    assert err.count("[z/s]") == 2


@pytest.mark.parametrize("command", ["analyze", "solve"])
def test_a_page_never_replaces_the_game(command, tmp_path):
    assert run([command, "single.csv", "--kind", "symmetric", "--html", "./single.csv"]) == 2
    assert (tmp_path / "single.csv").read_text().startswith(",C,D")


def test_converted_text_is_printed_as_it_is(capsys):
    assert run(["convert", "chicken", "--to", "nfg"]) == 0
    assert capsys.readouterr().out == ludens.convert("chicken", to="nfg").text


def test_help_names_every_concept_and_method(capsys):
    assert run(["help", "solve"]) == 0
    text = "".join(capsys.readouterr().out.split())
    assert all(name in text for name in [*(c for kind in kinds() for c in kind.solvers), *METHODS])


def printed_and_imported(*arguments, **environment):
    done = process(*arguments, environment=environment | {"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.split("|")[-1].strip() for line in done.stderr.decode().splitlines()}
    assert done.returncode == 0
    assert "typer" in imported
    return done.stdout, imported


def test_help_imports_little():
    assert "numpy" not in printed_and_imported("--help")[1]


def test_a_typed_table_imports_little_and_reaches_an_ascii_terminal(tmp_path):
    (tmp_path / "game.csv").write_text(',合作,D\nC,"3,3","0,5"\nD,"5,0","1,1"\n', encoding="utf-8")
    out, imported = printed_and_imported("analyze", "game.csv", PYTHONIOENCODING="ascii")
    assert not imported & {"numba", "scipy", "matplotlib", "jinja2", "polars", "highspy"}
    assert b"1*, 1*" in out
    assert rb"\u5408\u4f5c" in out


def test_small_games_are_analysed_without_numba():
    script = """if True:
        import sys, numpy, ludens, ludens.analysis.learners
        sys.modules["numba"] = None
        ludens.analysis.learners._ROUNDS = 5
        draw = numpy.random.default_rng(0).integers
        tables = [draw(0, 9, (2, 6, 6)), draw(0, 99, (3, 3, 3, 3))]
        for game in [*sys.argv[1:], *tables]:
            str(ludens.analyze(game))
    """
    names = "travellers-dilemma ultimatum beer-quiche meet-or-avoid"
    subprocess.run([sys.executable, "-c", script, *names.split()], check=True, timeout=60)


def test_a_closed_pipe_is_quiet():
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe:
        assert process("--version", stdout=pipe).stderr == b""


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_a_full_disk_gets_one_message():
    with open("/dev/full", "wb") as full:
        done = process("--version", stdout=full, text=True)
    assert (done.returncode, done.stderr) == (1, "Error: [Errno 28] No space left on device\n")


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_ctrl_c_prints_what_there_is():
    arguments = ["solve", "random:size=30", "--method", "enumeration", "--workers=1", "--json"]
    with subprocess.Popen(
        [*PROGRAM, *arguments],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as running:
        try:
            running.stderr.readline()  # The first line of progress: the work has begun.
            running.send_signal(signal.SIGINT)
            out, _ = running.communicate(timeout=30)
        finally:
            running.kill()
    assert running.returncode == 130
    assert (json.loads(out)["stopped"], json.loads(out)["complete"]) == ("interrupted", False)
