"""Players of the Axelrod library as strategies. The library is used only once it hands us one.

Finite-state, memory-one, memory-two, lookup, gambler and cycler players become machines, as do
`Cooperator`, `Defector`, `TitForTat`, `Grudger`, `WinStayLoseShift` and `Random`. Any other, and a
subclass or transformer that changes how one of those plays, is run by the library.

Each match then gets a new player, made from the original's arguments and seeded from the match. It
is told the game and the length (infinite if unknown) but not the level of noise, and it sees only
the opponent's moves. The meta players are by far the slowest, since they consult a neural network
in every round. A tournament of `axelrod.short_run_time_strategies` takes a few minutes with two
samples. The whole library takes hours.
"""

import copy
import math
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

from ludens.runtime.errors import InputError, quoted
from ludens.runtime.limits.repeated import MAX_UNFOLDED_TRANSITIONS
from ludens.strategies import Machine, Seat, Strategy, memory_one, memory_table, state_machine
from ludens.strategies.adapters import Foreign
from ludens.strategies.notation import mixed_action
from ludens.strategies.snapshots import snapshot
from ludens.strategies.strategy import Tailored, blaming, minimal, unfold

# Everything through which a class can take part in a round.
_HOOKS = ("strategy", "update_history", "history", "__getattribute__")


def converter(player: Any) -> Callable[[Any], Machine] | None:
    """What turns the player into a machine, if it plays just as one of the known classes does."""
    for kind in type(player).__mro__:
        if _is_theirs(kind) and kind.__name__ in _CONVERTERS:
            convert, data = _CONVERTERS[kind.__name__]
            added = [c for c in type(player).__mro__ if c not in kind.__mro__]
            changed = any(hook in vars(c) for c in added for hook in (*_HOOKS, *data))
            # A transformer's class can bear the name of the class that it wraps.
            wrapped = "original_class" in vars(kind)
            if changed or wrapped or any(hook in vars(player) for hook in _HOOKS):
                return None
            if "fsm" in data and not _is_theirs(type(player.fsm)):
                return None
            return convert if "_lookup" not in data or _fits(player._lookup) else None
    return None


def _is_theirs(kind: type) -> bool:
    return kind.__module__.startswith("axelrod.")


def _finite_state(player: Any) -> Machine:
    """The library's machines move on their transitions, so a state here is a (state, move) pair."""
    table = player.fsm.state_transitions
    states: dict[Any, Any] = {}
    queue = [(player.fsm.state, player.initial_action)]
    for state, move in queue:
        if f"{state} {move}" not in states:
            following = {seen: table[state, seen] for seen in type(move)}
            names = {str(seen): "{} {}".format(*pair) for seen, pair in following.items()}
            states[f"{state} {move}"] = str(move), names
            queue += following.values()
    return minimal(state_machine(states))


def _memory_one(player: Any) -> Machine:
    table = {f"{own}{other}": p for (own, other), p in player._four_vector.items()}
    return memory_table(table, opening=[str(player._initial)])


def _memory_two(player: Any) -> Machine:
    table = {
        f"{own[0]}{other[0]}, {own[1]}{other[1]}": p
        for (own, other), p in player._sixteen_vector.items()
    }
    return memory_table(table, opening=[str(move) for move in player._initial[:2]])


def _cycler(player: Any) -> Machine:
    moves = player.cycle
    return minimal(state_machine({n: (m, (n + 1) % len(moves)) for n, m in enumerate(moves)}))


class _Lookup(Strategy):
    """Remembers the round while in the opening, both players' last moves, and the other's first."""

    def __init__(self, player: Any) -> None:
        lookup = player._lookup
        self._opening = [str(move) for move in player._initial_actions_pool]
        self._depths = lookup.player_depth, lookup.op_depth, lookup.op_openings_depth
        self._table = {
            tuple("".join(map(str, moves)) for moves in key): play
            for key, play in lookup.dictionary.items()
        }

    def start(self, seat: Seat) -> Any:
        return 0, ("", "", "")

    def probabilities(self, memory: Any, seat: Seat) -> Sequence[float]:
        played, key = memory
        play = self._opening[played] if played < len(self._opening) else self._table[key]
        return mixed_action(play, seat.actions)

    def update(self, memory: Any, own: int, other: int, seat: Seat) -> Any:
        played, (mine, theirs, first) = memory
        mine, theirs, first = mine + "CD"[own], theirs + "CD"[other], first + "CD"[other]
        kept = mine[len(mine) > self._depths[0] :], theirs[len(theirs) > self._depths[1] :]
        return min(played + 1, len(self._opening)), (*kept, first[: self._depths[2]])


def _fits(lookup: Any) -> bool:
    """Whether the table is of the library's own class, and its machine small enough."""
    states = len(lookup.dictionary) * (lookup.table_depth + 1)
    return _is_theirs(type(lookup)) and 4 * states <= MAX_UNFOLDED_TRANSITIONS


def _lookup(player: Any) -> Machine:
    machine = unfold(_Lookup(player), Seat())
    assert machine is not None, "the size was checked"
    return machine


_GRUDGER = {"trusting": ("C", {"C": "trusting", "D": "punishing"}), "punishing": ("D", "punishing")}

