"""The working of `sustain`, in words."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ludens.games.formulas import Formula
from ludens.repeated.sustaining.reversion import called
from ludens.repeated.sustaining.steps import (
    NASH,
    PERFECT,
    Comparison,
    Conclusion,
    Deterrence,
    EmptyThreat,
    OneRound,
)
from ludens.results import Block, Equations, Table, Text
from ludens.results.values import abridged, counted, exact_text, listed
from ludens.views.equilibria.continuous.records import amount_text, condition_text, plain
from ludens.views.mathematics import mathematics
from ludens.views.repeated.sustaining.factors import intervals_content
from ludens.views.repeated.sustaining.reversion import play_text, temptation_text
from ludens.views.repeated.sustaining.sustainability import after
from ludens.views.working import StepView

_MAX_NAMED = 8
_MAX_ACTIONS = 12
_CONCEPTS = {NASH: "Nash equilibrium", PERFECT: "Subgame perfection"}
_WAYS = ("Keeping to it earns", "Deviating earns", "So")


def _moves_text(first: Sequence[str], cycle: Sequence[str]) -> str:
    loop = f"{cycle[0]} for ever"
    if cycle[1:]:
        loop = f"{abridged(cycle, _MAX_NAMED)} by turns"
    return f"{abridged(first, _MAX_NAMED, 'then')}, and then {loop}" if first else loop


class DeterrenceView(StepView[Deterrence]):
    def heading(self) -> str:
        step = self.shown
        if step.concept == NASH:
            return f"Nash equilibrium: another strategy for {step.player}"
        if step.concept == PERFECT:
            when = after(step.history)
            return f"Subgame perfection: a deviation {when[0].lower()}{when[1:]}"
        return f"When {step.who} keeps to the agreement"

    def _story(self) -> str:
        step = self.shown
        if step.concept == NASH:
            how = _moves_text(*step.moves) if step.moves else "what is a best reply at some δ"
            return f"Suppose that {step.player} deviates from its strategy and plays {how}."
        if step.concept == PERFECT:
            return (
                f"{after(step.history)}, suppose that {step.player} plays {step.action} just once "
                "and then goes back to its strategy. Payoffs are counted from that round on."
            )
        if step.length:
            return (
                f"If {step.who} deviates, {counted(step.length, 'round')} of punishment will "
                "follow. Later rounds pay the same either way, and are left out."
            )
        return f"If {step.who} deviates, it is punished from the next round on."

    def describe(self) -> Sequence[Block]:
        found = self.shown.inequality
        labels = {
            "totals": "Deviating does not pay if" if found.holds else "Deviating pays, since",
            "means": "Multiply by 1 - δ:",
            "collected": "Collect terms:",
            "solved": "So",
        }
        sums = zip(_WAYS, filter(None, (found.keeping, found.straying)), strict=False)
        lines = [*sums, *((labels[key], own) for key, own in found.lines.items())]
        blocks: list[Block] = [Text(self._story())]
        if not found.keeping:
            blocks.append(Text("The sums of payoffs are too long to write out.", "note"))
        blocks += [Equations([(label, mathematics(own)) for label, own in lines])] * bool(lines)
        blocks += map(Text, self._outcome())
        if found.discount is not None:
            blocks.append(Text(f"At δ = {exact_text(found.discount)}:"))
            blocks.append(Equations([*zip(_WAYS, map(mathematics, found.numbers), strict=True)]))
        return blocks

    def _outcome(self) -> Iterator[str]:
        found = self.shown.inequality
        if found.factors and "solved" not in found.lines:
            ends = {end for part in found.factors.intervals for end in (part.low, part.high)}
            roots = [f"{e} is a root of {e.origin()}" for e in sorted(ends) if e.fraction is None]
            where = f", where {listed(roots)}" if roots else ""
            yield f"So for {found.factors}{where}, deviating does not pay."
        elif not found.holds:
            yield "That is so for every δ."

    def content(self) -> Mapping[str, Any]:
        step, found = self.shown, self.shown.inequality
        return {
            "player": step.player,
            "concept": step.concept or None,
            "history": step.history,
            "action": step.action,
            "keeping": found.keeping and mathematics(found.keeping),
            "straying": found.straying and mathematics(found.straying),
            "factors": None if found.factors is None else intervals_content(found.factors),
        }


class ConclusionView(StepView[Conclusion]):
    def heading(self) -> str:
        concept = _CONCEPTS.get(self.shown.concept)
        return f"{concept}: all deviations together" if concept else "All players together"

    def describe(self) -> Sequence[Block]:
        step = self.shown
        if not step.concept:
            conditions = list(dict.fromkeys(map(str, step.conditions)))
            if len(conditions) == 1:
                return [Text(f"Every player keeps to the agreement for {step.factors}.")]
            each = abridged(conditions, _MAX_NAMED)
            return [Text(f"The players' conditions are {each}. All hold for {step.factors}.")]
        what = "a Nash equilibrium" if step.concept == NASH else "subgame perfect"
        tried = "other strategy" if step.concept == NASH else "single deviation, after any history,"
        if not step.conditions:
            reason = f"No {tried} pays either player at any δ."
        elif step.factors:
            met = "these conditions hold" if step.conditions[1:] else "that condition holds"
            reason = f"Where {met}, no {tried} pays either player."
        else:
            reason = "At every δ, some deviation pays."
        if step.concept == PERFECT and step.factors:
            reason += " By the one-shot deviation principle, nothing else needs checking."
        return [Text(f"{reason} So the pair is {what} for {step.factors}.")]

    def content(self) -> Mapping[str, Any]:
        step = self.shown
        return {"concept": step.concept or None, "factors": intervals_content(step.factors)}


class ComparisonView(StepView[Comparison]):
    def heading(self) -> str:
        concept = _CONCEPTS.get(self.shown.concept, f"What {self.shown.player} earns")
        return f"{concept} with the ending that was given"

    def _story(self) -> str:
        step = self.shown
        unit = "means per round" if step.is_mean else "totals"
        if not step.concept:
            how = "whenever it can" if step.is_mean else "once, in the round that suits it best"
            return f"Suppose that {step.player} deviates {how}. These are {unit}."
        how = f"plays {step.action} just once" if step.action else "switches to a best reply"
        return (
            f"{after(step.history)}, suppose that {step.player} {how}. These are {unit} from there."
        )

    def describe(self) -> Sequence[Block]:
        step = self.shown
        if not step.lines:
            where = " after any history" * (step.concept == PERFECT)
            return [Text(f"Neither player's best reply earns more than its strategy{where}.")]
        labels = _WAYS if step.lines[1:] else ("Deviating gains",)
        lines = list(zip(labels, map(mathematics, step.lines), strict=True))
        return [Text(self._story()), Equations(lines)]


class OneRoundView(StepView[OneRound]):
    def _who(self, which: str = "each") -> str:
        return called(self.shown.answer, self.shown.incentive.player, which)

    def heading(self) -> str:
        when = self.shown.when
        return f"What {self._who()} earns in a round" + (
            f", if {condition_text(when)}" if when else ""
        )

    def describe(self) -> Sequence[Block]:
        result, own = self.shown.answer, self.shown.incentive
        agreed, once, later = map(amount_text, (own.colluding, own.straying, own.punished))
        agreement, punishment = (
            play_text(result, k) for k in (result.collusion, result.punishment)
        )
        return [
            Text(f"Under the agreement, {agreement}, {self._who()} earns {agreed}."),
            *(self._options() if own is result.tempted else ()),
            Text(
                f"By deviating while the others keep to it, {self._who('one')} earns at most "
                f"{once}. Against the punishment, {punishment}, it earns at most {later}."
            ),
        ]

    def _options(self) -> Iterator[Block]:
        result = self.shown.answer
        if isinstance(result.facing, Formula):
            lines = [("While the others keep to it, it earns", mathematics(result.facing))]
            if self.shown.best:
                label = f"That is greatest at {temptation_text(result)}:"
                lines.append((label, mathematics(self.shown.best)))
            yield Equations(lines)
        elif result.facing and len(result.facing) <= _MAX_ACTIONS:
            rows = [[action, amount_text(own)] for action, own in result.facing.items()]
            yield Table("While the others keep to it", ["Action", "Earns"], rows)

    def content(self) -> Mapping[str, Any]:
        own = self.shown.incentive
        amounts = {key: plain(getattr(own, key)) for key in ("colluding", "straying", "punished")}
        return {"player": self.shown.answer.players[own.player], **amounts}


class EmptyThreatView(StepView[EmptyThreat]):
    def heading(self) -> str:
        return "The punishment is not credible"

    def describe(self) -> Sequence[Block]:
        step = self.shown
        text = (
            f"Once the punishment has begun, {step.player} earns more with {step.action} than by "
            "taking part, and nothing worse follows. So the strategies are not subgame perfect."
        )
        return [Text(text), Equations([("", mathematics(step.line))])]
