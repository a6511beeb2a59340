import json
import math
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_score

from ludens import InputError, NormalForm, load_model, save_model, solve
from ludens.people.first_play import quantal
from ludens.people.first_play.bagged_trees import DecisionTree
from ludens.people.first_play.data import read_experiment
from ludens.people.first_play.models import MODELS
from ludens.runtime.budget import Stopped, limited

HERE = Path(__file__).parent
EXAMPLES = HERE.parents[2] / "examples"
CLASS = read_experiment(EXAMPLES / "first-play-games.csv", EXAMPLES / "first-play-choices.csv")
NAMES = [
    entry.name + ":trees=3" * (entry.name in ("bagged-trees", "hybrid"))
    for entry in MODELS
    if entry.name != "default"
]


def random_games(count, shapes=((2, 2), (3, 3), (2, 4), (4, 3), (1, 3)), low=-2, high=3):
    random = np.random.default_rng(count)
    return [
        NormalForm(random.integers(low, high, (2, *shapes[at % len(shapes)])))
        for at in range(count)
    ]


def unit(table):
    return (table - table.min()) / ((table.max() - table.min()) or 1)


def even(marks):
    marks = list(marks) if any(marks) else [True] * len(marks)
    return np.array([Fraction(int(mark), int(sum(marks))) for mark in marks])


def reply(values):
    return even([value >= max(values) - Fraction(1, 10**12) for value in values])


def soft(values, precision=4):
    weights = [math.exp(precision * value) for value in values]
    return np.array(weights) / sum(weights)


def level(mine, theirs, k):
    return even([1] * len(mine)) if k == 0 else reply(mine @ level(theirs, mine, k - 1))


def pure(mine, theirs):
    cells = np.ndindex(mine.shape)
    return [
        (i, j)
        for i, j in cells
        if mine[i, j] == max(mine[:, j]) and theirs[j, i] == max(theirs[:, i])
    ]


def nash(mine, theirs):
    return even([any(i == action for i, _ in pure(mine, theirs)) for action in range(len(mine))])


def pareto(mine, theirs):
    cells = pure(mine, theirs)
    tops = [
        i
        for i, j in cells
        if all(mine[i, j] >= mine[k, m] and theirs[j, i] >= theirs[m, k] for k, m in cells)
    ]
    return even([action in tops for action in range(len(mine))])


def utilities(mine):
    roots = [[math.copysign(math.sqrt(abs(x)), x) for x in row] for row in mine]
    return unit(np.array(roots)).mean(axis=1)


def hierarchy(mine, theirs, respond):
    weights = [1.5**k / math.factorial(k) for k in range(8)]
    ours, others = [level(mine, theirs, 0)], [level(theirs, mine, 0)]

    def mean(levels):
        return sum(w * own for w, own in zip(weights, levels, strict=False)) / sum(
            weights[: len(levels)]
        )

    for _ in range(7):
        mix, other_mix = mean(ours), mean(others)
        ours.append(respond(unit(mine) @ other_mix))
        others.append(respond(unit(theirs) @ mix))
    return mean(ours)


ORACLES = {
    "uniform": lambda a, b: level(a, b, 0),
    "uniform-nash:tremble=0": nash,
    "pareto-nash:tremble=0": pareto,
    "level-1:tremble=0.25": lambda a, b: 0.75 * level(a, b, 1) + 0.25 / len(a),
    "level-2:tremble=0": lambda a, b: level(a, b, 2),
    "level-k:k=5,tremble=0": lambda a, b: level(a, b, 5),
    "level-1-alpha:α=1/2,tremble=0": lambda a, b: reply(utilities(a)),
    "quantal-level-1:alpha=0.5,precision=4": lambda a, b: soft(utilities(a)),
    "cognitive-hierarchy:tau=1.5": lambda a, b: hierarchy(a, b, reply),
    "quantal-hierarchy:tau=1.5,precision=4": lambda a, b: hierarchy(a, b, soft),
}


@pytest.mark.parametrize("name", ORACLES)
def test_batches_agree_with_plain_definitions(name):
    X = [(game, role) for game in random_games(20) for role in (0, 1)]
    for (game, role), found in zip(X, MODELS.build(name).predict_proba(X), strict=True):
        sides = game.payoffs[0], game.payoffs[1].T
        assert found == pytest.approx(ORACLES[name](sides[role], sides[1 - role]).astype(float))


