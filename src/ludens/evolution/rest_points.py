"""The rest points of the replicator equation, and their stability.

Without mutation, a state is at rest when the strategies present in each population earn the same.
For one or two populations those are linear equations for each support, solved in whole numbers.

The results used are in Hofbauer and Sigmund (1998): an evolutionarily stable state attracts; a
zero-sum game conserves the relative entropy to its equilibrium; with three strategies, a point with
imaginary eigenvalues is a centre; and with two populations only strict equilibria attract.

Scores of matches are first rounded to 12 digits. With mutation, the rest points are those that
Newton's method finds from 200 guesses.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain, combinations, product
from math import prod
from typing import Any, Literal

import numpy as np
from flint import fmpz_mat

from ludens.equilibria.refinements.stability import is_strictly_copositive
from ludens.evolution.populations import Populations
from ludens.evolution.replicator import Flow
from ludens.games.numbers import Floats, Integers, Number, over_common_denominator
from ludens.runtime.budget import current_budget
from ludens.runtime.limits.evolution import MAX_SUPPORTS

# Stable: nearby states return. Neutral: they stay near. Varies: differs along a continuum.
Stability = Literal["stable", "neutral", "unstable", "varies", "undecided"]

_CLEAR = 1e-7


def stability_of(
    populations: Populations,
    tables: list[Integers],
    supports: Sequence[Sequence[int]],
    corners: Sequence[Sequence[Number]],
    gains: Any,
) -> Stability:
    """The stability of states at rest, given each strategy's gain at each corner."""
    present = np.array(corners, dtype=object).any(axis=0).astype(bool)
    sealed = bool((gains[~present] < 0).all())
    if len(corners) > 1:
        if (gains > 0).any():
            return "varies"
        whole_face = all(share in (0, 1) for corner in corners for share in corner)
        whole_face &= len(corners) == np.prod([len(own) for own in supports])
        return "neutral" if sealed and whole_face else "undecided"
    state = np.array(corners[0], dtype=object)
    if populations.single:
        tied = np.flatnonzero(~present & (gains[:, 0] == 0)).tolist()
        return _in_one_population(tables[0], list(supports[0]), tied, state[present])
    if all(len(own) == 1 for own in supports):
        return "stable" if sealed else "undecided"
    rows, columns = supports
    first, second = tables[0][np.ix_(rows, columns)], tables[1][np.ix_(columns, rows)]
    x, y = (state[part][present[part]] for part in populations.parts)
    # The eigenvalues are the square roots of this matrix's, with both signs.
    squares = _eigenvalues(_response(first, x, y) @ _response(second, y, x))
    if np.sqrt(squares.astype(complex)).real.max() > _CLEAR:
        return "unstable"
    return "neutral" if sealed and _are_opposed(first, second.T) else "undecided"


def linear_stability(eigenvalues: Any, clear: float = _CLEAR) -> Stability:
    """What the eigenvalues of a Jacobian decide."""
    fastest = eigenvalues.real.max()
    return "unstable" if fastest > clear else "stable" if fastest < -clear else "undecided"


def resists_invasion(table: Integers, present: list[int], tied: list[int]) -> bool:
    """Whether an equilibrium is evolutionarily stable. `tied` are its other best replies."""
    form = _interaction(table[np.ix_(present + tied, present + tied)])
    return bool(is_strictly_copositive(-(form + form.T), len(present) - 1))


def _in_one_population(table: Integers, present: list[int], tied: list[int], x: Any) -> Stability:
    if resists_invasion(table, present, tied):
        return "stable"
    if len(present) == 1:
        # An equal against the resident spreads if it does better against itself.
        spreads = any(table[rival, rival] > table[present[0], rival] for rival in tied)
        return "unstable" if spreads else "undecided"
    face = table[np.ix_(present, present)]
    jacobian = _response(face, x, x)
    verdict = linear_stability(_eigenvalues(jacobian))
    if tied:
        return "unstable" if verdict == "unstable" else "undecided"
    if len(present) == 3:
        (a, b), (c, d) = jacobian
        trace, determinant = a + d, a * d - b * c
        return "unstable" if trace > 0 or determinant < 0 else "stable" if trace else "neutral"
    return "neutral" if not (_interaction(face) + _interaction(face).T).any() else verdict


