"""Nash reversion (Friedman 1971): all collude until someone strays, and then they punish.

A player who earns C by colluding, at most D by straying and at most P while it is punished keeps to
the agreement if (1 - δ) D + δ P ≤ C, or with L rounds of punishment D - C ≤ (δ + … + δ^L)(C - P).
That is all that Nash equilibrium asks. Nothing rewards a punisher, so the strategies are subgame
perfect as well just if the punishment is an equilibrium of one round.
"""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from flint import fmpq_poly

from ludens.equilibria.continuous.records import Irrational, Recorder
from ludens.games.formulas import Formula, number
from ludens.games.letters import GameWithLetters
from ludens.games.rationals import rational
from ludens.numerics.real_algebra.formulas import Exactly
from ludens.numerics.real_algebra.reals import Intractable, Undefined, exactly
from ludens.repeated.sustaining.algebraic_numbers import (
    ZERO,
    DiscountFactors,
    Interval,
    Root,
    Rounded,
    nowhere_positive,
)
from ludens.results import Result, Step

# Of the payoffs. A numerical answer cannot tell a smaller difference from none.
_ROUNDING = 1e-8


@dataclass(frozen=True)
class Incentive:
    """What a player, or each member of a group, earns in a round.

    Attributes:
        player: Its position; for a group, that of the first member who earns this.
        straying: The supremum over its other choices while the others collude.
        punished: The most that it can earn while the others punish.
        threshold: The least discount factor at which it keeps to the agreement, or None if there
            is none.
        length: The rounds of punishment, or None for ever.
    """

    player: int
    colluding: Any
    straying: Any
    punished: Any
    threshold: Any
    length: int | None = None

    def gain(self, discount: Fraction, rounds: int | None = None) -> Any:
        """By straying in the best round: in all, or at a discount factor of 1 in the mean."""
        once, later = self.straying - self.colluding, self.punished - self.colluding
        if rounds:
            return once + min(rounds - 1, self.length or rounds) * max(later, 0)
        if discount == 1:
            return (once + self.length * later) / (self.length + 1) if self.length else later
        spared = discount ** (self.length + 1) if self.length else 0
        return once + later * (discount - spared) / (1 - discount)

    @property
    def polynomial(self) -> fmpq_poly:
        """One in δ that is positive where straying pays."""
        agreed, once, later = map(rational, (self.colluding, self.straying, self.punished))
        rest = [later - agreed] * self.length if self.length else [later - once]
        return fmpq_poly([once - agreed, *rest])

    @property
    def factors(self) -> DiscountFactors:
        """Those at which it keeps to the agreement."""
        if self.threshold is None:
            return DiscountFactors(())
        found = nowhere_positive([self.polynomial])
        amounts = self.colluding, self.straying, self.punished
        if not (found and self.threshold) or all(isinstance(own, Fraction) for own in amounts):
            return found
        least = Root if isinstance(self.threshold, Fraction) else Rounded
        return DiscountFactors(
            (Interval(least.at(rational(self.threshold)), found.intervals[0].high),)
        )


@dataclass(frozen=True)
class Lapse:
    """A player who earns more in a round of the punishment by not taking its part in it."""

    player: int
    action: str
    punishing: Any
    lapsing: Any


@dataclass(frozen=True, kw_only=True)
class Reversion(Result):
    """When a trigger strategy sustains collusion: with many players, real choices or letters.

    Attributes:
        threshold: The least discount factor at which nobody deviates, or None if there is none.
        incentives: What each player earns by `colluding`, by `straying` and while `punished`.
        length: The rounds of punishment, or None for ever.
        collusion: The agreed value of each move; in a finite game, each player's or group's action.
        is_named: Whether the user named the agreement. Otherwise it maximises the total payoff.
        is_alike: Whether some players are identical, and were made to play alike in the agreement.
        punishment: The play once someone has deviated, in the same form as `collusion`.
        equilibrium: That play if the user did not name it: of the stage equilibria found, the one
            with the greatest total. In a finite game, those that pay nobody more than the
            agreement come first, and it is pure if it can be. With letters it is always pure.
        lapse: Why a punishment that was named is not an equilibrium of the stage game.
        harsher: The threshold if each deviator is met by its worst equilibrium, if that is lower.
        tempted: The player who needs the most patience.
        temptation: Its best choices while the others collude; empty if no choice is best.
        facing: What it earns then: a formula in its own moves, or an amount for each action.
        ending: The discount factor, and the number of rounds or None, if the user gave either.
        cases: With free letters, the answer under each condition on them. If there is only one,
            the other attributes are those of that answer, with formulas for numbers.

    Example:
        >>> from ludens import sustain
        >>> print(sustain(game="public-goods:players=40").threshold)
        77/117
        >>> print(sustain(game="bertrand:players=4").threshold)
        3/4
        >>> print(sustain(game="cournot", collude="q=3.5").subgame_perfect_factors)
        δ ≥ 3/11
        >>> sustain(game="cournot", continuation=0.5).nash
        False
        >>> print(sustain("limited-punishment", game="public-goods").subgame_perfect_factors)
        δ ≥ 0.618034…
    """

    game: Any
    names: tuple[str, str]
    players: Sequence[str] = ()
    length: int | None = None
    collusion: Mapping[str, Any] | None = None
    is_named: bool = False
    is_alike: bool = False
    payoffs: Sequence[Any] = ()
    punishment: Mapping[str, Any] | None = None
    equilibrium: Any = None
    lapse: Lapse | None = None
    incentives: Sequence[Incentive] = ()
    harsher: Any = None
    tempted: Incentive | None = None
    temptation: Mapping[str, Any] | None = None
    facing: Formula | Mapping[str, Any] | None = None
    ending: tuple[Fraction, int | None] | None = None
    cases: Sequence["ReversionCase"] = ()

    @property
    def steps(self) -> Sequence[Step]:
        """The worked solution, if it was asked for."""
        return self.working

    @property
    def threshold(self) -> Any:
        """The least discount factor at which nobody strays, or None if there is none."""
        return self.tempted and self.tempted.threshold

    @property
    def nash_factors(self) -> DiscountFactors | None:
        """None for a fixed number of rounds, with letters, or if the work was stopped."""
        has_letters = isinstance(self.game, GameWithLetters)
        if not self.incentives or has_letters or (self.ending and self.ending[1]):
            return None
        each = [own.factors.intervals for own in self.incentives]
        if not all(each):
            return DiscountFactors(())
        # What straying gains is monotonic in δ, so each player has one interval.
        low, high = max([ZERO, *(own[0].low for own in each)]), min(own[0].high for own in each)
        return DiscountFactors((Interval(low, high),) if low <= high else ())

    @property
    def subgame_perfect_factors(self) -> DiscountFactors | None:
        factors = self.nash_factors
        return DiscountFactors(()) if factors and self.lapse else factors

    @property
    def nash(self) -> bool | None:
        """Whether nobody gains by straying, with the ending that was given."""
        if not (self.ending and self.incentives):
            return None
        return all(own.gain(*self.ending) <= 0 for own in self.incentives)

    @property
    def subgame_perfect(self) -> bool | None:
        """Whether, besides, nobody gains by leaving the punishment to the others."""
        is_one_round = bool(self.ending and self.ending[1] == 1)
        return self.nash and (is_one_round or not self.lapse)


