"""Nash equilibria and logit quantal responses of games with any number of players."""

from ludens.equilibria.many_players.enumeration import search_supports, supports_are_few
from ludens.equilibria.many_players.logit import (
    QuantalResponse,
    logit_equilibrium,
    quantal_response,
)
from ludens.equilibria.many_players.single import one_equilibrium

__all__ = [
    "QuantalResponse",
    "logit_equilibrium",
    "one_equilibrium",
    "quantal_response",
    "search_supports",
    "supports_are_few",
]
