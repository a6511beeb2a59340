"""Whether given strategies for a game with real numbers are subgame perfect."""

from collections.abc import Hashable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from math import inf
from typing import Any

from ludens.equilibria.beliefs.verdict import Failure
from ludens.equilibria.continuous.deviations import Strategies, best_payoff, deviators, means_of
from ludens.equilibria.continuous.exact import NASH, PERFECT, Exact, usual_concept
from ludens.equilibria.continuous.groups import Flat
from ludens.equilibria.continuous.notation import read_strategies, within_sets
from ludens.equilibria.continuous.plays import (
    Known,
    Play,
    Plays,
    each_choice,
    finite_values,
    representative,
)
from ludens.equilibria.continuous.records import Recorder
from ludens.games.continuous import ContinuousGame
from ludens.games.description import Move
from ludens.games.formulas import ZERO, Formula, substituted
from ludens.games.numbers import Number, exact
from ludens.games.rationals import rational
from ludens.numerics.real_algebra.cells import Piece
from ludens.numerics.real_algebra.formulas import Exactly, Unmade
from ludens.numerics.real_algebra.reals import (
    Intractable,
    Undefined,
    Value,
    compare,
    exactly,
    variables_of,
)
from ludens.runtime.limits.language import MAX_SIGNS

_EFFORT = MAX_SIGNS // 3
# The value of a real choice that has been made, and on which nothing later depends.
_BYGONE = object()
_OUTCOME = "subgame_perfect_outcome"
_UNDEFINED = "undefined"


@dataclass(frozen=True)
class Perfection:
    """What a verdict gains where somebody sees an earlier choice.

    Attributes:
        fixed_replies: Each move that was given as one value, with the earlier choices that it sees.
    """

    tests: Mapping[str, bool | None] = field(default_factory=dict)
    failures: tuple[Failure, ...] = ()
    fixed_replies: Mapping[str, tuple[str, ...]] = field(default_factory=dict)


def perfection(game: ContinuousGame, given: Any, slack: Number, *, is_nash: bool) -> Perfection:
    """`slack` is a gain that does not count."""
    if usual_concept(game.description) != PERFECT:
        return Perfection()
    flat, strategies = read_strategies(game, given)
    search = _Search(flat, within_sets(flat, strategies), rational(exact(slack)))
    failures: tuple[Failure, ...] = ()
    try:
        with exactly(_EFFORT):
            failures = tuple(_failure(own.result) for own in search.after(0, {}, frozenset()))
    except (Intractable, Undefined, Unmade):
        search.is_complete = False
    is_perfect = False if failures or not is_nash else search.is_complete or None
    tests = {"subgame_perfect": is_perfect}
    fixed = {} if is_perfect else _fixed_replies(flat, strategies)
    is_outcome = _is_outcome(flat, strategies) if fixed else None
    # Outcomes are compared exactly, so a miss proves nothing where small gains do not count.
    if is_outcome or (is_outcome is False and not slack):
        tests[_OUTCOME] = is_outcome
    return Perfection(tests, failures, fixed)


def _examples(found: Plays) -> Plays:
    """One history for each player who gains."""
    firsts: dict[Hashable, Piece[Play]] = {}
    for piece in found:
        firsts.setdefault(piece.result.tags[0], piece)
    return [Piece(representative(own)) for own in firsts.values()]


def _failure(play: Play) -> Failure:
    amount = Recorder().amount
    history = {move.replace(" ", "_"): amount(own) for move, own in play.choices.items()}
    gain = amount(play.payoffs[0]) if play.payoffs else None if _UNDEFINED in play.tags else inf
    return Failure("subgame_perfect", play.tags[0], gain=gain, history=history)


