"""Following a curve by arc length: predict along its tangent, correct, and adapt the step."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Generic, TypeVar

Point = TypeVar("Point")


class Curve(ABC, Generic[Point]):
    """A subclass corrects a prediction, and says how long a step may be.

    Attributes:
        retreat: A step that fails is divided by this.
    """

    retreat = 2.0

    def follow(self, point: Point, step: float, most_steps: int) -> Iterator[Point]:
        """The points after this one, until the curve is lost or the steps run out."""
        for _ in range(most_steps):
            step = min(step, self.longest_step(point))
            if found := self.advanced(point, step):
                point, strain = found
                step /= strain
                yield point
            else:
                step /= self.retreat
            if step < self.shortest_step(point):
                return

    @abstractmethod
    def advanced(self, point: Point, step: float) -> tuple[Point, float] | None:
        """The point a step further, if it is safely on this curve, and the step's divisor."""

    @abstractmethod
    def longest_step(self, point: Point) -> float: ...

    @abstractmethod
    def shortest_step(self, point: Point) -> float:
        """If no longer step succeeds, the curve is lost."""
