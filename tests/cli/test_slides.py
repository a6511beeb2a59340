"""The options that write LaTeX and save pictures."""

import os
from pathlib import Path

import pytest

import ludens
from ludens.cli import run


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("kind", "start"), [("pdf", b"%PDF"), ("svg", b"<?xml"), ("png", b"\x89P")]
)
def test_pictures_are_saved_and_replaced(kind, start, capsys):
    command = ["signal", "beer-quiche", "--latex", "a.tex", "--figures", "out"]
    for _ in range(2):
        assert run(command + ["--figure-format", kind] * (kind != "pdf")) == 0
    assert sorted(os.listdir("out")) == [f"tree-1.{kind}", f"tree-2.{kind}"]
    assert Path(f"out/tree-1.{kind}").read_bytes().startswith(start)
    notices = capsys.readouterr().err
    assert "Wrote a.tex." in notices
    assert f"Wrote {Path('out', f'tree-1.{kind}')}." in notices


def test_a_picture_of_ones_own_is_kept(capsys):
    Path("tree-1.pdf").write_text("mine")
    assert run(["signal", "beer-quiche", "--figures", "."]) == 2
    assert "tree-1.pdf exists, and is not a picture from ludens" in capsys.readouterr().err
    assert Path("tree-1.pdf").read_text() == "mine"
    assert Path("tree-2.pdf").exists()
    ludens.signal("beer-quiche", figures=".", overwrite=True)
    assert Path("tree-1.pdf").read_bytes().startswith(b"%PDF")


def test_an_answer_without_a_picture_says_so(capsys):
    assert run(["compute", "a and b", "--figures", "out"]) == 0
    assert "no picture" in capsys.readouterr().err
    assert not os.listdir()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"latex": "notes.tex"}, "is not a LaTeX document from ludens"),
        ({"latex": "same", "html": "same"}, "two outputs"),
        ({"latex": "same", "figures": "same"}, "two outputs"),
        ({"figures": "notes.tex"}, "not a folder"),
        ({"figures": "absent/out"}, "there is no folder absent"),
        ({"figures": "out", "figure_format": "gif"}, "figure format"),
        ({"figure_format": "svg"}, "needs --figures"),
    ],
)
def test_outputs_are_checked_before_the_game_is_even_read(options, message):
    Path("notes.tex").write_text("mine")
    with pytest.raises(ludens.InputError, match=message):
        ludens.solve("no-such-game", **options)
    assert os.listdir() == ["notes.tex"]
