"""Logs of matches and tables of win rates, as people save them."""

import numpy as np
import polars as pl
import pytest

import ludens

# In each, Ann takes two and a half of four points from Bob.
LOGS = [
    "first,second,result\nAnn,Bob,1\nBob,Ann,0\nAnn,Bob,0.5\nAnn,Bob,0",
    "Club night\n\nFirst;Second;Result\nAnn;Bob;1\nBob;Ann;0,0\nAnn;Bob;0,5\nAnn;Bob;0",
    "White,Black,Result\nAnn,Bob,1-0\nBob,Ann,0–1\nAnn,Bob,½-½\nAnn,Bob,0-1\nAnn,Bob,*",
    "white,black,result\nAnn,Bob,1:0\nBob,Ann,0 - 1\nAnn,Bob,1/2-1/2\nAnn,Bob,1½-2½",
    "model_a,model_b,winner\nAnn,Bob,model_a\nBob,Ann,model_b\nAnn,Bob,tie (bothbad)\nAnn,Bob,b",
    "Player 1,Player 2,Winner\nAnn,Bob,Ann\nBob,Ann,Ann\nAnn,Bob,Draw\nAnn,Bob,Bob\nAnn,Ann,Ann",
    "player1,player2,winner\nAnn,Bob,1\nBob,Ann,2\nAnn,Bob,draw\nAnn,Bob,2",
    "player,opponent,outcome\nAnn,Bob,W\nBob,Ann,loss\nAnn,Bob,D\nAnn,Bob,L",
    "a,b,result\nAnn,Bob,1\nBob,Ann,-1\nAnn,Bob,0\nAnn,Bob,-1",
    "HomeTeam,AwayTeam,result\nAnn,Bob,H\nBob,Ann,A\nAnn,Bob,D\nAnn,Bob,A",
    "home_team,away_team,home_score,away_score\nAnn,Bob,3,1\nBob,Ann,0,2\nAnn,Bob,1,1\nAnn,Bob,0,9",
    "agent,opponent,score,opponent_score\nAnn,Bob,1,0\nBob,Ann,0,.2\nAnn,Bob,1,1\nAnn,Bob,0,1",
    "first,second,score1,score2\nAnn,Bob,3,1\nBob,Ann,0,2\nAnn,Bob,1,1\nAnn,Bob,0,9",
    "winner,loser,draw\nAnn,Bob,\nAnn,Bob,0\nBob,Ann,TRUE\nBob,Ann,FALSE",
    "first,second,result,count\nAnn,Bob,1,2\nAnn,Bob,0.5,1\nBob,Ann,1,1",
    "first,second,wins,draws,losses\nAnn,Bob,2,1,1",
    "agent_a,agent_b,wins_a,wins_b,ties\nBob,Ann,1,2,1",
    "first,second,wins,losses\nAnn,Bob,2½,1½\nAnn,Bob,,3",
    "first,second,win rate,games\nAnn,Bob,62.5%,4",
    "team,opponent,result\nAnn,Bob,W\nBob,Ann,L\nAnn,Bob,T\nAnn,Bob,L",
    "team,opponent,winner\nAnn,Bob,T\nBob,Ann,O\nAnn,Bob,draw\nAnn,Bob,O",
    "left,right,result\nAnn,Bob,L\nBob,Ann,R\nAnn,Bob,D\nAnn,Bob,R",
    "first,second,win,draw,loss\nAnn,Bob,1,0,0\nBob,Ann,0,0,1\nAnn,Bob,0,1,0\nAnn,Bob,0,0,1",
    "first,second,result,rate\nAnn,Bob,1.000,.1\nBob,Ann,0,.1\nAnn,Bob,0.5,.1\nAnn,Bob,0,.1",
    "a,b,winner,wins,ties\nAnn,Bob,a,1,0\nAnn,Bob,a,2,0\nAnn,Bob,tie,2,1\nAnn,Bob,b,2,1",
    "a,b,winner,wins,losses\nAnn,Bob,a,1,0\nAnn,Bob,a,2,0\nAnn,Bob,tie,2,0\nAnn,Bob,b,2,1",
    "a,b,score1,score2\nAnn,Bob,12,1.125\nBob,Ann,0.5,2\nAnn,Bob,1.000,1\nAnn,Bob,0,9",
    ",Ann,Bob,Total\nAnn,x,2½,2½\nBob,1½,x,1½",
]
TABLES = [
    ",A,B,C\nA,.5,.9,\nB,.1,.5,.7\nC,,.3,.5",
    "Win rates\n\nagent;C;B;A\nA;NA;0,9;-\nB;0,7;-;\nC;-;;",
    ",A,B,C\nA,50,90,\nB,10,50,70\nC,,30,50",
    "\tA\tB\tC\tMean\nA\t\t90%\t\t90%\nB\t10%\t\t70%\t40%\nC\t\t30%\t\t30%",
    '"A","B","C"\n"A",.5,.9,NA\n"B",.1,.5,.7\n"C",NA,.3,.5',
    "a,Agent,b,c,Note\n.5,A,.9,,new\n.1,B,.5,.7,\n,C,.3,.5,old",
    "A,B,C\n.5,.9,\n.1,.5,.7\n,.3,.5",
    ",B,C\nA,.9,\nB,,.7",
    ",A,B,C\nA,,.85,\nB,.05,,.7\nC,,.3,",
    "first,second,win_rate\nA,B,0.9\nC,B,0.3",
]
RATES = np.array([[0.5, 0.9, np.nan], [0.1, 0.5, 0.7], [np.nan, 0.3, 0.5]])
FAULTS = [
    ("first,second,result\na,b,1\na,b,2", "row 3: '2' is not a result"),
    ("first,second,result\na,b,01-Jan", "turns into a date"),
    ("first,second,result\na,,1", "name is missing"),
    ("first,second,winner\na,b,a\na,b,c", "'c' is neither of the two"),
    ("first,second,winner\na,b,a\na,b,", "there is no winner"),
    ("first,second,points\na,b,1", "needs a column result"),
    ("first,second,wins,games\na,b,5,4", "more wins and draws than matches"),
    ("first,second,result,count\na,b,1,1.200", "not a number of matches"),
    ("first,second,wins,losses\na,b,1.000,250", "'1.000' is not a number of matches"),
    ('first,second,result,count\na,b,1,"2,000"', "'2,000' is not a number of matches"),
    ('first,second,score1,score2\nx,y,"1,200",950', "Write 1200 or 1.2"),
    ('first,second,result\nx,y,"1,200-950"', "is not a result"),
    (",a,b\na,,1.000\nb,250,", "Write 1000 or 1"),
    (";a;b\na;;2,500\nb;250;", "Write 2500 or 2.5"),
    ("n,first,second,result\n1,a,b,1\n2,a,b,0\n3,a,b,1\n4,a,b,1", "goes up by one"),
    ("winner,loser,draw\na,b,32", "must mark each with 1"),
    ("red,blue,points\nx,y,1", "--columns first="),
    (",a,b\na,.5,high\nb,.2,.5", "line 2, cell 3"),
    (",a,b\na,,70\nb,,", "entries above 1"),
    (",a,b,c\na,.5,.5,.5\nb,.5,.5,.5\nd,.5,.5,.5", "differ in 'c' and 'd'"),
    ("", "should be a log"),
]


