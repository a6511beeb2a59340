"""The shares of an experiment's choices, beside equilibrium, the prediction and the best fit."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ludens.games.labels import amounts_in, number_in
from ludens.games.numbers import Floats
from ludens.people.first_play.cross_validation import Comparison
from ludens.people.first_play.scores import ranked
from ludens.results import Block, Figure, Table
from ludens.results.charts import LineChart, Panel, Series, ShareChart, Shares

_MAX_ROWS, _MAX_PANELS, _MAX_PARTS = 24, 6, 6


class SharesBeside:
    """Each source of chances has an entry for each observation, which may be None."""

    def __init__(self, comparison: Comparison) -> None:
        assert comparison.beside
        self._experiment, beside = comparison.experiment, comparison.beside
        self._sets = [each.form.moves.sets[each.role] for each in self._experiment]
        self._is_only = beside.is_only
        self._sources: dict[str, Sequence[Floats | None]] = {
            "Data": [counts / counts.sum() for counts in self._experiment.y],
            "Equilibrium": beside.equilibrium,
            "Prediction": beside.prediction or [None] * len(self._sets),
        }
        fitted = [
            name for name in ranked(comparison.fits) if comparison.fits[name].free_parameters != 0
        ]
        self._best = fitted[0] if fitted else None
        if self._best:
            self._sources["Fitted"] = comparison.fits[self._best].chances

    def content(self) -> list[Mapping[str, Any]]:
        return [
            {
                "game_id": each.game_id,
                "role": own.roles[0],
                "observation": own.labels[0] if own.labels else None,
                "actions": own.actions,
                "counts": each.counts if self._experiment.are_counted else None,
                **{name.lower(): chances[k] for name, chances in self._sources.items()},
            }
            for k, (each, own) in enumerate(zip(self._experiment, self._sets, strict=True))
        ]

    def tables(self) -> list[Block]:
        """Where all will not fit, the sets with the most choices, and their commonest actions."""
        places, rows = self._busiest(_MAX_ROWS // 2), []
        sources = self._given(places)
        for place in places:
            counts = self._experiment[place].counts
            shown = sorted(np.argsort(-counts, kind="stable")[: max(2, _MAX_ROWS // len(places))])
            for action in shown:
                chances = [own[place] for own in sources.values()]
                rows.append(
                    [
                        self._name(place) if action == shown[0] else "",
                        self._sets[place].actions[action],
                        *[f"{counts[action]:,.0f}"] * self._experiment.are_counted,
                        *("" if own is None else f"{own[action]:.1%}" for own in chances),
                    ]
                )
        note = self._caption(sources)
        if len(rows) < sum(map(len, self._experiment.y)):
            note += " Only the commonest choices are shown; --json has all."
        columns = ["Who", "Action", *["Count"] * self._experiment.are_counted, *sources]
        return [Table("The choices", columns, rows, label_columns=2, note=note)]

    def figures(self) -> list[Figure]:
        """Amounts are drawn along an axis, and other actions as the parts of a bar."""
        title, found = "The choices, and theory", list[Figure]()
        if every := self._schedules():
            shown = [place for own in every[:_MAX_PANELS] for place in own]
            caption = self._caption(self._given(shown)) + _omitted(len(every))
            panels = list(map(self._schedule, every[:_MAX_PANELS]))
            found.append(LineChart(name="responses", title=title, caption=caption, panels=panels))
        rest = [k for k in range(len(self._sets)) if not any(k in own for own in every)]
        along = {k: amounts_in(self._sets[k].actions) for k in rest}
        many = [k for k, own in along.items() if own and len(own) > _MAX_PARTS]
        lines = self._busiest(_MAX_PANELS, many)
        bars = self._busiest(_MAX_PANELS, [k for k in along if k not in many])
        if lines:
            panels = [self._panel(place, along[place] or ()) for place in lines]
            caption = self._caption(self._given(lines)) + _omitted(len(many))
            found.append(LineChart(name="amounts", title=title, caption=caption, panels=panels))
        if bars:
            given = self._given(bars).items()
            sources = {n: own for n, own in given if all(own[k] is not None for k in bars)}
            shares = [
                Shares(self._name(k), self._sets[k].actions, [own[k] for own in sources.values()])  # type: ignore[misc]
                for k in bars
            ]
            caption = self._caption(sources) + _omitted(len(along) - len(many))
            found.append(
                ShareChart(
                    name="shares", title=title, caption=caption, bars=[*sources], panels=shares
                )
            )
        return found

    def _schedules(self) -> list[dict[int, float]]:
        """For each player who responds to one of many amounts, the amount at each observation."""
        players = defaultdict(list)
        for place, (each, own) in enumerate(zip(self._experiment, self._sets, strict=True)):
            if own.labels:
                players[each.game_id, own.roles[0]].append(place)
        found = []
        for places in (own for own in players.values() if len(own) >= _MAX_PANELS):
            sets = [self._sets[place] for place in places]
            seen = amounts_in([own.labels[0] for own in sets])
            is_binary = len({tuple(own.actions) for own in sets}) == 1 == len(sets[0].actions) - 1
            if seen and (is_binary or all(_amounts(own.actions) is not None for own in sets)):
                found.append(dict(sorted(zip(places, seen, strict=True), key=lambda own: own[1])))
        return found

    def _schedule(self, seen: Mapping[int, float]) -> Panel:
        """A bid function, say, or the share who accept each offer."""
        amounts = {place: _amounts(self._sets[place].actions) for place in seen}
        is_share = any(own is None for own in amounts.values())

        def height(chances: Floats, numbers: Floats | None) -> float:
            if is_share or numbers is None:
                return float(chances[0])
            made = chances @ np.isfinite(numbers)
            return float(chances @ np.nan_to_num(numbers) / made) if made else np.nan

        series = []
        for colour, (name, own) in enumerate(self._sources.items()):
            ys = [height(chances, amounts[k]) for k in seen if (chances := own[k]) is not None]
            if ys:
                style = "band" if name == "Data" else "line"
                series.append(Series(name, [*seen.values()], ys, style, colour))  # type: ignore[arg-type]
        place = next(iter(seen))
        first, each = self._sets[place], self._experiment[place]
        who = "Everybody" if each.form.moves.are_alike else first.roles[0]
        if self._experiment[0].game_id != self._experiment[-1].game_id:
            who = f"{each.game_id}, {who}"
        known = first.labels[0].rstrip("0123456789.-/= ").capitalize() or "Observation"
        return Panel(
            who, known, f"Share of {first.actions[0]}" if is_share else "Mean choice", series
        )

    def _panel(self, place: int, amounts: Sequence[float]) -> Panel:
        series = []
        for colour, (name, own) in enumerate(self._sources.items()):
            if (chances := own[place]) is None:
                continue
            if name == "Equilibrium" and chances.max() == 1:  # Its spike would flatten the rest.
                series.append(Series(name, [amounts[int(chances.argmax())]], [0], "answers"))
            else:
                style = "band" if name == "Data" else "line"
                series.append(Series(name, amounts, chances.tolist(), style, colour))  # type: ignore[arg-type]
        return Panel(self._name(place), "Choice", "Share", series)

    def _busiest(self, most: int, among: Sequence[int] | None = None) -> list[int]:
        places = range(len(self._sets)) if among is None else among
        return sorted(sorted(places, key=lambda k: -self._experiment[k].counts.sum())[:most])

    def _given(self, places: Sequence[int]) -> dict[str, Sequence[Floats | None]]:
        sources = self._sources.items()
        return {name: own for name, own in sources if any(own[k] is not None for k in places)}

    def _name(self, place: int) -> str:
        each, experiment = self._experiment[place], self._experiment
        is_alone = sum(own.game_id == each.game_id for own in experiment) == 1
        is_everybody = is_alone and (each.form.moves.are_alike or len(each.form.seats) == 1)
        name = "Everybody" if is_everybody else self._sets[place].name
        if experiment[0].game_id == experiment[-1].game_id:
            return name
        return each.game_id + f", {name}" * (not is_everybody)

    def _caption(self, sources: Mapping[str, object]) -> str:
        texts = {
            "Equilibrium": "The equilibrium is the nearest to the data of those found."
            * (not self._is_only),
            "Prediction": "The prediction is that of `ludens predict`.",
            "Fitted": f"The fitted model is {self._best}.",
        }
        return " ".join(text for name, text in texts.items() if name in sources and text)


def _amounts(actions: Sequence[str]) -> Floats | None:
    """Each action's number. One of many may have none, such as staying out of an auction."""
    numbers: Sequence[Any] = amounts_in(actions) or [number_in(own) for own in actions]
    if numbers.count(None) > (len(numbers) > 2):
        return None
    return np.array([np.nan if own is None else float(own) for own in numbers])


def _omitted(panels: int) -> str:
    return f" Only {_MAX_PANELS} of {panels:,} panels are drawn." * (panels > _MAX_PANELS)
