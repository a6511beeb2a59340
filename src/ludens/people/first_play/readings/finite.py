"""Tables, games with types and trees, as lists of plays."""

from fractions import Fraction
from math import prod
from typing import Any

import numpy as np

from ludens.games import NormalForm
from ludens.games.numbers import Floats, Integers
from ludens.games.trees import Tree
from ludens.games.typed import TypedGame
from ludens.people.first_play.default.situations import Plays, Runs
from ludens.people.first_play.readings.base import Decision, Reading
from ludens.runtime.limits.first_play import MAX_PREDICTED_STEPS


def one_scale(bounds: Any) -> tuple[Fraction, Fraction]:
    """The least of anybody's payoffs, and the range of them all."""
    least = min(low for low, _ in bounds)
    return least, max(high for _, high in bounds) - least or Fraction(1)


def on_scale(normalized: Any, bounds: Any, scale: tuple[Fraction, Fraction]) -> Floats:
    """Exact bounds keep apart payoffs whose differences a float of their size would lose."""
    least, span = scale
    return np.array(
        [
            float((low - least) / span) + own * float((high - low) / span)
            for own, (low, high) in zip(normalized, bounds, strict=True)
        ]
    )


def read_types(game: NormalForm | TypedGame) -> Reading:
    """A table is a game with one state. Without a prior, the states are taken as equally likely."""
    count, scale = len(game.players), one_scale(game.bounds)
    typed = game if isinstance(game, TypedGame) else None
    tables = game.tables if isinstance(game, TypedGame) else [game]
    MAX_PREDICTED_STEPS.require(len(tables) * prod(game.shape) * count)
    decisions, layout, paths = list[Decision](), list[Any](), []
    for player, actions in enumerate(np.indices(game.shape).reshape(count, -1)):
        names = typed.type_names[player] if typed else [""]
        types = np.array(typed.types[player] if typed else [0])[:, None]
        first = sum(len(own.actions) for own in decisions)
        paths.append((first + types * game.shape[player] + actions).ravel())
        layout.append(range(len(decisions), len(decisions) + len(names)) if typed else player)
        who, labels = game.players[player], game.actions[player]
        decisions += [Decision(who, player, labels, name * (len(names) > 1)) for name in names]
    prior = np.array(typed.prior if typed and typed.prior else [1] * len(tables), float)
    payoffs = [on_scale(t.normalized, t.bounds, scale).reshape(count, -1) for t in tables]
    plays = listed(decisions, np.array(paths), prior.repeat(prod(game.shape)), np.hstack(payoffs))
    odd = ("hidden", "no prior")[: 1 + (not typed.prior)] if typed and len(tables) > 1 else ()
    return Reading(plays, decisions, layout, float(scale[0]), float(scale[1]), odd)


def read_tree(tree: Tree) -> Reading:
    players, scale = range(len(tree.players)), one_scale(tree.bounds)
    MAX_PREDICTED_STEPS.require(len(tree.leaves) * int(tree.depths.max()))
    decisions = [
        Decision(tree.players[player], player, tree.actions(own), _place(tree, player, own))
        for player in players
        for own in tree.sets_of(player)
    ]
    layout = [{tree.labels[own]: own for own in tree.sets_of(player)} for player in players]
    payoffs = on_scale(map(tree.normalized, players), tree.bounds, scale)
    paths = _paths(tree)
    drawn = np.concatenate([np.ones(tree.policy_size), tree.chances(), [1.0]])[paths].prod(axis=0)
    plays = listed(decisions, np.where(paths < tree.policy_size, paths, -1), drawn, payoffs)
    odd = ("hidden",) * bool(len(tree.chances()) and not tree.has_perfect_information)
    return Reading(plays, decisions, layout, float(scale[0]), float(scale[1]), odd)


def listed(decisions: list[Decision], paths: Integers, chances: Floats, payoffs: Floats) -> Plays:
    sizes = np.array([len(own.actions) for own in decisions], int)
    owners = np.array([own.player for own in decisions], int)
    return Plays(Runs(sizes), owners, paths, chances, payoffs)


def _place(tree: Tree, player: int, own: int) -> str:
    if len(tree.sets_of(player)) == 1:
        return ""
    return tree.label(own) if len(tree) > 5_000 else tree.set_name(own)


def _paths(tree: Tree) -> Integers:
    """``[depth, leaf]``: the move at each depth, chance's too, and -1 after the leaf."""
    paths = np.full((max(tree.depths.max(), 1), len(tree.leaves)), -1)
    nodes, leaves = tree.leaves, np.arange(len(tree.leaves))
    while (going := nodes > 0).any():
        nodes, leaves = nodes[going], leaves[going]
        paths[tree.depths[nodes] - 1, leaves] = tree.moves[nodes]
        nodes = tree.parents[nodes]
    return paths
