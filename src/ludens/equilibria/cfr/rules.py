"""The variants of counterfactual regret minimisation, each a few factors per iteration.

At iteration t the engine multiplies the positive regrets so far by one factor and the negative
ones by another, and adds the latest regrets. It plays in proportion to the positive part of the
sum plus a share of the latest regrets, as a prediction of the next. The average strategy keeps a
share of itself. Players update in turn.

Powers are written as products, so that a factor is the same however iterations are batched.

=================  ===================================  =================  ===================
Method             Regrets so far are scaled by         Weight in average  Prediction
=================  ===================================  =================  ===================
cfr                1                                    1                  none
cfr+               1 if positive, else 0                t                  none
linear-cfr         t/(t+1)                              t                  none
discounted-cfr     t^1.5/(t^1.5+1) if positive, or 1/2  t²                 none
predictive-cfr+    1 if positive, else 0                t²                 the latest regret
blended-cfr        t²/(t²+1) if positive, else 1/2      about t⁵           a fifth of it
=================  ===================================  =================  ===================

The factors of the blend were tuned on Leduc poker, liar's dice and Goofspiel.
"""

from collections.abc import Callable
from dataclasses import dataclass
from math import prod

import numpy as np

from ludens.games.numbers import Floats

Factor = Callable[[Floats], Floats | float]


def _uniform(t: Floats) -> Floats:
    return (t - 1) / t


def _linear(t: Floats) -> Floats:
    return (t - 1) / (t + 1)


def _quadratic(t: Floats) -> Floats:
    return 1 - 6 * t / ((t + 1) * (2 * t + 1))


def _discount(weight: Floats) -> Floats:
    return weight / (weight + 1)


@dataclass(frozen=True)
class UpdateRule:
    """The factors as functions of t.

    Attributes:
        keeps_best: In a constant-sum game each player's strategy can be judged alone. This keeps
            the least exploitable one met at any check, average or current, instead of the average.
    """

    average: Factor
    positive: Factor = lambda t: 1.0
    negative: Factor = lambda t: 1.0
    prediction: float = 0.0
    keeps_best: bool = False

    def rates(self, done: int, count: int) -> Floats:
        """``[iteration]``: the factors on positive and negative regrets, the average and the
        prediction, for the `count` iterations after `done`.
        """
        t = np.arange(done + 1, done + count + 1, dtype=np.float64)
        rates = np.full((count, 4), self.prediction)
        rates[:, 0], rates[:, 1], rates[:, 2] = self.positive(t), self.negative(t), self.average(t)
        return rates


# Monte Carlo CFR, which is `sampled_regret`'s.
SAMPLING_METHODS = ("external-sampling", "outcome-sampling")
DEFAULT_RULE = "blended-cfr"
RULES = {
    # Zinkevich, Johanson, Bowling and Piccione (2007).
    "cfr": UpdateRule(_uniform),
    # Tammelin (2014).
    "cfr+": UpdateRule(_linear, negative=lambda t: 0.0),
    # Brown and Sandholm (2019), the second with their parameters 3/2, 0 and 2.
    "linear-cfr": UpdateRule(_linear, _uniform, _uniform),
    "discounted-cfr": UpdateRule(
        _quadratic, lambda t: _discount((t - 1) * np.sqrt(t - 1)), lambda t: 0.5
    ),
    # Farina, Kroer and Sandholm (2021), with the latest regrets as the prediction.
    "predictive-cfr+": UpdateRule(_quadratic, negative=lambda t: 0.0, prediction=1.0),
    # Discounting does best on poker and prediction on other games; a little of each suits both.
    DEFAULT_RULE: UpdateRule(
        lambda t: prod([_uniform(t)] * 6),
        lambda t: _discount((t - 1) * (t - 1)),
        lambda t: 0.5,
        prediction=0.2,
        keeps_best=True,
    ),
}
