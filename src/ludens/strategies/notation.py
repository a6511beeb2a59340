"""How people write moves, the last few rounds of a match, and whole machines."""

import math
import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.games.numbers import chance as chance
from ludens.results.values import abridged
from ludens.runtime.budget import current_budget
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.limits.repeated import MAX_MACHINE_TRANSITIONS
from ludens.strategies.seat import action_position
from ludens.strategies.strategy import SLACK, Machine, blaming, minimal

Actions = tuple[tuple[str, ...], tuple[str, ...]]
DILEMMA: Actions = (("C", "D"), ("C", "D"))

_ANY = slice(None)
_NUMERAL = re.compile(r"\s*[-+−]?[.,]?\d")


def mixed_action(play: Any, actions: tuple[str, ...]) -> list[float]:
    """The chance of each action, from a label, the chance of C, a list or a mapping of chances.

    A number that is also a label, such as a bid, is that label, unless it may be the chance of C.
    """
    chances = [0.0] * len(actions)
    if isinstance(play, Integral) and str(play) in actions:
        play = str(play)
    elif isinstance(play, float) and len(actions) > 2 and f"{play:.12g}" in actions:
        play = f"{play:.12g}"
    if isinstance(play, str) and (play in actions or len(actions) != 2 or not _NUMERAL.match(play)):
        chances[action_position(play, actions)] = 1.0
    elif isinstance(play, Mapping):
        for label, value in play.items():
            chances[action_position(label, actions)] += chance(value)
    elif isinstance(play, list | tuple) or getattr(play, "ndim", 0) == 1:
        if len(play) != len(actions):
            raise InputError(f"there are {len(play)} probabilities for {len(actions)} actions")
        chances = [chance(value) for value in play]
    elif len(actions) == 2 and (isinstance(play, str) or hasattr(play, "__float__")):
        cooperation = chance(play[()] if isinstance(play, np.ndarray) else play)
        chances = [cooperation, 1 - cooperation]
    else:
        chances[action_position(play, actions)] = 1.0
    if abs(math.fsum(chances) - 1) > SLACK:
        raise InputError(f"the probabilities sum to {math.fsum(chances):.10g}, not 1")
    return chances


# A table of machines repeats its column titles in every row.
@lru_cache(maxsize=256)
def pattern(text: str, actions: Actions) -> tuple[int | slice, ...]:
    """An index ``[own, other, own, other, ...]`` into histories, from rounds such as ``CC, */D``.

    A round is ``own/other``, two one-letter moves side by side, or the other's move alone. A star
    is any move, and ``else`` is any history.
    """
    if text.strip().casefold() == "else":
        return ()
    spaced = any(" " in label for labels in actions for label in labels)
    index: list[int | slice] = []
    text = re.sub(" ?/ ?", "/", " ".join(text.split()))
    for part in re.split(" ?, ?" if spaced else "[ ,]+", text):
        for move, labels in zip(_moves(part, actions), actions, strict=True):
            index.append(_ANY if move == "*" else action_position(move, labels))
    return tuple(index)


def _moves(text: str, actions: Actions) -> tuple[str, str]:
    own, other = ({"*", *(label.casefold() for label in labels)} for labels in actions)
    if text.casefold() in other:
        return "*", text
    # A label can hold a slash itself, as a quantity of 1/3 does.
    cuts = [(text[:at], text[at + 1 :]) for at, mark in enumerate(text[:200]) if mark == "/"]
    for first, second in cuts:
        if first.casefold() in own and second.casefold() in other:
            return first, second
    if cuts:
        return cuts[0]
    return (text[0], text[1]) if len(text) == 2 else ("*", text)


