"""Players who all move at once and are too many for a table, with payoffs from their rules.

A player meets *classes* of others, whose members all do the same. If the ways in which a role's
members can divide are few, they are all weighed exactly. Otherwise a fixed sample is played out, in
which each role's members form at most ten classes.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from math import prod

import numpy as np

from ludens.games.counts import count_vectors, log_arrangements, ways
from ludens.games.numbers import Floats, Integers
from ludens.people.first_play.default.situations import Outcomes, Runs, Situation
from ludens.runtime.budget import current_budget
from ludens.runtime.limits.first_play import MAX_PREDICTED_OPTIONS, MAX_PREDICTED_ROLES
from ludens.runtime.streams import stream

_MAX_EXACT_OUTCOMES = 200_000
_MAX_CLASSES = 10
_SAMPLED_PAYOFFS = 250_000
_SAMPLES = (24, 600)
_MAX_AGREED = 101
_NEGLIGIBLE = 1e-200

# A number of players and their option, as arrays that broadcast to ``[own option, case]``.
Class = tuple[Floats, Integers]
# ``[own option, case]``: a member's payoff, the mean of the others', and the least of all.
Paid = tuple[Floats, Floats, Floats]
# From each role's classes to what a member of each is paid.
Pay = Callable[[Sequence[Sequence[Class]]], Sequence[Sequence[Floats]]]


@dataclass(frozen=True)
class Role:
    """Like players. An *option* is a type and an action, numbered type by type.

    Attributes:
        size: How many they are.
        types: The chance of each type, drawn for each member independently.
    """

    size: float
    actions: int
    types: Sequence[float] = (1.0,)

    @property
    def options(self) -> int:
        return self.actions * len(self.types)


class Crowd(Situation):
    """With `is_continuum`, sizes are amounts of traffic and no one player adds to them."""

    def __init__(self, roles: Sequence[Role], pay: Pay, *, is_continuum: bool = False) -> None:
        MAX_PREDICTED_ROLES.require(len(roles))
        MAX_PREDICTED_OPTIONS.require(sum(role.options for role in roles))
        self._roles, self._pay, self._is_continuum = roles, pay, is_continuum
        self.players = 10**6 if is_continuum else int(sum(role.size for role in roles))
        self.decisions = Runs(np.array([role.actions for role in roles for _ in role.types]))
        self._by_role = Runs(np.array([role.options for role in roles]))
        self._priors = self.decisions.spread(np.concatenate([role.types for role in roles]))

    def against(self, profile: Floats) -> Outcomes:
        chances = self._by_role.split(profile * self._priors)
        parts = []
        for role in range(len(self._roles)):
            current_budget().check()
            if self._listed:
                vectors, paid = self._listed[role]
                logs = (
                    log_arrangements(k) + k @ np.log(p)
                    for k, p in zip(vectors, chances, strict=True)
                )
                weights = np.exp(reduce(np.add.outer, logs)).ravel()
            else:
                classes, weights = (self._flows if self._is_continuum else self._sampled)(
                    role, chances
                )
                paid = self._paid(role, classes, len(weights))
            parts.append((np.broadcast_to(weights, paid[0].shape), *paid))
        sizes = self._by_role.spread(np.array([own.shape[1] for own, *_ in parts]))
        return Outcomes(
            Runs(sizes), *(np.concatenate(own, None) for own in zip(*parts, strict=True))
        )

    def table(self) -> Floats | None:
        if self.players != 2 or any(len(role.types) > 1 for role in self._roles):
            return None
        # The cases are in the order of the count vectors, which is that of the actions reversed.
        return np.array(self._listed[0][1][:2])[:, :, ::-1] if self._listed else None

    def _met_by(self, role: int) -> list[int]:
        return [int(own.size) - (other == role) for other, own in enumerate(self._roles)]

    @cached_property
    def _listed(self) -> list[tuple[list[Integers], Paid]]:
        """For each role the count vectors that it can meet, and the payoffs; none if too many."""
        options = [role.options for role in self._roles]
        met = [self._met_by(role) for role in range(len(options))]
        cases = [prod(map(ways, own, options)) for own in met]
        if self._is_continuum or sum(cases) * max(options) > _MAX_EXACT_OUTCOMES:
            return []
        found = []
        for role, own in enumerate(met):
            vectors, classes = list(map(count_vectors, own, options)), []
            places = np.unravel_index(np.arange(cases[role]), [len(each) for each in vectors])
            for count, each, at in zip(own, vectors, places, strict=True):
                taken = (each == 0).argsort(axis=1, kind="stable")[at, :count]
                classes.append([(each[at, option], option) for option in taken.T])
            found.append((vectors, self._paid(role, classes, cases[role])))
        return found

    def _sampled(self, role: int, chances: Sequence[Floats]) -> tuple[list[list[Class]], Floats]:
        """A Latin hypercube, and with no weight the cases in which all agree, for the extremes."""
        counts = [min(met, _MAX_CLASSES) for met in self._met_by(role)]
        work = int(self._by_role.sizes.sum()) * (sum(counts) + 1)
        samples = int(np.clip(_SAMPLED_PAYOFFS // work, *_SAMPLES))
        extremes = min(self._by_role.sizes.max(), _MAX_AGREED)
        random, classes = stream(0, "crowd"), []
        for met, count, own in zip(self._met_by(role), counts, chances, strict=True):
            strata = np.tile((np.arange(samples) + 0.5) / samples, (count, 1))
            drawn = own.cumsum()[:-1].searchsorted(random.permuted(strata, axis=1))
            agreed = np.linspace(0, len(own) - 1, extremes).round().astype(int)
            sizes = [np.array((met + k) // count) for k in range(count)]
            classes.append(
                [(size, np.append(row, agreed)) for size, row in zip(sizes, drawn, strict=True)]
            )
        return classes, np.append(np.ones(samples), np.full(extremes, _NEGLIGIBLE))

    def _flows(self, _: int, chances: Sequence[Floats]) -> tuple[list[list[Class]], Floats]:
        """The expected flows, and with no weight those in which all of a role take one option."""
        extremes, classes = np.arange(self._by_role.sizes.max()), []
        for role, own in zip(self._roles, chances, strict=True):
            shares = np.vstack([own, np.eye(len(own))[extremes % len(own)]])
            classes.append([(role.size * flow, np.array(k)) for k, flow in enumerate(shares.T)])
        return classes, np.append(1.0, np.full(len(extremes), _NEGLIGIBLE))

    def _paid(self, role: int, others: Sequence[list[Class]], cases: int) -> Paid:
        options = np.arange(self._roles[role].options)[:, None]
        me = np.array(1 - self._is_continuum), options
        classes = [[me] * (other == role) + own for other, own in enumerate(others)]
        paid = [list(own) for own in self._pay(classes)]
        total, count = np.zeros((len(options), cases)), np.zeros(cases)
        least = mine = np.broadcast_to(paid[role].pop(0), total.shape)
        for own, payoffs in zip(others, paid, strict=True):
            for (size, _), payoff in zip(own, payoffs, strict=True):
                # Where a class is empty its payoff means nothing.
                payoff = payoff if size.all() else np.where(size > 0, payoff, mine)
                total, count, least = total + size * payoff, count + size, np.minimum(least, payoff)
        return mine, total / count if np.any(count) else mine, least
