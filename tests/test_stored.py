"""Files in the formats that 0.3.0 added, as it wrote them. They must never be written again."""

import shutil
from pathlib import Path

import pytest

import ludens

STORED = Path(__file__).parent / "stored"
EXAMPLES = Path(__file__).parents[1] / "examples"
SOURCES = {
    "moves.game": EXAMPLES / "bakeries.game",
    "moves.json": EXAMPLES / "turnout.game",
    "outline.game": "beer-quiche",
    "stochastic.json": EXAMPLES / "patrol.toml",
    "auction.json": EXAMPLES / "auction.toml",
    "private-auction.json": EXAMPLES / "private-auction.toml",
    "congestion.json": EXAMPLES / "congestion.toml",
    "roads.json": EXAMPLES / "braess.toml",
    "holdem.json": EXAMPLES / "river.toml",
}


@pytest.mark.parametrize(("name", "source"), SOURCES.items(), ids=list(SOURCES))
def test_a_game_opens_whole(name, source):
    form = name.partition(".")[2]
    stored, original = (ludens.convert(own, to=form).text for own in (STORED / name, source))
    assert stored == original


def copier(own, other):
    return other[-1] if other else "C"


def match(journal):
    agent = ludens.OutsideAgent(copier)
    return ludens.tournament([agent, "random"], rounds=4, samples=2, seed=1, journal=journal)


def test_a_journal_answers_every_call(tmp_path):
    resumed, fresh = match(shutil.copy(STORED / "journal.jsonl", tmp_path)), match(None)
    assert resumed.calls.made == 0 < fresh.calls.made
    assert resumed.to_dict()["payoffs"] == fresh.to_dict()["payoffs"]
