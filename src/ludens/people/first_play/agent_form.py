"""Any game as its information sets, each with an agent of its own (Selten 1975)."""

import os
import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ludens.formats.cells import identifier
from ludens.formats.choices import NamedGames
from ludens.formats.moves import InformationSet, Moves, table_moves
from ludens.formats.records import heading
from ludens.games import NormalForm
from ludens.games.auctions.grids import typed_auction
from ludens.games.auctions.private_values import PrivateValueAuction
from ludens.games.auctions.rules import ALL_PAY, RANDOM
from ludens.games.continuous import ContinuousGame
from ludens.games.counts import TableByCounts
from ludens.games.groups import GroupGame
from ludens.games.labels import amount_label, number_in
from ludens.games.numbers import Floats, quotients
from ludens.games.trees import CHANCE, Tree
from ludens.games.typed import TypedGame
from ludens.kinds import as_form, forms, unsuited
from ludens.library.loading import load
from ludens.people.first_play import outcomes
from ludens.people.first_play.agents import Agents, SimulatedAgents
from ludens.runtime.budget import current_budget
from ludens.runtime.errors import InputError
from ludens.runtime.files import names_a_file
from ludens.runtime.limits.fitting import MAX_FITTED_MOVES, MAX_FITTED_OUTCOMES, MAX_NAMED_GAMES

_PLACEHOLDER = re.compile(r"\{([^\W\d][\w .-]*)\}")
_FINITE = (NormalForm, Tree, TypedGame, GroupGame)
_GRID_PLAYS, _GRID_POINTS = 4_000, 21
_AUCTION_PLAYS, _AUCTION_POINTS, _FEWEST_BIDS = 20_000, 11, 5
_POOLED_PLAYS, _MAX_BIDDERS = 70_000, 4


