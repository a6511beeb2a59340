"""Trembling-hand perfection (Selten 1975): surviving small mistakes by every player.

No perfect equilibrium uses a weakly dominated strategy, and with two players nothing more is
needed (van Damme 1991, theorem 3.2.2). Whether a strategy is dominated depends on its support
alone: part of an undominated support is undominated, and any that holds a dominated one is not.

With more players, it is perfect when completely mixed profiles come as close as one likes while
its strategies stay best replies to them. Only the actions that tie in the equilibrium can spoil
that. Each tie is a table of what the rival action gains over the player's first played action:
the gain must stay zero if the rival is played too, and must not become positive if it is not.
Deciding this in general is NP-hard (Hansen, Miltersen and Sørensen 2010), so four arguments are
tried, two each way, and the question may stay open.
"""

from collections import Counter, deque
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import count

import numpy as np

from ludens.equilibria.linear import Program, maximize
from ludens.equilibria.linear.domination import dominating_support
from ludens.equilibria.linear.matrix_games import own_rows
from ludens.equilibria.records import Equilibrium, watched
from ludens.equilibria.refinements.regularity import CLEAR, Play, Reader
from ludens.games.numbers import Integers, whole_numbers
from ludens.games.profiles import contract
from ludens.runtime.budget import current_budget
from ludens.runtime.limits.tables import MAX_TREMBLING_PAYOFFS

_OVERHEAD = 100


@dataclass(frozen=True)
class _Tie:
    """`gains` has an axis for every player, and the tied player's has length 1."""

    gains: Integers
    played: bool


class Trembles:
    """The ties of an exact equilibrium, and what mistakes do to them."""

    def __init__(self, play: Play) -> None:
        self._play = play
        self._ties = []
        for player, played in enumerate(play.supports):
            own = play.game.canonical[player]
            for rival in play.best_replies(player):
                gains = own.take([rival], axis=player) - own.take(played[:1], axis=player)
                if (gains != 0 if rival in played else gains > 0).any():
                    self._ties.append(_Tie(gains, rival in played))
        self.effort = len(play.supports) * sum(tie.gains.size + _OVERHEAD for tie in self._ties)

    def verdict(self) -> bool | None:
        """Whether the equilibrium is perfect, or None if no argument settles it."""
        if all(map(self._survives_even_trembles, self._ties)):
            return True
        if any(map(self._always_breaks, self._ties)):
            return False
        return self._to_first_order()

    @cached_property
    def _weights(self) -> list[Integers]:
        """Each strategy as whole numbers."""
        return [whole_numbers(own)[0] for own in self._play.equilibrium.strategies]

    def _against(self, tie: _Tie) -> list[Integers]:
        pairs = zip(self._weights, tie.gains.shape, strict=True)
        return [weights if size > 1 else np.ones(1, dtype=object) for weights, size in pairs]

    def _survives_even_trembles(self, tie: _Tie) -> bool:
        """Expand the gain in powers of ε when every action is mistakenly played in proportion ε."""
        current_budget().check()
        terms = tie.gains.astype(object)[None]
        for weights in reversed(self._against(tie)):
            zero = np.zeros_like(terms[:1, ..., 0])
            meant, mistaken = terms @ weights, terms.sum(axis=-1) * weights.sum()
            if len(weights) > 1:
                meant = np.concatenate([meant, zero]) + np.concatenate([zero, mistaken])
            terms = meant
        leading = next((term for term in terms if term), 0)
        return leading == 0 or (leading < 0 and not tie.played)

    def _always_breaks(self, tie: _Tie) -> bool:
        """Whether each loss needs all the mistakes of some gain and more, so is far less likely."""
        wins, losses = self._by_mistakes(tie.gains > 0), self._by_mistakes(tie.gains < 0)
        return _outweighs(wins, losses) or (tie.played and _outweighs(losses, wins))

    def _by_mistakes(self, marks: Integers) -> Integers:
        """Along each axis, merge the played actions into position 0; the rest are mistakes."""
        for axis, played in enumerate(self._play.supports):
            if marks.shape[axis] > 1:
                meant = marks.take(played, axis=axis).any(axis=axis, keepdims=True)
                marks = np.concatenate([meant, np.delete(marks, played, axis=axis)], axis=axis)
        return marks

    def _to_first_order(self) -> bool | None:
        """Look for a direction in which to leave the equilibrium that keeps every tie in hand.

        If one keeps all inequalities strict and the equations are independent, the implicit
        function theorem bends it into a curve of trembles. If none keeps them even weakly, no
        sequence of trembles does, since its directions would have such a limit.
        """
        from ludens.equilibria.linear.lifting import flint_matrix

        supports = self._play.supports
        moves = [(p, a) for p, size in enumerate(self._play.game.shape) for a in range(size)]
        moves = [(player, action) for player, action in moves if action != supports[player][0]]
        mistakes = np.array([action not in supports[player] for player, action in moves])
        slopes = np.array([self._slopes(tie) for tie in self._ties])
        played = np.array([tie.played for tie in self._ties])
        equations = slopes[played]

        # Weight may move either way among played actions, and only towards an unplayed one.
        signed = np.hstack([slopes, -slopes[:, ~mistakes]])
        held = np.vstack([signed, -signed[played]])
        erring = np.concatenate([mistakes, np.zeros((~mistakes).sum(), dtype=bool)]).astype(int)
        if flint_matrix(equations).rank() == len(equations):
            # The last variable is the room that every inequality and every mistake must have.
            room = [*(~played).astype(int), *[0] * played.sum(), *[1] * mistakes.sum()]
            rows = np.vstack([held, -np.diag(erring)[erring > 0]])
            objective = np.array([0] * len(erring) + [1])
            if maximize(Program.over_mixtures(np.column_stack([rows, room]), objective)).value > 0:
                return True
        rigid = flint_matrix(equations[:, ~mistakes]).rank() == (~mistakes).sum()
        if rigid and maximize(Program.over_mixtures(held, erring)).value == 0:
            return False
        return None

    def _slopes(self, tie: _Tie) -> Integers:
        """How the gain changes as each player moves weight from their first played action."""
        current_budget().check()
        against, slopes = self._against(tie), []
        for player, played in enumerate(self._play.supports):
            values = contract(tie.gains.astype(object), against, player)
            values = np.broadcast_to(values, self._play.game.shape[player])
            slopes.append(np.delete(values - values[played[0]], played[0]))
        return np.concatenate(slopes)


