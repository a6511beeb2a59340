"""Choosing among the four answers, and the page that sets them side by side."""

import pytest

from ludens import InputError, analyze, report
from ludens.analysis.analyze import PARTS
from ludens.results import Figure, Table
from ludens.results.blocks import flattened

GAMES = ["stag-hunt", "entry-deterrence", "sheriffs-dilemma", "cournot"]


@pytest.fixture(scope="module", params=GAMES)
def whole(request):
    return analyze(request.param)


def test_an_answer_alone_is_the_same_as_among_the_others(whole):
    for name in PARTS:
        alone = analyze(whole.game, only=name)
        expected = {part: {"unavailable": "This was not asked for."} for part in PARTS}
        expected[name] = whole.to_dict()[name]
        assert {part: alone.to_dict()[part] for part in PARTS} == expected
        headings = [getattr(whole, part).heading() for part in PARTS]
        assert [own for own in headings if own in str(alone)] == [getattr(whole, name).heading()]
        assert repr(getattr(alone, name).card()) == repr(getattr(whole, name).card())


def test_answers_that_are_not_asked_for_are_not_worked_out(monkeypatch):
    for name in "rational_play", "learners_play", "population_play":
        monkeypatch.setattr(f"ludens.analysis.analyze.{name}", None)
    assert analyze("chicken", only=["People"]).people.departure


@pytest.mark.parametrize("only", ["rational,peple", "", [], 3])
def test_an_unknown_section_is_refused(only):
    with pytest.raises(InputError, match="section"):
        analyze("chicken", only=only)


def test_every_answer_has_a_picture_and_the_page_leaves_nothing_out(whole):
    for name in PARTS:
        if "unavailable" not in whole.to_dict()[name]:
            assert isinstance(getattr(whole, name).card().blocks[0], Figure)
    page = list(flattened(whole.illustrated()))
    names = [own.name for own in page if isinstance(own, Figure) and own.name != "game"]
    assert sorted(names) == sorted(figure.name for figure in whole.figures())
    cells = [own.rows for own in page if isinstance(own, Table)]
    assert cells == [own.rows for own in flattened(whole.describe()) if isinstance(own, Table)]


def test_a_card_is_rendered_alone():
    html = report.fragment_of([analyze("stag-hunt", only="people").people.card()])
    assert html.count("<svg") == 1
    assert "people are predicted to play Stag" in html
