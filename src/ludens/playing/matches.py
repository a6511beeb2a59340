"""A person's matches against strategies in a repeated table."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from ludens.playing.dialogue import Dialogue, Person
from ludens.playing.events import MatchBegins, RoundBegins, RoundEnds, Stage, Turn
from ludens.repeated import plain
from ludens.repeated.conditions import Conditions
from ludens.runtime.streams import stream
from ludens.strategies import Strategy
from ludens.strategies.adapters import AgentStrategy


def turns(
    conditions: Conditions,
    field: Sequence[Strategy],
    own: int,
    seed: int,
    talk: Dialogue,
    *,
    hidden: bool,
    matches: int,
) -> Iterator[tuple[Turn, RoundEnds]]:
    """Each round of each match, and what to tell the person about it."""
    talk.tell(Stage(conditions.seat(own), conditions))
    for number in range(1, matches + 1):
        opponent = field[int(stream(seed, "opponent", number).integers(len(field)))]
        talk.tell(MatchBegins(number, matches, None if hidden or len(field) > 1 else opponent.name))
        yield from _match(conditions, opponent, own, seed, number, talk)


def _match(
    conditions: Conditions, opponent: Strategy, own: int, seed: int, number: int, talk: Dialogue
) -> Iterator[tuple[Turn, RoundEnds]]:
    person = AgentStrategy(Person(talk, lambda count, _: RoundBegins(count, conditions.rounds)))
    seat, other = conditions.seat(own), 1 - own
    first, second = (opponent, person) if own else (person, opponent)
    mine = theirs = Fraction(0)
    for count, moves in enumerate(plain.play(first, second, conditions, seed, number), 1):
        played, answer = moves[2 + own], moves[2 + other]
        labels = seat.actions[moves[own]], seat.other_actions[answer], seat.actions[played]
        turn = Turn(number, count, *labels, opponent.name, *seat.exact_payoffs[:, played, answer])
        mine, theirs = mine + turn.payoff, theirs + turn.other_payoff
        yield turn, RoundEnds(turn, (mine, theirs))
