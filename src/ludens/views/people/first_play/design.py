"""The view of games designed to test a model."""

from collections.abc import Mapping, Sequence
from typing import Any

from ludens.games.numbers import Floats
from ludens.people.first_play.design import ERROR_RATE, Design
from ludens.results import Block, Section, Table, Text
from ludens.results.values import counted, percent
from ludens.views import View
from ludens.views.games.normal_form import payoff_table
from ludens.views.sentences import stop_warning

_GAMES_SHOWN = 3


class DesignView(View[Design]):
    def content(self) -> Mapping[str, Any]:
        return {
            "aim": self.shown.aim,
            "models": self.shown.names,
            "parameters": self.shown.parameters,
            "screened": self.shown.screened,
            "qualified": self.shown.qualified,
            "subjects": self.shown.subjects,
            "games": [
                {
                    "game_id": each.game.title,
                    "payoffs": each.game.numerators,
                    "merit": each.merit,
                    "predictions": [each.first, each.second],
                    "subjects": each.subjects,
                }
                for each in self.shown.found
            ],
        }

    def heading(self) -> str:
        if self.shown.aim == "failure":
            return f"Games on which {self.shown.names[0]} should fail"
        return "Games that tell {} from {}".format(*self.shown.names)

    def describe(self) -> Sequence[Block]:
        parts: list[Block] = [*stop_warning(self.shown)]
        share = f"{self.shown.qualified:,} of {counted(self.shown.screened, 'random game')}"
        lead = f"The models differ in {share}."
        if self.shown.aim == "failure":
            lead = (
                f"In {share}, under half the choices are predicted to follow {self.shown.names[0]}."
            )
        parts.append(Text(lead, "lead"))
        if not self.shown.found:
            return parts
        parts += [self._summary(), Text(self._advice())]
        parts += [Section(g.title, payoff_table(g)) for g in self.shown.games[:_GAMES_SHOWN]]
        if out := self.shown.settings["out"]:
            tables = counted(len(self.shown.found), "table")
            note = f"Wrote {tables}, games.csv and choices.csv to {out}."
        else:
            note = "--out FOLDER writes every game as a table."
        return [*parts, Text(f"{note} Seed {self.shown.seed}.", "note")]

    def _summary(self) -> Table:
        rows = [
            [
                each.game.title,
                percent(each.merit),
                *map(_chances_text, (each.first, each.second)),
                f"{each.subjects:,}" if each.subjects else "too many",
            ]
            for each in self.shown.found
        ]
        is_failure = self.shown.aim == "failure"
        merit = (
            f"Missed is the share of people who depart from {self.shown.names[0]}."
            if is_failure
            else "Distance is the total variation distance between the predictions."
        )
        note = (
            f"{merit} Each model's column has its percentage for each action. Subjects is the "
            "number needed if only that game is played."
        )
        for name, values in zip(self.shown.names, self.shown.parameters, strict=True):
            if values:
                note += f" {name} has {', '.join(f'{k} {v:.3g}' for k, v in values.items())}."
        measure = "Missed" if is_failure else "Distance"
        return Table(
            "The best games", ["Game", measure, *self.shown.names, "Subjects"], rows, note=note
        )

    def _advice(self) -> str:
        if self.shown.subjects is None:
            return "No practical number of subjects tells the models apart on these games."
        who = counted(self.shown.subjects, "subject") + " in each role" * (
            not self.shown.settings["symmetric"]
        )
        return (
            f"With {who} playing all these games, the likelier model is the true one at least "
            f"{1 - ERROR_RATE:.0%} of the time, if one of them is true with these parameters. "
            "A significant result takes more subjects. To see how many sessions, write the games "
            "with --out FOLDER, then run design on both models with --game FOLDER/games.csv."
        )


def _chances_text(roles: Sequence[Floats]) -> str:
    return " / ".join(" ".join(f"{100 * chance:.0f}" for chance in own) for own in roles)
