"""What a strategy is told about its place in a match."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.games import NormalForm
from ludens.games.numbers import Floats
from ludens.results.values import abridged
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.names import plain_name

# In a game with two actions each, these are their positions once `cooperation_first` has run.
C, D = 0, 1
_MEANINGS = dict.fromkeys(["c", "coop", "cooperate", "cooperation"], C) | dict.fromkeys(
    ["d", "defect", "defection"], D
)


@dataclass(frozen=True)
class Seat:
    """One player's view of a match. Actions are always given to strategies by position.

    Attributes:
        actions: The labels of the player's own actions.
        other_actions: The labels of the opponent's.
        game: The stage game, or None where only moves are known, as in a log of play.
        player: The player's position in `game`.
        rounds: The length of the match, or None if the players do not know it.
        trembles: Whether the move that is played can differ from the one that was chosen.
        seed: A number that differs between sampled matches, for a strategy with dice of its own.
    """

    actions: tuple[str, ...] = ("C", "D")
    other_actions: tuple[str, ...] = ("C", "D")
    game: NormalForm | None = None
    player: int = 0
    rounds: int | None = None
    trembles: bool = True
    seed: int = field(default=0, compare=False)

    @classmethod
    def at(
        cls, game: NormalForm, player: int, *, rounds: int | None = None, trembles: bool = True
    ) -> "Seat":
        """The seat of a player of a two-player game."""
        return cls(game.actions[player], game.actions[1 - player], game, player, rounds, trembles)

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of own and opposing actions."""
        return len(self.actions), len(self.other_actions)

    @property
    def payoffs(self) -> Floats:
        """Own payoffs, then the opponent's, each as ``[own action, other action]``."""
        return self._facing(lambda game: game.floats)

    @property
    def exact_payoffs(self) -> NDArray[Any]:
        """`payoffs` as exact numbers, for strategies that must tell a tie from a near miss."""
        return self._facing(lambda game: game.payoffs)

    def _facing(self, tables: Callable[[NormalForm], NDArray[Any]]) -> NDArray[Any]:
        if self.game is None:
            raise InputError("it needs to know the payoffs, and none were given")
        return tables(self.game)[::-1].swapaxes(1, 2) if self.player else tables(self.game)

    def require_two_actions(self) -> None:
        """Refuse a game that is not about choosing between C and D."""
        if self.shape != (2, 2):
            size = "×".join(map(str, self.shape))
            raise InputError(f"it chooses between C and D, but the stage game is {size}")


def action_position(label: object, actions: tuple[str, ...]) -> int:
    """The position of an action, named in any letter case. Of two, C and D name one each."""
    if str(label) in actions:
        return actions.index(str(label))
    typed, plain = plain_name(str(label)), [plain_name(action) for action in actions]
    if plain.count(typed) == 1:
        return plain.index(typed)
    if len(actions) == 2 and typed in _MEANINGS:
        return _MEANINGS[typed]
    known = abridged(list(map(quoted, actions)), 8)
    raise InputError(f"{quoted(label)} is not one of the actions ({known})")


def cooperative_pair(game: NormalForm) -> tuple[int, int] | None:
    """The position of each player's cooperative action, C, or None if the game has none.

    With two actions each, it is the pair that is better for both than the opposite pair. Failing
    that, labels such as ``Cooperate`` decide, and then the first player's payoffs. Where both have
    the same labels, C is the same action for both, unless a pair of different ones is better for
    both than its opposite and is Pareto efficient. In a larger game it is the action that pays most
    when both play it, if they are not all alike. Only `tit-for-tat` uses that, to open.
    """
    if len(game.shape) != 2:
        return None
    if game.shape == (2, 2):
        return max([(0, 0), (1, 1), (0, 1), (1, 0)], key=lambda pair: _claim(game, *pair))
    columns = {label: position for position, label in enumerate(game.actions[1])}
    pairs = [(a, columns[own]) for a, own in enumerate(game.actions[0]) if own in columns]
    if not pairs and game.is_symmetric:
        pairs = [(a, a) for a in range(game.shape[0])]
    paid = [tuple(game.comparable[:, a, b]) for a, b in pairs]
    return pairs[paid.index(max(paid))] if len(set(paid)) > 1 else None


def _claim(game: NormalForm, a: int, b: int) -> tuple[object, ...]:
    """How well two actions fit the name C. Only the order of each player's payoffs counts."""
    ranks = np.array([np.searchsorted(np.sort(own), own) for own in game.comparable.reshape(2, 4)])
    table = ranks.reshape(2, 2, 2)[:, [a, 1 - a]][:, :, [b, 1 - b]]
    rows, columns = game.actions
    first, other, second, another = rows[a], rows[1 - a], columns[b], columns[1 - b]
    shared = {first, other} == {second, another}
    alike = first == second if shared else np.array_equal(table[0], table[1].T)
    cells = table.reshape(2, 4).T
    # Shared labels pair the actions, and only an efficient outcome is reason to pair them anew.
    efficient = not any(_better_for_both(cell, cells[0]) for cell in cells)
    better = _better_for_both(cells[0], cells[3]) and (alike or efficient or not shared)
    named = sum(_meaning(own) == C for own in (first, second))
    named += sum(_meaning(own) == D for own in (other, another))
    # What a defector gains from C comes next, so that in a tie C is the kinder action.
    payoffs = [*cells[0], table[0, 1, 0], table[1, 0, 1], *table.ravel()]
    return better, named, alike, payoffs, other, another


def _better_for_both(one: NDArray[Any], other: NDArray[Any]) -> bool:
    return bool((one >= other).all() and (one > other).any())


def _meaning(label: str) -> int | None:
    return _MEANINGS.get(plain_name(label))


def cooperation_first(game: NormalForm) -> NormalForm:
    """A 2x2 game with each player's cooperative action first; any other game as it is."""
    pair = cooperative_pair(game) if game.shape == (2, 2) else None
    return game.restricted([[own, 1 - own] for own in pair]) if pair else game


def cooperative_actions(game: NormalForm) -> list[str] | None:
    """The labels of the `cooperative_pair`."""
    pair = cooperative_pair(game)
    return [own[k] for own, k in zip(game.actions, pair, strict=True)] if pair else None


def has_misleading_labels(game: NormalForm) -> bool:
    """Whether a label such as C, which might stand for Confess, is on the opposite action."""
    actions = cooperation_first(game).actions if game.shape == (2, 2) else ()
    return any(_meaning(first) == D or _meaning(second) == C for first, second in actions)


def serves_both(game: NormalForm) -> bool:
    """Whether mutual C is better for both than mutual D, in a 2x2 game with `cooperation_first`."""
    return _better_for_both(*game.comparable[:, [C, D], [C, D]].T)
