"""Safety-level, minimax-regret and competitive-ratio equilibria, which need no prior.

Choices are pure. Where each payoff is concave in the player's own choice, each criterion is too,
so mixing gains nothing and an equilibrium exists (Aghassi and Bertsimas 2006).
"""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from flint import fmpq

from ludens.equilibria.continuous.agent_form import AgentForm
from ludens.equilibria.continuous.best_replies import Mover, Stage
from ludens.equilibria.continuous.monotone import Bayesian, Bidder, Strategy
from ludens.equilibria.continuous.plays import Known, Play, Plays, Rule, best_choices, only
from ludens.equilibria.continuous.subgames import Subgame
from ludens.equilibria.typed.criteria import REGRET, SAFETY
from ludens.games.description import Choices, Move
from ludens.games.formulas import Formula
from ludens.games.formulas.derivatives import degree
from ludens.numerics.real_algebra.cells import Piece, sweep
from ludens.numerics.real_algebra.formulas import Exactly, extreme
from ludens.numerics.real_algebra.reals import (
    Intractable,
    Undefined,
    Value,
    key,
    sign,
    variables_of,
)


class _Criterion:
    """A choice's worth in one state: its payoff, minus its regret, or its share of the best."""

    def __init__(self, concept: str) -> None:
        self.concept = concept
        self._best: dict[Hashable, tuple[Any, Value | None]] = {}

    def __call__(self, moves: Sequence[Move], payoff: Formula, known: Known) -> Value:
        value = Exactly(known)(payoff)
        if self.concept == SAFETY:
            return value
        if (best := self._most(moves, payoff, known)) is None:
            raise Intractable("payoffs have no bound")
        if self.concept == REGRET:
            return value - best
        if (direction := sign(best)) < 0:
            raise Intractable("a ratio has no meaning where even the best payoff is negative")
        if not direction and sign(value):
            raise Undefined
        return value / best if direction else fmpq(1)

    def _most(self, moves: Sequence[Move], payoff: Formula, known: Known) -> Value | None:
        others = [known[name] for name in sorted(payoff.names - {move.name for move in moves})]
        stamp = {own: own.sample for value in others for own in variables_of(value)}
        if (place := (payoff, *map(key, others))) not in self._best or self._best[place][
            0
        ] != stamp:
            mover = Mover(0, tuple(moves), payoff)
            self._best[place] = stamp, Stage([mover], {}).replies(mover, known)[0]
        return self._best[place][1]


def cautious_equilibria(
    game: Subgame, known: Known, concept: str, first: Callable[[Stage, Known], Plays] | None
) -> Plays:
    """Each player's payoff is the least that it gets in any state."""
    if len(game.stage) < len(game.choices):
        raise Intractable("the moves come in order")
    criterion = _Criterion(concept)
    if any(draw.is_real for draw in game.draws) and not any(
        any(game.informed(own)) for own in game.draws
    ):
        return _Between(game, known, criterion).uninformed(first or Stage.equilibria)
    turns = tuple(replace(own, move=_at_ends(own.move)) for own in game.turns)
    form = AgentForm(replace(game, turns=turns))
    agents, stage = list(form.moves), form.stage(has_prior=False)

    def worth(mover: Mover, known: Known) -> Value:
        player = (agent := agents[mover.position])[0]
        return extreme(
            [
                criterion(mover.moves, form.states[k][2][player], known)
                for k in form.possible[agent]
            ],
            -1,
        )

    def paid(play: Play) -> Plays:
        value = Exactly({**known, **play.choices})
        payoffs = (
            extreme([value(state[2][p]) for state in form.states], -1)
            for p in range(len(game.players))
        )
        return [Piece(Play(form.rules(play, known), tuple(payoffs)))]

    stage.worth = worth
    plays = [
        own for piece in (first or Stage.equilibria)(stage, known) for own in piece.within(paid)
    ]
    if not any(draw.is_real for draw in game.draws):
        return plays
    return [
        _Between(game, known, criterion).extended(only([own], "there are many equilibria"))
        for own in plays
    ]


def _at_ends(move: Move) -> Move:
    """The worst case is first looked for at the ends of an interval."""
    if not (move.is_draw and move.is_real):
        return move
    return replace(move, among=Choices(("low", "high"), move.among.formulas))


