"""`search`: from the user's options to a trial, and from its best programs to checked rules."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from functools import partial
from inspect import signature
from typing import Any, Unpack

from ludens.evolution.reputation.model import PUBLIC, Donations
from ludens.evolution.societies.members import kinds_of
from ludens.evolution.stages import Stage, filled
from ludens.repeated.conditions import DEFAULT_GAME
from ludens.repeated.societies.engine import Kind, Society, Terms, play_generation
from ludens.repeated.societies.followers import follower_of, society_conditions
from ludens.runtime.budget import limited
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.executors import interruptibly
from ludens.runtime.limits import societies as limits
from ludens.runtime.limits.evolution import MAX_INDIVIDUALS
from ludens.runtime.names import choose
from ludens.runtime.options import probability, real_number, refuse_options, whole_number
from ludens.strategies import Machine, Seat
from ludens.strategies.rules import Rule
from ludens.studies.rule_search.discoveries import INVADE, NORMS, PROTECT, Search
from ludens.studies.rule_search.norms import NormSearch, tried_pairs
from ludens.verbs import args, verb

_INVADERS_PER_RESIDENT = 0.05
_HIGH_COOPERATION = 0.9


@verb("studies")
def search(
    counts: args.Counts | None = None,
    *,
    goal: str = "invade",
    group: float | None = None,
    cooperators: args.Names = None,
    size: int = 5,
    extensions: int | None = None,
    top: int = 3,
    define: args.Rules = None,
    strategies: args.StrategyFile = None,
    game: args.StageGame = None,
    rounds: int = 200,
    generations: int = 100,
    help_error: args.Probability | None = None,
    assessment_error: args.Probability | None = None,
    cooperation: args.Probability | None = None,
    kind: args.Kind = None,
    time_limit: args.TimeLimit = None,
    workers: args.Workers = None,
    **_files: Unpack[args.Files],
) -> Search | NormSearch:
    """Find short rules that invade or protect a society, or norms that sustain cooperation.

    A group of newcomers who follow one rule joins the residents. The rule's value is the mean
    number of newcomers (to invade) or of cooperators (to protect) over the generations, divided by
    their number at the start. The goal `norms` takes no residents, and tries all 4,096 pairs of
    norm and action rule with public labels.

    Args:
        counts: The residents of each kind, such as `police=50`: rules or deterministic machines. In
            Python, a mapping.
        goal: One of `invade`, `protect` and `norms`.
        group: How many newcomers follow the rule. By default invaders are 5% of the residents and
            at least 2, and protectors are as many as the cooperators.
        cooperators: A kind to protect; by default those that never defect among the residents.
        size: Try every rule up to this size, at most 6.
        extensions: Then try this many variations of the best rules; by default 50,000, or fewer in
            a society that is slow to play.
        top: How many of the best rules to show, besides the best of each smaller size.
        game: The game of each round: by default `prisoners-dilemma`, and for norms
            `donation:benefit=2,cost=1`.
        rounds: The number of rounds in a generation.
        generations: How many generations to follow.
        help_error: For norms, the chance that help fails; by default 0.02.
        assessment_error: For norms, the chance that a new label is flipped; by default 0.02.
        cooperation: For norms, the rate of help that a pair must exceed; by default 0.9.

    Returns:
        A `Search` with the `rules`, the `best` one and the `coverage`; or for norms a `NormSearch`,
        whose `norms` are the cooperative and stable pairs.

    Example:
        $ ludens search always-cooperate=50 police=50 --size 3

        >>> found = search({"always-cooperate": 100}, size=2, extensions=0)
        >>> found.best.text, round(found.best.final["newcomers"])
        ('not D(you, me, last)', 105)
        >>> found = search({"always-cooperate": 500, "spiteful-bully": 50}, size=4, extensions=3000)
        >>> {name: round(count) for name, count in found.best.final.items()}
        {'always-cooperate': 0, 'spiteful-bully': 0, 'newcomers': 578}

    References:
        Ohtsuki and Iwasa (2004), for norms.
    """
    goal = choose("goal", goal, (INVADE, PROTECT, NORMS))
    errors: dict[str, Any] = {"help_error": help_error, "assessment_error": assessment_error}
    if goal == NORMS:
        if counts:
            raise InputError("A search for norms tries each one alone, so it takes no residents.")
        _refuse_changes(group=group, cooperators=cooperators, size=size, extensions=extensions)
        _refuse_changes(top=top, define=define, strategies=strategies)
        _refuse_changes(rounds=rounds, generations=generations)
        donations = Donations.of(PUBLIC, game=game, kind=kind, **errors)
        with limited(time_limit, workers):
            return _norms(donations, cooperation, time_limit)
    refuse_options(f"is for the goal '{NORMS}'", **errors, cooperation=cooperation)
    if counts is None:
        raise InputError(f"Name the residents, such as police=50, or give the goal '{NORMS}'.")
    game = DEFAULT_GAME if game is None else game
    rounds = whole_number("The number of rounds", rounds, 1, limits.MAX_SEARCHED_ROUNDS)
    most = limits.MAX_SEARCHED_GENERATIONS
    generations = whole_number("The number of generations", generations, 1, most)
    size = whole_number("The size", size, 1, limits.MAX_EXHAUSTIVE_SIZE)
    top = whole_number("The number of top rules", top, 1, limits.MAX_WINNERS)
    if group is not None:
        group = real_number("The size of the group", group, 1, MAX_INDIVIDUALS)
    if cooperators is not None and goal != PROTECT:
        raise InputError(f"The option --cooperators is for the goal '{PROTECT}'.")
    conditions = society_conditions(game, rounds=rounds, kind=kind)
    kinds = [own for own in kinds_of(counts, define, strategies, None) if own.count]
    limits.MAX_SEARCHED_KINDS.require(len(kinds))
    if extensions is not None:
        extensions = whole_number("The number of extensions", extensions, 0, limits.MAX_EXTENSIONS)
    seat = replace(conditions.seat(0), trembles=False)
    settings: dict[str, Any] = {
        "game": conditions.settings()["game"],
        "rounds": rounds,
        "generations": generations,
    }
    settings |= {"size": size, "extensions": extensions, "top": top, "time_limit": time_limit}
    result = Search(
        goal=goal,
        conditions=conditions,
        residents={own.name: own.count for own in kinds},
        settings=settings,
    )

    def stages() -> Iterator[Stage]:
        residents = interruptibly(partial(_residents, kinds, seat))
        if goal == PROTECT:
            protected = interruptibly(partial(_protected, cooperators, residents, seat, rounds))
            usual = sum(result.residents[name] for name in protected)
        else:
            protected = []
            usual = max(2, round(_INVADERS_PER_RESIDENT * sum(result.residents.values())))
        yield {"group": group or usual, "cooperators": protected}

        from ludens.studies.rule_search.local_search import judged
        from ludens.studies.rule_search.trials import Trial

        watched = [*(own.name in protected for own in residents), goal == INVADE]
        trial = Trial(residents, group or usual, watched, seat, rounds, generations)
        yield from judged(trial, size, extensions, top)

    with limited(time_limit, workers):
        result = filled(result, stages())
    return result


def _refuse_changes(**options: Any) -> None:
    usual = signature(search).parameters
    changed = {name: own for name, own in options.items() if own != usual[name].default}
    refuse_options("is for a search of rules, not of norms", **changed)


def _norms(donations: Donations, least: float | None, time_limit: float | None) -> NormSearch:
    least = probability("The rate of cooperation", _HIGH_COOPERATION if least is None else least)
    settings = {**asdict(donations), "cooperation": least, "time_limit": time_limit}
    result = NormSearch(donations=donations, least=least, settings=settings)
    return filled(result, tried_pairs(donations, least))


def _residents(kinds: Sequence[Kind], seat: Seat) -> list[Kind]:
    residents = [replace(kind, strategy=follower_of(kind.strategy, seat)) for kind in kinds]
    rules = [kind.strategy for kind in residents if isinstance(kind.strategy, Rule)]
    for kind in residents:
        if isinstance(kind.strategy, Machine) and not kind.strategy.deterministic:
            raise InputError(
                f"A search needs deterministic residents, but {quoted(kind.name)} plays by chance."
            )
        if kind.announcement and any("S" in rule.plan.relations for rule in rules):
            raise InputError(
                f"A search allows no cheap talk, but {quoted(kind.name)} makes announcements and "
                "a rule reads them."
            )
    return residents


def _protected(named: Any, residents: Sequence[Kind], seat: Seat, rounds: int) -> list[str]:
    names = [kind.name for kind in residents]
    if named is None:
        met = play_generation(Society(residents, Terms(rounds), seat))
        named = [name for k, name in enumerate(names) if not met.defections[:, k].any()]
        if not named:
            raise InputError("Every kind here defects at times. Name the cooperators to protect.")
    if not (given := list(named) if isinstance(named, list | tuple | set) else [named]):
        raise InputError("Name at least one kind of cooperators to protect.")
    chosen = {choose("kind", name, names) for name in given}
    return [name for name in names if name in chosen]
