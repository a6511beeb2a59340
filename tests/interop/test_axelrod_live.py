import json
import random
from dataclasses import replace

import pytest

from ludens import InputError, NormalForm, load_strategy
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
