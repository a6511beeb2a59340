"""Telling a person things and taking their choices, whatever the game."""

import re
import signal
import sys
from collections.abc import Callable, Sequence
from typing import Any, TextIO

from ludens.games.environments import Observation
from ludens.playing.events import Event, Menu, Unclear
from ludens.runtime.budget import Stopped
from ludens.runtime.names import plain_name
from ludens.strategies.agents import BuiltIn, Role

_QUITTING = ("q", "quit", "exit")
_LONGEST_REPLY = 10_000
_LAST_NUMBER = re.compile(r"(?:^| )(-?[0-9]+(?:[./][0-9]+)?)$")


class Left(Stopped):
    """The person quit, or their input ended. The loop of play takes it for nobody's fault."""


class Dialogue:
    """Lines read from `replies` and written to `screen`: by default standard input and output."""

    def __init__(self, replies: TextIO | None = None, screen: TextIO | None = None) -> None:
        self._replies, self._screen = replies or sys.stdin, screen or sys.stdout

    def say(self, text: str = "", end: str = "\n") -> None:
        """Show one line. Characters that a terminal would obey are spelled out."""
        shown = (c if c.isprintable() else ascii(c)[1:-1] for c in re.sub(r"\s", " ", text))
        print("".join(shown), end=end, file=self._screen, flush=True)

    def tell(self, event: Event, end: str = "\n") -> None:
        for line in event.lines():
            self.say(line, end)

    def choose(self, options: Sequence[str]) -> int:
        """The position of the option that the person names, begins to name, or numbers.

        Raises:
            Left: If the person leaves instead.
        """
        numbers = _numbers(options)
        while True:
            self.tell(Menu(options, numbers), end="")
            reply = self._read()
            meant = _meant(reply, options, numbers)
            if len(meant) == 1:
                return meant[0]
            self.tell(Unclear(reply, [options[k] for k in meant]))

    def _read(self) -> str:
        if hasattr(signal, "siginterrupt"):
            # Polars, once loaded, has reads resume after Ctrl-C, which would then wait for Enter.
            signal.siginterrupt(signal.SIGINT, True)
        try:
            line = self._replies.readline(_LONGEST_REPLY) if self._replies else ""
        except UnicodeDecodeError:
            line = "?"
        if not line.endswith("\n") or not self._replies.isatty():
            # Nothing has echoed the reply or ended the line.
            self.say(line.strip())
        if not line:
            raise Left
        return line.strip()


class Person(BuiltIn):
    """Asks for each move, after the event that `prompt` makes of its number and observation."""

    name = "you"

    def __init__(self, talk: Dialogue, prompt: Callable[[int, Observation], Event | None]) -> None:
        self._talk, self._prompt = talk, prompt

    def start(self, role: Role) -> int:
        return 1

    def probabilities(self, memory: int, observation: Observation) -> int:
        if event := self._prompt(memory, observation):
            self._talk.tell(event)
        return self._talk.choose(observation.actions)

    def update(self, memory: int, feedback: Any) -> int:
        return memory + 1


def _numbers(options: Sequence[str]) -> list[str]:
    """A number for each option. Typing 3 must never choose another option than ``Bid 3``."""
    own = [found[1] if (found := _LAST_NUMBER.search(option)) else "" for option in options]
    if not any(own):
        return [str(position + 1) for position in range(len(options))]
    taken = [number for number in own if number]
    if len(set(taken)) == len(taken):
        return own
    is_bare = any(number == option for number, option in zip(own, options, strict=True))
    return [""] * len(own) if is_bare else [str(position + 1) for position in range(len(own))]


def _meant(reply: str, options: Sequence[str], numbers: Sequence[str]) -> list[int]:
    if not reply:
        return []
    typed, names = plain_name(reply), list(map(plain_name, options))
    for wanted, known in ((reply, options), (typed, names), (reply, numbers)):
        if found := [k for k, each in enumerate(known) if each == wanted]:
            return found
    if typed in _QUITTING:
        raise Left
    if typed.isdigit():
        return []
    return [k for k, name in enumerate(names) if typed and name.startswith(typed)]
