"""Reading a formula. Every error names the line and column at which it starts."""

import difflib
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import Any

from ludens.games.formulas.formula import (
    UNDEFINED,
    ZERO,
    Formula,
    label,
    make,
    name,
    number,
    rounded,
)
from ludens.games.formulas.labels import unquoted
from ludens.games.numbers import exact
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.limits.language import MAX_FORMULA_CHARACTERS, MAX_FORMULA_PARTS, MAX_NESTING

NAME = r"[^\W\d²³](?:[^\W²³]|['′])*"
_NUMBER = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
# Before parsing, the bracket after a function's name becomes ⟨, so that `x(1 - x)` is a product.
_GRAMMAR = rf"""
?formula: either | either _IF either _ELSE formula -> branch
?either: both (_OR both)*
?both: negation (_AND negation)*
?negation: comparison | NOT negation
?comparison: sum (RELATION sum)* | sum AMONG "{{" formula ("," formula)* "}}" -> among
?sum: product (SIGN product)*
?product: signed (OPERATOR signed)*
?signed: adjacent | SIGN signed
?adjacent: (numeral | factor) factor*
?numeral: NUMBER | NUMBER _POWER exponent -> power | NUMBER SQUARE -> power
?factor: atom | atom _POWER exponent -> power | atom SQUARE -> power
?exponent: numeral | factor | SIGN exponent -> signed
?atom: NAME | MEMBER | QUOTED | "(" formula ")" -> group | "[" formula "]" -> group
    | NAME "⟨" formula ("," formula)* (")" | "]" | "}}") -> call
    | "⟦" formula "⟧" -> absolute | "√" atom -> root
_IF.2: /(if|IF)\b/
_ELSE.2: /(else|ELSE)\b/
_OR.2: /(or|OR)\b/
_AND.2: /(and|AND)\b/
NOT.2: /(not|NOT)\b/
MEMBER.2: /(?i:all|others)\.{NAME}/
NAME: /{NAME}/
QUOTED: /"[^"]*"/
NUMBER: /{_NUMBER}%?/
AMONG.3: /(not\s+in|in|∈|∉)(?=\s*[{{])/
RELATION.2: /is\s+not\b|is\b|<=|>=|==|!=|<>|[<>=≤≥≠]/
SIGN: "+" | "-"
_POWER.2: "^" | "**"
OPERATOR: "*" | "/"
SQUARE: "²" | "³"
%ignore /\s+/
"""
_PLAIN_NUMBER = re.compile(r"-?[0-9]+(?:\.[0-9]+|/[1-9][0-9]*)?")
_SPELLINGS = str.maketrans("−–—×·⋅÷“”’", '---***/""\'')
_RELATIONS = {"is": "==", "is not": "!=", "=": "==", "<>": "!=", "≠": "!=", "≤": "<=", "≥": ">="}
_ADVICE = {
    ",": "Write decimals with a point, and thousands with no separator.",
    "&": "Write 'and'.",
    "|": "Write 'or', or abs(x).",
    "!": "Write 'not'.",
    "$": "Leave out the currency.",
    "%": "A % may only follow a number, as in 25%. There is no remainder operator.",
    "//": "A comment starts with #.",
    "=>": "Write >=.",
    "=<": "Write <=.",
}
_OF_ONE = ("abs", "sqrt", "exp", "log", "ln")
_OF_MANY = ("min", "max", "sum", "mean", "product", "count")
FUNCTIONS = _OF_ONE + _OF_MANY
KEYWORDS = ("if", "else", "and", "or", "not", "to", "by", "when", "knowing", "infinity")


class PlacedError(InputError):
    """An error whose message already opens with its place."""


