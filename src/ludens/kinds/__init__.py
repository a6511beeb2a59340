"""The kinds of game. Each is a module here with a `KIND`, and is found by being here."""

import pkgutil
from collections.abc import Callable, Iterator
from functools import cache
from importlib import import_module
from typing import Any, TypeVar, overload

from ludens.games.environments import Environment
from ludens.kinds.base import Kind, Solver
from ludens.runtime.errors import InputError

__all__ = ["Kind", "Solver", "as_form", "forms", "kind_of", "kinds"]

Form = TypeVar("Form")

# Most games are of these kinds, and then need no other to be imported.
_USUAL = ("normal_form", "tree", "typed")


def kinds() -> Iterator[Kind]:
    yield from map(_kind, _USUAL)
    names = (module.name for module in pkgutil.iter_modules(__path__))
    yield from (_kind(name) for name in names if name not in (*_USUAL, "base"))


@cache
def _kind(name: str) -> Kind:
    return import_module(f"{__name__}.{name}").KIND


def kind_of(form: type) -> Kind | None:
    """The kind whose games are of this class."""
    if form is Environment:
        return None
    return next((kind for kind in kinds() if issubclass(form, kind.game)), None)


def forms(game: Any) -> Iterator[tuple[type, Callable[[], Any]]]:
    """Each form that the game may take, nearest first, with the function that makes it."""
    queue: list[tuple[type, Callable[[], Any]]] = [(type(game), lambda: game)]
    seen = {type(game)}
    for form, make in queue:
        yield form, make
        kind = kind_of(form)
        for target, convert in kind.conversions.items() if kind else ():
            if target not in seen:
                seen.add(target)
                queue.append((target, cache(lambda step=convert, first=make: step(first()))))


@overload
def as_form(game: Any, form: type[Form], /) -> Form: ...
@overload
def as_form(game: Any, form: type, /, *others: type) -> Any: ...
def as_form(game: Any, form: type, /, *others: type) -> Any:
    """The game in the nearest of these forms that it can take.

    Raises:
        InputError: With the reason that the nearest gave, if it can take none.
    """
    refusals = []
    for found, make in forms(game):
        if issubclass(found, (form, *others)):
            try:
                return make()
            except InputError as refusal:
                refusals.append(refusal)
    if refusals:
        raise refusals[0]
    own, wanted = kind_of(type(game)), kind_of(form)
    raise InputError(
        f"This is {own.name if own else 'no game'}, which cannot be taken as "
        f"{wanted.name if wanted else 'a game to play'}."
    )
