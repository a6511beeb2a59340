"""A best reply, and what it earns."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from itertools import groupby
from typing import Any

import numpy as np

from ludens.numerics.mdp import Positions
from ludens.repeated.conditions import omissions_by_size
from ludens.repeated.replies.best_reply import Reply
from ludens.repeated.replies.field import ENTRIES, Score
from ludens.repeated.replies.memory_one import NAMED, SAME_SUMMIT, Candidate, TableSearch
from ludens.repeated.replies.unrestricted import DEPENDS, Solved, Stretches, follower, stretches_of
from ludens.results import Block, Figure, Table, Text
from ludens.results.values import counted, listed, number_text
from ludens.runtime.limits.repeated import MAX_OPPONENT_STATES_IN_ALL
from ludens.strategies import Seat
from ludens.strategies.strategy import minimal
from ludens.views import View
from ludens.views.repeated.conditions import naming
from ludens.views.repeated.machines import (
    MAX_LISTED_STATES,
    mixture,
    state_diagram,
    state_label,
    unlisted,
)
from ludens.views.sentences import if_stopped

_SUMMITS_SHOWN = 3
_MAX_PHRASES = 4
_MAX_STATES_NAMED = 4
_VERBS = {"C": "cooperate", "D": "defect"}


class ReplyView(View[Reply]):
    def heading(self) -> str:
        machines = self.shown.field.machines
        several = f"a field of {counted(len(machines), 'strategy', 'strategies')}"
        whom = machines[0].name if len(machines) == 1 else several
        return f"Best reply to {whom}" if machines else "Best reply"

    def summary(self) -> str:
        if not isinstance(details := self.shown.details, TableSearch):
            return in_words(details) if details else ""
        table, name = details.best.table, details.best.machine.name
        return f"{NAMED[table]} ({name})" if table in NAMED else name

    def content(self) -> Mapping[str, Any]:
        score, details = self.shown.score, self.shown.details
        entries = {
            "opponents": [machine.name for machine in self.shown.field.machines],
            "cooperative_actions": self.shown.field.conditions.cooperative_actions,
            "left_out": self.shown.left_out,
            "weights": self.shown.field.weights,
            "summary": self.shown.summary,
            "optimal": self.shown.optimal,
            "payoff": self.shown.payoff,
            "payoffs": score and score.payoffs,
            "opponent_payoffs": score and score.opponent_payoffs,
            "compared": [asdict(other) for other in self.shown.compared],
        }
        if isinstance(details, Solved):
            return entries | self._plan_content(details)
        return entries | (_search_content(details) if details else {})

    def describe(self) -> list[Block]:
        score, details = self.shown.score, self.shown.details
        if not score or not details:
            return if_stopped(self.shown, "before any reply was found")
        blocks = (
            self._plan(details, score)
            if isinstance(details, Solved)
            else self._tables(details, score)
        )
        blocks += naming(self.shown.field.conditions)
        if self.shown.compared:
            rows = [[other.name, number_text(other.payoff)] for other in self.shown.compared]
            blocks.append(Table("For comparison", ["Strategy", "Mean per round"], rows))
        if self.shown.left_out:
            note = omissions_by_size(self.shown.left_out, MAX_OPPONENT_STATES_IN_ALL)
            blocks.append(Text(note, "note"))
        return [*blocks, *if_stopped(self.shown, "before all the work was done")]

    def figures(self) -> Sequence[Figure]:
        if isinstance(details := self.shown.details, TableSearch):
            machine = minimal(details.best.machine)
            return [state_diagram(machine, self.shown.seat, "The reply", name="reply")]
        return self._plan_figures(details) if details else []

    def _terms(self) -> str:
        """A phrase such as ``over 200 rounds, as Column``."""
        field, seat = self.shown.field, self.shown.seat
        game, phrases = field.conditions.game, [field.conditions.text()]
        if not game.is_symmetric:
            phrases.append(f"as {game.players[field.player]}")
        if field.round_zero:
            own, other = field.round_zero
            phrases.append(f"after an unscored ({seat.actions[own]}, {seat.other_actions[other]})")
        return ", ".join(phrases)

    def _plan_content(self, best: Solved) -> dict[str, Any]:
        changes = np.flatnonzero((best.rules[1:] != best.rules[:-1]).any(axis=1)) + 1
        actions, opponent = self.shown.seat.actions, self.shown.field.machines[0]
        rules = [
            {"from_round": first + 1, "moves": [actions[move] for move in best.rules[first]]}
            for first in [0, *changes.tolist()]
        ]
        states = [opponent.state_name(state) for state in range(len(opponent))]
        return {"method": best.method, "states": states, "rules": rules}

    def _plan(self, best: Solved, score: Score) -> list[Block]:
        opponent, seat = self.shown.field.machines[0], self.shown.seat
        rows = [
            [
                state_label(opponent, state),
                mixture(opponent.outputs[state].tolist(), seat.other_actions),
                _schedule(best.rules[:, state], seat.actions),
            ]
            for state in range(min(len(opponent), MAX_LISTED_STATES))
        ]
        claim = "no strategy earns more"
        if not self.shown.optimal:
            claim += ", unless it waits for an event too rare for floating point to detect"
        note = f"Found by {best.method}.{unlisted(opponent)}"
        return [
            Text(f"{self.shown.summary[0].upper()}{self.shown.summary[1:]}.", "lead"),
            Text(
                f"That earns {number_text(score.payoff)} a round {self._terms()}, and {claim}. "
                f"The opponent gets {number_text(score.opponent_payoffs[0])}."
            ),
            Table("", ["Opponent's state", "It plays", "Reply"], rows, note=note),
        ]

    def _plan_figures(self, best: Solved) -> Sequence[Figure]:
        opponent, conditions = self.shown.field.machines[0], self.shown.field.conditions
        rule, first, last = _longest_rule(best.rules)
        title = "The reply"
        if last - first + 1 < len(best.rules):
            title += f" in rounds {first} to {last}" if first < last else f" in round {first}"
        machine = minimal(follower(opponent, rule, title))
        theirs = state_diagram(
            opponent, conditions.seat(1 - self.shown.field.player), opponent.name
        )
        return [state_diagram(machine, self.shown.seat, title, name="reply"), theirs]

    def _tables(self, search: TableSearch, score: Score) -> list[Block]:
        shown = [("Best found", search.best)]
        claim = "The search stopped before it had tried all the deterministic ones."
        if search.deterministic:
            shown.append(("Best deterministic", search.deterministic))
            claim = (
                "Every deterministic memory-one strategy was tried. Among those that randomise, "
                f"{counted(search.climbs, 'local search', 'local searches')} found nothing "
                "better: that is evidence, not proof."
            )
        lower = [
            summit for summit in search.summits if summit.merit < search.best.merit - SAME_SUMMIT
        ]
        shown += [("A search ended at", summit) for summit in lower[:_SUMMITS_SHOWN]]
        rows = [
            [title, *(f"{chance:g}" for chance in one.table), number_text(one.score.payoff)]
            for title, one in shown
        ]
        columns = ["Strategy", "CC", "CD", "DC", "DD", "First", "Mean per round"]
        note = (
            f"Each entry is the chance of playing {self.shown.seat.actions[0]}. CD means that the "
            "strategy played C in the last round and its opponent D."
        )
        return [
            Text(f"The best memory-one strategy found is {self.shown.summary}.", "lead"),
            Text(f"It earns {number_text(score.payoff)} a round {self._terms()}. {claim}"),
            Table("", columns, rows, note=note),
            self._opponents(score),
        ]

    def _opponents(self, score: Score) -> Table:
        numbers = zip(
            self.shown.field.weights.tolist(), score.payoffs, score.opponent_payoffs, strict=True
        )
        rows = [
            [machine.name, *map(number_text, row)]
            for machine, row in zip(
                self.shown.field.machines[:MAX_LISTED_STATES], numbers, strict=False
            )
        ]
        rest = len(self.shown.field.machines) - len(rows)
        columns = ["Opponent", "Weight", "Reply gets", "Opponent gets"]
        return Table("", columns, rows, note=f"And {rest:,} more." if rest else "")


def _search_content(search: TableSearch) -> dict[str, Any]:
    return {
        **_entry(search.best),
        "deterministic": search.deterministic and _entry(search.deterministic),
        "summits": list(map(_entry, search.summits)),
        "climbs": search.climbs,
    }


def _entry(candidate: Candidate) -> dict[str, Any]:
    table = dict(zip(ENTRIES, candidate.table, strict=True))
    return {"name": candidate.machine.name, "table": table, "payoff": candidate.score.payoff}


def _schedule(moves: Positions, actions: Sequence[str]) -> str:
    """One state's moves through the rounds, such as ``C in rounds 1-199; D in round 200``."""
    stretches = list(stretches_of(moves.tolist()))
    if len(stretches) == 1 and len(stretches[0][0]) == 1:
        return actions[moves[0]]
    phrases, first = [], 1
    for pattern, length in stretches:
        span = f"round {first}" if length == 1 else f"rounds {first}-{first + length - 1}"
        turns = " in turn" * (len(pattern) > 1)
        phrases.append(f"{', '.join(actions[move] for move in pattern)}{turns} in {span}")
        first += length
    if len(phrases) > _MAX_PHRASES:
        phrases[2:-1] = ["…"]
    return "; ".join(phrases)


