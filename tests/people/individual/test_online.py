import io

import numpy as np
import polars as pl
import pytest

from ludens import InputError, NormalForm, Tracker, load, load_strategy, play, society, tournament
from ludens.people.inference.individual import infer_subject
from tests.people.individual.logs import log_of

DILEMMA = "prisoners-dilemma"


def test_the_tracker_agrees_with_inference_after_the_fact():
    matches, tracker = (
        [("s", "CDDCD", "DDCCC"), ("s", "CCD", "CDD")],
        Tracker(tremble=0.1, weights={}),
    )
    chance = 1
    for _, theirs, ours in matches:
        tracker.new_match()
        for own, other in zip(ours, theirs, strict=True):
            chance *= tracker.predict()[other]
            tracker.observe(own, other)
    after = infer_subject(log_of(matches), "s", tremble=0.1)
    assert tracker.posterior == pytest.approx(after.probabilities)
    assert chance == pytest.approx(np.exp(list(after.log_evidence.values())).mean())


@pytest.mark.parametrize(
    ("known", "rounds", "reply"),
    [("tft", None, "C"), ("grim", 9, "C"), ("allc", None, "D"), ("tf2t", 9, "D"), ("tft", 1, "D")],
)
def test_replies_look_ahead_at_any_scale_of_payoffs(known, rounds, reply):
    for scale, shift in (1, 0), (1e-9, 0), (1e6, -1e9):
        game = NormalForm(load(DILEMMA).floats * scale + shift, [["C", "D"]] * 2)
        assert Tracker(known, game=game, rounds=rounds).reply() == reply


def test_it_learns_to_beat_patterns_in_other_games(tmp_path):
    for game, rival in ("rock-paper-scissors", "cycle"), ("matching-pennies", "tft"):
        log = tmp_path / f"{rival}.csv"
        tournament(["inferring", rival], game=game, rounds=30, samples=1, seed=1, log=log)
        rows = pl.read_csv(log).filter(strategy="inferring", opponent=rival)
        assert rows.filter(pl.col("round") > 15)["payoff"].min() == 1


def moves_against(kind, tmp_path, **options):
    """What one who infers does to a member of the kind, among three defectors."""
    counts = {"inferring:candidates=grim+allc": 1, kind: 1, "alld": 3}
    society(counts, rounds=12, seed=1, log=tmp_path / "log.csv", **options)
    rows = pl.read_csv(tmp_path / "log.csv").filter(
        subject=f"{next(iter(counts))}#1", opponent=kind
    )
    return "".join(rows["choice"])


def test_in_a_society_it_learns_from_how_others_are_treated(tmp_path):
    # Only their answers to the defectors tell these two apart.
    assert moves_against("allc", tmp_path) == "CC" + "D" * 10
    assert moves_against("grim", tmp_path) == "C" * 11 + "D"
    assert moves_against("allc", tmp_path, observation=0.999) == "CC" + "D" * 10
    assert moves_against("allc", tmp_path, network="complete") == "CC" + "D" * 10
    assert moves_against("allc", tmp_path, observation=0).startswith("CCCCC")


def test_a_member_who_sees_nothing_plays_as_in_a_match(tmp_path):
    log = tmp_path / "log.csv"
    counts = {"inferring": 2, "random": 2, "tft": 2}
    society(counts, rounds=15, noise=0.1, observation=0, seed=1, log=log)
    for _, rows in pl.read_csv(log).filter(strategy="inferring").group_by("subject", "partner"):
        tracker = Tracker(game=DILEMMA, rounds=15, weights={})
        for choice, own, other in rows.select("choice", "played", "other_choice").iter_rows():
            assert tracker.reply() == choice
            tracker.observe(own, other)


@pytest.mark.parametrize("seat", [1, 2])
def test_play_tells_a_person_what_they_resemble(seat, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{m}\n" for m in "CCCDCCDCCD")))
    found = play(against="cycle:moves=CCD", rounds=10, seat=seat)
    assert "you seem to be playing tit-for-tat (" in " ".join(str(found).split())


def test_the_prior_fitted_to_people_is_for_dilemmas_alone():
    assert Tracker().posterior == Tracker(game=DILEMMA).posterior
    assert Tracker().posterior["always-defect"] == pytest.approx(37 / 102)
    assert Tracker(game="stag-hunt").posterior["always-defect"] == pytest.approx(1 / 9)


def test_refusals():
    with pytest.raises(InputError, match="needs payoffs"):
        Tracker().reply()
    with pytest.raises(InputError, match="not one of the actions"):
        Tracker().observe("C", "X")
    with pytest.raises(InputError, match="'hedge' has no small machine"):
        Tracker("hedge", game=DILEMMA)
    with pytest.raises(InputError, match="not above 0"):
        load_strategy("inferring:tremble=0")
