"""First-order conditions, corners and kinks."""

from collections.abc import Mapping, Sequence
from typing import Any

from ludens.equilibria.steps.calculus import (
    FirstOrder,
    Intersection,
    Omission,
    Options,
    OwnPayoff,
    PathOfPlay,
    Situation,
    Stretch,
)
from ludens.equilibria.steps.claims import Claim, Point
from ludens.games.formulas import name
from ludens.results import Block, Equations, Table, Text
from ludens.results.phrases import Phrase, phrase_listed
from ludens.views.mathematics import equation, mathematics
from ludens.views.working import StepView

_SLOPES = {-1: "falls", 0: "", 1: "rises"}


def _values(point: Point) -> str:
    return phrase_listed([equation(name(own), value) for own, value in point.items()])


def _mover(own: Situation) -> str:
    """Only the move of a group's member has a space in its name."""
    group, _, member = str(own.move.owner).rpartition(" ")
    return f"member {member} of the {group}" if " " in own.move.name else str(own.move.owner)


def _choice(own: Situation) -> str:
    when = (" when ", _values(own.seen)) if own.seen else ()
    mover = _mover(own).replace("member", "Member", " " in own.move.name)
    return Phrase(f"{mover} chooses ", mathematics(name(own.move.name)), *when)


def _lines(lines: Sequence[Claim]) -> Equations:
    return Equations([("", mathematics(line)) for line in lines])


class FirstOrderView(StepView[FirstOrder]):
    def heading(self) -> str:
        return _choice(self.shown.situation)

    def describe(self) -> Sequence[Block]:
        step, own = self.shown, self.shown.situation
        move = name(own.move.name)
        lines = [(f"{'Expected payoff' if own.draws else 'Payoff'}", mathematics(step.payoff))]
        slope = "Its derivative" if step.is_corner else "First-order condition"
        lines.append((slope, mathematics(step.condition)))
        if step.solution:
            lines.append(("so", mathematics(step.solution)))
        if step.curvature:
            lines.append(("Second derivative", mathematics(step.curvature)))
        later = ", with the later replies put in" * own.has_replies
        rules = ", if the others follow the equilibrium" * bool(own.types)
        copies = "".join(
            f" {mathematics(name(k))} is what each other member chooses." for k in own.copies
        )
        blocks: list[Block] = [
            Text(f"Differentiate the payoff near the equilibrium{later}{rules}.{copies}"),
            Equations(lines),
        ]
        if step.is_corner:
            way = "falls" if step.condition.relations[-1][0] == "<" else "rises"
            end = "least" if way == "falls" else "greatest"
            corner = f"The payoff {way} here, so the {end} choice is a corner solution."
            blocks.append(Text(corner))
        if step.reply:
            blocks.append(Text("With the corners included, the whole reply is:"))
            blocks.append(Equations([("", equation(move, step.reply))]))
        return blocks

    def content(self) -> Mapping[str, Any]:
        step = self.shown
        return {
            "player": step.situation.move.owner,
            "move": step.situation.move.name,
            "payoff": str(step.payoff.terms[-1]),
            "derivative": str(step.condition.terms[0]),
            "corner": step.is_corner,
            "solution": step.solution and str(step.solution.terms[-1]),
        }


def _rows(step: OwnPayoff) -> list[list[str]]:
    """Each part of the set of choices, what it earns, and how that changes."""
    move = name(step.situation.move.name)

    def where(own: Stretch) -> str:
        if own.is_point:
            return equation(move, own.low)
        terms = tuple(filter(None, (own.low, move, own.high)))
        return mathematics(Claim(terms, ("<",) * (len(terms) - 1)))

    return [
        [
            where(own),
            "undefined" if own.earns is None else mathematics(own.earns),
            "best" if own.is_best else _SLOPES[own.slope],
        ]
        for own in step.stretches
    ]


class OwnPayoffView(StepView[OwnPayoff]):
    def heading(self) -> str:
        return Phrase(_choice(self.shown.situation), ": every choice compared")

    def describe(self) -> Sequence[Block]:
        step = self.shown
        given = f"With {_values(step.given)}" if step.given else "Against the others' strategies"
        given += " as an example" * step.is_example
        opening = f"{given}, this is what {_mover(step.situation)} gets from each choice."
        blocks: list[Block] = [
            Text(opening),
            Table("", ["Choice", "Payoff", ""], _rows(step), 3),
        ]
        if step.choice:
            blocks.append(
                Text(f"So {equation(name(step.situation.move.name), step.choice)} is a best reply.")
            )
        return blocks

    def content(self) -> Mapping[str, Any]:
        move, rows = self.shown.situation.move, _rows(self.shown)
        return {"player": move.owner, "place": move.name, "earnings": dict(row[:2] for row in rows)}


class OptionsView(StepView[Options]):
    def heading(self) -> str:
        return _choice(self.shown.situation)

    def describe(self) -> Sequence[Block]:
        step, own = self.shown, self.shown.situation
        used = {k for _, line in step.earnings for k in line.terms[0].names}
        there = {k: value for k, value in own.point.items() if k in used}
        opening = f"Compare the actions{f' at and near {_values(there)}' * bool(there)}."
        return [
            Text(opening),
            Equations([(f"{action} earns", mathematics(line)) for action, line in step.earnings]),
            Equations([("The strategy is", equation(name(own.move.name), own.plan))]),
        ]

    def content(self) -> Mapping[str, Any]:
        move = self.shown.situation.move
        earnings = {action: str(line.terms[-1]) for action, line in self.shown.earnings}
        return {"player": move.owner, "place": move.name, "earnings": earnings}


class IntersectionView(StepView[Intersection]):
    def heading(self) -> str:
        return "Solve the conditions together"

    def describe(self) -> Sequence[Block]:
        step = self.shown
        opening = (
            "In a symmetric equilibrium every member of a group chooses what the first does."
            if step.is_symmetric
            else "Each choice must be a best reply to the others."
        )
        return [
            Text(opening),
            _lines(step.equations),
            Text("The solution is:"),
            _lines(step.solution),
        ]

    def content(self) -> Mapping[str, Any]:
        return {"solution": {str(own.terms[0]): str(own.terms[-1]) for own in self.shown.solution}}


class PathOfPlayView(StepView[PathOfPlay]):
    def heading(self) -> str:
        return "The path of play"

    def describe(self) -> Sequence[Block]:
        return [Text("Put each choice into the replies that follow it."), _lines(self.shown.lines)]


class OmissionView(StepView[Omission]):
    is_numbered = False

    def heading(self) -> str:
        return "Left out"

    def describe(self) -> Sequence[Block]:
        reason = self.shown.reason or "a payoff is undefined there"
        return [Text(f"There is no working for {self.shown.subject}, since {reason}.", "warning")]
