import json
from fractions import Fraction
from itertools import product

import numpy as np
import pytest

import ludens
from ludens import InputError, NormalForm, talk, with_cheap_talk
from ludens.cli import run

AUMANN = NormalForm([[[9, 0], [8, 7]], [[9, 8], [0, 7]]], [["Stag", "Hare"]] * 2)


def three_players(payoff):
    table = np.empty((3, 2, 2, 2), object)
    for player, *cell in product(range(3), *[range(2)] * 3):
        table[player, *cell] = payoff(player, cell)
    return NormalForm(table)


# The listeners each want to match the speaker, who wants them to.
FOLLOWERS = three_players(lambda k, cell: int(cell[k] == cell[0]) if k else cell.count(cell[0]))
UNANIMITY = three_players(lambda _, cell: int(len(set(cell)) == 1))


@pytest.mark.parametrize(
    ("game", "verdicts"),
    [
        (AUMANN, [(True, False), (True, False)]),
        ("battle-of-the-sexes", [(True, True), (True, True)]),
        ("prisoners-dilemma", [(False, False), (True, False)]),
        ("matching-pennies", [(False, False), (False, False)]),
        ("chicken", [(True, False), (True, False)]),
        (NormalForm([[[1, 0], [0, 1]], [[1, 1], [0, 1]]]), [(False, False), (True, False)]),
        (FOLLOWERS, [(True, True), (True, True)]),
    ],
)
def test_self_committing_and_self_signalling(game, verdicts):
    messages = talk(game).messages
    assert [(m.self_committing, m.self_signalling) for m in messages] == verdicts
    assert [m.credible for m in messages] == [all(pair) for pair in verdicts]


def test_aumanns_hunter_wants_to_be_believed_whatever_he_plans():
    (reason,) = talk(AUMANN, speaker="column").messages[0].reasons
    assert (
        "Column would want it believed even when planning to play Hare, for 8 instead of 7"
        in reason
    )


def test_several_listeners_may_have_several_equilibria():
    first, _ = talk(UNANIMITY).messages
    assert set(first.replies) == {"(1; 1)", "(2; 2)"}
    assert first.self_committing is False


@pytest.mark.parametrize("noise", [0, "1/10"])
def test_obeying_every_message_is_an_equilibrium_only_without_noise(noise):
    tree = with_cheap_talk("battle-of-the-sexes", speaker=1, messages=["O", "F"], noise=noise)
    plan = [
        {"Heard O": "Opera", "Heard F": "Football"},
        {"Speaks": "F", "Said O": "Opera", "Said F": "Football"},
    ]
    worth = ludens.verify(tree, plan)
    assert worth.payoffs == (2 * (1 - Fraction(noise)), 3 * (1 - Fraction(noise)))
    assert worth.regret == 2 * Fraction(noise)


def test_every_player_keeps_its_payoffs():
    game = NormalForm(np.arange(3 * 2 * 3 * 4).reshape(3, 2, 3, 4))
    tree = with_cheap_talk(game, speaker=2)
    assert tree.leaf_payoffs.tolist() == np.tile(game.numerators.reshape(3, -1), 4).tolist()
    assert [len(tree.sets_of(player)) for player in range(3)] == [4, 4, 5]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"speaker": 2}, "from 0 to 1"),
        ({"speaker": "Colum"}, "Did you mean 'Column'"),
        ({"noise": 2}, "not a probability"),
        ({"messages": []}, "no messages"),
        ({"messages": range(600), "noise": 0.1}, "over the limit"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(InputError, match=message):
        with_cheap_talk("chicken", **options)


def test_the_command_saves_the_tree_but_never_over_its_input(tmp_path, capsys):
    source, saved = str(tmp_path / "hunt.json"), str(tmp_path / "talk.efg")
    ludens.save(AUMANN, source)
    assert run(["talk", source, "--save", saved, "--noise", "1/3", "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == talk(AUMANN).to_dict()
    assert ludens.load(saved) == with_cheap_talk(AUMANN, noise="1/3")
    assert run(["talk", source, "--save", source]) == 2
    assert ludens.load(source) == AUMANN
