"""The search of `exact_search`, steered by floating point and pruned only on proof.

Rounding errors in the dictionaries can waste time but cannot lose an equilibrium, because a
branch is cut for one of four reasons, and none of them trusts a dictionary:

* its face is empty, shown by multipliers that are checked against the payoffs themselves with a
  bound on every rounding error (`_proves_empty`);
* a variable taken to be positive vanishes, shown by ranks modulo primes (`_proves_vanishing`);
* such a variable is held at zero by inequalities, shown by whole multipliers (`_proves_pinned`);
* fewer variables are undecided than the face has dimensions.

A node at which one of the first two proofs fails is handed back, for the exact search.

Arrays are indexed by side first. On a side with p own and q opposing actions, a dictionary is
``table[column, row]`` with q rows: column 0 holds the constants, the next ``dimension`` columns
the free variables, and the rest the fixed opposing labels, whose coefficients are the multipliers.
"""

import numpy as np
from numpy.typing import NDArray

from ludens.games.numbers import Floats
from ludens.runtime.jit import kernel

Indices = NDArray[np.int64]
Codes = NDArray[np.int8]

_UNDECIDED, _POSITIVE, _FIXED, _IMPLIED = 0, 1, 2, 3
_FEASIBLE, _EMPTY, _DOUBTFUL = 0, 1, 2
# These steer only. An entry below the first looks like zero.
_SMALL = 1e-9
_PRIME_BITS = 25


@kernel
def search(
    payoffs: tuple[Floats, Floats],
    residues: tuple[Floats, Floats],
    primes: Floats,
    entry_bits: Floats,
    start: Codes,
    steps: int,
    found: Codes,
    verdicts: Indices,
) -> tuple[int, int, int]:
    """Search beneath `start` for about `steps` steps.

    Args:
        payoffs: Per side, the opponent's payoffs ``[opposing, own]`` in [0, 1], good to 1e-14.
        residues: Per side, the whole payoffs modulo each prime, ``[prime, opposing, own]``.
        entry_bits: Per side, the binary logarithm of the largest whole payoff, at least 0.
        found: Overwritten with nodes: first leaves and doubtful ones, then those left to search.
            It needs room for more than twice as many nodes as there are labels.
        verdicts: Overwritten, for the first group, with 0 for a leaf and 2 for a doubtful node.

    Returns:
        The sizes of the two groups, and the steps taken.
    """
    width, height = payoffs[0].shape
    labels = height + width
    tables = (np.empty((height + 1, height + 1, width)), np.empty((width + 1, width + 1, height)))
    # Per side and level: the labels of the columns, then those of the rows, then the width.
    names = np.empty((2, max(height, width) + 1, labels + 2), np.int64)
    codes = np.empty((2 * labels + 2, 2, labels), np.int8)
    # Per depth: each side's level, and the side and label of a zero that is still to be set.
    frames = np.empty((2 * labels + 2, 4), np.int64)
    scores = np.empty(labels)
    scratch = np.empty((labels + 2, labels + 2))
    sizes, offsets = (height, width), (0, height)
    for side in range(2):
        _whole(payoffs[side], offsets[side], offsets[1 - side], tables[side], names[side])
        frames[0, side] = 0
        for label in range(labels):
            codes[0, side, label] = _POSITIVE if start[side, label] == _POSITIVE else _UNDECIDED
    frames[0, 3] = -1

    # Starting from a bare 0 would compile each callee again, for that literal.
    depth = count = taken = replayed = int(np.int64(0))
    while depth >= 0:
        side, label = frames[depth, 2], frames[depth, 3]
        if label < 0 and replayed < 2 * labels:
            side, label = divmod(replayed, labels)
            replayed += 1
            if start[side, label] < _FIXED:
                continue
        if label >= 0:
            frames[depth, 3] = -1
            if codes[depth, side, label] != _UNDECIDED:
                continue
            taken += 1
            codes[depth, side, label] = _FIXED
            frames[depth, side] += 1
            verdict = _fix(
                tables[side], names, side, frames[depth, side], label, codes, depth,
                payoffs[side], residues[side], primes, entry_bits[side], scratch,
            )  # fmt: skip
            if verdict == _DOUBTFUL:
                for s in range(2):
                    for k in range(labels):
                        found[count, s, k] = max(codes[depth, s, k], start[s, k])
                verdicts[count] = _DOUBTFUL
                count += 1
            if verdict != _FEASIBLE:
                depth -= 1
                if count + 2 * labels + 3 < len(found):
                    continue
                break
            if replayed < 2 * labels:
                continue
        if taken >= steps + labels or count + 2 * labels + 3 >= len(found):
            break

        side, label = _choose(tables, names, frames, codes, depth, scores, sizes, entry_bits)
        for s in range(2):
            if label >= 0 and _proves_pinned(
                tables[s], names, s, frames[depth, s], codes, depth, residues[s], entry_bits[s],
                scratch,
            ):  # fmt: skip
                side, label = 1, -1
        if label < 0:
            if side == 0:
                for s in range(2):
                    for k in range(labels):
                        found[count, s, k] = codes[depth, s, k]
                verdicts[count] = _FEASIBLE
                count += 1
            depth -= 1
            continue
        for s in range(2):
            frames[depth + 1, s] = frames[depth, s]
            for k in range(labels):
                codes[depth + 1, s, k] = codes[depth, s, k]
        codes[depth, side, label] = _POSITIVE
        frames[depth, 2], frames[depth, 3] = 1 - side, label
        depth += 1
        frames[depth, 2], frames[depth, 3] = side, label

    for level in range(depth + 1):
        for s in range(2):
            for k in range(labels):
                found[count + level, s, k] = codes[level, s, k]
        if frames[level, 3] >= 0:
            found[count + level, frames[level, 2], frames[level, 3]] = _FIXED
    return count, depth + 1, taken


