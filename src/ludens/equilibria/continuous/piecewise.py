"""Isolated equilibria where payoffs are quadratic in pieces that have straight boundaries.

In equilibrium each choice is at an end of its set, on a boundary, or stationary in some piece.
Each of these is a linear equation, so the candidates solve linear systems. Testing only those
makes far fewer case distinctions than sweeping does, which matters with letters or earlier moves.
"""

import operator
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from functools import reduce
from itertools import combinations, product
from math import prod
from typing import Any

from flint import fmpq

from ludens.equilibria.continuous.best_replies import Mover, Stage
from ludens.equilibria.continuous.plays import Known, Play, Plays, each_choice, ends_of
from ludens.games.description import Move
from ludens.games.formulas import Formula
from ludens.numerics.real_algebra.cells import Piece, Range, just_above, variable_named, written
from ludens.numerics.real_algebra.equations import echelon
from ludens.numerics.real_algebra.formulas import Exactly, Unmade
from ludens.numerics.real_algebra.reals import (
    Finding,
    Undefined,
    Value,
    Variable,
    at,
    compare,
    derivative,
    key,
    sign,
    variables_of,
)

_MAX_PIECES = 64
_MAX_SYSTEMS = 5_000
_MAX_FREE = 2

# The coefficient of each choice, and then the right-hand side. None says that a payoff is flat.
Equation = tuple[Value, ...] | None


class _Unsuited(Finding):
    """The game is not of this kind, or its equilibria are not isolated."""


class _Pieces:
    """Every function that a formula may be, and in `boundaries` where it may change."""

    def __init__(self, known: Known, variables: dict[str, Variable]) -> None:
        self.fixed, self.variables = Exactly(known), variables
        self.boundaries: list[Value] = []
        self._done: dict[Formula, list[Any]] = {}

    def __call__(self, node: Formula) -> list[Any]:
        if node not in self._done:
            self._done[node] = []
            with suppress(Undefined, Unmade):
                self._done[node] = list({key(own): own for own in self._each(node)}.values())
            if len(self._done[node]) > _MAX_PIECES:
                raise _Unsuited
        return self._done[node]

    def _each(self, node: Formula) -> Sequence[Any]:
        operation, parts = node.operation, node.parts
        if node.names.isdisjoint(self.variables):
            return [self.fixed(node)]
        if operation == "name":
            return [self.variables[node.value].real]
        if operation == "if" and parts[0].names.isdisjoint(self.variables):
            return self(parts[1] if self.fixed.holds(parts[0]) else parts[2])
        if operation in ("if", "and", "or", "not"):
            for own in parts[:1] if operation == "if" else parts:
                self.boundaries += self(own)
            return [*self(parts[1]), *self(parts[2])] if operation == "if" else [fmpq(0), fmpq(1)]
        pieces = (
            [self(parts[0]), [-own for own in self(parts[0])]]
            if operation == "abs"
            else list(map(self, parts))
        )
        if node.is_condition or operation in ("min", "max", "abs"):
            self.boundaries += (
                a - b for pair in combinations(pieces, 2) for a, b in product(*pair)
            )
            return (
                [fmpq(0), fmpq(1)]
                if node.is_condition
                else [own for each in pieces for own in each]
            )
        is_constant = not any(
            variables_of(own).intersection(self.variables.values()) for own in pieces[-1]
        )
        if operation == "/" and is_constant:
            return [a / b for b in pieces[1] if sign(b) for a in pieces[0]]
        if operation == "^" and parts[1].value == 2:
            return [own * own for own in pieces[0]]
        if operation not in ("+", "*") or prod(map(len, pieces)) > _MAX_PIECES**2:
            raise _Unsuited
        # A factor of zero makes a product zero, even if another has no value.
        zero = [fmpq(0)] * (operation == "*" and not all(pieces))
        return zero or [
            reduce(operator.add if operation == "+" else operator.mul, own)
            for own in product(*pieces)
        ]


