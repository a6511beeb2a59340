"""Compiled evaluation of pairs of machines.

Every joint state has the same number of steps, padded with steps of chance 0. Following them one
round at a time cannot use vector instructions, since each pair has its own wiring. So a small chain
is first raised to a power P^k, by adding up whole rows, and then crossed k rounds at a time: baby
steps and giant steps, which are both vector work. Matrices are stored as panels of 16 columns, so
that a panel stays in the fastest cache and a row of it in registers.
"""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from ludens.runtime.jit import kernel

SOLVED, DECLINED, OVERFLOWED = 0, 1, 2

_PANEL = 16
_GROUP = 4
_MAX_DENSE = 512
# Work is counted in processor cycles, roughly.
_SLICE_WORK = 2e8
_MAX_PAIR_WORK = 2e9
# Products of numbers between this and its inverse neither underflow nor overflow.
_SAFE = 1e-150
_ONE, _EMPTY = np.uint64(1), np.uint32(2**32 - 1)


def _combination(
    _: Any,
    out: Any,
    at: Any,
    source: Any,
    base: Any,
    rows: Any,
    weights: Any,
    first: Any,
    count: Any,
) -> Any:
    """``out[at:][:16]`` = the sum of ``weights[e] * source[base + 16 * rows[e]:][:16]``.

    The sum is over `count` values of e from `first`, a multiple of four. Numba does not keep a row
    in registers by itself; LLVM fits these vectors to whatever processor it finds.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        out, at, source, base, rows, weights, first, count = (
            context.make_array(kind)(context, builder, value).data
            if isinstance(kind, types.Array)
            else context.cast(builder, value, kind, types.int64)
            for kind, value in zip(signature.args, arguments, strict=True)
        )
        whole, vector = ir.IntType(64), ir.VectorType(ir.DoubleType(), _PANEL)
        zeros = ir.Constant(ir.VectorType(ir.IntType(32), _PANEL), None)
        total = cgutils.alloca_once(builder, vector)
        builder.store(vector(None), total)
        with cgutils.for_range(builder, builder.udiv(count, whole(_GROUP))) as loop:
            group, subtotal = builder.add(first, builder.mul(loop.index, whole(_GROUP))), None
            for member in range(_GROUP):
                step = builder.add(group, whole(member))
                row = builder.zext(builder.load(builder.gep(rows, [step])), whole)
                place = builder.gep(source, [builder.add(base, builder.mul(row, whole(_PANEL)))])
                values = builder.load(builder.bitcast(place, vector.as_pointer()), align=8)
                weight = builder.load(builder.gep(weights, [step]))
                spread = builder.insert_element(vector(None), weight, whole(0))
                spread = builder.shuffle_vector(spread, spread, zeros)
                term = builder.fmul(values, spread, flags=["contract"])
                subtotal = builder.fadd(subtotal, term, flags=["contract"]) if member else term
            builder.store(builder.fadd(builder.load(total), subtotal), total)
        place = builder.bitcast(builder.gep(out, [at]), vector.as_pointer())
        builder.store(builder.load(total), place, align=8)
        return context.get_dummy_value()

    return types.void(out, at, source, base, rows, weights, first, count), generate


_combine: Any = intrinsic(_combination)


def workspace(capacity: int, width: int, cells: int) -> tuple[Any, ...]:
    """The scratch of `evaluate`, for chains of so many states with so many steps each."""
    steps = capacity * _rounded_up.plain(width, _GROUP)
    length = _rounded_up.plain(capacity, _PANEL)
    side = min(length, _MAX_DENSE)
    memory = np.empty(2 * side * (side + cells) + 8)
    # A row that straddles two cache lines takes twice as long to load.
    matrices = memory[-memory.ctypes.data // 8 % 8 :]
    chain = np.empty((capacity, 2), np.uint32), np.empty(steps, np.uint32), np.empty(steps)
    slots, every = np.empty(4 * capacity, np.uint32), np.arange(side, dtype=np.uint32)
    return slots, *chain, matrices, every, *np.empty((3, length))


@kernel
def evaluate(
    first: Any,
    second: Any,
    ways: Any,
    pairs: Any,
    ending: Any,
    scratch: Any,
    counts: Any,
    verdicts: Any,
) -> int:
    """Fill in `verdicts`, and `counts` in proportion to frequencies; return how many pairs.

    Args:
        ways: How a round can go: ``[way, move]`` for both moves as played and then as seen, and
            the chance of seeing them so.
    """
    horizon, fixed, continuation = ending
    slots, states, targets, chances, matrices, every, visits, present, spare = scratch
    capacity, width = len(states), len(targets) // len(states)
    work = 0.0
    for pair in range(len(pairs)):
        if work > _SLICE_WORK:
            return pair
        one, two = pairs[pair, 0], pairs[pair, 1]
        size = _explore(first, second, ways, one, two, horizon, slots, states, targets, chances)
        work += 20.0 * width * (size or capacity)
        stepping = 2.0 * horizon * size * width if horizon else np.inf
        dense = np.inf
        if 0 < size <= _MAX_DENSE:
            dense = _leaping_work(size, width, horizon) if fixed else size**3 / 4
        verdicts[pair] = DECLINED if size else OVERFLOWED
        if not size or min(stepping, dense) > _MAX_PAIR_WORK:
            continue
        work += dense if dense < stepping else 0.0
        if dense < stepping and not fixed:
            if _eliminate(
                first[1], second[1], states, size, width, targets, chances, continuation,
                matrices, counts[pair],
            ):  # fmt: skip
                verdicts[pair] = SOLVED
            continue
        for state in range(_rounded_up(size, _PANEL)):
            visits[state] = present[state] = 0.0
        present[0] = 1.0
        if dense < stepping:
            _leap(size, width, targets, chances, horizon, matrices, every, visits, present, spare)
        else:
            work += 2.0 * _step(
                size, width, targets, chances, horizon, continuation, visits, present, spare
            )
        for own in range(counts.shape[1]):
            for other in range(counts.shape[2]):
                total = 0.0
                for state in range(size):
                    share = visits[state] * first[1][states[state, 0], own]
                    total += share * second[1][states[state, 1], other]
                counts[pair, own, other] = total
        verdicts[pair] = SOLVED
    return len(pairs)


@kernel(inline=True)
def _rounded_up(number: int, unit: int) -> int:
    return (number + unit - 1) // unit * unit


@kernel(inline=True)
def _place(row: int, column: Any, height: int) -> int:
    return (column // _PANEL * height + row) * _PANEL + column % _PANEL


@kernel
def _explore(
    first: Any,
    second: Any,
    ways: Any,
    one: int,
    two: int,
    horizon: int,
    slots: Any,
    states: Any,
    targets: Any,
    chances: Any,
) -> int:
    """List the reachable states as pairs of rows, with their steps; return their number, or 0."""
    (starts, played, transitions), (rival_starts, rival_played, rival_transitions) = first, second
    moves, sights = ways
    # Unsigned numbers spare each look-up its test for a negative index.
    start, rival_start = np.uint64(starts[one]), np.uint64(rival_starts[two])
    rivals, width = rival_starts[two + 1] - rival_starts[two], len(targets) // len(states)
    # An open hash table, in which keys never collide unless the machines are very large.
    keys, room = (starts[one + 1] - starts[one]) * rivals, 1
    while 2 * room <= len(slots):
        room *= 2
    direct, mask = keys <= len(slots), np.uint64(room - 1)
    for slot in range(keys if direct else room):
        slots[slot] = _EMPTY
    slots[0], states[0, 0], states[0, 1] = 0, start, rival_start
    source, size, round_ends, number = np.uint64(0), _ONE, _ONE, 1
    while source < size:
        if source == round_ends:
            round_ends, number = size, number + 1
        state, rival, step = states[source, 0], states[source, 1], source * np.uint64(width)
        first_step = step
        for way in range(np.uint64(len(sights) if number != horizon else 0)):
            own, other = moves[way, 0], moves[way, 1]
            chance, rival_chance = played[state, own], rival_played[rival, other]
            if chance == 0 or rival_chance == 0:
                continue
            mine = np.uint64(transitions[state, own, moves[way, 3]])
            theirs = np.uint64(rival_transitions[rival, other, moves[way, 2]])
            place = mine * np.uint64(rivals) + theirs
            mine, theirs = mine + start, theirs + rival_start
            if not direct:
                place = place * np.uint64(0x5851F42D4C957F2D) >> np.uint64(32) & mask
                while slots[place] != _EMPTY and (
                    states[slots[place], 0] != mine or states[slots[place], 1] != theirs
                ):
                    place = place + _ONE & mask
            if slots[place] == _EMPTY:
                if size == np.uint64(len(states)):
                    return 0
                states[size, 0], states[size, 1], slots[place] = mine, theirs, size
                size += _ONE
            # Never 0, so that elimination can tell a step too rare from no step.
            seen_so = chance * rival_chance * sights[way]
            targets[step], chances[step] = slots[place], seen_so if seen_so > 1e-300 else 1e-300
            step += _ONE
        for padding in range(step, first_step + np.uint64(width)):
            targets[padding], chances[padding] = source, padding == first_step
        source += _ONE
    return int(np.int64(size))


@kernel
def _step(
    size: int,
    width: int,
    targets: Any,
    chances: Any,
    rounds: int,
    discount: float,
    visits: Any,
    present: Any,
    spare: Any,
) -> float:
    """Add `rounds` rounds to `visits`, move `present` past them, and count the steps.

    States are in order of discovery. So the mass of a machine that counts the rounds lies in a
    narrow band of them, and no other needs a look.
    """
    low, high, work = np.uint64(0), np.uint64(size), 0.0
    for _ in range(rounds):
        while low < high and present[low] == 0:
            low += _ONE
        while low < high and present[high - _ONE] == 0:
            high -= _ONE
        for state in range(low, high):
            visits[state] += present[state]
            spare[state], present[state] = discount * present[state], 0.0
        band, least, most = range(low, high), np.uint32(low), np.uint32(low)
        for state in band:
            mass = spare[state]
            if mass > 0:
                for group in range(
                    state * np.uint64(width), (state + _ONE) * np.uint64(width), np.uint64(_GROUP)
                ):
                    for member in range(_GROUP):
                        step = group + np.uint64(member)
                        target = targets[step]
                        present[target] += mass * chances[step]
                        least, most = min(least, target), max(most, target)
        work += float(high - low) * width
        low, high = np.uint64(least), np.uint64(most) + _ONE
    return work


@kernel(inline=True)
def _stride(size: int, width: int, rounds: int) -> int:
    """The k that balances building P^k against crossing the match with it."""
    return max(1, min(int(math.sqrt(rounds / (1.5 * width))), size))


@kernel(inline=True)
def _leaping_work(size: int, width: int, rounds: int) -> float:
    stride = _stride(size, width, rounds)
    leaps = rounds / stride
    if leaps > 2 * size:
        leaps = size * (2 + math.log2(leaps / (2 * size)))
    return (stride * width + leaps) * size * _rounded_up(size, _PANEL) / 6


@kernel
def _leap(
    size: int,
    width: int,
    targets: Any,
    chances: Any,
    rounds: int,
    matrices: Any,
    every: Any,
    visits: Any,
    present: Any,
    spare: Any,
) -> None:
    """Add to `visits` the sum of v·P^t over t < rounds.

    Powers of P commute, so for km rounds it is the sum of w·(P^k)^t over t < m, where w is the sum
    of v·P^t over t < k. A very long match repeats this with k = 2.
    """
    stride = _stride(size, width, rounds)
    height, breadth = _rounded_up(size, _GROUP), _rounded_up(size, _PANEL)
    _step(size, width, targets, chances, rounds % stride, 1.0, visits, present, spare)
    for state in range(size):
        matrices[state] = 0.0
    _step(size, width, targets, chances, stride, 1.0, matrices, present, spare)
    for state in range(size):
        present[state] = matrices[state]
    rounds //= stride

    power, other = 0, height * breadth
    for entry in range(other):
        matrices[entry] = 0.0
    for state in range(size):
        for step in range(state * width, (state + 1) * width):
            matrices[_place(state, np.int64(targets[step]), height)] += chances[step]
    for panel in range(0, other, height * _PANEL):
        for entry in range(size * _PANEL, height * _PANEL):
            matrices[other + panel + entry] = 0.0
        here, there = panel, other + panel
        for _ in range(stride - 1):
            for state in range(size):
                at = there + state * _PANEL
                _combine(matrices, at, matrices, here, targets, chances, state * width, width)
            here, there = there, here
    if stride % 2 == 0:
        power, other = other, power

    while rounds:
        halving = rounds > 2 * size and rounds % 2 == 0
        for column in range(0, breadth, _PANEL):
            _combine(spare, column, matrices, power + column * height, every, present, 0, height)
        if halving:
            for state in range(size):
                present[state] += spare[state]
            _square(matrices, power, other, size, every, spare)
            power, other, rounds = other, power, rounds // 2
        else:
            for state in range(size):
                visits[state] += present[state]
                present[state] = spare[state]
            rounds -= 1


@kernel
def _square(matrices: Any, source: int, target: int, size: int, every: Any, row: Any) -> None:
    height, breadth = _rounded_up(size, _GROUP), _rounded_up(size, _PANEL)
    for state in range(size):
        for column in range(height):
            row[column] = matrices[source + _place(state, column, height)]
        for column in range(0, breadth, _PANEL):
            at = target + column * height + state * _PANEL
            _combine(matrices, at, matrices, source + column * height, every, row, 0, height)
        # A row's rounding error would otherwise double with every squaring.
        total = 0.0
        for column in range(size):
            total += matrices[target + _place(state, column, height)]
        for column in range(size):
            matrices[target + _place(state, column, height)] /= total


@kernel(reorder=True)
def _eliminate(
    played: Any,
    rival_played: Any,
    states: Any,
    size: int,
    width: int,
    targets: Any,
    chances: Any,
    continuation: float,
    matrices: Any,
    counts: Any,
) -> bool:
    """The method of `elimination`. False if the long run needs numbers of a wider range."""
    cells, columns, endless = counts.size, counts.shape[1], continuation == 1
    table = matrices[: size * (2 * cells + size)].reshape((size, 2 * cells + size))
    for state in range(size):
        for cell in range(cells):
            chance = played[states[state, 0], cell // columns]
            chance *= rival_played[states[state, 1], cell % columns]
            table[state, cell], table[state, cells + cell] = chance, (1 - continuation) * chance
        for column in range(size):
            table[state, 2 * cells + column] = 0.0
        for step in range(state * width, (state + 1) * width):
            table[state, 2 * cells + targets[step]] += continuation * chances[step]
    for state in range(size - 1, -1, -1):
        pivot, leaving = 2 * cells + state, 0.0
        for column in range(pivot - cells):
            leaving += table[state, np.uint64(cells + column)]
        if leaving == 0:
            for cell in range(cells):
                table[state, cells + cell] = table[state, cell]
                leaving += table[state, cell]
        extremes = 0
        for column in range(pivot):
            entry = table[state, column] / leaving
            table[state, column] = entry
            extremes += (entry > 0) & (entry < _SAFE) | (entry > 1 / _SAFE)
        for row in range(state):
            weight = table[row, pivot]
            if weight > 0:
                extremes += weight < _SAFE
                for column in range(pivot):
                    table[row, column] += weight * table[state, column]
        if endless and (extremes or leaving < _SAFE):
            return False
    for cell in range(cells):
        counts[cell // columns, cell % columns] = table[0, cells + cell]
    return True
