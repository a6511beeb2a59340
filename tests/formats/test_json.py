from pathlib import Path

import pytest

from ludens import InputError, NormalForm, convert, load

SAMPLE = Path(__file__).with_name("version-1.json")
START = '{"format": "ludens-normal-form", "version": 1, '


def test_version_1_is_pinned():
    game = load(SAMPLE)
    assert game == NormalForm(
        [[[-1, "1/10", "1/3"], [0, 0, 2**53 + 1]], [[-2, 2, 1], [5, 5, "-17/4"]]],
        [["In", "Out"], ["Fight", "Share", "Sell"]],
        ["Entrant", "Incumbent"],
    )
    assert convert(game, to="json").text == SAMPLE.read_text(encoding="utf-8")


def test_labels_are_optional_and_numbers_are_read_as_written(read):
    game = read(START + '"payoffs": [[0.30000000000000000001, 1e-400]]}', "json")
    assert game == NormalForm([["0.30000000000000000001", "1e-400"]])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[1, 2]", 'an object with "format"'),
        (START.replace("1", "2") + '"payoffs": [[1]]}', "needs a newer ludens"),
        (START + '\n"payoffs": [[1,', "line 2, column 16: .*cut short"),
        (START + '"title": "x"}', '"payoffs" are missing'),
        (START + '"payoffs": [[1]], "payoffs": [[2]]}', "'payoffs' is given twice"),
        (START + '"payoffs": [[1]], "action": []}', "Did you mean 'actions'"),
        (START + '"payoffs": [[1, NaN]]}', r"payoffs\[0\]\[1\]: 'NaN' is not a finite"),
        (START + '"payoffs": [[1, true]]}', r"payoffs\[0\]\[1\]: 'true' is not a number"),
        (START + '"payoffs": [[[1, 2]], [[1]]]}', r"ragged: payoffs\[1\]\[0\]"),
        (START + '"payoffs": [[]]}', "empty"),
        (START + '"payoffs": [[1]], "players": [null]}', '"players" must be a list of texts'),
        (START + '"payoffs": [[1]], "title": "\\ud800"}', '"title" must be text'),
        (START + '"payoffs": [[1, 2]], "actions": [["a", "a"]]}', "'a' is used twice"),
        pytest.param("[" * 200_000, "nested too deeply|not JSON", id="deep"),
    ],
)
def test_bad_files(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text, "json")
