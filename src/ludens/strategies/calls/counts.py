"""What a result says of the calls that it took."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ludens.results.base import Displayable
from ludens.results.values import counted, listed
from ludens.runtime.errors import quoted
from ludens.runtime.outputs import File
from ludens.strategies.calls.journal import Answer, Heading, write_journal


@dataclass
class Counts:
    """The calls to one outside agent.

    Attributes:
        found_slow: Whether it was given as a plain function, and turned out to be slow.
        estimate: The calls that were expected beforehand, without retries.
        made: The calls that this run made, with retries.
        cached: The moves for which an earlier answer in this run was used again.
        resumed: The answers that were taken from the journal.
        errors: The calls that raised an exception.
        unreadable: The replies that named no move.
        fallbacks: The moves that the agent's `fallback` made for it.
        untold: The games whose rules were too long to write out for it.
    """

    deterministic: bool
    found_slow: bool = False
    estimate: int = 0
    made: int = 0
    cached: int = 0
    resumed: int = 0
    errors: int = 0
    unreadable: int = 0
    fallbacks: int = 0
    untold: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True, eq=False)
class Calls(Displayable):
    """The calls to the outside agents in one run.

    The estimate comes from playing the matches with a stand-in for each outside function. Apart
    from retries it is exact for a repeated table and an agent that is not deterministic. In a tree
    the number depends on the agent's moves, and `learn` also asks for the move at every observation
    at the end of each run. Transcripts and logs come from the record, and make no call.

    Attributes:
        estimate: The calls that were expected, over all the agents.
        made: The calls that were made, with retries.
        unreadable: The replies that named no move.
        agents: The `Counts` of each, by name.
        is_estimate: Whether only the estimate was asked for, so that nothing was played.
        is_past_counting: Whether the estimate stopped at its limit, and there are more.
        damaged_lines: Those of the journal that could not be read.
        failure: Why an agent stopped the run, if one did.
        error: The exception behind that, with its traceback.
        answers: Every answer that the run used. `save(FILE)` writes them as a journal.
    """

    agents: Mapping[str, Counts]
    is_estimate: bool
    is_past_counting: bool
    max_calls: int | None
    journal: Path | None
    damaged_lines: int
    failure: str | None
    error: BaseException | None = field(repr=False)
    answers: Sequence[Answer] = field(repr=False)
    subject: Heading = field(repr=False)

    @property
    def estimate(self) -> int:
        return sum(own.estimate for own in self.agents.values())

    @property
    def made(self) -> int:
        return sum(own.made for own in self.agents.values())

    @property
    def unreadable(self) -> int:
        return sum(own.unreadable for own in self.agents.values())

    def forecast(self) -> str:
        """The estimate in a sentence or two."""
        each = [f"{counted(own.estimate, 'call')} to {quoted(n)}" for n, own in self.agents.items()]
        text = f"This takes {'more than' if self.is_past_counting else 'about'} {listed(each)}."
        if any(own.deterministic and own.estimate for own in self.agents.values()):
            text += " A deterministic agent takes fewer if its matches turn out alike, and may take"
            text += " more if it answers with probabilities."
        if self.max_calls is not None and self.estimate > self.max_calls:
            text += f" Play stops after {counted(self.max_calls, 'call')}."
        return f"{text} {self.missing_rules()}".strip()

    def missing_rules(self) -> str:
        """The warning for agents that could not be told the rules, if there are any."""
        games = dict.fromkeys(quoted(game) for own in self.agents.values() for game in own.untold)
        if not games:
            return ""
        return (
            f"The rules of {listed([*games])} are too long to write out, so the agent is told only "
            "the game's name. Put them in your own words with its option rules."
        )

    def save(self, path: File) -> None:
        """Write the answers as a journal, from which a run that had none can be resumed."""
        write_journal(path, self.subject, self.answers)
