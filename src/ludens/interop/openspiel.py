"""OpenSpiel's games unfolded into trees or sampled, and policies handed to it or taken from it."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from ludens.games import NormalForm
from ludens.games.trees import CHANCE, Tree
from ludens.games.trees.builder import Assembler, Rules
from ludens.games.trees.estimates import estimated_nodes
from ludens.games.trees.policies import Policy
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.limits.games import MAX_UNFOLDED_NODES
from ludens.strategies.agents import Agent
from ludens.strategies.stationary import Plays, Stationary

_SAMPLED_PER_DEPTH = 200
# What `current_player` gives where no one player moves.
_SIMULTANEOUS, _TERMINAL = -2, -4
# In a simultaneous move, a player with no legal action still needs an entry.
_NO_ACTION = 0


class _Action(NamedTuple):
    label: str
    number: int

    def __str__(self) -> str:
        return self.label


class _Place(NamedTuple):
    """A state, who moves, and in a simultaneous move what earlier players have secretly chosen."""

    state: Any
    mover: int | None
    chosen: tuple[int, ...] | None = None


class SpielRules:
    def __init__(self, game: Any) -> None:
        self._game, self.has_strings = game, game.get_type().provides_information_state_string
        self.players = [f"Player {number + 1}" for number in range(game.num_players())]
        self._first_named: dict[Any, list[_Action]] = {}

    def start(self) -> _Place:
        return self._place(self._game.new_initial_state())

    def _place(self, state: Any, chosen: tuple[int, ...] = ()) -> _Place:
        while (mover := int(state.current_player())) == _SIMULTANEOUS:
            if len(chosen) == len(self.players):
                state = state.clone()
                state.apply_actions(list(chosen))
                chosen = ()
            elif state.legal_actions(len(chosen)):
                return _Place(state, len(chosen), chosen)
            else:
                chosen += (_NO_ACTION,)
        return _Place(state, None if mover == _TERMINAL else mover)

    def mover(self, place: _Place) -> int | None:
        return place.mover

    def actions(self, place: _Place) -> Any:
        state, mover, _ = place
        if mover == CHANCE:
            return {_named(place, number): p for number, p in state.chance_outcomes()}
        legal = state.legal_actions(mover)
        # An action's text can tell more than its player knows, so a set keeps the first one.
        key = mover, self.information(place), *legal
        if key[1] is None or key not in self._first_named:
            self._first_named[key] = [_named(place, number) for number in legal]
        return self._first_named[key]

    def after(self, place: _Place, action: _Action) -> _Place:
        if place.chosen is None:
            return self._place(place.state.child(action.number))
        return self._place(place.state, (*place.chosen, action.number))

    def information(self, place: _Place) -> str | None:
        if self.has_strings:
            return str(place.state.information_state_string(place.mover))
        return None if place.chosen is None else str(place.state.history_str())

    def payoffs(self, place: _Place) -> Any:
        return place.state.returns()


def _named(place: _Place, number: int) -> _Action:
    return _Action(place.state.action_to_string(place.mover, number), number)


def _branches(rules: SpielRules, place: _Place) -> tuple[int, Callable[[int], _Place]]:
    legal = [] if place.mover is None else place.state.legal_actions(place.mover)
    return len(legal), lambda position: rules.after(place, _Action("", legal[position]))


def _walked(game: Any, rules: SpielRules) -> Assembler:
    """The game's nodes, by as few calls to OpenSpiel as can be, since those take the time.

    A node is a state or, within a simultaneous move, the arguments of `add_unseen`.
    """
    assembler, has_strings = Assembler(rules.players), rules.has_strings
    node, known_sets = assembler.node, assembler.known_sets
    # By mover and legal actions: those actions, and their names if no state changes them.
    menus: dict[tuple[int, ...], tuple[Sequence[int], tuple[str, ...] | None]] = {}
    first_legal: list[Sequence[int]] = []

    def named(state: Any, mover: int, legal: Sequence[int]) -> tuple[str, ...]:
        key = mover, *legal
        if not (menu := menus.get(key)) or not (names := menu[1]):
            names = tuple([state.action_to_string(mover, number) for number in legal])
        if not menu:
            # A game that gives the same names by itself has no need of a state for them.
            fixed = all(
                game.action_to_string(mover, n) == own for n, own in zip(legal, names, strict=True)
            )
            menus[key] = menu = legal, names if fixed else None
        first_legal.append(menu[0])
        return names

    def decide(state: Any, mover: int, legal: list[int], information: str | None) -> None:
        # An action's text can tell more than its player knows, so a set keeps the first one.
        if (own := known_sets[mover].get(information)) is not None and first_legal[own] == legal:
            node(own)
        else:
            assembler.decision(mover, named(state, mover, legal), information)
            if own is not None:
                first_legal.pop()  # The set was not new after all.

    def add_unseen(state: Any, turns: list[Any], chosen: list[int]) -> Iterator[Any] | None:
        if (mover := len(chosen)) == len(turns):
            (state := state.clone()).apply_actions(chosen)
            return add(state)
        legal, information = turns[mover]
        if not legal:
            return add_unseen(state, turns, [*chosen, _NO_ACTION])
        decide(state, mover, legal, information)
        return iter([(state, turns, [*chosen, number]) for number in legal])

    def add(state: Any) -> Iterator[Any] | None:
        if type(state) is tuple:
            return add_unseen(*state)
        if (mover := state.current_player()) == _TERMINAL:
            node(-1, tuple(state.returns()))
            return None
        if mover >= 0:
            legal = state.legal_actions()
            decide(
                state, mover, legal, state.information_state_string(mover) if has_strings else None
            )
        elif mover == CHANCE:
            legal, chances = zip(*state.chance_outcomes(), strict=True)
            assembler.chance(named(state, CHANCE, legal), chances)
        else:
            turns = [
                (
                    legal := state.legal_actions(own),
                    legal and rules.information(_Place(state, own, ())),
                )
                for own in range(len(rules.players))
            ]
            return add_unseen(state, turns, [])
        # A copy costs more than a move, and the last child needs none.
        children = [*map(state.child, legal[:-1]), state]
        state.apply_action(legal[-1])
        return iter(children)

    assembler.walk(game.new_initial_state, add)
    return assembler


def unfolded(game: Any) -> Tree:
    """The whole tree, with sets labelled by their information-state strings."""
    kind, name = game.get_type(), f"The OpenSpiel game {game}"
    if kind.dynamics.name == "MEAN_FIELD":
        raise InputError(f"{name} is a mean-field game, which has no tree.")
    if kind.chance_mode.name == "SAMPLED_STOCHASTIC":
        raise InputError(f"{name} samples chance's moves and does not give their probabilities.")
    branches = partial(_branches, rules := SpielRules(game))
    try:
        _, nodes = estimated_nodes(rules.start(), branches, _SAMPLED_PER_DEPTH, MAX_UNFOLDED_NODES)
    except RuntimeError as error:  # OpenSpiel's own errors are of this kind.
        raise InputError(f"{name} cannot be unfolded: {error}") from None
    if nodes > MAX_UNFOLDED_NODES:
        raise InputError(
            f"{name} is too large: a sample of its tree puts it over the limit of "
            f"{MAX_UNFOLDED_NODES:,} nodes. Its parameters may give a smaller version."
        )
    if (
        kind.information.name != "PERFECT_INFORMATION"
        and not kind.provides_information_state_string
    ):
        raise InputError(f"{name} has no information-state strings to say what its players know.")
    return Tree.from_arrays(**_walked(game, rules).arrays(), title=kind.long_name)


def _is_spiel_game(game: object) -> bool:
    return any((k.__module__, k.__name__) == ("pyspiel", "Game") for k in type(game).__mro__)


def spiel_rules(game: Any) -> Rules | None:
    """An OpenSpiel game as rules, or None if it is no such game or only a tree can judge it."""
    if not _is_spiel_game(game):
        return None
    kind = game.get_type()
    if kind.dynamics.name == "MEAN_FIELD" or kind.chance_mode.name == "SAMPLED_STOCHASTIC":
        return None
    if not (kind.provides_information_state_string or kind.information.name.startswith("PERFECT")):
        return None
    rules: Any = SpielRules(game)
    rules.title = kind.long_name
    return rules


def tabular_policy(tree: Tree, policy: Policy, game: Any) -> Any:
    """A `TabularPolicy` for an OpenSpiel game that has the tree's nodes in the same order."""
    if not _is_spiel_game(game):
        raise InputError("Give the OpenSpiel game itself, as pyspiel.load_game returns it.")
    from open_spiel.python.policy import TabularPolicy  # type: ignore[import-not-found]

    if not game.get_type().provides_information_state_string:
        raise InputError(f"{game} has no information-state strings to index a policy by.")
    theirs = unfolded(game)
    if difference := _difference(tree, theirs):
        raise InputError(f"The solution is not for the OpenSpiel game {game}: {difference}.")
    tabular, owners = TabularPolicy(game), dict[int, int]()
    for own in range(tree.sets_of(CHANCE).start):
        row, moves = tabular.state_lookup[label := theirs.given_label(own)], tree.moves_at(own)
        if owners.setdefault(row, own) != own:
            raise InputError(f"OpenSpiel's table has one row for two players at {quoted(label)}.")
        legal = np.flatnonzero(tabular.legal_actions_mask[row])
        tabular.action_probability_array[row, legal] = policy[moves.start : moves.stop]
    return tabular


