"""A checked log as flat arrays."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ludens.games.labels import number_in
from ludens.games.numbers import Floats
from ludens.runtime.errors import InputError, quoted

COLUMNS = (
    *("subject", "supergame", "round", "choice", "other_choice", "played"),
    *("partner", "group", "session", "treatment", "role"),
    *("last_choice", "last_other", "group_total", "others_total", "group_size"),
)
# The column that says which of several files a row is from.
FILE = "#file"
SESSIONS = "(?:exp(?:eriment(?:al)?)?|lab)?sess(?:ion)?(?:name|label)?"


@dataclass(frozen=True, kw_only=True, eq=False)
class Others:
    """The rest of the group at each decision, as far as the log shows it.

    Attributes:
        number: How many they were.
        counts: ``[decision, action]``, how many played each action.
        total: Failing that, the sum of their choices, if each action is one number.
    """

    number: NDArray[np.int64]
    counts: NDArray[np.int32] | None = None
    total: Floats | None = None

    def where(self, kept: NDArray[np.bool_]) -> "Others":
        return Others(**{key: own[kept] for key, own in vars(self).items() if own is not None})


def amounts_of(actions: Sequence[str]) -> Floats | None:
    """The actions as numbers, if they are. Of two words, such as C and D, the first counts 1."""
    if None not in (numbers := list(map(number_in, actions))):
        return np.array(numbers, float)
    return np.array([1.0, 0.0]) if len(actions) == 2 else None


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Decisions:
    """One entry for each decision, sorted by subject, supergame and round.

    Attributes:
        name: What to call the log in a message.
        subjects: The labels. Where names recur they are qualified, as in ``session/name``.
        subject: Positions in `subjects`. So is `partner`, with -1 for one that is unknown.
        starts: The first decision of each supergame.
        choice: Positions in `actions`. So are `played`, the own move after noise, and `other`,
            which may be -1 in a supergame's last round.
        frame: The other columns in the same order, as enumerations of text under names in lower
            case. ``round`` is a number from 1, and ``#row`` is the row's place in the source.
        notes: What was assumed or left out in reading, for the user to see.
        others: In groups, what the rest did. `other` is then one move that stands for them all.
        rematched: Whether partners or groups change within a supergame.
    """

    name: str
    actions: tuple[str, ...]
    subjects: tuple[str, ...]
    subject: NDArray[np.int32]
    starts: NDArray[np.intp]
    choice: NDArray[np.int8]
    played: NDArray[np.int8]
    other: NDArray[np.int8]
    partner: NDArray[np.int32] | None
    frame: "pl.DataFrame"
    notes: tuple[str, ...] = ()
    others: Others | None = None
    rematched: bool = False

    def __len__(self) -> int:
        return len(self.choice)

    def __repr__(self) -> str:
        return f"<Decisions: {len(self):,} by {len(self.subjects):,} subjects>"

    def where(self, kept: NDArray[np.bool_]) -> "Decisions":
        """These decisions, which make up whole supergames, without their partners."""
        present, subject = np.unique(self.subject[kept], return_inverse=True)
        frame = self.frame.filter(kept)
        return replace(
            self,
            subjects=tuple(self.subjects[own] for own in present.tolist()),
            subject=subject.astype(np.int32),
            starts=np.flatnonzero(frame["round"].to_numpy() == 1),
            partner=None,
            frame=frame,
            others=self.others and self.others.where(kept),
            **{name: getattr(self, name)[kept] for name in ("choice", "played", "other")},
        )

    def by_supergame(self) -> "Decisions":
        """The log in which each supergame of a subject is a subject of its own."""
        pairs = zip(self.subject[self.starts], self.frame["supergame"][self.starts], strict=True)
        note = "Subjects may switch strategies, so each of their supergames counts as a subject."
        return replace(
            self,
            subjects=tuple(f"{self.subjects[who]}/{number}" for who, number in pairs),
            subject=np.arange(len(self.starts), dtype=np.int32).repeat(self.ends - self.starts),
            partner=None,
            notes=(*self.notes, note),
        )

    @property
    def ends(self) -> NDArray[np.intp]:
        """One past the last decision of each supergame."""
        return np.append(self.starts[1:], len(self))


def refuse_rows(
    frame: pl.DataFrame, wrong: pl.Expr | pl.Series, name: str, column: str, why: str
) -> None:
    """Name the first row that is `wrong`, if any. `why` may quote its cells, as ``{round}``."""
    if not (rows := frame.filter(wrong)).is_empty():
        row = rows.row(rows["#row"].arg_min() or 0, named=True)
        cells = {key: "blank" if cell is None else quoted(cell) for key, cell in row.items()}
        who = f", subject {cells['subject']}" * (row["subject"] is not None)
        for key, cell in cells.items():
            why = why.replace(f"{{{key}}}", cell)
        name = row.get(FILE, name)
        raise InputError(f"{name}{who}, row {row['#row']}: {column} is {cells[column]}, {why}.")


def columns_naming(thing: str, columns: list[str]) -> list[str]:
    """The columns that identify a thing, as ``Session Nr`` and ``session.code`` do a session.

    Args:
        thing: A pattern for its name, in small letters with nothing between them.
    """
    mark = "(?:id|code|number|num|nr|no|index|idx|idinsubsession)?"
    name = re.compile(f"(?:player|participant|subsession|unique|id|nr)?{thing}{mark}")
    return [column for column in columns if name.fullmatch(re.sub(r"[\W_]", "", column))]
