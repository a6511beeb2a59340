"""Words for strategies, cells and lists of equilibria, whatever the form of the game."""

from collections.abc import Sequence
from typing import Any

from ludens.equilibria.records import Checked, Equilibrium, mixture_text
from ludens.games import NormalForm
from ludens.games.numbers import Number
from ludens.results.values import abridged, counted
from ludens.runtime.budget import TIME_LIMIT


def strategy_text(game: NormalForm, player: int, strategy: Sequence[Number]) -> str:
    """A strategy for reading: ``Stag``, or ``2/3 Stag, 1/3 Hare``."""
    return mixture_text(game.actions[player], strategy, " actions")


def cell_text(game: NormalForm, cell: Sequence[int]) -> str:
    """A cell for reading: ``(Stag, Hare)``."""
    return f"({', '.join(own[action] for own, action in zip(game.actions, cell, strict=True))})"


def few(items: Sequence[str]) -> str:
    """A list in a sentence, cut short if it is long."""
    return abridged(items, 5)


def forbidden_text(actions: Sequence[str]) -> str:
    """Why these forbidden actions are set aside, as a clause."""
    verb, whose = ("are", "their") if actions[1:] else ("is", "its")
    return f"{abridged(actions, 3)} {verb} dominated and {whose} payoffs dwarf the others"


def positions_text(positions: Sequence[int], most: int) -> str:
    """Places in a list of equilibria, as ``#1 and #3``."""
    return abridged([f"#{position + 1}" for position in positions], most)


def equilibrium_content(equilibrium: Equilibrium) -> dict[str, Any]:
    """An equilibrium of a table, in JSON."""
    names = "strategies", "payoffs", "regret", "exact", "tags", "undecided"
    return {name: getattr(equilibrium, name) for name in names}


def count_sentence(
    equilibria: Sequence[Checked],
    adjective: str,
    *,
    complete: bool,
    isolated: bool | None,
    sets: int | None = None,
) -> str:
    """How many equilibria there are, as far as that is proved.

    Args:
        isolated: Whether no segment joins any of them, or None if that was not worked out.
        sets: The number of connected sets, if it is known.
    """
    count = len(equilibria)
    if not count:
        return f"No {adjective} equilibrium was found."
    pure = sum(equilibrium.pure for equilibrium in equilibria)
    kinds = f"{pure:,} pure and {count - pure:,} mixed"
    if pure in (0, count):
        kinds = {1: "which is", 2: "both"}.get(count, "all") + (" pure" if pure else " mixed")
    found = counted(count, f"{adjective} equilibrium", f"{adjective} equilibria")
    if not complete:
        return f"Found {found}, {kinds}; there may be more."
    if count == 1:
        return f"The game has exactly one {adjective} equilibrium, {kinds}."
    if isolated is None:
        return f"The game has {count:,} extreme {adjective} equilibria, {kinds}."
    if isolated:
        return f"The game has exactly {found}, {kinds}."
    within = f"in {counted(sets, 'connected set')} " if sets else ""
    return (
        f"The game has infinitely many {adjective} equilibria, {within}with {count:,} extreme "
        f"points, {kinds}."
    )


def table_notes(equilibria: Sequence[Checked], shown: int, *others: str) -> str:
    """What goes under a table of the first so many: what it leaves out, and what it rounds."""
    notes = list(others)
    if shown < len(equilibria):
        notes.insert(0, f"The first {shown} of {len(equilibria):,}; --json has them all.")
    if not all(equilibrium.exact for equilibrium in equilibria):
        regret = max(float(equilibrium.regret) for equilibrium in equilibria)
        size = f"{regret:.1g}" if regret else "too small for floating point to show"
        notes.append(f"Decimal probabilities are approximate; the greatest regret is {size}.")
    return " ".join(notes)


def ended_early(work: str, stopped: str) -> str:
    cause = "The time limit" if stopped == TIME_LIMIT else "An interruption"
    return f"{cause} ended {work} early."
