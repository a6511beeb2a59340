"""Strategies for a game with real numbers as users type them, such as ``y = (12 - x)/2``."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import pairwise
from math import inf
from typing import Any

from ludens.equilibria.continuous.deviations import best_payoff, deviators, means_of, payoffs_of
from ludens.equilibria.continuous.exact import NASH, check_prior
from ludens.equilibria.continuous.grids import check_ends
from ludens.equilibria.continuous.groups import Flat, one_by_one, playing_alike
from ludens.equilibria.continuous.numerical import FloatGame
from ludens.equilibria.continuous.plays import Spread, ends_of, expected
from ludens.equilibria.continuous.records import Distribution, Recorder
from ludens.games.continuous import ContinuousGame
from ludens.games.description import Choices, Description, Interval, Move, numbered
from ludens.games.formulas import ONE, UNMADE, Formula, make, name, number
from ludens.games.formulas.evaluation import floats
from ludens.games.formulas.parser import Scope, Span, free_scope
from ludens.games.numbers import exact
from ludens.games.profiles import Assessment
from ludens.games.validation import is_list
from ludens.games.written import fault_in, probabilities
from ludens.numerics.real_algebra.cells import sweep
from ludens.numerics.real_algebra.formulas import Exactly, Unmade, approximate
from ludens.numerics.real_algebra.reals import Intractable, Undefined, derivative, exactly, sign
from ludens.results.values import counted
from ludens.runtime.errors import InputError, quoted, unknown_name


@dataclass(frozen=True)
class _Assessed(Assessment):
    def stakes(self, game: Any) -> list[Fraction]:
        """Payoffs may have no bounds, so the measure is the largest that is paid here."""
        return [exact(max(abs(float(own)) for own in self.payoffs) or 1)] * len(self.payoffs)


def read_strategies(game: ContinuousGame, given: Any) -> tuple[Flat, dict[str, Any]]:
    """The game with its groups spelled out as far as is needed, and the plan for each move."""
    whole = game.description
    check_prior(whole, NASH)
    check_ends(whole)
    typed = _by_move(whole, given)
    flat = None
    # Members who copy one lottery would all draw alike.
    is_pure = not any(
        isinstance(own, Mapping | Distribution) for entries in typed.values() for own in entries
    )
    if is_pure and all(own == entries[0] for entries in typed.values() for own in entries):
        with suppress(Intractable):
            flat = playing_alike(whole)
    flat = flat or one_by_one(whole)
    owners = {move.name: move.owner for move in whole.moves}
    places = {
        (numbered(move, k) if owners[move] in whole.groups else move): entries[
            min(k, len(entries) - 1)
        ]
        for move, entries in typed.items()
        for k in range(1 if flat.alike else whole.size(str(owners[move])))
    }
    try:
        strategies = {move: _read(flat, move, own) for move, own in places.items()}
    except Intractable as error:
        raise InputError(f"These strategies cannot be tested, since {error}.") from None
    _check_totals(flat, strategies)
    return flat, strategies


def _check_totals(flat: Flat, strategies: Mapping[str, Any]) -> None:
    """The solvers let a mover who sees a total see its parts, so no plan may depend on those."""
    if not any(own.parts for move in flat.game.moves for own in move.knows):
        return
    for move in (own for own in flat.game.moves if own.name in strategies):
        plan = strategies[move.name]
        for formula in getattr(plan, "formulas", [plan]):
            game = replace(flat.game, payoffs={**flat.game.payoffs, str(move.owner): formula})
            try:
                _ = replace(flat, game=game).observed
            except Intractable as error:
                raise InputError(
                    f"The choice of {quoted(move.name.partition(' ')[0])} may depend only on the "
                    f"total, since {error}."
                ) from None


def assess_strategies(game: ContinuousGame, given: Any) -> Assessment:
    """Each player's payoff, and the most that it gains by any other strategy."""
    flat, strategies = read_strategies(game, given)
    try:
        with exactly():
            _check_allowed(flat, strategies)
            payoffs, kept = payoffs_of(flat, strategies), within_sets(flat, strategies)
            best = {who: best_payoff(flat, kept, who) for who in deviators(flat)}
            gains = [
                inf if (most := best.get(who, own)) is None else most - own
                for who, own in zip(flat.game.payoffs, payoffs, strict=True)
            ]
            return _Assessed(Recorder(flat).payoffs(payoffs), Recorder(flat).payoffs(gains))
    except Unmade:
        raise InputError(f"A formula {fault_in(UNMADE)}.") from None
    except Undefined:
        raise InputError(
            "With these choices some payoff is undefined. In a group with real draws, ludens "
            "tests only rules that rise with the draw."
        ) from None
    except Intractable as error:
        return _by_intervals(flat, strategies, str(error))


