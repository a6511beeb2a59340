"""`rate`: three rankings of agents from their results against one another."""

import math
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from statistics import NormalDist
from typing import Any, Unpack

import numpy as np

from ludens.formats.matches import Results, read_results
from ludens.games.numbers import Floats
from ludens.results import Result
from ludens.runtime.blas import on_one_thread
from ludens.runtime.budget import Budget, Stopped, limited, under
from ludens.runtime.errors import InputError, quoted, unknown_name
from ludens.runtime.limits.ratings import (
    MAX_AGENTS_WITH_INTERVALS,
    MAX_RATED_AGENTS,
    MAX_RATING_SAMPLES,
    MAX_SIMULATED_MATCHES,
)
from ludens.runtime.names import choose
from ludens.runtime.options import one_or_several, real_number, refuse_options, whole_number
from ludens.runtime.streams import settled_seed
from ludens.solving.functions import function_in
from ludens.studies.ratings.elo import elo
from ludens.studies.ratings.graphs import Circle, clearest_circle, components, reachable
from ludens.studies.ratings.sampling import Sampler, Sampling
from ludens.studies.ratings.tables import MEASURES, Method, intervals, measured
from ludens.verbs import args, verb

_SAMPLES = 200
_BUDGET = 10_000
_MARGIN = 0.05


@dataclass(frozen=True, kw_only=True)
class Ratings(Result):
    """Ratings of agents. Each measure maps names to values, with NaN for an agent it cannot place.

    Attributes:
        elo: Maximum-likelihood ratings that average 0. Infinite (null in JSON) for an agent that
            never lost to the rated ones, or never beat them.
        nash: The weights of the maximum-entropy equilibrium.
        nash_average: The advantage over that mixture, which is 0 at best.
        alpha_rank: The share of time for which the whole population plays the agent.
        intervals: For each measure that has them, each name's low and high end.
        groups: The sets of agents that matches connect. Only the first, the largest, is rated.
        circle: Agents of which each beats the next, if there are any. It is stated as a fact only
            if each link is significant, allowing for the number of pairs.
        regret: The most by which any agent beats the Nash mixture, recomputed from the table.
        sampling: For a simulator, the number of `matches`, whether every pair is `settled`, and
            the `unsettled` pairs. The agents change seats after each match. Matches run one at a
            time without `workers` or a `cluster`. After an error, those so far are rated.

    Example:
        >>> rates = [[0.5, 0.9, 0.2], [0.1, 0.5, 0.7], [0.8, 0.3, 0.5]]
        >>> ratings = rate(rates, agents=["A", "B", "C"])
        >>> {name: round(weight, 3) for name, weight in ratings.nash.items()}
        {'A': 0.222, 'B': 0.333, 'C': 0.444}
        >>> ratings.circle.agents
        ('A', 'B', 'C')
        >>> log = [("A", "B", 1), ("B", "C", 1), ("C", "B", 0.5)]
        >>> rate(log).elo["A"], rate(log, prior=1).elo["A"] < 1000
        (inf, True)
    """

    results: Results = field(repr=False)
    elo: Mapping[str, float] = field(default_factory=dict)
    nash: Mapping[str, float] = field(default_factory=dict)
    nash_average: Mapping[str, float] = field(default_factory=dict)
    alpha_rank: Mapping[str, float] = field(default_factory=dict)
    intervals: Mapping[str, Mapping[str, tuple[float, float]]] = field(default_factory=dict)
    groups: tuple[tuple[str, ...], ...] = ()
    circle: Circle | None = None
    regret: float | None = None
    sampling: Sampling | None = None

    @property
    def names(self) -> tuple[str, ...]:
        return self.results.names

    @property
    def win_rates(self) -> Floats:
        """``[agent, opponent]`` in the order of `names`, with NaN for a pair that never met."""
        return self.results.rates

    @property
    def unplayed(self) -> list[tuple[str, str]]:
        """The pairs that never met."""
        gaps = np.argwhere(np.triu(np.isnan(self.win_rates))).tolist()
        return [(self.names[first], self.names[second]) for first, second in gaps]


