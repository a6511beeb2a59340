"""`motives`: the weights of a hidden motive at which play changes, and the move that ends it."""

from dataclasses import replace
from fractions import Fraction
from typing import Any, Unpack

from ludens.catalog.motives import MOTIVES
from ludens.games.motives import HiddenMotives
from ludens.games.trees import Tree
from ludens.library import load_tree
from ludens.runtime.budget import Stopped, current_budget, limited
from ludens.runtime.errors import InputError
from ludens.runtime.limits.trees import MAX_MOTIVE_NODES
from ludens.runtime.names import split_parameters
from ludens.studies.motives.answer import MotiveAnalysis, Play, Regime, Switch
from ludens.studies.motives.antitheses import antitheses
from ludens.studies.motives.sweeps import Sweep, sweep
from ludens.studies.motives.timelines import Ending, spans
from ludens.verbs import args, verb


@verb("rational", flags={"players": "--player"})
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

    It follows subgame-perfect play as the weight on the impulsive payoffs goes from 0 to 1.

    Args:
        game: A name such as `kick-me`, or any game with the stated payoffs.
        impulsive: In the second case, the same game with the impulsive payoffs.
        players: A player whose payoffs are blended; by default all.

    Example:
        $ ludens motives kick-me

        >>> motives("why-dont-you-yes-but").thresholds
        (Fraction(2, 5),)
    """
    if impulsive is None:
        stated, felt = _from_catalogue(game)
    else:
        stated, felt = load_tree(game, kind=kind), load_tree(impulsive, kind=kind)
    if len(stated) > MAX_MOTIVE_NODES:
        raise InputError(
            f"A game with hidden motives may have {MAX_MOTIVE_NODES:,} nodes, and this has "
            f"{len(stated):,}."
        )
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
        raise InputError("Every weight is examined, so leave it out. `ludens solve` takes one.")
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
