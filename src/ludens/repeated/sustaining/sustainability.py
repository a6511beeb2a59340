"""`sustain`: whether, and at which discount factors, two machines are an equilibrium."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from math import inf, prod
from typing import TYPE_CHECKING, Any, Unpack

from ludens.catalog.strategies import STRATEGIES
from ludens.games.continuous import ContinuousGame
from ludens.games.letters import GameWithLetters
from ludens.library import load, load_table
from ludens.library.strategies import load_strategy
from ludens.repeated.conditions import Conditions, ending_of
from ludens.repeated.replies.field import finite_machine
from ludens.repeated.sustaining.algebraic_numbers import DiscountFactors
from ludens.repeated.sustaining.thresholds import discount_factors
from ludens.repeated.sustaining.verdicts import Deviation, Pair, Verdict, counterexample, verdict
from ludens.results import Result, Step
from ludens.runtime.budget import Stopped, limited
from ludens.runtime.errors import InputError
from ludens.runtime.limits import repeated as limits
from ludens.runtime.names import split_parameters
from ludens.strategies import Machine
from ludens.strategies.strategy import minimal
from ludens.verbs import args, verb

if TYPE_CHECKING:
    from ludens.repeated.sustaining.reversion import Reversion


@dataclass(frozen=True, kw_only=True)
class Sustainability(Result):
    """Whether, and at which discount factors, two machines are an equilibrium.

    The arithmetic is rational. A probability that is within rounding of a fraction with a
    denominator of at most a million is read as that fraction, so 1/3 keeps a mixing player exactly
    indifferent. In a history, the row player's move comes first.

    Attributes:
        nash_factors: The discount factors at which the pair is a Nash equilibrium. None for a fixed
            number of rounds, for machines past the size limit, or if the work was stopped.
        subgame_perfect_factors: The same for subgame perfection.
        nash: Whether it is a Nash equilibrium for the `rounds` or `continuation` that was given.
        subgame_perfect: The same for subgame perfection.
        verdict: The payoffs in that case, with a better strategy (`switch`) and a single move that
            pays (`deviation`), if there are any.
        counterexample: Without a verdict, a discount factor at which the pair is not subgame
            perfect, and a deviation that pays there.
        remedy: If the pair is never subgame perfect, the answer for a version that can be.
        steps: The worked solution, if it was asked for. All deviations are tested, and enough of
            them are shown to give the answer.
        excess_pairs: The number of pairs of states, if it is too large to find the factors.

    Example:
        >>> print(sustain("tit-for-tat", game="prisoners-dilemma:t=4").subgame_perfect_factors)
        δ = 1/3
        >>> factors = sustain("limited-punishment").nash_factors
        >>> print(factors, "where", factors.intervals[0].low.origin(), "= 0")
        δ ≥ 0.618034… where δ^2 + δ - 1 = 0
        >>> 0.62 in factors
        True
    """

    names: tuple[str, str]
    conditions: Conditions
    machines: tuple[Machine, ...] = ()
    verdict: Verdict | None = None
    nash_factors: DiscountFactors | None = None
    subgame_perfect_factors: DiscountFactors | None = None
    counterexample: tuple[Fraction, Deviation] | None = None
    remedy: "Sustainability | None" = None
    excess_pairs: int | None = None

    @property
    def steps(self) -> Sequence[Step]:
        """The worked solution, if it was asked for."""
        return self.working

    @property
    def omitted(self) -> str | None:
        """Why the discount factors are missing, if it is for the machines' size."""
        return self._view.omitted()

    @property
    def nash(self) -> bool | None:
        """Whether the pair is a Nash equilibrium for the ending that was given."""
        return None if self.verdict is None else self.verdict.switch is None

    @property
    def subgame_perfect(self) -> bool | None:
        """Whether the pair is subgame perfect for the ending that was given."""
        return None if self.verdict is None else self.verdict.deviation is None