@dataclass(frozen=True, eq=False)
class AgentForm:
    """A game for models that work one information set at a time.

    Like players of a game for three or more share one set.

    Attributes:
        source: The game as it was given.
        game: The table, tree, game with types or groups that stands for it, perhaps on a grid.
        span: The least and the greatest payoff against which everybody's precision is to be
            fitted, or None for each player's own.
    """

    source: Any
    game: NormalForm | Tree | TypedGame | GroupGame
    span: tuple[float, float] | None = None

    @classmethod
    def of(cls, game: Any) -> "AgentForm":
        finite = _on_grid(game)
        if not any(issubclass(form, _FINITE) for form, _ in forms(finite)):
            raise unsuited(finite, "Models of first play need a game that ends")
        return cls(game, as_form(finite, *_FINITE))

    @property
    def is_plain_table(self) -> bool:
        """Whether it was given as a table for two players."""
        return isinstance(self.source, NormalForm) and len(self.source.players) == 2

    @property
    def identity(self) -> Hashable:
        """What equal games share."""
        game = self.game
        return (game.description.text or id(game)) if isinstance(game, GroupGame) else game

    @cached_property
    def is_pooled(self) -> bool:
        """Whether an auction's bidders, or a table's three or more players, are all alike."""
        game = self.game
        if isinstance(self.source, PrivateValueAuction):
            return _are_alike(game)
        if not isinstance(game, NormalForm) or len(game.players) < 3:
            return False
        alike = len({*game.bounds}) == len({*game.actions}) == 1
        return alike and len(TableByCounts(game).groups) == 1

    @cached_property
    def seats(self) -> list[tuple[int, Any]]:
        """For each set, its player, and its key in that player's entry of ``strategies``."""
        game = self.game
        if isinstance(game, Tree):
            own = range(game.sets_of(CHANCE).start)
            return [(int(game.owners[each]), game.labels[each]) for each in own]
        if isinstance(game, TypedGame):
            names = game.type_names[: 1 if self.is_pooled else None]
            return [(who, k) for who, own in enumerate(names) for k in range(len(own))]
        if isinstance(game, GroupGame):
            return [(members.start, None) for members in game.members]
        return [(player, None) for player in range(1 if self.is_pooled else len(game.players))]

    @cached_property
    def moves(self) -> Moves:
        """What a file of choices may call the sets and their actions."""
        game = self.game
        is_grid = "on a grid" in game.title
        if isinstance(game, NormalForm) and not self.is_pooled:
            return table_moves(game, is_grid=is_grid)
        if isinstance(game, Tree):
            sets = [
                InformationSet((game.players[who],), game.actions(k), _names(game, k, label))
                for k, (who, label) in enumerate(self.seats)
            ]
        elif isinstance(game, TypedGame):
            roles = [game.players if self.is_pooled else (own,) for own in game.players]
            sets = [
                InformationSet(roles[who], game.actions[who], (game.type_names[who][k],))
                for who, k in self.seats
            ]
        elif isinstance(game, GroupGame):
            sets = [
                InformationSet((group, *game.players[own.start : own.stop]), labels)
                for group, own, labels in zip(game.groups, game.members, game.labels, strict=True)
            ]
        else:
            sets = [InformationSet(("Everybody", *game.players), game.actions[0])]
        return Moves(sets, _are_alike(game), is_grid, game if isinstance(game, Tree) else None)

    def stands_for(self, place: int) -> int:
        """How many of the players choose as the agent of this set does."""
        if isinstance(self.game, GroupGame):
            return self.game.sizes[place]
        return len(self.game.players) if self.is_pooled or self.moves.are_alike else 1

    @cached_property
    def bounds(self) -> Floats:
        """``[set, least or greatest]``: the payoffs of its player."""
        return np.array([self.game.bounds[player] for player, _ in self.seats], float)

    @cached_property
    def is_simulated(self) -> bool:
        """Whether it is one group whose outcomes are too many to list."""
        game = self.game
        if not isinstance(game, GroupGame) or len(game.groups) > 1:
            return False
        return game.cells(game.every_action) > MAX_FITTED_OUTCOMES and self._linear is None

    @cached_property
    def agents(self) -> Agents:
        MAX_FITTED_MOVES.require(sum(len(own.actions) for own in self.moves.sets))
        if self.is_simulated and isinstance(self.game, GroupGame):
            return SimulatedAgents(self.game)
        return Agents(self._outcomes())

    @cached_property
    def _linear(self) -> outcomes.Outcomes | None:
        return outcomes.of_linear_group(self.game) if isinstance(self.game, GroupGame) else None

    def _outcomes(self) -> outcomes.Outcomes:
        game = self.game
        if isinstance(game, Tree):
            return outcomes.of_tree(game)
        if isinstance(game, TypedGame):
            return outcomes.of_types(game, is_pooled=self.is_pooled, stakes=self._stakes())
        if isinstance(game, GroupGame):
            if self._linear:
                return self._linear
            outcomes.require_listable(game)
            tables = [quotients(*game.listed(group)) for group in range(len(game.groups))]
            return outcomes.of_groups(game, tables)
        if not self.is_pooled:
            return outcomes.of_table(game.floats)
        counted = TableByCounts(game)
        table, (low, high) = counted.listed(0)[0], self.bounds[0]
        shares = quotients(table - table.min(), int(table.max() - table.min()) or 1)
        return outcomes.of_groups(counted, [low + (high - low) * shares])

    def _stakes(self) -> Floats | None:
        """What each bid costs a loser, if this is an auction that draws lots among equal bids."""
        auction, game = self.source, self.game
        if not isinstance(auction, PrivateValueAuction) or not isinstance(game, TypedGame):
            return None
        if auction.bids is not None and auction.rules.ties != RANDOM:
            return None
        bids = np.array([number_in(own) or 0 for own in game.actions[0]], float)
        return bids * (auction.rules.format == ALL_PAY)

    def by_set(self, strategies: Sequence[Any]) -> list[Floats]:
        """The chances at each set, from an answer's ``strategies`` or ``probabilities``."""
        return [
            np.array(strategies[player] if key is None else strategies[player][key], float)
            for player, key in self.seats
        ]


class GameSource:
    """One game, or a name in which ``{column}`` stands for a cell of each row of the choices.

    Attributes:
        forms: The games that have been asked for, by their ids.
    """

    def __init__(self, source: Any, kind: str | None = None) -> None:
        self._source, self._kind, self.forms = source, kind, dict[str, AgentForm]()
        is_name = isinstance(source, str | os.PathLike) and "\n" not in os.fspath(source)
        found = _PLACEHOLDER.findall(os.fspath(source)) if is_name else []
        self._columns = list(dict.fromkeys(map(heading, found)))
        self.named = NamedGames(self._columns, self._find)
        if not self._columns:
            game, is_file = load(source, kind=kind), is_name and names_a_file(source)
            self.forms[game.title or (Path(source).stem if is_file else "the game")] = AgentForm.of(
                game
            )

    def _find(self, *cells: str) -> tuple[str, Moves]:
        if not self._columns:
            return next((name, form.moves) for name, form in self.forms.items())
        values = dict(zip(self._columns, map(_respelled, cells), strict=True))
        name = ", ".join(f"{column}={value}" for column, value in values.items())
        if name not in self.forms:
            current_budget().check()
            MAX_NAMED_GAMES.require(len(self.forms) + 1)
            text = _PLACEHOLDER.sub(lambda own: values[heading(own[1])], os.fspath(self._source))
            self.forms[name] = AgentForm.of(load(text, kind=self._kind))
        return name, self.forms[name].moves


