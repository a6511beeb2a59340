"""Lines of moves, and the formulas in them."""

import random
import re
import time
from fractions import Fraction
from itertools import product

import pytest

import ludens
from ludens import InputError, load
from ludens.games.formulas import UNDEFINED, label, make, name, number, rounded, substituted
from ludens.games.formulas.parser import Span, free_scope
from tests.refusals.language import doubling, paying

MOVES = "Ann chooses x from {1, 2, 3}\nBob chooses y from {1, 2}\nBob gets y\n"


@pytest.mark.parametrize(
    ("lines", "meaning"),
    [
        ("Ann gets 2x y - x(1 - y)", lambda x, y: 2 * x * y - x * (1 - y)),
        ("Ann gets -x^2 + 2^-y + 2^y^2", lambda x, y: -(x**2) + 2**-y + 2 ** (y**2)),
        ("Ann gets -1/2 x − y² × 3", lambda x, y: -x / 2 - 3 * y * y),
        ("ann receives: x/y/2.", lambda x, y: x / y / 2),
        ("Ann gets 2|x - 2y| + √x", lambda x, y: 2 * abs(x - 2 * y) + x**0.5),
        ("Ann gets min{x, y} + MAX[x, 2] + 10%", lambda x, y: min(x, y) + max(x, 2) + 0.1),
        ("Ann gets 5 if x is 1\nAnn gets y, when 1 < x ≤ 2", lambda x, y: [5, y, 0][x - 1]),
        ("Ann gets (x in {1, y}) + 2(x not in {3})", lambda x, y: (x in (1, y)) + 2 * (x != 3)),
        ("Ann gets 1 if x > 2 else 2 if y = 1 else 3", lambda x, y: 1 if x > 2 else y + 1),
        ("a = 2, b = a + 1; c = 4\nAnn gets a x + b c", lambda x, y: 2 * x + 12),
        ("let u(p, q) = p - q/2  # Envy\nAnn gets u(y, x)", lambda x, y: y - x / 2),
        ("\n".join(["v0 = x", *(f"v{k + 1} = v{k} + 1" for k in range(150)), "Ann gets v150"]),
         lambda x, y: x + 150),
    ],
)  # fmt: skip
def test_a_payoff_means_what_it_says(lines, meaning):
    table = load(MOVES + lines).floats[0]
    assert table.ravel() == pytest.approx([meaning(x, y) for x, y in product((1, 2, 3), (1, 2))])


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("x in [0, 10]", "x from 0 to 10"),
        ("x ∈ [0, ∞)", "x from 0 to infinity"),
        ("x >= 0", "x from 0 to infinity"),
        ("a quantity x between 0 and 10.", "x from 0 to 10"),
        ("x from {0, 2, ..., 10}", "x from 0 to 10 by 2"),
        ("x from {1..3}", "x from {1, 2, 3}"),
        ("x from 0 to 1 in steps of 0.5", "x from {0, 1/2, 1}"),
    ],
)
def test_a_set_has_several_spellings(typed, plain):
    assert load(f"Ann chooses {typed}\nAnn gets x") == load(f"Ann chooses {plain}\nAnn gets x")


@pytest.mark.parametrize("word", ["Don’t go", "Tit-for-tat", "Up and down", '"a, b: #\\u0022–"'])
def test_an_action_may_be_a_phrase(word):
    game = load(f"Ann chooses x from {{Go, {word}}}\nAnn gets x == {word}")
    assert game.floats.tolist() == [[0, 1]]


@pytest.mark.parametrize(
    ("line", "column", "fragment"),
    [
        ("Ann gets xy", 10, "Did you mean 'x*y'"),
        ("Ann gets x/2y", 12, "two readings"),
        ("Ann gets floor(x)", 10, "not a function"),
        ("Ann gets mxa(x, y)", 15, "Did you mean 'max'"),
        ("Ann gets 1,5x", 11, "decimals with a point"),
        ("Ann gets (x", 12, "closing bracket"),
        ("Ann gets x when x => 1", 20, "Write >="),
        ("Ann gets 3 otherwise", 12, "A if CONDITION else B"),
        ("An gets 1\nAnn gets 1", 1, "Did you mean 'Ann'"),
        ("Ann gest 1", 1, "Did you mean 'gets'"),
        ("Ann and Bob each get 1", 1, "its own line"),
        ("Ann chooses z from [0, 1)", 24, "include both ends"),
        ("Ann chooses z from 0..3", 20, "not a set"),
        ("Ann chooses z from {1, 2, 4, ..., 16}", 20, "not even"),
        ("Ann chooses z from {0, 1} knowng y", 27, "Did you mean 'knowing'"),
        ("Ann chooses z from 0 to y", 20, "add 'knowing y'"),
        ("Ann chooses x from {0, 1}", 1, "its own name"),
        ("chance draws t from {H: 0.5, L: 0.6}", 21, "sum to 1.1"),
        ("u(p, p) = p", 1, "its own name"),
        ("a = a + 1", 5, "in terms of itself"),
        ("version: 2", 10, "newer ludens"),
    ],
)
def test_a_slip_is_refused_at_its_place(line, column, fragment):
    with pytest.raises(InputError, match=f"line 4, column {column}: .*{re.escape(fragment)}"):
        load(MOVES + line)


