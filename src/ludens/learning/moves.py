"""Learning move by move: a strategy at each information set or state, and no table.

A learner that weighs what each action would have paid runs one copy at each observation, on exact
values. Players update in turn, so in a tree regret matching is CFR. Every other agent plays.

A copy of Exp3 or Roth-Erev at each information set is paid what the whole hand paid, so these
cannot play a game that never ends. A Q-learner keeps an estimate for each action at each set or
state. A learner on exact values needs perfect monitoring and perfect recall, and if it meets
another kind of player, it learns against the mixture that the other last used at each place.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from ludens.equilibria.groups.moves import GroupMoves
from ludens.equilibria.moves import Moves, ValuedMoves
from ludens.games.environments import Environment, Monitoring, Observation, TablePlay
from ludens.games.groups import GroupGame
from ludens.games.numbers import Floats
from ludens.kinds import as_form
from ludens.learning.convergence import FEWEST_ROUNDS, JudgedRuns, Path, Verdict
from ludens.learning.record import checkpoints
from ludens.learning.result import Learning
from ludens.learning.runs import Band, record_runs
from ludens.library.moves import valued_moves
from ludens.library.strategies import load_agent, load_strategy
from ludens.runtime.budget import Budget, Stopped, current_budget, under
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.limits.learning import MAX_NUMBERS
from ludens.runtime.streams import stream_key
from ludens.strategies.adapters import admitted
from ludens.strategies.agents import Agent, BuiltIn, Move, checked_move, play, uniform_draws
from ludens.strategies.calls.caller import is_outside
from ludens.strategies.calls.ledger import current_ledger
from ludens.strategies.learners import Feedback, Learner, View
from ludens.strategies.learners.regret import Regretful
from ludens.strategies.strategy import blaming

# Play has converged only if nobody can gain more than this share of what it puts at stake.
_TOLERANCE = 1e-3
_CLOSING = 0.75
_RUNS = 5
# Reading an agent's strategy takes a question for each observation, so points are fewer.
_THINNING = 4


@dataclass(frozen=True, kw_only=True, eq=False)
class MoveByMove(JudgedRuns):
    """The details of learning move by move. Lists go by player.

    The `average` and `final` strategies give the probabilities at each information set or state.
    Rounds and runs count at a set in proportion to their chance of reaching it. The JSON's
    ``trajectory`` has ``distances`` and ``earned`` over the rounds, which the figures ``distance``
    and ``payoffs`` draw.

    Attributes:
        sampled: Whether moves were drawn. If not, one run stands for all.
        payoffs: What the `average` strategies earn. In a stochastic game these are discounted sums
            from the start, or long-run averages. In a game too large for a tree they are `earned`.
        regret: What a best reply to them would add, or None if that cannot be worked out.
        earned: The mean payoff of the rounds that were played, if any moves were drawn.
        verdict, average_verdict: A run has converged if its play stays in one place and nobody can
            gain over 0.1% of the payoffs at stake. It is cycling as in a table, except for an
            average whose distance from equilibrium is still falling.
        marks: How many rounds were over at each point of the `paths`.
        paths: The most that anyone gains by deviating, as a share of their payoff range: ``nash``
            from a run's average strategies, and ``nash_final`` from its current ones.
        distances: The last points of those paths.
    """

    moves: Moves
    sampled: bool
    payoffs: list[float]
    regret: list[float] | None
    earned: list[float] | None
    marks: Sequence[int]
    paths: dict[str, Band]
    earnings: Band | None

    @property
    def distances(self) -> dict[str, float]:
        """The ends of the `paths`."""
        return {name: float(band.mean[-1]) for name, band in self.paths.items()}


class _Copies(BuiltIn):
    """A learner at each of a player's observations, with a row for each of those of one size."""

    def __init__(self, learner: Learner, moves: ValuedMoves, player: int, policy: Floats) -> None:
        self.name, self._learner, self._moves, self._player = learner.name, learner, moves, player
        own = moves.observed_by[player]
        self._policy, self._starts, sizes = policy, moves.starts[own], moves.sizes[own]
        self._groups = []
        for size in np.unique(sizes[sizes > 1]).tolist():
            places = self._starts[sizes == size, None] + np.arange(size)
            view = View(np.empty((0, size)), (Fraction(0), Fraction(1)), np.ones(size))
            with blaming(learner.name):
                self._groups.append((places, learner.begin(view, len(places))))

    def probabilities(self, memory: None, observation: Observation) -> Move:
        start = self._starts.item(observation.number)
        return self._policy[start : start + len(observation.actions)].tolist()

    def learn(self) -> None:
        """Change the player's part of the policy, by what each move is worth against the rest."""
        first = self._moves.parts[self._player].start
        advantages = self._moves.advantages(self._policy, self._player)
        for places, memory in self._groups:
            values, chances = advantages[places - first], self._policy[places]
            seen = Feedback(None, np.zeros(len(places)), None, values, chances)
            self._learner.learn(memory, seen)
            self._policy[places] = self._learner.chances(memory)


