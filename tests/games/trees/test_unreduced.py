from itertools import product

import numpy as np
import pytest

import ludens
from ludens.games.profiles import pure_equilibria
from ludens.games.trees.policies import as_policy, assess_policy
from ludens.library.unreduced import unreduced_table


def test_the_centipede_has_four_pure_equilibria_in_full_plans():
    table = unreduced_table("centipede:moves=4")
    assert table.actions[0] == ("Take / Take", "Take / Pass", "Pass / Take", "Pass / Pass")
    assert pure_equilibria(table).tolist() == [[0, 0], [0, 1], [1, 0], [1, 1]]
    assert "| Take / Pass " in ludens.convert("centipede", to="markdown", unreduced=True).text


@pytest.mark.parametrize("name", ["centipede:moves=5", "seltens-horse", "beer-quiche", "trust"])
def test_each_cell_pays_what_its_plans_do_in_the_tree(name):
    tree, table = ludens.load(name), unreduced_table(name)
    sets = [[tree.moves_at(own) for own in tree.sets_of(k)] for k in range(len(tree.players))]
    plans = [list(product(*own)) for own in sets]
    assert table.shape == tuple(map(len, plans))
    for cell in np.ndindex(table.shape):
        made = {move for own, k in zip(plans, cell, strict=True) for move in own[k]}
        policy = as_policy(tree, [int(move in made) for move in range(tree.policy_size)])
        assert list(assess_policy(tree, policy).payoffs) == table.payoffs[:, *cell].tolist()


def test_a_table_is_its_own_and_a_huge_one_is_refused():
    assert unreduced_table("chicken") == ludens.load("chicken")
    with pytest.raises(ludens.InputError, match=r"unreduced normal form would be 1.6e\+60"):
        unreduced_table("centipede:moves=400")
