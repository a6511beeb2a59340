import gzip
import tempfile
from itertools import count
from pathlib import Path

import polars as pl

import ludens


def log(subjects):
    """One round in which neighbours meet, and each subject is a cohort of its own."""
    numbers = range(subjects)
    columns = {"subject": numbers, "partner": [n ^ 1 for n in numbers], "cohort": numbers}
    return pl.DataFrame(columns | {"supergame": 1, "round": 1, "choice": "C", "other_choice": "C"})


def infer(strategies=None, subjects=2, **options):
    return lambda: ludens.infer(log(subjects), strategies, **options)


class Restless(ludens.Strategy):
    """Gives another probability whenever it is asked."""

    transparent = False
    asked = count(1)

    def probabilities(self, memory, seat):
        chance = 1 / next(self.asked)
        return [chance, 1 - chance]


def packed_zeros():
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "log.rds")).write_bytes(gzip.compress(bytes(2**20)) * 257)
        ludens.infer(path)


def many_amounts():
    rows = log(500_002).with_columns(choice=0, other_choice=0)
    ludens.infer(rows, learner="ewa", actions="0..99", payoff="choice", unit="subject")


def many_words():
    ludens.infer(log(32).with_columns(town=pl.format("town {}", "cohort")), covariates="town")


TRAITS = {f"trait{number}": "beta:1,1" for number in range(13)}

CASES = {
    "MAX_CANDIDATES": (infer([f"random:p={n / 200}" for n in range(201)]), "limit of 200"),
    "MAX_GROUPS": (infer(subjects=1_002, by="cohort"), "limit of 1,000"),
    "MAX_SAMPLES": (infer(samples=100_001), "to 100,000"),
    "MAX_STARTS": (infer(starts=10_001), "to 10,000"),
    "MAX_COUNTS": (infer(Restless(), 7_100), "limit of 50,000,000"),
    "MAX_UNPACKED_R_BYTES": (packed_zeros, "limit of 268,435,456"),
    "MAX_COVARIATES": (many_words, "limit of 30"),
    "MAX_EARNINGS": (many_amounts, "limit of 50,000,000"),
    "MAX_PREDICTED_ROUNDS": (lambda: ludens.predict("stag-hunt", rounds=1_001), "to 1,000"),
    "MAX_COURSE_ACTIONS": (
        lambda: ludens.predict("volunteers-dilemma:players=2501", rounds=2),
        "limit of 5,000",
    ),
    "MAX_TRAITS": (infer(ludens.Family("wide", dict, TRAITS), subject=0), "limit of 12"),
    "MAX_DRAWS": (infer(subject=0, draws=100_001), "to 100,000"),
    "MAX_SOCIETY_MEMBERS": (infer("grim", 2_002, society=True), "limit of 2,000"),
}