class _Point(NamedTuple):
    """A run after some rounds."""

    rounds: int
    average: Floats
    current: Floats
    earned: Floats


class _Run:
    """One run. Its `_policy` holds the mixture that each player last had at each observation."""

    def __init__(self, moves: Moves, seated: Sequence[Any], seed: int, number: int) -> None:
        self._moves, self._policy = moves, moves.in_proportion(np.zeros(moves.size))
        self._sums, self._earned = np.zeros(moves.size), np.zeros(len(seated))
        self._agents: list[Agent] = list(seated)
        self._copies: dict[int, _Copies] = {}
        for player, each in enumerate(seated):
            if isinstance(moves, ValuedMoves) and isinstance(each, Regretful):
                copies = _Copies(each, moves, player, self._policy)
                self._agents[player] = self._copies[player] = copies
        self._playing = [player for player in range(len(seated)) if player not in self._copies]
        seeds = [stream_key(seed, "learn", number, player) >> 32 for player in range(len(seated))]
        draws = uniform_draws(seed, "learn by moves", number)
        self._steps = play(moves.environment, self._agents, draws, seeds)
        self._memories: Sequence[Any] = ()

    def points(self, marks: Sequence[int]) -> Iterator[_Point]:
        """The run at each mark and, if the budget ends it, at the last round that was finished."""
        budget, moves, wanted = current_budget(), self._moves, set(marks)
        for done in range(1, marks[-1] + 1):
            if self._playing:
                self._play_round()
            if self._copies:
                plan = moves.plan(self._policy)
                for player, copies in self._copies.items():
                    self._sums[moves.parts[player]] += plan[moves.parts[player]]
                    copies.learn()
            if (stopped := budget.stopped) or done in wanted:
                current = self._current(is_last=done == marks[-1])
                average = moves.in_proportion(self._sums, current)
                yield _Point(done, average, current, self._earned / done)
            if stopped:
                budget.check()

    def _play_round(self) -> None:
        """An episode, or a step of a game that never ends."""
        moves, endless = self._moves, self._moves.environment.endless
        for step in self._steps:
            observed = moves.environment.observe(step.state)
            for player in self._playing:
                if (seen := observed[player]) and (move := step.moves[player]) is not None:
                    place = self._put(self._policy, player, seen, move)
                    self._sums[place] += self._policy[place]
            for player, feedback in enumerate(step.feedback):
                if feedback.payoff:
                    self._earned[player] += float(feedback.payoff)
            if endless or step.feedback[0].ended:
                self._memories = step.memories
                return

    def _put(self, policy: Floats, player: int, seen: Observation, move: Move) -> slice:
        start = self._moves.starts.item(self._moves.observed_by[player][seen.number])
        place = slice(start, start + len(seen.actions))
        if isinstance(move, int):
            policy[place], policy[start + move] = 0, 1
        else:
            policy[place] = move
        return place

    def _current(self, *, is_last: bool) -> Floats:
        moves, policy = self._moves, self._policy.copy()
        for player in self._playing:
            agent, memory = self._agents[player], self._memories[player]
            if is_outside(agent) and not is_last:
                continue  # Each question costs, so until the end its latest moves stand for it.
            with blaming(agent.name, "when asked for its whole strategy"):
                for seen in map(moves.observations.__getitem__, moves.observed_by[player]):
                    self._put(policy, player, seen, checked_move(agent, memory, seen))
        return moves.in_proportion(policy)


