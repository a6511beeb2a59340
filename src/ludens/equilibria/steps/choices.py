"""What one decision's actions earn, and the equations that make a player willing to mix.

These steps are the same for a player of a table, a type, and an information set of a tree.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count, pairwise
from math import inf

import numpy as np

from ludens.equilibria.steps.claims import NEARLY, Claim, Point, weighted
from ludens.equilibria.steps.regions import Region, can_multiply_out, powers_in
from ludens.games.formulas import ONE, ZERO, Formula, make, name, substituted
from ludens.games.formulas.derivatives import degree, derivative
from ludens.numerics.real_algebra.formulas import Exactly, approximate
from ludens.numerics.real_algebra.reals import Intractable
from ludens.results import Step

Mixture = tuple[Formula, ...]
TIED, NO_WORSE = ("==", NEARLY), ("==", NEARLY, ">=", ">")
_POWER = name("the power")


@dataclass(frozen=True)
class Decision:
    """Who chooses, where (as in ``after Raise``, or nothing in a table), and what it plays."""

    player: str
    place: str
    actions: tuple[str, ...]
    mixture: Mixture

    @property
    def played(self) -> list[int]:
        return [action for action, chance in enumerate(self.mixture) if chance is not ZERO]


@dataclass(frozen=True)
class Earnings(Step):
    """What each action earns, and how the first that is played compares with each other one."""

    decision: Decision
    earnings: tuple[Claim, ...]
    comparisons: tuple[Claim, ...]


def earnings(decision: Decision, expected: Sequence[Formula], region: Region) -> Earnings:
    lines = tuple(map(region.worked_out, expected))
    values = [line.terms[-1] for line in lines]
    chosen = values[decision.played[0]]
    comparisons = []
    for value in dict.fromkeys(values):
        if (relation := region.relation(chosen, value)) not in NO_WORSE:
            raise _not_best(region)
        if relation not in TIED:
            comparisons.append(region.claim(chosen, relation, value))
    return Earnings(decision, lines, tuple(comparisons))


def _not_best(region: Region) -> Exception:
    if region.is_rounded:
        return Intractable("the answer is not precise enough")
    return AssertionError("An action that is played is not the best.")


def chance_of_counts(mixture: Mixture, counts: Sequence[int]) -> Formula:
    """The chance that so many like players take each action, in one given order."""
    return make("*", ONE, *(p**count for p, count in zip(mixture, counts, strict=True) if count))


def by_payoff(chances: Sequence[Formula], payoffs: Sequence[Formula]) -> Formula:
    """An expectation in which the commonest payoff has whatever chance the others leave."""
    ((commonest, cases),) = Counter(payoffs).most_common(1)
    pairs = list(zip(chances, payoffs, strict=True))
    if cases > 1:
        pairs = [(chance, own) for chance, own in pairs if own is not commonest]
        pairs.append((make("+", ONE, *(-chance for chance, _ in pairs)), commonest))
    return weighted(own for own in pairs if own[1] is not ZERO)


@dataclass(frozen=True)
class Balance:
    """The equation that makes some of a decision's actions earn the same.

    Attributes:
        tied: Those actions' positions, with what each earns in terms of the unknowns.
        solution: The unknowns that this equation is the first to settle.
        is_only: Whether they follow from it. A polynomial may have other roots.
        unplayed: What each other action earns at the solution, beside what the tied ones do.
    """

    decision: Decision
    tied: tuple[tuple[int, Claim], ...]
    equation: Claim
    solution: tuple[Claim, ...]
    is_only: bool
    unplayed: tuple[tuple[int, Claim], ...]


@dataclass(frozen=True)
class Indifference(Step):
    """A mixed equilibrium, from the equations that leave each player indifferent.

    Attributes:
        unknowns: The decisions that mix, with names for their probabilities.
        solution: The unknowns that only several equations together settle, or none do.
        is_settled: Whether the equations leave those no room to vary.
        are_alike: Whether each player stands for its group.
    """

    number: int
    unknowns: tuple[Decision, ...]
    balances: tuple[Balance, ...]
    solution: tuple[Claim, ...]
    is_settled: bool
    are_alike: bool = False


def indifference(
    number: int,
    decisions: Sequence[Decision],
    expected: Callable[[int, Sequence[Mixture]], Sequence[Formula]],
    region: Region,
) -> Indifference:
    """The step for the equilibrium of that number.

    Args:
        expected: What the actions of a decision earn if all play these mixtures.
    """
    stems, named, point = _stems(region.letters), list[Decision](), dict[str, Formula]()
    for own in decisions:
        mixture = with_unknowns(own.mixture, next(stems)) if own.played[1:] else own.mixture
        named.append(Decision(own.player, own.place, own.actions, mixture))
        point |= {mixture[action].value: own.mixture[action] for action in own.played[:-1]}
    unsettled, mixtures = dict(point), [own.mixture for own in named]
    balances = tuple(
        _balance(decision, expected(position, mixtures), region, point, unsettled)
        for position, decision in enumerate(decisions)
    )
    solution = tuple(region.solved(own, value) for own, value in unsettled.items())
    is_settled = _settle([own.equation for own in balances], list(unsettled), region, point)
    unknowns = tuple(own for own in named if own.played[1:])
    return Indifference(number, unknowns, balances, solution, is_settled)


def _stems(taken: Sequence[str]) -> Iterator[str]:
    for primes in count():
        stems = (stem + "'" * primes for stem in "pqrstuwz")
        yield from (own for own in stems if not any(letter.startswith(own) for letter in taken))


def with_unknowns(mixture: Mixture, stem: str) -> Mixture:
    """The last action that is played gets whatever probability the others leave."""
    *free, last = (action for action, chance in enumerate(mixture) if chance is not ZERO)
    names = {action: name(f"{stem}{k}" if free[1:] else stem) for k, action in enumerate(free, 1)}
    names[last] = make("+", ONE, *(-own for own in names.values()))
    return tuple(names.get(action, ZERO) for action in range(len(mixture)))


def _balance(
    decision: Decision,
    formulas: Sequence[Formula],
    region: Region,
    point: Point,
    unsettled: dict[str, Formula],
) -> Balance:
    """It takes the unknowns that its equation settles out of `unsettled`."""
    values = [region.worked_out(substituted(own, point)).terms[-1] for own in formulas]
    best = values[decision.played[0]]
    relations = [region.relation(value, best) for value in values]
    tied = {
        action: region.tidied(formula, point)
        for action, formula in enumerate(formulas)
        if relations[action] in TIED
    }
    if not tied.keys() >= set(decision.played) or {*relations} - {*TIED, "<", "<="}:
        raise _not_best(region)
    sides = [line.terms[-1] for line in tied.values()]
    chain = [part for side in sides for part in (region.equal, side)][1:]
    equation = region.claim(*chain, at=point)
    # Only its solution is rounded.
    equation = Claim(equation.terms, ("==",) * len(equation.relations))
    used = [own for own in unsettled if any(own in side.names for side in sides)]
    settled = used if _settle([equation], used, region, point) else []
    for own in settled:
        del unsettled[own]
    unplayed = (
        (action, region.claim(own, region.equal, values[action], relations[action], best, at=point))
        for action, own in enumerate(formulas)
        if action not in tied
    )
    solution = [region.solved(own, point[own]) for own in settled]
    is_only = all(_is_linear(own, frozenset(settled)) for own in sides)
    if not is_only and len(settled) == 1 and len(equation.terms) == 2:
        lone = _lone_power(equation, settled[0], region)
        if line := lone or _collected(equation, settled[0], region, point):
            region.claim(line.terms[0], region.equal, line.terms[1], at=point)
            solution.insert(0, line)
        is_only = bool(lone)
    return Balance(
        decision, tuple(tied.items()), equation, tuple(solution), is_only, tuple(unplayed)
    )


def _is_linear(side: Formula, unknowns: frozenset[str]) -> bool:
    """Or a quotient without powers, as Bayes' rule gives."""
    has_powers = any(own.names & unknowns for own in powers_in(side))
    return not has_powers and degree(side, unknowns) in (0, 1, inf)


