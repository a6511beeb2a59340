"""The tidy log of repeated play: one row for each player in each round."""

import unicodedata
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from ludens.formats.cells import ABSENT, escaped, identifier
from ludens.formats.frames import SUFFIXES, column_names, frame_bytes
from ludens.runtime.errors import InputError
from ludens.runtime.limits.files import MAX_LOG_ROWS
from ludens.runtime.outputs import File, Output

if TYPE_CHECKING:
    import polars as pl

_COLUMNS = [
    *("subject", "supergame", "round", "choice", "other_choice", "played"),
    *("strategy", "opponent", "payoff"),
]
_OPTIONAL = ("partner", "announced", "role", "cooperative_action")


def _is_simulated(path: Path) -> bool:
    """Simulated play can be made again, as a person's play cannot. Its header gives it away."""
    return [name for name in column_names(path) if name not in _OPTIONAL] == _COLUMNS


LOG = Output("a log", _is_simulated, SUFFIXES)


@dataclass(frozen=True, eq=False)
class Log:
    """Moves as a Polars `frame`.

    Its columns are ``subject``, ``supergame``, ``round`` (from 1), ``choice``, ``other_choice`` (as
    the subject saw it) and ``played`` (the choice after noise). A tournament adds ``strategy``,
    ``opponent`` and ``payoff``.
    """

    frame: "pl.DataFrame"

    def __len__(self) -> int:
        return self.frame.height

    def __repr__(self) -> str:
        return repr(self.frame)

    def write(self, path: File, *, overwrite: bool = False) -> None:
        """Write CSV or Parquet, by the extension. In CSV an apostrophe disarms any formula."""
        LOG.write(path, frame_bytes(self.frame, Path(path).suffix, _cell), overwrite=overwrite)


def _cell(label: str) -> str:
    """Besides `escaped`, a label that reading a lab's log would take as absent, or respell."""
    if (cell := escaped(label, formulas=True)) != label:
        return cell
    respelled = identifier(unicodedata.normalize("NFKC", label)) != label
    return f"'{label}'" if respelled or label in ABSENT else label


def check_log_size(rows: float) -> None:
    """Refuse a log of about this many rows, if that is too many."""
    if rows > MAX_LOG_ROWS:
        raise InputError(
            f"The log would have about {rows:,.0f} rows, over the limit of {MAX_LOG_ROWS:,}. "
            "Use fewer entrants, rounds or samples."
        )
