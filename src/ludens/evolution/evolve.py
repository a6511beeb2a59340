"""`evolve`: what becomes of populations under selection."""

import math
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from ludens.equilibria.forbidden import Allowed, allowed_actions
from ludens.equilibria.groups.moves import GroupMoves
from ludens.evolution import entrants
from ludens.evolution.contenders import Flags
from ludens.evolution.ecology import ecological
from ludens.evolution.entrants import Start
from ludens.evolution.moves import (
    MoveShares,
    ecological_moves,
    move_counts,
    move_names,
    replicator_moves,
)
from ludens.evolution.populations import Populations
from ludens.evolution.portraits import is_portrayable, portrait
from ludens.evolution.rare_mutation import ALPHA_RANK, COMPARISON, MORAN, is_solvable, rare_mutation
from ludens.evolution.replicator import Flow, replicator
from ludens.evolution.result import Evolution
from ludens.evolution.simulation import Process, neighbourhoods, simulate
from ludens.evolution.stages import Stage, filled
from ludens.games import NormalForm
from ludens.games.continuous import ContinuousGame
from ludens.games.groups import GroupGame
from ludens.games.numbers import Floats
from ludens.kinds import as_form, on_request, stand_in_for
from ludens.library import load
from ludens.library.grids import OnGrid
from ludens.library.moves import BY, MOVES, PLANS, nearest_form, valued_moves
from ludens.runtime.budget import Budget, current_budget, limited, under
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.limits import evolution as limits
from ludens.runtime.names import choose
from ludens.runtime.options import probability, real_number, whole_number
from ludens.runtime.streams import settled_seed
from ludens.verbs import args, verb

if TYPE_CHECKING:
    from ludens.evolution.adaptive import Adaptation

ECOLOGICAL, REPLICATOR, ADAPTIVE = "ecological", "replicator", "adaptive"
DYNAMICS = (ECOLOGICAL, REPLICATOR, MORAN, COMPARISON, ALPHA_RANK)

_DEFAULT_RUNS = 100
_FEWEST_DEFAULT_RUNS = 4
_DEFAULT_STEPS = 2 * 10**8


