"""`exercises`: a sheet with different games for each student, and its worked key."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Unpack

from numpy.random import Generator

from ludens.equilibria.steps.working import worked
from ludens.formats.class_lists import read_names
from ludens.games.validation import distinct_labels, is_list
from ludens.library.saving import save
from ludens.repeated.sustaining.sustainability import sustain
from ludens.results import Displayable, Result
from ludens.results.base import LATEX, PAGE
from ludens.runtime.budget import current_budget, limited
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.limits.steps import MAX_DRAWS, MAX_PROBLEMS, MAX_STUDENTS
from ludens.runtime.options import whole_number
from ludens.runtime.outputs import Output, check_folder, expanded
from ludens.runtime.streams import settled_seed, stream
from ludens.solving.solve import solved
from ludens.studies.exercises.problems import PROBLEMS, Problem
from ludens.verbs import args, verb

_SPREADSHEETS = (".csv", ".tsv", ".txt", ".xlsx")
KEY = Output("a key", lambda path: PAGE.owns(path) or LATEX.owns(path), (".html", ".tex"))


@dataclass(frozen=True)
class Exercise:
    """One problem on one student's sheet.

    Attributes:
        problem: The kind of problem, with its question.
        game: This student's game.
    """

    problem: Problem
    game: Any

    @cached_property
    def answer(self) -> Result:
        """The solution, with its worked steps."""
        match self.problem.concept:
            case "grim":
                return sustain("grim:watch=both", game=self.game, steps=True)
            case "pure":
                return worked(solved(self.game, "nash", {"method": "pure"}))
        return worked(solved(self.game, self.problem.concept, {}))


@dataclass(frozen=True)
class Key(Displayable):
    """Each student's problems with their worked solutions."""

    sheets: Mapping[str, Sequence[Exercise]]


@dataclass(frozen=True, kw_only=True)
class ProblemSet(Result):
    """A sheet of problems for each student. It displays without the answers.

    Attributes:
        sheets: Each student's exercises, by name. An exercise has a `game` and an `answer`.
    """

    sheets: Mapping[str, Sequence[Exercise]]

    @property
    def key(self) -> Key:
        """The same sheets with their worked solutions."""
        return Key(self.sheets)


@verb("games", writes={"key": KEY}, unswept="makes games instead of studying one")
def exercises(
    problems: args.Names,
    *,
    students: args.ListedNames = 1,
    key: args.File | None = None,
    save_games: args.Folder | None = None,
    seed: args.Seed = None,
    **_files: Unpack[args.Files],
) -> ProblemSet:
    """Make a problem set with different games for each student, and a worked key.

    --latex or --html writes the sheets to hand out, with a page for each student.

    Args:
        problems: The kinds of problem, with any settings: `dominance:rounds=3,size=3`,
            `pure:equilibria=2,size=3`, `mixed:size=2,denominator=6`, `empty-threat:moves=2`,
            `cournot`, `stackelberg` or `trigger`.
        students: The number of students, their names, or a spreadsheet with a column headed name.
        key: Write the worked solutions to this .tex or .html file.
        save_games: Write each game into this folder, so that `ludens verify` can mark answers. In
            sheet-N-problem-M.game, N is the student's place in the list.

    Returns:
        A `ProblemSet`. `sheets` maps each student to their exercises, and `key` shows the worked
        solutions.

    Example:
        $ ludens exercises dominance mixed --students 3 --seed 1

        >>> sheets = exercises("mixed", students=["Ada", "Ben"], seed=1).sheets
        >>> sheets["Ada"][0].answer.summary()
        'The game has exactly one Nash equilibrium, which is mixed.'
    """
    asked = [str(own) for own in (problems if is_list(problems) else [problems])]
    if not asked:
        raise InputError("Name at least one problem, such as dominance, mixed or empty-threat.")
    MAX_PROBLEMS.require(len(asked))
    built, names, seed = list(map(PROBLEMS.build, asked)), _names(students), settled_seed(seed)
    folder = None if save_games is None else check_folder(save_games)
    used: set[Any] = set()
    with limited(None):
        sheets = {
            name: [
                Exercise(problem, _new_game(text, problem, stream(seed, name, place), used))
                for place, (text, problem) in enumerate(zip(asked, built, strict=True))
            ]
            for name in names
        }
        result = ProblemSet(sheets=sheets, seed=seed, settings={"problems": asked})
        if key is not None:
            is_latex = expanded(key).suffix.lower() == ".tex"
            KEY.write(key, result.key.to_latex() if is_latex else result.key.to_html())
    if folder:
        folder.mkdir(exist_ok=True)
        for path, game in _game_files(folder, sheets):
            save(game, path)
    return result


def _names(students: Any) -> Sequence[str]:
    names = list(students) if is_list(students) else [students]
    only = names[0] if len(names) == 1 else ""
    if isinstance(only, str) and re.fullmatch(r"-?[0-9]{1,9}", only):
        only = int(only)
    if isinstance(only, os.PathLike) or str(only).lower().endswith(_SPREADSHEETS):
        names = read_names(expanded(only))
    elif not isinstance(only, str) or not names:
        count = whole_number("The number of students", only or 0, 1, MAX_STUDENTS)
        names = [f"Student {number}" for number in range(1, count + 1)]
    MAX_STUDENTS.require(len(names))
    return distinct_labels(names, len(names), "the students")


def _new_game(text: str, problem: Problem, rng: Generator, used: set[Any]) -> Any:
    """A game that nobody has yet, which is then among the `used`."""
    for _ in range(MAX_DRAWS):
        current_budget().check()
        if (game := problem.draw(rng)) is not None and (mark := _fingerprint(game)) not in used:
            used.add(mark)
            return game
    raise InputError(
        f"No further game of the kind {quoted(text)} was found in {MAX_DRAWS:,} attempts. Ask for "
        "fewer students, or for a problem that leaves more freedom."
    )


def _fingerprint(game: Any) -> Any:
    return game.description.text if hasattr(game, "description") else game


def _game_files(
    folder: Path, sheets: Mapping[str, Sequence[Exercise]]
) -> Iterator[tuple[Path, Any]]:
    """By the sheet's number, since a name may hold anything."""
    for number, sheet in enumerate(sheets.values(), 1):
        for place, exercise in enumerate(sheet, 1):
            yield folder / f"sheet-{number}-problem-{place}.game", exercise.game
