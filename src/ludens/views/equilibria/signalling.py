"""The equilibria of a signalling game, with their beliefs and refinements."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from fractions import Fraction
from typing import Any

from ludens.equilibria.records import mixture_text
from ludens.equilibria.signalling.criteria import Refutation
from ludens.equilibria.signalling.solution import (
    BeliefRegion,
    Shares,
    Signalling,
    SignallingEquilibrium,
    Survival,
)
from ludens.results import Block, Figure, Table, Text
from ludens.results.values import abridged, counted, listed, number_text, payoff_text, payoff_writer
from ludens.views import SolutionView
from ludens.views.equilibria.wording import positions_text
from ludens.views.games.trees import tree_figures
from ludens.views.sentences import ReasonView

_MAX_SHOWN = 30
_MAX_NAMED = 8
_MAX_PICTURES = 6


class SignallingView(SolutionView[Signalling]):
    def content(self) -> dict[str, Any]:
        return {
            "sender": self.details.sender,
            "receiver": self.details.receiver,
            "prior": self.details.prior,
            "complete": self.shown.complete,
            "gap": self.shown.gap or None,
            "equilibria": list(map(_entry, self.shown.equilibria)),
            "continua": list(map(asdict, self.details.continua)),
        }

    def heading(self) -> str:
        return self.shown.game.title or "A signalling game"

    def summary(self) -> str:
        """How many outcomes there are, since equilibria with the same path count as one."""
        if not self.shown.equilibria:
            return "No equilibrium was found before the search ended."
        tally, count = (
            Counter(each.kind for each in self.shown.equilibria),
            len(self.shown.equilibria),
        )
        kinds = listed([f"{own:,} {kind}" for kind, own in tally.items()])
        if len(tally) == 1:
            kinds = ("which is ", "both ", "all ")[min(count, 3) - 1] + self.shown.equilibria[
                0
            ].kind
        found = counted(count, "outcome")
        if self.details.continua:
            continua = counted(len(self.details.continua), "continuum", "continua")
            found = f"infinitely many equilibria, in {continua}. The list has the {count:,} that "
            found += "are extreme or stand alone"
        opening = "The game has" if self.shown.complete else "The search so far found"
        intuitive, d1 = map(self._survivors, ("intuitive", "d1"))
        verdict = f"The intuitive criterion keeps {intuitive}, and D1 keeps {d1}."
        if intuitive == d1:
            verdict = f"The intuitive criterion and D1 keep {d1}."
        return f"{opening} {found}, {kinds}. {verdict}"

    def _survivors(self, criterion: str) -> str:
        names = [
            f"#{n}" for n, each in enumerate(self.shown.equilibria, 1) if getattr(each, criterion)
        ]
        extents = [getattr(each, criterion).extent for each in self.details.continua]
        if len(names) == len(self.shown.equilibria) and set(extents) <= {"all"}:
            return "it" if len(names) == 1 and not extents else "them all"
        prefixes = {"all": "", "part": "part of ", "undecided": "perhaps some of "}
        names += [f"{prefixes[own]}C{n}" for n, own in enumerate(extents, 1) if own != "none"]
        return abridged(names, _MAX_NAMED) or "none"

    def describe(self) -> Sequence[Block]:
        blocks: list[Block] = [Text(self.summary(), "lead")]
        if self.shown.gap:
            blocks.append(Text(self.shown.gap, "warning"))
        if not self.shown.equilibria:
            return blocks
        if len(self.details.prior) > 1:
            sender, receiver = self.details.sender, self.details.receiver
            prior = _mix(self.details.prior)
            blocks.append(Text(f"{sender} knows its type; {receiver} expects {prior}."))
        # A long list is cut, and must lose neither an outcome nor the equilibria that survive.
        ranked = sorted(
            enumerate(self.shown.equilibria, 1), key=lambda e: (not e[1].d1, not e[1].intuitive)
        )
        firsts = {(e.kind, *e.type_payoffs.values()): number for number, e in reversed(ranked)}
        leading = set(firsts.values())
        ranked.sort(key=lambda entry: entry[0] not in leading)
        shown = dict(sorted(ranked[:_MAX_SHOWN]))
        blocks += [self._overview(shown), self._beliefs(shown)]
        if self.details.continua:
            blocks.append(self._continua())
        return [*blocks, *map(Text, _failures(shown))]

    def figures(self) -> Sequence[Figure]:
        ranked = sorted(enumerate(self.shown.equilibria, 1), key=lambda entry: not entry[1].d1)
        return [
            replace(figure, name=f"{figure.name}-{number}")
            for number, each in sorted(ranked[:_MAX_PICTURES])
            for figure in tree_figures(
                self.shown.game,
                each.assessment.policy,
                each.assessment.beliefs,
                title=f"Equilibrium {number}: {each.kind}",
            )
        ]

    def _overview(self, shown: Mapping[int, SignallingEquilibrium]) -> Table:
        receiver = self.shown.game.players.index(self.details.receiver)
        written = payoff_writer(
            paid
            for each in shown.values()
            for paid in (*each.type_payoffs.values(), each.assessment.payoffs[receiver])
        )
        rows = [
            [
                str(number),
                each.kind,
                _plan(each.sends),
                written(*each.type_payoffs.values())
                + f"; {written(each.assessment.payoffs[receiver])}",
                *("yes" if passed else "no" for passed in (each.intuitive, each.d1)),
            ]
            for number, each in shown.items()
        ]
        earners = (
            ", ".join(self.details.prior) if len(self.details.prior) > 1 else self.details.sender
        )
        note = f"Payoffs are for {earners}, and after the semicolon for {self.details.receiver}."
        if len(shown) < len(self.shown.equilibria):
            note += (
                f" These are {len(shown)} of {len(self.shown.equilibria):,}; --json has them all."
            )
        columns = ["#", "Kind", f"{self.details.sender} sends", "Payoffs", "Intuitive", "D1"]
        return Table("Perfect Bayesian equilibria", columns, rows, 3, note)

    def _beliefs(self, shown: Mapping[int, SignallingEquilibrium]) -> Table:
        rows = []
        for number, each in shown.items():
            for signal, belief in each.beliefs.items():
                if regions := each.off_path.get(signal):
                    replies = listed([_deterrent(region) for region in regions], "or")
                    rows.append([str(number), signal, "off", _support(regions), replies])
                else:
                    reply = _mix(each.replies[signal])
                    rows.append([str(number), signal, "on", _belief(belief), reply])
        note = (
            "For a message off the path, the row gives every belief under which some best reply "
            "keeps all types from deviating."
        )
        return Table(
            f"What {self.details.receiver} believes and does",
            ["#", "Hears", "Path", "Believes", "Replies"],
            rows,
            5,
            note * any(each.off_path for each in shown.values()),
        )

    def _continua(self) -> Table:
        rows = [
            [
                f"C{number}",
                f"{each.kind}: {positions_text(each.corners, _MAX_NAMED)}",
                *(_between(list(map(_plan, own))) for own in (each.sends, each.replies)),
                _extent(each.intuitive),
                _extent(each.d1),
            ]
            for number, each in enumerate(self.details.continua[:_MAX_SHOWN], 1)
        ]
        note = "Any mixture of the sender's plans goes with any mixture of the receiver's."
        if any(each.intuitive.intervals or each.d1.intervals for each in self.details.continua):
            note += " The weight on the receiver's second plan is w."
        if len(rows) < len(self.details.continua):
            note += (
                f" These are {len(rows)} of {len(self.details.continua):,}; --json has them all."
            )
        columns = [
            "",
            "Extreme points",
            self.details.sender,
            self.details.receiver,
            "Intuitive",
            "D1",
        ]
        return Table("Continua", columns, rows, 4, note)


class RefutationView(ReasonView[Refutation]):
    def summary(self) -> str:
        return " ".join(self._sentences())

    def _sentences(self) -> Iterator[str]:
        found, signal = self.shown, _called(self.shown.signal, "message")
        for own in found.ruled_out:
            if own.keener is not None:
                yield (
                    f"Every best reply to {signal} that leaves {_called(own.type)} no worse off "
                    f"makes {_called(own.keener)} better off."
                )
            else:
                usual, most = payoff_text(own.usual), payoff_text(own.payoffs[-1])
                name = _called(own.type, "Type")
                yield f"{name} gets {usual} now and at most {most} from {signal}."
        meant, replies = listed([*map(_called, found.suspects)], "or"), listed(found.replies, "or")
        yield f"So {found.receiver} should take {signal} to mean {meant}, and reply {replies}."
        if gainer := found.gainer:
            amount = "at least " * (len(gainer.payoffs) > 1) + payoff_text(gainer.payoffs[0])
            usual = payoff_text(gainer.usual)
            yield f"Then {_called(gainer.type)} deviates, for {amount} instead of {usual}."
        else:
            yield "Whichever best reply it makes, some type deviates."


def _called(label: str, noun: str = "type") -> str:
    """A bare number would read as a payoff."""
    return f"{noun} {label}" if label.lstrip("-")[:1].isdigit() else label


def _entry(found: SignallingEquilibrium) -> dict[str, Any]:
    keys = (
        "kind sends replies beliefs off_path type_payoffs intuitive_failure d1_failure intuitive "
        "d1 strategies payoffs regret"
    )
    off_path = {at: list(map(asdict, own)) for at, own in found.off_path.items()}
    return {key: getattr(found, key) for key in keys.split()} | {"off_path": off_path}


def _extent(survival: Survival) -> str:
    return " or ".join(map(str, survival.intervals)) or survival.extent


def _failures(shown: Mapping[int, SignallingEquilibrium]) -> Iterator[str]:
    for number, each in shown.items():
        if not each.intuitive:
            yield f"#{number} fails the intuitive criterion, and so D1. {each.intuitive_failure}"
        elif not each.d1:
            yield f"#{number} fails D1. {each.d1_failure}"


def _between(plans: Sequence[str]) -> str:
    ends = abridged([f"({plan})" for plan in plans], _MAX_NAMED)
    return plans[0] if len(plans) == 1 else f"between {ends}"


def _mix(shares: Shares) -> str:
    return mixture_text(list(shares), list(shares.values()))


def _plan(plan: Mapping[str, Shares]) -> str:
    return "; ".join(f"{place}: {_mix(shares)}" for place, shares in plan.items())


def _belief(belief: Shares) -> str:
    first = next(iter(belief))
    return f"P({first}) = {number_text(belief[first])}" if len(belief) == 2 else _mix(belief)


def _deterrent(region: BeliefRegion) -> str:
    return f"{'a mix of ' * (len(region.replies) > 1)}{listed(region.replies)}"


def _support(regions: Sequence[BeliefRegion]) -> str:
    """A union of regions: intervals where two things are possible, and corners otherwise."""
    first, *others = regions[0].corners[0]
    if len(others) != 1:
        return " or ".join(_between(list(map(_mix, region.corners))) for region in regions)
    merged: list[list[Fraction]] = []
    for low, high in sorted((own.corners[0][first], own.corners[-1][first]) for own in regions):
        if merged and low <= merged[-1][1]:
            merged[-1][1] = max(high, merged[-1][1])
        else:
            merged.append([low, high])
    return " or ".join(_interval(f"P({first})", *ends) for ends in merged)


def _interval(name: str, low: Fraction, high: Fraction) -> str:
    least, most = number_text(low), number_text(high)
    if low == high:
        return f"{name} = {least}"
    if high == 1:
        return f"{name} ≥ {least}" if low else "anything"
    return f"{least} ≤ {name} ≤ {most}" if low else f"{name} ≤ {most}"
