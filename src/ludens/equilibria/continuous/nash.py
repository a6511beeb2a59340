"""Solving a game with real numbers: by algebra, else by interval arithmetic, else on a grid."""

import math
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from flint import fmpq

from ludens.equilibria.continuous.deviations import best_payoff, deviators, payoffs_of
from ludens.equilibria.continuous.exact import (
    ALGEBRA,
    CAUTIOUS,
    NASH,
    PERFECT,
    Exact,
    check_prior,
    flattenings,
    usual_concept,
)
from ludens.equilibria.continuous.groups import Flat
from ludens.equilibria.continuous.iteration import SIMPLE_DENOMINATOR
from ludens.equilibria.continuous.plays import INTUITIVE, Play, Plays, representative
from ludens.equilibria.continuous.records import Recorder
from ludens.equilibria.continuous.reply_functions import Reply, Supporter
from ludens.equilibria.continuous.well_posed import check_chances, check_defined
from ludens.games.continuous import ContinuousGame
from ludens.games.description import Description
from ludens.games.formulas import UNMADE, number
from ludens.games.formulas.evaluation import floats
from ludens.games.rationals import rational
from ludens.games.written import fault_in
from ludens.numerics.real_algebra.cells import Piece, written
from ludens.numerics.real_algebra.formulas import Unmade
from ludens.numerics.real_algebra.reals import Intractable, Undefined, compare, exactly
from ludens.results import Solution
from ludens.runtime.errors import InputError
from ludens.runtime.limits.language import MAX_SIGNS
from ludens.runtime.names import choose

INTERVALS, GRID = "interval-arithmetic", "grid"
# Comparisons that an attempt may take if another method is sure to follow it.
_TRIAL = MAX_SIGNS // 10
_EFFORT = MAX_SIGNS // 3
# Where many choose at once the work grows with their number, by about this much for each.
_EFFORT_A_MOVE = 1_000
# A grid whose regret is more than this share of its payoffs says nothing of the game.
_USELESS = 0.25


@dataclass(frozen=True, kw_only=True)
class Findings:
    """What comes with the equilibria of a game with real numbers to choose.

    The solution is `complete` if every pure equilibrium is proved to be listed and no mixed one is
    listed. A choice that makes a payoff undefined, or takes a probability outside 0 to 1, is
    neither an equilibrium nor a deviation.

    Attributes:
        exact: Whether every equilibrium is known exactly. A float then stands for a root.
        all_pure: Whether every pure equilibrium is proved to be listed, whatever else is.
        alike: The groups whose members were held to playing alike.
        replies: What later movers would choose after any earlier choices, in the first equilibrium.
        has_holes: Whether a single choice was passed over since no equilibrium follows it.
        fails_later: Whether there is no pure equilibrium since some subgames have none.
        obstacle: Why algebra gave out, as a clause.
        grid: The finite game that was solved in its place.
        regret_off_grid: Whether the regret there counts choices between the grid's points.
        pure_on_grid: The number of the grid's pure equilibria, if it is a table.
    """

    exact: bool
    all_pure: bool = False
    alike: tuple[str, ...] = ()
    replies: tuple[Reply, ...] = ()
    has_holes: bool = False
    fails_later: bool = False
    obstacle: str = ""
    grid: Description | None = None
    regret_off_grid: bool = False
    pure_on_grid: int = 0


