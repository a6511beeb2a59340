"""Why one player did or did not defect on another in a given round."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any

import numpy as np

from ludens.repeated.societies.engine import Group, Society
from ludens.repeated.societies.engine.bits import pack, unpack, words_for
from ludens.repeated.societies.engine.record import Frame
from ludens.repeated.societies.formulas import History, check_work
from ludens.results.values import listed
from ludens.runtime.errors import InputError
from ludens.runtime.limits.societies import MAX_EXPLAINED_BYTES, MAX_EXPLAINED_ROUNDS
from ludens.strategies import Machine
from ludens.strategies.rules import Rule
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
    written,
)

_Names = Mapping[str, int]  # Each variable's player, or its round from 0.
_Open = Mapping[str, str]  # The words that stand for variables without a value.


@dataclass(frozen=True)
class Step:
    """A part of the rule, its value, and for a quantifier the case that is looked at."""

    depth: int
    part: str
    holds: bool
    witness: str = ""


class Cast:
    """What to call players, so that a reader can tell them apart."""

    def __init__(self, society: Society, me: int, you: int, numbers: Sequence[int | None]) -> None:
        self._society = society
        self._numbers = dict(zip((me, you), numbers, strict=True))
        self._known = {me: f"the {self._noun(me)}"}
        self._known[you] = f"the {'other ' * (self._noun(you) == self._noun(me))}{self._noun(you)}"

    def _group(self, player: int) -> Group:
        return next(group for group in self._society.groups if player in group.players)

    def _noun(self, player: int) -> str:
        group = self._group(player)
        return f"{group.role} {self._society.kinds[group.kind].name}".lstrip()

    def member(self, player: int) -> str:
        """Its name in a log, such as ``police#2``."""
        kind = self._group(player).kind
        number = self._numbers.get(player) or self._society.rows(kind).index(player) + 1
        return f"{self._society.kinds[kind].name}#{number}"

    def called(self, player: int) -> str:
        """Such as ``a bully`` at the first mention, and ``that bully`` at later ones."""
        if player in self._known:
            return self._known[player]
        noun = self._noun(player)
        alike = [other for other in self._known if self._noun(other) == noun]
        if self._group(player).role or len(alike) > len(self._numbers.keys() & alike):
            self._known[player] = f"the {noun}" if self._group(player).role else self.member(player)
            return self._known[player]
        self._known[player] = f"that {noun}"
        return f"{'another' if alike else 'an' if noun[0].lower() in 'aeiou' else 'a'} {noun}"

    def error(self, actor: int, target: int, number: int) -> str:
        """What turned a move into its opposite."""
        mistake = self._society.terms.mistake
        roles = self._group(actor).role, self._group(target).role
        forced = mistake and mistake.round == number and roles == ("mistaken", "wronged")
        return "by the forced mistake" if forced else "through noise"


