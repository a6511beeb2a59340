"""The equilibria in which each group plays one strategy, support by support.

While a group mixes, each count vector on its support has a chance. So what one action gains over
another is a polynomial whose Bernstein coefficients are the gains against the count vectors.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cached_property, reduce
from itertools import combinations, product
from math import prod
from typing import Any

import numpy as np

from ludens.equilibria.linear.domination import weakly_dominating
from ludens.equilibria.many_players.logit import Branch
from ludens.equilibria.many_players.mixtures import Expectation, blocks
from ludens.equilibria.records import is_same
from ludens.equilibria.reduction import beaten_rows, with_zeros
from ludens.games.counts import Counted, log_arrangements
from ludens.games.numbers import Floats, Integers, Number, quotients
from ludens.games.profiles import Profile, pure_strategy, support
from ludens.numerics import bernstein
from ludens.runtime.budget import current_budget
from ludens.runtime.limits import groups as limits

Supports = Sequence[Sequence[int]]

# Work is counted in payoffs read. These are the costs of working one out, and of small steps.
_EVALUATION, _SUPPORT, _PROGRAM, _BOX, _STEP = 40, 3_000, 20_000, 8_000, 2_000
_MAX_PROGRAM_COLUMNS = 100
_MAX_BOXES = 300
_MAX_UNKNOWNS = 6
_MAX_DEGREE = 1_000
_STARTS = 8
_NEWTON_STEPS = 40
_MAX_PATH_CELLS = 100_000
# A gain is none if it is this share of the gains and losses that cancel in it.
_TIE = 1e-9


class Crowd(Expectation):
    """What each action earns while each group plays one strategy on its support.

    A group's payoffs are counted from the best in each case, as shares of the greatest shortfall.

    Attributes:
        whole: For each group, the payoffs' numerators as ``[case that it meets, any action]``.
        counts: For each group, what it meets as ``[case, entry of the vector]``.
    """

    def __init__(self, game: Counted, supports: Supports) -> None:
        self.game, self.supports = game, supports
        self.whole, self.denominators, self.counts, self._logs = [], [], [], []
        for group, labels in enumerate(game.labels):
            vectors = game.vectors(group, supports)
            numerators, denominator = game.earnings(group, vectors)
            self.whole.append(numerators.reshape(-1, len(labels)))
            self.denominators.append(denominator)
            places = np.indices([len(own) for own in vectors]).reshape(len(vectors), -1)
            parts = zip(vectors, supports, places, strict=True)
            self.counts.append(np.hstack([own[:, used][k] for own, used, k in parts]).astype(float))
            self._logs.append(reduce(np.add.outer, map(log_arrangements, vectors)).ravel())
        super().__init__(np.empty(0), tuple(map(len, supports)))

    @cached_property
    def _shortfalls(self) -> list[Floats]:
        tables = (own[:, used] for own, used in zip(self.whole, self.supports, strict=True))
        return [_in_unit(own - own.max(axis=1, keepdims=True)) for own in tables]

    def chances(self, group: int, profile: Floats) -> Floats:
        """That of each case, in proportion. The likeliest has 1."""
        logs = self._logs[group] + self.counts[group] @ np.log(profile.clip(1e-300))
        return np.exp(logs - logs.max())

    def linearized(self, profile: Floats) -> tuple[Floats, Floats]:
        values, slopes = [], []
        for group, (table, counts) in enumerate(zip(self._shortfalls, self.counts, strict=True)):
            chances = self.chances(group, profile)
            weighted = table.T * (chances / chances.sum())
            values.append(weighted.sum(axis=1))
            centred = counts - chances @ counts / chances.sum()
            slopes.append(weighted @ centred / profile.clip(1e-300))
        return np.concatenate(values), np.concatenate(slopes)

    @cached_property
    def leads(self) -> list[tuple[Integers, Integers]]:
        """For each group, ``[row, case]``: what its first action gains over others in the support,
        which must be nothing on average, and over those outside it, which must be no loss.
        """
        found = []
        for table, used in zip(self.whole, self.supports, strict=True):
            rows = table.T[used[0]] - table.T
            found.append((rows[list(used[1:])], np.delete(rows, list(used), axis=0)))
        return found

    @cached_property
    def _rounded(self) -> list[tuple[Floats, Floats]]:
        return [(_by_row(ties), _by_row(margins)) for ties, margins in self.leads]

    def is_dominated(self) -> bool:
        """Whether an action in a support is never better than another, and sometimes worse."""
        for table, used in zip(self.whole, self.supports, strict=True):
            for action in used:
                own = table[:, [action]]
                if ((table >= own).all(axis=0) & (table > own).any(axis=0)).any():
                    return True
        return False

    def is_refuted(self) -> bool:
        """Whether linear programming shows that no chances for the cases make an equilibrium."""
        for ties, margins in self.leads:
            rows = np.concatenate([ties, -ties, margins])
            # Cases that differ are sure to be many if a sample of them are.
            for cases in rows.T[:: 1 + rows.shape[1] // (4 * _MAX_PROGRAM_COLUMNS)], rows.T:
                if len(columns := set(map(tuple, cases.tolist()))) > _MAX_PROGRAM_COLUMNS:
                    break
            else:
                if len(rows) and weakly_dominating(-np.array(sorted(columns), rows.dtype).T):
                    return True
        return False

    def holds(self, profile: Floats) -> bool:
        """Whether it is an equilibrium, however rare the cases in which a choice matters."""
        for group, (ties, margins) in enumerate(self._rounded):
            rows, chances = np.concatenate([ties, -ties, margins]), self.chances(group, profile)
            sizes = np.abs(rows) @ chances
            if (rows @ chances < -_TIE * sizes).any() or (rows.any(axis=1) & (sizes == 0)).any():
                return False
        return True

    def settled(self, profile: Floats) -> Floats | None:
        """Newton's method on the logarithms of the probabilities, and of gains over losses.

        In those the equations are nearly linear, however large the groups are.
        """
        for _ in range(_NEWTON_STEPS):
            current_budget().check()
            residuals, slopes = [], []
            for group, (ties, _) in enumerate(self._rounded):
                weighted = ties[ties.any(axis=1)] * self.chances(group, profile)
                sides = np.stack([weighted, -weighted]).clip(0)
                if not (totals := sides.sum(axis=2)).all():
                    return None
                residuals.append(np.log(totals[0]) - np.log(totals[1]))
                slopes.append(np.subtract(*sides @ self.counts[group] / totals[..., None]))
            step = np.linalg.lstsq(np.concatenate(slopes), np.concatenate(residuals), 1e-11)[0]
            profile = profile * np.exp(-step / max(1, np.abs(step).max() / 2))
            profile /= self.totals(profile)
            if np.abs(step).max() < 1e-11:
                return profile
        return None

    def on_cube(self) -> Floats:
        """The conditions of equilibrium, as `bernstein.cube_roots` takes them."""
        game, parts = self.game, []
        for side, group in product(range(2), range(len(self.shape))):
            if len(rows := self._rounded[group][side]):
                lengths = map(len, game.vectors(group, self.supports))
                cube = np.stack([rows.T, np.abs(rows.T)], 1).reshape(*lengths, 2, -1)
                for terms in zip(game.met_by(group), self.shape, game.sizes, strict=True):
                    cube = bernstein.on_cube(cube, *terms)
                parts.append(cube)
        return np.concatenate(parts, axis=1)

    def from_cube(self, point: Floats) -> Floats:
        parts = blocks([size - 1 for size in self.shape])
        return np.concatenate([bernstein.on_simplex(point[part]) for part in parts])


def _in_unit(table: Integers) -> Floats:
    return quotients(table, int(np.abs(table).max()) or 1)


def _by_row(rows: Integers) -> Floats:
    return np.array(list(map(_in_unit, rows))).reshape(rows.shape)


class AlikeSearch:
    """A search of bounded work. What it has `found` stays valid if the budget stops it.

    Attributes:
        found: A strategy for each group, as Fractions only if that is an exact equilibrium.
        kept: Each group's actions that survive iterated strict dominance, as far as it was tried.
        all_pure: Whether it has every pure one.
        untried: Whether some supports were too many or too large to try.
        unsettled: Whether some supports may hold solutions that were not found.
        continuum: Whether some of those found stand for infinitely many.
    """

    def __init__(self, game: Counted, work: int = limits.MAX_SYMMETRIC_WORK) -> None:
        self.game, self._work = game, work
        self.found: list[Profile] = []
        self.kept: list[list[int]] = list(map(list, game.every_action))
        self.all_pure = self.unsettled = self.continuum = False
        self.untried = True

    @property
    def complete(self) -> bool:
        return not (self.untried or self.unsettled or self.continuum)

    def run(self, *, mixed: bool = True) -> None:
        self._pure()
        self._remove_dominated()
        if mixed:
            self._mixed()

    def _mixed(self) -> None:
        skipped = False
        for supports in self._supports():
            current_budget().check()
            cells = self.game.cells(supports)
            cost = cells if self.game.is_listable else _EVALUATION * (cells // 4 + _SUPPORT)
            cost *= len(supports)
            is_line = sum(map(len, supports)) == len(supports) + 1
            if self._work < 0:
                skipped = True
                break
            if cells > limits.MAX_COUNTED_PAYOFFS or (cost > self._work and not is_line):
                skipped, self._work = True, self._work - _SUPPORT
            else:
                self._work -= cost + _SUPPORT
                self._search(Crowd(self.game, supports))
        self.untried = skipped
        most = _MAX_PATH_CELLS if self.found else limits.MAX_COUNTED_PAYOFFS
        if not self.complete and self.game.cells(self.kept) <= most:
            self._follow_logit_path()

    def _pure(self) -> None:
        """These need only one deviator, so they are found however many the count vectors are."""
        shape = list(map(len, self.game.labels))
        stays, cell = np.ones(shape, bool), np.indices(shape, sparse=True)
        for group in range(len(shape)):
            table = self.game.against_agreed(group)[0]
            stays &= table[*cell, cell[group]] == table.max(axis=-1)
        cells = np.argwhere(stays).tolist()
        self.all_pure = len(cells) <= limits.MAX_COUNTED_EQUILIBRIA
        self.unsettled = not self.all_pure
        for actions in cells[: limits.MAX_COUNTED_EQUILIBRIA]:
            self.found.append(tuple(map(pure_strategy, actions, shape)))

    def _remove_dominated(self) -> None:
        game, before = self.game, None
        for group in range(len(self.kept)) if game.is_listable else ():
            game.listed(group)
        while before != self.kept:
            before = self.kept.copy()
            for group, own in enumerate(before):
                current_budget().check()
                if len(own) < 2 or not (cases := game.cases(group, self.kept)):
                    continue
                table = game.earnings(group, cases)[0][..., own]
                beaten = beaten_rows(table.reshape(-1, len(own)).T)
                self.kept[group] = np.delete(own, beaten).tolist()

    def _supports(self) -> Iterator[Supports]:
        """The smallest first, and of those the ones whose actions are neighbours."""

        def sharing(extra: int, rest: Supports) -> Iterator[list[Sequence[int]]]:
            if not rest:
                yield []
                return
            room = sum(len(own) - 1 for own in rest[1:])
            for size in range(1 + max(extra - room, 0), min(extra + 1, len(rest[0])) + 1):
                for own in _narrowest_first(rest[0], size):
                    yield from ([own, *others] for others in sharing(extra + 1 - size, rest[1:]))

        for extra in range(1, sum(len(own) - 1 for own in self.kept) + 1):
            yield from sharing(extra, self.kept)

    def _search(self, crowd: Crowd) -> None:
        if crowd.is_dominated():
            return
        unknowns = sum(crowd.shape) - len(crowd.shape)
        if unknowns == 1:
            self._search_line(crowd)
            return
        self._work -= _PROGRAM
        if crowd.is_refuted():
            return
        pairs = zip(self.game.sizes, crowd.shape, strict=True)
        coefficients = prod((size + 1) ** (actions - 1) for size, actions in pairs)
        coefficients *= sum(map(len, self.game.labels))
        starts = [1 / crowd.totals(np.ones(len(crowd.owner)))]
        is_small = unknowns <= _MAX_UNKNOWNS and max(self.game.sizes) <= _MAX_DEGREE
        if is_small and coefficients <= limits.MAX_SUBDIVIDED_COEFFICIENTS:
            cost = _BOX + coefficients // 4
            most = min(_MAX_BOXES, max(self._work, 0) // cost)
            points, doubtful, tried = bernstein.cube_roots(crowd.on_cube(), most)
            self._work -= tried * cost
            for point in map(crowd.from_cube, points):
                polished = crowd.settled(point)
                self._offer(crowd, point if polished is None else polished)
            if not doubtful:
                return
            starts += map(crowd.from_cube, doubtful[:: 1 + len(doubtful) // (2 * _STARTS)])
        self.unsettled = True
        draws = np.random.default_rng(0).exponential(size=(_STARTS, len(crowd.owner)))
        before = len(self.found)
        for start in [*starts, *(own / crowd.totals(own) for own in draws)]:
            if self._work > 0 or not self.found:
                self._work -= 10 * (_STEP + sum(own.size for own in crowd.counts) // 4)
                self._offer(crowd, crowd.settled(start))
        if len(self.found) - before > _STARTS:
            # Nearly every start has led to a solution of its own.
            self.continuum, self.found[before + 1 :] = True, []

    def _search_line(self, crowd: Crowd) -> None:
        """One group mixes two actions. If they always tie, the other actions bound the mixture."""
        mixing = crowd.shape.index(2)
        gain = crowd.leads[mixing][0][0].tolist()
        rows = [gain] if any(gain) else [row for _, own in crowd.leads for row in own.tolist()]
        roots = list(map(bernstein.roots, rows))
        if len(gain) - 1 > limits.MAX_ISOLATED_DEGREE:
            self.unsettled |= list(map(len, roots)) != list(map(bernstein.sign_changes, rows))

        def offer(chance: Number) -> bool:
            entries: list[Number] = [Fraction(1)] * len(crowd.owner)
            entries[crowd.blocks[mixing]] = chance, 1 - chance
            return self._offer(crowd, np.array(entries, float), entries)

        points = sorted({root for own in roots for root in own})
        for point in points:
            offer(point)
        if not any(gain):
            for low, high in zip([0, *points], [*points, 1], strict=True):
                middle = Fraction((low + high) / 2)
                near = map(middle.limit_denominator, (10, 1000, 10**18))
                self.continuum |= offer(next((p for p in near if low < p < high), middle))

    def _offer(self, crowd: Crowd, point: Floats | None, guess: Sequence[Any] = ()) -> bool:
        """List the point if it is an equilibrium. The guess is at its exact value."""
        if point is None or point.min() < (0 if guess else 1e-12) or not crowd.holds(point):
            return False

        def profile(entries: Sequence[Any]) -> Profile:
            parts = [entries[block] for block in crowd.blocks]
            return tuple(map(with_zeros, parts, crowd.supports, map(len, self.game.labels)))

        found = profile(point.tolist())
        if not guess:
            played = list(map(support, found))
            if any(played == [*map(support, old)] and is_same(found, old) for old in self.found):
                return True
            guess = [Fraction(chance).limit_denominator(10**5) for chance in point.tolist()]
        is_near = np.abs(np.array(guess, float) / point - 1).max() < 1e-11
        if is_near and all(isinstance(chance, Fraction) for chance in guess):
            exact = profile(guess)
            if all(sum(own) == 1 for own in exact):
                gains = [gain for _, gain in self.game.worth_alike(exact)]
                if not any(gain or isinstance(gain, float) for gain in gains):
                    found = exact
        self.found.append(found)
        return True

    def _follow_logit_path(self) -> None:
        """It ends in an equilibrium, however large that one's support is."""
        whole, due = Crowd(self.game, self.kept), 30.0
        for point in Branch(whole, stakes=np.ones(1)):
            if point.precision >= due:
                due = 3 * point.precision
                for least in 1e-4, 1e-8:
                    played = point.profile > least
                    parts = zip(self.kept, whole.blocks, strict=True)
                    crowd = Crowd(
                        self.game, [np.compress(played[k], own).tolist() for own, k in parts]
                    )
                    start = point.profile[played]
                    if self._offer(crowd, crowd.settled(start / crowd.totals(start))):
                        return


def _narrowest_first(actions: Sequence[int], size: int) -> Iterator[Sequence[int]]:
    if size == 1:
        yield from ([action] for action in actions)
        return
    for span in range(size - 1, len(actions)):
        for first in range(len(actions) - span):
            for inner in combinations(actions[first + 1 : first + span], size - 2):
                yield [actions[first], *inner, actions[first + span]]
