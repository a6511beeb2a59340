"""What any written game has: a title, the order of its players, and parameters."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from ludens.formats.documents import check_version
from ludens.games.formulas import name
from ludens.games.formulas.parser import NAME, Scope, Span, suggestion
from ludens.runtime.errors import InputError, quoted

KEYWORDS = ("if", "else", "and", "or", "not", "to", "by", "when", "knowing", "infinity")
_HEADER = re.compile(r"(?i)(title|players|version)\s*:")
_DEFINITION = re.compile(rf"({NAME})\s*(?:\(([^()]*)\))?\s*:?=(?!=)")
# A # starts a comment, unless it is within quotes.
_CODE = re.compile(r'(?:"[^"]*"|[^#])*+')


@dataclass(frozen=True)
class Letters:
    """What the user says of a game's parameters: values for some, and others to leave free."""

    values: Mapping[str, str] = field(default_factory=dict)
    free: Sequence[str] = ()

    def settle(self, scope: Scope, written: Collection[str], source: str) -> dict[str, str]:
        """Put them into the scope, and return each one's spelling there, by that given.

        Args:
            written: The names that may be parameters. One that differs only in case is found.
        """
        spelled = {}
        for typed in (*self.values, *self.free):
            alike = [own for own in written if own.casefold() == typed.casefold().replace("-", "_")]
            if typed not in written and len(alike) != 1:
                known = f" Its parameters are {', '.join(sorted(written)[:20])}." * bool(written)
                advice = suggestion(typed, written) or known
                raise InputError(f"{source} has no parameter {quoted(typed)}.{advice}")
            spelled[typed] = own = typed if typed in written else alike[0]
            if typed in self.free:
                scope.values[own] = name(own)
            else:
                scope.definitions[own] = Span(self.values[typed], f"{source}, the value of {own}")
        if both := {spelled[own] for own in self.free} & {spelled[own] for own in self.values}:
            raise InputError(f"{quoted(min(both))} is given a value, so it cannot be free.")
        return spelled


def lines_of(text: str, source: str) -> Iterator[Span]:
    """The lines that are not blank, without comments. A column counts from the line's start."""
    for position, line in enumerate(text.splitlines(), 1):
        code = _CODE.match(line)
        assert code
        if (span := Span(line, source, position)[: code.end()]).text:
            yield span


@dataclass
class Preamble:
    """The lines that are neither moves nor part of an outline, wherever they stand."""

    scope: Scope = field(default_factory=Scope)
    title: str = ""
    players: list[Span] = field(default_factory=list)

    def takes(self, line: Span) -> bool:
        """Note the line, if it is one of these."""
        if header := _HEADER.match(line.text):
            rest = line[header.end() :]
            if header[1].lower() == "title":
                self.title = unquoted(rest.text)
            elif header[1].lower() == "players":
                self.players = [own for own in rest.split("[,;]") if own.text]
            else:
                check_version(rest.text)
        elif found := _DEFINITION.match(line.text):
            check_name(line[: found.end(1)])
            if found[1] in self.scope.definitions or found[1] in self.scope.functions:
                raise line.error(f"{quoted(found[1])} is defined twice")
            if found[2] is None:
                self.scope.definitions[found[1]] = line[found.end() :]
            else:
                arguments = [check_name(own) for own in line[slice(*found.span(2))].split(",")]
                self.scope.functions[found[1]] = arguments, line[found.end() :]
        return bool(header or found)


def check_name(span: Span) -> str:
    if not re.fullmatch(NAME, span.text) or span.text in KEYWORDS:
        raise span.error(f"{quoted(span.text)} cannot be a name. Use one word, such as x or price")
    return span.text


def unquoted(text: str) -> str:
    return text[1:-1] if re.fullmatch(r'"[^"]*"', text) else text
