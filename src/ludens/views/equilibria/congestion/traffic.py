"""Selfish and best flows on a road network."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from typing import Any

from ludens.equilibria.congestion.traffic import Closure, Flow, Traffic
from ludens.games.numbers import Number
from ludens.games.roads import Road, RoadNetwork
from ludens.results import Block, Figure, Table, Text
from ludens.results.networks import LinkFlows, NetworkDiagram
from ludens.results.values import abridged, counted, number_text
from ludens.runtime.limits.markets import MAX_DRAWN_PLACES
from ludens.views import SolutionView
from ludens.views.equilibria.congestion.ignorance import CongestionView
from ludens.views.games.roads import MAX_ROWS, travellers

_NO_REPAIR = "which is more than the best. Where a cost is flat, tolls may leave other equilibria"
_MAX_PURE_SHOWN = 8
_MAX_FORMULAS_DRAWN = 5
_LONGEST_ROUTE_SHOWN = 12


class TrafficView(SolutionView[Traffic]):
    @property
    def _network(self) -> RoadNetwork:
        return self.shown.game

    @property
    def _is_whole(self) -> bool:
        return bool(self._network.load and not self._network.splittable)

    @cached_property
    def _flows(self) -> dict[str, Flow]:
        titled = {"Selfish": self.details.selfish, "Best": self.details.optimum}
        return {title: flow for title, flow in titled.items() if flow}

    @cached_property
    def _ignorance(self) -> CongestionView | None:
        shown: Any = self.shown
        found = self.details.ignorance
        return CongestionView(replace(shown, details=found)) if found else None

    def content(self) -> Mapping[str, Any]:
        found, network = self.details, self._network
        numbers = ("equilibrium_cost", "optimal_cost", "price_of_anarchy", "price_of_stability")
        tolls = found.tolls and {**vars(found.tolls), "flow": _entries(found.tolls.flow)}
        like = self._ignorance.content() if self._ignorance else {}
        return {
            **{key: getattr(found, key) for key in (*numbers, "exact", "converged")},
            "complete": self.shown.complete,
            "equilibria": list(map(vars, self.shown.equilibria)),
            "roads": [{"from": r.start, "to": r.end, "name": r.name} for r in network.roads],
            "trips": list(map(vars, network.trips)),
            "actions": network.actions,
            "selfish": _entries(found.selfish),
            "optimum": _entries(found.optimum),
            "optimum_is_proved": found.optimum_is_proved,
            "pure": list(map(_entries, found.pure)),
            "pure_count": found.pure_count,
            "listed": found.listed,
            "tolls": tolls,
            "closures": None if found.closures is None else list(map(vars, found.closures)),
            "untried": found.untried,
            **{key: own for key, own in like.items() if key not in ("complete", "equilibria")},
        }

    def describe(self) -> Sequence[Block]:
        if not (selfish := self.details.selfish):
            return super().describe()
        blocks: list[Block] = [Text(" ".join(self._summary(selfish)), "lead")]
        blocks += [Text(text, "warning") for text in self._warnings()]
        blocks += [Text(travellers(self._network)), self._roads(), *self._routes()]
        blocks += [*self._pure(), *map(Text, self._remedies()), *self._like_players()]
        gap = max(flow.gap for flow in self._flows.values())
        if gap and not self._is_whole:
            meaning = "what is paid above the cheapest routes, as a part of all that is paid"
            blocks.append(Text(f"The relative gap is {gap:.1g}: {meaning}.", "note"))
        return blocks

    def _summary(self, selfish: Flow) -> Iterator[str]:
        found = self.details
        if not selfish.converged:
            yield "No equilibrium was found. The selfish flow below is the last that was tried."
            return
        where = "In equilibrium"
        if self._is_whole and found.pure_count != 1:
            where = f"In {'the worst' if found.listed else 'one'} pure equilibrium"
        where += "" if self._network.counted else ", if all come,"
        is_even = not self._is_whole and len(self._network.trips) == 1
        average = "" if is_even else " on average"
        yield f"{where} a traveller pays {_headline(selfish.cost)}{average}."
        if not found.optimum:
            return
        is_sure = found.optimum_is_proved and (found.listed or not self._is_whole)
        best = "The best flow" if found.optimum_is_proved else "The best flow that was found"
        cost, ratio = _headline(found.optimum.cost), found.price_of_anarchy
        price = "infinite" if ratio is None else ("" if is_sure else "at least ") + _headline(ratio)
        yield f"{best} costs {cost} on average, so the price of anarchy is {price}."
        if found.closures and (closure := found.closures[0]).helps_everybody:
            yield (
                f"Closing {closure.road} would help everybody, and lower the cost to "
                f"{_amount(closure.cost)}: this is Braess's paradox."
            )

    def _warnings(self) -> Iterator[str]:
        if self.shown.stopped:
            yield f"The work ended early: {self.shown.stopped}."
        for title, flow in self._flows.items():
            if not flow.converged:
                yield (
                    f"The {title.lower()} flow did not converge: its relative gap is "
                    f"{float(flow.gap):.2g}. Where a cost or its slope jumps, there may be none."
                )
        doubtful = self.details.optimum and not self.details.optimum_is_proved
        if doubtful and (road := self._network.not_convex):
            yield f"On {road.label}, load times cost is not convex, so a better flow may exist."

    def _roads(self) -> Table:
        roads, tolls = self._network.roads, self.details.tolls
        columns: dict[str, Sequence[Number]] = {}
        for title, flow in self._flows.items():
            columns |= {f"{title} load": flow.loads, f"{title} cost": flow.road_costs}
        columns |= {"Toll": tolls.amounts} if tolls else {}
        shown, note = list(range(len(roads))), ""
        if len(roads) > MAX_ROWS:
            shown = sorted(shown, key=columns["Selfish load"].__getitem__, reverse=True)[:MAX_ROWS]
            note = (
                f"The {MAX_ROWS} busiest of {len(roads):,} roads. --json gives all, and the routes."
            )
        rows = [[roads[k].label, *(_amount(own[k]) for own in columns.values())] for k in shown]
        return Table("Roads", ["", *columns], rows, note=note)

    def _routes(self) -> Iterator[Table]:
        """Unless they are too many to read, or every route is one road."""
        trips = zip(*(flow.routes for flow in self._flows.values()), strict=True)
        used = {own.route: own.roads for trip in trips for routes in trip for own in routes}
        if len(used) > MAX_ROWS or not 1 < max(map(len, used.values())) <= _LONGEST_ROUTE_SHOWN:
            return
        columns = {}
        for title, flow in self._flows.items():
            traffic = _by_route(flow)
            columns[f"{title} flow"] = [traffic.get(name, "0") for name in used]
            costs = (sum(flow.road_costs[road] for road in own) for own in used.values())
            columns[f"{title} cost"] = list(map(_amount, costs))
        yield Table("Routes", ["", *columns], list(zip(used, *columns.values(), strict=True)))

    def _pure(self) -> Iterator[Block]:
        found = self.details
        if not found.pure:
            return
        if not found.listed:
            yield Text(
                "There are too many ways to route the players to compare them all. Best replies "
                "led to this pure equilibrium, and there may be others."
            )
        elif found.pure_count == 1:
            yield Text("This is the only pure equilibrium, apart from swapping identical players.")
        else:
            count = f"{found.pure_count:,}" if found.pure_count else "very many"
            ratio = found.price_of_stability
            yield Text(
                f"There are {count} pure equilibria, apart from swapping identical players. The "
                f"best costs {_amount(found.pure[-1].cost)} on average, so the price of stability "
                f"is {'infinite' if ratio is None else number_text(ratio)}."
            )
            shown = found.pure
            if len(shown) > _MAX_PURE_SHOWN or not found.pure_count:
                shown = (shown[0], shown[-1])
            title = (
                "Pure equilibria" if len(shown) == found.pure_count else "The worst and the best"
            )
            rows = [[_spread(flow), _amount(flow.cost)] for flow in shown]
            yield Table(title, ["Traffic", "Average cost"], rows)

    def _remedies(self) -> Iterator[str]:
        found = self.details
        if tolls := found.tolls:
            cost = _amount(tolls.flow.cost)
            outcome = "which is the best flow's cost" if tolls.repair else _NO_REPAIR
            yield (
                "Each toll is the delay that a traveller causes to others in the best flow. Solved "
                f"again with the tolls, a selfish journey costs {cost} on average, {outcome}. "
                "The tolls themselves are not counted."
            )
        if found.closures is None or not found.is_wasteful:
            return
        for_all = [own for own in found.closures if own.helps_everybody]
        for_some = [own for own in found.closures if not own.helps_everybody]
        if for_all[1:]:
            yield f"Everybody would also gain from closing {_closed(for_all[1:])}."
        if for_some:
            yield f"Closing {_closed(for_some)} would lower the average, but not everybody's cost."
        if found.untried:
            used = sum(map(bool, self._flows["Selfish"].loads))
            if used == found.untried:
                yield "The network is too large to try closing its roads for Braess's paradox."
            else:
                outcome = "" if found.closures else " None of those closures helps."
                yield (
                    f"Closing a road was tried for the {used - found.untried:,} most overused of "
                    f"the {used:,} in use.{outcome}"
                )
        elif not found.closures:
            yield "Closing any one road would not lower the cost."

    def _like_players(self) -> Iterator[Block]:
        found, view = self.details.ignorance, self._ignorance
        if not (found and view):
            return
        if self._is_whole and (mixed := found.symmetric):
            shares = [f"{number_text(own)} on {name}" for name, own in mixed.routes.items()]
            yield Text(
                f"In the symmetric equilibrium each player puts probability {abridged(shares, 4)}, "
                f"and expects to pay {_amount(mixed.cost)}."
            )
        if found.safety_level or found.best:
            yield Text(view.summary())
            yield from view.tables()

    def figures(self) -> Sequence[Figure]:
        network = self._network
        others = self._ignorance.figures() if self._ignorance else ()
        if not self._flows or len(network.places) > MAX_DRAWN_PLACES:
            return others
        panels = [
            LinkFlows(
                f"{title} flow: {_short(flow.cost)} on average",
                list(map(float, flow.loads)),
                list(map(self._label, network.roads, flow.loads, flow.road_costs)),
            )
            for title, flow in self._flows.items()
        ]
        places = network.places
        diagram = NetworkDiagram(
            name="network",
            title=f"Traffic on {counted(len(network.roads), 'road')}",
            caption="A road's width shows its load, and an unused road is dashed. In a small "
            "network each road has its load, and under that its cost.",
            places=list(places),
            links=[(places[road.start], places[road.end]) for road in network.roads],
            trips=[(places[trip.origin], places[trip.destination]) for trip in network.trips],
            panels=panels,
        )
        return [diagram, *others]

    def _label(self, road: Road, load: Number, cost: Number) -> str:
        formula = road.cost.text
        has_room = len(self._network.roads) <= _MAX_FORMULAS_DRAWN and len(formula) <= 8
        what = f"{formula} =" if has_room and "x" in formula else "costs"
        return f"{_short(load)}\n{what} {_short(cost)}"


def _entries(flow: Flow | None) -> dict[str, Any] | None:
    if not flow:
        return None
    return {**vars(flow), "routes": [list(map(vars, own)) for own in flow.routes]}


def _amount(number: Number) -> str:
    """Small fractions read best as such, and large ones as decimals."""
    return number_text(number, decimal=number > 10)


def _headline(number: Number) -> str:
    """With its decimal, if it is a fraction whose size is hard to see."""
    text = _amount(number)
    return f"{text} (about {float(number):.4g})" if "/" in text and len(text) > 4 else text


def _short(number: Number) -> str:
    if isinstance(number, Fraction) and len(text := _amount(number)) <= 4:
        return text
    return f"{float(number):.0f}" if number >= 1000 else f"{float(number):.4g}"


def _by_route(flow: Flow) -> dict[str, str]:
    return {own.route: _amount(own.flow) for routes in flow.routes for own in routes}


def _spread(flow: Flow) -> str:
    return "; ".join(f"{traffic} on {name}" for name, traffic in _by_route(flow).items())


def _closed(closures: Sequence[Closure]) -> str:
    return abridged([f"{own.road} (to {_amount(own.cost)})" for own in closures], 4, "or")
