"""Evolutionary stability (Maynard Smith and Price 1973) in symmetric two-player games.

A symmetric equilibrium x is stable when ``(y - x) @ A @ (y - x) < 0`` for every other best reply
y. Weight can move either way among the played actions but only towards the unplayed ones, so this
asks whether a quadratic form is positive on a cone (Bomze 1992), not whether it is definite.
That is coNP-hard (Etessami and Lochbihler 2008), so the work is limited.
"""

from collections import deque
from collections.abc import Mapping
from typing import Any

import numpy as np

from ludens.equilibria.reduction import matching_actions
from ludens.equilibria.refinements.regularity import CLEAR, Play
from ludens.games import NormalForm
from ludens.games.numbers import Integers
from ludens.runtime.budget import current_budget
from ludens.runtime.limits.tables import MAX_STABILITY_ENTRIES


def mirror(game: NormalForm) -> list[int] | None:
    """For each row, the column that is the same action, if two players' game is symmetric."""
    orders = matching_actions(game) if len(game.shape) == 2 else None
    return orders[1] if orders else None


def is_evolutionarily_stable(play: Play, order: Mapping[int, int]) -> bool | None:
    """Whether both play one strategy and no mutant can invade it; None if that was not settled."""
    own, other = play.equilibrium.strategies
    played = play.supports[0]
    if sorted(map(order.__getitem__, played)) != play.supports[1]:
        return False
    if play.exact and any(own[row] != other[order[row]] for row in played):
        return False
    if play.strict_cell:
        return True
    # A regular equilibrium is the only one on its supports, so with these supports it is symmetric.
    if not play.exact and not play.is_regular:
        return None
    tied = sorted(set(play.best_replies(0)).difference(played)) if play.exact else []
    rows, free = [*played, *tied], len(played) - 1
    index: Any = (0, *np.ix_(rows, [order[row] for row in rows]))

    form = invasion_form(play.game.normalized[index])
    if form.diagonal().min(initial=1) < -CLEAR:
        return False
    if np.linalg.eigvalsh(form).min(initial=1) > CLEAR:
        return True
    if np.linalg.eigvalsh(form[:free, :free]).min(initial=1) < -CLEAR:
        return False
    return is_strictly_copositive(
        invasion_form(play.game.exact_part(index)[0].astype(object)), free
    )


def invasion_form(table: Integers) -> Integers:
    """What a mutant loses, as a form in the weight it moves from the first action to each other."""
    moved = table[1:, 1:] - table[1:, :1] - table[:1, 1:] + table[0, 0]
    return -(moved + moved.T)


def is_strictly_copositive(form: Integers, free: int = 0) -> bool | None:
    """Whether ``z @ form @ z > 0`` for each z other than 0 that is non-negative past `free` places.

    The free places are minimised out first. A counterexample of least support then consists of a
    positive definite block and one more place, with the block at its minimum, so only those are
    tried. None means that there were too many.
    """
    if (np.diagonal(form) <= 0).any():
        return False
    scale = 1
    for place in range(free):
        if form[place, place] <= 0:
            return False
        form, scale = _swept(form, scale, place), form[place, place]
    form = form[free:, free:]
    if (np.diagonal(form) <= 0).any():
        return False
    # A place with no negative entry only ever adds to the form.
    harmful = np.flatnonzero((form < 0).any(axis=1))
    blocks: deque[tuple[list[int], Integers, int]] = deque([([], form[harmful][:, harmful], scale)])
    swept = 0
    while blocks:
        block, form, scale = blocks.popleft()
        for place in range(block[-1] + 1 if block else 0, len(form)):
            if form[place, place] <= 0:
                if (form[block, place] <= 0).all():
                    return False
            elif (swept := swept + form.size) <= MAX_STABILITY_ENTRIES:
                blocks.append(([*block, place], _swept(form, scale, place), form[place, place]))
    return True if swept <= MAX_STABILITY_ENTRIES else None


def _swept(form: Integers, scale: int, place: int) -> Integers:
    """A step of Gauss-Jordan elimination in whole numbers, after one whose pivot was `scale`."""
    current_budget().check()
    result = (form * form[place, place] - np.outer(form[:, place], form[place])) // scale
    result[place] = form[place]
    return result
