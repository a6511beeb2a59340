import io
import re
import sys
from dataclasses import dataclass, replace
from html.parser import HTMLParser

import matplotlib
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ludens import InputError, NormalForm, report
from ludens.results import Displayable, Marked, Section, Table, Text
from ludens.results.charts import LineChart, Panel, Series, ShareChart, Shares

HOSTILE = '_<script>$x^$[b]:ok:合"&lt;{{1}}'


@dataclass
class Shown(Displayable):
    blocks: list
    pictures: tuple = ()
    title: str = "Title"

    def heading(self):
        return self.title

    def describe(self):
        return self.blocks

    def figures(self):
        return self.pictures


class Document(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.texts = [], [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.texts.append(data.strip())


class Terminal(io.StringIO):
    def isatty(self):
        return True


def everywhere(text):
    """A description with the text in every place that takes text."""
    table = Table(text, [text, text], [[text, text], [text, Marked([text], [False])]], note=text)
    panel = Panel(text, text, text, [Series(text, [1, 2], [1, 2], notes=["$^$"])], log_x=True)
    about = {"title": text, "caption": text}
    pictures = (
        LineChart(name="lines", panels=[panel], **about),
        ShareChart(name="shares", bars=["1"], panels=[Shares(text, [text], [[1.0]])], **about),
    )
    return Shown([Text(text, "lead"), Section(text, [table])], pictures, text)


def on_terminal(shown, columns):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("sys.stdout", terminal := Terminal())
        patch.setenv("COLUMNS", str(columns))
        patch.setenv("TERM", "xterm")
        report.show(shown)
    return re.sub(r"\x1b\[[0-9;]*m", "", terminal.getvalue())


def test_marks_survive_without_colour():
    game = NormalForm([[[3, 0], [5, 1]], [[3, 5], [0, 1]]], [["C", "D"], ["C", "D"]])
    assert str(game).splitlines()[4:8] == [
        "Row \\ Column   C       D",
        "-----------------------------",
        "C              3,  3   0,  5*",
        "D              5*, 0   1*, 1*",
    ]


@settings(max_examples=25)
@given(
    st.lists(st.integers(-(10**17), 10**17), min_size=1, max_size=12),
    st.integers(5, 120),
)
def test_no_width_loses_a_digit(numbers, columns):
    texts = [str(number) for number in numbers]
    rows = [["words that may wrap " * 3, *texts], ["b", *(Marked([t], [True]) for t in texts)]]
    printed = on_terminal(Shown([Table("", ["label", *"h" * len(texts)], rows)]), columns)
    found = re.findall(r"-?\d+\*?", printed)
    assert sorted(found) == sorted([*texts, *(text + "*" for text in texts)])
    if columns >= 40:
        assert max(map(len, printed.splitlines())) <= columns


def test_labels_stay_text():
    shown = everywhere(HOSTILE)
    assert str(shown).count(HOSTILE) == on_terminal(shown, 100).count(HOSTILE) == 11
    document = Document(shown.to_html())
    assert "script" not in document.tags
    assert document.texts.count(HOSTILE) == 22


def test_a_command_is_set_as_code():
    page = Shown([Text("Run `ludens <b>`, not `this`.")]).to_html()
    assert "Run <code>ludens &lt;b&gt;</code>, not `this`." in page


def test_a_plot_takes_missing_letters_from_another_font():
    # Matplotlib ships a font with this letter, but not as its default. A missing one would warn.
    assert everywhere("\N{MATHEMATICAL SCRIPT CAPITAL A}$x^$").plot()._repr_png_()[1:4] == b"PNG"


def test_counts_get_whole_ticks():
    panel = Panel("", "", "", [Series("", [0, 1, 2], [0, 1, 1])])
    (axes,) = Shown([], [LineChart(name="counts", title="", panels=[panel])]).plot().axes
    assert not any(axes.get_xticks() % 1)
    assert any(axes.get_yticks() % 1)


def test_control_characters_are_spelled_out():
    shown = everywhere("\x1b]0;a\x07\ud800\u202e\nb")
    for output in str(shown), on_terminal(shown, 80), shown.to_html():
        assert r"\x1b]0;a\x07\ud800\u202e b" in output
        assert not set(output) & set("\x1b\x07\ud800\u202e")


def test_a_very_long_label_is_folded_in_text_and_shortened_in_pictures():
    shown = everywhere("W" * 500)
    assert str(shown).count("W") == 11 * 500
    assert max(map(len, str(shown).splitlines())) <= 100
    assert "W…W" in shown.to_html()


def test_a_page_stands_alone_and_is_reproducible(tmp_path):
    page = everywhere("x").to_html(tmp_path / "page.html")
    assert (tmp_path / "page.html").read_text(encoding="utf-8") == page == everywhere("x").to_html()
    document = Document(page)
    assert document.tags.count("svg") == 2
    assert all(value[0] == "#" for name, value in document.attributes if name in {"href", "src"})
    assert "http" not in page.replace("http-equiv", "")


def test_a_fragment_styles_only_itself_and_inherits_its_ink():
    fragment = everywhere("x")._repr_html_()
    (sheet,) = re.findall(r"<style.*?>(.*?)</style>", fragment, re.DOTALL)
    selectors = re.findall(r"([^{}]+)\{", re.sub(r"/\*.*?\*/", "", sheet))
    assert all(s.strip().startswith(".ludens") for s in ",".join(selectors).split(","))
    assert "fill: currentColor" in fragment


def test_drawing_leaves_matplotlib_as_it_was(monkeypatch):
    monkeypatch.delitem(sys.modules, "matplotlib.pyplot", raising=False)
    everywhere("x").to_html()
    assert matplotlib.rcParams["svg.fonttype"] == "path"
    assert "matplotlib.pyplot" not in sys.modules


def test_plots_are_chosen_by_name():
    assert everywhere("x").plot().axes[0].get_xscale() == "log"
    assert everywhere("x").plot("shares").axes[0].get_xlabel() == "Probability"
    with pytest.raises(InputError, match="Did you mean 'shares'"):
        everywhere("x").plot("share")
    with pytest.raises(InputError, match="no figure"):
        Shown([]).plot()


def test_figures_among_blocks_are_drawn_in_place_and_saved_apart(tmp_path):
    chart = replace(everywhere("x").pictures[0], name="../Tree")
    shown = Shown([Section("One", [chart]), Section("Two", [chart], new_page=True)])
    assert "x" not in str(shown)
    assert re.findall(r"<h2>\w+|<svg|<section class", shown.to_html()) == [
        *("<h2>One", "<svg", "<section class", "<h2>Two", "<svg")
    ]
    assert shown.save_figures(tmp_path) == [tmp_path / "tree.pdf", tmp_path / "tree-2.pdf"]
