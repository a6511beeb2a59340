import json
from itertools import product
from random import Random

import numpy as np
import pytest

from ludens import InputError, Machine, Rule, properties, society
from ludens.cli import run
from ludens.repeated.societies.properties import model_checking
from ludens.repeated.societies.properties.counterexamples import Counterexample, Deed
from ludens.repeated.societies.properties.verdicts import PROPERTIES
from ludens.runtime.budget import limited
from tests.strategies.rules.generators import random_formula
from tests.strategies.rules.oracle import truth

# Each property's breach by player 0 towards player 1, given the moves so far and the next one.
BREACHES = {
    "individually nice": lambda d, hits: hits and not d[:, 1, 0].any(),
    "communally nice": lambda d, hits: hits and not d[:, 1].any(),
    "individually retaliatory": lambda d, hits: not hits and d[-1:, 1, 0].any(),
    "communally retaliatory": lambda d, hits: not hits and d[-1:, 1].any(),
    "individually forgiving": lambda d, hits: hits and d[:, 1, 0].any() and not d[-1, 1, 0],
    "communally forgiving": lambda d, hits: hits and d[:, 1].any() and not d[-1, 1].any(),
}


def ago(rounds):
    return f"{'before(' * rounds}last{')' * rounds}"


def every_history(followers, players, rounds):
    """Each history of fewer than `rounds` rounds, and whether player 0 then defects on player 1."""
    free = [(a, b) for a in range(len(followers), players) for b in range(players) if a != b]
    waiting = [np.zeros((0, players, players), bool)]
    while waiting:
        past, moves = waiting.pop(), np.zeros((players, players), bool)
        for me, rule in enumerate(followers):
            moves[me] = truth(rule.formula, {"D": past}, me)
        yield past, moves[0, 1]
        for choices in product([0, 1], repeat=len(free)) if len(past) + 1 < rounds else ():
            for pair, choice in zip(free, choices, strict=True):
                moves[pair] = choice
            waiting.append(np.concatenate([past, [moves]]))


def shortest_breaches(followers, breaches, rounds=3):
    found = {name: [] for name in breaches}
    for players in (2, 3):
        for past, hits in every_history(followers, players, rounds):
            for name, breach in breaches.items():
                found[name] += [(len(past) + 1, players)] * bool(breach(past, hits))
    return {name: min(sizes, default=None) for name, sizes in found.items()}


@pytest.fixture(scope="module")
def shipped():
    return properties("all")


@pytest.mark.parametrize(
    ("name", "has", "lacks"),
    [
        (
            "tit-for-tat",
            ["individually nice", "individually retaliatory", "individually forgiving", "loyal"],
            ["communally retaliatory"],
        ),
        (
            "vigilante",
            ["communally nice", "communally retaliatory", "communally forgiving"],
            ["loyal", "individually nice"],
        ),
        ("police", ["communally nice", "loyal"], ["individually nice"]),
        (
            "absolutist",
            ["loyal"],
            [f"{s} {p}" for s in ("individually", "communally") for p in ("nice", "forgiving")],
        ),
    ],
)
def test_published_verdicts(shipped, name, has, lacks):
    expected = dict.fromkeys(has, True) | dict.fromkeys(lacks, False)
    assert {key: shipped[name].holds[key] for key in expected} == expected


def test_a_larger_bound_changes_no_shipped_verdict(shipped):
    larger = properties("all", players=7, rounds=12)
    assert [r.holds for r in larger.rules.values()] == [r.holds for r in shipped.rules.values()]


@pytest.mark.parametrize("seed", range(12))
def test_verdicts_and_shortest_counterexamples_match_brute_force(seed):
    rule, grim = Rule(random_formula(Random(seed), 4), name="r"), Rule("exists t: D(you, me, t)")
    expected = shortest_breaches([rule], BREACHES)
    for name, partner in (("loyal", rule), ("meta-individually nice", grim)):
        expected |= shortest_breaches([rule, partner], {name: lambda _, hits: hits})
    verdicts = properties(rule, against=grim, players=3, rounds=3)["r"].verdicts
    for name, size in expected.items():
        history = verdicts[name].counterexample
        assert (history and (history.rounds, history.players)) == size, name
        assert verdicts[name].holds == (size is None)


@pytest.mark.parametrize("seed", range(20))
def test_followers_announce_as_they_do_in_a_society(seed):
    random = Random(seed)
    own, said = (Rule(random_formula(random, 3, relations="DSS")).text for _ in range(2))
    rule = Rule(f"S(you, me, last) and ({own})", name="r", announcement=said)
    played = society({rule: 2}, rounds=6).defections.between("r", "r")
    breach = properties(rule, against="false", players=2, rounds=6)["r"].verdicts["loyal"]
    expected = played.index(1) + 1 if any(played) else None
    assert (breach.counterexample and breach.counterexample.rounds) == expected


def test_an_announcement_in_a_file_counts(tmp_path):
    (file := tmp_path / "own.toml").write_text(
        '[loud]\nrule = "S(you, me, last)"\nannounce = "exists t: not D(me, you, t)"\n'
        '[quiet]\nrule = "S(you, me, last)"'
    )
    result = properties(file, against="false")
    assert (result["loud"].holds["loyal"], result["quiet"].holds["loyal"]) == (False, True)
    assert result.to_dict()["rules"]["loud"]["announcement"].startswith("exists t")
    silent = Counterexample(2, 1, frozenset())
    assert not silent.shows(Rule("true"), [Rule("S(you, me, last)", announcement="true")])


