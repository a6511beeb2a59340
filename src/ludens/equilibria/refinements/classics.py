"""Naming a 2x2 game by the order of each player's payoffs.

Each player has a first and a second action, and four payoffs: R when both take the first, S for
taking the first alone, T for taking the second alone, and P when both take the second. Every way
of choosing the first actions and the first player is tried, and only orders are compared.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import product

from ludens.games import NormalForm
from ludens.results import Displayable

_Order = Callable[[float, float, float, float], bool]


@dataclass(frozen=True)
class Classic(Displayable):
    """The name of a classic game, and the arrangement in which this game is one.

    Attributes:
        first_player: The position of the player who has the first of two different orders.
        first_actions: The position of each player's first action.
    """

    name: str
    game: NormalForm = field(repr=False)
    first_player: int
    first_actions: tuple[int, int]

    @property
    def explanation(self) -> str:
        """What makes this game one, in the game's own labels."""
        return self._view.summary()


# The order for both players, or one for each. The first that fits gives the name.
_ORDERS: dict[str, list[_Order]] = {
    "prisoner's dilemma": [lambda r, s, t, p: t > r > p > s],
    "deadlock": [lambda r, s, t, p: t > p > r > s],
    "stag hunt": [lambda r, s, t, p: r > t >= p > s],
    "assurance game": [lambda r, s, t, p: r > p > s and r > t > s],
    "chicken (hawk-dove)": [lambda r, s, t, p: t > r > s > p],
    "split or steal": [lambda r, s, t, p: t > r > p == s],
    "battle of the sexes": [
        lambda r, s, t, p: r > p > max(s, t),
        lambda r, s, t, p: p > r > max(s, t),
    ],
    "matching pennies": [
        lambda r, s, t, p: min(r, p) > max(s, t),
        lambda r, s, t, p: max(r, p) < min(s, t),
    ],
    "pure coordination": [lambda r, s, t, p: r == p > max(s, t)],
    "ranked coordination": [lambda r, s, t, p: r > p > max(s, t)],
    "harmony": [lambda r, s, t, p: r > max(s, t) and s > p],
}


def classic_game(game: NormalForm) -> Classic | None:
    """The classic whose ordering of payoffs a 2x2 game has, however it is arranged, or None.

    A player earns R when both take their first action, S for taking the first alone, T for taking
    the second alone, and P when both take the second. The first order that fits gives the name:

    - prisoner's dilemma: T > R > P > S
    - deadlock: T > P > R > S
    - stag hunt: R > T ≥ P > S
    - assurance game: R > P > S and R > T > S
    - chicken (hawk-dove): T > R > S > P
    - split or steal: T > R > P = S
    - battle of the sexes: R and P above S and T, with R > P for one player and P > R for the other
    - matching pennies: R and P above S and T for one player, and below them for the other
    - pure coordination: R = P, above S and T
    - ranked coordination: R > P, both above S and T
    - harmony: R > S > P and R > T

    Example:
        >>> classic_game(NormalForm([[[1, 5], [0, 3]], [[10, 0], [50, 30]]])).name
        "prisoner's dilemma"
    """
    if game.shape != (2, 2):
        return None
    for (name, orders), one, row, column in product(_ORDERS.items(), (0, 1), (0, 1), (0, 1)):
        table = game.comparable[:, [row, 1 - row]][:, :, [column, 1 - column]]
        payoffs = table[0].ravel().tolist(), table[1].T.ravel().tolist()
        if orders[0](*payoffs[one]) and orders[-1](*payoffs[1 - one]):
            return Classic(name, game, one, (row, column))
    return None
