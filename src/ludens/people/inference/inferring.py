"""`infer`: reading a log, and handing it to the method that answers the question."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from ludens.formats.lab_logs import Decisions, read_decisions
from ludens.library.loading import load_table
from ludens.people.inference.population.candidates import sources_in
from ludens.people.inference.population.estimating import estimate_frequencies
from ludens.people.inference.population.frequencies import Frequencies
from ludens.people.inference.roles import logged_actions
from ludens.runtime.budget import Stopped, limited
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.executors import interruptibly
from ludens.runtime.files import check_outputs
from ludens.runtime.forks import check_polars
from ludens.strategies.seat import cooperation_first

if TYPE_CHECKING:
    from ludens.people.inference.individual.posterior import Posterior
    from ludens.people.inference.learners import LearnerFit
    from ludens.people.inference.societies import Census

    Inference = Frequencies | Posterior | LearnerFit | Census


def infer(
    log: Any,
    strategies: Any = None,
    *,
    by: str | Sequence[str] | None = None,
    unit: str | Sequence[str] | None = None,
    subject: Any = None,
    learner: str | None = None,
    society: bool = False,
    game: Any = None,
    columns: Mapping[str, str | None] | None = None,
    coding: Mapping[Any, Any] | None = None,
    cooperate: Any = None,
    actions: str | Sequence[str] | None = None,
    history: str | None = None,
    starts: int | None = None,
    samples: int | None = None,
    level: float | None = None,
    select: str | None = None,
    compare: Any = None,
    tremble: Any = None,
    priors: Mapping[str, Any] | None = None,
    weights: Mapping[str, float] | None = None,
    method: str | None = None,
    draws: int | None = None,
    player: int | None = None,
    define: Mapping[str, Any] | None = None,
    seed: int | None = None,
    kind: str | None = None,
    html: Any = None,
    time_limit: float | None = None,
    workers: int | None = None,
    cluster: Any = None,
) -> "Inference":
    """Estimate which share of a log's subjects plays each strategy.

    Each subject follows one candidate throughout, and departs from it with a common chance, the
    tremble (Dal Bó and Fréchette 2011). An option that does not apply to the question is refused.

    Args:
        log: A file, a Polars or pandas frame, a tournament's log, or `Decisions`.
        strategies: The candidates: names, files or objects. A ``?`` for a probability, as in
            ``"reactive:p=?,q=?"``, has it estimated. By default, the six of that paper.
        by: Columns whose values are estimated apart, such as ``"treatment"``.
        unit: The column of the independent units for intervals and tests. By default they are the
            largest that the log shows to interact: sessions, groups or partners.
        subject: Give this one subject's posterior instead.
        learner: Fit this learning rule instead.
        society: Give each member's posterior over rules instead, from a society's log.
        game: The stage game, for its action labels and for candidates that need payoffs.
        columns: What the log calls its columns. See `read_decisions` for this and for `coding`,
            `cooperate` and `actions`.
        history: What a population's candidates remember: ``"played"`` moves, or ``"prescribed"``.
        starts: The runs of EM, of which the best is kept; by default 20.
        samples: Bootstrap samples for the intervals; by default 1,000.
        level: Of the intervals; by default 0.95.
        select: ``"aic"`` or ``"bic"``, to rank sets of candidates.
        compare: Some groups or ``"all"``, to test whether they differ.
        tremble: For a subject or a society, the tremble or its prior.
        priors: For a subject, a prior for each trait, such as ``{"paranoia": "beta:2,2"}``.
        weights: For a subject or a society, the prior over candidates by name.
        method: For a subject, ``"exact"``, ``"sampled"`` or ``"auto"``.
        draws: For a subject, the most draws of each chain.
        player: For a learner the role to fit, 1 or 2. A game that is not symmetric needs it.
        define: For a society, rules by name.
        seed: Makes the samples repeatable, whatever the number of workers.
        kind: ``"zero-sum"`` or ``"symmetric"``, for a game with one number per cell.
        html: A file to write the answer to, as one page with figures.
        time_limit: Seconds after which to hand back what is done.
        workers: The number of threads; by default one per core.
        cluster: Where to resample instead: ``"local"``, a Dask scheduler's address or a client.

    Example:
        >>> import polars as pl
        >>> rows = [(s, 1, n + 1, m, "D") for s in ("CDD", "DDD") for n, m in enumerate(s)]
        >>> names = ["subject", "supergame", "round", "choice", "other_choice"]
        >>> infer(pl.DataFrame(rows, names, orient="row"), "tft,grim,alld").groups["all"].shares
        {'tft or grim': 0.5, 'alld': 0.5}
    """
    strategies = strategies if strategies is None else list(sources_in(strategies))
    check_outputs([html], [log, strategies, game])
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
    check_polars()
    result: Inference
    with limited(time_limit, workers, cluster):
        try:
            if not isinstance(log, Decisions):
                log = interruptibly(partial(read_decisions, log, by=by, **reading))
        except Stopped as stop:
            result = Frequencies(groups={}, stopped=str(stop))
        else:
            result = answer(log, **options)
    if html is not None:
        result.to_html(html)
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
