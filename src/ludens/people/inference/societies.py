"""Which rule each member of a society follows, from a log of who did what to whom.

Every rule is replayed over the public record for all members at once, by the engine that plays it.
A member's evidence is then how many of its choices the rule explains, with the tremble integrated
out. Members are taken to see every move.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

import numpy as np

from ludens.formats.lab_logs import Decisions
from ludens.games import NormalForm
from ludens.games.numbers import Floats
from ludens.people.inference.individual.conjugate import is_conjugate, updated
from ludens.people.inference.individual.families import check_names, log_weights
from ludens.people.inference.individual.scoring import (
    alike,
    factors,
    fingerprint,
    ranked,
    tremble_of,
    tremble_term,
)
from ludens.people.inference.likelihood import prescribed
from ludens.people.inference.result import Inferred
from ludens.repeated.societies.engine.bits import pack, unpack
from ludens.repeated.societies.engine.costs import check_costs, rule_cost
from ludens.repeated.societies.engine.evaluator import Evaluator
from ludens.repeated.societies.engine.record import Frame, Record
from ludens.repeated.societies.followers import known_rules, strategies_of
from ludens.results.values import counted
from ludens.runtime.budget import Stopped, current_budget
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.limits.people import MAX_SOCIETY_MEMBERS
from ludens.strategies import Strategy
from ludens.strategies.inferring import normalised
from ludens.strategies.rules import Rule
from ludens.strategies.seat import action_position

_CREDIBLE = 0.95


@dataclass(frozen=True)
class Member:
    """What the log says of one member.

    Attributes:
        probabilities: For each rule, the likeliest first.
        alike: Groups of rules that prescribe the same at all of this member's decisions.
        unexplained: The share of its choices that the likeliest rule forbids.
    """

    probabilities: Mapping[str, float]
    alike: Sequence[Sequence[str]]
    unexplained: float

    @property
    def credible(self) -> list[str]:
        """The likeliest rules that hold 95% of the posterior, with any that tie with them."""
        chances = np.array(list(self.probabilities.values()))
        least = chances[np.searchsorted(chances.cumsum(), _CREDIBLE)]
        return [name for name, own in self.probabilities.items() if own >= least * (1 - 1e-9)]


@dataclass(frozen=True, kw_only=True)
class RulePosteriors(Inferred):
    """Each member's posterior over rules. There are no `members` if the work was stopped."""

    members: Mapping[str, Member] = field(default_factory=dict)


