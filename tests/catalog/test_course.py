"""The games with real choices against their textbook answers, and letters against numbers."""

from fractions import Fraction

import pytest

from ludens import InputError, convert, load, solve
from ludens.games.formulas import number


def outcomes(name):
    answer = solve(name).to_dict()
    return [(own["choices"], " ".join(own["payoffs"])) for own in answer["equilibria"]]


@pytest.mark.parametrize(
    ("name", "choices", "payoffs"),
    [
        ("cournot", {"q": "4"}, "16 16"),
        ("cournot:n=3,a=25,b=2,c=1", {"q": "3"}, "18 18 18"),
        ("cournot:capacity=3", {"q": "3"}, "18 18"),
        ("cournot:cost=20", {"q": "0"}, "0 0"),
        ("stackelberg", {"lead": "6", "q": "3"}, "18 9"),
        ("stackelberg:players=3", {"lead": "6", "q": "2"}, "12 4 4"),
        ("bertrand:intercept=10,cost=2", {"p": "2"}, "0 0"),
        ("hotelling:length=12", {"x": "6"}, "6 6"),
        ("contest", {"effort": "25"}, "25 25"),
        ("contest:players=3,prize=9", {"effort": "2"}, "1 1 1"),
        ("commons", {"herd": "30"}, "900 900 900"),
        ("beauty-contest:players=2", {"guess": "0"}, "1/2 1/2"),
        ("beauty-contest:players=5,factor=3", {"guess": "100"}, "1/5 1/5 1/5 1/5 1/5"),
        ("minimum-effort:cost=3", {"effort": "1"}, "-1 -1"),
        ("lemons", {"price": "0", "reply": "Keep"}, "0 0"),
        ("lemons:premium=3", {"price": "100", "reply": "Sell"}, "50 50"),
        ("lemons:low=20", {"price": "40", "reply": "Sell if quality < 40 else Keep"}, "5/4 5/2"),
    ],
)
def test_the_only_equilibrium(name, choices, payoffs):
    assert outcomes(name) == [(choices, payoffs)]


@pytest.mark.parametrize("rounds", [1, 2, 3, 8, 20])
def test_offers_follow_the_recursion(rounds):
    discounts, kept = (Fraction(9, 10), Fraction(4, 5)), Fraction(1)
    for turn in reversed(range(1, rounds)):
        kept = 1 - discounts[turn % 2] * kept
    [found] = solve(f"alternating-offers:pie=20,rounds={rounds},discount2=0.8").equilibria
    assert found.payoffs == (20 * kept, 20 - 20 * kept)


def test_endless_offers_are_rubinsteins():
    found = outcomes("alternating-offers:rounds=inf,discount=0.9,discount2=0.8")
    assert found == [({"keep1": "5/7", "reply1": "Accept"}, "5/7 2/7")]


def test_three_shops_never_rest():
    assert outcomes("hotelling:players=3") == []


def test_any_common_effort_is_an_equilibrium():
    [found] = solve("minimum-effort:players=3").to_dict()["equilibria"]
    assert found["continuum"]["when"] == "effort >= 1 and effort <= 7"


@pytest.mark.parametrize("players", [3, 10, 1000])
def test_more_bystanders_each_volunteer_less(players):
    [found] = solve(f"volunteers-dilemma:players={players}", symmetric=True).equilibria
    assert float(found.strategies[0][0]) == pytest.approx(1 - 0.25 ** (1 / (players - 1)))


def test_a_war_of_attrition_lasts_an_exponential_time_and_wastes_the_prize():
    (choices, payoffs), (_, won) = outcomes("war-of-attrition:prize=6,cost=2")
    assert (choices["t"]["cdf"], payoffs, won) == ("1 - exp(-t/3)", "0 0", "0 6")


@pytest.mark.parametrize(
    ("name", "shape"),
    [("cournot:step=1", (7, 7)), ("cournot:grid=14", (14, 14)), ("minimum-effort:step=1", (7, 7))],
)
def test_a_grid_is_a_table_that_says_so(name, shape):
    game = load(name)
    assert game.shape == shape
    assert game.title.endswith(", on a grid with steps of 1")


