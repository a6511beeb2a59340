"""Standard errors and confidence intervals."""

from statistics import NormalDist

import numpy as np

from ludens.games.numbers import Floats


def mean_and_error(values: Floats) -> tuple[Floats, Floats]:
    """Means over the first axis, and their standard errors, which one run does not have."""
    if len(values) == 1:
        return values[0], np.full(values.shape[1:], np.nan)
    # In these units no square overflows, and what never varied comes out exactly.
    unit = np.abs(np.nan_to_num(values)).max() or 1
    changes = (values - values[0]) / unit
    errors = changes.std(axis=0, ddof=1) / np.sqrt(len(values))
    return values[0] + unit * changes.mean(axis=0), unit * errors


def student(freedom: int, level: float) -> float:
    """How many standard errors a two-sided interval reaches, by Student's t."""
    from scipy.special import stdtrit

    return float(stdtrit(freedom, (1 + level) / 2))


def wilson(shares: Floats, count: int, level: float) -> Floats:
    """Wilson's (1927) score interval for proportions that were counted."""
    pull = NormalDist().inv_cdf((1 + level) / 2) ** 2 / count
    reach = np.sqrt(pull * shares * (1 - shares) + pull**2 / 4)
    return ((shares + pull / 2 + np.array([-reach, reach])) / (1 + pull)).clip(0, 1)