class _Track(NamedTuple):
    """What is kept of a run. The last three go by average and then current play."""

    marks: list[int]
    earned: Floats
    sampled: bool
    stopped: str | None
    ends: Floats
    distances: Floats
    verdicts: list[Verdict]


def learn_by_moves(
    game: Any,
    sources: Sequence[Any],
    *,
    rounds: int,
    runs: int | None,
    seed: int,
    monitoring: str = "perfect",
) -> Learning[MoveByMove]:
    """Play under the current budget. A round is an episode, or a step of a stochastic game."""
    moves, shown = _moves_for(game, sources), Monitoring.named(monitoring)
    seated = [_seated(sources[seat], moves, k, shown) for k, seat in enumerate(moves.seats)]
    sampled = not all(isinstance(each, Regretful) for each in seated)
    runs = (runs or _RUNS) if sampled else 1
    marks = checkpoints(rounds)[:: -_THINNING if sampled else -1][::-1]
    MAX_NUMBERS.require(2 * moves.size * (len(marks) + runs), "Ask for fewer runs or rounds.")

    def follow(number: int) -> _Track:
        points, stopped = [], None
        try:
            for point in _Run(moves, seated, seed, number).points(marks):
                points.append(point)
        except Stopped as stop:
            stopped = str(stop)
        with under(Budget()):
            points = points or list(_Run(moves, seated, seed, number).points([1]))
            stopped = stopped if points[-1].rounds < rounds else None
            return _judged(moves, points, stopped, sampled=sampled)

    tracks: list[_Track] = []
    early: dict[int, _Track] = {}
    if (ledger := current_ledger()).threads > 1:
        with suppress(Stopped):
            early.update(ledger.side_by_side(follow, range(runs)))
    _, stopped = record_runs(lambda k: early.get(k) or follow(k), runs, tracks.append)
    # The mean of plans is what a player does who first draws one of the runs.
    average, final = (
        moves.in_proportion(np.sum([*map(moves.plan, ends)], axis=0), ends.mean(axis=0))
        for ends in np.stack([track.ends for track in tracks], axis=1)
    )
    with under(Budget()):
        details = _details(moves, tracks, average)
    each: Any = game.per_player if isinstance(moves, GroupMoves) else list
    if details.regret is not None:
        details = replace(details, payoffs=[*each(details.payoffs)], regret=[*each(details.regret)])
    return Learning(
        game=game,
        names=[*each([own.name for own in seated])],
        rounds=details.marks[-1],
        average=[*each(moves.strategies(average))],
        final=[*each(moves.strategies(final))],
        details=details,
        settings={"rounds": rounds, "runs": runs, "monitoring": monitoring},
        seed=seed if sampled else None,
        stopped=stopped,
    )


def _moves_for(game: Any, sources: Sequence[Any]) -> Moves:
    """With their values if those can be had. Only some learners cannot do without."""
    if isinstance(game, GroupGame) and game.is_listable and _learn_alike(game, sources):
        return GroupMoves(game)
    try:
        return valued_moves(game)
    except Stopped:
        if any(isinstance(load_strategy(own), Regretful) for own in sources):
            raise
    except InputError as refusal:
        for strategy in map(load_strategy, sources):
            if isinstance(strategy, Regretful):
                raise InputError(
                    f"{refusal} So {quoted(strategy.name)} cannot be told what each action would "
                    "have paid. exp3, q-learning and roth-erev need only their own payoffs."
                ) from None
    return Moves(as_form(game, Environment))


