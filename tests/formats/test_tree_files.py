import json
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ludens import InputError, Tree, chance, choice, convert, load, save
from ludens.formats import efg as efg_text
from ludens.formats.documents import json_document
from ludens.formats.efg import read_efg
from ludens.games.trees import Menu
from ludens.games.trees.normal_forms import reduced_normal_form
from ludens.library import load_table, load_tree
from ludens.library.files import marked_game
from tests.formats.test_writing import labels, texts
from tests.games.trees.generators import trees

HEADER = 'EFG 2 R "" { "Ann" "Bob" }\n'
ROOT = 'p "" 1 1 "first" { "a" "b" } 0\n'
LEAF = 't "" 1 "" { 1 2 }\n'
POKER = (Path(__file__).parents[2] / "examples" / "poker.efg").read_text(encoding="utf-8")
STORED = (Path(__file__).parent / "tree-version-1.json").read_text(encoding="utf-8")


def read_json(text, source):
    return marked_game(json_document(text, source), source)


READERS = {"efg": read_efg, "json": read_json}


def everything(tree):
    """What a file keeps, beyond what makes two trees equal."""
    return (
        tree,
        tree.title,
        tree.comment,
        tree.numbers.tolist(),
        [tree.given_label(own) for own in range(len(tree.owners))],
        {node: label for node, label in tree.node_labels.items() if label},
        [tree.outcome_labels.get(row, "") for row in tree.outcomes.tolist()],
    )


def assert_survives(tree):
    for name, reader in READERS.items():
        assert everything(reader(convert(tree, to=name).text, name)) == everything(tree)


@st.composite
def hostile_trees(draw):
    names = st.sampled_from(draw(st.lists(texts | st.just("a\\#2"), min_size=1, max_size=3)))
    a, b, c, d, e = draw(st.lists(names, min_size=5, max_size=5))
    return Tree.from_arrays(
        players=[draw(labels)],
        sets=[2, 1, -1, -1, 0, -1, -1],
        outcomes=[0, 1, 2, 0, 0, 1, 2],
        owners=[0, 0, -1],
        set_menus=[0, 0, 1],
        menus=[Menu((a, b)), Menu((c, d), (Fraction(1, 7), Fraction(6, 7)))],
        numerators=draw(st.integers(1, 10**30)) * np.array([[0], [1], [-7]], dtype=object),
        denominator=draw(st.sampled_from([1, 3, 1000])),
        labels=[a, e, c],
        numbers=[5, 10**17, 5],
        node_labels={0: a, 2: d, 5: e},
        outcome_labels={1: b, 2: c},
        title=a,
        comment=b,
    )


@settings(max_examples=25)
@given(trees(players=2) | trees(players=3) | hostile_trees())
def test_what_is_written_reads_back_whole(tree):
    assert_survives(tree)


def test_every_public_file_survives(public_data):
    paths = sorted(public_data.glob("game-files/**/*.efg"))
    assert len(paths) >= 130
    for path in paths:
        assert_survives(load(path))


def test_repeats_may_be_left_out():
    def alice(card, stake):
        bob = choice(
            "Bob", {"Call": (2 * stake, -2 * stake), "Fold": (1, -1)}, knows="Alice raised"
        )
        return 0.5, choice("Alice", {"Raise": bob, "Check": (stake, -stake)}, knows=f"{card} card")

    tree = read_efg(POKER, "poker")
    assert tree.labels[-1] == "Deal"
    built = Tree(chance({"High": alice("High", 1), "Low": alice("Low", -1)}))
    assert read_efg(POKER.replace('"Deal"', '""'), "poker") == built


@pytest.mark.parametrize(
    "changed",
    [
        POKER.replace("\n", "\r\n"),
        POKER.replace("\n", " "),
        POKER.replace(" ", "\t").replace('"One-card\t', '"One-card '),
        POKER.replace(",", ""),
        POKER.replace("2 }", "2, }"),
        POKER.replace("{ ", "{").replace(" }", "}"),
        POKER.replace("1/2", ".5").replace("{ 2, -2 }", "{ +2.0, -0.2e+1 }"),
        POKER.replace('t "" 2\n', 't "" 02 "Alice wins" { 1.0 -2/2 }\n'),
        POKER.replace("2 1 0", '2 1 {"Call" "Fold"} 0'),
        POKER.replace("EFG 2 R", "\ufeffEFG 2 D"),
    ],
)
def test_spelling_does_not_matter(read, changed):
    assert (read(changed, "efg").leaf_payoffs == read(POKER, "efg").leaf_payoffs).all()
    assert read(changed, "efg").sets.tolist() == read(POKER, "efg").sets.tolist()


