"""An `OutsideAgent` as the strategy or agent that suits its function."""

from collections.abc import Sequence
from typing import Any

from ludens.games.environments import Feedback, Observation
from ludens.runtime.errors import quoted
from ludens.strategies.adapters import AgentStrategy, as_agent
from ludens.strategies.agents import Agent, BuiltIn, Move, Role, checked_move, mixture
from ludens.strategies.calls.agent import OutsideAgent
from ludens.strategies.calls.caller import Caller, is_outside
from ludens.strategies.calls.journal import digest
from ludens.strategies.calls.ledger import current_ledger
from ludens.strategies.functions import Function, Reactive, reads_observations
from ludens.strategies.stateful import with_own_state
from ludens.strategies.strategy import Named, Strategy, blaming


def strategy_calling(source: Any) -> Strategy:
    """What plays by calling a plain function or an `OutsideAgent`."""
    function = source
    if isinstance(source, OutsideAgent):
        function = source.function
        if source.text:
            from ludens.strategies.text.reader import Reader

            return AgentStrategy(Reader(source))
        if isinstance(function, Named):
            return AgentStrategy(_Consulted(source))
    return AgentStrategy(Reactive(source)) if reads_observations(function) else Function(source)


def whole_strategy(agent: Agent, role: Role) -> list[Sequence[float]]:
    """At each of its observations, the mixture of an agent that has not played yet."""

    def asked(observation: Observation) -> Sequence[float]:
        with blaming(agent, observation.label and f"at {quoted(observation.label)}"):
            move = checked_move(agent, agent.start(role), observation)
        return mixture(move, len(observation.actions))

    observations = role.environment.observations(role.player)
    return (
        current_ledger().each(asked, observations)
        if is_outside(agent)
        else [*map(asked, observations)]
    )


class _Consulted(BuiltIn):
    """An `Agent` or a `Strategy` whose `probabilities` are the costly call.

    The memory is its own, the seed, and a digest of all that it has been shown.
    """

    has_dice = True

    def __init__(self, outside: OutsideAgent) -> None:
        own = with_own_state(outside.function)
        self._agent = own if isinstance(own, Agent) else as_agent(own)
        self.name, self.needs = outside.name, self._agent.needs
        self.caller = Caller(outside, lambda move, _: move)
        self.caller.function = self._move

    def _move(self, memory: Any, observation: Observation) -> Move:
        return checked_move(self._agent, memory, observation)

    def start(self, role: Role) -> tuple[Any, int, str]:
        environment = role.environment
        terms = [getattr(environment, name, None) for name in ("rounds", "continuation", "noise")]
        shown = digest([environment.game.heading(), str(environment.bounds), terms, role.player])
        return self._agent.start(role), role.seed, shown

    def probabilities(self, memory: tuple[Any, int, str], observation: Observation) -> Move:
        own, seed, shown = memory
        return self.caller.move(
            self._move, (own, observation), observation.actions, seed, (shown, observation)
        )

    def update(self, memory: tuple[Any, int, str], feedback: Feedback) -> tuple[Any, int, str]:
        own, seed, shown = memory
        return self._agent.update(own, feedback), seed, digest([shown, repr(feedback)])
