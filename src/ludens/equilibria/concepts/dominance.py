"""Iterated dominance, and rationalizable actions (Bernheim 1984; Pearce 1984).

Rationalizable actions are left when every action that is a best reply to no belief is removed,
again and again. A belief has the others mixing independently. Were they allowed to correlate, that
would be iterated strict dominance, so with two players the two are the same.
"""

from dataclasses import dataclass
from itertools import cycle, islice, product
from math import prod
from typing import Any

import numpy as np

from ludens.equilibria.concepts.independence import least_maximum
from ludens.equilibria.concepts.pareto import written_cells
from ludens.equilibria.elimination import Actions, Elimination, eliminated
from ludens.equilibria.records import assessed
from ludens.games import NormalForm
from ludens.games.profiles import pure_profile
from ludens.results import Solution
from ludens.runtime.budget import Stopped, current_budget


@dataclass(frozen=True, kw_only=True)
class IteratedDominance:
    """The outcome of removing dominated actions, round after round.

    Attributes:
        weak: Whether weakly dominated actions were removed too.
        steps: The actions removed, in order. Each step has the strategy that dominates the action,
            as `witness`, and the least that this strategy gains, as `margin`.
        surviving: The positions of each player's surviving actions.
        solved: Whether only one cell survives.
    """

    weak: bool
    steps: tuple[Elimination, ...]
    surviving: Actions

    @property
    def solved(self) -> bool:
        """Whether one action survives for each player."""
        return all(len(own) == 1 for own in self.surviving)


def iterated_dominance(game: NormalForm, *, weak: bool = False) -> Solution[IteratedDominance]:
    """Remove every action that another action or a mixture dominates, and repeat.

    If one cell survives it is the solution's equilibrium, and if every step was strict it is the
    game's only Nash equilibrium.

    Args:
        weak: Also remove an action when its rival only ties against some of the others' choices.

    Example:
        >>> game = NormalForm([[[1, 1], [2.1, 0], [0, 2]], [[0, 0], [0, 0], [0, 0]]])
        >>> iterated_dominance(game).steps[0].margin
        Fraction(1, 41)
    """
    steps, surviving, stopped = eliminated(game, weak=weak)
    details = IteratedDominance(weak=weak, steps=steps, surviving=surviving)
    cells = [[own[0] for own in surviving]] if details.solved else []
    return Solution(
        game=game,
        concept="iterated-weak-dominance" if weak else "iterated-dominance",
        equilibria=tuple(assessed(game, pure_profile(game, cell)) for cell in cells),
        complete=details.solved and all(step.margin > 0 for step in steps),
        details=details,
        stopped=stopped,
    )


@dataclass(frozen=True, kw_only=True)
class Rationalizable:
    """Each player's rationalizable actions.

    Attributes:
        surviving: The actions that were not ruled out.
        undecided: Those of them for which a belief was neither found nor ruled out.
        settled: Whether `surviving` is proved to be exactly the rationalizable actions.
        dominance: Iterated strict dominance, which leaves what correlated beliefs rationalize.
            JSON has its surviving actions as ``correlated``.
    """

    surviving: Actions
    undecided: Actions
    settled: bool
    dominance: Solution[IteratedDominance]


def rationalizable(game: NormalForm) -> Solution[Rationalizable]:
    """The actions that rational players can take if their rationality is common knowledge.

    The solution's `equilibria` are the cells of those actions, which need not be Nash equilibria.
    Of very many there are only enough to use each action.

    Example:
        >>> game = NormalForm([[[3, 0], [0, 3], [1, 1]], [[1, 0], [0, 1], [0, 0]]])
        >>> rationalizable(game).surviving
        ((0, 1), (0, 1))
    """
    dominance = iterated_dominance(game)
    kept, stopped = dominance.surviving, dominance.stopped
    undecided: Actions = ((),) * len(kept)
    try:
        while len(kept) > 2 and not stopped:
            verdicts = [_verdicts(game, kept, player) for player in range(len(kept))]
            undecided = tuple(tuple(a for a in own if own[a] is None) for own in verdicts)
            if not any(False in own.values() for own in verdicts):
                break
            kept = tuple(tuple(a for a in own if own[a] is not False) for own in verdicts)
    except Stopped as stop:
        stopped = str(stop)
    room = written_cells(game)
    cells: Any = product(*kept)
    if prod(map(len, kept)) > room:
        cells = islice(zip(*map(cycle, kept), strict=True), min(room, max(map(len, kept))))
    settled = not (stopped or any(undecided))
    return Solution(
        game=game,
        concept="rationalizable",
        equilibria=tuple(assessed(game, pure_profile(game, cell)) for cell in cells),
        complete=settled and prod(map(len, kept)) <= room,
        details=Rationalizable(
            surviving=kept, undecided=undecided, settled=settled, dominance=dominance
        ),
        stopped=stopped,
    )


def _verdicts(game: NormalForm, kept: Actions, player: int) -> dict[int, bool | None]:
    """Whether each of the player's actions is a best reply to some belief about those `kept`."""
    table = np.moveaxis(game.comparable[player][np.ix_(*kept)], player, 0)
    best = (table == table.max(axis=0)).reshape(len(table), -1).any(axis=1)
    verdicts: dict[int, bool | None] = dict.fromkeys(kept[player], True)
    for row in np.flatnonzero(~best):
        current_budget().check()
        table = np.moveaxis(game.exact_part((player, *np.ix_(*kept)))[0], player, 0)
        gains = np.delete(table, row, axis=0) - table[row]
        bounds = least_maximum(gains, lambda bounds: bounds.low > 0 or bounds.high <= 0)
        verdicts[kept[player][row]] = None if bounds.low <= 0 < bounds.high else bounds.high <= 0
    return verdicts
