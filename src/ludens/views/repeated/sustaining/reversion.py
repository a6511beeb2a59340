"""When Nash reversion keeps up collusion."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any

from ludens.repeated.sustaining.reversion import Incentive, Reversion
from ludens.results import Block, Figure, Table, Text
from ludens.results.charts import LineChart, Panel, Series
from ludens.results.values import abridged, counted, exact_text
from ludens.views import View
from ludens.views.equilibria.continuous.records import (
    MAX_ROWS,
    amount_text,
    choice_texts,
    equilibrium_content,
    plain,
)
from ludens.views.repeated.sustaining.factors import intervals_content
from ludens.views.sentences import if_stopped

_MAX_NAMED = 6


def _play(choices: Mapping[str, Any]) -> str:
    return abridged(choice_texts(choices), _MAX_NAMED)


def _factor(value: Any) -> str:
    """A fraction stays one, as 1/2 does in a textbook."""
    return exact_text(value) if isinstance(value, Fraction) else amount_text(value)


class ReversionView(View[Reversion]):
    def heading(self) -> str:
        return f"Nash reversion: {self.shown.game.heading()}"

    def _who(self, own: Incentive) -> str:
        return self.shown.game.players[own.player]

    def _range(self) -> str:
        tempted, factors = self.shown.tempted, self.shown.subgame_perfect_factors
        assert tempted
        if tempted.threshold is None:
            return (
                f"No discount factor keeps up the collusion, since {self._who(tempted)} earns no "
                "more by it than in the equilibrium. Name another play with --collude."
            )
        where = f"δ ≥ {_factor(tempted.threshold)}" if factors and tempted.threshold else factors
        return f"Collusion is a subgame-perfect equilibrium for {where}."

    def _verdict(self, discount: Fraction, rounds: int | None) -> str:
        when = "in the long run" if discount == 1 else f"at δ = {_factor(discount)}"
        when = f"over {counted(rounds, 'round')}" if rounds else when
        if self.shown.subgame_perfect:
            return f"Collusion is a subgame-perfect equilibrium {when}."
        own = self._straying(discount, rounds)
        unit = "a round" if discount == 1 and not rounds else "in all"
        last = " in the last round" * bool(rounds and own.colluding >= own.punished)
        return (
            f"Collusion is not an equilibrium {when}: {self._who(own)} gains "
            f"{amount_text(own.gain(discount, rounds))} {unit} by straying{last}."
        )

    def _straying(self, discount: Fraction, rounds: int | None) -> Incentive:
        return max(self.shown.incentives, key=lambda own: own.gain(discount, rounds))

    def describe(self) -> Sequence[Block]:
        result = self.shown
        if not (result.equilibrium and result.collusion and result.tempted):
            return if_stopped(result, "before there was an answer")
        lead = [self._verdict(*result.ending)] if result.ending else []
        lead += [self._range()] if result.nash_factors is not None else []
        why = ", which makes the total payoff greatest"
        why += " if like players play alike" * result.is_alike
        plan = (
            f"The agreement is {_play(result.collusion)}{why * (not result.is_named)}. Once anyone "
            f"strays, play is for ever the equilibrium {_play(result.equilibrium.choices)}."
        )
        if result.tempted.straying != result.tempted.colluding:
            who = self._who(result.tempted)
            plan += (
                f" {who} would best stray with {_play(result.temptation)}."
                if result.temptation
                else f" {who} can come as near as it likes to the payoff for straying."
            )
        rows = [
            [
                self._who(own),
                *map(amount_text, (own.colluding, own.straying, own.punished)),
                "none" if own.threshold is None else _factor(own.threshold),
            ]
            for own in result.incentives[:MAX_ROWS]
        ]
        columns = ["Player", "Colluding", "Straying", "Punished", "Least δ"]
        note = (
            "δ is the discount factor or the chance of another round. A player keeps to the "
            "agreement if δ ≥ (straying − colluding)/(straying − punished)."
        )
        return [
            Text(lead[0], "lead"),
            *map(Text, [*lead[1:], plan]),
            Table("Payoffs in a round", columns, rows, 1, note),
            *(Text(own, "note") for own in self._notes()),
        ]

    def _notes(self) -> Iterator[str]:
        result = self.shown
        if len(result.incentives) < len(result.game.players):
            yield "A member of a group stands for all who earn the same."
        if result.harsher is not None:
            yield (
                "One round has other equilibria. Reverting to the worst of them for whoever "
                f"strays needs only δ ≥ {_factor(result.harsher)}."
            )
        if type(result.threshold) is float:
            yield "The numbers are not exact, since some payoffs were found numerically."

    def figures(self) -> Sequence[Figure]:
        if not (own := self.shown.tempted):
            return []
        agreed, ends = float(own.colluding), [float(own.straying), float(own.punished)]
        series = [Series("Colluding", [0, 1], [agreed, agreed]), Series("Straying", [0, 1], ends)]
        if own.threshold is not None:
            series.append(Series("Threshold", [float(own.threshold)], [agreed], "answers"))
        panel = Panel("", "Discount factor δ", "Discounted mean payoff", series)
        return [LineChart(name="incentives", title=f"What {self._who(own)} earns", panels=[panel])]

    def _deviation(self, own: Incentive, discount: Fraction, rounds: int | None) -> dict[str, Any]:
        action = self.shown.temptation if own is self.shown.tempted else None
        gain = own.gain(discount, rounds)
        return {"player": own.player, "history": [], "action": plain(action or None), "gain": gain}

    def content(self) -> Mapping[str, Any]:
        result, factors = self.shown, self.shown.subgame_perfect_factors
        intervals = None if factors is None else intervals_content(factors)
        entries: dict[str, Any] = {
            "names": result.names,
            "nash": result.nash,
            "subgame_perfect": result.subgame_perfect,
            "payoffs": result.payoffs,
            **dict.fromkeys(["cooperative_actions", "switch", "deviation", "counterexample"]),
            **dict.fromkeys(["remedy", "omitted"]),
            "nash_factors": intervals,
            "subgame_perfect_factors": intervals,
            "threshold": result.threshold,
            "players": result.game.players,
            "collusion": plain(result.collusion),
            "equilibrium": result.equilibrium and equilibrium_content(result.equilibrium),
            "incentives": [vars(own) for own in result.incentives],
            "harsher_threshold": result.harsher,
        }
        if result.ending and result.nash is False:
            own = self._straying(*result.ending)
            entries["deviation"] = self._deviation(own, *result.ending)
        elif not result.ending and result.tempted and result.threshold != 0:
            example = self._deviation(result.tempted, Fraction(0), None)
            entries["counterexample"] = {"discount": Fraction(0), **example}
        return entries
