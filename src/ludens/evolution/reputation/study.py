"""A society of norms over the generations. In each, everyone starts out good."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from ludens.evolution.ecology import grown, mutated
from ludens.evolution.generations import drawn, surviving
from ludens.evolution.reputation.model import PRIVATE, PUBLIC, Donations, Outcome
from ludens.evolution.reputation.private import Course, Village
from ludens.evolution.reputation.public import Mixture, OneKind
from ludens.evolution.reputation.result import Reputations
from ludens.evolution.stages import Stage, filled
from ludens.games.numbers import Floats
from ludens.numerics.statistics import mean_and_error
from ludens.repeated.societies.engine.terms import whole_counts
from ludens.runtime.budget import Stopped, current_budget
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.executors import in_order
from ludens.runtime.limits import societies as limits
from ludens.runtime.limits.evolution import MAX_RECORDED_COUNTS
from ludens.runtime.options import refuse_options, whole_number
from ludens.runtime.streams import stream, stream_key
from ludens.strategies.norms import Norm

_ROUNDS_PER_MEMBER = 2_000
_SAMPLES = 10


def reputations(
    kinds: Mapping[str, tuple[Norm, float]],
    labels: str,
    donations: Donations,
    *,
    rounds: int | None,
    samples: int | None,
    generations: int,
    finite: bool,
    mutation: float,
    seed: int,
    time_limit: float | None,
) -> Reputations:
    """Play kinds that each have a norm and a count, within the current budget."""
    norms = {name: norm for name, (norm, _) in kinds.items()}
    if not any(norm.assessment for norm in norms.values()):
        raise InputError("Nobody here gives labels. Add a kind with a norm, such as L6=50.")
    start = np.array([count for _, count in kinds.values()])
    settings: dict[str, Any] = {"labels": labels, **asdict(donations)}
    settings |= {"norms": {name: norm.text for name, norm in norms.items()}}
    settings |= {"generations": generations, "mutation": mutation, "time_limit": time_limit}
    if labels == PUBLIC:
        only_private = {"rounds": rounds, "samples": samples, "finite": finite or None}
        refuse_options(
            "is for private labels, since public ones are computed without simulation",
            **only_private,
        )
        MAX_RECORDED_COUNTS.require((generations + 1) * len(start))
        stages = _public(list(norms.values()), start, donations, generations, mutation)
    else:
        finite, rounds = bool(finite or mutation), _rounds(rounds, kinds)
        samples = samples or (1 if generations else _SAMPLES)
        MAX_RECORDED_COUNTS.require(samples * (generations + 1) * len(start))
        limits.MAX_PRIVATE_TABLES.require(samples * len(start) ** 2)
        settings |= {"rounds": rounds, "samples": samples, "finite": finite}
        world = _Private(norms, start, donations, rounds, generations, finite, mutation, seed)
        stages = world.stages(samples)
    result = Reputations(
        names=tuple(kinds),
        history=start[None],
        labels=labels,
        norms=norms,
        donations=donations,
        settings=settings,
        seed=seed if labels == PRIVATE else None,
    )
    return filled(result, stages)


def _public(
    norms: list[Norm], counts: Floats, donations: Donations, generations: int, mutation: float
) -> Iterator[Stage]:
    """The population is infinite, so counts are proportions, and no kind ever quite dies out."""
    budget, total = current_budget(), counts.sum()
    budget.check()
    population = Mixture(norms, donations) if len(norms) > 1 else OneKind(norms[0], donations)
    outcome = population.outcome(counts)
    yield {"outcome": outcome, "advantages": population.advantages(counts)}
    history, rates, stopped = [counts], [outcome.cooperation], None
    try:
        for generation in range(generations):
            budget.check()
            if generation:
                outcome = population.outcome(counts)
                rates.append(outcome.cooperation)
            shares = grown(counts, outcome.scores, -donations.cost) / total
            counts = total * mutated(shares, mutation)
            history.append(counts)
            budget.report(f"Generation {generation + 1:,} of {generations:,}")
    except Stopped as stop:
        stopped = str(stop)
    yield {"history": np.array(history), "rates": rates, "stopped": stopped}


def _rounds(rounds: int | None, kinds: Mapping[str, tuple[Norm, float]]) -> int:
    """The rounds of a generation in private, once the society is known to be playable."""
    members = sum(
        whole_number(f"With private labels, the count of {quoted(name)}", count, 0)
        for name, (_, count) in kinds.items()
    )
    if members < 2:
        raise InputError("Private labels need at least two members, a donor and a recipient.")
    limits.MAX_PRIVATE_MEMBERS.require(members)
    rounds = _ROUNDS_PER_MEMBER * members if rounds is None else rounds
    rounds = whole_number("The number of rounds", rounds, 2)
    limits.MAX_JUDGEMENTS.require(rounds * members, "Give fewer rounds.")
    return rounds


@dataclass
class _Run:
    """As far as it got. `first` is generation 0, and `rates` has each one's rate of help."""

    counts: list[Floats]
    first: tuple[Outcome, Course] | None = None
    rates: list[float] = field(default_factory=list)
    stopped: str | None = None


