"""Running a learner in a stochastic game, and setting what it earns beside what it could."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from ludens.equilibria.stochastic.checking import guarantee
from ludens.equilibria.stochastic.shapley import Sweep, iterate
from ludens.equilibria.stochastic.stages import Stages, for_row
from ludens.games.numbers import Floats
from ludens.games.stochastic import StochasticGame
from ludens.learning.sharing import in_order
from ludens.learning.stochastic.answers import StochasticLearning
from ludens.learning.stochastic.engine import Terms, Walk, Walker, walk
from ludens.learning.stochastic.learners import Informed, MinimaxQ, RMax, Uniform, estimate_error
from ludens.learning.stochastic.side_payments import Partner, cheats_of
from ludens.learning.tally import Tally
from ludens.learning.unknown.deviations import DeviationTest, Suspect, Trial, measure_cheats
from ludens.learning.unknown.engine import marks_up_to
from ludens.results.values import number_text
from ludens.runtime.budget import Stopped, current_budget
from ludens.runtime.errors import InputError
from ludens.runtime.limits.learning import MAX_HORIZON

OPPONENTS = ("self", "adversary", "random")
_FAILURE = 0.05
_EPSILON = 0.01
_PLACES = 7
_CELLS_PER_STEP = 20
_HORIZON = 20
# Stakes below this share of the range mean that some rewards are outliers.
_NARROW = 0.25
# The weight of the rewards beyond the default horizon, under a discount.
_NEGLECTED = 1e-3


class Training:
    """One method in one game. `parameters` are the method's, as its catalogue entry reads them."""

    def __init__(
        self,
        game: StochasticGame,
        method: str,
        parameters: Mapping[str, Any],
        opponent: str,
        steps: int,
        seed: int,
    ) -> None:
        self._game, self._method, self.parameters = game, method, dict(parameters)
        self._opponent, self._steps, self._seed = opponent, steps, seed
        self._scale, self._least = float(game.scale), [float(low) for low, _ in game.bounds]
        shapes = [table.shape for table in game.tables]
        self._stages = Stages(shapes, _CELLS_PER_STEP * (steps + game.rewards.shape[1]))
        self._joint = self._stages.joined()
        self._notes: list[str] = []
        self._width = 0.0
        self._settle(Terms(self._stages, game.start, game.discount), parameters)
        self._learner(0)  # Refuses what it cannot do before any long work.
        self.alone = [self._solved(self._stages, for_row(game.rewards[p], p)) for p in (0, 1)]
        if (stakes := max(own.stakes for own in self.alone)) < _NARROW:
            usual = [float(np.median(own)) for own in game.rewards]
            self._settle(replace(self._terms, stakes=stakes, usual=usual), parameters)

    def _settle(self, terms: Terms, given: Mapping[str, Any]) -> None:
        """Set the terms, and the default horizon that suits them."""
        self._terms, horizon = terms, _HORIZON
        if terms.discount:
            horizon = math.ceil(math.log(_NEGLECTED * terms.stakes) / math.log(terms.discount))
        if given.get("horizon", 0) is None:
            self.parameters["horizon"] = min(horizon, MAX_HORIZON)

    def _solved(self, stages: Stages, rewards: Any) -> Sweep:
        sweep = iterate(self._game, stages, rewards, 10.0**-_PLACES / 2, of_stakes=True)
        if sweep.stopped:
            raise Stopped(sweep.stopped)
        if sweep.gap > 10.0**-_PLACES * sweep.stakes and not self._notes:
            self._notes.append(
                "The maximin values and aims are estimates: value iteration did not converge."
            )
        self._width = max(self._width, sweep.gap)
        return sweep

    def _learner(self, player: int) -> Walker:
        given = dict(self.parameters)
        if self._method == "minimax-q":
            return MinimaxQ(self._terms, player, **given)
        if self._method == "side-payments":
            return Partner(self._terms, player, self._joint, **given)
        low, high = self._game.bounds[player]
        bound: Fraction = high if given["bound"] is None else given["bound"]
        if not high <= bound <= high + 1000 * self._game.scale:
            raise InputError(
                f"R-max's bound must be at least {number_text(high, decimal=True)}, the greatest "
                f"reward of {self._game.players[player]}, and within 1,000 ranges of it."
            )
        given["bound"] = float((bound - low) / self._game.scale)
        return RMax(self._terms, player, **given)

    def _pair(self) -> list[Walker]:
        row = self._learner(0)
        if self._opponent == "adversary":
            return [row, Informed(self._terms, 1, -self.alone[0].tables, row)]
        return [row, self._learner(1) if self._opponent == "self" else Uniform(self._stages, 1)]

    def _secured(self, row: Walker) -> float:
        game = self._game
        return float(guarantee(game, self._stages, game.rewards[0], row.policy(), 0)[game.start])

    def _in_units(self, levels: Sequence[float]) -> list[float]:
        # Digits past the solver's tolerance are noise.
        scale, pairs = self._game.scale, zip(levels, self._game.bounds, strict=False)
        error = max(10.0 ** (1 - _PLACES) * self._terms.stakes, self._width)
        places = -math.floor(math.log10(scale) + math.log10(error))
        return [float(low + round(scale * Fraction(level), places)) for level, (low, _) in pairs]

    def _run(self, number: int) -> tuple[Walk, Floats | None, int | None]:
        """A run, the first one's learned policy, and how many cells an R-max came to know."""
        row, column = self._pair()
        watch = None if isinstance(row, Partner) else partial(self._secured, row)
        done = walk(self._game, self._stages, (row, column), self._steps, self._seed, number, watch)
        policy = row.policy() if watch and not number and not done.stopped else None
        return done, policy, row.model.size if isinstance(row, RMax | Partner) else None

    def learn(self, runs: int) -> StochasticLearning:
        """Play the runs. If the budget ends, the answer has those that are whole, or the first."""
        game, stages, budget = self._game, self._stages, current_budget()
        levels = [float(for_row(own.values, p)[game.start]) for p, own in enumerate(self.alone)]
        targets = levels[:1]
        if self._method == "side-payments":
            total = 2 * self._solved(self._joint, game.rewards.mean(axis=0)).values[game.start]
            surplus, share = total - sum(levels), self.parameters["share"]
            targets = [levels[0] + share * surplus, levels[1] + (1 - share) * surplus]
        curves, late, secured, known = (Tally() for _ in range(4))
        try:
            for latest, learned, size in in_order(self._run, range(runs)):
                if (stopped := latest.stopped) and curves.count:
                    break
                if not curves.count:
                    first, policy = latest, learned
                curves.add(latest.averages[:, :2] + self._least)
                late.add(latest.late + np.array([*self._least, 0]))
                secured.add(self._least[0] + self._scale * np.array(latest.watched))
                if size is not None:
                    known.add(np.array(size))
                if stopped or not latest.sampled:
                    break
                budget.report(f"{curves.count:,} of {runs:,} runs")
        except Stopped as stop:
            if not curves.count:
                raise
            stopped = str(stop)
        return StochasticLearning(
            game=game,
            names=[self._method, self._method if self._opponent == "self" else self._opponent],
            marks=first.marks,
            curves=curves.mean,
            curve_errors=curves.error(first.sampled),
            late_payoffs=late.mean[:2].tolist(),
            late_errors=late.error(first.sampled)[:2].tolist(),
            maximin=self._in_units(levels),
            targets=self._in_units(targets),
            guarantees=secured.mean,
            guarantee_errors=secured.error(first.sampled),
            policy=None if policy is None else stages.by_state(game.states, policy, 0),
            payment=float(late.mean[2]),
            known=float(known.mean) if known.count else None,
            opening=[self._reward(cell) for cell in first.opening],
            runs=curves.count,
            sampled=first.sampled,
            notes=[*self._notes, *self._remarks(known)],
            seed=self._seed if first.sampled else None,
            stopped=stopped,
        )

    def _reward(self, cell: int) -> float:
        state = self._stages.state_of[cell]
        return float(
            self._game.tables[state].floats[0].flat[cell - self._stages.first_cells[state]]
        )

    def _remarks(self, known: Tally) -> list[str]:
        remarks, cells = [], self._stages.first_cells[-1]
        if known.count:
            text = f"R-max came to know {float(known.mean):,.6g} of {cells:,} cells."
            if len(self._game.sources) > cells:
                error = estimate_error(self._stages, self.parameters["visits"], _FAILURE)
                text += f" With {1 - _FAILURE:.0%} confidence, its chances are within {error:.2g}."
            remarks.append(text)
        if exploration := self.parameters.get("exploration"):
            remarks.append(
                f"Rewards bear the cost of random moves, at least {exploration:.0%} of the time."
            )
        if (discount := self._game.discount) is not None:
            remarks.append(
                f"Play restarts with chance {1 - discount:.6g} a step, so a reward per step is "
                "that share of a discounted value."
            )
        return remarks

    def tested(self, result: StochasticLearning, runs: int | None) -> StochasticLearning:
        """The result with the deviation test of the side-payment equilibrium."""

        def run(player: int, cheat: Callable[[Sequence[Walker]], Walker] | None, at: int) -> Walk:
            pair = self._pair()
            if cheat:
                pair[player] = cheat(pair)
            return walk(self._game, self._stages, pair, self._steps, self._seed, at)

        trials: list[Trial] = []
        horizon, visits = self.parameters["horizon"], self.parameters["visits"]
        for player, name in enumerate(self._game.players):
            spread = self._scale * self._terms.stakes
            suspect = Suspect(player, name, self._least[player], spread, _EPSILON * spread)
            tables = for_row(self.alone[player].tables, player)
            for text, cheat in cheats_of(self._terms, player, tables, self._steps, horizon, visits):
                trials.append((suspect, text, partial(run, player, cheat)))
        deviations, stopped = measure_cheats(partial(run, 0, None), trials, runs)
        test = DeviationTest(
            title="Cheating on the side payments",
            horizons=marks_up_to(self._steps),
            planned=len(trials),
            deviations=deviations,
            stopped=stopped,
        )
        return replace(result, deviations=test, seed=self._seed, stopped=result.stopped or stopped)
