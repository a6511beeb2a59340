"""Signals off the path: the beliefs that deter every type, the intuitive criterion and D1.

The intuitive criterion and D1 are those of Cho and Kreps (1987). Both come down to one question,
asked of the receiver's mixed best replies: is there one that tempts these options and deters those?
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction

from ludens.equilibria.signalling.cones import Cone, Point, extreme, mixture, whole, within
from ludens.equilibria.signalling.search import Actions, BestReplies, Options
from ludens.equilibria.signalling.shape import Shape
from ludens.results.values import listed, number_text
from ludens.runtime.budget import current_budget

# Whether some mixture of the actions leaves the first options no worse off than in equilibrium,
# and the second no better off.
Question = Callable[[Actions, Iterable[int], Iterable[int]], bool]


def earned(shape: Shape, option: int, reply: Point) -> Fraction:
    """What an option earns at the signals where the reply is given."""
    earnings = shape.options[option].earnings
    return sum((x * reply[entry] for entry, x in earnings.items() if reply[entry]), Fraction(0))


@dataclass(frozen=True)
class Objection:
    """Why beliefs at a signal fail a criterion.

    Attributes:
        suspects: The options that the criterion lets the receiver believe in.
        gainers: The options that gain under every best reply to such beliefs.
    """

    suspects: Options
    gainers: Sequence[int]


class Deviation:
    """One signal that is never heard while the sender takes the options `taken`."""

    def __init__(self, shape: Shape, receiver: BestReplies, taken: Options) -> None:
        self.shape, self.receiver, self.sources = shape, receiver, receiver.sources
        self._usual = {shape.options[k].type: k for k in taken}

    def usual(self, option: int, reply: Point) -> Fraction:
        """The equilibrium payoff of an option's type."""
        return earned(self.shape, self._usual[self.shape.options[option].type], reply)

    def payoff(self, option: int, reply: Point, action: int) -> Fraction:
        """What an option earns if the signal is met with this action."""
        entry = self.receiver.signal.entries[action]
        return earned(self.shape, option, reply) + self.shape.options[option].earnings[entry]

    def solutions(
        self,
        replies: Sequence[Point],
        best: Actions,
        tempted: Iterable[int],
        deterred: Iterable[int],
    ) -> list[tuple[Point, Point]]:
        """The extreme pairs of mixtures, of `replies` and of `best`, that answer a `Question`."""
        current_budget().check()
        count, entries = len(replies), self.receiver.entries(best)
        cone = Cone.origin(1 + count + len(best)).freeing([0]).mixing(range(1, 1 + count))
        cone = cone.mixing(range(1 + count, cone.size))
        for sign, options in ((1, tempted), (-1, deterred)):
            for k in options:
                gains = [earned(self.shape, k, reply) - self.usual(k, reply) for reply in replies]
                gains += [self.shape.options[k].earnings[entry] for entry in entries]
                cone = cone.cut({place: sign * x for place, x in enumerate(whole(gains), 1)})
        return [(point[1 : 1 + count], point[1 + count :]) for point in cone.points()]

    def question(self, reply: Point) -> Question:
        return lambda best, tempted, deterred: bool(
            self.solutions([reply], best, tempted, deterred)
        )

    def deterred(self, replies: Sequence[Point]) -> list[list[Point]]:
        """The mixtures of replies on the path at which all can be deterred, as convex pieces."""
        pieces = []
        for best in self.receiver.widest(self.sources):
            mixtures = {weights for weights, _ in self.solutions(replies, best, (), self.sources)}
            if sum(1 in weights for weights in mixtures) == len(replies):
                return [list(replies)]
            if mixtures:
                pieces.append(extreme(mixture(replies, weights) for weights in mixtures))
        return pieces

    def _possible(
        self, ask: Question, beliefs: Options, tempted: Iterable[int], deterred: Iterable[int]
    ) -> bool:
        return any(ask(best, tempted, deterred) for best in self.receiver.widest(beliefs))

    def hopeful(self, ask: Question) -> Options:
        """The options that are not equilibrium-dominated."""
        return frozenset(k for k in self.sources if self._possible(ask, self.sources, [k], ()))

    def keener(self, ask: Question, option: int) -> int | None:
        """Another option that gains under every best reply that leaves this one no worse off."""
        others = sorted(self.sources - {option})
        return next(
            (k for k in others if not self._possible(ask, self.sources, [option], [k])), None
        )

    def keenest(self, ask: Question) -> Options:
        """The options that D1 does not strike out."""
        return frozenset(k for k in self.sources if self.keener(ask, k) is None)

    def _objection(self, ask: Question, suspects: Options) -> Objection:
        gainers = [k for k in sorted(self.sources) if not self._possible(ask, suspects, (), [k])]
        return Objection(suspects, gainers)

    def intuitive(self, ask: Question) -> Objection | None:
        if (suspects := self.hopeful(ask)) and (found := self._objection(ask, suspects)).gainers:
            return found
        return None

    def d1(self, ask: Question) -> Objection | None:
        # Only if no option could gain are all struck out, and then any belief will do.
        if not (suspects := self.keenest(ask)) or self._possible(ask, suspects, (), self.sources):
            return None
        return self._objection(ask, suspects)