@verb("population", measures=("counts.*[-1]", "traits.*[-1]"))
def evolve(
    counts: args.Counts | None = None,
    *,
    dynamics: str | None = None,
    selection: float | None = None,
    strategies: args.StrategyFile = None,
    game: args.StageGame = "prisoners-dilemma",
    by: str | None = None,
    rounds: args.Rounds = None,
    continuation: args.Continuation = None,
    noise: args.Noise = 0.0,
    misperception: args.Misperception = 0.0,
    network: args.Network = None,
    generations: int = 100,
    mutation: args.Probability = 0.0,
    samples: int | None = None,
    runs: int | None = None,
    kind: args.Kind = None,
    seed: args.Seed = None,
    time_limit: args.TimeLimit = None,
    workers: args.Workers = None,
    cluster: args.Cluster = None,
    **_files: Unpack[args.Files],
) -> "Evolution | Adaptation":
    """Follow a population in which strategies that earn more become more common.

    Args:
        counts: How many start with each strategy, as in `tit-for-tat=50`, or with each action of
            the game, as in `hawk=10`. `Row/NAME` joins one player's population. By default 25 start
            with each action. For adaptive dynamics, a trait's first value, as in `x=0.2`. In
            Python, a mapping.
        dynamics: One of `ecological`, `replicator`, `moran`, `pairwise-comparison`, `alpha-rank`
            and `adaptive`. By default ecological, or adaptive for real choices made at once.
        selection: The intensity of selection for a unit of payoff. By default it is 1 over the
            range of payoffs, for `moran` 1, and for `alpha-rank` infinite.
        by: Count whole `plans` in the game's table, or `moves` at each information set or state, as
            in `PLAYER/SET/ACTION=10`. By default plans, unless the table is too large or the game
            is stochastic.
        generations: How many generations to follow.
        mutation: The chance that an offspring takes one of the other strategies.
        samples: Play this many matches for each pair. By default payoffs are exact where possible.
        runs: How many simulations of a finite population to average; by default up to 100.

    Example:
        $ ludens evolve tit-for-tat=50 always-defect=50 always-cooperate=50

        >>> result = evolve({"hawk": 10, "dove": 90}, game="hawk-dove")
        >>> round(result.final["hawk"], 2)
        33.33
    """
    dynamics = dynamics and choose("dynamics", dynamics, (*DYNAMICS, ADAPTIVE))
    generations = whole_number("The number of generations", generations, 0, limits.MAX_GENERATIONS)
    mutation = probability("Mutation", mutation)
    game, by = load(game, kind=kind), None if by is None else choose("way of counting", by, BY)
    if len(game.players) < 2:
        raise InputError("Evolution needs a game for at least two players.")
    terms: dict[str, Any] = {"rounds": rounds, "continuation": continuation, "samples": samples}
    terms |= {"noise": noise or None, "misperception": misperception or None}
    terms = {option: value for option, value in terms.items() if value is not None}
    grid = None
    if isinstance(game, ContinuousGame):
        from ludens.evolution.continuous import adaptation_or_grid

        finite = {"by": by, "strategies": strategies, "network": network, "runs": runs, **terms}
        finite["mutation"] = mutation or None
        with limited(time_limit, workers):
            found = adaptation_or_grid(game, counts or {}, dynamics, generations, selection, finite)
        if not isinstance(found, OnGrid):
            return replace(found, settings={**found.settings, "time_limit": time_limit})
        grid, game = found, found.game
        if not (grid.is_table or counts) and dynamics in (None, ECOLOGICAL, REPLICATOR):
            # Plans that name a point for each point seen are too many to read.
            by = by or MOVES
    elif dynamics == ADAPTIVE:
        raise InputError("Adaptive dynamics need a game with real numbers to choose.")
    dynamics = dynamics or ECOLOGICAL
    for option, given, takers in (
        ("network", network is not None, (MORAN, COMPARISON)),
        ("runs", runs is not None, (MORAN, COMPARISON)),
        ("selection", selection is not None, DYNAMICS[1:]),
        ("mutation", mutation, DYNAMICS[:-1]),
    ):
        if given and dynamics not in takers:
            raise InputError(f"The {option} option is for these dynamics: {', '.join(takers)}.")
    if selection is not None:
        selection = _checked_selection(selection, dynamics)
    seed = settled_seed(seed)
    if (stage := _table(game, by, dynamics, counted=bool(counts))) is None:
        if unused := [*terms, *["strategies"] * (strategies is not None)]:
            raise InputError(f"The {unused[0]} option is for repeated tables, not for moves.")
        with limited(time_limit, workers, cluster):
            result = _by_moves(game, counts, dynamics, generations, mutation, selection)
        return replace(result, settings={**result.settings, "time_limit": time_limit}, on_grid=grid)
    entries = entrants.entries_of({} if counts is None else counts, stage)
    is_simulated = dynamics in (MORAN, COMPARISON)
    if not is_simulated:
        _check_records(generations, len(entries))

    with limited(time_limit, workers, cluster):
        allowed = allowed_actions(stage)
        mutates = mutation > 0 or dynamics == ALPHA_RANK
        if (strategies is not None and counts) or not entrants.is_one_shot(entries, stage):
            start = entrants.repeated(
                entries, stage, strategies, seed=seed, mutates=mutates, **terms
            )
        elif strategies is not None:
            raise InputError("Say how many start with each of the strategies, as in NAME=10.")
        elif terms:
            raise InputError(f"The {next(iter(terms))} option is for strategies, not actions.")
        else:
            start = _one_shot(entries if counts else None, allowed, mutates=mutates)
        settings = {"generations": generations, "mutation": mutation, "time_limit": time_limit}
        populations, conditions = start.populations, start.conditions
        played: dict[str, Any] = {"game": stage.heading()}
        if conditions:
            played = conditions.settings() | {"cooperative_actions": conditions.cooperative_actions}
        sets_aside = allowed.forbidden and not counts
        selected, selection, settings["selection"] = _selection(start, allowed, dynamics, selection)
        start = replace(start, populations=selected)
        result = Evolution(
            game=stage,
            dynamics=dynamics,
            names=populations.names,
            populations=populations,
            generations=np.zeros(1, dtype=np.int64),
            history=start.counts[None],
            conditions=conditions,
            sampled_payoffs=start.sampled,
            settings=played | settings,
            seed=seed if is_simulated or start.sampled else None,
            stopped=start.stopped,
            passed_over=start.passed_over,
            allowed=allowed if sets_aside else None,
            left_out=_left_out(allowed, populations) if sets_aside else [],
            on_grid=grid,
        )
        if is_simulated:
            parts = _finite(start, dynamics, generations, selection, mutation, network, runs, seed)
        else:
            parts = _deterministic(start, dynamics, generations, selection, mutation)
        return filled(result, () if start.stopped else parts)


def _table(game: Any, by: str | None, dynamics: str, *, counted: bool) -> NormalForm | None:
    """The table of whole plans, or None if evolution is to go move by move."""
    form, reason = nearest_form(game), "Leave out by=moves."
    if isinstance(game, GroupGame) and by != PLANS and dynamics in (ECOLOGICAL, REPLICATOR):
        return None
    if by == PLANS or (not by and form is NormalForm):
        return as_form(on_request(game) if by else game, NormalForm)
    if not by and (stand_in := stand_in_for(game)):
        reason = f"With by=plans the game becomes {stand_in.name}."
    elif not by:
        try:
            table = as_form(game, NormalForm)
            # With counts, only the plans that they name take part.
            limits.MAX_STRATEGIES.require(0 if counted else max(table.shape))
        except InputError as refusal:
            reason = str(refusal)
        else:
            return table
    if dynamics not in (ECOLOGICAL, REPLICATOR):
        raise InputError(
            f"In the {dynamics} dynamics each individual holds a whole plan. {reason} The "
            "ecological and replicator dynamics can go move by move."
        )
    return None


