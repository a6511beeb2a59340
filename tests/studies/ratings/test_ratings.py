"""The three measures, against reference values, plain methods and simulation."""

import json
import math
from itertools import combinations

import numpy as np
import pytest
from scipy.optimize import linprog

import ludens

NAMES = list("ABCDE")
RATES = np.array(
    [
        [0.5, 0.9, 0.2, 0.2, 0.7],
        [0.1, 0.5, 0.7, 0.7, 0.6],
        [0.8, 0.3, 0.5, 0.5, 0.9],
        [0.8, 0.3, 0.5, 0.5, 0.9],
        [0.3, 0.4, 0.1, 0.1, 0.5],
    ]
)
LOG = [
    (NAMES[i], NAMES[j], int(k < round(10 * RATES[i, j])))
    for i, j in combinations(range(5), 2)
    for k in range(10)
]
ODDS, STRONG = {"log_odds": True}, {"alpha": 10}
# Computed without ludens. D is a copy of C.
REFERENCE = [
    ("ABCDE", "elo", {}, [2.25905, 17.06873, 77.01023, 77.01023, -173.34823], 1e-5),
    ("ABCE", "elo", {}, [56.61959, -17.54791, 94.89259, -133.96427], 1e-5),
    ("ABCDE", "nash", {}, [2 / 9, 1 / 3, 2 / 9, 2 / 9, 0], 1e-11),
    ("ABCE", "nash", {}, [2 / 9, 1 / 3, 4 / 9, 0], 1e-11),
    ("ABCDE", "nash_average", {}, [0, 0, 0, 0, -23 / 90], 1e-11),
    ("ABCE", "nash_average", {}, [0, 0, 0, -23 / 90], 1e-11),
    ("ABCDE", "nash", ODDS, [0.191228, 0.312876, 0.247948, 0.247948, 0], 1e-6),
    ("ABCE", "nash", ODDS, [0.191228, 0.312876, 0.495896, 0], 1e-6),
    ("ABCDE", "nash_average", ODDS, [0, 0, 0, 0, -1.378483], 1e-6),
    ("ABCE", "nash_average", ODDS, [0, 0, 0, -1.378483], 1e-6),
    ("ABCDE", "alpha_rank", {}, [0.18601698, 0.30482222, 0.25457945, 0.25457945, 1.9e-6], 1e-8),
    ("ABCE", "alpha_rank", {}, [0.3136838, 0.25701311, 0.42930065, 2.43e-6], 1e-8),
    ("ABCDE", "alpha_rank", STRONG, [0.19888716, 0.39692149, 0.20209568, 0.20209568, 0], 1e-8),
    ("ABCE", "alpha_rank", STRONG, [0.33178629, 0.33107493, 0.33713878, 0], 1e-8),
]


def values(mapping):
    return np.array(list(mapping.values()))


def text(result):
    return " ".join(str(result).split())


def random_rates(rng, size, steps=None):
    upper = rng.integers(0, steps + 1, (size, size)) / steps if steps else rng.random((size, size))
    upper = np.triu(upper - 0.5, 1)
    return 0.5 + upper - upper.T


@pytest.mark.parametrize(("agents", "measure", "options", "expected", "within"), REFERENCE)
def test_reference_values(agents, measure, options, expected, within):
    kept = [NAMES.index(name) for name in agents]
    for source in LOG, RATES[np.ix_(kept, kept)]:
        answer = ludens.rate(source, agents=list(agents), samples=0, **options).to_dict()
        assert answer[measure] == pytest.approx(
            dict(zip(agents, expected, strict=True)), abs=within
        )


@pytest.mark.parametrize("seed", range(40))
def test_no_equilibrium_has_more_entropy(seed):
    """Coarse rates and copies make many equilibria. Entropy is concave, so its slope decides."""
    rng = np.random.default_rng(seed)
    copies = rng.integers(0, 7, rng.integers(2, 12))
    rates = random_rates(rng, 7, steps=2)[np.ix_(copies, copies)]
    nash = values(ludens.rate(rates).nash)
    assert nash.sum() == pytest.approx(1)
    assert ((rates - 0.5) @ nash).max() < 1e-9
    cost = np.log(np.where(nash > 0, nash, 1e-300))
    best = linprog(cost, rates - 0.5, 0 * nash, np.ones((1, len(nash))), [1])
    assert best.fun > cost @ nash - 1e-5


def test_many_copies_of_many_agents_change_no_nash_average():
    for seed in range(30):
        rng = np.random.default_rng(seed)
        rates = 0.5 + (random_rates(rng, 30) - 0.5) * np.kron(np.eye(6), np.ones((5, 5)))
        copies = np.append(np.arange(30), rng.integers(0, 30, 5))
        assert ludens.rate(rates[np.ix_(copies, copies)]).regret < 1e-9
        dense = random_rates(rng, 30)
        once, again = (ludens.rate(own) for own in (dense, dense[np.ix_(copies, copies)]))
        assert values(again.nash_average) == pytest.approx(values(once.nash_average)[copies])


