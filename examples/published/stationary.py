"""A general-sum stochastic game whose stationary equilibrium has a closed form.

A worker shirks or works, and a boss inspects or trusts. A worker who is caught is dismissed for
good. With wage w, effort g, inspection cost h, output v and discount d, indifference gives the
chance of inspecting as (1 - d) g / ((1 - d) w + d (w - g)), lower than the g / w of one round.
"""

from beside import show

import ludens

w, g, h, v, d = 10, 4, 2, 20, 0.9
employed = {
    "payoffs": [[0, w], [w - g, w - g]],
    "column_payoffs": [[-h, -w], [v - w - h, v - w]],
    "next": [["dismissed", "employed"], ["employed", "employed"]],
}
dismissed = {"payoffs": 0, "column_payoffs": 0}
game = ludens.StochasticGame({"employed": employed, "dismissed": dismissed}, discount=d)
(found,) = ludens.solve(game).equilibria
inspects = (1 - d) * g / ((1 - d) * w + d * (w - g))
show(
    "The inspection game with dismissal, in closed form",
    ("Chance of inspecting", f"{found.strategies[1]['employed'][0]:.6f}", f"{inspects:.6f}"),
    ("Value to the worker", f"{found.payoffs[0]:.6f}", f"{(w - g) / (1 - d):.6f}"),
)
