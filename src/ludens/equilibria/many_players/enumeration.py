"""All equilibria of a small game, support by support, with a proof where the list is complete.

A regular root is refined in whole numbers to hundreds of bits. That is enough to recognise a
rational root, which is then checked exactly, and to settle the signs at an irrational one. Where
the equations are singular, exact linear programs over the cells' chances can often still settle the
matter.

The list stays incomplete if there is a continuum, a double root, an irrational root with a tie, or
payoff differences too unequal for floating point. The smallest supports are searched first, so
those are what a stopped search has found.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import reduce
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.equilibria.linear.domination import weakly_dominating
from ludens.equilibria.linear.simplex import Program
from ludens.equilibria.linear.solver import maximize
from ludens.equilibria.many_players.mixtures import (
    as_profile,
    blocks,
    check_actions,
    meets_tolerance,
    simple_fractions,
)
from ludens.equilibria.many_players.single import one_equilibrium
from ludens.equilibria.many_players.subdivision import (
    Regions,
    Subdivision,
    System,
    batches,
    incidence,
)
from ludens.equilibria.records import Search, is_same
from ludens.equilibria.reduction import undominated
from ludens.games import NormalForm
from ludens.games.numbers import Floats, Integers, whole_numbers
from ludens.games.profiles import Profile, assess, is_exact
from ludens.games.stakes import table_stakes
from ludens.runtime.budget import Stopped, current_budget
from ludens.runtime.limits.tables import (
    MAX_MIXED_ACTIONS,
    MAX_SEARCHED_SUPPORT_CELLS,
    MAX_SEARCHED_SUPPORTS,
    MAX_SUPPORT_REGIONS,
)

_MAX_BITS = 4096
_INVERSE_BITS = 60


@dataclass(frozen=True)
class Root:
    """The only root of a system's equations whose probabilities are within `radius` of `point`'s.

    Attributes:
        point: Fractions if the root is known exactly, and floats otherwise.
        valid: Whether it is an equilibrium with the system's supports; None if that is too close
            to call.
    """

    point: NDArray[Any]
    radius: float
    valid: bool | None


def isolate(system: System, guess: Floats) -> Root | None:
    """The root near `guess`, or None if it cannot be proved to exist and stand alone.

    The test is Krawczyk's: for Y near the inverse Jacobian, x - Y F(x) contracts a box by half and
    moves its centre by little, so it has exactly one fixed point there.
    """
    size, parts = system.dimension, blocks(system.shape)
    bits = min(128 + 2 * size * (int(system.scales.max()).bit_length() + 4), _MAX_BITS)
    one = 1 << bits
    rows = system.rows.astype(object)
    divisors = system.scales.astype(object) << bits * (len(parts) - 1)
    # Each unknown moves probability from a player's first action to another.
    moves = np.zeros((size, len(guess)), dtype=object)
    for move, (first, other) in enumerate(
        (part.start, other) for part in parts for other in range(part.start + 1, part.stop)
    ):
        moves[move, first], moves[move, other] = -1, 1

    def values(point: Integers) -> Integers:
        current_budget().check()
        return rows @ _chances(point, parts) // divisors

    point = np.array([int(Fraction(chance) * one) for chance in guess], dtype=object)
    for part in parts:
        point[part.start] += one - point[part].sum()
    start, here = point, values(point)
    # The rows are linear along each move, so a difference is the derivative.
    slopes = [(values(point + one * move) - here)[:size] / one for move in moves]
    jacobian = np.array(slopes, dtype=np.float64).T
    inverse = np.linalg.pinv(jacobian)
    norm = np.abs(inverse).sum(axis=1).max()
    if not norm < 1e10 or np.abs(inverse @ jacobian - np.eye(size)).sum(axis=1).max() > 0.1:
        return None
    # Second derivatives are at most 4 on the simplices, and under 5 this close to them.
    radius = min(0.3 / (5 * size**2 * norm), 0.01 / size)

    whole = np.array([[int(y * 2.0**_INVERSE_BITS) for y in row] for row in inverse], dtype=object)
    for _ in range(bits // 8):
        if np.abs(here[:size]).max() <= 8 * size:
            break
        point = point - (whole @ here[:size] >> _INVERSE_BITS) @ moves
        if np.abs(point - start).max() > Fraction(radius / 4) * one:
            return None
        here = values(point)
    # In units of the last bit, this bounds the distance to the root and the error of every row.
    doubt = 6 * size * (int(norm) + 1) * (np.abs(here[:size]).max() + 1)
    if doubt > Fraction(radius / 8) * one:
        return None

    limit = 1 << bits // 2 - 24
    fractions = np.array([Fraction(top, one).limit_denominator(limit) for top in point])
    if all(fractions[part].sum() == 1 for part in parts):
        exact = rows @ _chances(whole_numbers(fractions)[0], parts)
        if not exact[:size].any():
            return Root(fractions, radius / 2, bool(fractions.min() > 0 and exact.min() >= 0))
    # A row of zeros is a tie that holds exactly.
    margin = min([*point, *here[size:][system.rows[size:].any(axis=1)]])
    valid = None if abs(margin) <= doubt else margin > 0
    return Root((point / one).astype(np.float64), radius / 2, valid)


def refuted(system: System) -> bool:
    """Whether linear programming proves that no solution gives every cell a positive chance."""
    return bool(weakly_dominating(-_linear_conditions(system)))


def stands_alone(system: System, point: NDArray[Any]) -> bool:
    """Whether linear programming proves that no solution exceeds this exact one anywhere."""
    losses = -_linear_conditions(system)
    excesses = (
        uses.astype(object) * chance.denominator - chance.numerator
        for uses, chance in zip(incidence(system.shape), point, strict=True)
    )
    return all(maximize(Program.over_mixtures(losses, excess)).value <= 0 for excess in excesses)


def _linear_conditions(system: System) -> Integers:
    """Rows whose product with the cells' chances is not negative at any solution.

    A condition that ignores a player still holds when multiplied by one of their probabilities.
    With at most two players mixing, these rows describe the solutions exactly.
    """
    tables = system.rows.reshape(-1, *system.shape)
    uses, parts = incidence(system.shape), blocks(system.shape)
    conditions = []
    for table in (*tables, *-tables[: system.dimension]):
        ignored = [p for axis, p in enumerate(parts) if (table == table.take([0], axis)).all()]
        conditions += [table.ravel() * uses[part] for part in ignored] or [table.reshape(1, -1)]
    return np.concatenate(conditions)


def _chances(point: Integers, parts: list[slice]) -> Integers:
    return reduce(np.multiply.outer, [point[part] for part in parts]).ravel()


_NARROW = 1e-8
_MAX_ROUNDS = 200
_CROWD = 8
_PROBES = 4
_LAST_PROBES = 32
_MAX_REPRESENTATIVES = 6
_MAX_OUTCOMES = 32
# Newton's method comes only this close to a singular root, or to the edge that it lies on.
_BLUR = 1e-4


def supports_are_few(game: NormalForm) -> bool:
    """Whether `search_supports` can be expected to take no more than about two seconds."""
    if sum(game.shape) > MAX_MIXED_ACTIONS:
        return False
    sizes = sorted(map(len, undominated(game).kept))
    supports = prod(2**size - 1 for size in sizes)
    # The work grows with the cells of the largest support that is likely to hold an equilibrium.
    sizes[-1] = min(sizes[-1], 1 + sum(size - 1 for size in sizes[:-1]))
    return (
        supports <= MAX_SEARCHED_SUPPORTS and supports * prod(sizes) <= MAX_SEARCHED_SUPPORT_CELLS
    )


def search_supports(game: NormalForm, tolerance: float | None) -> Search:
    """Every equilibrium, exactly where it is rational; of a continuum, a few representatives."""
    check_actions(game)
    findings = _Findings(game)
    stopped = None
    try:
        for systems in batches(game):
            played = len(game.shape) + systems[0].dimension
            current_budget().report(f"Searching supports of {played} actions")
            findings.search(systems)
    except Stopped as stop:
        stopped = str(stop)
    profiles = [*findings.isolated, *findings.representatives()]
    if not (profiles or stopped):  # Every equilibrium lies on a support that was not settled.
        last_resort = one_equilibrium(game, tolerance)
        profiles, stopped = list(last_resort.profiles), last_resort.stopped
    gaps = []
    if stopped:
        gaps.append("The search ended before it had tried every support.")
    if findings.continuum:
        gaps.append("The game appears to have a continuum of equilibria; a few are listed.")
    elif findings.unsettled:
        gaps.append(
            "Ties or near ties in the payoffs make the equations of some supports singular, "
            "so there may be other equilibria."
        )
    if not all(meets_tolerance(game, each, tolerance) for each in profiles):
        gaps.append("Floating point cannot meet the tolerance for every equilibrium.")
    return Search(profiles, not (stopped or findings.unsettled), " ".join(gaps), stopped)


@dataclass
class _Findings:
    game: NormalForm
    isolated: list[Profile] = field(default_factory=list)
    singular: list[Floats] = field(default_factory=list)
    unsettled: bool = False
    continuum: bool = False

    def search(self, systems: Sequence[System]) -> None:
        """Record the equilibria of a batch of systems."""
        if not systems[0].shape:  # Against pure strategies, undominated means best.
            self.isolated += [self._profile(s, np.empty(0, dtype=object)) for s in systems]
            return
        subdivision = Subdivision(systems)
        regions = subdivision.whole
        roots: list[list[Root]] = [[] for _ in systems]
        for depth in range(_MAX_ROUNDS + 1):
            regions = subdivision.refined(regions, depth)
            counts = np.bincount(regions.systems, minlength=len(systems))
            hopeless = (counts > MAX_SUPPORT_REGIONS) | (depth == _MAX_ROUNDS)
            widths, centres = subdivision.widths(regions), subdivision.centres(regions)
            settled = widths < _NARROW
            for at in np.flatnonzero(settled):
                k = regions.systems[at]
                if not (hopeless[k] or self._cover(systems[k], roots[k], centres[at], widths[at])):
                    # The region may have only just shrunk, and be empty at a second look.
                    hopeless[k] = len(subdivision.refined(regions[at : at + 1], depth + 1)) > 0
            if depth % 4 == 3:
                # No subdivision isolates a singular solution, so meeting one ends the attempt.
                probes = _sample(regions[counts[regions.systems] >= _CROWD], _PROBES)
                if len(probes):
                    hopeless[probes.systems[subdivision.probed(probes)[2]]] = True
            dropped = hopeless[regions.systems]
            if dropped.any():
                self._salvage(systems, roots, subdivision, regions[dropped])
            regions = regions[~(settled | dropped)]
            if not len(regions):
                break

    def _cover(self, system: System, roots: list[Root], centre: Floats, width: float) -> bool:
        """Whether the region holds no root but one of `roots`, to which a new one may be added."""

        def covers(root: Root) -> bool:
            return np.abs(root.point.astype(np.float64) - centre).max() + width < 0.9 * root.radius

        if any(map(covers, roots)):
            return True
        root = isolate(system, centre)
        if not root:
            return False
        if not any(np.abs(root.point - old.point).max() < old.radius for old in roots):
            roots.append(root)
            if root.valid or (root.valid is None and root.point.min() > 1e-30):
                self.isolated.append(self._profile(system, root.point))
            self.unsettled |= root.valid is None
        return covers(root)

    def _salvage(
        self,
        systems: Sequence[System],
        roots: list[list[Root]],
        subdivision: Subdivision,
        regions: Regions,
    ) -> None:
        """Collect what Newton's method finds in the regions of systems that resist proof."""
        probes = _sample(regions, _LAST_PROBES)
        points, solved, singular = subdivision.probed(probes)
        for k in np.unique(probes.systems):
            own = solved & (probes.systems == k)
            for point in points[own & ~singular]:
                self._cover(systems[k], roots[k], point, 0.0)
            inside = points[own & singular & (points.min(axis=1) > _BLUR)]
            if not len(inside):
                self.unsettled = self.unsettled or not refuted(systems[k])
                continue
            profile = systems[k].profile(inside[inside.min(axis=1).argmax()])
            spread = bool(np.ptp(inside, axis=0).max() > 10 * _BLUR)
            if not spread and is_exact(simple := self._simplified(profile)):
                point = np.array(sum(simple, ()))[systems[k].places]
                if not roots[k] and stands_alone(systems[k], point):
                    self.isolated.append(simple)
                    continue
            self.singular.append(profile)
            self.unsettled = True
            self.continuum |= spread

    def representatives(self) -> list[Profile]:
        """Singular equilibria, each once. Of a continuum, a few and those with new payoffs."""
        count = len(self.singular)
        shown = min(count, _MAX_REPRESENTATIVES) if self.continuum else count
        spread = set(np.linspace(count - 1, 0, shown, dtype=int).tolist())
        listed = list(self.isolated)
        outcomes = [assess(self.game, profile).payoffs for profile in listed if count]
        for place, point in enumerate(self.singular):
            if place not in spread and len(listed) >= len(self.isolated) + _MAX_OUTCOMES:
                continue
            rough = as_profile(self.game.shape, point)
            paid = np.array(assess(self.game, rough).payoffs)
            gaps = np.abs(np.array(outcomes, dtype=np.float64).reshape(-1, len(paid)) - paid)
            is_known = (gaps <= _BLUR * np.array(table_stakes(self.game, rough))).all(axis=1).any()
            if place in spread or not is_known:
                outcomes.append(tuple(paid))
                profile = self._simplified(point)
                if not any(is_same(profile, old) for old in listed):
                    listed.append(profile)
        return listed[len(self.isolated) :]

    def _simplified(self, profile: Floats) -> Profile:
        for denominator in (2, 4, 12, 100, 10_000):
            if exact := simple_fractions(self.game, profile, denominator, 1 / denominator):
                return exact
        return as_profile(self.game.shape, profile)

    def _profile(self, system: System, point: NDArray[Any]) -> Profile:
        profile = system.profile(point)
        if point.dtype != object:
            return as_profile(self.game.shape, profile)
        return tuple(tuple(map(Fraction, profile[block])) for block in blocks(self.game.shape))


def _sample(regions: Regions, count: int) -> Regions:
    """Up to `count` regions of each system, evenly spread."""
    order = regions.systems.argsort(kind="stable")
    _, starts, sizes = np.unique(regions.systems[order], return_index=True, return_counts=True)
    return regions[order[np.unique(starts[:, None] + np.arange(count) * sizes[:, None] // count)]]
