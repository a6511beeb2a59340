"""An equilibrium of a tree, its check, and what a `Solution` says about a list of them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ludens.equilibria.records import are_allowed
from ludens.games.numbers import Number
from ludens.games.trees import CHANCE, Tree
from ludens.games.trees.policies import (
    Behaviour,
    Policy,
    as_policy,
    assess_policy,
    behaviour_of,
    best_reply,
    sets_on_path,
)
from ludens.results import Displayable
from ludens.results.values import abridged, counted, payoff_text

PERFECT = "subgame-perfect"
Caveat = Literal["numerical", "not-sequential"]
_MAX_OUTCOMES_NAMED = 5


@dataclass(frozen=True)
class EmptyThreat:
    """An action that a player plans at an information set, but would not take there.

    Attributes:
        planned: Its position at the set.
        better: The position of an action that pays more.
        payoffs: What the better action and the planned one pay, or None if that depends on beliefs.
        subgame: The root of the subgame in which they pay that, or None if it is at the set itself.
    """

    information_set: int
    planned: int
    better: int
    payoffs: tuple[Number, Number] | None
    subgame: int | None = None


@dataclass(frozen=True, eq=False)
class TreeEquilibrium(Displayable):
    """Play at every information set, with payoffs and regret recomputed from the tree.

    Printing it draws the play on the tree.

    Attributes:
        strategies: For each player, each information set's label and its probabilities.
        policy: The same as one flat array. It needs no labels, so it is quicker in a huge tree.
        path: Who plays what at each information set that is reached.
        regret: The most that any one player gains by changing its whole strategy.
        beliefs: For each node, its probability within its information set.
        tags: The refinements that it is proved to meet, such as ``"subgame-perfect"``.
        threats: Up to three of its empty threats, where they were looked for. At an information set
            of several nodes, an action counts if it is worse whatever the player believes.
        caveats: That its perfection is only numerical, or that it is proved not to be sequential.
        notes: The threats and caveats, as sentences.
    """

    game: Tree = field(repr=False)
    policy: Policy = field(repr=False)
    payoffs: tuple[Number, ...]
    regret: Number
    beliefs: NDArray[Any] | None = field(default=None, repr=False)
    tags: tuple[str, ...] = ()
    threats: tuple[EmptyThreat, ...] = field(default=(), repr=False)
    caveats: tuple[Caveat, ...] = field(default=(), repr=False)

    @cached_property
    def strategies(self) -> Behaviour:
        """For each player, each information set's label and its probabilities in action order."""
        return behaviour_of(self.game, self.policy)

    @property
    def exact(self) -> bool:
        return not isinstance(self.regret, float)

    @cached_property
    def pure(self) -> bool:
        return bool(np.count_nonzero(self.policy) == self.game.sets_of(CHANCE).start)

    @property
    def path(self) -> list[dict[str, Any]] | None:
        """The path of play: who plays what at each set that is reached. None if it is vast."""
        tree = self.game
        if (reached := sets_on_path(tree, self.policy)) is None:
            return None
        return [
            {
                "player": tree.players[tree.owners[own]],
                "set": tree.labels[own],
                "name": tree.set_name(own),
                "plays": {
                    action: self.policy.item(move)
                    for action, move in zip(tree.actions(own), tree.moves_at(own), strict=True)
                    if self.policy[move]
                },
            }
            for own in reached
            if tree.owners[own] != CHANCE
        ]

    @property
    def notes(self) -> tuple[str, ...]:
        """Its `threats` and `caveats`, as sentences."""
        return self._view.notes()

    def content(self) -> dict[str, Any]:
        """Its entry in a solution's JSON."""
        return self._view.content()


@dataclass(frozen=True, kw_only=True)
class Coverage:
    """How much of a tree's set of equilibria a list stands for.

    Attributes:
        segments: Groups of positions in the list, such that every mixture of a group's members is
            an equilibrium too. None if they were not worked out. To mix, randomise between complete
            strategies, and for subgame perfection do so separately in each subgame. That averages
            the probabilities, unless a player moves twice in a part with hidden moves.
        merges: Whether a listed equilibrium stands for others, which differ only at information
            sets that a player's own moves avoid. Play there is made subgame perfect if it can be.
        refuted: The payoffs of each Nash outcome that no sequential equilibrium supports.
        every_pure_outcome: Whether it is proved that every pure equilibrium pays the same as a pure
            one in the list.
        has_one_perfect: Whether backward induction proved that only one is subgame perfect.
    """

    segments: tuple[tuple[int, ...], ...] | None = None
    merges: bool = False
    refuted: tuple[tuple[Fraction, ...], ...] = ()
    every_pure_outcome: bool = False
    has_one_perfect: bool = False


def checked(
    tree: Tree,
    policy: Sequence[Number] | Policy,
    *,
    beliefs: Sequence[Number] | NDArray[Any] | None = None,
    tags: Iterable[str] = (),
    caveats: Iterable[Caveat] = (),
) -> TreeEquilibrium:
    """A solver's policy with its true payoffs and regret. The caller judges that regret."""
    policy = as_policy(tree, policy)
    worth = assess_policy(tree, policy)
    held = None if beliefs is None else np.asarray(beliefs)
    return TreeEquilibrium(
        tree, policy, worth.payoffs, worth.regret, held, tuple(tags), caveats=tuple(caveats)
    )


def is_equilibrium(tree: Tree, policy: Policy, tolerance: float | None) -> bool:
    policy = as_policy(tree, policy)
    gains = (best_reply(tree, policy, player).gain for player in range(len(tree.players)))
    if policy.dtype == object:
        return not any(gains)
    return are_allowed(list(gains), tree, policy, tolerance)


def outcomes_text(outcomes: Sequence[Sequence[Fraction]]) -> str:
    """Nash outcomes by their payoffs, as a `gap` names them."""
    paid = [f"({payoff_text(*each)})" for each in outcomes]
    return f"{counted(len(paid), 'Nash outcome')} paying {abridged(paid, _MAX_OUTCOMES_NAMED)}"
