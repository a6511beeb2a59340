"""Trees in which one player sends a message before another acts."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import prod
from typing import Any, TypeVar

import numpy as np

from ludens.games.normal_form import NormalForm
from ludens.games.numbers import exact, exact_probability
from ludens.games.trees import CHANCE, Tree, chance, choice
from ludens.games.trees.menus import distribution
from ludens.games.validation import distinct_labels, is_frame, located
from ludens.results.values import counted
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.limits.games import MAX_BUILT_LEAVES
from ludens.runtime.names import choose, plain_name

Channel = dict[str, dict[str, Fraction]]
Value = TypeVar("Value")


def signalling_game(
    types: Iterable[object],
    prior: Any,
    messages: Iterable[object],
    actions: Iterable[object],
    payoffs: Any,
    *,
    costs: Any = None,
    channel: Any = None,
    players: Iterable[object] = ("Sender", "Receiver"),
    title: str = "",
) -> Tree:
    """Build a signalling game from its types, messages, actions and payoffs.

    Each level of a table is a mapping from labels, or a list in their order. A function should
    compute with `Fraction`, since rounding errors can break a tie.

    Args:
        types: The sender's types, one of which chance draws.
        prior: Each type's probability, above 0.
        messages: What the sender can send.
        actions: What the receiver can then do.
        payoffs: The sender's and the receiver's, as ``payoffs[type][action]``,
            ``payoffs[type][message][action]``, or a function of type, message and action.
        costs: Taken from the sender's payoff: ``costs[message]``, ``costs[type][message]``, or a
            function of type and message. What a mapping leaves out is free.
        channel: The chance that a message is heard as another, all others being equally likely; or
            ``channel[message][what is heard]``. A message that it leaves out arrives as sent.
        players: The names of the sender and the receiver.
        title: The game's title.

    Returns:
        A `Tree`, for `signal` or `solve`.

    Example:
        In this version of Spence's model, the intuitive criterion leaves only the cheapest
        separating equilibrium.

        >>> from ludens import signal
        >>> market = signalling_game(
        ...     types=[1, 3], prior=[0.5, 0.5], messages=[0, 0.5, 2.1, 3, 5], actions=[1, 2, 3],
        ...     payoffs=lambda ability, years, wage: (wage, -((wage - ability) ** 2)),
        ...     costs={1: [0, 0.5, 2.1, 3, 5], 3: [0, "1/6", 0.7, 1, "5/3"]},
        ... )
        >>> [each.sends for each in signal(market).equilibria if each.intuitive]
        [{'1': {'0': Fraction(1, 1)}, '3': {'2.1': Fraction(1, 1)}}]

    References:
        Spence (1973).
    """
    sender, receiver = distinct_labels(players, 2, "the players")
    kinds, words, acts = map(
        _labelled, (types, messages, actions), ("types", "messages", "actions")
    )
    MAX_BUILT_LEAVES.require(len(kinds) * len(words) * len(acts))
    chances = _at("prior", distribution, _entries(prior, kinds, "type", "prior").values())
    if 0 in chances:
        raise InputError("In prior: every type needs a probability above 0.")
    heard = _channel(channel, tuple(words), len(kinds) * len(acts))
    paid, charged = _payoffs(payoffs, kinds, words, acts), _costs(costs, kinds, words)

    def after(kind: str, word: str) -> Any:
        leaves = {
            act: (own - charged[kind][word], other)
            for act, (own, other) in paid[kind][word].items()
        }
        replies = {
            signal: (p, choice(receiver, leaves, knows=signal)) for signal, p in heard[word].items()
        }
        return chance(replies) if len(replies) > 1 else next(iter(replies.values()))[1]

    draws = {
        kind: (p, choice(sender, {word: after(kind, word) for word in words}, knows=kind))
        for kind, p in zip(kinds, chances, strict=True)
    }
    root = chance(draws) if len(draws) > 1 else next(iter(draws.values()))[1]
    return Tree(root, (sender, receiver), title)


def talk_before(game: NormalForm, speaker: int, messages: Any, noise: Any) -> Tree:
    """The speaker sends a free message, the others all hear the same, and the table is played."""
    if messages is None:
        messages = [f"I will play {action}" for action in game.actions[speaker]]
    words = tuple(_labelled(messages, "messages"))
    MAX_BUILT_LEAVES.require(len(words) * prod(game.shape))
    heard = _garbled(_at("noise", exact_probability, noise), words, prod(game.shape))
    title = f"{game.title} with cheap talk" if game.title else "A game with cheap talk"
    return Tree(_Talk(game, speaker, heard), title=title, comment=game.comment)


def player_position(players: Sequence[str], player: object) -> int:
    """The position of a player who is given by name, or by position from 0."""
    if isinstance(player, int | np.integer):
        if player not in range(len(players)):
            raise InputError(f"A player's position is from 0 to {len(players) - 1}, not {player}.")
        return int(player)
    return players.index(choose("player", player, players))


@dataclass(frozen=True)
class _Talk:
    """Rules whose state is what was said, what was heard, and the actions so far."""

    game: NormalForm
    speaker: int
    channel: Channel

    @property
    def players(self) -> Sequence[str]:
        return self.game.players

    def start(self) -> tuple[str, ...]:
        return ()

    def mover(self, state: tuple[str, ...]) -> int | None:
        if len(state) < 2:
            return CHANCE if state else self.speaker
        return len(state) - 2 if len(state) - 2 < len(self.players) else None

    def actions(self, state: tuple[str, ...]) -> Any:
        if len(state) < 2:
            return self.channel[state[0]] if state else list(self.channel)
        return self.game.actions[len(state) - 2]

    def after(self, state: tuple[str, ...], action: str) -> tuple[str, ...]:
        if not state and len(self.channel[action]) == 1:
            return action, *self.channel[action]
        return *state, action

    def information(self, state: tuple[str, ...]) -> str:
        if not state:
            return "Speaks"
        return f"Said {state[0]}" if len(state) - 2 == self.speaker else f"Heard {state[1]}"

    def payoffs(self, state: tuple[str, ...]) -> Any:
        cell = (own.index(action) for own, action in zip(self.game.actions, state[2:], strict=True))
        return self.game.payoffs.T[tuple(cell)[::-1]]


def _labelled(items: Any, what: str) -> dict[str, Any]:
    """Each label with the object that it stands for, which the user's functions are given."""
    listed = list(items) if _is_table(items) else items
    labels = distinct_labels(listed, len(listed) if _is_table(items) else 0, f"the {what}")
    if not labels:
        raise InputError(f"There are no {what}.")
    return dict(zip(labels, listed, strict=True))


