"""The moves by which another party puts a hidden reward out of reach."""

from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction

from ludens.games.motives import HiddenMotives
from ludens.games.trees import CHANCE
from ludens.runtime.budget import current_budget
from ludens.studies.motives.answer import Antithesis
from ludens.studies.motives.sweeps import Sweep, possible
from ludens.studies.motives.timelines import Exact, merged, spans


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
