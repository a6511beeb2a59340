"""The result of ``design``."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from ludens.formats.experiments import ROLES, File, games_text
from ludens.games import NormalForm
from ludens.games.numbers import Floats
from ludens.games.payoff_tables import payoff_table
from ludens.library.saving import save
from ludens.people.first_play.power import ERROR_RATE
from ludens.results import Block, Result, Section, Table, Text
from ludens.results.values import counted
from ludens.runtime.errors import InputError
from ludens.runtime.outputs import Output, expanded, overwriting

# A model fails where more than this share of choices is predicted to go against it.
FAILURE = 0.5
_GAMES_SHOWN = 3


@dataclass(frozen=True)
class DesignedGame:
    """A game, with each model's chances by role. A symmetric game has one role.

    Attributes:
        merit: The predicted share of choices that miss the first model's likeliest action, or the
            total variation distance between the two models, averaged over roles.
        subjects: How many in each role tell the models apart on this game alone.
    """

    game: NormalForm
    merit: float
    first: Sequence[Floats]
    second: Sequence[Floats]
    subjects: int | None


@dataclass(frozen=True, kw_only=True)
class Design(Result):
    """Games for an experiment, best first.

    Attributes:
        names: The model under test, and its rival or the model that stands in for people.
        qualified: How many of the screened games met the aim at all.
        subjects: How many in each role, playing all the games, tell the two models apart.
    """

    names: Sequence[str]
    parameters: Sequence[Mapping[str, float]]
    aim: Literal["failure", "disagreement"]
    found: Sequence[DesignedGame]
    screened: int
    qualified: int
    subjects: int | None

    @property
    def games(self) -> list[NormalForm]:
        return [each.game for each in self.found]

    def write(self, folder: File, *, overwrite: bool = False) -> None:
        """Fill a new or empty folder with each table, ``games.csv`` and a blank ``choices.csv``."""
        path = EXPERIMENT.check(folder, overwrite=overwrite)
        try:
            path.mkdir(exist_ok=True)
        except OSError as error:
            raise InputError(f"Cannot make {path}: {error.strerror}.") from None
        lines = ["game_id,role,action,count\n"]
        for each in self.found:
            game = each.game
            save(NormalForm(game.numerators), path / f"{game.title}.csv", overwrite=overwrite)
            for role in range(len(each.first)):
                lines += [f"{game.title},{ROLES[role]},{label},0\n" for label in game.actions[role]]
        _TABLE.write(path / "games.csv", games_text(self.games), overwrite=overwrite)
        _TABLE.write(path / "choices.csv", "".join(lines), overwrite=overwrite)

    def content(self) -> Mapping[str, Any]:
        return {
            "aim": self.aim,
            "models": self.names,
            "parameters": self.parameters,
            "screened": self.screened,
            "qualified": self.qualified,
            "subjects": self.subjects,
            "games": [
                {
                    "game_id": each.game.title,
                    "payoffs": each.game.numerators,
                    "merit": each.merit,
                    "predictions": [each.first, each.second],
                    "subjects": each.subjects,
                }
                for each in self.found
            ],
        }

    def heading(self) -> str:
        if self.aim == "failure":
            return f"Games on which {self.names[0]} should fail"
        return "Games that part {} from {}".format(*self.names)

    def describe(self) -> Sequence[Block]:
        parts: list[Block] = []
        if self.stopped:
            parts.append(Text(f"Stopped early ({self.stopped}).", "warning"))
        share = f"{self.qualified:,} of {counted(self.screened, 'random game')}"
        lead = f"The models differ in {share}."
        if self.aim == "failure":
            lead = f"In {share}, under half the choices are predicted to follow {self.names[0]}."
        parts.append(Text(lead, "lead"))
        if not self.found:
            return parts
        parts += [self._summary(), Text(self._advice())]
        parts += [Section(g.title, payoff_table(g)) for g in self.games[:_GAMES_SHOWN]]
        if out := self.settings["out"]:
            note = f"Wrote {counted(len(self.found), 'table')}, games.csv and choices.csv to {out}."
        else:
            note = "--out FOLDER writes every game as a table."
        return [*parts, Text(f"{note} Seed {self.seed}.", "note")]

    def _summary(self) -> Table:
        rows = [
            [
                each.game.title,
                f"{each.merit:.0%}",
                *map(_chances_text, (each.first, each.second)),
                f"{each.subjects:,}" if each.subjects else "too many",
            ]
            for each in self.found
        ]
        note = "Percentages by action. Subjects are those needed with that game alone."
        for name, values in zip(self.names, self.parameters, strict=True):
            if values:
                note += f" {name} has {', '.join(f'{k} {v:.3g}' for k, v in values.items())}."
        measure = "Missed" if self.aim == "failure" else "Distance"
        return Table("The best games", ["Game", measure, *self.names, "Subjects"], rows, note=note)

    def _advice(self) -> str:
        if self.subjects is None:
            return "No practical number of subjects tells the models apart on these games."
        who = counted(self.subjects, "subject") + " in each role" * (not self.settings["symmetric"])
        return (
            f"With {who} playing all these games, the likelier model is the true one at least "
            f"{1 - ERROR_RATE:.0%} of the time, if one of them is true and choices are independent."
        )


class _Folder(Output):
    """A folder in use may hold recorded choices, so only a new or empty one is filled unasked."""

    def check(self, file: File, *, overwrite: bool = False) -> Path:
        path = expanded(file)
        if path.is_file():
            raise InputError(f"{path} is a file. Name a new or empty folder.")
        if any(path.glob("[!.]*")) and not (overwrite or overwriting()):
            raise InputError(
                f"{path} is already in use. Name a new or empty folder, or add --overwrite to "
                "replace the files of the same names in it."
            )
        if not path.resolve().parent.is_dir():
            raise InputError(f"Cannot make {path}: there is no folder {path.parent}.")
        return path


EXPERIMENT, _TABLE = _Folder("an experiment"), Output("a table")


def _chances_text(roles: Sequence[Floats]) -> str:
    return " / ".join(" ".join(f"{100 * chance:.0f}" for chance in own) for own in roles)
