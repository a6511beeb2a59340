"""Bargaining over real choices.

The best sure agreement maximises the product of the gains. It is the solution if no outcome lies
beyond the tangent there. Otherwise the payoffs are not a convex set, and a lottery does better:
the outcome furthest beyond the tangent joins those that are mixed, until none is left.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from math import inf
from operator import mul
from typing import Any

from ludens.equilibria.bargaining.lotteries import best_lottery, fairest
from ludens.equilibria.bargaining.records import (
    CONCEPT,
    NASH,
    ZEROS,
    Bargain,
    Outcome,
    disagreement_point,
    equilibrium_payoffs,
)
from ludens.equilibria.continuous.joint import Joint, best_play, planner_game, typed_choices
from ludens.equilibria.continuous.nash import continuous_equilibria
from ludens.equilibria.continuous.notation import assess_strategies
from ludens.equilibria.continuous.records import ContinuousEquilibrium, Distribution
from ludens.games.continuous import ContinuousGame
from ludens.games.description import Description
from ludens.games.formulas import ZERO, Formula, make, number
from ludens.games.formulas.parser import Span, free_scope
from ludens.games.letters import GameWithLetters
from ludens.numerics.polytopes import Point, mean
from ludens.results import Solution
from ludens.runtime.errors import InputError
from ludens.runtime.limits.language import MAX_SWEPT

_MAX_OUTCOMES = 60
_LONGEST_DENOMINATOR = 10**11
# How far beyond the tangent an outcome may lie, if it is found by algebra and if numerically.
_TOLERANCE, _ROUGH_TOLERANCE = 1e-9, 1e-4
_ON_A_GRID = "Put :grid=21 after the game's name to bargain over a grid of the choices."
_UNTESTED = (
    "This is the best agreement found. ludens could not rule out that a lottery, or an "
    "asymmetric agreement, does better."
)


class _Problem:
    """A game's moves as one planner's, and the players' gains over disagreement."""

    def __init__(self, whole: Description, point: Sequence[Any], *, alike: bool) -> None:
        self.joint = Joint.alike(whole) if alike else Joint.apart(whole)
        owners = [k for k, who in enumerate(whole.payoffs) for _ in range(whole.size(who))]
        self.seats = owners if alike else list(range(len(owners)))
        floors = dict(zip(self.seats, point, strict=True))
        self.gains = [own - _formula(floors[k]) for k, own in enumerate(self.joint.payoffs)]

    def best(self, objective: Formula) -> Outcome | None:
        if not (found := best_play(self.joint.moves, objective, self.joint.payoffs)):
            return None
        payoffs = tuple(found.payoffs[1 + seat] for seat in self.seats)
        return Outcome(self.joint.spelled(found.choices), payoffs)

    def best_product(self) -> Outcome | None:
        return self.best(_product(self.gains, self.joint.sizes))


def _formula(amount: Any) -> Formula:
    if isinstance(amount, float):
        return getattr(amount, "formula", None) or number(_shortened(Fraction(amount)))
    return number(amount)


def _shortened(amount: Fraction) -> Fraction:
    """Itself, unless it has so many digits that the algebra would crawl."""
    scale = 10 ** max(len(str(amount.denominator)) - len(str(amount.numerator)), 0)
    return (amount * scale).limit_denominator(_LONGEST_DENOMINATOR) / scale


def _product(gains: Sequence[Formula], sizes: Sequence[Formula]) -> Formula:
    """Equal powers are left out, since they move no maximum."""
    counts = {own: ZERO for own in gains if own is not ZERO}
    for own, size in zip(gains, sizes, strict=True):
        counts |= {own: counts[own] + size} if own in counts else {}
    is_even = len(set(counts.values())) == 1
    return make(
        "*", *(make("max", own, ZERO) ** (1 if is_even else n) for own, n in counts.items())
    )


def _check(whole: Description) -> None:
    if whole.is_endless or any(move.is_draw for move in whole.moves):
        raise InputError(
            "Nash bargaining on real choices needs a game without chance that comes to an end. "
            "Write what can be agreed as one choice, as in 'Ann chooses x from 0 to 1'."
        )


