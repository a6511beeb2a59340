"""`evolve`: what becomes of populations under selection."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from ludens.equilibria.forbidden import Allowed, allowed_actions
from ludens.equilibria.groups.moves import GroupMoves, RouteMoves
from ludens.equilibria.moves import ValuedMoves
from ludens.evolution import entrants
from ludens.evolution.ecology import ecological
from ludens.evolution.entrants import Entry, Start
from ludens.evolution.finite import checked_trials, checked_update, finite, placed
from ludens.evolution.graphs import BIRTH_DEATH
from ludens.evolution.moves import (
    MoveShares,
    ecological_moves,
    move_counts,
    move_names,
    replicator_moves,
)
from ludens.evolution.populations import Populations
from ludens.evolution.portraits import is_portrayable, portrait
from ludens.evolution.rare_mutation import ALPHA_RANK, COMPARISON, MORAN, rare_mutation
from ludens.evolution.replicator import Flow, replicator
from ludens.evolution.result import Evolution
from ludens.evolution.selection import (
    ECOLOGICAL,
    REPLICATOR,
    check_pace,
    checked_selection,
    selected,
    selected_on_network,
)
from ludens.evolution.simulation import Process
from ludens.evolution.stages import Stage, filled
from ludens.games import NormalForm
from ludens.games.continuous import ContinuousGame
from ludens.games.groups import GroupGame
from ludens.games.roads import RoadNetwork
from ludens.kinds import as_form, on_request, stand_in_for
from ludens.library import load
from ludens.library.grids import OnGrid
from ludens.library.moves import BY, MOVES, PLANS, nearest_form, valued_moves
from ludens.runtime.budget import Budget, current_budget, limited, under
from ludens.runtime.errors import InputError
from ludens.runtime.limits import evolution as limits
from ludens.runtime.names import choose
from ludens.runtime.options import flag, probability, refuse_options, whole_number
from ludens.runtime.streams import settled_seed
from ludens.verbs import args, verb

if TYPE_CHECKING:
    from ludens.evolution.adaptive import Adaptation
    from ludens.evolution.mutants import Residents

ADAPTIVE = "adaptive"
DYNAMICS = (ECOLOGICAL, REPLICATOR, MORAN, COMPARISON, ALPHA_RANK)

_GENERATIONS, _MIXED_MUTANTS = 100, 100_000
# A larger group's table is not made where the dynamics can do without it.
_MAX_TABULATED_PAYOFFS = 200_000


@verb(
    "main",
    measures=(
        "counts.*[-1]",
        "traits.*[-1]",
        "critical_ratio",
        "stationary_cooperation",
        "mean_cooperation",
    ),
)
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
    update: str | None = None,
    synchronous: bool = False,
    self_play: bool = False,
    generations: int | None = None,
    mutation: args.Probability = 0.0,
    mutants: str | None = None,
    samples: int | None = None,
    runs: int | None = None,
    trials: int | None = None,
    kind: args.Kind = None,
    seed: args.Seed = None,
    time_limit: args.TimeLimit = None,
    workers: args.Workers = None,
    cluster: args.Cluster = None,
    **_files: Unpack[args.Files],
) -> "Evolution | Adaptation | Residents":
    """Follow a population in which strategies that earn more become more common.

    Args:
        counts: How many start with each strategy, as in `tit-for-tat=50`, or with each action of
            the game, as in `hawk=10`. By default 25 start with each action, or as many as a group
            has players if that is more. `Row/NAME` joins one player's population. For adaptive
            dynamics, a trait's first value, as in `x=0.2`. In Python, a mapping.
        dynamics: One of `ecological`, `replicator`, `moran`, `pairwise-comparison`, `alpha-rank`
            and `adaptive`. By default ecological, or adaptive for real numbers chosen
            simultaneously.
        selection: The intensity of selection per unit of payoff. By default it is 1 over the range
            of payoffs. For `moran` it is from 0 to 1, by default 1, and for `alpha-rank` by default
            `inf`. With an update rule it is by default the highest, up to 1, at which no fitness is
            negative.
        by: Count complete strategies (`plans`) in the game's payoff table, or `moves` at each
            information set or state, as in `PLAYER/SET/ACTION=10`. By default plans, unless the
            table is too large or the game is stochastic.
        update: How a node of the network is replaced: `death-birth`, `birth-death`, `imitation` or
            `best-neighbour`.
        synchronous: Update all nodes of the network at once, by any rule but birth-death.
        self_play: Let each node of the network also play itself.
        generations: How many generations to follow: by default 100, or 100,000 with mixed mutants.
            With 0, only the exact results are given.
        mutation: The chance that an offspring takes one of the other strategies, drawn uniformly.
            In the replicator dynamics it is a rate per generation.
        mutants: Draw one mutant in each generation from all `memory-one` or `reactive` strategies,
            or from `pure-memory-one` or `pure-reactive`. The population starts as
            `always-defect=100`, unless you give a count.
        samples: Play this many matches for each pair. By default payoffs are exact where possible.
        runs: How many simulations of a finite population to average; by default 100, or as few as 4
            if they are long.
        trials: Estimate each fixation probability on the network from this many single mutants; by
            default 2,000 with an update rule, if that is quick.

    Returns:
        An `Evolution` with the `counts` in each generation, the `final` ones, and where they apply
        the `rest_points` and `fixation` probabilities. Adaptive dynamics and mixed mutants give
        `traits` in place of counts.

    Example:
        $ ludens evolve tit-for-tat=50 always-defect=50 always-cooperate=50

        >>> result = evolve({"hawk": 10, "dove": 90}, game="hawk-dove")
        >>> round(result.final["hawk"], 2)
        33.33

    References:
        Taylor and Jonker (1978); Moran (1958); Fudenberg and Imhof (2006); Omidshafiei and others
        (2019); Allen and others (2017); Geritz and others (1998).
    """
    dynamics = dynamics and choose("dynamics", dynamics, (*DYNAMICS, ADAPTIVE))
    if generations is None:
        is_mixed = mutants is not None and "pure" not in str(mutants).lower()
        generations = _MIXED_MUTANTS if is_mixed else _GENERATIONS
    generations = whole_number("The number of generations", generations, 0, limits.MAX_GENERATIONS)
    mutation = probability("Mutation", mutation)
    game, by = load(game, kind=kind), None if by is None else choose("way of counting", by, BY)
    if len(game.players) < 2 and not _is_continuum(game):
        raise InputError("Evolution needs a game for at least two players.")
    terms: dict[str, Any] = {"rounds": rounds, "continuation": continuation, "samples": samples}
    terms |= {"noise": noise or None, "misperception": misperception or None}
    terms = {option: value for option, value in terms.items() if value is not None}
    rules = {"synchronous": bool(synchronous), "self_play": bool(self_play)}
    if network is None:
        unused = {option: own or None for option, own in rules.items()}
        refuse_options("needs a network, such as ring", update=update, trials=trials, **unused)
    if update is not None:
        update, dynamics = checked_update(update, dynamics, selection), MORAN
    if mutants is not None:
        refuse_options("cannot be combined with --mutants", network=network, by=by)
        dynamics = dynamics or COMPARISON
    grid = None
    if isinstance(game, ContinuousGame):
        from ludens.evolution.continuous import adaptation_or_grid

        listed = {"by": by, "strategies": strategies, "network": network, "runs": runs, **terms}
        listed |= {"mutation": mutation or None, "mutants": mutants}
        with limited(time_limit, workers):
            found = adaptation_or_grid(game, counts or {}, dynamics, generations, selection, listed)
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
        ("mutants", mutants is not None, (MORAN, COMPARISON)),
        ("selection", selection is not None, DYNAMICS[1:]),
        ("mutation", mutation, DYNAMICS[:-1]),
    ):
        if given and dynamics not in takers:
            other = " Or add a rule, as in --update death-birth." * (option == "network")
            raise InputError(
                f"The option {flag(option)} is for these dynamics: {', '.join(takers)}.{other}"
            )
    if selection is not None:
        selection = checked_selection(selection, dynamics)
    seed = settled_seed(seed)
    settings: dict[str, Any] = {"generations": generations, "mutation": mutation}
    settings["time_limit"] = time_limit
    if mutants is not None:
        from ludens.evolution import mutants as spaces

        settings["mutants"] = mutants = choose("space of mutants", mutants, spaces.SPACES)
        conditions, counts = spaces.checked_terms(game, terms), counts or spaces.FIRST_RESIDENTS
        if not mutants.startswith(spaces.PURE):
            refuse_options(
                "is not for mixed mutants, which are drawn one at a time",
                mutation=mutation or None,
                samples=samples,
            )
            drawn = spaces.Invasions.of(
                counts, strategies, conditions, mutants, dynamics, selection, generations
            )
            with limited(time_limit, workers, cluster):
                residents = spaces.invade(drawn, runs, seed)
            return replace(residents, settings=settings | drawn.settings())
        counts = spaces.with_pure_tables(counts, mutants, conditions, strategies)
    if (stage := _table(game, by, dynamics, counts)) is None:
        if others := [*terms, *["strategies"] * (strategies is not None)]:
            raise InputError(
                f"The option {flag(others[0])} is for repeated play of a payoff table, but this "
                "game evolves move by move."
            )
        with limited(time_limit, workers, cluster):
            result = _by_moves(game, counts, dynamics, generations, mutation, selection)
        return replace(result, settings={**result.settings, "time_limit": time_limit}, on_grid=grid)
    entries = entrants.entries_of({} if counts is None else counts, stage)
    is_finite = dynamics in (MORAN, COMPARISON)
    # Without a rate of mutation, mutants from a space come one at a time.
    is_simulated = is_finite and not (mutants and not mutation)
    if not is_simulated:
        _check_records(generations, len(entries))

    with limited(time_limit, workers, cluster):
        mutates = mutation > 0 or dynamics == ALPHA_RANK or mutants is not None
        start, allowed = _start(entries, stage, strategies, terms, bool(counts), mutates, seed)
        graph = None
        if network is not None:
            rule = update or (BIRTH_DEATH if dynamics == MORAN else COMPARISON)
            start, graph = placed(start, network, rule, rules, is_sized=bool(counts or not update))
            trials = checked_trials(trials, graph, is_asked=update is not None)
            settings |= {"update": rule, **rules}
        populations = start.populations
        sets_aside = allowed.forbidden and not counts
        read, selection, settings["selection"] = (
            selected_on_network(populations, selection)
            if update
            else selected(start, allowed, dynamics, selection)
        )
        start = replace(start, populations=read)
        result = Evolution(
            game=stage,
            dynamics=update or dynamics,
            names=populations.names,
            populations=populations,
            generations=np.zeros(1, dtype=np.int64),
            history=start.counts[None],
            conditions=start.conditions,
            graph=graph,
            sampled_payoffs=start.sampled,
            settings=_played(start, stage) | settings,
            seed=seed if (is_simulated and (generations or trials)) or start.sampled else None,
            stopped=start.stopped,
            passed_over=start.passed_over,
            allowed=allowed if sets_aside else None,
            left_out=_left_out(allowed, populations) if sets_aside else [],
            on_grid=grid,
        )
        if is_simulated:
            whole, is_moran = start.counts.astype(np.int64), dynamics == MORAN
            process = Process(read, whole, is_moran, selection, mutation, generations, graph)
            parts = finite(start, process, runs, trials, seed)
        else:
            parts = _deterministic(start, dynamics, generations, selection, mutation)
        return filled(result, () if start.stopped else parts)


def _is_continuum(game: Any) -> bool:
    return isinstance(game, RoadNetwork) and not game.load


def _played(start: Start, stage: entrants.Stage) -> dict[str, Any]:
    """The settings that say what is played at a meeting."""
    if terms := start.conditions:
        return terms.settings() | {"cooperative_actions": terms.cooperative_actions}
    helpful = {"cooperative_actions": start.cooperative} if start.cooperative else {}
    return {"game": stage.heading(), **helpful}


def _start(
    entries: list[Entry],
    stage: entrants.Stage,
    strategies: Any,
    terms: dict[str, Any],
    counted: bool,
    mutates: bool,
    seed: int,
) -> tuple[Start, Allowed]:
    """The populations of actions or of strategies, and the game's actions that are allowed."""
    if (strategies is not None and counted) or not entrants.is_one_shot(entries, stage):
        table = as_form(stage, NormalForm)
        start = entrants.repeated(entries, table, strategies, seed=seed, mutates=mutates, **terms)
        return start, allowed_actions(table)
    if strategies is not None:
        raise InputError("Say how many start with each of the strategies, as in NAME=10.")
    if terms:
        raise InputError(
            f"The option {flag(next(iter(terms)))} is for strategies, not actions. Count "
            "strategies for repeated play, as in tit-for-tat=50, or leave it out."
        )
    if isinstance(stage, GroupGame):
        start = entrants.one_shot(entries, stage, [()], mutates=mutates)
        table = start.populations.game
        return start, Allowed(table, list(map(range, table.shape)))
    allowed = allowed_actions(stage)
    return _one_shot(entries if counted else None, allowed, mutates=mutates), allowed


