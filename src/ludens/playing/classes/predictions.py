"""The prediction for real choices, in the situations that the students were in.

`predict` works on round numbers, so each student's situation is matched with the nearest of those.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np

_DIGITS = 6
_CONDITION = re.compile(r"[<>]|[=!]=")


def by_situation(prediction: Any) -> dict[str, Any]:
    """What is known and chosen in each decision, and each seat's decisions by the move's name."""
    mixtures = []
    for decision, chances in zip(prediction.decisions, prediction.chances, strict=True):
        choices = (decision.form == "atoms" and decision.values) or decision.actions
        shares = [*zip(choices, chances.round(_DIGITS).tolist(), strict=True)]
        mixtures.append([decision.place, shares])
    seats = []
    for own in prediction.arranged(range(len(mixtures))):
        moves = own if isinstance(own, Mapping) else {"bid": own}
        seats.append({move: _listed(places) for move, places in moves.items()})
    return {"mixtures": mixtures, "seats": seats}


def _listed(places: Any) -> list[int]:
    if isinstance(places, int):
        return [places]
    return list(places.values() if isinstance(places, Mapping) else places)


def predicted(
    answer: Mapping[str, Any], move: str, situations: Iterable[tuple[int, str]]
) -> dict[Any, float]:
    """The weight of each choice over these seats and observations. Empty if one has no match."""
    mixtures = answer["mixtures"]

    @cache
    def grids(places: tuple[int, ...]) -> dict[Any, Any]:
        alike = defaultdict(list)
        for place in places:
            # A player with several moves has the move's name before what it knows.
            name, _, known = (text := mixtures[place][0]).partition(": ")
            kind, numbers = _facts(known if name == move else text)
            alike[kind].append([place, *numbers])
        return {kind: np.array(own) for kind, own in alike.items()}

    by_seat = [tuple(own.get(move, ())) for own in answer["seats"]]
    met = Counter[int]()
    for (seat, observation), count in Counter(situations).items():
        kind, numbers = _facts(observation)
        if (grid := grids(by_seat[seat]).get(kind)) is None:
            return {}
        met[int(grid[np.abs(grid[:, 1:] - numbers).sum(axis=1).argmin(), 0])] += count
    weights = defaultdict[Any, float](float)
    for place, count in met.items():
        for choice, chance in mixtures[place][1]:
            weights[choice] += count * chance
    return weights


def _facts(known: str) -> tuple[Any, list[float]]:
    """What situations must share to be compared, and the numbers in which they may differ."""
    words, numbers = set(), {}
    for fact in filter(None, known.split(", ")):
        name, _, value = fact.rpartition(" = " if " = " in fact else " ")
        if " = " not in fact and _CONDITION.search(fact):  # The prediction has these as 0 or 1.
            name, value = (fact[5:-1], "0") if fact.startswith("not (") else (fact, "1")
        try:
            numbers[name] = float(Fraction(value.removeprefix("≈")))
        except (ValueError, ZeroDivisionError):
            words.add(fact.rpartition(" = ")[2])
    names = sorted(numbers)
    # A member's own draw is v2 to the member, and v in the prediction.
    kind = frozenset(words), tuple(names) if names[1:] else len(names)
    return kind, [numbers[name] for name in names]