def nash_bargaining(game: ContinuousGame, disagreement: Any = None) -> Solution[Bargain]:
    """By default, players who do not agree get 0."""
    whole = game.description
    _check(whole)
    paid = [own for who, own in whole.payoffs.items() for _ in range(whole.size(who))]
    point, basis = disagreement_point(
        ZEROS if disagreement is None else disagreement,
        [bool(own.names) for own in paid],
        {NASH: lambda: equilibrium_payoffs(continuous_equilibria(game))},
    )
    parties = tuple(k for k, own in enumerate(paid) if own is not _formula(point[k]))
    if not parties:
        raise InputError(
            "Every choice pays what disagreement does, so there is nothing to agree on."
        )
    details = Bargain(disagreement=point, basis=basis, parties=parties)
    problem = _Problem(whole, point, alike=len({point[k] for k in parties}) == 1)
    sure = problem.best_product()
    if sure is None:
        raise InputError(
            "ludens found no agreement at which the product of the gains is greatest: the "
            f"product may be unbounded, or too hard to maximise exactly. {_ON_A_GRID}"
        )
    lottery, is_settled, is_exact = _mixed(whole, sure, details)
    if not (lottery or is_settled):
        raise InputError(f"No sure agreement was found that pays every player more. {_ON_A_GRID}")
    details = replace(
        details,
        has_gains=bool(lottery),
        lottery=lottery,
        sure=_best_sure(whole, details) if lottery[1:] else None,
        exact=is_exact and not any(type(own) is float for own in point),
    )
    return Solution(
        game=game,
        concept=CONCEPT,
        equilibria=(_agreement(game, lottery),) if lottery else (),
        complete=is_settled,
        gap="" if is_settled else _UNTESTED,
        details=details,
    )


def _best_sure(whole: Description, terms: Bargain) -> Outcome | None:
    """Where payoffs are not a convex set, like players may do best by playing differently."""
    found = _Problem(whole, terms.disagreement, alike=False).best_product()
    return found if found and min(_gains(found, terms)) > 0 else None


def _gains(outcome: Outcome, terms: Bargain) -> Point:
    amounts = outcome.payoffs, terms.disagreement
    return tuple(Fraction(amounts[0][k]) - Fraction(amounts[1][k]) for k in terms.parties)


def _mixed(whole: Description, sure: Outcome, terms: Bargain) -> tuple[list[Outcome], bool, bool]:
    """The best lottery if it gains, whether it is proved best, and whether it is exact."""
    is_small = (
        sum(whole.size(str(own.owner)) for own in whole.moves if own.is_real) <= MAX_SWEPT + 1
    )
    problem = _Problem(whole, terms.disagreement, alike=False) if is_small else None
    outcomes, beyond, tolerance = [sure], inf, _TOLERANCE
    while True:
        points = [_gains(own, terms) for own in outcomes]
        chances = best_lottery(points)
        if not (chances and min(middle := mean(points, chances)) > 0):
            chances = ()
        # Until all gain, the weights are those that show why the outcomes so far do not do.
        weights = [1 / Fraction(own) for own in middle] if chances else fairest(points).columns
        found = problem and problem.best(_weighted(problem, terms, weights))
        if not found or len(outcomes) > _MAX_OUTCOMES:
            beyond = inf
            break
        if any(type(own) is float for own in (*found.payoffs, *sure.payoffs)):
            tolerance = _ROUGH_TOLERANCE
        beyond = sum(map(mul, weights, _gains(found, terms))) - len(weights) * bool(chances)
        if beyond <= tolerance:
            break
        outcomes.append(found)
    lottery = [replace(outcomes[k], chance=own) for k, own in chances]
    amounts = [amount for own in lottery for amount in (own.chance, *own.payoffs)]
    if len(outcomes) == 1 or not lottery:
        return lottery, beyond <= tolerance, not any(type(own) is float for own in amounts)
    if beyond <= 0 and all(isinstance(own, Fraction) for own in amounts):
        return lottery, True, True
    return list(map(_rounded, lottery)), beyond <= tolerance, False


def _weighted(problem: _Problem, terms: Bargain, weights: Sequence[Fraction]) -> Formula:
    pairs = zip(terms.parties, weights, strict=True)
    return make(
        "+", *(number(_shortened(own / max(weights))) * problem.gains[k] for k, own in pairs)
    )


