"""Iterated elimination of dominated actions, with the proof of each step."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import count
from math import prod
from typing import Any

import numpy as np

from ludens.equilibria.concepts.elimination import Eliminator
from ludens.equilibria.concepts.outcomes import (
    MAX_ROWS_SHOWN,
    cell_text,
    check_size,
    few,
    payoff_text,
    pure_profile,
    shortened,
)
from ludens.equilibria.linear.domination import Weights, weighted_sum
from ludens.equilibria.linear.matrix_games import own_rows
from ludens.equilibria.records import Equilibrium, assessed, strategy_text
from ludens.games import NormalForm
from ludens.games.profiles import Strategy
from ludens.results import Block, Result, Table, Text
from ludens.results.values import counted
from ludens.runtime.budget import Stopped, current_budget
from ludens.runtime.limits.tables import MAX_COMPARED_CELLS


@dataclass(frozen=True)
class Elimination:
    """One action removed.

    Attributes:
        witness: The player's strategy that dominates the action.
        margin: The least that the witness gains over the action, against what the others had left
            at the start of the round. It is positive when the dominance is strict.
    """

    round: int
    player: int
    action: int
    witness: Strategy
    margin: Fraction


@dataclass(frozen=True, kw_only=True)
class IteratedDominance(Result):
    """The actions removed, in order, and the positions of each player's surviving actions.

    Attributes:
        equilibria: The surviving cell if there is only one, which is then a Nash equilibrium.
    """

    game: NormalForm = field(repr=False)
    weak: bool
    steps: tuple[Elimination, ...]
    surviving: tuple[tuple[int, ...], ...]
    equilibria: tuple[Equilibrium, ...]

    @property
    def solved(self) -> bool:
        """Whether one action survives for each player."""
        return bool(self.equilibria)

    @property
    def complete(self) -> bool:
        """Whether the game is proved to have no Nash equilibrium but the surviving cell."""
        return self.solved and all(step.margin > 0 for step in self.steps)

    def heading(self) -> str:
        return f"Iterated {'weak' if self.weak else 'strict'} dominance"

    def describe(self) -> Sequence[Block]:
        game = self.game
        blocks: list[Block] = [Text(self._summary(), "lead")]
        if self.stopped:
            warning = f"Elimination stopped early ({self.stopped}), so more may be dominated."
            blocks.append(Text(warning, "warning"))
        if not self.steps:
            return blocks
        rows = [
            [
                str(step.round),
                game.players[step.player],
                game.actions[step.player][step.action],
                strategy_text(game, step.player, step.witness),
                payoff_text(step.margin),
            ]
            for step in self.steps[:MAX_ROWS_SHOWN]
        ]
        columns = ["Round", "Player", "Removes", "Dominated by", "By at least"]
        blocks.append(Table("Steps", columns, rows, 4, shortened(len(self.steps))))
        if not self.solved:
            left = zip(game.players, game.actions, self.surviving, strict=True)
            rows = [[name, few([labels[a] for a in own])] for name, labels, own in left]
            blocks.append(Table("Surviving actions", ["Player", "Actions"], rows, 2))
        if not all(step.margin > 0 for step in self.steps):
            note = (
                "With weak dominance the order matters. Each round here removes every dominated "
                "action at once; another order may leave other actions, and equilibria can be lost."
            )
            blocks.append(Text(note, "note"))
        return blocks

    def _summary(self) -> str:
        kind = "weakly" if self.weak else "strictly"
        if not self.steps:
            if self.stopped:
                return f"No {kind} dominated action was found."
            return f"No action is {kind} dominated, even by a mixture."
        rounds = counted(self.steps[-1].round, "round")
        opening = f"Removing {kind} dominated actions, in {rounds}, leaves"
        if not self.solved:
            return f"{opening} a {'×'.join(str(len(own)) for own in self.surviving)} game."
        cell = cell_text(self.game, [own[0] for own in self.surviving])
        return f"{opening} only {cell}, {'the only' if self.complete else 'a'} Nash equilibrium."

    def content(self) -> Mapping[str, Any]:
        return {
            "complete": self.complete,
            "exact": True,
            "equilibria": [equilibrium.content() for equilibrium in self.equilibria],
            "weak": self.weak,
            "solved": self.solved,
            "surviving": self.surviving,
            "steps": [vars(step) for step in self.steps],
        }


def iterated_dominance(game: NormalForm, *, weak: bool = False) -> IteratedDominance:
    """Remove every action that another action or a mixture dominates, and repeat.

    Args:
        weak: Also remove an action when its rival only ties against some of the others' choices.

    Example:
        >>> game = NormalForm([[[1, 1], [2.1, 0], [0, 2]], [[0, 0], [0, 0], [0, 0]]])
        >>> iterated_dominance(game).steps[0].margin
        Fraction(1, 41)
    """
    check_size("iterated dominance", prod(game.shape), MAX_COMPARED_CELLS)
    current_budget().report("Removing dominated actions")
    steps: list[Elimination] = []
    stopped = None
    try:
        steps.extend(_eliminations(game, weak))
    except Stopped as stop:
        stopped = str(stop)
    surviving = tuple(map(tuple, _surviving([range(size) for size in game.shape], steps)))
    solved = all(len(own) == 1 for own in surviving)
    profiles = [pure_profile(game, [own[0] for own in surviving])] if solved else []
    return IteratedDominance(
        game=game,
        weak=weak,
        steps=tuple(steps),
        surviving=surviving,
        equilibria=tuple(assessed(game, profile) for profile in profiles),
        stopped=stopped,
    )


def _eliminations(game: NormalForm, weak: bool) -> Iterator[Elimination]:
    players = range(len(game.players))
    # Removing everything at once keeps a symmetric game symmetric, so one player speaks for all.
    searched = [0] if game.is_symmetric else players
    eliminators = {player: Eliminator(game, player, weak=weak) for player in searched}
    kept: Sequence[Sequence[int]] = [range(size) for size in game.shape]
    for number in count(1):
        steps = []
        for player, eliminator in eliminators.items():
            current_budget().check()
            for action, weights in eliminator.dominated(kept):
                witness, margin = _proof(game, kept, player, action, weights)
                for who in players if game.is_symmetric else [player]:
                    steps.append(Elimination(number, who, action, witness, margin))
                    yield steps[-1]
        if not steps:
            return
        kept = _surviving(kept, steps)


def _proof(
    game: NormalForm, kept: Sequence[Sequence[int]], player: int, action: int, weights: Weights
) -> tuple[Strategy, Fraction]:
    """The weights as a strategy, and its least gain over the action, read from the game."""
    axes = [*kept[:player], [action, *weights], *kept[player + 1 :]]
    table, denominator = game.exact_part((player, *np.ix_(*axes)))
    total = sum(weights.values())
    gains = weighted_sum(own_rows(table, player), dict(enumerate([-total, *weights.values()])))
    if gains.min() < 0 or gains.max() <= 0:
        raise ArithmeticError("A mixture that was found to dominate an action does not.")
    witness = [Fraction(0)] * game.shape[player]
    for rival, weight in weights.items():
        witness[rival] = Fraction(weight, total)
    return tuple(witness), Fraction(gains.min(), total * denominator)


def _surviving(kept: Sequence[Sequence[int]], steps: Sequence[Elimination]) -> list[list[int]]:
    gone = {(step.player, step.action) for step in steps}
    return [[a for a in own if (player, a) not in gone] for player, own in enumerate(kept)]
