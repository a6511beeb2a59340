"""The view of one subject's strategy and traits."""

from collections.abc import Sequence
from typing import Any

from ludens.people.inference.individual.conjugate import Trait
from ludens.people.inference.individual.subject import Posterior
from ludens.results import Block, Figure, Table, Text
from ludens.results.charts import (
    LineChart,
    Panel,
    RankingChart,
    Series,
)
from ludens.results.values import counted, listed
from ludens.views.people.inference.base import InferredView
from ludens.views.sentences import if_stopped

_LEAST_DRAWN = 0.01


class PosteriorView(InferredView[Posterior]):
    def content(self) -> dict[str, Any]:
        plain = "subject decisions exact converged probabilities log_evidence alike r_hat"
        return {
            **{
                name: getattr(self.shown, name)
                for name in (*plain.split(), "effective_size", "notes")
            },
            "traits": {
                n: {k: _trait_content(t) for k, t in own.items()}
                for n, own in self.shown.traits.items()
            },
        }

    def heading(self) -> str:
        return f"The strategy of subject {self.shown.subject}"

    def describe(self) -> Sequence[Block]:
        if not self.shown.probabilities:
            return if_stopped(self.shown, "before there was a posterior")
        best = next(iter(self.shown.probabilities))
        tied = next((group for group in self.shown.alike if best in group), [best])
        total = sum(self.shown.probabilities[name] for name in tied)
        lead = (
            f"After {counted(self.shown.decisions, 'decision')} the likeliest candidate is "
            f"{listed(tied, 'or')}, with probability {total:.3g}."
        )
        digits = 6 if self.shown.exact else 3
        rows = [[name, f"{chance:.{digits}g}"] for name, chance in self.shown.probabilities.items()]
        blocks: list[Block] = [Text(lead, "lead"), self._method()]
        blocks.append(Table("Candidates", ["Strategy", "Posterior"], rows))
        if traits := [
            [name, key, *_trait_cells(trait)] for name, key, trait in self.shown.each_trait()
        ]:
            last = ["Posterior"] if self.shown.exact else ["R-hat", "Effective draws"]
            columns = ["Strategy", "Trait", "Mean", "95% interval", *last]
            blocks.append(Table("Traits, if that strategy is the true one", columns, traits, 2))
        blocks += [
            Text(f"This log cannot tell {listed(g)} apart.", "warning") for g in self.shown.alike
        ]
        return [*blocks, *(Text(note, "note") for note in self.shown.notes)]

    def _method(self) -> Text:
        if self.shown.exact:
            return Text("The posterior is exact.")
        chains, draws = self.shown.draws.shape
        text = (
            f"{chains} chains of {draws:,} draws, from seed {self.shown.seed}: R-hat is at most "
            f"{self.shown.r_hat:.3f}, and the effective sample size at least "
            f"{self.shown.effective_size:,.0f}."
        )
        if self.shown.converged:
            return Text(text)
        advice = "more time" if self.shown.stopped else "more draws, or narrow the priors"
        return Text(f"Not converged, so do not rely on this. {text} Allow {advice}.", "warning")

    def figures(self) -> Sequence[Figure]:
        if not self.shown.probabilities:
            return []
        curves: dict[str, list[Series]] = {}
        for name, key, trait in self.shown.each_trait():
            if self.shown.probabilities[name] >= _LEAST_DRAWN:
                curves.setdefault(key, []).append(Series(name, *(v.tolist() for v in trait.curve)))
        panels = [Panel("", key, "Density", series) for key, series in curves.items()]
        ranking = RankingChart(
            name="strategies",
            title="Posterior over strategies",
            measure="Probability",
            labels=list(self.shown.probabilities),
            values=list(self.shown.probabilities.values()),
            margins=[0.0] * len(self.shown.probabilities),
        )
        traits = LineChart(name="traits", title="Posterior of each trait", panels=panels)
        return [ranking, traits] if panels else [ranking]


def _trait_content(trait: Trait) -> dict[str, Any]:
    return {key: value for key, value in vars(trait).items() if key not in ("draws", "curve")}


def _trait_cells(trait: Trait) -> list[str]:
    last = [trait.form] if trait.form else [f"{trait.r_hat:.3f}", f"{trait.effective_size:,.0f}"]
    return [f"{trait.mean:.3g}", f"{trait.low:.3g} to {trait.high:.3g}", *last]
