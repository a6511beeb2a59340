"""Who is thought good in a society of norms, and who is helped."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from ludens.catalog.norms import names_of
from ludens.evolution.reputation.model import PUBLIC, Donations
from ludens.evolution.reputation.result import Reputations
from ludens.results import Block, Figure, Table, Text
from ludens.results.charts import HeatMap, LineChart, Panel, RankingChart, Series
from ludens.results.lattices import LatticeChart
from ludens.results.values import abridged, counted, estimate_text, listed
from ludens.strategies.norms import Norm
from ludens.views import View
from ludens.views.evolution.counts import stacked
from ludens.views.sentences import stop_warning

_MAX_NAMED = 3
_MAX_TABULATED = 10
_MAX_MUTANTS = 16


def terms_text(terms: Donations) -> str:
    """The game and its errors, in a sentence or two."""
    faults = [
        (f"help fails with chance {terms.help_error:g}", terms.help_error),
        (f"a label comes out wrong with chance {terms.assessment_error:g}", terms.assessment_error),
        (f"a bystander sees a donation with chance {terms.observation:g}", terms.observation < 1),
        (
            f"a donation that is seen is misread with chance {terms.misperception:g}",
            terms.misperception,
        ),
    ]
    text = listed([fault for fault, present in faults if present]) or "there are no errors"
    return f"Help costs {terms.cost:g} and gives {terms.benefit:g}. {text.capitalize()}."


class ReputationsView(View[Reputations]):
    def content(self) -> Mapping[str, Any]:
        keys = "labels", "cooperation", "good", "scores", "counts", "helping", "opinions"
        found = {key: getattr(self.shown, key) for key in keys}
        found["cooperation_by_generation"] = self.shown.rates
        if self.shown.labels == PUBLIC:
            return found | {
                "margin": self.shown.margin,
                "best_mutants": [norm.text for norm in self.shown.best_mutants],
                "advantages": {norm.text: own for norm, own in self.shown.advantages.items()},
            }
        return found | {
            "samples": self.shown.samples,
            "standard_errors": self.shown.standard_errors,
            "course": {"last_rounds": self.shown.ends, "cooperation": self.shown.course},
        }

    def heading(self) -> str:
        names = abridged(self.shown.names, _MAX_NAMED, rest="other kinds")
        return f"{self.shown.labels.capitalize()} reputation: {names}"

    def describe(self) -> Sequence[Block]:
        if self.shown.outcome is None:
            return [Text("No generation was finished.", "lead"), *stop_warning(self.shown)]
        blocks: list[Block] = [Text(self._summary(), "lead")]
        if self.shown.margin is not None:
            blocks.append(Text(self._verdict(self.shown.margin)))
        blocks += [Text(self._setting()), *stop_warning(self.shown), *self._notes(), self._kinds()]
        if 1 < len(self.shown.names) <= _MAX_TABULATED:
            opinions = self._between("opinions", "Who thinks whom good", "Judge")
            helping = self._between("helping", "Who helps whom", "Donor")
            blocks += [table for table in (opinions, helping) if table.rows]
        return blocks

    def _figure(self, *path: str) -> str:
        """The number that the path leads to, with its standard error if it has one."""
        value, error = getattr(self.shown, path[0]), (self.shown.standard_errors or {}).get(path[0])
        for key in path[1:]:
            value, error = value[key], error and error[key]
        if math.isnan(value):
            return ""
        if error:
            return f"{estimate_text(value, error / 10)} ± {error:.2g}"
        return estimate_text(value, 1e-9 if self.shown.labels == PUBLIC else 1e-3)

    def _summary(self) -> str:
        text = f"The rate of help is {self._figure('cooperation')}"
        if good := self._figure("good"):
            text += f", and the share of good labels is {good}"
        if len(self.shown.history) == 1:
            return f"{text}."
        last = self.shown.history[-1] / self.shown.history[-1].sum()
        best = [self.shown.names[k] for k in np.flatnonzero(np.isclose(last, last.max(), 1e-9))]
        return (
            f"After {counted(len(self.shown.history) - 1, 'generation')} "
            f"{abridged(best, _MAX_NAMED, rest='others')} "
            f"{'each hold' if best[1:] else 'leads with'} {last.max():.1%}. "
            f"All other figures are those of generation 0. {text}."
        )

    def _mutant(self, norm: Norm) -> str:
        """By its action rule alone, unless there are several norms that it might hold."""
        several = len({own.assessment for own in self.shown.norms.values()} - {""}) > 1
        if several and norm.assessment:
            return (*names_of(norm.text), norm.text)[0]
        return (*names_of(norm.action), norm.action)[0]

    def _verdict(self, margin: float) -> str:
        names = [self._mutant(norm) for norm in self.shown.best_mutants]
        best = f"The best rare mutant ({abridged(names, _MAX_NAMED, 'or', 'others')}) earns"
        whom = "a resident" if np.count_nonzero(self.shown.history[0]) == 1 else "the mean member"
        if margin > 0:
            return f"{best} {margin:.6g} less than {whom}, so no other action rule can invade."
        if margin < 0:
            return f"{best} {-margin:.6g} more than {whom}, so it can invade."
        return f"{best} as much as {whom}, so it can drift in."

    def _setting(self) -> str:
        text = "The population is infinite, and all who follow a norm agree on every label."
        if self.shown.labels != PUBLIC:
            text = (
                f"Each of {self.shown.history[0].sum():,.0f} members keeps its own opinions. There "
                f"are {self.shown.settings['rounds']:,} rounds of one donor and one recipient, and "
                "the second half counts."
            )
        return f"{text} {terms_text(self.shown.donations)}"

    def _notes(self) -> Iterator[Text]:
        if self.shown.labels == PUBLIC:
            return
        terms, samples = self.shown.donations, self.shown.samples
        if terms == Donations(terms.benefit, terms.cost, 0, 0):
            yield Text("For disagreement, try --observation 0.9 --misperception 0.05.", "note")
        if samples > 1:
            note = f"Means of {samples:,} runs ± standard errors, with seed {self.shown.seed}."
        else:
            note = f"This is one sampled run, with seed {self.shown.seed}."
            note += " Several samples give standard errors."
        yield Text(note, "note")

    def _kinds(self) -> Table:
        last, errors = len(self.shown.history) - 1, self.shown.standard_errors
        later = sorted({min(1, last), last // 10, last} - {0})
        rows = []
        for name, counts in self.shown.counts.items():
            cells = [f"{counts[own]:,.1f}".removesuffix(".0") for own in (0, *later)]
            if errors and later:
                cells[-1] += f" ± {errors['counts'][name][-1]:.2g}"
            rows.append([name, self.shown.norms[name].text, self._figure("scores", name), *cells])
        columns = ["Kind", "Norm/action", "Score", "Members", *(f"Gen. {own:,}" for own in later)]
        note = "A score is the payoff from one turn as a donor and one as a recipient."
        return Table("Kinds", columns, rows, label_columns=2, note=note)

    def _between(self, key: str, title: str, corner: str) -> Table:
        names = self.shown.names
        rows = [[name, *(self._figure(key, name, other) for other in names)] for name in names]
        return Table(title, [corner, *names], [row for row in rows if any(row[1:])])

    def figures(self) -> Sequence[Figure]:
        figures: list[Figure] = []
        names, history, outcome = self.shown.names, self.shown.history, self.shown.outcome
        if len(history) > 1:
            figures.append(stacked({"": names}, np.arange(len(history)), history))
        if len(self.shown.rates) > 1:
            line = Series("", range(len(self.shown.rates)), self.shown.rates)
            panel = Panel("", "Generation", "Rate of help", [line])
            figures.append(LineChart(name="rates", title="Help by generation", panels=[panel]))
        if self.shown.pictures:
            figures += [self._labels(), self._course()]
        if outcome and len(names) > 1 and not math.isnan(outcome.good):
            judging = np.flatnonzero(np.isfinite(outcome.opinions).any(axis=1))
            heat = HeatMap(
                name="opinions",
                title="Which kind thinks well of which",
                caption="The share of each column's members whom the row holds to be good.",
                rows=[names[k] for k in judging],
                columns=names,
                values=outcome.opinions[judging],
                scale=(0, 1),
            )
            figures.append(heat)
        return [*figures, self._mutants()] if self.shown.advantages else figures

    def _labels(self) -> Figure:
        caption = "In the first run, each row holds one member's opinions of all the members."
        living = [name for name, counts in self.shown.counts.items() if counts[0]]
        if len(living) > 1:
            caption += f" From the top and from the left they are {abridged(living, 8)}."
        unconditional = any(not self.shown.norms[name].assessment for name in living)
        return LatticeChart(
            name="labels",
            title="Who thinks well of whom",
            caption=caption,
            labels=["good", "bad", "no opinion"][: 2 + unconditional],
            axes=("Member judged", "Judge"),
            frames={f"Round {n:,}": own for n, own in self.shown.pictures.items()},
        )

    def _course(self) -> Figure:
        rates, errors = np.array(self.shown.course), self.shown.course_errors
        band: dict[str, Any] = {}
        if errors is not None:
            band = {"low": (rates - errors).tolist(), "high": (rates + errors).tolist()}
        line = Series("", np.array(self.shown.ends).tolist(), rates.tolist(), **band)
        return LineChart(
            name="help",
            title="The rate of help over the rounds",
            caption="The band reaches one standard error either way." if band else "",
            panels=[Panel("", "Round", "Rate of help", [line])],
        )

    def _mutants(self) -> Figure:
        best = sorted(self.shown.advantages.items(), key=lambda pair: pair[1])[:_MAX_MUTANTS]
        return RankingChart(
            name="mutants",
            title="What rare mutants earn",
            caption="A mutant above zero can invade.",
            measure="Payoff less the population's",
            labels=[self._mutant(norm) for norm, _ in best],
            values=[-advantage for _, advantage in best],
            margins=[0] * len(best),
        )
