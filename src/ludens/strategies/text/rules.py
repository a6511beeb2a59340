"""A game's rules in words, from one player's seat.

They hold no advice, and no title if they can do without, since a model may know a game's name.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from math import prod
from typing import Any

import numpy as np

from ludens.games import NormalForm
from ludens.games.auctions.grids import AuctionPlay, finite_values
from ludens.games.auctions.public_values import PublicValueAuction
from ludens.games.auctions.rules import ALL_PAY, FIRST_PRICE, SECOND_PRICE
from ludens.games.environments import Environment, MatchPlay, OneShotPlay
from ludens.games.stochastic import StochasticGame
from ludens.games.trees import CHANCE, Tree
from ludens.results.values import listed, payoff_text
from ludens.runtime.limits.outside import MAX_WORDED_OUTCOMES
from ludens.strategies.seat import Seat

_MAX_SENTENCES = 25
_PAYMENTS = {
    FIRST_PRICE: "The winner pays their own bid.",
    SECOND_PRICE: "The winner pays the second highest bid.",
    ALL_PAY: "Every bidder pays their own bid.",
}


def names(environment: Environment, player: int) -> list[str]:
    """What the player is to call each of the players."""
    players = list(environment.players)
    if len(players) == 2:
        players = ["the other player"] * 2
    players[player] = "you"
    return players


def gains(who: Sequence[str], payoffs: Sequence[Any], verb: str = "get") -> str:
    """As in ``you get 0 and the other player gets 5``."""
    parts = {
        k: f"{name} {verb}{'s' * (name != 'you' and verb == 'get')} {payoff_text(paid)}"
        for k, (name, paid) in enumerate(zip(who, payoffs, strict=True))
    }
    return listed([parts.pop(who.index("you")), *parts.values()])


def choices(who: Sequence[str], actions: Sequence[str], verb: str = "choose") -> str:
    """As in ``you choose C and the other player chooses D``."""
    parts = [
        f"{name} {verb}{'s' * (name != 'you' and verb == 'choose')} {action}"
        for name, action in zip(who, actions, strict=True)
    ]
    return listed([parts.pop(who.index("you")), *parts])


@lru_cache(maxsize=16)
def rules_of(environment: Environment, player: int) -> str | None:
    """How one play goes and what it pays, or None if that is too long to write out."""
    game, who = environment.game, names(environment, player)
    if text := getattr(getattr(game, "description", None), "text", None):
        lines = (line for line in text.strip().splitlines() if not line.startswith("title:"))
        return "\n".join([f"You are {game.players[player]}. The moves and payoffs:", *lines])
    if isinstance(environment, OneShotPlay) and (table := _small_table(environment)):
        return "\n".join(["All players choose at the same time.", *_table(table, player, who)])
    if isinstance(game, Tree) and len(game.leaves) <= MAX_WORDED_OUTCOMES:
        return "\n".join(_tree(game, who))
    if isinstance(game, StochasticGame) and len(game.sources) <= MAX_WORDED_OUTCOMES:
        return "\n".join(_states(game, who))
    if isinstance(environment, AuctionPlay) and game.rules.format in _PAYMENTS:
        return _auction(environment, player)
    return None


def name_only(environment: Environment, player: int) -> str:
    """What is said of a game whose rules are too long."""
    game = environment.game
    return f"The game is: {game.heading()}. You are {game.players[player]}."


def _small_table(environment: OneShotPlay) -> NormalForm | None:
    actions = [own.actions for own in environment.observe(None)]
    if prod(shape := [*map(len, actions)]) > MAX_WORDED_OUTCOMES:
        return None
    if isinstance(environment.game, NormalForm):
        return environment.game
    paid = [environment.step(None, cell, iter(()))[1][0].payoffs for cell in np.ndindex(*shape)]
    return NormalForm(np.array(paid, object).T.reshape(-1, *shape), actions)


def _table(game: NormalForm, player: int, who: Sequence[str]) -> Iterator[str]:
    """By the player's own action, so that both seats of a symmetric game read the same."""
    if len(who) != 2 or prod(game.shape) <= _MAX_SENTENCES:
        for cell in sorted(np.ndindex(game.shape), key=lambda cell: cell[player]):
            yield f"- {_cell(game, cell, who)}."
        return
    seat = Seat.at(game, player)
    yield f"The other player's actions are, in order: {' | '.join(seat.other_actions)}"
    yield "Against each of them in turn, your points and then theirs are:"
    for action, *rows in zip(seat.actions, *seat.exact_payoffs, strict=True):
        cells = (payoff_text(own, other) for own, other in zip(*rows, strict=True))
        yield f"- If you choose {action}: {' | '.join(cells)}"


