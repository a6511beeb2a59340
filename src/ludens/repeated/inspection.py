"""`inspect`: one page about a strategy."""

from dataclasses import dataclass, replace
from typing import Unpack

from ludens.catalog.strategies import STRATEGIES
from ludens.catalog.strategies.entries import Published
from ludens.library.strategies import load_strategy
from ludens.repeated.conditions import Conditions
from ludens.results import Result
from ludens.runtime.budget import Stopped, limited
from ludens.strategies import Machine, Seat, Strategy
from ludens.strategies.probing import with_dice_declared
from ludens.strategies.traits import Traits, traits
from ludens.verbs import args, verb


@dataclass(frozen=True, kw_only=True)
class Inspection(Result):
    """A description of one strategy as one player of a game.

    The table and the diagram of a large machine show only its first states. The JSON has them all.

    Attributes:
        entry: Its entry in the catalogue, if it was named from there.
        machine: Its states, or None if they cannot be listed.
        traits: Whether it is nice, retaliatory and forgiving, and its memory depth. The depth
            allows for its own mistakes. None only if the work was stopped.
    """

    strategy: Strategy
    conditions: Conditions
    seat: Seat
    entry: Published | None
    machine: Machine | None = None
    traits: Traits | None = None


@verb("repeated")
def inspect(
    strategy: args.Name,
    *,
    player: args.Player = 0,
    game: args.StageGame = "prisoners-dilemma",
    rounds: args.Rounds = None,
    kind: args.Kind = None,
    time_limit: args.TimeLimit = None,
    **_files: Unpack[args.Files],
) -> Inspection:
    """Describe a strategy: its source, its parameters, its traits and its states.

    Args:
        strategy: A name from `ludens list strategies`, or a file of one strategy. In Python,
            anything that `ludens.load_strategy` takes.
        player: Which player it is: `row` (the default), `column` or a player's name.
        rounds: The length of the match, by default 200, or `inf` if the strategy does not know it.

    Returns:
        An `Inspection`, with the strategy's `traits` and its states as a `machine`.

    Example:
        $ ludens inspect win-stay-lose-shift

        >>> page = inspect("tit-for-tat")
        >>> len(page.machine), page.traits.memory_depth
        (2, 1)
    """
    conditions = Conditions.of(game, rounds=rounds, kind=kind)
    position = conditions.position(player)
    seat = replace(conditions.seat(position), trembles=True)
    settings = {"game": conditions.game.heading(), "rounds": conditions.rounds, "player": position}
    entry = STRATEGIES.entry(strategy) if isinstance(strategy, str) else None
    result = Inspection(
        strategy=load_strategy(strategy),
        conditions=conditions,
        seat=seat,
        entry=entry,
        settings=settings,
    )
    with limited(time_limit):
        try:
            result = replace(result, strategy=with_dice_declared(result.strategy, seat))
            result = replace(result, machine=result.strategy.machine(seat))
            result = replace(result, traits=traits(result.strategy, seat))
        except Stopped as stop:
            result = replace(result, stopped=str(stop))
    return result
