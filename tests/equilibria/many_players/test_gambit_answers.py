"""Random games with the answers of pygambit 16.7.0: enumpoly, logit, and logit at λ = 0.01."""

import json
from pathlib import Path

import numpy as np
import pytest

import ludens
from ludens import NormalForm
from tests.equilibria.many_players.cases import (
    flat,
    profiles,
    relative_regret,
    solved,
)

CASES = json.loads(Path(__file__).with_name("gambit_answers.json").read_text())


@pytest.mark.parametrize("case", CASES)
def test_all_of_gambits_equilibria_are_found(case):
    game = NormalForm(case["payoffs"])
    solution = solved(game, "supports")
    ours = np.array([flat(profile) for profile in profiles(solution)])
    matches = np.abs(ours[:, None] - case["equilibria"]).max(axis=2) < 1e-6
    assert solution.complete
    assert set(matches.sum(axis=0)) == {1}
    # Gambit misses some, so the rest are checked directly, and by the parity of a generic game.
    assert all(relative_regret(game, profile) < 1e-14 for profile in profiles(solution))
    assert len(ours) % 2 == 1


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize(("key", "precision"), [("response", 0.01), ("limit", None)])
def test_the_same_logit_path(case, key, precision):
    (end,) = ludens.solve(
        NormalForm(case["payoffs"]), concept="quantal-response", precision=precision
    ).equilibria
    assert flat(end.strategies) == pytest.approx(case[key], abs=1e-5)
