"""The ledger of one run, through which every call to an outside agent goes.

An answer is filed under its question, and never under its place in the order of calls. A question
is all that the agent is shown and, unless it is deterministic, the match and the step in which it
is asked. So a cache, a journal and calls that finish in any order all lead to the same matches.
"""

import inspect
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from threading import Lock, Semaphore
from typing import Any, NoReturn, TypeVar

from ludens.results.values import abridged, counted
from ludens.runtime.budget import AGENT_FAILED, CALL_LIMIT, Stopped, aside, current_budget, under
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.limits.outside import MAX_ESTIMATED_CALLS
from ludens.runtime.options import refuse_options, whole_number
from ludens.runtime.outputs import File
from ludens.runtime.streams import settled_seed
from ludens.strategies.agents import Move
from ludens.strategies.calls.agent import OutsideAgent
from ludens.strategies.calls.counts import Calls, Counts
from ludens.strategies.calls.journal import Answer, Heading, Journal, digest
from ludens.strategies.calls.turns import Outcome, Task, taking_turns, waiting
from ludens.strategies.seat import action_position
from ludens.strategies.snapshots import snapshot
from ludens.strategies.stationary import uniform
from ludens.strategies.strategy import distribution, fault

# Waiting mends none of these.
_BUGS = (InputError, ImportError, NameError, NotImplementedError)
_LONGEST_WAIT = 60
_MAX_NAMED = 6
# The matches of a deterministic agent often wait for the same answer.
_SPARE_THREADS = 3
Result = TypeVar("Result")


@dataclass(frozen=True)
class Question:
    """One move that is wanted of an agent.

    Attributes:
        shown: The arguments, or something that says as much, in JSON's types.
        moment: What tells this move from any other of the run, such as a match's seed.
        read: The move in a reply. It raises `InputError` if there is none.
        again: The arguments with which to ask again after an unreadable reply, if they differ.
    """

    function: Callable[..., Any]
    arguments: Sequence[Any]
    actions: tuple[str, ...]
    shown: Any
    moment: Any
    read: Callable[[Any, tuple[str, ...]], Move]
    again: Sequence[Any] | None = None


@dataclass
class Account:
    """One outside agent in one run.

    Attributes:
        state: For a function that was found slow, its `snapshot` as long as no call changes that.
            So long it is deterministic, although nobody said so.
        spare: The replies that showed it to be slow, by what it was shown. They were paid for.
    """

    agent: OutsideAgent
    name: str
    counts: Counts
    state: Any = None
    spare: dict[str, list[Any]] = field(default_factory=dict)
    answers: dict[str, Answer] = field(default_factory=dict)
    rehearsed: set[str] = field(default_factory=set)
    asking: dict[str, Any] = field(default_factory=lambda: defaultdict(Lock))

    def __post_init__(self) -> None:
        self.lines = Semaphore(self.agent.concurrency or 1)

    def key(self, question: Question) -> str:
        moment = None if self.counts.deterministic else question.moment
        return digest([question.shown, question.actions, moment])


class _FoundSlow(BaseException):
    """Starts the work again. It is no `Exception`, lest it be taken for a strategy's fault."""


class _PastCounting(BaseException):
    """Ends a rehearsal."""


