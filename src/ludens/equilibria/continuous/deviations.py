"""What given strategies pay, and the most that each player can get against the others."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from ludens.equilibria.continuous.best_replies import Mover, Stage
from ludens.equilibria.continuous.groups import Flat
from ludens.equilibria.continuous.plays import Known, Spread, expected, finite_values
from ludens.games.description import Choices, Move
from ludens.games.formulas import UNMADE, ZERO, Formula, make, name, substituted
from ludens.numerics.real_algebra.formulas import Exactly
from ludens.numerics.real_algebra.reals import Intractable, Undefined, Value

# For each move a formula in what the mover knows, or a lottery.
Strategies = Mapping[str, Formula | Choices | Spread]
_START: Known = {}


def _following(
    flat: Flat, strategies: Strategies, free: str | None, history: Known
) -> tuple[list[Move], dict[str, Formula]]:
    """The draws and the `free` player's moves, and every other move as a formula in those."""
    moves: list[Move] = []
    values = finite_values(history)
    for move in (own for own in flat.observed[0].moves if own.name not in history):
        if move.is_draw or move.owner == free:
            moves.append(move.given(values))
            continue
        if move.when is ZERO:  # It is never made, so no strategy has a plan for it.
            values.setdefault(move.name, UNMADE)
            continue
        copied = flat.twins.get(move.name, move.name)
        if not isinstance(plan := strategies[copied], Formula):
            moves.append(replace(move.given(values), among=plan, is_draw=True, owner=None))
            continue
        if copied != move.name:
            suffix = move.name.rpartition(" ")[2]
            plan = substituted(
                plan,
                {
                    own: name(twin)
                    for twin, own in flat.twins.items()
                    if twin.endswith(f" {suffix}")
                },
            )
        when, plan = (substituted(own, values) if own.names else own for own in (move.when, plan))
        values[move.name] = make("if", when, plan, values.get(move.name, UNMADE))
    return moves, values


def payoffs_of(flat: Flat, strategies: Strategies) -> list[Value]:
    return means_of(flat.game.payoffs.values(), flat, strategies)


def means_of(
    formulas: Iterable[Formula], flat: Flat, strategies: Strategies, history: Known = _START
) -> list[Value]:
    """`history` has the moves that have been made, where a subgame is meant."""
    draws, values = _following(flat, strategies, None, history)
    known = {own: formula.value for own, formula in values.items() if formula.is_number}
    values = {own: formula for own, formula in values.items() if own not in known}
    played = [substituted(own, values) for own in formulas]
    known.update(history)
    return list(expected(draws, known, lambda known: list(map(Exactly(known), played))))


def best_payoff(
    flat: Flat, strategies: Strategies, player: str, history: Known = _START
) -> Value | None:
    """The supremum of what a player can get against the others, or None if there is no bound."""
    moves, values = _following(flat, strategies, player, history)
    possible = {move.name for move in moves if move.when is not ZERO}
    moves = [move for move in moves if move.when is not ZERO or move.name not in possible]
    own, draws = (
        [move for move in moves if not move.is_draw],
        [move for move in moves if move.is_draw],
    )
    drawn, known = {draw.name for draw in draws}, set[str]()
    for position, move in enumerate(own):
        seen = {formula.value for formula in move.knows} | move.needs
        seen |= {each.name for each in moves[: moves.index(move)] if each.owner == player} & drawn
        hints = frozenset().union(*(values[name].names for name in seen & values.keys())) & drawn
        if (hints | seen & drawn) - known - (set() if position else seen):
            raise Intractable(f"{player} learns something of chance in the course of play")
        known |= seen & drawn
    first = [draw for draw in draws if draw.name in known]
    if any(draw.needs & (drawn - known) for draw in first):
        raise Intractable("a private draw depends on another")
    mover = Mover(0, tuple(own), substituted(flat.game.payoffs[player], values))

    def worth(_: Mover, known: Known) -> Value:
        return expected(
            [d for d in draws if d not in first], known, lambda own: [Exactly(own)(mover.payoff)]
        )[0]

    def best(known: Known) -> list[Value]:
        if (
            most := Stage([mover], {}, worth=worth).replies(mover, known)[0]
            if own
            else worth(mover, known)
        ) is None:
            raise Undefined
        return [most]

    try:
        return expected(first, history, best)[0]
    except Undefined:
        return None


def deviators(flat: Flat) -> list[str]:
    """The players who do not merely copy another."""
    copies = {move.owner for move in flat.game.moves if move.name in flat.twins}
    return [player for player in flat.game.payoffs if player not in copies]