def piecewise_quadratic(stage: Stage, known: Known) -> Plays | None:
    """None if the stage is not such a game, or has a continuum of equilibria."""
    if len(stage.moves) < 2 or not stage.is_box:
        return None
    try:
        options = [own for mover in stage.movers for own in _equations(stage, mover, known)]
        if (
            prod(map(len, options)) > _MAX_SYSTEMS
            or sum(None in own for own in options) > _MAX_FREE
        ):
            return None
        found: list[Known] = []
        tried: set[Hashable] = set()
        for system in product(*options):
            rows = echelon([own for own in system if own])
            flat = tuple(k for k, own in enumerate(system) if own is None)
            if len(stage.moves) not in rows and (form := (written(rows), flat)) not in tried:
                tried.add(form)
                for choices in _equilibria(stage, known, rows, flat):
                    if all(any(compare(own[name], choices[name]) for name in own) for own in found):
                        found.append(choices)
    except _Unsuited:
        return None
    return [Piece(Play(stage.with_twins(own))) for own in found]


def _equations(stage: Stage, mover: Mover, known: Known) -> Iterator[list[Equation]]:
    """For each of the mover's choices, the equations of which one holds in equilibrium."""
    variables = {
        name: variable_named(name) for name in (*(move.name for move in stage.moves), *stage.twins)
    }
    alike: dict[Variable, Value] = {
        variables[twin]: variables[own].real for twin, own in stage.twins.items()
    }
    origin: dict[Variable, Value] = dict.fromkeys(variables.values(), fmpq(0))
    pieces = _Pieces(known, variables)
    payoffs = pieces(mover.payoff)

    def equation(zero: Value) -> Equation:
        zero = at(zero, alike)
        row = [derivative(zero, variables[move.name]) for move in stage.moves]
        if any(variables_of(own) & origin.keys() for own in row):
            raise _Unsuited
        lead = next((own for own in (*row, at(zero, origin)) if sign(own)), None)
        return None if lead is None else tuple(own / lead for own in (*row, -at(zero, origin)))

    for move in mover.moves:
        own = variables[move.name]
        zeros = [own.real - end for end in ends_of(move, known) if end is not None]
        zeros += (each for each in pieces.boundaries if own in variables_of(each))
        zeros += (derivative(each, own) for each in payoffs)
        distinct = {written(each): each for each in map(equation, zeros)}.values()
        yield [each for each in distinct if each is None or any(map(sign, each[:-1]))]


def _equilibria(
    stage: Stage, known: Known, rows: dict[int, list[Value]], flat: Sequence[int]
) -> list[Known]:
    """Those that solve one system, whose free choices are swept."""
    moves = stage.moves
    free = [k for k in range(len(moves)) if k not in rows]
    if len(free) > _MAX_FREE:
        raise _Unsuited

    def over(values: Sequence[Value]) -> list[Piece[Known]]:
        if len(values) < len(free):
            return each_choice(moves[free[len(values)]], known, lambda own: over([*values, own]))
        point = dict(zip(free, values, strict=True))
        for k, row in rows.items():
            point[k] = row[-1] - sum(
                (row[j] * own for j, own in zip(free, values, strict=True)), fmpq(0)
            )
            if not Range(variable_named(""), *ends_of(moves[k], known), (True, True)).holds(
                point[k]
            ):
                return []
        play = Play(stage.with_twins({move.name: point[k] for k, move in enumerate(moves)}))
        is_kept = all(_is_level(stage, {**known, **play.choices}, moves[k]) for k in flat)
        return [Piece(play.choices)] * (is_kept and stage.is_equilibrium(stage.movers, known, play))

    found = over(())
    if any(own.ranges for own in found):
        raise _Unsuited
    return [own.result for own in found]


def _is_level(stage: Stage, known: Known, move: Move) -> bool:
    """Whether the mover's payoff stays the same as its choice grows a little, or may do so."""
    mover = next(own for own in stage.movers if move in own.moves)

    def is_level(step: Any) -> bool:
        payoff = stage.worth(mover, {**known, move.name: known[move.name] + step})
        return step.symbols[0] not in variables_of(payoff)

    try:
        return just_above("step", is_level)
    except Undefined:
        return True
