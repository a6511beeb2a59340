"""All the moves of a game as one planner's, who seeks what is best for the players together."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from ludens.equilibria.continuous.groups import like_twins
from ludens.equilibria.continuous.nash import continuous_equilibria
from ludens.equilibria.continuous.records import ContinuousEquilibrium
from ludens.games.continuous import ContinuousGame
from ludens.games.description import Description, Move, numbered
from ludens.games.formulas import ONE, Formula, make, name, substituted
from ludens.runtime.errors import InputError
from ludens.runtime.limits.language import MAX_SWEPT


@dataclass(frozen=True)
class Joint:
    """The moves that are left to choose, and the payoffs as formulas in them.

    Attributes:
        sizes: How many players earn each payoff.
        sources: For each move of the game, the move that settles it.
    """

    moves: tuple[Move, ...]
    payoffs: tuple[Formula, ...]
    sizes: tuple[Formula, ...]
    sources: Mapping[str, str]

    @classmethod
    def apart(cls, whole: Description) -> "Joint":
        """Every player may play differently."""
        game = whole.one_by_one()
        sources = {move.name: move.name for move in game.moves}
        return cls(game.moves, (*game.payoffs.values(),), (ONE,) * len(game.payoffs), sources)

    @classmethod
    def alike(cls, whole: Description) -> "Joint":
        """Like players play alike, and there is one payoff for each group."""
        game = whole.in_classes({group: [size] for group, size in whole.groups.items()})
        twins = like_twins(game)
        copied = {twin: name(own) for twin, own in twins.items()}
        names = {
            move.name: numbered(move.name, 0) if move.owner in whole.groups else move.name
            for move in whole.moves
        }
        return cls(
            tuple(move for move in game.moves if move.name not in twins),
            tuple(substituted(own, copied) for own in game.payoffs.values()),
            tuple(whole.groups.get(owner, ONE) for owner in whole.payoffs),
            {move: twins.get(own, own) for move, own in names.items()},
        )

    @property
    def total(self) -> Formula:
        return make("+", *(n * own for n, own in zip(self.sizes, self.payoffs, strict=True)))

    def spelled(self, choices: Mapping[str, Any]) -> dict[str, Any]:
        """The value of each of the game's moves that is made."""
        return {move: choices[own] for move, own in self.sources.items() if own in choices}


def planner_game(
    moves: Sequence[Move], objective: Formula, payoffs: Sequence[Formula] = ()
) -> Description:
    """One player makes all the moves. Players who have none follow, to receive the payoffs."""
    own = tuple(replace(move, owner="Planner", knows=()) for move in moves)
    others = {f"Player{k}": payoff for k, payoff in enumerate(payoffs)}
    return Description(own, {"Planner": objective, **others})


def best_play(
    moves: Sequence[Move], objective: Formula, payoffs: Sequence[Formula] = ()
) -> ContinuousEquilibrium | None:
    """An equilibrium of the `planner_game`, or None if no maximum is found."""
    if sum(own.is_real for own in moves) > MAX_SWEPT + 1:
        return None
    with suppress(InputError):
        game = ContinuousGame(planner_game(moves, objective, payoffs))
        solution = continuous_equilibria(game, method="pure")
        if solution.equilibria and not solution.details.grid:
            return max(solution.equilibria, key=lambda own: own.payoffs[0])
    return None


def best_choices(moves: Sequence[Move], objective: Formula) -> Mapping[str, Any]:
    return found.choices if (found := best_play(moves, objective)) else {}


def typed_choices(choices: Mapping[str, Any]) -> dict[str, Any]:
    """As a user would give them: a root is its formula, or a plain float if it has none."""
    return {
        move: getattr(own, "formula", None) or (float(own) if isinstance(own, float) else own)
        for move, own in choices.items()
    }
