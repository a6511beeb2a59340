"""External and outcome sampling (Lanctot, Waugh, Zinkevich and Bowling 2009).

A pass for one player estimates that player's counterfactual regrets without bias. It changes
nothing until it is over, so a run can stop anywhere and lose only the pass in hand.

Average play must be weighted by the chance that a set's owner plays to reach it. With two players
the other's pass samples exactly that. With any other number the remaining players' changing
strategies would enter the weight, so one more play is sampled in which they move uniformly.

All that a pass must remember is in arrays, so it can pause while the rules are asked about a node.
"""

from typing import Any

from ludens.runtime.jit import kernel

# Places in the state. `SETTLED` counts the numbers that whole passes have drawn.
NODE, POSITION, PASSES, DRAWN, SETTLED, _HEIGHT, _TOUCHED, _AVERAGING, STATE_SIZE = range(9)
PAUSED, UNKNOWN_NODE, TOO_UNLIKELY = range(3)

# The share of uniform play in outcome sampling that the paper found best.
_EXPLORATION = 0.6
_LEAST_CHANCE = 1e-250


@kernel
def sample(
    game: Any,
    table: Any,
    scratch: Any,
    draws: Any,
    state: Any,
    goal: tuple[int, int, int, int, int],
) -> int:
    """Go on with the passes. After `UNKNOWN_NODE`, set the state's node to the one that is wanted.

    Args:
        game: The arrays of `Layout`.
        goal: The players; whether sampling is external; the passes to end at; the most nodes to
            visit; and how many numbers came before those in `draws`.
    """
    sets, starts, children, payoffs, owners, firsts = game
    strategy, _, _, met = table
    _, weights, touched, path, positions, chances = scratch
    players, is_external, last, steps, before = goal
    node, drawn, height = state[NODE], state[DRAWN] - before, state[_HEIGHT]
    player, averaging, verdict = state[PASSES] % players, state[_AVERAGING], PAUSED
    for _step in range(steps):
        if state[PASSES] >= last or drawn == len(draws):
            break
        own, position = sets[node], 0
        if own >= 0:
            owner, first = owners[own], firsts[own]
            size = firsts[own + 1] - first
            if owner >= 0 and weights[own] < 0:
                weights[own], met[own], touched[state[_TOUCHED]] = 0.0, node, own
                state[_TOUCHED] += 1
            floor, share = 0.0, 1.0
            if averaging and owner >= 0 and owner != player:
                floor, share = 1 / size, 0.0
            elif not averaging and owner == player:
                floor, share = _EXPLORATION / size, 1 - _EXPLORATION
            if averaging or not is_external or owner != player:
                position = _pick(strategy, first, size, floor, share, draws[drawn])
                drawn += 1
            if averaging:
                if owner == player:
                    weights[own] = 1.0
            elif owner == player or (owner >= 0 and not is_external):
                path[height], positions[height] = node, position
                chances[height] = floor + share * strategy[first + position]
                height += 1
            elif owner >= 0 and players == 2:
                weights[own] += 1.0
        else:
            value = payoffs[starts[node] + player]
            if is_external:
                height = _back_up(game, table, scratch, height, value)
            elif _credit(game, table, scratch, height, value, player, players):
                height = 0
            else:
                return TOO_UNLIKELY
            if not height:
                node, averaging = 0, int(players != 2 and not averaging)
                if not averaging:
                    _apply(game, table, scratch, state[_TOUCHED], player)
                    state[_TOUCHED], state[SETTLED] = 0, before + drawn
                    state[PASSES] += 1
                    player = state[PASSES] % players
                continue
            node, position = path[height - 1], positions[height - 1]
        if starts[node] < 0 or children[starts[node] + position] < 0:
            verdict, state[POSITION] = UNKNOWN_NODE, position
            break
        node = children[starts[node] + position]
    state[NODE], state[DRAWN] = node, before + drawn
    state[_HEIGHT], state[_AVERAGING] = height, averaging
    return verdict


@kernel(inline=True)
def _back_up(game: Any, table: Any, scratch: Any, height: int, value: float) -> int:
    """Carry a value up to the player's last node with an untried action, and give its height."""
    sets, firsts, strategy = game[0], game[5], table[0]
    gains, path, positions = scratch[0], scratch[3], scratch[4]
    for step in range(height - 1, -1, -1):
        first, end = firsts[sets[path[step]]], firsts[sets[path[step]] + 1]
        # The gains hold the values of the actions until all have been tried.
        gains[first + positions[step]] = value
        positions[step] += 1
        if first + positions[step] < end:
            return step + 1
        value = 0.0
        for move in range(first, end):
            value += strategy[move] * gains[move]
        for move in range(first, end):
            gains[move] -= value
    return 0


@kernel(inline=True)
def _credit(
    game: Any, table: Any, scratch: Any, height: int, value: float, player: int, players: int
) -> bool:
    """Divide one play's payoff by the chance of the player's moves, if that is not too small."""
    sets, owners, firsts, strategy = game[0], game[4], game[5], table[0]
    gains, weights, _, path, positions, chances = scratch
    sampled = 1.0
    for step in range(height):
        if owners[sets[path[step]]] == player:
            sampled *= chances[step]
            if sampled < _LEAST_CHANCE:
                return False
        elif players == 2:
            weights[sets[path[step]]] = 1 / sampled
    value /= sampled
    for step in range(height - 1, -1, -1):
        own = sets[path[step]]
        if owners[own] == player:
            made = firsts[own] + positions[step]
            for move in range(firsts[own], firsts[own + 1]):
                gains[move] = -value * strategy[made]
            gains[made] += value
            value *= strategy[made]
    return True


@kernel(inline=True)
def _apply(game: Any, table: Any, scratch: Any, count: int, player: int) -> None:
    """End a pass: add its weights of current play to the averages, and its gains to regrets."""
    owners, firsts, gains, weights, touched = game[4], game[5], scratch[0], scratch[1], scratch[2]
    strategy, regrets, totals, _ = table
    for place in range(count):
        own = touched[place]
        first, end = firsts[own], firsts[own + 1]
        if weights[own] > 0:
            for move in range(first, end):
                totals[move] += weights[own] * strategy[move]
        if owners[own] == player:
            for move in range(first, end):
                regrets[move] += gains[move]
                gains[move] = 0.0
            match(regrets, strategy, first, end)
        weights[own] = -1.0


@kernel(inline=True)
def _pick(strategy: Any, first: int, size: int, floor: float, share: float, uniform: float) -> int:
    """As `streams.pick`, for the chances ``floor + share * strategy``."""
    likeliest = 0
    for position in range(size):
        uniform -= floor + share * strategy[first + position]
        if uniform < 0:
            return position
    for position in range(size):
        if strategy[first + position] > strategy[first + likeliest]:
            likeliest = position
    return likeliest


@kernel(inline=True)
def match(regrets: Any, strategy: Any, first: int, end: int) -> None:
    """Play some moves in proportion to their positive regrets, or else uniformly."""
    total = 0.0
    for move in range(first, end):
        if regrets[move] > 0:
            total += regrets[move]
    for move in range(first, end):
        if total == 0:
            strategy[move] = 1 / (end - first)
        else:
            strategy[move] = regrets[move] / total if regrets[move] > 0 else 0.0
