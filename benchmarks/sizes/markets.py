"""Auctions, congestion and commitment."""

from pathlib import Path

import numpy as np

from benchmarks.sizes import pair


def prepare() -> None:
    for bidders in 500, 5_000:
        rows = (f"Firm {k},{k},1.{k % 10}\n" for k in range(1, bidders + 1))
        Path(f"bidders-{bidders}.csv").write_text("name,value,quality\n" + "".join(rows))
    for count in 6, 19:
        rows = (f"P{k} = if other is P{(k + 1) % count} then C else D\n" for k in range(count))
        Path(f"programs-{count}.txt").write_text("".join(rows))
    for nodes in 50, 500:
        links = np.random.default_rng(0).integers(0, nodes, (5 * nodes, 2)).tolist()
        links += [[node, (node + 1) % nodes] for node in range(nodes)]
        Path(f"links-{nodes}.csv").write_text("from,to\n" + "".join(f"{a},{b}\n" for a, b in links))


def _roads(count: int) -> str:
    return " ".join(f"{k % 7}+{1 + k % 3}x^2" for k in range(count))


def _majority(inputs: int) -> str:
    return f"majority({','.join(f'x{k}' for k in range(inputs))})"


CASES = [
    pair("equilibria", "auction first-price --values 4,3,1 --bids 0..5:1/{}", 20, 65),
    pair("advertisers", "auction gsp --values bidders-{}.csv --clicks 9,5,2", 500, 5_000),
    pair("private bidders", "auction first-price --values beta:2,3 --bidders {}", 5, 50),
    pair("bids", "auction all-pay --values uniform:0,1 --bids 0..1:1/{}", 200, 2_000),
    pair("players", "congest x^2 50+3x^2 --active {}", 1_000, 10_000),
    pair("resources", "congest {} --active 30", _roads(5), _roads(50)),
    pair("pairs of programs", "programs prisoners-dilemma programs-{}.txt", 6, 19),
    pair("cells", "mediate random:size={}", 30, 95),
    pair("rows of the truth table", "compute '{}'", _majority(17), _majority(20)),
    pair("nodes and links", "rank links-{}.csv", 50, 500),
]
