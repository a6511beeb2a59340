"""One class, as the outcome of its events. It changes in no other way, so it can be replayed.

The room knows no game. It holds the prompts that a worker dealt and the moves made in reply, and a
group whose movers have all replied is `ripe` for the next deal.
"""

import asyncio
import time
import unicodedata
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from statistics import fmean
from typing import Any

from ludens.runtime.limits.classroom import MAX_CLASS_ROUNDS
from ludens.runtime.streams import stream, stream_key

_MAX_OTHERS_LISTED = 5


class Signal:
    """A count of the changes to one page, on which that page waits."""

    def __init__(self) -> None:
        self.version, self._event = 0, asyncio.Event()

    def fire(self) -> None:
        self.version += 1
        self._event.set()
        self._event.clear()

    async def past(self, version: object, seconds: float) -> None:
        if str(version) == str(self.version):
            with suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    await self._event.wait()


@dataclass(eq=False)
class Student:
    """`status` is present, away or removed. `results` has the rounds that were revealed."""

    number: int
    nickname: str
    status: str = "present"
    group: "Group | None" = None
    seat: int = 0
    score: float = 0
    stood_in: int = 0
    last_move: tuple[str, Any] | None = None
    entry: Any = None
    is_being_checked: bool = False
    results: list[dict[str, Any]] = field(default_factory=list)
    signal: Signal = field(default_factory=Signal)


@dataclass(eq=False)
class Play:
    """One group's round. Each list has an entry for each seat.

    Attributes:
        moves: None stands for a move that is left to a robot, until it is dealt.
        own: The seat and turn of each move that a student made.
    """

    students: list[Student | None]
    moves: list[list[Any]]
    own: set[tuple[int, int]] = field(default_factory=set)
    prompts: dict[int, Any] = field(default_factory=dict)
    decisions: list[list[Any]] = field(default_factory=list)
    payoffs: list[float | None] | None = None
    void: str = ""
    asked_at: float = 0

    def is_robots(self, seat: int, turn: int) -> bool:
        return (seat, turn) not in self.own


@dataclass(eq=False)
class Group:
    """Those who play together for one supergame, from the class's round `first`."""

    number: int
    supergame: int
    first: int
    students: list[Student | None]
    plays: list[Play] = field(default_factory=list)


def name_key(nickname: str) -> str:
    return unicodedata.normalize("NFKC", nickname).casefold()


def _schedule(terms: Mapping[str, Any], seed: int) -> list[tuple[int, int]]:
    """The match of each round, and the round's number within it."""
    dice, chance = stream(seed, "lengths"), terms["continuation"]
    matches = range(1, terms["matches"] + 1)
    lengths = [terms["rounds"] or int(dice.geometric(1 - chance)) for _ in matches]
    rounds = ((m, k + 1) for m, n in zip(matches, lengths, strict=True) for k in range(n))
    return list(islice(rounds, MAX_CLASS_ROUNDS))


