"""`learn`: let a learner play for each player, over many runs, and say where they end up."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from math import prod
from typing import Any, Unpack

from ludens.catalog.entries import Catalog
from ludens.catalog.learners import LEARNERS
from ludens.games import NormalForm
from ludens.games.continuous import ContinuousGame
from ludens.games.environments import Monitoring
from ludens.games.groups import GroupGame
from ludens.kinds import as_form
from ludens.learning.normal_form import learn_table, prepare
from ludens.learning.result import Learning
from ludens.library import load
from ludens.library.grids import OnGrid
from ludens.library.moves import BY, MOVES, PLANS, nearest_form
from ludens.library.strategies import load_strategy, with_code_loaded
from ludens.results.values import counted
from ludens.runtime.budget import Budget, Stopped, limited, under
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.limits.learning import MAX_CELLS, MAX_ROUNDS, MAX_RUNS
from ludens.runtime.names import choose
from ludens.runtime.options import one_or_several, whole_number
from ludens.strategies.adapters import AgentStrategy
from ludens.strategies.calls.caller import ledger_for
from ludens.strategies.learners import Learner
from ludens.strategies.learners.reinforcement import DecayingQLearning
from ludens.strategies.strategy import Strategy
from ludens.verbs import args, verb

_ROUNDS = 1_000
_OUTSIDE_ROUNDS, _OUTSIDE_RUNS = 200, 3
_NO_POLICIES = (
    "The options --stable and --save-policies are for runs that stop on convergence, in a "
    "payoff table. They need a Q-learner whose exploration decays, such as calvano or "
    "q-learning:decay=0.0001. Every other player must be one too, or a deterministic machine "
    "such as tit-for-tat."
)


@verb(
    "main",
    writes={"save_policies": "formats.strategy_files.machine_writer:MACHINES"},
    measures=("profit_gain.mean", "average", "final", "payoffs", "regret"),
)
def learn(
    game: args.Game,
    learners: args.Names,
    *,
    start: args.Mixtures = None,
    monitoring: str = "perfect",
    by: str | None = None,
    rounds: int | None = None,
    runs: int | None = None,
    stable: int | None = None,
    save_policies: args.File | None = None,
    estimate: args.Estimate = False,
    max_calls: args.MaxCalls = None,
    journal: args.Journal = None,
    kind: args.Kind = None,
    seed: args.Seed = None,
    time_limit: args.TimeLimit = None,
    workers: args.Workers = None,
    cluster: args.Cluster = None,
    **_files: Unpack[args.Files],
) -> Learning[Any]:
    """Let learners play a game again and again, and see where they end up.

    Args:
        learners: One for each player, or one for a whole group: a name from `ludens list learners`,
            a gradient rule such as `symplectic`, `best-reply` for real-valued choices, a policy for
            unknown games such as `efficient`, `minimax-q`, `r-max`, a saved policy or, in a table
            for two, any strategy. In Python, also a function or an `Agent`.
        start: The mixed strategy of the first round, such as `0.9,0.1`, once for each player; by
            default every action is equally likely. For real-valued choices, the first choices, such
            as `1,9` or `x=1,y=9`; by default they are random.
        monitoring: What players see: `perfect` (everything), `imperfect` (all moves and their own
            payoff) or `strictly-imperfect` (their own move and payoff).
        by: Learn complete strategies (`plans`) in the game's payoff table, or `moves` at each
            information set or state. By default plans, unless the table is too large or the game is
            stochastic.
        rounds: The length of a run; by default 1,000, or 200 with an outside agent. A run that
            stops on convergence is given up after so many rounds, by default 40 / decay plus ten
            times `stable`.
        runs: How many independent runs to average, if play is random: by default 20, but 8 from
            random starts, 5 move by move, 3 with an outside agent and 1 for unknown games.
        stable: For Q-learners whose exploration decays, such as `calvano`: stop a run once no
            player's best-valued action in any state has changed for so many rounds. By default
            100,000, and 0 means never.
        save_policies: Write the policies of such Q-learners to a TOML file of strategies, from the
            run with the median total payoff.

    Returns:
        A `Learning` with each player's `average` and `final` strategy, and usually `payoffs`,
        `regret` and a `verdict` on convergence. `help(answer.details)` lists the rest.

    Example:
        $ ludens learn matching-pennies regret-matching fictitious-play

        >>> learn("prisoners-dilemma", ["regret-matching"] * 2, rounds=100).final
        [[0.0, 1.0], [0.0, 1.0]]
        >>> exact = ["regret-matching:feedback=expected"] * 2
        >>> learn("prisoners-dilemma", exact, rounds=10).average[0]
        [0.05, 0.95]

    References:
        Brown (1951); Hart and Mas-Colell (2000); Balduzzi and others (2018); Calvano and others
        (2020). The catalogue gives each learner's source.
    """
    game = load(game, kind=kind)
    sources, players = with_code_loaded(one_or_several(learners))
    if isinstance(game, GroupGame | ContinuousGame):
        sizes = list(map(game.description.size, game.description.payoffs))
        if len(sources) == len(sizes):
            sources = [own for own, size in zip(sources, sizes, strict=True) for _ in range(size)]
    _check_one_each(sources, len(game.players))
    by = None if by is None else choose("way of learning", by, BY)
    monitoring = Monitoring.named(monitoring).label
    rounds = None if rounds is None else whole_number("Rounds", rounds, 1, MAX_ROUNDS)
    runs = None if runs is None else whole_number("Runs", runs, 1, MAX_RUNS)
    stable = None if stable is None else whole_number("Stable", stable, 0, MAX_ROUNDS)
    if (stable or save_policies) and (stable == 0 or not any(map(_decays, sources))):
        raise InputError(_NO_POLICIES)
    ledger = ledger_for(
        players, [game], seed=seed, estimate=estimate, max_calls=max_calls, journal=journal
    )

    def play() -> Learning[Any]:
        usual = (_OUTSIDE_ROUNDS, _OUTSIDE_RUNS) if ledger.accounts else (_ROUNDS, None)
        terms = _Terms(rounds or usual[0], runs or usual[1], start, monitoring, ledger.seed)
        stop = _Stop(stable, rounds, saves=bool(save_policies))
        method = _in_reals if isinstance(game, ContinuousGame) else _in_finite
        return method(game, sources, by, terms, stop)

    with limited(time_limit, workers, cluster):
        try:
            result = ledger.run(play)
        except Stopped as stop:
            raise ledger.unanswered(stop) from None
    if save_policies and result:
        result.save_policies(save_policies)
    calls = ledger.calls()
    result = result or Learning(game=game, names=[], rounds=0, average=[], final=[], details=calls)
    return replace(result, calls=calls, settings={**result.settings, "time_limit": time_limit})


def _check_one_each(sources: list[Any], players: int) -> None:
    if len(sources) == players:
        return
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


@dataclass(frozen=True)
class _Stop:
    """What was asked about stopping on convergence, and whether the policies will be saved."""

    stable: int | None
    rounds: int | None
    saves: bool

    @property
    def is_needed(self) -> bool:
        return bool(self.stable or self.saves)


def _decays(source: Any) -> bool:
    is_listed = isinstance(source, str) and source in LEARNERS
    return isinstance(LEARNERS.build(source) if is_listed else source, DecayingQLearning)


def _until_stable(
    table: NormalForm, sources: list[Any], terms: _Terms, stop: _Stop
) -> Learning[Any] | None:
    """None if some player has no policy that could be stable."""
    from ludens.learning.collusion import STABLE, has_policy, learn_policies
    from ludens.learning.greedy_play import check_machines

    job = prepare(table, sources, terms.runs, terms.seed, monitoring=terms.monitoring)
    if not all(map(has_policy, job.learners)):
        return None
    if terms.start is not None:
        raise InputError("Q-learners whose exploration decays take no start. Leave out --start.")
    if stop.saves:
        check_machines(job)
    return learn_policies(job, stable=stop.stable or STABLE, rounds=stop.rounds)


def _in_finite(
    game: Any, sources: list[Any], by: str | None, terms: _Terms, stop: _Stop
) -> Learning[Any]:
    if not stop.is_needed and (method := _special_method(sources)):
        return method(_table_for(game, by), sources, terms)
    strategies, options = list(map(_strategy, sources)), dict(vars(terms))
    table = _table(game, strategies, by)
    may_stop = stop.stable != 0 and any(map(_decays, strategies))
    if table is not None and may_stop and (result := _until_stable(table, strategies, terms, stop)):
        return result
    if stop.is_needed:
        raise InputError(_NO_POLICIES)
    if table is not None:
        return learn_table(table, strategies, **options)
    if options.pop("start") is not None:
        raise InputError(
            "A start is for a table. When players learn move by move, every action starts "
            "equally likely, so leave out --start."
        )
    from ludens.learning.moves import learn_by_moves

    return learn_by_moves(game, sources, **options)


def _in_reals(
    game: Any, sources: list[Any], by: str | None, terms: _Terms, stop: _Stop
) -> Learning[Any]:
    from ludens.learning.continuous.seating import learn_reals

    def on_grid(grid: OnGrid, start: Any) -> Learning[Any]:
        # Plans that name a point for each point seen are too many to read.
        by_moves = not grid.is_table and all(isinstance(s, str) and s in LEARNERS for s in sources)
        way = by or (MOVES if by_moves else None)
        return _in_finite(grid.game, sources, way, replace(terms, start=start), stop)

    return learn_reals(
        game,
        sources,
        on_grid,
        start=terms.start,
        rounds=terms.rounds,
        runs=terms.runs,
        seed=terms.seed,
        is_plain=by is None and terms.monitoring == "perfect",
    )


def _table(game: Any, strategies: list[Strategy], by: str | None) -> NormalForm | None:
    """The table in which to learn, or None to learn move by move."""
    if by == PLANS:
        return _table_for(game, by)
    form, guests = nearest_form(game), [s for s in strategies if not isinstance(s, Learner)]
    # An agent chooses moves and not plans, and the engines for tables seat guests only in pairs.
    chooses_moves = form is not NormalForm and any(isinstance(s, AgentStrategy) for s in guests)
    if by or chooses_moves or (guests and len(strategies) != 2):
        return None
    if isinstance(game, NormalForm):
        return game
    with suppress(InputError):
        if prod((table := _table_for(game, by)).shape) <= MAX_CELLS:
            return table
    return None


def _table_for(game: Any, by: str | None) -> NormalForm:
    """The table of a game whose learners need one."""
    need = "This way of learning needs a table of whole plans."
    if by == MOVES:
        raise InputError(f"{need} Try regret-matching or q-learning.")
    try:
        # A run that is stopped at once still names its actions, and the table's size is limited.
        with under(Budget()):
            return as_form(game, NormalForm)
    except InputError as refusal:
        raise InputError(f"{refusal} {need} Learners such as q-learning do not.") from None


def _special_method(sources: list[Any]) -> Callable[..., Learning[Any]] | None:
    """Gradient rules and policies for unknown games have engines of their own."""
    if texts := [each for each in sources if isinstance(each, str) and each not in LEARNERS]:
        for names, method in zip(_other_names(), (_with_rules, _with_policies), strict=True):
            if any(text in names for text in texts):
                return method
    return None


def _with_rules(game: NormalForm, sources: list[Any], terms: _Terms) -> Learning[Any]:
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


def _with_policies(game: NormalForm, sources: list[Any], terms: _Terms) -> Learning[Any]:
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
