"""The plainest way to play strategies, for tests."""

from ludens import load, load_strategy
from ludens.strategies import Seat

DILEMMA = load("prisoners-dilemma")


def seat_for(rounds=None, game=DILEMMA, player=0, trembles=True):
    return Seat.at(load(game), player, rounds=rounds, trembles=trembles)


def chances(source, history, seat=None):
    """The chance of the first action before each round of a history such as "CC CD", and after."""
    strategy, seat = load_strategy(source), seat or seat_for()
    memory = strategy.start(seat)
    found = [strategy.probabilities(memory, seat)[0]]
    for own, other in history.split():
        memory = strategy.update(memory, "CD".index(own), "CD".index(other), seat)
        found.append(strategy.probabilities(memory, seat)[0])
    return found


def match(first, second, rounds, game=DILEMMA):
    """The moves of two deterministic strategies, as the initials of their labels."""
    players = [load_strategy(first), load_strategy(second)]
    seats = [seat_for(rounds, game, player, trembles=False) for player in (0, 1)]
    memories = [player.start(seat) for player, seat in zip(players, seats, strict=True)]
    played = ["", ""]
    for _ in range(rounds):
        moves = [list(players[i].probabilities(memories[i], seats[i])).index(1) for i in (0, 1)]
        for i in (0, 1):
            played[i] += seats[i].actions[moves[i]][0]
            memories[i] = players[i].update(memories[i], moves[i], moves[1 - i], seats[i])
    return played
