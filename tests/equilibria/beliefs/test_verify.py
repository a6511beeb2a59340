import json
from fractions import Fraction
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ludens import InputError, NormalForm, Tree, choice, save, solve, verify
from ludens.cli import run
from ludens.equilibria.beliefs.consistency import inconsistent_set
from ludens.equilibria.beliefs.play import Layout, Play
from ludens.games.trees.policies import assess_policy
from tests.equilibria.beliefs import cases
from tests.equilibria.beliefs.cases import sequential
from tests.games.trees.generators import trees

POOLING = ["Beer; Beer", "Leave; Duel"]


def failed(verdict):
    return {test for test, passed in verdict.tests.items() if passed is False}


def reasons(verdict):
    return [(f.test, f.player, f.information_set, f.action, f.gain) for f in verdict.failures]


def test_an_empty_threat_is_named():
    verdict = verify(cases.entry(), ["Out", "Fight"])
    assert failed(verdict) == {"subgame_perfect", "weak_perfect_bayesian", "sequential"}
    assert reasons(verdict)[0] == ("subgame_perfect", "Incumbent", "In", "Share", 2)


@pytest.mark.parametrize(
    ("profile", "nash", "is_sequential"),
    [
        (["C", "c", "R"], True, True),
        (["C", "c", "1/4 L, 3/4 R"], True, True),
        (["C", "c", "0.26 L, 0.74 R"], False, False),
        (["D", "c", "L"], True, False),
        (["D", "1/3 c, 2/3 d", "L"], True, False),
        (["D", "1/4 c, 3/4 d", "L"], False, False),
    ],
)
def test_the_horse(profile, nash, is_sequential):
    tests = verify(cases.horse(), profile).tests
    assert (tests["nash"], tests["subgame_perfect"]) == (nash, nash)
    assert tests["sequential"] is is_sequential


def test_the_horse_needs_one_belief_to_mix():
    verdict = verify(cases.horse(), ["C", "c", "1/4, 3/4"])
    assert verdict.to_dict()["beliefs"][2] == {"called": ["2/3", "1/3"]}
    assert reasons(verify(cases.horse(), ["D", "c", "L"]))[0][1:] == ("2", "C", "d", 3)


def test_beliefs_on_and_off_the_path():
    tree = cases.beer_quiche()
    assert not failed(verify(tree, POOLING, beliefs="Quiche: 1/2 Strong, 1/2 Weak"))
    assert reasons(verify(tree, POOLING, beliefs={"Quiche": "Strong"})) == [
        ("sequentially_rational", "Receiver", "Quiche", "Leave", 1)
    ]
    wrong = verify(tree, POOLING, beliefs="Beer: 0.8, 0.2; Quiche: Weak")
    assert failed(wrong) == {"bayes", "consistent", "weak_perfect_bayesian", "sequential"}


def test_watchers_must_share_a_belief():
    profile, split = ["Out", "Wait", "Wait"], cases.two_watchers((1, -1), (-1, 2))
    assert verify(cases.two_watchers((1, -1), (-1, 1)), profile).tests["sequential"]
    assert verify(split, profile).tests["sequential"] is False
    assert verify(split, profile).tests["weak_perfect_bayesian"]
    apart = verify(split, profile, beliefs="x: B; y: A → Wait")
    assert failed(apart) == {"consistent", "sequential"}


@pytest.mark.parametrize(
    ("first", "both", "consistent"),
    [
        ("1/3, 2/3", "1/12, 3/12, 2/12, 6/12", True),
        ("1/3, 2/3", "1/12, 3/12, 3/12, 5/12", False),
        ("1/2, 1/2", "1/12, 3/12, 2/12, 6/12", False),
        ("1/2, 1/2", "1/2, 0, 0, 1/2", False),
        ("1, 0", "1/5, 4/5, 0, 0", True),
        ("1, 0", "0, 0, 1, 0", False),
    ],
)
def test_separate_slips_are_independent(first, both, consistent):
    verdict = verify(cases.two_slips(), ["out", "out", "Wait"], beliefs={"in": first, "both": both})
    assert verdict.tests["consistent"] is consistent


