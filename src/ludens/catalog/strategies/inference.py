"""The strategy that infers its opponent, and the candidates that it has in mind by default."""

from ludens.catalog.entries import Parameter
from ludens.catalog.strategies import (
    counting,
    few_rounds,
    general,
    one_round,
    probers,
    tournaments,
    zero_determinant,
)
from ludens.catalog.strategies.entries import Published, Strategies
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.names import plain_name
from ludens.strategies import Machine, Seat, Strategy
from ludens.strategies.inferring import Inferring
from ludens.strategies.notation import chance

USUAL_TREMBLE = 0.05
_IN_DILEMMAS = (
    "always-cooperate",
    "always-defect",
    "tit-for-tat",
    "grim",
    "win-stay-lose-shift",
    "tit-for-two-tats",
    "suspicious-tit-for-tat",
    "alternator",
    "random",
)


_GROUPS = general, one_round, few_rounds, counting, probers, zero_determinant, tournaments
OTHERS = Strategies([entry for group in _GROUPS for entry in group.ENTRIES])


def _named(text: str) -> Strategy:
    return OTHERS.build(text.strip())


def usual_candidates(seat: Seat) -> list[Strategy]:
    """Well-known strategies that can play in the seat."""
    if seat.shape == (2, 2):
        return list(map(_named, _IN_DILEMMAS))
    size, still = len(seat.actions), [[[0] * seat.shape[1]] * seat.shape[0]]
    constant = [
        Machine([[a == own for a in range(size)]], still, name=f"always {label}")
        for own, label in enumerate(seat.actions)
    ]
    names = ["tit-for-tat"] * (set(seat.other_actions) <= set(seat.actions))
    names += ["myopic-best-reply"] * (seat.game is not None)
    return [*constant, *map(_named, [*names, "cycle", "random"])]


def _candidates(text: str) -> list[Strategy]:
    names = text.split("+")
    if any(plain_name(name.partition(":")[0]) == "inferring" for name in names):
        raise InputError("inferring is not a finite machine, so it cannot be a candidate")
    return list(map(_named, names))


def _tremble(text: str) -> float:
    if not 0 < (tremble := chance(text)) <= 0.5:
        raise InputError(f"{quoted(text)} is not above 0 and at most 0.5")
    return tremble


def _inferring(candidates: list[Strategy] | None, tremble: float) -> Inferring:
    return Inferring(usual_candidates if candidates is None else lambda _: candidates, tremble)


ENTRIES = [
    Published(
        "inferring",
        "Works out which candidate it faces, and replies to its belief.",
        _inferring,
        [
            Parameter(
                "candidates",
                None,
                "such as tft+grim+alld; by default some well-known strategies",
                _candidates,
            ),
            Parameter(
                "tremble",
                str(USUAL_TREMBLE),
                "the chance that a candidate makes a mistake",
                _tremble,
            ),
        ],
        source="After Littman, Cassandra and Kaelbling (1995)",
        in_all=False,
    )
]
