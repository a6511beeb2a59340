"""What a user declares about an agent that is slow or costs money."""

import inspect
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from ludens.runtime.errors import InputError, quoted
from ludens.runtime.limits.outside import MAX_CONCURRENCY, MAX_RETRIES
from ludens.runtime.options import real_number, whole_number
from ludens.strategies.strategy import Named

_ASYNC_CONCURRENCY = 8


@dataclass(frozen=True, eq=False)
class OutsideAgent:
    """A player that is slow or costs money to ask, such as a language model or a trained network.

    Args:
        function: A function of the two histories, of one observation or, with `text`, of a prompt.
            It may be async. It may also be an `Agent` or a `Strategy`.
        name: Its name in results and in a journal; by default the function's.
        deterministic: Whether it always gives the same answer, or the same probabilities, to the
            same question. It is then asked each question once.
        text: Give it the rules and the history as text, and read its move from the text it returns.
        rules: Your own wording of the rules, instead of the generated one.
        history: How many past rounds the prompt describes; by default all.
        fallback: The action to play, or ``"random"``, when no answer can be read. By default play
            stops.
        concurrency: How many calls may run at once; by default 1, or 8 if it is async.
        retries: How often to ask again after an exception or an unreadable answer. A `NameError`,
            `ImportError` or `NotImplementedError` is not retried, because waiting cannot fix it.
        backoff: The seconds to wait after an exception. The wait doubles each time, up to a minute.

    Example:
        >>> import ludens
        >>> echo = OutsideAgent(lambda own, other: other[-1] if other else "C", deterministic=True)
        >>> ludens.tournament([echo, "always-defect"], rounds=10).calls.made
        19
    """

    function: Any
    _: KW_ONLY
    name: str = ""
    deterministic: bool = False
    text: bool = False
    rules: str | None = field(default=None, repr=False)
    history: int | None = None
    fallback: str | None = None
    concurrency: int | None = None
    retries: int = 3
    backoff: float = 1.0

    def __post_init__(self) -> None:
        function = self.function
        if not (callable(function) or (isinstance(function, Named) and not self.text)):
            raise InputError(f"An outside agent is made from a function, not {quoted(function)}.")
        if not self.text and (self.rules is not None or self.history is not None):
            name = "history" if self.rules is None else "rules"
            raise InputError(f"The option {name} needs text=True.")
        if self.history is not None:
            vars(self).update(history=whole_number("The history", self.history, 0))
        usual = _ASYNC_CONCURRENCY if is_async(function) else 1
        at_once = usual if self.concurrency is None else self.concurrency
        vars(self).update(
            name=str(self.name or name_of(function)),
            concurrency=whole_number("The concurrency", at_once, 1, MAX_CONCURRENCY),
            retries=whole_number("The number of retries", self.retries, 0, MAX_RETRIES),
            backoff=real_number("The backoff", self.backoff, 0),
        )


def is_async(function: Any) -> bool:
    return any(map(inspect.iscoroutinefunction, (function, type(function).__call__)))


def name_of(function: Any) -> str:
    if isinstance(function, Named):
        return function.name
    return getattr(function, "__name__", type(function).__name__).strip("<>")
