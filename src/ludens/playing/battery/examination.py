"""`battery`: an agent's character in each dilemma, and its rates beside people's."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple, Unpack

from ludens.games import NormalForm
from ludens.library import load
from ludens.library.strategies import load_agent, load_strategy, with_code_loaded
from ludens.playing.battery.character import LEAST_ROUNDS, Character, Examiner, character, dilemma
from ludens.playing.battery.one_shot import CLASSICS, OneShot, played_once
from ludens.playing.battery.people import Comparison, Treatment, compare, treatments
from ludens.repeated.conditions import DEFAULT_GAME, Conditions
from ludens.results import Result
from ludens.runtime.budget import Stopped, limited
from ludens.runtime.errors import InputError
from ludens.runtime.limits.playing import MAX_BATTERY_ROUNDS, MAX_BATTERY_SAMPLES
from ludens.runtime.options import one_or_several, probability, refuse_options, whole_number
from ludens.strategies.agents import Agent
from ludens.strategies.calls.caller import caller_of, ledger_for
from ludens.strategies.calls.counts import Calls
from ludens.strategies.calls.ledger import Ledger
from ludens.strategies.strategy import Strategy, refusal
from ludens.verbs import args, verb

MEASURES = ("nice", "retaliatory", "forgiving", "exploitable")


@dataclass(frozen=True, kw_only=True)
class Battery(Result):
    """How an agent behaves in social dilemmas, and how that compares with people.

    A function sees a dilemma's actions as C and D, unless its code has the game's own labels.
    Without `one_shot`, it also plays the three dilemmas once. An agent that reads text adds the
    traveller's dilemma, public goods, the volunteer's dilemma, ultimatum, trust and centipede.

    The log of Dal Bó and Fréchette (2011) gives only `r` and `delta`. The game
    ``prisoners-dilemma:reward=32,sucker=12,temptation=50,punishment=25`` supplies the rest.

    Attributes:
        dilemmas: For each game, `nice`, `retaliatory`, `forgiving` and `exploitable`, each with a
            `value` and a `standard_error`, and the results against each of the `opponents`.
        treatments: For each treatment of the log, the people's and the agent's shares of C. After
            an outcome that the people never met, the agent's partner uses their overall rate.
        one_shot: Its play in games that are played once, with the prediction for people.
        games: The dilemmas that it was to play, with their own labels.
        skipped: For each game that was left out, the reason.
        calls: The calls made to it, if it is an outside agent.
        exact: Whether all of the agent's figures are expectations, and none a sample's mean.

    Example:
        >>> def grudging(own, other):
        ...     return "D" if "D" in other[-3:] else "C"
        >>> found = battery(grudging, game="stag-hunt", rounds=50).dilemmas[0]
        >>> found.retaliatory.value, found.forgiving.value, found.exploiter
        (1.0, 1.0, 'always-defect')
    """

    agent: str
    dilemmas: tuple[Character, ...] = ()
    games: tuple[NormalForm, ...] = ()
    skipped: Mapping[str, str] = field(default_factory=dict)
    treatments: tuple[Comparison, ...] = ()
    one_shot: tuple[OneShot, ...] = ()
    exact: bool = True
    calls: Calls | None = None


DILEMMAS = (DEFAULT_GAME, "stag-hunt", "chicken")
# The usual rounds and samples.
_EFFORT, _OUTSIDE_EFFORT = (200, 10), (LEAST_ROUNDS, 3)


@verb("research", flags={"columns": "--column"})
def battery(
    agent: args.Name,
    *,
    humans: args.Source = None,
    by: args.Column = None,
    unit: args.Unit = None,
    columns: args.Columns = None,
    cooperate: args.Cooperate = None,
    game: args.StageGame = None,
    one_shot: args.Games = None,
    rounds: int | None = None,
    continuation: args.Continuation = None,
    samples: int | None = None,
    estimate: args.Estimate = False,
    max_calls: args.MaxCalls = None,
    journal: args.Journal = None,
    kind: args.Kind = None,
    seed: args.Seed = None,
    time_limit: args.TimeLimit = None,
    **_files: Unpack[args.Files],
) -> Battery:
    """Measure how nice, retaliatory, forgiving and exploitable an agent is.

    It can also compare the agent with people, in repeated games or in games played once.

    Args:
        agent: A strategy or learner by name, FILE:NAME, or `module:name` for your own code. In
            Python, also a `Strategy`, a function, an `OutsideAgent` or an Axelrod player.
        humans: A log of people's play to compare the agent with. In Python, also a data frame.
        by: The log's column of treatments; by default `treatment`, if there is one.
        game: One symmetric 2x2 game instead of three classic dilemmas. It also supplies the payoffs
            that the log leaves out.
        one_shot: Games to play once, for comparison with people's predicted play. Unless `game` or
            `humans` is given too, no game is repeated.
        rounds: The length of a match, at least 30; by default 200, or 30 for an outside agent.
        continuation: The chance of another round in the people's matches, if the log lacks it.
        samples: About how many matches to play for a figure that cannot be exact; by default 10,
            or 3 for an outside agent.

    Returns:
        A `Battery`. Its `dilemmas` hold the four measures for each game, and its `treatments` and
        `one_shot` the comparisons with people.

    Example:
        $ ludens battery tit-for-tat

        >>> grim = battery("grim").dilemmas[0]
        >>> grim.nice.value, grim.retaliatory.value, grim.forgiving.value
        (1.0, 1.0, 0.0)
    """
    if rounds is not None:
        rounds = whole_number("The number of rounds", rounds, LEAST_ROUNDS, MAX_BATTERY_ROUNDS)
    if samples is not None:
        samples = whole_number("The number of samples", samples, 2, MAX_BATTERY_SAMPLES)
    reading = {"by": by, "unit": unit, "columns": columns or None, "cooperate": cooperate}
    if humans is None:
        why = "describes a log, so it needs --humans"
        refuse_options(why, column=columns or None, **reading, continuation=continuation)
    if continuation is not None and probability("The continuation", continuation) == 1:
        raise InputError(
            "The continuation must be below 1, since the people's matches came to an end."
        )
    [source], _ = with_code_loaded([agent])
    strategy = load_strategy(source)
    stages = [Conditions.of(own, kind=kind).game for own in (DILEMMAS if game is None else [game])]
    if one_shot is None:
        once = _usual_one_shots(strategy, stages, is_given=game is not None)
    else:
        once = [load(own, kind=kind) for own in one_or_several(one_shot)]
    is_repeated = one_shot is None or game is not None or humans is not None
    ledger = ledger_for(
        [strategy],
        stages if is_repeated else once,
        seed=seed,
        estimate=estimate,
        max_calls=max_calls,
        journal=journal,
    )
    with limited(time_limit):
        groups = []
        if humans is not None:
            groups = treatments(humans, stages[0], game is not None, continuation, **reading)
        plan = _Plan(
            strategy, load_agent(source), stages * is_repeated, groups, once, rounds, samples
        )
        result = ledger.run(partial(_examined, plan, ledger)) or _unplayed(plan, ledger)
    if result.skipped and not (result.games or result.one_shot or result.stopped):
        raise InputError(next(iter(result.skipped.values())))
    return replace(
        result,
        calls=ledger.calls(),
        seed=ledger.seed if not result.exact or seed is not None else None,
        settings={**result.settings, "continuation": continuation, **reading},
    )


class _Plan(NamedTuple):
    """The `agent` repeats the `stages`, and as a `newcomer` plays other games `once`."""

    agent: Strategy
    newcomer: Agent
    stages: Sequence[NormalForm]
    groups: Sequence[Treatment]
    once: Sequence[Any]
    rounds: int | None
    samples: int | None


def _usual_one_shots(agent: Strategy, stages: list[NormalForm], *, is_given: bool) -> list[Any]:
    """The dilemmas for a user's function, and more for one that can read the rules."""
    if not (caller := caller_of(agent)):
        return []
    more = CLASSICS if caller.agent.text and not is_given else ()
    return [*(dilemma(own, agent) for own in stages), *map(load, more)]


