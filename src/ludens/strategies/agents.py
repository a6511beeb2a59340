"""The one protocol for whatever plays, and the one plain loop that plays it.

An agent returns probabilities and the caller holds its memory. The kernels for machines and
learners are fast paths of this loop, which is their oracle.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, count, repeat
from numbers import Integral
from typing import Any, ClassVar, NamedTuple

from ludens.games.environments import (
    Actions,
    Draws,
    Environment,
    Feedback,
    Monitoring,
    Observation,
)
from ludens.runtime.budget import Stopped, current_budget
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.streams import pick, stream
from ludens.strategies.strategy import Named, distribution, fault

# One action for certain, or the chance of each.
Move = int | Sequence[float]

# Many matches are short.
_FIRST_DRAWS, _DRAWS_AT_ONCE = (64, 256), 1_024
_STEPS_PER_CHECK = 4
_REMEMBERED_STEPS = 1_024


def as_move(chances: Sequence[float]) -> Move:
    """The action itself where it is certain, which tells the caller that nothing is sampled."""
    return chances.index(1) if 1 in chances else tuple(map(float, chances))


def mixture(move: Move, size: int) -> Sequence[float]:
    """The chance of each of so many actions."""
    return tuple(float(a == move) for a in range(size)) if isinstance(move, int) else move


@dataclass(frozen=True)
class Role:
    """An agent's place in one run.

    Attributes:
        environment: The rules of play, with the `game` and its `players`.
        player: The agent's position among the players, from 0.
        seed: A number that differs between runs, for an agent that draws random numbers.
        ask: For an agent that needs `Monitoring.MIXTURES`, the move that another player is about
            to make at an observation.
        is_once: Whether the game is played a single time, and the players know it.
    """

    environment: Environment
    player: int
    seed: int = 0
    ask: Callable[[int, Observation], Move] | None = None
    is_once: bool = False


class Agent(Named):
    """Subclass this to write a player for any game.

    `start` returns its memory, `probabilities` chooses a move from the memory, and `update` returns
    the next memory. If its methods assign to `self`, each seat is played by a copy. Lists and
    tables that it never resets are shared by the copies.

    Attributes:
        name: Its name in results.
        needs: What it is shown after a step. By default that is its own action and payoff.
            `Monitoring.IMPERFECT` adds everyone's actions, and `PERFECT` their payoffs too.
        has_dice: Whether it may draw random numbers of its own.

    Example:
        >>> class Restless(Agent):
        ...     "Moves on to its next action whenever it is paid nothing."
        ...     def start(self, role):
        ...         return 0
        ...     def probabilities(self, memory, observation):
        ...         return memory % len(observation.actions)
        ...     def update(self, memory, feedback):
        ...         return memory + (feedback.ended and feedback.payoff <= 0)
        >>> Restless().name
        'Restless'
    """

    needs: Monitoring = Monitoring.STRICTLY_IMPERFECT
    has_dice: bool = True
    # Whether its answers are used unchecked.
    trusted: ClassVar[bool] = False

    def start(self, role: Role) -> Any:
        """The memory before the first step. The `role` has the agent's position as `player`, the
        game as `environment.game`, and a `seed`. Raise `InputError` if the game does not suit.
        """
        return None

    def probabilities(self, memory: Any, observation: Observation) -> Move:
        """The chance of each action, or one action's position. Asking again gives the same. The
        `observation` has the open `actions`, and the `label` and `number` of the information set
        or state.
        """
        raise NotImplementedError("an agent must define probabilities(memory, observation)")

    def update(self, memory: Any, feedback: Feedback) -> Any:
        """The memory after a step. The `feedback` has the agent's `action` (None if it did not
        move) and `payoff`, whether the play has `ended`, and the `following` observation. It has
        everyone's `actions` and `payoffs` if the agent `needs` them.
        """
        return memory


class BuiltIn(Agent):
    """An agent of this package, whose answers need no check."""

    has_dice = False
    trusted = True
    # Whether its move depends on nothing but the observation.
    is_memoryless = False


def checked_move(agent: Agent, memory: Any, observation: Observation) -> Move:
    """The agent's move, refused unless it is one of the actions or a distribution over them."""
    move: Any = agent.probabilities(memory, observation)
    size = len(observation.actions)
    if isinstance(move, Integral) and 0 <= int(move) < size:
        return int(move)
    if move is None or isinstance(move, str | Integral | float):
        raise InputError(
            f"it returned {quoted(move)} instead of {size} probabilities or a position below {size}"
        )
    return as_move(distribution(move, size))


