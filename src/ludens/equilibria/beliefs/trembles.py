"""Equilibria of a tree in which every move must be played a little, for all small ε at once.

For trembling-hand perfection each move has at least the chance ε, and players allow for their own
later trembles (Selten 1975; Farina and Gatti 2017). For quasi-perfection they allow only for the
others' (van Damme 1984), which follows when a sequence of k own moves has at least the chance
``ε ** k`` (Miltersen and Sørensen 2010).

Under *even* trembles, a player who means to make a move makes each other move there with chance ε.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

from flint import fmpq, fmpq_poly, fmpz_poly

from ludens.equilibria.beliefs.play import ONE, ZERO, Beliefs, Layout, Play
from ludens.equilibria.records import watched
from ludens.equilibria.trees.lemke import (
    CONSTANT,
    EMPTY,
    EPSILON,
    NOUGHT,
    UNIT,
    Decision,
    Form,
    complementarity_problem,
    is_positive,
    lemke,
    lowest_term,
)
from ludens.games.rationals import rational
from ludens.games.trees.policies import best_reply, uniform_policy
from ludens.games.trees.sequences import sequences_of
from ludens.runtime.budget import current_budget

# Each move's probability, as a numerator and a denominator that are polynomials in ε.
Trembling = list[tuple[fmpz_poly, fmpz_poly]]


def limit_of(layout: Layout, trembling: Trembling) -> tuple[list[Fraction], Beliefs]:
    """The policy and the beliefs as ε vanishes."""
    terms = [(lowest_term(top), lowest_term(bottom)) for top, bottom in trembling]
    orders = [top[0] - bottom[0] for top, bottom in terms]
    factors = [Fraction(int(top[1]), int(bottom[1])) for top, bottom in terms]
    policy = [ZERO if order else factor for order, factor in zip(orders, factors, strict=True)]
    return policy, layout.limit_beliefs(orders, factors)


def by_induction(layout: Layout, *, own_trembles: bool) -> Trembling:
    """For perfect information and any number of players."""
    values = {
        leaf: [fmpq_poly([int(amount)]) for amount in amounts]
        for leaf, amounts in zip(
            layout.tree.leaves.tolist(), layout.tree.leaf_payoffs.T.tolist(), strict=True
        )
    }
    chances: list[Any] = [EPSILON] * layout.size
    chances += [fmpq(*p.as_integer_ratio()) for p in layout.chances]
    for node in watched(layout.upwards):
        children = layout.children[node]
        below: list[Any] = [values.pop(child) for child in children]
        if decision := layout.is_decision(node):
            player, best = layout.owners[layout.sets[node]], 0
            for action, worth in enumerate(below):
                best = action if is_positive(worth[player] - below[best][player]) else best
            chances[layout.moves[children[best]]] = UNIT - (len(children) - 1) * EPSILON
        odds = [chances[layout.moves[child]] for child in children]
        values[node] = [
            sum((worth * p for worth, p in zip(own, odds, strict=True)), fmpq_poly([]))
            for own in zip(*below, strict=True)
        ]
        if decision and not own_trembles:
            values[node][player] = below[best][player]
    return [(chance, UNIT) for chance in chances[: layout.size]]


def likely_moves(layout: Layout) -> list[int]:
    """The move at each set that fictitious play favours. Pivoting from these is far shorter."""
    tree, policy = layout.tree, uniform_policy(layout.tree)
    for turn in range(layout.size // 2):
        current_budget().check()
        for player in range(len(tree.players)):
            own, step = tree.moves_of(player), 2 / (turn + 4)
            reply = best_reply(tree, policy, player).moves
            policy[own.start : own.stop] *= 1 - step
            policy[reply] += step
    return [max(moves, key=policy.item) for moves in layout.moves_at]


def by_pivoting(layout: Layout, defaults: Sequence[int], *, own_trembles: bool) -> Trembling:
    """For one or two players, by Lemke's algorithm from these moves."""
    above, earnings = _sequence_form(layout)
    decisions = list(map(Decision, layout.moves_at, above, defaults))
    basic, weights = complementarity_problem(
        decisions, earnings, EPSILON, own_trembles=own_trembles
    )
    solution = {k: ratio for k, ratio in lemke(basic).items() if k >= 0}
    scale = UNIT
    for _, bottom in solution.values():
        scale *= bottom // scale.gcd(bottom)
    point = {k: top * (scale // bottom) for k, (top, bottom) in solution.items()}
    point[CONSTANT] = scale
    plan = {
        move: sum((entry * point.get(k, NOUGHT) for k, entry in form.items()), NOUGHT)
        for move, form in watched(list(weights.items()))
    }
    return [(plan[m], plan[above[own]]) for own, moves in enumerate(layout.moves_at) for m in moves]


def _sequence_form(layout: Layout) -> tuple[list[int], dict[int, Form]]:
    """The move above each set, and what each move's sequence earns with each of the other's."""
    tree, above, last = layout.tree, [], []
    for player in range(len(tree.players)):
        sequences, moves = sequences_of(tree, player), [EMPTY, *tree.moves_of(player)]
        above += [moves[sequence] for sequence in sequences.above]
        last.append([moves[sequence] for sequence in sequences.at_leaves])
    last.append([EMPTY] * len(tree.leaves))
    chances, leaves = Play(layout, [ONE] * layout.size).weights, tree.leaves.tolist()
    rarity = int(tree.depths.max()) + 1
    earnings: dict[int, Form] = defaultdict(dict)
    for player, payoffs in enumerate(layout.payoffs):
        # Payoffs are counted from the least, in their largest common unit, so that neither a shift
        # nor a scale changes the path.
        amounts = [(payoffs[leaf] - tree.bounds[player][0]) * chances[leaf] for leaf in leaves]
        unit = Fraction(
            math.gcd(*(amount.numerator for amount in amounts)) or 1,
            math.lcm(*(amount.denominator for amount in amounts)),
        )
        for k, leaf in enumerate(watched(leaves)):
            row, other = earnings[last[player][k]], last[1 - player][k]
            pay = int(amounts[k] / unit) * EPSILON ** (rarity * layout.impossible[leaf])
            row[other] = row.get(other, NOUGHT) + pay
    return above, earnings


_EPSILON = fmpq_poly([0, 1])
_MAX_ROUNDS = 12


class Trembles:
    """A tree in any arithmetic: polynomials in ε, or long floats for one ε.

    Attributes:
        made: After `evaluate`, the chance of each player's move, trembles included.
        expected: The chance of each move as each player reckons it, chance's included.
        reach: The chance of each node, in which a chance move of probability 0 counts as 1.
        worth: ``[player][node]``, with each player's payoffs mapped onto [0, 1].
    """

    def __init__(self, layout: Layout, number: Callable[[fmpq], Any], own_trembles: bool) -> None:
        self.layout, self.own_trembles = layout, own_trembles
        self._chances = [number(rational(p)) for p in layout.chances]
        self._draws = [number(rational(p or ONE)) for p in layout.chances]
        self.worth = [
            [number(rational((amount - low) / (high - low or ONE))) for amount in own]
            for own, (low, high) in zip(layout.payoffs, layout.tree.bounds, strict=True)
        ]
        self.reach = [number(fmpq(1))] * len(layout.sets)
        self.made: list[Any] = []
        self.expected: list[list[Any]] = []

    def evaluate(self, meant: Sequence[Any], epsilon: Any) -> list[Any]:
        """Each move's value, times the chance of reaching its set."""
        layout, reach, moves = self.layout, self.reach, self.layout.moves
        self.made = [
            epsilon + (1 - len(own) * epsilon) * meant[m] for own in layout.moves_at for m in own
        ]
        steps = self.made + self._draws
        for node in range(1, len(reach)):
            reach[node] = reach[layout.parents[node]] * steps[moves[node]]
        self.expected = [self.made + self._chances for _ in self.worth]
        for player, (odds, worth) in enumerate(zip(self.expected, self.worth, strict=True)):
            if not self.own_trembles:
                own = layout.tree.moves_of(player)
                odds[own.start : own.stop] = meant[own.start : own.stop]
            for node in watched(layout.upwards):
                worth[node] = sum(odds[moves[c]] * worth[c] for c in layout.children[node])
        return [
            sum(reach[node] * self.worth[player][layout.children[node][action]] for node in nodes)
            for player, nodes, own in zip(
                layout.owners, layout.possible, layout.moves_at, strict=True
            )
            for action in range(len(own))
        ]


class EvenTrembles:
    """Proofs of perfection, which hold for all small ε at once."""

    def __init__(self, layout: Layout, *, own_trembles: bool) -> None:
        self._layout = layout
        self._trembles = Trembles(layout, lambda number: fmpq_poly([number]), own_trembles)

    def survives(self, play: Play) -> bool:
        return not self._corrections(play.policy)

    def by_best_replies(self) -> Play | None:
        """Where players come to rest, if they do, by replying in turn to even mixtures."""
        layout = self._layout
        policy = [ONE / len(moves) for moves in layout.moves_at for _ in moves]
        turn, players = -1, len(layout.payoffs)
        for _ in range(_MAX_ROUNDS * players):
            if not (better := self._corrections(policy)):
                return Play(layout, policy)
            turn = min((layout.owners[s] for s in better), key=lambda k: (k - turn - 1) % players)
            for own, best in better.items():
                for move in layout.moves_at[own] if layout.owners[own] == turn else ():
                    policy[move] = ONE if move == best else ZERO
        return None

    def _corrections(self, policy: Sequence[Fraction]) -> dict[int, int]:
        """A best move at each set where some other is played."""
        values, better = self._trembles.evaluate(list(map(rational, policy)), _EPSILON), {}
        for own, moves in enumerate(self._layout.moves_at):
            best = moves[0]
            for move in moves[1:]:
                best = move if is_positive(values[move] - values[best]) else best
            if any(policy[move] and values[move] != values[best] for move in moves):
                better[own] = best
        return better
