"""A machine's state diagram."""

from collections.abc import Sequence
from dataclasses import dataclass

from ludens.results.blocks import Figure


@dataclass(frozen=True)
class State:
    """A circle, divided by the chance of each action. With no chances it stands for many states."""

    name: str
    text: str
    chances: Sequence[float] = ()


@dataclass(frozen=True)
class Arrow:
    """All the transitions from one state to another. A dashed one follows only a mistake."""

    source: int
    target: int
    label: str
    dashed: bool = False


@dataclass(frozen=True, kw_only=True)
class StateDiagram(Figure):
    """Up to `MAX_DRAWN_STATES` states and the arrows between them. Play starts in the first."""

    states: Sequence[State]
    arrows: Sequence[Arrow]


MAX_DRAWN_STATES = 16
