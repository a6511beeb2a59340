"""A lattice at several moments, as data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ludens.results.blocks import Figure


@dataclass(frozen=True, kw_only=True)
class LatticeChart(Figure):
    """``frames[title][row][column]`` is a position in `labels`. `axes` names columns and rows."""

    labels: Sequence[str]
    frames: Mapping[str, Any]
    axes: tuple[str, str] = ("", "")
