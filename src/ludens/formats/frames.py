"""A Polars frame as CSV or Parquet."""

from collections.abc import Callable
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING

from ludens.formats.cells import escaped
from ludens.runtime.files import read_bytes
from ludens.runtime.forks import check_polars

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