def _table(game: Any, by: str | None, dynamics: str, counts: Any) -> entrants.Stage | None:
    """What has the payoffs of whole plans, or None if evolution is to go move by move."""
    form, reason, counted = nearest_form(game), "Leave out --by moves.", bool(counts)
    is_smooth = dynamics in (ECOLOGICAL, REPLICATOR)
    if _is_continuum(game) and by != PLANS:
        if is_smooth:
            return None
        raise InputError(
            f"The {dynamics} dynamics need individuals, and these drivers are a continuum. Use the "
            "ecological or replicator dynamics, or `ludens congest --whole` for whole players."
        )
    if isinstance(game, GroupGame) and not _names_a_player(counts, game):
        is_small = game.cells(game.every_action) <= _MAX_TABULATED_PAYOFFS
        if len(game.groups) == 1 and by != MOVES and (is_small or by or not is_smooth):
            return game
        if by != PLANS and is_smooth:
            return None
    if by == PLANS or (not by and form is NormalForm):
        return as_form(on_request(game) if by else game, NormalForm)
    if not by and (stand_in := stand_in_for(game)):
        reason = f"With --by plans the game becomes {stand_in.name}."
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


def _names_a_player(counts: Any, game: GroupGame) -> bool:
    """Whether a count is for one member of a group, which is then no single population."""
    names = [own for own in counts if isinstance(own, str)] if isinstance(counts, Mapping) else []
    owners = {name.rpartition("/")[0] for name in names if "/" in name}
    return any(
        entrants.position_of(owner, game.groups) is None
        and entrants.position_of(owner, game.players) is not None
        for owner in owners
    )