@pytest.mark.parametrize("blur", [1e-6, 1e-7, 1e-8, 1e-10])
def test_near_copies_still_get_an_equilibrium(blur):
    for seed in range(25):
        rng = np.random.default_rng(seed)
        copies = rng.integers(0, 8, 14)
        rates = 0.5 + 0.9 * (random_rates(rng, 8, steps=2)[np.ix_(copies, copies)] - 0.5)
        assert ludens.rate(rates + blur * (random_rates(rng, 14) - 0.5)).regret < 1e-6


@pytest.mark.parametrize("alpha", [0, 0.1, 3, 100, math.inf])
def test_alpha_rank_is_that_of_evolve_even_in_its_smallest_shares(alpha):
    rng = np.random.default_rng(1)
    strength = np.linspace(0, 3, 9)
    rates = 0.5 + 0.4 * (random_rates(rng, 9) - 0.5) + 0.1 * (strength[:, None] - strength)
    counts = {str(k): 2 for k in range(1, 10)}
    chain = ludens.evolve(counts, game=[rates, rates.T], dynamics="alpha-rank", selection=alpha)
    ours = values(ludens.rate(rates, alpha=alpha, population=18).alpha_rank)
    assert ours == pytest.approx(chain.stationary, rel=1e-8, abs=1e-280)


def test_elo_matches_each_agents_points_on_a_lopsided_ladder():
    points = np.diag(np.full(29, 10.0**6), 1) + np.diag(np.ones(29), -1)
    ratings = values(ludens.rate(points, samples=0).elo)
    assert -np.diff(ratings) == pytest.approx(2400)


def test_an_unbeaten_agent_has_no_rating_until_there_is_a_prior():
    log = [*LOG, ("Z", "A", 1), ("Z", "B", 1), ("Y", "E", 0), ("X", "Z", 0)]
    found = ludens.rate(log, samples=0)
    assert (found.elo["Z"], found.elo["Y"]) == (math.inf, -math.inf)
    assert math.isnan(found.elo["X"])
    assert found.elo["E"] == pytest.approx(-173.34823)
    assert json.loads(json.dumps(found.to_dict(), allow_nan=False))["elo"]["Z"] is None
    assert "no maximum, because Z never dropped a point" in text(found)
    eased = ludens.rate(log, prior=1, samples=0)
    assert np.isfinite(values(eased.elo)).all()
    assert max(eased.elo, key=eased.elo.get) == "Z"


def test_a_strict_order_has_no_elo_and_a_clear_nash():
    found = ludens.rate([("a", "b", 1), ("b", "c", 1), ("a", "c", 1)], seed=1)
    assert not np.isfinite(values(found.elo)).any()
    assert found.nash == {"a": 1, "b": 0, "c": 0}
    assert "no maximum" in text(found)
    assert found.circle is None


def test_groups_that_never_met_are_not_compared():
    found = ludens.rate([*LOG, ("x", "y", 1), ("x", "y", 0)], samples=0)
    assert found.groups == (tuple(NAMES), ("x", "y"))
    assert all(found.to_dict()[key]["x"] is None for key in ("elo", "nash", "alpha_rank"))
    assert "2 groups that never met" in text(found)


@pytest.mark.parametrize(
    ("unplayed", "average", "said"), [("elo", -0.4, "Elo"), ("draw", 0, "a d")]
)
def test_a_gap_is_named_with_what_was_assumed(unplayed, average, said):
    rates = [[0.5, 0.75, None], [0.25, 0.5, 0.75], [None, 0.25, 0.5]]
    found = ludens.rate(rates, agents="a,b,c", unplayed=unplayed)
    assert found.unplayed == [("a", "c")]
    assert found.nash_average["c"] == pytest.approx(average, abs=0.01)
    assert "1 pair never met: a v c" in text(found)
    assert said in found.to_dict()["warnings"][0]


def test_circles_are_stated_as_firmly_as_the_matches_allow():
    few, many = (ludens.rate(RATES, agents=NAMES, per_pair=n, samples=0) for n in (10, 100))
    assert few.circle.agents == many.circle.agents == ("A", "B", "C")
    assert "may be chance: A beats B (90%), B beats C (70%) and C beats A (80%)" in text(few)
    assert "Strength runs in a circle" in text(many)
    square = ludens.rate([(a, b, 1) for a, b in ("ab", "bc", "cd", "da")], samples=0)
    assert square.circle.agents == ("a", "b", "c", "d")


LADDER = 1 / (1 + np.exp(np.linspace(0, 2, 10) - np.linspace(0, 2, 10)[:, None]))


