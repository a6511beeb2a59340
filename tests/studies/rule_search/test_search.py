import json
from itertools import islice
from random import Random

import numpy as np
import pytest

import ludens
from ludens import InputError, Machine, Rule, search
from ludens.cli import run
from ludens.repeated.societies.engine import Kind
from ludens.runtime.budget import Stopped, current_budget
from ludens.studies.rule_search import local_search, trials
from ludens.studies.rule_search.enumeration import Formulas
from ludens.studies.rule_search.local_search import variations
from ludens.studies.rule_search.programs import decoded, encoded, size_of
from ludens.studies.rule_search.trials import Trial
from tests.strategies.play import seat_for
from tests.strategies.rules.generators import random_formula
from tests.strategies.rules.oracle import truth

BULLIED = {"always-cooperate": 500, "spiteful-bully": 50}
QUICK = {"size": 3, "extensions": 300, "generations": 10, "top": 1}


@pytest.fixture(scope="module", autouse=True)
def formulas():
    """One enumeration for all the searches here, since it depends on no society."""
    shared = Formulas()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(local_search, "Formulas", lambda: shared)
        yield shared


@pytest.mark.parametrize("seed", range(24))
def test_the_kernel_agrees_with_the_engine(seed):
    random, dice = Random(seed), np.random.default_rng(seed)
    machine = Machine(np.eye(2)[dice.integers(2, size=5)], dice.integers(5, size=(5, 2, 2)))
    minds = [Rule(random_formula(random, 4, relations="DDDS")) for _ in range(2)]
    minds += [machine] * (seed % 2)
    residents = [Kind(str(k), m, random.choice([1, 2, 2.5, 3, 40])) for k, m in enumerate(minds)]
    seat = seat_for(200, ["prisoners-dilemma", "hawk-dove"][seed % 3 == 0], trembles=False)
    watched = [True, *[False] * (len(minds) - 1), seed % 4 == 0]
    trial = Trial(residents, random.choice([1, 2, 9]), watched, seat, random.choice([1, 7, 60]), 5)
    rule = Rule(random_formula(random, 5))
    [(_, value, _)] = trial.values([encoded(rule.formula)])
    assert value == pytest.approx(trial.value(trial.lived(rule, 5).counts), rel=1e-9)


def behaviour(formula):
    """Its moves in histories that are not the probes."""
    dice = np.random.default_rng(1)
    moves = []
    for players, rounds, chance in [
        (2, 0, 0),
        (2, 1, 0.5),
        (3, 2, 0.3),
        (4, 5, 0.1),
        (3, 6, 0.8),
    ] * 2:
        past = (dice.random((rounds, players, players)) < chance) & ~np.eye(players, dtype=bool)
        moves += truth(formula, {"D": past}, 0).tolist()
    return tuple(moves)


def test_every_short_formula_has_its_like_among_those_listed(formulas):
    sizes = {}
    for size in range(4, 0, -1):
        for own in formulas.of_size(size):
            assert size_of(own.program) == size
            sizes[behaviour(Rule(Rule(decoded(own.program)).text).formula)] = size
    random = Random(0)
    short = {f for f in (random_formula(random, 2) for _ in range(1500)) if size_of(encoded(f)) < 5}
    assert len(short) > 75
    for formula in short:
        assert sizes[behaviour(formula)] <= size_of(encoded(formula))


def test_only_equivalent_formulas_are_merged(formulas):
    texts = {Rule(decoded(own.program)).text for own in formulas.of_size(2)}
    assert "forall t: D(me, me, t)" in texts  # True in the first round alone.
    assert "exists t: D(me, me, t)" not in texts  # Never true.
    assert "forall j: D(you, j, last)" not in texts  # Nobody defects on itself.


def test_police_is_two_changes_from_a_short_rule(formulas):
    first = "exists j: D(you, j, last) and forall k: not D(j, k, before(last))"
    texts = ["exists j: D(you, j, last)", first, f"({first}) or D(you, me, last)"]
    short, longer, police = (encoded(Rule(text).formula) for text in texts)
    assert longer in variations(short, formulas)
    assert police in variations(longer, formulas)
    assert behaviour(decoded(police)) == behaviour(ludens.load_strategy("police").formula)


@pytest.mark.parametrize("name", ["police", "absolutist", "spiteful-bully"])
def test_variations_are_rules_of_the_language(formulas, name):
    program = encoded(ludens.load_strategy(name).formula)
    for own in islice(variations(program, formulas), 0, None, 293):
        assert size_of(own) <= 16
        text = Rule(decoded(own)).text
        assert Rule(text).text == text


