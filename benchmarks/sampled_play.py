"""Sampled noisy play beside EGTtools and Axelrod, in rounds really played per second."""

import warnings
from functools import partial

import numpy as np

import ludens
from benchmarks.timing import print_headline, print_table, timed

NOISE, ROUNDS = 0.05, 200
# Ours, then Axelrod's name for the same strategy.
FIELD = {
    "always-cooperate": "Cooperator",
    "always-defect": "Defector",
    "tit-for-tat": "TitForTat",
    "suspicious-tit-for-tat": "SuspiciousTitForTat",
    "tit-for-two-tats": "TitFor2Tats",
    "two-tits-for-tat": "TwoTitsForTat",
    "grim": "Grudger",
    "win-stay-lose-shift": "WinStayLoseShift",
}
MATCHES = len(FIELD) * (len(FIELD) + 1) // 2


def tables() -> list[str]:
    """Random memory-one strategies, in which no move is certain."""
    chances = np.random.default_rng(0).random((len(FIELD), 5)).round(3)
    return ["memory-one:cc={},cd={},dc={},dd={},first={}".format(*own) for own in chances]


def ours(field: list[str], workers: int | None, samples: int = 50_000) -> float:
    play = partial(ludens.tournament, field, rounds=ROUNDS, noise=NOISE)
    seconds, result = timed(partial(play, samples=samples, seed=1, workers=workers))
    assert (np.abs(result.payoffs - play().payoffs) < 5 * result.standard_errors).all()
    return MATCHES * samples * ROUNDS / seconds


def axelrod(repetitions: int = 20) -> float:
    import axelrod

    def play() -> None:
        players = [getattr(axelrod, name)() for name in FIELD.values()]
        tournament = axelrod.Tournament(players, turns=ROUNDS, repetitions=repetitions, noise=NOISE)
        with warnings.catch_warnings(action="ignore"):  # That no results are kept.
            tournament.play(progress_bar=False, build_results=False)

    return MATCHES * repetitions * ROUNDS / timed(play)[0]


def egttools() -> float:
    """EGTtools has no noise option, so it plays its compiled strategy that makes mistakes."""
    from egttools.behaviors.NormalForm.TwoActions import ImperfectTFT
    from egttools.games import NormalFormGame

    players = [ImperfectTFT(NOISE) for _ in FIELD]
    seconds, _ = timed(partial(NormalFormGame, ROUNDS, np.array([[1.0, 5], [0, 3]]), players))
    # It plays 10,000 matches for each unordered pair that involves chance.
    return MATCHES * 10_000 * ROUNDS / seconds


def main() -> None:
    peers = {"EGTtools": egttools(), "Axelrod": axelrod()}
    rows = [[name, f"{rate:,.0f}", ""] for name, rate in peers.items()]
    for name, field in ("classic strategies", list(FIELD)), ("random memory-one tables", tables()):
        rates = {"one thread": ours(field, 1), "two": ours(field, 2)}
        for threads, rate in rates.items():
            rows.append(
                [f"ludens, {name}, {threads}", f"{rate:,.0f}", f"{rate / peers['EGTtools']:.0f}"]
            )
        times = {peer: 1 / rate for peer, rate in peers.items()}
        print_headline(f"Noisy matches of eight {name}", times, 1 / next(iter(rates.values())))
    print_table(
        "Sampled play, 8 strategies", ["Program", "Rounds a second", "Times EGTtools"], rows
    )