THREE_VICTIMS = (
    "exists a: exists e: exists d: a != e and e != d and a != d and a != me and e != me and "
    "d != me and D(you, a, last) and D(you, e, last) and D(you, d, last)"
)


@pytest.mark.parametrize(
    ("text", "name", "players", "rounds"),
    [
        (THREE_VICTIMS, "individually nice", 5, 2),
        (f"D(you, me, {ago(12)})", "individually forgiving", 2, 14),
        (
            f"exists t: D(you, me, t) and D(you, me, {ago(5).replace('last', 't')})",
            "individually forgiving",
            2,
            8,
        ),
        ("forall j: j = me or j = you", "loyal", 2, 1),
        ("S(you, me, last)", "communally nice", 2, 2),
    ],
)
def test_the_default_bound_follows_the_rule(text, name, players, rounds):
    history = properties({"r": Rule(text)}, against="false")["r"].verdicts[name].counterexample
    assert (history.players, history.rounds) == (players, rounds)


def test_a_success_is_only_within_its_bound():
    result = properties(Rule(THREE_VICTIMS, name="r"), against="false", players=4, rounds=5)
    assert result["r"].holds["individually nice"]
    assert "up to 4 players and 5 rounds" in " ".join(str(result).split())


def test_counterexamples_hold_nothing_needless(shipped):
    history = shipped["vigilante"].verdicts["loyal"].counterexample
    assert (history.players, history.rounds) == (3, 3)
    assert sum(deed.actor == 2 for deed in history.deeds) == 1


def test_meta_properties_depend_on_the_stated_set(shipped):
    verdict = shipped["police"].verdicts["meta-communally nice"]
    assert (verdict.attacks, verdict.partner) == (("grim", "vigilante"), "grim")
    own = properties("police", against=["tit-for-tat", "bully"])["police"]
    assert own.holds["meta-individually nice"]
    assert own.verdicts["meta-individually nice"].spares == ("tit-for-tat",)


def test_machines_agree_with_the_same_rules(shipped):
    grim = Machine(np.eye(2), [[[0, 1], [0, 1]], [[1, 1], [1, 1]]], name="machine")
    assert properties(grim)["machine"].holds == shipped["grim"].holds


def test_a_machine_that_may_forgive_is_not_retaliatory():
    generous = Machine([[1, 0], [0.1, 0.9]], [[[0, 1], [0, 1]]] * 2, name="generous")
    holds = properties(generous)["generous"].holds
    assert (holds["individually nice"], holds["individually retaliatory"]) == (True, False)


def test_the_replay_rejects_a_wrong_history(monkeypatch):
    event, vigilante = PROPERTIES["loyal"].sentence, Rule("exists j: D(you, j, last)")
    unprovoked = Counterexample(2, 1, frozenset([Deed(1, "D", 0, 1)]))
    assert not unprovoked.shows(event, [vigilante])
    assert unprovoked.shows(event, [Rule("true")])
    assert not Counterexample(2, 1, frozenset()).shows(event, [vigilante])
    monkeypatch.setattr(model_checking.Histories, "shortest", lambda *_: unprovoked)
    with pytest.raises(AssertionError, match="does not replay"):
        properties("vigilante")


def test_slicing_the_solver_changes_nothing(shipped, monkeypatch):
    monkeypatch.setattr(model_checking, "_PROPAGATIONS_PER_SLICE", 500)
    assert properties("police")["police"] == shipped["police"]


def test_stopping_leaves_verdicts_undecided():
    with limited() as budget:
        budget.interrupt.set()
        result = properties(["police", "grim"])
    assert result.stopped == "interrupted"
    assert set(result["police"].holds.values()) == {None}
    assert "undecided" in str(result)


def test_command(capsys, tmp_path):
    page = tmp_path / "page.html"
    define = ["--define", "Police=S(you, me, last)", "--against", "grim"]
    assert run(["properties", "police", "false", *define, "--json", "--html", str(page)]) == 0
    rules = json.loads(capsys.readouterr().out)["rules"]
    example = rules["police"]["properties"]["communally nice"]["counterexample"]
    assert example["announcements"] == [{"round": 1, "by": "you", "on": "me"}]
    assert example["defections"] == [{"round": 2, "by": "me", "on": "you"}]
    assert rules["false"]["properties"]["loyal"]["holds"] is True
    assert "loyal" in page.read_text(encoding="utf-8")


def test_only_many_rules_get_abbreviations():
    rules = ["tit-for-tat", "grim", "bully", "allc", "alld", "tit-for-two-tats"]
    few, many = (str(properties(own, players=2, rounds=3)) for own in (rules[:2], rules))
    assert ["individually", "forgiving", "yes", "no"] in [line.split() for line in few.split("\n")]
    assert "MI" not in few
    assert "I: individually" in " ".join(many.split())


@pytest.mark.parametrize(
    ("rule", "options", "message"),
    [
        ("polise", {}, "Did you mean 'police'"),
        ("D(you, x, last)", {}, "column 8"),
        ("exists t: D(you me, t)", {}, "column 17"),
        ([], {}, "at least one rule"),
        ("grim", {"against": []}, "meta"),
        ("grim", {"players": 1}, "from 2 to 20"),
        ("grim", {"rounds": 0}, "from 1 to 1,000"),
        ("grim", {"define": "true"}, "mapping"),
        (lambda own, other: "C", {}, "neither a rule nor a machine"),
    ],
)
def test_bad_input(rule, options, message):
    with pytest.raises(InputError, match=message):
        properties(rule, **options)
