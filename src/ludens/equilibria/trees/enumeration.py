"""The extreme Nash equilibria of a small tree, through its reduced normal form.

Different mixed strategies can amount to the same behaviour, so equilibria are compared by their
plans in the sequence form. That also drops corners of the table that are none of the tree.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from math import prod
from typing import Any

import numpy as np
from flint import fmpz_mat

from ludens.equilibria.listing import ListIsFull
from ludens.equilibria.records import OutOfSteps
from ludens.equilibria.trees.one_equilibrium import NotFound
from ludens.equilibria.trees.sequence_programs import movers_of
from ludens.equilibria.two_players.components import components_of
from ludens.equilibria.two_players.enumeration import Enumeration
from ludens.games import NormalForm
from ludens.games.numbers import Number, whole_numbers
from ludens.games.profiles import (
    Profile,
    Strategy,
    pure_equilibria,
    pure_profiles,
    support,
)
from ludens.games.trees import Tree
from ludens.games.trees.normal_forms import reduced_normal_form, reduced_shape
from ludens.games.trees.policies import Policy
from ludens.games.trees.sequence_form import policy_in_proportion
from ludens.runtime.budget import Stopped, current_budget
from ludens.runtime.limits.tables import MAX_LISTED_PROBABILITIES
from ludens.runtime.limits.trees import MAX_CHECKED_NODES, MAX_EQUILIBRIA, MAX_SEARCHED_CELLS

# The weight of each of a player's moves, after a 1 for the empty sequence.
Plan = tuple[Number, ...]

# How many profiles of the table are read for each place in the list, since many coincide.
_PROFILES_EACH = 20
_DIGITS = 9
_ALIKE = 1e-6


@dataclass
class Found:
    """Policies that are not yet checked, and claims about them as in `Solution` and `Coverage`.

    Attributes:
        is_cut: Whether the list ended at its limit.
    """

    policies: list[Policy] = field(default_factory=list)
    complete: bool = False
    segments: tuple[tuple[int, ...], ...] | None = None
    gap: str = ""
    stopped: str | None = None
    is_cut: bool = False
    every_pure_outcome: bool = False


def capacity(tree: Tree) -> int:
    """How many equilibria one list may hold."""
    return max(1, min(MAX_EQUILIBRIA, MAX_CHECKED_NODES // len(tree)))


def extreme_equilibria(tree: Tree, tolerance: float | None, method: str = "auto") -> Found:
    """With ``"auto"`` a search that would be long gives only pure equilibria, or none at all.

    Args:
        method: Or ``"enumeration"`` to search at any cost, or ``"pure"`` for pure ones only.
    """
    brief = method == "auto"
    if brief and prod(reduced_shape(tree)) > MAX_SEARCHED_CELLS:
        return Found()
    table = _Table(tree)
    most = capacity(tree) if brief else max(1, MAX_LISTED_PROBABILITIES // len(tree))
    try:
        if method == "pure":
            found = Found(gap="Every pure equilibrium is listed; mixed ones were not sought.")
            table.add(pure_profiles(table.game, pure_equilibria(table.game)), most)
            found.every_pure_outcome = True
        elif len(table.game.players) == 2:
            found = _of_two(table, most, brief=brief)
        else:
            found = _of_many(table, most, tolerance, brief=brief)
    except Stopped as stop:
        found = Found(stopped=str(stop))
    except ListIsFull:
        gap = f"The list ends at its limit of {most:,}, and there may be more."
        found = Found(gap=gap, is_cut=True)
    found.policies = [table.policy(plans) for plans in table.listed[:most]]
    return found


def plays_alike(tree: Tree, policy: Policy) -> bool:
    """Whether all who have a choice use the same probabilities, set by set."""
    parts = [policy[tree.moves_of(k)] for k in movers_of(tree)]
    if len(set(map(len, parts))) != 1:
        return False
    return bool(np.ptp(np.array(parts, float), axis=0).max() < _ALIKE)


class SymmetricPlay:
    """Solves stages, if they are symmetric, by an equilibrium in which all movers play alike."""

    def __init__(self) -> None:
        # Repeated play meets the same stage again and again.
        self._known: dict[tuple[NormalForm, bytes], Policy] = {}

    def __call__(self, game: Tree, tolerance: float | None) -> tuple[Policy, str]:
        """Raises `NotFound` if the stage is large or not symmetric."""
        movers = movers_of(game)
        sizes = {len(game.moves_of(k)) for k in movers}
        if len(sizes) > 1 or prod(reduced_shape(game)) > MAX_SEARCHED_CELLS:
            raise NotFound
        table = _Table(game).game
        key = table, game.first_moves.tobytes() + game.sets.tobytes()
        if key not in self._known:
            found = extreme_equilibria(game, tolerance) if table.is_symmetric else Found()
            alike = [policy for policy in found.policies if plays_alike(game, policy)]
            if not alike:
                raise NotFound
            self._known[key] = min(alike, key=np.count_nonzero)
        return self._known[key], "enumeration"


class _Table:
    """The reduced normal form of the players who have a choice, and plans found in it."""

    def __init__(self, tree: Tree) -> None:
        self._tree, self._form, self._movers = tree, reduced_normal_form(tree), movers_of(tree)
        # A lone player gets an indifferent partner, so that the methods for two apply.
        missing = max(2 - len(self._movers), 0)
        shape = [self._form.game.shape[k] for k in self._movers] + [1] * missing
        tables = self._form.game.canonical[self._movers].reshape(len(self._movers), *shape)
        self.game = NormalForm(np.concatenate([tables, np.zeros((missing, *shape), tables.dtype)]))
        self.listed: list[tuple[Plan, ...]] = []
        self._plans: dict[tuple[object, ...], Plan] = {}
        self._corners: dict[int, bool] = {}
        self._strategies: dict[tuple[int, int], tuple[Strategy, Plan]] = {}

    def add(self, profiles: Iterable[Profile], most: int, *, corners: bool = False) -> None:
        """Start `listed` afresh. Equal plans are one object. Raises `ListIsFull` past `most`.

        Args:
            corners: These are extreme in a table of two; keep those that are so in the tree.
        """
        self.listed, seen = [], set()
        for count, profile in enumerate(profiles, 1):
            plans = tuple(self._plan(*own) for own in enumerate(profile))
            if (key := tuple(map(id, plans))) not in seen:
                seen.add(key)
                if not corners or all(map(self._is_corner, range(2), profile)):
                    self.listed.append(plans)
            if len(self.listed) > most or count > _PROFILES_EACH * most:
                raise ListIsFull
            if count % 64 == 0:
                current_budget().check()

    def _is_corner(self, place: int, strategy: Strategy) -> bool:
        key = id(self._plan(place, strategy))
        if key not in self._corners:
            self._corners[key] = len(support(strategy)) == 1 or self._is_pinned(place, strategy)
        return self._corners[key]

    def _is_pinned(self, place: int, strategy: Strategy) -> bool:
        """Whether no shift among the same moves changes the plan and keeps the rival's ties."""
        plans, played = self._form.plans[self._movers[place]], list(support(strategy))
        moves = np.unique(plans[played])
        usable = np.flatnonzero((np.isin(plans, moves) | (plans < 0)).all(axis=1))
        if len(usable) == len(played):
            return True
        rival = np.moveaxis(self.game.canonical[1 - place], place, 1)
        earned = rival[:, played].astype(object) @ whole_numbers(filter(None, strategy))[0]
        tied = rival[np.ix_(earned == earned.max(), usable)].astype(object)
        kept = [[1] * len(usable), *(tied[1:] - tied[0]).tolist()]
        made = [
            (plans[usable] == move).any(axis=1).astype(int).tolist() for move in moves[moves >= 0]
        ]
        return bool(fmpz_mat(kept).rank() == fmpz_mat(kept + made).rank())

    def _plan(self, place: int, strategy: Strategy) -> Plan:
        if (place, id(strategy)) not in self._strategies:
            weights: dict[int, Any] = defaultdict(Fraction)
            moves = range(0)
            if place < len(self._movers):
                moves = self._tree.moves_of(self._movers[place])
                for row in support(strategy):
                    for move in self._form.plans[self._movers[place]][row].tolist():
                        weights[move] += strategy[row]
            plan = (1, *(weights[move] for move in moves))
            key = place, *(round(w, _DIGITS) if isinstance(w, float) else w for w in plan)
            # The strategy is kept so that its identity is never another's.
            self._strategies[place, id(strategy)] = strategy, self._plans.setdefault(key, plan)
        return self._strategies[place, id(strategy)][1]

    def policy(self, plans: Sequence[Plan]) -> Policy:
        weights = np.full(self._tree.policy_size, Fraction(1))
        for player, plan in zip(self._movers, plans, strict=False):
            moves = self._tree.moves_of(player)
            weights[moves.start : moves.stop] = plan[1:]
        return policy_in_proportion(self._tree, weights)


