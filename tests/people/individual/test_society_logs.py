import numpy as np
import polars as pl
import pytest

import ludens
from ludens import InputError, infer, society

RULES = [rule["name"] for rule in ludens.list("rules").to_dict()["rules"]]
THREE = ["police", "vigilante", "tit-for-tat"]


def infer_society(log, rules=None, **options):
    return infer(log, rules, society=True, **options)


def logged(folder, counts, **options):
    society(counts, log=folder / "log.csv", seed=1, **options)
    return folder / "log.csv"


def test_every_rule_explains_its_own_members(tmp_path):
    census = infer_society(logged(tmp_path, dict.fromkeys(RULES, 2), rounds=20, noise=0.01))
    assert len(census.members) == 2 * len(RULES)
    for name, member in census.members.items():
        assert name.partition("#")[0] in member.credible
        assert member.unexplained == 0


def test_police_are_told_from_vigilantes_and_tit_for_tat(tmp_path):
    log = logged(tmp_path, dict.fromkeys(THREE, 3), rounds=30, noise=0.01)
    for name, member in infer_society(log, THREE).members.items():
        assert member.credible == [name.partition("#")[0]]


def test_a_peaceful_society_reveals_nothing(tmp_path):
    census = infer_society(logged(tmp_path, dict.fromkeys(THREE, 2), rounds=5), THREE)
    assert all(own.credible == THREE and own.alike == [THREE] for own in census.members.values())
    assert "For 6 members it cannot tell police" in str(census)


def test_machines_and_listeners_are_candidates(tmp_path):
    define, counts = {"wary": "S(you, me, last)"}, {"wary": 2, "wsls": 2, "grim": 2}
    log = logged(tmp_path, counts, define=define, announce={"grim": "honest"}, noise=0.1, rounds=20)
    for name, member in infer_society(log, list(counts), define=define).members.items():
        assert member.credible == [name.partition("#")[0]]


def test_credible_sets_cover_when_only_noisy_moves_are_known(tmp_path):
    log = pl.read_csv(logged(tmp_path, dict.fromkeys(THREE, 40), rounds=3, noise=0.004))
    census = infer_society(log.with_columns(choice="played"), THREE, tremble=0.004)
    assert np.mean([n.partition("#")[0] in own.credible for n, own in census.members.items()]) > 0.9
    assert np.mean([len(own.credible) for own in census.members.values()]) < 2


def test_other_logs_are_refused(tmp_path):
    log = pl.read_csv(logged(tmp_path, {"police": 3}, rounds=3))
    with pytest.raises(InputError, match="does not meet each of the others"):
        infer_society(log.filter(pl.col("supergame") > 1))
    with pytest.raises(InputError, match="which subject was the partner"):
        infer_society(log.drop("partner"))
