"""Reading lines of moves, such as ``Ann chooses x from 0 to a`` and ``Ann gets x * price``."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from ludens.formats.language.settings import (
    CHANCE_NAMES,
    Letters,
    Preamble,
    check_name,
)
from ludens.games.description import AGAIN, Choices, Description, Interval, Move
from ludens.games.formulas import ONE, ZERO, Formula, label, make, name, number, rounded
from ludens.games.formulas.labels import unquoted
from ludens.games.formulas.parser import KEYWORDS, NAME, Span, suggestion, unbound_members
from ludens.games.labels import amount_label
from ludens.games.trees.menus import distribution
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.limits.language import MAX_FORMULA_CHARACTERS, MAX_MOVE_LINES

_STATEMENT = re.compile(
    r'(?i)((?:"[^"]*+"|.)+?)(?<=\S)\s++(each\s++)?(choose|pick|draw|get|receive|earn)(s?)\b:?'
)
_VERBS = ("chooses", "draws", "gets")
_SYNONYMS = {"pick": "choose", "receive": "get", "earn": "get"}
# Words such as "a quantity" may stand before the move's name.
_MOVE = re.compile(
    r"(?i)(?:(?:an?|the|its|her|his|their)\s++(?:\w++\s++){0,2}?)??([^\s∈>≥]++)"
    r"(?:\s++(?:from|in|(?=between\b))\b|\s*+∈|(?=\s*+(?:>=|≥)))"
)
_GROUP = re.compile(r"(\(.*\)|[^\s\"]++(?:\s++[-+*/]\s++\S++)*+)\s++(\S.*)")
_STEP = r"by|(?:in |with )?steps?(?: of)?"
_KNOWING = r"knowing|(?:after )?(?:seeing|observing)"
_DOTS = re.compile(r"\.\.\.?|…")
_UNIFORM = re.compile(r"(?i)(?:uniform|U)\s*[(\[](.*)[)\]]")
_INFINITY = re.compile(r"(?i)([-−+]?)\s*(?:infinity|inf|∞)")
# Real choices are played, learned and drawn in floating point.
_LARGEST_END = number(10**300)
_WORDS = re.compile(rf"{NAME}(?:[ ’-]++[\w']++)*+[!?.]?")


@dataclass
class _Statement:
    """A line cut at its keywords. `body` is a move's set, or a payoff."""

    line: Span
    owner: str | None
    verb: str
    body: Span
    move: str = ""
    knowing: Span | None = None
    when: Span | None = None


def read_moves(
    lines: Sequence[Span], preamble: Preamble, letters: Letters, text: str
) -> Description:
    """The game in the lines that the preamble did not take. `text` is the whole file."""
    MAX_MOVE_LINES.require(len(lines) + len(preamble.scope.definitions))
    return _Reader(preamble, lines[0].source).game(lines, letters, text)


def is_statement(line: Span) -> bool:
    return bool(_STATEMENT.match(line.text[:MAX_FORMULA_CHARACTERS]))


def _keyword(span: Span, word: str) -> tuple[Span, Span | None]:
    """What stands before the keyword and, if it is there, what follows."""
    before, *after = span.split(rf"(?i:\b(?:{word})\b)")
    if len(after) > 1:
        raise after[1].error(f"{quoted(word.partition('|')[0])} may appear only once in a line")
    return before, after[0] if after else None


def _bare(span: Span) -> Span:
    """Without a comma before the keyword that followed."""
    return span[:-1] if span.text.endswith(",") else span


