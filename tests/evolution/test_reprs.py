import pytest

import ludens


@pytest.mark.parametrize(
    ("verb", "options", "expected"),
    [
        ("evolve", {"game": "stag-hunt"}, "<Evolution: Evolution by ecological dynamics>"),
        (
            "evolve",
            {"mutants": "reactive", "generations": 10},
            "<Residents: Evolution among all reactive strategies>",
        ),
        (
            "deviate",
            {"game": "stag-hunt", "rounds": 20},
            "<DeviationTest: Cheating on efficient: Stag hunt>",
        ),
        (
            "stochastic",
            {"game": "two-rooms", "method": "r-max", "steps": 10},
            "<StochasticLearning of <StochasticGame 'Two rooms' with 2 states>>",
        ),
        ("properties", {"rule": "grim"}, "<Properties: Properties of grim>"),
        ("search", {"goal": "norms"}, "<NormSearch: Norms that keep up cooperation>"),
        (
            "search",
            {"counts": {"grim": 9}, "goal": "protect", "size": 1, "extensions": 0},
            "<Search: Rules that protect grim>",
        ),
    ],
)
def test_an_answer_takes_one_line_at_the_prompt(verb, options, expected):
    assert repr(getattr(ludens, verb)(**options)) == expected
