"""What `play` needs at a terminal and not in Python: a screen, and a log that nobody asked for."""

import os
import sys
from itertools import count
from typing import Any

from ludens.runtime.errors import InputError
from ludens.verbs import args
from ludens.verbs.declarations import Parameter
from ludens.verbs.spellings import Spelling

OPTIONS = (
    Parameter("stage", ("--game",), Spelling("GAME"), "The same as GAME."),
    Parameter("no_log", ("--no-log",), args.PLAIN["bool"], "Save no log, not even play-N.csv."),
)


def at_the_terminal(typed: dict[str, Any], *, as_json: bool) -> dict[str, Any]:
    from ludens.playing.dialogue import Dialogue

    given = {**typed, "dialogue": Dialogue(screen=sys.stderr if as_json else sys.stdout)}
    if "stage" in given:
        if "game" in given:
            raise InputError("Name the game once: as GAME or with --game.")
        given["game"] = given.pop("stage")
    if given.pop("no_log", False):
        if "log" in given:
            raise InputError("Give --log or --no-log, not both.")
    elif "against" in given:
        names = (f"play-{number}.csv" for number in count(1))
        given.setdefault("log", next(name for name in names if not os.path.lexists(name)))
    return given
