"""Rounds of learning, compiled: `strategies.learners` and `learning.plain` over `lanes`."""

import math
from typing import Any

from ludens.learning.lanes import (
    INSTRUCTIONS,
    LANES,
    above,
    exponential,
    gather,
    gather_packed,
    in_lane,
    packed,
    rows,
    width,
)
from ludens.learning.mixtures_kernel import TIE, drawn, independent, stationary
from ludens.runtime.jit import kernel
from ludens.runtime.random_kernel import random_uniform

# In this order, so that the learners that share a step have adjacent codes.
MATCHING_PLUS, MATCHING, FICTITIOUS, SMOOTH, HEDGE, OPTIMISTIC = range(6)
EXP3, ATTRACTION, Q_LEARNING, ROTH_EREV, INTERNAL, MACHINE, DECAYING = range(6, 13)


@kernel(inline=True)
def _packing(k: int, lanes: int) -> tuple[int, int]:
    """How many `packed` vectors hold k rows, and the one with which their padding ends."""
    return (k * lanes + LANES - 1) // LANES, (k + LANES - 1) // LANES * lanes


@kernel(inline=True)
def _explored(greedy: float, k: int, exploration: float, draw: float) -> float:
    """The move that `drawn` gives for one greedy action and even exploration, without a branch."""
    steps = k / max(exploration, 1e-300)
    earlier, later = draw * steps, (draw - (1 - exploration)) * steps
    return float(int(min(earlier, max(greedy, later), k - 1.0)))


@kernel(inline=True)
def _leader(score: Any, start: int, k: int, lane: int) -> tuple[int, float]:
    """The first best of k estimates, and the highest of the others."""
    found, top, second = 0, score[start, lane], -math.inf
    for a in range(1, k):
        value = score[start + a, lane]
        found = a if value > top else found
        top, second = max(top, value), max(second, min(top, value))
    return found, second


