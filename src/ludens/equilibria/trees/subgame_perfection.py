"""Subgame-perfect equilibria, one or all, built stage by stage from the leaves (Selten 1965)."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, partial
from itertools import product
from math import prod

import numpy as np
from numpy.typing import NDArray

from ludens.equilibria.records import allowed_gains
from ludens.equilibria.tree_records import is_equilibrium
from ludens.equilibria.trees.cells import Cell, Corner, Joiner, Play, TooMany
from ludens.equilibria.trees.enumeration import Found, capacity, extreme_equilibria
from ludens.equilibria.trees.one_equilibrium import any_equilibrium
from ludens.equilibria.trees.sequence_programs import movers_of
from ludens.equilibria.trees.subgames import Stage, Stages, Values, average
from ludens.games.numbers import in_proportion
from ludens.games.trees import CHANCE, Tree
from ludens.games.trees.policies import Policy, as_policy, best_reply, leaf_reach
from ludens.games.trees.sequences import sequences_of
from ludens.runtime.budget import current_budget


def avoided_moves(tree: Tree, policy: Policy) -> NDArray[np.bool_]:
    """Whether each move is at a set that its player's own play never leads to."""
    avoided = np.zeros(tree.policy_size, bool)
    for player in range(len(tree.players)):
        own, moves = sequences_of(tree, player), tree.moves_of(player)
        live = [True, *(policy[moves.start : moves.stop] != 0).tolist()]
        starts, flags = own.starts.tolist(), avoided[moves.start : moves.stop]
        for above, start, stop in zip(own.above.tolist(), starts, starts[1:], strict=False):
            if not live[above]:
                live[start:stop], flags[start - 1 : stop - 1] = [False] * (stop - start), True
    return avoided


def merges(stages: Stages, policies: Sequence[Policy]) -> bool:
    """Whether a subgame-perfect policy stands for others, by avoiding a set within its subgame."""
    nothing = (0,) * len(stages.tree.players)
    games = (
        (stage.game([nothing] * len(stage.exits)), stage.moves)
        for stage in stages.upwards
        if not stage.is_simple
    )
    return any(avoided_moves(game, own[moves]).any() for game, moves in games for own in policies)


def with_best_replies(tree: Tree, policy: Policy, free: NDArray[np.bool_]) -> Policy:
    """The policy with best replies at the `free` moves, or first actions where others stay away."""
    policy = as_policy(tree, policy).copy()
    for player in range(len(tree.players)):
        moves = np.array(tree.moves_of(player), np.intp)
        if free[moves].any():
            best = best_reply(tree, policy, player).moves
            policy[moves[free[moves]]], policy[best[free[best]]] = Fraction(0), Fraction(1)
    return policy


def tidied(game: Tree, policy: Policy) -> Policy:
    """The same plans, with pure and sensible play where they never go."""
    return with_best_replies(game, policy, avoided_moves(game, policy))


def exit_odds(game: Tree, policy: Policy) -> Play:
    """The chance of each leaf, as fractions that sum to 1 even if the policy is not exact."""
    return in_proportion(leaf_reach(game, policy))


@dataclass(frozen=True)
class Settled:
    """A policy, and the stages in which it is no equilibrium, each as a tree of its own."""

    policy: Policy
    lapses: list[tuple[Stage, Tree]]
    method: str


def settle(
    stages: Stages,
    tolerance: float | None,
    given: Policy | None = None,
    solver: Callable[[Tree, float | None], tuple[Policy, str]] = any_equilibrium,
) -> Settled:
    """One subgame-perfect equilibrium; or `given`, played as well as can be where it never goes."""
    tree, values, lapses = stages.tree, dict(stages.leaf_values), []
    methods: dict[str, None] = {}
    policy = np.full(tree.policy_size, Fraction(0)) if given is None else given.astype(object)
    free = np.ones(len(policy), bool) if given is None else avoided_moves(tree, given)
    inexact = given is not None and given.dtype != object
    allowed = cache(lambda: allowed_gains(tree, tolerance, play=given))

    def played(stage: Stage, exits: Sequence[Values]) -> tuple[Policy, str, Values]:
        game = stage.game(exits)
        own, method = solver(game, tolerance and tolerance * tree.denominator)
        return (own := tidied(game, own)), method, average(exit_odds(game, own), exits)

    for stage in stages.upwards:
        current_budget().check()
        exits, moves = [values.pop(node) for node in stage.exits], stage.moves
        if stage.is_simple and stage.owner == CHANCE:
            values[stage.root] = average(stage.chances, exits)
            continue
        if stage.is_simple:
            worth = [each[stage.owner] for each in exits]
            if free[moves[0]]:
                policy[moves] = Fraction(0)
                policy[moves[worth.index(max(worth))]] = Fraction(1)
            values[stage.root] = average(list(map(Fraction, policy[moves])), exits)
            if values[stage.root][stage.owner] == max(worth):
                continue
        if free[moves].all():
            work, key = partial(played, stage, exits), (solver, tolerance, stage.root, *exits)
            own, method, values[stage.root] = work() if given is None else stages.once(key, work)
            methods[method] = None
        else:
            game = stage.game(exits)
            own = with_best_replies(game, policy[moves], free[moves])
            if not _holds(game, own, allowed() if inexact else None, tree.denominator):
                lapses.append((stage, game))
            values[stage.root] = average(exit_odds(game, own), exits)
        inexact |= own.dtype != object
        policy[moves] = own
    return Settled(as_policy(tree, policy), lapses, ", ".join(methods) or "backward-induction")


