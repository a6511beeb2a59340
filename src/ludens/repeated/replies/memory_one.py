"""The best memory-one strategy against a field: every corner of the cube, then climbs inside it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from ludens.games.numbers import Floats
from ludens.repeated.machine_views import MAX_LISTED_STATES, state_diagram
from ludens.repeated.replies.answers import Reply
from ludens.repeated.replies.field import ENTRIES, Field, Score, table_machine
from ludens.repeated.replies.field_chains import Landscape
from ludens.results import Block, Figure, Table, Text
from ludens.results.values import counted, number_text
from ludens.runtime.blas import on_one_thread
from ludens.runtime.budget import Stopped, current_budget
from ludens.strategies import Machine
from ludens.strategies.unfolding import minimal

_INNER_STARTS = 64
_DECIMALS = 6
# Of the payoffs' unit. A randomised table must gain more than this to displace a plainer one.
_TIE = 1e-11
_SAME_SUMMIT = 1e-7
_SUMMITS_SHOWN = 3
# Tables tie when they differ only after outcomes that never happen. These are then preferred.
_NAMED: dict[tuple[float, ...], str] = {
    (1, 1, 1, 1, 1): "always-cooperate",
    (0, 0, 0, 0, 0): "always-defect",
    (1, 0, 1, 0, 1): "tit-for-tat",
    (1, 0, 0, 0, 1): "grim",
    (1, 0, 0, 1, 1): "win-stay-lose-shift",
    (1, 0, 1, 0, 0): "suspicious-tit-for-tat",
}


@dataclass(frozen=True)
class Candidate:
    """A table of chances of C, in the order of `ENTRIES`, and what it earns.

    Attributes:
        merit: Its mean on `Conditions.scales`.
    """

    table: tuple[float, ...]
    machine: Machine
    score: Score
    merit: float

    def content(self) -> Mapping[str, Any]:
        table = dict(zip(ENTRIES, self.table, strict=True))
        return {"name": self.machine.name, "table": table, "payoff": self.score.payoff}

    def text(self) -> str:
        name = self.machine.name
        return f"{_NAMED[self.table]} ({name})" if self.table in _NAMED else name


@dataclass(frozen=True, kw_only=True)
class MemoryOneReply(Reply):
    """The best memory-one strategy that was found.

    Attributes:
        best: The best table found.
        deterministic: The best deterministic table, or None if not all of them were tried.
        summits: The tables at which climbs ended, one for each score, best first.
        climbs: The number of climbs that were finished.
    """

    best: Candidate
    deterministic: Candidate | None
    summits: tuple[Candidate, ...]
    climbs: int

    def content(self) -> Mapping[str, Any]:
        return {
            **super().content(),
            **self.best.content(),
            "deterministic": self.deterministic and self.deterministic.content(),
            "summits": [summit.content() for summit in self.summits],
            "climbs": self.climbs,
        }

    def _explanation(self, score: Score) -> list[Block]:
        shown = [("Best found", self.best)]
        claim = "Not even all the deterministic tables were tried."
        if self.deterministic:
            shown.append(("Best deterministic", self.deterministic))
            claim = (
                f"Every deterministic table was tried. Among randomised tables, "
                f"{counted(self.climbs, 'gradient climb')} found nothing better: that is "
                "evidence, not proof."
            )
        lower = [summit for summit in self.summits if summit.merit < self.best.merit - _SAME_SUMMIT]
        shown += [("A climb stalled at", summit) for summit in lower[:_SUMMITS_SHOWN]]
        rows = [
            [title, *(f"{chance:g}" for chance in one.table), number_text(one.score.payoff)]
            for title, one in shown
        ]
        columns = ["Table", "CC", "CD", "DC", "DD", "First", "Mean per round"]
        note = f"The chance of {self.seat.actions[0]} after the own move and the other's."
        return [
            Text(f"The best memory-one strategy found is {self.summary}.", "lead"),
            Text(f"It earns {number_text(score.payoff)} a round {self._terms()}. {claim}"),
            Table("", columns, rows, note=note),
            self._opponents(score),
        ]

    def _opponents(self, score: Score) -> Table:
        numbers = zip(
            self.field.weights.tolist(), score.payoffs, score.opponent_payoffs, strict=True
        )
        rows = [
            [machine.name, *map(number_text, row)]
            for machine, row in zip(self.field.machines[:MAX_LISTED_STATES], numbers, strict=False)
        ]
        rest = len(self.field.machines) - len(rows)
        columns = ["Opponent", "Weight", "Reply gets", "Opponent gets"]
        return Table("", columns, rows, note=f"And {rest:,} more." if rest else "")

    def figures(self) -> Sequence[Figure]:
        return [state_diagram(minimal(self.best.machine), self.seat, "The reply", name="reply")]


@on_one_thread()
def memory_one_reply(field: Field) -> MemoryOneReply:
    """Raises `Stopped` only if no table at all was scored."""
    from scipy.optimize import minimize

    landscape, first = Landscape(field), field.first_entry

    def candidate(point: Floats) -> Candidate:
        # Rounded so that the table's name is the table, and earns the score that is reported.
        table = tuple((point[[0, 1, 2, 3, first]].round(_DECIMALS) + 0.0).tolist())
        machine = table_machine(table)
        shares = field.shares(machine)
        return Candidate(table, machine, field.score(machine.name, shares), field.merit(shares))

    def descent(point: Floats) -> tuple[float, Floats]:
        mean, gradient = landscape(point)
        return -mean, -gradient

    corners = [*_NAMED, *product((1, 0), repeat=len(ENTRIES))]
    corners = [corner for corner in dict.fromkeys(corners) if corner[-1] == corner[first]]
    tried: list[Candidate] = []
    summits: dict[int, Candidate] = {}
    climbs, stopped, budget = 0, None, current_budget()
    try:
        for corner in corners:
            budget.check()
            tried.append(candidate(np.array(corner, float)))
        for start in (*np.array(corners, float), *_inner_points()):
            budget.report(f"Climb {climbs + 1} of {len(corners) + _INNER_STARTS}")
            options = {"ftol": 1e-14, "gtol": 1e-10, "maxfun": 400}
            bounds = [(0, 1)] * len(ENTRIES)
            # L-BFGS-B does as well, but sets the BLAS threads spinning, at several times the cost.
            end = minimize(descent, start, method="TNC", jac=True, bounds=bounds, options=options)
            if (height := round(end.fun / _TIE / 100)) not in summits:
                summits[height] = candidate(end.x)
            climbs += 1
    except Stopped as stop:
        if not tried:
            raise
        stopped = str(stop)
    best = _first_best([*tried, *summits.values()])
    return MemoryOneReply(
        field=field,
        strategy=best.machine,
        summary=best.text(),
        score=best.score,
        best=best,
        deterministic=_first_best(tried) if len(tried) == len(corners) else None,
        summits=tuple(_distinct(sorted(summits.values(), key=lambda summit: -summit.merit))),
        climbs=climbs,
        stopped=stopped,
    )


def _inner_points() -> Floats:
    """The centre, then points spread by irrational steps and drawn towards the faces.

    Scores change fastest near a face, where a rare move decides how a long match ends.
    """
    spread = (0.5 + np.arange(_INNER_STARTS)[:, None] * np.sqrt([2, 3, 5, 7, 11])) % 1
    return np.sin(spread * np.pi / 2) ** 2


def _first_best(candidates: Sequence[Candidate]) -> Candidate:
    top = max(one.merit for one in candidates)
    return next(one for one in candidates if one.merit >= top - _TIE)


def _distinct(descending: Sequence[Candidate]) -> Iterator[Candidate]:
    last = np.inf
    for one in descending:
        if one.merit < last - _SAME_SUMMIT:
            last = one.merit
            yield one
