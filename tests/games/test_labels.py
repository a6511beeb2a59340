import pytest

from ludens.games.labels import amounts_in


@pytest.mark.parametrize(
    ("labels", "amounts"),
    [
        (["-1", "0,5", "3/2", "1e3"], [-1, 0.5, 1.5, 1000]),
        (["Offer 0", "offer 2.5"], [0, 2.5]),
        (["$5", "$10"], [5, 10]),
        (["Give 1", "Take 1"], None),
        (["A1", "A2"], None),
        (["1 to 2", "3 to 4"], None),
        (["inf", "nan"], None),
    ],
)
def test_amounts_in_labels(labels, amounts):
    assert amounts_in(labels) == amounts
