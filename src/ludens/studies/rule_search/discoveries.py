"""What `search` returns."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ludens.repeated.conditions import Conditions
from ludens.results import Block, Figure, Result, Table, Text
from ludens.results.charts.stacks import Stack, StackChart
from ludens.results.values import counted, listed, number_text
from ludens.strategies.rules import Rule

INVADE, PROTECT = "invade", "protect"
NEWCOMERS = "newcomers"


class Coverage(NamedTuple):
    """What was tried.

    Attributes:
        size: Every rule up to this size, but only one of those that agree on all the probes.
        enumerated, extended: The numbers of rules tried in order of size, and as variations.
        skipped: How many of those were too costly to follow, and so have no value.
    """

    size: int = 0
    enumerated: int = 0
    extended: int = 0
    skipped: int = 0


@dataclass(frozen=True)
class Discovery:
    """A rule and its value. The rest is empty if the search was stopped before the recheck.

    Attributes:
        counts: Each kind's numbers, generation 0 first. The newcomers are the last kind.
        defections: The share of the rule's moves towards each kind in generation 0 that are D.
        plays_like: The shipped rules whose moves in generation 0 would be nearest, if near at all.
    """

    rule: Rule
    size: int
    value: float
    counts: Mapping[str, Sequence[float]] = field(default_factory=dict)
    defections: Mapping[str, float] = field(default_factory=dict)
    plays_like: tuple[str, ...] = ()

    @property
    def text(self) -> str:
        return self.rule.text

    @property
    def final(self) -> dict[str, float]:
        return {name: counts[-1] for name, counts in self.counts.items()}

    def content(self) -> dict[str, Any]:
        return {**vars(self), "rule": self.text, "rechecked": bool(self.counts)}


@dataclass(frozen=True, kw_only=True)
class Search(Result):
    """The best rules that were found, best first.

    Attributes:
        unprotected: The value that the cooperators have with no newcomers.
        shipped: The shipped rules' values, for comparison. The search itself does not use them.
    """

    goal: str
    conditions: Conditions
    residents: Mapping[str, float]
    group: float | None = None
    cooperators: Sequence[str] = ()
    rules: Sequence[Discovery] = ()
    coverage: Coverage = field(default_factory=Coverage)
    unprotected: float | None = None
    shipped: Mapping[str, float] = field(default_factory=dict)

    @property
    def best(self) -> Discovery | None:
        return self.rules[0] if self.rules else None

    def content(self) -> Mapping[str, Any]:
        keys = "goal", "residents", "group", "cooperators", "unprotected", "shipped"
        return {
            **{key: getattr(self, key) for key in keys},
            "cooperative_actions": self.conditions.cooperative_actions,
            "rules": [own.content() for own in self.rules],
            "coverage": self.coverage._asdict(),
        }

    def heading(self) -> str:
        whom = listed(self.cooperators) or "the society"
        return f"Rules that {self.goal} {whom}"

    def describe(self) -> Sequence[Block]:
        blocks = list(self._findings(self.best)) if self.best else []
        blocks += self.conditions.naming()
        if self.stopped:
            rest = "These are the best so far" if self.rules else "No rule had been tried"
            if not all(own.counts for own in self.rules):
                rest += ", and those marked * have not been rechecked"
            blocks.append(Text(f"Stopped early ({self.stopped}). {rest}.", "warning"))
        return blocks

    def _findings(self, best: Discovery) -> Iterator[Block]:
        whose = "cooperators" if self.goal == PROTECT else NEWCOMERS
        yield Text(f"The best rule found defects when: {best.text}", "lead")
        yield Text(
            f"A group of {number_text(float(self.group or 0))} joins. A rule's value is the mean "
            f"number of {whose} over {counted(self.settings['generations'], 'generation')}, as a "
            f"multiple of their number at the start.{self._yardsticks()}"
        )

        def value(own: Discovery) -> str:
            return f"{own.value:#.4g}" + "*" * (not own.counts)

        rows = [
            [own.text, ", ".join(own.plays_like), str(own.size), value(own)] for own in self.rules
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
        size, enumerated, extended, skipped = self.coverage
        sentences = [
            f"Tried {counted(enumerated, 'rule')} in order of size, which covers every rule up to "
            f"size {size}, taking those that agree on all the probe histories as one."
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
            "" if self.unprotected is None else f" With no newcomers it is {self.unprotected:#.4g}."
        )
        if valued := {name: v for name, v in self.shipped.items() if not math.isnan(v)}:
            top = max(valued.values())
            names = [name for name, value in valued.items() if math.isclose(value, top)]
            text += f" The best that a shipped rule reaches is {top:#.4g} ({listed(names)})."
        return text

    def figures(self) -> Sequence[Figure]:
        if not (self.best and self.best.counts):
            return ()
        counts = self.best.counts
        return [
            StackChart(
                name="counts",
                title="The society with the best rule",
                caption=f"The newcomers defect when: {self.best.text}",
                generations=range(self.settings["generations"] + 1),
                panels=[Stack("", list(counts), list(counts.values()))],
            )
        ]
