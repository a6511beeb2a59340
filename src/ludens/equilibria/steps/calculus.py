"""The working for real choices: first-order conditions and corners, from the last move back.

Each decision is taken up where the equilibrium puts it. The choices that it sees, or that are made
beside it, stay as names, and later ones are replaced by their replies.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import accumulate, groupby, product
from typing import Any

from flint import fmpq

from ludens.equilibria.continuous.exact import flattenings
from ludens.equilibria.continuous.groups import Flat
from ludens.equilibria.continuous.notation import read_strategies
from ludens.equilibria.continuous.plays import Known, best_choices, ends_of, expected, is_among
from ludens.equilibria.continuous.records import ContinuousEquilibrium
from ludens.equilibria.continuous.reply_functions import piecewise
from ludens.equilibria.steps.claims import Claim, Point, as_formula, claim, exactly_at
from ludens.equilibria.steps.regions import Region, near
from ludens.games.continuous import ContinuousGame
from ludens.games.description import AGAIN, Description, Interval, Move
from ludens.games.formulas import ONE, UNMADE, ZERO, Formula, make, name, number, substituted
from ludens.numerics.real_algebra.calculus import Maximum
from ludens.numerics.real_algebra.cases import decomposed
from ludens.numerics.real_algebra.cells import sweep
from ludens.numerics.real_algebra.formulas import Exactly, Unmade, approximate, formula_of
from ludens.numerics.real_algebra.reals import (
    Intractable,
    Undefined,
    Value,
    compare,
    derivative,
    exactly,
    sign,
)
from ludens.results import Step
from ludens.runtime.errors import InputError
from ludens.runtime.limits.language import MAX_SIGNS
from ludens.runtime.limits.steps import MAX_WORKED_CHOICES

FAILURES = (Intractable, Undefined, Unmade)
_BESIDE = fmpq(1, 10**9)
_EFFORT = MAX_SIGNS // 40
_MAX_REPLIED_TO = 2
_TOO_MANY = "there are too many decisions for a board"


@dataclass(frozen=True)
class Situation:
    """One decision with all else settled.

    Attributes:
        move: Under the name that it has in the working, such as ``y_High``.
        seen: The finite moves and draws that the mover has seen.
        payoff: In its own choice, the names of `point`, and the `draws` that it has not seen.
        point: The equilibrium's value for each real choice that stays a name.
        types: A value, as an example, for each real draw that the mover knows.
        plan: What the equilibrium has it choose.
        has_replies: Whether somebody moves later, knowing this choice.
        copies: The names that each stand for the choice of all the other members of a group.
    """

    move: Move
    seen: Point
    payoff: Formula
    draws: tuple[Move, ...]
    point: Point
    types: Point
    plan: Formula
    has_replies: bool
    copies: tuple[str, ...]

    def worth(self, known: Known) -> Value:
        return expected(self.draws, known, lambda own: [Exactly(own)(self.payoff)])[0]


@dataclass(frozen=True)
class FirstOrder(Step):
    """A real choice where its payoff is smooth.

    Attributes:
        payoff: Near the equilibrium, as it was written and then simplified.
        condition: That the slope is zero, or at an end of the set which way it points.
        solution: The choice that this gives, if it has a formula.
        curvature: That the second derivative is negative, where it is.
        reply: The best reply to anything, corners included, if that says more than `solution`.
    """

    situation: Situation
    payoff: Claim
    condition: Claim
    solution: Claim | None
    is_corner: bool = False
    curvature: Claim | None = None
    reply: Formula | None = None


@dataclass(frozen=True)
class Stretch:
    """What a choice earns from `low` to `high`, or at one point. `slope` is a sign."""

    low: Formula | None
    high: Formula | None
    is_point: bool
    earns: Formula | None
    slope: int
    is_best: bool


@dataclass(frozen=True)
class OwnPayoff(Step):
    """The payoff of every choice in the set, with all other names at the values in `given`.

    Attributes:
        choice: The equilibrium's, if it is one number and was confirmed to be among the best.
        is_example: Whether letters or a real type were given values.
    """

    situation: Situation
    given: Point
    stretches: tuple[Stretch, ...]
    choice: Formula | None
    is_example: bool


@dataclass(frozen=True)
class Options(Step):
    """A choice from a list: what each action earns near the equilibrium, and at it."""

    situation: Situation
    earnings: tuple[tuple[str, Claim], ...]


@dataclass(frozen=True)
class Intersection(Step):
    """The conditions of choices that are made at once, and their solution."""

    equations: tuple[Claim, ...]
    solution: tuple[Claim, ...]
    is_symmetric: bool


@dataclass(frozen=True)
class PathOfPlay(Step):
    """Each choice in turn, with the earlier ones put into its reply."""

    lines: tuple[Claim, ...]


@dataclass(frozen=True)
class Omission(Step):
    """A part of the working that is left out, and why, as a clause."""

    subject: str
    reason: str


class WorkedChoices:
    """An equilibrium of a game with real choices, as a plan for each move."""

    def __init__(self, flat: Flat, plans: Mapping[str, Any], region: Region) -> None:
        self.flat, self.plans, self.region = flat, dict(plans), region
        for twin, move in flat.twins.items():
            if isinstance(plan := plans.get(move), Formula) and twin not in plans:
                member = twin.rpartition(" ")[2]
                theirs = {v: name(k) for k, v in flat.twins.items() if k.endswith(f" {member}")}
                self.plans[twin] = substituted(plan, theirs)
        self.game = flat.observed[0]
        self.lines = {move.name: move for move in self.game.moves}
        self.knows = dict(zip(flat.subgame.choices, flat.subgame.knowledge, strict=True))
        self.stages: dict[str, int] = {}
        for later, known in self.knows.items():
            before = (self.lines[own] for own in known if own in self.stages)
            stages = (self.stages[own.name] + _is_later(later, own) for own in before)
            self.stages[later.name] = max(stages, default=0)

    def steps(self) -> Iterator[Step]:
        moves = [move for move in self.knows if move.name not in self.flat.twins]
        moves.sort(key=lambda move: -self.stages[move.name])
        room = int(MAX_WORKED_CHOICES)
        for _, stage in groupby(moves, key=lambda move: self.stages[move.name]):
            conditions: dict[Any, list[FirstOrder]] = {}
            for move in stage:
                try:
                    situations = self.situations(move)
                    if (room := room - len(situations)) < 0:
                        raise Intractable(_TOO_MANY)
                    steps = [step for own in situations for step in self._decided(own)]
                except FAILURES as error:
                    steps = [Omission(f"the choice of {move.name}", str(error))]
                yield from steps
                for step in steps:
                    if isinstance(step, FirstOrder):
                        seen = step.situation.seen.items()
                        history = tuple(own for own in seen if not self.lines[own[0]].is_draw)
                        conditions.setdefault(history, []).append(step)
            for together in conditions.values():
                with suppress(*FAILURES):
                    yield from self._intersection(together)
        if any(self.stages.values()) and not self.flat.subgame.draws:
            with suppress(*FAILURES):
                yield from self._path()

    def situations(self, move: Move) -> list[Situation]:
        """One for each type and each finite history after which the move is made."""
        histories: list[Point] = [{}]
        for own in self.game.moves:
            if own.name in self.knows[move] and not own.is_real:
                histories = [longer for seen in histories for longer in _continued(seen, own)]
            if len(histories) > MAX_WORKED_CHOICES:
                raise Intractable(_TOO_MANY)
        return list(filter(None, (self._situation(move, seen) for seen in histories)))

    def _situation(self, move: Move, seen: Point) -> Situation | None:
        point: dict[str, Formula] = {}
        values, types, draws = dict(seen), dict[str, Formula](), list[Move]()
        own = plan = None
        for line in (each for each in self.game.moves if each.name not in seen):
            if line.is_draw and line.name in self.knows[move]:
                types[line.name] = _example_of(line.given(values | types))
            elif line.is_draw or not isinstance(self.plans[line.name], Formula | None):
                among = line.among if line.is_draw else self.plans[line.name]
                own = own or (line.given(values) if line == move else None)
                if line != move:
                    draws.append(Move(line.name, None, among, True, (), line.when).given(values))
            elif self.plans[line.name] is None:
                raise Intractable(f"the solver has no formula for {line.name} off the path of play")
            else:
                when, chosen = (substituted(f, values) for f in (line.when, self.plans[line.name]))
                if line.name in self.knows[move] and any(d.name in chosen.names for d in draws):
                    raise Intractable("it rests on a belief about what the other player knows")
                if line == move:
                    if not exactly_at(self.region.with_example(types | point)).holds(when):
                        return None
                    symbol = self._symbol(line, seen)
                    own, plan = _renamed(line.given(values), symbol), chosen
                    if line.is_real:
                        point[symbol] = substituted(chosen, point)
                    values[line.name] = name(symbol)
                    continue
                if line.is_real and self.stages[line.name] <= self.stages[move.name]:
                    chosen = self._as_names(line, chosen, seen, point) or chosen
                values[line.name] = make("if", when, chosen, values.get(line.name, UNMADE))
        assert own
        payoff = substituted(self.game.payoffs[str(move.owner)], values)
        is_last = self.stages[move.name] == max(self.stages.values())
        copies = tuple(k for k in point if k in self.flat.twins and k in payoff.names)
        made = {k: value for k, value in seen.items() if value is not UNMADE}
        return Situation(
            own, made, payoff, tuple(draws), point, types, plan or UNMADE, not is_last, copies
        )

    def _symbol(self, move: Move, seen: Point) -> str:
        """A move's name, with the type that makes it."""
        types = (own for own in seen if own in self.knows[move] and self.lines[own].is_draw)
        return "_".join([move.name, *(str(seen[own]).strip('"') for own in sorted(types))])

    def _as_names(
        self, move: Move, plan: Formula, seen: Point, point: dict[str, Formula]
    ) -> Formula | None:
        """A name for the choice of each type, which `point` gets. Real types have too many."""
        draws = [self.lines[own] for own in sorted(self.knows[move]) if self.lines[own].is_draw]
        if any(own.is_real for own in draws) or plan is UNMADE:
            return None
        hidden, formula = [own for own in draws if own.name not in seen], None
        for drawn in product(*(own.choices.values for own in hidden)):
            kind = {own.name: value for own, value in zip(hidden, drawn, strict=True)}
            symbol = self._symbol(move, {**seen, **kind})
            point[symbol] = substituted(substituted(plan, kind), point)
            is_kind = make("and", *(make("==", name(k), value) for k, value in kind.items()))
            formula = make("if", is_kind, name(symbol), formula or name(symbol))
        return formula

    def _numbers(self, own: Situation) -> dict[str, Formula]:
        types = self.region.with_example(own.types)
        return types | {k: substituted(value, types) for k, value in own.point.items()}

    def _decided(self, own: Situation) -> Iterator[Step]:
        if not own.move.is_real:
            yield self.options(own)
            return
        condition = None
        with suppress(*FAILURES):
            condition = self._first_order(own) if own.plan is not UNMADE else None
        if not condition:
            yield self.own_payoff(own)
            return
        yield condition
        with suppress(*FAILURES), exactly(_EFFORT):
            if self._maximum(own, locally=True).reached[1:]:
                yield self.own_payoff(own)

    def options(self, own: Situation) -> Options:
        numbers, earnings = self._numbers(own), []
        there, choices = exactly_at(numbers), own.move.choices
        for action, value in zip(choices.labels, choices.values, strict=True):
            with near(numbers) as known:
                formula = formula_of(own.worth({**known, own.move.name: Exactly(known)(value)}))
            worth = own.worth({**there.values, own.move.name: there(value)})
            if compare(there(formula), worth):
                raise Intractable("a payoff jumps at the equilibrium")
            earned = self.region.simplified(substituted(formula, own.point), own.types)
            earnings.append((action, claim(formula, "==", earned, at=numbers)))
        return Options(own, tuple(earnings))

    def _first_order(self, own: Situation) -> FirstOrder | None:
        """None at a kink or a jump, where the slope does not tell."""
        region, numbers, move = self.region, self._numbers(own), own.move.name
        known = exactly_at(numbers).values
        ends = zip((-1, 1), ends_of(own.move, known), strict=True)
        sides = [side for side, end in ends if end is None or compare(end, known[move])]
        branches = {self._derivatives(own, side) for side in sides}
        if len(branches) != 1:
            return None
        ((short, slope, bend),) = branches
        if compare(Exactly(known)(short), own.worth(known)):
            return None
        with near(numbers, {move: sides[0] * _BESIDE}) as beside:
            written = short if own.draws else branch_at(own.payoff, Exactly(beside))
        is_reordered = Counter(str(written)) == Counter(str(short))
        payoff = claim(written, "==", written if is_reordered else short, at=numbers)
        slope_there, bend_there = (
            region.simplified(substituted(each, own.point), own.types) for each in (slope, bend)
        )
        slope_sign = region.relation(substituted(slope_there, own.types), ZERO)
        if slope_sign != region.equal:
            if sides[1:] or slope_sign[:1] != (">" if sides == [-1] else "<"):
                return None
            condition = claim(slope, "==", slope_there, slope_sign, 0, at=numbers)
            end = claim(name(move), "==", own.point[move], at=numbers)
            return FirstOrder(own, payoff, condition, end, True, None, self._reply(own))
        if slope is ZERO:
            return None
        root, curvature = self._root(own, slope), None
        if region.relation(substituted(bend_there, own.types), ZERO) == "<":
            curvature = claim(bend, "<", 0, at=numbers)
        solution = claim(name(move), region.equal, root, at=numbers) if root else None
        reply = self._reply(own)
        condition = claim(slope, region.equal, 0, at=numbers)
        return FirstOrder(own, payoff, condition, solution, False, curvature, reply)

    def _derivatives(self, own: Situation, side: int) -> tuple[Formula, ...]:
        """The payoff on one side of the choice, and its first two derivatives."""
        with near(self._numbers(own), {own.move.name: side * _BESIDE}) as known:
            variable = known[own.move.name].symbols[0]
            slope = derivative(payoff := own.worth(known), variable)
            return tuple(map(formula_of, (payoff, slope, derivative(slope, variable))))

    def _root(self, own: Situation, slope: Formula) -> Formula | None:
        """The choice at which the slope is zero, as a formula in the other names."""
        numbers, move = self._numbers(own), own.move.name
        choice = approximate(Exactly({})(numbers.pop(move)))

        def sign_at(point: Any) -> int | None:
            with suppress(Undefined):
                return sign(Exactly({**known, move: point})(slope))
            return None

        with suppress(*FAILURES), exactly(_EFFORT), near(numbers) as known:
            zeros = [cell.value for cell in sweep(move, None, None, sign_at) if cell.result == 0]
            if zeros:
                return formula_of(min(zeros, key=lambda zero: abs(approximate(zero) - choice)))
        return None

    def _reply(self, own: Situation) -> Formula | None:
        """The whole reply of a later mover, or of one who replies to one or two others at once."""
        rivals = [k for k in own.point if k != own.move.name and k in own.payoff.names]
        if own.plan.names & own.point.keys():
            return own.plan if own.plan.operation == "if" else None
        if self.region.letters or own.draws or not 0 < len(rivals) <= _MAX_REPLIED_TO:
            return None
        if own.types or any(k not in self.lines or self.lines[k].needs for k in rivals):
            return None

        def only_best(known: Known) -> Any:
            best = best_choices(
                own.move, known, lambda x: (own.worth({**known, own.move.name: x}), 0)
            )
            if len(best.reached) != 1 or best.cells[best.reached[0]].range:
                raise Intractable("some choice has no best reply, or several")
            return best.cells[best.reached[0]].value

        with suppress(*FAILURES), exactly(_EFFORT):
            cells = decomposed(rivals, lambda k, _: ends_of(self.lines[rivals[k]], {}), only_best)
            reply = piecewise(list(cells))
            return reply if reply.operation == "if" else None
        return None

    def _maximum(self, own: Situation, *, locally: bool = False) -> Maximum[int]:
        known = exactly_at(self._numbers(own)).values
        return best_choices(
            own.move, known, lambda x: (own.worth({**known, own.move.name: x}), 0), locally=locally
        )

    def own_payoff(self, own: Situation) -> OwnPayoff:
        best, numbers = self._maximum(own), self._numbers(own)
        stretches: list[Stretch] = []
        choice = numbers.get(own.move.name)
        if self.region.is_rounded or not (choice and is_among(Exactly({})(choice), best)):
            choice = None
        for position, cell in enumerate(best.cells):
            ends = (cell.range.low, cell.range.high) if cell.range else (cell.value, cell.value)
            low, high, earns = (
                None if each is None else formula_of(each, lambda: None)
                for each in (*ends, cell.result.value)
            )
            slope, is_best = cell.result.slope, position in best.reached
            if (
                cell.range
                and len(stretches) > 1
                and _continues(stretches[-2], stretches[-1], earns, slope)
            ):
                low = stretches[-2].low
                del stretches[-2:]
            stretches.append(Stretch(low, high, not cell.range, earns, slope, is_best))
        given = {k: v for k, v in numbers.items() if k != own.move.name and k in own.payoff.names}
        is_example = bool(own.types or self.region.letters)
        return OwnPayoff(own, given, tuple(stretches), choice, is_example)

    def _intersection(self, steps: Sequence[FirstOrder]) -> Iterator[Intersection]:
        twins = {
            k: name(self.flat.twins[k]) for k in steps[0].situation.point if k in self.flat.twins
        }
        moves = {step.situation.move.name for step in steps}
        equations = [step.solution or step.condition for step in steps]
        if not twins and all(len(_names(line) & moves) < 2 for line in equations):
            return
        numbers = {k: v for step in steps for k, v in self._numbers(step.situation).items()}
        solution = []
        for step in steps:
            with near(numbers) as known:
                choice = formula_of(Exactly(known)(step.situation.plan))
            if not step.situation.plan.names:
                choice = step.situation.plan
            solution.append(
                claim(name(step.situation.move.name), self.region.equal, choice, at=numbers)
            )
        alike = [
            Claim(tuple(substituted(t, twins) for t in e.terms), e.relations) for e in equations
        ]
        if all(line.holds(numbers) for line in alike):
            yield Intersection(tuple(alike), tuple(solution), bool(twins))

    def _path(self) -> Iterator[PathOfPlay]:
        values, lines = dict[str, Formula](), []
        for move in self.knows:
            plan, there = self.plans[move.name], exactly_at(self.region.with_example(values))
            if not there.holds(move.when):
                values.setdefault(move.name, UNMADE)
            elif isinstance(plan, Formula):
                reply = branch_at(plan, there)
                values[move.name] = self.region.simplified(substituted(reply, values))
                chain = name(move.name), "==", reply, "==", values[move.name]
                lines += [self.region.claim(*chain, at=values)] * (move.name not in self.flat.twins)
            else:
                return
        yield PathOfPlay(tuple(lines))


