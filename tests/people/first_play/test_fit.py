import json
import math
from pathlib import Path

import numpy as np
import pytest
from sklearn.ensemble import BaggingClassifier
from sklearn.model_selection import KFold, cross_val_predict

from ludens import InputError, NormalForm, fit, load_model
from ludens.cli import run
from ludens.people.first_play.bagged_trees import action_features
from ludens.people.first_play.batches import batches
from ludens.people.first_play.cross_validation import assigned_folds
from ludens.people.first_play.data import copy_groups, read_experiment
from ludens.people.first_play.estimator import floor_losses, hits, ratio
from ludens.people.first_play.models import MODELS
from ludens.people.first_play.scores import cross_validated
from ludens.people.first_play.type_mixture import TYPES, TypeMixture, trembling, type_rules

EXAMPLES = Path(__file__).parents[3] / "examples"
CLASS = EXAMPLES / "first-play-games.csv", EXAMPLES / "first-play-choices.csv"
GAMES = """game_id,study,row,col,row_payoff,col_payoff
a,X,0,0,3,3
a,X,0,1,0,5
a,X,1,0,5,0
a,X,1,1,1,1
b,Y,0,0,4,-1
b,Y,0,1,0,0.5
b,Y,1,0,1,2
b,Y,1,1,1,0
"""
CHOICES = "game_id,role,action,count\na,row,0,1\na,row,1,3\nb,col,0,2\nb,col,1,0\n"


@pytest.fixture
def files(tmp_path):
    def written(games=GAMES, choices=CHOICES):
        (tmp_path / "games.csv").write_text(games)
        (tmp_path / "choices.csv").write_text(choices)
        return tmp_path / "games.csv", tmp_path / "choices.csv"

    return written


@pytest.mark.parametrize(
    "choices",
    [
        CHOICES,
        "game_id,role,action\na,row,1\nb,col,0\na,row,0\na,row,1\nb,col,0\na,row,1\n",
        "Lab\n\nRole;Game ID;Choice;N\nRow;a;0;1.0\nROW;a;1.0;1\nrow;a;1;2\nColumn;b;0;2\n;;;\n",
    ],
)
def test_counts_and_decisions_read_alike(files, choices):
    experiment = read_experiment(*files(choices=choices))
    found = [(each.game_id, each.role, each.counts.tolist()) for each in experiment]
    assert found == [("a", 0, [1, 3]), ("b", 1, [2, 0])]
    assert experiment[1].game.floats.tolist() == [[[4, 0], [1, 1]], [[-1, 0.5], [2, 0]]]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("b,col,0,2", "c,col,0,2", "choices.csv, line 4: .* no game 'c'"),
        ("b,col,0,2", "b,col,2,2", "line 4: game 'b' has no action '2'"),
        ("b,col,0,2", "b,col,0,-2", "line 4: the count must be"),
        ("b,col,0,2", "b,col,0,0.4", "line 4: the count must be"),
        ("b,col,0,2", "b,col,0,2.000", "line 4: write the count '2.000' without"),
        ("b,col,0,2", "b,col,0,", "line 4: count is missing"),
        ("b,col,0,2", "b,1,0,2", "line 4: the role is row or col"),
        ("action,count", "action,people", "If 'people' holds them"),
        ("a,X,0,1,0,5\n", "", "games.csv, line 2: game 'a' has no cell for row '0' and col '1'"),
        ("a,X,0,1,0,5", "a,X,0,0,0,5", "line 3: line 2 already gives"),
        ("a,X,0,1,0,5", "a,X,0,1,,5", "line 3, cell 5: .* missing"),
        ("a,X,0,1,0,5", "a,X,0,1,0,five", "line 3, cell 6: 'five'"),
        ("a,X,0,1,0,5", "a,X,0,1,0,5,5", "line 3: there are more cells"),
        (",col_payoff", "", "line 1: there is no column 'col_payoff'"),
    ],
)
def test_bad_input_names_the_row(files, old, new, message):
    with pytest.raises(InputError, match=message):
        read_experiment(*files(GAMES.replace(old, new), CHOICES.replace(old, new)))


def test_selection(files):
    assert [each.game_id for each in read_experiment(*files(), select="study=y")] == ["b"]
    with pytest.raises(InputError, match="'Z' under 'study'"):
        read_experiment(*files(), select="study=X,Z")
    alone = fit(*files(), select="study=X", models="level-1").fits["level-1"]
    assert (alone.held_out, alone.parameters["tremble"]) == (False, pytest.approx(0.5, abs=1e-5))


