"""The whole analysis: an opening in plain words, the game, and a section for each part."""

from collections.abc import Mapping, Sequence
from typing import Any

from ludens.analysis.analyze import Analysis
from ludens.results import Block, Figure, Section, Text
from ludens.views import View, view_of
from ludens.views.analysis.people import PeopleView
from ludens.views.analysis.rational import RationalView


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

    def heading(self) -> str:
        return self.shown.game.heading()

    def describe(self) -> Sequence[Block]:
        sections = [Section(part.heading(), part.describe()) for part in self.parts.values()]
        return [*self._opening(), *self.treatment.game_blocks(), *sections]

    def figures(self) -> Sequence[Figure]:
        return [figure for part in self.parts.values() for figure in part.figures()]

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
        _, *others = self.parts.values()
        paragraphs = [self.treatment.character(), *self.treatment.verdicts()]
        paragraphs += [part.summary() for part in others if not part.note]
        blocks = [Text(text, "lead") for text in paragraphs if text]
        if stopped := self.shown.stopped:
            blocks.append(Text(f"Stopped early ({stopped}). This is what was done.", "warning"))
        return blocks
