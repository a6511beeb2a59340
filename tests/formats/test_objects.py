"""Payoffs as Python objects and data frames: each is the game it shows, or is refused."""

import numpy as np
import polars as pl
import pytest

from ludens import InputError, NormalForm, TypedGame, load, solve
from ludens.library import AmbiguousTable

A, B = [[3, 0], [5, 1]], [[3, 5], [0, 1]]
CELLS = [[(3, 3), (0, 5)], [(5, 0), (1, 1)]]
LABELLED = NormalForm([A, B], [["C", "D"]] * 2)
BY_ACTIONS = {("C", "C"): (3, 3), ("D", "D"): [1, 1], ("D", "C"): (5, 0), ("C", "D"): (0, 5)}


def objects(rows):
    array = np.empty((2, 2), dtype=object)
    for i, j in np.ndindex(2, 2):
        array[i, j] = rows[i][j]
    return array


def test_the_dilemma_in_tuples_has_one_equilibrium():
    (equilibrium,) = solve(CELLS).to_dict()["equilibria"]
    assert equilibrium["strategies"] == [["0", "1"], ["0", "1"]]


@pytest.mark.parametrize(
    "build", [load, NormalForm, lambda p: TypedGame([p], [[0], [0]]).tables[0]]
)
@pytest.mark.parametrize(
    "payoffs",
    [
        CELLS,
        tuple(CELLS),
        objects(CELLS),
        objects(np.array(CELLS).tolist()),
        np.array(CELLS, dtype=[("row", int), ("column", float)]),
        [A, B],
        (A, B),
        (np.array(A), np.array(B)),
        [A, list(zip(*A, strict=True))],
        np.array([A, B], dtype=object),
        np.ma.array([A, B]),
    ],
)
def test_every_arrangement_gives_the_same_game(build, payoffs):
    assert build(payoffs) == NormalForm(np.array([A, B]))


@pytest.mark.parametrize("shape", [(1, 1), (2, 3), (3, 2), (2, 2, 2), (3, 3, 3), (3, 1, 2)])
def test_tuples_are_cells_in_any_shape(shape):
    tables = np.random.default_rng(0).integers(0, 99, (len(shape), *shape))
    cells = np.empty(shape, dtype=object)
    for index in np.ndindex(shape):
        cells[index] = tuple(tables[:, *index])
    assert load(cells.tolist()) == load(np.moveaxis(tables, 0, -1), kind="pairs") == load(tables)


def test_rows_of_a_matrix_may_be_tuples():
    assert load([(3, 0), (5, 1)], kind="symmetric") == NormalForm([A, B])
    assert load((((1, 2, 3),), ((4, 5, 6),))).shape == (1, 3)


def test_a_dict_of_cells_keeps_its_labels():
    assert load(BY_ACTIONS) == NormalForm(BY_ACTIONS) == LABELLED
    assert load({key: cell[0] for key, cell in BY_ACTIONS.items()}, kind="symmetric") == LABELLED
    assert NormalForm(BY_ACTIONS, [["D", "C"], ["C", "D"]]).floats[0].tolist() == A[::-1]


@pytest.mark.parametrize(
    ("payoffs", "message"),
    [
        (tuple(map(tuple, CELLS)), "two readings"),
        (list(map(tuple, CELLS)), "two readings"),
        ([CELLS[0], [[5, 0], [1, 1]]], "mixed with lists"),
        ([[[3, 3], [0, 5]], CELLS[1]], "mixed with lists"),
        ([[(3, 3), [0, 5]], CELLS[1]], "mixed with lists"),
        ([tuple(CELLS[0]), CELLS[1]], "two readings"),
        ([[(1, 2, 3)] * 2] * 2, "A cell has 3 payoffs, but the table is nested for 2 players"),
        ([[(3, 3), (0,)], [(5, 0), (1, 1)]], r"ragged: payoffs\[0\]\[1\]"),
        ([[(3, 3), (0, np.nan)]], r"payoffs\[0\]\[1\]\[1\]: 'nan'"),
        (np.zeros((3, 3, 2)), "players are on the last axis"),
        (np.ma.masked_equal([A, B], 5), r"payoffs\[0\]\[1\]\[0\]: .*not a number"),
        ([np.ma.masked_equal(A, 5), np.array(B)], "not a number"),
        (np.ma.masked_equal(A, 5), "not a number"),
        ({"C": {"C": (3, 3)}}, "a key for each outcome"),
        ({("C", "C"): (3, 3), ("D", "D"): (1, 1)}, "no entry for 'C', 'D'"),
        (pl.DataFrame({"C": [3, None], "D": [0, None]}), "row 2, column 1: 'nan'"),
        (pl.DataFrame(), "empty"),
        ([pl.DataFrame({"L": [1], "R": [2]}), pl.DataFrame({"L": [1], "M": [2]})], "'M' labels"),
    ],
)
def test_doubtful_objects_are_refused(payoffs, message):
    with pytest.raises(InputError, match=message) as caught:
        load(payoffs)
    assert not isinstance(caught.value, AmbiguousTable)


