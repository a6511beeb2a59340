"""Games copied from LaTeX, Python, NumPy, MATLAB, lrsnash and Gambit's window."""

import pytest

from ludens import InputError, NormalForm, convert, load

DILEMMA = NormalForm([[[3, 0], [5, 1]], [[3, 5], [0, 1]]])
LABELS = [["C", "D"]] * 2
TABULAR = "\\begin{tabular}{c|cc}\n & C & D\\\\\nC & 3,3 & 0,5\\\\\nD & 5,0 & 1,1\n\\end{tabular}\n"
SGAME = r"\begin{game}{2}{2}[Ann][Bob][A title] &C &D\\ C &$3,3$ &$0,5$\\ D &$5,0$ &$1,1$\end{game}"
SPANNED = r"""\documentclass{article} % 50 & more
\begin{document}\begin{table}[h]\centering
\begin{tabular}{@{}cc|p{1cm}|c|}
  & \multicolumn{1}{c}{} & \multicolumn{2}{c}{Bob}\\
  & \multicolumn{1}{c}{} & \multicolumn{1}{c}{$C$} & \multicolumn{1}{c}{\textbf{D}} \\\cline{3-4}
  \multirow{2}*{\rotatebox[origin=c]{90}{Ann}} & $C$ & $\left(3,\,3\right)$ & $(0,5^*)$ \\[2pt]
%  & Old & 9,9 & 9,9 \\
  & $D$ & \(\underline{5}, \phantom{-}0\) & \cellcolor{gray!20}$\frac22, 1{,}0$ \\ \hline
\end{tabular}\caption{A game, 2 by 2}\end{table}\end{document}"""
BOOKTABS = r"""\begin{tabular}{lcc}\toprule
\diagbox{Ann}{Bob} & C & D \\ \cmidrule(lr){2-3}
C & $\tfrac{6}{2}$, 3 & 0, \textcolor{red}{5} \\ \midrule D & 5, 0 & 1, 1 \\ \bottomrule
\end{tabular}"""


@pytest.mark.parametrize("extension", ["tex", "txt"])
@pytest.mark.parametrize(
    ("text", "players"),
    [
        (TABULAR, None),
        (TABULAR.replace("tabular", "array").replace("\n", "\r\n"), None),
        (SGAME.replace("[Ann][Bob]", ""), None),
        *((text, ["Ann", "Bob"]) for text in (SGAME, SGAME.replace("&", r"\>"), SPANNED, BOOKTABS)),
    ],
)
def test_latex(read, text, players, extension):
    assert read(text, extension) == NormalForm(DILEMMA.payoffs, LABELS, players)


@pytest.mark.parametrize(
    "game",
    [
        "matching-pennies",
        "public-goods",
        "cournot:step=1",
        NormalForm([[["-1/3", 0.5]], [[1, 2]]], [["[a]|λ"], ["<i>&_", "50% $^ ≥"]], title="#1 {a}"),
    ],
)
def test_our_own_latex_reads_back(read, game):
    copy = read(convert(game, to="latex").text, "tex")
    assert (copy, copy.title) == (load(game), load(game).title)


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("[[3, 0], [5, 1]]", "symmetric"),
        ("[[3. 0.]\n [5. 1.]]\n", "symmetric"),
        ("array([[3, 0],\n       [5, 1]], dtype=int32)", "symmetric"),
        ("# Row's payoffs\nA = np.array([\n  [6/2, 0],  # C\n  [5, 1],\n])", "symmetric"),
        ("[3 0; 5 1]", "symmetric"),
        ("[[(3, 3), (0, 5)], [(5, 0), (1, 1)]]", None),
        ("[(3, 3), (0, 5)]\n[(5, 0), (1, 1)]", None),
        ("[[[3 0]\n  [5 1]]\n\n [[3 5]\n  [0 1]]]", None),
        ("A = [[3, 0], [5, 1]]\nB = [[3, 5], [0, 1]]", None),
        ("([[3, 0], [5, 1]], [[3, 5], [0, 1]])", None),
    ],
)
def test_brackets_mean_what_they_do_in_python(read, text, kind):
    assert load(text, kind=kind) == read(text, "txt", kind=kind) == DILEMMA