class Step(NamedTuple):
    """One step of play, with an entry for each player. The next step replaces the `memories`."""

    state: Any
    moves: Sequence[Move | None]
    chosen: Actions
    feedback: Sequence[Feedback]
    memories: list[Any]


def uniform_draws(seed: int, *task: str | int) -> Draws:
    generator = stream(seed, *task)
    sizes = chain(_FIRST_DRAWS, repeat(_DRAWS_AT_ONCE))
    return chain.from_iterable(generator.random(size).tolist() for size in sizes)


def play(
    environment: Environment, agents: Sequence[Agent], draws: Draws, seeds: Sequence[int] = ()
) -> Iterator[Step]:
    """Steps without end. Each takes a draw for every player, and then the environment's own."""
    yield from map(Step._make, bare_steps(environment, agents, draws, seeds))


def bare_steps(
    environment: Environment,
    agents: Sequence[Agent],
    draws: Draws,
    seeds: Sequence[int] = (),
    *,
    places: Sequence[str] = (),
    steps_per_check: int = _STEPS_PER_CHECK,
    grace: int = 0,
) -> Iterator[tuple[Any, ...]]:
    """`play` in plain tuples, for long runs of steps so quick that naming the fields shows.

    Args:
        places: For each player, what to add to the round's number in the report of a fault.
        steps_per_check: How often the budget is checked.
        grace: The steps that are played before the first check.
    """
    check, observe, step = current_budget().check, environment.observe, environment.step
    asks: list[Any] = [
        each.probabilities if each.trusted else partial(checked_move, each) for each in agents
    ]
    first, second, is_pair, shown_of = asks[0], asks[-1], len(asks) == 2, _Monitor(agents)
    updating = [(player, each.update) for player, each in enumerate(agents) if _remembers(each)]
    hides, known = shown_of.hides, shown_of.known
    memories: list[Any] = []
    moves: tuple[Any, ...]
    chosen: tuple[Any, ...]

    def read(other: int, observation: Observation) -> Move:
        return asks[other](memories[other], observation)

    number, player, due = 1, -1, grace + 1
    try:
        for player, agent in enumerate(agents):
            reads = read if agent.needs is Monitoring.MIXTURES else None
            role = Role(environment, player, seeds[player] if seeds else 0, reads)
            memories.append(agent.start(role))
        player = -1
        state = environment.start(draws)
        for number in count(1):
            if number == due:
                check()
                due += steps_per_check
            if is_pair:  # The general case below, unrolled for speed.
                seen, other_seen = observe(state)
                player = 0
                move = action = seen and first(memories[0], seen)
                player = 1
                other_move = answer = other_seen and second(memories[1], other_seen)
                draw, other_draw = next(draws), next(draws)
                if type(move) is not int and move:
                    action = pick(move, draw)
                if type(other_move) is not int and other_move:
                    answer = pick(other_move, other_draw)
                moves, chosen = (move, other_move), (action, answer)
            else:
                moves = chosen = ()
                for player, seen in enumerate(observe(state)):
                    move, draw = seen and asks[player](memories[player], seen), next(draws)
                    moves += (move,)
                    chosen += (pick(move, draw) if type(move) is not int and move else move,)
            player = -1
            after, feedback = step(state, chosen, draws)
            shown = (known.get(id(feedback)) or shown_of(feedback)) if hides else feedback
            for player, update in updating:
                memories[player] = update(memories[player], shown[player])
            player = -1
            yield state, moves, chosen, feedback, memories
            state = after
    except Stopped:
        raise
    except Exception as error:
        if player < 0:
            raise
        place = f"in round {number}{places[player] if places else ''}"
        raise fault(agents[player].name, place, error) from error


def _remembers(agent: Agent) -> bool:
    return getattr(agent.update, "__func__", None) is not Agent.update


class _Monitor:
    """Hides from each agent what it does not need, once for each tuple of feedback that recurs."""

    def __init__(self, agents: Sequence[Agent]) -> None:
        self._needs = [each.needs if _remembers(each) else Monitoring.PERFECT for each in agents]
        self.hides = min(self._needs) < Monitoring.PERFECT
        self.known: dict[int, list[Any]] = {}

    def __call__(self, feedback: Sequence[Feedback]) -> list[Any]:
        shown: list[Any] = list(map(Feedback.under, feedback, self._needs))
        if isinstance(feedback, tuple) and len(self.known) < _REMEMBERED_STEPS:
            # Holding on to the tuple keeps its id from being used again.
            self.known[id(feedback)] = [*shown, feedback]
        return shown
