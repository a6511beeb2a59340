from unittest.mock import patch

import ludens
from ludens.runtime.limits import Limit


class Endless:
    players = ("Walker",)

    def start(self):
        return None

    def mover(self, state):
        return 0

    def actions(self, state):
        return ["On"]

    def after(self, state, action):
        return None

    def information(self, state):
        return None

    def payoffs(self, state):
        return [0]


# A play is known to be too long only once it has been played that far.
@patch("ludens.runtime.limits.regret.MAX_MOVES_IN_A_PLAY", Limit(1_000, "Moves."))
def endless_play():
    ludens.solve(Endless(), method="outcome-sampling")


def deep_stacks():
    ludens.holdem("Ks 7s 2c", out_of_position="any", in_position="any", stack=2_000)


CASES = {
    "MAX_ITERATIONS": (lambda: ludens.solve("kuhn", iterations=10**12 + 1), "1,000,000,000,000"),
    "MAX_SOLVING_GIGABYTES": (deep_stacks, "memory limit of 8 GB"),
    "MAX_MOVES_IN_A_PLAY": (endless_play, "limit of 1,000"),
}
