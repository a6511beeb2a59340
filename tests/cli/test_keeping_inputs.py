import os
from pathlib import Path

import pytest

import ludens
from ludens.cli import run

FILES = {
    "bidders.csv": "value\n4\n3\n",
    "links.csv": "a,b\nb,a\n",
    "programs.txt": "C\nD\n",
}


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(name).write_text(text)
    ludens.save("meet-or-avoid", "typed.json")
    ludens.save("stag-hunt", "table.json")
    os.symlink("typed.json", "link.json")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    yield
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("solve typed.json --method cfr --policy ./typed.json", "being read"),
        ("solve typed.json --checkpoint link.json", "being read"),
        ("solve typed.json --html typed.json", "being read"),
        ("solve typed.json --checkpoint run.json --policy run.json", "two outputs"),
        ("solve typed.json --checkpoint run --html ./run", "two outputs"),
        ("convert typed.json link.json", "being read"),
        ("auction vcg --values bidders.csv --html bidders.csv", "being read"),
        ("auction all-pay --values sample:bidders.csv --html bidders.csv", "being read"),
        ("rank links.csv --html links.csv", "being read"),
        ("programs prisoners-dilemma programs.txt --html programs.txt", "being read"),
        ("mediate table.json --html table.json", "being read"),
        ("solve typed.json --policy policy.json", "--json gives"),
        ("solve unknown-opponent --method cfr", "safety-level"),
    ],
)
def test_commands_refuse_and_write_nothing(command, message, capsys):
    assert run(command.split())
    assert message in capsys.readouterr().err


@pytest.mark.parametrize(
    ("name", "arguments", "options"),
    [
        ("solve", [Path("table.json")], {"html": "table.json"}),
        ("auction", ["vcg"], {"values": "bidders.csv", "html": "bidders.csv"}),
        ("rank", ["links.csv"], {"html": "links.csv"}),
        ("programs", ["prisoners-dilemma", "programs.txt"], {"html": "programs.txt"}),
        ("mediate", ["table.json"], {"html": "table.json"}),
    ],
)
def test_functions_refuse_too(name, arguments, options):
    with pytest.raises(ludens.InputError, match="being read"):
        getattr(ludens, name)(*arguments, **options)