def test_a_repeated_line_may_go_on_in_the_next():
    lines = ['p "" 1 1 "" { "a" "b" "c" } 0', LEAF, 't "" 1', 't "" 1', '"" { 1 3 }']
    with pytest.raises(InputError, match="line 6: outcome 1 has other payoffs"):
        read_efg(HEADER + "\n".join(lines), "")


def test_decimal_thirds_are_thirds():
    third = " 0.3333333333333333 "
    tree = read_efg(f'{HEADER}c "" 1 "" {{ "a"{third}"b"{third}"c"{third} }} 0\n{LEAF * 3}', "")
    assert tree.menu(0).chances == (Fraction(1, 3),) * 3


def test_a_noisy_commitment_with_commas_has_its_known_table():
    # OpenSpiel's reader refused the commas: github.com/google-deepmind/open_spiel/issues/952.
    def signal(first, second, chances):
        sets = (f'p "" 2 {k} "" {{ "S" "C" }} 0 {first} {second}' for k in (1, 2))
        return 'c "" {} "" {{ "s" {}/100 "c" {}/100 }} 0 '.format(*chances) + " ".join(sets)

    left = signal('t "" 1 "" { 5, 2, }', 't "" 2 "" { 3,1 }', (1, 99, 1))
    right = signal('t "" 3 "" { 6, 3 }', 't "" 4 "" { 4, 4 }', (2, 1, 99))
    game = reduced_normal_form(read_efg(f"{HEADER}{ROOT}{left}\n{right}", "")).game
    assert game.floats.tolist() == [
        [[5, 4.98, 3.02, 3], [6, 4.02, 5.98, 4]],
        [[2, 1.99, 1.01, 1], [3, 3.99, 3.01, 4]],
    ]


def test_depth_is_no_limit():
    chain = "".join(f'p "" 1 {k} "" {{ "on" }} 1 "" {{ 1 2 }}\n' for k in range(1, 1900))
    tree = read_efg(HEADER + chain + LEAF, "")
    assert tree.leaf_payoffs.tolist() == [[1900], [3800]]
    assert_survives(tree)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ('c "" 1 "" { "a" .5 "b" .4 } 0\n' + LEAF * 2, "line 2: the probabilities sum to 0.9,"),
        ('c "" 1 "" { "a" "b" 1 } 0', "line 2: the action 'a' has no probability"),
        ('c "" 1 "" { "a" half "b" half } 0', "line 2: 'half' is not a number"),
        (
            'c "" 1 "" { "a" .5 "b" .5 } 0\nc "" 1 "" { "a" 1 "b" 0 } 0',
            "line 3: .* of chance has other probabilities here than on line 2",
        ),
        (
            ROOT + LEAF + 'p "" 1 1 "first" { "a" } 0',
            r"line 4: information set 1 of 'Ann' has the actions \('a'\) here, but .* on line 2",
        ),
        (ROOT + ROOT.replace("first", "next"), "line 3: .*name 'next' here, but 'first' on line 2"),
        (ROOT + LEAF + 't "" 1 "" { 1 3 }', "line 4: outcome 1 has other payoffs .* line 3"),
        (ROOT + LEAF, r"line 3: expected a node .*cut short"),
        (ROOT + 't "" 1 "" { 1', r"line 3: expected a payoff, or }.*cut short"),
        (ROOT + 'p "" 2 1 "" { "a', "line 3: .*never closed"),
        (ROOT + 'p "" 2 1 "" { "a" }\n' + LEAF, "line 4: expected the outcome's number"),
        (ROOT + 'p "" 3 1 "" { "a" } 0', "line 3: there is no player 3"),
        (ROOT + 'p "" 2 1 0', "line 3: information set 1 of 'Bob' appears here"),
        (ROOT + 'p "" 2 1 "" { } 0', "line 3: there are no actions"),
        (ROOT + 'p "" 2 1 "" { a b } 0', "line 3: expected an action in quotation marks"),
        (ROOT + 't "" 2', "line 3: outcome 2 appears here"),
        (ROOT + 't "" 0 "" { 1 2 }', "line 3: outcome 0 pays nothing"),
        (ROOT + 't "" 1 "" { 1,5 2 }', "line 3: outcome 1 has 3 payoffs for 2 players"),
        (ROOT + LEAF + 't "" 2 "" { 1 nan }', "line 4: 'nan' is not a finite number"),
        (ROOT + 't "", 1 "" { 1 2 }', "line 3: a comma belongs only inside braces"),
        (ROOT + LEAF * 3, "line 5: the tree is complete"),
        (ROOT + "x", "line 3: expected at least 2 more nodes"),
    ],
)
def test_bad_files_name_the_line(body, message):
    with pytest.raises(InputError, match=message):
        read_efg(HEADER + body, "game.efg")


