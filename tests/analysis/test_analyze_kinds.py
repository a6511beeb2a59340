"""`analyze` on the kinds that have no treatment of their own, and on games with no small table."""

import json
from pathlib import Path

import pytest

from ludens import Tree, analyze, auction, chance, choice, solve

EXAMPLES = Path(__file__).parents[2] / "examples"
PARTS = "learners", "population", "people"


@pytest.mark.parametrize(
    ("game", "forms"),
    [
        ("big-match", ["moves"] * 3),
        (EXAMPLES / "auction.toml", ["actions"] * 3),
        (EXAMPLES / "congestion.toml", ["actions"] * 3),
        (EXAMPLES / "private-auction.toml", ["an action for each type"] * 3),
        (EXAMPLES / "river.toml", ["whole plans", "whole plans", "moves"]),
    ],
)
def test_the_rational_part_is_that_of_solve_and_the_rest_name_their_form(game, forms):
    analysis = analyze(game)
    answer, solved = json.loads(json.dumps(analysis.to_dict())), solve(game).to_dict()
    assert type(analysis) is type(analyze("chicken"))
    assert all(answer["rational"][key] == solved[key] for key in ("complete", "equilibria"))
    assert [answer[part].get("form") for part in PARTS] == forms
    assert answer["summary"][1] in " ".join(str(analysis).split())
    names = [figure.name for figure in analysis.figures()]
    assert len(set(names)) == len(names)


def test_people_mix_in_each_state():
    people = analyze("big-match", only="people").people
    assert [*people.prediction.probabilities[0]] == [*people.prediction.game.states]
    # Even odds are an equilibrium of the table, but in the game Row commits with chance 1/11.
    assert "That is an equilibrium." not in people.summary()


def test_a_continuum_of_bids_is_the_reason(tmp_path):
    auction("first-price", values="uniform:0,1", save_game=tmp_path / "sale.toml")
    answer = analyze(tmp_path / "sale.toml").to_dict()
    assert answer["rational"]["equilibria"]
    assert all("real numbers" in answer[part]["unavailable"] for part in PARTS[:2])
    assert answer["people"]["probabilities"][0].keys() == {"quantiles", "bids"}


def test_a_tree_with_many_plans_goes_move_by_move():
    analysis = analyze("leduc")
    answer = analysis.to_dict()
    assert (answer["learners"]["form"], answer["population"]["form"]) == ("moves", "moves")
    distances = analysis.population.evolution.by_move.distances
    assert distances[-1] < distances[0]
    assert "move by move" in str(analysis)


@pytest.mark.parametrize("game", ["big-match", "leduc", "meet-or-avoid", EXAMPLES / "river.toml"])
def test_a_time_limit_that_allows_nothing_claims_nothing(game):
    analysis = analyze(game, time_limit=1e-9)
    assert (analysis.stopped, analysis.to_dict()["rational"]["complete"]) == ("time limit", False)
    assert "Stopped early (time limit)." in str(analysis)


@pytest.mark.parametrize("may_leave", [False, True])
def test_sequential_equilibria_are_left_out_only_where_beliefs_cannot_matter(may_leave):
    def stage(name):
        def reply(paid):
            return choice("B", {"L": (paid, 1), "R": (1 - paid, 0)}, knows=name)

        moves = {"U": reply(1), "D": reply(0)} | ({"Out": (-1, 0)} if may_leave else {})
        return choice("A", moves, knows=name)

    days = {f"Day {k}": ("1/5", stage(f"day {k}")) for k in range(5)}
    rational = analyze(Tree(chance(days))).rational
    assert bool(rational.sequential) == may_leave
    assert may_leave or "subgame-perfect ones" in rational.unavailable["sequential"]
