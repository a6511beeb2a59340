"""`infer`: reading a log, and handing it to the method that answers the question."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, Unpack

from ludens.formats.conditions import SIGN
from ludens.formats.lab_logs import Decisions, read_decisions
from ludens.games import NormalForm
from ludens.people.inference.population.candidates import sources_in
from ludens.people.inference.population.frequencies import Frequencies, estimate_frequencies
from ludens.people.inference.roles import EITHER, logged_actions, players_in, roles_in, round_game
from ludens.people.rounds import are_alike
from ludens.people.tabulated import TABLE, Tabulated
from ludens.runtime.budget import Stopped, limited
from ludens.runtime.errors import InputError
from ludens.runtime.executors import interruptibly
from ludens.runtime.forks import check_polars
from ludens.runtime.options import flag
from ludens.runtime.streams import settled_seed
from ludens.verbs import args, verb

if TYPE_CHECKING:
    from ludens.people.inference.individual.subject import Posterior
    from ludens.people.inference.learners import LearnerFit, LearnerFits
    from ludens.people.inference.societies import RulePosteriors

    Inference = Frequencies | Posterior | LearnerFit | LearnerFits | RulePosteriors


@verb(
    "experiments",
    flags={"strategies": "--strategies", "columns": "--column", "priors": "--prior"},
    writes={"table": TABLE},
    measures=("groups.*.shares", "groups.*.tremble", "groups.*.log_likelihood"),
)
def infer(
    log: args.Names,
    strategies: args.Names = None,
    *,
    define: args.Rules = None,
    by: args.Column = None,
    select: args.Texts = None,
    unit: args.Unit = None,
    columns: args.Columns = None,
    cooperate: args.Cooperate = None,
    coding: args.Pairs | None = None,
    actions: args.List = None,
    others: str | None = None,
    subject: args.Name = None,
    learner: str | None = None,
    society: bool = False,
    player: args.Player = None,
    game: args.StageGame = None,
    payoff: Any = None,
    covariates: args.List = None,
    trembles: str | None = None,
    switching: bool = False,
    history: str | None = None,
    starts: int | None = None,
    samples: int | None = None,
    level: args.Probability | None = None,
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

    Each subject is taken to follow one of the candidate strategies, apart from mistakes, whose
    probability is called the tremble. The log needs the columns subject, supergame (the match),
    round, choice and other_choice, as written by `ludens play` and `ludens tournament --log FILE`.

    Args:
        log: A row for each decision (.csv, .tsv, .xlsx, .dta, .parquet, and with the extra `r` also
            .rda and .rds), or an export of oTree or z-Tree. Several files are joined. In Python,
            also a data frame, a tournament's log or the result of `read_decisions`.
        strategies: The candidates, as names with commas between or as a file. A `?` is estimated,
            as in 'reactive:p=?,q=?'. The default is the six of Dal Bó and Fréchette (2011), whose
            grim is `grim:watch=both`. For one subject it is nine common strategies, and for a
            society all the rules.
        by: Estimate separately for each value of this column, such as `treatment`.
        select: Keep the rows that meet a condition such as `game=SH`, `match=1..10`, `match>4` or
            `session!=3`. Or rank sets of the candidates by `aic` or `bic`. It may be given
            several times.
        coding: What the log's moves mean, as in `1=C,0=D`, or for two roles `1=inspect/cheat`. In
            Python, a mapping.
        actions: The moves, if they are not C and D, such as `r,p,s` or `0..20`.
        others: In groups, what candidates react to: the `mean` (the default), `min` or `max` of the
            others' choices.
        subject: Give this one subject's posterior instead.
        learner: Fit this learning rule instead.
        society: Give each member's posterior over rules instead, from a society's log.
        player: In a game that is not symmetric, the role to estimate: 1, 2, its name or `both`.
        game: The game of each round, for its actions and for candidates that need payoffs.
        payoff: For a learner, in place of a game, a formula in `choice`, `others` (their total),
            `players` and the log's columns.
        covariates: Columns on which the shares depend, such as `age,treatment`.
        trembles: Estimate one `common` tremble (the default), or one for `each` candidate.
        switching: Let subjects take up another candidate in each supergame.
        history: After a mistake, a candidate remembers the move that was `played` (the default) or
            the one that it `prescribed`.
        starts: How many starting points to try for the maximum likelihood; by default 20.
        samples: The resamples for intervals and tests; by default 1,000.
        level: The level of the intervals; by default 95%.
        compare: Test whether these groups, or `all`, differ.
        tremble: For a subject or a society, a known tremble or its prior.
        weights: For a subject or a society, the prior over candidates; by default all are equal.
        priors: For a subject, the prior of a trait, such as `p=beta:2,2`. In Python, a mapping.
        method: For a subject, `exact` or `sampled`; by default exact if possible.
        draws: For a subject, the most draws in a chain; by default 16,000.
        table: Also write the groups' estimates side by side, for a paper, as .tex or .csv.

    Returns:
        The estimates as `groups`, by value of `by` or under "all". Each has `shares`, `tremble`,
        `intervals` and the subjects' `posteriors`. With `subject`, the answer has `probabilities`
        and `traits`; with `learner`, `parameters`; and with `society`, `members`.

    Example:
        $ ludens infer examples/lab-log.csv --strategies tit-for-tat,grim,always-defect

        >>> found = infer("examples/lab-log.csv", "tft,grim,alld", by="treatment", samples=0)
        >>> {name: round(share, 2) for name, share in found.groups["long"].shares.items()}
        {'tft': 0.67, 'grim': 0.2, 'alld': 0.13}

    References:
        Dal Bó and Fréchette (2011); Dvorak (2023), for covariates.
    """
    log = log[0] if isinstance(log, list | tuple) and len(log) == 1 else log
    strategies = strategies if strategies is None else list(sources_in(strategies))
    conditions, select = _conditions_and_criterion(select)
    stage = round_game(game, kind)
    players = players_in(player, stage)
    in_groups = subject is None and bool(by or compare or len(players) > 1)
    answer, asked = _question(subject, learner, society, in_groups)
    if stage is not None:
        if not (learner or player or are_alike(stage)):
            raise InputError(
                "Candidates need a symmetric game, or else the role that they play. Add --player "
                "1, 2 or both."
            )
        if actions is not None and not learner:
            raise InputError(
                "The game already names the actions, so leave out --actions. If the log uses "
                "other words, translate them with --coding."
            )
        actions = actions or _moves(stage, coding, cooperate, bool(learner or player))
    # Candidates meet one move that stands for a group's, so they get no payoffs there.
    pair = stage if isinstance(stage, NormalForm) and len(stage.players) == 2 else None
    given: dict[str, Any] = {"strategies": strategies, "history": history, "starts": starts}
    given |= {"samples": samples, "level": level, "select": select, "compare": compare}
    given |= {"tremble": tremble, "priors": priors, "weights": weights, "method": method}
    given |= {"draws": draws, "player": players[0], "define": define, "unit": unit}
    given |= {"payoff": payoff, "covariates": covariates, "trembles": trembles}
    given |= {"switching": switching or None}
    options = {key: value for key, value in given.items() if value is not None}
    accepted = inspect.signature(answer).parameters
    for key in sorted(options.keys() - accepted.keys()):
        typed = flag("prior" if key == "priors" else key)
        raise InputError(f"The option {typed} does not apply to {asked}.")
    # For one subject, groups serve to tell apart those who have the same number.
    if by and subject is None and "by" not in accepted:
        raise InputError(f"The option --by does not apply to {asked}. Use --select for each group.")
    if table is not None and not learner and answer is not estimate_frequencies:
        raise InputError(f"The option --table does not apply to {asked}.")
    if len(players) > 1 and (compare or subject is not None):
        raise InputError("--compare and --subject need one role. Give --player 1 or --player 2.")
    more = {"by": by, "game": stage if learner else pair, "seed": seed}
    options |= {key: value for key, value in more.items() if key in accepted}
    reading = {"columns": columns, "coding": coding, "cooperate": cooperate, "others": others}
    reading["select"] = conditions or None
    if isinstance(log, Decisions) and any(own is not None for own in reading.values()):
        raise InputError("These decisions are already read. Give that option to read_decisions.")
    check_polars()

    def read() -> Decisions:
        if isinstance(log, Decisions):
            return log
        return read_decisions(log, by=by, actions=actions, **reading)

    # Only a population has an answer before its log is read, so only that reading is timed.
    decisions = None if answer is estimate_frequencies else read()
    with limited(time_limit, workers, cluster):
        try:
            decisions = interruptibly(read) if decisions is None else decisions
        except Stopped as stop:
            return Frequencies(groups={}, stopped=str(stop))
        if len(players) > 1:
            result = _in_both_roles(answer, decisions, pair, options)
        else:
            result = answer(decisions, **options)
    result = replace(result, stage=None if learner else pair)
    if conditions:
        result = replace(result, settings={**result.settings, "rows": conditions})
    if table is not None and isinstance(result, Tabulated):
        result.to_table(table)
    return result


