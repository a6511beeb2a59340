"""Dominant strategies, and the smaller game that is left without dominated actions.

Numerical methods take their units from the range of the payoffs, which a forbidden move would set.
So solvers never see an action that no equilibrium can use. For the same reason, only the payoffs
that remain need be positive for the competitive ratio.
"""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from itertools import product
from math import prod
from typing import Any

import numpy as np

from ludens.equilibria.linear.domination import strictly_dominating
from ludens.equilibria.linear.matrix_games import own_rows
from ludens.equilibria.reduction import beaten_rows, with_zeros
from ludens.equilibria.signalling.cones import whole
from ludens.equilibria.typed.criteria import (
    BAYES,
    RATIO,
    Agent,
    TypedProfile,
    agents,
    agents_in,
    by_player,
    values_in,
)
from ludens.equilibria.typed.listing import Claim, TypedListing
from ludens.games import NormalForm
from ludens.games.profiles import Strategy, pure_strategy
from ludens.games.typed import TypedGame
from ludens.runtime.budget import current_budget
from ludens.runtime.limits.typed import MAX_SIFTED_PAYOFFS


def dominant(game: TypedGame, listing: TypedListing) -> Claim:
    """A mixture is best against everything exactly when each action in it is."""
    choices, lacking = [], []
    for player, kind in agents(game):
        current_budget().check()
        best = np.ones(game.shape[player], bool)
        for state in game.possible[player][kind]:
            rows = own_rows(game.tables[state].comparable[player], player)
            best &= (rows == rows.max(axis=0)).all(axis=1)
        choices.append([pure_strategy(k, len(best)) for k in np.flatnonzero(best).tolist()])
        if not best.any():
            lacking.append((player, kind))
    if lacking:
        return Claim("comparison", True, segments=(), lacking=tuple(lacking))
    corners = listing.extend(by_player(game, each) for each in product(*choices))
    return Claim("comparison", True, segments=(corners,))


def undominated(
    game: TypedGame, start: Mapping[Agent, Sequence[int]] | None = None
) -> dict[Agent, list[int]]:
    """Each type's actions, after removing in turn those that another beats in all its states.

    Moving weight to the better action raises the payoff in every state and leaves the best
    payoff as it was, so it improves on every criterion.
    """
    kept = {own: list(start[own] if start else range(game.shape[own[0]])) for own in agents(game)}
    changed = True
    while changed:
        changed = False
        for agent, actions in kept.items():
            if len(actions) > 1:
                kept[agent] = _unbeaten(game, agent, kept)
                changed |= kept[agent] != actions
    return kept


def _unbeaten(game: TypedGame, agent: Agent, kept: Mapping[Agent, list[int]]) -> list[int]:
    player, kind = agent
    tables = []
    for state in game.possible[player][kind]:
        current_budget().check()
        cells = np.ix_(*(kept[each] for each in agents_in(game, state)))
        tables.append(own_rows(game.tables[state].comparable[player][cells], player))
    # Beside floats, long integers would be rounded.
    common = object if len({table.dtype for table in tables}) > 1 else None
    beaten = set(beaten_rows(np.hstack(tables, dtype=common)).tolist())
    return [action for row, action in enumerate(kept[agent]) if row not in beaten]


Widen = Callable[[TypedProfile], TypedProfile]
Kept = Mapping[Agent, list[int]]

# Payoffs of dominated actions are replaced if they widen a state's range by more than this factor.
_FAR = 16


def reduced(game: TypedGame, concept: str) -> tuple[TypedGame, Widen]:
    if concept == BAYES and game.prior and not all(game.prior):
        likely, to_game = _without_impossible_states(game)
        smaller, to_likely = _without_dominated(likely, concept)
        return smaller, lambda profile: to_game(to_likely(profile))
    return _without_dominated(game, concept)


