"""One role's rows of a log, with that role's side of the game."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ludens.formats.lab_logs import Decisions
from ludens.games import NormalForm
from ludens.games.numbers import Floats
from ludens.people.forbidden import open_actions
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.names import plain_name
from ludens.runtime.options import whole_number
from ludens.strategies.learners.base import View
from ludens.strategies.seat import action_position

_WORDS = [
    ("1", "player-1", "player1", "p1", "row", "first"),
    ("2", "player-2", "player2", "p2", "column", "col", "second"),
]


def logged_actions(game: NormalForm, cooperation: bool = False) -> tuple[str, ...]:
    """The moves that a log of the game may hold, in either role."""
    own = game.actions[0]
    others = [a for a in game.actions[1] if plain_name(a) not in map(plain_name, own)]
    return ("C", "D") if others and cooperation else (*own, *others)


def in_role(log: Decisions, game: NormalForm, player: Any, both_sides: bool) -> Decisions:
    """The supergames that were played in this role, told by the moves or by the column ``role``.

    Args:
        both_sides: Whether the log is known to hold the rows of both partners.
    """
    if player is None:
        if not game.is_symmetric:
            raise InputError("The game is not symmetric. Say which player to fit, 1 or 2.")
        return log
    own = whole_number("The player", player, 1, 2) - 1
    roles = _by_moves(log, game)
    if roles is None and "role" in log.frame.columns:
        roles = _by_column(log, game)
    if roles is None:
        if both_sides and not game.is_symmetric:
            raise InputError(
                f"{log.name} holds both partners' rows, but does not say who had which role. "
                "Name the column that holds 1 or 2, as in --column role=NAME."
            )
        return log
    if (moved := roles != roles[log.starts].repeat(log.ends - log.starts)).any():
        row = log.frame["#row"][int(moved.argmax())]
        raise InputError(f"{log.name}, row {row}: the subject's role changes within a supergame.")
    if not (kept := roles == own).any():
        raise InputError(f"{log.name} has no rows of player {own + 1}, only of player {2 - own}.")
    return log if kept.all() else log.where(kept)


def _by_moves(log: Decisions, game: NormalForm) -> Any:
    """Each decision's role, if the moves of every supergame suit just one."""
    first, second = (_positions(log, labels) >= 0 for labels in game.actions)
    fits = [
        np.logical_and.reduceat(
            mine[log.choice] & (theirs[log.other] | (log.other < 0)), log.starts
        )
        for mine, theirs in ((first, second), (second, first))
    ]
    return fits[1].repeat(log.ends - log.starts) * 1 if (fits[0] != fits[1]).all() else None


def _by_column(log: Decisions, game: NormalForm) -> Any:
    """Each decision's role, unless there is just one label, which names neither player."""
    column = log.frame["role"].cast(str).fill_null("")
    known = {word: player for player, words in enumerate(_WORDS) for word in words}
    known |= {plain_name(name): player for player, name in enumerate(game.players)}
    roles = {label: known.get(plain_name(label)) for label in column.unique().sort()}
    if unknown := [label for label, role in roles.items() if role is None]:
        if len(roles) == 1:
            return None
        names = " or ".join(map(quoted, game.players))
        raise InputError(
            f"{log.name} has the role {quoted(unknown[0])}, which is not 1 or 2, nor {names}. "
            "Write those in the log, or give the game's players the log's names."
        )
    return column.replace_strict(roles).to_numpy()


def _positions(log: Decisions, labels: Sequence[str]) -> Any:
    """Where each of the log's actions is among these, or -1."""

    def position(action: str) -> int:
        try:
            return action_position(action, tuple(labels))
        except InputError:
            return -1

    return np.array([*map(position, log.actions)], np.int8)


def with_payoffs(log: Decisions, game: NormalForm, player: Any) -> tuple[Decisions, Floats]:
    """The log with each move as its place in the table, and ``[other's move, own move]``.

    The table runs from 0 to 1, and lacks any forbidden action that nobody took.
    """
    own = int(player or 1) - 1
    sides = {"choice": own, "played": own, "other": 1 - own}
    taken: list[set[int]] = [set(), set()]
    for name, side in sides.items():
        moves, places = getattr(log, name), _positions(log, game.actions[side])
        if (wrong := (moves >= 0) & (places[moves] < 0)).any():
            at = int(wrong.argmax())
            raise InputError(
                f"{log.name} does not match the game: in row {log.frame['#row'][at]}, "
                f"{quoted(log.actions[moves[at]])} is no action of player {side + 1}."
            )
        taken[side] |= {*np.unique(places[moves[moves >= 0]]).tolist()}
    game = game.restricted(open_actions(game, taken))
    # An unknown move, which is -1, stays so.
    recoded = {
        name: np.append(_positions(log, game.actions[side]), -1)[getattr(log, name)].astype(np.int8)
        for name, side in sides.items()
    }
    return replace(log, actions=game.actions[own], **recoded), View.of(game, own).table
