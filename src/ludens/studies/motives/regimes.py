"""`motives`: the weights of a hidden motive at which play changes, and the move that ends it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any, Unpack

from ludens.catalog.motives import MOTIVES
from ludens.equilibria.spans import Span
from ludens.games.motives import HiddenMotives
from ludens.games.numbers import exact
from ludens.games.trees import CHANCE, Tree
from ludens.library import load_tree
from ludens.results import Result
from ludens.runtime.budget import Stopped, current_budget, limited
from ludens.runtime.errors import InputError
from ludens.runtime.limits.trees import MAX_MOTIVE_NODES
from ludens.runtime.names import split_parameters
from ludens.studies.motives.induction import Ending, Exact, Sweep, merged, possible, spans, sweep
from ludens.verbs import args, verb

_MAX_NAMED = 6


@dataclass(frozen=True)
class Play:
    """A path of play: the leaves that it can reach, and each player's two expected payoffs."""

    tree: Tree = field(repr=False, compare=False)
    leaves: tuple[int, ...]
    stated: tuple[Fraction, ...]
    impulsive: tuple[Fraction, ...]

    @property
    def paths(self) -> list[list[str]]:
        """The actions, chance's included, that lead to each of the leaves."""
        tree, paths = self.tree, []
        for node in self.leaves:
            actions = []
            while node:
                own = int(tree.sets[tree.parents[node]])
                actions.append(tree.actions(own)[tree.moves[node] - tree.first_moves[own]])
                node = int(tree.parents[node])
            paths.append(actions[::-1])
        return paths

    def payoffs(self, weight: Fraction | float | str) -> tuple[Fraction, ...]:
        """The blended payoffs at a weight."""
        pairs = zip(self.stated, self.impulsive, strict=True)
        return tuple(stated + exact(weight) * (felt - stated) for stated, felt in pairs)

    def __str__(self) -> str:
        paths = replace(self, leaves=self.leaves[:_MAX_NAMED]).paths
        if len(paths) == 1:
            return _moves(paths[0])
        fork = next(k for k, own in enumerate(zip(*paths, strict=False)) if len(set(own)) > 1)
        rest = [_moves(path[fork:]) for path in paths] + ["…"] * (len(self.leaves) > len(paths))
        return _moves([*paths[0][:fork], f"({' or '.join(rest)})"])


@dataclass(frozen=True)
class Regime:
    """Weights at which the same plays, usually one, are subgame perfect."""

    weights: Span
    plays: tuple[Play, ...]


@dataclass(frozen=True)
class Switch:
    """A decision, on the path or off it, whose best actions depend on the weight."""

    player: str
    place: str
    actions: tuple[tuple[Span, tuple[str, ...]], ...]


@dataclass(frozen=True, kw_only=True)
class Antithesis:
    """A move by which one player denies another's hidden reward, and so ends Berne's game.

    Follow the moves that lead to a player's best impulsive payoff. Wherever another player moves on
    that way and can lower the most that the first can still expect, the action that lowers it
    furthest is an antithesis. It need not pay its mover: in `kick-me`, ignoring is best at no
    weight.

    Attributes:
        reward: The most that the player it `denies` can get before the move; `left`, after it.
        chosen: The weights at which the move is also subgame perfect for its mover.
    """

    mover: str
    place: str
    action: str
    denies: str
    reward: Fraction
    left: Fraction
    chosen: tuple[Span, ...]


@dataclass(frozen=True, kw_only=True)
class MotiveAnalysis(Result):
    """Pure subgame-perfect play at every weight from 0 to 1. It is empty if the work was stopped.

    Attributes:
        game: The two sets of payoffs. ``game.blend(w)`` is the ordinary tree at one weight.
        thresholds: The weights at which the path of play changes.
        regimes: Intervals and single weights that cover 0 to 1. Each has the paths of all pure
            subgame-perfect equilibria, with their stated and impulsive payoffs.
        switches: The decisions, on the path or off it, whose best actions depend on the weight.
        antitheses: The moves that deny a hidden reward. Those that leave the least come first.
        complete: False if some moves are unseen, since mixed equilibria may then change at other
            weights. With perfect information, mixing arises only at ties and is not listed.
    """

    game: HiddenMotives
    regimes: tuple[Regime, ...] = ()
    switches: tuple[Switch, ...] = ()
    antitheses: tuple[Antithesis, ...] = ()

    @property
    def thresholds(self) -> tuple[Fraction, ...]:
        """The weights at which the path of play changes."""
        return tuple(dict.fromkeys(regime.weights.low for regime in self.regimes[1:]))

    @property
    def complete(self) -> bool:
        """Whether mixed equilibria can add nothing, except by randomising where someone is tied."""
        return self.game.tree.has_perfect_information and not self.stopped

    def summary(self) -> str:
        """One sentence that says where play changes."""
        return self._view.summary()


def _moves(path: Sequence[str]) -> str:
    if len(path) > _MAX_NAMED + 1:
        path = [*path[:3], f"{len(path) - 6:,} more moves", *path[-3:]]
    return " → ".join(path)


