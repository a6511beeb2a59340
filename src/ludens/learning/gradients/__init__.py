"""Gradient play: every player climbs its own expected payoff in the logits of its strategy.

A strategy is the softmax of its logits. Each player's first logit is pinned at 0 and the others are
*free*; vectors and matrices list the free logits player by player.
"""

from ludens.learning.gradients.derivatives import (
    Stability,
    game_hessian,
    hessian_parts,
    partials,
    stability,
)
from ludens.learning.gradients.gradient_play import GradientPlay, follow
from ludens.learning.gradients.orbits import RULES

__all__ = [
    "RULES",
    "GradientPlay",
    "Stability",
    "follow",
    "game_hessian",
    "hessian_parts",
    "partials",
    "stability",
]