@dataclass(frozen=True)
class ReversionCase:
    """The answer where the letters meet a condition.

    Attributes:
        answer: It has no incentives if one round has no pure equilibrium or no greatest total.
        example: Values of the letters that meet the condition.
        ceiling: If some player likes the punishment better than the agreement, the greatest
            discount factor at which nobody provokes it.
    """

    when: Formula
    answer: Reversion
    example: Mapping[str, Formula]
    ceiling: Any = None


def mildest(equilibria: Iterable[Any]) -> Any:
    """The first with the greatest total payoff."""
    return max(equilibria, key=lambda own: sum(map(float, own.payoffs)))


def called(result: Reversion, player: int, which: str = "one") -> str:
    """A player in a sentence: ``one of the Firms`` if it stands for its whole group."""
    game, name = result.game, result.players[player]
    written = getattr(game, "description", None) or getattr(game, "written", None)
    group = name.rpartition(" ")[0]
    rows = [result.players[own.player].rpartition(" ")[0] for own in result.incentives]
    is_typical = group in getattr(written, "groups", ()) and rows.count(group) == 1
    return f"{which} of the {group}" if is_typical else name


def with_incentives(
    result: Reversion, owners: Sequence[Any], gains: Sequence[Any], punishments: Sequence[Any]
) -> Reversion:
    """The result, which has the `payoffs` of collusion, with who would stray and when.

    Args:
        owners: Each player's group.
        gains: What each gains in a round by straying, or None if it has no other choice.
        punishments: Each player's payoff under the punishment, and then under any others.
    """

    def incentives(punished: Sequence[Any]) -> list[Incentive]:
        firsts: dict[Any, int] = {}
        for player, key in enumerate(zip(owners, result.payoffs, gains, punished, strict=True)):
            if gains[player] is not None:
                firsts.setdefault(key, player)
        return [
            _incentive(k, result.payoffs[k], gains[k], punished[k], result.length)
            for k in firsts.values()
        ]

    found = incentives(punishments[0])
    tempted = _most_tempted(found)
    harsher = _most_tempted(incentives([*map(min, zip(*punishments, strict=True))])).threshold
    return replace(
        result,
        incentives=found,
        tempted=tempted,
        harsher=None if harsher == tempted.threshold else harsher,
    )


def _incentive(
    player: int, colluding: Any, gain: Any, punished: Any, length: int | None
) -> Incentive:
    amounts = colluding, gain, punished
    is_exact = all(isinstance(own, Fraction) or getattr(own, "formula", None) for own in amounts)
    small = 0 if is_exact else _ROUNDING * max(map(abs, amounts))
    if abs(colluding - punished) <= small:
        punished = colluding
    if gain <= small:
        straying = colluding + gain if gain < -small else colluding
        return Incentive(player, colluding, straying, punished, Fraction(0), length)
    straying, threshold = colluding + gain, None
    if colluding > punished:
        threshold = gain / (straying - punished)
    if is_exact:
        agreed, more, worst = (getattr(own, "formula", None) or number(own) for own in amounts)
        with suppress(Intractable, Undefined), exactly():
            straying = Recorder().amount(Exactly({})(agreed + more))
            threshold = threshold and Recorder().amount(Exactly({})(more / (agreed + more - worst)))
    found = Incentive(player, colluding, straying, punished, threshold, length)
    return replace(found, threshold=_least_root(found)) if length else found


def _least_root(own: Incentive) -> Any:
    if not (factors := nowhere_positive([own.polynomial])):
        return None
    root = factors.intervals[0].low
    if not all(isinstance(each, Fraction) for each in (own.colluding, own.straying, own.punished)):
        return float(root)
    return root.fraction or Irrational(float(root))


def _most_tempted(incentives: Sequence[Incentive]) -> Incentive:
    return max(incentives, key=lambda own: 1 if own.threshold is None else own.threshold)
