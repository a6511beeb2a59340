"""A tournament of the strategies that students enter, and the ecology that follows from it."""

from collections.abc import Mapping
from typing import Any

from ludens.evolution.evolve import evolve
from ludens.repeated.tournaments.round_robin import tournament
from ludens.runtime.budget import limited
from ludens.runtime.errors import InputError
from ludens.strategies.rules import Rule

_CASES = ("first", "cc", "cd", "dc", "dd")
_GENERATIONS, _TRIAL_SECONDS = 60, 5


def _strategy(entry: Mapping[str, Any]) -> Any:
    """A student's text is only ever read as a rule, and never as a name or a file."""
    if "rule" in entry:
        return Rule(entry["rule"])
    chances = zip(_CASES, entry["table"], strict=True)
    return "memory-one:" + ",".join(f"{case}={percent}/100" for case, percent in chances)


def check_entry(game: Any, entry: Mapping[str, Any], terms: Mapping[str, Any]) -> None:
    """Refuse one that cannot play, before it can spoil everybody's tournament."""
    with limited(_TRIAL_SECONDS):
        trial = tournament([{"yours": _strategy(entry)}, "random"], game=game, seed=0, **terms)
    if trial.stopped:
        raise InputError("This rule takes too long to work out. Write a simpler one.")


def ranked(
    game: Any, entries: list[Mapping[str, Any]], terms: Mapping[str, Any], seed: int
) -> list[dict[str, Any]]:
    """From the best: each entry's position, rank, score and share of each generation."""
    field = {f"entry {k}": _strategy(entry) for k, entry in enumerate(entries)}
    played = tournament([field], game=game, seed=seed, **terms)
    ecology: Any = evolve(
        dict.fromkeys(field, 1),
        strategies=field,
        game=game,
        generations=_GENERATIONS,
        seed=seed,
        **terms,
    )
    if played.stopped or ecology.stopped:
        raise InputError("The tournament was stopped before its end. Try fewer rounds.")
    return [
        {
            "entry": int(own.name.split()[1]),
            "rank": own.rank,
            "score": own.score,
            "error": own.standard_error,
            "shares": [round(count / len(field), 5) for count in ecology.counts[own.name]],
        }
        for own in played.ranking
    ]
