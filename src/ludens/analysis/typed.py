"""`analyze` for a game with private types: the concepts side by side."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from math import prod
from typing import Any

from ludens.analysis.learners import Learners
from ludens.analysis.overview import Overview
from ludens.analysis.parts import ended
from ludens.analysis.people import people_play
from ludens.analysis.plans import TOO_MANY_PLANS, neither, plans_play
from ludens.analysis.population import Population
from ludens.equilibria.records import strategy_text
from ludens.equilibria.typed.criteria import BAYES, PRIOR_FREE, RATIO, agents
from ludens.equilibria.typed.solution import WORDING, guarantee_text
from ludens.equilibria.typed.worst_case import ratio_fault
from ludens.games.typed import TypedGame
from ludens.results import Block, Figure, Result, Section, Solution, Table, Text
from ludens.results.values import counted, listed
from ludens.runtime.budget import Stopped, current_budget, limited
from ludens.runtime.limits.analysis import MAX_CELLS_TABULATED, MAX_NODES_TABULATED
from ludens.solving.solve import solve

_MAX_TYPES_COMPARED = 24


@dataclass(frozen=True, kw_only=True)
class TypedAnalysis(Overview):
    """A typed game and the sections of its answer.

    Attributes:
        rational: The equilibria under each concept that applies.
        inapplicable: For each other concept, the reason.
    """

    game: TypedGame
    rational: Mapping[str, Solution[Any]]
    inapplicable: Mapping[str, str]

    def _paragraphs(self) -> Sequence[str]:
        game = self.game
        unsure = [
            player
            for player, own in zip(game.players, game.possible, strict=True)
            if len(own) < len(game.states)
        ]
        knowledge = (
            f"{listed(unsure)} cannot always tell which" if unsure else "everyone knows which"
        )
        texts = [f"The game has {counted(len(game.states), 'state')}, and {knowledge} holds."]
        if game.prior:
            texts.append(self.rational[BAYES].summary())
        else:
            texts[0] += " There is no prior, so what is rational depends on how players meet doubt."
        # Each of these two implies every concept after it.
        for concept in PRIOR_FREE[:2]:
            if (solution := self.rational[concept]).equilibria:
                texts.append(f"{solution.summary()} Such play is best whatever the prior.")
                break
        else:
            if solution.complete:
                texts.append("No way to play is best in every state: none is dominant or ex-post.")
        return texts

    def describe(self) -> Sequence[Block]:
        sections = self._sections_on_plans("A strategy here names an action for each type in turn.")
        return [*self.opening(), *self._tables(), self._side_by_side(), *sections]

    def figures(self) -> Sequence[Figure]:
        return [*self.learners.figures(), *self.population.figures()]

    def _tables(self) -> Iterator[Block]:
        """The game without a section for each state, so that the sections are the four answers."""
        for block in self.game.describe():
            if not isinstance(block, Section):
                yield block
                continue
            for own in block.blocks:
                titled = isinstance(own, Table) and replace(
                    own, title=f"{block.title}. {own.title}"
                )
                yield titled or own

    def _side_by_side(self) -> Section:
        game, rows = self.game, []
        for concept, solution in self.rational.items():
            heading = [concept, _count(solution)]
            if not solution.equilibria:
                rows.append([*heading, "", "", ""])
            for first in solution.equilibria[:1]:
                for player, kind in agents(game)[:_MAX_TYPES_COMPARED]:
                    plays = strategy_text(game.tables[0], player, first.strategies[player][kind])
                    worth = f"{WORDING[concept][1].lower()} {guarantee_text(first, player, kind)}"
                    rows.append([*heading, game.name_of(player, kind), plays, worth])
                    heading = ["", ""]
        note = "The first equilibrium of each kind; `ludens solve --concept NAME` lists the rest."
        if len(agents(game)) > _MAX_TYPES_COMPARED:
            note += f" Only the first {_MAX_TYPES_COMPARED} types are shown."
        columns = ["Concept", "Number", "Who", "Plays", "Gets"]
        table = Table("The concepts side by side", columns, rows, len(columns), note)
        reasons = [Text(why, "note") for name, why in self.inapplicable.items() if name != BAYES]
        return Section("What rational players do", [table, *reasons])

    def _traits(self) -> Mapping[str, Any]:
        game = self.game
        return {
            "actions": game.actions,
            "states": game.states,
            "types": game.type_names,
            "prior": game.prior,
        }

    def _rational_content(self) -> Mapping[str, Any]:
        return {
            **{name: {"unavailable": why} for name, why in self.inapplicable.items()},
            **{name: solution.content() for name, solution in self.rational.items()},
        }


def _count(solution: Solution[Any]) -> str:
    count = len(solution.equilibria)
    if not solution.complete:
        return f"at least {count:,}" if count else "unknown"
    if solution.segments is None and count > 1:
        return f"{count:,} extreme"
    return "infinite" if solution.segments else f"{count:,}" if count else "none"


def analyze_typed(game: TypedGame) -> TypedAnalysis:
    """Work out each section under the current budget."""
    faults = {BAYES: None if game.prior else "The game has no prior.", RATIO: ratio_fault(game)}
    concepts = [name for name in (BAYES, *PRIOR_FREE) if not faults.get(name)]
    rational = {}
    for position, concept in enumerate(concepts):
        # Each gets a share of what is left, so that one long search cannot silence the others.
        with limited(max(current_budget().remaining / (len(concepts) - position), 1e-9)):
            rational[concept] = solve(game, concept=concept)
    learners, population = _in_normal_form(game)
    parts: list[Result] = [*rational.values(), learners, population]
    return TypedAnalysis(
        game=game,
        rational=rational,
        inapplicable={name: fault for name, fault in faults.items() if fault},
        learners=learners,
        population=population,
        people=people_play(game),
        stopped=next((part.stopped for part in parts if part.stopped), None),
    )


def _in_normal_form(game: TypedGame) -> tuple[Learners, Population]:
    if game.prior is None:
        return neither("Without a prior there is no way to draw the states.")
    cells = prod(size ** len(own) for size, own in zip(game.shape, game.possible, strict=True))
    if cells > MAX_CELLS_TABULATED or len(game.states) * prod(game.shape) > MAX_NODES_TABULATED:
        return neither(TOO_MANY_PLANS)
    try:
        return plans_play(game.tree())
    except Stopped as stop:
        return neither(ended(str(stop)), str(stop))