class Ledger:
    """The outside agents of a run. One that is made without `opened` serves a single agent.

    Attributes:
        players: The name of each user's function in the run, whether or not it has an account.
        watches: Whether a plain function is given an account once it proves slow.
        is_rehearsal: Whether the work is being done only to count its calls.
    """

    def __init__(self, players: Mapping[OutsideAgent, str], seed: int = 0) -> None:
        self.players, self.seed = players, seed
        self.accounts: dict[OutsideAgent, Account] = {}
        self.watches = self.is_rehearsal = self.is_estimate = self._is_past_counting = False
        self._games: Sequence[Any] = ()
        self._journal: Journal | None = None
        self._max_calls: int | None = None
        self._stopped: str | None = None
        self._failure: InputError | None = None

    @classmethod
    def opened(
        cls,
        players: Mapping[OutsideAgent, str],
        declared: Iterable[OutsideAgent],
        games: Sequence[Any],
        *,
        seed: int | None,
        estimate: bool,
        max_calls: int | None,
        journal: File | None,
    ) -> "Ledger":
        """With a verb's options. If no agent is `declared`, they apply to every function."""
        ledger = cls(players, settled_seed(seed))
        options = {"estimate": estimate or None, "max_calls": max_calls, "journal": journal}
        if not players:
            refuse_options("needs an agent of your own, such as module:name", **options)
        is_asked = any(value is not None for value in options.values())
        for agent in [*declared] or (players if is_asked else ()):
            ledger.enrol(agent)
        ledger._games, ledger.is_estimate, ledger.watches = games, bool(estimate), True
        if max_calls is not None:
            ledger._max_calls = whole_number("The greatest number of calls", max_calls, 0)
        if journal is not None:
            ledger._journal = Journal(journal, ledger._heading())
            ledger.seed = ledger._journal.seed if seed is None else ledger.seed
        return ledger

    @property
    def _is_run(self) -> bool:
        """Whether a verb opened it, and so will report what it holds."""
        return bool(self._games)

    def enrol(self, agent: OutsideAgent) -> Account:
        self.accounts[agent] = Account(agent, self.players[agent], Counts(agent.deterministic))
        return self.accounts[agent]

    def found_slow(self, agent: OutsideAgent, state: Any, spare: dict[str, list[Any]]) -> NoReturn:
        account = self.enrol(agent)
        account.spare, account.counts.found_slow = spare, True
        account.counts.made = sum(map(len, spare.values()))
        if state is not None and state == snapshot(agent.function):
            account.state, account.counts.deterministic = state, True
        raise _FoundSlow

    def run(
        self, work: Callable[[], Result], rehearsal: Callable[[], Any] | None = None
    ) -> Result | None:
        """Estimate the calls, and do the work unless only the estimate is wanted.

        The estimate comes from doing the work, or its `rehearsal`, with a stand-in for each user's
        function. If a plain function proves slow, all begins again with an account for it.
        """
        token = _ledger.set(self)
        try:
            while True:
                with suppress(_FoundSlow):
                    if not self.accounts:
                        return work()
                    self._estimate(rehearsal or work)
                    with _in_this_process():
                        return None if self.is_estimate else work()
        finally:
            # Matches that an error left behind on other threads make no more calls.
            self._stopped = self._stopped or AGENT_FAILED
            _ledger.reset(token)

    def _estimate(self, work: Callable[[], Any]) -> None:
        self.is_rehearsal = True
        try:
            with _in_this_process():
                work()
        except _PastCounting:
            self._is_past_counting = True
        finally:
            self.is_rehearsal = False
        current_budget().check()
        for account in self.accounts.values():
            account.counts.estimate = len(account.rehearsed)
            account.rehearsed.clear()
        if not self.is_estimate and (calls := self.calls()):
            if self._journal:
                self._journal.begin()
            slow = [own.name for own in self.accounts.values() if own.counts.found_slow]
            notes = [
                f"{quoted(name)} is slow, so it is played as an outside agent." for name in slow
            ]
            notes += ["Outside agents do not use the cluster."] * bool(current_budget().cluster)
            aside(" ".join([*notes, calls.forecast()]))

    def side_by_side(
        self, work: Callable[[Task], Outcome], tasks: Iterable[Task]
    ) -> Iterator[tuple[Task, Outcome]]:
        """Tasks and their outcomes in any order, with as many calls at once as the agents take."""
        threads = self.threads
        # Work cannot begin again while other matches are under way.
        self.watches &= threads == 1
        return taking_turns(work, tasks, threads)

    @property
    def threads(self) -> int:
        """How many matches are played at once."""
        wanted = [
            (own.agent.concurrency or 1, _SPARE_THREADS if own.counts.deterministic else 1)
            for own in self.accounts.values()
        ]
        is_concurrent = not self.is_rehearsal and any(lines > 1 for lines, _ in wanted)
        return sum(lines * each for lines, each in wanted) if is_concurrent else 1

    def each(self, work: Callable[[Task], Outcome], tasks: Sequence[Task]) -> list[Outcome]:
        """`side_by_side`, with the outcomes in the order of the tasks."""
        if not self.accounts:
            return list(map(work, tasks))
        found = dict(self.side_by_side(lambda place: work(tasks[place]), range(len(tasks))))
        return [found[place] for place in range(len(tasks))]

    def calls(self) -> Calls | None:
        """What has been asked so far, or None if there is no outside agent."""
        accounts, journal = self.accounts.values(), self._journal
        if not accounts:
            return None
        return Calls(
            agents={own.name: replace(own.counts) for own in accounts},
            is_estimate=self.is_estimate,
            is_past_counting=self._is_past_counting,
            max_calls=self._max_calls,
            journal=journal.path if journal else None,
            damaged_lines=journal.damaged if journal else 0,
            failure=str(self._failure) if self._failure else None,
            error=self._failure and self._failure.__cause__,
            answers=[answer for own in accounts for _, answer in sorted(own.answers.items())],
            subject=self._heading(),
        )

    def unanswered(self, stop: Stopped) -> InputError:
        """The error for a run that was stopped before it had anything to show."""
        return self._failure or InputError(
            f"The work was stopped ({stop}) before it had any answer."
        )

    def _heading(self) -> Heading:
        return Heading.of([own.name for own in self.accounts.values()], self._games, self.seed)

    def move(self, agent: OutsideAgent, question: Question) -> Move:
        """The agent's move: from this run's answers, from the journal, or else from a call."""
        if self.is_rehearsal:
            return self._rehearsed(agent, question)
        account = self.accounts[agent]
        key, is_new = account.key(question), False
        # Another match may be asking the same question at this very moment.
        with _held(account.asking[key]):
            if answer := account.answers.get(key):
                account.counts.cached += 1
            elif answer := self._journalled(account, key, question):
                account.counts.resumed += 1
                account.counts.unreadable += len(answer.unreadable)
            else:
                answer, is_new = self._asked(account, key, question), True
            if self._is_run or (account.counts.deterministic and answer.move is not None):
                account.answers[key] = answer
            account.asking.pop(key, None)
        if is_new and self._journal:
            try:
                self._journal.add(answer)
            except InputError as error:
                self._fail(error)
        return self._fallback(account, question, answer) if answer.move is None else answer.move

    def _rehearsed(self, agent: OutsideAgent, question: Question) -> Move:
        """The answer if it is known, and otherwise one that depends on the question alone."""
        if not (account := self.accounts.get(agent)):
            return int(digest(question.shown), 16) % len(question.actions)
        key = account.key(question)
        if not (known := account.answers.get(key) or self._journalled(account, key, question)):
            account.rehearsed.add(key)
            if len(account.rehearsed) >= MAX_ESTIMATED_CALLS:
                raise _PastCounting
            return int(key, 16) % len(question.actions)
        return self._fallback(account, question, known) if known.move is None else known.move

    def _journalled(self, account: Account, key: str, question: Question) -> Answer | None:
        answer = self._journal.answers.get((account.name, key)) if self._journal else None
        if answer is None or answer.move is None:
            return None if account.agent.fallback is None else answer
        if isinstance(answer.move, int):
            return answer if 0 <= answer.move < len(question.actions) else None
        with suppress(InputError):
            return answer._replace(move=distribution(answer.move, len(question.actions)))
        return None

    def _asked(self, account: Account, key: str, question: Question) -> Answer:
        agent, arguments = account.agent, question.arguments
        unreadable: list[str] = []
        for _ in range(1 + agent.retries):
            spare = account.spare and account.spare.get(digest(question.shown))
            reply = spare.pop(0) if spare else self._called(account, question.function, arguments)
            with suppress(InputError):
                move = question.read(reply, question.actions)
                return Answer(account.name, key, move, reply if agent.text else None, unreadable)
            unreadable.append(str(reply))
            account.counts.unreadable += 1
            before, arguments = arguments, question.again or arguments
            if account.counts.deterministic and arguments is before:
                break
        return Answer(account.name, key, None, None, unreadable)

    def _called(self, account: Account, function: Any, arguments: Sequence[Any]) -> Any:
        """The agent's reply, after as many calls as it takes or is allowed."""
        agent, budget = account.agent, current_budget()
        for attempt in range(1 + agent.retries):
            if attempt:
                pause = min(agent.backoff * 2 ** (attempt - 1), _LONGEST_WAIT, budget.remaining)
                with waiting():
                    budget.interrupt.wait(pause)
            with _held(account.lines):
                self._spend(account)
                try:
                    with waiting():
                        reply = _reply(function, arguments)
                except Stopped:
                    raise
                except Exception as error:
                    account.counts.errors += 1
                    if isinstance(last := error, _BUGS):
                        break
                    continue
            if account.state is not None and account.state != snapshot(agent.function):
                account.state, account.counts.deterministic = None, False
            return reply
        failure = fault(account.name, _after(attempt + 1), last)
        failure.__cause__ = last
        self._fail(failure)

    def _spend(self, account: Account) -> None:
        budget, made = current_budget(), sum(own.counts.made for own in self.accounts.values())
        budget.check()
        if self._max_calls is not None and made >= self._max_calls:
            self._stopped = self._stopped or CALL_LIMIT
        if self._stopped:
            raise Stopped(self._stopped)
        account.counts.made += 1
        if expected := sum(own.counts.estimate for own in self.accounts.values()):
            budget.report(f"Call {made + 1:,} of about {expected:,}")

    def _fallback(self, account: Account, question: Question, answer: Answer) -> Move:
        if (wanted := account.agent.fallback) is None:
            actions = abridged([*map(quoted, question.actions)], _MAX_NAMED, "or")
            reason = InputError(
                f"its answer {quoted(answer.unreadable[-1])} cannot be read as {actions}. To play "
                "on after such an answer, give it a fallback"
            )
            self._fail(fault(account.name, _after(len(answer.unreadable)), reason))
        account.counts.fallbacks += not self.is_rehearsal
        if not self._is_run:
            aside(f"{quoted(account.name)} named no move, so its fallback is played.")
        if wanted == "random" and wanted not in question.actions:
            return uniform(len(question.actions))
        try:
            return action_position(wanted, question.actions)
        except InputError as error:
            self._fail(fault(account.name, "in its fallback", error))

    def _fail(self, failure: InputError) -> NoReturn:
        """End the run with what is finished, or outside a run report the fault."""
        if not self._is_run:
            raise InputError(str(failure).partition(": ")[2]) from failure.__cause__
        self._stopped, self._failure = AGENT_FAILED, self._failure or failure
        raise Stopped(AGENT_FAILED)


def _in_this_process() -> AbstractContextManager[Any]:
    """No worker of a cluster could keep to the count, or share the cache and the journal."""
    return under(replace(current_budget(), cluster=None))


def _after(tries: int) -> str:
    return f"after {counted(tries, 'try', 'tries')}"


@contextmanager
def _held(lock: Any) -> Iterator[None]:
    if not lock.acquire(blocking=False):
        with waiting():
            lock.acquire()
    try:
        yield
    finally:
        lock.release()


def _reply(function: Callable[..., Any], arguments: Sequence[Any]) -> Any:
    if not inspect.isawaitable(reply := function(*arguments)):
        return reply
    from ludens.strategies.calls.awaiting import awaited

    return awaited(reply)


_NO_RUN = Ledger({})
_ledger: ContextVar[Ledger] = ContextVar("ledger", default=_NO_RUN)
current_ledger = _ledger.get
