"""Trees as outlines: typed, printed and written."""

from fractions import Fraction
from pathlib import Path

import pytest

import ludens
from ludens import InputError, Tree, chance, choice, load
from ludens.catalog import GAMES
from ludens.games.formulas import number

POKER = """stake = 1
players: Alice, Bob
chance:
    High [1/2]: Alice:
        Raise: Bob [Raised]:
            Call: 2 stake, -2 stake
            Fold: 1, -1
        Check: stake, -stake
    Low [1/2]: Alice:
        Raise: Bob [Raised]:
            Call: -2 stake, 2 stake
            Fold: 1, -1
        Check: -stake, stake
"""
ENTRY = Tree(
    choice("E", {"Stay out": (0, 2), "In": choice("I", {"Fight": (-1, -1), "Share": (1, 1)})})
)
FILES = sorted((Path(__file__).parents[3] / "shared/data").rglob("*.efg"))
LARGE = ("liars-dice", "leduc", "goofspiel", "unknown-opponent")


def again(game):
    return load(ludens.convert(game, to="game").text)


def test_the_outline_of_simple_poker_has_its_value():
    (found,) = ludens.solve(POKER).equilibria
    assert found.payoffs[0] == Fraction(1, 3)


def test_parameters_take_values_or_stay_free():
    text = POKER.replace("High [1/2]", "High [p]").replace("Low [1/2]", "Low [1 - p]")
    family = load(text, free=["p", "stake"])
    tree = family.at({"p": number(1) / 2, "stake": number(3)})
    assert tree == ludens.game(text, p=0.5, stake=3) == load(POKER.replace("= 1", "= 3"))


@pytest.mark.parametrize(
    "text",
    [
        "E:\n\tStay out: 0, 2\n\tIn: I:\n\t\tFight: -1, -1\n\t\tShare: 1, 1",
        "E\r\n Stay out: (0, 2)\r\n\r\n In: I # Next\r\n    Fight: [−1; −1]\r\n    Share: (1,1)",
        ' "E":\n   “Stay out”: 0, 2\n   In:\n     I:\n       Fight: -1, -1\n       Share: 1, 1',
        "E:\n  - Stay out -> 0, 2\n  - In → I\n    - Fight -> -1, -1\n    - Share -> 1, 1",
        "E:\n  Stay out: 0, m\n  In: I (adds 1, 1):\n    Fight: -m, -m\n    Share: 0, 0\nm = 2",
        "E:\n├── Stay out: 0, 2\n└── In: I:\n    ├── Fight: -1, -1\n    └── Share: 1, 1",
        "E\n|-- Stay out: 0, 2\n`-* In: I\n    |-- Fight: -1, -1\n    `-* Share: 1, 1",
    ],
)
def test_an_outline_has_several_spellings(text):
    tree = load(text)
    assert (tree.players, tree.menus) == (ENTRY.players, ENTRY.menus)
    assert tree.leaf_payoffs.tolist() == ENTRY.leaf_payoffs.tolist()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("Fold: 1, -1", "Fold: 1", "line 7, column 19: found 1 payoff"),
        ("Fold: 1, -1", "Fold 1, -1", "line 7, column 13: .* needs a colon"),
        ("Fold: 1, -1", "Call: 1, -1", "line 7, column 13: 'Call' is here twice"),
        ("Fold: 1, -1", "Pass: 1, -1", "line 10, column 16: the information set 'Raised'"),
        ("Fold: 1, -1", "Fold: Alice:", "line 7, column 19: the actions of 'Alice' go below"),
        ("Fold: 1, -1", "Fold [1/2]: 1, -1", "line 7, column 13: only chance"),
        ("Fold: 1, -1", " Fold: 1, -1", "line 6, column 19: lines are indented under"),
        (" Fold: 1, -1", "Fold: 1, -1", "line 7, column 12: the indentation differs"),
        ("    Low", "Low", "line 9, column 1: .* not indented"),
        ("Low [1/2]", "Low", "line 9, column 5: give the probability"),
        ("Low [1/2]", "Low [1/3]", "line 3, column 1: the probabilities sum to 5/6"),
        ("Raise: Bob", "Raise: Bobb", "line 5, column 16: .* Did you mean 'Bob'"),
        ("2 stake,", "2 steak,", "line 6, column 21: 'steak' has no value. Did you mean 'stake'"),
        ("stake = 1", "stake = 1\nform: table", "line 2, column 7: in this form"),
    ],
)
def test_a_slip_is_refused_at_its_place(old, new, message):
    with pytest.raises(InputError, match=message):
        load(POKER.replace(old, new, 1))


