"""Strategies that make sense in any stage game."""

import math
from typing import Any

import numpy as np

from ludens.catalog.entries import Parameter
from ludens.catalog.strategies.entries import Published, tailored
from ludens.runtime.errors import InputError
from ludens.runtime.limits.repeated import MAX_MACHINE_TRANSITIONS
from ludens.runtime.names import choose
from ludens.strategies import Machine, Seat
from ludens.strategies.notation import chance, mixed_action
from ludens.strategies.seat import action_position, cooperative_pair
from ludens.strategies.strategy import minimal


def _machine(seat: Seat, outputs: Any, following: Any, states: Any = None) -> Machine:
    """`following` is broadcast to ``[state, own, other]``."""
    MAX_MACHINE_TRANSITIONS.require(len(outputs) * math.prod(seat.shape))
    return Machine(outputs, np.broadcast_to(following, (len(outputs), *seat.shape)), states=states)


def _pure(seat: Seat, positions: Any) -> Any:
    return np.equal.outer(positions, np.arange(seat.shape[0]))


def _position(label: str | None, actions: tuple[str, ...], default: int) -> int:
    return default if label is None else action_position(label, actions)


def _always(seat: Seat, action: str) -> Machine:
    return _machine(seat, _pure(seat, [action_position(action, seat.actions)]), 0)


def _random(seat: Seat, p: float | None) -> Machine:
    if p is None:
        return _machine(seat, [[1 / seat.shape[0]] * seat.shape[0]], 0)
    seat.require_two_actions()
    return _machine(seat, [[p, 1 - p]], 0)


def _cycle(seat: Seat, moves: str | None) -> Machine:
    labels = list(seat.actions)
    if moves is not None:
        side_by_side = set(moves.upper()) <= {"C", "D", *seat.actions} and moves not in labels
        labels = list(moves) if side_by_side else moves.split("/")
    positions = [action_position(label, seat.actions) for label in labels]
    return _machine(seat, _pure(seat, positions), np.roll(range(len(labels)), -1)[:, None, None])


def _counterparts(seat: Seat) -> list[int]:
    """For each of the opponent's actions, the own one that copies it."""
    if seat.shape != (2, 2) and set(seat.other_actions) <= set(seat.actions):
        return [seat.actions.index(label) for label in seat.other_actions]
    if seat.shape[0] != seat.shape[1]:
        raise InputError("it copies the opponent, whose actions are not among its own")
    return list(range(seat.shape[0]))


def _tit_for_tat(seat: Seat, first: str | None) -> Machine:
    # Two actions are in the order C, D already.
    kindest = cooperative_pair(seat.game) if seat.game and seat.shape != (2, 2) else None
    opening = _position(first, seat.actions, kindest[seat.player] if kindest else 0)
    order = [opening, *(action for action in range(seat.shape[0]) if action != opening)]
    following = np.argsort(order)[_counterparts(seat)]
    return _machine(seat, _pure(seat, order), following, [seat.actions[a] for a in order])


def _grim(
    seat: Seat, cooperate: str | None, punish: str | None, expect: str | None, watch: str
) -> Machine:
    if seat.shape != (2, 2) and (cooperate is None or punish is None):
        raise InputError("outside a 2×2 game it needs its actions, as in grim:cooperate=…,punish=…")
    kind = _position(cooperate, seat.actions, int(_position(punish, seat.actions, 1) == 0))
    if expect is None and kind not in _counterparts(seat):
        raise InputError("it needs the action to expect of the opponent, as in expect=…")
    agreed = (
        _counterparts(seat).index(kind)
        if expect is None
        else action_position(expect, seat.other_actions)
    )
    following = np.ones((2, *seat.shape), np.int32)
    following[0, kind if watch == "both" else slice(None), agreed] = 0
    outputs = _pure(seat, [kind, _position(punish, seat.actions, 1 - kind)])
    return _machine(seat, outputs, following, ["trusting", "punishing"])


def _best_reply(seat: Seat, first: str | None) -> Machine:
    MAX_MACHINE_TRANSITIONS.require((1 + seat.shape[1]) * math.prod(seat.shape))
    table = seat.exact_payoffs[0]
    # The first state answers the sum over the other's actions, and so a uniform mixture of them.
    values = np.column_stack([table.sum(axis=1), table]).T
    best = (values == values.max(axis=1, keepdims=True)).astype(float)
    outputs = best / best.sum(axis=1, keepdims=True)
    if first is not None:
        outputs[0] = mixed_action(first, seat.actions)
    return minimal(_machine(seat, outputs, 1 + np.arange(seat.shape[1])))


ENTRIES = [
    Published(
        "tit-for-tat",
        "Cooperates, then copies the opponent's last move.",
        tailored(_tit_for_tat),
        [Parameter("first", None, "the opening action; by default C", str)],
        source="Rapoport, in Axelrod (1980a)",
        notes="In a game larger than 2×2 it opens with the action that pays most when both play "
        "it, or the first of those. It copies by label, or by position if the players' "
        "labels differ.",
        aliases=["tft", "copycat"],
    ),
    Published(
        "grim",
        "Cooperates until the opponent defects, then defects for ever.",
        tailored(_grim),
        [
            Parameter("cooperate", None, "the action it starts with; by default C", str),
            Parameter("punish", None, "the action it turns to; by default D", str),
            Parameter("expect", None, "what the opponent must play; by default the same", str),
            Parameter(
                "watch",
                "other",
                "whose defection starts the punishment: other or both",
                lambda text: choose("value", text, ["other", "both"]),
            ),
        ],
        source="Friedman (1971)",
        notes="Only the opponent's D starts the punishment. The grim of laboratory studies, which "
        "reacts to its own D as well, is grim:watch=both.",
        aliases=["grim-trigger", "grudger", "friedman", "spiteful"],
    ),
    Published(
        "random",
        "Chooses at random.",
        tailored(_random),
        [Parameter("p", None, "the chance of C; by default all actions are as likely", chance)],
        source="Axelrod (1980a)",
    ),
    Published(
        "always",
        "Plays one action.",
        tailored(_always),
        [Parameter("action", None, "the action's label", str)],
        source="Folklore",
        required=["action"],
    ),
    Published(
        "cycle",
        "Repeats a sequence of actions.",
        tailored(_cycle),
        [Parameter("moves", None, "such as CCD or Rock/Paper; by default each in turn", str)],
        source="Beaufils, Delahaye and Mathieu (1996)",
        aliases=["alternator", "periodic"],
    ),
    Published(
        "myopic-best-reply",
        "Plays a best reply to the opponent's last move, at random among equals.",
        tailored(_best_reply),
        [Parameter("first", None, "the opening; by default a best reply to random play", str)],
        source="Cournot (1838)",
        aliases=["best-reply"],
    ),
]
