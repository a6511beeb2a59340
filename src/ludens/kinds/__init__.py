"""The kinds of game. Each is a module here with a `KIND`, and is found by being here."""

import pkgutil
from collections.abc import Callable, Iterator
from functools import cache
from importlib import import_module
from typing import Any, TypeVar, overload

from ludens.games.environments import Environment
from ludens.kinds.base import Kind, Solver, StandIn
from ludens.runtime.errors import InputError

__all__ = [
    "Kind",
    "Solver",
    "as_form",
    "forms",
    "kind_of",
    "kinds",
    "on_request",
    "stand_in_for",
    "unsuited",
]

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
    wanted = kind_of(form)
    raise unsuited(game, f"This needs {wanted.name if wanted else 'a game to play'}")


def unsuited(game: Any, need: str, advice: str = "") -> InputError:
    """The error for a game that has no form to meet the need, with the reason of its kind."""
    own = kind_of(type(game))
    why = f", which has no table or finite tree: {own.stand_in.why}" if own and own.stand_in else ""
    advice = advice or (own.stand_in.advice if own and own.stand_in else "")
    return InputError(
        f"{need}, and this is {own.name if own else 'no game'}{why}. {advice}".strip()
    )


def stand_in_for(game: Any) -> StandIn | None:
    return own.stand_in if (own := kind_of(type(game))) else None


def on_request(game: Any) -> Any:
    """The game's stand-in if it has one, for a user who asked for a table or a tree."""
    return stand_in.make(game) if (stand_in := stand_in_for(game)) else game
