"""The logit branch of a tree in which each information set has its own agent.

Each agent plays an action in proportion to exp(λ × its payoff given that the set is reached), and
beliefs follow from Bayes' rule (McKelvey and Palfrey 1998). Probabilities of nodes are kept as
logarithms, because beliefs off the path are ratios of numbers that underflow.

In the limit, beliefs off the path of play are those at the branch's last point. If the branch is
lost where several forks coincide, it is traced again with each action's log odds shifted by at most
1e-7, which selects one branch.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.equilibria.many_players.logit import LOST, Point, Tracer
from ludens.equilibria.tree_records import Coverage, checked, is_equilibrium
from ludens.games.numbers import Floats, Integers, quotients
from ludens.games.stakes import stakes
from ludens.games.trees import CHANCE, Tree, walks
from ludens.games.trees.policies import (
    Policy,
    assess_policy,
    leaf_earnings,
    leaf_reach,
    tree_stakes,
)
from ludens.games.trees.sequence_form import policy_in_proportion
from ludens.games.trees.sequences import reach, require_recall
from ludens.results import Solution
from ludens.runtime.budget import Stopped
from ludens.runtime.limits.tables import MAX_MIXED_ACTIONS
from ludens.runtime.limits.trees import MAX_PAIRS_OF_MOVES, MAX_ROUNDED_NODES
from ludens.runtime.options import real_number

# Rounding in beliefs grows with the square of λ, so the branch is left earlier than a table's.
_HIGH_PRECISION = 1e7
_LEANINGS = (0, 1e-7)
# Payoffs dwarf the play if they are this many times its stakes away.
_DWARFING = 4
# That is checked whenever the precision has grown by this factor.
_LOOK_AGAIN = 100.0
# A loss of this many spans is ample to kill a move, which is dead once λ times its loss is `_DEAD`.
_AMPLE_MARGIN, _DEAD = 100.0, 30
_NEGLIGIBLE_PROBABILITIES = (1e-4, 1e-7, 1e-10)
# The greatest denominator that is tried, and how far rounding to it may move a probability.
_ROUNDINGS = ((100, 1e-6), (10_000, 1e-11))


class Agents:
    """Beliefs and the values of moves, as functions of the logarithms of a policy.

    Args:
        weights: The range that each player's payoffs are mapped onto.
        reached: The chance of each leaf under a play from whose payoffs all others are counted.
    """

    def __init__(self, tree: Tree, weights: Floats, reached: Floats | None = None) -> None:
        require_recall(tree)
        MAX_MIXED_ACTIONS.require(tree.policy_size)
        self.tree, self.size = tree, tree.policy_size
        ends = tree.first_moves[: tree.sets_of(CHANCE).start + 1]
        self.starts, self.shape = ends[:-1], np.diff(ends)
        self.owner = np.repeat(np.arange(len(self.starts)), self.shape)
        self.earnings = np.zeros((len(tree), len(weights)))
        for player, weight in enumerate(weights):
            if reached is None:
                self.earnings[tree.leaves, player] = weight * tree.normalized(player)
            else:
                self.earnings[:, player] = weight * _increments(tree, player, reached)

        chances = tree.chances()
        self._possible = np.append(np.ones(self.size), chances > 0)
        self._chance_logs = np.log(np.where(chances > 0, chances, 1))
        # A node behind more impossible moves of chance than another in its set is never believed.
        self._zeros = np.append(0, 1 - self._possible[tree.moves[1:]]).astype(np.int64)
        walks.sum_down.over(len(tree))(tree.parents, self._zeros)
        self._nodes = np.flatnonzero((tree.sets >= 0) & (tree.sets < len(self.starts)))
        fewest = np.full(len(self.starts), len(tree))
        np.minimum.at(fewest, tree.sets[self._nodes], self._zeros[self._nodes])
        self._credible = self._zeros[self._nodes] == fewest[tree.sets[self._nodes]]
        self._children = np.flatnonzero((tree.moves >= 0) & (tree.moves < self.size))
        self._movers = tree.owners[tree.sets[tree.parents]] if self.size else tree.sets
        self._upper, self._lower = self._pairs()

    def _pairs(self) -> tuple[Integers, Integers]:
        """Every two nodes on one path that players' moves lead to."""
        nodes = self._children
        counts = np.searchsorted(nodes, self.tree.ends[nodes]) - np.arange(len(nodes)) - 1
        MAX_PAIRS_OF_MOVES.require(int(counts.sum()))
        upper = np.repeat(np.arange(len(nodes)), counts)
        steps = np.arange(len(upper)) - np.repeat(np.cumsum(counts) - counts, counts) + 1
        return nodes[upper], nodes[upper + steps]

    def totals(self, vector: Floats) -> Floats:
        """For each move, the sum of `vector` over the moves at its set."""
        return np.add.reduceat(vector, self.starts)[self.owner]

    def beliefs(self, logs: Floats) -> tuple[Floats, Floats]:
        """Each node's probability within its set, and the logarithm of its probability."""
        tree = self.tree
        reached = np.append(0, np.append(logs, self._chance_logs)[tree.moves[1:]])
        for level in tree.levels:
            reached[level] += reached[tree.parents[level]]
        sets, own = tree.sets[self._nodes], np.where(self._credible, reached[self._nodes], -np.inf)
        likeliest = np.full(len(self.starts), -np.inf)
        np.maximum.at(likeliest, sets, own)
        shares, beliefs = np.exp(own - likeliest[sets]), np.ones(len(tree))
        beliefs[self._nodes] = shares / np.bincount(sets, shares)[sets]
        return beliefs, reached

    def linearized(self, logs: Floats) -> tuple[NDArray[Any], ...]:
        """Each move's value, its slope in each logarithm, and how much beliefs magnify rounding."""
        tree, size = self.tree, self.size
        beliefs, reached = self.beliefs(logs)
        odds = np.exp(np.append(logs, self._chance_logs)) * self._possible
        worth = self.earnings.copy()
        for level in reversed(tree.levels):
            np.add.at(worth, tree.parents[level], worth[level] * odds[tree.moves[level], None])
        children, upper, lower, moves = self._children, self._upper, self._lower, tree.moves
        held, own = beliefs[tree.parents], worth[np.arange(len(tree)), self._movers]
        values = np.bincount(moves[children], (held * own)[children], size)
        surprises = np.zeros(len(tree))
        surprises[children] = held[children] * (own[children] - values[moves[children]])
        # A later move changes what follows an earlier one, which changes beliefs at the later.
        onward = np.exp(reached[lower] - reached[upper]) * worth[lower, self._movers[upper]]
        onward *= held[upper] * (self._zeros[lower] == self._zeros[upper])
        slopes = np.bincount(moves[upper] * size + moves[lower], onward, size * size)
        slopes += np.bincount(moves[lower] * size + moves[upper], surprises[lower], size * size)
        noise = np.bincount(moves[children], np.abs(surprises * reached[tree.parents])[children])
        return values, slopes.reshape(size, size), noise


