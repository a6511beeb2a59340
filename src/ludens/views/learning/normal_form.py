"""Learning in a table."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict
from functools import partial
from typing import Any

import numpy as np

from ludens.catalog.pricing import PricingGame
from ludens.games import NormalForm
from ludens.learning.convergence import (
    CONVERGED,
    CYCLING,
    FEWEST_ROUNDS,
    PURE,
    UNDECIDED,
    End,
    places,
)
from ludens.learning.normal_form import TableRuns
from ludens.learning.profiles import by_player
from ludens.learning.result import Learning
from ludens.learning.runs import Band, decimals_known, standard_error
from ludens.results import Block, Figure, Table, Text
from ludens.results.charts import LineChart, Panel, Series
from ludens.results.values import abridged, counted, estimate_text, listed
from ludens.runtime.limits.learning import MAX_CELLS_LISTED
from ludens.views.equilibria.moves import likeliest_text
from ludens.views.equilibria.wording import forbidden_text
from ludens.views.learning.profit_gain import gain_content, gain_text, scale_text
from ludens.views.learning.result import (
    BANDS,
    LearningView,
    banded,
    course,
    distance_panel,
    verdicts_content,
)
from ludens.views.repeated.conditions import cooperation_note

# A share of the stakes, within which joint play counts as a correlated equilibrium.
_TOLERANCE = 0.03
_MAX_ENDS_NAMED = 3
_MAX_ENDS_SHOWN = 10
_DISTANCES = {
    "nash": ("Average strategies", "Nash"),
    "nash_final": ("Final strategies", "Nash"),
    "coarse_correlated": ("Joint play", "coarse correlated"),
    "correlated": ("Joint play", "correlated"),
}
_MAX_PLAYERS = 4
_MAX_LINES = 8
_CURVES = {
    "nash": "Average play from Nash",
    "nash_final": "Current play from Nash",
    "coarse_correlated": "Joint play from coarse correlated",
}


class TableRunsView(LearningView[TableRuns]):
    def summary(self) -> str:
        result = self.shown
        current, average = result.current_runs, result.average_runs
        near = partial(result.is_near, tolerance=_TOLERANCE)
        if result.rounds < FEWEST_ROUNDS:
            return f"Play is undecided: a verdict takes at least {FEWEST_ROUNDS} rounds."
        # Such play can hold still for long, apart from the answers to random moves.
        echoes = result.explores and result.reacts
        unsettled = "has not clearly settled" if echoes else "is still moving"
        sentences = [f"Play {course(current, result.runs, unsettled)}."]
        if current.word != CONVERGED:
            trend = course(average, result.runs)
            alike = current.undecided == average.undecided == result.runs and not echoes
            sentences.append(
                "So is its average over time." if alike else f"Its average over time {trend}."
            )
        if CONVERGED in (current.word, average.word):
            sentences.append(_places(result))
        elif current.word == CYCLING and near("coarse_correlated") and not near("nash"):
            kind = "" if near("correlated") else "coarse "
            sentences.append(
                f"The joint play is nearly a {kind}correlated equilibrium, but the average "
                "strategies are not a Nash equilibrium."
            )
        if average.word == CYCLING and result.runs > 1:
            sentences.append("Means over runs hide the cycle.")
        if current.word != CONVERGED and result.allowed.forbidden:
            sentences.append(
                f"{forbidden_text(result.allowed.forbidden)}, which can slow learners down."
            )
        if current.word != CONVERGED and result.ruinous:
            names = abridged(result.ruinous, _MAX_ENDS_NAMED)
            sentences.append(
                f"The losses from {names} dwarf the others, which slows learners down."
            )
        return " ".join(sentences)

    def describe(self) -> list[Block]:
        result, game = self.shown, self.shown.game
        found: list[Block] = [Text(self.summary(), "lead"), *self.stop_warning()]
        if result.seats_strategies and game.shape == (2, 2) and (note := cooperation_note(game)):
            found.append(Text(note, "note"))
        if isinstance(game, PricingGame) and (gain := result.average_profit_gain):
            found.append(Text(f"{gain_text(gain, ' over all rounds')} {scale_text(game, gain)}"))
        average, final = (
            [
                decimals_known(own.max(), 3)
                for own in by_player(standard_error(play[-1]), game.shape)
            ]
            for play in (result.record.average, result.record.current)
        )
        rows = [
            [
                name,
                result.names[player],
                likeliest_text(game.actions[player], result.average[player], average[player]),
                likeliest_text(game.actions[player], result.final[player], final[player]),
                estimate_text(result.payoffs[player], result.errors[0, player]),
                estimate_text(float(f"{result.regret[player]:.3g}"), result.errors[1, player]),
            ]
            for player, name in enumerate(game.players)
        ]
        title = f"After {counted(result.rounds, 'round')}"
        seed = "" if result.seed is None else f" Seed {result.seed}."
        found.append(
            Table(
                title + f", mean of {result.runs:,} runs" * (result.runs > 1),
                ["Player", "Learner", "Average", "Final", "Payoff", "Regret"],
                rows,
                4,
                "Regret is how much more per round the best fixed action would have paid, if the "
                f"others' moves had stayed the same.{seed}",
            )
        )
        if len(result.ends) > 1 or (
            result.ends and result.verdict == result.average_verdict == UNDECIDED
        ):
            found.append(_ends_table(result))
        distances = [[*_DISTANCES[key], f"{far:.2g}"] for key, far in result.distances.items()]
        note = "The most that anyone gains by deviating in one round, as a share of their payoff "
        note += "range"
        note += f" without {listed(forbidden)}." if (forbidden := result.allowed.forbidden) else "."
        found.append(
            Table("Distance from equilibrium", ["Of", "From", "Distance"], distances, 2, note)
        )
        return found

    def figures(self) -> list[Figure]:
        result = self.shown
        record, caption = result.record, BANDS * (result.runs > 1)
        distances = [
            banded(_CURVES[key], record.rounds, band)
            for key, band in result.distance_bands().items()
        ]
        average = _panels(result, record.average, "Round", "Probability")
        current = _panels(result, record.current, "Rounds played", "Probability in the next round")
        found: list[Figure] = [
            LineChart(name=name, title=title, caption=caption, panels=panels)
            for name, title, panels in (
                ("average", "Average play so far", list(average)),
                ("current", "Current play", list(current)),
                ("distance", "Distance from equilibrium", [distance_panel(distances)]),
            )
        ]
        if orbits := list(_orbits(result)):
            caption = "Means over runs can hide a cycle."
            title = "The path of the first run's average play"
            found.append(LineChart(name="orbit", title=title, caption=caption, panels=orbits))
        return found

    def content(self) -> Mapping[str, Any]:
        result = self.shown
        record = result.record
        # Beside a forbidden action, regret can exceed the range by which it is measured.
        most = np.ptp(result.allowed.normalized.reshape(len(result.names), -1), axis=1).clip(1)
        regrets = (Band.of(record.regret[:, :, at], -own, own) for at, own in enumerate(most))
        return {
            **super().content(),
            "actions": result.actions,
            "runs": result.runs,
            "payoffs": result.payoffs,
            "regret": result.regret,
            "average_profit_gain": gain_content(result.average_profit_gain),
            "distances": result.distances,
            "joint": result.joint if result.joint.size <= MAX_CELLS_LISTED else None,
            **verdicts_content(self.details),
            "ends": [asdict(end) for end in result.ends],
            "trajectory": {
                "rounds": record.rounds,
                "average": [band._asdict() for band in result.play_bands(record.average)],
                "current": [band._asdict() for band in result.play_bands(record.current)],
                "regret": [
                    {key: spread * path for key, path in band._asdict().items()}
                    for band, spread in zip(regrets, result.allowed.spreads, strict=True)
                ],
                "distances": {key: band._asdict() for key, band in result.distance_bands().items()},
            },
        }


def end_text(game: NormalForm, end: End) -> str:
    """A cell such as ``(D, D)``, or everyone's mixture."""
    if end.cell:
        return f"({', '.join(own[a] for own, a in zip(game.actions, end.cell, strict=True))})"
    pairs = zip(game.actions, end.strategies, strict=True)
    return f"({'; '.join(likeliest_text(*pair, 2) for pair in pairs)})"


