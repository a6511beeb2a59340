"""Fitting the default model: first its population to all choices, and then its network.

The population is first fitted with hopes and fears counted in full. The effects of groups and of
moving in turn are then fitted again with those discounted, which leaves two-player tables as they
were. The fit is seeded, but another linear algebra library may round to slightly different weights.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize

from ludens.games.numbers import Floats
from ludens.people.first_play.batches import Batch, logit
from ludens.people.first_play.default.features import FEATURES, MARGINS, features
from ludens.people.first_play.default.network import DAMPING, HEED, MAX_CORRECTED_ACTIONS, Network
from ludens.people.first_play.default.population import (
    REASONS,
    TYPES,
    Population,
    reason_table,
    relevance,
)
from ludens.people.first_play.default.reasons import CONTEXTS, TABLE_CONTEXTS, Reasons, reasons
from ludens.people.first_play.default.salience import SALIENT
from ludens.people.first_play.default.situations import Runs, Tables
from ludens.runtime.budget import current_budget
from ludens.runtime.streams import stream

_ITERATIONS = 150
# The standard deviations of normal priors: on the weights of reasons and of salience, and on the
# logarithms of shares and precisions. Contexts and types also share an effect on these two.
_REASON, _SALIENCE, _SHARE, _PRECISION, _SHARED = 2.0, 0.03, 0.7, 0.3, 0.5
# A reason keeps at least this share of its prior weight.
_KEPT = 0.4
_CUT = -len(SALIENT)
_GATES, _START_SPREAD = 8, 0.2
# How far the weights of larger tables may stray from the common ones, against the spread of those.
_LARGER = 0.7
WEIGHTS = 2 * MARGINS + (MARGINS + FEATURES + 1) * _GATES


@dataclass(frozen=True, eq=False)
class Choices:
    """Decisions at which people were seen, with all that the model needs of them.

    Attributes:
        sizes: With `context` and `is_small_table`, an entry for each decision.
        table: ``[move, reason]``.
        described: ``[move, feature]`` for the network, and zero unless it is a small table.
        counts: The weight of the choices of each move.
    """

    sizes: np.ndarray
    context: Floats
    is_small_table: np.ndarray
    table: Floats
    described: Floats
    counts: Floats

    @classmethod
    def of(cls, found: Reasons, counts: Floats) -> "Choices":
        sizes, blank = found.decisions.sizes, np.zeros((len(counts), FEATURES))
        return cls(sizes, found.context, sizes < 0, reason_table(found), blank, counts)

    @classmethod
    def in_tables(
        cls, batch: Batch, counts: Floats, salience: dict[str, Floats] | None = None
    ) -> "Choices":
        """``counts[game, action]`` in the batch's own role."""
        found = reasons(Tables(batch), salience)
        both = cls.of(found, np.resize(counts, found.decisions.sizes.sum()))
        own = both.part(np.arange(len(both.sizes)) < len(counts))
        if max(batch.mine.shape[1:]) > MAX_CORRECTED_ACTIONS:
            return own
        described = features(batch).reshape(-1, FEATURES)
        return replace(own, is_small_table=own.sizes > 0, described=described)

    @classmethod
    def joined(cls, parts: Sequence["Choices"]) -> "Choices":
        return cls(*map(np.concatenate, zip(*(vars(own).values() for own in parts), strict=True)))

    @property
    def decisions(self) -> Runs:
        return Runs(self.sizes)

    def part(self, kept: np.ndarray) -> "Choices":
        moves = kept.repeat(self.sizes)
        by_decision = (own[kept] for own in (self.sizes, self.context, self.is_small_table))
        return Choices(
            *by_decision, *(own[moves] for own in (self.table, self.described, self.counts))
        )

    def chances(self, people: Population) -> Floats:
        return people.chances(self.decisions, self.table, self.context)


class Posterior:
    """Minus the log posterior, of parameters measured from the prior in standard deviations.

    With `tables`, all that bears on a two-player table is held as it is in that population.
    """

    def __init__(self, data: Choices, tables: Population | None = None) -> None:
        self._data, self._moves, self._prior = data, Runs(data.sizes), Population.prior()
        self._relevance = relevance(self._moves, data.table)
        self._reasons, self._salience = np.hsplit(data.table, [_CUT])
        is_used = np.array([[name in own for own in TYPES.values()] for name in REASONS[:_CUT]])
        contexts = data.context.shape[1]
        blocks = {_SALIENCE: len(SALIENT), _SHARE: contexts, _PRECISION: contexts}
        own = np.vstack(
            [_REASON * is_used, *(np.full((n, len(TYPES)), s) for s, n in blocks.items())]
        )
        shared = np.repeat([0, _SHARED, 0, _SHARED], [len(is_used), *blocks.values()])
        self._spreads = np.column_stack([own, shared])
        # Level 0 has nothing but salience to go on, and so may heed it more than the others.
        self._spreads[len(is_used) : len(REASONS), 0] = _SHARED
        self._centre = np.vstack([self._prior.weights, np.zeros((2 * contexts, len(TYPES)))])
        if tables:
            self._hold(tables, contexts)
        self._free = self._spreads > 0
        # No type drops its own reasons, so that none turns perverse far from the data.
        floors = np.full(self._spreads.shape, -np.inf)
        floors[: len(is_used), :-1] = (_KEPT - 1) * self._prior.weights[:_CUT] / _REASON
        self.floors = floors[self._free]

    def _hold(self, tables: Population, contexts: int) -> None:
        rows = np.array([CONTEXTS.index(name) for name in TABLE_CONTEXTS])
        held = np.r_[: len(REASONS), len(REASONS) + rows, len(REASONS) + contexts + rows]
        self._centre[held] = np.vstack(
            [tables.weights, tables.shares[rows], tables.precisions[rows]]
        )
        self._spreads[held] = 0

    def population(self, point: Floats) -> Population:
        changes = np.zeros(self._spreads.shape)
        changes[self._free] = point * self._spreads[self._free]
        values = self._centre + (changes[:, :-1] + changes[:, -1:])
        weights, rest = np.vsplit(values, [len(REASONS)])
        return Population(weights, *np.vsplit(rest, 2))

    def __call__(self, point: Floats) -> tuple[float, Floats]:
        """The value and its gradient."""
        current_budget().check()
        people, moves, data = self.population(point), self._moves, self._data
        shares = logit(data.context @ people.shares + self._relevance)
        precisions = moves.spread(np.exp(np.minimum(data.context @ people.precisions, 20)))
        scores = precisions * (self._reasons @ people.weights[:_CUT])
        chances = moves.logit(scores + self._salience @ people.weights[_CUT:])
        joint = chances * moves.spread(shares)
        mixed = joint.sum(axis=1) + 1e-300
        credited = joint * (data.counts / mixed)[:, None]
        by_type = moves.each(np.add, credited)
        excess = chances * moves.spread(by_type) - credited
        slopes = np.vstack(
            [
                self._reasons.T @ (excess * precisions),
                self._salience.T @ excess,
                data.context.T @ (shares * by_type.sum(axis=1, keepdims=True) - by_type),
                data.context.T @ moves.each(np.add, excess * scores),
            ]
        )
        slopes = np.column_stack([slopes, slopes.sum(axis=1)]) * self._spreads
        return point @ point / 2 - data.counts @ np.log(mixed), point + slopes[self._free]


