"""A person's matches against strategies in a repeated table."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

from ludens.games.environments import Observation
from ludens.playing.dialogue import Dialogue, Person
from ludens.repeated import plain
from ludens.repeated.conditions import Conditions
from ludens.results import Displayable
from ludens.results.values import number_text
from ludens.runtime.streams import stream
from ludens.strategies import Seat, Strategy
from ludens.strategies.adapters import AgentStrategy


@dataclass(frozen=True)
class Turn:
    """One round, under the names of a log's columns."""

    supergame: int
    round: int
    choice: str
    other_choice: str
    played: str
    opponent: str
    payoff: Fraction
    other_payoff: Fraction


@dataclass(frozen=True)
class Stage(Displayable):
    """The game as the person faces it, without the marks that would hint at what to play."""

    seat: Seat


def turns(
    conditions: Conditions,
    field: Sequence[Strategy],
    own: int,
    seed: int,
    talk: Dialogue,
    *,
    hidden: bool,
    matches: int,
) -> Iterator[tuple[Turn, list[str]]]:
    """Each round of each match, and what to tell the person about it."""
    for line in str(Stage(conditions.seat(own))).splitlines():
        talk.say(line)
    terms = conditions.text().replace("in the long run", "until you quit")
    talk.say()
    talk.say(f"You play {terms}; q quits.")
    for number in range(1, matches + 1):
        opponent = field[int(stream(seed, "opponent", number).integers(len(field)))]
        name = "a hidden opponent" if hidden or len(field) > 1 else opponent.name
        talk.say()
        talk.say(f"Match {number:,} of {matches:,}, against {name}")
        yield from _match(conditions, opponent, own, seed, number, talk)


def _match(
    conditions: Conditions, opponent: Strategy, own: int, seed: int, number: int, talk: Dialogue
) -> Iterator[tuple[Turn, list[str]]]:
    def prompt(count: int, _: Observation) -> str:
        return f"Round {count:,}" + (f" of {conditions.rounds:,}" if conditions.rounds else "")

    seat, other, person = conditions.seat(own), 1 - own, AgentStrategy(Person(talk, prompt))
    first, second = (opponent, person) if own else (person, opponent)
    mine = theirs = Fraction(0)
    for count, moves in enumerate(plain.play(first, second, conditions, seed, number), 1):
        played, answer = moves[2 + own], moves[2 + other]
        labels = seat.actions[moves[own]], seat.other_actions[answer], seat.actions[played]
        turn = Turn(number, count, *labels, opponent.name, *seat.exact_payoffs[:, played, answer])
        mine, theirs = mine + turn.payoff, theirs + turn.other_payoff
        slip = f" (noise changed your {turn.choice})" * (turn.played != turn.choice)
        report = (
            f"  You: {turn.played}{slip}. They: {turn.other_choice}. You get {_text(turn.payoff)}, "
            f"they get {_text(turn.other_payoff)}. Score {_text(mine)} to {_text(theirs)}."
        )
        yield turn, [report]


def _text(amount: Fraction) -> str:
    return number_text(amount, decimal=True)
