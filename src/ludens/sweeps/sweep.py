"""`sweep`: the runs that are not yet in the journal, and the tidy table of them all.

On a cluster, tasks travel in bundles of about b seconds, so a bundle holds n = max(1, b / t) tasks
of t seconds. Workers never talk to each other. The number that can be kept busy is therefore t over
the greater of two costs: the caller's for a task plus its cost of a bundle over n, and the
scheduler's cost of a bundle over n. In a sweep b is `BUNDLE_SECONDS`, and otherwise one second.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from io import BytesIO
from itertools import chain, islice
from math import prod
from pathlib import Path
from typing import Any, Unpack

import polars as pl

from ludens.formats.cells import escaped
from ludens.formats.logs import SUFFIXES, frame_bytes
from ludens.library.modules import SourceVersions
from ludens.results import Result
from ludens.results.values import counted
from ludens.runtime.blas import on_one_thread
from ludens.runtime.budget import Stopped, current_budget, limited, under
from ludens.runtime.errors import InputError
from ludens.runtime.executors import Run
from ludens.runtime.files import current_encoding, read_bytes
from ludens.runtime.forks import check_polars
from ludens.runtime.limits.runs import MAX_SWEEP_ROWS
from ludens.runtime.outputs import Output, Writes, check_apart, overwriting
from ludens.runtime.version import __version__
from ludens.sweeps.journal import Entry, Journal, opened
from ludens.sweeps.measures import labelled, measured, warning
from ludens.sweeps.placeholders import rewritten
from ludens.sweeps.plans import Plan, label, read_plan
from ludens.verbs import args, verb, verb_named

_ROW = pl.Struct({"measure": pl.String, "item": pl.String, "number": pl.Float64, "text": pl.String})
_ENTRY = {"run": pl.Int64, "rows": pl.String, "warning": pl.String, "version": pl.String}
_RUNS_AT_ONCE = 1_000


def tidy_table(plan: Plan, entries: Iterable[Entry]) -> pl.DataFrame:
    """A row for each number of each run, in the order of the runs."""
    remaining, parts = iter(entries), [_rows([])]
    while some := list(islice(remaining, _RUNS_AT_ONCE)):
        parts.append(_rows(some))
    rows = pl.concat(parts).sort("run", maintain_order=True)
    sizes = [len(values) for values in plan.axes.values()]
    parameters = [
        _column(name, values).gather(rows["run"] // prod(sizes[axis + 1 :]) % len(values))
        for axis, (name, values) in enumerate(plan.axes.items())
    ]
    return rows.select("run", *parameters, *(field.name for field in _ROW.fields), "warning")


def _rows(entries: Sequence[Entry]) -> pl.DataFrame:
    frame = pl.DataFrame(entries, _ENTRY, orient="row").drop("version")
    decoded = frame.with_columns(pl.col("rows").str.json_decode(pl.List(_ROW)))
    return decoded.explode("rows").unnest("rows")


def _column(name: str, values: Sequence[Any]) -> pl.Series:
    kinds = set(map(type, values))
    if kinds == {bool}:
        return pl.Series(name, values)
    if kinds <= {int, float} and all(type(v) is float or abs(v) <= 2**53 for v in values):
        return pl.Series(name, list(values), pl.Int64 if kinds == {int} else pl.Float64)
    return pl.Series(name, list(map(label, values)))


def means(table: pl.DataFrame, parameters: Sequence[str]) -> pl.DataFrame:
    """Each number's ``mean`` over seeds, its ``standard_error`` and the ``count`` of seeds."""
    number = pl.col("number")
    return (
        table.filter(number.is_not_null())
        .group_by(*parameters, "measure", "item", maintain_order=True)
        .agg(mean=number.mean(), standard_error=number.std() / pl.len().sqrt(), count=pl.len())
    )


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Sweep(Result):
    """The runs of a sweep.

    Attributes:
        table: A Polars frame with a row for each number of each run. Its columns are ``run`` (from
            0), each parameter and ``seed``, ``measure``, ``item``, ``number``, ``text`` and
            ``warning``. Lists are written as text, and true and false as 1 and 0. A run that the
            command refused has one row, with the reason as its warning.
        resumed: How many of the `finished` runs were done before this call.
        refusals: Why the command refused a run, by the run's number.
        versions: The versions of ludens that made the runs.
        out, picture: The files, if they were written.
        progress: The file from which the sweep resumes.
    """

    plan: Plan
    table: pl.DataFrame
    finished: int
    resumed: int
    refusals: Mapping[int, str]
    versions: Sequence[str]
    out: Path | None = None
    picture: Path | None = None
    progress: Path | None = None

    @property
    def complete(self) -> bool:
        """Whether every run has an answer."""
        return self.finished == self.plan.runs

    @cached_property
    def means(self) -> pl.DataFrame:
        """Each number's ``mean`` over seeds, its ``standard_error`` and the ``count`` of seeds."""
        return means(self.table, list(self.plan.grid))

    @cached_property
    def warned(self) -> pl.DataFrame:
        answered = self.table.drop_nulls(["measure", "warning"])
        return answered.select("run", "warning").unique("run", maintain_order=True)

    def __repr__(self) -> str:
        return f"<{self.heading()}: {self.finished:,} of {counted(self.plan.runs, 'run')}>"


