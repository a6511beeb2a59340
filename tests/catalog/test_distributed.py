from fractions import Fraction as F
from itertools import combinations, permutations

import numpy as np
import pytest

import ludens

PAID = [[3, 0], [5, 1]]


def coordinates(game):
    found = ludens.solve(game)
    assert found.complete
    return any(own[1] for e in found.equilibria for player in e.strategies for own in player)


@pytest.mark.parametrize("loss", ["1/1000", "1/10", "9/10", "1"])
@pytest.mark.parametrize("messages", [1, 2, 5])
def test_no_number_of_confirmations_lets_the_players_coordinate(loss, messages):
    assert not coordinates(f"electronic-mail:loss={loss},messages={messages}")


def test_messages_that_always_arrive_do():
    assert coordinates("electronic-mail:loss=0")


@pytest.mark.parametrize("messages", [1, 2, 3])
@pytest.mark.parametrize(("gain", "penalty"), [(2, 3), (4, 9)])
def test_a_last_message_allows_coordination_up_to_a_threshold(messages, gain, penalty):
    most = F(gain - 1, gain - 1 + penalty)
    name = f"electronic-mail:ending=stop,messages={messages},M={gain},L={penalty},loss="
    assert coordinates(f"{name}{most}")
    assert not coordinates(f"{name}{most + F(1, 1000)}")


def test_the_cut_keeps_the_beliefs_of_the_endless_game():
    prior = ludens.load("electronic-mail:messages=6,loss=1/5").prior
    assert prior[1] / prior[0] == F(1, 3) * F(1, 5) / F(2, 3)
    assert {prior[k] / (prior[k] + prior[k + 1]) for k in range(1, 6)} == {1 / (2 - F(1, 5))}


def played(order, cheats, loss, warned=(False, False)):
    """The first side's expected total, following each warning."""
    if not order:
        return 0
    a, b = (int(warned[k] or order[0] in cheats[k]) for k in (0, 1))
    later = played(order[1:], cheats, loss, warned)
    if a != b:
        told = warned[0] or not a, warned[1] or not b
        later = loss * later + (1 - loss) * played(order[1:], cheats, loss, told)
    return PAID[a][b] + later


@pytest.mark.parametrize("places", [1, 3, 4])
def test_the_dilemma_is_the_mean_over_all_orders_and_places(places):
    table = ludens.load(f"distributed-dilemma:places={places},loss=2/7").payoffs[0]
    for own, other in np.ndindex(table.shape):
        totals = [
            played(order, (range(own), theirs), F(2, 7))
            for order in permutations(range(places))
            for theirs in combinations(range(places), other)
        ]
        assert table[own, other] == F(sum(totals), len(totals))


@pytest.mark.parametrize(
    ("places", "loss", "holds"),
    [(2, 0, False), (3, 0.2749, True), (3, 0.275, False), (10, 0.7, True), (10, 0.9, False)],
)
def test_when_cooperation_survives(places, loss, holds):
    game = f"distributed-dilemma:places={places},loss={loss}"
    assert (ludens.verify(game, ["Cooperate", "Cooperate"]).regret == 0) == holds


@pytest.mark.parametrize("name", ["electronic-mail:L=1", "electronic-mail:p=1/2"])
def test_payoffs_that_break_the_story_are_refused(name):
    with pytest.raises(ludens.InputError, match="needs penalty > gain > 1"):
        ludens.load(name)
