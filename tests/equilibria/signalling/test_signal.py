import json
from fractions import Fraction
from pathlib import Path

import pytest

import ludens
from ludens import InputError, Tree, chance, choice, signal, signalling_game
from ludens.cli import run
from ludens.equilibria.signalling import is_signalling
from tests.games.forms import tree_of

EXAMPLE = Path(__file__).parents[3] / "examples" / "warranty.toml"


def beer_quiche(strong, scale=1, shift=0, **options):
    def payoffs(kind, meal, reply):
        own = (meal == {"Strong": "Beer", "Weak": "Quiche"}[kind]) + 2 * (reply == "Retreat")
        return own * scale + shift, int((reply == "Duel") == (kind == "Weak")) * scale - shift

    prior = [Fraction(strong), 1 - Fraction(strong)]
    labels = ["Strong", "Weak"], prior, ["Beer", "Quiche"], ["Duel", "Retreat"]
    return signalling_game(*labels, payoffs, **options)


def spence(abilities, years, wages):
    return signalling_game(
        abilities,
        [Fraction(1, len(abilities))] * len(abilities),
        years,
        wages,
        lambda ability, _, wage: (wage, -((wage - ability) ** 2)),
        costs=lambda ability, schooling: Fraction(schooling) / ability,
    )


@pytest.mark.parametrize(("scale", "shift"), [(1, 0), (Fraction(1, 10**30), 10**20)])
def test_cho_and_kreps_reject_pooling_on_quiche(scale, shift):
    solution = signal(beer_quiche("9/10", scale, shift))
    beer, quiche = solution.equilibria
    assert solution.complete
    assert not solution.continua
    assert beer.sends == {"Strong": {"Beer": 1}, "Weak": {"Beer": 1}}
    assert (beer.intuitive, beer.d1, quiche.intuitive, quiche.d1) == (True, True, False, False)
    (region,) = quiche.off_path["Beer"]
    assert [corner["Strong"] for corner in region.corners] == [0, Fraction(1, 2)]
    assert "should take Beer to mean Strong, and reply Retreat" in quiche.intuitive_failure


def test_a_probably_weak_sender_bluffs():
    (only,) = signal(beer_quiche("1/5")).equilibria
    assert only.kind == "hybrid"
    assert only.sends["Weak"] == {"Beer": Fraction(1, 4), "Quiche": Fraction(3, 4)}
    assert only.replies["Beer"] == {"Duel": Fraction(1, 2), "Retreat": Fraction(1, 2)}
    assert only.beliefs["Beer"]["Strong"] == Fraction(1, 2)


def test_with_two_types_the_intuitive_criterion_leaves_the_riley_outcome():
    # The low type would study up to 2 years for the high wage, and the high type up to 6.
    solution = signal(spence([1, 3], [0, "1/2", "21/10", 3, 5], [1, 2, 3]))
    separating = [e for e in solution.equilibria if e.kind == "separating"]
    assert {years for e in separating for years in e.sends["3"]} == {"21/10", "3", "5"}
    assert any(e.kind == "pooling" for e in solution.equilibria)
    assert [e.sends for e in solution.equilibria if e.intuitive] == [
        {"1": {"0": 1}, "3": {"21/10": 1}}
    ]


def test_with_three_types_it_takes_d1_to_leave_the_riley_outcome():
    solution = signal(spence([1, 2, 3], [0, "11/10", "23/20", "16/5", "19/5"], [1, 2, 3]))
    assert sum(e.intuitive for e in solution.equilibria) > 1
    assert [e.sends for e in solution.equilibria if e.d1] == [
        {"1": {"0": 1}, "2": {"11/10": 1}, "3": {"16/5": 1}}
    ]


def test_noise_destroys_the_value_of_commitment_in_pure_strategies():
    # Bagwell's (1995) example, and the two mixed equilibria that he finds.
    noise, table = Fraction(1, 100), [[[(5, 2), (3, 1)], [(6, 3), (4, 4)]]]
    found = signal(signalling_game(["Leader"], [1], ["S", "C"], ["S", "C"], table, channel=noise))
    assert [(e.kind, e.sends["Leader"].get("S", 0)) for e in found.equilibria] == [
        ("pure", 0),
        ("mixed", 1 - noise),
        ("mixed", noise),
    ]


def test_free_messages_give_a_babbling_continuum():
    matching = [[(1, 1), (0, 0)], [(0, 0), (1, 1)]]
    found = signal(signalling_game(["L", "R"], [0.5, 0.5], ["l", "r"], ["L", "R"], matching))
    assert sum(e.kind == "separating" for e in found.equilibria) == 2
    assert {(c.kind, len(c.sends), len(c.replies)) for c in found.continua} == {
        ("pooling", 1, 2),
        ("pooling", 2, 2),
    }
    assert "infinitely many" in found.summary()


def test_a_lost_message_is_one_more_signal():
    lossy = {meal: {meal.lower(): 0.9, "Nothing": 0.1} for meal in ("Beer", "Quiche")}
    beer, quiche = signal(beer_quiche("9/10", channel=lossy)).equilibria
    assert list(beer.beliefs) == ["Beer", "Nothing", "Quiche"]
    assert (beer.d1, quiche.intuitive) == (True, False)


