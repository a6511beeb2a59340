"""Whatever a file, a range or a name holds, reading gives a result or an InputError."""

import re
from contextlib import suppress
from pathlib import Path
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ludens import InputError, convert, load, load_stochastic
from ludens.catalog import GAMES
from ludens.formats.experiments import read_games
from ludens.games.holdem.cards import read_range

EXAMPLES = Path(__file__).parents[2] / "examples"
PIECES = [
    *",;\t|\n\r \"'(){}[]#\\/-.:*$%+=01x²٣１\x00",
    *["", "3,3", "(1, 2)", "\n\n", "---", "null", "Payoff to ", "\\u0000", "\\ud800", '""'],
]
NUMBERS = [
    "0",
    "-1",
    "31",
    "1e9999",
    "1e-300",
    "nan",
    "1/0",
    "9" * 30,
    "9" * 5_000,
    "1e" + "9" * 21,
]
CELLS = ["", "", "1", "2", "3 3", "(0, 5)", "a", "b", "Max", "A \\ B", "Note: x", "1.200"]


def fuzzed(test):
    """Hypothesis draws only seeds, since drawing each edit would cost more than parsing it."""
    return settings(max_examples=5)(given(seed=st.integers())(test))


def damaged(text, seed):
    """Copies of the text with a few characters or numbers replaced."""
    random = Random(seed)
    for _ in range(15):
        copy = text
        for _ in range(random.randint(1, 3)):
            start = random.randint(0, len(copy))
            end, new = start + random.choice([0, 1, 2, 20]), random.choice(PIECES)
            if random.random() < 0.4 and (number := re.compile("[0-9]+").search(copy, start)):
                (start, end), new = number.span(), random.choice(NUMBERS)
            copy = copy[:start] + new + copy[end:]
        yield copy


@pytest.mark.parametrize(
    ("name", "form"),
    [
        *(("chicken", form) for form in ("nfg", "nfg-outcomes", "json", "csv", "md", "tex")),
        ("public-goods", "tsv"),
        (EXAMPLES / "poker.efg", "efg"),
        ("meet-or-avoid", "toml"),
    ],
)
@fuzzed
def test_damaged_files_are_refused_or_sound(read, name, form, seed):
    extension = form.removesuffix("-outcomes")
    for text in damaged(convert(name, to=form).text, seed):
        try:
            game = read(text, extension)
        except InputError:
            continue
        assert read(convert(game, to="json").text, "json") == game


@pytest.mark.parametrize(("extension", "delimiter"), [("csv", ","), ("md", "|")])
@fuzzed
def test_arbitrary_grids(read, extension, delimiter, seed):
    random = Random(seed)
    for _ in range(20):
        cells = [*CELLS, *random.sample(PIECES, 3)]
        rows = [random.choices(cells, k=random.randint(0, 4)) for _ in range(random.randint(0, 4))]
        kind = random.choice([None, "zero-sum", "symmetric"])
        with suppress(InputError):
            game = read("\n".join(map(delimiter.join, rows)), extension, kind=kind)
            assert len(game.players) == 2


@fuzzed
def test_damaged_ranges(seed):
    for text in damaged("QQ+, A2s-A5s;76o+:0.5 KhQh:50%,22-55:1/3", seed):
        with suppress(InputError):
            assert all(h > low and 0 < p <= 1 for (h, low), p in read_range(text).items())


@fuzzed
def test_damaged_names(seed):
    for name in "hawk-dove:V=2,cost=6", "cournot:players=2,step=3", "centipede:moves=2,growth=2":
        for text in damaged(name, seed):
            with suppress(InputError):
                assert GAMES.build(text).players


@settings(max_examples=15)
@given(position=st.integers(0, 10**6), byte=st.integers(0, 255))
def test_damaged_workbooks(read, workbook, position, byte):
    content = bytearray(workbook([["3,3", "0,5"], ["5,0", "1,1"]]))
    content[position % len(content)] = byte
    with suppress(InputError):
        assert read(content, "xlsx") == load([[3, 0], [5, 1]], kind="symmetric")


@pytest.mark.parametrize("form", ["nfg", "nfg-outcomes", "json", "csv", "tsv", "md"])
def test_a_cut_inside_the_last_row_is_noticed(read, form):
    game = load("rock-paper-scissors")
    text = convert(game, to=form).text.rstrip()
    for length in range(text.rindex("\n") + 4, len(text)):
        with suppress(InputError):
            assert read(text[:length], form[:4].rstrip("-")) == game, text[:length]


@pytest.mark.parametrize(
    ("reader", "name", "text", "message"),
    [
        (load, "a.toml", "x = 1e" + "9" * 21, "exponent is too large"),
        (load_stochastic, "a.toml", "x = " + "[" * 2_000, "nested too deeply"),
        # These took time in proportion to the square of their length.
        (load, "a.md", "|\n\n" * 5_000 + "|1|\n\n|2|", "second table"),
        (read_games, "a.csv", "game_id" + ",r" * 10_000, "no column 'row'"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_fuzzing_found(tmp_path, reader, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=message):
        reader(tmp_path / name)


def test_a_later_item_of_a_range_overrides_though_it_repeats():
    assert set(read_range("any,AA:0," * 2_000 + "any:50%").values()) == {0.5}
