"""Learned policies: their profits, their limit cycles, and what follows a forced deviation."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from ludens.catalog.pricing import PricingGame
from ludens.games import NormalForm
from ludens.games.numbers import Floats
from ludens.learning.collusion import ForcedDeviation, PolicyRuns, amounts_of
from ludens.learning.greedy_play import GreedyPlay
from ludens.learning.runs import Band, standard_error
from ludens.results import Block, Figure, Table, Text
from ludens.results.charts import LineChart, Panel, Series
from ludens.results.values import counted, estimate_text, listed
from ludens.strategies.learners.reinforcement import DecayingQLearning
from ludens.views import View
from ludens.views.equilibria.moves import likeliest_text
from ludens.views.learning.profit_gain import gain_chart, gain_content, gain_text, scale_text
from ludens.views.learning.result import BANDS, LearningView, banded

_MAX_CYCLES, _MAX_CYCLE_ROUNDS, _MAX_PLAYERS = 5, 4, 4
_ROUNDS_LISTED = (0, 1, 2, 3, 5, 10, 15)
# Policies that stood still amid more exploration than this may only have paused.
_MUCH_EXPLORATION = 0.25


class PolicyRunsView(LearningView[PolicyRuns]):
    def summary(self) -> str:
        sentences = [self._convergence()]
        if gain := self.details.profit_gain:
            sentences.append(gain_text(gain))
        return " ".join(sentences)

    def _convergence(self) -> str:
        runs, converged = self.details.runs, self.details.converged
        test = f"no greedy action changed for {counted(self.details.stable, 'round')}"
        if converged == runs:
            return f"Play converged{_in(runs, runs)}: {test}."
        within = f"within {counted(self.shown.rounds, 'round')}"
        if not converged:
            return (
                f"No run converged {within}, so what follows describes policies that may still "
                "change."
            )
        return (
            f"Play converged in {converged:,} of {runs:,} runs: {test}. The rest did not converge "
            f"{within}, and are left out of what follows."
        )

    def describe(self) -> list[Block]:
        details = self.details
        found: list[Block] = [Text(self.summary(), "lead"), *self.stop_warning(), *self._pause()]
        found += [Text(scale_text(self.shown.game, details.profit_gain), "note"), self._players()]
        return [*found, self._cycles(), *ForcedDeviationView(details.deviation).describe()]

    def _pause(self) -> Iterator[Text]:
        learners = [own for own in self.details.job.learners if isinstance(own, DecayingQLearning)]
        early = sum(
            run.converged
            and max(own.exploration_in(run.rounds) for own in learners) > _MUCH_EXPLORATION
            for run in self.details.outcomes
        )
        if early:
            text = (
                f"In {counted(early, 'run')} the chance of a random move was still above "
                f"{_MUCH_EXPLORATION:.0%} at the end, so the policies might change as it falls. "
                "Raise --stable or the decay."
            )
            yield Text(text, "warning")

    def _players(self) -> Table:
        result, runs = self.shown, self.details.measured
        errors = standard_error(np.array([run.payoffs for run in runs]))
        amounts, rows = amounts_of(result.game), []
        for player, name in enumerate(result.players):
            final = result.final[player]
            play = likeliest_text(result.actions[player], final, 2)
            play = f"{amounts[player] @ final:.4g}" if amounts else play
            earned = estimate_text(result.payoffs[player], errors[player])
            rows.append([name, result.names[player], play, earned])
        rounds = [run.rounds for run in runs]
        note = f"Learning took {counted(rounds[0], 'round')}."
        if min(rounds) < max(rounds):
            note = (
                f"Learning took {np.mean(rounds):,.0f} rounds on average, from {min(rounds):,} to "
                f"{max(rounds):,}."
            )
        action, payoff = _nouns(result.game)
        return Table(
            "Play after learning" + f", mean of {len(runs):,} runs" * (len(runs) > 1),
            ["Player", "Learner", f"Mean {action.lower()}" if amounts else "Actions", payoff],
            rows,
            3,
            f"{note} Seed {result.seed}.",
        )

    def _cycles(self) -> Table:
        counts = Counter(map(_rotated, self.details.measured)).most_common(_MAX_CYCLES)
        rows = [[_cycle_text(cycle), f"{runs:,}"] for cycle, runs in counts]
        lengths = Counter[str]()
        for length, runs in self.details.cycle_lengths.items():
            lengths[counted(length, "round") if length < 3 else "3 or more rounds"] += runs
        parts = [length + _in(runs, lengths.total()) for length, runs in lengths.items()]
        note = f"The cycle that play repeats for ever has {listed(parts)}."
        return Table("The commonest limit cycles", ["Cycle", "Runs"], rows, 1, note)

    def figures(self) -> list[Figure]:
        gain = self.details.profit_gain
        charts = [gain_chart(gain)] if gain and len(gain.by_run) > 1 else []
        return [*ForcedDeviationView(self.details.deviation).figures(), *charts]

    def content(self) -> Mapping[str, Any]:
        details = self.details
        keys = "actions", "runs", "converged", "verdict", "payoffs", "cycle_lengths", "median_run"
        return {
            **super().content(),
            **{key: getattr(details, key) for key in keys},
            "profit_gain": gain_content(details.profit_gain),
            "deviation": ForcedDeviationView(details.deviation).content(),
            "outcomes": [
                {key: getattr(run, key) for key in ("rounds", "converged", "cycle", "payoffs")}
                for run in details.outcomes
            ],
        }


def _nouns(game: NormalForm) -> tuple[str, str]:
    return ("Price", "Profit") if isinstance(game, PricingGame) else ("Action", "Payoff")


def _in(count: int, runs: int) -> str:
    return f" in {counted(count, 'run')}" if count < runs else " in every run" * (runs > 1)


def _rotated(run: GreedyPlay) -> tuple[tuple[str, ...], ...]:
    """The cycle from the same round, wherever play entered it."""
    cycle = run.cycle
    starts = (at for at, cell in enumerate(cycle) if cell == min(cycle))
    return min((*cycle[at:], *cycle[:at]) for at in starts)


def _cycle_text(cycle: Sequence[Sequence[str]]) -> str:
    cells = [f"({', '.join(cell)})" for cell in cycle[:_MAX_CYCLE_ROUNDS]]
    return " → ".join(cells + ["…"] * (len(cycle) > _MAX_CYCLE_ROUNDS))


class ForcedDeviationView(View[ForcedDeviation]):
    def heading(self) -> str:
        return f"A forced deviation: {self.shown.game.heading()}"

    def summary(self) -> str:
        shown, game, runs = self.shown, self.shown.game, len(self.shown.gains)
        what = "its best reply"
        if shown.action is not None:
            what = game.actions[shown.player][shown.action]
        same = int((shown.moves[:, 1] == shown.usual[:, 1]).all(axis=1).sum())
        opening = f"{game.players[shown.player]} is made to play {what} for one round."
        if same == runs:
            return f"{opening} It plays that anyway, so nothing changes."
        pays, loses = int((shown.gains > 0).sum()), int((shown.gains < 0).sum())
        counts = {"loses": loses, "pays": pays, "makes no difference": runs - pays - loses}
        parts = [word + _in(count, runs) for word, count in counts.items() if count]
        returned = int(shown.returned.sum())
        sentences = [opening, f"At a discount factor of {shown.discount:g} this {listed(parts)}."]
        if 2 * pays > runs:
            sentences.append("So it is not fear of punishment that keeps play where it is.")
        if not returned:
            return " ".join([*sentences, "Play never returns to the same cycle."])
        return " ".join([*sentences, f"Play returns to the same cycle{_in(returned, runs)}."])

    def _measures(self) -> Iterator[tuple[str, Floats, Floats]]:
        """Each one's name, and its ``[run, round, player]`` with and without the deviation."""
        forced, usual = map(self.shown.paths, (self.shown.moves, self.shown.usual))
        for name, path, without in zip(_nouns(self.shown.game), forced, usual, strict=True):
            if path is not None and without is not None:
                yield name, path, without

    def describe(self) -> list[Block]:
        name, forced, _ = next(self._measures())
        means = forced.mean(axis=0)[list(_ROUNDS_LISTED)].T
        rows = [
            [player, *(f"{mean:.4g}" for mean in own)]
            for player, own in zip(self.shown.game.players, means, strict=True)
        ]
        columns = ["Round", *map(str, _ROUNDS_LISTED)]
        title = f"The mean {name.lower()} around a deviation in round 1"
        return [Text(self.summary()), Table(title, columns, rows)]

    def figures(self) -> list[Figure]:
        shown, panels = self.shown, []
        others = [each for each in range(len(shown.game.players)) if each != shown.player]
        for name, forced, usual in self._measures():
            rounds, lines = list(range(forced.shape[1])), []
            for player in [shown.player, *others][:_MAX_PLAYERS]:
                label = shown.game.players[player] + ", which deviates" * (player == shown.player)
                lines.append(banded(label, rounds, Band.of(forced[..., player].T, -np.inf, np.inf)))
            unforced = usual[..., shown.player].mean(axis=0).tolist()
            label = f"{shown.game.players[shown.player]} without the deviation"
            lines.append(Series(label, rounds, unforced, "band"))
            panels.append(Panel("", "Round", name, lines))
        caption = "The deviation is in round 1. " + BANDS * (len(shown.gains) > 1)
        title = "A forced deviation and what follows it"
        return [LineChart(name="deviation", title=title, caption=caption.strip(), panels=panels)]

    def content(self) -> Mapping[str, Any]:
        shown = self.shown
        keys = "player", "discount", "unprofitable", "response", "gains", "returned"
        actions, payoffs = shown.paths(shown.moves)
        return {
            **{key: getattr(shown, key) for key in keys},
            "actions": None if actions is None else actions.mean(axis=0).T,
            "payoffs": payoffs.mean(axis=0).T,
        }
