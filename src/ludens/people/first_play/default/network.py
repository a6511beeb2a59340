"""The default model's arithmetic: a logit choice among actions, each scored in the same way.

An action's score is a weighted sum of its margins, in which gates that see all its features raise
or lower the weights. So how much people heed level-2 reasoning, say, can depend on how plain the
other player's choice is. No action or player is known by its position, so labels cannot matter.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from operator import sub
from typing import Any

import numpy as np

from ludens.games import NormalForm
from ludens.games.numbers import Floats
from ludens.people.first_play.batches import Batch, logit
from ludens.people.first_play.default.features import (
    FEATURES,
    MARGINS,
    features,
    head_starts,
    obvious,
)

# Raise this whenever the features change, since weights mean nothing without them.
_VERSION = 1
_DECIMALS = 4
# Far from the data the weights can overlook an obvious action, so the play of others is capped.
_MAX_MISSED = 1 / 3


@dataclass(frozen=True, eq=False)
class Network:
    """``base[margin]``, ``shifts[margin, gate]``, ``gates[feature, gate]`` and ``bias[gate]``."""

    base: Floats
    shifts: Floats
    gates: Floats
    bias: Floats

    def respond(self, batch: Batch) -> Floats:
        """The chance of each action, as ``[game, action]``."""
        described = features(batch)
        margins, openings = described[..., :MARGINS], np.tanh(described @ self.gates + self.bias)
        scores = margins @ self.base + (margins @ self.shifts * openings).sum(axis=2)
        chances, plain = logit(head_starts(batch) + scores), obvious(batch)
        missed = (chances * ~plain).sum(axis=1, keepdims=True) * plain.any(axis=1, keepdims=True)
        kept = _MAX_MISSED / np.maximum(missed, _MAX_MISSED)
        return kept * chances + (1 - kept) * plain

    def to_data(self) -> dict[str, Any]:
        weights = {name: array.round(_DECIMALS).tolist() for name, array in vars(self).items()}
        return {"version": _VERSION, **weights}

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> "Network":
        """Raises ValueError unless the data are weights for the present features."""
        arrays = [np.array(data[name], float) for name in ("base", "shifts", "gates", "bias")]
        gates = arrays[-1].size
        shapes = [(MARGINS,), (MARGINS, gates), (FEATURES, gates), (gates,)]
        if (
            data["version"] != _VERSION
            or [array.shape for array in arrays] != shapes
            or not all((np.abs(array) < 1e100).all() for array in arrays)
        ):
            raise ValueError("These are no weights for the default model's features.")
        return cls(*arrays)


@cache
def shipped() -> Network:
    """The weights that ``scripts/refit_default.py`` fitted."""
    return Network.from_data(json.loads((files(__package__) / "weights.json").read_bytes()))


# Fewer than one in a hundred of the fitted games lies beyond each of these.
USUAL_ACTIONS = 4
USUAL_STAKE_RATIO = 12
_USUAL_GAP = 0.6
_USUAL_OUTLIER = 0.95


def oddities(game: NormalForm, first: Floats, second: Floats) -> list[str]:
    """A key for each way in which a game is unusual, given its payoffs on one scale."""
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
