"""Every list of payoffs that a pure equilibrium can have, without listing the equilibria.

Each subgame gets the set of its payoffs from the sets below it (Benoit and Krishna 1985). In pure
strategies only one player can reach a given subgame off the path by deviating, so nothing is lost
by punishing that player there as hard as possible (Abreu 1988): with its worst equilibrium for
subgame perfection, and by holding it to its minmax payoff for Nash equilibrium.

Example:
    Three players vote in turn on a pay rise. Each wants it to pass, but not to vote for it.

    >>> from ludens import Tree, choice, solve
    >>> def vote(votes=""):
    ...     if len(votes) == 3:
    ...         return [2 * (votes.count("Y") > 1) - (own == "Y") for own in votes]
    ...     return choice("ABC"[len(votes)], {own: vote(votes + own) for own in "YN"})
    >>> rise = solve(Tree(vote()))
    >>> print(rise.summary())
    Pure Nash equilibria have exactly 4 outcomes, and one equilibrium is listed for each.
    >>> [(step["name"], *step["plays"]) for step in rise.equilibria[0].path]
    [('start', 'N'), ('after N', 'Y'), ('after N, Y', 'Y')]
    >>> rise.complete, rise.every_pure_outcome
    (False, True)
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from math import isclose, prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.equilibria.trees.cells import TooMany
from ludens.equilibria.trees.subgames import Stage, Stages, Values, average
from ludens.games.profiles import harshest_cell
from ludens.games.trees import CHANCE, Tree
from ludens.games.trees.normal_forms import ReducedForm, reduced_normal_form, reduced_shape
from ludens.games.trees.policies import Policy
from ludens.games.trees.sequences import leaf_chances
from ludens.runtime.budget import current_budget
from ludens.runtime.limits.trees import MAX_EQUILIBRIA, MAX_OUTCOME_STEPS, MAX_SEARCHED_CELLS

_ZERO, _ONE = Fraction(0), Fraction(1)
# How many cells of a stage's table cost as much as trying one outcome.
_CELLS_PER_STEP = 20
# What play in a subgame is for: to pay these values, or to hold this player to its minmax payoff.
_Aim = Values | int


@dataclass(frozen=True)
class _Way:
    """How to play a stage, and the subgames at its exits.

    Attributes:
        play: The probability of each move that is made, by its place in the stage's policy.
        followed: The values that are wanted at each exit on the path.
        blamed: The player who is punished at the other exits, or one for each exit.
    """

    play: Mapping[int, Any]
    followed: Mapping[int, Values]
    blamed: int | Sequence[int] = 0


class Outcomes:
    """The payoffs of the pure Nash equilibria, or with `otherwise` of the subgame-perfect ones.

    Args:
        otherwise: Gives an equilibrium of a stage that has no pure one or is not searched, with the
            chance of each exit. The outcomes are then those of pure play everywhere else.
        is_searched: Whether a stage with hidden moves may be confined to pure play.

    Attributes:
        proved: Whether it is proved that no pure equilibrium has other payoffs.

    Raises:
        TooMany: If a stage is too large to search, and there is no `otherwise`.
    """

    def __init__(
        self,
        stages: Stages,
        otherwise: Callable[[Stage, Tree], tuple[Policy, Sequence[Any]]] | None = None,
        is_searched: Callable[[Tree], bool] = lambda _: True,
    ) -> None:
        self._tree, self._otherwise, self._is_searched = stages.tree, otherwise, is_searched
        self._stages = {stage.root: stage for stage in stages.upwards}
        self._players = range(len(self._tree.players))
        self._steps, self._is_whole, self._has_none = 0, True, False
        leaf = _Way({}, {})
        self._ways = {node: {own: leaf} for node, own in stages.leaf_values.items()}
        # What each player is held to in a subgame, and for Nash equilibrium how.
        self._floors = dict(stages.leaf_values)
        self._threats: dict[int, list[_Way]] = {}
        for stage in stages.upwards:
            current_budget().check()
            self._add(stage)
        self.proved = self._is_whole or self._has_none

    def __len__(self) -> int:
        return len(self._ways[0])

    def equilibria(self, most: int) -> Iterator[tuple[Values, Policy]]:
        """One equilibrium for each of the first so many outcomes, in the order of `fairest`."""
        self.proved &= self._has_none or len(self) <= most
        policy, aims = np.full(self._tree.policy_size, _ZERO), dict[int, _Aim]()
        for values in sorted(self._ways[0], key=fairest)[:most]:
            current_budget().check()
            waiting: list[tuple[int, _Aim]] = [(0, values)]
            for node, aim in waiting:
                # Most subgames are played as in the equilibrium before.
                if node in self._stages and aims.get(node) != aim:
                    aims[node] = aim
                    waiting += self._write(self._stages[node], aim, policy)
            yield values, policy.copy()

    def _write(self, stage: Stage, aim: _Aim, policy: Policy) -> Iterator[tuple[int, _Aim]]:
        """Put the stage's play into the policy, and give the aim at each exit."""
        root = stage.root
        way = self._threats[root][aim] if isinstance(aim, int) else self._ways[root][aim]
        for place, move in enumerate(stage.moves):
            policy[move] = way.play.get(place, _ZERO)
        for place, node in enumerate(stage.exits):
            blamed = way.blamed if isinstance(way.blamed, int) else way.blamed[place]
            if place in way.followed:
                yield node, way.followed[place]
            else:
                yield node, self._worst(self._ways[node], blamed) if self._otherwise else blamed

    @staticmethod
    def _worst(ways: Mapping[Values, Any], player: int) -> Values:
        return min(ways, key=lambda values: values[player])

    def _add(self, stage: Stage) -> None:
        below = [self._ways[node] for node in stage.exits]
        floors = [self._floors.pop(node) for node in stage.exits]
        if not stage.is_simple:
            ways = self._hidden(stage, below, floors)
        elif stage.owner == CHANCE:
            ways = self._drawn(stage.chances, below)
        else:
            ways, floor = {}, max(own[stage.owner] for own in floors)
            for place, options in enumerate(below):
                for values in options:
                    if values[stage.owner] >= floor and values not in ways:
                        ways[values] = _Way({place: _ONE}, {place: values}, stage.owner)
        self._ways[stage.root] = ways = self._thinned(ways, MAX_EQUILIBRIA)
        if self._otherwise:
            self._floors[stage.root] = tuple(map(min, zip(*ways, strict=True)))
        elif stage.is_simple:
            self._threaten(stage, floors)

    def _threaten(self, stage: Stage, floors: list[Values]) -> None:
        """Hold each player to its minmax payoff in a stage of one move."""
        if stage.owner == CHANCE:
            self._floors[stage.root] = average(stage.chances, floors)
            self._threats[stage.root] = [_Way({}, {}, k) for k in self._players]
            return
        columns = list(zip(*floors, strict=True))
        held = tuple((max if k == stage.owner else min)(own) for k, own in enumerate(columns))
        self._floors[stage.root] = held
        self._threats[stage.root] = [
            _Way({own.index(held[k]): _ONE}, {}, k) for k, own in enumerate(columns)
        ]

    def _thinned(self, ways: dict[Values, Any], most: int) -> dict[Values, Any]:
        """If there are too many outcomes, each player's worst and then the `fairest`."""
        if len(ways) <= most:
            return ways
        self._is_whole = False
        kept = [*(self._worst(ways, k) for k in self._players), *sorted(ways, key=fairest)[:most]]
        return {values: ways[values] for values in kept}

    def _drawn(
        self, chances: Sequence[Fraction], below: Sequence[Mapping[Values, _Way]]
    ) -> dict[Values, _Way]:
        # Each total has the outcomes that make it up, as a linked list.
        sums: dict[Values, Any] = {(0,) * len(self._players): None}
        for place, (chance, options) in enumerate(zip(chances, below, strict=True)):
            if not chance:
                continue
            room = (MAX_OUTCOME_STEPS - self._steps) // (len(options) or 1)
            sums = self._thinned(sums, max(min(room, MAX_EQUILIBRIA), 1))
            self._steps += (len(sums) - 1) * len(options)
            current_budget().check()
            sums = {
                tuple(a + chance * b for a, b in zip(total, own, strict=True)): (place, own, picks)
                for total, picks in sums.items()
                for own in options
            }
        ways = {}
        for total, picks in self._thinned(sums, MAX_EQUILIBRIA).items():
            followed = {}
            while picks:
                place, followed[place], picks = picks
            ways[total] = _Way({}, followed)
        return ways

    def _hidden(
        self, stage: Stage, below: Sequence[Mapping[Values, _Way]], floors: list[Values]
    ) -> dict[Values, _Way]:
        game, ways = stage.game(floors), dict[Values, _Way]()
        cells = prod(reduced_shape(game))
        is_affordable = cells <= MAX_SEARCHED_CELLS and self._steps < MAX_OUTCOME_STEPS
        if is_affordable and self._is_searched(game):
            self._steps += cells // _CELLS_PER_STEP
            table = _StageTable(game, floors)
            if not self._otherwise:
                held, threats = zip(*map(table.threat, self._players), strict=True)
                self._floors[stage.root], self._threats[stage.root] = held, list(threats)
            for cell, followed in table.candidates(stage, below):
                self._steps += 1
                current_budget().check()
                if self._steps > MAX_OUTCOME_STEPS:
                    self._is_whole = False
                    break
                values = average(table.chances[list(followed)].tolist(), list(followed.values()))
                if values not in ways and table.is_stable(cell, followed):
                    ways[values] = _Way(table.play(cell), followed, table.blamed(cell))
            self._has_none |= bool(self._otherwise and self._is_whole and not ways)
        elif self._otherwise:
            self._is_whole = False
        else:
            raise TooMany
        if ways or not self._otherwise:
            return ways
        exits = [min(options, key=fairest) for options in below]
        policy, odds = self._otherwise(stage, stage.game(exits))
        return {average(odds, exits): _Way(dict(enumerate(policy)), dict(enumerate(exits)))}


