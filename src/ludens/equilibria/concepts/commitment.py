"""Stackelberg equilibrium: the leader commits first, and the follower sees it and replies.

The equilibrium is the strong one, in which an indifferent follower does what the leader prefers.
For each reply, a linear program finds the best commitment that makes it a best reply (Conitzer
and Sandholm 2006). Replies are taken best bound first, and most never need their program.
"""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from ludens.equilibria.linear import Program, maximize
from ludens.equilibria.linear.matrix_games import own_rows, whole_payoffs
from ludens.equilibria.records import Equilibrium
from ludens.games import NormalForm
from ludens.games.numbers import Integers, whole_numbers
from ludens.games.profiles import Strategy, assess, pure_strategy, support
from ludens.games.signalling import player_position
from ludens.results import Solution
from ludens.runtime.budget import Stopped, current_budget
from ludens.runtime.errors import InputError
from ludens.runtime.limits.tables import MAX_COMMITMENT_CELLS

_RIVALS_ADDED = 4


@dataclass(frozen=True, kw_only=True)
class Stackelberg:
    """The leader's best commitments, each with the follower's reply.

    A commitment's regret is the leader's gain from breaking it in secret; the follower has none.

    Attributes:
        leader: The position of the player who commits.
        mixed: The best commitment to a mixture, or the best so far if the work was stopped.
            It is the solution's one equilibrium.
        pure: The best commitment to one action.
    """

    leader: int
    mixed: Equilibrium
    pure: Equilibrium


def stackelberg(game: NormalForm, *, leader: int | str = 0) -> Solution[Stackelberg]:
    """The best that one of two players can do by committing first, exactly.

    Args:
        leader: The player's name, or position counting from 0.

    Example:
        >>> stackelberg(NormalForm([[[2, 4], [1, 3]], [[1, 0], [0, 1]]])).mixed.payoffs[0]
        Fraction(7, 2)
    """
    if len(game.players) != 2:
        raise InputError(f"A Stackelberg equilibrium needs 2 players, not {len(game.players)}.")
    first = player_position(game.players, leader)
    MAX_COMMITMENT_CELLS.require(game.shape[0] * game.shape[1])
    current_budget().report("Finding the best commitment")
    # Adding 1 makes a reply that can be induced worth more than the empty mixture.
    own = own_rows(whole_payoffs(game)[first], first) + 1
    other = own_rows(whole_payoffs(game)[1 - first], first)

    def outcome(plan: Strategy, reply: int) -> Equilibrium:
        answer = pure_strategy(reply, own.shape[1])
        profile = (answer, plan) if first else (plan, answer)
        worth = assess(game, profile)
        if worth.gains[1 - first]:
            raise ArithmeticError("A reply that was found to be best is not.")
        return Equilibrium(profile, worth.payoffs, worth.regret)

    offers = np.where(other == other.max(axis=1, keepdims=True), own, 0)
    action, reply = divmod(int(offers.argmax()), own.shape[1])
    pure = mixed = outcome(pure_strategy(action, len(own)), reply)
    value, stopped = Fraction(int(offers.max())), None
    try:
        for reply in np.argsort(-own.max(axis=0), kind="stable").tolist():
            if better := _inducing(own[:, reply], other, reply, value):
                value, mixed = better[0], outcome(better[1], reply)
    except Stopped as stop:
        stopped = str(stop)
    return Solution(
        game=game,
        concept="stackelberg",
        equilibria=(mixed,),
        details=Stackelberg(leader=first, mixed=mixed, pure=pure),
        stopped=stopped,
    )


def _inducing(
    payoffs: Integers, other: Integers, reply: int, to_beat: Fraction
) -> tuple[Fraction, Strategy] | None:
    """The best mixture to which `reply` is a best reply, and its payoff, if that tops `to_beat`.

    The follower's other actions become constraints only as they prove tempting. Until the last is
    in, the optimum is an upper bound, which usually falls to `to_beat` while the program is small.
    """
    value = Fraction(int(payoffs.max()))
    plan = pure_strategy(int(payoffs.argmax()), len(payoffs))
    rivals: list[int] = []
    while value > to_beat:
        current_budget().check()
        played = support(plan)
        earned = whole_numbers(plan)[0][played] @ other[played].astype(object)
        tempting = np.argsort(-earned)[: np.count_nonzero(earned > earned[reply])]
        if not tempting.size:
            return value, plan
        rivals += tempting[: _RIVALS_ADDED + len(rivals)].tolist()
        best = maximize(Program.over_mixtures(other.T[rivals] - other[:, reply], payoffs))
        value, plan = best.value, best.point
    return None