@dataclass(frozen=True)
class Span:
    """A piece of a line. Without a line, `source` is the whole place, such as a table's cell."""

    text: str
    source: str = ""
    line: int = 0
    column: int = 1

    def __getitem__(self, part: slice) -> "Span":
        """A piece of it, without the spaces around."""
        start, text = part.indices(len(self.text))[0], self.text[part]
        column = self.column + start + len(text) - len(text.lstrip())
        return Span(text.strip(), self.source, self.line, column)

    def split(self, separator: str) -> Iterator["Span"]:
        """The pieces between matches of a pattern that are outside brackets and quotes."""
        start = depth = 0
        for found in re.finditer(rf'"[^"]*"|([(\[{{])|([)\]}}])|({separator})', self.text):
            depth += bool(found[1]) - bool(found[2])
            if found[3] and not depth:
                yield self[start : found.start()]
                start = found.end()
        yield self[start:]

    def listed(self) -> list["Span"]:
        """The entries of a list such as ``1, 2`` or ``(a - b; c)``."""
        entries = list(self.split("[,;]"))
        if len(entries) == 1 and self.text[:1] + self.text[-1:] in ("()", "[]"):
            inner = list(self[1:-1].split("[,;]"))
            return inner if len(inner) > 1 else entries
        return entries

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Give this place to an error that has none."""
        try:
            yield
        except PlacedError:
            raise
        except InputError as error:
            raise self.error(error) from None

    def error(self, message: object, offset: int = 0) -> PlacedError:
        where = f"line {self.line}, column {self.column + offset}" if self.line else ""
        text = str(message)
        stop = "" if text.endswith((".", "?")) else "."
        return PlacedError(f"{', '.join(filter(None, [self.source, where]))}: {text}{stop}")


def suggestion(typed: str, known: Collection[str]) -> str:
    """A sentence that offers the nearest name, if one is near."""
    names = {own.casefold(): own for own in known}
    near = difflib.get_close_matches(typed[:100].casefold(), names, n=1, cutoff=0.6)
    return f" Did you mean {quoted(names[near[0]])}?" if near else ""


@dataclass
class Scope:
    """What the names in formulas mean.

    Attributes:
        values: Names that are settled: moves, letters left free, and parameters that were given.
        definitions: Names for formulas, each read when it is first used.
        functions: Each one's arguments and formula.
        labels: For each move whose actions are words, those words.
        groups: For each move that a group makes, the group.
        used: The names that have been met.
        expanded: The parts of functions that have been read, which each call reads anew.
    """

    values: dict[str, Formula] = field(default_factory=dict)
    definitions: dict[str, Span] = field(default_factory=dict)
    functions: dict[str, tuple[Sequence[str], Span]] = field(default_factory=dict)
    labels: dict[str, list[str]] = field(default_factory=dict)
    groups: dict[str, str] = field(default_factory=dict)
    used: set[str] = field(default_factory=set)
    open: list[str] = field(default_factory=list)
    depth: int = 0
    expanded: int = 0

    def read(self, span: Span, arguments: Mapping[str, Formula] | None = None) -> Formula:
        """The formula, which may be a label."""
        return _Reader(self, span, arguments or {}).read()

    def read_definitions(self) -> None:
        """From the top, so that a long chain of them is not nested. An unused slip is found too."""
        for text, span in self.definitions.items():
            self.open.append(text)
            self.values.setdefault(text, self.read(span))
            self.open.pop()

    def amount(self, span: Span) -> Formula:
        """The formula, which must be a number or a condition."""
        if words := self.words(formula := self.read(span)):
            raise span.error(
                f"{quoted(span.text)} is a word, such as {quoted(_a_word(words))}, not a number"
            )
        if loose := unbound_members(formula):
            raise span.error(
                f"{loose[0]} stands for many numbers, so it goes inside sum, mean, product, min, "
                "max or count"
            )
        if formula is UNDEFINED:
            raise span.error(
                f"{quoted(span.text)} is undefined. Look for a division by zero, or a root or "
                "logarithm that does not exist"
            )
        return formula

    def words(self, formula: Formula) -> list[str]:
        """The labels that a formula may be worth; none if it is a number."""
        if formula.operation == "if":
            # Either both branches are words, or neither is.
            first = self.words(formula.parts[1])
            return first and [*dict.fromkeys([*first, *self.words(formula.parts[2])])]
        if formula.operation in ("name", "all", "others"):
            return self.labels.get(formula.value, [])
        return [formula.value] if formula.operation == "label" else []


def unbound_members(formula: Formula) -> list[Formula]:
    """The ``all.q`` and ``others.q`` that no function over a group encloses."""
    found, seen, waiting = [], set(), [formula]
    while waiting:
        if (node := waiting.pop()) not in seen and node.operation != "over":
            seen.add(node)
            found += [node] * (node.operation in ("all", "others"))
            waiting += node.parts
    return found


@cache
def _parser() -> Any:
    from lark import Lark

    return Lark(_GRAMMAR, start="formula", parser="lalr", propagate_positions=True)


@lru_cache(maxsize=256)
def _parsed(text: str) -> Any:
    return _parser().parse(text)


def _a_word(words: Sequence[str]) -> str:
    """In ``{0, h}``, it is h that makes the set one of words."""
    return next((own for own in words if re.match(NAME, own)), words[0])


def _as_name(word: str) -> str:
    return re.sub(r"\W", "_", word)


class _Reader:
    """One formula's syntax tree to a `Formula`, with a method for each rule of the grammar."""

    def __init__(self, scope: Scope, span: Span, arguments: Mapping[str, Formula]) -> None:
        self.scope, self.span, self.arguments = scope, span, arguments

    def read(self) -> Formula:
        try:
            MAX_FORMULA_CHARACTERS.require(len(self.span.text))
            if _PLAIN_NUMBER.fullmatch(self.span.text):
                return number(exact(self.span.text))
        except InputError as error:
            raise self.span.error(error) from None
        from lark import UnexpectedInput

        try:
            tree = _parsed(self._prepared())
        except UnexpectedInput as error:
            raise self._unexpected(error) from None
        return self.visit(tree)

    def _prepared(self) -> str:
        """The text in the grammar's spelling. Its length stays the same, and so every column."""
        text = self.span.text
        phrases = {
            word for own in self.scope.labels.values() for word in own if word != _as_name(word)
        }
        for phrase in sorted(phrases, key=len, reverse=True):
            if re.match(NAME, phrase) and phrase.lower() in text.lower():
                text = re.sub(rf'(?i)(?<![\w"]){re.escape(phrase)}(?!\w)', _as_name(phrase), text)
        # The grammar's own brackets cannot be typed.
        text = re.sub("[⟨⟦⟧]", "?", text.translate(_SPELLINGS))
        text = re.sub(r"\|(?=[^\s|])([^|]*+)(?<=\S)\|", r"⟦\1⟧", text)

        def marked(call: re.Match[str]) -> str:
            known = call[1] in self.scope.functions or (
                call[1].lower() in FUNCTIONS and not self._is_known(call[1])
            )
            return call[0][:-1] + "⟨" if known else call[0]

        return re.sub(rf"(?<![^\W\d])({NAME})\s*+[(\[{{]", marked, text)

    def _is_known(self, text: str) -> bool:
        return any(
            text in own for own in (self.arguments, self.scope.values, self.scope.definitions)
        )

    def _unexpected(self, error: Any) -> InputError:
        text, token = self.span.text, getattr(error, "token", None)
        if token is not None and token.type == "$END":
            lack = (
                "a closing bracket"
                if text.count("(") > text.count(")")
                else "the rest of the formula"
            )
            lack = "an 'else'" if len(re.findall(r"\bif\b", text)) > text.count("else") else lack
            return self.span.error(f"{lack if text else 'a formula'} is missing", len(text))
        at = error.pos_in_stream
        found = text[at : at + len(token or " ")]
        advice = _ADVICE.get(text[max(at - 1, 0) : at + 1]) or _ADVICE.get(found, "")
        call = re.findall(rf"(?<!\w)({NAME})\([^()]*+$", text[:at][-200:])
        if found == "," and call:
            advice = f"{quoted(call[-1])} is not a function.{suggestion(call[-1], FUNCTIONS)}"
        elif found == "," and not text[at + 1 : at + 2].isdigit():
            advice = ""
        elif re.search(r"\botherwise\b", text):
            advice = "Write A if CONDITION else B."
        elif found[:1].isdigit():
            advice = "Is a * or another sign missing before it?"
        return self.span.error(f"{quoted(found)} does not belong here. {advice}".strip(), at)

    def _error(self, node: Any, message: object) -> InputError:
        return self.span.error(message, _extent(node)[0])

    def _typed(self, node: Any) -> str:
        return quoted(self.span.text[slice(*_extent(node))])

    def visit(self, node: Any) -> Formula:
        self.scope.depth += 1
        try:
            MAX_NESTING.require(self.scope.depth)
            self.scope.expanded += bool(self.arguments)
            if isinstance(node, str):
                formula = getattr(self, f"_{node.type.lower()}")(node)  # type: ignore[attr-defined]
            else:
                formula = getattr(self, f"_{node.data}")(*node.children)
            MAX_NESTING.require(formula.depth)
            MAX_FORMULA_PARTS.require(max(formula.size, self.scope.expanded))
            if formula.operation in ("^", "exp") and not formula.names:
                rounded(formula)  # Refuses exp(exp(99)), as 9^9^9 is refused.
            return formula
        except PlacedError:
            raise
        except InputError as error:
            raise self._error(node, error) from None
        finally:
            self.scope.depth -= 1

    def _amount(self, node: Any) -> Formula:
        if words := self.scope.words(formula := self.visit(node)):
            example = f"{formula.value if formula.operation == 'name' else 'x'} == {_a_word(words)}"
            raise self._error(
                node, f"{self._typed(node)} is a word, not a number. Compare it, as in {example}"
            )
        return formula

    def _number(self, token: str) -> Formula:
        if (letter := re.search("[eE]", token)) and self._is_known(letter[0]):
            spaced = re.sub("([eE])([+-]?)", r"*\1 \2 ", token)
            raise InputError(
                f"{quoted(token)} has two readings. Write {spaced}, or the number in full"
            )
        return number(exact(token.removesuffix("%")) / (100 if token.endswith("%") else 1))

    def _square(self, token: str) -> Formula:
        return number(2 if token == "²" else 3)

    def _quoted(self, token: str) -> Formula:
        return label(unquoted(self.span.text[slice(*_extent(token))]))

    def _name(self, token: str) -> Formula:
        scope, text = self.scope, str(token)
        scope.used.add(text)
        if text in self.arguments:
            return self.arguments[text]
        if text not in scope.values and text in scope.definitions:
            scope.values[text] = self._within(text, scope.definitions[text], {})
        if text in scope.values:
            return scope.values[text]
        words = [word for own in scope.labels.values() for word in own]
        if word := _word(text, words):
            return label(word)
        raise InputError(self._unknown(text, words))

    def _unknown(self, text: str, words: Sequence[str]) -> str:
        known = [*self.arguments, *self.scope.values, *self.scope.definitions]
        splits = [(text[:k], text[k:]) for k in range(1, min(len(text), 30))]
        if pairs := [pair for pair in splits if all(map(self._is_known, pair))]:
            return f"{quoted(text)} has no value. Did you mean {quoted('*'.join(pairs[0]))}?"
        if text.lower() in FUNCTIONS:
            return f"{quoted(text)} needs brackets, as in {text}(x)"
        if text == "e" and re.search(r"\be ?(\^|\*\*)", self.span.text):
            return "'e' has no value. For the exponential function write exp(x)"
        if text.lower() == "otherwise":
            return "for 'otherwise' write A if CONDITION else B, or give the line its condition"
        near = suggestion(text, [*known, *words, *FUNCTIONS, *self.scope.functions])
        if len(text) > 2 and re.search(rf"\b{re.escape(text)}\(", self.span.text):
            return (
                f"{quoted(text)} is not a function, and has no value.{near} The functions are "
                f"{', '.join(FUNCTIONS)}"
            )
        return (
            f"{quoted(text)} has no value.{near} If it is a parameter, give it one after the "
            f"file's name, as in FILE:{text[:40]}=2, or solve with --free {text[:40]}"
        )

    def _within(self, text: str, span: Span, arguments: Mapping[str, Formula]) -> Formula:
        if text in self.scope.open:
            raise InputError(f"{quoted(text)} is defined in terms of itself")
        self.scope.open.append(text)
        try:
            return self.scope.read(span, arguments)
        finally:
            self.scope.open.pop()

    def _member(self, token: str) -> Formula:
        who, _, move = token.partition(".")
        if move not in self.scope.groups:
            near = suggestion(move, self.scope.groups)
            raise InputError(f"{quoted(move)} is not a move that a group makes.{near}")
        return Formula(who.lower(), value=move)

    def _group(self, inner: Any) -> Formula:
        return self.visit(inner)

    def _absolute(self, inner: Any) -> Formula:
        return make("abs", self._amount(inner))

    def _root(self, inner: Any) -> Formula:
        return self._amount(inner) ** (number(1) / 2)

    def _among(self, first: Any, sign: str, *choices: Any) -> Formula:
        if sign in ("in", "∈"):
            return make("or", *(self._link(first, "==", own) for own in choices))
        return make("and", *(self._link(first, "!=", own) for own in choices))

    def _branch(self, yes: Any, condition: Any, no: Any) -> Formula:
        branches = self.visit(yes), self.visit(no)
        if bool(self.scope.words(branches[0])) != bool(self.scope.words(branches[1])):
            raise InputError(
                "in A if CONDITION else B, A and B must both be numbers or both be words"
            )
        return make("if", self._amount(condition), *branches)

    def _either(self, *parts: Any) -> Formula:
        return make("or", *map(self._amount, parts))

    def _both(self, *parts: Any) -> Formula:
        return make("and", *map(self._amount, parts))

    def _negation(self, _: str, part: Any) -> Formula:
        return make("not", self._amount(part))

    def _comparison(self, *chain: Any) -> Formula:
        links = zip(chain[::2], chain[1::2], chain[2::2], strict=False)
        return make(
            "and",
            *(
                self._link(a, _RELATIONS.get(" ".join(sign.split()), str(sign)), b)
                for a, sign, b in links
            ),
        )

    def _link(self, first: Any, relation: str, second: Any) -> Formula:
        if relation not in ("==", "!="):
            return make(relation, self._amount(first), self._amount(second))
        left = self.visit(first)
        words = self.scope.words(left)
        # An action may share its name with a parameter, as C does in a hawk-dove game.
        if left.names and (typed := self.span.text[slice(*_extent(second))]) in words:
            return make(relation, left, label(typed))
        others = self.scope.words(right := self.visit(second))
        if bool(words) != bool(others) or (
            left.names | right.names and words and not {*words} & {*others}
        ):
            choices = words if left.names and words else others
            raise self._error(
                second,
                f"{self._typed(first)} is never {self._typed(second)}. "
                f"The choices are {', '.join(choices[:12])}",
            )
        return make(relation, left, right)

    def _sum(self, first: Any, *rest: Any) -> Formula:
        terms = map(self._signed, rest[::2], rest[1::2])
        return make("+", self._amount(first), *terms)

    def _signed(self, sign: str, part: Any) -> Formula:
        return -self._amount(part) if sign == "-" else self._amount(part)

    def _product(self, first: Any, *rest: Any) -> Formula:
        factors = [self._amount(first)]
        for before, sign, part in zip((first, *rest[1::2]), rest[::2], rest[1::2], strict=False):
            if sign == "*":
                factors.append(self._amount(part))
                continue
            bottom, *after = part.children if getattr(part, "data", "") == "adjacent" else [part]
            if after and not self._is_coefficient(before, bottom, after[0]):
                raise self._error(
                    part,
                    f"dividing by {self._typed(part)} has two readings. Put the whole divisor in "
                    "brackets, or write * after it",
                )
            factors = [make("*", *factors) / self._amount(bottom), *map(self._amount, after)]
        return make("*", *factors)

    def _is_coefficient(self, top: Any, bottom: Any, following: Any) -> bool:
        """Whether the text is like ``1/2 x``, which nobody reads as 1/(2x)."""
        top = top.children[1] if getattr(top, "data", "") == "signed" else top
        numerals = all(getattr(own, "type", "") == "NUMBER" for own in (top, bottom))
        return numerals and _extent(bottom)[1] < _extent(following)[0]

    def _adjacent(self, *parts: Any) -> Formula:
        return make("*", *map(self._amount, parts))

    def _power(self, base: Any, exponent: Any) -> Formula:
        return self._amount(base) ** self._amount(exponent)

    def _call(self, token: str, *given: Any) -> Formula:
        if token in self.scope.functions:
            arguments, body = self.scope.functions[token]
            if len(given) != len(arguments):
                raise InputError(f"write it as {token}({', '.join(arguments)})")
            return self._within(
                token, body, dict(zip(arguments, map(self.visit, given), strict=True))
            )
        function, parts = token.lower(), list(map(self._amount, given))
        if (
            len(parts) > 1
            and function in (*_OF_ONE, "mean")
            and (function != "mean" or any(map(unbound_members, parts)))
        ):
            raise InputError(f"{function} takes one formula")
        if function in _OF_ONE:
            if function == "sqrt":
                return parts[0] ** (number(1) / 2)
            return make("log" if function == "ln" else function, parts[0])
        if len(parts) == 1 and not unbound_members(parts[0]):
            raise InputError(
                f"{function} needs several formulas, or one with all.MOVE or others.MOVE"
            )
        total = make(
            {"sum": "+", "mean": "+", "count": "+", "product": "*"}.get(function, function),
            *(self._over(function, part) for part in parts),
        )
        return total / len(parts) if function == "mean" else total

    def _over(self, function: str, part: Formula) -> Formula:
        members = unbound_members(part)
        if len({(own.operation, self.scope.groups[own.value]) for own in members}) > 1:
            raise InputError(
                f"one {function}(...) cannot mix two groups, or all.MOVE with others.MOVE. Split "
                "it in two"
            )
        if function == "count":
            function, part = "sum", part if part.is_condition else make("!=", part, ZERO)
        return Formula("over", (part,), function) if members else part


def _extent(node: Any) -> tuple[int, int]:
    own = node if isinstance(node, str) else node.meta
    return own.start_pos, own.end_pos  # type: ignore[union-attr]


def _word(text: str, words: Sequence[str]) -> str | None:
    """The label that a name spells. A single letter in the other case is more likely a slip."""
    near = [word for word in words if _as_name(word).casefold() == text.casefold()]
    return text if text in words else near[0] if len({*near}) == 1 and len(text) > 1 else None


def free_scope(letters: Collection[str]) -> Scope:
    """The scope in which these names stand for themselves."""
    return Scope({letter: name(letter) for letter in letters})
