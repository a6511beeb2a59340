"""Nash's bargaining solution, and the picture of what can be agreed."""

from collections.abc import Iterator, Mapping, Sequence
from math import prod
from typing import Any

import numpy as np

from ludens.equilibria.bargaining.records import GIVEN, MAXIMIN, NASH, ZEROS, Bargain, Outcome
from ludens.games import NormalForm
from ludens.games.description import Choices, Description
from ludens.games.formulas.evaluation import floats
from ludens.numerics.polytopes import polygon
from ludens.results import Block, Figure, Section, Table, Text
from ludens.results.charts import LineChart, Panel, Series
from ludens.results.values import abridged
from ludens.views import SolutionView
from ludens.views.equilibria import wording
from ludens.views.equilibria.continuous.records import (
    MAX_ROWS,
    amount_text,
    choice_texts,
    condition_text,
    equilibrium_content,
    plain,
)

_MAX_NAMED = 6
_MAX_DOTS = 100
_SAMPLES = 40_000
_CURVE_POINTS = 60
_BASES = {
    GIVEN: "as given.",
    MAXIMIN: "which is what each can make sure of alone (its maximin value).",
    NASH: "as in the game's Nash equilibrium.",
    ZEROS: "since the game does not say what happens then.",
}


class BargainView(SolutionView[Bargain]):
    def heading(self) -> str:
        return f"Nash bargaining: {self.shown.game.heading()}"

    @property
    def _players(self) -> Sequence[str]:
        game = self.shown.game
        return list(game.written.payoffs) if self.details.cases else game.players

    def _play(self, choices: Any) -> str:
        if isinstance(choices, Mapping):
            return abridged(choice_texts(choices), _MAX_NAMED)
        return wording.cell_text(self.shown.game, choices)

    def _paid(self, payoffs: Sequence[Any]) -> str:
        parties = self.details.parties
        if parties[1:] and all(payoffs[k] == payoffs[parties[0]] for k in parties):
            return f"{amount_text(payoffs[parties[0]])} each"
        texts = [f"{amount_text(payoffs[k])} to {self._players[k]}" for k in parties]
        return abridged(texts, _MAX_NAMED)

    def _lead(self) -> str:
        found = self.details
        if found.cases:
            text = "The agreement is the one at which the product of the gains is greatest."
            return text + f" It is assumed that {condition_text(found.assumed)}." * bool(
                found.assumed.names
            )
        if not found.has_gains:
            text = "No agreement pays every player more than disagreement does."
            if self.shown.equilibria:
                text += f" The best that harms nobody pays {self._paid(self._payoffs)}."
            return text
        play = "a lottery" if found.lottery[1:] else self._play(found.lottery[0].choices)
        return f"The players agree on {play}, which pays {self._paid(self._payoffs)}."

    @property
    def _payoffs(self) -> Sequence[Any]:
        return self.shown.equilibria[0].payoffs

    def describe(self) -> Sequence[Block]:
        found = self.details
        threat = f"Disagreement pays {self._paid(found.disagreement)}, {_BASES[found.basis]}"
        if found.basis in (MAXIMIN, ZEROS):
            threat += " Name another point with --disagreement."
        blocks: list[Block] = [Text(self._lead(), "lead"), Text(threat), *self._cases()]
        if found.lottery[1:] or (found.lottery and not found.has_gains):
            rows = [
                [self._play(own.choices), amount_text(own.chance), amount_text(own.payoffs)]
                for own in found.lottery[:MAX_ROWS]
            ]
            blocks.append(Table("The agreement", ["Outcome", "Probability", "Payoffs"], rows))
        blocks += [Text(own, "note") for own in self._notes()]
        return [*blocks, *[Text(self.shown.gap, "warning")] * bool(self.shown.gap)]

    def _cases(self) -> Iterator[Block]:
        for case in self.details.cases:
            texts = [
                f"They agree on {self._play(own.choices)}, which pays {self._paid(own.payoffs)}."
                for own in case.equilibria
            ] or ["The product of the gains has no maximum above zero, so there is no solution."]
            title = f"If {condition_text(case.when)}" if self.details.cases[1:] else "The agreement"
            yield Section(title, list(map(Text, texts)))

    @property
    def _product(self) -> Any:
        found = self.details
        if not self.shown.equilibria:
            return None
        return prod(self._payoffs[k] - found.disagreement[k] for k in found.parties)

    def _notes(self) -> Iterator[str]:
        found = self.details
        if found.sure:
            yield (
                "The payoffs that the choices allow are not a convex set, so a lottery does best. "
                f"Without one, the best agreement is {self._play(found.sure.choices)}, which pays "
                f"{self._paid(found.sure.payoffs)}."
            )
        if found.lottery and found.has_gains:
            few = len(found.parties) <= _MAX_NAMED
            yield (
                "The solution makes the product of the gains over disagreement greatest"
                f"{f', at {amount_text(self._product)}' if few else ''}. The agreement is taken to "
                "be binding."
            )
        if not found.exact:
            yield "The numbers are not exact, since they were found numerically."

    def content(self) -> Mapping[str, Any]:
        found, game = self.details, self.shown.game
        is_table = isinstance(game, NormalForm)

        def outcome(own: Outcome) -> Any:
            choices = own.choices
            if is_table:
                choices = [labels[k] for labels, k in zip(game.actions, choices, strict=True)]
            return {"choices": choices, "probability": own.chance, "payoffs": own.payoffs}

        entry: Any = wording.equilibrium_content if is_table else equilibrium_content
        entries = {
            "concept": self.shown.concept,
            "complete": self.shown.complete,
            "exact": found.exact,
            "equilibria": list(map(entry, self.shown.equilibria)),
            "players": self._players,
            "disagreement": found.disagreement,
            "disagreement_basis": found.basis,
            "has_gains": found.has_gains,
            "lottery": list(map(outcome, found.lottery)),
            "without_lottery": found.sure and outcome(found.sure),
        }
        if found.cases:
            entries["has_gains"] = None
            entries["cases"] = [
                {
                    "when": str(case.when),
                    "equilibria": [
                        {"choices": own.choices, "payoffs": own.payoffs} for own in case.equilibria
                    ],
                }
                for case in found.cases
            ]
        return dict(plain(entries))

    def figures(self) -> Sequence[Figure]:
        found, game = self.details, self.shown.game
        if found.cases or len(parties := list(found.parties)) != 2:
            return ()
        threat = np.array([float(found.disagreement[k]) for k in parties])
        caption = ""
        if isinstance(game, NormalForm):
            points = np.unique(game.floats[parties].reshape(2, -1).T, axis=0)
            sure = [_series("Cells", points, "dots")] * (len(points) <= _MAX_DOTS)
        else:
            points = _sampled(game.description, found.lottery)[:, parties]
            points = _near(points[np.isfinite(points).all(axis=1)], threat)
            caption = "The set is drawn from a grid of choices, without the most ruinous outcomes."
            sure = [_series("Best without a lottery", _frontier(points), "line")]
        corners: Any = np.array(polygon(map(tuple, points.tolist())))
        series = [_series("What can be agreed", corners, "area"), *sure]
        series.append(_series("Disagreement", [threat], "dots"))
        for own in self.shown.equilibria:
            agreed = np.array([float(own.payoffs[k]) for k in parties])
            if found.has_gains:
                curve = _level_curve(threat, agreed, corners.max(axis=0))
                series.append(_series("The same product of gains", curve, "line"))
            series.append(_series("Nash's solution", [agreed], "answers"))
        x_label, y_label = (f"Payoff to {self._players[k]}" for k in parties)
        panel = Panel("", x_label, y_label, series)
        return [
            LineChart(
                name="bargaining", title="What can be agreed", caption=caption, panels=[panel]
            )
        ]


