"""Perfect Bayesian equilibria in which a sender who knows a draw moves, and others then reply.

With finitely many types they are the pooling and separating ones of Spence (1973). With a real
type and a message that costs nothing they are the partitions of Crawford and Sobel (1982).
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations, pairwise, product
from typing import Any

from flint import fmpq

from ludens.equilibria.continuous.induction import Induction
from ludens.equilibria.continuous.plays import (
    INTUITIVE,
    Case,
    Known,
    Play,
    Plays,
    chances_of,
    each_choice,
    ends_of,
    only,
    options_of,
    preceded,
    rules_of,
)
from ludens.equilibria.continuous.subgames import Subgame, Turn
from ludens.games.description import Interval, Move
from ludens.games.formulas import ONE, make, name, substituted
from ludens.numerics.real_algebra.cells import Piece, joined, moved, sweep, written
from ludens.numerics.real_algebra.formulas import Exactly, extreme, formula_of
from ludens.numerics.real_algebra.reals import Finding, Intractable, Value, compare
from ludens.runtime.limits.language import MAX_PARTITION, MAX_SWEPT

_SIGNAL, _LOW, _HIGH = "the signal", "lowest type", "highest type"


class _Deviation(Finding):
    """Some type gains."""


def signalling_equilibria(game: Subgame, known: Known) -> Plays:
    (send, *others), why = (
        game.stage,
        "it has both private information and observed moves, but is not a simple signalling game",
    )
    if (
        others
        or len(game.draws) != 1
        or game.informed(draw := game.draws[0]) != [own is send for own in game.choices]
    ):
        raise Intractable(why)
    if (
        send.when is not ONE
        or draw.when is not ONE
        or draw.name in send.needs
        or send.name in draw.needs
    ):
        raise Intractable(why)
    if not draw.is_real:
        return _Signalling(game, known, draw, send).equilibria()
    if send.name in game.after([send], {}).live:
        raise Intractable("both the type and the costly signal are real numbers")
    return _CheapTalk(game, known, draw, send).equilibria()


def _is_equal(first: Any, second: Any) -> bool:
    return first == second if isinstance(first, str) else not compare(first, second)


class _Signalling:
    """A belief is a set of types, in the prior's proportions."""

    def __init__(self, game: Subgame, known: Known, draw: Move, send: Move) -> None:
        self.known, self.draw, self.send, self.count = known, draw, send, len(game.players)
        self.types = chances_of(draw, known)
        if len(self.types) > MAX_SWEPT:
            raise Intractable("the sender has too many types")
        kinds, rest = range(len(self.types)), game.after([draw, send], {})
        # Each type's payoff to the sender comes last.
        paid = [
            [
                substituted(own, {draw.name: formula_of(t)})
                for own in (*rest.payoffs, rest.payoff_of(send))
            ]
            for t, _ in self.types
        ]
        self.replies: dict[tuple[int, ...], Plays] = {}
        for belief in (own for size in kinds for own in combinations(kinds, size + 1)):
            total = sum((self.types[k][1] for k in belief), fmpq(0))
            shares = {k: formula_of(self.types[k][1] / total) for k in belief}
            means = (
                make("+", *(paid[k][p] * own for k, own in shares.items()))
                for p in range(self.count)
            )
            after = replace(rest, payoffs=(*means, *(own[-1] for own in paid)))
            solver = Induction(after)

            def plays(signal: Any, after: Subgame = after, solver: Induction = solver) -> Plays:
                found = solver.plays(after, {**known, send.name: signal})
                if any(own.ranges for own in found):
                    raise Intractable("the receiver is indifferent over a whole interval")
                return preceded({send.name: signal}, found)

            self.replies[belief] = each_choice(send, known, plays)

    def after(self, belief: tuple[int, ...], signal: Any) -> list[Play]:
        found = []
        for piece in self.replies[belief]:
            if not piece.ranges:
                found += [piece.result] * _is_equal(piece.result.choices[self.send.name], signal)
            elif (own := piece.ranges[0]).holds(signal):
                found.append(moved(piece.result, {own.variable: signal}))
        return found

    def equilibria(self, signals: Sequence[Any] = ()) -> Plays:
        if len(signals) < len(self.types):
            label = self.draw.choices.labels[
                [*map(written, self._values())].index(written(self.types[len(signals)][0]))
            ]
            own = replace(self.send, name=f"{self.send.name} {label}")
            return each_choice(own, self.known, lambda signal: self.equilibria([*signals, signal]))
        kinds = range(len(signals))
        pools = list(
            dict.fromkeys(tuple(j for j in kinds if _is_equal(signals[j], own)) for own in signals)
        )
        found = []
        for plays in product(*(self.after(pool, signals[pool[0]]) for pool in pools)):
            mine = [
                next(play for play, pool in zip(plays, pools, strict=True) if k in pool)
                for k in kinds
            ]
            worth = [play.payoffs[self.count + k] for k, play in enumerate(mine)]
            if (
                all(self._deters(play, worth) for play in plays)
                and (tags := self._off_path(signals, worth)) is not None
            ):
                payoffs = [
                    sum(
                        (
                            p * play.payoffs[player]
                            for (_, p), play in zip(self.types, mine, strict=True)
                        ),
                        fmpq(0),
                    )
                    for player in range(self.count)
                ]
                cases = [
                    Case(play.choices, {self.draw.name: t})
                    for play, (t, _) in zip(mine, self.types, strict=True)
                ]
                shape = (
                    "pooling"
                    if len(pools) == 1
                    else "separating"
                    if len(pools) == len(kinds)
                    else "partly pooling"
                )
                found.append(Piece(Play(rules_of(cases), tuple(payoffs), (shape, *tags))))
        return found

    def _values(self) -> list[Any]:
        return [value for value, _ in options_of(self.draw, self.known)]

    def _deters(self, play: Play, worth: Sequence[Value]) -> bool:
        return all(
            compare(own, most) <= 0
            for own, most in zip(play.payoffs[self.count :], worth, strict=True)
        )

    def _off_path(self, signals: Sequence[Any], worth: Sequence[Value]) -> tuple[str, ...] | None:
        """None if no belief deters some unused signal. Otherwise the refinements that hold."""

        def judged(signal: Any) -> list[Piece[None]]:
            if any(_is_equal(signal, own) for own in signals):
                return []
            plays = {belief: self.after(belief, signal) for belief in self.replies}
            if not any(self._deters(play, worth) for own in plays.values() for play in own):
                raise _Deviation

            def gains(kind: int, beliefs: Sequence[tuple[int, ...]]) -> list[int]:
                return [
                    compare(play.payoffs[self.count + kind], worth[kind])
                    for own in beliefs
                    for play in plays[own]
                ]

            # Cho and Kreps: only types that might gain are believed to send it.
            tempted = {k for k in range(len(worth)) if max(gains(k, list(plays))) >= 0}
            credible = [belief for belief in plays if tempted.issuperset(belief)]
            return [Piece(None)] * any(min(gains(k, credible), default=0) > 0 for k in tempted)

        try:
            return (
                ()
                if each_choice(replace(self.send, name=_SIGNAL), self.known, judged)
                else (INTUITIVE,)
            )
        except _Deviation:
            return None


