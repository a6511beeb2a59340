"""The view of fitted models."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

from ludens.formats.experiments import ROLES
from ludens.games.auctions.private_values import PrivateValueAuction
from ludens.people.first_play.agents import SIMULATED_GROUPS
from ludens.people.first_play.bagged_trees import FEATURES, LEAF, DecisionTree
from ludens.people.first_play.clusters import CHOICE, Clusters
from ludens.people.first_play.cross_validation import Comparison
from ludens.people.first_play.data import Observation, table_of
from ludens.people.first_play.parametric import LAMBDA
from ludens.people.first_play.scores import Estimate, ModelFit, PairedTest, ranked
from ludens.people.first_play.type_mixture import Persons
from ludens.people.first_play.yardsticks import SHIPPED
from ludens.results import Block, Figure, Section, Table, Text
from ludens.results.blocks import Preformatted
from ludens.results.charts import RankingChart
from ludens.results.values import counted, listed, percent
from ludens.views import View
from ludens.views.people.first_play.paper import paper_table, with_unit
from ludens.views.people.first_play.shares import SharesBeside
from ludens.views.people.paper_table import PaperTable, decimals
from ludens.views.sentences import stop_warning

_MAX_GAMES_LISTED = 40
_FEW_CLUSTERS = 8
_SIGNIFICANT = 0.05


class ComparisonView(View[Comparison]):
    def content(self) -> Mapping[str, Any]:
        shown = self.shown
        return {
            "models": {name: _fit_content(fit) for name, fit in shown.fits.items()},
            "unfinished": shown.unfinished,
            "left_out": shown.left_out,
            "games": self._games(),
            "distinct_games": shown.distinct_games,
            "choices": self.shown.experiment.choices,
            "unit": " or ".join(own.name for own in reversed(shown.clusterings)) or None,
            "clusters": {own.name: len(own) for own in shown.clusterings},
            "noise_floor": shown.noise_floor,
            "tests": list(map(asdict, shown.tests)),
            "only_right": {
                name: [{"game_id": each.game_id, "role": _role(each)} for each in found]
                for name, found in self._differences().items()
            },
            "shares": SharesBeside(shown).content() if shown.beside else None,
            "tree": shown.tree,
            "types": PersonsView(shown.persons).content() if shown.persons else None,
            "groups": {name: ComparisonView(own).content() for name, own in shown.groups.items()},
            "notes": [*self._cautions(), *shown.notes],
            "saved": shown.saved,
        }

    def heading(self) -> str:
        choices, games = self.shown.experiment.choices, counted(self._games(), "game")
        what = "shares" if choices is None else counted(choices, "choice")
        where = self.shown.experiment[0].game_id if self._games() == 1 else games
        return f"Fit to {what} in {where}"

    def describe(self) -> Sequence[Block]:
        shown, parts = self.shown, list[Block]()
        if shown.stopped:
            lack = f" Not fitted: {listed(shown.unfinished)}." if shown.unfinished else ""
            lack += " No model was saved." if shown.settings["save"] else ""
            parts += stop_warning(shown, lack.strip())
        parts += [Text(text, "warning") for text in self._cautions()]
        if not shown.fits:
            return parts
        parts += self._lead()
        parts += SharesBeside(shown).tables() if shown.beside else []
        parts += [self._scores(), *self._criteria(), *self._estimates()]
        for name, found in self._differences().items():
            places = list(map(_place, found[:_MAX_GAMES_LISTED]))
            more = ", … (--json has all)" * (len(found) > len(places))
            names = f": {', '.join(places)}{more}" if found else ""
            parts.append(Text(f"Only {name} is right in {counted(len(found), 'case')}{names}."))
        if shown.tree:
            note = (
                "A margin is an action's lead over the best alternative, as a share of the payoff "
                "range."
            )
            parts.append(Preformatted("How often an action is chosen", shown.tree, note))
        if shown.persons:
            parts += PersonsView(shown.persons).describe()
        if shown.groups:
            parts.append(Section(f"By {shown.settings['by']}", self.paper_table().describe()))
        notes = [*shown.notes, *self._left_out()]
        if shown.saved:
            notes.append(f"Saved {shown.saved} as {shown.settings['save']}.")
            if not all(each.form.is_plain_table for each in shown.experiment):
                notes[-1] += (
                    " `fit` and `design` can use it, but `predict` only in two-player tables."
                )
        return parts + [Text(text, "note") for text in notes]

    def figures(self) -> Sequence[Figure]:
        names = ranked(self.shown.fits)
        scores = {"log_loss": "Log loss"} | (
            {"accuracy": "Modal accuracy"} if self._is_many else {}
        )
        rankings = [
            RankingChart(
                name=score.replace("_", "-"),
                title=measure + " on held-out games" * all(self._held_out()),
                caption="Bars reach one standard error either way.",
                measure=measure,
                labels=[*map(self._label, names)],
                values=[getattr(self.shown.fits[name], score)[0] for name in names],
                margins=[getattr(self.shown.fits[name], score)[1] for name in names],
            )
            for score, measure in scores.items()
            if names
        ]
        shares = SharesBeside(self.shown).figures() if self.shown.beside else []
        return [*rankings, *shares] if self._is_many else [*shares, *rankings]

    def outline(self) -> list[str]:
        return _outline(self.shown.small_tree) if self.shown.small_tree else []

    def paper_table(self) -> PaperTable:
        return paper_table(self.heading(), self.shown)

    def _cautions(self) -> list[str]:
        experiment, found = self.shown.experiment, []
        if grids := [each.form.game.title for each in experiment if each.form.moves.is_grid]:
            found.append(
                f"Each choice is rounded to the nearest point of a grid, and the models play on "
                f"that grid: {grids[0]}. The errors leave out the bias that a coarse grid causes."
            )
            games = (each.form.source for each in experiment)
            if any(isinstance(own, PrivateValueAuction) and own.players[2:] for own in games):
                found[-1] += " With three or four bidders, it can pass for risk aversion."
        if any(each.form.is_simulated for each in experiment):
            found.append(
                "The group has too many outcomes to list, so each level's best reply is found in "
                f"{SIMULATED_GROUPS:,} simulated groups."
            )
        if not experiment.are_counted:
            found.append(
                "The file gives shares without the number of people. So every role counts equally, "
                "errors show only how the games or sessions differ, and there is no likelihood, "
                "AIC or BIC. Add a column 'subjects', or --subjects N."
            )
        return found

    def _lead(self) -> list[Block]:
        fits = self.shown.fits
        best, *rest = ranked(fits)
        if any(self._held_out()):
            if sum(self._held_out()) < 2:
                return []
            where, score = "On held-out games", "log loss"
        elif rest:
            where, score = "In these choices", "log loss" if fits[best].aic is None else "AIC"
        else:
            return []
        tied = [best, *(name for name in rest if _are_tied(fits[best], fits[name]))]
        lead = f"{where}, {listed(tied)} {'tie for' if tied[1:] else 'has'} the least {score}."
        tests = [(n, own) for n, own in self._against_best().items() if n not in tied]
        if alike := [
            n for n, own in tests if own.p_value is not None and own.p_value >= _SIGNIFICANT
        ]:
            lead += f" {'They are' if tied[1:] else 'It is'} not significantly better than "
            lead += f"{listed(alike, 'or')}."
        if better := [n for n, own in tests if own.difference < 0 and not fits[n].refitted]:
            lead += f" Without being fitted here, {listed(better)} did better still." * any(
                self._held_out()
            )
        return [Text(lead, "lead")]

    def _scores(self) -> Table:
        shown, settings = self.shown, self.shown.settings
        scores = {
            "Modal accuracy": "accuracy",
            "Log loss": "log_loss",
            "Completeness": "completeness",
        }
        if not self._is_many:  # One game's noise floor is mostly noise.
            del scores["Completeness"]
        rows = [
            [
                self._label(name),
                *(_with_error(getattr(shown.fits[name], s)) for s in scores.values()),
            ]
            for name in ranked(shown.fits)
        ]
        note = (
            "Completeness is 0 for the log loss of random guessing, and 1 for the noise floor "
            f"({shown.noise_floor:.3f}), which is the estimated log loss of a perfect model."
        ) * self._is_many
        title = "Scores in sample" if any(fit.refitted for fit in shown.fits.values()) else "Scores"
        if any(self._held_out()):
            folds = counted(settings["folds"], settings["split"] + " fold")
            title = f"Scores on held-out games, in {folds}"
            note += f" Seed {shown.seed}."
        if shown.clusterings:
            note = f"± one standard error. {note}".strip()
        if any(not fit.refitted and name != SHIPPED for name, fit in shown.fits.items()):
            note += " A saved model scores too well if it was fitted to these same games."
        elif SHIPPED in shown.fits:
            note += " The shipped model scores too well if it was trained on these same data."
        return Table(title, ["Model", *scores], rows, note=note.strip())

    def _criteria(self) -> list[Block]:
        fits, tests = self.shown.fits, self._against_best()
        columns = {
            "Parameters": [_number(fits[name].free_parameters, "d") for name in ranked(fits)],
            **{
                title: [_number(getattr(fits[name], score), "z,.1f") for name in ranked(fits)]
                for title, score in [
                    ("Log likelihood", "log_likelihood"),
                    ("AIC", "aic"),
                    ("BIC", "bic"),
                ]
            },
            "p": [_p_text(tests[name].p_value) if name in tests else "" for name in ranked(fits)],
        }
        columns = {title: cells for title, cells in columns.items() if any(cells)}
        note = "Parameters that are not identified count only as far as the data determine them."
        note *= any(fit.uncertainty.unidentified for fit in fits.values())
        if uncounted := [name for name, fit in fits.items() if fit.free_parameters is None]:
            note += (
                f" There is no count of parameters, and so no AIC or BIC, for {listed(uncounted)}."
            )
        if "p" in columns:
            scores = "held-out log losses" if any(self._held_out()) else "log likelihoods"
            best = ranked(fits)[0]
            note = f"p is for Vuong's paired test of the {scores} against {best}. {note.strip()}"
        rows = list(zip(ranked(fits), *columns.values(), strict=True))
        return [Table("Comparing the models", ["Model", *columns], rows, note=note.strip())]

    def _estimates(self) -> list[Block]:
        fits, notes = self.shown.fits, [_clustering_text(self.shown.clusterings)]
        rows = [
            [name, with_unit(fit, parameter), *_estimate(fit, parameter)]
            for name, fit in fits.items()
            for parameter in fit.estimated
        ]
        if not rows:
            return []
        cells = {cell for row in rows for cell in row}
        if "not identified" in cells:
            notes.append("Where a parameter is not identified, other values fit as well.")
        if any(cell.endswith("*") for cell in cells):
            notes.append(
                "* marks an estimate at an end of its range, where its standard error is rough."
            )
        title = "Fitted to all the games" if self._games() > 1 else "Estimates"
        columns = ["Model", "Parameter", "Estimate", "Std. error", "95% interval"]
        return [Table(title, columns, rows, label_columns=2, note=" ".join(filter(None, notes)))]

    def _left_out(self) -> list[str]:
        reasons = self.shown.left_out
        return [
            f"Not fitted: {listed([name for name in reasons if reasons[name] == reason])}. {reason}"
            for reason in dict.fromkeys(reasons.values())
        ]

    def _against_best(self) -> dict[str, PairedTest]:
        best = ranked(self.shown.fits)[0]
        return {own.second: own for own in self.shown.tests if own.first == best}

    def _differences(self) -> dict[str, list[Observation]]:
        if not all(name in self.shown.fits for name in self.shown.compared):
            return {}
        pairs = zip(self.shown.compared, reversed(self.shown.compared), strict=True)
        return {first: self.shown.only_right(first, second) for first, second in pairs}

    def _label(self, name: str) -> str:
        return name + " (not refitted)" * (not self.shown.fits[name].refitted)

    def _held_out(self) -> list[bool]:
        return [fit.held_out for fit in self.shown.fits.values()]

    @property
    def _is_many(self) -> bool:
        return self.shown.distinct_games > 1

    def _games(self) -> int:
        return len({each.game_id for each in self.shown.experiment})


def _estimate(fit: ModelFit, parameter: str) -> list[str]:
    if parameter in fit.uncertainty.unidentified:
        return ["not identified", "", ""]
    value, error = fit.parameters[parameter], fit.uncertainty.errors.get(parameter)
    form = f"z.{decimals([value or error] * (parameter == LAMBDA))}f"
    ends = " to ".join(f"{end:{form}}" for end in fit.intervals.get(parameter, ()))
    return [f"{value:{form}}" + "*" * (parameter in fit.at_bounds), _number(error, form), ends]


def _fit_content(fit: ModelFit) -> dict[str, Any]:
    scores: dict[str, Any] = {}
    for name in "accuracy", "log_loss", "completeness", "accuracy_completeness":
        scores[name], scores[f"{name}_error"] = getattr(fit, name)
    others = "held_out", "refitted", "log_likelihood", "free_parameters", "aic", "bic"
    others += "parameters", "intervals", "precision_per_payoff"  # type: ignore[assignment]
    return {
        **scores,
        **{name: getattr(fit, name) for name in others},
        "standard_errors": fit.uncertainty.errors,
        "at_bounds": fit.at_bounds,
        "unidentified": fit.uncertainty.unidentified,
    }


def _are_tied(first: ModelFit, second: ModelFit) -> bool:
    """Whether only the rounding of a fit ranks them."""
    if first.held_out != second.held_out:
        return False
    if first.held_out or first.aic is None:
        return abs(first.log_loss[0] - second.log_loss[0]) < 1e-6
    return second.aic is not None and abs(first.aic - second.aic) < 0.01


def _role(each: Observation) -> str:
    return ROLES[each.role] if table_of(each.game) else each.form.moves.sets[each.role].name


def _place(each: Observation) -> str:
    return each.game_id + f" ({_role(each)})" * (_role(each) != ROLES[0])


def _clustering_text(clusterings: Sequence[Clusters]) -> str:
    if not (parts := [own for own in clusterings if own.name != CHOICE]):
        return "The choices are taken as independent." * bool(clusterings)
    texts = [f"by {own.name} ({len(own):,})" for own in parts]
    text = f"Errors are clustered {listed(texts, 'or')}{', whichever is wider' * (len(parts) > 1)}."
    few = " With so few clusters they are rough, and the intervals wide."
    return text + few * (len(parts[0]) < _FEW_CLUSTERS)


def _number(value: float | None, form: str) -> str:
    return "" if value is None else format(value, form)


def _p_text(p_value: float | None) -> str:
    return "<0.001" if p_value is not None and p_value < 0.001 else _number(p_value, ".3f")


def _outline(tree: DecisionTree, node: int = 0) -> list[str]:
    """The questions, with answers indented beneath them and values as percentages."""
    if tree.left[node] == LEAF:
        return [percent(tree.value[node])]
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
