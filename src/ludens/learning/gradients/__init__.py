"""Gradient play: every player climbs its own expected payoff in the logits of its strategy.

A strategy is the softmax of its logits. Each player's first logit is pinned at 0 and the others are
*free*; vectors and matrices list the free logits player by player.

The partials ξ are the derivatives of each player's own payoff by its d free logits x. The game
Hessian is H[i, j] = ∂ξᵢ/∂xⱼ, with antisymmetric part A. A step is the rate times:

- ``gradient``: ξ.
- ``symplectic``: ξ − λAᵀξ, where λ = sign(0.1 − ⟨ξ, Hᵀξ⟩⟨Aᵀξ, Hᵀξ⟩ / d). This is the adjustment of
  Balduzzi and others (2018), for maximisers. Scaling the payoffs up strengthens it.
- ``optimistic-gradient``: 2ξ less the last round's ξ; in the first round, ξ.
- ``extragradient``: ξ at the point that one plain step by every player, each at its own rate, would
  reach.

Random starts draw the logits from the standard normal distribution, and leave forbidden actions
out. An action that starts at probability 0 stays there, even a player's first.

Near a pure strategy the gradient vanishes, so regret falls only as one over the number of rounds.
Converging to a pure equilibrium can therefore take many thousands of rounds.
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
