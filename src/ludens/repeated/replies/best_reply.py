"""`reply`: the best way to play against one machine, or against a field of them."""

from dataclasses import dataclass, replace
from typing import Any, Unpack

import numpy as np

from ludens.repeated.conditions import Conditions
from ludens.repeated.replies.field import Field, Score, members
from ludens.repeated.replies.memory_one import TableSearch, memory_one_reply
from ludens.repeated.replies.unrestricted import Solved, unrestricted_reply
from ludens.results import Detailed
from ludens.runtime.budget import Stopped, limited
from ludens.runtime.errors import InputError, quoted
from ludens.strategies import Seat, Strategy
from ludens.verbs import args, verb


@dataclass(frozen=True, kw_only=True)
class Reply(Detailed):
    """A best reply. If the work was stopped before it found one, there is no strategy or score.

    Attributes:
        strategy: The reply, which can enter a tournament. A reply for a fixed length counts the
            rounds that are left, so in a match of another length it keeps its last moves for last.
        summary: What the reply does, in words.
        payoff: Its mean payoff per round.
        score: What it and its opponents earn, evaluated separately from the search that found it.
        optimal: Whether it is proved that no strategy earns more. In floating point, moves within
            about 1e-13 of the values in play count as tied. In the long run a still rarer event
            could lead somewhere better for good, and this is false unless that is ruled out.
        compared: The scores of the strategies that were given for comparison.
        left_out: The entries of ``"all"`` that cannot play this game or are not small machines.
        details: The move in each of the opponent's states, or the memory-one strategies found.
            Its attributes can be read from the reply itself.
    """

    field: Field
    strategy: Strategy | None = None
    score: Score | None = None
    optimal: bool = False
    compared: tuple[Score, ...] = ()
    left_out: tuple[str, ...] = ()
    details: Solved | TableSearch | None = None

    @property
    def summary(self) -> str:
        """What it does, in words."""
        return self._view.summary()

    @property
    def payoff(self) -> float | None:
        """The reply's mean payoff per round."""
        return self.score.payoff if self.score else None

    @property
    def seat(self) -> Seat:
        return self.field.conditions.seat(self.field.player)


@verb("repeated", measures=("payoff", "payoffs", "opponent_payoffs", "optimal", "summary"))
def reply(
    opponents: args.Names,
    *,
    memory: int | None = None,
    weights: args.Numbers = None,
    compare: args.Names = (),
    round_zero: Any = None,
    player: args.Player = 0,
    game: args.StageGame = "prisoners-dilemma",
    rounds: args.Rounds = None,
    continuation: args.Continuation = None,
    noise: args.Noise = 0.0,
    misperception: args.Misperception = 0.0,
    kind: args.Kind = None,
    time_limit: args.TimeLimit = None,
    **_files: Unpack[args.Files],
) -> Reply:
    """Find the best reply to a strategy in a repeated game, or to several strategies.

    Args:
        opponents: Names from `ludens list strategies`, files of strategies, or
            `deterministic-tables` for the 16 deterministic memory-one strategies, each of which
            opens as it plays after CC. In Python, also a mapping from opponents to weights.
        memory: Give 1 to search only the strategies that remember one round. This is always done
            for several opponents.
        weights: A weight for each opponent; by default all are equal.
        compare: Another strategy to score against the same opponents.
        round_zero: Start as if these moves had just been played, the reply's first, as in `CC`.
        player: Who replies: `row` (the default), `column` or a player's name.
        misperception: The chance of mistaking the other's move. It needs a memory of 1.

    Returns:
        A `Reply`, with the `strategy`, its `payoff` per round, and whether it is proved `optimal`.

    Example:
        $ ludens reply tit-for-tat --noise 0.05

        >>> best = reply("tit-for-tat", rounds=10)
        >>> best.summary, round(best.payoff, 9)
        ('cooperate, then defect in the last round', 3.2)
    """
    if memory not in (None, 1):
        raise InputError(f"The memory is 1, or left out for no limit, not {quoted(memory)}.")
    conditions = Conditions.of(
        game,
        rounds=rounds,
        continuation=continuation,
        noise=noise,
        misperception=misperception,
        kind=kind,
    )
    position = conditions.position(player)
    result = Reply(field=Field((), np.zeros(0), conditions, position, None))
    with limited(time_limit):
        try:
            field = Field.of(opponents, weights, conditions, position, round_zero)
            result, memory = Reply(field=field), 1 if len(field.machines) > 1 else memory
            others, passed = members(compare, field.admits)
            entered = [field.entered(other).named(other.name) for other in others]
            result = _best(field, memory)
            result = replace(result, left_out=tuple(dict.fromkeys([*field.left_out, *passed])))
            for other in entered:
                score = field.score(other.name, field.shares(other))
                result = replace(result, compared=(*result.compared, score))
        except Stopped as stop:
            result = replace(result, stopped=str(stop))
    settings = {"player": position, "memory": memory, "round_zero": round_zero}
    return replace(result, settings=conditions.settings() | settings)


def _best(field: Field, memory: int | None) -> Reply:
    if memory and field.conditions.game.shape != (2, 2):
        raise InputError(
            "A memory-one reply, as to several opponents, needs a game with two actions each. "
            "In this game, name one opponent and leave the memory out."
        )
    if not memory and field.conditions.misperception:
        raise InputError(
            "Under misperception the opponent's state is hidden, so the best reply depends on "
            "beliefs and need not be a finite machine. Ask for the best with memory 1, or use "
            "noise, which both players see."
        )
    if memory:
        search = memory_one_reply(field)
        table = search.best
        return Reply(
            field=field,
            strategy=table.machine,
            score=table.score,
            details=search,
            stopped=search.stopped,
        )
    plan, score = unrestricted_reply(field)
    return Reply(
        field=field, strategy=plan.strategy, score=score, optimal=plan.optimal, details=plan
    )
