"""Plans that a player would not carry out."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import islice

import numpy as np

from ludens.equilibria.records import allowed_gains
from ludens.equilibria.tree_records import EmptyThreat
from ludens.equilibria.trees.subgame_perfection import avoided_moves
from ludens.equilibria.trees.subgames import Stage
from ludens.games.numbers import Number
from ludens.games.trees import CHANCE, Tree
from ludens.games.trees.policies import Policy, best_reply, expected_payoffs, node_values

_MAX_THREATS = 3


def empty_threats(
    tree: Tree, policy: Policy, lapses: Sequence[tuple[Stage, Tree]], tolerance: float | None
) -> tuple[EmptyThreat, ...]:
    """The first few. `lapses` are the stages in which play is no equilibrium."""
    slack: list[float] = [0] * len(tree.players)
    if policy.dtype != object:
        slack = [most * tree.denominator for most in allowed_gains(tree, tolerance, play=policy)]
    threats = list(islice(_whatever_is_believed(tree, policy, slack), _MAX_THREATS))
    for stage, game in lapses[::-1]:
        if len(threats) < _MAX_THREATS and all(
            t.information_set not in stage.sets for t in threats
        ):
            threats += islice(_within(stage, game, policy[stage.moves], slack), 1)
    return tuple(threats)


def _whatever_is_believed(
    tree: Tree, policy: Policy, slack: Sequence[float]
) -> Iterator[EmptyThreat]:
    """Actions that are worse than another at every node of their set."""
    worth, avoided = node_values(tree, policy), avoided_moves(tree, policy)
    for own in range(tree.sets_of(CHANCE).start):
        at, player = tree.moves_at(own), tree.owners[own]
        if avoided[at.start]:
            continue
        table = worth[player, [list(tree.children(node)) for node in tree.members[own]]].T
        for planned in np.flatnonzero(policy[at.start : at.stop]).tolist():
            margins = (table - table[planned]).min(axis=1)
            if margins[better := int(margins.argmax())] * policy[at[planned]] > slack[player]:
                payoffs = _amounts(tree, table[better, 0], table[planned, 0])
                yield EmptyThreat(own, planned, better, payoffs if table.shape[1] == 1 else None)
                break


def _within(
    stage: Stage, game: Tree, play: Policy, slack: Sequence[float]
) -> Iterator[EmptyThreat]:
    """The last sets of a stage at which changing to a best reply pays."""
    for player, before in enumerate(expected_payoffs(game, play)):
        reply, changed = best_reply(game, play, player), play.copy()
        if reply.gain <= slack[player]:
            continue
        for own, best in zip(game.sets_of(player)[::-1], reply.moves[::-1], strict=True):
            at, payoffs = game.moves_at(own), {}
            for move in sorted({*(m for m in at if play[m]), best}, key=lambda m: m == best):
                changed[at.start : at.stop], changed[move] = 0, 1
                payoffs[move] = expected_payoffs(game, changed)[player]
            if payoffs[best] - before > slack[player] / len(game.owners):
                worst, where = min(payoffs, key=payoffs.__getitem__), stage.sets[own]
                amounts = _amounts(stage.tree, payoffs[best], payoffs[worst])
                yield EmptyThreat(where, worst - at.start, best - at.start, amounts, stage.root)
                break


def _amounts(tree: Tree, more: Number, less: Number) -> tuple[Number, Number]:
    return more / Fraction(tree.denominator), less / Fraction(tree.denominator)
