"""What one player's moves say about their strategy and traits."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ludens.people.inference.individual.diagnostics import mixed
from ludens.people.inference.individual.traits import Trait
from ludens.results import Block, Figure, Result, Table, Text
from ludens.results.charts.lines import LineChart, Panel, Series
from ludens.results.charts.ranking import RankingChart
from ludens.results.values import counted, listed
from ludens.runtime.errors import InputError, missing_extra

_LEAST_DRAWN = 0.01


@dataclass(frozen=True, kw_only=True)
class Posterior(Result):
    """A posterior over candidates. It is empty if the work stopped before there was one.

    Attributes:
        probabilities: For each candidate, the likeliest first.
        traits: For each candidate, the posterior of each trait if that candidate is the true one.
        log_evidence: The logarithm of each candidate's chance of the choices, if `exact`.
        alike: Groups of candidates that prescribe the same throughout the log.
        r_hat: With `effective_size`, the worst over all that was sampled.
        draws: ``[chain, draw]``, the sampled candidate's position in ``settings["strategies"]``.
    """

    subject: str
    decisions: int
    exact: bool = False
    probabilities: Mapping[str, float] = field(default_factory=dict)
    traits: Mapping[str, Mapping[str, Trait]] = field(default_factory=dict)
    log_evidence: Mapping[str, float] = field(default_factory=dict)
    alike: Sequence[Sequence[str]] = ()
    r_hat: float | None = None
    effective_size: float | None = None
    draws: Any = field(default=None, repr=False)
    notes: Sequence[str] = ()

    @property
    def converged(self) -> bool:
        """Whether it is exact, or R-hat is below 1.01 and the effective size at least 400."""
        return self.exact or mixed(self.r_hat or 0, self.effective_size or 0)

    def to_arviz(self) -> Any:
        """The draws as `InferenceData`: ``strategy``, and ``CANDIDATE.TRAIT`` for each trait."""
        if self.draws is None:
            raise InputError("There are no draws to export. Infer with method='sampled'.")
        try:
            import arviz
        except ImportError:
            raise InputError(missing_extra("This", "ArviZ", "arviz")) from None
        draws = {f"{name}.{key}": trait.draws for name, key, trait in self._each_trait()}
        return arviz.from_dict(posterior={"strategy": self.draws, **draws})

    def _each_trait(self) -> list[tuple[str, str, Trait]]:
        return [(name, *own) for name in self.probabilities for own in self.traits[name].items()]

    def content(self) -> dict[str, Any]:
        plain = "subject decisions exact converged probabilities log_evidence alike r_hat"
        return {
            **{name: getattr(self, name) for name in (*plain.split(), "effective_size", "notes")},
            "traits": {
                n: {k: t.content() for k, t in own.items()} for n, own in self.traits.items()
            },
        }

    def heading(self) -> str:
        return f"The strategy of subject {self.subject}"

    def describe(self) -> Sequence[Block]:
        if not self.probabilities:
            return [Text(f"Stopped ({self.stopped}) before there was a posterior.", "warning")]
        best = next(iter(self.probabilities))
        tied = next((group for group in self.alike if best in group), [best])
        total = sum(self.probabilities[name] for name in tied)
        lead = (
            f"After {counted(self.decisions, 'decision')} the likeliest candidate is "
            f"{listed(tied, 'or')}, with probability {total:.3g}."
        )
        digits = 6 if self.exact else 3
        rows = [[name, f"{chance:.{digits}g}"] for name, chance in self.probabilities.items()]
        blocks: list[Block] = [Text(lead, "lead"), self._method()]
        blocks.append(Table("Candidates", ["Strategy", "Posterior"], rows))
        if traits := [[name, key, *_cells(trait)] for name, key, trait in self._each_trait()]:
            last = ["Posterior"] if self.exact else ["R-hat", "Effective draws"]
            columns = ["Strategy", "Trait", "Mean", "95% interval", *last]
            blocks.append(Table("Traits, if that strategy is the true one", columns, traits, 2))
        blocks += [Text(f"This log cannot tell {listed(g)} apart.", "warning") for g in self.alike]
        return [*blocks, *(Text(note, "note") for note in self.notes)]

    def _method(self) -> Text:
        if self.exact:
            return Text("The posterior is exact.")
        chains, draws = self.draws.shape
        text = (
            f"{chains} chains of {draws:,} draws, from seed {self.seed}: R-hat is at most "
            f"{self.r_hat:.3f}, and the effective sample size at least {self.effective_size:,.0f}."
        )
        if self.converged:
            return Text(text)
        advice = "more time" if self.stopped else "more draws, or narrow the priors"
        return Text(f"Not converged, so do not rely on this. {text} Allow {advice}.", "warning")

    def figures(self) -> Sequence[Figure]:
        if not self.probabilities:
            return []
        curves: dict[str, list[Series]] = {}
        for name, key, trait in self._each_trait():
            if self.probabilities[name] >= _LEAST_DRAWN:
                curves.setdefault(key, []).append(Series(name, *(v.tolist() for v in trait.curve)))
        panels = [Panel("", key, "Density", series) for key, series in curves.items()]
        ranking = RankingChart(
            name="strategies",
            title="Posterior over strategies",
            measure="Probability",
            labels=list(self.probabilities),
            values=list(self.probabilities.values()),
            margins=[0.0] * len(self.probabilities),
        )
        traits = LineChart(name="traits", title="Posterior of each trait", panels=panels)
        return [ranking, traits] if panels else [ranking]


def _cells(trait: Trait) -> list[str]:
    last = [trait.form] if trait.form else [f"{trait.r_hat:.3f}", f"{trait.effective_size:,.0f}"]
    return [f"{trait.mean:.3g}", f"{trait.low:.3g} to {trait.high:.3g}", *last]
