"""What societies of rules and of norms share: the next generation, and means over runs."""

import numpy as np

from ludens.evolution.ecology import mutated
from ludens.games.numbers import Floats

# A kind of exactly one member must survive the rounding of a step that leaves it as it is.
_ONE_MEMBER = 1 - 1e-9


def drawn(shares: Floats, total: float, mutation: float, dice: np.random.Generator) -> Floats:
    """The counts of whole offspring who are drawn with these shares, and then may mutate."""
    shares = np.maximum(mutated(shares, mutation), 0)
    return dice.multinomial(round(total), shares / shares.sum()).astype(float)


def surviving(shares: Floats, total: float) -> Floats:
    """The counts once each kind under one member is gone, and the others share its remainder."""
    shares = np.where(shares * total < _ONE_MEMBER, 0, shares)
    return np.maximum(shares / shares.sum() * total, shares > 0)
