"""Mediated equilibrium (Monderer and Tennenholtz 2009) in games of two players.

A mediator answers a lone refuser with the harshest threat, so it can deliver exactly the lotteries
over cells that pay both players their minimax payoffs. Such a lottery is strong when no other pays
both more. A Nash equilibrium pays the minimax payoffs, so a strong mediator always exists.

Measure each player's payoff as a share of the way from its minimax payoff to its highest. Of the
strong mediators, `mediate` picks one that gives both the greatest common share, which does not
depend on units. The choice is checked again in the `induced` game.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any, Unpack

import numpy as np

from ludens.equilibria.linear import Program, maximize
from ludens.equilibria.linear.matrix_games import saddle_point
from ludens.games import NormalForm
from ludens.games.numbers import Integers, over_common_denominator
from ludens.games.profiles import assess, pure_strategy
from ludens.results import Result
from ludens.runtime.budget import Stopped, limited
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.names import choose
from ludens.studies.commitment.threats import Mixture, efficient_cells, threats, two_player_table
from ludens.verbs import args, verb

Cell = tuple[int, int]
Lottery = Mapping[Cell, Fraction]


@dataclass(frozen=True, kw_only=True)
class Mediation(Result):
    """A mediator, or the proof that none delivers the outcome asked for.

    Attributes:
        exists: Whether delegating is a Nash equilibrium under this mediator, and so under any. None
            if the work ended before that was known.
        strong: Whether, besides, the two players cannot both gain by leaving together.
        plan: The chance of each cell, by position, when both players delegate.
        alone: What the mediator plays for each player when only that one delegates.
        minimax: What each player can earn alone, whatever the mediator does.
        induced: The game with one more action for each player, which is to delegate.
    """

    game: NormalForm
    exists: bool | None = None
    strong: bool | None = None
    plan: Lottery = field(default_factory=dict)
    alone: tuple[Mixture, ...] = ()
    payoffs: tuple[Fraction, ...] = ()
    minimax: tuple[Fraction, ...] = ()
    regret: Fraction | None = None
    induced: NormalForm | None = None


@verb("studies")
def mediate(
    game: args.Game,
    *,
    outcome: args.List = None,
    kind: args.Kind = None,
    time_limit: args.TimeLimit = None,
    **_files: Unpack[args.Files],
) -> Mediation:
    """Find a mediator to whom both players would delegate their moves.

    It finds a strong mediator: the players cannot gain by leaving it, alone or together.

    Args:
        outcome: Ask whether any mediator delivers this pair of actions, such as `C,D`.

    Returns:
        A `Mediation`, with `exists`, `strong`, the mediator's `plan` and the `payoffs`.

    Example:
        $ ludens mediate prisoners-dilemma

        >>> [str(payoff) for payoff in mediate("prisoners-dilemma").payoffs]
        ['3', '3']
        >>> mediate("prisoners-dilemma", outcome="C,D").exists
        False

    References:
        Monderer and Tennenholtz (2009).
    """
    table = two_player_table(game, kind)
    asked = None if outcome is None else {_cell(table, outcome): Fraction(1)}
    with limited(time_limit):
        try:
            alone, minimax = threats(table)
            result = _judged(table, asked or _fairest(table, minimax), alone, minimax)
            if not (asked or result.strong):
                raise ArithmeticError("The mediator that was found is not strong.")
        except Stopped as stop:
            result = Mediation(game=table, stopped=str(stop))
    return replace(result, settings={"outcome": outcome, "time_limit": time_limit})


def _cell(game: NormalForm, outcome: Any) -> Cell:
    names = outcome.split(",") if isinstance(outcome, str) else outcome
    if not isinstance(names, Sequence) or len(names) != 2:
        raise InputError(f"An outcome is an action for each of 2 players, not {quoted(outcome)}.")
    row, column = (
        own.index(choose("action", name, own))
        for own, name in zip(game.actions, (str(name).strip() for name in names), strict=True)
    )
    return row, column


def _gains(game: NormalForm, floors: Sequence[Fraction], cells: Sequence[Cell]) -> Integers:
    """Each player's payoffs less a floor, scaled so that both players' greatest are equal."""
    gains = game.payoffs[:, *np.transpose(cells)] - np.array(floors)[:, None]
    parts = np.array([own / (own.max() or -own.min() or 1) for own in gains])
    return over_common_denominator(parts)[0].astype(object)


def _fairest(game: NormalForm, minimax: Sequence[Fraction]) -> Lottery:
    cells = efficient_cells(game)
    gains = _gains(game, minimax, cells)
    fair = saddle_point(gains.T).value
    # One player may still gain at no cost to the other. The 1 makes the weights sum to 1.
    surplus = gains * fair.denominator - fair.numerator
    chances = maximize(Program.over_mixtures(-surplus, surplus.sum(axis=0) + 1)).point
    # A single cell that pays the same is easier to announce than a lottery.
    if len(same := np.flatnonzero(np.equal(gains.T, gains @ chances).all(axis=1))):
        return {cells[same[0]]: Fraction(1)}
    return {cell: chance for cell, chance in zip(cells, chances, strict=True) if chance}


def _judged(
    game: NormalForm, plan: Lottery, alone: tuple[Mixture, ...], minimax: tuple[Fraction, ...]
) -> Mediation:
    """Both verdicts, recomputed from the game that the mediator induces."""
    payoffs = tuple(
        Fraction(sum(chance * own[cell] for cell, chance in plan.items())) for own in game.payoffs
    )
    table = np.pad(game.payoffs, [(0, 0), (0, 1), (0, 1)])
    table[:, :-1, -1] = game.payoffs @ alone[1]
    table[:, -1, :-1] = alone[0] @ game.payoffs
    table[:, -1, -1] = payoffs
    delegate = "Delegate"
    while any(delegate in own for own in game.actions):
        delegate += "*"
    induced = NormalForm(
        table, [[*own, delegate] for own in game.actions], game.players, game.title
    )
    regret = Fraction(assess(induced, [pure_strategy(n, n + 1) for n in game.shape]).regret)
    # No lottery pays both more exactly when some weighting of the players gains in no cell.
    gains = _gains(game, payoffs, efficient_cells(game))
    weights = saddle_point(gains.T).columns
    return Mediation(
        game=game,
        exists=not regret,
        strong=not regret and (weights @ gains).max() <= 0,
        plan=plan,
        alone=alone,
        payoffs=payoffs,
        minimax=minimax,
        regret=regret,
        induced=induced,
    )
