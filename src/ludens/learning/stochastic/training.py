"""Running a learner in a stochastic game, and setting what it earns beside what it could.

The cheats against side payments give informed best replies from the first step, from
mid-exploration or from a quarter of the way; insist on one action; run R-max for themselves; or pay
none or half of their debts. Their epsilon is 1% of the range of rewards, without outliers.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import partial
from itertools import islice
from typing import Any

import numpy as np

from ludens.equilibria.stochastic.best_replies import guarantee
from ludens.equilibria.stochastic.shapley import Sweep, iterate
from ludens.equilibria.stochastic.stages import Stages, for_row
from ludens.games.environments import StochasticPlay
from ludens.games.numbers import Floats
from ludens.games.stochastic import StochasticGame
from ludens.learning.runs import Tally, record_runs
from ludens.learning.unknown.deviations import DeviationTest, Suspect, Trial, measure_cheats
from ludens.learning.unknown.tracks import STEPS_PER_CHECK, Track, marks_up_to
from ludens.library.strategies import load_agent
from ludens.planners.cheats import Informed, cheats_on_partner
from ludens.planners.side_payments import Partner, settlement
from ludens.planners.stochastic_games import (
    MinimaxQ,
    RMax,
    StochasticLearner,
    Terms,
    estimate_error,
)
from ludens.results import Result
from ludens.runtime.budget import Stopped
from ludens.strategies.agents import Agent, Role, bare_steps, uniform_draws


@dataclass(frozen=True, kw_only=True)
class StochasticLearning(Result):
    """Means over runs. Every figure is a reward per step, side payments included.

    If the work ended before any step was played, there are no `runs` and the lists are empty.

    Attributes:
        curves: ``[mark, player]``, the mean reward over the steps up to each of `marks`.
        late_payoffs: The mean rewards in the second half of the steps.
        maximin: What each player could secure if it knew the game.
        targets: What the method should bring each player that it speaks for, by position.
        guarantees: At each mark, what the policy that Row has learned earns against a best reply.
        guarantee: The last of those. The policy is taken as stationary, and the reply is exact.
        payment: What Column pays Row per step in the second half, net.
        known: How many of the `cells` R-max came to know.
        chance_error: How far off its chances may be, except with probability `FAILURE`.
        opening: Row's first rewards in the first run.
        converged: Whether value iteration did, without which `maximin` and `targets` are estimates.
        omitted: The moves and states that optimal play avoids, and that the learners never meet.
    """

    game: StochasticGame
    names: Sequence[str] = ()
    marks: Sequence[int] = field(default=(), repr=False)
    curves: Floats = field(default_factory=partial(np.zeros, (1, 0)), repr=False)
    curve_errors: Floats = field(default_factory=partial(np.zeros, (1, 0)), repr=False)
    late_payoffs: Sequence[float] = ()
    late_errors: Sequence[float] = ()
    maximin: Sequence[float] = ()
    targets: Sequence[float] = ()
    guarantees: Floats = field(default_factory=partial(np.zeros, 0), repr=False)
    guarantee_errors: Floats = field(default_factory=partial(np.zeros, 0), repr=False)
    policy: Mapping[str, Sequence[float]] | None = field(default=None, repr=False)
    payment: float = 0.0
    known: float | None = None
    cells: int = 0
    chance_error: float | None = None
    opening: Sequence[float] = ()
    runs: int = 0
    sampled: bool = False
    converged: bool = True
    omitted: Sequence[str] = field(default=(), repr=False)
    deviations: DeviationTest | None = None

    @property
    def payoffs(self) -> list[float]:
        """The mean rewards over all steps."""
        return self.curves[-1].tolist()

    @property
    def guarantee(self) -> float | None:
        """What Row's last policy earns against a best reply."""
        return float(self.guarantees[-1]) if len(self.guarantees) else None

    @property
    def notes(self) -> list[str]:
        """What else a reader should know."""
        return list(self._view.notes())

    def __repr__(self) -> str:
        return f"<StochasticLearning of {self.game!r}>"


