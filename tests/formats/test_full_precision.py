"""Tables that are large enough for their digits to be read by array operations."""

import math
from fractions import Fraction

import numpy as np
import pytest

import ludens
from ludens import InputError, NormalForm

RANDOM = np.random.default_rng(5)
SHAPE = (40, 30)
_POWERS = [2.0**n for n in range(-200, 200, 2)] + [10.0**n for n in range(-99, 99)] + [0.0, 5e-7]
FLOATS = {
    "normal": RANDOM.normal(size=SHAPE),
    "of any size": RANDOM.normal(size=SHAPE) * 10.0 ** RANDOM.integers(-90, 90, SHAPE),
    "beyond reach": RANDOM.normal(size=SHAPE) * 10.0 ** RANDOM.integers(-323, 299, SHAPE),
    "around powers": np.array([np.nextafter(_POWERS, 0), _POWERS, np.nextafter(_POWERS, 1e99)]),
    "next to ties": RANDOM.integers(2**48, 2**60, SHAPE) / 2.0 ** RANDOM.integers(0, 6, SHAPE),
    "single precision": RANDOM.random(SHAPE, np.float32).astype(float),
    "whole": RANDOM.integers(-9, 9, SHAPE) * 100.0,
}


def table_file(folder, texts, delimiter=","):
    (path := folder / "table.csv").write_text("\n".join(map(delimiter.join, texts)))
    return path


def assert_pays(game, texts):
    expected = [[Fraction(text) for text in row] for row in texts]
    assert game.payoffs[0].tolist() == expected
    assert game.denominator == math.lcm(*(own.denominator for row in expected for own in row))
    assert game.floats[0].tolist() == np.array(expected, float).tolist()


@pytest.mark.parametrize("name", FLOATS)
def test_a_float_means_what_repr_writes(name):
    table = FLOATS[name]
    assert_pays(NormalForm([table, table]), [map_repr(row) for row in table.tolist()])


def map_repr(row):
    return list(map(repr, row))


@pytest.mark.parametrize("spelling", ["%r", "%.18e", "%.17g", "%.16G", "%+.25e", "%.0f", "%#.0f"])
@pytest.mark.parametrize("name", FLOATS)
def test_a_file_means_every_digit_that_it_has(name, spelling, tmp_path):
    texts = [[spelling % value for value in row] for row in FLOATS[name].tolist()]
    assert_pays(ludens.load(table_file(tmp_path, texts), kind="zero-sum"), texts)


@pytest.mark.parametrize("delimiter", [" ", "   ", "\t", ", "])
def test_shortest_decimals_are_held_as_floats(delimiter, tmp_path):
    table = RANDOM.normal(size=(100, 100))
    path = table_file(tmp_path, map(map_repr, table.tolist()), delimiter)
    assert np.array_equal(ludens.load(path, kind="zero-sum").comparable[0], table)


@pytest.mark.parametrize(
    "text", ["0.10000000000000001", "9007199254740993", "18446744073709551616", "-.5", "1/3"]
)
def test_one_number_that_is_no_float_keeps_its_value(text, tmp_path):
    texts = list(map(map_repr, FLOATS["normal"].tolist()))
    texts[20][10] = text
    assert_pays(ludens.load(table_file(tmp_path, texts), kind="zero-sum"), texts)


@pytest.mark.parametrize(
    "text", ["", "-", ".", "1e", "e5", "1.2.3", "1-2", "nan", "1e999", "1_0", "٣", '"1\n2"']
)
def test_one_slip_among_many_numbers_is_placed(text, tmp_path):
    texts = list(map(map_repr, FLOATS["normal"].tolist()))
    texts[20][10] = text
    with pytest.raises(InputError, match="line 21, cell 11"):
        ludens.load(table_file(tmp_path, texts), kind="zero-sum")


@pytest.mark.parametrize("extension", ["csv", "tsv", "nfg", "json", "md"])
def test_pairs_of_floats_read_back(extension, tmp_path):
    game = NormalForm([FLOATS["normal"], FLOATS["single precision"]])
    ludens.save(game, path := tmp_path / f"game.{extension}")
    assert np.array_equal(ludens.load(path).comparable, game.floats)


def test_dumped_lists_are_the_same_game_as_their_array(tmp_path):
    table = FLOATS["normal"]
    (path := tmp_path / "game.json").write_text(str([table.tolist(), (-table).tolist()]))
    assert ludens.load(path) == ludens.load(str(table.tolist()), kind="zero-sum")
    assert np.array_equal(ludens.load(path).comparable, [table, -table])