@kernel
def _whole(payoffs: Floats, own: int, opposing: int, table: Floats, names: Indices) -> None:
    """Level 0: the vertex of the first action and a best reply to it."""
    rows, size = payoffs.shape
    best = 0
    for row in range(rows):
        if payoffs[row, 0] > payoffs[best, 0]:
            best = row
    for row in range(rows):
        first = payoffs[best, 0] - payoffs[row, 0]
        table[0, 0, row] = 1.0 if row == best else first
        table[0, 1, row] = 0.0 if row == best else 1.0
        for action in range(1, size):
            gap = payoffs[best, action] - payoffs[row, action]
            table[0, action + 1, row] = -1.0 if row == best else gap - first
        names[0, size + 1 + row] = own if row == best else opposing + row
    names[0, 1] = opposing + best
    for action in range(1, size):
        names[0, action + 1] = own + action
    names[0, size + rows + 1] = size + 1


@kernel(inline=True)
def _choose(
    tables: tuple[Floats, Floats],
    names: Indices,
    frames: Indices,
    codes: Codes,
    depth: int,
    scores: Floats,
    sizes: tuple[int, int],
    entry_bits: Floats,
) -> tuple[int, int]:
    """The side and label to branch on, or (0, -1) at a leaf and (1, -1) at a dead end.

    The order is that of the exact search. The small constants only damp the scores.
    """
    labels = codes.shape[2]
    paired = 0
    for label in range(labels):
        paired += (codes[depth, 0, label] == _UNDECIDED) & (codes[depth, 1, label] == _UNDECIDED)
    for side in range(2):
        undecided = 0
        for label in range(labels):
            undecided += codes[depth, side, label] == _UNDECIDED
        if undecided < sizes[side] - frames[depth, side]:
            return 1, -1
    for side in range(2):
        level, size, table = frames[depth, side], sizes[side], tables[side]
        for row in range(labels - size):
            if abs(table[level, 0, row]) < _SMALL and entry_bits[side] < _PRIME_BITS - 1:
                rises, pinned = False, -1
                for column in range(1, size - level + 1):
                    entry, label = table[level, column, row], names[side, level, column]
                    rises |= entry > _SMALL
                    if entry < -_SMALL and codes[depth, side, label] == _UNDECIDED:
                        pinned = label
                if pinned >= 0 and not rises:
                    return (
                        side,
                        pinned,
                    )  # `_proves_pinned` will cut the branch where it is positive.
    # Once every label is covered, what is left is to cut each face down to its vertices.
    first, last = 0, 1
    if not paired:
        first = last = 0 if frames[depth, 0] < sizes[0] else 1
        if frames[depth, first] == sizes[first]:
            return 0, -1

    for label in range(labels):
        is_open = codes[depth, first, label] == _UNDECIDED == codes[depth, last, label]
        is_shortfall = not paired and (label >= sizes[0]) == (first == 0)
        scores[label] = (1e9 if is_shortfall else 1.0) if is_open else -1.0
    for side in range(first, last + 1):
        level, size, table = frames[depth, side], sizes[side], tables[side]
        for row in range(labels - size):
            label = names[side, level, size + 1 + row]
            if scores[label] > 0:
                fall = 0.01
                for column in range(1, size - level + 1):
                    entry = min(table[level, column, row], 0.0)
                    fall += entry * entry
                scores[label] *= 1 + 50 * abs(table[level, 0, row]) / np.sqrt(fall)
    chosen = -1
    for label in range(labels):
        if not scores[label] < 0 and (chosen < 0 or scores[label] > scores[chosen]):
            chosen = label
    return (int(chosen < sizes[0]) if paired else first), chosen


