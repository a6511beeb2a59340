import numpy as np

from ludens import NormalForm, Tree, choice, signal, signalling_game, solve, talk


def table(*shape):
    return NormalForm(np.zeros((len(shape), *shape), int))


def sequential(*shape):
    solve(table(*shape), concept="sequential")


def deep_ties():
    node = (0,)
    for _ in range(501):
        node = choice("A", {"stop": (0,), "go": node})
    solve(Tree(node), concept="trembling-hand")


def signalled(types=2, messages=2, actions=2, **options):
    labels = range(types), [f"1/{types}"] * types, range(messages), range(actions)
    signal(signalling_game(*labels, lambda *_: (0, 0), **options))


CASES = {
    "MAX_BELIEF_NODES": (lambda: sequential(450, 450), "limit of 200,000"),
    "MAX_SEARCHED_NODES": (lambda: sequential(13, 13, 13), "up to 2,000 nodes"),
    "MAX_PIVOTED_MOVES": (lambda: sequential(3, 700), "up to 600 moves"),
    "MAX_TREMBLING_DEPTH": (deep_ties, "limit of 500"),
    "MAX_SIGNALLING_NODES": (lambda: signal(table(142, 142)), "limit of 20,000"),
    "MAX_TYPES": (lambda: signalled(types=9), "limit of 8"),
    "MAX_MESSAGES": (lambda: signalled(messages=41), "limit of 40"),
    "MAX_REPLIES": (lambda: signalled(actions=101), "limit of 100"),
    "MAX_CONFUSED": (lambda: signalled(messages=9, channel=0.5), "limit of 16"),
    "MAX_ANNOUNCEMENTS": (lambda: talk(table(301, 2)), "limit of 300"),
}
