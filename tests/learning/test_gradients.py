import json
import tracemalloc

import numpy as np
import pytest

from ludens import InputError, NormalForm, learn, load
from ludens.games.profiles import assess
from ludens.learning.gradients import (
    RULES,
    game_hessian,
    hessian_parts,
    partials,
    stability,
)

PENNIES = NormalForm([[[1, 2], [2, 1]], [[2, 1], [1, 2]]])
LOADING = "ludens.learning.gradients.orbits._LOADING_SECONDS"
NAMES = [entry.name for entry in RULES]
SHAPES = [(2, 2), (3, 4), (2, 3, 2), (3, 1, 2, 2), (2, 1), (1, 3), (4,), (1, 1)]


def symmetric(table):
    return NormalForm([table, np.transpose(table)])


def profile_at(shape, free):
    parts = np.split(np.asarray(free, float), np.cumsum([n - 1 for n in shape])[:-1])
    return [(w := np.exp(np.append(0, own))) / w.sum() for own in parts]


def logits_of(profile):
    return np.concatenate([np.log(np.divide(own[1:], own[0])) for own in profile])


def random_case(shape):
    dice = np.random.default_rng(sum(shape))
    game = NormalForm(dice.integers(-9, 10, (len(shape), *shape)))
    return game, dice.standard_normal(sum(shape) - len(shape))


@pytest.fixture(params=["plain", "compiled"])
def _engine(request, monkeypatch):
    monkeypatch.setattr(LOADING, np.inf if request.param == "plain" else 0)


@pytest.fixture
def _compiled(monkeypatch):
    monkeypatch.setattr(LOADING, 0)


def test_reference_derivatives():
    assert game_hessian(PENNIES, logits=[0, 0]).tolist() == [[0, -0.125], [0.125, 0]]
    assert partials(PENNIES, logits=[1, 0]) == pytest.approx([0, 0.11552929], abs=1e-8)
    assert not game_hessian(PENNIES, logits=[np.inf, -np.inf]).any()


@pytest.mark.usefixtures("_compiled")
@pytest.mark.parametrize(
    ("rule", "points", "second", "last"),
    [
        ("gradient", 1000, [0.99091423, 1.00908577], [-0.57736244, -1.33883337]),
        ("symplectic", 5000, [0.99021178, 1.00838333], [0.00086998, -0.00093214]),
    ],
)
def test_reference_trajectories(rule, points, second, last):
    start = profile_at((2, 2), [1, 1])
    result = learn(PENNIES, [f"{rule}:rate=0.1"] * 2, start=start, rounds=points - 1)
    path = result.trajectory()
    assert len(path[0]) == points
    assert logits_of([own[1] for own in path]) == pytest.approx(second, abs=1e-8)
    assert logits_of(result.to_dict()["final"]) == pytest.approx(last, abs=1e-8)
    assert result.average[0] == pytest.approx(path[0][:-1].mean(axis=0))


@pytest.mark.parametrize(
    ("game", "logit", "hessian", "spectrum", "labels"),
    [
        (
            symmetric([[-5, 0], [-10, -1]]),
            -1,
            [[-0.35654709, 0.15462501], [0.15462501, -0.35654709]],
            [-0.51117210, -0.20192208],
            ("stable", None),
        ),
        (
            symmetric([[-10, 2], [-1, 1]]),
            np.log(9),
            [[0, -0.081], [-0.081, 0]],
            [-0.081, 0.081],
            ("indefinite", "unstable"),
        ),
        (
            NormalForm([[[0, 2], [2, 0]], [[1, 0], [0, 1]]]),
            0,
            [[0, -0.25], [0.125, 0]],
            [-0.0625, 0.0625],
            ("indefinite", "neutral"),
        ),
        (PENNIES, 0, [[0, -0.125], [0.125, 0]], [0, 0], ("marginal", "neutral")),
    ],
)
def test_reference_classifications(game, logit, hessian, spectrum, labels):
    found = stability(game, logits=[logit] * 2)
    assert found.hessian == pytest.approx(np.array(hessian), abs=1e-8)
    assert found.symmetric_eigenvalues == pytest.approx(spectrum, abs=1e-8)
    assert (found.classification, found.verdict) == labels
    assert found.classification in str(found)
    json.dumps(found.to_dict(), allow_nan=False)


