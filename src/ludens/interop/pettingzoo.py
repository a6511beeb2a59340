"""Observations as arrays, and a policy that was trained on them as an agent.

The environments and the agent share the encoding, so the policy sees in any verb what it saw in
training. Neither PettingZoo nor Gymnasium is imported here.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.games.environments import Feedback, Monitoring, Observation, TablePlay, TreePlay
from ludens.games.trees import CHANCE, Tree
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.limits.playing import MAX_MEMORY
from ludens.runtime.options import whole_number
from ludens.strategies.agents import Agent, BuiltIn, Move, Role, as_move, mixture
from ludens.strategies.calls.agent import name_of
from ludens.strategies.calls.caller import Caller
from ludens.strategies.seat import cooperation_first

Bits = NDArray[np.int8]


class PastRounds:
    """The moves of a table's last rounds, one-hot, with an entry for "not played yet"."""

    def __init__(self, shape: Sequence[int], memory: int) -> None:
        self._firsts = np.cumsum([0, *(size + 1 for size in shape)])
        self._bits = np.zeros((memory, self._firsts[-1]), np.int8)
        self._bits[:, self._firsts[1:] - 1] = 1

    def add(self, actions: Any) -> None:
        self._bits[1:], self._bits[0] = self._bits[:-1], 0
        self._bits[0, self._firsts[:-1] + actions] = 1

    def seen_by(self, player: int) -> Bits:
        return np.roll(self._bits, -self._firsts[player], axis=1).ravel()


@lru_cache(maxsize=8)
def tree_sizes(tree: Tree) -> dict[str, int]:
    """The length of each part of an observation."""
    sets = 1 + max(len(tree.sets_of(player)) for player in range(len(tree.players)))
    actions = np.diff(tree.first_moves[: tree.sets_of(CHANCE).start + 1])
    return {"observation": sets, "action_mask": int(actions.max(initial=1))}


def tree_observation(sizes: dict[str, int], seen: Observation | None) -> dict[str, Bits]:
    parts = {name: np.zeros(size, np.int8) for name, size in sizes.items()}
    if seen:
        parts["observation"][seen.number] = parts["action_mask"][: len(seen.actions)] = 1
    else:
        parts["observation"][-1] = 1
    return parts


def from_pettingzoo(policy: Any, *, memory: int = 1) -> Agent:
    """Make an agent from a policy trained in `RepeatedEnvironment` or `TreeEnvironment`.

    Args:
        policy: A function from the environment's observation to an action's position, or to a
            probability for each. Also an object with a `predict` method that gives the position
            first, or an `OutsideAgent` made from such a function.
        memory: The number of past rounds in an observation, as given to `RepeatedEnvironment`.

    Returns:
        An `Agent`, to use wherever a strategy or learner is accepted.

    Example:
        >>> import ludens
        >>> def copier(observation):
        ...     return observation[4]
        >>> ludens.tournament([from_pettingzoo(copier), "always-defect"], rounds=10).payoffs[0, 1]
        np.float64(0.9)
    """
    if hasattr(model := policy, "predict"):
        policy = lambda observation: model.predict(observation)[0]  # noqa: E731
        policy.__name__ = name_of(model)
    return _Trained(policy, whole_number("The memory", memory, 1, MAX_MEMORY))


class _Trained(BuiltIn):
    needs = Monitoring.IMPERFECT
    has_dice = is_memoryless = True  # The second counts only in a tree.

    def __init__(self, policy: Any, memory: int) -> None:
        self.caller, self._rounds = Caller(policy, _move), memory
        self.name = self.caller.agent.name

    def start(self, role: Role) -> "_Memory":
        if isinstance(role.environment, TreePlay):
            return _Memory(role)
        if isinstance(role.environment, TablePlay):
            return _TableMemory(role, self._rounds)
        raise InputError("a PettingZoo policy plays tables and trees, and this game is neither")

    def probabilities(self, memory: "_Memory", observation: Observation) -> Move:
        encoded, order = memory.shown(observation)
        labels = tuple(observation.actions[k] for k in order)
        moment = memory.role.seed, memory.steps
        move = self.caller.move(self.caller.function, (encoded,), labels, moment)
        chances = mixture(move, len(order))
        return as_move([chances[k] for k in np.argsort(order)])

    def update(self, memory: "_Memory", feedback: Feedback) -> "_Memory":
        memory.add(feedback)
        return memory


class _Memory:
    """In a tree."""

    def __init__(self, role: Role) -> None:
        self.role, self.steps = role, 0

    def shown(self, observation: Observation) -> tuple[Any, Sequence[int]]:
        """The environment's observation, and the position in the game of each of its actions."""
        sizes = tree_sizes(self.role.environment.game)
        return tree_observation(sizes, observation), range(len(observation.actions))

    def add(self, feedback: Feedback) -> None:
        self.steps += 1


class _TableMemory(_Memory):
    """The environment lists the cooperative action first, which the game may not."""

    def __init__(self, role: Role, rounds: int) -> None:
        super().__init__(role)
        game = role.environment.game
        pairs = zip(game.actions, cooperation_first(game).actions, strict=True)
        self._orders = [[*map(ours.index, theirs)] for ours, theirs in pairs]
        self._past = PastRounds(game.shape, rounds)

    def shown(self, observation: Observation) -> tuple[Any, Sequence[int]]:
        return self._past.seen_by(self.role.player), self._orders[self.role.player]

    def add(self, feedback: Any) -> None:
        super().add(feedback)
        self._past.add([*map(list.index, self._orders, feedback.actions)])


def _move(reply: Any, actions: tuple[str, ...]) -> Move:
    """A position, or probabilities, of which those of masked actions are left out."""
    numbers = np.asarray(reply.tolist() if hasattr(reply, "tolist") else reply).ravel()
    if numbers.dtype.kind in "iu" and numbers.size == 1 and 0 <= numbers[0] < len(actions):
        return int(numbers[0])
    if numbers.dtype.kind in "iuf" and numbers.size >= len(actions):
        legal = numbers[: len(actions)].astype(float)
        # Single precision is as close as a network's probabilities come to a sum of 1.
        if numbers.min() >= 0 and abs(numbers.sum() - 1) < 1e-4 and legal.any():
            return as_move((legal / legal.sum()).tolist())
    raise InputError(
        f"it returned {quoted(reply)} instead of a position below {len(actions)}, or probabilities"
    )