def test_no_beginning_of_a_file_passes_for_the_whole():
    for length in range(len(POKER.rstrip())):
        with pytest.raises(InputError, match="line"):
            read_efg(POKER[:length], "")


def test_version_one_still_loads_and_is_what_is_written():
    tree = read_json(STORED, "")
    assert (tree.labels[:2], tree.numbers[0], tree.node_labels) == (("Gate", "#1"), 7, {0: "Start"})
    ann = [Fraction(int(top), tree.denominator) for top in tree.leaf_payoffs[0]]
    assert ann == [*map(Fraction, ["0.9", "-0.1", "0.9", "100000000000000000000.9", "0"])]
    assert convert(tree, to="json").text == STORED


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 1', '"version": 2', "newer ludens"),
        ('"2/3"', '"1/3"', r"sets\[2\]: the probabilities sum to 2/3"),
        ('"player": "Ann"', '"player": "Anne"', r"sets\[0\]: Unknown player 'Anne'"),
        ('"player": "Ann", ', "", r'sets\[0\]: give either a "player" or "chances"'),
        ('"Zoë", "number": 1', '"Ann", "number": 7', "two information sets numbered 7"),
        ('"set": 2', '"set": 3', r"nodes\[1\]: there is no sets\[3\]"),
        ('"set": 2', '"sett": 2', "Did you mean 'set'"),
        ("[-0.1, 0.1]", "[1]", r"nodes\[1\]: .*list of 2 numbers"),
        ("[-0.1, 0.1]", "[1, NaN]", r"nodes\[1\]: 'NaN' is not a finite"),
        ("{},", "", "1 node too soon"),
        ("{},", "{}, {},", r"nodes\[9\]: the tree is complete"),
    ],
)
def test_bad_json_names_the_place(old, new, message):
    with pytest.raises(InputError, match=message):
        read_json(STORED.replace(old, new), "")


PIECES = [*'"{}\\,ptc0123 \n', "-1", "1/0", "1e999", "9" * 30, "\\u0000", "٣", "\x1c", '""', ""]
EDITS = st.tuples(st.integers(0, len(POKER)), st.integers(0, 4), st.sampled_from(PIECES))
VALUES = [None, True, 0, -1, 2.5, 10**30, "", "Ann", "\ud800", [], [[]], [None], ["1", "1"], {}]


def assert_refused_or_sound(reader, text):
    try:
        tree = reader(text, "")
    except InputError:
        return
    assert_survives(tree)


@settings(max_examples=60)
@given(st.lists(EDITS, min_size=1, max_size=3))
def test_damaged_efg_is_refused_or_sound(edits):
    text = POKER
    for start, length, piece in edits:
        text = text[:start] + piece + text[start + length :]
    assert_refused_or_sound(read_efg, text)


@settings(max_examples=80)
@given(st.data())
def test_damaged_json_is_refused_or_sound(data):
    document = json.loads(STORED)
    parts = [document, *document["sets"], *document["nodes"], document["nodes"]]
    part = data.draw(st.sampled_from([part for part in parts if part]))
    key = data.draw(st.sampled_from(range(len(part)) if isinstance(part, list) else list(part)))
    part[key] = data.draw(st.sampled_from(VALUES))
    assert_refused_or_sound(read_json, json.dumps(document))


def test_a_tree_in_a_table_format_is_its_reduced_normal_form(tmp_path):
    for name in ("game.nfg", "game.csv", "game.md"):
        save("beer-quiche", tmp_path / name)
        assert load(tmp_path / name) == load_table("beer-quiche")
    with pytest.raises(InputError, match=r"101 x 2\.5e"):
        save("ultimatum:pie=100", tmp_path / "large.csv")
    assert not (tmp_path / "large.csv").exists()
    assert len(load_tree("prisoners-dilemma")) == 7


def test_a_file_too_large_to_read_is_not_written(monkeypatch):
    monkeypatch.setattr(efg_text, "MAX_FILE_BYTES", 100)
    with pytest.raises(InputError, match="over the limit"):
        convert("beer-quiche", to="efg")
