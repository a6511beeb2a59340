"""Gradient play: every player climbs its own expected payoff in the logits of its strategy.

A strategy is the softmax of its logits. Each player's first logit is pinned at 0 and the others are
*free*; vectors and matrices list the free logits player by player.
"""

from ludens.learning.gradients.derivatives import game_hessian, hessian_parts, partials
from ludens.learning.gradients.following import GradientPlay, follow
from ludens.learning.gradients.rest_points import Stability, stability
from ludens.learning.gradients.rules import RULES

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
