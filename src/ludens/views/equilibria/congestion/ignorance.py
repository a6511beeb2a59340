"""The equilibria of a congestion game, and the value of ignorance."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import Any

from ludens.equilibria.congestion.ignorance import Announcement, Congestion
from ludens.equilibria.congestion.water_filling import Symmetric
from ludens.results import Block, Figure, Table, Text
from ludens.results.charts import LineChart, Panel, Series
from ludens.results.values import abridged, counted, number_text
from ludens.views import SolutionView

_ROWS = 10
_MAX_RESOURCES_DRAWN = 8
_MAX_RESOURCES_NAMED = 5
_WIDEST_EVEN_AXIS = 100


class CongestionView(SolutionView[Congestion]):
    def content(self) -> Mapping[str, Any]:
        def entries(found: Symmetric | None) -> dict[str, Any] | None:
            keys = ("players", "shares", "cost", "regret", "exact")
            return {key: getattr(found, key) for key in keys} if found else None

        return {
            "complete": self.shown.complete,
            "equilibria": [
                {key: getattr(own, key) for key in ("strategies", "payoffs", "regret")}
                for own in self.shown.equilibria
            ],
            "resources": self.details.resources,
            "active": self.details.active,
            "bound": self.details.bound,
            "symmetric": entries(self.details.symmetric),
            "pure_loads": self.details.pure_loads,
            "safety_level": entries(self.details.safety_level),
            "announced": self.details.announced and asdict(self.details.announced),
            "best": self.details.best and asdict(self.details.best),
            "best_is_proved": self.details.best_is_proved,
            "searched_to": self.details.searched_to,
            "announcements": [asdict(tried) for tried in self.details.announcements],
        }

    def heading(self) -> str:
        return self.shown.game.heading() if self.shown.game else "Congestion"

    def describe(self) -> Sequence[Block]:
        blocks: list[Block] = [Text(" ".join(self._summary()), "lead")]
        if self.shown.stopped:
            blocks.append(Text(f"The work ended early: {self.shown.stopped}.", "warning"))
        return [*blocks, *map(Text, self._pure()), *self.tables()]

    def _is_mixed(self) -> bool:
        found = self.details.symmetric
        return bool(found and not self.details.splittable and 1 not in found.weights)

    def _pure(self) -> Iterator[str]:
        if not self._is_mixed():
            return
        game = self.shown.game
        uses = [
            f"{load:,} on {game.resources[k]} {'pays' if load == 1 else 'pay'} "
            + number_text(game.cost_to(k, load))
            for k, load in enumerate(self.details.pure_loads)
            if load
        ]
        example = (
            f" In one, {abridged(uses, _MAX_RESOURCES_NAMED, rest='more resources are used')}."
        )
        yield "With the number known, there are also pure equilibria." + example * bool(uses)

    def tables(self) -> Iterator[Block]:
        if self.details.symmetric or self.details.safety_level:
            yield self._equilibria()
        if self.details.best:
            yield from (self._values(), Text(self._advice(self.details.best)))

    def _summary(self) -> Iterator[str]:
        if self.details.symmetric:
            cost, players = number_text(self.details.symmetric.cost), self.details.symmetric.players
            which = "symmetric mixed" if self._is_mixed() else "symmetric"
            yield (
                f"With {counted(players, 'player')} and the number known, each pays {cost} in the "
                f"{which} equilibrium."
            )
        if told := self.details.announced:
            effect = "changes nothing"
            if told.value:
                verb = "saves" if told.value > 0 else "costs"
                effect = f"{verb} each player {number_text(max(told.value, -told.value))}"
            cost = number_text(told.cost)
            yield f"Told only 'at most {told.bound:,}', each pays {cost}: ignorance {effect}."
        elif self.details.safety_level:
            cost, most = (
                number_text(self.details.safety_level.cost),
                self.details.safety_level.players,
            )
            yield f"Told only 'at most {most:,}', each player expects to pay at most {cost}."
        elif not self.details.symmetric:
            yield "No equilibrium was found in time."

    def _equilibria(self) -> Table:
        titled = (
            ("Knowing there are {:,}", self.details.symmetric),
            ("Told at most {:,} (safety level)", self.details.safety_level),
        )
        found = {title.format(one.players): one for title, one in titled if one}
        columns = [[*one.shares, one.cost, one.regret] for one in found.values()]
        labels = [*self.details.resources, "Cost if all come", "Regret"]
        texts = [[number_text(number) for number in column] for column in columns]
        rows = list(zip(labels, *texts, strict=True))
        share = (
            "Part of the job on each link" if self.details.splittable else "Chance of each resource"
        )
        return Table(share, ["", *found], rows)

    def _shown(self) -> list[Announcement]:
        """The bounds near enough to the number of players to matter, and those that are named."""
        first = self.details.announcements[0].bound
        last = self.shown.settings.get("up_to") or max(4 * first, first + _ROWS - 1)
        last = max(
            last, self.details.bound or 0, self.details.best.bound if self.details.best else 0
        )
        return [tried for tried in self.details.announcements if tried.bound <= last]

    def _values(self) -> Table:
        shown = self._shown()
        first, last = shown[0].bound, min(shown[-1].bound, self.details.searched_to or 0)
        marks = (first + (last - first) * step / (_ROWS - 1) for step in range(_ROWS))
        kept = {min(shown, key=lambda tried: abs(tried.bound - mark)) for mark in marks}
        rows = [
            [f"{tried.bound:,}", number_text(tried.cost), number_text(tried.value)]
            for tried in shown
            if tried in kept or tried in (self.details.best, self.details.announced)
        ]
        note = (
            "Told only that they are at most the bound, the players guard against that many. The "
            "true cost is what each then pays, and the value is what each saves by not knowing."
        )
        if len(rows) < len(self.details.announcements):
            note += " The rows are a sample; --json has every bound that was tried."
        return Table("The value of ignorance", ["Bound", "True cost", "Value"], rows, note=note)

    def _advice(self, best: Announcement) -> str:
        saving = f"saves each player {number_text(best.value)}" if best.value else "saves nothing"
        advice = f"The best bound to announce is {best.bound:,}, which {saving}."
        if self.details.best_is_proved:
            return f"{advice} No other bound, and no other symmetric strategy, does better."
        first, last = self.details.announcements[0].bound, self.details.searched_to or 0
        count = sum(tried.bound <= last for tried in self.details.announcements)
        span = f"from {first:,} to {last:,}"
        if count > last - first:
            return f"{advice} Every bound {span} was tried; a larger one may do better."
        return f"{advice} It is the best of {count:,} tried {span}; another may do better."

    def figures(self) -> Sequence[Figure]:
        if not self.details.best:
            return ()
        shown = self._shown()
        bounds = [tried.bound for tried in shown]
        values = [
            Series("", bounds, [float(tried.value) for tried in shown]),
            Series(
                "Best bound", [self.details.best.bound], [float(self.details.best.value)], "answers"
            ),
        ]
        if told := self.details.announced:
            values.append(Series("Announced", [told.bound], [float(told.value)], "dots", 1))
        shares = [
            Series(name, bounds, [float(tried.shares[position]) for tried in shown])
            for position, name in enumerate(self.details.resources[:_MAX_RESOURCES_DRAWN])
        ]
        wide = bounds[-1] > _WIDEST_EVEN_AXIS * bounds[0]
        some = (
            f", first {len(shares)} resources" if len(shares) < len(self.details.resources) else ""
        )
        panels = [
            Panel("Value of ignorance", "Bound", "Saving per player", values, log_x=wide),
            Panel(f"Safety-level equilibrium{some}", "Bound", "Share", shares, log_x=wide),
        ]
        title = f"Announcing a bound to {counted(bounds[0], 'active player')}"
        return [LineChart(name="ignorance", title=title, panels=panels)]
