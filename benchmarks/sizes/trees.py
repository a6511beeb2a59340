"""Solving and checking trees, typed games, signals and hidden motives."""

import json
from pathlib import Path

import numpy as np

import ludens
from benchmarks.sizes import pair


def _spence(messages: int) -> ludens.Tree:
    return ludens.signalling_game(
        types=[1, 3],
        prior=[0.5, 0.5],
        messages=range(messages),
        actions=[1, 2, 3],
        payoffs=lambda ability, _, wage: (wage, -((wage - ability) ** 2)),
        costs=lambda ability, years: f"{years}/{2 * ability + 1}",
    )


def prepare() -> None:
    for messages in 3, 30:
        ludens.save(_spence(messages), f"spence-{messages}.efg")
    for states in 10, 100:
        payoffs = np.random.default_rng(0).integers(1, 100, (states, 2, 3, 3))
        types = np.arange(states) % 2, np.arange(states) // 2 % 2
        for name, prior in ("bayes", [f"1/{states}"] * states), ("unknown", None):
            ludens.save(ludens.TypedGame(payoffs, types, prior), f"{name}-{states}.json")
    for ranks in 3, 7:
        tree = ludens.load(f"leduc:ranks={ranks}")
        first = [[tree.actions(own)[0] for own in tree.sets_of(player)] for player in (0, 1)]
        Path(f"profile-{ranks}.json").write_text(json.dumps({"strategies": first}))


CASES = [
    pair(
        "nodes, subgame perfect",
        "solve ultimatum:pie={} --concept subgame-perfect",
        100,
        1_000,
    ),
    pair("nodes, by linear program", "solve leduc:ranks={} --method linear-program", 3, 7),
    pair("nodes, sequential", "solve trust:levels={} --concept sequential", 50, 500),
    pair("states, Bayes-Nash", "solve bayes-{}.json", 10, 100),
    pair("states, minimax regret", "solve unknown-{}.json --concept minimax-regret", 10, 100),
    pair("nodes", "verify leduc:ranks={0} profile-{0}.json", 3, 7),
    pair("messages", "signal spence-{}.efg", 3, 30),
    pair("cells", "talk random:size={}", 90, 285),
    pair("nodes", "motives why-dont-you-yes-but:rounds={}", 100, 1_000),
]
