"""Users' labels and file names stay text in every output of every command."""

import csv
import io
import json
import os
import re
import shlex
from dataclasses import replace
from html.parser import HTMLParser
from pathlib import Path

import pytest
from matplotlib.text import Text

import ludens
from ludens.cli import commands, run
from ludens.report import drawing

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
# HTML, mathtext that does not parse, Rich's markup, a template, a terminal's escape, an override of
# the writing direction, wide letters, and a start that hides an entry of a legend.
EVIL = "_<xmp>$^$[blink]{{1}}&lt\x1b[5m\u202e合😀"
SHOWN = EVIL.replace("\x1b", r"\x1b").replace("\u202e", r"\u202e")
LONG = f'{EVIL}"</svg>\n{"W" * 300}'
# In these, @ stands for the label.
CASES = [
    "analyze @.json",
    "analyze @tree.json",
    "analyze @typed.json",
    "auction vcg --values @bidders.csv --clicks 2,1",
    "battery @one.toml --game prisoners-dilemma --rounds 30",
    "congest @=x 2x --active 2 --bound 3 --up-to 3",
    "convert @.json @.nfg",
    "design --games 1 --candidates 30 --seed 1 --out @",
    "deviate @.json --rounds 12",
    "evolve @=5 tft=5 --strategies @one.toml --generations 2",
    "evolve @=5 tft=4 --strategies @one.toml --network lattice --update imitation --generations 2",
    "fit @games.csv @choices.csv --model uniform --compare level-1 uniform --folds 2",
    "infer @log.csv --by treatment --samples 0",
    "infer @log.csv --subject @",
    "inspect @one.toml --game @.json",
    "learn @.json calvano calvano --rounds 30 --stable 5 --runs 2",
    "learn @.json symplectic symplectic --rounds 3",
    "mediate @.json",
    "motives @.json @other.json",
    "play @.json --against random --rounds 1 --subject @ --log @.csv",
    "predict @.json",
    "programs @.json",
    "properties @ --strategies @rule.toml --players 2 --rounds 2 --against grim",
    "rank @links.csv",
    "rate @matches.csv --samples 20",
    "reply @one.toml --rounds 2",
    "search @=5 --strategies @rule.toml --size 1 --extensions 0 --generations 1",
    "signal @signal.toml",
    "society @=2 bully=2 --strategies @rule.toml --rounds 3",
    "solve @.json",
    "solve @.json --steps",
    "solve @.json --method double-oracle",
    "solve @tree.json --steps --concept sequential",
    "solve @.json --repeat 2 --steps",
    "exercises mixed --students @,Ben",
    "solve @tree.json",
    "stochastic @patrol.toml",
    "sustain @one.toml",
    "sweep @sweep.toml",
    "talk @.json",
    "tournament @one.toml tft --game @.json --rounds 2",
    "verify @.json @ @",
]
# These take no labels: only cards, the variables of a formula, or a name from the catalogue.
UNLABELLED = {"holdem", "compute", "list", "serve"}


class Document(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)

    def handle_data(self, data):
        self.text += data