class _Reader:
    def __init__(self, preamble: Preamble, source: str) -> None:
        self.preamble, self.scope, self.source = preamble, preamble.scope, source
        # By name in lower case, since a player is the same player in any case.
        self.owners: dict[str, str] = {}
        self.sizes: dict[str, Span] = {}
        self.declared: set[str] = set()
        self.moves: list[Move] = []

    def game(self, lines: Sequence[Span], letters: Letters, text: str) -> Description:
        statements, scope = list(map(self._statement, lines)), self.scope
        moves = [own for own in statements if own.verb != "get"]
        if not any(own.verb == "choose" for own in moves):
            raise InputError(
                f"{self.source} has no choice. Add a line such as: Ann chooses x from 0 to 10"
            )
        for own in moves:
            self._declare(own, moves)
        spelled = letters.settle(scope, self._parameters(statements), self.source)
        for own in moves:
            if words := self._words(own):
                scope.labels[own.move] = [*scope.labels.get(own.move, []), *words]
        if AGAIN not in scope.definitions:
            scope.values.setdefault(AGAIN, name(AGAIN))
        scope.read_definitions()
        for own in moves:
            with own.line.blamed():
                self.moves.append(self._move(own))
        payoffs = self._payoffs([own for own in statements if own.verb == "get"])
        groups = {group: self._settled(size, None) for group, size in self.sizes.items()}
        self.preamble.check_used(spelled, self.source)
        free = tuple(spelled[own] for own in letters.free)
        values = {spelled[typed]: value for typed, value in letters.values.items()}
        game = Description(
            tuple(self.moves),
            payoffs,
            groups,
            free,
            self.preamble.title,
            self.preamble.with_values(text, values),
        )
        for group, size in self.sizes.items():
            if AGAIN in groups[group].names - self.declared - {*free}:
                raise size.error(f"{quoted(AGAIN)} may stand only in a payoff")
            with size.blamed():
                _ = groups[group].names or game.size(group)
        return game

    def _statement(self, line: Span) -> _Statement:
        with line.blamed():
            MAX_FORMULA_CHARACTERS.require(len(line.text))
        if not (found := _STATEMENT.match(line.text)):
            near = next(
                filter(None, (suggestion(word, _VERBS) for word in line.text.split()[1:4])), ""
            )
            if line.column > 1 and line.text[0] in "+-*/(0123456789":
                near = " A formula stays on one line, and a player's lines add up."
            raise line.error(
                f"{quoted(line.text)} is not understood.{near} Lines are like 'a = 13', "
                "'Ann chooses x from 0 to a' and 'Ann gets x * price'"
            )
        verb, who = _SYNONYMS.get(found[3].lower(), found[3].lower()), line[: found.end(1)]
        rest = line[found.end() :]
        rest = rest[:-1] if re.search(r"[^.]\.$", rest.text) else rest
        # Without `each`, "3 Firms choose" is a group too.
        is_group = bool(found[2] or (not found[4] and re.match(r"[0-9]+\s|n\s", who.text)))
        if who.text.lower() in CHANCE_NAMES and verb == "choose":
            verb = "draw"
        owner = self._owner(who, verb, is_group=is_group)
        rest, when = _keyword(rest, "when")
        parts = [*rest.split(r"\bif\b")]
        if when is None and len(parts) == 2 and not re.search(r"\belse\b", rest.text):
            rest, when = parts
        if verb == "get":
            return _Statement(line, owner, verb, _bare(rest), when=when)
        rest, knowing = _keyword(_bare(rest), _KNOWING)
        if when and not knowing:
            when, knowing = _keyword(when, _KNOWING)
        if not (move := _MOVE.match(rest.text)):
            raise rest.error(
                "name the move and its set, as in 'x from 0 to 10' or 'act from {In, Out}'"
            )
        text, body = check_name(rest[slice(*move.span(1))]), _bare(rest[move.end() :])
        return _Statement(line, owner, verb, body, text, knowing, when and _bare(when))

    def _owner(self, span: Span, verb: str, *, is_group: bool) -> str | None:
        if span.text.lower() in CHANCE_NAMES:
            if verb != "draw":
                raise span.error("chance draws, as in: chance draws t from {High: 0.5, Low: 0.5}")
            return None
        if span.text.casefold() not in self.owners and (
            re.search(r"(?i)^(?:each|every|both)\b", span.text)
            or (is_group and re.search(r"\sand\s", span.text))
        ):
            raise span.error(
                "give each player its own line, or write a group as in '3 Firms each choose' and "
                "'Firms each get'"
            )
        size = None
        if (
            is_group
            and span.text.casefold() not in self.owners
            and (found := _GROUP.fullmatch(span.text))
        ):
            size, span = span[: found.end(1)], span[found.start(2) :]
        text = " ".join(unquoted(span.text).split())
        if not text:
            raise span.error("the player needs a name")
        is_new = text.casefold() not in self.owners
        owner = self.owners.setdefault(text.casefold(), text)
        if size and is_new:
            self.sizes[owner] = size
        elif size and owner in self.sizes and size.text != self.sizes[owner].text:
            raise size.error(
                f"an earlier line has {self.sizes[owner].text} {owner}. Give the number only once"
            )
        if is_group and owner not in self.sizes:
            near = suggestion(owner, self.sizes)
            raise span.error(
                f"say how many {owner} there are, as in '3 {owner} each choose'.{near}"
            )
        return owner

    def _declare(self, own: _Statement, moves: Sequence[_Statement]) -> None:
        scope = self.scope
        if own.move in scope.definitions or own.move in scope.functions:
            raise own.line.error(
                f"{quoted(own.move)} is both a move and a name for a formula. Rename one"
            )
        first = next(each for each in moves if each.move == own.move)
        is_shared = first.owner != own.owner and self.sizes.keys() & {first.owner, own.owner}
        if first is not own and (is_shared or not (first.when and own.when)):
            raise own.line.error(
                f"line {first.line.line} has a move {quoted(own.move)} too. Give each its own name"
            )
        scope.values[own.move] = name(own.move)
        self.declared.add(own.move)
        if own.owner in self.sizes:
            scope.groups[own.move] = own.owner

    def _parameters(self, statements: Iterable[_Statement]) -> set[str]:
        """Every name in the file that might stand for a number."""
        spans, words = [*self.sizes.values()], set()
        for own in statements:
            spans += filter(None, [own.body, own.when])
            # Beside a number, a word may well be a parameter.
            if all(map(_WORDS.fullmatch, phrases := self._words(own))):
                words |= {word for phrase in phrases for word in phrase.split() if len(word) > 1}
        return self.preamble.parameters(spans) - (words - self.scope.definitions.keys())

    def _items(self, body: Span) -> list[list[Span]] | None:
        """For a set in braces, each value with its probability, if it has one."""
        if uniform := _UNIFORM.fullmatch(body.text):
            body = body[slice(*uniform.span(1))]
        if not body.text.startswith("{"):
            return None
        if not body.text.endswith("}"):
            if after := body[body.text.rfind("}") + 1 :] if "}" in body.text else None:
                near = suggestion(after.text.split()[0], ["knowing", "when"])
                raise after.error(
                    f"{quoted(after.text)} does not belong here.{near} "
                    "A set may be followed by 'knowing MOVES' and 'when CONDITION'"
                )
            raise body.error("the set needs a closing }", len(body.text))
        if any(_DOTS.search(own.text) and own.text[0] != '"' for own in body[1:-1].split("[,;]")):
            return None
        return [list(item.split(":")) for item in body[1:-1].split("[,;]") if item.text]

    def _words(self, own: _Statement) -> list[str]:
        """The labels of a set of words. One of numbers, or of names that have values, has none."""
        if own.verb == "get":
            return []
        known = {*self.scope.definitions, *self.scope.values, *KEYWORDS[:5]}
        texts = [item[0].text for item in self._items(own.body) or []]
        if not any(
            text != unquoted(text)
            or (_WORDS.fullmatch(text) and not {*re.findall(NAME, text)} <= known)
            for text in texts
        ):
            return []
        return list(map(unquoted, texts))

    def _move(self, own: _Statement) -> Move:
        among = self._set(own)
        is_draw = own.verb == "draw"
        if own.knowing and is_draw:
            raise own.knowing.error("a draw may use any earlier move, and needs no 'knowing'")
        spans = own.knowing.split(r",|\band\b") if own.knowing else ()
        knows = tuple(
            self._known(span, own.owner) for span in spans if span.text not in ("", "nothing")
        )
        if own.knowing and not own.knowing.text:
            raise own.knowing.error("after 'knowing', name the earlier moves that this player sees")
        when = self._settled(own.when, own.owner) if own.when else ONE
        move = Move(own.move, own.owner, among, is_draw, knows, when, own.line)
        if move.has_prior and not is_draw:
            raise own.body.error("only chance has probabilities. Write 'chance draws'")
        if AGAIN in move.needs.union(*(known.names for known in knows)) - self.declared:
            raise own.line.error(f"{quoted(AGAIN)} may stand only in a payoff")
        theirs = [each for each in (*self.moves, move) if each.owner == own.owner]
        known = {each.name for each in theirs} | {f.value for each in theirs for f in each.knows}
        used = frozenset().union(*(formula.names for formula in among.formulas))
        if not is_draw and (hidden := used & {each.name for each in self.moves} - known):
            raise own.body.error(
                f"the set depends on {min(hidden)}, so add 'knowing {min(hidden)}'"
            )
        return move

    def _known(self, span: Span, owner: str | None) -> Formula:
        formula = self.scope.read(span)
        self._check_earlier(formula, span)
        if formula.parts:
            self._check_own(formula, owner, span)
            if loose := unbound_members(formula):
                raise span.error(
                    f"{loose[0]} stands for many numbers, so it goes inside sum, mean, product, "
                    "min, max or count"
                )
        if not formula.names & {move.name for move in self.moves}:
            raise span.error(f"{quoted(span.text)} is not a move. Everyone knows the parameters")
        return formula

    def _settled(self, span: Span, owner: str | None) -> Formula:
        """A formula in the parameters and the moves so far."""
        self._check_earlier(formula := self.scope.amount(span), span)
        self._check_own(formula, owner, span)
        return formula

    def _check_earlier(self, formula: Formula, span: Span) -> None:
        made = {move.name for move in self.moves}
        if later := (formula.names & self.declared) - made:
            raise span.error(
                f"{quoted(min(later))} has not been chosen yet. Lines are in time order"
            )

    def _check_own(self, formula: Formula, owner: str | None, span: Span) -> None:
        for node in formula.nodes():
            if node.operation == "name" and self.scope.groups.get(node.value, owner) != owner:
                raise span.error(
                    f"each of the {self.scope.groups[node.value]} has its own {node.value}. "
                    f"Write, for example, sum(all.{node.value})"
                )

    def _set(self, own: _Statement) -> Choices | Interval:
        uniform = _UNIFORM.fullmatch(own.body.text)
        if (items := self._items(own.body)) is not None:
            return self._choices(own, items, uniform=bool(uniform))
        body = own.body[slice(*uniform.span(1))] if uniform else own.body
        if body.text.startswith("{"):
            return self._series(own, body, uniform=bool(uniform))
        body, step = _keyword(body, _STEP)
        ends = list(body.split(r"(?i:\bto\b)" + "|," * bool(uniform)))
        if len(ends) == 1 and re.fullmatch(r"[\[(].*[\])]", body.text):
            ends = list(body[1:-1].split("[,;]"))
            for bracket, end in zip(body.text[0] + body.text[-1], ends, strict=False):
                if len(ends) == 2 and bracket in "()" and not _INFINITY.fullmatch(end.text):
                    raise end.error(
                        "open intervals are not supported, so include both ends. Write it as [0, "
                        "10] or 0 to 10"
                    )
        elif body.text.lower().startswith("between "):
            ends = list(body[len("between") :].split(r"\band\b"))
        elif least := re.match(">=|≥", body.text):
            ends = [body[least.end() :], replace(body, text="infinity")]
        if len(ends) != 2:
            raise body.error(
                f"{quoted(own.body.text)} is not a set. Write '0 to 10' for real numbers, "
                "'0 to 10 by 1', '{Hawk, Dove}' or, for a draw, 'uniform(0, 1)'"
            )
        bounds: list[Formula | None] = []
        for end, signs in zip(ends, (("-", "−"), ("", "+")), strict=True):
            endless = _INFINITY.fullmatch(end.text)
            if endless and (step or own.verb == "draw" or endless[1] not in signs):
                raise end.error("this end must be finite")
            bounds.append(bound := None if endless else self._settled(end, own.owner))
            if bound and not step and make(">", make("abs", bound), _LARGEST_END) is ONE:
                raise end.error("this end is beyond 1e300. For a set with no end, write infinity")
        low, high = bounds
        if low and high and make("<" if uniform and not step else "<=", low, high) is ZERO:
            raise body.error(f"the set is empty, since it runs from {low} to {high}")
        return Interval(low, high, self._settled(step, own.owner) if step else None, bool(uniform))

    def _series(self, own: _Statement, body: Span, *, uniform: bool) -> Interval:
        """A set such as ``{1, ..., n}`` or ``{0, 5, ..., 100}``."""
        sides = [[s for s in side.split(",") if s.text] for side in body[1:-1].split(_DOTS.pattern)]
        if len(sides) != 2 or not sides[0] or len(sides[1]) != 1:
            raise body.error("write the set as {0, 5, ..., 100}, or as 0 to 100 by 5")
        *first, last = (self._settled(span, own.owner) for side in sides for span in side)
        step = first[1] - first[0] if first[1:] else ONE
        steps = [(value - first[0]) / step for value in (*first, last)]
        if any(
            count.is_number and (count.value.q != 1 or (k < len(first) and count.value != k))
            for k, count in enumerate(steps)
        ):
            raise body.error("the steps of the set are not even. List every value")
        return Interval(first[0], last, step, uniform)

    def _choices(self, own: _Statement, items: list[list[Span]], *, uniform: bool) -> Choices:
        if not items:
            raise own.body.error("the set is empty")
        for item in items:
            if len(item) != len(items[0]) or len(item) > 2 - uniform:
                raise item[0].error("give each value one probability, as in {High: 0.9, Low: 0.1}")
        if labels := self._words(own):
            values = list(map(label, labels))
        else:
            values = [self._settled(item[0], own.owner) for item in items]
            labels = [
                amount_label(rounded(value))
                if value.is_number and not re.fullmatch(NAME, item[0].text)
                else item[0].text
                for item, value in zip(items, values, strict=True)
            ]
        if not all(map(str.strip, labels)):
            raise own.body.error("a value in the set is blank")
        if len({*labels}) < len(labels):
            twice = next(k for k, text in enumerate(labels) if text in labels[:k])
            raise items[twice][0].error(f"{quoted(labels[twice])} is in the set twice")
        chances = tuple(self._settled(item[1], own.owner) for item in items if item[1:])
        if chances and not any(chance.names for chance in chances):
            with own.body.blamed():
                chances = tuple(map(number, distribution(map(rounded, chances))))
        even = (ONE / len(items),) * len(items) if uniform else None
        return Choices(tuple(labels), tuple(values), chances or even)

    def _payoffs(self, statements: Sequence[_Statement]) -> dict[str, Formula]:
        terms: dict[str, list[Formula]] = {owner: [] for owner in self.owners.values()}
        for own in statements:
            formulas = []
            for span in filter(None, [own.body, own.when]):
                formulas.append(self._settled(span, own.owner))
            amount, condition = [*formulas, ONE][:2]
            terms[str(own.owner)].append(make("if", condition, amount, ZERO))
        movers = {str(move.owner) for move in self.moves if not move.is_draw}
        unpaid = [owner for owner, own_terms in terms.items() if not own_terms]
        for own in statements:
            # Somebody may be paid without moving, but a slip in a name must not make a player.
            if own.owner not in movers and not self.preamble.players:
                near = suggestion(str(own.owner), unpaid or movers)
                if near or unpaid:
                    raise own.line.error(
                        f"{quoted(own.owner)} makes no choice.{near} If that is meant, name every "
                        "player in a line such as players: Ann, Bob"
                    )
        if not statements:
            example = f"{min(movers)} gets 2 * {self.moves[-1].name}"
            raise InputError(f"{self.source} has no payoffs. Add a line such as: {example}")
        return {owner: make("+", *terms[owner]) for owner in self._order()}

    def _order(self) -> list[str]:
        order = []
        for span in self.preamble.players:
            if (owner := self.owners.get(" ".join(unquoted(span.text).casefold().split()))) is None:
                raise span.error(
                    f"{quoted(span.text)} has no line that says what they choose or "
                    f"get.{suggestion(span.text, self.owners.values())}"
                )
            order.append(owner)
        if order and sorted(order) != sorted(self.owners.values()):
            raise self.preamble.players[0].error(
                f"list every player exactly once: {', '.join(self.owners.values())}"
            )
        return order or list(self.owners.values())
