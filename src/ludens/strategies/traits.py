"""What a strategy is like, derived from its behaviour. Nothing here is declared by hand."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ludens.results import Displayable
from ludens.runtime.budget import current_budget
from ludens.runtime.errors import InputError
from ludens.runtime.limits.repeated import MAX_TRAIT_TRANSITIONS
from ludens.strategies import probing
from ludens.strategies.seat import C, D, Seat
from ludens.strategies.strategy import Machine, Strategy, minimal, reachable

# The exact tests follow pairs of states, for each pair of moves.
_MAX_WORK = 5 * 10**8

Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Traits(Displayable):
    """How a strategy behaves. The first three traits are None unless each player has two actions.

    Those three describe play without mistakes. The memory depth allows for the strategy's own
    mistakes if the seat has noise: `grim` has depth 1 without noise, since its last move shows
    whether it was provoked, and no finite depth with noise.

    Attributes:
        nice: It is never the first to defect, the last rounds of the match included.
        retaliatory: After some history, the first effect of a D by the opponent, in place of a C,
            is to make a D of its own more likely.
        forgiving: No history leaves it defecting for good, whatever the opponent does next.
        memory_depth: The fewest past rounds that always decide its move, infinity if no number
            does, or None if it draws random numbers of its own.
        exact: Whether all this is proved on its machine. If not, it is what trial matches showed:
            up to 1,000 rounds for niceness, 140 for forgiveness and 40 for the rest. Trials can
            miss rare behaviour, and report a depth of 20 or more as infinite.
    """

    nice: bool | None
    retaliatory: bool | None
    forgiving: bool | None
    memory_depth: float | None
    exact: bool

    def text(self) -> str:
        """A phrase such as ``nice, retaliatory, memory 1``."""
        return self._view.summary()


def traits(strategy: Strategy, seat: Seat) -> Traits:
    """The strategy's traits in a seat.

    All but niceness describe play with no end in sight. The memory depth covers histories with
    the strategy's own slips if the seat trembles; the other traits are those of faultless play.

    Example:
        >>> from ludens.strategies import memory_one
        >>> traits(memory_one(1, 0, 1, 0), Seat()).text()
        'nice, retaliatory, forgiving, memory 1'
    """
    machine = None
    # A strategy that needs to know the length is probed, which also reports its real faults.
    with suppress(InputError):
        machine = strategy.machine(replace(seat, rounds=None))
    depth = None
    if machine is not None:
        machine = minimal(machine if seat.trembles else _faultless(machine))
        depth = _memory_depth(machine, seat.trembles)
    exact = depth is not None
    if depth is None:
        depth = probing.memory_depth(strategy, seat)
    if seat.shape != (2, 2):
        return Traits(None, None, None, depth, exact)
    retaliatory = None if machine is None else _retaliatory(machine)
    timed = strategy.machine(seat) if seat.rounds and machine is not None else machine
    return Traits(
        probing.nice(strategy, seat) if timed is None else _nice(timed, seat.rounds),
        probing.retaliatory(strategy, seat) if retaliatory is None else retaliatory,
        probing.forgiving(strategy, seat) if machine is None else _forgiving(machine),
        depth,
        exact and retaliatory is not None and timed is not None,
    )


def _faultless(machine: Machine) -> Machine:
    """The machine with a move that it never chooses treated as the one that it likes best."""
    usual = machine.transitions[np.arange(len(machine)), machine.outputs.argmax(axis=1)]
    chosen = machine.outputs[:, :, None] > 0
    return Machine(machine.outputs, np.where(chosen, machine.transitions, usual[:, None]))


def _nice(machine: Machine, rounds: int | None) -> bool:
    state = 0
    for _ in range(min(len(machine), rounds or len(machine))):
        if machine.outputs[state, D]:
            return False
        state = machine.transitions[state, C, C]
    return True


def _forgiving(machine: Machine) -> bool:
    transitions = _faultless(machine).transitions.reshape(len(machine), -1)
    hopeful = machine.outputs[:, C] > 0
    lost = np.flatnonzero(reachable(transitions) & ~hopeful)
    while (saved := hopeful[transitions[lost]].any(axis=1)).any():
        current_budget().check()
        hopeful[lost[saved]] = True
        lost = lost[~saved]
    return not lost.size


def _steps(machine: Machine) -> range:
    """The rounds for which all pairs of the machine's states can be followed in fair time."""
    size = len(machine) * machine.transitions.size
    return range(_MAX_WORK // size if size <= MAX_TRAIT_TRANSITIONS else 0)


def _after_a_round(machine: Machine, pairs: Mask, trembles: bool) -> Mask:
    """Where pairs of states can be after one round that is the same for both."""
    current_budget().check()
    following = np.zeros(pairs.size, bool)
    firsts, seconds = np.divmod(np.flatnonzero(pairs), len(pairs))
    # Many machines ignore their own move, so that several pairs of moves act alike.
    effects = {
        (able.tobytes(), targets.tobytes()): (able, targets.astype(np.intp))
        for own, able in enumerate((machine.outputs.T > 0) | trembles)
        for targets in machine.transitions[:, own].T
    }
    for able, targets in effects.values():
        codes = (targets * len(pairs))[firsts] + targets[seconds]
        following[codes if able.all() else codes[able[firsts] & able[seconds]]] = True
    return following.reshape(pairs.shape)


def _memory_depth(machine: Machine, trembles: bool) -> float | None:
    """Two histories with the same last n rounds lead to a pair that is n rounds from any pair."""
    if not _steps(machine):
        return None
    kinds = np.unique(machine.outputs, axis=0, return_inverse=True)[1].ravel()
    differing = kinds[:, None] != kinds
    pairs = np.triu(np.ones_like(differing))
    for depth in _steps(machine):
        if not (pairs & differing).any():
            return depth
        following = _after_a_round(machine, pairs, trembles)
        following = np.triu(following | following.T)
        if np.array_equal(following, pairs):
            return math.inf
        pairs = following
    return None


def _retaliatory(machine: Machine) -> bool | None:
    """Follows the pairs of states that one C and one D lead to, while they still play alike."""
    if not _steps(machine):
        return None
    transitions, defection = _faultless(machine).transitions, machine.outputs[:, D]
    pairs = np.zeros((len(machine), len(machine)), bool)
    forks = transitions[reachable(transitions)]
    pairs[forks[:, :, C], forks[:, :, D]] = True
    harsher, alike, seen = defection[:, None] < defection, defection[:, None] == defection, pairs
    for _ in _steps(machine):
        if not pairs.any() or (pairs & harsher).any():
            return bool(pairs.any())
        pairs = _after_a_round(machine, pairs & alike, trembles=False) & ~seen
        seen = seen | pairs
    return None
