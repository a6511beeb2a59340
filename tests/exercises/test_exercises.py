"""Exercises from courses in game theory and industrial organisation, held in the TOML files here.

Each has a `game` or a `table` (or is `like` another), perhaps `options` and `values`, and an answer
that was worked out without ludens: all the `equilibria`, some that the list `includes`, or the
`region` that the pure ones fill. An equilibrium gives choices by name, `payoffs` or `strategies`.
"""

import itertools
import tomllib
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import ludens
from tests.exercises.brute_force import Game, faults, is_listed, value, without_grid

EXERCISES = {
    f"{path.stem}/{name}": topic.get(exercise.get("like"), {}) | exercise
    for path in sorted(Path(__file__).parent.glob("*.toml"))
    for topic in [tomllib.loads(path.read_text(encoding="utf-8"))]
    for name, exercise in topic.items()
}
WITH_LETTERS = [name for name, each in EXERCISES.items() if "free" in each.get("options", {})]


def solved(exercise, folder, values, options):
    path = folder / ("exercise.csv" if "table" in exercise else "exercise.game")
    path.write_text(exercise.get("table") or exercise["game"], encoding="utf-8")
    settings = ",".join(f"{name}={number}" for name, number in values.items())
    answer = ludens.solve(f"{path}:{settings}" if settings else path, **options).to_dict()
    return without_grid(answer)


def samples(game):
    """Values for every draw and every choice, at which two formulas are compared."""
    rng = np.random.default_rng(0)
    return {
        move.key.split("#")[0]: rng.choice(move.options(game.names, 98)[1:], 40)
        for move in game.draws + game.moves
        if move in game.draws or move.among[0] != "{"
    }


def agree(expected, found, names):
    if isinstance(expected, dict):
        return isinstance(found, dict) and all(
            agree(each, found.get(key), names) for key, each in expected.items()
        )
    if isinstance(expected, list):
        pairs = zip(expected, found, strict=True)
        return len(found) == len(expected) and all(agree(*pair, names) for pair in pairs)
    if expected is None or not isinstance(found, str | float | int):
        return expected == found
    return np.allclose(value(expected, names), value(found, names), rtol=0, atol=1e-6)


def compare(exercise, equilibria, names):
    found = [each | (each.get("choices") or {}) for each in equilibria]
    due = exercise.get("equilibria", exercise.get("includes"))
    due = [each for each in due if value(each.get("when", 1), names)]
    for each in due:
        wanted = {key: part for key, part in each.items() if key != "when"}
        assert any(agree(wanted, other, names) for other in found), (wanted, names, found)
    assert "includes" in exercise or len(found) == len(due)


@pytest.mark.parametrize("name", [name for name in EXERCISES if name not in WITH_LETTERS])
def test_the_answer_is_the_one_worked_out_and_survives_a_scan(name, tmp_path):
    exercise = EXERCISES[name]
    values = exercise.get("values", {})
    answer = solved(exercise, tmp_path, values, exercise.get("options", {}))
    if "all_pure_listed" not in answer:  # A finite game, which the scans do not cover.
        compare(exercise, answer["equilibria"], {})
        return
    game = Game(exercise["game"], **values)
    assert answer["all_pure_listed"] or "includes" in exercise
    if "region" in exercise:
        for point in itertools.product(*(move.options(game.names, 21) for move in game.moves)):
            plan = {move.key: x for move, x in zip(game.moves, point, strict=True)}
            assert is_listed(game, plan, answer["equilibria"]) == value(exercise["region"], plan)
    else:
        compare(exercise, answer["equilibria"], samples(game))
    if len(game.moves) <= 8:  # Larger groups take too long to scan.
        assert list(faults(game, answer)) == []


@pytest.mark.parametrize("name", WITH_LETTERS)
def test_the_cases_share_out_what_is_assumed_and_agree_with_numbers(name, tmp_path):
    exercise = EXERCISES[name]
    options = dict(exercise["options"])
    answer = solved(exercise, tmp_path, {}, options)
    letters, assumed = options.pop("free").split(","), options.pop("assume", 1)
    rng = np.random.default_rng(0)
    trials = [
        {
            letter: Fraction(int(rng.integers(1, 12)), 1 if letter == "n" else scale)
            for letter in letters
        }
        for scale in [1, 1, 3, 12] * 20
    ]
    trials = [each for each in trials if value(assumed, {k: str(x) for k, x in each.items()})]
    assert len(trials) > 5
    visited = set()
    for values in trials:
        names = {letter: str(number) for letter, number in values.items()}
        (case,) = [case for case in answer["cases"] if value(case["when"], names)]
        if " from " in exercise.get("game", ""):
            names = samples(Game(exercise["game"], **values)) | names
        compare(exercise, case["equilibria"], names)
        if case["when"] not in visited:
            visited.add(case["when"])
            compare(exercise, solved(exercise, tmp_path, values, options)["equilibria"], names)
