"""Whatever a game's text holds, loading and solving give an answer or an InputError, in time."""

import re
import time
from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ludens import InputError, analyze, convert, load, solve

EXAMPLES = Path(__file__).parents[2] / "examples"
NUMBERS = [
    *["0", "-1", "1/2", "1e30", "1e400", "1e-400", "10^9999", "2^-9999", "9^9^9^9", "0^-1", "1/0"],
    *["log(0)", "sqrt(-1)", "sqrt(2)", "exp(1000)", "exp(-exp(99))", "infinity", "9" * 400, '"a"'],
]
PIECES = [
    *'()[]{},:;"#=<>+-*/^|.%\t\n \x00\u2028²√',
    *["...", " when ", " knowing ", " each ", " if ", " by ", "chance", "all.", "again", "\n    "],
    *["(adds 1, 0)", "form: table\n", "players: A\n", "├─ ", "(" * 300, "-" * 500, "x^" * 200],
]
SHAPES = [
    *["({} + {})", "({} - {})", "({} * {})", "({} * {})", "({} / {})", "({})^({})", "min({}, {})"],
    *["({} < {})", "({} and {})", "({} if {} > 1 else 0)", "abs({})", "sqrt({})", "log({})"],
]
SETS = ["{{0, {}}}", "0 to {} by 1", "0 to 2 by {}", "{{{}}}", "0 to {}", "{0} to {0}", "[{}, inf)"]
DRAWS = ["{{0: 1/2, {}: 1/2}}", "{{0: 0, {}: 1}}", "{{0, {}}}", "uniform(0, {})"]
# Far above what any case takes. It is processor time, which a busy machine does not lengthen.
PATIENCE = 10


def fuzzed(test):
    return settings(max_examples=4)(given(seed=st.integers())(test))


def solved(source, seconds=0.05, **options):
    """The solution, which has been put into words, or None if the game is refused."""
    start, solution = time.thread_time(), None
    with suppress(InputError):
        solution = solve(source, time_limit=seconds, workers=1, **options)
        assert str(solution)
    assert time.thread_time() - start < PATIENCE, source
    return solution


def amount(random):
    return random.choice(NUMBERS) if random.random() < 0.1 else str(random.randint(1, 4))


def formula(random, names, depth=2):
    if not depth or random.random() < 0.2:
        return random.choice(names) if random.random() < 0.6 else amount(random)
    return random.choice(SHAPES).format(*(formula(random, names, depth - 1) for _ in range(2)))


def moves(random):
    lines, names = [f"a = {amount(random)}"], ["a"]
    for move, who in zip("txy", ["chance draws", "Ann chooses", "Bob chooses"], strict=True):
        if move == "t" and random.random() < 0.7:
            continue
        line = f"{who} {move} from " + random.choice(DRAWS if move == "t" else SETS).format(
            amount(random)
        )
        if names[1:] and random.random() < 0.4:
            line += f" {random.choice(['knowing', 'when'])} {formula(random, names[1:], 1)}"
        lines.append(line)
        names.append(move)
    return [*lines, *(f"{who} gets {formula(random, names)}" for who in ("Ann", "Bob"))]


def group(random):
    size = random.choice(["1", "2", "3", "1000", amount(random)])
    total = (
        f"{random.choice(['sum', 'mean', 'product', 'max'])}({random.choice(['all', 'others'])}.q)"
    )
    return [
        f"{size} Firms each choose q from {random.choice(SETS).format(amount(random))}",
        f"Firms each get {formula(random, ['q', total])}",
    ]


def outline(random):
    def paid():
        return f"{formula(random, ['a'], 1)}, {amount(random)}"

    lines = [f"a = {amount(random)}", "chance:"]
    for side in "LR":
        lines += [f"  {side} [1/2]: Ann{random.choice(['', ' [I]'])}:", f"    Out: {paid()}"]
        lines += [f"    In: Bob (adds {paid()}):", f"      U: {paid()}", f"      D: {paid()}"]
    return lines


@pytest.mark.parametrize("grammar", [moves, group, outline])
@fuzzed
def test_games_from_the_grammar(grammar, seed):
    random = Random(seed)
    for _ in range(8):
        solved("\n".join(grammar(random)) + "\n", free=["a"] if random.random() < 0.1 else None)


@fuzzed
def test_tables_with_formulas(tmp_path_factory, seed):
    random, path = Random(seed), tmp_path_factory.mktemp("table") / "game.csv"
    for _ in range(8):
        cells = [f'"(a, {formula(random, ["a"])})"' for _ in range(4)]
        path.write_text(",L,R\nU,{},{}\nD,{},{}\n".format(*cells), encoding="utf-8")
        solved(f"{path}:a={amount(random)}")


