"""Strategies that were learned or have evolved move by move."""

from collections.abc import Mapping, Sequence
from typing import Any

from ludens.equilibria.moves import Moves
from ludens.results import Table

_MAX_ROWS = 16
_MAX_ACTIONS = 6


def likeliest_text(actions: Sequence[str], chances: Sequence[float], digits: int = 3) -> str:
    """The likeliest actions in the game's order, such as ``C 0.05, D 0.95``."""
    played = [action for action, chance in enumerate(chances) if round(chance, digits)]
    shown = sorted(sorted(played, key=lambda action: -chances[action])[:_MAX_ACTIONS])
    # Beside a probability, a label that is a number would read as part of it.
    joint = ": " if any(actions[action].lstrip("-")[:1].isdigit() for action in shown) else " "
    parts = [f"{actions[action]}{joint}{round(chances[action], digits):g}" for action in shown]
    return ", ".join(parts + ["…"] * (len(played) != len(shown) or not shown))


def regret_text(regret: Sequence[float]) -> str:
    most = max(regret)
    return f"a player can gain {most:.3g} by deviating" if most else "nobody gains by deviating"


def basis(moves: Moves) -> str:
    """A clause that says how payoffs are counted, where that needs saying."""
    if not moves.environment.endless:
        return ""
    average = moves.environment.game.discount is None
    return ", as long-run averages" if average else ", as discounted sums from the start"


def strategy_table(moves: Moves, profiles: Mapping[str, Sequence[Any]]) -> Table:
    """Each player's first few choices, with a column for each of the profiles."""
    rows, hidden = list[list[str]](), 0
    for player, name in enumerate(moves.players):
        own = [moves.observations[k] for k in moves.observed_by[player] if moves.sizes[k] > 1]
        shown = own[: max(len(rows) < _MAX_ROWS, _MAX_ROWS // len(moves.players))]
        hidden += len(own) - len(shown)
        for seen in shown:
            strategies = (profile[player] for profile in profiles.values())
            mixtures = (each if moves.is_one_shot else each[seen.label] for each in strategies)
            texts = (likeliest_text(seen.actions, mixture, 2) for mixture in mixtures)
            rows.append([name, *[seen.label] * (not moves.is_one_shot), *texts])
    columns = ["Player", *["At"] * (not moves.is_one_shot), *profiles]
    note = f"The JSON has {hidden:,} more." * bool(hidden)
    return Table("Strategies", columns, rows, len(columns), note)
