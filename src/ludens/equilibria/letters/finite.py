"""Equilibria of small tables and trees, with nothing but arithmetic and comparisons of payoffs.

The usual solvers pivot on whole numbers. These are slower, but also run on functions of letters.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from itertools import combinations, islice, product
from math import comb, prod
from typing import Any

import numpy as np
from flint import fmpq

from ludens.equilibria.refinements.stability import invasion_form
from ludens.equilibria.trees.subgames import subgame_roots
from ludens.games.formulas.tabulation import Column
from ludens.games.trees import CHANCE
from ludens.games.written import FormulaTable, FormulaTree
from ludens.numerics.real_algebra.cells import sweep, written
from ludens.numerics.real_algebra.equations import solved
from ludens.numerics.real_algebra.formulas import Exactly, formula_of
from ludens.numerics.real_algebra.reals import (
    Intractable,
    Real,
    Undefined,
    Value,
    compare,
    sign,
)
from ludens.runtime.limits.language import MAX_BRANCHES, MAX_LETTERED_BASES, MAX_LETTERED_CELLS

Mixture = tuple[Value, ...]
_ZERO: Value = fmpq(0)
_ONE: Value = fmpq(1)


@dataclass(frozen=True)
class Profile:
    """For each player a mixture, or in a tree one for each information set by its number."""

    strategies: Any
    payoffs: tuple[Value, ...]


def _values(payoffs: Column, known: Mapping[str, Value]) -> Any:
    values = np.empty(len(payoffs.values), object)
    values[:] = list(map(Exactly(known), payoffs.values))
    return values[payoffs.positions]


def _pure(action: int, size: int) -> Mixture:
    return tuple(fmpq(k == action) for k in range(size))


def table_equilibria(table: FormulaTable, known: Mapping[str, Value]) -> tuple[list[Profile], bool]:
    """The equilibria, and whether they are all the extreme ones."""
    MAX_LETTERED_CELLS.require(prod(map(len, table.actions)))
    return _equilibria(_values(table.payoffs, known))


def stable_profiles(table: FormulaTable, known: Mapping[str, Value]) -> list[Profile] | None:
    """Those of the evolutionarily stable strategies, or None unless two players are symmetric."""
    MAX_LETTERED_CELLS.require(prod(sizes := list(map(len, table.actions))))
    payoffs = _values(table.payoffs, known)
    if sizes != sizes[:1] * 2 or any(map(compare, payoffs[0].flat, payoffs[1].T.flat)):
        return None
    # A stable strategy is an extreme equilibrium against itself.
    alike = (own for own in _equilibria(payoffs)[0] if not any(map(compare, *own.strategies)))
    return [own for own in alike if _repels_mutants(payoffs[0], own)]


def _repels_mutants(table: Any, profile: Profile) -> bool:
    mixture = profile.strategies[0]
    played = [action for action, chance in enumerate(mixture) if sign(chance)]
    tied = [
        action
        for action, worth in enumerate(_expected(table, [mixture]))
        if action not in played and not compare(worth, profile.payoffs[0])
    ]
    rows = [*played, *tied]
    return _is_copositive(invasion_form(table[np.ix_(rows, rows)]), len(played) - 1)


def _is_copositive(form: Any, free: int, block: tuple[int, ...] = ()) -> bool:
    """The test of `is_strictly_copositive`, for a form that has been minimised over a block."""
    start = block[-1] + 1 if block else 0
    for place in [start] if start < free else range(start, len(form)):
        if sign(pivot := form[place, place]) > 0:
            row = np.array([own / pivot for own in form[place]], object)
            swept = form - np.outer(form[:, place], row)
            swept[place] = row
            if not _is_copositive(swept, free, (*block, place)):
                return False
        elif all(sign(form[own, place]) <= 0 for own in block[free:]):
            return False
    return True


def _equilibria(payoffs: Any) -> tuple[list[Profile], bool]:
    movers = [player for player, size in enumerate(payoffs.shape[1:]) if size > 1]
    if len(movers) == 2:
        first, second = (
            own.reshape([payoffs.shape[1 + k] for k in movers]) for own in payoffs[movers]
        )
        found = []
        for pair in _extreme(first, second):
            strategies: list[Mixture] = [(_ONE,)] * len(payoffs)
            strategies[movers[0]], strategies[movers[1]] = pair
            found.append(tuple(strategies))
    else:
        found = [*_pure_profiles(payoffs), *(_symmetric(payoffs) if len(movers) > 2 else ())]
    return [Profile(own, _expected(payoffs, own)) for own in found], len(movers) <= 2


def _expected(payoffs: Any, strategies: Sequence[Mixture]) -> tuple[Value, ...]:
    for own in reversed(strategies):
        played = [k for k, chance in enumerate(own) if isinstance(chance, Real) or chance]
        payoffs = (payoffs[..., played] * np.array([own[k] for k in played], object)).sum(axis=-1)
    return tuple(payoffs)


def _pure_profiles(payoffs: Any) -> Iterator[tuple[Mixture, ...]]:
    shape = payoffs.shape[1:]
    for cell in np.ndindex(shape):
        lines = (own[(*cell[:k], slice(None), *cell[k + 1 :])] for k, own in enumerate(payoffs))
        if all(
            compare(line[action], other) >= 0
            for line, action in zip(lines, cell, strict=True)
            for other in line
        ):
            yield tuple(map(_pure, cell, shape))


def _symmetric(payoffs: Any) -> Iterator[tuple[Mixture, ...]]:
    """With two actions each, the equilibria in which all mix alike, where they have a formula."""
    count = len(payoffs)
    if payoffs.shape[1:] != (2,) * count:
        return

    def is_indifferent(action: int, chance: Value) -> bool:
        mixture = (chance, 1 - chance)[:: 1 - 2 * action]
        lines = (np.moveaxis(own, k, 0) for k, own in enumerate(payoffs))
        return not any(compare(*_expected(own, [mixture] * (count - 1))) for own in lines)

    # The root is often a plain power in the chance of one action, and not in that of the other.
    for action in (0, 1):
        with suppress(Intractable):
            cells = sweep(
                "chance",
                _ZERO,
                _ONE,
                partial(is_indifferent, action),
                (False, False),
            )
            chances = [own.value for own in cells if own.result and not own.range]
            list(map(formula_of, chances))
            yield from (((own, 1 - own)[:: 1 - 2 * action],) * count for own in chances)
            return


def _undominated(first: Any, second: Any) -> list[list[int]]:
    kept = [list(range(size)) for size in first.shape]
    while True:
        before = list(map(len, kept))
        for player, table in enumerate((first, second.T)):
            for action in list(kept[player]):
                beats = (
                    all(compare(table[own, k], table[action, k]) > 0 for k in kept[1 - player])
                    for own in kept[player]
                )
                if any(beats):
                    kept[player].remove(action)
        if before == list(map(len, kept)):
            return kept


def _extreme(first: Any, second: Any) -> Iterator[tuple[Mixture, Mixture]]:
    """The pairs of vertices of the best-reply polyhedra at which each plays only best replies."""
    kept = _undominated(first, second)
    MAX_LETTERED_BASES.require(comb(sum(map(len, kept)), len(kept[0])))
    tables = second, first.T

    @cache
    def vertices(player: int, support: tuple[int, ...]) -> list[tuple[Mixture, frozenset[int]]]:
        """Those with just this support, each with the other player's best replies to it."""
        table, found = tables[player], {}
        for tied in combinations(kept[1 - player], len(support)):
            rows = [[table[k, own] - table[k, tied[0]] for k in support] for own in tied[1:]]
            with suppress(Undefined):
                chances = solved([*rows, [_ONE] * len(support)], [_ZERO] * len(rows) + [_ONE])
                if all(sign(own) > 0 for own in chances):
                    worth = {
                        own: sum(
                            (p * table[k, own] for k, p in zip(support, chances, strict=True)),
                            _ZERO,
                        )
                        for own in kept[1 - player]
                    }
                    if all(compare(own, worth[tied[0]]) <= 0 for own in worth.values()):
                        by_action = dict(zip(support, chances, strict=True))
                        best = frozenset(
                            k for k, own in worth.items() if not compare(own, worth[tied[0]])
                        )
                        found[best] = (
                            tuple(by_action.get(k, _ZERO) for k in range(len(table))),
                            best,
                        )
        return list(found.values())

    for support in _subsets(kept[0]):
        for mixture, replies in vertices(0, support):
            for other in _subsets(sorted(replies)):
                yield from (
                    (mixture, own) for own, best in vertices(1, other) if best.issuperset(support)
                )


