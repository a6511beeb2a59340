"""What the kinds of inference about single players share."""

import hashlib
from collections.abc import Iterable, Sequence
from typing import Any

from ludens.formats.lab_logs import Decisions, read_decisions
from ludens.games import NormalForm
from ludens.games.numbers import Floats
from ludens.library.loading import load_table
from ludens.people.inference.individual.families import TREMBLE, distribution
from ludens.runtime.errors import InputError
from ludens.runtime.forks import check_polars
from ludens.runtime.options import probability
from ludens.strategies.seat import cooperation_first

UNKNOWN_TREMBLE = "uniform:0,0.5"


def as_decisions(log: Any, actions: Sequence[str] | None = None) -> Decisions:
    check_polars()
    return log if isinstance(log, Decisions) else read_decisions(log, actions=actions)


def stage_game(game: Any) -> NormalForm | None:
    if game is None:
        return None
    if len((table := load_table(game)).players) != 2:
        raise InputError("The game of each round must have two players.")
    return cooperation_first(table)


def tremble_of(tremble: Any) -> Any:
    """A known tremble as a float, or else its prior."""
    if isinstance(tremble, str) or hasattr(tremble, "dist") or tremble is None:
        prior = distribution(TREMBLE, UNKNOWN_TREMBLE if tremble is None else tremble)
        if not 0 <= prior.support()[0] < prior.support()[1] <= 1:
            raise InputError("The prior of the tremble must lie between 0 and 1.")
        return prior
    return probability("The tremble", tremble)


def ranked(names: Iterable[str], chances: Floats) -> dict[str, float]:
    """Probabilities by name, the largest first."""
    return dict(sorted(zip(names, chances.tolist(), strict=True), key=lambda pair: -pair[1]))


def fingerprint(chances: Floats) -> bytes:
    return hashlib.blake2b(chances.tobytes()).digest()


def alike(fingerprints: Iterable[tuple[str, bytes]]) -> list[list[str]]:
    """The groups of candidates whose prescriptions are the same."""
    groups: dict[bytes, list[str]] = {}
    for name, own in fingerprints:
        groups.setdefault(own, []).append(name)
    return [group for group in groups.values() if len(group) > 1]