class Reasons:
    """Walks down a formula, keeping only the parts that settle its value."""

    def __init__(self, history: History, cast: Cast) -> None:
        self.steps: list[Step] = []
        self._history, self._cast = history, cast

    def why(self, formula: Formula, names: _Names, depth: int = 0, *, near: bool = False) -> str:
        """The facts that give the formula its value; for a `near` miss, also those it got past."""
        holds = self._holds(formula, names)
        self.steps.append(Step(depth, written(formula), holds))
        match formula:
            case Constant():
                return f"its rule says '{written(formula)}'"
            case Same():
                return self._words(formula if holds else Not(formula), names, {})
            case Act():
                return self._fact(formula, holds, names)
            case Not(part):
                return self.why(part, names, depth + 1)
            case Joined(connective, parts):
                values = [self._holds(part, names) for part in parts]
                if connective == "or" and holds:
                    parts = tuple(compress(parts, values))
                elif connective == "and" and not holds:
                    parts = parts[0 if near else values.index(False) : values.index(False) + 1]
                elif connective == "implies" and holds:
                    parts = parts[0 if near else values[0] : values[0] + 1]
                if connective == "and":
                    # That two players differ shows in what they are called.
                    plain = [p for p in parts if not _is_inequality(p) or not self._holds(p, names)]
                    parts = tuple(plain) or parts
                facts = [self.why(part, names, depth + 1) for part in parts]
                turns = near and connective == "and" and len(facts) == 2
                return (", but " if turns else ", and ").join(dict.fromkeys(facts))
            case Quantified():
                return self._quantified(formula, names, depth)

    def _holds(self, formula: Formula, names: _Names) -> bool:
        return bool(self._history.truth(formula, names))

    def _quantified(self, formula: Quantified, names: _Names, depth: int) -> str:
        history, variable, general = self._history, formula.variable, ""
        if formula.sort == "round" and not history.rounds:
            return "no round had been played"
        if (case := history.witness(formula, names)) is None:
            general = self._in_general(formula, names)
            if (case := self._near_miss(formula, names)) is None:
                return general
        value = self._cast.member(case) if formula.sort == "player" else f"round {case + 1}"
        witness = f"{'such as ' * bool(general)}{variable} = {value}"
        self.steps[-1] = replace(self.steps[-1], witness=witness)
        facts = self.why(formula.body, {**names, variable: case}, depth + 1, near=bool(general))
        return f"{general} (for instance, {facts})" if general else facts

    def _near_miss(self, formula: Quantified, names: _Names) -> int | None:
        """A case that would decide it but for an unseen move, or that meets its first condition."""
        case, body = self._history.witness(formula, names, "D"), formula.body
        guard = "and" if formula.quantifier == "exists" else "implies"
        if case is None and isinstance(body, Joined) and body.connective == guard:
            opening = replace(formula, quantifier="exists", body=body.parts[0])
            return self._history.witness(opening, names)
        return case

    def _in_general(self, formula: Quantified, names: _Names) -> str:
        """That a quantifier has no example, or no counterexample."""
        variable, body, exists = formula.variable, formula.body, formula.quantifier == "exists"
        missed = self._history.witness(formula, names, "D") is not None
        seen = f"as far as {self._cast.called(names[ME])} saw, " * missed
        if isinstance(body, Act) and body.actor != body.target and exists:
            if formula.sort == "player" and names[body.round] < body.back:
                return _too_early(body)
            if formula.sort == "player" or not body.back:
                none = "nobody" if formula.sort == "player" else "no round so far"
                return seen + self._words(body, names, {variable: none})
        return seen + self._words(Not(formula) if exists else formula, names, {})

    def _fact(self, act: Act, holds: bool, names: _Names) -> str:
        place = names[act.round] - act.back, names[act.actor], names[act.target]
        if place[0] < 0:
            return _too_early(act)
        if place[1] == place[2]:
            return f"{self._cast.called(place[1])} makes no move towards itself"
        happened = bool(self._history.bit(act.relation, *place))
        text = self._words(act if happened else Not(act), names, {})
        if happened != self._history.bit("meant " + act.relation, *place):
            error = self._cast.error(place[1], place[2], place[0] + 1)
            text += f" ({error if act.relation == 'D' else 'as the channel garbled it'})"
        if happened != holds:
            text += f", unseen by {self._cast.called(names[ME])}"
        return text

    def _words(self, formula: Formula, names: _Names, loose: _Open) -> str:
        """A formula in words, with the `loose` variables left open."""

        def player(name: str) -> str:
            return loose.get(name) or self._cast.called(names[name])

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


def _is_inequality(formula: Formula) -> bool:
    return isinstance(formula, Not) and isinstance(formula.part, Same)


def _is_short(formula: Formula) -> bool:
    return isinstance(formula.part if isinstance(formula, Not) else formula, Act | Same | Constant)


def _round_words(when: int | str, back: int) -> str:
    if isinstance(when, str):
        return when + f"-{back}" * bool(back)
    return f"round {when - back + 1:,}" if when >= back else "a round before the first"


def _too_early(act: Act) -> str:
    who = "nobody had defected" if act.relation == "D" else "nothing had been announced"
    return f"{who} before round 1"


_MOVES_RECALLED = 10


@dataclass(frozen=True)
class Question:
    """Two kinds by position, and a round from 1. A member's number, from 1, narrows a kind."""

    actor: int
    target: int
    round: int
    members: tuple[int | None, int | None] = (None, None)

    def check(self, society: Society) -> None:
        """Refuse a question whose answer would take too much, before anything is played."""
        MAX_EXPLAINED_ROUNDS.require(self.round)
        # Moves and announcements as meant and as made, twice over, and the moves as seen.
        size = 9 * 8 * society.players * words_for(society.players)
        if self.round * size > MAX_EXPLAINED_BYTES:
            raise InputError(
                f"Explaining keeps every round, so with {society.players:,} players it reaches "
                f"round {MAX_EXPLAINED_BYTES // size:,} at most."
            )
        if isinstance(rule := society.kinds[self.actor].strategy, Rule):
            check_work(rule.formula, society.players, self.round - 1)


@dataclass(frozen=True)
class Explanation:
    """One move and its reasons.

    Attributes:
        actor, target: The two members, such as ``police#1``.
        meant: Whether the strategy chose to defect. Noise or the mistake may have changed that.
        typical: Whether every pair that was asked about made the same move.
        steps: The parts of the rule that settle the choice, outermost first.
    """

    actor: str
    target: str
    round: int
    defected: bool
    meant: bool
    typical: bool
    text: str
    steps: Sequence[Step]


