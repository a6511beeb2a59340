"""The updates of gradient play, as one loop over `lanes` for any number of players.

The Hessian is never formed. The symplectic rule needs only Hξ and Hᵀξ, and both come from one more
pass over the table, in which products of probabilities carry their derivatives along.

Small jobs run this as plain Python, where a row is a view: no name may hold one across a change.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.games.numbers import Floats
from ludens.learning.lanes import INSTRUCTIONS, above, exponential, rows
from ludens.runtime.jit import kernel

PLAIN, SYMPLECTIC, OPTIMISTIC, EXTRA = range(4)
# The groups of the state: the logits; the last gradient; the probabilities; their sum over the
# rounds; the sum of what each action would have gained; and in rows 0 and 1, whether the run has
# not overflowed, and the updates that it has made. Scratch follows.
LOGITS, BEFORE, SEEN, SUMMED, MISSED, PROGRESS, SCRATCH, GROUPS = 0, 1, 2, 3, 4, 5, 6, 16
# Tips λ towards 1, so that it does not flicker where the gradient is small.
_BIAS = 0.1


@kernel(needs=INSTRUCTIONS)
def advance(
    table: Floats,
    firsts: NDArray[np.int64],
    moves: NDArray[np.int32],
    spreads: Floats,
    codes: NDArray[np.int64],
    rates: Floats,
    marks: NDArray[np.int64],
    state: Floats,
    track: Floats,
    quarters: Floats,
    done: int,
    until: int,
    mark: int,
) -> None:
    """Go on from `done` updates to `until`. A run in which a step overflows stands still from then.

    Vectors have a row for every action of every player, the pinned ones included.

    Args:
        table: Normalised payoffs as ``[player, cell of all but the last player, last's action]``.
        firsts: Where each player's actions begin, then their total.
        moves: ``[cell of all but the last player, player]``, the row of its action there.
        spreads: Each player's range of payoffs, which restores the game's own units.
        marks: The rising numbers of updates after which `track` gets a group, from `mark` on. The
            last is the length of the run.
        track: Filled with the probabilities, and then the regret as a share of the payoff range.
        quarters: Updated. For each quarter of the run: the least and then the greatest of each
            probability, the distance travelled, and the greatest regret.
    """
    players, cells, columns = table.shape
    last, size = players - 1, firsts[players]
    end = firsts[last]
    logits, before, seen = rows(state, LOGITS), rows(state, BEFORE), rows(state, SEEN)
    summed, missed, progress = rows(state, SUMMED), rows(state, MISSED), rows(state, PROGRESS)
    point, p, values = rows(state, SCRATCH), rows(state, SCRATCH + 1), rows(state, SCRATCH + 2)
    slope, step = rows(state, SCRATCH + 3), rows(state, SCRATCH + 4)
    drift, forward = rows(state, SCRATCH + 5), rows(state, SCRATCH + 6)
    backward, means = rows(state, SCRATCH + 7), rows(state, SCRATCH + 8)
    earned = rows(state, SCRATCH + 9)
    corrects = looks_ahead = False
    for i in range(players):
        corrects |= codes[i] == SYMPLECTIC
        looks_ahead |= codes[i] == EXTRA
    total: Any
    weight: Any

    for number in range(done, until + 1):
        for stage in range(2 if looks_ahead else 1):
            at = point if stage else logits
            for i in range(players):
                top, total = at[firsts[i]], 0.0
                for a in range(firsts[i] + 1, firsts[i + 1]):
                    top = above(at[a], top, at[a], top)
                for a in range(firsts[i], firsts[i + 1]):
                    p[a] = exponential(at[a] - top)
                    total += p[a]
                scale = 1 / total
                for a in range(firsts[i], firsts[i + 1]):
                    p[a], values[a] = p[a] * scale, 0.0
            # The commonest case needs no walk through the others' moves. Its rows go in pairs,
            # which halves the loads and stores.
            for a in range(0, cells - 1 if players == 2 else 0, 2):
                weight, next_weight, total = p[a], p[a + 1], 0.0
                next_total: Any = 0.0
                for b in range(columns):
                    total += table[0, a, b] * p[end + b]
                    next_total += table[0, a + 1, b] * p[end + b]
                    partial = values[end + b] + weight * table[1, a, b]
                    values[end + b] = partial + next_weight * table[1, a + 1, b]
                values[a], values[a + 1] = total, next_total
            for cell in range(cells - cells % 2 if players == 2 else 0, cells):
                for i in range(players):
                    weight = 1.0
                    for k in range(last):
                        if k != i:
                            weight *= p[moves[cell, k]]
                    if i == last:
                        for b in range(columns):
                            values[end + b] += weight * table[i, cell, b]
                    else:
                        total = 0.0
                        for b in range(columns):
                            total += table[i, cell, b] * p[end + b]
                        values[moves[cell, i]] += weight * total
            regret: Any = 0.0
            for i in range(players):
                total, spread = 0.0, spreads[i]
                for a in range(firsts[i], firsts[i + 1]):
                    total += p[a] * values[a]
                taken = step if stage == 0 or codes[i] == EXTRA else slope
                for a in range(firsts[i], firsts[i + 1]):
                    values[a] = gain = values[a] - total
                    regret = above(gain, regret, gain, regret)
                    slope[a] = taken[a] = spread * p[a] * gain
                slope[firsts[i]] = taken[firsts[i]] = 0.0
            if stage:
                break

            span, total = rows(quarters, min(3, 4 * number // marks[-1])), 0.0
            span[2 * size + 1] = above(regret, span[2 * size + 1], regret, span[2 * size + 1])
            going = progress[0] * min(1, until - number)
            for a in range(size):
                chance = p[a]
                summed[a] += going * chance
                missed[a] += going * values[a]
                span[a] = above(span[a], chance, chance, span[a])
                span[size + a] = above(chance, span[size + a], chance, span[size + a])
                total += abs(chance - seen[a])
                seen[a] = chance
            span[2 * size] += total
            if number == marks[mark]:
                kept, mark = rows(track, mark), mark + 1
                for a in range(size):
                    kept[a] = p[a]
                kept[size] = regret
            if number == until:
                return
            for i in range(players):
                if looks_ahead:
                    for a in range(firsts[i], firsts[i + 1]):
                        point[a] = logits[a] + rates[i] * slope[a]
                if codes[i] == OPTIMISTIC:
                    for a in range(firsts[i], firsts[i + 1]):
                        if number:
                            step[a] += slope[a] - before[a]
                        before[a] = slope[a]
            if not corrects:
                continue

            # How fast each probability changes when the logits move along ξ.
            for i in range(players):
                total = 0.0
                for a in range(firsts[i], firsts[i + 1]):
                    total += p[a] * slope[a]
                means[i] = total
                for a in range(firsts[i], firsts[i + 1]):
                    drift[a] = p[a] * (slope[a] - total)
                    forward[a] = backward[a] = 0.0
            # Forward: how the others' drift changes what an action earns. Backward: how the
            # action changes what the others earn from their own drift.
            lasts_gain: Any
            for a in range(cells if players == 2 else 0):
                share, lasts_share = spreads[0] * drift[a], spreads[1] * drift[a]
                total = lasts_gain = 0.0
                for b in range(columns):
                    payoff, lasts_payoff, shift = table[0, a, b], table[1, a, b], drift[end + b]
                    total, lasts_gain = total + payoff * shift, lasts_gain + lasts_payoff * shift
                    backward[end + b] += share * payoff
                    forward[end + b] += lasts_share * lasts_payoff
                forward[a], backward[a] = spreads[0] * total, spreads[1] * lasts_gain
            for cell in range(0 if players == 2 else cells):
                for i in range(last):
                    total = 0.0
                    for b in range(columns):
                        total += table[i, cell, b] * p[end + b]
                    earned[i] = spreads[i] * total
                lasts_gain = 0.0
                for i in range(last, -1, -1):
                    moved: Any = 0.0
                    gained: Any = 0.0
                    weight, total = 1.0, 0.0
                    for k in range(last):
                        if k != i:
                            own, shift = p[moves[cell, k]], weight * drift[moves[cell, k]]
                            moved, gained = moved * own + shift, gained * own + shift * earned[k]
                            weight *= own
                    if i == last:
                        share = spreads[i] * moved
                        for b in range(columns):
                            payoff = table[i, cell, b]
                            total += payoff * drift[end + b]
                            forward[end + b] += share * payoff
                        lasts_gain = spreads[i] * total
                    else:
                        a = moves[cell, i]
                        share = spreads[i] * weight * drift[a]
                        for b in range(columns):
                            payoff = table[i, cell, b]
                            total += payoff * drift[end + b]
                            backward[end + b] += share * payoff
                        forward[a] += spreads[i] * weight * total + moved * earned[i]
                        backward[a] += weight * lasts_gain + gained
            along: Any = 0.0
            across: Any = 0.0
            for i in range(players):
                mean_forward: Any = 0.0
                mean_backward: Any = 0.0
                total = 0.0
                for a in range(firsts[i], firsts[i + 1]):
                    mean_forward += p[a] * forward[a]
                    mean_backward += p[a] * backward[a]
                    total += slope[a] * slope[a]
                for a in range(firsts[i] + 1, firsts[i + 1]):
                    # A player's own block of H is symmetric: it is part of Hᵀξ but not of Aᵀξ.
                    others = p[a] * (backward[a] - mean_backward)
                    whole = others + slope[a] * (slope[a] - means[i]) - p[a] * total
                    forward[a] = 0.5 * (others - p[a] * (forward[a] - mean_forward))
                    along += slope[a] * whole
                    across += forward[a] * whole
            lean = _BIAS - along * across / max(1, size - players)
            sign = above(lean, 0.0, 1.0, above(0.0, lean, -1.0, lean))
            for i in range(players):
                if codes[i] == SYMPLECTIC:
                    for a in range(firsts[i] + 1, firsts[i + 1]):
                        step[a] -= sign * forward[a]

        going = progress[0]
        for i in range(players):
            rate = rates[i]
            for a in range(firsts[i], firsts[i + 1]):
                point[a] = logits[a] + rate * step[a]
                going = above(np.inf, abs(point[a]), going, 0.0)
        progress[0], progress[1] = going, progress[1] + going
        for a in range(size):
            logits[a] = above(going, 0.0, point[a], logits[a])
