"""The matches of agents in a game that is played move by move, such as a card game."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ludens.formats.logs import Log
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
from ludens.runtime.forks import check_polars
from ludens.runtime.limits.outside import MAX_TABULATED_SETS
from ludens.runtime.limits.repeated import MAX_PLAIN_ROUNDS
from ludens.runtime.streams import stream_key
from ludens.strategies.adapters import admitted
from ludens.strategies.agents import Agent, Role, uniform_draws
from ludens.strategies.calls.caller import caller_of
from ludens.strategies.calls.ledger import current_ledger
from ludens.strategies.outside import whole_strategy
from ludens.strategies.stationary import Stationary, Uniform

_BATCH_ROUNDS = 2**11
# Those of any tournament's log, and what the subject knew.
_COLUMNS = {
    **{"subject": str, "supergame": int, "round": int},
    **dict.fromkeys(["choice", "other_choice", "played", "strategy", "opponent"], str),
    **{"payoff": float, "role": int, "observation": str},
}
# The round, the seat, the observation, the choice, and what the round paid.
_Move = tuple[int, int, str, str, float]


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
        self.field, self.mean_length = agents, rounds
        # By pair and sample, for outside agents, who cannot be asked to play a match again.
        self._moves: dict[tuple[int, ...], list[_Move]] = {}
        self._policies: dict[tuple[int, int, bool], Floats] = {}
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
            if self._is_fixed(0, first) and self._is_fixed(1, second):
                current_budget().check()
                policy = np.append(self._policy(0, first), self._policy(1, second))
                worth = [expected_payoffs(self.game, policy), tree_stakes(self.game, policy)]
                scores.enter(np.array([[first, second]]), *np.array(worth, float)[..., None])

    def _is_fixed(self, seat: int, position: int) -> bool:
        """Whether the entrant is a policy, or an outside agent that can be asked for its own."""
        agent = self.players[seat][position]
        if (caller := caller_of(agent)) is None:
            return isinstance(agent, Stationary | Uniform)
        is_small = len(self.game.sets_of(seat)) <= MAX_TABULATED_SETS
        return caller.agent.deterministic and getattr(agent, "is_memoryless", False) and is_small

    def _policy(self, seat: int, position: int) -> Floats:
        """The probability of each of the entrant's moves."""
        if (key := (seat, position, current_ledger().is_rehearsal)) not in self._policies:
            mixtures = whole_strategy(self.players[seat][position], Role(self.environment, seat))
            self._policies[key] = np.array([chance for own in mixtures for chance in own], float)
        return self._policies[key]

    def score_by_sampling(self, pairs: Pairs, scores: Scores, samples: int, seed: int) -> None:
        MAX_PLAIN_ROUNDS.require(samples * self.rounds, "Ask for fewer samples or rounds.")
        environment, players, rounds = self.environment, self.players, self.rounds
        units, moves = np.array(self.units), {} if current_ledger().is_rehearsal else self._moves
        is_outside = self.with_outside_agents(pairs).any()
        for agent in players[0] if current_budget().cluster else ():
            check_portable(agent)

        def work(batch: Batch) -> Tally:
            pair = [players[seat][k] for seat, k in enumerate(batch.pairs[0])]
            record: list[_Move] | None = [] if is_outside else None
            totals = [_match(environment, pair, rounds, seed, k, record) for k in batch.samples]
            if record:
                moves[*batch.pairs[0].tolist(), batch.samples.start] = record
            values = np.vstack([(np.array(totals) / units).T, np.full(len(totals), rounds)])
            return Tally.of(values[None], np.array([[rounds * len(totals)]]))

        tasks = batches(pairs, 1, samples, 1 if is_outside else max(1, _BATCH_ROUNDS // rounds))
        share_out = current_ledger().side_by_side if is_outside else unthreaded
        for pair, tally in summed(share_out(work, tasks), samples):
            means = (tally.moments[:, 0, :2] * units / rounds).T
            scores.enter(pair, means, np.abs(means), tally.covariances(self.units), None, samples)

    def log(self, pairs: Pairs) -> Log:
        """A row for each recorded move of these pairs."""
        import polars as pl

        check_polars()
        rows = []
        matches = [key for key in sorted(self._moves) if [*key[:2]] in pairs.tolist()]
        for supergame, key in enumerate(matches, 1):
            names = [self.names[position] for position in key[:2]]
            subjects = [names[0], names[1] + " (twin)" * (key[0] == key[1])]
            rows += [
                (
                    *(subjects[seat], supergame, number, choice, None, choice),
                    *(names[seat], names[1 - seat], payoff, seat + 1, observation),
                )
                for number, seat, observation, choice, payoff in self._moves[key]
            ]
        if not rows:
            raise InputError(
                "Only the matches of a repeated table, and the sampled matches of an outside "
                "agent, have logs."
            )
        return Log(pl.DataFrame(rows, _COLUMNS, orient="row"))


def _match(
    environment: Environment,
    pair: Sequence[Agent],
    rounds: int,
    seed: int,
    sample: int,
    record: list[_Move] | None,
) -> list[float]:
    """Both players' totals. The moves are added to the `record`, if there is one."""
    totals, number, made = [0.0, 0.0], 1, []
    task = ("plain match", pair[0].name, pair[1].name, sample)
    seeds = [stream_key(seed, *task, player) >> 32 for player in (0, 1)]
    steps = match_steps(environment, pair, uniform_draws(seed, *task), seeds)
    for state, _, chosen, seen, _ in steps:
        for player, feedback in enumerate(seen):
            totals[player] += float(feedback.payoff)
        is_over = environment.endless or feedback.ended
        if record is not None:
            for seat, own in enumerate(environment.observe(state)):
                made += [(seat, own.label, own.actions[chosen[seat]])] if own else []
            while is_over and made:
                seat, label, choice = made.pop(0)
                record.append((number, seat, label, choice, float(seen[seat].payoff)))
        if (number := number + is_over) > rounds:
            break
    return totals
