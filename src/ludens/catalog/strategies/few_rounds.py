"""Strategies for C and D with a few states: patient, punishing and contrite ones."""

from functools import partial
from typing import Any

from ludens.catalog.entries import Parameter, whole
from ludens.catalog.strategies.entries import Published, smallest
from ludens.runtime.limits.repeated import MAX_COUNTED_ROUNDS
from ludens.strategies import Machine, memory_table, state_machine

_SLOW_TO_ANGER = "Fudenberg, Rand and Dreber (2012)"
_ROUNDS = whole(1, MAX_COUNTED_ROUNDS)


def _patient(tats: int, tits: int, first: str = "C") -> Machine:
    """Defects for `tits` rounds whenever the opponent's last `tats` moves were all D."""
    # A state is the length of the opponent's run of D, and the punishments still due.
    states: dict[Any, Any] = {"start": (first, {"C": (0, 0), "D": (1, tits * (tats == 1))})}
    for run in range(tats + 1):
        for due in range(tits + 1):
            left, longer = max(due - 1, 0), min(run + 1, tats)
            following = {"C": (0, left), "D": (longer, tits if longer == tats else left)}
            states[run, due] = ("D" if due else "C", following)
    return smallest(states)


def _lenient_grim(patience: int, first: str = "C") -> Machine:
    states: dict[Any, Any] = {"start": (first, {"CC": 0, "else": 1})}
    states |= {run: ("C", {"CC": 0, "else": run + 1}) for run in range(patience)}
    return smallest(states | {patience: ("D", patience)})


def _punisher(trigger: dict[str, int], moves: str) -> Machine:
    """Cooperates until `trigger` leads to state 1, plays `moves` regardless, and starts again."""
    steps = {n: (move, (n + 1) % (len(moves) + 1)) for n, move in enumerate(moves, 1)}
    return state_machine({0: ("C", trigger), **steps})


_CONTRITE = {
    "content": ("C", {"CD": "provoked", "DC": "contrite", "else": "content"}),
    "provoked": ("D", {"C": "content", "D": "provoked"}),
    "contrite": ("C", {"C*": "content", "D*": "contrite"}),
}
_SLOW = {
    "kind": ("C", {"C": "kind", "D": "wary"}),
    "wary": ("C", {"C": "kind", "D": "cross"}),
    "cross": ("D", {"C": "softening", "D": "cross"}),
    "softening": ("D", {"C": "kind", "D": "cross"}),
}
_SPITEFUL = {
    "kind": ("C", {"C": "kind", "D": "cross"}),
    "cross": ("D", {"C": "kind", "D": "spiteful"}),
    "spiteful": ("D", "spiteful"),
}


def _tits_for_tats(name: str, summary: str, rule: Any, *, source: str, alias: str) -> Published:
    return Published(name, summary, partial(_patient, *rule), source=source, aliases=[alias])


ENTRIES = [
    _tits_for_tats(
        "tit-for-two-tats",
        "Defects only after two defections in a row.",
        (2, 1),
        source="Axelrod (1980a)",
        alias="tf2t",
    ),
    _tits_for_tats(
        "two-tits-for-tat",
        "Defects if the opponent did in either of the last two rounds.",
        (1, 2),
        source="Axelrod (1984)",
        alias="2tft",
    ),
    _tits_for_tats(
        "tit-for-three-tats",
        "Defects only after three defections in a row.",
        (3, 1),
        source=_SLOW_TO_ANGER,
        alias="tf3t",
    ),
    _tits_for_tats(
        "two-tits-for-two-tats",
        "Defects if the opponent did twice running in the last three rounds.",
        (2, 2),
        source=_SLOW_TO_ANGER,
        alias="2tf2t",
    ),
    _tits_for_tats(
        "suspicious-tit-for-two-tats",
        "Tit for two tats that opens with D.",
        (2, 1, "D"),
        source=_SLOW_TO_ANGER,
        alias="d-tf2t",
    ),
    _tits_for_tats(
        "suspicious-tit-for-three-tats",
        "Tit for three tats that opens with D.",
        (3, 1, "D"),
        source=_SLOW_TO_ANGER,
        alias="d-tf3t",
    ),
    _tits_for_tats(
        "hard-tit-for-tat",
        "Defects if the opponent did in any of the last three rounds.",
        (1, 3),
        source="The Axelrod library (Knight and others, 2016)",
        alias="htft",
    ),
    Published(
        "lenient-grim",
        "Defects for ever after two rounds in a row in which either player defected.",
        _lenient_grim,
        [Parameter("patience", "2", "how many such rounds it takes", _ROUNDS)],
        source=_SLOW_TO_ANGER,
        aliases=["grim2", "lenient-grim-2"],
    ),
    Published(
        "lenient-grim-3",
        "Defects for ever after three rounds in a row in which either player defected.",
        partial(_lenient_grim, 3),
        source=_SLOW_TO_ANGER,
        aliases=["grim3"],
    ),
    Published(
        "suspicious-lenient-grim",
        "Lenient grim that opens with D, and counts that round.",
        partial(_lenient_grim, first="D"),
        [Parameter("patience", "2", "how many bad rounds it takes", _ROUNDS)],
        source=_SLOW_TO_ANGER,
        aliases=["d-grim2"],
    ),
    Published(
        "limited-punishment",
        "After either player defects, defects for two rounds and starts again.",
        lambda length: _punisher({"CC": 0, "else": 1}, "D" * length),
        [Parameter("length", "2", "the rounds of punishment", _ROUNDS)],
        source="Dal Bó and Fréchette (2011)",
        aliases=["t2"],
    ),
    Published(
        "soft-grudger",
        "Answers a defection with D, D, D, D, C, C.",
        partial(_punisher, {"C": 0, "D": 1}, "DDDDC"),
        source="Li, Hingston and Kendall (2011)",
    ),
    Published(
        "two-round-win-stay-lose-shift",
        "Cooperates after CC twice, DD twice, or DD and then CC.",
        partial(memory_table, {"CC, CC": "C", "DD, DD": "C", "DD, CC": "C", "else": "D"}),
        source=_SLOW_TO_ANGER,
        aliases=["2ptft"],
    ),
    Published(
        "all-or-none",
        "Cooperates if both players made the same move in each of the last two rounds.",
        lambda depth: smallest(
            {
                due: ("D" if due else "C", {"CD": depth, "DC": depth, "else": max(due - 1, 0)})
                for due in range(depth + 1)
            }
        ),
        [Parameter("depth", "2", "the rounds that must agree", _ROUNDS, "k")],
        source="Hilbe, Martinez-Vaquero, Chatterjee and Nowak (2017)",
        notes="Rounds before the match count as CC, so it can defect in round 2. The Axelrod "
        "library's AON2 waits until round 3.",
        aliases=["aon", "aon2"],
    ),
    Published(
        "contrite-tit-for-tat",
        "Tit for tat that accepts the answer to a defection it did not mean.",
        partial(state_machine, _CONTRITE),
        source="Wu and Axelrod (1995)",
        aliases=["ctft"],
    ),
    Published(
        "slow-tit-for-tat",
        "Cooperates, and changes its move only when the opponent makes the other twice running.",
        partial(state_machine, _SLOW),
        source="Mathieu and Delahaye (2017)",
    ),
    Published(
        "spiteful-tit-for-tat",
        "Tit for tat until two defections in a row, then defects for ever.",
        partial(state_machine, _SPITEFUL),
        source="Mathieu and Delahaye (2017)",
    ),
]