@pytest.mark.parametrize("name", NAMES)
def test_labels_units_and_saving_change_no_prediction(name, tmp_path):
    model, random = MODELS.build(name).fit(CLASS.X, CLASS.y), np.random.default_rng(0)
    save_model(model, tmp_path / "model.json")
    games = random_games(30)
    orders = [[random.permutation(size) for size in game.shape] for game in games]
    copies = [
        NormalForm((0.37 * game.floats[:, rows][:, :, columns])[::-1].swapaxes(1, 2))
        for game, (rows, columns) in zip(games, orders, strict=True)
    ]
    before = model.predict_proba([(game, 0) for game in games])
    after = load_model(tmp_path / "model.json").predict_proba([(copy, 1) for copy in copies])
    for old, new, (rows, _) in zip(before, after, orders, strict=True):
        assert new == pytest.approx(old[rows], abs=1e-6)
        assert new.sum() == pytest.approx(1)


@pytest.mark.parametrize("name", NAMES)
def test_cross_validation_by_scikit_learn(name):
    model, folds = MODELS.build(name), GroupKFold(2)
    scores = cross_val_score(model, CLASS.X, CLASS.y, groups=CLASS.groups, cv=folds)
    assert (scores > -1.4).all()
    if name != "uniform":
        with pytest.raises(NotFittedError):
            clone(model.fit(CLASS.X, CLASS.y)).predict(CLASS.X)


def test_grid_search_finds_the_commonest_level():
    search = GridSearchCV(MODELS.build("level-k"), {"k": [3, 1, 2]}, cv=GroupKFold(3))
    assert search.fit(CLASS.X, CLASS.y, groups=CLASS.groups).best_params_ == {"k": 1}


@pytest.mark.parametrize(
    "truth",
    [
        "level-1-alpha:alpha=0.5,tremble=0.3",
        "quantal-level-1:alpha=0.7,precision=6",
        "cognitive-hierarchy:tau=1.35",
        "quantal-hierarchy:tau=1.3,precision=12",
        "quantal-response:precision=4.4",
    ],
)
def test_parameters_are_recovered(truth):
    X = [(game, role) for game in random_games(120, [(3, 3), (2, 3)], 0, 100) for role in (0, 1)]
    source, random = MODELS.build(truth), np.random.default_rng(1)
    y = [random.multinomial(200, chances) for chances in source.predict_proba(X)]
    model = MODELS.build(truth.partition(":")[0]).fit(X, y)
    assert model.parameters == pytest.approx(source.parameters, rel=0.1)
    assert model.score(X, y) >= source.score(X, y) - 1e-9
    for name, (low, high) in model.intervals(X, y).items():
        assert low <= model.parameters[name] <= high < low + 0.5 * source.parameters[name]


def test_intervals_cover_the_truth_as_often_as_they_say():
    X = [(game, 0) for game in random_games(40, [(3, 3)], 0, 100)]
    chances, random = MODELS.build("level-1:tremble=0.4").predict_proba(X), np.random.default_rng(2)
    covered = 0
    for _ in range(60):
        y = random.multinomial(20, chances)
        low, high = MODELS.build("level-1").fit(X, y).intervals(X, y)["tremble"]
        covered += low <= 0.4 <= high
        assert high - low < 0.25
    assert covered >= 52


def test_games_that_agree_by_chance_give_no_false_precision():
    X = [(NormalForm([[[3, 0], [top, 1]], [[3, top], [0, 1]]]), 0) for top in (4, 5, 6)]
    y = [[1, 3]] * 3
    margin = 1.96 * 2 * math.sqrt(0.25 * 0.75 / 12)
    interval = MODELS.build("level-1").fit(X, y).intervals(X, y)["tremble"]
    assert interval == pytest.approx([0.5 - margin, 0.5 + margin], abs=1e-3)


def traced(game, precision):
    solution = solve(NormalForm(game.normalized), concept="quantal-response", precision=precision)
    return np.concatenate(solution.equilibria[0].strategies).astype(float)


