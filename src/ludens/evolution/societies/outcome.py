"""The result of `society`."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import groupby
from typing import Any

import numpy as np

from ludens.evolution.societies.camps import Camps
from ludens.evolution.societies.defections import Defections
from ludens.formats.logs import Log
from ludens.games.numbers import Floats
from ludens.repeated.conditions import Conditions
from ludens.repeated.societies.engine import Terms
from ludens.repeated.societies.explaining import Explanation
from ludens.results import Block, Figure, Result, Table, Text
from ludens.results.values import abridged, counted, estimate_text, listed

_MAX_NAMED = 3
_MAX_CAMPS = 6


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class SocietyResult(Result):
    """What happened in a society. With several samples, numbers are their means.

    Attributes:
        history: ``[generation, kind]``, the counts.
        means: Each kind's score, or NaN if it has no member or no partner.
        errors, history_errors: Their standard errors, or NaN from a single run.
        samples: The number of runs that finished, or 1.
        camps, explanation, log: Of generation 0 in the first run.
    """

    names: tuple[str, ...]
    conditions: Conditions
    terms: Terms
    history: Floats
    means: Floats
    errors: Floats | None = None
    history_errors: Floats | None = None
    sampled: bool = False
    samples: int = 1
    defections: Defections | None = None
    camps: Sequence[Camps] = ()
    explanation: Explanation | None = None
    log: Log | None = None

    def _by_name(self, values: Floats) -> dict[str, Any]:
        return dict(zip(self.names, values.T.tolist(), strict=True))

    @property
    def scores(self) -> dict[str, float]:
        """Each kind's mean payoff per round and partner in generation 0."""
        return self._by_name(self.means)

    @property
    def cooperation(self) -> float:
        """The share of all moves in generation 0 that were cooperative, or NaN with no moves."""
        return 1 - self.defections.share if self.defections else math.nan

    @property
    def counts(self) -> dict[str, list[float]]:
        """Each kind's counts, generation 0 first."""
        return self._by_name(self.history)

    @property
    def final(self) -> dict[str, float]:
        """Each kind's count in the last generation."""
        return self._by_name(self.history[-1])

    @property
    def standard_errors(self) -> dict[str, dict[str, Any]] | None:
        """Those of ``scores`` and of ``counts``, if there are several samples."""
        if self.samples == 1 or self.errors is None or self.history_errors is None:
            return None
        return {"scores": self._by_name(self.errors), "counts": self._by_name(self.history_errors)}

    def content(self) -> Mapping[str, Any]:
        return {
            "scores": self.scores,
            "counts": self.counts,
            "cooperation": self.cooperation,
            "cooperative_actions": self.conditions.cooperative_actions,
            "sampled": self.sampled,
            "samples": self.samples,
            "standard_errors": self.standard_errors,
            "defections": self.defections and self.defections.content(),
            "camps": [asdict(camps) for camps in self.camps],
            "explanation": self.explanation and self.explanation.content(),
        }

    def __repr__(self) -> str:
        return f"<{self.heading()}, {counted(len(self.history) - 1, 'generation')}>"

    def heading(self) -> str:
        return f"A society of {_members(self.history[0].sum())}"

    def describe(self) -> Sequence[Block]:
        blocks: list[Block] = [Text(self._summary(), "lead"), Text(self._setting())]
        blocks += self.conditions.naming()
        if self.stopped:
            blocks.append(
                Text(f"Stopped early ({self.stopped}). This is what was done.", "warning")
            )
        if self.sampled and self.samples == 1:
            note = f"This is one sampled run, with seed {self.seed}."
            blocks.append(Text(f"{note} Several samples give standard errors.", "note"))
        elif self.sampled:
            note = f"Means of {self.samples:,} runs ± standard errors, with seed {self.seed}."
            blocks.append(Text(note, "note"))
        blocks.append(self._table())
        if self.defections:
            blocks.append(self.defections.block())
        if self.camps and (self.terms.mistake or self.terms.noise):
            blocks.append(self._camps())
        if self.explanation:
            blocks.append(self.explanation.section())
        return blocks

    def figures(self) -> Sequence[Figure]:
        from ludens.evolution.figures import stacked

        figures = self.defections.figures() if self.defections else []
        if len(self.history) == 1:
            return figures
        return [stacked({"": self.names}, np.arange(len(self.history)), self.history), *figures]

    def _best(self, values: Floats) -> tuple[str, bool]:
        """The kinds with the greatest value, and whether they are several."""
        top = np.nanmax(values)
        names = [self.names[k] for k in np.flatnonzero(values >= top - 1e-12 * abs(top))]
        return abridged(names, _MAX_NAMED, rest="others"), len(names) > 1

    def _score(self, name: str) -> str:
        errors = self.standard_errors
        return estimate_text(self.scores[name], errors["scores"][name] if errors else 0)

    def _summary(self) -> str:
        if len(self.history) > 1:
            (best, several), last = self._best(self.history[-1]), self.history[-1]
            text = (
                f"After {counted(len(self.history) - 1, 'generation')} {best} "
                f"{'each hold' if several else 'leads with'} {last.max() / last.sum():.1%}."
            )
            gone = [self.names[k] for k in np.flatnonzero((self.history[0] > 0) & (last == 0))]
            if len(gone) > _MAX_NAMED + 1:
                gone = [f"{len(gone)} kinds"]
            return text + f" Died out: {listed(gone)}." * bool(gone)
        if self.defections is None:
            return "No generation was finished." if self.stopped else "There is nobody to meet."
        top = self._score(self.names[np.nanargmax(self.means)])
        return f"The best score is {top} per round and partner, by {self._best(self.means)[0]}."

    def _setting(self) -> str:
        terms = self.terms
        text = f"All play all for {counted(terms.rounds, 'round')}: {self.settings['game']}."
        if faults := list(self._faults()):
            text += f" There is {listed(faults)}."
        if mistake := terms.mistake:
            text += (
                f" In round {mistake.round:,} one {mistake.actor} makes the wrong move towards "
                f"{'another' if mistake.actor == mistake.target else 'one'} {mistake.target}."
            )
        if len(self.history) > 1:
            text += " Scores and defections are those of generation 0."
        return text

    def _faults(self) -> Iterator[str]:
        terms = self.terms
        for text, shown in (
            (f"noise {terms.noise:g}", terms.noise),
            (f"a chance of {terms.observation:g} of seeing others' moves", terms.observation < 1),
            ("a network that limits sight", terms.network is not None),
            (f"channel noise {terms.channel_noise:g}", terms.channel_noise),
            (f"mutation {self.settings['mutation']:g}", self.settings["mutation"]),
        ):
            if shown:
                yield text

    def _table(self) -> Table:
        last, errors = len(self.history) - 1, self.standard_errors
        later = sorted({min(1, last), last // 10, last} - {0})
        rows = []
        for name, (start, *counts) in self.counts.items():
            score = "" if math.isnan(self.scores[name]) else self._score(name)
            cells = [_members(counts[generation - 1]) for generation in later]
            if errors and score:
                score += f" ± {errors['scores'][name]:.2g}"
            if errors and cells:
                error = errors["counts"][name][-1]
                cells[-1] = (
                    f"{estimate_text(counts[-1], error) if error >= 1 else cells[-1]} ± {error:.2g}"
                )
            rows.append([name, score, _members(start), *cells])
        generations = [f"Gen. {generation:,}" for generation in later]
        return Table("Kinds", ["Kind", "Score", "Members", *generations], rows)

    def _camps(self) -> Block:
        rows = []
        for name, own in groupby(self.camps, lambda camps: camps.kind):
            sizes = list(own)
            if (number := sum(camps.number for camps in sizes)) > 1:
                texts = [_camp_text(camps) for camps in sizes]
                texts[_MAX_CAMPS:] = ["…"] * (len(texts) > _MAX_CAMPS)
                rows.append([name, _members(number), ", ".join(texts)])
        run = " of the first run" * (self.samples > 1)
        if not rows:
            return Text(f"In the last round{run} no kind is split into camps.")
        note = (
            f"Members joined by mutual cooperation in the last round{run}. Other kinds are whole."
        )
        return Table("Camps", ["Kind", "Camps", "Sizes"], rows, note=note)


def _members(count: float) -> str:
    return f"{count:,.1f}".removesuffix(".0")


def _camp_text(camps: Camps) -> str:
    size = _members(camps.size) + f" ({listed(camps.roles)})" * bool(camps.roles)
    return size if camps.number == 1 else f"{_members(camps.number)} of {size}"