def fairest(payoffs: Sequence[Any]) -> tuple[Any, ...]:
    """A key that puts equal payoffs first, and then the greatest totals."""
    low, high = min(payoffs), max(payoffs)
    is_equal = isclose(low, high) if isinstance(low, float) else low == high
    return not is_equal, -sum(payoffs), [-own for own in payoffs]


class _StageTable:
    """A stage's reduced normal form, in which every exit pays each player its floor."""

    def __init__(self, game: Tree, floors: Sequence[Values]) -> None:
        self._game, self._floors = game, np.array(floors, object)
        self._form = reduced_normal_form(game)
        self._table = self._form.game.numerators
        self._allows = [_allowed_leaves(self._form, k) for k in range(len(game.players))]
        self.chances = leaf_chances(game, exact=True)

    def candidates(
        self, stage: Stage, below: Sequence[Mapping[Values, _Way]]
    ) -> Iterator[tuple[tuple[int, ...], dict[int, Values]]]:
        """Cells that could be stable, each with every choice of outcomes on its path."""
        best = self._form.game
        ceilings = [tuple(map(max, zip(*own, strict=True))) for own in below]
        ceilings = [own or tuple(floor) for own, floor in zip(ceilings, self._floors, strict=True)]
        if ceilings != list(map(tuple, self._floors)):
            best = reduced_normal_form(stage.game(ceilings)).game
        hopeful = np.ones(best.shape, bool)
        for k, own in enumerate(self._table):
            tempting = own.max(axis=k, keepdims=True).astype(object) * best.denominator
            hopeful &= best.numerators[k].astype(object) * self._form.game.denominator >= tempting
        possible = self.chances != 0
        for cell in map(tuple, np.argwhere(hopeful).tolist()):
            path = np.flatnonzero(possible & self._allowing(cell).all(axis=0)).tolist()
            for picks in product(*(below[place] for place in path)):
                yield cell, dict(zip(path, picks, strict=True))

    def is_stable(self, cell: tuple[int, ...], followed: Mapping[int, Values]) -> bool:
        """Whether nobody gains by another plan. With chance, that may still meet the path."""
        path = list(followed)
        extras = np.array(list(followed.values()), object) - self._floors[path]
        extras *= self.chances[path, None] * self._form.game.denominator
        for k, own in enumerate(self._table):
            earned = own[(*cell[:k], slice(None), *cell[k + 1 :])].astype(object)
            for place, extra in zip(path, extras[:, k], strict=True):
                if extra:
                    earned[self._allows[k][:, place]] += extra
            if earned.max() > earned[cell[k]]:
                return False
        return True

    def threat(self, player: int) -> tuple[Fraction, _Way]:
        """The player's minmax payoff in pure plans, and the play that holds it to that."""
        cell = harshest_cell(self._table[player], player)
        held = Fraction(int(self._table[player][cell]), self._form.game.denominator)
        return held, _Way(self.play(cell), {}, player)

    def play(self, cell: Sequence[int]) -> dict[int, Fraction]:
        moves = np.concatenate([own[k] for own, k in zip(self._form.plans, cell, strict=True)])
        firsts = self._game.first_moves[: len(moves)]
        return dict.fromkeys(np.where(moves < 0, firsts, moves).tolist(), _ONE)

    def blamed(self, cell: Sequence[int]) -> list[int]:
        """For each exit off the path, a player whose plan avoids it."""
        players: list[int] = self._allowing(cell).argmin(axis=0).tolist()
        return players

    def _allowing(self, cell: Sequence[int]) -> NDArray[np.bool_]:
        return np.array([own[plan] for own, plan in zip(self._allows, cell, strict=True)])


def _allowed_leaves(form: ReducedForm, player: int) -> NDArray[np.bool_]:
    """``[plan, leaf]``: whether the plan makes all the player's moves on the way to the leaf."""
    tree, plans = form.tree, form.plans[player]
    allowed = np.ones((len(tree), len(plans)), bool)
    moves, first = tree.moves_of(player), tree.sets_of(player).start
    for node, (parent, move) in enumerate(zip(tree.parents[1:], tree.moves[1:], strict=True), 1):
        allowed[node] = allowed[parent]
        if moves.start <= move < moves.stop:
            allowed[node] &= plans[:, tree.sets[parent] - first] == move
    return allowed[tree.leaves].T
