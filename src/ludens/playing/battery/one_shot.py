"""An agent's play in games that are played once, beside what people are predicted to play."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ludens.games import NormalForm
from ludens.games.environments import Environment, MatchPlay, Monitoring
from ludens.kinds import as_form
from ludens.numerics.statistics import mean_and_error
from ludens.runtime.budget import current_budget
from ludens.runtime.errors import InputError
from ludens.runtime.limits.outside import MAX_TABULATED_SETS
from ludens.runtime.streams import stream_key
from ludens.strategies.adapters import admitted
from ludens.strategies.agents import Agent, Role
from ludens.strategies.calls.ledger import current_ledger
from ludens.strategies.outside import whole_strategy
from ludens.strategies.seat import cooperation_first
from ludens.strategies.stationary import Stationary

# Besides the dilemmas, for an agent that can be told their rules.
CLASSICS = (
    "travellers-dilemma:low=2,high=10",
    "public-goods",
    "volunteers-dilemma",
    "ultimatum:pie=10",
    "trust",
    "centipede",
)


@dataclass(frozen=True)
class Decision:
    """The share of each action, where one player has one observation.

    Attributes:
        standard_errors: Those of the `agent`'s shares.
        distance: The share of the agent's choices that would have to change to match `people`.
    """

    player: str
    observation: str
    actions: tuple[str, ...]
    agent: list[float]
    standard_errors: list[float]
    people: list[float]
    distance: float


@dataclass(frozen=True)
class OneShot:
    """A game's decisions, with the mean of their distances and the doubts about the prediction."""

    game: str
    decisions: tuple[Decision, ...]
    distance: float
    unfamiliar: tuple[str, ...]


def played_once(agent: Agent, game: Any, samples: int, seed: int) -> OneShot:
    """Ask the agent afresh, so many times, in each role and at each of its observations."""
    from ludens.people.first_play.predict import predict

    is_table = isinstance(game, NormalForm)
    game = cooperation_first(game) if is_table else game
    environment = MatchPlay(game, 1) if is_table else as_form(game, Environment)
    if environment.endless:
        raise InputError("It never ends, so it cannot be played once.")
    seats = [0] if is_table and game.is_symmetric else range(len(environment.players))
    if any(len(environment.observations(seat)) > MAX_TABULATED_SETS for seat in seats):
        raise InputError(f"A player has over {MAX_TABULATED_SETS:,} information sets to ask about.")
    seated = [admitted(agent, environment, seat, Monitoring.PERFECT) for seat in seats]
    prediction = predict(game)
    current_budget().check()
    people = Stationary(lambda _: prediction.probabilities, "people")
    decisions = [
        decision
        for seat, own in zip(seats, seated, strict=True)
        for decision in _decisions(own, people, Role(environment, seat), samples, seed)
    ]
    if not decisions:
        raise InputError("Nobody has a choice to make.")
    distance = float(np.mean([own.distance for own in decisions]))
    return OneShot(game.heading(), tuple(decisions), distance, tuple(prediction.unfamiliar or ()))


def _decisions(agent: Agent, people: Agent, role: Role, samples: int, seed: int) -> list[Decision]:
    environment, seat = role.environment, role.player

    def asked(sample: int) -> Any:
        current_budget().check()
        key = stream_key(seed, "one shot", environment.game.heading(), seat, sample) >> 32
        return whole_strategy(agent, Role(environment, seat, key, is_once=True))

    answers = zip(*current_ledger().each(asked, range(samples)), strict=True)
    found = []
    for seen, own, theirs in zip(
        environment.observations(seat), answers, whole_strategy(people, role), strict=True
    ):
        if len(seen.actions) > 1:
            shares, errors = np.mean(own, axis=0), mean_and_error(np.array(own, float))[1]
            distance = float(np.abs(shares - theirs).sum() / 2)
            place = environment.players[seat], seen.label, seen.actions
            found.append(Decision(*place, shares.tolist(), errors.tolist(), [*theirs], distance))
    return found
