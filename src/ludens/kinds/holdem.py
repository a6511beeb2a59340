"""Hold'em spots."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from ludens.equilibria.cfr.rules import RULES
from ludens.formats.documents import document_writers
from ludens.formats.holdem import SPOT_FORMAT, spot_fields, spot_in
from ludens.games.environments import Environment
from ludens.games.holdem import Spot
from ludens.games.holdem.play import SpotPlay, spot_tree
from ludens.games.holdem.spot import Dealt
from ludens.games.numbers import Floats
from ludens.games.profiles import Assessment
from ludens.games.trees import Tree
from ludens.kinds.base import Kind, Options, Solver
from ludens.runtime.limits.games import MAX_VERIFIED_HANDS

_TAKES = ("method", "tolerance", "exploitability", "iterations", "checkpoint", "memory_limit")


class _Spots(Kind):
    """Other methods, and a file of the policy, are left to the spot's tree."""

    def solver(self, game: Callable[[], Any], concept: str, options: Options) -> Solver | None:
        rule = RULES.get(options.get("method", "cfr"))
        is_own = rule and not rule.prediction and "policy" not in options
        return self.solvers.get(concept) if is_own else None


def _assess(spot: Spot, strategies: Any) -> Assessment:
    from ludens.equilibria.behaviour import read_behaviour
    from ludens.equilibria.holdem.best_replies import assess_play

    environment = SpotPlay(spot)
    MAX_VERIFIED_HANDS.require(sum(map(len, environment.sets)))

    @cache
    def play(player: int, dealt: Dealt) -> Floats:
        return np.zeros((spot.streets[len(dealt)].rows[player], len(spot.hands[player])))

    for sets, plays in zip(environment.sets, read_behaviour(environment, strategies), strict=True):
        for (point, (dealt, hand)), chances in zip(sets.places(), plays, strict=True):
            play(point.kind, dealt)[spot.streets[len(dealt)].rows_at(point), hand] = chances
    return assess_play(spot, play)


KIND = _Spots(
    "a hold'em spot",
    Spot,
    conversions={Environment: SpotPlay, Tree: spot_tree},
    solvers={"nash": Solver("holdem.cfr:solve_spot", _TAKES)},
    assess=_assess,
    writers=document_writers(SPOT_FORMAT, spot_fields),
    readers={SPOT_FORMAT: spot_in},
)
