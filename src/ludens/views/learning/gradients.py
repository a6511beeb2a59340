"""Gradient play, and the derivatives at a profile."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.games import NormalForm
from ludens.games.numbers import Floats
from ludens.learning.gradients import GradientPlay, Stability
from ludens.learning.gradients.derivatives import stability
from ludens.learning.gradients.orbits import TOLERANCE, Orbit
from ludens.learning.profiles import by_player
from ludens.learning.runs import decimals_known, standard_error
from ludens.results import Block, Figure, Table, Text
from ludens.results.charts import LineChart, Panel, PhasePortrait, Rest, Series
from ludens.results.values import counted, number_text
from ludens.runtime.errors import quoted
from ludens.runtime.limits.learning import MAX_ORBITS
from ludens.views import View
from ludens.views.equilibria.wording import forbidden_text
from ludens.views.learning.result import LearningView
from ludens.views.sentences import ReasonView, if_stopped

_MAX_POINTS_IN_JSON = 200
_MAX_ACTIONS_SHOWN = 12
_MAX_LOGITS_SHOWN = 8
_GRID = 41
_MAX_LINES, _MAX_PANELS = 8, 6
_STANDARD_ERRORS = 1.96
# Regret below this is rounding, and would stretch a logarithmic axis.
_FLOOR = 1e-16
_OF_ORBITS = {
    "settled": f"regret ended within {TOLERANCE:.1%} of the payoff range, not growing",
    "circling": "play keeps going round, and its regret is not falling",
    "spiralling out": "play keeps going round, and its regret is growing",
    "overflow": "a step was too large for floating point",
    "overshoot": "the logits overshot so far that a better action cannot come back",
    "cut short": "it was cut short",
    "untried": "a better action began with probability 0, and so is never tried",
    "stalled": "play has all but stopped, away from equilibrium",
    "still moving": "regret is small, but play is still moving",
    "cornered": "play lingers away from equilibrium, where a best reply is hardly ever played",
    "falling": "regret is still falling",
    "not falling": "regret shows no fall",
}
_OF_POINTS = {
    "moving": "some logit is still moving",
    "strict": "it is a strict equilibrium",
    "zero Hessian": "the Hessian is zero, and a player has more than one best reply",
    "growing": "an eigenvalue of the Hessian has a positive real part",
    "zero eigenvalue": "no eigenvalue of the Hessian has a positive real part, but one is zero",
    "circling": "the Hessian's eigenvalues are imaginary, so to first order play circles it",
}


class OrbitView(ReasonView[Orbit]):
    def summary(self) -> str:
        return _OF_ORBITS[self.shown.finding]


class GradientPlayView(LearningView[GradientPlay]):
    def content(self) -> dict[str, Any]:
        play = self.shown
        game, count = play.game, len(play.marks)
        points = np.linspace(0, count - 1, min(count, _MAX_POINTS_IN_JSON)).round().astype(int)
        vectors = ("start", "final", "average")
        others = ("rounds", "regret", "average_regret", "hindsight_regret", "verdict", "reason")
        return {
            **super().content(),
            "actions": game.actions,
            "regret": play.regret,
            "average_regret": play.average_regret,
            "hindsight_regret": play.hindsight_regret,
            "verdict": play.verdict,
            "runs": [
                {name: by_player(getattr(orbit, name), game.shape) for name in vectors}
                | {name: getattr(orbit, name) for name in others}
                for orbit in play.orbits
            ],
            "trajectory": {
                "rounds": play.marks[points],
                "strategies": by_player(play.means[points, :-1], game.shape),
            },
        }

    def heading(self) -> str:
        return f"{self.shown.game.heading()}: gradient play"

    def describe(self) -> Sequence[Block]:
        play = self.shown
        runs, rounds = len(play.orbits), counted(play.rounds, "round")
        over = f" in {counted(runs, 'run')} from random starts" * (runs > 1)
        reasons = Counter((orbit.verdict, orbit.reason) for orbit in play.orbits).most_common()
        lead = f"{play.verdict.capitalize()} after {rounds}{over}"
        blocks: list[Block] = [
            Text(f"{lead}: {reasons[0][0][1]}." if len(reasons) == 1 else f"{lead}.", "lead")
        ]
        if len(reasons) > 1:
            blocks += [Text(f"{counted(n, 'run')} {name}: {why}.") for (name, why), n in reasons]
        if play.verdict == "diverged":
            advice = "Lower the rate: a step is the rate times a gradient in the game's own units."
            blocks.append(Text(advice, "warning"))
        if play.allowed.forbidden:
            aside = "random starts and the payoff range leave such actions out"
            blocks.append(Text(f"{forbidden_text(play.allowed.forbidden)}: {aside}.", "note"))
        if play.stopped:
            asked = f"{counted(play.settings['runs'], 'run')} of {play.settings['rounds']:,} rounds"
            blocks += if_stopped(play, f"before finishing {asked}")
        regrets = [
            ["Final strategies, from Nash", f"{play.regret:.3g}"],
            ["Average strategies, from Nash", f"{play.average_regret:.3g}"],
            [
                "Play over time, from coarse correlated equilibrium",
                f"{play.hindsight_regret:.3g}",
            ],
        ]
        note = "The most that a player gains by deviating, in the game's units"
        note += " and in the worst run" * (runs > 1)
        blocks += [
            self._strategies(),
            Table("Distance from equilibrium", ["What", "Regret"], regrets, note=f"{note}."),
        ]
        if runs > 1:
            blocks.append(self._ends())
        if play.settings["start"] is None:
            blocks.append(Text(f"The seed was {play.seed}.", "note"))
        return blocks

    def _strategies(self) -> Table:
        play = self.shown
        rows, game = [], play.game
        ends = np.array([[orbit.final, orbit.average] for orbit in play.orbits])
        errors = by_player(standard_error(ends), game.shape)
        for player, (final, average) in enumerate(zip(play.final, play.average, strict=True)):
            kept = np.sort(np.argsort(-np.add(final, average), kind="stable")[:_MAX_ACTIONS_SHOWN])
            for action in kept:
                who = [game.players[player], play.learners[player]]
                places = [decimals_known(error, 4) for error in errors[player].max(axis=1)]
                shares = f"{final[action]:.{places[0]}f}", f"{average[action]:.{places[1]}f}"
                rows.append(
                    [
                        *(who if action == kept[0] else ["", ""]),
                        game.actions[player][action],
                        *shares,
                    ]
                )
        note = "Means over the runs. " * (len(play.orbits) > 1)
        if max(game.shape) > _MAX_ACTIONS_SHOWN:
            note += f"Only a player's {_MAX_ACTIONS_SHOWN} likeliest actions are shown."
        columns = ["Player", "Rule", "Action", "Final", "Average"]
        return Table("Strategies", columns, rows, 3, note.strip())

    def _ends(self) -> Table:
        """Runs may end at different equilibria, whose mean is none."""
        play = self.shown
        rows = []
        for number, orbit in enumerate(play.orbits[:MAX_ORBITS], 1):
            ends = zip(play.game.actions, by_player(orbit.final, play.game.shape), strict=True)
            likeliest = ", ".join(f"{own[p.argmax()]} {p.max():.3f}" for own, p in ends)
            rows.append([str(number), orbit.verdict, likeliest, f"{orbit.regret:.3g}"])
        title = "The runs" if len(rows) == len(play.orbits) else f"The first {len(rows)} runs"
        return Table(title, ["Run", "Verdict", "Likeliest actions at the end", "Regret"], rows, 3)

    def figures(self) -> Sequence[Figure]:
        play = self.shown
        over_time = [
            _over_time(play.game, play.marks, play.tracks[0], len(play.orbits)),
            _regret(play.marks, play.means[:, -1], play.errors[:, -1]),
        ]
        if play.game.shape != (2, 2):
            return over_time
        return [
            _portrait(play.game, play.rates, play.marks, play.tracks),
            *over_time,
        ]


class StabilityView(View[Stability]):
    def content(self) -> dict[str, Any]:
        names = (
            *("profile", "labels", "partials", "hessian", "symmetric", "antisymmetric"),
            *("symmetric_eigenvalues", "classification", "at_rest", "verdict", "reason"),
        )
        return {
            **{name: getattr(self.shown, name) for name in names},
            "eigenvalues": [[value.real, value.imag] for value in self.shown.eigenvalues.tolist()],
        }

    def heading(self) -> str:
        return f"{self.shown.game.heading()}: gradients at a profile"

    def reason(self) -> str:
        if not self.shown.better:
            return _OF_POINTS[self.shown.finding]
        game, (player, action) = self.shown.game, self.shown.better
        who, better = quoted(game.players[player]), quoted(game.actions[player][action])
        return f"{who} does better by {better}, once it is ever tried"

    def describe(self) -> Sequence[Block]:
        point = self.shown
        lead = f"This rest point is {point.verdict}" if point.at_rest else "This is no rest point"
        blocks: list[Block] = [
            Text(f"{lead}: {point.reason}.", "lead"),
            Text(
                f"By the eigenvalues of its symmetric part the Hessian is {point.classification}."
            ),
        ]
        labels = point.labels
        if not 0 < len(labels) <= _MAX_LOGITS_SHOWN:
            return blocks
        for title, columns, matrix in (
            (
                "Partials and Hessian",
                ["ξ", *labels],
                np.c_[point.partials, point.hessian],
            ),
            ("Symmetric part", labels, point.symmetric),
            ("Antisymmetric part", labels, point.antisymmetric),
        ):
            named = zip(labels, matrix.tolist(), strict=True)
            rows = [[label, *map(number_text, row)] for label, row in named]
            blocks.append(Table(title, ["Logit", *columns], rows))
        pairs = zip(point.symmetric_eigenvalues.tolist(), point.eigenvalues.tolist(), strict=True)
        rows = [[number_text(s), f"{h.real + 0:.6g}{h.imag + 0:+.6g}i"] for s, h in pairs]
        return [*blocks, Table("Eigenvalues", ["Of S", "Of H"], rows, 0)]


def _portrait(
    game: NormalForm, rates: Sequence[float], marks: NDArray[np.int64], tracks: Floats
) -> PhasePortrait:
    """The orbits of a 2x2 game over the gradient flow, in the chances of the second actions."""
    row, column = game.normalized
    # What the second action gains over the first, against each of the other's actions.
    gains = np.array([row[1] - row[0], column[:, 1] - column[:, 0]])
    with np.errstate(divide="ignore"):
        paces = np.log(rates) + np.log([float(high - low) for low, high in game.bounds])
    paces = np.exp(paces - paces.max()) if paces.max() > -np.inf else np.zeros(2)
    own = np.array(np.meshgrid(*[np.linspace(0, 1, _GRID)] * 2))
    velocity = [
        paces[i] * (own[i] * (1 - own[i])) ** 2 * np.interp(own[1 - i], [0, 1], gains[i])
        for i in (0, 1)
    ]
    return PhasePortrait(
        name="portrait",
        title="Phase portrait",
        caption="Thin arrows show plain gradient ascent in infinitely small steps, which is also "
        "what the rest points are judged by.",
        shape="square",
        labels=[f"{game.players[i]}: chance of {game.actions[i][1]}" for i in (0, 1)],
        velocity=np.array(velocity).tolist(),
        rests=list(_rests(game, gains)),
        orbits=tracks[:, :, [1, 3]].tolist(),
        consecutive=(np.diff(marks) == 1).tolist(),
    )


def _rests(game: NormalForm, gains: Floats) -> Iterator[Rest]:
    # The chance of a player's second action that leaves the other indifferent, if it is mixed.
    mixed = [[a / (a - b)] if a * b < 0 else [] for a, b in gains[::-1].tolist()]
    for x, y in (*product([0.0, 1.0], repeat=2), *product(*mixed)):
        verdict = stability(game, [[1 - x, x], [1 - y, y]]).verdict
        yield Rest([[x, y]], verdict or "undecided")
    for i in (0, 1):
        levels = [float(k) for k in (0, 1) if gains[i, k] == 0]
        for level in levels + mixed[1 - i] * (not gains[1 - i].any()):
            yield Rest([[end, level][:: 1 - 2 * i] for end in (0.0, 1.0)], "undecided")


def _over_time(game: NormalForm, marks: NDArray[np.int64], track: Floats, runs: int) -> LineChart:
    """One run, since a mean over runs would smooth its cycles away."""
    panels = []
    for player, actions, own in zip(
        game.players, game.actions, by_player(track, game.shape), strict=True
    ):
        kept = np.sort(np.argsort(-own.max(axis=0), kind="stable")[:_MAX_LINES])
        lines = [Series(actions[a], marks.tolist(), own[:, a].tolist()) for a in kept]
        panels.append(Panel(player, "Round", "Probability", lines))
    caption = "The first run. " * (runs > 1)
    if max(game.shape) > _MAX_LINES or len(panels) > _MAX_PANELS:
        caption += f"At most {_MAX_PANELS} players and {_MAX_LINES} actions each are shown."
    return LineChart(
        name="strategies", title="Strategies", caption=caption.strip(), panels=panels[:_MAX_PANELS]
    )


def _regret(marks: NDArray[np.int64], means: Floats, errors: Floats) -> LineChart:
    means, margin = np.maximum(means, _FLOOR), _STANDARD_ERRORS * errors
    low, high = np.clip([means - margin, means + margin], means / 10, 1).tolist()
    series = [Series("", marks.tolist(), means.tolist(), low=low, high=high)]
    caption = "The most that a player gains by deviating, as a share of its payoff range."
    if errors.any():
        caption += " The mean over the runs, with its 95% confidence band."
    panel = Panel("", "Round", "Regret", series, log_y=bool(means.max() > 100 * means.min()))
    return LineChart(name="regret", title="Distance from Nash", caption=caption, panels=[panel])