def _outweighs(wins: Integers, losses: Integers) -> bool:
    within, beyond = wins, np.zeros_like(wins)
    for axis in range(wins.ndim):
        within = within | within.take([0], axis=axis)
    for axis, positions in enumerate(np.ix_(*map(range, wins.shape))):
        beyond |= within.take([0], axis=axis) & (positions > 0)
    return bool(wins.any() and not (losses & ~beyond).any())


_MAX_CELLS_FOR_FLOATS = 10_000
_MAX_SURVEYED_ACTIONS = 20
_LEVERAGE = 100
_PROJECTIONS = 8
# Supports kept to judge others by. Without a bound, a long list would take quadratic time.
_MAX_PRECEDENTS = 256
# A failed attempt may rule out just one of hundreds of tied actions, and costs a linear program.
_WIDE_ATTEMPTS = 3


class Perfection:
    """Decides perfection for the equilibria of one game.

    Args:
        every: All the game's extreme equilibria, or none if they are not all known.
    """

    def __init__(self, reader: Reader, every: Sequence[Equilibrium]) -> None:
        self._game = game = reader.game
        self._reader, self._every = reader, every
        self._choosers = [player for player, size in enumerate(game.shape) if size > 1]
        # For each player, supports as sets of bits.
        self._dominated = [deque[int](maxlen=_MAX_PRECEDENTS) for _ in game.shape]
        self._undominated = [deque[int](maxlen=_MAX_PRECEDENTS) for _ in game.shape]
        self._known: dict[tuple[int, int], bool] = {}
        self._allowance: int = MAX_TREMBLING_PAYOFFS
        self._is_small = (
            len(game.shape) == 2 <= len(every) and max(game.shape) <= _MAX_SURVEYED_ACTIONS
        )
        self._is_surveyed = False
        self._beaten, self._together = [0] * len(game.shape), [False] * len(game.shape)

    def __call__(self, play: Play) -> bool | None:
        """Whether the equilibrium is perfect, or None if that was not settled."""
        game = self._game
        if play.strict_cell:
            return True
        if not play.exact:
            if play.is_regular:
                return True
            small = game.comparable[0].size <= _MAX_CELLS_FOR_FLOATS
            return False if small and self._uses_dominated(play) else None
        if tuple(map(len, play.supports)) == game.shape:
            return True
        if not all(self._together) and self._stands_alone(play):
            return True
        if self._uses_dominated(play):
            return False
        if len(self._choosers) <= 2 or play.is_regular:
            return True
        if self._allowance < 0:
            return None
        trembles = Trembles(play)
        self._allowance -= trembles.effort
        return trembles.verdict() if self._allowance >= 0 else None

    def _stands_alone(self, play: Play) -> bool:
        """An isolated equilibrium of two players that uses all their best replies is regular."""
        return len(play.supports) == 2 and all(
            play.best_replies(player) == played and self._uses[player][tuple(played)] == 1
            for player, played in enumerate(play.supports)
        )

    @cached_property
    def _uses(self) -> list[Counter[tuple[int, ...]]]:
        """For each of two players, how many extreme equilibria have each support."""
        supports = list(map(self._reader.supports, watched(self._every)))
        return [Counter([tuple(own[player]) for own in supports]) for player in range(2)]

    def _uses_dominated(self, play: Play) -> bool:
        if self._is_small and not self._is_surveyed:
            self._survey()
        return any(map(partial(self._is_dominated, play), self._choosers))

    def _survey(self) -> None:
        """In a small table of two players with ties, settle most supports at once.

        An action that another dominates spoils every support, and often the rest all go together.
        """
        first, second = self._game.canonical
        for player, table in enumerate([first, second.T]):
            if not (player and np.array_equal(first, table)):
                covered = (table[:, None] <= table).all(axis=2)
                beaten = (covered > covered.T).any(axis=1)
                rest = np.flatnonzero(~beaten).tolist()
                together = len(rest) == 1 or not dominating_support(table, rest, rest)
            self._beaten[player] = _bits(np.flatnonzero(beaten).tolist())
            self._together[player] = together
        self._is_surveyed = True

    def _is_dominated(self, play: Play, player: int) -> bool:
        bits = _bits(play.supports[player])
        if bits & self._beaten[player] or self._together[player]:
            return bits & self._beaten[player] > 0
        if (player, bits) not in self._known:
            if any(bits & known == known for known in self._dominated[player]):
                verdict = True
            elif any(bits & known == bits for known in self._undominated[player]):
                verdict = False
            else:
                verdict = self._search(play, player)
            self._known[player, bits] = verdict
        return self._known[player, bits]

    def _search(self, play: Play, player: int) -> bool:
        """Test the widest support that may be undominated, since that settles the most others."""
        played = _bits(play.supports[player])
        dominated, undominated = self._dominated[player], self._undominated[player]
        rivals, widest = list(range(self._game.shape[player])), played
        if play.exact:
            # What dominates a best reply mixes only best replies.
            rivals = play.best_replies(player)
            widest = _bits(rivals)
            if _can_stay_tied(play, player, rivals):
                undominated.append(widest)
                return False
        table = self._game.exact_part((player, *[slice(None)] * player, rivals))[0]
        table = table.reshape(len(rivals), -1)
        for attempt in count():
            if attempt == _WIDE_ATTEMPTS:
                widest = played
            for known in dominated:
                if widest & known == known:
                    if played & known == known:
                        return True
                    widest ^= 1 << (known & ~played).bit_length() - 1
            rows = [row for row, action in enumerate(rivals) if widest >> action & 1]
            weights = dominating_support(table, rows, list(range(len(rivals))))
            if not weights:
                break
            # The actions that lose weight to the better mixture are a dominated support themselves.
            total = sum(weights.values())
            losers = [rivals[row] for row in rows if weights.get(row, 0) * len(rows) < total]
            dominated.append(_bits(losers))
        undominated.append(widest)
        return False