# By class: the converter, and the attributes that it reads.
_CONVERTERS: dict[str, tuple[Callable[[Any], Machine], tuple[str, ...]]] = {
    "FSMPlayer": (_finite_state, ("fsm",)),
    "MemoryOnePlayer": (_memory_one, ("_four_vector",)),
    "MemoryTwoPlayer": (_memory_two, ("_sixteen_vector",)),
    "LookerUp": (_lookup, ("_lookup",)),
    "Gambler": (_lookup, ("_lookup",)),
    "Cycler": (_cycler, ("cycle_iter", "set_cycle")),
    "Random": (lambda player: memory_table({"else": player.p}), ("p",)),
    "Cooperator": (lambda _: memory_one(1, 1, 1, 1), ()),
    "Defector": (lambda _: memory_one(0, 0, 0, 0), ()),
    "TitForTat": (lambda _: memory_one(1, 0, 1, 0), ()),
    "WinStayLoseShift": (lambda _: memory_one(1, 0, 0, 1), ()),
    "Grudger": (lambda _: state_machine(_GRUDGER), ()),
}


# Some players print their whole table as their name.
_LONGEST_NAME = 60


def from_axelrod(source: Any) -> Strategy | None:
    """The strategy of an Axelrod player or player class, or None if the object is neither."""
    kind = source if isinstance(source, type) else type(source)
    if not any((c.__module__, c.__name__) == ("axelrod.player", "Player") for c in kind.__mro__):
        return None
    with blaming(kind.__name__):
        player = source() if source is kind else _fresh(source)
        name = repr(player) if len(repr(player)) <= _LONGEST_NAME else player.name
    if name == "Player":  # A class of the user's that does not name itself.
        name = kind.__name__
    strategy = Tailored(partial(_machine, player)) if converter(player) else Guest(player)
    return strategy.named(name)


@dataclass(slots=True)
class _Match:
    """A player, a stand-in that holds its opponent's history, and its choice for this round."""

    player: Any
    opponent: Any
    dice: Any
    moves: tuple[Any, Any]
    choice: int | None = None


class Guest(Foreign):
    """Runs a fresh copy of an Axelrod player in each match."""

    def __init__(self, player: Any) -> None:
        self._player = player
        self._is_stock = _is_stock(type(player)) and snapshot(player.init_kwargs) is not None

    def start(self, seat: Seat) -> _Match:
        from ludens.interop.axelrod_matches import MOVES, Dice, Opponent, equip, made

        # The library's own players change neither their arguments nor the game.
        own: Any = (lambda shared: shared) if self._is_stock else copy.deepcopy
        player = made(type(self._player), own(self._player.init_kwargs))
        _tell(player, seat, own(_game(seat)))
        # NumPy's legacy generator, which the library uses, takes 32 bits.
        equip(player, dice := Dice(seat.seed % 2**32))
        return _Match(player, made(Opponent, {}), dice, MOVES)

    def move(self, memory: _Match, seat: Seat) -> int:
        # Players change as they choose, so each is asked exactly once a round.
        if memory.choice is None:
            move = memory.player.strategy(memory.opponent)
            try:
                memory.choice = memory.moves.index(move)
            except ValueError:
                raise InputError(f"it returned {quoted(move)}, not the library's C or D") from None
        return memory.choice

    def update(self, memory: _Match, own: int, other: int, seat: Seat) -> _Match:
        if memory.choice is None:
            self.move(memory, seat)
        mine, theirs = memory.moves[own], memory.moves[other]
        memory.player.update_history(mine, theirs)
        memory.opponent.history.append(theirs, mine)
        memory.choice = None
        return memory

    def hidden_state(self, memory: _Match | None) -> Any:
        """A player's word that it is not stochastic counts for nothing: its dice are watched."""
        if memory and memory.dice.thrown:
            return None
        kind = type(self._player)
        stock = [*filter(_is_stock, kind.__mro__)]
        return () if self._is_stock else snapshot((kind, self._player.init_kwargs), bases=stock)


def _is_stock(kind: type) -> bool:
    """Whether the library itself defines the class, and says that it keeps to the rules."""
    traits = getattr(kind, "classifier", {})
    # A transformer's class claims the module of the class that it wraps.
    return (
        _is_theirs(kind)
        and getattr(sys.modules.get(kind.__module__), kind.__name__, None) is kind
        and not (traits.get("manipulates_state") or traits.get("manipulates_source"))
    )


def _fresh(player: Any) -> Any:
    """A player as it was made, which is how the library starts a match. It shares nothing."""
    return type(player)(**copy.deepcopy(player.init_kwargs))


@lru_cache(maxsize=8)
def _game(seat: Seat) -> Any:
    from ludens.interop.axelrod_matches import QuickGame

    seat.require_two_actions()
    return None if seat.game is None else QuickGame(*seat.payoffs)


def _tell(player: Any, seat: Seat, game: Any) -> None:
    player.set_match_attributes(length=seat.rounds or math.inf, game=game)


def _machine(template: Any, seat: Seat) -> Machine:
    _tell(player := _fresh(template), seat, _game(seat))
    convert = converter(player)
    if convert is None:
        raise InputError("it changed its way of playing on being told the game")
    return convert(player)
