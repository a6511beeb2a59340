"""The class's revealed play, counted beside what theory expects. Robots' moves are left out."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import pairwise
from math import ceil, floor, log10
from statistics import mode
from typing import Any

from ludens.browser.classroom.room import Room
from ludens.games.typed import UNINFORMED
from ludens.people.first_play.readings.base import amounts_in
from ludens.playing.classes.predictions import predicted

_MAX_PANELS, _MAX_ROWS, _MAX_POINTS = 12, 8, 600

# The weight of each choice, which is a label or a number.
Weights = Mapping[Any, float]


def decisions(room: Room) -> Iterator[tuple[int, str, dict[str, Any]]]:
    """The round, the role and the decision of each move that a student made."""
    for number, plays in enumerate(room.rounds[: room.revealed], 1):
        for _, play in plays:
            for seat, turn in sorted(play.own):
                if turn < len(play.decisions[seat]):
                    decision = play.decisions[seat][turn] | {"seat": seat}
                    yield number, room.setup["roles"][seat], decision


def figures(room: Room, shown: int | None) -> dict[str, Any]:
    """A panel for each of the commonest kinds of decision, in one round or in all."""
    topics = defaultdict[tuple[str, str], list[tuple[int, Any]]](list)
    for number, role, decision in decisions(room):
        topics[role, decision["topic"]].append((number, decision))
    counts = Counter({key: sum(shown in (None, n) for n, _ in own) for key, own in topics.items()})
    commonest = [key for key, _ in (+counts).most_common(_MAX_PANELS)]
    commonest.sort(key=lambda key: (room.setup["roles"].index(key[0]), key[1]))
    notes = [room.setup["note"]]
    if room.terms["partners"] == "fixed" and room.terms["rounds"] != 1 and room.answers:
        notes.append("The theory is for a single round, played with a stranger.")
    if hidden := len(+counts) - len(commonest):
        notes.append(f"{hidden} rarer situations are only in the log.")
    return {
        "panels": [_panel(room, *key, topics[key], shown) for key in commonest],
        "note": " ".join([*filter(None, notes), "Robots' moves are left out."]),
    }


def _choice(decision: Mapping[str, Any]) -> Any:
    return decision.get("amount", decision["choice"])


def _panel(room: Room, role: str, topic: str, made: list[Any], shown: int | None) -> dict[str, Any]:
    chosen = [own for number, own in made if shown in (None, number)]
    columns: dict[str, Weights] = {"The class": Counter(map(_choice, chosen))}
    if pars := Counter(own["par"] for own in chosen if own.get("par") is not None):
        columns["Equilibrium"] = pars
    labels, means = {}, {}
    for answer in room.answers:
        if shares := answer.get("shares", {}).get(role, {}).get(topic):
            columns[answer["name"]] = labels = dict(shares)
        elif "mixtures" in answer:
            situations = ((own["seat"], own["observation"]) for own in chosen)
            if weights := predicted(answer, topic, situations):
                columns[answer["name"]] = weights
        elif topic in answer.get("means", {}) and "amount" in chosen[0]:
            means[answer["name"]] = answer["means"][topic]
    in_order = sorted(made, key=lambda own: 0 if "amount" in own[1] else own[1]["move"])
    every = [*labels, *(_choice(own) for _, own in in_order), *pars]
    every = list(dict.fromkeys([*every, *(key for own in columns.values() for key in own)]))
    numbers = _numbers(every)
    rows, row_of = _rows(every, numbers, columns["The class"])

    # Of many actions, the first may be one that nobody takes.
    followed = every[0] if len(every) <= 2 else mode(_choice(own) for _, own in made)

    def measure(weights: Weights) -> float:
        """The mean or, if choices are not numbers, the share of one of them."""
        values = numbers or {followed: 1.0}
        return sum(values.get(own, 0) * w for own, w in weights.items()) / sum(weights.values())

    by_round = defaultdict[int, Counter[Any]](Counter)
    for number, own in made:
        by_round[number][_choice(own)] += 1
    return {
        "role": role,
        "topic": "" if topic == UNINFORMED else topic,
        "count": len(chosen),
        "rows": rows,
        "columns": [
            {"name": name, "shares": _shares(own, row_of, len(rows)), "level": measure(own)}
            for name, own in columns.items()
        ]
        + [{"name": name, "shares": None, "level": mean} for name, mean in means.items()],
        "share_of": None if numbers else followed,
        "by_round": [[number, measure(own)] for number, own in by_round.items()],
        "scatter": _scatter(chosen),
    }


def _numbers(choices: Sequence[Any]) -> dict[Any, float]:
    """Nothing, unless every choice is a number, or names one as ``Offer 3`` does."""
    with suppress(ValueError, ZeroDivisionError, OverflowError):
        if all(isinstance(own, float) or "e" not in own.lower() for own in choices):
            return {own: float(Fraction(own)) for own in choices}
    amounts = amounts_in(tuple(map(str, choices)))
    return dict(zip(choices, amounts, strict=True)) if amounts else {}


def _rows(
    choices: Sequence[Any], numbers: Mapping[Any, float], played: Weights
) -> tuple[list[str], Callable[[Any], int]]:
    """A few rows that a hall can read, and the row of each choice."""
    if len(choices) <= _MAX_ROWS:
        listed = sorted(choices, key=numbers.__getitem__) if numbers else list(choices)
        names = [f"{own:.4g}" if isinstance(own, float) else own for own in listed]
        rows = list(dict.fromkeys(names))
        return rows, lambda own: rows.index(names[listed.index(own)])
    if not numbers:
        top = sorted(choices, key=lambda own: -played.get(own, 0))[: _MAX_ROWS - 1]
        top.sort(key=choices.index)
        return [*top, "Others"], lambda own: top.index(own) if own in top else len(top)
    low, high = min(numbers.values()), max(numbers.values())
    least = max(high - low, 1e-5 * abs(high), 1e-12) / (_MAX_ROWS - 1)
    unit = 10.0 ** floor(log10(least))
    width = next(unit * own for own in (1, 2, 5, 10) if unit * own >= least)

    def step(amount: float) -> float:
        return round(amount / width, 9)

    first = floor(step(low))
    edges = [k * width for k in range(first, max(ceil(step(high)), first + 1) + 1)]
    rows = [f"{a:g} to {'under ' * (b != edges[-1])}{b:g}" for a, b in pairwise(edges)]
    return rows, lambda own: min(floor(step(numbers[own])) - first, len(rows) - 1)


def _shares(weights: Weights, row_of: Callable[[Any], int], size: int) -> list[float]:
    shares, total = [0.0] * size, sum(weights.values())
    for choice, weight in weights.items():
        shares[row_of(choice)] += weight / total
    return shares


def _scatter(chosen: Sequence[Any]) -> dict[str, Any] | None:
    """Real choices against the one number that their makers knew."""
    if not all(own.get("given") and "amount" in own for own in chosen):
        return None
    thinned = chosen[:: ceil(len(chosen) / _MAX_POINTS)]
    points = sorted(
        ([own["given"][1], own["amount"], own["par"]] for own in thinned), key=lambda p: p[0]
    )
    return {"across": chosen[0]["given"][0], "points": points}


def standings(room: Room) -> dict[str, Any]:
    def is_shown(own: Mapping[str, Any]) -> bool:
        return own["student"] is None or room.students[own["student"]].status != "removed"

    return {"ranking": list(filter(is_shown, room.ranking))}