def standing(end: End) -> str:
    if not end.equilibrium:
        return "not a Nash equilibrium"
    return "a Nash equilibrium" if end.cell else "nearly a Nash equilibrium"


def _places(result: Learning[TableRuns]) -> str:
    game, ends = result.game, places(result.game, result.ends)
    if len(ends) == 1:
        end = ends[0]
        chances = [own[action] for own, action in zip(end.strategies, end.cell or (), strict=False)]
        where = "at" if min(chances, default=1) >= PURE else "near"
        it = "Apart from exploration, it" if where == "near" and result.explores else "It"
        scope = " of a single round" * result.reacts
        return f"{it} ended {where} {end_text(game, end)}, which is {standing(end)}{scope}."
    standings = {end.equilibrium for end in ends}
    noun = "equilibria" if standings == {True} else "places"
    caveat = "so the means below blend them"
    if len(ends) > _MAX_ENDS_NAMED or not all(end.cell for end in ends):
        return f"Runs ended at different {noun}, {caveat}."
    named = listed([f"{end.runs:,} at {end_text(game, end)}" for end in ends])
    return f"Runs ended at different {noun}, {caveat}: {named}."


def _ends_table(result: Learning[TableRuns]) -> Table:
    shown = result.ends[:_MAX_ENDS_SHOWN]
    rows = [
        [
            end_text(result.game, end) + " on average" * end.only_on_average,
            standing(end),
            f"{end.runs:,}",
        ]
        for end in shown
    ]
    rest = result.runs - sum(end.runs for end in shown)
    note = f"{counted(rest, 'run')} ended elsewhere or did not converge." if rest else ""
    if result.explores and any(end.cell for end in shown):
        note = f"Pure outcomes ignore exploration. {note}".rstrip()
    columns = ["Near", "Which in a single round is" if result.reacts else "Which is", "Runs"]
    return Table("Where runs ended", columns, rows, 2, note)


