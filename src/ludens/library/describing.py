"""A game from text in the game language, or from a Python function by way of that text."""

import inspect
import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from typing import Any

from ludens.formats.language import Letters, read_game_text
from ludens.formats.language.settings import quoted_label
from ludens.games.formulas import Formula
from ludens.games.formulas.labels import in_quotes
from ludens.games.formulas.tracing import constant, traced
from ludens.games.validation import distinct_labels, is_list, located
from ludens.results.values import counted, listed
from ludens.runtime.errors import InputError, quoted, unknown_name
from ludens.runtime.limits.language import MAX_SET

Names = str | Sequence[str]
_DRAW = re.compile(r'(?i:uniform)\b|\{(?:"[^"]*"|[^":])*+:')


def game(
    source: str | Callable[..., Any],
    /,
    *,
    players: Sequence[str] | Mapping[str, Names] | None = None,
    knows: Mapping[str, Names] | None = None,
    title: str = "",
    **values: Any,
) -> Any:
    """Make a game from text in the game language, or from a function that returns the payoffs.

    The function is called with symbols, and each of its branches is followed, so it must always
    give the same answer. Groups of players, and moves that are made only sometimes, need text.

    Args:
        source: The text, or a function whose arguments are the moves, in time order, and any
            parameters. It may use arithmetic, comparisons, `if`, `min`, `max`, `abs` and NumPy's
            `log`, `exp` and `sqrt`, but not those of `math`. A move from a list or a range may
            also be an index or a key.
        players: For a function, who makes each move; or each player with its moves, as in
            ``{"Ann": ["x", "z"], "Bob": "y"}``. By default each move has a player of its own.
        knows: For a function, the moves that are seen before a move, as in ``{"y": ["t", "x"]}``.
        title: For a function, the game's title.
        values: A number sets a parameter, as does an argument's default. For a function's move,
            give its set: ``(0, 10)``, ``(0, "a")`` or ``(0, None)`` for real numbers, a list or a
            `range`, or text such as ``"0 to a by 1/2"``. For a move by chance, give
            ``{"High": 0.9, "Low": 0.1}`` or ``"uniform(0, 1)"``.

    Returns:
        The game, of whichever kind its moves make it.

    Example:
        >>> game(lambda x, y: (x * (12 - x - y), y * (12 - x - y)), x=range(7), y=[3, 4])
        <NormalForm 7x2>
    """
    if isinstance(source, str):
        if players or knows or title:
            raise InputError(
                "players=, knows= and title= are for a function. For a game in text, put them in "
                "the text."
            )
        given = {own: _amount(own, value) for own, value in values.items()}
        return read_game_text(inspect.cleandoc(source), "The game", Letters(given))
    if not callable(source):
        raise InputError("Give text in the game language, or a function of the moves.")
    lines = [f"title: {quoted_label(title)}"] * bool(title)
    lines += _lines(source, _arguments(source, values), players, knows or {})
    return read_game_text("\n".join(lines), "The function's game", Letters())


def _arguments(function: Callable[..., Any], values: Mapping[str, Any]) -> dict[str, Any]:
    """Each argument's set or number, in order."""
    try:
        declared = inspect.signature(function).parameters
    except ValueError:
        raise InputError("The function's arguments need names. Wrap it in a def.") from None
    if any(
        own.kind not in (own.POSITIONAL_OR_KEYWORD, own.KEYWORD_ONLY) for own in declared.values()
    ):
        raise InputError("Give the function a named argument for each move, without * or /.")
    for text in values.keys() - declared.keys():
        raise unknown_name("argument", text, declared)
    arguments = {text: values.get(text, own.default) for text, own in declared.items()}
    for text, value in arguments.items():
        if value is inspect.Parameter.empty:
            raise InputError(f"Give {text} a set, as in {text}=(0, 10), or a number.")
    return arguments


