import io

import pytest

from ludens import InputError, NormalForm, convert, load

HEADER = 'NFG 1 R "A \\"game\\"" { "Ann" "Bob" }'
NAMED = HEADER + '\n{ { "U" "D" } { "L" "M" "R" } }\n"A comment"\n'
PAYOFFS = [[[1, 3, 0], ["1/2", 1000, 1]], [[2, "-0.25", 0], [4, 6, 2]]]
LAYOUTS = ["nfg", "nfg-outcomes"]


@pytest.mark.parametrize(
    "body",
    [
        "1 2 1/2 4 3 -.25 1e+3 6 0 0 1 2",
        "1, 2\r\n0.5, 4\r\n3, -1/4\r\n1000, 6\r\n0, 0\r\n1, 2\r\n",
        '{ {"}" 1,2} { "b" 1/2 4 } { "" 1000 6 } { "" 3, -0.25 } }\n1 2 4 3 0 1',
    ],
)
def test_the_first_player_changes_fastest(read, body):
    game = read(NAMED + body, "nfg")
    assert game == NormalForm(PAYOFFS, [["U", "D"], ["L", "M", "R"]], ["Ann", "Bob"])
    assert (game.title, game.comment) == ('A "game"', "A comment")


def test_repeated_labels_are_numbered_as_in_gambit(read):
    game = read('NFG 1 R "" { "A" "A" } { { "x" "x" "x_1" } { "l" } } 1 2 3 4 5 6', "nfg")
    assert (game.players, game.actions[0]) == (("A_1", "A_2"), ("x_2", "x_3", "x_1"))
    assert read('EFG 2 R "" { "A" "A" } t "" 1 "" { 1, 0 }', "efg").players == ("A_1", "A_2")


def test_blank_labels_are_numbered(read):
    game = read('NFG 1 D "" { "" "" } { { "" "" } { "x" } } 1 2 3 4', "nfg")
    assert (game.players, game.actions) == (("Player 1", "Player 2"), (("1", "2"), ("x",)))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("3,3", "line 1: expected NFG"),
        ('EFG 2 R "" { "A" }', "holds a game tree"),
        ('NFG 1 R "Cut', "line 1: .*never closed"),
        (HEADER + "\n{ 2", "line 2: .*'Bob'.*the end of the file"),
        (HEADER + " { 2 0 }", "line 1: expected the number of actions of 'Bob'"),
        (HEADER + " { 1 1 1 } 0 0", "expected } after the actions of 2 players"),
        (HEADER + "\n{ 1000000000 1000000000 } 1 2", "line 2: .*over the limit"),
        (HEADER + " { 2 1 }\n1 2\n3\n", "line 3: the header calls for 4 payoffs, .* has 3"),
        (HEADER + " { 2 1 }\n1 2\n3 4\n5", "line 4: the header calls for 4 payoffs, .* has 5"),
        (HEADER + " { 2 1 }\n1 2\nnan 4", "line 3: 'nan' is not a finite number"),
        (HEADER + " { 2 1 }\n1 2\n1_0 4", "line 3: '1_0' is not a number"),
        (HEADER + " { 2 1 }\n1 2\n1e400 4", "line 3: a number is over the limit"),
        (HEADER + ' { 1 1 } {\n{ "" 1 }\n} 1', "line 2: the outcome has 1 payoff for 2"),
        (HEADER + ' { 1 1 } {\n{ "" 1 2 }\n{ "" 1 x }\n} 1', "line 3: 'x' is not a number"),
        (HEADER + ' { 1 1 } {\n{ "" 1 2 }\n{ "" 1', "line 3: expected a whole outcome"),
        (HEADER + ' { 1 1 } {\n{ "" 1 2 }\n}\n2', "line 4: '2' is not the number of an outcome"),
    ],
)
def test_bad_files_name_the_line(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text, "nfg")


@pytest.fixture(scope="module")
def public_files(public_data):
    paths = sorted((public_data / "game-files").rglob("*.nfg"))
    assert paths
    return paths


@pytest.mark.parametrize("layout", LAYOUTS)
def test_public_files_round_trip(read, public_files, layout):
    for game in map(load, public_files):
        copy = read(convert(game, to=layout).text, "nfg")
        assert (copy, copy.title, copy.comment) == (game, game.title, game.comment)


def read_by_gambit(text):
    return load(pytest.importorskip("pygambit").read_nfg(io.BytesIO(text.encode())))


def test_public_files_agree_with_gambit(public_files):
    for path in public_files:
        ours, theirs = load(path), read_by_gambit(path.read_text())
        assert ours.payoffs.tolist() == theirs.payoffs.tolist(), path
        assert (ours.actions, ours.title) == (theirs.actions, theirs.title), path
        for layout in LAYOUTS:
            assert read_by_gambit(convert(ours, to=layout).text) == ours, path


@pytest.mark.parametrize("layout", LAYOUTS)
def test_gambit_reads_any_label_and_any_scale(layout):
    labels = ["é😀", " two  spaces ", "end\\", '\\"', "line\nbreak"]
    payoffs = [[1e-12, 1e22, -0.5, 0.1, 3.0]]
    game = NormalForm(payoffs, [labels], ["Zoë"], title="2×2 \\", comment="é\n\\")
    assert read_by_gambit(convert(game, to=layout).text).payoffs.tolist() == game.payoffs.tolist()
