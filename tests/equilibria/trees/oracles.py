"""Slow definitions, written apart from the solvers, and trees that several tests share."""

from fractions import Fraction
from functools import lru_cache
from itertools import product

from ludens import Tree, chance, choice


def player_sets(tree):
    return range(sum(len(tree.sets_of(player)) for player in range(len(tree.players))))


def pure_plays(tree, sets):
    """Every way to choose one action at each of these sets, as {move: probability}."""
    for picks in product(*map(tree.moves_at, sets)):
        yield {move: int(move in picks) for own in sets for move in tree.moves_at(own)}


@lru_cache(1)
def nodes_of(tree):
    """Each node's payoffs, and its branches as a chance or else a move, and a child."""

    def branches(node, own):
        odds = tree.menu(own).chances or [None] * len(tree.moves_at(own))
        return list(zip(odds, tree.moves_at(own), tree.children(node), strict=True))

    paid = tree.numerators[tree.outcomes].tolist()
    return [
        (paid[node], branches(node, own) if own >= 0 else []) for node, own in enumerate(tree.sets)
    ]


def worth(tree, play, node, player):
    def below(node):
        paid, branches = nodes[node]
        odds = ((play[move] if p is None else p, child) for p, move, child in branches)
        return paid[player] + sum(p * below(child) for p, child in odds if p)

    nodes = nodes_of(tree)
    return below(node) / Fraction(tree.denominator)


def subgames(tree):
    """Each subgame's root, with its players' sets."""
    for node in range(len(tree)):
        inside = set(tree.sets[node : tree.ends[node]]) & set(player_sets(tree))
        if inside and inside.isdisjoint([*tree.sets[:node], *tree.sets[tree.ends[node] :]]):
            yield node, sorted(inside)


def is_nash(tree, policy, node=0, sets=None, slack=0):
    play = dict(enumerate(policy))
    for player in range(len(tree.players)):
        own = [s for s in sets or player_sets(tree) if tree.owners[s] == player]
        earned = worth(tree, play, node, player) + slack
        if any(worth(tree, play | other, node, player) > earned for other in pure_plays(tree, own)):
            return False
    return True


def is_subgame_perfect(tree, policy, slack=0):
    return all(is_nash(tree, policy, *each, slack) for each in list(subgames(tree))[::-1])


def ultimatum(cake):
    def reply(offer):
        return choice("Responder", {"Accept": (cake - offer, offer), "Reject": (0, 0)})

    return Tree(choice("Proposer", {offer: reply(offer) for offer in range(cake + 1)}))


def goofspiel(cards):
    """Prizes come in falling order, players learn only who won each, and the leader wins 1."""

    def turn(first, second, lead, seen):
        if not first:
            return (lead > 0) - (lead < 0), (lead < 0) - (lead > 0)

        def after(a, b):
            won = (a > b) - (a < b)
            told = seen[0] + f"{a}({won})", seen[1] + f"{b}({won})"
            return turn(first - {a}, second - {b}, lead + won * len(first), told)

        replies = {
            a: choice("B", {b: after(a, b) for b in sorted(second)}, knows=seen[1])
            for a in sorted(first)
        }
        return choice("A", replies, knows=seen[0])

    hand = frozenset(range(cards))
    return Tree(turn(hand, hand, 0, ("-", "-")))


def kuhn_poker(cards=3, bonus=0):
    """With a bonus, both players enjoy a showdown after a bet, so the sum is not constant."""

    def hand(a, b):
        win = 1 if a > b else -1
        called = 2 * win + bonus, bonus - 2 * win
        late = choice("A", {"Fold": (-1, 1), "Call": called}, knows=f"{a} bet")
        checked = choice("B", {"Check": (win, -win), "Bet": late}, knows=f"{b} check")
        bet = choice("B", {"Fold": (1, -1), "Call": called}, knows=f"{b} bet")
        return choice("A", {"Check": checked, "Bet": bet}, knows=f"{a}")

    deals = [(a, b) for a in range(cards) for b in range(cards) if a != b]
    return Tree(chance({deal: (Fraction(1, len(deals)), hand(*deal)) for deal in deals}))
