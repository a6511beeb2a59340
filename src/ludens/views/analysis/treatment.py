"""How an analysis presents a game and its rational play. Some kinds of game have their own way."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ludens.analysis.parts import TOO_LARGE, ended
from ludens.analysis.rational import Rational
from ludens.games.roads import RoadNetwork
from ludens.kinds import kind_of
from ludens.results import Block, Figure, Text
from ludens.results.values import counted, listed
from ludens.views.analysis.parts import is_lead


class Treatment:
    """As it stands, this suits any kind of game: it shows what `solve` shows."""

    def __init__(self, rational: Rational) -> None:
        self.rational, self.game, self.nash = rational, rational.game, rational.nash

    def character(self) -> str:
        """What kind of game this is."""
        kind = kind_of(type(self.game))
        assert kind
        if isinstance(self.game, RoadNetwork) and not self.game.load:
            return f"This is {kind.name}, for a continuum of drivers."
        return f"This is {kind.name}, for {counted(len(self.game.players), 'player')}."

    def verdicts(self) -> Iterator[str]:
        """What rational players do, in plain paragraphs."""
        if self.nash:
            yield self.nash.summary()

    def game_blocks(self) -> Sequence[Block]:
        """Without those that the solution repeats."""
        solved = self.describe()
        return [block for block in self.game.describe() if block not in solved]

    def game_pictured(self) -> Sequence[Block]:
        """The game as a page shows it."""
        return self.game_blocks()

    def describe(self) -> Sequence[Block]:
        if not self.nash:
            return [Text(self.rational.unavailable["nash"], "note")]
        return [block for block in self.nash.describe() if not is_lead(block)]

    def figures(self) -> Sequence[Figure]:
        return self.nash.figures() if self.nash else ()

    def traits(self) -> Mapping[str, Any]:
        """The game's entries in the JSON, besides its title and players."""
        return {}

    def content(self) -> Mapping[str, Any]:
        rational = self.rational
        entries = {"complete": rational.complete, "equilibria": []}
        for key, answer in rational.answers.items():
            if answer:
                entry = {**self.entry(key, answer), "stopped": answer.stopped}
            else:
                entry = {"unavailable": rational.unavailable[key]}
            entries |= entry if key == "nash" else {key: entry}
        return entries

    def entry(self, key: str, answer: Any) -> Mapping[str, Any]:
        return answer.content()

    def omitted(self, names: Mapping[str, str]) -> tuple[str, str]:
        """The names of the concepts that the game's size ruled out, and of those that time did."""
        unavailable, stopped = self.rational.unavailable, self.rational.stopped
        large, late = (
            listed(list({names[key]: None for key, why in unavailable.items() if why == reason}))
            for reason in (TOO_LARGE, ended(str(stopped)))
        )
        return large, late
