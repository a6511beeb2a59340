"""The working for a pair of machines: the deviations that set the discount factors."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from itertools import chain, cycle, islice
from typing import Any

import numpy as np
from flint import fmpq_poly

from ludens.equilibria.steps.claims import claim, weighted
from ludens.games.formulas import Formula, number
from ludens.numerics.mdp import Numbers
from ludens.repeated.replies.mdp import Decisions
from ludens.repeated.replies.rationals import meant
from ludens.repeated.sustaining.algebraic_numbers import DiscountFactors, nowhere_positive
from ludens.repeated.sustaining.steps import (
    DELTA,
    NASH,
    PERFECT,
    Comparison,
    Conclusion,
    Deterrence,
    History,
    Stream,
    in_delta,
    rational_inequality,
    worked_out,
)
from ludens.repeated.sustaining.thresholds import Totals, best_replies
from ludens.repeated.sustaining.verdicts import Deviation, Pair, Verdict
from ludens.results import Step

# Past so many conditions, those that others imply are left out.
_MAX_SHOWN = 4
_MAX_ROUNDS_WRITTEN = 8


@dataclass(frozen=True)
class _Path:
    """A player's own moves and payoffs, round by round. From `start` on they repeat."""

    moves: list[int]
    payoffs: list[Formula]
    start: int

    @classmethod
    def of(
        cls, decisions: Decisions, played: Numbers, state: int, action: int | None = None
    ) -> "_Path | None":
        """From a state, with `action` in the first round if it is given. None if play is random."""
        moves, payoffs, seen = list[int](), list[Formula](), dict[int, int]()
        while state not in seen:
            if action is None or moves:
                seen[state], chances = len(moves), played[state]
            else:
                chances = decisions.execution[action]
            own, other = np.flatnonzero(chances), np.flatnonzero(decisions.opposition[state])
            if len(own) > 1 or len(other) > 1:
                return None
            moves.append(int(own[0]))
            payoffs.append(number(decisions.payoffs[own[0], other[0]]))
            state = int(decisions.targets[state, own[0], other[0]])
        return cls(moves, payoffs, seen[state])

    def total(self, rounds: int) -> Formula:
        paid = islice(chain(self.payoffs, cycle(self.payoffs[self.start :])), rounds)
        return weighted((count, own) for own, count in Counter(paid).items())


def _shortest(entries: list[Any], start: int) -> tuple[tuple[Any, ...], tuple[Any, ...]]:
    """The same sequence with the fewest first entries and the shortest cycle."""
    first, loop = entries[:start], entries[start:]
    period = next(k for k in range(1, len(loop) + 1) if loop == loop[k:] + loop[:k])
    loop = loop[:period]
    while first and first[-1] == loop[-1]:
        loop = [first.pop(), *loop[:-1]]
    return tuple(first), tuple(loop)


