import json
import subprocess
import sys
import threading
from collections import Counter
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from benchmarks.societies import dense
from examples import imperfect_information
from ludens import InputError, Strategy, properties, search, society
from ludens.cli import run
from ludens.evolution.societies import lineages
from ludens.repeated.societies.engine.terms import Kind, apportioned
from ludens.runtime.budget import current_budget

ROOT = Path(__file__).parents[3]
# Each kind's count, and one member's total over 20 rounds and 20 partners.
CHECK = {
    "always-cooperate": (3, 684),
    "always-defect": (1, 1016),
    "tit-for-tat": (2, 1003),
    "tit-for-two-tats": (1, 968),
    "grim": (1, 1011),
    "bully": (2, 718),
    "spiteful-bully": (2, 1005),
    "vulture": (2, 806),
    "vigilante": (2, 905),
    "police": (3, 1081),
    "absolutist": (2, 1041),
}
# From an independent player-by-player simulation: generations 0, 1, 10 and 100.
ECOLOGIES = [
    {
        "always-cooperate": [500, 479.9, 81.1, 0],
        "tit-for-tat": [500, 503.8, 580.5, 647.9],
        "spiteful-bully": [50, 66.3, 388.4, 402.1],
    },
    {
        "always-cooperate": [500, 494.7, 446.5, 401.8],
        "police": [500, 503.3, 543.1, 648.2],
        "spiteful-bully": [50, 52.0, 60.4, 0],
    },
    {
        "always-cooperate": [500, 416.2, 0, 0],
        "absolutist": [100, 157.5, 648.6, 650],
        "spiteful-bully": [50, 76.2, 1.4, 0],
    },
    {
        "always-cooperate": [200, 195.8, 175.0, 167.8],
        "tit-for-tat": [400, 411.1, 472.1, 497.2],
        "police": [400, 398.3, 388.7, 385.0],
        "spiteful-bully": [50, 44.8, 14.2, 0],
    },
]
TOWN = {"police": 5, "always-cooperate": 4, "spiteful-bully": 2}


def test_the_totals_of_the_eleven_rules():
    result = society({name: count for name, (count, _) in CHECK.items()}, rounds=20)
    totals = {name: score * 20 * 20 for name, score in result.scores.items()}
    assert totals == pytest.approx({name: total for name, (_, total) in CHECK.items()}, rel=1e-12)
    assert (result.sampled, result.seed) == (False, None)


@pytest.mark.parametrize("table", ECOLOGIES)
def test_the_ecologies(table):
    counts = society({name: row[0] for name, row in table.items()}, generations=100).counts
    assert {n: [round(own[g], 1) for g in (0, 1, 10, 100)] for n, own in counts.items()} == table


def test_agrees_with_a_dense_simulation():
    counts = {"always-cooperate": 9, "police": 7, "absolutist": 5, "bully": 3}
    assert society(counts, rounds=12).means == pytest.approx(dense(counts, 0, 12, 0), rel=1e-12)
    ours = society(counts, rounds=12, noise=0.01, samples=60, seed=0)
    theirs = np.array([dense(counts, 0.01, 12, seed) for seed in range(60)])
    assert (np.abs(ours.means - theirs.mean(axis=0)) < 5 * ours.errors).all()
    assert ours.errors == pytest.approx(theirs.std(axis=0) / 60**0.5, rel=0.6)


def test_cooperation_is_the_share_of_the_logs_moves(tmp_path):
    counts = {"police": 4, "bully": 1, "always-cooperate": 2}
    result = society(counts, rounds=9, mistake="police,bully,2", log=tmp_path / "log.csv")
    played = result.log.frame["played"] == "C"
    assert result.to_dict()["cooperation"] == pytest.approx(played.mean())
    assert society({"grim": 1}).to_dict()["cooperation"] is None


def test_odd_head_counts():
    billion = society({"always-defect": 1, "tit-for-tat": 10**9, "grim": 0}, generations=1)
    assert billion.scores["always-defect"] == pytest.approx((5 + 199) / 200)
    assert billion.to_dict()["scores"]["grim"] is None
    assert billion.final == {"always-defect": 0, "tit-for-tat": 10**9 + 1, "grim": 0}
    alone = society({"police": 1}, generations=2, noise=0.1)
    assert (alone.to_dict()["scores"], alone.counts) == ({"police": None}, {"police": [1, 1, 1]})
    assert "nobody to meet" in str(society({"police": 1}))
    equals = dict.fromkeys(["police", "grim", "tit-for-tat"], 1)
    assert society(equals, generations=50).final == pytest.approx(equals)


