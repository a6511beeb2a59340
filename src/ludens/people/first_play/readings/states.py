"""A stochastic game as a table in each state, whose payoffs include what people go on to earn."""

import numpy as np

from ludens.games.numbers import Floats
from ludens.games.stochastic import StochasticGame
from ludens.people.first_play.batches import Batch
from ludens.people.first_play.default.network import Network
from ludens.people.first_play.default.situations import Plays, Runs
from ludens.people.first_play.readings.base import Decision, Reading
from ludens.runtime.budget import current_budget

# People think a few steps about how they will play later, and look this many rounds ahead.
_STEPS, _ROUNDS_AHEAD = 3, 100


def read_states(game: StochasticGame, model: Network) -> tuple[Reading, Floats]:
    """The reading, and the predicted profile, on which the reading's payoffs depend."""
    count, shapes = len(game.states), np.array([table.shape for table in game.tables])
    moves, cells = Runs(shapes.T.ravel()), Runs(shapes.prod(axis=1))
    within = np.divmod(
        np.arange(cells.sizes.sum()) - cells.spread(cells.starts), cells.spread(shapes[:, 1])
    )
    paths = np.array(within) + cells.spread(moves.starts.reshape(2, count).T).T
    profile = moves.spread(1 / moves.sizes)
    for _ in range(_STEPS):
        totals = _totals(game, game.rewards, cells, profile[paths].prod(axis=0))
        for shape in np.unique(shapes, axis=0):
            current_budget().check()
            alike = cells.spread((shapes == shape).all(axis=1))
            first, second = totals[:, alike].reshape(2, -1, *shape)
            rows, columns = model.in_both_roles(Batch(first, second.swapaxes(1, 2)))
            at = paths[:, alike].reshape(2, -1, *shape)
            profile[at[0, :, :, 0]], profile[at[1, :, 0]] = rows, columns
    totals = _totals(game, game.floats, cells, profile[paths].prod(axis=0))
    plays = Plays(moves, np.repeat([0, 1], count), paths, np.ones(len(paths.T)), totals)
    decisions = [
        Decision(who, player, table.actions[player], state * (count > 1))
        for player, who in enumerate(game.players)
        for state, table in zip(game.states, game.tables, strict=True)
    ]
    layout = [{state: first + k for k, state in enumerate(game.states)} for first in (0, count)]
    return Reading(plays, decisions, layout, oddities=("states",)), profile


def _totals(game: StochasticGame, rewards: Floats, cells: Runs, chances: Floats) -> Floats:
    """``[player, cell]``: the reward, and the discounted rewards of the rounds that follow."""
    totals, discount = rewards, 1.0 if game.discount is None else game.discount
    for _ in range(_ROUNDS_AHEAD):
        current_budget().check()
        values = cells.each(np.add, (totals * chances).T).T
        later = [np.bincount(game.sources, game.chances * own[game.successors]) for own in values]
        totals = rewards + discount * np.array(later)
    return totals
