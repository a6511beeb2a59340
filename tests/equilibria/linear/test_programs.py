"""Every way of solving a program gives an answer that duality proves, or the right refusal."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from scipy.optimize import linprog

from ludens.equilibria.linear import (
    Infeasible,
    Program,
    Unbounded,
    lifting,
    maximize,
    simplex,
    solver,
)
from ludens.equilibria.linear.lifting import SquareSystem
from ludens.equilibria.linear.revised import Revised
from ludens.equilibria.linear.simplex import Basis, Sparse, Tableau
from ludens.runtime.budget import Stopped, limited


def assert_optimal(program, optimum):
    matrix, point, prices = program.matrix.astype(object), optimum.point, optimum.prices
    assert min(*point, *prices) >= 0
    assert (matrix @ point <= program.bounds).all()
    assert (prices @ matrix >= program.objective).all()
    assert optimum.value == program.objective.astype(object) @ point
    assert optimum.value == program.bounds.astype(object) @ prices


@pytest.mark.parametrize("patience", [-1, 30])
def test_small_programs_from_any_basis(patience, monkeypatch):
    monkeypatch.setattr(simplex, "_PATIENCE", patience)
    rng = np.random.default_rng(patience + 1)
    seen = set()
    for _ in range(40):
        height, width = rng.integers(1, 7, 2).tolist()
        program = Program(*(rng.integers(-2, 4, size) for size in [(height, width), height, width]))
        size = rng.integers(min(height, width) + 1)
        start = Basis(
            rng.permutation(width)[:size].tolist(), rng.permutation(height)[:size].tolist()
        )
        for dictionary in Tableau(program), Revised(program, start):
            refusal = None
            try:
                assert_optimal(program, simplex.optimize(program, dictionary))
            except (Infeasible, Unbounded) as error:
                refusal = type(error)
            seen.add(refusal)
            if refusal:
                feasible = linprog(np.zeros(width), program.matrix, program.bounds).success
                assert feasible == (refusal is Unbounded)
                assert not linprog(-program.objective, program.matrix, program.bounds).success
    assert seen == {None, Infeasible, Unbounded}


def test_a_program_on_which_the_steepest_rule_cycles():
    matrix = np.array([[1, -11, -5, 18], [1, -3, -1, 2], [1, 0, 0, 0]])
    program = Program(matrix, np.array([0, 0, 1]), np.array([10, -57, -9, -24]))
    assert maximize(program).value == 1


def test_a_sparse_program():
    rng = np.random.default_rng(0)
    matrix = rng.integers(1, 9, (40, 30)) * (rng.random((40, 30)) < 0.1) + np.eye(40, 30, dtype=int)
    program = Program(matrix, rng.integers(1, 9, 40), rng.integers(1, 9, 30))
    assert_optimal(program, simplex.optimize(program, Revised(program, Basis([], []))))


def large_program(scale=1):
    rng = np.random.default_rng(1)
    matrix = rng.integers(1, 4, (24, 24)).astype(object) * scale + rng.integers(0, 9, (24, 24))
    return Program(matrix, np.ones(24, dtype=int), np.ones(24, dtype=int))


@pytest.mark.parametrize("scale", [1, 10**20])
def test_differences_that_floats_cannot_see_are_repaired(scale):
    program = large_program(scale)
    assert_optimal(program, maximize(program))


def test_entries_too_large_for_a_float():
    program = large_program()
    program.matrix[0, 0] = 10**320
    assert_optimal(program, maximize(program))


def test_a_failure_of_highs_changes_no_answer(monkeypatch):
    expected = maximize(large_program()).value
    monkeypatch.setattr(solver, "estimate", lambda *_: None)
    assert maximize(large_program()).value == expected


def test_a_large_infeasible_program_is_proved_so():
    program = large_program()
    with pytest.raises(Infeasible):
        maximize(Program(program.matrix, -program.bounds, program.objective))


@pytest.mark.parametrize("most", [0, 100])
def test_a_determinant_that_the_first_prime_divides(most, monkeypatch):
    monkeypatch.setattr(lifting, "_FEW_EQUATIONS", most)
    prime = 2**61 - 1
    tops, bottom = SquareSystem(np.array([[prime, 0], [1, 1]])).solve([1, 0])
    assert [Fraction(top, bottom) for top in tops] == [Fraction(1, prime), Fraction(-1, prime)]


def test_lifting_proves_a_program_given_by_its_entries(monkeypatch):
    monkeypatch.setattr(lifting, "_FEW_EQUATIONS", 0)
    program = large_program(10**20)
    program.matrix[0, :2] = 10**320, 0
    assert_optimal(program, maximize(replace(program, matrix=Sparse.of(program.matrix))))


def test_a_spent_budget_stops_the_work():
    with limited() as budget:
        budget.interrupt.set()
        with pytest.raises(Stopped):
            maximize(large_program())
