"""Many pairs at once. Machines go to the kernel, unless it is quicker not to load it.

The kernel agrees with the plain methods to rounding. So the last digits of a score can depend on
the size of the field, by far less than separates two ranks.
"""

from collections.abc import Generator, Iterable, Iterator, Sequence
from functools import cache, partial
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.games.numbers import Floats
from ludens.repeated.conditions import Conditions
from ludens.repeated.dispatch import Machines, Pairs, Players, shared_out, unthreaded
from ludens.repeated.exact.chain import Intractable, joint_chain
from ludens.repeated.exact.frequencies import chain_frequencies, outcome_frequencies
from ludens.runtime.errors import InputError
from ludens.runtime.executors import Run
from ludens.runtime.limits.repeated import MAX_JOINT_STATES, MAX_JOINT_STEPS, MAX_MEMORY_STEPS
from ludens.strategies import Machine, Strategy

# Some pairs, and ``[pair, a0, a1]``, the frequencies of their outcomes.
Batch = tuple[Pairs, Floats]

# About half a second of plain work, in steps of a chain, and what each pair costs besides.
_PLAIN_EFFORT, _PAIR_EFFORT = 400_000, 200
# The kernel gives every state this many steps at most, whether or not they can happen.
_WIDEST = 256
_PAIRS_PER_TASK = 2_048


def evaluate_strategies(players: Players, pairs: Pairs, conditions: Conditions) -> Iterator[Batch]:
    """The pairs that are tractable, as they finish.

    Raises:
        Stopped: If the budget ends first.
        InputError: For an intractable pair in endless play, which cannot be sampled instead.
    """
    if not conditions.is_limit:
        first, second = (np.array([own.transparent for own in seat], bool) for seat in players)
        pairs = pairs[first[pairs[:, 0]] & second[pairs[:, 1]]]
        if conditions.noise % 1:
            pairs = _without_outgrowing(players, pairs, conditions)
    return _tractable(unthreaded(partial(_attempt, players, conditions), pairs.tolist()))


def _without_outgrowing(players: Players, pairs: Pairs, conditions: Conditions) -> Pairs:
    outgrows = cache(lambda player, k: _outgrows(players[player][k], player, conditions))
    for player in 0, 1:
        many = []
        for k in np.unique(pairs[:, player]):
            # In a symmetric game, the first seat's answer holds for the second too.
            is_alike = conditions.game.is_symmetric and players[0][k] is players[player][k]
            if outgrows(0 if is_alike else player, k):
                many.append(k)
        pairs = pairs[~np.isin(pairs[:, player], many)]
    return pairs


def _outgrows(strategy: Strategy, player: int, conditions: Conditions) -> bool:
    """Whether it has too many memories for any pair. With noise, every opponent leads to all."""
    if isinstance(strategy, Machine):
        return False
    shape = conditions.seat(1 - player).shape
    simplest = Machine(np.eye(1, shape[0]), np.zeros((1, *shape), int))
    first, second = (simplest, strategy) if player else (strategy, simplest)
    try:
        joint_chain(first, second, conditions, MAX_MEMORY_STEPS)
    except InputError as error:  # A fault is left for a match, which will name the opponent.
        return isinstance(error, Intractable)
    return False


def evaluate_machines(machines: Machines, pairs: Pairs, conditions: Conditions) -> Iterator[Batch]:
    """The same for pairs of machines."""
    width = prod(conditions.game.shape) ** (2 if conditions.misperception else 1)
    if width <= _WIDEST:
        if len(pairs) * _PAIR_EFFORT < _PLAIN_EFFORT:
            pairs = yield from _while_cheap(machines, pairs, conditions)
        if len(pairs):
            pairs = yield from compiled(machines, pairs, conditions, width)
    tasks = _largest_first(machines, pairs).tolist()
    yield from _tractable(shared_out(partial(_attempt, machines, conditions), tasks))


def _attempt(players: Players | Machines, conditions: Conditions, pair: list[int]) -> Floats | None:
    try:
        return outcome_frequencies(*_seated(players, pair), conditions)
    except Intractable as reason:
        if not conditions.is_limit:
            return None
        raise InputError(
            f"{reason} Endless play cannot be sampled either: give a number of rounds or a "
            "continuation probability."
        ) from None