class _Between(Bayesian):
    """From the choices of the highest and lowest types to those of all, which are then checked."""

    def __init__(self, game: Subgame, known: Known, criterion: _Criterion) -> None:
        super().__init__(game, known)
        self.criterion, self.draws = criterion, game.draws

    def _least(
        self, draws: Sequence[Move], known: Known, function: Callable[[Known], Value]
    ) -> Value:
        if not draws:
            return function(known)
        first, *rest = draws
        found = best_choices(
            first,
            known,
            lambda own: (-self._least(rest, {**known, first.name: own}, function), None),
        )
        if found.value is None:
            raise Undefined
        return -found.value

    def worth(
        self,
        bidder: Bidder,
        strategies: Sequence[Strategy],
        kind: Any,
        choice: Any,
        *,
        ends: bool = False,
    ) -> Value:
        known = {**self.seen(bidder, kind), bidder.move.name: choice}
        unknown = [
            _at_ends(draw) if ends else draw for draw in self.draws if draw.name not in known
        ]
        return self._least(
            unknown,
            known,
            lambda own: self.criterion([bidder.move], bidder.payoff, self.planned(strategies, own)),
        )

    def uninformed(self, method: Callable[[Stage, Known], Plays]) -> Plays:
        """Where nobody knows anything, the worst case is looked for everywhere."""

        def worth(mover: Mover, known: Known) -> Value:
            return self._least(
                self.draws, known, partial(self.criterion, mover.moves, mover.payoff)
            )

        def paid(play: Play) -> Plays:
            return [Piece(Play(play.choices, self._payoffs([], {**self.known, **play.choices})))]

        stage = Stage(
            [Mover(0, (own.move,), own.payoff) for own in self.bidders], self.twins, worth=worth
        )
        return [own for piece in method(stage, self.known) for own in piece.within(paid)]

    def _payoffs(self, strategies: Sequence[Strategy], known: Known) -> tuple[Value, ...]:
        def paid(payoff: Formula, known: Known) -> Value:
            return Exactly(self.planned(strategies, known) if strategies else known)(payoff)

        return tuple(
            self._least(self.draws, known, partial(paid, own)) for own in self.game.payoffs
        )

    def _ends_suffice(self, rules: Sequence[Any]) -> bool:
        """With a payoff affine in the others' choices, a criterion is least at their extremes."""
        for own in self.bidders:
            others = {turn.move.name for turn in self.game.turns} - {
                own.move.name,
                own.draw and own.draw.name,
            }
            if degree(own.payoff, frozenset(others)) > 1 or own.payoff.names & others & {
                d.name for d in self.draws
            }:
                return False
        for bidder, rule in zip(self.bidders, rules, strict=True):
            if isinstance(rule, Rule):
                ends = self.types(bidder)
                cells = sweep("type", *ends, partial(_is_outside, rule, ends), points=False)
                if any(cell.result for cell in cells):
                    return False
        return True

    def extended(self, play: Play) -> Piece[Play]:
        def at_ends(choice: Any) -> Strategy:
            if not isinstance(choice, Rule):
                return lambda _: choice
            return lambda kind: next(
                own.choice for own in choice.cases if key(kind) in map(key, own.values.values())
            )

        ends = [at_ends(play.choices[own.move.name]) for own in self.bidders]

        def reply(bidder: Bidder, kind: Any) -> Any:
            best = best_choices(
                bidder.move,
                self.seen(bidder, kind),
                lambda own: (self.worth(bidder, ends, kind, own, ends=True), None),
            )
            cells = [best.cells[k] for k in best.reached]
            if len(cells) != 1 or cells[0].range:
                raise Intractable("some type has several best choices")
            return cells[0].value

        rules = [self.each_type(own, partial(reply, own)) for own in self.bidders]
        strategies = [own.at if isinstance(own, Rule) else at_ends(own) for own in rules]
        if not (self._ends_suffice(rules) or self.is_equilibrium(strategies)):
            raise Intractable("the worst case is not at the ends of the draws")
        choices = {own.move.name: rule for own, rule in zip(self.bidders, rules, strict=True)}
        return Piece(Play(choices, self._payoffs(strategies, self.known)))


def _is_outside(rule: Rule, ends: Sequence[Any], kind: Any) -> bool:
    """Whether a type's choice does not lie between those of the lowest and highest types."""
    own, low, high = map(rule.at, (kind, *ends))
    if not all(isinstance(each, Value) for each in (own, low, high)):
        return own not in (low, high)
    return sign(own - low) * sign(own - high) > 0