def from_openspiel(policy: Any, game: Any = None) -> Agent:
    """Make an agent from an OpenSpiel policy, which is asked once at each information set.

    Args:
        policy: Anything with ``action_probabilities(state, player)``.
        game: The OpenSpiel game that it is for, unless the policy has that as its `game`.

    Returns:
        An `Agent`, to use wherever a strategy or learner is accepted.

    Example:
        With OpenSpiel installed:

        >>> import pyspiel  # doctest: +SKIP
        >>> from open_spiel.python.policy import UniformRandomPolicy  # doctest: +SKIP
        >>> uniform = UniformRandomPolicy(pyspiel.load_game("kuhn_poker"))  # doctest: +SKIP
        >>> agent = from_openspiel(uniform)  # doctest: +SKIP
    """
    game = getattr(policy, "game", None) if game is None else game
    if not hasattr(policy, "action_probabilities"):
        raise InputError(
            "An OpenSpiel policy has a method action_probabilities, and this has none."
        )
    if not _is_spiel_game(game):
        raise InputError("Give the policy's OpenSpiel game too: from_openspiel(policy, game).")
    return Stationary(cache(partial(_plays, policy, game)), type(policy).__name__)


def _plays(policy: Any, game: Any, ours: Any) -> Plays:
    theirs, rules = unfolded(game), SpielRules(game)
    is_table = isinstance(ours, NormalForm) and game.new_initial_state().is_simultaneous_node()
    if not is_table:
        difference = _difference(ours, theirs) if isinstance(ours, Tree) else "it is no tree"
        if difference:
            raise InputError(f"it is a policy for {game}, and not for this game: {difference}")
    # The walk meets the nodes in the tree's order.
    mixtures: dict[int, list[float]] = {}
    places = [rules.start()]
    for own in theirs.sets.tolist():
        place = places.pop()
        count, child = _branches(rules, place)
        places += map(child, reversed(range(count)))
        if place.mover not in (None, CHANCE) and own not in mixtures:
            mixtures[own] = _asked(policy, place)
    sets = map(theirs.sets_of, range(len(theirs.players)))
    if not is_table:
        return [[mixtures[own] for own in each] for each in sets]
    # By label, since a match may put the actions in another order.
    return [{"": dict(zip(theirs.actions(k), mixtures[k], strict=True))} for k, *_ in sets]


def _asked(policy: Any, place: _Place) -> list[float]:
    given = policy.action_probabilities(place.state, place.mover)
    chances = np.array([given.get(k, 0) for k in place.state.legal_actions(place.mover)], float)
    # Single precision is as close as a network's probabilities come to a sum of 1.
    return (chances / chances.sum() if abs(chances.sum() - 1) < 1e-4 else chances).tolist()


def _difference(ours: Tree, theirs: Tree) -> str | None:
    if len(ours) != len(theirs):
        return f"its tree has {len(ours):,} nodes, not {len(theirs):,}"
    if not all(
        np.array_equal(getattr(ours, name), getattr(theirs, name))
        for name in ("sets", "owners", "first_moves")
    ):
        return "the moves or the information sets differ"
    if len(ours.players) != len(theirs.players) or not all(
        np.allclose(ours.normalized(k), theirs.normalized(k)) for k in range(len(ours.players))
    ):
        return "the payoffs differ"
    return None if np.allclose(ours.chances(), theirs.chances()) else "chance's odds differ"