def test_copies_are_found_whatever_their_labels_and_units():
    payoffs = np.random.default_rng(0).integers(0, 50, (2, 3, 4))
    other = payoffs.copy()
    other[1, 0, :2] = other[1, 0, 1::-1]
    copies = [payoffs, 0.1 * payoffs[:, ::-1] - 7, payoffs[::-1].swapaxes(1, 2), other]
    assert copy_groups([(NormalForm(each), 0) for each in copies]).tolist() == [0, 0, 0, 1]


def test_scores_by_hand(files):
    answer = fit(*files(), models=["uniform", "level-1:tremble=0.5"], seed=0).to_dict()
    # Level 1 defects in a, where 3 of 4 did, and plays column 0 in b, where both did.
    loss = -(5 * math.log(0.75) + math.log(0.25)) / 6
    floor = (0.5 - 3 * math.log(0.75) - math.log(0.25)) / 6
    level = answer["models"]["level-1:tremble=0.5"]
    assert [level["accuracy"], level["log_loss"]] == pytest.approx([1, loss])
    assert level["completeness"] == pytest.approx((math.log(2) - loss) / (math.log(2) - floor))
    assert answer["models"]["uniform"]["accuracy"] == 0.5
    assert answer["settings"]["folds"] == 2


def test_workers_change_no_fit(files):
    options = {"models": ["level-1", "hybrid:trees=2"], "seed": 0}
    one, many = (fit(*files(), workers=n, **options).to_dict() for n in (1, 3))
    assert one == many


def test_standard_error_is_the_usual_one_for_single_observations():
    values = np.array([1.0, 0, 0, 1, 1])
    assert ratio(values, np.ones(5), np.arange(5)) == pytest.approx(
        (0.6, values.std(ddof=1) / 5**0.5)
    )


def test_comparing_saving_and_scoring_a_saved_model(tmp_path):
    path = tmp_path / "model.json"
    result = fit(*CLASS, compare=("level-1", "level-2"), save=path, folds=2, seed=0)
    X, y = result.experiment.X, result.experiment.y
    first, second = (result.fits[name].model.predict(X) for name in ("level-1", "level-2"))
    rows = zip(result.experiment, y, first, second, strict=True)
    expected = {each.game_id for each, n, a, b in rows if n[a] == n.max() > n[b]}
    listed = {each["game_id"] for each in result.to_dict()["only_right"]["level-1"]}
    assert listed
    assert listed <= expected
    assert load_model(path).parameters == result.fits["level-1"].parameters
    again = fit(*CLASS, models=path, folds=2).fits[str(path)]
    assert again.log_loss[0] * 240 == pytest.approx(-result.fits["level-1"].log_likelihood)
    assert "Only level-1 is right" in str(result)
    json.dumps(result.to_dict(), allow_nan=False)


def test_the_command_prints_json(capsys):
    assert not run(
        ["fit", *map(str, CLASS), "--model", "level-1", "--folds=2", "--seed=0", "--json"]
    )
    answer = json.loads(capsys.readouterr().out)
    assert answer["models"]["level-1"]["log_loss"] < math.log(3)
    # A tenth of the simulated subjects choose uniformly, though the estimate is zero.
    assert answer["types"]["intervals"]["uniform"][1] > 0.05
    assert max(answer["types"]["shares"], key=answer["types"]["shares"].get) == "level-1"


def test_data_are_never_overwritten_and_a_stopped_fit_saves_nothing(files, tmp_path):
    games, choices = files()
    with pytest.raises(InputError, match="is being read"):
        fit(games, choices, save=choices)
    result = fit(games, choices, save=tmp_path / "model.json", time_limit=1e-9)
    assert (result.stopped, result.fits, len(result.unfinished)) == ("time limit", {}, 12)
    assert "No model was saved" in " ".join(str(result).split())
    assert not (tmp_path / "model.json").exists()