def test_a_message_may_end_the_game_and_the_receiver_may_be_listed_first():
    def hand(card, won):
        called = choice("Bob", {"Call": (-2 * won, 2 * won), "Fold": (-1, 1)}, knows="Raised")
        return 0.5, choice("Alice", {"Raise": called, "Fold": (1, -1)}, knows=card)

    poker = Tree(chance({"Ace": hand("Ace", 1), "King": hand("King", -1)}), ["Bob", "Alice"])
    (only,) = signal(poker).equilibria
    assert only.sends["King"]["Raise"] == only.replies["Raised"]["Fold"] == Fraction(1, 3)


def test_public_files_agree_with_the_nash_solver(public_data):
    names = ["contrib/e17.efg", "catalog/books/watson2013/fig29_1.efg"]
    for tree in (ludens.load(public_data / "game-files" / "gambit" / name) for name in names):
        listed = {e.assessment.payoffs for e in signal(tree).equilibria}
        assert listed
        assert listed <= {e.payoffs for e in ludens.solve(tree).equilibria}


@pytest.mark.parametrize(
    ("game", "reason"),
    [
        ("seltens-horse", "needs two players"),
        ("entry-deterrence", "nothing is hidden"),
        ("chicken", "sees nothing"),
        ("golden-balls", "'Sender' moves again"),
        (spence(range(1, 10), [0, 1], [1, 2]), "Types of the sender: 9"),
        (beer_quiche(0.5, channel={"Beer": {"Ale": 0.5, "Stout": 0.5}}), "tied together"),
    ],
)
def test_other_games_are_refused_with_the_reason(game, reason):
    assert not is_signalling(tree_of(game))
    with pytest.raises(InputError, match=reason):
        signal(game)


def test_a_list_that_is_cut_short_says_so():
    assert signal("beer-quiche", time_limit=1e-9).stopped == "time limit"
    indifferent = signalling_game(range(2), [0.5, 0.5], range(2), range(40), lambda *_: (0, 0))
    for solution in (signal("beer-quiche", time_limit=1e-9), signal(indifferent)):
        assert not solution.complete
        assert "may be more" in str(solution).replace("\n", " ")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\n", "\r\n"),
        ("# A seller", "\ufeff# A seller"),
        ('["2/3", "1/3"]', "[0.666, 0.333]"),
        ('["2/3", "1/3"]', '{ lemon = "1/3", sound = "2/3" }'),
        ("[costs]", "[Costs]"),
        ("{ Warranty = 5 }", "[5, 0]"),
        ("{ Buy = [4, 1], Pass = [0, 0] }", "[[[4, 1], [0, 0]], [[4, 1], [0, 0]]]"),
    ],
)
def test_files_as_people_type_them(tmp_path, old, new):
    (tmp_path / "g.toml").write_bytes(EXAMPLE.read_text().replace(old, new).encode())
    assert signal(tmp_path / "g.toml").game == signal(EXAMPLE).game


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"2/3"', "2/3", "line 5"),
        ('"2/3"', "0.2", "In prior: the probabilities sum to"),
        ('["2/3", "1/3"]', "[1, 0]", "above 0"),
        ("[4, -1.5]", "[4, -1,5]", "In payoffs.Lemon.Buy: it has 3 payoffs"),
        ("[4, -1.5]", "4", "In payoffs.Lemon.Buy: give the sender's"),
        ("Buy = [4, 1], ", "", "In payoffs.Sound: the action 'Buy' is missing"),
        ("Warranty = 5", "Waranty = 5", "In costs.Lemon: .* Did you mean 'Warranty'"),
        ("Warranty = 5", "Warranty = 5, warranty = 1", "given twice"),
        ("[costs]", "[cost]", "Did you mean 'costs'"),
        ("title =", "channel = 2\ntitle =", "In channel: '2' is not a probability"),
        ("messages =", "# messages =", "needs messages"),
        ('["Buy", "Pass"]', '"Buy, Pass"', "as a list"),
    ],
)
def test_bad_files_name_the_place(tmp_path, old, new, message):
    (tmp_path / "g.toml").write_text(EXAMPLE.read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        signal(tmp_path / "g.toml")


def test_the_command_prints_the_result_and_writes_a_page(tmp_path, capsys):
    game = "beer-quiche:strong=0.1"
    assert run(["signal", game, "--json", "--html", str(tmp_path / "page.html")]) == 0
    assert json.loads(capsys.readouterr().out) == signal(game).to_dict()
    assert "<svg" in (tmp_path / "page.html").read_text(encoding="utf-8")


def test_the_summary_is_prose():
    assert signal("beer-quiche").summary() == (
        "The game has 2 outcomes, both pooling. The intuitive criterion and D1 keep #1."
    )
    assert signal("beer-quiche:strong=0.1").summary() == (
        "The game has 1 outcome, which is hybrid. The intuitive criterion and D1 keep it."
    )


def test_a_type_without_a_label_goes_by_its_branch_of_chance():
    def sender(*paid):
        replies = ({"u": up, "d": down} for up, down in (paid[:2], paid[2:]))
        pairs = zip("LR", replies, strict=True)
        return choice("S", {word: choice("R", own, knows=word) for word, own in pairs})

    tough, weak = sender((1, 3), (4, 0), (2, 1), (0, 0)), sender((2, 4), (0, 1), (1, 0), (1, 2))
    found = signal(Tree(chance({"Tough": (0.5, tough), "Weak": (0.5, weak)})))
    assert found.equilibria[1].sends == {"Tough": {"R": 1}, "Weak": {"L": 1}}
    assert "take R to mean Tough" in str(found.equilibria[0].intuitive_failure)