def continuous_equilibria(
    game: ContinuousGame,
    concept: str = NASH,
    *,
    method: str = "auto",
    symmetric: bool = False,
    tolerance: float | None = None,
) -> Solution[Findings]:
    """Where somebody sees an earlier choice, every concept with a prior means perfection."""
    whole, pure = game.description, choose("method", method, ["auto", "pure"]) == "pure"
    check_prior(whole, concept)
    flats, obstacle = list[Flat](), ""
    try:
        for flat in flattenings(whole, symmetric=symmetric):
            check_chances(flat.game)
            flats.append(flat)
            is_trial = whole.groups and not flat.alike and not symmetric
            effort = max(_EFFORT, min(MAX_SIGNS, _EFFORT_A_MOVE * len(flat.game.moves)))
            try:
                with exactly(_TRIAL if is_trial else effort):
                    solver = Exact(flat, concept, symmetric=symmetric, pure=pure)
                    solution = _by_algebra(game, solver, symmetric=symmetric)
            except Intractable as error:
                obstacle = str(error)
                continue
            if not solution.equilibria:
                check_defined(flat.game)
            if flats[1:] and flat.alike and not solution.equilibria:
                # With nothing else to show, the other equilibria are worth a longer search.
                with suppress(Intractable), exactly():
                    return _by_algebra(game, Exact(flats[0], concept, pure=pure))
            if (
                solution.equilibria
                or pure
                or symmetric
                or len(game.players) != 2
                or concept in CAUTIOUS
            ):
                return solution
            return _on_grid(game, solution, pure=False)
    except Intractable as error:
        obstacle = str(error)
    except Unmade:
        raise InputError(f"A formula {fault_in(UNMADE)}.") from None
    except Undefined:
        if whole.is_endless:
            raise InputError(
                "Starting over must be worth less than starting. Discount it, as in 0.9 * again."
            ) from None
        raise InputError(
            "A set, a probability or every payoff of this game is undefined."
        ) from None
    named = concept if concept in CAUTIOUS else usual_concept(whole)
    empty = Solution(game=game, concept=named, details=Findings(exact=False, obstacle=obstacle))
    for flat in flats:
        if numerical := _by_intervals(flat, empty, tolerance):
            return numerical
    for flat in flats:
        with suppress(Intractable, Undefined), exactly(_TRIAL):
            solution = _by_algebra(game, Exact(flat, concept, pure=True, is_iterated=True))
            return replace(solution, details=replace(solution.details, obstacle=obstacle))
    if concept in CAUTIOUS:
        raise InputError(
            f"This concept is out of reach here, since {obstacle}. Try it on a grid, as in "
            "FILE:grid=11."
        )
    return _on_grid(game, empty, pure=pure)


def _by_algebra(
    game: ContinuousGame, solver: Exact, *, symmetric: bool = False
) -> Solution[Findings]:
    found, flat = solver({}), solver.flat
    is_exact = not isinstance(found.regret, float)
    recorder, equilibria, shown = Recorder(flat, is_exact=is_exact), [], list[Reply]()
    supporter = Supporter(
        solver.induction, flat, is_only=len(found.plays) == 1 and not found.plays[0].ranges
    )
    for position, piece in enumerate(in_order(flat, found.plays)):
        play = representative(piece)
        if (
            is_exact
            and found.concept == NASH
            and not solver.game.draws
            and not _is_confirmed(flat, play)
        ):
            raise AssertionError("An equilibrium failed its check.")
        replies, plans = supporter(play) if found.concept == PERFECT else ([], {})
        shown = shown if position else replies
        later = (move.name for move in solver.game.choices if move not in solver.game.stage)
        equilibria.append(recorder.equilibrium(piece, found.regret, dict.fromkeys(later) | plans))
    details = Findings(
        exact=is_exact and not recorder.has_rounded,
        all_pure=found.complete or (found.concept == NASH and found.method == ALGEBRA),
        alike=tuple(own for own in flat.whole.groups if own in flat.alike),
        replies=tuple(replace(own, choice=recorder.renamed(own.choice)) for own in shown),
        has_holes=found.has_holes,
        fails_later=found.fails_later,
    )
    complete = found.complete and (symmetric or not flat.alike)
    return Solution(
        game=game,
        concept=found.concept,
        equilibria=tuple(equilibria),
        complete=complete,
        method=found.method,
        details=details,
    )


def in_order(flat: Flat, plays: Plays) -> Plays:
    """Those that survive a refinement first, then single ones, and each once up to renaming."""
    kept: dict[Any, Piece[Play]] = {}
    for position, piece in enumerate(plays):
        members: dict[str, list[Any]] = {}
        choices = representative(piece).choices if flat.whole.groups else {}
        for move in flat.game.moves:
            members.setdefault(str(move.owner), []).append(written(choices.get(move.name)))
        roles = Counter(
            (who if who in flat.whole.payoffs else who.rpartition(" ")[0], *own)
            for who, own in members.items()
        )
        kept.setdefault(
            (len(piece.ranges), frozenset(roles.items())) if choices else position, piece
        )
    return sorted(
        kept.values(), key=lambda own: (INTUITIVE not in own.result.tags, len(own.ranges))
    )