def test_negative_payoffs_and_the_order_of_actions():
    shifted = np.array([[1, 5], [0, 3]]) - 7
    result = society(TOWN, game=[shifted, shifted.T], generations=5)
    usual = society(TOWN, generations=5)
    assert result.means == pytest.approx(usual.means - 7)
    assert result.history == pytest.approx(usual.history)


def test_names_are_definitions_then_the_file_then_rules_then_strategies(tmp_path):
    (file := tmp_path / "own.toml").write_text('police = "always-defect"\ngrim = "always-defect"')
    counts = {"police": 1, "grim": 1, "vigilante": 1, "random:p=1": 1}
    result = society(counts, define={"Grim": "false", "unused": "true"}, strategies=file, rounds=2)
    assert np.nanmean(result.defections.overall, axis=1) == pytest.approx([1, 0, 1 / 6, 0])


def test_samples_depend_on_neither_workers_nor_the_order_of_kinds():
    options = {"noise": 0.05, "rounds": 10, "generations": 3, "samples": 5, "seed": 4}
    one = society(TOWN, workers=1, **options)
    assert one.to_dict() == society(TOWN, workers=3, **options).to_dict()
    assert one.counts == society(dict(reversed(TOWN.items())), **options).counts
    assert one.history.sum(axis=1) == pytest.approx(11)
    assert "Means of 5 runs" in str(one)
    assert "one sampled run, with seed 2" in str(society(TOWN, noise=0.1, rounds=5, seed=2))


def test_a_cluster_gives_the_same_samples_explanation_and_log(cluster, tmp_path):
    options = {"noise": 0.05, "rounds": 6, "generations": 2, "samples": 5, "seed": 4}
    options |= {"explain": "police,spiteful-bully,4", "log": tmp_path / "log.csv"}
    one, many = society(TOWN, workers=1, **options), society(TOWN, cluster=cluster, **options)
    assert one.to_dict() == many.to_dict()
    assert one.log.frame.equals(many.log.frame)


def test_a_python_strategy_stays_on_one_thread():
    threads = set()

    class Opaque(Strategy):
        transparent = False

        def probabilities(self, memory, seat):
            threads.add(threading.get_ident())
            return [1, 0]

    society({Opaque(): 3}, rounds=3, samples=8, workers=4)
    assert len(threads) == 1


def test_the_largest_remainders_are_rounded_up():
    kinds = [Kind("", None, count) for count in (1.4, 1.45, 1.15, 6)]
    assert [kind.count for kind in apportioned(kinds)] == [1, 2, 1, 6]


def test_a_finite_population_is_drawn_around_the_deterministic_one():
    counts = {"always-cooperate": 60, "always-defect": 40, "grim": 0}
    shares = society(counts, generations=1, rounds=1).history[1] / 100
    expected = 0.9 * shares + 0.05 * (1 - shares)
    drawn = society(counts, generations=1, rounds=1, mutation=0.1, samples=300, seed=0)
    errors = np.sqrt(100 * expected * (1 - expected) / 300)
    assert (np.abs(drawn.history[1] - 100 * expected) < 4 * errors).all()
    assert drawn.history_errors[1] == pytest.approx(errors, rel=0.2)
    single = society(counts, generations=20, finite=True, seed=1).history
    assert (single % 1 == 0).all()
    assert not single[:, 2].any()


def test_stopping_keeps_finished_generations(monkeypatch):
    whole, grown, steps = society(TOWN, generations=9), lineages.grown, []

    def interrupting(*arguments):
        steps.append(None)
        if len(steps) == 4:
            current_budget().interrupt.set()
        return grown(*arguments)

    monkeypatch.setattr(lineages, "grown", interrupting)
    result = society(TOWN, generations=9)
    assert (result.stopped, result.scores) == ("interrupted", whole.scores)
    assert np.array_equal(result.history, whole.history[:5])
    nothing = society(TOWN, noise=0.1, rounds=10**6, time_limit=0.05)
    assert nothing.stopped == "time limit"
    assert set(nothing.to_dict()["scores"].values()) == {None}
    assert "No generation was finished" in str(nothing)


def camps(result, name):
    return [(own.size, own.number, own.roles) for own in result.camps if own.kind == name]


def test_camps_come_from_play():
    define = {"zealot": "exists s: exists k: D(you, k, s) xor D(me, k, s)"}
    counts = {"zealot": 10**9, "always-cooperate": 7, "grim": 3}
    result = society(counts, define=define, mistake=("zealot", "always-cooperate", 5))
    assert camps(result, "zealot") == [(10**9 - 1, 1, ()), (1, 1, ("mistaken",))]
    assert camps(result, "always-cooperate") == [(7, 1, ("wronged",))]
    late = society(counts, define=define, mistake=("zealot", "zealot", 200))
    assert camps(late, "zealot") == [(10**9, 1, ("mistaken", "wronged"))]
    assert camps(society({"always-defect": 100}), "always-defect") == [(1, 100, ())]