def test_types_are_recovered_from_simulated_subjects(files):
    random = np.random.default_rng(3)
    games = [NormalForm(random.integers(0, 99, (2, 4, 4)), title=f"g{at}") for at in range(16)]
    X, kinds = [(game, 0) for game in games], np.repeat([0, 1, 2, 4], [20, 100, 50, 30])
    chances = np.array([trembling(rules, 0.2) for rules in type_rules(X)])
    counts = random.multinomial(1, chances[:, :, kinds].transpose(2, 0, 1))
    lines = [f"s{s},g{g},row,{a + 1}\n" for s, g, a in np.argwhere(counts)]
    cells = [
        f"{game.title},{i + 1},{j + 1},{game.payoffs[0, i, j]},{game.payoffs[1, i, j]}\n"
        for game in games
        for i, j in np.ndindex(game.shape)
    ]
    tables = "game_id,row,col,row_payoff,col_payoff\n" + "".join(cells)
    paths = files(tables, "subject,game_id,role,action\n" + "".join(lines))
    persons = fit(*paths, models="uniform", folds=2, seed=0).persons
    truth = np.bincount(kinds, minlength=len(TYPES)) / len(kinds)
    assert list(persons.shares.values()) == pytest.approx(truth, abs=0.03)
    assert persons.model.tremble_ == pytest.approx(0.2, abs=0.03)
    assert persons.intervals["level-1"] == pytest.approx([0.43, 0.57], abs=0.03)
    assert persons.subjects["s130"]["level-2"] > 0.9
    # No prediction from other games can beat knowing each person's type, except by luck.
    ideal = -np.log(chances[:, :, kinds].transpose(2, 0, 1)[counts > 0]).mean()
    assert ideal < persons.log_loss[0] < ideal + 0.1 < persons.stranger_log_loss[0]

    model = TypeMixture().fit(X * 200, counts.reshape(-1, 4), np.repeat(range(200), 16))
    assert model.shares_ == pytest.approx(persons.model.shares_, abs=1e-4)
    moves = chances[1:, :, 2].argmax(axis=1)
    predicted = model.predict_person(X[:1], seen=X[1:], moves=moves)[0]
    assert predicted == pytest.approx(chances[0, :, 2], abs=0.03)


@pytest.fixture(scope="module")
def lab(public_data):
    folder = public_data / "initial-play" / "lab"
    paths = folder / "games.csv", folder / "choices.csv"
    return read_experiment(*paths, select="fl86=1", index=folder / "index.csv")


@pytest.mark.parametrize(
    ("name", "right"), [("uniform-nash", 37), ("level-1", 62), ("level-1-alpha:alpha=0.625", 70)]
)
def test_published_accuracy_in_sample(lab, name, right):
    predictions = MODELS.build(name).fit(lab.X, lab.y).predict_proba(lab.X)
    assert hits(predictions, lab.y).mean() == pytest.approx(right / 86)


def held_out_accuracy(lab, name, seed):
    folds = assigned_folds(lab, 10, "random", seed)
    return hits(cross_validated(MODELS.build(name), lab, folds)[1], lab.y).mean()


def test_published_accuracy_of_level_1_alpha_in_random_folds(lab):
    scores = [held_out_accuracy(lab, "level-1-alpha", seed) for seed in range(4)]
    assert np.mean(scores) == pytest.approx(0.78, abs=0.015)


def test_trees_that_name_a_position_as_published_score_077_and_ours_no_less(lab):
    ((_, batch),) = batches(lab.X)
    cases, counts = action_features(batch).reshape(86, -1), np.array(lab.y)
    trees, folds = (
        BaggingClassifier(n_estimators=20, random_state=0),
        KFold(10, shuffle=True, random_state=0),
    )
    named = cross_val_predict(trees, cases, counts.argmax(axis=1), cv=folds)
    assert hits(np.eye(3)[named], counts).mean() == pytest.approx(0.77, abs=0.03)
    assert 0.77 <= held_out_accuracy(lab, "bagged-trees:trees=20", 0) < 0.86


def test_only_grouped_folds_keep_copies_together(lab):
    grouped, random = (assigned_folds(lab, 10, split, 0) for split in ("grouped", "random"))
    assert len({*zip(lab.groups, grouped, strict=True)}) == len({*lab.groups}) == 63
    assert len({*zip(lab.groups, random, strict=True)}) > 63


def test_noise_floor_is_the_loss_of_the_true_chances():
    chances = np.array([0.6, 0.3, 0.1])
    counts = np.random.default_rng(0).multinomial(40, chances, 3000)
    assert floor_losses(counts).mean() / 40 == pytest.approx(-chances @ np.log(chances), abs=0.006)


def test_a_saved_model_never_wins_on_games_it_may_have_seen(files, tmp_path):
    data, old, new = files(), tmp_path / "old.json", tmp_path / "new.json"
    fit(*data, models="bagged-trees:trees=3,leaf=1", save=old, seed=0)
    result = fit(*data, models=[old, "uniform", "level-1"], save=new, seed=0)
    scores = result.to_dict()["models"]
    assert min(scores, key=lambda name: scores[name]["log_loss"]) == str(old)
    assert [each["held_out"] for each in scores.values()] == [False, True, True]
    assert result.saved != str(old)
    assert f"held-out games, {result.saved} has" in str(result)
    assert result.figures()[0].labels[-1] == f"{old} (not refitted)"
    with pytest.raises(InputError, match="is being read"):
        fit(*data, models=[old, "uniform"], save=old)


@pytest.mark.parametrize("option", ["models", "compare", "select"])
def test_options_of_the_wrong_type_are_refused(files, option):
    with pytest.raises(InputError):
        fit(*files(), **{option: 5})
