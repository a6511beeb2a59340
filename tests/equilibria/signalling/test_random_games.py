"""`signal` against the definitions, applied by brute force to games with many ties."""

from fractions import Fraction
from itertools import combinations, pairwise, product

import numpy as np
import pytest
from scipy.optimize import linprog

import ludens
from ludens import signal, signalling_game


class Game:
    """Arrays ``[type, message, action]``. The receiver wants the action nearest to a target."""

    def __init__(self, seed, shape, noise=0, ordered=False):
        random = np.random.default_rng(seed)
        self.types, self.messages, self.actions = map(range, shape)
        self.u, self.v = random.integers(0, 4, (2, *shape)).astype(object)
        self.targets = random.permutation(max(shape))[: shape[0]] % shape[2]
        if ordered:
            self.v[:] = -((self.targets[:, None, None] - np.arange(shape[2])) ** 2)
        weights = random.integers(1, 3, shape[0])
        self.prior = np.array([Fraction(int(w), int(weights.sum())) for w in weights])
        self.channel = np.full((shape[1],) * 2, Fraction(noise) / (shape[1] - 1))
        np.fill_diagonal(self.channel, 1 - Fraction(noise))
        pairs = np.stack([self.u, self.v], axis=-1)
        self.tree = signalling_game(
            self.types, self.prior, self.messages, self.actions, pairs, channel=noise
        )
        self.solution = signal(self.tree)

    def sends(self, plan):
        return np.array([[plan[str(t)].get(str(m), 0) for m in self.messages] for t in self.types])

    def replies(self, plan):
        rows = [plan.get(str(m), {}) for m in self.messages]
        return np.array([[row.get(str(a), Fraction(0)) for a in self.actions] for row in rows])

    def heard(self, x):
        return (self.prior @ x @ self.channel) > 0

    def earnings(self, y):
        return (self.u * (self.channel @ y)).sum(axis=2)

    def supports(self, x, y):
        """Whether some beliefs off the path make an equilibrium of this path."""
        heard, earnings = self.heard(x), self.earnings(y)
        usual = (x * earnings).sum(axis=1)
        for s in np.flatnonzero(heard):
            values = (self.v * (self.prior[:, None] * x * self.channel[:, s])[..., None]).sum(
                (0, 1)
            )
            if y[s] @ values < values.max() or (earnings[:, s] > usual).any():
                return False
        return all(self.deterrable(m, usual) for m in np.flatnonzero(~heard))

    def deterrable(self, m, usual):
        return any(
            solvable(self.u[:, m, best], usual)
            and solvable(np.vstack([(self.v[:, m] - self.v[:, m, [a]]).T for a in best]), 0)
            for size in self.actions
            for best in map(list, combinations(self.actions, size + 1))
        )

    def is_listed(self, x, y):
        heard = self.heard(x)
        families = [([e.sends], [e.replies]) for e in self.solution.equilibria]
        families += [(c.sends, c.replies) for c in self.solution.continua]
        return any(
            is_mixture(x, [self.sends(own) for own in sends])
            and is_mixture(y[heard], [self.replies(own)[heard] for own in replies])
            and (self.heard(sum(map(self.sends, sends))) == heard).all()
            for sends, replies in families
        )

    def best_replies(self, m, types, usual):
        """Enough of the mixed best replies to tell every two sets of them apart."""
        low, high = min(self.targets[types]), max(self.targets[types])
        yield self.u[:, m, low] - usual
        for a in range(low, high):
            here, there = self.u[:, m, a] - usual, self.u[:, m, a + 1] - usual
            ties = {Fraction(p) / (p - q) for p, q in zip(here, there, strict=True) if p * q < 0}
            cuts = sorted({Fraction(0), Fraction(1), *ties})
            for w in cuts + [(p + q) / 2 for p, q in pairwise(cuts)]:
                yield here + w * (there - here)

    def verdicts(self, x, y):
        usual, intuitive, d1 = (x * self.earnings(y)).sum(axis=1), True, True
        for m in np.flatnonzero(~self.heard(x)):
            gains = np.array(list(self.best_replies(m, list(self.types), usual))).T
            if hopeful := [t for t in self.types if gains[t].max() >= 0]:
                intuitive &= np.min(list(self.best_replies(m, hopeful, usual)), axis=0).max() <= 0
                kept = [
                    t for t in self.types if not (gains[:, gains[t] >= 0] > 0).all(axis=1).any()
                ]
                d1 &= any(own.max() <= 0 for own in self.best_replies(m, kept, usual))
        return intuitive, d1


