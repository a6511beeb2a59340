"""Every pair of norm and action rule, tried as Ohtsuki and Iwasa (2004) tried them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

from ludens.catalog.norms import names_of
from ludens.evolution.reputation.model import Donations
from ludens.evolution.reputation.resident import Resident
from ludens.evolution.stages import Stage
from ludens.results import Result
from ludens.runtime.budget import current_budget
from ludens.strategies.norms import ACTION_RULES, ASSESSMENTS, Norm

PAIRS = len(ASSESSMENTS) * len(ACTION_RULES)


class Pair(NamedTuple):
    """A population that all follow one norm and action rule, with public labels.

    Attributes:
        margin: A resident's payoff less that of the best rare mutant with another action rule.
    """

    norm: Norm
    good: float
    cooperation: float
    margin: float

    @property
    def name(self) -> str:
        """Its first name in the catalogue, or else its letters. `society` takes either."""
        return (*names_of(self.norm.text), self.norm.text)[0]


@dataclass(frozen=True, kw_only=True)
class NormSearch(Result):
    """The pairs that keep up cooperation.

    Attributes:
        least: The rate of help that a pair must exceed.
        tried, mostly_good: How many pairs were tried, and how many leave most members good. This
            keeps one of each two twins that differ only in swapping the words good and bad.
        helpful: Those of them whose rate of help is high enough.
        norms: Those of them that no mutant can invade, each with its `name`, `norm`, `good`,
            `cooperation` and `margin`.
    """

    donations: Donations
    least: float
    tried: int = 0
    mostly_good: int = 0
    helpful: Sequence[Pair] = ()

    @property
    def norms(self) -> list[Pair]:
        """The helpful pairs in which every mutant does worse, those with names first."""
        stable = [pair for pair in self.helpful if pair.margin > 0]
        return sorted(stable, key=lambda pair: (not names_of(pair.norm.text), pair.name))


def tried_pairs(donations: Donations, least: float) -> Iterator[Stage]:
    """The search so far, after each norm."""
    mostly_good, helpful = 0, []
    for tried, (assessment, action) in enumerate(product(ASSESSMENTS, ACTION_RULES), 1):
        current_budget().check()
        resident = Resident(norm := Norm(assessment, action), donations)
        if resident.good > 0.5:
            mostly_good += 1
            if resident.cooperation > least:
                margin = min(resident.advantages.values())
                helpful.append(Pair(norm, resident.good, resident.cooperation, margin))
        if action == ACTION_RULES[-1]:
            yield {"tried": tried, "mostly_good": mostly_good, "helpful": tuple(helpful)}
