from contextlib import suppress
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ludens import InputError, Rule, society, tournament
from ludens.strategies import Seat
from ludens.strategies.rules.plan import plan
from tests.strategies.rules.generators import random_formula
from tests.strategies.rules.oracle import truth

A, B, C = "D(me, you, last)", "D(you, me, last)", "D(you, me, t)"
WORDS = "exists forall not and or xor implies D S before me you last j t ( ) , : = != true ¬ $"


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        (f"not {A} and {B} xor {A} or {B}", f"(((not {A}) and {B}) xor {A}) or {B}"),
        (f"{A} or {B} implies {A} implies {B}", f"({A} or {B}) implies ({A} implies {B})"),
        (f"{A} and not exists t: {C} or {B}", f"{A} and (not (exists t: ({C} or {B})))"),
        (f"forall t: {C} and {A} implies {B}", f"forall t: (({C} and {A}) implies {B})"),
        ("∃t: ¬D(c,r,b(t)) ⊕ D(r,c,p)", f"exists t: not D(you, me, before(t)) xor {A}"),
        ("∀j: j ≠ r ∧ true → false ∨ j = c", "forall j: j != me and true implies false or j = you"),
        ("NOT d(You, ME, Last)", f"not {B}"),
        ("exists order: D(me, you, order)", "(exists order: (D(me, you, order)))"),
    ],
)
def test_precedence_and_spelling(text, meaning):
    assert Rule(text).formula == Rule(meaning).formula


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("D(you, me, t)", r"column 12 .*me, ▸t\).*'t' is unbound"),
        ("D(you, last, me)", r"column 8 .*a player belongs here, but 'last' is a round"),
        ("exists x: D(x, me, x)", r"column 20 .*a round belongs here, but 'x' is a player"),
        ("exists x: true", r"column 8 .*never used"),
        ("exists c: D(c, me, last)", "reserved"),
        ("(exists j: D(j, me, last)) or D(j, you, last)", "column 33 .*unbound"),
        ("D(you, me, last", r"column 16 .*expected .*'\)', but the rule ends"),
        ("D(you, me, last) and", "expected a formula"),
        ("D(you, me, last - 1)", "for the round before t, write before"),
        ("D(you, me, last) -> true", "write 'implies'"),
        ("D(you, me, last) && true", "column 18 .*write 'and'"),
        ("exists t D(you, me, t)", "expected ':'"),
        ("D(you, me)", "two players and a round"),
        ("C(you, me, last)", "not a relation"),
        ("last = last", "a player belongs here"),
        ("__import__('os')", "not part of the language"),
        (" ", "empty"),
        ("not " * 2000 + "true", "nested over the limit"),
        ("D(me, you, " + "b(" * 2000 + "p" + ")" * 2001, "looks back over the limit"),
        ("true implies " * 700 + "true", "nested over the limit"),
        ("(" * 9000, "column 9001"),
    ],
    ids=lambda value: value[:30],
)
def test_errors_point_at_the_place(text, message):
    with pytest.raises(InputError, match=message):
        Rule(text)


@st.composite
def mutants(draw):
    """The text of a random formula, with a piece of it repeated, dropped or replaced."""
    text = Rule(random_formula(Random(draw(st.integers(0, 999))), 4, relations="DS")).text
    start = draw(st.integers(0, len(text)))
    stop = start + draw(st.integers(0, 30))
    piece = draw(st.sampled_from([text[start:stop], *(f" {word} " for word in WORDS.split())]))
    return text[:start] + piece * draw(st.sampled_from([1, 0, 2, 45, 900])) + text[stop:]


@settings(max_examples=100)
@given(mutants() | st.lists(st.sampled_from(WORDS.split())).map(" ".join) | st.text(max_size=20))
def test_any_text_is_a_rule_or_an_input_error(text):
    with suppress(InputError):
        rule = Rule(text)
        assert Rule(rule.text).formula == rule.formula
        assert plan(rule.formula, network=True, by_chance=True).reach == rule.plan.reach


def test_every_formula_is_read_back_from_its_text():
    for seed in range(120):
        formula = random_formula(Random(seed), relations="DS")
        assert Rule(Rule(formula).text).formula == formula


def test_a_rule_about_the_pair_plays_as_its_formula_says():
    for seed in range(80):
        rule, seat = Rule(random_formula(Random(seed), sorts=["round"])), Seat()
        moves = (np.random.default_rng(seed).random((7, 2, 2)) < 0.5) & ~np.eye(2, dtype=bool)
        memory = rule.start(seat)
        for t, ((_, own), (other, _)) in enumerate(moves.astype(int).tolist()):
            assert (
                rule.probabilities(memory, seat)[1] == truth(rule.formula, {"D": moves[:t]}, 0)[1]
            )
            memory = rule.update(memory, own, other, seat)


def test_splitting_cases_cannot_blow_a_rule_up():
    rule = Rule("".join(f"exists t{k}: D(you, me, t{k}) xor " for k in range(19)) + A)
    assert rule.plan.root.size < 10_000
    with pytest.raises(InputError, match=r"would take about .* operations"):
        society({rule: 3})
    with pytest.raises(InputError, match=r"too many rounds at once"):
        tournament([rule, "alternator"])


def test_an_honest_announcement_is_the_rule_itself():
    assert Rule(B, announcement="Honest").announcement.text == B


def test_a_rule_about_others_is_refused_in_a_match():
    with pytest.raises(InputError, match="only in `society`"):
        Rule("exists j: D(you, j, last)").machine(Seat())


@pytest.mark.parametrize(
    ("text", "width", "keeps_history"),
    [
        (
            "exists j: exists k: exists l: D(you, j, last) and D(j, k, last) and D(k, l, last)",
            2,
            False,
        ),
        ("exists j: exists t: D(me, j, t) xor D(you, j, t)", 3, False),
        ("exists t: exists j: D(you, j, t) and D(j, you, last)", 2, False),
        ("forall t: D(you, me, t) xor D(me, you, last)", 2, False),
        ("exists t: exists s: D(you, me, t) and not D(me, you, s)", 2, False),
        ("exists t: forall j: D(you, j, t) implies D(you, j, last)", 2, True),
    ],
)
def test_quantifiers_move_inwards(text, width, keeps_history):
    assert (Rule(text).plan.width, Rule(text).plan.keeps_history) == (width, keeps_history)