def _panels(result: Learning[TableRuns], series: Any, x: str, y: str) -> Iterator[Panel]:
    game = result.game
    for player, band in enumerate(result.play_bands(series)[:_MAX_PLAYERS]):
        shown = np.sort(np.argsort(-np.array(result.average[player]))[:_MAX_LINES])
        lines = [
            banded(game.actions[player][a], result.record.rounds, [path[:, a] for path in band])
            for a in shown
        ]
        title = f"{game.players[player]}: {result.names[player]}"
        yield Panel(title, x, y, lines, log_x=True)


def _orbits(result: Learning[TableRuns]) -> Iterator[Panel]:
    """The square of a 2×2 game, or a triangle for each player with three actions."""
    game = result.game
    paths = by_player(result.record.average[:, 0], game.shape)
    if game.shape == (2, 2):
        x, y = (f"{name}: {own[0]}" for name, own in zip(game.players, game.actions, strict=True))
        square = Series("", [0, 1, 1, 0], [0, 0, 1, 1], "area", 0)
        yield Panel("", x, y, [square, *_orbit(paths[0][:, 0], paths[1][:, 0])])
    for name, actions, path in zip(game.players[:_MAX_PLAYERS], game.actions, paths, strict=False):
        if len(actions) == 3:
            triangle = Series("", [1, 0, 0], [0, 1, 0], "area", 0, actions)
            yield Panel(name, actions[0], actions[1], [triangle, *_orbit(path[:, 0], path[:, 1])])


def _orbit(x: Any, y: Any) -> list[Series]:
    end = Series("After the last round", [x[-1]], [y[-1]], "answers")
    return [Series("", x.tolist(), y.tolist(), colour=1), end]