def _earned(path: _Path | None, top: fmpq_poly, bottom: fmpq_poly) -> Stream | Formula:
    """Round by round if that is certain and short, and checked against the solver's quotient."""
    shared = top.gcd(bottom)
    shared *= (bottom // shared)(0)
    top, bottom = top // shared, bottom // shared
    whole = top.denom().lcm(bottom.denom())
    quotient = in_delta(top * whole) / in_delta(bottom * whole)
    stream = path and Stream(*_shortest(path.payoffs, path.start))
    if not stream or len(stream.first + stream.cycle) > _MAX_ROUNDS_WRITTEN:
        return quotient
    claim(stream.total, "==", quotient, at={DELTA.value: number(Fraction(3, 7))})
    return stream


@dataclass(frozen=True)
class _Condition:
    """A deviation, which pays where `gain` is positive. Its step is made only if it is shown."""

    gain: fmpq_poly
    step: Callable[[], Deterrence]


class _Working:
    def __init__(self, pair: Pair, discount: Fraction | None) -> None:
        self.pair, self.game, self.discount = pair, pair.conditions.game, discount
        self.kept = [Totals.of(side.joint, side.played) for side in pair.sides]

    def switches(self) -> Iterator[_Condition]:
        for player, side in enumerate(self.pair.sides):
            for reply in best_replies(side.alone):
                yield _Condition(
                    reply.lead(self.kept[player]), partial(self._switch, player, reply)
                )

    def one_shots(self) -> Iterator[_Condition]:
        """The earliest first."""
        for state in range(len(self.pair)):
            for player, size in enumerate(self.game.shape):
                for action, gain in enumerate(self.kept[player].gains[state * size :][:size]):
                    yield _Condition(gain, partial(self._one_shot, player, state, action, gain))

    def _keeping(self, player: int, state: int) -> Stream | Formula:
        side, kept = self.pair.sides[player], self.kept[player]
        return _earned(_Path.of(side.joint, side.played, state), kept.sums[state], kept.denominator)

    def _switch(self, player: int, reply: Totals) -> Deterrence:
        path = _Path.of(self.pair.sides[player].alone, reply.played, 0)
        straying = _earned(path, reply.sums[0], reply.denominator)
        gain, labels = reply.lead(self.kept[player]), self.game.actions[player]
        return Deterrence(
            player=self.game.players[player],
            concept=NASH,
            moves=_shortest([labels[own] for own in path.moves], path.start) if path else None,
            inequality=rational_inequality(self._keeping(player, 0), straying, gain, self.discount),
        )

    def _one_shot(self, player: int, state: int, action: int, gain: fmpq_poly) -> Deterrence:
        side, kept = self.pair.sides[player], self.kept[player]
        path = _Path.of(side.joint, side.played, state, action)
        straying = _earned(path, kept.sums[state] + gain, kept.denominator)
        keeping = self._keeping(player, state)
        return Deterrence(
            player=self.game.players[player],
            concept=PERFECT,
            history=_labelled(self.pair, self.pair.history(state)),
            action=self.game.actions[player][action],
            inequality=rational_inequality(keeping, straying, gain, self.discount),
        )


def _labelled(pair: Pair, history: Sequence[tuple[int, int]]) -> History:
    rows, columns = pair.conditions.game.actions
    return tuple((rows[a], columns[b]) for a, b in history)


def _met(conditions: Iterable[_Condition]) -> DiscountFactors:
    return nowhere_positive(own.gain for own in conditions)


def _binding(conditions: Iterable[_Condition], factors: DiscountFactors) -> list[_Condition]:
    """Enough of them to give the factors: one for each set, or if those are many, only a few."""
    distinct: dict[DiscountFactors, _Condition] = {}
    for own in conditions:
        distinct.setdefault(_met([own]), own)
    distinct.pop(_met([]), None)
    if never := distinct.get(DiscountFactors(())):
        first = next(iter(distinct.values()))
        return [never] if first is never else [first, never]
    if len(distinct) <= _MAX_SHOWN:
        return list(distinct.values())
    kept = list[_Condition]()
    for own in distinct.values():
        if _met([*kept, own]) != _met(kept):
            kept.append(own)
    for own in kept[1:]:
        rest = [each for each in kept if each is not own]
        kept = rest if _met(rest) == factors else kept
    return kept


def machine_steps(
    pair: Pair,
    verdict: Verdict | None,
    nash: DiscountFactors | None,
    perfect: DiscountFactors | None,
) -> tuple[Step, ...]:
    steps, is_discounted = list[Step](), False
    if nash is not None and perfect is not None:
        is_discounted = not pair.conditions.is_limit
        working = _Working(pair, meant(pair.conditions.continuation) if is_discounted else None)
        for concept, conditions, factors in (
            (NASH, working.switches(), nash),
            (PERFECT, working.one_shots(), perfect),
        ):
            shown = _binding(conditions, factors)
            assert _met(shown) == factors
            steps += [own.step() for own in shown]
            each = [_met([own]) for own in shown]
            steps.append(Conclusion(concept=concept, conditions=each, factors=factors))
    if verdict and not is_discounted:
        steps += [_best_reply(pair, verdict), _first_deviation(pair, verdict.deviation)]
    return tuple(steps)


def _best_reply(pair: Pair, verdict: Verdict) -> Comparison:
    if not (switch := verdict.switch):
        return Comparison(player="", concept=NASH)
    lines = worked_out(number(verdict.payoffs[switch.player]), number(switch.payoff), {})
    player = pair.conditions.game.players[switch.player]
    return Comparison(player=player, concept=NASH, lines=lines, is_mean=True)


def _first_deviation(pair: Pair, found: Deviation | None) -> Comparison:
    if not found:
        return Comparison(player="", concept=PERFECT)
    game, side, state = pair.conditions.game, pair.sides[found.player], 0
    for moves in found.history:
        state = int(pair.targets[state][moves])
    kept, strayed = (_Path.of(side.joint, side.played, state, own) for own in (None, found.action))
    lines: Sequence[Any] = [claim(found.gain, ">", 0)]
    if kept and strayed and pair.conditions.rounds:
        left = pair.conditions.rounds - len(found.history)
        claim(strayed.total(left) - kept.total(left), "==", found.gain)
        lines = worked_out(kept.total(left), strayed.total(left), {})
    return Comparison(
        player=game.players[found.player],
        concept=PERFECT,
        history=_labelled(pair, found.history),
        action=None if found.action is None else game.actions[found.player][found.action],
        lines=lines,
        is_mean=found.action is None,
    )
