"""Norms with public and private labels, against values that were computed independently."""

import json
import math
from itertools import product

import numpy as np
import pytest

from ludens import InputError, search, society, sweep
from ludens.cli import run
from ludens.evolution.reputation import private
from ludens.evolution.reputation.private_kernel import donate
from ludens.runtime.random_kernel import random_uniform
from ludens.runtime.streams import stream_key

# In public: the share of good labels, the rate of help and the margin. Then help in private.
LEADING_EIGHT = {
    "L1": (0.96151055, 0.94373215, 0.00127555, 0.897),
    "L2": (0.96151055, 0.94373215, 0.00127555, 0.634),
    "L3": (0.96153846, 0.94230769, 0.00144970, 0.903),
    "L4": (0.96153846, 0.94230769, 0.00433430, 0.889),
    "L5": (0.96153846, 0.94230769, 0.00144970, 0.691),
    "L6": (0.96153846, 0.94230769, 0.00433430, 0.500),
    "L7": (0.96003395, 0.94083328, 0.00156534, 0.878),
    "L8": (0.96003395, 0.94083328, 0.00156534, 0.000),
}
# The new label of a good donor who helps the bad, and of a bad one who helps or refuses the bad.
FREE_LABELS = ["GGB", "BGB", "GGG", "GBG", "BGG", "BBG", "GBB", "BBB"]
MISREADING = {"observation": 0.9, "misperception": 0.05}
BRIEF = {**MISREADING, "rounds": 2_000, "seed": 3}


def label(norm, donor, recipient, helped):
    return norm.assessment[["GG", "GB", "BG", "BB"].index(donor + recipient) * 2 + (not helped)]


def means_to_help(norm, donor, recipient):
    return norm.action[["GG", "GB", "BG", "BB"].index(donor + recipient)] == "C"


@pytest.mark.parametrize(("name", "free"), list(zip(LEADING_EIGHT, FREE_LABELS, strict=True)))
def test_the_leading_eight_in_public(name, free):
    found = society({name: 1})
    figures = found.good, found.cooperation, found.margin
    assert figures == pytest.approx(LEADING_EIGHT[name][:3], abs=6e-9)
    norm = found.norms[name]
    cases = ("G", "B", True), ("B", "B", True), ("B", "B", False)
    assert "".join(label(norm, *case) for case in cases) == free
    assert means_to_help(norm, "B", "B") == (name in ("L1", "L2"))


@pytest.mark.parametrize("name", LEADING_EIGHT)
def test_the_leading_eight_in_private(name):
    found = society({name: 50}, **MISREADING, samples=6, seed=1)
    assert found.settings["rounds"] == 100_000
    assert found.cooperation == pytest.approx(LEADING_EIGHT[name][3], abs=0.012)
    assert found.standard_errors["cooperation"] < 0.006


