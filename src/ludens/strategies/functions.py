"""A plain Python function as a player: of the histories of a table, or of one observation."""

import inspect
from collections.abc import Callable, Sequence
from contextlib import suppress
from enum import Enum
from functools import lru_cache
from time import perf_counter
from typing import Any, NoReturn

import numpy as np

from ludens.games.environments import Environment, Monitoring, Observation, TablePlay
from ludens.runtime.errors import InputError, quoted
from ludens.strategies.adapters import Foreign, StrategyAgent, Versatile
from ludens.strategies.agents import Agent, BuiltIn, Move, Role, as_move
from ludens.strategies.calls.agent import OutsideAgent
from ludens.strategies.calls.caller import SLOW_SECONDS, Caller
from ludens.strategies.calls.ledger import current_ledger
from ludens.strategies.notation import mixed_action
from ludens.strategies.seat import Seat, action_position
from ludens.strategies.snapshots import snapshot

Labels = tuple[str, ...]
# The arguments of a call, the function that takes them, and the words for each player's moves.
_Memory = tuple[tuple["History", ...], Callable[..., Any], Sequence[Labels]]
_WORDS = [("C", "D"), ("Cooperate", "Defect")]
_record = list.append


class History(list[str]):
    """One player's moves so far: a list that cannot be changed, and counts in constant time.

    A function is handed the same two lists in every round, since copies would make a match take
    time in the square of its length.
    """

    def __init__(self) -> None:
        # For each move that was asked about: the rounds that were counted, and the count.
        self._counts: dict[object, tuple[int, int]] = {}

    def count(self, move: Any) -> int:
        counted, count = self._counts.get(move, (0, 0))
        count += self[counted:].count(move)
        self._counts[move] = len(self), count
        return count

    def __contains__(self, move: object) -> bool:
        return self._counts.get(move, (0, 0))[1] > 0 or self.count(move) > 0

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (self[:],)

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise InputError("it tried to change a history; change a copy, made with list(...)")

    append = extend = insert = pop = remove = clear = reverse = sort = _refuse
    __setitem__ = __delitem__ = __iadd__ = __imul__ = _refuse


class Function(Foreign):
    """Plays what ``function(own_history, other_history)`` returns.

    The histories are lists of action labels. If the function's code has none of the game's labels
    but has other words that it may answer with, such as C and D, they hold those words instead.
    The answer is a label, the probability of C, or a probability for each action, as a list or by
    label. The probability is never a whole number.

    A whole number that is also a label, such as a bid, is that label. Otherwise 0, 1, False and
    True are refused, since 0 means D as a probability but C in an environment. Labels that could be
    mistaken for positions, such as 1 listed before 0, must be returned as text. The Axelrod
    library's `Action.C` is always the cooperative action.
    """

    def __init__(self, function: Callable[..., Any] | OutsideAgent) -> None:
        self.caller = Caller(function, _move)
        self.function, self.name = self.caller.function, self.caller.agent.name

    def start(self, seat: Seat) -> _Memory:
        return _started(self.caller, [seat.actions, seat.other_actions])

    def move(self, memory: _Memory, seat: Seat) -> Move:
        histories, function, _ = memory
        caller, actions = self.caller, seat.actions
        if caller.is_declared or caller.lag or current_ledger().accounts:
            return caller.move(function, histories, actions, seat.seed)
        # The usual case of `Caller.move`, unrolled for speed.
        began = perf_counter()
        reply = function(histories[0], histories[1])
        if perf_counter() - began > SLOW_SECONDS:
            caller.note_slow_call(histories, reply)
        is_label = type(reply) is str and reply in actions
        return actions.index(reply) if is_label else _move(reply, actions)

    def hidden_state(self, memory: Any) -> Any:
        return None if self.caller.is_outside else snapshot(self.function)

    def update(self, memory: _Memory, own: int, other: int, seat: Seat) -> _Memory:
        (mine, theirs), _, (words, other_words) = memory
        _record(mine, words[own])
        _record(theirs, other_words[other])
        return memory


def _started(caller: Caller, actions: Sequence[Labels]) -> _Memory:
    if all(map(caller.code.texts.isdisjoint, actions)):
        actions = [_words(caller.code.texts, labels) for labels in actions]
    return tuple(History() for _ in actions), caller.seated(), actions


def _words(texts: set[str], labels: Labels) -> Labels:
    """The actions as they are spelt in some code, which reads its answers' words in a history."""
    for words in [labels, *_WORDS * (len(labels) == 2)]:
        for case in (str, str.lower, str.upper):
            if not texts.isdisjoint(spelt := [*map(case, words)]):
                with suppress(InputError, KeyError):
                    found = {action_position(word, labels): word for word in spelt}
                    return tuple(found[position] for position in range(len(labels)))
    return labels