def test_it_rediscovers_police():
    result = search(BULLIED, goal="protect", extensions=0, top=1)
    best = result.best
    assert best.text == "exists j: D(you, j, last) and not D(j, you, last)"
    assert "police" in best.plays_like
    assert best.value > result.shipped["police"] > 10 * result.shipped["tit-for-tat"]
    assert best.defections["always-cooperate"] == 0
    assert result.coverage[:3] == (5, 1900, 0)
    holds = ludens.properties(best.rule, against="grim")[best.text].holds
    assert holds["communally nice"]
    assert not holds["individually nice"]
    again = ludens.society({**BULLIED, "new": 500}, define={"new": best.text}, generations=100)
    assert best.value == pytest.approx(np.mean(again.counts["always-cooperate"][1:]) / 500)


def test_invaders_take_over_and_extension_improves_them():
    plain, extended = (search(BULLIED, size=3, extensions=n, top=1) for n in (0, 2000))
    assert extended.best.value > plain.best.value > 1
    assert extended.best.size > 3
    assert extended.best.final["newcomers"] == pytest.approx(578)
    assert extended.coverage.extended == 2000


def test_workers_and_the_scale_of_payoffs_change_nothing():
    table = np.array([[3, 0], [5, 1]]) * 1000
    one = search(BULLIED, workers=1, **QUICK)
    other = search(BULLIED, workers=3, game=ludens.NormalForm([table, table.T]), **QUICK)
    assert [own.text for own in one.rules] == [own.text for own in other.rules]
    assert one.best.value == pytest.approx(other.best.value)


@pytest.mark.parametrize("reason", ["time limit", "interrupted"])
def test_stopping_keeps_the_best_so_far(monkeypatch, reason):
    def stop(*_):
        if reason == "interrupted":
            current_budget().interrupt.set()
        raise Stopped(reason)

    monkeypatch.setattr(local_search, "variations", stop)
    result = search(BULLIED, **QUICK)
    assert (result.stopped, result.coverage.size) == (reason, 3)
    assert bool(result.best.counts) == (reason == "time limit")
    assert ("not been rechecked" in " ".join(str(result).split())) == (reason == "interrupted")


def test_costly_rules_are_counted_and_a_costly_society_is_refused(monkeypatch):
    monkeypatch.setattr(trials, "MAX_TRIAL_STEPS", 600)
    result = search({"grim": 100}, **QUICK)
    assert 0 < result.coverage.skipped < 356
    assert "too costly" in " ".join(str(result).split())
    monkeypatch.setattr(trials, "MAX_TRIAL_STEPS", 10)
    with pytest.raises(InputError, match="steps"):
        search({"grim": 100}, **QUICK)


def test_one_move_cannot_outlast_the_limit():
    chain = "".join(f"exists x{k}: " for k in range(30))
    chain += " and ".join(f"D(x{k}, you, last)" for k in range(30))
    with pytest.raises(InputError, match="steps"):
        search({"deep": 100}, define={"deep": chain}, **QUICK)


def test_command(capsys, tmp_path):
    page = tmp_path / "page.html"
    society = ["newcomers=20", "bully=5", "--define", "newcomers=false", "--goal", "protect"]
    options = ["--size", "2", "--extensions", "0", "--generations", "5", "--json"]
    assert run(["search", *society, *options, "--html", str(page)]) == 0
    answer = json.loads(capsys.readouterr().out)
    assert (answer["cooperators"], answer["group"]) == (["newcomers"], 20)
    assert list(answer["rules"][0]["counts"]) == ["newcomers", "bully", "newcomers'"]
    assert "<svg" in page.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("counts", "options", "message"),
    [
        (BULLIED, {"goal": "protcet"}, "Did you mean 'protect'"),
        (BULLIED, {"group": 0.5}, "group"),
        (BULLIED, {"cooperators": "grim"}, "for the goal 'protect'"),
        (BULLIED, {"goal": "protect", "cooperators": "grim"}, "Unknown kind"),
        (BULLIED, {"game": "rock-paper-scissors"}, "two actions"),
        ({"grim": 5, "bully": 5}, {"goal": "protect"}, "Name the cooperators"),
        ({"random": 5}, {}, "chance"),
        ({}, {}, "empty"),
    ],
)
def test_bad_input(counts, options, message):
    with pytest.raises(InputError, match=message):
        search(counts, **options)