def _names(tree: Tree, place: int, label: str) -> tuple[str, ...]:
    """A classroom's log says only what the mover has seen, without the name of the move."""
    return tree.set_name(place), label, *label.split(" after ", 1)[1:]


def _respelled(cell: str) -> str:
    """A number with a decimal comma would read as two parameters."""
    return identifier(cell) if number_in(cell) is None else identifier(cell.replace(",", "."))


def _are_alike(game: Any) -> bool:
    """Whether the first of a game's players with types can stand for all."""
    if not isinstance(game, TypedGame) or game.prior is None:
        return False
    if len({*game.type_names}) > 1 or len({*game.actions}) > 1:
        return False
    states = {own: state for state, own in enumerate(zip(*game.types, strict=True))}
    for player in range(1, len(game.players)):
        order = list(range(len(game.players)))
        order[0], order[player] = player, 0
        for types, state in states.items():
            mirror = states.get(tuple(types[k] for k in order))
            if mirror is None or game.prior[mirror] != game.prior[state]:
                return False
            swapped = game.tables[mirror].floats[order].swapaxes(1, player + 1)
            if not np.array_equal(game.tables[state].floats, swapped):
                return False
    return len(states) == len(game.states)


def _on_grid(game: Any) -> Any:
    """The game itself, unless it has real numbers to choose."""
    if isinstance(game, ContinuousGame):
        from ludens.equilibria.continuous.grids import points_within
        from ludens.kinds.continuous import stand_in_grid, usual_points

        points = points_within(game.description, _GRID_PLAYS, _GRID_POINTS)
        return stand_in_grid(game, min(max(points, usual_points(game)), _GRID_POINTS))
    if isinstance(game, PrivateValueAuction):
        return _auction_on_grid(game)
    return game


def _auction_on_grid(auction: PrivateValueAuction) -> Any:
    """Values at the middles of equally likely intervals, and bids at those of equally wide ones.

    A logit gives every action the same weight, so each must stand for as many real bids. A point
    at zero, or an idle way to stay out, would weigh too much and pass for risk aversion.
    """
    if auction.bids is not None and all(prior.sample for prior in auction.distributions):
        return auction
    bidders = len(auction.players)
    # Like bidders are solved as one, which pays for a finer grid.
    is_pooled = len({*auction.kinds}) == 1 and auction.bids is None and bidders <= _MAX_BIDDERS
    plays = _POOLED_PLAYS if is_pooled else _AUCTION_PLAYS
    points = min(_AUCTION_POINTS, int(plays ** (0.5 / bidders)))
    if points < 3:
        raise InputError(
            "This auction has too many bidders for a grid of its values and bids. Give it a sample "
            "of a few values, and a list of bids."
        )
    middles = (np.arange(points - 1) + 0.5) / (points - 1)
    values = [
        "sample:" + ",".join(f"{value:.4g}" for value in prior.value_at(middles))
        if prior.sample is None
        else prior
        for prior in auction.bidders
    ]
    least, top = auction.usual_values
    reserve, count = Fraction(auction.rules.reserve), max(2 * (points - 1), _FEWEST_BIDS)
    step = Fraction(f"{(top - reserve if top > reserve else 1) / count:.3g}")
    cuts = [f"{points - 1} values"] * any(prior.sample is None for prior in auction.bidders)
    cuts += [f"bids in steps of {amount_label(step)}"] * (auction.bids is None)
    finite = PrivateValueAuction(
        auction.rules.format,
        values,
        bids=auction.bids or [reserve + step * (2 * k + 1) / 2 for k in range(count)],
        reserve=reserve,
        # Real bids never tie, so the ties that a grid makes must favour nobody.
        ties=RANDOM if auction.bids is None else auction.rules.ties,
        players=auction.players,
        title=f"{auction.heading()}, on a grid with {' and '.join(cuts)}",
    )
    if auction.bids is not None or reserve > 0 or least < 0:
        return finite
    game = typed_auction(finite)
    tables = [own.restricted([range(1, count + 1)] * len(game.players)) for own in game.tables]
    return TypedGame(tables, game.types, game.prior, type_names=game.type_names, title=game.title)
