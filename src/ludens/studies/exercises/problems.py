"""The kinds of problem. Each draws games, and the solvers say which have its property."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from ludens.catalog.entries import Catalog, Entry, Parameter, whole
from ludens.equilibria.elimination import eliminated
from ludens.equilibria.tree_records import PERFECT
from ludens.games import NormalForm
from ludens.games.profiles import best_reply_marks, pure_equilibria, support
from ludens.games.trees import Tree, choice
from ludens.library.describing import game as written_game
from ludens.runtime.errors import InputError
from ludens.solving.solve import solved

_ROWS, _COLUMNS = tuple("ABCDEF"), tuple("UVWXYZ")
_DIGITS = 10


@dataclass(frozen=True)
class Problem:
    """A question, and how to find a game to ask it of.

    Attributes:
        draw: Gives a game with the property, or None if this attempt has missed it.
        concept: What the key solves for: one of `solve`'s, ``pure`` equilibria, or ``grim``.
    """

    question: str
    draw: Callable[[Generator], Any]
    concept: str = "nash"


def _table(payoffs: Any) -> NormalForm:
    return NormalForm(payoffs, [_ROWS[: len(payoffs[0])], _COLUMNS[: len(payoffs[0][0])]])


def _has_ties(game: NormalForm) -> bool:
    marks = best_reply_marks(game)
    return any((own.sum(axis=player) > 1).any() for player, own in enumerate(marks))


def _dominance(rounds: int, size: int | None) -> Problem:
    least = (rounds + 3) // 2
    size = size or max(least, 3)
    if size < least:
        raise InputError(f"For {rounds} rounds each player needs at least {least} actions.")
    question = "Remove strictly dominated actions, round by round. Which outcome is left?"
    return Problem(question, partial(_dominance_solvable, rounds, size), "iterated-dominance")


def _dominance_solvable(rounds: int, size: int, rng: Generator) -> NormalForm | None:
    """Built from the last round back, since few random games take many rounds.

    The players lose an action in turn, and all spare ones in the first round. Each loses to an
    action that outlasts it, but until then it is the best reply to one that went just before.
    """
    turns = [[rounds + 1, *range(rounds - player, 0, -2)] for player in rng.permutation(2)]
    lasts = [rng.permutation([*own, *[1] * size][:size]) for own in turns]
    payoffs = np.zeros((2, size, size), int)
    for table, own, other in zip(payoffs, lasts, lasts[::-1], strict=True):
        for action in np.argsort(-own):
            table[action] = rng.integers(_DIGITS, size=size)
            if len(rivals := np.flatnonzero(own > own[action])):
                alive = other >= own[action]
                table[action, alive] = (table[rng.choice(rivals)] - rng.integers(1, 4, size))[alive]
                for column in np.flatnonzero(other == own[action] - 1)[:1]:
                    table[action, column] = table[rivals, column].max() + rng.integers(1, 3)
        table -= table.min()
    game = _table([payoffs[0], payoffs[1].T])
    steps, surviving, _ = eliminated(game)
    is_solved = all(len(own) == 1 for own in surviving)
    return game if is_solved and steps[-1].round == rounds else None


def _pure(equilibria: int, size: int) -> Problem:
    if equilibria > size:
        raise InputError(f"Without ties, {size} actions each allow at most {size} pure equilibria.")

    def draw(rng: Generator) -> NormalForm | None:
        """The best replies are placed, since chance would seldom give many equilibria."""
        digits = rng.permuted(np.tile(np.arange(_DIGITS), (2, size, 1)), axis=2)
        payoffs = -np.sort(-digits[:, :, :size])
        rows, columns = rng.permutation(size), rng.permutation(size)
        for own, replies, met in zip(payoffs, (rows, columns), (columns, rows), strict=True):
            for place, (reply, other) in enumerate(zip(replies, met, strict=True)):
                best = reply if place < equilibria else rng.integers(size)
                own[other] = np.insert(rng.permutation(own[other, 1:]), best, own[other, 0])
        game = _table([payoffs[0].T, payoffs[1]])
        return game if len(pure_equilibria(game)) == equilibria else None

    return Problem("Mark each player's best replies. Which are the pure equilibria?", draw, "pure")


def _mixed(size: int, denominator: int) -> Problem:
    if denominator < size:
        raise InputError(f"To mix {size} actions, the denominator must be at least {size}.")

    def level_table(rng: Generator) -> Any:
        """Rows that all earn the same against one mixture in tidy fractions."""
        total = rng.integers(min(size + 1, denominator), denominator + 1)
        weights = 1 + rng.multinomial(total - size, [1 / size] * size)
        rows = rng.integers(_DIGITS, size=(200 * size, size))
        level = rng.permutation(rows[rows @ weights == rng.choice(rows @ weights)])
        return np.resize(level, (size, size))

    def draw(rng: Generator) -> NormalForm | None:
        game = _table([level_table(rng), level_table(rng).T])
        if _has_ties(game) or len(pure_equilibria(game)):
            return None
        first, *others = solved(game, "nash", {}).equilibria
        is_full = all(len(support(own)) == size for own in first.strategies)
        return game if is_full and not others else None

    return Problem("Find the Nash equilibrium, and what each player expects to get in it.", draw)


def _empty_threat(moves: int) -> Problem:
    def draw(rng: Generator) -> Tree | None:
        payoffs = iter(np.column_stack([rng.permutation(_DIGITS) for _ in range(2)]).tolist())
        letters = iter("ABCDEFGHJKLMNP")

        def node(depth: int) -> Any:
            actions = next(letters), next(letters)
            # One action at each node goes on. The other does so only sometimes, and not far.
            goes_on = rng.permutation(
                [depth + 1 < moves, depth + 2 == moves and rng.random() < 0.5]
            )
            after = [node(depth + 1) if more else tuple(next(payoffs)) for more in goes_on]
            return choice(("Ann", "Bob")[depth % 2], dict(zip(actions, after, strict=True)))

        game = Tree(node(0), ["Ann", "Bob"])
        (perfect,) = solved(game, PERFECT, {}).equilibria
        found = solved(game, "nash", {"method": "pure"}).equilibria
        return game if any(own.payoffs != perfect.payoffs for own in found) else None

    question = (
        "Solve the game by backward induction. Then find a Nash equilibrium with another outcome, "
        "and name the empty threat in it."
    )
    return Problem(question, draw, "pure")


def _duopoly(*, in_order: bool) -> Problem:
    def draw(rng: Generator) -> Any:
        """From the quantities back to the costs, so that the answer is in whole numbers."""
        x, y, slope, cost = rng.integers([2, 2, 1, 1], [13, 13, 4, 10]).tolist()
        x *= 1 + in_order
        # A leader counts on the follower's giving way by half of each further unit.
        price = cost + slope * x // (1 + in_order)
        if (other_cost := price - slope * y) < 1:
            return None
        top = price + slope * (x + y)
        return written_game(
            f"Ann chooses x from 0 to {top}\n"
            f"Bob chooses y from 0 to {top}{' knowing x' * in_order}\n"
            f"price = {top} - {f'{slope}(x + y)' if slope > 1 else 'x - y'}\n"
            f"Ann gets (price - {cost}) * x\n"
            f"Bob gets (price - {other_cost}) * y"
        )

    if in_order:
        question = "Find Bob's best reply to each x, and then the subgame-perfect outcome."
        return Problem(f"Two firms choose quantities, and Ann goes first. {question}", draw)
    question = "Find each firm's best reply, and then the Nash equilibrium."
    return Problem(f"Two firms choose quantities at the same time. {question}", draw)


def _trigger() -> Problem:
    def draw(rng: Generator) -> NormalForm | None:
        sucker, punishment, reward, temptation = np.sort(rng.choice(16, 4, replace=False))
        rows = np.array([[reward, sucker], [temptation, punishment]])
        is_dilemma = 2 * reward > temptation + sucker
        return NormalForm([rows, rows.T], [["C", "D"]] * 2) if is_dilemma else None

    question = (
        "The game is repeated for ever. Both play C until anybody has played D, and D from then "
        "on. For which discount factors is that a subgame-perfect equilibrium?"
    )
    return Problem(question, draw, "grim")


_SIZE = "the number of actions of each player"
PROBLEMS = Catalog[Problem](
    "problem",
    [
        Entry(
            "dominance",
            "A table that strict dominance solves.",
            _dominance,
            [
                Parameter("rounds", "3", "how many rounds that takes", whole(1, 8)),
                Parameter("size", None, _SIZE, whole(2, len(_ROWS))),
            ],
        ),
        Entry(
            "pure",
            "A table with a given number of pure equilibria.",
            _pure,
            [
                Parameter("equilibria", "2", "that number", whole(0, len(_ROWS))),
                Parameter("size", "3", _SIZE, whole(2, len(_ROWS))),
            ],
        ),
        Entry(
            "mixed",
            "A table with one equilibrium, which mixes every action in tidy fractions.",
            _mixed,
            [
                Parameter("size", "2", _SIZE, whole(2, 4)),
                Parameter("denominator", "6", "the greatest denominator", whole(2, 20)),
            ],
        ),
        Entry(
            "empty-threat",
            "A tree with a Nash outcome that rests on an empty threat.",
            _empty_threat,
            [Parameter("moves", "2", "the length of its longest play", whole(2, 5))],
        ),
        Entry("cournot", "A duopoly in quantities.", partial(_duopoly, in_order=False)),
        Entry("stackelberg", "The same with a leader.", partial(_duopoly, in_order=True)),
        Entry("trigger", "A prisoner's dilemma to repeat for ever.", _trigger),
    ],
)