@pytest.mark.parametrize(
    ("text", "kind", "shape"),
    [
        ("2 2\n\n3 0\n5 1\n\n3 5\n0 1\n", None, (2, 2)),
        ("2 2\r\n3 0\r\n5 1\r\n\r\n3 5\r\n0 1", "symmetric", (2, 2)),
        ("1 3\n1/2 0 1\n2 -3 4", None, (1, 3)),
        ("1 2\n3 4\n5 6", "zero-sum", (3, 2)),
    ],
)
def test_lrsnash(read, text, kind, shape):
    game = read(text, "txt", kind=kind)
    assert game.shape == shape
    assert shape != (2, 2) or game == DILEMMA


MATRIX = r"\begin{pmatrix}3&0\\5&1\end{pmatrix}"
ARRAY = r"\left[\begin{array}{cc}3&0\\5&1\end{array}\right]"


@pytest.mark.parametrize("matrix", [MATRIX, ARRAY])
@pytest.mark.parametrize(
    "formula",
    [
        "@",
        r"\section{Games} @",
        "Exercise 2: a non-zero-sum game\n@\nFind 2 equilibria",
        r"For $x^T$, take $A = @$, or $-A$.",
        r"\[ u_{-i}(s, t) := @ \,. \]",
        r"$$\mathbf{A}^{(1)} = (a_{ij}) = @ \quad \text{in euros}$$",
        "\\begin{align*}\\label{eq:1}\n A &=\n @, \\nonumber\n\\end{align*}",
        r"\[ \begin{matrix}T\\B\end{matrix} @ \] and $2\begin{pmatrix}a&b\end{pmatrix}$",
    ],
)
def test_a_matrix_may_have_a_name_and_prose_around_it(read, formula, matrix):
    assert read(formula.replace("@", matrix), "tex", kind="symmetric") == DILEMMA


@pytest.mark.parametrize("matrix", [MATRIX, ARRAY, ARRAY.replace("array", "tabular")])
@pytest.mark.parametrize("around", ["#", "$#$", "\\begin{equation}\n#\n\\end{equation}"])
@pytest.mark.parametrize(
    "formula",
    [
        *("-@", "A = -\n@", r"\frac12 @", "A = 2@", r"\lambda @", r"10 \cdot @", "I + @", "-(@)"),
        *("@^T", r"A = {@}^{\top}", r"@^\text{T}", "@'", "@^{-1}", "@ / 2", "@\n- 1", "@ + @"),
        *(
            "-A = @",
            "A^T = @",
            "2A = @",
            r"A = @, \quad B = -A",
            r"@\begin{pmatrix}x\\y\end{pmatrix}",
        ),
    ],
)
def test_nothing_in_a_matrixs_formula_is_dropped(read, formula, around, matrix):
    with pytest.raises(InputError, match="beside the matrix"):
        read(around.replace("#", formula).replace("@", matrix), "tex", kind="zero-sum")


@pytest.mark.parametrize(
    "names",
    [
        *("A =|B =", "R =|C =", "u1 =|u2 =", "ua =|ub =", "row_payoffs =|col_payoffs ="),
        *("payoffA =|payoffB =", "# Row player\n|# Column player\n", "# Player I\n|# Player II\n"),
    ],
)
def test_named_matrices_must_be_in_order(names):
    first, second = names.split("|")
    lines = [f"{first} [[3, 0], [5, 1]]", f"{second} np.array([[3, 5], [0, 1]], dtype=np.int8)"]
    assert load("\n".join(lines)) == DILEMMA
    with pytest.raises(InputError, match="whose payoffs"):
        load("\n".join(lines[::-1]))


@pytest.mark.parametrize(
    ("text", "shape"),
    [
        ("[[100,200], [300,400]]", (2, 2)),
        ("[[10, 5,10],\n [ 5,10, 5]]", (2, 3)),
        ("[[0,-1, 1], [1, 0,-1]]", (2, 3)),
        ("[[1,500, 2], [3, 4, 5]]", (2, 3)),
        ("[[1.05 0.05] [100 200]]", (2, 2)),
        ("1 2\n3 4", (2, 2)),
        ("2,2\n3,0\n5,1", (3, 2)),
        ("   2  3\n1  3  0\n2  5  1", (2, 2)),
    ],
)
def test_matrices_near_a_doubt_are_read(read, text, shape):
    assert read(text, "txt", kind="zero-sum").shape == shape


