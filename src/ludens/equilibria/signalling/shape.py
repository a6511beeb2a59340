"""Recognising a signalling game in a tree, whatever its labels and the order of its players.

An *option* is a move of the sender: a type and one of its messages. A *signal* is an information
set of the receiver. A reply is a vector with 1 in entry 0 and then a probability for each of the
receiver's moves, so that what an option earns is linear in it.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import combinations

from ludens.games.trees import CHANCE, Tree
from ludens.games.trees.tree import made_distinct
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.limits import beliefs as limits


@dataclass(frozen=True)
class Type:
    label: str
    prior: Fraction
    options: range


@dataclass(frozen=True)
class Option:
    """A type's message.

    Attributes:
        earnings: The sender's expected payoff, as coefficients on the entries of a reply.
        message: What is the same for all types that send this message.
    """

    type: int
    label: str
    earnings: dict[int, Fraction]
    signals: frozenset[int]
    message: Hashable


@dataclass
class Source:
    """How an option leads to a signal.

    Attributes:
        nodes: Each with its probability, prior included, if the type always takes the option.
        stakes: The receiver's payoff from each action, times those probabilities.
    """

    stakes: list[Fraction]
    nodes: dict[int, Fraction] = field(default_factory=dict)


@dataclass(frozen=True)
class Signal:
    label: str
    actions: tuple[str, ...]
    entries: range
    sources: dict[int, Source]


@dataclass(frozen=True)
class Shape:
    """A tree as a signalling game. Options and signals are in the tree's own order."""

    tree: Tree
    sender: int
    receiver: int
    types: Sequence[Type]
    options: Sequence[Option]
    signals: Sequence[Signal]

    def source_labels(self, signal: int) -> dict[int, str]:
        """What the receiver is unsure of at a signal: the type, the message sent, or both."""
        options = {k: self.options[k] for k in self.signals[signal].sources}
        types = {k: self.types[option.type].label for k, option in options.items()}
        if len(set(types.values())) == len(options):
            return types
        if len(self.types) == 1:
            return {k: option.label for k, option in options.items()}
        return {k: f"{types[k]} sent {option.label}" for k, option in options.items()}


def is_signalling(tree: Tree) -> bool:
    """Whether `signal` accepts the tree."""
    try:
        shape_of(tree)
    except InputError:
        return False
    return True


def shape_of(tree: Tree) -> Shape:
    """Raises `InputError`, saying why, unless the tree is a signalling game within the limits."""
    if len(tree.players) != 2:
        raise _not_signalling(f"it needs two players, and has {len(tree.players)}")
    limits.MAX_SIGNALLING_NODES.require(len(tree))
    starts = list(_past_chance(tree, 0))
    movers = {
        int(tree.owners[tree.sets[node]]) if tree.sets[node] >= 0 else None for node, _ in starts
    }
    if len(movers) > 1 or (sender := movers.pop()) is None:
        raise _not_signalling("the same player must move first, whatever chance has drawn")
    for own, count in Counter(int(tree.sets[node]) for node, _ in starts).items():
        if count > 1:
            raise _not_signalling(
                f"{tree.set_place(own)}, {quoted(tree.players[sender])} does not know "
                "all that chance has drawn"
            )
    limits.MAX_TYPES.require(len(starts))
    shape = _Reader(tree, sender).read(starts)
    _check_information(shape)
    return shape


def _not_signalling(reason: str) -> InputError:
    return InputError(f"This is not a signalling game: {reason}. `ludens solve` takes any game.")


def _past_chance(tree: Tree, start: int) -> Iterator[tuple[int, Fraction]]:
    """The first nodes from `start` at which chance does not move, with their probabilities."""
    stack = [(start, Fraction(1))]
    while stack:
        node, reach = stack.pop()
        if not reach:
            raise InputError(
                f"Chance never leads to {quoted(tree.node_name(node))}, so beliefs about it "
                "are undefined. Leave that branch out."
            )
        if tree.sets[node] < 0 or tree.owners[tree.sets[node]] != CHANCE:
            yield node, reach
        else:
            chances = [reach * p for p in tree.menu(tree.sets[node]).chances or ()]
            stack += reversed(list(zip(tree.children(node), chances, strict=True)))


