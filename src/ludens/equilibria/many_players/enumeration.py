"""All equilibria of a small game, support by support, with a proof where the list is complete."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.equilibria.many_players.mixtures import (
    as_profile,
    blocks,
    check_actions,
    meets_tolerance,
    simple_fractions,
)
from ludens.equilibria.many_players.roots import Root, isolate, refuted, stands_alone
from ludens.equilibria.many_players.single import one_equilibrium
from ludens.equilibria.many_players.subdivision import Regions, Subdivision
from ludens.equilibria.many_players.supports import System, batches
from ludens.equilibria.records import Search, is_same
from ludens.equilibria.reduction import undominated
from ludens.games import NormalForm
from ludens.games.numbers import Floats
from ludens.games.profiles import Profile, assess, is_exact
from ludens.games.stakes import table_stakes
from ludens.runtime.budget import Stopped, current_budget
from ludens.runtime.limits.tables import (
    MAX_MIXED_ACTIONS,
    MAX_SEARCHED_SUPPORT_CELLS,
    MAX_SEARCHED_SUPPORTS,
    MAX_SUPPORT_REGIONS,
)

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
