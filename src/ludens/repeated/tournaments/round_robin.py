"""Round robins: exact where the pair allows it, and sampled otherwise."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray

from ludens.formats.logs import LOG, Log, check_log_size
from ludens.formats.networks import adjacency
from ludens.games import NormalForm
from ludens.games.environments import Environment
from ludens.games.numbers import Floats
from ludens.kinds import as_form
from ludens.library import load
from ludens.library.saving import GAME, save
from ludens.library.strategies import load_agents, load_field, load_strategies, with_code_loaded
from ludens.repeated.conditions import DEFAULT_ROUNDS, Conditions, stage_table
from ludens.repeated.dispatch import Pairs
from ludens.repeated.plain import Moves
from ludens.repeated.tournaments.entrants import Entrants
from ludens.repeated.tournaments.episodes import Agents
from ludens.repeated.tournaments.matches import Strategies, Transcript, tidy_log
from ludens.repeated.tournaments.scores import Scores, Standing, ranking, rounded
from ludens.results import Result
from ludens.runtime.budget import (
    AGENT_FAILED,
    CALL_LIMIT,
    Budget,
    Stopped,
    current_budget,
    limited,
    under,
)
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.limits.files import MAX_LOG_ROWS
from ludens.runtime.limits.repeated import (
    MAX_ENTRANTS,
    MAX_ROUNDS,
    MAX_SAMPLES,
    MAX_TRANSCRIPT_ROUNDS,
)
from ludens.runtime.options import one_or_several, refuse_options, whole_number
from ludens.runtime.outputs import expanded
from ludens.strategies.adapters import AgentStrategy
from ludens.strategies.calls.caller import ledger_for
from ludens.strategies.calls.counts import Calls
from ludens.strategies.calls.ledger import Ledger
from ludens.verbs import args, verb

DEFAULT_SAMPLES = 100
# A pair with an outside agent plays about so many rounds, in from 3 to 10 matches.
_OUTSIDE_ROUNDS, _OUTSIDE_SAMPLES = 600, (3, 10)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Tournament(Result):
    """The scores of a round robin. Entry ``[i][j]`` of a matrix is for i, seated first, against j.

    A number is NaN (null in JSON) if the pair did not meet or did not finish. In a symmetric game
    each pair plays once, and the name that sorts first takes the first seat.

    Attributes:
        names: The entrants, in the order given.
        ranking: Each entrant's `rank`, `name`, `score`, `standard_error` and `cooperation`. The
            score is the mean over all opponents, itself included, and over both roles in an
            asymmetric game. Scores share a rank if they agree to 1e-12 of the payoffs at stake.
            Nobody has a rank while a pair is unfinished.
        payoffs: i's mean payoff per round.
        column_payoffs: j's mean payoff in the same match. The other ``column_`` matrices are
            also j's.
        standard_errors: 0 where the pair is `exact`, and NaN after a single sample.
        cooperation: The share of i's moves that were played as C. None unless the game is 2x2.
        exact: Whether the pair was evaluated exactly.
        matches: How many matches were sampled for the pair, which is 0 if it is exact.
        complete: Whether every pair finished.
        left_out: The entries of ``"all"`` that cannot play this game or, in the long run, are not
            small enough machines.
        meetings: Whether the pair is linked in the network.
        stakes: The size of the payoffs behind each score, and so of its rounding error.
        shown: The transcript that was asked for, which is displayed in place of the ranking.
        calls: The calls made to outside agents, if there are any.
    """

    entrants: Entrants
    left_out: tuple[str, ...]
    meetings: NDArray[np.bool_]
    payoffs: Floats
    column_payoffs: Floats
    standard_errors: Floats
    column_standard_errors: Floats
    cooperation: Floats | None
    column_cooperation: Floats | None
    exact: NDArray[np.bool_]
    stakes: Floats
    matches: NDArray[np.int64]
    ranking: tuple[Standing, ...]
    shown: Transcript | None = None
    calls: Calls | None = None

    @property
    def samples(self) -> int | None:
        """The most `matches` behind a pair that is not exact, if there is one."""
        return int(self.matches.max()) or None

    @property
    def names(self) -> tuple[str, ...]:
        return self.entrants.names

    @property
    def conditions(self) -> Conditions | None:
        """The terms on which a table was repeated, or None in any other game."""
        return self.entrants.conditions if isinstance(self.entrants, Strategies) else None

    @property
    def reached(self) -> NDArray[np.bool_]:
        """The cells of a repeated table that some match can reach."""
        return self._strategies.reached

    @property
    def _strategies(self) -> Strategies:
        if not isinstance(self.entrants, Strategies):
            raise InputError("Only the matches of a repeated table have transcripts.")
        return self.entrants

    @property
    def _view(self) -> Any:
        return self.shown._view if self.shown else super()._view

    @property
    def complete(self) -> bool:
        """Whether every pair that was to meet is finished."""
        return not np.isnan(self.payoffs[self.meetings]).any()

    def game(self) -> NormalForm:
        """The game in which each player picks an entrant.

        Each score is rounded to 12 digits of the payoffs that are at stake in its match, so that a
        solver sees a tie as a tie. The game is exactly symmetric if the stage game is.
        """
        if np.isnan(self.payoffs).any():
            raise InputError("Not every pair has played, so the results do not make a game.")
        stage = self.entrants.game
        payoffs = list(map(rounded, (self.payoffs, self.column_payoffs), self.stakes))
        return NormalForm(
            np.array(payoffs), [self.names] * 2, stage.players, f"Tournament: {stage.heading()}"
        )

    def transcript(self, first: str, second: str, *, sample: int = 0) -> Transcript:
        """One match, move by move.

        For a sampled pair it is one of those that were scored, counted from 0. For an exact pair
        it is an example of what the score averages over.
        """
        entrants = self._strategies
        pair = entrants.position(first), entrants.position(second)
        names = self.names[pair[0]], self.names[pair[1]]
        if np.isnan(self.payoffs[pair]):
            raise InputError(f"{quoted(names[0])} and {quoted(names[1])} have not played.")
        scored = int(self.matches[pair]) or None
        last = scored - 1 if scored else MAX_SAMPLES
        sample, seed = whole_number("The sample", sample, 0, last), self.seed or 0
        turned = entrants.symmetric and names[0] > names[1]
        seated, most = (pair[1], pair[0]) if turned else pair, MAX_TRANSCRIPT_ROUNDS + 1
        [moves] = entrants.moves(seated, seed, range(sample, sample + 1), scored, most=most)
        return Transcript(
            names=names,
            conditions=entrants.conditions,
            moves=moves[:MAX_TRANSCRIPT_ROUNDS, :, :: -1 if turned else 1],
            complete=len(moves) <= MAX_TRANSCRIPT_ROUNDS,
            expected=(float(self.payoffs[pair]), float(self.column_payoffs[pair])),
            seed=seed,
            settings={**entrants.conditions.settings(), "sample": sample},
        )

    def log(self) -> Log:
        """Every match of the sampled pairs, and one example match of each exact pair.

        The log has a Polars `frame`, and `write(path)`. In CSV, text that a spreadsheet would run
        as a formula gets a leading apostrophe. The moves of strategies that are not machines are
        recorded during play. Past the limit on that record, a match is played again when it is
        asked for, and refused if it comes out differently. ``log=FILE`` keeps them all.

        In a tree or a stochastic game, only an outside agent's sampled matches have a log. It has
        a row for each move, with the player's `observation` and the `payoff` of the whole round.
        """
        if isinstance(self.entrants, Agents):
            return self.entrants.log(self.entrants.pairs(self.matches > 0))
        entrants, budget = self._strategies, current_budget()
        pairs = entrants.pairs(np.isfinite(self.payoffs))
        if entrants.conditions.is_limit or not len(pairs):
            raise InputError("There is no finished match to log.")
        counts = np.maximum(self.matches[pairs[:, 0], pairs[:, 1]], 1)
        check_log_size(2 * entrants.conditions.mean_length * counts.sum(dtype=float))
        matches: list[Moves] = []
        for (first, second), count in zip(pairs.tolist(), counts.tolist(), strict=True):
            budget.check()
            pair, scored = (first, second), None if self.exact[first, second] else count
            matches += entrants.moves(pair, self.seed or 0, range(count), scored, most=MAX_LOG_ROWS)
        return tidy_log(entrants, np.repeat(pairs, counts, axis=0), matches)

    def __repr__(self) -> str:
        return f"<Tournament of {len(self.names):,} {super()._view.length()}>"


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
    estimate: args.Estimate = False,
    max_calls: args.MaxCalls = None,
    journal: args.Journal = None,
    kind: args.Kind = None,
    seed: args.Seed = None,
    time_limit: args.TimeLimit = None,
    workers: args.Workers = None,
    cluster: args.Cluster = None,
    **_files: Unpack[args.Files],
) -> Tournament:
    """Play strategies against each other in a repeated game, and rank them.

    Every entrant meets every other, and itself. Policies and learners can also meet in a card game
    or a stochastic game.

    Args:
        strategies: Names from `ludens list strategies`, learners, files of strategies or
            policies, or `module:name` for your own code. In Python, also solutions, agents and
            whatever `ludens.load_strategy` takes.
        game: Any game for two players.
        transcript: Show one match between these two, move by move, instead of the ranking.
        samples: Play this many matches for each pair. By default a pair is evaluated exactly if it
            can be, and plays 100 matches if not, or 3 to 10 if it has an outside agent.
        log: Write every move to a .csv or .parquet file.
        save_game: Write the scores as a payoff table for `ludens solve`.

    Returns:
        A `Tournament`, with the `ranking` and the matrix of `payoffs` per round.

    Example:
        $ ludens tournament tit-for-tat grim always-defect random --noise 0.05

        >>> tournament(["tit-for-tat", "always-defect"], rounds=10).payoffs.tolist()
        [[3.0, 0.9], [1.4, 1.0]]

    References:
        Axelrod (1980). Grassmann, Taksar and Heyman (1985).
    """
    game = load(game, kind=kind)
    sources, players = with_code_loaded(one_or_several(strategies))
    ledger = ledger_for(
        players, [game], seed=seed, estimate=estimate, max_calls=max_calls, journal=journal
    )
    terms: dict[str, Any] = {
        "continuation": continuation,
        "noise": noise,
        "misperception": misperception,
    }
    conditions = None
    if table := _repeated_table(game, sources):
        conditions = Conditions.of(table, rounds=rounds, **terms)
        if conditions.is_limit and (samples is not None or log is not None):
            raise InputError(
                "Endless play can be neither sampled nor logged. Give a number of rounds or a "
                "continuation probability below 1."
            )
    else:
        errors = {"noise": noise or None, "misperception": misperception or None}
        refuse_options(
            "is for strategies that repeat a table, and here the entrants play the game itself, "
            "for a fixed number of rounds",
            **(terms | errors),
            transcript=transcript,
            log=None if ledger.accounts else log,
        )
    if samples is not None:
        samples = whole_number("The number of samples", samples, 1, MAX_SAMPLES)
    path = None if log is None else expanded(log)
    with limited(time_limit, workers, cluster):
        entrants: Entrants
        if conditions:
            # A stopped tournament still names its entrants, and the catalogue is quick to sift.
            with under(Budget()):
                field, left_out = load_field(sources, conditions.admits)
            entrants = Strategies(field, conditions, logged=bool(path))
        else:
            given = DEFAULT_ROUNDS if rounds is None else rounds
            length = whole_number("The number of rounds", given, 1, MAX_ROUNDS)
            entrants = Agents(load_agents(sources), as_form(game, Environment), length)
            left_out = []
        size = len(entrants.names)
        if not size:
            raise InputError("A tournament needs at least one entrant.")
        MAX_ENTRANTS.require(size)
        everyone = network is None
        meetings = np.ones((size, size), bool) if everyone else adjacency(network, entrants.names)
        pairs = entrants.pairs(meetings)
        scores = Scores(size, len(pairs), symmetric=entrants.symmetric)
        play = partial(_play, entrants, pairs, samples, ledger, logged=bool(path))
        stopped = fault = None
        try:
            ledger.run(
                lambda: play(scores),
                lambda: play(Scores(size, len(pairs), symmetric=entrants.symmetric)),
            )
        except Stopped as stop:
            stopped = str(stop)
        except InputError as error:
            fault = error
        sampled = bool((np.isfinite(scores.payoffs[0]) & ~scores.exact).any())
        two_actions = conditions is not None and conditions.game.shape == (2, 2)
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
            matches=scores.matches,
            ranking=ranking(entrants.names, meetings, scores, two_actions=two_actions),
            calls=ledger.calls(),
            seed=ledger.seed if sampled or path or seed is not None else None,
            stopped=stopped,
            settings={
                **entrants.settings(),
                "samples": samples,
                "network": network if isinstance(network, str | os.PathLike | None) else "edges",
                "log": path,
                "time_limit": time_limit,
            },
        )
        if fault:
            vars(fault).update(result=result)
            raise fault
        # What was paid for is written even if the rest is missing.
        is_logged = stopped in (None, AGENT_FAILED, CALL_LIMIT)
        if path and is_logged and (sampled or (conditions and result.exact.any())):
            try:
                result.log().write(path)
            except Stopped as stop:
                result = replace(result, stopped=str(stop))
    if save_game is not None and result.complete:
        save(result.game(), save_game)
    if transcript and result.complete and not result.stopped:
        result = replace(result, shown=result.transcript(*transcript))
    return result


def _play(
    entrants: Entrants,
    pairs: Pairs,
    samples: int | None,
    ledger: Ledger,
    scores: Scores,
    *,
    logged: bool,
) -> None:
    """Score the pairs that have no score yet, and last those that have an outside agent."""
    rows_per_match = 2 * entrants.mean_length if logged else 0
    check_log_size(rows_per_match * len(pairs))
    are_outside = entrants.with_outside_agents(pairs)
    few = int(np.clip(_OUTSIDE_ROUNDS // entrants.mean_length, *_OUTSIDE_SAMPLES))
    groups = [(pairs[~are_outside], samples or DEFAULT_SAMPLES)] * (not ledger.is_rehearsal)
    matches = len(pairs)

    def unscored(some: Pairs) -> Pairs:
        return some[np.isnan(scores.payoffs[0, some[:, 0], some[:, 1]])]

    for some, count in [*groups, (pairs[are_outside], samples or few)]:
        if samples is None and len(left := unscored(some)):
            entrants.score_exactly(left, scores)
        if len(left := unscored(some)):
            matches += len(left) * (count - 1)
            check_log_size(rows_per_match * matches)
            entrants.score_by_sampling(left, scores, count, ledger.seed)


def _repeated_table(game: Any, sources: Sequence[Any]) -> NormalForm | None:
    """The table to repeat, unless the game has none or some entrant plays it move by move."""
    if isinstance(game, NormalForm):
        return game
    if any(isinstance(own, AgentStrategy) for own in load_strategies(sources)):
        return None
    return stage_table(game)
