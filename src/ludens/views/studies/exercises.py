"""A problem set: the sheets to hand out, and the key."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ludens.equilibria.steps.tables import Matrix
from ludens.games import NormalForm
from ludens.games.trees import Tree
from ludens.library.saving import convert
from ludens.results import Block, Section, Text
from ludens.studies.exercises.problem_sets import Exercise, Key, ProblemSet
from ludens.views import View
from ludens.views.equilibria.steps.tables import unmarked


def _statement(exercise: Exercise) -> Iterator[Block]:
    yield Text(exercise.problem.question)
    game = exercise.game
    if isinstance(game, NormalForm):
        yield unmarked(Matrix.of(game))
    elif isinstance(game, Tree):
        yield from [*game.describe(), *game.figures()]
    else:
        lines = game.description.text.replace("price =", "The price is").replace(" * ", "")
        yield Text(" ".join(f"{line}." for line in lines.strip().splitlines()))


def _sheets(sheets: Mapping[str, Sequence[Exercise]], *, with_answers: bool) -> list[Block]:
    def problem(number: int, exercise: Exercise) -> Section:
        answer = exercise.answer.describe() if with_answers else ()
        return Section(f"Problem {number}", [*_statement(exercise), *answer])

    return [
        Section(name, [problem(*own) for own in enumerate(sheet, 1)], new_page=bool(place))
        for place, (name, sheet) in enumerate(sheets.items())
    ]


class ProblemSetView(View[ProblemSet]):
    def heading(self) -> str:
        return "Problem set"

    def describe(self) -> Sequence[Block]:
        return _sheets(self.shown.sheets, with_answers=False)

    def content(self) -> Mapping[str, Any]:
        def entry(exercise: Exercise) -> dict[str, Any]:
            return {
                "question": exercise.problem.question,
                "game": convert(exercise.game, to="game").text,
                "answer": exercise.answer.content(),
            }

        return {"sheets": {name: list(map(entry, own)) for name, own in self.shown.sheets.items()}}


class KeyView(View[Key]):
    def heading(self) -> str:
        return "Key to the problem set"

    def describe(self) -> Sequence[Block]:
        return _sheets(self.shown.sheets, with_answers=True)