def _tractable(attempts: Iterable[tuple[list[int], Floats | None]]) -> Iterator[Batch]:
    return ((np.array([pair]), found[None]) for pair, found in attempts if found is not None)


def _seated(players: Players | Machines, pair: Any) -> tuple[Any, Any]:
    return players[0][pair[0]], players[1][pair[1]]


def _largest_first(machines: Machines, pairs: Pairs) -> Pairs:
    """They are the likeliest to need the kernel or a refusal, and the worst to wait for."""
    first, second = (np.array([len(machine or ()) for machine in seat]) for seat in machines)
    return pairs[np.argsort(-first[pairs[:, 0]] * second[pairs[:, 1]], kind="stable")]


def _while_cheap(
    machines: Machines, pairs: Pairs, conditions: Conditions
) -> Generator[Batch, None, Pairs]:
    allowance = _PLAIN_EFFORT - len(pairs) * _PAIR_EFFORT
    pairs = _largest_first(machines, pairs)
    # With noise every state of a machine is reached, by a step for each cell.
    sizes = (max(map(len, _seated(machines, pair))) for pair in pairs.tolist())
    if conditions.noise % 1 and sum(sizes) * prod(conditions.game.shape) > allowance:
        return pairs
    for position, pair in enumerate(pairs):
        try:
            chain = joint_chain(*_seated(machines, pair), conditions, allowance)
            yield pair[None], chain_frequencies(chain, conditions)[None]
        except Intractable:
            return pairs[position:]
        allowance -= chain.effort
    return pairs[:0]


def compiled(
    machines: Machines, pairs: Pairs, conditions: Conditions, width: int
) -> Generator[Batch, None, Pairs]:
    """Yield what the kernel solves, and return the pairs that it leaves to the plain methods."""
    first, second = (_packed(machines[player], player, conditions) for player in (0, 1))
    largest = prod(int(np.diff(starts).max()) for starts, *_ in (first, second))
    capacity = min(largest, MAX_JOINT_STATES, MAX_JOINT_STEPS // width)
    # A pair that overflows the greatest capacity is left to sampling, where that is possible.
    final = capacity == MAX_JOINT_STATES and not conditions.is_limit
    ending = (conditions.horizon or 0, conditions.rounds is not None, conditions.continuation)
    sights = np.einsum("ax,by->abxy", conditions.perception(0), conditions.perception(1))
    ways = np.ascontiguousarray(np.argwhere(sights), np.uint32), sights[sights > 0]

    def work(some: Pairs) -> tuple[Floats, NDArray[np.bool_], NDArray[np.bool_]]:
        from ludens.repeated.exact import chains_kernel as chains

        counts = np.zeros((len(some), *conditions.game.shape))
        verdicts = np.empty(len(some), np.int8)
        scratch = chains.workspace(capacity, width, prod(conditions.game.shape))
        done = chains.evaluate(first, second, ways, some, ending, scratch, counts, verdicts)
        solved = verdicts[:done] == chains.SOLVED
        hopeless = (verdicts[:done] == chains.OVERFLOWED) & final
        counts = counts[:done][solved]
        return counts / counts.sum(axis=(1, 2), keepdims=True), solved, ~solved & ~hopeless

    pairs = np.ascontiguousarray(pairs)
    tasks = (pairs[k : k + _PAIRS_PER_TASK] for k in range(0, len(pairs), _PAIRS_PER_TASK))
    run = Run(work, tasks, portable=True)
    left = [pairs[:0]]
    for some, (frequencies, solved, declined) in run.finished():
        done, rest = some[: len(solved)], some[len(solved) :]
        # In halves, so that a few costly pairs do not all wait for one worker.
        run.add(half for half in np.array_split(rest, 2) if len(half))
        left.append(done[declined])
        yield done[solved], frequencies
    return np.concatenate(left)


def _packed(
    machines: Sequence[Machine | None], player: int, conditions: Conditions
) -> tuple[NDArray[np.int64], Floats, NDArray[np.int32]]:
    """Each machine's first row, and all rows of moves as played and of transitions."""
    starts = np.cumsum([0, *(len(machine or ()) for machine in machines)], dtype=np.int64)
    outputs = np.concatenate([machine.outputs for machine in machines if machine])
    played = outputs @ conditions.execution(player) / outputs.sum(axis=1, keepdims=True)
    transitions = np.concatenate([machine.transitions for machine in machines if machine])
    return starts, played, transitions
