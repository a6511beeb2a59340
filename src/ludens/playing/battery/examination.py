"""`battery`: an agent's character in each dilemma, and its rates beside people's."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Unpack

from ludens.games import NormalForm
from ludens.library.strategies import load_strategy
from ludens.playing.battery.character import LEAST_ROUNDS, Character, Examiner, character, dilemma
from ludens.playing.battery.people import Comparison, compare, treatments
from ludens.repeated.conditions import DEFAULT_GAME, Conditions
from ludens.results import Result
from ludens.runtime.budget import Stopped, limited
from ludens.runtime.errors import InputError
from ludens.runtime.limits.playing import MAX_BATTERY_ROUNDS, MAX_BATTERY_SAMPLES
from ludens.runtime.options import probability, refuse_options, whole_number
from ludens.runtime.streams import settled_seed
from ludens.strategies.strategy import refusal
from ludens.verbs import args, verb

MEASURES = ("nice", "retaliatory", "forgiving", "exploitable")


@dataclass(frozen=True, kw_only=True)
class Battery(Result):
    """An agent's character in each dilemma, and its rates beside people's in each treatment.

    Attributes:
        games: The dilemmas that it was to play, with their own labels.
        skipped: For each dilemma that the agent refused, its reason.
        exact: Whether all of the agent's figures are expectations, and none a sample's mean.
    """

    agent: str
    dilemmas: tuple[Character, ...]
    games: tuple[NormalForm, ...]
    skipped: Mapping[str, str]
    treatments: tuple[Comparison, ...]
    exact: bool


DILEMMAS = (DEFAULT_GAME, "stag-hunt", "chicken")


@verb("repeated", flags={"columns": "--column"})
def battery(
    agent: args.Name,
    *,
    humans: args.Source = None,
    by: args.Column = None,
    unit: args.Unit = None,
    columns: args.Columns = None,
    cooperate: args.Cooperate = None,
    game: args.StageGame = None,
    rounds: int = 200,
    continuation: args.Continuation = None,
    samples: int = 10,
    kind: args.Kind = None,
    seed: args.Seed = None,
    time_limit: args.TimeLimit = None,
    **_files: Unpack[args.Files],
) -> Battery:
    """Measure how nice, retaliatory, forgiving and exploitable an agent is, beside people.

    Args:
        agent: A strategy or learner by name, or FILE:NAME. In Python, also a `Strategy`, a function
            of the two histories or an Axelrod player.
        humans: A log of people's play to set the agent beside. In Python, also a data frame.
        by: The log's column of treatments; by default `treatment`, if there is one.
        game: One symmetric 2x2 game instead of three classic dilemmas. It also supplies the payoffs
            that the log leaves out.
        rounds: The length of a match against a fixed opponent.
        continuation: The chance of another round in the people's matches, if the log lacks it.
        samples: About how many matches each figure rests on, if it cannot be exact.

    Example:
        $ ludens battery tit-for-tat

        >>> grim = battery("grim").dilemmas[0]
        >>> grim.nice.value, grim.retaliatory.value, grim.forgiving.value
        (1.0, 1.0, 0.0)
    """
    rounds = whole_number("The number of rounds", rounds, LEAST_ROUNDS, MAX_BATTERY_ROUNDS)
    samples = whole_number("The number of samples", samples, 2, MAX_BATTERY_SAMPLES)
    reading = {"by": by, "unit": unit, "columns": columns or None, "cooperate": cooperate}
    if humans is None:
        refuse_options("describes a log, so it needs humans", **reading, continuation=continuation)
    if continuation is not None and probability("The continuation", continuation) == 1:
        raise InputError("People's matches end, so the continuation must be below 1.")
    strategy = load_strategy(agent)
    stages = [Conditions.of(own, kind=kind).game for own in (DILEMMAS if game is None else [game])]
    playable, skipped = [], {}
    for terms in (Conditions.of(dilemma(stage), rounds=rounds) for stage in stages):
        if reason := refusal(strategy, terms.seat(0)):
            skipped[terms.game.heading()] = reason
        else:
            playable.append(terms)
    if not playable:
        raise InputError(next(iter(skipped.values())))
    examiner = Examiner(strategy, samples * rounds, settled_seed(seed))
    found: list[Character] = []
    compared: list[Comparison] = []
    stopped = None
    with limited(time_limit):
        groups = []
        if humans is not None:
            groups = treatments(humans, stages[0], game is not None, continuation, **reading)
        try:
            found.extend(character(examiner, terms) for terms in playable)
            compared.extend(compare(examiner, group) for group in groups)
        except Stopped as stop:
            stopped = str(stop)
    return Battery(
        agent=strategy.name,
        dilemmas=tuple(found),
        games=tuple(stage for stage in stages if stage.heading() not in skipped),
        skipped=skipped,
        treatments=tuple(compared),
        exact=not examiner.sampled,
        seed=examiner.seed if examiner.sampled or seed is not None else None,
        stopped=stopped,
        settings={"rounds": rounds, "samples": samples, "continuation": continuation, **reading},
    )
