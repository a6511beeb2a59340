"""The base classes of everything that is shown to a user."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

from ludens.results.blocks import Block, Figure
from ludens.results.values import jsonable
from ludens.runtime.files import read_bytes
from ludens.runtime.outputs import File, Output
from ludens.runtime.version import __version__

PAGE = Output("a page", lambda path: b"<footer>Made with ludens " in read_bytes(path)[-200:])


class Displayable:
    """Something that describes itself as blocks and figures, and so displays everywhere."""

    load_renderer: ClassVar[Callable[[], Any]]

    def heading(self) -> str:
        """The title of the description."""
        raise NotImplementedError

    def describe(self) -> Sequence[Block]:
        """The sentences and tables."""
        raise NotImplementedError

    def figures(self) -> Sequence[Figure]:
        """The pictures, as data. Only pages and notebooks ask for them."""
        return ()

    def plot(self, name: str | None = None) -> Any:
        """The figure of that name, by default the first, as a Matplotlib figure."""
        return Displayable.load_renderer().plot(self, name)

    def to_html(self, path: File | None = None, *, overwrite: bool = False) -> str:
        """One self-contained page, which is also written to `path` if that is given."""
        text = Displayable.load_renderer().page(self)
        if path is not None:
            PAGE.write(path, text, overwrite=overwrite)
        return text

    def __str__(self) -> str:
        return Displayable.load_renderer().plain_text(self)

    def _repr_html_(self) -> str:
        return Displayable.load_renderer().fragment(self)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))


@dataclass(frozen=True, kw_only=True)
class Result(Displayable):
    """An answer, with what is needed to reproduce it.

    Attributes:
        stopped: Why the work ended early (``"time limit"`` or ``"interrupted"``), or None.
    """

    settings: Mapping[str, Any] = field(default_factory=dict)
    seed: int | None = None
    stopped: str | None = None
    version: str = __version__

    def content(self) -> Mapping[str, Any]:
        """The answer's own entries in `to_dict`. Fractions, arrays and tuples may stay as such."""
        raise NotImplementedError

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
