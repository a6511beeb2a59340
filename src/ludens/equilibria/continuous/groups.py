"""Groups of like players as a few players, some of whom copy the first."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import combinations
from random import Random

from ludens.equilibria.continuous.signals import with_signals
from ludens.equilibria.continuous.subgames import Subgame
from ludens.games.description import Description, Interval, Move, numbered
from ludens.games.formulas import ONE, UNDEFINED, ZERO, Formula, make, name, number, substituted
from ludens.games.rationals import fraction
from ludens.numerics.real_algebra.reals import Intractable
from ludens.runtime.limits.language import MAX_INTEGRATED, MAX_MEMBERS

_PROBES = 24
# Players are compared pair by pair. More who are alike would be written as a group.
_MAX_COMPARED = 16


@dataclass(frozen=True)
class Flat:
    """A game without groups that stands for `whole`.

    Attributes:
        alike: The groups whose members are held to playing alike.
    """

    whole: Description
    game: Description
    twins: Mapping[str, str]
    alike: frozenset[str] = frozenset()

    @property
    def ordered(self) -> dict[str, str]:
        """For members of a group with one real move, who can trade places, the move before."""
        moves = self.whole.moves
        is_plain = all(
            not own.is_draw and (own.owner in self.whole.groups or not own.knows) for own in moves
        )
        return {
            numbered(move.name, k): numbered(move.name, k - 1)
            for move in moves
            if is_plain and not self.alike and move.is_real and move.when is ONE
            if move.owner in self.whole.groups
            and sum(own.owner == move.owner for own in moves) == 1
            for k in range(1, self.whole.size(str(move.owner)))
        }

    @cached_property
    def observed(self) -> tuple[Description, dict[str, Formula]]:
        """As `with_signals` gives it. Raises `Intractable` if some mover knows a tangle."""
        has_formulas = any(own.parts for move in self.game.moves for own in move.knows)
        game, signals = with_signals(self.game, list(_probes(self.game)) if has_formulas else [])
        if signals and self.twins:
            raise Intractable("the members of a group learn only part of what came before")
        return game, signals

    @cached_property
    def subgame(self) -> Subgame:
        return Subgame.of(self.observed[0], self.twins)


def one_by_one(game: Description) -> Flat:
    return Flat(game, game.one_by_one(), {})


def playing_alike(game: Description) -> Flat:
    """One member of each group may deviate, and the others copy its plan."""
    sizes, ranked = {}, {}
    for group, size in game.groups.items():
        moves = [move for move in game.moves if move.owner == group]
        draws = [move for move in moves if move.is_draw]
        first = next(
            (k for k, move in enumerate(game.moves) if move in moves and not move.is_draw),
            len(game.moves),
        )
        since = {move.name for move in game.moves[first:] if not move.is_draw}
        own = {move.name for move in moves}
        seen = [
            *(f for move in moves for f in move.knows),
            *(move.when for move in moves if move.when.names - own or _has_members(move.when)),
        ]
        # After a deviation the members would no longer be alike.
        if any(formula.names & since or _has_members(formula) for formula in seen):
            raise Intractable(f"the {group} reply to each other's earlier choices")
        count = MAX_INTEGRATED + 1 if size.names else game.size(group)
        is_real = any(move.is_real and not move.is_draw for move in moves)
        is_many = any(own.is_real for own in draws) and count > (2 if is_real else MAX_INTEGRATED)
        if is_many and len(draws) == 1 and (side := decisive_side(game, group)):
            sizes[group], ranked[draws[0]] = [ONE, ONE, size - 2], side
        elif is_many and count > MAX_INTEGRATED:
            raise Intractable(f"each of the {group} depends on the draws of too many others")
        elif draws and count > MAX_MEMBERS:
            raise Intractable(f"too many of the {group} have draws of their own")
        else:
            sizes[group] = [ONE] * game.size(group) if draws else [ONE, size - 1]
    flat = game.in_classes(sizes)
    for draw, side in ranked.items():
        flat = _ranked(
            _only_in_order(flat, game, draw, side), draw, side, game.groups[str(draw.owner)]
        )
    twins = {
        numbered(move.name, k): numbered(move.name, 0)
        for move in game.moves
        for k in range(1, len(sizes.get(str(move.owner), ())))
    }
    return Flat(game, flat, twins, frozenset(game.groups))


def _has_members(formula: Formula) -> bool:
    return any(own.operation in ("all", "others") for own in formula.nodes())


def is_rank(node: Formula, game: Description) -> bool:
    """Whether it is a group's highest or lowest move, or the count of a tie for a real choice."""
    if node.operation != "over" or node.value in ("min", "max"):
        return node.operation == "over"
    body, real = node.parts[0], {move.name for move in game.moves if move.is_real}
    return (
        body.operation == "=="
        and len(body.names) == 1
        and body.names <= real
        and all(own.names and (not own.parts or is_rank(own, game)) for own in body.parts)
    )


def decisive_side(game: Description, group: str) -> int:
    """1 if the highest rival's choice settles a member's lot, -1 if the lowest does, and else 0.

    The other rivals may matter through sums in which payoffs are linear.
    """
    theirs = {move.name for move in game.moves if move.owner == group}
    sides, degrees = set(), dict[Formula, int]()
    for node in sorted(
        {own for payoff in game.payoffs.values() for own in payoff.nodes()},
        key=lambda own: own.depth,
    ):
        parts = [degrees[own] for own in node.parts]
        if node.operation == "over" and node.names & theirs:
            body = node.parts[0]
            if node.value in ("min", "max"):
                sides.add(0 if body.parts else 1 if node.value == "max" else -1)
            is_linear = node.value != "product" and not any(
                own.operation == "over" for own in body.nodes()
            )
            degrees[node] = 0 if is_rank(node, game) else 1 if is_linear else 2
        elif (
            node.operation == "+"
            or (node.operation == "/" and not parts[1])
            or (node.operation == "if" and not parts[0])
        ):
            degrees[node] = max(parts)
        else:
            degrees[node] = sum(parts) * (1 if node.operation == "*" else 2)
    if len(sides) > 1 or any(degrees[own] > 1 for own in game.payoffs.values()):
        return 0
    return sides.pop() if sides else 1


