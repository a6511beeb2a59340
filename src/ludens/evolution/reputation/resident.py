"""Public labels in an infinite population of one kind, in closed form (Ohtsuki and Iwasa 2004).

A donor's chance of coming out good is linear in the share of good donors and in that of good
recipients. So at rest that share solves a quadratic, and a rare mutant's solves a linear equation.
Margins are small differences and many are exactly zero, so the arithmetic has many digits.
"""

from decimal import Context, Decimal, localcontext
from functools import cached_property

from ludens.evolution.reputation.model import Donations
from ludens.strategies.norms import ACTION_RULES, Norm

_ARITHMETIC = Context(prec=200)
# With no errors of assessment the labels may rest in several places. This picks their limit as
# those errors vanish. It moves a double root by 1e-30, so smaller results than _ZERO are zero.
_LEAST_ERROR, _ZERO = Decimal("1e-60"), Decimal("1e-24")

# A chance in each of the four situations.
Chances = list[Decimal]


class Resident:
    """A population in which everyone follows one norm and action rule."""

    def __init__(self, norm: Norm, donations: Donations) -> None:
        self._norm = norm
        self._benefit, self._cost = _decimal(donations.benefit), _decimal(donations.cost)
        self._failure = _decimal(donations.help_error)
        with localcontext(_ARITHMETIC):
            flip = _decimal(donations.assessment_error)
            flip = min(max(flip, _LEAST_ERROR), 1 - _LEAST_ERROR)
            self._approval = [1 - flip if label == "G" else flip for label in norm.assessment]
            self._good = self._share_at_rest()
            self._help = _mean(self._helps(norm.action), self._good, self._good)

    @property
    def good(self) -> float:
        """The share of members who are good."""
        return _rounded(self._good)

    @property
    def cooperation(self) -> float:
        """The share of turns in which help is given."""
        return _rounded(self._help)

    @property
    def score(self) -> float:
        return float(self._benefit - self._cost) * self.cooperation

    @cached_property
    def advantages(self) -> dict[str, float]:
        """How much more a resident earns than a rare mutant with each other action rule."""
        others = [action for action in ACTION_RULES if action != self._norm.action]
        with localcontext(_ARITHMETIC):
            own, unit = (self._benefit - self._cost) * self._help, self._benefit + self._cost
            return {action: _rounded(own - self._payoff(action), unit) for action in others}

    def _helps(self, action: str) -> Chances:
        return [1 - self._failure if move == "C" else Decimal(0) for move in action]

    def _ends_good(self, action: str) -> Chances:
        after = zip(self._helps(action), self._approval[::2], self._approval[1::2], strict=True)
        return [helps * helped + (1 - helps) * refused for helps, helped, refused in after]

    def _share_at_rest(self) -> Decimal:
        """The root of a x² + b x + c, which is positive at 0 and negative at 1."""
        gg, gb, bg, bb = self._ends_good(self._norm.action)
        a, b, c = gg - gb - bg + bb, gb + bg - 2 * bb - 1, bb
        return 2 * c / ((b * b - 4 * a * c).sqrt() - b)

    def _payoff(self, action: str) -> Decimal:
        ends_good = self._ends_good(action)
        falls, rises = 1 - _mean(ends_good, 1, self._good), _mean(ends_good, 0, self._good)
        good = rises / (rises + falls)
        received = _mean(self._helps(self._norm.action), self._good, good)
        given = _mean(self._helps(action), good, self._good)
        return self._benefit * received - self._cost * given


def _mean(chances: Chances, donor: Decimal | int, recipient: Decimal) -> Decimal:
    """Over the situations, when the donor and the recipient are good with these chances."""
    gg, gb, bg, bb = chances
    if_good, if_bad = gb + recipient * (gg - gb), bb + recipient * (bg - bb)
    return if_bad + donor * (if_good - if_bad)


def _decimal(number: float) -> Decimal:
    """The number as it was typed, so that 0.02 is one in fifty."""
    return Decimal(repr(number))


def _rounded(number: Decimal, unit: Decimal | int = 1) -> float:
    return float(number) if abs(number) > _ZERO * unit else 0.0