def explain(society: Society, frames: Sequence[Frame], question: Question) -> Explanation:
    """Answer from the society's frames, which reach at least to the round in question.

    Of all the pairs asked about it takes one that defected by choice, or else by error, if any did.
    """
    number, frame = question.round, frames[question.round - 1]
    actors, targets = _candidates(society, question)
    played, meant = (
        unpack(words[actors], society.players)[:, targets]
        for words in (frame.matrix("D"), frame.meant["D"])
    )
    pairs = np.not_equal.outer(actors, targets)
    row, column = np.unravel_index(np.argmax(pairs * (1 + 2 * played + meant)), pairs.shape)
    me, you = actors[row], targets[column]
    defected, chose = bool(played[row, column]), bool(meant[row, column])
    uniform = played[pairs].min() == played[pairs].max()

    cast = Cast(society, me, you, question.members)
    history = _seen_by(me, society, frames[: number - 1])
    strategy, steps = society.kinds[question.actor].strategy, []
    if isinstance(strategy, Rule):
        reasons = Reasons(history, cast)
        reason = reasons.why(strategy.formula, {ME: me, YOU: you, LAST: number - 2})
        steps = reasons.steps
    else:
        reason = _pairwise_reason(society.minds[question.actor], history, me, you)
    move = (
        f"{cast.called(me)} {'defected on' if defected else 'cooperated with'} {cast.called(you)}"
    )
    if defected == chose:
        text = f"In round {number:,} {move}, because {reason}."
    else:
        choice = "defect" if chose else "cooperate"
        error = cast.error(me, you, number)
        text = f"In round {number:,} {move} {error}. It meant to {choice}, because {reason}."
    return Explanation(
        cast.member(me), cast.member(you), number, defected, chose, bool(uniform), text, steps
    )


def _candidates(society: Society, question: Question) -> tuple[list[int], list[int]]:
    """The players asked about. Members without a player of their own take the last that is free."""
    sides: list[list[int]] = []
    for kind, member in zip((question.actor, question.target), question.members, strict=True):
        rows = society.rows(kind)
        sides.append(list(rows) if member is None else [rows[min(member, len(rows)) - 1]])
    if sides[0] == sides[1] and len(sides[0]) == 1:
        sides[1] = [sides[0][0] - 1]
    return sides[0], sides[1]


def _pairwise_reason(mind: Any, history: History, me: int, you: int) -> str:
    rounds = np.arange(history.rounds)
    own, other = (history.bit("D", rounds, *pair).tolist() for pair in ((me, you), (you, me)))
    recent = [" ".join("CD"[move] for move in side[-_MOVES_RECALLED:]) for side in (own, other)]
    past = f"Its latest moves were {recent[0]}, and the partner's {recent[1]}"
    if not isinstance(mind, Machine):
        return "its program chose so from the pair's own history" + f". {past}" * bool(own)
    state, since = 0, 0
    for number, moves in enumerate(zip(own, other, strict=True), 1):
        if (following := int(mind.transitions[state, int(moves[0]), int(moves[1])])) != state:
            state, since = following, number
    chance = mind.outputs[state, 1]
    habit = {0: "cooperates", 1: "defects"}.get(chance, f"defects with probability {chance:.3g}")
    origin = "It has been there from the start"
    if since:
        origin = (
            f"It went there after round {since:,}, in which it played {'CD'[own[since - 1]]} "
            f"and the partner {'CD'[other[since - 1]]}"
        )
    return f"its machine is in state {mind.state_name(state)}, where it {habit}. {origin}"


def _seen_by(observer: int, society: Society, frames: Sequence[Frame]) -> History:
    """Besides what a rule reads, its views are ``D``, ``meant D`` and ``meant S``."""
    players, terms = society.players, society.terms
    blank = np.zeros((players, words_for(players)), np.uint64)
    views = {}
    for relation in "DS":
        views[relation] = np.array([*(f.matrix(relation) for f in frames), blank])
        views["meant " + relation] = np.array([*(f.meant[relation] for f in frames), blank])
    seen = views["D"]
    if 0 < terms.observation < 1:
        own = range(observer, observer + 1)
        seen = np.array([*(frame.bare().noticed(own)[0] for frame in frames), blank])
    near = np.arange(players) == observer
    if terms.observation == 0:
        seen = seen & pack(near[:, None] | near)
    elif terms.network is not None and society.individual:
        near |= terms.network[observer]
        seen = seen & pack(near[:, None] | near)
    return History(players, len(frames), views | {"seen D": seen})