def within_sets(flat: Flat, strategies: Mapping[str, Any]) -> dict[str, Any]:
    """After a deviation a reply is the nearest choice in its set: a threat must be possible."""
    chosen = {move.name for move in flat.game.moves if not move.is_draw}
    kept = dict(strategies)
    for move in flat.game.moves:
        plan = kept.get(move.name)
        if isinstance(plan, Formula) and plan.names & chosen:
            kept[move.name] = make("if", move.when, _nearest(move, plan), plan)
    return kept


def _nearest(move: Move, plan: Formula) -> Formula:
    if isinstance(among := move.among, Interval) and (move.is_real or move.needs):
        for operation, end in (("max", among.low), ("min", among.high)):
            plan = make(operation, plan, end) if end else plan
        return plan
    if not all(own.is_number for own in move.choices.values):
        return plan
    values = sorted(move.choices.values, key=lambda own: own.value)
    return make(
        "+", values[0], *((b - a) * make(">", plan, (a + b) / 2) for a, b in pairwise(values))
    )


def _by_intervals(flat: Flat, strategies: Mapping[str, Any], why: str) -> Assessment:
    game = FloatGame.of(flat)
    if not game or not all(
        isinstance(own, Formula) and not own.names for own in strategies.values()
    ):
        raise InputError(f"These strategies cannot be tested, since {why}.")
    values = game.values([floats([strategies[move]], {})[0] for move in game.names])
    payoffs = [float(own) for own in floats(list(flat.game.payoffs.values()), values)]
    points, gains = (
        {move: number(Fraction(own)) for move, own in values.items()},
        [0.0] * len(payoffs),
    )
    for mover in game.movers:
        gains[mover.position] = game.gain_bound(
            mover, points, 1e-10 * max(*map(abs, payoffs), 1e-3), until_beaten=False
        )
    return _Assessed(Recorder(flat).payoffs(payoffs), Recorder(flat).payoffs(gains))


def _by_move(game: Description, given: Any) -> dict[str, list[Any]]:
    """For each move what was given for it: one thing, or one for each member of its group."""
    owners = {move.name: str(move.owner) for move in game.moves if not move.is_draw}
    entries = list(given) if is_list(given) else [given]
    found: dict[str, list[Any]] = {}
    movers = [who for who in game.payoffs if who in owners.values()]
    each = [who for who in movers for _ in range(game.size(who))]
    seats = each if len(entries) == len(each) else movers
    for position, entry in enumerate(entries):
        if isinstance(entry, str) and (
            parts := [own.text.partition("=") for own in Span(entry).split("[;,]")]
        ):
            is_named = all(
                head.strip().isidentifier() and sign and rest[:1] != "="
                for head, sign, rest in parts
            )
            entry = {head.strip(): rest for head, _, rest in parts} if is_named else entry
        if not isinstance(entry, Mapping) or "atoms" in entry:
            own = [
                move
                for move, who in owners.items()
                if len(entries) == len(seats) and who == seats[position]
            ]
            if len(own) != 1:
                raise InputError(
                    f"Give a choice for each of {counted(len(seats), 'player')}, or name each "
                    f"move, as in {next(iter(owners))}=2."
                )
            entry = {own[0]: entry}
        for move, choice in entry.items():
            if move not in owners:
                raise unknown_name("move", str(move), owners)
            found.setdefault(move, []).extend(choice if is_list(choice) else [choice])
    for move, who in owners.items():
        if len(found.get(move, ())) not in (1, game.size(who)) or None in found[move]:
            or_each = ", or one for each member" * (who in game.groups)
            raise InputError(
                f"The move '{move}' needs one choice{or_each}. Give a value, or a formula in what "
                f"{who} knows."
            )
    return found