def _increments(tree: Tree, player: int, reached: Floats) -> Floats:
    """Amounts that add up to the payoffs along each path, as shares of their range.

    A huge payoff is booked on the move that makes it certain, so it costs later moves no digits.
    """
    own, (low, high) = tree.leaf_payoffs[player].astype(object), tree.bounds[player]
    nearest = np.full(len(tree), np.inf, object)
    nearest[tree.leaves] = own - own[reached.argmax()]
    for node in range(len(tree) - 1, 0, -1):
        nearest[tree.parents[node]] = min(nearest[tree.parents[node]], nearest[node], key=abs)
    steps = nearest - nearest[np.maximum(tree.parents, 0)]
    return quotients(steps, int((high - low) * tree.denominator) or 1)


class AgentBranch(Tracer):
    """The logit branch of a tree.

    Args:
        spans: Each player's range of payoffs, without those that dwarf the rest.
        common_unit: Whether λ means the same for all players, or is in units of each one's span.
        precision: Where to end, per unit of payoff.
        reached: As for `Agents`.

    Attributes:
        unit: What divides a point's precision to give λ per unit of payoff, if it is common.
        stopped: The budget's reason, if it ended the tracing.
        finer: The `spans` and `reached` to start again with, if some payoffs dwarf the play.
    """

    def __init__(
        self,
        tree: Tree,
        spans: Sequence[Fraction],
        common_unit: bool,
        precision: float = np.inf,
        reached: Floats | None = None,
    ) -> None:
        unit = max(*spans, Fraction(1, 10**290)) if any(spans) else Fraction(1)
        units = [unit if common_unit else own or unit for own in spans]
        pairs = list(zip(tree.bounds, spans, units, strict=True))
        weights = np.array([float((high - low) / own) for (low, high), _, own in pairs])
        self.agents, self.unit = Agents(tree, weights, reached), float(unit)
        self.until = precision * self.unit
        least = min(filter(None, (float(span / own) for _, span, own in pairs)), default=1.0)
        super().__init__(self.agents.shape.tolist(), _HIGH_PRECISION / least, self.until)
        self._ample = _AMPLE_MARGIN / min(self.until or 1.0, 1.0)
        self._leanings = np.zeros(tree.policy_size)
        self.points: list[Point] = []
        self.stopped: str | None = None
        self.finer: tuple[list[Fraction], Floats] | None = None
        self._spans = spans

    def trace(self) -> None:
        """Fill `points`, which keeps what there is if the budget ends."""
        if not self.agents.size:
            self.points, self.ended = [Point(np.zeros(1), np.ones(1), 1.0)], True
        # Like subgames fork all at once, where the path can be lost. A slight leaning towards some
        # actions undoes the fork, and does not alter what the limit must satisfy.
        for size in _LEANINGS:
            if not (self.ended or self.stopped or self.finer):
                self._leanings = size * np.random.default_rng(0).random(self.agents.size)
                self.points = []
                try:
                    self._follow()
                except Stopped as stop:
                    self.stopped = str(stop)

    def _follow(self) -> None:
        due = _LOOK_AGAIN
        for point in self:
            self.points.append(point)
            if point.precision >= due:
                due = _LOOK_AGAIN * point.precision
                if self._is_dwarfed():
                    return
        self._is_dwarfed()

    def _is_dwarfed(self) -> bool:
        tree = self.agents.tree
        reached = leaf_reach(tree, self.points[-1].profile)
        at_stake = tree_stakes(tree, self.points[-1].profile)
        near = [
            min(_near_span(tree, k, reached, at_stake[k]), span)
            for k, span in enumerate(self._spans)
        ]
        if any(_DWARFING * new < old for new, old in zip(near, self._spans, strict=True)):
            self.finer = near, reached
        return self.finer is not None

    def true_points(self) -> list[Point]:
        """Without the early points, at which a move whose loss is softened has not died out."""
        first = _DEAD / self._ample if np.abs(self.agents.earnings).max() > 1 else 0
        return [p for p in self.points if not 0 < p.precision < first or p is self.points[-1]]

    def equations(self, position: Floats, normal: Floats) -> tuple[Floats, Floats]:
        logs, precision, agents = position[:-1], position[-1], self.agents
        values, slopes, noise = agents.linearized(logs)
        likeliest = np.lexsort((-logs, agents.owner))[agents.starts]
        base, moves = likeliest[agents.owner], np.arange(len(logs))
        margins, profile, odds = values - values[base], np.exp(logs), logs - self._leanings
        # A loss beyond ample counts by its logarithm. That kills the move as surely, and keeps the
        # logarithms of probabilities small enough for the beliefs behind it.
        damping = self._ample / np.maximum(np.abs(margins), self._ample)
        margins *= damping * (1 - np.log(damping))
        sizes = np.max([damping * abs(values), damping * abs(values[base]), abs(margins)], axis=0)
        sizes = sizes.clip(1)
        system = np.zeros((len(position), len(position) + 1))
        system[:-1, :-2] = (precision * damping)[:, None] * (slopes[base] - slopes)
        system[moves, moves] += 1
        system[moves, base] -= 1
        system[:-1, -2], system[:-1, -1] = -margins, odds - odds[base] - precision * margins
        # Dividing a row changes no step of Newton's method, only when it is thought to be solved.
        system[:-1] /= (sizes + damping * noise + damping * noise[base])[:, None]
        system[base, moves], system[likeliest, -1] = profile, agents.totals(profile)[likeliest] - 1
        system[-1, :-1] = normal
        return system[:, -1], system[:, :-1]

    def limit(self, last: Point) -> tuple[Policy, Floats]:
        """The policy and the beliefs that the branch tends to, exact if simple fractions fit."""
        tree, profile = self.agents.tree, last.profile
        candidates = [profile]
        if last.precision and last.tangent[-1] > 0:
            # Probabilities approach a regular limit like 1/λ, so the tangent points to it.
            ahead = profile * (1 + last.precision * last.tangent[:-1] / last.tangent[-1])
            candidates[:0] = [
                policy_in_proportion(tree, np.where(profile > negligible, ahead, 0.0))
                for negligible in _NEGLIGIBLE_PROBABILITIES
            ]
        # Near a fold the tangent is no guide, and must not carry the answer elsewhere.
        near = [each for each in candidates if np.abs(each - profile).max(initial=0) < 0.01]
        policy = min(near, key=lambda each: max(_relative_regret(tree, each), 1e-14))
        beliefs = self.agents.beliefs(last.position[:-1])[0]
        reached = reach(tree, np.append(policy, tree.chances()))
        totals = np.bincount(tree.sets + 1, reached)[tree.sets + 1]
        on_path = (totals > 0) & (tree.sets >= 0) & (tree.sets < len(self.agents.starts))
        beliefs[on_path] = reached[on_path] / totals[on_path]
        return _simplified(tree, policy), beliefs