def solvable(rows, bounds):
    """Whether some probability vector p has ``rows @ p <= bounds``."""
    gaps = rows - np.reshape(bounds, (-1, 1))
    if (gaps <= 0).all(axis=0).any() or (gaps > 0).all(axis=1).any():
        return (gaps <= 0).all(axis=0).any()
    ones = np.ones((1, gaps.shape[1]))
    return linprog(ones[0], gaps.astype(float), np.zeros(len(gaps)), ones, [1]).status == 0


def is_mixture(point, corners):
    gaps = np.array([(corner - point).ravel() for corner in corners]).T
    return solvable(np.vstack([gaps, -gaps]), 0)


SHAPES = [(2, 2, 2), (2, 3, 2), (2, 2, 3), (3, 2, 2), (2, 3, 3), (3, 2, 3)]
SEEDS = range(6)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_list_is_sound_and_holds_every_supportable_nash_equilibrium(seed):
    game = Game(seed, SHAPES[seed % 6], noise="1/4" if seed % 4 == 3 and seed % 6 < 4 else 0)
    assert game.solution.complete
    for each in game.solution.equilibria:
        x, y = game.sends(each.sends), game.replies(each.replies)
        assert game.supports(x, y)
        for m in np.flatnonzero(~game.heard(x)):
            values = np.array(list(each.beliefs[str(m)].values())) @ game.v[:, m]
            assert y[m] @ values == values.max()
    for each in game.solution.continua:
        sends, replies = list(map(game.sends, each.sends)), list(map(game.replies, each.replies))
        assert game.supports(sum(sends) / Fraction(len(sends)), sum(replies) / len(replies))
    for each in ludens.solve(game.tree).equilibria[:40]:
        x, y = (np.array([own[str(k)] for k in range(len(own))]) for own in each.strategies)
        assert game.is_listed(x, y) == game.supports(x, y)


@pytest.mark.parametrize("seed", SEEDS[:4])
def test_a_grid_of_strategies_finds_nothing_more(seed):
    game = Game(seed + 100, (2, 2, 2))
    mixes = [(p, 1 - p) for p in map(Fraction, ("0", "1/3", "1/2", "1"))]
    for x, y in product(map(np.array, product(mixes, repeat=2)), repeat=2):
        assert not game.supports(x, y) or game.is_listed(x, y)


@pytest.mark.parametrize("seed", SEEDS)
def test_supporting_beliefs_are_exactly_those_that_deter(seed):
    game = Game(seed + 200, (2, 3, 3))
    for each in game.solution.equilibria[:4]:
        usual = np.array(list(each.type_payoffs.values()))
        for (m, regions), step in product(each.off_path.items(), range(13)):
            p = Fraction(step, 12)
            values = np.array([p, 1 - p]) @ game.v[:, int(m)]
            deters = solvable(game.u[:, int(m), values == values.max()], usual)
            assert deters == any(r.corners[0]["0"] <= p <= r.corners[-1]["0"] for r in regions)


def test_refinements_follow_their_definitions():
    seen = set()
    for seed in range(4 * len(SEEDS)):
        game = Game(seed, [(2, 2, 2), (3, 2, 3), (2, 3, 3), (3, 2, 2)][seed % 4], ordered=True)
        for each in game.solution.equilibria:
            verdicts = game.verdicts(game.sends(each.sends), game.replies(each.replies))
            assert (each.intuitive, each.d1) == verdicts
            seen.add(verdicts)
        for each in (c for c in game.solution.continua if len(c.replies) <= 2):
            x = sum(map(game.sends, each.sends)) / Fraction(len(each.sends))
            first, last = game.replies(each.replies[0]), game.replies(each.replies[-1])
            for w in (Fraction(step, 6) for step in range(7)):
                said = tuple(
                    own.extent == "all" or any(w in span for span in own.intervals)
                    for own in (each.intuitive, each.d1)
                )
                assert said == game.verdicts(x, first + w * (last - first))
            seen.add(each.d1.extent)
    assert seen >= {(True, True), (True, False), (False, False), "all", "none", "part"}
