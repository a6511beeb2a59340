"""Trees with imperfect recall, solved as tables in which a strategy is a whole plan.

A mixture of plans then need not amount to any mixing move by move, so the answers are those of the
table. An absent-minded player's table also gets the plans that mix at each move, as far as they are
better replies than those it has (the double oracle method of McMahan, Gordon and Blum 2003).

An absent-minded player can gain by mixing afresh at each visit (Piccione and Rubinstein 1997). Its
payoff is then a polynomial in the probabilities, and is maximised one pair of moves at a time.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import reduce
from itertools import combinations, pairwise, product
from math import prod
from typing import Any, NamedTuple

import numpy as np
from numpy.polynomial import Polynomial
from numpy.typing import NDArray

from ludens.equilibria.linear.matrix_games import own_rows, saddle_point
from ludens.equilibria.nash import NashDetails, nash_equilibria
from ludens.equilibria.records import (
    DEFAULT_RELATIVE_TOLERANCE,
    Equilibrium,
    assessed,
    mixture_text,
)
from ludens.equilibria.tree_records import PERFECT
from ludens.equilibria.trees.pure_outcomes import Outcomes
from ludens.equilibria.trees.subgames import Stage, Stages
from ludens.games import NormalForm
from ludens.games.numbers import Floats, Number, in_proportion
from ludens.games.profiles import Profile, support
from ludens.games.stakes import stakes
from ludens.games.trees import Tree
from ludens.games.trees.normal_forms import reduced_normal_form
from ludens.games.trees.policies import Policy, leaf_earnings, pure_policy
from ludens.games.trees.sequences import leaf_chances, reach
from ludens.games.trees.tree import made_distinct
from ludens.results import Solution
from ludens.runtime.budget import current_budget
from ludens.runtime.errors import InputError
from ludens.runtime.limits.trees import MAX_ABSENT_MINDED_STEPS, MAX_EQUILIBRIA

_RANDOM_STARTS = 8
_MAX_SWEEPS = 200
# Denominators that are tried, and how far rounding to it may move a probability.
SIMPLE_DENOMINATOR = 1_000
_ROUNDINGS = ((SIMPLE_DENOMINATOR, 1e-7), (10**6, 1.0))


def is_absent_minded(tree: Tree, player: int) -> bool:
    return any(
        later < tree.ends[node]
        for own in tree.sets_of(player)
        for node, later in pairwise(tree.members[own])
    )


def best_behaviour(tree: Tree, player: int, earnings: Floats, plan: Policy) -> Policy:
    """The best probabilities found for the player's moves. They need not be the best there are.

    Args:
        earnings: The player's payoff at each leaf, times the others' share of its chance.
        plan: The player's best strategy so far, which is one of the starts.
    """
    first = tree.moves_of(player).start
    sets = [
        range(m.start - first, m.stop - first) for m in map(tree.moves_at, tree.sets_of(player))
    ]
    uses = np.zeros((len(tree), len(plan)), np.int64)
    for node in range(1, len(tree)):
        uses[node] = uses[tree.parents[node]] + (np.arange(len(plan)) == tree.moves[node] - first)
    uses, generator = uses[tree.leaves], np.random.default_rng(0)
    starts = [plan.astype(float), np.ones(len(plan))]
    starts += list(generator.exponential(size=(_RANDOM_STARTS, len(plan))))
    ends = [_climbed(start, sets, uses, earnings) for start in starts]
    best = max(ends, key=lambda end: earnings @ (end**uses).prod(axis=1))
    return np.array([p for own in sets for p in _rounded(best[own])], object)


def _climbed(play: Floats, sets: list[range], uses: NDArray[Any], earnings: Floats) -> Floats:
    for own in sets:
        play[own] /= play[own].sum()
    for _ in range(_MAX_SWEEPS):
        before = play.copy()
        for pair in (list(pair) for own in sets for pair in combinations(own, 2)):
            current_budget().check()
            total = play[pair].sum()
            share, play[pair] = play[pair[0]] / (total or 1), total
            share = _best_share(uses[:, pair], earnings * (play**uses).prod(axis=1), share)
            play[pair] *= share, 1 - share
        if np.abs(play - before).max() < 1e-10:
            break
    return play


def _best_share(uses: NDArray[Any], weights: Floats, share: float) -> float:
    """The p at which the sum of weight × p^a × (1 - p)^b is greatest, over the rows a, b."""
    powers, places = np.unique(uses, axis=0, return_inverse=True)
    totals, p = np.bincount(places.ravel(), weights), Polynomial([0, 1])
    slope = Polynomial([0])
    for total, (a, b) in zip(totals, powers.tolist(), strict=True):
        slope += (total * Polynomial.basis(a) * Polynomial.basis(b)(1 - p)).deriv()
    tried = np.array([share, 0, 1, *slope.trim().roots().real.clip(0, 1)])[:, None]
    return float(
        tried[((tried ** powers[:, 0] * (1 - tried) ** powers[:, 1]) @ totals).argmax(), 0]
    )


def _rounded(chances: Floats) -> Sequence[Fraction]:
    for denominator, distance in _ROUNDINGS:
        near = [Fraction(p).limit_denominator(denominator) for p in chances]
        if np.abs(np.array(near) - chances).max() <= distance:
            break
    return in_proportion(near)


_MAX_ROUNDS = 24
_SECURITY = ("maximin", "minmax")
SEARCHED = "Plans that mix at each move were found by a numerical search, so others may be missing."


@dataclass(frozen=True, kw_only=True)
class WholePlans:
    """The details of a solution whose `game` is the table of a tree's whole plans.

    Attributes:
        answer: The table's own solution, whose attributes read through.
        plans: For each player and each of its actions in the table, the probabilities at each set.
        absent: The players who may pass a set twice. Their plans that mix at each move were
            sought, which proves no list complete.
    """

    tree: Tree = field(repr=False)
    answer: Solution[Any]
    plans: Sequence[Sequence[Mapping[str, Sequence[Number]]]] = field(repr=False)
    absent: tuple[str, ...]

    def __getattr__(self, name: str) -> Any:
        if name == "answer" or name.startswith("_"):
            raise AttributeError(name)
        return getattr(self.answer, name)


def in_plans(
    tree: Tree,
    concept: str,
    solve_table: Callable[[NormalForm], Solution[Any]],
    tolerance: float | None,
) -> Solution[WholePlans]:
    """Apply a concept for tables, or subgame perfection, to a tree with imperfect recall."""
    plans = _Plans(tree, tolerance)
    if concept == PERFECT and len((stages := Stages(tree)).upwards) > 1:
        answer: Solution[Any] = _perfect(plans, stages)
    elif concept in _SECURITY:
        plans.add_safest()
        answer = solve_table(plans.game)
    else:
        if plans.absent:
            plans.equilibria()
        answer = solve_table(plans.game)
    names = tuple(tree.players[k] for k in plans.absent)
    if names and isinstance(answer.details, NashDetails):
        answer = replace(
            answer,
            equilibria=tuple(filter(None, map(plans.confirmed, answer.equilibria))),
            complete=False,
            gap=SEARCHED,
            details=replace(answer.details, components=None, outcomes=None),
        )
    details = WholePlans(tree=tree, answer=answer, plans=plans.by_label(), absent=names)
    return replace(answer, concept=concept, complete=answer.complete and not names, details=details)


class _Reply(NamedTuple):
    """A plan, what it gains over the table's best, and whether that is past the tolerance."""

    player: int
    row: Policy
    gain: float
    is_better: bool