@pytest.mark.parametrize(
    ("game", "profile", "verdict"),
    [
        ("prisoners-dilemma", [[0, 1], [0, 1]], "stable"),
        ("prisoners-dilemma", [[1, 0], [1, 0]], "unstable"),
        ("rock-paper-scissors", [["1/3"] * 3] * 2, "neutral"),
        (symmetric([[1, 0], [0, 0]]), [[0, 1], [0, 1]], "undecided"),
        (NormalForm([np.eye(2) * 1e14, np.eye(2) * 1e-3]), [[0.5, 0.5]] * 2, "unstable"),
    ],
)
def test_rest_points(game, profile, verdict):
    assert stability(game, profile).verdict == verdict


def test_the_other_classes():
    game = symmetric([[0, 0], [1, 1]])
    assert stability(game, logits=[-1, -1]).classification == "unstable"
    assert stability(game, logits=[1, 0]).classification == "semidefinite"


@pytest.mark.parametrize("shape", SHAPES[:-1])
def test_derivatives_match_finite_differences(shape):
    game, x = random_case(shape)
    owners = np.repeat(range(len(shape)), np.subtract(shape, 1))
    nudges = 1e-6 * np.eye(len(x))

    def payoff(point, player):
        return assess(game, [own.tolist() for own in profile_at(shape, point)]).payoffs[player]

    slopes = [
        (payoff(x + h, i) - payoff(x - h, i)) / 2e-6 for h, i in zip(nudges, owners, strict=True)
    ]
    assert partials(game, logits=x) == pytest.approx(slopes, abs=1e-7)
    columns = [(partials(game, logits=x + h) - partials(game, logits=x - h)) / 2e-6 for h in nudges]
    assert game_hessian(game, logits=x) == pytest.approx(np.transpose(columns), abs=1e-7)


def by_definition(game, names, rates, x, rounds):
    """The rules with whole matrices. Also gives the signs that λ took."""
    names, rates = (np.repeat(own, np.subtract(game.shape, 1)) for own in (names, rates))
    before, signs = partials(game, logits=x), set()
    for _ in range(rounds):
        xi, hessian = partials(game, logits=x), game_hessian(game, logits=x)
        turn, pull = hessian_parts(hessian)[1].T @ xi, hessian.T @ xi
        signs.add(sign := np.sign(0.1 - (xi @ pull) * (turn @ pull) / max(1, len(x))))
        options = xi, xi - sign * turn, 2 * xi - before, partials(game, logits=x + rates * xi)
        x, before = x + rates * np.select([names == name for name in NAMES], options), xi
    return x, signs


@pytest.mark.usefixtures("_engine")
@pytest.mark.parametrize("shape", SHAPES)
def test_mixed_rules_match_their_definitions(shape):
    game, x = random_case(shape)
    rates = [0.05, 0.2, 0.1, 0.15][: len(shape)]
    for shift in range(4):
        names = np.roll(NAMES, shift)[: len(shape)]
        texts = [f"{name}:rate={rate}" for name, rate in zip(names, rates, strict=True)]
        result = learn(game, texts, start=profile_at(shape, x), rounds=6)
        assert logits_of(result.final) == pytest.approx(by_definition(game, names, rates, x, 6)[0])


@pytest.mark.usefixtures("_compiled")
def test_lambda_takes_both_signs_and_counts_the_free_logits():
    dice, signs = np.random.default_rng(0), set()
    for _ in range(40):
        game, x = NormalForm(dice.integers(-25, 25, (3, 3, 2, 3))), dice.standard_normal(5)
        expected, taken = by_definition(game, ["symplectic"] * 3, [0.1] * 3, x, 3)
        result = learn(game, ["symplectic"] * 3, start=profile_at(game.shape, x), rounds=3)
        assert logits_of(result.final) == pytest.approx(expected)
        signs |= taken
    assert signs == {-1, 1}


