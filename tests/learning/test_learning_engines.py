"""The kernel against the learners themselves, move for move."""

from dataclasses import replace

import numpy as np
import pytest

import ludens
from ludens.catalog.learners import LEARNERS
from ludens.learning.compiled import CompiledEngine
from ludens.learning.lanes import LANES, exponential, rows
from ludens.learning.normal_form import prepare
from ludens.learning.plain import PlainEngine
from ludens.runtime.jit import kernel

SAMPLED = [
    *(entry.name for entry in LEARNERS),
    "hedge:rate=0.3",
    "hedge:rate=500",
    "q-learning:memory=2,discount=0.9,initial=1",
    "q-learning:discount=0.5,exploration=0",
    "calvano:decay=0.05,rate=0.5",
    "q-learning:decay=0.1,memory=2,discount=0.5,initial=0",
    "q-learning:decay=0.1,exploration=0",
    "roth-erev:forgetting=0.1,experimentation=0.2",
    "roth-erev:forgetting=1",
    "ewa:delta=0,kappa=0.5,experience=3",
]
EXPECTED = [
    f"{entry.name}:feedback=expected"
    for entry in LEARNERS
    if "feedback" in [parameter.name for parameter in entry.parameters]
]


def game_of(shape):
    return ludens.NormalForm(
        np.random.default_rng(sum(shape)).integers(-3, 4, (len(shape), *shape))
    )


def agree(game, names, start=None):
    job = prepare(game, names, 6, 7, start)
    plain, compiled = PlainEngine(job), CompiledEngine(job)
    oracle, ours = plain.begin(range(job.runs)), compiled.begin(range(job.runs))
    plain.advance(oracle, 0, 40)
    for first, last in (0, 1), (1, 23), (23, 40):
        compiled.advance(ours, first, last)
    assert plain.joint(oracle).sum() == pytest.approx(40 * job.runs)
    np.testing.assert_allclose(compiled.joint(ours), plain.joint(oracle), atol=1e-6)
    for pair in zip(compiled.current(ours), plain.current(oracle), strict=True):
        np.testing.assert_allclose(*pair, atol=1e-6)
    # Whichever of the two kernels played, the other has the same digits.
    other = CompiledEngine(replace(job, runs=1 if job.samples else LANES))
    assert other.together != compiled.together
    again = other.begin(range(job.runs))
    other.advance(again, 0, 40)
    assert (other.joint(again) == compiled.joint(ours)).all()
    assert (np.hstack(other.current(again)) == np.hstack(compiled.current(ours))).all()


@pytest.mark.parametrize("name", SAMPLED + EXPECTED)
def test_self_play(name):
    agree(game_of((4, 9)), [name] * 2)
    agree(game_of((2, 1, 3)), [name] * 3, [[0.2, 0.8], [1], [0, 0.5, 0.5]])
    agree(ludens.load("shapley"), [name] * 2)


@kernel
def exponentiate(powers):
    own = rows(powers, 0)
    for row in range(powers.shape[1]):
        own[row] = exponential(own[row])


def test_exponentials():
    powers = -np.append(np.geomspace(1e-20, 340, 1000), [0, 400, 1e21, np.inf])
    expected = np.exp(powers) * (powers > -350)
    exponentiate(powers.reshape(1, -1, LANES))
    np.testing.assert_allclose(powers, expected, rtol=1e-13)


def test_mixed_company():
    generator = np.random.default_rng(0)
    for _ in range(15):
        agree(game_of((2, 3, 2, 4)), generator.choice(SAMPLED + EXPECTED, 4).tolist())


@pytest.mark.parametrize("strategy", ["tit-for-tat", "joss", "random", "grim"])
def test_against_machines(strategy):
    game = ludens.load("prisoners-dilemma")
    agree(game, ["q-learning:memory=1", strategy])
    agree(game.restricted([[1, 0], [0, 1]]), [strategy, "hedge:feedback=expected"])
