"""The one protocol for whatever plays, and the one plain loop that plays it.

An agent returns probabilities and the caller holds its memory. The kernels for machines and
learners are fast paths of this loop, which is their oracle.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count
from typing import Any, NamedTuple

from ludens.games.environments import (
    Actions,
    Draws,
    Environment,
    Feedback,
    Monitoring,
    Observation,
)
from ludens.runtime.budget import Stopped, current_budget
from ludens.runtime.streams import pick, stream
from ludens.strategies.base import fault

# One action for certain, or the chance of each.
Move = int | Sequence[float]

_DRAWS_AT_ONCE = 512
_STEPS_PER_CHECK = 4


@dataclass(frozen=True)
class Role:
    """An agent's place in one run.

    Attributes:
        seed: A number that differs between runs, for an agent with dice of its own.
    """

    environment: Environment
    player: int
    seed: int = 0


class Agent:
    """Something that plays. The object itself never changes during play.

    Attributes:
        needs: How much of each step it is shown.
    """

    name: str = ""
    needs: Monitoring = Monitoring.STRICTLY_IMPERFECT

    def start(self, role: Role) -> Any:
        """The memory before the first step. Raise `InputError` if the game does not suit."""
        return None

    def probabilities(self, memory: Any, observation: Observation) -> Move:
        """The chance of each action. Asking again gives the same answer."""
        raise NotImplementedError

    def update(self, memory: Any, feedback: Feedback) -> Any:
        """The memory after a step, whether or not the agent moved in it."""
        return memory


class Step(NamedTuple):
    """One step of play, with an entry for each player. The next step replaces the `memories`."""

    state: Any
    moves: Sequence[Move | None]
    chosen: Actions
    feedback: Sequence[Feedback]
    memories: list[Any]


def uniform_draws(seed: int, *task: str | int) -> Draws:
    generator = stream(seed, *task)
    return chain.from_iterable(generator.random(_DRAWS_AT_ONCE).tolist() for _ in count())


def play(
    environment: Environment, agents: Sequence[Agent], draws: Draws, seeds: Sequence[int] = ()
) -> Iterator[Step]:
    """Steps without end. Each takes a draw for every player, and then the environment's own."""
    budget, seats = current_budget(), list(enumerate(agents))
    number, asked = 1, None
    try:
        memories = []
        for player, asked in seats:
            memories.append(asked.start(Role(environment, player, seeds[player] if seeds else 0)))
        state = environment.start(draws)
        for number in count(1):
            if number % _STEPS_PER_CHECK == 1:
                budget.check()
            moves: list[Move | None] = []
            chosen: list[int | None] = []
            for (player, asked), seen in zip(seats, environment.observe(state), strict=True):
                move = None if seen is None else asked.probabilities(memories[player], seen)
                draw = next(draws)
                moves.append(move)
                chosen.append(move if move is None or isinstance(move, int) else pick(move, draw))
            asked, actions = None, tuple(chosen)
            after, feedback = environment.step(state, actions, draws)
            for player, asked in seats:
                shown = _monitored(feedback[player], asked.needs)
                memories[player] = asked.update(memories[player], shown)
            asked = None
            yield Step(state, moves, actions, feedback, memories)
            state = after
    except Stopped:
        raise
    except Exception as error:
        if asked is None:
            raise
        raise fault(asked.name, f"in round {number}", error) from error


def _monitored(feedback: Feedback, monitoring: Monitoring) -> Feedback:
    if monitoring is Monitoring.PERFECT:
        return feedback
    return Feedback(*feedback[:2], feedback.actions if monitoring else (), (), *feedback[4:])
