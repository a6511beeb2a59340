"""Exact linear programming, and the questions about payoff tables that reduce to it.

Floating point only ever proposes a basis. What is returned as exact has been proved optimal in
whole numbers, so a failure of the floating-point solver costs time and cannot change an answer.
"""

from ludens.equilibria.linear.simplex import Infeasible, Optimum, Program, Unbounded
from ludens.equilibria.linear.solver import maximize

__all__ = ["Infeasible", "Optimum", "Program", "Unbounded", "maximize"]
