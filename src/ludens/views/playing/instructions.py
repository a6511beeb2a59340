"""What a student is told of a game, from the student's own seat, with no hint of how to play it."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from math import prod
from typing import Any

from ludens.catalog.games import GAMES
from ludens.games import NormalForm
from ludens.games.auctions.private_values import PrivateValueAuction
from ludens.games.auctions.public_values import PublicValueAuction
from ludens.games.auctions.rules import ALL_PAY, FIRST_PRICE, SECOND_PRICE
from ludens.games.description import Description, Interval, Move
from ludens.games.environments import Environment, TreePlay
from ludens.games.trees import CHANCE, Tree
from ludens.games.typed import TypedGame
from ludens.playing.classes.seats import EVERYONE, moves_to
from ludens.results import Block, Table, Text
from ludens.results.values import abridged, counted, listed, number_text, percent
from ludens.runtime.names import split_parameters

_MAX_CELLS, _MAX_ENDS, _MAX_NAMED = 150, 48, 8
_PAYMENTS = {
    FIRST_PRICE: "The highest bidder wins, and pays their own bid.",
    SECOND_PRICE: "The highest bidder wins, and pays the second highest bid.",
    ALL_PAY: "The highest bidder wins, and every bidder pays their own bid.",
}


def instructions(game: Any, environment: Environment, seat: int, role: str) -> str:
    """Sentences that a lecturer may edit."""
    others = len(game.players) - 1
    company = f"with {'one other player' if others == 1 else f'{others} others'}"
    opening = f"You play {company if others else 'by yourself'}."
    if role != EVERYONE:
        is_member = role not in game.players
        opening = f"You are {'one of the ' * is_member}{role}. {opening}"
    return f"{opening} {_task(game, environment, seat, role)} Earn as many points as you can."


def _task(game: Any, environment: Environment, seat: int, role: str) -> str:
    if description := getattr(game, "description", None):
        return " ".join(_line(move) for move in description.moves if move.owner == role)
    if isinstance(game, PrivateValueAuction | PublicValueAuction):
        secret = "Only you see what winning is worth to you. "
        secret *= isinstance(game, PrivateValueAuction)
        rule = _PAYMENTS.get(game.rules.format, "Higher bids win better slots.")
        return f"{secret}All bid at once. {rule} You earn what you win, less what you pay."
    if isinstance(environment, TreePlay):
        return "When it is your turn, you are shown what you know and what you can do."
    if environment.endless:
        return "All choose at once. The choices decide the points, and the next round's state."
    actions = environment.observations(seat)[0].actions
    choose = f"Choose {abridged(actions, _MAX_NAMED, 'or')}, without seeing anyone else's choice."
    if isinstance(game, TypedGame):
        is_told = len(game.type_names[seat]) > 1
        hint = "You are told only your own type." if is_told else "You are not told which."
        return f"Chance picks one of {counted(len(game.states), 'table')}. {hint} {choose}"
    return choose


def _line(move: Move) -> str:
    if move.is_draw:
        return f"Chance draws your {move.name}, which only you see."
    if isinstance(among := move.among, Interval):
        ends = (f" {word} {end}" for word, end in [("from", among.low), ("to", among.high)] if end)
        steps = f", in steps of {among.step}" if among.step else ""
        options = f"a number{''.join(ends)}{steps}"
    else:
        options = abridged(among.labels, _MAX_NAMED, "or")
    knowing = f", knowing {listed([str(own) for own in move.knows])}" if move.knows else ""
    may = "may get to " * bool(move.when.names)
    return f"You {may}choose {move.name} ({options}){knowing}."


def payoff_rules(game: Any, environment: Environment, seat: int) -> Sequence[Block]:
    """How points are earned, which is common knowledge. Nothing, if it would not fit a phone."""
    description: Description | None = getattr(game, "description", None)
    if description and description.text:
        lines = description.text.strip().splitlines()
        return [
            Table("", ["The rules"], [[own] for own in lines if not own.startswith("title:")], 0)
        ]
    if isinstance(game, NormalForm):
        return [_table(game, seat)] if prod(game.shape) <= _MAX_CELLS else []
    if isinstance(game, TypedGame):
        return _states(game, seat) if len(game.states) * prod(game.shape) <= _MAX_CELLS else []
    if isinstance(environment, TreePlay):
        return _ends(environment.game, seat) if len(environment.game.leaves) <= _MAX_ENDS else []
    return [block for block in game._view.describe() if isinstance(block, Text | Table)]


def rules_in_brief(game: Any, source: str) -> Sequence[Block]:
    """The catalogue's sentence and the values of the parameters, or the game's own comment."""
    if source not in GAMES:
        return [Text(game.comment or "The points are too many to list here.")]
    entry = GAMES.entry(source)
    values = {own.name: own.default for own in entry.parameters}
    values |= {entry.parameter(k).name: v for k, v in split_parameters(source)[1].items()}
    rows = [[own.meaning, str(values[own.name])] for own in entry.parameters if values[own.name]]
    return [Text(entry.summary), *[Table("", ["", "In this game"], rows)] * bool(rows)]


def _points(amounts: Sequence[Any], seat: int) -> list[str]:
    """The seat's first."""
    order = [seat, *(other for other in range(len(amounts)) if other != seat)]
    return [number_text(amounts[player], decimal=True) for player in order]


