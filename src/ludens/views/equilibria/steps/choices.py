"""What a decision's actions earn, and the equations of a mixed equilibrium."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from ludens.equilibria.steps.choices import Balance, Decision, Earnings, Indifference
from ludens.equilibria.steps.claims import Claim
from ludens.results import Block, Equations, Math, Text
from ludens.results.values import listed
from ludens.views.mathematics import in_one_notation, mathematics
from ludens.views.working import StepView

Writer = Callable[[Any], Math]

_SETTLED = "These conditions are all met by:"
_UNSETTLED = "Indifference alone does not settle the probabilities. This equilibrium has:"


def who(decision: Decision) -> str:
    """The player and its place, as the subject of a sentence."""
    player = f"Player {decision.player}" if decision.player.isdigit() else decision.player
    return f"{player} {decision.place}".strip()


def play_text(actions: Sequence[str], chances: Sequence[Any]) -> str:
    """``Stag``, or ``Stag with probability p and Hare with 1 - p``."""
    shares = zip(actions, map(in_one_notation(chances), chances), strict=True)
    (first, chance), *rest = (own for own in shares if own[1] != "0")
    parts = [f"{first} with probability {chance}", *(f"{a} with {p}" for a, p in rest)]
    return listed(parts) if rest else first


def verdict(step: Earnings, written: Writer = mathematics) -> str:
    """Which action is best, and the comparison that shows it."""
    decision = step.decision
    values = [line.terms[-1] for line in step.earnings]
    best = [
        k
        for k, own in enumerate(values)
        if k in decision.played or own is values[decision.played[0]]
    ]
    reasons = listed([*map(written, step.comparisons)]) if len(step.comparisons) <= 4 else ""
    play = play_text(decision.actions, decision.mixture)
    if not best[1:]:
        return f"{f'Since {reasons},' if reasons else 'So'} {decision.player} plays {play}."
    tied = listed([decision.actions[k] for k in best])
    most = f", which is best since {reasons}" * bool(reasons)
    return (
        f"{tied} {'all' if best[2:] else 'both'} earn {written(values[best[0]])}{most}. So "
        f"{decision.player} is indifferent between them, and here plays {play}."
    )


class EarningsView(StepView[Earnings]):
    def heading(self) -> str:
        return f"The choice of {who(self.shown.decision)}"

    def describe(self) -> Sequence[Block]:
        lines = zip(self.shown.decision.actions, self.shown.earnings, strict=True)
        written = in_one_notation(self.shown.earnings)
        return [
            Equations([(f"{action} earns", written(line)) for action, line in lines]),
            Text(verdict(self.shown, written)),
        ]

    def content(self) -> Mapping[str, Any]:
        decision, values = self.shown.decision, (own.terms[-1] for own in self.shown.earnings)
        earnings = dict(zip(decision.actions, map(str, values), strict=True))
        return {"player": decision.player, "place": decision.place, "earnings": earnings}


class IndifferenceView(StepView[Indifference]):
    def heading(self) -> str:
        return f"The probabilities in equilibrium {self.shown.number}"

    def describe(self) -> Sequence[Block]:
        step = self.shown
        blocks: list[Block] = [Text(self._opening())]
        # Payoffs may be decimals while the probabilities that follow from them are fractions.
        paid = in_one_notation(line for own in step.balances for _, line in own.tied)
        chances = in_one_notation(self._solved())
        for balance in step.balances:
            blocks += self._equation(balance, paid, chances)
        if step.solution:
            blocks.append(Text(_SETTLED if step.is_settled else _UNSETTLED))
            blocks.append(Equations([("", chances(line)) for line in step.solution]))
        for balance in step.balances:
            blocks += self._unplayed(balance)
        return blocks

    def _solved(self) -> list[Claim]:
        step = self.shown
        return [*(line for own in step.balances for line in own.solution), *step.solution]

    def _opening(self) -> str:
        step = self.shown
        pure = [own.decision for own in step.balances if not own.decision.played[1:]]
        first, *rest = (
            f"{who(own)} plays {play_text(own.actions, own.mixture)}."
            for own in (*step.unknowns, *pure)
        )
        if step.are_alike:
            rest.append("Identical players play alike." if rest else "So does every other player.")
        return " ".join(["Suppose that", first, *rest])

    def _equation(self, balance: Balance, paid: Writer, chances: Writer) -> Iterator[Block]:
        decision = balance.decision
        if not balance.tied[1:]:
            return
        tied = listed([decision.actions[action] for action, _ in balance.tied])
        if len(decision.played) == len(balance.tied):
            yield Text(f"{who(decision)} will mix only if {tied} earn the same.")
        else:
            yield Text(f"In this equilibrium {who(decision)} is indifferent between {tied}.")
        lines = [(f"{decision.actions[k]} earns", paid(line)) for k, line in balance.tied]
        if balance.equation.relations:
            lines.append(("Equating,", paid(balance.equation)))
        for line in balance.solution:
            follows = balance.is_only or line.terms[0].operation != "name"
            lines.append(("so" if follows else "which holds at", chances(line)))
        yield Equations(lines)

    def _unplayed(self, balance: Balance) -> Iterator[Block]:
        decision = balance.decision
        if balance.unplayed:
            play = listed([decision.actions[action] for action in decision.played], "or")
            yield Text(f"At these values {who(decision)} cannot do better than {play}.")
            written = in_one_notation(line for _, line in balance.unplayed)
            lines = ((decision.actions[k], written(line)) for k, line in balance.unplayed)
            yield Equations([(f"{action} earns", line) for action, line in lines])

    def content(self) -> Mapping[str, Any]:
        step, solved = self.shown, self._solved()
        return {
            "equilibrium": step.number,
            "equations": [mathematics(own.equation) for own in step.balances if own.tied[1:]],
            "solution": {
                str(line.terms[0]): str(line.terms[1]) for line in solved if not line.terms[0].parts
            },
        }
