from fractions import Fraction

import pytest

from ludens import InputError, Tree, load, verify
from ludens.catalog.cards import card_rules
from ludens.games.trees.sequence_form import sequence_form

SMALL = [
    *(f"kuhn:players={count}" for count in (2, 3, 4)),
    *(f"leduc:ranks={count}" for count in (2, 3)),
    *(f"liars-dice:sides={count}" for count in (2, 3, 4)),
    "liars-dice:sides=2,dice=2",
    *(f"goofspiel:cards={count}" for count in (2, 3, 4)),
]


@pytest.mark.parametrize("name", SMALL)
def test_arrays_give_the_tree_of_the_rules(name):
    rules = card_rules(name)
    tree = rules.tree()
    assert tree == Tree(rules)
    assert len(tree) == rules.nodes
    assert tree.is_constant_sum
    sequence_form(tree)  # Refuses a tree with imperfect recall.
    assert not any("#" in label for label in tree.labels[: tree.sets_of(-1).start])


def test_entries_build_trees():
    sizes = {"kuhn": 58, "leduc": 9457, "liars-dice": 294_883, "goofspiel": 1077}
    assert {name: len(load(name)) for name in sizes} == sizes


def test_kuhns_own_solution_is_worth_minus_an_eighteenth():
    third = ["2/3", "1/3"]
    first = dict.fromkeys("JQK", "Check")
    first |= {"J: check, bet": "Fold", "Q: check, bet": third, "K: check, bet": "Call"}
    second = {"J: check": third, "Q: check": "Check", "K: check": "Bet"}
    second |= {"J: bet": "Fold", "Q: bet": third, "K: bet": "Call"}
    worth = verify("kuhn", [first, second])
    assert (worth.payoffs[0], worth.regret) == (Fraction(-1, 18), 0)


@pytest.mark.parametrize(
    ("name", "moves", "paid"),
    [
        ("leduc:ranks=20", "1s 20h Bet Raise Call 1h Bet Raise Call", 13),
        ("leduc:ranks=20", "7s 7h Check Check 1h Bet Call", 0),
        ("leduc:ranks=20", "20s 1h Bet Raise Fold", -3),
        ("liars-dice:dice=3", "2 6 1 2 3 4 3x2 Liar", 1),
        ("liars-dice:dice=3", "2 6 1 2 3 4 1x1 2x6 Liar", 1),
    ],
)
def test_transcripts(name, moves, paid):
    rules = card_rules(name)
    state = rules.start()
    for move in moves.split():
        assert move in rules.actions(state)
        state = rules.after(state, move)
    assert (rules.mover(state), tuple(rules.payoffs(state))) == (None, (paid, -paid))


@pytest.mark.parametrize(
    "name", ["kuhn:players=8", "leduc:ranks=45", "liars-dice:dice=2", "goofspiel:cards=8"]
)
def test_large_trees_are_refused_with_the_way_out(name):
    with pytest.raises(InputError, match=r"over the limit of 50,000,000.*external-sampling"):
        load(name)
