from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ludens import InputError
from ludens.catalog.strategies import STRATEGIES
from ludens.formats.strategy_files.toml_entries import read_toml
from ludens.formats.workbook import workbook_bytes
from ludens.library.strategies import load_strategies, load_strategy, read_strategies
from tests.strategies.play import chances, match

EXAMPLES = Path(__file__).parents[2] / "examples"
HEADER = "strategy,state,action,next_CC,next_CD,next_DC,next_DD\n"
HISTORY = "CC CD CD DC CC DD DD DC CC CD"


@pytest.fixture
def read(tmp_path):
    def written(name, text):
        (tmp_path / name).write_text(text, encoding="utf-8", newline="")
        return read_strategies(tmp_path / name)

    return written


def test_the_examples():
    toml = EXAMPLES / "class-strategies.toml"
    assert [s.name for s in load_strategies(toml)] == ["two-strikes", "wary", "easy-going"]
    assert chances(f"{toml}:Two Strikes", "CD CD DC CC") == [1, 1, 0.25, 0.25, 1]
    assert chances(f"{toml}:wary", "DC CC CD CD") == [0, 1, 1, 0.5, 0]
    assert chances(f"{toml}:easy-going", "CD") == [1, 0.2]
    assert chances(f"{EXAMPLES}/machines.csv:sulker", "CD DC CC") == [1, 0, 0.5, 1]
    with pytest.raises(InputError, match=r"no strategy 'x'\. It has 'two-strikes'"):
        load_strategy(f"{toml}:x")
    with pytest.raises(InputError, match="Pick one"):
        load_strategy(toml)


def test_dal_bo_and_frechette(public_data):
    machines = read_strategies(public_data / "repeated-play/df2011/strategies.csv")
    assert list(machines) == ["ALLD", "ALLC", "GRIM", "TFT", "WSLS", "T2"]
    for name, machine in machines.items():
        ours = "grim:watch=both" if name == "GRIM" else name
        for history in (HISTORY, "DC " + HISTORY):
            assert chances(machine, history) == chances(ours, history)


@pytest.mark.parametrize(
    "text",
    [
        HEADER + "g,1,C,1,2,1,2\ng,2,0.25,1,2,1,2\n",
        HEADER + "g,2,1/4,1.0,2E+00,1,2\n\nG,1,c,1,2,1,2\n",
        "\ufeffOur class\r\n\r\nStrategy;State;Action;Next C;Next D;Notes\r\n"
        "g;kind;C;kind;cross;starts\r\n;cross;0,25;kind;cross\r\n",
        "strategy,state,p_D,next_C,next_D\ng,1,0,1,2\ng,2,75%,1,2\n",
        "state,name,p_C,p_D,next_C,next_D\n1,g,1,0,1,2\n2,g,.25,.75,1,2\n",
        "strategy,state,action,p_C,next_C,next_D\ng,1,C,,1,2\ng,2,,.25,1,2\n",
        "strategy,state,action,p_C,next_C,next_D\ng,1,C,1,1,2\ng,2,,.25,1,2\n",
    ],
)
def test_ways_to_write_a_table(read, text):
    assert chances(read("s.csv", text)["g"], HISTORY) == chances("gtft:q=.25", HISTORY)


def test_a_workbook(tmp_path):
    rows = [line.split(",") for line in (EXAMPLES / "machines.csv").read_text().splitlines()]
    (tmp_path / "s.xlsx").write_bytes(workbook_bytes(rows))
    assert chances(f"{tmp_path}/s.xlsx:mirror", HISTORY) == chances("tft", HISTORY)


def test_other_actions(read):
    csv = "strategy,state,action,next_Rock,next_Paper,next_Scissors\n"
    csv += "x,1,Rock,2,1,1\nx,2,Paper,1,1,1\n"
    toml = """
        y = "cycle:moves=Rock/Paper"
        [x]
        actions = ["Paper", "Rock", "Scissors"]
        start = 1
        states.2 = { play = "Paper", next = 1 }
        states.1 = { play = "Rock", next = { "Rock/Rock" = 2, else = 1 } }
        [z]
        catalogue = "cycle"
        moves = ["Rock", "Paper"]
    """
    for strategy in [*read("s.csv", csv).values(), *read("s.toml", toml).values()]:
        assert match(strategy, "always:action=Rock", 3, "rock-paper-scissors")[0] == "RPR"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("g,1,C,1,2,1,2\ng,2,D,1,,1,2", "line 3: Strategy 'g', in state '2': .* after 'CD'"),
        ("g,1,C,1,3,1,2\ng,2,D,1,2,1,2", "line 2: Strategy 'g', in state '1': .* '3', which is no"),
        ("g,1,X,1,1,1,1", "line 2: Strategy 'g', in state '1': 'X' is not one of the actions"),
        ("g,1,1.2,1,1,1,1", r"line 2: Strategy 'g', in state '1': .* is not a probability"),
        ("g,1,C,1,1,1,1\ng,1,D,1,1,1,1", "line 3: .* given twice"),
        ("g,1,0,5,1,1,1,1", "line 2: there are more cells"),
        ("g,1,,1,1,1,1", "give an action"),
        (",1,C,1,1,1,1", "no name"),
        ("", "holds no strategies"),
    ],
)
def test_bad_tables(read, text, message):
    with pytest.raises(InputError, match=message):
        read("s.csv", HEADER + text)