@pytest.mark.usefixtures("_engine")
@pytest.mark.parametrize("rule", NAMES)
def test_zeros_are_the_limit_of_small_probabilities(rule):
    def final(tiny):
        start = [[tiny, 0.3, 0.7], [0.6, tiny, 0.4]]
        return np.array(learn("rock-paper-scissors", [rule] * 2, start=start, rounds=30).final)

    assert final(0)[0, 0] == final(0)[1, 1] == 0
    assert final(0) == pytest.approx(final(1e-14))


@pytest.mark.usefixtures("_compiled")
@pytest.mark.parametrize(
    ("game", "rule", "start", "verdict", "reason"),
    [
        (PENNIES, "gradient", [0.3, 0.7], "cycling", "growing"),
        (PENNIES, "gradient", [0.5001, 0.4999], "cycling", "growing"),
        (PENNIES, "symplectic", [0.3, 0.7], "converged", "within"),
        (PENNIES, "optimistic-gradient:rate=0.5", [0.3, 0.7], "converged", "within"),
        (PENNIES, "extragradient:rate=0.5", [0.3, 0.7], "converged", "within"),
        (PENNIES, "extragradient", [0.3, 0.7], "undecided", "still falling"),
        (PENNIES, "gradient:rate=1e5", [0.3, 0.7], "diverged", "overshot"),
        (NormalForm(PENNIES.floats * 1e200), "symplectic", [0.3, 0.7], "diverged", "floating"),
        (NormalForm(PENNIES.floats * 1e-30), "gradient", [0.3, 0.7], "undecided", "stopped"),
        ("prisoners-dilemma", "gradient", [0.5, 0.5], "converged", "within"),
        ("prisoners-dilemma", "gradient", [1, 0], "undecided", "never tried"),
    ],
)
def test_verdicts(game, rule, start, verdict, reason):
    result = learn(game, [rule] * 2, start=[start] * 2, rounds=10_000)
    assert result.verdict == verdict
    assert reason in result.orbits[0].reason
    answer = result.to_dict()
    assert np.isfinite([answer["final"], answer["average"]]).all()
    assert answer["regret"] == pytest.approx(assess(load(game), answer["final"]).regret, abs=1e-12)
    assert np.isfinite(result.means).all()


@pytest.mark.usefixtures("_compiled")
def test_runs_side_by_side_are_as_they_are_alone_even_if_some_overflow():
    game, rules = NormalForm(PENNIES.floats * 1e299), ["gradient:rate=2e10"] * 2
    together = learn(game, rules, rounds=5, runs=7, seed=0)
    assert {orbit.rounds for orbit in together.orbits} == {0, 5}
    for orbit in together.orbits:
        (alone,) = learn(game, rules, rounds=5, start=orbit.start.reshape(2, 2)).orbits
        assert (alone.rounds, alone.reason) == (orbit.rounds, orbit.reason)
        assert alone.average == pytest.approx(orbit.average)


@pytest.mark.usefixtures("_engine")
def test_means_and_errors_are_the_usual_ones():
    result = learn("shapley", ["gradient"] * 2, rounds=9, runs=7, seed=0)
    assert result.means[:, :-1] == pytest.approx(result.tracks.mean(axis=0))
    assert result.errors[:, :-1] == pytest.approx(result.tracks.std(axis=0, ddof=1) / 7**0.5)


def test_plain_and_compiled_lanes_agree(monkeypatch):
    game, tracks = random_case((2, 3, 2, 2))[0], []
    for seconds in np.inf, 0:
        monkeypatch.setattr(LOADING, seconds)
        tracks.append(learn(game, NAMES, rounds=5, runs=6, seed=0).tracks)
    assert tracks[0] == pytest.approx(tracks[1])
    assert (learn(game, NAMES, rounds=5, runs=2, seed=0).tracks == tracks[1][:2]).all()


def test_hindsight_regret_is_what_a_fixed_action_would_have_gained():
    game, x = random_case((3, 4))
    result = learn(game, ["gradient"] * 2, start=profile_at((3, 4), x), rounds=20)
    joint = np.einsum("ta,tb->ab", *(own[:-1] for own in result.trajectory())) / 20
    row, column = game.floats
    gains = (
        (row @ joint.sum(axis=0)).max() - (row * joint).sum(),
        (joint.sum(axis=1) @ column).max() - (column * joint).sum(),
    )
    assert result.to_dict()["hindsight_regret"] == pytest.approx(max(gains))


