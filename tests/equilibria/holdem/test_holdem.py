import shutil
from fractions import Fraction
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ludens import InputError, Tree, chance, choice, holdem, solve
from ludens.equilibria.holdem.best_replies import assess_play
from ludens.equilibria.holdem.endgame import Endgame
from ludens.games.holdem import Spot
from ludens.games.holdem.betting import SHOWDOWN
from ludens.games.holdem.cards import hand_text, read_range
from ludens.games.holdem.symmetry import ITEMS, Symmetry
from ludens.games.trees.policies import assess_policy
from ludens.runtime.budget import current_budget
from ludens.runtime.jit import Kernel
from tests.games.test_hand_ranking import best_five

RIVER = "Ks 7d 2c 9h 3s"
SMALL = {"out_of_position": "AhAd,KhQh:0.5,8h6h,9s9c", "in_position": "AhKd,KhQh,Th8h:0.25"}


def as_tree(solution):
    """The spot as an ordinary tree, and the solution's play at each of its information sets."""
    spot, plays = solution.game, {}

    def node(point, places, dealt, path):
        hands = [own[k].tolist() for own, k in zip(spot.hands, places, strict=True)]
        if point.following:
            cards = spot.deck((*dealt, *hands[0], *hands[1]))
            follows = {c: node(point.following, places, (*dealt, c), f"{path} {c}") for c in cards}
            return chance({c: (Fraction(1, len(cards)), own) for c, own in follows.items()})
        if point.children:
            label = f"{hand_text(hands[point.kind])}{path}"
            plays[label] = solution.endgame.strategy(point, dealt)[:, places[point.kind]]
            follows = {a: node(c, places, dealt, f"{path} {a}") for a, c in point.children.items()}
            return choice("AB"[point.kind], follows, knows=label)
        won = 1 if point.kind % 2 else -1
        if point.kind == SHOWDOWN:
            board = [*spot.board, *dealt]
            first, second = (best_five((*board, *hand)) for hand in hands)
            won = (first > second) - (first < second)
        return spot.pot / 2 + won * point.stake, spot.pot / 2 - won * point.stake

    weights = {
        (i, j): Fraction(str(spot.weights[0][i])) * Fraction(str(spot.weights[1][j]))
        for i, j in product(*(range(len(own)) for own in spot.hands))
        if not {*spot.hands[0][i]} & {*spot.hands[1][j]}
    }
    total = sum(weights.values())
    deals = {p: (weight / total, node(spot.root, p, (), "")) for p, weight in weights.items()}
    tree = Tree(chance(deals), ["A", "B"])
    return tree, np.concatenate([plays[label] for label in tree.labels[: len(plays)]])


@pytest.mark.parametrize(("board", "stack"), [(RIVER, 400), ("Kc 7h 2h 9d", 50)])
def test_the_generic_solver_agrees_on_small_ranges(board, stack):
    solution = holdem(board, **SMALL, stack=stack, exploitability=2e-3, most_raises=1)
    tree, policy = as_tree(solution)
    worth = assess_policy(tree, policy)
    assert solution.converged
    assert worth.payoffs + worth.gains == pytest.approx(
        solution.worth.payoffs + solution.worth.gains
    )
    assert solution.history[-1][1] == pytest.approx(solution.exploitability, abs=1e-6)
    value = solve(tree, method="cfr+", tolerance=0.01).equilibria[0].payoffs[0]
    assert solution.worth.payoffs[0] == pytest.approx(value, abs=0.4)


def test_the_generic_check_agrees_from_the_flop():
    ranges = {"out_of_position": "AhAd,6s5s", "in_position": "QhQd"}
    solution = holdem("Ks 7s 2c", **ranges, bets="all-in", exploitability=0, iterations=6)
    worth = assess_policy(*as_tree(solution))
    assert worth.payoffs + worth.gains == pytest.approx(
        solution.worth.payoffs + solution.worth.gains
    )
    river = solution.at("check, check, 3s, check, check, 3d")
    label = "6s5s after check, check, 3s, check, check, 3d"
    assert river.strategy["6s5s"] == solution.equilibria[0].strategies[0][label]
    with pytest.raises(InputError, match="add the turn card"):
        solution.at("check, check")


@pytest.mark.parametrize("board", ["Ks 7s 2s 9s", "Ks 7d 2c 9h", "Ks Kd 7c 7h", "Ks 7s 2s 9s 9d"])
@pytest.mark.parametrize("hands", ["99+,AK,K7", "TT+,AKs,A9o:0.5,87s", "QQ+,AhJh,AdJd,AQ"])
def test_merging_suits_changes_nothing(board, hands, monkeypatch):
    options = {
        "out_of_position": hands,
        "in_position": "JJ,A9,AK",
        "bets": "all-in",
        "iterations": 2,
    }
    merged = holdem(board, **options)
    in_full = assess_play(merged.game, merged.endgame.play)
    assert in_full.gains == pytest.approx(merged.worth.gains)
    assert merged.history[-1][1] == pytest.approx(merged.exploitability, abs=1e-6)
    monkeypatch.setattr(Symmetry, "of", lambda _: Symmetry(np.zeros((0, ITEMS), int)))
    assert holdem(board, **options).worth.payoffs == pytest.approx(in_full.payoffs, abs=0.05)


