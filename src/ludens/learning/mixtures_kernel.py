"""Mixed strategies over `lanes`: finding, combining and drawing from them."""

from typing import Any

from ludens.learning.lanes import INSTRUCTIONS, above, in_lane, rows
from ludens.runtime.jit import kernel

TIE = 1e-12


@kernel(needs=INSTRUCTIONS)
def stationary(score: Any, k: int, prior: Any, flows: Any, weight: Any) -> None:
    """Fill `weight` so that the flows of the k×k regrets in `score` balance."""
    # Rows go in pairs. An odd one out is its own partner.
    for a in range(0, k, 2):
        one, two = a * k, min(a + 1, k - 1) * k
        for b in range(k):
            trickle, first, second = TIE * prior[b], score[one + b], score[two + b]
            flows[one + b] = above(first, TIE, first, 0.0) + trickle
            flows[two + b] = above(second, TIE, second, 0.0) + trickle
    # Two actions go in each pass, which more than halves the loads and stores.
    for end in range(k - 1, 0, -2):
        near, out = end - 1, flows[end * k]
        for b in range(1, end):
            out += flows[end * k + b]
        scale, out = 1.0 / out, 0.0
        flows[near * k + end] = flow = flows[near * k + end] * scale
        for b in range(near):
            flows[near * k + b] = onward = flows[near * k + b] + flow * flows[end * k + b]
            out += onward
        near_scale, between = 1.0 / out, flows[end * k + near]
        for a in range(0, near, 2):
            one, two = a * k, min(a + 1, near - 1) * k
            one_end, two_end = flows[one + end] * scale, flows[two + end] * scale
            one_near = (flows[one + near] + one_end * between) * near_scale
            two_near = (flows[two + near] + two_end * between) * near_scale
            flows[one + end], flows[one + near] = one_end, one_near
            flows[two + end], flows[two + near] = two_end, two_near
            for b in range(near):
                from_end, from_near = flows[end * k + b], flows[near * k + b]
                first = flows[one + b] + one_end * from_end + one_near * from_near
                second = flows[two + b] + two_end * from_end + two_near * from_near
                flows[one + b], flows[two + b] = first, second
    weight[0] = 1.0
    for end in range(1, k):
        total = flows[end]
        for a in range(1, end):
            total += weight[a] * flows[a * k + end]
        weight[end] = total


@kernel(needs=INSTRUCTIONS)
def independent(chances: Any, sizes: Any, but: int, odds: Any) -> int:
    """Fill `odds` with the chance of each joint move of the players `but` one, and count those."""
    odds[0], count = 1.0, 1
    for q in range(len(sizes)):
        if q != but:
            chance, k = rows(chances, q), sizes[q]
            for before in range(count - 1, -1, -1):
                earlier = odds[before]
                for a in range(k):
                    odds[before * k + a] = earlier * chance[a]
            count *= k
    return count


@kernel(inline=True)
def drawn(sums: Any, k: int, mark: Any, lanes: int) -> Any:
    """How many of the first k - 1 rising `sums` are at most `mark`."""
    move: Any = 0.0
    if lanes > 1:
        for a in range(k - 1):
            move += above(sums[a], mark, 0.0, 1.0)
        return move
    # A bisection in arithmetic, which has no branch to mispredict.
    passed = 0
    while k > 1:
        passed += (k >> 1) * (sums[passed + (k >> 1) - 1, 0] <= in_lane(mark, 0))
        k -= k >> 1
    return move + passed