@kernel(needs=INSTRUCTIONS)
def play_rounds(
    first: int,
    last: int,
    codes: Any,
    sizes: Any,
    expects: Any,
    settings: Any,
    strides: Any,
    tables: Any,
    priors: Any,
    outputs: Any,
    transitions: Any,
    keys: Any,
    states: Any,
    scores: Any,
    joint: Any,
    weights: Any,
    chances: Any,
    work: Any,
    room: Any,
) -> None:
    """Play rounds `first` to `last` - 1 of blocks of runs, and overwrite `states` and all after it.

    A seat is a player in a block, ``block * players + player``. Arrays of floats
    with lanes come `narrowed`, and are padded so that they can be `packed`.

    Args:
        expects: By player, whether it learns from expected payoffs.
        settings: ``[player, parameter]``, as `compiled` lists them.
        strides: ``strides @ moves`` is where the others' move starts in each player's table.
        tables: ``[player, others' move * own actions + own action]``.
        outputs: ``[player, state * own actions + own action]``, for machines.
        transitions: ``[player, state * cells + place in the table]``, for machines.
        priors: ``[player, action, lane]``.
        keys: ``[block, lane]``.
        states: ``[seat, lane]``, of machines and Q-learners.
        scores: ``[seat, score, lane]``. Optimistic hedge keeps the last round's regrets after its
            padded scores, and experience-weighted attraction its experience. A Q-learner whose
            exploration decays keeps each state's greedy action, the round of their last change,
            and each state's bound on its other estimates. So few rounds search for the best.
        joint: ``[block, cell, lane]``.
        weights: ``[seat, action, lane]``, left as they are for round `last`.
        chances: Scratch, ``[player, action, lane]``.
        work: Four groups of scratch with a row for each action or player, then the rows' numbers.
        room: Scratch, one group with a row for each cell or internal regret.
    """
    players, cells = len(codes), joint.shape[1]
    sums, values, draws, moves = rows(work, 0), rows(work, 1), rows(work, 2), rows(work, 3)
    odds, actions, samples, mixes = rows(room, 0), packed(rows(work, 4)), False, False
    for p in range(players):
        samples, mixes = samples or not expects[p], mixes or expects[p]

    for block in range(len(keys)):
        for t in range(first, last + 1):
            for p in range(players if samples else 0):
                for lane in range(width(work)):
                    draws[p, lane] = random_uniform(keys[block, lane], t * players + p)
            # These weights take longest, and the processor overlaps them if they come together.
            for p in range(players):
                code, k, seat = codes[p], sizes[p], block * players + p
                if not FICTITIOUS <= code <= Q_LEARNING:
                    continue
                score, weight, prior = rows(scores, seat), rows(weights, seat), rows(priors, p)
                (packs, after), leading = _packing(k, width(work)), score
                if code == OPTIMISTIC:
                    leading = values
                    for a in range(packs):
                        packed(values)[a] = packed(score)[a] + packed(score)[after + a]
                elif code == Q_LEARNING and settings[p, 3] > 1:
                    leading = values
                    for a in range(k):
                        for lane in range(width(work)):
                            values[a, lane] = score[states[seat, lane] * k + a, lane]
                top = leading[0]
                for a in range(1, k):
                    top = above(leading[a], top, leading[a], top)
                if code == FICTITIOUS or code == Q_LEARNING:  # noqa: SIM109
                    for a in range(packs):
                        lead = packed(leading)[a]
                        packed(weight)[a] = above(top - TIE, lead, 0.0, packed(prior)[a])
                else:
                    sharpness = settings[p, 0]
                    if code == SMOOTH:
                        sharpness /= max(t, 1)
                    elif code == EXP3:
                        sharpness /= k
                    elif code == ATTRACTION:
                        sharpness /= packed(score)[after, 0]
                    elif sharpness == 0:
                        sharpness = math.sqrt(settings[p, 1] / (t + 1))
                    for a in range(packs):
                        power = sharpness * (packed(leading)[a] - top)
                        packed(weight)[a] = packed(prior)[a] * exponential(power)
            cell: Any = 0.0
            for p in range(players):
                code, k, seat = codes[p], sizes[p], block * players + p
                score, weight, prior = rows(scores, seat), rows(weights, seat), rows(priors, p)
                if code == DECAYING:
                    exploration = settings[p, 0] * math.exp(-settings[p, 4] * t)
                    policy = int(settings[p, 5])
                    for lane in range(width(work)):
                        greedy = score[policy + states[seat, lane], lane]
                        moves[p, lane] = _explored(greedy, k, exploration, draws[p, lane])
                        for a in range(k if mixes or t == last else 0):
                            own_chance = exploration / k + (1 - exploration) * (a == greedy)
                            weight[a, lane] = rows(chances, p)[a, lane] = own_chance
                    cell = cell * k + moves[p]
                    continue
                total: Any = 0.0
                if code <= MATCHING or code == ROTH_EREV:
                    least, idle = 0.0 if code == ROTH_EREV else TIE, False
                    for a in range(k):
                        weight[a] = counted = above(score[a], least, score[a], 0.0)
                        sums[a] = total = total + counted
                    for lane in range(width(work)):
                        idle |= in_lane(total, lane) == 0
                    if idle:
                        found, total = total, 0.0
                        for a in range(k):
                            weight[a] = above(found, 0.0, weight[a], prior[a])
                            sums[a] = total = total + weight[a]
                else:
                    if code == INTERNAL:
                        stationary(score, k, prior, odds, weight)
                    elif code == MACHINE:
                        for a in range(k):
                            for lane in range(width(work)):
                                weight[a, lane] = outputs[p, states[seat, lane] * k + a]
                    for a in range(k):
                        sums[a] = total = total + weight[a]
                if code == EXP3 or code == Q_LEARNING:  # noqa: SIM109
                    scale, floor, total = (1 - settings[p, 0]) / total, settings[p, 0] / k, 0.0
                    for a in range(k):
                        weight[a] = weight[a] * scale + floor
                        sums[a] = total = total + weight[a]
                if mixes:
                    chance = rows(chances, p)
                    for a in range(k):
                        chance[a] = weight[a] / total
                move = drawn(sums, k, draws[p] * total, width(work))
                moves[p], cell = move, cell * k + move
            if t == last:
                break

            played = rows(joint, block)
            if samples:
                for lane in range(width(work)):
                    played[int(in_lane(cell, lane)), lane] += 1
            else:
                for each in range(independent(chances, sizes, players, odds)):
                    played[each] += odds[each]
            for p in range(players):
                code, k, seat = codes[p], sizes[p], block * players + p
                score, chance, move = rows(scores, seat), rows(chances, p), moves[p]
                (packs, after), pack = _packing(k, width(work)), packed(score)
                row: Any = 0.0
                for q in range(players):
                    row += strides[p, q] * moves[q]
                payoff = gather(tables, p, row + move, 0)
                if expects[p]:
                    for a in range(packs):
                        packed(values)[a] = 0.0
                    for others in range(independent(chances, sizes, p, odds)):
                        share = odds[others]
                        if width(work) == 1:
                            for a in range(packs):
                                packed(values)[a] += share * gather_packed(tables, p, others * k, a)
                        else:
                            for a in range(k):
                                values[a] += share * tables[p, others * k + a]
                    payoff = 0.0
                    for a in range(k):
                        payoff += chance[a] * values[a]

                if MATCHING <= code <= HEDGE and not expects[p]:
                    for a in range(packs):
                        pack[a] += gather_packed(tables, p, row, a) - payoff
                elif code <= OPTIMISTIC:
                    floor = 0.0 if code == MATCHING_PLUS else -math.inf
                    for a in range(packs):
                        due = packed(values)[a] if expects[p] else gather_packed(tables, p, row, a)
                        gain = due - payoff
                        pack[a] = above(pack[a] + gain, floor, pack[a] + gain, floor)
                        if code == OPTIMISTIC:
                            pack[after + a] = gain
                elif code == EXP3:
                    weight = rows(weights, seat)
                    for a in range(packs):
                        gain = payoff / packed(weight)[a]
                        pack[a] += above(abs(move - actions[a]), 0.5, 0.0, gain)
                elif code == ROTH_EREV and width(work) == 1 and not settings[p, 0] + settings[p, 1]:
                    score[int(in_lane(move, 0))] += payoff
                elif code == ROTH_EREV:
                    kept, own_share = 1 - settings[p, 0], 1 - settings[p, 1]
                    spilled = settings[p, 1] / max(k - 1, 1)
                    for a in range(packs):
                        part = above(abs(move - actions[a]), 0.5, spilled, own_share)
                        pack[a] = kept * pack[a] + part * payoff
                elif code == ATTRACTION:
                    imagination, retention = settings[p, 1], settings[p, 2]
                    for a in range(packs):
                        part = above(abs(move - actions[a]), 0.5, imagination, 1.0)
                        pack[a] = retention * pack[a] + part * gather_packed(tables, p, row, a)
                    pack[after] = retention * (1 - settings[p, 3]) * pack[after] + 1
                elif code == DECAYING:
                    count, policy = int(settings[p, 3]), int(settings[p, 5])
                    for lane in range(width(work)):
                        own, state = int(in_lane(move, lane)), states[seat, lane]
                        ahead = int(in_lane(row, lane)) + own
                        if count != cells:
                            ahead = (state * cells + ahead) % count
                        best = score[ahead * k + int(score[policy + ahead, lane]), lane]
                        old, target = score[state * k + own, lane], in_lane(payoff, lane)
                        new = old + settings[p, 1] * (target + settings[p, 2] * best - old)
                        score[state * k + own, lane], states[seat, lane] = new, ahead
                        held, bound = int(score[policy + state, lane]), policy + count + 1 + state
                        rival = max(score[bound, lane], -math.inf if own == held else new)
                        if rival >= score[state * k + held, lane]:
                            leader, rival = _leader(score, state * k, k, lane)
                            if leader != held:
                                score[policy + state, lane] = leader
                                score[policy + count, lane] = t + 1
                        score[bound, lane] = rival
                elif expects[p]:
                    for a in range(k):
                        for b in range(k):
                            score[a * k + b] += chance[a] * (values[b] - values[a])
                else:
                    # What is left reads and writes at a different place in each run.
                    for lane in range(width(work)):
                        own, start = int(in_lane(move, lane)), int(in_lane(row, lane))
                        paid, state = in_lane(payoff, lane), states[seat, lane]
                        if code == INTERNAL:
                            for b in range(k):
                                score[own * k + b, lane] += tables[p, start + b] - paid
                        elif code == MACHINE:
                            states[seat, lane] = transitions[p, state * cells + start + own]
                        else:
                            place, best = state * k + own, -math.inf
                            if settings[p, 3] > 1:
                                state = (state * cells + start + own) % int(settings[p, 3])
                                states[seat, lane] = state
                            if settings[p, 2]:
                                for a in range(k):
                                    best = max(best, score[state * k + a, lane])
                                paid += settings[p, 2] * best
                            old = score[place, lane]
                            score[place, lane] = old + settings[p, 1] * (paid - old)
