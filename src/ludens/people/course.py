"""The course of play over rounds, from a learner that was fitted to people.

As in experience-weighted attraction (Camerer and Ho 1999), the learner chooses by a logit of
attractions that blend received and forgone payoffs. It starts from the prediction of first play. It
also leans to its own earlier moves and, among fixed partners who are alike, to their last ones.
The weight of first play fades from 1.4 to 0.4, and the other terms are multiplied by log₂ of the
number of actions. The six `Weights` are fitted by maximum likelihood to next moves in six sets of
data, each counting equally.

``python -m scripts.refit_course DATA --check`` leaves each set out in turn, and prints the figures
whose means are in the manual. One round ahead, *repeating* is the person's last move, with the
chance of keeping to it in the other sets. For the whole path it is the predicted first round.

                          Brier score, one round ahead      Miss over the whole path
    Left out              Learner  Equilibrium  Repeating   Learner  Equilibrium  Repeating
    Coordination          0.344    0.437        0.506       0.034    0.137        0.081
    Inspection            0.247    0.399        0.354       0.094    0.162        0.118
    Rock-paper-scissors   0.692    0.667        0.780       0.081    0.081        0.081
    Volunteers            0.310    0.418        0.406       0.099    0.111        0.111
    Public goods          0.489    1.574        0.579       0.474    0.787        0.450
    Prisoner's dilemmas   0.269    0.921        0.347       0.278    0.461        0.242

The misses include sampling error, which is large for public goods, where each group has a game of
its own. Started from the observed first round, the learner misses by 0.174 on average, and
repeating that round by 0.163. Its form and the weight 0.4 were chosen among some two dozen variants
by such comparisons, and the model of first play has seen the first rounds of the volunteers and the
public goods. Partners changed only in rock-paper-scissors and among the volunteers. The public
goods are those without chat, punishment or reward, and the dilemmas are those without noise.

Arrays are ``[action, person]``, and payoffs run from 0 to 1.
"""

import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ludens.games import NormalForm
from ludens.games.groups import GroupGame
from ludens.games.numbers import Floats
from ludens.people.rounds import against_counts, are_alike, load_round
from ludens.results import Result
from ludens.runtime.budget import Stopped, current_budget, limited
from ludens.runtime.errors import InputError
from ludens.runtime.limits.people import MAX_COURSE_ACTIONS, MAX_PREDICTED_ROUNDS
from ludens.runtime.names import choose
from ludens.runtime.options import whole_number
from ludens.runtime.streams import stream

WEIGHTS_FILE = Path(__file__).with_name("course.json")
# Changing partners are drawn within a session of this many groups, as in a laboratory.
SESSION_GROUPS = 6
_PEOPLE = 6_000
# The weight that first play keeps for ever. Fitted to next moves, it would be so small that the
# shares drift towards guessing before anything is learned.
_ANCHOR = 0.4
_NO_STAKE = 1e-9


@dataclass(frozen=True)
class Weights:
    """The learner's parameters.

    Attributes:
        reinforcement: The weight of what an action paid when it was taken.
        hindsight: The weight of how well it would have done, from 0 for a round's worst action to 1
            for its best.
        retention: The share of the attractions that lasts from one round to the next.
        habit: The weight of how often the person has taken an action.
        persistence: The share of that habit which lasts from one round to the next.
        imitation: The weight of the share of the partners who just took it.
    """

    reinforcement: float
    hindsight: float
    retention: float
    habit: float
    persistence: float
    imitation: float


@cache
def shipped_weights() -> Weights:
    return Weights(**json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))["weights"])


class People:
    """Learners in one role. `chances` are those of their next moves."""

    def __init__(self, weights: Weights, first: Floats, imitate: bool) -> None:
        self._weights, self._imitate, self.chances = weights, imitate, first
        with np.errstate(divide="ignore"):  # A forbidden action stays so.
            self._first = np.log(first)
        self._impression = self._experience = 1.0
        self._scores, self._habits = np.zeros(first.shape), np.zeros(first.shape)

    def learn(self, taken: Any, paid: Floats, seen: Any) -> None:
        """A round: each action marked if taken, what it would have paid, and the others' shares."""
        own = self._weights
        self._impression *= own.retention
        self._experience = own.retention * self._experience + 1
        merits = (paid - paid.min(axis=0)) / (np.ptp(paid, axis=0) + _NO_STAKE)
        gains = own.reinforcement * paid * taken + own.hindsight * merits
        self._scores = own.retention * self._scores + gains
        self._habits = own.persistence * self._habits + (1 - own.persistence) * taken
        pull = self._scores / self._experience + own.habit * self._habits
        if self._imitate:
            pull += own.imitation * seen
        # Among many actions, the same pull would be lost in the crowd of the others.
        logits = math.log2(len(pull)) * pull
        logits += (_ANCHOR + self._impression / self._experience) * self._first
        odds = np.exp(logits - logits.max(axis=0))
        self.chances = odds / odds.sum(axis=0)


