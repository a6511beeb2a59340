"""Hand after hand of any game, with a person in one seat and agents in the others."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import count, repeat
from typing import Any

import numpy as np

from ludens.equilibria.cfr.rules import DEFAULT_RULE
from ludens.games.environments import Draws, Environment, Observation, TreePlay
from ludens.games.numbers import Number
from ludens.games.trees import CHANCE, Tree
from ludens.games.trees.walks import Indices
from ludens.playing.dialogue import Dialogue, Person
from ludens.playing.events import Hand, HandBegins, HandEnds, Seating, Sight
from ludens.runtime.streams import stream, stream_key
from ludens.strategies.agents import Agent, Step, play, uniform_draws

_MAX_MOVES_RECALLED = 12

# Who moved, what they saw, and what they did.
_Move = tuple[int, str, str]


class _Deals(TreePlay):
    """A tree that deals each hand from a stream of its own, however anyone has played.

    Attributes:
        leaf: Where the last hand ended.
    """

    def __init__(self, tree: Tree, seed: int) -> None:
        super().__init__(tree)
        self._seed, self._numbers, self._node = seed, count(1), 0

    def start(self, draws: Draws) -> int:
        number, self.leaf = next(self._numbers), self._node
        self._cards = stream(self._seed, "play", "chance", number)
        self._minds = stream(self._seed, "play", "players", number)
        return super().start(draws)

    def _past_chance(self, node: int, draws: Draws) -> int:
        self._node = super()._past_chance(node, iter(self._cards.random, None))
        return self._node

    def draws(self, seat: int) -> Draws:
        """The players' draws, of which only an agent that moves uses one up."""
        while True:
            for player, seen in enumerate(self.observe(self._node)):
                yield self._minds.random() if seen and player != seat else 0.0


def noun_for(environment: Environment) -> str:
    """What to call one play: a hand where the players take turns, and otherwise a round."""
    opening = environment.observe(environment.start(repeat(0.0)))
    return "hand" if isinstance(environment, TreePlay) or None in opening else "round"


class Dealer:
    """Seats the person among the `others`, who keep their memories from hand to hand."""

    def __init__(
        self,
        environment: Environment,
        others: Sequence[Agent],
        seating: Seating,
        seed: int,
        talk: Dialogue,
    ) -> None:
        self._seating, self._talk, seat = seating, talk, seating.seat
        draws = uniform_draws(seed, "play")
        if isinstance(environment, TreePlay):
            environment = _Deals(environment.game, seed)
            draws = environment.draws(seat)
        agents = [*others[:seat], Person(talk, self._prompt), *others[seat:]]
        seeds = [stream_key(seed, "play", player) >> 32 for player in range(len(agents))]
        self._environment, self._steps = environment, play(environment, agents, draws, seeds)

    def hands(self, most: int | None, value: float | None) -> Iterator[tuple[Hand, HandEnds]]:
        """Each hand, and what to tell the person about it."""
        total: Number = Fraction(0)
        seating, seat = self._seating, self._seating.seat
        # Chance's position is -1.
        names = [*seating.players, "Chance"]
        for number in count(1) if most is None else range(1, most + 1):
            self._talk.tell(HandBegins(seating, number))
            moves, payoffs = self._played()
            total += (won := payoffs[seat])
            own = tuple((seen, action) for who, seen, action in moves if who == seat)
            made = [(who, action) for who, _, action in moves]
            hand = Hand(tuple((names[who], action) for who, action in made), payoffs, own)
            yield hand, HandEnds(seating, number, made, self._last_seen(moves), won, total, value)
            # Others may end every hand before the person's turn, who could then never leave.
            if most is None and not own:
                self._talk.choose([f"Another {seating.noun}"])

    def _played(self) -> tuple[list[_Move], tuple[Number, ...]]:
        environment, steps = self._environment, [next(self._steps)]
        while not (environment.endless or steps[-1].feedback[0].ended):
            steps.append(next(self._steps))
        each_player = zip(*(step.feedback for step in steps), strict=True)
        payoffs = tuple(sum((seen.payoff for seen in own), Fraction(0)) for own in each_player)
        if isinstance(environment, _Deals):
            return path_to(environment.game, environment.leaf), payoffs
        return [move for step in steps for move in _moves(environment, step)], payoffs

    def _last_seen(self, moves: Sequence[_Move]) -> dict[int, str]:
        # In a stochastic game everyone sees the same state.
        last = {} if self._environment.endless else {who: seen for who, seen, _ in moves}
        others = sorted(last.keys() - {CHANCE, self._seating.seat})
        return {who: last[who] for who in others if last[who].strip()}

    def _prompt(self, _: int, observation: Observation) -> Sight | None:
        if not isinstance(self._environment, TreePlay):
            return Sight(self._seating, observation.label) if observation.label else None
        tree = self._environment.game
        return self._known(tree, tree.sets_of(self._seating.seat)[observation.number])

    def _known(self, tree: Tree, information_set: int) -> Sight:
        """The set's label or, if it has none, the last moves as far as all its nodes share them."""
        if (label := tree.given_label(information_set)).strip():
            return Sight(self._seating, label)
        known: list[tuple[int, str] | None] = []
        nodes: Indices = np.flatnonzero(tree.sets == information_set).astype(np.int32)
        while nodes.all() and len(known) < _MAX_MOVES_RECALLED:
            moves = np.unique(tree.moves[nodes])
            sets = np.searchsorted(tree.first_moves, moves, side="right") - 1
            made = {
                (tree.owners.item(own), tree.actions(own)[move - tree.first_moves[own]])
                for own, move in zip(sets.tolist(), moves.tolist(), strict=True)
            }
            known.insert(0, made.pop() if len(made) == 1 else None)
            nodes = tree.parents[nodes]
        return Sight(self._seating, moves=known, earlier=bool(nodes.any()))


def _moves(environment: Environment, step: Step) -> Iterator[_Move]:
    pairs = zip(environment.observe(step.state), step.chosen, strict=True)
    for player, (seen, action) in enumerate(pairs):
        if seen and action is not None:
            yield player, seen.label, seen.actions[action]


def path_to(tree: Tree, node: int) -> list[_Move]:
    """The moves from the root to a node."""
    moves: list[_Move] = []
    while node:
        move, node = tree.moves.item(node), tree.parents.item(node)
        own = tree.sets.item(node)
        action = tree.actions(own)[move - tree.first_moves[own]]
        moves.append((tree.owners.item(own), tree.given_label(own), action))
    return moves[::-1]


def sensible_play(environment: Environment) -> dict[str, Any]:
    """The options of `solve` for an opponent. People stray, so it must reply well off the path."""
    if not isinstance(environment, TreePlay):
        return {}
    tree = environment.game
    if (len(tree.players) > 2 or tree.is_constant_sum) and not tree.has_perfect_information:
        return {"method": DEFAULT_RULE}
    return {"concept": "subgame-perfect"}
