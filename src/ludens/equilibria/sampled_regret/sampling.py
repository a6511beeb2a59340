"""The sampler's arrays, and the loop that drives its kernel. They hold a whole tree or grow."""

from collections.abc import Callable, Mapping
from itertools import islice
from typing import Any

import numpy as np

from ludens.equilibria.cfr.checkpoints import Arrays, OtherRun
from ludens.equilibria.sampled_regret import sampling_kernel as loop
from ludens.equilibria.sampled_regret.source import BLOCK, Source, blaming_rules, block_of_draws
from ludens.games.trees import CHANCE, Tree
from ludens.games.trees.policies import Policy, move_weights, uniform_policy
from ludens.games.trees.sequence_form import policy_in_proportion
from ludens.runtime.budget import current_budget
from ludens.runtime.errors import InputError
from ludens.runtime.jit import worth_loading

_NODES_BETWEEN_CHECKS = 20_000
_NEW_NODES_BETWEEN_CHECKS = 256
# The steps of plain Python, as `jit` counts them, that go with one drawn number.
_STEPS_PER_DRAW = 12

# Each array's type, what it starts as, and what it has an entry for.
_ARRAYS: dict[str, tuple[type, int, str]] = {
    "sets": (np.int32, -1, "nodes"),
    "starts": (np.int64, -1, "nodes"),
    "children": (np.int32, -1, "branches"),
    "payoffs": (np.float64, 0, "payoffs"),
    "owners": (np.int32, 0, "sets"),
    "firsts": (np.int64, 0, "sets"),
    "strategy": (np.float64, 0, "moves"),
    "regrets": (np.float64, 0, "moves"),
    "totals": (np.float64, 0, "moves"),
    "met": (np.int32, -1, "sets"),
    "gains": (np.float64, 0, "moves"),
    "weights": (np.float64, -1, "sets"),
    "touched": (np.int32, 0, "sets"),
    "path": (np.int32, 0, "sets"),
    "positions": (np.int32, 0, "sets"),
    "chances": (np.float64, 0, "sets"),
}


