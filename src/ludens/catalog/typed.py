"""Games in which the players have private types."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np

from ludens.catalog.entries import Parameter
from ludens.catalog.lettered import LetteredEntry
from ludens.games.formulas import Formula
from ludens.games.numbers import exact_probability
from ludens.games.typed import UNINFORMED, TypedGame


def _with_any_prior(build: Callable[[Any], TypedGame]) -> Callable[..., TypedGame | str]:
    """Two states, of which one player is told. With a letter for its chance, the game is text."""

    def built(**given: Any) -> TypedGame | str:
        [(parameter, chance)] = given.items()
        if not isinstance(chance, Formula):
            return build(chance)
        game = build(Fraction(1, 2))
        states = [f'"{own}"' for own in max(game.type_names, key=len)]
        lines = [
            f"title: {game.title}",
            f"chance draws state from {{{states[0]}: {parameter}, {states[1]}: 1 - {parameter}}}",
        ]
        for k, (player, types) in enumerate(zip(game.players, game.types, strict=True)):
            knowing = " knowing state" * any(types)
            lines.append(f"{player} chooses move{k} from {{{', '.join(game.actions[k])}}}{knowing}")
        payoffs = np.array([own.payoffs for own in game.tables])
        for (state, k, *cell), payoff in np.ndenumerate(payoffs):
            moves = "".join(f' and move{j} == "{game.actions[j][a]}"' for j, a in enumerate(cell))
            lines.append(f"{game.players[k]} gets {payoff} when state == {states[state]}{moves}")
        return "\n".join(lines)

    return built


@_with_any_prior
def _unknown_opponent(left: Fraction | None) -> TypedGame:
    row = [[8, 1], [2, 3]]
    return TypedGame(
        [[row, [[2, 1], [2, 1]]], [row, [[1, 2], [1, 2]]]],
        [[0, 0], [0, 1]],
        None if left is None else [left, 1 - left],
        actions=[["Top", "Bottom"], ["Left", "Right"]],
        states=["Left pays", "Right pays"],
        type_names=[[UNINFORMED], ["Likes left", "Likes right"]],
        title="An unknown opponent",
    )


@_with_any_prior
def _meet_or_avoid(meet: Fraction) -> TypedGame:
    row = [[2, 0], [0, 1]]
    return TypedGame(
        [[row, [[1, 0], [0, 2]]], [row, [[0, 2], [1, 0]]]],
        [[0, 0], [0, 1]],
        [meet, 1 - meet],
        actions=[["Bach", "Stravinsky"]] * 2,
        states=["Meet", "Avoid"],
        type_names=[[UNINFORMED], ["Wants to meet", "Wants to avoid"]],
        title="Meet or avoid",
    )


@_with_any_prior
def _sheriffs_dilemma(criminal: Fraction) -> TypedGame:
    return TypedGame(
        [[[[0, 2], [-2, -1]], [[0, -2], [-1, 1]]], [[[-3, -1], [-2, 0]], [[-1, -2], [-1, 0]]]],
        [[0, 1], [0, 0]],
        [criminal, 1 - criminal],
        actions=[["Shoot", "Hold fire"]] * 2,
        players=["Suspect", "Sheriff"],
        states=["Criminal", "Civilian"],
        type_names=[["Criminal", "Civilian"], [UNINFORMED]],
        title="The sheriff's dilemma",
    )


ENTRIES = [
    LetteredEntry(
        "unknown-opponent",
        "Row does not know what Column wants, and has no prior",
        _unknown_opponent,
        [
            Parameter(
                "left",
                None,
                "the chance that Column likes Left; by default no prior",
                exact_probability,
            )
        ],
    ),
    LetteredEntry(
        "meet-or-avoid",
        "A battle of the sexes in which Column may not want to meet",
        _meet_or_avoid,
        [Parameter("meet", "1/2", "the chance that Column wants to meet", exact_probability)],
    ),
    LetteredEntry(
        "sheriffs-dilemma",
        "A sheriff faces an armed suspect who may be a criminal",
        _sheriffs_dilemma,
        [
            Parameter(
                "criminal", "1/4", "the chance that the suspect is a criminal", exact_probability
            )
        ],
    ),
]
