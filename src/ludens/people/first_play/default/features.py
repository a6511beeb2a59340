"""What each way of reasoning makes of each action, in numbers free of labels and units.

Every feature takes time in proportion to the cells. Arrays are ``[game, own action, other's
action]``, so games of one shape are done together.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.games.numbers import Floats
from ludens.people.first_play.batches import TIE, Batch, greatest, logit, margins, unit_range

# The features of an action begin with its margins, and end with the context that all share.
# The last says whether the table is larger than 2×2.
# These are the numbers of margins and of all features, in each version of the model.
SIZES = {1: (50, 63), 2: (70, 87)}
MARGINS, FEATURES = SIZES[2]

_CURVATURE = 4.0
_PRECISIONS = (4.0, 12.0)
_LEVELS = 3
# A margin of one part in this many of the range is noticed, and a larger one adds little.
_NOTICED = 12.0


def features(batch: Batch, version: int = 2) -> Floats:
    """``[game, action, feature]``: margins over the best other action, and the game's context."""
    # Choices are judged on each player's own scale, and fairness on a scale that both share.
    own, other = batch.own, batch.other.swapaxes(1, 2)
    both = unit_range(np.concatenate([batch.mine, batch.theirs.swapaxes(1, 2)], axis=2))
    mine, theirs = np.split(both, 2, axis=2)
    graded = [*_alone(own, mine), *_social(mine, theirs), *_strategic(own, other, mine * theirs)]
    context = _context(own, other, mine, theirs)
    if version > 1:
        symmetric = _is_symmetric(mine, theirs)
        meeting = _meeting(batch, mine, theirs)
        graded += [*meeting, *(symmetric[:, None] * scale for scale in meeting)]
        context += [symmetric.astype(float), meeting[1].max(1), meeting[2].max(1)]
        context.append(np.full(len(own), 1.0 * (max(own.shape[1:]) > 2)))
    leads = margins(np.stack(graded, axis=2))
    marks = margins(np.stack(_marks(batch), axis=2).astype(float))
    shared = np.repeat(np.stack(context, axis=1)[:, None], own.shape[1], axis=1)
    return np.concatenate([leads, np.tanh(_NOTICED * leads) / 2, marks / 2, shared], axis=2)


def head_starts(batch: Batch) -> Floats:
    """Scores that weigh dominant actions against the rest as a whole, however many those are.

    Only files of version 1 need this. They have no population to say how people meet a long list.
    """
    dominant = greatest(batch.own).all(axis=2)
    count = np.maximum(dominant.sum(1, keepdims=True), 1)
    return dominant * np.log(np.maximum(batch.actions / count - 1, 1))


def obvious(batch: Batch) -> NDArray[np.bool_]:
    """Which action, if any, is strictly dominant and can give both players their best payoffs."""
    return (margins(batch.own).min(2) > TIE) & _ideal(batch).max(2)


def _ideal(batch: Batch) -> NDArray[np.bool_]:
    return greatest(batch.own, (1, 2)) & greatest(batch.other, (1, 2)).swapaxes(1, 2)


def _alone(own: Floats, mine: Floats) -> list[Floats]:
    """Level 1 with and without risk aversion, maximin, max-max and minimax regret."""
    lead = margins(own)
    return [
        own.mean(2),
        utility(own).mean(2),
        mine.mean(2),
        utility(own).min(2),
        own.max(2),
        lead.min(2) / 2,
    ]


def _social(mine: Floats, theirs: Floats) -> list[Floats]:
    """Kindness, the joint payoff and fairness."""
    return [
        theirs.mean(2),
        theirs.max(2),
        (mine + theirs).max(2) / 2,
        np.minimum(mine, theirs).max(2),
        -np.abs(mine - theirs).min(2),
        -np.maximum(theirs - mine, 0).mean(2),
    ]


def _strategic(own: Floats, other: Floats, product: Floats) -> list[Floats]:
    """Expected utility against quantal levels 1 to 3, a cautious, a hopeful and a team player.

    Last comes what an action earns if the other foresees it.
    """
    felt, opposed = utility(own), utility(other).swapaxes(1, 2)
    beliefs = []
    for precision in _PRECISIONS:
        me, them = logit(precision * felt.mean(2)), logit(precision * opposed.mean(2))
        for _ in range(_LEVELS):
            beliefs.append(them)
            me, them = (
                (me + logit(precision * np.einsum("gij,gj->gi", felt, them))) / 2,
                (them + logit(precision * np.einsum("gji,gi->gj", opposed, me))) / 2,
            )
    sharp = _PRECISIONS[-1]
    beliefs += [logit(sharp * value) for value in (opposed.min(2), other.max(1), product.max(1))]
    foreseen = (felt * logit(sharp * other.swapaxes(1, 2)).swapaxes(1, 2)).sum(2)
    return [*(np.einsum("gij,gj->gi", felt, belief) for belief in beliefs), foreseen]


def _meeting(batch: Batch, mine: Floats, theirs: Floats) -> list[Floats]:
    """How good the cells are on which the two might meet: even ones, stable ones, or both.

    In a symmetric game the even cells are those in which the other does as one does oneself.
    """
    least, is_even = np.minimum(mine, theirs), np.abs(mine - theirs) < TIE
    temptation = mine.max(1, keepdims=True) - mine + theirs.max(2, keepdims=True) - theirs
    cells = (
        least * is_even,
        least * batch.equilibria,
        least - temptation,
        (least - temptation / 2) * is_even,
        least**3 * is_even,
    )
    return [own.max(2) for own in cells]


def _is_symmetric(mine: Floats, theirs: Floats) -> NDArray[Any]:
    """Whether both players have the same payoffs, in whatever order."""
    first, second = (np.sort(own.reshape(len(own), -1)) for own in (mine, theirs))
    return np.abs(first - second).max(axis=1) < TIE


def _marks(batch: Batch) -> list[Any]:
    """Dominance, pure equilibrium, Pareto dominance and the cell that is best for both."""
    replies, nash = greatest(batch.own), batch.equilibria
    preferred = nash & greatest(batch.own * nash, (1, 2))
    kinds = (replies, nash, preferred, batch.dominant_equilibria, _ideal(batch))
    return [replies.all(axis=2), *(cells.any(axis=2) for cells in kinds)]


def _context(own: Floats, other: Floats, mine: Floats, theirs: Floats) -> list[Floats]:
    """The game's size, who has more at stake, how far interests agree and how plain choices are."""
    games, rows, columns = own.shape
    cells = (1, 2)
    opposed = other.swapaxes(1, 2)
    return [
        np.full(games, 2 / max(rows, 2)),
        np.full(games, 2 / max(columns, 2)),
        np.ptp(mine, axis=cells),
        np.ptp(theirs, axis=cells),
        mine.min(cells),
        (mine - theirs).mean(cells),
        4 * ((own * other).mean(cells) - own.mean(cells) * other.mean(cells)),
        *(table.mean(cells) for table in (own, other)),
        *(margins(table.mean(2)).max(1) for table in (own, opposed)),
        *(np.tanh(_NOTICED * margins(table).min(2).max(1)) / 2 for table in (own, opposed)),
    ]


def utility(payoffs: Floats) -> Floats:
    # Unlike a power, this has a finite slope at zero, and so does not magnify rounding.
    return np.log1p(_CURVATURE * payoffs) / np.log1p(_CURVATURE)
