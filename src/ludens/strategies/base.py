"""The protocol for strategies in a repeated table for two players.

A strategy returns probabilities and the caller holds its memory. Play samples the probabilities,
exact evaluation sums over them, and inference takes their logarithm.
"""

import copy
import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Self

from ludens.runtime.budget import Stopped
from ludens.runtime.errors import InputError, quoted
from ludens.strategies.seat import Seat

if TYPE_CHECKING:
    from ludens.strategies.machine import Machine

# How far from 1 the sum of some probabilities may be.
SLACK = 1e-9


class Named:
    """A player, which goes by the name of its class unless it is given another."""

    name: str = ""

    def __init_subclass__(cls) -> None:
        if "name" not in vars(cls) and "name" not in vars(cls).get("__annotations__", {}):
            cls.name = cls.__name__

    def named(self, name: str) -> Self:
        """A copy under another name."""
        twin = copy.copy(self)
        object.__setattr__(twin, "name", name)
        return twin


class Strategy(Named):
    """Subclass this to write a strategy in Python. The object itself never changes during play.

    Attributes:
        name: Its name in results. It also keys the strategy's random streams.
        transparent: Whether memories are hashable values that `update` never changes in place, and
            all chance lies in `probabilities`. Only such a strategy can be evaluated exactly.

    Example:
        >>> class Echo(Strategy):
        ...     def start(self, seat):
        ...         return 0
        ...     def probabilities(self, memory, seat):
        ...         return [1 - memory, memory]
        ...     def update(self, memory, own, other, seat):
        ...         return other
        >>> len(Echo().machine(Seat()))
        2
    """

    name: str = ""
    transparent: bool = True

    def start(self, seat: Seat) -> Any:
        """The memory before the first round. Raise `InputError` if the game does not suit."""
        return None

    def probabilities(self, memory: Any, seat: Seat) -> Sequence[float]:
        """The chance of choosing each own action."""
        raise NotImplementedError("a strategy must define probabilities(memory, seat)")

    def update(self, memory: Any, own: int, other: int, seat: Seat) -> Any:
        """The memory after a round: the own move as played, and the other's as it was seen."""
        return memory

    def machine(self, seat: Seat) -> "Machine | None":
        """The same behaviour in this seat as a table, or None if its states are too many."""
        from ludens.strategies.unfolding import unfold

        return unfold(self, seat) if self.transparent else None


def checked_probabilities(strategy: Strategy, memory: Any, seat: Seat) -> tuple[float, ...]:
    """The strategy's probabilities, refused unless they are a distribution over its actions."""
    return distribution(strategy.probabilities(memory, seat), len(seat.actions))


def distribution(probabilities: Iterable[float], size: int) -> tuple[float, ...]:
    """The numbers as floats, refused unless they are a distribution over so many actions."""
    chances = tuple(map(float, probabilities))
    if len(chances) != size:
        raise InputError(f"it gave {len(chances)} probabilities for {size} actions")
    if not (min(chances) >= 0 and abs(math.fsum(chances) - 1) <= SLACK):
        raise InputError(f"its probabilities {quoted(chances)} must lie in [0, 1] and sum to 1")
    return chances


def fault(strategy: Named | str, place: str, error: Exception) -> InputError:
    """The error to raise when a strategy fails, naming it and the place, such as a round."""
    cause = str(error).rstrip(".")
    if not isinstance(error, InputError):
        cause = f"it raised {type(error).__name__}" + (f": {cause}" if cause else "")
    name = strategy if isinstance(strategy, str) else strategy.name
    return InputError(f"Strategy {quoted(name)}{place and ', ' + place}: {cause}.")


@contextmanager
def blaming(strategy: Named | str, place: str = "") -> Iterator[None]:
    """Report whatever a block raises as a fault of the strategy, or of the one so named."""
    try:
        yield
    except Stopped:
        raise
    except Exception as error:
        raise fault(strategy, place, error) from error
