"""Every output follows one rule about replacing files, and a failed write loses no answer."""

import io
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import ludens
from ludens.cli import run

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
FIT = f"fit {EXAMPLES}/first-play-games.csv {EXAMPLES}/first-play-choices.csv --model uniform"
# In these, @ stands for the output.
OUTPUTS = [
    *(("convert chicken @", f"out.{end}") for end in ("csv", "tsv", "xlsx", "md", "tex", "nfg")),
    ("convert chicken @ --to nfg-outcomes", "out.nfg"),
    ("convert kuhn @", "out.efg"),
    ("convert kuhn @", "out.json"),
    ("convert meet-or-avoid @", "out.toml"),
    ("talk chicken --save @", "out.efg"),
    ("tournament tft random --save-game @", "out.csv"),
    ("tournament tft grim --rounds 2 --log @", "out.csv"),
    ("tournament tft grim --rounds 2 --log @", "out.parquet"),
    ("society police=2 --rounds 2 --log @", "out.csv"),
    ("society police=2 --rounds 2 --announce police=honest --log @", "out.csv"),
    *(("solve entry-deterrence --policy @", f"out.{e}") for e in ("json", "csv", "tsv", "parquet")),
    ("solve kuhn --method external-sampling --iterations 2 --checkpoint @", "out.npz"),
    (f"{FIT} --save @", "out.json"),
    ("compute a --html @", "out.html"),
    ("sweep study.toml --out @", "out.csv"),
    ("sweep study.toml --out @ --restart", "out.csv"),
]
LAB_LOG = b"subject,supergame,round,choice,other_choice\n1,1,1,C,D\n"


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.stdin", io.StringIO())
    Path("study.toml").write_text(
        'command = "compute"\nmeasures = ["inputs"]\n[grid]\nfunction = ["a"]'
    )


@pytest.mark.parametrize(("command", "name"), OUTPUTS)
def test_only_our_own_unprotected_file_is_replaced_unasked(command, name, capsys):
    words, path = command.replace("@", name).split(), Path(name)

    def is_refused(reason):
        before = path.read_bytes()
        capsys.readouterr()
        assert run(words) == 2
        out, err = capsys.readouterr()
        assert (out, path.read_bytes()) == ("", before)
        return reason in err and "--overwrite" in err

    path.write_bytes(LAB_LOG)
    assert is_refused("exists")
    assert run([*words, "--overwrite"]) == 0
    assert path.read_bytes() != LAB_LOG
    assert run(words) == 0
    path.chmod(0o444)
    assert is_refused("write-protected")
    assert run([*words, "--overwrite"]) == 0


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("convert chicken a.csv", "tournament tft --log a.csv"),
        ("tournament tft --log a.csv", "solve entry-deterrence --policy a.csv"),
        ("solve entry-deterrence --policy a.json", "convert chicken a.json"),
        ("convert chicken a.json", f"{FIT} --save a.json"),
        ("play --against tft --rounds 1 --log a.csv", "tournament tft --log a.csv"),
        ("tournament tft --log a.csv", "play --against tft --rounds 1 --log a.csv"),
        ("design --games 1 --candidates 30 --seed 1 --out a", "design --out a"),
    ],
)
def test_one_kind_of_output_does_not_replace_another(first, second, monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", io.StringIO("C\n"))
    assert run(first.split()) == 0
    assert run(second.split()) == 2
    assert "--overwrite" in capsys.readouterr().err


@pytest.mark.parametrize("name", ["price-war.csv", "poker.efg", "entry.toml"])
def test_a_game_that_a_person_typed_is_kept(name):
    shutil.copy(EXAMPLES / name, name)
    with pytest.raises(ludens.InputError, match="--overwrite"):
        ludens.convert("meet-or-avoid", name)


@pytest.mark.parametrize(
    "write",
    [
        lambda **how: ludens.save("chicken", "a.csv", **how),
        lambda **how: ludens.save_policy(ludens.solve("entry-deterrence"), "a.csv", **how),
        lambda **how: ludens.load("chicken").to_html("a.csv", **how),
        lambda **how: ludens.tournament(["tft"], rounds=2).log().write("a.csv", **how),
        lambda **how: ludens.tournament(["tft"], log="a.csv", **how),
    ],
)
def test_python_follows_the_same_rule(write):
    Path("a.csv").touch()
    write()
    Path("a.csv").write_bytes(LAB_LOG)
    with pytest.raises(ludens.InputError, match="--overwrite"):
        write()
    write(overwrite=True)
    assert Path("a.csv").read_bytes() != LAB_LOG


@pytest.mark.skipif(not hasattr(os, "setxattr"), reason="needs extended attributes")
def test_an_edit_to_our_own_file_is_kept():
    ludens.save("stag-hunt", path := Path("game.csv"))
    if not os.listxattr(path):
        pytest.skip("this file system has no extended attributes")
    path.write_bytes(edited := path.read_bytes().replace(b"(3, 3)", b"(7, 7)"))
    with pytest.raises(ludens.InputError, match="was edited"):
        ludens.save("chicken", path)
    assert path.read_bytes() == edited


def test_a_loop_of_links_is_refused():
    os.symlink("a.html", "b.html")
    os.symlink("b.html", "a.html")
    assert run(["compute", "a", "--html", "a.html"]) == 2


@pytest.fixture
def _no_room_for_the_log(monkeypatch):
    def replace(draft, target, real=os.replace):
        if Path(target).name == "log.csv":
            raise OSError(28, "No space left on device")
        real(draft, target)

    monkeypatch.setattr(os, "replace", replace)


@pytest.mark.usefixtures("_no_room_for_the_log")
def test_a_failed_write_costs_neither_the_answer_nor_the_other_files(capsys):
    command = "tournament tft --log log.csv --save-game g.nfg --html p.html --json"
    assert run(command.split()) == 2
    out, err = capsys.readouterr()
    assert json.loads(out)["payoffs"] == [[3]]
    assert err.endswith("Error: Cannot write log.csv: No space left on device.\n")
    assert sorted(os.listdir()) == ["g.nfg", "p.html", "study.toml"]
    with pytest.raises(ludens.OutputError) as failure:
        ludens.tournament(["tft"], log="log.csv", save_game="h.nfg")
    assert failure.value.result.payoffs.tolist() == [[3]]
    assert ludens.load("h.nfg").shape == (1, 1)


@pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX pipe")
def test_files_are_written_though_nobody_reads_the_answer():
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "ludens", "compute", "a", "--html", "p.html"]
    with open(writer, "wb") as pipe:
        assert subprocess.run(command, stdout=pipe, stderr=pipe, timeout=60).returncode == 1
    assert "</html>" in Path("p.html").read_text(encoding="utf-8")


def test_an_encoding_can_be_named(capsys):
    text = ',Café,Thé\nCafé,"£8, £7","£1, £5"\nThé,"£6, £2","£4, £4"\n'
    Path("game.csv").write_text(text, encoding="cp1252")
    assert run(["solve", "game.csv"]) == 2
    assert "--encoding cp1252" in capsys.readouterr().err
    assert run(["solve", "game.csv", "--encoding", "cp1252"]) == 0
    assert "Café" in capsys.readouterr().out
    assert ludens.load("game.csv", encoding="cp1252").payoffs[:, 0, 0].tolist() == [8, 7]
    plan = {"command": "solve", "grid": {"game": ["game.csv"]}, "measures": ["complete"]}
    assert ludens.sweep(plan, encoding="cp1252").table.height == 1
    for name in "latin-99", "zlib":
        with pytest.raises(ludens.InputError, match="Unknown encoding"):
            ludens.solve("game.csv", encoding=name)
