"""What may follow each move of a game, as arrays that are alike for every kind of game.

A *move* is an action at an information set. Its value is the mover's expected utility given that it
is made, which is a weighted mean over the outcomes that can follow it. Each weight is a product of
the chances of other moves. That holds in tables, trees, games with types and groups, so one set of
models serves them all.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import prod

import numpy as np
from scipy.sparse import csr_array

from ludens.games.counts import Counted, count_vectors, log_arrangements, ranks_of
from ludens.games.groups import GroupGame
from ludens.games.numbers import Floats, Integers, quotients
from ludens.games.trees import CHANCE, Tree
from ludens.games.trees.sequences import leaf_chances, require_recall
from ludens.games.typed import TypedGame
from ludens.runtime.budget import current_budget
from ludens.runtime.limits.fitting import MAX_FITTED_OUTCOMES

_ADVICE = "Take fewer actions or players, or a coarser grid, as in GAME:grid=11."
_NEVER = 1e-200


@dataclass(frozen=True, eq=False)
class Plans:
    """How a player's moves follow one another in a tree.

    Attributes:
        paths: ``[move, move]``: the mover's own moves up to and including each.
        lasts: For each outcome, the last move that its mover makes on the way.
        passes: How many rounds of replies carry the last move's value back to the first.
        is_solved_backwards: Whether the tree has perfect information.
    """

    paths: csr_array
    lasts: Integers
    passes: int
    is_solved_backwards: bool


@dataclass(frozen=True, eq=False)
class Outcomes:
    """One entry for each move and each outcome that can follow it, in the order of the moves.

    Attributes:
        shape: The number of actions at each information set.
        others: ``[outcome, move]``: how often each other move is made on the way.
        logs: The logarithm of what chance, and the ways to seat a group, add to the weight.
        amounts: Four rows: the mover's payoff; its mean lead over the other players where it is
            ahead; their mean lead where it is behind; and their mean lead, of either sign, if one
            of them has misbehaved.
    """

    shape: tuple[int, ...]
    moves: Integers
    others: csr_array
    logs: Floats
    amounts: Floats
    plans: Plans | None = None

    @cached_property
    def key(self) -> Hashable:
        """What games share if only their payoffs differ."""
        others = self.others
        arrays = self.moves, others.indptr, others.indices, others.data, self.logs
        plans = self.plans and (self.plans.lasts.tobytes(), self.plans.is_solved_backwards)
        return self.shape, plans, *(array.tobytes() for array in arrays)


def amounts_of(
    own: Floats, theirs: Floats, shares: Floats | float, wronged: Floats | float
) -> Floats:
    """`Outcomes.amounts`, from ``theirs[other player, ...]`` and each one's share in the mean."""
    leads = (own - theirs) * shares
    ahead, behind = leads.clip(min=0).sum(axis=0), (-leads).clip(min=0).sum(axis=0)
    return np.array([own, ahead, behind, wronged * (behind - ahead)])


def _of_plays(
    shape: Sequence[int],
    made: Integers,
    chances: Floats,
    payoffs: Floats,
    movers: int | None = None,
) -> Outcomes:
    """Where each player moves once. `made` and `payoffs` are ``[player, play]``."""
    (players, plays), own = made.shape, made[:movers].ravel()
    rests = [[other for other in range(players) if other != k] for k in range(players)][:movers]
    share = 1 / max(players - 1, 1)
    amounts = np.hstack([amounts_of(payoffs[k], payoffs[r], share, 0) for k, r in enumerate(rests)])
    order = np.argsort(own, kind="stable")
    columns = np.vstack([made[rest].T for rest in rests])[order].ravel()
    starts = np.arange(len(own) + 1) * (players - 1)
    others = csr_array((np.ones(len(columns)), columns, starts), (len(own), sum(shape)))
    logs = np.log(np.maximum(chances, _NEVER))[order % plays]
    return Outcomes(tuple(shape), own[order], others, logs, amounts[:, order])


def of_table(payoffs: Floats) -> Outcomes:
    """Each player has one information set."""
    MAX_FITTED_OUTCOMES.require(payoffs.size, _ADVICE)
    shape = payoffs.shape[1:]
    made = np.indices(shape).reshape(len(shape), -1) + np.cumsum([0, *shape[:-1]])[:, None]
    return _of_plays(shape, made, np.ones(made.shape[1]), payoffs.reshape(len(shape), -1))


