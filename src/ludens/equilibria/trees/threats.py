"""Plans that a player would not carry out, in plain words."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import islice

import numpy as np

from ludens.equilibria.records import allowed_gains
from ludens.equilibria.trees.settling import avoided_moves
from ludens.equilibria.trees.subgames import Stage
from ludens.equilibria.trees.wording import history_text
from ludens.games.numbers import Number
from ludens.games.trees import CHANCE, Tree
from ludens.games.trees.policies import Policy, best_reply, expected_payoffs, move_weights
from ludens.results.values import number_text
from ludens.runtime.errors import quoted

_MAX_THREATS = 3


def empty_threats(
    tree: Tree, policy: Policy, lapses: Sequence[tuple[Stage, Tree]], tolerance: float | None
) -> list[str]:
    """Sentences on the first few. `lapses` are the stages in which play is no equilibrium."""
    slack: list[float] = [0] * len(tree.players)
    if policy.dtype != object:
        slack = [most * tree.denominator for most in allowed_gains(tree, tolerance, play=policy)]
    notes = dict(islice(_whatever_is_believed(tree, policy, slack), _MAX_THREATS))
    for stage, game in lapses[::-1]:
        if len(notes) < _MAX_THREATS and notes.keys().isdisjoint(stage.sets):
            notes.update(islice(_within(stage, game, policy[stage.moves], slack), 1))
    return list(notes.values())


def _opening(tree: Tree, policy: Policy, own: int, planned: int, better: int) -> str:
    actions, chance = tree.actions(own), policy.item(tree.first_moves[own] + planned)
    often = "" if chance == 1 else f" with probability {number_text(chance)}"
    return (
        f"Empty threat: {tree.set_place(own)}, {tree.players[tree.owners[own]]} plans "
        f"{quoted(actions[planned])}{often}, but {quoted(actions[better])} would pay"
    )


def _amounts(tree: Tree, more: Number, less: Number) -> str:
    texts = (number_text(each / Fraction(tree.denominator), decimal=True) for each in (more, less))
    return " instead of ".join(texts)


def _whatever_is_believed(
    tree: Tree, policy: Policy, slack: Sequence[float]
) -> Iterator[tuple[int, str]]:
    """Actions that are worse than another at every node of their set."""
    worth = np.zeros((len(tree), len(tree.players)), object)
    worth[tree.leaves] = tree.leaf_payoffs.T.astype(object)
    weights, parents, moves = move_weights(tree, policy).tolist(), tree.parents, tree.moves
    members = defaultdict(list)
    for node in range(len(tree) - 1, 0, -1):
        if weight := weights[moves[node]]:
            worth[parents[node]] += worth[node] if weight == 1 else worth[node] * weight
        members[moves[node]].append(node)
    avoided = avoided_moves(tree, policy)
    for own in range(tree.sets_of(CHANCE).start):
        at, player = tree.moves_at(own), tree.owners[own]
        if avoided[at.start]:
            continue
        table = np.array([worth[members[move], player] for move in at])
        for planned in np.flatnonzero(policy[at.start : at.stop]).tolist():
            margins = (table - table[planned]).min(axis=1)
            if margins[better := int(margins.argmax())] * weights[at[planned]] > slack[player]:
                ending = "more there, whatever it believes"
                if table.shape[1] == 1:
                    ending = f"{_amounts(tree, table[better, 0], table[planned, 0])} there"
                yield own, f"{_opening(tree, policy, own, planned, better)} {ending}."
                break


def _within(
    stage: Stage, game: Tree, play: Policy, slack: Sequence[float]
) -> Iterator[tuple[int, str]]:
    """The last sets of a stage at which changing to a best reply pays."""
    tree, whole = stage.tree, np.zeros(stage.tree.policy_size, play.dtype)
    whole[stage.moves] = play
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
                opening = _opening(tree, whole, where, worst - at.start, best - at.start)
                amounts = _amounts(tree, payoffs[best], payoffs[worst])
                history = history_text(tree, stage.root)
                yield where, f"{opening} {amounts} in the subgame after {history}."
                break