class Layout:
    """A game and what has been learned of it. Chance's sets have a strategy that never changes.

    Attributes:
        sets: Per node, or -1 at an end.
        starts: Per node, its first place in `children`, or at an end in `payoffs`; -1 for neither.
        children: The nodes that actions lead to, or -1 where that is not kept.
        firsts: Per set, its first move; then the number of moves.
        met: Per set, a node of it that a pass has reached, or -1.
    """

    sets: Any
    starts: Any
    children: Any
    payoffs: Any
    owners: Any
    firsts: Any
    strategy: Any
    regrets: Any
    totals: Any
    met: Any

    def __init__(self, source: Source) -> None:
        self.source, self._sizes = source, {group: 0 for _, _, group in _ARRAYS.values()}
        self._arrays: dict[str, Any] = {name: np.empty(0, own[0]) for name, own in _ARRAYS.items()}

    def reserve(self, group: str, size: int) -> None:
        """Make room. The attributes are views, whose entries are quick for Python to reach."""
        if size < self._sizes[group]:
            return
        size = self._sizes[group] = max(size + 1, self._sizes[group] * 3 // 2)
        for name, (kind, blank, own) in _ARRAYS.items():
            if own == group:
                grown: Any = np.full(size, blank, kind) if blank else np.zeros(size, kind)
                grown[: len(self._arrays[name])] = self._arrays[name]
                self._arrays[name] = grown
                setattr(self, name, grown.data)
        self.compiled = _grouped(*self._arrays.values())
        self.plain = _grouped(*(own.data for own in self._arrays.values()))

    def take_up(self, own: int, arrays: Arrays, start: int) -> None:
        """Give a set its regrets and totals from a checkpoint."""
        first, end = self.firsts[own], self.firsts[own + 1]
        for name in "regrets", "totals":
            self._arrays[name][first:end] = arrays[name][start : start + end - first]
        loop.match.plain(self.regrets, self.strategy, first, end)

    def saved(self, trails: Any, sets: Mapping[int, int]) -> Arrays:
        """A checkpoint's arrays, from the trails and the trail to each set."""
        firsts, met = self._arrays["firsts"], np.fromiter(sets, np.int64, len(sets))
        sizes = firsts[met + 1] - firsts[met]
        moves = np.arange(sizes.sum()) + np.repeat(firsts[met] + sizes - sizes.cumsum(), sizes)
        return {
            "trails": np.array(trails, np.int64).reshape(-1, 2),
            "sets": np.column_stack([np.array(list(sets.values()), np.int64), sizes]),
            "regrets": self._arrays["regrets"][moves],
            "totals": self._arrays["totals"][moves],
        }


def _grouped(*arrays: Any) -> tuple[Any, ...]:
    return arrays[:6], arrays[6:10], arrays[10:]


class WholeTree(Layout):
    """The layout of a tree that has been built, of which the rules need never be asked."""

    def __init__(self, source: Source, tree: Tree) -> None:
        super().__init__(source)
        self._tree, payoffs = tree, source.scaled_leaves(tree).T.ravel()
        starts = np.append(np.diff(tree.first_moves), 0)[tree.sets].cumsum()
        starts = np.append(0, starts[:-1])
        parents = tree.parents[1:]
        children = np.empty(len(parents), np.int32)
        places = starts[parents] + tree.moves[1:] - tree.first_moves[tree.sets[parents]]
        children[places] = np.arange(1, len(tree), dtype=np.int32)
        starts[tree.leaves] = np.arange(0, len(payoffs), len(tree.players))
        strategy = move_weights(tree, uniform_policy(tree))
        given: Any = tree.sets, starts, children, payoffs, tree.owners, tree.first_moves, strategy
        for (name, (_, _, group)), own in zip(_ARRAYS.items(), given, strict=False):
            self.reserve(group, len(own) + (name == "owners"))
            self._arrays[name][: len(own)] = own

    def _met(self) -> list[int]:
        return np.flatnonzero(self._arrays["met"][: self._tree.sets_of(CHANCE).start] >= 0).tolist()

    def __len__(self) -> int:
        return len(self._met())

    def policy(self) -> Policy:
        """Average play, and uniform play at sets that were never met."""
        return policy_in_proportion(self._tree, self._arrays["totals"][: self._tree.policy_size])

    def arrays(self) -> Arrays:
        tree, met = self._tree, self._met()
        ends = nodes = self._arrays["met"][met]
        is_passed = np.arange(len(tree)) == 0
        while len(nodes := np.unique(nodes[~is_passed[nodes]])):
            is_passed[nodes], nodes = True, tree.parents[nodes]
        parents = tree.parents[nodes := np.flatnonzero(is_passed)[1:]]
        numbers = is_passed.cumsum() - 1
        positions = tree.moves[nodes] - tree.first_moves[tree.sets[parents]]
        trails = np.column_stack([numbers[parents], positions])
        return self.saved(trails, dict(zip(met, numbers[ends].tolist(), strict=True)))

    def restore(self, arrays: Arrays) -> None:
        tree, nodes, start = self._tree, [0], 0
        for before, position in arrays["trails"].tolist():
            if (child := next(islice(tree.children(nodes[before]), position, None), None)) is None:
                raise OtherRun("game")
            nodes.append(child)
        for trail, size in arrays["sets"].tolist():
            own = self.sets[nodes[trail]]
            if own < 0 or self.owners[own] == CHANCE or len(tree.moves_at(own)) != size:
                raise OtherRun("game")
            self.met[own] = nodes[trail]
            self.take_up(own, arrays, start)
            start += size


class Sampler:
    """Passes for each player in turn.

    Args:
        passes: How many have been made before, in which so many numbers were `drawn`.
    """

    def __init__(
        self, layout: Layout, method: str, seed: int, passes: int = 0, drawn: int = 0
    ) -> None:
        self._layout, self._seed, self._block = layout, seed, -1
        self._kind = len(layout.source.players), int(method == "external-sampling")
        self._state = np.zeros(loop.STATE_SIZE, np.int64)
        self._state[[loop.PASSES, loop.DRAWN, loop.SETTLED]] = passes, drawn, drawn
        self._is_compiled = False

    @property
    def passes(self) -> int:
        return int(self._state[loop.PASSES])

    @property
    def drawn(self) -> int:
        return int(self._state[loop.SETTLED])

    def advance(self, last: int, now_and_then: Callable[[], None]) -> None:
        """Go on until `last` passes are done. Raises `Stopped` when the budget ends."""
        layout, state, budget = self._layout, self._state.data, current_budget()
        while state[loop.PASSES] < last:
            budget.report(f"Iteration {self.passes // self._kind[0]:,}")
            budget.check()
            if (block := state[loop.DRAWN] // BLOCK) != self._block:
                self._draws, self._block = block_of_draws(self._seed, "regret", block), block
            goal = *self._kind, last, _NODES_BETWEEN_CHECKS, block * BLOCK
            if not self._is_compiled and worth_loading(_STEPS_PER_DRAW * BLOCK):
                arguments = *layout.compiled, self._draws, self._state, goal
                self._is_compiled = loop.sample.ready(*arguments)
            with blaming_rules():
                verdict = self._run(goal)
            if verdict == loop.TOO_UNLIKELY:
                raise InputError(
                    "A player makes so many choices in one play that outcome sampling's weights "
                    "would overflow."
                )
            now_and_then()

    def _run(self, goal: Any) -> int:
        layout: Any = self._layout
        state, is_compiled = self._state.data, self._is_compiled
        form: Any = loop.sample.compiled if is_compiled else loop.sample.plain
        rest = (self._draws, self._state, goal) if is_compiled else (self._draws.data, state, goal)
        for _ in range(_NEW_NODES_BETWEEN_CHECKS):
            verdict: int = form(*(layout.compiled if is_compiled else layout.plain), *rest)
            if verdict != loop.UNKNOWN_NODE:
                break
            state[loop.NODE] = layout.after(state[loop.NODE], state[loop.POSITION])
        return verdict
