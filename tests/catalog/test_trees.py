import pytest

from ludens import InputError, load, solve
from ludens.games.trees.normal_forms import reduced_normal_form, reduced_shape


def pure_payoffs(name):
    table = reduced_normal_form(load(name)).game
    return sorted(own.payoffs for own in solve(table, method="pure").equilibria)


def test_golden_balls_has_no_equilibrium_in_which_both_split():
    payoffs = pure_payoffs("golden-balls")
    assert (len(payoffs), reduced_shape(load("golden-balls"))) == (8, (4, 4))
    assert (6800, 6800) not in payoffs


def test_a_promise_kept_half_the_time_buys_a_split():
    payoffs = pure_payoffs("golden-balls:q=1/2")
    assert (len(payoffs), payoffs.count((10200, 3400))) == (6, 1)
    assert (6800, 6800) not in payoffs


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("ultimatum:pie=1,step=0.5", {(1, 0), (0.5, 0.5), (0, 1), (0, 0)}),
        ("centipede", {(4, 1)}),
        ("trust:levels=3", {(10, 0)}),
        ("entry-deterrence", {(0, 2), (1, 1)}),
        ("beer-quiche:strong=0.75", {(2.75, 0.75), (2.25, 0.75)}),
        ("job-market", {(3.5, 0), (4, -4)}),
        ("seltens-horse", {(1, 1, 1), (3, 2, 2)}),
    ],
)
def test_pure_equilibria_pay_what_the_textbooks_say(name, expected):
    assert set(pure_payoffs(name)) == expected


def test_the_horse_is_seltens(public_data):
    published = load(public_data / "game-files/gambit/catalog/journals/ijgt/selten1975/fig1.efg")
    theirs, ours = (reduced_normal_form(tree).game for tree in (published, load("seltens-horse")))
    assert (theirs.payoffs == ours.payoffs).all()


def test_the_piles_of_a_centipede_grow():
    assert load("centipede").leaf_payoffs.tolist() == [[4, 2, 16, 8, 64], [1, 8, 4, 32, 16]]
    long = load("centipede:moves=1500,growth=1,increment=1")
    assert long.leaf_payoffs[:, -1].tolist() == [1504, 1501]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("ultimatum:step=3", "must divide the pie"),
        ("ultimatum:pie=1e99", "at most 100,000"),
        ("centipede:moves=5000", "set growth=1"),
        ("centipede:moves=5000,growth=1.0001", "set growth=1"),
        ("golden-balls:q=2", "not a probability"),
        ("job-market:low=6", "must be above"),
    ],
)
def test_bad_parameters(name, message):
    with pytest.raises(InputError, match=message):
        load(name)