@pytest.fixture
def rated(tmp_path):
    def rate(text, **options):
        (path := tmp_path / "matches.csv").write_text(text, encoding="utf-8")
        return ludens.rate(path, samples=0, **options)

    return rate


@pytest.mark.parametrize("text", LOGS)
def test_logs(text, rated):
    results = rated(text).results
    assert (results.names, results.counted) == (("Ann", "Bob"), True)
    assert results.points.tolist() == [[0, 2.5], [1.5, 0]]


@pytest.mark.parametrize("text", TABLES)
def test_tables(text, rated):
    found = rated(text)
    assert (found.names, found.intervals) == (("A", "B", "C"), {})
    assert found.win_rates == pytest.approx(RATES, nan_ok=True)


@pytest.mark.parametrize(("text", "message"), FAULTS)
def test_faults_are_named(text, message, rated):
    with pytest.raises(ludens.InputError, match=message):
        rated(text)


def test_columns_can_be_named(rated):
    columns = {"first": "Red", "second": "Blue", "result": "points"}
    assert rated("Red,Blue,points\nx,y,0.25", columns=columns).win_rates[0, 1] == 0.25


def test_agents_may_be_called_like_results(rated):
    assert rated("first,second,result\n0,1,1\n1,0,0").win_rates[0, 1] == 1
    assert rated("first,second,winner\n2,1,1\n1,2,1").win_rates[0, 1] == 1
    assert rated("first,second,winner\nA,D,D\nD,A,D").win_rates[0, 1] == 0


def test_what_is_left_out_or_doubtful_is_said(rated):
    notes = rated("first,second,result\nAnn,Bob,1\nann,Bob,0\nBob,Bob,1\nAnn,Bob,").results.notes
    assert [note.split(":")[0] for note in notes] == [
        "Left out",
        "Left out",
        "These are spelt almost alike, and rated apart",
    ]


def test_frames_and_mappings():
    pd = pytest.importorskip("pandas")
    table = pd.DataFrame(RATES, list("ABC"), list("ABC"))
    log = {"first": ["A", "C"], "second": ["B", "B"], "result": [0.9, 0.3]}
    for source in (
        table,
        table.iloc[:, ::-1],
        table.reset_index(),
        pl.DataFrame({"agent": list("ABC"), **dict(zip("ABC", RATES.T, strict=True))}),
        {"A": {"B": 0.9}, "B": {"C": 0.7}},
        pd.DataFrame(log),
        pl.DataFrame(log),
        pl.DataFrame(log).to_dicts(),
        log,
    ):
        found = ludens.rate(source, samples=0)
        assert found.names == ("A", "B", "C")
        assert found.win_rates == pytest.approx(RATES, nan_ok=True)


@pytest.mark.parametrize("turn", [np.array, np.transpose])
def test_a_half_that_was_left_at_zero_is_blank(turn):
    filled = turn([[0, 0.9, 0.2], [0, 0, 0.7], [0, 0, 0]])
    rates = ludens.rate(filled).results.rates
    assert rates[filled > 0] == pytest.approx(filled[filled > 0])


def test_nobody_is_put_first_when_all_are_level(rated):
    assert "are all level" in str(rated("first,second,result\nA,B,.5\nB,C,.5"))