def _is_later(move: Move, known: Move) -> bool:
    """A player's own moves are made at once, unless one decides whether the other is made."""
    return known.owner != move.owner or known.name in move.needs


def _continued(seen: Point, move: Move) -> list[Point]:
    """A history with each value of one more finite move."""
    move = move.given(seen)
    if move.when is ZERO:
        return [{move.name: UNMADE, **seen}]
    if isinstance(move.among, Interval) and move.needs:
        raise Intractable("a list of actions depends on a real number")
    return [{**seen, move.name: value} for value in move.choices.values]


def _example_of(draw: Move) -> Formula:
    """A type three fifths of the way up, which unlike the middle is seldom a cutoff."""
    assert isinstance(draw.among, Interval)
    low, high = draw.among.low, draw.among.high
    if low is None or high is None:
        raise Intractable("a draw has no end")
    return low + (high - low) * fmpq(3, 5)


def branch_at(formula: Formula, value: Exactly) -> Formula:
    """The formula as it was written, with only the case of each part that holds at a point."""
    parts = formula.parts
    if not formula.names or not parts:
        return formula
    if formula.is_condition:
        return number(value(formula))
    if formula.operation == "if":
        return branch_at(parts[1 if value.holds(parts[0]) else 2], value)
    if formula.operation in ("min", "max"):
        return branch_at(
            next(own for own in parts if not compare(value(own), value(formula))), value
        )
    if formula.operation == "abs":
        return branch_at(parts[0], value) * sign(value(parts[0]))
    return make(formula.operation, *(branch_at(own, value) for own in parts))