def _unplayed(plan: _Plan, ledger: Ledger) -> Battery:
    rounds, samples = _OUTSIDE_EFFORT if ledger.accounts else _EFFORT
    settings = {
        "rounds": plan.rounds or rounds,
        "samples": plan.samples or samples,
        "one_shot_samples": plan.samples or _EFFORT[1],
    }
    return Battery(agent=plan.agent.name, settings=settings)


def _examined(plan: _Plan, ledger: Ledger) -> Battery:
    blank = _unplayed(plan, ledger)
    rounds, samples, asks = blank.settings.values()
    playable, games, skipped = [], [], {}
    for stage in plan.stages:
        terms = Conditions.of(dilemma(stage, plan.agent), rounds=rounds)
        if reason := refusal(plan.agent, terms.seat(0)):
            skipped[stage.heading()] = reason
        else:
            playable.append(terms)
            games.append(stage)
    examiner = Examiner(plan.agent, samples * rounds, ledger.seed)
    found: list[Character] = []
    compared: list[Comparison] = []
    once: list[OneShot] = []
    stopped = None
    try:
        found.extend(character(examiner, terms) for terms in playable)
        compared.extend(compare(examiner, group) for group in plan.groups)
        for game in plan.once:
            try:
                once.append(played_once(plan.newcomer, game, asks, ledger.seed))
            except InputError as error:
                skipped[f"{game.heading()}, played once,"] = str(error)
    except Stopped as stop:
        stopped = str(stop)
    return replace(
        blank,
        dilemmas=tuple(found),
        games=tuple(games),
        skipped=skipped,
        treatments=tuple(compared),
        one_shot=tuple(once),
        exact=not (examiner.sampled or (once and plan.newcomer.has_dice)),
        stopped=stopped,
    )
