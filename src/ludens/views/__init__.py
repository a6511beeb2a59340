"""The sentences, tables, charts and JSON of every game and answer, apart from their mathematics.

This package mirrors the others. The view of a class in ``ludens.a.b.c`` is in the first module that
exists of ``views.a.b.c``, ``views.a.b`` and ``views.a``, which is imported when it is first needed.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, Generic, TypeVar, get_args, get_origin

from ludens.results import Block, Detailed, Figure, Result, Solution, Text
from ludens.results.base import Displayable

Shown = TypeVar("Shown")

_VIEWS: dict[type, type["View[Any]"]] = {}


class View(Generic[Shown]):
    """Subclass ``View[X]`` to describe an X, or ``SolutionView[X]`` for a solution's details."""

    def __init__(self, shown: Shown) -> None:
        self.shown = shown

    def __init_subclass__(cls) -> None:
        for base in vars(cls).get("__orig_bases__", ()):
            for subject in get_args(base)[:1]:
                if isinstance(subject := get_origin(subject) or subject, type):
                    _VIEWS.setdefault(subject, cls)

    def heading(self) -> str:
        raise NotImplementedError

    def describe(self) -> Sequence[Block]:
        """The sentences and tables."""
        raise NotImplementedError

    def summary(self) -> str:
        """The answer in a sentence or two."""
        leads = (block for block in self.describe() if isinstance(block, Text))
        return next((block.text for block in leads if block.role == "lead"), "")

    def figures(self) -> Sequence[Figure]:
        """The pictures, as data. Only pages and notebooks ask for them."""
        return ()

    def content(self) -> Mapping[str, Any]:
        """An answer's own entries in its JSON. Fractions, arrays and tuples may stay as such."""
        raise NotImplementedError


def no_answer(result: Result) -> list[Block]:
    """All that there is to say of work that was stopped before it had anything."""
    return [Text(f"The work ended before there was an answer: {result.stopped}.", "warning")]


class SolutionView(View[Solution[Shown]]):
    """As it stands, this describes a solution that was stopped before it had any details."""

    @property
    def details(self) -> Shown:
        return self.shown.details

    def heading(self) -> str:
        return self.shown.game.heading()

    def describe(self) -> Sequence[Block]:
        return no_answer(self.shown)

    def content(self) -> Mapping[str, Any]:
        return {"complete": self.shown.complete, "equilibria": self.shown.equilibria}


_VIEWS[Solution] = SolutionView


def view_of(shown: Any) -> View[Any]:
    """An answer's details choose its view, if they have one."""
    for subject in shown.details if isinstance(shown, Detailed) else None, shown:
        kind: type = type(subject)
        if view := _view_class(kind):
            found, fields = view(shown), getattr(shown, "__dict__", {})
            if grid := fields.get("on_grid"):
                found = import_module(f"{__name__}.grids").OnGridView(found, grid)
            if (calls := fields.get("calls")) and isinstance(calls, Displayable):
                found = import_module(f"{__name__}.calls").WithCallsView(found, calls)
            if steps := fields.get("working"):
                found = import_module(f"{__name__}.working").WorkedView(found, steps)
            return found
    raise NotImplementedError(f"{type(shown).__name__} has no view")


@cache
def _view_class(subject: Any) -> type[View[Any]] | None:
    for each in subject.__mro__:
        package, *parts = each.__module__.split(".")
        while package == "ludens" and parts and each not in _VIEWS:
            if Path(__file__).parent.joinpath(*parts).with_suffix(".py").is_file():
                import_module(".".join([__name__, *parts]))
            parts.pop()
        if each in _VIEWS:
            return _VIEWS[each]
    return None
