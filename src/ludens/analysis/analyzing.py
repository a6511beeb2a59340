"""The `analyze` function."""

from dataclasses import replace
from typing import TYPE_CHECKING, Unpack

from ludens.analysis.tables import Analysis, analyze_table
from ludens.games import NormalForm
from ludens.games.typed import TypedGame
from ludens.library import load
from ludens.runtime.budget import limited
from ludens.verbs import args, verb

if TYPE_CHECKING:
    from ludens.analysis.trees import TreeAnalysis
    from ludens.analysis.typed import TypedAnalysis


@verb("start", measures=("people.probabilities", "rational.equilibria.*.strategies"))
def analyze(
    game: args.Game,
    *,
    kind: args.Kind = None,
    time_limit: args.TimeLimit = None,
    workers: args.Workers = None,
    **_files: Unpack[args.Files],
) -> "Analysis | TreeAnalysis | TypedAnalysis":
    """Explain a game: what rational players, learners, populations and people do.

    To type a game of your own, put a table in a .csv file, with labels in the first row and column
    and both payoffs in each cell, as in "3, 0".

    Example:
        $ ludens analyze stag-hunt --html stag-hunt.html

        >>> analyze("stag-hunt").rational.nash.summary()
        'The game has exactly 3 Nash equilibria, 2 pure and 1 mixed.'
    """
    game = load(game, kind=kind)
    analysis: Analysis | TreeAnalysis | TypedAnalysis
    with limited(time_limit, workers):
        if isinstance(game, NormalForm):
            analysis = analyze_table(game)
        elif isinstance(game, TypedGame):
            from ludens.analysis.typed import analyze_typed

            analysis = analyze_typed(game)
        else:
            from ludens.analysis.trees import analyze_tree

            analysis = analyze_tree(game)
    return replace(analysis, settings={"time_limit": time_limit})
