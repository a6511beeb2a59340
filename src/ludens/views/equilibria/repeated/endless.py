"""An endless game: its set of payoffs, its punishments, and the patience that an outcome needs."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any, TypeVar

from ludens.equilibria.repeated.endless import DiscountedRepetition, Endless, FolkTheorem
from ludens.equilibria.repeated.patience import LeastDiscount, Outcome, is_rational_and_feasible
from ludens.equilibria.repeated.plans import RepeatedEquilibrium
from ludens.games import NormalForm
from ludens.numerics.polytopes import Point, polygon
from ludens.results import Block, Figure, Section, Table, Text
from ludens.results.charts import LineChart, Panel, Series
from ludens.results.values import abridged, listed, number_text, payoff_text
from ludens.views.equilibria.repeated.plans import (
    RepetitionView,
    equilibrium_content,
    path_text,
    phases_content,
    phases_table,
    point_text,
    series,
    stage_sentence,
)
from ludens.views.equilibria.wording import cell_text

Details = TypeVar("Details", bound=Endless)

_MAX_CORNERS = 12


def shape_text(corners: Sequence[Point]) -> str:
    """A convex set that is not empty, as a noun."""
    texts = list(map(point_text, corners))
    if len(corners) <= 2:
        return (
            f"the segment from {texts[0]} to {texts[1]}"
            if texts[1:]
            else f"the single point {texts[0]}"
        )
    shape = "polygon" if len(corners[0]) == 2 else "convex set"
    return (
        f"the {shape} with corners {abridged(texts, _MAX_CORNERS, rest='more, which --json lists')}"
    )


def outcome_text(game: NormalForm, outcome: Outcome) -> str:
    if outcome.cell is None:
        return f"an average of {point_text(outcome.payoffs)}"
    return f"{cell_text(game, outcome.cell)} in every round"


def _each(game: NormalForm, values: Point) -> str:
    if len(set(values)) == 1:
        return f"{payoff_text(values[0])} for each player"
    pairs = zip(game.players, values, strict=True)
    return listed([f"{payoff_text(value)} for {name}" for name, value in pairs])


def _factor(number: Fraction) -> str:
    return number_text(number, decimal=number.denominator > 100)


class _EndlessView(RepetitionView[Details]):
    def _patience(self, patience: LeastDiscount) -> str:
        what = outcome_text(self.shown.game, patience.outcome)
        what, low, high = what[0].upper() + what[1:], patience.low, patience.high
        if low == 1:
            why = self._why_never(patience)
            return f"{what} is not subgame perfect at any discount factor with pure actions: {why}."
        if high == 0:
            return f"{what} needs no patience: Nash equilibria of the stage game give it."
        if high is not None and patience.value is not None:
            sign = "≥" if isinstance(patience.value, Fraction) else "is at least about"
            search = " That rests on a numerical search." * (not patience.proved)
            return (
                f"{what} is subgame perfect when δ {sign} {_factor(high)}. With pure actions, no "
                f"smaller δ will do.{search}"
            )
        if high is not None:
            return (
                f"{what} is subgame perfect when δ ≥ {_factor(high)}. With pure actions it is "
                f"not when δ < {_factor(low)}. The factors between were not settled."
            )
        if low:
            below = f"{what} is not subgame perfect with pure actions when δ < {_factor(low)}."
            return f"{below} Greater factors were not settled."
        return (
            f"{what} is in the set. The discount factor that it needs is found only for two "
            "players; with more, name a cell with --outcome, or use `ludens sustain`."
        )

    def _why_never(self, patience: LeastDiscount) -> str:
        payoffs, minmax = patience.outcome.payoffs, self.details.minmax
        for name, own, least in zip(self.shown.game.players, payoffs, minmax, strict=True):
            if own < least:
                return f"{name} gets less than the minmax value of {payoff_text(least)}"
        if is_rational_and_feasible(self.details.stage, payoffs):
            return (
                "a player who gains by deviating gets only the minmax value, so has nothing to lose"
            )
        return "no lottery over the cells pays that"

    def _outcome(self, found: RepeatedEquilibrium | None, verdict: str = "") -> list[Block]:
        """The outcome that was asked about, with this plan for it or else the least patient."""
        if not (patience := self.details.patience):
            return []
        blocks: list[Block] = [Text(f"{self._patience(patience)} {verdict}".strip())]
        # A worked solution has shown the plan at the least discount factor already.
        found = found or (None if self.shown.working else patience.equilibrium)
        if found and found.plan.discount:
            blocks.append(phases_table(f"A plan at δ = {_factor(found.plan.discount)}", found))
        return [Section("The least discount factor", blocks)]

    def _figure(self, drawn: Sequence[Series], caption: str) -> list[Figure]:
        game, stage, patience = self.shown.game, self.details.stage, self.details.patience
        if len(game.players) != 2:
            return []
        (left, right), (bottom, top) = game.bounds
        (x, y), gap = stage.minmax, (float("nan"),) * 2
        every = [
            series("Feasible payoffs", polygon(stage.points), style="area", colour=0),
            series("Minmax values", [(x, bottom), (x, top), gap, (left, y), (right, y)], colour=1),
            *drawn,
            series(
                "Pure stage equilibria",
                sorted({*map(stage.payoffs, stage.equilibria)}),
                style="dots",
                colour=2,
            ),
            series(
                "The outcome",
                [patience.outcome.payoffs] if patience else [],
                style="dots",
                colour=4,
            ),
        ]
        across, up = (f"Average payoff of {name}" for name in game.players)
        panel = Panel("", across, up, [own for own in every if own.x])
        return [
            LineChart(
                name="payoff-set", title="Equilibrium payoffs", caption=caption, panels=[panel]
            )
        ]

    def _answer(self, label: str) -> Series:
        corners = self.details.payoff_set
        return series(label, corners, style="answer-set" if corners[1:] else "answers")

    def content(self) -> Mapping[str, Any]:
        content = {**super().content(), "minmax": self.details.minmax}
        if patience := self.details.patience:
            content["least_discount"] = patience.value
            content["outcome"] = {
                "payoffs": patience.outcome.payoffs,
                "cell": patience.outcome.cell,
                "fails_below": patience.low,
                "holds_from": patience.high,
                "equilibrium": _with_phases(patience.equilibrium),
            }
        return content


def _with_phases(found: RepeatedEquilibrium | None) -> dict[str, Any] | None:
    return {**equilibrium_content(found), "phases": phases_content(found.plan)} if found else None


class DiscountedRepetitionView(_EndlessView[DiscountedRepetition]):
    def heading(self) -> str:
        title = self.shown.game.title or "The game"
        return f"{title}, repeated for ever at δ = {payoff_text(self.details.discount)}"

    def summary(self) -> str:
        if not (corners := self.details.payoff_set):
            return "At this discount factor no subgame-perfect equilibrium is in pure actions."
        verb = "are" if self.shown.complete else "lie within"
        return (
            f"The average payoffs of the subgame-perfect equilibria {verb} {shape_text(corners)}."
        )

    def describe(self) -> Sequence[Block]:
        game, details = self.shown.game, self.details
        facts = (
            f"{stage_sentence(game, details.stage_equilibria)} The minmax value in pure actions is "
        )
        holds = "holds" if details.sustained else "fails"
        verdict = f"At δ = {payoff_text(details.discount)} it {holds}."
        return [
            Text(self.summary(), "lead"),
            *self.warnings(),
            *([] if self.shown.complete else [Text(self.shown.gap, "warning")]),
            Text(f"{facts}{_each(game, details.minmax)}."),
            *self._punishments(),
            *self._outcome(details.sustained, verdict if self.shown.complete else ""),
            Text(self._scope(), "note"),
        ]

    def _scope(self) -> str:
        scope = (
            "The players choose pure actions, and may act on a public coin: a random draw that "
            "both see before each round. Mixing in private can give other equilibria."
        )
        if not self.shown.equilibria:
            return scope
        error = f"{self.details.error:.1g}"
        if self.details.exact:
            return (
                f"{scope} Each corner is proved to be an equilibrium's payoffs. By a numerical "
                f"search, no equilibrium pays more than about {error} outside this set."
            )
        return f"{scope} No fractions were found for the corners, which are right to about {error}."

    def _punishments(self) -> list[Block]:
        if not self.shown.equilibria:
            return []
        players, found = self.shown.game.players, self.details.punishments
        worst = _each(self.shown.game, self.details.worst_payoffs)
        if not found:
            none = "No equilibrium was found that works without the public coin."
            return [Text(f"The worst equilibrium payoff is {worst}. {none}")]
        rows = [
            [players[own.player], path_text(own.plan, own.start), point_text(own.payoffs)]
            for own in found
        ]
        notes = [
            "These punishments use no public coin. A player who deviates from either is then "
            "punished from the start of their own row."
        ]
        if milder := [own for own in found if not own.is_harshest]:
            bounds = listed(
                [f"{players[own.player]} to {payoff_text(own.bound)}" for own in milder]
            )
            notes.append(
                f"With the coin, an equilibrium can hold {bounds}. Without it, a punishment that "
                "was not tried may come nearer to that."
            )
        else:
            notes.append("No equilibrium is harsher, even with a public coin.")
        title = f"The harshest credible punishments{' found' if milder else ''}"
        return [Table(title, ["Punished", "Play", "Average payoffs"], rows, 2, " ".join(notes))]

    def figures(self) -> Sequence[Figure]:
        caption = (
            "Lotteries over the cells give the feasible payoffs. Every equilibrium pays each "
            "player at least their minmax value, and more patience can only enlarge the set."
        )
        label = f"Equilibrium payoffs at δ = {payoff_text(self.details.discount)}"
        return self._figure([self._answer(label)], caption)

    def content(self) -> Mapping[str, Any]:
        punishments = [
            {
                "player": own.player,
                "payoffs": own.payoffs,
                "harshest": own.is_harshest,
                "start": own.start,
                "phases": phases_content(own.plan),
            }
            for own in self.details.punishments
        ]
        content = {
            **super().content(),
            "discount": self.details.discount,
            "error": self.details.error,
            "worst_payoffs": self.details.worst_payoffs,
            "punishments": punishments,
        }
        return content | (
            {"sustained": _with_phases(self.details.sustained)} if self.details.patience else {}
        )


class FolkTheoremView(_EndlessView[FolkTheorem]):
    def heading(self) -> str:
        return f"{self.shown.game.title or 'The game'}, repeated for ever: the folk theorem"

    def summary(self) -> str:
        if not (corners := self.details.payoff_set):
            return (
                "No feasible payoffs give every player their minmax value in pure actions, so no "
                "equilibrium in pure actions exists, however patient the players are."
            )
        return f"The feasible and individually rational payoffs are {shape_text(corners)}."

    def describe(self) -> Sequence[Block]:
        return [
            Text(self.summary(), "lead"),
            *self.warnings(),
            *self._theorem(),
            Text(stage_sentence(self.shown.game, self.details.stage_equilibria)),
            Text(self._minmax()),
            *self._outcome(None),
        ]

    def _theorem(self) -> list[Block]:
        if not self.details.payoff_set:
            return []
        bound = "No equilibrium in pure actions has average payoffs outside this set."
        if self.details.has_room and not self.details.has_like_interests:
            claim = (
                "Any point of it that gives every player more than their minmax value is the "
                "average payoff of a subgame-perfect equilibrium with a public coin, if the "
                "players are patient enough."
            )
            return [Text(f"{claim} {bound}")]
        why = "two of the players have the same interests, so neither can be punished alone"
        if not self.details.has_room:
            why = "no point of it gives every player more than their minmax value"
        return [
            Text(
                f"{bound} But the folk theorem does not promise all of it, since {why}.", "warning"
            )
        ]

    def _minmax(self) -> str:
        game, details = self.shown.game, self.details
        pure = _each(game, details.minmax)
        text = f"The set uses the minmax value in pure actions, which is {pure}."
        if details.mixed_minmax is None:
            return f"{text} Mixing may lower it; --concept minmax tells."
        if details.mixed_minmax == details.minmax:
            return f"{text} Mixing would not lower it."
        text += f" If the punishers mix, it is {_each(game, details.mixed_minmax)}"
        if details.mixed_payoff_set and details.mixed_payoff_set != details.payoff_set:
            return f"{text}, and the set is {shape_text(details.mixed_payoff_set)}."
        return f"{text}."

    def figures(self) -> Sequence[Figure]:
        drawn, mixed = (
            [self._answer("Feasible and individually rational")],
            self.details.mixed_payoff_set,
        )
        if mixed and mixed != self.details.payoff_set:
            style = "area" if mixed[1:] else "dots"
            drawn.append(series("The same if punishers mix", mixed, style=style, colour=3))
        caption = (
            "Lotteries over the cells give the feasible payoffs. Those that give each player at "
            "least their minmax value are individually rational."
        )
        return self._figure(drawn, caption)

    def content(self) -> Mapping[str, Any]:
        return {
            **super().content(),
            "mixed_minmax": self.details.mixed_minmax,
            "mixed_payoff_set": self.details.mixed_payoff_set,
        }
