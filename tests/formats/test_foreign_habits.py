"""Files as other countries' spreadsheets save them, or as they are copied from a web page."""

import pytest

from ludens import InputError, rate


def test_decimal_commas_do_not_make_a_thousands_point_a_decimal(read):
    text = ";Left;Right\nUp;0,58;{}\nDown;0,93;0,7\n"
    with pytest.raises(
        InputError, match=r"line 2, cell 3: the point in '1\.500' may mark thousands"
    ):
        read(text.format("1.500"), kind="zero-sum")
    assert read(text.format("1500"), kind="zero-sum").floats[0, 0].tolist() == [0.58, 1500]


@pytest.mark.parametrize("space", ["\xa0", "\u202f"])
def test_thousands_divided_by_a_space_are_not_pairs(read, space):
    text = ";Left;Right\nUp;1_500;2_300\nDown;4_100;1_250\n".replace("_", space)
    with pytest.raises(InputError, match="thousands with no separator"):
        read(text)
    assert read(f";a;b\nx;3{space}3;0{space}5\n").floats.tolist() == [[[3, 0]], [[3, 5]]]


def test_win_rates_with_the_names_on_the_right(tmp_path):
    left, right = tmp_path / "left.csv", tmp_path / "right.csv"
    left.write_text(",old,new,random\nold,,0.35,0.9\nnew,0.65,,0.8\nrandom,0.1,0.2,\n")
    right.write_text("random,new,old,\n0.9,0.35,,old\n0.8,,0.65,new\n,0.2,0.1,random\n")
    assert rate(right).to_dict()["elo"] == pytest.approx(rate(left).to_dict()["elo"])


@pytest.mark.parametrize(
    ("extension", "text", "advice"),
    [
        ("toml", 'version = 1\ntitle =\xa0"Entry"\n', "line 2.*no-break space"),
        ("toml", "```toml\nversion = 1\n```\n", "Delete the lines that start with ```"),
        ("json", '```json\n{"version": 1}\n```\n', "Delete the lines that start with ```"),
        ("json", '{"version": 1,\n}', "Delete the comma"),
        ("json", '{"payoffs": [1, 2 , ]}', "Delete the comma"),
    ],
)
def test_what_pasting_leaves_is_named(read, extension, text, advice):
    with pytest.raises(InputError, match=advice):
        read(text, extension)
