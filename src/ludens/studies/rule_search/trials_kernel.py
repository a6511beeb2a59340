"""Following a society for generations, with one kind's rule given as a program.

Members of a kind are interchangeable, so a round is a matrix of kinds: bit h of ``frames[t, k]``
says that members of k defected on the (other) members of h. A player quantifier tries the players
that are already named, and then one more member of each kind that has one to spare.

A program is in postfix order. An instruction's low byte is its operation, and the next four bytes
are its operands. Variables are slots: me, you, last, and then one for each open quantifier.
"""

import numpy as np
from numpy.typing import NDArray

from ludens.runtime.jit import kernel

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]

DEFECTED, SAME, FALSE, NOT, AND, OR, XOR, IMPLIES, PLAYERS, ROUNDS, EXISTS, FORALL = range(12)
# Rows of the scratch array. A slot's player is named by the first slot that holds that player.
_STACK, _NAME, _KIND, _ROUND, _CHOICE, _START = range(6)
_SCRATCH_ROWS = 6
# Counts this close to a whole number differ from it only by rounding.
_ROUNDING = 1e-9


@kernel
def _next_player(work: Integers, slot: int, sizes: Integers) -> bool:
    while work[_CHOICE, slot] + 1 < slot + len(sizes):
        work[_CHOICE, slot] += 1
        choice = work[_CHOICE, slot]
        if choice < slot:
            if work[_NAME, choice] == choice:
                work[_NAME, slot], work[_KIND, slot] = choice, work[_KIND, choice]
                return True
        else:
            named = 0
            for outer in range(slot):
                named += work[_NAME, outer] == outer and work[_KIND, outer] == choice - slot
            if named < sizes[choice - slot]:
                work[_NAME, slot], work[_KIND, slot] = slot, choice - slot
                return True
    return False


@kernel(inline=True)
def _run(
    code: Integers, frames: Integers, marks: Integers, sizes: Integers, work: Integers, most: int
) -> int:
    """Leave a program's value at the foot of the stack, and return its steps, ending past `most`.

    Round variables range over `marks`, one round for each different window so far.
    """
    at, top, slot, steps = 0, -1, 2, 0
    while at < len(code) and steps <= most:
        word = code[at]
        operation = word & 255
        steps += 1
        if operation <= FALSE:
            first, second = word >> 8 & 255, word >> 16 & 255
            top += 1
            work[_STACK, top] = 0
            if work[_NAME, first] == work[_NAME, second]:
                work[_STACK, top] = operation == SAME
            elif operation == DEFECTED:
                when = max(work[_ROUND, word >> 24 & 255] - (word >> 32), 0)
                work[_STACK, top] = frames[when, work[_KIND, first]] >> work[_KIND, second] & 1
        elif operation == NOT:
            work[_STACK, top] ^= 1
        elif operation <= IMPLIES:
            top -= 1
            left, right = work[_STACK, top], work[_STACK, top + 1]
            if operation == AND:
                work[_STACK, top] = left & right
            elif operation == XOR:
                work[_STACK, top] = left ^ right
            else:
                work[_STACK, top] = (left ^ (operation == IMPLIES)) | right
        elif operation <= ROUNDS:
            slot += 1
            work[_START, slot], work[_CHOICE, slot] = at, 0
            work[_NAME, slot], work[_KIND, slot] = 0 if operation == PLAYERS else -1, work[_KIND, 0]
            work[_ROUND, slot] = work[_ROUND, 2]
        else:
            more = False
            if work[_NAME, slot] < 0 and not len(marks):
                work[_STACK, top] = operation == FORALL
            elif work[_STACK, top] == (operation == FORALL):
                if work[_NAME, slot] >= 0:
                    more = _next_player(work, slot, sizes)
                elif work[_CHOICE, slot] < len(marks):
                    work[_ROUND, slot], more = marks[work[_CHOICE, slot]], True
                    work[_CHOICE, slot] += 1
            if more:
                at, top = work[_START, slot], top - 1
            else:
                slot -= 1
        at += 1
    return steps


@kernel
def _same_window(frames: Integers, first: int, second: int, reach: int) -> bool:
    for back in range(reach):
        for kind in range(frames.shape[1]):
            if frames[max(first - back, 0), kind] != frames[max(second - back, 0), kind]:
                return False
    return True


