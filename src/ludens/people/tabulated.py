"""Answers whose estimates can be written as a paper's table, for the option ``--table``."""

from pathlib import Path

from ludens.results import Result
from ludens.results.base import LATEX
from ludens.runtime.files import read_bytes
from ludens.runtime.outputs import File, Output

ERROR_HEADING = " (standard error)"


def _is_own(path: Path) -> bool:
    header = read_bytes(path).partition(b"\n")[0]
    is_csv = header.startswith(b"Parameter,") and ERROR_HEADING.encode() in header
    return is_csv or header == b"Parameter" or LATEX.owns(path)


TABLE = Output("a table of estimates", _is_own, (".tex", ".csv"))


class Tabulated(Result):
    """Its view has a method `paper_table`, which gives a `views.people.paper_table.PaperTable`."""

    def to_table(self, path: File, *, overwrite: bool = False) -> None:
        """Write the estimates and their standard errors as LaTeX (.tex) or CSV (.csv)."""
        table = self._view.paper_table()
        is_latex = Path(path).suffix.lower() == ".tex"
        TABLE.write(path, table.to_latex() if is_latex else table.to_csv(), overwrite=overwrite)
