"""Adaptive dynamics, against the formulas of Doebeli, Hauert and Killingback (2004)."""

from pathlib import Path
from random import Random

import pytest

import ludens

SNOWDRIFT = Path(__file__).resolve().parents[2] / "examples" / "snowdrift.game"
TWO = "A chooses x from {0}\nB chooses y from {0}\nA gets {1}\nB gets {2}"


def snowdrift(b2, b1, c2, c1, start=None):
    return ludens.evolve(start, game=f"{SNOWDRIFT}:b2={b2},b1={b1},c2={c2},c1={c1}")


@pytest.mark.parametrize(
    ("parameters", "kinds", "ends"),
    [
        ((-1.4, 6, -1.6, 4.56), ["branching point"], (0.6, 0.6)),
        ((-1.5, 7, -1, 4.6), ["continuously stable strategy"], (0.6, 0.6)),
        ((-0.5, 3.4, -1.5, 4), ["repeller"], (0, 1)),
        ((-1.5, 7, -1, 8), [], (0, 0)),
        ((-1.5, 7, -1, 2), [], (1, 1)),
    ],
)
def test_the_five_fates_of_the_snowdrift_game(parameters, kinds, ends):
    for start, end in zip((0.1, 0.9), ends, strict=True):
        evolved = snowdrift(*parameters, {"x": start})
        assert [own.kind for own in evolved.singular_points] == kinds
        assert evolved.final == pytest.approx({"x": end}, abs=1e-4)
        assert evolved.reached.traits == pytest.approx({"x": end})


@pytest.mark.parametrize("seed", range(12))
def test_random_snowdrifts_meet_the_conditions(seed):
    dice = Random(seed)
    b2, c2, rest = (
        round(own, 3) for own in (dice.uniform(-2, 2), dice.uniform(-2, 2), dice.random())
    )
    (point,) = snowdrift(b2, 5, c2, round(5 + rest * (4 * b2 - 2 * c2), 9)).singular_points
    assert point.traits == pytest.approx({"x": rest})
    assert (point.convergence_stable, point.evolutionarily_stable) == (2 * b2 < c2, b2 < c2)


def test_the_invasibility_plot_of_a_branching_point():
    regions = snowdrift(-1.4, 6, -1.6, 4.56).figures()[0].regions
    size = len(regions)
    # Every mutant invades the singular point. Below it only greater ones do, at first.
    assert regions[0, int(0.6 * size)] == regions[-1, int(0.6 * size)] == 0
    assert (regions[size // 4 + 5, size // 4], regions[size // 4 - 5, size // 4]) == (0, 1)


def test_like_players_share_a_trait_and_unlike_ones_do_not():
    like = ludens.evolve(game=TWO.format("0 to 13", "x * (12 - x - y)", "y * (12 - x - y)"))
    assert like.final == pytest.approx({"x": 4})
    unlike = ludens.evolve(game=TWO.format("0 to infinity", "18x/(x + y) - x", "9y/(x + y) - y"))
    assert unlike.reached.traits == pytest.approx({"x": 4, "y": 2})
    assert (unlike.reached.kind, unlike.reached.nash) == ("continuously stable strategy", True)


def test_a_saddle_between_two_populations_is_a_garden_of_eden():
    evolved = ludens.evolve(game=TWO.format("-1 to 1", "-(x - 2y)^2", "-(y - 3x)^2"))
    assert [own.kind for own in evolved.singular_points] == ["Garden of Eden"]
    assert evolved.final == {"x": -1, "y": -1}


def test_every_common_effort_is_at_rest_when_the_least_counts():
    evolved = ludens.evolve(game="4 P each choose e from 1 to 7\nP each get 2 min(all.e) - e")
    assert (evolved.stretches, evolved.singular_points) == ([(1, 7)], [])


@pytest.mark.parametrize(
    ("game", "options"),
    [("cournot", {"dynamics": "ecological"}), ("bertrand", {}), ("stackelberg", {})],
)
def test_counts_evolve_on_a_grid_that_is_named_first(game, options):
    evolved = ludens.evolve(game=game, generations=2, **options)
    assert evolved.describe()[0].text.startswith("This answer rests on a grid")
    assert evolved.to_dict()["counts"]


@pytest.mark.parametrize(
    ("game", "start", "options", "fragment"),
    [
        ("chicken", None, {}, "real numbers"),
        ("bertrand", None, {}, "payoffs jump"),
        ("cournot", {"z": 1}, {}, "The traits are q"),
        ("cournot", {"q": 99}, {}, "from 0 to 13"),
        ("cournot", None, {"mutation": 0.1}, "on a grid"),
    ],
)
def test_refusals(game, start, options, fragment):
    with pytest.raises(ludens.InputError, match=fragment):
        ludens.evolve(start, game=game, dynamics="adaptive", **options)


def test_only_identical_players_are_said_to_be_one_population():
    unlike = TWO.format("0 to 9", "x * (9 - x - y)", "y * (6 - x - y)")
    assert "Identical players" not in str(ludens.evolve(game=unlike))
    assert "Identical players" in str(ludens.evolve(game="cournot"))


def test_each_region_of_invasibility_has_its_number_well_inside():
    invades, fails = snowdrift(-1.4, 6, -1.2, 4.56).plot("invasibility").axes[0].texts
    for text, sign in (invades, 1), (fails, -1):
        resident, mutant = text.get_position()
        gain = (mutant - resident) * (1.44 - 0.2 * mutant - 3 * resident)
        assert sign * gain > 0.05


def test_an_analysis_has_the_three_answers_and_their_pictures():
    analysis = ludens.analyze("cournot")
    answer = analysis.to_dict()
    assert answer["learners"]["outcomes"]["gradient"]["choices"] == pytest.approx(
        {"q": 4}, abs=1e-4
    )
    assert answer["population"]["singular_points"][0]["traits"] == {"q": 4}
    assert answer["people"]["probabilities"][0]["q"]["atoms"]
    names = ["reaction-curves", "best-reply", "gradient", "invasibility", "people"]
    assert [own.name for own in analysis.figures()] == names
