import pytest
from IPython.core.formatters import DisplayFormatter

import ludens


def test_every_public_name_loads():
    assert all(hasattr(ludens, name) for name in [*ludens.__all__, "list"])
    assert "list" not in ludens.__all__


def test_names_from_upper_layers_enter_tournaments_and_lists():
    scores = ludens.tournament(["efficient"], rounds=20, samples=2, seed=1).payoffs
    assert scores[0][0] == 1 + 5 / 20
    assert "symplectic" in str(ludens.list("gradients"))


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (lambda: ludens.predict("chicken"), "<Prediction: Chicken>"),
        (lambda: ludens.analyze("chicken"), "<Analysis: Chicken>"),
        (lambda: ludens.solve("chicken"), "nash: 3 equilibria>"),
        (lambda: ludens.solve("hawk-dove", free="V,C"), "nash: 3 cases>"),
    ],
)
def test_an_answer_is_one_line_at_the_prompt_and_its_text_in_ipython(answer, expected):
    assert repr(found := answer()).endswith(expected)
    assert DisplayFormatter().format(found, include=["text/plain"])[0]["text/plain"] == str(found)