@pytest.mark.parametrize("name", [entry.name for entry in GAMES if entry.name not in LARGE])
def test_the_catalogue_reads_back(name):
    game = load(name)
    assert (read := again(game)) == game
    assert read.title == game.title


@pytest.mark.skipif(not FILES, reason="needs the shared data")
def test_gambit_files_read_back():
    for path in FILES:
        if path.stat().st_size < 20_000:
            assert again(tree := load(path)) == tree, path


def test_any_labels_payoffs_on_the_way_and_forgetting_read_back():
    labels = [
        "",
        " a ",
        "a: b",
        "#1",
        '"',
        "\\u0041",
        "x = 1",
        "title",
        "a\nb\u2028",
        "[1]",
        "├─ a",
    ]
    labels += ["- a", "chance", "a (adds 1)", "A and B", "“a”", "a -> b", "A gets 1", "1, 2", "{"]
    for text in labels:
        who = text if text.strip() else "Player"
        last = choice(who, {text: (1, 0.1), "z": (2, Fraction(1, 3))}, knows=text or "k")
        first = choice(who, {text: last, "z": (0, 0)}, knows=text or "k", payoffs=(5, -5))
        draw = chance({text: ("1/3", first), "z": ("2/3", last)}, payoffs=(1, 1))
        tree = Tree(choice(who, {text: draw}), [who, "Idle"], title=text)
        assert (read := again(tree)) == tree, text
        assert read.title == text


@pytest.mark.parametrize("name", ["chicken", "kuhn", "sheriffs-dilemma"])
def test_a_written_file_may_be_replaced(name, tmp_path):
    ludens.save(name, path := tmp_path / "a.game")
    ludens.save("deadlock", path)
    assert load(path) == load("deadlock")


def test_a_deep_tree_reads_back():
    assert again(tree := load("centipede:moves=1500,growth=1,increment=1")) == tree


@pytest.mark.parametrize(
    "name", ["beer-quiche", "seltens-horse", "kuhn", "ultimatum", "job-market"]
)
def test_a_printed_tree_reads_back(name):
    tree = load(name)
    read = load(str(tree))
    assert (read.title, read.players, read.members) == (tree.title, tree.players, tree.members)
    assert ludens.library.load_table(read).floats.tolist() == (
        ludens.library.load_table(tree).floats.tolist()
    )


def test_a_printed_answer_reads_as_its_game():
    text = str(ludens.analyze(POKER))
    assert "(1/3)" in text
    assert load(text) == load(POKER)


@pytest.mark.parametrize(
    "text", [lambda: str(load("leduc")), lambda: "\n".join(str(load("kuhn")).splitlines()[:13])]
)
def test_a_printed_tree_that_is_cut_short_is_refused(text):
    with pytest.raises(InputError, match="cut short"):
        load(text())


def test_a_mover_on_a_line_of_its_own_may_have_a_sibling_after_it():
    inline = "Ann:\n  In: Bob:\n    Fight: 0, 0\n    Share: 2, 1\n  Out: 1, 2\n"
    below = "Ann:\n  In:\n    Bob:\n      Fight: 0, 0\n      Share: 2, 1\n  Out: 1, 2\n"
    assert load(below) == load(inline)