def _subsets(actions: Sequence[int]) -> Iterator[tuple[int, ...]]:
    return (own for size in range(len(actions)) for own in combinations(actions, size + 1))


class TreeSolver:
    """A tree is solved as the table of its plans, subgame by subgame if it is to be perfect."""

    def __init__(self, tree: FormulaTree, *, perfect: bool) -> None:
        self.formulas, self.tree = tree, tree.shape
        MAX_LETTERED_CELLS.require(len(self.tree))
        self.roots = set(np.flatnonzero(subgame_roots(self.tree)).tolist()) if perfect else {0}
        self.children = self.tree.links[0]

    def __call__(self, known: Mapping[str, Value]) -> tuple[list[Profile], bool]:
        tree, value = self.tree, Exactly(known)
        chances = {
            own: list(map(value, formulas))
            for own, formulas in zip(tree.sets_of(CHANCE), self.formulas.chances, strict=True)
        }
        if any(sign(p) < 0 for own in chances.values() for p in own) or any(
            compare(sum(own, _ZERO), _ONE) for own in chances.values()
        ):
            raise Undefined
        paid = _values(self.formulas.payoffs, known).T
        solutions = {
            int(leaf): [Profile({}, tuple(own))]
            for leaf, own in zip(tree.leaves, paid, strict=True)
        }
        complete = True
        for root in sorted(self.roots - solutions.keys(), reverse=True):
            ends = list(self._reached(root, solutions, {}, ends=True))
            if prod(len(solutions[own]) for own in ends) > MAX_BRANCHES:
                raise Intractable("too many subgames have several equilibria")
            # Mixing between a subgame's equilibria could support further ones.
            complete &= all(len(solutions[own]) == 1 for own in ends)
            found = []
            for after in product(*(solutions[own] for own in ends)):
                profiles, is_all = self._stage(root, dict(zip(ends, after, strict=True)), chances)
                later = {k: v for own in after for k, v in own.strategies.items()}
                found += [Profile(later | own.strategies, own.payoffs) for own in profiles]
                complete &= is_all
            solutions[root] = list({written(own): own for own in found}.values())
        return solutions[0], complete

    def _reached(
        self, root: int, stops: Mapping[int, Any], plan: Mapping[int, int], *, ends: bool
    ) -> Iterator[int]:
        """The nodes that a plan leaves open before the stage's ends; or else those ends."""
        waiting = [root]
        while waiting:
            if ((node := waiting.pop()) in stops) == ends:
                yield node
            if node not in stops:
                own = int(self.tree.sets[node])
                waiting += (
                    [self.children[node][plan[own]]] if own in plan else self.children[node][::-1]
                )

    def _plans(
        self, root: int, ends: Mapping[int, Any], player: int, plan: dict[int, int]
    ) -> Iterator[dict[int, int]]:
        sets = (int(self.tree.sets[node]) for node in self._reached(root, ends, plan, ends=False))
        if (
            own := next((s for s in sets if self.tree.owners[s] == player and s not in plan), None)
        ) is None:
            yield plan
            return
        for action in range(len(self.tree.moves_at(own))):
            yield from self._plans(root, ends, player, {**plan, own: action})

    def _stage(
        self, root: int, ends: Mapping[int, Profile], chances: Mapping[int, Sequence[Value]]
    ) -> tuple[list[Profile], bool]:
        tree = self.tree
        plans = [
            list(islice(self._plans(root, ends, k, {}), MAX_LETTERED_CELLS + 1))
            for k in range(len(tree.players))
        ]
        MAX_LETTERED_CELLS.require(prod(shape := tuple(map(len, plans))))
        payoffs = np.empty((len(plans), *shape), object)
        for cell in np.ndindex(shape):
            moves = {
                own: action
                for k, theirs in zip(cell, plans, strict=True)
                for own, action in theirs[k].items()
            }
            total, waiting = [_ZERO] * len(plans), [(root, _ONE)]
            for node, reach in waiting:
                if node in ends:
                    total = [a + reach * b for a, b in zip(total, ends[node].payoffs, strict=True)]
                elif (own := int(tree.sets[node])) in chances:
                    waiting += [
                        (child, reach * p)
                        for child, p in zip(self.children[node], chances[own], strict=True)
                    ]
                else:
                    waiting.append((self.children[node][moves[own]], reach))
            for player, own_total in enumerate(total):
                payoffs[(player, *cell)] = own_total
        profiles, complete = _equilibria(payoffs)
        return [
            Profile(self._behaviour(plans, own.strategies), own.payoffs) for own in profiles
        ], complete

    def _behaviour(
        self, plans: Sequence[Sequence[Mapping[int, int]]], mixtures: Sequence[Mixture]
    ) -> dict[int, Mixture]:
        """Kuhn's theorem. Where a player's own plans never lead, it takes the first action."""
        weights: dict[int, list[Value]] = {}
        for theirs, mixture in zip(plans, mixtures, strict=True):
            for plan, chance in zip(theirs, mixture, strict=True):
                for own, action in plan.items():
                    weights.setdefault(own, [_ZERO] * len(self.tree.moves_at(own)))[action] += (
                        chance
                    )
        totals = {own: sum(each, _ZERO) for own, each in weights.items()}
        return {
            own: tuple(w / totals[own] for w in each) if sign(totals[own]) else _pure(0, len(each))
            for own, each in weights.items()
        }