@pytest.mark.parametrize("noise", [0, 0.5, 1])
def test_noise_never_cancels_the_mistake(noise):
    for seed, (name, move) in enumerate([("always-cooperate", 1), ("always-defect", 0)] * 3):
        where = name, name, 2
        result = society({name: 3}, rounds=2, noise=noise, mistake=where, explain=where, seed=seed)
        assert result.defections.between(f"{name} (mistaken)", f"{name} (wronged)")[1] == move
        assert "by the forced mistake" in result.explanation.text


def test_under_noise_absolutists_camp_with_those_who_did_the_same(tmp_path):
    counts = {"absolutist": 12, "always-cooperate": 2}
    result = society(counts, noise=0.004, rounds=9, seed=2, log=tmp_path / "log.csv")
    rows = result.log.frame.filter(pl.col("strategy") == "absolutist", pl.col("round") < 9)
    deeds = rows.filter(pl.col("played") == "D").group_by("subject").agg("partner", "round")
    records = Counter(frozenset(zip(*row[1:], strict=True)) for row in deeds.rows())
    sizes = [size for size, number, _ in camps(result, "absolutist") for _ in range(int(number))]
    assert sizes == sorted(records.values(), reverse=True)
    assert 1 < len(sizes) < 12


@pytest.mark.parametrize("options", [{}, {"noise": 0.1, "mistake": "police,police,2"}])
def test_the_log_holds_the_play_that_was_scored(options, tmp_path):
    result = society(TOWN, rounds=6, log=tmp_path / "log.csv", seed=3, **options)
    log = pl.read_csv(tmp_path / "log.csv")
    assert len(log) == len(log.unique(["subject", "supergame", "round"])) == 11 * 10 * 6
    means = dict(log.group_by("strategy").agg(pl.col("payoff").mean()).rows())
    assert means == pytest.approx(result.scores)
    both = log.join(log, left_on=["partner", "supergame", "round"], right_on=log.columns[:3])
    assert len(both) == len(log)
    assert (both["other_choice"] == both["played_right"]).all()
    assert (log["choice"] != log["played"]).any() == bool(options)


def test_unseen_moves_count_as_cooperation():
    blind = society(TOWN, observation=0)
    assert blind.scores == society(TOWN, define={"police": "D(you, me, last)"}).scores
    assert society(TOWN, network="complete").scores == pytest.approx(society(TOWN).scores)
    counts = {"vigilante": 2, "always-cooperate": 1, "bully": 1}
    options = {"rounds": 3, "mistake": "always-cooperate,bully,1"}
    result = society(counts, network=[("vigilante#1", "bully#1")], **options)
    assert result.defections.between("vigilante", "always-cooperate (mistaken)")[:2] == [0, 0.5]


def test_a_file_gives_rules_their_announcements():
    file, counts = ROOT / "examples" / "society.toml", {"boaster": 2, "listener": 2}
    result = society(counts, strategies=file, explain="listener,boaster,2")
    assert "announced a defection on the listener" in result.explanation.text
    silent = society(counts, strategies=file, announce={"boaster": "false"})
    assert silent.settings["announcements"] == {"boaster": "false"}


def test_talk():
    counts, define = {"bully": 2, "listener": 2}, {"listener": "S(you, me, last)"}

    def answers(**options):
        result = society(counts, define=define, rounds=4, **options)
        return result.defections.between("listener", "bully")

    assert answers(announce={"bully": "honest"}) == [0, 1, 0, 0]
    assert answers(announce={"bully": "false"}) == answers() == [0, 0, 0, 0]
    assert answers(announce={"bully": "false"}, channel_noise=1) == [0, 1, 1, 1]


