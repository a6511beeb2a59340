"""Nash reversion on real choices (Friedman 1971): collude until someone strays, then compete.

A player who earns C by colluding, at most D by straying and N in the stage equilibrium keeps to
the agreement if (1 - δ) D + δ N ≤ C. The punishment is an equilibrium, so that is all there is to
check, for Nash equilibrium and for subgame perfection alike.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from flint import fmpq_poly

from ludens.equilibria.continuous.grids import check_ends
from ludens.equilibria.continuous.groups import Flat, like_twins
from ludens.equilibria.continuous.nash import continuous_equilibria
from ludens.equilibria.continuous.notation import assess_strategies, read_strategies
from ludens.equilibria.continuous.records import ContinuousEquilibrium, Recorder
from ludens.games.continuous import ContinuousGame
from ludens.games.description import Description, Move
from ludens.games.formulas import ONE, Formula, make, name, number, substituted
from ludens.numerics.real_algebra.formulas import Exactly, rational
from ludens.numerics.real_algebra.reals import Intractable, Undefined, exactly
from ludens.repeated.sustaining.algebraic_numbers import (
    DiscountFactors,
    Interval,
    Rounded,
    nowhere_positive,
)
from ludens.results import Result
from ludens.runtime.errors import InputError
from ludens.runtime.limits.language import MAX_SWEPT

# Of the payoffs. A numerical answer cannot tell a smaller difference from none.
_ROUNDING = 1e-8


@dataclass(frozen=True)
class Incentive:
    """What a player, or each member of a group, earns in a round.

    Attributes:
        player: Its position; for a group, that of the first member who earns this.
        straying: The supremum over its choices while the others collude.
        threshold: The least discount factor at which it keeps to the agreement, or None if it
            earns no more by colluding than in the equilibrium, and can gain.
    """

    player: int
    colluding: Any
    straying: Any
    punished: Any
    threshold: Any

    def gain(self, discount: Fraction, rounds: int | None = None) -> Any:
        """By straying in the best round: in all, or at a discount factor of 1 in the mean."""
        once, later = self.straying - self.colluding, self.punished - self.colluding
        if rounds:
            return once + (rounds - 1) * max(later, 0)
        return later if discount == 1 else once + later * discount / (1 - discount)


@dataclass(frozen=True, kw_only=True)
class Reversion(Result):
    """When a grim trigger keeps up collusion in a game with real numbers to choose.

    Attributes:
        collusion: The agreed value of each move.
        is_named: Whether the user named it. Otherwise it maximises the total payoff.
        is_alike: Whether some players are alike, and were held to playing alike in that.
        equilibrium: The stage equilibrium to which play reverts: of those found, the one with the
            greatest total.
        harsher: The threshold if each who strays is met by its worst equilibrium, where lower.
        tempted: The player who needs the most patience.
        temptation: Its best choices while the others collude; empty if no choice is best.
        ending: The discount factor, and the number of rounds or None, if the user gave an ending.
    """

    game: ContinuousGame
    names: tuple[str, str]
    collusion: Mapping[str, Any] | None = None
    is_named: bool = False
    is_alike: bool = False
    payoffs: Sequence[Any] = ()
    equilibrium: ContinuousEquilibrium | None = None
    incentives: Sequence[Incentive] = ()
    harsher: Any = None
    tempted: Incentive | None = None
    temptation: Mapping[str, Any] | None = None
    ending: tuple[Fraction, int | None] | None = None

    @property
    def threshold(self) -> Any:
        """The least discount factor that keeps up the collusion, or None if there is none."""
        return self.tempted and self.tempted.threshold

    @property
    def subgame_perfect_factors(self) -> DiscountFactors | None:
        """None for a fixed number of rounds, or if the work was stopped."""
        if not self.incentives or (self.ending and self.ending[1]):
            return None
        lines = (
            [own.straying - own.colluding, own.punished - own.straying] for own in self.incentives
        )
        if (least := self.threshold) is None:
            return DiscountFactors(())
        found = nowhere_positive(fmpq_poly([*map(rational, own)]) for own in lines)
        if not found or isinstance(least, Fraction):
            return found
        return DiscountFactors((Interval(Rounded.at(rational(least)), found.intervals[0].high),))

    nash_factors = subgame_perfect_factors

    @property
    def subgame_perfect(self) -> bool | None:
        """Whether nobody gains by straying, with the ending that was given."""
        if not (self.ending and self.incentives):
            return None
        return all(own.gain(*self.ending) <= 0 for own in self.incentives)

    nash = subgame_perfect


def with_incentives(result: Reversion, collude: Any) -> Reversion:
    game = result.game
    check_ends(game.description)
    if not game.is_simultaneous:
        raise InputError(
            "Nash reversion on real choices needs a game without chance in which all choose at "
            "once. For two players, put :grid=3 after the game's name to repeat its table of plans."
        )
    agreed = _greatest_total(game.description) if collude is None else collude
    flat, strategies = read_strategies(game, agreed)
    if not all(isinstance(own, Formula) for own in strategies.values()):
        raise InputError("Straying from a mixture cannot be seen. Name one value for each move.")
    assessed, equilibria = assess_strategies(game, agreed), _stage_equilibria(game)
    if float("inf") in assessed.gains:
        raise InputError("A player can earn any amount by straying, so nothing deters it.")
    mildest = max(equilibria, key=lambda own: (sum(map(float, own.payoffs)), not own.continuum))
    incentives = _incentives(game, assessed.payoffs, assessed.gains, mildest.payoffs)
    tempted = _most_tempted(incentives)
    worst = [min(own) for own in zip(*(own.payoffs for own in equilibria), strict=True)]
    harsher = _most_tempted(_incentives(game, assessed.payoffs, assessed.gains, worst)).threshold
    with exactly():
        values = {move: Exactly({})(own) for move, own in strategies.items()}
        choices = Recorder(flat, is_exact=_is_exact(agreed)).choices(
            values | {twin: values[own] for twin, own in flat.twins.items()}
        )
    return replace(
        result,
        collusion=choices,
        is_named=collude is not None,
        is_alike=bool(game.description.groups or like_twins(game.description)),
        payoffs=assessed.payoffs,
        equilibrium=mildest,
        incentives=incentives,
        harsher=None if harsher == tempted.threshold else harsher,
        tempted=tempted,
        temptation=_temptation(flat, strategies, game.players[tempted.player]),
    )


def _is_exact(agreed: Any) -> bool:
    return not isinstance(agreed, dict) or not any(type(own) is float for own in agreed.values())


def _best_choices(moves: Sequence[Move], payoff: Formula) -> Mapping[str, Any]:
    """Those of one player who makes all these moves; none if no maximum is found."""
    if sum(own.is_real for own in moves) > MAX_SWEPT + 1:
        return {}
    alone = Description(tuple(replace(own, owner="One") for own in moves), {"One": payoff})
    with suppress(InputError):
        solution = continuous_equilibria(ContinuousGame(alone), method="pure")
        if solution.equilibria and not solution.details.grid:
            return max(solution.equilibria, key=lambda own: own.payoffs[0]).choices
    return {}


def _greatest_total(whole: Description) -> dict[str, Any]:
    game = whole.in_classes({group: [size] for group, size in whole.groups.items()})
    twins = like_twins(game)
    sizes = (whole.groups.get(owner, ONE) for owner in whole.payoffs)
    total = make("+", *(size * own for size, own in zip(sizes, game.payoffs.values(), strict=True)))
    best = _best_choices(
        [move for move in game.moves if move.name not in twins],
        substituted(total, {twin: name(own) for twin, own in twins.items()}),
    )
    if not best:
        example = ",".join(f"{move.name}=1" for move in whole.moves[:3])
        raise InputError(
            "ludens found no play at which the total payoff is greatest. Name the play to keep "
            f"up, as in --collude {example}."
        )
    found = (best[twins.get(own.name, own.name)] for own in game.moves)
    return {
        move.name: getattr(own, "formula", None) or (float(own) if isinstance(own, float) else own)
        for move, own in zip(whole.moves, found, strict=True)
    }


def _temptation(flat: Flat, strategies: Mapping[str, Any], player: str) -> Mapping[str, Any]:
    moves = [move for move in flat.game.moves if move.owner == player]
    others = {
        move.name: strategies[flat.twins.get(move.name, move.name)]
        for move in flat.game.moves
        if move.owner != player
    }
    best = _best_choices(moves, substituted(flat.game.payoffs[player], others)) if moves else {}
    return {move.partition(" ")[0]: own for move, own in best.items()}


def _stage_equilibria(game: ContinuousGame) -> Sequence[ContinuousEquilibrium]:
    """Members of a group play alike if they can, as they do when they collude."""
    for symmetric in dict.fromkeys([bool(game.description.groups), False]):
        solution = continuous_equilibria(game, symmetric=symmetric)
        if solution.equilibria and not solution.details.grid:
            return solution.equilibria
    raise InputError(
        "ludens found no equilibrium of one round to revert to. For two players, put :grid=11 "
        "after the game's name and name the actions, as in grim:cooperate=A,punish=B."
    )


def _incentives(
    game: ContinuousGame, payoffs: Sequence[Any], gains: Sequence[Any], punished: Sequence[Any]
) -> list[Incentive]:
    whole = game.description
    owners = (owner for owner in whole.payoffs for _ in range(whole.size(owner)))
    firsts: dict[Any, int] = {}
    for player, key in enumerate(zip(owners, payoffs, gains, punished, strict=True)):
        firsts.setdefault(key, player)
    return [_incentive(player, *key[1:]) for key, player in firsts.items()]


def _incentive(player: int, colluding: Any, gain: Any, punished: Any) -> Incentive:
    amounts = colluding, gain, punished
    is_exact = all(isinstance(own, Fraction) or getattr(own, "formula", None) for own in amounts)
    small = 0 if is_exact else _ROUNDING * max(map(abs, amounts))
    if abs(colluding - punished) <= small:
        punished = colluding
    if gain <= small:
        return Incentive(player, colluding, colluding, punished, Fraction(0))
    straying, threshold = colluding + gain, None
    if colluding > punished:
        threshold = gain / (straying - punished)
    if is_exact:
        agreed, more, worst = (getattr(own, "formula", None) or number(own) for own in amounts)
        with suppress(Intractable, Undefined), exactly():
            straying = Recorder().amount(Exactly({})(agreed + more))
            threshold = threshold and Recorder().amount(Exactly({})(more / (agreed + more - worst)))
    return Incentive(player, colluding, straying, punished, threshold)


def _most_tempted(incentives: Sequence[Incentive]) -> Incentive:
    return max(incentives, key=lambda own: 1 if own.threshold is None else own.threshold)
