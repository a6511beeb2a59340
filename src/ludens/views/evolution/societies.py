"""What happened in a society."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from functools import cached_property
from itertools import groupby
from typing import Any

import numpy as np

from ludens.evolution.societies.defections import Camps, Defections
from ludens.evolution.societies.simulation import SocietyResult
from ludens.games.numbers import Floats
from ludens.results import Block, Figure, Section, Table, Text
from ludens.results.charts import HeatMap, Timeline
from ludens.results.values import abridged, counted, estimate_text, listed
from ludens.views import View, view_of
from ludens.views.evolution.counts import stacked
from ludens.views.repeated.conditions import naming
from ludens.views.sentences import stop_warning

_MAX_NAMED = 3
_MAX_CAMPS = 6
_MAX_ROWS = 40
_MAX_SPANS = 4


class SocietyView(View[SocietyResult]):
    def content(self) -> Mapping[str, Any]:
        return {
            "scores": self.shown.scores,
            "counts": self.shown.counts,
            "cooperation": self.shown.cooperation,
            "cooperative_actions": self.shown.conditions.cooperative_actions,
            "sampled": self.shown.sampled,
            "samples": self.shown.samples,
            "standard_errors": self.shown.standard_errors,
            "defections": self.shown.defections and DefectionsView(self.shown.defections).content(),
            "camps": [asdict(camps) for camps in self.shown.camps],
            "explanation": (move := self.shown.explanation) and view_of(move).content(),
        }

    def heading(self) -> str:
        return f"A society of {_members(self.shown.history[0].sum())}"

    def describe(self) -> Sequence[Block]:
        blocks: list[Block] = [Text(self._summary(), "lead"), Text(self._setting())]
        blocks += naming(self.shown.conditions)
        blocks += stop_warning(self.shown)
        if self.shown.sampled and self.shown.samples == 1:
            note = f"This is one sampled run, with seed {self.shown.seed}."
            blocks.append(Text(f"{note} Several samples give standard errors.", "note"))
        elif self.shown.sampled:
            note = f"Means of {self.shown.samples:,} runs ± standard errors"
            blocks.append(Text(f"{note}, with seed {self.shown.seed}.", "note"))
        blocks.append(self._table())
        if self.shown.defections:
            blocks.append(DefectionsView(self.shown.defections).block())
        if self.shown.camps and (self.shown.terms.mistake or self.shown.terms.noise):
            blocks.append(self._camps())
        if move := self.shown.explanation:
            blocks.append(Section(move.heading(), move.describe()))
        return blocks

    def figures(self) -> Sequence[Figure]:
        figures = DefectionsView(self.shown.defections).figures() if self.shown.defections else []
        if len(self.shown.history) == 1:
            return figures
        return [
            stacked({"": self.shown.names}, np.arange(len(self.shown.history)), self.shown.history),
            *figures,
        ]

    def _best(self, values: Floats) -> tuple[str, bool]:
        """The kinds with the greatest value, and whether they are several."""
        top = np.nanmax(values)
        names = [self.shown.names[k] for k in np.flatnonzero(values >= top - 1e-12 * abs(top))]
        return abridged(names, _MAX_NAMED, rest="others"), len(names) > 1

    def _score(self, name: str) -> str:
        errors = self.shown.standard_errors
        return estimate_text(self.shown.scores[name], errors["scores"][name] if errors else 0)

    def _summary(self) -> str:
        if len(self.shown.history) > 1:
            (best, several), last = self._best(self.shown.history[-1]), self.shown.history[-1]
            text = (
                f"After {counted(len(self.shown.history) - 1, 'generation')} {best} "
                f"{'each hold' if several else 'leads with'} {last.max() / last.sum():.1%}."
            )
            gone = [
                self.shown.names[k]
                for k in np.flatnonzero((self.shown.history[0] > 0) & (last == 0))
            ]
            if len(gone) > _MAX_NAMED + 1:
                gone = [f"{len(gone)} kinds"]
            return text + f" Died out: {listed(gone)}." * bool(gone)
        if self.shown.defections is None:
            return (
                "No generation was finished." if self.shown.stopped else "There is nobody to meet."
            )
        top = self._score(self.shown.names[np.nanargmax(self.shown.means)])
        return (
            f"The best score is {top} per round and partner, by {self._best(self.shown.means)[0]}."
        )

    def _setting(self) -> str:
        terms = self.shown.terms
        length = counted(terms.rounds, "round")
        text = f"Every pair of members plays for {length}: {self.shown.settings['game']}."
        if faults := list(self._faults()):
            text += f" There is {listed(faults)}."
        if mistake := terms.mistake:
            text += (
                f" In round {mistake.round:,} one {mistake.actor} makes the wrong move towards "
                f"{'another' if mistake.actor == mistake.target else 'one'} {mistake.target}."
            )
        if len(self.shown.history) > 1:
            text += " Scores and defections are those of generation 0."
        return text

    def _faults(self) -> Iterator[str]:
        terms = self.shown.terms
        for text, shown in (
            (f"noise {terms.noise:g}", terms.noise),
            (f"a chance of {terms.observation:g} of seeing others' moves", terms.observation < 1),
            ("a network that limits sight", terms.network is not None),
            (f"channel noise {terms.channel_noise:g}", terms.channel_noise),
            (f"mutation {self.shown.settings['mutation']:g}", self.shown.settings["mutation"]),
        ):
            if shown:
                yield text

    def _table(self) -> Table:
        last, errors = len(self.shown.history) - 1, self.shown.standard_errors
        later = sorted({min(1, last), last // 10, last} - {0})
        rows = []
        for name, (start, *counts) in self.shown.counts.items():
            score = "" if math.isnan(self.shown.scores[name]) else self._score(name)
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
        for name, own in groupby(self.shown.camps, lambda camps: camps.kind):
            sizes = list(own)
            if (number := sum(camps.number for camps in sizes)) > 1:
                texts = [_camp_text(camps) for camps in sizes]
                texts[_MAX_CAMPS:] = ["…"] * (len(texts) > _MAX_CAMPS)
                rows.append([name, _members(number), ", ".join(texts)])
        run = " of the first run" * (self.shown.samples > 1)
        if not rows:
            return Text(f"In the last round{run} no kind is split into camps.")
        note = (
            "A camp is a set of members who are linked by mutual cooperation in the last "
            f"round{run}. The other kinds have not split."
        )
        return Table("Camps", ["Kind", "Camps", "Sizes"], rows, note=note)


class DefectionsView(View[Defections]):
    def content(self) -> Mapping[str, Any]:
        return {
            "groups": self.shown.groups,
            "overall": self.shown.overall,
            "last_rounds": self.shown.edges[1:],
            "by_period": self.shown.shares.transpose(1, 2, 0),
        }

    @cached_property
    def _pairs(self) -> list[list[int]]:
        """Those with any defection, or the most frequent of them, in the groups' order."""
        pairs = np.argwhere(self.shown.overall > 0)
        kept = np.argsort(-self.shown.overall[self.shown.overall > 0], kind="stable")[:_MAX_ROWS]
        return pairs[np.sort(kept)].tolist()

    def _omitted(self) -> str:
        more = np.count_nonzero(self.shown.overall > 0) - len(self._pairs)
        return f"The JSON has {more:,} more pairs, which defect no more often." if more else ""

    def block(self) -> Block:
        if not self._pairs:
            return Text("Nobody defects.")
        rows = [
            [
                self.shown.groups[g],
                self.shown.groups[h],
                _percent(self.shown.overall[g, h]),
                self._when(g, h),
            ]
            for g, h in self._pairs
        ]
        columns = ["Who", "On whom", "Moves", "When"]
        return Table("Defections", columns, rows, label_columns=2, note=self._omitted())

    def _when(self, actor: int, target: int) -> str:
        shares = self.shown.shares[:, actor, target]
        if (shares == 1).all():
            return "always"
        if not np.isin(shares, (0, 1)).all():
            return f"{_percent(shares[0])} at first, {_percent(shares[-1])} at the end"
        changes = self.shown.edges[np.flatnonzero(np.diff(shares, prepend=0, append=0))].tolist()
        spans = [
            str(stop) if stop == start + 1 else f"{start + 1}-{stop}"
            for start, stop in zip(changes[::2], changes[1::2], strict=True)
        ]
        if len(spans) > _MAX_SPANS:
            spans[_MAX_SPANS - 1 : -1] = ["…"]
        return f"round{'s' * (changes[-1] - changes[0] > 1)} {', '.join(spans)}"

    def figures(self) -> list[Figure]:
        heat = HeatMap(
            name="defections",
            title="Who defects on whom",
            caption="The share of each row's moves towards each column that are defections.",
            rows=self.shown.groups,
            columns=self.shown.groups,
            values=self.shown.overall,
            measure="Share of the row's moves that defect",
            scale=(0, 1),
        )
        if not self._pairs:
            return [heat]
        timeline = Timeline(
            name="rounds",
            title="When they defect",
            caption=f"Darker is a larger share of defections. {self._omitted()}".rstrip(),
            pairs=[(self.shown.groups[g], self.shown.groups[h]) for g, h in self._pairs],
            edges=self.shown.edges.tolist(),
            shares=[self.shown.shares[:, g, h].tolist() for g, h in self._pairs],
        )
        return [timeline, heat]


def _members(count: float) -> str:
    return f"{count:,.1f}".removesuffix(".0")


def _camp_text(camps: Camps) -> str:
    size = _members(camps.size) + f" ({listed(camps.roles)})" * bool(camps.roles)
    return size if camps.number == 1 else f"{_members(camps.number)} of {size}"


def _percent(share: float) -> str:
    """Never 100% for less than all."""
    return ">99.9%" if 0.999 < share < 1 else f"{100 * share:.3g}%"
