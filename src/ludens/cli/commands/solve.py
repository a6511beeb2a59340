"""``ludens solve``."""

from pathlib import Path
from typing import Annotated

from typer import Option

import ludens
from ludens.cli import options
from ludens.cli.performing import perform

Concept = Annotated[
    str,
    options.concept(
        ": nash, correlated, coarse-correlated, stackelberg, maximin, minmax, rationalizable, "
        "iterated-dominance, iterated-weak-dominance, dominant, pareto, ess, proper or "
        "quantal-response; for trees also subgame-perfect, backward-induction, perfect-bayesian, "
        "sequential, trembling-hand or quasi-perfect; and for games with types bayes-nash, "
        "ex-post, safety-level, minimax-regret or competitive-ratio.",
    ),
]
Method = Annotated[
    str,
    options.method(
        ". For Nash equilibria: auto, enumeration, pure, linear-program or logit; for "
        "tables also lemke-howson, supports or homotopy; for trees also lemke, "
        "backward-induction, best-reply, or regret minimisation: blended-cfr, cfr, cfr+, "
        "linear-cfr, discounted-cfr, predictive-cfr+, external-sampling or outcome-sampling.",
    ),
]
Tolerance = Annotated[
    float | None, options.tolerance(": the regret of an answer that is not exact.")
]
Leader = Annotated[
    str | None, Option(metavar="PLAYER", help="For stackelberg: the player who commits first.")
]
Precision = Annotated[
    float | None, options.real("For quantal-response: how sharply players reply.", "LAMBDA")
]
Exploitability = Annotated[
    float | None, options.real("The most that players may gain on average, for CFR.")
]
Iterations = Annotated[int | None, options.iterations()]
Policy = Annotated[
    Path | None,
    Option(metavar="FILE", help="Save a tree's first equilibrium as .json, .csv or .parquet."),
]


def solve(
    game: options.Game,
    concept: Concept = "nash",
    leader: Leader = None,
    precision: Precision = None,
    method: Method = "auto",
    tolerance: Tolerance = None,
    exploitability: Exploitability = None,
    iterations: Iterations = None,
    checkpoint: options.Checkpoint = None,
    memory_limit: options.MemoryLimit = None,
    policy: Policy = None,
    kind: options.Kind = None,
    seed: options.Seed = None,
    html: options.Html = None,
    as_json: options.Json = False,
    time_limit: options.TimeLimit = None,
    workers: options.Workers = None,
) -> None:
    """Find a game's Nash equilibria, or apply another solution concept.

    Example: ludens solve battle-of-the-sexes
    """
    perform(ludens.solve, locals(), writes=[checkpoint, policy])
