"""The view of the course of play over rounds."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ludens.games.numbers import Floats
from ludens.people.course import SESSION_GROUPS, Course
from ludens.people.rounds import are_alike
from ludens.results import Block, Figure, Table, Text
from ludens.results.charts import LineChart, Panel, Series
from ludens.results.values import counted, percent
from ludens.views import View
from ludens.views.sentences import if_stopped

_MAX_ROUNDS_SHOWN = 12
_MAX_ACTIONS_SHOWN = 6
_MAX_ROLES_SHOWN = 6
_ACCURACY = (
    "This is a rough guide. In experiments that it was not fitted to, a share was typically off by "
    "10 points, and by 25 or more in dilemmas among fixed partners. It knows nothing of taking "
    "turns, of threats or of a known last round."
)


class CourseView(View[Course]):
    def content(self) -> dict[str, Any]:
        course = self.shown
        return {
            "probabilities": course.probabilities,
            "shares": course.shares,
            "partners": course.partners,
        }

    def heading(self) -> str:
        return f"{self.shown.game.heading()}: what people play over the rounds"

    def _roles(self) -> Iterator[tuple[str, list[str], Floats, str]]:
        """Each role's name, the labels and shares of its commonest actions, and a note on those."""
        game, alike = self.shown.game, are_alike(self.shown.game)
        for player, shares in enumerate(self.shown.shares[: 1 if alike else _MAX_ROLES_SHOWN]):
            kept = np.sort(np.argsort(-shares.max(axis=0), kind="stable")[:_MAX_ACTIONS_SHOWN])
            note = f"These are the {len(kept)} commonest of {shares.shape[1]:,} actions."
            yield (
                "Each player" if alike else game.players[player],
                [game.actions[player][action] for action in kept],
                shares[:, kept],
                note * (len(kept) < shares.shape[1]),
            )

    def describe(self) -> Sequence[Block]:
        course, rounds = self.shown, len(self.shown.shares[0])
        shown = np.unique(np.linspace(0, rounds - 1, _MAX_ROUNDS_SHOWN).round().astype(int))
        blocks: list[Block] = [Text(self._lead(), "lead")]
        blocks += if_stopped(course, f"after {counted(rounds, 'round')}")
        for name, labels, shares, note in self._roles():
            rows = [[f"{now + 1:,}", *map(percent, shares[now])] for now in shown]
            blocks.append(Table(name, ["Round", *labels], rows, note=note))
        if len(course.shares) > _MAX_ROLES_SHOWN and not are_alike(course.game):
            blocks.append(Text(f"Only the first {_MAX_ROLES_SHOWN} players are shown.", "note"))
        matching = "The same people meet in every round; --partners changing has them drawn afresh."
        if course.partners == "changing":
            people = SESSION_GROUPS * len(course.shares)
            matching = f"Partners are drawn afresh in each round, in sessions of {people:,} people."
        return [*blocks, Text(matching, "note"), Text(_ACCURACY, "note")]

    def _lead(self) -> str:
        name, labels, shares, _ = next(self._roles())
        action = int((shares[-1] - shares[0]).argmax())
        first, last = map(percent, shares[[0, -1], action])
        change = f"goes from {first} to {last}" if first != last else f"starts and ends at {last}"
        role = "" if are_alike(self.shown.game) else f" as {name}"
        return (
            f"Over {counted(len(shares), 'round')} with {self.shown.partners} partners, the share "
            f"who play {labels[action]}{role} {change}."
        )

    def figures(self) -> Sequence[Figure]:
        panels = []
        for name, labels, shares, _ in self._roles():
            rounds, style = range(1, len(shares) + 1), "line" if len(shares) > 1 else "dots"
            lines = [
                Series(label, rounds, own.tolist(), style)  # type: ignore[arg-type]
                for label, own in zip(labels, shares.T, strict=True)
            ]
            # Two points that are not joined stretch the axis from 0 to 1.
            scale = Series("", [1, np.nan, 1], [0, np.nan, 1])
            panels.append(Panel(name, "Round", "Share of people", [*lines, scale]))
        title = f"Expected shares with {self.shown.partners} partners"
        return [LineChart(name="course", title=title, panels=panels)]
