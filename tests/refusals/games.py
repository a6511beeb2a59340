from types import SimpleNamespace

import ludens
from ludens import Spot, chance, choice

ACTIONS = list(range(100))
WIDE_STATE = {"rows": ACTIONS, "columns": ACTIONS, "payoffs": 0}


def named(name):
    return lambda: ludens.load(name)


def reduced(*widths):
    """The table of one player who may meet a set of each width."""
    sets = (choice("A", dict.fromkeys(range(width), (0,))) for width in widths)
    root = chance({k: (f"1/{len(widths)}", own) for k, own in enumerate(sets)})
    return lambda: ludens.convert(root, to="nfg")


def many_transitions():
    states = {name: {"payoffs": 0} for name in range(1_000)}
    states[0] = {**WIDE_STATE, "next": dict.fromkeys(states, 0.001)}
    ludens.StochasticGame(states)


def endless_spiel_game():
    state = SimpleNamespace(current_player=lambda: 0, legal_actions=lambda _: ACTIONS)
    state.child, state.is_simultaneous_node = lambda _: state, lambda: False
    plain = SimpleNamespace(name="")
    kind = SimpleNamespace(dynamics=plain, chance_mode=plain, provides_information_state_string=1)
    game = type("Game", (), {"__module__": "pyspiel"})()
    game.get_type, game.num_players, game.new_initial_state = lambda: kind, lambda: 1, lambda: state
    ludens.load(game)


def verifying_a_flop():
    ludens.verify(ludens.Spot("Ks7d2c", out_of_position="any", in_position="any"), ["1,0", "1,0"])


def holdem(first="QQ", **options):
    ranges = {"out_of_position": first, "in_position": "AK"}
    return lambda: ludens.holdem("Ks7d2c9h", **ranges, pot=10, stack=10**6, **options)


CASES = {
    "MAX_PLAYERS": (named("random:size=" + "x".join("1" * 31)), "limit of 30"),
    "MAX_PAYOFFS": (named("random:size=3163"), "20,000,000 payoffs"),
    "MAX_EXACT_BITS": (named("travellers-dilemma:high=3000,bonus=1e-900"), "to hold exactly"),
    "MAX_TYPED_STATES": (lambda: ludens.TypedGame([[[0]]] * 10_001, [[0]]), "limit of 10,000"),
    "MAX_NODES": (named("leduc:ranks=100"), "limit of 50,000,000"),
    "MAX_UNFOLDED_NODES": (endless_spiel_game, "10,000,000 nodes"),
    "MAX_BUILT_LEAVES": (
        lambda: ludens.signalling_game(range(101), None, ACTIONS, ACTIONS, None),
        "limit of 1,000,000",
    ),
    "MAX_STRATEGIES": (reduced(*[3] * 13), "at most 1,000,000 strategies"),
    "MAX_PLANNED_MOVES": (reduced(*[2] * 19, *[1] * 21), "at most 500,000 strategies"),
    "MAX_STOCHASTIC_STATES": (
        lambda: ludens.StochasticGame(dict.fromkeys(range(50_001))),
        "limit of 50,000",
    ),
    "MAX_STATE_ACTIONS": (
        lambda: ludens.StochasticGame({"s": {"payoffs": [[0] * 101]}}),
        "1 to 100 actions",
    ),
    "MAX_STATE_CELLS": (
        lambda: ludens.StochasticGame(dict.fromkeys(range(51), WIDE_STATE)),
        "limit of 500,000",
    ),
    "MAX_STATIONARY_VALUES": (lambda: ludens.convert("soccer", to="nfg"), "limit of 50,000"),
    "MAX_TRANSITIONS": (many_transitions, "limit of 5,000,000"),
    "MAX_STEPS": (named("ultimatum:pie=100001"), "100,000 equal parts"),
    "MAX_MOTIVE_ROUNDS": (named("schlemiel:rounds=1001"), "1 to 1,000"),
    "MAX_SEATS": (named("kuhn:players=11"), "2 to 10"),
    "MAX_RANKS": (named("leduc:ranks=1001"), "2 to 1,000"),
    "MAX_SIDES": (named("liars-dice:sides=21"), "2 to 20"),
    "MAX_DICE": (named("liars-dice:dice=11"), "1 to 10"),
    "MAX_CARDS": (named("goofspiel:cards=21"), "2 to 20"),
    "MAX_RANGE_CHARACTERS": (holdem("QQ," * 33_334), "limit of 100,000"),
    "MAX_SPOT_NODES": (
        lambda: ludens.convert(Spot("Ks7d2c9h", out_of_position="any", in_position="AA"), to="efg"),
        "limit of 1,000,000",
    ),
    "MAX_VERIFIED_HANDS": (verifying_a_flop, "limit of 20,000,000"),
    "MAX_RAISES": (holdem(most_raises=21), "0 to 20"),
    "MAX_BETTING_NODES": (holdem(bets="0.1,0.5", raises="0.1,0.5,1", most_raises=20), "200,000"),
}
