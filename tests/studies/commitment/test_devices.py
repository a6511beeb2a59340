import json
from fractions import Fraction as F
from itertools import product

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ludens
from ludens import compute, mediate, programs, rank
from ludens.cli import run
from tests.generators import games

DILEMMA = "prisoners-dilemma"
WITH_COMMITMENT = [[3, 0, 0], [5, 1, 1], [5, 1, 3]]
PAGERANK = {"a": F(2, 5), "b": F(1, 5), "c": F(2, 5)}


@pytest.mark.parametrize("texts", [None, ["C", "D", "M = if same then C else D"]])
def test_programs_cooperate_in_the_dilemma(texts):
    result = programs(DILEMMA, texts)
    assert result.induced.payoffs[0].tolist() == WITH_COMMITMENT
    assert result.induced.is_symmetric
    mirror = result.induced.actions[0][2]
    assert result.pure == (("D", "D"), (mirror, mirror))


def test_programs_compare_texts_and_not_names():
    texts = {
        "M": "if same then C else D",
        "Twin": " if  same then C else D",
        "Friend": "if other is M then C else D",
        "Reader": 'if other contains "same" then .5 C + .5 D else if other is Friend then c else D',
    }
    assert programs(DILEMMA, texts).induced.payoffs[0].tolist() == [
        [3, 3, 5, 3],
        [3, 3, 5, 3],
        [0, 0, 1, 5],
        [F(1, 2), F(1, 2), 0, F(9, 4)],
    ]


def test_programs_in_a_game_with_different_actions():
    game = ludens.NormalForm(ludens.load(DILEMMA).payoffs, [["Up", "Go down"], ["L", "R"]])
    result = programs(game, ["Up", "R", "Pact = if same then Up | L else Go down | R"])
    assert result.induced.actions == (("Up", "Pact"), ("R", "Pact"))
    assert ("Pact", "Pact") in result.pure


@settings(max_examples=12)
@given(games(actions=(1, 3)))
def test_each_usual_pact_is_an_equilibrium_and_reads_back(game):
    result = programs(game)
    assert all((name, name) in result.pure for name in result.texts if name.endswith("if same"))
    if game.shape[0] == game.shape[1]:
        assert programs(game, result.texts).induced == result.induced


def test_the_mediator_of_the_dilemma():
    result = mediate(DILEMMA)
    assert (result.strong, result.payoffs, result.plan) == (True, (3, 3), {(0, 0): 1})
    assert result.induced.payoffs[0].tolist() == WITH_COMMITMENT
    assert result.induced.is_symmetric


@pytest.mark.parametrize(
    ("outcome", "exists", "strong"),
    [("C,C", True, True), ("d, d", True, False), ("C,D", False, False)],
)
def test_mediating_one_outcome(outcome, exists, strong):
    result = mediate(DILEMMA, outcome=outcome)
    assert (result.exists, result.strong) == (exists, strong)
    assert ("No mediator" in str(result)) != exists


def test_a_lottery_can_beat_every_cell():
    game = ludens.load([[3, 0], [9, 1]], kind="symmetric")
    assert mediate(game).plan == {(0, 1): F(1, 2), (1, 0): F(1, 2)}
    assert not mediate(game, outcome=(1, 1)).strong


@settings(max_examples=12)
@given(games(payoffs=(-4, 4)))
def test_every_game_has_a_strong_mediator_whatever_its_units(game):
    result = mediate(game)
    first, second = game.payoffs
    assert sum(result.plan.values()) == 1
    assert max(first @ result.alone[1]) <= result.payoffs[0]
    assert max(result.alone[0] @ second) <= result.payoffs[1]
    gains = set(
        zip(first.ravel() - result.payoffs[0], second.ravel() - result.payoffs[1], strict=True)
    )
    # The frontier is made of segments between two cells, and a better one passes above the origin.
    for (a, b), (c, d) in product(gains, repeat=2):
        assert not (a > 0 and b > 0)
        assert not (a > 0 >= b and d > 0 >= c and a * d > b * c)
    moved = mediate(ludens.NormalForm([first * 1000 - 7, second / 3 + 10**20]))
    assert moved.plan == result.plan


def can_lie(table, agent):
    """The definition: try every way of reporting, and see whether the truth can be recovered."""
    for report in product((0, 1), repeat=2):
        truths, misled = {}, False
        for bits in np.ndindex(table.shape):
            announced = table[*bits[:agent], report[bits[agent]], *bits[agent + 1 :]]
            truths.setdefault((bits[agent], announced), set()).add(table[bits])
            misled |= announced != table[bits]
        if misled and all(len(possible) == 1 for possible in truths.values()):
            return True
    return False


def test_all_three_bit_functions_against_the_definition():
    computable = 0
    for outputs in product((0, 1), repeat=8):
        table, result = np.reshape(outputs, (2, 2, 2)), compute(outputs)
        agents = [result.inputs.index(lie.agent) for lie in result.lies]
        assert agents == [agent for agent in range(3) if can_lie(table, agent)]
        for agent, lie in zip(agents, result.lies, strict=True):
            announced = np.flip(table, agent)
            assert lie.example[agent] == lie.holding
            assert announced[lie.example] != table[lie.example]
            recovered = 1 - announced.take(lie.holding, agent) if lie.forced is None else lie.forced
            assert (table.take(lie.holding, agent) == recovered).all()
        computable += result.computable
    assert computable == 106


