"""The working for a table: dominance, best replies, and the equations of mixed equilibria."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.equilibria.elimination import eliminated
from ludens.equilibria.steps.choices import (
    NO_WORSE,
    Decision,
    Indifference,
    Mixture,
    by_payoff,
    chance_of_counts,
    indifference,
)
from ludens.equilibria.steps.claims import NEARLY, Claim, weighted
from ludens.equilibria.steps.regions import Region
from ludens.games import NormalForm
from ludens.games.formulas import ONE, ZERO, Formula, make, number, rounded, substituted
from ludens.games.profiles import Position
from ludens.results import Step


def _through(cell: Position, player: int) -> Any:
    """The index of the cells that a player can reach from this one."""
    return *cell[:player], slice(None), *cell[player + 1 :]


@dataclass(frozen=True, eq=False)
class Matrix:
    """A table with ``payoffs[player, a0, a1, ...]`` as formulas, whether or not it has letters."""

    players: tuple[str, ...]
    actions: tuple[tuple[str, ...], ...]
    payoffs: NDArray[Any]

    @classmethod
    def of(cls, game: NormalForm) -> "Matrix":
        return cls(game.players, game.actions, np.frompyfunc(number, 1, 1)(game.payoffs))

    @property
    def shape(self) -> tuple[int, ...]:
        return self.payoffs.shape[1:]

    def restricted(self, kept: Sequence[Sequence[int]]) -> "Matrix":
        actions = (
            tuple(own[k] for k in keep) for own, keep in zip(self.actions, kept, strict=True)
        )
        return Matrix(self.players, tuple(actions), self.payoffs[np.ix_(range(len(kept)), *kept)])

    def lines(self, player: int) -> Iterator[tuple[Position, Sequence[Formula]]]:
        """For each choice of the others, with 0 in the player's place, what its actions pay."""
        for cell in np.ndindex(*self.shape[:player], 1, *self.shape[player + 1 :]):
            yield cell, self.payoffs[player][_through(cell, player)].tolist()

    def expected(self, player: int, mixtures: Sequence[Mixture]) -> list[Formula]:
        """What each of the player's actions earns against the others, with nothing worked out."""
        others = [k for k in range(len(self.players)) if k != player]
        weights, lines = zip(
            *(
                (make("*", ONE, *(mixtures[k][cell[k]] for k in others)), line)
                for cell, line in self.lines(player)
            ),
            strict=True,
        )
        return [weighted(zip(weights, own, strict=True)) for own in zip(*lines, strict=True)]

    def by_counts(self, player: int) -> Counter[tuple[tuple[int, ...], tuple[Formula, ...]]]:
        """How often each count of the others' actions comes with each line of payoffs."""
        found: Counter[Any] = Counter()
        for cell, line in self.lines(player):
            others = cell[:player] + cell[player + 1 :]
            found[tuple(map(others.count, range(len(line)))), tuple(line)] += 1
        return found

    def expected_alike(self, player: int, mixtures: Sequence[Mixture]) -> list[Formula]:
        """As `expected`, when all the others play the first mixture."""
        cases = self.by_counts(player)
        chances = [ways * chance_of_counts(mixtures[0], own) for (own, _), ways in cases.items()]
        lines = (line for _, line in cases)
        return [by_payoff(chances, own) for own in zip(*lines, strict=True)]


@dataclass(frozen=True)
class Removal:
    """A dominated action, what dominates it, and how the two compare against each choice."""

    player: int
    action: int
    witness: Mixture
    comparisons: tuple[tuple[Position, Claim], ...]

    @property
    def is_strict(self) -> bool:
        return all(line.relations[-1] == ">" for _, line in self.comparisons)


@dataclass(frozen=True)
class Dominance(Step):
    """One round of removing dominated actions. Positions are in the table that was left."""

    round: int
    table: Matrix
    removals: tuple[Removal, ...]
    is_weak: bool

    @property
    def after(self) -> Matrix:
        gone = {(own.player, own.action) for own in self.removals}
        sizes = enumerate(self.table.shape)
        return self.table.restricted(
            [[a for a in range(n) if (k, a) not in gone] for k, n in sizes]
        )


def dominance(table: Matrix, region: Region, *, weak: bool = False) -> list[Dominance]:
    """Rounds that each remove something, and a last one that removes nothing."""
    rounds: list[Dominance] = []
    while not rounds or rounds[-1].removals:
        table = rounds[-1].after if rounds else table
        removals = tuple(_removals(table, region, weak))
        rounds.append(Dominance(len(rounds) + 1, table, removals, weak))
    return rounds


def _removals(table: Matrix, region: Region, weak: bool) -> Iterator[Removal]:
    """The solver proposes them at one value of the letters, and those stay that hold at all."""
    in_numbers = np.frompyfunc(lambda own: rounded(substituted(own, region.example)), 1, 1)
    found = eliminated(NormalForm(in_numbers(table.payoffs)), weak=weak)[0]
    for step in sorted((own for own in found if own.round == 1), key=lambda own: own.player):
        size = len(step.witness)
        singles = [tuple(ONE if k == rival else ZERO for k in range(size)) for rival in range(size)]
        witnesses = [*singles, tuple(map(number, step.witness))]
        proofs = (_removal(table, step.player, step.action, own, region, weak) for own in witnesses)
        if proved := list(filter(None, proofs)):
            yield min(proved, key=lambda own: not own.is_strict)