class FunctionAgent(Versatile):
    """A function of the histories in a table: its own, and then one for each other player."""

    strategy: Function
    needs = Monitoring.IMPERFECT
    has_dice = True

    def suited(self, environment: Environment) -> Agent:
        players, function = len(environment.players), self.strategy.function
        if players == 2 or not isinstance(environment, TablePlay):
            return StrategyAgent(self.strategy)
        if not _takes(function, players):
            raise InputError(
                f"in a game for {players} it is given its own history and one for each other "
                "player, so write it as f(own, *others)"
            )
        return _InCompany(self.strategy.caller)


class _InCompany(BuiltIn):
    """The memory is the seed, the players' positions with its own first, and a `Function`'s."""

    needs = Monitoring.IMPERFECT
    has_dice = True

    def __init__(self, caller: Caller) -> None:
        self.caller = caller

    def start(self, role: Role) -> tuple[int, list[int], _Memory]:
        actions = role.environment.game.actions
        players = sorted(range(len(actions)), key=lambda player: player != role.player)
        return role.seed, players, _started(self.caller, [actions[own] for own in players])

    def probabilities(self, memory: Any, observation: Observation) -> Move:
        seed, _, (histories, function, _) = memory
        return self.caller.move(function, histories, observation.actions, seed)

    def update(self, memory: Any, feedback: Any) -> Any:
        _, players, (histories, _, words) = memory
        for player, history, labels in zip(players, histories, words, strict=True):
            _record(history, labels[feedback.actions[player]])
        return memory


class Reactive(BuiltIn):
    """Plays what ``function(observation)`` returns, which is read as a `Function`'s answer is.

    Its memory only tells one move from another: the seed, and how often it has been asked.
    """

    has_dice = is_memoryless = True

    def __init__(self, function: Callable[[Observation], Any] | OutsideAgent) -> None:
        self.caller = Caller(function, _move)
        self.name = self.caller.agent.name

    def start(self, role: Role) -> list[int]:
        return [role.seed, 0]

    def probabilities(self, memory: list[int], observation: Observation) -> Move:
        memory[1] += 1
        return self.caller.move(self.caller.function, (observation,), observation.actions, memory)


def reads_observations(function: Callable[..., Any]) -> bool:
    """Whether it has one parameter, or one that it needs and no ``*others`` for histories."""
    if not _takes(function, 2):
        return _takes(function, 1)
    if not inspect.isfunction(function):
        return False
    parameters = inspect.signature(function).parameters.values()
    needed = [own for own in parameters if own.default is own.empty]
    return len(needed) == 1 and needed[0].kind is not inspect.Parameter.VAR_POSITIONAL


def _takes(function: Callable[..., Any], arguments: int) -> bool:
    try:
        inspect.signature(function).bind(*range(arguments))
    except TypeError:
        return False
    except ValueError:  # Compiled code need not say what it takes.
        pass
    return True


def _move(play: Any, actions: tuple[str, ...]) -> Move:
    if type(play) is str and play in actions:
        return actions.index(play)
    if type(play) is float and 0 < play < 1 and len(actions) == 2:
        return play, 1 - play
    if isinstance(play, str | float):
        return _plain_move(play, actions)
    if inspect.iscoroutine(play):
        play.close()
        raise InputError("it returned a coroutine; define it with async def, or as an OutsideAgent")
    if play is None:
        raise InputError("it returned None instead of an action or a probability")
    return as_move(mixed_action(_unambiguous(play, actions), actions))


# Most functions give the same few answers in every round.
@lru_cache(maxsize=256)
def _plain_move(play: str | float, actions: tuple[str, ...]) -> Move:
    return as_move(mixed_action(play, actions))


def _unambiguous(play: Any, actions: tuple[str, ...]) -> Any:
    """A function's answer, refused if an environment would take it for another action.

    There 0 is a position, which is C, whereas a probability of 0 is D.
    """
    if isinstance(play, Enum) and len(actions) == 2 and play.name in ("C", "D"):
        return float(play.name == "C")  # The Axelrod library's actions, whatever the labels.
    if isinstance(play, list | tuple | dict) or np.ndim(play):
        return play
    if (kind := np.asarray(play).dtype.kind) not in "biu":
        return play
    number = int(play)
    is_position = 0 <= number < len(actions)
    if kind != "b" and str(number) in actions:
        # Labels that include 0 can be mistaken for positions, unless the two agree.
        if not (is_position and "0" in actions[1:] and actions[number] != str(number)):
            return str(number)
        other = f"the label {quoted(str(number))}"
    elif len(actions) == 2 and is_position:
        other = f"the probability of C, which gives {quoted(actions[1 - number])}"
    elif is_position:
        raise InputError(f"it returned {play}; return a label, such as {quoted(actions[number])}")
    else:
        return play
    raise InputError(
        f"it returned {play}, which could be a position, as in an environment, giving "
        f"{quoted(actions[number])}, or {other}. Return the label as text"
        + ", or the probability as a float such as 1.0"
        * (len(actions) == 2)
    )
