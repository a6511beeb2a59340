"""An answer with the steps that lead to it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

from ludens.results import Block, Equations, Section, Step, Table, Text
from ludens.results.phrases import Phrase
from ludens.views import Shown, View, view_of


class StepView(View[Shown]):
    """Subclass ``StepView[X]`` for a kind of step. Its `content` adds to what every step has."""

    # A step that only opens a case or an equilibrium has no number.
    is_numbered = True

    def content(self) -> Mapping[str, Any]:
        return {}


@dataclass
class WorkedView:
    """Another view, with the steps put before it."""

    view: Any
    steps: Sequence[Step]

    def __getattr__(self, name: str) -> Any:
        return getattr(self.view, name)

    def describe(self) -> Sequence[Block]:
        numbers, sections = count(1), []
        for view in map(view_of, self.steps):
            number = (
                f"Step {next(numbers)}. " if isinstance(view, StepView) and view.is_numbered else ""
            )
            sections.append(Section(Phrase(number, view.heading()), view.describe()))
        return [*sections, Section("The answer", self.view.describe())]

    def content(self) -> Mapping[str, Any]:
        return {**self.view.content(), "steps": list(map(_entry, self.steps))}


def _entry(step: Step) -> dict[str, Any]:
    return {
        "kind": re.sub(r"(?<!^)(?=[A-Z])", "-", type(step).__name__).lower(),
        "title": step.heading(),
        "lines": list(_lines(step.describe())),
        **view_of(step).content(),
    }


def _lines(blocks: Sequence[Block]) -> Iterator[str]:
    for block in blocks:
        match block:
            case Text():
                yield block.text
            case Equations():
                yield from (f"{label} {line}".strip() for label, line in block.lines)
            case Table():
                for row in block.columns, *block.rows:
                    cells = (own if isinstance(own, str) else ", ".join(own.values) for own in row)
                    yield " | ".join(cells)
