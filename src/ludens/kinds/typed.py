"""Games with states and private types, with or without a prior."""

from ludens.formats import json_game
from ludens.formats.language import write_game
from ludens.formats.typed_toml import write_toml
from ludens.games.trees import Tree
from ludens.games.typed import TypedGame
from ludens.kinds.base import Solver
from ludens.kinds.normal_form import Simultaneous

KIND = Simultaneous(
    "a game with states and private types",
    TypedGame,
    conversions={Tree: TypedGame.tree},
    solvers={
        "nash": Solver("typed:solve_typed", ("method", "tolerance"), {"concept": "bayes-nash"}),
        **{
            name: Solver("typed:solve_typed", ("tolerance",), {"concept": name})
            for name in (
                "dominant",
                "ex-post",
                "safety-level",
                "minimax-regret",
                "competitive-ratio",
            )
        },
    },
    symmetric="groups.types:symmetric_with_types",
    writers={"json": json_game.write_typed, "game": write_game, "toml": write_toml},
    readers={json_game.TYPED_FORMAT: json_game.typed_game_in},
)
