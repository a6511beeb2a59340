"""`analyze`, and the four parts of its answer."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any, TypeVar, Unpack

from ludens.analysis.forms import Form, Playable, playable
from ludens.analysis.learners import Learners, learners_by_moves, learners_play
from ludens.analysis.parts import NOT_ASKED, TOO_LARGE, ended
from ludens.analysis.people import People, people_play, quick_nash
from ludens.analysis.population import Population, population_by_moves, population_play
from ludens.analysis.rational import Rational, rational_left_out, rational_play
from ludens.games import NormalForm
from ludens.games.continuous import ContinuousGame
from ludens.games.groups import GroupGame
from ludens.library import load
from ludens.results import Block, Result
from ludens.runtime.budget import Stopped, current_budget, limited
from ludens.runtime.errors import InputError
from ludens.runtime.names import choose
from ludens.verbs import args, spellings, verb

Adapting = TypeVar("Adapting", Learners, Population)
Found = TypeVar("Found", Learners, Population, People)

PARTS = ("rational", "learners", "population", "people")


@dataclass(frozen=True, kw_only=True)
class Analysis(Result):
    """A game of any kind, and four answers about it.

    Each answer has a `summary()`, and its own `help` lists its fields and JSON keys. In JSON, one
    that was not worked out is ``{"unavailable": reason}``.

    The pictures, for `plot`, are these. Equilibria are numbered as in the printed table.

    - ``best-replies``: both best-reply curves of a 2x2 game. In a 2xN game, what each action earns
      against the other player's mixed strategy, and the upper envelope.
    - ``payoff-region``: for two players, the feasible payoffs, their Pareto frontier and the
      equilibria.
    - ``strategies``: the first equilibria as divided bars; with types, what each type plays.
    - ``tree``, ``tree-2``, ...: equilibria with different payoffs, those that survive D1 first.
    - ``learning``: each learner's distance from Nash equilibrium over the rounds.
    - ``flow``: the replicator dynamics of a 2x2 or symmetric 3x3 game. Larger tables have
      ``long-run``, the share of time spent in the commonest states when mutations are rare.
    - ``evolution``, ``populations``: in a game that evolves move by move, the distance from Nash
      equilibrium over the generations, and the choices that changed most.
    - ``people``: predicted first play, above the nearest equilibrium.

    Attributes:
        game: The game that was analysed.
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

    def illustrated(self) -> Sequence[Block]:
        """The game and the answers side by side, with the rest folded away."""
        return self._view.illustrated()


@verb("main", measures=("people.probabilities", "rational.equilibria.*.strategies"))
def analyze(
    game: args.Game,
    *,
    only: args.ListedNames = None,
    kind: args.Kind = None,
    time_limit: args.TimeLimit = None,
    workers: args.Workers = None,
    **_files: Unpack[args.Files],
) -> Analysis:
    """Explain a game: what rational players, learners, populations and people do.

    To type a game of your own, put a payoff table in a .csv file, with labels in the first row and
    column and both payoffs in each cell, as in (3, 0).

    Args:
        only: Work out only these answers, from `rational`, `learners`, `population` and `people`.

    Returns:
        An `Analysis` with the four answers `rational`, `learners`, `population` and `people`.

    Example:
        $ ludens analyze stag-hunt --html stag-hunt.html

        >>> analyze("stag-hunt").rational.nash.summary()
        'The game has exactly 3 Nash equilibria, 2 pure and 1 mixed.'
    """
    asked = _asked(only)
    game = load(game, kind=kind)
    with limited(time_limit, workers):
        parts = dict(parts_of(game, asked))
    rational, learners, population, people = (parts[name] for name in PARTS)
    return Analysis(
        game=game,
        rational=rational,
        learners=learners,
        population=population,
        people=people,
        stopped=population.stopped or learners.stopped or people.stopped or rational.stopped,
        settings={"only": asked, "time_limit": time_limit},
    )


def _asked(only: Any) -> tuple[str, ...]:
    if only is None:
        return PARTS
    names = spellings.items(only if isinstance(only, list | tuple | set) else [only])
    chosen = {choose("section", name, PARTS) for name in names}
    if not chosen:
        raise InputError(f"Name at least one section: {', '.join(PARTS)}.")
    return tuple(name for name in PARTS if name in chosen)


def parts_of(game: Any, asked: Collection[str] = PARTS) -> Iterator[tuple[str, Any]]:
    """Each answer about a loaded game with its name, as soon as it is found."""
    rational = rational_play(game) if "rational" in asked else rational_left_out(game)
    yield "rational", rational
    forms = cache(partial(playable, game))

    def people() -> People:
        return people_play(game, rational.nash if "rational" in asked else quick_nash(game))

    finders: dict[str, tuple[Any, Any]] = {
        "population": (Population, partial(_population, game, forms)),
        "learners": (Learners, partial(_learners, game, forms)),
        "people": (People, people),
    }
    for name, (part, find) in finders.items():
        yield name, _tried(part, find) if name in asked else part(unavailable=NOT_ASKED)


def _tried(part: type[Found], find: Callable[[], Found]) -> Found:
    try:
        return find()
    except Stopped as stop:
        return part(unavailable=ended(str(stop)), stopped=str(stop))
    except InputError as refusal:
        return part(unavailable=str(refusal))


def _population(game: Any, forms: Callable[[], Playable]) -> Population:
    if isinstance(game, ContinuousGame):
        from ludens.analysis.continuous import traits

        current_budget().check()
        return traits(game)
    # A group of any size evolves as one population, which its table would not give.
    evolving = Playable(Form.MOVES, by_moves=game) if isinstance(game, GroupGame) else forms()
    return _adapting(Population, evolving, population_play, population_by_moves)


def _learners(game: Any, forms: Callable[[], Playable]) -> Learners:
    if isinstance(game, ContinuousGame):
        from ludens.analysis.continuous import adjusters

        current_budget().check()
        return adjusters(game)
    return _adapting(Learners, forms(), learners_play, learners_by_moves)


def _adapting(
    part: type[Adapting],
    forms: Playable,
    in_table: Callable[[NormalForm], Adapting],
    by_moves: Callable[[Any], Adapting],
) -> Adapting:
    """In the table where that is the same game and small enough, and otherwise move by move."""
    found = part(unavailable=TOO_LARGE)
    if forms.table and forms.form is not Form.STATIONARY:
        found = replace(in_table(forms.table), form=forms.form)
    if found.unavailable == TOO_LARGE and forms.by_moves:
        current_budget().check()
        found = replace(by_moves(forms.by_moves), form=Form.MOVES)
    return found