def _only_in_order(flat: Description, whole: Description, draw: Move, side: int) -> Description:
    """With no payoff where the third class outbids the second, or ties with it and that matters.

    Its members share one draw, which would misstate the chances there. So a rule that falls, or
    that pools where ties count, is no equilibrium of this game.
    """
    nodes = (node for own in whole.payoffs.values() for node in own.nodes() if is_rank(node, whole))
    ranked = frozenset().union(*(node.names for node in nodes))
    payoffs = dict(flat.payoffs)
    for move in (
        own
        for own in whole.moves
        if own.owner == draw.owner and own.name in ranked and not own.is_draw
    ):
        second, third = (name(numbered(move.name, k)) for k in (1, 2))
        for who, own in flat.payoffs.items():
            is_idle = make("==", own, substituted(own, {third.value: third - side}))
            lead = (second - third) * side
            is_right = make(
                "or", make(">", lead, ZERO), make("and", make("==", lead, ZERO), is_idle)
            )
            payoffs[who] = make("if", is_right, payoffs[who], UNDEFINED)
    return replace(flat, payoffs=payoffs)


def _ranked(game: Description, draw: Move, side: int, size: Formula) -> Description:
    """The second class has the rivals' highest or lowest draw, and the third a draw short of it.

    Payoffs carry the density of that order statistic, which is right for rules that rise.
    """
    assert isinstance(draw.among, Interval)
    (low, high), top = draw.among.formulas, name(numbered(draw.name, 1))
    beaten = Interval(low, top, uniform=True) if side > 0 else Interval(top, high, uniform=True)
    density = (size - 1) * ((top - low if side > 0 else high - top) / (high - low)) ** (size - 2)
    moves = (
        replace(own, among=beaten) if own.name == numbered(draw.name, 2) else own
        for own in game.moves
    )
    return replace(
        game, moves=tuple(moves), payoffs={who: own * density for who, own in game.payoffs.items()}
    )


def like_moves(game: Description) -> Iterator[tuple[str, str]]:
    """Pairs of moves that trade places when two players do, without changing any payoff.

    Payoffs are compared at random points, ties among them, so a rare difference could be missed.
    """
    own = {who: [move for move in game.moves if move.owner == who] for who in game.payoffs}
    for first, second in combinations(own, 2):
        if len(own[first]) != len(own[second]):
            continue
        pairs = [(a.name, b.name) for a, b in zip(own[first], own[second], strict=True)]
        for a, b in zip(own[first], own[second], strict=True):
            seen = [
                [known.value for known in x.knows if known not in y.knows]
                for x, y in ((a, b), (b, a))
            ]
            pairs += zip(*seen, strict=False) if len(seen[0]) == len(seen[1]) else [(a.name, "")]
        swap = {x: name(y) for a, b in pairs for x, y in ((a, b), (b, a))}
        moves = {move.name: move for move in game.moves}
        if all(
            b in moves and moves[a].given(swap).among == moves[b].among for a, b in pairs
        ) and all(
            substituted(substituted(game.payoffs[who], swap), point)
            is substituted(game.payoffs[other], point)
            for point in _probes(game)
            for who, other in (
                (first, second),
                *((rest, rest) for rest in own.keys() - {first, second}),
            )
        ):
            yield from pairs[: len(own[first])]


def like_twins(game: Description) -> dict[str, str]:
    """For each move of a player who is like an earlier one, the move of the first of them."""
    twins: dict[str, str] = {}
    for first, second in like_moves(game) if len(game.payoffs) <= _MAX_COMPARED else ():
        twins.setdefault(second, first)
    return twins


def _thresholds(game: Description) -> list[Fraction]:
    """The numbers at which a payoff may jump or bend, which random points would miss."""
    nodes = {node for own in game.payoffs.values() for node in own.nodes()}
    bends = (own for own in nodes if own.is_condition or own.operation in ("min", "max", "abs"))
    numbers = {own.value for bend in bends for own in bend.nodes() if own.is_number}
    return sorted({fraction(own) * side for own in numbers for side in (1, -1)})


def _probes(game: Description) -> Iterator[dict[str, Formula]]:
    generator = Random(0)
    marks = _thresholds(game)
    for count in range(_PROBES * (2 if marks else 1)):
        point = {letter: number(Fraction(generator.randint(1, 99), 7)) for letter in game.letters}
        shares = [
            Fraction(generator.randint(1, 999), 1000) ** generator.randint(1, 3) for _ in range(3)
        ]
        for move in game.moves:
            if isinstance((move := move.given(point)).among, Interval):
                low = move.among.low or (move.among.high or ONE) - 20
                point[move.name] = low + ((move.among.high or low + 20) - low) * generator.choice(
                    shares
                )
                if count >= _PROBES:
                    own = number(
                        generator.choice(marks) * (1 + generator.randint(0, 1) * shares[0])
                    )
                    for side, end in (("max", move.among.low), ("min", move.among.high)):
                        own = make(side, own, end) if end else own
                    point[move.name] = own
            else:
                point[move.name] = generator.choice(move.among.values)
        yield point
