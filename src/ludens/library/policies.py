"""Saving how a tree is played, loading it again, and handing it to OpenSpiel."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ludens.formats.policy_files import read_policy, write_policy
from ludens.games.numbers import Number, exact_probability
from ludens.games.trees import CHANCE, Tree
from ludens.games.trees.menus import distribution
from ludens.games.trees.policies import Behaviour, Policy, behaviour_of
from ludens.games.validation import located
from ludens.interop.openspiel import tabular_policy
from ludens.library.loading import load_tree
from ludens.runtime.errors import InputError, quoted, unknown_name
from ludens.runtime.files import decoding
from ludens.runtime.names import plain_name
from ludens.runtime.options import whole_number

_DECIMAL = re.compile(r"[0-9]*\.[0-9]+(?:[eE][-+]?[0-9]+)?|[0-9]+[eE]-[0-9]+")
_SLACK = 1e-12


@dataclass(frozen=True, eq=False)
class TreePolicy:
    """Play at every information set of a tree, with no claim about its worth."""

    game: Tree
    policy: Policy = field(repr=False)

    @cached_property
    def strategies(self) -> Behaviour:
        """For each player, each information set's label and its probabilities in action order."""
        return behaviour_of(self.game, self.policy)


def _profile(solution: Any, number: int | None) -> Any:
    """A solution's chosen equilibrium, or the thing itself if it is one profile already."""
    profile = solution
    if (listed := getattr(solution, "equilibria", None)) is not None:
        if not listed:
            raise InputError(
                "The solution lists no equilibrium, so there is no policy to take from it."
            )
        chosen = 1 if number is None else number
        profile = listed[whole_number("The equilibrium", chosen, 1, len(listed)) - 1]
    if not hasattr(profile, "policy") and not hasattr(profile, "standard_errors"):
        raise InputError("A policy comes from the solution of a tree, and this is not one.")
    return profile


def tree_policy(solution: Any, equilibrium: int | None = None) -> TreePolicy:
    """The tree and the policy in a solution, in one of its equilibria or in a `TreePolicy`."""
    profile = _profile(solution, equilibrium)
    if not hasattr(profile, "policy"):
        raise InputError(
            "The game was sampled without building its tree, so the policy covers only the "
            "information sets that were met. This needs all of them."
        )
    return TreePolicy(profile.game, profile.policy)


def save_policy(
    solution: Any,
    path: str | os.PathLike[str],
    *,
    equilibrium: int | None = None,
    overwrite: bool = False,
) -> None:
    """Save a policy: the probability of each action at each information set of a tree.

    Args:
        solution: A tree's solution, one of its equilibria, or what `load_policy` returned.
        path: A .json, .csv, .tsv or .parquet file.
        equilibrium: Which equilibrium to save, counted from 1; by default the first.
        overwrite: Replace a file that is protected, or that ludens did not write.

    Example:
        >>> import ludens
        >>> save_policy(ludens.solve("kuhn"), "kuhn.csv")
    """
    profile = _profile(solution, equilibrium)
    if tree := getattr(profile, "game", None):
        sets = map(tree.sets_of, range(len(tree.players)))
        actions = [{tree.labels[each]: tree.actions(each) for each in own} for own in sets]
    else:
        actions = profile.actions
    named = tree or solution
    plays = {
        player: {label: dict(zip(offered[label], own[label], strict=True)) for label in own}
        for player, offered, own in zip(named.players, actions, profile.strategies, strict=True)
    }
    write_policy(
        Path(path).expanduser(),
        plays,
        game=named.title,
        uniform_elsewhere=not tree,
        overwrite=overwrite,
    )


def _loose(label: str) -> str:
    return plain_name(unicodedata.normalize("NFKC", label))


