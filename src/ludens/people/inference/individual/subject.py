"""Bayesian inference about one subject of a log."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from typing import Any

import numpy as np

from ludens.catalog.strategies.inference import usual_candidates
from ludens.games.numbers import Floats
from ludens.people.inference.individual.conjugate import Trait, exact_posterior
from ludens.people.inference.individual.families import (
    TREMBLE,
    families_of,
    log_weights,
)
from ludens.people.inference.individual.metropolis import mixed, sample
from ludens.people.inference.individual.scoring import (
    IMPOSSIBLE,
    Scorer,
    alike,
    as_decisions,
    fingerprint,
    only,
    ranked,
    stage_game,
    tremble_of,
)
from ludens.people.inference.result import Inferred
from ludens.runtime.budget import Stopped, limited
from ludens.runtime.errors import InputError, missing_extra, quoted
from ludens.runtime.limits.people import MAX_DRAWS
from ludens.runtime.names import choose, plain_name
from ludens.runtime.options import whole_number
from ludens.runtime.streams import settled_seed
from ludens.strategies import Seat
from ludens.strategies.inferring import normalised


@dataclass(frozen=True, kw_only=True)
class Posterior(Inferred):
    """A posterior over candidates. It is empty if the work stopped before there was one.

    Attributes:
        probabilities: For each candidate, the likeliest first.
        traits: For each candidate, the posterior of each trait if that candidate is the true one.
        log_evidence: The logarithm of each candidate's chance of the choices, if `exact`.
        alike: Groups of candidates that prescribe the same throughout the log.
        r_hat: With `effective_size`, the worst over all that was sampled.
        draws: ``[chain, draw]``, the sampled candidate's position in ``settings["strategies"]``.
    """

    subject: str
    decisions: int
    exact: bool = False
    probabilities: Mapping[str, float] = field(default_factory=dict)
    traits: Mapping[str, Mapping[str, Trait]] = field(default_factory=dict)
    log_evidence: Mapping[str, float] = field(default_factory=dict)
    alike: Sequence[Sequence[str]] = ()
    r_hat: float | None = None
    effective_size: float | None = None
    draws: Any = field(default=None, repr=False)

    @property
    def converged(self) -> bool:
        """Whether it is exact, or R-hat is below 1.01 and the effective size at least 400."""
        return self.exact or mixed(self.r_hat or 0, self.effective_size or 0)

    def to_arviz(self) -> Any:
        """The draws as `InferenceData`: ``strategy``, and ``CANDIDATE.TRAIT`` for each trait."""
        if self.draws is None:
            raise InputError("There are no draws to export. Infer with method='sampled'.")
        try:
            import arviz
        except ImportError:
            raise InputError(missing_extra("This", "ArviZ", "arviz")) from None
        draws = {f"{name}.{key}": trait.draws for name, key, trait in self.each_trait()}
        return arviz.from_dict(posterior={"strategy": self.draws, **draws})

    def each_trait(self) -> list[tuple[str, str, Trait]]:
        return [(name, *own) for name in self.probabilities for own in self.traits[name].items()]


def infer_subject(
    log: Any,
    subject: Any,
    strategies: Any = None,
    *,
    tremble: Any = None,
    priors: Mapping[str, Any] | None = None,
    weights: Mapping[str, float] | None = None,
    game: Any = None,
    method: str = "auto",
    draws: int = 16_000,
    seed: int | None = None,
    html: str | PathLike[str] | None = None,
    time_limit: float | None = None,
) -> Posterior:
    """The posterior over the strategy that a subject kept to in all supergames, and its traits.

    Args:
        strategies: Candidates, each a strategy, a `Family`, or a name such as ``"joss:p=?"``. In
            ``"reactive:first=?trust,p=?trust"`` two parameters share the trait ``trust``. The
            default is the candidates of a `Tracker`.
        tremble: The chance of a move that a candidate rules out, or its prior. By default it is
            uniform up to 1/2.
        priors: By trait, a SciPy distribution or text such as ``"beta:2,2"``. By default a trait is
            uniform from 0 to 1.
        weights: The prior over candidates. Those that are not named weigh 1.
        game: The stage game, for candidates that need payoffs.
        method: ``"exact"``, ``"sampled"``, or ``"auto"`` for exact where that is possible.
        draws: The most for each chain. Sampling ends sooner once the chains have mixed.

    The posterior is exact if every prior is Beta, or uniform within [0, 1], and the chance of each
    choice is constant, or a multiple of one trait θ or of 1 − θ. That form is recognised by trying
    64 values of each trait, so ask for ``"sampled"`` if a strategy departs from it only in a narrow
    range. Every draw builds and replays the strategy, so several traits can take minutes.

    Example:
        >>> wary = {"wary": "reactive:first=?trust,p=?trust,q=0"}
        >>> log = "examples/ten-rounds.csv"
        >>> found = infer_subject(log, "B", wary, priors={"trust": "beta:2,2"})
        >>> found.traits["wary"]["trust"].form
        'Beta(6, 8)'
        >>> grim = "memory-one:cc=1,cd=0,dc=0,dd=0"
        >>> four = {"tft": "paranoid-tit-for-tat", "grim": grim, "allc": "allc", "alld": "alld"}
        >>> found = infer_subject(log, "B", four, tremble=0.1)
        >>> {name: round(chance, 6) for name, chance in found.probabilities.items()}
        {'tft': 0.888262, 'alld': 0.109046, 'grim': 0.001346, 'allc': 0.001346}
        >>> found = infer_subject(log, "A", four, tremble=0.1)
        >>> found.traits["tft"]["paranoia"].form
        'Beta(1, 5)'
        >>> sampled = infer_subject(log, "B", four, tremble=0.1, method="sampled", seed=1)
        >>> sampled.converged, round(sampled.probabilities["tft"], 2)
        (True, 0.89)
    """
    method = choose("method", method, ["auto", "exact", "sampled"])
    draws, seed = whole_number("The number of draws", draws, 20, MAX_DRAWS), settled_seed(seed)
    if not isinstance(priors, Mapping | None):
        raise InputError("Give priors as a mapping, such as {'paranoia': 'beta:2,2'}.")
    for name, prior in (priors or {}).items():
        if plain_name(str(name)) == TREMBLE:
            if tremble is not None:
                raise InputError("Give the tremble or its prior, not both.")
            tremble = prior
    own, stage, tremble = only(as_decisions(log), subject), stage_game(game), tremble_of(tremble)
    if strategies is None:
        strategies = usual_candidates(Seat(own.actions, own.actions, stage))
    families = families_of(strategies, priors or {})
    names = [family.name for family in families]
    log_prior = log_weights(names, weights)
    scorers = [Scorer(family, own, tremble, stage) for family in families]
    settings = {
        "strategies": names,
        "weights": normalised(log_prior),
        "tremble": tremble if isinstance(tremble, float) else None,
        "priors": {s.family.name: {k: _text(p) for k, p in s.priors.items()} for s in scorers},
        "method": method,
        "draws": draws,
    }
    result = Posterior(
        subject=own.subjects[0], decisions=len(own), log_notes=own.notes, settings=settings
    )
    with limited(time_limit):
        try:
            plain = (
                (s.family.name, fingerprint(s.chances(()))) for s in scorers if not s.family.priors
            )
            result = replace(result, alike=alike(plain))
            exact = None if method == "sampled" else _exact(result, scorers, log_prior, method)
            result = exact or _sampled(result, scorers, log_prior, draws, seed)
        except Stopped as stop:
            result = replace(result, stopped=str(stop))
    if html:
        result.to_html(html)
    return result


def _text(prior: Any) -> str:
    """A prior as the call to SciPy that makes it."""
    given = [*map(str, prior.args), *(f"{key}={value}" for key, value in prior.kwds.items())]
    return f"{prior.dist.name}({', '.join(given)})"


def _exact(
    empty: Posterior, scorers: list[Scorer], log_prior: Floats, method: str
) -> Posterior | None:
    evidence, traits = {}, {}
    for scorer in scorers:
        name = scorer.family.name
        if (found := exact_posterior(scorer)) is None:
            if method == "exact":
                raise InputError(f"The posterior under {quoted(name)} has no closed form.")
            return None
        evidence[name], traits[name] = found
    if max(evidence.values()) == -np.inf:
        raise InputError(IMPOSSIBLE)
    chances = ranked(evidence, normalised(log_prior + list(evidence.values())))
    traits = {name: own if evidence[name] > -np.inf else {} for name, own in traits.items()}
    return replace(empty, exact=True, probabilities=chances, traits=traits, log_evidence=evidence)


def _sampled(
    empty: Posterior, scorers: list[Scorer], log_prior: Floats, draws: int, seed: int
) -> Posterior:
    found, stopped = sample(scorers, log_prior, draws, seed)
    if found is None:
        return replace(empty, stopped=stopped, seed=seed)
    names = empty.settings["strategies"]
    return replace(
        empty,
        probabilities=ranked(names, found.chances.mean(axis=(0, 1))),
        traits=dict(zip(names, found.traits, strict=True)),
        r_hat=found.r_hat,
        effective_size=found.effective_size,
        draws=found.chosen,
        stopped=stopped,
        seed=seed,
    )
