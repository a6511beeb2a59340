"""Why one player did or did not defect on another in a given round."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from ludens.repeated.societies.engine import Society
from ludens.repeated.societies.engine.bits import unpack, words_for
from ludens.repeated.societies.engine.record import Frame
from ludens.repeated.societies.explaining.literal import History, check_work
from ludens.repeated.societies.explaining.reasons import Cast, Reasons, Step
from ludens.results import Block, Section, Table, Text
from ludens.runtime.errors import InputError
from ludens.runtime.limits.societies import MAX_EXPLAINED_BYTES, MAX_EXPLAINED_ROUNDS
from ludens.strategies import Machine
from ludens.strategies.rules import Rule
from ludens.strategies.rules.syntax import LAST, ME, YOU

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
        if self.round > MAX_EXPLAINED_ROUNDS:
            raise InputError(f"Only the first {MAX_EXPLAINED_ROUNDS:,} rounds can be explained.")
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

    def content(self) -> Mapping[str, Any]:
        return asdict(self)

    def section(self) -> Section:
        blocks: list[Block] = [Text(self.text)]
        if not self.typical:
            note = (
                f"This is {self.actor} towards {self.target}. In other such pairs the move was C."
            )
            blocks.append(Text(note, "note"))
        if self.steps:
            rows = [["· " * s.depth + s.part, str(s.holds).lower(), s.witness] for s in self.steps]
            blocks.append(Table("", ["Part of the rule", "Is", "With"], rows, label_columns=3))
        return Section("Why", blocks)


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
    history = History(frames[: number - 1], society, me)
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
