"""``tournament``."""

import os
from dataclasses import replace
from typing import Unpack

import numpy as np

from ludens.formats.logs import LOG, check_log_size
from ludens.formats.networks import adjacency
from ludens.library.saving import GAME, save
from ludens.library.strategies import load_field
from ludens.repeated.conditions import Conditions
from ludens.repeated.tournaments.entrants import Entrants
from ludens.repeated.tournaments.ranking import ranking
from ludens.repeated.tournaments.result import Tournament
from ludens.repeated.tournaments.scoring import Scores, score_by_sampling, score_exactly
from ludens.runtime.budget import Stopped, limited
from ludens.runtime.errors import InputError
from ludens.runtime.limits.repeated import MAX_ENTRANTS, MAX_SAMPLES
from ludens.runtime.options import whole_number
from ludens.runtime.outputs import expanded
from ludens.runtime.streams import settled_seed
from ludens.verbs import args, verb

DEFAULT_SAMPLES = 100


@verb(
    "repeated",
    writes={"log": LOG, "save_game": GAME},
    measures=("ranking.*.score", "ranking.*.cooperation"),
)
def tournament(
    strategies: args.Names,
    *,
    transcript: args.TwoNames | None = None,
    game: args.StageGame = "prisoners-dilemma",
    rounds: args.Rounds = None,
    continuation: args.Continuation = None,
    noise: args.Noise = 0,
    misperception: args.Misperception = 0,
    network: args.Network = None,
    samples: int | None = None,
    log: args.File | None = None,
    save_game: args.File | None = None,
    kind: args.Kind = None,
    seed: args.Seed = None,
    time_limit: args.TimeLimit = None,
    workers: args.Workers = None,
    cluster: args.Cluster = None,
    **_files: Unpack[args.Files],
) -> Tournament:
    """Play strategies against each other in a repeated game, and rank them.

    Args:
        strategies: Names from `ludens list strategies`, or files of strategies. In Python, also
            anything that `ludens.load_strategy` takes.
        transcript: Show a match of these two, move by move, instead of the ranking.
        samples: Play this many matches for each pair. By default a pair is evaluated exactly if it
            can be, and plays 100 matches if not.
        log: Write every move to a .csv or .parquet file.
        save_game: Write the results as a game for `ludens solve`.

    Example:
        $ ludens tournament tit-for-tat grim always-defect random --noise 0.05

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
    count = whole_number("The number of samples", count, 1, MAX_SAMPLES)
    used_seed = settled_seed(seed)
    path = None if log is None else expanded(log)
    with limited(time_limit, workers, cluster):
        field, left_out = load_field(strategies, conditions.admits)
        entrants = Entrants(field, conditions)
        size = len(entrants.names)
        if not 1 <= size <= MAX_ENTRANTS:
            raise InputError(f"A tournament has 1 to {MAX_ENTRANTS:,} entrants, not {size:,}.")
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
    if save_game is not None and result.complete:
        save(result.game(), save_game)
    if transcript and not result.stopped:
        result = replace(result, shown=result.transcript(*transcript))
    return result