@verb("research", measures=("elo", "nash", "nash_average", "alpha_rank"))
def rate(
    matches: args.Source,
    *,
    agents: args.ListedNames = None,
    columns: args.Columns = None,
    per_pair: int | None = None,
    prior: float = 0.0,
    unplayed: str = "elo",
    log_odds: bool = False,
    alpha: float = 1.0,
    population: int = 50,
    confidence: args.Probability = 0.95,
    samples: int | None = None,
    budget: int | None = None,
    margin: float | None = None,
    top: bool = False,
    seed: args.Seed = None,
    time_limit: args.TimeLimit = None,
    workers: args.Workers = None,
    cluster: args.Cluster = None,
    **_files: Unpack[args.Files],
) -> Ratings:
    """Rank agents from their matches, by Elo, Nash averaging and alpha-rank.

    Args:
        matches: A log with the columns `first`, `second` and `result` (1, 0.5 or 0 for the first),
            a table of win rates, or a simulator as `module:name`. In Python, also a data frame, an
            array, a tournament's result, or a function that plays two agents and gives the result.
        agents: The agents to rate: some of those in the log, the names for an array's rows, or
            those that a simulator takes. In Python, also a mapping of names to agents.
        columns: What the log calls a column, as in `first=home`. In Python, a mapping.
        per_pair: The number of matches behind each win rate of a table. Intervals need it.
        prior: For Elo, give each agent this many draws against an average agent, so that even an
            unbeaten one has a finite rating.
        unplayed: The win rate to assume for a pair that never met: `elo`, the rate that Elo
            predicts, or `draw`.
        log_odds: Take Nash averages of the log-odds of winning instead of the win rate.
        alpha: The strength of selection in alpha-rank.
        population: The size of the population in alpha-rank.
        confidence: The level of the intervals, and of a simulator's verdicts.
        samples: How many tables to draw for the intervals of Nash averaging and alpha-rank: by
            default 200, or 0 for none.
        budget: The most matches to ask of a simulator; by default 10,000.
        margin: With a simulator, a pair counts as even once its win rate is known to be this close
            to a half; by default 0.05, which takes about 2,000 matches.
        top: With a simulator, stop playing agents that are known not to be the best.

    Returns:
        `Ratings`, in which `elo`, `nash`, `nash_average` and `alpha_rank` map names to values.

    Example:
        $ ludens rate examples/matches.csv

        >>> rate([[0.5, 0.75], [0.25, 0.5]], agents=["new", "old"]).nash_average
        {'new': 0.0, 'old': -0.25}

    References:
        Balduzzi and others (2018). Omidshafiei and others (2019). Rowland and others (2019).
    """
    method = Method(
        bool(log_odds),
        math.inf if alpha == math.inf else real_number("Alpha", alpha, 0),
        whole_number("The population", population, 2, 10**9),
        choose("treatment of unplayed pairs", unplayed, ("elo", "draw")),
    )
    prior = real_number("The prior", prior, 0, 10**6) and max(prior, 1e-6)
    confidence = real_number("The confidence", confidence, 0.5, 0.9999)
    if samples is not None:
        samples = whole_number("The number of samples", samples, 0, MAX_RATING_SAMPLES)
    settings = {**vars(method), "prior": prior, "confidence": confidence}
    seed, entrants, sampling = settled_seed(seed), _entrants(agents), None
    with limited(time_limit, workers, cluster):
        if simulator := function_in(matches):
            refuse_options("does not apply to a simulator", columns=columns, per_pair=per_pair)
            settings |= _sampling_settings(entrants, budget, margin, top=bool(top))
            sampler = Sampler(entrants, confidence, settings["margin"], top=top)
            # A user's function is called from several threads only on request.
            with limited(workers=None if cluster else workers or 1):
                results, sampling = sampler.run(simulator, settings["budget"], seed)
        else:
            refuse_options("is for a simulator", budget=budget, margin=margin, top=top or None)
            results = _results(matches, columns, list(entrants), per_pair)
        if samples is None:
            samples = _SAMPLES if len(results.names) <= MAX_AGENTS_WITH_INTERVALS else 0
        settings["samples"] = samples if results.counted else 0
        answer = Ratings(
            results=results,
            sampling=sampling,
            settings=settings,
            seed=seed if sampling or settings["samples"] else None,
            stopped=sampling.stopped if sampling else None,
        )
        return _rated(answer, method) if results.points.any() else answer