class _Search:
    """Goes through every history. A draw that nobody has seen yet is left to the subgame."""

    def __init__(self, flat: Flat, strategies: Strategies, slack: Value) -> None:
        self.flat, self.strategies, self.slack = flat, strategies, slack
        self.lines = list(zip(flat.subgame.choices, flat.subgame.knowledge, strict=True))
        self.owners = {move.name: move.owner for move, _ in self.lines}
        self.reals = {own.name for own in flat.observed[0].moves if own.is_real}
        self.is_complete = True
        self.found: dict[Hashable, Plays] = {}

    def after(self, position: int, known: Known, tested: frozenset[str]) -> Plays:
        """The gains from a line on, each as a history with a gain, and tagged with the player.

        Args:
            tested: The history of the smallest subgame that has been tested.
        """
        reals = {k for k, own in known.items() if k in self.reals and own is not None}
        if reals & self._live(position, known):
            return self._after(position, known, tested)
        # Offers that were refused would otherwise multiply the work of every later round.
        known = {**known, **dict.fromkeys(reals, _BYGONE)}
        if (key := (position, frozenset(known.items()), tested)) not in self.found:
            self.found[key] = _examples(self._after(position, known, tested))
        return self.found[key]

    def _live(self, position: int, known: Known) -> frozenset[str]:
        """The names that the rest of the game, or its play, depends on."""
        values = finite_values({k: own for k, own in known.items() if k not in self.reals})
        game, later = self.flat.subgame, [move for move, _ in self.lines[position:]]
        plans = (self.strategies.get(self.flat.twins.get(own.name, own.name)) for own in later)
        formulas = [
            *game.payoffs,
            *(f for own in plans if own for f in getattr(own, "formulas", [own])),
        ]
        return frozenset().union(
            *(substituted(own, values).names for own in formulas),
            *(own.needs for own in (*later, *game.draws)),
            self.flat.twins,
        )

    def _after(self, position: int, known: Known, tested: frozenset[str]) -> Plays:
        made = {move: own for move, own in known.items() if own is not None}
        values = finite_values(made)
        lines = [
            (move, knows)
            for move, knows in self.lines[position:]
            if move.name not in made and move.given(values).when is not ZERO
        ]
        if not any((knows | move.needs) & self.owners.keys() - tested for move, knows in lines):
            return []
        (move, knows), found = lines[0], []
        seen = (knows | move.needs) & made.keys() & self.owners.keys() - tested
        if seen and all(made.keys() <= own for _, own in lines):
            found, tested = self._gains(made), frozenset(made)
            # Members who copy one another reach only some of the histories.
            self.is_complete &= tested.isdisjoint(self.flat.twins)
        elif any(self.owners[own] != move.owner for own in seen):
            self.is_complete = False
        later = next(k for k, (own, _) in enumerate(self.lines) if own is move) + 1
        if not any(
            (own | each.needs) & self.owners.keys() - tested for each, own in self.lines[later:]
        ):
            return found
        draws, needed = list[Move](), set(knows | move.needs)
        for draw in reversed(self.flat.subgame.draws):
            if draw.name in needed - made.keys():
                draws.insert(0, draw)
                needed |= draw.needs
        skipped = {own.name: None for own, _ in self.lines[position : later - 1]}
        return found + self._through([*draws, move], later, {**skipped, **known}, tested)

    def _through(
        self, moves: list[Move], position: int, known: Known, tested: frozenset[str]
    ) -> Plays:
        if not moves:
            return self.after(position, known, tested)
        first, *rest = moves
        if known.get(first.name) is not None:
            return self._through(rest, position, known, tested)
        return each_choice(
            first,
            known,
            lambda own: self._through(rest, position, {**known, first.name: own}, tested),
        )

    def _gains(self, history: Known) -> Plays:
        flat, found = self.flat, []
        told = {move: own for move, own in history.items() if own is not _BYGONE}
        reals = [own for move, own in told.items() if move in self.reals]
        # A formula such as 1/x is forgiven at a lone point, where a textbook would not mention it.
        is_lone = len(frozenset().union(*map(variables_of, reals))) < len(reals)
        for player in deviators(flat):
            try:
                (own,) = means_of([flat.game.payoffs[player]], flat, self.strategies, history)
            except Undefined:
                if not is_lone and best_payoff(flat, self.strategies, player, history) is not None:
                    found.append(Piece(Play(told, (), (player, _UNDEFINED))))
                continue
            best = best_payoff(flat, self.strategies, player, history)
            if best is None or compare(best - own, self.slack) > 0:
                gain = () if best is None else (best - own,)
                found.append(Piece(Play(told, gain, (player,))))
        return found


def _fixed_replies(flat: Flat, strategies: Strategies) -> dict[str, tuple[str, ...]]:
    owners = {move.name: move.owner for move in flat.subgame.choices}
    found = {}
    for move in flat.subgame.choices:
        seen = (own.value for own in move.knows if owners.get(own.value, move.owner) != move.owner)
        stems = tuple(dict.fromkeys(own.partition(" ")[0] for own in seen))
        if stems and isinstance(plan := strategies.get(move.name), Formula) and not plan.names:
            found[move.name.partition(" ")[0]] = stems
    return found


def _is_outcome(flat: Flat, strategies: Strategies) -> bool | None:
    """Whether these values are what some pure subgame-perfect equilibrium plays."""
    plans = {k: own for k, own in strategies.items() if isinstance(own, Formula) and not own.names}
    game = flat.subgame
    seen = frozenset().union(*game.knowledge, *(own.needs for own in game.choices))
    if any(draw.name in seen for draw in game.draws) or len(plans) < len(strategies):
        return None

    def is_played(play: Play) -> bool:
        return all(
            not compare(own, given) if isinstance(own, Value) else own == given
            for move, plan in plans.items()
            if (own := play.choices.get(move)) is not None
            for given in [Exactly({})(plan)]
        )

    with suppress(Intractable, Undefined, Unmade), exactly(_EFFORT):
        found = Exact(flat, NASH, pure=True)({})
        if any(piece.where(is_played) for piece in found.plays):
            return True
        # Members who can trade places are listed in one order only, and a later failure may be
        # just a payoff that is undefined.
        return False if found.complete and not (flat.whole.groups or found.fails_later) else None
    return None
