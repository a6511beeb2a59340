"""How often each outcome is played on a chain, by the cheapest method that suits it.

This is the elimination of Grassmann, Taksar and Heyman (1985), extended to any chain. A row holds
the outcomes played before the next remaining state, the outcomes with which play ends, and the
chances of those states. With a random ending, the outcome of the last round is distributed just as
the frequencies are. In the long run, a state with no way out is all that is left of a closed class,
and ends play with the frequencies of one return to it, whatever the period of the class.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.games.numbers import Floats
from ludens.repeated.conditions import Conditions
from ludens.repeated.exact.chain import Chain, Intractable, joint_chain
from ludens.runtime.blas import on_one_thread
from ludens.runtime.budget import current_budget
from ludens.runtime.errors import quoted
from ludens.runtime.limits.repeated import (
    MAX_DENSE_STATES,
    MAX_JOINT_STEPS,
    MAX_MEMORY_STEPS,
    MAX_STEPPING_WORK,
)
from ludens.strategies import Machine, Strategy

_BLOCK = 32


def eliminated(chain: Chain, continuation: float) -> Floats:
    """The frequency of each outcome, ``[a0, a1]``."""
    # In the long run the rarest escape can decide everything, so none may round to zero.
    endless = continuation == 1
    if not endless or chain.chances.min() >= np.finfo(float).tiny:
        for precision in (np.float64, np.longdouble):
            try:
                with np.errstate(over="raise", under="raise" if endless else "ignore"):
                    ends = _reduced(chain, continuation, precision)
            except FloatingPointError:
                continue
            return ends.astype(float).reshape(chain.played[0].shape[1], -1)
    raise Intractable("it turns on events too rare for floating-point numbers")


def _reduced(chain: Chain, continuation: float, precision: Any) -> NDArray[Any]:
    first, second = (played.astype(precision) for played in chain.played)
    outcomes = (first[:, :, None] * second[:, None, :]).reshape(len(chain), -1)
    size, budget = outcomes.shape[1], current_budget()
    table = np.zeros((len(chain), 2 * size + len(chain)), precision)
    table[:, :size], table[:, size : 2 * size] = outcomes, (1 - continuation) * outcomes
    table[chain.sources, 2 * size + chain.targets] = continuation * chain.chances
    for stop in range(len(chain), 0, -_BLOCK):
        start = max(0, stop - _BLOCK)
        block, kept = table[start:stop], 2 * size + start
        for state in reversed(range(start, stop)):
            column = 2 * size + state
            row = table[state, :column]
            if not row[size:].any():
                row[size : 2 * size] = row[:size]
            row /= row[size:].sum()
            table[state, column] = 0
            block[:, :column] += block[:, column, None] * row
        exits, entries = block[:, :kept], table[:start, kept : 2 * size + stop]
        rows = np.flatnonzero(entries.any(axis=1))
        if len(rows):
            # A matrix product need not report underflow, so try its least term here.
            np.multiply(exits[exits > 0].min(), entries[entries > 0].min())
        for position in range(0, len(rows), _ROWS_PER_CHECK):
            budget.check()
            some = rows[position : position + _ROWS_PER_CHECK]
            table[some, :kept] += entries[some] @ exits
    return table[0, size : 2 * size]


# Costs in units of following one step for one round.
_CALL_COST = 1_000
_PRODUCT_COST = 0.02
_ROWS_PER_CHECK = 128


def outcome_frequencies(first: Strategy, second: Strategy, conditions: Conditions) -> Floats:
    """``[a0, a1]``: the expected share of the rounds in which each pair of moves is played.

    Raises:
        Intractable: An `InputError` that says why the pair has no exact answer.

    Example:
        >>> echo = Machine([[1, 0], [0, 1]], [[[0, 1], [0, 1]]] * 2)
        >>> defector = Machine([[0, 1]], [[[0, 0], [0, 0]]])
        >>> outcome_frequencies(echo, defector, Conditions.of(rounds=10)).tolist()
        [[0.0, 0.1], [0.0, 0.9]]
    """
    machines = isinstance(first, Machine) and isinstance(second, Machine)
    most = MAX_JOINT_STEPS if machines else MAX_MEMORY_STEPS
    try:
        return chain_frequencies(joint_chain(first, second, conditions, most), conditions)
    except Intractable as reason:
        raise Intractable(
            f"{quoted(first.name)} against {quoted(second.name)} cannot be evaluated exactly "
            f"{conditions.text()}: {reason}."
        ) from None


@on_one_thread()
def chain_frequencies(chain: Chain, conditions: Conditions) -> Floats:
    """``[a0, a1]``: the expected number of rounds with each outcome, over the expected length."""
    size, rounds, horizon = len(chain), conditions.rounds, conditions.horizon
    stepping = (horizon or math.inf) * (len(chain.targets) + _CALL_COST)
    if rounds:
        dense = rounds.bit_length() * (_PRODUCT_COST * size**3 + size**2 + 3 * _CALL_COST)
    else:
        dense = _PRODUCT_COST * size**3 + 5 * size * _CALL_COST
    if len(chain.targets) == size:
        visits = _along_cycle(size, int(chain.targets[-1]), conditions)
    elif size <= MAX_DENSE_STATES and dense < stepping:
        if not rounds:
            return eliminated(chain, conditions.continuation)
        visits = _doubled(chain.matrix(), rounds)
    elif horizon and stepping <= MAX_STEPPING_WORK:
        visits = _stepped(chain, horizon, conditions.continuation)
    else:
        raise Intractable(f"together they reach {size:,} states, more than {MAX_DENSE_STATES:,}")
    counts = (chain.played[0].T * visits) @ chain.played[1]
    return counts / counts.sum()


def _along_cycle(size: int, entry: int, conditions: Conditions) -> Floats:
    """Visits on a path that runs through the states in order, then returns to `entry`."""
    period, states = size - entry, np.arange(size)
    if conditions.rounds:
        return np.where(states < entry, 1.0, (conditions.rounds - 1 - states) // period + 1)
    if conditions.is_limit:
        return (states >= entry).astype(float)
    visits: Floats = np.power(conditions.continuation, states)
    # One minus the discount over a period, as a sum that loses no digits.
    visits[entry:] /= (1 - conditions.continuation) * visits[:period].sum()
    return visits


def _stepped(chain: Chain, rounds: int, discount: float) -> Floats:
    budget, chances = current_budget(), discount * chain.chances
    visits, present = np.zeros((2, len(chain)))
    present[0] = 1
    for _ in range(rounds):
        budget.check()
        visits += present
        present[:] = np.bincount(chain.targets, present[chain.sources] * chances, len(chain))
    return visits


def _doubled(matrix: Floats, rounds: int) -> Floats:
    """Sum v·Pᵗ over t < 2m as the sum of (v + vP)·(P²)ᵗ over t < m."""
    budget = current_budget()
    visits, present = np.zeros((2, len(matrix)))
    present[0] = 1
    while rounds > 1:
        if rounds % 2:
            visits += present
            present = present @ matrix
        present = present + present @ matrix
        square = np.empty_like(matrix)
        for start in range(0, len(matrix), _ROWS_PER_CHECK):
            budget.check()
            square[start : start + _ROWS_PER_CHECK] = (
                matrix[start : start + _ROWS_PER_CHECK] @ matrix
            )
        # A row's rounding error would otherwise double with every squaring.
        square /= square.sum(axis=1, keepdims=True)
        matrix, rounds = square, rounds // 2
    return visits + present
