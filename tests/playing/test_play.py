import io
import json
import re
from pathlib import Path

import pytest

from ludens import InputError, Tree, chance, choice, load, play, save
from ludens.cli import run
from ludens.playing.dialogue import Dialogue, Left

KUHN = load("kuhn")
POLICY = Path(__file__).parents[1] / "library" / "kuhn_policy_v1.json"
ENTRY = Tree(choice("A", {"Out": (0, 2), "In": choice("B", {"F": (-1, -1), "S": (-1, 1)})}))
FILES = [
    str(Path(__file__).parents[2] / "examples" / f"{name}.toml")
    for name in ("auction", "private-auction", "congestion", "warranty", "river")
]


def sit(game, replies, **options):
    screen, replies = io.StringIO(), io.StringIO(replies) if isinstance(replies, str) else replies
    return play(game, dialogue=Dialogue(replies, screen), seed=1, **options), screen.getvalue()


@pytest.mark.parametrize(
    ("options", "replies", "position"),
    [
        (["Fold", "Call"], " CALL \n", 1),
        (["Fold", "Call"], "\n3\nx\nf", 0),
        (["Check", "Call"], "c\nca\n", 1),
        (["Check", "Call"], "2\n", 1),
        (["Bid 1", "Bid 3", "Bid 4"], "2\n3\n", 1),
        (["2", "1", "Pass"], "1\n", 1),
        (["1x2", "1x3", "2x1"], "2\n", 1),
        (["Beer", "Quiche"], "qu\n", 1),
        (["p", "Q"], "q\n", 1),
    ],
)
def test_replies(options, replies, position):
    assert Dialogue(io.StringIO(replies), io.StringIO()).choose(options) == position


@pytest.mark.parametrize("replies", ["", "q\n", "Quit\n", "x\n"])
def test_leaving(replies):
    with pytest.raises(Left):
        Dialogue(io.StringIO(replies), io.StringIO()).choose(["Beer", "Quiche"])


def test_only_the_own_card_shows_until_the_hand_ends():
    result, screen = sit(KUHN, "2\n" * 30, policy=POLICY, seat="player 2", hands=30)
    assert result.value == pytest.approx(1 / 18)
    for hand, text in zip(result.hands, screen.split("\nHand ")[1:], strict=True):
        during, after = text.split("The hand was")
        assert re.findall(r"\b[JQK]\b", during) == [hand.moves[1][1]]
        assert f"Player 1 last saw: {hand.moves[0][1]}" in after


def test_the_policy_is_played_and_the_cards_ignore_the_person():
    folding, betting = (sit(KUHN, text, policy=POLICY)[0] for text in ("1\n" * 50, "2\n" * 1_200))
    assert all(
        a.moves[:2] == b.moves[:2] for a, b in zip(folding.hands, betting.hands, strict=False)
    )
    replies = [hand.moves[3][1] for hand in betting.hands if hand.moves[1][1] == "Q"]
    assert replies.count("Call") / len(replies) == pytest.approx(1 / 3, abs=0.08)
    assert betting.mean == pytest.approx(-1 / 9, abs=3 * betting.standard_error)


def test_a_set_without_a_label_shows_what_its_nodes_share():
    guess = choice("B", {"L": (0, 1), "R": (1, 0)}, knows="")
    bluff = choice("A", {"Bet\x1b[2J": guess})
    tree = Tree(chance({"High": ("1/2", bluff), "Low": ("1/2", bluff)}))
    assert "You see: (hidden) | A: Bet\\x1b[2J\n" in sit(tree, "l\n", seat=2, hands=1)[1]


def test_a_person_who_never_gets_a_turn_can_leave():
    assert len(sit(ENTRY, "1\nq\n", seat="B")[0].hands) == 2


def test_ctrl_c_keeps_the_finished_hands():
    class Interrupting(io.StringIO):
        def readline(self, size):
            if line := super().readline(size):
                return line
            raise KeyboardInterrupt

    result, _ = sit(KUHN, Interrupting("b\nb\n"), policy=POLICY)
    assert (result.stopped, len(result.hands)) == ("interrupted", 2)
    assert "In 2 hands as Player 1" in str(result)


@pytest.mark.parametrize(
    ("game", "options", "message"),
    [
        (KUHN, {"seat": 3}, "Unknown seat '3'"),
        (KUHN, {"hands": 0}, "number of hands"),
        (KUHN, {"against": ["random"] * 2}, "one opponent"),
        ("leduc", {"against": "random", "noise": 0.1}, "noise is for a table"),
        ("leduc", {"against": "grim"}, "no table"),
        (ENTRY, {"policy": POLICY}, "Unknown player"),
        (Tree(choice("A", {"x": (0, 0)}), ["A", "B"]), {"seat": "B"}, "never moves"),
        (choice("A", {"x": choice("A", {"x": [0]}, knows="s")}, knows="s"), {}, "imperfect recall"),
    ],
)
def test_bad_input(game, options, message):
    with pytest.raises(InputError, match=message):
        sit(game, "", **options)


def test_with_json_the_dialogue_goes_to_standard_error(tmp_path, monkeypatch, capsys):
    save(KUHN, tmp_path / "kuhn.efg")
    monkeypatch.setattr("sys.stdin", io.StringIO("bet\n" * 3))
    assert run(["play", str(tmp_path / "kuhn.efg"), "--json"]) == 0
    out, err = capsys.readouterr()
    assert len(json.loads(out)["hands"]) == 3
    assert json.loads(out)["value"] == pytest.approx(-1 / 18, abs=1e-3)
    assert "Hand 4" in err


@pytest.mark.parametrize("against", [None, "random", "q-learning"])
@pytest.mark.parametrize("game", ["public-goods:players=3", "kuhn", "big-match", *FILES])
def test_any_game_is_played_against_any_agent(game, against, tmp_path):
    result, screen = sit(
        game, "1\n0\nch\nf\n" * 9, against=against, hands=3, seat=2, log=tmp_path / "a.csv"
    )
    assert (len(result.hands), result.value is None) == (3, against is not None)
    assert screen.count("You get") == 3
    assert result.log.frame["choice"].to_list() == [
        action
        for hand in result.hands
        for who, action in hand.moves
        if who == result.game.players[1]
    ]
    assert result.to_dict()["opponents"][:1] == [against] * bool(against)
    assert "In 3 " in str(result)


def test_each_other_seat_can_have_its_own_agent():
    def first(seen):
        return seen.actions[0]

    def last(own, *others):
        return load("public-goods:players=3").actions[0][-1]

    result, _ = sit("public-goods:players=3", "0\n", against=[first, last], seat=2)
    actions = result.game.actions[0]
    assert [move for _, move in result.hands[0].moves] == [actions[0], actions[0], actions[-1]]


def test_the_deals_are_the_same_against_any_opponent():
    one, two = (sit(KUHN, "2\n" * 9, against=name)[0].hands for name in ("random", POLICY))
    assert [hand.moves[:2] for hand in one] == [hand.moves[:2] for hand in two]


def test_a_seed_repeats_the_deals_however_the_person_plays():
    one, two = (sit(KUHN, reply * 30, hands=9)[0].hands for reply in ("1\n", "2\n"))
    assert [hand.moves for hand in one] != [hand.moves for hand in two]
    assert [hand.moves[:2] for hand in one] == [hand.moves[:2] for hand in two]


def test_the_seed_is_stated_once(monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", io.StringIO("1\n1\n"))
    assert run(["play", "kuhn", "--hands", "1"]) == 0
    assert "".join(capsys.readouterr()).count("seed") == 1
