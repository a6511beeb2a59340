"""The exact methods, and which of them a game gets."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from typing import Any

from flint import fmpq

from ludens.equilibria.continuous.best_replies import NoEquilibrium
from ludens.equilibria.continuous.groups import (
    Flat,
    like_moves,
    one_by_one,
    playing_alike,
)
from ludens.equilibria.continuous.induction import Induction, PrivateInformation
from ludens.equilibria.continuous.iteration import Iteration
from ludens.equilibria.continuous.mixed import mixed_equilibrium
from ludens.equilibria.continuous.mixed_by_type import mixed_by_type
from ludens.equilibria.continuous.plays import Known, Play, Plays
from ludens.equilibria.continuous.stationary import stationary_plays, with_continuations
from ludens.equilibria.typed.criteria import BAYES, RATIO, REGRET, SAFETY
from ludens.games.description import Description
from ludens.games.numbers import Number
from ludens.numerics.real_algebra.cells import Piece
from ludens.numerics.real_algebra.reals import Intractable, Value, compare, unnoted
from ludens.runtime.errors import InputError
from ludens.runtime.limits.language import MAX_UNLIKE

CAUTIOUS = (SAFETY, REGRET, RATIO)
ALGEBRA, ITERATION = "algebra", "best-replies"
NASH, PERFECT, PERFECT_BAYESIAN = "nash", "subgame-perfect", "perfect-bayesian"


@dataclass(frozen=True)
class Found:
    """Equilibrium plays.

    Attributes:
        complete: Whether they are all the pure ones, and none is mixed.
        has_holes: Whether a single choice was passed over since no equilibrium follows it.
        fails_later: Whether there is none since some subgames have none.
    """

    plays: Plays
    concept: str
    complete: bool
    has_holes: bool = False
    method: str = ALGEBRA
    regret: Number = Fraction(0)
    fails_later: bool = False


def check_prior(game: Description, concept: str) -> None:
    lacking = [move.name for move in game.moves if move.is_draw and not move.has_prior]
    if lacking and concept not in CAUTIOUS:
        raise InputError(
            f"The draw of {lacking[0]} has no prior. Give it probabilities, as in uniform(0, 6) or "
            "{0: 1/2, 6: 1/2}, or use a concept that needs none: safety-level, minimax-regret or "
            "competitive-ratio."
        )


def flattenings(game: Description, *, symmetric: bool) -> Iterator[Flat]:
    """The ways to spell out the groups, from the one that finds most."""
    is_small = (
        not any(size.names for size in game.groups.values())
        and sum(map(game.size, game.groups)) <= MAX_UNLIKE
    )
    is_drawn = any(
        move.is_draw and move.is_real and move.owner in game.groups for move in game.moves
    )
    is_first = not game.groups or (is_small and not symmetric and not is_drawn)
    if is_first:
        yield one_by_one(game)
    if game.groups:
        try:
            yield playing_alike(game)
        except Intractable:
            if is_first or not is_small:
                raise
            yield one_by_one(game)


def usual_concept(game: Description) -> str:
    owners = {move.name: move.owner for move in game.moves if not move.is_draw}
    concept = NASH
    for move in (own for own in game.moves if not own.is_draw):
        for known in (*move.knows, move.when):
            is_others = known is not move.when and move.owner in game.groups
            if any(is_others or owners[own] != move.owner for own in known.names & owners.keys()):
                return PERFECT
        seen = frozenset().union(*(own.names for own in (*move.knows, move.when)))
        if any(own.is_draw and (own.name in seen or own.owner == move.owner) for own in game.moves):
            concept = BAYES
    return concept


class Exact:
    """The exact solution of one game, for any values of its letters.

    Args:
        is_iterated: Find one equilibrium of the first stage by iterating its exact best replies.
    """

    def __init__(
        self,
        flat: Flat,
        concept: str,
        *,
        symmetric: bool = False,
        pure: bool = False,
        is_iterated: bool = False,
    ) -> None:
        self.flat, self.concept, self.pure = flat, concept, pure
        self.game = with_continuations(flat.subgame) if flat.whole.is_endless else flat.subgame
        self.iteration = Iteration() if is_iterated else None
        self.induction = Induction(self.game, self.iteration, flat.ordered)
        self.pairs = list(like_moves(flat.game)) if symmetric and not flat.alike else []
        if symmetric and not (self.pairs or flat.whole.groups):
            raise InputError(
                "No two players of this game are interchangeable: swapping any two of them "
                "changes the game. Leave out --symmetric."
            )

    def __call__(self, known: Known) -> Found:
        """Raises `Intractable` where algebra gives out, and `Undefined` if there is no game."""
        found = self._pure(known)
        if self.iteration:
            if self.iteration.regret is None or not found.plays:
                raise Intractable("there is nothing to iterate")
            return replace(found, complete=False, method=ITERATION, regret=self.iteration.regret)
        if self.pairs:
            alike = [kept for own in found.plays for kept in own.where(self._is_symmetric)]
            found = replace(found, plays=alike)
        if not self.pure and (mixed := self._mixed(found, known)):
            return replace(found, plays=[*found.plays, Piece(mixed)], complete=False)
        return found

    def _mixed(self, found: Found, known: Known) -> Play | None:
        """Beside pure equilibria one is sought only where that is quick."""
        if found.concept == BAYES and not (found.plays or known):
            return mixed_by_type(self.flat)
        if found.concept != NASH or (self.flat.whole.moves[2:] and (found.plays or self.pairs)):
            return None
        # A vain search is to split no cases.
        with unnoted():
            mixed = mixed_equilibrium(self.flat, known)
        return mixed_equilibrium(self.flat, known) if mixed and known else mixed

    def _pure(self, known: Known) -> Found:
        if self.flat.whole.is_endless:
            if self.concept in CAUTIOUS or self.iteration:
                raise Intractable("the game has no end")
            plays = stationary_plays(self.game, known, partial(self.induction.plays, self.game))
            return Found(plays, PERFECT, False, self.induction.has_holes)
        if self.concept in CAUTIOUS:
            from ludens.equilibria.continuous.cautious import cautious_equilibria

            is_finite = not any(draw.is_real for draw in self.game.draws)
            return Found(
                cautious_equilibria(self.game, known, self.concept, self.iteration),
                self.concept,
                is_finite,
            )
        try:
            plays, own = self.induction.plays(self.game, known), self.induction
        except NoEquilibrium:
            return Found([], PERFECT, self.induction.is_complete, fails_later=True)
        except PrivateInformation:
            from ludens.equilibria.continuous.signalling import signalling_equilibria

            return Found(signalling_equilibria(self.game, known), PERFECT_BAYESIAN, False)
        return Found(
            plays,
            usual_concept(self.flat.whole),
            own.is_complete and not own.has_holes,
            own.has_holes,
        )

    def _is_symmetric(self, play: Play) -> bool:
        choices = ([play.choices.get(name) for name in pair] for pair in self.pairs)
        return all(
            not compare(a, b) if isinstance(a, Value) and isinstance(b, Value) else _is_alike(a, b)
            for a, b in choices
        )


def _is_alike(first: Any, second: Any) -> bool:
    """Rules are in different draws, so their choices are compared case by case, where constant."""
    cases = [[own.choice for own in getattr(rule, "cases", ())] for rule in (first, second)]
    if not all(cases):
        return bool(first == second) if isinstance(first, str) else type(first) is type(second)
    return len(cases[0]) == len(cases[1]) and all(
        a == b for a, b in zip(*cases, strict=True) if isinstance(a, fmpq | str)
    )
