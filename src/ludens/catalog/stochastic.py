"""Stochastic games by name.

`soccer` follows Littman (1994), whose pitch is 4×5. The two moves are made in random order. In a
state's name, ``*`` marks the ball.
"""

from collections import Counter
from itertools import permutations, product
from typing import Any

from ludens.catalog.entries import Catalog, Entry, Parameter, whole
from ludens.games.stochastic import StochasticGame
from ludens.runtime.budget import current_budget

Square = tuple[int, int]
# Each player's square, and who has the ball.
Position = tuple[Square, Square, int]

_STEPS = {"North": (-1, 0), "South": (1, 0), "West": (0, -1), "East": (0, 1), "Stand": (0, 0)}


def _two_rooms() -> StochasticGame:
    actions = {"rows": ["Stay", "Switch"], "columns": ["Wait"]}
    states = {
        here: {**actions, "payoffs": [[pay], [0]], "next": [[here], [there]]}
        for here, there, pay in (("Poor room", "Rich room", 1), ("Rich room", "Poor room", 2))
    }
    return StochasticGame(states, title="Two rooms")


def _big_match() -> StochasticGame:
    playing = {
        "rows": ["Wait", "Commit"],
        "columns": ["Left", "Right"],
        "payoffs": [[1, 0], [0, 1]],
        "next": [["Playing", "Playing"], ["Lost", "Won"]],
    }
    over = {"rows": ["Rest"], "columns": ["Rest"]}
    states: dict[str, Any] = {
        "Playing": playing,
        "Won": {**over, "payoffs": 1},
        "Lost": {**over, "payoffs": 0},
    }
    return StochasticGame(states, discount=0.9, title="The Big Match")


def _fishery() -> StochasticGame:
    actions = {"rows": ["Spare", "Trawl"], "columns": ["Spare", "Trawl"]}
    risk, recovery = {"Plenty": 0.5, "Scarce": 0.5}, {"Plenty": 0.25, "Scarce": 0.75}
    states: dict[str, Any] = {
        "Plenty": {
            **actions,
            "payoffs": [[2, 1], [4, 3]],
            "column_payoffs": [[8, 10], [3, 6]],
            "next": [["Plenty", risk], [risk, "Scarce"]],
        },
        "Scarce": {
            **actions,
            "payoffs": [[0, 0], [2, 2]],
            "column_payoffs": [[0, 2], [0, 1]],
            "next": [[risk, recovery], [recovery, {"Plenty": 0.125, "Scarce": 0.875}]],
        },
    }
    return StochasticGame(states, players=["Boat", "Fleet"], title="A shared fishery")


def _soccer(rows: int, columns: int) -> StochasticGame:
    squares = list(product(range(rows), range(columns)))
    mouth = range(1, rows - 1) if rows > 2 else range(rows)
    kick_off = (rows // 2, (columns - 2) // 2), ((rows - 1) // 2, columns - 1 - (columns - 2) // 2)

    def name(position: Position) -> str:
        places = (f"{'abcdefg'[x]}{rows - y}" for y, x in position[:2])
        return " ".join(place + "*" * (at == position[2]) for at, place in enumerate(places))

    def after(position: Position, steps: tuple[Square, ...], first: int) -> Position | int:
        """The new position, or Row's reward if there is a goal."""
        places, ball = [position[0], position[1]], position[2]
        for mover in (first, 1 - first):
            y, x = places[mover][0] + steps[mover][0], places[mover][1] + steps[mover][1]
            if mover == ball and y in mouth and x in (-1, columns):
                return 1 if x == columns else -1
            if (y, x) == places[1 - mover]:
                ball = 1 - mover
            elif 0 <= y < rows and 0 <= x < columns:
                places[mover] = y, x
        return places[0], places[1], ball

    def cell(position: Position, steps: tuple[Square, ...]) -> tuple[float, dict[str, float]]:
        reward, quarters = 0.0, Counter[str]()
        for first in (0, 1):
            if isinstance(outcome := after(position, steps, first), int):
                reward += outcome / 2
                quarters.update(name((*kick_off, ball)) for ball in (0, 1))
            else:
                quarters[name(outcome)] += 2
        return reward, {state: count / 4 for state, count in quarters.items()}

    states = {}
    for (one, two), ball in product(permutations(squares, 2), (0, 1)):
        current_budget().check()
        grid = [[cell((one, two, ball), (a, b)) for b in _STEPS.values()] for a in _STEPS.values()]
        states[name((one, two, ball))] = {
            "rows": list(_STEPS),
            "columns": list(_STEPS),
            "payoffs": [[reward for reward, _ in row] for row in grid],
            "next": [[outcome for _, outcome in row] for row in grid],
        }
    start = name((*kick_off, 0))
    return StochasticGame(states, start=start, discount=0.9, title=f"Soccer, {rows}×{columns}")


STOCHASTIC_GAMES = Catalog[StochasticGame](
    "stochastic game",
    [
        Entry("two-rooms", "Staying pays 1 in one room and 2 in the other; moving, 0.", _two_rooms),
        Entry(
            "big-match",
            "Matching pennies, in which one of Row's moves fixes the outcome for ever.",
            _big_match,
        ),
        Entry(
            "soccer",
            "Two players and a ball on a grid. Running into the other gives the ball away.",
            _soccer,
            [
                Parameter("rows", "2", "the width of the pitch", whole(1, 6)),
                Parameter("columns", "3", "its length", whole(2, 7)),
            ],
        ),
        Entry(
            "fishery", "Trawling pays each of two unequal users, and drains the stock.", _fishery
        ),
    ],
)
