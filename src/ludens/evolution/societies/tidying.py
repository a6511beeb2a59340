"""A society's rounds as a tidy log, in which each pair of members is a supergame."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ludens.formats.logs import Log
from ludens.repeated.conditions import log_columns
from ludens.repeated.societies.engine import Kind, Society
from ludens.repeated.societies.engine.bits import unpack
from ludens.repeated.societies.engine.record import Frame
from ludens.runtime.forks import check_polars


def member_names(kinds: Sequence[Kind]) -> list[str]:
    """``police#1``, ``police#2`` and so on, kind by kind."""
    return [f"{kind.name}#{k + 1}" for kind in kinds for k in range(int(kind.count))]


def tidy_log(society: Society, frames: Sequence[Frame]) -> Log:
    """Besides a tournament's columns it has ``partner``, and ``announced`` if anyone listens."""
    import polars as pl

    check_polars()
    size, rounds, actions = society.players, len(frames), list(society.seat.actions)
    pairs = np.transpose(np.triu_indices(size, 1)).astype(np.int32)
    subjects, partners = pairs.ravel(), pairs[:, ::-1].ravel()
    kinds = np.repeat(np.arange(len(society.kinds)), [int(kind.count) for kind in society.kinds])
    members, names = member_names(society.kinds), [kind.name for kind in society.kinds]

    def moves(matrices: list[Any], actors: Any = subjects, targets: Any = partners) -> Any:
        return unpack(np.array(matrices), size)[:, actors, targets].T.ravel()

    def text(values: list[str], positions: Any) -> pl.Series:
        return pl.Series(values, dtype=pl.Enum(values)).gather(positions.astype(np.uint32))

    done = [frame.matrix("D") for frame in frames]
    own, other = moves(done), moves(done, partners, subjects)
    columns = {
        "subject": text(members, subjects.repeat(rounds)),
        "supergame": np.arange(1, len(pairs) + 1, dtype=np.int32).repeat(2 * rounds),
        "round": np.tile(np.arange(1, rounds + 1, dtype=np.int32), len(subjects)),
        "choice": text(actions, moves([frame.meant["D"] for frame in frames])),
        "other_choice": text(actions, other),
        "played": text(actions, own),
        "strategy": text(names, kinds[subjects].repeat(rounds)),
        "opponent": text(names, kinds[partners].repeat(rounds)),
        "payoff": society.seat.payoffs[0][own, other],
        "partner": text(members, partners.repeat(rounds)),
    }
    if society.heard:
        columns["announced"] = text(actions, moves([frame.matrix("S") for frame in frames]))
    return Log(pl.DataFrame(columns | log_columns(society.seat)))
