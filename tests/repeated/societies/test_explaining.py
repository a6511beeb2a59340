from random import Random

import numpy as np
import pytest

from ludens import Machine, Rule, Strategy, society
from ludens.repeated.societies import formulas
from tests.strategies.rules.generators import random_formula

TOWN = {"always-cooperate": 50, "police": 50, "bully": 5}


def why(counts, question, **options):
    return society(counts, explain=question, rounds=8, **options).explanation


@pytest.mark.parametrize("seed", range(40))
def test_the_literal_walk_reaches_the_choice_that_was_made(seed, monkeypatch):
    random = Random(seed)
    monkeypatch.setattr(formulas, "_CASES_AT_ONCE", random.choice([1, 12, 10**6]))
    define = {name: Rule(random_formula(random, 5, relations="DDDS")) for name in "ab"}
    options = random.choice(
        [
            {"mistake": "a,b,2"},
            {"noise": 0.3, "channel_noise": 0.2},
            {"noise": 0.3, "observation": 0.5},
            {"noise": 0.3, "observation": 0},
            {"noise": 0.3, "network": "line", "shuffle": True},
        ]
    )
    question = f"a#{random.randint(1, 2)}", random.choice(["a#3", "b"]), random.randint(1, 5)
    counts, announce = {"a": 3, "b": 2, "bully": 1}, {"b": "honest"}
    found = why(counts, question, define=define, announce=announce, seed=seed, **options)
    assert found.steps[0].holds == found.meant, define["a"].text


@pytest.mark.parametrize(
    ("rule", "number", "options", "words"),
    [
        ("exists j: D(you, j, last)", 2, {}, "bully defected on an always-cooperate in round 1."),
        ("exists j: D(you, j, last)", 1, {}, "nobody had defected before round 1"),
        ("forall t: D(you, me, t)", 1, {}, "because no round had been played"),
        ("forall t: D(you, me, t)", 4, {}, "the bully did not defect on the x in round 2"),
        ("not exists t: D(me, you, t)", 2, {}, "because the x defected on the bully in round 1"),
        ("exists j: D(me, j, last)", 3, {}, "the x defected on nobody in round 2"),
        ("forall j: j != you implies D(you, j, last)", 2, {}, "for every player j, if j is not"),
        ("D(you, me, p) xor D(me, you, p)", 3, {}, "round 2, and the x defected on the bully in"),
        ("S(you, me, p)", 2, {"announce": {"bully": "true"}}, "announced a defection on the x"),
        ("S(you, me, p)", 2, {"channel_noise": 1}, "round 1 (as the channel garbled it)"),
        ("true", 1, {"noise": 1}, "cooperated with the bully through noise. It meant to defect"),
        ("D(you, me, p)", 2, {"noise": 1}, "did not defect on the x in round 1 (through noise)"),
        ("false", 2, {"mistake": "x,bully,2"}, "by the forced mistake. It meant to cooperate"),
        (
            "exists j: j != me and D(you, j, last)",
            2,
            {"observation": 0},
            "defected on an always-cooperate in round 1, unseen by the x",
        ),
    ],
)
def test_reasons_in_words(rule, number, options, words):
    counts = {"always-cooperate": 3, "x": 1, "bully": 1}
    assert words in why(counts, ("x", "bully", number), define={"x": rule}, **options).text


def test_police_name_the_innocent_and_excuse_each_other():
    assert "defected on an always-cooperate in round 1" in why(TOWN, "police,bully,2").text
    excuse = why(TOWN, "police,police,3")
    assert not excuse.defected
    assert "on a bully in round 2, but that bully defected on" in excuse.text


def test_a_pair_that_defected_is_preferred_unless_members_are_named():
    counts, mistake = {"absolutist": 10**6, "grim": 4}, "absolutist,grim,3"
    found = why(counts, "absolutist,absolutist,4", mistake=mistake)
    assert (found.actor, found.defected, found.typical) == ("absolutist#1", True, False)
    found = why(counts, "absolutist#70,absolutist#80,4", mistake=mistake)
    assert (found.actor, found.target, found.defected) == ("absolutist#70", "absolutist#80", False)


def test_machines_give_their_state_and_programs_the_moves():
    class Opaque(Strategy):
        transparent = False

        def probabilities(self, memory, seat):
            return [1, 0]

    transitions = [[[0, 1], [0, 1]], [[1, 1], [1, 1]]]
    sulk = Machine(np.eye(2), transitions, name="sulk", states=["calm", "hurt"])
    counts = {sulk: 1, Opaque(): 1, "bully": 1}
    assert why(counts, "sulk,bully,5").text.endswith(
        "state hurt, where it defects. It went there after round 1, in which it played C and the "
        "partner D."
    )
    assert why(counts, "Opaque,bully,3").text.endswith("were C C, and the partner's D D.")
