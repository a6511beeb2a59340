import json
import math
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from flint import fmpq_poly

import ludens
from ludens import InputError, Machine, NormalForm, sustain
from ludens.cli import run
from ludens.repeated.sustaining.algebraic_numbers import nowhere_positive
from tests.repeated.replies.oracles import (
    blurred,
    discounted_totals,
    followers,
    random_machine,
    random_stage_game,
    seat_payoffs,
    tree_value,
)
from tests.strategies.play import seat_for

TRIGGER = Machine([[1, 0], [0, 1]], [[[0, 1], [1, 1]], [[1, 1], [1, 1]]], name="trigger")


def from_threshold(number):
    return f"δ ≥ {number}" if number < 1 else "no δ"


@pytest.mark.parametrize("payoffs", [(3, 0, 5, 1), (3, 0, 4, 1), (4, 0, 5, 1), (5, 1, 8, 4)])
def test_textbook_thresholds(payoffs):
    r, s, t, p = map(Fraction, payoffs)
    game = NormalForm([[[r, s], [t, p]], [[r, t], [s, p]]])
    trigger, grim, echo, pavlov = (
        sustain(one, game=game) for one in (TRIGGER, "grim", "tit-for-tat", "win-stay-lose-shift")
    )
    for factors in (trigger.nash_factors, trigger.subgame_perfect_factors, grim.nash_factors):
        assert str(factors) == from_threshold((t - r) / (t - p))
    assert str(echo.nash_factors) == from_threshold(max((t - r) / (t - p), (t - r) / (r - s)))
    knife_edge = f"δ = {(t - r) / (t - p)}" if t - r == p - s else "no δ"
    assert str(echo.subgame_perfect_factors) == knife_edge
    assert str(pavlov.subgame_perfect_factors) == from_threshold((t - r) / (r - p))
    # Grim that watches only the opponent cooperates once more after its own defection.
    assert not grim.subgame_perfect_factors


def test_the_threshold_itself_counts_and_a_hair_below_does_not():
    assert sustain("tit-for-tat", continuation=2 / 3).nash
    below = sustain("tit-for-tat", continuation=0.66666666666)
    assert (below.nash, below.verdict.switch.summary) == (False, "repeat (D, C) throughout")
    assert Fraction(2, 3) in below.nash_factors
    assert Fraction(2, 3) - Fraction(1, 10**40) not in below.nash_factors
    assert 1 not in below.nash_factors


def punisher(length):
    onward = [[[(state + 2) % (length + 1)] * 2] * 2 for state in range(length)]
    return Machine([[1, 0]] + [[0, 1]] * length, [[[0, 1], [1, 1]], *onward])


def test_two_rounds_of_punishment_need_the_golden_ratio():
    found = sustain(punisher(2))
    (interval,) = found.subgame_perfect_factors.intervals
    assert float(interval.low) == pytest.approx((math.sqrt(5) - 1) / 2, abs=1e-15)
    assert interval.low.fraction is None
    assert "0.618034… is irrational: a root of δ^2 + δ - 1." in " ".join(str(found).split())


def test_a_set_can_have_several_parts():
    x = fmpq_poly([0, 1])
    polynomials = [(4 * x - 1) * (2 * x * x - 1) * -((2 * x - 1) ** 2), x * 0, x - 1]
    assert str(nowhere_positive(polynomials)) == "δ ≤ 1/4 or δ = 1/2 or δ ≥ 0.707107…"
    assert str(nowhere_positive([x])) == "δ = 0"
    assert str(nowhere_positive([1 - x])) == "no δ"


def test_mixing_needs_exact_indifference():
    game = NormalForm([[[2, 0], [0, 1]], [[1, 0], [0, 2]]])
    row, column = (Machine([[p, 1 - p]], [[[0, 0], [0, 0]]]) for p in (2 / 3, 1 / 3))
    assert str(sustain(row, column, game=game).subgame_perfect_factors) == "every δ"
    assert str(sustain(row, row, game=game).nash_factors) == "no δ"


def reachable(first, second, shape):
    pairs = [(0, 0)]
    for (one, two), (a, b) in ((p, m) for p in pairs for m in np.ndindex(shape)):
        if (after := (first.transitions[one, a, b], second.transitions[two, b, a])) not in pairs:
            pairs.append(after)
    return pairs


def regrets(machines, game, discount, noise):
    """The most that any policy gains from the start, and from any history."""
    pairs, gains = reachable(*machines, game.shape), []
    for player, (own, other) in enumerate([machines, machines[::-1]]):
        terms = other, seat_payoffs(game, player), discount, noise
        kept = discounted_totals(own, *terms)
        best = np.max([discounted_totals(f, *terms).diagonal() for f in followers(other)], axis=0)
        gains.append(
            [best[pair[1 - player]] - kept[pair[player], pair[1 - player]] for pair in pairs]
        )
    return max(gains[0][0], gains[1][0]), np.max(gains)


def drawn(seed):
    generator, shape = np.random.default_rng(seed), [(2, 2), (2, 3)][seed % 2]
    game = random_stage_game(generator, shape)
    machines = [random_machine(generator, 2, s, mixed=0.2) for s in (shape, shape[::-1])]
    return machines, game, Fraction(seed % 3 == 0, 20)


# Few random pairs are ever equilibria. Those past the first four seeds are, at some δ but not all.
@pytest.mark.parametrize("seed", [0, 1, 2, 3, 140, 145, 161, 169, 384, 408])
def test_random_pairs_match_brute_force(seed):
    found = checked(*drawn(seed))
    assert seed < 4 or str(found.nash_factors) not in ("no δ", "every δ")


