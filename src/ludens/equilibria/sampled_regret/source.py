"""The game as the sampler asks about it, whether it came as rules or as a tree."""

import hashlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from fractions import Fraction
from functools import cache, lru_cache
from itertools import chain, count
from math import lcm
from os.path import isfile
from typing import Any

import numpy as np

from ludens.catalog.cards import CARD_RULES, CardRules
from ludens.equilibria.cfr.checkpoints import fingerprint
from ludens.games.numbers import Floats, exact, quotients, widened
from ludens.games.trees import CHANCE, Tree
from ludens.games.trees.builder import Rules, owner_of
from ludens.games.trees.menus import distribution
from ludens.games.trees.sequences import ImperfectRecall, require_recall
from ludens.games.validation import distinct_labels
from ludens.interop.openspiel import spiel_rules
from ludens.library import load_tree
from ludens.results.values import counted
from ludens.runtime.budget import Stopped, current_budget
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.limits import regret as limits
from ludens.runtime.streams import pick, stream

BLOCK = 4_096


def block_of_draws(seed: int, task: str, block: int) -> Floats:
    """Each block has its own key, so a run can be taken up anywhere."""
    return stream(seed, task, block).random(BLOCK)[::-1].copy()


def draws(seed: int, task: str) -> Callable[[], float]:
    """A function that gives those numbers one by one."""
    return chain.from_iterable(block_of_draws(seed, task, n).tolist() for n in count()).__next__


_PROBES = 64
_PROBED_MOVES = 20_000
_PAYOFFS_REMEMBERED = 4_096
# An estimate of size from a few plays is rough, so only one this far over the limit is believed.
_CLEARLY = 4


class Source:
    """Rules whose answers are checked, and whose payoffs are free of units.

    A few uniform plays, the same whatever the seed, give each player a `centre` and a `spread`.
    Outcome sampling would otherwise take another course when a constant is added to the payoffs.
    """

    def __init__(self, game: Any) -> None:
        if isinstance(game, str) and game in CARD_RULES and not isfile(game):
            game = CARD_RULES.build(game)
        elif not isinstance(game, Rules):
            game = spiel_rules(game) or load_tree(game)
        self._tree = game if isinstance(game, Tree) else None
        if self._tree:
            require_recall(self._tree)
        self.rules: Rules = _TreeRules(game) if self._tree else game
        names = self.rules.players
        self.players = distinct_labels(names, len(names), "the players")
        if not self.players:
            raise InputError("A game needs a player.")
        self.title = str(getattr(game, "title", ""))
        self._owner = cache(lambda mover: owner_of(mover, self.players))
        self._scaled = lru_cache(_PAYOFFS_REMEMBERED)(self._scale)

    def mover(self, state: Any) -> int | None:
        return None if (mover := self.rules.mover(state)) is None else self._owner(mover)

    def chances(self, state: Any) -> tuple[list[Any], list[float]]:
        """Chance's actions, and their probabilities."""
        if not isinstance(offered := self.rules.actions(state), Mapping):
            raise InputError("give chance's actions as {action: probability}")
        given = list(offered.values())
        with suppress(TypeError, ValueError, IndexError):
            # A deck repeats one Fraction, and converting each copy would take most of the time.
            is_even = given.count(given[0]) == len(given)
            weights = [float(given[0])] * len(given) if is_even else list(map(float, given))
            if abs(sum(weights) - 1) < 1e-12 and min(weights) >= 0:
                return list(offered), weights
        return list(offered), list(map(float, distribution(given)))

    def names(self, information: Any, actions: Sequence[Any]) -> tuple[str, tuple[str, ...]]:
        """The labels of a set and of its actions."""
        if self._tree:
            return self._tree.label(information), self._tree.actions(information)
        return "" if information is None else str(information), tuple(map(str, actions))

    def payoffs(self, state: Any) -> tuple[float, ...]:
        return self._scaled(tuple(self.rules.payoffs(state)))

    def _exact(self, payoffs: Sequence[Any]) -> list[Fraction]:
        if len(payoffs) != len(self.players):
            have, need = counted(len(payoffs), "payoff"), counted(len(self.players), "player")
            raise InputError(f"an end of the game has {have} for {need}")
        return list(map(exact, payoffs))

    def _scale(self, payoffs: tuple[Any, ...]) -> tuple[float, ...]:
        scales = zip(self._exact(payoffs), self.centres, self.spreads, strict=True)
        return tuple(float((payoff - centre) / spread) for payoff, centre, spread in scales)

    def scaled_leaves(self, tree: Tree) -> Floats:
        """`payoffs` as ``[player, leaf]``, in the tree of this game."""
        unit, rows = 1 if self._tree else tree.denominator, []
        for own, centre, spread in zip(tree.leaf_payoffs, self.centres, self.spreads, strict=True):
            factor = lcm((centre * unit).denominator, (spread * unit).denominator)
            tops = widened(own, 2 * factor) * factor - int(centre * unit * factor)
            rows.append(quotients(tops, int(spread * unit * factor)))
        return np.array(rows)

    def probe(self) -> None:
        """Settle the scale of payoffs, an estimate of size (Knuth 1975) and an `identity`."""
        draw, budget, digest = draws(0, "probe"), current_budget(), hashlib.sha256()
        ends, nodes, moves = list[list[Fraction]](), 0.0, 0
        while len(ends) < _PROBES and moves < _PROBED_MOVES:
            state, width, depth = self.rules.start(), 1.0, 0
            while (mover := self.mover(state)) is not None:
                budget.check()
                limits.MAX_MOVES_IN_A_PLAY.require(depth := depth + 1)
                if mover == CHANCE:
                    actions, weights = self.chances(state)
                elif actions := list(self.rules.actions(state)):
                    weights = [1 / len(actions)] * len(actions)
                else:
                    raise InputError("a player has no actions to choose from")
                digest.update(repr((mover, weights)).encode())
                state = self.rules.after(state, actions[pick(weights, draw())])
                nodes += (width := width * len(actions))
            ends.append(self._exact(tuple(self.rules.payoffs(state))))
            moves += depth
        bounds = [(min(own), max(own)) for own in zip(*ends, strict=True)]
        self.centres = [(low + high) / 2 for low, high in bounds]
        self.spreads = [high - low or Fraction(1) for low, high in bounds]
        self._estimated_nodes = nodes / len(ends)
        digest.update(repr((self.title, ends)).encode())
        self.identity = fingerprint(self._tree) if self._tree else digest.hexdigest()

    def small_tree(self) -> Tree | None:
        """The tree, if it was given or is small enough to build."""
        if self._tree:
            return self._tree
        if isinstance(self.rules, CardRules):
            fits = self.rules.nodes <= limits.MAX_ASSESSED_CARD_NODES
            return self.rules.tree() if fits else None
        if self._estimated_nodes <= _CLEARLY * limits.MAX_ASSESSED_NODES:
            with suppress(_TooLarge):
                return Tree(_Counted(self.rules), title=self.title)
        return None


