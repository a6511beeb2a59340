"""The sections of an analysis on learners and populations in a game with real numbers."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from ludens.analysis.continuous import Adjusters, Traits
from ludens.results import Block, Figure, Table, Text
from ludens.results.values import listed
from ludens.views import view_of
from ludens.views.analysis.parts import PartView, is_lead, tables_of
from ludens.views.grids import choices_text, grid_text

_LEARNERS = {
    "best-reply": "best replies",
    "gradient": "gradient play",
    "regret-matching": "regret matching",
}
_KEPT = ("average", "final", "choices", "payoffs", "regret", "verdict", "grid")


class AdjustersView(PartView[Adjusters]):
    def heading(self) -> str:
        return "Where learners end up"

    def summary(self) -> str:
        learners: dict[str, list[str]] = {}
        for name, own in (self.shown.outcomes or {}).items():
            learners.setdefault(own.summary(), []).append(_LEARNERS[name])
        return " ".join(
            f"Under {listed(names)}{' alike' * (len(names) > 1)}, {text[0].lower()}{text[1:]}"
            for text, names in learners.items()
        )

    def describe(self) -> Sequence[Block]:
        tables = [
            replace(table, title=f"{name}: {table.title.lower()}")
            for name, own in (self.shown.outcomes or {}).items()
            for table in tables_of(own)[:1]
            if isinstance(table, Table)
        ]
        return [*tables, Text("`ludens learn GAME LEARNER...` has more learners.", "note")]

    def figures(self) -> Sequence[Figure]:
        return [
            replace(figure, name=name, title=f"{figure.title}, by {_LEARNERS[name]}")
            for name, own in (self.shown.outcomes or {}).items()
            for figure in own.figures()[:1]
        ]

    def content(self) -> Mapping[str, Any]:
        contents = {name: own.content() for name, own in (self.shown.outcomes or {}).items()}
        kept = {
            name: {key: own[key] for key in _KEPT if key in own} for name, own in contents.items()
        }
        return {"rounds": self.shown.rounds, "seed": self.shown.seed, "outcomes": kept}


class TraitsView(PartView[Traits]):
    def heading(self) -> str:
        return "What a population evolves to"

    def summary(self) -> str:
        answer = self.shown.answer
        if not getattr(answer, "on_grid", None):
            text = answer.summary()
            return f"By the {answer.dynamics} dynamics: {text[0].lower()}{text[1:]}"
        text = view_of(replace(answer, on_grid=None)).summary()
        grid = answer.on_grid
        means = (
            f" On average, it then plays {choices_text(grid.choices, 3)}." if grid.choices else ""
        )
        return (
            f"Because {grid.why}, the population plays on a grid ({grid_text(grid)}), where "
            f"choices that earn more spread. {text}{means}"
        )

    def describe(self) -> Sequence[Block]:
        blocks = (own for own in self.shown.answer.describe() if not is_lead(own))
        advice = "`ludens evolve --game GAME` takes other starts and dynamics."
        return [
            *(own for own in blocks if getattr(own, "role", "") != "note"),
            Text(advice, "note"),
        ]

    def figures(self) -> Sequence[Figure]:
        return self.shown.answer.figures()[:1]

    def content(self) -> Mapping[str, Any]:
        content = self.shown.answer.content()
        paths = ("generations", "counts", "traits")
        return {key: own for key, own in content.items() if key not in paths}
