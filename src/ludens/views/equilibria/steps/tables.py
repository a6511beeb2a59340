"""Dominance, best replies, guarantees and obedience in a table."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from math import prod
from typing import Any

from ludens.equilibria.steps.tables import (
    BestReplies,
    Dominance,
    Guarantee,
    Matrix,
    Obedience,
    Removal,
)
from ludens.games.profiles import Position
from ludens.results import Block, Equations, Marked, Table, Text
from ludens.results.values import abridged, listed
from ludens.views.equilibria.steps.choices import play_text
from ludens.views.games.normal_form import MARKS, laid_out
from ludens.views.mathematics import in_one_notation
from ludens.views.working import StepView

_MAX_LINES = 12


def _entries(table: Matrix) -> Callable[[Position], Marked]:
    written, marks = in_one_notation(table.payoffs.flat), [False] * len(table.players)
    return lambda cell: Marked(list(map(written, table.payoffs.T[cell[::-1]])), marks)


def unmarked(table: Matrix) -> Table:
    return laid_out(table.players, table.actions, _entries(table))


def _cell_text(table: Matrix, cell: Position, without: int | None = None) -> str:
    names = [table.actions[k][action] for k, action in enumerate(cell) if k != without]
    return names[0] if len(names) == 1 else f"({', '.join(names)})"


def _against(table: Matrix, cell: Position, player: int) -> str:
    return f"Against {_cell_text(table, cell, player)}:" if table.players[1:] else ""


class DominanceView(StepView[Dominance]):
    def heading(self) -> str:
        return f"Dominance, round {self.shown.round}" if self.shown.removals else "What is left"

    def describe(self) -> Sequence[Block]:
        step, table = self.shown, self.shown.table
        gone = {(own.player, own.action) for own in step.removals}
        plain = _entries(table)

        def entry(cell: Position) -> Marked:
            return replace(plain(cell), struck=not gone.isdisjoint(enumerate(cell)))

        blocks: list[Block] = [laid_out(table.players, table.actions, entry)]
        for removal in step.removals:
            blocks += self._removal(removal)
        if prod(table.shape) == 1:
            blocks.append(Text(f"Only {_cell_text(table, (0,) * len(table.shape))} is left."))
        elif not step.removals:
            how = "weakly" if step.is_weak else "strictly"
            blocks.append(Text(f"No action here is {how} dominated, even by a mixture."))
        return blocks

    def _removal(self, removal: Removal) -> Iterator[Block]:
        table, player = self.shown.table, removal.player
        action, witness = table.actions[player][removal.action], removal.witness
        how = "strictly" if removal.is_strict else "weakly"
        better = play_text(table.actions[player], witness)
        yield Text(f"For {table.players[player]}, {action} is {how} dominated by {better}.")
        if len(removal.comparisons) <= _MAX_LINES:
            lines = removal.comparisons
            written = in_one_notation([*table.payoffs.flat, *(line for _, line in lines)])
            yield Equations([(_against(table, c, player), written(line)) for c, line in lines])

    def content(self) -> Mapping[str, Any]:
        table = self.shown.table
        removed = [
            {"player": table.players[own.player], "action": table.actions[own.player][own.action]}
            for own in self.shown.removals
        ]
        return {"round": self.shown.round, "actions": table.actions, "removed": removed}


class BestRepliesView(StepView[BestReplies]):
    def heading(self) -> str:
        if (start := self.shown.start) is None:
            return "Best replies"
        return f"The subgame after {start} as a table" if start else "The game as a table"

    def describe(self) -> Sequence[Block]:
        step, table = self.shown, self.shown.table
        plain = _entries(table)

        def entry(cell: Position) -> Marked:
            marks = step.marks.T[cell[::-1]]
            return replace(plain(cell), marks=marks.tolist(), highlighted=bool(marks.all()))

        blocks: list[Block] = [laid_out(table.players, table.actions, entry, MARKS)]
        if step.start is not None:
            plans = "Each row and column is a whole plan, and each cell has the expected payoffs."
            orders = [
                f"A plan of {player} lists its moves {abridged(own, _MAX_LINES)}, in that order."
                for player, own in zip(table.players, step.places, strict=True)
                if own[1:]
            ]
            blocks.insert(0, Text(" ".join([plans, *orders])))
        movers = [k for k, size in enumerate(table.shape) if size > 1]
        if len(table.players) == 2 and sum(table.shape) <= _MAX_LINES:
            blocks += [Text(self._replies(player)) for player in movers]
        return [*blocks, Text(self._conclusion())]

    def _replies(self, player: int) -> str:
        table, clauses = self.shown.table, []
        for other, name in enumerate(table.actions[1 - player]):
            marks = self.shown.marks[player].take(other, axis=1 - player)
            best = [
                own for own, is_best in zip(table.actions[player], marks, strict=True) if is_best
            ]
            clauses.append(f"to {name} {'is ' * bool(best)}{listed(best, 'or') or 'varies'}")
        return f"{table.players[player]}'s best reply {'; '.join(clauses)}."

    def _conclusion(self) -> str:
        step = self.shown
        cells = [_cell_text(step.table, cell) for cell in step.equilibria]
        is_settled = all(own.any(axis=k).all() for k, own in enumerate(step.marks))
        doubt = "" if is_settled else " A best reply that depends on the letters is not marked."
        if not cells:
            return f"No cell has every payoff marked.{doubt or ' So no equilibrium is pure.'}"
        kind = "are pure equilibria" if cells[1:] else "is a pure equilibrium"
        return f"So {abridged(cells, _MAX_LINES)} {kind}.{doubt}"

    def content(self) -> Mapping[str, Any]:
        step = self.shown
        return {"actions": step.table.actions, "marks": step.marks, "cells": step.equilibria}


class GuaranteeView(StepView[Guarantee]):
    def heading(self) -> str:
        return f"What {self.shown.table.players[self.shown.player]} can guarantee"

    def describe(self) -> Sequence[Block]:
        step, table = self.shown, self.shown.table
        actions = table.actions[step.player]
        written = in_one_notation([*step.worst, *(line for _, line in step.earnings)])
        worst = zip(actions, map(written, step.worst), strict=True)
        earnings = [(_against(table, c, step.player), written(own)) for c, own in step.earnings]
        return [
            *[unmarked(table)] * (step.player == 0),
            Equations([(f"{action} earns at worst", own) for action, own in worst]),
            Text(f"The safest strategy is {play_text(actions, step.strategy)}. It earns:"),
            Equations(earnings),
        ]


class ObedienceView(StepView[Obedience]):
    def heading(self) -> str:
        return f"Why each player obeys in equilibrium {self.shown.number}"

    def describe(self) -> Sequence[Block]:
        step, table = self.shown, self.shown.table
        cells = [_cell_text(table, cell) for cell in step.lottery]
        lines, written = [], in_one_notation(line for *_, line in step.lines)
        for player, told, other, line in step.lines:
            actions = table.actions[player]
            label = f"{table.players[player]}, told {actions[told]}, tries {actions[other]}:"
            lines.append((label, written(line)))
        opening = (
            f"The mediator picks {play_text(cells, list(step.lottery.values()))}. Each line has "
            "what a player expects from obeying on the left, and from another action on the right, "
            "given what it is told."
        )
        return [
            *[unmarked(table)] * (step.number == 1),
            Text(opening),
            *[Equations(lines)] * bool(lines),
        ]
