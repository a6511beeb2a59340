"""What a kind of game registers."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import Any

from ludens.games.profiles import Assessment
from ludens.results import Solution

Options = Mapping[str, Any]


@dataclass(frozen=True)
class Solver:
    """A function from a game to its `Solution`, whose module loads only when it is called.

    Attributes:
        function: As ``module:name``, within `ludens.equilibria`.
        takes: The options of `solve` that it accepts, with ``policy`` if its answer is one.
        fixed: Arguments that it always gets.
    """

    function: str
    takes: tuple[str, ...] = ()
    fixed: Options = field(default_factory=dict)

    def __call__(self, game: Any, options: Options) -> Solution[Any]:
        module, name = self.function.split(":")
        return getattr(_module(module), name)(game, **self.fixed, **options)


@cache
def _module(name: str) -> ModuleType:
    return import_module(f"ludens.equilibria.{name}")


@dataclass(frozen=True)
class StandIn:
    """Another game, which takes the place of a game only where the user asks for a table or tree.

    Attributes:
        name: As in "this is the table of its pure stationary strategies".
        why: The reason that it is not the same game, as a clause.
        advice: How to ask for it, where it is refused.
    """

    make: Callable[[Any], Any]
    name: str
    why: str
    advice: str = ""


@dataclass(frozen=True)
class Kind:
    """A kind of game.

    Attributes:
        name: As in "this is a table".
        game: The class of its games, which have `players`, `title` and `bounds`.
        conversions: For each other form of the game, the function that makes it; the best come
            first. One that has no meaning for a game, or would be too large, raises `InputError`
            with the reason, before it allocates. Forms that these forms convert to come for free.
        solvers: By concept. Any other concept is solved in the first form that has it.
        assess: For a kind that may have neither table nor tree, what `verify` calls: from a game
            and the strategies as the user gave them, to their payoffs and gains.
        writers: By the name of a format. Any other format gets the first form that it holds.
        readers: By the ``"format"`` entry of a JSON file, the function that reads its object.
    """

    name: str
    game: type
    conversions: Mapping[type, Callable[[Any], Any]] = field(default_factory=dict)
    stand_in: StandIn | None = None
    solvers: Mapping[str, Solver] = field(default_factory=dict)
    assess: Callable[[Any, Any], Assessment] | None = None
    writers: Mapping[str, Callable[[Any], str | bytes]] = field(default_factory=dict)
    readers: Mapping[str, Callable[[dict[str, Any]], Any]] = field(default_factory=dict)

    def solver(self, game: Callable[[], Any], concept: str, options: Options) -> Solver | None:
        """Overridden where the choice depends on the options, or on what `game` makes."""
        return self.solvers.get(concept)
