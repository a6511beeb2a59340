"""Why one player did or did not defect on another in a given round."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any, Literal

import numpy as np

from ludens.repeated.societies.engine import Society
from ludens.repeated.societies.engine.bits import pack, unpack, words_for
from ludens.repeated.societies.engine.record import Frame
from ludens.repeated.societies.formulas import History, check_work
from ludens.results import Displayable
from ludens.runtime.limits.societies import MAX_EXPLAINED_BYTES, MAX_EXPLAINED_ROUNDS
from ludens.strategies import Machine
from ludens.strategies.rules import Rule
from ludens.strategies.rules.syntax import (
    LAST,
    ME,
    YOU,
    Act,
    Formula,
    Joined,
    Not,
    Quantified,
    Same,
)

Names = Mapping[str, int]  # Each variable's player, or its round from 0.
# What turned a move or an announcement into its opposite.
Slip = Literal["mistake", "noise", "channel"]

_MOVES_RECALLED = 10


@dataclass(frozen=True)
class Member:
    """A player's kind, its number there from 1, and its side of the mistake if it has one."""

    kind: str
    number: int
    role: str

    @property
    def name(self) -> str:
        """As in a log, such as ``police#2``."""
        return f"{self.kind}#{self.number}"


@dataclass(frozen=True)
class Finding:
    """The value of a part of the rule, with the `parts` that settle it.

    Attributes:
        case: For a quantifier, the player or round that the one part is about.
        general: Whether no one case decides the quantifier. Its `case` is then a near miss.
        unseen: Whether a move that the player did not see makes the difference.
        slip: For a move or an announcement, why it was not the one that was meant.
    """

    formula: Formula
    names: Names
    holds: bool
    parts: tuple["Finding", ...] = ()
    case: int | None = None
    general: bool = False
    unseen: bool = False
    slip: Slip | None = None

    def walk(self, depth: int = 0) -> Iterator[tuple[int, "Finding"]]:
        """This and all beneath it, outermost first, each with its depth."""
        yield depth, self
        for part in self.parts:
            yield from part.walk(depth + 1)


@dataclass(frozen=True)
class MachineState:
    """Where a machine is, and its chance of defecting there.

    Attributes:
        since: The round after which it went there, or 0 if it has never moved.
        moves: Its own move and the partner's in that round.
    """

    name: str
    chance: float
    since: int
    moves: tuple[int, ...]


@dataclass(frozen=True)
class LatestMoves:
    """All that can be shown of a strategy that is neither a rule nor a machine."""

    own: Sequence[int]
    other: Sequence[int]


def _member(society: Society, player: int, number: int | None = None) -> Member:
    group = next(group for group in society.groups if player in group.players)
    number = number or society.rows(group.kind).index(player) + 1
    return Member(society.kinds[group.kind].name, number, group.role)


def _slip(society: Society, actor: int, target: int, number: int) -> Slip:
    mistake, roles = society.terms.mistake, [_member(society, own).role for own in (actor, target)]
    forced = mistake and mistake.round == number and roles == ["mistaken", "wronged"]
    return "mistake" if forced else "noise"


@dataclass(frozen=True)
class _Inquest:
    """Walks down a formula, keeping only the parts that settle its value."""

    history: History
    society: Society

    def why(self, formula: Formula, names: Names, *, near: bool = False) -> Finding:
        """For a `near` miss, the parts include those that it got past."""
        found = Finding(formula, names, self._holds(formula, names))
        match formula:
            case Act():
                return self._fact(formula, found)
            case Not(part):
                return replace(found, parts=(self.why(part, names),))
            case Joined():
                parts = self._settling(formula, found, near=near)
                return replace(found, parts=tuple(self.why(part, names) for part in parts))
            case Quantified():
                return self._quantified(formula, found)
        return found

    def _holds(self, formula: Formula, names: Names) -> bool:
        return bool(self.history.truth(formula, names))

    def _settling(self, formula: Joined, found: Finding, *, near: bool) -> Sequence[Formula]:
        connective, parts, names = formula.connective, formula.parts, found.names
        values = [self._holds(part, names) for part in parts]
        if connective == "or" and found.holds:
            parts = tuple(compress(parts, values))
        elif connective == "and" and not found.holds:
            parts = parts[0 if near else values.index(False) : values.index(False) + 1]
        elif connective == "implies" and found.holds:
            parts = parts[0 if near else values[0] : values[0] + 1]
        if connective == "and":
            # That two players differ shows in what they are called.
            return [p for p in parts if not _is_inequality(p) or not self._holds(p, names)] or parts
        return parts

    def _quantified(self, formula: Quantified, found: Finding) -> Finding:
        history, names, body = self.history, found.names, formula.body
        if (case := history.witness(formula, names)) is None:
            # A near miss would decide it but for an unseen move, or meets its first condition.
            case = history.witness(formula, names, "D")
            found = replace(found, general=True, unseen=case is not None)
            guard = "and" if formula.quantifier == "exists" else "implies"
            if case is None and isinstance(body, Joined) and body.connective == guard:
                opening = replace(formula, quantifier="exists", body=body.parts[0])
                case = history.witness(opening, names)
        if case is None:
            return found
        part = self.why(body, {**names, formula.variable: case}, near=found.general)
        return replace(found, case=case, parts=(part,))

    def _fact(self, act: Act, found: Finding) -> Finding:
        when, actor, target = (found.names[name] for name in (act.round, act.actor, act.target))
        place = when - act.back, actor, target
        happened = bool(self.history.bit(act.relation, *place))
        slip: Slip | None = None
        if happened != self.history.bit("meant " + act.relation, *place):
            is_move = act.relation == "D"
            slip = _slip(self.society, actor, target, place[0] + 1) if is_move else "channel"
        return replace(found, unseen=happened != found.holds, slip=slip)


