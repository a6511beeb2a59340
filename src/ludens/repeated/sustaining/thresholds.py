"""The discount factors at which a pair of machines is an equilibrium, exactly.

Discounted payoffs are rational functions of δ over det(I - δP), which is positive below 1. So each
deviation pays where one polynomial is positive. For subgame perfection the deviations are those of
one shot. For Nash equilibrium they are enough policies to hold a best reply for every δ.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from flint import fmpq_mat, fmpq_poly

from ludens.numerics.mdp import Numbers, matrix
from ludens.repeated.replies.mdp import Decisions, best_policy
from ludens.repeated.sustaining.algebraic_numbers import (
    ONE,
    ZERO,
    DiscountFactors,
    Root,
    between,
    nowhere_positive,
    roots,
)
from ludens.repeated.sustaining.verdicts import Pair
from ludens.runtime.budget import current_budget


@dataclass(frozen=True)
class Totals:
    """A way of playing, as polynomials in δ over one denominator that is positive on [0, 1).

    Attributes:
        played: ``[state, action]``, the chance of each own move.
        sums: The discounted sum of payoffs from each state.
        gains: What each single deviation, in each state, adds to that state's sum.
    """

    denominator: fmpq_poly
    played: Numbers
    sums: list[fmpq_poly]
    gains: list[fmpq_poly]

    @classmethod
    def of(cls, decisions: Decisions, played: Numbers) -> "Totals":
        chain, size = decisions.chain(played), len(decisions)
        steps = matrix(size, chain.sources, chain.targets, chain.chances)
        denominator = fmpq_poly(steps.charpoly().coeffs()[::-1])
        # By Cramer's rule the numerators have degree below `size`, so that many rounds give them.
        term, series = fmpq_mat(size, 1, chain.rewards.tolist()), []
        for _ in range(size):
            current_budget().check()
            series.append(term.entries())
            term = steps * term
        totals = [
            (fmpq_poly(list(s)) * denominator).truncate(size) for s in zip(*series, strict=True)
        ]
        shared = denominator
        for total in totals:
            shared = shared.gcd(total)
        shared /= shared(0)
        denominator, totals = denominator // shared, [total // shared for total in totals]
        later = np.fromiter((total.left_shift(1) for total in totals), object)
        now = np.fromiter((denominator * payoff for payoff in decisions.payoffs.flat), object)
        worth = decisions.expected(now.reshape(decisions.payoffs.shape) + later[decisions.targets])
        gains = [one - total for row, total in zip(worth, totals, strict=True) for one in row]
        return cls(denominator, played, totals, gains)

    def lead(self, other: "Totals") -> fmpq_poly:
        """How much more it earns than another from the start, over both denominators."""
        return self.sums[0] * other.denominator - other.sums[0] * self.denominator


def discount_factors(pair: Pair) -> tuple[DiscountFactors, DiscountFactors]:
    """Where the pair is a Nash equilibrium, and where it is subgame perfect."""
    kept = [Totals.of(side.joint, side.played) for side in pair.sides]
    switches = (
        reply.lead(own)
        for side, own in zip(pair.sides, kept, strict=True)
        for reply in best_replies(side.alone)
    )
    return nowhere_positive(switches), nowhere_positive(g for own in kept for g in own.gains)


def best_replies(decisions: Decisions) -> Iterator[Totals]:
    """Policies among which one is optimal at each δ.

    A policy that is optimal at a point stays so until one of its gains has a root. The ends of the
    gaps that are left need no policy of their own, since payoffs are continuous in δ.
    """
    gaps, known = [(ZERO, ONE)], dict[bytes, set[Root]]()
    while gaps:
        low, high = gaps.pop()
        discount = between(low, high)
        policy = best_policy(decisions, discount)[0]
        if (key := policy.tobytes()) not in known:
            totals = Totals.of(decisions, decisions.execution[policy])
            known[key] = {root for gain in totals.gains if gain for root in roots(gain)}
            yield totals
        point = Root.at(discount)
        below = max([low, *(root for root in known[key] if root <= point)])
        above = min([high, *(root for root in known[key] if root >= point)])
        gaps += [gap for gap in ((low, below), (above, high)) if gap[0] < gap[1]]
