"""`analyze`, and the four parts of its answer."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, TypeVar, Unpack

from ludens.analysis.forms import Form, Playable, playable
from ludens.analysis.learners import Learners, learners_by_moves, learners_play
from ludens.analysis.parts import TOO_LARGE, ended
from ludens.analysis.people import People, people_play
from ludens.analysis.population import Population, population_by_moves, population_play
from ludens.analysis.rational import Rational, rational_play
from ludens.games import NormalForm
from ludens.games.continuous import ContinuousGame
from ludens.games.groups import GroupGame
from ludens.games.trees import Tree
from ludens.games.typed import TypedGame
from ludens.library import load
from ludens.results import Result
from ludens.runtime.budget import Stopped, current_budget, limited
from ludens.runtime.errors import InputError
from ludens.verbs import args, verb

Adapting = TypeVar("Adapting", Learners, Population)

_NO_MODEL = (
    "The model of first play was fitted to small tables, and says nothing about a choice among all "
    "the numbers of a range."
)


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
        population, learners, people = _players(game, rational)
    return Analysis(
        game=game,
        rational=rational,
        learners=learners,
        population=population,
        people=people,
        stopped=population.stopped or learners.stopped or rational.stopped,
        settings={"time_limit": time_limit},
    )


def _players(game: Any, rational: Rational) -> tuple[Population, Learners, People]:
    if isinstance(game, ContinuousGame):
        from ludens.analysis.continuous import adjusters, traits

        people = People(unavailable=_NO_MODEL)
        return _tried(Population, traits, game), _tried(Learners, adjusters, game), people
    try:
        forms = playable(game)
    except (InputError, Stopped) as error:
        missing = _missing(error)
        return Population(**missing), Learners(**missing), _people(game, People(**missing))
    # A group of any size evolves as one population, which its table would not give.
    evolving = Playable(Form.MOVES, by_moves=game) if isinstance(game, GroupGame) else forms
    population = _adapting(Population, evolving, population_play, population_by_moves)
    learners = _adapting(Learners, forms, learners_play, learners_by_moves)
    if not forms.table or isinstance(game, Tree | TypedGame):
        return population, learners, _people(game, People(unavailable=TOO_LARGE))
    # Another kind's equilibria are not strategies of its table, so they cannot be compared.
    people = people_play(forms.table, rational.nash if forms.table is game else None)
    return population, learners, replace(people, form=forms.form)


def _tried(part: type[Adapting], find: Callable[[Any], Adapting], game: Any) -> Adapting:
    try:
        current_budget().check()
        return find(game)
    except (InputError, Stopped) as error:
        return part(**_missing(error))


def _people(game: Any, otherwise: People) -> People:
    """The model's own reason for a tree or a game with types, which it was never fitted to."""
    return people_play(game) if isinstance(game, Tree | TypedGame) else otherwise


def _adapting(
    part: type[Adapting],
    forms: Playable,
    in_table: Callable[[NormalForm], Adapting],
    by_moves: Callable[[Any], Adapting],
) -> Adapting:
    """In the table where that is the same game and small enough, and otherwise move by move."""
    found = part(unavailable=TOO_LARGE)
    try:
        if forms.table and forms.form is not Form.STATIONARY:
            found = replace(in_table(forms.table), form=forms.form)
        if found.unavailable == TOO_LARGE and forms.by_moves:
            current_budget().check()
            found = replace(by_moves(forms.by_moves), form=Form.MOVES)
    except (InputError, Stopped) as error:
        return part(**_missing(error))
    return found


def _missing(error: InputError | Stopped) -> dict[str, Any]:
    if isinstance(error, Stopped):
        return {"unavailable": ended(str(error)), "stopped": str(error)}
    return {"unavailable": str(error)}
