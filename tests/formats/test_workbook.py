import datetime
import io
import zipfile

import pytest

from ludens import InputError, NormalForm, load, save
from ludens.library import AmbiguousTable

TABLE = [[None, "C", "D"], ["C", "3,3", "(0, 5)"], ["D", "5;0", "1 1"]]


def test_a_table_anywhere_among_other_sheets(read, workbook):
    shifted = [[], [None, "Dilemma"], [], *([None, None, *row] for row in TABLE)]
    content = workbook([], [["Notes"], ["Year", 2024]], shifted, TABLE, edit=lambda s: s.hide())
    game = read(content, "xlsx")
    assert (game, game.title) == (load("prisoners-dilemma"), "Dilemma")


def test_numbers_keep_every_digit(read, workbook):
    table = [[1e-12, 0.1234567890123], [-1e-15, "1/3"]]
    assert read(workbook(table), "xlsx", kind="zero-sum") == load(table, kind="zero-sum")


def test_two_columns_under_a_merged_label_are_a_pair(read, workbook):
    table = [[None, "C", None, "D"], ["C", 3, 3, 0, 5], ["D", 5, 0, 1, 1]]
    assert read(workbook(table), "xlsx") == load("prisoners-dilemma")


def test_pairs_that_became_decimals_get_a_hint(read, workbook):
    with pytest.raises(AmbiguousTable, match=r"turned 3,3 into 3\.3"):
        read(workbook([[3.3, 0.5], [5, 1.1]]), "xlsx")


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda s: s.write("C3", datetime.date(2024, 1, 2)), "'Sheet1', cell C3: .* is a date"),
        (lambda s: s.write("B2", 3.3), "cell B2: '3.3' is one number"),
        (lambda s: s.write("B2", True), "cell B2: 'true' is not a number"),
        (lambda s: s.write_formula("B4", "=1/0", None, "#DIV/0!"), "cell B4: a formula has"),
        (lambda s: s.write_formula("B4", "=1+1", None, ""), "cell B4: a formula has"),
    ],
)
def test_bad_cells_are_named(read, workbook, edit, message):
    with pytest.raises(InputError, match=message):
        read(workbook(TABLE, edit=edit), "xlsx")


@pytest.mark.parametrize(
    ("edit", "place"),
    [
        (lambda s: s.set_row(2, None, None, {"hidden": True}), "B3"),
        (lambda s: s.set_column("C:F", None, None, {"hidden": True}), "C2"),
    ],
)
def test_hidden_payoffs_are_refused(read, workbook, edit, place):
    with pytest.raises(InputError, match=f"'Sheet2', cell {place}: .*hidden row or column"):
        read(workbook([["Notes"]], TABLE, edit=edit), "xlsx")
    notes = workbook(TABLE, [["Notes"], ["a"], ["Year", 2024]], edit=edit)
    assert read(notes, "xlsx") == load("prisoners-dilemma")


def test_two_sheets_with_games_are_refused(read, workbook):
    with pytest.raises(InputError, match="'Sheet2', row 1: this is a second table"):
        read(workbook(TABLE, TABLE), "xlsx")


def test_other_content_is_refused(read, workbook):
    for content in (b"", b"3,3", workbook(TABLE)[:-100], workbook(TABLE)[100:]):
        with pytest.raises(InputError, match="not an Excel workbook"):
            read(content, "xlsx")
    with pytest.raises(InputError, match="has no payoffs"):
        read(workbook([]), "xlsx")


@pytest.mark.parametrize("place", [b'r="C0"', b'r="C9999999999999"', b"s='0' r='XFD999999'"])
def test_a_cell_far_away_is_refused_however_it_is_spelled(read, workbook, place):
    source, damaged = zipfile.ZipFile(io.BytesIO(workbook(TABLE))), io.BytesIO()
    with zipfile.ZipFile(damaged, "w") as archive:
        for name in source.namelist():
            archive.writestr(name, source.read(name).replace(b'r="C3"', place))
    with pytest.raises(InputError, match=r"is damaged|over the limit"):
        read(damaged.getvalue(), "xlsx")


def test_a_game_too_wide_for_a_sheet_is_refused(tmp_path):
    with pytest.raises(InputError, match="does not fit a sheet"):
        save(NormalForm([[[0] * 16_384]] * 2), tmp_path / "wide.xlsx")
    assert not list(tmp_path.iterdir())