def antitheses(game: HiddenMotives, found: Sweep, player: int) -> Iterator[Antithesis]:
    """On the way to the player's best impulsive payoff, each other mover's most denying actions."""
    tree, hopes = game.tree, _hopes(game, player)
    on_the_way, members = {0}, defaultdict[int, list[int]](list)
    for node, own in enumerate(tree.sets.tolist()):
        if own >= 0:
            members[own].append(node)
        if own >= 0 and node in on_the_way:
            if tree.owners[own] == CHANCE:
                on_the_way.update(child for _, child in possible(tree, node))
            else:
                on_the_way.update(c for c in tree.children(node) if hopes[c] == hopes[node])
    for own, nodes in members.items():
        current_budget().check()
        if tree.owners[own] in (CHANCE, player) or on_the_way.isdisjoint(nodes):
            continue
        # A mover who cannot tell nodes apart must deny the reward at all of them.
        by_action = zip(*map(tree.children, nodes), strict=True)
        left = [max(hopes[child] for child in children) for children in by_action]
        least, most = min(left), max(left)
        for action in (a for a, hope in enumerate(left) if hope == least < most):
            taken = merged((moment, action in actions) for moment, actions in found.actions[own])
            yield Antithesis(
                mover=tree.players[tree.owners[own]],
                place=tree.set_name(own),
                action=tree.actions(own)[action],
                denies=tree.players[player],
                reward=Fraction(most, game.denominator),
                left=Fraction(least, game.denominator),
                chosen=tuple(span for span, holds in spans(taken) if holds),
            )


def _hopes(game: HiddenMotives, player: int) -> dict[int, Exact]:
    """At each node, the most impulsive payoff that the player can expect if everyone obliges."""
    tree = game.tree
    hopes = dict(zip(tree.leaves.tolist(), game.payoffs[1, player].tolist(), strict=True))
    for node in reversed(range(len(tree))):
        if node not in hopes:
            current_budget().check()
            if tree.owners[tree.sets[node]] == CHANCE:
                hopes[node] = sum(p * hopes[child] for p, child in possible(tree, node))
            else:
                hopes[node] = max(hopes[child] for child in tree.children(node))
    return hopes


@verb("studies", flags={"players": "--player"})
def motives(
    game: args.Game,
    impulsive: args.Game = None,
    *,
    players: args.Players = None,
    kind: args.Kind = None,
    time_limit: args.TimeLimit = None,
    **_files: Unpack[args.Files],
) -> MotiveAnalysis:
    """Find the weights of a hidden motive at which play changes.

    A payoff is (1 - w) × stated + w × impulsive. Subgame-perfect play is followed as the weight w
    goes from 0 to 1.

    Args:
        game: A name such as `kick-me`, or any game with the stated payoffs.
        impulsive: The same game with the impulsive payoffs, unless the name supplies them.
        players: A player whose payoffs are blended; by default all.

    Returns:
        A `MotiveAnalysis`, with the `thresholds` at which play changes and the `regimes` between
        them.

    Example:
        $ ludens motives kick-me

        >>> motives("why-dont-you-yes-but").thresholds
        (Fraction(2, 5),)

    References:
        The catalogue's games follow Berne (1964).
    """
    if impulsive is None:
        stated, felt = _from_catalogue(game)
    else:
        stated, felt = load_tree(game, kind=kind), load_tree(impulsive, kind=kind)
    MAX_MOTIVE_NODES.require(len(stated))
    both = HiddenMotives(stated, felt, players=players)
    if not both.driven:
        whose = " for the players named" * bool(players)
        raise InputError(f"The stated and impulsive payoffs are the same{whose}.")
    result = MotiveAnalysis(game=both)
    with limited(time_limit):
        try:
            result = _filled(result, sweep(both))
        except Stopped as stop:
            result = replace(result, stopped=str(stop))
    return result


def _from_catalogue(text: Any) -> tuple[Tree, Tree]:
    if not isinstance(text, str) or text not in MOTIVES:
        raise InputError(
            "Give two games, with the stated and the impulsive payoffs, or one of these names: "
            f"{', '.join(entry.name for entry in MOTIVES)}."
        )
    if {"weight", "w"} & split_parameters(text)[1].keys():
        raise InputError(
            "`motives` examines every weight, so leave the weight out. To solve the game at one "
            "weight, use `ludens solve`."
        )
    opening = text + ("," if ":" in text else ":")
    return MOTIVES.build(f"{opening}weight=0"), MOTIVES.build(f"{opening}weight=1")


def _filled(result: MotiveAnalysis, found: Sweep) -> MotiveAnalysis:
    game, tree = result.game, result.game.tree

    def play(ending: Ending) -> Play:
        current_budget().check()
        stated = tuple(Fraction(base, game.denominator) for base, _ in ending.lines)
        felt = tuple(Fraction(base + slope, game.denominator) for base, slope in ending.lines)
        return Play(tree, ending.leaves, stated, felt)

    def switch(own: int) -> Switch:
        current_budget().check()
        labels = tree.actions(own)
        actions = tuple(
            (span, tuple(labels[action] for action in sorted(best)))
            for span, best in spans(found.actions[own])
        )
        return Switch(tree.players[tree.owners[own]], tree.set_name(own), actions)

    denials = [each for player in game.driven for each in antitheses(game, found, player)]
    return replace(
        result,
        regimes=tuple(Regime(span, tuple(map(play, ends))) for span, ends in spans(found.endings)),
        switches=tuple(switch(own) for own in sorted(found.actions) if len(found.actions[own]) > 1),
        antitheses=tuple(sorted(denials, key=lambda e: (tree.players.index(e.denies), e.left))),
    )