def _longest_rule(moves: Positions) -> tuple[Positions, int, int]:
    """The rule that holds for the most rounds in a row, with its first and last round."""
    lengths = [len(list(run)) for _, run in groupby(rule.tobytes() for rule in moves)]
    longest = int(np.argmax(lengths))
    before = sum(lengths[:longest])
    return moves[before], before + 1, before + lengths[longest]


def in_words(reply: Solved) -> str:
    """What the reply does against its opponent. An endless match has a single rule."""
    opponent, seat, rules, stretches = reply.opponent, reply.seat, reply.rules, reply.stretches
    if reply.scripted and len(stretches) <= _MAX_PHRASES:
        return _script(stretches, seat)
    text = "follow the opponent's state and play as in the table"
    pattern, length = stretches[-1]
    ends = seat.rounds and len(pattern) == 1 and pattern[0] != DEPENDS
    opening = rules[: len(rules) - length] if ends else rules
    if len(opening) and (opening == opening[0]).all() and len(opponent) <= _MAX_STATES_NAMED:
        phrases: list[str] = []
        for move in np.unique(opening[0]).tolist():
            states = np.flatnonzero(opening[0] == move).tolist()
            names = [repr(opponent.states[s]) if opponent.states else str(s) for s in states]
            where = "in state" if phrases else "while the opponent is in state"
            phrases.append(f"{_verb([move], seat)} {where} {listed(names, 'or')}")
        text = listed(phrases)
    return f"{text}, then {_verb(pattern, seat)} in the last {_rounds(length)}" if ends else text


def _script(stretches: Stretches, seat: Seat) -> str:
    phrases, last = [], len(stretches) - 1
    main = int(np.argmax([length for _, length in stretches])) if seat.rounds else last
    for position, (pattern, length) in enumerate(stretches):
        when = f" for {counted(length, 'round')}"
        if position == main:
            when = "" if position < last else " from then on" if last else " throughout"
        elif position in (0, last):
            when = f" in the {'last' if position else 'first'} {_rounds(length)}"
        phrases.append(_verb(pattern, seat) + when)
    return ", then ".join(phrases)


def _verb(pattern: Sequence[int], seat: Seat) -> str:
    labels = [seat.actions[move] for move in pattern]
    if len(labels) > 1:
        return f"repeat ({', '.join(labels)})"
    return _VERBS[labels[0]] if seat.actions == tuple(_VERBS) else f"play {labels[0]}"


def _rounds(count: int) -> str:
    return "round" if count == 1 else counted(count, "round")