def _of_two(table: _Table, most: int, *, brief: bool) -> Found:
    search = Enumeration(table.game)
    trial = brief and not search.is_small
    if trial and not search.is_worth_a_trial:
        return Found()
    try:
        table.add(search.profiles(trial=trial), most, corners=True)
    except (OutOfSteps, ListIsFull):
        if not brief:
            raise
        table.add(pure_profiles(table.game, pure_equilibria(table.game)), most)
        return Found(
            gap="The tree has too many equilibria, or is too large, to search in full by default: "
            "every pure one is listed, but mixed ones may be missing. The method 'enumeration' "
            "looks for them all."
        )
    # Threads find equilibria in no fixed order.
    table.listed = sorted(table.listed, reverse=True)
    parts = components_of(table.listed)
    segments = tuple(each for part in parts or () for each in part.segments if len(each) > 1)
    return Found(complete=True, segments=None if parts is None else segments)


def _of_many(table: _Table, most: int, tolerance: float | None, *, brief: bool) -> Found:
    from ludens.equilibria.many_players import search_supports, supports_are_few

    if brief and not supports_are_few(table.game):
        return Found()
    result = search_supports(table.game, tolerance)
    table.add(result.profiles, most)
    segments = () if result.complete else None
    return Found([], result.complete, segments, result.gap, result.stopped)
