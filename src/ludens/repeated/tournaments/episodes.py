"""The matches of agents in a game that is played move by move, such as a card game."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from ludens.games.environments import Environment, Monitoring, TreePlay
from ludens.games.numbers import Floats
from ludens.games.trees.policies import expected_payoffs, tree_stakes
from ludens.repeated.dispatch import Pairs, check_portable, unthreaded
from ludens.repeated.plain import match_steps
from ludens.repeated.sampling.batches import Batch, Tally, batches, summed
from ludens.repeated.tournaments.entrants import Entrants
from ludens.repeated.tournaments.scores import Scores
from ludens.results.values import counted
from ludens.runtime.budget import current_budget
from ludens.runtime.errors import InputError
from ludens.runtime.limits.repeated import MAX_PLAIN_ROUNDS
from ludens.runtime.streams import stream_key
from ludens.strategies.adapters import admitted
from ludens.strategies.agents import Agent, Role, mixture, uniform_draws
from ludens.strategies.stationary import Stationary, Uniform

_BATCH_ROUNDS = 2**11


class Agents(Entrants):
    """Agents who take both seats in turn, and keep their memories throughout a match.

    A round is one episode, such as a hand of cards, or one step of a game that never ends.
    """

    def __init__(self, agents: Sequence[Agent], environment: Environment, rounds: int) -> None:
        if (players := len(environment.players)) != 2:
            raise InputError(
                f"A tournament is played in pairs, and this game has {counted(players, 'player')}."
            )
        self.environment, self.game, self.rounds = environment, environment.game, rounds
        self.names = tuple(agent.name for agent in agents)
        # Powers of two, so that scaling by them rounds nothing.
        self.units = [2.0 ** (math.frexp(high - low)[1] - 1) for low, high in environment.bounds]
        self.players = [
            [admitted(agent, environment, seat, Monitoring.MIXTURES) for agent in agents]
            for seat in (0, 1)
        ]

    def settings(self) -> dict[str, Any]:
        return {"game": self.game.heading(), "rounds": self.rounds}

    def score_exactly(self, pairs: Pairs, scores: Scores) -> None:
        """Two fixed policies in a tree have an expectation that needs no play."""
        if not isinstance(self.environment, TreePlay):
            return
        for first, second in pairs.tolist():
            if first in self._policies[0] and second in self._policies[1]:
                current_budget().check()
                policy = np.append(self._policies[0][first], self._policies[1][second])
                worth = [expected_payoffs(self.game, policy), tree_stakes(self.game, policy)]
                scores.enter(np.array([[first, second]]), *np.array(worth, float)[..., None])

    @cached_property
    def _policies(self) -> list[dict[int, Floats]]:
        """By seat and position, the probability of every move of each entrant with no memory."""

        def policy(agent: Agent, seat: int) -> Floats:
            memory = agent.start(Role(self.environment, seat))
            mixtures = (
                mixture(agent.probabilities(memory, seen), len(seen.actions))
                for seen in self.environment.observations(seat)
            )
            return np.array([chance for own in mixtures for chance in own], float)

        return [
            {k: policy(a, seat) for k, a in enumerate(own) if isinstance(a, Stationary | Uniform)}
            for seat, own in enumerate(self.players)
        ]

    def score_by_sampling(self, pairs: Pairs, scores: Scores, samples: int, seed: int) -> None:
        MAX_PLAIN_ROUNDS.require(samples * self.rounds, "Ask for fewer samples or rounds.")
        environment, players, rounds = self.environment, self.players, self.rounds
        units = np.array(self.units)
        for agent in players[0] if current_budget().cluster else ():
            check_portable(agent)

        def work(batch: Batch) -> Tally:
            pair = [players[seat][k] for seat, k in enumerate(batch.pairs[0])]
            totals = [_match(environment, pair, rounds, seed, k) for k in batch.samples]
            values = np.vstack([(np.array(totals) / units).T, np.full(len(totals), rounds)])
            return Tally.of(values[None], np.array([[rounds * len(totals)]]))

        tasks = batches(pairs, 1, samples, max(1, _BATCH_ROUNDS // rounds))
        for pair, tally in summed(unthreaded(work, tasks), samples):
            means = (tally.moments[:, 0, :2] * units / rounds).T
            scores.enter(pair, means, np.abs(means), tally.covariances(self.units))


def _match(
    environment: Environment, pair: Sequence[Agent], rounds: int, seed: int, sample: int
) -> list[float]:
    """Both players' totals."""
    totals = [0.0, 0.0]
    task = ("plain match", pair[0].name, pair[1].name, sample)
    seeds = [stream_key(seed, *task, player) >> 32 for player in (0, 1)]
    for _, _, _, seen, _ in match_steps(environment, pair, uniform_draws(seed, *task), seeds):
        for player, feedback in enumerate(seen):
            totals[player] += float(feedback.payoff)
        if not (rounds := rounds - (environment.endless or feedback.ended)):
            break
    return totals
