"""Options, errors and notices are alike in every command."""

import inspect
import io
import json
import os
import shlex
import shutil
from itertools import takewhile
from pathlib import Path

import pytest

import ludens
from ludens.cli import run
from ludens.cli.commands import command
from ludens.verbs import spellings
from ludens.verbs.declarations import THEMES, declarations

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
VERBS = declarations()
NAMES = sorted(VERBS)
NUMBERS = {spellings.real, spellings.whole, spellings.chance, spellings.length}

ANSWERING = [name for name in NAMES if VERBS[name].has_answer]

every_command = pytest.mark.parametrize("name", NAMES)


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.stdin", io.StringIO())


def declared(name):
    """The spelling of each option, by its first flag."""
    return {p.flags[0]: p.spelling for p in VERBS[name].parameters.values() if p.flags}


def example(name):
    return shlex.split(command(name).help.partition("Example: ludens ")[2])


def refusal(arguments, capsys):
    assert run(arguments) == 2, arguments
    out, err = capsys.readouterr()
    (line,) = err.splitlines()
    assert not out
    assert line.startswith("Error: ")
    assert line.endswith((".", "?"))
    return line


@every_command
def test_options_are_the_keywords_of_the_function(name):
    keywords = inspect.signature(getattr(ludens, name)).parameters
    parameters = VERBS[name].parameters
    assert list(parameters) == list(keywords)
    assert {key for key, own in parameters.items() if not own.spelling} <= {"dialogue"}
    assert all(own.meaning.endswith(".") for own in parameters.values())
    assert VERBS[name].theme in THEMES


def test_functions_check_their_keywords_like_any_other():
    for arguments, keywords in [((), {}), (("chicken", "nash"), {}), (("chicken",), {"gam": 1})]:
        with pytest.raises(TypeError):
            ludens.solve(*arguments, **keywords)


def test_the_contents_list_every_command(capsys):
    assert [name for name in dir(ludens) if hasattr(getattr(ludens, name), "verb")] == NAMES
    assert run(["--help"]) == 0
    assert set(NAMES) <= set(capsys.readouterr().out.split())


@every_command
def test_help_has_an_example_to_copy(name, capsys):
    assert run([name, "--help"]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert lines[0].startswith(f"Usage: ludens {name} ")
    assert ["Example:", "ludens", *example(name)] in [
        shlex.split(line) for line in lines if "Example:" in line
    ]
    assert all(each.help.endswith(".") for each in command(name).params)


@pytest.mark.parametrize("name", ANSWERING)
def test_mistakes_get_one_message(name, capsys):
    hint = f"See `ludens {name} --help`."
    assert refusal([*example(name), "--jsn"], capsys).endswith(hint)
    for flag, option in declared(name).items():
        if option and option.read in NUMBERS:
            message = refusal([*example(name), flag, "many"], capsys)
            assert message.startswith(f"Error: Invalid value for '{flag}': 'many' is not a")
            assert message.endswith(hint)
    message = refusal([*example(name), "--html", "absent/page.html"], capsys)
    assert message == "Error: Cannot write absent/page.html: there is no folder absent."
    assert not os.listdir()


@pytest.mark.parametrize(
    ("arguments", "path"),
    [
        ("convert chicken out.nfg", "out.nfg"),
        ("solve entry-deterrence --policy out.json", "out.json"),
        ("talk chicken --save out.efg", "out.efg"),
        ("tournament tft grim --save-game out.nfg", "out.nfg"),
        ("society police=2 --rounds 3 --log out.csv --seed 1", "out.csv"),
        ("compute a --html out.html", "out.html"),
    ],
)
def test_a_written_file_is_named_once(arguments, path, capsys):
    for _ in "new", "replaced":
        assert run(arguments.split()) == 0
        assert capsys.readouterr().err == f"Wrote {path}.\n"
        assert os.path.getsize(path)


@pytest.mark.parametrize(
    "arguments",
    ["society rules.html=2", "infer log.csv --strategies tft,rules.html", "signal rules.html"],
)
def test_no_output_replaces_an_input(arguments, capsys):
    shutil.copy(EXAMPLES / "society.toml", "rules.html")
    assert "is being read" in refusal([*arguments.split(), "--html", "./rules.html"], capsys)


# These need a person, a file of settings, or too little work to be stopped.
@pytest.mark.parametrize("name", sorted(set(ANSWERING) - {"play", "sweep", "verify"}))
def test_a_stop_is_reported_alike(name, capsys):
    if "--time-limit" not in declared(name):
        assert name in {"compute", "convert", "exercises", "list"}
        return
    shutil.copytree(EXAMPLES, "examples")
    arguments = [*takewhile("--html".__ne__, example(name)), "--time-limit=1e-9", "--json"]
    assert run(arguments) == 0
    out, err = capsys.readouterr()
    assert json.loads(out)["stopped"] == "time limit"
    assert "Stopped early (time limit), so the answer is partial.\n" in err


def test_a_stop_is_reported_with_what_it_left_unwritten(capsys):
    assert run(["tournament", "all", "--time-limit=1e-9", "--save-game=out.nfg", "--json"]) == 0
    assert capsys.readouterr().err.endswith("Did not write out.nfg.\n")


def test_a_new_seed_is_reported_and_repeats_the_run(capsys):
    arguments = ["learn", "chicken", "q-learning", "q-learning", "--rounds", "1e1", "--json"]
    assert run(arguments) == 0
    out, err = capsys.readouterr()
    assert err.startswith("To repeat this run, add --seed ")
    assert run([*arguments, *err.removesuffix(".\n").split()[-2:]]) == 0
    assert capsys.readouterr() == (out, "")
