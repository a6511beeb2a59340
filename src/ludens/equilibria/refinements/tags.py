"""Tagging equilibria with the refinements that they are proved to meet.

Payoff dominance and risk dominance are those of Harsanyi and Selten (1988).

An equilibrium in floats is tagged perfect or stable when an exact, regular equilibrium with that
property is proved to lie within 1e-4 of it. A tag stays undecided if an equilibrium in floats is
not regular, if ties among three or more players defeat the arguments about trembles, if there are
too many unplayed best replies to test evolutionary stability, or if the work is stopped.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from operator import gt
from typing import Any

import numpy as np

from ludens.equilibria.linear.matrix_games import own_rows
from ludens.equilibria.records import Equilibrium, allowed_gains
from ludens.equilibria.reduction import Reduction, matching_actions
from ludens.equilibria.refinements.perfection import Perfection
from ludens.equilibria.refinements.regularity import CLEAR, Play, Reader
from ludens.equilibria.refinements.stability import is_evolutionarily_stable
from ludens.games import NormalForm
from ludens.games.numbers import Integers
from ludens.games.profiles import Assessor, pure_equilibria, strict_equilibria
from ludens.runtime.budget import Stopped, current_budget


def payoff_dominant(game: NormalForm, equilibria: Sequence[Equilibrium]) -> dict[int, bool | None]:
    """By position, the one of several equilibria that pays every player more than each other does.

    Its entry is None if rounded payoffs are too close to tell. Beating the extreme equilibria is
    enough, because the payoffs of the rest are averages of theirs.
    """
    if len(equilibria) < 2:
        return {}
    place = max(range(len(equilibria)), key=lambda place: equilibria[place].payoffs[0])
    best = equilibria[place]
    verdict: bool | None = True
    for rival in (*equilibria[:place], *equilibria[place + 1 :]):
        if best.exact and rival.exact:
            if not all(map(gt, best.payoffs, rival.payoffs)):
                return {}
            continue
        blurs = [allowed_gains(game, None, play=e.strategies) for e in (best, rival) if not e.exact]
        for player, (low, high) in enumerate(game.bounds):
            ours, theirs = best.payoffs[player], rival.payoffs[player]
            slack = max(blur[player] + 1e-15 * abs(float(ours)) for blur in blurs)
            if low == high or ours - theirs <= -slack:
                return {}
            if ours - theirs <= slack:
                verdict = None
    return {place: verdict}


def is_risk_dominant(part: Reduction, cell: tuple[int, ...]) -> bool:
    """Whether a strict equilibrium of a two-player game is less risky than every other strict one.

    In a 2x2 game it must have the greater product of the players' losses from deviating. In a
    larger one each action must be the only best reply to every belief that gives the other's
    action half the weight or more (Morris, Rob and Shin 1995), which implies the 2x2 test against
    each rival. Only the undominated `part` of the game counts.
    """
    game, (row, column) = part.game, (own.index(a) for own, a in zip(part.kept, cell, strict=True))
    if game.shape == (2, 2):
        first, second = game.canonical.astype(object)
        here = first[row, column] - first[1 - row, column]
        here *= second[row, column] - second[row, 1 - column]
        there = (
            first[1 - row, 1 - column] - first[row, 1 - column],
            second[1 - row, 1 - column] - second[1 - row, column],
        )
        return min(there) > 0 and here > there[0] * there[1]
    if not (_is_half_dominant(game, 0, row, column) and _is_half_dominant(game, 1, column, row)):
        return False
    return len(strict_equilibria(game)) > 1


def _is_half_dominant(game: NormalForm, player: int, action: int, expected: int) -> bool:
    def lead(table: Integers) -> Any:
        table = table.T if player else table
        losses = np.delete(table[action] - table, action, axis=0)
        return (losses[:, expected] + losses.min(axis=1)).min(initial=1)

    return lead(game.normalized[player]) > -CLEAR and lead(game.canonical[player]) > 0


STRICT = "strict"
PERFECT = "trembling-hand perfect"
STABLE = "evolutionarily stable"
PAYOFF_DOMINANT = "payoff-dominant"
RISK_DOMINANT = "risk-dominant"
_TAGS = STRICT, PERFECT, STABLE, PAYOFF_DOMINANT, RISK_DOMINANT
_MAX_SCREENING = 16


def tag_equilibria(
    game: NormalForm,
    equilibria: Sequence[Equilibrium],
    complete: bool,
    *,
    assessor: Assessor | None = None,
    part: Reduction | None = None,
) -> tuple[Equilibrium, ...]:
    """The equilibria with their `tags`, and in `undecided` whatever was not settled either way.

    Args:
        complete: Whether these are all the (extreme) equilibria. Payoff dominance compares an
            equilibrium with every other, so it is judged only then.
        assessor: The one that checked them, which already knows their best replies.
        part: The game's `undominated` part, if that is known.
    """
    if not equilibria:
        return ()
    budget = current_budget()
    reader, two = Reader(game, assessor, part), len(game.players) == 2
    symmetric = symmetric_part(reader.undominated) if two else None
    order = dict(zip(*symmetric.kept, strict=True)) if symmetric else None
    every = equilibria if complete else ()
    perfection, richest = Perfection(reader, every), payoff_dominant(game, every)
    risk = _Risk(reader, equilibria)
    tagged = []
    for place, found in enumerate(equilibria):
        strict: bool | None = None
        perfect, stable, safest = strict, None if order else False, None if two else False
        try:
            budget.check()
            play = Play(reader, found)
            cell = play.strict_cell
            strict = cell is not None
            safest = two and len(every) != 1 and cell is not None and risk.is_dominant(cell)
            perfect = perfection(play)
            stable = is_evolutionarily_stable(play, order) if order else False
        except Stopped:
            pass
        names = _named(strict, perfect, stable, richest.get(place, False), safest)
        tagged.append(Equilibrium(found.strategies, found.payoffs, found.regret, *names))
    return tuple(tagged)


@cache
def _named(*verdicts: bool | None) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The tags that hold, and those that are undecided."""
    pairs = list(zip(_TAGS, verdicts, strict=True))
    return tuple(tag for tag, own in pairs if own), tuple(tag for tag, own in pairs if own is None)


