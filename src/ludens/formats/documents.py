"""JSON and TOML as Python's own objects, with every number as it was written."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from decimal import Decimal, InvalidOperation
from typing import Any

from ludens.results.values import jsonable
from ludens.runtime.errors import InputError, quoted

# Of every stored format.
VERSION = 1
TYPED_FORMAT = "ludens-typed-game"
TABLE_FORMAT = "ludens-normal-form"
TREE_FORMAT = "ludens-tree"


def json_document(text: str, source: object) -> Any:
    """The value in a file's text, in which numbers are text too."""
    try:
        return json.loads(
            text, parse_int=str, parse_float=str, parse_constant=str, object_pairs_hook=_object
        )
    except json.JSONDecodeError as error:
        cut = " Is the file cut short?" if error.pos >= len(text.rstrip()) else ""
        # Python points at the bracket or, from 3.13, at the comma.
        before = text[: error.pos].rstrip().removesuffix(",")
        if re.match(r"\s*,\s*[]}]", text[len(before) :]):
            cut = " Delete the comma after the last entry."
        advice = cut or _pasting_advice(text, error.lineno)
        raise InputError(
            f"{source}, line {error.lineno}, column {error.colno}: "
            f"this is not JSON ({error.msg.removesuffix(' at')}).{advice}"
        ) from None
    except RecursionError:
        raise InputError(f"{source} is nested too deeply.") from None
    except InputError as error:
        raise InputError(f"{source}: {error}") from None


def _pasting_advice(text: str, number: int) -> str:
    """A sentence on what copying from a web page or a chat has left in a line, if anything."""
    line = text.split("\n", number)[number - 1]
    if line.startswith("```"):
        return " Delete the lines that start with ```."
    if "\xa0" in line:
        return " The line has a no-break space, as text from a web page may. Type its spaces again."
    return ""


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    entries: dict[str, Any] = {}
    for key, value in pairs:
        if key in entries:
            raise InputError(f"The key {quoted(key)} is given twice.")
        entries[key] = value
    return entries


def toml_document(text: str, source: object) -> dict[str, Any]:
    """The tables in a file's text, in which a number with a point is a Decimal."""
    import tomllib

    try:
        return tomllib.loads(text, parse_float=Decimal)
    except ValueError as error:
        line = re.search(r"at line (\d+), column \d+\)$", str(error))
        advice = (line and _pasting_advice(text, int(line[1]))) or (
            ' Fractions and names go in straight quotes, as in "1/3", and text of several lines '
            "between ''' and '''."
        )
        raise InputError(f"{source} is not valid TOML: {error}.{advice}") from None
    except InvalidOperation:
        raise InputError(f"{source} has a number whose exponent is too large.") from None
    except RecursionError:
        raise InputError(f"{source} is nested too deeply.") from None


def document_writers(
    mark: str, fields: Callable[[Any], Mapping[str, Any]]
) -> dict[str, Callable[[Any], str]]:
    """A kind's writers of JSON and TOML, given its format's name and its games' fields.

    Exact numbers are written as text, and fields that are None are left out.
    """

    def entries(game: Any) -> Iterator[tuple[str, Any]]:
        document = jsonable({"format": mark, "version": VERSION, **fields(game)})
        return ((key, value) for key, value in document.items() if value is not None)

    def as_json(game: Any) -> str:
        lines = (f'  "{key}": {json.dumps(own, ensure_ascii=False)}' for key, own in entries(game))
        return "{\n" + ",\n".join(lines) + "\n}\n"

    def as_toml(game: Any) -> str:
        import tomli_w

        return tomli_w.dumps(dict(entries(game)))

    return {"json": as_json, "toml": as_toml}


def check_version(given: object) -> None:
    if str(given) not in (f"{VERSION}", f"{VERSION}.0"):
        raise InputError(
            f"This ludens reads version {VERSION}, not version {quoted(given)}. "
            "A later version needs a newer ludens."
        )