def _is_confirmed(flat: Flat, play: Play) -> bool:
    """A second look at rational choices, by the plain search of each player's whole set."""
    if not all(isinstance(own, fmpq) for own in play.choices.values()):
        return True
    strategies = {move: number(own) for move, own in play.choices.items()}
    payoffs = dict(zip(flat.game.payoffs, play.payoffs, strict=True))
    return all(
        (best := best_payoff(flat, strategies, player)) is not None
        and not compare(best, payoffs[player])
        for player in deviators(flat)
    )


def _by_intervals(
    flat: Flat, empty: Solution[Findings], tolerance: float | None
) -> Solution[Findings] | None:
    from ludens.equilibria.continuous.numerical import FloatGame

    if not (game := FloatGame.of(flat)):
        return None
    equilibria, recorder = [], Recorder(flat)
    for values, regret in game.equilibria(tolerance):
        payoffs: list[Any] = [
            float(own) for own in floats(list(flat.game.payoffs.values()), values)
        ]
        with exactly():
            if play := _as_fractions(flat, values):
                equilibria.append(recorder.equilibrium(Piece(play)))
            else:
                equilibria.append(recorder.equilibrium(Piece(Play(values, tuple(payoffs))), regret))
    details = replace(
        empty.details,
        exact=not any(isinstance(own.regret, float) for own in equilibria),
        alike=tuple(flat.alike),
    )
    return (
        replace(empty, equilibria=tuple(equilibria), method=INTERVALS, details=details)
        if equilibria
        else None
    )


def _as_fractions(flat: Flat, values: Mapping[str, float]) -> Play | None:
    """The same equilibrium exactly, if its choices are simple fractions."""
    near = {
        move: Fraction(own).limit_denominator(SIMPLE_DENOMINATOR) for move, own in values.items()
    }
    if all(abs(near[move] - own) <= 1e-10 * (1 + abs(own)) for move, own in values.items()):
        with suppress(Intractable, Undefined):
            payoffs = payoffs_of(flat, {move: number(own) for move, own in near.items()})
            play = Play({move: rational(own) for move, own in near.items()}, tuple(payoffs))
            return play if _is_confirmed(flat, play) else None
    return None


def _on_grid(game: ContinuousGame, before: Solution[Findings], *, pure: bool) -> Solution[Findings]:
    from ludens.equilibria.continuous.approximations import grid_equilibria

    try:
        grid, equilibria, off_grid, count = grid_equilibria(
            game.description, before.details.obstacle, pure=pure
        )
    except InputError:
        if before.method:
            return before
        raise
    sizes = [abs(own) for found in equilibria for own in found.payoffs]
    has_end = all(len(move.among.formulas) > 1 for move in game.description.moves if move.is_real)
    if (
        before.method
        and not has_end
        and all(own.regret > _USELESS * max(sizes) for own in equilibria)
    ):
        return before
    details = replace(
        before.details, exact=False, grid=grid, regret_off_grid=off_grid, pure_on_grid=count
    )
    return replace(
        before, equilibria=tuple(equilibria), complete=False, method=GRID, details=details
    )


def reach_of(game: ContinuousGame) -> Fraction | None:
    """How far to follow a set with no end: a round number well past the equilibria, if any."""
    sets = [move.among for move in game.description.moves if move.is_real]
    if all(len(own.formulas) == 2 for own in sets):
        return None
    with suppress(InputError):
        choices = (
            own
            for found in continuous_equilibria(game, method="pure").equilibria
            for own in found.choices.values()
        )
        sizes = [
            abs(float(own))
            for value in choices
            for own in (value if isinstance(value, list) else [value])
            if isinstance(own, Fraction | float) and -1e300 < own < 1e300
        ]
        if any(sizes):
            unit = Fraction(10) ** math.floor(math.log10(2 * max(sizes)))
            return next(unit * own for own in (1, 2, 4, 5, 8, 10) if unit * own >= 2 * max(sizes))
    return None
