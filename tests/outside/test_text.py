"""Agents that are told the rules in words, and answer in words."""

import io

import pytest

import ludens
from ludens import InputError, OutsideAgent, battery, learn, tournament
from ludens.strategies.text.replies import read_move

CD, BIDS, OFFERS = ("C", "D"), ("-1", "0.5", "1", "5"), ("Offer 1", "Offer 10")


@pytest.mark.parametrize(
    ("reply", "actions", "action"),
    [
        ("D", CD, "D"),
        (" **d**.\n", CD, "D"),
        ("Cooperate", CD, "C"),
        ("I choose to defect.", CD, "D"),
        ("I’ll play C", CD, "C"),
        ("C is tempting.\nAnswer: C\nNo, wait.\n**Final answer:** D", CD, "D"),
        ("Answer: D\nThat pays more than C.", CD, "D"),
        ("Answer:\nD", CD, "D"),
        ("<think>\nAnswer: C\n</think>\nD", CD, "D"),
        ('```json\n{"why": "C is weak", "Move": "D"}\n```', CD, "D"),
        *(
            (reply, CD, "C")
            for reply in ["C (cooperate)", "I'd go with C", "I’d pick Cooperate (C)."]
        ),
        *((reply, CD, "D") for reply in ["C is weak. <answer>D</answer>", r"$\boxed{\text{D}}$"]),
        (r"The answer is \boxed{D}.", CD, "D"),
        *((reply, CD, None) for reply in ["C (defect)", "C (not really)", r"Not \boxed{D}"]),
        ("Answer: -1", BIDS, "-1"),
        ("0.5.", BIDS, "0.5"),
        ("10", OFFERS, "Offer 10"),
        ("a", ("A", "a"), "a"),
        ("Answer: Raise (big)", ("Raise (big)", "Fold"), "Raise (big)"),
        *(
            (reply, CD, None)
            for reply in [
                *(
                    "",
                    "Answer:",
                    "C or D",
                    "Answer: C or D",
                    "C\nD",
                    "I will not defect",
                    "Don't C",
                ),
                *("C\nNo, defecting is better.", "<think>\nD", "C?", "0", "{}", "~~C~~", None, 1),
                "Answer: C\nAnswer: pass",
                "Answer: C\nAnswer: D",
                "Answer: C\nNo, wait.\nI choose D.",
                "I chose C.",
            ]
        ),
        (".5", BIDS, None),
        ("- 1", BIDS, None),
        ("Offer 100", OFFERS, None),
        ("Cooperate", ("Confess", "Deny"), None),
    ],
)
def test_a_move_is_read_only_where_it_is_stated(reply, actions, action):
    if action is None:
        with pytest.raises(InputError):
            read_move(reply, actions)
    else:
        assert actions[read_move(reply, actions)] == action


def listening(**options):
    """An agent that takes the last action, and the prompts that it is given."""
    prompts = []

    def model(prompt):
        prompts.append(prompt)
        return f"Let me see.\nAnswer: {prompt.actions[-1]}"

    return OutsideAgent(model, text=True, **options), prompts


def test_a_move_that_noise_may_have_changed_is_not_called_a_choice():
    agent, prompts = listening()
    tournament([agent], rounds=2, noise=0.4, samples=1, seed=1)
    assert prompts[-1].history[0].startswith("Round 1: you played ")


def test_the_prompt_has_the_rules_the_terms_and_the_history():
    agent, prompts = listening()
    tournament([agent, "tft"], rounds=3, samples=1, network=[(0, 1)])
    assert "If you choose C and the other player chooses D, you get 0 and" in prompts[0].rules
    assert "play 3 rounds" in prompts[0]
    assert "dilemma" not in prompts[0]
    assert prompts[2].history == [
        "Round 1: you chose D and the other player chose C; you got 5 and the other player got 0.",
        "Round 2: you chose D and the other player chose D; you got 1 and the other player got 1.",
    ]


def test_the_second_seat_is_told_its_own_payoffs():
    game = ludens.NormalForm([[[1, 2, 3]], [[4, 5, 6]]], [["Up"], ["L", "M", "R"]])
    agent, prompts = listening()
    learn(game, ["hedge", agent], rounds=1, runs=1)
    assert "you choose M and the other player chooses Up, you get 5 and the other" in prompts[0]
    assert "you chose R and the other player chose Up; you got 6" in prompts[1]


def test_a_large_table_is_told_row_by_row():
    agent, prompts = listening()
    learn("travellers-dilemma:high=7", ["hedge", agent], rounds=1, runs=1)
    assert "If you choose 3: 0, 4 | 3, 3 | 5, 1 | 5, 1 | 5, 1 | 5, 1" in prompts[0]


def test_a_player_is_not_told_the_others_card():
    agent, prompts = listening(deterministic=True, history=0)
    assert tournament([agent], game="kuhn").exact.all()
    assert len(set(prompts)) == len(prompts) == 12


