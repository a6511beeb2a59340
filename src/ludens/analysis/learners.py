"""Where a few standard learners end up against copies of themselves."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import prod
from typing import Any

from ludens.analysis.parts import TOO_LARGE, Part, ended, essential, is_trivial
from ludens.equilibria.forbidden import Allowed
from ludens.games import NormalForm
from ludens.learning.normal_form import learn_table
from ludens.learning.result import Learning
from ludens.runtime.limits import analysis as limits

_LEARNERS = ("regret-matching", "fictitious-play", "q-learning")
_ROUNDS, RUNS, SEED = 500, 25, 0
_ROUNDS_BY_MOVES = 200


@dataclass(frozen=True, kw_only=True)
class Learners(Part):
    """Where learners end up against copies of themselves.

    In JSON, each of the `outcomes` has `average`, `final`, `distances` and its verdicts. In a table
    it also has `ends`, and `left_out` lists the actions that are not `played`. A game without a
    small table is played move by move, by 200 rounds of regret matching on exact values (CFR in a
    tree), and has `payoffs` and `regret` instead. There is no answer for one player, or if no
    choice changes a payoff.

    Attributes:
        outcomes: The answer of `learn` for each learner, by name.
        played: In a table, the actions that the learners may use. Duplicates are left out, and so
            are dominated actions with extreme payoffs.
        rounds: The length of each run.
        unavailable: The reason, if there are no outcomes.

    Example:
        >>> import ludens
        >>> hunt = ludens.analyze("stag-hunt", only="learners").learners.outcomes["fictitious-play"]
        >>> hunt.verdict, [(end.cell, end.runs) for end in hunt.ends]
        ('converged', [((1, 1), 19), ((0, 0), 6)])
        >>> poker = ludens.analyze("leduc", only="learners").learners
        >>> str(poker.form), poker.rounds, round(max(poker.outcomes["regret-matching"].regret), 2)
        ('moves', 200, 0.05)
    """

    outcomes: Mapping[str, Learning[Any]] | None = None
    played: Allowed | None = None
    rounds: int = 0
    unavailable: str | None = None


def learners_play(game: NormalForm) -> Learners:
    """Play each learner against itself, from a fixed seed and without compiled code."""
    players = len(game.players)
    if players == 1:
        return Learners(unavailable="This needs at least two players.")
    played = essential(game)
    game = played.game
    if (
        players > limits.MAX_LEARNING_PLAYERS
        or sum(game.shape) > limits.MAX_LEARNING_ACTIONS
        or prod(game.shape) > limits.MAX_LEARNING_CELLS
    ):
        return Learners(unavailable=TOO_LARGE)
    if is_trivial(game):
        return Learners(unavailable="No choice changes a payoff, so there is nothing to learn.")
    outcomes = {}
    for name in _LEARNERS:
        outcomes[name] = learn_table(
            game, [name] * players, rounds=_ROUNDS, runs=RUNS, seed=SEED, plain=True
        )
        if reason := outcomes[name].stopped:
            return Learners(unavailable=ended(reason), stopped=reason)
    return Learners(outcomes=outcomes, played=played, rounds=_ROUNDS)


def learners_by_moves(game: Any) -> Learners:
    """Regret matching on exact values. A learner that samples would need far longer."""
    from ludens.learning.moves import learn_by_moves

    name, rounds = _LEARNERS[0], _ROUNDS_BY_MOVES
    outcome = learn_by_moves(game, [name] * len(game.players), rounds=rounds, runs=1, seed=SEED)
    return Learners(outcomes={name: outcome}, rounds=outcome.rounds, stopped=outcome.stopped)
