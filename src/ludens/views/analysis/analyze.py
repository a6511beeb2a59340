"""The whole analysis: an opening in plain words, the game, and a section for each part."""

from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import Any

from ludens.analysis.analyze import Analysis
from ludens.results import Block, Figure, Preformatted, Section, SideBySide, Table, Text
from ludens.views import View, view_of
from ludens.views.analysis.people import PeopleView
from ludens.views.analysis.rational import RationalView
from ludens.views.sentences import stop_warning

# Of the game's tables, those that open the page. Each counts for a few more than its rows.
_MAX_OPENING_ROWS = 30
_ROWS_AROUND = 4


class AnalysisView(View[Analysis]):
    def __init__(self, shown: Analysis) -> None:
        super().__init__(shown)
        rational = RationalView(shown.rational)
        self.treatment = rational.treatment
        self.parts: dict[str, Any] = {
            "rational": rational,
            "learners": view_of(shown.learners),
            "population": view_of(shown.population),
            "people": PeopleView(shown.people),
        }
        self.asked = [self.parts[name] for name in shown.settings["only"]]

    def heading(self) -> str:
        return self.shown.game.heading()

    def describe(self) -> Sequence[Block]:
        sections = [Section(part.heading(), part.describe()) for part in self.asked]
        return [*self._opening(), *self.treatment.game_blocks(), *sections]

    def figures(self) -> Sequence[Figure]:
        return [figure for part in self.asked for figure in part.figures()]

    def illustrated(self) -> Sequence[Block]:
        game = self.treatment.game_pictured()
        shown = sum(rows <= _MAX_OPENING_ROWS for rows in accumulate(map(_rows, game)))
        cards = [part.card() for part in self.asked if part.summary()]
        missing = [part.card() for part in self.asked if not part.summary()]
        rests = [("The game in full", game[shown:])]
        rests += [(part.heading(), part.rest()) for part in self.asked]
        folded = [Section(title, blocks, folded=True) for title, blocks in rests if blocks]
        return [
            SideBySide([Text(self.treatment.character(), "lead"), *game[:shown]]),
            *stop_warning(self.shown),
            *(SideBySide(row) for row in (cards, missing) if row),
            *[Section("In detail", folded)] * bool(folded),
        ]

    def content(self) -> Mapping[str, Any]:
        game = self.shown.game
        # A crowd is given by its size.
        players = game.players if isinstance(game.players, tuple) else len(game.players)
        return {
            "game": {"title": game.title, "players": players, **self.treatment.traits()},
            "summary": [block.text for block in self._opening()],
            **{name: part.content() for name, part in self.parts.items()},
        }

    def _opening(self) -> Sequence[Text]:
        paragraphs = [self.treatment.character()]
        paragraphs += [text for part in self.asked if not part.note for text in part.paragraphs()]
        return [*(Text(text, "lead") for text in paragraphs if text), *stop_warning(self.shown)]


def _rows(block: Block) -> int:
    match block:
        case Table(rows=lines) | Preformatted(lines=lines):
            return len(lines) + _ROWS_AROUND
        case Section():
            return _MAX_OPENING_ROWS + 1
    return 0
