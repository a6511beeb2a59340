"""Backward induction, stage by stage, with each stage's play as a function of the earlier ones."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from itertools import product
from math import prod
from typing import Any

from flint import fmpq

from ludens.equilibria.continuous.agent_form import AgentForm
from ludens.equilibria.continuous.aggregative import aggregative
from ludens.equilibria.continuous.best_replies import Mover, NoEquilibrium, Stage
from ludens.equilibria.continuous.concave import concave_quadratic
from ludens.equilibria.continuous.monotone import monotone_equilibria
from ludens.equilibria.continuous.piecewise import piecewise_quadratic
from ludens.equilibria.continuous.plays import (
    Case,
    Known,
    Play,
    Plays,
    averaged,
    chances_of,
    only,
    rules_of,
)
from ludens.equilibria.continuous.subgames import Subgame
from ludens.games.description import Move
from ludens.games.formulas import ONE, UNMADE, Formula, label, number
from ludens.numerics.real_algebra.cells import Piece
from ludens.numerics.real_algebra.formulas import Exactly
from ludens.numerics.real_algebra.reals import (
    Intractable,
    Undefined,
    Value,
    key,
    sign,
    variables_of,
)
from ludens.runtime.limits.language import MAX_BRANCHES, MAX_SWEPT

Method = Callable[[Stage, Known], Plays]


class PrivateInformation(Intractable):
    """Somebody sees a choice that may reveal what only the chooser knew."""


def simultaneous(stage: Stage, known: Known) -> Plays:
    """The equilibria of a last stage, by the quickest method that fits."""
    count = len(stage.movers)
    # A large linear system is slow to solve in letters, or in the earlier choices.
    is_linear_quick = count <= MAX_SWEPT or not known
    found = concave_quadratic(stage, known) if is_linear_quick else None
    if found is None and count > MAX_SWEPT:
        try:
            found = aggregative(stage, known)
        except Intractable:
            if count > MAX_SWEPT + 1 + bool(stage.ordered):
                raise
    for method in (concave_quadratic, piecewise_quadratic)[is_linear_quick:]:
        found = method(stage, known) if found is None else found
    return stage.equilibria(known) if found is None else found


class Induction:
    """One solution, which remembers the subgames that it has solved.

    Args:
        first: Another method for the first stage.
        ordered: As for a `Stage`.

    Attributes:
        is_complete: Whether every equilibrium of every subgame was found.
        has_holes: Whether a single choice was passed over since no equilibrium follows it.
    """

    def __init__(
        self, game: Subgame, first: Method | None = None, ordered: Mapping[str, str] | None = None
    ) -> None:
        self.ordered = ordered or {}
        self.first, self.size = first, len(game.choices)
        self.is_complete, self.has_holes = True, False
        self.finite = frozenset(move.name for move in game.choices if not move.is_real)
        self._subgames: dict[Hashable, Subgame] = {}
        self._solved: dict[Hashable, tuple[Any, Plays]] = {}

    def plays(self, game: Subgame, known: Known) -> Plays:
        """Every play of a pure subgame-perfect equilibrium."""
        values = [known[name] for name in game.live]
        if not game.turns:
            return [Piece(Play({}, tuple(map(Exactly(known), game.payoffs))))]
        # What a solution noted stays noted until one of its variables gets another sample.
        stamp = {own: (own.sample, own.level) for value in values for own in variables_of(value)}
        place = id(game), *map(key, values)
        if place not in self._solved or self._solved[place][0] != stamp:
            self._solved[place] = (
                stamp,
                self._plays(self._subgames.setdefault(id(game), game), known),
            )
        return self._solved[place][1]

    def after(self, game: Subgame, made: Sequence[Move], known: Known) -> Subgame:
        """The same object for the same subgame, however play came to it."""
        values: dict[str, Formula] = {}
        for move in made:
            if (own := known[move.name]) is None or isinstance(own, str):
                values[move.name] = UNMADE if own is None else label(own)
            elif not move.is_real and isinstance(own, fmpq):
                values[move.name] = number(own)
        if (way := (id(game), *map(id, made), *values.items())) not in self._subgames:
            rest = game.after(made, values)
            self._subgames[way] = self._subgames.setdefault(rest, rest)
        return self._subgames[way]

    def _onward(self, game: Subgame, made: Sequence[Move], known: Known) -> Plays:
        if plays := self.plays(rest := self.after(game, made, known), known):
            return plays
        for payoff in rest.payoffs:
            _check_settled_terms(payoff, known)
        raise NoEquilibrium("after some choices the rest of the game has no pure equilibrium")

    def _plays(self, game: Subgame, known: Known) -> Plays:
        stage, pending = game.stage, {turn.move.name for turn in game.turns}
        for move in stage:
            if (
                move.when is not ONE
                and move.when.names.isdisjoint(pending)
                and not Exactly(known).holds(move.when)
            ):
                return self.plays(self.after(game, [move], {move.name: None}), known)
        private = []
        for draw in game.draws:
            informed = [
                own
                for move, own in zip(game.choices, game.informed(draw), strict=True)
                if move in stage
            ]
            if all(informed) and draw.needs.isdisjoint(pending):
                return self._drawn(game, draw, known)
            private += [draw] * any(informed)
        game.check_observed(self.finite)
        is_last, twins = len(stage) == len(game.choices), dict(game.twins)
        if private and not is_last:
            raise PrivateInformation("a choice that others see may reveal private information")
        names = {move.name for move in stage}
        if (
            is_last
            and game.draws
            and not any(own.is_real or own.needs & names for own in game.draws)
        ):
            return self._by_types(game, known)
        if private:
            self.is_complete = False
            return monotone_equilibria(game, known)
        movers = [
            Mover(position, moves, game.payoffs[position])
            for position, player in enumerate(game.players)
            if (
                moves := tuple(
                    own for own in stage if own.owner == player and own.name not in twins
                )
            )
        ]
        now = Stage(movers, {twin: own for twin, own in twins.items() if twin in names})
        now.ordered = {
            own: before for own, before in self.ordered.items() if {own, before} <= names
        }
        if is_last and not game.draws:
            paid = _paid(
                plays := self._method(game, simultaneous)(now, known),
                lambda play: Play(
                    play.choices, tuple(map(Exactly({**known, **play.choices}), game.payoffs))
                ),
            )
            if plays and not paid and len(game.choices) < self.size:
                raise Undefined  # The earlier choices lead only to undefined payoffs.
            return paid
        now.then = lambda known: self._onward(game, stage, known)
        plays = self._method(game, Stage.equilibria)(now, known)
        self.has_holes |= now.has_holes
        return plays

    def _method(self, game: Subgame, usual: Method) -> Method:
        return self.first if self.first and len(game.choices) == self.size else usual

    def _by_types(self, game: Subgame, known: Known) -> Plays:
        form = AgentForm(game)
        for chance, _, _ in form.states:
            assert chance
            if sign(Exactly(known)(chance)) < 0:
                raise Undefined
        if sign(sum((Exactly(known)(own) for own, _, _ in form.states if own), fmpq(-1))):
            raise Undefined
        payoffs = [
            form.mean(player, range(len(form.states))) for player in range(len(game.players))
        ]

        def paid(play: Play) -> Play:
            return Play(
                form.rules(play, known), tuple(map(Exactly({**known, **play.choices}), payoffs))
            )

        return _paid(self._method(game, simultaneous)(form.stage(), known), paid)

    def _drawn(self, game: Subgame, draw: Move, known: Known) -> Plays:
        """The plays where a draw is made now, and is known to all whose payoff it affects."""
        blind = [
            move for move, own in zip(game.choices, game.informed(draw), strict=True) if not own
        ]
        if blind and _matters(game, draw, blind):
            raise PrivateInformation("a choice that others see may reveal private information")

        def onward(value: Any) -> Plays:
            return self._onward(game, [draw], {**known, draw.name: value})

        if draw.is_real or blind or not Exactly(known).holds(draw.when):
            why = "some type is indifferent between plays"

            def worth(value: Any) -> tuple[Sequence[Value], dict[str, Any]]:
                play = only(onward(value), why)
                return play.payoffs, play.choices

            payoffs, cases = averaged(draw, known, worth)
            return [Piece(Play(rules_of(cases), tuple(payoffs)))]
        chances = chances_of(draw, known)
        options = [onward(value) for value, _ in chances]
        if prod(map(len, options)) > MAX_BRANCHES:
            raise Intractable("too many types are indifferent between plays")
        plays = []
        for pieces in product(*options):
            ranges = tuple(own for piece in pieces for own in piece.ranges)
            if len({own.variable.name for own in ranges}) < len(ranges):
                raise Intractable("several types are indifferent over whole intervals")
            parts = (
                [p * own for own in piece.result.payoffs]
                for piece, (_, p) in zip(pieces, chances, strict=True)
            )
            payoffs = [sum(own, fmpq(0)) for own in zip(*parts, strict=True)]
            cases = [
                Case(piece.result.choices, {draw.name: value})
                for piece, (value, _) in zip(pieces, chances, strict=True)
            ]
            plays.append(Piece(Play(rules_of(cases), tuple(payoffs)), ranges))
        return plays


def _check_settled_terms(formula: Formula, known: Known) -> None:
    """Raise `Undefined` if the choices so far leave a payoff undefined, whatever follows.

    Those choices are then no part of the game, which differs from a subgame with no equilibrium.
    """
    if formula.names <= known.keys():
        Exactly(known)(formula)
    elif formula.operation in ("+", "*") and not any(own.is_condition for own in formula.parts):
        for part in formula.parts:
            _check_settled_terms(part, known)


def _matters(game: Subgame, draw: Move, blind: Sequence[Move]) -> bool:
    """Whether those who do not know a draw would act on it, or on the play of those who do."""
    later = game.choices[game.choices.index(blind[0]) :]
    return any(draw.name in game.payoff_of(move).names | move.needs for move in later) or any(
        draw.name in own.needs for own in game.draws
    )


def _paid(plays: Plays, paid: Callable[[Play], Play]) -> Plays:
    def with_payoffs(play: Play) -> Plays:
        try:
            return [Piece(paid(play))]
        except Undefined:
            return []

    return [own for piece in plays for own in piece.within(with_payoffs)]
