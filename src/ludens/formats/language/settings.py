"""What any written game has: a title, the order of its players, and parameters."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from ludens.formats.documents import check_version
from ludens.games.formulas import name
from ludens.games.formulas.labels import in_quotes, unquoted
from ludens.games.formulas.parser import FUNCTIONS, KEYWORDS, NAME, Scope, Span, suggestion
from ludens.games.validation import distinct_labels
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.limits.language import MAX_MOVE_LINES

CHANCE_NAMES = ("chance", "nature")
_HEADER = re.compile(r"(?i)(title|players|version|form)\s*:")
_DEFINITION = re.compile(rf"(?:(?i:let)\s++)?((?>{NAME}))\s*+(?:\(([^()]*)\))?\s*+:?=(?!=)")
# A # starts a comment, unless it is within quotes.
_CODE = re.compile(r'(?:[^"#]++|"[^"]*+"|")*+')
_PLAIN_LABEL = re.compile(r"[\w+$](?:[\w'+\-./$%&!?]| (?=\S))*")
_AND = re.compile(r"\band\b")


@dataclass(frozen=True)
class Letters:
    """What the user says of a game's parameters: values for some, and others to leave free."""

    values: Mapping[str, str] = field(default_factory=dict)
    free: Sequence[str] = ()

    def __bool__(self) -> bool:
        return bool(self.values or self.free)

    def settle(self, scope: Scope, written: Collection[str], source: str) -> dict[str, str]:
        """Put them into the scope, and return each one's spelling there, by that given.

        Args:
            written: The names that may be parameters. One that differs only in case is found.
        """
        spelled = {}
        for typed in (*self.values, *self.free):
            alike = [own for own in written if own.casefold() == typed.casefold().replace("-", "_")]
            if typed not in written and len(alike) != 1:
                plain = _plain(scope, written)
                known = f" Its parameters are {', '.join(plain[:20])}." * bool(plain)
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


def _names_in(span: Span) -> list[str]:
    """The exponent of a number such as 1e3 is none."""
    return [own for own in re.findall(rf"[\d.][eE][-+]?\d+|({NAME})", span.text) if own]


def _plain(scope: Scope, written: Collection[str]) -> list[str]:
    """The names, without those for a formula in moves or in other names."""
    names = {*written, *scope.values}
    uses = {own: _names_in(span) for own, span in scope.definitions.items()}
    return sorted(own for own in written if names.isdisjoint(uses.get(own, ())))


def lines_of(text: str, source: str) -> Iterator[Span]:
    """The lines that are not blank, without comments. A column counts from the line's start."""
    for position, line in enumerate(text.splitlines(), 1):
        code = _CODE.match(line)
        assert code
        if (span := Span(line, source, position)[: code.end()]).text:
            yield span


@dataclass
class Preamble:
    """The lines that are neither moves nor part of an outline, wherever they stand.

    Attributes:
        form: ``table`` or ``types``, for an outline that is the tree of such a game.
        typed: The definitions as the file has them, before any is given another value.
    """

    scope: Scope = field(default_factory=Scope)
    title: str = ""
    players: list[Span] = field(default_factory=list)
    form: Span | None = None
    typed: dict[str, Span] = field(default_factory=dict)

    def takes(self, line: Span) -> bool:
        """Note the line, if it is one of these."""
        if header := _HEADER.match(line.text):
            rest = line[header.end() :]
            if header[1].lower() == "title":
                self.title = unquoted(rest.text)
            elif header[1].lower() == "players":
                self.players = [own for own in rest.split(r"[,;]|\band\b") if own.text]
                with rest.blamed():
                    names = [unquoted(own.text) for own in self.players]
                    distinct_labels(names, len(names), "the players")
            elif header[1].lower() == "form":
                self.form = rest
            else:
                with rest.blamed():
                    check_version(rest.text)
        elif is_definition := bool(_DEFINITION.match(line.text)):
            for own in line.split(rf"[,;](?=\s*+{NAME}\s*+:?=)"):
                self._define(own)
        return bool(header or is_definition)

    def _define(self, line: Span) -> None:
        if not (found := _DEFINITION.match(line.text)):
            raise line.error("write a name, = and a formula, as in price = 10 - x")
        text, formula = check_name(line[slice(*found.span(1))]), line[found.end() :]
        if text in self.scope.definitions or text in self.scope.functions:
            raise line.error(f"{quoted(text)} is defined twice. Delete or rename one")
        with line.blamed():
            MAX_MOVE_LINES.require(len(self.typed) + len(self.scope.functions) + 1)
        if found[2] is None:
            self.scope.definitions[text] = self.typed[text] = formula
            return
        arguments = [check_name(own) for own in line[slice(*found.span(2))].split(",")]
        if len({*arguments}) < len(arguments):
            raise line.error("give each argument its own name")
        self.scope.functions[text] = arguments, formula

    def with_values(self, text: str, values: Mapping[str, str]) -> str:
        """The file as it would be with these values typed into it."""
        lines = text.splitlines(keepends=True)
        values = {own: " ".join(value.split()) for own, value in values.items()}
        for own, span in reversed(self.typed.items()):
            if own in values:
                line, start = lines[span.line - 1], span.column - 1
                lines[span.line - 1] = line[:start] + values[own] + line[start + len(span.text) :]
        added = [f"{own} = {value}\n" for own, value in values.items() if own not in self.typed]
        return "".join(added + lines)

    def parameters(self, spans: Iterable[Span]) -> set[str]:
        """Every name, here or in these formulas, that might stand for a number."""
        scope = self.scope
        own = [*scope.definitions.values(), *(body for _, body in scope.functions.values())]
        found = {word for span in (*own, *spans) for word in _names_in(span)}
        others = {
            *KEYWORDS,
            *FUNCTIONS,
            "all",
            "others",
            "uniform",
            *scope.values,
            *scope.functions,
        }
        return {*scope.definitions, *(found - others)}

    def check_used(self, spelled: Mapping[str, str], source: str) -> None:
        """Refuse a letter that was given in vain, and any slip in a formula that nothing uses."""
        self.scope.read_definitions()
        for typed, own in spelled.items():
            if own not in self.scope.used:
                raise InputError(f"{source} makes no use of {quoted(typed)}.")


def check_name(span: Span) -> str:
    if not re.fullmatch(NAME, span.text) or span.text in KEYWORDS:
        raise span.error(f"{quoted(span.text)} cannot be a name. Use one word, such as x or price")
    return span.text


def quoted_label(label: str) -> str:
    """A label that reads back as itself, in quotes unless it is plain words."""
    is_reserved = label.lower() in CHANCE_NAMES or _HEADER.match(f"{label}:") or _AND.search(label)
    return label if _PLAIN_LABEL.fullmatch(label) and not is_reserved else in_quotes(label)
