"""How far the shares in an experiment have fallen from the default model's predictions.

Misses are measured in the arcsine of the root of a share, on which sampling error is the same for
every share. The widths are quantiles of the misses in studies that the model was not fitted on.

To measure coverage, each study is predicted by a model that has not seen it, with a width from the
other studies, and counts for at most 20 decisions. The median study has 94% in two-player tables of
up to six actions (13 studies), 100% in other games of that size (6), and 83% in larger games (5).
The worst has 0% (a study with one such game), 29% and 72%.
"""

import numpy as np

from ludens.games.numbers import Floats
from ludens.people.first_play.default.network import MAX_CORRECTED_ACTIONS

COVERAGE = 0.9
SMALL_TABLES, FEW_ACTIONS, MANY_ACTIONS = "small tables", "few actions", "many actions"


def family(most_actions: int, is_table: bool) -> str:
    """The games with which a game shares its width."""
    if most_actions > MAX_CORRECTED_ACTIONS:
        return MANY_ACTIONS
    return SMALL_TABLES if is_table else FEW_ACTIONS


def misses(chances: Floats, shares: Floats) -> Floats:
    """For each action, the least width whose interval holds its share."""
    return np.abs(_angle(shares) - _angle(chances)) / _scale(chances)


def bounds(chances: Floats, width: float) -> Floats:
    """``[action, end]``. An action that is certain or forbidden has no margin."""
    margins = width * _scale(chances) * ((chances > 0) & (chances < 1))
    ends = _angle(chances)[:, None] + np.outer(margins, [-1, 1])
    return np.sin(ends.clip(0, np.pi / 2)) ** 2


def _angle(shares: Floats) -> Floats:
    return np.arcsin(np.sqrt(shares.clip(0, 1)))


def _scale(chances: Floats) -> Floats:
    """Among many actions, the few that are popular account for most of the error."""
    return np.sqrt(np.minimum(chances, 1 - chances) + 1 / len(chances))
