"""Answers as LaTeX: what the source says, and that it compiles whole and in pieces."""

import re
import shutil
import subprocess
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pytest

import ludens
from ludens.results import Displayable, Equations, Marked, Math, Preformatted, Section, Table, Text
from ludens.results.charts import HeatMap, LineChart, Panel, Series

HOSTILE = "[\\input{absent} $^$ %#&_{ ~^^M \\end{document}\x1b\n"
HALF = Math("v/2", r"\frac{v}{2}")
PIECE = re.compile(r"(?ms)^% --- begin [^\n]*\n(.*?)^% --- end")

needs_latex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")


@dataclass
class Shown(Displayable):
    blocks: list

    def heading(self):
        return HOSTILE

    def describe(self):
        return self.blocks

    def figures(self):
        return []


def everything(label):
    """Every kind of block, with the label wherever text may stand."""
    reply = ludens.choice("B", {label: (1, -1), "*": (0, 0)}, knows=label)
    (tree,) = ludens.Tree(ludens.choice(label, {label: reply, "[b]": reply})).figures()
    tree = replace(tree, nodes=[*tree.nodes[:-1], replace(tree.nodes[-1], payoffs=[HALF, "1"])])
    cells = [Marked([HALF, "-1/2"], [True, False], True), Marked([label], [True], struck=True)]
    panel = Panel(label, label, label, [Series(label, [0, 1], [1, 1e9])])
    blocks = [
        Text(label),
        Table(label, [f"{label[:9]} \\ B", label, "*"], [[label, *cells]], note=label),
        Table("", ["Wide"] * 30, [["1234567"] * 30] * 40),
        Equations([(label, HALF), ("", Math(label))]),
        Preformatted("Lines", [label, "", "└─ " + label]),
        tree,
        LineChart(name="lines", title=label, caption=label, panels=[panel]),
        HeatMap(name="heat", title="", rows=[label], columns=["a", "b"], values=[[0, 1]]),
    ]
    return Shown([Section(label, blocks, new_page=True)])


def compiled(text, folder):
    """The log of a run that must succeed."""
    (folder / "answer.tex").write_text(text, encoding="utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "answer.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, errors="replace", check=False)
    assert done.returncode == 0, done.stdout[-1500:]
    return done.stdout


@needs_latex
def test_any_label_compiles_and_fits_the_page(tmp_path):
    every_letter = " ".join(map(chr, [*range(0xA0, 0x400), *range(0x2000, 0x2300), 0x1F600]))
    shown = everything(HOSTILE + "合 Ж")
    shown.blocks += [Text(every_letter), Table("", ["a", "b"], [["W" * 300, "1" * 300]])]
    assert "Overfull" not in compiled(shown.to_latex(), tmp_path)


@needs_latex
def test_pieces_paste_into_slides(tmp_path):
    text = everything(HOSTILE + "δ≥→…√²⁴·’é").to_latex()
    packages = re.findall(r"(?m)^\\usepackage.*", text)[:3]
    frames = [rf"\begin{{frame}}{{Title}}{piece}\end{{frame}}" for piece in PIECE.findall(text)]
    slides = [r"\documentclass{beamer}", *packages, r"\begin{document}", *frames, r"\end{document}"]
    assert len(frames) > 8
    assert "Overfull" not in compiled("\n".join(slides), tmp_path)


@needs_latex
def test_a_name_with_two_subscripts_compiles(tmp_path):
    game = """
chance draws c2 from {3: 1/2, 9: 1/2}
A chooses q1 from 0 to 30
B chooses q2 from 0 to 30 knowing c2
A gets (24 - q1 - q2) q1
B gets (30 - q1 - q2 - c2) q2
"""
    text = ludens.solve(game, steps=True).to_latex()
    assert r"B chooses $q_{2,9}$ when $c_{2} = 9$" in text
    assert "Overfull" not in compiled(text, tmp_path)


def test_cases_in_letters_are_typeset_and_kept_with_their_steps(tmp_path):
    (path := tmp_path / "hawks.csv").write_text(",H,D\nH,(v-c, v-c),(2v, 0)\nD,(0, 2v),(v, v)")
    text = ludens.solve(path, free="v,c", steps=True).to_latex()
    assert r"\textbf{Case 3: $c = v$}" in text
    assert r"H with $\frac{v}{c}$" in text
    assert text.count("@nobreaktrue") == 3


def test_the_signs_that_answers_print_need_no_stand_in():
    sources = (Path(ludens.__file__).parent / "views").rglob("*.py")
    signs = {c for path in sources for c in path.read_text(encoding="utf-8") if not c.isascii()}
    assert "DeclareUnicodeCharacter" not in Shown([Text(" ".join(signs))]).to_latex()


def test_another_script_stays_in_the_source():
    text = Shown([Text("Да")]).to_latex()
    assert "\nДа\n" in text
    assert r"\DeclareUnicodeCharacter{0414}" in text


def test_a_bimatrix_names_the_players_and_underlines_best_replies():
    text = ludens.load("prisoners-dilemma").to_latex()
    assert r"\multirow{2}{*}{\textbf{Row}} & C & $3$, $3$ & $0$, \underline{$5$} \\" in text
    assert r"\textbf{Column}" in text
    assert "Underlining marks a best reply." in text


def test_a_tree_has_its_sets_beliefs_and_play_in_place_of_the_outline():
    text = ludens.signal("beer-quiche").to_latex()
    first = next(piece for piece in PIECE.findall(text) if "tikzpicture" in piece)
    assert first.count("dashed") == 2
    assert "{[}9/10{]}" in first
    assert first.count("line width=2.4pt") == 6
    assert "begin lines" not in ludens.load("beer-quiche").to_latex()


def test_mathematics_keeps_its_spelling_in_cells_equations_and_trees():
    text = everything("x").to_latex()
    assert text.count(HALF.latex) == 3
    assert "\\clearpage\n\\section*{x}" in text


def test_a_large_table_loses_no_cell():
    rows = [[f"r{row}", *(f"{row + 10}0{k + 10}00" for k in range(25))] for row in range(70)]
    text = Shown([Table("", ["h"] * 26, rows)]).to_latex()
    assert sorted(re.findall(r"\d{7}", text)) == sorted(cell for row in rows for cell in row[1:])
    assert len(PIECE.findall(text)) == 9


def test_a_detailed_picture_is_included_if_it_was_saved(tmp_path):
    noise = np.random.default_rng(0).random((80, 80))
    shown = Shown([HeatMap(name="heat", title="", rows="r" * 80, columns="c" * 80, values=noise)])
    assert "with --figures" in shown.to_latex()
    saved = shown.save_figures(tmp_path / "pictures")
    text = shown.to_latex(tmp_path / "answer.tex", pictures=saved)
    assert r"\includegraphics{pictures/heat.pdf}" in text
