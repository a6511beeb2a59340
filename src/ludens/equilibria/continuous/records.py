"""The equilibria that users receive, made from the solvers' plays."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from flint import fmpq

from ludens.equilibria.continuous.groups import Flat
from ludens.equilibria.continuous.mixed import Mixture
from ludens.equilibria.continuous.plays import Case, Play, Rule, representative
from ludens.games.description import numbered
from ludens.games.formulas import Formula, make, name, substituted
from ludens.games.numbers import Number
from ludens.games.rationals import fraction
from ludens.numerics.real_algebra.cells import Piece, Range
from ludens.numerics.real_algebra.formulas import approximate, formula_of
from ludens.numerics.real_algebra.reals import Real, Value, variables_of
from ludens.numerics.real_algebra.roots import simplest


class Irrational(float):
    """A number that is known exactly, as the nearest float. `formula` is None if it has none."""

    formula: Formula | None = None


@dataclass(frozen=True)
class Distribution:
    """A mixed choice.

    Attributes:
        atoms: The choices that have a probability of their own, with it.
        cdf: The chance of a choice of at most `move`, where that is from `low` to `high`.
            None if there are only atoms.
    """

    atoms: tuple[tuple[Any, Any], ...]
    cdf: Formula | None = None
    low: Any = None
    high: Any = None
    move: str = ""


@dataclass(frozen=True)
class Continuum:
    """Infinitely many equilibria: one for each value of the names that `when` allows."""

    when: Formula
    choices: Mapping[str, Any]
    payoffs: tuple[Any, ...]


@dataclass(frozen=True)
class ContinuousEquilibrium:
    """An equilibrium of a game with real numbers to choose.

    Roots and logarithms are floats in `choices` and `payoffs`. Each such float has a `formula`,
    which JSON gives under ``formulas``.

    Attributes:
        choices: Each move that is made: a Fraction, a float or a label; a `Formula` if it depends
            on chance or on letters; a `Distribution`; a mapping from what the mover knows, such
            as ``"v = 2"``, to one of these; or a list for members who play differently.
        regret: The most that any one player gains by deviating, or a bound on that.
        strategies: For each player, what it would choose at each of its moves, on the path of play
            or off it. A move is None where that was not worked out.
        continuum: If it is one of infinitely many, their range (`when`) and their formulas.
            `choices` is then the one in the middle.
    """

    choices: Mapping[str, Any]
    payoffs: tuple[Any, ...]
    regret: Number
    strategies: tuple[Mapping[str, Any], ...] = field(repr=False, default=())
    continuum: Continuum | None = None
    tags: tuple[str, ...] = ()

    @property
    def pure(self) -> bool:
        return not _mixes(self.choices)


def _mixes(choice: Any) -> bool:
    if isinstance(choice, Mapping | list):
        return any(map(_mixes, choice.values() if isinstance(choice, Mapping) else choice))
    return isinstance(choice, Distribution)


def condition_of(ranges: Sequence[Range], rounds: Any = None) -> Formula:
    parts = []
    for own in ranges:
        for end, is_in, relation in zip((own.low, own.high), own.closed, "><", strict=True):
            if end is not None:
                parts.append(
                    make(
                        relation + "=" * is_in,
                        name(own.variable.name),
                        formula_of(simplest(end), rounds),
                    )
                )
    return make("and", *parts)


class Recorder:
    """From functions and the moves of classes, to numbers, formulas and the user's own names.

    Attributes:
        has_rounded: Whether some formula holds a decimal in the place of a root.
    """

    def __init__(self, flat: Flat | None = None, *, is_exact: bool = True) -> None:
        self.is_exact = is_exact
        self.flat, self.has_rounded = flat, False
        self.plain: dict[str, Formula] = {}

    def _rounds(self) -> None:
        self.has_rounded = True

    def formula(self, choice: Any) -> Formula:
        if not isinstance(choice, Rule):
            return formula_of(
                simplest(choice) if isinstance(choice, Real) else choice, self._rounds
            )
        *cases, last = choice.cases
        formula = self.formula(last.choice)
        for case in reversed(cases):
            formula = make("if", self._condition(case), self.formula(case.choice), formula)
        return formula

    def _condition(self, case: Case) -> Formula:
        """Cases are in order, so a range's low end goes without saying."""
        values = (
            make("==", name(k), self.formula(v)) for k, v in case.values.items() if v is not None
        )
        highs = [Range(own.variable, None, own.high) for own in case.ranges]
        return make("and", *values, condition_of(highs, self._rounds))

    def amount(self, value: Any, member: int | None = None) -> Any:
        """`member` is the one whose own moves and draws go by their plain names."""
        if isinstance(value, Mixture):
            atoms = tuple((self.amount(a), self.amount(p)) for a, p in value.atoms)
            own = value.function.cases[0].ranges[0].variable.name
            low, high = map(self.amount, value.ends)
            cdf = substituted(self.formula(value.function), {own: name(own.partition(" ")[0])})
            return Distribution(atoms, cdf, low, high, own.partition(" ")[0])
        if isinstance(value, Rule) and any(isinstance(own.choice, Mixture) for own in value.cases):
            return {
                f"{draw.partition(' ')[0]} = {drawn}": self.amount(case.choice)
                for case in value.cases
                for draw, drawn in case.values.items()
            }
        if isinstance(value, Value) and not (self.is_exact or variables_of(value)):
            return approximate(value)
        if isinstance(value, Real) and not value.variables:
            value = simplest(value)
        if isinstance(value, fmpq):
            return fraction(value)
        if isinstance(value, Real) and not value.variables:
            number, alone = Irrational(approximate(value)), Recorder()
            formula = alone.formula(value)
            number.formula = None if alone.has_rounded else formula
            return number
        return (
            self.renamed(self.formula(value), member) if isinstance(value, Real | Rule) else value
        )

    def renamed(self, formula: Formula, member: int | None = None) -> Formula:
        """With ``q 2`` as ``q_2``, which the language can read, or as ``q`` for its owner."""
        names = {}
        is_signalled = self.flat and any(own.startswith("signal #") for own in formula.names)
        signals = self.flat.observed[1] if self.flat and is_signalled else {}
        for own in (own for own in formula.names if " " in own):
            stem, _, suffix = own.partition(" ")
            is_own = member is not None and own == numbered(stem, member)
            names[own] = name(
                stem if is_own else f"{stem}_{''.join(c if c.isalnum() else '_' for c in suffix)}"
            )
        return substituted(formula, names | self.plain | signals)

    def _seats(self, owner: str) -> Sequence[int | None]:
        """For each member of a group its class, or None for a player alone."""
        assert self.flat
        if (size := self.flat.whole.groups.get(owner)) is None:
            return [None]
        count = 1 if size.names else self.flat.whole.size(owner)
        return [0] * count if owner in self.flat.alike else range(count)

    def payoffs(self, payoffs: Sequence[Any]) -> tuple[Any, ...]:
        assert self.flat
        by_name = dict(zip(self.flat.game.payoffs, payoffs, strict=True))
        found = []
        for owner in self.flat.whole.payoffs:
            seats = self._seats(owner)
            own = {
                k: self.amount(by_name[owner if k is None else numbered(owner, k)])
                for k in {*seats}
            }
            found += [own[k] for k in seats]
        return tuple(found)

    def strategies(self, choices: Mapping[str, Any]) -> tuple[dict[str, Any], ...]:
        assert self.flat
        found = []
        for owner in self.flat.whole.payoffs:
            moves = dict.fromkeys(
                m.name for m in self.flat.whole.moves if m.owner == owner and not m.is_draw
            )
            seats = self._seats(owner)
            own = {
                k: {
                    move: self._strategy(choices.get(move if k is None else numbered(move, k)), k)
                    for move in moves
                }
                for k in {*seats}
            }
            found += [own[k] for k in seats]
        return tuple(found)

    def _strategy(self, choice: Any, member: int | None) -> Any:
        return (
            self.renamed(choice, member)
            if isinstance(choice, Formula)
            else self.amount(choice, member)
        )

    def choices(self, choices: Mapping[str, Any], *, apart: bool = False) -> dict[str, Any]:
        """With `apart`, formulas keep the number of each member whose move they name."""
        assert self.flat
        found = {}
        for move in (own for own in self.flat.whole.moves if not own.is_draw):
            own = [
                self.amount(
                    choices.get(move.name if k is None else numbered(move.name, k)),
                    None if apart else k,
                )
                for k in dict.fromkeys(self._seats(str(move.owner)))
            ]
            if any(value is not None for value in own):
                found[move.name] = own[0] if all(value == own[0] for value in own) else own
        return found

    def equilibrium(
        self,
        piece: Piece[Play],
        regret: Number = Fraction(0),
        plans: Mapping[str, Any] | None = None,
    ) -> ContinuousEquilibrium:
        play, continuum = representative(piece), None
        if piece.ranges:
            every = self.choices(piece.result.choices, apart=True)
            # Where one number is the choice of all members or of all types, it needs no suffix.
            self.plain = {
                own.variable.name: name(stem)
                for own in piece.ranges
                if every.get(stem := own.variable.name.partition(" ")[0])
                is self.renamed(name(own.variable.name))
            }
            when = self.renamed(condition_of(piece.ranges, self._rounds))
            continuum = Continuum(
                when,
                self.choices(piece.result.choices, apart=True),
                self.payoffs(piece.result.payoffs),
            )
            self.plain = {}
        strategies = self.strategies({**play.choices, **(plans or {})})
        return ContinuousEquilibrium(
            self.choices(play.choices),
            self.payoffs(play.payoffs),
            regret,
            strategies,
            continuum,
            play.tags,
        )