def of_types(game: TypedGame, *, is_pooled: bool = False, stakes: Floats | None = None) -> Outcomes:
    """Each type of each player is an information set.

    Args:
        is_pooled: Whether the first player's sets serve all.
        stakes: For an auction that draws lots among equal bids, what each bid costs a loser.
    """
    if game.prior is None:
        game.tree()  # Refuses it, and says why.
    players, cells = len(game.players), prod(game.shape)
    MAX_FITTED_OUTCOMES.require(len(game.states) * (1 if is_pooled else players) * cells, _ADVICE)
    widths, counts = np.array(game.shape), np.array(list(map(len, game.type_names)))
    firsts = (np.cumsum(widths * counts) - widths * counts)[:, None]
    starts = firsts + np.array(game.types) * widths[:, None]
    made = starts[:, :, None] + np.indices(game.shape).reshape(players, 1, -1)
    payoffs = np.stack([table.floats for table in game.tables], axis=1)
    shape, made = np.repeat(widths, counts).tolist(), made.reshape(players, -1)
    chances, payoffs = np.repeat(np.array(game.prior, float), cells), payoffs.reshape(players, -1)
    if stakes is not None:
        # The tables have the mean of a draw, which to the risk averse is worth more than the draw.
        bids = (made - firsts) % widths[:, None]
        is_highest, lost = bids == bids.max(axis=0), -stakes[bids]
        winners, plays = is_highest.nonzero()
        tied, wins = is_highest.sum(axis=0)[plays], np.arange(players)[:, None] == winners
        payoffs = lost[:, plays] + (payoffs - lost)[:, plays] * tied * wins
        made, chances = made[:, plays], chances[plays] / tied
    if is_pooled:
        return _of_plays(shape[: counts[0]], made - firsts, chances, payoffs, movers=1)
    return _of_plays(shape, made, chances, payoffs)


def of_tree(tree: Tree) -> Outcomes:
    """The information sets are the tree's own."""
    require_recall(tree)
    size, leaves, players = tree.policy_size, tree.leaves, len(tree.players)
    nodes = np.flatnonzero((tree.moves >= 0) & (tree.moves < size))
    nodes = nodes[np.argsort(tree.moves[nodes], kind="stable")]
    firsts, ends = leaves.searchsorted(nodes), leaves.searchsorted(tree.ends[nodes])
    MAX_FITTED_OUTCOMES.require(int((ends - firsts).sum()), _ADVICE)
    reached = np.concatenate(list(map(np.arange, firsts, ends)))
    nodes = np.repeat(nodes, ends - firsts)
    moves, movers = tree.moves[nodes], tree.owners[tree.sets[tree.parents[nodes]]]
    ones, rows = np.ones(len(moves)), np.arange(len(moves))
    on_path = csr_array((ones, (reached, moves)), (len(leaves), size))
    others = on_path[reached] - csr_array((ones, (rows, moves)), (len(moves), size))

    payoffs = quotients(tree.leaf_payoffs, tree.denominator)
    wronged = _wronged(tree, payoffs)[tree.parents[nodes], movers]
    share = 1 / max(players - 1, 1)
    amounts = amounts_of(payoffs[movers, reached], payoffs[:, reached], share, wronged)

    # With perfect recall, a player's later moves have higher numbers.
    lasts = np.zeros((len(leaves), players), np.intp)
    np.maximum.at(lasts, (reached, movers), moves)
    each = np.unique(moves, return_index=True)[1]
    own, earlier = on_path[reached[each]].nonzero()
    kept = (earlier <= own) & (movers[each][earlier] == movers[each][own])
    paths = csr_array((np.ones(kept.sum()), (own[kept], earlier[kept])), (size, size))
    longest = (on_path if tree.has_perfect_information else paths).sum(axis=1).max()
    return Outcomes(
        tuple(np.diff(tree.first_moves[: tree.sets_of(CHANCE).start + 1]).tolist()),
        moves,
        others,
        np.log(np.maximum(leaf_chances(tree), _NEVER))[reached],
        amounts,
        Plans(paths, lasts[reached, movers], int(longest), tree.has_perfect_information),
    )