def test_an_action_that_contradicts_its_probability(read):
    with pytest.raises(InputError, match="disagree"):
        read("s.csv", "strategy,state,action,p_C,next_C,next_D\ng,1,C,0.9,1,1\n")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[a]\nstates.s = {play="C", next={C="s"}}', "'a', in state 's': .* transition after 'CD'"),
        ('[a]\nstates.s = {play=7, next="s"}', "'a', in state 's': '7' is not a probability"),
        ('[a]\nstates.s = {play="C", nxt="s"}', "'a', in state 's': .* Did you mean 'next'"),
        ('[a]\nstates.s = {next="s"}', "needs a move"),
        ('[a]\nstart="t"\nstates.s = {play="C", next="s"}', "'a': it starts in 't'"),
        ('[a]\nopenning="C"\ntable.else=1', "Did you mean 'opening'"),
        ('[a]\ncatalogue="joss"\np=2', "'a': joss: For p, '2' is not a probability"),
        ('[a]\ncatalogue="other.toml"', "Unknown strategy"),
        ("[a.b]\ntable.else=1", "exactly one of the keys"),
        ("[a]\ntable=3", "table must be a table"),
        ("version = 2", "version '2'"),
        ("[a]\nplay = C", "not valid TOML.*line 2"),
        ("a = " + "[" * 5000, "nested too deeply"),
    ],
    ids=lambda text: text[:20],
)
def test_bad_toml(read, text, message):
    with pytest.raises(InputError, match=rf"s\.toml.*{message}"):
        read("s.toml", text)


@given(st.data())
def test_damaged_toml_is_read_or_refused_in_plain_words(data):
    text = (EXAMPLES / "class-strategies.toml").read_text()
    values = ['"calm"', '"C"', "0.25", "0.5", '["D", "C"]', "0.2", '{ C = "calm", D = "warned" }']
    wrong = ["[]", "{}", "true", "nan", "1979-05-27", '""', "[[1]]", "{ C = {} }", "1e400", "-1"]
    text = text.replace(data.draw(st.sampled_from(values)), data.draw(st.sampled_from(wrong)), 1)
    try:
        read_toml(text, "s.toml", STRATEGIES.build)
    except InputError as error:
        assert "it raised" not in str(error)  # noqa: PT017


FORM = "name,first,after CC,after CD,after DC,after DD\n"
QUESTIONS = (
    "Timestamp,Email Address,Your name,Describe your strategy,What do you play in the first round?,"
    '"If you both cooperated, do you cooperate or defect?",'
    "If your opponent defected and you cooperated,If I defected and they cooperated,"
    "After mutual defection\n"
)


@pytest.mark.parametrize(
    "text",
    [
        FORM + "Ann Lee,D,C,0.25,D,C",
        QUESTIONS + "1/2/2026 9:00,a@b.c,Ann Lee,Sly,Defect,Cooperate,25%,defect,C (cooperate)",
        "Student;p0;pDD;pDC;pCD;pCC\nAnn Lee;0;1;0;0,25;1",
        "ID,Start time,First name,Last name,Opening,CC,CD,DC,DD\n1,9:00,Ann,Lee,0,100,25,0,100",
        "Team,P(C) first,P(C|CC),P(C|CD),P(C|DC),P(C|DD)\nAnn Lee,0,1,1/4,0,1",
        "Who,P(D) first,P(D|CC),P(D|CD),P(D|DC),P(D|DD)\nAnn Lee,1,0,0.75,1,0",
        "name,Cooperate first?,CC,C/D,D/C,Defect after DD?\nAnn Lee,No,C,.25,D,No",
        "name,first,CC,after CD (they C; I D),CD (you C; they D),DD\nAnn Lee,0,1,0,.25,1",
    ],
)
def test_a_form_with_a_memory_one_strategy_in_each_row(read, text):
    assert chances(read("form.csv", text)["Ann Lee"], "CC CD DC DD") == [0, 1, 0.25, 0, 1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (FORM + "Ann,C,C,D,C,D\nann,D,C,D,C,D", "line 3: 'ann' has already answered"),
        (FORM + "Ann,C,C,,C,D", "line 2, cell 4: for 'Ann' under 'after CD', a blank"),
        (FORM + "Ann,1,1,2,1,2", "'2' is not a probability"),
        (FORM + "Ann,1,1,0,1,0\nBo,90,90,0,90,0", "beside '1' in row 2"),
        (FORM + "Ann,yes,C,D,C,D", "'yes' is not C, D or a probability"),
        (FORM.replace("first", "go") + "Ann,D,C,D,C,D", "'go' seems to hold moves"),
        (FORM.replace(",after DD", "") + "Ann,D,C,D,C", "no column 'after DD'"),
        ("name,CC,CD (opponent first),DC,DD\nAnn,C,C,D,C", "no column 'after CD'"),
        ("name,CC,CD,DC,DD,after CC\nAnn,C,C,D,C,D", "seems to ask the same as 'CC'"),
    ],
)
def test_an_unclear_form_is_refused_by_name(read, text, message):
    with pytest.raises(InputError, match=message):
        read("form.csv", text)
