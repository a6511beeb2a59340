"""One group's round, worked out afresh from its moves so far.

Chance and the robots draw from streams keyed by the group and the round. So nothing is kept between
calls, and the same moves always give the same deal.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import count
from typing import Any

from ludens.games.environments import Environment
from ludens.games.labels import amount_label
from ludens.games.real_play import Situation
from ludens.playing.classes.robots import EQUILIBRIUM, agents_for, equilibrium_action, random_action
from ludens.playing.classes.seats import environment_of, is_real, told, topic_of
from ludens.results.values import number_text
from ludens.runtime.budget import current_budget
from ludens.runtime.errors import InputError
from ludens.runtime.streams import pick, stream_key
from ludens.strategies.agents import Role, checked_move

# For each seat, its moves in order: a position, a number as text, or None for a robot to choose.
Moves = Sequence[Sequence[int | str | None]]


def _draws(*task: Any) -> Iterator[float]:
    return ((stream_key(*task, k) >> 11) / 2**53 for k in count())


class Dealer:
    """Deals a game to any number of groups.

    Args:
        robot: ``"equilibrium"``, or the name of a strategy or learner.
        equilibrium: In a finite game its mixtures, by seat and observation, and otherwise itself.
    """

    def __init__(self, game: Any, robot: str, equilibrium: Any) -> None:
        self.environment: Environment = environment_of(game)
        self.robot, self.equilibrium = robot, equilibrium
        is_finite = not is_real(self.environment)
        self.agents = agents_for(self.environment, robot, equilibrium) if is_finite else []

    def deal(self, key: int, rounds: Sequence[Moves], absent: Sequence[int], first: int) -> Any:
        """How the last of these rounds stands: `decisions`, and then `prompts` or `payoffs`.

        Args:
            key: The group's seed.
            absent: The seats for which robots move.
            first: The number of the first of these rounds.
        """
        group = _Group(self, key)
        for number, moves in enumerate(rounds[:-1], first):
            with suppress(InputError):  # That round was void.
                group.played(number, moves, range(len(moves)))
        try:
            return group.played(first + len(rounds) - 1, rounds[-1], absent)
        except InputError as error:
            seats = self.environment.players
            return {
                "decisions": group.decisions,
                "payoffs": [None] * len(seats),
                "void": str(error),
            }


@dataclass
class _Group:
    dealer: Dealer
    key: int

    def __post_init__(self) -> None:
        self.environment, self.state = self.dealer.environment, None
        self.decisions: list[list[dict[str, Any]]] = []
        self.memories = [
            agent.start(Role(self.environment, seat, stream_key(self.key, seat) >> 32))
            for seat, agent in enumerate(self.dealer.agents)
        ]

    def played(self, number: int, moves: Moves, absent: Sequence[int]) -> dict[str, Any]:
        environment, chance, away = self.environment, _draws(self.key, number), set(absent)
        self.decisions = [[] for _ in moves]
        made = self.decisions
        if self.state is None or not environment.endless:
            self.state = environment.start(chance)
        payoffs: list[Any] = [Fraction(0)] * len(moves)
        while True:
            current_budget().check()
            observed = environment.observe(self.state)
            movers = {seat: seen for seat, seen in enumerate(observed) if seen}
            asked = [s for s in movers if len(made[s]) == len(moves[s]) and s not in away]
            if asked:
                prompts = [[seat, self._prompt(seat, movers[seat])] for seat in asked]
                return {"decisions": made, "prompts": prompts}
            actions: list[Any] = [None] * len(moves)
            for seat, seen in movers.items():
                turn = len(made[seat])
                given = moves[seat][turn] if turn < len(moves[seat]) else None
                draw = next(_draws(self.key, number, "robot", seat, turn))
                actions[seat] = self._action(seat, seen, given, draw)
                made[seat].append(self._decision(seat, seen, actions[seat], draw))
            self.state, feedback = environment.step(self.state, tuple(actions), chance)
            for seat, agent in enumerate(self.dealer.agents):
                shown = feedback[seat].under(agent.needs)
                self.memories[seat] = agent.update(self.memories[seat], shown)
            payoffs = [own + seen.payoff for own, seen in zip(payoffs, feedback, strict=True)]
            if environment.endless or feedback[0].ended:
                return {"decisions": made, "payoffs": [_finite(own) for own in payoffs]}

    def _action(self, seat: int, seen: Any, given: int | str | None, draw: float) -> Any:
        if not isinstance(seen, Situation):
            # It is asked even when a student moves, since a learner notes where it has been.
            move = checked_move(self.dealer.agents[seat], self.memories[seat], seen)
            own = move if isinstance(move, int) else pick(move, draw)
            return own if given is None else given
        if given is not None:
            return Fraction(given) if isinstance(given, str) else given
        action = self._par(seat, seen, draw) if self.dealer.robot == EQUILIBRIUM else None
        return random_action(seen, draw) if action is None else action

    def _par(self, seat: int, seen: Situation, draw: float) -> Any:
        equilibrium = self.dealer.equilibrium
        return equilibrium and equilibrium_action(self.environment, equilibrium, seat, seen, draw)

    def _prompt(self, seat: int, seen: Any) -> dict[str, Any]:
        prompt = {"known": told(self.environment, seat, seen), "actions": seen.actions}
        if isinstance(seen, Situation):
            low, high = (
                None if end is None else amount_label(end) for end in (seen.low, seen.high)
            )
            prompt |= {"name": seen.move, "low": low, "high": high}
        return prompt

    def _decision(self, seat: int, seen: Any, action: Any, draw: float) -> dict[str, Any]:
        """`par` is what the equilibrium chooses in a situation that no table could list."""

        def shown(own: Any) -> Any:
            return seen.actions[own] if seen.actions else float(own)

        decision = {"topic": topic_of(seen), "observation": seen.label}
        if seen.actions:
            decision |= {"move": action, "choice": seen.actions[action]}
        else:
            text = number_text(action, decimal=True).removeprefix("≈")
            decision |= {"move": str(action), "choice": text, "amount": float(action)}
        if isinstance(seen, Situation):
            par = self._par(seat, seen, draw)
            decision |= {"given": seen.given, "par": None if par is None else shown(par)}
        return decision


def _finite(payoff: Any) -> float:
    if abs(payoff) > 10**100:
        raise InputError("A payoff is too large to count.")
    return float(payoff)
