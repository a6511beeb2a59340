"""A game tree as a turn-based environment."""

from typing import Any

import numpy as np
from gymnasium.spaces import Box, Dict, Discrete
from pettingzoo import AECEnv

from ludens.games.environments import Actions, TreePlay
from ludens.interop.pettingzoo import tree_observation, tree_sizes
from ludens.library import load_tree
from ludens.playing.environments.base import Episodes
from ludens.runtime.errors import InputError, quoted


class TreeEnvironment(Episodes, AECEnv):  # type: ignore[misc]
    """One play of a tree. The environment makes chance's moves.

    The mover observes its information set and nothing else: ``observation`` is 1 at the set's
    position among its own, and ``action_mask`` marks the positions of the set's actions. Its info
    has the set's ``label`` and ``actions``. Everyone else has a 1 in the last place. All payoffs
    come at the end, since one on the way could tell a player more than the set does.
    """

    def __init__(self, game: Any, *, kind: str | None = None) -> None:
        self.game = tree = load_tree(game, kind=kind)
        self._rules = TreePlay(tree)
        self._sizes = parts = tree_sizes(tree)
        self._seat(
            len(tree.players),
            lambda _: Dict({name: Box(0, 1, (size,), np.int8) for name, size in parts.items()}),
            lambda _: Discrete(parts["action_mask"]),
        )

    def reset(self, seed: int | None = None, options: Any = None) -> None:
        self._draws = iter(self._begin(seed).random, None)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self._skip_agent_selection = None
        self._state = self._rules.start(self._draws)
        self._show(ended=False)
        if not any(self._seen):  # Chance has ended the game already.
            self._move((None,) * len(self.agents))

    def observe(self, agent: str) -> dict[str, Any]:
        return tree_observation(self._sizes, self._seen[self._positions[agent]])

    def step(self, action: Any) -> None:
        self._require_play()
        if not any(self._seen):
            self._was_dead_step(action)
            return
        agent = self.agent_selection
        legal = len(self.infos[agent]["actions"])
        if not self.action_spaces[agent].contains(action) or action >= legal:
            raise InputError(
                f"{agent} has the actions 0 to {legal - 1} here, not {quoted(action)}."
            )
        self._move(tuple(None if seen is None else int(action) for seen in self._seen))

    def _move(self, actions: Actions) -> None:
        self._state, feedback = self._rules.step(self._state, actions, self._draws)
        self._show(ended=feedback[0].ended)
        if feedback[0].ended:
            self.rewards = {
                agent: float(feedback[k].payoff) for agent, k in self._positions.items()
            }
            self.terminations = dict.fromkeys(self.agents, True)
            self._accumulate_rewards()

    def _show(self, *, ended: bool) -> None:
        self._seen = [None] * len(self.agents) if ended else self._rules.observe(self._state)
        self.infos: dict[str, dict[str, Any]] = {
            agent: {"label": seen.label, "actions": seen.actions} if seen else {}
            for agent, seen in zip(self.agents, self._seen, strict=True)
        }
        self.agent_selection = next(filter(self.infos.get, self.agents), self.agents[0])
