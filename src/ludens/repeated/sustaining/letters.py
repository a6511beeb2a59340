"""Nash reversion with free letters, case by case, by running it inside a sweep of their values."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cmp_to_key
from typing import Any

import numpy as np
from flint import fmpq

from ludens.equilibria.continuous.best_replies import Mover, Stage
from ludens.equilibria.continuous.exact import NASH, Exact, flattenings
from ludens.equilibria.continuous.joint import Joint
from ludens.equilibria.continuous.plays import Known, representative
from ludens.equilibria.continuous.records import Recorder
from ludens.equilibria.letters.cases import (
    assumptions,
    cannot_be_free,
    example_in,
    solved_throughout,
)
from ludens.games.continuous import ContinuousGame
from ludens.games.counts import TableByCounts
from ludens.games.description import Description, Move, numbered
from ludens.games.formulas import Formula, name, number
from ludens.games.written import FormulaTable, written_form
from ludens.numerics.real_algebra.cases import EXCLUDED, as_cases
from ludens.numerics.real_algebra.formulas import Exactly, formula_of
from ludens.numerics.real_algebra.reals import (
    Intractable,
    Value,
    at,
    compare,
    denominator,
    exactly,
    numerator,
    sign,
    variables_of,
)
from ludens.repeated.sustaining.finite_stages import alike_cells, cell_play, named_cell
from ludens.repeated.sustaining.real_choices import alone_against
from ludens.repeated.sustaining.reversion import Incentive, Lapse, Reversion, ReversionCase
from ludens.runtime.errors import InputError
from ludens.runtime.limits.language import MAX_LETTERS

_SIZE = cmp_to_key(compare)


@dataclass(frozen=True)
class _Round:
    """One round, in functions of the letters. It is empty if there is nothing to revert to.

    Attributes:
        earnings: For each player or group: by colluding, by straying and while punished.
    """

    collusion: dict[str, Any] = field(default_factory=dict)
    punishment: dict[str, Any] = field(default_factory=dict)
    earnings: tuple[tuple[Value, Value, Value], ...] = ()
    lapse: Lapse | None = None
    thresholds: tuple[Value | None, ...] = ()
    tempted: int = 0
    ceiling: Value | None = None


class _InTable:
    def __init__(self, game: Any, table: FormulaTable, agreement: Any, punishment: Any) -> None:
        # Players who are alike at such arbitrary values are alike at any.
        values = (Fraction(1009 + 97 * k * k, 1013 + k) for k in range(len(game.letters)))
        sample = table.at(dict(zip(game.letters, map(number, values), strict=True)))
        self.table, self.players, counted = table, sample.players, TableByCounts(sample)
        self.is_alike = max(counted.sizes) > 1
        self.agreements = list(zip(*(own.tolist() for own in alike_cells(counted)), strict=True))
        if agreement is not None:
            self.agreements = [named_cell(agreement, self.players, table.actions)]
        self.named = punishment and named_cell([punishment], self.players, table.actions)

    def __call__(self, known: Known) -> _Round:
        column, actions = self.table.payoffs, self.table.actions
        paid = np.fromiter(map(Exactly(known), column.values), object)[column.positions]

        def earnings(cell: Any) -> list[list[Value]]:
            return [[*own[*cell[:k], :, *cell[k + 1 :]]] for k, own in enumerate(paid)]

        def lapse(cell: Any) -> Lapse | None:
            for player, (own, action) in enumerate(zip(earnings(cell), cell, strict=True)):
                if compare(best := max(own, key=_SIZE), own[action]) > 0:
                    return Lapse(player, actions[player][_place(best, own)], own[action], best)
            return None

        def greatest(cells: Sequence[Any]) -> Any:
            return max(cells, key=lambda cell: _SIZE(sum(paid[:, *cell], fmpq(0))), default=None)

        agreed = greatest(self.agreements)
        equilibria = [] if self.named else [c for c in np.ndindex(paid.shape[1:]) if not lapse(c)]
        threats = [c for c in equilibria if max(map(compare, paid[:, *c], paid[:, *agreed])) <= 0]
        cell = self.named or greatest(threats or equilibria)
        if cell is None:
            return _Round()
        amounts = (
            (own[k], max(own[:k] + own[k + 1 :] or own, key=_SIZE), max(later, key=_SIZE))
            for k, own, later in zip(agreed, earnings(agreed), earnings(cell), strict=True)
        )
        plays = (cell_play(own, self.players, actions) for own in (agreed, cell))
        return _Round(next(plays), next(plays), tuple(amounts), lapse(cell))


def _place(value: Any, values: Sequence[Any]) -> int:
    return next(k for k, own in enumerate(values) if own is value)


class _InMoves:
    """Members of a group play alike, and the first stands for all."""

    def __init__(self, whole: Description) -> None:
        self.whole, self.joint = whole, Joint.alike(whole)
        self.flat = next(flattenings(whole, symmetric=True))
        self.solver = Exact(self.flat, NASH, pure=True)
        self.players = [numbered(own, 0) if own in whole.groups else own for own in whole.payoffs]
        self.is_alike = bool(whole.groups) or len(self.joint.moves) < len(whole.moves)

    def __call__(self, known: Known) -> _Round:
        joint, seats = self.joint, list(self.flat.game.payoffs)
        best, plays = _best(joint.moves, joint.total, known)[1], self.solver(known).plays
        if not (best and plays):
            return _Round()
        agreed = joint.spelled(representative(best[0]).choices)
        equilibrium = max(
            map(representative, plays), key=lambda own: _SIZE(sum(own.payoffs, fmpq(0)))
        )
        # The agreed values go by names of their own, which no user's name can be.
        others = {own.name: name(f"agreed {_stem(own.name)}") for own in self.flat.game.moves}
        known = {**known, **{f"agreed {move}": own for move, own in agreed.items()}}
        earnings = []
        for player in self.players:
            moves, facing = alone_against(self.flat, others, player)
            colluding = Exactly({**known, **agreed})(facing)
            straying = _best(moves, facing, known)[0] if moves else colluding
            if straying is None:
                raise Intractable("a player can earn any amount by deviating")
            earnings.append((colluding, straying, equilibrium.payoffs[seats.index(player)]))
        reverted = {_stem(move): own for move, own in equilibrium.choices.items()}
        return _Round(agreed, reverted, tuple(earnings))


def _stem(move: str) -> str:
    return move.partition(" ")[0]


def _best(moves: Sequence[Move], payoff: Formula, known: Known) -> Any:
    """The supremum of a payoff over these moves, and the plays that reach it."""
    mover = Mover(0, tuple(moves), payoff)
    return Stage([mover], {}).replies(mover, known)


def _stage(game: Any, agreement: Any, punishment: str | None) -> _InTable | _InMoves:
    written = game.written
    if isinstance(written, Description) and ContinuousGame(written).is_simultaneous:
        is_named = agreement is not None or punishment is not None
        if not is_named and (written.groups or not written.is_finite):
            return _InMoves(written)
        if not written.is_finite:
            raise InputError(
                "With free letters and real numbers to choose, the agreement is the one that makes "
                "the total payoff greatest. To name another, give the letters values."
            )
        written = written_form(written)
    if not isinstance(written, FormulaTable):
        raise InputError(
            "With free letters, sustain needs a game without chance in which all choose at once."
        )
    return _InTable(game, written, agreement, punishment)


def _judged(found: _Round) -> _Round:
    """With each player's least discount factor, and the greatest that all allow."""
    thresholds, ceilings = list[Any](), []
    for agreed, once, later in found.earnings:
        if compare(once, agreed) > 0:
            is_deterred = compare(agreed, later) > 0
            thresholds.append((once - agreed) / (once - later) if is_deterred else None)
            continue
        thresholds.append(fmpq(0))
        if compare(later, agreed) > 0:
            ceilings.append((agreed - once) / (later - once))
    needs = [_SIZE(fmpq(1) if own is None else own) for own in thresholds]
    return replace(
        found,
        thresholds=tuple(thresholds),
        tempted=max(range(len(needs)), key=needs.__getitem__, default=0),
        ceiling=min(ceilings, key=_SIZE, default=None),
    )


