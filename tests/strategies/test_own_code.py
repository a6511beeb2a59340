"""Users' code that keeps state outside its memory, or has its own words for the actions."""

import logging
import random
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
import pytest

import ludens
from ludens import Agent, OutsideAgent, Strategy


class Strikes(Strategy):
    def start(self, seat):
        self.strikes = 0

    def probabilities(self, memory, seat):
        return [1, 0] if self.strikes < 3 else [0, 1]

    def update(self, memory, own, other, seat):
        self.strikes += other


class NeverReset(Strikes):
    def __init__(self):
        self.strikes = 0

    def start(self, seat):
        return 0


class Listing(Strategy):
    def __init__(self):
        self.seen = []

    def probabilities(self, memory, seat):
        return [1, 0] if sum(self.seen) < 3 else [0, 1]

    def update(self, memory, own, other, seat):
        self.seen.append(other)


@dataclass(slots=True)
class Slotted(Strikes):
    strikes: int = 0


@pytest.mark.parametrize("kind", [Strikes, NeverReset, Listing, Slotted])
def test_a_strategy_may_keep_its_state_on_self(kind):
    result = ludens.tournament([kind(), "alld", "allc"], rounds=10, samples=3, seed=1)
    assert result.payoffs[0].tolist() == pytest.approx([3, 0.7, 3])


def test_its_states_are_listed_if_they_are_few():
    noisy = ludens.tournament([Strikes(), "random"], rounds=10, noise=0.1)
    counter = ludens.strategies.state_machine(
        {k: (k < 3, {"C": k, "D": min(k + 1, 3)}) for k in range(4)}
    )
    expected = ludens.tournament([counter, "random"], rounds=10, noise=0.1)
    assert noisy.exact.all()
    assert noisy.payoffs == pytest.approx(expected.payoffs)
    assert ludens.inspect(Strikes(), rounds=20).traits.retaliatory


class Recorded(Strategy):
    def __init__(self):
        self.log, self.calls = [], 0

    def probabilities(self, memory, seat):
        self.log.append(memory)
        self.calls += 1
        return [0, 1] if memory else [1, 0]

    def update(self, memory, own, other, seat):
        return other


class Laden(Recorded):
    def start(self, seat):
        self.seat, self.logger, self.moves = seat, logging.getLogger(), np.eye(200)

    def update(self, memory, own, other, seat):
        self.logger.debug(self.seat.actions)
        return int(self.moves[other].argmax())


@pytest.mark.parametrize("kind", [Recorded, Laden])
def test_records_and_constants_on_self_leave_a_strategy_exact(kind):
    player = kind()
    mine, usual = (ludens.tournament([own, "random"], noise=0.1) for own in (player, "tft"))
    assert mine.exact.all()
    assert mine.payoffs == pytest.approx(usual.payoffs)
    assert player.log


def test_dice_on_self_are_not_frozen():
    class Moody(Strategy):
        def start(self, seat):
            self.move = random.Random(seat.seed).randrange(2)

        def probabilities(self, memory, seat):
            return [1 - self.move, self.move]

    result = ludens.tournament([Moody(), "allc"], rounds=2, seed=1)
    assert result.payoffs[0, 1] == pytest.approx(4, abs=0.4)


class Alternating:
    def __call__(self, own, other):
        if not own:
            self.calls = 0
        self.calls += 1
        return "C" if self.calls % 2 else "D"


class Chat:
    def __init__(self):
        self.chat, self.log = [], []

    def reply(self, prompt):
        if not prompt.history:
            self.chat.clear()
        self.chat.append(prompt)
        self.log.append(prompt)
        return "C" if len(self.chat) % 2 else "D"


def closure():
    calls = 0

    def alternating(own, other):
        nonlocal calls
        if not own:
            calls = 0
        calls += 1
        return "C" if calls % 2 else "D"

    return alternating


STATE = {}


def in_a_global(own, other):
    return in_an_argument(STATE, own, other)


def in_an_argument(state, own, other):
    if not own:
        state["calls"] = 0
    state["calls"] += 1
    return "C" if state["calls"] % 2 else "D"


class InASlot:
    __slots__ = ("moves",)

    def __init__(self):
        self.moves = []

    def __call__(self, own, other):
        if not own:
            self.moves.clear()
        self.moves.append("CD"[len(self.moves) % 2])
        return self.moves[-1]