def _table(game: NormalForm, seat: int) -> Table:
    others = [player for player in range(len(game.players)) if player != seat]
    profiles = [*product(*(range(game.shape[player]) for player in others))]

    def named(profile: Sequence[int]) -> str:
        return ", ".join(game.actions[p][k] for p, k in zip(others, profile, strict=True))

    def cell(own: int, profile: Sequence[int]) -> str:
        index: Any = (slice(None), *profile[:seat], own, *profile[seat:])
        paid = game.floats[index].tolist()
        return ", ".join(_points(paid, seat))

    actions, note = list(enumerate(game.actions[seat])), "Your points come first in each cell."
    if len(others) == 1:
        rows = [[f"You: {name}", *(cell(k, own) for own in profiles)] for k, name in actions]
        return Table("Points", ["", *(f"They: {named(own)}" for own in profiles)], rows, note=note)
    rows = [[named(own), *(cell(k, own) for k, _ in actions)] for own in profiles]
    whose = listed([game.players[player] for player in others]) if others else ""
    return Table("Points", [whose, *(f"You: {name}" for _, name in actions)], rows, note=note)


def _states(game: TypedGame, seat: int) -> list[Block]:
    tables: list[Block] = []
    for state, chance in enumerate(game.prior or ()):
        title = f"{game.states[state]} (chance {number_text(chance)})"
        if len(names := game.type_names[seat]) > 1:
            title += f", in which you are told: {names[game.types[seat][state]]}"
        tables.append(replace(_table(game.tables[state], seat), title=title))
    return tables


def _ends(tree: Tree, seat: int) -> list[Block]:
    blocks: list[Block] = [Text(tree.comment)] if tree.comment else []
    names = ["You" if player == seat else name for player, name in enumerate(tree.players)]
    rows = [
        [", ".join(moves_to(tree, leaf, names)), *_points(paid, seat)]
        for leaf, paid in zip(
            tree.leaves.tolist(), (tree.leaf_payoffs.T / tree.denominator).tolist(), strict=True
        )
    ]
    columns = ["If play goes", "You get", *(own for k, own in enumerate(names) if k != seat)]
    chances, odds = tree.chances().tolist(), []
    for own in (k for k, owner in enumerate(tree.owners.tolist()) if owner == CHANCE):
        first = tree.first_moves[own] - tree.policy_size
        drawn = zip(tree.actions(own), chances[first:], strict=False)
        odds.append(f"Chance draws {listed([f'{a} ({percent(p)})' for a, p in drawn], 'or')}.")
    return [*blocks, *map(Text, dict.fromkeys(odds)), Table("Points", columns, rows)]