@pytest.mark.parametrize("name", ["grim:watch=both", "win-stay-lose-shift", "limited-punishment"])
def test_noisy_pairs_match_brute_force(name):
    game = ludens.load("prisoners-dilemma:t=4")
    machine = ludens.load_strategy(name).machine(seat_for(game=game))
    assert checked([machine, machine], game, Fraction(1, 20)).nash_factors


def checked(machines, game, noise):
    """The answer, compared with brute force at and around each end of its intervals."""
    found = sustain(*machines, game=game, noise=noise)
    sets = found.nash_factors, found.subgame_perfect_factors
    ends = [end for one in sets for part in one.intervals for end in (part.low, part.high)]
    near = {round(float(end) + step, 3) for end in ends for step in (-0.002, 0.002)}
    points = {Fraction(str(x)) for x in near | {0.1, 0.5, 0.9}} | {e.fraction or 0 for e in ends}
    for discount in (Fraction(point) for point in points if 0 <= point < 1):
        expected = [regret < 1e-9 for regret in regrets(machines, game, discount, noise)]
        judged = sustain(*machines, game=game, noise=noise, continuation=discount)
        assert [discount in one for one in sets] == expected
        assert [judged.nash, judged.subgame_perfect] == expected
    return found


@pytest.mark.parametrize("seed", range(8))
def test_a_fixed_length_matches_the_whole_game_tree(seed):
    generator, noise, rounds = np.random.default_rng(seed), Fraction(seed % 2, 10), 3
    game = random_stage_game(generator, (2, 2))
    machines = [random_machine(generator, 3, (2, 2)) for _ in range(2)]

    def values(player, history):
        own, other, mine, theirs = machines[player], machines[1 - player], 0, 0
        for a, b in (moves[::-1] if player else moves for moves in history):
            mine, theirs = own.transitions[mine, a, b], other.transitions[theirs, b, a]
        terms = seat_payoffs(game, player), rounds - len(history), noise
        return tree_value(other, theirs, *terms, own, mine), tree_value(other, theirs, *terms)

    verdict = sustain(*machines, game=game, noise=noise, rounds=rounds).verdict
    assert verdict.payoffs == tuple(values(player, ())[0] / rounds for player in (0, 1))
    assert verdict.switch.payoff == values(verdict.switch.player, ())[1] / rounds
    found = verdict.deviation
    kept, best = values(found.player, found.history)
    other, state = machines[1 - found.player], 0
    for moves in found.history:
        state = other.transitions[state, moves[1 - found.player], moves[found.player]]
    own_chances = blurred(np.eye(2)[found.action], noise)
    once = 0
    for (a, p), (b, q) in product(
        *map(enumerate, (own_chances, blurred(other.outputs[state], noise)))
    ):
        moves = (b, a) if found.player else (a, b)
        later = values(found.player, (*found.history, moves))[0]
        once += p * q * (game.payoffs[found.player][moves] + later)
    assert 0 < found.gain == once - kept <= best - kept


@pytest.mark.parametrize(
    ("strategy", "options", "nash", "perfect"),
    [
        ("always-defect", {"rounds": 200, "noise": 0.01}, True, True),
        (TRIGGER, {"rounds": 200}, False, False),
        (TRIGGER, {"rounds": 50, "game": "stag-hunt"}, True, True),
        ("tit-for-tat", {"rounds": 50, "game": "stag-hunt"}, True, False),
        (TRIGGER, {"rounds": math.inf}, True, True),
        ("tit-for-tat", {"rounds": math.inf}, True, False),
        ("always-cooperate", {"continuation": 1}, False, False),
    ],
)
def test_other_endings(strategy, options, nash, perfect):
    found = sustain(strategy, **options)
    assert (found.nash, found.subgame_perfect) == (nash, perfect)


def test_limits_and_stopping():
    with pytest.raises(InputError, match="more than 64 pairs of states"):
        sustain(punisher(70))
    found = sustain(punisher(70), continuation=0.9)
    assert (found.subgame_perfect, found.nash_factors) == (True, None)
    assert "these machines reach 71" in found.omitted
    with pytest.raises(InputError, match="limit of 2,000"):
        sustain("grim", rounds=10**6)
    stopped = sustain("grim", continuation=0.9, time_limit=1e-9)
    assert (stopped.stopped, stopped.nash, stopped.nash_factors) == ("time limit", None, None)


def test_command(capsys):
    assert run(["sustain", "tit-for-tat", "--continuation", "2/3", "--json"]) == 0
    answer = json.loads(capsys.readouterr().out)
    assert (answer["nash"], answer["nash_factors"][0]["low"]["exact"]) == (True, "2/3")
    assert answer["deviation"] == {"player": 0, "history": [["D", "D"]], "action": "C", "gain": "3"}
    assert run(["sustain", "grim", "--continuation", "soon"]) == 2


def test_grim_names_the_history_at_which_it_fails_and_the_version_that_holds():
    found = sustain("grim")
    example = {"discount": "9/10", "player": 1, "history": [["C", "D"]], "action": "D", "gain": "1"}
    assert found.to_dict()["counterexample"] == example
    text = " ".join(str(found).split())
    assert "After (C, D), Column gains 1 in all by playing D just once." in text
    assert "grim:watch=both against itself is subgame perfect for δ ≥ 1/2." in text
    assert found.figures()[0].arrows != found.remedy.figures()[0].arrows
    assert sustain("always-defect").counterexample is None


@pytest.mark.parametrize("seed", [0, 1, 2, 3, 140, 145])
def test_a_counterexample_is_a_deviation_that_pays(seed):
    machines, game, noise = drawn(seed)
    found = sustain(*machines, game=game, noise=noise)
    discount, deviation = found.counterexample
    assert discount not in found.subgame_perfect_factors
    assert 0 < deviation.gain <= regrets(machines, game, discount, noise)[1] + 1e-9
