"""Games with states and private types, with or without a prior."""

from ludens.formats.documents import TYPED_FORMAT
from ludens.games.trees import Tree
from ludens.games.typed import TypedGame
from ludens.kinds.base import Solver
from ludens.kinds.normal_form import Simultaneous
from ludens.runtime.names import deferred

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
    writers={
        "json": deferred("formats.json_game:write_typed"),
        "game": deferred("formats.language:write_game"),
        "toml": deferred("formats.typed_toml:write_toml"),
    },
    readers={TYPED_FORMAT: deferred("formats.json_game:typed_game_in")},
)
