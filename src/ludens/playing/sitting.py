"""What a person has played at one sitting, and its log, which is saved as play goes on."""

import statistics
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

from ludens.formats.logs import Log
from ludens.games.numbers import Number
from ludens.games.stochastic import StochasticGame
from ludens.people.inference.individual.tracker import Tracker
from ludens.playing.dialogue import Dialogue, Left
from ludens.playing.events import Event, Hand, Turn
from ludens.repeated.conditions import Conditions, log_columns
from ludens.results import Result
from ludens.runtime.budget import INTERRUPTED
from ludens.runtime.errors import InputError
from ludens.runtime.forks import check_polars
from ludens.runtime.outputs import check_writes

# Below this many hands, a standard error says little.
_ENOUGH_HANDS = 10
# Past so many rounds, saving waits until play has taken some times as long as the last save, so
# that replies from a pipe do not make the work grow with the square of the rounds.
_ROUNDS_SAVED_SINGLY = 1_000
_PLAY_PER_SAVE = 5


@dataclass(frozen=True, kw_only=True)
class Sitting(Result):
    """What a person played: the `turns` of repeated matches, or the `hands` of any other game.

    In a small tree, `rounds`, `continuation`, `noise`, `matches` or an opponent such as tit for tat
    makes you repeat its payoff table. You then choose a whole strategy in each round.

    Attributes:
        total: The person's payoffs, summed.
        mean: The same per round or hand.
        log: The person's rows only. For matches they give the opponent, both payoffs and the terms
            of play, and `battery` reads them. For hands there is a row for each move, with the
            `observation`, the `choice` and the `payoff` of the whole hand.
        seat: The person's position among the players, from 0.
        conditions: The game, length and noise of the repeated matches.
        opponents: The agents in the other seats of each hand, unless they played a solution.
        value: What the solution itself earns per hand in the person's seat.
        regret: The most that any player gains per hand by deviating from the solution.
        noun: What a hand is called in this game.
    """

    game: Any
    seat: int
    subject: str = "you"
    conditions: Conditions | None = None
    turns: tuple[Turn, ...] = ()
    hands: tuple[Hand, ...] = ()
    opponents: tuple[str, ...] = ()
    value: float | None = None
    regret: float | None = None
    noun: str = "round"

    @property
    def winnings(self) -> list[Number]:
        return [turn.payoff for turn in self.turns] or [h.payoffs[self.seat] for h in self.hands]

    @property
    def total(self) -> Number:
        return sum(self.winnings, Fraction(0))

    @property
    def totals(self) -> tuple[Number, Number]:
        """The person's payoffs, and all the opponents' together."""
        paid = [own for hand in self.hands for k, own in enumerate(hand.payoffs) if k != self.seat]
        return self.total, sum([turn.other_payoff for turn in self.turns] or paid, Fraction(0))

    @property
    def mean(self) -> float | None:
        return float(self.total / len(self.winnings)) if self.winnings else None

    @property
    def standard_error(self) -> float | None:
        """Of the mean. An agent's memory, or a state, makes one hand depend on the last."""
        is_linked = self.opponents or isinstance(self.game, StochasticGame)
        if is_linked or len(self.hands) < _ENOUGH_HANDS:
            return None
        return statistics.stdev(map(float, self.winnings)) / len(self.hands) ** 0.5

    @cached_property
    def resembles(self) -> dict[str, float]:
        """The posterior over well-known strategies of one who watched the person, or nothing."""
        if not self.conditions:
            return {}
        try:
            tracker = Tracker(game=self.conditions.game, player=2 - self.seat)
        except InputError:  # The game has too many actions to list the candidates.
            return {}
        for turn in self.turns:
            if turn.round == 1:
                tracker.new_match()
            tracker.observe(turn.other_choice, turn.choice, played=turn.played)
        return tracker.posterior

    @property
    def log(self) -> Log:
        """The person's rows. A table's have the terms of play in columns that `battery` reads."""
        import polars as pl

        check_polars()
        rows: list[Sequence[Any]]
        if self.conditions:
            kinds = {k: float if v is Fraction else v for k, v in Turn.__annotations__.items()}
            rows = [list(vars(turn).values()) for turn in self.turns]
        else:
            kinds = {
                "supergame": int,
                "round": int,
                "observation": str,
                "choice": str,
                "payoff": float,
            }
            rows = [
                [1, number, *decision, hand.payoffs[self.seat]]
                for number, hand in enumerate(self.hands, 1)
                for decision in hand.decisions
            ]
        columns = {
            name: [kind(row[k]) for row in rows] for k, (name, kind) in enumerate(kinds.items())
        }
        terms = {"subject": self.subject} | self._terms()
        frame = pl.DataFrame(columns, schema=kinds)
        frame = frame.with_columns(pl.lit(value).alias(name) for name, value in terms.items())
        return Log(frame.select("subject", pl.exclude("subject")))

    def _terms(self) -> dict[str, Any]:
        game, conditions, terms = self.game, self.conditions, dict[str, Any]()
        if not conditions:
            return terms
        if game.shape == (2, 2) and game.is_symmetric:
            terms |= zip("rstp", game.floats[0].ravel().tolist(), strict=True)
        if conditions.rounds:
            terms["rounds"] = conditions.rounds
        elif not conditions.is_limit:
            terms["delta"] = conditions.continuation
        return terms | log_columns(conditions.seat(self.seat))


def sit(sitting: Sitting, plays: Iterable[tuple[Any, Event]], talk: Dialogue) -> Sitting:
    """Play until the end or until the person leaves. However that comes, the log is saved.

    Args:
        plays: Each turn or hand, with the event that reports it.
    """
    path, finished, due, stopped = sitting.settings["log"], list[Any](), 0.0, None

    def so_far() -> Sitting:
        if sitting.conditions:
            return replace(sitting, turns=tuple(finished), stopped=stopped)
        return replace(sitting, hands=tuple(finished), stopped=stopped)

    if path:
        sitting.log.write(path)
        check_writes()  # Nobody should play for a log that cannot be written.
    try:
        for latest, report in plays:
            finished.append(latest)
            began = time.monotonic()
            if path and (len(finished) <= _ROUNDS_SAVED_SINGLY or began >= due):
                so_far().log.write(path)
                due = began + (1 + _PLAY_PER_SAVE) * (time.monotonic() - began)
            talk.tell(report)
    except Left:
        pass
    except KeyboardInterrupt:
        stopped = INTERRUPTED
    finally:
        if path and finished:
            so_far().log.write(path)
        elif path and path.is_file():
            path.unlink()
    talk.say()
    return so_far()
