"""Reading a rule, and checking that its variables are bound and have one sort each.

A rule is parsed and interpreted, and is never run as Python.
"""

from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any, Literal

from lark import Lark, Token, Tree, UnexpectedCharacters, UnexpectedToken

from ludens.runtime.errors import InputError, quoted
from ludens.runtime.limits.societies import MAX_ROUNDS_BACK, MAX_RULE_CHARACTERS, MAX_RULE_NESTING
from ludens.strategies.rules.syntax import (
    LAST,
    ME,
    YOU,
    Act,
    Constant,
    Formula,
    Joined,
    Not,
    Quantified,
    Same,
)

# A quantifier's reach is ambiguous here. The parser prefers to read on, which makes it the widest.
_GRAMMAR = r"""
?implies: or_ (("implies"i | "→") implies)?
?or_: xor (("or"i | "∨") xor)*
?xor: and_ (("xor"i | "⊕") and_)*
?and_: unary (("and"i | "∧") unary)*
?unary: ("not"i | "¬") unary -> negation
    | ("exists"i | "∃") NAME ":" implies -> exists
    | ("forall"i | "∀") NAME ":" implies -> forall
    | "(" implies ")"
    | "true"i -> true
    | "false"i -> false
    | term "=" term -> same
    | term ("!=" | "≠") term -> different
    | call
?term: NAME | call
call: NAME "(" term ("," term)* ")"
NAME: /[^\W\d]\w*/
%ignore /\s+/
"""
Sort = Literal["player", "round"]
_CONSTANTS: dict[str, tuple[str, Sort]] = {
    **dict.fromkeys([ME, "r"], (ME, "player")),
    **dict.fromkeys([YOU, "c"], (YOU, "player")),
    **dict.fromkeys([LAST, "p"], (LAST, "round")),
}
_BEFORE = ("before", "b")
_SHOWN = 40
_ADVICE = {"&": "and", "|": "or", "!": "not", "~": "not", "^": "xor", "-": "implies", ".": ":"}


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, start="implies", parser="lalr", lexer="basic", propagate_positions=True)


@lru_cache(maxsize=256)
def parse(text: str) -> Formula:
    """The formula of a rule. An error quotes the rule with ``▸`` at the place."""
    MAX_RULE_CHARACTERS.require(len(text))
    if not text.strip():
        raise InputError("The rule is empty.")
    reader = _Reader(text)
    try:
        tree = _parser().parse(text)
    except UnexpectedCharacters as error:
        advice = f"; write '{_ADVICE[error.char]}'" if error.char in _ADVICE else ""
        place = error.pos_in_stream or 0
        if error.char == "-" and text[place + 1 :].lstrip()[:1].isdigit():
            advice = "; for the round before t, write before(t)"
        problem = f"{quoted(error.char)} is not part of the language{advice}"
        raise reader.error(place, problem) from None
    except UnexpectedToken as error:
        ended = error.token.type == "$END"
        found = "the rule ends" if ended else f"found {quoted(error.token)}"
        place = len(text) if ended else error.token.start_pos or 0
        raise reader.error(place, f"expected {_expected(error.accepts)}, but {found}") from None
    return reader.formula(tree, {}, 0)


def _expected(terminals: set[str]) -> str:
    if "TRUE" in terminals:
        return "a formula such as D(you, me, last)"
    names = {
        "NAME": "a name",
        "AND": "a connective such as 'and'",
        "COLON": "':'",
        "COMMA": "','",
        "RPAR": "')'",
    }
    known = [text for terminal, text in names.items() if terminal in terminals]
    return " or ".join(known) or "'(', '=' or '!='"


@dataclass
class _Variable:
    sort: Sort | None = None


@dataclass(frozen=True)
class _Reader:
    text: str

    def error(self, place: Any, problem: str) -> InputError:
        if not isinstance(place, int):
            place = place.start_pos if isinstance(place, Token) else place.meta.start_pos
        head, tail = self.text[:place], self.text[place:]
        head = "…" * (len(head) > _SHOWN) + head[-_SHOWN:]
        tail = tail[:_SHOWN] + "…" * (len(tail) > _SHOWN)
        return InputError(f"At column {place + 1} of the rule {head + '▸' + tail!r}: {problem}.")

    def formula(self, tree: Tree[Token], scope: dict[str, _Variable], depth: int) -> Formula:
        if depth > MAX_RULE_NESTING:
            raise self.error(tree, f"it is nested over the limit of {MAX_RULE_NESTING} levels")
        parts: list[Any] = tree.children
        match kind := str(tree.data).rstrip("_"):
            case "true" | "false":
                return Constant(kind == "true")
            case "negation":
                return Not(self.formula(parts[0], scope, depth + 1))
            case "same" | "different":
                same = Same(*(self.term(part, "player", scope)[0] for part in parts))
                return same if kind == "same" else Not(same)
            case "and" | "xor" | "or" | "implies":
                return Joined(kind, tuple(self.formula(p, scope, depth + 1) for p in parts))
            case "exists" | "forall":
                name, variable = str(parts[0]), _Variable()
                if _word(name) in (*_CONSTANTS, *_BEFORE):
                    raise self.error(parts[0], f"{quoted(name)} is reserved; use another variable")
                body = self.formula(parts[1], {**scope, name: variable}, depth + 1)
                if variable.sort is None:
                    raise self.error(parts[0], f"{quoted(name)} is never used, so it has no sort")
                return Quantified(kind, name, variable.sort, body)
        relation, *terms = parts
        if relation.upper() not in ("D", "S"):
            raise self.error(relation, f"{quoted(relation)} is not a relation; use D or S")
        if len(terms) != 3:
            raise self.error(relation, f"{relation} takes two players and a round")
        actor, target = (self.term(term, "player", scope)[0] for term in terms[:2])
        return Act(relation.upper(), actor, target, *self.term(terms[2], "round", scope))

    def term(self, term: Any, sort: Sort, scope: dict[str, _Variable]) -> tuple[str, int]:
        """A term's variable or constant, and how many times `before` is applied to it."""
        back = 0
        while isinstance(term, Tree):
            function: Any = term.children[0]
            if _word(function) not in _BEFORE or len(term.children) != 2:
                raise self.error(term, "the only function is before(round)")
            if sort != "round":
                raise self.error(term, "a player belongs here, but this is a round")
            if (back := back + 1) > MAX_ROUNDS_BACK:
                raise self.error(term, f"it looks back over the limit of {MAX_ROUNDS_BACK} rounds")
            term = term.children[1]
        name = str(term)
        if _word(name) in _CONSTANTS:
            name, known = _CONSTANTS[_word(name)]
        elif name in scope:
            known = scope[name].sort = scope[name].sort or sort
        else:
            advice = f"bind it with 'exists {name[:_SHOWN]}:' or 'forall {name[:_SHOWN]}:'"
            raise self.error(term, f"the variable {quoted(name)} is unbound; {advice}")
        if known != sort:
            raise self.error(term, f"a {sort} belongs here, but {quoted(term)} is a {known}")
        return name, back


def _word(name: str) -> str:
    """Words match in any letter case. Single letters do not, so that P can be a variable."""
    return name.lower() if len(name) > 1 else str(name)
