from fractions import Fraction as F

import pytest

import ludens

GIFTS = "Ann chooses g from 0 to 10\nBob chooses h from 0 to 10\n"
GIFTS += "Ann gets 3 * log(1 + g + h) - g\nBob gets 3 * log(1 + g + h) - h"


def board(*strategies, **options):
    steps = ludens.sustain(*strategies, steps=True, **options).to_dict()["steps"]
    return "\n".join(line for step in steps for line in step["lines"])


@pytest.mark.parametrize(
    ("strategy", "options", "lines"),
    [
        ("grim", {}, ["3/(1 - δ) ≥ 5 + δ·1/(1 - δ)", "3 ≥ 5(1 - δ) + δ", "δ ≥ 1/2"]),
        ("grim", {"continuation": 0.25}, ["3/(1 - 1/4) = 4", "4 < 16/3"]),
        ("tit-for-tat", {}, ["D and C by turns", "δ ≥ 2/3", "After (C, D)", "for no δ"]),
        ("tit-for-tat", {"rounds": 10}, ["9·3 = 27", "25 < 27"]),
        ("grim", {"game": "public-goods"}, ["15 ≥ 20(1 - δ) + 10δ", "δ ≥ 1/2"]),
        ("grim", {"game": "cournot"}, ["greatest at q = 9/2", "δ ≥ 9/17"]),
        ("grim", {"game": GIFTS}, ["log(", "So δ ≥"]),
        ("grim", {"free": "T,R,P,S"}, ["R ≥ T(1 - δ) + Pδ", "δ ≥ (T - R)/(T - P)"]),
        ("grim", {"game": "cournot", "free": "intercept,cost"}, ["δ ≥ 9/17"]),
        ("grim:punish=C", {"free": "T"}, ["T > 3", "not subgame perfect"]),
    ],
)
def test_the_board(strategy, options, lines):
    written = board(strategy, **options)
    assert [line for line in lines if line not in written] == []


@pytest.mark.parametrize("options", [{}, {"noise": 0.1, "continuation": 0.9}, {"rounds": 6}])
@pytest.mark.parametrize(
    "pair",
    [
        ("win-stay-lose-shift", "grim"),
        ("generous-tit-for-tat",),
        ("always-defect",),
        ("limited-punishment:length=9",),
        ("soft-grudger", "tit-for-two-tats"),
    ],
)
def test_the_conditions_that_are_shown_give_the_answer(pair, options):
    found = ludens.sustain(*pair, steps=True, **options)
    assert str(found).count("Step ") == len(found.steps) > 1
    for concept, factors in (
        ("nash", found.nash_factors),
        ("subgame-perfect", found.subgame_perfect_factors),
    ):
        shown = [s.inequality for s in found.steps if s.concept == concept and hasattr(s, "moves")]
        for discount in (F(k, 20) for k in range(20) if factors is not None):
            kept = all(
                own.keeping(δ=discount) >= own.straying(δ=discount)
                if own.keeping
                else discount in own.factors
                for own in shown
            )
            assert kept == (discount in factors)


@pytest.mark.parametrize(
    ("game", "letter", "value"),
    [
        ("cournot", "players", 5),
        ("bertrand", "players", 4),
        ("public-goods", "multiplier", 2),
        ("prisoners-dilemma", "T", 9),
    ],
)
def test_a_threshold_in_letters_is_the_one_in_numbers(game, letter, value):
    cases = ludens.sustain(game=game, free=letter).cases
    [case] = [own for own in cases if own.when(**{letter: value})]
    factors = ludens.sustain("grim:watch=both", game=f"{game}:{letter}={value}").nash_factors
    assert case.answer.threshold(**{letter: value}) == factors.intervals[0].low.fraction
