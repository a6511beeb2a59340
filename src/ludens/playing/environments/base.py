"""What the environments share: agents, spaces, seeding and checks.

Agents are called `player_0`, `player_1` and so on. An illegal action raises `InputError` and
changes nothing. Nothing is rendered.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from gymnasium.spaces import Space

from ludens.runtime.errors import InputError, quoted
from ludens.runtime.streams import settled_seed, stream


class Episodes:
    """Each episode has its own stream, keyed by the last seed and the resets since."""

    render_mode = None
    agents: list[str]

    def _seat(
        self,
        count: int,
        observations: Callable[[int], Space[Any]],
        actions: Callable[[int], Space[Any]],
    ) -> None:
        self.metadata = {"name": f"ludens_{type(self).__name__}", "render_modes": []}
        self.possible_agents = [f"player_{position}" for position in range(count)]
        self._positions = {agent: k for k, agent in enumerate(self.possible_agents)}
        self.observation_spaces = {agent: observations(k) for agent, k in self._positions.items()}
        self.action_spaces = {agent: actions(k) for agent, k in self._positions.items()}
        self.agents = []
        self._seed, self._episode = settled_seed(None), 0

    def observation_space(self, agent: str) -> Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Space[Any]:
        return self.action_spaces[agent]

    def _begin(self, seed: int | None) -> np.random.Generator:
        if seed is not None:
            self._seed, self._episode = settled_seed(seed), 0
        self._episode += 1
        self.agents = self.possible_agents[:]
        return stream(self._seed, "episode", self._episode)

    def _require_play(self) -> None:
        if not self.agents:
            raise InputError("No episode is under way. Call reset() first.")

    def _checked(self, actions: Mapping[str, Any]) -> list[Any]:
        """Everyone's action in a parallel step, refused before anything has changed."""
        self._require_play()
        for agent in self.agents:
            if agent not in actions:
                raise InputError(f"{agent} has no action.")
            if not (space := self.action_spaces[agent]).contains(actions[agent]):
                raise InputError(
                    f"The action {quoted(actions[agent])} of {agent} is not in {space}."
                )
        return [actions[agent] for agent in self.agents]

    def _outcome(self, seen: list[Any], paid: list[float], ended: bool, cut: bool) -> Any:
        """What a parallel step returns."""
        agents, self.agents = self.agents, [] if ended or cut else self.agents
        return (
            dict(zip(agents, seen, strict=True)),
            dict(zip(agents, paid, strict=True)),
            dict.fromkeys(agents, ended),
            dict.fromkeys(agents, cut),
            {agent: {} for agent in agents},
        )

    def _opening(self, seen: list[Any]) -> Any:
        """What a parallel reset returns."""
        return dict(zip(self.agents, seen, strict=True)), {agent: {} for agent in self.agents}
