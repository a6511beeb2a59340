import csv
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

from ludens import InputError, Tree, choice, load, load_policy, save_policy, solve, verify
from ludens.equilibria.sampled_regret import sample_regret
from ludens.games.trees.policies import uniform_policy
from ludens.library.policies import TreePolicy

KUHN = load("kuhn")
SAMPLE = Path(__file__).with_name("kuhn_policy_v1.json")
TOSS = Tree(choice("Ann", {"Heads": [1], "Tails": [0]}, knows="Start, alone"))
HEADER = "player,information_set,action,probability\n"
each_format = pytest.mark.parametrize("name", ["p.json", "p.csv", "p.tsv", "p.parquet"])


def test_the_stored_sample_is_read_exactly_and_written_again(tmp_path):
    loaded = load_policy(SAMPLE, KUHN)
    worth = verify(KUHN, loaded.strategies)
    assert (worth.payoffs[0], worth.regret) == (Fraction(-1, 18), 0)
    save_policy(loaded, tmp_path / "again.json")
    assert (tmp_path / "again.json").read_text() == SAMPLE.read_text()


@each_format
def test_floats_come_back_bit_for_bit(name, tmp_path):
    solution = solve(KUHN, method="external-sampling", iterations=50, seed=1)
    save_policy(solution, tmp_path / name)
    assert np.array_equal(load_policy(tmp_path / name, KUHN).policy, solution.equilibria[0].policy)


@each_format
def test_labels_stay_text(name, tmp_path):
    labels = ["=1+1", "+x", "-x", "@x", "\t=x", "a\nb ", '"q", r', "'", "# c", "é;|", "", "A", "a"]
    ends = {label: [k] for k, label in enumerate(labels)}
    tree = Tree(choice("=P", {own: choice("=P", ends, knows=own) for own in labels}))
    policy = uniform_policy(tree)
    policy[:2] = policy[0] / 2, policy[0] * 1.5
    save_policy(TreePolicy(tree, policy), tmp_path / name)
    assert np.array_equal(load_policy(tmp_path / name, tree).policy, policy)
    if name == "p.csv":
        with (tmp_path / name).open(newline="", encoding="utf-8") as file:
            assert not any(cell[0] in "=+-@\t" for row in csv.reader(file) for cell in row)


def test_an_equilibrium_is_chosen_by_number(tmp_path):
    tree = Tree(choice("A", {"Out": (0, 2), "In": choice("B", {"F": (-1, -1), "S": (1, 1)})}))
    solution = solve(tree)
    save_policy(solution, tmp_path / "p.json", equilibrium=2)
    assert load_policy(tmp_path / "p.json", tree).strategies == solution.equilibria[1].strategies
    with pytest.raises(InputError, match="solution of a tree"):
        save_policy(solve("stag-hunt"), tmp_path / "p.json")


def test_a_sampled_policy_is_uniform_where_nothing_was_met(tmp_path, monkeypatch):
    monkeypatch.setattr("ludens.equilibria.sampled_regret.minimisation._PLAYS", 5)
    options = {"method": "outcome-sampling", "iterations": 3, "seed": 1}
    save_policy(sample_regret("kuhn", assess=False, **options), tmp_path / "p.json")
    whole = sample_regret("kuhn", **options).equilibria[0].policy
    assert np.array_equal(load_policy(tmp_path / "p.json", KUHN).policy, whole)


@pytest.mark.parametrize(
    "text",
    [
        "My policy\n\nPlayer;Information set;Action;Probability\r\n"
        "Ann;Start, alone;Heads;0,25\r\n;;;\r\nann;start, alone;TAILS;0,75\r\n",
        'probability,action,information_set,player,note\n25%,Heads,"Start, alone",Ann,x\n'
        '3/4,Tails,"Start, alone",Ann\n',
    ],
)
def test_tables_as_people_save_them(text, tmp_path):
    (tmp_path / "p.csv").write_text(text, encoding="utf-8-sig")
    assert load_policy(tmp_path / "p.csv", TOSS).policy.tolist() == [0.25, 0.75]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("p.csv", HEADER, "no play is given"),
        ("p.csv", "a,b\n", "needs one column each"),
        ("p.csv", HEADER + 'Ann,"Start, alone",Heads,0.5', "sum to 0.5"),
        ("p.csv", HEADER + 'Ann,"Start, alone",Heads,', "line 2: the probability is missing"),
        ("p.csv", HEADER + 'Ann,"Start, alone",Heads,-1', "not a probability"),
        ("p.csv", HEADER + 'Ann,"Start, alone",Head,1', r"Did you mean 'Heads'\?$"),
        ("p.csv", HEADER + "Ann,Start, alone,Heads,1", "more cells than the header"),
        ("p.csv", HEADER + 'Ann,"Start, alone",Heads,1\n' * 2, r"line 3: .* given twice"),
        ("p.json", SAMPLE.read_text(), "Unknown player 'Player 1'"),
        ("p.json", SAMPLE.read_text()[:200], "not JSON"),
        ("p.json", SAMPLE.read_text().replace(": 1,", ": 2,"), "newer ludens"),
        ("p.json", '{"format": "ludens-policy", "version": 1, "players": []}', "be an object"),
        ("p.json", "[1]", "not a policy"),
        ("p.parquet", "text", "not a Parquet file"),
        ("p.txt", "", r"A policy is a \.json"),
    ],
)
def test_bad_files(name, text, message, tmp_path):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=message):
        load_policy(tmp_path / name, TOSS)
