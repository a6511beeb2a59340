"""What a strategy would have done at each decision of a log."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.formats.lab_logs import Decisions
from ludens.games import NormalForm
from ludens.games.numbers import Floats
from ludens.runtime.budget import Stopped, current_budget
from ludens.runtime.errors import quoted
from ludens.strategies import Machine, Seat, Strategy
from ludens.strategies.strategy import checked_probabilities, fault

HISTORIES = ("played", "prescribed")
# Up to here a plain loop over twenty machines is quicker than loading the kernel.
_MAX_PLAIN_DECISIONS = 200_000


def prescribed(
    strategy: Strategy,
    decisions: Decisions,
    *,
    history: str = "played",
    game: NormalForm | None = None,
) -> Floats:
    """The strategy's probabilities as ``[decision, action]``. It starts afresh in each supergame.

    Args:
        history: With ``"prescribed"``, a strategy that was sure of its move goes on as if it had
            been played.
        game: The stage game, for a strategy that needs payoffs.
    """
    outputs, states = situations(strategy, decisions, history, game)
    return outputs[states]


def situations(
    strategy: Strategy, decisions: Decisions, history: str, game: NormalForm | None
) -> tuple[Floats, NDArray[Any]]:
    """`prescribed` in short: rows of probabilities, and the row of each decision."""
    seat = seat_of(decisions, game)
    if (machine := strategy.machine(seat)) is None:
        return replayed(strategy, decisions, history, seat), np.arange(len(decisions))
    return machine.outputs, _states(machine, decisions, history)


def seat_of(decisions: Decisions, game: NormalForm | None) -> Seat:
    """The subjects are the game's first player."""
    has_roles = game is not None and game.actions[0] == decisions.actions
    return Seat(
        decisions.actions, game.actions[1] if game and has_roles else decisions.actions, game
    )


def _states(machine: Machine, decisions: Decisions, history: str) -> NDArray[np.int32]:
    transitions = machine.transitions.copy()
    if history == "prescribed":
        sure, meant = np.nonzero(machine.outputs == 1)
        transitions[sure] = transitions[sure, meant][:, None]
    rounds = decisions.frame["round"].to_numpy()
    if len(decisions) > _MAX_PLAIN_DECISIONS:
        from ludens.people.inference.states_kernel import walk

        states = np.zeros(len(decisions), np.int32)
        walk(transitions, rounds, decisions.played, decisions.other, states)
        return states
    table, state, visited = transitions.tolist(), 0, []
    moves = zip(rounds.tolist(), decisions.played.tolist(), decisions.other.tolist(), strict=True)
    for number, own, other in moves:
        visited.append(state := state if number > 1 else 0)
        state = table[state][own][other]
    return np.array(visited, np.int32)


def replayed(strategy: Strategy, decisions: Decisions, history: str, seat: Seat) -> Floats:
    """`prescribed`, by asking the strategy at every decision.

    This is much slower, and is needed for a candidate that does not have finitely many states.
    """
    found, budget = np.empty((len(decisions), len(seat.actions))), current_budget()
    for start, end in zip(decisions.starts.tolist(), decisions.ends.tolist(), strict=True):
        now, own_seat = start, replace(seat, seed=start)
        try:
            memory = strategy.start(own_seat)
            for now in range(start, end):
                budget.check()
                found[now] = chances = checked_probabilities(strategy, memory, own_seat)
                if now + 1 < end:
                    sure = history == "prescribed" and 1 in chances
                    own = chances.index(1) if sure else int(decisions.played[now])
                    memory = strategy.update(memory, own, int(decisions.other[now]), own_seat)
        except Stopped:
            raise
        except Exception as error:
            who = quoted(decisions.subjects[decisions.subject[now]])
            place = f"at subject {who}, row {decisions.frame['#row'][now]}"
            raise fault(strategy, place, error) from error
    return found
