import numpy as np

from ludens import design, load, predict
from ludens.games.auctions.public_values import PublicValueAuction
from ludens.people.first_play.default.blend import Blend

CASES = {
    "MAX_PREDICTED_CELLS": (lambda: predict(np.zeros((2, 1_001, 1_000))), "1,000,000 cells"),
    "MAX_PREDICTED_STEPS": (lambda: predict(np.zeros((19, *[2] * 19), np.int8)), "5,000,000"),
    "MAX_PREDICTED_PLAYS": (lambda: predict("stackelberg:players=14"), "200,000"),
    "MAX_PREDICTED_ROLES": (
        lambda: predict(PublicValueAuction("first-price", range(1, 32))),
        "31 is over the limit of 30",
    ),
    "MAX_PREDICTED_OPTIONS": (
        lambda: predict(PublicValueAuction("first-price", range(1, 31), bids="0..700")),
        "20,000",
    ),
    "MAX_LEVEL": (lambda: predict("chicken", model="level-k:k=51"), "from 1 to 50"),
    "MAX_TREES": (lambda: predict("chicken", model="hybrid:trees=2001"), "from 1 to 2,000"),
    "MAX_LEAF_CASES": (
        lambda: predict("chicken", model="hybrid:leaf=1000001"),
        "from 1 to 1,000,000",
    ),
    "MAX_MEMBERS": (
        lambda: Blend(members=101).fit([(load("chicken"), 0)], [[1, 1]]),
        "from 1 to 100",
    ),
    "MAX_SCREENED_GAMES": (lambda: design(candidates=10**9 + 1), "from 1 to 1,000,000,000"),
    "MAX_DESIGNED_GAMES": (lambda: design(games=501), "from 1 to 500"),
    "MAX_DESIGNED_ACTIONS": (lambda: design(shape="2x21"), "from 2 to 20"),
    "MAX_DESIGNED_PAYOFF": (lambda: design(payoffs="0..1000000001"), "to 1,000,000,000"),
}
