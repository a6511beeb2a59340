"""`society`: from the user's options to a world, and its result."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from typing import Any, Unpack

import numpy as np

from ludens.evolution.counts import Counts
from ludens.evolution.reputation.model import Donations, labels_of
from ludens.evolution.reputation.result import Reputations
from ludens.evolution.societies.defections import Camps, Defections
from ludens.evolution.societies.lineages import World
from ludens.evolution.societies.members import has_norms, kinds_of, move_of, norms_of
from ludens.evolution.societies.samples import gathered, member_names
from ludens.evolution.stages import Stage, filled
from ludens.formats.logs import LOG, Log, check_log_size
from ludens.formats.networks import adjacency
from ludens.games.numbers import Floats
from ludens.repeated.conditions import DEFAULT_GAME, DEFAULT_ROUNDS, Conditions
from ludens.repeated.societies.engine import Kind, Mistake, Terms
from ludens.repeated.societies.explanation import Explanation, Question
from ludens.repeated.societies.followers import society_conditions
from ludens.results.values import counted
from ludens.runtime.budget import limited
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.executors import interruptibly
from ludens.runtime.limits import societies as limits
from ludens.runtime.limits.repeated import MAX_ROUNDS
from ludens.runtime.options import probability, refuse_options, whole_number
from ludens.runtime.outputs import expanded
from ludens.runtime.streams import settled_seed
from ludens.strategies import Seat
from ludens.strategies.probing import with_dice_declared
from ludens.strategies.rules import Rule
from ludens.verbs import args, verb


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class SocietyResult(Counts):
    """What happened in a society. With several samples, numbers are their means.

    After a time limit or Ctrl-C it has the runs that were finished, or else the first run's
    finished generations.

    Attributes:
        scores: Each kind's mean payoff per round and partner in generation 0. A kind with no member
            or no partner has NaN, which is null in JSON.
        cooperation: The share of all moves in generation 0 that were C.
        counts, final: Each kind's count in every generation, and in the last.
        defections: Who defected on whom. ``between(actor, target)`` gives the share in each round,
            or in a very long or varied society in each period of several rounds.
        means: The scores as an array.
        errors, history_errors: The standard errors of scores and counts, or NaN from a single run.
        samples: The number of runs that finished, or 1.
        camps: How each kind has split, after a mistake or with noise. A camp is the members who are
            joined by a chain of pairs that both choose C in the last round, before noise.
        explanation, log: Like `camps`, these are of generation 0 in the first run.
    """

    conditions: Conditions
    terms: Terms
    means: Floats
    errors: Floats | None = None
    history_errors: Floats | None = None
    sampled: bool = False
    samples: int = 1
    defections: Defections | None = None
    camps: Sequence[Camps] = ()
    explanation: Explanation | None = None
    log: Log | None = None

    @property
    def scores(self) -> dict[str, float]:
        """Each kind's mean payoff per round and partner in generation 0."""
        return self._by_name(self.means)

    @property
    def cooperation(self) -> float:
        """The share of all moves in generation 0 that were cooperative, or NaN with no moves."""
        return 1 - self.defections.share if self.defections else math.nan

    @property
    def standard_errors(self) -> dict[str, dict[str, Any]] | None:
        """Those of ``scores`` and of ``counts``, if there are several samples."""
        if self.samples == 1 or self.errors is None or self.history_errors is None:
            return None
        return {"scores": self._by_name(self.errors), "counts": self._by_name(self.history_errors)}

    def __repr__(self) -> str:
        return f"<{self.heading()}, {counted(len(self.history) - 1, 'generation')}>"


