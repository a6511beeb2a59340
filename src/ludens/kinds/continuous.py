"""Games with real-valued choices."""

from fractions import Fraction
from typing import Any

from ludens.formats.language.files import GAME_FORMAT, described_in, described_writers
from ludens.games.continuous import ContinuousGame
from ludens.games.description import Description
from ludens.games.letters import game_written
from ludens.games.profiles import Assessment
from ludens.games.written import is_simultaneous
from ludens.kinds.base import Kind, Solver, StandIn

_CELLS, _POINTS, _POINTS_FOR_COUNTS = 2_000, 41, 11
_SOLVER = "continuous.nash:continuous_equilibria"
_WITH_PRIOR = ("nash", "subgame-perfect", "backward-induction", "perfect-bayesian")
_WITHOUT = ("safety-level", "minimax-regret", "competitive-ratio")


def stand_in_grid(
    game: ContinuousGame, points: int | None = None, step: Fraction | None = None
) -> Any:
    """The finite game on a grid that is fine, and yet small enough for every verb."""
    return game_written(grid_of(game, points, step), ())


def grid_of(
    game: ContinuousGame, points: int | None = None, step: Fraction | None = None
) -> Description:
    from ludens.equilibria.continuous.grids import on_grid
    from ludens.equilibria.continuous.nash import reach_of

    points = points or (None if step else usual_points(game))
    return on_grid(game.description, points=points, step=step, reach=reach_of(game))


def usual_points(game: ContinuousGame) -> int:
    from ludens.equilibria.continuous.grids import points_within

    own = game.description
    points = points_within(own, _CELLS, _POINTS)
    # Groups who move at once are held by counts, so their table never has to fit.
    is_counted = own.groups and game.is_simultaneous and is_simultaneous(own)
    return max(points, _POINTS_FOR_COUNTS) if is_counted else points


def _assess(game: ContinuousGame, strategies: Any) -> Assessment:
    from ludens.equilibria.continuous.notation import assess_strategies

    return assess_strategies(game, strategies)


KIND = Kind(
    "a game with real numbers to choose",
    ContinuousGame,
    solvers={
        **{name: Solver(_SOLVER, ("method", "symmetric", "tolerance")) for name in _WITH_PRIOR},
        **{name: Solver(_SOLVER, ("symmetric",), {"concept": name}) for name in _WITHOUT},
        "nash-bargaining": Solver("bargaining.real_choices:nash_bargaining", ("disagreement",)),
    },
    stand_in=StandIn(
        stand_in_grid,
        "a grid of its choices",
        "a grid leaves out the choices between its points, and can have other equilibria",
        "Put :grid=11 or :step=1 after the game's name to play on a grid.",
    ),
    assess=_assess,
    writers=described_writers(),
    readers={GAME_FORMAT: described_in},
)