def write_table(name, rows):
    with open(EVIL + name, "w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)


def write_toml(name, text):
    """The text, with the label for each @. TOML takes JSON's escapes."""
    label = json.dumps(EVIL, ensure_ascii=False)
    Path(EVIL + name).write_text(text.replace("@", label), encoding="utf-8")


def relabelled(name, *words):
    return re.sub(f'"?(?:{"|".join(words)})"?', "@", (EXAMPLES / name).read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder := tmp_path_factory.mktemp("labels"))
        names, payoffs = [EVIL, LONG], [[[3, 0], [5, 1]], [[3, 5], [0, 1]]]
        labels = {"actions": [names, names], "players": names, "title": LONG}
        ludens.save(ludens.NormalForm(payoffs, **labels), EVIL + ".json")
        ludens.save(ludens.NormalForm(payoffs[::-1], **labels), EVIL + "other.json")
        typed = ludens.TypedGame([payoffs], [[0], [0]], [1], states=[EVIL], **labels)
        ludens.save(typed, EVIL + "typed.json")
        reply = ludens.choice(LONG, {EVIL: (1, 1), LONG: (0, 0)}, knows=EVIL)
        tree = ludens.Tree(ludens.choice(EVIL, {EVIL: reply, LONG: (0, 2)}), title=LONG)
        ludens.save(tree, EVIL + "tree.json")
        write_toml("one.toml", "[@]\nstates.@ = { play = 1, next = { else = @ } }")
        write_toml("rule.toml", '[@]\nrule = "D(you, me, last)"')
        write_toml("signal.toml", relabelled("warranty.toml", "Sound", "Seller", "Pass"))
        write_toml("patrol.toml", relabelled("patrol.toml", "Calm", "Guard", "Road"))
        sweep = 'command = "predict"\n[grid]\ngame = ["chicken", %s]'
        write_toml("sweep.toml", sweep % json.dumps(EVIL + ".json", ensure_ascii=False))
        write_table("bidders.csv", [["name", "value"], [EVIL, 2], [LONG, 1]])
        write_table("matches.csv", [["first", "second", "result"], [*names, 1], [*names, 0.5]])
        write_table("links.csv", [["from", "to"], [EVIL, LONG], [LONG, EVIL]])
        log = [["treatment", "subject", "supergame", "round", "choice", "other_choice"]]
        write_table("log.csv", log + [[n, n, 1, k, "C", "C"] for n in names for k in (1, 2)])
        cells = [(g, r, c) for g in (0, 1) for r in (0, 1) for c in (0, 1)]
        games = [[names[g], names[r], names[c], r + g * c, c + 2 * r] for g, r, c in cells]
        write_table("games.csv", [["game_id", "row", "col", "row_payoff", "col_payoff"], *games])
        choices = [[n, "row", LONG, 5] for n in names]
        write_table("choices.csv", [["game_id", "role", "action", "count"], *choices])
    return folder


@pytest.fixture(scope="module")
def drawn():
    """The kinds of figure that have been drawn. Drawing is slow, and is the same for each use."""
    return set()


def is_harmless(text):
    return not set(text) & {"\x1b", "\u202e"}


@pytest.mark.skipif(os.name == "nt", reason="needs any character in a file's name")
@pytest.mark.parametrize("case", CASES)
def test_labels_stay_text(case, folder, drawn, monkeypatch, capsys):
    monkeypatch.chdir(folder)
    monkeypatch.setattr("sys.stdin", io.StringIO("1\n"))
    monkeypatch.setattr("ludens.analysis.learners._ROUNDS", 5)
    results, call = [], commands.with_kind
    monkeypatch.setattr(commands, "with_kind", lambda *a: results.append(call(*a)) or results[0])
    assert run([word.replace("@", EVIL) for word in shlex.split(case)]) == 0
    (result,) = results

    terminal = "".join(capsys.readouterr())
    assert is_harmless(terminal)
    assert "<xmp>$^$[blink]{{1}}" in terminal
    data = json.dumps(result.to_dict(), allow_nan=False)
    assert json.dumps(EVIL)[1:-1] in data

    for figure in result.figures():
        inside = repr(replace(figure, name="", title="", caption=""))
        if type(figure) not in drawn and "<xmp>" in inside:
            drawn.add(type(figure))
            check_drawing(figure)
    monkeypatch.setattr(drawing, "svg_panels", lambda figure: [])
    for html in result.to_html(), result._repr_html_():
        assert is_harmless(html)
        assert "xmp" not in (document := Document(html)).tags
        assert SHOWN in document.text


def check_drawing(figure):
    pictures = drawing.svg_panels(figure)
    document = Document("".join(pictures))
    assert is_harmless(document.text)
    assert "xmp" not in document.tags
    assert document.tags.count("svg") == "".join(pictures).count("</svg>") == len(pictures)
    assert "_<x" in document.text
    texts = [text for text in drawing.plot(figure).findobj(Text) if "_<x" in text.get_text()]
    assert texts
    assert all(is_harmless(text.get_text()) and not text.get_parse_math() for text in texts)


def test_every_command_is_tried():
    verbs = {name for name in dir(ludens) if hasattr(getattr(ludens, name), "verb")}
    assert {case.split()[0] for case in CASES} | UNLABELLED >= verbs