@verb(
    "repeated",
    writes={"log": LOG},
    measures=("cooperation", "good", "margin", "scores", "counts.*[-1]"),
)
def society(
    counts: args.Counts,
    *,
    define: args.Rules = None,
    strategies: args.StrategyFile = None,
    game: args.StageGame = None,
    rounds: int | None = None,
    noise: args.Noise = 0.0,
    observation: args.Probability = 1.0,
    network: args.Network = None,
    shuffle: bool = False,
    announce: args.Rules = None,
    channel_noise: args.Probability = 0.0,
    mistake: args.Move | None = None,
    explain: args.Move | None = None,
    labels: str | None = None,
    help_error: args.Probability | None = None,
    assessment_error: args.Probability | None = None,
    misperception: args.Probability = 0.0,
    generations: int = 0,
    finite: bool = False,
    mutation: args.Probability = 0.0,
    samples: int | None = None,
    log: args.File | None = None,
    kind: args.Kind = None,
    seed: args.Seed = None,
    time_limit: args.TimeLimit = None,
    workers: args.Workers = None,
    cluster: args.Cluster = None,
    **_files: Unpack[args.Files],
) -> SocietyResult | Reputations:
    """Play a society whose members watch how others are treated.

    A kind is a set of members who follow one rule or norm. With rules, every pair plays in each
    round. With norms such as `stern-judging`, a donor helps or refuses one recipient, and is
    labelled good or bad for it.

    Args:
        counts: The members of each kind, such as `police=50`. A name is looked up in `define`, then
            in `strategies`, then among the built-in rules, then among all strategies. For norms,
            see `ludens list norms`. In Python, a mapping.
        define: A rule of your own, such as `copy=D(you, me, last)`, or a norm, such as
            `mine=GBBG/CD`. In Python, a mapping.
        game: A symmetric 2×2 game, by default `prisoners-dilemma`. For norms, a donation game, by
            default `donation:benefit=2,cost=1`.
        rounds: The number of rounds in a generation: by default 200, and with private labels 2,000
            for each member.
        observation: The chance that a member notices a defection, or with norms any donation,
            between two others.
        network: A member sees a move between two others only if it is linked to one of them. Give
            `ring`, `line`, `lattice`, `star`, `complete`, `ring:reach=5` or a file of links.
        shuffle: Place the members in the network at random in each generation, not kind by kind.
        announce: When a kind announces a defection: a rule, or `honest` for the kind's own rule.
        channel_noise: The chance that an announcement is flipped, for all who hear it.
        mistake: Reverse one move of generation 0, between the first members of two kinds.
        explain: Say why one kind, or one member such as `police#3`, did or did not defect on
            another in generation 0.
        labels: For norms: `public`, where all agree and the population is infinite, or `private`,
            where each member judges for itself. They are public unless a donation can be missed or
            misread.
        help_error: For norms, the chance that intended help fails and counts as a refusal; by
            default 0.02 with public labels and 0 with private ones.
        assessment_error: For norms, the chance that a new label is the opposite of what the norm
            says, with the same defaults.
        misperception: For norms, the chance that a bystander misreads a donation that it sees.
        generations: How many generations to follow, as kinds that earn more multiply.
        finite: Draw each generation at random as whole members (the Wright-Fisher process).
        mutation: The chance that an offspring is of another kind. It makes the population finite,
            unless labels are public.
        samples: How many runs to average, if anything is left to chance: by default 1, and 10 for a
            single generation with private labels.
        log: Write every move of generation 0 to a .csv or .parquet file.

    Returns:
        The `scores` of the kinds, the rate of `cooperation`, and the `counts` in each generation.
        Rules add `defections`, and norms add `good`, `opinions` and `helping`.

    Example:
        $ ludens society always-cooperate=50 police=50 bully=5 --generations 100

        >>> result = society({"grim": 10, "bully": 1}, explain="grim,bully,9")
        >>> round(result.scores["grim"], 4)
        3.1955
        >>> result.explanation.text.partition(", ")[2]
        'because the bully defected on the grim in round 1.'

    References:
        Ord and Blair (2002); Ohtsuki and Iwasa (2004); Hilbe, Schmid and others (2018).
    """
    generations = whole_number("The number of generations", generations, 0, limits.MAX_GENERATIONS)
    if samples is not None:
        samples = whole_number("The number of samples", samples, 1, limits.MAX_SAMPLES)
    mutation, seed = probability("Mutation", mutation), settled_seed(seed)
    errors: dict[str, Any] = {"help_error": help_error, "assessment_error": assessment_error}
    # A file's strategies may have any names, those of norms included.
    if labels is not None or (strategies is None and has_norms(counts, define)):
        from ludens.evolution.reputation.study import reputations

        refuse_options("is for rules; norms take --help-error", noise=noise or None)
        for_rules = {"strategies": strategies, "network": network, "shuffle": shuffle or None}
        for_rules |= {"announce": announce or None, "channel_noise": channel_noise or None}
        refuse_options("is not for norms", **for_rules, mistake=mistake, explain=explain, log=log)
        sight = {"observation": observation, "misperception": misperception}
        labels = labels_of(labels, **sight)
        with limited(time_limit, workers, cluster):
            return reputations(
                norms_of(counts, define),
                labels,
                Donations.of(labels, game=game, kind=kind, **errors, **sight),
                rounds=rounds,
                samples=samples,
                generations=generations,
                finite=finite,
                mutation=mutation,
                seed=seed,
                time_limit=time_limit,
            )
    refuse_options("is for norms, such as L6=50", **errors, misperception=misperception or None)

    rounds = DEFAULT_ROUNDS if rounds is None else rounds
    rounds, samples = whole_number("The number of rounds", rounds, 1, MAX_ROUNDS), samples or 1
    game = DEFAULT_GAME if game is None else game
    conditions = society_conditions(game, rounds=rounds, noise=noise, kind=kind)
    finite = bool(finite or mutation)
    target = None if log is None else expanded(log)
    kinds = kinds_of(counts, define, strategies, announce)
    total = sum(own.count for own in kinds)
    if shuffle and network is None:
        raise InputError(
            "Shuffling places the members in a network at random, so it needs a network."
        )
    if finite or target or network is not None:
        for own in kinds:
            use = "With a network, a log or a finite population"
            whole_number(f"{use}, the count of {quoted(own.name)}", own.count, 0)
    if finite:
        whole_number("The size of a finite population", total, 1, limits.MAX_FINITE_MEMBERS)
    if target and total < 2:
        raise InputError("A society of one makes no moves to log.")
    if target:
        check_log_size(total * (total - 1) * rounds)
    terms = Terms(
        rounds,
        conditions.noise,
        probability("Observation", observation),
        _links(network, kinds),
        probability("Channel noise", channel_noise),
        _mistake(mistake, kinds, rounds),
    )
    seat = replace(conditions.seat(0), trembles=bool(terms.noise or terms.mistake))

    # Without a network nobody has a place, so the order of the counts changes no draw.
    order = kinds if network is not None else sorted(kinds, key=lambda own: own.name)
    question = _question(explain, [own for own in order if own.count], kinds, terms)
    settings = {
        **{key: conditions.settings()[key] for key in ("game", "rounds", "noise")},
        "observation": terms.observation,
        "network": network if isinstance(network, str | PathLike | None) else "given",
        "shuffle": bool(shuffle),
        "channel_noise": terms.channel_noise,
        "mistake": terms.mistake and vars(terms.mistake),
        "generations": generations,
        "finite": finite,
        "mutation": mutation,
        "samples": samples,
        "rules": {k.name: k.strategy.text for k in kinds if isinstance(k.strategy, Rule)},
        "announcements": {k.name: k.announcement.text for k in kinds if k.announcement},
        "time_limit": time_limit,
    }
    result = SocietyResult(
        names=tuple(own.name for own in kinds),
        conditions=conditions,
        terms=terms,
        history=np.array([[own.count for own in kinds]]),
        means=np.full(len(kinds), np.nan),
        settings=settings,
    )

    def stages() -> Iterator[Stage]:
        ready = interruptibly(lambda: [_ready(own, seat) for own in order])
        world = World(ready, terms, seat, generations, finite, mutation, bool(shuffle), seed)
        yield from gathered(world, result.names, samples, question, logged=bool(target))

    with limited(time_limit, workers, cluster):
        result = filled(result, stages())
    if target and result.log is not None:
        result.log.write(target)
    return result


