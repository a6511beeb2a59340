"""`holdem`: solve a spot to a share of the pot."""

from dataclasses import replace
from typing import Any, Unpack

from ludens.equilibria.cfr.checkpoints import CHECKPOINT
from ludens.equilibria.holdem.cfr import METHODS, SolvedSpot
from ludens.games.holdem import Spot
from ludens.games.holdem.decisions import follow
from ludens.library.saving import GAME, save
from ludens.results import Solution
from ludens.runtime.budget import limited
from ludens.runtime.names import choose
from ludens.runtime.options import real_number
from ludens.solving.solve import solved
from ludens.verbs import args, verb


@verb(
    "shortcuts",
    flags={"out_of_position": "--out-of-position --oop", "in_position": "--in-position --ip"},
    writes={"checkpoint": CHECKPOINT, "save_game": GAME},
    measures=("payoffs", "exploitability"),
)
def holdem(
    board: args.Texts,
    *,
    out_of_position: args.List,
    in_position: args.List,
    pot: float = 100,
    stack: args.Numbers = 100,
    bets: args.List = "50%,100%",
    raises: args.List = "100%",
    most_raises: int = 2,
    at: args.List = (),
    method: str = "discounted-cfr",
    exploitability: float = 0.005,
    iterations: int = 10_000,
    save_game: args.File | None = None,
    checkpoint: args.Checkpoint = None,
    memory_limit: args.MemoryLimit = None,
    time_limit: args.TimeLimit = None,
    workers: args.Workers = None,
    **_files: Unpack[args.Files],
) -> Solution[SolvedSpot]:
    """Solve heads-up no-limit Texas hold'em from the flop, the turn or the river.

    Args:
        board: Three to five cards, such as Ks 7d 2c 9h.
        out_of_position: The range of the player who acts first, such as `QQ+,AKs,A5s:0.5` or `any`.
        in_position: The other player's range. In Python, a range may also map its items to weights.
        pot: The chips in the pot.
        stack: The chips left to bet, for both players or for each. The smaller stack counts.
        bets: Bets as shares of the pot, such as `33%,0.75,pot,all-in`.
        raises: Raises as shares of the pot after calling, or `none`. A raise is at least the bet
            that it answers.
        most_raises: The most raises in a round of betting.
        at: Show the decision after this line of play, such as 'check,bet 50,call,Kh'.
        method: One of `discounted-cfr`, `cfr+`, `linear-cfr` and `cfr`.
        exploitability: Stop when best replies gain this share of the pot, on average over the two
            players.
        iterations: The most iterations to run.
        save_game: Write the spot as a .toml or .json file, which other commands take.

    Returns:
        A `Solution` with the `frequencies` of the actions and the `exploitability`. `at(line)`
        gives another decision.

    Example:
        $ ludens holdem Ks 7d 2c 9h 3s --oop QQ+,AKs --ip 99,KQs

        >>> spot = holdem("Ks 7d 2c 9h 3s", out_of_position="AA,65:0.375", in_position="QQ",
        ...               bets="all-in", exploitability=1e-4)
        >>> {action: round(share, 2) for action, share in spot.frequencies.items()}
        {'check': 0.25, 'all-in 100': 0.75}
        >>> round(spot.at("all-in").frequencies["call"], 2)
        0.5
        >>> [round(chips) for chips in spot.worth.payoffs]
        [75, 25]

    References:
        Zinkevich, Johanson, Bowling and Piccione (2007); Brown and Sandholm (2019).
    """
    ranges = {"out_of_position": out_of_position, "in_position": in_position}
    sizes = {"bets": bets, "raises": raises}
    spot = Spot(board, pot=pot, stack=stack, most_raises=most_raises, **ranges, **sizes)
    # The line is checked before the long work.
    method, line = choose("method", method, METHODS), follow(spot, at)
    target = real_number("Exploitability, a share of the pot,", exploitability, 0, 1)
    if save_game is not None:
        save(spot, save_game)
    settings: dict[str, Any] = {name: str(given) for name, given in {**ranges, **sizes}.items()}
    settings |= {"most_raises": most_raises, "exploitability": target, "method": method}
    run = {"iterations": iterations, "checkpoint": checkpoint, "memory_limit": memory_limit}
    with limited(time_limit, workers):
        solution = solved(
            spot, "nash", {"method": method, "exploitability": target * spot.pot, **run}
        )
    if not (found := solution.details):
        return solution
    return replace(found, whole=replace(found.whole, settings=settings)).at(line.moves)