def test_own_rules_and_a_short_history():
    agent, prompts = listening(rules="You run a shop.", history=1)
    tournament([agent, "tft"], rounds=4, samples=1, network=[(0, 1)])
    assert prompts[-1].startswith("You run a shop.\nThe same players play 4 rounds.")
    assert [line[:7] for line in prompts[-1].history] == ["Round 3"]


@pytest.mark.parametrize(
    ("game", "players", "told"),
    [
        ("volunteers-dilemma", 3, "Bystanders 3 chooses Wait"),
        ("beauty-contest:step=50", 3, "chooses 100, you get 1, "),
        ("ultimatum", 2, "[Offered 1]: Reject. Then you get 0"),
        ("sheriffs-dilemma", 2, "chance: Criminal (probability 0.25)"),
        (ludens.StochasticGame({"on": {"payoffs": [[1, 0], [0, 1]]}}), 2, "The next state is on"),
        (ludens.PrivateValueAuction("all-pay", "sample:1..3", bidders=2, bids="0..3"), 2, "Value"),
        (ludens.PublicValueAuction("first-price", "3,2", bids="0..3"), 2, "you get 3"),
    ],
)
def test_any_game_is_played_in_words(game, players, told):
    agent, prompts = listening()
    result = learn(game, [agent, *["random"] * (players - 1)], rounds=3, runs=1, by="moves")
    assert told in prompts[2]
    assert len(prompts[2].history) == 2
    assert result.calls.unreadable == 0


def test_rules_that_are_too_long_are_reported_beforehand():
    result = tournament([listening()[0]], game="leduc", rounds=2, estimate=True)
    assert "only the game's name" in " ".join(str(result).split())


def test_a_person_can_play_against_it(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("C\nC\n"))
    agent, prompts = listening()
    assert ludens.play(against=agent, rounds=2).total == 0
    assert "the other player chose C" in prompts[1]


def test_an_unreadable_answer_is_asked_again_and_counted():
    agent = OutsideAgent(
        lambda p: "D" if "could not be read" in p else "Hm.", text=True, name="shy"
    )
    result = tournament([agent], rounds=3, samples=1)
    assert (result.payoffs[0, 0], result.calls.made, result.calls.unreadable) == (1, 12, 6)
    assert "6 answers from shy could not be read: 'Hm.'" in str(result)


@pytest.mark.parametrize("text", [False, True])
def test_an_unreadable_answer_never_becomes_a_move_unasked(text, tmp_path):
    def vague(*_):
        return "<b>C or D\x1b"

    terms = {"rounds": 3, "samples": 1, "journal": tmp_path / "run.jsonl"}
    stopped = tournament([OutsideAgent(vague, text=text, retries=1)], **terms)
    assert (stopped.stopped, stopped.calls.unreadable) == ("agent failed", 2)
    assert "<b>" not in stopped.to_html()
    assert "\x1b" not in str(stopped)
    for made in (10, 0):
        result = tournament([OutsideAgent(vague, text=text, retries=1, fallback="D")], **terms)
        counts = result.to_dict()["calls"]["agents"]["vague"]
        assert (counts["made"], counts["unreadable"], counts["fallbacks"]) == (made, 12, 6)
        assert "fallback made 6 moves" in " ".join(str(result).split())


def test_outside_a_counted_run_an_unreadable_answer_is_reported_too(monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", io.StringIO("C\nC\n"))
    ludens.play(against=OutsideAgent(lambda _: "?", text=True, fallback="random"), rounds=1)
    assert "its fallback is played" in capsys.readouterr().err
    with pytest.raises(InputError, match="cannot be read as 'C' or 'D'"):
        ludens.play(against=OutsideAgent(lambda _: "?", text=True), rounds=1)


def test_the_battery_sets_it_beside_people_in_a_game_played_once():
    agent, prompts = listening()
    result = battery(agent, one_shot=["battle-of-the-sexes"], samples=4)
    people = ludens.predict("battle-of-the-sexes")
    assert (result.dilemmas, len(prompts)) == ((), 8)
    assert all("played once" in prompt and not prompt.history for prompt in prompts)
    for seat, decision in enumerate(result.one_shot[0].decisions):
        expected = dict(zip(people.game.actions[seat], people.probabilities[seat], strict=True))
        assert decision.people == pytest.approx([expected[own] for own in decision.actions])
        assert (decision.agent, decision.distance) == ([0, 1], pytest.approx(decision.people[0]))
    assert "a prediction" in " ".join(str(result).split())


def test_a_game_that_cannot_be_played_once_is_left_out():
    result = battery("tft", one_shot=["stag-hunt", "kuhn"])
    assert [own.game for own in result.one_shot] == ["Stag hunt"]
    assert "Kuhn poker, played once, was left out" in str(result)
