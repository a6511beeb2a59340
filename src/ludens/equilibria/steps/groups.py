"""The working for groups of like players, whose payoffs depend on how many take each action."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import product
from math import prod

from ludens.equilibria.groups.counted import GroupEquilibrium
from ludens.equilibria.steps.calculus import Omission
from ludens.equilibria.steps.choices import (
    Decision,
    Earnings,
    Indifference,
    Mixture,
    by_payoff,
    chance_of_counts,
    earnings,
    indifference,
)
from ludens.equilibria.steps.claims import PRECISE, as_formula, is_rounded
from ludens.equilibria.steps.regions import Region
from ludens.games.counts import arrangements, ways
from ludens.games.formulas import ZERO, Formula, make, number
from ludens.games.groups import GroupGame
from ludens.games.profiles import Strategy, pure_strategy, support
from ludens.numerics.real_algebra.reals import Intractable
from ludens.results import Step
from ludens.results.values import listed

_MAX_ACTIONS = 24
_MAX_CASES = 2_000
_MAX_TERMS = 6
_MAX_MULTIPLIED_OUT = 120
_MAX_LENGTH = 160
_LONGEST_DENOMINATOR = 10**9
_TOO_LONG = "they are too long for a board"


def group_steps(game: GroupGame, position: int, found: GroupEquilibrium) -> Iterator[Step]:
    """The equations of a mixed equilibrium, or else what each action earns in each part."""
    if max(map(len, game.labels)) > _MAX_ACTIONS:
        raise Intractable(f"over {_MAX_ACTIONS} actions are too many for a board")
    if not found.pure:
        try:
            yield _equations(game, position, [next(iter(own)) for own in found.census])
            return
        except Intractable as error:
            yield Omission("the equations of this equilibrium", str(error))
    for group, parts in enumerate(found.census):
        member = game.members[group].start
        for strategy, count in parts.items():
            yield _choice(game, found, group, member, strategy)
            member += count


def _equations(game: GroupGame, position: int, strategies: Sequence[Strategy]) -> Indifference:
    decisions = [
        Decision(game.players[members[0]], "", labels, tuple(as_formula(p, PRECISE) for p in own))
        for members, labels, own in zip(game.members, game.labels, strategies, strict=True)
    ]
    region = Region(is_rounded=any(map(is_rounded, strategies)))
    step = indifference(position, decisions, lambda *own: _expected(game, region, *own), region)
    return replace(step, are_alike=True)


def _expected(
    game: GroupGame, region: Region, group: int, mixtures: Sequence[Mixture]
) -> list[Formula]:
    """What each action earns a member, as a sum over how many others take each action."""
    supports = [[k for k, chance in enumerate(own) if chance is not ZERO] for own in mixtures]
    if prod(map(ways, game.met_by(group), map(len, supports))) > _MAX_CASES:
        raise Intractable(_TOO_LONG)
    vectors = game.vectors(group, supports)
    chances = [
        make("*", number(prod(map(arrangements, case))), *map(chance_of_counts, mixtures, case))
        for case in product(*(own.tolist() for own in vectors))
    ]
    numerators, denominator = game.earnings(group, vectors)
    formulas = []
    for paid in numerators.reshape(len(chances), -1).T.tolist():
        formula = by_payoff(chances, [number(own) / denominator for own in paid])
        if len(paid) - max(Counter(paid).values()) > _MAX_TERMS:
            formula = _multiplied_out(formula, len(paid), region)
        formulas.append(formula)
    return formulas


def _multiplied_out(formula: Formula, terms: int, region: Region) -> Formula:
    """A long sum may come to little, as when a payoff is linear in the number who enter."""
    if terms > _MAX_MULTIPLIED_OUT or len(str(short := region.simplified(formula))) > _MAX_LENGTH:
        raise Intractable(_TOO_LONG)
    return short


def _choice(
    game: GroupGame, found: GroupEquilibrium, group: int, member: int, strategy: Strategy
) -> Earnings:
    others = [Counter(own) for own in found.census]
    others[group] -= Counter([strategy])
    amounts = []
    for action in range(len(strategy)):
        tried = pure_strategy(action, len(strategy))
        census = [own + Counter([tried] * (k == group)) for k, own in enumerate(others)]
        amount = game.worth(census)[group][tried][0]
        is_long = isinstance(amount, Fraction) and amount.denominator > _LONGEST_DENOMINATOR
        amounts.append(float(amount) if is_long else amount)
    place = _others_text(game, group, others) if found.pure else ""
    mixture = tuple(map(as_formula, strategy))
    decision = Decision(game.players[member], place, game.labels[group], mixture)
    region = Region(is_rounded=is_rounded(amounts))
    return earnings(decision, list(map(as_formula, amounts)), region)


def _others_text(game: GroupGame, group: int, others: Sequence[Counter[Strategy]]) -> str:
    clauses = []
    for other, parts in enumerate(others):
        for strategy, count in parts.items():
            who = game.groups[other]
            if game.sizes[other] > 1:
                who = f"{count:,} of the {'other ' * (other == group)}{who}"
            action = game.labels[other][support(strategy)[0]]
            clauses.append(f"{who} play{'s' * (count == 1)} {action}")
    return f"when {listed(clauses)}"
