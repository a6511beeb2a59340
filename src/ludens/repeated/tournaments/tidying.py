"""A tournament's matches as a tidy log. Streams are keyed, so machines can play theirs again."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ludens.formats.logs import Log, check_log_size
from ludens.repeated.conditions import log_columns
from ludens.repeated.plain import Moves
from ludens.repeated.tournaments.entrants import Entrants
from ludens.runtime.budget import current_budget
from ludens.runtime.errors import InputError
from ludens.runtime.forks import check_polars
from ludens.runtime.limits.files import MAX_LOG_ROWS

if TYPE_CHECKING:
    from ludens.repeated.tournaments.result import Tournament


def tidy_log(result: "Tournament") -> Log:
    """The log of the finished pairs."""
    entrants, budget = result.entrants, current_budget()
    pairs = entrants.pairs(np.isfinite(result.payoffs))
    if result.conditions.is_limit or not len(pairs):
        raise InputError("There is no finished match to log.")
    counts = np.where(result.exact[pairs[:, 0], pairs[:, 1]], 1, result.samples or 1)
    check_log_size(2 * result.conditions.mean_length * counts.sum(dtype=float))
    matches: list[Moves] = []
    for (first, second), count in zip(pairs.tolist(), counts.tolist(), strict=True):
        pair, scored = (first, second), not result.exact[first, second]
        seed = result.seed or 0
        for recording in result.recordings.get(pair, ()):
            budget.check()
            matches += entrants.recalled(pair, seed, recording, most=MAX_LOG_ROWS)
        for sample in range(0 if pair in result.recordings else count):
            budget.check()
            matches.append(entrants.moves(pair, seed, sample, scored=scored, most=MAX_LOG_ROWS))
    return _log(entrants, np.repeat(pairs, counts, axis=0), matches)


def _log(entrants: Entrants, pairs: Any, matches: Sequence[Moves]) -> Log:
    import polars as pl

    check_polars()
    game, names = entrants.conditions.game, list(entrants.names)
    moves, lengths = np.concatenate(matches), [len(match) for match in matches]
    supergames = np.repeat(np.arange(len(matches), dtype=np.int32), lengths)
    rounds = (np.arange(len(moves)) - (np.cumsum(lengths) - lengths)[supergames]).astype(np.int32)
    seated = pairs.astype(np.int32)[supergames]
    # The second seat in self-play is a subject of its own, so that no two rows share a key.
    mark, taken = " (twin)", set(names)
    while any(name + mark in taken for name in names):
        mark += " (twin)"
    subjects = seated.copy()
    subjects[seated[:, 0] == seated[:, 1], 1] += len(names)
    labels = list(dict.fromkeys(label for actions in game.actions for label in actions))
    codes = [np.array([labels.index(label) for label in own], np.int32) for own in game.actions]

    def text(values: list[str], positions: Any) -> "pl.Series":
        return pl.Series(values, dtype=pl.Enum(values)).gather(positions)

    seats = [
        pl.DataFrame(
            {
                "subject": text(names + [name + mark for name in names], subjects[:, own]),
                "supergame": supergames + 1,
                "round": rounds + 1,
                "choice": text(labels, codes[own][moves[:, 0, own]]),
                "other_choice": text(labels, codes[other][moves[:, 2, other]]),
                "played": text(labels, codes[own][moves[:, 1, own]]),
                "strategy": text(names, seated[:, own]),
                "opponent": text(names, seated[:, other]),
                "payoff": game.floats[own][moves[:, 1, 0], moves[:, 1, 1]],
            }
            | log_columns(entrants.conditions.seat(own))
        )
        for own, other in ((0, 1), (1, 0))
    ]
    return Log(pl.concat(seats).sort("supergame", maintain_order=True))