@kernel
def _fix(
    table: Floats,
    names: Indices,
    side: int,
    level: int,
    label: int,
    codes: Codes,
    depth: int,
    payoffs: Floats,
    residues: Floats,
    primes: Floats,
    entry_bits: float,
    scratch: Floats,
) -> int:
    """Fill `level` with the face of the level before on which a variable is zero."""
    rows, size = payoffs.shape
    labels = rows + size
    dimension = size - level + 1
    width = names[side, level - 1, labels + 1]
    target = column = int(np.int64(-1))
    for row in range(rows):
        if names[side, level - 1, size + 1 + row] == label:
            target = row
    if dimension == 0 or (target >= 0 and _steepest(table, level - 1, target, dimension) < 0):
        if target < 0:
            return _DOUBTFUL
        if table[level - 1, 0, target] > _SMALL or dimension == 0:
            empty = _proves_empty(
                table, names, side, level - 1, target, codes, depth, payoffs, scratch
            )
            return _EMPTY if empty else _DOUBTFUL

    for k in range(labels + 2):
        names[side, level, k] = names[side, level - 1, k]
    for c in range(width):
        for row in range(rows):
            table[level, c, row] = table[level - 1, c, row]
    if target < 0:
        for c in range(1, dimension + 1):
            if names[side, level, c] == label:
                column = c
    else:
        column = _drive_out(table, names, side, level, target, dimension, width, size)
        if column == 0:
            empty = _proves_empty(table, names, side, level, target, codes, depth, payoffs, scratch)
            return _EMPTY if empty else _DOUBTFUL
    if column < 0:
        return _DOUBTFUL

    _swap_columns(table, names, side, level, column, dimension)
    if (label < size) if side == 0 else (label >= rows):
        # A probability that is zero plays no part in a proof, so its column goes.
        _swap_columns(table, names, side, level, dimension, width - 1)
        names[side, level, labels + 1] = width - 1

    vanishing = int(np.int64(0))
    contradicted = False
    for row in range(rows):
        other = names[side, level, size + 1 + row]
        if abs(table[level, 0, row]) < _SMALL and codes[depth, side, other] != _IMPLIED:
            largest = 0.0
            for c in range(1, dimension):
                largest = max(largest, abs(table[level, c, row]))
            if largest < _SMALL:
                scratch[labels + 1, vanishing] = other
                vanishing += 1
                contradicted |= codes[depth, side, other] == _POSITIVE
    if vanishing:
        if not _proves_vanishing(
            codes[depth, side], side, vanishing, residues, primes, entry_bits, scratch
        ):
            return _DOUBTFUL
        if contradicted:
            return _EMPTY
        for k in range(vanishing):
            codes[depth, side, int(scratch[labels + 1, k])] = _IMPLIED
    return _FEASIBLE


@kernel(inline=True)
def _steepest(table: Floats, level: int, row: int, dimension: int) -> int:
    """The free column along which a row's variable falls fastest, or -1."""
    column, least = -1, -_SMALL * 0.01
    for c in range(1, dimension + 1):
        if table[level, c, row] < least:
            column, least = c, table[level, c, row]
    return column


@kernel(inline=True)
def _swap_columns(table: Floats, names: Indices, side: int, level: int, a: int, b: int) -> None:
    names[side, level, a], names[side, level, b] = names[side, level, b], names[side, level, a]
    for row in range(table.shape[2]):
        table[level, a, row], table[level, b, row] = table[level, b, row], table[level, a, row]


