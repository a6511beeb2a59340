"""Iterating an update rule over a whole tree, and measuring how far it has come."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from ludens.equilibria.cfr.layout import lay_out
from ludens.equilibria.cfr.rules import UpdateRule
from ludens.games.numbers import Floats
from ludens.games.trees import CHANCE, Tree
from ludens.games.trees.policies import move_weights, tree_stakes
from ludens.games.trees.sequences import reach
from ludens.runtime.executors import in_step, interruptibly

# The rows of the state. The kernel knows the first five.
REGRETS, STRATEGY, PLAN, AVERAGE, VALUES, BEST = range(6)
# Terms and places that take about 20 ms.
_SLICE_WORK = 15_000_000
# The share of the stakes that a restart leaves as regret. With none, play would be uniform again.
_TRACE = 1e-2


@dataclass
class Standing:
    """All that a run must remember besides its state.

    Attributes:
        due: The iteration of the next check.
        replies: The least that each player's best reply has earned against the other's strategies.
        history: The iteration and the exploitability at each check.
        restarted: The iteration from which the rule's factors count.
        stakes: Each player's when they were last measured, or none before that.
    """

    iterations: int = 0
    due: int = 1
    replies: list[float] = field(default_factory=lambda: [np.inf, np.inf])
    history: list[tuple[int, float]] = field(default_factory=list)
    restarted: int = 0
    stakes: list[float] = field(default_factory=list)


class Engine:
    """One run. Its results depend on neither the workers nor where it was paused."""

    def __init__(self, tree: Tree, rule: UpdateRule) -> None:
        self.tree, self.rule, self.standing = tree, rule, Standing()
        self.layout = layout = lay_out(tree)
        self.state = np.zeros((BEST + 1, layout.size))
        self._parts = [[tuple(vars(part).values()) for part in own] for own in layout.parts]
        self._spreads = np.array([float(high - low) for low, high in tree.bounds])
        self._keeps_best = rule.keeps_best and tree.is_strictly_competitive and all(self._parts)
        self._map: Callable[..., Any] = map
        strategy, plan = self.state[STRATEGY], self.state[PLAN]
        plan[0] = 1
        for part in (part for own in layout.parts for part in own):
            plan[part.groups[0, 0] - 1] = 1
            for start, sets, actions, at in part.groups.tolist():
                places = slice(start, start + sets * actions)
                strategy[places] = 1 / actions
                plan[places].reshape(actions, sets)[:] = plan[part.above[at : at + sets]] * (
                    1 / actions
                )
        self.state[[AVERAGE, BEST]] = plan

    @contextmanager
    def running(self) -> Iterator[None]:
        """Load the kernels and hold threads for the parts. Raises `Stopped` while compiling."""
        interruptibly(self._load)
        with in_step(max(map(len, self._parts))) as self._map:
            yield
        self._map = map

    def _load(self) -> None:
        from ludens.equilibria.cfr import regret_kernel

        index, floats = np.zeros(1, np.uint32), np.zeros((BEST + 1, 2))
        groups = np.array([[1, 0, 0, 0]])
        idle = (groups, index, groups[0, :0], index[:0], index[None], floats[0])
        regret_kernel.reply(idle, floats[PLAN], floats[VALUES])
        regret_kernel.alternate(idle, idle, floats, np.zeros((0, 4)), floats)
        regret_kernel.update(idle, floats, np.zeros((1, 4)), 0, floats)

    def advance(self, until: int) -> None:
        """Iterate up to a count, or for one slice if that is less."""
        from ludens.equilibria.cfr.regret_kernel import alternate, update

        simple = list(map(len, self._parts)) == [1, 1]
        work = self.layout.terms + 3 * self.layout.size + (100 if simple else 10_000)
        count = min(until - self.standing.iterations, max(1, _SLICE_WORK // work))
        rates = self.rule.rates(self.standing.iterations - self.standing.restarted, count)
        if simple:
            alternate(self._parts[0][0], self._parts[1][0], self.state, rates, _scratch())
        else:
            for step in range(count):
                for own in self._parts:
                    list(
                        self._map(
                            lambda p, k=step: update(p, self.state, rates, k, _scratch()), own
                        )
                    )
        self.standing.iterations += count

    def restart_if_swamped(self) -> None:
        """Keep the strategies and forget the rest, if regrets are beyond the present stakes.

        One try of a move that costs a million gives the other moves regrets of that size. Their
        own differences would take a million iterations to show.
        """
        tree, standing, regrets = self.tree, self.standing, self.state[REGRETS]
        stakes = np.array(tree_stakes(tree, self.policy(self.state[PLAN])))
        owners = np.repeat(tree.owners, np.diff(tree.first_moves))[: tree.policy_size]
        spreads, units = self._spreads[owners], stakes[owners] * self._chances
        places = self.layout.places[chosen := self._chances > 0]
        # Regret matching keeps regret within about this, if payoffs differ by the stakes at most.
        bounds = np.sqrt(standing.iterations - standing.restarted) * units[chosen]
        if (regrets[places] * spreads[chosen] > bounds).any():
            shares = np.divide(units, spreads, out=np.zeros_like(units), where=spreads > 0)
            regrets[places] = _TRACE * shares[chosen] * self.state[STRATEGY, places]
            # The strategies count as a first iteration, whose factors would erase the trace.
            self.state[AVERAGE], standing.restarted = self.state[PLAN], standing.iterations - 1

    @cached_property
    def _chances(self) -> Floats:
        """For each move, chance's share of the probability of its set, or 0 if it is forced."""
        tree, size = self.tree, self.tree.policy_size
        shares = reach(tree, move_weights(tree, np.ones(size)))
        sizes = np.diff(tree.first_moves)
        totals = np.bincount(tree.moves[1:], shares[1:])
        return np.where(np.repeat(sizes > 1, sizes), totals, 0.0)[:size]

    def _replies(self, plans: Floats) -> Floats:
        """``[0]``: what each player's best reply earns, less a constant; ``[1]``: what it gains."""
        from ludens.equilibria.cfr.regret_kernel import reply

        totals = np.zeros((2, len(self._parts)))
        for player, own in enumerate(self._parts):
            for best, earned in self._map(lambda p: reply(p, plans, self.state[VALUES]), own):
                totals[:, player] += best, best - earned
        return totals * self._spreads

    def gains(self, plans: Floats) -> Floats:
        """The engine's own estimate of what each player gains by deviating."""
        return self._replies(plans)[1]

    def review(self, plans: Floats, replies: list[float]) -> float:
        """Bring `plans` and `replies` up to date with the run, and give their exploitability."""
        if not self._keeps_best:
            plans[:] = self.state[AVERAGE]
            return float(self.gains(plans).mean())
        middle = self.layout.parts[1][0].groups[0, 0] - 1
        for row in (AVERAGE, PLAN):
            earnings, gains = self._replies(self.state[row]).tolist()
            for player, others in enumerate((slice(middle, None), slice(middle))):
                if earnings[player] < replies[player]:
                    replies[player], plans[others] = earnings[player], self.state[row, others]
        return max(0.0, (sum(replies) - sum(earnings) + sum(gains)) / 2)

    def policy(self, plans: Floats) -> Floats:
        """The behaviour of some plans. Where they never go, it is the current strategy."""
        starts = self.tree.first_moves[: self.tree.sets_of(CHANCE).start + 1]
        if len(starts) < 2:
            return np.zeros(0)
        sizes, weights = np.diff(starts), plans[self.layout.places]
        unreached = np.repeat(np.add.reduceat(weights, starts[:-1]) < 1e-140, sizes)
        weights[unreached] = self.state[STRATEGY, self.layout.places[unreached]]
        weights[starts[:-1][sizes == 1]] = 1
        return weights / np.repeat(np.add.reduceat(weights, starts[:-1]), sizes)


def _scratch() -> Floats:
    return np.empty((2, 256))
