"""Moves at once after finite private draws, as a game between the players' types (Selten 1975)."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from ludens.equilibria.continuous.best_replies import Mover, Stage
from ludens.equilibria.continuous.plays import Case, Known, Play, rule_of
from ludens.equilibria.continuous.subgames import Subgame
from ludens.games.description import Move
from ludens.games.formulas import ONE, UNMADE, ZERO, Formula, make, name, substituted
from ludens.games.written import states
from ludens.numerics.real_algebra.formulas import Exactly
from ludens.numerics.real_algebra.reals import Intractable
from ludens.runtime.limits.language import MAX_AGENT_STATES

# What a player knows of the draws.
Type = tuple[tuple[str, Formula], ...]


class AgentForm:
    """Each type has its own copy of the player's moves.

    Attributes:
        states: Each one's probability, or None without a prior; its draws; and in it the payoffs.
        types: For each move, the name of each type's copy.
    """

    def __init__(self, game: Subgame) -> None:
        self.game, twins = game, dict(game.twins)
        self.types: dict[str, dict[Type, str]] = {move.name: {} for move in game.choices}
        self.states: list[tuple[Formula | None, Mapping[str, Formula], list[Formula]]] = []
        self.moves: dict[tuple[int, Type], dict[str, Move]] = {}
        self.possible: dict[tuple[int, Type], list[int]] = {}
        for history, path in states(game.draws):
            if len(self.states) == MAX_AGENT_STATES:
                raise Intractable("the draws can fall in too many ways")
            values = {draw.name: history.values.get(draw.name, UNMADE) for draw in game.draws}
            chances = [own.chances[k] for own, k in path if own.chances]
            chance = make("*", ONE, *chances) if len(chances) == len(path) else None
            if chance is None or chance.names or chance.value != 0:
                self._add(chance, values, twins)
        self.twins = {
            copy: self.types[twins[move]][tuple((twins.get(k, k), v) for k, v in kind)]
            for move in twins.keys() & self.types.keys()
            for kind, copy in self.types[move].items()
        }

    def _add(
        self, chance: Formula | None, draws: dict[str, Formula], twins: Mapping[str, str]
    ) -> None:
        values, seen = dict(draws), dict[int, Type]()
        lines = Counter(move.name for move in self.game.choices)
        for move, knows in zip(self.game.choices, self.game.knowledge, strict=True):
            if lines[move.name] > 1 and (when := move.given(values).when) is not ONE:
                if when is not ZERO:
                    raise Intractable(f"the set of {move.name} depends on a move that nobody sees")
                values.setdefault(move.name, UNMADE)
                continue
            player = self.game.players.index(str(move.owner))
            kind = tuple(own for own in draws.items() if own[0] in knows | move.needs)
            if seen.setdefault(player, kind) != kind:
                raise Intractable(f"{move.owner} learns of a draw between moves that nobody sees")
            copy = self.types[move.name].setdefault(
                kind, f"{move.name} #{len(self.types[move.name])}"
            )
            if move.name not in twins:
                self.moves.setdefault((player, kind), {})[copy] = replace(
                    move.given(values), name=copy
                )
            values[move.name] = name(copy)
        for agent in seen.items():
            self.possible.setdefault(agent, []).append(len(self.states))
        self.states.append((chance, draws, [substituted(own, values) for own in self.game.payoffs]))

    def mean(self, player: int, among: Sequence[int]) -> Formula:
        """The player's payoff in these states, weighted by their probabilities."""
        return make("+", *(self.states[k][2][player] * self.states[k][0] for k in among))

    def stage(self, *, has_prior: bool = True) -> Stage:
        """Without a prior a mover's formula only shows on what its payoff depends."""
        movers = []
        for position, (agent, moves) in enumerate(self.moves.items()):
            among = self.possible[agent]
            payoff = (
                self.mean(agent[0], among)
                if has_prior
                else make("min", *(self.states[k][2][agent[0]] for k in among))
            )
            movers.append((agent[0], Mover(position, tuple(moves.values()), payoff)))
        # The last movers need no sweep, so the player with the most types goes last.
        counts = [player for player, _ in movers]
        return Stage(
            [own for _, own in sorted(movers, key=lambda own: (counts.count(own[0]), own[0]))],
            self.twins,
        )

    def rules(self, play: Play, known: Known) -> dict[str, Any]:
        """Each move as a function of what the mover knows."""
        value = Exactly(known)
        return {
            move: rule_of(
                [
                    Case(
                        play.choices[copy], {k: None if v is UNMADE else value(v) for k, v in kind}
                    )
                    for kind, copy in copies.items()
                ]
            )
            for move, copies in self.types.items()
        }
