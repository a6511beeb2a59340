"""Ex-post equilibria: profiles that are a Nash equilibrium of every state's table at once."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import product

import numpy as np

from ludens.equilibria.records import OutOfSteps
from ludens.equilibria.signalling.cones import Cone, TooManyTies
from ludens.equilibria.two_players.components import components_of
from ludens.equilibria.two_players.enumeration import Enumeration
from ludens.equilibria.typed.backtracking import Condition, assignments, list_pure
from ludens.equilibria.typed.bayes import search_agent_form
from ludens.equilibria.typed.criteria import (
    EX_POST,
    Agent,
    TypedProfile,
    agents,
    agents_in,
    assess,
    by_player,
    gains_are_within,
)
from ludens.equilibria.typed.dominance import dominant
from ludens.equilibria.typed.listing import Claim, TypedListing
from ludens.games import NormalForm
from ludens.games.numbers import in_proportion
from ludens.games.profiles import Profile, Strategy, is_exact, support
from ludens.games.typed import TypedGame
from ludens.runtime.budget import Stopped, current_budget
from ludens.runtime.limits.typed import MAX_SEARCH_STEPS

# Irrational equilibria of a table are known to nearly every digit of a float.
_CLEARLY_APART = 1e-10
# Cutting two polytopes costs about as much as this many steps of other searches.
_CUTTING_STEPS = 50


def ex_post(game: TypedGame, listing: TypedListing) -> Claim:
    if len(game.players) == 1:
        return dominant(game, listing)
    with suppress(OutOfSteps, TooManyTies):
        if claim := (_of_two if len(game.players) == 2 else _of_many)(game, listing):
            return claim
    missing = (
        "Every pure equilibrium is listed, but mixed ones"
        if list_pure(game, listing)
        else "Some equilibria"
    )
    return Claim(
        "pure",
        gap=f"The game is too large, or has too many ties, to search in full. {missing} may be "
        "missing.",
    )


def _of_two(game: TypedGame, listing: TypedListing) -> Claim:
    """Pick a maximal convex set of equilibria in each state, and intersect them type by type."""
    sets = {table: _nash_subsets(table) for table in set(game.tables)}
    order = sorted(range(len(game.states)), key=lambda state: len(sets[game.tables[state]]))
    everyone, steps = agents(game), 0
    whole = [Cone.origin(size).freeing(range(size)) for size in game.shape]
    stack = [(0, {agent: whole[agent[0]] for agent in everyone})]
    segments = set()
    while stack:
        current_budget().check()
        depth, cones = stack.pop()
        if depth == len(order):
            corners = [
                sorted(in_proportion(ray) for ray, _ in cones[own].rays)[::-1] for own in everyone
            ]
            profiles = (by_player(game, each) for each in product(*corners))
            segments.add(frozenset(listing.extend(profiles)))
            continue
        table, present = game.tables[order[depth]], agents_in(game, order[depth])
        for actions in reversed(sets[table]):
            if (steps := steps + _CUTTING_STEPS) > MAX_SEARCH_STEPS:
                raise OutOfSteps
            cut = {own: _within(cones[own], table, own[0], actions) for own in present}
            if all(cut.values()):
                stack.append((depth + 1, cones | cut))
    largest = (own for own in segments if not any(own < other for other in segments))
    return Claim("enumeration", True, segments=tuple(sorted(tuple(sorted(own)) for own in largest)))


def _nash_subsets(table: NormalForm) -> list[list[list[int]]]:
    """For each maximal convex set of equilibria, the actions that each player uses in it."""
    search = Enumeration(table)
    if not search.is_small:
        raise OutOfSteps
    profiles = list(search.profiles())
    if (components := components_of(profiles)) is None:
        raise OutOfSteps
    return sorted(
        [sorted({a for k in corners for a in support(profiles[k][player])}) for player in (0, 1)]
        for component in components
        for corners in component.segments
    )


def _within(cone: Cone, table: NormalForm, player: int, actions: list[list[int]]) -> Cone:
    """The strategies that use only these actions, and make all the other's best replies."""
    for action in set(range(cone.size)) - set(actions[player]):
        cone = cone.cut({action: 1}, equal=True)
    replies = table.canonical[1].T if player == 0 else table.canonical[0]
    wanted = actions[1 - player]
    for reply, lead in enumerate((replies[wanted[0]] - replies).tolist()):
        if cone and any(lead):
            cone = cone.cut(dict(enumerate(lead)), equal=reply in wanted)
    return cone


def _of_many(game: TypedGame, listing: TypedListing) -> Claim | None:
    """Narrow the candidates to a finite list if that can be proved, and try each."""
    method, candidates, complete = "supports", _common_to_states(game), True
    if candidates is None:
        # An ex-post equilibrium is Bayes-Nash under any prior. An uneven one makes fewer ties.
        weights = np.random.default_rng(0).integers(100, 1_000, len(game.states)).tolist()
        if not (search := search_agent_form(game, weights)):
            return None
        method, candidates, complete = "agent-form", [*search.profiles], search.complete
    for profile in candidates:
        found = assess(game, EX_POST, profile)
        if gains_are_within(_CLEARLY_APART, game, EX_POST, found):
            listing.offer(profile)
            # Agreement to many digits is no proof, unless there is nothing to agree with.
            complete &= found.exact or all(len(s) == 1 for own in game.possible for s in own)
    return Claim(method, True, segments=()) if complete else None


def _common_to_states(game: TypedGame) -> list[TypedProfile] | None:
    """The profiles that fit every state with finitely many equilibria, if those fix all types."""
    from ludens.equilibria.many_players import search_supports, supports_are_few

    options: dict[Agent, list[Strategy]] = {}
    conditions: list[Condition] = []
    for state, table in enumerate(game.tables):
        if not supports_are_few(table):
            continue
        search = search_supports(table, None)
        if search.stopped:
            raise Stopped(search.stopped)
        if search.complete:
            present = agents_in(game, state)
            conditions.append(_among(present, search.profiles))
            for agent, own in zip(present, zip(*search.profiles, strict=True), strict=True):
                options[agent] = list(_merged(options.get(agent), own))
            if next(assignments(options, conditions), None) is None:
                return []
    everyone = agents(game)
    if len(options) < len(everyone):
        return None
    chosen = assignments(options, conditions)
    return [by_player(game, [each[agent] for agent in everyone]) for each in chosen]


def _among(present: list[Agent], profiles: Sequence[Profile]) -> Condition:
    return present, lambda played: any(all(map(_alike, played, own)) for own in profiles)


def _merged(known: list[Strategy] | None, offered: Sequence[Strategy]) -> Iterator[Strategy]:
    """The strategies in both lists, each once, and as fractions if either list has them so."""
    for strategy in dict.fromkeys(offered) if known is None else known:
        if matches := [own for own in offered if _alike(own, strategy)]:
            yield next((own for own in (strategy, *matches) if is_exact([own])), strategy)


def _alike(first: Strategy, second: Strategy) -> bool:
    return all(abs(float(p - q)) < _CLEARLY_APART for p, q in zip(first, second, strict=True))