@pytest.mark.usefixtures("_compiled")
def test_slices_threads_and_shifts_change_nothing(monkeypatch):
    def answer(game, workers):
        rules = ["optimistic-gradient", "symplectic"]
        found = learn(game, rules, rounds=6000, runs=5, seed=3, workers=workers)
        return found.to_dict()["runs"], found.means.tolist(), found.errors.tolist()

    whole = answer(PENNIES, 1)
    monkeypatch.setattr("ludens.learning.gradients.orbits._SLICE_SECONDS", 2e-5)
    assert answer(NormalForm(PENNIES.numerators + 10**15), 3) == whole
    assert len({str(run["start"]) for run in whole[0]}) == 5


@pytest.mark.usefixtures("_compiled")
def test_memory_is_flat_and_a_time_limit_leaves_an_honest_answer():
    learn(PENNIES, ["gradient"] * 2, rounds=1)
    tracemalloc.start()
    result = learn(PENNIES, ["gradient"] * 2, rounds=10**12, seed=1, time_limit=0.1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5e6
    assert (result.stopped, result.verdict) == ("time limit", "undecided")
    assert "Stopped" in str(result)


@pytest.mark.parametrize(
    ("texts", "options", "message"),
    [
        (["gradient"], {}, "2 players"),
        (["gradient", "hedge"], {}, "'hedge' is not one of"),
        (["gradient:rate=0"] * 2, {}, "above zero"),
        (["gradient:rate=nan"] * 2, {}, "finite"),
        (["gradient"] * 2, {"start": [[0.5, 0.5]]}, "each of the 2 players"),
        (["gradient"] * 2, {"start": [[0.5, 0.6], [1, 0]]}, "'Row'.*not 1"),
        (["gradient"] * 2, {"start": [[1, 0], [1, 0, 0]]}, "'Column'"),
        (["gradient"] * 2, {"runs": 10**6}, "Runs"),
    ],
)
def test_bad_input(texts, options, message):
    with pytest.raises(InputError, match=message):
        learn(PENNIES, texts, **options)


@pytest.mark.parametrize("logits", [[0], [0, np.nan], [[0, 0], []], "ab", [0, "x"]])
def test_bad_logits(logits):
    with pytest.raises(InputError, match="2 logits"):
        partials(PENNIES, logits=logits)


def test_figures():
    result = learn("stag-hunt", ["gradient"] * 2, rounds=20, runs=2, seed=1)
    portrait = result.figures()[0]
    assert [rest.stability for rest in portrait.rests] == [
        *("stable", "unstable", "unstable", "stable", "unstable")
    ]
    assert portrait.rests[-1].corners[0] == pytest.approx([1 / 3, 1 / 3])
    assert portrait.orbits[1][-1] == result.orbits[1].final[[1, 3]].tolist()
    legend = result.plot().axes[0].get_legend()
    assert [text.get_text() for text in legend.get_texts()][:4] == [
        "orbit",
        "start",
        "end",
        "stable",
    ]
    larger = learn("rock-paper-scissors", ["gradient"] * 2, rounds=5, runs=2)
    assert [figure.name for figure in larger.figures()] == ["strategies", "regret"]


@pytest.mark.usefixtures("_compiled")
def test_a_slow_escape_is_not_convergence():
    start = [[0.667, 0.333]] * 2
    assert (
        learn("stag-hunt", ["gradient:rate=1e-9"] * 2, start=start, rounds=10_000).verdict
        == "undecided"
    )
    result = learn("stag-hunt", ["gradient:rate=1e-9"] * 2, start=start, rounds=10)
    assert result.verdict == "undecided"


@pytest.mark.usefixtures("_compiled")
def test_a_spiral_that_arrives_late_has_converged():
    start = [np.array([1, np.e]) / (1 + np.e)] * 2
    assert learn(PENNIES, ["symplectic"] * 2, start=start, rounds=4999).verdict == "converged"


@pytest.mark.usefixtures("_compiled")
def test_the_band_of_regret_stays_within_the_payoff_range():
    result = learn("matching-pennies", ["symplectic"] * 2, rounds=100, runs=2, seed=1)
    assert max(result.figures()[-1].panels[0].series[0].high) == 1
