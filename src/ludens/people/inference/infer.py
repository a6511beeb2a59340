"""`infer`: reading a log, and handing it to the method that answers the question."""

import inspect
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, Unpack

from ludens.formats.lab_logs import Decisions, read_decisions
from ludens.library.loading import load_table
from ludens.people.inference.population.candidates import sources_in
from ludens.people.inference.population.frequencies import Frequencies, estimate_frequencies
from ludens.people.inference.roles import logged_actions
from ludens.people.tabulated import TABLE, Tabulated
from ludens.runtime.budget import Stopped, limited
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.executors import interruptibly
from ludens.runtime.forks import check_polars
from ludens.strategies.seat import cooperation_first
from ludens.verbs import args, verb

if TYPE_CHECKING:
    from ludens.people.inference.individual.subject import Posterior
    from ludens.people.inference.learners import LearnerFit
    from ludens.people.inference.societies import RulePosteriors

    Inference = Frequencies | Posterior | LearnerFit | RulePosteriors


@verb(
    "people",
    flags={"strategies": "--strategies", "columns": "--column", "priors": "--prior"},
    writes={"table": TABLE},
    measures=("groups.*.shares", "groups.*.tremble", "groups.*.log_likelihood"),
)
def infer(
    log: args.Source,
    strategies: args.Names = None,
    *,
    define: args.Rules = None,
    by: args.Column = None,
    unit: args.Unit = None,
    columns: args.Columns = None,
    cooperate: args.Cooperate = None,
    coding: args.Pairs | None = None,
    actions: args.List = None,
    subject: args.Name = None,
    learner: str | None = None,
    society: bool = False,
    player: int | None = None,
    game: args.StageGame = None,
    history: str | None = None,
    starts: int | None = None,
    samples: int | None = None,
    level: args.Probability | None = None,
    select: str | None = None,
    compare: args.List = None,
    tremble: args.ProbabilityOrPrior = None,
    weights: args.Weights | None = None,
    priors: args.Definitions | None = None,
    method: str | None = None,
    draws: int | None = None,
    table: args.File | None = None,
    kind: args.Kind = None,
    seed: args.Seed = None,
    time_limit: args.TimeLimit = None,
    workers: args.Workers = None,
    cluster: args.Cluster = None,
    **_files: Unpack[args.Files],
) -> "Inference":
    """Estimate which strategies the subjects in a log of repeated play are using.

    Each subject follows one candidate throughout, and departs from it with a common chance, the
    tremble (Dal Bó and Fréchette 2011). The log's columns are subject, supergame, round, choice and
    other_choice, as in those that `ludens play` and `ludens tournament --log FILE` write.

    Args:
        log: One row for each decision (.csv, .tsv, .xlsx, .dta, .parquet), or an export of oTree or
            z-Tree. In Python, also a data frame, a tournament's log or `Decisions`.
        strategies: The candidates, as names with commas between or as a file. A `?` is estimated,
            as in 'reactive:p=?,q=?'. By default they are the six of that paper.
        by: Estimate each value of this column apart, such as `treatment`.
        coding: What the log's moves mean, as in `1=C,0=D`. In Python, a mapping.
        actions: The moves, if they are not C and D.
        subject: Give this one subject's posterior instead.
        learner: Fit this learning rule instead.
        society: Give each member's posterior over rules instead, from a society's log.
        player: In a game that is not symmetric, the role of the subjects: 1 or 2.
        game: The game of each round, for its actions and for candidates that need payoffs.
        history: Which own moves the candidates remember: `played` (the default) or `prescribed`.
        starts: The runs of EM, of which the best is kept; by default 20.
        samples: The resamples for intervals and tests; by default 1,000.
        level: The level of the intervals; by default 95%.
        select: Rank sets of the candidates by `aic` or `bic`.
        compare: Test whether these groups, or `all`, differ.
        tremble: For a subject or a society, a known tremble or its prior.
        weights: For a subject or a society, the prior over candidates; by default all are equal.
        priors: For a subject, the prior of a trait, such as `p=beta:2,2`. In Python, a mapping.
        method: For a subject, `exact` or `sampled`; by default exact if possible.
        draws: For a subject, the most draws in a chain; by default 16,000.
        table: Also write the groups' estimates side by side, for a paper, as .tex or .csv.

    Example:
        $ ludens infer log.csv --strategies tit-for-tat,grim,always-defect

        >>> import polars as pl
        >>> rows = [(s, 1, n + 1, m, "D") for s in ("CDD", "DDD") for n, m in enumerate(s)]
        >>> names = ["subject", "supergame", "round", "choice", "other_choice"]
        >>> infer(pl.DataFrame(rows, names, orient="row"), "tft,grim,alld").groups["all"].shares
        {'tft or grim': 0.5, 'alld': 0.5}
    """
    strategies = strategies if strategies is None else list(sources_in(strategies))
    answer, asked = _question(subject, learner, society)
    stage = None if game is None else cooperation_first(load_table(game, kind=kind))
    if stage is not None:
        if len(stage.shape) != 2 or not (learner or stage.is_symmetric):
            raise InputError(
                "Candidates need a symmetric game of two players. For a game with two roles, fit "
                "a learner, as in --learner ewa --player 1."
            )
        if actions is not None and not learner:
            raise InputError("The game names the actions. Use a coding to match the log with them.")
        if actions is None and not learner:
            actions = stage.actions[0]
        actions = actions or logged_actions(stage, cooperate is not None)
    given: dict[str, Any] = {"strategies": strategies, "history": history, "starts": starts}
    given |= {"samples": samples, "level": level, "select": select, "compare": compare}
    given |= {"tremble": tremble, "priors": priors, "weights": weights, "method": method}
    given |= {"draws": draws, "player": player, "define": define, "unit": unit}
    options = {key: value for key, value in given.items() if value is not None}
    accepted = inspect.signature(answer).parameters
    for key in sorted(options.keys() - accepted.keys()):
        raise InputError(f"The option {quoted(key)} does not apply to {asked}.")
    # For one subject, groups serve to tell apart those who have the same number.
    if by and subject is None and "by" not in accepted:
        raise InputError(
            f"The option 'by' does not apply to {asked}. Give each group's rows alone."
        )
    options |= {k: v for k, v in {"by": by, "game": stage, "seed": seed}.items() if k in accepted}
    reading = {"columns": columns, "coding": coding, "cooperate": cooperate, "actions": actions}
    if isinstance(log, Decisions) and any(own is not None for own in (columns, coding, cooperate)):
        raise InputError("These decisions are already read. Give that option to read_decisions.")
    if table is not None and answer is not estimate_frequencies:
        raise InputError(f"The option 'table' does not apply to {asked}.")
    check_polars()

    def read() -> Decisions:
        return log if isinstance(log, Decisions) else read_decisions(log, by=by, **reading)

    # Only a population has an answer before its log is read, so only that reading is timed.
    decisions = None if answer is estimate_frequencies else read()
    with limited(time_limit, workers, cluster):
        try:
            decisions = interruptibly(read) if decisions is None else decisions
        except Stopped as stop:
            return Frequencies(groups={}, stopped=str(stop))
        result = replace(answer(decisions, **options), stage=None if learner else stage)
    if table is not None and isinstance(result, Tabulated):
        result.to_table(table)
    return result


def _question(
    subject: Any, learner: str | None, society: bool
) -> tuple[Callable[..., "Inference"], str]:
    """The function of the decisions that was asked for, and what it is about."""
    if society:
        from ludens.people.inference.societies import infer_society

        if subject is not None or learner is not None:
            raise InputError("A society's members are inferred together, and not as learners.")
        return infer_society, "a society"
    if learner is not None:
        from ludens.people.inference.learners import fit_learner

        whose = {} if subject is None else {"subject": subject}
        return partial(fit_learner, learner=learner, **whose), "a learner"
    if subject is not None:
        from ludens.people.inference.individual import infer_subject

        return partial(infer_subject, subject=subject), "one subject"
    return estimate_frequencies, "a population"