@dataclass
class _Risk:
    """Risk dominance among the undominated actions, which are sought only if that may matter."""

    reader: Reader
    equilibria: Sequence[Equilibrium]

    @cached_property
    def _cells(self) -> list[list[int]]:
        return pure_equilibria(self.reader.game).tolist()

    @cached_property
    def _screen(self) -> Reduction:
        return _surely_undominated(self.reader, self._cells, self.equilibria[-_MAX_SCREENING:])

    def is_dominant(self, cell: tuple[int, ...]) -> bool:
        return (
            len(self._cells) > 1
            and is_risk_dominant(self._screen, cell)
            and is_risk_dominant(self.reader.undominated.core, cell)
        )


def _surely_undominated(
    reader: Reader, cells: Sequence[Sequence[int]], equilibria: Sequence[Equilibrium]
) -> Reduction:
    """Two players' actions in these equilibria, and best replies to even mixtures of those kept.

    A test that fails among them spares the linear programs of the search for dominance.
    """
    game, played = reader.game, list(map(reader.supports, equilibria))
    used = [
        set(own).union(*(e[p] for e in played)) for p, own in enumerate(zip(*cells, strict=True))
    ]
    kept, before = [set(own) for own in reader.undominated.kept], None
    while before != kept != used:
        before = kept.copy()
        for player, own in enumerate(game.normalized):
            table = own_rows(own, player)[:, sorted(kept[1 - player])[:_MAX_SCREENING]]
            values = (table[:, :, None] + table[:, None]).reshape(len(table), -1)
            is_clear = (values > values.max(axis=0) - CLEAR).sum(axis=0) == 1
            replies = values.argmax(axis=0)[is_clear].tolist()
            kept[player] = used[player] | kept[player].intersection(replies)
    return Reduction(game, list(map(sorted, kept)))


def with_tags(found: Equilibrium, *tags: str) -> Equilibrium:
    """The equilibrium with further tags, which are then no longer undecided."""
    undecided = tuple(tag for tag in found.undecided if tag not in tags)
    return replace(found, tags=tuple(dict.fromkeys(found.tags + tags)), undecided=undecided)


def symmetric_part(part: Reduction) -> Reduction | None:
    """The undominated part in matching order, if all have the same choice there or throughout."""
    pairs = zip(part.whole.actions, part.kept, strict=True)
    labels = {frozenset(map(own.__getitem__, kept)) for own, kept in pairs}
    alike = len(labels) == 1 and len(part.kept[0]) > 1
    return part.symmetric() if alike or matching_actions(part.whole) else None
