"""When Nash reversion keeps up collusion."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from ludens.equilibria.continuous.records import ContinuousEquilibrium
from ludens.repeated.sustaining.reversion import Incentive, Reversion, ReversionCase, called
from ludens.results import Block, Figure, Section, Table, Text
from ludens.results.charts import LineChart, Panel, Series
from ludens.results.values import abridged, counted, exact_text, listed
from ludens.views import View
from ludens.views.equilibria.continuous.records import (
    MAX_ROWS,
    amount_text,
    choice_texts,
    condition_text,
    equilibrium_content,
    plain,
)
from ludens.views.repeated.sustaining.factors import intervals_content
from ludens.views.sentences import if_stopped

_MAX_NAMED = 6
_POINTS_DRAWN = 101
_AMOUNTS = ("player", "colluding", "straying", "punished", "threshold")


def play_text(result: Reversion, choices: Mapping[str, Any]) -> str:
    """Such as ``x = 3 and y = 3``, or where players choose actions ``C for all``."""
    if not _are_actions(result, choices):
        return abridged(choice_texts(choices), _MAX_NAMED)
    takers: dict[str, list[str]] = {}
    for who, action in choices.items():
        takers.setdefault(action, []).append(who)
    if len(takers) == 1:
        return f"{next(iter(takers))} for all"
    return "; ".join(f"{own} for {abridged(who, _MAX_NAMED)}" for own, who in takers.items())


def _are_actions(result: Reversion, choices: Mapping[str, Any]) -> bool:
    return isinstance(result.facing, Mapping) or list(choices) == list(result.players)


def _factor(value: Any) -> str:
    """A fraction stays one, as 1/2 does in a textbook."""
    return exact_text(value) if isinstance(value, Fraction) else amount_text(value)


class ReversionView(View[Reversion]):
    def heading(self) -> str:
        return f"Nash reversion: {self.shown.game.heading()}"

    def _who(self, own: Incentive, which: str = "one") -> str:
        return called(self.shown, own.player, which)

    def _range(self, ceiling: Any = None) -> str:
        result = self.shown
        tempted, factors = result.tempted, result.nash_factors
        assert tempted
        if tempted.threshold is None:
            return self._hopeless(tempted)
        where = f"δ ≥ {_factor(tempted.threshold)}" if tempted.threshold else "every δ"
        if ceiling is not None:
            where = f"{_factor(tempted.threshold)} ≤ δ ≤ {_factor(ceiling)}"
        elif factors is not None and not (factors and factors.intervals[0].high.fraction == 1):
            where = str(factors)
        if result.lapse:
            return f"Collusion is a Nash equilibrium for {where}, but never subgame perfect."
        return f"Collusion is a subgame-perfect equilibrium for {where}."

    def _hopeless(self, own: Incentive) -> str:
        opening = f"No discount factor sustains the collusion, since {self._who(own, 'each')}"
        if own.length and own.colluding > own.punished:
            rounds = counted(own.length, "round")
            least = int((own.straying - own.colluding) / (own.colluding - own.punished)) + 1
            return (
                f"{opening} gains as much by deviating as it loses in {rounds} of punishment. The "
                f"punishment must last at least {least:,} rounds."
            )
        where = "in the equilibrium" if self.shown.equilibrium else "while it is punished"
        advice = " Name another play with --collude." * isinstance(own.colluding, Fraction | float)
        return f"{opening} earns no more by it than {where}.{advice}"

    def _verdict(self, discount: Fraction, rounds: int | None) -> str:
        when = "in the long run" if discount == 1 else f"at δ = {_factor(discount)}"
        when = f"over {counted(rounds, 'round')}" if rounds else when
        if self.shown.subgame_perfect:
            return f"Collusion is a subgame-perfect equilibrium {when}."
        if self.shown.nash:
            return f"Collusion is a Nash equilibrium {when}, but not subgame perfect."
        own = self._straying(discount, rounds)
        unit = "a round" if discount == 1 and not rounds else "in all"
        last = " in the last round" * bool(rounds and own.colluding >= own.punished)
        return (
            f"Collusion is not an equilibrium {when}: {self._who(own)} gains "
            f"{amount_text(own.gain(discount, rounds))} {unit} by deviating{last}."
        )

    def _straying(self, discount: Fraction, rounds: int | None) -> Incentive:
        return max(self.shown.incentives, key=lambda own: own.gain(discount, rounds))

    def describe(self) -> Sequence[Block]:
        result = self.shown
        if result.cases:
            return self._cases(result.cases)
        if not result.tempted:
            return if_stopped(result, "before there was an answer")
        lead = [self._verdict(*result.ending)] if result.ending else []
        lead += [self._range()] if result.nash_factors is not None else []
        return [
            Text(lead[0], "lead"),
            *map(Text, lead[1:]),
            *self._reasons(),
            *if_stopped(result, "before the working was written"),
        ]

    def _cases(self, cases: Sequence[ReversionCase]) -> Sequence[Block]:
        def told(case: ReversionCase, role: Any) -> list[Block]:
            if not case.answer.tempted:
                text = "The stage game has no pure equilibrium, or its total payoff has no maximum."
                return [Text(text, role)]
            view = ReversionView(case.answer)
            return [Text(view._range(case.ceiling), role), *view._reasons()]

        if len(cases) == 1:
            when = cases[0].when
            note = [Text(f"This assumes that {condition_text(when)}.", "note")] * bool(when.names)
            return [*told(cases[0], "lead"), *note]
        assumed = self.shown.settings["assumed"]
        given = f"Assuming that {assumed}" if assumed != "1" else "For any values of the letters"
        return [
            Text(f"{given}, there are {len(cases)} cases.", "lead"),
            *(
                Section(f"Case {k}: {condition_text(own.when)}", told(own, "body"))
                for k, own in enumerate(cases, 1)
            ),
        ]

    def _reasons(self) -> Sequence[Block]:
        result = self.shown
        rows = [
            [
                self._who(own, "Each"),
                *map(amount_text, (own.colluding, own.straying, own.punished)),
                "none" if own.threshold is None else _factor(own.threshold),
            ]
            for own in result.incentives[:MAX_ROWS]
        ]
        columns = ["Player", "Colluding", "Deviating", "Punished", "Least δ"]
        rule = "δ ≥ (deviating − colluding)/(deviating − punished)"
        if length := result.length:
            powers = ["δ", "δ + δ^2", f"δ + … + δ^{length}"][min(length, 3) - 1]
            rule = f"{powers} ≥ (deviating − colluding)/(colluding − punished)"
        note = "δ is the discount factor or the chance of another round."
        note += f" A player keeps to the agreement if {rule}." * (result.threshold != 0)
        return [
            Text(" ".join(self._plan())),
            Table("Payoffs in a round", columns, rows, 1, note),
            *(Text(own, "note") for own in self._notes()),
        ]

    def _plan(self) -> Iterator[str]:
        result, tempted = self.shown, self.shown.tempted
        agreed, punishment = result.collusion or {}, result.punishment or {}
        assert tempted
        why = ", which makes the total payoff greatest"
        why += " if identical players play alike" * result.is_alike
        yield f"The agreement is {play_text(result, agreed)}{why * (not result.is_named)}."
        span = f"for {counted(result.length, 'round')}" if result.length else "for ever"
        play = "the equilibrium " * (not result.lapse) + play_text(result, punishment)
        back = ", and then return to the agreement" * bool(result.length)
        yield f"Once anyone deviates, the players switch to {play} {span}{back}."
        if result.temptation is not None and tempted.threshold != 0:
            yield (
                f"The best deviation for {self._who(tempted)} is {temptation_text(result)}."
                if result.temptation
                else f"{self._who(tempted, 'Each')} can come as near as it likes to the payoff for "
                "deviating."
            )
        if lapse := result.lapse:
            yield (
                f"The punishment is not an equilibrium of the stage game: "
                f"{called(result, lapse.player)} earns {amount_text(lapse.punishing)} in it, and "
                f"{amount_text(lapse.lapsing)} with {lapse.action}."
            )

    def _notes(self) -> Iterator[str]:
        result = self.shown
        if result.is_alike and len(result.incentives) < len(result.players):
            yield "Players who earn the same share one row of the table."
        if result.harsher is not None:
            yield (
                "The stage game has other equilibria. Reverting to the one that is worst for the "
                f"deviator needs only δ ≥ {_factor(result.harsher)}."
            )
        if type(result.threshold) is float:
            yield "The numbers are not exact, since some payoffs were found numerically."

    def figures(self) -> Sequence[Figure]:
        if not (own := self.shown.tempted) or self.shown.cases:
            return []
        agreed, once, later = map(float, (own.colluding, own.straying, own.punished))
        factors = np.linspace(0, 1, _POINTS_DRAWN if own.length else 2)
        spared = factors ** (own.length + 1) if own.length else 0
        means = (1 - factors) * once + (factors - spared) * later + spared * agreed
        series = [
            Series("Colluding", [0, 1], [agreed, agreed]),
            Series("Deviating", factors.tolist(), means.tolist()),
        ]
        if own.threshold is not None:
            series.append(Series("Threshold", [float(own.threshold)], [agreed], "answers"))
        panel = Panel("", "Discount factor δ", "Discounted mean payoff", series)
        return [LineChart(name="incentives", title=f"What {self._who(own)} earns", panels=[panel])]

    def _deviation(self, own: Incentive, discount: Fraction, rounds: int | None) -> dict[str, Any]:
        action = self.shown.temptation if own is self.shown.tempted else None
        gain = own.gain(discount, rounds)
        return {"player": own.player, "history": [], "action": plain(action or None), "gain": gain}

    def _terms(self) -> dict[str, Any]:
        """The entries that each case of the letters has of its own."""
        result, equilibrium = self.shown, self.shown.equilibrium
        if isinstance(equilibrium, ContinuousEquilibrium):
            equilibrium = equilibrium_content(equilibrium)
        elif equilibrium:
            equilibrium = {k: getattr(equilibrium, k) for k in ("strategies", "payoffs", "regret")}
        entries = {
            "payoffs": result.payoffs,
            "threshold": result.threshold,
            "collusion": result.collusion,
            "punishment": result.punishment,
            "equilibrium": equilibrium,
            "lapse": result.lapse and vars(result.lapse),
            "incentives": [{k: getattr(own, k) for k in _AMOUNTS} for own in result.incentives],
        }
        return dict(plain(entries))

    def content(self) -> Mapping[str, Any]:
        result = self.shown
        factors = {"nash": result.nash_factors, "subgame_perfect": result.subgame_perfect_factors}
        entries: dict[str, Any] = {
            "names": result.names,
            "nash": result.nash,
            "subgame_perfect": result.subgame_perfect,
            **dict.fromkeys(["cooperative_actions", "switch", "deviation", "counterexample"]),
            **dict.fromkeys(["remedy", "omitted"]),
            **{
                f"{concept}_factors": None if own is None else intervals_content(own)
                for concept, own in factors.items()
            },
            "players": result.players,
            "length": result.length,
            **self._terms(),
            "harsher_threshold": result.harsher,
        }
        if result.cases:
            entries["cases"] = [
                {"when": str(own.when), "ceiling": plain(own.ceiling)}
                | ReversionView(own.answer)._terms()
                for own in result.cases
            ]
        elif result.ending and result.nash is False:
            own = self._straying(*result.ending)
            entries["deviation"] = self._deviation(own, *result.ending)
        elif not result.ending and result.tempted and result.threshold != 0:
            example = self._deviation(result.tempted, Fraction(0), None)
            entries["counterexample"] = {"discount": Fraction(0), **example}
        return entries


def temptation_text(result: Reversion) -> str:
    choices = result.temptation or {}
    if isinstance(result.facing, Mapping):
        return listed(list(choices.values()))
    return play_text(result, choices)