def test_an_entry_is_saved_as_a_file_with_its_parameters(tmp_path):
    convert("bertrand:cost=2", tmp_path / "b.game")
    assert load(f"{tmp_path}/b.game:players=3") == load("bertrand:cost=2,players=3")
    assert load(f"{tmp_path}/b.game:step=1") == load("bertrand:cost=2,step=1")


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("chicken", "T=5,P=-4"),
        ("hawk-dove", "value=3,C=5"),
        ("battle-of-the-sexes", "other=1"),
        ("matching-pennies", "stake=7"),
        ("rock-paper-scissors", "loss=2"),
        ("centipede", "growth=3,increment=1"),
        ("trust", "share=1/3,multiplier=4"),
        ("entry-deterrence", "war=-3"),
        ("beer-quiche", "strong=1/5,peace=3"),
        ("job-market", "cost_low=3"),
        ("golden-balls", "q=1/3"),
        ("cournot", "a=20,cost=2"),
    ],
)
def test_letters_given_values_are_the_same_game(name, values):
    given = {k: number(Fraction(v)) for k, v in (own.split("=") for own in values.split(","))}
    assert load(name, free=[*given]).at(given) == load(f"{name}:{values}")


@pytest.mark.parametrize(
    ("name", "letter", "value"),
    [
        ("meet-or-avoid", "meet", "1/5"),
        ("sheriffs-dilemma", "criminal", "1/2"),
        ("unknown-opponent", "left", "1/3"),
        ("public-goods:levels=3", "multiplier", "2"),
        ("travellers-dilemma:high=6", "bonus", "3/2"),
    ],
)
def test_letters_in_a_text_give_the_same_payoffs(name, letter, value):
    ours = load(name, free=[letter]).at({letter: number(Fraction(value))})
    theirs = load(f"{name}{',' if ':' in name else ':'}{letter}={value}")
    assert getattr(ours, "prior", None) == getattr(theirs, "prior", None)
    tables = [getattr(own, "tables", [own]) for own in (ours, theirs)]
    assert all((a.payoffs == b.payoffs).all() for a, b in zip(*tables, strict=True))


@pytest.mark.parametrize(
    ("name", "free", "assumed", "cases"),
    [
        (
            "hawk-dove",
            "V,C",
            "V > 0 and C > 0",
            {"C < V": "(V - C)/2", "C > V": "0", "C == V": "0"},
        ),
        ("prisoners-dilemma", "T,R,P,S", "T > R and R > P and P > S", {"": "P"}),
        ("chicken", "P", "-1 > P", {"": "-1"}),
        ("cournot", "a,c", "a > 0 and c > 0", {"a > c": "(a - c)^2/9", "a <= c": "0"}),
        ("contest", "n,V", "V > 0 and n >= 2", {"": "V/n^2"}),
        ("war-of-attrition", "prize", "prize > 0", {"": "0"}),
        ("alternating-offers", "d", "d > 0 and d < 1", {"": "d^2 - d + 1"}),
    ],
)
def test_cases_lie_within_the_entrys_conditions(name, free, assumed, cases):
    answer = solve(name, free=free).to_dict()
    assert answer["assumed"] == assumed
    found = {own["when"]: own["equilibria"][0]["payoffs"][0] for own in answer["cases"]}
    assert found == {when or assumed: payoff for when, payoff in cases.items()}


def test_a_payoff_that_is_usually_negative_may_be_anything():
    assert "For any war, " in (text := str(solve("entry-deterrence", free="war")))
    assert "war < 0" in text


@pytest.mark.parametrize(
    ("name", "free", "message"),
    [
        ("hawk-dove", "valeu", "Did you mean 'value'"),
        ("hawk-dove", "value,V", "given twice"),
        ("hawk-dove:V=3", "value", "cannot be free"),
        ("chicken:R=3", "S", "needs T > R > S > P, but R, S, T, P are 3, S, 2, -10"),
        ("trust", "levels", "needs a number for levels. You can leave multiplier or share free"),
        ("centipede:moves=5000", "growth", "take fewer moves"),
        ("cournot:step=1", "cost", "none can be free"),
        ("bertrand:grid=5", "cost", "none can be free"),
        ("bertrand:grid=5,step=1", None, "not both"),
        ("bertrand:gird=5", None, "Did you mean 'grid'"),
        ("bertrand:cost=13", None, "needs intercept > cost"),
        ("cournot:cost=-1", None, "below zero"),
        ("alternating-offers:step=0.001", None, "over the limit"),
        ("alternating-offers:rounds=0", None, "from 1 to 20, or inf"),
        ("alternating-offers:rounds=inf,discount=1", None, "below 1"),
        ("alternating-offers:rounds=inf,step=0.1", None, "a game that ends"),
    ],
)
def test_refusals(name, free, message):
    with pytest.raises(InputError, match=message):
        solve(name, free=free)