class _CheapTalk:
    def __init__(self, game: Subgame, known: Known, draw: Move, send: Move) -> None:
        self.known, self.draw, self.send, self.payoff = known, draw, send, game.payoff_of(send)
        self.low, self.high = map(Exactly(known), draw.among.formulas)
        rest = game.after([draw, send], {})
        within = replace(draw, among=Interval(name(_LOW), name(_HIGH), uniform=True))
        self.rest = replace(rest, turns=(*rest.turns, Turn(within, frozenset())))
        self.solver = Induction(self.rest)
        self.most = (
            MAX_PARTITION if send.is_real else min(MAX_PARTITION, len(options_of(send, known)))
        )

    def reply(self, low: Any, high: Any) -> Play:
        plays = self.solver.plays(self.rest, {**self.known, _LOW: low, _HIGH: high})
        return only(plays, "the receiver has several best replies")

    def worth(self, play: Play, kind: Value) -> Value:
        return Exactly({**self.known, **play.choices, self.draw.name: kind})(self.payoff)

    def equilibria(self) -> Plays:
        """The finest partition comes first."""
        cuts = joined(
            sweep(
                "first cut",
                self.low,
                self.high,
                lambda own: self._continued([self.low, own]),
                (False, False),
            )
        )
        if any(own.ranges for own in cuts):
            raise Intractable("the sender is indifferent between messages")
        partitions = sorted(
            [[self.low, self.high], *(own.result for own in cuts)], key=len, reverse=True
        )
        return [Piece(play) for own in partitions if (play := self._checked(own))]

    def _continued(self, cuts: Sequence[Any]) -> list[Piece[Sequence[Any]]]:
        """The partitions that start so, in which the type at each cut is indifferent."""
        if len(cuts) > self.most:
            return []
        kind = cuts[-1]
        staying = self.worth(self.reply(cuts[-2], kind), kind)

        def is_next(cut: Value) -> list[Piece[Value]]:
            return [] if compare(self.worth(self.reply(kind, cut), kind), staying) else [Piece(cut)]

        found: list[Piece[Sequence[Any]]] = []
        for own in joined(sweep("next cut", kind, self.high, is_next, (False, True))):
            if own.ranges:
                raise Intractable("the sender is indifferent between messages")
            longer = [*cuts, own.result]
            found += self._continued(longer) if compare(own.result, self.high) else [Piece(longer)]
        return found

    def _checked(self, cuts: Sequence[Any]) -> Play | None:
        plays, cases = [self.reply(*ends) for ends in pairwise(cuts)], []

        def check(play: Play, kind: Value) -> None:
            if compare(
                extreme([self.worth(own, kind) for own in plays], 1), self.worth(play, kind)
            ):
                raise _Deviation

        for message, play, ends in zip(
            self._messages(len(plays)), plays, pairwise(cuts), strict=False
        ):
            try:
                cells = sweep(self.draw.name, *ends, partial(check, play), points=False)
            except _Deviation:
                return None
            assert cells[0].range
            cases.append(
                Case(
                    {self.send.name: message, **play.choices},
                    ranges=(replace(cells[0].range, high=ends[1]),),
                )
            )
        shares = [(high - low) / (cuts[-1] - cuts[0]) for low, high in pairwise(cuts)]
        parts = (
            [share * own for own in play.payoffs] for share, play in zip(shares, plays, strict=True)
        )
        payoffs = tuple(sum(own, fmpq(0)) for own in zip(*parts, strict=True))
        return Play(rules_of(cases), payoffs, ("babbling",) * (len(plays) == 1))

    def _messages(self, count: int) -> list[Any]:
        """Any distinct ones would do."""
        if not self.send.is_real:
            return [value for value, _ in options_of(self.send, self.known)]
        low, high = ends_of(self.send, self.known)
        low = (fmpq(0) if high is None else high - count) if low is None else low
        return [low + k * (1 if high is None else (high - low) / count) for k in range(count)]
