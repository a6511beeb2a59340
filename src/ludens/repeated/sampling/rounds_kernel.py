"""The rounds of sampled matches between two machines.

One uniform number decides a whole round. It is placed in nested intervals for each player's
chosen, played and seen move, and its first eight bits nearly always settle all six. So a round
costs a look-up and an eighth of a random word. `by_rounds`, `by_slips` and `replay` play the very
same matches.

A match's stream gives the bytes of rounds 8k to 8k+7 at counter k, and the remaining bits of round
t at counter -2-t.
"""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from ludens.games.numbers import Floats
from ludens.runtime.jit import kernel
from ludens.runtime.random_kernel import random_bits, random_uniform

Counts = NDArray[np.int64]
Words = NDArray[np.uint64]
Distances = tuple[np.uint64, np.uint64, np.uint64]
Outputs = tuple[Floats, Floats]
Transitions = tuple[NDArray[np.int32], NDArray[np.int32]]
# For each match: its key, its length, its pair of states times 256, and its rounds in each cell.
Matches = tuple[Words, Counts, Words, Counts]

_BYTE, _ONES = np.uint64(255), np.uint64(0x0101010101010101)
# Four counters of 16 bits share a word for so many rounds.
_STRETCH = 2**15


@kernel(inline=True)
def _draw(
    chances: Floats, row: int, size: int, u: float, low: float, width: float
) -> tuple[int, float, float]:
    """The part of an interval that holds `u`, when it is divided by a row of chances."""
    found, start, share = 0, low, 0.0
    for action in range(size):
        if chances[row, action] > 0 and u >= low:
            found, start, share = action, low, width * chances[row, action]
        low += width * chances[row, action]
    return found, start, share


@kernel(inline=True)
def _mistake(
    move: int, size: int, rate: float, u: float, low: float, width: float
) -> tuple[int, float, float]:
    """The move itself in the first part of the interval, then the others in equal shares."""
    if rate == 0 or size == 1:
        return move, low, width
    kept = width * (1 - rate)
    if u < low + kept and rate < 1:
        return move, low, kept
    share = width * rate / (size - 1)
    other = int(min(max((u - low - kept) / share, 0.0), size - 2.0)) if share > 0 else 0
    return other + (other >= move), low + kept + other * share, share


@kernel(inline=True)
def _byte(word: np.uint64, position: int) -> np.uint64:
    return word >> np.uint64(8 * position) & _BYTE


@kernel(inline=True)
def _uniform(key: np.uint64, number: int) -> float:
    """A round's number, scaled by 256 and kept below the next byte when the sum is rounded."""
    byte = int(np.int64(_byte(random_bits(key, number >> 3), number & 7)))
    return byte + min(random_uniform(key, -2 - number), 1 - 2.0**-44)


@kernel(inline=True)
def _round(
    outputs: Outputs,
    first: int,
    second: int,
    noise: float,
    misperception: float,
    key: np.uint64,
    number: int,
) -> tuple[int, int, int, int, int, int, bool]:
    """Both chosen, played and seen moves, and whether the round's byte alone settles them."""
    rows, columns = outputs[0].shape[1], outputs[1].shape[1]
    u = _uniform(key, number)
    chosen0, low, width = _draw(outputs[0], first, rows, u, 0.0, 256.0)
    chosen1, low, width = _draw(outputs[1], second, columns, u, low, width)
    played0, low, width = _mistake(chosen0, rows, noise, u, low, width)
    played1, low, width = _mistake(chosen1, columns, noise, u, low, width)
    seen0, low, width = _mistake(played0, rows, misperception, u, low, width)
    seen1, low, width = _mistake(played1, columns, misperception, u, low, width)
    settled = bool(low <= int(u) and int(u) + 1 <= low + width)
    return chosen0, chosen1, played0, played1, seen0, seen1, settled