def _is_table(value: object) -> bool:
    return isinstance(value, Iterable) and not (isinstance(value, str) or is_frame(value))


def _first(table: Any) -> Any:
    values = table.values() if isinstance(table, Mapping) else table
    return next(iter(values), None) if _is_table(values) else None


def _at(place: str, read: Callable[..., Value], *given: Any) -> Value:
    with located(f"In {place}"):
        return read(*given)


def _entries(
    table: Any, labels: Iterable[str], kind: str, place: str, missing: Any = None
) -> dict[str, Any]:
    """One level of a table, in the order of the labels."""
    entries = dict.fromkeys(labels, missing)
    if not isinstance(table, Mapping):
        if not _is_table(table) or len(values := list(table)) != len(entries):
            raise InputError(f"In {place}: give one entry for each {kind}, {len(entries)} in all.")
        return dict(zip(entries, values, strict=True))
    seen = set()
    for key, value in table.items():
        label = str(key) if str(key) in entries else _at(place, choose, kind, key, entries)
        if label in seen:
            raise InputError(f"In {place}: the {kind} {quoted(label)} is given twice.")
        seen.add(label)
        entries[label] = value
    for label, value in entries.items():
        if value is None:
            raise InputError(f"In {place}: the {kind} {quoted(label)} is missing.")
    return entries


def _pair(value: Any) -> tuple[Fraction, ...]:
    if isinstance(value, Mapping) or not _is_table(value):
        raise InputError("give the sender's payoff and the receiver's, such as [1, 0]")
    if len(pair := tuple(map(exact, value))) != 2:
        raise InputError(f"it has {counted(len(pair), 'payoff')} for 2 players")
    return pair


def _payoffs(
    given: Any, kinds: dict[str, Any], words: dict[str, Any], acts: dict[str, Any]
) -> dict[str, Any]:
    def pairs(row: Any, place: str) -> dict[str, Any]:
        entries = _entries(row, acts, "action", place)
        return {act: _at(f"{place}.{act}", _pair, pair) for act, pair in entries.items()}

    def by_message(table: Any, place: str) -> dict[str, Any]:
        if not _is_table(_first(_first(table))) and not isinstance(_first(table), Mapping):
            return dict.fromkeys(words, pairs(table, place))
        entries = _entries(table, words, "message", place)
        return {word: pairs(row, f"{place}.{word}") for word, row in entries.items()}

    if callable(given):
        given = [
            [[given(kind, word, act) for act in acts.values()] for word in words.values()]
            for kind in kinds.values()
        ]
    tables = _entries(given, kinds, "type", "payoffs")
    return {kind: by_message(table, f"payoffs.{kind}") for kind, table in tables.items()}


def _costs(given: Any, kinds: dict[str, Any], words: dict[str, Any]) -> dict[str, Any]:
    def prices(row: Any, place: str) -> dict[str, Fraction]:
        entries = _entries(row, words, "message", place, 0)
        return {word: _at(f"{place}.{word}", exact, cost) for word, cost in entries.items()}

    if callable(given):
        given = [[given(kind, word) for word in words.values()] for kind in kinds.values()]
    if not _is_table(_first(given)):
        return dict.fromkeys(kinds, prices({} if given is None else given, "costs"))
    rows = _entries(given, kinds, "type", "costs", {})
    return {kind: prices(row, f"costs.{kind}") for kind, row in rows.items()}


def _garbled(noise: Fraction, words: Sequence[str], leaves_each: int) -> Channel:
    if not noise or len(words) == 1:
        return {word: {word: Fraction(1)} for word in words}
    MAX_BUILT_LEAVES.require(len(words) ** 2 * leaves_each)
    wrong = noise / (len(words) - 1)
    return {
        word: {heard: p for heard in words if (p := 1 - noise if heard == word else wrong)}
        for word in words
    }


def _channel(given: Any, words: Sequence[str], leaves_each: int) -> Channel:
    if not _is_table(given):
        return _garbled(_at("channel", exact_probability, given or 0), words, leaves_each)
    # What is heard may have a new name, but another spelling of a known one means that one.
    known = {plain_name(word): word for word in words}
    channel = {}
    for word, row in _entries(given, words, "message", "channel", ...).items():
        row, place, signals = {word: 1} if row is ... else row, f"channel.{word}", words
        if isinstance(row, Mapping):
            names = map(str, row)
            signals = [n if n in words else known.setdefault(plain_name(n), n) for n in names]
        entries = _entries(row, signals, "signal", place)
        chances = _at(place, distribution, entries.values())
        channel[word] = {signal: p for signal, p in zip(entries, chances, strict=True) if p}
    MAX_BUILT_LEAVES.require(sum(map(len, channel.values())) * leaves_each)
    return channel
