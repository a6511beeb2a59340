"""Plain and slow ways to the same answers, which share no code with the solvers."""

from fractions import Fraction
from itertools import product

import numpy as np

from ludens import Machine, NormalForm, inspect

CHALLENGE = "prisoners-dilemma:r=1,s=-2,t=2,p=-1"


def random_game(generator, shape):
    return NormalForm(generator.integers(-4, 7, (2, *shape)))


def random_stage_game(generator, shape):
    """A random game, with its actions in the order in which a machine counts them."""
    game = random_game(generator, shape)
    seated = inspect("random", game=game).to_dict()["actions"]
    pairs = zip(game.actions, seated, strict=True)
    return game.restricted([[*map(own.index, labels)] for own, labels in pairs])


def random_machine(generator, size, shape, mixed=0.3):
    outputs = np.eye(shape[0])[generator.integers(shape[0], size=size)]
    for row in np.flatnonzero(generator.random(size) < mixed):
        outputs[row] = generator.multinomial(4, np.ones(shape[0]) / shape[0]) / 4
    return Machine(outputs, generator.integers(size, size=(size, *shape)), name="drawn")


def followers(opponent):
    """Every machine that follows the opponent's state and has one move in each."""
    targets = opponent.transitions.swapaxes(1, 2)
    for rule in product(range(targets.shape[1]), repeat=len(opponent)):
        yield Machine(np.eye(targets.shape[1])[list(rule)], targets)


def blurred(chances, noise):
    """The chances of the moves as played."""
    chances = [Fraction(chance) for chance in chances]
    return [p * (1 - noise) + (1 - p) * noise / (len(chances) - 1) for p in chances]


def tree_value(opponent, state, payoffs, rounds, noise, machine=None, memory=0):
    """The total over the whole tree of histories: of the machine if given, or else the best."""
    if not rounds:
        return 0
    worth = []
    for own, row in enumerate(payoffs):
        worth.append(0)
        for other, chance in enumerate(blurred(opponent.outputs[state], noise)):
            after = opponent.transitions[state, other, own]
            mine = machine and machine.transitions[memory, own, other]
            later = tree_value(opponent, after, payoffs, rounds - 1, noise, machine, mine)
            worth[-1] += chance * (row[other] + later)
    choices = [machine.outputs[memory]] if machine else np.eye(len(worth))
    return max(np.dot(blurred(choice, noise), worth) for choice in choices)


def discounted_totals(machine, opponent, payoffs, discount, noise):
    """``[own state, opponent's state]``, from one dense linear system in floats."""
    states = list(np.ndindex(len(machine), len(opponent)))
    system, rewards = np.eye(len(states)), np.zeros(len(states))
    for row, (mine, theirs) in enumerate(states):
        own, other = (
            blurred(m.outputs[s], noise) for m, s in [(machine, mine), (opponent, theirs)]
        )
        for a, b in np.ndindex(payoffs.shape):
            after = machine.transitions[mine, a, b], opponent.transitions[theirs, b, a]
            system[row, states.index(after)] -= float(discount * own[a] * other[b])
            rewards[row] += float(own[a] * other[b] * payoffs[a, b])
    return np.linalg.solve(system, rewards).reshape(len(machine), len(opponent))


def seat_payoffs(game, player):
    return game.payoffs[1].T if player else game.payoffs[0]