@pytest.mark.parametrize("name", [EXAMPLES / "bakeries.game", EXAMPLES / "turnout.game", "lemons"])
@fuzzed
def test_damaged_games(name, seed):
    random, text = Random(seed), re.sub("#.*", "", convert(name, to="game").text)
    numbers = [own.span() for own in re.finditer("[0-9]+", text)]
    for _ in range(8):
        start = random.randint(0, len(text))
        end, new = start + random.choice([0, 1, 20]), random.choice(PIECES)
        if random.random() < 0.5:
            (start, end), new = random.choice(numbers), random.choice(NUMBERS)
        solved(text[:start] + new + text[end:])


@pytest.mark.parametrize("number", ["9^9^9^9", "exp(-exp(99))", "9^(9^9*sqrt(2))", "(" * 5_000])
def test_an_astronomical_number_is_refused_at_its_place(number):
    number += "1" + ")" * 5_000 if number[0] == "(" else ""
    with pytest.raises(InputError, match=r"line 1, column .* over the limit"):
        load(f"Ann chooses x from 0 to {number}\nAnn gets x - x^2\n")


def test_again_is_not_the_size_of_a_group():
    with pytest.raises(InputError, match="line 1, column 1: 'again' may stand only in a payoff"):
        load("again Firms each choose q from 0 to 1\nFirms each get q\n")


@pytest.mark.parametrize("ends", ["0 to 10^9999", "-exp(1000) to 0"])
def test_real_choices_fit_floating_point(ends):
    with pytest.raises(InputError, match="beyond 1e300"):
        load(f"Ann chooses x from {ends}\nAnn gets x\n")


def test_a_letter_is_compared_with_a_number_beyond_floating_point():
    text = "Ann chooses x from {0, 1}\nAnn gets x if a > exp(1000) else -x\n"
    with pytest.raises(InputError, match="above 1e308"):
        solve(text, free=["a"])


def test_a_real_choice_that_is_never_made():
    text = "a = 1\nAnn chooses x from 0 to 1 when a > 1\nBob chooses y from 0 to 1\n"
    text += "Ann gets x when a > 1\nBob gets y - y^2\n"
    assert solve(text).equilibria[0].choices["y"] == Fraction(1, 2)
    assert "1/2" in str(analyze(text, only=["rational", "population"]))


def test_a_tiny_value_on_the_way_to_a_payoff_is_allowed():
    game = load("Ann chooses x from {0, 1000}\nAnn gets 1 - exp(-x^2)\n")
    assert game.floats.tolist() == [[0, 1]]


@pytest.mark.parametrize(
    "text",
    [
        # FLINT did not finish isolating the roots of their polynomials.
        "A chooses x from 0 to infinity; B chooses y from 0 to infinity;"
        "A gets 24 * (sqrt(x) / (sqrt(x) + sqrt(y)) if x + y > 0 else 1/2) - x;"
        "B gets 10^300 * (sqrt(y) / (sqrt(x) + sqrt(y)) if x + y > 0 else 1/2) - y",
        "2 Bidders each draw v from uniform(0, 1); Bidders each choose b from 1/3^999 to infinity;"
        "Bidders each get v - mean(all.b) when b > max(others.b)",
        # These did not look at the time limit.
        "1000000 Firms each choose q from {0, 3}; Firms each get count(all.q)",
        *(
            f"{size} Firms each draw v from {{0: 1/2, 1: 1/2}}; Firms each choose q from 0 to 3;"
            "Firms each get max(others.q) * v - q^2"
            for size in (1_000, 1_000_000)
        ),
    ],
    ids=["huge prize", "tiny reserve", "million", "thousand draws", "million draws"],
)
def test_the_time_limit_holds(text):
    solved(text.replace(";", "\n"), seconds=0.7)


def test_a_group_whose_set_has_one_real_number():
    text = "2 Firms each draw v from {0: 1/2, 3: 1/2}\nFirms each choose q from 3 to 3\n"
    [found] = solve(text + "Firms each get max(q, 1/2)\n").equilibria
    assert list(found.payoffs) == [3, 3]


def test_a_threshold_with_thousands_of_digits():
    text = "Bob chooses y from 0 to 1\nAnn chooses x from 0 to 1 knowing y\n"
    text += "Bob gets -(y - 1/2)^2\nAnn gets -(x - y)^2 + (y > 2^-9999 * 2^-9999)\n"
    [found] = solve(text).equilibria
    assert found.choices["x"] == found.choices["y"] == Fraction(1, 2)


@pytest.mark.parametrize(
    "text",
    [
        "Ann chooses x from 0 to 1/3^999\nBob chooses y from 0 to 1\nAnn gets x\nBob gets y",
        "Ann chooses x from 0 to 1\nBob chooses y from 0 to 1\nAnn gets 10^9999 x\nBob gets y",
        "9 Firms each choose q from 0 to infinity\nFirms each get (exp(1000) - sum(all.q)) * q",
    ],
    ids=["tiny set", "huge payoff", "huge equilibrium"],
)
def test_numbers_beyond_floating_point_leave_the_exact_answer(text):
    assert "Nash equilibrium" in str(analyze(text, only=["rational", "people"]))
    assert str(solve(text, steps=True))
