"""A table's Nash equilibria, or those that meet a refinement."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from ludens.equilibria.nash import LONG_LIST, NashDetails
from ludens.equilibria.records import Equilibrium
from ludens.equilibria.two_players.components import Component
from ludens.games.profiles import pure_equilibria
from ludens.results import Block, Cell, Figure, Table, Text
from ludens.results.values import listed, number_text, payoff_writer
from ludens.views import SolutionView
from ludens.views.equilibria.wording import (
    count_sentence,
    ended_early,
    equilibrium_content,
    positions_text,
    strategy_text,
    table_notes,
)

_MAX_CORNERS = 16
_ADJECTIVES = {"nash": "Nash", "proper": "proper", "ess": "evolutionarily stable"}
_PROPER = "A proper equilibrium survives small mistakes when the costlier ones are far less likely."
_SYMMETRIC = "When everyone plays such a strategy, any rare mutant, pure or mixed, earns less."
_ASYMMETRIC = (
    "The game is not symmetric, so each role has a population of its own, and the stable "
    "equilibria are the strict ones (Selten 1980)."
)


class NashView(SolutionView[NashDetails]):
    def content(self) -> dict[str, Any]:
        return {
            "concept": self.shown.concept,
            "players": self.shown.game.players,
            "actions": self.shown.game.actions,
            "complete": self.shown.complete,
            "exact": self.shown.exact,
            "method": self.shown.method,
            "gap": " ".join(self._warnings()) or None,
            "equilibria": list(map(equilibrium_content, self.shown.equilibria)),
            "components": self.details.components
            and [asdict(part) for part in self.details.components],
            "closest": self.details.closest and equilibrium_content(self.details.closest),
        }

    def summary(self) -> str:
        """How many equilibria there are, beginning with what is proved."""
        adjective = _ADJECTIVES[self.shown.concept]
        if self.shown.concept != "nash":
            if self.shown.complete and not self.shown.equilibria:
                return f"The game has no {adjective} equilibrium."
            return count_sentence(
                self.shown.equilibria, adjective, complete=self.shown.complete, isolated=True
            )
        sets = None if self.details.components is None else len(self.details.components)
        isolated: bool | None = sets in (None, len(self.shown.equilibria))
        if sets is None and self.shown.method in ("enumeration", "pure"):
            isolated = None
        count = count_sentence(
            self.shown.equilibria,
            adjective,
            complete=self.shown.complete,
            isolated=isolated,
            sets=sets,
        )
        if (
            self.shown.complete
            or any(e.pure for e in self.shown.equilibria)
            or len(pure_equilibria(self.shown.game))
        ):
            return count
        return f"No pure equilibrium exists. {count if self.shown.equilibria else ''}".strip()

    def describe(self) -> Sequence[Block]:
        blocks: list[Block] = [Text(self.summary(), "lead")]
        blocks += [Text(warning, "warning") for warning in self._warnings()]
        if self.shown.equilibria:
            blocks.append(self._table())
        if self.details.components and len(self.details.components) < len(self.shown.equilibria):
            blocks.append(self._segments(self.details.components))
        if self.shown.concept == "proper":
            blocks.append(Text(_PROPER, "note"))
        elif self.shown.concept == "ess":
            blocks.append(
                Text(_SYMMETRIC if self.shown.method == "symmetric" else _ASYMMETRIC, "note")
            )
        return blocks

    def figures(self) -> Sequence[Figure]:
        from ludens.views.equilibria.best_replies import nash_figures

        return nash_figures(self.shown)

    @property
    def _lacks_segments(self) -> bool:
        return (self.shown.concept, self.shown.method, self.details.components) == (
            "nash",
            "enumeration",
            None,
        )

    def _warnings(self) -> Iterator[str]:
        if self.shown.stopped:
            work = "the grouping and tagging of this list" if self.shown.complete else "the search"
            yield ended_early(work, self.shown.stopped)
        elif self.shown.gap and not self.shown.complete:
            yield self.shown.gap
        elif self.shown.complete and self._lacks_segments:
            yield "The segments between these equilibria are too many to list."
        if self.details.closest:
            regret = number_text(self.details.closest.regret)
            yield f"A profile with regret {regret} missed the tolerance and is left out."

    def _table(self) -> Table:
        shown = self.shown.equilibria[:LONG_LIST]
        if len(shown) < len(self.shown.equilibria):
            shown = shown[: self.details.outcomes]

        def doubts(equilibrium: Equilibrium) -> Sequence[str]:
            return () if self.shown.stopped else equilibrium.undecided

        written = payoff_writer(paid for own in shown for paid in own.payoffs)
        rows: list[list[Cell]] = [
            [
                str(number),
                *(
                    strategy_text(self.shown.game, *pair)
                    for pair in enumerate(equilibrium.strategies)
                ),
                written(*equilibrium.payoffs),
                ", ".join([*equilibrium.tags, *(f"{tag}?" for tag in doubts(equilibrium))]),
            ]
            for number, equilibrium in enumerate(shown, 1)
        ]
        columns = ["#", *self.shown.game.players, "Payoffs", "Refinements"]
        if not any(row[-1] for row in rows):
            columns, rows = columns[:-1], [row[:-1] for row in rows]
        notes = []
        if self.details.outcomes == len(shown) < len(self.shown.equilibria):
            notes.append(
                "Every equilibrium that is not shown has the same payoffs as one of these."
            )
        if any(equilibrium.undecided for equilibrium in shown):
            untested = "Not every refinement was tested before the work ended."
            doubtful = "? marks a refinement that was neither proved nor refuted."
            notes.append(untested if self.shown.stopped else doubtful)
        note = table_notes(self.shown.equilibria, len(shown), *notes)
        return Table(
            f"{_ADJECTIVES[self.shown.concept].capitalize()} equilibria", columns, rows, note=note
        )

    def _segments(self, components: Sequence[Component]) -> Table:
        segments = [
            (number, corners)
            for number, component in enumerate(components, 1)
            for corners in component.segments
            if len(corners) > 1
        ]
        rows = [
            [
                str(number),
                positions_text(corners, _MAX_CORNERS),
                self._freedom(corners),
            ]
            for number, corners in segments[:LONG_LIST]
        ]
        note = "Every mixture of a segment's corners is an equilibrium too."
        if len(rows) < len(segments):
            note += f" The first {len(rows)} of {len(segments):,}; --json has them all."
        return Table("Segments of equilibria", ["Set", "Corners", "Who varies"], rows, note=note)

    def _freedom(self, corners: Sequence[int]) -> str:
        return listed(
            [
                name
                for player, name in enumerate(self.shown.game.players)
                if len({id(self.shown.equilibria[corner].strategies[player]) for corner in corners})
                > 1
            ]
        )