def _bits(actions: list[int]) -> int:
    return sum(1 << action for action in actions)


def _can_stay_tied(play: Play, player: int, rivals: list[int]) -> bool:
    """Whether floats prove that some trembles, correlated if need be, leave `rivals` all tied.

    The trembles need positive weight on each unplayed profile, and any weight on the played ones,
    which have some to spare. They are sought by projecting onto the weights that keep the ties.
    """
    if len(rivals) == 1:
        return True
    table = own_rows(play.game.normalized[player].take(rivals, axis=player), player)
    played = np.ones(1, dtype=bool)
    for other, mixture in enumerate(play.floats):
        if other != player:
            played = (played[:, None] & (mixture > 0)).ravel()
    # Played profiles are made cheap to move, so that the projection leaves the rest alone.
    ties = (table[1:] - table[0]) * np.where(played, _LEVERAGE, 1)
    _, strengths, directions = np.linalg.svd(ties, full_matrices=False)
    if len(strengths) < len(ties):
        return False
    weights = np.ones(len(played))
    for _ in range(_PROJECTIONS):
        weights -= directions @ weights @ directions
        least = weights[~played].min(initial=1)
        if least * strengths[-1] > _LEVERAGE * CLEAR * np.sqrt(1 + weights @ weights):
            return True
        weights = np.where(played, weights, np.maximum(weights, 1))
    return False
