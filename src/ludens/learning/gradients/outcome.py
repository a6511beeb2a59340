"""What gradient play came to."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.games import NormalForm
from ludens.games.numbers import Floats
from ludens.learning.gradients import figures
from ludens.learning.gradients.runs import Orbit
from ludens.learning.profiles import by_player
from ludens.learning.tally import decimals_known, standard_error
from ludens.results import Block, Figure, Result, Table, Text
from ludens.results.values import counted
from ludens.runtime.limits.learning import MAX_ORBITS

_MAX_POINTS_IN_JSON = 200
_MAX_ACTIONS_SHOWN = 12


@dataclass(frozen=True, kw_only=True, eq=False)
class GradientPlay(Result):
    """Runs of gradient play.

    Attributes:
        forbidden: Why some actions do not count towards the payoff range, if any do not.
        orbits: Each run's start, end and verdict.
        marks: The numbers of updates, from 0, at which trajectories have a point.
        tracks: ``[run, point, action]`` for the first runs, with every player's actions in turn.
        means: ``[point, action]`` over all runs. A last column holds the regret, as a share of the
            payoff range.
        errors: The standard errors of `means`.
    """

    game: NormalForm
    learners: tuple[str, ...]
    forbidden: str | None
    rates: tuple[float, ...]
    orbits: tuple[Orbit, ...]
    marks: NDArray[np.int64]
    tracks: Floats
    means: Floats
    errors: Floats

    @property
    def final(self) -> list[list[float]]:
        """Each player's strategy after the last update, averaged over runs."""
        return self._mean([orbit.final for orbit in self.orbits])

    @property
    def average(self) -> list[list[float]]:
        """Each player's strategy averaged over rounds and runs."""
        return self._mean([orbit.average for orbit in self.orbits])

    def _mean(self, vectors: list[Floats]) -> list[list[float]]:
        # A sum over very many rounds drifts from 1 by rounding.
        mean = np.mean(vectors, axis=0)
        return [(own / own.sum()).tolist() for own in by_player(mean, self.game.shape)]

    @property
    def regret(self) -> float:
        """The most that a player gains by deviating at the end of any run."""
        return max(orbit.regret for orbit in self.orbits)

    @property
    def average_regret(self) -> float:
        """The same from the average strategies."""
        return max(orbit.average_regret for orbit in self.orbits)

    @property
    def hindsight_regret(self) -> float:
        """The most that one fixed action would have gained per round in any run."""
        return max(orbit.hindsight_regret for orbit in self.orbits)

    @property
    def runs(self) -> tuple[Orbit, ...]:
        """The `orbits`, under their name in JSON."""
        return self.orbits

    @property
    def verdict(self) -> str:
        """``"diverged"`` if any run did; else the verdict that all share, or ``"undecided"``."""
        verdicts = {orbit.verdict for orbit in self.orbits}
        if "diverged" in verdicts:
            return "diverged"
        return verdicts.pop() if len(verdicts) == 1 else "undecided"

    def trajectory(self, run: int = 0) -> list[Floats]:
        """For each player, ``[point, action]`` at the `marks`, in one of the first eight runs."""
        return by_player(self.tracks[run], self.game.shape)

    def content(self) -> dict[str, Any]:
        game, count = self.game, len(self.marks)
        points = np.linspace(0, count - 1, min(count, _MAX_POINTS_IN_JSON)).round().astype(int)
        vectors = ("start", "final", "average")
        return {
            "players": game.players,
            "actions": game.actions,
            "learners": self.learners,
            "final": self.final,
            "average": self.average,
            "regret": self.regret,
            "average_regret": self.average_regret,
            "hindsight_regret": self.hindsight_regret,
            "verdict": self.verdict,
            "runs": [
                vars(orbit)
                | {name: by_player(getattr(orbit, name), game.shape) for name in vectors}
                for orbit in self.orbits
            ],
            "trajectory": {
                "rounds": self.marks[points],
                "strategies": by_player(self.means[points, :-1], game.shape),
            },
        }

    def heading(self) -> str:
        return f"{self.game.heading()}: gradient play"

    def describe(self) -> Sequence[Block]:
        runs, rounds = len(self.orbits), counted(max(o.rounds for o in self.orbits), "round")
        over = f" in {counted(runs, 'run')} from random starts" * (runs > 1)
        reasons = Counter((orbit.verdict, orbit.reason) for orbit in self.orbits).most_common()
        lead = f"{self.verdict.capitalize()} after {rounds}{over}"
        blocks: list[Block] = [
            Text(f"{lead}: {reasons[0][0][1]}." if len(reasons) == 1 else f"{lead}.", "lead")
        ]
        if len(reasons) > 1:
            blocks += [Text(f"{counted(n, 'run')} {name}: {why}.") for (name, why), n in reasons]
        if self.verdict == "diverged":
            advice = "Lower the rate: a step is the rate times a gradient in the game's own units."
            blocks.append(Text(advice, "warning"))
        if self.forbidden:
            aside = "random starts and the payoff range leave such actions out"
            blocks.append(Text(f"{self.forbidden}: {aside}.", "note"))
        if self.stopped:
            asked = f"{counted(self.settings['runs'], 'run')} of {self.settings['rounds']:,} rounds"
            blocks.append(Text(f"Stopped ({self.stopped}) before finishing {asked}.", "warning"))
        regrets = [
            ["Final strategies, from Nash", f"{self.regret:.3g}"],
            ["Average strategies, from Nash", f"{self.average_regret:.3g}"],
            ["Play over time, from coarse correlated equilibrium", f"{self.hindsight_regret:.3g}"],
        ]
        note = "The most that a player gains by deviating" + ", in the worst run" * (runs > 1)
        blocks += [
            self._strategies(),
            Table("Distance from equilibrium", ["What", "Regret"], regrets, note=f"{note}."),
        ]
        if runs > 1:
            blocks.append(self._ends())
        if self.settings["start"] is None:
            blocks.append(Text(f"The seed was {self.seed}.", "note"))
        return blocks

    def _strategies(self) -> Table:
        rows, game = [], self.game
        ends = np.array([[orbit.final, orbit.average] for orbit in self.orbits])
        errors = by_player(standard_error(ends), game.shape)
        for player, (final, average) in enumerate(zip(self.final, self.average, strict=True)):
            kept = np.sort(np.argsort(-np.add(final, average), kind="stable")[:_MAX_ACTIONS_SHOWN])
            for action in kept:
                who = [game.players[player], self.learners[player]]
                places = [decimals_known(error, 4) for error in errors[player].max(axis=1)]
                shares = f"{final[action]:.{places[0]}f}", f"{average[action]:.{places[1]}f}"
                rows.append(
                    [
                        *(who if action == kept[0] else ["", ""]),
                        game.actions[player][action],
                        *shares,
                    ]
                )
        note = "Means over the runs. " * (len(self.orbits) > 1)
        if max(game.shape) > _MAX_ACTIONS_SHOWN:
            note += f"Only a player's {_MAX_ACTIONS_SHOWN} likeliest actions are shown."
        columns = ["Player", "Rule", "Action", "Final", "Average"]
        return Table("Strategies", columns, rows, 3, note.strip())

    def _ends(self) -> Table:
        """Runs may end at different equilibria, whose mean is none."""
        rows = []
        for number, orbit in enumerate(self.orbits[:MAX_ORBITS], 1):
            ends = zip(self.game.actions, by_player(orbit.final, self.game.shape), strict=True)
            likeliest = ", ".join(f"{own[p.argmax()]} {p.max():.3f}" for own, p in ends)
            rows.append([str(number), orbit.verdict, likeliest, f"{orbit.regret:.3g}"])
        title = "The runs" if len(rows) == len(self.orbits) else f"The first {len(rows)} runs"
        return Table(title, ["Run", "Verdict", "Likeliest actions at the end", "Regret"], rows, 3)

    def figures(self) -> Sequence[Figure]:
        over_time = [
            figures.strategies(self.game, self.marks, self.tracks[0], len(self.orbits)),
            figures.regret(self.marks, self.means[:, -1], self.errors[:, -1]),
        ]
        if self.game.shape != (2, 2):
            return over_time
        return [figures.portrait(self.game, self.rates, self.marks, self.tracks), *over_time]
