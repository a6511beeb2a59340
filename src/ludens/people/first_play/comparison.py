"""The result of ``fit``."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ludens.formats.experiments import ROLES
from ludens.games.numbers import Floats
from ludens.people.first_play.data import Experiment, Observation
from ludens.people.first_play.estimator import Model
from ludens.people.first_play.parametric import Parametric
from ludens.people.first_play.persons import Persons
from ludens.results import Block, Figure, Result, Table, Text
from ludens.results.blocks import Preformatted
from ludens.results.charts.ranking import RankingChart
from ludens.results.values import counted, listed
from ludens.runtime.errors import InputError, quoted

_MAX_GAMES_LISTED = 40

Estimate = tuple[float, float]


@dataclass(frozen=True)
class ModelFit:
    """A model fitted to all the games, and its held-out scores, each with its standard error.

    Attributes:
        held_out: False for a saved model, which is scored as it is and may have seen these games.
        hits: For each observation, the chance that the predicted action is the most frequent.
        completeness: The share of the gap in log loss from guessing to the noise floor it closes.
        accuracy_completeness: The same for accuracy, from guessing to always being right.
        log_likelihood: The total over all the choices, in sample.
    """

    model: Model
    held_out: bool
    hits: Floats
    accuracy: Estimate
    log_loss: Estimate
    completeness: Estimate
    accuracy_completeness: Estimate
    log_likelihood: float
    intervals: Mapping[str, Sequence[float]]

    @property
    def parameters(self) -> dict[str, float]:
        return self.model.parameters if isinstance(self.model, Parametric) else {}

    def content(self) -> dict[str, Any]:
        scores: dict[str, Any] = {}
        for name in "accuracy", "log_loss", "completeness", "accuracy_completeness":
            scores[name], scores[f"{name}_error"] = getattr(self, name)
        return scores | {
            "held_out": self.held_out,
            "log_likelihood": self.log_likelihood,
            "parameters": self.parameters,
            "intervals": self.intervals,
        }


@dataclass(frozen=True, kw_only=True)
class Comparison(Result):
    """Models of first play on one experiment.

    Attributes:
        unfinished: The models that a time limit or an interruption left out.
        tree: The outline of one small tree, if bagged trees were among the models.
        persons: The mixture of types, if subjects are known and played several games.
        saved: The name of the model that was written to a file.
    """

    experiment: Experiment
    fits: Mapping[str, ModelFit]
    unfinished: Sequence[str]
    noise_floor: float
    distinct_games: int
    compared: Sequence[str]
    tree: Sequence[str]
    persons: Persons | None
    saved: str | None

    def only_right(self, first: str, second: str) -> list[Observation]:
        """Where the first model names the most frequent action, held out, and the second misses it.

        A model whose likeliest actions are tied is right only if they all are most frequent.
        """
        for name in first, second:
            if name not in self.fits:
                raise InputError(f"{quoted(name)} is not among {listed([*self.fits])}.")
        ours, theirs = self.fits[first].hits, self.fits[second].hits
        rows = zip(self.experiment, ours, theirs, strict=True)
        return [each for each, our, their in rows if their < 1 - 1e-9 < our]

    def content(self) -> Mapping[str, Any]:
        return {
            "models": {name: fit.content() for name, fit in self.fits.items()},
            "unfinished": self.unfinished,
            "games": self._games(),
            "distinct_games": self.distinct_games,
            "choices": self._choices(),
            "unit": "game or subject" if self.persons else "game",
            "noise_floor": self.noise_floor,
            "only_right": {
                name: [{"game_id": each.game_id, "role": ROLES[each.role]} for each in found]
                for name, found in self._differences().items()
            },
            "tree": self.tree,
            "types": self.persons.content() if self.persons else None,
            "saved": self.saved,
        }

    def heading(self) -> str:
        return (
            f"First play: {counted(self._choices(), 'choice')} in {counted(self._games(), 'game')}"
        )

    def describe(self) -> Sequence[Block]:
        parts: list[Block] = []
        if self.stopped:
            lack = f" Not fitted: {listed(self.unfinished)}." if self.unfinished else ""
            lack += " No model was saved." if self.settings["save"] else ""
            parts.append(Text(f"Stopped early ({self.stopped}).{lack}", "warning"))
        if not self.fits:
            return parts
        lead = f"On held-out games, {ranked(self.fits)[0]} has the least log loss."
        parts += [Text(lead, "lead")] * (sum(self._held_out()) > 1) + [self._scores()]
        estimates = [
            [name, parameter, f"{fit.parameters[parameter]:.3f}", f"{low:.3f} to {high:.3f}"]
            for name, fit in self.fits.items()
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
        if self.tree:
            note = (
                "A margin is an action's lead over the best other, as a share of the payoff range."
            )
            parts.append(Preformatted("How often an action is chosen", self.tree, note))
        if self.persons:
            parts += self.persons.describe()
        if self.saved:
            parts.append(Text(f"Saved {self.saved} as {self.settings['save']}.", "note"))
        return parts

    def figures(self) -> Sequence[Figure]:
        names = ranked(self.fits)
        return [
            RankingChart(
                name=score.replace("_", "-"),
                title=measure + " on held-out games" * all(self._held_out()),
                caption="Bars reach one standard error either way.",
                measure=measure,
                labels=[*map(self._label, names)],
                values=[getattr(self.fits[name], score)[0] for name in names],
                margins=[getattr(self.fits[name], score)[1] for name in names],
            )
            for score, measure in (("log_loss", "Log loss"), ("accuracy", "Modal accuracy"))
            if names
        ]

    def _scores(self) -> Table:
        rows = [
            [self._label(name), *map(_with_error, (fit.accuracy, fit.log_loss, fit.completeness))]
            for name in ranked(self.fits)
            for fit in [self.fits[name]]
        ]
        note = (
            f"± one standard error over {counted(self.distinct_games, 'distinct game')}. "
            "Completeness is the share closed of the gap in log loss from guessing to the noise "
            f"floor, {self.noise_floor:.3f}. Seed {self.seed}."
        )
        title = f"Scores in {counted(self.settings['folds'], self.settings['split'] + ' fold')}"
        if self.persons:
            note += " Errors of the log loss, and intervals, are over subjects where that is wider."
        if not all(self._held_out()):
            note += " A model that is not refitted is flattered if it was fitted to these games."
        if not any(self._held_out()):
            title = "Scores"
        return Table(
            title, ["Model", "Modal accuracy", "Log loss", "Completeness"], rows, note=note
        )

    def _differences(self) -> dict[str, list[Observation]]:
        if not all(name in self.fits for name in self.compared):
            return {}
        pairs = zip(self.compared, reversed(self.compared), strict=True)
        return {first: self.only_right(first, second) for first, second in pairs}

    def _label(self, name: str) -> str:
        return name + " (not refitted)" * (not self.fits[name].held_out)

    def _held_out(self) -> list[bool]:
        return [fit.held_out for fit in self.fits.values()]

    def _games(self) -> int:
        return len({each.game_id for each in self.experiment})

    def _choices(self) -> int:
        return int(sum(counts.sum() for counts in self.experiment.y))


def ranked(fits: Mapping[str, ModelFit]) -> list[str]:
    """By log loss, except that models which may have seen the games come last."""
    return sorted(fits, key=lambda name: (not fits[name].held_out, fits[name].log_loss[0]))


def _with_error(estimate: Estimate) -> str:
    return " ± ".join(f"{part:z.3f}" for part in estimate if math.isfinite(part)) or "undefined"
