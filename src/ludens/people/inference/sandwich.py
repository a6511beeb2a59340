"""Standard errors of maximum likelihood that allow for dependence within units (Huber, White)."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ludens.games.numbers import Floats

_STEP = 1e-5
_FLATTEST = 1e-9


def derivatives(function: Callable[[Floats], Floats], point: Floats, free: Any) -> Floats:
    """``[output, free coordinate]``, by central differences."""
    steps = _STEP * np.eye(len(point))[free]
    changes = [function(point + step) - function(point - step) for step in steps]
    return np.transpose(changes) / (2 * _STEP)


def is_inside(rates: Floats) -> Any:
    """Whether each of some numbers from 0 to 1 can move either way."""
    return (rates > 2 * _STEP) & (rates < 1 - 2 * _STEP)


def inverse_curvature(hessian: Floats) -> Floats | None:
    """The usual covariance of the estimates, or None if the likelihood is flat along a line."""
    curvature = -(hessian + hessian.T) / 2
    extremes = np.linalg.eigvalsh(curvature)[[0, -1]]
    is_firm = extremes[0] > _FLATTEST * abs(extremes[1])
    return np.asarray(np.linalg.inv(curvature), float) if is_firm else None


def unit_totals(values: Floats, units: Any) -> Floats:
    """``[row, unit]``, from ``[row, case]`` and each case's unit."""
    return np.array([np.bincount(units, row) for row in values])


def standard_errors(influences: Floats) -> Floats:
    """From how far each unit moves each estimate, as ``[estimate, unit]``."""
    return np.sqrt(influences.shape[1] * influences.var(axis=1, ddof=1))