def _rounded(outcome: Outcome) -> Outcome:
    """Its long fractions and roots only stand for the outcome that they approach."""
    choices = {k: own if isinstance(own, str) else float(own) for k, own in outcome.choices.items()}
    return Outcome(choices, tuple(map(float, outcome.payoffs)), float(outcome.chance))


def _agreement(game: ContinuousGame, lottery: Sequence[Outcome]) -> ContinuousEquilibrium:
    """Its regret is what a player gains by breaking it, or None if that cannot be worked out."""
    chances = tuple((k, own.chance) for k, own in enumerate(lottery))
    choices = dict(lottery[0].choices)
    if lottery[1:]:
        choices = {
            move: Distribution(tuple((own.choices.get(move), own.chance) for own in lottery))
            for move in dict.fromkeys(move for own in lottery for move in own.choices)
        }
    regret: Any = None
    with suppress(InputError):
        gains = [assess_strategies(game, _typed(own.choices)).gains for own in lottery]
        regret = max(mean(gains, chances))
        regret = None if regret == inf else regret
    owners = {move.name: move.owner for move in game.description.moves}
    strategies = tuple(
        {
            stem: own
            for move, own in choices.items()
            if owners[stem := move.partition(" ")[0]] == who and move in (stem, f"{stem} {k + 1}")
        }
        for who in game.description.payoffs
        for k in range(game.description.size(who))
    )
    payoffs = mean([own.payoffs for own in lottery], chances)
    return ContinuousEquilibrium(choices, payoffs, regret, strategies)


def _typed(choices: Any) -> dict[str, list[Any]]:
    """With the moves of a group's members as a list under the group's name for them."""
    found: dict[str, list[Any]] = {}
    for move, own in typed_choices(choices).items():
        found.setdefault(move.partition(" ")[0], []).append(own)
    return found


def bargaining_cases(
    game: GameWithLetters, disagreement: Any = None, assume: str | None = None
) -> Solution[Bargain]:
    """The best sure agreement, case by case. Members of a group play alike."""
    from ludens.equilibria.letters.cases import letter_cases

    whole = game.written
    if not isinstance(whole, Description) or whole.is_finite:
        raise InputError(
            "With free letters, Nash bargaining is for real numbers to choose. Give a table's "
            "letters values, or use `ludens sweep`."
        )
    _check(whole)
    point, basis = disagreement_point(
        ZEROS if disagreement is None else disagreement,
        [bool(own.names) for own in whole.payoffs.values()],
        {},
        lambda text: free_scope(game.letters).amount(Span(str(text), "The disagreement point")),
    )
    joint = Joint.alike(whole) if whole.groups else Joint.apart(whole)
    if len(set(point)) > 1 and len(joint.moves) < len(whole.moves):
        raise InputError(
            "With free letters, the members of a group need the same disagreement payoff."
        )
    gains = [own - number(floor) for own, floor in zip(joint.payoffs, point, strict=True)]
    planned = planner_game(joint.moves, _product(gains, joint.sizes), joint.payoffs)
    planned = replace(planned, letters=whole.letters)
    # The planner's game has no groups, so it must be told that their sizes are at least 2.
    sizes = [make(">=", own, number(2)) for own in whole.groups.values() if own.names]
    known = (*game.assumed, *sizes)
    solved = letter_cases(replace(game, written=planned, assumed=known), assume=assume)

    def agreements(found: Sequence[ContinuousEquilibrium]) -> tuple[Any, ...]:
        return tuple(
            replace(
                own, choices=joint.spelled(own.choices), payoffs=own.payoffs[1:], continuum=None
            )
            for own in found
            if own.payoffs[0] != 0
        )

    details = Bargain(
        disagreement=point,
        basis=basis,
        parties=tuple(k for k, own in enumerate(gains) if own is not ZERO),
        cases=[replace(own, equilibria=agreements(own.equilibria)) for own in solved.cases],
        assumed=solved.assumed,
    )
    gap = "With free letters, lotteries are left out. They can do better if the payoffs that the "
    gap += "choices allow are not a convex set."
    return Solution(game=game, concept=CONCEPT, method="algebra", gap=gap, details=details)