def covering(cases: Sequence[tuple[str, Any]], actions: Actions, what: str) -> NDArray[np.int32]:
    """For each history, the position of the case whose pattern fits it with the fewest stars.

    Args:
        cases: Pairs of a pattern and what follows from it. Equal rivals may overlap if they agree.
        what: What a case gives, for messages.
    """
    indices = [pattern(text, actions) for text, _ in cases]
    depth = max([1, *(len(index) // 2 for index in indices)])
    shape = tuple(map(len, actions))
    MAX_MACHINE_TRANSITIONS.require(max(2, math.prod(shape)) ** min(depth + (depth > 1), 99))
    owners = np.full(shape * depth, -1, np.int32)
    ranks = [sum(part is not _ANY for part in index) for index in indices]
    budget = current_budget()
    for case in sorted(range(len(cases)), key=lambda case: -ranks[case]):
        text, outcome = cases[case]
        if len(indices[case]) not in (0, 2 * depth):
            raise InputError(f"{quoted(text)} does not have {depth} rounds, as the longest has")
        if case % 64 == 63:
            budget.check()
        region = owners[(*indices[case], ...)]
        for rival in set(region[region >= 0].tolist()):
            if ranks[rival] == ranks[case] and cases[rival][1] != outcome:
                raise InputError(
                    f"{quoted(cases[rival][0])} and {quoted(text)} disagree where both apply"
                )
        region[region < 0] = case
    if owners.min() < 0:
        missing = np.reshape(np.unravel_index(owners.argmin(), owners.shape), (-1, 2))
        joint = "" if actions == DILEMMA else "/"
        rounds = (joint.join([actions[0][own], actions[1][other]]) for own, other in missing)
        raise InputError(f"there is no {what} after {quoted(', '.join(rounds))}")
    return owners


Labels = Sequence[object] | None


class StateError(InputError):
    """A fault in one `state` of a machine, which a file's reader can trace to a line."""

    def __init__(self, message: str, state: str = "") -> None:
        super().__init__(message)
        self.state = state


def state_machine(
    states: Mapping[Any, tuple[Any, Any]],
    *,
    name: str = "machine",
    actions: Labels = None,
    other_actions: Labels = None,
) -> Machine:
    """A machine that starts in the first of its named states.

    Args:
        states: For each state, what it plays and where it goes: to one state, or to a state for
            each pattern of the round's moves, such as ``"D"`` (the other's) or ``"CD"`` (both).
        actions: The labels of the own actions, by default C and D.
        other_actions: Those of the opponent's, by default the same.

    Example:
        >>> state_machine({"calm": ("C", {"C": "calm", "D": "cross"}), "cross": ("D", "calm")})
        <Machine 'machine' with 2 states>
    """
    with blaming(name):
        labels = _labels(actions, other_actions)
        if not states:
            raise InputError("it has no states")
        _check_size(len(states), labels)
    numbers = {str(state): number for number, state in enumerate(states)}
    outputs, transitions = [], []
    for state, entry in states.items():
        try:
            with blaming(name, f"in state {quoted(state)}"):
                play, following = entry
                outputs.append(mixed_action(play, labels[0]))
                transitions.append(_successors(following, numbers, labels))
        except InputError as error:
            raise StateError(str(error), str(state)) from None
    return Machine(outputs, transitions, name=name, states=list(numbers), actions=_named(labels))


def _successors(following: Any, numbers: Mapping[str, int], labels: Actions) -> NDArray[np.intp]:
    cases = following.items() if isinstance(following, Mapping) else [("*", following)]
    targets = [(str(moves), str(target)) for moves, target in cases]
    for _, target in targets:
        if target not in numbers:
            known = abridged(list(map(quoted, numbers)), 8)
            raise InputError(f"a transition leads to {quoted(target)}, which is no state ({known})")
    owners = covering(targets, labels, "transition")
    if owners.ndim > 2:
        raise InputError("a transition depends on one round, written as CD or own/other")
    return np.array([numbers[target] for _, target in targets])[owners]


def memory_table(
    table: Mapping[str, Any],
    *,
    opening: Sequence[Any] = (),
    name: str = "table",
    actions: Labels = None,
    other_actions: Labels = None,
) -> Machine:
    """The smallest machine that plays by the last few rounds.

    Args:
        table: What to play after each history, oldest round first, such as ``"CC, CD"``.
        opening: What to play in the first rounds. Where the table then looks back before the
            match, it finds both players' first actions.
        actions: The labels of the own actions, by default C and D.
        other_actions: Those of the opponent's, by default the same.

    Example:
        >>> memory_table({"*D, *D": "D", "else": "C"}, name="tit-for-two-tats")
        <Machine 'tit-for-two-tats' with 3 states>
    """
    with blaming(name):
        labels = _labels(actions, other_actions)
    cases, first = [], []
    for history, play in table.items():
        with blaming(name, f"after {quoted(history)}"):
            cases.append((str(history), mixed_action(play, labels[0])))
    for number, play in enumerate(opening, 1):
        with blaming(name, f"in round {number}"):
            first.append(mixed_action(play, labels[0]))
    with blaming(name):
        owners = covering(cases, labels, "entry")
        moves, depth = len(labels[0]) * len(labels[1]), owners.ndim // 2
        # A state is a round of the opening, or any later one, with a history numbered in base
        # `moves`. Rounds before the match are leading zeros.
        sizes = [moves ** min(number, depth) for number in range(len(first))] + [owners.size]
        _check_size(sum(sizes), labels)
    starts = np.cumsum([0, *sizes])
    transitions = [
        starts[min(stage + 1, len(first))] + np.arange(size * moves) % owners.size
        for stage, size in enumerate(sizes)
    ]
    outputs = [np.tile(chances, (size, 1)) for chances, size in zip(first, sizes, strict=False)]
    outputs.append(np.array([chances for _, chances in cases])[owners.ravel()])
    targets = np.concatenate(transitions).reshape(-1, *owners.shape[:2])
    return minimal(Machine(np.concatenate(outputs), targets, name=name, actions=_named(labels)))


def memory_one(
    cc: float,
    cd: float,
    dc: float,
    dd: float,
    first: float | None = None,
    *,
    name: str = "memory-one",
) -> Machine:
    """The chance of C after each (own, other) pair of moves, and in the first round."""
    table = {"CC": cc, "CD": cd, "DC": dc, "DD": dd}
    return memory_table(table, opening=() if first is None else [first], name=name)


def _labels(actions: Labels, other_actions: Labels) -> Actions:
    own = DILEMMA[0] if actions is None else tuple(map(str, actions))
    other = own if other_actions is None else tuple(map(str, other_actions))
    if not all(labels and len(set(labels)) == len(labels) for labels in (own, other)):
        raise InputError("each player needs at least one action, and no label twice")
    return own, other


def _named(labels: Actions) -> Actions | None:
    """C and D are positions, which suit any game of two actions whatever it calls them."""
    return None if labels == DILEMMA else labels


def _check_size(states: int, labels: Actions) -> None:
    MAX_MACHINE_TRANSITIONS.require(states * len(labels[0]) * len(labels[1]))
