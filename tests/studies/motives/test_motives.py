import json
import random
from fractions import Fraction
from itertools import pairwise, product

import pytest

import ludens
from ludens import InputError, NormalForm, Tree, chance, choice, motives
from ludens.cli import run


def advice(accept, reject, scale=1, shift=0):
    ends = [[x * scale + shift for x in end] for end in ((0, 0), (accept, 1), (reject, -1))]
    asker = choice("Asker", {"Accept": ends[1], "Reject": ends[2]})
    return Tree(choice("Adviser", {"Withdraw": ends[0], "Advise": asker}), ["Asker", "Adviser"])


def plays(regime):
    return sorted(map(str, regime.plays))


@pytest.mark.parametrize("units", [(1, 0), (Fraction(1, 10**30), 10**20)])
def test_advice_is_withdrawn_above_two_fifths(units):
    found = motives(advice(2, 0, *units), advice(0, 3, *units))
    assert found.thresholds == (Fraction(2, 5),)
    assert [(str(regime.weights), plays(regime)) for regime in found.regimes] == [
        ("w < 2/5", ["Advise → Accept"]),
        ("w = 2/5", ["Advise → Accept", "Withdraw"]),
        ("w > 2/5", ["Withdraw"]),
    ]
    (end,) = found.antitheses
    assert (end.mover, end.action, end.denies) == ("Adviser", "Withdraw", "Asker")
    assert list(map(str, end.chosen)) == ["w ≥ 2/5"]


@pytest.mark.parametrize(
    ("name", "thresholds", "antithesis"),
    [
        ("kick-me", ["1/2"], "Ignore"),
        ("aint-it-awful", ["4/7"], "Change the subject"),
        ("why-dont-you-yes-but", ["2/5"], "Withdraw"),
        ("courtroom", ["1/2"], "Decline"),
        ("now-ive-got-you", ["1/4"], "Put it in writing"),
        ("schlemiel", ["1/4", "2/5"], "Refuse the apology"),
    ],
)
def test_bernes_games(name, thresholds, antithesis):
    found, tree = motives(name), ludens.load(f"{name}:weight=0.9")
    assert found.thresholds == tuple(map(Fraction, thresholds))
    assert found.antitheses[0].action == antithesis
    assert all("illustrative" in text for text in (tree.comment, tree.title, str(found)))
    (solved,) = ludens.solve(tree, concept="subgame-perfect").equilibria
    assert [play.payoffs(0.9) for play in found.regimes[-1].plays] == [solved.payoffs]


def random_tree(shape_seed, payoff_seed):
    shape, paid = random.Random(shape_seed), random.Random(payoff_seed)

    def node(depth):
        if depth == 3 or (depth and shape.random() < 0.2):
            return [paid.randrange(4) for _ in "ABC"]
        below = [node(depth + 1) for _ in range(2)]
        if shape.random() < 0.25:
            return chance({"x": ("1/3", below[0]), "y": ("2/3", below[1])})
        return choice(shape.choice("ABC"), dict(zip("lr", below, strict=True)))

    return Tree(node(0), list("ABC"))


def perfect_paths(tree):
    """The leaves reached by each pure profile from which no single change pays."""
    paid, paths = dict(zip(tree.leaves.tolist(), tree.leaf_payoffs.T, strict=True)), set()
    for profile in product(range(2), repeat=tree.sets_of(len(tree.players) - 1).stop):
        values = {leaf: (own.astype(object), (leaf,)) for leaf, own in paid.items()}
        for node in (n for n in reversed(range(len(tree))) if n not in paid):
            own, below = tree.sets[node], [values[child] for child in tree.children(node)]
            if (owner := tree.owners[own]) not in range(len(tree.players)):
                mean = (below[0][0] + 2 * below[1][0]) / Fraction(3)
                values[node] = mean, below[0][1] + below[1][1]
            elif below[profile[own]][0][owner] < below[1 - profile[own]][0][owner]:
                break
            else:
                values[node] = below[profile[own]]
        else:
            paths.add(values[0][1])
    return paths


@pytest.mark.parametrize("seed", range(15))
def test_trees_with_chance_and_ties_against_brute_force(seed):
    found = motives(random_tree(seed, 1), random_tree(seed, 2), players=["A", "B"][: 1 + seed % 2])
    cuts = sorted({*found.thresholds, *(Fraction(k, 4) for k in range(5))})
    for weight in cuts + [(a + b) / 2 for a, b in pairwise(cuts)]:
        (regime,) = [own for own in found.regimes if weight in own.weights]
        assert {play.leaves for play in regime.plays} == perfect_paths(found.game.blend(weight))
    assert all(set(a.plays) != set(b.plays) for a, b in pairwise(found.regimes))


@pytest.mark.parametrize("seed", range(10))
def test_trying_every_profile_agrees_with_induction(seed, monkeypatch):
    trees = random_tree(seed, 3), random_tree(seed, 4)
    induced = motives(*trees)
    monkeypatch.setattr(Tree, "has_perfect_information", False)
    tried = motives(*(random_tree(seed, payoffs) for payoffs in (3, 4)))
    assert not tried.complete
    assert (tried.regimes, tried.switches) == (induced.regimes, induced.switches)


def test_a_table_has_its_pure_equilibria_followed():
    # On impulse Column wants to do what Row does not.
    stated = NormalForm([[[3, 0], [2, 2]], [[3, 2], [0, 2]]], [["S", "H"]] * 2)
    impulsive = NormalForm([[[3, 0], [2, 2]], [[0, 3], [3, 0]]], [["S", "H"]] * 2)
    found = motives(stated, impulsive)
    assert [(str(regime.weights), plays(regime)) for regime in found.regimes] == [
        ("w ≤ 1/4", ["H → H", "S → S"]),
        ("1/4 < w ≤ 2/5", ["H → H"]),
        ("w > 2/5", []),
    ]
    assert not found.complete
    assert "mixed equilibria" in str(found)


def test_a_deep_tree_needs_no_recursion():
    found = motives("why-dont-you-yes-but:rounds=600")
    assert found.thresholds == (Fraction(2, 5),)
    assert len(found.antitheses) == 600


@pytest.mark.parametrize(
    ("games", "options", "message"),
    [
        (["chicken"], {}, "Give two games"),
        (["kick-me:weight=0.3"], {}, "leave the weight out"),
        (["kick-me"], {"players": "Other"}, "the same for the players named"),
        (["kick-me"], {"players": ["Victm"]}, "Did you mean 'Victim'"),
        (["prisoners-dilemma", "stag-hunt"], {}, "'Row' has \\('C', 'D'\\) in one"),
        (["beer-quiche", "beer-quiche:strong=0.5"], {}, "other probabilities"),
    ],
)
def test_bad_input(games, options, message):
    with pytest.raises(InputError, match=message):
        motives(*games, **options)


def test_stopped_work_claims_nothing():
    found = motives("kick-me", time_limit=1e-9)
    assert (found.stopped, found.complete, found.regimes) == ("time limit", False, ())
    assert "no answer" in str(found)


def test_the_command_reads_two_files_and_draws(tmp_path, capsys):
    files = [str(tmp_path / name) for name in ("stated.efg", "impulsive.efg")]
    for tree, name in zip((advice(2, 0), advice(0, 3)), files, strict=True):
        ludens.save(tree, name)
    page = tmp_path / "page.html"
    assert run(["motives", *files, "--player", "asker", "--json", "--html", str(page)]) == 0
    assert json.loads(capsys.readouterr().out)["thresholds"] == ["2/5"]
    assert "<svg" in page.read_text(encoding="utf-8")
