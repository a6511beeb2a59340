"""Reading tables of full-precision floats, against numpy.loadtxt, which reads them inexactly."""

import json
import tempfile
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import ludens
from benchmarks.timing import duration, peak_memory, print_table, timed

SIZE = 500
SPELLINGS = {
    "CSV, shortest digits, as pandas writes": ("%r", ","),
    "CSV, `%.17g`": ("%.17g", ","),
    "CSV, `%.18e`, as `numpy.savetxt` writes": ("%.18e", ","),
    "Spaces, `%.18e`": ("%.18e", " "),
}


def measured(name: str, path: Path, kind: str | None, peer: float) -> tuple[list[str], Any]:
    seconds, game = timed(partial(ludens.load, path, kind=kind), seconds=1)
    memory = peak_memory(f"import ludens; ludens.load({str(path)!r}, kind={kind!r})")
    return [name, duration(seconds), duration(peer), f"{seconds / peer:.1f}", memory], game


def main() -> None:
    table = np.random.default_rng(0).normal(size=(SIZE, SIZE))
    rows, peers = [], []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        for name, (spelling, delimiter) in SPELLINGS.items():
            texts = [[spelling % value for value in row] for row in table.tolist()]
            path.write_text("\n".join(map(delimiter.join, texts)))
            peer, floats = timed(partial(np.loadtxt, path, delimiter=delimiter), seconds=1)
            row, game = measured(name, path, "zero-sum", peer)
            assert np.array_equal(game.floats[0], floats)
            exact = [Fraction(int(top), game.denominator) for top in game.numerators[0, -1]]
            assert exact == list(map(Fraction, texts[-1]))
            rows.append(row)
            peers.append(peer)
        # The same numbers as both players' payoffs, beside the peer's time for the first file.
        halves = table.reshape(2, -1, SIZE)
        for extension in ("csv", "md", "nfg", "json"):
            ludens.save(ludens.NormalForm(halves), path := Path(folder) / f"pairs.{extension}")
            row, game = measured(f"Two players' payoffs, `.{extension}`", path, None, peers[0])
            assert np.array_equal(game.floats, halves)
            rows.append(row)
        path.write_text(json.dumps(halves.tolist()))
        row, game = measured("The same, from `json.dump`", path, None, peers[0])
        assert np.array_equal(game.floats, halves)
    columns = ["File", "ludens", "numpy.loadtxt", "Times slower", "Peak memory"]
    print_table(f"Reading {table.size:,} floats exactly", columns, [*rows, row])
