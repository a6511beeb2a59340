"""Which subjects may have influenced one another, and so count as one observation.

A unit is a connected component of the subjects, who are linked by a session, a group, a partner,
or by being one person in several treatments. Linking too many costs power, and linking too few
makes tests reject too often. So a label that recurs in two treatments is taken to mean the same.

If no column says who met whom, and nearly every supergame has just two subjects, those two are
taken to be partners.
"""

from collections import defaultdict
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.formats.lab_logs.arguments import names_in
from ludens.formats.lab_logs.decisions import Decisions, columns_naming
from ludens.results.values import counted
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.names import choose, column_name

# Pairs of subjects, as ``[2, link]``.
Links = NDArray[np.intp]
_GROUPS = "(?:m|match(?:ing|ed)?)?(?:group|grp|pair|dyad)"
# Some subjects look like partners by chance, but not nearly all of them.
_LEAST_PAIRED = 0.95
_NOUNS = {
    "subject": ("subject", "subjects"),
    "session": ("session", "sessions"),
    "partner": ("pair of partners", "pairs of partners"),
    "group": ("group of people who interacted", "groups of people who interacted"),
}


def units_text(count: int, unit: str) -> str:
    """Such as ``27 sessions``."""
    return counted(count, *_NOUNS.get(unit, (f"value of {unit}", f"values of {unit}")))


def unit_noun(unit: str) -> str:
    return units_text(1, unit).removeprefix("1 ")


@dataclass(frozen=True, eq=False)
class Units:
    """The unit of each of some subjects, numbered from 0, and what such a unit is called."""

    name: str
    numbers: NDArray[np.intp]

    def __len__(self) -> int:
        return int(self.numbers.max()) + 1


