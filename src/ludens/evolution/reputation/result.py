"""What `society` returns for norms."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ludens.evolution.counts import Counts
from ludens.evolution.reputation.model import Donations, Outcome
from ludens.games.numbers import Floats, Integers
from ludens.results.values import counted
from ludens.strategies.norms import Norm


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Reputations(Counts):
    """Labels and help in generation 0, and the counts after it. Sampled numbers are means of runs.

    Attributes:
        labels: ``"public"`` or ``"private"``.
        cooperation: The rate of help.
        good: The share of labels that are good.
        scores: Each kind's mean payoff from one turn as a donor and one as a recipient.
        opinions, helping: ``[judge][judged]``, the share of labels that are good, and
            ``[donor][recipient]``, the rate of help, by kind.
        margin: With public labels, the mean member's payoff less that of the `best_mutants`. In a
            mixture, a mutant may hold any of the norms, but is not of a kind that is already there.
        outcome: None if the work was stopped before there was one.
        errors, history_errors, course_errors: Standard errors, if there are several samples.
            `standard_errors` has them by name.
        rates: The rate of help in each generation that was played, which the last is not. In the
            JSON it is ``cooperation_by_generation``.
        advantages: In public, how much more the mean member earns than each rare mutant.
        ends, course: In private, the last round of each period and the rate of help in it.
        pictures: In private, the labels of the first run after some rounds, as in `Course`.
    """

    labels: str
    norms: Mapping[str, Norm]
    donations: Donations
    outcome: Outcome | None = None
    samples: int = 1
    errors: Outcome | None = None
    history_errors: Floats | None = None
    rates: Sequence[float] = ()
    advantages: Mapping[Norm, float] = field(default_factory=dict)
    ends: Integers | None = None
    course: Floats | None = None
    course_errors: Floats | None = None
    pictures: Mapping[int, Integers] = field(default_factory=dict)

    @property
    def cooperation(self) -> float:
        """The share of donors' turns in which help is given."""
        return self._named(self.outcome).get("cooperation", math.nan)

    @property
    def good(self) -> float:
        """The share of labels that are good."""
        return self._named(self.outcome).get("good", math.nan)

    @property
    def scores(self) -> dict[str, float]:
        """Each kind's payoff from one turn as a donor and one as a recipient."""
        return self._named(self.outcome).get("scores", dict.fromkeys(self.names, math.nan))

    @property
    def helping(self) -> dict[str, dict[str, float]]:
        """``helping[donor][recipient]``: how often one kind helps another."""
        return self._named(self.outcome).get("helping", {})

    @property
    def opinions(self) -> dict[str, dict[str, float]]:
        """``opinions[judge][judged]``: the share of one kind that another holds to be good."""
        return self._named(self.outcome).get("opinions", {})

    @property
    def margin(self) -> float | None:
        """In public, the mean member's payoff less that of the best rare mutant."""
        return min(self.advantages.values(), default=None)

    @property
    def best_mutants(self) -> list[Norm]:
        """The rare mutants that earn the most."""
        margin = self.margin or 0
        return [norm for norm, own in self.advantages.items() if math.isclose(own, margin)]

    @property
    def standard_errors(self) -> dict[str, Any] | None:
        """Those of each sampled figure, under its name, if there are several samples."""
        if self.errors is None or self.history_errors is None:
            return None
        return self._named(self.errors) | {"counts": self._by_name(self.history_errors)}

    def _named(self, outcome: Outcome | None) -> dict[str, Any]:
        if outcome is None:
            return {}
        return {
            "scores": self._by_name(outcome.scores),
            "cooperation": float(outcome.cooperation),
            "good": float(outcome.good),
            "helping": dict(zip(self.names, map(self._by_name, outcome.helping), strict=True)),
            "opinions": dict(zip(self.names, map(self._by_name, outcome.opinions), strict=True)),
        }

    def __repr__(self) -> str:
        return f"<{self.heading()}, {counted(len(self.history) - 1, 'generation')}>"
