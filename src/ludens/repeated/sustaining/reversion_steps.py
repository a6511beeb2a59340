"""The working of Nash reversion: what a round pays, and the inequality that follows."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from typing import Any

from ludens.equilibria.steps.claims import Claim, Point, as_formula, claim, weighted
from ludens.games.formulas import ONE, Formula, number, substituted
from ludens.numerics.real_algebra.reals import Intractable, Undefined
from ludens.repeated.sustaining.reversion import Incentive, Reversion, called
from ludens.repeated.sustaining.steps import (
    DELTA,
    Comparison,
    Conclusion,
    Deterrence,
    EmptyThreat,
    Inequality,
    OneRound,
    Stream,
    inequality,
    put_in,
    rational_inequality,
    worked_out,
)
from ludens.results import Step

_MAX_PLAYERS_SHOWN = 4
_MAX_ROUNDS_WRITTEN = 4


def reversion_steps(result: Reversion) -> tuple[Step, ...]:
    if not result.cases:
        return tuple(_steps(result, {}, None))
    return tuple(
        step
        for case in result.cases
        for step in _steps(case.answer, case.example, case.when if result.cases[1:] else None)
    )


def _steps(result: Reversion, letters: Point, when: Formula | None) -> Iterator[Step]:
    if not result.tempted:
        return
    distinct: dict[Any, Incentive] = {}
    for own in result.tempted, *result.incentives:
        distinct.setdefault(_amounts(own), own)
    shown = list(distinct.values())
    if result.ending:
        ending = result.ending
        shown.sort(key=lambda own: own.gain(*ending) <= 0)
    for own in shown[:_MAX_PLAYERS_SHOWN]:
        best = _best(result) if own is result.tempted else None
        yield OneRound(answer=result, incentive=own, best=best, when=when)
        yield from _tests(result, own, letters)
    if shown[1:] and result.nash_factors is not None:
        conditions = [own.factors for own in shown]
        yield Conclusion(concept="", conditions=conditions, factors=result.nash_factors)
    if lapse := result.lapse:
        line = claim(as_formula(lapse.lapsing), ">", as_formula(lapse.punishing), at=letters)
        yield EmptyThreat(player=called(result, lapse.player), action=lapse.action, line=line)


def _amounts(own: Incentive) -> tuple[Formula, Formula, Formula]:
    return as_formula(own.colluding), as_formula(own.straying), as_formula(own.punished)


def _best(result: Reversion) -> Claim | None:
    """Nothing if the best choices are known only roughly, since the line would not be true."""
    if not (isinstance(result.facing, Formula) and result.temptation and result.tempted):
        return None
    values = {move: as_formula(own) for move, own in result.temptation.items()}
    line = Claim((put_in(result.facing, values), as_formula(result.tempted.straying)), ("==",))
    with suppress(Intractable, Undefined):
        return line if line.holds({}) else None
    return None


def _tests(result: Reversion, own: Incentive, letters: Point) -> Iterator[Step]:
    discount, rounds = result.ending or (None, None)
    player, who = result.players[own.player], called(result, own.player)
    if not rounds:
        found = _inequality(own, letters, None if discount == 1 else discount)
        yield Deterrence(player=player, who=who, inequality=found, length=own.length)
    if rounds or discount == 1:
        lines = worked_out(*_undiscounted(own, rounds), {})
        yield Comparison(player=who, lines=lines, is_mean=not rounds)


def _undiscounted(own: Incentive, rounds: int | None) -> tuple[Formula, Formula]:
    """Totals if the player strays once, in the best round; or means in the long run."""
    agreed, once, later = _amounts(own)
    if not rounds:
        cycle = weighted([(1, once), (own.length or 0, later)])
        return agreed, Formula("/", (cycle, number(own.length + 1))) if own.length else later
    punished = min(rounds - 1, own.length or rounds) if own.punished > own.colluding else 0
    counts = Counter({agreed: rounds - 1 - punished}) + Counter([once]) + Counter({later: punished})
    return weighted([(rounds, agreed)]), weighted((n, each) for each, n in counts.items())


def _streams(own: Incentive) -> tuple[Any, Any]:
    """A limited punishment changes nothing after its last round, so the streams end there."""
    agreed, once, later = _amounts(own)
    if not own.length:
        return Stream((), (agreed,)), Stream((once,), (later,))
    if own.length <= _MAX_ROUNDS_WRITTEN:
        return Stream((agreed,) * (own.length + 1)), Stream((once, *[later] * own.length))
    weight = (DELTA - DELTA ** (own.length + 1)) / (1 - DELTA)
    keeping, straying = (
        Formula("+", (now, Formula("*", (then, weight))))
        for now, then in ((agreed, agreed), (once, later))
    )
    return keeping, straying


def _inequality(own: Incentive, letters: Point, discount: Fraction | None) -> Inequality:
    keeping, straying = _streams(own)
    if all(isinstance(each, Fraction) for each in (own.colluding, own.straying, own.punished)):
        return rational_inequality(keeping, straying, own.polynomial, discount)
    agreed, once, later = _amounts(own)
    least = as_formula(own.threshold or 0)
    # With no threshold it holds nowhere, and with one of 0 perhaps only there.
    sample = substituted((least + ONE) / 2, letters) if own.threshold else least
    return inequality(
        keeping,
        straying,
        {**letters, DELTA.value: sample},
        discount,
        collected=None if own.length else ((once - later) * DELTA, once - agreed),
        solved=(DELTA, ">=", least) if own.threshold else (),
    )
