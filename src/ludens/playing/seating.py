"""`play`: seat a person against a game's solution, or against a strategy in a repeated game."""

from dataclasses import replace
from typing import Any, Unpack

from ludens.formats.logs import LOG
from ludens.library import load_tree
from ludens.playing.dialogue import Dialogue
from ludens.playing.encounter import Encounter
from ludens.playing.matches import play_matches
from ludens.playing.sitting import Sitting, play_hands, seat_position
from ludens.repeated.conditions import DEFAULT_GAME, Conditions
from ludens.runtime.errors import InputError
from ludens.runtime.streams import settled_seed
from ludens.verbs import args, verb

# A person's play cannot be made again, so no log counts as one to replace.
PLAYED = replace(LOG, name="an empty log", is_own=lambda path: False)


@verb("repeated", writes={"log": PLAYED}, unswept="waits for a person")
def play(
    game: args.Game = None,
    *,
    against: args.Names = None,
    hidden: bool = False,
    matches: int | None = None,
    subject: str | None = None,
    rounds: args.Rounds = None,
    continuation: args.Continuation = None,
    noise: args.Noise | None = None,
    log: args.File | None = None,
    policy: args.Source = None,
    seat: args.Player = 1,
    hands: int | None = None,
    dialogue: Dialogue | None = None,
    kind: args.Kind = None,
    seed: args.Seed = None,
    time_limit: args.TimeLimit = None,
    workers: args.Workers = None,
    **_files: Unpack[args.Files],
) -> Sitting | Encounter:
    """Play a game such as kuhn against its solution, or a repeated game against a strategy.

    Args:
        game: A file or a name. Against a strategy it is by default the prisoner's dilemma.
        against: A strategy or learner. Of several, or of `all`, each match draws one.
        hidden: Name the opponent only at the end. One that is drawn is always hidden.
        matches: How many matches to play; by default one.
        subject: Your name in the log.
        rounds: The length of a match, by default 200, or `inf` to play until you quit.
        log: A new .csv or .parquet file for your moves, saved as play goes on. The command's
            default is play-N.csv. In Python, there is no default.
        policy: Play against a saved policy instead of solving the game. In Python, also a solution.
        seat: Your player, by name or by number from 1.
        hands: Stop after so many plays against the solution; by default when you quit.
        dialogue: Where to ask and to tell; by default standard input and output.
        time_limit: Seconds for solving the game. It does not hurry you.

    Example:
        $ ludens play --against tit-for-tat --rounds 10
    """
    seed, talk = settled_seed(seed), dialogue or Dialogue()
    terms: dict[str, Any] = {"rounds": rounds, "continuation": continuation, "noise": noise}
    others: dict[str, Any] = {"matches": matches, "log": log, "subject": subject}
    result: Sitting | Encounter
    if against is None:
        if game is None:
            raise InputError(
                "Name a game to play against its solution, such as kuhn, or an opponent for a "
                "repeated game, as in --against tit-for-tat."
            )
        _refuse("needs an opponent, given by against", **terms, **others, hidden=hidden or None)
        tree = load_tree(game, kind=kind)
        result = play_hands(
            tree, policy, seat, hands, seed, talk, time_limit=time_limit, workers=workers
        )
    else:
        solving = {"policy": policy, "hands": hands, "time_limit": time_limit, "workers": workers}
        _refuse("is for playing against a solution, not a strategy", **solving)
        stage = DEFAULT_GAME if game is None else game
        conditions = Conditions.of(stage, kind=kind, **terms | {"noise": noise or 0})
        own = seat_position(conditions.game.players, seat)
        result = play_matches(conditions, against, own, seed, talk, hidden=hidden, **others)
    return result


def _refuse(why: str, **options: Any) -> None:
    for name, value in options.items():
        if value is not None:
            raise InputError(f"The option {name} {why}.")
