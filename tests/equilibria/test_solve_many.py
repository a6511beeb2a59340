from fractions import Fraction

import numpy as np
import pytest

from ludens import InputError, solve, solve_many

PAYOFFS = {
    "whole": lambda random, shape: random.integers(-50, 50, shape),
    "ties": lambda random, shape: random.integers(0, 3, shape),
    "floats": lambda random, shape: random.normal(size=shape),
    "tenths": lambda random, shape: random.random(shape).round(1),
    "thirds": lambda random, shape: random.integers(0, 4, shape) / 3,
    "fractions": lambda random, shape: random.integers(0, 4, shape) * Fraction(1, 3),
    "offset": lambda random, shape: 10**17 + random.integers(0, 3, shape),
    "scales": lambda random, shape: 10.0 ** random.integers(-20, 20, shape),
}


@pytest.mark.parametrize("kind", PAYOFFS)
@pytest.mark.parametrize(("games", "shape"), [(3, (1, 1)), (30, (3, 3)), (9, (2, 5)), (2, (9, 7))])
def test_every_game_has_the_equilibria_that_solve_finds(kind, games, shape):
    payoffs = PAYOFFS[kind](np.random.default_rng(games), (games, 2, *shape))
    many = solve_many(payoffs)
    rows = np.hstack([*many.strategies, many.payoffs])
    for game, solution in enumerate(map(solve, payoffs)):
        exact = np.array([sum((*e.strategies, e.payoffs), ()) for e in solution.equilibria], float)
        assert many.counts[game] == len(exact) == (many.games == game).sum()
        scales = np.append(np.ones(sum(shape)), [float(abs(payoffs[game]).max()) or 1] * 2)
        misses = abs(rows[many.games == game][:, None] - exact) / scales
        assert misses.max(axis=2).min(axis=0).max() < 1e-9
    assert many[-1].to_dict() == solution.to_dict()


def test_it_is_a_sequence_that_keeps_its_own_copy():
    payoffs = np.random.default_rng(0).integers(0, 9, (9_000, 2, 2, 2))
    many, counts = solve_many(payoffs), solve_many(payoffs[::-1].tolist()).counts[::-1]
    payoffs[:] = 0
    assert (len(many), many.counts.tolist()) == (9_000, counts.tolist())
    assert [len(own.equilibria) for own in many[:20]] == counts[:20].tolist()
    assert repr(many).endswith("of 9,000 games>")


@pytest.mark.parametrize(
    ("payoffs", "message"),
    [
        (np.zeros((2, 3, 3)), "not a list of two-player tables"),
        (np.zeros((4, 3, 2, 2, 2)), "not a list of two-player tables"),
        ([], "empty"),
        (np.full((3, 2, 2, 2), np.nan), r"payoffs\[0\]\[0\]\[0\]\[0\]: 'nan'"),
        ([[[[1, 2]], [[1, 2]]], [[[1]], [[1]]]], "ragged"),
        (np.zeros((1, 2, 25, 25)), "Call solve for each game"),
    ],
)
def test_bad_input(payoffs, message):
    with pytest.raises(InputError, match=message):
        solve_many(payoffs)
