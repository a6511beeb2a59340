"""The logit quantal response path, as a result for users."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from numbers import Real
from typing import Any

import numpy as np

from ludens.equilibria.many_players.logit import LOST, trace
from ludens.equilibria.many_players.mixtures import (
    as_profile,
    blocks,
    check_actions,
    polished,
    single_answer,
)
from ludens.equilibria.records import Equilibrium, assessed, strategy_text
from ludens.equilibria.response_views import path_blocks, path_chart, points_to_show
from ludens.games import NormalForm
from ludens.games.numbers import Floats
from ludens.results import Block, Figure, Result, Table, Text
from ludens.results.values import number_text
from ludens.runtime.errors import InputError, quoted

_ROWS = 10


@dataclass(frozen=True, kw_only=True)
class QuantalResponse(Result):
    """The principal branch of logit quantal responses, in the order in which it is traced.

    Attributes:
        precisions: λ at each point, per unit of payoff. It falls where the branch bends back.
        probabilities: For each player, ``probabilities[player][point, action]``.
        equilibria: The response at the precision asked for, or else the Nash equilibrium that
            the path leads to. Empty if the path ended before that.
        gap: A sentence saying what the answer lacks, if anything.
    """

    game: NormalForm
    precisions: Floats
    probabilities: tuple[Floats, ...]
    equilibria: tuple[Equilibrium, ...]
    gap: str = ""

    def content(self) -> Mapping[str, Any]:
        return {
            "concept": "quantal-response",
            "players": self.game.players,
            "actions": self.game.actions,
            "complete": False,
            "gap": self.gap or None,
            "equilibria": [equilibrium.content() for equilibrium in self.equilibria],
            "path": [
                {"precision": precision, "strategies": [own[at] for own in self.probabilities]}
                for at, precision in enumerate(self.precisions)
            ],
        }

    def heading(self) -> str:
        return f"{self.game.heading()}: logit quantal response"

    def describe(self) -> Sequence[Block]:
        parts: list[Block] = [Text(self.gap, "warning")] if self.gap else []
        for equilibrium in self.equilibria:
            parts += self._describe_end(equilibrium)

        def strategy_at(point: int, player: int) -> str:
            own = self.probabilities[player][point]
            return strategy_text(self.game, player, own.round(4).tolist())

        points = np.linspace(0, self._shown() - 1, _ROWS, dtype=int)
        note = "Each action is played in proportion to exp(λ × its expected payoff)."
        return parts + path_blocks(self.precisions, points, self.game.players, strategy_at, note)

    def _describe_end(self, end: Equilibrium) -> list[Block]:
        if (precision := self.settings["precision"]) is None:
            lead = "As the precision λ grows, play moves from uniform to this profile."
            title = "The limit"
        else:
            lead = f"At precision λ = {precision:g}, these noisy replies answer one another."
            title = "The quantal response equilibrium"
        rows = [
            [name, strategy_text(self.game, player, own), number_text(payoff, decimal=True)]
            for player, (name, own, payoff) in enumerate(
                zip(self.game.players, end.strategies, end.payoffs, strict=True)
            )
        ]
        note = f"The most that a player gains by a best reply is {number_text(end.regret)}."
        return [Text(lead, "lead"), Table(title, ["Player", "Strategy", "Payoff"], rows, note=note)]

    def figures(self) -> Sequence[Figure]:
        if (shown := self._shown()) < 2:
            return ()
        choices = zip(self.game.players, self.game.actions, self.probabilities, strict=True)
        title = "Logit quantal response path"
        return [path_chart(title, self.precisions[:shown], choices, "player")]

    def _shown(self) -> int:
        """How many points of the path are worth showing."""
        if self.settings["precision"] is not None:
            return len(self.precisions)
        return points_to_show(np.hstack(self.probabilities), _ROWS)


def quantal_response(
    game: NormalForm, *, precision: float | None = None, tolerance: float | None = None
) -> QuantalResponse:
    """Trace logit quantal responses from uniform play (McKelvey and Palfrey 1995).

    Args:
        precision: End where λ first has this value, instead of going on to the limit. It is per
            unit of payoff, so doubling every payoff halves the λ of the same response.
        tolerance: The regret allowed at the limit; by default 1e-6 of each player's stakes.

    Example:
        >>> game = NormalForm([[[3, 0], [2, 2]], [[3, 2], [0, 2]]])
        >>> round(quantal_response(game, precision=1).equilibria[0].strategies[0][0], 4)
        0.1958
    """
    if precision is not None and not (isinstance(precision, Real) and 0 <= precision < 1e308):
        raise InputError(f"The precision is a finite number from 0 up, not {quoted(precision)}.")
    check_actions(game)
    precision = None if precision is None else float(precision)
    ranges = [high - low for low, high in game.bounds]
    unit = max(*ranges, Fraction(1, 10**290)) if any(ranges) else Fraction(1)
    weights = np.array([float(own / unit) for own in ranges])
    until = np.inf if precision is None else precision * float(unit)
    points, ended, stopped = trace(game, weights, until)

    precisions = np.array([point.precision for point in points]) / float(unit)
    path = np.array([point.profile for point in points])
    ends, gap = [], ""
    if not ended:
        gap = "The path was stopped before its end." if stopped else LOST
    elif precision is not None and points[-1].precision == until:
        ends, precisions[-1] = [as_profile(game.shape, path[-1])], precision
    else:
        search = single_answer(game, polished(game, path[-1]), tolerance)
        ends, gap = list(search.profiles), search.gap
    return QuantalResponse(
        game=game,
        precisions=precisions,
        probabilities=tuple(path[:, block] for block in blocks(game.shape)),
        equilibria=tuple(assessed(game, end) for end in ends),
        gap=gap,
        stopped=stopped,
        settings={"precision": precision, "tolerance": tolerance},
    )
