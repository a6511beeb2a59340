"""Signals off the path: the beliefs that deter every type, the intuitive criterion and D1.

The intuitive criterion and D1 are those of Cho and Kreps (1987). Both come down to one question,
asked of the receiver's mixed best replies: is there one that tempts these options and deters those?
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from ludens.equilibria.signalling.cones import Cone, Point, extreme, mixture, whole, within
from ludens.equilibria.signalling.search import Actions, BestReplies, Options
from ludens.equilibria.signalling.shape import Shape
from ludens.results import Displayable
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


@dataclass(frozen=True)
class Prospect:
    """What a type gets in equilibrium, and from each best reply to a signal, least first.

    Attributes:
        keener: A type that gains under every best reply that leaves this one no worse off.
    """

    type: str
    usual: Fraction
    payoffs: Sequence[Fraction]
    keener: str | None = None


@dataclass(frozen=True)
class Refutation(Displayable):
    """Who is ruled out as a sender of the `signal`, what the `receiver` does, and who deviates.

    Attributes:
        gainer: A type that gains from all the `replies`, or None if that depends on the reply.
    """

    signal: str
    receiver: str
    ruled_out: Sequence[Prospect]
    suspects: Sequence[str]
    replies: Sequence[str]
    gainer: Prospect | None

    @cached_property
    def reason(self) -> str:
        return self._view.summary()


def refutation(deviation: Deviation, reply: Point, objection: Objection) -> Refutation:
    shape, receiver, ask = deviation.shape, deviation.receiver, deviation.question(reply)
    labels = shape.source_labels(shape.signals.index(receiver.signal))
    hopeful, suspects = deviation.hopeful(ask), objection.suspects

    def prospect(option: int, beliefs: Options, keener: int | None = None) -> Prospect:
        payoffs = sorted(deviation.payoff(option, reply, a) for a in receiver.rational(beliefs))
        name = None if keener is None else labels[keener]
        return Prospect(labels[option], deviation.usual(option, reply), payoffs, name)

    gainer = min(objection.gainers, key=lambda k: k not in suspects, default=None)
    return Refutation(
        signal=receiver.signal.label,
        receiver=shape.tree.players[shape.receiver],
        ruled_out=[
            prospect(k, deviation.sources, deviation.keener(ask, k) if k in hopeful else None)
            for k in sorted(deviation.sources - suspects)
        ],
        suspects=[labels[k] for k in sorted(suspects)],
        replies=[receiver.signal.actions[action] for action in receiver.rational(suspects)],
        gainer=None if gainer is None else prospect(gainer, suspects),
    )
