import math
from itertools import repeat

import numpy as np

from ludens import (
    CongestionGame,
    NormalForm,
    PrivateValueAuction,
    auction,
    compute,
    congest,
    mediate,
    programs,
    rank,
    solve,
    verify,
)

DILEMMA = "prisoners-dilemma"


def sold(format="first-price", values=(2, 1), **options):
    return lambda: auction(format, values=values, **options)


def crowded(*costs, bound=2):
    return lambda: congest(costs, bound=bound)


def routed(trips="A,B,1", network=(("A", "B", "x"),), **options):
    return lambda: congest(network=network, trips=trips, **options)


LADDER = [(place, place + 1, "x") for place in range(10)] * 2
STAR = [(place, "Hub", "1") for place in range(3_200)]

CASES = {
    "MAX_BIDDERS": (sold(values="0..10000"), "limit of 10,000"),
    "MAX_SLOTS": (sold("gsp", clicks=range(101, 0, -1)), "limit of 100"),
    "MAX_BIDS": (sold(bids="0..100000"), "limit of 100,000"),
    "MAX_LISTING_BIDDERS": (sold(values="0..30", bids="0..1"), "limit of 30"),
    "MAX_LISTED_BIDS": (sold(values=range(30, 0, -1), bids="0..30"), "limit of 100,000 in a list"),
    "MAX_SEARCHED_PROFILES": (sold("gsp", clicks=[2, 1], bids="0..1414"), "limit of 2,000,000"),
    "MAX_REGRET_BIDS": (sold(bids="0..1001", concept="minimax-regret"), "limit of 1,001"),
    "MAX_REGRET_BIDDERS": (
        sold(values="0..100", bids="0..1", concept="minimax-regret"),
        "limit of 100",
    ),
    "MAX_PRIVATE_BIDDERS": (sold(values="sample:1", bidders=101), "limit of 100"),
    "MAX_DISTRIBUTIONS": (sold(values=[[k] for k in range(21)]), "limit of 20"),
    "MAX_SAMPLE_VALUES": (sold(values=[range(10**7 + 1)]), "limit of 10,000,000"),
    "MAX_TYPED_VALUES": (sold(values="sample:0..100000"), "limit of 100,000"),
    "MAX_AUCTION_PAYOFFS": (
        lambda: solve(
            PrivateValueAuction("all-pay", "sample:1..30", bids="0..30"), concept="ex-post"
        ),
        "limit of 1,000,000",
    ),
    "MAX_SEATED": (lambda: verify(CongestionGame(["x"], active=10_001), ["1"]), "limit of 10,000"),
    "MAX_PRIVATE_BIDS": (sold(values="sample:1", bids=range(20_002)), "limit of 20,001"),
    "MAX_REGRETS": (
        sold(values=[range(500)], bidders=100, bids="0..500", learner="cfr"),
        "limit of 25,000,000",
    ),
    "MAX_CROWD": (crowded("x", bound=10**12 + 1), "to 1,000,000,000,000"),
    "MAX_RESOURCES": (crowded(*["x"] * 1_001), "at most 1,000 resources"),
    "MAX_COST_CHARACTERS": (crowded("x" + "+x" * 500), "limit of 1,000"),
    "MAX_DEGREE": (crowded("x^20 x"), "limit of 20"),
    "MAX_COEFFICIENT_BITS": (crowded("(((9^20)^20)^20)x"), "limit of 4,000"),
    "MAX_TABULATED_LOADS": (crowded(math.sqrt, bound=4_000_001), "limit of 4,000,000"),
    "MAX_ROADS": (routed(network=repeat(("A", "B", "x"))), "limit of 50,000"),
    "MAX_TRIPS": (routed([("A", "B", 1)] * 500_001), "limit of 500,000"),
    "MAX_TRAFFIC": (routed("A,B,2e15"), "limit of 1,000,000,000,000,000"),
    "MAX_ROAD_FLOWS": (routed(STAR, STAR), "limit of 10,000,000"),
    "MAX_DRIVERS": (routed("A,B,10001", whole=True), "limit of 10,000"),
    "MAX_ROUTES": (
        lambda: solve(routed("0,10,2", LADDER, whole=True)().game, concept="maximin"),
        "limit of 1,000",
    ),
    "MAX_PROGRAMS": (lambda: programs(DILEMMA, dict.fromkeys(range(201), "C")), "limit of 200"),
    "MAX_PROGRAM_CHARACTERS": (lambda: programs(DILEMMA, {"P": "C" * 5_001}), "limit of 5,000"),
    "MAX_CELLS": (lambda: mediate(NormalForm(np.zeros((2, 101, 100), int))), "limit of 10,000"),
    "MAX_INPUTS": (lambda: compute("|".join(f"x{k}" for k in range(21))), "limit of 20"),
    "MAX_FORMULA_CHARACTERS": (lambda: compute("a" + "|a" * 5_000), "limit of 10,000"),
    "MAX_LINKS": (lambda: rank(repeat(("a", "b"))), "limit of 1,000,000 links"),
}
