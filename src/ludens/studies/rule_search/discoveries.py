"""What `search` returns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ludens.repeated.conditions import Conditions
from ludens.results import Result
from ludens.strategies.rules import Rule

INVADE, PROTECT, NORMS = "invade", "protect", "norms"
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
        plays_like: The built-in rules that behave most like it in generation 0, if they differ from
            it in at most 5% of the rounds towards each kind.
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


@dataclass(frozen=True, kw_only=True)
class Search(Result):
    """The best rules that were found, best first.

    A time limit gives the best rules so far, and keeps up to a quarter of the time to recheck them
    with the engine of `society`.

    Attributes:
        rules: The top values, and each lower one whose rule is shorter than all better ones. Of
            rules with the same value it has the shortest. In the JSON each has its ``rule``,
            ``size``, ``value``, ``counts``, ``defections``, ``plays_like`` and ``rechecked``.
        coverage: What was tried, and how many rules were skipped as too costly.
        unprotected: The value that the cooperators have with no newcomers.
        shipped: The built-in rules' values, for comparison. The search itself does not use them.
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