class _Rounds:
    """The log as matrices ``[round, actor, target]``."""

    def __init__(self, log: Decisions) -> None:
        if len(log.actions) != 2:
            raise InputError("In a society each player has two actions.")
        if log.partner is None or log.partner.min() < 0:
            raise InputError(f"{log.name} must say in every row which subject was the partner.")
        self.size = size = len(log.subjects)
        MAX_SOCIETY_MEMBERS.require(size)
        rounds = log.frame["round"].to_numpy().astype(np.intp) - 1
        self._places, self._count = (rounds, log.subject, log.partner), int(rounds.max()) + 1
        pairs = log.subject[log.starts].astype(np.intp) * size + log.partner[log.starts]
        whole = np.bincount(log.subject, minlength=size) == self._count * (size - 1)
        whole &= np.bincount(np.unique(pairs) // size, minlength=size) == size - 1
        whole &= np.bincount(pairs // size, minlength=size) == size - 1
        if not whole.all():
            raise InputError(
                f"{log.name} is not a society's: subject {quoted(log.subjects[whole.argmin()])} "
                f"does not meet each of the others once in each of {counted(self._count, 'round')}."
            )
        self._moves, self._log = self._packed(log.played), log

    def _packed(self, values: Any) -> Any:
        table = np.zeros((self._count, self.size, self.size), bool)
        table[self._places] = values
        return pack(table)

    def _said(self, rule: Rule) -> Any:
        frame = self._log.frame
        if "S" not in rule.plan.relations:
            return np.zeros_like(self._moves)
        if "announced" not in frame.columns or frame["announced"].null_count():
            raise InputError(f"{quoted(rule.name)} listens, but the log lacks the announcements.")
        words = frame["announced"].cast(str)
        moves = {word: action_position(word, self._log.actions) for word in words.unique()}
        return self._packed(words.replace_strict(moves).to_numpy())

    def defects(self, rule: Rule) -> Any:
        """Whether the rule defects, at each decision of the log."""
        plan, size, count = rule.plan, self.size, self._count
        cost = rule_cost(rule.name, plan, size, size, count, count // 2 + 1)
        check_costs([cost], size, "Use a shorter log, or leave that rule out.")
        record = Record(size, plan.reach, None, keep=plan.keeps_history, chance=False)
        evaluator, found = Evaluator(plan, range(size), record), np.empty_like(self._moves)
        for out, moves, said in zip(found, self._moves, self._said(rule), strict=True):
            current_budget().check()
            evaluator.decide(out)
            record.begin(Frame(moves, said))
            record.close()
            evaluator.observe()
        return unpack(found, size)[self._places]


def _members(
    log: Decisions, rules: list[Strategy], tremble: Any, prior: Floats, game: NormalForm | None
) -> Iterator[Member]:
    rounds, totals, marks = _Rounds(log), [], []
    for rule in rules:
        if isinstance(rule, Rule):
            chances = np.eye(2)[rounds.defects(rule)]
        else:
            chances = prescribed(rule, log, game=game)
        parts = factors(chances, log.choice).reshape(3, rounds.size, -1)
        totals.append([np.log(parts[0]).sum(axis=1), *parts[1:].sum(axis=2)])
        marks.append(list(map(fingerprint, chances.reshape(rounds.size, -1))))

    @cache
    def evidence(slipped: float, kept: float) -> float:
        if isinstance(tremble, float):
            return tremble_term(slipped, kept, tremble)
        return updated(tremble, slipped, kept)[0]

    names = [rule.name for rule in rules]
    for member, (rest, slipped, kept) in enumerate(np.transpose(totals)):
        current_budget().check()
        logs = prior + rest + list(map(evidence, slipped, kept))
        if logs.max() == -np.inf:
            who = quoted(log.subjects[member])
            raise InputError(f"No rule explains all the choices of {who}. Allow a tremble above 0.")
        groups = alike(zip(names, (own[member] for own in marks), strict=True))
        unexplained = float(slipped[logs.argmax()]) * rounds.size / len(log)
        yield Member(ranked(names, normalised(logs)), groups, unexplained)


def infer_society(
    decisions: Decisions,
    strategies: Any = None,
    *,
    define: Mapping[str, Any] | None = None,
    tremble: Any = None,
    weights: Mapping[str, float] | None = None,
    game: NormalForm | None = None,
) -> RulePosteriors:
    """Each member's exact posterior over rules, from the log that `society` writes.

    Args:
        strategies: Rules or other strategies. By default all the shipped and defined rules.
        define: Rules by name, such as ``{"copy": "D(you, me, last)"}``.
        tremble: The chance of a choice against the rule, or a Beta or uniform prior of each
            member's. By default it is uniform up to 1/2.
        weights: The prior over rules. Those that are not named weigh 1.
        game: The stage game, for candidates that need payoffs.
    """
    tremble = tremble_of(tremble)
    if not (isinstance(tremble, float) or is_conjugate(tremble)):
        raise InputError("In a society the prior of the tremble must be Beta or uniform.")
    rules = strategies_of("all" if strategies is None else strategies, known_rules(define, None))
    check_names(names := [rule.name for rule in rules])
    prior = log_weights(names, weights)
    known = tremble if isinstance(tremble, float) else None
    settings = {"strategies": names, "weights": normalised(prior), "tremble": known}
    result = RulePosteriors(log_notes=decisions.notes, settings=settings)
    try:
        members = _members(decisions, rules, tremble, prior, game)
        return replace(result, members=dict(zip(decisions.subjects, members, strict=True)))
    except Stopped as stop:
        return replace(result, stopped=str(stop))
