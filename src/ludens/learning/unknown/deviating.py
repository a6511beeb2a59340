"""`deviate`: what a cheater gains against a policy for unknown games."""

from collections.abc import Iterable
from functools import partial
from typing import Any, Unpack

import numpy as np

from ludens.equilibria.forbidden import Allowed, allowed_actions
from ludens.games import NormalForm
from ludens.games.stakes import table_stakes
from ludens.learning.unknown.cheats import Cheat, cheats_of
from ludens.learning.unknown.deviations import DeviationTest, Suspect, Trial, measure_cheats
from ludens.learning.unknown.engine import Track, marks_up_to, play
from ludens.learning.unknown.seating import entrant
from ludens.library import load_table
from ludens.planners.agents import PERFECT, Agent, mixture
from ludens.planners.catalogue import POLICIES, Policy
from ludens.planners.monitoring import MONITORING
from ludens.runtime.budget import limited
from ludens.runtime.errors import InputError
from ludens.runtime.limits import learning as limits
from ludens.runtime.names import choose
from ludens.runtime.options import real_number, whole_number
from ludens.runtime.streams import settled_seed, stream_key
from ludens.verbs import args, verb

_LEAST_DEFAULT_ROUNDS = 1_000
_ROUNDS_PER_EXPLORING_ROUND = 10
_DEFAULT_EPSILON = 0.01
_ROUNDING = 1e-9


@verb(
    "learners",
    flags={"cheats": "--cheat"},
    measures=("best.late_gain", "best.late_error", "verdict"),
)
def deviate(
    game: args.Game,
    policy: str = "efficient",
    *,
    cheats: args.Names = (),
    imitate: args.Games = (),
    epsilon: float | None = None,
    monitoring: str | None = None,
    rounds: int | None = None,
    runs: int | None = None,
    kind: args.Kind = None,
    seed: args.Seed = None,
    time_limit: args.TimeLimit = None,
    workers: args.Workers = None,
    cluster: args.Cluster = None,
    **_files: Unpack[args.Files],
) -> DeviationTest:
    """Measure what a cheater gains against a policy for unknown games.

    The cheats know the game. They give best replies to the others' very mixtures from each phase
    on, insist on one action, and withhold side payments.

    Args:
        policy: One of `efficient`, `efficient-symmetric`, `efficient-common-interest`,
            `efficient-side-payments` and `explore-then-reply`.
        cheats: A strategy or learner to try as well.
        imitate: A game of the same shape, in which a cheat pretends to be.
        epsilon: The gain per round that still passes. By default it is 1% of what the cheater has
            at stake, plus the policy's own chance of failure.
        monitoring: What honest players see: `perfect`, `imperfect` or `strictly-imperfect`; by
            default just what the policy needs.
        rounds: The horizon; by default 1,000, or ten times the exploration if that is more.
        runs: The runs of each cheat that involves chance; by default 16 to 256, as needed.
        workers: The number of processes in a local cluster. Without a cluster there is one thread.

    Example:
        $ ludens deviate prisoners-dilemma --rounds 100

        >>> test = deviate("prisoners-dilemma", "efficient")
        >>> test.verdict, test.best.late_gain
        ('passed', 0.0)
    """
    table = load_table(game, kind=kind)
    honest = POLICIES.build(str(policy)).named(str(policy))
    monitoring = choose("monitoring", monitoring or honest.kind.monitoring, MONITORING)
    honest.check(table, monitoring)
    pretended = [_alike(load_table(other), table, honest) for other in _several(imitate)]
    sources = _several(cheats)
    first = honest.agent(table, 0)
    if rounds is None:
        rounds = max(_LEAST_DEFAULT_ROUNDS, _ROUNDS_PER_EXPLORING_ROUND * first.length)
    # The second half, which the verdict rests on, must begin after every cheat has.
    rounds = whole_number("The rounds", rounds, 2 * first.length + 4, limits.MAX_UNKNOWN_ROUNDS)
    runs = None if runs is None else whole_number("The runs", runs, 1, limits.MAX_UNKNOWN_RUNS)
    epsilon = None if epsilon is None else real_number("Epsilon", epsilon, 0)
    key, horizon, allowed = settled_seed(seed), rounds, allowed_actions(table)

    def run(player: int, cheat: Cheat | None, number: int) -> Track:
        agents: list[Agent] = [honest.agent(table, each) for each in range(len(table.shape))]
        if cheat:
            agents[player] = cheat(agents, stream_key(key, "dice", number))
        return play(table, agents, horizon, key, number, expected=True, allowed=allowed)

    trials: list[Trial] = []
    with limited(time_limit, workers, cluster):
        at_stake = _stakes(allowed, honest)
        for player, ((low, _), spread) in enumerate(zip(allowed.bounds, at_stake, strict=True)):
            # A policy that fails may end anywhere.
            passes = _DEFAULT_EPSILON * spread + first.failure * float(allowed.spreads[player])
            passes = passes if epsilon is None else epsilon
            suspect = Suspect(player, table.players[player], float(low), spread, passes)
            named = [entrant(source, table, player, PERFECT) for source in sources]
            for name, cheat in cheats_of(table, honest, player, pretended, named):
                trials.append((suspect, name, partial(run, player, cheat)))
        deviations, stopped = measure_cheats(partial(run, 0, None), trials, runs)
    return DeviationTest(
        title=f"Cheating on {honest.name}: {table.heading()}",
        horizons=marks_up_to(rounds),
        planned=len(trials),
        deviations=deviations,
        settings={
            "policy": honest.name,
            "monitoring": monitoring,
            "rounds": rounds,
            "runs": runs,
            "epsilon": epsilon,
        },
        seed=key if any(each.sampled for each in deviations) else None,
        stopped=stopped,
    )


def _stakes(allowed: Allowed, policy: Policy) -> list[float]:
    """What each player has at stake where honest play ends, forbidden actions aside."""
    game = allowed.whole
    agents = [policy.agent(game, player) for player in range(len(game.shape))]
    moves = play(game, agents, agents[0].length + 1, 0, 0, allowed=allowed).moves
    ends = [np.array(mixture(*pair)) for pair in zip(moves, game.shape, strict=True)]
    kept = [own[actions] for own, actions in zip(ends, allowed.actions, strict=True)]
    # A policy that maximises the total may want a forbidden action.
    if any(own.sum() < 1 - _ROUNDING for own in kept):
        return table_stakes(game, [own.tolist() for own in ends])
    return table_stakes(allowed.game, [own.tolist() for own in kept])


def _several(sources: Any) -> list[Any]:
    several = isinstance(sources, Iterable) and not isinstance(sources, str)
    return list(sources) if several else [sources]


def _alike(other: NormalForm, game: NormalForm, policy: Policy) -> NormalForm:
    if other.shape != game.shape:
        sizes = ["×".join(map(str, each.shape)) for each in (game, other)]
        raise InputError(f"A game to imitate must be {sizes[0]} like the real one, not {sizes[1]}.")
    policy.check(other, PERFECT)
    return other
