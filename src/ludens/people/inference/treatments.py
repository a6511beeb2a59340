"""Dividing subjects into treatments, and testing by permutation whether those differ.

Where there are under 1,000 ways to deal the units, all are tried.

``python -m benchmarks.placebos`` deals a meaningless label in real logs, and tests it at 5% with 99
permutations. The stag hunts are those of Brocas and Carrillo (2025), and the dilemmas are the first
ten supergames of Dal Bó and Fréchette (2011). Pairs are dealt in the first supergame. For the same
people in both arms, half the sessions have their odd supergames in the first arm, and half their
even ones. The manual summarises these percentages of rejections, in 300 placebos:

                                                  Subjects as units   Default units
    Stag hunt, pairs dealt                        13.3 ± 2.0          4.3 ± 1.2
    The same with a quarter in one arm            19.0 ± 2.3          3.7 ± 1.1
    The same, with only moves to show who met     13.3 ± 2.0          5.7 ± 1.3
    Stag hunt, 27 sessions dealt                  42.7 ± 2.9          4.3 ± 1.2
    Stag hunt, 8 sessions dealt                   39.3 ± 2.8          3.0 ± 1.0
    Stag hunt, the same people in both arms        4.7 ± 1.2          0.7 ± 0.5
    Dilemma, 18 sessions dealt                    17.0 ± 2.2          7.3 ± 1.5
    Dilemma, the same people in both arms          0.0                5.7 ± 1.3

Real differences are found this often, in 100 draws of sessions:

    Stag hunt, 5 sessions each of children and of students   100      100
    Stag hunt, first and second supergames in 12 sessions     90 ± 3   89 ± 3
    Dilemma, 6 sessions at each chance of going on            43 ± 5    8 ± 3

`score_test` rejected 13 of 300 placebos, when 27 sessions of the stag hunt were dealt.
"""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from ludens.formats.lab_logs import Decisions, names_in
from ludens.formats.lab_logs.units import Units
from ludens.games.numbers import Floats
from ludens.people.inference.sandwich import unit_totals
from ludens.runtime.budget import current_budget
from ludens.runtime.errors import InputError
from ludens.runtime.limits.people import MAX_GROUPS
from ludens.runtime.names import choose, column_name
from ludens.runtime.streams import stream

_TIE = 1e-3
# Up to this many deals are all tried, in place of a sample of them.
_FEW_DEALS = 1_000
_NO_EFFECT = 1e-9


@dataclass(frozen=True)
class Comparison:
    """A test of whether groups have the same parameters.

    Attributes:
        statistic: Twice the log likelihood that is gained by fitting the groups apart. For a
            learner it is the score statistic, which approximates that.
        p_value: How often units that are dealt to the groups at random gain as much, or None if
            there is just one way to deal them.
        least_p_value: The least that any choices could have given with these units and samples.
        unit: What is dealt, such as ``"session"``. Of the `units`, `paired` are in several groups.
        exact: Whether the samples are all the ways to deal.
        p_values: For a learner, the p of each parameter on its own.
    """

    groups: Sequence[str]
    statistic: float
    p_value: float | None
    samples: int
    least_p_value: float
    unit: str
    units: int
    paired: int
    exact: bool
    p_values: Mapping[str, float | None] = field(default_factory=dict)


def members_of(decisions: Decisions, by: Any) -> dict[str, Any]:
    """The subjects of each group."""
    if not (by := [column_name(column) for column in names_in(by)]):
        return {"all": np.arange(len(decisions.subjects))}
    by = [choose("column", column, decisions.frame.columns) for column in by]
    firsts = decisions.subject.searchsorted(np.arange(len(decisions.subjects), dtype=np.int32))
    rows = decisions.frame.select(*dict.fromkeys(by))
    people = rows[firsts]
    if not rows.equals(people[decisions.subject]):
        raise InputError("A subject is in several groups. Give `by` to read_decisions as well.")
    MAX_GROUPS.require(people.n_unique())
    groups = people.with_row_index("#person").group_by(people.columns).agg("#person")
    return {
        "/".join(value or "(blank)" for value in values): np.array(subjects)
        for *values, subjects in groups.sort(people.columns).iter_rows()
    }


def compared_in(compare: Any, groups: list[str], samples: int) -> list[str]:
    """The groups that the option `compare` names."""
    if not compare:
        return []
    if compare is not True and compare != "all":
        named = (choose("group", n, groups) for n in names_in(compare))
        groups = [*dict.fromkeys(named)]
    if len(groups) < 2 or not samples:
        raise InputError("A comparison needs samples, and at least two of the groups of --by.")
    return groups


