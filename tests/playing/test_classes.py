"""Dealing any game to a group, without a server."""

from fractions import Fraction
from pathlib import Path
from statistics import fmean

import pytest

import ludens
from ludens.games.auctions.private_values import PrivateValueAuction
from ludens.playing.classes import answers
from ludens.playing.classes.dealing import Dealer
from ludens.playing.classes.predictions import by_situation, predicted
from ludens.playing.classes.seats import roles_of
from ludens.views.playing.instructions import _ends, instructions, payoff_rules, rules_in_brief

EXAMPLES = Path(__file__).parents[2] / "examples"
FILES = ["uniform-auction", "private-auction", "auction", "congestion", "patrol", "drivers"]
GAMES = [
    *("chicken", "volunteers-dilemma", "public-goods:players=40", "travellers-dilemma:high=20"),
    *("ultimatum", "kuhn", "meet-or-avoid", "cournot", "lemons", "alternating-offers"),
    *(str(EXAMPLES / f"{name}.toml") for name in FILES),
]


def dealer_of(game):
    return Dealer(game, "equilibrium", answers.equilibria(game)[0][0])


def among_robots(dealer, key):
    seats = range(len(dealer.environment.players))
    return dealer.deal(key, [[[] for _ in seats]], seats, 1)


@pytest.mark.parametrize("source", GAMES, ids=lambda source: Path(source).stem)
def test_people_who_copy_the_robots_are_asked_in_turn_and_paid_the_same(source):
    dealer = dealer_of(game := ludens.load(source))
    robots, moves = among_robots(dealer, 7), [[] for _ in game.players]
    while "prompts" in (deal := dealer.deal(7, [moves], [], 1)):
        for seat, _ in deal["prompts"]:
            moves[seat].append(robots["decisions"][seat][len(moves[seat])]["move"])
    assert deal == robots
    assert None not in deal["payoffs"]
    assert instructions(game, dealer.environment, 0, roles_of(game)[0]).startswith("You")
    assert payoff_rules(game, dealer.environment, 0) or rules_in_brief(game, source)


@pytest.mark.parametrize(
    ("game", "value", "within"),
    [
        ("stackelberg", 18, 0),
        ("alternating-offers", 0.91, 1e-12),
        ("war-of-attrition", 0, 0.4),
        ("kuhn", -1 / 18, 0.2),
        (PrivateValueAuction("first-price", "uniform:0,1", bidders=2), 1 / 6, 0.03),
        (PrivateValueAuction("second-price", "uniform:0,1", bidders=3), 1 / 12, 0.03),
        (PrivateValueAuction("first-price", "sample:0,1", bidders=2), 1 / 4, 0.05),
    ],
)
def test_robots_earn_what_the_equilibrium_does(game, value, within):
    dealer = dealer_of(ludens.load(game))
    earned = [among_robots(dealer, key)["payoffs"][0] for key in range(300 if within > 0.01 else 1)]
    assert fmean(earned) == pytest.approx(value, abs=within)


def test_a_robot_replies_to_any_real_number():
    deal = dealer_of(ludens.load("stackelberg")).deal(0, [[["22/7"], []]], [1], 1)
    assert Fraction(deal["decisions"][1][0]["move"]) == (12 - Fraction(22, 7)) / 2


def test_a_mover_is_told_only_what_it_knows():
    deal = Dealer(ludens.load("lemons"), "random", None).deal(0, [[[], []]], [], 1)
    assert deal["prompts"] == [
        [0, {"known": "", "actions": (), "name": "price", "low": "0", "high": "150"}]
    ]


def test_an_undefined_payoff_voids_only_that_round():
    game = ludens.load("A chooses x from 0 to 1\nB chooses y from 0 to 1\nA gets x / y\nB gets y")
    dealer, rounds = Dealer(game, "random", None), [[["1"], ["0"]], [["1"], ["1/2"]]]
    assert "undefined" in dealer.deal(0, rounds[:1], [], 1)["void"]
    assert dealer.deal(0, rounds, [], 1)["payoffs"] == [2, 0.5]


def test_the_second_player_reads_the_table_from_its_own_seat():
    game = ludens.NormalForm([[[1, 2], [3, 4]], [[5, 6], [7, 8]]])
    [table] = payoff_rules(game, dealer_of(game).environment, 1)
    assert [row[1:] for row in table.rows] == [["5, 1", "7, 3"], ["6, 2", "8, 4"]]


@pytest.mark.parametrize("source", ["prisoners-dilemma", "ultimatum", "meet-or-avoid", "cournot"])
def test_learners_are_compared_in_each_kind_of_game(source):
    assert "Learners" in [own["name"] for own in answers.other_answers(ludens.load(source))]


@pytest.mark.parametrize(
    "source",
    [
        *("cournot", "stackelberg", "lemons", "alternating-offers", "beauty-contest"),
        str(EXAMPLES / "uniform-auction.toml"),
        "A chooses x from 0 to 4\nB chooses y from 0 to 4 knowing x > 2\nA gets x - y\nB gets x y",
        "3 B each draw v from uniform(0, 9)\nB each choose b from 0 to 9\nB each get v b - b b",
    ],
    ids=range(8),
)
def test_each_real_choice_has_a_prediction(source):
    answer = by_situation(ludens.predict(game := ludens.load(source)))
    for key in range(10):
        for seat, made in enumerate(among_robots(Dealer(game, "random", None), key)["decisions"]):
            for own in made:
                weights = predicted(answer, own["topic"], [(seat, own["observation"])])
                assert sum(weights.values()) == pytest.approx(1, abs=1e-3)


def test_a_real_situation_gets_the_nearest_prediction():
    prediction = ludens.predict("stackelberg")
    weights = predicted(by_situation(prediction), "q", [(1, "lead = 22/7")])
    atoms = prediction.probabilities[1]["q"]["lead = 3.1"]["atoms"]
    assert weights == pytest.approx(dict(atoms), abs=1e-6)


def test_the_players_of_a_congestion_game_are_counted_together():
    assert len({*roles_of(ludens.load(EXAMPLES / "congestion.toml"))}) == 1


@pytest.mark.parametrize("source", ["meet-or-avoid", "kuhn", str(EXAMPLES / "patrol.toml")])
@pytest.mark.parametrize("learner", ["q-learning", "random"])
def test_a_learner_takes_over_from_a_student(source, learner):
    dealer = Dealer(ludens.load(source), learner, None)
    assert None not in dealer.deal(0, [[[0], [0]], [[0], [0]], [[], []]], [0, 1], 1)["payoffs"]


def test_a_small_chance_is_not_told_as_none():
    move = ludens.choice("A", {"Stay": (1, 0), "Go": (0, 1)})
    odds = {"Flood": (Fraction(1, 300), (0, 0)), "Dry": (Fraction(299, 300), move)}
    game = ludens.Tree(ludens.chance(odds), players=["A", "B"])
    told = [getattr(own, "text", "") for own in _ends(game, 0)]
    assert "Chance draws Flood (<1%) or Dry (>99%)." in told
