"""A person in one seat of a repeated game. The person is a strategy, so the usual engine plays."""

import os
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from ludens.library.strategies import load_field
from ludens.playing.dialogue import Dialogue, Left
from ludens.playing.encounter import Encounter, Turn
from ludens.repeated import plain
from ludens.repeated.conditions import Conditions
from ludens.results import Block, Displayable, Table
from ludens.results.values import number_text
from ludens.runtime.budget import INTERRUPTED, Stopped
from ludens.runtime.errors import InputError
from ludens.runtime.limits.playing import MAX_MATCHES
from ludens.runtime.options import whole_number
from ludens.runtime.outputs import check_writes, expanded
from ludens.runtime.streams import stream
from ludens.strategies import Seat, Strategy
from ludens.strategies.base import blaming

# Past so many rounds, saving waits until play has taken some times as long as the last save, so
# that replies from a pipe do not make the work grow with the square of the rounds.
_ROUNDS_SAVED_SINGLY = 1_000
_PLAY_PER_SAVE = 5
_ACTIONS_TABULATED = 12


class _Person(Strategy):
    name = "you"
    transparent = False

    def __init__(self, talk: Dialogue) -> None:
        self._talk = talk

    def start(self, seat: Seat) -> int:
        return 1

    def probabilities(self, memory: int, seat: Seat) -> Sequence[float]:
        self._talk.say(f"Round {memory:,}" + (f" of {seat.rounds:,}" if seat.rounds else ""))
        try:
            chosen = self._talk.choose(seat.actions)
        except Left:
            raise Stopped from None  # The engine takes anything else for a strategy's fault.
        return [action == chosen for action in range(len(seat.actions))]

    def update(self, memory: int, own: int, other: int, seat: Seat) -> int:
        return memory + 1


@dataclass(frozen=True)
class _Stage(Displayable):
    """The game as the person faces it, without the marks that would hint at what to play."""

    seat: Seat

    def heading(self) -> str:
        return self.seat.game.heading() if self.seat.game else ""

    def describe(self) -> Sequence[Block]:
        if max(self.seat.shape) > _ACTIONS_TABULATED:
            return []
        rows = [
            [action, *(f"{_text(a)}, {_text(b)}" for a, b in zip(own, other, strict=True))]
            for action, own, other in zip(self.seat.actions, *self.seat.exact_payoffs, strict=True)
        ]
        return [Table("Your payoff, then theirs", ["You \\ They", *self.seat.other_actions], rows)]


def _text(amount: Fraction) -> str:
    return number_text(amount, decimal=True)


def play_matches(
    conditions: Conditions,
    against: Any,
    own: int,
    seed: int,
    talk: Dialogue,
    *,
    hidden: bool,
    matches: int | None,
    log: str | os.PathLike[str] | None,
    subject: str | None,
) -> Encounter:
    """Play until the matches end or the person leaves. However that comes, the log is saved."""
    count = whole_number("The number of matches", 1 if matches is None else matches, 1, MAX_MATCHES)
    # A person can leave an endless match, so an opponent need not be a machine.
    field, _ = load_field(against, replace(conditions, continuation=0).admits)
    if not field:
        raise InputError("Name at least one strategy to play against.")
    for strategy in field:
        with blaming(strategy):
            strategy.start(conditions.seat(1 - own))
    path = None if log is None else expanded(log)
    result = Encounter(
        conditions=conditions,
        seat=own,
        subject=str(subject or "").strip() or "you",
        seed=seed,
        settings={**conditions.settings(), "matches": count, "log": path},
    )
    if path:
        result.log.write(path)
        check_writes()  # Nobody should play for a log that cannot be written.
    turns: list[Turn] = []
    due, stopped = 0.0, None
    try:
        for line in str(_Stage(conditions.seat(own))).splitlines():
            talk.say(line)
        terms = conditions.text().replace("in the long run", "until you quit")
        talk.say()
        talk.say(f"You play {terms}; q quits.")
        for number in range(1, count + 1):
            opponent = field[stream(seed, "opponent", number).integers(len(field))]
            name = "a hidden opponent" if hidden or len(field) > 1 else opponent.name
            talk.say()
            talk.say(f"Match {number:,} of {count:,}, against {name}")
            for turn, report in _rounds(conditions, opponent, own, seed, number, talk):
                turns.append(turn)
                began = time.monotonic()
                if path and (len(turns) <= _ROUNDS_SAVED_SINGLY or began >= due):
                    replace(result, turns=tuple(turns)).log.write(path)
                    due = began + (1 + _PLAY_PER_SAVE) * (time.monotonic() - began)
                talk.say(report)
    except Stopped:
        pass
    except KeyboardInterrupt:
        stopped = INTERRUPTED
    finally:
        result = replace(result, turns=tuple(turns), stopped=stopped)
        if path and turns:
            result.log.write(path)
        elif path and path.is_file():
            path.unlink()
    talk.say()
    return result


def _rounds(
    conditions: Conditions, opponent: Strategy, own: int, seed: int, number: int, talk: Dialogue
) -> Iterator[tuple[Turn, str]]:
    """Each round of a match, and what to tell the person about it."""
    seat, other, person = conditions.seat(own), 1 - own, _Person(talk)
    first, second = (opponent, person) if own else (person, opponent)
    mine = theirs = Fraction(0)
    for count, moves in enumerate(plain.play(first, second, conditions, seed, number), 1):
        played, answer = moves[2 + own], moves[2 + other]
        labels = seat.actions[moves[own]], seat.other_actions[answer], seat.actions[played]
        turn = Turn(number, count, *labels, opponent.name, *seat.exact_payoffs[:, played, answer])
        mine, theirs = mine + turn.payoff, theirs + turn.other_payoff
        slip = f" (noise changed your {turn.choice})" * (turn.played != turn.choice)
        yield (
            turn,
            f"  You: {turn.played}{slip}. They: {turn.other_choice}. You get {_text(turn.payoff)}, "
            f"they get {_text(turn.other_payoff)}. Score {_text(mine)} to {_text(theirs)}.",
        )
