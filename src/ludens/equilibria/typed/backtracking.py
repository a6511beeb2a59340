"""Giving each type one of a few strategies, so that every condition holds. Pure equilibria."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, partial
from typing import Any

import numpy as np

from ludens.equilibria.listing import by_outcome
from ludens.equilibria.records import OutOfSteps
from ludens.equilibria.typed.criteria import (
    BAYES,
    EX_POST,
    Agent,
    TypedProfile,
    agents,
    agents_in,
    best_guarantee,
    by_player,
    scores,
)
from ludens.equilibria.typed.dominance import undominated
from ludens.equilibria.typed.listing import TypedListing
from ludens.games.profiles import pure_equilibria, pure_strategy
from ludens.games.typed import TypedGame
from ludens.runtime.budget import current_budget
from ludens.runtime.limits.typed import MAX_EQUILIBRIA, MAX_SEARCH_STEPS

# Some types, and a test of their choices in that order.
Condition = tuple[Sequence[Agent], Callable[[tuple[Any, ...]], bool]]
# So many are listed as they are found, in case time runs out. The rest wait to be put in order.
_LISTED_AT_ONCE = 20


def assignments(
    options: Mapping[Agent, Sequence[Any]], conditions: Sequence[Condition]
) -> Iterator[dict[Agent, Any]]:
    """Every choice for the types in `conditions` that meets them all."""
    order = list(dict.fromkeys(agent for scope, _ in conditions for agent in scope))
    depths = {agent: depth for depth, agent in enumerate(order)}
    due: list[list[Condition]] = [[] for _ in order]
    for condition in conditions:
        due[max(depths[agent] for agent in condition[0])].append(condition)
    costs = [1 + sum(len(scope) for scope, _ in own) for own in due]
    budget, steps = current_budget(), 0
    chosen: dict[Agent, Any] = {}
    stack = [iter(options[order[0]])]
    while stack:
        depth = len(stack) - 1
        for chosen[order[depth]] in stack[-1]:
            budget.check()
            if (steps := steps + costs[depth]) > MAX_SEARCH_STEPS:
                raise OutOfSteps
            if all(test(tuple([chosen[agent] for agent in scope])) for scope, test in due[depth]):
                if depth + 1 < len(order):
                    stack.append(iter(options[order[depth + 1]]))
                    break
                yield dict(chosen)
        else:
            stack.pop()


def list_pure(game: TypedGame, listing: TypedListing) -> bool:
    """Add the pure equilibria, and say whether that is all of them."""
    everyone, states = agents(game), range(len(game.states))
    if listing.concept == EX_POST:
        conditions = [_is_nash(game, state) for state in states]
    else:
        conditions = [_is_optimal(game, listing.concept, agent) for agent in everyone]
    options, firsts = undominated(game), [(listing.alike[k], kind) for k, kind in everyone]
    found: dict[tuple[int, ...], None] = {}
    every = False
    # Symmetric ones are sought first, among far fewer profiles, in case the steps run out.
    for deciders in dict.fromkeys([tuple(firsts), tuple(everyone)]):
        decider, every = dict(zip(everyone, deciders, strict=True)), False
        tied = [([decider[own] for own in scope], test) for scope, test in conditions]
        with suppress(OutOfSteps):
            for chosen in assignments(options, tied):
                found[actions := tuple(chosen[own] for own in deciders)] = None
                if len(found) <= _LISTED_AT_ONCE:
                    listing.extend([_profile(game, actions)])
            every = True
    order = list(found)
    if len(order) + len(listing.equilibria) > MAX_EQUILIBRIA:
        order = by_outcome(order, partial(_outcome, game))[0]
    listing.extend(_profile(game, actions) for actions in order)
    listing.all_pure = every
    return every


def _profile(game: TypedGame, actions: Sequence[int]) -> TypedProfile:
    pairs = zip(actions, agents(game), strict=True)
    return by_player(game, [pure_strategy(action, game.shape[own[0]]) for action, own in pairs])


def _outcome(game: TypedGame, actions: Sequence[int]) -> tuple[object, ...]:
    """What is paid in each state."""
    current_budget().check()
    pairs = zip(by_player(game, actions), game.types, strict=True)
    cells = zip(*([own[kind] for kind in kinds] for own, kinds in pairs), strict=True)
    return tuple(
        tuple(table.comparable[(slice(None), *cell)].tolist())
        for table, cell in zip(game.tables, cells, strict=True)
    )


def _is_nash(game: TypedGame, state: int) -> Condition:
    cells = set(map(tuple, pure_equilibria(game.tables[state]).tolist()))
    return agents_in(game, state), cells.__contains__


def _is_optimal(game: TypedGame, concept: str, agent: Agent) -> Condition:
    player, kind = agent
    states = game.possible[player][kind]
    present = [agents_in(game, state) for state in states]
    others = list(dict.fromkeys(each for own in present for each in own if each != agent))

    @cache
    def column(state: int, cell: tuple[int | None, ...]) -> Any:
        index = (slice(None) if action is None else action for action in cell)
        values = game.tables[state].payoffs[player][tuple(index)]
        if concept == BAYES and game.prior:
            return values * game.prior[state]
        return scores(concept, [values])[:, 0]

    @cache
    def best(actions: tuple[int, ...]) -> list[int]:
        chosen = dict(zip(others, actions, strict=True))
        cells = (tuple(map(chosen.get, own)) for own in present)
        table = np.stack(list(map(column, states, cells)), axis=1)
        return _optimal_rows(table.sum(axis=1, keepdims=True) if concept == BAYES else table)

    return [*others, agent], lambda actions: actions[-1] in best(actions[:-1])


def _optimal_rows(table: Any) -> list[int]:
    """The rows whose least entry no mixture of rows can beat."""
    floors = table.min(axis=1)
    floor = floors.max()
    rows: list[int] = np.flatnonzero(floors == floor).tolist()
    # A small step towards another mixture can matter only where the row is at its worst.
    worst = table[:, table[rows[0]] == floor]
    most = worst.max() if worst.shape[1] == 1 else best_guarantee(worst).value
    return rows if most == floor else []
