"""Iterating an update rule over a whole tree, and measuring how far it has come.

A player's information sets are grouped by depth and number of actions. Within a group the
sequences lie action by action, so that regret matching runs along whole rows with vector
instructions. Sets with one action vanish into the sequence above them. Subtrees under different
first sets share nothing, so a large game is cut along them into parts that threads can take.

The result does not depend on the number of threads. An update is one sparse product with the
payoffs and two passes over the player's own moves. Subtracting the most frequent payoff makes the
payoff matrix sparser.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.equilibria.cfr.rules import UpdateRule
from ludens.games.numbers import Floats
from ludens.games.trees import Tree
from ludens.games.trees.policies import move_weights, tree_stakes, uniform_policy
from ludens.games.trees.sequences import Sequences, leaf_chances, over_sets, reach, sequences_of
from ludens.runtime.executors import in_step, interruptibly
from ludens.runtime.jit import kernel

Places = NDArray[np.uint32]
Counts = NDArray[np.int64]

# Rows of the payoff matrix that are summed side by side.
LANES = 4
# Enough leaves that handing a part to a thread costs little beside its work.
_PART_LEAVES = 200_000
_MAX_PARTS = 64


@dataclass(frozen=True)
class Part:
    """Some of a player's subtrees.

    Attributes:
        groups: Shallowest first: the first place, the sets, their actions, and where in `above`.
        above: The place of the sequence above each set. A spare place before the first group
            stands for the empty sequence, so that parts write to nothing in common.
        lengths: The terms in each bundle of `LANES` rows. Rows are sorted by length, then padded.
        rows: The place that each row's sum belongs to, or 0 for padding.
        columns: ``[other player, term]``, the place of that player's sequence.
        payoffs: Each term's payoff times its chance. A bundle's terms alternate among its rows.
    """

    groups: Counts
    above: Places
    lengths: Counts
    rows: Places
    columns: Places
    payoffs: Floats


@dataclass(frozen=True)
class Layout:
    """All players' places, in one range of `size`. Place 0 is the empty sequence.

    Attributes:
        parts: For each player.
        places: The place of each move of the policy. A forced move shares the one above it.
    """

    parts: tuple[tuple[Part, ...], ...]
    places: Places
    size: int

    @property
    def terms(self) -> int:
        return sum(len(part.payoffs) for own in self.parts for part in own)


def lay_out(tree: Tree) -> Layout:
    """Raises `ImperfectRecall`."""
    parts = min(_MAX_PARTS, 1 + len(tree.leaves) // _PART_LEAVES)
    size, shapes, places, at_leaves = 1, [], [], []
    for player in range(len(tree.players)):
        sequences = sequences_of(tree, player)
        own_shapes, own_places, size = _arranged(sequences, parts, size)
        shapes.append(own_shapes)
        places.append(own_places[1:])
        at_leaves.append(own_places[sequences.at_leaves])
    chances = leaf_chances(tree)
    arranged = []
    for player, own_shapes in enumerate(shapes):
        payoffs = _centred(tree.normalized(player)) * chances
        others = at_leaves[:player] + at_leaves[player + 1 :] or [np.zeros_like(at_leaves[0])]
        arranged.append(_with_terms(own_shapes, at_leaves[player], np.stack(others), payoffs, size))
    return Layout(tuple(arranged), np.concatenate(places), size)


def _centred(payoffs: Floats) -> Floats:
    """A constant changes no regret, so the commonest payoff becomes zero and needs no term."""
    values, counts = np.unique(payoffs[:: 1 + len(payoffs) // 1000 | 1], return_counts=True)
    return payoffs - values[counts.argmax()]


@kernel
def _descend(starts: Any, above: Any, standing: Any, depths: Any, tops: Any) -> None:
    """Find the unforced sequence that stands for each, and each set's depth and topmost set."""
    holder = np.full(len(standing), -1, np.int32)
    for own in range(len(above)):
        parent = standing[above[own]]
        depths[own] = depths[holder[parent]] + 1 if parent else 0
        tops[own] = tops[holder[parent]] if parent else own
        for sequence in range(starts[own], starts[own + 1]):
            standing[sequence] = sequence if starts[own + 1] - starts[own] > 1 else parent
            holder[sequence] = own