@kernel
def by_rounds(
    outputs: Outputs,
    transitions: Transitions,
    noise: float,
    misperception: float,
    remembered: NDArray[np.uint32],
    lanes: int,
    matches: Matches,
    window: tuple[int, int],
) -> None:
    """Play a window of rounds, which starts at a multiple of 8.

    So many `lanes` of matches advance side by side, so that the processor overlaps their look-ups.

    Args:
        remembered: ``[pair of states * 256 + byte]``, zero or ``next pair * 256 + cell + 1``. It is
            filled as play goes on, and is empty if the cells or the pairs of states are too many.
    """
    columns, second_states = outputs[1].shape[1], len(outputs[1])
    words, remembers = np.empty(lanes, np.uint64), len(remembered) > 0
    for start in range(0, len(matches[0]), lanes):
        keys, lengths = matches[0][start:], matches[1][start:]
        states, counts = matches[2][start:], matches[3][start:]
        live = min(lanes, len(keys))
        for number in range(window[0], min(window[1], lengths[0])):
            while lengths[live - 1] <= number:
                live -= 1
            if number & 7 == 0:
                for lane in range(live):
                    words[lane] = random_bits(keys[lane], number >> 3)
            at, position = np.uint64(0), number & 7
            while at < np.uint64(live):
                if remembers:
                    # The common case, in a loop of its own that keeps its few values in registers.
                    while at < np.uint64(live):
                        entry = np.uint64(remembered[states[at] | _byte(words[at], position)])
                        if entry == 0:
                            break
                        states[at] = entry & ~_BYTE
                        counts[at, (entry & _BYTE) - np.uint64(1)] += 1
                        at += np.uint64(1)
                    if at == np.uint64(live):
                        break
                first, second = divmod(int(np.int64(states[at])) >> 8, second_states)
                _, _, played0, played1, seen0, seen1, settled = _round(
                    outputs, first, second, noise, misperception, keys[at], number
                )
                following = np.int64(transitions[0][first, played0, seen1]) * second_states
                following = (following + transitions[1][second, played1, seen0]) << 8
                cell = played0 * columns + played1
                if remembers and settled:
                    remembered[states[at] | _byte(words[at], position)] = following + cell + 1
                states[at] = following
                counts[at, cell] += 1
                at += np.uint64(1)


@kernel(inline=True)
def _distance(mark: float) -> np.uint64:
    """From a whole number to 256, in every byte."""
    return _ONES * np.uint64(256 - mark)


@kernel(inline=True)
def _slips(word: np.uint64, above: Distances, below: Distances) -> tuple[np.uint64, np.uint64]:
    """Eight rounds' codes, four in byte 0 and four in byte 4, and a bit in each byte that is cut.

    A code is the number of cuts that a byte has reached. No cut is below 128, so a byte has reached
    the whole number `above` or `below` one if its top bit is set, and the rest plus that number's
    distance carries there too.
    """
    tops = word & _ONES << np.uint64(7)
    rest = word ^ tops
    one, two, three = rest + above[0], rest + above[1], rest + above[2]
    cut = (one ^ (rest + below[0])) | (two ^ (rest + below[1])) | (three ^ (rest + below[2]))
    codes = (two & tops) >> np.uint64(6) | ((one ^ two ^ three) & tops) >> np.uint64(7)
    codes |= codes >> np.uint64(6)
    return codes | codes >> np.uint64(12), cut & tops


@kernel(inline=True)
def _bit(position: int) -> np.uint64:
    """Where `_slips` puts the code of one of its rounds."""
    return np.uint64(2 * (position & 3) + 8 * (position & 4))