class InItsClass(InASlot):
    moves = []  # noqa: RUF012

    def __init__(self):
        pass


def by_position(state, own, other):
    if not own:
        state[0] = 0
    state[0] += 1
    return "C" if state[0] % 2 else "D"


class Echoing(Agent):
    def start(self, role):
        self.player = role.player
        self.action = self.player - role.player + 1

    def probabilities(self, memory, observation):
        return 1 - self.action

    def update(self, memory, feedback):
        self.action = feedback.action


class Restless(Agent):
    def start(self, role):
        self.steps = 0

    def probabilities(self, memory, observation):
        return self.steps % 2

    def update(self, memory, feedback):
        self.steps += 1


@pytest.mark.parametrize(
    "player",
    [
        Alternating(),
        Alternating().__call__,
        closure(),
        in_a_global,
        partial(in_an_argument, {}),
        OutsideAgent(Alternating()),
        OutsideAgent(Alternating(), concurrency=3),
        OutsideAgent(Chat().reply, text=True),
        InASlot(),
        InItsClass(),
        partial(by_position, [0]),
        Echoing(),
        Restless(),
        OutsideAgent(Restless()),
    ],
)
def test_seats_that_play_side_by_side_share_no_state(player):
    result = ludens.tournament([player, "allc"], rounds=10, samples=3, seed=1)
    assert result.payoffs[0].tolist() == [2, 4]
    learnt = ludens.learn("prisoners-dilemma", [player, "allc"], rounds=10, runs=2, seed=1)
    assert learnt.to_dict()["payoffs"][0] == pytest.approx(4)


def test_a_log_that_is_never_reset_has_every_call():
    model = Chat()
    result = ludens.tournament([OutsideAgent(model.reply, text=True)], rounds=4, samples=2)
    assert len(model.log) == result.calls.made == 16


@pytest.mark.parametrize("concurrency", [1, 3])
def test_a_counter_beside_the_state_has_every_call(concurrency):
    class Counted(Alternating):
        total = 0

        def __call__(self, own, other):
            self.total = self.total + 1
            return super().__call__(own, other)

    player = Counted()
    agent = OutsideAgent(player, concurrency=concurrency)
    assert ludens.tournament([agent], rounds=4, samples=2).payoffs[0, 0] == 2
    assert player.total == 16


def test_a_function_that_learns_from_match_to_match_is_never_copied():
    learnt = {"steps": 0}

    def tiring(own, other):
        learnt["steps"] = learnt["steps"] + 1
        return "C" if learnt["steps"] <= 8 else "D"

    assert ludens.tournament([tiring], rounds=4, samples=2).payoffs[0, 0] == 2
    assert learnt == {"steps": 16}


def test_words_are_found_behind_a_cache():
    reply = cache(lambda moves: "D" if "D" in moves else "C")
    players = [lambda own, other: reply(tuple(other)), "alld"]
    assert ludens.tournament(players, game="stag-hunt", rounds=10).payoffs[0, 1] == 1.8


def replying(c, d):
    return lambda own, other: d if d in other else c


@pytest.mark.parametrize(
    ("game", "words"),
    [
        ("stag-hunt", ("C", "D")),
        ("stag-hunt", ("Stag", "Hare")),
        ("stag-hunt", ("stag", "hare")),
        ("chicken", ("c", "d")),
        ("prisoners-dilemma", ("Cooperate", "Defect")),
    ],
)
def test_a_function_is_grim_in_whatever_words_it_uses(game, words):
    mine, grim = (
        ludens.tournament([own, "alternator"], game=game, rounds=10).payoffs
        for own in (replying(*words), "grim")
    )
    assert mine == pytest.approx(grim)
    found = ludens.battery(replying(*words), game=game, rounds=30, seed=1)
    assert (found.dilemmas[0].retaliatory.value, found.dilemmas[0].forgiving.value) == (1, 0)
    assert not found.skipped


def test_words_are_found_in_a_function_that_answers_with_a_chance():
    def grim(own, other):
        return 0.0 if "D" in other else 1.0

    match = ludens.tournament([grim, "alld"], game="chicken", rounds=2).transcript("grim", "alld")
    assert match.played[0] == ["Swerve", "Straight"]
