"""Formulas in the cells of typed tables."""

import pytest

import ludens
from ludens import InputError, load
from ludens.games.formulas import number

VALUES = "w=10,g=4,h=2,v=20"
INSPECTION = [[(0, -2), (10, -10)], [(6, 8), (6, 10)]]
SPELLINGS = {
    "bare.csv": ",Inspect,Trust\nShirk,(0, -h),(w, -w)\nWork,(w - g, v - w - h),(w - g, v - w)",
    "quoted.csv": ',I,T\nS,"0, -h","w, -w"\nW,"w - g, v - w - h","w - g, v - w"',
    "unquoted.csv": ",I,T\nS,0,-h,w,-w\nW,w-g,v-w-h,w-g,v-w",
    "unlabelled.csv": "(0, -h),(w, -w)\n(w - g, v - w - h),(w - g, v - w)",
    "nested.csv": "((1 - 1)w, -h),(max(w, g), -w)\n"
    "(2(w - g)/2, v - (w + h)),(w - g, min(v, 2w) - w)",
    "titled.csv": "Wage w, effort g\n\n;I;T\nS;0, -h;w, -w\nW;w-g, v-w-h;w-g, v-w\n\nNote: w > g.",
    "labels.csv": ",w,g\nw,(0, -h),(w, -w)\ng,(w - g, v - w - h),(w - g, v - w)",
    "plans.csv": ",(L, L),(L, R)\nS,(0, -h),(w, -w)\nW,(w - g, v - w - h),(w - g, v - w)",
    "stars.tsv": "\tI\tT\nS\t0, −h*\tw*, −w\nW\tw − g*, v − w − h\tw − g, v − w*",
    "aligned.txt": "       I                   T\nShirk  (0, -h)             (w, -w)\n"
    "Work   (w - g, v - w - h)  (w - g, v - w)",
    "drawn.md": "| | I | T |\n|-|-|-|\n| S | $0$, $-h$ | **w**, -w |\n"
    "| W | $w-g, v-w-h$ | $(w-g, \\frac{2v - 2w}{2})$ |",
    "paper.tex": r"\begin{tabular}{ccc} & I & T \\ S & $0, -h$ & $\frac{1}{2}v, -w$ \\ W & "
    r"$w-g, v - w - h^{g-3}$ & $\sqrt{w + 26}, \frac{v \cdot h - v}{h}$ \end{tabular}",
    "pasted.txt": "[[(0, -h), (w, -w)],\n [((w - g), v - w - h), (max(w - g, 0), v - w)]]",
    "matrices.txt": "A = np.array([[0, w], [w - g, w - g]])\n"
    "B = np.array([[-h, -w], [v-w-h, v-w]])",
    "outcomes.csv": "A,B,Payoff to A,Payoff to B\nS,I,0,-h\nS,T,w,-w\nW,I,w-g,v-w-h\nW,T,w-g,v-w",
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in SPELLINGS.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    return tmp_path


def payoffs(game):
    return game.payoffs.tolist()


@pytest.mark.parametrize("name", SPELLINGS)
def test_letters_take_values_or_stay_free(name):
    assert payoffs(load(f"{name}:{VALUES}")) == payoffs(load(INSPECTION))
    family = load(f"{name}:w=10,v=20", free=["g", "h"])
    assert payoffs(family.at({"g": number(4), "h": number(2)})) == payoffs(load(INSPECTION))


@pytest.mark.parametrize("name", SPELLINGS)
@pytest.mark.parametrize("values", ["", ":w=10,g=4,v=20"])
def test_a_letter_without_a_value_is_named(name, values):
    with pytest.raises(InputError, match=r"--free .*[hw]"):
        load(name + values)


def test_a_workbook_has_letters(folder, workbook):
    rows = [["", "L", "R"], ["T", "(x, 2)", "(0, 0)"], ["B", "(1, 0)", "(2, 1)"]]
    (folder / "game.xlsx").write_bytes(workbook(rows))
    assert load("game.xlsx:x=1/2").payoffs[0, 0, 0] == 0.5


@pytest.mark.parametrize(
    ("text", "kind", "expected"),
    [
        ("[[a, 0], [2a, -1]]", "zero-sum", [[[3, 0], [6, -1]], [[-3, 0], [-6, 1]]]),
        ("[a 0; a+2 1]", "symmetric", [[[3, 0], [5, 1]], [[3, 5], [0, 1]]]),
        (",C,D\nC,a,0\nD,a + 2,1", "symmetric", [[[3, 0], [5, 1]], [[3, 5], [0, 1]]]),
    ],
)
def test_one_formula_per_cell(folder, text, kind, expected):
    (folder / "one.csv").write_text(text)
    assert payoffs(load("one.csv:a=3", kind=kind)) == expected
    if text[0] == "[":
        assert payoffs(load(f"{text}:a=3", kind=kind)) == expected


def test_a_greek_letter_goes_by_its_name(folder):
    (folder / "greek.tex").write_text(r"$2\delta, \alpha\delta_1$ & $0, 0$ \\ $1, 1$ & $2, 2$")
    game = load("greek.tex:delta=2,α=3,delta_1=5")
    assert game.payoffs[:, 0, 0].tolist() == [4, 15]


@pytest.mark.parametrize(
    ("text", "values", "fragment"),
    [
        ("(1O, 2),(0, 0)\n(a, 0),(2, 1)", ":a=1", "'1O' is not a number"),
        ("(l, 2),(0, 0)\n(1, 0),(2, 1)", "", "'l' is not a number"),
        ("(2x, a),(0, 0)\n(1, 0),(2, 1)", ":a=1", "cell 1: 'x' has no value"),
        ("(1, 2),(0, 0)\n(a, b),(c, d)", "", "line 2"),
        ("(1, 2),(0, 0)\n(T, S),(P, P)", "", "line 2"),
        ("(a, b),(c, d)\n(1, 2),(0, 0)", "", "line 1"),
        ("(a, 1),(0, 0)\n(1, 2),(0, 0)", ":a=1,b=2", "no parameter 'b'"),
        ("(1/a, 1),(0, 0)\n(1, 2),(0, 0)", ":a=0", "undefined"),
        ("(a +, 1),(0, 0)\n(1, 2),(0, 0)", ":a=0", "line 1, cell 1"),
        (",C,D\nC,R,S\nD,T,P", "", "'P' is not a number"),
    ],
)
def test_a_slip_is_refused(folder, text, values, fragment):
    (folder / "slip.csv").write_text(text)
    with pytest.raises(InputError, match=fragment):
        load(f"slip.csv{values}")


def test_a_sweep_sets_a_letter():
    plan = {
        "command": "solve",
        "options": {"game": "bare.csv:w=10,g=4,v=20,h={h}"},
        "grid": {"h": [1, 2]},
        "measures": ["equilibria[0].strategies[0][0]"],
    }
    assert ludens.sweep(plan).table["text"].to_list() == ["1/10", "1/5"]


@pytest.mark.parametrize("write", [ludens.convert, ludens.save])
def test_a_file_with_values_is_not_overwritten(write):
    with pytest.raises(InputError, match="is being read"):
        write(f"bare.csv:{VALUES}", "bare.csv", overwrite=True)