def _by_moves(
    game: Any,
    given: Any,
    dynamics: str,
    generations: int,
    mutation: float,
    selection: float | None,
) -> Evolution:
    moves: ValuedMoves
    if _is_continuum(game):
        with under(Budget()):  # Without the routes there is not even a generation 0.
            moves = RouteMoves(game)
    else:
        moves = GroupMoves(game) if isinstance(game, GroupGame) else valued_moves(game)
    if not (names := move_names(moves)):
        raise InputError("Nobody moves in this game, so nothing can evolve.")
    _check_records(generations, len(names))
    counts = move_counts(moves, names, {} if given is None else given)
    if dynamics == ECOLOGICAL:
        history = ecological_moves(moves, counts, generations, mutation)
    else:
        check_pace(selection, moves.ranges.max())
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


def _one_shot(entries: list[Entry] | None, allowed: Allowed, *, mutates: bool) -> Start:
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


def _check_records(generations: int, strategies: int) -> None:
    most = limits.MAX_RECORDED_COUNTS // strategies - 1
    advice = f"With {strategies:,} strategies the limit is {most:,} generations."
    limits.MAX_RECORDED_COUNTS.require((generations + 1) * strategies, advice)


def _deterministic(
    start: Start, dynamics: str, generations: int, selection: float, mutation: float
) -> Iterator[Stage]:
    populations, counts, present = start.populations, start.counts, start.present
    _check_records(generations, len(counts))
    there = populations.among(present)
    if dynamics == ECOLOGICAL:
        history = start.widened(ecological(there, counts[present], generations, mutation))
    elif dynamics == REPLICATOR:
        pace = selection * float(there.spread)
        flow = Flow(there, mutation / pace)
        history = start.widened(replicator(flow, counts[present], generations, pace))
    else:
        sizes = start.sizes(whole_counts=False)
        limits.MAX_CHAIN_STATES.require(math.prod(populations.shape), "Alpha-rank needs them all.")
        if dynamics != ALPHA_RANK:
            limits.MAX_SIMULATED_INDIVIDUALS.require(sum(sizes))
        chain = rare_mutation(populations, sizes, dynamics, selection)
        yield {"rare_mutation": chain}
        history = chain.expected_counts(counts, generations)
    yield {"history": history, "generations": np.arange(len(history))}
    if len(history) <= generations:
        current_budget().check()
    if dynamics == REPLICATOR and is_portrayable(populations, mutation):
        yield {"portrait": portrait(replace(flow, populations=populations), patient=True)}
    elif dynamics == REPLICATOR:
        yield {"too_large": True}
