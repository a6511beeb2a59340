"""The error that bad input raises, and helpers that word it."""

import difflib
from collections.abc import Iterable

_LONGEST_QUOTATION = 40
_MAX_NAMES_LISTED = 20
_CATALOGUED = {"game", "strategy", "learner"}


class InputError(ValueError):
    """Something the user gave is wrong. The message says what and where.

    Example:
        >>> import ludens
        >>> ludens.load("chiken")
        Traceback (most recent call last):
        ludens.runtime.errors.InputError: ...Did you mean 'chicken'?
    """


def quoted(value: object) -> str:
    """Quote the user's text for a message: shortened, and with control characters escaped."""
    text = str(value)
    return repr(text if len(text) <= _LONGEST_QUOTATION else text[:_LONGEST_QUOTATION] + "…")


def unknown_name(kind: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a name that is not among `known`, suggesting the nearest that is."""
    names = {choice.casefold(): choice for choice in known}
    typed = name[:100].casefold()
    near = difflib.get_close_matches(typed, names, n=1, cutoff=0.7)
    near = near or [known for known in names if len(typed) > 2 and typed in known]
    message = f"Unknown {kind} {quoted(name)}."
    if near and typed:
        return InputError(f"{message} Did you mean {quoted(names[near[0]])}?")
    if not names:
        return InputError(f"{message} There are none to choose from.")
    if (more := len(names) - _MAX_NAMES_LISTED) > 0 and kind in _CATALOGUED:
        return InputError(f"{message} `ludens list` shows the names.")
    first = ", ".join(list(names.values())[:_MAX_NAMES_LISTED])
    return InputError(f"{message} Choose from: {first}{f' and {more:,} more' * (more > 0)}.")


def missing_extra(user: str, library: str, extra: str) -> str:
    """The message for an optional library that is absent. ludens is on no package index."""
    return (
        f'{user} needs {library}. In the folder of ludens\'s source, run: pip install ".[{extra}]"'
    )