class Contacts:
    """What a log shows of who interacted.

    Args:
        unit: Columns that name the units, in place of what the log shows. ``group`` and
            ``partner`` link those who met in that way, and leave the rest of a session apart.
    """

    def __init__(self, log: Decisions, unit: Any = None) -> None:
        # People meet at the start of each supergame, or else in every round.
        self._met = np.arange(len(log)) if log.rematched else log.starts
        self._log, self._rows = log, log.frame[self._met]
        self._owners = log.subject[self._met].astype(np.intp)
        self._places = np.arange(len(log.subjects))
        known = [column for column in log.frame.columns if column not in ("#row", "round")]
        known += ["group", "partner"] * bool(unit and self.partners.size)
        self._named = [choose("column", column_name(name), known) for name in names_in(unit)]
        for column in {*self._named} & {*log.frame.columns} - {"group", "partner"}:
            if (blank := log.frame[column].is_null()).any():
                row = log.frame["#row"].filter(blank).min()
                raise InputError(f"{log.name}, row {row!s}: the unit {quoted(column)} is blank.")

    def for_subjects(self, labels: Sequence[str]) -> "Contacts":
        """The same contacts, for a part of the log whose subjects are these of the whole."""
        part, places = copy(self), {own: place for place, own in enumerate(self._log.subjects)}
        part._places = np.array([places[label] for label in labels])
        return part

    def among(self, subjects: Any) -> Units:
        """The largest units of which these subjects fill at least two, or else the smallest."""
        found = [
            Units(name, np.unique(components[self._places[subjects]], return_inverse=True)[1])
            for name, components in self._levels
        ]
        return next((units for units in found if len(units) > 1), found[-1])

    @property
    def notes(self) -> list[str]:
        """A caution if the log shows no contact at all."""
        shown = self._named or self._meetings.size or "session" in self._rows.columns
        if shown or len(self._log.subjects) == 1:
            return []
        return [
            "The log does not show who met whom, so subjects count as independent. If they played "
            "one another, name the column of their sessions or pairs with --unit."
        ]

    @cached_property
    def partners(self) -> Links:
        """Subjects who played each other."""
        log = self._log
        if log.partner is not None:
            links = np.array([self._owners, log.partner[self._met]], np.intp)
            return links[:, links[1] >= 0]
        if log.others:
            return np.empty((2, 0), np.intp)
        # The logs of tournaments give each match a number of its own.
        matches = self._keys(["treatment", "session", "supergame"])
        sizes = np.unique(matches, return_counts=True)[1]
        if sizes.max() == 2 < len(log.subjects) and (sizes == 2).mean() >= _LEAST_PAIRED:
            return self._sharing(matches)
        return self._mirrored(matches) if sizes.max() > 1 else np.empty((2, 0), np.intp)

    @cached_property
    def _meetings(self) -> Links:
        if "partner" in self._named and self.partners.size:
            return self.partners
        # Groups that the reader took for pairs are partners, whatever they are numbered within.
        pairs = self._log.partner is not None and self._log.partner.min() >= 0
        pairs &= "partner" not in self._rows.columns
        place = ["treatment", "session", "supergame", "round"]
        columns = columns_naming(_GROUPS, self._rows.columns)
        columns = [c for c in columns if not (pairs and self._rows[c].equals(self._rows["group"]))]
        return np.hstack([self.partners, *(self._alike([*place, own], own) for own in columns)])

    @cached_property
    def _levels(self) -> list[tuple[str, NDArray[np.intp]]]:
        """Ways to divide the subjects, from the largest units down."""
        labels = [column for column in self._named if column not in ("group", "partner")]
        if labels == self._named != []:
            # Labels that vary within a session are numbered afresh in the next.
            sessions, keys = self._keys(["session"]), self._keys(["session", *labels])
            nested = len(np.unique(keys)) > len(np.unique(sessions))
            links = self._sharing(keys if nested else self._keys(labels))
            return [(",".join(labels), self._components(links))]
        person = self._alike(["session", *labels, "subject"], "subject")
        linked, people = self._components(person, self._meetings), self._components(person)
        most = np.bincount(linked[np.unique(people, return_index=True)[1]]).max()
        levels = [({1: "subject", 2: "partner"}.get(most, "group"), linked)]
        if not self._named and "session" in self._rows.columns:
            together = self._alike(["session"], "session")
            wide = "session", self._components(person, self._meetings, together)
            # Where partners are unknown, a session cannot be divided.
            return [wide, *levels] if self._meetings.size else [wide]
        return levels

    def _keys(self, columns: Sequence[str]) -> NDArray[np.int64]:
        """For each meeting, a number for its values in those of the columns that the log has."""
        from ludens.formats.lab_logs.supergames import numbered

        return numbered(self._rows, [c for c in columns if c in self._rows.columns]).to_numpy()

    def _alike(self, columns: Sequence[str], needed: str) -> Links:
        """Subjects who agree in these columns, of which one must not be blank."""
        if needed not in self._rows.columns or not self._rows[needed].count():
            return np.empty((2, 0), np.intp)
        return self._sharing(self._keys(columns), self._rows[needed].is_not_null().to_numpy())

    def _sharing(self, keys: Any, kept: Any = ...) -> Links:
        owners = self._owners[kept]
        _, firsts, places = np.unique(keys[kept], return_index=True, return_inverse=True)
        links = np.array([owners, owners[firsts][places]])
        return links[:, links[0] != links[1]]

    def _mirrored(self, matches: NDArray[np.int64]) -> Links:
        """Fixed partners that only their moves betray: each one's record is the other's reversed.

        Where several pairs played alike it does not matter who is joined to whom.
        """
        log, people = self._log, np.arange(len(self._log.subjects) + 1)
        seen = (log.played >= 0) & (log.other >= 0)
        own, other = log.played * seen, log.other * seen
        rows, games = (ids.searchsorted(people).tolist() for ids in (log.subject, self._owners))
        waiting, links = defaultdict[Any, list[int]](list), []
        for who in people[:-1].tolist():
            where, span = matches[slice(*games[who : who + 2])], slice(*rows[who : who + 2])
            record = where.tobytes(), own[span].tobytes(), other[span].tobytes()
            if mates := waiting[record[0], record[2], record[1]]:
                links.append((who, mates.pop()))
            else:
                waiting[record].append(who)
        found = links if 2 * len(links) >= _LEAST_PAIRED * len(log.subjects) else []
        return np.array(found, np.intp).reshape(-1, 2).T

    def _components(self, *links: Links) -> NDArray[np.intp]:
        size, ends = len(self._log.subjects), np.hstack(links)
        if not ends.size:
            return np.arange(size)
        from scipy.sparse import coo_array, csgraph

        graph = coo_array((np.ones(ends.shape[1], bool), tuple(ends)), (size, size))
        return csgraph.connected_components(graph, directed=False)[1].astype(np.intp)
