"""A solved spot, shown at one decision."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from ludens.equilibria.cfr.solution import History, convergence
from ludens.equilibria.holdem.engine import Endgame
from ludens.equilibria.holdem.lines import Line, follow
from ludens.games.holdem.cards import grid_label, grid_place, hand_text
from ludens.games.holdem.spot import PLAYERS
from ludens.games.numbers import Floats
from ludens.games.profiles import Assessment
from ludens.results import Block, Figure, Result, Table, Text
from ludens.results.charts.hand_grid import HandGrid
from ludens.results.values import counted, estimate_text


@dataclass(frozen=True, kw_only=True)
class HoldemSolution(Result):
    """Both players' strategies at every decision.

    Attributes:
        worth: Each player's expected chips from the pot and gain from deviating, recomputed apart
            from the solver. None if the run was stopped before that.
        exploitability: The mean of those gains as a share of the pot, or without `worth` the
            solver's own figure at its last check. None if the run was stopped before any.
        line: The decision that is shown.
    """

    endgame: Endgame = field(repr=False)
    line: Line = field(repr=False)
    worth: Assessment | None
    exploitability: float | None
    converged: bool
    iterations: int
    history: History = field(repr=False)

    def at(self, line: str | Iterable[str]) -> "HoldemSolution":
        """The same solution, shown after a line such as ``"check, bet 50, call, Kh"``."""
        return replace(self, line=follow(self.endgame.spot, line))

    @property
    def actions(self) -> tuple[str, ...]:
        """The choices at the decision; none if both players are all in from the start."""
        return tuple(self.line.point.children) if self.iterations else ()

    @cached_property
    def _hands(self) -> list[tuple[tuple[int, int], float, Floats]]:
        """Each hand that gets here, how often with the other's cards removed, and its play."""
        spot, line = self.endgame.spot, self.line
        if not self.actions:
            return []
        reach = [
            w * (own != line.river).all(axis=1)
            for w, own in zip(spot.weights, spot.hands, strict=True)
        ]
        for point, action, river in line.steps:
            reach[point.kind] *= self.endgame.strategy(point, river)[action]
        player = line.point.kind
        meets = spot.compatible.T if player else spot.compatible
        chances = reach[player] * (meets * reach[1 - player]).sum(axis=1)
        play = self.endgame.strategy(line.point, line.river).T
        cards = map(tuple, spot.hands[player].tolist())
        total = chances.sum()
        return [(h, c / total, p) for h, c, p in zip(cards, chances, play, strict=True) if c > 0]

    @property
    def strategy(self) -> dict[str, list[float]]:
        """For each hand that gets here, such as ``"AhKh"``, its probabilities of `actions`."""
        return {hand_text(hand): play.tolist() for hand, _, play in self._hands}

    @property
    def frequencies(self) -> dict[str, float]:
        """How often each action is chosen by the whole range."""
        shares = sum(
            (chance * play for _, chance, play in self._hands), np.zeros(len(self.actions))
        )
        return dict(zip(self.actions, shares.tolist(), strict=True))

    def content(self) -> dict[str, Any]:
        spot = self.endgame.spot
        return {
            "board": spot.board_text,
            "pot": spot.pot,
            "stack": spot.stack,
            "converged": self.converged,
            "exploitability": self.exploitability,
            "payoffs": self.worth and self.worth.payoffs,
            "regret": self.worth and self.worth.regret,
            "iterations": self.iterations,
            "line": self.line.moves,
            "player": PLAYERS[self.line.point.kind] if self.actions else None,
            "actions": self.actions,
            "frequencies": self.frequencies,
            "strategy": self.strategy,
            "history": self.history,
        }

    def heading(self) -> str:
        spot = self.endgame.spot
        return f"Hold'em on {spot.board_text}, pot {spot.pot:g}, stacks {spot.stack:g}"

    def describe(self) -> Sequence[Block]:
        verdict = "Solved" if self.converged else "Not converged"
        if self.exploitability is not None:
            work = counted(self.iterations if self.worth else self.history[-1][0], "iteration")
            verdict += f": exploitability is {self.exploitability:.3%} of the pot after {work}"
        blocks: list[Block] = [Text(verdict + ".", "lead")]
        if self.worth:
            regret = float(self.worth.regret)
            first, second = (estimate_text(float(own), regret) for own in self.worth.payoffs)
            opening = "Of the pot," if self.converged else "Under these strategies,"
            shares = f"{opening} {first} goes out of position and {second} in position."
            blocks.append(Text(shares))
        if self.stopped:
            warning = f"The run ended early ({self.stopped}), and its figure was not rechecked."
            blocks.append(Text(warning, "warning"))
        if self._hands:
            note = "--json gives each hand, --html the grid in colour, and --at a later decision."
            rows = [[action, f"{share:.1%}"] for action, share in self.frequencies.items()]
            blocks += [Table(self._decision(), ["Action", "Of the range"], rows), self._table(note)]
        elif self.actions:
            blocks.append(Text("The strategies never lead to this decision.", "note"))
        return blocks

    def _decision(self) -> str:
        when = f"after {', '.join(self.line.moves)}" if self.line.moves else "first to act"
        return f"{PLAYERS[self.line.point.kind]}, {when}"

    @cached_property
    def _grid(self) -> Floats:
        """``[row, column, action]``: the chance of holding such a hand here and so acting."""
        grid = np.zeros((13, 13, len(self.actions)))
        for hand, chance, play in self._hands:
            grid[grid_place(hand)] += chance * play
        return grid

    def _table(self, note: str) -> Table:
        passive = self.actions[0]
        rows = [
            [
                "AKQJT98765432"[row],
                *(f"{1 - own[0] / own.sum():.0%}"[:-1] if own.any() else "" for own in cells),
            ]
            for row, cells in enumerate(self._grid)
        ]
        title = f"Percent of the time that a hand does not {passive} (suited above the diagonal)"
        return Table(title, ["", *"AKQJT98765432"], rows, note=note)

    def figures(self) -> Sequence[Figure]:
        progress = convergence(
            [(t, 100 * e) for t, e in self.history], "Exploitability, % of the pot"
        )
        if not self._hands:
            return [progress]
        counts = np.zeros((13, 13))
        for hand, _, _ in self._hands:
            counts[grid_place(hand)] += 1
        grid = HandGrid(
            name="strategy",
            title=self._decision(),
            caption="Colours divide a hand among the actions. Height is how often it gets here.",
            labels=[[grid_label(row, column) for column in range(13)] for row in range(13)],
            actions=self.actions,
            shares=(weights := self._grid / np.maximum(counts, 1)[..., None])
            / weights.sum(axis=2).max(),
        )
        return [grid, progress]