class _Plans:
    """A tree's reduced normal form, to which plans that mix at each move can be added.

    Attributes:
        absent: The players who may pass a set twice.
    """

    def __init__(self, tree: Tree, tolerance: float | None) -> None:
        form, self._players = reduced_normal_form(tree), range(len(tree.players))
        self.tree, self.game, self._form = tree, form.game, form
        self.absent = [k for k in self._players if is_absent_minded(tree, k)]
        self.tolerance = tolerance
        self._added: list[list[Policy]] = [[] for _ in self._players]
        self._shares: list[NDArray[Any]] = []

    def row(self, player: int, action: int) -> Policy:
        """The probability of each of the player's moves. It takes the first where it never goes."""
        tree, plans = self.tree, self._form.plans[player]
        if action >= len(plans):
            return self._added[player][action - len(plans)]
        made = np.where(plans[action] < 0, tree.first_moves[tree.sets_of(player)], plans[action])
        return pure_policy(tree, made)[tree.moves_of(player)]

    def by_label(self) -> list[list[dict[str, list[Number]]]]:
        tree = self.tree
        return [
            [
                {tree.labels[own]: play for own, play in self._parts(player, self.row(player, k))}
                for k in range(size)
            ]
            for player, size in enumerate(self.game.shape)
        ]

    def _parts(self, player: int, row: Policy) -> list[tuple[int, list[Number]]]:
        tree, first = self.tree, self.tree.moves_of(player).start
        return [(s, row[np.array(tree.moves_at(s)) - first].tolist()) for s in tree.sets_of(player)]

    def _share(self, player: int, row: Policy) -> NDArray[Any]:
        """The player's share of the chance of each leaf."""
        weights = np.ones(self.tree.first_moves[-1], object)
        weights[self.tree.moves_of(player)] = row
        return reach(self.tree, weights)[self.tree.leaves]

    @property
    def shares(self) -> list[NDArray[Any]]:
        """For each player, ``[action, leaf]``."""
        if not self._shares:
            MAX_ABSENT_MINDED_STEPS.require(prod(self.game.shape) * len(self.tree))
            self._shares = [
                np.array([self._share(k, self.row(k, action)) for action in range(size)])
                for k, size in enumerate(self.game.shape)
            ]
        return self._shares

    def action(self, player: int, row: Policy) -> int:
        """The position of a plan in the table, which gets it if it is new."""
        tree, share, shares = self.tree, self._share(player, row), self.shares
        if len(same := np.flatnonzero((shares[player] == share).all(axis=1))):
            return int(same[0])
        self._added[player].append(row)
        shares[player] = np.vstack([shares[player], share])
        own = [each[-1:] if k == player else each for k, each in enumerate(shares)]
        cells = reduce(lambda a, b: a[..., None, :] * b, own) * leaf_chances(tree, exact=True)
        paid = np.moveaxis(cells @ tree.leaf_payoffs.T.astype(object), -1, 0)
        known = self.game.numerators.astype(object) * Fraction(1, self.game.denominator)
        shown = row if max(p.denominator for p in row) <= SIMPLE_DENOMINATOR else row.astype(float)
        plays = (mixture_text(tree.actions(s), play) for s, play in self._parts(player, shown))
        labels = [*self.game.actions[player], f"({' / '.join(plays)} at each move)"]
        actions = list(self.game.actions)
        actions[player] = made_distinct(labels, range(1, len(labels) + 1))
        payoffs = np.concatenate([known, paid * Fraction(1, tree.denominator)], axis=player + 1)
        self.game = NormalForm(payoffs, actions=actions, players=tree.players, title=tree.title)
        return len(labels) - 1

    def _reply(self, mover: int, payee: int, others: NDArray[Any]) -> _Reply:
        """The best plan found: for `payee` if that is the mover, and otherwise against it.

        Args:
            others: The other players' share of the chance of each leaf.
        """
        current_budget().check()
        chances, sign = others.astype(float) * leaf_chances(self.tree), 1 if mover == payee else -1
        payoffs = sign * self.tree.leaf_payoffs[payee].astype(float) / self.tree.denominator
        known = self.shares[mover].astype(float)
        best = int((known @ (chances * payoffs)).argmax())
        centred = sign * leaf_earnings(self.tree, payee, known[best] * chances)[0]
        row = best_behaviour(self.tree, mover, centred * chances, self.row(mover, best))
        reached = self._share(mover, row).astype(float) * chances
        gain = reached @ payoffs - known[best] @ (chances * payoffs)
        allowed = self.tolerance or DEFAULT_RELATIVE_TOLERANCE * stakes(payoffs, reached)
        return _Reply(mover, row, float(gain), gain > allowed > 0)

    def _mixed(self, profile: Profile) -> list[NDArray[Any]]:
        pairs = zip(profile, self.shares, strict=True)
        return [np.array(own, object) @ shares[: len(own)] for own, shares in pairs]

    def _replies(self, profile: Profile) -> list[_Reply]:
        mixed, ones = self._mixed(profile) if self.absent else [], np.ones(len(self.tree.leaves))
        return [
            self._reply(k, k, prod(mixed[:k] + mixed[k + 1 :], start=ones)) for k in self.absent
        ]

    def confirmed(self, found: Equilibrium) -> Equilibrium | None:
        """An equilibrium of the table as one of the tree, unless mixing at each move upsets it."""
        replies = self._replies(found.strategies)
        if any(reply.is_better for reply in replies):
            return None
        # The table's refinements need not hold against the plans that it lacks.
        found = replace(found, tags=(PERFECT,) * (PERFECT in found.tags), undecided=())
        played = [self.row(k, a) for k in self.absent for a in support(found.strategies[k])]
        rows = [*played, *(reply.row for reply in replies if reply.gain > 0)]
        if all(p.denominator <= SIMPLE_DENOMINATOR for row in rows for p in row):
            return found
        return replace(
            found,
            strategies=tuple(tuple(map(float, own)) for own in found.strategies),
            payoffs=tuple(map(float, found.payoffs)),
            regret=max(float(found.regret), *(reply.gain for reply in replies)),
        )

    def equilibria(self) -> list[Profile]:
        """Add better replies to the table's equilibria, and give those that then have none."""
        for rounds in range(_MAX_ROUNDS, -1, -1):
            profiles = [each.strategies for each in nash_equilibria(self.game).equilibria]
            current_budget().check()
            upsets = [[r for r in self._replies(profile) if r.is_better] for profile in profiles]
            stable = [own for own, upset in zip(profiles, upsets, strict=True) if not upset]
            if not any(upsets) or not rounds or (stable and rounds < _MAX_ROUNDS // 2):
                break
            for reply in next(filter(None, upsets)):
                self.action(reply.player, reply.row)
        return stable

    def add_safest(self) -> None:
        """Add the plans with which a player secures more, or with which others hold it to less."""
        for payee in self._players if self.absent else ():
            for _ in range(_MAX_ROUNDS):
                if not self._add_safer(payee):
                    break

    def _add_safer(self, payee: int) -> bool:
        shape, ones = self.game.shape, np.ones(len(self.tree.leaves), object)
        saddle = saddle_point(own_rows(self.game.canonical[payee], payee))
        safe = np.array(saddle.rows, object) @ self.shares[payee]
        rivals = [k for k in self._players if k != payee]
        cells = product(*(self.shares[k] for k in rivals))
        threats = [(p, cell) for p, cell in zip(saddle.columns, cells, strict=True) if p]
        for mover in self.absent:
            if mover == payee:
                others = sum((p * prod(cell, start=ones) for p, cell in threats), 0 * ones)
            else:
                pairs = zip(rivals, threats[0][1], strict=True)
                others = prod((own for k, own in pairs if k != mover), start=safe)
            if (reply := self._reply(mover, payee, others)).is_better:
                self.action(mover, reply.row)
        return self.game.shape != shape

    def odds(self, profile: Profile) -> Sequence[Fraction]:
        """The chance of each leaf."""
        reached = prod(self._mixed(profile), start=leaf_chances(self.tree, exact=True))
        return in_proportion(reached)


def _perfect(plans: _Plans, stages: Stages) -> Solution[NashDetails]:
    """An equilibrium for each outcome of `Outcomes`, with the plans of its stages put together."""
    tree = plans.tree
    # For each player and each stage where it mixes: its moves, and its chance of each plan there.
    draws: list[list[list[tuple[list[int], Number, Policy]]]] = [[] for _ in tree.players]

    def mixed(stage: Stage, game: Tree) -> tuple[Policy, Sequence[Fraction]]:
        own = _Plans(game, plans.tolerance and plans.tolerance * tree.denominator)
        if not (found := own.equilibria()):
            raise InputError("No equilibrium was found in a subgame with imperfect recall.")
        for k, strategy in enumerate(found[0]):
            moves = [stage.moves[move] for move in game.moves_of(k)]
            draws[k].append([(moves, strategy[a], own.row(k, a)) for a in support(strategy)])
        return np.zeros(len(stage.moves), object), own.odds(found[0])

    def is_alert(game: Tree) -> bool:
        return not any(is_absent_minded(game, k) for k in range(len(game.players)))

    outcomes, mixtures = Outcomes(stages, mixed, is_alert), []
    for _, policy in outcomes.equilibria(MAX_EQUILIBRIA):
        weights: list[dict[int, Any]] = [{} for _ in tree.players]
        for player, own in enumerate(weights):
            for picks in product(*draws[player]):
                current_budget().check()
                for moves, _, row in picks:
                    policy[moves] = row
                action = plans.action(player, policy[tree.moves_of(player)])
                own[action] = own.get(action, 0) + prod((p for _, p, _ in picks), start=Fraction(1))
        mixtures.append(weights)
    game = plans.game
    profiles = (
        tuple(
            tuple(own.get(action, Fraction(0)) for action in range(size))
            for own, size in zip(weights, game.shape, strict=True)
        )
        for weights in mixtures
    )
    gap = "Other subgame-perfect equilibria may be missing."
    if outcomes.proved and not any(draws):
        gap = "One is listed for each outcome that a pure subgame-perfect equilibrium can have."
    equilibria = tuple(replace(assessed(game, own), tags=(PERFECT,)) for own in profiles)
    return Solution(
        game=game,
        equilibria=equilibria,
        concept="nash",
        method="subgames",
        gap=gap,
        details=NashDetails(),
    )