@kernel(reorder=True)
def _drive_out(
    table: Floats,
    names: Indices,
    side: int,
    level: int,
    target: int,
    dimension: int,
    width: int,
    size: int,
) -> int:
    """Minimise a row's variable. Gives the column it leaves to, 0 if it stays positive, or -1."""
    rows = table.shape[2]
    for _ in range(20 * (rows + size)):
        leaving = target
        if table[level, 0, target] <= _SMALL:
            column, largest = -1, _SMALL
            for c in range(1, dimension + 1):
                if abs(table[level, c, target]) > largest:
                    column, largest = c, abs(table[level, c, target])
            if column < 0:
                return -1
        else:
            column = _steepest(table, level, target, dimension)
            if column < 0:
                return 0
            # The slack breaks ties in favour of the target, and then of large pivots.
            room, fall = table[level, 0, target], -table[level, column, target]
            for row in range(rows):
                own_room = max(table[level, 0, row], 0.0) + _SMALL * 0.001
                own_fall = -table[level, column, row]
                if own_room * fall < room * own_fall and own_fall > _SMALL:
                    leaving, room, fall = row, own_room, own_fall

        inverse = 1.0 / table[level, column, leaving]
        for c in range(width):
            if c != column:
                factor = -table[level, c, leaving] * inverse
                for row in range(rows):
                    table[level, c, row] += factor * table[level, column, row]
                table[level, c, leaving] = factor
        for row in range(rows):
            table[level, column, row] *= inverse
        table[level, column, leaving] = inverse
        left = names[side, level, size + 1 + leaving]
        names[side, level, size + 1 + leaving] = names[side, level, column]
        names[side, level, column] = left
        if leaving == target:
            return column
    return -1


@kernel(reorder=True)
def _proves_empty(
    table: Floats,
    names: Indices,
    side: int,
    level: int,
    target: int,
    codes: Codes,
    depth: int,
    payoffs: Floats,
    scratch: Floats,
) -> bool:
    """Whether the multipliers in a row prove that no equilibrium has the node's zeros.

    Let v in [0, 1] be the opponent's best payoff and s_j = v - (Mx)_j the shortfalls. With weights
    w_j that are negative only where s_j is zero, 0 <= sum(w_j s_j) <= |sum(w)| - min_i (wM)_i over
    the actions i that may be played. So a minimum above |sum(w)| is a contradiction, once it also
    clears the error of the payoffs and of the sums, in whatever order they were added.
    """
    rows, size = payoffs.shape
    own, opposing = (0, size) if side == 0 else (rows, 0)
    for action in range(size):
        scratch[0, action] = 0.0
    total = magnitude = 0.0
    for c in range(names[side, level, rows + size + 1]):
        label = names[side, level, c if c else size + 1 + target]
        if opposing <= label < opposing + rows:
            weight = table[level, c, target] if c else -1.0
            if weight < 0 and codes[depth, side, label] < _FIXED:
                continue
            total += weight
            magnitude += abs(weight)
            for action in range(size):
                scratch[0, action] += weight * payoffs[label - opposing, action]
    threshold = abs(total) + magnitude * (2e-14 + 1e-15 * size) + 1e-200
    proved = True
    for action in range(size):
        proved &= scratch[0, action] > threshold or codes[depth, side, own + action] >= _FIXED
    return proved


