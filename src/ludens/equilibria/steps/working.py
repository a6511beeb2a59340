"""Which steps lead to a solution."""

from typing import Any

from ludens.results import Solution


def worked(solution: Solution[Any]) -> Solution[Any]:
    return solution