@kernel
def by_slips(
    outputs: Outputs,
    transitions: Transitions,
    noise: float,
    leaping: bool,
    matches: Matches,
    window: tuple[int, int],
) -> None:
    """`by_rounds` for machines that never randomise, in a 2x2 game with only noise, up to 1/4.

    A round's number then says only who slips, whatever the states. That is a code of two bits, the
    first player's above the second's, so that with `leaping` one look-up covers four rounds.
    """
    # Where the code changes, by the operations of `_mistake` so as to agree to the last bit.
    kept, three = 256 * (1 - noise), np.uint64(3)
    cuts = kept * (1 - noise), kept, min(kept + 256 * noise * (1 - noise), 256.0)
    above = _distance(np.ceil(cuts[0])), _distance(np.ceil(kept)), _distance(np.ceil(cuts[2]))
    below = _distance(np.floor(cuts[0])), _distance(np.floor(kept)), _distance(np.floor(cuts[2]))
    # By pair of states and code, or four codes: the next pair, and a counter for each cell.
    second_states, size = len(outputs[1]), 4 * len(outputs[0]) * len(outputs[1])
    steps, step_tallies = np.empty(size, np.uint64), np.empty(size, np.uint64)
    for entry in range(size):
        first, second = divmod(entry >> 2, second_states)
        own = int(outputs[0][first, 1]) ^ (entry >> 1 & 1)
        other = int(outputs[1][second, 1]) ^ (entry & 1)
        following = np.int64(transitions[0][first, own, other]) * second_states
        steps[entry] = (following + transitions[1][second, other, own]) << 8
        step_tallies[entry] = 1 << 16 * (2 * own + other)
    size *= 64 * leaping
    leaps, leap_tallies = np.empty(size, np.uint64), np.empty(size, np.uint64)
    for entry in range(size):
        state, tally = np.uint64(entry) & ~_BYTE, np.uint64(0)
        for k in range(4):
            place = state >> np.uint64(6) | np.uint64(entry) >> _bit(k) & three
            state, tally = steps[place], tally + step_tallies[place]
        leaps[entry], leap_tallies[entry] = state, tally

    keys, lengths, states, counts = matches
    slips, doubts = np.empty(_STRETCH // 8, np.uint64), np.empty(_STRETCH // 8, np.uint64)
    for match in range(np.uint64(len(keys))):
        key, state, end = keys[match], states[match], min(window[1], lengths[match])
        for start in range(window[0], end, _STRETCH):
            rounds, tally = min(_STRETCH, end - start), np.uint64(0)
            # A loop of its own, over whole fours of words, becomes vector instructions.
            for block in range((rounds + 31) >> 5 << 2):
                word = random_bits(key, (start >> 3) + block)
                slips[block], doubts[block] = _slips(word, above, below)
            for block in range((rounds + 7) >> 3):
                codes, doubt = slips[block], doubts[block]
                while doubt:
                    k = int(np.int64(trailing_zeros(doubt))) >> 3  # type: ignore[call-arg]
                    u = _uniform(key, start + 8 * block + k)
                    code = np.uint64(int(u >= cuts[0]) + int(u >= cuts[1]) + int(u >= cuts[2]))
                    codes = codes & ~(three << _bit(k)) | code << _bit(k)
                    doubt &= doubt - np.uint64(1)
                if block < leaping * (rounds >> 3):
                    for k in range(2):
                        place = state | _byte(codes, 4 * k)
                        state, tally = leaps[place], tally + leap_tallies[place]
                else:
                    for k in range(min(8, rounds - 8 * block)):
                        place = state >> np.uint64(6) | codes >> _bit(k) & three
                        state, tally = steps[place], tally + step_tallies[place]
            for cell in range(4):
                counts[match, cell] += np.int64(tally >> np.uint64(16 * cell)) & 0xFFFF
        states[match] = state


@kernel
def replay(
    outputs: Outputs,
    transitions: Transitions,
    noise: float,
    misperception: float,
    key: np.uint64,
    rounds: int,
) -> NDArray[np.int32]:
    """``[round, stage, player]``: the moves of one match as chosen, played and seen."""
    moves = np.empty((rounds, 3, 2), np.int32)
    first = second = 0
    for t in range(rounds):
        drawn = _round(outputs, first, second, noise, misperception, key, t)
        moves[t, 0, 0], moves[t, 0, 1], moves[t, 1, 0], moves[t, 1, 1] = drawn[:4]
        moves[t, 2, 0], moves[t, 2, 1] = drawn[4:6]
        first = transitions[0][first, moves[t, 1, 0], moves[t, 2, 1]]
        second = transitions[1][second, moves[t, 1, 1], moves[t, 2, 0]]
    return moves
