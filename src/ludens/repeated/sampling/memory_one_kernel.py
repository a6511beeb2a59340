"""Equally long matches between memory-one machines that randomise, in a 2x2 game with only noise.

The last cell is then the whole state, so a round needs no look-up, and the rounds of many matches
become vector instructions. Counter t of a match's stream gives round t a half word for each player.
It falls in one of four parts: C as meant, C by mistake, D by mistake and D as meant.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.runtime.jit import kernel
from ludens.runtime.random_kernel import random_bits
from ludens.strategies import Machine

Words = NDArray[np.uint64]

_LANES = 256
# Four counters of 16 bits share a word for so many rounds.
_STRETCH = 2**15
_ONE, _HALF, _LOW = np.uint64(1), np.uint64(32), np.uint64(2**32 - 1)
_FIRST_ROUND = 4


def cuts_of(first: Machine, second: Machine, noise: float) -> Words:
    """``[cut, player, last cell or the first round]``: where the four parts meet."""
    states = first.transitions[0].ravel(), second.transitions[0].T.ravel()
    c, d = np.array(
        [own.outputs[[*at, 0]].T for own, at in zip((first, second), states, strict=True)]
    ).swapaxes(0, 1)
    shares = np.cumsum([c * (1 - noise), d * noise, c * noise], axis=0) / (c + d)
    return np.ascontiguousarray(np.rint(shares * 2.0**32), np.uint64)


@kernel(inline=True)
def _at(marks: Any, cell: np.uint64) -> Any:
    if cell & _ONE:
        return marks[3] if cell > _ONE else marks[1]
    return marks[2] if cell > _ONE else marks[0]


@kernel(inline=True)
def _marks(cuts: Words, player: int, number: int) -> tuple[Any, ...]:
    own = cuts[1, player]
    if number:
        return own[0], own[1], own[2], own[3]
    return own[_FIRST_ROUND], own[_FIRST_ROUND], own[_FIRST_ROUND], own[_FIRST_ROUND]


@kernel
def by_cells(cuts: Words, matches: Any, window: tuple[int, int]) -> None:
    """As `rounds_kernel.by_rounds`, where a match's state is its last cell."""
    keys, lengths, states, counts = matches
    tallies, end = np.zeros(_LANES, np.uint64), min(window[1], lengths[0])
    for start in range(0, len(keys), _LANES):
        own_keys, cells = keys[start : start + _LANES], states[start : start + _LANES]
        for number in range(window[0], end):
            first, second = _marks(cuts, 0, number), _marks(cuts, 1, number)
            for lane in range(len(cells)):
                word, last = random_bits(own_keys[lane], number), cells[lane]
                cell = np.uint64(word >> _HALF >= _at(first, last)) << _ONE
                cell |= np.uint64(word & _LOW >= _at(second, last))
                cells[lane] = cell
                tallies[lane] += _ONE << (cell << np.uint64(4))
            if number + 1 == end or (number + 1) % _STRETCH == 0:
                for lane in range(len(cells)):
                    for place in range(4):
                        count = np.int64(tallies[lane] >> np.uint64(16 * place)) & 0xFFFF
                        counts[start + lane, place] += count
                    tallies[lane] = 0


@kernel
def replay_cells(cuts: Words, key: np.uint64, rounds: int) -> NDArray[np.int32]:
    """As `rounds_kernel.replay`, for one of those matches."""
    moves, last = np.empty((rounds, 3, 2), np.int32), _FIRST_ROUND
    for number in range(rounds):
        word = random_bits(key, number)
        for player in range(2):
            half, part = word & _LOW if player else word >> _HALF, 0
            for cut in range(3):
                part += half >= cuts[cut, player, last]
            moves[number, 0, player] = part & 1
            moves[number, 1, player] = moves[number, 2, player] = part >> 1
        last = 2 * int(moves[number, 1, 0]) + int(moves[number, 1, 1])
    return moves
