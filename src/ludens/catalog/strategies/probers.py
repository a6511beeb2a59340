"""Strategies that test the opponent, and go on according to its answer."""

from collections.abc import Callable
from functools import partial
from itertools import product
from typing import Any

from ludens.catalog.entries import Parameter
from ludens.catalog.strategies.entries import Published, smallest
from ludens.strategies import Machine, state_machine
from ludens.strategies.notation import chance

_PRISON = "The PRISON program (LIFL, 1998)"
_COPYING = {"C": "copy C", "D": "copy D"}
_SEQUELS = {
    "copy C": ("C", _COPYING),
    "copy D": ("D", _COPYING),
    "cooperate": ("C", "cooperate"),
    "defect": ("D", "defect"),
    "grim": ("C", {"C": "grim", "D": "defect"}),
}
_TESTER = {
    "test": ("D", {"C": "pause", "D": "apologise"}),
    "pause": ("C", {"C": "rest", "D": "apologise"}),
    "rest": ("C", {"C": "exploit", "D": "apologise"}),
    "exploit": ("D", {"C": "rest", "D": "apologise"}),
    "apologise": ("C", _COPYING),
}


def _prober(opening: str, verdict: Callable[[str], str]) -> Machine:
    """Plays the opening, then the sequel that `verdict` names for the opponent's moves in it."""

    def after(replies: str) -> str:
        if len(replies) < len(opening):
            return replies
        return _COPYING[replies[-1]] if verdict(replies) == "copy" else verdict(replies)

    states: dict[str, Any] = {}
    for played, move in enumerate(opening):
        for replies in map("".join, product("CD", repeat=played)):
            states[replies] = move, {reply: after(replies + reply) for reply in "CD"}
    return smallest(states | _SEQUELS)


def _remorseful(p: float) -> Machine:
    return state_machine(
        {
            "kind": (1 - p, {"CC": "kind", "DC": "remorseful", "D": "cross"}),
            "remorseful": ("C", "kind"),
            "cross": ("D", {"C": "kind", "D": "cross"}),
        }
    )


ENTRIES = [
    Published(
        "prober",
        "Opens D, C, C. Defects for ever if rounds 2 and 3 met C; otherwise tit for tat.",
        partial(_prober, "DCC", lambda seen: "defect" if seen[1:] == "CC" else "copy"),
        source="Mathieu and Delahaye (2017)",
    ),
    Published(
        "prober-2",
        "Opens D, C, C. Cooperates for ever if rounds 2 and 3 met D, C; otherwise tit for tat.",
        partial(_prober, "DCC", lambda seen: "cooperate" if seen[1:] == "DC" else "copy"),
        source=_PRISON,
        aliases=["prober2"],
    ),
    Published(
        "prober-3",
        "Opens D, C. Defects for ever if round 2 met C; otherwise tit for tat.",
        partial(_prober, "DC", lambda seen: "defect" if seen[1] == "C" else "copy"),
        source=_PRISON,
        aliases=["prober3"],
    ),
    Published(
        "hard-prober",
        "Opens D, D, C, C. Defects for ever if rounds 2 and 3 met C; otherwise tit for tat.",
        partial(_prober, "DDCC", lambda seen: "defect" if seen[1:3] == "CC" else "copy"),
        source=_PRISON,
    ),
    Published(
        "remorseful-prober",
        "Tit for tat that sometimes defects unprovoked, and lets the answer to that pass.",
        _remorseful,
        [Parameter("p", "0.1", "the chance of an unprovoked D", chance)],
        source="Dawkins (1989)",
        notes="It does not probe in the round in which it expects the answer to a probe.",
    ),
    Published(
        "detective",
        "Opens C, D, C, C. Defects for ever if that met only C; otherwise tit for tat.",
        partial(_prober, "CDCC", lambda seen: "copy" if "D" in seen else "defect"),
        source="Case (2017)",
    ),
    Published(
        "handshake",
        "Opens C, D. Cooperates for ever if the opponent did the same; otherwise defects.",
        partial(_prober, "CD", lambda seen: "cooperate" if seen == "CD" else "defect"),
        source="After Robson (1990), as in the Axelrod library",
    ),
    Published(
        "collective",
        "Opens C, D. Plays grim if the opponent did the same; otherwise defects.",
        partial(_prober, "CD", lambda seen: "grim" if seen == "CD" else "defect"),
        source="Li and Kendall (2009)",
        aliases=["collective-strategy"],
    ),
    Published(
        "tester",
        "Plays D, C, C, D, C, D, … until it meets a D; then cooperates once and plays tit for tat.",
        partial(smallest, _TESTER | _SEQUELS),
        source="Gladstein, in Axelrod (1980b)",
        aliases=["gladstein"],
    ),
]
