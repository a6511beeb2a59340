"""Q-learners that set prices learn to collude, unless they ignore the future.

The paper's profit gain, 0.849 over 1,000 runs, is recalled and was not looked up. The control's
0.218 and the benchmark prices were computed by a program that shares no code with ludens.
"""

from beside import show

import ludens

game = ludens.load("pricing")
patient = ludens.learn(game, ["calvano"] * 2, runs=40, seed=1)
myopic = ludens.learn(game, ["calvano:discount=0"] * 2, runs=12, seed=1)


def near(gain, figure):
    return abs(gain.mean - figure) < 3 * gain.standard_error


show(
    "Calvano, Calzolari, Denicolò and Pastorello (2020), recalled",
    (
        "The profit gain is within 3 standard errors of 0.849",
        near(patient.profit_gain, 0.849),
        True,
    ),
    ("The rival answers a price cut with its own", patient.deviation.response[1] < -0.1, True),
    ("The cut fails to pay in over four runs of five", patient.deviation.unprofitable > 0.8, True),
)
show(
    "The same market, computed independently",
    ("Nash and monopoly prices", [f"{price:.4f}" for price in game.prices], "1.4729, 1.9250"),
    ("At discount 0 the gain is as near to 0.218", near(myopic.profit_gain, 0.218), True),
)