class Room:
    """`plan` has the `game`, the `terms`, the secret `seed` and the `setup` that a worker made."""

    def __init__(self, code: str, plan: dict[str, Any]) -> None:
        plan.setdefault("schedule", _schedule(plan["terms"], plan["seed"]))
        self.code, self.plan, self.terms, self.setup = code, plan, plan["terms"], plan["setup"]
        self.instructions, self.answers = self.setup["instructions"], self.setup["answers"]
        self.students: list[Student] = []
        self.by_token: dict[str, Student] = {}
        self.names: set[str] = set()
        self.groups: list[Group] = []
        self.rounds: list[list[tuple[Group, Play]]] = []
        self.ripe: set[int] = set()
        self.ranking: list[dict[str, Any]] = []
        self.revealed = self.events = self.rankings = self._unfinished = self._supergame = 0
        self.is_locked = self.is_hurried = self.is_ended = self.is_compared = False
        self.trouble = ""
        self.signal = Signal()
        self.note: Callable[[int, str, Any], None] = lambda *_: None

    @property
    def is_playing(self) -> bool:
        return len(self.rounds) > self.revealed

    @property
    def is_over(self) -> bool:
        return not self.is_playing and (
            self.is_ended or self.revealed == len(self.plan["schedule"])
        )

    @property
    def present(self) -> list[Student]:
        return [student for student in self.students if student.status == "present"]

    def play_of(self, student: Student) -> Play | None:
        """The round under way, if the student is in it."""
        return student.group.plays[-1] if student.group and self.is_playing else None

    def turn_of(self, student: Student) -> str:
        """It counts only the student's own moves, since the number of others' may be secret."""
        play = self.play_of(student)
        return f"{len(self.rounds)}.{len(play.moves[student.seat])}" if play else ""

    def record(self, kind: str, **details: Any) -> None:
        self.apply(kind, details)
        self.note(self.events, kind, details)

    def apply(self, kind: str, details: Mapping[str, Any]) -> None:
        getattr(self, f"_on_{kind}")(**details)
        self.events += 1
        self.signal.fire()

    def open_round(self) -> None:
        """Seat all who are present: afresh, or beside the groups that go on."""
        _, within = self.plan["schedule"][len(self.rounds)]
        is_fresh, size = (
            within == 1 or self.terms["partners"] == "changing",
            len(self.setup["roles"]),
        )
        dice = stream(self.plan["seed"], "partners", len(self.rounds))
        waiting: list[Any] = [own.number for own in self.present if is_fresh or not own.group]
        dice.shuffle(waiting)
        # In a pair, a newcomer would inherit a robot's history, which no strategy explains.
        groups = enumerate(self.groups if size > 2 and not is_fresh else ())
        vacant = [(g, k) for g, group in groups for k, own in enumerate(group.students) if not own]
        seated = [[*place, waiting.pop()] for place in vacant[: len(waiting)]]
        waiting += [None] * (-len(waiting) % size)
        new = [waiting[start : start + size] for start in range(0, len(waiting), size)]
        if new and self.terms["mode"] == "alone":
            new[0].insert(self.terms["seat"], new[0].pop(0))
        elif new:
            dice.shuffle(new[-1])
        self.record("opened", is_fresh=is_fresh, groups=new, seated=seated)

    def to_deal(self, index: int) -> dict[str, Any]:
        """What a worker needs to take a group's round further."""
        group = self.groups[index]
        absent = [k for k, own in enumerate(group.students) if self._is_absent(own)]
        has_robot = absent or any(None in moves for moves in group.plays[-1].moves)
        has_memory = has_robot and self.setup["robots_remember"]
        plays = group.plays if has_memory or self.setup["is_endless"] else group.plays[-1:]
        return {
            "key": stream_key(self.plan["seed"], group.supergame, group.number),
            "rounds": [play.moves for play in plays],
            "absent": absent,
            "first": len(group.plays) - len(plays) + 1,
        }

    def overdue(self) -> list[int]:
        due = time.monotonic() - self.terms["seconds"]
        plays = enumerate(group.plays[-1] for group in self.groups if self.terms["seconds"])
        return [index for index, play in plays if play.prompts and play.asked_at < due]

    def _is_absent(self, student: Student | None) -> bool:
        return student is None or student.status != "present" or self.is_hurried

    def _tell_all(self) -> None:
        for student in self.students:
            student.signal.fire()

    def _answer(self, group: Group, seat: int, move: Any) -> None:
        play = group.plays[-1]
        del play.prompts[seat]
        play.moves[seat].append(move)
        if student := play.students[seat]:
            student.signal.fire()
        if not play.prompts:
            self.ripe.add(group.number - 1)

    def _on_joined(self, token: str, nickname: str) -> None:
        self.by_token[token] = student = Student(len(self.students), nickname)
        self.students.append(student)
        self.names.add(name_key(nickname))

    def _on_marked(self, student: int, status: str) -> None:
        own = self.students[student]
        own.status = status
        own.signal.fire()
        if own.group and status != "present" and own.seat in own.group.plays[-1].prompts:
            self._answer(own.group, own.seat, None)

    def _on_opened(self, is_fresh: bool, groups: list[list[Any]], seated: list[list[int]]) -> None:
        if is_fresh:
            self.groups, self._supergame = [], self._supergame + 1
            for student in self.students:
                student.group = None
        for index, seat, number in seated:
            self.groups[index].students[seat] = self.students[number]
        for numbers in groups:
            students = [None if own is None else self.students[own] for own in numbers]
            first = len(self.rounds) + 1
            self.groups.append(Group(len(self.groups) + 1, self._supergame, first, students))
        for group in self.groups:
            group.plays.append(Play(group.students[:], [[] for _ in group.students]))
            for seat, own in enumerate(group.students):
                if own:
                    own.group, own.seat = group, seat
        self.rounds.append([(group, group.plays[-1]) for group in self.groups])
        self.ripe, self._unfinished = set(range(len(self.groups))), len(self.groups)
        self.is_hurried = False
        self._tell_all()

    def _on_moved(self, student: int, move: Any) -> None:
        own = self.students[student]
        assert own.group
        play, own.last_move = own.group.plays[-1], (self.turn_of(own), move)
        play.own.add((own.seat, len(play.moves[own.seat])))
        self._answer(own.group, own.seat, move)

    def _on_lapsed(self, groups: list[int]) -> None:
        for group in (self.groups[index] for index in groups):
            for seat in list(group.plays[-1].prompts):
                self._answer(group, seat, None)

    def _on_hurried(self) -> None:
        self.is_hurried = True
        self._on_lapsed(list(range(len(self.groups))))

    def _on_dealt(self, deals: list[tuple[int, dict[str, Any]]]) -> None:
        for index, deal in deals:
            self.ripe.remove(index)
            play = (group := self.groups[index]).plays[-1]
            play.decisions = deal["decisions"]
            for moves, made in zip(play.moves, play.decisions, strict=True):
                moves[: len(made)] = [decision["move"] for decision in made]
            if "payoffs" in deal:
                play.payoffs, play.void = deal["payoffs"], deal.get("void", "")
                self._unfinished -= 1
                continue
            play.prompts, play.asked_at = dict(deal["prompts"]), time.monotonic()
            for seat in list(play.prompts):
                if (student := play.students[seat]) and not self._is_absent(student):
                    student.signal.fire()
                else:
                    self._answer(group, seat, None)
        if not self._unfinished:
            self._reveal()

    def _reveal(self) -> None:
        self.revealed += 1
        for _, play in self.rounds[-1]:
            assert play.payoffs
            choices = [", ".join(own["choice"] for own in made) for made in play.decisions]
            is_large = len(choices) > _MAX_OTHERS_LISTED + 1
            summary = [["The group", _summary(play)]] if is_large else []
            for seat, student in enumerate(play.students):
                if student is None:
                    continue
                robots = sum(play.is_robots(seat, k) for k in range(len(play.decisions[seat])))
                student.score += play.payoffs[seat] or 0
                student.stood_in += robots
                others = summary or [
                    [self.setup["players"][k], text] for k, text in enumerate(choices) if k != seat
                ]
                result = {"round": self.revealed, "yours": choices[seat], "others": others}
                student.results.append(result | {"points": play.payoffs[seat], "robot": robots > 0})
        self._tell_all()

    def _on_instructed(self, instructions: dict[str, str]) -> None:
        self.instructions = self.instructions | instructions
        self._tell_all()

    def _on_locked(self, is_locked: bool) -> None:
        self.is_locked = is_locked

    def _on_compared(self, answers: list[Any]) -> None:
        self.answers, self.is_compared = [*self.setup["answers"], *answers], True

    def _on_entered(self, student: int, entry: Any) -> None:
        self.students[student].entry = entry
        self.students[student].signal.fire()

    def _on_ranked(self, ranking: list[dict[str, Any]]) -> None:
        self.ranking, self.rankings = ranking, self.rankings + 1
        for own in (own for own in ranking if own["student"] is not None):
            standing = {"rank": own["rank"], "of": len(ranking), "score": own["score"]}
            self.students[own["student"]].results = [standing | {"share": own["shares"][-1]}]
        self._tell_all()

    def _on_ended(self) -> None:
        self.is_ended = True
        self._on_hurried()
        self._tell_all()


def _summary(play: Play) -> str:
    made = [decision for own in play.decisions for decision in own]
    if made and all("amount" in own and own["topic"] == made[0]["topic"] for own in made):
        return f"mean {fmean(own['amount'] for own in made):.4g}"
    counts = Counter(own["choice"] for own in made).most_common()
    texts = [f"{count} chose {choice}" for choice, count in counts[:_MAX_OTHERS_LISTED]]
    return ", ".join(texts) + ", …" * (len(counts) > _MAX_OTHERS_LISTED)
