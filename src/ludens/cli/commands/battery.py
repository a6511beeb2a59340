"""``ludens battery``."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import ludens
from ludens.cli import options, parsing
from ludens.cli.commands.infer import Unit
from ludens.cli.performing import perform

Agent = Annotated[
    str, Argument(metavar="AGENT", help="A strategy or learner by name, or FILE:NAME.")
]
Humans = Annotated[
    Path | None, Option(metavar="LOG", help="A log of people's play to set the agent beside.")
]
Game = Annotated[
    str | None, options.game(". It fills in payoffs that the log lacks. Default: three dilemmas.")
]
Rounds = Annotated[float, options.rounds(" in a match with a fixed opponent.")]
Samples = Annotated[int, options.samples(": matches for each figure that is not exact.")]
By = Annotated[str | None, options.by(". Default: 'treatment', if there is one.")]
Continuation = Annotated[float | None, options.continuation(", for people, if the log lacks it.")]


def battery(
    agent: Agent,
    humans: Humans = None,
    by: By = None,
    unit: Unit = None,
    columns: options.Columns = None,
    cooperate: options.Cooperate = None,
    game: Game = None,
    rounds: Rounds = 200,
    continuation: Continuation = None,
    samples: Samples = 10,
    kind: options.Kind = None,
    seed: options.Seed = None,
    html: options.Html = None,
    as_json: options.Json = False,
    time_limit: options.TimeLimit = None,
) -> None:
    """Measure how nice, retaliatory, forgiving and exploitable an agent is, beside people.

    Example: ludens battery tit-for-tat
    """
    perform(ludens.battery, locals(), columns=parsing.pairs(columns, "choice=coop"))
