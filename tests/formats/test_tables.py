"""Tables as people type them: each is read rightly, or refused with its place named."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ludens import InputError, NormalForm
from ludens.library import AmbiguousTable

DILEMMA = [[[3, 0], [5, 1]], [[3, 5], [0, 1]]]
LABELS = [["C", "D"], ["C", "D"]]
BODY = 'C,"3,3","0,5"\nD,"5,0","1,1"\n'
TABLE = ",C,D\n" + BODY
MARKDOWN = "|   | C | D |\n|---|:-:|---|\n| C | 3,3 | 0,5 |\n| D | 5,0 | 1,1 |\n"


@pytest.mark.parametrize(
    ("extension", "text"),
    [
        ("csv", TABLE),
        ("csv", TABLE.replace("\n", "\r\n")),
        ("csv", TABLE.replace("\n", "\r")),
        ("csv", TABLE.replace("\n", "\n\n")),
        ("csv", TABLE.replace("\n", ",,\n")),
        ("csv", "\ufeff" + TABLE.rstrip()),
        ("csv", "Strategy,C,D\n" + BODY),
        ("csv", "C,D\n" + BODY),
        ("csv", ",C,D\nC,(3, 3),(0, 5)\nD,(5,0), ( 1 , 1 )\n"),
        ("csv", ",C,D\nC,[3, 3],[0, 5]\nD,“5,0”,“1,1”\n"),
        ("csv", ",C,D\nC,3;3,0;5\nD,5;0,1;1\n"),
        ("csv", ",C,D\nC,3 3,0 5\nD,5 0,1 1\n"),
        ("csv", ",C,D\nC,3,3,0,5\nD,5,0,1,1\n"),
        ("csv", ",C,,D,\nC,3,3,0,5\nD,5,0,1,1\n"),
        ("csv", ";C;D\nC;3,3;0,5\nD;5,0;1,1\n"),
        ("csv", ";C;D\nC;(3; 3);(0; 5)\nD;(5; 0);(1; 1)\n"),
        ("csv", "sep=;\n;C;D\nC;3,3;0,5\nD;5,0;1,1\n"),
        ("csv", '  , C     , D\nC , "3,3" , "0,5"\nD ,\t"5,0",\t"1,1"\n'),
        ("csv", ',,,,\n,,C,,D\n,C,"3,3",,"0,5"\n,,,,\n,D,"5,0",,"1,1"\n'),
        ("csv", '# it\'s "new\n,C,D\n## X,"9,9","9,9"\n' + BODY + "# the end"),
        ("csv", ',C,D\nC,"3,3","0,5"  # the sucker\nD,"5,0","1,1"\n'),
        ("csv", "A dilemma\nSpring term, 2024\n\n" + TABLE + "\nFrom a lecture\n"),
        ("csv", TABLE + "Source: Smith, 2020, page 3\n"),
        ("csv", TABLE + "Payoffs are in dollars, with the row player first\n"),
        ("csv", ',C,D\nC,"$3, $3","$0, $5*"\nD,"+5*, 0.0","2/2, 1e0"\n'),
        ("csv", f"```csv\n{TABLE}```\n"),
        ("csv", ',C,D,Notes\nC,"3,3","0,5",checked\nD,"5,0","1,1"\n'),
        ("csv", ',C,D\nC,"3,3","0,5"\nD,"5,0","1,1",,the equilibrium\n'),
        ("csv", ',C,D\nC,"（３，3）","0,\u202f5"\nD,"5,—0","1,1"\n'),
        ("txt", MARKDOWN),
        ("txt", "     C    D\r\nC   3,3  0,5\r\nD   5,0  1,1"),
        ("txt", "A dilemma, again\nC D\n-----\nC (3, 3) ( 0,  5)\nD 5, 0  1,1  # stable\n"),
        (
            "txt",
            "+--+--+--+\n| |C|D|\n+==+==+==+\n|C|3,3|0,5|\n+--+--+--+\n|D|5,0|1,1|\n+--+--+--+",
        ),
        ("md", MARKDOWN.replace("---", "—").replace(":-:", "—")),
        ("md", MARKDOWN.replace("1,1", r"$\underline{1}$, $\mathbf{\frac{2}{2}}$")),
        ("tsv", TABLE),
        ("txt", "\tC\tD\nC\t3,3\t0,5\nD\t5,0\t1,1\n"),
        ("TSV", "\tC\tD\nC\t3, 3\t0;5\nD\t(5,0)\t1 1\n"),
        ("md", MARKDOWN),
        ("md", MARKDOWN.replace("1,1", "**1**, __1__").replace("| D |", "| **D** |")),
        ("md", MARKDOWN.replace("3,3", "$(3, 3)$").replace("0,5", "<b>0</b>,&nbsp;`5`")),
        ("md", "x | C | D\n--|--|--\nC | 3,3 | 0,5\nD | 5,0 | 1,1"),
        ("md", "Say a | b.\n\n" + MARKDOWN + "\n| Key | Meaning |\n|-|-|\n| C | Cooperate |\n"),
        ("md", f"<!--\n{MARKDOWN}-->\n{MARKDOWN}"),
    ],
)
def test_every_spelling_gives_the_same_game(read, extension, text):
    assert read(text, extension) == NormalForm(DILEMMA, LABELS)


@pytest.mark.parametrize(
    ("text", "actions"),
    [
        ('"3,3","0,5"\n"5,0","1,1"', [[1, 2], [1, 2]]),
        ("3,3;0,5\n5,0;1,1", [[1, 2], [1, 2]]),
        ("3,3 0,5\n5,0 1,1", [[1, 2], [1, 2]]),
        ("3 3,0 5\n5 0,1 1", [[1, 2], [1, 2]]),
        ("       Bid 1  2\nBid 1 3,3  0,5\n2      5,0  1,1", [["Bid 1", 2], ["Bid 1", 2]]),
        ("3;3,0;5\n5;0,1;1", [[1, 2], [1, 2]]),
        ("(3, 3),(0, 5)\n(5, 0),(1, 1)", [[1, 2], [1, 2]]),
        ("C;3,3;0,5\nD;5,0;1,1", [["C", "D"], [1, 2]]),
        ("C,3;3,0;5\nD,5;0,1;1", [["C", "D"], [1, 2]]),
        ('L,R\n"3,3","0,5"\n"5,0","1,1"', [[1, 2], ["L", "R"]]),
        (',20,10\n0.5,"3,3","0,5"\n#2,"5,0","1,1"', [["0.5", "#2"], [20, 10]]),
        ('Price,10,20\n10,"3,3","0,5"\n20,"5,0","1,1"', [[10, 20], [10, 20]]),
        ('Tax,5%,10%\n5%,"3,3","0,5"\n10%,"5,0","1,1"', [["5%", "10%"], ["5%", "10%"]]),
        (',a\xa0b,c\nC,"3,\xa03","0,5"\nD,"5,0","1,1"', [["C", "D"], ["a b", "c"]]),
        (",1,2\n1,3,3,0,5\n2,5,0,1,1", [[1, 2], [1, 2]]),
        (',a,b\n\'Total,"3,3","0,5"\nNA,"5,0","1,1"', [["Total", "NA"], ["a", "b"]]),
    ],
)
def test_labels_are_optional_and_may_be_numbers(read, text, actions):
    assert read(text) == NormalForm(DILEMMA, actions)


@pytest.mark.parametrize(
    "text",
    [
        "Ann \\ Bob,C,D\n" + BODY,
        "Ann/Bob,C,D\n" + BODY,
        "Ann vs. Bob,C,D\n" + BODY,
        ",Bob,\nAnn,C,D\n" + BODY,
        ',,Bob,\n,,C,D\nAnn,C,"3,3","0,5"\n,D,"5,0","1,1"\n',
        ',,Bob,Bob\n,,C,D\nAnn,C,"3,3","0,5"\nAnn,D,"5,0","1,1"\n',
        "Ann,Payoff to Ann,Bob,Payoff to Bob\nC,3,C,3\nC,0,D,5\nD,5,C,0\nD,1,D,1\n",
        ",Ann,Bob,Payoff.to.Ann,payoff_to_Bob,Notes\n1,C,C,3,3\n2,D,D,1,1,NE\n3,D,C,5,0\n4,C,D,0,5",
        "Ann;Bob;Payoff to Ann;Payoff to Bob\nC;C;3,0;3\nD;D;1;1,00\nD;C;5;0\nC;D;0;5\n",
        "Ann,Bob,Payoff to Bob,payoff to Ann\nC,C,3,3\nD,D,1,1\nD,C,0,5\nC,D,5,0\n",
    ],
)
def test_players_and_title(read, text):
    game = read("A dilemma\n" + text)
    assert game == NormalForm(DILEMMA, LABELS, ["Ann", "Bob"])
    assert game.title == "A dilemma"


@pytest.mark.parametrize(
    ("text", "kind", "payoffs"),
    [
        (',a,b\nx,"300,300","100,500"', None, [[300, 100]]),
        (";a;b\nx;1.125;0.5", "zero-sum", [[1.125, 0.5]]),
        (",a,b\nx,1.125,2.375", "zero-sum", [[1.125, 2.375]]),
        (",Low,Mid,Max\nx,1,2,7\ny,5,4,3", "zero-sum", [[1, 2, 7], [5, 4, 3]]),
        (",Low,Mid,'Max\nx,1,2,2\ny,5,4,5", "zero-sum", [[1, 2, 2], [5, 4, 5]]),
        (",Min,Mid,Max\nx,1,2,2\ny,5,4,5", "zero-sum", [[1, 2, 2], [5, 4, 5]]),
        (",Low,Mid,Max\nLow,1,2,2\nMax,5,4,5", "zero-sum", [[1, 2, 2], [5, 4, 5]]),
        (",Low,Mid,Max\nx,9001,9002,9003", "zero-sum", [[9001, 9002, 9003]]),
        (",Low,Mid,Max\nx,1,2,3", "zero-sum", [[1, 2, 3]]),
        (",All,None,Some\nx,0,2,1", "zero-sum", [[0, 2, 1]]),
        (",Wait,Go,Probe\nx,3,2,1", "zero-sum", [[3, 2, 1]]),
        (',a,b\nx,"0,100","50,50"', None, [[0, 50]]),
        (",C,D\nC,(½, ½),(0, 1)\nD,(−1½, 0),(¼, ⅔)", None, [[0.5, 0], [-1.5, 0.25]]),
        ("   C  D\nC  ½  0\nD  1  1⁄4", "zero-sum", [[0.5, 0], [1, 0.25]]),
        ("0,1\n1,0", "zero-sum", [[0, 1], [1, 0]]),
        ("0,1,2\n1,5,1\n4,1,0", "symmetric", [[0, 1, 2], [1, 5, 1], [4, 1, 0]]),
        ("# Problem set 3, 2024\n,a,b\nx,1,2", "zero-sum", [[1, 2]]),
        (';C;D\nC;"(2,5; 2,5)";"(0; 3,5)"\nD;(3,5; 0);(1; 1)', None, [[2.5, 0], [3.5, 1]]),
        (";L;R\nU;3,1;0,0\nD;0,2;1,3", "pairs", [[3, 0], [0, 1]]),
        (";L;R\nU;3, 1;0,0\nD;0,2;1,3", None, [[3, 0], [0, 1]]),
        (";L;R\nU;30,70;60,40\nD;90,10;20,80", None, [[30, 60], [90, 20]]),
        ('Ann \\ Bob,a,payoff_to_x,payoff.to.y\nx,"1,2","3,4","5,6"', None, [[1, 3, 5]]),
        ("   a  b\nx  0 -1\ny -1  0", "zero-sum", [[0, -1], [-1, 0]]),
        ("   1  2\n1  3  0\n2  5  1", "zero-sum", [[3, 0], [5, 1]]),
        ("   My game\n7 1 2\n3 4 5", "zero-sum", [[7, 1, 2], [3, 4, 5]]),
    ],
)
def test_tables_near_a_doubt_are_read(read, text, kind, payoffs):
    assert read(text, kind=kind).floats[0].tolist() == payoffs


def test_an_accent_is_one_letter_however_it_is_stored(read):
    text = "A,B,Payoff to A,Payoff to B\né,l,1,2\ne\u0301,r,3,4"
    assert read(text).actions[0] == ("é",)


def test_numbers_are_exact(read):
    game = read(
        '"−1/2, –3","0.1, 1e-12"\n"1 / 3, -.5","0.30000000000000000001, 10000000000000000001"'
    )
    row = [["-1/2", "1/10"], ["1/3", "0.30000000000000000001"]]
    assert game == NormalForm([row, [[-3, "1e-12"], ["-1/2", 10**19 + 1]]])


@pytest.mark.parametrize(
    ("text", "shape"),
    [
        ('"0,0"', (1, 1)),
        ('"0,0","0,0","0,0"', (1, 3)),
        ('"0,0"\n"0,0"', (2, 1)),
        (',L,R\nU,"0,0","0,0"', (1, 2)),
        (',L\nU,"0,0"\nD,"0,0"', (2, 1)),
        ('L\n"0,0"\n"0,0"', (2, 1)),
    ],
)
def test_single_rows_and_columns(read, text, shape):
    assert read(text).shape == shape


@pytest.mark.parametrize(
    ("text", "actions"),
    [
        ("3,0\n5,1", [[1, 2], [1, 2]]),
        ("Title\n3;0\n5;1", [[1, 2], [1, 2]]),
        (",C,D\nC,3,0\nD,5,1", LABELS),
        ("C,3,0\nD,5,1", LABELS),
        ("C,D\n3,0\n5,1", LABELS),
        (",D,C\nC,0,3\nD,1,5", LABELS),
        (",10,20\n10,3,0\n20,5,1", [[10, 20], [10, 20]]),
        (",20,10\n10.0,0,3\n20.0,1,5", [["10.0", "20.0"], [10, 20]]),
        ("Row \\ Column,10,20\n10,3,0\n20,5,1", [[10, 20], [10, 20]]),
        (",(2,0),(1,1)\n(2,0),3,0\n(1,1),5,1", [["(2,0)", "(1,1)"]] * 2),
    ],
)
def test_one_number_per_cell_needs_a_kind(read, text, actions):
    with pytest.raises(AmbiguousTable, match=r"--kind zero-sum.*--kind symmetric"):
        read(text)
    assert read(text, kind="symmetric") == NormalForm(DILEMMA, actions)


@pytest.mark.parametrize(
    ("text", "payoffs"),
    [
        (";Links;Rechts\nLinks;0,58;0,95\nRechts;0,93;0,7", [[0.58, 0.95], [0.93, 0.7]]),
        ("\tL\tR\nL\t0,58\t0,95\nR\t0,93\t0,7", [[0.58, 0.95], [0.93, 0.7]]),
        (',L,R\nL,"0,58","0,95"\nR,"0,93","0,07"', [[0.58, 0.95], [0.93, 0.07]]),
        (";C;D\nC;3;0,5\nD;4,5;1", [[3, 0.5], [4.5, 1]]),
        (";C;D\nC;3,0;0,5\nD;4,5;1,0", [[3, 0.5], [4.5, 1]]),
        (";1;2\n1;1,50 €;-2,05 €\n2;1,5E-03;1,125", [[1.5, -2.05], [0.0015, 1.125]]),
        ("3;0,5\n4,5;1", [[3, 0.5], [4.5, 1]]),
        ("1,5;2\n3,5;4", [[1.5, 2], [3.5, 4]]),
    ],
)
def test_a_kind_settles_that_commas_are_decimal(read, text, payoffs):
    with pytest.raises(AmbiguousTable, match=r"line \d, cell \d: .* may be a decimal or a pair"):
        read(text)
    for kind in "zero-sum", "symmetric":
        assert read(text, kind=kind).floats[0].tolist() == payoffs


def test_zero_sum_negates_exactly(read):
    expected = NormalForm([[["1/3", -2, 0]], [["-1/3", 2, 0]]])
    assert read("1/3,-2,0", kind="zero-sum") == expected


def test_unquoted_pairs_without_labels_get_a_hint(read):
    with pytest.raises(AmbiguousTable, match="If the numbers are pairs"):
        read("3,3,0,5\n5,0,1,1")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        (",C,D\n", "has no payoffs"),
        (TABLE.replace("0,5", "nan,5"), "line 2, cell 3: .*'nan' is not a finite number"),
        (TABLE.replace("3,3", "3,-inf"), "line 2, cell 2: .*'-inf' is not a finite"),
        (TABLE.replace("1,1", "1/0,1"), "line 3, cell 3: '1/0' divides by zero"),
        (TABLE.replace("1,1", "1e999,1"), "line 3, cell 3: .*over the limit"),
        (TABLE.replace("D\n", "C\n"), "line 1, cell 3: the label 'C' is used twice"),
        (TABLE.replace("\nD", "\nC"), "line 3, cell 1: the label 'C' is used twice"),
        (TABLE.replace("\nD", "\n"), "line 3, cell 1: the label is missing"),
        ("A \\ A,C,D\n" + BODY, "both players are called 'A'"),
        (",C,D,E\n" + BODY, "line 1: found 3 column labels above 2"),
        (TABLE + 'E,"1,1","1,1","1,1"', "line 4: the row has 3 cells"),
        # Files that are cut short.
        (TABLE[:-2], "line 3: a quotation mark is never closed"),
        (TABLE[:-7], "line 3, cell 3: a payoff is missing"),
        (TABLE + "E", "line 4, cell 2: a payoff is missing"),
        (TABLE + "E,(1", "line 4, cell 2"),
        (TABLE + "Do nothing at all,(1", "line 4, cell 2"),
        (",C,D,E\nC,1 1,1 1,1 1\n\nD,1 1,1 1,1 1\n\nE", "line 6, cell 2: a payoff is missing"),
        # Slips at the edges, which could pass for labels, titles or notes.
        ('"3,x","0,5"\n"5,0","1,1"', "line 1, cell 1: .*'x' is not a number"),
        ('"3,x","0,5"\n"S,0","1,1"', "line 1, cell 1"),
        ('"3,x","O,5"\n"5,0","1,1"', "line 1, cell 1"),
        ('"3,x","0,5"', "line 1, cell 1"),
        ('"3,x"\n"5,0"', "line 1, cell 1"),
        (',"0,5"\n"5,0","1,1"', "line 1, cell 2: .*Is a cell missing"),
        (',C,D\nC,x,y\nD,"5,0","1,1"', "line 2, cell 2: .*'x' is not a number"),
        (',C,D\nC,"3,3","0,5"\nD,"T,S","P,P"', "line 3, cell 2: .*'T' is not a number"),
        (',C,D\nC,"3,3","0,5"\nCut the price now,x,y', "line 3, cell 2"),
        (',C,D\nC,"3,3","0,5"\nCut the price now 5 0 1 1', "line 3, cell 2"),
        ("nan,nan\n1,2\n3,4", "line 1, cell 1: 'nan' is not a finite"),
        ("1x,2\n3,4", "line 1, cell 1: '1x' is not a number"),
        ("l,2\n3,4", "line 1, cell 1: 'l' is not a number"),
        ("3,3 0,5", "line 1"),
        ("1 2", "line 1: divide cells by commas or tabs"),
        # Numbers that may be labels.
        ("Bid,1,2\n1,0,1\n2,1,0", "line 1, cell 1: .*corner"),
        ("Price,10,20\nHigh,1,2\nLow,3,4", "line 1: .*may be labels"),
        ("Bid,low,high\n1,7,2\n2,3,4", "line 2: .*may be labels"),
        ("0,1,2,3\n1,5,6,7\n2,1,9,2\n3,4,4,4", "line 1: .*may be labels"),
        ("0,1,2\n5,6,7\n1,9,2\n4,4,4", "line 1: .*may be labels"),
        # What spreadsheets and locales do to numbers.
        (';a;b\nx;"1,500; 2";"1; 2"', "line 2, cell 2: .*decimals with a point"),
        (',a,b\nx,"1,000","2,500"', "line 2, cell 3: .*Write one number as 1250"),
        (",a,b\nx,1,5,2\ny,3,4", "line 2: .*decimal comma"),
        (",a,b\nx,(3),2\ny,3,4", "line 2, cell 2"),
        (",a,b\nx,2-Jan,2\ny,3,4", "line 2, cell 2: '2-Jan' is a date"),
        ("02/01/2024,2\n03/01/2024,4", "line 1, cell 1: .* is a date"),
        ('3.3,0.5\n"5, 0","1, 1"', "line 1, cell 1: '3.3' is one number"),
        (',C,D\nC,3.3,0.5\nD,"5, 0","1, 1"', "line 2, cell 2: '3.3' is one number"),
        (',C,D\nC,"3, 3","0, 5"\n\nD,5,1.1', "line 4, cell 2: '5' is one number"),
        (',C,D\nC,"$1,500","$2,500"\nD,"$5,250","$3,100"', "line 2, cell 2: .*no separator"),
        ("\tC\tD\nC\t1,50 €\t2,50 €\nD\t5,25 €\t3,10 €", "line 2, cell 2: .*with a point"),
        (",C,D\nC,1 ½,2\nD,3,1", "line 2, cell 2: '1 ½' has two readings"),
        (",C,D\nC,1 1/2,2 1/2\nD,3 1/4,1 3/4", "line 2, cell 2: '1 1/2' has two readings"),
        (",C,D\nC,2*3,3\nD,5,1", "line 2, cell 2: .* is not a number"),
        (",C,D\nC,1,3€50\nD,5,1", "line 2, cell 3: .* is not a number"),
        ("1 250  2 500\n3 100  1 750", "line 1: '250' may or may not start a cell"),
        ("Give 0  3  4\nKeep 5  1  2", "line 1: '0' may or may not start a cell"),
        ("   C    D\nC  3,3  0,x\nD  5,0  1,1\nE  1,1  2,2", "line 2, cell 3: .*not a number"),
        ("   C  D\nC  3  0\nD  5  1\nE  1", "line 4, cell 3: a payoff is missing"),
        (
            ',a,b\nx,"1,250","2,500"\ny,"310,100","1,750"',
            "line 3, cell 3: '1,750' may be one number or a pair",
        ),
        (";a;b\nx;1.200;2.500\ny;3.000;950", "line 2, cell 2: the point in '1.200' may mark"),
        (",a,b\nx,50%,80%\ny,90%,20%", "line 2, cell 2: '50%' is in percent"),
        ('NFG 1 R "" { "A" } { 1 } 0', "End its name with .nfg"),
        ('{"format": "ludens-tree"}', "End its name with .json"),
        # Rows that start as comments do.
        (',A,B\n# of cars low,"3,3","0,5"\nMid,"5,0","1,1"', "line 2: '# of cars low' may start"),
        (",A,B\nMid,(5, 0),(1, 1)\n# 2,(3, 3),(0, 5)", "line 3: '# 2' may start"),
        ("       A    B\n# low  3,3  0,5\nMid    5,0  1,1\nHigh   2,2  1,4", "line 2: '# low' may"),
        ("# of cars,D,C\nC,0,3\nD,1,5", "line 1: '# of cars' may start"),
        ("A,Payoff to A\nx,1\n# y,2", "line 3: '# y' may start"),
        # More than the table.
        (",a,b,Min\nx,3,0,0\ny,5,1,1", "line 1, cell 4: 'Min' looks like a summary"),
        (",a,b\nx,3,0\ny,5,1\nSumme,8,1", "line 4, cell 1: 'Summe' looks like a summary"),
        (",a,b,Prob.\nx,3,0,1/3\ny,5,1,2/3", "line 1, cell 4: 'Prob.' looks like a summary"),
        (TABLE + "\n" + TABLE, "line 5: .*three players.*keep one table"),
        ("3,0\n5,1\n\n3,5\n0,1", "line 4, cell 1: a second table"),
        ("3,0,,3,5\n5,1,,0,1", "line 1, cell 4: a second table"),
        (",a,b\nx,1,2\ny,3,4\nTotal,4,6", "line 4, cell 1: 'Total' looks like a summary"),
        (TABLE + '#E,"1,1","1,1"', "line 4, cell 1: '#E' may be a comment"),
        (',C,D\nC,"3,3,3","0,5,1"', "line 2, cell 2: .*three players"),
        # A row for each outcome.
        ("A,B,u,v\nx,l,1,2\nx,r,1,2\ny,l,1,2\ny,r,1,2", "line 1: .* 2 players' .*'Payoff to NAME'"),
        ("row,col,u\n1,1,3\n1,2,0\n2,1,5\n2,2,1", "line 1: .*a row for each outcome"),
        ("A,B,Payoff to A\n1,1,5\n1,2,6", "line 1: a list of outcomes has a column for each"),
        ("A,Payoff to A\n", "line 1: no outcomes"),
        ("A,B,Payoff to A,Payoff to C\nx,y,1,2", "line 1: the header needs"),
        ("A,Payoff to A\nx,1\nx,2", "line 3: these actions repeat line 2"),
        ("A,Payoff to A\nx,1\ny", "line 3: .*cut short"),
        ("A,Payoff to A\nx,one", "line 2, cell 2: 'one' is not a number"),
        ("A,B,Payoff to A,Payoff to B\nx,l,1,2\nx,r,1,2\ny,l,1,2", "no entry for 'y', 'r'"),
    ],
)
def test_doubtful_tables_are_refused(read, text, message):
    with pytest.raises(InputError, match=message) as caught:
        read(text)
    assert not isinstance(caught.value, AmbiguousTable)


@pytest.mark.parametrize(
    ("text", "kind", "message"),
    [
        (",C,D\nC,3,3,0,5\nD,5,0,1,1", "zero-sum", "2 column labels above 4"),
        ("1,5\t2,5\n0,5\t3,5", "zero-sum", "write 1.5, since 1,5 is a pair"),
        (",Defct,Coop\nCoop,0,3\nDefect,1,5", "symmetric", "spell both sides alike"),
        ("0,1\n3,0\n5,1", "zero-sum", "line 1: .*pandas"),
        ("0,1\n3,0\n5,1", "symmetric", "line 1: .*pandas"),
        ("0,3,0\n1,5,1", "zero-sum", "line 1: .*pandas"),
        ("3,0\n5,1", "pairs", "one number per cell, not pairs"),
        ("1,2,3\n4,5,6", "symmetric", "2x3, but a symmetric game's table is square"),
    ],
)
def test_a_kind_must_fit_the_table(read, text, kind, message):
    with pytest.raises(InputError, match=message):
        read(text, kind=kind)


def test_markdown_heading_is_the_title(read):
    assert (
        read("# Notes\n\n## A small **game**\n\nText.\n\n" + MARKDOWN, "md").title == "A small game"
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (MARKDOWN + "\n" + MARKDOWN, "line 6: this is a second table, after line 1"),
        (MARKDOWN + "| E | - | - |", "line 5, cell 2"),
        (MARKDOWN + "| - | - | - |", "line 5, cell 2"),
        (MARKDOWN.replace("1,1", r"1\frac{1}{2}, 1"), "line 4, cell 3"),
        ("No table here.", "has no payoffs"),
    ],
)
def test_bad_markdown(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text, "md")


@settings(max_examples=80)
@given(
    shape=st.tuples(st.integers(2, 3), st.integers(2, 3)),
    cell=st.sampled_from(["7", "7, 4"]),
    labels=st.tuples(st.booleans(), st.booleans()),
    corner=st.sampled_from(["", "Action", "A \\ B"]),
    spot=st.integers(0, 8),
    slip=st.sampled_from(["x", "7x", "7,", "7, o", "?", "-", "nan", "7..4", "2-Jan", "(7", "two"]),
)
def test_no_slip_in_one_cell_goes_unnoticed(read, shape, cell, labels, corner, spot, slip):
    rows = [[cell] * shape[1] for _ in range(shape[0])]
    rows[spot // 3 % shape[0]][spot % shape[1]] = slip
    if labels[0]:
        rows = [[label, *row] for label, row in zip("UMD", rows, strict=False)]
    if labels[1]:
        rows.insert(0, [corner] * labels[0] + list("LCR"[: shape[1]]))
    with pytest.raises(InputError, match="line"):
        read("\n".join(map("\t".join, rows)), "tsv", kind=None if "," in cell else "zero-sum")
