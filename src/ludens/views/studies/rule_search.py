"""The rules or norms that a search found."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ludens.catalog.norms import LEADING_EIGHT, names_of
from ludens.results import Block, Figure, Table, Text
from ludens.results.charts import RankingChart, Stack, StackChart
from ludens.results.values import counted, listed, number_text
from ludens.studies.rule_search.discoveries import NEWCOMERS, NORMS, PROTECT, Discovery, Search
from ludens.studies.rule_search.norms import PAIRS, NormSearch
from ludens.views import View
from ludens.views.evolution.reputation import terms_text
from ludens.views.repeated.conditions import naming
from ludens.views.sentences import stop_warning

_MAX_DRAWN = 24


class SearchView(View[Search]):
    def content(self) -> Mapping[str, Any]:
        keys = "goal", "residents", "group", "cooperators", "unprotected", "shipped"
        return {
            **{key: getattr(self.shown, key) for key in keys},
            "cooperative_actions": self.shown.conditions.cooperative_actions,
            "rules": [
                {**vars(own), "rule": own.text, "rechecked": bool(own.counts)}
                for own in self.shown.rules
            ],
            "coverage": self.shown.coverage._asdict(),
        }

    def heading(self) -> str:
        whom = listed(self.shown.cooperators) or "the society"
        return f"Rules that {self.shown.goal} {whom}"

    def describe(self) -> Sequence[Block]:
        blocks = list(self._findings(self.shown.best)) if self.shown.best else []
        blocks += naming(self.shown.conditions)
        if self.shown.stopped:
            rest = "These are the best so far" if self.shown.rules else "No rule had been tried"
            if not all(own.counts for own in self.shown.rules):
                rest += ", and those marked * have not been rechecked"
            blocks += stop_warning(self.shown, f"{rest}.")
        return blocks

    def _findings(self, best: Discovery) -> Iterator[Block]:
        whose = "cooperators" if self.shown.goal == PROTECT else NEWCOMERS
        group = number_text(float(self.shown.group or 0))
        generations = counted(self.shown.settings["generations"], "generation")
        yield Text(f"The best rule found defects when: {best.text}", "lead")
        yield Text(
            f"A group of {group} joins. A rule's value is the mean "
            f"number of {whose} over {generations}, as a "
            f"multiple of their number at the start.{self._yardsticks()}"
        )

        def value(own: Discovery) -> str:
            return f"{own.value:#.4g}" + "*" * (not own.counts)

        rows = [
            [own.text, ", ".join(own.plays_like), str(own.size), value(own)]
            for own in self.shown.rules
        ]
        yield Table(
            "The best rules, and the best shorter ones",
            ["Defects when", "Plays here like", "Size", "Value"],
            rows,
            label_columns=2,
        )
        if best.counts:
            yield Table(
                "With the best rule",
                ["Kind", "At the start", "At the end", "Defected on by newcomers"],
                [
                    [name, f"{own[0]:,.1f}", f"{own[-1]:,.1f}", f"{best.defections[name]:.1%}"]
                    for name, own in best.counts.items()
                ],
                note="Defections are shares of the moves in generation 0.",
            )
        size, enumerated, extended, skipped = self.shown.coverage
        sentences = [
            f"Tried {counted(enumerated, 'rule')} in order of size, which covers every rule up to "
            f"size {size}. Rules that agree on a fixed set of random histories count as one."
        ]
        if extended:
            sentences.append(f"Then tried {counted(extended, 'variation')} of the best.")
        if skipped:
            sentences.append(
                f"Of all these, {skipped:,} were too costly to follow and have no value."
            )
        yield Text(" ".join([*sentences, f"Some rule above size {size} may do better."]), "note")

    def _yardsticks(self) -> str:
        text = (
            ""
            if self.shown.unprotected is None
            else f" With no newcomers it is {self.shown.unprotected:#.4g}."
        )
        if valued := {name: v for name, v in self.shown.shipped.items() if not math.isnan(v)}:
            top = max(valued.values())
            names = [name for name, value in valued.items() if math.isclose(value, top)]
            text += f" The best that a built-in rule reaches is {top:#.4g} ({listed(names)})."
        return text

    def figures(self) -> Sequence[Figure]:
        if not (self.shown.best and self.shown.best.counts):
            return ()
        counts = self.shown.best.counts
        return [
            StackChart(
                name="counts",
                title="The society with the best rule",
                caption=f"The newcomers defect when: {self.shown.best.text}",
                generations=range(self.shown.settings["generations"] + 1),
                panels=[Stack("", list(counts), list(counts.values()))],
            )
        ]


class NormSearchView(View[NormSearch]):
    def content(self) -> Mapping[str, Any]:
        found = self.shown
        return {
            "goal": NORMS,
            "norms": [
                {"name": pair.name, **pair._asdict(), "norm": pair.norm.text}
                for pair in found.norms
            ],
            "complete": found.tried == PAIRS,
            "coverage": {
                "tried": found.tried,
                "mostly_good": found.mostly_good,
                "helpful": len(found.helpful),
                "stable": len(found.norms),
            },
        }

    def heading(self) -> str:
        return "Norms that keep up cooperation"

    def describe(self) -> Sequence[Block]:
        found = self.shown
        blocks: list[Block] = [
            Text(self._summary(), "lead"),
            Text(
                f"In {found.mostly_good:,} pairs most members are good. In {len(found.helpful):,} "
                f"of those the rate of help is above {found.least:g}, and in {len(found.norms):,} "
                "of those every rare mutant with another action rule earns less than a resident."
            ),
            Text(f"Labels are public. {terms_text(found.donations)}"),
            *stop_warning(found),
        ]
        rows = [
            [", ".join(names_of(norm.text)), norm.text, *(f"{own:.6g}" for own in figures)]
            for norm, *figures in found.norms
        ]
        columns = ["Name", "Norm/action", "Good", "Help", "Margin"]
        note = "The margin is a resident's payoff less that of the best rare mutant."
        return [*blocks, Table("Stable pairs", columns, rows, 2, note)] if rows else blocks

    def _summary(self) -> str:
        found = {pair.name for pair in self.shown.norms}
        text = (
            f"Of {self.shown.tried:,} pairs of norm and action rule, {len(found) or 'none'} "
            f"{'is' if len(found) < 2 else 'are'} cooperative and stable"
        )
        leading = found & set(LEADING_EIGHT)
        if len(leading) == len(LEADING_EIGHT):
            others = len(found - leading)
            return f"{text}: the leading eight{f' and {others} more' * bool(others)}."
        return (
            f"{text}, with {len(leading) or 'none'} of the leading eight." if found else f"{text}."
        )

    def figures(self) -> Sequence[Figure]:
        if not (best := sorted(self.shown.norms, key=lambda pair: -pair.margin)[:_MAX_DRAWN]):
            return ()
        return [
            RankingChart(
                name="margins",
                title="The most stable pairs",
                measure="Margin over the best rare mutant",
                labels=[pair.name for pair in best],
                values=[pair.margin for pair in best],
                margins=[0] * len(best),
            )
        ]