def _settle(
    equations: Sequence[Claim], unknowns: Sequence[str], region: Region, point: Point
) -> bool:
    """Whether the equations have full rank in the unknowns, so that no solution lies beside."""
    gaps = [first - second for own in equations for first, second in pairwise(own.terms)]
    if not (gaps and unknowns):
        return not unknowns
    numbers = region.with_example(point)
    slopes = [
        [approximate(Exactly({})(substituted(derivative(gap, own), numbers))) for own in unknowns]
        for gap in gaps
    ]
    return bool(np.linalg.matrix_rank(slopes) == len(unknowns))


def _lone_power(equation: Claim, unknown: str, region: Region) -> Claim | None:
    """A line such as ``(1 - p)^9 = 1/4``, if the equation is linear in one power of a chance."""
    chances = name(unknown), make("+", ONE, -name(unknown))

    def with_name(formula: Formula) -> Formula:
        if formula is power:
            return _POWER
        if unknown not in formula.names or not formula.parts:
            return formula
        return make(formula.operation, *map(with_name, formula.parts))

    gap = equation.terms[0] - equation.terms[1]
    power = next((own for own in powers_in(gap) if own.parts[0] in chances), None)
    gap = with_name(gap)
    if not power or unknown in gap.names or degree(gap, _POWER.names) != 1:
        return None
    at_zero, at_one = (substituted(gap, {_POWER.value: own}) for own in (ZERO, ONE))
    return Claim((power, region.simplified(at_zero / (at_zero - at_one))), ("==",))


def _collected(equation: Claim, unknown: str, region: Region, point: Point) -> Claim | None:
    """The unknown's terms factored on one side, as in ``210p²(1 - p)^5 = 1``, if that is short."""
    gap = equation.terms[0] - equation.terms[1]
    if not can_multiply_out(gap):
        return None
    constant = substituted(gap, {unknown: ZERO})
    sides = region.simplified(gap - constant, point), region.simplified(-constant)
    is_shorter = sum(len(str(own)) for own in sides) < len(str(gap))
    return Claim(sides, ("==",)) if is_shorter else None
