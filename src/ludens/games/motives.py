"""One game with two sets of preferences, stated and impulsive, and their blend."""

from collections.abc import Iterable
from fractions import Fraction

import numpy as np

from ludens.games.numbers import Integers, exact_probability
from ludens.games.signalling import player_position
from ludens.games.trees import CHANCE, Tree
from ludens.games.trees.menus import few_actions
from ludens.runtime.errors import InputError, quoted


class HiddenMotives:
    """A game in which each payoff is (1 - w) × stated + w × impulsive, for a weight w.

    Args:
        stated: The tree with the payoffs that the players admit to.
        impulsive: The same tree, with the payoffs that they feel.
        players: Those whose payoffs are blended, by default all. The rest keep the stated ones.

    Attributes:
        payoffs: ``[0 for stated or 1 for impulsive, player, leaf]``, over `denominator`.

    Example:
        >>> from ludens import Tree, choice
        >>> stated = Tree(choice("Ann", {"Thank": [3], "Sulk": [1]}))
        >>> impulsive = Tree(choice("Ann", {"Thank": [0], "Sulk": [4]}))
        >>> HiddenMotives(stated, impulsive).blend("1/2")
        <Tree of 3 nodes for Ann>
    """

    def __init__(
        self, stated: Tree, impulsive: Tree, *, players: Iterable[object] | str | None = None
    ) -> None:
        if difference := _difference(stated, impulsive):
            raise InputError(
                f"The stated and impulsive games must differ only in payoffs, but {difference}."
            )
        named = [players] if isinstance(players, str | int) else players or stated.players
        blended = [player_position(stated.players, player) for player in named]
        self.tree, self.denominator = stated, stated.denominator * impulsive.denominator
        own = stated.leaf_payoffs.astype(object) * impulsive.denominator
        self.payoffs: Integers = np.stack([own, own])
        self.payoffs[1, blended] = (
            impulsive.leaf_payoffs[blended].astype(object) * stated.denominator
        )

    @property
    def driven(self) -> list[int]:
        # The players whose payoffs the weight changes.
        return np.flatnonzero((self.payoffs[0] != self.payoffs[1]).any(axis=1)).tolist()

    def blend(self, weight: Fraction | float | str) -> Tree:
        """The ordinary tree at one weight from 0 to 1."""
        try:
            top, bottom = exact_probability(weight).as_integer_ratio()
        except InputError as error:
            raise InputError(f"For the weight, {error}.") from None
        tree, paid = self.tree, ((bottom - top) * self.payoffs[0] + top * self.payoffs[1]).T
        return Tree.from_arrays(
            players=tree.players,
            sets=tree.sets,
            outcomes=np.cumsum(tree.sets < 0) * (tree.sets < 0),
            owners=tree.owners,
            set_menus=tree.set_menus,
            menus=tree.menus,
            numerators=np.concatenate([0 * paid[:1], paid]),
            denominator=bottom * self.denominator,
            labels=list(map(tree.given_label, range(len(tree.owners)))),
            numbers=tree.numbers,
            node_labels=tree.node_labels,
            title=tree.title,
            comment=tree.comment,
        )


def _difference(first: Tree, second: Tree) -> str | None:
    if first.players != second.players:
        return f"their players are {few_actions(first.players)} and {few_actions(second.players)}"
    for own in range(min(len(first.owners), len(second.owners))):
        one, other = first.menu(own), second.menu(own)
        if first.owners[own] == second.owners[own] and one != other:
            mover = "chance" if first.owners[own] == CHANCE else first.players[first.owners[own]]
            if one.actions == other.actions:
                return f"chance draws {few_actions(one.actions)} with other probabilities"
            return (
                f"{quoted(mover)} has {few_actions(one.actions)} in one and "
                f"{few_actions(other.actions)} in the other"
            )
    same = np.array_equal(first.sets, second.sets) and np.array_equal(first.owners, second.owners)
    return None if same else "they differ in who moves when, or in what is known then"