def _series(label: str, points: Any, style: Any) -> Series:
    x, y = np.reshape(points, (-1, 2)).T.tolist()
    return Series(label, x, y, style)


def _sampled(whole: Description, lottery: Sequence[Outcome]) -> Any:
    """``[sample, player]``: the payoffs on a grid, which goes well past the solution."""
    game, values = whole.one_by_one(), dict[str, Any]()
    agreed = [v for own in lottery for v in own.choices.values() if not isinstance(v, str)]
    reach = 3 * max((abs(float(own)) for own in agreed), default=0) or 10
    count = len(game.moves)
    side = max(int(_SAMPLES ** (1 / count)), 2) | 1
    places = np.arange(side**count if side**count < 2 * _SAMPLES else _SAMPLES)
    for position, move in enumerate(game.moves):
        share = places // side ** min(position, 39 // side.bit_length()) % side / (side - 1)
        if isinstance(among := move.among, Choices):
            options = np.broadcast_arrays(share, *floats(among.values, values))[1:]
            value = np.array(options)[np.rint(share * (len(options) - 1)).astype(int), places]
        else:
            low = floats([among.low], values)[0] if among.low else -reach
            high = floats([among.high], values)[0] if among.high else np.maximum(low, 0) + reach
            value = share * (high - low)
            if among.step:
                value -= value % floats([among.step], values)[0]
            value += low
        is_made = floats([move.when], values)[0] > 0
        values[move.name] = np.where(is_made, value, values.get(move.name, np.nan))
    paid = np.broadcast_arrays(places, *floats(list(game.payoffs.values()), values))[1:]
    exact = np.array([own.payoffs for own in lottery], float).reshape(-1, len(paid))
    return np.vstack([np.transpose(paid), exact])


def _near(points: Any, threat: Any) -> Any:
    """Without the ruinous outcomes, beside which the gains would be too small to see."""
    kept = points[(points >= threat - np.abs(points.max(axis=0) - threat)).all(axis=1)]
    return kept if len(kept) else points


def _frontier(points: Any) -> Any:
    """Some of those that no other beats for both players, from right to left."""
    ordered = points[np.lexsort(points.T[::-1])[::-1]]
    best = ordered[ordered[:, 1] > np.append(-np.inf, np.maximum.accumulate(ordered[:-1, 1]))]
    # Those near the hull's edge are picked, since a grid leaves notches between them.
    gains = (best - best.min(axis=0)) / np.maximum(np.ptp(best, axis=0), 1e-300)
    bins = np.rint((gains[:, 1] - gains[:, 0]) * _CURVE_POINTS / 2)
    order = np.lexsort((-gains.sum(axis=1), bins))
    return best[order[np.unique(bins[order], return_index=True)[1]]]


def _level_curve(threat: Any, agreed: Any, most: Any) -> Any:
    gain, room = agreed - threat, 1.15 * (most - threat)
    ratios = np.geomspace(gain[1] / room[1], room[0] / gain[0], _CURVE_POINTS)
    return threat + gain * np.transpose([ratios, 1 / ratios])