def test_values_are_kept_when_a_game_is_saved(tmp_path):
    (path := tmp_path / "a.game").write_text(
        "a = 1, b = 2 # Costs\nA chooses x from a to b+c\nA gets x"
    )
    ludens.save(f"{path}:a=1/2,b=30,c=4", tmp_path / "b.game")
    assert load(tmp_path / "b.game") == load("A chooses x from 1/2 to 34\nA gets x")


def test_a_typed_file_is_never_taken_for_one_that_ludens_wrote(tmp_path):
    (path := tmp_path / "a.game").write_text("version: 1\nA chooses x from 0 to 1\nA gets x\n")
    with pytest.raises(InputError, match="not a game from ludens"):
        ludens.save("chicken", path)


@pytest.mark.parametrize(
    "hostile",
    [
        paying("-" * 9_000 + "x"),
        paying("not " * 4_000 + "x"),
        paying("x^" * 5_000 + "x"),
        paying("1 if x else " * 1_500 + "x"),
        paying("x" + "/x" * 5_000),
        paying("exp(" * 3_000 + "1" + ")" * 3_000),
        paying("f(" * 49 + "x" + ")" * 49, "f(t) = " + "(" * 90 + "t" + ")" * 90),
        paying("v0", *(f"v{k} = v{k + 1}" for k in range(1_000))),
        paying("f(x)", "f(t) = f(t + 1)"),
        paying("v60", *doubling("v0 = 3", "v{new} = v{old} * v{old}")),
        paying("v60", *doubling("v0 = x", "v{new} = v{old} if x > {old} else -v{old}")),
        paying("x" + " " * 19_000 + "1"),
        paying("a" * 19_000),
    ],
)
def test_a_hostile_formula_is_refused_quickly(hostile):
    start = time.process_time()
    with pytest.raises(InputError, match="line"):
        hostile()
    assert time.process_time() - start < 2


SAMPLES = [
    "title: T\na = 13\nAnn chooses x from 0 to a\nBob chooses y from 0 to 4 by 2 knowing x\n"
    "p(t) = max(a - t, 0)\nAnn gets p(x + y) * x\nBob gets sqrt(y)/2 if x > 1 else log(2)",
    "chance draws t from {Strong: 0.9, Weak: 0.1}\nS chooses m from {Beer, Quiche} knowing t\n"
    "R chooses r from {0, 1/2} knowing m when m != Beer\nS gets (t == Weak) + 2^2\n"
    "R gets r when r > 0",
    "n = 2\nn B each draw v from uniform({1, 2})\nn B each choose b from {0, 1}\n"
    "B each get (v - b) / count(all.b == b) when b >= max(others.b)",
    "s = 1\nplayers: A, B\nchance:\n  H [1/2]: A [x] (adds 1, s):\n    R: 2 s, -2\n    C: (s, 0)\n"
    "  L [1/2]: B:\n    R: 0, 1",
    "Chance\n├── H (1/2): A {x}\n│   ├─* R: 1, 0\n│   └── C: 0, 1\n└── L (1/2): 2, 2\n"
    "Payoffs are to A and B.",
]
TOKEN = re.compile(r"\w+|\s+|.")


def test_damaged_text_is_read_or_refused():
    generator, read = random.Random(1), 0
    pool = [*TOKEN.findall(" ".join(SAMPLES)), *'"|√∞%²…\\\0', "1e999", "0", "form: table\n", "..."]
    for _ in range(2_000):
        tokens = TOKEN.findall(generator.choice(SAMPLES))
        for _ in range(generator.randint(1, 3)):
            at = generator.randrange(len(tokens))
            tokens[at : at + generator.randint(0, 2)] = generator.choices(
                pool, k=generator.randint(0, 2)
            )
        try:
            read += bool(
                load("".join(tokens), free=generator.choice([(), (), ["a"], ["s"], ["n"]]))
            )
        except InputError:
            continue
    assert 20 < read < 1_900


def random_formula(generator, depth):
    if not depth or generator.random() < 0.15:
        leaves = [
            name("x"),
            name("y"),
            name("e"),
            make("==", name("w"), label(generator.choice(WORDS))),
        ]
        return generator.choice(
            [*leaves, number(Fraction(generator.randint(-3, 3), generator.randint(1, 2)))]
        )
    operation = generator.choice([*"+*/^<+*", "==", "min", "abs", "log", "and", "or", "not", "if"])
    count = {"abs": 1, "log": 1, "not": 1, "if": 3}.get(operation, 2)
    parts = [random_formula(generator, depth - 1) for _ in range(count)]
    return make(operation, *parts) if generator.random() < 0.8 else -make(operation, *parts)


