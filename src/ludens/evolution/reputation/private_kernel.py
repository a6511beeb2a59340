"""Donations among members who each keep their own opinion of everyone."""

from typing import Any

from ludens.runtime.jit import kernel
from ludens.runtime.random_kernel import random_uniform


@kernel
def donate(
    bad: Any, kinds: Any, helps: Any, condemns: Any, chances: Any, key: Any, rounds: Any, turns: Any
) -> None:
    """Play the rounds from ``rounds[0]`` up to ``rounds[1]``, changing `bad` and `turns`.

    Each round owns three random numbers and two more for each member, so slices change nothing.

    Args:
        bad: ``[member judged, judge]``, 1 for a bad label.
        kinds: Each member's kind.
        helps: ``[member, donor is bad, recipient is bad]``.
        condemns: ``[member, donor is bad, recipient is bad, refused]``.
        chances: Of failed help, a flipped label, seeing a donation, and misreading it.
        turns: ``[donor's kind, recipient's kind, refused]``, counted.
    """
    size = len(kinds)
    failure, flip, sight = chances[0], chances[1], chances[2]
    misreading = sight * chances[3]
    for number in range(rounds[0], rounds[1]):
        draw = number * (3 + 2 * size)
        donor = int(random_uniform(key, draw) * size)
        recipient = int(random_uniform(key, draw + 1) * (size - 1))
        if recipient >= donor:
            recipient += 1
        means_to = helps[donor, bad[donor, donor], bad[recipient, donor]]
        refused = 0 if means_to and random_uniform(key, draw + 2) >= failure else 1
        turns[kinds[donor], kinds[recipient], refused] += 1
        for judge in range(size):
            seen = refused
            if judge != donor and judge != recipient:
                glance = random_uniform(key, draw + 3 + 2 * judge)
                if glance >= sight:
                    continue
                if glance < misreading:
                    seen = 1 - refused
            label = condemns[judge, bad[donor, judge], bad[recipient, judge], seen]
            if flip > 0 and random_uniform(key, draw + 4 + 2 * judge) < flip:
                label = 1 - label
            bad[donor, judge] = label
