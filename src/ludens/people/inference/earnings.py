"""What each of a subject's actions would have paid, at each decision of a log."""

from typing import Any

import numpy as np

from ludens.formats.lab_logs.decisions import Decisions, amounts_of
from ludens.formats.lab_logs.groups import numbers_in
from ludens.games import NormalForm
from ludens.games.formulas import name
from ludens.games.formulas.evaluation import floats
from ludens.games.formulas.parser import Scope, Span
from ludens.games.groups import GroupGame
from ludens.games.numbers import Floats
from ludens.people.inference.roles import positions, recoded, with_payoffs
from ludens.people.rounds import against_counts
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.limits.people import MAX_EARNINGS


def with_earnings(
    log: Decisions, game: NormalForm | GroupGame | None, payoff: str | None, player: Any
) -> tuple[Decisions, Floats, Any]:
    """The log in the game's terms, ``[row, own move]`` from 0 to 1, and each decision's row."""
    if game is None:
        return log, _by_formula(log, str(payoff)), np.arange(len(log))
    players = len(game.players)
    sizes = log.others.number + 1 if log.others else np.array([2])
    if (sizes != players).any():
        raise InputError(
            f"The game has {players} players, but {log.name} has a group of "
            f"{sizes[sizes != players][0]}. Keep the rows of one size with --select, or write the "
            "payoff as a formula with --payoff."
        )
    if isinstance(game, NormalForm) and players == 2:
        log, table = with_payoffs(log, game, player)
        return log, table, log.other
    if log.others is None or log.others.counts is None:
        raise InputError(
            f"The game needs each member's move, and {log.name} gives their total. Write the "
            "payoff as a formula with --payoff, or use their rows with --column group_total=."
        )
    MAX_EARNINGS.require(len(log) * len(game.actions[0]))
    places = np.equal.outer(positions(log, game.actions[0]), range(len(game.actions[0])))
    cases, rows = np.unique(log.others.counts, axis=0, return_inverse=True)
    return (
        recoded(log, game.actions[0], game.actions[0]),
        against_counts(game, cases @ places),
        rows,
    )


def _by_formula(log: Decisions, payoff: str) -> Floats:
    if (amounts := amounts_of(log.actions)) is None:
        raise InputError("A payoff formula needs two moves, or moves that are numbers.")
    MAX_EARNINGS.require(len(log) * len(amounts))
    known = ["choice", "others", "players", *filter(str.isidentifier, log.frame.columns)]
    try:
        formula = Scope({own: name(own) for own in known}).amount(Span(payoff, "The payoff"))
    except InputError as error:
        # The game language's advice on parameters does not apply here.
        said, parameter, _ = str(error).partition(" If it is a parameter")
        advice = " Use choice, others, players and the log's columns." * bool(parameter)
        raise InputError(said + advice) from None
    values = {"choice": amounts, "players": log.others.number[:, None] + 1.0 if log.others else 2.0}
    if "others" in formula.names:
        values["others"] = _others_total(log, amounts)[:, None]
    for column in formula.names - values.keys():
        values[column] = numbers_in(log.frame, column, log.name)[:, None]
    if "choice" not in formula.names:
        raise InputError(f"The payoff {quoted(payoff)} must depend on the subject's own choice.")
    table = np.broadcast_to(floats([formula], values)[0], (len(log), len(amounts))) * 1.0
    if (undefined := ~np.isfinite(table).all(axis=1)).any():
        row = log.frame["#row"][int(undefined.argmax())]
        raise InputError(f"{log.name}, row {row}: the payoff is undefined for some choice.")
    table = table / 2 - table.min() / 2  # Halves, so that no difference overflows.
    return table / (table.max() or 1)


def _others_total(log: Decisions, amounts: Floats) -> Floats:
    if log.others is None:
        return amounts[log.other]
    if log.others.counts is not None:
        return log.others.counts @ amounts
    if log.others.total is None:
        raise InputError(
            "A total cannot be coded. Give the moves as numbers, as in --actions 0..20."
        )
    return log.others.total
