"""Running Monte Carlo CFR, with checks where there is a tree, and checkpoints."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from os import PathLike
from typing import Any

import numpy as np

from ludens.equilibria.cfr.checkpoints import (
    CHECKPOINT,
    Arrays,
    OtherRun,
    Progress,
    checkpointed,
    fingerprint,
    pruned_for,
)
from ludens.equilibria.cfr.rules import SAMPLING_METHODS
from ludens.equilibria.cfr.targets import (
    GIGABYTE,
    ITERATIONS_FOR_A_TOLERANCE,
    RELATIVE_TOLERANCE,
    Convergence,
    gigabytes,
    is_guaranteed,
    iteration_count,
)
from ludens.equilibria.records import are_allowed
from ludens.equilibria.sampled_regret.sampling import Sampler, WholeTree
from ludens.equilibria.sampled_regret.source import Source, blaming_rules, draws
from ludens.equilibria.sampled_regret.table import Table
from ludens.equilibria.tree_records import TreeEquilibrium
from ludens.games.trees import CHANCE
from ludens.games.trees.policies import assess_policy
from ludens.games.trees.pruning import Pruning
from ludens.games.trees.tree import made_distinct
from ludens.results import Solution
from ludens.results.base import PAGE
from ludens.runtime.budget import Stopped, current_budget, limited
from ludens.runtime.errors import InputError
from ludens.runtime.limits import regret as limits
from ludens.runtime.names import choose
from ludens.runtime.options import real_number
from ludens.runtime.outputs import check_apart
from ludens.runtime.streams import pick, settled_seed

_PLAYS = 10_000
_SECONDS_ONCE_STOPPED = 0.3


@dataclass(frozen=True)
class EstimatedProfile:
    """Play at the sets that were met. It is uniform at all others.

    Attributes:
        payoffs: Means over `plays` sampled plays, or None if there was no time for any.
        regret: Always None: measuring it takes the whole tree.
    """

    strategies: tuple[dict[str, tuple[float, ...]], ...] = field(repr=False)
    actions: tuple[dict[str, tuple[str, ...]], ...] = field(repr=False)
    payoffs: tuple[float, ...] | None
    standard_errors: tuple[float, ...] | None
    plays: int
    regret: None = None


def estimated(table: Table, seed: int) -> EstimatedProfile:
    source, strategies, actions = table.source, [], []
    for player in range(len(source.players)):
        own = [entry for entry in table.entries.values() if entry.owner == player]
        labels = made_distinct([entry.label for entry in own], range(1, len(own) + 1))
        pairs = list(zip(labels, own, strict=True))
        strategies.append({label: tuple(table.average(entry)) for label, entry in pairs})
        actions.append({label: entry.actions for label, entry in pairs})
    paid, means, errors = np.array(_plays(table, seed)), None, None
    if len(paid) > 1:
        centres, spreads = np.array([source.centres, source.spreads], np.float64)
        means = tuple((centres + spreads * paid.mean(axis=0)).tolist())
        errors = tuple((spreads * paid.std(axis=0, ddof=1) / len(paid) ** 0.5).tolist())
    return EstimatedProfile(tuple(strategies), tuple(actions), means, errors, len(paid))


def _plays(table: Table, seed: int) -> list[tuple[float, ...]]:
    source, draw, budget = table.source, draws(seed, "payoffs"), current_budget()
    paid, deadline = list[tuple[float, ...]](), None
    trail: int | None
    while len(paid) < _PLAYS:
        state, trail, depth = source.rules.start(), 0, 0
        while (mover := source.mover(state)) is not None:
            if not depth % 64 and budget.stopped:
                deadline = deadline or time.monotonic() + _SECONDS_ONCE_STOPPED
                if time.monotonic() > deadline:
                    return paid
            limits.MAX_MOVES_IN_A_PLAY.require(depth := depth + 1)
            if mover == CHANCE:
                actions, chances = source.chances(state)
            else:
                actions, entry = list(source.rules.actions(state)), table.find(state, mover, trail)
                chances = table.average(entry) if entry else [1 / len(actions)] * len(actions)
            position = pick(chances, draw())
            state, trail = (
                source.rules.after(state, actions[position]),
                table.onward(trail, position),
            )
        paid.append(source.payoffs(state))
    return paid


_DEFAULT_ITERATIONS = 10_000
# A check takes about as long as an iteration for every so many nodes.
_NODES_PER_ITERATION = {"external-sampling": 40, "outcome-sampling": 10}


@dataclass(frozen=True, kw_only=True)
class Sampling(Convergence):
    """A sampled run. Its solution's `game` is the tree in which it was measured, or else None.

    Attributes:
        title: The game's.
        sets_met: How many information sets the plays passed through.
    """

    title: str = ""
    players: tuple[str, ...] = ()
    sets_met: int = 0


def sample_regret(
    game: Any,
    *,
    method: str = "external-sampling",
    iterations: int | None = None,
    tolerance: float | None = None,
    seed: int | None = None,
    checkpoint: str | PathLike[str] | None = None,
    assess: bool = True,
    memory_limit: float | None = None,
    time_limit: float | None = None,
    html: Any = None,
) -> Solution[Sampling]:
    """Minimise counterfactual regret by sampling plays, which needs no tree.

    It runs on one thread and takes any number of players. Imperfect recall is refused when a play
    meets it.

    Args:
        game: Rules, an OpenSpiel game, a card game's name at any size, or what `load` takes.
        method: ``"external-sampling"`` tries all of one player's actions and samples the rest.
            ``"outcome-sampling"`` samples one play with 60% uniform exploration, and suits longer
            games.
        iterations: The most in all, each a pass for every player. The default is 10,000, or ten
            million with a tolerance.
        tolerance: Stop once no player gains more by deviating. It needs a tree to measure that in.
        seed: By default the checkpoint's, or else a new one. The same seed gives the same
            strategies, whatever the units of payoff.
        checkpoint: A file to resume from if it exists, and to save to now and then and at the end.
            Resuming gives the same result as not stopping.
        assess: Whether to build a small game's tree, so as to measure payoffs and regret.
        memory_limit: Gigabytes for the sets that are met. The run ends when they are used up.
        time_limit: Seconds of sampling. The run then ends with what it has, as it does on Ctrl-C.
        html: Also write the answer as a page, to this file.

    Returns:
        A `Solution` with one profile. Without a tree its payoffs are means of 10,000 plays, with
        `standard_errors`; its regret is None; and it never counts as `converged`.

    Example:
        >>> sample_regret("kuhn", tolerance=0.05, seed=1).converged
        True

    References:
        Lanctot, Waugh, Zinkevich and Bowling (2009).
    """
    outputs = {CHECKPOINT: checkpoint, PAGE: html}
    check_apart([kind.check(path) for kind, path in outputs.items() if path is not None], [])
    method = choose("method", method, SAMPLING_METHODS)
    most = _DEFAULT_ITERATIONS if tolerance is None else ITERATIONS_FOR_A_TOLERANCE
    if iterations is not None:
        most = iteration_count(iterations)
    if tolerance is not None:
        tolerance = real_number("The tolerance", tolerance, 0)
    room = gigabytes(memory_limit, limits.MAX_SAMPLING_GIGABYTES) * GIGABYTE
    settings = {"method": method, "iterations": most, "tolerance": tolerance}
    with limited(time_limit):
        result = Solution(
            game=None, concept="nash", method=method, details=Sampling(), settings=settings
        )
        try:
            source = Source(game)
            result = replace(result, details=Sampling(title=source.title, players=source.players))
            with blaming_rules():
                source.probe()
            tree = source.small_tree() if assess else None
            if tolerance is not None and tree is None:
                raise InputError(
                    "Regret is measured in the game's tree, which is too large to build or was "
                    "not asked for. Give a number of iterations instead of a tolerance."
                )
            pruning = pruned_for(tree, checkpoint) if tree else None
            if pruning and pruning.tree is not tree:
                source = Source(pruning.tree)
                source.probe()
            run = _Run(
                WholeTree(source, pruning.tree) if pruning else Table(source, room),
                pruning,
                method,
                seed,
            )
            with checkpointed(run, checkpoint) as save_if_due:
                stopped = run.until(most, tolerance, save_if_due)
        except Stopped as stop:
            result = replace(result, stopped=str(stop))
        else:
            result = run.filled(replace(result, stopped=stopped), tolerance)
    if html is not None:
        result.to_html(html)
    return result


class _Run:
    def __init__(self, table: Any, pruning: Pruning | None, method: str, seed: int | None) -> None:
        self._table, self._pruning, self._method = table, pruning, method
        self._tree = pruning.tree if pruning else None
        self._players = len(table.source.players)
        self._seed, self._is_seeded = settled_seed(seed), seed is not None
        self._sampler = Sampler(table, method, self._seed)
        self._history: dict[int, float] = {}

    @cached_property
    def identity(self) -> dict[str, Any]:
        identity: dict[str, Any] = {"method": self._method, "game": self._table.source.identity}
        if self._tree:
            # The few plays behind the game's identity could miss a change that the tree shows.
            identity["tree"] = fingerprint(self._tree)
        return identity

    def snapshot(self) -> tuple[Progress, Arrays]:
        progress = {
            "seed": self._seed,
            "passes": self._sampler.passes,
            "drawn": self._sampler.drawn,
        }
        return progress | {"history": list(self._history.items())}, self._table.arrays()

    def restore(self, progress: Progress, arrays: Arrays) -> None:
        if self._is_seeded and progress["seed"] != self._seed:
            raise OtherRun("seed")
        self._seed, self._history = progress["seed"], dict(progress["history"])
        place = progress["passes"], progress["drawn"]
        self._sampler = Sampler(self._table, self._method, self._seed, *place)
        if not len(arrays["regrets"]) == len(arrays["totals"]) == arrays["sets"][:, 1].sum():
            raise ValueError("The arrays do not fit together.")
        self._table.restore(arrays)

    def until(
        self, most: int, tolerance: float | None, save_if_due: Callable[[], None]
    ) -> str | None:
        """Sample, and say why if that ended early."""
        tree, sampler, players = self._tree, self._sampler, self._players
        # Checks fall on the same iterations wherever a run pauses.
        due = max(10, len(tree) // _NODES_PER_ITERATION[self._method]) if tree else most
        try:
            if not tree:
                self._table.open()
            while sampler.passes < most * players:
                while due * players < sampler.passes:
                    due += due // 4
                sampler.advance(min(due, most) * players, save_if_due)
                if tree and due <= most:
                    gains = assess_policy(tree, self._table.policy()).gains
                    self._history[due] = float(sum(gains)) / players
                    if tolerance is not None and max(gains) <= tolerance:
                        break
                due += due // 4
        except Stopped as stop:
            return str(stop)
        return None

    def filled(self, blank: Solution[Sampling], tolerance: float | None) -> Solution[Sampling]:
        """The solution with the average play so far, measured in the tree if there is one."""
        details = replace(
            blank.details,
            iterations=self._sampler.passes // self._players,
            sets_met=len(self._table),
            history=tuple(self._history.items()),
        )
        if self._pruning is None:
            with blaming_rules():
                estimate = estimated(self._table, self._seed)
            details = replace(
                details, guaranteed=None if self._players == 2 else self._players == 1
            )
            return replace(blank, seed=self._seed, equilibria=(estimate,), details=details)
        whole, tree = self._pruning.whole, self._pruning.tree
        worth = assess_policy(tree, policy := self._table.policy())
        profile = TreeEquilibrium(whole, self._pruning.lifted(policy), worth.payoffs, worth.regret)
        details = replace(
            details,
            converged=are_allowed(worth.gains, tree, policy, tolerance, RELATIVE_TOLERANCE),
            guaranteed=is_guaranteed(tree),
            exploitability=float(sum(worth.gains)) / self._players,
        )
        return replace(blank, game=whole, seed=self._seed, equilibria=(profile,), details=details)
