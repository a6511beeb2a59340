"""An answer that rests on a grid, which it says before anything else."""

from collections.abc import Mapping, Sequence
from typing import Any

from ludens.games.formulas import rounded
from ludens.games.labels import amount_label
from ludens.library.grids import OnGrid
from ludens.results import Block, Text
from ludens.results.values import abridged

_MAX_NAMED = 4


def grid_text(grid: OnGrid) -> str:
    sets: dict[str, list[str]] = {}
    for real, move in zip(grid.whole.moves, grid.grid.moves, strict=True):
        if real.is_real:
            text = "in even steps"
            if not any(own.names for own in move.among.formulas):
                labels, step = move.choices.labels, amount_label(rounded(move.among.formulas[2]))
                text = f"from {labels[0]} to {labels[-1]} by {step}"
            sets.setdefault(text, []).append(move.name)
    named = [f"{abridged(list(dict.fromkeys(own)), _MAX_NAMED)} {k}" for k, own in sets.items()]
    return "; ".join(named[:_MAX_NAMED]) + "; …" * (len(named) > _MAX_NAMED)


def choices_text(choices: Mapping[str, Any], digits: int = 6) -> str:
    def text(value: Any) -> str:
        if isinstance(value, list):
            more = ", …" * (len(value) > 2 * _MAX_NAMED)
            return f"({', '.join(map(text, value[: 2 * _MAX_NAMED]))}{more})"
        if not isinstance(value, float):
            return str(value)
        return f"{value:.0f}" if 10**digits <= abs(value) < 1e12 else f"{value + 0.0:.{digits}g}"

    return abridged([f"{move} = {text(own)}" for move, own in choices.items()], 2 * _MAX_NAMED)


class OnGridView:
    """Another view, with the grid put first."""

    def __init__(self, view: Any, grid: OnGrid) -> None:
        self.view, self.grid = view, grid

    def __getattr__(self, name: str) -> Any:
        return getattr(self.view, name)

    def _opening(self) -> str:
        why = f", since {self.grid.why}" * bool(self.grid.why)
        return f"This answer rests on a grid ({grid_text(self.grid)}){why}."

    def _means(self) -> str:
        choices = self.grid.choices
        return f" In the end, on average, {choices_text(choices, 3)}." if choices else ""

    def summary(self) -> str:
        return f"{self._opening()} {self.view.summary()}{self._means()}"

    def describe(self) -> Sequence[Block]:
        first, *rest = self.view.describe()
        note = "Put :grid=N or :step=X after the game's name for another grid."
        lead = Text(f"{self._opening()} {first.text}{self._means()}", "lead")
        return [lead, *rest, Text(note, "note")]

    def content(self) -> Mapping[str, Any]:
        choices = {"choices": self.grid.choices} if self.grid.choices else {}
        return {**self.view.content(), **choices, "grid": grid_text(self.grid)}
