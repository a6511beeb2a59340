"""The rules of a sealed-bid auction."""

from dataclasses import dataclass
from fractions import Fraction

from ludens.results.values import number_text

# Whole numbers stay integers, with which Python is many times quicker.
Amount = int | Fraction

FIRST_PRICE = "first-price"
SECOND_PRICE = "second-price"
ALL_PAY = "all-pay"
GENERALISED = "generalised-second-price"
VCG = "vcg"
SINGLE_ITEM = (FIRST_PRICE, SECOND_PRICE, ALL_PAY)
TITLES = {
    FIRST_PRICE: "First-price auction",
    SECOND_PRICE: "Second-price auction",
    ALL_PAY: "All-pay auction",
    GENERALISED: "Generalised second-price auction",
    VCG: "Vickrey–Clarke–Groves auction",
}
LOWEST_INDEX = "lowest-index"
RANDOM = "random"


@dataclass(frozen=True)
class Rules:
    """Who wins and who pays.

    Attributes:
        reserve: A lower bid wins nothing and costs nothing. It is also the least price.
        clicks: What each slot is worth, from the top. A single item is one slot of one click.
    """

    format: str
    reserve: Amount = 0
    ties: str = LOWEST_INDEX
    clicks: tuple[Amount, ...] = (1,)

    @property
    def pays_own_bid(self) -> bool:
        return self.format in (FIRST_PRICE, ALL_PAY)

    def terms(self) -> str:
        """The reserve and the tie rule, as a sentence."""
        reserve = f"The reserve is {shown(self.reserve)}" if self.reserve else "There is no reserve"
        ties = "are broken at random" if self.ties == RANDOM else "go to the earliest bidder"
        return f"{reserve}, and ties {ties}."


def amount(number: Amount) -> Amount:
    """The number, as an integer if it is whole."""
    return number.numerator if number.denominator == 1 else number


def shown(number: Amount | float) -> str:
    """An amount of money for reading."""
    return number_text(number if isinstance(number, float) else Fraction(number), decimal=True)
