"""Ways to divide an experiment's choices into parts that are independent of one another.

If the file names subjects, sessions, groups or partners, the clusters are the largest sets of
people who may have influenced one another. With ten games or more, the games serve instead if they
give the wider error. With only counts, the clusters are the games if those outnumber the
parameters, and otherwise single choices.

A *cell* is one action of one observation. Cells are in the order of ``np.concatenate(y)``.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.special import stdtr

from ludens.formats.choices import Choice
from ludens.games.numbers import Floats, Integers
from ludens.numerics.statistics import student
from ludens.people.first_play.data import Experiment
from ludens.results.values import counted

GAME, CHOICE = "game", "choice"
# With fewer games than this, people are the better guide to what another experiment would show.
_MANY_GAMES = 10


@dataclass(frozen=True, eq=False)
class Clusters:
    """``counts[cluster, cell]``, and what a cluster is called, such as ``session``.

    Attributes:
        copies: If every choice is a cluster of its own, how many each row stands for.
    """

    name: str
    counts: csr_array
    copies: Floats | None = None

    def __len__(self) -> int:
        return round(self.sizes.sum())

    @property
    def sizes(self) -> Floats:
        return np.ones(self.counts.shape[0]) if self.copies is None else self.copies

    def error(self, values: Floats) -> Floats:
        """The standard error of the total over all choices of ``values[cell, ...]``."""
        choices = self.counts.T @ self.sizes
        totals = self.counts @ (values - choices @ values / choices.sum())
        return np.sqrt(self.sizes @ totals**2 * len(self) / (len(self) - 1))

    @property
    def quantile(self) -> float:
        """How many standard errors a 95% interval reaches, by Student's t."""
        return student(len(self) - 1, 0.95)

    def p_value(self, statistic: float) -> float:
        return float(2 * stdtr(len(self) - 1, -abs(statistic)))


def by_game(groups: Integers, y: Sequence[Floats]) -> Clusters:
    counts = np.concatenate(y)
    cells = np.repeat(groups, list(map(len, y))), np.arange(len(counts))
    return Clusters(GAME, csr_array((counts, cells)))


def by_choice(counts: Floats) -> Clusters:
    cells = np.arange(len(counts))
    return Clusters(CHOICE, csr_array((np.ones(len(cells)), (cells, cells))), counts)


def clusterings(experiment: Experiment, unit: Any = None) -> tuple[list[Clusters], list[str]]:
    """Those of which the widest error is to be given, the people's first, and notes about them."""
    people, notes = _by_people(experiment, unit)
    games = by_game(experiment.groups, experiment.y)
    found = [*people, games] if len(games) >= _MANY_GAMES or not people else people
    if experiment.are_counted and not people and len(games) < _MANY_GAMES:
        found.insert(0, by_choice(np.concatenate(experiment.y)))
    return [own for own in found if len(own) > 1], notes


def _by_people(experiment: Experiment, unit: Any) -> tuple[list[Clusters], list[str]]:
    """The units that `infer` would find, if the file says who chose or in which session."""
    rows = experiment.rows
    if not (unit or rows[0].subject or {"session", "group"} & rows[0].cells.keys()):
        return [], []
    labels = [row.subject or str(place) for place, row in enumerate(rows)]
    names, people = np.unique(labels, return_inverse=True)
    units = _contacts(rows, names.tolist(), people, unit).among(people)
    name, numbers, notes = units.name, units.numbers, []
    if len(units) < 2:
        if not rows[0].subject or len(names) < 2:
            return [], []
        name, numbers = "subject", people
        notes.append(
            f"All {counted(len(names), 'subject')} are in one {units.name}, so the errors treat "
            "them as independent. They are too small if the subjects influenced one another."
        )
    widths = list(map(len, experiment.y))
    firsts = zip(experiment, np.cumsum(widths) - widths, strict=True)
    starts = {(each.game_id, each.role): first for each, first in firsts}
    cells = [starts[row.game_id, row.role] + row.action for row in rows]
    shape = numbers.max() + 1, sum(widths)
    counts = csr_array(([float(row.count) for row in rows], (numbers, cells)), shape)
    return [Clusters(name, counts)], notes


def _contacts(rows: Sequence[Choice], names: list[str], people: Integers, unit: Any) -> Any:
    """Each choice enters as a supergame of one round, of which only the people matter."""
    import polars as pl

    from ludens.formats.lab_logs.decisions import Decisions
    from ludens.formats.lab_logs.tables import tidied
    from ludens.formats.lab_logs.units import Contacts

    columns = {name: [row.cells[name] for row in rows] for name in rows[0].cells if name != "round"}
    columns["subject"] = list(map(str, people))
    frame = pl.DataFrame(tidied(pl.Series(name, cells)) for name, cells in columns.items())
    numbers = {name: number for number, name in enumerate(names)}
    partners = [numbers.get(_partner(row), -1) for row in rows]
    blank = np.zeros(len(rows), np.int8)
    log = Decisions(
        name="The choices",
        actions=(),
        subjects=tuple(names),
        subject=people.astype(np.int32),
        starts=np.arange(len(rows)),
        choice=blank,
        played=blank,
        other=blank,
        partner=np.array(partners, np.int32),
        frame=frame.with_row_index("#row", 1),
    )
    return Contacts(log, unit)


def _partner(row: Choice) -> str:
    """The partner's name, within the same session as the subject's."""
    scope, slash, _ = row.subject.rpartition("/")
    return scope + slash + row.cells.get("partner", "")
