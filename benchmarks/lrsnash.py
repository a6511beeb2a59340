"""Running lrsnash, the exact peer for listing the extreme equilibria of two players."""

import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path

import numpy as np

Profile = tuple[tuple[Fraction, ...], ...]


@contextmanager
def running(payoffs: np.ndarray, seconds: float | None = None) -> Iterator[Callable[[], str]]:
    """A function that runs lrsnash on whole payoffs ``[player, row, column]``, for its output."""
    tables = ["\n".join(" ".join(map(str, row)) for row in table) for table in payoffs.tolist()]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "game")
        path.write_text("\n\n".join(["{} {}".format(*payoffs.shape[1:]), *tables]) + "\n")
        yield lambda: subprocess.check_output(
            ["lrsnash", path], text=True, timeout=seconds, stderr=subprocess.DEVNULL
        )


def extreme_equilibria(payoffs: np.ndarray) -> set[Profile]:
    with running(payoffs) as run:
        return equilibria_in(run())


def equilibria_in(output: str) -> set[Profile]:
    # Each line is a player, a strategy and a payoff; player 2's lines precede their partner's.
    found: set[Profile] = set()
    partners: list[tuple[Fraction, ...]] = []
    for line in output.splitlines():
        player, *numbers = line.split() or [""]
        if player == "2":
            partners.append(tuple(map(Fraction, numbers[:-1])))
        elif player == "1":
            found.update((tuple(map(Fraction, numbers[:-1])), partner) for partner in partners)
            partners = []
    return found
