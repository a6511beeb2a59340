"""Headed tables as R, pandas, Gephi and spreadsheets save them."""

import pytest

from ludens import InputError, NormalForm
from ludens.formats.choices import Choice, read_choices
from ludens.formats.experiments import read_games
from ludens.formats.networks import adjacency

GAMES = {"1": NormalForm([[[1.5], [-2]], [[3], [1200]]], [["Up", "Down"], ["Left"]])}
CELLS = "game_id,row,col,row_payoff,col_payoff\n1,Up,Left,1.5,3\n1,Down,Left,-2,1200\n"
CHOICES = "subject,game_id,role,action\n"


@pytest.fixture
def saved(tmp_path, workbook):
    def saved(content):
        is_text = isinstance(content, str)
        path = tmp_path / ("data.csv" if is_text else "data.xlsx")
        path.write_bytes(content.encode() if is_text else workbook(*content))
        return path

    return saved


@pytest.mark.parametrize(
    "content",
    [
        CELLS.replace(",", ";").replace(".", ","),
        CELLS.replace("_", ".").replace("-2", "−$2"),
        CELLS.replace("3\n", "3\n\ufeff" + CELLS.splitlines()[0] + "\n"),
        [[["Notes"], ["Run in spring"]], [line.split(",") for line in CELLS.splitlines()]],
    ],
)
def test_games(saved, content):
    assert read_games(saved(content)) == GAMES


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CELLS.replace(",", ";").replace("1.5", "1,5").replace("1200", "1.200"), "thousands"),
        (CELLS.replace("1200", '"1,200"'), "line 3, cell 5: '1,200' is not one number"),
        ([[line.split(",") for line in CELLS.splitlines()]] * 2, "'Sheet1' and 'Sheet2'"),
    ],
)
def test_doubtful_games(saved, content, message):
    with pytest.raises(InputError, match=message):
        read_games(saved(content))


def test_ids_that_became_floats_are_the_same_ids(saved):
    choices = read_choices(saved(CHOICES + "100000,1.0,row,Up\n1e+05,1,row,Up"), GAMES)
    assert choices == [Choice("1", 0, 0, 1, "100000")] * 2


def test_the_counts_of_an_r_table(saved):
    text = '"","sex","game_id","role","action","Freq"\n"1","f",1,"row","Up",30\n'
    choices = read_choices(saved(text + '"2","m",1,"row","Up",4'), GAMES)
    assert [choice.count for choice in choices] == [30, 4]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("NA,1,row,Up", "line 2: subject is missing"),
        ("Al,1,row,Up\nal,2,row,Up", "line 3: .*other capitals"),
    ],
)
def test_subjects_are_neither_pooled_nor_split(saved, rows, message):
    with pytest.raises(InputError, match=message):
        read_choices(saved(CHOICES + rows), {**GAMES, "2": GAMES["1"]})


@pytest.mark.parametrize(
    "content",
    [
        "0.0,1.0\n1.0,2.0",
        "0,1\n1,2",
        "0,1\nc,b\n1,0",
        "Edges from May to June\nfrom to\na -> b\nb c {}",
        ",0,1\n0,1,2\n1,0,1",
        "Our class\n\nTarget,Source,Type,Weight\na,b,Undirected,1.0\nb,c,Undirected,1.0",
        '"","from","to"\n"1","a","b"\n"2","b","c"',
        [[["Notes"]], [["from", "to"], [0, 1], [1, 2]]],
    ],
)
def test_networks(saved, content):
    assert (adjacency(saved(content), "abc") == adjacency("line", "abc")).all()


@pytest.mark.parametrize(
    ("text", "message"),
    [("from,to,weight\na,b,0", "line 2, cell 3: .*no weights"), ("a,b\nfrom,to\nb,c", "line 2")],
)
def test_no_edge_or_weight_is_passed_over(saved, text, message):
    with pytest.raises(InputError, match=message):
        adjacency(saved(text), "abc")


def test_a_pandas_header_above_names_is_no_edge(saved):
    assert adjacency(saved("0,1\nb,c"), "abc")[0].tolist() == [False] * 3
