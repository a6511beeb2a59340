from fractions import Fraction as F
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from scipy.optimize import linprog

from ludens import NormalForm, load, solve, verify
from ludens.equilibria.records import assessed
from ludens.equilibria.refinements import stability, tag_equilibria
from ludens.equilibria.refinements.perfection import Perfection, Trembles
from ludens.equilibria.refinements.regularity import Play, Reader
from ludens.runtime.budget import Stopped, limited
from tests.generators import games

STRICT, PERFECT, STABLE = "strict", "trembling-hand perfect", "evolutionarily stable"
PAYOFF_DOMINANT, RISK_DOMINANT = "payoff-dominant", "risk-dominant"


def first_actions(game):
    return tuple((F(1), *[F(0)] * (size - 1)) for size in game.shape)


def symmetric(table):
    return NormalForm([table, np.transpose(table)])


def tags_by_first_actions(game):
    return {tuple(str(s[0]) for s in e.strategies): set(e.tags) for e in solve(game).equilibria}


def verdict(game, profile, tag):
    (tagged,) = tag_equilibria(game, [assessed(game, profile)], False)
    return None if tag in tagged.undecided else tag in tagged.tags


def listed_verdict(game, profile, tag):
    (found,) = (each for each in solve(game).equilibria if each.strategies == profile)
    return None if tag in found.undecided else tag in found.tags


SOLID = {STRICT, PERFECT}
TWO_BY_TWO = {
    "dilemma": (symmetric([[-1, -3], [0, -2]]), {("0", "0"): {*SOLID, STABLE}}),
    "stag hunt": (
        symmetric([[3, 0], [2, 2]]),
        {
            ("1", "1"): {*SOLID, STABLE, PAYOFF_DOMINANT},
            ("0", "0"): {*SOLID, STABLE, RISK_DOMINANT},
            ("2/3", "2/3"): {PERFECT},
        },
    ),
    "evenly risky stag hunt": (
        symmetric([[4, 0], [2, 2]]),
        {
            ("1", "1"): {*SOLID, STABLE, PAYOFF_DOMINANT},
            ("0", "0"): {*SOLID, STABLE},
            ("1/2", "1/2"): {PERFECT},
        },
    ),
    "hawk-dove": (
        symmetric([[1, 0], [2, -2]]),
        {("1", "0"): SOLID, ("0", "1"): SOLID, ("2/3", "2/3"): {PERFECT, STABLE}},
    ),
    "hawk-dove with its columns swapped": (
        NormalForm([[[0, 1], [-2, 2]], [[20, 10], [-20, 0]]], [["D", "H"], ["H", "D"]]),
        {("1", "1"): SOLID, ("0", "0"): SOLID, ("2/3", "1/3"): {PERFECT, STABLE}},
    ),
    "split or steal": (
        symmetric([[6800, 0], [13600, 0]]),
        {("0", "0"): {PERFECT, STABLE}, ("1", "0"): set(), ("0", "1"): set()},
    ),
    "battle of the sexes": (
        NormalForm([[[3, 0], [0, 2]], [[2, 0], [0, 3]]]),
        {("1", "1"): SOLID, ("0", "0"): SOLID, ("3/5", "2/5"): {PERFECT}},
    ),
    "a keener battle of the sexes": (
        NormalForm([[[4, 0], [0, 2]], [[2, 0], [0, 3]]]),
        {("1", "1"): {*SOLID, RISK_DOMINANT}, ("0", "0"): SOLID, ("3/5", "1/3"): {PERFECT}},
    ),
}


@pytest.mark.parametrize("name", TWO_BY_TWO)
def test_the_classics(name):
    game, expected = TWO_BY_TWO[name]
    assert tags_by_first_actions(game) == expected


def is_undominated(table, strategy):
    gains = table - np.array(strategy, dtype=float) @ table
    best = linprog(-gains.sum(axis=1), -gains.T, 0 * gains[0], [np.ones(len(table))], [1])
    return -best.fun < 1e-7


