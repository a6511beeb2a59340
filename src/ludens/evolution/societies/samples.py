"""Running a world's samples, and gathering what they show: means, an explanation and a log."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import Any

import numpy as np

from ludens.evolution.societies.defections import Defections, camps_of
from ludens.evolution.societies.lineages import Lineage, World
from ludens.evolution.stages import Stage
from ludens.formats.logs import Log
from ludens.numerics.statistics import mean_and_error
from ludens.repeated.conditions import log_columns
from ludens.repeated.societies.engine import Kind, Society
from ludens.repeated.societies.engine.bits import unpack
from ludens.repeated.societies.engine.record import Frame
from ludens.repeated.societies.explanation import Question, explain
from ludens.runtime.budget import Stopped, current_budget, limited
from ludens.runtime.executors import in_order, interruptibly
from ludens.runtime.forks import check_polars
from ludens.runtime.limits.evolution import MAX_RECORDED_COUNTS
from ludens.strategies import Machine
from ludens.strategies.inferring import Inferring
from ludens.strategies.rules import Rule


def member_names(kinds: Sequence[Kind]) -> list[str]:
    """``police#1``, ``police#2`` and so on, kind by kind."""
    return [f"{kind.name}#{k + 1}" for kind in kinds for k in range(int(kind.count))]


def tidy_log(society: Society, frames: Sequence[Frame]) -> Log:
    """Besides a tournament's columns it has ``partner``, and ``announced`` if anyone listens."""
    import polars as pl

    check_polars()
    size, rounds, actions = society.players, len(frames), list(society.seat.actions)
    pairs = np.transpose(np.triu_indices(size, 1)).astype(np.int32)
    subjects, partners = pairs.ravel(), pairs[:, ::-1].ravel()
    kinds = np.repeat(np.arange(len(society.kinds)), [int(kind.count) for kind in society.kinds])
    members, names = member_names(society.kinds), [kind.name for kind in society.kinds]

    def moves(matrices: list[Any], actors: Any = subjects, targets: Any = partners) -> Any:
        return unpack(np.array(matrices), size)[:, actors, targets].T.ravel()

    def text(values: list[str], positions: Any) -> pl.Series:
        return pl.Series(values, dtype=pl.Enum(values)).gather(positions.astype(np.uint32))

    done = [frame.matrix("D") for frame in frames]
    own, other = moves(done), moves(done, partners, subjects)
    columns = {
        "subject": text(members, subjects.repeat(rounds)),
        "supergame": np.arange(1, len(pairs) + 1, dtype=np.int32).repeat(2 * rounds),
        "round": np.tile(np.arange(1, rounds + 1, dtype=np.int32), len(subjects)),
        "choice": text(actions, moves([frame.meant["D"] for frame in frames])),
        "other_choice": text(actions, other),
        "played": text(actions, own),
        "strategy": text(names, kinds[subjects].repeat(rounds)),
        "opponent": text(names, kinds[partners].repeat(rounds)),
        "payoff": society.seat.payoffs[0][own, other],
        "partner": text(members, partners.repeat(rounds)),
    }
    if society.heard:
        columns["announced"] = text(actions, moves([frame.matrix("S") for frame in frames]))
    return Log(pl.DataFrame(columns | log_columns(society.seat)))


def gathered(
    world: World, names: Sequence[str], samples: int, question: Question | None, *, logged: bool
) -> Iterator[Stage]:
    society = world.society(world.start)
    world.check_growth()
    if question:
        question.check(society)
    drawn = world.finite and world.generations > 0
    sampled = drawn or society.sampled or (world.shuffle and society.individual)
    samples = samples if sampled else 1
    MAX_RECORDED_COUNTS.require(samples * (world.generations + 1) * len(names))
    yield {"sampled": sampled, "seed": world.seed if sampled else None}

    # A sampled run is kept as it is played: a strategy with dice of its own might not repeat it.
    wanted = world.terms.rounds if logged else question.round if question else 0
    # A user's own strategy need not be thread-safe.
    ours = all(isinstance(kind.strategy, Rule | Machine | Inferring) for kind in world.kinds)
    with limited(workers=None if ours else 1):
        runs, shares, stopped = _runs(world, samples, wanted * society.sampled)
    frames = runs[0].frames
    order = np.argsort([names.index(kind.name) for kind in world.kinds])
    history, history_errors = mean_and_error(
        np.array([run.counts[:] or [world.start] for run in runs])
    )
    yield {"history": history[:, order], "history_errors": history_errors[:, order]}
    yield {"samples": len(runs)}
    if met := runs[0].first:
        means, errors = mean_and_error(np.array([run.scores for run in runs]))
        living = [kind.name for kind in society.kinds]
        shares = shares / len(runs) if len(runs) > 1 else met.defections
        yield {
            "means": means[order],
            "errors": errors[order],
            "defections": Defections.of(met, shares, living, names),
        }
    if stopped:
        raise Stopped(stopped)
    if met:
        camps = interruptibly(lambda: camps_of(met, living))
        yield {"camps": sorted(camps, key=lambda camp: names.index(camp.kind))}
    if wanted and not society.sampled:
        society = world.society(world.start, everyone=logged)
        frames = interruptibly(lambda: [frame.bare() for frame in islice(society, wanted)])
    if question:
        yield {"explanation": interruptibly(lambda: explain(society, frames, question))}
    if logged:
        yield {"log": interruptibly(lambda: tidy_log(society, frames))}


def _runs(world: World, samples: int, recall: int) -> tuple[list[Lineage], Any, str | None]:
    """The runs, the sum of their defections in generation 0, and why they stopped early.

    Runs count in their own order, so neither the workers nor a run's speed affects the answer.
    If none has finished, the first is given as far as it got. Only it keeps its rounds.
    """

    def work(lineage: Lineage) -> tuple[Lineage, Any, str | None]:
        try:
            world.live(lineage)
        except Stopped as stop:
            return lineage, 0, str(stop)
        shares = lineage.first.defections if lineage.first else 0
        return replace(lineage, first=None) if lineage.sample else lineage, shares, None

    # A thread fills this in itself, and so leaves something even if it is slow to stop.
    first = Lineage(0, recall=recall)
    tasks = chain([first], map(Lineage, range(1, samples)))
    runs: list[Lineage] = []
    shares, stopped = 0, None
    try:
        for lineage, own, reason in in_order(work, tasks, portable=samples > 1):
            if not lineage.sample:
                first = lineage
            if not (stopped := stopped or reason):
                runs.append(lineage)
                shares = own + shares
    except Stopped as stop:
        stopped = str(stop)
    return runs or [first], shares, stopped and (current_budget().stopped or stopped)
