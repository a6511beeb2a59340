"""The section on rational players: Nash equilibria, and each other concept that is affordable."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import prod
from typing import Any

from ludens.analysis.parts import TOO_LARGE, details, ended, is_lead
from ludens.analysis.verdicts import efficiency_verdict, play_verdict
from ludens.equilibria import concepts
from ludens.equilibria.records import Equilibrium, strategy_text
from ludens.games import NormalForm
from ludens.results import Block, Figure, Result, Section, Solution, Table, Text
from ludens.results.values import listed
from ludens.runtime.budget import Stopped, current_budget
from ludens.runtime.limits import analysis as limits
from ludens.solving.solve import solve


@dataclass(frozen=True)
class _Concept:
    """A concept, which `analyze` applies to games of up to `most_cells` cells."""

    key: str
    name: str
    most_cells: int
    find: Callable[[Solution[Any]], Result]
    applies: Callable[[NormalForm], bool] = lambda game: len(game.players) > 1


def _has_two_players(game: NormalForm) -> bool:
    return len(game.players) == 2


_CONCEPTS = (
    _Concept(
        "efficiency",
        "efficiency",
        limits.MAX_CELLS_FOR_EFFICIENCY,
        lambda nash: concepts.efficiency(nash.game, nash.equilibria, nash.complete),
    ),
    _Concept(
        "pareto",
        "Pareto efficient cells",
        limits.MAX_CELLS_FOR_EFFICIENCY,
        lambda n: concepts.pareto_efficient(n.game),
    ),
    _Concept(
        "dominance",
        "strict dominance",
        limits.MAX_CELLS_FOR_DOMINANCE,
        lambda n: concepts.iterated_dominance(n.game),
    ),
    _Concept(
        "weak_dominance",
        "weak dominance",
        limits.MAX_CELLS_FOR_COMMITMENT,
        lambda nash: concepts.iterated_dominance(nash.game, weak=True),
    ),
    _Concept(
        "maximin",
        "maximin",
        limits.MAX_CELLS_FOR_DOMINANCE,
        lambda nash: concepts.maximin(nash.game),
    ),
    _Concept(
        "correlated",
        "correlated equilibria",
        limits.MAX_CELLS_FOR_CORRELATION,
        lambda n: concepts.correlated_equilibrium(n.game),
    ),
    _Concept(
        "coarse_correlated",
        "coarse correlated equilibria",
        limits.MAX_CELLS_FOR_CORRELATION,
        lambda nash: concepts.correlated_equilibrium(nash.game, coarse=True),
    ),
    _Concept(
        "first_leads",
        "Stackelberg",
        limits.MAX_CELLS_FOR_COMMITMENT,
        lambda nash: concepts.stackelberg(nash.game, leader=0),
        _has_two_players,
    ),
    _Concept(
        "second_leads",
        "Stackelberg",
        limits.MAX_CELLS_FOR_COMMITMENT,
        lambda nash: concepts.stackelberg(nash.game, leader=1),
        _has_two_players,
    ),
)
_EFFICIENCY_ENTRIES = (
    "efficient",
    "better_cells",
    "optimum",
    "optimal_cell",
    "price_of_anarchy",
    "price_of_stability",
)


@dataclass(frozen=True, kw_only=True)
class Rational(Result):
    """What rational players do. A concept that was not worked out is None.

    Attributes:
        first_leads: The Stackelberg equilibrium in which the first player commits.
        second_leads: The one in which the second does.
        unavailable: The reason for each concept that is None, by the name of its field.
    """

    nash: Solution[Any]
    efficiency: Any = None
    pareto: Solution[Any] | None = None
    dominance: Solution[Any] | None = None
    weak_dominance: Solution[Any] | None = None
    maximin: Solution[Any] | None = None
    correlated: Solution[Any] | None = None
    coarse_correlated: Solution[Any] | None = None
    first_leads: Solution[Any] | None = None
    second_leads: Solution[Any] | None = None
    unavailable: Mapping[str, str]

    @property
    def equilibria(self) -> tuple[Equilibrium, ...]:
        """The Nash equilibria."""
        return self.nash.equilibria

    @property
    def complete(self) -> bool:
        """Whether it is proved that there is no other (extreme) Nash equilibrium."""
        return self.nash.complete

    def content(self) -> Mapping[str, Any]:
        entries = dict(self.nash.content())
        for concept in _CONCEPTS:
            if result := getattr(self, concept.key):
                entries[concept.key] = {**_entries(concept.key, result), "stopped": result.stopped}
            else:
                entries[concept.key] = {"unavailable": self.unavailable[concept.key]}
        return entries

    def heading(self) -> str:
        return "What rational players do"

    def opening(self) -> Sequence[Text]:
        nash = self.nash
        verdicts = play_verdict(nash, self.dominance), efficiency_verdict(nash, self.efficiency)
        return [Text(verdict, "lead") for verdict in verdicts if verdict]

    def describe(self) -> Sequence[Block]:
        # The opening has already said how many equilibria there are.
        blocks = [block for block in self.nash.describe() if not is_lead(block)]
        if dominance := list(self._dominance()):
            blocks.append(Section("Dominance", dominance))
        # Where payoffs have a constant sum every outcome is efficient, as the opening says.
        if self.efficiency and not self.nash.game.is_constant_sum:
            blocks.append(Section("Efficiency", details(self.efficiency)))
        if rows := list(self._other_concepts()):
            note = "`ludens solve GAME --concept NAME` gives each in full."
            table = Table("", ["Concept", "Answer"], rows, note=note)
            blocks.append(Section("Other solution concepts", [table]))
        return [*blocks, *self._omissions()]

    def figures(self) -> Sequence[Figure]:
        return self.nash.figures()

    def _dominance(self) -> Iterator[Block]:
        strict, weak = self.dominance, self.weak_dominance
        if strict:
            yield from details(strict)
        if strict and weak and (weak.surviving != strict.surviving or weak.stopped):
            yield from details(weak)

    def _other_concepts(self) -> Iterator[list[str]]:
        game = self.nash.game
        if self.maximin:
            safest = [strategy_text(game, *pair) for pair in enumerate(self.maximin.strategies)]
            plans = (
                safest[0]
                if len(set(safest)) == 1
                else "; ".join(
                    f"{plan} for {name}" for name, plan in zip(game.players, safest, strict=True)
                )
            )
            yield ["maximin", f"{_gist(self.maximin)} Safest play: {plans}."]
        if self.correlated:
            yield ["correlated", _gist(self.correlated)]
        coarse = self.coarse_correlated
        if coarse and _totals(coarse) != _totals(self.correlated):
            yield ["coarse-correlated", _gist(coarse)]
        # In a symmetric game the second player's commitment only mirrors the first's.
        for commitment in self.first_leads, None if game.is_symmetric else self.second_leads:
            if commitment:
                yield ["stackelberg", _gist(commitment)]
        if self.pareto:
            yield ["pareto", _gist(self.pareto)]

    def _omissions(self) -> Iterator[Text]:
        def names(reason: str) -> str:
            left_out = (c.name for c in _CONCEPTS if self.unavailable.get(c.key) == reason)
            return listed(list(dict.fromkeys(left_out)))

        if large := names(TOO_LARGE):
            advice = "`ludens solve GAME --concept NAME` takes larger games."
            yield Text(f"Left out because of the game's size: {large}. {advice}", "note")
        if self.stopped and (late := names(ended(self.stopped))):
            yield Text(f"Not done before the work ended: {late}.", "warning")


def rational_play(game: NormalForm) -> Rational:
    """Find the Nash equilibria, then apply the other concepts until the budget ends."""
    nash = solve(game)
    stopped = nash.stopped
    found: dict[str, Any] = {}
    unavailable = {}
    for concept in _CONCEPTS:
        if not concept.applies(game):
            unavailable[concept.key] = "This does not apply to that number of players."
        elif prod(game.shape) > concept.most_cells:
            unavailable[concept.key] = TOO_LARGE
        else:
            try:
                current_budget().check()
                found[concept.key] = concept.find(nash)
                stopped = stopped or found[concept.key].stopped
            except Stopped as stop:
                stopped = stopped or str(stop)
                unavailable[concept.key] = ended(stopped)
    return Rational(nash=nash, unavailable=unavailable, stopped=stopped, **found)


def _entries(key: str, result: Any) -> Mapping[str, Any]:
    """A concept's JSON, less the long lists of strategies that only repeat other entries."""
    if key == "pareto":
        return {"cells": result.cells}
    if key == "efficiency":
        return {name: getattr(result, name) for name in _EFFICIENCY_ENTRIES}
    return result.content()


def _totals(found: Solution[Any] | None) -> list[Fraction]:
    return [equilibrium.welfare for equilibrium in found.equilibria] if found else []


def _gist(result: Result) -> str:
    """A result's answer, with any warning about it."""
    texts = [block for block in result.describe() if isinstance(block, Text)]
    return " ".join(text.text for text in texts if text.role in {"lead", "warning"})
