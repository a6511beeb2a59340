"""A plain function of the two histories as a strategy."""

from collections import Counter
from collections.abc import Callable, Sequence
from enum import Enum
from typing import Any, NoReturn

import numpy as np

from ludens.runtime.errors import InputError, quoted
from ludens.strategies.base import Strategy
from ludens.strategies.notation import mixed_action
from ludens.strategies.seat import Seat


class History(list[str]):
    """One player's moves so far: a list that cannot be changed, and counts in constant time.

    A function is handed the same two lists in every round, since copies would make a match take
    time in the square of its length.
    """

    def __init__(self) -> None:
        self._counts: Counter[object] = Counter()

    def record(self, move: str) -> None:
        super().append(move)
        self._counts[move] += 1

    def count(self, move: object) -> int:
        return self._counts[move]

    def __contains__(self, move: object) -> bool:
        return move in self._counts

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (self[:],)

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise InputError("it tried to change a history; change a copy, made with list(...)")

    append = extend = insert = pop = remove = clear = reverse = sort = _refuse
    __setitem__ = __delitem__ = __iadd__ = __imul__ = _refuse


class Function(Strategy):
    """Plays what ``function(own_history, other_history)`` returns.

    The histories are lists of action labels. The answer is a label, the probability of C, or a
    probability for each action, as a list or by label. The probability is never a whole number.
    """

    transparent = False

    def __init__(self, function: Callable[[Sequence[str], Sequence[str]], Any]) -> None:
        self._function = function
        self.name = getattr(function, "__name__", type(function).__name__).strip("<>")

    def start(self, seat: Seat) -> tuple[History, History]:
        return History(), History()

    def probabilities(self, memory: tuple[History, History], seat: Seat) -> Sequence[float]:
        play = self._function(*memory)
        if play is None:
            raise InputError("it returned None instead of an action or a probability")
        if not isinstance(play, str | float):
            play = _unambiguous(play, seat.actions)
        return mixed_action(play, seat.actions)

    def update(
        self, memory: tuple[History, History], own: int, other: int, seat: Seat
    ) -> tuple[History, History]:
        memory[0].record(seat.actions[own])
        memory[1].record(seat.other_actions[other])
        return memory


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
