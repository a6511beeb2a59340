"""Iterated elimination of dominated actions, with the proof of each step.

Cheap proofs come first. An action that is the best reply to some belief is not dominated, and a
belief goes on proving that until one of the profiles that it expects is itself eliminated.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import count
from math import prod

import numpy as np
from numpy.typing import NDArray

from ludens.equilibria.linear.domination import (
    Weights,
    strictly_dominating,
    weakly_dominating,
    weighted_sum,
)
from ludens.equilibria.linear.matrix_games import own_rows, whole_payoffs
from ludens.equilibria.linear.solver import is_small
from ludens.games import NormalForm
from ludens.games.numbers import Floats, Integers, quotients
from ludens.games.profiles import Strategy
from ludens.runtime.budget import Stopped, current_budget
from ludens.runtime.limits.tables import MAX_COMPARED_CELLS

# The positions of some of each player's actions.
Actions = tuple[tuple[int, ...], ...]

# Normalised payoffs are right to 1e-14, so a lead of this size in floats is a lead in fact.
_CLEAR_LEAD = 1e-9
_BELIEF_ROUNDS = 40
_BATCH_ENTRIES = 200_000
_FEW_DOUBTS = 4
# A loss of this many times the median is an outlier, and at its square it hides the rest.
_OUTLYING = 8


@dataclass(frozen=True)
class Elimination:
    """One action removed.

    Attributes:
        witness: The player's strategy that dominates the action.
        margin: The least that the witness gains over the action, against what the others had left
            at the start of the round. It is positive when the dominance is strict.
    """

    round: int
    player: int
    action: int
    witness: Strategy
    margin: Fraction


def eliminated(
    game: NormalForm, *, weak: bool = False
) -> tuple[tuple[Elimination, ...], Actions, str | None]:
    """The steps in order, the actions that survive, and the budget's reason if it ended first."""
    MAX_COMPARED_CELLS.require(prod(game.shape))
    current_budget().report("Removing dominated actions")
    steps: list[Elimination] = []
    stopped = None
    try:
        steps.extend(_eliminations(game, weak))
    except Stopped as stop:
        stopped = str(stop)
    surviving = _surviving([range(size) for size in game.shape], steps)
    return tuple(steps), tuple(map(tuple, surviving)), stopped


def surviving_actions(game: NormalForm) -> Actions:
    """What iterated strict dominance leaves, or has left when the budget ends."""
    return eliminated(game)[1]


def _eliminations(game: NormalForm, weak: bool) -> Iterator[Elimination]:
    players = range(len(game.players))
    # Removing everything at once keeps a symmetric game symmetric, so one player speaks for all.
    searched = [0] if game.is_symmetric else players
    eliminators = {player: _Eliminator(game, player, weak=weak) for player in searched}
    kept: Sequence[Sequence[int]] = [range(size) for size in game.shape]
    for number in count(1):
        steps = []
        for player, eliminator in eliminators.items():
            current_budget().check()
            for action, weights in eliminator.dominated(kept):
                witness, margin = _proof(game, kept, player, action, weights)
                for who in players if game.is_symmetric else [player]:
                    steps.append(Elimination(number, who, action, witness, margin))
                    yield steps[-1]
        if not steps:
            return
        kept = _surviving(kept, steps)


def _proof(
    game: NormalForm, kept: Sequence[Sequence[int]], player: int, action: int, weights: Weights
) -> tuple[Strategy, Fraction]:
    """The weights as a strategy, and its least gain over the action, read from the game."""
    axes = [*kept[:player], [action, *weights], *kept[player + 1 :]]
    table, denominator = game.exact_part((player, *np.ix_(*axes)))
    total = sum(weights.values())
    gains = weighted_sum(own_rows(table, player), dict(enumerate([-total, *weights.values()])))
    if gains.min() < 0 or gains.max() <= 0:
        raise ArithmeticError("A mixture that was found to dominate an action does not.")
    witness = [Fraction(0)] * game.shape[player]
    for rival, weight in weights.items():
        witness[rival] = Fraction(weight, total)
    return tuple(witness), Fraction(gains.min(), total * denominator)