def test_the_search_finds_exactly_the_leading_eight(capsys):
    assert run(["search", "--goal", "norms", "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert (found["complete"], found["coverage"]["tried"]) == (True, 4_096)
    assert [own["name"] for own in found["norms"]] == list(LEADING_EIGHT)
    for own in found["norms"]:
        figures = own["good"], own["cooperation"], own["margin"]
        assert figures == pytest.approx(LEADING_EIGHT[own["name"]][:3], abs=6e-9)


def test_the_search_tells_tiny_margins_from_ties():
    tiny = search(goal="norms", help_error=1e-10, assessment_error=1e-10, cooperation=1 - 1e-8)
    assert [pair.name for pair in tiny.norms] == list(LEADING_EIGHT)
    assert max(pair.margin for pair in tiny.norms) < 1e-18
    assert "none is cooperative and stable" in str(search(goal="norms", game="donation:b=1.01"))


def test_a_stopped_search_is_not_complete():
    assert search(goal="norms", time_limit=1e-9).to_dict()["complete"] is False


def test_closed_forms():
    # Under image scoring x = 0.02 + 0.96 * 0.98 x.
    scoring = society({"image-scoring": 1})
    assert scoring.good == pytest.approx(0.02 / (1 - 0.96 * 0.98), abs=1e-14)
    assert scoring.margin < 0
    assert [norm.action for norm in scoring.best_mutants] == ["CCCC"]
    # With no errors of assessment, one failure in ten makes a tenth of the good's donors bad.
    assert society({"L6": 1}, help_error=0.1, assessment_error=0).good == pytest.approx(1 / 1.1)
    assert society({"shunning": 1}, assessment_error=0).good == 0
    flawless = society({"L6": 1}, help_error=0, assessment_error=0)
    assert (flawless.cooperation, flawless.margin) == (1, 0)


@pytest.mark.parametrize("seed", range(12))
def test_a_mixture_of_one_norm_with_itself_is_the_closed_form(seed):
    dice = np.random.default_rng(seed)
    text = "".join(dice.choice(["G", "B"], 8)) + "/" + "".join(dice.choice(["C", "D"], 4))
    terms = {"help_error": dice.random() / 2, "assessment_error": 10 ** dice.uniform(-5, -0.1)}
    alone, split = (
        society({text: 1}, **terms),
        society({text: 3, "twin": 4}, define={"twin": text}, **terms),
    )
    assert (split.good, split.cooperation, split.margin) == pytest.approx(
        (alone.good, alone.cooperation, alone.margin), abs=1e-8
    )


def test_several_public_norms_against_plain_iteration():
    counts = {"L1": 5, "stern-judging": 3, "always-defect": 2, "always-cooperate": 0}
    found = society(counts, help_error=0.05, assessment_error=0.1, game="donation:b=5,c=2")
    norms, judges = found.norms, ["L1", "stern-judging"]
    states = list(product("GB", repeat=2))
    shares = {(kind, state): float(state == ("G", "G")) for kind in counts for state in states}

    def chance_of_help(kind, own, other):
        eyes = kind == "stern-judging"
        return 0.95 * means_to_help(norms[kind], own[eyes], other[eyes])

    for _ in range(80):
        everyone = {s: sum(counts[k] * shares[k, s] for k in counts) / 10 for s in states}
        after = dict.fromkeys(shares, 0.0)
        for (kind, own), other, helped, new in product(shares, states, (True, False), states):
            chance = abs(chance_of_help(kind, own, other) - (not helped)) * everyone[other]
            for k, judge in enumerate(judges):
                chance *= 0.9 if label(norms[judge], own[k], other[k], helped) == new[k] else 0.1
            after[kind, new] += shares[kind, own] * chance
        shares = {(k, s): own / sum(after[k, t] for t in states) for (k, s), own in after.items()}
    helping = {
        (a, b): sum(
            shares[a, s] * shares[b, r] * chance_of_help(a, s, r)
            for s, r in product(states, states)
        )
        for a, b in product(counts, counts)
    }
    for kind in counts:
        score = sum(n * (5 * helping[k, kind] - 2 * helping[kind, k]) for k, n in counts.items())
        assert found.scores[kind] == pytest.approx(score / 10, abs=1e-7)
        good = shares[kind, ("G", "G")] + shares[kind, ("B", "G")]
        assert found.opinions["stern-judging"][kind] == pytest.approx(good, abs=1e-7)


def test_a_kind_with_no_members_scores_as_a_rare_mutant():
    found = society({"L6": 1, "L6/or": 0})
    assert found.scores["L6"] - found.scores["L6/or"] == pytest.approx(0.00433430, abs=6e-9)


def test_public_generations_grow_with_the_score_above_the_cost():
    found = society({"L3": 90, "allc": 5, "alld": 5}, generations=40)
    offspring = np.array([90, 5, 5]) * (np.array(list(found.scores.values())) + 1)
    assert found.history[1] == pytest.approx(100 * offspring / offspring.sum())
    assert 0 < found.final["alld"] < 0.01
    assert found.rates[0] == found.cooperation < found.rates[-1]
    assert society({"L3": 5, "alld": 95}, generations=100).final["alld"] > 99
    assert society({"L3": 9, "alld": 0}, generations=1, mutation=0.1).final[
        "alld"
    ] == pytest.approx(0.9)


@pytest.mark.parametrize("form", ["plain", "compiled"])
def test_the_kernel_against_a_plain_village(form, monkeypatch):
    monkeypatch.setattr(donate, "over", lambda steps: getattr(donate, form))
    monkeypatch.setattr(private, "_JUDGEMENTS_PER_SLICE", 14)
    counts, size, rounds = {"L2": 3, "L7": 2, "alld": 1, "shunning": 1}, 7, 300
    terms = {"help_error": 0.1, "assessment_error": 0.05, "observation": 0.7, "misperception": 0.2}
    found = society(counts, **terms, rounds=rounds, samples=1, seed=5)
    norms = [found.norms[name] for name, count in counts.items() for _ in range(count)]
    key, width = stream_key(5, "donations", 0, 0), 3 + 2 * size
    opinions, helps = [["G"] * size for _ in norms], []
    for draws in random_uniform.plain(key, np.arange(rounds * width)).reshape(rounds, width):
        donor = int(draws[0] * size)
        recipient = [k for k in range(size) if k != donor][int(draws[1] * (size - 1))]
        own = opinions[donor]
        helps.append(means_to_help(norms[donor], own[donor], own[recipient]) and draws[2] >= 0.1)
        for judge, (glance, slip) in enumerate(draws[3:].reshape(size, 2)):
            own, involved = opinions[judge], judge in (donor, recipient)
            if norms[judge].assessment and (involved or glance < 0.7):
                seen = helps[-1] != (not involved and glance < 0.7 * 0.2)
                is_good = label(norms[judge], own[donor], own[recipient], seen) == "G"
                own[donor] = "G" if is_good != (slip < 0.05) else "B"
    assert found.cooperation == np.mean(helps[rounds // 2 :])
    expected = [[int(own == "B") for own in row] for row in opinions]
    expected[5] = [private.NO_OPINION] * size
    assert found.pictures[rounds].tolist() == expected


def test_private_labels_that_all_see_truly_are_public_ones():
    counts, terms = {"L3": 120, "allc": 30, "alld": 50}, {"help_error": 0.1}
    public = society(counts, **terms, assessment_error=1e-6)
    found = society(counts, **terms, labels="private", rounds=40_000, samples=4, seed=2)
    assert found.scores == pytest.approx(public.scores, abs=0.03)
    assert found.opinions["L3"] == pytest.approx(public.opinions["L3"], abs=0.02)
    assert math.isnan(found.opinions["alld"]["L3"])


@pytest.mark.parametrize("births", [{}, {"mutation": 0.05}])
def test_neither_order_nor_workers_change_a_digit(births):
    counts, terms = (
        {"alld": 6, "L8": 9, "L1": 5},
        {**BRIEF, "generations": 3, "samples": 3, **births},
    )
    one = society(counts, **terms, workers=1)
    other = society(dict(reversed(counts.items())), **terms, workers=2)
    assert (one.counts, one.scores) == (other.counts, other.scores)
    assert one.history.sum(axis=1) == pytest.approx(20)
    assert one.final != counts


def test_a_cluster_changes_no_digit(cluster):
    here, there = (society({"L2": 9, "alld": 3}, **BRIEF, cluster=own) for own in (None, cluster))
    assert here.to_dict() == there.to_dict()


def test_a_stop_keeps_finished_generations():
    society({"L1": 20}, **BRIEF)
    found = society({"L1": 20, "alld": 5}, **BRIEF, generations=10**6, time_limit=0.5)
    assert found.stopped == "time limit"
    assert 1 < len(found.history) < 10**6
    for labels in "public", "private":
        nothing = society({"L1": 20}, labels=labels, time_limit=1e-9)
        assert nothing.to_dict()["cooperation"] is None
        assert "No generation was finished" in str(nothing)


@pytest.mark.parametrize(
    ("text", "letters"),
    [
        ("Stern Judging", "GBBGGBBG/CDCD"),
        ("l1", "GBGGGBGB/CDCC"),
        ("gbbg/cd", "GBBGGBBG/CDCD"),
        ("GB", "GBGBGBGB/CDCD"),
        ("GBBB / c", "GBBBGBBB/CCCC"),
        ("L1/discriminator", "GBGGGBGB/CDCD"),
    ],
)
def test_ways_to_write_a_norm(text, letters):
    assert society({text: 1}).norms[text].text == letters
    assert society({"mine": 1}, define={"Mine": text}).norms["mine"].text == letters


def test_users_own_rules_hide_the_names_of_norms():
    assert society({"judging": 2}, define={"judging": "true"}).scores == {"judging": 1}
    assert society({"judging": 2}, strategies={"judging": "grim"}).scores == {"judging": 3}


@pytest.mark.parametrize(
    ("counts", "options", "message"),
    [
        ({"GBB": 1}, {}, "2, 4 or 8 letters"),
        ({"L1/CDC": 1}, {}, "1, 2 or 4 letters"),
        ({"L1/": 1}, {}, "Unknown action rule"),
        ({"stern-juding": 1}, {"labels": "public"}, "Did you mean 'stern-judging'"),
        ({"L1": 1, "police": 1}, {}, "Unknown norm 'police'"),
        ({"L1": 1, 7: 1}, {}, "is not a norm"),
        ({"allc": 2}, {"labels": "public"}, "Nobody here gives labels"),
        ({"L1": 1}, {"labels": "secret"}, "Unknown kind of labels"),
        ({"L1": 1}, {"labels": "public", "observation": 0.5}, "are for private ones"),
        ({"L1": 1}, {"rounds": 9}, "rounds is for private labels"),
        ({"L1": 1}, {"noise": 0.1}, "--noise is for rules; norms take --help-error"),
        ({"L1": 1}, {"network": "ring"}, "network is not for norms"),
        ({"L1": 1}, {"help_error": 2}, "from 0 to 1"),
        ({"L1": 1}, {"game": "prisoners-dilemma"}, "played in a donation game"),
        ({"L1": 1, "alld": 1}, {"assessment_error": 0}, "some chance of changing"),
        ({"L1": 1}, {"labels": "private"}, "at least two members"),
        ({"L1": 2.5}, {"labels": "private"}, "must be a whole number"),
        ({"police": 2}, {"help_error": 0.1}, "--help-error is for norms"),
    ],
)
def test_bad_societies(counts, options, message):
    with pytest.raises(InputError, match=message):
        society(counts, **options)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "Name the residents"),
        ({"goal": "norms", "counts": {"L1": 1}}, "takes no residents"),
        ({"goal": "norms", "size": 2}, "size is for a search of rules"),
        ({"counts": {"grim": 2}, "help_error": 0.1}, "is for the goal 'norms'"),
    ],
)
def test_bad_searches(options, message):
    with pytest.raises(InputError, match=message):
        search(**options)


def test_a_sweep_records_the_margin():
    plan = {"command": "society", "options": {"counts": {"L6": 1}}, "grid": {"help_error": [0.02]}}
    table = sweep(plan).table
    assert table.filter(measure="margin")["number"].to_list() == pytest.approx(
        [0.0043343], abs=1e-8
    )


def test_the_page_has_its_pictures_and_escapes_names():
    found = society({"<b>": 6, "alld": 2}, define={"<b>": "L6"}, **BRIEF, generations=2)
    names = [figure.name for figure in found.figures()]
    assert names == ["populations", "rates", "labels", "help", "opinions"]
    assert "<b>" not in found.to_html()
