"""Writing any tree as an outline, and tables and games with types by way of their trees."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

import numpy as np

from ludens.formats.language.settings import quoted_label
from ludens.formats.numerals import ratio_text
from ludens.games import NormalForm
from ludens.games.formulas.labels import in_quotes
from ludens.games.formulas.parser import Span
from ludens.games.trees import CHANCE, Tree
from ludens.games.trees.normal_forms import simultaneous_tree
from ludens.games.typed import TypedGame
from ludens.results.values import exact_text
from ludens.runtime.errors import InputError
from ludens.runtime.limits.files import MAX_FILE_BYTES
from ludens.runtime.limits.language import MAX_WRITTEN_NODES

_DEEP = 40
_OTHER_FORMAT = "Write it as .json."


def outline_of(game: NormalForm | Tree | TypedGame) -> Iterator[str]:
    """The lines of a file that reads back as the game."""
    form, tree = "", game
    if isinstance(tree, NormalForm):
        form, tree = "table", simultaneous_tree(tree)
    elif isinstance(tree, TypedGame):
        if not tree.prior:
            raise InputError(
                f"A game without a prior cannot be written as an indented tree. {_OTHER_FORMAT}"
            )
        form, tree = "types", tree.tree()
    MAX_WRITTEN_NODES.require(len(tree), _OTHER_FORMAT)
    indent = " " if tree.depths.max() > _DEEP else "    "
    MAX_FILE_BYTES.require(len(indent) * int(tree.depths.sum(dtype=np.int64)), _OTHER_FORMAT)
    yield from [f"title: {quoted_label(tree.title)}"] * bool(tree.title)
    yield f"players: {', '.join(map(quoted_label, tree.players))}"
    yield from [f"form: {form}"] * bool(form)

    rows = tree.numerators.tolist()
    amounts = {top: ratio_text(top, tree.denominator) for top in {*chain(*rows)}}
    payoffs = [", ".join(map(amounts.__getitem__, row)) for row in rows]
    movers, branches = list(_movers(tree)), list(_branches(tree))
    arrays = (tree.depths, tree.moves, tree.sets, tree.outcomes)
    for depth, move, own, outcome in zip(*(each.tolist() for each in arrays), strict=True):
        after = payoffs[outcome]
        if own >= 0:
            after = movers[own] + f" (adds {after})" * any(rows[outcome]) + ":"
        yield f"{indent * depth}{branches[move]}: {after}" if depth else after


def _movers(tree: Tree) -> Iterator[str]:
    """For each set, its owner and any label that the reader would not give it by itself."""
    sizes = np.bincount(tree.sets[tree.sets >= 0]).tolist()
    for owner in (*range(len(tree.players)), CHANCE):
        name = "chance" if owner == CHANCE else quoted_label(tree.players[owner])
        for rank, own in enumerate(tree.sets_of(owner), 1):
            label = tree.labels[own]
            is_implied = sizes[own] == 1 and label == f"#{rank}"
            yield name if is_implied else f"{name} [{quoted_label(label)}]"


def _branches(tree: Tree) -> Iterator[str]:
    texts = [
        list(map(quoted_label if len({*own}) == len(own) else in_quotes, own))
        for own in (menu.actions for menu in tree.menus)
    ]
    for menu in tree.set_menus.tolist():
        if chances := tree.menus[menu].chances:
            yield from map("{} [{}]".format, texts[menu], map(exact_text, chances))
        else:
            yield from texts[menu]


def in_form(tree: Tree, form: Span) -> Any:
    """The table, or the game with types, whose tree this is."""
    is_typed, count = form.text.lower() == "types", len(tree.players)
    if not is_typed and form.text.lower() != "table":
        raise form.error("write 'form: table' or 'form: types', or delete the line")
    # Each node of a level has the same mover and actions, and every leaf is on the last level.
    levels = [tree.sets[own] for own in (np.zeros(1, int), *tree.levels)]
    menus = [{tree.actions(k) for k in {*own.tolist()} if k >= 0} for own in levels[:-1]]
    owners = [{*np.where(own < 0, count, tree.owners[own]).tolist()} for own in levels]
    seen = []
    if owners == [{k} for k in range(-is_typed, count + 1)] and {*map(len, menus)} == {1}:
        seen = [own.reshape(len(levels[is_typed]), -1) for own in levels[is_typed:-1]]
    if not seen or any((own != own[:, :1]).any() for own in seen):
        raise form.error(
            "in this form the players move once each, in order, and none sees another's move. "
            "Delete the line to read the outline as a tree"
        )
    actions = [own.pop() for own in menus]
    payoffs = tree.leaf_payoffs.reshape(count, -1, *map(len, actions[is_typed:]))
    labels = {"actions": actions[is_typed:], "players": tree.players, "title": tree.title}
    tables = [
        NormalForm.from_integers(own, tree.denominator, **labels) for own in payoffs.swapaxes(0, 1)
    ]
    if not is_typed:
        return tables[0]
    sets = [tree.sets_of(player) for player in range(count)]
    return TypedGame(
        tables,
        [(own[:, 0] - theirs.start).tolist() for own, theirs in zip(seen, sets, strict=True)],
        tree.menu(int(tree.sets[0])).chances,
        states=actions[0],
        type_names=[tree.labels[own.start : own.stop] for own in sets],
        title=tree.title,
    )