def responses(games, precision):
    X = [(game, role) for game in games for role in (0, 1)]
    found = MODELS.build(f"quantal-response:precision={precision}").predict_proba(X)
    return [np.concatenate(found[at : at + 2]) for at in range(0, len(X), 2)]


@pytest.mark.parametrize("case", json.loads((HERE / "gambit-logit.json").read_text()))
def test_quantal_response_agrees_with_gambit(case):
    for precision, expected in zip(case["precisions"], case["probabilities"], strict=True):
        assert responses([NormalForm(case["payoffs"])], precision)[0] == pytest.approx(
            expected, abs=1e-6
        )


@pytest.mark.parametrize("precision", [3, 40])
def test_kernel_and_large_game_path_agree_with_the_general_tracer(precision, monkeypatch):
    # The last two branches fork: chicken and the battle of the sexes.
    games = [*random_games(10, low=0, high=50), NormalForm([[[0, 7], [2, 6]], [[0, 2], [7, 6]]])]
    games.append(NormalForm([[[3, 0], [0, 2]], [[2, 0], [0, 3]]]))
    expected = np.concatenate([traced(g, precision) for g in games])
    with monkeypatch.context() as patch:
        patch.setattr(quantal, "_path", None)
        assert np.concatenate(responses(games, precision)) == pytest.approx(expected, abs=1e-6)
    monkeypatch.setattr(quantal, "_MAX_KERNEL_ACTIONS", 0)
    assert np.concatenate(responses(games[-4:], precision))[-8:] == pytest.approx(
        expected[-8:], abs=1e-6
    )


def test_threads_share_the_branch_of_a_large_game():
    games, precisions = random_games(1, [(21, 21)], 0, 50), [2, 9, 4, 1]
    with limited() as budget:
        budget.interrupt.set()
        with pytest.raises(Stopped):
            responses(games, 9)
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(partial(responses, games), precisions))
    for precision, (own,) in zip(precisions, found, strict=True):
        assert own == pytest.approx(traced(games[0], precision), abs=1e-6)


def test_stored_trees_predict_as_scikit_learn_does():
    from sklearn.tree import DecisionTreeRegressor

    random = np.random.default_rng(0)
    cases, fresh, targets = random.random((200, 4)), random.random((99, 4)), random.random(200)
    expected = DecisionTreeRegressor(random_state=0, max_depth=5).fit(cases, targets).predict(fresh)
    tree = DecisionTree.grown(cases, targets, np.ones(200), max_depth=5)
    assert tree.predict(fresh.T) == pytest.approx(expected)


def test_the_hybrid_learns_where_each_model_holds():
    X = [(game, 0) for game in random_games(400, [(3, 3)], 0, 100)]
    first, second = (
        MODELS.build(f"{n}:tremble=0.1").predict_proba(X) for n in ("level-1", "pareto-nash")
    )
    y = np.array([b if b.max() > 0.5 else a for a, b in zip(first, second, strict=True)])
    model = MODELS.build("hybrid:trees=5").fit(X[:300], y[:300])
    modes = y[300:].argmax(axis=1)
    assert (
        np.mean(model.predict(X[300:]) == modes) > 0.9 > np.mean(np.argmax(first[300:], 1) == modes)
    )


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        ("trees", [0.1386824, 0.40152074, 0.45979686]),
        ("hybrid", [0.27439671, 0.27439671, 0.45120657]),
    ],
)
def test_files_of_version_1_still_load(file, expected):
    model = load_model(HERE / f"{file}-version-1.json")
    assert model.predict_proba(CLASS.X)[0] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 1', '"version": 2', "version '2'"),
        ('"left": [1', '"left": [0', "damaged"),
        ('"forest"', '"wood"', "damaged"),
        ('"bagged-trees"', '"level-1"', "damaged"),
        ("ludens-first", "other", "not a model"),
        ("{", "", "not JSON"),
    ],
)
def test_damaged_files_are_refused(old, new, message, tmp_path):
    path = tmp_path / "model.json"
    path.write_text((HERE / "trees-version-1.json").read_text().replace(old, new, 1))
    with pytest.raises(InputError, match=message):
        load_model(path)
