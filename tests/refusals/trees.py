from unittest.mock import patch

import numpy as np

from ludens import NormalForm, Tree, chance, choice, motives, solve


def menu(actions):
    return Tree(choice("A", {action: (action, -action) for action in range(actions)}), ["A", "B"])


def unsolved_in_floats():
    # No input is known on which HiGHS fails.
    with patch("ludens.equilibria.trees.sequence_programs.estimate", return_value=None):
        solve(menu(4_000), method="linear-program")


def long_paths():
    node = (0,)
    for step in range(1_400):
        node = choice("A", {"stop": (1,), "go": node}, knows=step)
    solve(Tree(chance(dict.fromkeys(range(11), ("1/11", node)))), method="logit")


def tied(payoff):
    tie = choice("A", {"left": (payoff,), "right": (payoff,)})
    return Tree(chance(dict.fromkeys(range(14), ("1/14", tie))))


def tables(size):
    return [NormalForm(np.full((2, size, size), payoff)) for payoff in (0, 1)]


def unseen(payoff):
    guess = choice("B", {"left": (payoff, 0), "right": (0, 0)}, knows="nothing")
    later = {k: choice("A", {"stay": guess, "go": (0, 0)}) for k in range(12)}
    return Tree(choice("A", later))


def long_drive():
    node = (1,)
    for step in range(14):
        node = choice("Driver", {"exit": (step,), "on": node}, knows="junction")
    looks = {k: ("1/13", choice("Driver", {"stay": (0,), "go": node}, knows=k)) for k in range(13)}
    solve(Tree(chance(looks)))


CASES = {
    "MAX_ABSENT_MINDED_STEPS": (long_drive, "limit of 1,000,000"),
    "MAX_EXACT_SEQUENCES": (unsolved_in_floats, "limit of 4,000"),
    "MAX_LEMKE_SEQUENCES": (lambda: solve(menu(20_000), method="lemke"), "limit of 20,000"),
    "MAX_PAIRS_OF_MOVES": (long_paths, "limit of 20,000,000"),
    "MAX_MOTIVE_NODES": (lambda: motives(*tables(450)), "limit of 200,000"),
    "MAX_TIED_PLAYS": (lambda: motives(tied(0), tied(1)), "over 10,000 ways"),
    "MAX_PURE_PROFILES": (lambda: motives(unseen(0), unseen(1)), "more than 50,000"),
}
