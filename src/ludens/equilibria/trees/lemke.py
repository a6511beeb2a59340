"""Lemke's algorithm: over polynomials in an infinitesimal ε, and for the sequence form.

A polynomial is positive when its lowest term is, so one run follows the path that every small
enough ε would. Rows are sparse and kept free of common factors, which holds their degrees down.

For a Nash equilibrium the path starts from a prior, is steered by floats, and has its end proved in
whole numbers. If the floats fail, the exact path with the lexicographic rule takes over.

The prior is uniform play in a small tree, and otherwise a short run of CFR+. Paths can be
exponentially long, so a long one is abandoned for one from a better prior. A tree with thousands of
moves and much mixing can still take minutes.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from flint import fmpz_poly

from ludens.equilibria.cfr.engine import AVERAGE, Engine
from ludens.equilibria.cfr.rules import RULES
from ludens.equilibria.linear.lifting import Singular, SquareSystem
from ludens.equilibria.trees.sequence_programs import Pair, whole_payoffs
from ludens.games.numbers import Floats, Integers, narrowed, quotients
from ludens.games.trees import Tree, walks
from ludens.games.trees.policies import Policy, uniform_policy
from ludens.games.trees.sequence_form import SequenceForm, policy_in_proportion, sequence_form
from ludens.games.trees.sequences import over_sets
from ludens.runtime.blas import on_one_thread
from ludens.runtime.budget import current_budget
from ludens.runtime.limits.trees import MAX_EXACT_SEQUENCES, MAX_LEMKE_SEQUENCES

# A linear form: each variable's coefficient. Variables k and ~k are complementary.
Form = dict[Any, fmpz_poly]
CONSTANT, ARTIFICIAL = "constant", "artificial"
NOUGHT, UNIT, EPSILON = fmpz_poly([]), fmpz_poly([1]), fmpz_poly([0, 1])


def lowest_term(polynomial: Any) -> tuple[int, Any]:
    """Its degree and coefficient, or (0, 0) for the zero polynomial."""
    return next(((k, c) for k in range(polynomial.length()) if (c := polynomial[k])), (0, 0))


def is_positive(polynomial: Any) -> bool:
    return bool(lowest_term(polynomial)[1] > 0)


def combined(terms: Iterable[tuple[Any, Form]]) -> Form:
    """The sum of forms, each times its factor."""
    total: Form = {}
    for factor, form in terms:
        for variable, entry in form.items():
            total[variable] = total.get(variable, NOUGHT) + factor * entry
    return {variable: entry for variable, entry in total.items() if entry}


def lemke(basic: dict[Any, Form]) -> dict[Any, tuple[fmpz_poly, fmpz_poly]]:
    """Each basic variable's numerator and denominator at a complementary solution.

    Args:
        basic: One variable of each pair, as a form in the others. Those whose constant is not
            positive must grow with `ARTIFICIAL`, and the path must have no other ray.
    """
    budget, order = current_budget(), [CONSTANT, *basic]
    # Each row is the equation ``sum(entry * variable) == row[CONSTANT]``, positive in its own.
    rows = {
        own: {v: entry if v == CONSTANT else -entry for v, entry in form.items()} | {own: UNIT}
        for own, form in basic.items()
    }
    if any(is_positive(-row.get(CONSTANT, NOUGHT)) for row in rows.values()):
        entering: Any = ARTIFICIAL
        while True:
            sign = -1 if entering == ARTIFICIAL else 1
            column = {own: sign * row[entering] for own, row in rows.items() if entering in row}
            leaving = _least_ratio(rows, {k: c for k, c in column.items() if is_positive(c)}, order)
            lead = combined([(sign, rows.pop(leaving))])
            for own in column.keys() - {leaving}:
                budget.check()
                rows[own] = _eliminated(rows[own], lead, entering, own)
            rows[entering] = lead
            if leaving == ARTIFICIAL:
                break
            entering = ~leaving
    return {own: (row.get(CONSTANT, NOUGHT), row[own]) for own, row in rows.items()}


def _least_ratio(rows: dict[Any, Form], column: Form, order: list[Any]) -> Any:
    """Ties are broken lexicographically, by the columns of the first basis, so nothing cycles."""
    tied = list(column)
    for key in order:
        least = tied[:1]
        for own in tied[1:]:
            best = least[0]
            lead = rows[best].get(key, NOUGHT) * column[own]
            lead -= rows[own].get(key, NOUGHT) * column[best]
            if not lead:
                least.append(own)
            elif is_positive(lead):
                least = [own]
        tied = least
        if ARTIFICIAL in tied:
            return ARTIFICIAL
        if len(tied) == 1:
            break
    return tied[0]


def _eliminated(row: Form, lead: Form, entering: Any, own: Any) -> Form:
    shared = _positive(lead[entering].gcd(row[entering]))
    row = combined([(lead[entering] // shared, row), (-row[entering] // shared, lead)])
    shared = row[own]
    for entry in row.values():
        if (shared := shared.gcd(entry)) == UNIT:
            return row
    shared = _positive(shared)
    return {variable: entry // shared for variable, entry in row.items()}


def _positive(polynomial: fmpz_poly) -> fmpz_poly:
    return polynomial if is_positive(polynomial) else -polynomial


# Sequences go by their last moves, and this is the one that has none.
EMPTY = -1
_FEW_ROWS = 16
# A small tree is mostly solved from uniform play, sooner than Numba loads to find a better prior.
_FEW_MOVES, _FEW_PIVOTS = 400, 4_000
_ATTEMPTS, _FIRST_ITERATIONS = 8, 256
_LEAST_FINE = 1e-4
_WAITING = 32
_TIE, _SMALLEST_PIVOT = 1e-10, 1e-9


class Decision(NamedTuple):
    """An information set: its moves, the sequence that leads to it, and the move to start from."""

    moves: range
    above: int
    default: int


def complementarity_problem(
    decisions: Sequence[Decision],
    earnings: Mapping[int, Mapping[int, Any]],
    tremble: Any = 0,
    *,
    own_trembles: bool = False,
) -> tuple[dict[Any, Form], dict[int, Form]]:
    """The first basis for `lemke`, and each sequence's weight as a form in the variables.

    Variable m is the weight of sequence m above its floor, and ~m is the move's regret. The
    artificial variable is a fine on every move but the defaults. A large fine leaves only those,
    and weights are bounded, so the path ends at an equilibrium.

    Args:
        earnings: What each sequence earns with each of the other player's.
        tremble: A floor is this times the floor above, or with `own_trembles` the weight above.
    """
    basic: dict[Any, Form] = {}
    weights: dict[int, Form] = {EMPTY: {CONSTANT: UNIT}}
    floors, budget = dict(weights), current_budget()
    for moves, above, default in decisions:
        budget.check()
        floor = combined([(tremble, (weights if own_trembles else floors)[above])])
        others = [move for move in moves if move != default]
        floors |= dict.fromkeys(moves, floor)
        weights |= {move: floor | {move: UNIT} for move in others}
        weights[default] = combined([(1, weights[above]), *((-1, weights[m]) for m in others)])
        basic[default] = combined([(1, weights[default]), (-1, floor)])

    later: dict[int, list[tuple[Any, Form]]] = defaultdict(list)
    for moves, above, default in reversed(decisions):
        budget.check()
        worth = {
            move: combined(
                [*((pay, weights[m]) for m, pay in earnings[move].items()), *later[move]]
            )
            for move in moves
        }
        best = worth.pop(default) | {~default: UNIT}
        later[above].append((1, best))
        for move, form in worth.items():
            basic[~move] = combined([(1, best), (-1, form), (1, {ARTIFICIAL: UNIT})])
        if own_trembles:
            regrets = [{~default: UNIT}, *(basic[~move] for move in worth)]
            later[above] += [(-tremble, regret) for regret in regrets]
    return basic, weights


def by_lemke(tree: Tree, pair: Pair) -> Policy:
    """An exact equilibrium of any two players (Koller, Megiddo and von Stengel 1996)."""
    size = sum(len(tree.moves_of(k)) for k in pair)
    MAX_LEMKE_SEQUENCES.require(size + 2)
    current_budget().report("Following Lemke's path")
    form = sequence_form(tree)
    names = {player: np.array([EMPTY, *tree.moves_of(player)]) for player in pair}
    earnings: dict[int, dict[int, int]] = defaultdict(lambda: defaultdict(int))
    for player, rival in (pair, pair[::-1]):
        rows, columns = (names[k][form.entries[k]].tolist() for k in (player, rival))
        for row, column, pay in zip(rows, columns, whole_payoffs(form, player), strict=True):
            earnings[row][column] += pay

    def problem(losses: Floats) -> dict[Any, Form]:
        decisions = []
        for player in pair:
            aboves = names[player][form.sequences[player].above].tolist()
            for moves, above in zip(map(tree.moves_at, tree.sets_of(player)), aboves, strict=True):
                decisions.append(Decision(moves, above, min(moves, key=losses.__getitem__)))
        return complementarity_problem(decisions, earnings)[0]

    values = None
    if _FEW_ROWS < size <= MAX_EXACT_SEQUENCES:
        for prior, pivots in _priors(tree):
            losses = _losses(form, pair, prior)
            if values := _steered(problem(losses), losses, pivots):
                break
    if not values:
        ratios = lemke(problem(np.zeros(tree.policy_size))).items()
        values = {k: Fraction(int(top[0]), int(bottom[0])) for k, (top, bottom) in ratios}
    weights = np.array([values.get(move, Fraction(0)) for move in range(tree.policy_size)], object)
    return policy_in_proportion(tree, weights)


def _priors(tree: Tree) -> Iterator[tuple[Policy, int]]:
    """Policies to trace from, with the pivots that each deserves.

    The nearer a prior is to an equilibrium, the shorter its path tends to be. But lengths vary
    enormously, so a long path is left for one from a later prior.
    """
    size = tree.policy_size
    if size <= _FEW_MOVES:
        yield uniform_policy(tree), _FEW_PIVOTS
    # In a general-sum game regret minimisation need not converge, but it mostly comes close.
    engine = Engine(tree, RULES["cfr+"])
    for attempt in range(_ATTEMPTS):
        with engine.running():
            while engine.standing.iterations < (due := _FIRST_ITERATIONS << attempt):
                current_budget().check()
                engine.advance(due)
        yield engine.policy(engine.state[AVERAGE]), size << attempt


def _losses(form: SequenceForm, pair: Pair, prior: Policy) -> Floats:
    """What each move loses against the other player's prior, if the best play follows it.

    With these as the fines, Lemke's path is the tracing procedure from that prior.
    """
    tree, payoffs = form.tree, [whole_payoffs(form, player) for player in pair]
    worth, unit = np.zeros(tree.policy_size), max(1, *map(max, payoffs))
    for player, rival, paid in zip(pair, pair[::-1], payoffs, strict=True):
        own, moves = form.sequences[player], tree.moves_of(player)
        earned = quotients(paid, unit) * form.plan(prior, rival)[form.entries[rival]]
        values = np.bincount(form.entries[player], earned, len(own))
        best = np.empty(len(own.above), np.int32)
        walks.best_sequences.over(len(own))(own.starts, own.above, values, best)
        worth[moves.start : moves.stop] = values[1:]
    return over_sets(tree, worth, np.maximum) - worth


def _steered(basic: dict[Any, Form], fines: Floats, most: int) -> dict[int, Fraction] | None:
    """Every variable at a solution, if floats find one in so many pivots. `basic` holds no ε."""
    names = [*basic, *(~name for name in basic)]
    columns = {name: k for k, name in enumerate([*names[len(basic) :], ARTIFICIAL, CONSTANT])}
    table = np.zeros((len(basic), len(columns)), object)
    for row, form in zip(table, basic.values(), strict=True):
        current_budget().check()
        row[[columns[name] for name in form]] = [int(entry[0]) for entry in form.values()]
    table, rows = narrowed(table), np.array(list(basic))
    floats, regrets = _scaled(table, rows < 0), rows < 0
    own = fines[~rows[regrets]]
    floats[regrets, -2] = own / (own.max(initial=0) or 1) + _LEAST_FINE
    with on_one_thread():
        swapped = _float_path(floats, most)
    if swapped is not None and (values := _proved(table, swapped)) is not None:
        return dict(zip(names, values, strict=True))
    return None


def _scaled(table: Integers, regrets: Integers) -> Floats:
    """The table in floats, with regrets in a unit that makes the greatest payoff 1."""
    payoffs = np.ix_(regrets, np.append(regrets, [False, True]))
    scaled = table.astype(object if table.dtype == object else np.float64)
    scaled[payoffs] /= max(np.abs(table[payoffs]).max(initial=0), 1)
    return scaled.astype(np.float64)


def _float_path(table: Floats, most: int) -> Integers | None:
    """Whether each pair has swapped sides at the end of the path, or None if that is not reached.

    Row k is variable k as a form in the columns. Column k holds its complement, `size + k`. A pivot
    reads one row and one column, so its changes to the others wait to be made in one product.
    """
    size = len(table)
    # A random column breaks ties as an infinitesimal change of the constants would.
    sides = np.array([table[:, -1], 1 + np.random.default_rng(0).random(size)])
    if sides[0].min() >= 0:
        return np.zeros(size, bool)
    table = table[:, :-1].copy()
    columns, leads = np.zeros((_WAITING, size)), np.zeros((_WAITING, size + 1))
    basic, places = np.arange(size), np.append(np.zeros(size, int), np.arange(size + 1))
    entering = artificial = 2 * size
    for pivots in range(most):
        current_budget().check()
        waiting, place = pivots % _WAITING, places[entering]
        if pivots and not waiting:
            table += columns.T @ leads
        column = table[:, place] + leads[:waiting, place] @ columns[:waiting]
        column[abs(column) < 1e-14] = 0
        falls = column if entering == artificial else -column
        rows = np.flatnonzero(falls > _SMALLEST_PIVOT * max(np.abs(column).max(), 1e-3))
        if not len(rows):
            return None
        ratios = sides[0, rows] / falls[rows]
        rows = rows[ratios <= ratios.min() + _TIE]
        ends = rows[basic[rows] == artificial]
        row = ends[0] if len(ends) else rows[(sides[1, rows] / falls[rows]).argmin()]
        lead = (table[row] + columns[:waiting, row] @ leads[:waiting]) / -column[row]
        lead[place], reached = 1 / column[row], sides[:, row] / -column[row]
        table[:, place] = leads[:, place] = table[row] = columns[:, row] = sides[:, row] = 0
        column[row] = 1
        columns[waiting], leads[waiting] = column, lead
        sides += reached[:, None] * column
        leaving, basic[row] = basic[row], entering
        if leaving == artificial:
            return np.isin(np.arange(size, 2 * size), basic)
        places[leaving], entering = place, (leaving + size) % (2 * size)
    return None


def _proved(table: Integers, swapped: Integers) -> list[Fraction] | None:
    """Every variable's value once these pairs are swapped, if none is negative."""
    square, values = table[np.ix_(swapped, np.flatnonzero(swapped))], np.zeros(len(table), object)
    scale = 1
    if swapped.any():
        try:
            system = SquareSystem(square, is_sure=False)
        except Singular:
            return None
        values[swapped], scale = system.solve((-table[swapped, -1]).tolist())
    used = np.flatnonzero(values)
    basic = table[:, used].astype(object) @ values[used] + scale * table[:, -1].astype(object)
    values = np.append(basic, values)
    return [Fraction(value, scale) for value in values] if values.min() >= 0 else None
