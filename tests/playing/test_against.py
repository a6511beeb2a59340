import io
import json
import math
import os
import signal
import subprocess
import sys
import time
from contextlib import redirect_stdout
from functools import partial
from unittest.mock import patch

import polars as pl
import pytest

from ludens import InputError, NormalForm, battery, play
from ludens.cli import run


def face(against, replies, game=None, **options):
    screen, replies = io.StringIO(), io.StringIO(replies) if isinstance(replies, str) else replies
    with patch("sys.stdin", replies), redirect_stdout(screen):
        result = play(game, against=against, **{"seed": 1} | options)
    return result, screen.getvalue()


def test_a_match_is_shown_scored_and_logged(tmp_path):
    path = tmp_path / "log.csv"
    result, screen = face("tit-for-tat", "c\nd\nd\nc\nc\n", rounds=4, log=path, subject="Ada")
    assert "3, 3" in screen
    assert "Score 9 to 4." in screen
    assert result.totals == (9, 9)
    assert path.read_text().splitlines()[:3:2] == [
        "subject,supergame,round,choice,other_choice,played,opponent,payoff,other_payoff,"
        "r,s,t,p,rounds",
        "Ada,1,2,D,C,D,tit-for-tat,5.0,0.0,3.0,0.0,5.0,1.0,4",
    ]
    (compared,) = battery("grim", humans=path, game="stag-hunt", rounds=30).treatments
    assert compared.humans["overall"].value == 0.5
    assert (compared.treatment.terms.rounds, compared.treatment.assumed) == (4, ())
    assert result.figures()[0].panels[0].series[0].y == [0, 3, 8, 9, 9]


class Interrupted(io.StringIO):
    def readline(self, *limit):
        if line := super().readline(*limit):
            return line
        raise KeyboardInterrupt


def fragile(own, other):
    return "CD"[len(own)]


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
@pytest.mark.parametrize("ending", ["quit", "end", "interrupt", "fault"])
def test_no_round_is_lost(tmp_path, ending, suffix):
    path = tmp_path / f"log{suffix}"
    if ending == "fault":
        with pytest.raises(InputError, match="round 3"):
            face(fragile, "c\nd\nc\n", log=path)
    else:
        replies = {"quit": "c\nd\nq\nc\n", "end": "c\nd\n", "interrupt": Interrupted("c\nd\n")}
        result, _ = face("grim", replies[ending], log=path, rounds=math.inf)
        assert result.stopped == ("interrupted" if ending == "interrupt" else None)
    read = pl.read_csv if suffix == ".csv" else pl.read_parquet
    assert read(path)["choice"].to_list() == ["C", "D"]


def test_a_log_is_checked_before_play_and_never_overwritten(tmp_path):
    (tmp_path / "old.csv").write_text("precious")
    (tmp_path / "folder.csv").mkdir()
    for name in "old.csv", "folder.csv", "missing/log.csv", "log.txt", "x" * 300 + ".csv":
        replies = io.StringIO("c\n")
        with pytest.raises(InputError):
            face("grim", replies, log=tmp_path / name)
        assert replies.tell() == 0
    assert (tmp_path / "old.csv").read_text() == "precious"
    assert "No round" in str(face("grim", "q\n", log=tmp_path / "new.csv")[0])
    assert not (tmp_path / "new.csv").exists()


def test_hidden_and_drawn_opponents_are_named_only_at_the_end():
    result, screen = face("grim", "c\n", hidden=True)
    assert "grim" not in screen
    assert "grim" in str(result)
    result, screen = face(["grim", "hedge"], "c\n" * 12, rounds=1, matches=12)
    assert {turn.opponent for turn in result.turns} == {"grim", "hedge"}
    assert "grim" not in screen
    assert [turn.supergame for turn in result.turns] == list(range(1, 13))


def test_the_second_seat_and_noise():
    game = NormalForm([[[1, 2, 3], [4, 5, 6]], [[10, 20, 30], [40, 50, 60]]], [[*"UV"], [*"LMN"]])
    (turn,) = face("always:action=V", "m\n", game, seat=2)[0].turns
    assert (turn.choice, turn.other_choice, turn.payoff, turn.other_payoff) == ("M", "V", 50, 5)
    result, screen = face("always-cooperate", "c\n", noise=1)
    assert result.log.frame.row(0)[3:6] == ("C", "D", "D")
    assert "noise changed your C" in screen


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "Name a game"),
        ({"game": "kuhn", "rounds": 3}, "rounds needs an opponent"),
        ({"against": "grim", "hands": 3}, "hands is for"),
        ({"against": "gim"}, "Did you mean"),
        ({"against": []}, "at least one"),
        ({"against": "pavlov", "game": "rock-paper-scissors"}, "3×3"),
    ],
)
def test_bad_input(options, message):
    with pytest.raises(InputError, match=message):
        play(**options)


def test_the_command_saves_a_new_log_each_time(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for more in [], [], ["--no-log"]:
        monkeypatch.setattr("sys.stdin", io.StringIO("hare\n"))
        assert run(["play", "--against", "tft", "--game", "stag-hunt", "--json", *more]) == 0
        assert json.loads(capsys.readouterr().out)["total"] == "2"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["play-1.csv", "play-2.csv"]


@pytest.mark.skipif(os.name != "posix", reason="sends a signal")
def test_ctrl_c_at_the_prompt_does_not_wait_for_a_line(tmp_path):
    command = [sys.executable, "-m", "ludens", "play", "--against", "grim"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "cwd": tmp_path}
    usual = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, preexec_fn=usual, **pipes) as child:
        child.stdin.write(b"d\n")
        child.stdin.flush()
        next(line for line in child.stdout if line.startswith(b"Round 2"))
        child.stdout.read(1)
        time.sleep(0.2)
        child.send_signal(signal.SIGINT)
        assert child.wait(20) == 130
    assert pl.read_csv(tmp_path / "play-1.csv")["choice"].to_list() == ["D"]


def test_each_round_is_on_disk_before_the_next_is_asked(tmp_path):
    path, saved = tmp_path / "log.csv", []

    class Watching(io.StringIO):
        def readline(self, *limit):
            saved.append(len(path.read_text().splitlines()) - 1)
            return "c\n"

    face("grim", Watching(), log=path, rounds=4)
    assert saved == [0, 1, 2, 3]
