"""The tidy log of repeated play: one row for each player in each round."""

import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING

from ludens.formats.cells import ABSENT, escaped, identifier
from ludens.runtime.errors import InputError
from ludens.runtime.files import read_bytes
from ludens.runtime.forks import check_polars
from ludens.runtime.limits.files import MAX_LOG_ROWS
from ludens.runtime.outputs import File, Output

if TYPE_CHECKING:
    import polars as pl

SUFFIXES = (".csv", ".parquet")
_disarmed = partial(escaped, formulas=True)


def frame_bytes(
    frame: "pl.DataFrame", suffix: str, cell: Callable[[str], str] = _disarmed
) -> bytes:
    """The extension picks the format. In CSV `cell` keeps each text from being read as more."""
    import polars as pl

    check_polars()
    content = BytesIO()
    if suffix.lower() == ".parquet":
        frame.write_parquet(content)
    else:
        harmless = []
        for column in frame.select(
            pl.selectors.string(include_categorical=True) | pl.selectors.by_dtype(pl.Enum)
        ):
            labels = {text: cell(text) for text in column.unique() if text}
            if any(text != label for text, label in labels.items()):
                harmless.append(column.cast(pl.String).replace(labels))
        frame.with_columns(harmless).write_csv(content)
    return content.getvalue()


def column_names(path: Path) -> list[str]:
    """The header of a file, if it is written as this module writes one."""
    if path.suffix.lower() == ".parquet":
        import polars as pl

        check_polars()
        return list(pl.read_parquet_schema(BytesIO(read_bytes(path))))
    with path.open(encoding="utf-8") as file:
        return file.readline(10_000).removesuffix("\n").split(",")


_COLUMNS = [
    *("subject", "supergame", "round", "choice", "other_choice", "played"),
    *("strategy", "opponent", "payoff"),
]
_OPTIONAL = ("partner", "announced", "role", "cooperative_action", "observation")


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
        LOG.write(
            path, frame_bytes(self.frame, Path(path).suffix, harmless_cell), overwrite=overwrite
        )


def harmless_cell(label: str) -> str:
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