def _cell(game: NormalForm, cell: tuple[int, ...], who: Sequence[str]) -> str:
    labels = [own[action] for own, action in zip(game.actions, cell, strict=True)]
    return f"If {choices(who, labels)}, {gains(who, [own[cell] for own in game.payoffs])}"


def _tree(tree: Tree, who: Sequence[str]) -> Iterator[str]:
    yield (
        "These are all the ways in which the game can go. A player who moves knows only what is "
        "in brackets, and cannot tell apart moves that have the same brackets."
    )
    chances, paid = tree.chances(), tree.leaf_payoffs.T.tolist()
    for leaf, tops in zip(tree.leaves.tolist(), paid, strict=True):
        moves, node = [], leaf
        while node:
            move, node = tree.moves.item(node), tree.parents.item(node)
            own = tree.sets.item(node)
            action = tree.actions(own)[move - tree.first_moves[own]]
            if (owner := tree.owners.item(own)) == CHANCE:
                moves.append(
                    f"chance: {action} (probability {chances[move - tree.policy_size]:.3g})"
                )
            else:
                moves.append(f"{who[owner]} [{tree.set_name(own)}]: {action}")
        payoffs = [Fraction(top, tree.denominator) for top in tops]
        yield f"- {'; '.join(reversed(moves))}. Then {gains(who, payoffs)}."


def _states(game: StochasticGame, who: Sequence[str]) -> Iterator[str]:
    yield "Both players see the state and choose at the same time, and then the state may change."
    if game.discount is not None:
        start = game.states[game.start]
        yield f"After each round, play returns to {start} with probability {1 - game.discount:.3g}."
    number = 0
    for state, table in zip(game.states, game.tables, strict=True):
        yield f"In [{state}]:"
        for cell in np.ndindex(table.shape):
            own = game.sources == number
            following = zip(game.successors[own], game.chances[own], strict=True)
            after = listed([f"{game.states[k]} (probability {p:.3g})" for k, p in following], "or")
            yield f"- {_cell(table, cell, who)}. The next state is {after}."
            number += 1


def _auction(environment: Any, player: int) -> str:
    game, rules, lines = environment.game, environment.game.rules, []
    is_public = isinstance(game, PublicValueAuction)
    values: Any = [{worth: 1} for worth in game.worths] if is_public else finite_values(game)
    for name, chances in zip(names(environment, player), values, strict=True):
        each = [
            f"{payoff_text(value)} (probability {float(p):.3g})" for value, p in chances.items()
        ]
        lines.append(f"- To {name} the item is worth {listed(each, 'or')}.")
    reserve = f" A bid below {payoff_text(rules.reserve)} cannot win." * bool(rules.reserve)
    ties = "is broken at random" if rules.ties == "random" else "goes to the bidder listed first"
    opening = (
        f"All players bid at the same time for one item, and the highest bid wins. A tie {ties}. "
        f"{_PAYMENTS[rules.format]}{reserve} You get what you win, less what you pay. Each knows "
        "what the item is worth to them."
    )
    return "\n".join([opening, *lines])


def terms_of(environment: Environment, *, is_once: bool) -> str:
    """How long play goes on, and what can go wrong."""
    if is_once:
        return "The game is played once."
    if not isinstance(environment, MatchPlay) or (
        not environment.rounds and environment.continuation == 1
    ):
        terms = ["The same players play round after round, and you are not told how many."]
    elif environment.rounds == 1:
        terms = ["The game is played once."]
    elif environment.rounds:
        terms = [f"The same players play {environment.rounds:,} rounds."]
    else:
        chance = f"{environment.continuation:g}"
        terms = [f"After each round the same players play another with probability {chance}."]
    if noise := getattr(environment, "noise", 0):
        terms.append(f"With probability {noise:g} a choice comes out as another, which all see.")
    if blur := getattr(environment, "misperception", 0):
        terms.append(f"With probability {blur:g} a player mistakes the other's choice.")
    return " ".join(terms)
