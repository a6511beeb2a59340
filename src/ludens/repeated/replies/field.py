"""The opponents of a reply, with their weights, and any strategy's score against them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from ludens.games.numbers import Floats
from ludens.library.strategies import load_field
from ludens.repeated.conditions import Conditions
from ludens.repeated.exact import outcome_frequencies
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.limits.repeated import MAX_FIELD_STATES, MAX_OPPONENT_STATES_IN_ALL
from ludens.runtime.names import plain_name
from ludens.runtime.options import real_number
from ludens.strategies import Machine, Seat, Strategy
from ludens.strategies.adapters import why_opaque
from ludens.strategies.probing import with_dice_declared
from ludens.strategies.seat import action_position

Admits = Callable[[Strategy], bool]

TABLES = "deterministic-tables"
# A memory-one table's chances of C, after each outcome with the own move first, and at the start.
ENTRIES = ("cc", "cd", "dc", "dd", "first")


def table_machine(table: Sequence[float]) -> Machine:
    """A memory-one table as a machine, under the name by which the catalogue would build it."""
    entries = zip(ENTRIES, table, strict=True)
    return Machine(
        [[chance, 1 - chance] for chance in (table[-1], *table[:-1])],
        [[[1, 2], [3, 4]]] * len(ENTRIES),
        name="memory-one:" + ",".join(f"{entry}={chance:g}" for entry, chance in entries),
        states=["first", "CC", "CD", "DC", "DD"],
    )


def finite_machine(strategy: Strategy, seat: Seat) -> Machine:
    """The strategy's machine, or an error that says why it has none."""
    strategy = with_dice_declared(strategy, seat)
    if (machine := strategy.machine(seat)) is not None:
        return machine
    cause = "has too many memories to list" if strategy.transparent else why_opaque(strategy)
    raise InputError(
        f"Strategy {quoted(strategy.name)} is not a finite machine: it {cause}. Write it as one, "
        "with memory_table or state_machine from ludens.strategies or in a .toml file, or try "
        "replies to it with `ludens tournament`."
    )


@dataclass(frozen=True)
class Score:
    """Mean payoffs per round against a field.

    Attributes:
        payoff: The weighted mean of `payoffs`.
        payoffs: Against each opponent.
        opponent_payoffs: What each opponent gets.
    """

    name: str
    payoff: float
    payoffs: tuple[float, ...]
    opponent_payoffs: tuple[float, ...]


@dataclass(frozen=True)
class Field:
    """Machines in the seat opposite `player`, with weights that sum to 1.

    Attributes:
        round_zero: The player's move and the opponent's in an unscored round before the first.
            The machines have seen it already.
        left_out: The catalogue's entries that ``"all"`` passed over.
    """

    machines: tuple[Machine, ...]
    weights: Floats
    conditions: Conditions
    player: int
    round_zero: tuple[int, int] | None
    left_out: tuple[str, ...] = ()

    @classmethod
    def of(
        cls,
        opponents: Any,
        weights: Sequence[float] | None,
        conditions: Conditions,
        player: int,
        round_zero: str | None,
    ) -> "Field":
        """Check users' opponents, which are one source, a list, or a mapping to weights."""
        moves = None if round_zero is None else _moves(round_zero, conditions.seat(player))
        opposite: Any = {"seat": conditions.seat(1 - player), "moves": moves and moves[::-1]}
        strategies, shares, left_out = _weighted(opponents, weights, partial(_is_small, **opposite))
        machines, states = [], 0
        for strategy in strategies:
            machines.append(_seated(strategy, **opposite))
            MAX_FIELD_STATES.require(states := states + len(machines[-1]))
        return cls(tuple(machines), shares, conditions, player, moves, tuple(left_out))

    @property
    def first_entry(self) -> int:
        """The position in `ENTRIES` of the chance that a memory-one player uses in round 1."""
        return 2 * self.round_zero[0] + self.round_zero[1] if self.round_zero else len(ENTRIES) - 1

    def entered(self, strategy: Strategy) -> Strategy:
        """The strategy in the player's seat: as a machine if it can be, and after round 0."""
        seat = self.conditions.seat(self.player)
        if self.round_zero:
            return _seated(strategy, seat, self.round_zero)
        strategy = with_dice_declared(strategy, seat)
        return strategy.machine(seat) or strategy

    def admits(self, strategy: Strategy) -> bool:
        """Whether an entry of ``"all"`` is to be scored in the player's seat."""
        return _is_small(strategy, self.conditions.seat(self.player), self.round_zero)

    def frequencies(self, strategy: Strategy, opponent: Machine) -> Floats:
        """``[own, other]``: the share of rounds with each outcome."""
        if self.player:
            return outcome_frequencies(opponent, strategy, self.conditions).T
        return outcome_frequencies(strategy, opponent, self.conditions)

    def shares(self, strategy: Strategy) -> Floats:
        """``[opponent, own, other]``: `frequencies` against each opponent."""
        return np.array([self.frequencies(strategy, opponent) for opponent in self.machines])

    def merit(self, shares: Floats) -> float:
        """The weighted mean on `Conditions.scales`, by which strategies are compared."""
        payoffs = self.conditions.scaled[self.player]
        return float(self.weights @ np.tensordot(shares, payoffs.T if self.player else payoffs))

    def score(self, name: str, shares: Floats) -> Score:
        own, other = np.einsum("oab,pab->po", shares, self.conditions.seat(self.player).payoffs)
        return Score(name, float(self.weights @ own), tuple(own.tolist()), tuple(other.tolist()))


