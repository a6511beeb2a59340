import csv
import io
from fractions import Fraction
from math import prod

import numpy as np
import polars as pl
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from ludens import InputError, NormalForm, Tree, choice, convert, read_decisions
from ludens.formats.logs import Log
from ludens.library import load_table
from ludens.library.files import FORMATS
from ludens.library.policies import TreePolicy, load_policy, save_policy

# LaTeX cannot spell every label.
READABLE = [form for form in FORMATS if form.name not in ("latex", "toml", "gbt")]
PIECES = [
    *"=+-@#'\"()[]|\\/,;:*_`$&<>~ \t\r\n.“”é😀\x00",
    *["1", "0", "3,3", "1/2", "a", "nan", "Total", " vs ", "Payoff to ", "sep=;", "---", "# "],
    *[
        "<b>",
        "<!--",
        "&amp;",
        "\\u00e9",
        "_x0041_",
        "2-Jan",
        "EFG 2 ",
        "```",
        "\xa0",
        "Notes",
        "\ufeff",
        "\u2028",
        *["e\u0301", "１", "+--+", r"\frac{1}{2}", "payoff_to_", "＝"],
    ],
]
texts = st.lists(st.sampled_from(PIECES), max_size=4).map("".join) | st.text(max_size=4)
labels = texts.filter(str.strip)


@st.composite
def hostile_games(draw):
    shape = draw(
        st.lists(st.integers(1, 3), min_size=2, max_size=2)
        | st.lists(st.integers(1, 2), min_size=1, max_size=3)
    )
    numbers = draw(
        st.sampled_from(
            [
                st.integers(-9, 9),
                st.integers(-(10**30), 10**30),
                st.fractions(-99, 99, max_denominator=50),
                st.floats(-1e300, 1e300),
            ]
        )
    )
    size = len(shape) * prod(shape)
    payoffs = np.array(draw(st.lists(numbers, min_size=size, max_size=size)), dtype=object)
    players, *actions = (
        draw(st.lists(labels, min_size=count, max_size=count, unique=True))
        for count in (len(shape), *shape)
    )
    return NormalForm(payoffs.reshape(-1, *shape), actions, players, draw(texts), draw(texts))


@pytest.mark.parametrize("form", READABLE, ids=lambda form: form.name)
@settings(max_examples=20)
@given(game=hostile_games())
@example(game=NormalForm([[[0]], [[0]]], [["Payoff to me"], ["a"]], title="\ufeff"))
@example(game=NormalForm([[[0]], [[0]]], [["a"], ["Payoff to me"]], title="EFG 2 R"))
@example(game=NormalForm([[1e265, 4.8e-20, 1e-308]]))
def test_what_is_written_reads_back_equal(read, form, game):
    copy = load_table(read(form.write(game), form.extensions[0][1:]))
    assert copy == game
    assert copy.title == game.title or not game.title.strip()


@settings(max_examples=20)
@given(game=hostile_games(), delimiter=st.sampled_from(",\t"))
def test_no_cell_is_a_formula(game, delimiter):
    text = convert(game, to="csv" if delimiter == "," else "tsv").text
    for row in csv.reader(io.StringIO(text, newline=""), delimiter=delimiter):
        for cell in row:
            if cell.startswith(tuple("=+-@\t\r")):
                assert set(cell) <= set("+-0123456789./eE ")


HOSTILE = NormalForm(
    [[[Fraction(-1, 3), 0.5]], [[1, 2]]],
    [["[a]|b"], ["<i>&_", "50% $\\x^"]],
    title="#1 {game}",
)


def test_markdown_keeps_labels_as_text():
    assert convert(HOSTILE, to="markdown").text.splitlines() == [
        r"# '#1 {game}",
        r"",
        r"| Row \ Column | \<i\>\&\_ | 50% \$\\x^ |",
        r"| ------------ | --------- | ---------- |",
        r"| '\[a\]\|b    | (-1/3, 1) | (0.5, 2)   |",
    ]


def test_latex_keeps_labels_as_text():
    assert convert(HOSTILE, to="latex").text.splitlines() == [
        r"\begin{tabular}{l|cc}",
        r"  \multicolumn{3}{c}{\#1 \{game\}} \\",
        r"  Row \textbackslash{} Column & \textless{}i\textgreater{}\&\_ & "
        r"50\% \$\textbackslash{}x\textasciicircum{} \\",
        r"  \hline",
        r"  {[}a{]}\textbar{}b & $(-\frac{1}{3}, 1)$ & $(0.5, 2)$ \\",
        r"\end{tabular}",
    ]


def test_latex_spells_symbols_that_pdflatex_would_stop_at():
    game = NormalForm([[0]], [["λ ≥ Δe\u0301\u2028--x"]])
    assert r"$\lambda$ $\geq$ $\Delta$é -{}-x &" in convert(game, to="latex").text


NAMES = [*dict.fromkeys(filter(str.strip, PIECES))]
NAMES += ["=1+1", "NA", "1.0", "'tis", "so'", " x ", 'a,"b"\nc', "ﬁ'", "1e+05", "NFG 1 R"]


@pytest.mark.parametrize("form", READABLE, ids=lambda form: form.name)
def test_every_hostile_label_reads_back(read, form):
    for shape, actions in ((len(NAMES),), [NAMES]), ((2, len(NAMES)), [NAMES[-2:], NAMES]):
        game = NormalForm(np.ones((len(shape), *shape), int), actions)
        assert load_table(read(form.write(game), form.extensions[0][1:])) == game


@pytest.mark.parametrize("extension", ["json", "csv", "tsv", "parquet"])
def test_labels_in_a_policy_read_back(tmp_path, extension):
    sets = {n: choice("=A", {n: [0], f"{n}!": [1]}, knows=n) for n in NAMES}
    tree = Tree(choice("=A", sets, knows="Start"))
    policy = np.array([1.0] + [0.0] * (len(NAMES) - 1) + [0.25, 0.75] * len(NAMES))
    save_policy(TreePolicy(tree, policy), path := tmp_path / f"policy.{extension}")
    assert load_policy(path, tree).policy.tolist() == policy.tolist()
    assert extension not in ("csv", "tsv") or '\n"=' not in path.read_text("utf-8")


@pytest.mark.parametrize("extension", ["csv", "parquet"])
def test_labels_in_a_log_read_back(tmp_path, extension):
    subjects = pl.Series("subject", NAMES, pl.Enum(NAMES)).to_frame()
    moves = {"choice": pl.lit("C"), "other_choice": pl.lit("D")}
    Log(subjects.with_columns(supergame=1, round=1, **moves)).write(
        path := tmp_path / f"log.{extension}"
    )
    assert sorted(read_decisions(path).subjects) == sorted(NAMES)
    assert extension != "csv" or "\n=" not in path.read_text("utf-8")


def test_three_players_get_a_row_for_each_outcome():
    lines = convert("public-goods", to="tsv").text.splitlines()
    assert len(lines) == 10
    assert lines[3].split("\t") == ["Give 0", "Give 0", "Give 10", "15", "15", "5"]
    assert convert("public-goods", to="latex").text.startswith(r"\begin{tabular}{lll|ccc}")


def test_a_payoff_that_could_not_be_read_back_is_refused():
    with pytest.raises(InputError, match="too many for a file"):
        convert(NormalForm([[Fraction(1, 3**3000)]]), to="nfg")