# A run is saved only once it has come back from the cluster, so it should not wait there long.
BUNDLE_SECONDS = 0.25
_TITLE = "A sweep by ludens"
# Whether these are the sweep's own is for its journal to say. Without a table there is no journal,
# and a picture is known by its title.
_TABLE = Output("a table", lambda path: True, SUFFIXES)
_PICTURE = Output("a picture", lambda path: True, (".png", ".svg", ".pdf"))


@verb("research", writes={"out": _TABLE, "picture": _PICTURE}, unswept="cannot hold another")
def sweep(
    file: args.Source,
    *,
    out: args.File | None = None,
    picture: args.File | None = None,
    restart: bool = False,
    time_limit: args.TimeLimit = None,
    workers: args.Workers = None,
    cluster: args.Cluster = None,
    **_files: Unpack[args.Files],
) -> Sweep:
    """Run any command over a grid of parameters and seeds, resuming where it stopped.

    The file names the command, as in command = "society". Fixed settings go under [options], and
    those that vary go under [grid], as in noise = [0, 0.01]. Each run is saved as it finishes.

    Args:
        file: A TOML file with the command, its options and the grid, and perhaps seeds and
            measures. In Python, also a mapping with those entries.
        out: The table, as .csv or .parquet; by default NAME-results.csv for NAME.toml. In Python,
            the sweep of a mapping stores nothing by default.
        picture: A .png, .svg or .pdf file for the first measure; by default beside the table.
        restart: Discard the runs that were saved before.

    Returns:
        The runs, with the Polars frames `table` and `means` (over seeds).

    Example:
        $ ludens sweep examples/sweep-hawks.toml --out hawks.csv

        >>> grid = {"game": ["hawk-dove:value=2,cost=4", "hawk-dove:value=2,cost=8"]}
        >>> measures = ["equilibria[-1].strategies[0][1]"]
        >>> sweep({"command": "solve", "grid": grid, "measures": measures}).table["text"].to_list()
        ['1/2', '1/4']
    """
    check_polars()
    plan, files = read_plan(file), _Files.of(file, out, picture)
    try:
        with limited(time_limit, workers, cluster):
            written = [path for path in (files.out, files.picture, files.progress) if path]
            named = [] if isinstance(file, Mapping) else [file]
            check_apart(written, map(str, [*named, *plan.inputs.values()]))
            result = _swept(plan, files, restart=restart)
    except Stopped as stop:
        raise InputError(f"The sweep was stopped ({stop}) before its first run.") from None
    return result


@dataclass(frozen=True)
class _Files:
    out: Path | None
    picture: Path | None

    @classmethod
    def of(cls, file: Any, out: Any, picture: Any) -> "_Files":
        if out is None and not isinstance(file, Mapping):
            out = Path(file).with_name(f"{Path(file).stem}-results.csv")
        table = None if out is None else _TABLE.check(out)
        picture = picture or (table and table.with_suffix(".png"))
        return cls(table, picture and _PICTURE.check(picture))

    @property
    def progress(self) -> Path | None:
        return self.out and self.out.with_name(f"{self.out.name}.progress")

    @property
    def existing(self) -> list[Path]:
        return [path for path in (self.out, self.picture) if path and path.is_file()]

    def check_owned(self, journal: Journal) -> None:
        """A sweep's names are mostly not typed, so it replaces only files that it made."""
        for path in () if overwriting() else self.existing:
            own = journal.owns(path) if self.out else _TITLE.encode() in read_bytes(path)
            if path.stat().st_size and not own:
                raise InputError(
                    f"{path} exists, and is not from this sweep or has been edited. "
                    "Name another file, or add --overwrite to replace it."
                )


