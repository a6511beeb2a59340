"""What both kinds of reply have in common."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from ludens.repeated.conditions import omissions_by_size
from ludens.repeated.replies.field import Field, Score
from ludens.results import Block, Result, Table, Text
from ludens.results.values import counted, number_text
from ludens.runtime.limits.repeated import MAX_OPPONENT_STATES_IN_ALL
from ludens.strategies import Seat, Strategy


@dataclass(frozen=True, kw_only=True)
class Reply(Result):
    """A best reply. Work that was stopped before it found any has no strategy and no score.

    Attributes:
        strategy: The reply, which can enter a tournament.
        summary: What it does, in words.
        score: What it and its opponents earn, evaluated apart from the search that found it.
        optimal: Whether it is proved that no strategy earns more.
        compared: The scores of the strategies that were given for comparison.
        left_out: The catalogue's entries that ``"all"`` passed over, being no small machines.
    """

    field: Field
    strategy: Strategy | None = None
    summary: str = ""
    score: Score | None = None
    optimal: bool = False
    compared: tuple[Score, ...] = ()
    left_out: tuple[str, ...] = ()

    @property
    def payoff(self) -> float | None:
        """The reply's mean payoff per round."""
        return self.score.payoff if self.score else None

    @property
    def seat(self) -> Seat:
        return self.field.conditions.seat(self.field.player)

    def heading(self) -> str:
        machines = self.field.machines
        several = f"a field of {counted(len(machines), 'strategy', 'strategies')}"
        whom = machines[0].name if len(machines) == 1 else several
        return f"Best reply to {whom}" if machines else "Best reply"

    def content(self) -> Mapping[str, Any]:
        score = self.score
        return {
            "opponents": [machine.name for machine in self.field.machines],
            "cooperative_actions": self.field.conditions.cooperative_actions,
            "left_out": self.left_out,
            "weights": self.field.weights,
            "summary": self.summary,
            "optimal": self.optimal,
            "payoff": self.payoff,
            "payoffs": score and score.payoffs,
            "opponent_payoffs": score and score.opponent_payoffs,
            "compared": [asdict(other) for other in self.compared],
        }

    def describe(self) -> list[Block]:
        if not self.score:
            return [Text(f"Stopped ({self.stopped}) before any reply was found.", "warning")]
        blocks = self._explanation(self.score) + self.field.conditions.naming()
        if self.compared:
            rows = [[other.name, number_text(other.payoff)] for other in self.compared]
            blocks.append(Table("For comparison", ["Strategy", "Mean per round"], rows))
        if self.left_out:
            note = omissions_by_size(self.left_out, MAX_OPPONENT_STATES_IN_ALL)
            blocks.append(Text(note, "note"))
        if self.stopped:
            blocks.append(
                Text(f"Stopped ({self.stopped}) before all the work was done.", "warning")
            )
        return blocks

    def _explanation(self, score: Score) -> list[Block]:
        raise NotImplementedError

    def _terms(self) -> str:
        """A phrase such as ``over 200 rounds, as Column``."""
        field, seat = self.field, self.seat
        game, phrases = field.conditions.game, [field.conditions.text()]
        if not game.is_symmetric:
            phrases.append(f"as {game.players[field.player]}")
        if field.round_zero:
            own, other = field.round_zero
            phrases.append(f"after an unscored ({seat.actions[own]}, {seat.other_actions[other]})")
        return ", ".join(phrases)