WORDS = ["Go", "Go on", "x", "1", "a, b", "if", 'say "no"', "Go or stay"]


def test_a_formula_reads_back_from_its_text():
    generator, scope = random.Random(2), free_scope("xyew")
    scope.labels["w"] = WORDS
    for _ in range(600):
        formula = random_formula(generator, 4)
        again = scope.read(Span(str(formula)))
        for word in generator.sample(WORDS, 2):
            values = {own: number(generator.randint(-2, 3)) for own in "xye"} | {"w": label(word)}
            first, second = substituted(formula, values), substituted(again, values)
            is_same = first is second or (
                UNDEFINED not in (first, second) and rounded(first) == rounded(second)
            )
            assert is_same, str(formula)


def random_moves(generator):
    """Each move as its owner, name, the names that it knows, and its condition."""
    moves = []
    for k in range(generator.randint(3, 5)):
        earlier = [own[1] for own in moves]
        knows = [own for own in earlier if generator.random() < 0.4]
        when = generator.choice([None, *product(earlier, "HL")][: generator.choice([1, 99])])
        owner = "AB"[k - 1] if k in (1, 2) else generator.choice(["A", "B", None])
        moves.append((owner, f"m{k}", knows if owner else [], when))
    return moves


def plays(moves, made, memory):
    """Depth first, each node's player and all that the contract lets it know."""
    if not moves:
        yield None
        return
    (owner, move, knows, when), *rest = moves
    if when and made.get(when[0]) != when[1]:
        yield from plays(rest, made, memory)
        return
    known = (*memory.get(owner, ()), move, *(made.get(own) for own in knows))
    yield owner and (owner, known)
    for action in "HL":
        yield from plays(rest, {**made, move: action}, {**memory, owner: (*known, action)})


@pytest.mark.parametrize("seed", range(4))
def test_information_sets_follow_the_contract(seed):
    generator = random.Random(seed)
    for _ in range(50):
        moves, lines = random_moves(generator), ["A gets 1", "B gets 1"]
        for owner, move, knows, when in moves:
            line = (
                f"{owner} chooses {move} from {{H, L}}"
                if owner
                else f"chance draws {move} from uniform({{H, L}})"
            )
            line += f" knowing {', '.join(knows)}" * bool(knows)
            lines.append(f"{line} when {when[0]} == {when[1]}" if when else line)
        if not isinstance(tree := load("\n".join(lines)), ludens.Tree):
            continue
        pairs = {
            pair for pair in zip(plays(moves, {}, {}), tree.sets.tolist(), strict=True) if pair[0]
        }
        assert len(pairs) == len(dict(pairs)) == len({own for _, own in pairs}), lines
        assert not any("#" in tree.labels[own] for _, own in pairs), lines


def test_information_sets_are_labelled_by_what_is_known():
    tree = load(
        "P chooses x from 0 to 1 by 1\nR chooses r from {Take it, Leave it} knowing x\n"
        "R chooses z from {0, 1} when r == Leave it\nP chooses w from {0, 1} knowing z > x\n"
        "P gets x\nR gets 1"
    )
    assert tree.labels == (
        *("x", "w after x = 0, not (z > x)", "w after x = 0, z > x", "w after x = 1, not (z > x)"),
        *("x = 0", "z after x = 0, Leave it", "x = 1", "z after x = 1, Leave it"),
    )


def test_a_later_move_with_one_set_goes_by_its_name():
    tree = load(
        "A chooses a1 from {W, N}\nB chooses b from {W, N}\n"
        "A chooses a2 from {W, N} when a1 == N and b == N\nA gets a2 == W\nB gets 0"
    )
    assert tree.labels == ("a1", "a2", "b")


def test_a_type_does_not_tell_of_a_hidden_draw():
    game = load(
        "chance draws s from {H: 1/2, L: 1/2}\nchance draws t from {H: 1/2, L: 1/2} when s == H\n"
        "A chooses x from {0, 1} knowing t\nB chooses y from {0, 1}\nA gets x\nB gets y"
    )
    assert game.types == ((0, 1, 2), (0, 0, 0))


def test_a_named_formula_is_not_listed_as_a_parameter(tmp_path):
    path = tmp_path / "market.game"
    path.write_text(f"a = 1e1\nc = sqrt(4)\nprice = a - x - y\n{MOVES}Ann gets (price - c) x\n")
    with pytest.raises(InputError, match=r"no parameter 'z'\. Its parameters are a, c\.$"):
        load(path, free="z")
