import copy
import json
import random
from dataclasses import replace

import pytest

from ludens import InputError, NormalForm, load_strategy, tournament
from ludens.library.strategies import load_strategies
from ludens.strategies.traits import traits
from tests.interop.record_axelrod import RECORD, record
from tests.strategies.play import chances, match, seat_for

axl = pytest.importorskip("axelrod")
# The library's own defaults warn, and so does its arithmetic.
pytestmark = pytest.mark.filterwarnings("ignore")

DICE = random.Random(2)
NOISY = " ".join(DICE.choice("CD") + DICE.choice("CCD") for _ in range(30))
SCRIPT = "".join(DICE.choices("CCD", k=40))
# Darwin keeps its genome in its class, and so learns from one match to the next. The others that
# are left out take seconds a match: a search, a neural network, and large teams of players.
SKIPPED = (axl.Darwin, axl.DBS, axl.EvolvedAttention, axl.MetaPlayer)
PLAYERS = [kind for kind in axl.all_strategies if not issubclass(kind, SKIPPED)] + [axl.MetaHunter]


def test_the_record_is_what_the_library_plays():
    assert record() | {"version": ""} == json.loads(RECORD.read_text()) | {"version": ""}


def test_every_deterministic_player_plays_as_in_the_library():
    for kind in PLAYERS:
        if not axl.Classifiers["stochastic"](kind()):
            for opponent in (axl.Cycler(SCRIPT), axl.TitForTat(), kind()):
                played = axl.Match((kind(), opponent), 40).play()
                expected = ["".join(map(str, moves)) for moves in zip(*played, strict=True)]
                assert match(kind, opponent, 40) == expected, kind


def test_every_player_bears_noise_and_follows_the_seed():
    for kind in PLAYERS:
        strategy, seat = load_strategy(kind), replace(seat_for(), seed=2**63 + 5)
        assert chances(strategy, NOISY, seat) == chances(strategy, NOISY, seat), kind
    runs = {tuple(chances(axl.FirstByTullock, NOISY, replace(seat, seed=n))) for n in range(3)}
    assert len(runs) == 3


def test_converted_players_have_the_library_s_probabilities_after_slips():
    class Odds:
        def random_choice(self, p):
            return p

    converted = [kind for kind in PLAYERS if load_strategy(kind).transparent]
    assert len(converted) > 50
    for kind in converted:
        player, opponent, expected = kind(), axl.Player(), []
        player._random = Odds()
        for moves in NOISY.split():
            play = player.strategy(opponent)
            expected.append(1 - play.value if isinstance(play, axl.Action) else play)
            own, other = map(axl.Action.from_char, moves)
            player.update_history(own, other)
            opponent.update_history(other, own)
        assert chances(kind, NOISY)[:-1] == pytest.approx(expected), kind


def test_transformed_players_are_played_and_not_converted():
    changes = axl.strategy_transformers
    for change in (changes.FlipTransformer(), changes.FlipTransformer(name_prefix=None)):
        for kind in (axl.Fortress3, axl.TitForTat, axl.CyclerCCD, axl.EvolvedLookerUp2_2_2):
            assert load_strategy(change(kind)).machine(seat_for()) is None
    assert match(change(axl.TitForTat), "alld", 3)[0] == "DCC"


def test_the_user_s_player_is_left_alone():
    player = axl.Gradual()
    axl.Match((player, axl.Defector()), 5).play()
    before = dict(vars(player))
    assert match(player, "alld", 4)[0] == "CDCC"
    assert vars(player) == before
    assert len(player.history) == 5


def test_players_are_told_the_length_and_their_side_of_the_game():
    told = []

    class Spy(axl.Player):
        def strategy(self, opponent):
            told.append(self.match_attributes)
            return axl.Action.C

    game = NormalForm([[[3, 0], [5, 1]], [[30, 50], [-1, 10]]], [["C", "D"]] * 2)
    match("tft", Spy, 7, game)
    assert told[0]["length"] == 7
    assert told[0]["game"].RPST() == (30, 10, -1, 50)
    assert told[0]["game"].score((axl.Action.C, axl.Action.D)) == (-1, 5)
    names = [s.name for s in load_strategies([Spy, axl.TitForTat(), axl.TitForTat])]
    assert names == ["Spy", "Tit For Tat", "Tit For Tat#2"]


def test_other_games_are_refused():
    with pytest.raises(InputError, match=r"'Tit For Tat'.*3×3"):
        load_strategy(axl.TitForTat).machine(seat_for(game="rock-paper-scissors"))


def test_traits_of_a_guest():
    found = traits(load_strategy(axl.TitFor2Tats), seat_for(200))
    assert found.text() == "nice, retaliatory, forgiving, memory 2 (by probing)"


def test_a_match_is_skipped_only_if_no_seed_could_change_it():
    skipped = 0
    for kind in PLAYERS:
        strategy, runs = load_strategy(kind), set()
        for seed in range(0 if strategy.transparent else 3):
            seat = replace(seat_for(30), seed=seed)
            memory, played = strategy.start(seat), []
            for other in SCRIPT[:30]:
                played.append(strategy.move(memory, seat))
                strategy.update(memory, played[-1], "CD".index(other), seat)
            runs.add((*played, strategy.hidden_state(memory) is None))
        if not all(run[-1] for run in runs):
            skipped += 1
            assert len(runs) == 1, kind
    assert skipped > 100


def test_a_players_word_that_it_is_deterministic_counts_for_nothing():
    class Rare(axl.TitFor2Tats):
        def strategy(self, opponent):
            return self._random.random_choice(0.99)

    class Veteran(axl.TitFor2Tats):
        matches = 0

        def __init__(self):
            super().__init__()
            Veteran.matches += 1

        def strategy(self, opponent):
            return axl.Action.D if self.matches > 50 else axl.Action.C

    def rarely(player, opponent, action):
        return action.flip() if DICE.random() < 0.01 else action

    change = axl.strategy_transformers.StrategyTransformerFactory(rarely)(name_prefix=None)
    for kind in (Rare, Veteran, change(axl.TitFor2Tats)):
        assert 0 < tournament([kind], rounds=4, seed=1).cooperation[0, 0] < 1, kind
    darwin = load_strategy(axl.Darwin)
    before = darwin.hidden_state(None)
    match(darwin, "alld", 5)
    assert before is None or before != darwin.hidden_state(None)


def test_the_quick_history_answers_as_the_library_s():
    from ludens.interop.axelrod_matches import QuickHistory

    def answers(history):
        counts = history.cooperations, history.defections, dict(history.state_distribution)
        return [*counts, history[:], list(history.coplays), str(history), history != history[:]]

    ours, theirs = QuickHistory(), axl.History()
    for moves in NOISY.split():
        for history in (ours, theirs):
            history.append(*map(axl.Action.from_char, moves))
        assert answers(ours) == answers(theirs)
    for change in (axl.History.flip_plays, lambda own: own.copy(), copy.deepcopy):
        assert answers(change(ours)) == answers(change(theirs))
    assert ours == theirs
    ours.reset()
    assert answers(ours) == answers(axl.History())