def _rated(answer: Ratings, method: Method) -> Ratings:
    names, settings = answer.names, answer.settings
    groups = components(reachable(answer.results.matches > 0))
    results = answer.results.among(groups[0])

    def by_name(values: Floats) -> dict[str, Any]:
        absent = math.nan if values.ndim == 1 else (math.nan, math.nan)
        own = values.tolist() if values.ndim == 1 else map(tuple, values.T.tolist())
        return dict.fromkeys(names, absent) | dict(zip(results.names, own, strict=True))

    answer = replace(answer, groups=tuple(tuple(names[k] for k in own) for own in groups))
    try:
        # Matches that a simulator has played are rated even when the time is up.
        with on_one_thread(), under(Budget()) if answer.stopped else limited():
            fit, (values, regret) = elo(results, settings["prior"]), measured(results, method)
            circle = clearest_circle(answer.results, settings["confidence"])
        spans = {}
        if results.counted:
            reach = NormalDist().inv_cdf((1 + settings["confidence"]) / 2) * fit.errors
            spans["elo"] = by_name(np.array([fit.ratings - reach, fit.ratings + reach]))
        found: dict[str, Any] = dict(zip(MEASURES, map(by_name, values), strict=True))
        answer = replace(
            answer, elo=by_name(fit.ratings), circle=circle, regret=regret, intervals=spans, **found
        )
        if settings["samples"] and answer.seed is not None:
            samples, confidence = settings["samples"], settings["confidence"]
            ends = intervals(results, values, method, samples, confidence, answer.seed)
            spans = spans | dict(zip(MEASURES, map(by_name, ends.swapaxes(0, 1)), strict=True))
        return replace(answer, intervals=spans)
    except Stopped as stop:
        return replace(answer, stopped=str(stop))


def _entrants(agents: Any) -> dict[str, Any]:
    if agents is None or isinstance(agents, Mapping):
        return {str(name): agent for name, agent in (agents or {}).items()}
    entrants = {}
    for agent in agents.split(",") if isinstance(agents, str) else one_or_several(agents):
        name = str(getattr(agent, "name", None) or getattr(agent, "__name__", agent))
        if name in entrants:
            raise InputError(f"Two agents are called {quoted(name)}. Give each its own name.")
        entrants[name] = agent
    return entrants


def _sampling_settings(
    entrants: Mapping[str, Any], budget: int | None, margin: float | None, *, top: bool
) -> dict[str, Any]:
    if len(entrants) < 2:
        raise InputError("A simulator needs at least two agents to play, as in --agents old,new.")
    MAX_RATED_AGENTS.require(len(entrants))
    budget = _BUDGET if budget is None else budget
    return {
        "budget": whole_number("The budget", budget, 2, MAX_SIMULATED_MATCHES),
        "margin": real_number("The margin", _MARGIN if margin is None else margin, 0, 0.49),
        "top": top,
    }


def _results(source: Any, columns: Any, names: list[str], per_pair: int | None) -> Results:
    tournaments = sys.modules.get("ludens.repeated.tournaments.round_robin")
    if tournaments and isinstance(source, tournaments.Tournament):
        refuse_options("does not apply to a tournament", columns=columns, per_pair=per_pair)
        results = _leads(source)
    else:
        results = read_results(source, columns, names)
    for name in names:
        if name not in results.names:
            raise unknown_name("agent", name, results.names)
    if names:
        results = results.among([results.names.index(name) for name in names])
    if not results.points.any():
        raise InputError("There is no finished match between two different agents to rate.")
    if per_pair is None:
        return results
    if results.counted:
        raise InputError("These matches are already counted. Leave out --per-pair.")
    count = whole_number("The number of matches of a pair", per_pair, 1, 10**12)
    points = np.where(results.matches > 0, results.rates * count, 0)
    return replace(results, points=points, counted=True)


def _leads(tournament: Any) -> Results:
    """Scores as win rates that keep their margins, so a zero-sum game keeps its equilibria."""
    scores = np.array([tournament.payoffs, tournament.column_payoffs])
    if np.isnan(scores).all():
        raise InputError("The tournament has no finished match to rate.")
    leads = scores[0] - scores[1]
    spread = np.nanmax(scores) - np.nanmin(scores) or 1
    rates = 0.5 + ((leads - leads.T) / (4 * spread)).round(12)
    np.fill_diagonal(rates, 0)
    note = (
        "A pair's win rate is taken as a half, plus half its lead in score over both seats as a "
        "share of the range of scores. This rates outscoring an opponent, which is not the same as "
        "earning much unless the game is zero-sum."
    )
    return Results(tournament.names, np.nan_to_num(rates), np.zeros_like(rates), False, (note,))