def _surviving(kept: Sequence[Sequence[int]], steps: Sequence[Elimination]) -> list[list[int]]:
    gone = {(step.player, step.action) for step in steps}
    return [[a for a in own if (player, a) not in gone] for player, own in enumerate(kept)]


class _Eliminator:
    """Finds one player's dominated actions, round after round."""

    def __init__(self, game: NormalForm, player: int, *, weak: bool) -> None:
        self._game, self._player, self._weak = game, player, weak
        self._beliefs: dict[int, Integers] = {}

    def dominated(self, kept: Sequence[Sequence[int]]) -> Iterator[tuple[int, Weights]]:
        """Each action that is dominated among `kept`, with weights on the actions that beat it."""
        game, player = self._game, self._player
        own, index = kept[player], np.ix_(*kept)
        table = own_rows(game.comparable[player][index], player)
        best = table == table.max(axis=0)
        if self._weak:
            best &= best.sum(axis=0) == 1
        # Columns are named by their place in the whole game, which outlasts the round.
        places = np.ravel_multi_index((*index[:player], 0, *index[player + 1 :]), game.shape)
        profiles = np.ravel(places)
        never_best = np.flatnonzero(~best.any(axis=1)).tolist()
        doubtful = np.array([row for row in never_best if not self._holds(own[row], profiles)])
        if len(doubtful) > _FEW_DOUBTS and not is_small(*table.shape):
            floats = own_rows(game.normalized[player][index], player)
            fair = np.ones(len(doubtful), dtype=bool)
            if np.median((floats.max(axis=0) - floats)[doubtful, ::8]) < 1 / _OUTLYING**2:
                floats, raised = _without_outliers(
                    own_rows(whole_payoffs(game)[player][index], player)
                )
                fair = ~raised[doubtful]
            doubtful = doubtful[~(_best_somewhere(floats, doubtful) & fair)]
        if doubtful.size:
            table = own_rows(whole_payoffs(game)[player][index], player)
        for row in doubtful.tolist():
            current_budget().check()
            if self._weak:
                weights = weakly_dominating(table - table[row])
            else:
                weights, columns = strictly_dominating(table - table[row])
                self._beliefs[own[row]] = profiles[columns]
            if weights:
                yield own[row], {own[rival]: weight for rival, weight in sorted(weights.items())}

    def _holds(self, action: int, profiles: Integers) -> bool:
        return action in self._beliefs and bool(np.isin(self._beliefs[action], profiles).all())


def _without_outliers(table: Integers) -> tuple[Floats, NDArray[np.bool_]]:
    """The table in [0, 1] with its worst losses cut, and the rows that this raises.

    That only strengthens the rivals of any other row, so where such a row leads, it does in fact.
    """
    losses = table.max(axis=0) - table
    positive = np.sort(losses[losses > 0])
    most = min(_OUTLYING * int(positive[len(positive) // 2]), int(positive[-1]))
    return 1 - quotients(np.minimum(losses, most), most), (losses > most).any(axis=1)


def _best_somewhere(table: Floats, rows: Integers) -> NDArray[np.bool_]:
    """Which of `rows` a short search proves to be the only best reply to some belief.

    Each row's belief moves towards the columns where the row beats its strongest rival.
    """
    found = np.zeros(len(rows), dtype=bool)
    batch = max(1, _BATCH_ENTRIES // max(table.shape))
    for first in range(0, len(rows), batch):
        places = np.arange(first, min(first + batch, len(rows)))
        scores = table[rows[places]] - table.mean(axis=0)
        for turn in range(1, _BELIEF_ROUNDS):
            current_budget().check()
            spread = np.ptp(scores, axis=1, keepdims=True) + _CLEAR_LEAD
            beliefs = np.exp((scores - scores.max(axis=1, keepdims=True)) * (3 + turn) / spread)
            values = beliefs / beliefs.sum(axis=1, keepdims=True) @ table.T
            own = np.arange(len(places)), rows[places]
            earned = values[own]
            values[own] = -1
            clear = earned > values.max(axis=1) + _CLEAR_LEAD
            found[places[clear]] = True
            scores += table[rows[places]] - table[values.argmax(axis=1)]
            places, scores = places[~clear], scores[~clear]
            # In a game with much dominance the search proves nothing, and so is given up.
            if not places.size or (turn >= 4 and not found.any()):
                break
    return found