def with_letters(
    result: Reversion, agreement: Any, punishment: str | None, assume: str | None
) -> Reversion:
    game = result.game
    MAX_LETTERS.require(len(game.letters))
    if result.ending:
        raise InputError("With free letters δ is free too, so give no rounds or continuation.")
    if "δ" in game.letters:
        raise InputError("The letter δ stands for the discount factor. Give yours another name.")
    assumed, positive = assumptions(game, assume)
    try:
        with exactly():
            stage = _stage(game, agreement, punishment)
            result = replace(result, players=stage.players, is_alike=stage.is_alike)
            cases = _cases(result, stage, assumed, positive)
    except Intractable as error:
        raise cannot_be_free(str(error)) from None
    result = cases[0].answer if len(cases) == 1 else result
    return replace(result, cases=cases, settings={**result.settings, "assumed": str(assumed)})


def _cases(
    result: Reversion, stage: Callable[[Known], _Round], assumed: Formula, positive: set[str]
) -> list[ReversionCase]:
    letters = result.game.letters
    leaves = solved_throughout(letters, lambda known: _judged(stage(known)), assumed, positive)
    if all(leaf.result is EXCLUDED for leaf in leaves):
        raise InputError(f"No values of the letters make a game and meet the assumption {assumed}.")
    cases = []
    for case in as_cases(leaves):
        point = example_in(case.leaves[0])
        cases.append(
            ReversionCase(
                case.when if case.when.names else assumed,
                _recorded(result, case.result, point),
                {own.name: formula_of(value) for own, value in point.items()},
                _ratio(case.result.ceiling, point),
            )
        )
    return cases


def _ratio(value: Any, point: Mapping[Any, Value]) -> Any:
    """With a denominator that is positive at the point: (T - R)/(T - P), not (R - T)/(P - T)."""
    amount = Recorder().amount(value)
    if not variables_of(value) or amount.operation != "/":
        return amount
    exact = Exactly({own.name: known for own, known in point.items()})
    if sign(exact(amount.parts[1])) > 0:
        return amount
    side = sign(at(denominator(value), point))
    top, bottom = (Recorder().formula(side * part(value)) for part in (numerator, denominator))
    return top / bottom


def _recorded(result: Reversion, found: _Round, point: Mapping[Any, Value]) -> Reversion:
    if not found.earnings:
        return result
    amount = Recorder().amount

    def play(choices: Mapping[str, Any]) -> dict[str, Any]:
        return {move: amount(own) for move, own in choices.items()}

    incentives = [
        Incentive(player, amount(agreed), amount(once), amount(later), _ratio(least, point))
        for player, ((agreed, once, later), least) in enumerate(
            zip(found.earnings, found.thresholds, strict=True)
        )
    ]
    lapse = found.lapse
    return replace(
        result,
        collusion=play(found.collusion),
        punishment=play(found.punishment),
        payoffs=tuple(own.colluding for own in incentives),
        incentives=incentives,
        tempted=incentives[found.tempted],
        lapse=lapse
        and replace(lapse, punishing=amount(lapse.punishing), lapsing=amount(lapse.lapsing)),
    )