@dataclass(frozen=True)
class _Private:
    """What all the runs with private labels share."""

    norms: Mapping[str, Norm]
    start: Floats
    donations: Donations
    rounds: int
    generations: int
    finite: bool
    mutation: float
    seed: int

    def stages(self, samples: int) -> Iterator[Stage]:
        """Means of the runs that finish, in their own order; or else of the first, in part."""
        runs: list[_Run] = []
        stopped = None
        try:
            for run in in_order(self.live, range(samples), portable=samples > 1):
                if run.first and not (runs and run.stopped):
                    runs.append(run)
                if stopped := run.stopped:
                    break
                current_budget().report(f"Run {len(runs):,} of {samples:,}")
        except Stopped as stop:
            stopped = str(stop)
        if runs:
            yield _gathered(runs)
        yield {"stopped": stopped and (current_budget().stopped or stopped)}

    def live(self, sample: int) -> _Run:
        run = _Run([self.start])
        try:
            for generation in range(max(self.generations, 1)):
                self._generation(run, sample, generation)
        except Stopped as stop:
            run.stopped = str(stop)
        return run

    def _generation(self, run: _Run, sample: int, generation: int) -> None:
        # Draws go by the order of the names, so the order of the counts changes none.
        order = np.argsort(list(self.norms))
        back, counts, total = np.argsort(order), run.counts[-1][order], self.start.sum()
        members = np.array(whole_counts(counts.tolist()))[back]
        village = Village(list(self.norms.values()), members, order, self.donations)
        key = stream_key(self.seed, "donations", sample, generation)
        outcome, course = village.live(self.rounds, key, pictured=sample == generation == 0)
        run.first = run.first or (outcome, course)
        run.rates.append(outcome.cooperation)
        if generation < self.generations:
            scores = np.nan_to_num(outcome.scores[order])
            shares = grown(counts, scores, -self.donations.cost) / total
            if self.finite:
                dice = stream(self.seed, "births", sample, generation)
                run.counts.append(drawn(shares, total, self.mutation, dice)[back])
            else:
                run.counts.append(surviving(shares, total)[back])
            current_budget().report(f"Generation {generation + 1:,} of {self.generations:,}")


def _gathered(runs: list[_Run]) -> Stage:
    outcomes, courses = zip(*(run.first for run in runs if run.first), strict=True)
    figures = [mean_and_error(np.array(values)) for values in zip(*outcomes, strict=True)]
    means, errors = (Outcome(*own) for own in zip(*figures, strict=True))
    history, history_errors = mean_and_error(np.array([run.counts for run in runs]))
    course, course_errors = mean_and_error(np.array([own.cooperation for own in courses]))
    found = {"outcome": means, "history": history, "course": course, "samples": len(runs)}
    found |= {"ends": courses[0].ends, "pictures": courses[0].labels}
    found["rates"] = np.mean([run.rates for run in runs], axis=0).tolist()
    if len(runs) > 1:
        found |= {"errors": errors, "history_errors": history_errors}
        found |= {"course_errors": course_errors}
    return found
