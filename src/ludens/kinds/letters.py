"""Games whose parameters are left as letters."""

from ludens.games.letters import GameWithLetters
from ludens.kinds.base import Kind, Solver

_CONCEPTS = (
    "nash",
    "subgame-perfect",
    "ess",
    "safety-level",
    "minimax-regret",
    "competitive-ratio",
)
_SOLVERS = {
    name: Solver("letters.cases:letter_cases", ("assume", "symmetric"), {"concept": name})
    for name in _CONCEPTS
}

KIND = Kind(
    "a game with free letters",
    GameWithLetters,
    solvers={
        **_SOLVERS,
        "backward-induction": _SOLVERS["subgame-perfect"],
        "nash-bargaining": Solver(
            "bargaining.real_choices:bargaining_cases", ("disagreement", "assume")
        ),
    },
)
