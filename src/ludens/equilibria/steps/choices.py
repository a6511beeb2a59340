"""What one decision's actions earn, and the equations that make a player willing to mix.

These steps are the same for a player of a table, a type, and an information set of a tree.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count

from ludens.equilibria.steps.claims import NEARLY, Claim, Point
from ludens.equilibria.steps.regions import Region
from ludens.games.formulas import ONE, ZERO, Formula, make, name, substituted
from ludens.results import Step

Mixture = tuple[Formula, ...]
TIED, NO_WORSE = ("==", NEARLY), ("==", NEARLY, ">=", ">")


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
            raise AssertionError("An action that is played is not the best.")
        if relation not in TIED:
            comparisons.append(region.claim(chosen, relation, value))
    return Earnings(decision, lines, tuple(comparisons))


@dataclass(frozen=True)
class Balance:
    """The equation that makes some of a decision's actions earn the same.

    Attributes:
        tied: Those actions' positions, with what each earns in terms of the unknowns.
        solution: The unknowns that this equation is the first to settle.
        unplayed: What each other action earns at the solution, beside what the tied ones do.
    """

    decision: Decision
    tied: tuple[tuple[int, Claim], ...]
    equation: Claim
    solution: tuple[Claim, ...]
    unplayed: tuple[tuple[int, Claim], ...]


@dataclass(frozen=True)
class Indifference(Step):
    """A mixed equilibrium, from the equations that leave each player indifferent.

    Attributes:
        unknowns: The decisions that mix, with names for their probabilities.
        solution: The unknowns that only several equations together settle.
        are_alike: Whether one player stands for all.
    """

    number: int
    unknowns: tuple[Decision, ...]
    balances: tuple[Balance, ...]
    solution: tuple[Claim, ...]
    are_alike: bool


def indifference(
    number: int,
    decisions: Sequence[Decision],
    expected: Callable[[int, Sequence[Mixture]], Sequence[Formula]],
    region: Region,
    *,
    are_alike: bool = False,
) -> Indifference:
    """The step for the equilibrium of that number.

    Args:
        expected: What the actions of a decision earn if all play these mixtures.
        are_alike: Whether the first decision stands for all, who then share its unknowns.
    """
    stems = _stems(region.letters)
    shown = decisions[:1] if are_alike else decisions
    named = [
        _with_unknowns(own.mixture, next(stems)) if own.played[1:] else own.mixture for own in shown
    ]
    point = {
        unknown.value: chance
        for own, unknowns in zip(shown, named, strict=True)
        for unknown, chance in zip(unknowns, own.mixture, strict=True)
        if own.played[1:] and unknown.operation == "name"
    }
    unsettled, balances = dict(point), []
    for position, decision in enumerate(shown):
        formulas = expected(position, named * len(decisions) if are_alike else named)
        balances.append(_balance(decision, formulas, region, point, unsettled))
    unknowns = (
        Decision(own.player, own.place, own.actions, mixture)
        for own, mixture in zip(shown, named, strict=True)
        if own.played[1:]
    )
    solution = _solution(list(unsettled), region, point)
    return Indifference(number, tuple(unknowns), tuple(balances), solution, are_alike)


def _stems(taken: Sequence[str]) -> Iterator[str]:
    for primes in count():
        stems = (stem + "'" * primes for stem in "pqrstuwz")
        yield from (own for own in stems if not any(letter.startswith(own) for letter in taken))


def _with_unknowns(mixture: Mixture, stem: str) -> Mixture:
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
        action: region.worked_out(formula, point)
        for action, formula in enumerate(formulas)
        if relations[action] in TIED
    }
    if not tied.keys() >= set(decision.played) or {*relations} - {*TIED, "<", "<="}:
        raise AssertionError("An action that is played is not the best.")
    sides = [line.terms[-1] for line in tied.values()]
    chain = [part for side in sides for part in (region.equal, side)][1:]
    equation = region.claim(*chain, at=point)
    used = [own for own in unsettled if any(own in side.names for side in sides)]
    settled = used if len(used) < len(equation.terms) else []
    for own in settled:
        del unsettled[own]
    unplayed = (
        (action, region.claim(own, region.equal, values[action], relations[action], best, at=point))
        for action, own in enumerate(formulas)
        if action not in tied
    )
    solution = _solution(settled, region, point)
    return Balance(decision, tuple(tied.items()), equation, solution, tuple(unplayed))


def _solution(unknowns: Sequence[str], region: Region, point: Point) -> tuple[Claim, ...]:
    return tuple(Claim((name(own), point[own]), (region.equal,)) for own in unknowns)
