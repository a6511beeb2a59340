import json
import math
import random
import subprocess
import sys
import time
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest

import ludens
from ludens import InputError, NormalForm, Strategy, tournament
from ludens.cli import run
from ludens.repeated.tournaments.scores import rounded
from tests.repeated.tournaments.cases import Hidden, random_machine

CLASSICS = ["always-cooperate", "always-defect", "tit-for-tat", "grim", "random"]
LOPSIDED = NormalForm([[[3, 0], [5, 1]], [[2, 9], [-1, 0]]])


class Historian(Strategy):
    """Tit for tat that remembers everything, and so is no machine."""

    def start(self, seat):
        return ()

    def probabilities(self, memory, seat):
        return [0, 1] if memory[-1:] == (1,) else [1, 0]

    def update(self, memory, own, other, seat):
        return (*memory, other)

    def machine(self, seat):
        return None


class Gambler(Strategy):
    transparent = False

    def probabilities(self, memory, seat):
        return random.choice([[1, 0], [0, 1]])


def hidden(name):
    return Hidden(ludens.load_strategy(name))


def test_gradual_counts_defections_while_it_punishes():
    """Axelrod issue 1294."""
    match = tournament(["always-defect", "gradual"], rounds=20).transcript(
        "always-defect", "gradual"
    )
    assert ["".join(moves) for moves in match.played] == ["D" * 20, "CDCCDDDDCCDDDDDDDDDD"]
    assert match.payoffs.sum(axis=1).tolist() == [40, 15]


@pytest.mark.parametrize("samples", [None, 2])
def test_both_twins_know_the_length(samples):
    """Axelrod issue 253."""
    result = tournament(["backstabber", "backstabber"], rounds=10, samples=samples)
    assert result.payoffs * 10 == pytest.approx(np.full((2, 2), 26))
    match = result.transcript("backstabber", "backstabber")
    assert ["".join(moves) for moves in match.played] == ["CCCCCCCCDD"] * 2


@pytest.mark.parametrize("game", ["prisoners-dilemma", LOPSIDED])
def test_workers_order_and_other_entrants_change_no_seeded_score(game):
    """Axelrod issue 1277."""
    field, options = [*CLASSICS, hidden("joss")], {"game": game, "samples": 5, "seed": 1}
    result = tournament(field, workers=1, **options)
    assert result.to_dict() == tournament(field, workers=2, **options).to_dict()
    backwards = tournament(field[::-1], **options)
    assert backwards.ranking == result.ranking
    assert np.array_equal(backwards.payoffs[::-1, ::-1], result.payoffs)
    assert np.array_equal(tournament(field[3:], **options).payoffs, result.payoffs[3:, 3:])
    assert tournament(field, **options | {"seed": 2}).payoffs[4, 5] != result.payoffs[4, 5]


def test_ranking_counts_self_play_and_shares_ties():
    result = tournament(CLASSICS[:4], rounds=10)
    assert [(s.rank, s.name, s.score) for s in result.ranking] == [
        (1, "grim", pytest.approx(2.475)),
        (1, "tit-for-tat", pytest.approx(2.475)),
        (3, "always-cooperate", pytest.approx(2.25)),
        (4, "always-defect", pytest.approx(2.2)),
    ]
    assert result.cooperation[2].tolist() == [1, 0.1, 1, 1]
    assert result.exact.all()
    assert not result.standard_errors.any()
    assert result.seed is None


@pytest.mark.parametrize(("scale", "shift"), [(1e-12, 0), (1e12, 0), (1, 1e9)])
def test_units_change_no_rank(scale, shift):
    game = ludens.load("prisoners-dilemma").floats * scale + shift
    ranks = [
        [(s.rank, s.name) for s in tournament(CLASSICS, game=g).ranking]
        for g in (game, "prisoners-dilemma")
    ]
    assert ranks[0] == ranks[1]


def test_an_asymmetric_game_averages_both_roles():
    result = tournament(["always-cooperate", "always-defect"], game=LOPSIDED)
    assert result.game().floats.tolist() == LOPSIDED.floats.tolist()
    assert [standing.score for standing in result.ranking] == [3.75, 1]
    assert "counts as C is 1." in str(result).replace("\n", " ")


def test_the_result_is_a_symmetric_game_with_its_ties():
    assert tournament(CLASSICS, noise=0.1, samples=3).game().is_symmetric
    table = tournament(CLASSICS, continuation=0.9).game().payoffs[0]
    assert table[2, 1] == table[3, 1] == ludens.games.numbers.exact(0.9)


