import ludens

MOVE = "Ann chooses x from 0 to 1\n"
FIRMS = "5000 Firms each choose q from 0 to 1\nFirms each get q"


def written(*lines):
    return lambda: ludens.load("\n".join(lines))


def paying(formula, *lines):
    return written(MOVE, *lines, f"Ann gets {formula}")


def doubling(first, step, count=60):
    """Definitions, each of which uses the one before it twice."""
    return first, *(step.format(new=k + 1, old=k) for k in range(count))


def many_branches(x):
    return sum(1 for k in range(20) if x**k > k)


def lettered(size, payoff, free="a"):
    moves = (f"{who} chooses {move} from 1 to {size} by 1" for who, move in ("Ax", "By"))
    text = "\n".join([*moves, f"A gets {payoff}", "B gets x != y"])
    return lambda: ludens.solve(text, free=free)


CASES = {
    "MAX_LETTERS": (lettered(2, " + ".join("abcdfghijklmn"), [*"abcdfghijklmn"]), "limit of 12"),
    "MAX_LETTERED_CELLS": (lettered(80, "a * x"), "limit of 5,000"),
    "MAX_LETTERED_BASES": (lettered(9, "a * (x == y)"), "limit of 4,000"),
    "MAX_FORMULA_CHARACTERS": (paying("x + " * 5_000 + "x"), "limit of 20,000"),
    "MAX_NESTING": (paying("(" * 5_000 + "x" + ")" * 5_000), "limit of 100"),
    "MAX_FORMULA_PARTS": (
        paying("f20(1)", *doubling("f0(t) = t", "f{new}(t) = f{old}(2t) + f{old}(2t + 1)", 20)),
        "limit of 200,000",
    ),
    "MAX_POWER": (paying("9^9^9^9"), "limit of 10,000"),
    "MAX_NUMBER_BITS": (paying("(9^9999)^9999"), "limit of 200,000"),
    "MAX_TRACED_PATHS": (lambda: ludens.game(many_branches, x=(0, 2)), "limit of 2,000"),
    "MAX_MOVE_LINES": (paying("x", *["Ann gets 1"] * 2_000), "limit of 2,000"),
    "MAX_SET": (written("Ann chooses x from 0 to 1e12 by 1", "Ann gets x"), "limit of 100,000"),
    "MAX_GROUP": (
        written("10^9 Firms each choose q from 0 to 1", "Firms each get q"),
        "limit of 1,000,000",
    ),
    "MAX_MEMBERS": (lambda: ludens.load(FIRMS).description.one_by_one(), "limit of 1,000"),
    "MAX_WRITTEN_NODES": (
        written(
            "Ann chooses x from 1 to 1000 by 1",
            "Ann chooses y from 1 to 1000 by 1 when x > 1",
            "Ann chooses z from 1 to 1000 by 1 when x > 1",
            "Ann gets x",
        ),
        "limit of 2,000,000",
    ),
    "MAX_WRITTEN_CELLS": (
        written(*(f"P{k} chooses x{k} from 1 to 9999 by 1" for k in range(30)), "P0 gets 1"),
        "limit of 4,000,000",
    ),
}
