"""Every size at which a job is refused, cut short or done another way, by topic."""

from typing import Any, Self

from ludens.runtime.errors import InputError


class Limit(int):
    """The most that there may be of something. The manual's page of limits is made from these.

    Args:
        counted: What is counted, in a first sentence, and then anything else that a user needs.
        instead: What happens to a larger job. Without it the job is refused, before anything is
            allocated for it.

    Example:
        >>> Limit(30, "Players in a game.").require(31)
        Traceback (most recent call last):
        ludens.runtime.errors.InputError: Players in a game: 31 is over the limit of 30.
    """

    counted: str
    instead: str

    def __new__(cls, most: int, counted: str, instead: str = "") -> Self:
        limit = super().__new__(cls, most)
        limit.counted, limit.instead = counted, instead
        return limit

    def require(self, count: float, advice: str = "") -> None:
        """Refuse a count that is over the limit."""
        if count > self:
            what = self.counted.partition(". ")[0].removesuffix(".")
            found = f"{count:,.0f}" if count < 10**18 else "the number"
            raise InputError(f"{what}: {found} is over the limit of {self:,}. {advice}".strip())

    def __reduce__(self) -> tuple[Any, ...]:
        return int, (int(self),)
