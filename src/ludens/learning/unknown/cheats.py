"""`deviate`: what a cheater gains against a policy for unknown games.

The cheats that give best replies answer the very mixtures that the others are about to play. They
leave the policy at the start, middle and end of exploration, and in each of the two rounds after
it. Those that insist on one action do so from the start or after exploring, and debtors pay none or
half of their side payments. The default epsilon leaves out forbidden actions, and its 1% also
leaves out any other payoffs that lie very far from where honest play ends.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Unpack

import numpy as np

from ludens.equilibria.forbidden import Allowed, allowed_actions
from ludens.games import NormalForm
from ludens.games.environments import Feedback, Monitoring, Observation, TablePlay
from ludens.games.stakes import table_stakes
from ludens.learning.convergence import shortfalls
from ludens.learning.job import independent
from ludens.learning.unknown.deviations import DeviationTest, Suspect, Trial, measure_cheats
from ludens.learning.unknown.tracks import Track, marks_up_to, track_table
from ludens.learning.unknown.unknown_play import entrant
from ludens.library import load_table
from ludens.planners.catalogue import POLICIES
from ludens.planners.cheats import Stubborn, Turncoat, debtors
from ludens.planners.unknown_games import Explorer, Policy
from ludens.runtime.budget import limited
from ludens.runtime.errors import InputError
from ludens.runtime.limits import learning as limits
from ludens.runtime.options import one_or_several, real_number, whole_number
from ludens.runtime.streams import settled_seed
from ludens.strategies.agents import Agent, BuiltIn, Move, Role, mixture
from ludens.verbs import args, verb

_LEAST_DEFAULT_ROUNDS = 1_000
_ROUNDS_PER_EXPLORING_ROUND = 10
_DEFAULT_EPSILON = 0.01
_ROUNDING = 1e-9
_TIE = 1e-12


@verb(
    "studies",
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
    """Measure what a cheater gains against a policy for learning an unknown game.

    One player at a time is replaced by cheats who know the game. They give best replies from some
    round on, insist on one action, or withhold side payments.

    Args:
        policy: One of `efficient`, `efficient-symmetric`, `efficient-common-interest`,
            `efficient-side-payments` and `explore-then-reply`.
        cheats: A strategy, learner or other policy to try as a cheat too.
        imitate: A game of the same shape. A cheat follows the policy as if it had that game's
            payoffs.
        epsilon: The largest gain per round that passes the test. By default it is 1% of the
            cheater's range of payoffs, plus the policy's chance of failure times that range.
        monitoring: What honest players see: `perfect`, `imperfect` or `strictly-imperfect`; by
            default just what the policy needs.
        rounds: The length of a run; by default 1,000, or ten times the exploration if that is more.
        runs: How often to run each cheat that involves chance; by default 16, and up to 256 while
            the test is undecided.
        workers: The number of processes in a local cluster. Without a cluster there is one thread.

    Returns:
        A `DeviationTest` with the `verdict`, the `best` cheat, and all the `deviations`.

    Example:
        $ ludens deviate prisoners-dilemma --rounds 100

        >>> test = deviate("prisoners-dilemma", "efficient")
        >>> test.verdict, test.best.late_gain
        ('passed', 0.0)

    References:
        Brafman and Tennenholtz (2004, 2005).
    """
    table = load_table(game, kind=kind)
    honest = POLICIES.build(str(policy)).named(str(policy))
    shown = Monitoring.named(monitoring) if monitoring else honest.needs
    environment = TablePlay(table, side_payments=True)
    honest.check(environment, shown)
    pretended = [_alike(load_table(other), table, honest) for other in one_or_several(imitate)]
    sources = one_or_several(cheats)
    first = honest.start(Role(environment, 0))
    if rounds is None:
        rounds = max(_LEAST_DEFAULT_ROUNDS, _ROUNDS_PER_EXPLORING_ROUND * first.length)
    # The second half, which the verdict rests on, must begin after every cheat has.
    rounds = whole_number("The rounds", rounds, 2 * first.length + 4, limits.MAX_UNKNOWN_ROUNDS)
    runs = None if runs is None else whole_number("The runs", runs, 1, limits.MAX_UNKNOWN_RUNS)
    epsilon = None if epsilon is None else real_number("Epsilon", epsilon, 0)
    key, horizon, allowed = settled_seed(seed), rounds, allowed_actions(table)

    def run(player: int, agent: Agent, number: int) -> Track:
        agents = [agent if each == player else honest for each in range(len(table.shape))]
        return track_table(environment, allowed, agents, horizon, key, number, expected=True)

    trials: list[Trial] = []
    with limited(time_limit, workers, cluster):
        at_stake = _stakes(environment, allowed, honest, first.length)
        for player, ((low, _), spread) in enumerate(zip(allowed.bounds, at_stake, strict=True)):
            # A policy that fails may end anywhere.
            passes = _DEFAULT_EPSILON * spread + first.failure * float(allowed.spreads[player])
            passes = passes if epsilon is None else epsilon
            suspect = Suspect(player, table.players[player], float(low), spread, passes)
            named = [entrant(each, environment, player, Monitoring.PERFECT) for each in sources]
            family = _cheats(table, honest, first.length, player, pretended)
            for name, cheat in [*family, *((each.name, each) for each in named)]:
                trials.append((suspect, name, partial(run, player, cheat)))
        deviations, stopped = measure_cheats(partial(run, 0, honest), trials, runs)
    return DeviationTest(
        game=table,
        horizons=marks_up_to(rounds),
        planned=len(trials),
        deviations=deviations,
        settings={
            "policy": honest.name,
            "monitoring": shown.label,
            "rounds": rounds,
            "runs": runs,
            "epsilon": epsilon,
        },
        seed=key if any(each.sampled for each in deviations) else None,
        stopped=stopped,
    )


class _BestReplies(BuiltIn):
    """Takes the best action against the very mixtures that the others are about to play."""

    needs = Monitoring.MIXTURES

    def start(self, role: Role) -> Callable[[], int]:
        game, player, ask = role.environment.game, role.player, role.ask
        seats: list[Any] = list(enumerate(role.environment.observe(None)))
        known: list[Move] = []
        reply, losses = 0, shortfalls(game, player)
        assert ask, "the loop lets an agent that needs mixtures ask for them"

        def choose() -> int:
            nonlocal known, reply
            moves = [0 if other == player else ask(other, seen) for other, seen in seats]
            if moves != known:
                mixtures = [np.array(each) for each in map(mixture, moves, game.shape)]
                expected = independent(mixtures, player) @ losses
                known, reply = moves, int(np.argmax(expected <= expected.min() * (1 + _TIE)))
            return reply

        return choose

    def probabilities(self, memory: Callable[[], int], observation: Observation) -> Move:
        return memory()


class _Imitator(Policy):
    """Follows the policy as it would if it were paid as in another game."""

    def __init__(self, policy: Policy, pretended: TablePlay) -> None:
        self._policy, self._pretended = policy, pretended
        self.needs, self.pays = Monitoring.IMPERFECT, policy.pays

    def start(self, role: Role) -> Explorer:
        return self._policy.start(replace(role, environment=self._pretended))

    def update(self, memory: Explorer, feedback: Feedback) -> Explorer:
        memory.observe(self._pretended.feedback(feedback.actions)[memory.player])
        return memory


def _cheats(
    game: NormalForm, policy: Policy, length: int, player: int, pretended: Sequence[TablePlay]
) -> Iterator[tuple[str, Agent]]:
    """The family of cheats against a policy that explores for `length` rounds, each described."""
    for leaves in sorted({1, length // 2 + 1, length, length + 1, length + 2}):
        yield f"best replies from round {leaves}", Turncoat(policy, leaves, _BestReplies())
    peaks = np.moveaxis(game.normalized[player], player, 0).reshape(game.shape[player], -1).max(1)
    tempting = sorted(np.argsort(-peaks, kind="stable")[: limits.MAX_COMMITMENTS].tolist())
    for leaves in (1, length + 1):
        for action in tempting:
            label = game.actions[player][action]
            yield f"always {label} from round {leaves}", Turncoat(policy, leaves, Stubborn(action))
    if policy.pays:
        yield from debtors(policy, minds=True)
    for number, other in enumerate(pretended, 1):
        yield f"plays as in {other.game.title or f'other game {number}'}", _Imitator(policy, other)


def _stakes(table: TablePlay, allowed: Allowed, policy: Policy, length: int) -> list[float]:
    """What each player has at stake where honest play ends, forbidden actions aside."""
    game = allowed.whole
    moves = track_table(table, allowed, [policy] * len(game.shape), length + 1, 0, 0).moves
    ends = [np.array(mixture(*pair)) for pair in zip(moves, game.shape, strict=True)]
    kept = [own[actions] for own, actions in zip(ends, allowed.actions, strict=True)]
    # A policy that maximises the total may want a forbidden action.
    if any(own.sum() < 1 - _ROUNDING for own in kept):
        return table_stakes(game, [own.tolist() for own in ends])
    return table_stakes(allowed.game, [own.tolist() for own in kept])


def _alike(other: NormalForm, game: NormalForm, policy: Policy) -> TablePlay:
    if other.shape != game.shape:
        sizes = ["×".join(map(str, each.shape)) for each in (game, other)]
        raise InputError(f"A game to imitate must be {sizes[0]} like the real one, not {sizes[1]}.")
    policy.check(table := TablePlay(other, side_payments=True), Monitoring.PERFECT)
    return table
