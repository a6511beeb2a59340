"""Behaviour strategies as users give them, for any game that can be played step by step."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ludens.games.environments import Environment, Observation
from ludens.games.trees.notation import per_player, placed, positions, typed_plays
from ludens.runtime.budget import current_budget
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.names import choose


def read_behaviour(environment: Environment, strategies: Any) -> list[Iterator[list[float]]]:
    """Each player's probabilities at its observations in turn. A lone action need not be given.

    A player's strategy is a mapping by label, text such as ``Calm: Road; Alert: 1/2, 1/2``, a list
    in order, or one play as text for all observations.
    """
    entries = enumerate(per_player(environment.players, strategies))
    return [
        _plays(environment.observations(player), given, quoted(environment.players[player]))
        for player, given in entries
    ]


def _plays(observations: Sequence[Observation], given: Any, name: str) -> Iterator[list[float]]:
    plays = _by_label(observations, given, name)
    for _, label, actions in observations:
        current_budget().check()
        if isinstance(plays, Mapping):
            play = plays.get(label)
        else:
            play = plays if len(actions) > 1 else None
        place = f"{name} at {quoted(label)}"
        yield [*map(float, placed(place, "action", positions(actions), len(actions), play))]


def _by_label(observations: Sequence[Observation], given: Any, name: str) -> Any:
    if isinstance(given, str):
        if ":" not in given:
            return given
        given = typed_plays(given, {each.label for each in observations})
    if given is None or (isinstance(given, Mapping) and not given):
        return {}
    if isinstance(given, Mapping):
        labels = dict.fromkeys(each.label for each in observations)
        return {choose("label", k, labels): v for k, v in given.items()}
    if not hasattr(given, "__len__") or len(given) != len(observations):
        raise InputError(
            f"Give {name} a play for each of its {len(observations):,} decisions, in order or by "
            "label, as in 'Calm: Road; Alert: 1/2 Road, 1/2 River'."
        )
    return {each.label: play for each, play in zip(observations, given, strict=True)}