def _set_labels(tree: Tree, sets: Sequence[int]) -> tuple[str, ...]:
    """A set without a label goes by the moves that lead to it, and the root by its player."""

    def label(own: int) -> str:
        if tree.given_label(own).strip():
            return tree.labels[own]
        if own == tree.sets[0]:
            return tree.players[tree.owners[own]]
        return tree.set_name(own).removeprefix("after ")

    return made_distinct(list(map(label, sets)), range(1, len(sets) + 1))


class _Reader:
    def __init__(self, tree: Tree, sender: int) -> None:
        self.tree, self.sender, self.receiver = tree, sender, 1 - sender
        self.paid = dict(zip(tree.leaves.tolist(), tree.leaf_payoffs.T.tolist(), strict=True))
        self.sets = tree.sets_of(self.receiver)
        self.options: list[Option] = []
        self.signals = []
        for own, label in zip(self.sets, _set_labels(tree, self.sets), strict=True):
            first = 1 + tree.moves_at(own).start - tree.moves_of(self.receiver).start
            entries = range(first, first + len(tree.actions(own)))
            limits.MAX_REPLIES.require(len(entries))
            self.signals.append(Signal(label, tree.actions(own), entries, {}))

    def read(self, starts: Sequence[tuple[int, Fraction]]) -> Shape:
        tree, types = self.tree, []
        names = _set_labels(tree, [int(tree.sets[node]) for node, _ in starts])
        for position, (node, prior) in enumerate(starts):
            labels, first = tree.actions(tree.sets[node]), len(self.options)
            limits.MAX_MESSAGES.require(len(labels))
            for label, child in zip(labels, tree.children(node), strict=True):
                self.options.append(self._option(position, prior, label, child))
            types.append(Type(names[position], prior, range(first, len(self.options))))
        return Shape(tree, self.sender, self.receiver, types, self.options, self.signals)

    def _option(self, kind: int, prior: Fraction, label: str, start: int) -> Option:
        earnings, heard = defaultdict[int, Fraction](Fraction), set()
        for node, reach in _past_chance(self.tree, start):
            if (own := int(self.tree.sets[node])) not in self.sets:
                earnings[0] += reach * self._worth(node, self.sender)
                continue
            heard.add(own - self.sets.start)
            signal = self.signals[own - self.sets.start]
            blank = Source([Fraction(0)] * len(signal.actions))
            source = signal.sources.setdefault(len(self.options), blank)
            source.nodes[node] = prior * reach
            for action, child in enumerate(self.tree.children(node)):
                earnings[signal.entries[action]] += reach * self._worth(child, self.sender)
                source.stakes[action] += prior * reach * self._worth(child, self.receiver)
        # Files often spell one message differently for each type; the receiver hears it as one.
        message = min(heard) if len(heard) == 1 else label
        return Option(kind, label, dict(earnings), frozenset(heard), message)

    def _worth(self, start: int, player: int) -> Fraction:
        total = Fraction(0)
        for node, reach in _past_chance(self.tree, start):
            if node not in self.paid:
                mover = self.tree.players[self.tree.owners[self.tree.sets[node]]]
                place = self.tree.node_name(node)
                raise _not_signalling(f"{quoted(mover)} moves again after {quoted(place)}")
            total += reach * self.paid[node][player]
        return total / self.tree.denominator


def _check_information(shape: Shape) -> None:
    receiver = quoted(shape.tree.players[shape.receiver])
    if all(len(signal.sources) == 1 for signal in shape.signals):
        raise _not_signalling(f"nothing is hidden from {receiver}")
    if all(option.signals == {0} and 0 not in option.earnings for option in shape.options):
        raise _not_signalling(f"{receiver} sees nothing of what the other player does")
    for signal in shape.signals:
        limits.MAX_CONFUSED.require(len(signal.sources))
    # Beliefs at two unheard signals that one message can cause would constrain each other.
    for heard in {option.signals for option in shape.options}:
        limits.MAX_MESSAGES.require(len(heard))
        for pair in combinations(sorted(heard), 2):
            if all(
                any(shape.options[k].signals.isdisjoint(pair) for k in kind.options)
                for kind in shape.types
            ):
                first, second = (quoted(shape.signals[s].label) for s in pair)
                raise InputError(
                    f"One message can be heard as {first} or as {second}, and both can be off the "
                    "path, where the two beliefs would be tied together. Let every message be "
                    "heard as either, or use `ludens solve --concept sequential`."
                )