def _wronged(tree: Tree, payoffs: Floats) -> Floats:
    """``[node, player]``: whether another player has been seen to misbehave on the way there.

    That is to pass up an ending which pays this player more, and all together no less, than any
    that is still possible.
    """
    best = np.full((len(tree), len(payoffs) + 1), -np.inf)
    best[tree.leaves] = np.vstack([payoffs, payoffs.sum(axis=0)]).T
    for level in reversed(tree.levels):
        np.maximum.at(best, tree.parents[level], best[level])
    wronged = np.zeros((len(tree), len(payoffs)), bool)
    for node in np.flatnonzero(tree.sets >= 0).tolist() if tree.has_perfect_information else ():
        children, mover = list(tree.children(node)), tree.owners[tree.sets[node]]
        wronged[children] = wronged[node]
        endings = best[[child for child in children if tree.sets[child] < 0]]
        for child in (own for own in children if tree.sets[own] >= 0 and mover != CHANCE):
            spurned = endings[endings[:, -1] >= best[child, -1], :-1]
            losers = spurned.max(axis=0, initial=-np.inf) > best[child, :-1]
            wronged[child] |= losers & (np.arange(len(payoffs)) != mover)
    return wronged.astype(float)


def of_groups(game: Counted, tables: Sequence[Floats]) -> Outcomes:
    """Each group is an information set. `tables` are what `Counted.listed` gives, as payoffs."""
    shape = list(map(len, game.labels))
    cuts, unit = np.cumsum(shape)[:-1], np.eye(sum(shape), dtype=np.int64)
    owners, starts = np.repeat(np.arange(len(shape)), shape), np.append(0, cuts)

    def paid(move: int, others: Integers) -> Floats:
        ranks = map(ranks_of, np.split(others, cuts, axis=1))
        return tables[owners[move]][*ranks, move - starts[owners[move]]]

    moves, counts, logs, amounts = [], [], [], []
    for move, group in enumerate(owners.tolist()):
        current_budget().check()
        vectors = list(map(count_vectors, game.met_by(group), shape))
        places = np.indices(list(map(len, vectors))).reshape(len(shape), -1)
        met = [own[place] for own, place in zip(vectors, places, strict=True)]
        others = np.hstack(met)
        theirs = np.zeros(others.T.shape)
        for other in np.flatnonzero(others.any(axis=0)).tolist():
            taken = others[:, other] > 0
            theirs[other, taken] = paid(other, others[taken] + unit[move] - unit[other])
        amounts.append(amounts_of(paid(move, others), theirs, others.T / (sum(game.sizes) - 1), 0))
        moves.append(np.full(len(others), move))
        counts.append(others)
        logs.append(sum(map(log_arrangements, met)))
    return Outcomes(
        tuple(shape),
        np.concatenate(moves),
        csr_array(np.vstack(counts).astype(float)),
        np.concatenate(logs),
        np.hstack(amounts),
    )


def require_listable(game: Counted) -> None:
    MAX_FITTED_OUTCOMES.require(len(game.groups) * game.cells(game.every_action), _ADVICE)


def of_linear_group(game: GroupGame) -> Outcomes | None:
    """One group whose payoff is a term for one's own action plus a multiple of the others' sum.

    Such is a public good. Two members' payoffs then differ by an amount that the rest do not
    affect, so one partner stands for them all, however many they are.
    """
    size, actions = game.sizes[0], len(game.labels[0])
    totals = np.arange((size - 1) * (actions - 1) + 1)
    is_summed = len(game.groups) == 1 and game._are_summed[0]
    if not is_summed or not 1 < len(totals) <= MAX_FITTED_OUTCOMES / actions:
        return None
    # For each total, the others are as near to equal as it allows.
    gaps = np.abs(np.arange(actions) * (size - 1) - totals[:, None])
    table = quotients(*game.earnings(0, [(size - 1 - gaps).clip(min=0)]))
    step = table[1, 0] - table[0, 0]
    linear = table[0] + step * totals[:, None]
    if not np.allclose(table, linear, atol=1e-9 * np.ptp(table), rtol=0):
        return None
    own, partner = np.indices((actions, actions)).reshape(2, -1)
    mine = table[0, own] + step * (size - 1) * partner
    theirs = table[0, partner] + step * (own + (size - 2) * partner)
    others = csr_array((np.ones(len(own)), (np.arange(len(own)), partner)))
    return Outcomes(
        (actions,), own, others, np.zeros(len(own)), amounts_of(mine, theirs[None], 1, 0)
    )