def traced(tree: Tree, *, common_unit: bool, precision: float = np.inf) -> AgentBranch:
    """The branch, traced again in finer units if its play shows that some payoffs dwarf it."""
    spans, reached = [high - low for low, high in tree.bounds], None
    while True:
        branch = AgentBranch(tree, spans, common_unit, precision, reached)
        branch.trace()
        if not branch.finer:
            return branch
        spans, reached = branch.finer


def _near_span(tree: Tree, player: int, reached: Floats, at_stake: float) -> Fraction:
    """The range of the player's payoffs that are in scale with its stakes."""
    earnings = leaf_earnings(tree, player, reached)[0]
    near = tree.leaf_payoffs[player][np.abs(earnings) <= _DWARFING * stakes(earnings, reached)]
    low, high = tree.bounds[player]
    span = Fraction(int(near.max() - near.min()), tree.denominator) or high - low
    # Payoffs that no choice of the player's can change are near the play, however large they are.
    return Fraction(at_stake) if 0 < 4 * _DWARFING * at_stake < span else span


def _relative_regret(tree: Tree, policy: Policy) -> float:
    gains = zip(assess_policy(tree, policy).gains, tree_stakes(tree, policy), strict=True)
    return max(float(gain / (own or 1)) for gain, own in gains)


def _simplified(tree: Tree, policy: Policy) -> Policy:
    for denominator, distance in _ROUNDINGS if len(tree) <= MAX_ROUNDED_NODES else ():
        rounded = np.array([Fraction(p).limit_denominator(denominator) for p in policy], object)
        if np.abs(rounded - policy).max(initial=0) <= distance:
            rounded = policy_in_proportion(tree, rounded)
            if not assess_policy(tree, rounded).regret:
                return rounded
    return policy


