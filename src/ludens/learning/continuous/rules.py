"""How players adjust real choices from one round to the next."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ludens.catalog.entries import Catalog, Entry, Parameter, positive
from ludens.equilibria.continuous.adjustment import Terrain
from ludens.games.numbers import Floats
from ludens.learning.gradients import RULES
from ludens.learning.gradients.steps import EXTRA, OPTIMISTIC, SYMPLECTIC
from ludens.runtime.budget import current_budget
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.names import choose

BEST = -1


@dataclass(frozen=True)
class Rule:
    """`BEST` or a code of gradient play. One that takes turns moves only in its own rounds."""

    code: int
    rate: float
    takes_turns: bool = False


def _share(text: str) -> float:
    if (rate := positive(text)) > 1:
        raise InputError(f"{quoted(text)} is above 1")
    return float(rate)


_PARAMETERS = [
    Parameter("rate", "1", "the share of the way to the best reply", _share),
    Parameter(
        "order",
        "together",
        "whether all reply in every round, or take turns",
        lambda text: choose("order", text, ["together", "turns"]),
    ),
]
_REPLIES = Catalog(
    "rule",
    [
        Entry(name, "", lambda rate, order: Rule(BEST, rate, order == "turns"), _PARAMETERS)
        for name in ("best-reply", "myopic-best-reply", "best-response")
    ],
)


def rule_of(source: Any) -> Rule | None:
    """None for a learner that needs a finite list of actions."""
    if isinstance(source, str) and source in RULES:
        own = RULES.build(source)
        return Rule(own.code, own.rate)
    return _REPLIES.build(source) if isinstance(source, str) and source in _REPLIES else None


class Stepper:
    """The rounds of all runs at once, with a rule for each mover."""

    def __init__(self, terrain: Terrain, rules: Sequence[Rule]) -> None:
        self.terrain, self.rules = terrain, rules
        by_row = [rule for rule, rows in zip(rules, terrain.rows, strict=True) for _ in rows]
        self.codes = np.array([[rule.code] for rule in by_row])
        self.rates = np.array([[rule.rate] for rule in by_row])
        self.waiting = [mover for mover, rule in enumerate(rules) if rule.takes_turns]
        self._before: Floats | None = None

    def step(self, profile: Floats, number: int) -> Floats:
        direction = np.zeros_like(profile)
        if (self.codes != BEST).any():
            direction = self._climb(profile) * (self.codes != BEST)
        replies: dict[int, Floats] = {}
        for mover, rule in enumerate(self.rules):
            is_due = not rule.takes_turns or self.waiting[number % len(self.waiting)] == mover
            if rule.code == BEST and is_due:
                current_budget().check()
                replies |= self.terrain.reply(mover, profile)
        moved = profile + self.rates * direction
        for row, reply in replies.items():
            moved[row] = (1 - self.rates[row]) * profile[row] + self.rates[row] * reply
        return self.terrain.game.clipped(moved)

    def _slopes(self, profile: Floats) -> Floats:
        """An infinite slope, such as a root's at 0, moves a choice by a hundredth of its set."""
        slopes = self.terrain.game.gradient(profile)
        nudge = 0.01 * self.terrain.widths[:, None] / self.rates
        inward = np.where(profile >= self.terrain.game.ends[:, 1:], -nudge, nudge)
        return np.where(np.isfinite(slopes), slopes, inward)

    def _climb(self, profile: Floats) -> Floats:
        direction = slopes = self._slopes(profile)
        if (self.codes == EXTRA).any():
            ahead = self.terrain.game.clipped(profile + self.rates * slopes * (self.codes != BEST))
            direction = np.where(self.codes == EXTRA, self._slopes(ahead), direction)
        if self._before is not None:
            direction = direction + (slopes - self._before) * (self.codes == OPTIMISTIC)
        if (self.codes == SYMPLECTIC).any():
            turns = [self._correction(*own) for own in zip(profile.T, slopes.T, strict=True)]
            direction = direction + np.transpose(turns) * (self.codes == SYMPLECTIC)
        self._before = slopes
        return direction

    def _correction(self, point: Floats, slopes: Floats) -> Floats:
        """The symplectic gradient adjustment with its alignment (Balduzzi and others 2018)."""
        low, high = self.terrain.game.ends.T
        # A choice that presses on the end of its set is not moving, and so turns nothing.
        is_free = ~((point <= low) & (slopes < 0) | (point >= high) & (slopes > 0))
        jacobian, slopes = self.terrain.jacobian(point), slopes * is_free
        turn, uphill = (jacobian.T - jacobian) @ slopes / 2, jacobian.T @ slopes
        alignment = -(slopes @ uphill) * (turn @ uphill) / len(point) + 0.1
        return -np.sign(alignment) * turn * is_free