@kernel
def _proves_pinned(
    table: Floats,
    names: Indices,
    side: int,
    level: int,
    codes: Codes,
    depth: int,
    residues: Floats,
    entry_bits: float,
    scratch: Floats,
) -> bool:
    """Whether some row is at zero and cannot rise, although it involves a positive variable.

    As in `_proves_empty`, weights that sum to zero give sum(w_j s_j) + sum((wM)_i x_i) = 0. If no
    term can be negative and one must be positive, that is a contradiction. There is no margin, so
    the weights are rounded to whole numbers and the sums are exact. This test only saves time.
    """
    _, rows, size = residues.shape
    if entry_bits >= _PRIME_BITS - 1:  # Below this, the first residues are the payoffs themselves.
        return False
    own, opposing = (0, size) if side == 0 else (rows, 0)
    for row in range(rows):
        if abs(table[level, 0, row]) >= _SMALL:
            continue
        label = names[side, level, size + 1 + row]
        rises, involved = False, codes[depth, side, label] == _POSITIVE
        for c in range(1, size - level + 1):
            rises |= table[level, c, row] > _SMALL
            is_positive = codes[depth, side, names[side, level, c]] == _POSITIVE
            involved |= is_positive & (table[level, c, row] < -_SMALL)
        if rises or not involved:
            continue

        for reply in range(rows):
            scratch[0, reply] = 1.0 if label == opposing + reply else 0.0
        largest = 1.0 if opposing <= label < opposing + rows else _SMALL
        for c in range(1, names[side, level, rows + size + 1]):
            if opposing <= names[side, level, c] < opposing + rows:
                scratch[0, names[side, level, c] - opposing] = -table[level, c, row]
                largest = max(largest, abs(table[level, c, row]))
        scale = 1 / largest
        for reply in range(rows):
            # The denominator of a weight, by its continued fraction.
            value = rest = scale * scratch[0, reply]
            before, denominator = 0.0, 1.0
            while abs(value * denominator - np.rint(value * denominator)) > 1e-6:
                rest = 1 / (rest - np.floor(rest))
                before, denominator = denominator, before + np.floor(rest) * denominator
            scale *= denominator

        total = magnitude = 0.0
        valid, contradicted = True, False
        for action in range(size):
            scratch[1, action] = 0.0
        for reply in range(rows):
            weight, code = np.rint(scale * scratch[0, reply]), codes[depth, side, opposing + reply]
            if weight != 0:
                total += weight
                magnitude += abs(weight)
                valid &= weight > 0 or code >= _FIXED
                contradicted |= weight > 0 and code == _POSITIVE
                for action in range(size):
                    scratch[1, action] += weight * residues[0, reply, action]
        for action in range(size):
            valid &= scratch[1, action] >= 0 or codes[depth, side, own + action] >= _FIXED
            contradicted |= scratch[1, action] > 0 and codes[depth, side, own + action] == _POSITIVE
        if valid and contradicted and total == 0 and magnitude < 2.0 ** (52 - _PRIME_BITS):
            return True
    return False


@kernel
def _proves_vanishing(
    codes: Codes,
    side: int,
    count: int,
    residues: Floats,
    primes: Floats,
    entry_bits: float,
    scratch: Floats,
) -> bool:
    """Whether the `count` labels in the last row of `scratch` depend linearly on the fixed ones.

    Eliminates modulo primes whose product exceeds Hadamard's bound on the minors in question, so
    a minor that vanishes modulo all of them is zero. Floats multiply 25-bit residues exactly.
    """
    _, rows, size = residues.shape
    own, opposing = (0, size) if side == 0 else (rows, 0)
    rank = 0
    for row in range(rows):
        if codes[opposing + row] == _FIXED:
            scratch[rows + size, rank] = opposing + row
            rank += 1
    needed = int((rank + 1) * (entry_bits + 0.5 * np.log2(rank + 1.0)) / _PRIME_BITS) + 1
    if needed > len(primes):
        return False
    for index in range(needed):
        prime = primes[index]
        reciprocal = 1.0 / prime
        width = 0
        for r in range(rank + count):
            label = int(scratch[rows + size, r] if r < rank else scratch[-1, r - rank])
            is_reply = opposing <= label < opposing + rows
            scratch[r, 0] = 1.0 if is_reply else 0.0
            width = 1
            for action in range(size):
                if codes[own + action] != _FIXED:
                    if is_reply:
                        scratch[r, width] = residues[index, label - opposing, action]
                    else:
                        scratch[r, width] = 1.0 if label == own + action else 0.0
                    width += 1
        for r in range(rank + count):
            column = 0
            while column < width and scratch[r, column] == 0:
                column += 1
            if (column < width) != (r < rank):
                return False
            if r < rank:
                pivot = scratch[r, column]
                for below in range(r + 1, rank + count):
                    factor = scratch[below, column]
                    if factor != 0:
                        for c in range(width):
                            entry = scratch[below, c] * pivot - factor * scratch[r, c]
                            scratch[below, c] = entry - np.rint(entry * reciprocal) * prime
    return True
