"""SplitMix64 (Steele, Lea and Flood 2014) as a counter-based generator for kernels.

The plain forms also take arrays of keys and counters, which they broadcast.
"""

from typing import Any

import numpy as np

from ludens.runtime.jit import kernel


@kernel(inline=True)
def random_bits(key: Any, counter: Any) -> Any:
    """Output number `counter`, from 0, of the generator seeded with `key`."""
    # NumPy's functions wrap round in silence, where its operators on scalars would warn.
    z = np.multiply(np.uint64(np.int64(counter) + 1), np.uint64(0x9E3779B97F4A7C15))
    z = np.add(np.uint64(key), z)
    z = np.multiply(z ^ (z >> np.uint64(30)), np.uint64(0xBF58476D1CE4E5B9))
    z = np.multiply(z ^ (z >> np.uint64(27)), np.uint64(0x94D049BB133111EB))
    return z ^ (z >> np.uint64(31))


@kernel(inline=True)
def random_uniform(key: Any, counter: Any) -> Any:
    """The same output as a float in [0, 1)."""
    return np.int64(random_bits(key, counter) >> np.uint64(11)) * 2.0**-53
