"""A machine as a table and as a state diagram."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from ludens.results import Table
from ludens.results.charts import MAX_DRAWN_STATES, Arrow, State, StateDiagram
from ludens.strategies import Machine, Seat

MAX_LISTED_STATES = 32
_MAX_OUTCOMES_REPEATED = 36
_MAX_OUTCOME_COLUMNS = 9
_DRAWN_OF_MANY = 10
_MAX_STATES_WITH_MISTAKES = 6
_LONGEST_NAME = 7
_MAX_LABEL_PARTS = 4


def mixture(chances: Sequence[float], actions: Sequence[str]) -> str:
    """What a state plays, such as ``C`` or ``C 0.9, D 0.1``."""
    used = [(action, chance) for action, chance in zip(actions, chances, strict=True) if chance]
    return used[0][0] if len(used) == 1 else ", ".join(f"{a} {chance:.6g}" for a, chance in used)


def state_label(machine: Machine, state: int) -> str:
    """A state in a table. It has its number as well if that is what the diagram shows."""
    name = machine.state_name(state)
    return name if _short_names(machine) or name == str(state) else f"{state}: {name}"


def _short_names(machine: Machine) -> bool:
    return all(len(name) <= _LONGEST_NAME for name in machine.states or ())


def unlisted(machine: Machine) -> str:
    """A sentence for a table that stops at `MAX_LISTED_STATES`, or nothing."""
    cut = len(machine) > MAX_LISTED_STATES
    return f" These are the first {MAX_LISTED_STATES} of {len(machine):,} states." * cut


def state_table(machine: Machine, seat: Seat) -> Table:
    """Each state's move, and the state that follows each outcome."""
    targets = machine.transitions
    if (targets == targets[:, :1]).all():
        targets, outcomes, cause = targets[:, 0], list(seat.other_actions), "the other's move"
    else:
        targets, cause = targets.reshape(len(machine), -1), "both moves, its own first"
        outcomes = [_pair(*moves) for moves in product(seat.actions, seat.other_actions)]
    wide, rows = len(outcomes) > _MAX_OUTCOME_COLUMNS, []
    for state, row in enumerate(targets[:MAX_LISTED_STATES].tolist()):
        cells = [machine.state_name(t) if _short_names(machine) else str(t) for t in row]
        if wide:
            groups: dict[str, list[str]] = {}
            for cell, outcome in zip(cells, outcomes, strict=True):
                groups.setdefault(cell, []).append(outcome)
            cells = ["; ".join(f"{to} after {', '.join(group)}" for to, group in groups.items())]
            first = targets[: state + 1].tolist().index(row)
            if first < state and len(outcomes) > _MAX_OUTCOMES_REPEATED:
                cells = [f"as in state {state_label(machine, first)}"]
        plays = mixture(machine.outputs[state].tolist(), seat.actions)
        rows.append([state_label(machine, state), plays, *cells])
    columns = ["Next state"] if wide else [f"After {outcome}" for outcome in outcomes]
    note = f"Play starts in the first state. The next depends on {cause}.{unlisted(machine)}"
    return Table("States", ["State", "Plays", *columns], rows, note=note)


def _pair(own: str, other: str) -> str:
    return own + other if len(own) == len(other) == 1 else f"{own}/{other}"


def state_diagram(machine: Machine, seat: Seat, title: str, name: str = "states") -> StateDiagram:
    """The diagram of the machine, or of its first states if it has too many."""
    chosen = machine.outputs > 0
    every, faultless = _reached(machine, np.ones_like(chosen)), _reached(machine, chosen)
    # A machine made for a seat without slips need not say what follows one.
    minded = len(faultless) < len(every) or (seat.trembles and _minds_mistakes(machine))
    # A player's own mistakes double the arrows, so they are drawn only if they fit.
    mistakes = minded and len(every) <= _MAX_STATES_WITH_MISTAKES
    order = every if mistakes else faultless
    drawn = order if len(order) <= MAX_DRAWN_STATES else order[:_DRAWN_OF_MANY]
    own, other = _abbreviated(seat.actions), _abbreviated(seat.other_actions)
    places = np.full(len(machine), len(drawn))
    places[drawn] = range(len(drawn))
    states, arrows, pairs = [], [], False
    for place, state in enumerate(drawn):
        tag = machine.state_name(state) if _short_names(machine) else str(state)
        chances = machine.outputs[state].tolist()
        states.append(State(tag, _inscription(chances, own), chances))
        targets = places[machine.transitions[state]]
        counted = chosen[state] | mistakes
        for target in np.unique(targets[counted]).tolist():
            leads = (targets == target) & counted[:, None]
            always = leads[counted].all(axis=0)
            if leads.size <= _MAX_LABEL_PARTS and (leads & ~always).any():
                always[:] = False  # A few pairs read better than a mixture of moves and pairs.
            parts = [other[b] for b in np.flatnonzero(always).tolist()]
            parts += [_pair(own[a], other[b]) for a, b in np.argwhere(leads & ~always)]
            pairs |= len(parts) > always.sum()
            label = "any" if always.all() else _merged(parts)
            arrows.append(Arrow(place, target, label, not leads[chosen[state]].any()))
    notes = ["A circle shows the move played, and an arrow the other's move."]
    if pairs:
        notes.append("Where an arrow has a pair of moves, its own comes first.")
    if any(arrow.dashed for arrow in arrows):
        notes.append("Dashed arrows follow only the player's own mistakes.")
    if minded and not mistakes:
        notes.append("It also reacts to its own mistakes, and what follows them is left out.")
    if len(drawn) < len(order):
        states.append(State("more", f"{len(order) - len(drawn):,}"))
        notes.append(f"Only the first {len(drawn)} of {len(order):,} states are drawn.")
    text = " ".join(notes)
    return StateDiagram(name=name, title=title, caption=text, states=states, arrows=arrows)


def _minds_mistakes(machine: Machine) -> bool:
    """Whether the next state depends on the own move where the machine never chooses some move."""
    targets = machine.transitions[(machine.outputs == 0).any(axis=1)]
    return bool((targets != targets[:, :1]).any())


def _reached(machine: Machine, allowed: np.ndarray) -> list[int]:
    """The states that the allowed own moves lead to, nearest first."""
    order, seen = [0], {0}
    for state in order:
        for target in machine.transitions[state, allowed[state]].ravel().tolist():
            if target not in seen:
                seen.add(target)
                order.append(target)
    return order


def _abbreviated(actions: Sequence[str]) -> Sequence[str]:
    initials = [action[:1] for action in actions]
    return initials if len(set(initials)) == len(actions) else actions


def _inscription(chances: Sequence[float], actions: Sequence[str]) -> str:
    used = np.flatnonzero(chances).tolist()
    if len(used) != 2:
        return actions[used[0]] if len(used) == 1 else "mixed"
    percent = 100 * chances[used[0]]
    share = "<1" if percent < 1 else ">99" if percent > 99 else f"{percent:.0f}"
    return f"{actions[used[0]]} {share}%"


def _merged(parts: Sequence[str]) -> str:
    if len(parts) > _MAX_LABEL_PARTS:
        parts = [*parts[: _MAX_LABEL_PARTS - 1], "…"]
    return (", " if sum(map(len, parts)) <= 3 else "\n").join(parts)
