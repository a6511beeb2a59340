"""Each decision's log likelihood under a learner, and its slope in each of the parameters.

The scores' derivatives are carried along with the scores. ``table[rows[k]]`` is what each action
would have paid at decision k. The tests compare these with the learners that play.
"""

import math
from typing import Any

import numpy as np

from ludens.runtime.jit import kernel

# Keeps a propensity that has faded away from making a choice impossible.
_LEAST_PROPENSITY = 1e-300
# A choice that is all but impossible has a slope that would overflow in a sum.
_LEAST_DIVISOR = 1e-30


@kernel
def roth_erev(
    values: Any,
    table: Any,
    rows: Any,
    rounds: Any,
    choice: Any,
    played: Any,
    logs: Any,
    slopes: Any,
) -> None:
    """`values` are the strength, the forgetting and the experimentation."""
    strength, kept, spilt, size = values[0], 1 - values[1], values[2], table.shape[1]
    scores, by_kept, by_spilt = np.zeros(size), np.zeros(size), np.zeros(size)
    by_strength = 0.0
    for now in range(len(choice)):
        if rounds[now] == 1:
            by_strength = 1 / size
            for action in range(size):
                scores[action], by_kept[action], by_spilt[action] = strength / size, 0.0, 0.0
        else:
            by_strength *= kept
            earned = max(table[rows[now - 1], played[now - 1]], 0.0)
            for action in range(size):
                is_own = action == played[now - 1]
                moved = -earned if is_own else earned / (size - 1)
                by_kept[action] = kept * by_kept[action] + scores[action]
                by_spilt[action] = kept * by_spilt[action] + moved
                scores[action] = kept * scores[action] + earned * is_own + spilt * moved
        total, total_by_kept = size * _LEAST_PROPENSITY, 0.0
        for action in range(size):
            total += scores[action]
            total_by_kept += by_kept[action]
        own = scores[choice[now]] + _LEAST_PROPENSITY
        logs[now] = math.log(own / total)
        own, total = max(own, _LEAST_DIVISOR), max(total, _LEAST_DIVISOR)
        slopes[0, now] = by_strength * (1 / own - size / total)
        slopes[1, now] = total_by_kept / total - by_kept[choice[now]] / own
        slopes[2, now] = by_spilt[choice[now]] / own


@kernel
def experience_weighted_attraction(
    values: Any,
    table: Any,
    rows: Any,
    rounds: Any,
    choice: Any,
    played: Any,
    logs: Any,
    slopes: Any,
) -> None:
    """`values` are the precision, imagination, retention, cumulation and first experience."""
    precision, imagination, retention, cumulation = values[0], values[1], values[2], values[3]
    fading, size = retention * (1 - cumulation), table.shape[1]
    scores, by_imagination, by_retention = np.zeros(size), np.zeros(size), np.zeros(size)
    experience, by_fading, by_first = 1.0, 0.0, 0.0
    for now in range(len(choice)):
        top = 0.0
        if rounds[now] == 1:
            experience, by_fading, by_first = values[4], 0.0, 1.0
            for action in range(size):
                scores[action], by_imagination[action], by_retention[action] = 0.0, 0.0, 0.0
        else:
            by_fading, by_first = fading * by_fading + experience, fading * by_first
            experience, top = fading * experience + 1, -math.inf
            for action in range(size):
                paid = table[rows[now - 1], action]
                forgone = 0.0 if action == played[now - 1] else paid
                by_retention[action] = retention * by_retention[action] + scores[action]
                by_imagination[action] = retention * by_imagination[action] + forgone
                scores[action] = retention * scores[action] + paid - (1 - imagination) * forgone
                top = max(top, scores[action])
        sharpness, own = precision / experience, choice[now]
        total = lead = lead_by_imagination = lead_by_retention = 0.0
        for action in range(size):
            weight = math.exp(sharpness * (scores[action] - top))
            total += weight
            lead += weight * (scores[own] - scores[action])
            lead_by_imagination += weight * (by_imagination[own] - by_imagination[action])
            lead_by_retention += weight * (by_retention[own] - by_retention[action])
        logs[now] = sharpness * (scores[own] - top) - math.log(total)
        by_experience = -sharpness * lead / total / experience
        slopes[0, now] = lead / total / experience
        slopes[1, now] = sharpness * lead_by_imagination / total
        slopes[2, now] = sharpness * lead_by_retention / total
        slopes[2, now] += by_experience * by_fading * (1 - cumulation)
        slopes[3, now] = -by_experience * by_fading * retention
        slopes[4, now] = by_experience * by_first