def _conditions_and_criterion(select: Any) -> tuple[list[str], str | None]:
    given = list(map(str, select if isinstance(select, list | tuple) else [select] * bool(select)))
    criteria = [own for own in given if not SIGN.search(own)]
    if len(criteria) > 1:
        raise InputError("Select rows as column=value, and candidates by one of aic and bic.")
    return [own for own in given if SIGN.search(own)], next(iter(criteria), None)


def _moves(stage: Any, coding: Any, cooperate: Any, has_roles: bool) -> tuple[str, ...]:
    """The moves that the log is expected to hold."""
    known = logged_actions(stage, cooperate is not None) if has_roles else stage.actions[0]
    meanings = list(map(str, coding.values())) if isinstance(coding, Mapping) else []
    is_shared = has_roles and any(EITHER in own and own not in known for own in meanings)
    return tuple(dict.fromkeys(meanings)) if is_shared else known


def _in_both_roles(
    answer: Callable[..., Any], log: Decisions, game: NormalForm | None, options: dict[str, Any]
) -> "Inference":
    """One answer whose groups are those of the first player, and then those of the second."""
    if game is None or roles_in(log, game) is None:
        raise InputError(
            "Both players need a game of two, and a log that says who had which role. Name the "
            "column that holds 1 or 2, as in --column role=NAME."
        )
    options = options | {"seed": settled_seed(options["seed"])}
    first, second = (answer(log, **options | {"player": player}) for player in (1, 2))
    by = first.settings["by"]
    groups = {
        f"{role}/{name}" if by else role: group
        for role, own in zip(game.players, (first, second), strict=True)
        for name, group in own.groups.items()
    }
    settings = {**first.settings, "by": ["player", *by], "player": "both"}
    return replace(first, groups=groups, settings=settings, stopped=first.stopped or second.stopped)


def _question(
    subject: Any, learner: str | None, society: bool, in_groups: bool
) -> tuple[Callable[..., "Inference"], str]:
    """The function of the decisions that was asked for, and what it is about."""
    if society:
        from ludens.people.inference.societies import infer_society

        if subject is not None or learner is not None:
            raise InputError("--society covers every member, so leave out --subject and --learner.")
        return infer_society, "a society"
    if learner is not None:
        from ludens.people.inference.learners import fit_learner, fit_learners

        if in_groups:
            return partial(fit_learners, learner=learner), "a learner"
        whose = {} if subject is None else {"subject": subject}
        return partial(fit_learner, learner=learner, **whose), "a learner"
    if subject is not None:
        from ludens.people.inference.individual import infer_subject

        return partial(infer_subject, subject=subject), "one subject"
    return estimate_frequencies, "a population"
