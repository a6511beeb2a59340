"""What a mover learns from a formula of earlier moves, or from the condition on its own move.

The solvers know only moves that are seen or unseen. So a formula of finite draws becomes a draw of
its own, and a formula of choices stands for those choices where nothing else about them matters.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, pairwise

from ludens.games.description import Choices, Description, Move
from ludens.games.formulas import ONE, UNMADE, ZERO, Formula, name, substituted
from ludens.games.formulas.derivatives import degree, derivative
from ludens.games.written import states
from ludens.numerics.real_algebra.reals import Intractable
from ludens.runtime.limits.language import MAX_AGENT_STATES

# The long ones cross thresholds that lie far from every probe.
_STEPS = (1, 10_007, -10_007)
_SIGNAL = "signal #"


def with_signals(
    game: Description, probes: Sequence[dict[str, Formula]]
) -> tuple[Description, dict[str, Formula]]:
    """The same game, in which movers know only whole moves; and what each new draw stands for."""
    draws = {move.name for move in game.moves if move.is_draw}
    moves, signals = list[Move](), dict[str, Formula]()
    known: dict[str | None, set[str]] = {}

    def signal(formula: Formula) -> Formula:
        if formula not in signals.values():
            signals[own := f"{_SIGNAL}{len(signals)}"] = formula
            moves.append(Move(own, None, Choices(("",), (formula,), (ONE,)), is_draw=True))
        return name(next(own for own, each in signals.items() if each is formula))

    for move in game.moves:
        # What the mover knew at a move that may not have been made is no part of `sure`.
        sure = known.setdefault(move.owner, set())
        seen = {own.value for own in move.knows if not own.parts} | {*pinned(move.when, game.moves)}
        knows, when = [], move.when
        hints = [move.when] if not move.is_draw and move.when.names & draws - seen - sure else []
        for formula in (*(own for own in move.knows if own.parts), *hints):
            hidden = formula.names & {own.name for own in game.moves} - seen - sure
            if _tells_all(game, move, formula, hidden, probes):
                seen |= hidden
            elif formula.names - {*game.letters} <= draws and not any(
                own.is_real for own in game.moves if own.name in formula.names
            ):
                knows.append(signal(formula))
                when = knows[-1] if formula in hints else when
            else:
                raise Intractable(f"{move.owner} learns only part of what came before")
        moves.append(replace(move, when=when, knows=(*map(name, sorted(seen)), *knows)))
        sure |= seen | {move.name} if move.when is ONE else {move.name}
    _check_recall(moves)
    return replace(game, moves=tuple(moves)), signals


def _check_recall(moves: Sequence[Move]) -> None:
    """Refuse a game in which it is down to chance whether a mover has learnt of a draw.

    The solvers take a player to recall what it knew at each earlier line, made or not.
    """
    draws = {move.name for move in moves if move.is_draw}
    binary = {
        move.name
        for move in moves
        if move.is_draw and move.when is ONE
        if isinstance(move.among, Choices) and len(move.among.values) == 2
    } | {move.name for move in moves if move.name.startswith(_SIGNAL)}
    by_chance, sure = set(draws), dict[str | None, set[str]]()
    perhaps: dict[str | None, list[tuple[Formula, set[str]]]] = {}
    for move in (own for own in moves if not own.is_draw):
        seen = {own.value for own in move.knows} | sure.setdefault(move.owner, set())
        conditions = {move.when, *(move.when.parts if move.when.operation == "and" else ())}
        for when, learnt in perhaps.setdefault(move.owner, []):
            if learnt - seen and when not in conditions:
                raise Intractable(f"{move.owner} learns of a draw only in some plays")
        if (seen | move.needs) & by_chance or perhaps[move.owner]:
            by_chance.add(move.name)
        if move.when is ONE:
            sure[move.owner] = seen
        elif move.when.names & by_chance:
            # Not being asked to move reveals a draw that has only two values.
            told = move.when.names & binary if len(move.when.names) == 1 else set()
            perhaps[move.owner].append((move.when, seen & draws - told))


def _tells_all(
    game: Description,
    move: Move,
    formula: Formula,
    hidden: frozenset[str],
    probes: Sequence[dict[str, Formula]],
) -> bool:
    """Whether to know the formula is as good as to know the moves in it."""
    lines = [own for own in game.moves if own.name in hidden]
    if not any(own.is_real or own.needs - hidden for own in lines) and formula.names <= hidden:
        values = [
            substituted(formula, dict.fromkeys(hidden, UNMADE) | dict(own.values))
            for own, _ in islice(states(lines), MAX_AGENT_STATES)
        ]
        if len({*values}) == len(values) < MAX_AGENT_STATES:
            return True
    slopes = {own: derivative(formula, own) for own in sorted(hidden)}
    if degree(formula, hidden) > 1 or any(own.names or own is ZERO for own in slopes.values()):
        return False
    if len(hidden) > 1 and any(own.is_draw for own in lines):
        return False
    # Of several choices only the total is seen. It must be all that matters from here on.
    later = game.moves[game.moves.index(move) :]
    draws = [own for own in game.moves if own.is_draw]
    formulas = [
        *(game.payoffs[own.owner] for own in later if own.owner),
        *(f for own in (*later, *draws) for f in (own.when, *own.among.formulas)),
    ]
    shifts = [
        {a: name(a) + ONE * step / slopes[a] / 7, b: name(b) - ONE * step / slopes[b] / 7}
        for a, b in pairwise(slopes)
        for step in _STEPS
    ]
    return all(
        substituted(substituted(own, shift), point) is substituted(own, point)
        for own in formulas
        for shift in shifts
        for point in probes
    )


def pinned(condition: Formula, moves: Sequence[Move]) -> Iterator[str]:
    """The moves whose values follow from a condition, as r does from ``r == Reject``."""
    for part in condition.parts if condition.operation == "and" else [condition]:
        if (
            part.operation in ("==", "!=")
            and len(part.names) == 1
            and not any(own.parts for own in part.parts)
        ):
            (own,) = part.names
            lines = [move for move in moves if move.name == own]
            is_binary = all(
                isinstance(m.among, Choices) and len(m.among.values) == 2 for m in lines
            )
            if lines and (part.operation == "==" or is_binary):
                yield own
            if len(lines) == 1:
                yield from pinned(lines[0].when, moves)