@dataclass(frozen=True, kw_only=True)
class Course(Result):
    """The share of people who take each action in each round.

    The shares are means over about 6,000 simulated people, and are the same in every run.

    Attributes:
        shares: For each player, ``[round, action]``. A stop leaves fewer rounds.
        partners: ``"fixed"`` or ``"changing"``.
    """

    game: NormalForm | GroupGame
    shares: tuple[Floats, ...]
    partners: str

    @property
    def probabilities(self) -> tuple[Floats, ...]:
        """Those of the first round, as without `rounds`."""
        return tuple(own[0] for own in self.shares)


def feedback(game: NormalForm | GroupGame, moves: Any) -> Iterator[tuple[Any, Floats, Any]]:
    """For each role, the arguments of `People.learn` after the moves ``[group, player]``."""
    if not are_alike(game):
        assert isinstance(game, NormalForm)
        for player, table in enumerate(game.normalized):
            paid = np.moveaxis(table, player, 0)[:, *np.delete(moves, player, axis=1).T]
            yield np.equal.outer(range(len(paid)), moves[:, player]), paid, None
        return
    taken = np.equal.outer(range(len(game.actions[0])), moves)
    counts = (taken.sum(axis=2, keepdims=True) - taken).reshape(len(taken), -1)
    paid = np.ascontiguousarray(against_counts(game, counts.T).T)
    yield taken.reshape(counts.shape), paid, counts / (moves.shape[1] - 1)


def simulated(
    game: NormalForm | GroupGame,
    first: Sequence[Any],
    fixed: bool,
    weights: Weights,
    people: int = _PEOPLE,
) -> Iterator[list[Floats]]:
    """Round after round, each role's expected shares. Like players have one role between them."""
    alike, generator = are_alike(game), stream(0, "course")
    sessions = math.ceil(people / (SESSION_GROUPS * len(first)))
    groups = sessions * SESSION_GROUPS
    size = groups * len(first) if alike else groups
    roles = [
        People(weights, np.tile(np.array(own, float)[:, None], size), fixed and alike)
        for own in first[: 1 if alike else None]
    ]
    seats = [np.arange(size) for _ in roles]
    while True:
        yield [role.chances.mean(axis=1) for role in roles]
        current_budget().check()
        if not fixed:
            seats = [generator.permuted(s.reshape(sessions, -1), axis=1).ravel() for s in seats]
        drawn = [_drawn(r.chances, generator)[s] for r, s in zip(roles, seats, strict=True)]
        found = feedback(game, np.transpose(drawn).reshape(groups, -1))
        for role, own, (taken, paid, seen) in zip(roles, seats, found, strict=True):
            back = own.argsort()
            role.learn(taken[:, back], paid[:, back], seen)


def _drawn(chances: Floats, generator: np.random.Generator) -> Any:
    totals = chances.cumsum(axis=0)
    return (totals <= generator.random(totals.shape[1]) * totals[-1]).sum(axis=0)


def course_of_play(
    game: Any, first_play: Any, rounds: int, partners: str | None, time_limit: float | None
) -> Course:
    """See `predict`. `first_play` gives a list of games their predictions."""
    rounds = whole_number("The number of rounds", rounds, 1, MAX_PREDICTED_ROUNDS)
    partners = choose("kind of partners", partners or "fixed", ("fixed", "changing"))
    if not isinstance(game, NormalForm | GroupGame) or len(game.players) < 2:
        raise InputError(
            "Rounds are predicted for two or more players who each choose from a list at the same "
            "time. Give real-valued choices a step, as in cournot:step=1."
        )
    MAX_COURSE_ACTIONS.require(sum(map(len, game.actions)))
    found, stopped = [], None
    with limited(time_limit):
        first, game = first_play([game])[0].probabilities, load_round(game)
        try:
            for shares in simulated(game, first, partners == "fixed", shipped_weights()):
                found.append(shares)
                if len(found) == rounds:
                    break
        except Stopped as stop:
            stopped = str(stop)
    by_role = tuple(map(np.array, zip(*found, strict=True)))
    return Course(
        game=game,
        shares=by_role * (len(first) // len(by_role)),
        partners=partners,
        stopped=stopped,
        settings={"rounds": rounds, "partners": partners},
    )
