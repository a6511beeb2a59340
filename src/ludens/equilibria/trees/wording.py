"""Places in a tree, and play there, in words."""

from collections.abc import Iterator, Sequence
from itertools import islice

from ludens.equilibria.records import mixture_text
from ludens.games.trees import Tree
from ludens.games.trees.policies import Policy, played_actions, sets_on_path
from ludens.results.values import abridged, listed

_MAX_SETS_NAMED = 12
_MAX_SETS_TOLD = 6


def positions_text(positions: Sequence[int], most: int) -> str:
    """Places in a list of equilibria, as ``#1 and #3``."""
    return abridged([f"#{position + 1}" for position in positions], most)


def play_text(tree: Tree, policy: Policy, information_set: int) -> str:
    moves = tree.moves_at(information_set)
    return mixture_text(tree.actions(information_set), policy[moves.start : moves.stop].tolist())


def path_text(tree: Tree, policy: Policy) -> str:
    """The moves that are made, as ``In → Share``, up to the first that is left to luck."""

    def steps(node: int) -> Iterator[str]:
        while (own := int(tree.sets[node])) >= 0:
            first, *others = played_actions(tree, policy, own)
            if others:
                yield "chance" if tree.menu(own).chances else f"({play_text(tree, policy, own)})"
                children = list(tree.children(node))
                yield from ["…"] * any(tree.sets[children[k]] >= 0 for k in (first, *others))
                return
            yield tree.actions(own)[first]
            node = next(islice(tree.children(node), first, None))

    made = list(islice(steps(0), _MAX_SETS_NAMED + 1))
    return " → ".join(made[:_MAX_SETS_NAMED] + ["…"] * (len(made) > _MAX_SETS_NAMED))


def story(tree: Tree, policy: Policy) -> str:
    """Who plays what on the path of play, or nothing if that is too long for a sentence."""
    reached = sets_on_path(tree, policy) or []
    told = [own for own in reached if not tree.menu(own).chances]
    forks = any(played_actions(tree, policy, own)[1:] for own in reached)
    if len(told) > _MAX_SETS_TOLD:
        return "" if forks else f"play goes {path_text(tree, policy)}"
    clauses = []
    for own in told:
        owner, play = tree.owners[own], play_text(tree, policy, own)
        mixes = played_actions(tree, policy, own)[1:]
        play = f"mixes ({play})" if mixes else f"plays {'action ' * play.isdigit()}{play}"
        place = f" {tree.set_place(own)}" if forks and len(tree.sets_of(owner)) > 1 else ""
        name = tree.players[owner]
        clauses.append(f"{'player ' * name.isdigit()}{name} {play}{place}")
    return listed(clauses) if clauses else ""