def _response(table: Integers, own: Any, other: Any) -> Any:
    """How each share but the first responds as weight moves from the opponents' first strategy."""
    moved = table[:, 1:] - table[:, :1]
    return (own[:, None] * (moved - own @ moved))[1:]


def _eigenvalues(matrix: Any) -> Any:
    return np.linalg.eigvals((matrix / (np.abs(matrix).max() or 1)).astype(np.float64))


def _interaction(table: Integers) -> Integers:
    """The table without whatever depends on one side's strategy alone."""
    relative = table[1:] - table[0]
    return relative[:, 1:] - relative[:, :1]


def _are_opposed(first: Integers, second: Integers) -> bool:
    """Whether the game is zero-sum in some units, as far as choices are concerned."""
    a, b = _interaction(first).ravel(), _interaction(second).ravel()
    return bool(a @ b < 0 and (a @ b) ** 2 == (a @ a) * (b @ b))


State = tuple[Number, ...]

_NEWTON_STEPS = 40
_COMPLEX_STEP = 1e-30
_SAME_POINT = 1e-6


@dataclass(frozen=True)
class RestPoint:
    """A state at rest or, with several corners, a continuum of them: every mixture of the corners.

    Attributes:
        stability: ``"stable"`` if nearby states return, ``"neutral"`` if they stay near (around a
            single point they cycle), ``"unstable"`` if some leave, ``"varies"`` for a continuum of
            which a part can be invaded, and ``"undecided"`` if no test settled it.
        corners: Each has a share for every strategy of every population.
        invaded: Whether some absent strategy earns more than those present, throughout.
        basin: The share of all starting states that end here.
        basin_error: Its standard error, had the starts been random; 0 if it is exact.
    """

    corners: tuple[State, ...]
    stability: Stability
    invaded: bool = False
    basin: float = 0.0
    basin_error: float = 0.0

    @property
    def continuum(self) -> bool:
        return len(self.corners) > 1

    @property
    def pure(self) -> bool:
        return not any(share % 1 for share in self.shares)

    @property
    def shares(self) -> State:
        """The state, or the centre of a continuum's corners."""
        return tuple(sum(own[1:], own[0]) / len(own) for own in zip(*self.corners, strict=True))


def is_searchable(populations: Populations) -> bool:
    """Whether `exact_rest_points` finds them all, and not only the pure states."""
    shape = populations.shape
    return len(shape) <= 2 and prod(2**size - 1 for size in shape) <= MAX_SUPPORTS


def exact_rest_points(populations: Populations) -> list[RestPoint]:
    """The rest points without mutation, less those that are part of a continuum."""
    tables = populations.tables(populations.game.canonical.astype(object))
    rows = [table.tolist() for table in tables]
    largest = max(populations.shape) if is_searchable(populations) else 1
    subsets = [
        [own for size in range(largest, 0, -1) for own in combinations(range(count), size)]
        for count in populations.shape
    ]
    found: list[RestPoint] = []
    # For each continuum, the strategies that it holds.
    continua: list[set[int]] = []
    for supports in sorted(product(*subsets), key=lambda sets: -sum(map(len, sets))):
        current_budget().check()
        if not (corners := _corners(populations.shape, rows, supports)):
            continue
        gains = _gains(populations, tables, corners)
        pairs = zip(populations.parts, supports, strict=True)
        held = {part.start + place for part, own in pairs for place in own}
        tied = set(np.flatnonzero((gains == 0).all(axis=1)).tolist())
        if any(held <= larger <= tied for larger in continua):
            continue
        if len(corners) > 1:
            continua.append(held)
        invaded = bool((gains > 0).all(axis=1).any())
        stability: Stability = "unstable"
        if not invaded:
            stability = stability_of(populations, tables, supports, corners, gains)
        found.append(RestPoint(tuple(corners), stability, invaded))
    return found[::-1]