def _read(flat: Flat, move: str, given: Any) -> Formula | Choices | Spread:
    game = flat.subgame
    knows = frozenset().union(
        *(
            own | line.needs
            for line, own in zip(game.choices, game.knowledge, strict=True)
            if line.name == move
        )
    )
    suffix = move[len(move.partition(" ")[0]) :]
    scope = Scope({own.removesuffix(suffix).replace(" ", "_"): name(own) for own in knows})
    for line in flat.game.moves:
        if isinstance(line.among, Choices):
            scope.labels.setdefault(line.name, []).extend(
                v.value for v in line.among.values if v.operation == "label"
            )

    def formula(text: Any) -> Formula:
        if not isinstance(text, str | Formula):
            return number(exact(text))
        span = Span(str(text).strip(), f"The choice of {move.partition(' ')[0]}")
        hidden = {line.name for line in flat.whole.moves} - scope.values.keys()
        if (
            unknown := hidden
            & Scope({own: name(own) for own in hidden} | scope.values, labels=scope.labels)
            .read(span)
            .names
            - knows
        ):
            raise span.error(f"whoever makes it does not know {min(unknown)}")
        return scope.read(span)

    mixture = vars(given) if isinstance(given, Distribution) else given
    if not isinstance(mixture, Mapping):
        return formula(given)
    if not is_list(mixture.get("atoms")) or not all(
        is_list(own) and len(own) == 2 for own in mixture["atoms"]
    ):
        raise InputError(
            "Give a mixed strategy as 'atoms', a list of pairs of a choice and its probability. "
            "A mixed strategy that depends on the type cannot be tested."
        )
    values, chances = ([formula(own[k]) for own in mixture["atoms"]] for k in (0, 1))
    if cdf := mixture.get("cdf"):
        low, high = (
            None if mixture.get(end) is None else formula(mixture[end]) for end in ("low", "high")
        )
        function = free_scope([move.partition(" ")[0]]).amount(
            Span(str(cdf), "The distribution function")
        )
        return Spread(low, high, cdf=function, atoms=tuple(zip(values, chances, strict=True)))
    labels = tuple(map(str, values))
    return Choices(labels, tuple(values), tuple(map(number, probabilities(labels, chances, {}))))


def _check_allowed(flat: Flat, strategies: Mapping[str, Any]) -> None:
    """Refuse strategies that, with some chance, choose what is not in the set."""
    faults = []
    for chosen, spread in strategies.items():
        if isinstance(spread, Spread):
            _check_distribution(Move(chosen, None, spread, is_draw=True), spread)
    for move in (own for own in flat.game.moves if own.name in strategies):
        own, among = name(move.name), move.among
        if isinstance(among, Choices):
            tests = [make("or", *(make("==", own, value) for value in among.values))]
        else:
            tests = [
                make(sign, own, end) for sign, end in ((">=", among.low), ("<=", among.high)) if end
            ]
            if among.step and not move.needs:
                tests = [make("or", *(make("==", own, value) for value in move.choices.values))]
        faults.append((move, make("and", move.when, make("not", make("and", *tests)))))
    chances = means_of((own for _, own in faults), flat, strategies)
    for (move, _), chance in zip(faults, chances, strict=True):
        if Recorder().amount(chance):
            raise InputError(
                f"The choice of {quoted(move.name.partition(' ')[0])} is not in its set."
            )


def _check_distribution(draw: Move, spread: Spread) -> None:
    def falls(point: Any) -> bool:
        value = Exactly({draw.name.partition(" ")[0]: point})(spread.cdf)
        return sign(derivative(value, point.symbols[0])) < 0

    (total,) = expected([draw], {}, lambda known: [Exactly(known)(ONE)])
    cells = sweep(draw.name, *ends_of(draw, {}), falls, points=False)
    if abs(approximate(total) - 1) > 1e-9 or any(own.result for own in cells):
        raise InputError(
            "A distribution function must not fall, and its total probability and the atoms' "
            "must sum to 1."
        )
