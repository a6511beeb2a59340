"""`learn`: let a learner play for each player, over many runs, and say where they end up."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from math import prod
from typing import Any, Unpack

from ludens.catalog.entries import Catalog
from ludens.catalog.learners import LEARNERS
from ludens.equilibria.forbidden import allowed_actions
from ludens.games import NormalForm
from ludens.learning.guests import SeatedMachine, seated
from ludens.learning.job import Job, view_of
from ludens.learning.outcome import Learning
from ludens.learning.plain import PlainEngine
from ludens.learning.profiles import profile_of
from ludens.learning.record import Engine, checkpoints, record
from ludens.library import load_table
from ludens.library.strategies import load_strategy
from ludens.planners.monitoring import MONITORING
from ludens.results import Result
from ludens.results.values import counted
from ludens.runtime.budget import limited
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.limits.learning import MAX_CELLS, MAX_NUMBERS, MAX_ROUNDS, MAX_RUNS
from ludens.runtime.names import choose
from ludens.runtime.options import whole_number
from ludens.runtime.streams import settled_seed
from ludens.strategies.base import Strategy, blaming
from ludens.strategies.learners import Sight
from ludens.verbs import args, verb

_ROUNDS, _RUNS = 1_000, 20
# About what loading Numba costs.
_PLAIN_SECONDS = 0.4
_SHOWN = dict(zip(MONITORING, (Sight.MIXTURES, Sight.MOVES, Sight.OWN_PAYOFF), strict=True))
_NEEDS = {Sight.MOVES: "the others' moves", Sight.MIXTURES: "the others' probabilities"}


@verb("learners", measures=("average", "final", "payoffs", "regret"))
def learn(
    game: args.Game,
    learners: args.Names,
    *,
    start: args.Mixtures = None,
    monitoring: str = "perfect",
    rounds: int | None = None,
    runs: int | None = None,
    kind: args.Kind = None,
    seed: args.Seed = None,
    time_limit: args.TimeLimit = None,
    workers: args.Workers = None,
    cluster: args.Cluster = None,
    **_files: Unpack[args.Files],
) -> Result:
    """Let learners play a game again and again, and see where they end up.

    Args:
        learners: One for each player: a name from `ludens list learners`, a gradient rule such as
            `symplectic`, a policy for unknown games such as `efficient` or, in a game for two, any
            strategy.
        start: For each player in turn, the probabilities to which it leans before any experience,
            such as `0.9,0.1`.
        monitoring: What players see: `perfect` (everything), `imperfect` (all moves and their own
            payoff) or `strictly-imperfect` (their own move and payoff).
        rounds: The length of a run; by default 1,000.
        runs: How many independent runs to average; by default 20, if play is random.

    Example:
        $ ludens learn matching-pennies regret-matching fictitious-play

        >>> learn("prisoners-dilemma", ["regret-matching"] * 2, rounds=100).final
        [[0.0, 1.0], [0.0, 1.0]]
    """
    table = load_table(game, kind=kind)
    sources = _one_each(learners, len(table.players))
    monitoring, seed = choose("monitoring", monitoring, MONITORING), settled_seed(seed)
    rounds = whole_number("Rounds", _ROUNDS if rounds is None else rounds, 1, MAX_ROUNDS)
    runs = None if runs is None else whole_number("Runs", runs, 1, MAX_RUNS)
    terms = _Terms(rounds, runs, start, monitoring, seed, time_limit)
    with limited(time_limit, workers, cluster):
        result = _method(sources)(table, sources, terms)
    return result


def _one_each(learners: Any, players: int) -> list[Any]:
    several = isinstance(learners, Iterable) and not isinstance(learners, str | bytes | Mapping)
    sources = list(learners) if several else [learners]
    if len(sources) == players:
        return sources
    message = f"The game has {counted(players, 'player')} and needs a learner for each, "
    message += f"but {len(sources):,} {'was' if len(sources) == 1 else 'were'} given."
    if len(sources) == 1:
        name = quoted(sources[0]) if isinstance(sources[0], str) else "learner"
        times = "twice" if players == 2 else f"{players} times"
        message += f" For self-play name it {times}, or in Python write [{name}] * {players}."
    raise InputError(message)


@dataclass(frozen=True)
class _Terms:
    rounds: int
    runs: int | None
    start: Any
    monitoring: str
    seed: int
    time_limit: float | None


def _method(sources: list[Any]) -> Callable[[NormalForm, list[Any], _Terms], Result]:
    """Gradient rules and policies for unknown games have engines of their own."""
    if texts := [each for each in sources if isinstance(each, str) and each not in LEARNERS]:
        for names, method in zip(_other_names(), (_with_rules, _with_policies), strict=True):
            if any(text in names for text in texts):
                return method
    return _with_learners


def _with_learners(game: NormalForm, sources: list[Any], terms: _Terms) -> Result:
    start = None if terms.start is None else profile_of(game, terms.start, "The start")
    job = prepare(game, sources, terms.runs or _RUNS, terms.seed, terms.start, terms.monitoring)
    _check_size(job, terms.rounds)
    result = Learning.of(job, record(job, _engine(job, terms.rounds), terms.rounds))
    settings = {"rounds": terms.rounds, "runs": job.runs, "monitoring": terms.monitoring}
    return replace(result, settings={**settings, "time_limit": terms.time_limit, "start": start})


def _with_rules(game: NormalForm, sources: list[Any], terms: _Terms) -> Result:
    from ludens.learning.gradients import follow

    if terms.monitoring != "perfect":
        raise InputError(
            f"Gradient rules need the others' probabilities, which {terms.monitoring} monitoring "
            "hides."
        )
    for source in sources:
        if isinstance(source, str) and not any(source in names for names in _other_names()):
            _strategy(source)  # A mistyped name is told so, and not that it is no gradient rule.
    return follow(
        game, sources, start=terms.start, rounds=terms.rounds, runs=terms.runs, seed=terms.seed
    )


def _with_policies(game: NormalForm, sources: list[Any], terms: _Terms) -> Result:
    from ludens.learning.unknown import play_unknown

    if terms.start is not None:
        raise InputError("Policies for unknown games begin by exploring, and take no start.")
    runs, seed = terms.runs or 1, terms.seed
    return play_unknown(
        game, sources, monitoring=terms.monitoring, rounds=terms.rounds, runs=runs, seed=seed
    )


def _other_names() -> list[Catalog[Any]]:
    """The catalogues of gradient rules and of policies, which take a while to import."""
    from ludens.learning import gradients, unknown

    return [gradients.RULES, unknown.POLICIES]


def _strategy(source: Any) -> Strategy:
    """As `load_strategy`, whose suggestions here include gradient rules and policies."""
    if not isinstance(source, str) or source in LEARNERS:
        return load_strategy(source)
    names = [entry.name for catalog in _other_names() for entry in catalog]
    return load_strategy(source, defined=dict(zip(names, names, strict=True)))


def prepare(
    game: NormalForm,
    sources: Sequence[Any],
    runs: int,
    seed: int,
    start: Any = None,
    monitoring: str = "perfect",
) -> Job:
    """Seat a learner for each player, refusing any that cannot play on these terms."""
    if prod(game.shape) > MAX_CELLS:
        raise InputError(
            f"The game has {prod(game.shape):,} cells, and learners play up to {MAX_CELLS:,}."
        )
    profile = [None] * len(sources) if start is None else profile_of(game, start, "The start")
    allowed, learners, views = allowed_actions(game), [], []
    for player, source in enumerate(sources):
        learner = seated(
            _strategy(source), game, player, shows_payoffs=monitoring == "perfect", seed=seed
        )
        if learner.sight > _SHOWN[monitoring]:
            raise InputError(
                f"{quoted(learner.name)} needs {_NEEDS[learner.sight]}, which {monitoring} "
                "monitoring hides. exp3, q-learning and roth-erev need only their own payoffs."
            )
        learners.append(learner)
        views.append(view_of(allowed, player, profile[player], bounded=learner.bounded))
    job = Job(allowed, learners, views, runs, seed)
    return job if job.samples else replace(job, runs=1)


def _check_size(job: Job, rounds: int) -> None:
    widest, shape = 0, job.game.shape
    for learner, view in zip(job.learners, job.views, strict=True):
        with blaming(learner):
            widest = max(widest, prod(learner.scores_shape(view)))
    trajectory = len(checkpoints(rounds)) * (2 * sum(shape) + len(shape) + 2)
    most = MAX_NUMBERS // (2 * job.cells + widest * len(shape) + trajectory)
    if job.runs > most:
        raise InputError(
            f"These learners can play at most {counted(most, 'run')} of this game at once, not "
            f"{job.runs:,}: more would hold over {MAX_NUMBERS:,} numbers."
        )


def _engine(job: Job, rounds: int) -> Engine:
    """The job alone decides, so a seed gives the same digits in any program."""
    plain, built_in = PlainEngine(job), {SeatedMachine, *(entry.builder for entry in LEARNERS)}
    small = rounds * plain.round_seconds(job.runs) <= _PLAIN_SECONDS
    if small or any(type(learner) not in built_in for learner in job.learners):
        return plain
    from ludens.learning.compiled import CompiledEngine

    return CompiledEngine(job)
