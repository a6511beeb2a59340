"""The default model: a population of types for any game, and a network for small tables.

Small two-player tables have enough data to correct the population's scores. The correction is a
weighted sum of an action's margins, in which gates that see all its features raise or lower the
weights. So how much people heed level-2 reasoning, say, can depend on how plain the other player's
choice is. No action or player is known by its position.
"""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files
from operator import sub
from typing import Any

import numpy as np

from ludens.games import NormalForm
from ludens.games.numbers import Floats
from ludens.people.first_play.batches import Batch, logit
from ludens.people.first_play.default.features import (
    SIZES,
    features,
    head_starts,
    obvious,
)
from ludens.people.first_play.default.population import Population, reason_table
from ludens.people.first_play.default.reasons import reasons
from ludens.people.first_play.default.situations import Tables

_ARRAYS = ("base", "shifts", "gates", "bias", "larger")
_DECIMALS = 4
# Far from the data the weights can overlook an obvious action, so the play of others is capped.
_MAX_MISSED = 1 / 3
MAX_CORRECTED_ACTIONS = 6
# The weight of the population's scores in a small table, and what gates lose in a larger one.
HEED, DAMPING = 0.5, 0.5


@dataclass(frozen=True, eq=False)
class Network:
    """``base[margin]``, ``shifts[margin, gate]``, ``gates[feature, gate]`` and ``bias[gate]``.

    Attributes:
        larger: What is added to `base` in tables larger than 2×2. Those have fewer data, so the
            gates count for less there.
        population: None in a file of version 1, whose network scores every table by itself.
    """

    base: Floats
    shifts: Floats
    gates: Floats
    bias: Floats
    larger: Floats | None = None
    population: Population | None = None

    def respond(self, batch: Batch) -> Floats:
        """The chance of each action, as ``[game, action]``."""
        return next(self.in_both_roles(batch))

    def in_both_roles(
        self, batch: Batch, salience: dict[str, Floats] | None = None
    ) -> Iterator[Floats]:
        """The batch's own role, and then the other."""
        sides = batch, batch.swapped
        if not self.population:
            yield from (
                capped(s, logit(head_starts(s) + self.scores(features(s, 1)))) for s in sides
            )
            return
        found = reasons(Tables(batch), salience)
        is_small = max(batch.mine.shape[1:]) <= MAX_CORRECTED_ACTIONS
        chances = (
            self.population.chances(found.decisions, reason_table(found), found.context)
            if is_small
            else self.population.respond(found)
        )
        for side, own in zip(sides, np.split(chances, [batch.uniform.size]), strict=True):
            own = own.reshape(-1, side.actions)
            if is_small:
                own = logit(HEED * np.log(own + 1e-300) + self.scores(features(side)))
            yield capped(side, own)

    def scores(self, described: Floats) -> Floats:
        margins = described[..., : len(self.base)]
        openings = np.tanh(described @ self.gates + self.bias)
        gated = (margins @ self.shifts * openings).sum(axis=-1)
        if self.larger is not None:
            gated += described[..., -1] * (margins @ self.larger - DAMPING * gated)
        return margins @ self.base + gated

    def to_data(self) -> dict[str, Any]:
        """The version must rise whenever the features change, as weights mean nothing without."""
        names = _ARRAYS if self.population else _ARRAYS[:-1]
        weights = {name: getattr(self, name).round(_DECIMALS).tolist() for name in names}
        if not self.population:
            return {"version": 1, **weights}
        return {"version": 2, **weights, "population": self.population.to_data()}

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> "Network":
        """Raises ValueError unless the data are weights for the present features."""
        is_first = data["version"] == 1
        arrays: list[Any] = [np.array(data[name], float) for name in _ARRAYS[: 5 - is_first]]
        (margins, inputs), gates = SIZES.get(data["version"], (-1, -1)), arrays[3].size
        shapes = [(margins,), (margins, gates), (inputs, gates), (gates,), (margins,)]
        for array, shape in zip(arrays, shapes, strict=False):
            if array.shape != shape or not (np.abs(array) < 1e100).all():
                raise ValueError("These are no weights for the default model's features.")
        people = None if is_first else Population.from_data(data["population"])
        return replace(cls(*arrays), population=people)


def capped(batch: Batch, chances: Floats) -> Floats:
    plain = obvious(batch)
    missed = (chances * ~plain).sum(axis=1, keepdims=True) * plain.any(axis=1, keepdims=True)
    kept = _MAX_MISSED / np.maximum(missed, _MAX_MISSED)
    return kept * chances + (1 - kept) * plain


@cache
def shipped_data() -> dict[str, Any]:
    """What ``scripts/refit_default.py`` wrote."""
    return json.loads((files(__package__) / "weights.json").read_bytes())


@cache
def shipped() -> Network:
    return Network.from_data(shipped_data())


# Fewer than one in a hundred of the fitted games lies beyond each of these.
USUAL_ACTIONS = 4
USUAL_STAKE_RATIO = 12
_USUAL_GAP = 0.6
_USUAL_OUTLIER = 0.95


def oddities(game: NormalForm, first: Floats, second: Floats) -> list[str]:
    """A key for each way in which a game is unusual, given its payoffs on one scale.

    A table is unusual if a player has one action or over `USUAL_ACTIONS`; if a payoff is negative;
    if one player's range of payoffs is over `USUAL_STAKE_RATIO` times the other's; if one's worst
    payoff beats the other's best by over 60% of the whole range; or if, among three or more
    distinct payoffs, two neighbours are over 95% of the range apart.
    """
    stakes = sorted(high - low for low, high in game.bounds)
    ones, others = first.ravel().tolist(), second.ravel().tolist()
    levels = sorted({*ones, *others})
    span = levels[-1] - levels[0]
    criteria = {
        "many actions": max(game.shape) > USUAL_ACTIONS,
        "one action": min(game.shape) == 1,
        "losses": min(low for low, _ in game.bounds) < 0,
        "unequal stakes": stakes[1] > USUAL_STAKE_RATIO * stakes[0],
        "unequal payoffs": (
            max(min(ones) - max(others), min(others) - max(ones)) > _USUAL_GAP * span
        ),
        "outlier": len(levels) > 2 and max(map(sub, levels[1:], levels)) > _USUAL_OUTLIER * span,
    }
    return [key for key, met in criteria.items() if met]