def _arranged(
    sequences: Sequences, parts: int, start: int
) -> tuple[list[tuple[Counts, Places]], Places, int]:
    """Each part's groups and places above, each sequence's place, and the next free place."""
    standing = np.zeros(len(sequences), np.int32)
    depths, tops = np.empty((2, len(sequences.above)), np.int32)
    _descend.over(len(sequences))(sequences.starts, sequences.above, standing, depths, tops)
    widths = np.diff(sequences.starts).astype(np.int64)
    sets = np.flatnonzero(widths > 1)
    if not len(sets):
        return [], np.zeros(len(sequences), np.uint32), start
    loads = np.bincount(tops[sets], widths[sets])
    shares = ((np.cumsum(loads) - loads / 2) * (parts / (loads.sum() + 1))).astype(np.int64)
    part_of = np.unique(shares[loads > 0]).searchsorted(shares)[tops[sets]]
    keys = (part_of * (int(depths.max()) + 1) + depths[sets]) * (widths.max() + 1) + widths[sets]
    order = np.argsort(keys.astype(np.min_scalar_type(keys.max())), kind="stable")
    sets, keys, part_of = sets[order], keys[order], part_of[order]

    firsts = np.flatnonzero(np.diff(keys, prepend=-1))
    counts, actions = np.diff(firsts, append=len(sets)), widths[sets[firsts]]
    bases = start + np.cumsum(counts * actions) - counts * actions + part_of[firsts] + 1
    origins, strides = np.zeros((2, len(widths)), np.int64)
    origins[sets] = np.repeat(bases - firsts, counts) + np.arange(len(sets))
    strides[sets] = np.repeat(counts, counts)
    origins -= strides * sequences.starts[:-1]
    places = np.zeros(len(sequences), np.uint32)
    places[1:] = np.repeat(origins, widths) + np.repeat(strides, widths) * np.arange(1, len(places))
    places = places[standing]

    shapes = []
    for part in range(part_of[-1] + 1):
        own = part_of[firsts] == part
        low, high = firsts[own][0], firsts[own][-1] + counts[own][-1]
        above = places[sequences.above[sets[low:high]]]
        above[above == 0] = bases[own][0] - 1
        groups = np.column_stack([bases[own], counts[own], actions[own], firsts[own] - low])
        shapes.append((groups, above))
    return shapes, places, int(bases[-1] + counts[-1] * actions[-1])


@kernel
def _scatter(
    rows: Any, others: Any, payoffs: Any, cursors: Any, columns: Any, terms: Any, lanes: int
) -> None:
    for leaf in range(len(rows)):
        if payoffs[leaf] != 0:
            term = cursors[rows[leaf]]
            cursors[rows[leaf]] += lanes
            terms[term] = payoffs[leaf]
            for other in range(len(others)):
                columns[other, term] = others[other, leaf]


def _with_terms(
    shapes: list[tuple[Counts, Places]], rows: Places, others: Places, payoffs: Floats, size: int
) -> tuple[Part, ...]:
    if not shapes:
        return ()
    rows = np.where(rows == 0, np.uint32(shapes[0][0][0, 0] - 1), rows)
    counts = np.bincount(rows[payoffs != 0], minlength=size)
    cursors = np.zeros(size, np.int64)
    total, drafts = 0, []
    for groups, above in shapes:
        spare, stop = groups[0, 0] - 1, groups[-1, 0] + groups[-1, 1] * groups[-1, 2]
        used = spare + np.flatnonzero(counts[spare:stop])
        sizes = counts[used].astype(np.min_scalar_type(counts[used].max(initial=0)))
        used = used[np.argsort(sizes, kind="stable")[::-1]]
        lengths = counts[used[::LANES]]
        starts = total + LANES * (np.cumsum(lengths) - lengths)
        cursors[used] = np.repeat(starts, LANES)[: len(used)] + np.arange(len(used)) % LANES
        padded = np.append(used, [0] * (-len(used) % LANES)).astype(np.uint32)
        terms = slice(total, total := total + LANES * int(lengths.sum()))
        drafts.append((groups, above, lengths, padded, terms))
    columns, values = np.zeros((len(others), total), np.uint32), np.zeros(total)
    _scatter.over(len(rows))(rows, others, payoffs, cursors, columns, values, LANES)
    return tuple(
        Part(groups, above, lengths, padded, np.ascontiguousarray(columns[:, terms]), values[terms])
        for groups, above, lengths, padded, terms in drafts
    )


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
        # On a first run, another process compiles this one meanwhile.
        regret_kernel.reply.ready(idle, floats[PLAN], floats[VALUES])
        regret_kernel.alternate(idle, idle, floats, np.zeros((0, 4)), floats)
        regret_kernel.update(idle, floats, np.zeros((1, 4)), 0, floats)
        regret_kernel.reply(idle, floats[PLAN], floats[VALUES])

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
        tree, weights = self.tree, plans[self.layout.places]
        unreached = over_sets(tree, weights) < 1e-140
        weights[unreached] = self.state[STRATEGY, self.layout.places[unreached]]
        weights[uniform_policy(tree) == 1] = 1
        return weights / over_sets(tree, weights)


def _scratch() -> Floats:
    return np.empty((2, 256))