def _lines(
    function: Callable[..., Any],
    arguments: Mapping[str, Any],
    players: Any,
    knows: Mapping[str, Names],
) -> Iterator[str]:
    sets = {
        move: _set(move, own, arguments)
        for move, own in arguments.items()
        if isinstance(own, str | range | Mapping | Set) or is_list(own)
    }
    draws = [move for move, (text, _) in sets.items() if _DRAW.match(text)]
    choices = [move for move in sets if move not in draws]
    if not choices:
        raise InputError("No argument is a choice. Give one a set, as in x=(0, 10).")
    names, owners = _owners(players, choices)
    for move in knows:
        _among(move, choices)
    finite = {move: own for move, (_, own) in sets.items() if own}
    payoffs = traced(function, list(arguments), finite)
    if len(payoffs) != len(names):
        raise InputError(
            f"The function returns {counted(len(payoffs), 'payoff')} for {listed(names)}. "
            'Say who makes which moves, as in players={"Ann": ["x", "z"], "Bob": "y"}.'
        )
    yield f"players: {', '.join(map(quoted_label, names))}"
    for text, value in arguments.items():
        if text not in sets:
            yield f"{text} = {_amount(text, value)}"
    for move, (among, _) in sets.items():
        earlier = list(sets)[: list(sets).index(move)]
        known = ", ".join(_among(own, earlier) for own in _several(knows.get(move, ())))
        who = "chance draws" if move in draws else f"{_subject(owners[move])} chooses"
        yield f"{who} {move} from {among}" + f" knowing {known}" * bool(known)
    for player, payoff in zip(names, payoffs, strict=True):
        yield f"{_subject(player)} gets {payoff}"


def _subject(player: str) -> str:
    """A name of several words might hold one of the language's."""
    return quoted_label(player) if re.fullmatch(r"\w+(?: \d+)?", player) else in_quotes(player)


def _several(names: Names) -> list[str]:
    return re.findall(r"[^,\s]+", names) if isinstance(names, str) else list(names)


def _among(move: str, moves: Sequence[str]) -> str:
    if move not in moves:
        raise InputError(
            f"{quoted(move)} is not among the moves that may be named here: "
            f"{', '.join(moves) or 'none'}. The function's arguments are in time order."
        )
    return move


def _owners(players: Any, choices: Sequence[str]) -> tuple[Sequence[str], dict[str, str]]:
    """The players in the order of their payoffs, and who makes each move."""
    if players is None:
        players = [f"Player {k}" for k in range(1, len(choices) + 1)]
    if isinstance(players, Mapping):
        names = distinct_labels(players, len(players), "the players")
        pairs = [(move, str(who)) for who, own in players.items() for move in _several(own)]
    else:
        movers = list(map(str, players)) if is_list(players) else []
        names = tuple(dict.fromkeys(movers))
        pairs = list(zip(choices, movers, strict=False)) if len(movers) == len(choices) else []
    if sorted(move for move, _ in pairs) != sorted(choices):
        raise InputError(f"In players=, name one player for each of {listed(choices)}.")
    return names, dict(pairs)


def _amount(argument: str, value: Any) -> str:
    """A number or a formula, as the language writes it."""
    if isinstance(value, str):
        return " ".join(value.split())
    with located(f"The value of {argument}"):
        return str(constant(value))


def _is_word(value: Any, arguments: Mapping[str, Any]) -> bool:
    """Whether a tuple's entry is an action, as in ("C", "D"), and not an end, as in (0, "a")."""
    words = {*re.findall(r"[^\W\d]\w*", value)} if isinstance(value, str) else set()
    return bool(words - arguments.keys())


def _set(move: str, given: Any, arguments: Mapping[str, Any]) -> tuple[str, list[Formula]]:
    """The set in the language, and its values if they are listed."""
    if isinstance(given, str):
        return _amount(move, given), []
    if isinstance(given, tuple) and not all(_is_word(own, arguments) for own in given):
        if len(given) != 2:
            raise InputError(
                f"A tuple gives the two ends of {move}. For a finite set give a list, a range or "
                'text such as "0 to 10 by 1/2".'
            )
        low, high = (
            endless if own is None or own == end else _amount(move, own)
            for own, end, endless in zip(
                given, (-math.inf, math.inf), ("-infinity", "infinity"), strict=True
            )
        )
        return f"{low} to {high}", []
    MAX_SET.require(len(given[: MAX_SET + 1] if isinstance(given, range) else given))
    with located(f"In the set of {move}"):
        values = list(map(constant, given))
        if len({own.operation for own in values}) > 1:
            raise InputError("give only numbers or only words")
    if isinstance(given, range) and len(given) > 2 and given.step > 0:
        return f"{given[0]} to {given[-1]} by {given.step}", values
    values = sorted(values, key=lambda own: own.value) if isinstance(given, Set) else values
    items = [in_quotes(own.value) if own.value in arguments else str(own) for own in values]
    if isinstance(given, Mapping):
        items = [f"{a}: {_amount(move, p)}" for a, p in zip(items, given.values(), strict=True)]
    return f"{{{', '.join(items)}}}", values