OPPONENTS = ("self", "adversary", "random")
FAILURE = 0.05
_EPSILON = 0.01
_PLACES = 7
_OPENING_STEPS = 20
# Stakes below this share of the range mean that some rewards are outliers.
_NARROW = 0.25


@dataclass(frozen=True)
class Walk(Track):
    """A run. After the two players, `averages` has a column for what Column paid Row, net.

    Attributes:
        opening: The cells of the first steps.
        secured: At each mark, what Row's policy would guarantee.
        policy: The last of those policies.
        known: How many cells Row's R-max came to know.
    """

    opening: Sequence[int]
    secured: Sequence[float]
    policy: Floats | None
    known: int | None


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
        self._environment, terms = StochasticPlay(game, side_payments=True), Terms.of(game, steps)
        self._stages = terms.stages
        self._joint = self._stages.joined()
        self._converged, self._width = True, 0.0
        self._settle(terms, parameters)
        # Refuses what it cannot do before any long work.
        for player in range(2 if opponent == "self" else 1):
            self._learner.start(Role(self._environment, player))
        self.alone = [self._solved(self._stages, for_row(game.rewards[p], p)) for p in (0, 1)]
        if (stakes := max(own.stakes for own in self.alone)) < _NARROW:
            usual = [float(np.median(own)) for own in game.rewards]
            self._settle(replace(self._terms, stakes=stakes, usual=usual), parameters)

    def _settle(self, terms: Terms, given: Mapping[str, Any]) -> None:
        """Set the terms, the default horizon that suits them, and the learner."""
        self._terms = terms
        if given.get("horizon", 0) is None:
            self.parameters["horizon"] = terms.horizon
        kinds: Any = {"minimax-q": MinimaxQ, "r-max": RMax}
        kind = kinds.get(self._method, partial(Partner, joint=self._joint))
        self._learner: Agent = kind(terms=terms, **self.parameters).named(self._method)

    def _solved(self, stages: Stages, rewards: Any) -> Sweep:
        sweep = iterate(self._game, stages, rewards, 10.0**-_PLACES / 2, of_stakes=True)
        if sweep.stopped:
            raise Stopped(sweep.stopped)
        if sweep.gap > 10.0**-_PLACES * sweep.stakes:
            self._converged = False
        self._width = max(self._width, sweep.gap)
        return sweep

    def _pair(self) -> list[Agent]:
        if self._opponent == "adversary":
            return [self._learner, Informed(self._terms, -self.alone[0].tables)]
        return [self._learner, self._learner if self._opponent == "self" else load_agent("random")]

    def _in_units(self, levels: Sequence[float]) -> list[float]:
        # Digits past the solver's tolerance are noise.
        scale, pairs = self._game.scale, zip(levels, self._game.bounds, strict=False)
        error = max(10.0 ** (1 - _PLACES) * self._terms.stakes, self._width)
        places = -math.floor(math.log10(scale) + math.log10(error))
        return [float(low + round(scale * Fraction(level), places)) for level, (low, _) in pairs]

    def _walk(self, pair: Sequence[Agent], run: int) -> Walk:
        """Play one run. If the budget ends first, it goes up to the last mark that was passed."""
        game, stages, rewards = self._game, self._stages, self._terms.by_cell
        draws, every = uniform_draws(self._seed, "stochastic game", run), STEPS_PER_CHECK
        steps = bare_steps(self._environment, pair, draws, steps_per_check=every, grace=every)
        firsts, shapes, settle = stages.first_cells, stages.shapes, settlement(pair)
        branches = (np.bincount(game.sources) > 1).tolist()
        sampled, stopped, policy = 0 < self._environment.discount < 1, None, None
        first = second = paid = 0.0
        number, marks, averages, secured = 0, [], [], []
        opening: list[int] = []
        try:
            for mark in marks_up_to(self._steps):
                for state, moves, (down, across), _, memories in islice(steps, mark - number):
                    cell = firsts[state] + down * shapes[state][1] + across
                    own, other = rewards[cell]
                    first, second = first + own, second + other
                    if settle:
                        given, returned = settle(memories)
                        paid += returned - given
                    if not sampled:
                        sampled = branches[cell] or moves != (down, across)
                    if number < _OPENING_STEPS:
                        opening.append(cell)
                if isinstance(self._learner, StochasticLearner):
                    policy = self._learner.policy(memories[0])
                    secured.append(guarantee(game, stages, game.rewards[0], policy, 0)[game.start])
                marks.append(number := mark)
                averages.append([(first + paid) / number, (second - paid) / number, paid / number])
        except Stopped as stop:
            if not marks:
                raise
            stopped, policy = str(stop), None
        known = memories[0].model.size if hasattr(memories[0], "model") else None
        means, opening = self._scale * np.array(averages), opening[:_OPENING_STEPS]
        return Walk(
            marks, means, sampled, stopped, opening, secured, None if run else policy, known
        )

    def learn(self, runs: int) -> StochasticLearning:
        """Play the runs. If the budget ends, the answer has those that are whole, or the first."""
        game, stages = self._game, self._stages
        levels = [float(for_row(own.values, p)[game.start]) for p, own in enumerate(self.alone)]
        targets = levels[:1]
        if self._method == "side-payments":
            total = 2 * self._solved(self._joint, game.rewards.mean(axis=0)).values[game.start]
            surplus, share = total - sum(levels), self.parameters["share"]
            targets = [levels[0] + share * surplus, levels[1] + (1 - share) * surplus]
        curves, late, secured, known = (Tally() for _ in range(4))

        def record(run: Walk) -> None:
            curves.add(run.averages[:, :2] + self._least)
            late.add(run.late + np.array([*self._least, 0]))
            secured.add(self._least[0] + self._scale * np.array(run.secured))
            if run.known is not None:
                known.add(np.array(run.known))

        first, stopped = record_runs(partial(self._walk, self._pair()), runs, record)
        policy, cells, error = first.policy, int(stages.first_cells[-1]), None
        if known.count and len(game.sources) > cells:
            error = estimate_error(stages, self.parameters["visits"], FAILURE)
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
            cells=cells,
            chance_error=error,
            opening=[self._reward(cell) for cell in first.opening],
            runs=curves.count,
            sampled=first.sampled,
            converged=self._converged,
            seed=self._seed if first.sampled else None,
            stopped=stopped,
        )

    def _reward(self, cell: int) -> float:
        state = self._stages.state_of[cell]
        return float(
            self._game.tables[state].floats[0].flat[cell - self._stages.first_cells[state]]
        )

    def tested(self, result: StochasticLearning, runs: int | None) -> StochasticLearning:
        """The result with the deviation test of the side-payment equilibrium."""
        honest = self._learner
        assert isinstance(honest, Partner), "only side payments are tested"
        trials: list[Trial] = []
        for player, name in enumerate(self._game.players):
            spread = self._scale * self._terms.stakes
            suspect = Suspect(player, name, self._least[player], spread, _EPSILON * spread)
            tables = for_row(self.alone[player].tables, player)
            for text, cheat in cheats_on_partner(honest, player, tables, self._steps):
                pair = [honest, cheat] if player else [cheat, honest]
                trials.append((suspect, text, partial(self._walk, pair)))
        deviations, stopped = measure_cheats(partial(self._walk, [honest] * 2), trials, runs)
        test = DeviationTest(
            game=self._game,
            horizons=marks_up_to(self._steps),
            planned=len(trials),
            deviations=deviations,
            stopped=stopped,
        )
        return replace(result, deviations=test, seed=self._seed, stopped=result.stopped or stopped)