def members(sources: Any, admits: Admits) -> tuple[list[Strategy], list[str]]:
    """`load_field`, where `TABLES` stands for sixteen strategies and a name may be repeated."""
    strategies: list[Strategy] = []
    left_out: list[str] = []
    for source in sources if isinstance(sources, list | tuple) else [sources]:
        if isinstance(source, str) and plain_name(source) == TABLES:
            strategies += [table_machine((*t, t[0])) for t in product((1, 0), repeat=4)]
        else:
            found, others = load_field([source], admits)
            strategies += found
            left_out += others
    return strategies, left_out


def _weighted(
    opponents: Any, weights: Sequence[float] | None, admits: Admits
) -> tuple[list[Strategy], Floats, list[str]]:
    if not isinstance(opponents, Mapping):
        strategies, left_out = members(opponents, admits)
    elif weights is None:
        groups = [(*members(source, admits), weight) for source, weight in opponents.items()]
        strategies = [one for found, _, _ in groups for one in found]
        left_out = [name for _, names, _ in groups for name in names]
        weights = [weight for found, _, weight in groups for _ in found]
    else:
        raise InputError("Give the weights in the mapping of opponents or as a list, not both.")
    if not strategies:
        raise InputError("Name at least one opponent.")
    given = [1] * len(strategies) if weights is None else np.atleast_1d(np.array(weights, object))
    if len(given) != len(strategies):
        raise InputError(f"Give one weight for each opponent: {len(strategies)}, not {len(given)}.")
    shares = np.array(
        [
            real_number(f"The weight of {quoted(strategy.name)}", weight, 0)
            for strategy, weight in zip(strategies, given, strict=True)
        ]
    )
    if not shares.any():
        raise InputError("At least one opponent must have a weight above 0.")
    shares /= shares.max()
    return strategies, shares / shares.sum(), left_out


def _moves(text: str, seat: Seat) -> tuple[int, int]:
    labels = [label.strip() for label in str(text).split(",")] if "," in str(text) else str(text)
    try:
        if len(labels) != 2:
            raise InputError(f"give two moves, as in CC or Up,Left, not {quoted(text)}")
        own, other = map(action_position, labels, (seat.actions, seat.other_actions))
    except InputError as error:
        raise InputError(f"For round zero, {error}.") from None
    return own, other


def _is_small(strategy: Strategy, seat: Seat, moves: tuple[int, ...] | None) -> bool:
    try:
        return len(_seated(strategy, seat, moves)) <= MAX_OPPONENT_STATES_IN_ALL
    except InputError:
        return False


def _seated(strategy: Strategy, seat: Seat, moves: tuple[int, ...] | None) -> Machine:
    """The strategy's machine, moved on by the own and the other's move of round 0, if any."""
    if not moves:
        return finite_machine(strategy, seat).named(strategy.name)
    longer = replace(seat, rounds=seat.rounds and seat.rounds + 1, trembles=True)
    machine = finite_machine(strategy, longer)
    start, order = machine.transitions[0][moves], np.arange(len(machine))
    order[[0, start]] = start, 0
    return Machine(
        machine.outputs[order],
        order[machine.transitions[order]],
        name=strategy.name,
        states=machine.states and [machine.states[state] for state in order],
    )
