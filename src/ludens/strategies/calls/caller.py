"""Asking a user's function for a move: directly while it is quick, or else through the ledger.

A plain function proves slow if five calls in a row, or over a fifth of many, take more than a
millisecond each. It is then treated as an outside agent, and the replies to those calls are used.
This is not tested on a cluster, nor for an `Agent` or a `Strategy`. If a function takes about a
millisecond, give `samples`. Otherwise the number of matches depends on the machine's speed.

If a plain, quick function raises an exception, the run raises `InputError`. In a tournament, that
error's `result` has the finished pairs.
"""

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import chain, count
from time import perf_counter
from typing import Any

from ludens.runtime.budget import current_budget
from ludens.strategies.agents import Move
from ludens.strategies.calls.agent import OutsideAgent, is_async
from ludens.strategies.calls.journal import digest
from ludens.strategies.calls.ledger import Ledger, Question, current_ledger
from ludens.strategies.own_code import OwnCode
from ludens.strategies.snapshots import snapshot

# At this pace a default tournament of six takes minutes. Ordinary functions take microseconds.
SLOW_SECONDS = 1e-3
# A slow call adds to the lag and a quick one takes 1 off. So five slow calls in a row prove a
# function slow, as does over a fifth of many, but a first call or a busy machine does not.
_SLOW_CALL, _MAX_LAG = 4, 20


class Caller:
    """Whatever plays by calling a user's function holds one of these, as its `caller`.

    Args:
        source: A plain function, or an `OutsideAgent`.
        read: Finds the move in a reply, given the labels of the actions.
    """

    def __init__(self, source: Any, read: Callable[[Any, tuple[str, ...]], Move]) -> None:
        self.is_declared = isinstance(source, OutsideAgent) or is_async(source)
        self.agent = source if isinstance(source, OutsideAgent) else OutsideAgent(source)
        self.function, self._read = self.agent.function, read
        self.code = OwnCode(self.function)
        self.lag = self._seatings = 0
        self._state: Any = None
        self._spare: dict[str, list[Any]] = {}

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_own_ledger"}

    @property
    def is_outside(self) -> bool:
        return self.is_declared or self.agent in current_ledger().accounts

    def seated(self) -> Callable[..., Any]:
        """The function for a seat that is about to start.

        One that keeps state within a match cannot serve two seats at once. Seats that play side by
        side all start before any of them moves. The first to move gets the function itself, and
        the others get copies.
        """
        if not self.code.reset:
            return self.function
        started, own = self._seatings, None

        def call(*arguments: Any) -> Any:
            nonlocal own
            if own is None:
                is_free = started == self._seatings and self.agent.concurrency == 1
                own = self.function if is_free else self.code.copied(self.function)
                self._seatings += is_free
            return own(*arguments)

        return call

    def move(
        self,
        function: Callable[..., Any],
        arguments: Sequence[Any],
        actions: tuple[str, ...],
        moment: Any,
        shown: Any = None,
        again: Sequence[Any] | None = None,
    ) -> Move:
        """The function's move. The arguments are those of a `Question`."""
        ledger = current_ledger()
        if self.is_declared or ledger.accounts:
            shown = shown or arguments
            question = Question(function, arguments, actions, shown, moment, self._read, again)
            if ledger.is_rehearsal or self.agent in ledger.accounts:
                return ledger.move(self.agent, question)
            if self.is_declared:
                return self._own_ledger.move(self.agent, question)
        began = perf_counter()
        reply = function(*arguments)
        if perf_counter() - began > SLOW_SECONDS:
            self.note_slow_call(shown or arguments, reply)
        elif self.lag:
            self.lag -= 1
        return self._read(reply, actions)

    def note_slow_call(self, shown: Any, reply: Any) -> None:
        current_budget().check()
        ledger = current_ledger()
        if not (ledger.watches and self.agent in ledger.players):
            return
        if not self.lag:
            self._state, self._spare = None, {}
        elif self.lag == _SLOW_CALL:
            self._state = snapshot(self.function)
        self._spare.setdefault(digest(shown), []).append(reply)
        self.lag += _SLOW_CALL
        if self.lag >= _MAX_LAG:
            self.lag = 0
            ledger.found_slow(self.agent, self._state, self._spare)

    @cached_property
    def _own_ledger(self) -> Ledger:
        """For verbs that keep none. It caches and retries, and has no estimate or journal."""
        ledger = Ledger({self.agent: self.agent.name})
        ledger.enrol(self.agent)
        return ledger


def caller_of(player: Any) -> Caller | None:
    """That of a strategy or an agent, through any adapters, if it calls a user's function."""
    while player is not None and not isinstance(getattr(player, "caller", None), Caller):
        is_ours = type(player).__module__.startswith("ludens.")
        inner = vars(player) if is_ours else {}
        player = inner.get("strategy", inner.get("agent"))
    return None if player is None else player.caller


def is_outside(player: Any) -> bool:
    """Whether its calls go through a ledger."""
    return (caller := caller_of(player)) is not None and caller.is_outside


def ledger_for(players: Sequence[Any], games: Sequence[Any], **options: Any) -> Ledger:
    """`Ledger.opened`, for a run of these strategies or agents."""
    names: dict[OutsideAgent, str] = {}
    declared = {}
    for player in players:
        if (caller := caller_of(player)) and caller.agent not in names:
            numbered = chain([player.name], (f"{player.name}#{k}" for k in count(2)))
            names[caller.agent] = next(own for own in numbered if own not in names.values())
            declared[caller.agent] = caller.is_declared
    return Ledger.opened(names, filter(declared.get, names), games, **options)