def test_a_false_symmetry_is_caught(monkeypatch):
    options = {"out_of_position": "AK", "in_position": "AQ", "iterations": 1}
    false = Symmetry.of(Spot("Ks 7d 2c 9h", out_of_position="any", in_position="any"))
    solution = holdem("Ks 7s 2s 9h", **options)
    with pytest.raises(ArithmeticError):
        assess_play(solution.game, solution.endgame.play, false)


@pytest.mark.parametrize("board", [RIVER, "Ks 7s 2s 9s"])
def test_the_kernels_give_the_same_digits_plain_and_compiled(board, monkeypatch):
    answers = []
    for form in "plain", "compiled":
        monkeypatch.setattr(Kernel, "often", lambda self, _, form=form: getattr(self, form))
        options = {"out_of_position": "AA,65s", "in_position": "QQ", "bets": "all-in"}
        answers.append(holdem(board, **options, iterations=2).to_dict())
    assert answers[0] == answers[1]


@pytest.mark.parametrize("size", [0.5, 1, 2])
def test_a_polarised_range_bluffs_and_is_called_as_theory_says(size):
    solution = holdem(
        RIVER, out_of_position="AA,65:0.375", in_position="QQ", stack=100 * size, bets="all-in",
        exploitability=1e-4,
    )  # fmt: skip
    bluffs = size / (1 + size)
    assert solution.worth.payoffs[0] == pytest.approx(50 * (1 + bluffs), abs=0.03)
    assert solution.frequencies["check"] == pytest.approx((1 - bluffs) / 2, abs=0.01)
    assert solution.strategy["AsAh"][1] > 0.99
    assert solution.at("all in").frequencies["call"] == pytest.approx(1 / (1 + size), abs=0.01)


def test_full_ranges_with_ties_agree_with_every_pair_of_hands():
    solution = holdem("As Ad Kc Kd 2d", out_of_position="any", in_position="any", iterations=8)
    assert solution.history[-1] == pytest.approx((8, solution.exploitability), abs=1e-6)
    assert len(solution.strategy) == 1081
    spot = Spot("As Ad Kc 7d 2d", out_of_position="any", in_position="22+,A2+,K9s+:0.5", stack=0)
    first, second = (
        [best_five((*spot.board, *hand)) for hand in own.tolist()] for own in spot.hands
    )
    shares = np.array([[(a > b) + (a == b) / 2 for b in second] for a in first]) * spot.compatible
    equity = spot.weights[0] @ shares @ spot.weights[1] / spot.deals
    assert solve(spot).worth.payoffs[0] == pytest.approx(100 * equity)
    assert len(solution.plot("strategy").axes[0].texts) == 169


def test_resuming_and_workers_change_nothing(tmp_path):
    options = {**SMALL, "exploitability": 1e-5, "at": "check, bet 50, call, 2h"}
    whole = holdem(RIVER[:-3], iterations=9, workers=1, **options)
    for iterations in (3, 9):
        resumed = holdem(RIVER[:-3], iterations=iterations, checkpoint=tmp_path / "a", **options)
    assert resumed.to_dict() == whole.to_dict()
    assert "Not converged" in str(whole)
    with pytest.raises(InputError, match="another game"):
        holdem(RIVER, checkpoint=tmp_path / "a", **SMALL)


@pytest.mark.parametrize(
    ("name", "board", "options"),
    [
        ("river", RIVER, SMALL),
        ("turn", "Ks 7s 2s 9s", {"out_of_position": "AA", "in_position": "QQ", "bets": "all-in"}),
    ],
)
def test_a_checkpoint_of_the_first_format_still_resumes(name, board, options, tmp_path):
    stored = shutil.copy(Path(__file__).with_name(f"{name}-checkpoint-1.npz"), tmp_path)
    options = {**options, "exploitability": 0}
    assert holdem(board, iterations=1, checkpoint=stored, **options).iterations == 5
    resumed = holdem(board, iterations=9, checkpoint=stored, **options)
    whole = holdem(board, iterations=9, **options)
    assert resumed.worth.gains == pytest.approx(whole.worth.gains, rel=1e-4)


@pytest.mark.parametrize("saved", [False, True])
def test_an_interrupt_waits_for_the_iteration_only_to_save_it(saved, tmp_path, monkeypatch):
    river, calls = Endgame._pass, []

    def interrupting(*arguments):
        calls.append(None)
        # After one to load, the first iteration and its check take 23 boards for each player.
        if len(calls) == 100:
            current_budget().interrupt.set()
        return river(*arguments)

    options = {**SMALL, "iterations": 3, "exploitability": 0, "workers": 1}
    path = tmp_path / "run" if saved else None
    monkeypatch.setattr(Endgame, "_pass", interrupting)
    cut = holdem(RIVER[:-3], checkpoint=path, **options)
    assert (cut.stopped, len(calls)) == ("interrupted", 1 + 6 * 23 if saved else 100)
    assert "after 1 iteration" in str(cut)
    if saved:
        resumed = holdem(RIVER[:-3], checkpoint=path, **options)
        assert resumed.to_dict() == holdem(RIVER[:-3], **options).to_dict()