def _renamed(move: Move, symbol: str) -> Move:
    return Move(symbol, move.owner, move.among)


def _continues(before: Stretch, point: Stretch, earns: Formula | None, slope: int) -> bool:
    """Whether a stretch goes on past a point as if that were not there."""
    if earns is None or (before.earns, before.slope) != (earns, slope) or point.low is None:
        return False
    there = substituted(earns, dict.fromkeys(earns.names, point.low))
    return point.earns is not None and make("==", there, point.earns) is not ZERO


def _names(line: Claim) -> frozenset[str]:
    return frozenset().union(*(term.names for term in line.terms))


def every_choice(game: ContinuousGame, strategies: Any) -> list[Step]:
    """What each choice earns against strategies as a user gave them, as far as algebra goes."""
    steps: list[Step] = []
    with suppress(*FAILURES), exactly(_EFFORT):
        work = WorkedChoices(*read_strategies(game, strategies), Region())
        for move in (own for own in work.knows if own.name not in work.flat.twins):
            with suppress(*FAILURES):
                for own in work.situations(move)[: MAX_WORKED_CHOICES - len(steps)]:
                    steps.append(work.own_payoff(own) if move.is_real else work.options(own))
    return steps


def plans_in(game: Description, found: ContinuousEquilibrium) -> tuple[Flat, dict[str, Any]]:
    """The game with its groups spelled out as far as is needed, and each move's plan in it."""
    if not found.pure:
        if game.letters:
            raise Intractable("a mixed equilibrium is worked only in numbers")
        try:
            return read_strategies(ContinuousGame(game), found.strategies)
        except InputError:
            raise Intractable("its mixtures differ from type to type") from None
    seats = {who: 1 if game.groups.get(who, ONE).names else game.size(who) for who in game.payoffs}
    firsts = dict(zip(seats, accumulate([0, *seats.values()]), strict=False))
    if game.is_endless:
        worth = {who: {AGAIN: as_formula(found.payoffs[k])} for who, k in firsts.items()}
        game = replace(game, payoffs={k: substituted(v, worth[k]) for k, v in game.payoffs.items()})
    is_alike = not any(isinstance(own, list) for own in found.choices.values())
    flat = next(flattenings(game, symmetric=is_alike))
    owners = {move.name: str(move.owner) for move in game.moves}
    spellings = {move.name.replace(" ", "_"): name(move.name) for move in flat.game.moves}
    plans = {}
    for move in (own for own in flat.game.moves if not own.is_draw):
        stem, _, member = move.name.partition(" ")
        seat = firsts[owners[stem]] + (0 if is_alike or not member else int(member) - 1)
        own = {
            k: name(f"{k} {member}") for k, who in owners.items() if member and who == owners[stem]
        }
        plan = found.strategies[seat][stem]
        plans[move.name] = None if plan is None else substituted(as_formula(plan), spellings | own)
    return flat, plans
