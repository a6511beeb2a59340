"""``ludens infer``."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import ludens
from ludens.cli import options, parsing
from ludens.cli.performing import perform

Log = Annotated[
    Path,
    Argument(
        metavar="LOG",
        help="Moves, one row a decision (.csv, .tsv, .xlsx, .dta, .parquet), or an export of oTree "
        "or z-Tree.",
    ),
]
Strategies = Annotated[
    list[str] | None,
    Option(
        metavar="NAMES|FILE",
        help="The candidates, with commas between. A ? is estimated, as in 'reactive:p=?,q=?'. "
        "Default: the six of Dal Bó and Fréchette (2011).",
    ),
]
By = Annotated[str | None, options.by(", such as treatment.")]
Unit = Annotated[
    str | None,
    Option(
        metavar="COLUMN",
        help="The independent units for intervals and tests. Default: the largest that the log "
        "shows to interact (session, group or partner).",
    ),
]
Subject = Annotated[str | None, options.subject(", to give that subject's posterior instead.")]
Learner = Annotated[str | None, options.learner(", to fit instead.")]
Society = Annotated[
    bool, Option("--society", help="Give each member's rule instead, from a society's log.")
]
Tremble = Annotated[float | None, options.chance("A known tremble, with --subject or --society.")]
Weights = Annotated[
    str | None,
    Option(metavar="RULE=W,...", help="With --society, the prior over rules. Default: all equal."),
]
Priors = Annotated[
    list[str] | None,
    Option("--prior", metavar="TRAIT=PRIOR", help="With --subject, a prior such as p=beta:2,2."),
]
Method = Annotated[
    str | None, options.method(": with --subject, exact or sampled. Default: exact if possible.")
]
Draws = Annotated[
    int | None, options.whole("With --subject, the most in a chain. Default: 16,000.")
]
Player = Annotated[int | None, options.whole("With --learner, the role to fit.", "1|2")]
Game = Annotated[str | None, options.game(", for its actions or payoffs.")]
Coding = Annotated[
    str | None, Option(metavar="WORD=ACTION,...", help="What the log's moves mean: 1=C,0=D.")
]
Actions = Annotated[str | None, Option(metavar="NAMES", help="The moves, if not C and D.")]
History = Annotated[
    str | None,
    Option(metavar="played|prescribed", help="Which own moves machines follow. Default: played."),
]
Starts = Annotated[int | None, options.whole("Starting points for EM. Default: 20.")]
Samples = Annotated[
    int | None, options.samples(": resamples for intervals and tests. Default: 1,000.")
]
Level = Annotated[float | None, options.chance("The intervals' level. Default: 95%.")]
Select = Annotated[str | None, Option(metavar="aic|bic", help="Rank sets of the candidates.")]
Compare = Annotated[
    str | None, Option(metavar="GROUPS|all", help="Test whether these groups of --by differ.")
]


def infer(
    log: Log,
    define: options.Define = None,
    strategies: Strategies = None,
    by: By = None,
    unit: Unit = None,
    columns: options.Columns = None,
    cooperate: options.Cooperate = None,
    coding: Coding = None,
    actions: Actions = None,
    subject: Subject = None,
    learner: Learner = None,
    society: Society = False,
    player: Player = None,
    game: Game = None,
    history: History = None,
    starts: Starts = None,
    samples: Samples = None,
    level: Level = None,
    select: Select = None,
    compare: Compare = None,
    tremble: Tremble = None,
    weights: Weights = None,
    priors: Priors = None,
    method: Method = None,
    draws: Draws = None,
    kind: options.Kind = None,
    seed: options.Seed = None,
    html: options.Html = None,
    as_json: options.Json = False,
    time_limit: options.TimeLimit = None,
    workers: options.Workers = None,
    cluster: options.Cluster = None,
) -> None:
    """Estimate which strategies the subjects in a log of repeated play are using.

    The log's columns are subject, supergame, round, choice and other_choice. `ludens play` and
    `ludens tournament --log FILE` write such logs.

    Example: ludens infer log.csv --strategies tit-for-tat,grim,always-defect
    """
    given = dict(locals())
    weighed = parsing.pairs([weights] if weights else [], "police=2")
    perform(
        ludens.infer,
        given,
        weights=weighed and {name: parsing.weight(own) for name, own in weighed.items()},
        columns=parsing.pairs(columns, "choice=coop"),
        coding=parsing.pairs([coding] if coding else [], "1=C"),
        define=parsing.definitions("--define", define),
        priors=parsing.definitions("--prior", priors),
    )