@pytest.fixture(params=["polars", "pandas", "pandas index"])
def frame(request):
    """A frame from columns, of which the first holds the rows' labels."""
    if request.param == "polars":
        return pl.DataFrame
    pandas = pytest.importorskip("pandas")
    if request.param == "pandas":
        return pandas.DataFrame
    return lambda columns: pandas.DataFrame(columns).set_index(next(iter(columns)))


@pytest.mark.parametrize("corner", ["", "action"])
def test_a_frame_keeps_its_labels(frame, corner):
    own = frame({corner: ["C", "D"], "D": [0, 1], "C": [3, 5]})
    assert load(own, kind="symmetric") == LABELLED
    with pytest.raises(AmbiguousTable):
        load(own)
    for cells in CELLS, np.array(CELLS).tolist(), [["3,3", "(0, 5)"], ["5;0", "1 1"]]:
        columns = dict(zip("CD", map(list, zip(*cells, strict=True)), strict=True))
        assert load(frame({corner: ["C", "D"], **columns})) == LABELLED


def test_numbers_may_label_a_frame(frame):
    game = load(frame({"price": [10, 20], "20": [0, 1], "10": [3, 5]}), kind="symmetric")
    assert game == NormalForm([A, B], [[10, 20]] * 2)


def test_frames_are_matched_by_label(frame):
    first = frame({"": ["C", "D"], "C": [3, 5], "D": [0, 1]})
    second = frame({"": ["D", "C"], "D": [1, 5], "C": [0, 3]})
    assert load([first, second]) == NormalForm((first, second)) == load([first, B]) == LABELLED
    turned = frame({"": ["D", "C"], "D": [(1, 1), (0, 5)], "C": [(5, 0), (3, 3)]})
    assert TypedGame([[first, second], turned], [[0, 0], [0, 1]]).tables == (LABELLED,) * 2


def test_a_frame_may_list_outcomes(frame):
    paid = {"Payoff to Column": [3, 5, 0, 1], "Payoff to Row": [3, 0, 5, 1]}
    assert load(frame({"Row": [*"CCDD"], "Column": [*"CDCD"], **paid})) == LABELLED


def test_a_frames_header_is_never_payoffs():
    game = load(pl.DataFrame({"0": [3, 2], "1": [0, 1], "7": [4, 4]})[::-1, ::-1], kind="zero-sum")
    assert game.actions == (("1", "2"), ("7", "1", "0"))
    assert load(pl.DataFrame(np.array(A), orient="row"), kind="symmetric") == NormalForm([A, B])


def test_a_frames_labels_may_be_in_any_column():
    assert (
        load(pl.DataFrame({"D": [0, 1], "C": [3, 5], "own": [*"CD"]}), kind="symmetric") == LABELLED
    )
    rising = pl.DataFrame({"a": [1, 2, 3], "b": [0, 4, 1], "c": [2, 2, 2]})
    assert load(rising, kind="symmetric").actions == (("a", "b", "c"),) * 2
    with pytest.raises(InputError, match="may be labels"):
        load(rising, kind="zero-sum")
    with pytest.raises(InputError, match="'D' is at another place"):
        NormalForm(BY_ACTIONS, [["D", "Cooperate"], ["C", "D"]])


def test_series_are_rows_that_are_matched_by_label():
    series = pytest.importorskip("pandas").Series
    rows = [series({"C": 3, "D": 0}), series({"D": 1, "C": 5})]
    assert load(rows, kind="symmetric") == LABELLED
    named = [row.rename(name) for row, name in zip(rows, "CD", strict=True)]
    theirs = [series({"D": 1, "C": 0}, name="D"), series({"C": 3, "D": 5}, name="C")]
    assert load([named, theirs]) == NormalForm([named, theirs]) == LABELLED
    assert load([series(row) for row in A], kind="symmetric") == NormalForm([A, B])
    cells = [[series(cell, ["row", "column"]) for cell in row] for row in CELLS]
    assert load(cells, kind="pairs") == NormalForm([A, B])
    for odd in [rows[0], series({"C": 5, "E": 1})], [*rows, [2, 2]], [[rows] * 2] * 3:
        with pytest.raises(InputError, match=r"Series .* labels"):
            load(odd, kind="zero-sum")


def test_pandas_numbers_rows_by_default():
    pandas = pytest.importorskip("pandas")
    assert load(pandas.DataFrame(CELLS)) == NormalForm([A, B])
    assert load(pandas.DataFrame(A)[[1, 0]], kind="symmetric").floats.tolist() == [A, B]
    assert load(pandas.DataFrame([[1, 5, 6], [2, 7, 8]]), kind="zero-sum").shape == (2, 3)
