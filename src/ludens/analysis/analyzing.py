"""`analyze`, and the four parts of its answer."""

from dataclasses import dataclass
from typing import Any, Unpack

from ludens.analysis.learners import Learners, learners_play
from ludens.analysis.parts import TOO_LARGE, ended, small_table
from ludens.analysis.people import People, people_play
from ludens.analysis.population import Population, population_play
from ludens.analysis.rational import Rational, rational_play
from ludens.library import load
from ludens.results import Result
from ludens.runtime.budget import Stopped, limited
from ludens.runtime.errors import InputError
from ludens.verbs import args, verb


@dataclass(frozen=True, kw_only=True)
class Analysis(Result):
    """A game of any kind, and four answers about it.

    Attributes:
        rational: What rational players do.
        learners: Where learners end up.
        population: What a population that plays the game evolves to.
        people: What people play the first time.
    """

    game: Any
    rational: Rational
    learners: Learners
    population: Population
    people: People


@verb("start", measures=("people.probabilities", "rational.equilibria.*.strategies"))
def analyze(
    game: args.Game,
    *,
    kind: args.Kind = None,
    time_limit: args.TimeLimit = None,
    workers: args.Workers = None,
    **_files: Unpack[args.Files],
) -> Analysis:
    """Explain a game: what rational players, learners, populations and people do.

    To type a game of your own, put a table in a .csv file, with labels in the first row and column
    and both payoffs in each cell, as in "3, 0".

    Example:
        $ ludens analyze stag-hunt --html stag-hunt.html

        >>> analyze("stag-hunt").rational.nash.summary()
        'The game has exactly 3 Nash equilibria, 2 pure and 1 mixed.'
    """
    game = load(game, kind=kind)
    with limited(time_limit, workers):
        rational = rational_play(game)
        population, learners = _adapting(game)
        people = people_play(game, rational.nash)
    return Analysis(
        game=game,
        rational=rational,
        learners=learners,
        population=population,
        people=people,
        stopped=population.stopped or learners.stopped or rational.stopped,
        settings={"time_limit": time_limit},
    )


def _adapting(game: Any) -> tuple[Population, Learners]:
    reason, stopped = TOO_LARGE, None
    try:
        if table := small_table(game):
            return population_play(table), learners_play(table)
    except InputError as refusal:
        reason = str(refusal)
    except Stopped as stop:
        reason, stopped = ended(str(stop)), str(stop)
    return Population(unavailable=reason, stopped=stopped), Learners(
        unavailable=reason, stopped=stopped
    )