def _links(network: Any, kinds: Sequence[Kind]) -> Any:
    if network is None:
        return None
    limits.MAX_NETWORK_MEMBERS.require(sum(own.count for own in kinds))
    return adjacency(network, member_names(kinds))


def _mistake(given: Any, kinds: Sequence[Kind], rounds: int) -> Mistake | None:
    if given is None:
        return None
    actor, target, number = move_of("the mistake", given, kinds, rounds)
    if actor[1] or target[1]:
        raise InputError(
            "A mistake names kinds, not members: it is made by the first member of the kind. "
            "Write it as police,bully,2."
        )
    return Mistake(number, actor[0], target[0])


def _question(given: Any, living: list[Kind], kinds: list[Kind], terms: Terms) -> Question | None:
    if given is None:
        return None
    actor, target, number = move_of("the move to explain", given, kinds, terms.rounds)
    if terms.mistake == Mistake(number, actor[0], target[0]) and not (actor[1] or target[1]):
        actor, target = (actor[0], 1), (target[0], 1 + (actor[0] == target[0]))
    names = [own.name for own in living]
    return Question(names.index(actor[0]), names.index(target[0]), number, (actor[1], target[1]))


def _ready(kind: Kind, seat: Seat) -> Kind:
    """With its machine, if it has one, so that this is not worked out in every generation."""
    if isinstance(kind.strategy, Rule):
        return kind
    strategy = with_dice_declared(kind.strategy, seat)
    return replace(kind, strategy=strategy.machine(seat) or strategy)
