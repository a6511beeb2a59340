"""The view of fitted models."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from ludens.formats.experiments import ROLES
from ludens.people.first_play.bagged_trees import FEATURES, LEAF, DecisionTree
from ludens.people.first_play.cross_validation import Comparison, Estimate, ModelFit, ranked
from ludens.people.first_play.data import Observation
from ludens.people.first_play.type_mixture import Persons
from ludens.results import Block, Figure, Table, Text
from ludens.results.blocks import Preformatted
from ludens.results.charts import RankingChart
from ludens.results.values import counted, listed
from ludens.views import View

_MAX_GAMES_LISTED = 40


class ComparisonView(View[Comparison]):
    def content(self) -> Mapping[str, Any]:
        return {
            "models": {name: _fit_content(fit) for name, fit in self.shown.fits.items()},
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

    def outline(self) -> list[str]:
        return _outline(self.shown.small_tree) if self.shown.small_tree else []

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


def _fit_content(fit: ModelFit) -> dict[str, Any]:
    scores: dict[str, Any] = {}
    for name in "accuracy", "log_loss", "completeness", "accuracy_completeness":
        scores[name], scores[f"{name}_error"] = getattr(fit, name)
    others = "held_out", "log_likelihood", "parameters", "intervals"
    return scores | {name: getattr(fit, name) for name in others}


def _outline(tree: DecisionTree, node: int = 0) -> list[str]:
    """The questions, with answers indented beneath them and values as percentages."""
    if tree.left[node] == LEAF:
        return [f"{tree.value[node]:.0%}"]
    name, lines = FEATURES[tree.feature[node]], []
    labels = [f"{name} {sign} {tree.threshold[node]:.3f}" for sign in (">", "≤")]
    if name.startswith("in "):
        labels = [name, f"not {name}"]
    for label, child in zip(labels, (tree.right[node], tree.left[node]), strict=True):
        below = _outline(tree, child)
        lines += [label, *(f"    {s}" for s in below)] if below[1:] else [f"{label}: {below[0]}"]
    return lines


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
