"""One role's rows of a log, with that role's side of the game."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from ludens.formats.lab_logs import Decisions
from ludens.games import NormalForm
from ludens.games.groups import GroupGame
from ludens.games.numbers import Floats
from ludens.people.forbidden import open_actions
from ludens.people.rounds import are_alike, load_round
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.names import plain_name
from ludens.runtime.options import whole_number
from ludens.strategies.learners.base import View
from ludens.strategies.seat import action_position, cooperation_first

_WORDS = [
    ("1", "player-1", "player1", "p1", "row", "first"),
    ("2", "player-2", "player2", "p2", "column", "col", "second"),
]

# Between the two players' actions that one of the log's codes stands for, as in 1=inspect/cheat.
EITHER = "/"


def round_game(game: Any, kind: str | None = None) -> NormalForm | GroupGame | None:
    """The game of each round, of two players or of more who are alike."""
    if game is None:
        return None
    if len((game := load_round(game, kind)).players) != 2 and not are_alike(game):
        raise InputError("The game of each round must have two players, or else be symmetric.")
    return cooperation_first(game) if isinstance(game, NormalForm) else game


def players_in(player: Any, game: NormalForm | GroupGame | None) -> list[int | None]:
    """The roles that the option `player` names: by number, by name, or as ``both``."""
    if player is None:
        return [None]
    if (word := plain_name(str(player))) == "both":
        return [1, 2]
    names = [plain_name(own) for own in game.players[:2]] if game else []
    # Typed digits that are a player's name mean that player, as in every other command.
    for known in names if isinstance(player, str) else [], ["1", "2"]:
        if word in known:
            return [known.index(word) + 1]
    raise InputError(
        f"The player must be from 1 to 2, a player's name or both, not {quoted(player)}."
    )


def logged_actions(game: NormalForm | GroupGame, cooperation: bool = False) -> tuple[str, ...]:
    """The moves that a log of the game may hold, in either role."""
    own = game.actions[0]
    others = [a for a in game.actions[1] if plain_name(a) not in map(plain_name, own)]
    return ("C", "D") if others and cooperation else (*own, *others)


def in_role(
    log: Decisions, game: NormalForm | GroupGame, player: Any, both_sides: bool
) -> Decisions:
    """The supergames that were played in this role, told by the moves or by the column ``role``.

    Args:
        both_sides: Whether the log is known to hold the rows of both partners.
    """
    if player is None:
        if not are_alike(game):
            raise InputError("The game is not symmetric. Say which player to fit: 1, 2 or both.")
        return log
    if not isinstance(game, NormalForm) or len(game.players) > 2:
        raise InputError(
            "The players of this game are interchangeable, so there is none to choose."
        )
    own = whole_number("The player", player, 1, 2) - 1
    if (roles := roles_in(log, game)) is None:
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


def roles_in(log: Decisions, game: NormalForm) -> Any:
    """Each decision's role, 0 or 1, or None if the log does not show it."""
    roles = _by_moves(log, game)
    return _by_column(log, game) if roles is None and "role" in log.frame.columns else roles


def _by_moves(log: Decisions, game: NormalForm) -> Any:
    """Each decision's role, if the moves of every supergame suit just one."""
    first, second = (positions(log, labels) >= 0 for labels in game.actions)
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


def positions(log: Decisions, labels: Sequence[str]) -> Any:
    """Where each of the log's actions is among these, or -1."""

    def position(action: str) -> int:
        for label in action, *action.split(EITHER):
            with suppress(InputError):
                return action_position(label, tuple(labels))
        return -1

    return np.array([*map(position, log.actions)], np.int8)


def recoded(log: Decisions, own: Sequence[str], other: Sequence[str], player: int = 1) -> Decisions:
    """The log with each move as its place among the subject's actions or the other's."""
    found: dict[str, Any] = {}
    sides = {"choice": (own, player), "played": (own, player), "other": (other, 3 - player)}
    for name, (labels, side) in sides.items():
        # An unknown move, which is -1, stays so.
        moves, places = getattr(log, name), np.append(positions(log, labels), -1).astype(np.int8)
        if (wrong := (moves >= 0) & (places[moves] < 0)).any():
            at = int(wrong.argmax())
            raise InputError(
                f"{log.name} does not match the game: in row {log.frame['#row'][at]}, "
                f"{quoted(log.actions[moves[at]])} is no action of player {side}."
            )
        found[name] = places[moves]
    return replace(log, actions=tuple(own), **found)


def seen_by(log: Decisions, game: NormalForm, player: int) -> tuple[Decisions, NormalForm]:
    """The game with this player first, and the log in its terms."""
    if player == 2:
        game = NormalForm(game.payoffs[::-1].swapaxes(1, 2), game.actions[::-1], game.players[::-1])
    return recoded(log, game.actions[0], game.actions[1], player), game


def with_payoffs(log: Decisions, game: NormalForm, player: Any) -> tuple[Decisions, Floats]:
    """The log with each move as its place in the table, and ``[other's move, own move]``.

    The table runs from 0 to 1, and lacks any forbidden action that nobody took.
    """
    placed, game = seen_by(log, game, player := int(player or 1))
    taken = [np.unique(m[m >= 0]) for m in (np.r_[placed.choice, placed.played], placed.other)]
    game = game.restricted(open_actions(game, [own.tolist() for own in taken]))
    return recoded(log, game.actions[0], game.actions[1], player), View.of(game, 0).table
