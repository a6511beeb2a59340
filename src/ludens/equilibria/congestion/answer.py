"""The answer about a congestion game, as users receive it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from ludens.equilibria.congestion.equilibrium import Symmetric
from ludens.equilibria.congestion.ignorance import Announcement
from ludens.results import Block, Figure, Result, Table, Text
from ludens.results.charts.lines import LineChart, Panel, Series
from ludens.results.values import counted, number_text

_ROWS = 10
_MAX_RESOURCES_DRAWN = 8
_WIDEST_EVEN_AXIS = 100


@dataclass(frozen=True, kw_only=True)
class Congestion(Result):
    """Equilibria of a congestion game, and the value of ignorance.

    Attributes:
        symmetric: The equilibrium of `active` players who know their number.
        safety_level: The equilibrium of players who know only `bound`, with its worst-case cost.
        announcements: Every bound that was tried, in order, with the true cost under it.
        best: The bound that an organiser should announce.
        best_is_proved: Whether no bound at all does better. Otherwise it is the best one tried.
        searched_to: The end of the range of bounds that was searched.
    """

    active: int | None
    bound: int | None
    splittable: bool
    resources: tuple[str, ...] = ()
    symmetric: Symmetric | None = None
    safety_level: Symmetric | None = None
    announcements: tuple[Announcement, ...] = ()
    best: Announcement | None = None
    best_is_proved: bool = False
    searched_to: int | None = None

    @property
    def announced(self) -> Announcement | None:
        """The true cost and the value of ignorance under `bound`."""
        return next((tried for tried in self.announcements if tried.bound == self.bound), None)

    def content(self) -> Mapping[str, Any]:
        def entries(found: Symmetric | None) -> dict[str, Any] | None:
            keys = ("players", "shares", "cost", "regret", "exact")
            return {key: getattr(found, key) for key in keys} if found else None

        return {
            "resources": self.resources,
            "active": self.active,
            "bound": self.bound,
            "symmetric": entries(self.symmetric),
            "safety_level": entries(self.safety_level),
            "announced": self.announced and asdict(self.announced),
            "best": self.best and asdict(self.best),
            "best_is_proved": self.best_is_proved,
            "searched_to": self.searched_to,
            "announcements": [asdict(tried) for tried in self.announcements],
        }

    def heading(self) -> str:
        return "Splittable jobs on parallel links" if self.splittable else "Resource selection"

    def describe(self) -> Sequence[Block]:
        blocks: list[Block] = [Text(" ".join(self._summary()), "lead")]
        if self.stopped:
            blocks.append(Text(f"The work ended early: {self.stopped}.", "warning"))
        if self.symmetric or self.safety_level:
            blocks.append(self._equilibria())
        if self.best:
            blocks += [self._values(), Text(self._advice(self.best))]
        return blocks

    def _summary(self) -> Iterator[str]:
        if self.symmetric:
            cost, players = number_text(self.symmetric.cost), self.symmetric.players
            yield f"With {counted(players, 'player')} and the number known, each pays {cost}."
        if told := self.announced:
            effect = "changes nothing"
            if told.value:
                verb = "saves" if told.value > 0 else "costs"
                effect = f"{verb} each {number_text(max(told.value, -told.value))}"
            cost = number_text(told.cost)
            yield f"Told only 'at most {told.bound:,}', each pays {cost}: ignorance {effect}."
        elif self.safety_level:
            cost, most = number_text(self.safety_level.cost), self.safety_level.players
            yield f"Told only 'at most {most:,}', each player expects to pay at most {cost}."
        elif not self.symmetric:
            yield "No equilibrium was found in time."

    def _equilibria(self) -> Table:
        titled = (("Symmetric, {:,}", self.symmetric), ("Safety-level, ≤ {:,}", self.safety_level))
        found = {title.format(one.players): one for title, one in titled if one}
        columns = [[*one.shares, one.cost, one.regret] for one in found.values()]
        labels = [*self.resources, "Cost if all come", "Regret"]
        texts = [[number_text(number) for number in column] for column in columns]
        rows = list(zip(labels, *texts, strict=True))
        share = "Part of the job on each link" if self.splittable else "Chance of each resource"
        return Table(share, ["", *found], rows)

    def _shown(self) -> list[Announcement]:
        """The bounds near enough to the number of players to matter, and those that are named."""
        first = self.announcements[0].bound
        last = self.settings.get("up_to") or max(4 * first, first + _ROWS - 1)
        last = max(last, self.bound or 0, self.best.bound if self.best else 0)
        return [tried for tried in self.announcements if tried.bound <= last]

    def _values(self) -> Table:
        shown = self._shown()
        first, last = shown[0].bound, min(shown[-1].bound, self.searched_to or 0)
        marks = (first + (last - first) * step / (_ROWS - 1) for step in range(_ROWS))
        kept = {min(shown, key=lambda tried: abs(tried.bound - mark)) for mark in marks}
        rows = [
            [f"{tried.bound:,}", number_text(tried.cost), number_text(tried.value)]
            for tried in shown
            if tried in kept or tried in (self.best, self.announced)
        ]
        return Table("The value of ignorance", ["Bound", "True cost", "Value"], rows)

    def _advice(self, best: Announcement) -> str:
        saving = f"saves each player {number_text(best.value)}" if best.value else "saves nothing"
        advice = f"The best bound to announce is {best.bound:,}, which {saving}."
        if self.best_is_proved:
            return f"{advice} No other bound, and no other symmetric strategy, does better."
        first, last = self.announcements[0].bound, self.searched_to or 0
        count = sum(tried.bound <= last for tried in self.announcements)
        span = f"from {first:,} to {last:,}"
        if count > last - first:
            return f"{advice} Every bound {span} was tried; a larger one may do better."
        return f"{advice} It is the best of {count:,} tried {span}; another may do better."

    def figures(self) -> Sequence[Figure]:
        if not self.best:
            return ()
        shown = self._shown()
        bounds = [tried.bound for tried in shown]
        values = [
            Series("", bounds, [float(tried.value) for tried in shown]),
            Series("Best bound", [self.best.bound], [float(self.best.value)], "answers"),
        ]
        if told := self.announced:
            values.append(Series("Announced", [told.bound], [float(told.value)], "dots", 1))
        shares = [
            Series(name, bounds, [float(tried.shares[position]) for tried in shown])
            for position, name in enumerate(self.resources[:_MAX_RESOURCES_DRAWN])
        ]
        wide = bounds[-1] > _WIDEST_EVEN_AXIS * bounds[0]
        some = f", first {len(shares)} resources" if len(shares) < len(self.resources) else ""
        panels = [
            Panel("Value of ignorance", "Bound", "Saving per player", values, log_x=wide),
            Panel(f"Safety-level equilibrium{some}", "Bound", "Share", shares, log_x=wide),
        ]
        title = f"Announcing a bound to {counted(bounds[0], 'active player')}"
        return [LineChart(name="ignorance", title=title, panels=panels)]
