"""Symmetric equilibria, and pure ones up to renaming."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from math import log10
from typing import Any

import numpy as np

from ludens.equilibria.groups.counted import GroupDetails, GroupEquilibrium
from ludens.equilibria.many_players.alike import Crowd
from ludens.equilibria.records import Equilibrium, mixture_text
from ludens.games.groups import GroupGame
from ludens.games.numbers import Floats, quotients
from ludens.games.profiles import Strategy
from ludens.results import Block, Figure, Table, Text
from ludens.results.charts import HeatMap, LineChart, Panel, Series, ShareChart, Shares
from ludens.results.values import abridged, counted, listed, payoff_text
from ludens.views import SolutionView
from ludens.views.equilibria.wording import (
    count_sentence,
    ended_early,
    equilibrium_content,
    positions_text,
    table_notes,
)

_MAX_ROWS = 40
_MAX_NAMED = 12
_MAX_COLOURS = 8
_POINTS = 401
_MAX_CASES_DRAWN = 20_000


class GroupView(SolutionView[GroupDetails]):
    def content(self) -> Mapping[str, Any]:
        shown, details = self.shown, self.details
        flags = "symmetric_only", "all_symmetric", "all_symmetric_pure", "all_pure", "segments"
        return {
            "concept": shown.concept,
            "players": shown.game.players,
            "actions": shown.game.actions,
            "groups": list(map(list, details.groups)),
            "complete": shown.complete,
            **{key: getattr(details, key) for key in flags},
            "exact": shown.exact,
            "method": shown.method,
            "gap": " ".join(self._warnings()) or None,
            "summary": self.summary(),
            "equilibria": list(map(_content, shown.equilibria)),
        }

    def summary(self) -> str:
        shown, details = self.shown, self.details
        if shown.complete and not details.symmetric_only:
            return count_sentence(shown.equilibria, "Nash", complete=True, isolated=True)
        alike = [each for each in shown.equilibria if getattr(each, "symmetric", True)]
        isolated = None if details.segments is None else not details.segments
        text = count_sentence(
            alike, "symmetric Nash", complete=details.all_symmetric, isolated=isolated
        )
        if details.continuum and not details.all_symmetric:
            text = text.replace("there may be more", "there appear to be infinitely many")
        elif details.all_symmetric_pure and not details.all_symmetric:
            text = text.replace("there may be more", "there may be more mixed ones")
            text = text if alike else f"No symmetric equilibrium is pure. {text}"
        others = len(shown.equilibria) - len(alike)
        if details.too_large:
            return f"{text} The game is too large to list asymmetric equilibria."
        if others:
            count = counted(others, "asymmetric pure equilibrium", "asymmetric pure equilibria")
            count = count if details.all_pure else f"at least {count}"
            return f"{text} Up to renaming the players, it has {count}."
        return text + " It has no asymmetric pure equilibrium." * details.all_pure

    def _warnings(self) -> Iterator[str]:
        if self.shown.stopped:
            yield ended_early("the search", self.shown.stopped)
        elif self.shown.gap and not self.shown.complete:
            yield self.shown.gap

    def describe(self) -> Sequence[Block]:
        blocks: list[Block] = [Text(self.summary(), "lead")]
        blocks += [Text(warning, "warning") for warning in self._warnings()]
        if self.shown.equilibria:
            blocks.append(self._table())
        if segments := self.details.segments:
            parts = [positions_text(own, _MAX_NAMED) for own in segments[:_MAX_NAMED]]
            more = "; and more, which --json lists" * (len(segments) > _MAX_NAMED)
            text = f"The symmetric equilibria include every mixture of {'; of '.join(parts)}{more}."
            blocks.append(Text(text, "note"))
        return blocks

    def _names(self) -> list[str]:
        game, groups = self.shown.game, self.details.groups
        if isinstance(game, GroupGame):
            return list(game.groups)
        if len(groups) == 1:
            return ["Each player"]
        return [abridged([game.players[k] for k in own], 3) for own in groups]

    def _table(self) -> Table:
        shown = self.shown.equilibria[:_MAX_ROWS]
        rows = [[str(number), *self._row(each)] for number, each in enumerate(shown, 1)]
        columns = ["#", *self._names(), "Payoffs", "Renamings", "Refinements"]
        kept = [k for k in range(len(columns)) if any(row[k] for row in rows)]
        notes = []
        if not all(getattr(each, "symmetric", True) for each in shown):
            notes.append(
                "Renamings counts the ways to choose which players take which action. Payoffs "
                "are in the order in which the actions are shown."
            )
        return Table(
            "Symmetric Nash equilibria" if self.details.symmetric_only else "Nash equilibria",
            [columns[k] for k in kept],
            [[row[k] for k in kept] for row in rows],
            note=table_notes(self.shown.equilibria, len(shown), *notes),
        )

    def _row(self, found: Equilibrium) -> list[str]:
        plays, payoffs = [], []
        for group, members in enumerate(self.details.groups):
            labels, place, parts = self.shown.game.actions[members[0]], 0, []
            census = _census(found, group, members)
            for strategy, count in census.items():
                text = mixture_text(labels, strategy, " actions")
                parts.append(
                    f"{count:,} play{'s' * (count == 1)} {text}" if len(census) > 1 else text
                )
                # Like players in a table may be paid in different units.
                paid = (found.payoffs[k] for k in members[place : place + min(count, _MAX_ROWS)])
                payoffs.append(listed([*dict.fromkeys(map(payoff_text, paid))], "or"))
                place += count
            plays.append(", ".join(parts))
        renamings = getattr(found, "renamings", 1)
        return [*plays, ", ".join(payoffs), _count_text(renamings), ", ".join(found.tags)]

    def figures(self) -> Sequence[Figure]:
        game = self.shown.game
        if not self.shown.equilibria:
            return ()
        is_line = isinstance(game, GroupGame) and [len(own) for own in game.labels] == [2]
        if is_line and not self.shown.stopped and game.sizes[0] <= _MAX_CASES_DRAWN:
            return [self._earnings(game), self._shares()]
        return [self._shares()]

    def _shares(self) -> Figure:
        shown, panels = self.shown.equilibria[:_MAX_NAMED], list[Shares]()
        for name, members in zip(self._names(), self.details.groups, strict=True):
            shares = np.array([_mean_play(each, len(panels), members) for each in shown])
            played = np.flatnonzero(shares.any(axis=0))
            labels = [self.shown.game.actions[members[0]][k] for k in played]
            panels.append(Shares(name, labels, shares[:, played].tolist()))
        bars = [f"#{number}" for number in range(1, len(shown) + 1)]
        title = "The expected share of each action"
        if max(len(own.parts) for own in panels) > _MAX_COLOURS:
            rows = [f"{own.title} {bar}" for own in panels for bar in bars]
            columns = list(dict.fromkeys(part for own in panels for part in own.parts))
            found = [dict(zip(own.parts, row, strict=True)) for own in panels for row in own.values]
            values = [[own.get(part) or np.nan for part in columns] for own in found]
            return HeatMap(
                name="strategies", title=title, rows=rows, columns=columns, values=values
            )
        return ShareChart(name="strategies", title=title, bars=bars, panels=panels)

    def _earnings(self, game: GroupGame) -> Figure:
        """With one group and two actions, what each earns as the others' mixture varies."""
        crowd, (numerators, denominator) = Crowd(game, game.every_action), game.listed(0)
        table = quotients(numerators, denominator)
        alike = [each for each in self.shown.equilibria if each.symmetric]
        marks = [float(each.strategies[0][0]) for each in alike]
        # Points crowd towards the ends, where the curves of a large group bend.
        shares = np.union1d(np.sin(np.linspace(0, np.pi / 2, _POINTS)) ** 2, marks)
        weights = np.array([crowd.chances(0, np.array([p, 1 - p])) for p in shares])
        curves = table.T @ weights.T / weights.sum(axis=1)
        series = [
            Series(f"Playing {label}", shares.tolist(), curve.tolist())
            for label, curve in zip(game.labels[0], curves, strict=True)
        ]
        paid = [float(each.payoffs[0]) for each in alike]
        series.append(Series("Symmetric equilibria", marks, paid, "answers"))
        across = f"Chance that each of the others plays {game.labels[0][0]}"
        panel = Panel("", across, "Expected payoff", series)
        return LineChart(name="payoffs", title="What each action earns", panels=[panel])


def _census(found: Equilibrium, group: int, members: Sequence[int]) -> Mapping[Strategy, int]:
    if isinstance(found, GroupEquilibrium):
        return found.census[group]
    return {found.strategies[members[0]]: len(members)}


def _mean_play(found: Equilibrium, group: int, members: Sequence[int]) -> Floats:
    census = _census(found, group, members)
    return np.average(np.array(list(census), float), axis=0, weights=list(census.values()))


def _count_text(count: int) -> str:
    if count >= 10**12:
        power, rest = divmod(round(log10(count), 6), 1)
        return f"about {10**rest:.2g}e{power:.0f}"
    return f"{count:,}" if count > 1 else ""


def _content(found: Equilibrium) -> dict[str, Any]:
    if not isinstance(found, GroupEquilibrium):
        return equilibrium_content(found)
    names = "strategies", "payoffs", "regret", "exact", "choices", "symmetric"
    # The count can have more digits than a reader of JSON would keep.
    return {**{key: getattr(found, key) for key in names}, "renamings": Fraction(found.renamings)}
