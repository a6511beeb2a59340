"""The game of choosing programs."""

from collections.abc import Mapping, Sequence
from typing import Any

from ludens.results import Block, Section, Table, Text
from ludens.results.values import counted, listed
from ludens.studies.commitment.program_games import ProgramGame
from ludens.views import View

_MAX_NAMED = 8


class ProgramGameView(View[ProgramGame]):
    def content(self) -> Mapping[str, Any]:
        own = {
            "programs": self.shown.texts,
            "payoffs": self.shown.induced and self.shown.induced.payoffs,
            "pure": self.shown.pure,
        }
        return {**self.shown.solution.content(), **own}

    def heading(self) -> str:
        return self.shown.solution.heading()

    def describe(self) -> Sequence[Block]:
        if not self.shown.induced:
            return self.shown.solution.describe()
        count = counted(len(self.shown.pure), "pair is an equilibrium", "pairs are equilibria")
        pairs = listed([f"({row}, {column})" for row, column in self.shown.pure])
        named = f": {pairs}" if 0 < len(self.shown.pure) <= _MAX_NAMED else ""
        return [
            Text(f"Among these programs, {count}{named}.", "lead"),
            Table("Programs", ["Name", "Text"], list(self.shown.texts.items()), label_columns=2),
            Section("The game of choosing programs", self.shown.induced.describe()),
            Section("Its equilibria, mixed ones included", self.shown.solution.describe()),
        ]