def _without_dominated(game: TypedGame, concept: str) -> tuple[TypedGame, Widen]:
    kept = undominated(game)
    if len(game.states) * len(game.shape) * prod(game.shape) <= MAX_SIFTED_PAYOFFS:
        while (fewer := {own: _survivors(game, concept, own, kept) for own in kept}) != kept:
            kept = undominated(game, fewer)
    used = [
        sorted({action for kind in range(len(own)) for action in kept[player, kind]})
        for player, own in enumerate(game.possible)
    ]
    tables = [
        _in_scale(table, [kept[own] for own in agents_in(game, state)], used, concept)
        for state, table in enumerate(game.tables)
    ]
    if tables[0].shape == game.shape and tuple(tables) == game.tables:
        return game, lambda profile: profile

    smaller = TypedGame(
        tables, game.types, game.prior, states=game.states, type_names=game.type_names
    )
    return smaller, lambda profile: tuple(
        tuple(with_zeros(each, used[player], game.shape[player]) for each in own)
        for player, own in enumerate(profile)
    )


def _survivors(game: TypedGame, concept: str, agent: Agent, kept: Kept) -> list[int]:
    """The actions that no mixture beats in all the type's states, nor an action on average."""
    player, kind = agent
    if len(kept[agent]) == 1:
        return kept[agent]
    states, tables = game.possible[player][kind], []
    for state in states:
        cells = np.ix_(*(kept[own] for own in agents_in(game, state)))
        tables.append(own_rows(game.tables[state].numerators[player][cells], player).astype(object))
    rows, left = np.hstack(tables), []
    is_a_reply = (rows == rows.max(axis=0)).any(axis=1)
    for row, action in enumerate(kept[agent]):
        current_budget().check()
        if concept == BAYES and game.prior:
            weights = whole([game.prior[s] / game.tables[s].denominator for s in states])
            least = np.array([(own - own[row]).min(axis=1) for own in tables])
            if (np.array(weights, object) @ least).max() > 0:
                continue
        if len(rows) < 3 or is_a_reply[row] or not strictly_dominating(rows - rows[row])[0]:
            left.append(action)
    return left


def _in_scale(
    table: NormalForm, kept: list[list[int]], used: list[list[int]], concept: str
) -> NormalForm:
    """A state's table of the `used` actions, of which the types there would play only the `kept`.

    If the rest have far-off payoffs, each becomes a worse copy of the first that is kept.
    """
    small, players = table.restricted(used), range(len(used))
    inner = table.numerators[np.ix_(players, *kept)].reshape(len(used), -1)
    outer = small.numerators.reshape(len(used), -1)
    spans = [int(own.max()) - int(own.min()) or table.denominator for own in inner]
    wholes = [Fraction(int(own.max()) - int(own.min()), small.denominator) for own in outer]
    if all(a * table.denominator <= _FAR * b for a, b in zip(wholes, spans, strict=True)):
        return small
    pairs = list(zip(used, kept, strict=True))
    copied = ([action if action in own else own[0] for action in all_] for all_, own in pairs)
    payoffs = table.payoffs[np.ix_(players, *copied)]
    for player, (all_, own) in enumerate(pairs):
        worse: Any = (player, *[slice(None)] * player, [action not in own for action in all_])
        if concept == RATIO:
            payoffs[worse] /= 2
        else:
            payoffs[worse] -= Fraction(spans[player], table.denominator)
    return NormalForm(payoffs, small.actions, small.players)


def _without_impossible_states(game: TypedGame) -> tuple[TypedGame, Widen]:
    """The game of the states that can occur.

    A type of probability zero may do anything, which would multiply the list for nothing. It gets
    the action that does best on average over its states.
    """
    assert game.prior
    states = [state for state, chance in enumerate(game.prior) if chance]
    kept = [sorted({own[state] for state in states}) for own in game.types]
    smaller = TypedGame(
        [game.tables[state] for state in states],
        [[left.index(own[s]) for s in states] for left, own in zip(kept, game.types, strict=True)],
        [game.prior[state] for state in states],
    )

    def widen(profile: TypedProfile) -> TypedProfile:
        full: list[list[Strategy]] = []
        for size, own, left, given in zip(game.shape, game.possible, kept, profile, strict=True):
            known, even = dict(zip(left, given, strict=True)), (Fraction(1, size),) * size
            full.append([known.get(kind, even) for kind in range(len(own))])
        for player, kind in agents(game):
            if kind not in kept[player]:
                now = tuple(map(tuple, full))
                values = [values_in(game, now, player, s) for s in game.possible[player][kind]]
                best = int(np.sum(values, axis=0).argmax())
                full[player][kind] = pure_strategy(best, game.shape[player])
        return tuple(map(tuple, full))

    return smaller, widen