def test_a_failed_search_is_not_a_proof():
    # Waiting needs the belief (1, 2, 2, 1) / 6, which is not a product; the search cannot tell.
    ties = [{"ac": 2, "ad": -1}, {"ac": 2, "bc": -1}, {"ac": 1, "bd": -1}]
    rows = [{k: sign * v for k, v in tie.items()} for tie in ties for sign in (1, -1)]
    verdict = verify(cases.two_slips(dict(enumerate(rows))), ["out", "out", "Wait"])
    assert verdict.tests["sequential"] is None
    assert "undecided" in verdict.summary()


def test_inconsistent_beliefs_are_tested_against_whole_plans():
    def last(left, right):
        return choice("2", {"l": (0, left), "r": (0, right)}, knows="late")

    def first(left, right):
        return choice("2", {"Stop": (0, 1), "Go": last(left, right)}, knows="early")

    tree = Tree(choice("1", {"Out": (1, 0), "A": first(0, 2), "B": first(2, 0)}))
    verdict = verify(tree, ["Out", "Stop; l"], beliefs="early: A; late: B")
    assert ("sequentially_rational", "2", "early", "Go", 1) in reasons(verdict)


@settings(max_examples=25)
@given(trees(players=3, depth=4, hidden=0.8), st.integers(0, 999))
def test_random_trembles_are_consistent_and_gains_are_true(tree, seed):
    layout, random, policy = Layout(tree), Random(seed), []
    for moves in layout.moves_at:
        weights = random.sample([1, random.randint(0, 2), 0][: len(moves)], len(moves))
        policy += [Fraction(weight, sum(weights)) for weight in weights]
    orders = [0 if p else random.randint(1, 2) for p in policy]
    factors = [p or Fraction(random.randint(1, 5), 3) for p in policy]
    play = Play(layout, policy)
    assert inconsistent_set(play, layout.limit_beliefs(orders, factors)) is None
    gains = tuple(play.better_plan(player, {0: Fraction(1)}).gain for player in range(3))
    assert gains == assess_policy(tree, policy).gains


@pytest.mark.parametrize(
    "profile",
    [
        ["Strong: Beer; Weak: Beer", "quiche = duel; beer = leave;"],
        [["Beer", "Beer"], [[0, 1], [1.0, 0.0]]],
        {"receiver": {"Beer": {"Leave": 1}, "Quiche": "1 on Duel"}, "Sender": "1, 0; 1, 0"},
    ],
)
def test_ways_to_write_a_profile(profile):
    tree = cases.beer_quiche()
    assert verify(tree, profile).to_dict() == verify(tree, POOLING).to_dict()


@pytest.mark.parametrize(
    ("profile", "options", "message"),
    [
        (["Beer"], {}, "one entry for each player"),
        (["Beer", "Leave; Duel"], {}, "'Sender' has 2 information sets"),
        (["Strong: Beer", "Leave; Duel"], {}, "'Sender' at 'Weak': nothing is given"),
        (["Beer; Bear", "Leave; Duel"], {}, "Did you mean 'Beer'"),
        (["Weak: Beer; weak: Beer", "Leave; Duel"], {}, "given twice"),
        (["Beer; 0.5, 0.6", "Leave; Duel"], {}, "sum to 1.1"),
        (["Beer; 2, -1", "Leave; Duel"], {}, "negative"),
        (POOLING, {"beliefs": "Beer: 0.9, 0.1"}, "belief of 'Receiver' at 'Quiche'"),
        (POOLING, {"equilibrium": 2}, "one profile"),
        (POOLING, {"tolerance": -1}, "at least 0"),
        ({"strategies": POOLING, "belief": ""}, {}, "Did you mean 'beliefs'"),
        ("absent.toml", {}, "Cannot read"),
    ],
)
def test_bad_input(profile, options, message):
    with pytest.raises(InputError, match=message):
        verify(cases.beer_quiche(), profile, **options)


def test_tables():
    assert reasons(verify("prisoners-dilemma", ["C", "D"]))[0][3:] == ("D", 1)
    assert verify("stag-hunt", ["2/3 Stag, 1/3 Hare", [0.667, 0.333]], tolerance=0.01).tests["nash"]
    assert not verify("stag-hunt", ["2/3, 1/3", [0.667, 0.333]]).tests["nash"]
    computed = verify("stag-hunt", [[0.666666666712, 0.333333333288]] * 2)
    assert computed.tests["nash"]
    assert "rounded" in computed.notes[0]