def fitted_population(
    data: Choices, quirks: Floats | None = None, tables: Population | None = None
) -> Population:
    """``quirks[decision, quirk]``, such as its study, are fitted as contexts and then dropped.

    Otherwise all that is odd about the one study of large groups, say, would be put down to size.
    """
    if quirks is not None:
        data = replace(data, context=np.hstack([data.context, quirks]))
    posterior = Posterior(data, tables)
    found = minimize(
        posterior,
        np.zeros(len(posterior.floors)),
        jac=True,
        method="L-BFGS-B",
        bounds=[(floor, None) for floor in posterior.floors],
        options={"maxiter": _ITERATIONS},
    )
    people, kept = posterior.population(found.x), len(CONTEXTS)
    return replace(people, shares=people.shares[:kept], precisions=people.precisions[:kept])


class Objective:
    """Minus the network's log likelihood, plus half the penalty times its squared weights."""

    def __init__(self, data: Choices, people: Population, penalty: float) -> None:
        self._moves, self._counts, self._penalty = data.decisions, data.counts, penalty
        self._head_starts = HEED * np.log(data.chances(people) + 1e-300)
        self._is_larger = data.described[:, -1].astype(np.float32)
        self._totals = self._moves.over(np.add, self._counts)
        # Gates are fitted to a centred context, so that the penalty favours no end of its range.
        self.centre = np.average(data.described, axis=0, weights=self._counts)
        self.centre[:MARGINS] = 0
        # Single precision halves the time, and its rounding is far below the sampling error.
        self._inputs = (data.described - self.centre).astype(np.float32)
        self._margins = np.ascontiguousarray(self._inputs[:, :MARGINS])

    def __call__(self, weights: Floats) -> tuple[float, Floats]:
        """The value and its gradient."""
        current_budget().check()
        net = _unpacked(weights.astype(np.float32))
        openings = np.tanh(self._inputs @ net.gates + net.bias)
        damped = 1 - DAMPING * self._is_larger[:, None]
        shifted = self._margins @ net.shifts * damped
        scores = self._margins @ net.base + np.einsum("ag,ag->a", openings, shifted)
        scores += self._is_larger * (self._margins @ np.asarray(net.larger))
        chances = self._moves.logit(self._head_starts + scores)
        excess = (self._totals * chances - self._counts).astype(np.float32)[:, None]
        inner = (1 - openings**2) * shifted * excess
        slopes = (
            self._margins.T @ excess,
            self._margins.T @ (_LARGER * self._is_larger[:, None] * excess),
            self._margins.T @ (openings * damped * excess),
            self._inputs.T @ inner,
            inner.sum(axis=0),
        )
        value = self._penalty / 2 * weights @ weights - self._counts @ np.log(chances + 1e-300)
        return float(value), np.concatenate(slopes, axis=None) + self._penalty * weights


def fitted_network(data: Choices, people: Population, *, members: int, penalty: float) -> Network:
    """One wide network, whose score is the mean of those of `members` separate fits."""
    if not data.is_small_table.any():
        return replace(_unpacked(np.zeros(WEIGHTS)), population=people)
    objective = Objective(data.part(data.is_small_table), people, penalty)
    starts = stream(0, "default model").normal(0, _START_SPREAD, (members, WEIGHTS))
    options = {"maxiter": _ITERATIONS}
    fits = [
        _unpacked(minimize(objective, start, jac=True, method="L-BFGS-B", options=options).x)
        for start in starts
    ]
    return Network(
        base=np.mean([fit.base for fit in fits], axis=0),
        shifts=np.hstack([fit.shifts for fit in fits]) / members,
        gates=np.hstack([fit.gates for fit in fits]),
        bias=np.hstack([fit.bias - objective.centre @ fit.gates for fit in fits]),
        larger=np.mean([np.asarray(fit.larger) for fit in fits], axis=0),
        population=people,
    )


def _unpacked(weights: Floats) -> Network:
    base, larger, rest = np.split(weights, [MARGINS, 2 * MARGINS])
    rows = rest.reshape(-1, _GATES)
    return Network(base, rows[:MARGINS], rows[MARGINS:-1], rows[-1], _LARGER * larger)