@pytest.mark.parametrize("ending", [{"rounds": 12}, {"continuation": 0.8}])
@pytest.mark.parametrize("disguise", [Hidden, lambda machine: machine])
def test_samples_scatter_round_the_exact_scores_as_their_errors_say(ending, disguise):
    generator = np.random.default_rng(5)
    field = [random_machine(generator, 3, (3, 3), mixed=True, name=str(k)) for k in range(5)]
    options = {"game": generator.integers(9, size=(2, 3, 3)), "noise": 0.1, "misperception": 0.2}
    exact = tournament(field, **ending, **options)
    sampled = tournament(list(map(disguise, field)), samples=60, seed=0, **ending, **options)
    for gaps, errors in (
        (sampled.payoffs - exact.payoffs, sampled.standard_errors),
        (sampled.column_payoffs - exact.column_payoffs, sampled.column_standard_errors),
    ):
        assert 0.6 < np.sqrt(np.mean((gaps / errors) ** 2)) < 1.5
    assert not sampled.exact.any()


@pytest.mark.parametrize("game", ["prisoners-dilemma", LOPSIDED])
def test_the_ranking_has_the_errors_of_its_matches(game):
    result = tournament(["random", hidden("joss")], game=game, rounds=5, samples=30, seed=3)
    means = result.log().frame.group_by("strategy", "opponent", "supergame").agg(pl.mean("payoff"))
    for standing in result.ranking:
        own = means.filter(pl.col("strategy") == standing.name).sort("supergame")
        pairs = own["payoff"].to_numpy().reshape(-1, 30)
        twins = (own["opponent"] == standing.name).to_numpy()[::30]
        weights = np.where(twins | (len(pairs) == 2), 1 / 2, 1 / 4)
        assert standing.score == pytest.approx(weights @ pairs.mean(axis=1))
        variance = weights**2 @ pairs.var(axis=1, ddof=1) / 30
        assert standing.standard_error == pytest.approx(math.sqrt(variance))


def test_exactness_is_decided_pair_by_pair():
    result = tournament([Historian(), "tit-for-tat", "always-defect", "random"], rounds=30)
    assert result.exact[0].tolist() == [True, True, True, False]
    assert result.exact[1:, 1:].all()
    assert result.payoffs[0, :3].tolist() == result.payoffs[1, :3].tolist()
    assert result.samples == 100
    assert result.standard_errors[0, 3] > 0


@pytest.mark.parametrize("options", [{}, {"samples": 2}])
@pytest.mark.parametrize("transparent", [True, False])
def test_a_strategy_that_raises_is_named_with_round_and_opponent(options, transparent):
    class Fragile(Strategy):
        def start(self, seat):
            return 0

        def probabilities(self, memory, seat):
            return [1, 0 / (3 - memory)]

        def update(self, memory, own, other, seat):
            return memory + other

    Fragile.transparent = transparent
    with pytest.raises(
        InputError, match="'Fragile', in round 4 against 'always-defect': it raised Zero"
    ):
        tournament([Fragile(), "always-defect"], **options)


@pytest.mark.parametrize(
    ("field", "options", "message"),
    [
        ([], {}, "at least one entrant"),
        (CLASSICS, {"noise": 2}, "Noise must be"),
        (CLASSICS, {"samples": 0}, "number of samples"),
        (CLASSICS, {"rounds": 5, "continuation": 0.5}, "not both"),
        (CLASSICS, {"rounds": math.inf, "samples": 5}, "Endless play"),
        ([Gambler()], {"rounds": math.inf}, "'Gambler' has hidden state or draws"),
        ([Historian()], {"rounds": math.inf, "noise": 0.1}, "more than 4,096 states"),
        ([Gambler()], {"rounds": 10**12}, "over the limit"),
        (CLASSICS, {"log": "moves.txt"}, "csv or .parquet"),
        (CLASSICS, {"log": "nowhere/moves.csv"}, "no folder"),
        (CLASSICS, {"log": "moves.csv", "samples": 10**6}, "6,000,000,000 rows"),
        (CLASSICS, {"network": "rings"}, "Did you mean 'ring'"),
        (CLASSICS, {"network": "ring:reach=0"}, "whole number"),
        (CLASSICS, {"network": "lattice"}, "width=N"),
        (CLASSICS, {"network": []}, "no edges"),
        (CLASSICS, {"network": 3}, "A network is"),
        (CLASSICS, {"network": [(0, 5)]}, "edge 1: positions run from 0 to 4"),
        (CLASSICS, {"network": [(0, 1), ("grim", "grimm")]}, "edge 2: Unknown entrant"),
        (CLASSICS, {"network": [(0, 1, 2)]}, "two entrants"),
        (["prober"], {"game": "rock-paper-scissors"}, "'prober'.*3×3"),
    ],
)
def test_bad_input(field, options, message):
    with pytest.raises(InputError, match=message):
        tournament(field, **options)


