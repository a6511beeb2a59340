"""The working for Nash's bargaining solution: the product of the gains, and its slopes."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ludens.equilibria.bargaining.records import Bargain
from ludens.equilibria.concepts import pareto_efficient
from ludens.equilibria.continuous.joint import Joint
from ludens.equilibria.steps.calculus import Omission, branch_at
from ludens.equilibria.steps.choices import TIED, with_unknowns
from ludens.equilibria.steps.claims import (
    PRECISE,
    Claim,
    Point,
    as_formula,
    exactly_at,
    weighted,
)
from ludens.equilibria.steps.regions import Region
from ludens.games import NormalForm
from ludens.games.description import Description, Interval
from ludens.games.formulas import ONE, ZERO, Formula, make, substituted
from ludens.games.formulas.derivatives import derivative
from ludens.games.profiles import Position, cell_payoffs
from ludens.numerics.real_algebra.reals import Intractable
from ludens.results import Solution, Step

_MAX_CELLS = 12
_MAX_PARTIES = 8


@dataclass(frozen=True)
class NashProduct(Step):
    """The gains over disagreement, their product, and where that is greatest.

    Attributes:
        lottery: The payoffs of each outcome that is drawn, with its probability as an unknown.
        root: What is differentiated: the product, less a power that all its factors share.
        slopes: For each unknown, that the derivative is zero, or at an end which way it points.
        value: The root at the solution.
    """

    lottery: tuple[tuple[tuple[Formula, ...], Formula], ...]
    gains: tuple[tuple[str, Claim], ...]
    product: Formula
    root: Formula
    slopes: tuple[tuple[str, Claim], ...]
    solution: tuple[Claim, ...]
    value: Formula


@dataclass(frozen=True)
class Tangent(Step):
    """For each efficient cell, its gains over the agreed ones add up to at most their number."""

    game: NormalForm
    parties: int
    lines: tuple[tuple[Position, Claim], ...]


def bargaining_steps(solution: Solution[Bargain]) -> Iterator[Step]:
    game, terms = solution.game, solution.details
    if not terms.has_gains:
        raise Intractable("no agreement makes the product of the gains positive")
    region = Region(is_rounded=not terms.exact)
    if not isinstance(game, NormalForm) and not terms.lottery[1:]:
        whole = game.description
        floors = dict(zip(whole.players, terms.disagreement, strict=True))
        yield from sure_agreement(whole, floors, terms.lottery[0].choices, region)
        return
    if len(terms.parties) > _MAX_PARTIES:
        raise Intractable("the players are too many for a board")
    yield _lottery(game.players, terms, region)
    if isinstance(game, NormalForm):
        yield _tangent(game, terms, solution.equilibria[0].payoffs, region)
    else:
        yield Omission("the outcomes that the lottery draws", "a search found them")


def _lottery(players: Sequence[str], terms: Bargain, region: Region) -> NashProduct:
    chances = tuple(as_formula(own.chance, PRECISE) for own in terms.lottery)
    unknowns = with_unknowns(chances, "p")
    point = {own.value: chance for own, chance in zip(unknowns[:-1], chances, strict=False)}
    outcomes = [tuple(as_formula(amount) for amount in own.payoffs) for own in terms.lottery]
    gains = {
        players[k]: _gain(
            weighted(zip(unknowns, (own[k] for own in outcomes), strict=True)),
            terms.disagreement[k],
        )
        for k in terms.parties
    }
    lottery = tuple(zip(outcomes, unknowns, strict=True))
    step = _product(lottery, gains, [ONE] * len(gains), point, {}, region)
    assert step, "A lottery's product has no kink."
    return step


def sure_agreement(
    whole: Description, floors: Mapping[str, Any], choices: Mapping[str, Any], region: Region
) -> Iterator[Step]:
    """The steps for real choices. A group's floor is under its name, or its first member's."""
    is_alike = any(own.owner in whole.groups and own.name in choices for own in whole.moves)
    joint = Joint.alike(whole) if is_alike else Joint.apart(whole)
    players = list(whole.payoffs if is_alike else whole.players)
    agreed = {joint.sources[move]: as_formula(own, PRECISE) for move, own in choices.items()}
    ranges = {own.name: own.among for own in joint.moves if own.is_real and own.name in agreed}
    point = {move: agreed[move] for move in ranges}
    listed = {move: own for move, own in agreed.items() if move not in ranges}
    there, gains, sizes = exactly_at(region.with_example(agreed)), {}, []
    for player, payoff, size in zip(players, joint.payoffs, joint.sizes, strict=True):
        floor = floors[player if player in floors else f"{player} 1"]
        if payoff is not as_formula(floor):
            gains[player] = _gain(branch_at(substituted(payoff, listed), there), floor)
            sizes.append(size)
    if len(gains) > _MAX_PARTIES:
        raise Intractable("the players are too many for a board")
    step = _product((), gains, sizes, point, ranges, region)
    if not step:
        raise Intractable("the product of the gains has a kink or a jump at the agreement")
    yield step
    if listed:
        yield Omission(f"the choice of {', '.join(listed)}", "it is from a list, and has no slope")


def _gain(payoff: Formula, floor: Any) -> Formula:
    return Formula("+", (payoff, -as_formula(floor))) if floor != 0 else payoff


def _product(
    lottery: tuple[Any, ...],
    gains: Mapping[str, Formula],
    sizes: Sequence[Formula],
    point: Point,
    ranges: Mapping[str, Any],
    region: Region,
) -> NashProduct | None:
    """None if the slopes do not show why the product is greatest at the point."""
    lines = {player: region.tidied(own, point) for player, own in gains.items()}
    plain = [line.terms[-1] for line in lines.values()]
    powers = [
        own if size is ONE else Formula("^", (own, size))
        for own, size in zip(plain, sizes, strict=True)
    ]
    factors = powers if len(set(sizes)) > 1 else plain
    product, root = (Formula("*", tuple(own)) if own[1:] else own[0] for own in (powers, factors))
    slopes = [(own, _slope(root, own, point, ranges.get(own), region)) for own in point]
    if not all(line for _, line in slopes):
        return None
    solution = tuple(region.solved(own, value) for own, value in point.items())
    value = region.worked_out(substituted(make("*", *factors), point)).terms[-1]
    found = tuple((own, line) for own, line in slopes if line)
    return NashProduct(lottery, tuple(lines.items()), product, root, found, solution, value)


def _slope(
    product: Formula, move: str, point: Point, among: Interval | None, region: Region
) -> Claim | None:
    slope = region.tidied(derivative(product, move), point).terms[-1]
    there = region.worked_out(substituted(slope, point)).terms[-1]
    # With rounded choices, a slope counts as zero if it is small beside the product.
    scale = substituted(product, point) if region.is_rounded else ONE
    relation = region.relation(there / scale, ZERO)
    if relation in TIED:
        return Claim((slope, ZERO), ("==",))
    end = {"<": among.low, ">": among.high}.get(relation[:1]) if among else None
    if end is None or region.relation(substituted(end, point), point[move]) not in TIED:
        return None
    return region.claim(slope, region.equal, there, relation, 0, at=point)


def _tangent(game: NormalForm, terms: Bargain, agreed: Sequence[Any], region: Region) -> Step:
    cells = {cell_payoffs(game, c): c for c in map(tuple, pareto_efficient(game).cells.tolist())}
    if len(cells) > _MAX_CELLS:
        return Omission("the other cells", "they are too many for a board")
    floors, count, lines = terms.disagreement, len(terms.parties), []
    for paid, cell in cells.items():
        shares = tuple(
            Formula("/", (as_formula(paid[k] - floors[k]), as_formula(agreed[k] - floors[k])))
            for k in terms.parties
        )
        total = region.worked_out(Formula("+", shares))
        relation = "<" if region.relation(total.terms[-1], ONE * count) == "<" else region.equal
        line = region.claim(total.terms[0], region.equal, total.terms[-1], relation, count)
        lines.append((cell, line))
    return Tangent(game, count, tuple(lines))
