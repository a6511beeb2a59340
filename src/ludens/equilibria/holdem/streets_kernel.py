"""Counterfactual values and regret updates over rounds of betting, for all hands at once.

Nodes are those of a `Street`. Hands are classes, as in `boards.Side`. Decisions are worked out for
many hands at once. The ends take the hands in turn, and so are worked out for many ends at once.
Everything is in single precision, which halves the memory and the time.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.runtime.jit import kernel

Singles = NDArray[np.float32]
Counts = NDArray[np.int64]

_FOLDED = 2
# Such an index is spared the test for being negative.
_unsigned: Any = np.uint64
# The most ends that are worked out side by side, and the floats of one vector instruction.
_LANES, _VECTOR = 64, 16
# The place of the sum over all cards.
_ALL = 52
_ZERO, _HALF, _ONE = np.float32(0), np.float32(0.5), np.float32(1)
# Smaller entries become zero, because arithmetic on the smallest floats is very slow.
_TINY = np.float32(1e-15)


@kernel(inline=True)
def _match(table: Singles, row: int, actions: int, scales: Singles) -> None:
    """Prepare ``max(entry, 0) * scales[0] + scales[1]`` as each hand's probabilities."""
    hands = scales.shape[1]
    for hand in range(hands):
        scales[0, hand] = _ZERO
    for action in range(actions):
        own = table[row + action]
        for hand in range(hands):
            scales[0, hand] += own[hand] if own[hand] > 0 else _ZERO
    even = np.float32(1 / actions)
    for hand in range(hands):
        total = scales[0, hand]
        scales[1, hand] = _ZERO if total > 0 else even
        scales[0, hand] = _ONE / (total if total > 0 else _ONE)


@kernel
def descend(
    plan: Any,
    above: Singles,
    parents: Any,
    source: Singles,
    average: Singles,
    fading: Any,
    reach: Singles,
) -> None:
    """Fill in the weight of each of the opponent's hands at each node.

    Args:
        plan: As `endgame._Plan`.
        above: ``[root, hand]``, for the hands of the street before, which `parents` picks from.
        source: The opponent plays in proportion to it.
        fading: Unless this is 1, that play joins `average`.
    """
    nodes, roots, places, player = plan[0], plan[1], plan[2], plan[6]
    hands, new = len(parents), _ONE - fading
    scales = np.empty((2, hands), np.float32)
    for root in range(len(roots)):
        given, start = above[root], reach[places[roots[root]]]
        for hand in range(hands):
            start[hand] = given[parents[hand]]
    for node in range(len(nodes)):
        if nodes[node, 0] != 1 - player:
            continue
        child, actions, row, here = (
            nodes[node, 1],
            nodes[node, 2],
            nodes[node, 3],
            reach[places[node]],
        )
        _match(source, row, actions, scales)
        for action in range(actions):
            own, mean = source[row + action], average[row + action]
            below = reach[places[child + action]]
            for hand in range(hands):
                share = (own[hand] if own[hand] > 0 else _ZERO) * scales[0, hand] + scales[1, hand]
                weight = here[hand] * share
                below[hand] = weight if weight > _TINY else _ZERO
            if fading < 1:
                for hand in range(hands):
                    weight = mean[hand] * fading + below[hand] * new
                    mean[hand] = weight if weight > _TINY else _ZERO


@kernel(inline=True)
def _add(side: Any, hand: Any, weights: Singles, sums: Singles) -> None:
    """Count a class in the sum over all hands, and in those over the hands that hold each card."""
    cards, shares = side[0], side[1]
    for place in range(3):
        card, share = cards[hand, place], shares[hand, place]
        for lane in range(sums.shape[1]):
            sums[card, lane] += share * weights[hand, lane]


@kernel(inline=True)
def _meet(cards: Any, hand: Any, sums: Singles, met: Singles) -> None:
    """Add the weight of the hands in the sums that hold neither card of this one."""
    first, second = cards[hand, 0], cards[hand, 1]
    for lane in range(sums.shape[1]):
        met[hand, lane] += sums[_ALL, lane] - sums[first, lane] - sums[second, lane]


