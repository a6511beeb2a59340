"""``tournament``."""

import os
from dataclasses import replace
from typing import Any

import numpy as np

from ludens.formats.logs import check_log_size, log_path
from ludens.formats.networks import adjacency
from ludens.library.strategies import load_field
from ludens.limits.repeated import MOST_ENTRANTS, MOST_SAMPLES
from ludens.repeated.conditions import DEFAULT_GAME, Conditions
from ludens.repeated.tournaments.entrants import Entrants
from ludens.repeated.tournaments.ranking import ranking
from ludens.repeated.tournaments.result import Tournament
from ludens.repeated.tournaments.scoring import Scores, score_by_sampling, score_exactly
from ludens.runtime.budget import Stopped, limited
from ludens.runtime.errors import InputError
from ludens.runtime.files import check_outputs
from ludens.runtime.options import whole_number
from ludens.runtime.streams import settled_seed

DEFAULT_SAMPLES = 100


def tournament(
    strategies: Any,
    *,
    game: Any = DEFAULT_GAME,
    rounds: float | None = None,
    continuation: float | None = None,
    noise: float = 0,
    misperception: float = 0,
    samples: int | None = None,
    network: Any = None,
    log: str | os.PathLike[str] | None = None,
    seed: int | None = None,
    kind: str | None = None,
    html: Any = None,
    time_limit: float | None = None,
    workers: int | None = None,
    cluster: Any = None,
) -> Tournament:
    """Play every strategy against every other, and against itself.

    Args:
        strategies: Names, files and objects.
        game: The stage game: anything with two players that `ludens.load` takes.
        rounds: The length of a match, by default 200, or ``math.inf`` for the long run.
        continuation: Instead of a length, the chance of another round.
        noise: The chance that a move comes out as another. Both players see the result.
        misperception: The chance that a player mistakes the other's move.
        samples: Sample every pair this many times. By default a pair is evaluated exactly if it
            can be, and sampled 100 times if not.
        network: Who meets whom: a name such as ``"ring"``, an edge file, edges or a graph.
        log: A .csv or .parquet file to write every move to.
        seed: Makes sampling repeatable.
        kind: ``"zero-sum"`` or ``"symmetric"``, for a table with one number per cell.
        html: A file to write the result to, as one page.
        time_limit: Seconds after which to hand back the pairs that are finished.
        workers: The number of threads; by default one per core.
        cluster: Play on worker processes: ``"local"``, a Dask scheduler's address or a client.

    Example:
        >>> tournament(["tit-for-tat", "always-defect"], rounds=10).payoffs.tolist()
        [[3.0, 0.9], [1.4, 1.0]]
    """
    conditions = Conditions.of(
        game,
        rounds=rounds,
        continuation=continuation,
        noise=noise,
        misperception=misperception,
        kind=kind,
    )
    if conditions.is_limit and (samples is not None or log is not None):
        raise InputError(
            "Endless play can be neither sampled nor logged. Give a number of rounds or a "
            "continuation probability below 1."
        )
    count = DEFAULT_SAMPLES if samples is None else samples
    count = whole_number("The number of samples", count, 1, MOST_SAMPLES)
    used_seed = settled_seed(seed)
    path = None if log is None else log_path(log)
    check_outputs([log, html], [strategies, game, network])
    with limited(time_limit, workers, cluster):
        field, left_out = load_field(strategies, conditions.admits)
        entrants = Entrants(field, conditions)
        size = len(entrants.names)
        if not 1 <= size <= MOST_ENTRANTS:
            raise InputError(f"A tournament has 1 to {MOST_ENTRANTS:,} entrants, not {size:,}.")
        everyone = network is None
        meetings = np.ones((size, size), bool) if everyone else adjacency(network, entrants.names)
        pairs = entrants.pairs(meetings)
        scores, stopped = Scores(entrants, len(pairs)), None
        rows_per_match = 2 * conditions.mean_length if path else 0
        check_log_size(rows_per_match * len(pairs))
        try:
            left = score_exactly(entrants, pairs, scores) if samples is None else pairs
            check_log_size(rows_per_match * (len(pairs) + len(left) * (count - 1)))
            if len(left):
                score_by_sampling(entrants, left, scores, count, used_seed, logged=bool(path))
        except Stopped as stop:
            stopped = str(stop)
        sampled = bool((np.isfinite(scores.payoffs[0]) & ~scores.exact).any())
        two_actions = conditions.game.shape == (2, 2)
        result = Tournament(
            entrants=entrants,
            left_out=tuple(left_out),
            meetings=meetings,
            payoffs=scores.payoffs[0],
            column_payoffs=scores.payoffs[1],
            standard_errors=scores.errors[0],
            column_standard_errors=scores.errors[1],
            cooperation=scores.cooperation[0] if two_actions else None,
            column_cooperation=scores.cooperation[1] if two_actions else None,
            exact=scores.exact,
            stakes=scores.stakes,
            reached=scores.reached,
            recordings=scores.recordings,
            samples=count if sampled else None,
            ranking=ranking(entrants.names, conditions.game, meetings, scores),
            seed=used_seed if sampled or path or seed is not None else None,
            stopped=stopped,
            settings={
                **conditions.settings(),
                "samples": samples and count,
                "network": network if isinstance(network, str | os.PathLike | None) else "edges",
                "log": path,
                "time_limit": time_limit,
            },
        )
        if path and not stopped:
            try:
                result.log().write(path)
            except Stopped as stop:
                result = replace(result, stopped=str(stop))
    if html is not None:
        result.to_html(html)
    return result
