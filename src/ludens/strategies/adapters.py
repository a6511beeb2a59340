"""A `Strategy` as an `Agent`, and an `Agent` as a `Strategy`, in a table for two players."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

from ludens.games import NormalForm
from ludens.games.environments import (
    Environment,
    Feedback,
    MatchPlay,
    Monitoring,
    Observation,
    TablePlay,
)
from ludens.runtime.budget import Stopped
from ludens.runtime.errors import InputError
from ludens.strategies.agents import Agent, BuiltIn, Move, Role, as_move, checked_move, mixture
from ludens.strategies.seat import Seat, cooperation_first
from ludens.strategies.strategy import Machine, Strategy, blaming, distribution

_REMEMBERED_ANSWERS = 256


class Foreign(Strategy):
    """Runs code that was not written as a strategy, and checks its answers."""

    transparent = False

    def move(self, memory: Any, seat: Seat) -> Move:
        raise NotImplementedError

    def probabilities(self, memory: Any, seat: Seat) -> Sequence[float]:
        return mixture(self.move(memory, seat), len(seat.actions))

    def hidden_state(self, memory: Any) -> Any:
        """All that the code keeps between matches, or None if that is not known or it threw dice.

        Args:
            memory: That with which the last match ended, or None before the first.
        """
        raise NotImplementedError


def why_opaque(strategy: Strategy) -> str:
    """Why a strategy that is not `transparent` has no list of states, to follow its name."""
    if isinstance(strategy, Foreign):
        return "is a function of the whole history, so ludens cannot list its states"
    return "has hidden state or draws its own random numbers"


class Adapted(BuiltIn):
    """An agent that is also a `strategy`, which the engines for tables may play instead."""

    def __init__(self, strategy: Strategy) -> None:
        self.strategy, self.name = strategy, strategy.name


class Versatile(Adapted):
    """Hands the play to whichever agent suits the environment."""

    def suited(self, environment: Environment) -> Agent:
        raise NotImplementedError

    def start(self, role: Role) -> tuple[Agent, Any]:
        agent = self.suited(role.environment)
        return agent, agent.start(role)

    def probabilities(self, memory: tuple[Agent, Any], observation: Observation) -> Move:
        return memory[0].probabilities(memory[1], observation)

    def update(self, memory: tuple[Agent, Any], feedback: Feedback) -> tuple[Agent, Any]:
        return memory[0], memory[0].update(memory[1], feedback)


class _Seated:
    """A strategy's memory and seat. `swaps` says whose two actions the seat has the other way."""

    __slots__ = ("memory", "other", "seat", "size", "swaps")

    def __init__(self, memory: Any, seat: Seat, swaps: tuple[bool, bool]) -> None:
        self.memory, self.seat, self.swaps = memory, seat, swaps
        self.size, self.other = len(seat.actions), 1 - seat.player


class StrategyAgent(Adapted):
    """Plays a strategy. Unless it `knows_game`, the strategy is told only the actions' labels."""

    needs = Monitoring.IMPERFECT

    def __init__(self, strategy: Strategy, *, knows_game: bool = True) -> None:
        super().__init__(strategy)
        self.has_dice, self._knows_game = not strategy.transparent, knows_game

    def start(self, role: Role) -> _Seated:
        known, actions = _seat(role.environment, role.player), role.environment.game.actions
        labels, game = (
            (known.actions, known.other_actions),
            known.game if self._knows_game else None,
        )
        seat = Seat(*labels, game, known.player, known.rounds, known.trembles, role.seed)
        swaps = seat.actions != actions[role.player], seat.other_actions != actions[1 - role.player]
        try:
            return _Seated(self.strategy.start(seat), seat, swaps)
        except InputError as error:
            if self._knows_game:
                raise
            reason = str(error).rstrip(".")
            raise InputError(f"{reason} (only perfect monitoring shows it the game)") from None

    def probabilities(self, memory: _Seated, observation: Observation) -> Move:
        chances = self.strategy.probabilities(memory.memory, memory.seat)
        return strategy_move(chances, memory.size, swapped=memory.swaps[0])

    def update(self, memory: _Seated, feedback: Any) -> _Seated:
        own, other = memory.swaps
        # One that is shown no moves takes no notice of them.
        answer = feedback.actions[memory.other] ^ other if feedback.actions else 0
        memory.memory = self.strategy.update(
            memory.memory, feedback.action ^ own, answer, memory.seat
        )
        return memory

    def machine(self, memory: _Seated) -> Machine | None:
        """The strategy's machine, if it has one, with the actions in the environment's order."""
        # A fault after some history is reported if play leads there.
        with suppress(InputError, Stopped):
            if machine := self.strategy.machine(memory.seat):
                own, other = (slice(None, None, -1 if swap else 1) for swap in memory.swaps)
                return Machine(machine.outputs[:, own], machine.transitions[:, own, other])
        return None