@pytest.mark.parametrize(
    ("counts", "options", "message"),
    [
        ({"polise": 1}, {}, "Did you mean 'police'"),
        ({"police": 0}, {}, "empty"),
        ({"police": 0.5}, {}, "not shares"),
        ({"police": -1}, {}, "The count of 'police'"),
        (["police"], {}, "mapping"),
        (TOWN, {"define": {"unused": "D(you, x, last)"}}, "'unused'. At column 8 .* unbound"),
        (TOWN, {"announce": {"police": "D(you"}}, "'police', in its announcement: At column 6"),
        (TOWN, {"announce": {"grim": "true"}}, "Unknown kind 'grim'"),
        ({"random": 2}, {"announce": {"random": "honest"}}, "only a rule can be honest"),
        (TOWN, {"game": "rock-paper-scissors"}, "two actions"),
        (TOWN, {"game": "matching-pennies"}, "symmetric"),
        (TOWN, {"mistake": "police,3"}, "ACTOR,TARGET,ROUND"),
        (TOWN, {"mistake": "police,police,201"}, "round must be a whole number from 1 to 200"),
        (TOWN, {"explain": "police#6,police,2"}, "from 1 to 5"),
        ({"police": 1, "grim": 0}, {"explain": "police,police,2"}, "needs two"),
        ({"police": 1, "grim": 0}, {"explain": "police,grim,2"}, "no members"),
        (TOWN, {"shuffle": True}, "needs a network"),
        ({"police": 2.5}, {"finite": True}, "whole number"),
        ({"police": 1000}, {"log": "big.csv"}, "rows, over the limit"),
        ({"grim": 3000, "police": 1}, {"observation": 0.5, "generations": 9}, "for 'police'"),
        (TOWN, {"noise": 0.1, "samples": 10**6, "generations": 100}, "times samples"),
    ],
)
def test_bad_input(counts, options, message):
    with pytest.raises(InputError, match=message):
        society(counts, **options)


def test_the_deepest_rules_play_or_are_refused():
    def chain(variables, atoms):
        return "".join(f"exists {name}: " for name in variables) + " and ".join(atoms)

    names = [f"x{k}" for k in range(38)]
    links = [f"D({a}, {b}, p)" for a, b in zip(["c", *names], names, strict=False)]
    result = society({"deep": 3, "bully": 2}, define={"deep": chain(names, links)}, rounds=2)
    assert result.defections.between("deep", "bully") == [0, 1]
    wide = chain(names, ["(" + " xor ".join(links) + ")"])
    with pytest.raises(InputError, match="would take about"):
        society({"wide": 10**15}, define={"wide": wide}, noise=0.1)


def test_the_command(capsys, tmp_path):
    odd = "memory-one:cc=1,cd=0,dc=1,dd=0"
    arguments = [f"{odd}=2", "vain=2", "--define", "vain=exists j: j = me and S(you, j, last)"]
    arguments += ["--announce", f"{odd}=true", "--explain", f"vain,{odd},2", "--generations", "2"]
    assert run(["society", *arguments, "--json", "--html", str(tmp_path / "page.html")]) == 0
    answer = json.loads(capsys.readouterr().out)
    assert list(answer["scores"]) == list(answer["counts"]) == [odd, "vain"]
    assert "announced a defection on the vain after round 1" in answer["explanation"]["text"]
    assert (tmp_path / "page.html").read_text().count("<figure") == 3
    assert run(["society", "police=2", "--define", "true"]) == 2


@pytest.mark.parametrize("option", ["noise", "observation", "channel-noise", "mutation"])
def test_chances_may_be_percentages_or_fractions(option, capsys):
    for typed in ("5%", "1/20"):
        assert run(["society", "grim=2", "--rounds", "1", f"--{option}", typed, "--json"]) == 0
        assert json.loads(capsys.readouterr().out)["settings"][option.replace("-", "_")] == 0.05


@pytest.mark.parametrize("output", ["--log", "--html"])
@pytest.mark.parametrize(
    ("option", "text"), [("--network", "0,1\n1,2\n"), ("--game", ",C,D\nC,3;3,0;5\nD,5;0,1;1\n")]
)
def test_no_input_is_written_over(output, option, text, tmp_path, capsys):
    (file := tmp_path / "input.csv").write_text(text)
    assert run(["society", "police=3", option, str(file), output, str(file)]) == 2
    assert "is being read" in capsys.readouterr().err
    assert file.read_text() == text


@pytest.mark.parametrize("command", [society, properties, search])
def test_no_page_replaces_the_strategies(command, tmp_path):
    (file := tmp_path / "own.toml").write_text('mine = "grim"')
    with pytest.raises(InputError, match="is being read"):
        command("mine" if command is properties else {"mine": 2}, strategies=file, html=file)


def test_exact_play_does_not_load_numba():
    program = (
        "import sys, ludens; ludens.society({'police': 10**9, 'bully': 9, 'pavlov': 3}, "
        "generations=3, mistake='police,bully,3', explain='police,bully,4'); "
        "assert 'numba' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize("case", ["Observation 0", "Trusting police, lying bullies"])
def test_the_manual_quotes_the_example_script(case):
    manual = ROOT / "docs" / "guides" / "societies.md"
    assert imperfect_information.row(case) in manual.read_text(encoding="utf-8")