@dataclass(frozen=True, kw_only=True)
class ResponsePath(Coverage):
    """The principal branch of agent logit responses, whose end is the solution's equilibrium.

    Attributes:
        precisions: λ at each point, per unit of payoff. It falls where the branch bends back.
        policies: ``[point, move]``.
        precision: The λ that was asked for, or None for the limit.
    """

    precisions: Floats
    policies: Floats
    precision: float | None


def agent_response(
    tree: Tree, *, precision: float | None = None, tolerance: float | None = None
) -> Solution[ResponsePath]:
    """Trace agent logit responses from uniform play (McKelvey and Palfrey 1998).

    Args:
        precision: End where λ, per unit of payoff, first has this value; by default at the limit.
        tolerance: The regret allowed at the limit; by default 1e-6 of each player's stakes.
    """
    if precision is not None:
        precision = real_number("The precision", precision, 0)
    branch = traced(tree, common_unit=True, precision=np.inf if precision is None else precision)
    points, stopped = branch.true_points(), branch.stopped
    precisions, last = np.array([point.precision for point in points]) / branch.unit, points[-1]
    ends, gap = [], ""
    if precision is not None and last.precision == branch.until:
        beliefs = branch.agents.beliefs(last.position[:-1])[0]
        ends, precisions[-1] = [checked(tree, last.profile, beliefs=beliefs)], precision
    elif branch.ended:
        policy, beliefs = branch.limit(last)
        if is_equilibrium(tree, policy, tolerance):
            ends = [checked(tree, policy, beliefs=beliefs)]
        else:
            gap = "The end of the path misses the tolerance, so it is left out."
    elif not stopped:
        gap = LOST
    return Solution(
        game=tree,
        concept="quantal-response",
        equilibria=tuple(ends),
        complete=False,
        method="logit",
        gap=gap,
        details=ResponsePath(
            precisions=precisions,
            policies=np.array([point.profile for point in points]),
            precision=precision,
        ),
        stopped=stopped,
    )