def test_the_page_may_not_replace_the_checkpoint(tmp_path):
    with pytest.raises(InputError, match="two outputs"):
        holdem(RIVER, **SMALL, checkpoint=tmp_path / "a", html=tmp_path / "a")


def test_the_memory_estimate_counts_the_work_beside_the_tables():
    sizes = {"bets": ".1,.2,.3,.5", "raises": ".2,.4,.6", "most_raises": 6, "stack": 1e5}
    with pytest.raises(InputError, match="over the memory limit"):
        holdem(RIVER, out_of_position="any", in_position="any", memory_limit=0.9, **sizes)


def test_a_stopped_run_says_so():
    solution = holdem(RIVER[:-3], **SMALL, exploitability=0, time_limit=0.2)
    assert (solution.stopped, solution.converged, solution.worth) == ("time limit", False, None)
    assert "not rechecked" in str(solution)


def test_a_line_may_be_parted_by_semicolons_or_line_ends():
    solution = holdem(RIVER, **SMALL, iterations=1, at="Check;\r\nBet 50\n")
    assert solution.line.moves == ("check", "bet 50")


def test_a_mapping_keeps_its_weights():
    typed, mapped = (
        holdem(RIVER, out_of_position="QQ", in_position=given, stack=0).worth.payoffs
        for given in ("AA:0.25,JJ", {"AA": 0.25, "JJ": 1})
    )
    assert typed == mapped == pytest.approx((80, 20))


def test_with_no_chips_behind_the_pot_goes_by_equity():
    solution = holdem("Ks 7d 2c 9h", out_of_position="AhAd", in_position="QhQd", stack=0)
    assert solution.worth.payoffs == pytest.approx((100 * 42 / 44, 100 * 2 / 44))
    assert solution.to_dict()["actions"] == []


@pytest.mark.parametrize(
    ("text", "weight"),
    [
        ("QQ+,AKs,A5s:0.5", 18 + 4 + 2),
        ("ak, a10o+", 16 + 36),
        ("22 - 55; KA:50%", 24 + 8),
        ("A2s-A5s T9s-65s", 16 + 20),
        ("T9s+,KQo+", 20 + 24),
        ("J9s+", 8),
        ("AA,AhAd:0", 5),
        ("100%", 1326),
        ("K♠Q♠", 1),
    ],
)
def test_ranges(text, weight):
    assert sum(read_range(text).values()) == weight


@given(st.text("AKT2 1045soh+-:,.%/e", max_size=12))
def test_any_range_is_read_or_refused(text):
    try:
        weights = read_range(text)
    except InputError:
        return
    assert all(high > low and 0 < weight <= 1 for (high, low), weight in weights.items())


@pytest.mark.parametrize(
    ("board", "options", "message"),
    [
        ("Ks 7d 2c Ks", {}, "board: the card Ks appears twice"),
        ("Ks 7d", {}, "2 cards"),
        ("Ks 7d 2c", {"in_position": "any", "out_of_position": "any,AsKd:0.5", "stack": 900}, "GB"),
        ("Ks 7d 2c 1x", {}, "'1X' is not a card"),
        (RIVER, {"in_position": ""}, "in position: it is empty"),
        (RIVER, {"in_position": "AhAh"}, "'AhAh', the card Ah appears twice"),
        (RIVER, {"in_position": "KsQs"}, "card of the board"),
        (RIVER, {"in_position": "AKx"}, "'AKx', expected"),
        (RIVER, {"in_position": "AAs"}, "neither suited"),
        (RIVER, {"in_position": "AK:50"}, "between 0 and 1"),
        (RIVER, {"in_position": "AKs-72o"}, "span"),
        (RIVER, {"in_position": "AhKh", "out_of_position": "AhQh"}, "cannot meet"),
        (RIVER, {"in_position": "AK:0,75"}, "decimal point"),
        (RIVER, {"at": 5}, "choose one of"),
        (RIVER, {"stack": "100"}, "A stack must be a number"),
        (RIVER, {"bets": "50"}, "50%"),
        (RIVER, {"at": "raise"}, "choose one of check, bet 50, all-in 100"),
        (RIVER, {"at": "check,check"}, "hand is over"),
        (RIVER, {"memory_limit": 0.1}, "GB, over the memory limit"),
        (RIVER, {"stack": 1e7, "raises": ".1,.2,.3,.4", "most_raises": 20}, "limit of 200,000"),
    ],
)
def test_bad_input(board, options, message):
    with pytest.raises(InputError, match=message):
        holdem(board, **{**SMALL, **options})
