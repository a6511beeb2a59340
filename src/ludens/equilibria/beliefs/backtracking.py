"""Backtracking through the ways to play, from the leaves up, dropping what no belief justifies.

It also finds play off the path that turns a Nash equilibrium's outcome into a sequential one.
The *first* sets off the path are those with no other such set above them. No path meets two, so
whether they deter every deviation is linear in their mixtures, and each choice of supports is one
linear program. Deeper sets take pure actions or mixtures known from other equilibria, so a failure
is a proof only when dominance leaves those sets no choice, as it does when there are none.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import combinations, islice

from ludens.equilibria.beliefs.consistency import (
    Undecided,
    Unsupported,
    supporting_beliefs,
)
from ludens.equilibria.beliefs.play import ONE, ZERO, Beliefs, Layout, Play
from ludens.equilibria.linear.solver import best_point
from ludens.games.trees.policies import back_up
from ludens.runtime.budget import current_budget
from ludens.runtime.limits.beliefs import MAX_STEPS

Mixture = tuple[Fraction, ...]


class Effort:
    """A count of steps, so that where a search gives up does not depend on the machine."""

    def __init__(self) -> None:
        self._left: int = MAX_STEPS

    def spend(self, steps: int) -> None:
        current_budget().check()
        self._left -= steps
        if self._left < 0:
            raise Undecided


def even_on(actions: Sequence[int], size: int) -> Mixture:
    share = ONE / len(actions)
    return tuple(share if action in actions else ZERO for action in range(size))


def pure_mixtures(layout: Layout, own: int) -> Iterator[Mixture]:
    size = len(layout.moves_at[own])
    return (even_on([action], size) for action in range(size))


class ProfileSearch:
    """Varies play at some sets, and keeps that of `policy` at the rest."""

    def __init__(
        self, layout: Layout, policy: Sequence[Fraction], varied: Iterable[int], effort: Effort
    ) -> None:
        self._layout, self._effort, self._play = layout, effort, Play(layout, policy)
        self._roots = set(layout.subgames)
        heights, roots = [0] * len(layout.sets), [0] * len(layout.sets)
        for node in layout.upwards:
            heights[node] = 1 + max(heights[child] for child in layout.children[node])
        for node in reversed(layout.upwards):
            roots[node] = node if node in self._roots else roots[layout.parents[node]]
        members = layout.members
        self._sets = sorted(
            varied, key=lambda own: (-roots[members[own][0]], max(heights[n] for n in members[own]))
        )
        # A node's value is known at the stage that settles the last set at or below it.
        stages = {own: stage for stage, own in enumerate(self._sets)}
        ready = [-1] * len(layout.sets)
        self._nodes: dict[int, list[int]] = defaultdict(list)
        for node in layout.upwards:
            below = max(ready[child] for child in layout.children[node])
            ready[node] = max(below, stages.get(layout.sets[node], -1))
            self._nodes[ready[node]].append(node)
        self._checks: dict[int, list[int]] = defaultdict(list)
        for own in self._sets:
            self._checks[max(ready[node] for node in members[own])].append(own)

    def is_forced(self) -> bool:
        """Whether, from the leaves up, one action at each set beats the others at all its nodes."""
        if any(self._checks[stage] != [own] for stage, own in enumerate(self._sets)):
            return False
        return len(list(islice(self.plays(lambda own: pure_mixtures(self._layout, own)), 2))) == 1

    def plays(
        self, options: Callable[[int], Iterable[Mixture]], *, subgame_perfect: bool = False
    ) -> Iterator[Play]:
        """The surviving profiles. Raises `Undecided` when the effort runs out."""
        layout, play = self._layout, self._play
        if not self._sets:
            yield play
            return
        stack = [iter(options(self._sets[0]))]
        while stack:
            stage = len(stack) - 1
            if (mixture := next(stack[-1], None)) is None:
                stack.pop()
                continue
            moves, nodes = layout.moves_at[self._sets[stage]], self._nodes[stage]
            self._effort.spend(len(moves) + len(nodes))
            for chances in (play.policy, play.chances):
                chances[moves.start : moves.stop] = mixture
            back_up(layout.tree, nodes, play.chances, play.values)
            if any(map(self._is_dominated, self._checks[stage])):
                continue
            if subgame_perfect and any(map(self._tempts, self._roots.intersection(nodes))):
                continue
            if len(stack) < len(self._sets):
                stack.append(iter(options(self._sets[stage + 1])))
            else:
                self._effort.spend(len(layout.sets))
                yield Play(layout, play.policy)

    def _is_dominated(self, own: int) -> bool:
        layout, values = self._layout, self._play.values[self._layout.owners[own]]
        rows = ([values[child] for child in layout.children[n]] for n in layout.possible[own])
        worth = list(zip(*rows, strict=True))
        self._effort.spend(len(worth))
        return any(
            all(a > b for a, b in zip(rival, played, strict=True))
            for move, played in zip(layout.moves_at[own], worth, strict=True)
            if self._play.policy[move]
            for rival in worth
        )

    def _tempts(self, root: int) -> bool:
        self._effort.spend(int(self._layout.tree.ends[root]) - root)
        players = range(len(self._layout.payoffs))
        return any(self._play.better_plan(k, {root: ONE}, self._roots).gain for k in players)


Outcome = frozenset[tuple[int, Fraction]]
_STEPS_PER_PROGRAM = 100


def outcome_of(play: Play) -> Outcome:
    """The chance of each leaf."""
    leaves = play.layout.tree.leaves.tolist()
    return frozenset((leaf, play.weights[leaf]) for leaf in leaves if play.is_reached(leaf))


def sequential_with_outcome(
    nash: Play,
    known: Sequence[Play],
    effort: Effort,
    support: Callable[[Play], Beliefs] = supporting_beliefs,
) -> tuple[Play, Beliefs] | None:
    """A sequential equilibrium with the same outcome, or None if it is proved that there is none.

    With another `support` for play, None is no proof.

    Raises:
        Undecided: Otherwise.
    """
    layout = nash.layout
    off_path = {s for s, moves in enumerate(layout.moves_at) if len(moves) > 1} - nash.bayes.keys()
    below: set[int] = set()
    for node, parent in enumerate(layout.parents[1:], 1):
        if parent in below or layout.sets[parent] in off_path:
            below.add(node)
    first = {own for own in off_path if below.isdisjoint(layout.members[own])}

    def options(own: int) -> Iterator[Mixture]:
        moves = layout.moves_at[own]
        yield from pure_mixtures(layout, own)
        if own in first:
            for count in range(2, len(moves) + 1):
                yield from (even_on(s, len(moves)) for s in combinations(range(len(moves)), count))
        else:
            seen = (tuple(play.policy[moves.start : moves.stop]) for play in known)
            yield from dict.fromkeys(mixture for mixture in seen if ONE not in mixture)

    proved = True
    for trial in ProfileSearch(layout, nash.policy, off_path, effort).plays(options):
        effort.spend(_STEPS_PER_PROGRAM)
        if play := _deterring(trial, first):
            try:
                return play, support(play)
            except Unsupported:
                continue
            except Undecided:
                proved = False
    if proved and ProfileSearch(layout, nash.policy, off_path - first, effort).is_forced():
        return None
    raise Undecided  # Not every mixture off the path was tried.


def _deterring(play: Play, first: set[int]) -> Play | None:
    """The play with mixtures at the first sets, on the same actions, that deter all deviations."""
    layout = play.layout
    free = [move for own in sorted(first) for move in layout.moves_at[own] if play.policy[move]]
    rows = [
        [Fraction(sign * (move in layout.moves_at[own])) for move in free] + [Fraction(sign)]
        for own in sorted(first)
        for sign in (1, -1)
    ]
    for own, belief in play.bayes.items():
        values = play.values[layout.owners[own]]
        for action in range(len(layout.moves_at[own])):
            row = dict.fromkeys(free, ZERO)
            room = sum((p * values[node] for node, p in belief.items()), ZERO)
            stack = [(layout.children[node][action], p) for node, p in belief.items()]
            while stack:
                node, weight = stack.pop()
                played = [c for c in layout.children[node] if play.chances[layout.moves[c]]]
                if not played:
                    room -= weight * values[node]
                elif layout.sets[node] in first:
                    for child in played:
                        row[layout.moves[child]] += weight * values[child]
                else:
                    stack += [(c, weight * play.chances[layout.moves[c]]) for c in played]
            if any(row.values()):
                rows.append([*row.values(), room])
            elif room < 0:
                return None
    if not free:
        return play
    if (point := best_point(rows, [0] * len(free))) is None:
        return None
    mixed = dict(zip(free, point, strict=True))
    return Play(layout, [mixed.get(move, p) for move, p in enumerate(play.policy)])
