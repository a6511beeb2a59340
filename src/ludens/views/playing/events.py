"""What a person reads during play."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from ludens.games.numbers import Number
from ludens.games.trees import CHANCE
from ludens.playing import events
from ludens.results import Block, Table, Text
from ludens.results.values import listed, payoff_text
from ludens.runtime.errors import quoted
from ludens.runtime.limits.games import MAX_PLAYERS
from ludens.views import View

_ACTIONS_TABULATED = 12
_MAX_OPTIONS_SHOWN = 30


def signed(payoff: Number) -> str:
    return "+" * (payoff > 0) + payoff_text(payoff)


class EventView(View[events.Event]):
    def heading(self) -> str:
        return "Play"

    def describe(self) -> Sequence[Block]:
        return [Text(line.strip()) for line in self.lines() if line]

    def lines(self) -> Iterator[str]:
        match event := self.shown:
            case events.Menu(options, numbers):
                pairs = zip(numbers, options, strict=True)
                shown = [f"[{number}] {option}" if number else option for number, option in pairs]
                if len(shown) > _MAX_OPTIONS_SHOWN:
                    shown[_MAX_OPTIONS_SHOWN - 1 : -1] = ["…"]
                yield f"  {'  '.join(shown)} > "
            case events.Unclear(reply, fitting) if fitting:
                yield f"  {quoted(reply)} could be {listed(fitting[:_MAX_OPTIONS_SHOWN], 'or')}."
            case events.Unclear():
                yield "  Type an action, its first letters or its number; q quits."
            case events.MatchBegins(number, matches, opponent):
                name = "a hidden opponent" if opponent is None else opponent
                yield from ("", f"Match {number:,} of {matches:,}, against {name}")
            case events.RoundBegins(number, rounds):
                yield f"Round {number:,}" + (f" of {rounds:,}" if rounds else "")
            case events.RoundEnds(turn, (mine, theirs)):
                slip = f" (noise changed your {turn.choice})" * (turn.played != turn.choice)
                yield (
                    f"  You: {turn.played}{slip}. They: {turn.other_choice}. "
                    f"You get {payoff_text(turn.payoff)}, "
                    f"they get {payoff_text(turn.other_payoff)}. "
                    f"Score {payoff_text(mine)} to {payoff_text(theirs)}."
                )
            case events.SitsDown(seating, game, regret, opponents):
                yield f"{game.heading()}. You are {seating.players[seating.seat]}; q quits."
                if regret is None:
                    yield f"You play against {', '.join(opponents) or 'a hidden opponent'}."
                else:
                    gain = f"{regret:.2g} a {seating.noun}"
                    yield f"No player can gain more than {gain} by deviating from the policy."
            case events.HandBegins(seating, number):
                yield from ("", f"{seating.noun.capitalize()} {number:,}")
            case events.Sight(seating, label, moves, earlier):
                known = [_moved(seating, *move) if move else "(hidden)" for move in moves]
                past = " | ".join(["…"] * earlier + known) or "the start of the game"
                yield f"  You see: {label or past}"
            case events.HandEnds():
                yield from _retold(event)


def _moved(seating: events.Seating, who: int, *actions: str) -> str:
    name = "You" if who == seating.seat else "Chance" if who == CHANCE else seating.players[who]
    return f"{name}: {', '.join(actions)}"


def _retold(hand: events.HandEnds) -> Iterator[str]:
    seating, noun = hand.seating, hand.seating.noun
    turns = [
        _moved(seating, who, *(action for _, action in run))
        for who, run in groupby(hand.moves, key=lambda move: move[0])
    ]
    if len(seating.players) > MAX_PLAYERS:
        counts = Counter(action for _, action in hand.moves).most_common()
        turns = [f"{count:,} played {action}" for action, count in counts]
    yield f"  The {noun} was: {' | '.join(turns)}"
    for who, seen in hand.seen.items():
        yield f"  {seating.players[who]} last saw: {seen}"
    worth = "" if hand.value is None else f"; your seat's value is {hand.value:+.3g}"
    mean = f"{float(hand.total / hand.number):+.3g} a {noun}"
    yield f"  You get {signed(hand.won)}. Total {signed(hand.total)}, or {mean}{worth}."


class StageView(View[events.Stage]):
    def lines(self) -> Iterator[str]:
        terms = self.shown.conditions.text().replace("in the long run", "until you quit")
        yield from (*str(self.shown).splitlines(), "", f"You play {terms}; q quits.")

    def heading(self) -> str:
        return self.shown.seat.game.heading() if self.shown.seat.game else ""

    def describe(self) -> Sequence[Block]:
        seat = self.shown.seat
        if max(seat.shape) > _ACTIONS_TABULATED:
            return []
        rows = [
            [action, *(payoff_text(*cell) for cell in row)]
            for action, row in zip(seat.actions, seat.exact_payoffs.transpose(1, 2, 0), strict=True)
        ]
        return [Table("Your payoff, then theirs", ["You \\ They", *seat.other_actions], rows)]