class Dealer:
    """Deals the groups afresh to parts, a part being those of a unit's subjects in one group.

    Units with equally many parts trade their groups, and each shuffles them among its own parts.
    So units in one group each get a permutation test, and units in two get a paired one.

    Attributes:
        parts: Each subject's part.
        groups: Each part's real group.
    """

    def __init__(self, units: Units, members: Mapping[str, Any]) -> None:
        """`units` are those of all the groups' members, one group after another."""
        self._units, self._names = units, list(members)
        groups = np.repeat(np.arange(len(members)), list(map(len, members.values())))
        (owners, self.groups), self.parts = np.unique(
            [units.numbers, groups], axis=1, return_inverse=True
        )
        widths = np.bincount(owners)
        self.paired = int((widths > 1).sum())
        self._tables = [
            np.flatnonzero(widths[owners] == width).reshape(-1, width)
            for width in np.unique(widths)
        ]

    def concluded(self, statistic: float, observed: float, found: Floats) -> Comparison:
        """The test, from the gain of the real deal and those of the deals that were tried."""
        # The real deal counts as one of the deals, and is already the first of a full list.
        reached = np.append(found[bool(self.every_deal) :], observed) >= observed - _TIE
        return Comparison(
            groups=self._names,
            statistic=statistic,
            p_value=float(reached.mean()) if len(reached) > 1 else None,
            samples=len(found),
            least_p_value=1 / len(reached),
            unit=self._units.name,
            units=len(self._units),
            paired=self.paired,
            exact=bool(self.every_deal),
        )

    def deal(self, generator: np.random.Generator) -> Any:
        dealt = np.empty_like(self.groups)
        for table in self._tables:
            dealt[table] = generator.permuted(generator.permutation(self.groups[table]), axis=1)
        return dealt

    @cached_property
    def every_deal(self) -> list[Any] | None:
        """The deals that differ in more than the groups' names, unless there are too many."""
        logarithm = 0.0
        for table in self._tables:
            alike = Counter(map(bytes, self.groups[table])).values()
            logarithm += math.lgamma(len(table) + 1) - sum(math.lgamma(n + 1) for n in alike)
            logarithm += len(table) * math.lgamma(table.shape[1] + 1)
        if logarithm > math.log(_FEW_DEALS):
            return None
        generator, seen = stream(0, "deals"), dict[bytes, Any]()
        while len(seen) < round(math.exp(logarithm)):
            seen.setdefault(bytes(dealt := self.deal(generator)), dealt)
        distinct: dict[bytes, Any] = {}
        for dealt in self.groups, *seen.values():
            distinct.setdefault(bytes(np.unique(dealt, return_index=True)[1][dealt]), dealt)
        return list(distinct.values())


def score_test(
    members: Mapping[str, Any],
    units: Units,
    slopes: Mapping[str, Floats],
    makers: Any,
    samples: int,
    seed: int,
) -> Comparison:
    """Rao's test of whether the groups pull the pooled estimates different ways.

    It needs no fit for each deal. Its p comes from the deals, so it holds if the model is wrong.

    Args:
        slopes: By parameter, the slope of each decision's log likelihood at the pooled estimates.
        makers: Each decision's subject, as a place among all the members.
    """
    dealer, generator = Dealer(units, members), stream(seed, "permutations")
    # At the end of a parameter's range its slopes do not add up to zero.
    scaled = {n: (s - s.mean()) / s.std() for n, s in slopes.items() if s.std() > _NO_EFFECT}
    scores = np.reshape(list(scaled.values()), (len(scaled), len(makers)))
    covariance = np.linalg.pinv(scores @ scores.T, rtol=1e-8, hermitian=True)
    parts = dealer.parts[makers]
    shares = np.bincount(parts) / len(parts)
    totals = unit_totals(scores, parts).reshape(len(scaled), len(shares))

    def gains(deal: Any) -> Floats:
        """The statistic for all the parameters together, and then for each."""
        current_budget().check()
        inside = np.equal.outer(deal, range(len(members)))
        pulls = totals @ inside / np.sqrt(shares @ inside)
        steps = covariance @ pulls
        return np.r_[(pulls * steps).sum(), (steps**2).sum(axis=1) / covariance.diagonal()]

    deals = dealer.every_deal or (dealer.deal(generator) for _ in range(samples))
    found = np.array(list(map(gains, deals)))
    whole, *each = (
        dealer.concluded(own, own, found[:, k])
        for k, own in enumerate(gains(dealer.groups).tolist())
    )
    return replace(
        whole, p_values={name: own.p_value for name, own in zip(scaled, each, strict=True)}
    )