def check_two_players(game):
    for e in solve(game).equilibria:
        expected = all(map(is_undominated, (game.floats[0], game.floats[1].T), e.strategies))
        assert (PERFECT in e.tags, e.undecided) == (expected, ())
        # The arguments meant for more players may stay open, but must never contradict this one.
        assert Trembles(Play(Reader(game), e)).verdict() in (None, expected)


@settings(max_examples=30)
@given(games(actions=(2, 5), payoffs=(0, 2)))
def test_perfection_for_two_is_being_undominated(game):
    check_two_players(game)


@pytest.mark.parametrize("name", ["perfect1", "perfect2", "perfect3"])
def test_a_dominated_mixture_of_undominated_actions(public_data, name):
    game = load(public_data / "game-files" / "gambit" / "contrib" / f"{name}.nfg")
    bystander = ((F(1),),) * (len(game.shape) - 2)
    middle, ends = (F(0), F(1), F(0)), (F(1, 2), F(0), F(1, 2))
    assert verdict(game, (middle, middle, *bystander), PERFECT) is True
    assert verify(game, (ends, ends, *bystander)).regret == 0
    assert verdict(game, (ends, ends, *bystander), PERFECT) is False


def three_players(first, second, third):
    """Each player's gain from their second action, by what the other two do."""
    table = np.zeros((3, 2, 2, 2), dtype=int)
    table[0, 1], table[1, :, 1], table[2, :, :, 1] = first, second, third
    return NormalForm(table)


LOSS = [[-1, -1], [-1, -1]]


@pytest.mark.parametrize(
    ("gains", "expected"),
    [
        # Undominated, yet the second action gains from one mistake and loses only from two.
        (([[0, 1], [1, -1]], LOSS, LOSS), False),
        (([[0, -1], [-1, 5]], LOSS, LOSS), True),
        # The second player has to err at least five times as often as the third.
        (([[0, 5], [-1, 0]], LOSS, LOSS), True),
        # Each has to err at least twice as often as the next, round a circle.
        (([[0, 2], [-1, 0]], [[0, -1], [2, 0]], [[0, 2], [-1, 0]]), False),
    ],
)
def test_trembles_among_three(gains, expected):
    game = three_players(*gains)
    assert verdict(game, first_actions(game), PERFECT) is expected


def test_no_refuted_equilibrium_survives_a_grid_of_trembles():
    rng = np.random.default_rng(0)
    rates = [F(factor, 10**power) for power in (4, 8) for factor in (1, 2, 5)]
    trembles = np.array([[rate.denominator - rate.numerator, rate.numerator] for rate in rates])
    trembles = trembles.astype(object)
    seen = []
    for _ in range(400):
        gains = rng.integers(-2, 3, (3, 2, 2))
        gains[:, 0, 0] = rng.choice([0, 0, -1], 3)
        first, second, third = (trembles @ own @ trembles.T <= 0 for own in gains)
        survives = (first[None] & second[:, None] & third[:, :, None]).any()
        game = three_players(*gains)
        seen.append((verdict(game, first_actions(game), PERFECT), bool(survives)))
    assert (False, True) not in seen
    assert (True, False) not in seen
    assert seen.count((True, True)) > 50 < seen.count((False, False))


def test_rounded_equilibria_are_perfect_only_beside_a_regular_one():
    game = NormalForm(np.random.default_rng(5).integers(0, 99, (3, 2, 2, 2)))
    for e in solve(game).equilibria:
        rounded = tuple(tuple(map(float, strategy)) for strategy in e.strategies)
        assert verdict(game, rounded, PERFECT) is True
    flat = NormalForm(np.zeros((3, 2, 2, 2)))
    assert verdict(flat, ((0.5, 0.5),) * 3, PERFECT) is None
    hawks = symmetric([[1, 0], [2, -2]])
    assert verdict(hawks, ((0.6666667, 0.3333333),) * 2, STABLE) is True
    assert verdict(hawks, ((0.6, 0.4),) * 2, PERFECT) is None