def test_the_command_reads_text_and_files(tmp_path, capsys):
    tree, game = cases.beer_quiche(), str(tmp_path / "game.efg")
    save(tree, game)
    (tmp_path / "solved.json").write_text(json.dumps(sequential(tree).to_dict()))
    (tmp_path / "typed.toml").write_text(
        '[strategies]\nSender = "Beer; Beer"\nReceiver = {Beer = "Leave", Quiche = [1, 0]}\n'
        "[beliefs]\nQuiche = {Weak = 0.75, Strong = 0.25}\n",
        encoding="utf-8-sig",
    )
    for arguments in (
        [*POOLING, "--beliefs", "Quiche: Weak"],
        [str(tmp_path / "solved.json"), "--equilibrium", "2"],
        [str(tmp_path / "typed.toml")],
    ):
        assert run(["verify", game, *arguments, "--json"]) == 0
        assert json.loads(capsys.readouterr().out)["tests"]["sequential"] is True


def test_a_stochastic_game_is_tested_in_its_own_strategies(tmp_path):
    solution = solve("big-match")
    (tmp_path / "solved.json").write_text(json.dumps(solution.to_dict()))
    for given_as in (solution, solution.equilibria[0], [str(tmp_path / "solved.json")]):
        assert verify("big-match", given_as).to_dict()["tests"] == {"nash": True}
    with pytest.raises(InputError, match="this game is a stochastic game"):
        verify("big-match", solution, beliefs="x: y")


def test_a_gain_in_a_stochastic_game_is_named_unless_it_is_tolerated():
    even = ["1/2, 1/2", "1/2, 1/2"]
    verdict = verify("big-match", even)
    assert [failure.player for failure in verdict.failures] == ["Column"]
    assert "by deviating" in str(verdict)
    assert verify("big-match", even, tolerance=verdict.regret * 1.01).tests["nash"]


@pytest.mark.parametrize(
    "typed",
    [
        "0.25 D + 0.75 C+1",
        "3/4 C+1 + 1/4 D",
        "(1/4)D+3/4*C+1",
        "1/4 D, 3/4 C+1",
        "(1/4, 3/4)",
        "[0.25,0.75]",
        "0.25 , 0.75",
        "25e-2,0.075e+1",
    ],
)
def test_a_mixture_is_read_as_students_write_it(typed):
    game = NormalForm([[[0, 8], [3, 7]], [[0, 3], [8, 7]]], [["D", "C+1"]] * 2)
    assert verify(game, [typed, "D"]).profile[0] == (Fraction(1, 4), Fraction(3, 4))


@pytest.mark.parametrize("plan", ["L / R", "L/R"])
def test_a_plan_is_read_as_the_trees_table_names_it(plan):
    up, down = choice("Bob", {"L": (3, 1), "R": (0, 0)}), choice("Bob", {"L": (0, 0), "R": (1, 3)})
    assert verify(Tree(choice("Ann", {"U": up, "D": down})), ["U", plan]).tests["subgame_perfect"]


def test_a_name_is_not_taken_for_probabilities_or_for_a_plan():
    game = NormalForm([[[0, 8], [3, 7]], [[0, 3], [8, 7]]], [["(0,1)", "(1,0)"]] * 2)
    assert verify(game, ["(0, 1)", "(1/4, 3/4)"]).profile[0] == (1, 0)
    with pytest.raises(InputError, match="or probabilities"):
        verify(game, ["[0,1]", "(0,1)"])
    up, down = (choice("Bob", {"Buy/Sell": (1, paid), "Hold": (0, 1)}) for paid in (2, 0))
    tree = Tree(choice("Ann", {"U": up, "D": down}))
    assert verify(tree, ["U", "Buy/Sell / Hold"]).tests["subgame_perfect"]


def test_of_many_actions_the_played_and_the_best_are_shown():
    game = "A chooses x from 0 to 99 by 1\nB chooses y from 0 to 99 by 1\nA gets x\nB gets y"
    text = " ".join(str(verify(game, ["60", "99"])).split())
    assert "A 60 1 60 A 99 0 99*" in text
    assert "B 99 1 99*" in text