@contextmanager
def blaming_rules() -> Iterator[None]:
    """Turn a fault in a user's rules into one message."""
    try:
        yield
    except (Stopped, ImperfectRecall):
        raise
    except InputError as error:
        raise InputError(f"In sampling the game: {str(error).rstrip('.')}.") from error
    except Exception as error:
        cause = f"{type(error).__name__}: {quoted(error)}"
        raise InputError(f"In sampling the game, the rules raised {cause}.") from error


class _TooLarge(Stopped):
    """A kind of `Stopped`, which the tree builder lets through."""


class _Counted:
    """Rules that give up after as many nodes as are worth building."""

    def __init__(self, rules: Rules) -> None:
        self.players, self.start, self.mover = rules.players, rules.start, rules.mover
        self.actions, self.information = rules.actions, rules.information
        self.payoffs, self._after, self._nodes = rules.payoffs, rules.after, 1

    def after(self, state: Any, action: Any) -> Any:
        self._nodes += 1
        if self._nodes > limits.MAX_ASSESSED_NODES:
            raise _TooLarge
        return self._after(state, action)


class _TreeRules:
    """A state is a node, an action is the child that it leads to, and information is a set."""

    def __init__(self, tree: Tree) -> None:
        self.players, self._tree = tree.players, tree
        # Indexing these gives plain integers, several times sooner than indexing arrays.
        self._sets, self._ends, self._owners = tree.sets.data, tree.ends.data, tree.owners.data
        self._chances: Callable[[int], list[float]] = cache(
            lambda menu: list(map(float, tree.menus[menu].chances or ()))
        )

    def start(self) -> int:
        return 0

    def mover(self, node: int) -> int | None:
        return None if (own := self._sets[node]) < 0 else self._owners[own]

    def actions(self, node: int) -> Any:
        children, child, end, own = [], node + 1, self._ends[node], self._sets[node]
        while child < end:
            children.append(child)
            child = self._ends[child]
        if self._owners[own] != CHANCE:
            return children
        return dict(zip(children, self._chances(self._tree.set_menus[own]), strict=True))

    def after(self, node: int, child: int) -> int:
        return child

    def information(self, node: int) -> int:
        return self._sets[node]

    def payoffs(self, node: int) -> list[int]:
        """Times the tree's denominator, which scaling removes."""
        leaves = self._tree.leaves
        return self._tree.leaf_payoffs[:, leaves.searchsorted(leaves.dtype.type(node))].tolist()