@pytest.mark.parametrize("rates", [RATES, LADDER], ids=["circle", "ladder"])
def test_intervals_cover_the_truth(rates):
    rng, truth = np.random.default_rng(0), ludens.rate(rates)
    hits = {"elo": [], "nash": [], "nash_average": [], "alpha_rank": []}
    for seed in range(30):
        wins = np.triu(rng.binomial(41, rates), 1)
        found = ludens.rate(wins + np.tril(41 - wins.T, -1), seed=seed, samples=100)
        for measure, own in hits.items():
            low, high = values(found.intervals[measure]).T
            true = values(getattr(truth, measure))
            own += list((low - 1e-9 <= true) & (true <= high + 1e-9))
    assert min(map(np.mean, hits.values())) > 0.9
    assert np.mean(hits["elo"]) < 0.995


def test_workers_change_no_digit():
    rates = random_rates(np.random.default_rng(0), 60)
    one, two = (ludens.rate(rates, per_pair=9, samples=60, seed=1, workers=n) for n in (1, 2))
    assert one.intervals == two.intervals


def test_a_tournament_is_rated_by_its_margins():
    found = ludens.rate(ludens.tournament(["alld", "tft", "allc"]))
    assert max(found.nash, key=found.nash.get) == found.names[0]
    assert found.win_rates[0, 2] == 1
    assert "outscoring" in text(found)


def duel(first, second, rng):
    return rng.random() < RATES[NAMES.index(first), NAMES.index(second)]


def test_a_simulator_is_asked_most_about_close_pairs():
    found = ludens.rate(duel, agents=NAMES, seed=1, samples=0)
    assert found.sampling.settled
    assert found.sampling.even == (("C", "D"),)
    assert (np.sign(found.win_rates - 0.5) == np.sign(RATES - 0.5))[RATES != 0.5].all()
    assert found.results.matches[0, 1] < 60 < 1000 < found.results.matches[2, 3]
    again = ludens.rate(duel, agents=NAMES, seed=1, samples=0, workers=2)
    assert again.elo == found.elo


def test_a_spent_budget_is_not_called_settled():
    calls = []
    found = ludens.rate(lambda *pair: calls.append(pair) or 0.5, agents=NAMES, budget=51)
    assert len(calls) == found.sampling.matches == 50
    assert not found.to_dict()["sampling"]["settled"]
    assert "not settled" in text(found)


def test_the_top_is_settled_without_the_pairs_below_it():
    def play(first, second, rng):
        return first + rng.normal(), second + rng.normal()

    agents = {"best": 2, "b": 0, "c": 0, "d": 0}
    found = ludens.rate(play, agents=agents, top=True, seed=1, samples=0)
    assert found.sampling.settled
    assert found.sampling.matches < 400
    assert found.nash["best"] == 1


def test_the_first_seats_advantage_cancels():
    found = ludens.rate(lambda first, second: 1, agents=["a", "b"], margin=0.2, samples=0)
    assert found.sampling.even == (("a", "b"),)


def test_a_failing_simulator_keeps_its_matches():
    results = [1, 0] * 10
    found = ludens.rate(lambda first, second: results.pop(), agents=["a", "b", "c"])
    assert (found.sampling.matches, found.stopped) == (20, "agent failed")
    assert "IndexError" in text(found)
    assert found.elo


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        (duel, {}, "at least two agents"),
        (lambda a, b: "win", {"agents": "a,b"}, "it returned 'win'"),
        (RATES, {"budget": 10}, "for a simulator"),
        (RATES, {"agents": "a,b"}, "5 by 5, for 2 agents"),
        (LOG, {"agents": "A,Q"}, "Unknown agent 'Q'"),
        (LOG, {"per_pair": 3}, "already counted"),
        ([[0.5, 1], [0, 0.5]], ODDS, "log-odds are infinite"),
        ([[0.5, -1], [0, 0.5]], {}, "Row 1, column 2"),
        ([("a", "a", 1)], {}, "no finished match"),
        ([], {}, "Give a log"),
        (7, {}, "Give a log"),
    ],
)
def test_bad_input(source, options, message):
    with pytest.raises(ludens.InputError, match=message):
        ludens.rate(source, **options)


def test_a_log_with_strange_headings_is_told_how_to_name_them(tmp_path):
    (log := tmp_path / "log.csv").write_text("me,them,pts\na,b,1\nb,c,0\na,c,0.5\nb,a,1")
    with pytest.raises(ludens.InputError, match="--columns first=home,second=away,result=points"):
        ludens.rate(log)
    rated = ludens.rate(log, columns={"first": "me", "second": "them", "result": "pts"}, samples=0)
    assert rated.win_rates[0].tolist()[1:] == [0.5, 0.5]


def test_a_circle_that_nash_averaging_ties_is_said_to_be_tied():
    rated = ludens.rate([[0.5, 0.7, 0.4], [0.3, 0.5, 0.8], [0.6, 0.2, 0.5]], agents=["a", "b", "c"])
    assert "Nash averaging ties a, b and c." in " ".join(str(rated).split())
