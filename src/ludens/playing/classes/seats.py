"""How any game is played by people: its environment, its roles, and what a mover is told."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import repeat
from typing import Any

import numpy as np

from ludens.games import NormalForm
from ludens.games.auctions.private_values import PrivateValueAuction
from ludens.games.auctions.public_values import PublicValueAuction
from ludens.games.congestion import CongestionGame
from ludens.games.continuous import ContinuousGame
from ludens.games.environments import Environment, TreePlay
from ludens.games.histories import joined
from ludens.games.real_play import RealAuctionPlay, RealPlay, Situation
from ludens.games.trees import CHANCE, Tree
from ludens.games.typed import UNINFORMED, TypedGame
from ludens.games.typed_play import TypedPlay
from ludens.games.written import is_simultaneous
from ludens.kinds import as_form
from ludens.playing.hands import path_to

EVERYONE = "Everyone"


def environment_of(game: Any) -> Environment:
    if isinstance(game, ContinuousGame):
        return RealPlay(game)
    if isinstance(game, PublicValueAuction) and game.grid is None:
        return RealAuctionPlay(game)
    if isinstance(game, PrivateValueAuction) and (
        game.bids is None or not all(prior.sample for prior in game.distributions)
    ):
        return RealAuctionPlay(game)
    if isinstance(game, TypedGame) and game.prior:
        return TypedPlay(game)
    return as_form(game, Environment)


def is_real(environment: Environment) -> bool:
    return isinstance(environment, RealPlay | RealAuctionPlay)


def is_at_once(environment: Environment) -> bool:
    """Whether all move together, so that showing who has moved gives nothing away."""
    if isinstance(environment, RealPlay):
        return is_simultaneous(environment.game.description)
    opening = environment.observe(environment.start(repeat(0.5)))
    return not isinstance(environment, TreePlay) and all(opening)


def roles_of(game: Any) -> list[str]:
    """A name for each seat. Seats that are alike share one, and their play is counted together."""
    if description := getattr(game, "description", None):
        return [owner for owner in description.payoffs for _ in description.members(owner)]
    is_alike = isinstance(game, NormalForm) and game.is_symmetric and len({*game.actions}) == 1
    is_alike |= isinstance(game, CongestionGame)
    if is_alike or (isinstance(game, PrivateValueAuction) and len(game.distributions) == 1):
        return [EVERYONE] * len(game.players)
    return list(game.players)


def openings(game: Any) -> list[str]:
    """For each seat, what `solve` calls its information set when it knows nothing yet.

    That is its first move's name. It is needed only where real choices give a seat several moves.
    """
    if not isinstance(game, ContinuousGame):
        return [""] * len(game.players)
    moves = defaultdict(list)
    for move in game.description.one_by_one().moves:
        if not move.is_draw:
            moves[move.owner].append(joined(move.name))
    return [moves[own][0] if moves[own][1:] else "" for own in game.players]


def topic_of(seen: Any) -> str:
    """What the decisions that are counted together have in common."""
    return seen.move if isinstance(seen, Situation) else seen.label


def told(environment: Environment, player: int, seen: Any) -> str:
    """What a mover knows, in words."""
    if not isinstance(environment, TreePlay):
        return "" if seen.label == UNINFORMED else seen.label
    return _known(environment, environment.game.sets_of(player)[seen.number])


@lru_cache(maxsize=4_096)
def _known(environment: TreePlay, information_set: int) -> str:
    """The set's label or, if it has none, the moves that lead to every one of its nodes."""
    tree = environment.game
    if tree.sets[0] == information_set:  # Its label, such as Start, tells the mover nothing.
        return ""
    if (label := tree.given_label(information_set)).strip():
        return label
    nodes = np.flatnonzero(tree.sets == information_set).tolist()
    first, *others = (moves_to(tree, node) for node in nodes)
    return ", ".join(
        own for k, own in enumerate(first) if all(o[k : k + 1] == [own] for o in others)
    )


def moves_to(tree: Tree, node: int, names: Sequence[str] = ()) -> list[str]:
    """Such as ``Entrant: Enter``, from the root to a node."""
    names = names or tree.players
    return [
        f"{'Chance' if who == CHANCE else names[who]}: {action}"
        for who, _, action in path_to(tree, node)
    ]