def test_unfinished_pairs_are_never_ranked(tmp_path):
    class Slow(Gambler):
        def update(self, memory, own, other, seat):
            time.sleep(0.01)

    result = tournament(["grim", Slow()], time_limit=0.2, log=tmp_path / "moves.csv")
    content = result.to_dict()
    assert (content["stopped"], content["complete"]) == ("time limit", False)
    assert content["payoffs"][1] == [None, None]
    assert [standing.rank for standing in result.ranking] == [None, None]
    assert "nobody is ranked" in result.to_html()
    assert "log was not written" in str(result)
    assert not list(tmp_path.iterdir())
    with pytest.raises(InputError, match="Not every pair"):
        result.game()


@pytest.mark.parametrize(
    "network",
    [
        "line",
        [(0, 1), (2, 1)],
        np.array([[0, 1], [1, 2]]),
        SimpleNamespace(edges=lambda: [("Always Defect", "always-cooperate"), (1, "tit-for-tat")]),
        "\ufeffSource;Target\r\nalways-cooperate;always-defect\r\n\r\n1;2\r\n",
        "# edges\n0 1 {}\n1 2 {}\n",
    ],
)
def test_networks(network, tmp_path):
    if isinstance(network, str) and "\n" in network:
        (tmp_path / "edges.txt").write_bytes(network.encode())
        network = tmp_path / "edges.txt"
    result = tournament(CLASSICS[:3], rounds=10, network=network)
    assert result.to_dict()["payoffs"] == [[None, 0, None], [5, None, 1.4], [None, 0.9, None]]
    assert [standing.score for standing in result.ranking] == pytest.approx([3.2, 0.9, 0])


@pytest.mark.parametrize(
    ("network", "degrees"),
    [("ring", {2}), ("ring:reach=2", {4}), ("lattice", {4}), ("star", {1, 8}), ("complete", {8})],
)
def test_named_networks(network, degrees):
    assert set(tournament(["grim"] * 9, network=network).meetings.sum(axis=1)) == degrees


def test_an_entrant_without_neighbours_has_no_rank():
    result = tournament(CLASSICS[:3], network=[(0, 1)])
    assert [standing.rank for standing in result.ranking] == [1, 2, None]


@pytest.mark.parametrize("ending", [{"rounds": 9}, {"continuation": 0.8}])
def test_the_log_and_transcripts_hold_the_matches_that_were_scored(ending, tmp_path):
    field, path = ["tit-for-tat", "random", hidden("grim")], tmp_path / "moves.parquet"
    result = tournament(field, noise=0.2, misperception=0.2, samples=4, log=path, **ending)
    frame = pl.read_parquet(path)
    assert frame.equals(result.log().frame)
    assert not frame.select("subject", "supergame", "round").is_duplicated().any()
    for name, opponent, mean in (
        frame.group_by("strategy", "opponent").agg(pl.mean("payoff")).rows()
    ):
        i, j = result.names.index(name), result.names.index(opponent)
        assert mean == pytest.approx(result.payoffs[i, j])
    echo = frame.filter(pl.col("subject") == "tit-for-tat")
    assert (echo["choice"] == echo["other_choice"].shift()).filter(echo["round"] > 1).all()
    for j in (1, 2):
        matches = [result.transcript("tit-for-tat", result.names[j], sample=k) for k in range(4)]
        payoffs = np.hstack([match.payoffs for match in matches])
        assert payoffs.mean(axis=1) == pytest.approx([result.payoffs[0, j], result.payoffs[j, 0]])


def test_a_strategy_with_its_own_dice_is_logged_as_it_plays(tmp_path):
    result = tournament([Gambler(), "grim"], samples=20, rounds=50, log=tmp_path / "moves.csv")
    own = pl.read_csv(tmp_path / "moves.csv").filter(strategy="Gambler", opponent="grim")
    assert own["payoff"].mean() == pytest.approx(result.payoffs[0, 1])
    assert result.log().frame["payoff"].equals(pl.read_csv(tmp_path / "moves.csv")["payoff"])


def test_names_stay_text(tmp_path):
    names = ["=1+1", "<script>$x_$"]
    result = tournament(dict.fromkeys(names, "random"), samples=3, log=tmp_path / "moves.csv")
    assert set(pl.read_csv(tmp_path / "moves.csv")["opponent"]) == {"'=1+1", names[1]}
    page = result.to_html()
    assert "<script>" not in page
    assert page.count("<svg") == 3