def saved(part, text):
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE d [<!ENTITY e "expanded">]>\n'
        '<gambit:document xmlns:gambit="http://gambit.sourceforge.net/" version="0.1">\n'
        f"<game>\n<{part}file>\n{text}</{part}file>\n</game>\n</gambit:document>\n"
    )


def test_gambits_saved_games(read):
    tree = convert("entry-deterrence", to="efg").text
    assert read(saved("efg", tree), "gbt") == load("entry-deterrence")
    game = read(saved("nfg", 'NFG 1 R "R&D <1> &amp; &e;" { "" "" } { 1 1 } 1 2'), "gbt")
    assert game.title == "R&D <1> & &e;"
    with pytest.raises(InputError, match="read, not written"):
        convert(game, to="gbt")


@pytest.mark.parametrize(
    ("extension", "text", "message"),
    [
        ("tex", TABULAR.replace("1,1", r"$\pi$, 1"), "line 4, cell 3"),
        ("tex", TABULAR.replace("1,1", r"1\frac{1}{2}, 1"), "line 4, cell 3"),
        ("tex", TABULAR.replace("1,1", "1{,}250"), "line 4, cell 3"),
        ("tex", TABULAR.replace("1,1", r"1\,250"), "line 4, cell 3"),
        ("tex", TABULAR.replace("1,1", "2^{3}, 1"), "line 4, cell 3"),
        ("tex", TABULAR[:-15], "line 1: the table never ends"),
        ("tex", TABULAR * 2, "line 7: this is a second table"),
        ("tex", SGAME.replace("{2}{2}", "{3}{2}"), "declared as 3x2, but is 2x2"),
        ("tex", "No table", "has no payoffs"),
        ("txt", "[[3, 0], [5, 1]", "never closed"),
        ("txt", "[[3, 0], [5, 1]].T", "'.T' on line 1 is outside"),
        ("txt", "[[3,3 0,5] [5,0 1,1]]", "one comma between all entries"),
        ("txt", "[[3, 0], [5,, 1]]", "one comma between all entries"),
        ("txt", "[[3 ... 0]\n [5 ... 1]]", "is not a number"),
        ("txt", "[[1,500, 2,000],[3,000, 1,250]]", "'1,500' may be one number"),
        ("txt", "[[1,500, 2], [-3, 1,250,100]]", "'1,500' may be one number"),
        ("txt", "[[1,000,2],[3,4,5]]", "'1,000' may be one number"),
        ("txt", "[1 000 2 500; 3 000 1 250]", "'1 000' may be one number"),
        ("txt", "[[1,5, 2,5], [3,5, 1,25]]", "'1,5' may be one number"),
        ("txt", "A = [[3, 0], [5, 1]]\nA = [[3, 5], [0, 1]]", "whose payoffs"),
        ("txt", "(B=[[3, 5], [0, 1]], A=[[3, 0], [5, 1]])", "whose payoffs"),
        ("txt", "[[3, 5], [0, 1]]  # column\n[[3, 0], [5, 1]]  # row", "whose payoffs"),
        ("txt", "2 2 # size\n3 0\n5 1", "line 1: this may be the size of the 2x2"),
        ("txt", "2 2\n3 0\n5 1", "line 1: this may be the size of the 2x2"),
        ("txt", "2 3\n1 0 4\n2 −1 7", "line 1: this may be the size of the 2x3"),
        ("tsv", "3\t2\n3\t0\n5\t1\n4\t4", "line 1: this may be the size of the 3x2"),
        ("txt", "2 2\n\n3 0\n5 1\n\n3 5", "two 2x2 matrices.* The file has 6"),
        ("txt", "2 2\n3 0\n5 1\n3 5\n0 1", "line 1: this may be the size"),
        ("gbt", saved("nfg", 'NFG 1 R "" { "" } { 2 }\n1 x'), "line 7: 'x' is not a number"),
        ("gbt", saved("nfg", "NFG")[:-40], "cut short"),
    ],
)
def test_doubtful_text_is_refused(read, extension, text, message):
    with pytest.raises(InputError, match=message):
        read(text, extension)
