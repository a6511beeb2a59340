"""The base classes of everything that is shown to a user."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ludens.results.blocks import Block, Figure
from ludens.results.values import jsonable
from ludens.runtime.files import read_bytes
from ludens.runtime.outputs import File, Output
from ludens.runtime.version import __version__

PAGE = Output("a page", lambda path: b"<footer>Made with ludens " in read_bytes(path)[-200:])


class Displayable:
    """Something that has a view in `ludens.views`, and so displays everywhere."""

    @property
    def _view(self) -> Any:
        return _report().view_of(self)

    def heading(self) -> str:
        """The title of the description."""
        return self._view.heading()

    def describe(self) -> Sequence[Block]:
        """The sentences and tables."""
        return self._view.describe()

    def figures(self) -> Sequence[Figure]:
        """The pictures, as data. Only pages and notebooks ask for them."""
        return self._view.figures()

    def plot(self, name: str | None = None) -> Any:
        """The figure of that name, by default the first, as a Matplotlib figure."""
        return _report().plot(self, name)

    def to_html(self, path: File | None = None, *, overwrite: bool = False) -> str:
        """One self-contained page, which is also written to `path` if that is given."""
        text = _report().page(self)
        if path is not None:
            PAGE.write(path, text, overwrite=overwrite)
        return text

    def __str__(self) -> str:
        return _report().plain_text(self)

    def _repr_html_(self) -> str:
        return _report().fragment(self)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))


def _report() -> Any:
    """An answer prints itself, yet stands below what draws it. Import-linter is told of this."""
    from ludens import report

    return report


class Step(Displayable):
    """One step of a worked solution. Each kind is a frozen dataclass, which a view words."""


@dataclass(frozen=True, kw_only=True)
class Result(Displayable):
    """An answer, with what is needed to reproduce it.

    Attributes:
        stopped: Why the work ended early (``"time limit"`` or ``"interrupted"``), or None.
        working: The steps that lead to it, if they were asked for.
    """

    settings: Mapping[str, Any] = field(default_factory=dict)
    seed: int | None = None
    stopped: str | None = None
    version: str = __version__
    working: Sequence[Step] = ()

    def content(self) -> Mapping[str, Any]:
        """The answer's own entries in `to_dict`. Fractions, arrays and tuples may stay as such."""
        return self._view.content()

    def verbatim(self) -> str | None:
        """If the answer is a file's text, that text, which the command prints as it is."""
        return None

    def to_dict(self) -> dict[str, Any]:
        """What ``--json`` prints. Exact numbers are strings such as ``"2/3"``."""
        return jsonable(
            {
                **self.content(),
                "stopped": self.stopped,
                "settings": self.settings,
                "seed": self.seed,
                "version": self.version,
            }
        )


class Detailed(Result):
    """An answer with shared fields, and `details` of its method that read like further fields."""

    details: Any

    def __getattr__(self, name: str) -> Any:
        details = None if name.startswith("_") else self.__dict__.get("details")
        if details is not None and hasattr(details, name):
            return getattr(details, name)
        raise AttributeError(f"This {type(self).__name__} has no attribute {name!r}.")

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *(n for n in dir(self.details) if n[0] != "_")})
