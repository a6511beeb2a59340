"""Views of predictions of first play, of fitted models, and of games designed to test them."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from ludens.formats.experiments import ROLES
from ludens.games.numbers import Floats
from ludens.games.payoff_tables import payoff_table
from ludens.people.first_play.cross_validation import Comparison, Estimate, ranked
from ludens.people.first_play.data import Observation
from ludens.people.first_play.default.prediction import Prediction, _leaders
from ludens.people.first_play.design import ERROR_RATE, Design
from ludens.people.first_play.type_mixture import (
    Persons,
)
from ludens.results import Block, Figure, Section, Table, Text
from ludens.results.blocks import Preformatted
from ludens.results.charts.ranking import RankingChart
from ludens.results.charts.shares import ShareChart, Shares
from ludens.results.values import counted, listed, number_text
from ludens.views import View

_MAX_GAMES_LISTED = 40
_GAMES_SHOWN = 3
_MAX_LISTED = 12
_MAX_DRAWN = 7
_MAX_NAMED = 3


class ComparisonView(View[Comparison]):
    def content(self) -> Mapping[str, Any]:
        return {
            "models": {name: fit.content() for name, fit in self.shown.fits.items()},
            "unfinished": self.shown.unfinished,
            "games": self._games(),
            "distinct_games": self.shown.distinct_games,
            "choices": self._choices(),
            "unit": "game or subject" if self.shown.persons else "game",
            "noise_floor": self.shown.noise_floor,
            "only_right": {
                name: [{"game_id": each.game_id, "role": ROLES[each.role]} for each in found]
                for name, found in self._differences().items()
            },
            "tree": self.shown.tree,
            "types": PersonsView(self.shown.persons).content() if self.shown.persons else None,
            "saved": self.shown.saved,
        }

    def heading(self) -> str:
        return (
            f"First play: {counted(self._choices(), 'choice')} in {counted(self._games(), 'game')}"
        )

    def describe(self) -> Sequence[Block]:
        parts: list[Block] = []
        if self.shown.stopped:
            lack = f" Not fitted: {listed(self.shown.unfinished)}." if self.shown.unfinished else ""
            lack += " No model was saved." if self.shown.settings["save"] else ""
            parts.append(Text(f"Stopped early ({self.shown.stopped}).{lack}", "warning"))
        if not self.shown.fits:
            return parts
        lead = f"On held-out games, {ranked(self.shown.fits)[0]} has the least log loss."
        parts += [Text(lead, "lead")] * (sum(self._held_out()) > 1) + [self._scores()]
        estimates = [
            [name, parameter, f"{fit.parameters[parameter]:.3f}", f"{low:.3f} to {high:.3f}"]
            for name, fit in self.shown.fits.items()
            for parameter, (low, high) in fit.intervals.items()
        ]
        if estimates:
            columns = ["Model", "Parameter", "Estimate", "95% interval"]
            parts.append(Table("Fitted to all the games", columns, estimates, label_columns=2))
        for name, found in self._differences().items():
            places = [e.game_id + " (col)" * e.role for e in found[:_MAX_GAMES_LISTED]]
            more = ", … (--json has all)" * (len(found) > len(places))
            names = f": {', '.join(places)}{more}" if found else ""
            parts.append(Text(f"Only {name} is right in {counted(len(found), 'case')}{names}."))
        if self.shown.tree:
            note = (
                "A margin is an action's lead over the best other, as a share of the payoff range."
            )
            parts.append(Preformatted("How often an action is chosen", self.shown.tree, note))
        if self.shown.persons:
            parts += PersonsView(self.shown.persons).describe()
        if self.shown.saved:
            parts.append(
                Text(f"Saved {self.shown.saved} as {self.shown.settings['save']}.", "note")
            )
        return parts

    def figures(self) -> Sequence[Figure]:
        names = ranked(self.shown.fits)
        return [
            RankingChart(
                name=score.replace("_", "-"),
                title=measure + " on held-out games" * all(self._held_out()),
                caption="Bars reach one standard error either way.",
                measure=measure,
                labels=[*map(self._label, names)],
                values=[getattr(self.shown.fits[name], score)[0] for name in names],
                margins=[getattr(self.shown.fits[name], score)[1] for name in names],
            )
            for score, measure in (("log_loss", "Log loss"), ("accuracy", "Modal accuracy"))
            if names
        ]

    def _scores(self) -> Table:
        rows = [
            [self._label(name), *map(_with_error, (fit.accuracy, fit.log_loss, fit.completeness))]
            for name in ranked(self.shown.fits)
            for fit in [self.shown.fits[name]]
        ]
        note = (
            f"± one standard error over {counted(self.shown.distinct_games, 'distinct game')}. "
            "Completeness is the share closed of the gap in log loss from guessing to the noise "
            f"floor, {self.shown.noise_floor:.3f}. Seed {self.shown.seed}."
        )
        settings = self.shown.settings
        title = f"Scores in {counted(settings['folds'], settings['split'] + ' fold')}"
        if self.shown.persons:
            note += " Errors of the log loss, and intervals, are over subjects where that is wider."
        if not all(self._held_out()):
            note += " A model that is not refitted is flattered if it was fitted to these games."
        if not any(self._held_out()):
            title = "Scores"
        return Table(
            title, ["Model", "Modal accuracy", "Log loss", "Completeness"], rows, note=note
        )

    def _differences(self) -> dict[str, list[Observation]]:
        if not all(name in self.shown.fits for name in self.shown.compared):
            return {}
        pairs = zip(self.shown.compared, reversed(self.shown.compared), strict=True)
        return {first: self.shown.only_right(first, second) for first, second in pairs}

    def _label(self, name: str) -> str:
        return name + " (not refitted)" * (not self.shown.fits[name].held_out)

    def _held_out(self) -> list[bool]:
        return [fit.held_out for fit in self.shown.fits.values()]

    def _games(self) -> int:
        return len({each.game_id for each in self.shown.experiment})

    def _choices(self) -> int:
        return int(sum(counts.sum() for counts in self.shown.experiment.y))


def _with_error(estimate: Estimate) -> str:
    return " ± ".join(f"{part:z.3f}" for part in estimate if math.isfinite(part)) or "undefined"


class PersonsView(View[Persons]):
    def content(self) -> dict[str, Any]:
        return {
            "shares": self.shown.shares,
            "intervals": self.shown.intervals,
            "tremble": self.shown.model.tremble_,
            "log_loss": self.shown.log_loss[0],
            "log_loss_error": self.shown.log_loss[1],
            "stranger_log_loss": self.shown.stranger_log_loss[0],
            "stranger_log_loss_error": self.shown.stranger_log_loss[1],
            "subjects": self.shown.subjects,
        }

    def describe(self) -> list[Block]:
        rows = [
            [name, f"{share:.3f}", "{:.3f} to {:.3f}".format(*self.shown.intervals[name])]
            for name, share in self.shown.shares.items()
        ]
        title = f"Types among {counted(len(self.shown.subjects), 'subject')}"
        note = f"Each type chooses at random instead with chance {self.shown.model.tremble_:.3f}."
        return [
            Table(title, ["Type", "Share", "95% interval"], rows, note=note),
            Text(
                "The log loss of a person's move is {:.3f} ± {:.3f} given their moves in other "
                "games, and {:.3f} ± {:.3f} without.".format(
                    *self.shown.log_loss, *self.shown.stranger_log_loss
                )
            ),
        ]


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
        return "Games that part {} from {}".format(*self.shown.names)

    def describe(self) -> Sequence[Block]:
        parts: list[Block] = []
        if self.shown.stopped:
            parts.append(Text(f"Stopped early ({self.shown.stopped}).", "warning"))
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
                f"{each.merit:.0%}",
                *map(_chances_text, (each.first, each.second)),
                f"{each.subjects:,}" if each.subjects else "too many",
            ]
            for each in self.shown.found
        ]
        note = "Percentages by action. Subjects are those needed with that game alone."
        for name, values in zip(self.shown.names, self.shown.parameters, strict=True):
            if values:
                note += f" {name} has {', '.join(f'{k} {v:.3g}' for k, v in values.items())}."
        measure = "Missed" if self.shown.aim == "failure" else "Distance"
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
            f"{1 - ERROR_RATE:.0%} of the time, if one of them is true and choices are independent."
        )


def _chances_text(roles: Sequence[Floats]) -> str:
    return " / ".join(" ".join(f"{100 * chance:.0f}" for chance in own) for own in roles)


class PredictionView(View[Prediction]):
    def roles(self, others: Mapping[str, Sequence[Floats]]) -> dict[int, str]:
        """The players to speak of: only one, if they are alike here and in the other profiles."""
        game = self.shown.game
        alike = game.is_symmetric and game.actions[0] == game.actions[1]
        if alike and all(np.allclose(first, second) for first, second in others.values()):
            return {0: "Either player"}
        return dict(enumerate(game.players))

    def content(self) -> Mapping[str, Any]:
        return {
            "model": self.shown.model,
            "parameters": self.shown.parameters,
            "players": self.shown.game.players,
            "actions": self.shown.game.actions,
            "probabilities": self.shown.probabilities,
            "expected_payoffs": self.shown.expected_payoffs,
            "best_replies": [
                [labels[at] for at in best]
                for labels, best in zip(
                    self.shown.game.actions, self.shown.best_replies, strict=False
                )
            ],
            "unfamiliar": self.shown.unfamiliar,
        }

    def heading(self) -> str:
        return self.shown.game.heading()

    def summary(self) -> str:
        """A sentence on the likeliest actions."""

        def likeliest(player: int) -> str:
            chances = self.shown.probabilities[player]
            top = _leaders(chances)
            if len(top) == len(chances) > 1:
                return "each action equally often"
            each = " each" * (len(top) > 1)
            return f"{self._named(player, top, 'and')} most often ({percent(chances.max())}{each})"

        return f"The first time, people are predicted to play {self._by_role(likeliest)}."

    def advice(self) -> str:
        """A sentence on the best replies to people."""

        def reply(player: int) -> str:
            best = self.shown.best_replies[player]
            free = len(best) == self.shown.game.shape[player] > 1
            return "any action" if free else self._named(player, best, "or")

        return f"The best reply to them is {self._by_role(reply)}."

    def cautions(self) -> list[Text]:
        """A warning, if the game is unfamiliar."""
        if not self.shown.unfamiliar:
            return []
        opening = "Trust the prediction less, as this game is unlike those it was fitted on"
        return [Text(f"{opening}: {'; '.join(self.shown.unfamiliar)}.", "warning")]

    def describe(self) -> Sequence[Block]:
        if self.shown.stopped:
            return [
                Text(f"Stopped ({self.shown.stopped}) before there was a prediction.", "warning")
            ]
        lead = Text(f"{self.summary()} {self.advice()}", "lead")
        return [lead, *self.cautions(), self.table({})]

    def figures(self) -> Sequence[Figure]:
        return [] if self.shown.stopped else [self.chart({})]

    def table(self, others: Mapping[str, Sequence[Floats]]) -> Table:
        """The prediction beside other profiles, by name."""
        profiles, rows = {"People": self.shown.probabilities, **others}, []
        payoffs, replies = self.shown.expected_payoffs, self.shown.best_replies
        for player, role in self.roles(others).items():
            # An estimate deserves about three figures of the player's range of payoffs.
            span = np.ptp(self.shown.game.floats[player][np.ix_(*self.shown.open_actions)])
            decimals = 2 - int(np.floor(np.log10(span or 1)))
            for at in self._notable(player, others, _MAX_LISTED):
                shares = [percent(profile[player][at]) for profile in profiles.values()]
                earned = number_text(round(float(payoffs[player][at]), decimals) + 0.0)
                earned += " *" * (at in replies[player])
                rows.append([role, self.shown.game.actions[player][at], *shares, earned])
        note = "* marks a best reply to people."
        if values := [f"{name} {value:.3g}" for name, value in self.shown.parameters.items()]:
            note += f" The model has {listed(values)}."
        if max(self.shown.game.shape) > _MAX_LISTED:
            note += f" At most {_MAX_LISTED} actions a player are listed; --json has them all."
        columns = ["Player", "Action", *profiles, "Earns against people"]
        return Table(f"First play, by the model {self.shown.model}", columns, rows, 2, note)

    def chart(self, others: Mapping[str, Sequence[Floats]]) -> ShareChart:
        """The prediction above other profiles, by name."""
        profiles, panels = {"People": self.shown.probabilities, **others}, []
        for player, role in self.roles(others).items():
            kept = self._notable(player, others, _MAX_DRAWN)
            parts = [self.shown.game.actions[player][at] for at in kept]
            values = np.array([profile[player][kept] for profile in profiles.values()])
            if rest := self.shown.game.shape[player] - len(kept):
                parts.append(f"{rest:,} more")
                values = np.column_stack([values, np.maximum(1 - values.sum(axis=1), 0)])
            panels.append(Shares(role, parts, values.tolist()))
        title = "What people play the first time"
        return ShareChart(name="people", title=title, bars=list(profiles), panels=panels)

    def _notable(self, player: int, others: Mapping[str, Sequence[Floats]], most: int) -> list[int]:
        """A best reply and the actions that are played most, in the game's order."""
        weight = np.max([p[player] for p in (self.shown.probabilities, *others.values())], axis=0)
        weight[self.shown.best_replies[player][0]] = np.inf
        return sorted(np.argsort(-weight, kind="stable")[:most].tolist())

    def _named(self, player: int, positions: Sequence[int], conjunction: str) -> str:
        if len(positions) > _MAX_NAMED:
            return f"{'any of ' * (conjunction == 'or')}{len(positions):,} actions"
        return listed([self.shown.game.actions[player][at] for at in positions], conjunction)

    def _by_role(self, phrase: Callable[[int], str]) -> str:
        phrases = {role: phrase(player) for player, role in self.roles({}).items()}
        if len(distinct := set(phrases.values())) == 1:
            return distinct.pop()
        return " and ".join(f"{text} as {role}" for role, text in phrases.items())


def percent(share: float) -> str:
    """A share in whole percent, which is 0% or 100% only if it is exactly so."""
    if 0 < share <= 0.005 or 0.995 <= share < 1:
        return "<1%" if share < 0.5 else ">99%"
    return f"{share:.0%}"
