"""Why one player did or did not defect on another, in words."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from ludens.repeated.societies.explanation import (
    Explanation,
    Finding,
    LatestMoves,
    MachineState,
    Names,
)
from ludens.results import Block, Table, Text
from ludens.results.values import listed
from ludens.strategies.rules.syntax import (
    LAST,
    ME,
    Act,
    Constant,
    Formula,
    Joined,
    Not,
    Quantified,
    Same,
    written,
)
from ludens.views import View

_Open = Mapping[str, str]  # The words that stand for variables without a value.

_SLIPS = {
    "mistake": "by the forced mistake",
    "noise": "through noise",
    "channel": "as the channel garbled it",
}


@dataclass(frozen=True)
class Step:
    """A part of the rule, its value, and for a quantifier the case that is looked at."""

    depth: int
    part: str
    holds: bool
    witness: str


class ExplanationView(View[Explanation]):
    def heading(self) -> str:
        return "Why"

    def content(self) -> Mapping[str, Any]:
        keys = ("actor", "target", "round", "defected", "meant", "typical", "text")
        entries = {key: getattr(self.shown, key) for key in keys}
        return entries | {"steps": [asdict(step) for step in self.steps()]}

    def describe(self) -> list[Block]:
        move = self.shown
        blocks: list[Block] = [Text(self.summary())]
        if not move.typical:
            note = (
                f"This is {move.actor} towards {move.target}. In other such pairs the move was C."
            )
            blocks.append(Text(note, "note"))
        if steps := self.steps():
            rows = [["· " * s.depth + s.part, str(s.holds).lower(), s.witness] for s in steps]
            blocks.append(Table("", ["Part of the rule", "Is", "With"], rows, label_columns=3))
        return blocks

    def summary(self) -> str:
        move, teller = self.shown, _Teller(self.shown)
        reason = teller.why(own) if isinstance(own := move.reason, Finding) else _pairwise(own)
        me, you = map(teller.called, move.pair)
        deed = "defected on" if move.defected else "cooperated with"
        text = f"In round {move.round:,} {me} {deed} {you}"
        if move.slip:
            text += f" {_SLIPS[move.slip]}. It meant to {'defect' if move.meant else 'cooperate'}"
        return f"{text}, because {reason}."

    def steps(self) -> list[Step]:
        found = self.shown.reason.walk() if isinstance(self.shown.reason, Finding) else ()
        return [Step(depth, written(f.formula), f.holds, self._witness(f)) for depth, f in found]

    def _witness(self, found: Finding) -> str:
        formula, case = found.formula, found.case
        if case is None or not isinstance(formula, Quantified):
            return ""
        value = self.shown.members[case].name if formula.sort == "player" else f"round {case + 1}"
        return f"{'such as ' * found.general}{formula.variable} = {value}"


class _Teller:
    """Puts findings in words, and calls players so that a reader can tell them apart."""

    def __init__(self, move: Explanation) -> None:
        self._members, self._pair = move.members, move.pair
        me, you = move.pair
        self._known = {me: f"the {self._noun(me)}"}
        self._known[you] = f"the {'other ' * (self._noun(you) == self._noun(me))}{self._noun(you)}"

    def _noun(self, player: int) -> str:
        return f"{self._members[player].role} {self._members[player].kind}".lstrip()

    def called(self, player: int) -> str:
        """Such as ``a bully`` at the first mention, and ``that bully`` at later ones."""
        if player in self._known:
            return self._known[player]
        member, noun = self._members[player], self._noun(player)
        alike = [other for other in self._known if self._noun(other) == noun]
        if member.role or any(other not in self._pair for other in alike):
            self._known[player] = f"the {noun}" if member.role else member.name
            return self._known[player]
        self._known[player] = f"that {noun}"
        return f"{'another' if alike else 'an' if noun[0].lower() in 'aeiou' else 'a'} {noun}"

    def why(self, found: Finding, *, near: bool = False) -> str:
        """The facts that give the formula its value, which may be those of a `near` miss."""
        match formula := found.formula:
            case Constant():
                return f"its rule says '{written(formula)}'"
            case Same():
                return self._words(formula if found.holds else Not(formula), found.names, {})
            case Act():
                return self._fact(formula, found)
            case Joined(connective):
                facts = [self.why(part) for part in found.parts]
                turns = near and connective == "and" and len(facts) == 2
                return (", but " if turns else ", and ").join(dict.fromkeys(facts))
            case Quantified(_, _, "round") if found.names[LAST] < 0:
                return "no round had been played"
            case Quantified() if found.general:
                text = self._in_general(formula, found)
                return text + "".join(
                    f" (for instance, {self.why(p, near=True)})" for p in found.parts
                )
        return self.why(found.parts[0])

    def _in_general(self, formula: Quantified, found: Finding) -> str:
        """That a quantifier has no example, or no counterexample."""
        variable, body, exists = formula.variable, formula.body, formula.quantifier == "exists"
        names = found.names
        seen = f"as far as {self.called(names[ME])} saw, " * found.unseen
        if isinstance(body, Act) and body.actor != body.target and exists:
            if formula.sort == "player" and names[body.round] < body.back:
                return _too_early(body)
            if formula.sort == "player" or not body.back:
                none = "nobody" if formula.sort == "player" else "no round so far"
                return seen + self._words(body, names, {variable: none})
        return seen + self._words(Not(formula) if exists else formula, names, {})

    def _fact(self, act: Act, found: Finding) -> str:
        names = found.names
        if names[act.round] < act.back:
            return _too_early(act)
        if names[act.actor] == names[act.target]:
            return f"{self.called(names[act.actor])} makes no move towards itself"
        text = self._words(act if found.holds != found.unseen else Not(act), names, {})
        if found.slip:
            text += f" ({_SLIPS[found.slip]})"
        if found.unseen:
            text += f", unseen by {self.called(names[ME])}"
        return text

    def _words(self, formula: Formula, names: Names, loose: _Open) -> str:
        """A formula in words, with the `loose` variables left open."""

        def player(name: str) -> str:
            return loose.get(name) or self.called(names[name])

        negated = isinstance(formula, Not)
        match formula.part if isinstance(formula, Not) else formula:
            case Constant(value):
                return "true" if value != negated else "false"
            case Same(first, second):
                return f"{player(first)} is {'not ' * negated}{player(second)}"
            case Act(relation, actor, target, when, back):
                time = _round_words(loose.get(when) or names[when], back)
                if relation == "D":
                    verb = "did not defect" if negated else "defected"
                    return f"{player(actor)} {verb} on {player(target)} in {time}"
                verb = "did not announce" if negated else "announced"
                return f"{player(actor)} {verb} a defection on {player(target)} after {time}"
            case Not(part):
                return self._words(part, names, loose)
            case Quantified(quantifier, variable, sort, body):
                opened = {**loose, variable: variable if sort == "player" else f"round {variable}"}
                inner = self._words(body, names, opened)
                if quantifier == "exists":
                    return (
                        f"there is {'no' if negated else 'a'} {sort} {variable} such that {inner}"
                    )
                return f"{'not ' * negated}for every {sort} {variable}, {inner}"
            case Joined(connective, parts):
                texts = [self._words(part, names, loose) for part in parts]
                texts = [t if _is_short(p) else f"[{t}]" for t, p in zip(texts, parts, strict=True)]
                if connective == "implies":
                    text = f"if {texts[0]} then {texts[1]}"
                elif connective == "xor":
                    how_many = "an odd number" if texts[2:] else "just one"
                    text = f"{how_many} of these holds: {'; '.join(texts)}"
                else:
                    text = listed(texts, connective)
                return f"it is false that [{text}]" if negated else text
        raise TypeError(formula)


def _is_short(formula: Formula) -> bool:
    return isinstance(formula.part if isinstance(formula, Not) else formula, Act | Same | Constant)


def _round_words(when: int | str, back: int) -> str:
    if isinstance(when, str):
        return when + f"-{back}" * bool(back)
    return f"round {when - back + 1:,}" if when >= back else "a round before the first"


def _too_early(act: Act) -> str:
    who = "nobody had defected" if act.relation == "D" else "nothing had been announced"
    return f"{who} before round 1"


def _pairwise(reason: MachineState | LatestMoves) -> str:
    if isinstance(reason, LatestMoves):
        own, other = (" ".join("CD"[move] for move in side) for side in (reason.own, reason.other))
        past = f". Its latest moves were {own}, and the partner's {other}"
        return "its program chose so from the pair's own history" + past * bool(own)
    chance = reason.chance
    habit = {0.0: "cooperates", 1.0: "defects"}.get(
        chance, f"defects with probability {chance:.3g}"
    )
    origin = "It has been there from the start"
    if reason.since:
        own, other = ("CD"[move] for move in reason.moves)
        origin = (
            f"It went there after round {reason.since:,}, in which it played {own} and the "
            f"partner {other}"
        )
    return f"its machine is in state {reason.name}, where it {habit}. {origin}"