class _Names:
    """Positions by label: as it is, or else in any case and spacing if that leaves no doubt."""

    def __init__(self, kind: str, labels: Iterable[str]) -> None:
        self._kind, self._positions = kind, {label: k for k, label in enumerate(labels)}

    @cached_property
    def _loosely(self) -> dict[str, int]:
        uses = Counter(names := list(map(_loose, self._positions)))
        return {name: k for k, name in enumerate(names) if uses[name] == 1}

    def __getitem__(self, label: str) -> int:
        if label in self._positions:
            return self._positions[label]
        if (position := self._loosely.get(_loose(label))) is None:
            raise unknown_name(self._kind, label, self._positions)
        return position


def load_policy(
    path: str | os.PathLike[str], game: Any, *, encoding: str | None = None
) -> TreePolicy:
    """Read a saved policy, matching players, information sets and actions by their labels.

    An action that is left out is never played. Probabilities that were rounded are restored.

    Args:
        path: A file like those that `save_policy` writes.
        game: Anything that `ludens.load` takes.
        encoding: The file's encoding, if it is not UTF-8.

    Returns:
        A `TreePolicy`, with the `game` and each player's `strategies`.

    Example:
        >>> import ludens
        >>> solution = ludens.solve("kuhn", method="cfr+")
        >>> save_policy(solution, "kuhn.json")
        >>> load_policy("kuhn.json", "kuhn").strategies == solution.equilibria[0].strategies
        True
    """
    with decoding(encoding):
        source, tree = Path(path).expanduser(), load_tree(game)
        written, players = read_policy(source), _Names("player", tree.players)
    owned = list(map(tree.sets_of, range(len(tree.players))))
    labels = [_Names("information set", tree.labels[own.start : own.stop]) for own in owned]
    menu = cache(lambda actions: _Names("action", actions))
    given: dict[int, dict[int, Number]] = {}
    for line in written.lines:
        with located(line.place):
            player = players[line.player]
            own = owned[player][labels[player][line.information_set]]
            action = menu(tree.actions(own))[line.action]
            if action in given.setdefault(own, {}):
                at = quoted(line.information_set)
                raise InputError(f"{quoted(line.action)} at {at} is given twice")
            given[own][action] = _probability(line.probability)
    flat: list[Number] = []
    for own in range(tree.sets_of(CHANCE).start):
        try:
            flat += _mixture(given.get(own), len(tree.moves_at(own)), written.uniform_elsewhere)
        except InputError as error:
            place = f"{quoted(tree.players[tree.owners[own]])} at {quoted(tree.labels[own])}"
            raise InputError(f"{source}, for {place}: {error}.") from None
    inexact = any(isinstance(p, float) for own in given.values() for p in own.values())
    return TreePolicy(tree, np.array(flat, dtype=np.float64 if inexact else object))


def _probability(text: str) -> Number:
    if not text:
        raise InputError("the probability is missing")
    # A decimal is a solver's float, which rounding can leave just above 1.
    if _DECIMAL.fullmatch(decimal := text.replace(",", ".")) and float(decimal) <= 1 + _SLACK:
        return min(float(decimal), 1.0)
    return exact_probability(text)


def _mixture(given: dict[int, Number] | None, count: int, is_uniform: bool) -> Iterable[Number]:
    if given is None:
        if count > 1 and not is_uniform:
            raise InputError("no play is given, so the file is cut short or is for another game")
        return [Fraction(1, count)] * count
    mixture = [given.get(action, Fraction(0)) for action in range(count)]
    total = sum(mixture)
    return (
        mixture if isinstance(total, float) and abs(total - 1) < _SLACK else distribution(mixture)
    )


def to_openspiel(solution: Any, game: Any, *, equilibrium: int | None = None) -> Any:
    """Convert a solution to an OpenSpiel `TabularPolicy`.

    Args:
        solution: A solution of the OpenSpiel game, or of the same card game in the catalogue.
        game: The OpenSpiel game.
        equilibrium: Which equilibrium to convert, counted from 1; by default the first.

    Example:
        >>> import ludens, pyspiel  # doctest: +SKIP
        >>> to_openspiel(ludens.solve("kuhn"), pyspiel.load_game("kuhn_poker"))  # doctest: +SKIP
    """
    chosen = tree_policy(solution, equilibrium)
    return tabular_policy(chosen.game, chosen.policy, game)
