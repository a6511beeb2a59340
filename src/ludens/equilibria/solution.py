"""The Nash equilibria of a table, as users receive them."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from ludens.equilibria.records import Equilibrium, strategy_text
from ludens.equilibria.two_players.components import Component
from ludens.equilibria.wording import count_sentence, ended_early, table_notes
from ludens.games import NormalForm
from ludens.games.profiles import pure_equilibria
from ludens.results import Block, Cell, Figure, Result, Table, Text
from ludens.results.values import abridged, listed, number_text

MAX_ROWS = 100
_MAX_CORNERS = 16
_ADJECTIVES = {"nash": "Nash", "proper": "proper", "ess": "evolutionarily stable"}


@dataclass(frozen=True, kw_only=True)
class NashSolution(Result):
    """A list of Nash equilibria, each checked against the game.

    Attributes:
        complete: Whether it is proved that there is no other. With two players the list then holds
            every extreme equilibrium, and all others lie in the segments between them.
        gap: Why the list may be incomplete.
        components: For a complete list of two players, its connected sets; otherwise None.
        closest: The best profile that a method offered but that missed the tolerance.
        outcomes: A long or incomplete list starts with so many equilibria: the symmetric ones, and
            one for each further outcome. Otherwise None.
        concept: ``"nash"``, or the refinement that the list is cut down to.
        note: What the concept means in this game.
    """

    game: NormalForm
    equilibria: tuple[Equilibrium, ...]
    complete: bool
    method: str
    gap: str = ""
    components: tuple[Component, ...] | None = None
    closest: Equilibrium | None = None
    outcomes: int | None = None
    concept: str = "nash"
    note: str = ""

    @property
    def exact(self) -> bool:
        """Whether every number is an exact fraction."""
        return all(equilibrium.exact for equilibrium in self.equilibria)

    def content(self) -> dict[str, Any]:
        return {
            "concept": self.concept,
            "players": self.game.players,
            "actions": self.game.actions,
            "complete": self.complete,
            "exact": self.exact,
            "method": self.method,
            "gap": " ".join(self._warnings()) or None,
            "equilibria": [equilibrium.content() for equilibrium in self.equilibria],
            "components": self.components and [asdict(part) for part in self.components],
            "closest": self.closest and self.closest.content(),
        }

    def heading(self) -> str:
        return self.game.heading()

    def summary(self) -> str:
        """How many equilibria there are, beginning with what is proved."""
        adjective = _ADJECTIVES[self.concept]
        if self.concept != "nash":
            if self.complete and not self.equilibria:
                return f"The game has no {adjective} equilibrium."
            return count_sentence(self.equilibria, adjective, complete=self.complete, isolated=True)
        sets = None if self.components is None else len(self.components)
        isolated: bool | None = sets in (None, len(self.equilibria))
        if sets is None and self.method in ("enumeration", "pure"):
            isolated = None
        count = count_sentence(
            self.equilibria, adjective, complete=self.complete, isolated=isolated, sets=sets
        )
        if self.complete or any(e.pure for e in self.equilibria) or len(pure_equilibria(self.game)):
            return count
        return f"No pure equilibrium exists. {count if self.equilibria else ''}".strip()

    def describe(self) -> Sequence[Block]:
        blocks: list[Block] = [Text(self.summary(), "lead")]
        blocks += [Text(warning, "warning") for warning in self._warnings()]
        if self.equilibria:
            blocks.append(self._table())
        if self.components and len(self.components) < len(self.equilibria):
            blocks.append(self._segments(self.components))
        return [*blocks, Text(self.note, "note")] if self.note else blocks

    def figures(self) -> Sequence[Figure]:
        from ludens.equilibria.figures import nash_figures

        return nash_figures(self)

    @property
    def _lacks_segments(self) -> bool:
        return (self.concept, self.method, self.components) == ("nash", "enumeration", None)

    def _warnings(self) -> Iterator[str]:
        if self.stopped:
            work = "the grouping and tagging of this list" if self.complete else "the search"
            yield ended_early(work, self.stopped)
        elif self.gap and not self.complete:
            yield self.gap
        elif self.complete and self._lacks_segments:
            yield "The segments between these equilibria are too many to list."
        if self.closest:
            regret = number_text(self.closest.regret)
            yield f"A profile with regret {regret} missed the tolerance and is left out."

    def _table(self) -> Table:
        shown = self.equilibria[:MAX_ROWS]
        if len(shown) < len(self.equilibria):
            shown = shown[: self.outcomes]

        def doubts(equilibrium: Equilibrium) -> Sequence[str]:
            return () if self.stopped else equilibrium.undecided

        rows: list[list[Cell]] = [
            [
                str(number),
                *(strategy_text(self.game, *pair) for pair in enumerate(equilibrium.strategies)),
                ", ".join(number_text(payoff, decimal=True) for payoff in equilibrium.payoffs),
                ", ".join([*equilibrium.tags, *(f"{tag}?" for tag in doubts(equilibrium))]),
            ]
            for number, equilibrium in enumerate(shown, 1)
        ]
        columns = ["#", *self.game.players, "Payoffs", "Refinements"]
        if not any(row[-1] for row in rows):
            columns, rows = columns[:-1], [row[:-1] for row in rows]
        notes = []
        if self.outcomes == len(shown) < len(self.equilibria):
            notes.append("Each of the others pays the same as one of these.")
        if any(equilibrium.undecided for equilibrium in shown):
            untested = "Not every refinement was tested before the work ended."
            doubtful = "? marks a refinement that was neither proved nor refuted."
            notes.append(untested if self.stopped else doubtful)
        note = table_notes(self.equilibria, len(shown), *notes)
        return Table(
            f"{_ADJECTIVES[self.concept].capitalize()} equilibria", columns, rows, note=note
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
                abridged([f"#{corner + 1}" for corner in corners], _MAX_CORNERS),
                self._freedom(corners),
            ]
            for number, corners in segments[:MAX_ROWS]
        ]
        note = "Every mixture of a segment's corners is an equilibrium too."
        if len(rows) < len(segments):
            note += f" The first {len(rows)} of {len(segments):,}; --json has them all."
        return Table("Segments of equilibria", ["Set", "Corners", "Who varies"], rows, note=note)

    def _freedom(self, corners: Sequence[int]) -> str:
        return listed(
            [
                name
                for player, name in enumerate(self.game.players)
                if len({id(self.equilibria[corner].strategies[player]) for corner in corners}) > 1
            ]
        )