def _is_inequality(formula: Formula) -> bool:
    return isinstance(formula, Not) and isinstance(formula.part, Same)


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
        advice = (
            f"Explaining keeps every round, so with {society.players:,} players it reaches round "
            f"{MAX_EXPLAINED_BYTES // size:,} at most."
        )
        MAX_EXPLAINED_BYTES.require(self.round * size, advice)
        if isinstance(rule := society.kinds[self.actor].strategy, Rule):
            check_work(rule.formula, society.players, self.round - 1)


@dataclass(frozen=True)
class Explanation(Displayable):
    """One move and its reasons.

    Attributes:
        pair: The player who moved, and its partner.
        members: Who those are, and any other player that the `reason` is about.
        meant: Whether the strategy chose to defect. A `slip` may have changed that.
        typical: Whether every pair that was asked about made the same move.
    """

    pair: tuple[int, int]
    members: Mapping[int, Member]
    round: int
    defected: bool
    meant: bool
    slip: Slip | None
    typical: bool
    reason: Finding | MachineState | LatestMoves

    @property
    def actor(self) -> str:
        """The member who moved, such as ``police#1``."""
        return self.members[self.pair[0]].name

    @property
    def target(self) -> str:
        return self.members[self.pair[1]].name

    @property
    def text(self) -> str:
        """The move and its reasons, in words."""
        return self._view.summary()

    @property
    def steps(self) -> Sequence[Any]:
        """The parts of the rule that settle the choice, outermost first."""
        return self._view.steps()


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

    history = _seen_by(me, society, frames[: number - 1])
    members = {p: _member(society, p, n) for p, n in zip((me, you), question.members, strict=True)}
    reason: Finding | MachineState | LatestMoves
    if isinstance(rule := society.kinds[question.actor].strategy, Rule):
        reason = _Inquest(history, society).why(rule.formula, {ME: me, YOU: you, LAST: number - 2})
        for _, own in reason.walk():
            is_player = isinstance(own.formula, Quantified) and own.formula.sort == "player"
            if is_player and own.case is not None:
                members.setdefault(own.case, _member(society, own.case))
    else:
        reason = _pairwise_reason(society.minds[question.actor], history, me, you)
    slip = None if defected == chose else _slip(society, me, you, number)
    return Explanation((me, you), members, number, defected, chose, slip, bool(uniform), reason)


def _candidates(society: Society, question: Question) -> tuple[list[int], list[int]]:
    """The players asked about. Members without a player of their own take the last that is free."""
    sides: list[list[int]] = []
    for kind, member in zip((question.actor, question.target), question.members, strict=True):
        rows = society.rows(kind)
        sides.append(list(rows) if member is None else [rows[min(member, len(rows)) - 1]])
    if sides[0] == sides[1] and len(sides[0]) == 1:
        sides[1] = [sides[0][0] - 1]
    return sides[0], sides[1]


def _pairwise_reason(mind: Any, history: History, me: int, you: int) -> MachineState | LatestMoves:
    rounds = np.arange(history.rounds)
    own, other = (history.bit("D", rounds, *pair).tolist() for pair in ((me, you), (you, me)))
    if not isinstance(mind, Machine):
        return LatestMoves(own[-_MOVES_RECALLED:], other[-_MOVES_RECALLED:])
    state, since = 0, 0
    for number, moves in enumerate(zip(own, other, strict=True), 1):
        if (following := int(mind.transitions[state, int(moves[0]), int(moves[1])])) != state:
            state, since = following, number
    cause = (own[since - 1], other[since - 1]) if since else ()
    return MachineState(mind.state_name(state), float(mind.outputs[state, 1]), since, cause)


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
