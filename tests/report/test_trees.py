import io
from fractions import Fraction
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg

from ludens import Tree, analyze, chance, choice, load, report
from ludens.games.trees.policies import policy_from, uniform_policy
from ludens.report import drawing
from ludens.report.drawing.trees.scenes import scene_of
from ludens.views.games.trees import tree_blocks, tree_figures

CATALOGUE = [
    *("ultimatum", "centipede", "trust", "entry-deterrence"),
    *("beer-quiche", "job-market", "seltens-horse", "golden-balls"),
]


def mixed_diagram(tree):
    return tree_figures(tree, uniform_policy(tree), np.full(len(tree), 0.125))[0]


def test_an_outline_has_play_beliefs_and_payoffs_on_the_way():
    def reply(payoffs):
        return choice("B", {"x": payoffs, "y": (0, 0)}, knows="in")

    first = choice("A", {"in": reply((1, 2)), "out": (3, 3)}, payoffs=(10, 0))
    tree = Tree(chance({"H": ("1/3", first), "T": ("2/3", choice("A", {"in": reply((4, 5))}))}))
    labels = [tree.labels[own] for own in tree.sets_of(0)]
    policy = policy_from(tree, [{labels[0]: "out"}, {"in": ["1/4", "3/4"]}])
    beliefs = np.array([Fraction(int(node != 2)) for node in range(len(tree))])
    assert tree_blocks(tree, policy, beliefs)[0].lines == [
        "Chance",
        "├─* H (1/3): A (pays 10, 0)",
        "│   ├── in: B {in} [belief 0]",
        "│   │   ├─o x (1/4): 11, 2",
        "│   │   └─o y (3/4): 10, 0",
        "│   └─* out: 13, 3",
        "└─* T (2/3): A",
        "    └─* in: B {in} [belief 1]",
        "        ├─* x (1/4): 4, 5",
        "        └─* y (3/4): 0, 0",
    ]


def test_an_outline_is_ascii_where_it_must_be(monkeypatch):
    output = io.TextIOWrapper(io.BytesIO(), "ascii")
    monkeypatch.setattr("sys.stdout", output)
    report.show(load("entry-deterrence"))
    output.flush()
    assert b"`-- Enter: Incumbent\n    |-- Fight" in output.buffer.getvalue()


@pytest.mark.parametrize("name", CATALOGUE)
def test_drawn_words_keep_apart_and_inside_the_picture(name):
    plot = drawing.plot(mixed_diagram(load(name)))
    renderer = FigureCanvasAgg(plot).get_renderer()
    boxes = [text.get_window_extent(renderer) for text in plot.axes[0].texts]
    assert len(boxes) > 10
    for position, box in enumerate(boxes):
        assert not box.padded(-0.5).count_overlaps(boxes[:position])
        assert plot.bbox.contains(*box.min)
        assert plot.bbox.contains(*box.max)


def test_no_label_covers_another_or_a_move_in_the_textbook_games(public_data):
    paths = sorted((public_data / "game-files/gambit/catalog").rglob("*.efg"))
    assert paths
    for path in paths:
        assert scene_of(mixed_diagram(load(path))).crowding[:2] == (0, 0), path.name


def test_a_signalling_game_is_an_h():
    tree = load("beer-quiche")
    points = scene_of(mixed_diagram(tree)).points
    assert all(points[sender].real == points[0].real for sender in tree.children(0))
    left, right = (points[tree.sets == own].real for own in tree.sets_of(1))
    assert left[0] == left[1] == -right[0] == -right[1] != 0


def test_a_set_at_different_depths_is_drawn_level_and_joined():
    tree = load("seltens-horse")
    scene, members = scene_of(mixed_diagram(tree)), tree.sets == tree.sets_of(2)[0]
    ((_, link),) = scene.links
    assert len(set(tree.depths[members])) == 2
    assert np.allclose(link[[0, -1]], scene.points[members])
    assert link[0].imag == link[-1].imag


def test_a_wide_tree_is_cut_but_keeps_what_is_played():
    tree = Tree(choice("A", {f"bid {k}": (k,) for k in range(500)}))
    (block,) = tree_blocks(tree, np.eye(500)[321])
    assert block.lines[-2:] == ["├─* bid 321: 321", "└── … 494 more actions"]
    assert block.note.startswith("This shows 7 of the 501 nodes")


def test_a_deep_tree_is_cut(tmp_path):
    end = 't "" 0\n'
    steps = "".join(f'p "" 1 {k + 1} "" {{ "stop" "go" }} 0\n{end}' for k in range(5_000))
    (path := tmp_path / "deep.efg").write_text(f'EFG 2 R "" {{ "A" }}\n{steps}{end}')
    tree = load(path)
    assert tree.describe()[0].lines[-1].endswith("go: A #21 … 9,960 more nodes")
    assert scene_of(tree.figures()[0]).crowding == (0, 0, 0)


def test_a_tree_of_one_node_is_drawn(tmp_path):
    (path := tmp_path / "one.efg").write_text('EFG 2 R "" { "A" "B" }\nt "" 1 "" { 1, 2 }\n')
    assert "<svg" in analyze(path).to_html()


def test_hostile_labels_stay_text():
    labels = ["<script>x</script>", r"$\bad{$", "[red]\x1b[2J", "漢字\n&amp;"]
    tree = Tree(choice("</svg><b>", dict.fromkeys(labels, (1,))))
    page = tree.to_html()
    assert "<script" not in page
    assert "<b>" not in page
    assert "\x1b" not in page + str(tree)
    assert r"[red]\x1b[2J" in str(tree)
    (svg,) = drawing.svg_panels(tree.figures()[0])
    assert {*labels[:2], "</svg><b>"} <= set(ElementTree.fromstring(svg).itertext())
