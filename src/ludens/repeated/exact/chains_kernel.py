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


@kernel
def evaluate(
    first: Any,
    second: Any,
    pairs: Any,
    ending: Any,
    width: int,
    capacity: int,
    counts: Any,
    verdicts: Any,
) -> int:
    """Fill in `verdicts`, and `counts` in proportion to frequencies; return how many pairs."""
    horizon, fixed, continuation = ending
    width = _rounded_up(width, _GROUP)
    slots = np.empty(4 * capacity, np.int32)
    states = np.empty((capacity, 3), np.int64)
    targets, chances = np.empty(capacity * width, np.uint32), np.empty(capacity * width)
    side = _rounded_up(min(capacity, _MAX_DENSE), _PANEL)
    memory = np.empty(2 * side * (side + counts[0].size) + 8)
    # A row that straddles two cache lines takes twice as long to load.
    matrices = memory[-np.int64(memory.ctypes.data) // 8 % 8 :]
    length = _rounded_up(capacity, _PANEL)
    visits, present, spare = np.empty(length), np.empty(length), np.empty(length)
    every = np.arange(side).astype(np.uint32)
    work = 0.0
    for pair in range(len(pairs)):
        if work > _SLICE_WORK:
            return pair
        one, two = pairs[pair, 0], pairs[pair, 1]
        size = _explore(first, second, one, two, horizon, width, slots, states, targets, chances)
        work += 20.0 * width * (size or capacity)
        stepping = 2.0 * horizon * size * width if horizon else np.inf
        dense = np.inf
        if 0 < size <= _MAX_DENSE:
            dense = _leaping_work(size, width, horizon) if fixed else size**3 / 4
        verdicts[pair] = DECLINED if size else OVERFLOWED
        if not size or min(stepping, dense) > _MAX_PAIR_WORK:
            continue
        work += min(stepping, dense)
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
            _step(size, width, targets, chances, horizon, continuation, visits, present, spare)
        for state in range(size):
            for own in range(counts.shape[1]):
                share = visits[state] * first[1][states[state, 0], own]
                for other in range(counts.shape[2]):
                    counts[pair, own, other] += share * second[1][states[state, 1], other]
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
    one: int,
    two: int,
    horizon: int,
    width: int,
    slots: Any,
    states: Any,
    targets: Any,
    chances: Any,
) -> int:
    """List reachable states as (row, row, round) with their steps; return their number, or 0."""
    starts, played, transitions, sight = first
    rival_starts, rival_played, rival_transitions, rival_sight = second
    start, rival_start = starts[one], rival_starts[two]
    rivals = rival_starts[two + 1] - rival_start
    # An open hash table, in which keys never collide unless the machines are very large.
    keys, bits = (starts[one + 1] - start) * rivals, 0
    while 1 << bits < min(keys, 2 * len(states)):
        bits += 1
    mask, direct = (1 << bits) - 1, keys <= 1 << bits
    for slot in range(mask + 1):
        slots[slot] = -1
    slots[0], size = 0, 1
    states[0, 0], states[0, 1], states[0, 2] = start, rival_start, 1
    rows, columns = len(rival_sight), len(sight)
    blurred = sight[0, -1] * (columns - 1) + rival_sight[0, -1] * (rows - 1) > 0
    source = 0
    while source < size:
        state, rival, number = states[source, 0], states[source, 1], states[source, 2]
        step = source * width
        for own in range(rows if number != horizon else 0):
            for other in range(columns):
                if played[state, own] == 0 or rival_played[rival, other] == 0:
                    continue
                chance = played[state, own] * rival_played[rival, other]
                for seen in range(0 if blurred else other, columns if blurred else other + 1):
                    for shown in range(0 if blurred else own, rows if blurred else own + 1):
                        if sight[other, seen] == 0 or rival_sight[own, shown] == 0:
                            continue
                        mine = transitions[state, own, seen]
                        theirs = rival_transitions[rival, other, shown]
                        slot = mine * rivals + theirs
                        mine, theirs = mine + start, theirs + rival_start
                        if not direct:
                            slot = (slot * 0x5851F42D4C957F2D >> 32) & mask
                            while slots[slot] >= 0 and (
                                states[slots[slot], 0] != mine or states[slots[slot], 1] != theirs
                            ):
                                slot = (slot + 1) & mask
                        if slots[slot] < 0:
                            if size == len(states):
                                return 0
                            states[size, 0], states[size, 1] = mine, theirs
                            states[size, 2], slots[slot] = number + 1, size
                            size += 1
                        targets[step] = slots[slot]
                        # Never 0, so that elimination can tell a step too rare from no step.
                        seen_so = chance * sight[other, seen] * rival_sight[own, shown]
                        chances[step] = max(seen_so, 1e-300)
                        step += 1
        for padding in range(step, (source + 1) * width):
            targets[padding], chances[padding] = source, padding == source * width
        source += 1
    return size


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
) -> None:
    """Add `rounds` rounds to `visits`, and move `present` past them."""
    for _ in range(rounds):
        for state in range(size):
            visits[state] += present[state]
            spare[state], present[state] = discount * present[state], 0.0
        for state in range(size):
            mass = spare[state]
            if mass > 0:
                for step in range(np.uint64(state * width), np.uint64((state + 1) * width)):
                    present[targets[step]] += mass * chances[step]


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
