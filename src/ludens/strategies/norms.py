"""Norms of indirect reciprocity: how a donor is judged, and whom it helps.

A donor and a recipient are each good or bad, which makes four situations. Their order is always: a
good donor meets a good recipient, good meets bad, bad meets good, and bad meets bad.
"""

from dataclasses import dataclass
from itertools import product

ACTION_RULES = tuple(map("".join, product("CD", repeat=4)))
ASSESSMENTS = tuple(map("".join, product("GB", repeat=8)))


@dataclass(frozen=True)
class Norm:
    """A way of judging together with an action rule.

    Attributes:
        assessment: The donor's new label, G or B, after helping and after refusing in each
            situation. It is empty for those who judge nobody, and so always act alike.
        action: C to help or D to refuse, in each situation.
    """

    assessment: str
    action: str

    @property
    def text(self) -> str:
        """As a user would write it."""
        return f"{self.assessment}/{self.action}".removeprefix("/")

    def helps(self, donor_is_bad: int, recipient_is_bad: int) -> bool:
        return self.action[2 * donor_is_bad + recipient_is_bad] == "C"

    def condemns(self, donor_is_bad: int, recipient_is_bad: int, refused: int) -> bool:
        """Whether the donor's new label is bad."""
        place = 4 * donor_is_bad + 2 * recipient_is_bad + refused
        return self.assessment[place : place + 1] == "B"
