"""People as a mixture of types, each of whom makes a logit choice for a few reasons.

The context of a decision, such as the size of the group or how the mover has been treated, changes
how common each type is and how precisely it chooses. A mixture, unlike one sum of scores, stays
moderate in a game far from the data.

Level 0 mostly avoids losses. Levels 1 to 3 and a deeper thinker reply to the level below, and the
noisy ones dislike risk and payoffs below what they could be sure of. Other types look at their
worst or best payoff, the total, the poorest player's payoff, or outcomes that pay all alike. The
reciprocal type feels envy and guilt (Fehr and Schmidt 1999), and repays a kind or unkind move
(Rabin 1993). Among eight or more amounts, all types prefer round numbers, the ends and the middle.

In a group, the best, the worst and the even outcome count for less the more others there are, since
they may need everybody to act alike. In a tree, a mover hopes less for an outcome that later movers
would shun, such as having an offer of nothing accepted.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ludens.games.numbers import Floats
from ludens.people.first_play.batches import logit
from ludens.people.first_play.default.reasons import CONTEXTS, Reasons
from ludens.people.first_play.default.salience import SALIENT
from ludens.people.first_play.default.situations import Runs


def _weighing(**scales: float) -> dict[str, float]:
    named = {name.replace("_", " "): weight for name, weight in scales.items()}
    return {name + form: own for name, own in named.items() for form in ("", ", noticed")}


def _exactly(scale: str) -> dict[str, float]:
    return {scale: 3, f"{scale}, noticed": 3, f"{scale}, best": 1}


# Each type's reasons, the chief one first, with the weights that fitting shrinks towards.
TYPES: dict[str, dict[str, float]] = {
    "level 0": {**_weighing(loss=0), "max-max, noticed": 1, "hopeless": 2},
    "level 1": {
        **_weighing(cautious_level_1=3, loss=1, maximin=0),
        "max-max, noticed": 0,
        "hopeless": 2,
    },
    "exact level 1": _exactly("level 1"),
    "exact level 2": _exactly("level 2"),
    "exact level 3": _exactly("level 3"),
    "level 2": {**_weighing(noisy_level_2=3, noisy_level_3=1, loss=0), "hopeless": 2},
    "worldly": {**_weighing(worldly=2, wary=2, loss=0), "hopeless": 2},
    "safe": {**_weighing(maximin=3, cautious_level_1=1), "maximin, best": 1},
    "hopeful": {"max-max": 3, "max-max, noticed": 3, **_weighing(level_1=1)},
    "team player": {**_weighing(joint_best=2, fair_best=1, welfare=1), "joint best, best": 1},
    "fair": {**_weighing(fair_best=2, earnings=1, envy=1, guilt=1), "fair best, best": 1},
    "equal split": {**_weighing(even_best=3, cautious_level_1=0.5), "even best, best": 1},
    "reciprocal": _weighing(earnings=3, kindness=0.5, envy=1, guilt=1, reward=1, punishment=1),
}
REASONS = (*dict.fromkeys(name for own in TYPES.values() for name in own), *SALIENT)
_FIRST_REASONS = [REASONS.index(next(iter(own))) for own in TYPES.values()]
# A type is half as common where its moves differ by this share of the range, and never absent.
_TELLING, _RARE = 0.02, 0.01
_POINTLESS_ODDS = 1 / 19
_DECIMALS = 4


def reason_table(found: Reasons) -> Floats:
    """``[move, reason]``."""
    absent = np.zeros(found.decisions.sizes.sum())
    return np.array([found.values.get(name, absent) for name in REASONS]).T


def relevance(moves: Runs, table: Floats) -> Floats:
    """``[decision, type]``, in logarithms: a type is rare where its chief reason is no guide.

    Nobody is a team player when the total is fixed. The first and last types are always there.
    """
    gaps = moves.each(np.maximum, -table[:, _FIRST_REASONS])
    gaps[:, [0, -1]] = 1
    return np.log(gaps / (gaps + _TELLING) + _RARE)


@dataclass(frozen=True, eq=False)
class Population:
    """``weights[reason, type]``, and ``[context, type]`` for the logarithms of the other two.

    Precision multiplies every reason but the salience of numbers.
    """

    weights: Floats
    shares: Floats
    precisions: Floats

    def respond(self, found: Reasons) -> Floats:
        """The chance of each move, in a game that is no small table.

        The data have hardly any pointless moves, such as bids above one's value. So it is assumed
        that few people make them, however many there are.
        """
        moves, pointless = found.decisions, found.pointless
        chances = self.chances(moves, reason_table(found), found.context)
        wasted, rest = (moves.over(np.add, chances * own) for own in (pointless, ~pointless))
        kept = np.minimum(1, _POINTLESS_ODDS * rest / np.maximum(wasted, 1e-300))
        return moves.shares(chances * np.where(pointless, kept, 1))

    def chances(self, moves: Runs, table: Floats, context: Floats) -> Floats:
        cut = -len(SALIENT)
        scores = moves.spread(np.exp(context @ self.precisions))
        scores *= table[:, :cut] @ self.weights[:cut]
        chances = moves.logit(scores + table[:, cut:] @ self.weights[cut:])
        shares = logit(context @ self.shares + relevance(moves, table))
        return np.einsum("mt,mt->m", chances, moves.spread(shares))

    def to_data(self) -> dict[str, Any]:
        return {name: array.round(_DECIMALS).tolist() for name, array in vars(self).items()}

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> "Population":
        """Raises ValueError unless the data are weights for the present types."""
        arrays = [np.array(data[name], float) for name in ("weights", "shares", "precisions")]
        shapes = [(rows, len(TYPES)) for rows in (len(REASONS), len(CONTEXTS), len(CONTEXTS))]
        if [own.shape for own in arrays] != shapes or not (np.abs(arrays[2]) < 50).all():
            raise ValueError("These are no weights for the default model's types.")
        if not all((np.abs(own) < 1e100).all() for own in arrays):
            raise ValueError("The weights are not finite.")
        return cls(*arrays)

    @classmethod
    def prior(cls) -> "Population":
        """Types that are equally common, and like round numbers a little."""
        typical = dict.fromkeys(SALIENT[:2], 0.5)
        weights = [[(typical | own).get(name, 0.0) for own in TYPES.values()] for name in REASONS]
        return cls(np.array(weights, float), *np.zeros((2, len(CONTEXTS), len(TYPES))))