def test_the_command(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert run(["tournament", *CLASSICS, "--json", "--save-game", "picks.nfg"]) == 0
    assert json.loads(capsys.readouterr().out) == tournament(CLASSICS).to_dict()
    assert ludens.load("picks.nfg") == tournament(CLASSICS).game()
    assert run(["tournament", *CLASSICS, "--transcript", "grim", "always-defect", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["played"][0][:3] == ["C", "D", "D"]
    (tmp_path / "edges.csv").write_text("0,1\n")
    assert run(["tournament", *CLASSICS, "--network", "edges.csv", "--log", "./edges.csv"]) == 2
    assert (tmp_path / "edges.csv").read_text() == "0,1\n"


def test_a_small_tournament_loads_nothing_heavy_and_keeps_no_rounds_or_samples():
    """In a process of its own, since the memory of other tests' threads would be traced too."""
    program = f"""
import ludens, sys, tracemalloc
print(ludens.tournament({CLASSICS * 2}, noise=0.05))
assert not {{'numba', 'polars', 'scipy', 'matplotlib'}} & set(sys.modules)

class Coin(ludens.Strategy):
    transparent = False

    def probabilities(self, memory, seat):
        return 0.5, 0.5

def peak(**options):
    tracemalloc.start()
    ludens.tournament(Coin, **options)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak

small = peak(rounds=200, samples=2)
assert peak(rounds=30_000, samples=1) < small + 120_000
assert peak(rounds=1, samples=500) < small + 30_000
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert not done.returncode, done.stderr


def test_all_leaves_out_and_names_those_that_refuse_the_game():
    result = tournament("all", game="stag-hunt", rounds=2, network="ring")
    assert "generous-tit-for-tat" in set(result.left_out) - set(result.names)
    assert result.complete
    assert "Left out of 'all'" in str(result)
    assert "states" not in str(result)
    with pytest.raises(InputError, match="give one"):
        tournament(["gtft", "all"], game="stag-hunt")


def test_all_for_the_long_run_leaves_out_large_machines():
    result = tournament("all", rounds=math.inf, noise=0.05, network="line")
    assert "davis" in result.names
    assert {"tullock", "shubik"} <= set(result.left_out) - set(result.names)
    note = f"or have over 64 states: {', '.join(result.left_out)}. Name"
    assert note.replace(" ", "") in "".join(str(result).split())


@pytest.mark.parametrize("command", ["tournament tft", "evolve tft=1", "reply tft", "sustain tft"])
def test_a_chance_may_be_typed_as_a_fraction(command, capsys):
    assert run(f"{command} --continuation 2/3 --noise 5% --json".split()) == 0
    settings = json.loads(capsys.readouterr().out)["settings"]
    assert (settings["continuation"], settings["noise"]) == (2 / 3, 0.05)
    assert run(f"{command} --continuation 3/2".split()) == 2
    assert "'--continuation': '3/2' is not a probability" in capsys.readouterr().err


def test_scores_on_either_side_of_a_half_are_still_tied():
    half = 2.0000000000005
    assert np.ptp(rounded(np.array([half - 1e-15, half + 1e-15]), np.full(2, 5.0))) == 0


def test_one_players_large_units_cost_the_other_no_digits():
    game = NormalForm(LOPSIDED.floats * [[[1e15]], [[1]]])
    plain, scaled = (tournament(CLASSICS, game=g, noise=0.1).game() for g in (LOPSIDED, game))
    assert scaled.floats[1].tolist() == plain.floats[1].tolist()


class Undeclared(Gambler):
    transparent = True


@pytest.mark.parametrize("agent", [Gambler(), Undeclared(), lambda *_: random.choice("CD")])
@pytest.mark.parametrize("ending", [{"rounds": 2000}, {"continuation": 0.8}])
def test_transcripts_of_hidden_dice_are_the_matches_that_were_scored(agent, ending):
    result = tournament({"z": agent, "echo": "tit-for-tat"}, samples=5, **ending)
    assert 0 < result.cooperation[0, 1] < 1 or "continuation" in ending
    payoffs = np.hstack([result.transcript("z", "echo", sample=k).payoffs for k in range(5)])
    assert payoffs.mean(axis=1) == pytest.approx([result.payoffs[0, 1], result.payoffs[1, 0]])


def test_moves_that_were_not_kept_are_shown_only_if_they_come_again(monkeypatch):
    monkeypatch.setattr("ludens.repeated.tournaments.matches.MAX_RECORDED_BYTES", 0)
    field = {"dice": Gambler(), "coin": lambda *_: 0.5}
    result = tournament(field, samples=120)
    assert result.transcript("dice", "coin").played == result.transcript("dice", "coin").played
    assert result.transcript("coin", "coin", sample=119).complete
    with pytest.raises(InputError, match="did not play the same matches"):
        result.transcript("dice", "coin", sample=119)


def test_a_time_limit_that_passes_while_the_field_loads_gives_a_stopped_result():
    assert tournament("all", rounds=float("inf"), noise=0.05, time_limit=1e-9).stopped
