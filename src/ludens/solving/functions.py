"""A user's own functions, where a game is too large to write down."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from ludens.runtime.errors import InputError, quoted
from ludens.runtime.files import names_a_file
from ludens.runtime.options import one_or_several

if TYPE_CHECKING:
    from ludens.equilibria.double_oracle.oracles import GameOfFunctions


def function_in(source: Any) -> Callable[..., Any] | None:
    """The function that the source is, or names as ``module:name``. None if it is neither."""
    if not isinstance(source, str) or ":" not in source or names_a_file(source):
        return source if callable(source) else None
    from ludens.library.modules import REFERENCE, imported

    if not (reference := REFERENCE.fullmatch(source)):
        return None
    if not callable(found := imported(reference)[0]):
        raise InputError(f"{quoted(source)} is not a function.")
    return found


def game_of_functions(
    game: Any, replies: Any, start: Any, concept: str, method: str
) -> "GameOfFunctions":
    from ludens.equilibria.double_oracle.oracles import GameOfFunctions

    if concept != "nash" or method not in ("auto", "double-oracle"):
        raise InputError("The options --replies and --start are for the method 'double-oracle'.")
    if not (payoffs := function_in(game)):
        raise InputError(
            "With replies or a start of your own, the game is a function from two strategies to "
            "their payoff. A table or a tree needs neither option."
        )
    given = one_or_several(replies)
    answering = list(filter(None, map(function_in, given)))
    if len(answering) != len(given) or len(given) not in (1, 2):
        raise InputError(
            "Give replies: a function for each player, or one for both, from a list of (strategy, "
            "probability) pairs to a best reply."
        )
    firsts = start.split(",") if isinstance(start, str) else one_or_several(start)
    if len(firsts) != 2:
        raise InputError("Give start: a pair of strategies, one for each player to begin with.")
    return GameOfFunctions(payoffs, (answering * 2)[:2], firsts)
