"""One play of a tree, with a person in one seat and a policy in the others."""

from dataclasses import dataclass
from fractions import Fraction
from itertools import groupby, islice

import numpy as np

from ludens.games.trees import CHANCE, Tree
from ludens.games.trees.policies import Policy, move_weights
from ludens.games.trees.walks import Indices
from ludens.playing.dialogue import Dialogue
from ludens.runtime.streams import pick, stream

_MAX_MOVES_RECALLED = 12


@dataclass(frozen=True)
class Hand:
    """Who moved and how, chance included, and what everyone was paid."""

    moves: tuple[tuple[str, str], ...]
    payoffs: tuple[Fraction, ...]


class Dealer:
    def __init__(self, tree: Tree, policy: Policy, seat: int, seed: int, talk: Dialogue) -> None:
        self._tree, self._seat, self._seed, self._talk = tree, seat, seed, talk
        self._weights = move_weights(tree, policy.astype(np.float64))
        # Chance's position is -1.
        self._names = [*tree.players, "Chance"]

    def deal(self, number: int) -> Hand:
        """Play a hand, then reveal it."""
        tree, node, moves, last_sets = self._tree, 0, [], {}
        # Apart, so that the cards do not depend on how anyone plays.
        cards, minds = (stream(self._seed, "play", part, number) for part in ("chance", "players"))
        while (own := int(tree.sets[node])) >= 0:
            owner, span = int(tree.owners[own]), tree.moves_at(own)
            if owner == self._seat:
                self._talk.say(f"  You see: {self._known(own)}")
                position = self._talk.choose(tree.actions(own))
            else:
                uniform = (cards if owner == CHANCE else minds).random()
                position = pick(self._weights[span.start : span.stop].tolist(), uniform)
                last_sets[owner] = own
            moves.append((owner, tree.actions(own)[position]))
            node = next(islice(tree.children(node), position, None))
        turns = [
            f"{self._name(owner)}: {', '.join(action for _, action in run)}"
            for owner, run in groupby(moves, key=lambda move: move[0])
        ]
        self._talk.say(f"  The hand was: {' | '.join(turns)}")
        for owner, own in sorted(last_sets.items()):
            if owner != CHANCE and tree.given_label(own).strip():
                self._talk.say(f"  {self._names[owner]} last saw: {tree.given_label(own)}")
        paid = tree.leaf_payoffs[:, np.searchsorted(tree.leaves, node)].tolist()
        return Hand(
            tuple((self._names[owner], action) for owner, action in moves),
            tuple(Fraction(amount, tree.denominator) for amount in paid),
        )

    def _name(self, owner: int) -> str:
        return "You" if owner == self._seat else self._names[owner]

    def _known(self, information_set: int) -> str:
        """The set's label or, if it has none, the last moves as far as all its nodes share them."""
        tree, known = self._tree, list[str]()
        if (label := tree.given_label(information_set)).strip():
            return label
        nodes: Indices = np.flatnonzero(tree.sets == information_set).astype(np.int32)
        while nodes.all() and len(known) < _MAX_MOVES_RECALLED:
            moves = np.unique(tree.moves[nodes])
            sets = np.searchsorted(tree.first_moves, moves, side="right") - 1
            texts = {
                f"{self._name(tree.owners[own])}: {tree.actions(own)[move - tree.first_moves[own]]}"
                for own, move in zip(sets.tolist(), moves.tolist(), strict=True)
            }
            known.insert(0, texts.pop() if len(texts) == 1 else "(hidden)")
            nodes = tree.parents[nodes]
        return " | ".join(["…"] * bool(nodes.any()) + known) or "the start of the game"