def _swept(plan: Plan, files: _Files, *, restart: bool) -> Sweep:
    settings, code = plan.settings(), SourceVersions(plan.code.values())
    with opened(files.progress) as journal:
        files.check_owned(journal)
        if restart:  # Nothing is discarded for a sweep that cannot begin.
            code.refuse_stale()
        journal.begin(settings, restart=restart)
        code.refuse_stale()
        before = journal.finished()
        try:
            refusals, stopped = _run_the_rest(plan, journal, before)
        finally:
            code.note_run()
        finished = len(journal.finished())
        if refusals and not finished and not stopped:
            run, reason = next(iter(refusals.items()))
            raise InputError(f"No run has an answer. At {plan.place(run) or 'the first'}: {reason}")
        unanswered = (Entry(run, "[{}]", why, __version__) for run, why in refusals.items())
        result = Sweep(
            plan=plan,
            table=tidy_table(plan, chain(journal.entries(), unanswered)),
            finished=finished,
            resumed=len(before),
            refusals=refusals,
            versions=journal.versions(),
            progress=files.progress,
            stopped=stopped,
            settings={
                "options": plan.options,
                "grid": plan.grid,
                "seeds": list(plan.seeds),
                "measures": plan.measures,
            },
        )
        return result if stopped else _written(result, files, journal)


def _run_the_rest(
    plan: Plan, journal: Journal, before: set[int]
) -> tuple[dict[int, str], str | None]:
    """The reasons of the runs that were refused, which are tried again on resuming."""
    budget, refusals, left = current_budget(), {}, plan.runs - len(before)
    work = partial(_one_run, plan, current_encoding(), max(1, budget.workers // max(1, left)))
    missing = (run for run in range(plan.runs) if run not in before)
    runs = Run(work, missing, portable=True, bundle_seconds=BUNDLE_SECONDS)
    budget.report(f"{len(before):,} of {plan.runs:,} runs")
    for done, (run, outcome) in enumerate(runs, len(before) + 1):
        if isinstance(outcome, Entry):
            journal.add(outcome)
        else:
            refusals[run] = outcome
        budget.report(f"{done:,} of {plan.runs:,} runs")
    return dict(sorted(refusals.items())), runs.stopped


def _one_run(plan: Plan, encoding: str, threads: int, run: int) -> Entry | str:
    import scipy.linalg  # noqa: F401  # Loaded first, so that its BLAS too is held to one thread.

    (budget := current_budget()).check()
    own = replace(budget, workers=min(threads, budget.workers), progress=None)
    verb = verb_named(plan.command)
    with under(own), on_one_thread():
        try:
            result = verb({"encoding": encoding, **plan.arguments(run)}, Writes())
        except InputError as error:
            budget.check()
            return plan.as_typed(str(error))
        except (TypeError, ValueError, AttributeError, LookupError) as error:
            # The command line checks the types of options, which a sweep's file bypasses.
            return f"It failed ({type(error).__name__}: {error}). Has each option the right type?"
        answer = result.to_dict()
        said = warning(result, answer)
    # A run that the sweep's own limit cut short is not finished, and is done again on resuming.
    budget.check()
    if plan.inputs:
        answer, said = rewritten([answer, said], plan.as_typed)
    rows = measured(labelled(plan.command, answer), plan.measures, verb.measures)
    if len(rows) * plan.runs > MAX_SWEEP_ROWS:
        raise InputError(
            f"With {len(rows):,} rows for a run, the table would be over the limit of "
            f"{MAX_SWEEP_ROWS:,} rows. Name fewer or narrower measures."
        )
    return Entry(run, json.dumps(rows), said, __version__)


def _written(result: Sweep, files: _Files, journal: Journal) -> Sweep:
    files.check_owned(journal)
    if files.out:
        with journal.writing(files.out):
            _TABLE.write(files.out, frame_bytes(result.table, files.out.suffix, _cell))
    if not files.picture or result.means.is_empty():
        return replace(result, out=files.out)
    picture = _picture(result, files.picture.suffix)
    with journal.writing(files.picture):
        _PICTURE.write(files.picture, picture)
    return replace(result, out=files.out, picture=files.picture)


def _cell(text: str) -> str:
    """An item such as ``[0].Row`` needs no apostrophe, since no spreadsheet takes it for more."""
    return text if text.startswith("[") else escaped(text, formulas=True)


def _picture(result: Sweep, suffix: str) -> bytes:
    image = BytesIO()
    result.plot().savefig(image, format=suffix[1:].lower(), dpi=150, metadata={"Title": _TITLE})
    return image.getvalue()