def strategy_move(probabilities: Iterable[float], size: int, *, swapped: bool = False) -> Move:
    """A strategy's answer, refused unless it is a distribution over so many actions."""
    chances = tuple(probabilities)
    try:
        return _move(size, swapped, *chances)
    except TypeError:  # Some number in it cannot be hashed.
        return _move(size, swapped, *map(float, chances))


@lru_cache(maxsize=_REMEMBERED_ANSWERS)
def _move(size: int, swapped: bool, *chances: float) -> Move:
    checked = distribution(chances, size)
    return as_move(checked[::-1] if swapped else checked)


@lru_cache(maxsize=16)
def _seat(environment: Environment, player: int) -> Seat:
    if not isinstance(environment, TablePlay):
        raise InputError(
            "it plays a repeated payoff table, and this game has no table to repeat. Use a "
            "learner such as q-learning, a policy, or a function of one observation"
        )
    if (players := len(environment.players)) != 2:
        raise InputError(f"it plays games for two, and this one is for {players}")
    if isinstance(environment, MatchPlay):
        game, trembles = environment.game, environment.noise > 0
        return Seat.at(game, player, rounds=environment.rounds, trembles=trembles)
    # Strategies take the first of two actions for C.
    return Seat.at(cooperation_first(environment.game), player, trembles=False)


class AgentStrategy(Strategy):
    """An agent in a strategy's seat, where it is shown the cells that are played."""

    transparent = False

    def __init__(self, agent: Agent) -> None:
        self.agent, self.name = agent, agent.name

    def start(self, seat: Seat) -> tuple[TablePlay, Any]:
        if seat.game is None:
            raise InputError("it needs to see payoffs, and none were given")
        table = _table(seat.game)
        return table, self.agent.start(Role(table, seat.player, seat.seed))

    def probabilities(self, memory: tuple[TablePlay, Any], seat: Seat) -> Sequence[float]:
        seen = memory[0].observe(None)[seat.player]
        return mixture(checked_move(self.agent, memory[1], seen), len(seat.actions))

    def update(
        self, memory: tuple[TablePlay, Any], own: int, other: int, seat: Seat
    ) -> tuple[TablePlay, Any]:
        feedback = memory[0].feedback((other, own) if seat.player else (own, other))[seat.player]
        return memory[0], self.agent.update(memory[1], feedback.under(self.agent.needs))


@lru_cache(maxsize=8)
def _table(game: NormalForm) -> TablePlay:
    return TablePlay(game)


def as_agent(strategy: Strategy) -> Agent:
    """What plays exactly as the strategy does, in a table for two."""
    if isinstance(strategy, AgentStrategy):
        return strategy.agent.named(strategy.name)
    return StrategyAgent(strategy)


def as_strategy(agent: Agent) -> Strategy:
    """The strategy, learner or function that the agent was made from, or else the agent seated."""
    if not isinstance(agent, Adapted):
        return AgentStrategy(agent)
    return agent.strategy if agent.strategy.name == agent.name else agent.strategy.named(agent.name)


def admitted(agent: Agent, environment: Environment, player: int, monitoring: Monitoring) -> Agent:
    """The agent as it plays under the monitoring. One that cannot play there is refused."""
    role, name = Role(environment, player), agent.name
    with blaming(name):
        if isinstance(agent, Versatile):
            agent = agent.suited(environment).named(name)
        if isinstance(agent, StrategyAgent) and monitoring < Monitoring.PERFECT:
            agent = StrategyAgent(agent.strategy, knows_game=False).named(name)
        memory = agent.start(role)
    if isinstance(agent, StrategyAgent) and agent.needs > monitoring:
        machine = agent.machine(memory)
        if machine and (machine.transitions == machine.transitions[:, :, :1]).all():
            agent.needs = Monitoring.STRICTLY_IMPERFECT
    monitoring.require(agent.needs, name)
    return agent