def sustained(replies: Sequence[Point], deviations: Sequence[Deviation]) -> list[Sequence[Point]]:
    """The mixtures of replies on the path at which every deviation can be deterred."""
    pieces: list[Sequence[Point]] = [replies]
    for deviation in deviations:
        found, pieces = [part for piece in pieces for part in deviation.deterred(piece)], []
        for part in found:
            if not any(covers(piece, part) for piece in pieces):
                pieces = [*(piece for piece in pieces if not covers(part, piece)), part]
    return pieces


def covers(corners: Sequence[Point], points: Sequence[Point]) -> bool:
    return all(within(point, corners) for point in points)


def _called(noun: str, label: str) -> str:
    """A bare number would read as a payoff."""
    return f"{noun} {label}" if label.lstrip("-")[:1].isdigit() else label


def objection_text(deviation: Deviation, reply: Point, objection: Objection) -> str:
    """Who is ruled out and why, what the receiver does then, and who deviates."""
    shape, receiver = deviation.shape, deviation.receiver
    labels = shape.source_labels(shape.signals.index(receiver.signal))
    names = {option: _called("type", label) for option, label in labels.items()}
    signal, ask = _called("message", receiver.signal.label), deviation.question(reply)

    def named(options: Iterable[int], conjunction: str) -> str:
        return listed([names[k] for k in sorted(options)], conjunction)

    def payoffs(option: int, actions: Iterable[int]) -> list[str]:
        amounts = sorted(deviation.payoff(option, reply, action) for action in actions)
        return [number_text(x, decimal=True) for x in (*amounts, deviation.usual(option, reply))]

    sentences, hopeful = [], deviation.hopeful(ask)
    for option in sorted(deviation.sources - objection.suspects):
        if option in hopeful and (keener := deviation.keener(ask, option)) is not None:
            sentences.append(
                f"Every best reply to {signal} that leaves {names[option]} no worse off makes "
                f"{names[keener]} better off."
            )
        else:
            *_, most, usual = payoffs(option, receiver.rational(deviation.sources))
            name = _called("Type", labels[option])
            sentences.append(f"{name} gets {usual} now and at most {most} from {signal}.")
    answers = receiver.rational(objection.suspects)
    sentences.append(
        f"So {shape.tree.players[shape.receiver]} should take {signal} to mean "
        f"{named(objection.suspects, 'or')}, and reply "
        f"{listed([receiver.signal.actions[action] for action in answers], 'or')}."
    )
    if not objection.gainers:
        return " ".join([*sentences, "Whichever best reply it makes, some type deviates."])
    gainer = min(objection.gainers, key=lambda k: k not in objection.suspects)
    least, *rest, usual = payoffs(gainer, answers)
    amount = f"at least {least}" if rest else least
    return " ".join(
        [*sentences, f"Then {names[gainer]} deviates, for {amount} instead of {usual}."]
    )
