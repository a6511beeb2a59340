"""One equilibrium, by quick methods that may fail and then by a slow one that cannot."""

from collections.abc import Iterator
from itertools import chain

import numpy as np

from ludens.equilibria.many_players.logit import Branch
from ludens.equilibria.many_players.mixtures import (
    ROUNDING_REGRET,
    Expectation,
    check_actions,
    outlying,
    polished,
    single_answer,
)
from ludens.equilibria.many_players.subdivision import any_solution, batches
from ludens.equilibria.records import Search
from ludens.games import NormalForm
from ludens.games.numbers import Floats
from ludens.runtime.budget import Stopped, current_budget
from ludens.runtime.executors import interruptibly

# Up to this many payoffs the logit path is quick enough to spare small games loading Numba. Past
# it, the loaded kernel is over ten times as fast.
_FEW_PAYOFFS = 1_500
# Work is counted in multiplications, not seconds, so that answers do not depend on the machine.
_SLICE_WORK = 10**7
_USUAL_WORK_PER_PAYOFF, _NEWTON_WORK_PER_PAYOFF = 200, 10_000
_MAX_NEWTON_WORK = 3 * 10**9
_STARTS_PER_SLICE = 64


def one_equilibrium(game: NormalForm, tolerance: float | None) -> Search:
    """One Nash equilibrium, mixed or pure, with a regret near the limit of floating point.

    Newton's method and the logit path each get a bounded amount of work. The subdivision that
    follows them searches a finite tree from which no equilibrium is ever pruned, so it ends with
    an answer in every game, though at worst after a time exponential in the game's size.
    """
    check_actions(game)
    expectation = Expectation(game.normalized)
    best, least = 1 / np.take(game.shape, expectation.owner), np.inf
    try:
        for profile, regret in chain(newton_candidates(expectation), logit_candidates(expectation)):
            if regret < least:
                best, least = profile, regret
            if least <= ROUNDING_REGRET or (regret < 1e-7 and outlying(game, best)):
                break
        if found := outlying(game, best):
            # What is rounding beside the range may be a real gain beside the stakes.
            tables, stakes = found
            scale = stakes.min() / stakes
            path = logit_candidates(Expectation(tables * scale), stakes * scale)
            for profile, _ in chain([(best, least)], path):
                best, least = Expectation(tables / stakes).polished(profile)
                if least <= ROUNDING_REGRET:
                    break
        if least > ROUNDING_REGRET:
            best = polished(game, subdivided(game))
    except Stopped as stop:
        return single_answer(game, best, tolerance, str(stop))
    return single_answer(game, best, tolerance)


def newton_candidates(expectation: Expectation) -> Iterator[tuple[Floats, float]]:
    """The best profile and its regret from each slice of Newton's method, in a large game."""
    if expectation.tables.size <= _FEW_PAYOFFS:
        return
    tables = np.ascontiguousarray(expectation.tables).reshape(len(expectation.shape), -1)
    actions = len(expectation.owner)
    starts = np.append(expectation.starts, actions)
    strides = tables.shape[1] // np.cumprod(expectation.shape)
    # Scores this far apart project onto one or two actions per player.
    spread = np.take(expectation.shape, expectation.owner)
    generator = np.random.default_rng(0)

    def run_slice() -> tuple[Floats, float, int]:
        from ludens.equilibria.many_players.newton_kernel import descend

        draws = spread * generator.random((_STARTS_PER_SLICE, actions))
        profile = 1 / spread
        # Most slices end long before their work is used up.
        form = descend.over(_USUAL_WORK_PER_PAYOFF * tables.size)
        with np.errstate(all="ignore"):
            return profile, *form(tables, starts, strides, draws, _SLICE_WORK, profile)

    # The first slice may have to load or compile the kernel.
    profile, regret, work = interruptibly(run_slice)
    remaining = min(_NEWTON_WORK_PER_PAYOFF * tables.size, _MAX_NEWTON_WORK)
    while True:
        yield expectation.polished(profile) if regret < 1e-7 else (profile, regret)
        if (remaining := remaining - work) <= 0:
            return
        current_budget().check()
        profile, regret, work = run_slice()


def logit_candidates(
    expectation: Expectation, stakes: Floats | None = None
) -> Iterator[tuple[Floats, float]]:
    """Points of the logit path, polished, each time its precision has tripled."""
    due = 30.0
    for point in Branch(expectation, stakes=stakes):
        if point.precision * point.stakes >= due:
            due = 3 * point.precision * point.stakes
            yield expectation.polished(point.profile)


def subdivided(game: NormalForm) -> Floats:
    """A profile whose regret is within the subdivision's bound on rounding error."""
    found = filter(None, map(any_solution, batches(game)))
    system, point = next(found)  # Nash's theorem puts an equilibrium on some support.
    return system.profile(point)
