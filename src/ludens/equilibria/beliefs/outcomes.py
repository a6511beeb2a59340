"""Play off the path that turns a Nash equilibrium's outcome into a sequential one.

The *first* sets off the path are those with no other such set above them. No path meets two, so
whether they deter every deviation is linear in their mixtures, and each choice of supports is one
linear program. Deeper sets take pure actions or mixtures known from other equilibria, so a failure
is a proof only when dominance leaves those sets no choice, as it does when there are none.
"""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import combinations

from ludens.equilibria.beliefs.consistency import Undecided
from ludens.equilibria.beliefs.play import ONE, ZERO, Beliefs, Play
from ludens.equilibria.beliefs.profiles import (
    Effort,
    Mixture,
    ProfileSearch,
    even_on,
    pure_mixtures,
)
from ludens.equilibria.beliefs.supporting import Unsupported, optimum, supporting_beliefs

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
    raise Undecided("Not every mixture off the path was tried.")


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
    if (point := optimum(rows, [0] * len(free))) is None:
        return None
    mixed = dict(zip(free, point, strict=True))
    return Play(layout, [mixed.get(move, p) for move, p in enumerate(play.policy)])