def _learn_alike(game: GroupGame, sources: Sequence[Any]) -> bool:
    """Whether each group's members see the same exact values, and so stay alike for ever."""
    return all(
        all(sources[k] == sources[own[0]] for k in own)
        and isinstance(load_strategy(sources[own[0]]), Regretful)
        for own in game.members
    )


def _seated(source: Any, moves: Moves, player: int, monitoring: Monitoring) -> Any:
    """The learner itself if it is to have exact values, and otherwise an agent."""
    strategy = load_strategy(source)
    if isinstance(strategy, Regretful) and isinstance(moves, ValuedMoves):
        # In a table the others' moves say what each action would have paid.
        in_table = isinstance(moves.environment, TablePlay)
        if strategy.needs is Monitoring.MIXTURES or not in_table:
            monitoring.require(Monitoring.MIXTURES, strategy.name)
            return strategy
    return admitted(load_agent(source), moves.environment, player, monitoring)


def _judged(
    moves: Moves, points: Sequence[_Point], stopped: str | None, *, sampled: bool
) -> _Track:
    marks, distances, verdicts = [point.rounds for point in points], [], []
    averages, currents = [point.average for point in points], [point.current for point in points]
    for policies in averages, currents:
        near = closing = False
        if isinstance(moves, ValuedMoves):
            gains = np.array([moves.gains(policy) for policy in policies])
            distances.append(gains.max(axis=1))
            near = bool((gains[-1] <= _TOLERANCE * moves.stakes(policies[-1]) + 1e-12).all())
            # Among thousands of moves some always swing, even while an average closes in.
            earlier = gains[bisect_left(marks, marks[-1] / 4)].max()
            closing = policies is averages and gains[-1].max() < _CLOSING * earlier
        if marks[-1] < FEWEST_ROUNDS or not moves.size:
            verdicts.append(Verdict(0, 0, 1))
            continue
        # In plans, a change at a set that the player's own moves avoid is no motion.
        plans = np.array([moves.plan(policy) for policy in policies])
        path = Path(marks, plans[:, None], moves.sizes.tolist())
        verdicts.append(Verdict.of(path.stays(2) & near, path.swing() * (not closing)))
    earned, ends = np.array([point.earned for point in points]), np.array(points[-1][1:3])
    return _Track(marks, earned, sampled, stopped, ends, np.array(distances), verdicts)


def _details(moves: Moves, tracks: Sequence[_Track], average: Floats) -> MoveByMove:
    sampled = tracks[0].sampled
    earnings = Band.of(np.stack([track.earned for track in tracks], axis=1), -np.inf, np.inf)
    payoffs, regret, paths = earnings.mean[-1].tolist(), None, {}
    if isinstance(moves, ValuedMoves):
        assessment = moves.assess(average)
        payoffs, regret = list(map(float, assessment.payoffs)), list(map(float, assessment.gains))
        series = np.stack([track.distances for track in tracks], axis=2)
        paths = dict(zip(("nash", "nash_final"), map(Band.of, series), strict=True))
    of_average, of_current = (
        sum((track.verdicts[side] for track in tracks), Verdict(0, 0, 0)) for side in (0, 1)
    )
    return MoveByMove(
        moves=moves,
        runs=len(tracks),
        sampled=sampled,
        payoffs=payoffs,
        regret=regret,
        earned=earnings.mean[-1].tolist() if sampled else None,
        marks=tracks[0].marks,
        paths=paths,
        earnings=earnings if sampled else None,
        current_runs=of_current,
        average_runs=of_average,
    )