def _holds(game: Tree, own: Policy, allowed: Sequence[float] | None, unit: int) -> bool:
    """Whether play is an equilibrium of a stage, exactly or by the whole tree's standard."""
    if allowed is None:
        return is_equilibrium(game, own, None)
    return all(best_reply(game, own, k).gain <= most * unit for k, most in enumerate(allowed))


_CURVED = (
    "Ties at several moves make some equilibria depend on products of probabilities. Every pure "
    "one is listed, but mixed ones may be missing."
)
_VARYING = (
    "Simultaneous or hidden moves lead to subgames with a range of equilibrium payoffs. Only the "
    "ends of each range were tried, so mixed equilibria may be missing."
)
_LARGE = "A subgame is too large to search in full, so equilibria may be missing."
_ROUNDED = "A subgame's equilibrium is not exact, so ties before it may have been missed."
# What solving a stage with hidden moves costs, in the steps of `Joiner`.
_STAGE_STEPS = 10_000


class Listing:
    """Every subgame-perfect equilibrium, or enough of those that agree with `given` to find one.

    Args:
        given: A policy to keep, except at the sets that a player's own play avoids.
    """

    def __init__(
        self, stages: Stages, tolerance: float | None, given: Policy | None = None
    ) -> None:
        self._stages, self._given = stages, given
        tree = stages.tree
        self._tolerance = tolerance and tolerance * tree.denominator
        self._free = (
            np.ones(tree.policy_size, bool) if given is None else avoided_moves(tree, given)
        )
        self._joiner = Joiner(capacity(tree))
        self._gaps: dict[str, None] = {}

    def run(self) -> Found:
        """Raises `TooMany`, or `Stopped` when the budget ends."""
        cells = {leaf: [Cell([Corner((), own)])] for leaf, own in self._stages.leaf_values.items()}
        for stage in self._stages.upwards:
            below = [cells.pop(node) for node in stage.exits]
            if prod(map(len, below)) > self._joiner.capacity:
                raise TooMany
            cells[stage.root] = self._pruned(self._joined(stage, below))
        places: dict[Play, int] = {}
        segments = [
            tuple(sorted({places.setdefault(corner.play, len(places)) for corner in cell.corners}))
            for cell in cells[0]
        ]
        if len(places) > self._joiner.capacity:
            raise TooMany
        order = np.argsort([move for stage in self._stages.upwards[::-1] for move in stage.moves])
        policies = [as_policy(self._stages.tree, np.array(play, object)[order]) for play in places]
        gap = " ".join(self._gaps) or _CURVED * self._joiner.curved
        return Found(policies, not gap, tuple(each for each in segments if len(each) > 1), gap)

    def _joined(self, stage: Stage, below: list[list[Cell]]) -> Iterator[Cell]:
        joiner, solved = self._joiner, dict[tuple[Values, ...], _Solved]()
        for cells in product(*below):
            if not stage.is_simple:
                yield from self._hidden(stage, cells, solved)
            elif stage.owner == CHANCE:
                yield joiner.mixed((), stage.chances, cells, joiner.points(cells))
            elif self._given is None or self._free[stage.moves[0]]:
                yield from joiner.chosen(stage.owner, cells, None)
            else:
                yield from joiner.chosen(stage.owner, cells, tuple(self._given[stage.moves]))

    def _pruned(self, made: Iterator[Cell]) -> list[Cell]:
        """Without the cells that lie in others. In a search for one, only payoffs matter."""
        kept: list[tuple[set[object], Cell]] = []
        for cell in made:
            if self._given is not None and cell.is_flat:
                cell = Cell([Corner(cell.corners[0].play, cell.corners[0].values)])
            if not kept:
                kept = [(set(), cell)]
                continue
            self._joiner.spend(len(kept) + len(cell.corners) * len(cell.corners[0].play))
            kept[0] = kept[0][0] or self._keys(kept[0][1]), kept[0][1]
            keys = self._keys(cell)
            if not any(keys <= others for others, _ in kept):
                kept = [*(each for each in kept if not each[0] < keys), (keys, cell)]
            if len(kept) > self._joiner.capacity:
                raise TooMany
        return [cell for _, cell in kept]

    def _keys(self, cell: Cell) -> set[object]:
        return {each.play if self._given is None else each.values for each in cell.corners}

    def _hidden(
        self, stage: Stage, cells: Sequence[Cell], solved: "dict[tuple[Values, ...], _Solved]"
    ) -> Iterator[Cell]:
        joiner, points = self._joiner, self._joiner.points(cells)
        movers = {int(stage.tree.owners[own]) for own in stage.sets}
        steady = all(len(set(cell.span(k))) == 1 for cell in cells for k in movers)
        if not steady:
            self._gaps[_VARYING] = None
        for part in [points] if steady else [[point] for point in points]:
            exits = tuple(corner.values for corner in part[0][0])
            if exits not in solved:
                joiner.spend(_STAGE_STEPS)
                solved[exits] = self._recalled(stage, exits)
                self._gaps |= dict.fromkeys(solved[exits].gaps)
            for group in solved[exits].groups:
                if len(group) * len(part) > joiner.capacity:
                    raise TooMany
                corners: list[Corner] = []
                for (play, odds), own in zip(group, joiner.simplex(len(group)), strict=True):
                    bounded = [(parts, bounds | own) for parts, bounds in part]
                    corners += joiner.mixed(play, odds, cells, bounded).corners
                if len(group) == 1:
                    linear = all(cell.linear for cell in cells)
                else:
                    simplex = len(group) <= 3 and solved[exits].shallow
                    linear = simplex and all(cell.is_flat for cell in cells)
                yield Cell(corners, linear or Cell(corners).is_flat)

    def _recalled(self, stage: Stage, exits: Sequence[Values]) -> "_Solved":
        if self._given is None:
            return self._solved(stage, exits)
        given, free = (tuple(own[stage.moves].tolist()) for own in (self._given, self._free))
        key = self._tolerance, stage.root, tuple(exits), given, free
        return self._stages.once(key, partial(self._solved, stage, exits))

    def _solved(self, stage: Stage, exits: Sequence[Values]) -> "_Solved":
        game, free = stage.game(exits), self._free[stage.moves]
        given = None if self._given is None else self._given[stage.moves]
        if given is not None and all(not free[game.moves_of(k)].all() for k in movers_of(game)):
            found = Found([given], True, ())
        else:
            found = extreme_equilibria(game, self._tolerance)
        if found.stopped:
            current_budget().check()
        if not found.policies:
            found.policies = [any_equilibrium(game, self._tolerance)[0]]
        gaps = []
        if not found.complete or found.segments is None:
            gaps.append(found.gap if len(movers_of(game)) > 2 and found.gap else _LARGE)
        if given is None:
            policies = [tidied(game, each) for each in found.policies]
            segments = found.segments or ()
        else:
            # If the kept play is part of any equilibrium of two, it is part of one with a corner.
            policies = [np.where(free, each, given) for each in found.policies]
            policies, segments = [p for p in policies if is_equilibrium(game, p, None)], ()
        if stage.root and any(each.dtype != object for each in policies):
            gaps.append(_ROUNDED)
        plays = [(tuple(each.tolist()), exit_odds(game, each)) for each in policies]
        alone = sorted(set(range(len(plays))).difference(*segments))
        groups = [[plays[k] for k in group] for group in [*((k,) for k in alone), *segments]]
        shallow = not any(sequences_of(game, k).above.any() for k in movers_of(game))
        return _Solved(groups, shallow, gaps)


@dataclass(frozen=True)
class _Solved:
    """A stage's convex sets of equilibria, as each corner's play and odds of each exit.

    Attributes:
        shallow: Whether no player moves twice, so that mixing plans is mixing probabilities.
        gaps: Why some may be missing.
    """

    groups: list[list[tuple[Play, Play]]]
    shallow: bool
    gaps: list[str]