@pytest.mark.parametrize(("win", "expected"), [(2, True), (1, False), (F(1, 2), False)])
def test_rock_paper_scissors_is_stable_when_winning_outweighs_losing(win, expected):
    game = symmetric([[0, -1, win], [win, 0, -1], [-1, win, 0]])
    assert listed_verdict(game, ((F(1, 3),) * 3,) * 2, STABLE) is expected


@pytest.mark.parametrize(("together", "expected"), [(-5, True), (1, False), (F(99, 100), True)])
def test_mutants_cannot_have_negative_shares(together, expected):
    game = symmetric([[0, 0, 0], [0, -1, together], [0, together, -1]])
    assert listed_verdict(game, first_actions(game), STABLE) is expected


def kaplan(form):
    """No principal block has a positive eigenvector whose eigenvalue is not positive."""
    for size in range(1, len(form) + 1):
        for block in combinations(range(len(form)), size):
            values, vectors = np.linalg.eigh(form[np.ix_(block, block)])
            if ((np.abs(np.sign(vectors).sum(axis=0)) == size) & (values < 1e-9)).any():
                return False
    return True


def test_copositivity_agrees_with_the_eigenvector_test():
    rng = np.random.default_rng(0)
    seen = set()
    for _ in range(300):
        half = rng.integers(-2, 3, (4, 4))
        form = half + half.T + np.diag(rng.integers(3, 7, 4))
        signs = np.array([-1, 1, 1, 1])
        plain, flipped = kaplan(form), kaplan(form * signs * signs[:, None])
        assert stability.is_strictly_copositive(form.astype(object)) is plain
        assert stability.is_strictly_copositive(form.astype(object), 1) is (plain and flipped)
        seen.add((plain, flipped))
    assert len(seen) == 4


def test_too_hard_a_stability_test_is_left_open(monkeypatch):
    monkeypatch.setattr(stability, "MAX_STABILITY_ENTRIES", 0)
    game = symmetric([[0, 0, 0], [0, -1, 1], [0, 1, -1]])
    assert listed_verdict(game, first_actions(game), STABLE) is None


@pytest.mark.parametrize(("diagonal", "winners"), [([3, 2, 1], [0]), ([3, 3, 1], [])])
def test_dominance_among_equilibria_of_a_larger_game(diagonal, winners):
    game = symmetric(np.diag(diagonal))
    for tag in PAYOFF_DOMINANT, RISK_DOMINANT:
        assert [
            e.strategies[0].index(1) for e in solve(game).equilibria if tag in e.tags
        ] == winners


def test_payoff_dominance_needs_a_complete_list():
    game = symmetric([[3, 0], [2, 2]])
    pure = solve(game, method="pure").equilibria
    assert [PAYOFF_DOMINANT in e.tags for e in pure] == [False, False]


def test_a_spent_budget_leaves_tags_undecided():
    game = symmetric([[3, 0], [2, 2]])
    with limited() as budget:
        budget.interrupt.set()
        assert verdict(game, first_actions(game), PERFECT) is None


@pytest.mark.parametrize("seed", range(2))
def test_verdicts_on_one_support_carry_over_to_others(seed):
    game = NormalForm(np.random.default_rng(seed).integers(0, 3, (2, 11, 7)))
    for e in solve(game).equilibria:
        expected = all(map(is_undominated, (game.floats[0], game.floats[1].T), e.strategies))
        assert (PERFECT in e.tags) == expected


def test_counting_supports_heeds_the_budget():
    game = symmetric([[3, 0], [2, 2]])
    perfection = Perfection(Reader(game), solve(game).equilibria)
    with limited() as budget:
        budget.interrupt.set()
        with pytest.raises(Stopped):
            assert perfection._uses
    assert perfection._uses[0] == {(0,): 1, (1,): 1, (0, 1): 1}
