"""The base classes of everything that is shown to a user."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ludens.results.blocks import Block, Figure, Section
from ludens.results.values import jsonable
from ludens.runtime.files import read_bytes
from ludens.runtime.names import choose
from ludens.runtime.outputs import File, Output, expanded
from ludens.runtime.version import __version__

PAGE = Output("a page", lambda path: b"<footer>Made with ludens " in read_bytes(path)[-200:])
LATEX = Output("a LaTeX document", lambda path: read_bytes(path).startswith(b"% Made with ludens "))
PICTURE_MARK = "Drawn by ludens"
PICTURE = Output("a picture", lambda path: PICTURE_MARK.encode() in read_bytes(path))


def picture_format(name: object) -> str:
    return choose("figure format", name, ("pdf", "svg", "png"))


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

    def illustrated(self) -> Sequence[Block]:
        """The description with the pictures in their places, as a page shows it.

        They follow the opening answer, ahead of the sections that give its details. Where there is
        no opening, as in a worked solution, they come last.
        """
        blocks = list(self.describe())
        sections = (place for place, block in enumerate(blocks) if isinstance(block, Section))
        opening = next(sections, 0) or len(blocks)
        return [*blocks[:opening], *self.figures(), *blocks[opening:]]

    def plot(self, name: str | None = None) -> Any:
        """The figure of that name, by default the first, as a Matplotlib figure."""
        return _report().plot(self, name)

    def to_html(self, path: File | None = None, *, overwrite: bool = False) -> str:
        """One self-contained page, which is also written to `path` if that is given."""
        text = _report().page(self)
        if path is not None:
            PAGE.write(path, text, overwrite=overwrite)
        return text

    def to_latex(
        self, path: File | None = None, *, overwrite: bool = False, pictures: Sequence[Path] = ()
    ) -> str:
        """A LaTeX document, which is also written to `path` if that is given.

        A figure with too much detail for TikZ is taken from `pictures`, which `save_figures` gives.
        """
        text = _report().latex_document(self, pictures, expanded(path or "").parent)
        if path is not None:
            LATEX.write(path, text, overwrite=overwrite)
        return text

    def save_figures(
        self, folder: File, figure_format: str = "pdf", *, overwrite: bool = False
    ) -> list[Path]:
        """Save each picture in the folder as `pdf`, `svg` or `png`, and give the files' paths."""
        return _report().save_figures(self, folder, figure_format, overwrite=overwrite)

    def __str__(self) -> str:
        return _report().plain_text(self)

    def _repr_html_(self) -> str:
        return _report().fragment(self)

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        # IPython would pass over `_repr_pretty_` for the `__repr__` of any subclass.
        return {"text/plain": str(self)}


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

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        # Unless a dataclass has its own, it gets one that prints every array at the prompt.
        cls.__repr__ = cls.__repr__  # type: ignore[method-assign]

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.heading()}>"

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
