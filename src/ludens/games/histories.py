"""Following a game's lines of moves: what has been played, and what each player knows of it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache

from ludens.games.description import Move
from ludens.games.formulas import ONE, UNMADE, Formula, name, rounded, substituted
from ludens.games.formulas.formula import truth
from ludens.games.labels import amount_label

# A move, or a formula of moves, and its value.
Fact = tuple[Formula, Formula]
# In turn, a line with what the player learned there, and the action that it took with its value.
Memory = tuple[tuple[int, tuple[Fact, ...]], ...]


@dataclass(frozen=True)
class History:
    """The moves that have been made, and the line at which play stands."""

    line: int = 0
    values: Mapping[str, Formula] = field(default_factory=dict)
    labels: Mapping[str, str] = field(default_factory=dict)
    made: tuple[Move, ...] = ()
    memories: Mapping[str | None, Memory] = field(default_factory=dict)

    def after(self, move: Move, position: int, known: Memory | None = None) -> "History":
        """`known` is the mover's `knowledge`, if the caller has it."""
        own, memories = move.choices, self.memories
        if move.owner is not None:
            played = position, ((name(move.name), own.values[position]),)
            memories = {**memories, move.owner: (*(known or self.knowledge(move)), played)}
        values = {**self.values, move.name: own.values[position]}
        labels = {**self.labels, move.name: own.labels[position]}
        return History(self.line + 1, values, labels, (*self.made, move), memories)

    def next(self, moves: Sequence[Move]) -> tuple["History", Move | None]:
        """The next move that is made, with its set worked out, and the history at its line."""
        names = {move.name for move in moves}
        for line in range(self.line, len(moves)):
            move = moves[line]
            values = {own: self.values.get(own, UNMADE) for own in move.needs & names}
            if (holds := truth((move := move.given(values)).when)) is None:
                raise move.place.error("whether a move is made cannot depend on a letter")
            if holds and move.name in self.values:
                raise move.place.error(f"{move.name} is chosen twice in one play. Rename one")
            if holds:
                return History(line, self.values, self.labels, self.made, self.memories), move
        return self, None

    def knowledge(self, move: Move) -> Memory:
        """Equal at two histories exactly if the mover cannot tell them apart."""
        return *self.memories.get(move.owner, ()), (self.line, self.facts(move.knows))

    def facts(self, formulas: Iterable[Formula]) -> tuple[Fact, ...]:
        """A move that was not made shows by its absence."""
        facts: list[Fact] = []
        for own in formulas:
            if own.parts:
                values = {each: self.values.get(each, UNMADE) for each in own.names}
                facts.append((own, substituted(own, values)))
            elif own.value in self.values:
                facts.append((own, self.values[own.value]))
        return tuple(facts)


class Labeller:
    """Labels for information sets, types and states, such as ``Strong`` or ``x = 3, Reject``."""

    def __init__(self, moves: Sequence[Move]) -> None:
        self.moves, self.worded = moves, cache(self._fact)
        self.order = {move.name: k for k, move in reversed(list(enumerate(moves)))}
        self.users = defaultdict[str, set[str]](set)
        for move in moves:
            pairs = zip(
                *(getattr(move.among, own, ()) for own in ("labels", "values")), strict=True
            )
            for text, value in pairs:
                if value.operation == "label" and any(map(str.isalpha, text)):
                    self.users[text].add(move.name)

    def known(self, memory: Memory) -> str:
        return self.text(fact for _, facts in memory for fact in facts)

    def text(self, facts: Iterable[Fact]) -> str:
        """In the order of the game."""
        own = sorted(
            dict.fromkeys(facts), key=lambda f: max(self.order.get(n, 0) for n in f[0].names)
        )
        return ", ".join(filter(None, (self.worded(*fact) for fact in own)))

    def _fact(self, subject: Formula, value: Formula) -> str:
        if value.operation == "label" and not subject.parts:
            is_plain = self.users.get(value.value) == {subject.value}
            return value.value if is_plain else f"{joined(subject.value)} = {value.value}"
        if value.operation in ("label", "unmade"):
            return value.value or ""
        text = substituted(subject, {own: name(joined(own)) for own in subject.names})
        if subject.is_condition:
            return str(text) if value is ONE else f"not ({text})"
        return f"{text} = {amount_label(rounded(value)) if value.is_number else value}"

    def sets(self, memories: Sequence[Memory]) -> list[str]:
        """For one player's information sets, which go by what it knows there.

        The move is named where that tells them apart, and where it is not the player's first,
        since ``a1 = N: W`` would read as a second value for a1.
        """
        texts, lines = list(map(self.known, memories)), defaultdict[str, set[int]](set)
        for text, memory in zip(texts, memories, strict=True):
            lines[text].add(memory[-1][0])
        moves = [joined(self.moves[memory[-1][0]].name) for memory in memories]
        uses = Counter(moves)

        def label(text: str, move: str, is_later: bool) -> str:
            if not text or (is_later and uses[move] == 1):
                return move
            is_named = len(lines[text]) > 1 or (is_later and " = " in text)
            return f"{move} after {text}" if is_named else text

        return list(map(label, texts, moves, (len(memory) > 1 for memory in memories)))


def joined(move: str) -> str:
    """A member's move as one word: ``q2``, or ``q1_2`` if the name ends in a digit."""
    first, _, member = move.partition(" ")
    return first + "_" * bool(member and first[-1].isdigit()) + member