@kernel
def _settle(
    ends: Any, is_showdown: bool, plan: Any, own: Any, other: Any, reach: Singles, values: Singles
) -> None:
    """The values at some showdowns, or at some folds."""
    places, stakes, cards, strengths, twins = plan[2], plan[5], own[0], own[2], own[3]
    hands, rivals, rival_strengths = _unsigned(len(cards)), _unsigned(len(other[0])), other[2]
    width = min(_LANES, -(-len(ends) // _VECTOR) * _VECTOR)
    weights = np.zeros((len(other[0]), width), np.float32)
    met = np.empty((len(cards), width), np.float32)
    sums = np.empty((_ALL + 1, width), np.float32)
    for start in range(0, len(ends), _LANES):
        lanes = min(_LANES, len(ends) - start)
        rows = places[ends[start : start + lanes]]
        for rival in range(rivals):
            for lane in range(lanes):
                weights[rival, lane] = reach[_unsigned(rows[lane]), rival]
        sums.fill(_ZERO)
        met.fill(_ZERO)
        for rival in range(rivals):
            _add(other, rival, weights, sums)
        if is_showdown:
            # Wins less losses are the weaker hands, plus those that are no stronger, less all.
            for card in range(_ALL + 1):
                for lane in range(sums.shape[1]):
                    sums[card, lane] *= -_HALF
            weak = strong = rival = _unsigned(0)
            while weak < hands:
                if strong < hands and strengths[strong] <= strengths[weak]:
                    hand, limit, strong = strong, strengths[strong], strong + _unsigned(1)
                else:
                    hand, limit, weak = weak, strengths[weak] + 1, weak + _unsigned(1)
                while rival < rivals and rival_strengths[rival] < limit:
                    _add(other, rival, weights, sums)
                    rival += _unsigned(1)
                _meet(cards, hand, sums, met)
        else:
            for hand in range(hands):
                # The same two cards in the other range are taken out twice.
                if twins[hand] >= 0:
                    for lane in range(sums.shape[1]):
                        met[hand, lane] = weights[_unsigned(twins[hand]), lane]
                _meet(cards, hand, sums, met)
        for lane in range(lanes):
            value, stake = values[ends[start + lane]], stakes[ends[start + lane]]
            for hand in range(hands):
                value[hand] = stake * met[hand, lane]


@kernel
def ascend(
    plan: Any,
    own: Any,
    other: Any,
    regrets: Singles,
    rates: Singles,
    reach: Singles,
    values: Singles,
    above: Singles,
) -> None:
    """Fill in the value of each own hand at each node, except where a card is dealt.

    Args:
        rates: The factors on positive and negative regrets, which are then updated. If it is
            empty, nothing is updated and the values are those of a best reply.
        above: ``[root, hand]`` of the street before, to which this board's share is added.
    """
    nodes, roots, player, parents, chances = plan[0], plan[1], plan[6], own[4], own[5]
    hands = len(parents)
    for is_showdown in (False, True):
        _settle(plan[4] if is_showdown else plan[3], is_showdown, plan, own, other, reach, values)
    scales = np.empty((2, hands), np.float32)
    for node in range(len(nodes) - 1, -1, -1):
        kind, child, actions, row = nodes[node, 0], nodes[node, 1], nodes[node, 2], nodes[node, 3]
        value = values[node]
        if kind == player and len(rates):
            _match(regrets, row, actions, scales)
            for hand in range(hands):
                value[hand] = _ZERO
            for action in range(actions):
                past, below = regrets[row + action], values[child + action]
                for hand in range(hands):
                    share = (past[hand] if past[hand] > 0 else _ZERO) * scales[0, hand]
                    value[hand] += (share + scales[1, hand]) * below[hand]
            kept, kept_negative = rates[0], rates[1]
            for action in range(actions):
                past, below = regrets[row + action], values[child + action]
                for hand in range(hands):
                    regret = past[hand] * (kept if past[hand] > 0 else kept_negative)
                    regret += below[hand] - value[hand]
                    past[hand] = regret if abs(regret) > _TINY else _ZERO
        elif kind < _FOLDED:
            for action in range(actions):
                below = values[child + action]
                if action == 0:
                    for hand in range(hands):
                        value[hand] = below[hand]
                elif kind == player:
                    for hand in range(hands):
                        value[hand] = below[hand] if below[hand] > value[hand] else value[hand]
                else:
                    for hand in range(hands):
                        value[hand] += below[hand]
    for root in range(len(roots)):
        value, total = values[roots[root]], above[root]
        for hand in range(hands):
            total[parents[hand]] += chances[hand] * value[hand]
