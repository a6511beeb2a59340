"""Games that are written as text: real choices, letters, groups and outlines."""

from pathlib import Path

import numpy as np

import ludens
from benchmarks.sizes import pair

_FIRMS = "cournot:players={}"
_GROUP = "public-goods:players={}"

CASES = [
    pair("unlike firms with real quantities", "solve firms-{}.game", 5, 50),
    pair("unlike firms with real quantities", "analyze firms-{}.game", 3, 30),
    pair("real choices in order", "solve alternating-offers:rounds={}", 2, 20),
    pair("firms, with free letters", f"solve {_FIRMS} --free intercept,cost", 3, 30),
    pair("pairs of supports, with a free letter", "solve letters-{}.csv --free v", 2, 4),
    pair("firms that reply to each other", f"learn {_FIRMS} best-reply", 5, 50),
    pair("firms that collude", f"sustain --game {_FIRMS}", 3, 30),
    pair("members of a group", "solve volunteers-dilemma:players={}", 100, 1_000),
    pair("members of a group", f"analyze {_GROUP}", 30, 300),
    pair("members of a group", f"learn {_GROUP} q-learning --seed 1", 20, 200),
    pair("members of a group", f"evolve --game {_GROUP}", 30, 300),
    pair("members of a group", "predict volunteers-dilemma:players={}", 30, 300),
    pair("lines of an outline", "solve centipede-{}.game", 50, 500),
]


def prepare() -> None:
    for count in 3, 5, 30, 50:
        firms = range(count)
        lines = [f"F{k} chooses q{k} from 0 to 100" for k in firms]
        lines.append(f"price = max(100 - ({' + '.join(f'q{k}' for k in firms)}), 0)")
        lines += [f"F{k} gets (price - {1 + k % 17}) * q{k}" for k in firms]
        Path(f"firms-{count}.game").write_text("\n".join(lines))
    for size in 2, 4:
        cells = np.random.default_rng(size).integers(0, 20, (size, size, 2))
        rows = [
            f"r{i}," + ",".join(f'"({a}{" + v" * (i == j)}, {b})"' for j, (a, b) in enumerate(row))
            for i, row in enumerate(cells)
        ]
        header = "Ann \\ Ben," + ",".join(f"c{j}" for j in range(size))
        Path(f"letters-{size}.csv").write_text("\n".join([header, *rows]))
    for moves in 50, 500:
        ludens.convert(f"centipede:moves={moves}", f"centipede-{moves}.game")