@pytest.mark.parametrize(
    ("formula", "outputs", "computable"),
    [
        ("majority(a, b, c)", "00010111", True),
        ("a&b | a&c | b&c", "0001 0111", True),
        ("a AND b and c", "00000001", False),
        ("a xor b ^ c", "01101001", False),
        ("north or not order and c", "01001111", False),
        ("a or true", "1,1", True),
        ("not " * 2_001 + "a", "10", False),
    ],
    ids=range(7),
)
def test_formulas_mean_their_truth_tables(formula, outputs, computable):
    typed, listed = compute(formula), compute(outputs)
    assert typed.computable == listed.computable == computable
    assert [lie.example for lie in typed.lies] == [lie.example for lie in listed.lies]


@pytest.mark.parametrize(
    "text",
    [
        "a,b\na,c\nb,c\nc,a",
        "\ufeffFrom;To\r\na; b\r\na;c\r\n\r\nb;c\r\nc;a\r\na;b\r\n",
        "to\tfrom\nb\ta\nc\ta\nc\tb\na\tc\n",
        "Votes of May\n\nfrom,,to,Remarks\na,,b,late\na,,c\nb,,c\nc,,a\n",
        "# votes\na -> b\na→c\nb c\nc a {}\n",
    ],
)
def test_the_reference_graph_as_people_save_it(text, tmp_path):
    (path := tmp_path / "links.csv").write_bytes(text.encode())
    result = rank(path)
    assert result.pagerank == PAGERANK
    assert result.orders == {"pagerank": [["a", "c"], ["b"]], "links": [["c"], ["a", "b"]]}


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), max_size=12))
def test_pagerank_is_stationary(links):
    graph = nx.DiGraph([*links, *nx.cycle_graph(6, nx.DiGraph).edges])
    scores = rank(graph).pagerank
    assert sum(scores.values()) == 1
    for node in graph:
        inflow = sum(scores[str(other)] / graph.out_degree[other] for other in graph.pred[node])
        assert scores[str(node)] == inflow


def test_names_that_look_the_same_are_one_member(tmp_path):
    text = "from,to\nZoë Lee,a\na,A\nA,Zoe\u0308\u00a0Lee\n"
    (path := tmp_path / "links.csv").write_bytes(text.encode())
    assert rank(path).pagerank == dict.fromkeys(["Zoë Lee", "a", "A"], F(1, 3))


def test_a_graph_that_is_not_strongly_connected_is_explained():
    result = rank([("a", "b"), ("b", "a"), ("b", "c")])
    assert (result.pagerank, result.links) == ({}, {"a": 1, "b": 1, "c": 1})
    assert "from 'c' to 'a'" in result.unavailable


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: programs(DILEMMA, ["M=if same then C"]), "write MOVE"),
        (lambda: programs(DILEMMA, ["M=if other is Q then C else D"]), "Unknown program 'Q'"),
        (lambda: programs(DILEMMA, ["Cooperate"]), "is not a move"),
        (lambda: programs(DILEMMA, ["1/2 C + 1/3 D"]), "sum to 1"),
        (lambda: programs(DILEMMA, ["M=C", "M=D"]), "used twice"),
        (lambda: programs(DILEMMA, []), "No program"),
        (lambda: mediate(np.zeros((3, 2, 2, 2))), "two players, not 3"),
        (lambda: mediate(DILEMMA, outcome="C"), "each of 2 players"),
        (lambda: compute("011"), "not 3"),
        (lambda: compute([0, 2]), "only the numbers 0 and 1"),
        (lambda: compute("a + b"), "column 3"),
        (lambda: compute(" or ".join(f"x{n}" for n in range(21))), "21 is over"),
        (lambda: rank([("a", "b", 2)]), "Link 1: a link is two names"),
        (lambda: rank(nx.DiGraph([(0, 1, {"weight": 2})])), "no weights"),
        (lambda: rank([]), "no links"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ludens.InputError, match=message):
        call()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("voter,choice\na,b\nb,a\n", "line 1: .* may be a heading"),
        ("from,to\n", "no links"),
        ("Ann,Bob\nBOB,Ann\n", "line 2: is 'BOB' the same as 'Bob'"),
        ("Ann,Bob\nBob.,Ann\n", "is 'Bob.' the same as 'Bob'"),
        ("from,to,weight\na,b,2\n", "no weights"),
        ("a,b\nfrom,to\nb,a\n", "line 2: a heading must come before"),
    ],
)
def test_doubtful_files_are_refused(text, message, tmp_path):
    (path := tmp_path / "links.csv").write_text(text)
    with pytest.raises(ludens.InputError, match=message):
        rank(path)


@pytest.mark.parametrize(
    "call",
    [
        lambda **limit: mediate(DILEMMA, **limit),
        lambda **limit: programs(DILEMMA, **limit),
        lambda **limit: rank([("a", "b"), ("b", "a")], **limit),
    ],
)
def test_a_time_limit_is_reported(call):
    assert "time limit" in " ".join(str(call(time_limit=1e-9)).split())


@pytest.mark.parametrize(
    ("arguments", "key", "value"),
    [
        (["programs", DILEMMA, "C", "D"], "pure", [["D", "D"]]),
        (["mediate", DILEMMA], "plan", [{"actions": ["C", "C"], "probability": "1"}]),
        (["compute", "0001"], "computable", False),
    ],
)
def test_commands(arguments, key, value, capsys):
    assert run([*arguments, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)[key] == value