def _corners(
    shape: Sequence[int], tables: list[list[list[int]]], supports: Sequence[Sequence[int]]
) -> list[State]:
    if all(len(own) == 1 for own in supports):
        pairs = zip(supports, shape, strict=True)
        return [tuple(Fraction(place in own) for own, size in pairs for place in range(size))]
    sides = {}
    # The smaller support has more equations than unknowns, and so usually fails at once.
    for player in sorted(range(len(shape)), key=lambda player: len(supports[player])):
        other = len(shape) - 1 - player
        sides[player] = _equalizers([tables[other][k] for k in supports[other]], supports[player])
        if not sides[player]:
            return []
    return [tuple(chain(*own)) for own in product(*(sides[player] for player in sorted(sides)))]


def _equalizers(rows: list[list[int]], support: Sequence[int]) -> list[State]:
    """The corners of the mixtures that make the rows earn the same, if any has just `support`."""
    size = len(support)
    equations = [[*(row[k] - rows[0][k] for k in support), 0] for row in rows[1:]]
    if any(any(row) and (min(row) >= 0 or max(row) <= 0) for row in equations):
        return []
    matrix, _, rank = fmpz_mat([[1] * (size + 1), *equations]).rref()
    if not any(matrix[rank - 1, place] for place in range(size)):
        return []
    reduced = matrix.tolist()[:rank]
    corners: dict[State, None] = {}
    for basis in combinations(range(size), rank):
        solved, scale, _ = fmpz_mat([[row[k] for k in (*basis, -1)] for row in reduced]).rref()
        if solved[rank - 1, rank - 1]:
            weights = [Fraction(int(solved[row, rank]), int(scale)) for row in range(rank)]
            if min(weights) >= 0:
                shares = dict(zip((support[place] for place in basis), weights, strict=True))
                corners[tuple(shares.get(k, Fraction(0)) for k in range(len(rows[0])))] = None
    return list(corners) if all(any(c[place] for c in corners) for place in support) else []


def _gains(populations: Populations, tables: list[Integers], corners: list[State]) -> Any:
    """``[strategy, corner]``: a positive multiple of what it earns above those present."""
    shares = np.array(corners, dtype=object).T
    states = over_common_denominator(shares)[0].astype(object)
    gains = []
    for player, part in enumerate(populations.parts):
        payoffs = tables[player] @ populations.meetings(player, states)
        gains.append(payoffs - payoffs[np.argmax(states[part].sum(axis=1))])
    return np.concatenate(gains)


def mutation_rest_points(flow: Flow, guesses: Floats) -> Iterator[RestPoint]:
    """The rest points that Newton's method finds from the guesses, which are columns."""
    states = guesses
    for _ in range(_NEWTON_STEPS):
        current_budget().check()
        jacobians = _jacobians(flow, states)
        regular = np.linalg.slogdet(jacobians)[0] != 0
        states, jacobians = states[:, regular], jacobians[regular]
        steps = np.linalg.solve(jacobians, _residual(flow, states).T[..., None])[..., 0].T
        # A share may fall a hundredfold in a step, but never through zero.
        states = np.clip(states - steps, states / 100, 1)
    converged = np.abs(steps).max(axis=0) < _SAME_POINT**2
    states, jacobians = states[:, converged], jacobians[converged]
    while states.size:
        rates = np.linalg.eigvals(jacobians[0])
        yield RestPoint((tuple(states[:, 0].tolist()),), linear_stability(rates, 1e-13))
        others = np.abs(states - states[:, :1]).max(axis=0) > _SAME_POINT
        states, jacobians = states[:, others], jacobians[others]


def rates_at(flow: Flow, state: State) -> Any:
    """The eigenvalues of the Jacobian."""
    return np.linalg.eigvals(_jacobians(flow, np.array(state, dtype=np.float64)[:, None])[0])


def _residual(flow: Flow, states: Any) -> Any:
    """The velocity, extended off the simplex so that a departure from it decays at rate 1."""
    totals = flow.populations.totals(states)
    return flow.velocity(states / totals) - states * (totals - 1)


def _jacobians(flow: Flow, states: Floats) -> Floats:
    nudges = np.eye(len(states))[..., None] * _COMPLEX_STEP * 1j
    return np.array([_residual(flow, states + nudge).imag for nudge in nudges]).T / _COMPLEX_STEP