def _by_moves(
    game: Any,
    given: Any,
    dynamics: str,
    generations: int,
    mutation: float,
    selection: float | None,
) -> Evolution:
    moves = GroupMoves(game) if isinstance(game, GroupGame) else valued_moves(game)
    if not (names := move_names(moves)):
        raise InputError("Nobody moves in this game, so nothing can evolve.")
    _check_records(generations, len(names))
    counts = move_counts(moves, names, {} if given is None else given)
    if dynamics == ECOLOGICAL:
        history = ecological_moves(moves, counts, generations, mutation)
    else:
        _check_pace(selection, moves.ranges.max())
        history = replicator_moves(moves, counts, generations, mutation, selection)
    stopped = current_budget().stopped if len(history) <= generations else None
    with under(Budget()):
        shares = MoveShares.of(moves, history)
    settings = {"generations": generations, "mutation": mutation, "selection": selection}
    return Evolution(
        game=game,
        dynamics=dynamics,
        names=names,
        generations=np.arange(len(history)),
        history=history,
        by_move=shares,
        settings={"game": game.heading(), **settings},
        stopped=stopped,
    )


def _checked_selection(selection: float, dynamics: str) -> float:
    if dynamics == MORAN:
        return probability("Selection in the Moran process", selection)
    if selection == math.inf and dynamics != REPLICATOR:
        return math.inf
    if not real_number("Selection", selection, 0) and dynamics == REPLICATOR:
        raise InputError("Selection in the replicator dynamics must be above 0.")
    return float(selection)


def _one_shot(entries: list[entrants.Entry] | None, allowed: Allowed, *, mutates: bool) -> Start:
    """Populations of actions, of which none is forbidden unless the user counted it."""
    game, whole = allowed.game, allowed.whole
    places = (entrants.position_of(entry.source, allowed.forbidden) for entry in entries or ())
    if any(place is not None for place in places):
        game = whole
    barred = [
        set(own) - set(kept) for own, kept in zip(whole.actions, allowed.game.actions, strict=True)
    ]
    entries = entries or entrants.entries_of({}, game)
    return entrants.one_shot(entries, game, barred, mutates=mutates)


def _left_out(allowed: Allowed, populations: Populations) -> list[str]:
    """The names that the forbidden actions would have had."""
    names = Populations.of(allowed.whole, single=populations.single).names
    if populations.single:
        names = (*names, *allowed.forbidden)
    return [name for name in dict.fromkeys(names) if name not in populations.names]


def _selection(
    start: Start, allowed: Allowed, dynamics: str, given: float | None
) -> tuple[Populations, float, float | None]:
    """The payoffs as the dynamics read them, the selection on those, and the same for the user.

    No default takes its units from a strategy that does not contend, or from another population's
    payoffs. The user's figure is None where no one number stands for it.
    """
    populations = start.populations
    count, ones = len(populations.shape), [Fraction(1)] * len(populations.shape)
    if dynamics == ALPHA_RANK:
        selection = math.inf if given is None else given
        return populations, selection, selection
    # Where the contenders all earn the same, the units matter only for the others.
    choices = (populations.among(own).game.bounds for own in (start.contending, start.present))
    own = [
        next(((low, high) for low, high in each if low < high), each[0])
        for each in zip(*choices, populations.game.bounds[:count], strict=False)
    ]
    if dynamics in (ECOLOGICAL, MORAN):
        selection = 1.0 if given is None else given
        lows = start.lows or [low for low, _ in own]
        if start.lows and allowed.forbidden:
            lows = [low for low, _ in allowed.game.bounds[:count]]
        origins = [min(low, Fraction(0)) for low in lows]
        if allowed.forbidden or len(set(origins)) > 1 or not start.contending.all():
            populations = populations.rescaled(origins, ones).sparing(start.contending)
        return populations, selection, selection if dynamics == MORAN else None
    spreads = [high - low for low, high in own]
    if start.lows and allowed.forbidden:
        spreads = [
            min(spread, b - a) for spread, (a, b) in zip(spreads, allowed.bounds, strict=False)
        ]
    units = [spread or max(spreads) or Fraction(1) for spread in spreads]
    if dynamics == REPLICATOR:
        _check_pace(given, float(max(units)))
    if given is not None or len(set(units)) == 1:
        selection = 1 / float(units[0]) if given is None else given
        if len(set(own)) > 1:
            populations = populations.rescaled([low for low, _ in own], ones)
        return populations, selection, selection
    return populations.rescaled([low for low, _ in own], units), 1.0, None


