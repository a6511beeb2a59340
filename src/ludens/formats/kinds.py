"""The games that a table can stand for when its cells do not say whose payoffs they hold."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.formats.cells import identifier
from ludens.runtime.errors import InputError

PAIRS = "pairs"
KINDS = ("zero-sum", "symmetric", PAIRS)


class AmbiguousTable(InputError):
    """A table has, or may have, one number per cell, and no kind says what each player gets."""

    kinds: tuple[str, ...] = KINDS[:2]


class AmbiguousCommas(AmbiguousTable):
    """Cells such as ``0,58`` may be decimals or pairs."""

    kinds = KINDS


def both_tables(
    own: NDArray[Any], labels: list[list[str]], kind: str | None, source: str, hint: str = ""
) -> tuple[NDArray[Any], list[list[str]]]:
    """Both players' payoffs from the row player's, and the labels of the rows and the columns.

    Args:
        labels: Those of the rows and of the columns. A side without any has an empty list.
        source: Names the table in messages.
    """
    rows, columns = own.shape
    if kind is None:
        square = "" if rows == columns else ", if the table is square"
        raise AmbiguousTable(
            f"{source} has one number per cell. Is the game zero-sum or symmetric? "
            "Give --kind zero-sum if the column player loses what the row player wins, or "
            f"--kind symmetric if both face the same payoffs{square} (kind= in Python).{hint}"
        )
    if kind == PAIRS:
        raise InputError(f"{source} has one number per cell, not pairs.{hint}")
    if kind == "zero-sum":
        return np.stack([own, -own]), labels
    if rows != columns:
        raise InputError(f"{source} is {rows}x{columns}, but a symmetric game's table is square.")
    down, across = labels[0] or labels[1], labels[1] or labels[0]
    positions = {identifier(label).casefold(): n for n, label in enumerate(across)}
    positions |= {label: n for n, label in enumerate(across)}
    order = [positions.get(a, positions.get(identifier(a).casefold(), -1)) for a in down]
    if any(column not in (row, -1) for row, column in enumerate(order)):
        if {*order} != {*range(rows)}:
            raise InputError(
                f"{source} has a label at different places among its rows and its columns, and "
                "other labels do not match. In a symmetric game, spell both sides alike."
            )
        own, across = own[:, order], [across[n] for n in order]
    return np.stack([own, own.T]), [down, across]