def _removal(
    table: Matrix, player: int, action: int, witness: Mixture, region: Region, weak: bool
) -> Removal | None:
    comparisons = []
    for cell, line in table.lines(player):
        earned = region.worked_out(weighted(zip(witness, line, strict=True)))
        relation = region.relation(earned.terms[-1], line[action])
        if relation not in (NO_WORSE if weak else (">",)):
            return None
        terms, relations = (*earned.terms, line[action]), (*earned.relations, relation)
        comparisons.append((cell, Claim(terms, relations)))
    is_better = any(line.relations[-1] == ">" for _, line in comparisons)
    return Removal(player, action, witness, tuple(comparisons)) if is_better else None


@dataclass(frozen=True)
class BestReplies(Step):
    """A table with its best replies.

    Attributes:
        marks: ``[player, a0, a1, ...]``, whether the action is best for all values of the letters.
        start: For the table of a tree's plans, the moves before it, which are none for the whole.
        places: For such a table, where each player makes the moves of a plan, in order.
    """

    table: Matrix
    marks: NDArray[np.bool_]
    start: str | None = None
    places: tuple[tuple[str, ...], ...] = ()

    @property
    def equilibria(self) -> list[Position]:
        return list(map(tuple, np.argwhere(self.marks.all(axis=0)).tolist()))


def best_replies(table: Matrix, region: Region, start: str | None = None) -> BestReplies:
    marks = np.zeros(table.payoffs.shape, bool)
    for player in range(len(table.players)):
        for cell, line in table.lines(player):
            marks[player][_through(cell, player)] = [
                all(region.relation(own, rival) in NO_WORSE for rival in line) for own in line
            ]
    return BestReplies(table, marks, start)


def mixed_equilibrium(
    number: int, whole: Matrix, left: Matrix, strategies: Sequence[Mixture], region: Region
) -> Indifference:
    """The equations of an equilibrium of the whole table, in what dominance has left of it."""
    decisions = [
        Decision(player, "", kept, tuple(mixture[actions.index(own)] for own in kept))
        for player, actions, kept, mixture in zip(
            whole.players, whole.actions, left.actions, strategies, strict=True
        )
    ]
    players = range(len(decisions))
    play_alike = len(players) > 2 and len({(own.actions, own.mixture) for own in decisions}) == 1
    if play_alike and all(left.by_counts(k) == left.by_counts(0) for k in players):
        step = indifference(number, decisions[:1], left.expected_alike, region)
        return replace(step, are_alike=True)
    return indifference(number, decisions, left.expected, region)


@dataclass(frozen=True)
class Guarantee(Step):
    """A player's worst payoff from each action, and what its maximin strategy earns."""

    table: Matrix
    player: int
    worst: tuple[Formula, ...]
    strategy: Mixture
    earnings: tuple[tuple[Position, Claim], ...]


def guarantee(
    table: Matrix, player: int, strategy: Mixture, value: Formula, region: Region
) -> Guarantee:
    lines = dict(table.lines(player))
    worst = tuple(make("min", *own) for own in zip(*lines.values(), strict=True))
    earnings = []
    for cell, line in lines.items():
        formula = weighted(zip(strategy, line, strict=True))
        earned = region.worked_out(formula).terms[-1]
        relation = ">" if region.relation(earned, value) == ">" else region.equal
        earnings.append((cell, region.claim(formula, region.equal, earned, relation, value)))
    return Guarantee(table, player, worst, strategy, tuple(earnings))


@dataclass(frozen=True)
class Obedience(Step):
    """In a correlated equilibrium, a decision for each action that a player may be told."""

    number: int
    table: Matrix
    lottery: Mapping[Position, Formula]
    lines: tuple[tuple[int, int, int, Claim], ...]


def obedience(
    number: int, table: Matrix, lottery: Mapping[Position, Formula], region: Region
) -> Obedience:
    """Each line has a player, the action that it is told, another, and what the two earn."""
    lines = []
    for player, size in enumerate(table.shape):
        for told, other in product(range(size), repeat=2):
            cells = {cell: chance for cell, chance in lottery.items() if cell[player] == told}
            if cells and told != other:
                total = make("+", *cells.values())
                obeying, straying = (
                    weighted(
                        (chance / total, table.payoffs[player, *c[:player], own, *c[player + 1 :]])
                        for c, chance in cells.items()
                    )
                    for own in (told, other)
                )
                lines.append((player, told, other, _no_less(obeying, straying, region)))
    return Obedience(number, table, lottery, tuple(lines))


def _no_less(first: Formula, second: Formula, region: Region) -> Claim:
    left, right = (region.worked_out(own).terms[-1] for own in (first, second))
    relation = NEARLY if region.relation(left, right) == NEARLY else ">="
    return region.claim(first, region.equal, left, relation, right, region.equal, second)
