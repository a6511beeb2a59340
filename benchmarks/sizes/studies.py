"""Ratings, outside agents, reputation, networks, collusion, and the planning of experiments."""

from pathlib import Path

import numpy as np

import ludens
from benchmarks.sizes import pair

_LATTICE = "evolve --network lattice:size={} --game donation --update death-birth --seed 1"
_PRIVATE = "society stern-judging={} --observation 0.9 --misperception 0.05 --seed 1"
_AGENT = "tournament agent.py:echo tft alld grim --noise 0.05 --seed 1 --samples {}"

CASES = [
    pair("agents, with 100 matches each", "rate matches-{}.csv --seed 1", 20, 200),
    pair("samples of an outside agent", _AGENT, 20, 200),
    pair("pairs of members, with private opinions", _PRIVATE, 50, 158),
    pair("sites of a lattice", _LATTICE, 900, 9_025),
    pair("runs of colluding firms", "learn pricing calvano calvano --seed 1 --runs {}", 8, 80),
    pair("states, not zero-sum", "solve states-{}.json", 16, 160),
    pair("cells, by the double oracle", "solve zero-{}.json --method double-oracle", 50, 158),
    pair("rounds of play", "predict stag-hunt --rounds {}", 20, 200),
    pair("plays of a tree", "fit centipede centipede-{}.csv --seed 1", 500, 5_000),
    pair("sessions", "design --game stag-hunt --game stag-hunt:reward=5 --sessions {}", 10, 100),
]


def prepare() -> None:
    random = np.random.default_rng(0)
    Path("agent.py").write_text("def echo(own, other):\n    return other[-1] if other else 'C'\n")
    for count in 20, 200:
        pairs = [random.choice(count, 2, replace=False) for _ in range(50 * count)]
        rows = [f"a{i},a{j},{int(random.normal(i - j, count) > 0)}" for i, j in pairs]
        Path(f"matches-{count}.csv").write_text("\n".join(["first,second,result", *rows]))
    for count in 500, 5_000:
        stops = random.integers(1, 6, count)
        rows = [
            f"{game // 50},{game % 50}-{move % 2},Move {move},{'Take' if move == stop else 'Pass'}"
            for game, stop in enumerate(stops)
            for move in range(1, min(stop, 4) + 1)
        ]
        lines = ["session,subject,observation,choice", *rows]
        Path(f"centipede-{count}.csv").write_text("\n".join(lines))
    for count in 16, 160:
        states = {
            str(state): {
                "payoffs": random.integers(0, 99, (2, 2)),
                "column_payoffs": random.integers(0, 99, (2, 2)),
                "next": [
                    [dict.fromkeys(map(str, random.choice(count, 4, False)), "1/4") for _ in "ab"]
                    for _ in "ab"
                ],
            }
            for state in range(count)
        }
        ludens.save(ludens.StochasticGame(states, discount=0.9), f"states-{count}.json")
    for size in 50, 158:
        table = random.integers(0, 1000, (size, size))
        ludens.save(ludens.NormalForm([table, -table]), f"zero-{size}.json")