@kernel
def _play(
    code: Integers,
    starts: Integers,
    machines: Integers,
    sizes: Integers,
    payoffs: Floats,
    frames: Integers,
    work: Integers,
    earned: Floats,
    most: int,
) -> int:
    """Fill ``earned[k, h]`` with mean payoffs per round. Return the steps, ending past `most`."""
    kinds, rounds = len(sizes), len(frames) - 1
    reach = 1
    for word in code:
        reach = max(reach, 1 + (word >> 32))
    marks, marked, steps = np.empty(rounds, np.int64), 0, 0
    states, saved = np.zeros((kinds, kinds), np.int64), np.zeros((kinds, kinds), np.int64)
    # Play repeats once it is back at `anchor`, which moves on after twice as long each time.
    anchor, patience, period, now = 0, 1, 0, 0
    work[_NAME, 0], work[_NAME, 1], work[_NAME, 2] = 0, 1, -1
    while now < rounds and not period:
        work[_ROUND, 2] = now
        now += 1
        for me in range(kinds):
            frames[now, me] = 0
            for you in range(kinds):
                if sizes[me] > (me == you) and sizes[you]:
                    if starts[me, 0] == starts[me, 1]:
                        move = machines[starts[me, 2] + states[me, you], 4]
                    else:
                        work[_KIND, 0], work[_KIND, 1] = me, you
                        program = code[starts[me, 0] : starts[me, 1]]
                        steps += _run(program, frames, marks[:marked], sizes, work, most - steps)
                        move = work[_STACK, 0]
                    frames[now, me] |= move << you
            if steps > most:
                return steps
        returned = True
        for me in range(kinds):
            if starts[me, 0] == starts[me, 1]:
                for you in range(kinds):
                    moves = 2 * (frames[now, me] >> you & 1) + (frames[now, you] >> me & 1)
                    states[me, you] = machines[starts[me, 2] + states[me, you], moves]
                    returned &= states[me, you] == saved[me, you]
        seen = 0
        while seen < marked and not _same_window(frames, marks[seen], now, reach):
            seen += 1
        steps += seen + kinds * kinds
        if seen == marked:
            marks[marked], marked, anchor, patience = now, marked + 1, now, 1
        elif returned and _same_window(frames, anchor, now, reach):
            period = now - anchor
        elif now - anchor == patience:
            anchor, patience = now, 2 * patience
        if anchor == now:
            for me in range(kinds):
                for you in range(kinds):
                    saved[me, you] = states[me, you]
    for me in range(kinds):
        for you in range(kinds):
            total = 0.0
            for t in range(1, now + 1):
                times = 1 + (rounds - t) // period if period and t > anchor else 1
                total += times * payoffs[frames[t, me] >> you & 1, frames[t, you] >> me & 1]
            earned[me, you] = total / rounds
    return steps


@kernel
def try_programs(
    programs: Integers,
    edges: Integers,
    residents: Integers,
    starts: Integers,
    machines: Integers,
    start: Floats,
    watched: Floats,
    payoffs: Floats,
    rounds: int,
    generations: int,
    most: int,
    values: Floats,
    costs: Integers,
) -> int:
    """Give the last kind each program in turn, until `most` steps are spent.

    Args:
        residents: The other kinds' programs, end to end.
        starts: For each kind, where its program starts and ends, and where its machine starts.
        machines: For each state, the next one after each pair of moves, then the move.
        watched: A weight for each kind. A program's value is the weighted count, averaged over
            the generations, or NaN if it alone takes more than `most` steps.
        payoffs: Of the stage game, none of them negative.
        values, costs: Filled with each program's value and steps.

    Returns:
        The number of programs tried.
    """
    kinds, total = len(start), 0.0
    for count in start:
        total += count
    code = np.empty(len(residents) + len(programs), np.int64)
    for k in range(len(residents)):
        code[k] = residents[k]
    work = np.zeros((_SCRATCH_ROWS, len(code) + 3), np.int64)
    frames, sizes = np.zeros((rounds + 1, kinds), np.int64), np.empty(kinds, np.int64)
    earned, counts, offspring = np.empty((kinds, kinds)), np.empty(kinds), np.empty(kinds)
    tried = spent = 0
    while tried < len(values) and spent < most:
        end = len(residents)
        for k in range(edges[tried], edges[tried + 1]):
            code[end], end = programs[k], end + 1
        starts[kinds - 1, 1] = end
        width = named = 2
        for k in range(end):
            # A quantifier's closing instruction has the opening one as its operand.
            named += (code[k] == PLAYERS) - (code[k] & 255 >= EXISTS and code[k] >> 8 == PLAYERS)
            width = max(width, named)
        for k in range(kinds):
            counts[k], sizes[k] = start[k], -1
        steps, value = 0, 0.0
        for _ in range(generations):
            changed = False
            for k in range(kinds):
                size = int(min(np.ceil(counts[k] - _ROUNDING), width))
                changed, sizes[k] = changed or size != sizes[k], size
            if changed:
                left = most - steps
                steps += _play(
                    code[:end], starts, machines, sizes, payoffs, frames, work, earned, left
                )
            steps += kinds * kinds
            if steps > most:
                value = np.nan
                break
            born = kept = 0.0
            for k in range(kinds):
                score = met = 0.0
                for h in range(kinds):
                    partners = max(counts[h] - (k == h), 0.0)
                    score, met = score + partners * earned[k, h], met + partners
                offspring[k] = counts[k] * score / met
                born += offspring[k]
            for k in range(kinds):
                counts[k] = offspring[k] / born * total if born else counts[k]
                counts[k] *= counts[k] >= 1 - _ROUNDING
                kept += counts[k]
            for k in range(kinds):
                counts[k] *= total / kept
                value += watched[k] * counts[k] / generations
        values[tried], costs[tried] = value, steps
        tried, spent = tried + 1, spent + steps
    return tried