def _check_pace(selection: float | None, spread: float) -> None:
    if selection and not 1 / limits.MAX_PACE <= selection * spread <= limits.MAX_PACE:
        raise InputError(
            f"Selection times the range of the payoffs must be from {1 / limits.MAX_PACE:g} "
            f"to {limits.MAX_PACE:g}."
        )


def _check_records(generations: int, strategies: int) -> None:
    most = limits.MAX_RECORDED_COUNTS // strategies - 1
    advice = f"With {strategies:,} strategies the limit is {most:,} generations."
    limits.MAX_RECORDED_COUNTS.require((generations + 1) * strategies, advice)


def _widened(values: Floats, present: Flags) -> Floats:
    """With zeros along the last axis for the strategies that are absent."""
    if present.all():
        return values
    wide = np.zeros((*values.shape[:-1], len(present)))
    wide[..., present] = values
    return wide


def _deterministic(
    start: Start, dynamics: str, generations: int, selection: float, mutation: float
) -> Iterator[Stage]:
    populations, counts, present = start.populations, start.counts, start.present
    _check_records(generations, len(counts))
    there = populations.among(present)
    if dynamics == ECOLOGICAL:
        history = _widened(ecological(there, counts[present], generations, mutation), present)
    elif dynamics == ALPHA_RANK:
        sizes = _sizes(start, whole_counts=False)
        limits.MAX_CHAIN_STATES.require(math.prod(populations.shape), "Alpha-rank needs them all.")
        chain = rare_mutation(populations, sizes, dynamics, selection)
        yield {"rare_mutation": chain}
        history = chain.expected_counts(counts, generations)
    else:
        pace = selection * float(there.spread)
        flow = Flow(there, mutation / pace)
        history = _widened(replicator(flow, counts[present], generations, pace), present)
    yield {"history": history, "generations": np.arange(len(history))}
    if len(history) <= generations:
        current_budget().check()
    if dynamics == REPLICATOR and is_portrayable(populations.shape):
        yield {"portrait": portrait(replace(flow, populations=populations), patient=True)}
    elif dynamics == REPLICATOR:
        yield {"too_large": True}


def _finite(
    start: Start,
    dynamics: str,
    generations: int,
    selection: float,
    mutation: float,
    network: Any,
    runs: int | None,
    seed: int,
) -> Iterator[Stage]:
    populations, sizes = start.populations, _sizes(start, whole_counts=True)
    size = sum(sizes)
    if generations:
        advice = "With 0 generations you get the exact results alone."
        limits.MAX_SIMULATED_INDIVIDUALS.require(size, advice)
        if len(sizes) > 2:
            raise InputError(f"A simulation takes one or two populations. {advice}")
    if runs is None:
        affordable = _DEFAULT_STEPS // (size * generations + 1)
        runs = min(max(affordable, _FEWEST_DEFAULT_RUNS), _DEFAULT_RUNS)
    # The sum over runs of a squared count must fit 64 bits.
    most = min(limits.MAX_RUNS, 2**62 // min(size, limits.MAX_SIMULATED_INDIVIDUALS) ** 2)
    runs = whole_number("The number of runs", runs, 1, most)
    if network is not None and not populations.single:
        raise InputError("A network holds one population, so the game must be symmetric.")
    graph = None if network is None else neighbourhoods(network, size)

    if graph is None and is_solvable(populations, sizes):
        yield {"rare_mutation": rare_mutation(populations, sizes, dynamics, selection)}
    elif graph is None:
        yield {"too_large": True}
    if generations:
        present, is_moran = start.present, dynamics == MORAN
        there, counts = populations.among(present), start.counts[present].astype(np.int64)
        process = Process(there, counts, is_moran, selection, mutation, generations, graph)
        sample = simulate(process, runs, seed)
        sample = replace(
            sample,
            means=_widened(sample.means, present),
            standard_errors=_widened(sample.standard_errors, present),
            takeovers=_widened(sample.takeovers, present),
        )
        yield {"sample": sample, "history": sample.means, "generations": sample.generations}
        if sample.runs < runs or sample.generations[-1] < generations:
            current_budget().check()


def _sizes(start: Start, *, whole_counts: bool) -> list[int]:
    """The number of individuals in each population."""
    for name, count in zip(start.populations.names, start.counts.tolist(), strict=True):
        if whole_counts:
            whole_number(f"In a finite population the count of {quoted(name)}", count, 0)
    totals = [round(start.counts[part].sum(), 6) for part in start.populations.parts]
    return [whole_number("The size of a finite population", total, 2) for total in totals]
