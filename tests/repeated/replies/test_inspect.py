import json
import math
from itertools import combinations

import numpy as np
import pytest
from matplotlib.patches import Circle

from ludens import Machine, inspect
from ludens.cli import run
from tests.repeated.replies.oracles import random_machine


def arrows(strategy, **options):
    (diagram,) = inspect(strategy, **options).figures()
    return {(a.source, a.target): a.label + "?" * a.dashed for a in diagram.arrows}


def test_arrows_are_merged_and_follow_the_moves_that_are_chosen():
    assert arrows("grim") == {(0, 0): "C", (0, 1): "D", (1, 1): "any"}
    assert arrows("grim:watch=both") == {(0, 0): "CC", (0, 1): "CD\nDC\nDD", (1, 1): "any"}
    assert set(arrows("win-stay-lose-shift").values()) == {"CC\nDD", "CD\nDC"}
    assert arrows("tit-for-tat", game="rock-paper-scissors")[0, 2] == "S"
    assert arrows("memory-one:cc=0.5,cd=0,dc=0,dd=0.5,first=0.5")[0, 1] == "CD\nDC"


def test_mistakes_are_drawn_when_a_state_needs_one():
    assert arrows("contrite-tit-for-tat")[0, 2] == "DC?"
    assert not any(label.endswith("?") for label in arrows("nydegger").values())


def test_a_large_machine_is_summarised():
    page = inspect("soft-majority")
    (diagram,) = page.figures()
    assert (len(diagram.states), diagram.states[-1].text) == (11, f"{len(page.machine) - 10}")
    assert f"the first 32 of {len(page.machine)} states" in " ".join(str(page).split())


@pytest.mark.parametrize("size", [1, 5, 16])
def test_no_label_covers_another_or_a_state(size):
    drawn = random_machine(np.random.default_rng(size), size, (2, 2), mixed=0)
    targets = drawn.transitions.copy()
    targets[:-1, :, 0] = np.arange(1, size)[:, None]
    figure = inspect(Machine(drawn.outputs, targets)).plot()
    figure.draw_without_rendering()
    (axes,) = figure.axes
    assert sum(isinstance(patch, Circle) for patch in axes.patches) == size
    labels = [text.get_window_extent() for text in axes.texts[2 * size :]]
    insides = [text.get_window_extent() for text in axes.texts[: 2 * size]]
    assert not any(one.overlaps(two) for one, two in combinations(labels, 2))
    assert not any(label.count_overlaps(insides) for label in labels)


def test_users_text_stays_text():
    machine = Machine([[1, 0]], [[[0, 0]] * 2], name="<b>$x^$", states=["<i>$^$"])
    page = inspect(machine).to_html()
    assert "<b>" not in page
    assert "<i>" not in page
    assert "&lt;i&gt;$^$" in page


def test_a_strategy_without_states_still_has_traits():
    page = inspect(lambda own, other: "D", rounds=math.inf)
    assert (page.machine, page.traits.nice, page.figures()) == (None, False, [])
    assert "no state table: it is a function of the whole history" in str(page)


def test_command(capsys):
    assert run(["inspect", "ctft", "--json"]) == 0
    answer = json.loads(capsys.readouterr().out)
    assert "Wu and Axelrod" in answer["source"]
    assert (answer["traits"]["memory_depth"], len(answer["transitions"])) == ("inf", 3)