@verb("repeated")
def sustain(
    first: args.Name = "grim:watch=both",
    second: args.Name = None,
    *,
    game: args.StageGame = "prisoners-dilemma",
    steps: bool = False,
    collude: args.Choices = None,
    free: args.ListedNames = None,
    assume: args.Condition = None,
    rounds: args.Rounds = None,
    continuation: args.Continuation = None,
    noise: args.Noise = 0.0,
    kind: args.Kind = None,
    time_limit: args.TimeLimit = None,
    **_files: Unpack[args.Files],
) -> "Sustainability | Reversion":
    """Find the discount factors at which strategies are an equilibrium of a repeated game.

    It tests both Nash equilibrium and subgame perfection. Outside a 2×2 table of numbers, or with
    `collude`, `grim` means Nash reversion: all keep to an agreement until someone deviates, and
    then play an equilibrium of the stage game for ever.

    Args:
        first: The row player's strategy. The default is the textbook's grim trigger, which anyone's
            defection sets off.
        second: The column player's strategy; by default the same.
        steps: Show the inequality behind each discount factor.
        collude: For Nash reversion, the agreement: `x=3,y=3`, one action for all, or an action for
            each player. By default it maximises the total payoff.
        free: Leave these parameters as letters, such as `T,R,P,S`.
        assume: What is known of the letters, such as 'a > c'.
        rounds: Judge the pair over this many rounds, undiscounted, or `inf` for the long-run mean.
        continuation: Judge the pair at this discount factor, such as 0.9 or 2/3.

    Returns:
        An answer with the sets `nash_factors` and `subgame_perfect_factors`. With `rounds` or
        `continuation`, it has the verdicts `nash` and `subgame_perfect`.

    Example:
        $ ludens sustain --game prisoners-dilemma

        >>> print(sustain("tit-for-tat").nash_factors)
        δ ≥ 2/3

    References:
        Friedman (1971), for Nash reversion.
    """
    judged = continuation is not None or rounds is not None
    letters = [own.strip() for own in (free.split(",") if isinstance(free, str) else free or ())]
    game = load(game, kind=kind, free=[*dict.fromkeys(filter(None, letters))])
    if assume and not isinstance(game, GameWithLetters):
        raise InputError("The option --assume is for letters left free, as by --free T,R.")
    if collude is not None or _is_reversion(game, first, second):
        from ludens.repeated.sustaining.triggers import Trigger, reversion

        trigger = Trigger.of(game, first, second, collude, noise)
        ending = ending_of(rounds, continuation) if judged else None
        with limited(time_limit):
            return reversion(game, trigger, ending, assume, steps=steps)
    conditions = Conditions.of(
        game, rounds=rounds if judged else inf, continuation=continuation, noise=noise, kind=kind
    )
    limits.MAX_JUDGED_ROUNDS.require(conditions.rounds or 0)
    one = load_strategy(first)
    two = one if second is None or second == first else load_strategy(second)
    if two is not one and two.name == one.name:
        two = two.named(f"{two.name}#2")
    settings = conditions.settings() | ({} if judged else {"continuation": None})
    result = Sustainability(names=(one.name, two.name), conditions=conditions, settings=settings)
    with limited(time_limit):
        try:
            # Subgame perfection asks what a machine does after moves that it would never choose.
            row, column = (
                minimal(finite_machine(strategy, replace(conditions.seat(player), trembles=True)))
                for player, strategy in enumerate((one, two))
            )
            pair = _pair(row, column, conditions, judged)
            result = replace(
                result, machines=pair.machines, verdict=verdict(pair) if judged else None
            )
            if not conditions.rounds:
                result = _with_factors(result, pair)
                result = _with_remedy(result, [first, first if second is None else second])
            if steps:
                from ludens.repeated.sustaining.machine_steps import machine_steps

                found = result.nash_factors, result.subgame_perfect_factors
                result = replace(result, working=machine_steps(pair, result.verdict, *found))
        except Stopped as stop:
            result = replace(result, stopped=str(stop))
    return result


def _is_reversion(game: Any, first: Any, second: Any) -> bool:
    """In a larger table for two, a grim that names no actions has no other meaning."""
    if isinstance(game, ContinuousGame | GameWithLetters) or len(game.players) > 2:
        return True
    is_bare = first in ("grim", "grim:watch=both") and second in (None, first)
    return is_bare and len(game.players) == 2 and load_table(game).shape != (2, 2)


def _pair(row: Machine, column: Machine, conditions: Conditions, judged: bool) -> Pair:
    most, for_a_verdict = _most_pairs(conditions, judged), _most_pairs(conditions, True)
    advice = (
        " That is the limit for finding all discount factors. Give one, as in --continuation 0.95, "
        f"for a verdict on up to {for_a_verdict:,} pairs."
    )
    return Pair.of(row, column, conditions, most, advice * (most < for_a_verdict))


def _most_pairs(conditions: Conditions, judged: bool) -> int:
    outcomes = prod(conditions.game.shape)
    if conditions.rounds:
        return limits.MAX_UNROLLED_TRANSITIONS // outcomes
    most = limits.MAX_JUDGED_PAIRS if judged else limits.MAX_SWEPT_PAIRS
    return min(most, limits.MAX_JUDGED_TRANSITIONS // outcomes)


def _with_factors(result: Sustainability, pair: Pair) -> Sustainability:
    if len(pair) > limits.MAX_SWEPT_PAIRS:
        return replace(result, excess_pairs=len(pair))
    nash, perfect = discount_factors(pair)
    example = None if result.verdict else counterexample(pair, perfect)
    return replace(
        result, nash_factors=nash, subgame_perfect_factors=perfect, counterexample=example
    )


def _with_remedy(result: Sustainability, sources: list[Any]) -> Sustainability:
    """Textbooks' grim trigger punishes its own lapse too, so say what that version achieves."""
    first, second = remedied = [_watching_both(source) for source in sources]
    if result.subgame_perfect_factors or result.excess_pairs or remedied == sources:
        return result
    other = sustain(first, second, game=result.conditions.game, noise=result.conditions.noise)
    assert isinstance(other, Sustainability)
    return replace(result, remedy=other) if other.subgame_perfect_factors else result


def _watching_both(source: Any) -> Any:
    entry = STRATEGIES.entry(source) if isinstance(source, str) else None
    if entry is None or all(own.name != "watch" for own in entry.parameters):
        return source
    given = {**split_parameters(source)[1], "watch": "both"}
    name = source.partition(":")[0]
    return f"{name}:" + ",".join(f"{key}={value}" for key, value in given.items())
