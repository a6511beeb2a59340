"""Candidates with unknown traits, and the priors of those."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ludens.games.numbers import Floats, exact
from ludens.library.strategies import load_strategies, load_strategy
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.limits.people import MAX_TRAITS
from ludens.runtime.names import choose, plain_name
from ludens.runtime.options import real_number
from ludens.strategies import Machine, Strategy
from ludens.strategies.strategy import blaming

TREMBLE = "tremble"
_UNKNOWN = re.compile(r"([\w-]+)\s*=\s*\?([\w-]*)")
_PRIORS = {
    "beta": "a,b",
    "uniform": "low,high",
    "normal": "mean,deviation",
    "gamma": "shape,scale",
    "lognormal": "mean,deviation",
}


@dataclass(frozen=True)
class Family:
    """A strategy with unknown numbers, called traits, for `infer` to estimate for one subject.

    Attributes:
        name: What the answer calls this candidate.
        build: A function that takes the traits as keywords, and returns a strategy.
        priors: For each trait, a continuous SciPy distribution, or one of the texts ``beta:a,b``,
            ``uniform:low,high``, ``normal:mean,deviation``, ``gamma:shape,scale`` and
            ``lognormal:mean,deviation`` (of the logarithm).

    Example:
        >>> from ludens import infer
        >>> def tiring(stamina):
        ...     return lambda own, other: stamina ** len(own)
        >>> family = Family("tiring", tiring, {"stamina": "beta:8,2"})
        >>> found = infer("examples/ten-rounds.csv", [family, "alld"], subject="B", seed=1)
        >>> found.exact, found.converged, round(found.traits["tiring"]["stamina"].mean, 1)
        (False, True, 0.8)
    """

    name: str
    build: Callable[..., Any]
    priors: Mapping[str, Any] = field(default_factory=dict)

    def member(self, values: Iterable[float]) -> Strategy:
        """The strategy with these values of the traits, in the order of `priors`."""
        traits = dict(zip(self.priors, map(float, values), strict=True))
        with blaming(self.name, ", ".join(f"with {k}={v:.3g}" for k, v in traits.items())):
            return load_strategy(self.build(**traits)).named(self.name)


def _paranoid(paranoia: float) -> Machine:
    return Machine([[1 - paranoia, paranoia], [0, 1]], [[[0, 1]] * 2] * 2)


_PARANOID = Family("paranoid-tit-for-tat", _paranoid, {"paranoia": "uniform:0,1"})


def distribution(trait: str, prior: Any) -> Any:
    """The prior as a frozen SciPy distribution."""
    from scipy import stats

    found = prior
    if isinstance(prior, str):
        head, _, tail = prior.partition(":")
        kind = choose("prior", head, _PRIORS)
        if len(numbers := tail.split(",")) != 2:
            raise InputError(f"Write the prior of {quoted(trait)} as {kind}:{_PRIORS[kind]}.")
        try:
            a, b = (float(exact(number.strip())) for number in numbers)
        except InputError as error:
            raise InputError(f"In the prior of {quoted(trait)}, {error}.") from None
        found = {
            "beta": lambda: stats.beta(a, b),
            "uniform": lambda: stats.uniform(a, b - a),
            "normal": lambda: stats.norm(a, b),
            "gamma": lambda: stats.gamma(a, scale=b),
            "lognormal": lambda: stats.lognorm(b, scale=np.exp(min(a, 700))),
        }[kind]()
    if not isinstance(getattr(found, "dist", None), stats.rv_continuous):
        raise InputError(
            f"The prior of {quoted(trait)} must be text such as 'beta:2,2' or a continuous "
            "distribution such as scipy.stats.beta(2, 2). List separate values as candidates."
        )
    with np.errstate(invalid="ignore"):
        if np.ndim(middle := found.median()) or not np.isfinite(middle):
            raise InputError(f"The prior of {quoted(trait)} has impossible parameters.")
    return found


def _written(text: str) -> Family:
    """A catalogue name in which ``p=?`` or ``p=?trait`` leaves a parameter open."""

    def build(**traits: float) -> str:
        return _UNKNOWN.sub(lambda own: f"{own[1]}={traits[own[2] or own[1]]!r}", text)

    names = [trait or parameter for parameter, trait in _UNKNOWN.findall(text)]
    return Family(text, build, dict.fromkeys(names, "uniform:0,1"))


def fixed(strategy: Strategy) -> Family:
    return Family(strategy.name, lambda: strategy)


def _families(source: Any) -> list[Family]:
    if isinstance(source, Family):
        return [source]
    if isinstance(source, Mapping):
        return [
            replace(found[0], name=str(name))
            if len(found := _families(own)) == 1
            else fixed(load_strategy(own))
            for name, own in source.items()
        ]
    if isinstance(source, str) and plain_name(source) == _PARANOID.name:
        return [_PARANOID]
    if isinstance(source, str) and _UNKNOWN.search(source):
        return [_written(source)]
    if isinstance(source, Iterable) and not isinstance(source, str | bytes):
        return [family for own in source for family in _families(own)]
    return list(map(fixed, load_strategies(source)))


def families_of(sources: Any, priors: Mapping[str, Any]) -> list[Family]:
    """The candidates with SciPy priors. `priors` replaces those of the traits that it names."""
    families = _families(sources)
    check_names([family.name for family in families])
    traits = [trait for family in families for trait in family.priors]
    if TREMBLE in traits:
        raise InputError("Every candidate has a tremble already. Give the trait another name.")
    given = {choose("trait", name, [*traits, TREMBLE]): own for name, own in priors.items()}
    for family in families:
        MAX_TRAITS.require(len(family.priors), f"Give {quoted(family.name)} fewer.")
    return [
        replace(f, priors={k: distribution(k, given.get(k, v)) for k, v in f.priors.items()})
        for f in families
    ]


def check_names(names: list[str]) -> None:
    if not names:
        raise InputError("Name at least one candidate strategy.")
    if len(set(names)) < len(names):
        raise InputError(f"The candidate {quoted(max(names, key=names.count))} is given twice.")


def log_weights(names: list[str], weights: Mapping[str, float] | None) -> Floats:
    """The prior over candidates, up to a constant. Those that are not named weigh 1."""
    if not isinstance(weights, Mapping | None):
        raise InputError("Give weights as a mapping, such as {'grim': 2}.")
    found = dict.fromkeys(names, 1.0)
    for name, weight in (weights or {}).items():
        own = name if name in found else choose("candidate", name, names)
        found[own] = real_number(f"The weight of {quoted(name)}", weight, 1e-300)
    return np.log(list(found.values()))
