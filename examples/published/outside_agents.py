"""The calls that a costly agent needs, and the values of two policies in poker.

The figures beside ours are not from papers. The histories were counted without ludens, and the
values in poker were computed with OpenSpiel 2.0.2.
"""

from beside import show

import ludens


def copier(own, other):
    return other[-1] if other else "C"


field = [ludens.OutsideAgent(copier, deterministic=True), "tft", "alld", "allc", "grim", "wsls"]
show(
    "Distinct histories, counted",
    ("Calls in 200 rounds", ludens.tournament(field).calls.made, 399),
    ("Calls in 10 rounds", ludens.tournament(field, rounds=10).calls.made, 19),
)

first = ludens.OutsideAgent(lambda seen: seen.actions[0], deterministic=True)
for game, theirs in [("kuhn", "0.125, 0.5, -0.5, 0"), ("leduc", "-0.078125, 0.75, -0.75, 0")]:
    values = ludens.tournament(["random", first], game=game).payoffs.ravel().round(9) + 0
    show(
        f"Uniform (U) and first action (F) in {game}, computed",
        ("U-U, U-F, F-U and F-F", [f"{value:g}" for value in values], theirs),
    )
